"""`escherly publish`: a notebook as one page that needs neither Python nor a network."""

import io
import re
import runpy
from base64 import b64decode, b64encode
from pathlib import Path

import av
import firefox
import nbformat
import pytest
from browsing import GRAB, eventually, frame, from_data_url
from pictures import difference
from PIL import ExifTags, Image
from stress import DATA
from test_hidden import MIDDLE, holds_patch, photo
from ziamath.zmath import Latex

import escherly_nb as es
from escherly_nb.cli import main
from escherly_nb.publish.formulas import EM

pytestmark = [pytest.mark.gl, pytest.mark.notebook]


def notebook(path, *cells):
    """A cell that begins with # is prose."""
    new = nbformat.v4
    made = [(new.new_markdown_cell if one[0] == "#" else new.new_code_cell)(one) for one in cells]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new.new_notebook(cells=made), path)
    return str(path)


@pytest.fixture(scope="module")
def article(tmp_path_factory):
    folder = tmp_path_factory.mktemp("article")
    source = notebook(folder / "a.ipynb", *runpy.run_path(DATA / "print_gallery.py")["CELLS"])
    assert main(["publish", source, "-o", str(folder / "a.html")]) == 0
    return folder / "a.html"


MOVE = """input => {
    input.stop = input.stop ? 0 : 1;
    input.dispatchEvent(new Event("input"));
}"""


@pytest.mark.browser
@pytest.mark.parametrize(
    "browser_name", ["chromium", pytest.param("firefox", marks=pytest.mark.firefox)]
)
def test_in_a_small_article_every_control_changes_its_figure(
    article, visit, browser_name, tmp_path
):
    assert article.stat().st_size < 5_000_000
    assert article.read_text().count("class Player") == 1
    size = 500, 800
    if browser_name == "chromium":
        page = visit(article, size, offline=True).page
        check_controls(lambda code: page.evaluate(code))
        assert page.locator("svg.math").count() == 4
    else:
        with firefox.opened(tmp_path) as tab:
            tab.visit(article, size)
            check_controls(lambda code: tab.evaluate(f"() => {code}"))
            assert not tab.errors
            assert tab.evaluate("() => performance.getEntriesByType('resource').length") == 0


def check_controls(evaluate):
    assert evaluate("document.querySelectorAll('figure').length") == 9
    for number in range(9):
        figure = f"document.querySelectorAll('figure')[{number}]"
        root = f"{figure}.querySelector('.escherly-player')"
        inputs = f"{figure}.querySelectorAll('[name]')"
        evaluate(f"{figure}.scrollIntoView()")
        eventually(lambda root=root: evaluate(f"{root}.player?.frames > 0"))
        assert evaluate(f"{inputs}.length")
        for which in range(evaluate(f"{inputs}.length")):
            before = from_data_url(evaluate(f"({GRAB})({root})"))
            evaluate(f"({MOVE})({inputs}[{which}])")
            assert difference(from_data_url(evaluate(f"({GRAB})({root})")), before).mean() > 1


@pytest.mark.browser
def test_forty_figures_scroll_there_and_back_with_none_blank(visit):
    cells = [f"es.play(es.Shader(palette='ember'), time={n / 9}, playing=False)" for n in range(40)]
    assert (
        main(["publish", notebook("a.ipynb", "import escherly_nb as es", *cells), "-o", "a.html"])
        == 0
    )
    players = visit("a.html", (320, 700))
    in_use = "all => all.filter((one) => one.player?.runner).length"
    for player in [*players.all(), *reversed(players.all())]:
        player.scroll_into_view_if_needed()
        eventually(lambda player=player: "escherly-live" in player.get_attribute("class"))
        assert frame(player)[..., :3].std() > 10
        assert players.evaluate_all(in_use) <= 5
    assert players.count() == 40


@pytest.mark.browser
def test_a_wide_formula_is_whole_on_a_phone(visit):
    wide = " + ".join(f"x_{n}" for n in range(16))
    assert main(["publish", notebook("a.ipynb", f"# A\n\n$${wide}$$"), "-o", "a.html"]) == 0
    box = visit("a.html", (320, 700)).page.locator(".equation svg").bounding_box()
    assert 200 < box["x"] + box["width"] <= 320


def test_a_cell_that_fails_is_named_and_the_older_page_stays(capsys):
    Path("a.html").write_text("older")
    assert (
        main(["publish", notebook("a.ipynb", "# Title", "1", "x = 2\nx / 0"), "-o", "a.html"]) == 2
    )
    assert re.search("cell 3, which begins 'x = 2', failed.*ZeroDivision", capsys.readouterr().err)
    assert Path("a.html").read_text() == "older"


def test_a_chart_is_published_without_the_text_of_its_axes():
    cells = "import escherly_nb as es", "es.kuramoto.simulate([1, 2]).plot()", "6 * 7000"
    assert main(["publish", notebook("a.ipynb", *cells), "-o", "a.html"]) == 0
    text = Path("a.html").read_text()
    assert "data:image/webp" in text and "42000" in text
    assert "Axes: " not in text


def test_a_page_holds_no_folders_name_and_nothing_hidden(capsys):
    Path("Clients/Acme").mkdir(parents=True)
    picture = Path(photo(MIDDLE)).name
    source = notebook(
        "Clients/Acme/a.ipynb",
        "import escherly_nb as es, ipywidgets, pathlib, warnings\nhere = pathlib.Path.cwd()",
        f"piece = es.Droste(image=here / '{picture}')\nprint(here / 'x'), warnings.warn(str(here))",
        "piece.save(here / 'x.png', 32)",
        "es.explore(piece, ['image', 'arms'])",
        "ipywidgets.IntSlider()",
    )
    assert main(["publish", source, "-o", "a.html", "--code", "shown"]) == 0
    said = capsys.readouterr().err
    assert f"cell 2: {Path('Clients/Acme').resolve()}" in said  # its warning, for the author alone
    assert "cell 4: these controls are left out: image; to keep one, use es.embed" in said
    assert "cell 5: a widget that needs Python is left out" in said
    text = re.sub(r"[\w+/]{200,}", "", Path("a.html").read_text())
    assert "./x" in text
    assert not any(name in text for name in ("Acme", "Clients", str(Path.cwd())))
    assert not holds_patch(Path("a.html"))


def embedded_files(text):
    """Each picture and video in a page, and those inside its SVGs, with their types."""
    for kind, encoded in re.findall(r"data:((?:image|video)/[\w+]+);base64,([\w+/=]+)", text):
        content = b64decode(encoded)
        yield kind, content
        if "svg" in kind:
            yield from embedded_files(content.decode())


def test_a_pictures_file_gives_away_neither_its_place_nor_its_recipe(capsys):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Private"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "Private"}
    Image.new("RGB", (40, 20), "red").save("gps.jpg", exif=exif)
    inner = b64encode(Path("gps.jpg").read_bytes()).decode()
    Path("drawn.svg").write_text(
        f'<svg sodipodi:docname="Private"><image href="data:image/jpeg;base64,{inner}"/></svg>'
    )
    Path("broken.png").write_text("Private")
    plant = es.ColonizedTree(seed="Private", attractors=50)
    for name in "saved.png", "saved.svg":
        plant.save(name, 32)
    for name in "saved.gif", "saved.mp4":
        plant.save(name, 32, seconds=3, fps=1)
    source = notebook(
        "a.ipynb",
        "# T\n![](gps.jpg) ![](saved.gif) ![](saved.png) ![](saved.svg) ![](drawn.svg)",
        '# U\n![](broken.png)\n\n<img src="gps.jpg">',
        "from IPython.display import SVG, Image, Video\nImage('gps.jpg')",
        "display(SVG('saved.svg'), Video('saved.mp4', embed=True))",
    )
    assert main(["publish", source, "-o", "a.html"]) == 0
    assert "image/png could not be read" in capsys.readouterr().err
    text = Path("a.html").read_text()
    files = list(embedded_files(text))
    assert len(files) == 9
    assert "Private" not in text
    assert not any(b"Private" in content for _, content in files)
    pictures = [Image.open(io.BytesIO(content)) for kind, content in files if "webp" in kind]
    assert [one.size for one in pictures].count((20, 40)) == 4
    assert pictures[1].n_frames == 3
    with av.open(io.BytesIO(files[-1][1])) as film:
        assert len(list(film.decode(video=0))) == 3


def test_a_film_in_markdown_is_a_video():
    es.Droste().save("zoom.mp4", size=32, seconds=0.1)
    assert main(["publish", notebook("a.ipynb", "# A\n\n![A zoom](zoom.mp4)"), "-o", "a.html"]) == 0
    assert '<div class="output"><video src="data:video/mp4' in Path("a.html").read_text()


def test_a_lone_picture_lies_on_white_and_a_dropped_link_is_reported(capsys):
    assert main(["render", "impossible-figure", "--plotter", "-o", "pens.svg"]) == 0
    assert 'width="210' in Path("pens.svg").read_text()
    source = notebook("a.ipynb", "# Pens\n\n![A plot](pens.svg)\n\n[Download](pens.svg)")
    assert main(["publish", source, "-o", "a.html"]) == 0
    assert '<div class="output"><img ' in Path("a.html").read_text()
    assert "pens.svg is not published" in capsys.readouterr().err


def test_markdown_between_two_tags_stays_between_them():
    Image.new("RGB", (4, 4)).save("dot.png")
    text = '<details><summary>Answer</summary>\n\nH<sub>2</sub>O <img src="dot.png">\n\n</details>'
    assert main(["publish", notebook("a.ipynb", f"# A\n\n{text}"), "-o", "a.html"]) == 0
    [folded] = re.findall("<details>(.*?)</details>", Path("a.html").read_text(), re.DOTALL)
    assert 'H<sub>2</sub>O <img src="data:image/' in folded


def test_a_letter_keeps_its_font_without_braces():
    source = notebook("a.ipynb", r"# $\mathbb C$ $\mathbb{C}$ $C$")
    assert main(["publish", source, "-o", "a.html"]) == 0
    bare, braced, plain = re.findall(
        r'<svg class="math".*?>(.*?)</svg>', Path("a.html").read_text()
    )
    assert bare == braced != plain


def drawn(markdown):
    """Each formula's picture, once `markdown` is published."""
    assert main(["publish", notebook("a.ipynb", f"# A\n\n{markdown}"), "-o", "a.html"]) == 0
    return re.findall(r'<svg class="math".*?>(.*?)</svg>', Path("a.html").read_text())


def test_formulas_mean_what_they_do_in_jupyter(capsys):
    definitions = r"$\newcommand{\C}{\mathbb{C}} \renewcommand{\Re}[1]{#1_r}$"
    typed = [r"\C + \Re{z}", r"\text{if $z$ is}", r"a \label{first}"]
    meant = [r"\mathbb{C} + z_r", r"\text{if }z\text{ is}", "a"]
    pictures = drawn("\n\n".join([definitions, *(f"$${tex}$$" for tex in typed + meant)]))
    assert len(pictures) == 6
    assert pictures[:3] == pictures[3:]
    assert not capsys.readouterr().err


def test_aligned_rows_are_not_numbered_afresh_in_each_block():
    blocks = (rf"$$\begin{{{name}}}a&=b\\c&=d\end{{{name}}}$$" for name in ("align", "align*"))
    plain, starred = drawn("\n\n".join(blocks))
    assert plain == starred


def test_a_sign_is_set_close_and_leaves_the_words_round_it_whole():
    words, sign, close = drawn(r"$\text{a,-b}$ $(-1)$ $({-}1)$")
    untouched = Latex(r"\text{a,-b}", size=EM, inline=True, color="currentColor").svg()
    assert untouched.replace('"black"', '"currentColor"').endswith(f">{words}</svg>")
    assert sign == close


def test_a_table_keeps_its_moduli_and_its_prices_and_no_mark_is_fixed_in_black():
    table = "| a | b | c |\n|---|---|---|\n| $|z|$ | $5 | $10 |"
    modulus, marked = drawn(table + "\n\n" + r"$$\overline{z} \tag{1}$$")
    assert Path("a.html").read_text().count("<td") == 3
    assert "black" not in modulus + marked


def test_an_unknown_command_is_reported_and_shown_as_typed(capsys):
    assert drawn(r"See $\eqref{first}$.") == []
    assert r"<code>\eqref{first}</code>" in Path("a.html").read_text()
    assert r"\eqref is unknown" in capsys.readouterr().err


def test_a_folder_becomes_a_site_and_spares_a_page_that_is_not_ours(capsys):
    notebook("in/1 a.ipynb", "# One <b>&</b>\n[next](2.ipynb), [notes](../notes.md)", "secret = 1")
    notebook("in/2.ipynb", "# Two $z^n<1$\n$\\frac{$")
    for _ in range(2):
        assert main(["publish", "in", "-o", "site", "--code", "hidden"]) == 0
    index, first = (Path("site", name).read_text() for name in ("index.html", "1 a.html"))
    assert re.findall('<a href="(.*?)">(.*?)</a>', index) == [
        ("1%20a.html", "One &amp;"),
        ("2.html", "Two z^n&lt;1"),
    ]
    assert '<a href="2.html">next</a>, notes' in first
    assert "secret" not in first
    Path("site/index.html").write_text("mine")
    assert main(["publish", "in", "-o", "site"]) == 2
    assert Path("site/index.html").read_text() == "mine"


def test_a_link_within_a_site_works_however_it_is_written(capsys):
    links = (
        '[a](./b.ipynb#B) [b](b.html) [c](index.html) <a href="b.ipynb">d</a> <a href="x.csv">e</a>'
    )
    notebook("in/a.ipynb", f"# A\n{links}")
    notebook("in/b.ipynb", "# B")
    assert main(["publish", "in", "-o", "site"]) == 0
    prose = Path("site/a.html").read_text().partition("<main>")[2]
    assert re.findall('href="(.*?)"', prose) == ["./b.html#B", "b.html", "index.html", "b.html"]
    assert re.findall(r"(\S+) is not published", capsys.readouterr().err) == ["x.csv"]


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("{", "a.html", "not a Jupyter notebook"),
        ("[]", "a.html", "not a Jupyter"),
        ("", "a.ipynb", r"\.html"),
    ],
)
def test_what_is_no_notebook_or_no_page_is_refused(content, output, message, capsys):
    Path("a.ipynb").write_text(content)
    assert main(["publish", "a.ipynb", "-o", output]) == 2
    assert re.search(message, capsys.readouterr().err)
    assert Path("a.ipynb").read_text() == content
