"""Contact sheets: many pictures in a grid, each with its caption."""

import math
import os
from collections.abc import Iterable, Iterator
from itertools import chain, product, repeat, starmap
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from ..engine.checks import listed
from ..engine.color.spaces import is_dark
from ..engine.forms.page import Line, Slot
from ..engine.geometry.outlines import Bounds
from ..engine.piece import Picture, Piece, Traits, aspect_of
from ..engine.piece.fields import (
    Control,
)
from ..engine.piece.pasteup import Placed
from ..engine.piece.timeline import Timeline, fitted_to_film, shared_timeline
from ..engine.read.sizes import Extent
from ..engine.text.fonts import Font
from .layers import Collage

MAX_CELLS = 1024
MAX_DEPTH = 7
"""How deep sheets may lie inside sheets."""
GUTTER = 0.03
"""The gap between cells, as a fraction of a cell's width."""
CAPTION = 0.09
"""The height of a caption, as a fraction of a cell's width."""
SMALLEST_CAPTION = 0.55
"""A long caption's type shrinks to this share of the usual size, before any of it is left out."""
INK = "#3a3a3a"
PALE_INK = "#d8d8d8"


class Sheet(Collage):
    """Pictures in a grid, each with a caption.

    Examples
    --------
    >>> es.sheet(es.ImpossibleTree(), seed=range(6), columns=3).traits
    {'cells': 6, 'rows': 2}
    """

    kind = "sheet"
    inline_size = 900

    cells: Annotated[tuple[Picture, ...], Field(max_length=MAX_CELLS), Control(hidden=True)] = ()
    """The pieces or images on the sheet, in reading order."""
    captions: Annotated[tuple[str, ...], Control(hidden=True)] = ()
    """The text under each cell."""
    times: Annotated[tuple[float, ...], Control(hidden=True)] = ()
    """The time that each cell shows, in seconds. By default, the time that the sheet shows."""
    columns: Annotated[int, Field(ge=1, le=MAX_CELLS), Control("Layout", (1, 12))] = 1
    """The number of cells in a row."""

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self._depth() > MAX_DEPTH:
            raise ValueError(f"cells: sheets are nested more than {MAX_DEPTH} deep")
        return self

    @property
    def traits(self) -> Traits:
        return {"cells": len(self.cells), "rows": max(1, math.ceil(len(self.cells) / self.columns))}

    @property
    def _caption_height(self) -> float:
        """A caption's height in cell widths. It is less with few columns, whose cells are large."""
        return CAPTION * min(1, self.columns / 4) if self.captions else 0

    def _row_height(self) -> float:
        """The height of a row, in cell widths."""
        cell_aspect = aspect_of(self.cells[0]) if self.cells else 1
        return 1 / cell_aspect + self._caption_height + GUTTER

    def _extent(self) -> tuple[float, float]:
        rows = int(self.traits["rows"])
        return self.columns * (1 + GUTTER) + GUTTER, rows * self._row_height() + GUTTER

    @property
    def aspect(self) -> float:
        width, height = self._extent()
        return width / height

    def _boxes(self, frame: Extent) -> Iterator[Bounds]:
        """Each cell's place, with the sheet in the middle of a `frame`."""
        extent = np.array(self._extent())
        pitch = self._row_height()
        unit = (frame / extent).min()
        corner = np.tile(frame - unit * extent, 2) / 2
        for index in range(len(self.cells)):
            row, column = divmod(index, self.columns)
            x = GUTTER + column * (1 + GUTTER)
            y = extent[1] - GUTTER - row * pitch
            box = x, y - pitch + GUTTER + self._caption_height, x + 1, y
            yield tuple((corner + unit * np.array(box)).tolist())

    def _captions(self, frame: Extent) -> list[Line]:
        font = Font.dejavu("Sans")
        em = 0.62 * self._caption_height
        drop = 0.55 * self._caption_height + 0.35 * em
        ink = PALE_INK if self._paper != "none" and is_dark(self._paper) else INK
        lines = []
        for caption, box in zip(self.captions, self._boxes(frame), strict=False):
            left, bottom, right, _ = box
            width = right - left
            baseline = left + width / 2, bottom - width * drop
            text = _shortened(caption, font, 1 / (SMALLEST_CAPTION * em))
            size = width / max(1 / em, font.width(text))
            lines.append(Line(text, font, size, baseline, ink))
        return lines

    def _placed(self, frame: Extent, time: float | None = None) -> list[Placed]:
        times = chain(self.times, repeat(time))
        placed = []
        for cell, box, moment in zip(self.cells, self._boxes(frame), times, strict=False):
            slot = Slot.fitted(None if isinstance(cell, Piece) else aspect_of(cell), box)
            placed.append(Placed(self._recolored(cell), slot, moment))
        return placed

    def timeline(self) -> Timeline:
        return shared_timeline(self.cells[len(self.times) :])  # the others show one time only

    def for_film(self, seconds: float) -> Self:
        stopped = self.cells[: len(self.times)]
        moving = [fitted_to_film(cell, seconds) for cell in self.cells[len(self.times) :]]
        return self.but(cells=[*stopped, *moving])

    def _plays(self) -> bool:
        return False


def _shortened(caption: str, font: Font, ems: float) -> str:
    """The caption on one line, with the middle left out if it is too long: hashes differ at both
    ends."""
    whole = text = " ".join(caption.split())
    keep = min(len(whole) // 2, 80)
    while font.width(text) > ems and keep:
        text = f"{whole[:keep]}…{whole[-keep:]}"
        keep = keep - 1
    return text


def sheet(
    piece: Piece | Iterable[Piece],
    /,
    columns: int | None = None,
    *,
    captions: Iterable[Any] | None = None,
    **vary: Iterable[Any],
) -> Sheet:
    """A contact sheet, which is itself a piece.

    piece: one piece to vary, or a list of pieces and images.
    columns: how many cells stand in a row. By default the sheet is about 3 wide to 2 high.
    captions: the text under each picture. By default, the values that vary.
    vary: a list of values for each of one or two fields, or for ``time`` in seconds. The first
        runs down and the second across.
    """
    if not isinstance(piece, Piece) and not vary:
        cells = listed("pieces", piece, MAX_CELLS)
        times = []
        texts = []
    elif isinstance(piece, Piece) and len(vary) in (1, 2):
        values = {name: listed(name, options, MAX_CELLS) for name, options in vary.items()}
        if math.prod(map(len, values.values())) > MAX_CELLS:
            raise ValueError(f"{', '.join(vary)}: a sheet holds at most {MAX_CELLS:,} pictures")
        changes = [dict(zip(values, row, strict=True)) for row in product(*values.values())]
        times = [change["time"] for change in changes if "time" in change]
        fields = [{k: v for k, v in change.items() if k != "time"} for change in changes]
        cells = [piece.but(**changed) for changed in fields]
        texts = [", ".join(starmap(_caption_text, change.items())) for change in changes]
        columns = columns or (len(list(values.values())[1]) if len(vary) == 2 else None)
    elif not isinstance(piece, Piece):
        raise ValueError(f"{', '.join(vary)}: a sheet of a list takes only columns and captions")
    else:
        raise ValueError(
            "give one piece and one or two fields to vary, as sheet(tree, seed=range(24))"
        )
    if captions is not None:
        texts = list(map(str, listed("captions", captions, MAX_CELLS)))
        if len(texts) != len(cells):
            raise ValueError(f"captions: give one for each of the {len(cells)} pictures")
    columns = columns or _default_columns(len(cells))
    return Sheet(cells=tuple(cells), captions=tuple(texts), times=tuple(times), columns=columns)


def _caption_text(name: str, value: Any) -> str:
    if isinstance(value, str) and os.path.isfile(os.path.expanduser(value)):  # noqa: PTH111, PTH113
        value = Path(value)  # so that only its name shows
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    text = f"{value:.4g}" if isinstance(value, float) else getattr(value, "name", value)
    return f"{name.replace('_', ' ')} {text}"


def _default_columns(count: int) -> int:
    """The columns for a sheet about 3 wide to 2 high, preferring a full last row."""
    ideal = math.sqrt(1.5 * count)
    options = range(max(1, round(ideal) - 1), round(ideal) + 2)
    return max(1, count) if count <= 4 else min(options, key=lambda n: (-count % n, abs(n - ideal)))
