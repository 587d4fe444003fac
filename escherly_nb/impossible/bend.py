"""The bend: moves along the line of sight that close every loop, chosen by least squares.

Penrose (1992) saw that an impossible figure is a set of depth differences which agree near each
place and do not add up round a loop. Meschers (Dodik and others, 2025) computes with that.

Each corner of each cube takes the depth d that minimizes Σ (d[b] − d[a] − climb)² over the cubes'
edges, which is one sparse solve. Gaps at crossings that come out too narrow are then propped open.
A possible figure stays straight.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt

from ..engine.arrays import Floats, Ints
from ..engine.checks import checked, finite_array
from ..engine.geometry.groups import breadth_first, groups
from .faces import FACE_AXES
from .lattice import STEPS, Figure
from .seams import CROSSING_LIFT

CORNERS, SQUARE = (np.array(list(product((-1, 1), repeat=n))) for n in (3, 2))
EDGES = np.array([(n, n | bit) for bit in (4, 2, 1) for n in range(8) if not n & bit])
"""A cube's twelve edges, as pairs of indices into `CORNERS`."""
CLEARANCE = 0.5
"""Two corners on one line of sight keep their gap in z, or this much of it if it was wider."""
PROP = 1e4
"""The stiffness of a gap that is propped open, where a cube's edge has 1."""
MOST_ROUNDS = 40
GRID = 2.0**-10
"""Moves are rounded to this, so that two cubes find exactly one place for a shared corner."""


@checked
def least_bend(
    count: PositiveInt, edges: ArrayLike, wanted: ArrayLike, stiffness: ArrayLike = 1.0
) -> Floats:
    """The `count` depths d that minimize Σ stiffness · (d[b] − d[a] − wanted)² over edges (a, b).

    `edges` is (E, 2), and `wanted` and `stiffness` have a number for each. In each connected part
    the first depth is 0.
    """
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.linalg import spsolve

    edges = finite_array("edges", edges).astype(int)
    wanted = finite_array("wanted", wanted)
    stiffness = finite_array("stiffness", stiffness)
    rows = np.arange(len(edges)).repeat(2)
    signs = np.tile([-1.0, 1.0], len(edges))
    differences = coo_array((signs, (rows, edges.ravel())), (len(edges), count)).tocsr()
    weighted = differences.T @ diags_array(np.broadcast_to(stiffness, len(edges)).astype(float))
    laplacian = weighted @ differences
    pinned = np.zeros(count)
    pinned[np.unique(groups(count, *edges.T), return_index=True)[1]] = 1
    return np.asarray(spsolve((laplacian + diags_array(pinned)).tocsc(), weighted @ wanted))


def bent_cubes(figure: Figure) -> tuple[Floats, Floats]:
    """Each cube's position with no seam, and how far each of its eight corners moves from there.

    Joined cubes share four corners. Each corner takes the depth that changes the cubes' edges
    least, so long as whatever was in front of something stays in front of it.
    """
    count = len(figure.cells)
    one, other = figure.edges.T
    steps = np.reshape([figure.direction(*edge) for edge in figure.edges.tolist()], (-1, 3))
    edge, corner = np.nonzero(steps @ CORNERS.T > 0)
    facing = corner ^ (abs(steps) @ (4, 2, 1))[edge]
    vertex = groups(8 * count, 8 * one[edge] + corner, 8 * other[edge] + facing).reshape(-1, 8)

    # A point's place on the screen and its z fix its depth, so z is what is solved for.
    overlaps, gaps = _overlaps(figure, vertex)
    edges = np.vstack([vertex[:, EDGES].reshape(-1, 2), overlaps])
    climbs = np.tile(np.diff(CORNERS[EDGES, 2])[:, 0] / 2, count)
    least_gaps = gaps.clip(0, CLEARANCE)
    propped = np.zeros(len(gaps), bool)
    for _ in range(MOST_ROUNDS):  # the gaps that come out too narrow are propped open
        stiffness = np.r_[np.ones(len(climbs)), np.where(propped, PROP, 1 / PROP)]
        z = least_bend(vertex.max() + 1, edges, np.r_[climbs, least_gaps], stiffness)
        too_narrow = np.diff(z[overlaps])[:, 0] < least_gaps
        if np.array_equal(too_narrow, propped):
            break
        propped = too_narrow
    moves = z[vertex] - CORNERS[:, 2] / 2
    centred = moves - moves[0].mean()
    moves = np.rint(centred / GRID) * GRID
    middles = moves.mean(axis=1, keepdims=True)
    return np.pad(figure.cells, ((0, 0), (0, 1))) + middles, moves - middles


def _overlaps(figure: Figure, vertex: Ints) -> tuple[Ints, Floats]:
    """Pairs of corners on one line of sight, the farther first, and the gap in z between them."""
    behind, before, lift = np.array(list(_covering_cubes(figure))).T
    shifts = np.pad(figure.cells[before] - figure.cells[behind], ((0, 0), (0, 1))) + lift[:, None]
    apart = shifts[:, None, None] + (CORNERS - CORNERS[:, None]) / 2
    pair, far, near = np.nonzero((np.ptp(apart, axis=3) == 0) & (apart[..., 2] >= 0))
    corners = np.column_stack([vertex[behind[pair], far], vertex[before[pair], near]])
    corners, first = np.unique(corners, axis=0, return_index=True)
    distinct = corners[:, 0] != corners[:, 1]
    return corners[distinct], apart[pair, far, near, 2][first][distinct]


def _covering_cubes(figure: Figure) -> Iterator[tuple[int, int, int]]:
    """Yield (cube, a cube that covers part of it on the screen, how much higher that one is).

    Each cube counts as covering itself. Heights add up along the shortest way between the two.
    """
    cells = list(map(tuple, figure.cells.tolist()))
    stacks = defaultdict(set)
    climbs = [
        {n: int(figure.direction(cube, n)[2]) for n in others}
        for cube, others in enumerate(figure.neighbors)
    ]
    for upper, lower in figure.crossings.tolist():
        climbs[lower][upper] = CROSSING_LIFT
        climbs[upper][lower] = -CROSSING_LIFT
    for cube, cell in enumerate(cells):
        stacks[cell].add(cube)
    for cube, (a, b) in enumerate(cells):
        sought = set().union(*(stacks[a + da, b + db] for da, db in [(0, 0), *STEPS]))
        sought.remove(cube)
        yield cube, cube, 0
        heights = {cube: 0}
        for before, here in breadth_first([cube], climbs.__getitem__):
            if not sought:
                break
            heights[here] = heights[before] + climbs[before][here]
            if here in sought and sum(cells[here]) - a - b + 3 * heights[here] >= 0:
                yield cube, here, heights[here]
            sought.discard(here)


def face_bends(moves: Floats, size: float) -> Floats:
    """(6 N, 4) for cubes of this `size`, from the (N, 8) `moves` of their cells' corners."""
    corners = size * np.insert(SQUARE, 2, 1, axis=1) @ FACE_AXES
    weights = (1 + corners[:, :, None] * CORNERS).prod(axis=3) / 8
    terms = np.column_stack([np.ones(4), SQUARE, SQUARE.prod(axis=1)]) / 4
    return np.reshape(np.einsum("nk,fck,ct->nft", moves, weights, terms), (-1, 4))
