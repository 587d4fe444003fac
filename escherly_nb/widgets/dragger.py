"""Shows a piece's handle, and reports where it is dragged."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import traitlets as t
from anywidget import AnyWidget
from PIL import Image, ImageOps

from ..core.arrays import Raster
from ..export.player import script
from ..export.stills import png_bytes
from ..piece.handles import Handle
from .preview import Preview

SIZE = 520


class Dragger(AnyWidget):
    _esm = script(Path(__file__).with_suffix(".js"))

    value = t.Bytes().tag(sync=True)
    """The picture, as PNG."""
    box = t.Any().tag(sync=True)
    around = t.Any().tag(sync=True)
    round = t.Bool().tag(sync=True)

    def __init__(self, change: Callable[[Callable[[], Mapping[str, Any]]], None]) -> None:
        super().__init__()
        self._change = change
        self.preview = Preview(SIZE, lambda _: None, self)  # the main picture reports any error
        self.on_msg(self._dragged)

    def show(self, handle: Handle | None) -> None:
        self.layout.display = None if handle else "none"
        if handle:
            self._handle = handle
            self.box, self.around, self.round = handle.box, handle.around, handle.round
            self.preview.show(
                lambda size: {"value": png_bytes(_shrunk(handle.picture(), size))}, rough=False
            )

    def _dragged(self, _: object, message: dict[str, Any], buffers: object) -> None:
        left, top, right, bottom = (round(edge, 3) for edge in message["box"])
        self._change(lambda: self._handle.moved((left, top, right, bottom)))
        self.send({})  # so that a box which was refused goes back


def _shrunk(pixels: Raster, size: int) -> Raster:
    stride = max(1, max(pixels.shape) // (3 * size))
    return np.asarray(ImageOps.contain(Image.fromarray(pixels[::stride, ::stride]), (size, size)))
