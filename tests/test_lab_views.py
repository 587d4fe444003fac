"""The player, the editor, the gallery and the 3D view, in a real JupyterLab."""

from itertools import pairwise

import numpy as np
import pytest
from browsing import drag, eventually, frame
from lab import on_screen
from pictures import difference

import escherly_nb as es
from escherly_nb.impossible.lattice import to_screen

pytestmark = pytest.mark.browser


@pytest.mark.gl
def test_holding_the_pointer_stirs_the_tree_and_python_keeps_the_moment(lab):
    page = lab(
        "player = es.play(es.ImpossibleTree(seed=7), None, False, 260)\nplayer",
        "player",
    )
    tree, player = es.ImpossibleTree(seed=7), page.locator(".escherly-player")
    frame(player)
    scene, box = tree.scene((8, 8)), page.locator(".escherly-picture").bounding_box()
    places, (low, high) = tree.grow().xy, np.reshape(scene.uniforms["bounds"], (2, 2))
    spot, radius = places[places[:, 0].argmin()], 0.14 * (high - low).min()
    shares = 0.5 + (spot - (low + high) / 2) * (1, -1) / (high - low).max()
    page.mouse.move(*(box["x"], box["y"]) + shares * box["width"])
    page.mouse.down()
    eventually(lambda: player.evaluate("r => r.player.now") > scene.still + 1)
    page.keyboard.press("Space")
    page.mouse.up()
    path, now = lab.folder / "moment.json", player.evaluate("r => r.player.now")
    lab.value("player.moment().save('moment.json')")
    assert es.load(path).moment == now
    kept, away = es.load(path), np.linalg.norm(places - spot, axis=1)
    assert abs(np.asarray(kept.phases) - np.pi)[away < radius / 3].max() < 0.3
    free = np.exp(1j * scene.oscillators.phases_at(kept.moment))
    assert abs(np.exp(1j * np.asarray(kept.phases)) - free)[away > 4 * radius].max() < 0.02
    assert difference(frame(player), kept.render(260, kept.moment)).mean() < 1

    seen = frame(player)
    lab.save_and_reload()
    assert difference(frame(player), seen).mean() < 0.01
    lab.run_cell(1)
    assert difference(frame(player.nth(1)), seen).mean() < 0.01


def test_a_moment_taken_just_after_a_pause_is_what_shows(lab):
    page = lab("player = es.play(es.Oscillators(count=99), size=200)\nplayer")
    player = page.locator(".escherly-player")
    eventually(lambda: player.evaluate("r => r.player?.now > 1.2"))
    lab.value("setattr(player, 'playing', False), (kept := player.moment())")
    eventually(lambda: player.evaluate("r => !r.player.playing && !r.player.behind"))
    now, phases = player.evaluate(
        "({player}) => [player.now, [...player.network.phases(player.now)]]"
    )
    lab.until(f"kept.moment == player.time == {now} > 0")
    assert lab.value(f"bool(abs(kept.phases.content - {phases}).max() < 1e-9)") == "True"


@pytest.mark.gl
def test_a_large_network_starts_at_its_still_and_agrees_on_either_side_of_it(lab):
    page = lab("import numpy as np\nplayer = es.play(es.Oscillators(), None, False, 200)\nplayer")
    player = page.locator(".escherly-player")
    eventually(lambda: player.evaluate("r => r.player?.frames"))
    assert player.evaluate("r => r.player.network.tape.map((mark) => mark.time)") == [0, 20]
    for time in (21, 2, 20.5, 1):
        lab.value(f"setattr(player, 'time', {time})")
        lab.until("player.phases is not None")
        gaps = f"np.exp(1j * player.phases) - np.exp(1j * player.piece.phases_at({time}))"
        assert lab.value(f"bool(abs({gaps}).max() < 1e-6)") == "True"


@pytest.mark.gl
def test_views_free_their_contexts_and_rest_when_off_screen(lab):
    page = lab("es.play(es.Shader(), size=100)", "#\n" * 200)
    player = page.locator(".escherly-player")
    for _ in range(30):
        frame(player)
        player.evaluate("r => { (window.olds ??= []).push(r.player.runner.gl) }")
        lab.run_cell(0)
    assert frame(player)[..., :3].std() > 10
    assert page.evaluate("new Set(olds.filter(gl => gl.isContextLost())).size") == 30

    def frames_in_a_second():
        before = page.evaluate("newest.frames")
        page.wait_for_timeout(1000)
        return page.evaluate("newest.frames") - before

    player.evaluate("r => { window.newest = r.player }")
    eventually(lambda: frames_in_a_second() > 0)
    page.evaluate("document.querySelector('.jp-Notebook .jp-WindowedPanel-outer').scrollTop = 2000")
    eventually(lambda: frames_in_a_second() == 0)


def test_three_drags_draw_the_penrose_triangle(lab):
    page = lab("es.edit()")
    lattice = page.locator(".escherly-lattice")
    lattice.wait_for()
    lattice.evaluate("svg => svg.scrollIntoView()")
    box = lattice.bounding_box()
    corners = to_screen([(-1, -3), (3, -3), (3, 1), (-1, -3)]) * (1, -1) / 15 + 0.5
    for count, (start, end) in enumerate(
        pairwise((box["x"], box["y"]) + corners * box["width"]), 1
    ):
        page.mouse.move(*start + 3)
        page.mouse.down()
        page.mouse.move(*end - 3, steps=4)
        page.mouse.up()
        eventually(lambda count=count: lattice.locator(".escherly-beam").count() == count)
    page.get_by_text("1 impossible loop").wait_for()
    assert page.get_by_text("es.ImpossibleFigure(").inner_text() == "es.ImpossibleFigure()"
    assert page.get_by_text("Drag from dot to dot").is_visible()
    page.keyboard.press("Control+z")
    page.get_by_text("path='x4 y4'").wait_for()


def test_the_editors_preview_outlasts_a_change_of_theme(lab):
    page = lab("es.edit(es.ImpossibleFigure())")
    frame(page.locator(".escherly-player"))
    before = on_screen(picture := page.locator(".escherly-picture"))
    for theme, light in (("JupyterLab Dark", "false"), ("JupyterLab Light", "true")):
        lab.command("apputils:change-theme", theme=theme)
        page.locator(f"body[data-jp-theme-light={light}]").wait_for(state="attached")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        eventually(lambda: abs(on_screen(picture).std() - before.std()) < 3, 10)
        assert page.get_by_text("Drag from dot to dot").is_visible()


@pytest.mark.gl
def test_a_slow_click_on_a_star_counts_while_thumbnails_load_and_paging_stops(lab):
    page = lab("gallery = es.gallery(es.survey(es.ImpossibleTree(), range(14)))\ngallery")
    for seed in range(5):
        page.get_by_label(f"Pick seed {seed}", exact=True).click(delay=400)
    lab.until("gallery.picks == list('01234')")
    page.get_by_title("Next page").evaluate("button => [1, 2, 3].map(() => button.click())")
    page.get_by_text("13 to 14 of 14").wait_for()
    assert lab.value("gallery.place.value") == "'13 to 14 of 14'"
    assert page.locator(".escherly-card").count() == 2


def test_a_series_index_shows_its_pictures(lab):
    page = lab("es.series([es.Droste(arms=n) for n in (1, 2)], 'out', size=400)")
    lab.command("docmanager:open", path=f"{lab.folder.name}/out/index.html")
    images = page.frame_locator(".jp-HTMLViewer iframe").locator("img")
    eventually(lambda: images.count() == 2)
    assert all(on_screen(image).std() > 30 for image in images.all())


def test_a_figure_is_whole_from_every_side_and_snaps_back(lab):
    page = lab("es.view3d(es.ImpossibleFigure.preset('trefoil'), 300)")
    canvas = page.locator(".jp-OutputArea canvas")
    eventually(lambda: on_screen(canvas).std() > 10)
    magic = on_screen(canvas)
    for _ in range(4):
        drag(page, canvas, 37)
        eventually(lambda: difference(on_screen(canvas), magic).mean() > 3)
        seen = on_screen(canvas)[1:299, 1:299]
        assert not np.ptp(np.vstack([seen[0], seen[-1], seen[:, 0], seen[:, -1]]), axis=0).any()
    page.get_by_role("button", name="Snap back").click()
    eventually(lambda: difference(on_screen(canvas), magic).mean() < 1)


def test_the_wheel_scrolls_until_the_view_is_clicked_and_a_tube_can_be_looked_down(lab):
    page = lab("view = es.view3d(es.Droste().cylinder(), 300)\nview", "#\n" * 99)
    canvas, notebook = (
        page.locator(".jp-OutputArea canvas"),
        page.locator(".jp-WindowedPanel-outer"),
    )
    eventually(lambda: on_screen(canvas).std() > 10)
    canvas.hover(), page.mouse.wheel(0, 30)
    eventually(lambda: notebook.evaluate("e => e.scrollTop") >= 30)
    canvas.click()
    home, top = lab.value("view.camera.position"), notebook.evaluate("e => e.scrollTop")
    page.mouse.wheel(0, 100)
    eventually(lambda: lab.value("view.camera.position") != home)
    assert notebook.evaluate("e => e.scrollTop") == top

    (
        page.mouse.down(),
        page.mouse.move(
            *(canvas.bounding_box()[k] + d for k, d in (("x", 150), ("y", 290))), steps=5
        ),
    )
    page.mouse.up()
    lab.until("max(map(abs, view.camera.position[:2])) < 0.01")
    assert (on_screen(canvas).min(axis=2) < 240).mean() > 0.05  # edge on, the wall is a hairline


def test_a_tiles_outline_is_dragged_and_the_drag_undone(lab):
    page = lab("editor = es.edit(es.Tiling(seed=7))\neditor")
    before = frame(player := page.locator(".escherly-player"))
    x, y = page.locator(".escherly-side-of-tile").first.evaluate("""side => {
        const { x, y } = side.points[9].matrixTransform(side.getScreenCTM());
        return [x, y];
    }""")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 12, y + 12, steps=6)
    page.mouse.up()
    lab.until("len(editor.piece.pulls) == 1")
    eventually(lambda: (frame(player) != before).any())
    page.get_by_title("Undo", exact=True).click()
    lab.until("editor.piece == es.Tiling(seed=7)")
