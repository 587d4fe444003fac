"""Vector art for a deep spiral, as a sheet of close-ups, each magnified twice as much as the last.

At a scale of 256 the middle of a picture is shown 256 times as large as its edge, and no single
image has the pixels for that. The close-ups lie in rows from the top left. The sheet stands in for
the picture, so a point is still measured in the sheet's pixels, as if the picture filled it.
"""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ..engine.arrays import Raster
from ..engine.piece import Piece, aspect_of
from ..engine.piece.fields import Point
from ..engine.read.files import Input
from ..engine.read.sizes import Size, resolve_size
from ..engine.read.svg import draw_svg_closer
from ..engine.workers import core_count, on_threads
from .frames import sheet_columns


@dataclass(frozen=True)
class Closeups:
    art: Input | Piece
    """An SVG file, or a piece that has vectors."""
    center: Point
    """What they close in on, as fractions from the top left."""
    count: int

    @property
    def columns(self) -> int:
        return sheet_columns(self.count)

    def render(self, side: int, time: float | None) -> Raster:
        size = width, height = resolve_size(side // self.columns, aspect_of(self.art))
        sheet = np.zeros((self.columns, height, self.columns, width, 4), np.uint8)
        numbers = iter(range(self.columns**2))

        def work(_: int) -> None:
            for number in numbers:
                row, column = divmod(number, self.columns)
                if number < self.count:
                    sheet[row, :, column] = self._closeup(size, 2**number, time)
                else:  # never read, but it keeps an opaque sheet opaque
                    sheet[row, :, column] = 255

        on_threads(work, core_count(None) if isinstance(self.art, Input) else 1)
        return sheet.reshape(self.columns * height, -1, 4)

    def _closeup(self, size: Size, zoom: int, time: float | None) -> Raster:
        from ..engine.plotting import rasterize_drawing

        if isinstance(self.art, Input):
            drawn = draw_svg_closer(self.art, max(size), zoom, self.center)
            return np.asarray(Image.fromarray(drawn).resize(size))  # resvg rounds in its own way
        drawing = self.art.vectors(time).fitted((0, 0, *size))
        x, y = np.multiply(size, (self.center[0], 1 - self.center[1])) * (1 - 1 / zoom)
        window = x, y, x + size[0] / zoom, y + size[1] / zoom
        return rasterize_drawing(replace(drawing, bounds=window), size)
