import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from stress import small

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.piece.saving import suffixes
from escherly_nb.engine.write.films import FILM_WRITERS

TREE = es.ImpossibleTree(seed="érable", palette=["navy", "gold"], bloom="fruit")


@pytest.mark.gl
@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_piece_works_with_no_arguments_and_round_trips(kind):
    default = piece_class(kind)()
    assert es.load(default.save("default.png", 32)) == default


ONE_OF_EACH_FORM = {
    "raster": "film",
    "scene": "shader",
    "drawing": "tiling",
    "mesh": "sculpture",
    "paste-up": "layers",
}


@pytest.mark.gl
@pytest.mark.parametrize("kind", ONE_OF_EACH_FORM.values(), ids=ONE_OF_EACH_FORM)
def test_every_form_round_trips_in_every_format(kind):
    piece = small(kind)
    for suffix in suffixes(piece):
        mesh_size = None if kind == "sculpture" else "3cm"
        options = {"size": mesh_size if suffix in (".glb", ".obj", ".stl", ".3mf") else 32}
        options |= {"seconds": 0.07} if suffix in FILM_WRITERS else {}
        assert es.load(piece.save(f"new/folder/piece{suffix.upper()}", **options)) == piece


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "gif"])
def test_a_print_too_large_for_pillows_taste_still_loads(suffix, monkeypatch):
    path = es.Sheet().save(f"x.{suffix}", 64, **{"seconds": 0.1} if suffix == "gif" else {})
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert es.load(path) == es.Sheet()


def test_a_recipe_holds_every_field_and_leaves_the_seeds_choices_open():
    recipe = json.loads(es.ImpossibleTree(seed=2**80).save("tree.json").read_text())
    assert set(recipe) == {"format", "kind", *es.ImpossibleTree.model_fields}
    assert (recipe["format"], recipe["version"], recipe["habit"]) == (2, 1, None)
    assert int(recipe["seed"], 16) == 2**80


def test_the_advice_for_a_missing_input_works_however_deep_it_lies():
    spiral = es.Droste(image=np.eye(4))
    with pytest.warns(UserWarning, match="cells="):
        path = es.sheet(spiral, arms=[0, 1]).save("sheet.json")
    with pytest.raises(ValueError, match=r"es\.load\(path, cells=\.\.\.\)"):
        es.load(path)
    assert es.load(path, cells=[spiral.but(arms=0), spiral]) == es.sheet(spiral, arms=[0, 1])


def test_the_advice_for_a_file_outside_the_recipes_folder_works_however_deep_it_lies():
    es.ImpossibleFigure().save("outside.png", size=16)
    recipe = {"kind": "sheet", "cells": [{"kind": "droste", "image": "../outside.png"}]}
    Path("typed").mkdir()
    Path("typed/sheet.json").write_text(json.dumps(recipe))
    with pytest.raises(ValueError, match=r"not opened.*es\.load\(path, cells=\.\.\.\)"):
        es.load("typed/sheet.json")
    spiral = es.Droste(image="outside.png")
    assert es.load("typed/sheet.json", cells=[spiral]).cells == (spiral,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipe_saved_by_an_editor_is_the_same_recipe(encoding):
    text = json.dumps(TREE.recipe(), indent="\t", ensure_ascii=False)
    Path("tree.json").write_text(text, encoding=encoding, newline="\r\n")
    assert es.load("tree.json") == TREE


def test_a_typed_recipe_needs_only_its_kind():
    Path("tree.json").write_text('{"kind": "impossible-tree", "seed": 7}')
    assert es.load("tree.json") == es.ImpossibleTree(seed=7)
    assert es.load("tree.json", seed=8, orbit=5) == es.ImpossibleTree(seed=8, orbit=5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 3, "kind": "hologram"}', "format: 3 is newer"),
        ('{"kind": "impossible-tree", "version": 2, "bark": 1}', "version 2 .* newer"),
        ('{"kind": "os.system"}', "kind: there is no 'os.system'"),
        ('{"seed": 1}', "kind: a recipe must name one"),
        ('{"image": "1.png", "attributes": []}', "load its picture"),
        ('{"kind": "impossible-tree", "sede": 1}', "did you mean 'seed'"),
        ('{"kind": "impossible-tree",\nseed: 7}', "line 2"),
        ("[]", "a recipe is a JSON object"),
        ("[" * 100_000, "holds no recipe"),
        (" " * 16_000_001, "too large"),
    ],
    ids=range(10),
)
def test_a_bad_recipe_names_its_file_and_cause(text, message):
    Path("bad.json").write_text(text)
    with pytest.raises(ValueError, match=rf"^bad\.json: .*{message}"):
        es.load("bad.json")


def test_files_that_hold_no_recipe():
    Image.new("RGB", (4, 4)).save("plain.png")
    Path("cut.png").write_bytes(Path("plain.png").read_bytes()[:20])
    with pytest.raises(ValueError, match="holds no recipe"):
        es.load("plain.png")
    with pytest.raises(ValueError, match="damaged"):
        es.load("cut.png")
    with pytest.raises(FileNotFoundError, match=r"gone\.png"):
        es.load("gone.png")


@pytest.fixture
def over_photo():
    Path("work/photos").mkdir(parents=True)
    Image.new("RGB", (4, 4), "red").save("work/photos/red.png")
    piece = es.Shader(inputs={"photo": "work/photos/red.png", "tree": TREE})
    piece.save("work/out/piece.json")
    return piece


def test_inputs_travel_with_their_folder(over_photo):
    record = json.loads(Path("work/out/piece.json").read_text())["inputs"]["photo"]
    assert record["path"] == "red.png"
    shutil.move("work", "elsewhere")
    assert es.load("elsewhere/out/piece.json") == over_photo


def test_a_moved_input_can_be_supplied(over_photo):
    shutil.move("work/photos/red.png", "moved.png")
    with pytest.raises(FileNotFoundError, match="has moved; supply it"):
        es.load("work/out/piece.json")
    assert es.load("work/out/piece.json", inputs={"photo": "moved.png"}) == over_photo


def test_a_changed_input_is_reported(over_photo):
    Image.new("RGB", (4, 4), "blue").save("work/photos/red.png")
    with pytest.raises(ValueError, match="has changed"):
        es.load("work/out/piece.json")
    with pytest.warns(UserWarning, match="differs"):
        assert es.load("work/out/piece.json", inputs={"photo": "work/photos/red.png"}) != over_photo


def test_an_array_is_copied_and_must_be_supplied_again():
    pixels = np.zeros((2, 2, 4), np.uint8)
    piece = es.Shader(inputs={"photo": pixels})
    with pytest.warns(UserWarning, match=r"inputs: an array .* es\.load\(path, inputs="):
        piece.save("piece.json")
    with pytest.raises(ValueError, match="was not a file"):
        es.load("piece.json")
    assert es.load("piece.json", inputs={"photo": pixels}) == piece
    pixels += 1
    assert not piece.inputs["photo"].content.any()


def test_a_typed_recipe_needs_no_format_at_any_depth():
    Path("x.json").write_text('{"kind": "warp", "image": {"kind": "droste", "arms": 2}}')
    assert es.load("x.json") == es.Warp(image=es.Droste(arms=2))


def test_lost_files_among_layers_can_be_supplied_by_their_names():
    for name, color in ("a.png", "red"), ("b.png", "blue"):
        Image.new("RGB", (8, 8), color).save(name)
    poster = es.Layers([es.Droste(image="a.png"), "b.png", es.Layer("a.png", opacity=0.5)])
    poster.save("poster.json")
    Path("a.png").rename("found.png")
    assert es.load("poster.json") == poster  # since it is in the same folder still

    Path("far").mkdir()
    Path("found.png").rename("far/renamed.png")
    with pytest.raises(FileNotFoundError, match=r'a.png has moved; .*path, {"a.png": ...}\)$'):
        es.load("poster.json")
    assert es.load("poster.json", {"a.png": "far/renamed.png"}) == poster

    Image.new("RGB", (8, 8), "green").save("a.png")
    with pytest.warns(UserWarning, match="differs from the one that was saved"):
        edited = es.load("poster.json", {"a.png": Path("a.png")})
    assert edited.layers[0].piece == es.Droste(image="a.png")
    assert edited.layers[1] == es.Layer("b.png") != edited.layers[2]
    assert edited.render(8)[0, 0, 2] > 100  # the blue picture is still under the green one

    Path("b.png").rename("far/other.png")
    with pytest.raises(FileNotFoundError, match=r"b\.png has moved"):
        es.load("poster.json", {"a.png": "far/renamed.png"})
    assert es.load("poster.json", {"a.png": "far/renamed.png", "b.png": "far/other.png"}) == poster
    with pytest.raises(ValueError, match=r"input: .*'c\.png'"):
        es.load("poster.json", {"c.png": "far/other.png"})
    with pytest.raises(ValueError, match="under its saved name"):
        es.load("poster.json", "far/other.png")


@pytest.mark.parametrize("folder", ["other", "x" * 400])
def test_a_recipe_cannot_have_another_folder_searched_for_its_input(folder):
    Path("other").mkdir()
    Image.new("RGB", (8, 8), "red").save("other/private.png")
    record = es.Droste(image="other/private.png").recipe()["image"] | {"path": f"{folder}/a.png"}
    Path("x.json").write_text(json.dumps({"kind": "droste", "image": record}))
    with pytest.raises(FileNotFoundError, match="has moved"):
        es.load("x.json")


def test_a_recipe_that_arrays_make_too_long_says_what_to_do(monkeypatch):
    monkeypatch.setattr("escherly_nb.engine.write.recipes.MAX_BYTES", 3000)
    landscape = es.Landscape(heights=np.arange(400.0).reshape(20, 20))
    with pytest.raises(ValueError, match="so give a file in its place"):
        landscape.save("hills.json")


@pytest.mark.filterwarnings("ignore:layers.*cannot go into a recipe")
def test_an_array_in_one_layer_can_be_supplied_again():
    array = np.eye(8)
    poster = es.Layers([es.Text("Hi"), es.Layer(array, box=(0, 0, 0.5, 0.5))])
    path = poster.save("poster.json")
    with pytest.raises(ValueError, match=r"layers=\.\.\.\), as help"):
        es.load(path)
    assert es.load(path, layers={1: {"piece": array}}) == poster
    with pytest.raises(ValueError, match=r"layers: .*0 to 1"):
        es.load(path, layers={2: {"piece": array}})
