"""Fills the voids in a height map: the places that have no height."""

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Floats

RELAXATIONS = 40
"""How many times each void is replaced by the mean of its four neighbours."""


def fill_voids(heights: ArrayLike) -> Floats:
    """Each NaN becomes a smooth blend of the heights around its hole.

    Other samples are only rounded to float32.

    heights: a 2D array. It is not changed.
    """
    filled = np.array(np.ma.filled(np.ma.asarray(heights, np.float32), np.nan), order="C")
    void = np.isnan(filled)
    if void.all():
        raise ValueError("every height is a void")
    if not void.any():
        return filled
    from skimage.measure import block_reduce

    # A copy of half the size, filled first, gives the broad shape; then the holes relax.
    total = block_reduce(np.nan_to_num(filled), 2)  # type: ignore[no-untyped-call]
    known = block_reduce(~void, 2)  # type: ignore[no-untyped-call]
    coarse = fill_voids(total / np.where(known, known, np.nan))
    y, x = np.nonzero(void)
    filled[y, x] = coarse[y // 2, x // 2]
    steps = (0, 1), (1, 0), (0, -1), (-1, 0)
    around = np.array([np.ravel_multi_index((y + a, x + b), void.shape, "clip") for a, b in steps])
    for _ in range(RELAXATIONS):
        filled[y, x] = filled.take(around).mean(axis=0)
    return filled
