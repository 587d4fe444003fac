"""Takes from segments what is painted over or drawn already, since a pen cannot do so later."""

import numpy as np

from ..arrays import Bools, Floats, Ints, Points
from ..geometry.boxes import (
    BoxGrid,
    box_grid,
    boxes_around,
    cross,
    gathered_rows,
    inner,
    overlapping,
)
from ..jit import exact_kernel
from .marks import BROAD, CROWDED, LEFT_OUT, Marks

ASIDE = 0.004
"""Millimetres. A segment is tested so far to one side, since it may lie exactly on a rim."""
SAME_LINE = 0.02
"""Lines that are within so many millimetres of each other are one."""
SAME_SLOPE = 0.03
"""They must also be within this slope of each other."""
NEAR_SLOPE = 0.25
"""The greatest slope at which hatching counts as running beside an outline."""


def unhidden(
    segments: Floats, owners: Ints, marks: Marks, are_outlines: bool
) -> tuple[Floats, Ints]:
    """What no later shape covers, and the segment that each part is from.

    The outline of a broad stroke is also hidden by any other broad stroke.
    """
    covers = np.flatnonzero(marks.hides)[::-1].copy()
    boxes = boxes_around(marks.segments.reshape(-1, 2), 2 * marks.starts)
    merges = (marks.kinds == BROAD) & are_outlines
    # An outline is tested just inside itself, so that a neighbour does not hide it.
    asides = np.where((marks.signed_areas < 0) != merges, -ASIDE, ASIDE)
    shapes = covers, marks.segments.view(complex), marks.starts, marks.kinds, merges, asides
    scratch = np.empty(np.diff(marks.starts).max() + 1)
    grid = box_grid(boxes[covers])
    ends = segments.view(complex)
    return _without(ends, gathered_rows(_covered, len(ends), grid, ends, owners, *shapes, scratch))


def undoubled(segments: Floats, owners: Ints, clearance: float) -> tuple[Floats, Ints]:
    """What runs along no earlier segment, and the segment that each part is from.

    The outlines come first, and `owners` has the mark of each. A mark may run along itself, so
    that a long curve stays whole. The rest are hatching, which keeps a `clearance` from outlines.
    """
    boxes = np.sort(segments.reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    ends = segments.view(complex)
    rows = gathered_rows(_doubled, len(ends), box_grid(boxes), ends, owners, clearance)
    return _without(ends, rows)


def _without(segments: Points, rows: Floats) -> tuple[Floats, Ints]:
    """What is left of (S, 2) segments, and the segment that each part is from.

    Each of the `rows` has a segment's number, and where a stretch to drop starts and ends. Those
    run from 0 at the segment's start to 1 at its end.
    """
    # On one long axis segment n runs from 2n to 2n + 1, and the space after it is dropped too.
    after = 2.0 * np.arange(-1, len(segments)) + 1
    lows, highs = (np.sort(np.r_[after + end, 2 * rows[:, 0] + rows[:, 1 + end]]) for end in (0, 1))
    gaps = np.flatnonzero(lows[1:] > highs[:-1])
    source = (highs[gaps] // 2).astype(int)
    shares = np.column_stack([highs[gaps], lows[gaps + 1]]) - 2 * source[:, None]
    start, end = segments[source].T[..., None]
    is_long = np.diff(shares) * abs(end - start) > SAME_LINE
    is_whole = np.diff(shares).ravel() == 1
    kept = is_long.ravel() | is_whole
    return (start * (1 - shares) + end * shares)[kept].view(float), source[kept]


@exact_kernel()
def _covered(
    first: int,
    rows: Floats,
    grid: BoxGrid,
    segments: Points,
    owners: Ints,
    covers: Ints,
    edges: Points,
    starts: Ints,
    kinds: Ints,
    merges: Bools,
    asides: Floats,
    crossings: Floats,
) -> tuple[int, int]:
    """Write a row for each stretch of a segment that lies inside a shape which hides it."""
    used = 0
    for segment in range(first, len(segments)):
        start, end = segments[segment]
        step = end - start
        owner = owners[segment]
        before = used
        square = inner(step, step) + 1e-30
        aside = asides[owner] * np.sqrt(square)
        for n in range(overlapping(grid, start, end, 0.0)):
            cover = covers[grid.found[n]]
            count = 0
            if cover == owner or (cover < owner and not (merges[cover] and merges[owner])):
                continue
            if kinds[cover] == LEFT_OUT and kinds[owner] == CROWDED:
                continue
            for edge in range(starts[cover], starts[cover + 1]):
                tail = edges[edge, 0] - start
                head = edges[edge, 1] - start
                a = cross(step, tail) - aside
                b = cross(step, head) - aside
                if (a > 0) != (b > 0):  # the edge crosses the segment's line
                    along = (a * inner(step, head) - b * inner(step, tail)) / ((a - b) * square)
                    # Insert it among the crossings, which are kept sorted.
                    at = count
                    count = count + 1
                    while at and crossings[at - 1] > along:
                        crossings[at] = crossings[at - 1]
                        at = at - 1
                    crossings[at] = along
            if used + count > len(rows):
                return segment, before
            is_gone = False
            for at in range(0, count - 1, 2):
                low = max(crossings[at], 0.0)
                high = min(crossings[at + 1], 1.0)
                is_gone |= high - low == 1
                used = before if high - low == 1 else used
                rows[used, 0] = segment
                rows[used, 1] = low
                rows[used, 2] = high
                used += low < high
            if is_gone:
                break
    return len(segments), used


@exact_kernel()
def _doubled(
    first: int,
    rows: Floats,
    grid: BoxGrid,
    segments: Points,
    owners: Ints,
    clearance: float,
) -> tuple[int, int]:
    """Write a row for each stretch of a segment that runs along an earlier segment."""
    outlines = len(owners)
    used = 0
    for segment in range(first, len(segments)):
        start, end = segments[segment]
        step = end - start
        count = overlapping(grid, start, end, SAME_LINE if segment < outlines else clearance)
        if used + count > len(rows):
            return segment, used
        for n in range(count):
            other = grid.found[n]
            if other >= segment or (segment < outlines and owners[other] == owners[segment]):
                continue
            reach, slope = (
                (clearance, NEAR_SLOPE) if other < outlines <= segment else (SAME_LINE, SAME_SLOPE)
            )
            other_start, other_end = segments[other]
            other_step = other_end - other_start
            onward = inner(other_step, step)
            sideways = cross(other_step, step) + 1e-30
            if abs(sideways) >= slope * abs(onward):
                continue
            # The stretch that lies beside the other, and that which lies within reach of it.
            offset = start - other_start
            square = inner(other_step, other_step)
            along = inner(other_step, offset)
            aside = cross(other_step, offset)
            width = reach * np.sqrt(square)
            a = -along / onward
            b = (square - along) / onward
            c = (-width - aside) / sideways
            d = (width - aside) / sideways
            low = max(min(a, b), min(c, d), 0.0)
            high = min(max(a, b), max(c, d), 1.0)
            rows[used, 0] = segment
            rows[used, 1] = low
            rows[used, 2] = high
            used += low < high
    return len(segments), used
