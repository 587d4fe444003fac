"""Kernels, which are functions that numba compiles, and the folder in which they are kept.

numba judges a cached kernel by its own file alone, and so serves old code once a callee in another
file has changed. Here the folder is named after every source that could have gone into it.
"""

import gc
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial, wraps
from importlib import import_module
from pathlib import Path
from threading import Lock, Thread
from typing import Any, TypeVar, cast

import numpy as np
from platformdirs import user_cache_path

RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

LONGEST_WAIT = 20
"""Seconds to wait for another process's kernels, before compiling them here."""

_numba_settings = Lock()


def cached_njit(function: Callable[..., Any], **options: Any) -> Any:
    """``numba.njit`` with our cache folder. If none is writable, each process compiles afresh."""
    import numba

    config: Any = numba.config
    with _numba_settings:
        usual = config.CACHE_DIR
        folder = _folder(usual, Path(sys.modules[function.__module__].__file__ or ""))
        config.CACHE_DIR = str(folder)  # numba reads it once, here, for this function only
        try:
            kernel: Any = numba.njit(cache=folder is not None, **options)(function)
        finally:
            config.CACHE_DIR = usual
    if hasattr(kernel, "compile"):  # it is a plain function under NUMBA_DISABLE_JIT
        kernel.compile = collector_paused()(kernel.compile)
    return kernel


@contextmanager
def collector_paused() -> Iterator[None]:
    """No search for garbage meanwhile. With numba loaded, a full one takes a third of a second."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def _folder(chosen_root: str, source: Path) -> Path | None:
    """A source file's cache folder, under ``NUMBA_CACHE_DIR`` or the user's cache folder."""
    try:
        digest = hashlib.sha256(b"".join(_text(file) for file in sorted(_sources(source))))
        root = Path(chosen_root or user_cache_path("escherly", appauthor=False))
        folder = root / "kernels" / digest.hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _sources(source: Path) -> set[Path]:
    """The file, and all in the package that it imports at its top, however indirectly."""
    found = {source}
    waiting = [source]
    while waiting:
        file = waiting.pop()
        for dots, module, names in RELATIVE_IMPORT.findall(_text(file)):
            place = file.parents[len(dots) - 1].joinpath(*module.decode().split("."))
            inner = (place / f"{name.decode()}.py" for name in re.findall(rb"\w+", names))
            options = {place.with_suffix(".py"), place / "__init__.py", *inner} - found
            new = list(filter(os.path.isfile, options))
            waiting += new
            found.update(new)
    return found


@cache
def _text(file: Path) -> bytes:
    return file.read_bytes()


def compile_aside(job: Callable[[], object], last_kernel: Any) -> Callable[[], None]:
    """If the `job`'s last kernel was never compiled, run the job in another process meanwhile.

    numba compiles one kernel at a time. This process will find the other's in the cache.
    Returns a function that waits for the job.
    """
    folder = getattr(getattr(last_kernel, "stats", None), "cache_path", None)
    if not folder or any(Path(folder).glob(f"*.{last_kernel.__name__}-*")):
        return lambda: None
    script = f"from {job.__module__} import {job.__name__} as job; job()"
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    command = [sys.executable, "-P", "-c", script]
    watcher = Thread(target=partial(subprocess.run, **quiet), args=[command], daemon=True)
    watcher.start()
    return partial(watcher.join, LONGEST_WAIT)


def compile_for(kernel: Any, *arguments: Any) -> None:
    """Compile a kernel for the types of these `arguments`, without running it."""
    kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))


# The decorators that make a function a kernel.


F = TypeVar("F", bound=Callable[..., Any])
any_int: Any = np.int64
"""Wrap a constant in this to pass it to a kernel, or numba would compile the kernel again for
it."""
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(*fastmath_flags: str, inline: bool = False) -> Callable[[F], F]:
    """Compile a function that allocates nothing, to run without the GIL.

    `fastmath_flags` are LLVM's, beyond fused multiply-adds. Never give ``reassoc`` to
    a caller of `sincos`: it would undo the range reduction.
    """
    return _compiler(inline, fastmath={"contract", "nsz", *fastmath_flags}, _nrt=False)


def exact_kernel(inline: bool = False, allocates: bool = False) -> Callable[[F], F]:
    """Compile a function with no fast-math at all, so that every machine rounds it alike.

    One that `allocates` or returns an array needs reference counts, which are slow to compile and
    which threads fight over.
    """
    return _compiler(inline, fastmath=False, _nrt=allocates)


def _compiler(inline: bool, **options: Any) -> Callable[[F], F]:
    """An `inline` function is compiled only into other kernels; Python runs it as it is written."""
    from numba.extending import register_jitable

    options |= OPTIONS | {"forceinline": inline}
    return register_jitable(**options) if inline else partial(cached_njit, nogil=True, **options)


# Functions that run either way: in NumPy, which starts at once, or compiled, which is quicker.


_portables: dict[Any, Any] = {}
"""For each function that Python calls: what is compiled in its place, and with which options."""


def portable(
    *fastmath_flags: str, in_python: Callable[..., Any] | None = None, allocates: bool = False
) -> Callable[[F], F]:
    """Let kernels call a function or a NamedTuple's method, without loading numba for that yet.

    Python runs the function as it is written, or else runs `in_python`, which must mean the same.
    """
    options = OPTIONS | {"fastmath": {"contract", "nsz", *fastmath_flags}, "_nrt": allocates}

    def decorate(function: F) -> F:
        _portables[in_python or function] = function, options
        return cast(F, in_python or function)

    return decorate


@cache
def compiled(function: Callable[..., Any]) -> Any:
    """A portable `function` as a kernel that Python can call."""
    with _numba_settings:
        for called in list(_portables):
            _introduce(called)
    body, options = _portables[function]
    return cached_njit(body, nogil=True, **options)


@cache
def _introduce(called: Any) -> None:
    """Tell numba, once, what to compile wherever a kernel calls this portable function."""
    body, options = _portables[called]
    numba: Any = import_module("numba")
    is_method = "." in body.__qualname__

    @wraps(body)
    def choose(*kinds: Any) -> Any:
        return getattr(kinds[0].instance_class, body.__name__) if is_method else body

    if is_method:  # the first method of a name stands for all, and gives them its options
        numba.extending.overload_method(
            numba.types.BaseNamedTuple, body.__name__, jit_options=options
        )(choose)
    else:
        numba.extending.overload(called, jit_options=options)(choose)


@portable(in_python=lambda low, high: [slice(low, high)])
def each(low: int, high: int) -> Any:
    """The indices from `low` up to `high`: one by one in a kernel, and all at once in NumPy."""
    return range(np.uint64(low), np.uint64(high))  # unsigned, which spares a check for negatives
