"""Type in any script and any font."""

from pathlib import Path

import numpy as np
import pytest
import shapely
import uharfbuzz
from fontTools.ttLib import TTFont
from matplotlib import font_manager
from stress import DATA

import escherly_nb as es
from escherly_nb.engine.forms.page import Line
from escherly_nb.engine.text.fonts import Font
from escherly_nb.engine.text.lines import tidy, wrapped
from escherly_nb.engine.write.plotter import plotted

OVERLAP = DATA / "faults/overlap.ttf"
TALL_MARK = DATA / "faults/tall-mark.ttf"


def lines_of(text, frame=None):
    parts = text.paste_up(frame or (text.aspect, 1))
    return [part for part in parts if isinstance(part, Line)]


def from_left(line):
    return "".join(cluster.text for cluster in line.clusters())


@pytest.mark.parametrize("reverse", [False, True], ids=["clockwise", "anticlockwise"])
def test_a_pen_fills_the_place_where_contours_overlap(reverse):
    font = TTFont(OVERLAP)
    if reverse:
        glyph = font["glyf"]["X"]
        glyph.coordinates = type(glyph.coordinates)(list(glyph.coordinates)[::-1])
    font.save("plus.ttf")
    text = es.Text("X", font="plus.ttf")
    pens = plotted(text.drawing(), es.Plotter(page="100x100mm", margin=0))
    ink = shapely.MultiLineString([stroke for pen in pens.values() for stroke in pen])
    assert ink.distance(ink.envelope.centroid) < 1


def test_the_shapes_of_letters_keep_their_counters_and_never_cross():
    font = Font.of(None, 900)  # whose thickened letters run into each other
    rings = [shapely.LinearRing(ring) for ring in font.rings("fjord Qy")]
    assert shapely.MultiLineString(rings).is_simple
    assert sum(not shapely.LinearRing(ring).is_ccw for ring in Font.of(None).rings("Bo")) == 3


@pytest.mark.parametrize(
    ("words", "font"),
    [("I", TALL_MARK), ("ỂẤ", "DejaVu Serif"), ("ģ\u0323\u0331", "DejaVu Serif"), ("Qf", None)],
)
def test_whole_glyphs_are_in_the_frame(words, font):
    drawing = es.Text(words, font=font, weight=None if font else 900).drawing()
    points = np.vstack([outline for layer in drawing.layers for outline in layer.points])
    assert (np.nanmin(points, axis=0) >= drawing.bounds[:2]).all()
    assert (np.nanmax(points, axis=0) <= drawing.bounds[2:]).all()


def test_a_letter_that_leans_out_of_its_width_is_in_the_frame():
    font = TTFont(OVERLAP)
    font["hmtx"]["X"] = 400, 50
    font.save("narrow.ttf")
    assert not es.Text("X", font="narrow.ttf").render(100)[:, [0, -1], 3].any()


def test_tall_marks_keep_clear_of_the_line_above():
    font = TTFont(TALL_MARK)
    font["glyf"]["I"].coordinates.scale((1, 1.5))
    font.save("taller.ttf")
    cover = es.BookCover(title="I\nI", author="", blurb="I\nI", spine=0, font="taller.ttf")
    title, second_title, blurb, second_blurb = cover._lines()
    for upper, lower in (title, second_title), (blurb, second_blurb):
        assert upper.at[1] - lower.at[1] >= 1.72 * upper.size
    upper, lower = lines_of(es.Text("I\nI", font="taller.ttf"))
    assert upper.at[1] - lower.at[1] >= 1.72 * upper.size


def test_a_family_in_a_collection_is_that_face(monkeypatch):
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    font_manager.fontManager.addfont(DATA / "faults/two-families.ttc")
    if "Pair Flat" not in font_manager.get_font_names():
        pytest.skip("before 3.11, matplotlib lists only a collection's first font")
    for family, size in ("Pair Flat", (0.7, 0.1)), ("Pair Upright", (0.1, 0.7)):
        (line,) = lines_of(es.Text("I", font=family))
        assert np.ptp(line.font.outline("I").vertices, axis=0) == pytest.approx(size)


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
def test_a_web_font_is_read_and_a_damaged_one_is_named(flavor):
    font = TTFont(OVERLAP)
    font.flavor = flavor
    file = Path(f"web.{flavor}")
    font.save(file)
    assert (es.Text("X", font=file).render(40) == es.Text("X", font=OVERLAP).render(40)).all()
    file.write_bytes(file.read_bytes()[:-60] + bytes(60))
    with pytest.raises(ValueError, match=r"font: web\.woff2? is not a font .* or it is damaged"):
        es.Text("X", font=file)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("מאת Escher (1898)", "Escher (1898) תאמ"),
        ("הנחה 50%", "50% החנה"),
        ("אב 12.5 גד ok go", "ok go דג 12.5 בא"),
        ("to אב גד, 7", "to 7 ,דג בא"),
        ("😀 אב 1-2", "1-2 בא 😀"),
        ("a \u2067b אב!\u2069 c", "a \u2067!בא b\u2069 c"),
    ],
)
def test_mixed_directions_are_in_unicodes_order(typed, shown):
    assert "".join(c.text for c in Font.of("DejaVu Sans").clusters(typed)) == shown


def test_a_line_keeps_the_directions_that_its_paragraph_gave_it():
    text = es.Text("ספר מאת M. C.\u00a0X. Escher ועוד.", font="DejaVu Sans", type_size=0.1)
    first, second = map(from_left, lines_of(text, (0.9, 1)))
    assert (first, second) == ("M. C.\u00a0X. תאמ רפס", ".דועו Escher")


def test_a_formula_takes_its_place_in_a_line_that_reads_leftward():
    lines = lines_of(es.Text("אב $x$ גד $y$.", font="DejaVu Sans"))
    shown = "".join(from_left(line) for line in sorted(lines, key=lambda line: line.at[0]))
    assert shown == ".y דג x בא"


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("10\u00a0km away", ["10\u00a0km", "away"]),
        ("ab\u200bcd", ["ab\u200b", "cd"]),
        ("self-similar", ["self-", "similar"]),
        ("from 1995–2005", ["from", "1995–2005"]),
        ("non\u2011stop", ["non\u2011stop"]),
        ("Dampf\u00adschiff", ["Dampf-", "schiff"]),
        ("Quoi ? Non !", ["Quoi ?", "Non !"]),
        ("「木」、林。", ["「木」、", "林。"]),
        ("ภาษาไทยง่าย", ["ภาษา", "ไทย", "ง่าย"]),
    ],
)
def test_lines_break_where_unicode_allows(typed, lines):
    assert [row.text for row in wrapped(Font.of(None), tidy(typed), 0)] == lines


@pytest.mark.parametrize("invisible", "\ufe0f\u200b\u200d\u200e\u2060\u00ad")
def test_an_invisible_character_needs_no_glyph(invisible):
    plain = es.Text("XX", font=OVERLAP)
    assert (plain.but(text=f"X{invisible}X").render(60) == plain.render(60)).all()


def test_the_computers_language_changes_no_glyph(monkeypatch):
    """Some builds of HarfBuzz give a buffer the locale's language. Serbian has its own б."""

    def buffer_in_serbia(new_buffer=uharfbuzz.Buffer):
        buffer = new_buffer()
        buffer.language = "sr"
        return buffer

    font = Font.of("DejaVu Serif")
    monkeypatch.setattr(uharfbuzz, "Buffer", buffer_in_serbia)
    (glyph, _, _), *_ = font.clusters("бб")[0].glyphs
    assert glyph == font.shaper.get_nominal_glyph(ord("б"))
