"""The drawing form: polygons and strokes in painting order, with y up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats

Bounds = tuple[float, float, float, float]
"""Left, bottom, right, top."""

MARGIN = 0.08
SEAL = 0.001
"""Of the picture: the outline in its own colour that keeps cracks from showing round a polygon."""


@dataclass(frozen=True, eq=False)
class Polygons:
    points: Sequence[ArrayLike] | Floats
    """One (corners, 2) array for each polygon. A row of NaN begins a hole, wound the other way."""
    color: Any = "black"
    """One matplotlib colour, or one for each polygon."""


@dataclass(frozen=True, eq=False)
class Strokes:
    points: Sequence[ArrayLike] | Floats
    """One (points, 2) array for each stroke."""
    color: Any = "black"
    width: ArrayLike = 0.01
    """In the drawing's own units, so that it scales with the picture."""


@dataclass(frozen=True, eq=False)
class Drawing:
    layers: Sequence[Polygons | Strokes]
    background: Any = "white"
    """A matplotlib colour; ``"none"`` is transparent."""
    bounds: Bounds | None = None
    """What the frame must show. By default, everything with a margin."""

    def frame(self, margin: float = MARGIN) -> Bounds:
        if self.bounds is not None:
            return self.bounds
        shapes = [np.asarray(shape, float) for layer in self.layers for shape in layer.points]
        return bounds_around(np.concatenate(shapes or [np.zeros((1, 2))]), margin)

    def placed(self, size: tuple[float, float], margin: float = 0.0) -> "Drawing":
        """Its frame centred on a page, in the page's units, with y down from the top."""
        low, high = np.reshape(self.frame(), (2, 2))
        scale = float(((np.array(size) - 2 * margin) / (high - low)).min())
        shift = np.array(size) / 2 - (low + high) / 2 * (scale, -scale)

        def moved(layer: Polygons | Strokes) -> Polygons | Strokes:
            points = [np.multiply(shape, (scale, -scale)) + shift for shape in layer.points]
            if isinstance(layer, Polygons):
                return replace(layer, points=points)
            return replace(layer, points=points, width=np.multiply(layer.width, scale))

        return Drawing([moved(layer) for layer in self.layers], self.background, (0, 0, *size))


def rings_of(outline: ArrayLike) -> list[Floats]:
    """A polygon's rim, and then its holes."""
    points = np.asarray(outline, float)
    if not len(breaks := np.flatnonzero(np.isnan(points[:, 0]))):
        return [points]
    return [ring[~np.isnan(ring[:, 0])] for ring in np.split(points, breaks)]


def each_color(color: Any, count: int) -> Floats:
    """(count, 4) sRGB and alpha, from one matplotlib colour or several, which repeat."""
    from matplotlib.colors import to_rgba_array

    return np.resize(to_rgba_array([color] if isinstance(color, str) else color), (count, 4))


def bounds_around(points: Floats, margin: float = MARGIN) -> Bounds:
    """The box around `points`, widened on each side by `margin` times its longer side."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    pad = margin * (float((high - low).max()) or 1.0)
    return float(low[0] - pad), float(low[1] - pad), float(high[0] + pad), float(high[1] + pad)
