import gc
import os
import shutil
import sys
from functools import cache
from pathlib import Path

import firefox
import matplotlib
import pytest

import escherly_nb as es
from escherly_nb.engine.gl.context import driver

matplotlib.use("Agg")


def pytest_configure():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # in the workers, whose idle threads spin
    gc.set_threshold(50_000)  # or the collector keeps walking all that numba and pytest hold


@cache
def missing(marker):
    if marker == "browser":
        return None if shutil.which("chromium") else "chromium is not on the PATH"
    if marker == "firefox":
        return None if firefox.program() else "firefox is not on the PATH"
    if marker == "colab":
        return None if (Path(sys.prefix) / "colab").is_dir() else "./run test installs its packages"
    try:
        driver()
    except es.NoOpenGLError:
        return "there is no OpenGL driver; `escherly doctor` says what to install"
    return None


def pytest_runtest_setup(item):
    browser = "firefox" if item.get_closest_marker("firefox") else "browser"
    for marker in ("gl", browser, "colab"):
        if item.get_closest_marker(marker) and (reason := missing(marker)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Saving notes where inputs lie. No test should find another's, or leave any for the user.
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setattr(Path, "home", lambda: tmp_path.parent)
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture
def without_gl():
    """An environment in which libEGL finds no driver."""
    return os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent.json"}


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--disable-quic", "--enable-unsafe-swiftshader"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a saved page, paused. It must ask for nothing, and complain of nothing."""
    pages, complaints = [], []

    def visit(path, size=(480, 480), script="", motion="reduce", **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        page = browser.new_page(viewport=viewport, reduced_motion=motion, **options)
        address = Path(path).resolve().as_uri()
        page.on("request", lambda r: r.url == address or complaints.append(r.url))
        page.on("pageerror", complaints.append)
        page.on(
            "console",
            lambda m: (m.type == "error" or "INVALID" in m.text) and complaints.append(m.text),
        )
        page.set_default_timeout(120_000)  # a software driver blocks the page while it draws
        page.add_init_script(script)
        page.goto(address)
        pages.append(page)
        return page.locator(".escherly-player")

    yield visit
    for page in pages:
        page.close()
    assert not complaints


@pytest.fixture(scope="session")
def lab_server(tmp_path_factory):
    from lab import serving

    with serving(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture
def lab(lab_server, browser):
    """A notebook in JupyterLab at 1280 × 720. None of our scripts may raise an error in it."""
    from lab import Notebook

    notebook = Notebook(lab_server, browser)
    yield notebook
    notebook.close()
    assert not [error for error in notebook.errors if "blob:" in error]
