"""Compiled kernels are kept between runs, but never outlive their sources."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = "from escherly_nb.engine.jit import kernel\n{}\n@kernel()\ndef {}():\n    return {}\n"
SCRIPT = "from own.caller import caller; print(caller(), sum(caller.stats.cache_hits.values()))"


def write(callee_returns):
    Path("own").mkdir(exist_ok=True)
    Path("own/numbers.py").write_text(f"NUMBER = {callee_returns}")
    Path("own/callee.py").write_text(
        KERNEL.format("from .numbers import NUMBER", "callee", "NUMBER")
    )


def run(cache):
    """The kernel's result, and whether it came from the cache."""
    settings = os.environ | {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    return subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], env=settings).split()


@pytest.fixture(autouse=True)
def package(scratch_folder):
    write(1)
    Path("own/caller.py").write_text(
        KERNEL.format("from .callee import callee", "caller", "callee()")
    )


@pytest.mark.slow
def test_a_change_two_files_away_is_compiled_afresh():
    cache = Path("cache").resolve()
    assert [run(cache), run(cache)] == [[b"1", b"0"], [b"1", b"1"]]
    write(22)
    assert run(cache) == [b"22", b"0"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's cache folder can be moved so")
def test_with_nowhere_to_write_a_kernel_still_runs():
    """Files stand where the folders would go, since a test run by root could write anywhere."""
    Path("own/__pycache__").touch(), Path("cache").touch()
    assert run(Path("cache").resolve()) == [b"1", b"0"]


def test_a_job_is_compiled_aside_only_if_its_kernel_is_not_in_the_cache(monkeypatch, tmp_path):
    from types import SimpleNamespace

    from escherly_nb.engine import jit

    started = []
    monkeypatch.setattr(
        jit,
        "Thread",
        lambda args, **_: SimpleNamespace(start=lambda: started.append(args), join=print),
    )
    kernel = SimpleNamespace(__name__="grow", stats=SimpleNamespace(cache_path=tmp_path))
    jit.compile_aside(jit._text, kernel)
    (tmp_path / "trees.grow-12.py311.nbi").touch()
    jit.compile_aside(jit._text, kernel)
    assert len(started) == 1
