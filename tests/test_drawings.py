"""A phone's photograph of a drawing, as a tiling's motif."""

from itertools import chain
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw
from scipy import ndimage

import escherly_nb as es
from escherly_nb.engine.color.spaces import rgb
from escherly_nb.engine.forms.drawing import Filled, Wash
from escherly_nb.engine.geometry.shapes import from_outlines
from escherly_nb.engine.write.marks import marks_of
from escherly_nb.engine.write.plotter import plotted
from escherly_nb.tilings.motifs import Mark

FAULTS = Path(__file__).parent / "data/faults"
EVEN = FAULTS / "drawing-even.jpg"
PAPER = (240, 234, 222)
y, x = np.mgrid[:750, :1000]


def drawing():
    return Image.open(EVEN).copy()


def lit(image, light):
    """With a sensor's noise."""
    noise = np.random.default_rng(1).normal(0, 3, (image.height, image.width, 3))
    return (np.asarray(image) * light + noise).clip(0, 255).astype(np.uint8)


def ruled():
    return lit(drawing(), np.where((y % 42 < 2)[..., None], (0.78, 0.86, 0.97), 1))


def squared():
    return lit(drawing(), np.where(((y % 30 < 2) | (x % 30 < 2))[..., None], 0.85, 1))


def pencil():
    return lit(Image.blend(Image.new("RGB", (1000, 750), PAPER), drawing(), 0.35), 1)


def under_a_lamp():
    return lit(drawing(), (1 - ((x - 300) ** 2 + y**2) / 2e6)[..., None] * (0.9, 0.75, 0.5))


def in_a_phones_shadow():
    shadow = ndimage.gaussian_filter(1.0 * ((x > 520) & (y > 330)), 14)
    return lit(drawing(), 1 - 0.45 * shadow[..., None])


def on_a_table(corners, color=(70, 45, 30), sheet=None):
    """The sheet's `corners` go there, clockwise from its top left."""
    rows = []
    for (u, v), (p, q) in zip(corners, [(0, 0), (1000, 0), (1000, 750), (0, 750)], strict=True):
        rows += [[u, v, 1, 0, 0, 0, -p * u, -p * v, p], [0, 0, 0, u, v, 1, -q * u, -q * v, q]]
    rows = np.array(rows, float)
    terms = np.linalg.solve(rows[:, :8], rows[:, 8])
    image = (sheet or drawing()).transform(
        (1200, 900), Image.PERSPECTIVE, terms, 3, fillcolor=color
    )
    return lit(image, 1)


def with_gaps(*boxes):
    image = drawing()
    for box in boxes:
        ImageDraw.Draw(image).rectangle(box, PAPER)
    return lit(image, 1)


HARDER = {
    "ruled": ruled,
    "squared": squared,
    "pencil": pencil,
    "lamp": under_a_lamp,
    "shadow": in_a_phones_shadow,
    "askew": lambda: on_a_table([(260, 40), (1130, 250), (960, 870), (80, 660)]),
    "slanted": lambda: on_a_table([(220, 120), (990, 120), (1130, 800), (70, 800)]),
    "pale table": lambda: on_a_table(
        [(90, 60), (1110, 70), (1120, 840), (80, 830)], (190, 160, 120)
    ),
    "cut off": lambda: on_a_table([(-60, 60), (1080, 60), (1080, 915), (-60, 915)]),
    "three gaps": lambda: with_gaps(
        (480, 250, 510, 300), (520, 460, 545, 500), (330, 480, 380, 505)
    ),
    "phone-sized": lambda: lit(drawing().resize((4000, 3000)), 0.8),
}


def likeness(motif):
    one, other = (es.Tiling(motif=source)._motifs()[0].shape for source in (EVEN, motif))
    return (one & other).area / (one | other).area


@pytest.mark.parametrize("name", ["crayon", "gap", "shadow", "table"])
@pytest.mark.slow
def test_each_photograph_gives_the_same_cat(name):
    assert likeness(FAULTS / f"drawing-{name}.jpg") > 0.93


@pytest.mark.slow
@pytest.mark.parametrize("name", HARDER)
def test_so_does_a_harder_one(name):
    assert likeness(HARDER[name]()) > 0.9


def test_the_cat_is_whole_and_has_no_signature():
    shape = es.Tiling(motif=EVEN)._motifs()[0].shape
    left, bottom, right, top = shape.bounds
    assert (right - left) / (top - bottom) == pytest.approx(1.5, abs=0.08)
    assert 0.55 < shape.area / shape.convex_hull.area < 0.7


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (lambda: lit(Image.new("RGB", (1000, 750), PAPER), 1 - x[..., None] / 3000), "blank"),
        (
            lambda: on_a_table(
                [(90, 60), (1110, 70), (1120, 840), (80, 830)],
                sheet=Image.new("RGB", (1000, 750), PAPER),
            ),
            "blank",
        ),
        (lambda: with_gaps((330, 380, 800, 620)), "wide gap"),
        (lambda: es.Droste().render(400), "no plain ground"),
    ],
)
@pytest.mark.parametrize("field", ["motif", "partner"])
def test_what_holds_no_figure_is_refused_with_the_cause(picture, cause, field):
    with pytest.raises(ValueError, match=f"{field}: .*{cause}"):
        es.Tiling(**{field: picture()})


def test_a_crayons_strokes_do_not_hide_the_pens_lines():
    (motif,) = es.Tiling(motif=FAULTS / "drawing-crayon.jpg")._motifs()
    dark = motif.shape & shapely.union_all([mark.shape for mark in motif.marks if mark.tone < -0.5])
    assert len(motif.marks) < 150 and 0.01 < dark.area < 0.3


@pytest.mark.slow
@pytest.mark.gl
def test_a_drawing_keeps_its_own_colours_and_its_tile():
    piece = es.Tiling(motif=FAULTS / "drawing-crayon.jpg", palette="Motif")
    red, green, blue = piece.render(200)[..., :3].reshape(-1, 3).T.astype(int)
    assert ((red > green) & (green > blue + 40)).mean() > 0.4  # the orange crayon
    assert np.array_equal(piece.tile.points, piece.but(palette=None).tile.points)
    assert rgb(piece.colors.stops[0]).argmax() == 2  # the blue pen
    assert es.load(piece.save("x.json")) == piece
    assert piece.stages == ("figure", "fit", "sides", "picture")
    assert piece.plot("figure").collections


def test_own_colours_need_a_picture():
    with pytest.raises(ValueError, match="give a motif"):
        es.Tiling(palette="motif")
    with pytest.raises(ValueError, match="not a palette"):
        es.Droste(palette="motif")


def test_a_sheet_to_colour_has_the_drawings_own_lines_and_few_more():
    piece = es.Tiling(motif=FAULTS / "drawing-table.jpg", fill=False)
    pattern = piece._pattern()
    art = pattern.paints.line_art(shapely.Polygon(piece.tile.outline), pattern.marks[0])
    assert 4 < shapely.length(np.concatenate(art)).sum() < 14  # both sides of each line


def test_a_sheet_to_colour_shades_what_the_animal_cannot_fill_in_ink_that_a_plot_omits():
    drawing = es.Tiling(motif=FAULTS / "drawing-table.jpg", fill=False, across=2).drawing()
    others = [layer for layer in drawing.layers if not isinstance(layer, Wash)]
    (wash,) = (layer for layer in drawing.layers if isinstance(layer, Wash))
    assert np.array_equal(wash.color, others[-1].color)  # any other than the edges' looks smudged
    with_wash, without = (marks_of(one, 0.003) for one in (drawing, es.Drawing(others)))
    assert np.array_equal(with_wash.segments, without.segments)


def test_a_plots_second_pen_fills_what_the_animal_cannot_and_the_cuts_stay_whole():
    piece = es.Tiling(motif=FAULTS / "drawing-table.jpg", across=2).for_pen()
    drawing = piece.drawing()
    (wash,) = (layer for layer in drawing.layers if isinstance(layer, Wash))
    solid = [layer.points for layer in drawing.layers if isinstance(layer, Filled)]
    filled = shapely.union_all(shapely.make_valid(from_outlines(chain(*solid))))
    spare = shapely.union_all(shapely.make_valid(from_outlines(wash.points)))
    edges = shapely.MultiLineString(drawing.layers[-1].points)
    assert (spare - filled - edges.buffer(0.015)).area < 0.02 * spare.area
    assert (spare & filled & edges.buffer(0.008)).area < 0.02 * spare.area

    def cut_length(tiling):
        cuts = next(iter(plotted(tiling.drawing(), es.Plotter(pens=2)).values()))
        return sum(shapely.LineString(line).length for line in cuts)

    assert cut_length(piece) == pytest.approx(cut_length(piece.but(detail=0)), rel=0.002)


def test_line_art_has_no_line_where_a_mark_is_covered_or_meets_its_mirror_image():
    halves = [Mark("area", 1, shapely.box(left, 0, left + 1, 1)) for left in (-1, 0)]
    patch = Mark("area", -0.5, shapely.box(0.5, 0.25, 1.5, 0.75))
    pupil = Mark("spot", -1, shapely.Point(-0.5, 0.5).buffer(0.1))
    paints = es.Tiling()._pattern().paints
    lines, (filled,) = paints.line_art(shapely.box(-3, -3, 3, 3), [*halves, patch, pupil])
    assert shapely.length(lines).sum() == pytest.approx(5.5 + 3, rel=0.01)
    assert filled.contains(pupil.shape)
