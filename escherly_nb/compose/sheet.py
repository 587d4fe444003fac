"""Contact sheets."""

import math
import os
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from pydantic import Field

from ..core.arrays import Raster
from ..core.progress import progress
from ..core.ranges import listed
from ..inputs.images import read_image
from ..inputs.size import Size
from ..piece import Picture, Piece, Traits, aspect_of
from ..piece.fields import Control

MAX_CELLS = 1024
GUTTER = 0.03
CAPTION = 0.09
"""Both as fractions of a cell's width."""
PAPER, INK = "#ffffff", "#3a3a3a"


class Sheet(Piece):
    """Pictures in a grid, each with a caption."""

    kind = "sheet"
    inline_size = 900

    cells: Annotated[tuple[Picture, ...], Field(max_length=MAX_CELLS), Control(hidden=True)] = ()
    """Pieces or images, in reading order."""
    captions: Annotated[tuple[str, ...], Control(hidden=True)] = ()
    """The text under each cell."""
    times: Annotated[tuple[float, ...], Control(hidden=True)] = ()
    """The moment that each cell shows, if not the sheet's own."""
    columns: Annotated[int, Field(ge=1, le=MAX_CELLS), Control("Layout", (1, 12))] = 1
    """Cells in a row."""

    @property
    def traits(self) -> Traits:
        return {"cells": len(self.cells), "rows": max(1, math.ceil(len(self.cells) / self.columns))}

    @property
    def _caption(self) -> float:
        """Its height in cell widths. A few large cells do not need large type."""
        return CAPTION * min(1, self.columns / 4) * bool(self.captions)

    def _pitch(self) -> float:
        """The height of a row, in cell widths."""
        return 1 / (aspect_of(self.cells[0]) if self.cells else 1) + self._caption + GUTTER

    def _extent(self) -> tuple[float, float]:
        rows = int(self.traits["rows"])
        return self.columns * (1 + GUTTER) + GUTTER, rows * self._pitch() + GUTTER

    @property
    def aspect(self) -> float:
        width, height = self._extent()
        return width / height

    def raster(self, size: Size, time: float | None = None) -> Raster:
        extent = np.array(self._extent())
        unit = float((size / extent).min())
        origin = (size - unit * extent) / 2 + unit * GUTTER
        height = self._pitch() - GUTTER - self._caption
        cell = max(1, round(unit)), max(1, round(unit * height))
        page = Image.new("RGBA", size, PAPER)
        pen, font = ImageDraw.Draw(page), _font(0.62 * self._caption * unit)
        for index in progress(range(len(self.cells)), "picture"):
            row, column = divmod(index, self.columns)
            x, y = map(
                round, origin + unit * np.array([column * (1 + GUTTER), row * self._pitch()])
            )
            page.alpha_composite(
                self._picture(self.cells[index], cell, [*self.times[index : index + 1], time][0]),
                (x, y),
            )
            for caption in self.captions[index : index + 1]:
                middle = x + cell[0] / 2, y + cell[1] + 0.55 * self._caption * unit
                pen.text(middle, _shortened(caption, font, cell[0]), INK, font, anchor="mm")
        return np.asarray(page)

    def _picture(self, source: Any, size: Size, time: float | None) -> Image.Image:
        if not isinstance(source, Piece):
            return ImageOps.pad(Image.fromarray(read_image(source)), size)
        piece = source if self.palette is None else source.but(palette=self.palette)
        return Image.fromarray(piece.render(size, time))


def _font(size: float) -> ImageFont.FreeTypeFont:
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), max(size, 1))


def _shortened(caption: str, font: ImageFont.FreeTypeFont, width: int) -> str:
    """On one line, with the middle left out if it is too long: hashes differ at both ends."""
    whole = text = " ".join(caption.split())
    keep = min(len(whole) // 2, 40)
    while font.getlength(text) > width and keep:
        text, keep = f"{whole[:keep]}…{whole[-keep:]}", keep - 1
    return text


def sheet(
    piece: Piece | Iterable[Piece], /, columns: int | None = None, **vary: Iterable[Any]
) -> Sheet:
    """A contact sheet of `piece` over the values of one or two fields, or of several pieces.

    With two fields, the first runs down and the second across. ``time`` may be one.
    The sheet is itself a piece.
    """
    if not isinstance(piece, Piece) and not vary:
        cells, captions, times = listed("pieces", piece, MAX_CELLS), [], []
    elif isinstance(piece, Piece) and len(vary) in (1, 2):
        values = {name: listed(name, options, MAX_CELLS) for name, options in vary.items()}
        if math.prod(map(len, values.values())) > MAX_CELLS:
            raise ValueError(f"{', '.join(vary)}: a sheet holds at most {MAX_CELLS:,} pictures")
        changes = [dict(zip(values, row, strict=True)) for row in product(*values.values())]
        times = [change["time"] for change in changes if "time" in change]
        cells = [
            piece.but(**{k: v for k, v in change.items() if k != "time"}) for change in changes
        ]
        captions = [", ".join(_caption(*item) for item in change.items()) for change in changes]
        columns = columns or (len(list(values.values())[1]) if len(vary) == 2 else None)
    else:
        raise ValueError(
            "give one piece and one or two fields to vary, as sheet(tree, seed=range(24))"
        )
    return Sheet(
        cells=tuple(cells),
        captions=tuple(captions),
        times=tuple(times),
        columns=columns or _columns(len(cells)),
    )


def _caption(name: str, value: Any) -> str:
    if isinstance(value, str) and os.path.isfile(os.path.expanduser(value)):  # noqa: PTH111, PTH113
        value = Path(value)  # so that only its name shows
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    text = f"{value:.4g}" if isinstance(value, float) else getattr(value, "name", value)
    return f"{name.replace('_', ' ')} {text}"


def _columns(count: int) -> int:
    """About three wide to two high, with the last row full if that is near."""
    ideal = math.sqrt(1.5 * count)
    options = range(max(1, round(ideal) - 1), round(ideal) + 2)
    return max(1, count) if count <= 4 else min(options, key=lambda n: (-count % n, abs(n - ideal)))
