"""Rows of 3D vectors."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats


def unit(vectors: ArrayLike, otherwise: ArrayLike = 0) -> Floats:
    """Scaled to length 1. One with no length becomes `otherwise`."""
    rows = np.asarray(vectors, float)
    lengths = np.sqrt((rows * rows).sum(axis=-1, keepdims=True))
    return np.asarray(np.where(lengths > 1e-12, rows / np.maximum(lengths, 1e-12), otherwise))


def looking_from(azimuth: float, elevation: float) -> Floats:
    """A camera's right, up and backward directions as rows. At 0° and 0° it looks along +y."""
    turn, tilt = np.radians([azimuth, elevation])
    right = np.array([np.cos(turn), np.sin(turn), 0])
    backward = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    return np.array([right, np.cross(backward, right), backward])
