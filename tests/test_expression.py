"""A piece's Python text equals it, wherever its folder goes."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from own_pieces import Dial
from PIL import Image

import escherly_nb as es
from escherly_nb.engine.piece.expression import expression, write_with_arrays

NOISE = np.random.RandomState(0).random_sample
LONG = np.arange(70_000)


def photograph():
    Image.new("RGB", (6, 4), "red").save("it's a photo.png")
    return "it's a photo.png"


def ring(count):
    return {"nodes": count, "arcs": [[n, (n + 1) % count, 1] for n in range(count)]}


STYLE = es.styles()["leaf"]["toon"].but(peak={"size": 2})
PIECES = {
    "a block": lambda: es.Creature(block=es.Creature(seed=4).facts),
    "a file": lambda: es.Droste(image=Path(photograph()).resolve()),
    "an image in memory": lambda: es.Droste(image=NOISE((30, 40, 3)), arms=2),
    "a tiny one": lambda: es.Warp(image=np.eye(2), map="log >> exp"),
    "heights": lambda: es.Landscape(heights=NOISE((500, 500)), spacing=30),
    "a few phases": lambda: es.Oscillators(count=3, graph="ring", phases=[1, 2, 0.1], moment=2),
    "a small graph": lambda: es.Oscillators(graph=ring(4)),
    "a large graph": lambda: es.Oscillators(graph=ring(70_000)),
    "a large skeleton": lambda: es.Skeleton(np.c_[LONG % 7, LONG], LONG - 1).as_piece(),
    "nested": lambda: es.Shader(
        inputs={"z": es.ImpossibleTree(leaf_style=STYLE), "a": photograph(), "b": np.eye(3)},
        uniforms={"k": [1, 2]},
    ),
    "a palette": lambda: es.Warp(palette=es.Palette("mine", ("#112233",), "#ffffff", "#000000")),
    "a film": lambda: es.animate(es.Droste(image=photograph()), turn=range(900)),
    "a sheet": lambda: es.sheet([es.Droste(image=NOISE((20, 20))), photograph()]),
    "a class of one's own": lambda: Dial(palette=["red", "navy"]),
}


@pytest.mark.parametrize("make", PIECES.values(), ids=list(PIECES))
def test_it_equals_the_piece_after_the_folder_has_moved(make, tmp_path):
    Path("old").mkdir()
    os.chdir("old")
    text = expression(piece := make())
    write_with_arrays(Path("whole.json"), piece.recipe(Path()), piece)
    os.chdir(shutil.move(tmp_path / "old", tmp_path / "new"))
    assert eval(text, {"es": es}) == es.load("whole.json") == piece
    assert len(text) < 700


def test_only_new_arrays_write_a_new_file():
    piece = es.Droste(image=NOISE((30, 30)))
    texts = {expression(piece.but(turn=turn)) for turn in range(5)}
    assert (len(texts), len(list(Path("recipes").iterdir()))) == (5, 2)


def test_a_damaged_file_of_arrays_is_named():
    text = expression(es.Droste(image=NOISE((30, 30))))
    next(Path("recipes").glob("*.npz")).write_bytes(b"PK\3\4")
    with pytest.raises(ValueError, match=r"array-\w+\.npz: this is not an \.npz file of arrays"):
        eval(text, {"es": es})
