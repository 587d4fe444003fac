"""Vector art stays sharp deep inside a Droste, and the gallery holds itself."""

from pathlib import Path

import numpy as np
import pytest
from pictures import difference

import escherly_nb as es
from escherly_nb.droste.sources import gallery
from escherly_nb.engine.gl.runner import render_scene
from escherly_nb.engine.read.svg import draw_svg_closer
from escherly_nb.widgets.form import tried

RADII = 500 * 0.5 ** np.arange(0, 13, 0.5)
"""Those of black and white discs by turns, which repeat at every halving."""
HEADS = [
    'viewBox="-500 -500 1000 1000"',
    'width="10cm" height="10cm" viewBox="-500 -500 1000 1000"',
    'width="1000" height="1000"',
]


def target(head=HEADS[0]):
    middle = 0 if "viewBox" in head else 500
    discs = [
        f'<circle cx="{middle}" cy="{middle}" r="{radius}" fill="{"white" if n % 2 else "black"}"/>'
        for n, radius in enumerate(RADII)
    ]
    Path("x.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" {head}>{"".join(discs)}</svg>'
    )
    return "x.svg"


class Target(es.Piece):
    kind = "target-for-closeups"

    def drawing(self, time=None):
        circle = np.exp(1j * np.linspace(0, 2 * np.pi, 400))[:, None].view(float)
        discs = es.Polygons(RADII[:, None, None] * circle, ["black", "white"] * 13, seal=0)
        return es.Drawing([discs], "white", (-500, -500, 500, 500))


def grey_share(pixels):
    return (abs(pixels[..., 1] - 127.5) < 100).mean()


@pytest.mark.parametrize("head", [*HEADS, None])
@pytest.mark.slow
def test_it_is_as_sharp_at_any_depth(head):
    piece = es.Droste(image=target(head) if head else Target(), scale=256, arms=0)
    outermost = piece.render(300)
    for zoom in 4, 32, 128:
        assert difference(piece.but(zoom=zoom).render(300), outermost).mean() < 2
    assert grey_share(outermost) < 0.06
    assert grey_share(piece.but(zoom=128, filter="bilinear").render(300)) > 0.3


@pytest.mark.gl
@pytest.mark.parametrize("fields", [{}, {"center": (0.4, 0.55), "scale": 20, "frame": "rectangle"}])
def test_the_shader_agrees(fields):
    piece = es.Droste(**{"image": target(), "scale": 256, "zoom": 9} | fields)
    size = 300, 300
    assert difference(render_scene(piece.scene(size), size), piece.render(size)).mean() < 2


@pytest.mark.slow
def test_the_gallery_is_the_same_256_times_closer_outside_its_print():
    whole, inner = (draw_svg_closer(gallery(), 400, zoom, (0.5, 0.5)) for zoom in (1, 256))
    apart = difference(whole, inner)
    apart[115:250, 115:300] = 0
    assert apart.mean() < 0.5


@pytest.mark.slow
def test_no_part_of_the_print_gallery_is_empty():
    blocks = es.Droste.preset("print-gallery").render(400)[..., 0].reshape(8, 50, 8, 50)
    assert blocks.std(axis=(1, 3)).min() > 4


def test_a_panel_gives_the_gallery_its_frame():
    piece, _ = tried(es.Droste(), "scenery", "gallery")
    assert (piece.frame, piece.scale) == ("rectangle", 256)


def test_a_lit_piece_keeps_its_light_at_any_scale():
    tree = es.ImpossibleTree()
    lit = [tree, es.ColonizedTree(), es.Layers([tree]), es.ImpossibleFigure(shading="metal")]
    flat = [tree.but(shading="ink"), es.Tiling(), es.Text(), es.Layers([es.ImpossibleFigure()])]
    assert all(es.Droste(image=piece, scale=9)._sampled == piece for piece in lit)
    assert all(es.Droste(image=piece, scale=9)._sampled.count == 4 for piece in flat)
