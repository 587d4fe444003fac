"""Jobs on other processes or machines, through any ``concurrent.futures`` executor."""

import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

IN_FLIGHT = 256
"""Jobs handed over at once. It bounds the memory that waiting results can take."""


@contextmanager
def processes(count: int | None = None) -> Iterator[Executor]:
    """By default one for each core. None is forked, and a script needs no ``__main__`` guard."""
    import loky

    quiet = {"TQDM_DISABLE": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    pool = loky.ProcessPoolExecutor(count or loky.cpu_count(), env=quiet)
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)  # so that Ctrl-C waits for no job
        raise
    pool.shutdown()


def finished(executor: Any, job: Callable[[T], R], items: Iterable[T]) -> Generator[tuple[T, R]]:
    """Each item with its result, as they come. A Dask client will do as an executor too."""
    import cloudpickle

    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not isinstance(executor, Executor):
        raise ValueError(f"executor: give one from concurrent.futures, not {executor!r}")
    # By cloudpickle, so that a piece which was defined in a notebook travels with its class.
    packed, items = cloudpickle.dumps(job), iter(items)
    running: dict[Future[R], T] = {}
    try:
        while True:
            for item in islice(items, IN_FLIGHT - len(running)):
                running[executor.submit(_run, packed, item)] = item
            if not running:
                return
            # On Windows, Ctrl-C cannot end a wait that has no timeout.
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()


def _run(packed: bytes, item: Any) -> Any:
    return pickle.loads(packed)(item)
