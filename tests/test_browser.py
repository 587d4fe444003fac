"""Real JupyterLab and real WebGL2, in headless Chromium."""

import os
import secrets
import socket
import subprocess
import sys
import time

import nbformat
import numpy as np
import pytest
from pictures import decode, difference
from PIL import Image

import escherly_nb as es
from escherly_nb.core.assets import assets
from escherly_nb.gpu.glsl import expand, join

pytestmark = pytest.mark.browser

LAB_FLAGS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
KERNEL_IDLE = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
)
COMPILE = """([kind, source]) => {
    const gl = window.gl ??= document.createElement("canvas").getContext("webgl2");
    const shader = gl.createShader(gl[kind]);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    return gl.getShaderParameter(shader, gl.COMPILE_STATUS) || gl.getShaderInfoLog(shader);
}"""


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.25)


def drag(page, locator, dx):
    box = locator.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y, steps=5)
    page.mouse.up()


@pytest.fixture
def lab(browser, tmp_path):
    """A function that runs cells in a notebook served by `escherly lab`, and returns its page."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    private = {f"JUPYTER{name}_DIR": str(tmp_path / name) for name in ("_CONFIG", "LAB_WORKSPACES")}
    flags = [
        f"--port={port}",
        f"--IdentityProvider.token={token}",
        f"--ServerApp.root_dir={tmp_path}",
    ]
    command = [sys.executable, "-m", "escherly_nb", "lab", *LAB_FLAGS, *flags]
    page = browser.new_page(viewport={"width": 1400, "height": 1700})
    page.set_default_timeout(90_000)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def run(*cells):
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(cell) for cell in cells]
        )
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, tmp_path / "test.ipynb")
        eventually(listening)
        page.goto(f"http://127.0.0.1:{port}/lab/tree/test.ipynb?token={token}")
        page.wait_for_function(KERNEL_IDLE)
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        return page

    with subprocess.Popen(command, env=os.environ | private) as server:
        yield run
        page.close()
        server.terminate()


@pytest.mark.gl
def test_a_slider_changes_the_picture_and_the_figure_turns(lab):
    page = lab(
        "import escherly_nb as es\nes.explore(es.ImpossibleFigure())",
        "es.view3d(es.ImpossibleFigure(), 400)",
    )

    def seen(locator):
        return decode(locator.screenshot())

    image, canvas = page.locator("img.widget-image"), page.locator(".jp-OutputArea canvas")
    canvas.wait_for()
    before = seen(image)
    drag(page, page.locator(".escherly-cube_size .noUi-handle"), -60)
    eventually(lambda: difference(seen(image), before).mean() > 3)
    assert "cube_size=0." in page.locator(".widget-html pre").first.inner_text()

    magic = es.ImpossibleFigure().render(400)

    def off_magic():
        return difference(seen(canvas)[:400, :400], magic).mean()

    eventually(lambda: off_magic() < 4)
    drag(page, canvas, 50)
    eventually(lambda: off_magic() > 8)
    page.get_by_role("button", name="Snap back").click()
    eventually(lambda: off_magic() < 4)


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


def test_a_large_photograph_is_uploaded_and_its_frame_dragged(lab, tmp_path):
    """Past the 10 MB at which Jupyter drops a single message."""
    noise = np.random.RandomState(0).randint(0, 256, (1800, 2400, 3), np.uint8)
    Image.fromarray(noise).save(photo := tmp_path / "my photo.bmp")
    page = lab('import escherly_nb as es\nes.explore(es.Droste(frame="rectangle"))')
    code = page.locator(".widget-html pre", has_text="es.Droste(")
    page.locator(".escherly-image input[type=file]").set_input_files(photo)
    eventually(lambda: "my photo.bmp" in code.inner_text())
    assert (tmp_path / "uploads" / photo.name).read_bytes() == photo.read_bytes()

    backdrop = page.locator(".escherly-backdrop")
    eventually(lambda: backdrop.bounding_box()["width"] > 1.3 * backdrop.bounding_box()["height"])
    width = backdrop.bounding_box()["width"]

    def shown():
        return eval(code.inner_text())

    drag(page, page.locator(".escherly-box"), 0.15 * width)
    eventually(lambda: shown().center == pytest.approx((0.7, 0.5), abs=0.01))
    drag(page, page.locator(".escherly-corner"), 0.15 * width)
    eventually(
        lambda: shown().handle().box == pytest.approx((0.525, 0.375, 0.925, 0.625), abs=0.01)
    )


@pytest.mark.gl
def test_dragging_on_the_cover_moves_the_camera(lab):
    page = lab("import escherly_nb as es\nes.explore(es.BookCover(tree=es.LSystem()), 'seed')")
    surface = page.locator(".escherly-surface")
    eventually(lambda: surface.bounding_box()["height"] > 100)
    drag(page, surface, -120)
    page.get_by_text("orbit=").wait_for()
    assert "horizon=" not in page.get_by_text("orbit=").inner_text()
