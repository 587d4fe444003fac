"""A plant as nodes, each joined to its parent."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Floats, Ints, read_only
from ..engine.catalog import piece_class
from ..engine.checks import finite_array, finite_number
from ..engine.geometry.functions import dot
from ..engine.jit import exact_kernel

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A branching shape: points called nodes, each joined to its parent.

    positions: (N, 3) with z up, or (N, 2) with y up.
    parents: the index of each node's parent, or −1 for a root. Nodes may come in any order.
    radii: the wood's radius at each node. By default, a branch's cross-section is the sum of the
        cross-sections of its children.
    hues: how far along the palette each node's leaves are shifted.

    ``len(skeleton.tips)`` counts its tips, and ``skeleton.lengths.sum()`` is its total length.
    ``skeleton.as_piece()`` is a piece, to save or to put in ``es.figure``.
    """

    positions: Floats
    parents: Ints
    radii: Floats
    hues: Floats

    def __init__(
        self,
        positions: ArrayLike,
        parents: ArrayLike,
        radii: ArrayLike | None = None,
        hues: ArrayLike = 0,
    ) -> None:
        """The radii follow the pipe model unless you give them."""
        points = checked_points("positions", positions).copy()
        vars(self).update(positions=points, parents=_checked_parents(parents, len(points)))
        _ = self.order  # which refuses a node that is its own ancestor
        if radii is None:
            radii = pipe_radii(self.parents)
            radii *= 0.02 * self.size / radii.max()
        for name, values in {"radii": radii, "hues": hues}.items():
            numbers = finite_array(name, values)
            if numbers.shape not in ((), (len(points),)):
                raise ValueError(f"{name}: give one number, or {len(points)}, not {numbers.shape}")
            vars(self)[name] = np.broadcast_to(numbers.copy(), len(points))
        if self.radii.min() < 0:
            raise ValueError(f"radii: none may be negative, but there is {self.radii.min():g}")
        read_only(self.positions)
        read_only(self.parents)

    def __len__(self) -> int:
        return len(self.parents)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Skeleton) and all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in self.__dataclass_fields__
        )

    def __hash__(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return f"<Skeleton of {len(self):,} nodes in {self.positions.shape[1]}D>"

    @cached_property
    def order(self) -> Ints:
        """The nodes, each after its parent."""
        return _parents_first(self.parents)

    @cached_property
    def edges(self) -> Ints:
        """(parent, child) for each segment."""
        children = np.flatnonzero(self.parents >= 0)
        return np.column_stack([self.parents[children], children])

    @cached_property
    def tips(self) -> Ints:
        """The indices of the nodes that have no children."""
        child_counts = np.bincount(self.parents + 1, minlength=len(self) + 1)[1:]
        return np.flatnonzero(child_counts == 0)

    @cached_property
    def lengths(self) -> Floats:
        """The distance from each node to its parent; 0 at a root."""
        return np.sqrt(dot(self.steps, self.steps)) * (self.parents >= 0)

    @cached_property
    def steps(self) -> Floats:
        """The vector to each node from its parent. At a root it means nothing."""
        return self.positions - self.positions.take(self.parents, axis=0)

    @cached_property
    def distance(self) -> Floats:
        """The distance from each node to its root, along the wood."""
        distance = self.lengths.copy()
        _sum_outward(self.order, self.parents, distance)
        return distance

    @cached_property
    def beyond(self) -> Floats:
        """The distance from each node to the farthest tip that it bears, along the wood."""
        farthest = self.distance.copy()
        _keep_greatest_inward(self.order, self.parents, farthest)
        return farthest - self.distance

    @cached_property
    def size(self) -> float:
        """The longest side of the box around it."""
        return float(np.ptp(self.positions, axis=0).max()) or 1.0

    def as_piece(self, **fields: Any) -> Any:
        """An `es.Plant` that draws it, with these other `fields`."""
        return piece_class("plant")(**fields).but(skeleton=self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the bare wood into `ax` or a new figure."""
        axes: Axes = self.as_piece().plot("skeleton", ax)
        return axes

    def _repr_mimebundle_(self, **_: Any) -> Any:
        return self.as_piece()._repr_mimebundle_()


def pipe_radii(parents: ArrayLike, tip: float = 1.0, exponent: float = 2.0) -> Floats:
    """Radii such that a node's, raised to `exponent`, is the sum of its children's.

    parents: (N,) each node's parent, or −1 for a root.
    tip: the radius of a node that has no children.
    """
    parents = _checked_parents(parents, np.size(parents))
    tips = np.zeros(len(parents))
    _count_tips(_parents_first(parents), parents, tips)
    power = 1 / finite_number("exponent", exponent, at_least=1)
    return finite_number("tip", tip, above=0) * tips**power


def checked_points(name: str, values: ArrayLike) -> Floats:
    points = finite_array(name, values)
    if points.ndim != 2 or points.shape[1] not in (2, 3) or not len(points):
        raise ValueError(
            f"{name}: give at least one row of 2 or 3 coordinates, not the shape {points.shape}"
        )
    return points


def _checked_parents(values: ArrayLike, count: int) -> Ints:
    signed = isinstance(values, np.ndarray) and values.dtype.kind == "i"
    numbers: Any = np.asarray(values, np.int64) if signed else finite_array("parents", values)
    if numbers.shape != (count,) or not count:
        raise ValueError(f"parents: give one for each of the {count} nodes, not {numbers.shape}")
    parents: Ints = numbers.clip(-1, count - 1).astype(np.int64)
    wrong = parents != numbers
    if wrong.any():
        raise ValueError(
            f"parents: node {wrong.argmax()} has {numbers[wrong.argmax()]:g}, "
            f"but a parent is a node from 0 to {count - 1}, or −1 for a root"
        )
    return parents


def _parents_first(parents: Ints) -> Ints:
    nodes = np.arange(len(parents))
    if (parents < nodes).all():
        return nodes
    depth = (parents >= 0).astype(int)
    ancestor = np.where(parents < 0, nodes, parents)
    for _ in range(len(parents).bit_length()):  # each round doubles the jump
        depth = depth + depth[ancestor]
        ancestor = ancestor[ancestor]
    looped = parents[ancestor] >= 0
    if looped.any():
        raise ValueError(
            f"parents: node {ancestor[looped.argmax()]} is its own ancestor; give a root −1"
        )
    return depth.argsort(kind="stable")


@exact_kernel()
def _count_tips(order: Ints, parents: Ints, tips: Floats) -> None:
    for node in order[::-1]:
        tips[node] = max(tips[node], 1)
        if parents[node] >= 0:
            tips[parents[node]] += tips[node]


@exact_kernel()
def _sum_outward(order: Ints, parents: Ints, values: Floats) -> None:
    for node in order:
        if parents[node] >= 0:
            values[node] += values[parents[node]]


@exact_kernel()
def _keep_greatest_inward(order: Ints, parents: Ints, values: Floats) -> None:
    for node in order[::-1]:
        if parents[node] >= 0:
            values[parents[node]] = max(values[parents[node]], values[node])
