"""The panel, as a person uses it in a real JupyterLab at 1280 × 720."""

import json

import numpy as np
import pytest
from browsing import drag, eventually, frame
from lab import enter, on_screen, row, shown, tab
from pictures import difference
from PIL import Image

import escherly_nb as es

pytestmark = [pytest.mark.browser, pytest.mark.gl]


def explore(lab, arguments, **options):
    lab(f"panel = es.explore({arguments})\npanel", **options)
    return lab.show_panel()


def test_a_drag_is_one_step_and_keys_and_thumbnails_retrace_it(lab):
    panel = explore(lab, "es.ImpossibleFigure()")
    player, keys = panel.locator(".escherly-player"), lab.page.keyboard
    before = frame(player)
    drag(lab.page, row(panel, "cube_size").locator("[type=range]"), -60)
    eventually(lambda: difference(frame(player), before).mean() > 3)
    row(panel, "orbit").locator("[type=range]").focus()
    for key in ("ArrowRight", "ArrowRight", "d", "d"):  # "dd" would delete the cell
        keys.press(key)
    lab.until("panel.piece.orbit == 1")
    assert lab.value("len(panel.history)") == "3"
    keys.press("Control+z"), keys.press("Control+z"), keys.press("Control+Shift+z")
    lab.until("panel.piece is panel.history[1]")
    assert row(panel, "orbit").locator(".escherly-text").input_value() == "0"
    eventually(lambda: panel.locator(".escherly-strip img[src]").count() == 3)
    panel.locator(".escherly-strip button").first.click()
    eventually(lambda: difference(frame(player), before).mean() < 0.1)


@pytest.mark.parametrize("width", [1280, 860])
def test_the_picture_stays_in_view_beside_the_last_control(lab, width):
    lab.page.set_viewport_size({"width": width, "height": 720})
    panel = explore(lab, "es.LSystem(generations=3)")
    assert panel.locator(".escherly-row:visible").count() <= 7
    for fold in panel.locator(".escherly-rows > details > summary").all():
        fold.click()
    enter(panel, "breeze", "99")
    (fault := row(panel, "breeze").get_by_text("less than or equal to 10")).wait_for()
    seen = """element => new Promise(done =>
        new IntersectionObserver(([entry]) => done(entry.intersectionRatio)).observe(element))"""
    assert min(part.evaluate(seen) for part in (fault, panel.locator("canvas"))) > 0.97


def test_typed_rules_stay_marked_until_they_are_mended_or_reverted(lab):
    panel = explore(lab, "es.LSystem(generations=2)")
    rules = row(panel, "rules")
    text = rules.locator("textarea")
    text.fill("X -> F[+X")
    drag(lab.page, row(panel, "angle").locator("[type=range]"), 20)
    lab.until("panel.piece.angle != 22.5")
    rules.get_by_text("never closed").wait_for()
    assert (text.input_value(), text.get_attribute("aria-invalid")) == ("X -> F[+X", "true")
    tab(panel, "Save"), panel.locator(".escherly-save").dblclick()
    panel.get_by_text("It lacks what you typed as rules").wait_for()
    assert [path.name for path in lab.folder.glob("*.png")] == ["l-system-0.png"]

    lab.save_and_reload()
    eventually(lambda: text.input_value() == "X -> F[+X")
    text.press("End"), text.press("]"), text.press("Enter")
    rules.get_by_role("button", name="Apply").click()
    lab.until("panel.piece.rules == 'X -> F[+X]'")
    text.fill("[")
    rules.get_by_role("button", name="Revert").click()
    eventually(
        lambda: text.input_value() == "X -> F[+X]" and rules.locator(".escherly-foot").is_hidden()
    )


def test_the_mark_under_a_mistake_in_a_long_rule_lies_under_it_and_in_view(lab):
    rules = row(explore(lab, "es.LSystem(generations=2)"), "rules")
    rules.locator("textarea").fill(f"X -> {'F+X-' * 20}[{'F+X-' * 20}")
    rules.get_by_role("button", name="Apply").click()
    quotation = rules.locator(".escherly-quotation")
    place_of = """(element, sign) => {
        const [range, index] = [new Range(), element.textContent.indexOf(sign)];
        range.setStart(element.firstChild, index), range.setEnd(element.firstChild, index + 1);
        return range.getBoundingClientRect().toJSON();
    }"""
    bracket, mark = (quotation.evaluate(place_of, sign) for sign in "[^")
    assert mark["x"] == pytest.approx(bracket["x"], abs=1)
    assert 0 < mark["y"] - bracket["y"] < 20
    box = rules.bounding_box()
    assert mark["right"] < box["x"] + box["width"] < 1280


def test_a_mistake_in_a_shader_leaves_the_last_picture_in_view(lab):
    source = "void main() { color = vec4(0.0, 0.0, 1.0, 1.0); }"
    panel = explore(lab, f"es.Shader(source={source!r})")
    frame(panel.locator(".escherly-player"))
    box = row(panel, "source").locator("textarea")
    box.fill(source.replace("vec4", "vec5"))
    box.press("Shift+Enter")
    panel.get_by_text("This picture is out of date").wait_for()
    picture = on_screen(panel.locator(".escherly-picture"))
    red, _, blue = picture[-20, picture.shape[1] // 2].astype(int)
    assert blue > red + 50


def test_a_cover_takes_exact_lengths_a_colour_a_pad_and_a_drag(lab):
    panel = explore(
        lab, "es.BookCover(tree=es.LSystem(generations=3)), 'spine bleed ink sun palette'.split()"
    )
    enter(panel, "spine", "0.5in"), enter(panel, "bleed", "3.175")
    row(panel, "ink").locator("[type=color]").fill("#ff8800")
    row(panel, "palette").get_by_label("Colour 1").fill("#001133")
    panel.locator(".escherly-pad").click(position={"x": 18, "y": 56})
    eventually(lambda: shown(panel).sun == pytest.approx((0.25, 0.75), abs=0.02))
    drag(lab.page, panel.locator(".escherly-picture"), -100)
    eventually(lambda: shown(panel).orbit > 20)
    cover = shown(panel)
    assert (cover.spine, cover.bleed, cover.ink, cover.colors.stops[0]) == (
        12.7,
        3.175,
        "#ff8800",
        "#001133",
    )
    assert row(panel, "spine").locator(".escherly-text").input_value() == "12.7"
    assert lab.value("len(panel.history)") == "7"


def test_a_large_photograph_is_uploaded_framed_and_removed(lab, tmp_path, monkeypatch):
    """Past the 10 MB at which Jupyter drops a single message."""
    noise = np.random.RandomState(0).randint(0, 256, (1800, 2400, 3), np.uint8)
    Image.fromarray(noise).save(photo := tmp_path / "my photo.bmp")
    monkeypatch.chdir(lab.folder)
    panel = explore(lab, 'es.Droste(frame="rectangle")')
    row(panel, "image").locator("[type=file]").set_input_files(photo)
    eventually(lambda: shown(panel).image)
    assert "image='uploads/my photo.bmp'" in lab.value("panel.expression")
    assert (lab.folder / "uploads" / photo.name).read_bytes() == photo.read_bytes()

    backdrop = panel.locator(".escherly-backdrop")
    eventually(lambda: (box := backdrop.bounding_box())["width"] > 1.3 * box["height"])
    width = backdrop.bounding_box()["width"]
    drag(lab.page, panel.locator(".escherly-box"), 0.15 * width)
    eventually(lambda: shown(panel).center == pytest.approx((0.7, 0.5), abs=0.01))
    drag(lab.page, panel.locator(".escherly-corner"), 0.15 * width)
    eventually(
        lambda: shown(panel).handle().box == pytest.approx((0.525, 0.375, 0.925, 0.625), abs=0.01)
    )
    panel.get_by_label("Remove image").click()
    lab.until("panel.piece.image is None and len(panel.history) == 5")


def test_controls_that_follow_a_changing_piece_do_not_change_it_back(lab):
    """The values lie between the sliders' steps."""
    panel = explore(lab, "es.Droste(), ['scale', 'center', 'period', 'arms']")
    lab.value(
        "[setattr(panel, 'piece', es.Droste(scale=3.333 + n, center=(0.4123, 0.5)))"
        " for n in range(5)]"
    )
    row(panel, "arms").locator("[type=range]").press("ArrowRight")
    eventually(lambda: shown(panel).arms == 2)
    assert shown(panel) == es.Droste(scale=3.333 + 4, center=(0.4123, 0.5), arms=2)


def test_a_variation_is_starred_copied_and_found_again_after_a_restart(lab):
    panel = explore(lab, "es.ImpossibleFigure()")
    lab.page.context.grant_permissions(["clipboard-read"])
    tab(panel, "Vary"), panel.get_by_role("button", name="palette", exact=True).click()
    lab.until("panel._form.vary['locked'] and len(panel._form.vary['cards']) == 9")
    eventually(lambda: panel.locator(".escherly-grid img[src]").count() == 9)
    panel.locator(".escherly-grid button").nth(4).click()
    panel.get_by_label("Add to the picks").click()
    tab(panel, "Save")
    panel.get_by_text("Kept in picks-impossible-figure").wait_for()
    panel.get_by_role("button", name="Copy").click()
    copied = lab.page.evaluate("navigator.clipboard.readText()")
    assert lab.value(f"{copied} == panel.piece != panel.history[0]") == "True"
    assert "palette" not in copied

    lab.restart(), lab.run_cell(0)
    tab(panel, "Save")
    panel.locator(".escherly-shelf button").click()
    lab.until(f"panel.piece == {copied}")


def test_save_stops_the_film_and_writes_that_moment_and_can_be_cancelled(lab):
    panel = explore(lab, "es.Droste()")
    player = panel.locator(".escherly-player")
    panel.get_by_label("Play", exact=True).click()
    eventually(lambda: player.evaluate("r => r.player.now > 0.7"))
    tab(panel, "Save"), panel.locator(".escherly-save").click()
    panel.get_by_text("Saved droste.png").wait_for()
    saved, seen = es.load(lab.folder / "droste.png"), frame(player)
    assert saved == es.Droste(moment=player.evaluate("r => r.player.now"))
    assert difference(seen, saved.render(len(seen))).mean() < 4

    panel.get_by_label("Format").select_option(".pdf")
    panel.get_by_label("Size", exact=True).select_option("85mm")
    lab.until("panel._saver.size == '85mm'")

    panel.get_by_label("Format").select_option(".mp4")
    lab.until("panel._saver.format == '.mp4'")
    panel.get_by_label("Size", exact=True).select_option("2160")
    panel.locator(".escherly-save").click()
    eventually(lambda: panel.locator("progress").evaluate("bar => bar.position > 0"))
    panel.get_by_role("button", name="Cancel").click()
    panel.get_by_text("No file was written").wait_for()
    assert not [*lab.folder.glob("*.mp4"), *lab.folder.glob(".*.part")]


def test_a_stir_is_in_the_line_of_python(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    panel = explore(lab, "es.Oscillators(count=300)")
    frame(player := panel.locator(".escherly-player"))
    panel.locator(".escherly-picture").click(delay=1500)
    panel.get_by_label("Pause").click()
    now = player.evaluate("r => r.player.now")
    eventually(lambda: shown(panel).moment == now)
    seen = player.evaluate("({player}) => [...player.network.phases(player.now)]")
    assert np.asarray(shown(panel).phases).tolist() == seen
    panel.locator(".escherly-moment").click()
    eventually(
        lambda: player.evaluate("({player}) => player.time === null && !player.network.stirred")
    )
    assert shown(panel) == es.Oscillators(count=300)


def test_a_finished_progress_bar_leaves_no_trace(lab):
    page = lab(
        "import escherly_nb.engine.progress as bars\nbars.DELAY_SECONDS = 0\n"
        "_ = es.RepulsionPlant(generations=14, length_delta=-0.8).grow()\n"
        "import time\nfor _ in bars.progress(range(9), 'step'): time.sleep(0.3); assert _ < 20",
        "for n in bars.progress(range(9), 'frame'):\n    time.sleep(0.5)\n    if n > 5: break",
    )
    page.evaluate(
        "() => { jupyterapp.shell.currentWidget.content.activeCellIndex = 1;"
        " jupyterapp.commands.execute('notebook:run-cell') }"
    )
    page.get_by_text("/9 [").wait_for()
    lab.value("0"), lab.save_and_reload()
    cells = json.loads((lab.folder / "test.ipynb").read_text())["cells"]
    assert not [output for cell in cells for output in cell["outputs"] if output.get("data") != {}]
    assert not "".join(page.locator(".jp-OutputArea").all_inner_texts()).strip()


def test_without_webgl2_python_draws_and_a_seed_stays_text(lab):
    seed = "</script><img src=x onerror=window.hacked=1>$x$"
    script = "HTMLCanvasElement.prototype.getContext = () => null"
    panel = explore(lab, f"es.Oscillators(count=50, seed={seed!r})", script=script)
    panel.get_by_text("it has no WebGL2").wait_for()
    eventually(lambda: panel.locator(".escherly-still").evaluate("i => i.naturalWidth") == 900)
    assert shown(panel).seed == seed
    assert lab.page.evaluate("window.hacked") is None


def test_a_turned_layer_follows_the_pointer_and_so_does_its_corner(lab):
    turned = "es.Layer(es.Text('Up'), box=(0.2, 0.45, 0.8, 0.55), rotation=90)"
    panel = explore(lab, f"es.Layers([es.Text('Under'), {turned}])")
    panel.locator(".escherly-backdrop[src]").wait_for()
    assert panel.get_by_text("Layer 2: Text").is_visible()
    corner = panel.locator(".escherly-corner").nth(1)
    before = corner.bounding_box()
    drag(lab.page, corner, 10, -8)
    lab.until("len(panel.history) == 2")
    eventually(lambda: abs(corner.bounding_box()["x"] - before["x"] - 10) < 1)
    assert corner.bounding_box()["y"] == pytest.approx(before["y"] - 8, abs=1)
    assert shown(panel).layers[0].box == (0, 0, 1, 1)


def test_variations_follow_the_piece_that_shows(lab):
    panel = explore(lab, "es.ImpossibleFigure()")
    tab(panel, "Vary"), panel.get_by_role("button", name="palette", exact=True).click()
    lab.until("panel._form.vary['locked'] and len(panel._form.vary['cards']) == 9")
    tab(panel, "Adjust"), row(panel, "palette").locator("select").select_option("ember")
    lab.until("panel.piece.palette == 'ember'")
    tab(panel, "Vary")
    lab.until("[card.piece.palette for card in panel._variations.cards] == ['ember'] * 9")
