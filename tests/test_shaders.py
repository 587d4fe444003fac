from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from browsing import frame
from pictures import difference
from PIL import Image

import escherly_nb as es
from escherly_nb.engine.gl.glsl import expand, locate
from escherly_nb.engine.gl.runner import render_scene
from escherly_nb.engine.piece.live import Show
from escherly_nb.engine.write.player import Packer

pytestmark = pytest.mark.gl

COPY = "void main() { color = texture(photo, uv); }"


def test_the_top_row_comes_first():
    pixels = es.Shader(source="void main() { color = vec4(uv, 0.0, 1.0); }").render((4, 2))
    assert pixels[..., 0].tolist() == [[32, 96, 159, 223]] * 2
    assert pixels[:, 0, 1].tolist() == [191, 64]


@pytest.mark.parametrize(
    "source",
    [
        "void main() { color = vec4(gl_FragCoord.xy / resolution, time, 1.0); }",
        "#version 300 es\nprecision highp float;\nin vec2 uv;\nuniform float time;\n"
        "out vec4 ink;\nvoid main() { ink = vec4(uv, time, 1.0); }",
        "void mainImage(out vec4 c, in vec2 p) { c = vec4(p / iResolution.xy, iTime, 0.0); }",
    ],
    ids=["short", "complete", "shadertoy"],
)
def test_sources_as_people_write_them_span_the_tiles(source):
    pixels = es.Shader(source=source).render((2500, 3), time=0.2)
    assert pixels[1, :, 0] == pytest.approx(255 * (np.arange(2500) + 0.5) / 2500, abs=0.6)
    assert (pixels[..., 2:] == (51, 255)).all()


def test_uniforms_take_their_types_from_their_values_or_the_source():
    source = "uniform int n;\nvoid main() { color = vec4(m * v, a * float(n), 1.0); }"
    uniforms = {"n": 2, "a": 0.1, "v": (0, 1), "m": [[0, 1], [0, 0]], "unused": 1}
    assert es.Shader(source=source, uniforms=uniforms).render(1).tolist() == [[[255, 0, 51, 255]]]


def test_an_input_passes_through_unchanged():
    pixels = np.random.RandomState(0).randint(0, 256, (6, 8, 4), np.uint8)
    Image.fromarray(pixels).save("photo.png")
    for photo in (pixels, "photo.png", Image.fromarray(pixels), pixels / 255):
        assert (es.Shader(source=COPY, inputs={"photo": photo}).render(8) == pixels).all()
    figure = es.ImpossibleFigure()
    assert (es.Shader(source=COPY, inputs={"photo": figure}).render(64) == figure.render(64)).all()


def test_a_page_holds_only_the_inputs_that_the_source_reads():
    noise = np.random.RandomState(0).randint(0, 256, (200, 200, 4), np.uint8)
    source = f"uniform sampler2D other;  // texture(other, uv)\n{COPY}"
    without, given = (
        es.Shader(source=source, inputs={"photo": noise[:2, :2]} | more).save("x.html", 8).stat()
        for more in ({}, {"other": noise})
    )
    assert given.st_size - without.st_size < noise.size / 100


def test_an_error_gives_the_file_and_line():
    text = '// café\n#include "lib/color.glsl"\n/* a\nb */\nvoid main() {\n  color = oops;\n}\n'
    Path("mine.frag").write_text(text, encoding="utf-8-sig", newline="\r\n")
    with pytest.raises(es.ShaderError, match=r"mine\.frag:6: .*oops.*\n    color = oops;"):
        es.Shader(source="mine.frag").render(4)
    with pytest.raises(es.ShaderError, match=r"^source:6: "):
        es.Shader(source=text, uniforms={"a": 1, "b": 2}).render(4)


@pytest.mark.parametrize("log", ["0:3(7): error: x", "0(3) : error C1008: x", "ERROR: 0:3: x"])
def test_every_drivers_log_is_understood(log):
    assert str(locate(log, expand(es.Glsl("bad\nworse", "a.frag")))).startswith("a.frag:1: ")


@pytest.mark.parametrize("name", ["secret.glsl", "../pyproject.toml", "lib/../lib/color.glsl"])
def test_include_reaches_only_our_own_shaders(name):
    Path("secret.glsl").write_text("")
    with pytest.raises(es.ShaderError, match="source:1: #include reaches only"):
        es.Shader(source=f'#include "{name}"\nvoid main() {{}}').render(4)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"uniforms": {"a; float b": 1}}, "not a GLSL name"),
        ({"uniforms": {"time": 1}}, "already provided"),
        ({"uniforms": {"a": "1.0"}}, "give a number"),
        (
            {"source": "uniform float a;\nvoid main() { color = vec4(a); }"},
            "'a', which was given no",
        ),
        ({"source": COPY, "inputs": {"photo": np.full((2, 2), 7.0)}}, "runs from 0 to 1"),
        ({"source": COPY, "inputs": {"photo": __file__}}, "not an image"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(ValueError, match=message):
        es.Shader(**fields).render(4)


def test_tiles_leave_no_edges():
    size = 400, 301
    scene = es.ImpossibleTree(seed=3).scene(size)
    change = difference(render_scene(scene, size), render_scene(scene, size, tile=97))
    assert change.mean() < 0.05
    assert (change > 24).mean() < 1e-4


@pytest.mark.slow
def test_any_thread_gets_the_same_picture():
    pieces = [es.ImpossibleFigure(), es.ImpossibleTree()] * 3
    with ThreadPoolExecutor(3) as pool:
        pictures = list(pool.map(lambda piece: piece.render(96), pieces))
    for piece, picture in zip(pieces, pictures, strict=True):
        assert (picture == piece.render(96)).all()


TWO_UNIFORMS = es.Shader(
    source="void main() { color = vec4(red, green, 0.0, 1.0); }", uniforms={"red": 0.2, "green": 1}
)


def test_a_uniform_changes_by_its_name_and_the_others_stay():
    assert TWO_UNIFORMS.but(red=1).uniforms == {"red": 1, "green": 1}
    assert es.keyframes(TWO_UNIFORMS, red=[0, 1]).at(1).uniforms == {"red": 0.5, "green": 1}
    film = es.load(es.animate(TWO_UNIFORMS, red=[1, 0]).save("film.json"))
    assert film.render(1, 0).tolist() == [[[255, 255, 0, 255]]]


def test_each_uniform_can_have_a_slider_on_a_page():
    red, green = Show([TWO_UNIFORMS], 8, {"red": None, "green": (0, 1, 0.5)}).packed(Packer())[1]
    assert (red["labels"][0], red["labels"][red["chosen"]], red["labels"][-1]) == (
        "0",
        "0.2",
        "0.4",
    )
    assert green["labels"] == ["0", "0.5", "1"]


def test_a_film_is_as_long_as_its_inputs():
    def timeline(tree):
        return es.Shader(inputs={"tree": tree}).timeline()

    assert timeline(es.ImpossibleTree()).seconds == 20
    assert timeline(es.ImpossibleTree(loop=2)).times(None, 1) == [16, 17]


@pytest.mark.browser
def test_the_names_of_webgl_1_work_in_python_and_in_the_browser(visit):
    source = "precision mediump float;\nvoid main() { gl_FragColor = texture2D(picture, uv); }"
    piece = es.Shader(source=source, inputs={"picture": es.ImpossibleFigure(background="red")})
    assert piece.render(64)[0, 0].tolist() == [255, 0, 0, 255]
    assert frame(visit(piece.save("x.html", 64), (64, 64)))[0, 0, :3].tolist() == [255, 0, 0]


def test_one_typo_is_reported_once():
    source = "void main() { color = vec4(atan(uv.y, uv.q)); }"
    with pytest.raises(es.ShaderError) as caught:
        es.Shader(source=source).render(8)
    assert str(caught.value).count(source) == 1


def test_a_mistyped_uniform_is_told_its_right_name():
    shader = es.Shader(source="void main() { color = vec4(wobble); }", uniforms={"wobble": 1})
    with pytest.raises(ValueError, match="there is no 'woble'; did you mean 'wobble'"):
        shader.but(woble=2)
