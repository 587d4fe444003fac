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
