"""What a release has promised: its programs, recipes and files give the same pieces for ever."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from pictures import printed
from released.pin import PINS, structure

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN

PINNED = [json.loads(line) for line in PINS.read_text(encoding="utf-8").splitlines()]
RECIPES = sorted(PINS.parent.glob("release-*/*.json"))


def test_every_kind_is_pinned():
    assert {pin["recipe"]["kind"] for pin in PINNED} == set(BUILT_IN)


@pytest.mark.parametrize("pin", PINNED, ids=lambda pin: pin["code"][3:50])
def test_a_recipe_grows_what_it_grew(pin):
    Path("x.json").write_text(json.dumps(pin["recipe"]))
    piece = es.load("x.json")
    assert piece == eval(pin["code"], {"es": es})
    traits, grown = piece.traits, structure(piece)
    assert {name: traits[name] for name in pin["traits"]} == pytest.approx(pin["traits"])
    assert grown["digest"] == pin["digest"]
    assert grown["floats"] == pytest.approx(pin["floats"], rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("path", sorted(PINS.parent.glob("format-1/*")), ids=lambda p: p.name)
def test_a_file_of_each_type_still_opens(path):
    assert es.load(path) == es.ImpossibleFigure(path="x1", palette="jade")


@pytest.mark.parametrize("path", sorted(PINS.parent.glob("release-2/*.png")), ids=lambda p: p.name)
def test_a_picture_of_each_newer_piece_still_opens(path):
    assert es.load(path) == es.piece_class(path.stem)()


def test_a_saved_run_still_opens():
    run = es.kuramoto.Run.load(PINS.parent / "release-2/run.npz")
    again = es.kuramoto.simulate([1, 2], [0, 1], times=[0, 1], inertia=1)
    np.testing.assert_allclose(
        [run.phases, run.velocities], [again.phases, again.velocities], atol=1e-6
    )


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_recipe_is_the_same_piece_once_saved_again(path):
    piece = es.load(path)
    assert json.loads(path.read_text("utf-8"))["format"] == 1
    assert es.load(piece.save("again.json")) == piece


@pytest.mark.parametrize("release", ["release-1", "release-2"])
def test_a_released_droste_keeps_its_scale(release):
    assert es.load(PINS.parent / release / "droste-hole.json").scale == 4


def test_released_layers_keep_their_inner_seeds():
    layers = es.load(PINS.parent / "release-2/layers-nested-seed.json")
    droste, oscillators = (layer.piece for layer in layers._seeded_layers())
    assert (droste.image.seed, oscillators.seed) == ("0", "5")
    assert layers.traits == {"count": 16, "mean_degree": 4.125, "palette": "patina", "layers": 2}


def test_a_released_cover_keeps_its_front_on_the_right_and_its_spine_text():
    path = PINS.parent / "release-2/cover-hebrew.json"
    page = printed(es.load(path))
    assert page.lines[0].at[0] > page.size[0] / 2
    assert any(line.angle for line in page.lines)
    assert es.load(path, binding=None)._lines()[0].at[0] < page.size[0] / 2


def test_a_released_series_goes_on():
    shutil.copytree(PINS.parent / "release-2/series", "series")
    piece = es.Layers([es.Oscillators(count=9), es.Text("A")])
    with ThreadPoolExecutor(1) as executor:
        result = es.series(piece, [1], "series", executor, size=16, paths=False)
    assert result.kept == ["1"]


def test_files_of_two_animals_a_gallery_and_a_sweep_still_open():
    folder = PINS.parent / "release-3"
    pair = es.load(folder / "drawing-and-fish.png")
    photo = folder / "drawing-crayon.jpg"
    assert pair == es.Tiling(motif=photo, partner="fish", palette="motif", fade="down")
    assert pair.traits["overlap"] == pytest.approx(0.82, abs=0.03)
    gallery = es.load(folder / "print-gallery.png")
    assert (gallery.scenery, gallery.frame, gallery.scale) == ("gallery", "rectangle", 256)
    assert es.kuramoto.Sweep.load(folder / "sweep.npz").order.shape == (2, 2, 2)
