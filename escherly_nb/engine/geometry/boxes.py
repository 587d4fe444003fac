"""What kernels of plane geometry share: above all, a grid that finds which boxes overlap which.

Each cell of the grid lists the boxes on it. These kernels take a point as a complex number.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..jit import exact_kernel
from ..progress import stop_if_cancelled
from .groups import runs


@exact_kernel(inline=True)
def inner(one: complex, other: complex) -> float:
    """The dot product of two vectors."""
    return one.real * other.real + one.imag * other.imag


@exact_kernel(inline=True)
def cross(one: complex, other: complex) -> float:
    """The cross product of two vectors. It is positive if `other` points to the left of `one`."""
    return one.real * other.imag - one.imag * other.real


# Which boxes overlap which, for kernels: a grid of cells that each list the boxes on them.

CELLS_TO_A_BOX = 6
"""Cells are made larger until a box lies on no more than so many, on average."""
ROWS_AT_ONCE = 2**17


class BoxGrid(NamedTuple):
    boxes: Floats
    """(N, 4): left, bottom, right, top."""
    first_cells: Ints
    """(N, 2): the column and row of each box's bottom left."""
    left: float
    bottom: float
    cell: float
    """The width of a cell."""
    side: int
    """The number of cells along each side of the grid."""
    starts: Ints
    listed: Ints
    """Cell c lists the boxes ``listed[starts[c] : starts[c + 1]]``, in increasing order."""
    found: Ints
    """Where `overlapping` writes its answer."""


def box_grid(boxes: Floats) -> BoxGrid:
    left, bottom = boxes[:, :2].min(axis=0) if len(boxes) else (0.0, 0.0)
    places = boxes - (left, bottom, left, bottom)
    finest = int(len(boxes) ** 0.5) + 1
    for halvings in range(finest.bit_length()):
        side = finest >> halvings
        cell = 1.001 * float(places.max(initial=0) or 1) / side
        cells = (places / cell).astype(int)
        across, up = (cells[:, 2:] - cells[:, :2] + 1).T
        if across @ up <= CELLS_TO_A_BOX * len(boxes):
            break
    box, step = runs(across * up)
    row, column = np.divmod(step, across[box])
    first_cell = cells[:, 1] * side + cells[:, 0]
    where = first_cell[box] + row * side + column
    starts = np.append(0, np.bincount(where, minlength=side**2).cumsum())
    listed = np.sort(where << 32 | box) & 0xFFFF_FFFF
    first_cells = np.ascontiguousarray(cells[:, :2])
    found = np.empty(len(boxes) + 1, int)
    return BoxGrid(boxes, first_cells, left, bottom, cell, side, starts, listed, found)


def boxes_around(points: Floats, starts: Ints) -> Floats:
    """One for each run of (N, 2) `points`, from one of the `starts` to the next."""
    return np.hstack([end.reduceat(points, starts[:-1]) for end in (np.minimum, np.maximum)])


@exact_kernel(inline=True)
def overlapping(grid: BoxGrid, one: complex, other: complex, margin: float) -> int:
    """Count the boxes within `margin` of the box round two points. List them in ``grid.found``."""
    left = min(one.real, other.real) - margin
    right = max(one.real, other.real) + margin
    bottom = min(one.imag, other.imag) - margin
    top = max(one.imag, other.imag) + margin
    last = grid.side - 1.0
    count = 0
    first_column = int(min(max((left - grid.left) / grid.cell, 0.0), last))
    first_row = int(min(max((bottom - grid.bottom) / grid.cell, 0.0), last))
    for row in range(first_row, int(min((top - grid.bottom) / grid.cell, last)) + 1):
        for column in range(first_column, int(min((right - grid.left) / grid.cell, last)) + 1):
            cell = row * grid.side + column
            for entry in range(grid.starts[cell], grid.starts[cell + 1]):
                box = grid.found[count] = grid.listed[entry]
                is_first_column = (column == first_column) | (column == grid.first_cells[box, 0])
                is_first_row = (row == first_row) | (row == grid.first_cells[box, 1])
                meets_across = (grid.boxes[box, 0] <= right) & (grid.boxes[box, 2] >= left)
                meets_up = (grid.boxes[box, 1] <= top) & (grid.boxes[box, 3] >= bottom)
                count += is_first_column & is_first_row & meets_across & meets_up
    return count


def gathered_rows(kernel: Callable[..., tuple[int, int]], count: int, *inputs: Any) -> Floats:
    """All the rows of three numbers that a kernel writes about `count` things.

    A kernel cannot allocate, so it is called again whenever it has filled its array.
    ``kernel(first, rows, *inputs)`` starts at the thing numbered `first`. It returns the number of
    the first thing that did not fit, and the number of rows that it used.
    """
    first = 0
    room = ROWS_AT_ONCE
    done = [np.empty((0, 3))]
    while first < count:
        stop_if_cancelled()
        rows = np.empty((room, 3))
        reached, used = kernel(first, rows, *inputs)
        done.append(rows[:used])
        if reached == first:
            room *= 4
        first = reached
    return np.concatenate(done)
