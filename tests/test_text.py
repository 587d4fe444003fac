import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from pictures import difference, on_paper

import escherly_nb as es
from escherly_nb.compose.formulas import SYNONYMS


def ink_box(text, size=(400, 200)):
    rows, columns = np.nonzero(text.render(size)[..., 3] > 60)
    return columns.min(), rows.min(), columns.max(), rows.max()


def found_in_pdf(text):
    return subprocess.check_output(["pdftotext", text.save("x.pdf"), "-"], text=True).split()


def test_alignment_and_size():
    small = es.Text("Hands", type_size=0.2)
    left, top, _, bottom = ink_box(small.but(align="left", vertical_align="top"))
    assert max(left, top) < 15
    assert 22 < bottom - top < 34
    assert ink_box(small.but(align="right", vertical_align="bottom"))[2:] > (392, 180)
    assert sum(ink_box(small)[::2]) == pytest.approx(400, abs=4)


@pytest.mark.parametrize("size", [(600, 60), (200, 200), (80, 400)])
@pytest.mark.parametrize("type_size", [None, 0.9])
def test_it_wraps_to_fill_any_frame_and_stays_inside(size, type_size):
    text = es.Text(
        r"A day and night of $\frac{\sum_j x_j}{N}$ birds over the fields " * 3, type_size=type_size
    )
    left, top, right, bottom = ink_box(text, size)
    assert 0 < left < right < size[0] - 1
    assert 0 < top < bottom < size[1] - 1
    assert (right - left) * (bottom - top) > 0.45 * size[0] * size[1]


@pytest.mark.parametrize("font", [None, "DejaVu Sans"])
def test_bold_is_heavier(font):
    regular, bold = (
        es.Text("Bold", font=font, weight=w, type_size=0.3).render((400, 200))
        for w in (None, "bold")
    )
    assert bold[..., 3].sum() > 1.25 * regular[..., 3].sum()


def test_a_family_goes_into_the_recipe_by_name():
    text = es.Text("a", font="DejaVu Serif")
    assert text.recipe()["font"] == "DejaVu Serif"
    assert es.load(text.save("x.png", 40)) == text


def test_a_formula_is_laid_out_as_matplotlib_does():
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    source = r"$\sqrt{\frac{\hat\alpha_i}{2}} + \int_0^\infty \mathbb{R}$"
    theirs = TextPath((0, 0), source, 100, FontProperties(math_fontfamily="stix")).get_extents()
    left, top, right, bottom = ink_box(es.Text(source), (1200, 600))
    assert (right - left) / (bottom - top) == pytest.approx(theirs.width / theirs.height, rel=0.02)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("from $5 to $10", ["from", "$5", "to", "$10"]),
        (r"\$HOME and 5$", ["$HOME", "and", "5$"]),
        ("ﬁrst office, Zoe\u0308", ["ﬁrst", "office,", "Zoë"]),
        (r"Fee $10. Angle $\theta$", ["Fee", "$10.", "Angle", "θ"]),
        (r"$2 \pi $ here", ["2π", "here"]),
        (r"angle $\theta$", ["angle", "θ"]),
    ],
)
def test_a_pdf_holds_the_words(typed, words):
    assert found_in_pdf(es.Text(typed)) == words


@pytest.mark.parametrize("opacity", [0, 0.01])
def test_a_pdf_holds_no_words_of_an_unseen_layer(opacity):
    page = es.Layers([es.Layer(es.Text("secret"), opacity=opacity), es.Text("plain")])
    assert found_in_pdf(page) == ["plain"]


def test_text_is_never_markup():
    text = es.Text('</svg><script>alert("x")</script> ) Tj &amp;')
    root = ElementTree.parse(text.save("x.svg")).getroot()
    assert {element.tag.split("}")[1] for element in root.iter()} == {
        "svg",
        "metadata",
        "g",
        "path",
    }
    assert " ".join(found_in_pdf(text)) == text.text
    assert es.load("x.svg") == text


@pytest.mark.parametrize("suffix", ["pdf", "svg"])
def test_paper_shows_what_render_does(suffix):
    text = es.Text(r"Order $r = \frac{1}{2}$", weight=700, background="white")
    assert (
        difference(
            on_paper(text.save(f"x.{suffix}", "80x40mm"), (800, 400)), text.render((800, 400))
        ).mean()
        < 2
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": r"$\frac{1}$"}, r"text: the formula \$.frac.1.\$ cannot be set"),
        ({"text": r"$\nosuch$"}, r"Unknown symbol: .nosuch"),
        ({"text": "so $x^2 is"}, "has no closing"),
        ({"text": "$" + "{" * 140 + "x" + "}" * 140 + "$"}, "cannot be set"),
        ({"text": "$木$"}, "has a character that mathtext's fonts lack"),
        ({"text": "木"}, "no glyph for '木'"),
        ({"font": "DejaVu Sanz"}, "font: no font family .* did you mean 'DejaVu Sans'"),
    ],
)
def test_bad_input_names_its_cause(fields, message):
    with pytest.raises(ValueError, match=message):
        es.Text(**fields)


def test_no_text_is_a_blank():
    assert not es.Text("").render(20)[..., 3].any()
    assert found_in_pdf(es.Text(" ")) == []


def test_a_thin_sign_outlasts_a_small_size():
    for width in range(8, 30):
        assert es.Text("$+$").render((width, width))[..., 3].any()


def test_a_pdf_keeps_the_directions_that_a_paragraph_gave_its_lines():
    text = es.Text("ספר מאת M. C.\u00a0X. Escher ועוד.", font="DejaVu Sans", background="white")
    paper = on_paper(text.save("x.pdf", "80x40mm"), (800, 400))
    assert difference(paper, text.render((800, 400))).mean() < 5


def test_digits_are_as_tall_as_capitals():
    def height(text):
        pixels = es.Text(text, type_size=0.5, color="black").render(200)
        return ((pixels[..., 0] < 128) & (pixels[..., 3] > 128)).any(axis=1).sum()

    assert height("11") == pytest.approx(height("II"), rel=0.1)


@pytest.mark.parametrize(("command", "known"), SYNONYMS.items())
def test_a_common_command_that_mathtext_lacks_is_set_as_its_synonym(command, known):
    one, other = (es.Text(f"$a {name} {{b}}{{c}}$").render(64) for name in (command, known))
    assert np.array_equal(one, other)


def test_an_unknown_command_is_named_and_one_that_starts_like_a_synonym_is_kept():
    assert es.Text(r"$\left(\leq\geq\right)$").traits["formulas"] == 1
    with pytest.raises(ValueError, match=r"Unknown symbol: .lemon\. Formulas use matplotlib"):
        es.Text(r"$\lemon$")


@pytest.mark.parametrize(
    "text", ["$\frac{a}{b}$", "$2\times 3$", "a $\theta$", "$\rho$", "$\beta$", "$D\nabla u$"]
)
def test_a_formula_typed_without_its_r_is_refused_with_that_advice(text):
    with pytest.raises(ValueError, match="put an r before the quotes"):
        es.Text(text)


def test_tabs_and_line_ends_between_prices_and_formulas_are_no_lost_backslashes():
    assert es.Text("$5\tor $10\r\n$x$\tand $y$").traits == {"lines": 2, "formulas": 2}


def test_a_functions_name_has_a_thin_space_before_it():
    typed, spaced = (es.Text(text).render(128) for text in (r"$2\sin z$", r"$2\,\sin z$"))
    assert np.array_equal(typed, spaced)


@pytest.mark.parametrize("typed", ["$f'(z)$", "$z f$", "$j$"])
def test_a_slanting_letter_at_the_end_of_a_formula_is_whole(typed):
    alpha = es.Text(typed).render(400)[..., 3]
    assert alpha.any()
    assert not alpha[:, [0, -1]].any()


def test_blackboard_bold_is_upright():
    stem = es.Text(r"$\mathbb{E}$").render(200)[..., 3] > 128
    left_edge = stem.argmax(axis=1)[stem.any(axis=1)]
    assert np.ptp(left_edge) <= 1
