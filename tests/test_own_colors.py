"""A user's own colours appear as given, with no hue that is not among them."""

import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgba_array

import escherly_nb as es
from escherly_nb.engine.color.spaces import hex_color, to_oklab
from escherly_nb.engine.forms.drawing import each_color

BLACK, WHITE, BLUE, PINK, YELLOW = "#000000", "#ffffff", "#0078bf", "#ff48b0", "#ffe800"
PALETTES = [[BLACK, WHITE], [BLUE, YELLOW], [BLACK, BLUE, PINK, YELLOW], ["#00274c", PINK]]
FLAT = {
    "building": es.ImpossibleBuilding(seed=9, shading="flat"),
    "waterfall": es.ImpossibleBuilding(seed=4, shading="flat"),
    "figure": es.ImpossibleFigure(),
    "tree": es.ImpossibleTree(seed=3, shading="flat", width=25, height=26),
    "sculpture": es.Sculpture(),
    "tiling": es.Tiling(seed=3),
    "tiling of four colours": es.Tiling(seed=3, symmetry="p4"),
}
INKED = {"figure": es.ImpossibleFigure(shading="ink"), "grid": es.TwistedGrid()}


def colors_of(piece):
    drawing = piece.vectors()
    colors = [each_color(layer.color, len(layer.points)) for layer in drawing.layers]
    if not isinstance(piece, es.Tiling):  # whose tiles cover it
        colors.append(each_color(drawing.background, 1))
    return np.vstack(colors)[:, :3]


def is_foreign(colors, palette):
    """Whether each is no grey, and its hue is more than 8° from every one in the `palette`."""
    given = to_rgba_array(palette)[:, :3]
    hues = rgb_to_hsv(given)[np.ptp(given, axis=1) > 0, 0]
    away = abs((rgb_to_hsv(colors)[:, :1] - hues + 0.5) % 1 - 0.5)
    return (np.ptp(colors, axis=1) > 0.08) & (away > 8 / 360).all(axis=1)


@pytest.mark.parametrize("name", FLAT)
@pytest.mark.parametrize("palette", PALETTES, ids=str)
def test_a_flat_piece_has_no_other_hue_and_shows_them_as_given(name, palette):
    colors = colors_of(FLAT[name].but(palette=palette))
    assert not is_foreign(colors, palette).any()
    gaps = abs(colors[:, None] - to_rgba_array(palette)[:, :3]).max(axis=2).min(axis=0)
    places = {"figure": 3, "sculpture": 2, "tree": 1}.get(name, 4)
    assert (gaps < 1 / 255).sum() >= min(len(palette), places)


@pytest.mark.gl
@pytest.mark.parametrize("name", ["building", "lit building", "tree", "tiling"])
def test_black_and_white_render_as_greys(name):
    piece = FLAT.get(name, es.ImpossibleBuilding(seed=4))
    pixels = piece.but(palette=[BLACK, WHITE]).render(300)[..., :3]
    assert np.ptp(pixels, axis=2).max() <= 10
    assert pixels.min() < 3 and pixels.max() > 252


def test_a_tiling_spares_its_darkest_for_the_lines_if_it_has_enough():
    tiles, lines = es.Tiling(palette=PALETTES[2], symmetry="p1", detail=0).drawing().layers
    assert set(map(hex_color, tiles.color)) == {BLUE, PINK, YELLOW}
    assert hex_color(lines.color) == BLACK


@pytest.mark.parametrize("color", [BLACK, WHITE, BLUE])
def test_one_colour_still_tells_faces_and_tiles_apart(color):
    for piece in es.ImpossibleFigure(), es.Tiling(symmetry="p1", detail=0):
        shapes = piece.but(palette=[color]).drawing().layers[0]
        tones = set(map(hex_color, shapes.color))
        assert len(tones) == 3 and color in tones


def test_a_regions_colour_is_exact_in_flat_shading():
    tree = FLAT["tree"].but(palette=[BLACK, WHITE], trunk_color="#ff8800", leaf_color="#ff8800")
    colors = colors_of(tree)
    assert not is_foreign(colors, ["#ff8800"]).any()
    assert "#ff8800" in set(map(hex_color, colors))


@pytest.mark.parametrize("name", INKED)
@pytest.mark.parametrize(
    ("palette", "background", "wanted"),
    [
        ([BLUE, WHITE], None, {BLUE, WHITE}),
        ([BLUE, YELLOW], "black", {YELLOW, BLACK}),
        (["#ff0000"], "white", {"#ff0000", WHITE}),
    ],
)
def test_ink_is_the_one_that_shows_best_on_its_paper(name, palette, background, wanted):
    piece = INKED[name].but(palette=palette, background=background)
    assert set(map(hex_color, colors_of(piece))) == wanted


def test_pale_ink_gets_dark_paper_unless_the_paper_is_given():
    colors = es.ImpossibleFigure(palette=[YELLOW]).colors
    assert colors.paper_and_ink(None) == (colors.sky, YELLOW)
    assert max(to_rgba_array(colors.paper_and_ink(WHITE)[1])[0, :3]) < 0.2


def test_the_glow_and_the_roots_take_the_colours_of_the_flower_and_the_trunk():
    tree = es.ImpossibleTree(bloom="two-flowers", flower_color="#0000ff", trunk_color="#ff0000")
    uniforms = tree.scene((64, 64)).uniforms
    assert list(uniforms["accent_color"]) == pytest.approx([0, 0, 1])
    assert list(uniforms["bark_color"]) == pytest.approx([1, 0, 0])


def colors_by_region(tree, region):
    """The colours of the faces that show of one region's cubes."""
    mesh, faces = tree._mesh_at(tree.faces(), None)
    shown = (mesh.normals.sum(axis=1) > 0.1) & tree.grow().within(region)[faces["cube"].astype(int)]
    return mesh.color[shown, :3]


@pytest.mark.parametrize("inversion", ["none", "tree"])
def test_a_flat_trunk_has_three_clear_tones_of_which_one_is_as_given(inversion):
    palette = ["#2b1b4d", "#1fa39a", "#ff7a45"]
    tree = es.ImpossibleTree(seed=211, palette=palette, shading="flat", inversion=inversion)
    tones, counts = np.unique(
        np.rint(255 * colors_by_region(tree, "trunk")), axis=0, return_counts=True
    )
    commonest = tones[counts.argsort()[-3:]]
    assert [0x2B, 0x1B, 0x4D] in commonest.tolist()
    assert np.diff(np.sort(commonest.mean(axis=1))).min() > 25


@pytest.mark.parametrize("seed", [3, 211])
def test_flat_leaves_never_take_the_last_of_three_colours(seed):
    tree = es.ImpossibleTree(seed=seed, palette=["navy", "teal", "orangered"], shading="flat")
    red, green, _ = colors_by_region(tree, "leaf").T
    assert len(red) and (red <= green + 0.01).all()


def test_shading_shows_on_a_nearly_black_tile():
    ramps = es.Tiling(palette=["#1b1440", "#e0457b", "#ffc93c"])._pattern().paints.ramps
    _, tiles, shades, _ = to_oklab(ramps)[..., 0].T
    assert abs(tiles - shades).min() > 0.08


@pytest.mark.gl
def test_a_trees_own_background_keeps_its_colour_while_the_tree_is_grey():
    pixels = es.ImpossibleTree(seed=7, background="#b0202e").render(200, time=9)[..., :3]
    assert abs(pixels[5, 5].astype(int) - (0xB0, 0x20, 0x2E)).max() <= 1
    trunk = pixels[140, 100].astype(int)
    assert np.ptp(trunk) < 6
