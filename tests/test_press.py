"""A cover as a printer takes it."""

import re
import struct
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pictures import decode, difference, on_paper, printed
from PIL import ImageCms
from pypdf import PdfReader
from released.pin import PINS

import escherly_nb as es
from escherly_nb.engine.color.spaces import linear, rgb, to_linear

COVER = es.BookCover(tree=es.LSystem(generations=3), dpi=40)
POINTS = 72 / 25.4


def press_profile(tables=(b"B2A0", b"B2A1")):
    """An ICC file for a toy press, which prints a colour's darkness in all four inks."""

    def table(inputs, outputs, entry):
        grid = bytes(n for corner in product((0, 255), repeat=inputs) for n in entry(corner))
        identity, curve = (
            struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat),
            bytes(range(256)),
        )
        head = b"mft1" + bytes([0, 0, 0, 0, inputs, outputs, 2, 0])
        return head + identity + curve * inputs + grid + curve * outputs

    white = struct.pack(">3i", 63190, 65536, 54061)
    tags = {
        b"wtpt": b"XYZ " + bytes(4) + white,
        b"A2B0": table(4, 3, lambda inks: (255 - max(inks), 128, 128)),
        **dict.fromkeys(tables, table(3, 4, lambda lab: [255 - lab[0]] * 4)),
    }
    start, directory, data = 132 + 12 * len(tags), b"", b""
    for name, tag in tags.items():
        directory, data = (
            directory + name + struct.pack(">2I", start + len(data), len(tag)),
            data + tag,
        )
    head = (
        struct.pack(">I4xI", start + len(data), 0x02100000) + b"prtrCMYKLab " + bytes(12) + b"acsp"
    )
    head = (head.ljust(68, b"\0") + white).ljust(128, b"\0")
    Path("press.icc").write_bytes(head + struct.pack(">I", len(tags)) + directory + data)
    return "press.icc"


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("978-0-306-40615-7", "978-0-306-40615-7"),
        ("0-306-40615-2", "978-0-306-40615-7"),
        (9780306406157, "9780306406157"),
        ("ISBN-13: 978‑0‑306–40615 7\n", "978-0-306-40615-7"),
        ("isbn 080442957x", "9780804429573"),
        ("979-10-90636-07-1", "979-10-90636-07-1"),
    ],
)
def test_an_isbn_as_people_type_it(typed, kept):
    assert COVER.but(isbn=typed).isbn == kept


@pytest.mark.slow
@pytest.mark.gl
def test_a_scanner_reads_the_isbn_and_a_profile_gives_four_inks():
    cover = COVER.but(
        isbn="0-306-40615-2", blurb="A tree at dusk.", marks=True, profile=press_profile()
    )
    page = (reader := PdfReader(cover.save("x.pdf"))).pages[0]
    output_of("pdftoppm", "-r", "250", "-singlefile", "x.pdf", "x")
    assert output_of("zbarimg", "-q", "--raw", "--nodbus", "x.ppm").split() == ["9780306406157"]
    (image,) = output_of("pdfimages", "-list", "x.pdf").splitlines()[2:]
    assert image.split()[5] == "cmyk"
    content = page.get_contents().get_data().decode()
    assert not re.search(r" rg\b", content)
    assert {ink[:20] for ink in re.findall(r"((?:[\d.]+ ){4})k\b", content)} == {
        "0.0000 0.0000 0.0000"
    }
    intent = reader.root_object["/OutputIntents"][0]
    assert intent["/DestOutputProfile"].get_data() == Path("press.icc").read_bytes()
    assert b"GTS_PDFXVersion" not in Path("x.pdf").read_bytes()
    assert "A tree at dusk." in output_of("pdftotext", "x.pdf", "-")
    assert es.load("x.pdf") == cover


@pytest.mark.gl
def test_marks_lie_outside_the_bleed_in_line_with_the_cuts_and_folds():
    cover = COVER.but(marks=True, trim=(100, 150), spine=10, bleed=3)
    page = PdfReader(cover.save("x.pdf")).pages[0]
    assert np.divide(page.trimbox, POINTS) == pytest.approx([11, 11, 221, 161])
    assert np.divide(page.bleedbox, POINTS) == pytest.approx([8, 8, 224, 164])
    paper = on_paper("x.pdf", (2320, 1720))
    for pixels in paper, cover.render((2320, 1720)):
        dark = pixels[..., 0] < 200
        assert set(np.rint(np.flatnonzero(dark[:75].any(axis=0)) / 10)) == {11, 111, 121, 221}
        assert set(np.rint(np.flatnonzero(dark[:, :75].any(axis=1)) / 10)) == {11, 161}
        assert not dark[68:78].any()


@pytest.mark.gl
@pytest.mark.parametrize("ink", [None, "white", "black"])
@pytest.mark.parametrize(
    "front",
    [np.ones((9, 9)), np.zeros((9, 9)), np.indices((9, 9)).sum(0) % 2.0],
    ids=["white", "black", "checks"],
)
def test_type_stays_readable_over_any_front(front, ink):
    page = printed(COVER.but(front=front, ink=ink, spine=0))
    ground = to_linear(page.artwork(page.pixels)[::-1, :, :3] / 255) @ (0.2126, 0.7152, 0.0722)
    for line in page.lines:
        x, y, half = (
            round(n / 25.4 * 40) for n in (*line.at, line.size * line.font.width(line.text) / 2)
        )
        behind, own = (
            ground[y, x - half : x + half] + 0.05,
            linear([line.color])[0] @ (0.2126, 0.7152, 0.0722) + 0.05,
        )
        assert np.maximum(behind / own, own / behind).min() > 4.5


@pytest.mark.gl
def test_a_front_fills_the_front_and_moves_with_it():
    pixels = COVER.but(front=np.full((4, 4, 3), (0, 0.2, 0)), title="", author="").render(
        (358, 246)
    )
    assert difference(pixels[:, 186:, :3], np.array([0, 51, 0])).max() <= 1
    moving = COVER.but(front=es.Oscillators(count=30))
    assert difference(*(moving.render(120, time)[:, 65:] for time in (0, 0.5))).mean() > 3


def test_a_longer_blurb_is_set_smaller_and_stays_on_the_back():
    short, long = (
        COVER.but(title="", author="", blurb="A tree stands at dusk. " * n)._lines()
        for n in (9, 90)
    )
    assert long[0].size < short[0].size
    for line in long:
        assert 13 < line.at[0] - line.size * line.font.width(line.text) / 2 < line.at[0] < 100
        assert line.at[1] > 100


def test_only_a_cover_that_asks_gets_its_seeds_composition():
    def compositions(**fields):
        return {es.BookCover(seed=seed, **fields).traits["composition"] for seed in range(24)}

    assert compositions() == {"cavity"}
    assert len(compositions(composition="seeded")) == 5


@pytest.mark.gl
def test_a_profile_of_no_real_press_makes_no_pdf():
    """Ghostscript's ps_cmyk.icc is one, and would print as mud. A recipe with it still opens."""
    cover = COVER.but(profile=press_profile(tables=[b"B2A0"]))
    assert es.load(cover.save("x.png")) == cover
    with pytest.raises(ValueError, match=r"^profile: .* no colorimetric table; ask the printer"):
        cover.save("x.pdf")
    assert not Path("x.pdf").exists()


@pytest.mark.gl
@pytest.mark.parametrize(("fields", "limit"), [({}, 240), ({"ink_limit": 300}, 300)])
def test_no_place_has_more_ink_than_the_limit(fields, limit):
    cover = COVER.but(profile=press_profile(), ink="#100020", **fields)
    page = PdfReader(cover.save("x.pdf")).pages[0]
    (image,) = page["/Resources"]["/XObject"].values()
    totals = np.frombuffer(image.get_data(), np.uint8).reshape(-1, 4).sum(axis=1) * 100 / 255
    assert limit - 2 < totals.max() <= limit
    inks = re.findall(r"((?:[\d.]+ ){4})k\b", page.get_contents().get_data().decode())
    assert limit - 2 < max(100 * sum(map(float, ink.split())) for ink in inks) < limit + 0.1


def test_colours_within_the_limit_are_as_the_profile_gives_them():
    greys = np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(1, 256, 3)
    limited, free = (
        COVER.but(profile=press_profile(), ink_limit=limit).page().press.separated(greys)[0]
        for limit in (240, 400)
    )
    within = free.sum(axis=1) <= 2.4 * 255
    assert 100 < within.sum() < 200
    assert (limited[within] == free[within]).all()
    assert (limited[~within, 3] >= free[~within, 3]).all()


@pytest.mark.parametrize(("paper", "overprints"), [("#eeeeee", True), ("#0090ff", False)])
def test_black_type_overprints_only_pale_paper(paper, overprints):
    page = printed(COVER.but(profile=press_profile(), paper=paper, ink="black"))
    assert (page.press.ink(rgb(page.lines[0].color)) == (0, 0, 0, 1)) == overprints


@pytest.mark.parametrize(
    ("trim", "bleed"),
    [("6x9in", 3.175), ("6.14x9.21in", 3.175), ("letter", 3.175), ("A5", 3), ((127, 203), 3)],
)
def test_the_bleed_follows_the_trims_unit(trim, bleed):
    assert COVER.but(trim=trim).page().bleed == bleed
    assert COVER.but(trim=trim, bleed=3).page().bleed == 3


def test_a_six_by_nine_has_the_sheet_and_the_bars_that_printers_ask_for():
    page = printed(COVER.but(trim="6x9in", spine="0.5in", isbn="0306406152"))
    assert np.divide(page.size, 25.4) == pytest.approx((12.75, 9.25))
    heights = np.ptp(page.shapes[1].points, axis=1)[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx((22.85, 24.5))


@pytest.mark.parametrize("font", [None, "DejaVu Sans"])
@pytest.mark.parametrize("spine", [4, 5.6, 6, 12])
def test_the_spines_type_stays_clear_of_the_folds(spine, font):
    page = printed(COVER.but(title="Été, jay", spine=spine, font=font))
    on_spine = [line.outlined().points[0][:, 0] for line in page.lines if line.angle]
    assert len(on_spine) == (0 if spine == 4 else 2)
    for across in on_spine:
        assert np.nanmax(abs(across - page.size[0] / 2)) <= spine / 2 - 1.6 + 1e-3


@pytest.mark.parametrize("release", ["release-1", "release-2"])
def test_a_released_cover_keeps_its_sheet_and_its_own_spine_text(release):
    page = printed(es.load(PINS.parent / release / "cover-6x9.json"))
    assert page.size == pytest.approx((314.8, 234.6))
    assert [line.text for line in page.lines if line.angle] == ["Thin"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"isbn": "978-0-306-40615-6"}, "isbn: the check digit of .* should be 7"),
        ({"isbn": "0-306-40615-X"}, "should be 2"),
        ({"isbn": "4006381333931"}, "begin with 978 or 979"),
        ({"isbn": 306406152}, "give 10 digits"),
        ({"isbn": "0306406152", "trim": (50, 80)}, "isbn: a barcode needs a trim of at least"),
        ({"blurb": "Too long. " * 900}, r"blurb: even at 8 points only \d+% of it fits"),
        ({"spine": 4, "spine_text": "Thin"}, "spine_text: .* fold_margin of 1.6 mm"),
        ({"blurb": "x" * 300}, "blurb: .* is too long for one line"),
        ({"profile": "srgb.icc"}, "profile: this profile is for RGB"),
        ({"profile": "notes.icc"}, "profile: this is not a printer's ICC profile"),
    ],
)
def test_bad_input_names_its_cause(fields, message):
    Path("srgb.icc").write_bytes(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    Path("notes.icc").write_text("Ask the printer.")
    with pytest.raises(ValueError, match=message):
        COVER.but(**fields)


@pytest.mark.gl
def test_a_tall_piece_on_the_front_stays_below_the_subtitle():
    tower = es.ImpossibleBuilding.preset("waterfall", background="white")
    page = printed(COVER.but(front=tower, title="Catalytic Cycles That Never End", subtitle="Ions"))
    baseline = next(line.at[1] for line in page.lines if line.text == "Ions")
    rows_above = page.artwork(page.pixels)[::-1][round(baseline / 25.4 * 40) :]
    assert rows_above[:, -200:, :3].min() > 230


@pytest.mark.gl
def test_no_hairline_of_the_picture_shows_at_the_edge_of_a_sheet_with_marks():
    cover = es.BookCover(marks=True, dpi=40, tree=es.LSystem.preset("plant-c"))
    command = ["pdftoppm", "-png", "-scale-to", "900", cover.save("cover.pdf")]
    pixels = decode(subprocess.check_output(command))
    assert min(edge.mean() for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])) > 240
