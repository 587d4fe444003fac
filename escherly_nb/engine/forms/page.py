"""A piece on paper: its page, the parts that go on that, and a plotter's paper and pens."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import Field, field_validator, model_validator

from ..arrays import Floats, Raster
from ..checks import whole_number
from ..color.lists import colors_in
from ..color.press import Press
from ..color.spaces import hex_color
from ..geometry.outlines import Bounds, corners_of, joined_rings
from ..read.sizes import MAX_SIDE, Extent, Length, Size, paper_size
from ..text.direction import Levels
from ..text.fonts import Cluster, Font
from ..values import Value
from .drawing import Blank, Drawing, Polygons, Strokes, each_color


@dataclass(frozen=True)
class Line:
    """One line of type, and its place on the page."""

    text: str
    font: Font
    size: float
    """The size of the type's em."""
    at: tuple[float, float]
    """The middle of its baseline."""
    color: str
    angle: float = 0.0
    levels: Levels | None = None
    """Each character's direction, if the line is part of a longer paragraph."""

    def clusters(self) -> tuple[Cluster, ...]:
        return self.font.clusters(self.text, self.levels)

    def outlined(self) -> Polygons:
        """Its letters as shapes, in their place."""
        rings = self.font.rings(self.text, self.levels)
        letters = Drawing([Polygons([joined_rings(rings)] if rings else [], self.color, seal=0)])
        return cast(
            Polygons, letters.scaled(self.size).rotated(self.angle).moved(*self.at).layers[0]
        )


Fit = Literal["contain", "cover", "stretch"]


@dataclass(frozen=True, eq=False)
class Slot:
    """Where a frame goes on the page that holds it, and how much of it shows."""

    frame: Extent
    pane: Bounds
    """The part of the frame that shows."""
    middle: tuple[float, float]
    size: Extent
    """The pane's middle and size on the page."""
    angle: float = 0.0
    """Degrees anticlockwise about its middle."""
    opacity: float = 1.0
    mask: Callable[[Size], Raster] | None = None
    """Gives (height, width) bytes over the pane: 255 where it shows, and 0 where it does not."""

    @staticmethod
    def fitted(aspect: float | None, box: Bounds, fit: Fit = "contain") -> "Slot":
        """The slot for a picture of this width ÷ height, or with None for one that takes any
        shape."""
        left, bottom, right, top = box
        width, height = size = frame = right - left, top - bottom
        if aspect:
            tall = (min if fit == "contain" else max)(height, width / aspect)
            frame = tall * aspect, tall
        x, y = ((frame[0] - width) / 2, (frame[1] - height) / 2) if fit == "cover" else (0, 0)
        pane = (x, y, frame[0] - x, frame[1] - y)
        middle = (left + width / 2, bottom + height / 2)
        return Slot(frame, pane, middle, frame if fit == "contain" else size)

    @property
    def matrix(self) -> Floats:
        """(3, 2): a point of the frame lies on the page at (x, y, 1) @ matrix."""
        turn = math.radians(self.angle)
        cos = math.cos(turn)
        sin = math.sin(turn)
        zoom = np.divide(self.size, np.subtract(self.pane[2:], self.pane[:2]))
        axes = zoom[:, None] * [[cos, sin], [-sin, cos]]
        return np.vstack([axes, self.middle - np.divide(self.frame, 2) @ axes])

    @property
    def corners(self) -> Floats:
        """(4, 2): the pane on the page, anticlockwise from its own bottom left."""
        return corners_of(self.pane) @ self.matrix[:2] + self.matrix[2]

    def cropped(self) -> "Slot":
        """The same place, for a picture of the pane alone."""
        return replace(self, frame=self.size, pane=(0, 0, *self.size))


@dataclass(frozen=True, eq=False)
class Group:
    """Parts in a frame of their own, which goes into a slot on the page."""

    slot: Slot
    parts: "Sequence[Part]"


Part = Drawing | Line | Group | Raster
"""A drawing's background fills the frame, and so does a raster."""


def pixels_in(extent: Extent, density: float) -> Size:
    """An extent's width and height in pixels, at `density` pixels to a unit, or less if a side
    would be past the limit."""
    density = min(density, MAX_SIDE / max(extent))
    return max(1, round(extent[0] * density)), max(1, round(extent[1] * density))


def marks_in(drawing: Drawing, frame: Extent) -> list[Polygons | Strokes]:
    """Its layers, over its background as a polygon."""
    (color,) = each_color(drawing.background, 1)
    kind = Blank if (color == 1).all() else Polygons
    paper = kind([corners_of((0, 0, *frame))], drawing.background, seal=0)
    return [paper, *drawing.layers] if color[3] else [*drawing.layers]


def flattened(parts: Sequence[Part], frame: Extent) -> Drawing:
    """The parts as one drawing, with type as outlines.

    The parts must hold no raster and no mask.
    """
    background = parts[0].background if isinstance(parts[0], Drawing) else "none"
    layers: list[Polygons | Strokes] = []
    for part in parts:
        if isinstance(part, Drawing):
            layers += part.layers if part is parts[0] else marks_in(part, frame)
        elif isinstance(part, Line):
            layers.append(part.outlined())
        elif isinstance(part, Group):
            layers += _placed(part, max(part.slot.size) / max(frame))
    return Drawing(layers, background, (0, 0, *frame))


def _placed(group: Group, share: float) -> list[Polygons | Strokes]:
    """A group's layers, placed on the page. `share` is the group's size over the page's."""
    slot = group.slot
    drawing = Drawing(marks_in(flattened(group.parts, slot.frame), slot.frame))
    left, bottom, right, top = np.subtract(drawing.frame(margin=0), slot.pane)
    if max(-left, -bottom, right, top) > 1e-9 * max(slot.frame):
        drawing = drawing.clipped(corners_of(slot.pane))
    layers = []
    for layer in drawing.transformed(slot.matrix[:2], slot.matrix[2]).layers:
        count = len(layer.points)
        if slot.opacity < 1 and count:
            layer = replace(layer, color=each_color(layer.color, count) * (1, 1, 1, slot.opacity))
        if isinstance(layer, Polygons):
            layer = replace(layer, seal=layer.seal * share)
        layers.append(layer)
    return layers


@dataclass(frozen=True, eq=False)
class Page:
    """A size on paper, in millimetres."""

    size: Extent
    """The width and height, with the bleed and the slug."""
    dpi: float
    bleed: float = 0.0
    """How far the picture runs past the cut."""
    slug: float = 0.0
    """The margin outside the bleed, which holds the printer's marks."""
    press: Press | None = None
    """What separates a PDF into four inks. Without one it stays in RGB."""
    scalable: bool = True
    """Whether a PDF may be given another size. A book's may not."""


MAX_PENS = 16


class Plotter(Value):
    """How `save` draws an SVG for a pen plotter. Lengths without a unit are millimetres.

    Where leaves are so dense that they would make a blot, some are left out.
    """

    page: Extent = (210, 297)
    """The paper: a name such as "A4", or a width and a height such as "297x210mm"."""
    margin: Annotated[Length, Field(ge=0)] = 15
    """The blank border. The drawing is scaled to reach it, but a poster is never enlarged."""
    pens: int | tuple[str, ...] = 1
    """The number of pens, whose colours are then taken from the piece; or a list of colours."""
    pen_width: Annotated[Length, Field(ge=0.02, le=20)] = 0.3
    """The pen's width. It sets the spacing of hatches, and the smallest shape drawn."""

    @field_validator("page", mode="before")
    @classmethod
    def _parse_page(cls, page: Any) -> Extent:
        return paper_size(page)

    @field_validator("pens", mode="before")
    @classmethod
    def _parse_pens(cls, pens: Any) -> int | tuple[str, ...]:
        if isinstance(pens, str):
            pens = int(pens) if pens.strip().isdecimal() else colors_in(pens.strip())
        if isinstance(pens, Mapping):
            pens = list(pens.values())
        if not isinstance(pens, list | tuple) and not np.ndim(pens):
            return whole_number("pens", pens, 1, MAX_PENS)
        whole_number("pens", len(pens), 1, MAX_PENS)
        return tuple(dict.fromkeys(map(hex_color, pens)))

    @model_validator(mode="after")
    def _check_page_size(self) -> Self:
        if min(self.page) - 2 * self.margin < 10 * self.pen_width:
            raise ValueError(f"margin: {self.margin:g} mm leaves no room to draw on this page")
        if max(self.page) > 20_000 * self.pen_width:
            raise ValueError("page: this is past 20,000 pen widths across; use a wider pen")
        return self
