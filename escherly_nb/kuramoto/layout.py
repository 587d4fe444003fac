"""Layouts of a graph: one by forces, for large graphs, and then the choice among all of them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from ..engine.arrays import Floats, Points
from ..engine.cache import cached
from ..engine.checks import finite_array
from ..engine.geometry.functions import GOLDEN_ANGLE, as_pairs
from ..engine.seeds import Stream
from .graphs import Matrix, OwnGraph
from .nodes import Nodes, by_node

# A layout for large graphs: edges pull, all nodes repel, and a tether keeps them in the frame.
#
# The repulsion is summed on a grid by FFT, as in a particle-mesh code, so a round costs about as
# much as the edges do. Places are complex numbers, and the tether alone would fill the unit disc.

CELLS = 128
REACH = 1.3
"""The grid runs so far from the middle."""
PUSHES = np.geomspace(0.0005, 0.08, 400)
"""The strength of repulsion and tether in each round. While it is weak, the edges untangle."""
MOMENTUM = 0.9
LONGEST_MOVE = 0.02


def by_forces(weights: Matrix, places: Points) -> Points:
    """Where the nodes of a symmetric graph come to rest, from `places` in the unit disc."""
    degrees = weights.sum(axis=1)
    masses = np.maximum(degrees, weights.data.mean())
    offsets = fft.fftfreq(2 * CELLS, 1 / (4 * REACH))
    distances = offsets[:, None] + 1j * offsets
    repulsion = fft.fft2(distances / (abs(distances) ** 2).clip(1e-9))
    moves = np.zeros_like(places)
    for push in PUSHES:
        cells = (np.array([places.real, places.imag]) + REACH) / (2 * REACH) * CELLS
        cells = cells.clip(0, CELLS - 1.001)
        field = fft.ifft2(fft.fft2(_shares_by_cell(cells)) * repulsion)
        pushes = map_coordinates(field, cells, order=1) - places
        pulls = (weights @ places - degrees * places) / masses
        moves = MOMENTUM * moves + 0.5 * (pulls + push * pushes)
        moves /= np.maximum(1, abs(moves) / LONGEST_MOVE)
        places = places + moves
    return places


def _shares_by_cell(cells: Floats) -> Floats:
    """The share of the nodes at each point of the padded grid. Each is split among four."""
    shares = np.zeros((2 * CELLS, 2 * CELLS))
    for corner in np.ndindex(2, 2):
        points = cells.astype(int) + np.array(corner)[:, None]
        np.add.at(shares, tuple(points), (1 - abs(cells - points)).prod(axis=0))
    return shares / cells.shape[1]


# Where oscillators stand in a picture.

PIVOTS = 40
"""A large graph's layout starts from the distances to so many nodes."""
MOST_RELAXED = 700
"""The most nodes for stress majorization, which weighs every pair."""
ROUNDS = 80
MOST_ACROSS = 250
"""If a layout is wider than so many gaps between nodes, the nodes can hardly be seen."""
ROOM = 2.2
"""The gap between nodes, in the layout's standard deviations over √N. At 3.8 they fill it."""


def checked_positions(positions: ArrayLike, count: int, nodes: Nodes) -> Floats:
    places = finite_array("positions", by_node("positions", positions, nodes))
    if places.shape != (count, 2):
        raise ValueError(
            f"positions: {count:,} oscillators need shape {(count, 2)}, not {places.shape}"
        )
    return places


def circle(count: int) -> Floats:
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.sin(angles), np.cos(angles)])


def wreath(count: int) -> Floats:
    """A ring that is several discs thick, with its nodes in order round it."""
    rows = max(1, round(np.sqrt(count) / 4))
    gap = 2 * np.pi * rows / count
    lanes = np.arange(count) * (rows // 2 + 1 if rows % 2 else 1) % rows
    return circle(count) * np.exp(0.95 * gap * lanes)[:, None]


@cached
def laid_out(given: OwnGraph) -> Floats:
    """A position for each node. Neighbours lie close together, the more so across a heavy edge."""
    graph = given.matrix
    count = given.nodes
    weights = Matrix(abs(graph) + abs(graph).T)
    if count < 4 or not weights.nnz:
        return circle(count) if count <= MOST_RELAXED else sunflower(np.arange(count, dtype=float))
    weights.data = (weights.data / weights.data.max()).clip(1e-3)
    distances = _graph_distances(weights)
    start = _pivot_mds(distances)
    if count <= MOST_RELAXED:
        places = as_pairs(_majorized(start, distances))
        places = _parted(places, spacing(places), ROUNDS // 4)
        if np.ptp(places, axis=0).max() < MOST_ACROSS * spacing(places):
            return places
    # The graph is large, or so spread out that its nodes would be too small to see.
    places = as_pairs(by_forces(weights, start))
    room = ROOM * places.std(axis=0).mean() / np.sqrt(count)
    return _parted(places, room, ROUNDS // 2)


def _graph_distances(weights: Matrix) -> Floats:
    """The distance along the graph from each node to each pivot. A heavy edge is short."""
    from scipy.sparse.csgraph import dijkstra

    count = weights.shape[0]
    pivots = np.arange(count)
    if count > MOST_RELAXED:
        pivots = Stream(0, "pivots").numpy().permutation(count)[:PIVOTS]
    lengths = weights.copy()
    lengths.data **= -0.25
    distances = dijkstra(lengths, indices=pivots).T
    # Parts that no path joins are put a little farther apart than any that are joined.
    farthest = distances[np.isfinite(distances)].max()
    return distances.clip(max=farthest + 1)


def _pivot_mds(distances: Floats) -> Points:
    """Positions in the unit disc, by Brandes and Pich's pivot multidimensional scaling."""
    count = len(distances)
    centred = distances**2 - (distances**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    places = places * np.copysign(1, places[0]) @ (1, 1j)
    # Nodes that the graph cannot tell apart start a little way from each other.
    nudges = np.exp(1j * GOLDEN_ANGLE * np.arange(count)) / count
    return places / (abs(places).max() or 1) + nudges


def _majorized(places: Points, distances: Floats) -> Points:
    """Gansner, Koren and North's stress majorization: the nodes move toward these `distances`."""
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(ROUNDS):
        pushes = weights * distances / abs(places[:, None] - places).clip(1e-12)
        places = solver @ (pushes.sum(axis=1) * places - pushes @ places)
    return places


def _parted(places: Floats, room: float, rounds: int) -> Floats:
    """The places, with crowded nodes pushed apart until there is about `room` between them."""
    for _ in range(rounds):
        gaps, nearest = KDTree(places).query(places, [2, 3, 4])
        shares = (room / np.clip(gaps, 0.05 * room, room) - 1)[..., None]
        pushes = shares * (places[:, None] - places[nearest])
        places = places + 0.4 * pushes.sum(axis=1)
    return places


def sunflower(omega: Floats) -> Floats:
    """Vogel's spiral, with the most typical frequencies in the middle, where they lock first."""
    rank = abs(omega - np.median(omega)).argsort(kind="stable").argsort()
    return as_pairs(np.sqrt(rank + 0.5) * np.exp(1j * GOLDEN_ANGLE * rank))


def spacing(places: Floats) -> float:
    """The median distance from a place to its nearest neighbour."""
    distinct = np.unique(places, axis=0)
    return float(np.median(KDTree(distinct).query(distinct, [2])[0])) if len(distinct) > 1 else 1.0
