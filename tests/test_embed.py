"""Figures that are live with no kernel: their controls, their gestures, and where they show."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from browsing import drag, eventually, frame
from pictures import decode, difference

import escherly_nb as es
from escherly_nb.engine.piece.live import Show
from escherly_nb.engine.piece.stops import page_controls
from escherly_nb.engine.write.player import Packer

pytestmark = pytest.mark.gl
MARKUP = "</figure></script><img src=x onerror=window.hacked=1> $x$ &amp;"
FIGURE = es.ImpossibleFigure()


def blog(*figures):
    Path("blog.html").write_text(
        "<!doctype html><meta charset=utf-8>" + "".join(f.html for f in figures)
    )
    return "blog.html"


def controls_of(piece, controls):
    return Show([piece], 64, controls).packed(Packer())[1]


@pytest.mark.parametrize(
    ("given", "labels", "chosen"),
    [
        ([0, 10, 45.5], ["0", "10", "45.5"], 0),
        (np.linspace(-10, 10, 3), ["-10", "0", "10"], 1),
        (range(5, 8), ["5", "6", "7"], 0),
        ((-20, 20, 10), ["-20", "-10", "0", "10", "20"], 2),
        ({"aside": 30, "true": 0}, ["aside", "true"], 1),
    ],
)
def test_an_author_gives_stops_a_range_or_labels(given, labels, chosen):
    (control,) = controls_of(FIGURE, {"orbit: Walk round": given})
    assert (control["title"], control["kind"]) == ("Walk round", "slider")
    assert (control["labels"], control["chosen"]) == (labels, chosen)


def test_a_captions_formulas_are_drawn_and_all_else_stays_text():
    html = es.embed(FIGURE, caption=r"<b>$\frac{z}{2} <i> 1$ costs $5 or $6").html
    caption = html.split("<figcaption>")[1].split("</figcaption>")[0]
    assert caption.startswith('&lt;b&gt;<svg class="math"')
    assert caption.endswith("</svg> costs $5 or $6")
    assert "<i>" not in caption
    with pytest.raises(ValueError, match=r"caption: .*\\nonsense is unknown"):
        es.embed(FIGURE, caption=r"$\nonsense$")


def test_a_saved_figure_is_a_page_with_its_caption_as_text():
    figure = es.embed(FIGURE, caption=f"Zoë's {MARKUP}")
    page = figure.save("figure.html").read_text(encoding="utf-8")
    assert page.startswith('<!doctype html>\n<meta charset="utf-8">')
    assert figure.html in page
    assert page.count("Zoë&#x27;s &lt;/figure&gt;") == 4  # the title, two alt texts, the caption
    with pytest.raises(ValueError, match=r"\.html"):
        figure.save("figure.png")


def test_the_still_of_a_figure_shows_all_its_pieces():
    one, two = (es.embed([FIGURE] * count)._repr_mimebundle_()[0] for count in (1, 2))
    single = decode(one["image/png"])
    gap = np.zeros_like(single[:, :16])
    assert (decode(two["image/png"]) == np.hstack([single, gap, single])).all()


def test_a_list_of_false_and_true_is_a_checkbox():
    (control,) = controls_of(es.Droste(), {"grid": [False, True]})
    assert control["kind"] == "switch"


def test_a_stop_that_is_a_file_is_labelled_without_its_folder():
    files = [FIGURE.save(f"{folder}/a.png", 32) for folder in ("Acme", "Zenith")]
    (control,) = controls_of(es.Droste(), {"image": [files[0], str(files[1])]})
    assert control["labels"] == ["a.png", "a.png (2)"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FIGURE, "orbti"), "no field 'orbti'; did you mean"),
        ((FIGURE, "path"), "no slider or menu for 'path'; give its stops"),
        ((FIGURE, {"orbit": 3}), r"a list of stops, such as \[3\]"),
        ((FIGURE, {"orbit": []}), "from 1 to 200 stops"),
        ((FIGURE, {"orbit": range(10**9)}), "from 1 to 200 stops"),
        ((FIGURE, {"orbit": (9, 1)}), r"as \(least, most\)"),
        ((FIGURE, {"orbit": (0, 90, 1e-9)}), "a longer step"),
        ((FIGURE, {"orbit": (0, float("inf"), 1)}), r"as \(least, most\)"),
        ((FIGURE, {"cube_size": [1, -5]}), "cube_size"),
        ((FIGURE, {"stage": ["nothing"]}), "stage"),
        (("figure",), "give a piece"),
        (([FIGURE] * 5,), "a list of up to 4"),
        ((FIGURE.mesh(), "orbit"), "a mesh has no fields"),
    ],
)
def test_what_cannot_be_a_figure_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        es.embed(*arguments)


@pytest.mark.browser
def test_two_pictures_match_their_renders_at_every_stop(visit):
    pieces = [es.Droste(arms=0), es.Droste()]
    figure = es.embed(pieces, {"scale": [2, 16, 256], "grid": None}, size=300)
    players = visit(blog(figure), (640, 600))
    for stop, scale in enumerate([2, 16, 256]):
        players.page.locator("[name=scale]").fill(str(stop))
        players.page.locator("[name=grid]").set_checked(stop == 1)
        for player, piece in zip(players.all(), pieces, strict=True):
            seen = frame(player)
            wanted = piece.but(scale=scale, grid=stop == 1).render(seen.shape[1::-1])
            assert difference(seen, wanted).mean() < 3


@pytest.mark.browser
def test_the_default_drostes_scale_is_live_in_a_small_page(visit):
    path = es.Droste().save("x.html", controls="scale")
    assert path.stat().st_size < 1_500_000
    player = visit(path, (700, 400))
    player.page.locator("[name=scale]").press("End")
    scale = float(player.page.locator("output").inner_text())
    seen = frame(player)
    assert difference(seen, es.Droste(scale=scale).render(seen.shape[1::-1])).mean() < 4
    picture, controls = (
        player.bounding_box(),
        player.page.locator(".escherly-controls").bounding_box(),
    )
    assert controls["x"] >= picture["x"] + picture["width"]


@pytest.mark.browser
def test_a_slider_goes_through_the_stages_and_rests_the_other_controls(visit):
    player = visit(blog(es.embed(FIGURE, ["stage", "orbit"], size=300)), (400, 700))
    stage, orbit = (player.page.locator(f"[name={name}]") for name in ("stage", "orbit"))
    pictures = []
    for number, name in enumerate(FIGURE.stages):
        stage.fill(str(number))
        pictures.append(frame(player).tobytes())
        assert stage.get_attribute("aria-valuetext") == name
        assert orbit.is_enabled() == (name == "picture")
    assert len(set(pictures)) == len(FIGURE.stages)


@pytest.mark.browser
def test_settings_that_do_not_go_together_say_so(visit):
    controls = {"geometry": ["plane", "disc"], "symmetry": ["IH7", "IH4"]}
    player = visit(blog(es.embed(es.Tiling(seed=7, symmetry="IH7"), controls, size=100)))
    frame(player)
    player.page.locator("[name=geometry]").select_option("disc")
    player.page.locator("[name=symmetry]").select_option("IH4")
    assert player.page.get_by_text("no picture for this").is_visible()
    player.page.locator("[name=symmetry]").select_option("IH7")
    assert not player.page.get_by_text("no picture for this").count()


@pytest.mark.browser
@pytest.mark.parametrize("piece", [es.Droste(), es.Warp(), es.Tiling(seed=7)], ids=lambda p: p.kind)
def test_a_reader_drags_and_zooms(visit, piece):
    player = visit(blog(es.embed(piece, size=300)), (316, 700))
    picture = player.locator(".escherly-picture")
    first = frame(player)
    drag(player.page, picture, 60, 30)
    assert difference(frame(player)[30:, 60:], first[:-30, :-60]).mean() < 1
    picture.dblclick()
    assert (frame(player) == first).all()
    picture.hover(), player.page.mouse.wheel(0, -500 * np.log(2))
    eventually(lambda: player.evaluate("r => r.player.view.zoom") == pytest.approx(2, abs=0.01))
    assert difference(frame(player), piece.render(600)[150:450, 150:450]).mean() < 6
    picture.press("0")
    assert (frame(player) == first).all()


@pytest.mark.browser
def test_a_reader_turns_a_mesh_and_a_piece_and_stirs_oscillators(visit):
    mesh = es.Sculpture().mesh()
    figures = es.embed(mesh), es.embed(FIGURE, "orbit"), es.embed(es.Oscillators(count=99))
    players = visit(blog(*figures), (316, 1400))
    for player in players.all()[:2]:
        first = frame(player)
        drag(player.page, player.locator(".escherly-picture"), 50)
        assert difference(frame(player), first).mean() > 3
    assert float(players.page.locator("output").inner_text()) < -10
    frame(players.last)
    players.last.locator(".escherly-picture").click(delay=700)
    assert players.last.evaluate("r => r.player.network.stirred")


@pytest.mark.browser
def test_captions_and_labels_stay_text_and_print_shows_the_still(visit):
    figure = es.embed(FIGURE, {f"orbit: {MARKUP}": {MARKUP: 0, "other": 9}}, MARKUP)
    player = visit(blog(figure))
    frame(player)
    page = player.page
    for part in (".escherly-name", "output"):
        assert page.locator(part).text_content() == MARKUP
    assert page.locator("figcaption").text_content() == MARKUP.replace("$x$", "")
    assert page.locator("figcaption svg").get_attribute("aria-label") == "x"
    assert page.evaluate("window.hacked") is None
    page.emulate_media(media="print")
    assert page.locator("img").get_attribute("alt") == MARKUP
    assert [page.locator(part).is_visible() for part in ("img", "canvas", "input[name]")] == [
        1,
        0,
        0,
    ]


@pytest.mark.browser
def test_in_jupyterlab_it_outlives_its_kernel_and_is_a_still_when_untrusted(lab):
    page = lab("es.embed(es.ImpossibleFigure(), {'orbit': [0, 30]}, 'A triangle, $1 or $2')")
    player = page.locator(".escherly-player")
    lab.shut_down(), lab.save_and_reload()
    player.scroll_into_view_if_needed()
    first = frame(player)
    page.locator("[name=orbit]").fill("1")
    assert difference(frame(player), first).mean() > 3
    assert page.locator("figcaption").inner_text() == "A triangle, $1 or $2"

    saved = lab.folder / "test.ipynb"
    (lab.folder / "other.ipynb").write_text(saved.read_text().replace("A triangle", "Another"))
    lab.server.open(page, f"{lab.folder.name}/other.ipynb")
    still = page.get_by_alt_text("Another, $1 or $2").first
    eventually(
        lambda: still.is_visible() and still.evaluate("image => image.naturalWidth") > 100, 20
    )
    assert not page.locator(".escherly-bar").count()


def test_a_slider_keeps_the_step_that_it_was_given():
    (control,) = page_controls([FIGURE], {"orbit": (0, 65, 10)})
    assert list(control.stops(5).values()) == [0, 10, 20, 30, 40, 50, 60]


@pytest.mark.browser
def test_a_control_that_does_nothing_for_now_is_faded(visit):
    controls = {"geometry": ["plane", "disc"], "across": [4, 6]}
    player = visit(blog(es.embed(es.Tiling(seed=7, symmetry="IH7"), controls, size=100)))
    frame(player)
    row = player.page.locator("label:has([name=across])")
    assert row.evaluate("row => row.style.opacity") == "1"
    player.page.locator("[name=geometry]").select_option("disc")
    assert row.evaluate("row => row.style.opacity") == "0.45"


def test_numbered_stops_make_a_slider_for_a_shaders_uniform():
    shader = es.Shader(source="void main() { color = vec4(k); }", uniforms={"k": 0.2})
    (control,) = page_controls([shader], {"uniforms": {n: {"k": n / 10} for n in range(5)}})
    packed = control.packed(control.stops())
    assert (packed["kind"], packed["chosen"]) == ("slider", 2)


@pytest.mark.slow
def test_two_sliders_that_both_reshape_a_piece_get_few_enough_stops():
    class Dots(es.Piece):
        count: Annotated[int, es.Control(slider=(200, 600))] = 300
        angle: Annotated[float, es.Control(slider=(2, 3))] = 2.4

        def drawing(self, time=None):
            steps = np.arange(self.count)[:, None]
            dots = steps**0.5 * np.exp(1j * self.angle * steps) + 0.6 * np.exp(1j * np.arange(6))
            return es.Drawing([es.Polygons(np.dstack([dots.real, dots.imag]), "red")])

    assert len(es.embed(Dots(), ["count", "angle"]).html) < 8_000_000


def test_stills_side_by_side_are_at_the_shared_controls_stop():
    pair = [FIGURE, FIGURE.but(orbit=40)]
    one, other = es.embed(pair, {"orbit": [0, 40]}, size=100)._pictures
    assert (one.still == other.still).all()
