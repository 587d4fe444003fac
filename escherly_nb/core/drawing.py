"""The drawing form: polygons and strokes in painting order, with y up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats

Bounds = tuple[float, float, float, float]
"""Left, bottom, right, top."""

MARGIN = 0.08


@dataclass(frozen=True, eq=False)
class Polygons:
    points: Sequence[ArrayLike] | Floats
    """One (corners, 2) array for each polygon."""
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

    def frame(self) -> Bounds:
        if self.bounds is not None:
            return self.bounds
        shapes = [np.asarray(shape, float) for layer in self.layers for shape in layer.points]
        return bounds_around(np.concatenate(shapes or [np.zeros((1, 2))]))


def bounds_around(points: Floats, margin: float = MARGIN) -> Bounds:
    """The box around `points`, widened on each side by `margin` times its longer side."""
    low, high = points.min(axis=0), points.max(axis=0)
    pad = margin * (float((high - low).max()) or 1.0)
    return float(low[0] - pad), float(low[1] - pad), float(high[0] + pad), float(high[1] + pad)
