"""A piece packed for the browser's player, with every scene that a page's controls can reach."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product, starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checks import suggest
from ..color.palette import palettes
from ..forms.visibility import all_visible
from ..read.sizes import Size
from ..workers import progress
from ..write.player import Packed, Packer
from .fields import control_of, menu_of, slides, types_of

if TYPE_CHECKING:
    from .base import Piece

MOST_STOPS = 61
"""Along one slider."""
MOST_SETTINGS = 1000
"""For all the controls that act on the same numbers."""
MOST_BYTES = 8_000_000
"""That controls may add to a page."""
MOST_FILM_BYTES = 1_000_000
"""That a film's later frames may add to its first. With more, it is played from pictures."""

Route = tuple[str | int, ...]


def pack(piece: "Piece", size: Size, packer: Packer, for_page: bool = False) -> Packed:
    """For a page, the `packer` also notes what shows of the user's pictures."""
    film = _film(piece, size, packer)
    if film:
        return film
    scene = piece._scene_at_moment(size)
    packed = packer.scene(scene, size[0] / size[1], piece.timeline().end)
    if for_page and piece._has_inputs:
        packer.note_visible(scene, all_visible(size))
    return packed


def _film(piece: "Piece", size: Size, packer: Packer) -> Packed | None:
    """A first scene, and how each frame's differs from it; unless they differ by too much."""
    timeline = piece.timeline()
    trial = Packer(packer, hurried=True)
    frames: list[Packed] = []
    allowed = 0
    for scene in () if piece._has_inputs else piece._live_frames(size):
        frames.append(trial.scene(scene, size[0] / size[1], timeline.end))
        allowed = allowed or trial.size + MOST_FILM_BYTES
        if scene.oscillators or scene.insets or trial.size > allowed:
            return None
    if not frames:
        return None
    packer.blobs |= trial.blobs
    patches = [list(_changes(frames[0], frame)) for frame in frames]
    film = {"first": frames[0], "patches": patches, "repeats": timeline.loop_start is not None}
    return frames[0] | {"film": film, "still": 0, "moves": True, "seconds": timeline.end}


def packed_with_controls(
    piece: "Piece", size: Size, names: Sequence[str], packer: Packer
) -> Packed:
    """Controls that touch separate parts of the scene are sampled apart, and others on a grid."""

    scene = pack(piece, size, packer, for_page=True)
    allowed = packer.size + MOST_BYTES
    trials = {name: _stops(piece, name, 3) for name in names}
    groups = []
    controls: dict[str, Packed] = {}
    for group in _entangled(piece, size, trials):
        affordable = int(MOST_SETTINGS ** (1 / len(group)))
        count = max(2, min(MOST_STOPS, affordable))
        stops = {name: _stops(piece, name, count) for name in group}
        patches = {}
        for setting in progress(list(product(*map(enumerate, stops.values()))), "scene"):
            numbers, values = zip(*setting, strict=True)
            changed = pack(
                piece.but(**dict(zip(group, values, strict=True))), size, packer, for_page=True
            )
            patches[",".join(map(str, numbers))] = list(_changes(scene, changed))
            if packer.size > allowed:
                raise ValueError(
                    f"controls: {' and '.join(group)} cannot change live, since each value needs "
                    f"new geometry or images, past {MOST_BYTES // 10**6} MB in all; leave it out"
                )
        groups.append({"names": group, "patches": patches})
        controls |= {name: _control(piece, name, values) for name, values in stops.items()}
    packer.drop_hidden()
    return {"scene": scene, "groups": groups, "controls": [controls[name] for name in names]}


def _current(piece: "Piece", name: str) -> Any:
    value = getattr(piece, name)
    return piece.traits.get(name) if value is None else value


def _options(piece: "Piece", name: str) -> list[Any]:
    field = type(piece).model_fields[name]
    if name == "palette":
        return list(palettes())
    left_out = control_of(field).not_on_pages
    now = getattr(piece, name)
    return [option for option in menu_of(field) if option not in left_out or option == now]


def _stops(piece: "Piece", name: str, count: int) -> list[Any]:
    """A control's values, with the piece's own among them: every option, or about `count`."""
    fields = type(piece).model_fields
    usable = [
        n
        for n in fields
        if (_options(piece, n) or slides(fields[n])) and not control_of(fields[n]).hidden
    ]
    if name not in usable:
        raise ValueError(
            f"controls: a page has no slider or menu for {name!r}; {suggest(str(name), usable)}"
        )
    now = _current(piece, name)
    options = _options(piece, name)
    if options:
        return options if now in options else [getattr(piece, name), *options]
    low, high, step = piece.slider(name)
    whole = types_of(fields[name]) == [int]
    steps = np.linspace(0, (high - low) / step, count)
    values = low + step * np.rint(steps)
    stops = sorted(
        {int(v) if whole else float(f"{v:.9g}") for v in values.clip(low, high)} | {now} - {None}
    )
    return [None, *stops] if now is None else stops


def _control(piece: "Piece", name: str, values: list[Any]) -> Packed:
    def label(value: Any) -> str:
        if isinstance(value, str | bool):
            return str(value)
        return f"{value:.4g}" if isinstance(value, int | float) else "as saved"

    now = _current(piece, name)
    return {
        "name": name,
        "labels": [label(value) for value in values],
        "chosen": values.index(now) if now in values else 0,
        "slides": not _options(piece, name),
    }


def _entangled(piece: "Piece", size: Size, trials: Mapping[str, list[Any]]) -> list[list[str]]:
    """The controls' names, in groups that change the same parts of the scene."""
    if len(trials) < 2:
        return [[name] for name in trials]
    # Each control is tried from two places, since another's value may hide its effect at one.
    elsewhere = {
        name: next((v for v in values[1:] + values if v != _current(piece, name)), values[0])
        for name, values in trials.items()
    }
    touched: dict[str, set[Route]] = {name: set() for name in trials}
    packer = Packer()
    for start in piece, piece.but(**elsewhere):
        scene = pack(start, size, packer)
        for name, values in trials.items():
            for value in values:
                packer = Packer(packer)
                changed = pack(start.but(**{name: value}), size, packer)
                touched[name] |= {route for route, _ in _changes(scene, changed)}

    def meet(one: str, other: str) -> bool:
        return any(starmap(_overlap, product(touched[one], touched[other])))

    groups: list[list[str]] = []
    for name in trials:
        met = [group for group in groups if any(meet(name, other) for other in group)]
        groups = [group for group in groups if group not in met]
        groups.append([*chain(*met), name])
    return groups


def _overlap(one: Route, other: Route) -> bool:
    return one[: len(other)] == other[: len(one)]


def _changes(old: Any, new: Any, route: Route = ()) -> Iterator[tuple[Route, Any]]:
    """The smallest parts to replace. A list of numbers is one part."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in old:
            yield from _changes(old[key], new[key], (*route, key))
    elif route[-1] in ("passes", "draws", "rough") and old and new and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes(*pair, (*route, number))
    else:
        yield route, new
