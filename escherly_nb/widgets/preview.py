"""A picture that follows a changing piece: rough at once, sharp when the changes stop."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import ipywidgets as w

from ..core.arrays import Raster
from ..export.stills import png_bytes

ROUGH_SIZE = 256
SETTLE_SECONDS = 0.15

Paint = Callable[[int], Raster]


class Preview:
    def __init__(self, size: int, report: Callable[[Exception], None], image: w.Widget) -> None:
        """`image` holds a PNG as its value."""
        self.image = image
        self._size, self._report = size, report
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="escherly-preview")
        self._latest: Paint | None = None

    def show(self, paint: Paint, rough: bool = True) -> None:
        """Return at once. Whatever was asked for before and is not yet drawn is dropped."""
        self._latest = paint
        self._worker.submit(self._follow, paint, rough)

    def wait(self) -> None:
        self._worker.submit(lambda: None).result()

    def _follow(self, paint: Paint, rough: bool) -> None:
        try:
            if rough and paint is self._latest:
                # Shown even if overtaken meanwhile, or a long drag would show nothing.
                self.image.value = png_bytes(paint(ROUGH_SIZE))
                if paint is self._latest:
                    time.sleep(SETTLE_SECONDS)
            if paint is self._latest:
                sharp = png_bytes(paint(self._size))
                if paint is self._latest:
                    self.image.value = sharp
        except Exception as error:  # on this thread, nobody else would see it
            if paint is self._latest:
                self._report(error)
