"""Sliders for a function that draws with matplotlib."""

import inspect
import io
from collections.abc import Callable
from typing import Any

import ipywidgets as w
import numpy as np
from PIL import Image

from ..engine.arrays import Raster
from ..engine.checks import check_choice, reason
from .base import ERROR_STYLE, StillHider, WithStill, text_html


def interact(draw: Callable[..., Any], /, **ranges: tuple[float, ...]) -> "Sliders":
    """Like ipywidgets' own, but it leaves a still behind when its kernel is gone.

    draw: a function that draws one matplotlib figure. Its defaults are the first values.
    ranges: for each of its arguments that gets a slider, (least, most) or (least, most, step).
    """
    return Sliders(draw, ranges)


class Sliders(WithStill, w.VBox):  # type: ignore[misc]
    def __init__(self, draw: Callable[..., Any], ranges: dict[str, Any]) -> None:
        self._draw = draw
        arguments = inspect.signature(draw).parameters
        self.sliders = {}
        for name, ends in ranges.items():
            check_choice("ranges", name, arguments)
            slider = w.interactive.widget_from_abbrev(ends, arguments[name].default)
            slider.description = name
            slider.observe(self._follow, "value")
            self.sliders[name] = slider
        self._image = w.Image(value=self._png(), layout=w.Layout(width="fit-content"))
        self.message = w.HTML()
        hider = StillHider()
        super().__init__([*self.sliders.values(), self.message, self._image, hider])
        self._prepare_still(hider)

    def _png(self) -> bytes:
        from matplotlib import pyplot

        earlier = pyplot.get_fignums()
        file = io.BytesIO()
        try:
            self._draw(**{name: slider.value for name, slider in self.sliders.items()})
            pyplot.savefig(file, format="png")
        finally:
            for number in set(pyplot.get_fignums()) - set(earlier):
                pyplot.close(number)
        return file.getvalue()

    def _follow(self, _: object) -> None:
        try:
            self._image.value = self._png()
            self.message.value = ""
        except Exception as error:  # nobody would see it in the log
            self.message.value = text_html(
                f"This picture is out of date. {reason(error)}", ERROR_STYLE
            )
        self._renew_still()

    def _pictured(self) -> str:
        return f"Sliders for {', '.join(self.sliders)}"

    def _still(self) -> Raster:
        return np.asarray(Image.open(io.BytesIO(self._image.value)))
