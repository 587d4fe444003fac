"""Other processes and threads that share the work of a slow job."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from multiprocessing import Pipe, resource_tracker
from threading import Thread
from typing import Any, TypeVar, cast

import numpy as np

from .arrays import Floats
from .checks import whole_number

T = TypeVar("T")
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
