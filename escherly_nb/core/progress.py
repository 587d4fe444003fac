"""A progress bar that appears only once a job has proved slow."""

from collections.abc import Collection, Iterable
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 2.0


def progress(items: Collection[T], unit: str) -> Iterable[T]:
    if len(items) < 2:
        return items
    from tqdm import tqdm

    return tqdm(items, unit=unit, delay=PATIENCE, leave=False)


def progress_to(reached: Iterable[float], end: float) -> None:
    """Exhaust an iterator that reports how far toward `end` it has come."""
    reached = iter(reached)
    if next(reached, None) is None:
        return
    from tqdm import tqdm

    shape = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=end, delay=PATIENCE, leave=False, bar_format=shape) as bar:
        for value in reached:
            bar.update(value - bar.n)
