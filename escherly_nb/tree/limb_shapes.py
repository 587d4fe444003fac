"""Thickness for the woody cubes, stretched so that each limb is one unbroken, tapering bar."""

import numpy as np

from ..core.arrays import Floats
from .structure import Structure

TRUNK_WIDTHS = 1.55, 1.1
"""At the root and at the trunk's end."""
THINNEST, THICKEST = 0.24, 0.95
LOOP_WIDTH = 0.62
"""An impossible loop stays thick enough to be seen for what it is."""


def widths(tree: Structure) -> Floats:
    """Leonardo's rule: a limb's cross-section is that of all the twigs it carries."""
    distance, load = tree.distance.tolist(), [1.0] * len(tree.cells)
    for cube in np.argsort(-tree.distance, kind="stable").tolist():
        parents = [other for other in tree.neighbors[cube] if distance[other] < distance[cube]]
        for parent in parents:
            load[parent] += load[cube] / len(parents)
    width = THINNEST + (THICKEST - THINNEST) * np.sqrt(np.minimum(1.6 * np.array(load) / load[tree.trunk[-1]], 1))
    for loop in tree.impossible_loops:
        width[loop] = np.maximum(width[loop], LOOP_WIDTH)
    along = np.linspace(0, 1, len(tree.trunk))
    width[tree.trunk] = TRUNK_WIDTHS[1] + (TRUNK_WIDTHS[0] - TRUNK_WIDTHS[1]) * np.exp(-6 * along)
    return width


def bars(tree: Structure, width: Floats) -> tuple[Floats, Floats]:
    """Each cube's (N, 3) scale and offset. Between joints, cubes share out the gap along the beam."""
    scale, offset = np.repeat(width[:, None], 3, axis=1), np.zeros((len(width), 3))
    for beam in tree.beams:
        a, b = tree.cells[beam[1]] - tree.cells[beam[0]]
        axis, sign = (2, -a) if a == b else (0, a) if a else (1, b)
        start, end = width[beam[0]] / 2, len(beam) - 1 - width[beam[-1]] / 2
        ends = np.linspace(start, end, len(beam) - 1)
        scale[beam[1:-1], axis] = np.diff(ends)
        offset[beam[1:-1], axis] = sign * ((ends[1:] + ends[:-1]) / 2 - np.arange(1, len(beam) - 1))
    return scale, offset
