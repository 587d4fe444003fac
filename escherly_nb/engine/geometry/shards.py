"""Cuts overlapping facets into the shards that show, in a compiled kernel.

A *facet* is a flat convex polygon, and a *shard* is a convex part of one. The kernels take each
point as a complex number.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, Points
from ..jit import any_int, exact_kernel
from .boxes import BoxGrid, box_grid, boxes_around, cross, gathered_rows, overlapping
from .functions import as_pairs

LineEquation = tuple[float, float, float]
"""(a, b, c). Its positive side is where a·x + b·y + c > 0."""


class ConvexFacets(NamedTuple):
    corners: Points
    """Anticlockwise. Facet f has those from ``starts[f]`` to ``starts[f + 1]``."""
    starts: Ints
    planes: Floats
    """A facet's nearness is its plane · (x, y, 1)."""
    opaque: Bools
    surfaces: Ints
    """Of two facets at one depth, that with the higher number here is in front."""
    level: float
    """Depths closer than this are the same."""
    thinnest: float
    """An overlap or a shard that is thinner than this does not count."""


def shards_of(facets: ConvexFacets) -> tuple[Floats, Ints, Ints, Ints]:
    """The shards' corners, and each corner's shard; then pairs of a shard and a facet on it.

    A shard's first facet is the farthest that shows there, and any others are translucent.
    """
    grid = box_grid(boxes_around(as_pairs(facets.corners), facets.starts))
    count = len(facets.planes)
    room = 16 * len(facets.corners) + 256  # of which little is ever touched
    scratch = np.empty((3, room), complex), np.empty((room, 3), int), np.empty(count + 1, int)
    rows = gathered_rows(_cut, count, grid, facets, *scratch)
    is_corner = rows[:, 2] < 0
    shard = (rows[:, 2] == 0).cumsum() - 1
    return rows[is_corner, :2], shard[is_corner], shard[~is_corner], rows[~is_corner, 0].astype(int)


@exact_kernel()
def _cut(
    first: int,
    rows: Floats,
    grid: BoxGrid,
    facets: ConvexFacets,
    points: Points,
    waiting: Ints,
    layers: Ints,
) -> tuple[int, int]:
    """For each shard a row (facet, 0, n) for its nth layer, and then (x, y, −1) for each corner.

    `points` has the corners of the shards that wait, those of the one in hand, and spare room.
    For each that waits, `waiting` holds where its corners end,
    how many rivals it has faced, and how many `layers` it has.
    """
    shard = points[1]
    spare = points[2]
    used = 0
    for facet in range(first, len(facets.planes)):
        left, bottom, right, top = grid.boxes[facet]
        before = used
        rivals = overlapping(grid, complex(left, bottom), complex(right, top), 0.0)
        low = facets.starts[facet]
        high = facets.starts[facet + 1]
        waiting[0, 0] = 0
        waiting[1, 0] = _copy(facets.corners[low:], high - low, points[0])
        waiting[1, 1] = 0
        waiting[1, 2] = 1
        layers[0] = facet
        depth = any_int(1)
        while depth:
            end, faced, stacked = waiting[depth]
            depth -= 1
            size = _copy(points[0, waiting[depth, 0] :], end - waiting[depth, 0], shard)
            while size and faced < rivals:
                rival = grid.found[faced]
                faced = faced + 1
                if rival == facet or _is_clear_of(grid.boxes[rival], shard, size):
                    continue
                line = _lead(facets, facet, rival)
                hides = facets.opaque[rival]
                in_front = _overlaps(facets, rival, line, shard, size, spare)
                both_clear = not (hides or facets.opaque[facet])
                if both_clear and facets.surfaces[rival] == facets.surfaces[facet]:
                    hides = True
                    both_clear = False
                elif not facets.opaque[facet] and (hides or not in_front):
                    # Whatever is opaque or farther will be the first layer, in this facet's place.
                    line = (0.0, 0.0, 1.0)
                    hides = True
                    both_clear = False
                    in_front = _overlaps(facets, rival, line, shard, size, spare)
                if not in_front:
                    continue
                low = facets.starts[rival]
                high = facets.starts[rival + 1]
                for edge in range(low - 1, high):
                    side = line if edge < low else _side(facets, edge, low, high)
                    # Where a translucent rival does not lead, it has yet to be faced as farther.
                    state = faced - (both_clear and edge < low), stacked
                    size, depth = _split(side, size, points, waiting, depth, state, facets.thinnest)
                layers[stacked] = rival
                stacked = stacked + 1
                size = 0 if hides else size
            for one in range(2, stacked):  # translucent layers may pass through each other
                for other in range(1, one):
                    line = _lead(facets, layers[one], layers[other])
                    if _thickness(spare, _clip(shard, size, line, spare)) > facets.thinnest:
                        state = (faced, stacked)
                        size, depth = _split(
                            line, size, points, waiting, depth, state, facets.thinnest
                        )
            if used + stacked + size > len(rows):
                return facet, before
            for n in range(stacked if size else 0):
                rows[used, 0] = layers[n]
                rows[used, 2] = n
                used = used + 1
            for n in range(size):
                rows[used, 0] = shard[n].real
                rows[used, 1] = shard[n].imag
                rows[used, 2] = -1
                used += 1
    return len(facets.planes), used


@exact_kernel(inline=True)
def _split(
    line: LineEquation,
    size: int,
    points: Points,
    waiting: Ints,
    depth: int,
    state: tuple[int, int],
    thinnest: float,
) -> tuple[int, int]:
    """Keep the shard's part on the `line`'s positive side, and let the rest wait in this `state`.

    Gives the shard's new size, and how many now wait.
    """
    a, b, c = line
    top = waiting[depth, 0]
    shard = points[1]
    spare = points[2]
    outside = _clip(shard, size, (-a, -b, -c), points[0, top:])
    if _thickness(points[0, top:], outside) > thinnest:
        depth += 1
        waiting[depth, 0] = top + outside
        waiting[depth, 1] = state[0]
        waiting[depth, 2] = state[1]
    return _copy(spare, _clip(shard, size, line, spare), shard), depth


@exact_kernel(inline=True)
def _lead(facets: ConvexFacets, facet: int, rival: int) -> LineEquation:
    """The line on whose positive side the `rival` is in front of the `facet`.

    If the two are at the same depth, exactly one of them is in front.
    """
    own = facets.planes[facet]
    other = facets.planes[rival]
    above = facets.surfaces[rival] - facets.surfaces[facet]
    if above == 0:
        return 0.0, 0.0, float(facet - rival)
    tie = facets.level if above > 0 else -facets.level
    return other[0] - own[0], other[1] - own[1], other[2] - own[2] + tie


@exact_kernel(inline=True)
def _side(facets: ConvexFacets, edge: int, low: int, high: int) -> LineEquation:
    """The half plane to the left of a facet's edge."""
    start = facets.corners[edge]
    end = facets.corners[edge + 1 if edge + 1 < high else low]
    step = end - start
    return -step.imag, step.real, cross(start, step)


@exact_kernel(inline=True)
def _is_clear_of(box: Floats, shard: Points, size: int) -> bool:
    """Whether all the shard's corners lie beyond one and the same side of the `box`."""
    sides = 0b1111  # a bit for each side that every corner so far lies beyond
    for n in range(size):
        x = shard[n].real
        y = shard[n].imag
        left_or_below = (x <= box[0]) + 2 * (y <= box[1])
        right_or_above = 4 * (x >= box[2]) + 8 * (y >= box[3])
        sides &= left_or_below + right_or_above
    return sides != 0


@exact_kernel(inline=True)
def _overlaps(
    facets: ConvexFacets, rival: int, line: LineEquation, shard: Points, size: int, spare: Points
) -> bool:
    """Whether the shard meets the rival on the `line`'s positive side."""
    low = facets.starts[rival]
    high = facets.starts[rival + 1]
    one = spare
    other = spare[len(spare) // 2 :]
    size = _clip(shard, size, line, one)
    for edge in range(low, high):
        if not size:
            return False
        size = _clip(one, size, _side(facets, edge, low, high), other)
        one, other = other, one
    return _thickness(one, size) > facets.thinnest


@exact_kernel(inline=True)
def _clip(shard: Points, size: int, line: LineEquation, out: Points) -> int:
    """Write the shard's part on the `line`'s positive side to `out`, and count its corners.

    This is Sutherland and Hodgman's algorithm.
    """
    a, b, c = line
    count = 0
    last = shard[size - 1]
    last_height = a * last.real + b * last.imag + c
    for n in range(size):
        corner = shard[n]
        height = a * corner.real + b * corner.imag + c
        if (height > 0) != (last_height > 0):
            share = last_height / (last_height - height)
            out[count] = last + share * (corner - last)
            count += 1
        if height > 0:
            out[count] = corner
            count = count + 1
        last = corner
        last_height = height
    return count


@exact_kernel(inline=True)
def _thickness(shard: Points, size: int) -> float:
    """About a shard's area over its length."""
    area = 0.0
    length = 1e-300
    for n in range(1, size):
        spoke = shard[n] - shard[0]
        area += cross(shard[n - 1] - shard[0], spoke)
        length = max(length, abs(spoke.real) + abs(spoke.imag))
    return area / length


@exact_kernel(inline=True)
def _copy(shard: Points, size: int, out: Points) -> int:
    for n in range(size):
        out[n] = shard[n]
    return size
