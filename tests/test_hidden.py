"""A saved file holds no part of a picture that can never show, and no folder's name."""

import json
import re
import subprocess
import zlib
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pictures import decode, difference, on_paper
from PIL import Image, ImageDraw

import escherly_nb as es
from escherly_nb.engine.forms.scene import Texture
from escherly_nb.engine.forms.visibility import all_visible, without_hidden
from escherly_nb.engine.gl.runner import render_scene

FOLDER = Path("Clients/Acme")
SIDE = 600
CORNER, MIDDLE, LEFT = (0.02, 0.02, 0.1, 0.1), (0.47, 0.47, 0.53, 0.53), (0.05, 0.45, 0.15, 0.55)


@pytest.fixture(autouse=True)
def private_folder(scratch_folder):
    FOLDER.mkdir(parents=True)


def photo(secret=None, name="photo.png", alpha=255):
    """Green and blue bands, with a magenta patch in a box given as fractions."""
    x, y = np.meshgrid(*[np.linspace(0, 1, SIDE)] * 2)
    bands = np.dstack([40 + 0 * x, 170 + 60 * np.sin(20 * x), 120 + 90 * np.sin(14 * y)])
    image = Image.fromarray(bands.astype(np.uint8)).convert("RGBA")
    if secret:
        image.paste((255, 0, 255, alpha), tuple(round(SIDE * share) for share in secret))
    image.save(FOLDER / name)
    return str(FOLDER / name)


def disc(black=0, name="disc.png"):
    image = Image.new("L", (200, 200), black)
    ImageDraw.Draw(image).ellipse((30, 30, 170, 170), 255)
    image.save(FOLDER / name)
    return str(FOLDER / name)


def card():
    Image.new("RGB", (50, 50), "tan").save(FOLDER / "card.png")
    return str(FOLDER / "card.png")


def with_hole():
    image = Image.open(photo(CORNER))
    image.paste((0, 0, 0, 0), (250, 250, 350, 350))
    image.save(FOLDER / "photo.png")
    return str(FOLDER / "photo.png")


def pictures_in(path):
    """Every picture that can be taken out of a file, as rows of red, green and blue."""
    if path.suffix == ".pdf":
        subprocess.check_call(["pdfimages", "-png", path, "found"])
        files = [file.read_bytes() for file in Path().glob("found-*")]
    elif path.suffix in (".svg", ".html"):
        files = list(map(b64decode, re.findall(r'data:image/\w+;base64,(.*?)"', path.read_text())))
    else:
        files = [path.read_bytes()]
    if path.suffix == ".html":
        texts = dict(re.findall(r'data-escherly="(\w+)">([^<]*)', path.read_text()))
        assert texts
        for kind, digest in re.findall(r'"\w{12}\.(u1|jpeg)": "(\w+)"', path.read_text()):
            text = texts[digest]
            if kind == "jpeg":
                files.append(b64decode(text))
            else:
                content = zlib.decompress(b64decode(text))
                yield np.frombuffer(content[: len(content) // 4 * 4], np.uint8).reshape(-1, 4)
    yield from (decode(file).reshape(-1, 4) for file in files)


def holds_patch(path):
    pictures = list(pictures_in(path))
    assert pictures
    return any((abs(rows[:, :3] - np.array([255, 0, 255])).max(1) < 60).any() for rows in pictures)


def cover(**fields):
    return es.BookCover(tree=es.LSystem(generations=1), **fields)


def over(layer):
    return es.Layers([photo(MIDDLE), layer])


HIDING = {
    "mask": lambda: es.Layers([es.Layer(photo(CORNER), mask=disc())]),
    "greyish mask": lambda: es.Layers([es.Layer(photo(CORNER), mask=disc(black=3))]),
    "turned mask": lambda: es.Layers([es.Layer(photo(CORNER), mask=disc(), rotation=30)]),
    "past the page": lambda: es.Layers([es.Layer(photo(LEFT), box=(-0.3, 0, 0.7, 1))]),
    "turned past the page": lambda: es.Layers([es.Layer(photo(CORNER), rotation=45)]),
    "cropped": lambda: es.Layers([es.Layer(photo(LEFT), fit="cover")], shape=(1, 2)),
    "unseen": lambda: es.Layers([card(), es.Layer(photo(MIDDLE), opacity=0)]),
    "too faint to see": lambda: es.Layers([card(), es.Layer(photo(MIDDLE), opacity=0.01)]),
    "faded twice": lambda: es.Layers(
        [es.Layer(es.Layers([es.Layer(photo(MIDDLE), opacity=0.1)]), opacity=0.1)]
    ),
    "its own alpha": lambda: es.Layers([photo(MIDDLE, alpha=0)]),
    "its own alpha on a sheet": lambda: es.sheet([photo(MIDDLE, alpha=0)]),
    "under a picture": lambda: over(es.Layer(card(), box=(0.4, 0.4, 0.6, 0.6), rotation=20)),
    "under a masked picture": lambda: over(es.Layer(card(), mask=disc())),
    "under vectors": lambda: over(es.Layer(es.TwistedGrid(), box=(0.4, 0.4, 0.6, 0.6))),
    "under what moves": lambda: over(es.Layer(es.Oscillators(count=9), box=(0.4, 0.4, 0.6, 0.6))),
    "under type": lambda: over(
        es.Layer(es.Text("█", font="DejaVu Sans"), box=(0.3, 0.3, 0.7, 0.7))
    ),
    "nested": lambda: es.Layers([es.Layer(es.Layers([photo(CORNER)]), mask=disc())]),
    "nested cover": lambda: over(es.Layers([card()], background="transparent")),
    "a masked sheet": lambda: es.Layers([es.Layer(es.sheet([photo(CORNER)]), mask=disc())]),
    "keyframes": lambda: es.keyframes(HIDING["mask"](), seconds=0.2, background=["red", "blue"]),
    "droste circle": lambda: es.Droste(image=photo(CORNER)),
    "droste reach": lambda: es.Droste(image=photo(LEFT), frame="rectangle", reach=(0.5, 1)),
    "droste copy": lambda: es.Droste(image=photo(MIDDLE), feather=0.2),
    "droste corners": lambda: es.Droste(image=photo(MIDDLE), frame="corners"),
    "droste hole": lambda: es.Droste(image=with_hole(), frame="alpha"),
    "droste in layers": lambda: es.Layers([es.Droste(image=photo(CORNER))]),
    "warp": lambda: es.Warp(image=photo(LEFT), map="z / 2"),
    "masked warp": lambda: es.Layers(
        [es.Layer(es.Warp(image=photo(CORNER), map="z"), mask=disc())]
    ),
    "cover's arch": lambda: cover(front=photo((0.2, 0.01, 0.25, 0.06)), composition="arch"),
    "cover's roundel": lambda: cover(front=photo(CORNER), composition="roundel"),
    "cover's crop": lambda: cover(front=photo((0, 0.4, 0.08, 0.6))),
    "cover's logo": lambda: cover(front=photo((0.495, 0.925, 0.505, 0.935)), logo=card()),
    "logo's alpha": lambda: cover(logo=photo(MIDDLE, alpha=0)),
    "covered shader": lambda: es.Layers([es.Shader(inputs={"a": photo(MIDDLE)}), card()]),
}


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("suffix", [".png", ".pdf", ".svg", ".html"])
@pytest.mark.parametrize("name", HIDING)
def test_a_patch_that_never_shows_is_not_in_the_file(name, suffix):
    piece = HIDING[name]()
    if suffix == ".html" and isinstance(piece, es.Sheet):
        piece = es.Layers([piece])
    path = piece.save(f"out/x{suffix}", SIDE)
    assert not holds_patch(path)
    assert b"Acme" not in path.read_bytes()
    if suffix in (".pdf", ".svg"):
        wanted = piece.render(300)
        assert difference(on_paper(path, wanted.shape[1::-1]), wanted).mean() < 4


SHOWING = {
    "plain": lambda: es.Layers([photo(CORNER)]),
    "through a veil": lambda: over(es.Layer(card(), opacity=0.9)),
    "beside a cover": lambda: over(es.Layer(card(), box=(0, 0, 0.46, 1), fit="cover")),
    "in an arch": lambda: cover(front=photo((0.1, 0.9, 0.2, 0.98)), composition="arch"),
    "on a front": lambda: cover(front=es.Layers([photo((0.4, 0.55, 0.45, 0.6))]), binding="right"),
    "in a mask": lambda: es.Layers([es.Layer(photo(MIDDLE), mask=disc())]),
}


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("suffix", [".pdf", ".svg", ".html"])
@pytest.mark.parametrize("name", SHOWING)
def test_a_patch_that_shows_is_in_the_file(name, suffix):
    assert holds_patch(SHOWING[name]().save(f"x{suffix}", SIDE))


@pytest.mark.slow
@pytest.mark.gl
def test_a_page_holds_what_any_setting_of_its_controls_shows():
    piece = es.Droste(image=photo(MIDDLE))
    assert not holds_patch(piece.save("turn.html", 200, controls=["turn"]))
    assert holds_patch(piece.save("scale.html", 200, controls=["scale"]))


def test_a_mask_loses_its_part_that_is_off_the_page():
    mask = Image.new("L", (100, 100), 255)
    mask.paste(77, (5, 40, 15, 60))
    mask.save("mask.png")
    path = es.Layers([es.Layer(card(), box=(-0.3, 0, 0.7, 1), mask="mask.png")]).save("x.svg", 300)
    assert not any((rows[:, 0] == 77).any() for rows in pictures_in(path))


READERS = [
    {"frame": "circle", "scale": 3, "center": (0.4, 0.6), "turn": 30},
    {"frame": "rectangle", "reach": (0.9, 0.5), "turn": 50, "scale": 2},
    {"frame": "rectangle", "feather": 0.4, "center": (0.3, 0.5)},
    {"frame": "rectangle", "mirrored": True, "turn": 35, "reach": (0.8, 0.6), "scale": 2},
    {"frame": "circle", "levels": 2},
    {"frame": "corners", "feather": 0.3},
    {"corners": [(0.1, 0.1), (0.7, 0.3), (0.7, 0.6), (0.15, 0.9)], "mirrored": True},
    {"corners": [(0.1, 0.1), (0.7, 0.3), (0.7, 0.6), (0.15, 0.9)], "feather": 0.2},
    {"frame": "alpha", "turn": 20},
    {"frame": "alpha", "levels": 2},
    {"untwist": True, "arms": 2},
    {"map": "z**2 / 3 + 0.2"},
    {"map": "exp(2 * z) / 20", "outside": "transparent"},
]


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("fields", READERS, ids=json.dumps)
def test_a_spiral_or_a_warp_looks_the_same_without_the_rest(fields):
    image = with_hole() if fields.get("frame") == "alpha" else photo()
    scene = (es.Warp if "map" in fields else es.Droste)(image=image, **fields).scene((400, 400))
    visible = scene.shows(all_visible((1, 1)))["image"]
    pixels = without_hidden(scene.textures["image"].pixels, visible)
    bare = replace(scene, textures={"image": Texture(pixels, mipmaps=True)})
    for time in (0, 2.5):
        changes = difference(*(render_scene(one, (400, 400), time) for one in (scene, bare)))
        assert (changes.max(axis=2) > 16).mean() < 0.001
