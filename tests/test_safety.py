"""Nothing of the user's is lost by saving, and nothing is exposed by loading."""

import json
import os
import shutil
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from stress import DATA

import escherly_nb as es
from escherly_nb.cli import main
from escherly_nb.widgets.history import Card
from escherly_nb.widgets.keeping import Picks

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX's links and modes")
FIGURE = es.ImpossibleFigure()


def photo(path, color="red"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 8), color).save(path)
    return str(path)


def carrying(recipe, path):
    """A PNG or a JSON file with this recipe in it."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if path.endswith(".json"):
        Path(path).write_text(json.dumps(recipe))
    else:
        (chunks := PngInfo()).add_text("escherly", json.dumps(recipe))
        Image.new("RGB", (1, 1)).save(path, pnginfo=chunks)
    return path


@pytest.mark.parametrize(
    "make",
    [
        lambda: es.Droste(image="photo.png"),
        lambda: es.Droste(image=Image.open("photo.png")),
        lambda: es.sheet([es.Warp(image=es.Shader(inputs={"a": "photo.png"}))]),
        lambda: es.animate(es.Droste(), image=[es.Sheet(), "photo.png"]),
        lambda: es.Landscape(heights="photo.png"),
        lambda: es.Landscape(heights=Image.open("photo.png")),
        lambda: es.BookCover(logo="photo.png"),
    ],
)
@posix
def test_a_save_never_overwrites_an_input(make):
    before = Path(photo("photo.png", "grey")).read_bytes()
    Path("soft.png").symlink_to("photo.png")
    os.link("photo.png", "hard.gif")
    for name in ("photo.png", "soft.png", "hard.gif", Path("photo.png").resolve()):
        with pytest.raises(ValueError, match="would overwrite that input"):
            make().save(name, 16)
    assert Path("photo.png").read_bytes() == before


def test_nor_does_any_other_writer(capsys):
    shutil.copy(DATA / "deposit.json", "model.stl.json")
    creature, stage = es.Creature(block="model.stl.json"), photo("01_source.png")
    for write in (
        lambda: creature.save("model.stl.json"),
        lambda: creature.save("model.stl"),
        lambda: es.survey(creature, [0]).to_csv("model.stl.json"),
        lambda: es.Droste(image=stage).save_stages("."),
    ):
        with pytest.raises(ValueError, match="would overwrite that input"):
            write()
    recipe = str(es.ImpossibleTree().save("tree.json"))
    assert main(["render", "droste", "--image", photo("photo.jpg"), "-o", "photo.jpg"]) == 2
    assert main(["survey", recipe, "--seeds", "0:2", "-o", recipe]) == 2
    assert capsys.readouterr().err.count("would overwrite") == 2


def recipes_naming(picture, text):
    droste = {"format": 1, "kind": "droste"}
    return [
        {"kind": "sheet", "cells": [picture]},
        droste | {"image": picture},
        {"kind": "sheet", "cells": [droste | {"image": picture}]},
        {"kind": "film", "piece": droste, "values": {"image": [picture]}},
        {"kind": "shader", "inputs": {"a": picture}},
        {"kind": "landscape", "heights": picture},
        {"kind": "book-cover", "font": text},
        {"kind": "shader", "source": text},
        {"kind": "creature", "block": text},
        {"kind": "impossible-figure", "palette": text},
        {"kind": "film", "values": {"palette": [text]}},
    ]


@pytest.mark.parametrize("file", ["job/x.png", "job/x.json"])
@pytest.mark.parametrize("folder", ["~/", "../", "{home}/", "link/"])
@posix
def test_a_recipe_opens_no_file_of_which_it_lacks_the_digest(file, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    photo("a.png"), Path("a.txt").write_text("TOKEN=hunter2")
    Path("job").mkdir(), Path("job/link").symlink_to(Path.cwd())
    folder = folder.format(home=Path.cwd())
    for recipe in recipes_naming(f"{folder}a.png", f"{folder}a.txt"):
        with pytest.raises(ValueError, match=r"names the file '.*a\.(png|txt)'.*es\.load") as error:
            es.load(carrying(recipe, file))
        assert "hunter2" not in str(error.value)


def test_only_a_typed_recipe_opens_the_files_beside_it():
    photo("photo.png", "red"), photo("job/photo.png", "blue")
    recipe = {"kind": "droste", "image": "photo.png"}
    assert es.load(carrying(recipe, "job/r.json")) == es.Droste(image="job/photo.png")
    with pytest.raises(ValueError, match=r"es\.load\(path, image=\.\.\.\)"):
        es.load(carrying(recipe, "job/r.png"))
    film = {"kind": "film", "piece": recipe | {"format": 1}, "values": {"image": ["photo.png"]}}
    assert es.load(carrying(film, "job/film.json")).render(4)[0, 0].tolist() == [0, 0, 255, 255]


def test_what_a_recipe_may_not_open_can_be_supplied():
    droste = {"format": 1, "kind": "droste", "image": "~/private.png"}
    wanted = es.Droste(image=photo("mine.png"))
    assert es.load(carrying(droste, "a.png"), image="mine.png") == wanted
    assert es.load("a.png", image=None) == es.Droste()
    nested = carrying({"kind": "warp", "image": droste}, "b.png")
    assert es.load(nested, image={"image": Path("mine.png")}) == es.Warp(image=wanted)
    assert main(["render", "a.png", "--image", "mine.png", "-o", "c.json"]) == 0
    assert es.load("c.json") == wanted


def test_a_recipe_never_calls_on_another_machine():
    record = {"sha256": "0" * 64, "path": "//server/share/a.png"}
    with pytest.raises(ValueError, match="not a file on this machine"):
        es.load(carrying({"kind": "droste", "image": record}, "x.json"))


def test_a_file_keeps_only_names_and_digests_unless_paths_are_asked_for():
    piece = es.sheet(es.Droste(), image=[photo("Clients/Acme/photo.png")])
    assert b"../Clients/Acme" in piece.save("out/told.png", 16, paths=True).read_bytes()
    assert main(["render", "out/told.png", "-o", "out/flag.json"]) == 0
    stages = piece.save_stages("out", "svg")
    picks = Picks(piece)
    picks.toggle(Card(piece))
    with ThreadPoolExecutor(1) as executor:
        es.series(es.Layers([piece]), [1], "series", executor, size=16)
        es.series([piece], "picked", executor=executor, size=16)
    editions = [*Path("series").rglob("*"), *Path("picked").rglob("*")]
    editions = list(filter(Path.is_file, editions))
    others = [piece.save("out/x.png", 16), Path("out/flag.json"), picks.path]
    for path in (*stages, *editions, *others):
        assert b"Acme" not in path.read_bytes()
    assert es.load("out/x.png") == es.load("out/flag.json") == piece


def test_no_kind_of_input_gives_its_folder_away():
    folder = Path("Clients/Acme")
    picture = photo(folder / "a.png")
    font = shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), folder)
    block = shutil.copy(DATA / "deposit.json", folder)
    (folder / "a.hex").write_text("102030\nf0e0d0")
    (folder / "a.frag").write_text("void mainImage(out vec4 c, vec2 p) { c = vec4(1); }")
    pieces = [
        es.BookCover(logo=picture, front=picture, font=font),
        es.Text("A", font=font),
        es.Creature(block=block),
        es.Landscape(heights=picture, encoding="brightness"),
        es.Shader(source=str(folder / "a.frag")),
        es.ImpossibleFigure(palette=str(folder / "a.hex")),
        es.sheet(FIGURE, palette=[str(folder / "a.hex"), folder / "a.hex"]),
        es.animate(FIGURE, palette=[str(folder / "a.hex")]),
        es.keyframes(es.Droste(), image=[picture, picture]),
    ]
    for piece in pieces:
        assert "Acme" not in piece.save("out/x.json").read_text()
        assert es.load("out/x.json") == piece


def test_an_input_is_found_from_wherever_the_saved_file_goes_on_this_computer(monkeypatch):
    monkeypatch.setattr("escherly_nb.engine.read.places.MAX_SEARCHED_FOLDERS", 0)
    piece = es.Droste(image=photo("project/Clients/Acme/photo.png"))
    piece.save("project/out/x.json")
    assert es.load(shutil.copy("project/out/x.json", "far.json")) == piece
    shutil.copytree("project", "copy")
    assert es.load("copy/out/x.json").image.short_path == "copy/Clients/Acme/photo.png"


def test_an_input_is_found_after_its_project_has_moved_to_another_computer(monkeypatch):
    piece = es.Droste(image=photo("project/Clients/Acme/photo.png"))
    photo("project/figures/photo.png", "blue")
    piece.save("project/figures/first/x.json")
    shutil.move("project", "moved")
    monkeypatch.setattr("escherly_nb.engine.read.places.noted_places", lambda _: [])
    assert es.load("moved/figures/first/x.json") == piece


def test_a_save_works_where_no_note_can_be_written(monkeypatch):
    Path("state").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").resolve()))
    piece = es.Droste(image=photo("photos/a.png"))
    assert es.load(piece.save("x.json")) == piece


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode(mode):
    FIGURE.save("x.json").chmod(mode)
    assert stat.S_IMODE(FIGURE.save("x.json").stat().st_mode) == mode


@posix
@pytest.mark.parametrize("suffix", [".json", ".stl"])
def test_a_link_to_another_folder_saves_and_loads(suffix):
    image = Image.new("RGB", (16, 16), "white")
    image.paste("black", (4, 4, 12, 12))
    image.save("shape.png")
    piece = es.ColonizedTree(silhouette="shape.png", attractors=30, leaves="none")
    real = Path(f"far/away/real{suffix}")
    real.parent.mkdir(parents=True)
    (link := Path(f"link{suffix}")).symlink_to(real)
    piece.save(link)
    assert link.is_symlink()
    assert es.load(link) == es.load(real) == piece


@posix
def test_a_file_that_the_first_release_saved_through_a_link_finds_its_input():
    piece = es.Droste(image=photo("photos/a.png"))
    carrying(piece.recipe(Path()), "far/away/real.json")
    Path("link.json").symlink_to("far/away/real.json")
    assert es.load("link.json") == piece


@pytest.mark.parametrize("suffix", [".svg", ".stl"])
def test_work_that_cannot_replace_an_open_file_is_kept_beside_it(suffix, monkeypatch):
    def replace(draft, target):
        if target.name == f"x{suffix}":
            raise PermissionError(13, "Access is denied")
        return os.replace(draft, target)  # noqa: PTH105

    FIGURE.save(f"x{suffix}")
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError, match=rf"has it open \(Access is denied\).* x-2\{suffix}"):
        FIGURE.but(orbit=5).save(f"x{suffix}")
    assert (es.load(f"x{suffix}"), es.load(f"x-2{suffix}")) == (FIGURE, FIGURE.but(orbit=5))


@pytest.mark.gl
def test_writing_a_pdf_never_touches_matplotlibs_settings(monkeypatch):
    """Not even for a moment, which another thread could see."""

    def refuse(*_, **__):
        raise AssertionError

    for method in ("__setitem__", "_set", "_update_raw", "update"):
        monkeypatch.setattr(matplotlib.RcParams, method, refuse, raising=False)
    for piece in (FIGURE, es.BookCover(tree=es.LSystem(generations=2), dpi=20)):
        assert es.load(piece.save("x.pdf")) == piece
    monkeypatch.undo()
