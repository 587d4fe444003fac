import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables.DefaultTable import DefaultTable
from pictures import difference, printed
from PIL import Image
from pypdf import PdfReader
from stress import DATA

import escherly_nb as es
from escherly_nb.cover.passes import square_around
from escherly_nb.engine.color.spaces import hex_color, lightness, rgb
from escherly_nb.engine.read.sizes import millimeters, paper_size

COVER = es.BookCover(tree=es.LSystem.preset("plant-c"), dpi=40)
AWKWARD = "Café $x^2$ & <b>fine</b>"
DEJAVU = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")


@pytest.mark.parametrize(
    "text", [38.1, "38.1", "38,1 mm", "3.81CM", "1.5in", '1.5"', "1 1/2 in.", "1½″", "108pt"]
)
def test_a_length_is_read_as_people_write_it(text):
    assert millimeters(text) == 38.1


@pytest.mark.parametrize(
    "paper", ["6x9in", '6" × 9"', "6 by 9 inches", ("6in", "9in"), [152.4, 228.6], "(152.4, 228.6)"]
)
def test_so_is_a_paper_size(paper):
    assert paper_size(paper) == (152.4, 228.6)


@pytest.mark.parametrize("paper", ["A3 landscape", "a3-landscape", " A3, Landscape"])
def test_a_named_paper_can_lie_on_its_side(paper):
    assert paper_size("A3 portrait") == paper_size("A3") == (297, 420)
    assert es.Layers(shape=paper).page().size == es.Plotter(page=paper).page == (420, 297)
    (page,) = PdfReader(es.ImpossibleFigure().save("wide.pdf", size=paper)).pages
    assert page.mediabox.width == pytest.approx(420 / 25.4 * 72, abs=0.01)


def test_a_plants_large_leaves_fit_in_its_square():
    plant = es.LSystem(axiom="F{+f--f----f}", rules="F -> F", angle=30, generations=1).dressed()
    *_, top = square_around(plant)
    assert plant.blades.extremes[:, 2].max() < top


@pytest.mark.gl
def test_the_pdf_has_its_exact_size_its_boxes_and_real_type():
    cover = COVER.but(trim="6x9in", spine="0.5in", bleed="1/8in", title=AWKWARD, author="Zoë")
    with matplotlib.rc_context({"savefig.bbox": "tight", "text.usetex": True}):
        (page,) = PdfReader(cover.save("cover.pdf")).pages
    assert list(page.mediabox) == list(page.bleedbox) == pytest.approx([0, 0, 918, 666])
    assert list(page.trimbox) == pytest.approx([9, 9, 909, 657])
    text = "".join(page.extract_text().split())
    assert text.count(AWKWARD.replace(" ", "")) == text.count("Zoë") == 2
    (artwork,) = page.images
    assert (
        difference(
            np.array(artwork.image.convert("RGBA")),
            cover.but(title="", author="").render((510, 370)),
        ).mean()
        < 0.01
    )
    assert es.load("cover.pdf") == cover


@pytest.mark.gl
@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_a_picture_prints_at_its_true_size(suffix):
    image = Image.open(COVER.but(trim="4x6in", spine="1in", bleed="0.5in").save(f"x.{suffix}"))
    assert image.size == (400, 280)
    assert tuple(map(float, image.info["dpi"])) == pytest.approx((40, 40), abs=0.02)


@pytest.mark.gl
@pytest.mark.parametrize("trim", ["A5", "297x210", "60x200"])
@pytest.mark.parametrize("title", ["I", AWKWARD, "Donaudampfschifffahrtsgesellschaft " * 5])
def test_type_stays_on_the_front_and_above_the_cavity(trim, title):
    blank = COVER.but(trim=trim, title="", author="", spine=0, bleed=0)
    pixels = blank.but(title=title, ink="lime").render(700).astype(int)
    rows, columns = np.nonzero((pixels - blank.render(700))[..., 1] > 20)
    height, width = pixels.shape[:2]
    assert 0.54 < columns.min() / width < columns.max() / width < 0.96
    assert (columns.min() + columns.max()) / 2 == pytest.approx(0.75 * width, abs=2)
    assert 0.05 < rows.min() / height < rows.max() / height < 0.32


@pytest.mark.parametrize("title", ["Light", "On the water in the leaves of beeches " * 4])
def test_the_author_is_smaller_than_the_title(title):
    lines = es.BookCover(title=title, subtitle="A study", author="Zoë", spine=0)._lines()
    [author] = [line for line in lines if line.text == "Zoë"]
    assert author.size < 0.85 * lines[0].size


@pytest.mark.parametrize("composition", ["cavity", "arch", "roundel", "band"])
def test_a_logo_lines_up_with_the_author_and_pushes_the_name_no_nearer_the_window(composition):
    def author_and_gap(cover):
        [author] = [line for line in cover._lines() if line.text == "Zoë"]
        _, middle, _, half_height = cover._layout.window
        return author, middle - half_height - author.at[1]

    plain = es.BookCover(author="Zoë", spine=0, composition=composition)
    with_logo = plain.but(logo=np.eye(4))
    author, gap = author_and_gap(with_logo)
    assert gap > 0.95 * author_and_gap(plain)[1]
    width = author.size * author.font.width("Zoë")
    left, _, right, _ = with_logo._layout.logo(1)
    if composition == "band":
        assert left == pytest.approx(author.at[0] - width / 2)
    else:
        assert (left + right) / 2 == pytest.approx(author.at[0])


def test_lines_are_balanced_and_a_typed_break_is_kept():
    def lines(title):
        return [line.text for line in COVER.but(title=title, author="", spine=0)._lines()]

    assert lines("On the Branching of Things") == ["On the Branching", "of Things"]
    assert lines("Cafe\u0301\r\n au\tlait ") == ["Café", "au lait"]


def test_a_missing_glyph_is_reported_and_your_own_font_supplies_it():
    with pytest.raises(ValueError, match=r"author: .* no glyph for '☃' \(U\+2603 SNOWMAN\)"):
        COVER.but(author="Frosty ☃")
    cover = COVER.but(author="Frosty ☃", font=shutil.copy(DEJAVU, "mine.ttf"))
    assert es.load(cover.save("cover.json")) == cover
    Path("mine.ttf").write_text("no longer a font")
    assert len(cover._lines()[-1].font.outline("☃").vertices) > 50
    with pytest.raises(ValueError, match=r"font: mine\.ttf is not a font"):
        COVER.but(font="mine.ttf")


@pytest.mark.gl
def test_a_logo_takes_the_inks_colour_only_where_it_would_not_show():
    def shows_own_and_ink(logo_color, **fields):
        logo = np.zeros((40, 60, 4), np.uint8)
        logo[5:35, 5:55] = *logo_color, 255
        pixels = COVER.but(logo=logo, title="", author="", **fields).render(800)[..., :3]
        return [(pixels == color).all(axis=2).sum() > 300 for color in (logo_color, (255, 255, 0))]

    navy = 10, 26, 68
    assert shows_own_and_ink(navy, ink="yellow") == [False, True]
    assert shows_own_and_ink(navy, ink="yellow", composition="full") == [False, True]
    assert shows_own_and_ink(navy, ink="yellow", paper="grey") == [True, False]
    assert shows_own_and_ink((200, 30, 50), ink="yellow") == [True, False]


@pytest.mark.gl
def test_the_logo_keeps_its_colour_and_shape():
    logo = np.full((20, 60, 3), (0, 200, 90), np.uint8)
    rows, columns = np.nonzero(
        (COVER.but(logo=logo).render(1000)[..., :3] == logo[0, 0]).all(axis=2)
    )
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(3, abs=0.2)
    assert columns.min() > 500


@pytest.mark.gl
def test_the_back_shows_through_the_front_as_from_behind():
    def brightest(part):
        light = part[..., :3].sum(axis=2)
        return np.nonzero(light >= np.quantile(light, 0.999))[1].mean() / light.shape[1]

    pixels = COVER.but(title="", author="", spine=0, bleed=0, sun=(0.3, 0.58), clouds=0).render(400)
    assert brightest(pixels[:, :200]) == pytest.approx(0.3, abs=0.02)
    assert brightest(pixels[:, 200:]) > 0.55


def test_a_drag_moves_the_sun_or_else_the_camera():
    cover = COVER.but(spine=0, bleed=0, sun=(0.4, 0.6))
    assert cover.dragged((0.2, 0.6), (0.3, 0.5)) == {"sun": (0.6, 0.5)}
    moved = cover.but(**cover.dragged((0.2, 0.2), (0.3, 0.1)))
    assert (moved.orbit, moved.horizon, moved.sun) == (-24, 0.39, pytest.approx((0.4, 0.5)))
    assert cover.but(sun=(0.5, 1.9)).dragged((0.2, 0.1), (0.2, 0.9))["sun"] == (0.5, 2)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"trim": (6, 9)}, 'trim: .* for inches, write "6x9in"'),
        ({"trim": "quarto"}, "trim: 'quarto' is not a paper size"),
        ({"spine": "2 furlongs"}, "spine: '2 furlongs' is not a length"),
        ({"spine": 2, "spine_text": "Long"}, "spine_text: .* too small to read"),
        ({"dpi": 2400}, "dpi: this makes a side of 33,827 px"),
        ({"tree": es.Droste()}, "tree: give a plant"),
    ],
)
def test_bad_input_is_named(fields, message):
    with pytest.raises(ValueError, match=message):
        COVER.but(**fields)


VARIABLE = COVER.but(font=DATA / "variable.ttf", title="I", author="", spine=0)


def test_a_variable_font_is_regular_unless_given_a_weight():
    def stem(**fields):
        (line,) = VARIABLE.but(**fields)._lines()
        return np.ptp(line.font.outline("I").vertices[:, 0])

    assert (stem(), stem(weight=100), stem(weight=250)) == pytest.approx((0.1, 0.02, 0.06))
    with pytest.raises(ValueError, match=r"^weight: variable\.ttf runs from 100 to 400"):
        stem(weight=700)
    with pytest.raises(ValueError, match=r"^weight: the bundled font has only one"):
        COVER.but(weight=700)


def test_a_title_with_no_spaces_breaks_between_ideographs():
    lines = VARIABLE.but(title="木" * 31)._lines()
    assert "".join(line.text for line in lines) == "木" * 31
    assert len(lines) == 3
    assert lines[0].size > 10


@pytest.mark.gl
def test_a_letter_of_two_glyphs_is_copied_from_the_pdf_once():
    (page,) = PdfReader(VARIABLE.but(title="क").save("x.pdf")).pages
    assert page.extract_text().strip() == "क"


HEBREW = COVER.but(font=DEJAVU, title="על העצים", author="", blurb="עץ עומד.\nעץ עומד בערב.")


def ink_of(line):
    points = np.vstack(line.outlined().points)
    return *np.nanmin(points, axis=0), *np.nanmax(points, axis=0)


@pytest.mark.parametrize(
    ("fields", "front_is_left"),
    [
        ({}, True),
        ({"title": "في الأشجار"}, True),
        ({"title": "Python למתחילים"}, True),
        ({"title": "1984"}, True),
        ({"title": "The word עץ"}, False),
    ],
)
def test_a_book_that_reads_leftward_has_its_front_on_the_left(fields, front_is_left):
    page = printed(HEBREW.but(**fields))
    title, *_, blurb = page.lines
    assert (title.at[0] < page.size[0] / 2) == front_is_left
    assert (blurb.at[0] > page.size[0] / 2) == front_is_left


def test_its_blurb_is_flush_right_and_its_spine_reads_downward():
    _, spine, short, long = HEBREW._lines()
    assert ink_of(short)[2] == pytest.approx(ink_of(long)[2], abs=0.01)
    assert spine.angle == 90


@pytest.mark.gl
@pytest.mark.parametrize("composition", ["cavity", "band"])
def test_its_back_and_front_change_places_whole(composition):
    hebrew = HEBREW.but(blurb="", bleed=0, trim=(100, 150), spine=10, composition=composition)
    leftward = printed(hebrew).artwork((210, 150))
    rightward = printed(hebrew.but(title="Trees")).artwork((210, 150))
    assert difference(leftward[:, 110:], rightward[:, :100]).mean() < 1
    assert difference(leftward[:, :100], rightward[:, 110:]).mean() < 1
    assert difference(leftward[:, 100:110], rightward[:, 100:110]).mean() < 1


def test_its_sun_and_its_barcode_go_with_the_back():
    cover = HEBREW.but(spine=0, bleed=0, sun=(0.4, 0.6), isbn="0306406152")
    assert cover.dragged((0.7, 0.6), (0.8, 0.5)) == {"sun": (0.6, 0.5)}
    assert np.min(printed(cover).shapes[0].points[0], axis=0) == pytest.approx((180, 10))


def test_a_bitmap_font_is_refused_by_name():
    font = TTFont(DATA / "variable.ttf")
    font["CBDT"] = DefaultTable("CBDT")
    font["CBDT"].data = bytes(8)
    del font["glyf"], font["loca"], font["gvar"]
    font.save("emoji.ttf")
    with pytest.raises(ValueError, match=r"^title: emoji\.ttf is a colour or bitmap font"):
        VARIABLE.but(font="emoji.ttf")


@pytest.mark.gl
def test_a_backdrop_is_carried_up_behind_the_title_without_streaks():
    tree = es.ImpossibleTree(seed=7)  # whose flower's lines reach its top
    above = es.BookCover(front=tree, title="A").render(800)[20, 450:780, :3].astype(int)
    assert abs(np.diff(above, axis=0)).max() <= 1


@pytest.mark.gl
@pytest.mark.parametrize("title", ["A", "A title that takes up all three of the lines it may"])
def test_a_subject_on_the_front_is_unfaded_and_clear_of_the_lettering(title):
    disc = es.Tiling(geometry="disc", palette=["#000080", "#0000ff"], background="white")
    cover = es.BookCover(front=disc, title=title, ink="#800000")
    assert [veil.opacity for veil in cover._veils()] == [0, 0]
    red, _, blue = cover.render(800)[:, 430:, :3].astype(int).T
    subject = np.flatnonzero((blue > red + 60).any(axis=0))
    lettering = np.flatnonzero((red > blue + 60).any(axis=0))
    assert lettering.min() < subject.min() < subject.max() < lettering.max()
    assert not np.isin(lettering, subject).any()


@pytest.mark.gl
@pytest.mark.parametrize("colors", [{"paper": "#00274c"}, {"ink": "gold"}])
def test_a_subject_on_the_front_stands_on_your_paper_or_on_one_that_suits_your_ink(colors):
    cover = es.BookCover(front=es.ImpossibleFigure(), **colors)
    edge_of_front = cover.render(400)[:, -3, :3]
    assert abs(edge_of_front - 255 * rgb(cover._paper)).max() <= 2


@pytest.mark.parametrize("composition", ["cavity", "arch", "roundel", "band", "full"])
@pytest.mark.parametrize("ink", ["#ffcb05", "#00274c"])
def test_the_paper_suits_your_own_ink(composition, ink):
    paper = es.BookCover(composition=composition, ink=ink)._paper
    assert abs(lightness(paper) - lightness(ink)) > 0.45


def test_pale_ink_on_a_pale_picture_lies_on_the_papers_colour_and_not_on_grey():
    cover = es.BookCover(front=np.full((40, 30, 3), 235, np.uint8), ink="gold", paper="#00274c")
    assert {hex_color(veil.color) for veil in cover._veils()} == {"#00274c"}


def test_a_piece_in_the_wrong_field_is_named_briefly():
    tree = es.ImpossibleTree(leaf_style=es.Style(solid="star"))
    with pytest.raises(ValueError, match=r"^tree: .{,130}The field front takes any other piece"):
        es.BookCover(tree=tree)


@pytest.mark.gl
def test_in_a_wider_picture_nothing_lies_beyond_the_sheet():
    pixels = es.BookCover(front=np.zeros((8, 8))).render((300, 120))
    assert (pixels[:, :50] == 255).all()
    assert (pixels[:, -50:] == 255).all()
    assert pixels[:, 100:200, :3].mean() < 128
