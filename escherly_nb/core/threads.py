"""Threads for kernels that run without the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba

from .numbers import whole_number


def core_count(threads: int | None = None) -> int:
    """By default every core that this process may use, or ``NUMBA_NUM_THREADS``."""
    default = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return whole_number("threads", default if threads is None else threads, 1, 4096)


def on_threads(job: Callable[[int], object], threads: int) -> None:
    """Call `job` with each number below `threads`, all at once. This thread takes 0."""
    others = [_pool(threads - 1, os.getpid()).submit(job, n) for n in range(1, threads)]
    job(0)
    for other in others:
        other.result()


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(threads, thread_name_prefix="escherly")
