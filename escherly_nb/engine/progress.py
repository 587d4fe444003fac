"""How far a slow job has come: a bar that appears only once it has proved slow, or a watcher."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import (
    CancelledError,
)
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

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
