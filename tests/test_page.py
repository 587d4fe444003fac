"""Saved HTML pages, and with them the WebGL2 player."""

import re
import subprocess
import sys
from pathlib import Path

import firefox
import numpy as np
import pytest
from browsing import GRAB, eventually, frame, from_data_url
from own_pieces import Dial, Framed, Spinner
from pictures import difference, shrunk

import escherly_nb as es
from escherly_nb.engine.gl.glsl import expand, join
from escherly_nb.engine.gl.runner import render_scene
from escherly_nb.engine.read.files import assets

MARKUP = "</script><img src=x onerror=window.hacked=1><!--<script>"
LOOPED = es.Oscillators(count=40, loop=1.5)
COMPOSED = [
    LOOPED,
    *(es.Tiling(seed=7, geometry=geometry) for geometry in ("plane", "spiral", "disc")),
    es.ImpossibleBuilding.preset("waterfall"),
    es.ImpossibleBuilding(shading="ink"),
    es.Droste(frame="corners", feather=0.1),
    es.LSystem.preset("lotus", film="development"),
    es.ImpossibleFigure(seam="bend", orbit=30),
    es.ImpossibleTree(leaf_color="red"),
    es.ImpossibleTree(shading="ink", loop=4),
    es.keyframes(es.ImpossibleFigure(), orbit=[0, 40]),
    es.Layers(
        [LOOPED, es.Layer(es.Oscillators(count=20), box=(0, 0, 0.5, 0.5), rotation=20), es.Text()]
    ),
    es.BookCover(
        front=LOOPED, trim=(100, 200), spine=0, isbn="0306406152", tree=es.LSystem(generations=3)
    ),
]
SUBJECTS = [
    es.ImpossibleTree(seed=7),
    es.ImpossibleFigure.preset("trefoil"),
    es.Droste(),
    es.BookCover(seed=3),
    es.Creature(seed=2),
    es.Landscape(blades=20_000, plants=150),
    es.Oscillators(count=300),
    es.Shader(),
]


def off(picture, piece, time=None):
    """The mean difference from Python's picture, over what is not plain background."""
    wanted = piece.render(picture.shape[1::-1], time)
    subject = difference(wanted, wanted[0, 0]).max(axis=2) > 8
    return difference(picture, wanted)[subject][:, :3].mean()


def phases(player):
    return np.array(player.evaluate("({player}) => [...player.network.phases(player.now)]"))


def apart(one, other):
    return abs(np.angle(np.exp(1j * (one - other))))


@pytest.mark.gl
@pytest.mark.browser
@pytest.mark.parametrize("piece", SUBJECTS, ids=lambda piece: piece.kind)
def test_the_player_draws_what_python_does(visit, piece):
    size = 480, round(480 / piece.aspect)
    player = visit(piece.save("x.html", size), size)
    assert off(frame(player), piece) < 3
    for time in (12.5, 3.0) if piece.kind == "impossible-tree" else (2.3,):
        player.evaluate("(root, time) => root.player.seek(time)", time)
        assert off(frame(player), piece, time) < 3


@pytest.mark.browser
@pytest.mark.parametrize("kind", [es.Warp, es.DomainColoring])
@pytest.mark.parametrize("formula", ["z + 0.2 / z", "tan(z * exp(i*t)) * sqrt(z^3 - 0.3)"])
def test_a_formula_plays_as_numpy_draws_it(visit, kind, formula):
    player = visit((piece := kind(map=formula)).save("x.html", 480))
    frame(player), player.evaluate("root => root.player.seek(1.3)")
    assert difference(frame(player), piece.render(480, 1.3))[..., :3].mean() < 3


def photograph(corner_alpha):
    """An opaque one is sent as a JPEG, and any other as bytes."""
    pixels = es.Droste(arms=0).render(1100).copy()
    pixels[0, 0, 3] = corner_alpha
    return es.Droste(image=pixels)


@pytest.mark.gl
@pytest.mark.browser
@pytest.mark.parametrize(
    ("make", "saved", "shown"),
    [
        pytest.param(es.Droste, 480, 480, id="town"),  # which is drawn anew for each size
        pytest.param(es.Creature, 1100, 240, id="creature"),
        pytest.param(lambda: photograph(255), 1100, 240, id="jpeg"),
        pytest.param(lambda: photograph(0), 1100, 240, id="bytes"),
    ],
)
def test_a_browser_with_small_textures_still_plays(visit, make, saved, shown):
    piece = make()
    small = """const {prototype} = WebGL2RenderingContext, ask = prototype.getParameter;
        prototype.getParameter = function (name) {
            return name == this.MAX_TEXTURE_SIZE ? 1024 : ask.call(this, name);
        };"""
    assert off(frame(visit(piece.save("x.html", saved), (shown, shown), small)), piece) < 6


@pytest.mark.browser
def test_fused_cubes_show_no_hairlines(visit):
    picture = frame(
        visit(es.ImpossibleFigure(path="z9", palette=["navy", "red", "gold"]).save("x.html"))
    )
    assert not np.ptp(picture[120:360, 228:236], axis=(0, 1)).any()


@pytest.mark.gl
@pytest.mark.browser
def test_a_growing_plant_agrees_but_for_where_each_driver_samples_a_pixel(visit):
    player = visit((plant := es.LSystem.preset("plant-f")).save("x.html", 480))
    frame(player)
    player.evaluate("root => root.player.seek(2.3)")
    pictures = (shrunk(p, 120) for p in (frame(player), plant.render(480, 2.3)))
    assert difference(*pictures).mean() < 0.2


@pytest.mark.browser
@pytest.mark.parametrize(
    "piece",
    [
        es.ImpossibleTree(seed=3),
        es.Oscillators(count=400, lag=0.5),
        es.Oscillators(graph="all-to-all", count=100, lag=0.3),
        es.Oscillators(graph=[[0, 2, 0], [0, 0, 1], [300, 0, 0]]),
        es.Oscillators(count=60, lag=0.3, inertia=0.7, harmonics=(1, -0.4)),
    ],
    ids=["tree", "lattice", "all-to-all", "stiff and directed", "inertia and harmonics"],
)
def test_the_browsers_phases_follow_the_integrator_for_ten_seconds(visit, piece):
    times, network = [0, 2.5, 6.123, 10], piece.scene((8, 8)).oscillators
    if isinstance(piece, es.Oscillators):
        run = piece.simulate(times, tol=1e-11)
    else:
        given = network.omega, network.theta0, piece.grow().graph, network.weights[0]
        run = es.kuramoto.simulate(*given, times, tol=1e-11)
    player = visit(piece.save("x.html", 64), (64, 64))
    frame(player)
    for time, wanted in zip(times, run.phases, strict=True):
        player.evaluate("(root, time) => root.player.seek(time)", time)
        frame(player)
        assert apart(phases(player), wanted).max() < 1e-3  # the error of RK4 at 1/60 s
        assert apart(phases(player), network.phases_at(time)).max() < 1e-8


@pytest.mark.browser
@pytest.mark.parametrize("inertia", [0, 0.5])
def test_the_browser_draws_the_same_noise_as_python(visit, inertia):
    piece = es.Oscillators(count=60, noise=0.8, seed="ash", inertia=inertia)
    player = visit(piece.save("x.html", 64), (64, 64))
    frame(player)
    for time in (2.5, 6.123, 1):
        player.evaluate("(root, time) => root.player.seek(time)", time)
        frame(player)
        assert apart(phases(player), piece.phases_at(time)).max() < 1e-8
    assert apart(piece.phases_at(1), piece.but(noise=0).phases_at(1)).max() > 0.3


@pytest.mark.browser
@pytest.mark.parametrize("piece", [es.ImpossibleTree(seed=7), es.Oscillators()], ids=repr)
def test_a_finger_pulls_its_region_to_pi_and_leaves_the_rest(visit, piece):
    size, scene = np.array([200, 360]), piece.scene((8, 8))
    player = visit(piece.save("x.html", 128), size.tolist(), has_touch=True, is_mobile=True)
    frame(player)
    places, (low, high) = scene.oscillators.positions, np.reshape(scene.uniforms["bounds"], (2, 2))
    spot, radius = places[places.sum(axis=1).argmax()] - 0.2, 0.14 * (high - low).min()
    x, y = size / 2 + (spot - (low + high) / 2) * (1, -1) * (size / (high - low)).min()
    touch = player.page.context.new_cdp_session(player.page)
    touch.send(
        "Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]}
    )
    eventually(lambda: player.evaluate("r => r.player.now") > scene.still + 1)
    ring = player.locator(".escherly-pressed").bounding_box()
    assert ring["x"] + ring["width"] / 2 == pytest.approx(x, abs=1)
    player.evaluate("r => r.player.play(false)")
    held, away = phases(player), np.linalg.norm(places - spot, axis=1)
    free = scene.oscillators.phases_at(player.evaluate("r => r.player.now"))
    assert apart(held, np.pi)[away < radius / 3].max() < 0.3
    assert apart(held, free)[away > 4 * radius].max() < 0.02


@pytest.mark.gl
@pytest.mark.browser
def test_controls_reach_the_scenes_that_python_makes(visit):
    piece = es.Droste()
    names = ["zoom", "rotation", "arms", "grid"]
    player = visit(piece.save("x.html", 300, controls=names), (300, 460))
    before = frame(player)
    for name, stop in {"zoom": "2", "rotation": "3", "arms": "2"}.items():
        player.page.locator(f"[name={name}]").fill(stop)
    player.page.locator("[name=grid]").check()
    shown = map(float, player.page.locator("output:visible").all_inner_texts())
    picture, controls = (
        player.bounding_box(),
        player.page.locator(".escherly-controls").bounding_box(),
    )
    assert controls["y"] >= picture["y"] + picture["height"]
    assert difference(frame(player), before).mean() > 10
    assert off(frame(player), piece.but(**dict(zip(names, shown, strict=False)), grid=True)) < 3


@pytest.mark.browser
def test_it_plays_at_once_fills_the_window_and_coarsens_when_slow(visit):
    slow = """const request = requestAnimationFrame;
        window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 80);"""
    player = visit(es.Shader().save("x.html"), (500, 300), slow, "no-preference")
    eventually(lambda: player.evaluate("r => r.player?.time > 1"))
    canvas = player.locator("canvas")
    assert canvas.bounding_box() == {"x": 0, "y": 0, "width": 500, "height": 300}
    eventually(lambda: canvas.evaluate("c => c.width") < 300)
    player.get_by_label("Pause").click()
    eventually(lambda: canvas.evaluate("c => c.width") == 500)
    player.get_by_label("Time").fill("2")
    assert player.evaluate("r => r.player.time") == 2
    player.get_by_label("Full screen").click()
    eventually(lambda: player.evaluate("r => document.fullscreenElement === r"))


@pytest.mark.gl
@pytest.mark.browser
@pytest.mark.parametrize("field", ["seed", "title"])
def test_without_webgl2_there_is_a_still_and_a_sentence_and_text_stays_text(visit, field):
    piece = (es.ImpossibleTree if field == "seed" else es.BookCover)(**{field: MARKUP})
    player = visit(
        piece.save("x.html", 200), script="HTMLCanvasElement.prototype.getContext = () => null"
    )
    player.get_by_text("it has no WebGL2").wait_for()
    assert player.page.locator("img").evaluate("i => i.naturalWidth * i.clientWidth") > 0
    assert MARKUP in player.page.title()
    assert player.page.evaluate("window.hacked") is None
    assert es.load("x.html") == piece
    Path("again.htm").write_text(player.page.content(), encoding="utf-8-sig")  # "Save page as"
    assert es.load("again.htm") == piece


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("seed", range(4))
def test_a_tree_is_under_500_kb(seed):
    assert es.ImpossibleTree(seed=seed).save("x.html").stat().st_size < 500_000


@pytest.mark.slow
def test_a_page_needs_no_opengl_to_write(without_gl):
    command = ["render", "impossible-figure", "-o", "x.html", "--controls", "cube-size,shading"]
    subprocess.run([sys.executable, "-m", "escherly_nb", *command], env=without_gl, check=True)
    assert "data:image/webp" in Path("x.html").read_text()


def test_what_a_page_cannot_do_is_refused_and_leaves_no_file(monkeypatch):
    with pytest.raises(ValueError, match="no slider or menu for 'seed'"):
        es.ImpossibleTree().save("x.html", controls=["seed"])
    with pytest.raises(ValueError, match=r"controls: \.png cannot"):
        es.ImpossibleTree().save("x.png", controls=["orbit"])
    with pytest.raises(ValueError, match=r"Sheet cannot write \.html; use \.png"):
        es.sheet([es.Warp()]).save("x.html")
    monkeypatch.setattr("escherly_nb.engine.piece.live.MOST_BYTES", 10_000)
    with pytest.raises(ValueError, match=r"the stops of width make .* but only .* fit"):
        es.ImpossibleTree().save("x.html", controls="width")
    assert not list(Path().iterdir())


@pytest.mark.gl
@pytest.mark.parametrize("piece", [es.ImpossibleTree(), es.Oscillators(count=100)], ids=repr)
def test_a_moment_is_kept_in_the_recipe_and_runs_on_smoothly(piece):
    network = piece.scene((8, 8)).oscillators
    kept = piece.but(phases=network.phases_at(17.25), moment=17.25)
    assert es.load(kept.save("x.png", 64)) == kept
    assert difference(kept.render(200), piece.render(200, 17.25)).mean() < 1.5
    assert difference(kept.render(200, 18), piece.render(200, 18)).mean() < 0.01
    before = kept.scene((8, 8)).oscillators.phases_at(17.24)
    assert 0 < apart(before, np.asarray(kept.phases)).max() < 0.05
    with pytest.raises(ValueError, match=r"phases: there are \d+ oscillators"):
        piece.but(phases=[1, 2])


@pytest.mark.gl
@pytest.mark.browser
@pytest.mark.parametrize(
    "piece",
    [Spinner(), Spinner(shading="outlined"), Dial(), Framed(), *COMPOSED],
    ids=lambda piece: piece.kind,
)
def test_a_mesh_a_drawing_or_a_nested_scene_plays(visit, piece):
    player = visit(piece.save("x.html", 240), (240, 240))
    for time in (0, 2):
        frame(player), player.evaluate("(root, time) => root.player.seek(time)", time)
        wanted = render_scene(piece.scene((240, 240)), (240, 240), time)
        assert difference(frame(player), wanted).mean() < 3


COMPILE = """([kind, source]) => {
    const gl = window.gl ??= document.createElement("canvas").getContext("webgl2");
    const shader = gl.createShader(gl[kind]);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    return gl.getShaderParameter(shader, gl.COMPILE_STATUS) || gl.getShaderInfoLog(shader);
}"""


@pytest.mark.browser
def test_every_shader_compiles_as_webgl2(browser):
    root = assets("shaders")
    files = [path for path in root.rglob("*.*") if path.parent.name != "shader"]
    names = [path.relative_to(root).as_posix() for path in files if path.suffix != ".glsl"]
    shadertoy = es.Shader(source="void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }")
    sources = [es.Glsl.bundled(name) for name in names]
    sources += [
        piece.scene((8, 8)).passes[0].draws[0].fragment for piece in (es.Shader(), shadertoy)
    ]
    page, reached = browser.new_page(), set()
    for source in sources:
        lines = expand(source, "lib/webgl.glsl")
        kind = "VERTEX_SHADER" if source.name.endswith(".vert") else "FRAGMENT_SHADER"
        assert page.evaluate(COMPILE, [kind, join(lines)]) is True, source.name
        reached |= {line.file for line in lines}
    libraries = {path.relative_to(root).as_posix() for path in root.rglob("*.glsl")}
    assert libraries - reached == {"lib/desktop.glsl"}
    assert page.evaluate(COMPILE, ["FRAGMENT_SHADER", "#version 300 es\nfloat a = 1;"]) is not True


def changed_share(one, other):
    return (difference(one, other).max(axis=2) > 24).mean()


@pytest.mark.gl
@pytest.mark.browser
@pytest.mark.parametrize(("seed", "where"), [(7, "trunk"), (3, "trunk"), (0, "hint"), (5, "edge")])
def test_a_press_anywhere_on_a_tree_shows_and_lasts(visit, seed, where):
    tree = es.ImpossibleTree(seed=seed)
    player, grown = visit(tree.save("x.html", 300), (300, 300)), tree.grow()
    frame(player)
    low, high = np.reshape(tree.scene((8, 8)).uniforms["bounds"], (2, 2))
    spot = grown.xy[grown.trunk[3] if where == "trunk" else grown.xy[:, 0].argmin()]
    point = 150 + (spot - (low + high) / 2) * (1, -1) * 300 / (high - low).max()
    if where == "hint":
        ring = player.locator(".escherly-ring").bounding_box()
        point = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    player.page.mouse.move(*point)
    player.page.mouse.down()
    eventually(lambda: player.evaluate("r => r.player.now") > 17.2)
    # Both in one call, so that the picture is that of the time.
    pressed, now = player.evaluate(f"r => [({GRAB})(r), r.player.now]")
    unstirred = tree.render(300, now)
    assert changed_share(from_data_url(pressed), unstirred) > 0.015
    player.evaluate("r => r.player.play(false)")
    free = tree.scene((8, 8)).oscillators.phases_at(player.evaluate("r => r.player.now"))
    assert (apart(phases(player), free) > 0.5).mean() > (0.4 if where == "trunk" else 0.01)


@pytest.mark.browser
def test_the_hint_waits_until_the_tree_has_grown(visit):
    player = visit(es.ImpossibleTree().save("x.html", 64), (64, 64))
    for time, shown in ((2, False), (12, True)):
        frame(player), player.evaluate("(root, time) => root.player.seek(time)", time)
        eventually(lambda shown=shown: player.locator(".escherly-ring").is_visible() == shown)


@pytest.mark.browser
def test_scrubbing_back_takes_a_few_steps_and_not_the_whole_run(visit):
    player = visit((piece := es.Oscillators(count=200)).save("x.html", 64), (64, 64))
    frame(player)
    count = """({player}, time) => {
        player.seek(time);
        return (time - player.network.time) / player.network.description.step;
    }"""
    for time in (19, 7.3, 18, 0.5):
        assert 0 <= player.evaluate(count, time) < 20
        frame(player)
        assert apart(phases(player), piece.scene((8, 8)).oscillators.phases_at(time)).max() < 1e-8


@pytest.mark.browser
def test_it_works_by_keyboard_alone_and_speaks_its_values(visit):
    player = visit(es.Oscillators(count=99).save("x.html", 64, controls="lag"), (400, 400))
    keys, timeline = player.page.keyboard, player.get_by_label("Time")
    frame(player)
    keys.press("Space")  # with no click first
    assert player.evaluate("r => r.player.playing")
    keys.down("Enter")
    eventually(lambda: player.evaluate("r => r.player.network.stirred"))
    keys.up("Enter")
    timeline.press("Home"), timeline.press("ArrowRight")
    eventually(lambda: timeline.get_attribute("aria-valuetext") == "0.2 seconds")
    keys.press("Space")  # on the timeline too
    assert player.evaluate("r => r.player.playing")
    (lag := player.page.locator("[name=lag]")).press("End")
    assert lag.get_attribute("aria-valuetext") == player.page.locator("output").inner_text() != "0"


@pytest.mark.browser
@pytest.mark.parametrize(
    ("piece", "clock"),
    [(LOOPED, "1.0 s"), (es.ImpossibleTree(loop=3), "16.0 s"), (es.Shader(), "25.0 s")],
    ids=["from the start", "after its intro", "never"],
)
def test_the_timeline_goes_round_with_a_piece_that_loops(visit, piece, clock):
    player = visit(piece.save("x.html", 64), (400, 400))
    frame(player)
    player.evaluate("r => r.player.seek(25)")
    eventually(lambda: player.locator(".escherly-clock").text_content() == clock)


@pytest.mark.browser
def test_by_touch_the_bar_is_clear_and_the_film_replays(visit):
    player = visit(
        es.Shader().save("x.html", time=5.5), (320, 480), "", "no-preference", has_touch=True
    )
    eventually(lambda: player.evaluate("r => r.player?.time > 6"))
    style = "(e, name) => getComputedStyle(e).getPropertyValue(name)"
    assert player.locator(".escherly-bar").evaluate(style, "opacity") == "1"
    highlight = player.locator(".escherly-picture").evaluate(style, "-webkit-tap-highlight-color")
    assert highlight == "rgba(0, 0, 0, 0)"
    player.get_by_label("Play from the start").tap()
    assert player.evaluate("r => r.player.playing && r.player.time < 3")


@pytest.mark.gl
@pytest.mark.browser
@pytest.mark.parametrize("size", [(320, 480), (700, 200)])
def test_the_notice_on_a_still_is_whole(visit, size):
    script = "HTMLCanvasElement.prototype.getContext = () => null"
    player = visit(es.ImpossibleFigure().save("x.html"), size, script)
    box = player.get_by_text("it has no WebGL2").bounding_box()
    assert (
        min(
            box["x"],
            box["y"],
            size[0] - box["x"] - box["width"],
            size[1] - box["y"] - box["height"],
        )
        >= 0
    )


@pytest.mark.browser
def test_where_full_screen_is_forbidden_its_button_is_gone(visit):
    script = "Object.defineProperty(document, 'fullscreenEnabled', {value: false})"
    frame(player := visit(es.Shader().save("x.html"), script=script))
    assert player.get_by_label("Full screen").is_hidden()


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with firefox.opened(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab
        assert not tab.errors


@pytest.mark.gl
@pytest.mark.browser
@pytest.mark.firefox
@pytest.mark.parametrize("piece", SUBJECTS, ids=lambda piece: piece.kind)
def test_firefox_draws_what_python_does(tab, piece):
    size = 480, round(480 / piece.aspect)
    assert off(frame(tab.visit(piece.save("x.html", size), size)), piece) < 3
    tab.evaluate("root => root.player.seek(12.5)")
    assert off(frame(tab), piece, 12.5) < 3


@pytest.mark.browser
@pytest.mark.firefox
def test_firefox_plays_by_the_space_bar_and_stirs_by_the_mouse(tab):
    frame(tab.visit(es.Oscillators(count=300).save("x.html", 200), (500, 500)))
    tab.act("key", {"type": "keyDown", "value": " "}, {"type": "keyUp", "value": " "})
    eventually(lambda: tab.evaluate("r => r.player.now") > 20.1)
    tab.act(
        "pointer", {"type": "pointerMove", "x": 250, "y": 250}, {"type": "pointerDown", "button": 0}
    )
    eventually(lambda: tab.evaluate("r => r.player.network.stirred"))
    tab.act("pointer", {"type": "pointerUp", "button": 0})
    assert tab.evaluate("r => r.player.playing && !r.player.brush.pressed")


@pytest.mark.gl
def test_a_shader_that_only_the_browser_refuses_has_its_line_quoted(visit):
    shader = es.Shader(source="void main() {\n  color = vec4(uv * 2, 0.0, 1.0);\n}")
    notice = visit(shader.save("x.html", size=200)).get_by_text("This is a still")
    assert re.search(r"in: color ?= ?vec4\(uv ?\* ?2,", notice.inner_text())
