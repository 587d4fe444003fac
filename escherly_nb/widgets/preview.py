"""A picture that follows a changing piece: rough at once if it is slow, and sharp at rest."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import ipywidgets as w

ROUGH_SIZE = 256
SETTLE_SECONDS = 0.15

State = Mapping[str, Any]
"""Values for a widget's traits."""
Paint = Callable[[int], State]


class Preview:
    def __init__(self, size: int, report: Callable[[Exception], None], widget: w.Widget) -> None:
        self._size, self._report, self._widget = size, report, widget
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="escherly-preview")
        self._latest: Paint | None = None

    def show(self, paint: Paint, rough: bool = True) -> None:
        """Return at once. Whatever was asked for before and is not yet drawn is dropped."""
        self._latest = paint
        self._worker.submit(self._follow, paint, rough)

    def wait(self) -> None:
        self._worker.submit(lambda: None).result()

    def put(self, state: State) -> None:
        with self._widget.hold_sync():
            for name, value in state.items():
                setattr(self._widget, name, value)

    def _follow(self, paint: Paint, rough: bool) -> None:
        try:
            if rough and paint is self._latest:
                self.put(paint(ROUGH_SIZE))
                if paint is self._latest:
                    time.sleep(SETTLE_SECONDS)
            if paint is self._latest:
                # Shown even if overtaken meanwhile, or a long drag would show nothing.
                self.put(paint(self._size))
        except Exception as error:  # on this thread, nobody else would see it
            if paint is self._latest:
                self._report(error)
