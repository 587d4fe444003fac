"""Small functions that shaders have too: products of vectors, and smooth steps."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Points

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
"""Radians between one seed of a sunflower and the next."""
EYE = np.ones(3) / np.sqrt(3)
"""The direction of the eye in an isometric view."""


def dot(one: Floats, other: Floats) -> Floats:
    """Row by row. It is quicker than `sum`, and unlike `vecdot` rounds alike on every machine."""
    return np.asarray(sum(one[..., axis] * other[..., axis] for axis in range(one.shape[-1])))


def unit(vectors: ArrayLike, otherwise: ArrayLike = 0) -> Floats:
    """The `vectors` scaled to length 1. One with no length becomes `otherwise`."""
    rows = np.asarray(vectors, float)
    lengths = np.sqrt(dot(rows, rows))[..., None]
    scaled = rows / np.maximum(lengths, 1e-12)
    has_length = lengths > 1e-12
    return scaled if has_length.all() else np.where(has_length, scaled, otherwise)


def as_pairs(points: Points) -> Floats:
    """Complex numbers as (x, y) pairs, along a new last axis."""
    return np.stack([points.real, points.imag], axis=-1)


# Smooth transitions between 0 and 1.


def smoothstep(start: float, end: float, values: ArrayLike) -> Floats:
    """0 at `start` and 1 at `end`. Unlike GLSL's, these may come in either order."""
    share = ((np.asarray(values) - start) / (end - start)).clip(0, 1)
    return share * share * (3 - 2 * share)


Ease = Literal["linear", "ease-in", "ease-out", "ease-in-out", "sine", "step"]
EASINGS: dict[Ease, Callable[[float], float]] = {
    "linear": lambda share: share,
    "ease-in": lambda share: share**2,
    "ease-out": lambda share: 1 - (1 - share) ** 2,
    "ease-in-out": lambda share: share**2 * (3 - 2 * share),
    "sine": lambda share: (1 - math.cos(math.pi * share)) / 2,
    "step": math.floor,
}
"""Each takes the share of the time that has passed to the share of the way that is covered."""
