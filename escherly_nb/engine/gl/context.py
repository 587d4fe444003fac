"""The one OpenGL context, and the one thread that may touch it.

Jupyter calls widgets back on other threads, where a framebuffer silently reads as zeros.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, ParamSpec, TypeVar

import moderngl

P = ParamSpec("P")
T = TypeVar("T")

GL_FRAMEBUFFER_SRGB = 0x8DB9
LINUX_ADVICE = """Install Mesa's software driver, which needs no graphics card, and restart Python:
  Debian, Ubuntu, Colab:  sudo apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri
  Fedora:                 sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers
  conda, without root:    conda install -c conda-forge mesa-llvmpipe"""
DESKTOP_ADVICE = "Install the graphics card's own driver, and restart Python."

_thread = ThreadPoolExecutor(1, thread_name_prefix="escherly-gl")
_process_of_thread: int | None = None
"""The id of the process that started that thread, once it has been used."""


class NoOpenGLError(RuntimeError):
    """No OpenGL 3.3 driver was found. The message says what to install."""


def forked_after_use() -> bool:
    """Whether this process was forked after using OpenGL. The threads are then gone, and a call
    would hang."""
    return _process_of_thread not in (None, os.getpid())


def on_gl_thread(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    global _process_of_thread
    if forked_after_use():
        raise NoOpenGLError(
            "OpenGL does not survive a fork, and this process was forked from one that had "
            'rendered. Use es.series, or multiprocessing.get_context("spawn").'
        )
    _process_of_thread = os.getpid()
    return _thread.submit(job, *args, **kwargs).result()


@cache
def context() -> moderngl.Context:
    """Call this on the GL thread only."""
    linux = sys.platform == "linux"
    settings: dict[str, Any] = {"backend": "egl"} if linux else {}
    try:
        gl = moderngl.create_context(require=330, standalone=True, **settings)
    except Exception as error:  # glcontext raises the bare class
        raise NoOpenGLError(
            f"Rendering needs OpenGL 3.3, and no driver was found ({error}).\n"
            f"{LINUX_ADVICE if linux else DESKTOP_ADVICE}\n"
            "plot(), play(), view3d(), and saving vectors or meshes work without one."
        ) from None
    gl.gc_mode = "context_gc"  # gl.gc() then frees whatever Python no longer refers to
    gl.enable_direct(GL_FRAMEBUFFER_SRGB)  # as WebGL2 always does
    gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
    return gl


def driver() -> str:
    """The renderer's name and OpenGL version."""
    info = on_gl_thread(lambda: context().info)
    return f"{info['GL_RENDERER']}, OpenGL {info['GL_VERSION']}"
