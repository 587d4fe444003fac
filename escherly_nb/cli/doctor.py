"""Checks what Escherly needs from this machine, and says what to install."""

import platform
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from ..engine.gl.context import NoOpenGLError, driver

EXTENSIONS = {
    "ipywidgets": "@jupyter-widgets/jupyterlab-manager",
    "pythreejs": "jupyter-threejs",
    "anywidget": "anywidget",
}


def _opengl() -> str:
    from ..impossible.piece import ImpossibleFigure

    name = driver()
    if ImpossibleFigure().render(32).std() == 0:
        raise NoOpenGLError(f"{name} draws a blank picture; update the driver.")
    return name


def _extension(package: str) -> str:
    from jupyter_core.paths import jupyter_path

    if not any(Path(root, EXTENSIONS[package]).is_dir() for root in jupyter_path("labextensions")):
        raise ImportError(
            f"JupyterLab lacks its extension: pip install --force-reinstall {package}"
        )
    return f"{version(package)}, with its JupyterLab extension"


def report() -> bool:
    """Print one line for each check, and return whether all passed."""
    checks: dict[str, Callable[[], str]] = {
        "Escherly": lambda: f"{version('escherly-nb')} on Python {platform.python_version()}",
        "OpenGL": _opengl,
        "JupyterLab": lambda: version("jupyterlab"),
        **{package: partial(_extension, package) for package in EXTENSIONS},
    }
    healthy = True
    for name, check in checks.items():
        try:
            print(f"ok      {name}: {check()}")
        except (NoOpenGLError, ImportError) as error:
            print(f"MISSING {name}: {error}")
            healthy = False
    return healthy
