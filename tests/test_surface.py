"""A program written against a release keeps working: every name, parameter and flag stays."""

import json
from pathlib import Path

import pytest
from released.surface import surface

PINS = sorted(Path(__file__).with_name("released").glob("surface-*.json"))
POSITIONAL = "POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"


def breaks(old, new):
    """Why a call that suited the `old` parameters might not suit the `new`."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if name not in now:
            yield f"{name} is gone"
        elif kind in POSITIONAL and now[name][:2] not in ((place, kind), (place, POSITIONAL[1])):
            yield f"{name} has moved"
        elif default not in (None, now[name][2]):
            yield f"{name} no longer defaults to {default}"
    for name in now.keys() - {name for name, *_ in old}:
        if now[name][2] is None and not now[name][1].startswith("VAR_"):
            yield f"{name} is newly required"


@pytest.mark.parametrize("pin", PINS, ids=lambda path: path.stem)
def test_all_that_was_released_is_still_offered(pin):
    offered, faults = surface(), []
    for name, old in json.loads(pin.read_text(encoding="utf-8")).items():
        if name.startswith("from "):
            exec(name)
        elif name not in offered:
            faults.append(f"{name} is gone")
        elif old is not None:
            faults += (f"{name}: {why}" for why in breaks(old, offered[name] or []))
    assert not faults


@pytest.mark.parametrize(
    ("new", "why"),
    [
        ([["b", POSITIONAL[1], "1"]], "a is gone"),
        ([["b", POSITIONAL[1], "1"], ["a", POSITIONAL[1], "1"]], "a has moved"),
        ([["a", POSITIONAL[1], "2"]], "a no longer defaults to 1"),
        ([["a", POSITIONAL[1], "1"], ["b", "KEYWORD_ONLY", None]], "b is newly required"),
    ],
)
def test_each_kind_of_break_is_noticed(new, why):
    assert list(breaks([["a", POSITIONAL[1], "1"]], new)) == [why]
