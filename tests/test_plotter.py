import re
import sys
from dataclasses import replace

import numpy as np
import pytest
import shapely

import escherly_nb as es
from escherly_nb.engine.forms.drawing import Limbs
from escherly_nb.engine.forms.page import Page
from escherly_nb.engine.write.plotter import plotted
from escherly_nb.engine.write.svg import pens_svg

MM = 96 / 25.4
PAGE = es.Plotter(page="100x100mm", margin=0)


def square(left, bottom, side):
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * side + (left, bottom)


def ink(drawing, plotter=PAGE):
    return shapely.MultiLineString([x for pen in plotted(drawing, plotter).values() for x in pen])


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="vpype does not run on this Python")
def test_vpype_reads_layers_within_the_margin_and_finds_little_travel_to_save():
    import vpype

    plotter = es.Plotter(page="A5", margin="2cm", pens=3)
    path = es.ImpossibleTree(seed=2).save("x.svg", plotter=plotter)
    document = vpype.read_multilayer_svg(str(path), 0.1)
    assert sorted(document.layers) == [1, 2, 3]
    assert np.divide(document.page_size, MM) == pytest.approx((148, 210), abs=0.01)
    left, top, right, bottom = np.divide(document.bounds(), MM)
    assert min(left, top, 148 - right, 210 - bottom) == pytest.approx(20.5, abs=0.5)
    assert document.pen_up_length() < 0.6 * document.length()
    assert path.read_text().count("fill=") == 1
    assert es.load(path) == es.ImpossibleTree(seed=2)


def test_no_stroke_lies_under_a_nearer_face():
    """Each stroke is on the rim of a face that a depth buffer shows, or hatches just one."""
    from escherly_nb.engine.forms.camera import isometric

    figure = es.ImpossibleFigure.preset("trefoil", palette=["white"], cube_size=0.8, orbit=9)
    mesh = figure.mesh()
    seen = mesh.triangles @ isometric(9).T
    low, high = seen[..., :2].min(axis=(0, 1)), seen[..., :2].max(axis=(0, 1))
    scale = 100 / (1.01 * (high - low).max())
    flat = (seen[..., :2] - (low + high) / 2) * (scale, -scale) + 50
    front = mesh.normals @ isometric(9)[2] > 1e-5
    planes = np.linalg.solve(np.dstack([flat, np.ones(flat.shape[:2])])[front], seen[front, :, 2:])[
        ..., 0
    ]
    tree = shapely.STRtree(shapely.polygons(flat[front]))

    def plane_at(points):
        point, face = tree.query(shapely.points(points), "intersects")
        order = ((planes[face, :2] * points[point]).sum(axis=1) + planes[face, 2]).argsort()
        found = np.zeros((len(points), 3))
        found[point[order]] = planes[face[order]]
        return found

    lines = [line for pen in plotted(figure.drawing(), PAGE).values() for line in pen]
    ends = np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])
    ends = ends[np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) > 0.5]
    along = ends[:, 1] - ends[:, 0]
    aside = 0.06 * along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    across = np.array(
        [
            [plane_at(ends[:, 0] + t * along + off * aside) for t in np.linspace(0.1, 0.9, 7)]
            for off in np.linspace(1, -1, 9)  # a face may show as a sliver through a gap
        ]
    )
    left, on_a_rim = across[0], (np.ptp(across, axis=0).max(axis=2) > 1e-3).mean(axis=0) > 0.7
    on_one_face = (np.ptp(left, axis=0).max(axis=1) < 1e-3) & left[0].any(axis=1)
    assert (on_a_rim | on_one_face).all()
    assert on_a_rim.sum() > 300
    # A hidden edge would lie on one face too, so the lightest, which has no hatching, must be bare.
    tops = planes[mesh.normals[front, 2].argmax()]
    assert not (~on_a_rim & (abs(left[0, :, :2] - tops[:2]).max(axis=1) < 1e-3)).any()


def test_what_is_painted_over_is_cut_away_and_darker_is_denser():
    under = [es.Polygons([square(0, 0, 10)], "black"), es.Strokes([[(0, 0), (10, 10)]], width=0.01)]
    over = [es.Polygons([square(1, 1, 3), square(6, 6, 3)], ["white", "grey"])]
    lines = ink(es.Drawing(under + over))

    def density(left, top):
        return lines.intersection(shapely.box(left, top, left + 24, top + 24)).length

    assert density(13, 63) == 0
    assert 0 < density(63, 13) < 0.6 * density(13, 13)


def test_the_triangles_seam_is_not_drawn_and_no_line_is_drawn_twice():
    drawing = es.ImpossibleFigure().drawing()
    (faces,) = drawing.layers
    bare = es.Drawing([es.Polygons(faces.points, "white")])
    lines, side = ink(bare), np.ptp(np.concatenate(faces.points), axis=0).max()
    rims = shapely.union_all([shapely.LinearRing(f) for f in faces.points], grid_size=1e-3)
    assert lines.length == pytest.approx(rims.length * 100 / 1.01 / side, rel=0.01)
    assert len(lines.geoms) <= 6


def test_your_own_pens_are_used_and_bad_settings_are_named():
    drawing = es.Drawing([es.Polygons([square(0, 0, 1), square(2, 0, 1)], ["#c22", "#23b"])])
    pens = plotted(drawing, es.Plotter(pens="red blue"))
    assert pens["#ff0000"][0][:, 0].max() < pens["#0000ff"][0][:, 0].min()
    assert plotted(es.Drawing([]), PAGE) == {}
    for fault in ({"margin": "11cm"}, {"pens": 0}, {"pens": "rouge"}, {"page": "A99"}, {"pen": 1}):
        with pytest.raises(ValueError, match=f"^{next(iter(fault))}"):
            es.Plotter(**fault)


def test_a_curve_is_one_stroke():
    koch = es.LSystem(axiom="F", rules="F -> F+F--F+F", angle=60, generations=3)
    assert koch.save("x.svg", plotter=True).read_text().count("<path") == 1


def test_a_curve_that_grazes_itself_stays_one_stroke():
    t = np.linspace(0, 50 * np.pi, 6000)
    curve = np.c_[np.sin(1.005 * t), 1.4 * np.sin(3 * t)] * np.exp(-t / 90)[:, None]
    assert len(ink(es.Drawing([es.Strokes([curve])]), es.Plotter(page="A3")).geoms) == 1


def test_shapes_that_geos_would_choke_on_are_mended():
    bow_tie, sliver = [(0, 0), (4, 4), (4, 0), (0, 4)], [(0, 0), (9, 1e-9), (4, 0)]
    hourglass = [(5, 0), (9, 0), (7.01, 2), (9, 4), (5, 4), (6.99, 2)]
    dots = es.Strokes([[(1, 5)], [(2, 5), (2, 5)]], width=[0.5, 0.001])
    lines = ink(es.Drawing([es.Polygons([bow_tie, sliver, hourglass, [(0, 0)] * 3]), dots]))
    assert lines.length > 2000


def test_a_bare_colonized_tree_plots():
    path = es.ColonizedTree(seed=2, foliage=0.02, attractors=3000).save("x.svg", plotter=True)
    assert path.read_text().count("<path") > 100


def test_a_leafy_crown_is_thinned_until_it_is_no_blot():
    from PIL import Image, ImageDraw

    (lines,) = plotted(es.ColonizedTree(seed=4).drawing(), es.Plotter()).values()
    pen = ImageDraw.Draw(page := Image.new("L", (2100, 2970)))
    for line in lines:
        pen.line((10 * line).ravel().tolist(), 255, 3)
    inked = np.asarray(page.reduce(150)) / 255
    assert 0.3 < inked.max() < 0.7


def test_limbs_that_were_clipped_or_mapped_still_have_no_outline_between_them():
    limbs = es.Drawing([Limbs([square(0, 0, 2), square(1, 0.5, 2)], "black")], bounds=(0, 0, 3, 3))
    same = limbs.clipped(square(-1, -1, 9)), replace(limbs.mapped(np.copy), bounds=limbs.bounds)
    assert [ink(one).length for one in same] == pytest.approx([ink(limbs).length] * 2, rel=1e-3)


@pytest.mark.parametrize(("lighter", "pens_used"), [("red", 2), ("gold", 2), ("white", 1)])
def test_the_lightest_colour_is_hatched_by_its_own_pen_unless_it_is_white(lighter, pens_used):
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    outline = es.Strokes([[*square, square[0]]], "navy", 0.01)
    drawing = es.Drawing([es.Polygons([2 * square, square], ["navy", lighter]), outline])
    assert len(plotted(drawing, es.Plotter(pens=2))) == pens_used


def test_dark_outlines_round_pale_shapes_get_a_dark_pen():
    lotus = es.LSystem.preset("lotus", shading="ink")
    darker, _ = plotted(lotus.for_pen().drawing(), es.Plotter(pens=2))
    assert max(bytes.fromhex(darker[1:])) < 64


def test_two_pens_of_one_ink_lose_no_lines():
    lines = es.Strokes([[(0, 0), (1, 0)], [(0, 1), (1, 1)]], ["#ffffff", "#fefefe"], 0.001)
    drawing = es.Drawing([lines], "black")
    assert ink(drawing, es.Plotter(page="100x100mm", margin=0, pens=2)).length == pytest.approx(
        ink(drawing).length
    )


def test_two_colours_get_a_pen_each_although_both_are_nearer_to_one():
    lines = es.Strokes([[(0, 0), (1, 0)], [(0, 1), (1, 1)]], ["black", "grey"], 0.001)
    pens = plotted(es.Drawing([lines]), es.Plotter(pens=["black", "red"]))
    assert pens["#000000"][0][0, 1] > pens["#ff0000"][0][0, 1]  # since y runs down the page


def test_a_tree_for_a_pen_has_no_leaves_to_see_through():
    tree = es.ImpossibleTree(seed=211, leaf_style="zoom")
    assert tree.mesh().lit_colors()[:, 3].min() < 1
    assert tree.for_pen().mesh().lit_colors()[:, 3].min() == pytest.approx(1)


def test_your_pens_keep_their_numbers_and_grey_goes_to_the_black_one():
    shapes = es.Polygons([square(x, 0, 1) for x in range(0, 8, 2)], ["red", "0.9", "0.7", "0.5"])
    plotter = es.Plotter(pens=["red", "green", "black"])
    svg = pens_svg(plotted(es.Drawing([shapes]), plotter), plotter, "{}").decode()
    assert re.findall('label="(.*?)"', svg) == ["1 #ff0000", "3 #000000"]


def test_a_card_keeps_its_design_on_one_side_of_the_fold():
    front = es.Layer(es.ImpossibleFigure(), box=(0.55, 0.1, 0.95, 0.9), backdrop=False)
    card = es.Layers([front], shape="A4 landscape")
    svg = card.save("card.svg", plotter=es.Plotter(page="A4 landscape")).read_text()
    across = re.findall(r"[ML ](\d+\.\d+)[ ,]\d+\.\d+", svg.partition("<g")[2])
    assert min(map(float, across)) > 297 / 2


@pytest.mark.parametrize(("corner", "side", "drawn"), [(30, 40, 40), (0, 100, 80 / 1.01)])
def test_a_drawing_on_paper_keeps_its_size_unless_it_would_pass_a_margin(corner, side, drawn):
    card = es.Drawing(
        [es.Polygons([square(corner, corner, side)], "black")], bounds=(0, 0, 100, 100)
    )
    (lines,) = plotted(
        card, es.Plotter(page="100x100mm", margin=10), Page((100, 100), 300)
    ).values()
    assert np.ptp(np.vstack(lines), axis=0) == pytest.approx([drawn, drawn], abs=0.5)


def test_a_shape_in_a_pens_own_colour_is_hatched_as_densely_as_a_black_one():
    shapes = es.Polygons([square(0, 0, 1), square(2, 0, 1)], ["black", "red"])
    pens = plotted(es.Drawing([shapes]), es.Plotter(pens=["black", "red"]))
    black, red = (shapely.MultiLineString(lines).length for lines in pens.values())
    assert red == pytest.approx(black, rel=0.02)


def test_a_layers_white_background_hides_what_is_under_it_and_has_no_outline():
    def plot(*layers):
        svg = es.Layers(layers, shape="A4").save("x.svg", plotter=True).read_text()
        return np.array(re.findall(r"(\d+\.\d+)[ ,](\d+\.\d+)", svg.partition("<g")[2]), float)

    figure = es.Layer(es.ImpossibleFigure(), box=(0.2, 0.2, 0.8, 0.8))
    hidden = es.Layer(es.Text("x"), box=(0.4, 0.4, 0.6, 0.6))
    assert np.array_equal(plot(hidden, figure), plot(figure))
    assert np.ptp(plot(figure)[:, 1]) < 0.45 * 297  # the box is 0.6 of the page high


@pytest.mark.parametrize("pens", [2, ["black", "blue"]])
def test_a_tiling_under_a_title_keeps_its_pens_and_gets_no_hatched_backdrop(pens):
    def plot(piece):
        text = piece.save("x.svg", plotter=es.Plotter(pens=pens)).read_text()
        return re.findall(r'stroke="(#\w+)"', text)

    tiling = es.Tiling.preset("sky-and-water")
    title = es.Layer(es.Text("Sky"), box=(0, 0.9, 1, 1))
    assert len(plot(tiling)) == 2
    assert plot(es.Layers([es.Layer(tiling, box=(0, 0, 1, 0.9)), title])) == plot(tiling)
    assert tiling.for_pen().background == "#ffffff"
