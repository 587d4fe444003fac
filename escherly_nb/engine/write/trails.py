"""Segments joined into the fewest strokes, in an order that keeps the pen's trips short.

The joining follows Euler's argument and Hierholzer's walk.
"""

import numpy as np
import shapely

from ..arrays import Bools, Floats, Ints
from ..geometry.boxes import BoxGrid, box_grid, inner, overlapping
from ..geometry.groups import runs, starts_of
from ..geometry.outlines import laid_end_to_end, pieces_of
from ..jit import exact_kernel


def fewest_trails(ends: Ints) -> tuple[Ints, Ints]:
    """Trails that use each of the (E, 2) edges once: their steps, and where each trail ends.

    A step is 2e to go along e, and 2e + 1 to go back.

    A trail can end only where an odd number of edges meet. With each such vertex linked to one
    more, there is a round trip of every edge, and it is cut at those links.
    """
    odd = np.flatnonzero(np.bincount(ends.ravel()) % 2) + 1
    tails = np.r_[ends.ravel() + 1, np.column_stack([0 * odd, odd]).ravel()]
    leaving = tails.argsort(kind="stable")
    bounds = np.r_[0, np.bincount(tails).cumsum()]
    steps, path, used = np.zeros((3, len(tails)), int)
    steps = steps[: _round_trips(tails, leaving, bounds, bounds.copy(), steps, path, used)]
    real = (steps >= 0) & (steps < ends.size)
    cuts = np.flatnonzero(np.diff(np.flatnonzero(real)) > 1) + 1
    return steps[real], np.append(cuts, len(ends))


def joined_segments(segments: Floats, grid: float) -> list[Floats]:
    """(S, 2, 2) segments joined into the fewest lines.

    Ends in one cell of the `grid` count as one point, and a repeated segment is drawn once.
    """
    points = segments.reshape(-1, 2)
    first, vertex = vertices_of(points, grid)
    low, high = np.sort(vertex.reshape(-1, 2)).T
    codes = (low * len(first) + high)[low != high]
    ends = np.column_stack(np.divmod(np.unique(codes), len(first)))
    if not len(ends):
        return []
    steps, stops = fewest_trails(ends)
    corners = points[first][ends.ravel()][np.insert(steps, stops, steps[stops - 1] ^ 1)]
    line_ends = stops + 1 + np.arange(len(stops))
    return pieces_of(corners, np.append(0, line_ends))


def vertices_of(points: Floats, grid: float) -> tuple[Ints, Ints]:
    """The first of the (N, 2) `points` at each place on the `grid`, and each point's place."""
    x, y = np.floor(points / grid + 0.4871).astype(np.int64).T  # no round number is a border
    _, first, vertex = np.unique((x << 32) + y, return_index=True, return_inverse=True)
    return first, vertex


@exact_kernel()
def _round_trips(
    tails: Ints, leaving: Ints, bounds: Ints, unseen: Ints, steps: Ints, path: Ints, used: Ints
) -> int:
    """Write the `steps` of one round trip after another, each followed by −1, and count them."""
    count = 0
    for start in range(len(bounds) - 1):
        at = start
        depth = 0
        before = count
        while depth or unseen[at] < bounds[at + 1]:
            if unseen[at] == bounds[at + 1]:  # stuck, so step back, and that step is settled
                depth -= 1
                steps[count] = path[depth] ^ 1
                at = tails[path[depth]]
                count += 1
                continue
            step = leaving[unseen[at]]
            unseen[at] += 1
            if not used[step // 2]:
                used[step // 2] = 1
                path[depth] = step
                at = tails[step ^ 1]
                depth += 1
        if count > before:
            steps[count] = -1
            count += 1
    return count


# An order for lines that keeps the pen's trips between them short.


def in_drawing_order(segments: Floats, pen: float) -> list[Floats]:
    """(S, 4) segments as few lines, each starting near where the last ends. Tiny ones go."""
    lines = joined_segments(segments, pen / 15)
    if not lines:
        return []
    points, starts = laid_end_to_end(lines)
    ends = np.column_stack([starts[:-1], starts[1:] - 1]).ravel()
    tour = np.empty(len(lines), int)
    _nearest_first(box_grid(np.tile(points[ends], 2)), tour, np.ones(len(lines), bool))
    line, step = runs(np.diff(starts)[tour // 2])
    pen_up = points[ends[tour[:-1] ^ 1]]
    pen_down = points[ends[tour[1:]]]
    gaps = np.linalg.norm(pen_down - pen_up, axis=1)
    path = np.append(0, np.cumsum(gaps > pen / 4))[line]
    direction = 1 - 2 * (tour[line] % 2)
    points = points[ends[tour][line] + step * direction]
    paths = shapely.linestrings(points, indices=path)
    paths = shapely.simplify(
        paths[shapely.length(paths) > pen / 2], pen / 30, preserve_topology=False
    )
    points, path = shapely.get_coordinates(paths, return_index=True)
    return pieces_of(points, starts_of(path))


@exact_kernel()
def _nearest_first(grid: BoxGrid, tour: Ints, free: Bools) -> None:
    """Write the `tour`: the end at which to start each line.

    Line n has the ends 2n and 2n + 1. Each end is a box of no size in the `grid`.
    """
    ends = grid.boxes.view(np.complex128)[:, 0]
    pen = 0j
    for turn in range(len(tour)):
        reach = grid.cell / 4 + 1e-3
        least = np.inf  # the squared distance to the best end so far
        best = 0
        while least > reach * reach:
            reach = min(2 * reach, 1.0001 * np.sqrt(least))
            for n in range(overlapping(grid, pen, pen, reach)):
                end = grid.found[n]
                trip = ends[end] - pen
                if free[end // 2] and inner(trip, trip) < least:
                    least = inner(trip, trip)
                    best = end
        tour[turn] = best
        free[best // 2] = False
        pen = ends[best ^ 1]
