"""Space colonization (Adam Runions, Brendan Lane and Przemysław Prusinkiewicz, 2007).

Each round, every attractor pulls on its nearest node within `influence`. Each pulled node grows a
child one step along the sum of the unit pulls, and attractors within `kill` of a node die. Three
rules are added to the published method:

- A root with no attractor in reach first grows a straight trunk toward the nearest.
- A node whose child won none of its attractors grows once more, toward the nearest of them, and
  then waits. So growth always ends.
- If growth ends with over one in 200 of the attractors beyond every node's influence, limbs grow
  out to them, unless `reach_all` is off.
"""

import math
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeInt, PositiveFloat

from ..engine.arrays import Floats, Ints
from ..engine.checks import checked, finite_array
from ..engine.geometry.functions import dot
from ..engine.jit import exact_kernel
from ..engine.progress import progress_to
from .attractors import (
    COUNT,
    DEAD,
    NO_OWNER,
    UNIT,
    Attractors,
    assign,
    build_tree,
    nearest_attractor,
)
from .skeleton import Skeleton, checked_points, pipe_radii
from .vectors import Vector, norm, normalized, plus, store, vector_at

MAX_NODES = 20_000_000
MAX_STEPS = 1_000_000
MAX_BARE_SHARE = 0.005
"""The share of the attractors that may be left out of reach, as strays."""
MAX_LIMBS = 12
"""After so many limbs to parts that were out of reach, all the rest pull from any distance."""
CANCELLED_BELOW = 1e-6 * UNIT
"""A sum of directions shorter than this has cancelled out."""
COUNT_AT_LAST_CHILD = 4
"""The column of `Colony.pulls` that holds a node's attractors when it last grew."""
TRIES = 5
"""The column that holds how many children it has grown since that number last changed."""


@checked
def colonize(
    points: ArrayLike,
    root: ArrayLike | None = None,
    step: PositiveFloat = 0.1,
    influence: Annotated[float, Field(gt=0, allow_inf_nan=True)] = 1.0,
    kill: PositiveFloat = 0.2,
    tropism: ArrayLike | None = None,
    tip: float | None = None,
    exponent: float = 2.0,
    rounds: NonNegativeInt | None = None,
    reach_all: bool = True,
) -> Skeleton:
    """Grow from `root`, by default the origin, into attractors at `points`, in 2D or 3D.

    Each round, every attractor pulls on its nearest node within `influence`. A node that is
    pulled grows a child `step` away, and attractors within `kill` of a node die.

    `root` may be several rows. `tropism` is a vector added to each unit direction of growth.
    Radii follow the pipe model with `exponent`, from tips of radius `tip`. Give `rounds` to
    stop after so many.

    When growth ends with part of the cloud beyond every node's influence, a limb grows out to
    it. With `reach_all` false it is left bare, as in the paper.
    """
    points = checked_points("points", points)
    dimensions = points.shape[1]
    roots = _vectors("root", root, dimensions)
    leans = _vectors("tropism", tropism, dimensions)
    if len(leans) != 1:
        raise ValueError("tropism: give one vector")
    lean = vector_at(leans, 0)

    if influence <= kill:
        raise ValueError(
            f"influence: this must be more than kill, {kill:g}, or every attractor within reach "
            "would die before it could pull"
        )
    points = np.pad(points, ((0, 0), (0, 3 - dimensions)))
    last = math.inf if rounds is None else rounds
    attractors = build_tree(points, influence)
    _check_size(np.vstack([attractors.boxes[1, :6].reshape(2, 3), roots]), step)
    colony = Colony(attractors, *_trunks(points, roots, step, influence))
    progress_to(colony.rounds(step, kill, lean, last), len(points))
    reaches = [influence] * MAX_LIMBS + [math.inf] if reach_all and rounds is None else []
    bare = points
    for reach in reaches:
        bare = bare[colony.bare_attractors()]
        if len(bare) <= MAX_BARE_SHARE * len(points):
            break
        colony = colony.reaching_for(bare, step, reach)
        progress_to(colony.rounds(step, kill, lean, last), len(bare))
    parents = colony.parents[: colony.count]
    radii = pipe_radii(parents, step / 16 if tip is None else tip, exponent)
    return Skeleton(colony.positions[: colony.count, :dimensions], parents, radii)


def _vectors(name: str, values: ArrayLike | None, dimensions: int) -> Floats:
    """One vector or several, as rows of three. None is the zero vector."""
    rows = np.atleast_2d(finite_array(name, np.zeros(dimensions) if values is None else values))
    flat = rows.shape[1:] == (3,) and not rows[:, 2].any()
    if not rows.size or (rows.shape[1:] != (dimensions,) and not flat):
        raise ValueError(
            f"{name}: the points have {dimensions} coordinates, but this has {rows.shape[-1]}"
        )
    return np.pad(rows, ((0, 0), (0, 3 - rows.shape[1])))


def _check_size(corners: Floats, step: float) -> None:
    steps = np.ptp(corners, axis=0).max() / step
    if steps > MAX_STEPS:
        raise ValueError(
            f"step: the plant would be {steps:,.0f} steps across, and the limit is {MAX_STEPS:,}"
        )


def _trunks(points: Floats, roots: Floats, step: float, influence: float) -> tuple[Floats, Ints]:
    """The roots, and from each that no attractor pulls, a straight trunk to the nearest one."""
    positions = [roots]
    parents = [np.full(len(roots), -1)]
    count = len(roots)
    for number, root in enumerate(roots):
        offsets = points - root
        squares = dot(offsets, offsets)
        nearest = offsets[squares.argmin()]
        away = math.sqrt(squares.min())
        if away >= influence:
            steps = np.arange(1, (away - influence) // step + 2)
            if away - steps[-1] * step > influence * (1 - 1e-9):  # rounding must not strand it
                steps = np.append(steps, steps[-1] + 1)
            positions.append(root + steps[:, None] * step * nearest / away)
            parents.append(np.r_[number, count : count + len(steps) - 1])
            count += len(steps)
    return np.concatenate(positions), np.concatenate(parents)


class Colony:
    """The nodes so far, in arrays with room to spare."""

    def __init__(self, attractors: Attractors, positions: Floats, parents: Ints) -> None:
        self.attractors = attractors
        self.count = len(parents)
        self.positions = positions
        self.parents = parents
        self.pulls = np.zeros((self.count, 6), np.int64)
        """For each node: its summed directions, then COUNT, COUNT_AT_LAST_CHILD and TRIES."""
        self.more_pulls = self.pulls.copy()
        """What a second thread has still to add to those."""

    def rounds(self, step: float, kill: float, tropism: Vector, last: float) -> Iterator[int]:
        """Run to the end, now and then reporting how many attractors have died."""
        first = 0
        pulled = np.empty(0, np.int64)
        number = 0
        alive_at_start = int((self.attractors.square > DEAD).sum())
        while first < self.count and number < last:
            sums = self.pulls, self.more_pulls
            assign(self.attractors, self.positions, first, self.count, kill, sums)
            pulled = np.append(pulled, np.arange(first, self.count))
            first = self.count
            self._make_room(len(pulled))
            state = self.attractors, self.positions, self.parents, self.pulls, self.more_pulls
            self.count, kept = _grow_children(*state, pulled, first, step, tropism)
            pulled = pulled[:kept]
            number += 1
            if number % 64 == 0:
                yield alive_at_start - int(np.count_nonzero(self.attractors.square))

    def bare_attractors(self) -> Ints:
        """The indices of those that are alive, and beyond every node's influence."""
        is_bare = (self.attractors.owner == NO_OWNER) & (self.attractors.square > DEAD)
        return self.attractors.input_index[is_bare]

    def reaching_for(self, points: Floats, step: float, influence: float) -> "Colony":
        """These nodes among new attractors, with a straight limb to the nearest of them."""
        from scipy.spatial import KDTree

        nodes = self.positions[: self.count]
        parents = self.parents[: self.count]
        distances, nearest = map(np.asarray, KDTree(nodes).query(points))
        fork = nearest[distances.argmin()]
        limb = _trunks(points, nodes[[fork]], step, influence)[0][1:]
        limb_parents = np.r_[fork, self.count + np.arange(len(limb))][:-1]
        attractors = build_tree(points, influence)
        return Colony(attractors, np.vstack([nodes, limb]), np.r_[parents, limb_parents])

    def _make_room(self, more: int) -> None:
        if self.count > MAX_NODES:
            raise ValueError(f"step: the plant has passed {MAX_NODES:,} nodes; give a longer one")
        if self.count + more > len(self.parents):
            room = 2 * max(self.count + more, len(self.attractors.owner))
            for name in ("positions", "parents", "pulls", "more_pulls"):
                old = getattr(self, name)
                new = np.zeros((room, *old.shape[1:]), old.dtype)
                new[: self.count] = old[: self.count]
                setattr(self, name, new)


@exact_kernel()
def _grow_children(
    attractors: Attractors,
    positions: Floats,
    parents: Ints,
    pulls: Ints,
    more_pulls: Ints,
    pulled: Ints,
    count: int,
    step: float,
    tropism: Vector,
) -> tuple[int, int]:
    """Grow the nodes in `pulled`, and keep there those that still have attractors.

    A node whose last child won none of its attractors is caught between them, and would repeat
    that child for ever. It heads for the nearest one instead, once, and then waits.
    """
    kept = 0
    for node in pulled:
        for column in range(COUNT + 1):
            pulls[node, column] += more_pulls[node, column]
            more_pulls[node, column] = 0
        if pulls[node, COUNT] == 0:
            continue
        pulled[kept] = node
        kept += 1
        if pulls[node, COUNT] != pulls[node, COUNT_AT_LAST_CHILD]:
            pulls[node, COUNT_AT_LAST_CHILD] = pulls[node, COUNT]
            pulls[node, TRIES] = 0
        if pulls[node, TRIES] == 2:
            continue
        pulls[node, TRIES] += 1
        pull = vector_at(pulls, node)
        way = plus(normalized(pull), 1.0, tropism)
        has_cancelled = (
            norm(pull) < CANCELLED_BELOW or abs(way[0]) + abs(way[1]) + abs(way[2]) < 1e-6
        )
        if pulls[node, TRIES] == 2 or has_cancelled:
            pulls[node, TRIES] = 2
            way = vector_at(attractors.pull, nearest_attractor(attractors, positions, node))
        store(positions, count, plus(vector_at(positions, node), step / norm(way), way))
        parents[count] = node
        count += 1
    return count, kept
