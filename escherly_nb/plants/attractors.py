"""The points that a tree grows toward: clouds of them, and each one's nearest node."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Bools, Floats, Ints
from ..engine.geometry.functions import smoothstep
from ..engine.geometry.noise import perlin
from ..engine.jit import any_int, exact_kernel
from ..engine.workers import core_count, in_strips, on_threads
from .vectors import Vector, vector_at

DISCS = 7
BOUGHS = 48
"""The number of clumps into which a crown's attractors gather."""
STRAY_EVERY = 9
"""One attractor in so many joins no clump."""
FOOT_HEIGHT = 0.02
"""Points within this height of the lowest belong to a foot, in a shape that is about 1 long."""
FOOT_GAP = 0.025
"""Such points with a wider gap between them belong to two feet."""
SCATTER = 0.22
"""How much a disc's centre and radius vary at random, as a share of its radius."""


def stacked_discs(
    count: int, random: np.random.RandomState, width: float, trunk: float, bulge: float
) -> Floats:
    """Points in Martijn Cohen's crown, about 1 high: discs that widen and bulge as they go up.

    Each disc is lobed and set off the axis, so that no two sides are alike.
    """
    level = np.linspace(0, 1, DISCS)
    radius = width / 2 * (0.45 + 0.55 * np.sqrt(level)) * random.uniform(1 - SCATTER, 1.05, DISCS)
    dome = bulge * (1 - trunk) * level
    base = trunk + (1 - trunk - dome[-1]) * level
    middle = SCATTER * radius[:, None] * random.uniform(-1, 1, (DISCS, 2))
    phases = random.uniform(0, 2 * np.pi, (DISCS, 3))
    shares = np.cumsum(radius**2 * (0.4 + 0.6 * level))
    disc = shares.searchsorted(shares[-1] * random.random_sample(count))
    out, angle, rise = random.random_sample((3, count))
    out = np.sqrt(out)
    angle = 2 * np.pi * angle
    waves = np.cos(angle[:, None] * (2, 3, 5) + phases[disc])
    lobes = waves.sum(axis=1) / 3
    flat = radius[disc] * out * (1 + 0.3 * lobes)
    thickness = (1 - trunk) / DISCS * (0.7 + 0.5 * level[disc])
    arch = dome[disc] * np.sqrt(1 - 0.95 * out**2)
    height = base[disc] + arch + thickness * (rise - 0.5)
    return np.column_stack([middle[disc] + (flat * [np.cos(angle), np.sin(angle)]).T, height])


def clumped(points: Floats, amount: float) -> Floats:
    """Most points drawn toward the nearest of a few, which makes boughs with gaps between them."""
    from scipy.spatial.distance import cdist

    centers = points[:1]
    for _ in range(BOUGHS):  # each is the farthest of a few candidates from those before it
        candidates = points[(len(centers) * 6 + np.arange(6)) % len(points)]
        clearances = cdist(candidates, centers).min(axis=1)
        centers = np.vstack([centers, candidates[np.argmax(clearances)]])
    nearest = in_strips(lambda some: cdist(some, centers, "sqeuclidean").argmin(axis=1), points)
    toward = (centers[nearest] - points) * (0.36, 0.36, 0.6)
    strays = np.arange(len(points)) % STRAY_EVERY == 0  # they draw twigs from the limbs between
    toward[strays] = 0.22 * (points.mean(axis=0) - points[strays])
    return points + amount * toward


def gnarled(positions: Floats, amount: float, random: np.random.RandomState) -> Floats:
    """The `positions` displaced by smooth noise, which fades out toward the lowest of them."""
    x = positions[:, 0]
    z = positions[:, -1]
    y = positions[:, 1] if positions.shape[1] == 3 else 0
    shifts = [
        sum(perlin(k * (x + 0.7 * y) + a, k * (z + side * y) + b) / k for k in (6, 15))
        for side, (a, b) in zip((0.5, -0.5, 0.2), random.uniform(0, 999, (3, 2)), strict=True)
    ]
    rooted = smoothstep(0, 0.3, z - z.min())[:, None]
    wander = np.array(shifts[: len(positions.T)]).T
    return positions + 0.2 * amount * rooted * wander


def within_silhouette(
    count: int, random: np.random.RandomState, inside: Bools, trunk: float, solid: bool
) -> Floats:
    """Points in a shape whose longer side is 1. A `solid` one is blown up like a pillow."""
    from scipy.ndimage import distance_transform_edt

    rows, columns = np.nonzero(inside)
    side = max(np.ptp(rows), np.ptp(columns)) + 1
    inward = distance_transform_edt(np.pad(inside, 1))[rows + 1, columns + 1]
    depth = np.sqrt(inward * (2 * inward.max() - inward)) if solid else np.ones(len(rows))
    shares = np.cumsum(depth)
    picks = shares.searchsorted(shares[-1] * random.random_sample(count))
    x, y, z = random.uniform(-0.5, 0.5, (3, count))
    across = (columns[picks] + x - (columns.min() + columns.max()) / 2) / side
    rows_up = rows.max() - rows[picks]
    up = (rows_up + z + 0.5) / side + trunk
    return np.column_stack([across, 2 * y * depth[picks] / side if solid else 0 * y, up])


def under_each_foot(points: Floats) -> Floats:
    """A root on the ground under each part of a cloud that reaches down to its lowest."""
    heights = points[:, -1]
    across = np.sort(points[heights <= heights.min() + FOOT_HEIGHT, 0])
    feet = np.split(across, np.flatnonzero(np.diff(across) > FOOT_GAP) + 1)
    roots = np.zeros((len(feet), points.shape[1]))
    roots[:, 0] = [foot.mean() for foot in feet]
    return roots


# Attractors that each keep their nearest node, updated only for new nodes that come close.
#
# They lie in the leaves of a balanced k-d tree, in which box b has the children 2b and 2b + 1.

MAX_LEAF_SIZE = 32
"""The most attractors in a leaf. All leaves hold the same number."""
LANES = 4
"""That number is a multiple of this, since a processor measures so many distances at once."""
UNIT = 2.0**36
"""The length of a unit direction in integers, whose sums do not depend on their order."""
NO_OWNER = -1
DEAD = 0.0
"""The `square` of an attractor that has been killed. No node can come nearer than this."""
MAX_SQUARE = 6
"""The column of `Attractors.boxes` that holds the largest `square` in a box."""
SHARED_FROM = 200
"""More new nodes than this are worth a second thread."""
EIGHTHS = np.array([(8, 11, 13, 14), (9, 10, 12, 15)])
"""The eight boxes at depth 3, dealt between two threads so that their work is even."""
COUNT = 3
"""The column of a node's `pulls` that counts its attractors."""


class Attractors(NamedTuple):
    xyz: Floats
    """Their coordinates in the tree's order, as (3, attractors)."""
    input_index: Ints
    """Each one's index among the points as they were given."""
    square: Floats
    """The squared distance to its owner; the squared influence if it has none; or DEAD."""
    owner: Ints
    """Its nearest node within the influence, or NO_OWNER."""
    pull: Ints
    """The direction from its owner to it."""
    boxes: Floats
    """For each box: the low corner, the high corner, and the largest `square` within."""
    leaf_size: int


def build_tree(points: Floats, influence: float) -> Attractors:
    """The `points` sorted into a k-d tree, none of them with an owner yet."""
    depth = ((len(points) - 1) // MAX_LEAF_SIZE).bit_length()
    leaves = 2**depth
    # So that every box can be halved exactly, some points are there twice. The copies are dead.
    leaf_size = LANES * math.ceil(len(points) / leaves / LANES)
    index = np.arange(leaves * leaf_size)
    xyz = points.T.take(index, axis=1, mode="wrap")
    boxes = np.full((2 * leaves, 7), influence * influence)
    for level in range(depth + 1):
        count = 2**level
        by_box = xyz.reshape(3, count, -1)
        low = by_box.min(axis=2)
        high = by_box.max(axis=2)
        boxes[count : 2 * count, :6] = np.vstack([low, high]).T
        along_widest = by_box[(high - low).argmax(axis=0), np.arange(count)]
        size = len(index) // count
        halved = along_widest.argpartition(size // 2)
        halved += size * np.arange(count)[:, None]
        xyz = xyz.take(halved.ravel(), axis=1)
        index = index[halved.ravel()]
    square = np.where(index < len(points), influence * influence, DEAD)
    owner = np.full(len(index), NO_OWNER)
    pull = np.zeros((len(index), 3), np.int64)
    return Attractors(xyz, index, square, owner, pull, boxes, leaf_size)


@exact_kernel(inline=True)
def _may_claim(boxes: Floats, box: int, point: Vector) -> bool:
    """Whether an attractor in the box could be as near to this point as to its owner."""
    square = 0.0
    for axis in range(3):
        gap = max(boxes[box, axis] - point[axis], point[axis] - boxes[box, axis + 3], 0.0)
        square += gap * gap
    return bool(square <= boxes[box, MAX_SQUARE])


def assign(
    tree: Attractors, positions: Floats, first: int, stop: int, kill: float, pulls: Sequence[Ints]
) -> None:
    """Hand the nodes from `first` to `stop` the attractors that are now nearest to them.

    A row of ``pulls[0]`` holds the sum of a node's directions to its attractors, and their count.
    Many nodes are shared between two threads, and the second adds its part to ``pulls[1]``.
    """
    is_shared = stop - first > SHARED_FROM and len(tree.boxes) > 8 and core_count() > 1
    tops = EIGHTHS if is_shared else np.ones((1, 1), int)

    def descend(thread: int) -> None:
        lists = np.empty((len(tree.boxes).bit_length() + 1, stop - first + 1), np.uint64)
        lists[0, :-1] = np.arange(first, stop)
        counts = np.full(len(lists), stop - first)
        scratch = lists, counts, np.empty(tree.leaf_size, int), np.empty(tree.leaf_size)
        _descend(tree, tops[thread], positions, kill, pulls[thread], *scratch)

    on_threads(descend, len(tops))


@exact_kernel()
def _descend(
    tree: Attractors,
    tops: Ints,
    positions: Floats,
    kill: float,
    pulls: Ints,
    lists: Ints,
    counts: Ints,
    nearest: Ints,
    squares: Floats,
) -> None:
    """Walk down the tree from each of the boxes `tops`, and reassign the attractors in its leaves.

    Row d of `lists` holds the new nodes that could win an attractor of the current box at depth d,
    and ``counts[d]`` is their number. A box for which there are none is skipped.
    """
    boxes = tree.boxes
    leaves = len(tree.boxes) // 2
    box = tops[0]
    done = any_int(0)
    depth = any_int(1)
    while box:
        count = 0
        for n in range(counts[depth - 1] if boxes[box, MAX_SQUARE] > DEAD else 0):
            node = lists[depth, np.uint64(count)] = lists[depth - 1, n]
            count += _may_claim(boxes, box, vector_at(positions, node))
        if count and box < leaves:
            counts[depth] = count
            box = 2 * box
            depth = depth + 1
            continue
        if count:
            start = (box - leaves) * tree.leaf_size
            _nearest(tree, start, positions, lists[depth, :count], nearest, squares)
            largest = _reassign(tree, start, positions, nearest, squares, kill, pulls)
            boxes[box, MAX_SQUARE] = largest
        while box & 1 and depth > 1:
            box = box >> 1
            depth = depth - 1
            boxes[box, MAX_SQUARE] = max(boxes[2 * box, MAX_SQUARE], boxes[2 * box + 1, MAX_SQUARE])
        box = box + 1
        if depth == 1:
            done += 1
            box = tops[done] if done < len(tops) else 0


@exact_kernel(inline=True)
def _nearest(
    tree: Attractors, start: int, positions: Floats, nodes: Ints, nearest: Ints, squares: Floats
) -> None:
    """Give each attractor of the leaf at `start` its `nearest` node, and the distance squared."""
    xs = tree.xyz[0, start:]
    ys = tree.xyz[1, start:]
    zs = tree.xyz[2, start:]
    for n in range(len(squares)):
        squares[n] = np.inf
    for node in nodes:
        x, y, z = vector_at(positions, node)
        for n in range(len(squares)):
            dx = xs[n] - x
            dy = ys[n] - y
            dz = zs[n] - z
            square = dx * dx + dy * dy + dz * dz
            best = squares[n]
            holder = nearest[n]
            nearest[n] = np.int64(node) if square < best else holder
            squares[n] = square if square < best else best


@exact_kernel(inline=True)
def _reassign(
    tree: Attractors,
    start: int,
    positions: Floats,
    nearest: Ints,
    squares: Floats,
    kill: float,
    pulls: Ints,
) -> float:
    """Give a leaf's attractors to nearer nodes, or kill them. Returns its largest `square`."""
    farthest = DEAD
    for n, square in enumerate(squares):
        at = np.uint64(start + n)
        if square < tree.square[at]:
            owner = tree.owner[at]
            if owner != NO_OWNER:
                pulls[owner, COUNT] -= 1
                for axis in range(3):
                    pulls[owner, axis] -= tree.pull[at, axis]
            if square <= kill * kill:
                tree.square[at] = DEAD
                tree.owner[at] = NO_OWNER
            else:
                node = np.uint64(nearest[n])
                scale = UNIT / np.sqrt(square)
                tree.square[at] = square
                tree.owner[at] = node
                pulls[node, COUNT] += 1
                for axis in range(3):
                    tree.pull[at, axis] = (tree.xyz[axis, at] - positions[node, axis]) * scale
                    pulls[node, axis] += tree.pull[at, axis]
        farthest = max(farthest, tree.square[at])
    return farthest


@exact_kernel(inline=True)
def nearest_attractor(tree: Attractors, positions: Floats, node: int) -> int:
    """The nearest of a node's own attractors. Of two as near, the one that was given first."""
    leaves = len(tree.boxes) // 2
    box = any_int(1)
    best = np.inf, 0
    found = 0
    while box:
        if _may_claim(tree.boxes, box, vector_at(positions, node)):
            if box < leaves:
                box *= 2
                continue
            start = (box - leaves) * tree.leaf_size
            for at in range(start, start + tree.leaf_size):
                rank = tree.square[at], tree.input_index[at]
                if tree.owner[at] == node and rank < best:
                    best = rank
                    found = at
        while box & 1:
            box >>= 1
        box += box > 0
    return found
