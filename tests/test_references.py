"""Each picture is still the one that was looked at. `references.py` lists them."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from references import FIGURE, FOLDER, LANDSCAPE, PICTURES, SIDE, mismatch

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN
from escherly_nb.engine.gl.context import driver

pytestmark = pytest.mark.gl
DIFFERENCES = Path(__file__).parent.parent / "differences"


@pytest.fixture(autouse=True)
def software_driver():
    if "llvmpipe" not in driver():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the references are llvmpipe's")


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_matches_its_reference(name):
    if (change := mismatch(name, pixels := PICTURES[name]())) is not None:
        DIFFERENCES.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(DIFFERENCES / f"{name}-now.png")
        Image.fromarray((8 * change).clip(0, 255).astype(np.uint8)).save(
            DIFFERENCES / f"{name}.png"
        )
        amount = f"{change.mean():.2f} overall and {change.max():.0f} at most"
        pytest.fail(f"it differs by {amount}; see {DIFFERENCES}")


def test_every_piece_has_one_and_none_is_left_over():
    assert set(BUILT_IN) <= set(PICTURES) == {path.stem for path in FOLDER.iterdir()}


def test_the_net_catches_a_changed_palette_stop(monkeypatch):
    aurora = es.palettes()["aurora"]
    assert aurora.stops[2] == "#26d6a4"
    changed = replace(aurora, stops=(*aurora.stops[:2], "#26cca4", *aurora.stops[3:]))
    monkeypatch.setitem(es.palettes(), "changed", changed)
    assert mismatch("impossible-figure", FIGURE.but(palette="changed").render(SIDE)) is not None


def test_the_net_catches_a_changed_light():
    bearing, height = map(float, LANDSCAPE.traits["sun"].split(","))
    assert mismatch("landscape", LANDSCAPE.but(sun=(bearing, height)).render(SIDE)) is None
    assert (
        mismatch("landscape", LANDSCAPE.but(sun=(bearing + 3, height + 1)).render(SIDE)) is not None
    )
