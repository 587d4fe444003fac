"""Slow jobs: a bar that shows how far one has come, and other processes that share the work."""

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from multiprocessing import Pipe, resource_tracker
from threading import Thread
from typing import Any, TypeVar, cast

import numpy as np

from .arrays import Floats
from .checks import whole_number

# How far a slow job has come: a bar that appears only once it has proved slow, or a watcher.

T = TypeVar("T")
DELAY_SECONDS = 2.0


@dataclass
class Watcher:
    """Takes the bar's place on one thread, and can stop that thread's job at its next step."""

    report: Callable[[float], None] = lambda _: None
    """Hears the share of the outermost loop that is done."""
    cancelled: bool = False
    _depth: int = 0

    def follow(self, items: Iterable[T], share: Callable[[T], float]) -> Iterator[T]:
        self._depth += 1
        try:
            for item in items:
                stop_if_cancelled()
                if self._depth == 1:
                    self.report(share(item))
                yield item
        finally:
            self._depth -= 1


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def stop_if_cancelled() -> None:
    watcher = WATCHER.get()
    if watcher and watcher.cancelled:
        raise CancelledError


def progress(items: Collection[T], unit: str) -> Iterator[T]:
    """The `items`, with a bar that counts them in this `unit` if the loop proves slow."""
    numbered = _followed(enumerate(items), lambda pair: pair[0], len(items), unit=unit)
    return (item for _, item in numbered)


def progress_to(reached: Iterable[float], end: float) -> None:
    """Exhaust an iterator that reports how far toward `end` it has come."""
    for _ in _followed(reached, float, end, bar_format="{l_bar}{bar}| {elapsed}<{remaining}"):
        pass


def _followed(
    items: Iterable[T], place: Callable[[T], float], total: float, **style: Any
) -> Iterator[T]:
    watcher = WATCHER.get()
    if watcher:
        yield from watcher.follow(items, lambda item: place(item) / (total or 1))
        return
    items = iter(items)
    deadline = time.monotonic() + DELAY_SECONDS
    for item in items:
        if time.monotonic() > deadline:
            from tqdm import tqdm

            if "ipykernel" in sys.modules:
                style |= {"file": _NotebookLine(), "position": 0, "ascii": False, "ncols": 80}
            with tqdm(total=total, initial=place(item), leave=False, **style) as bar:
                for later in chain([item], items):
                    bar.update(place(later) - bar.n)
                    yield later
            return
        yield item


class _NotebookLine:
    """An output that each write replaces. A widget would leave an error in the saved notebook."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._output = DisplayHandle()
        self._output.display({}, raw=True)

    def write(self, text: str) -> None:
        self._output.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)


R = TypeVar("R")

IN_FLIGHT = 256
"""The most jobs submitted at once. It bounds the memory that waiting results can take."""


class _OwnPool(Executor):
    """Worker processes that ignore Ctrl-C, and exit when their parent does for any reason."""

    def __init__(self, count: int | None) -> None:
        import loky

        env = {
            "TQDM_DISABLE": "1",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "ESCHERLY_CACHE_MB": "100",  # a worker never comes back to a seed
        }
        self._pipe = Pipe(duplex=False)
        self.pool = loky.ProcessPoolExecutor(
            count or loky.cpu_count(),
            initializer=_exit_with_parent,
            initargs=self._pipe[:1],
            env=env,
        )

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        with _ctrl_c_masked():  # this is when workers start, and they inherit the mask
            return cast(Future[R], self.pool.submit(fn, *args, **kwargs))


@contextmanager
def _ctrl_c_masked() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # since starting it lifts the mask
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _exit_with_parent(parent_pipe: Any) -> None:
    """Make a worker exit with its parent, whose death closes the other end of the pipe."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent_pipe.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


@contextmanager
def processes(count: int | None = None) -> Iterator[Executor]:
    """A pool of `count` processes, or one a core. A script needs no ``__main__`` guard for it."""
    own = _OwnPool(count)
    try:
        yield own
    except BaseException:
        own.pool.shutdown(kill_workers=True)  # so that Ctrl-C waits for no job
        raise
    own.pool.shutdown()


def finished(executor: Any, job: Callable[[T], R], items: Iterable[T]) -> Generator[tuple[T, R]]:
    """Each item with the result of its `job`, in order of completion. A Dask client works too."""
    import cloudpickle

    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not isinstance(executor, Executor):
        raise ValueError(f"executor: give one from concurrent.futures, not {executor!r}")
    # By cloudpickle, so that a piece which was defined in a notebook travels with its class.
    packed = cloudpickle.dumps(job)
    items = iter(items)
    running: dict[Future[R], T] = {}
    try:
        while True:
            for item in islice(items, IN_FLIGHT - len(running)):
                running[executor.submit(_run, packed, cloudpickle.dumps(item))] = item
            if not running:
                return
            # On Windows, Ctrl-C cannot end a wait that has no timeout.
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        # Our own pool is about to be killed, and loky trips over a cancelled job when it is.
        for future in () if isinstance(executor, _OwnPool) else running:
            future.cancel()


def _run(packed: bytes, item: bytes) -> Any:
    return pickle.loads(packed)(pickle.loads(item))


# Threads for kernels that run without the GIL.

STRIP_SIZE = 2**15
"""Numbers in a strip. With fewer, the threads would spend their time waiting for the GIL."""


def core_count(threads: int | None = None) -> int:
    """The number of threads: by default every core that this process may use, or
    ``NUMBA_NUM_THREADS``."""
    import numba

    default = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return whole_number("threads", default if threads is None else threads, 1, 4096)


def on_threads(job: Callable[[int], object], threads: int) -> None:
    """Call `job` with each number below `threads`, all at once. This thread takes 0."""
    others = [_pool(threads - 1, os.getpid()).submit(job, n) for n in range(1, threads)]
    job(0)
    for other in others:
        other.result()


def in_strips(job: Callable[..., np.ndarray], *arrays: Floats) -> np.ndarray:
    """A `job` that treats each row by itself, shared among threads in strips that fit a cache.

    That helps if the job is mostly NumPy, SciPy or a kernel.
    """
    count = min(len(arrays[0]), arrays[0].size // STRIP_SIZE)
    if count <= 1:
        return job(*arrays)
    strips = (np.array_split(array, count) for array in arrays)
    with ThreadPoolExecutor(core_count()) as pool:
        return np.concatenate(list(pool.map(job, *strips)))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(threads, thread_name_prefix="escherly")


def one_blas_thread() -> Any:
    """A context in which matrix products use one thread. On small ones, more get in the way."""
    return _blas().limit(limits=1, user_api="blas")


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 (it has a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
