"""Outlines as arrays of points, and what a curved map does to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, Points
from .groups import runs, starts_of

MARGIN = 0.08
Bounds = tuple[float, float, float, float]
"""Left, bottom, right, top."""


def corners_of(bounds: Bounds) -> Floats:
    """A box's (4, 2) corners, anticlockwise from the bottom left."""
    return np.asarray(bounds, float)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def bounds_around(points: Floats, margin: float = MARGIN) -> Bounds:
    """The box around `points`, widened on each side by `margin` times its longer side."""
    by_axis = np.asfortranarray(points)  # which is ten times as quick to search
    low = np.nanmin(by_axis, axis=0)
    high = np.nanmax(by_axis, axis=0)
    pad = margin * (float((high - low).max()) or 1.0)
    return float(low[0] - pad), float(low[1] - pad), float(high[0] + pad), float(high[1] + pad)


Outlines = Sequence[ArrayLike] | Floats
PointMap = Callable[[Floats], Floats]

HALVINGS = 7
"""The most times that an edge is halved."""
SAG = 3e-4
"""An edge is halved while it strays by this share of the whole drawing."""


@dataclass(frozen=True, eq=False)
class Rings:
    """Many rings or lines in one array: the nth has the `points` from ``starts[n]`` to the next."""

    points: Floats
    starts: Ints

    @staticmethod
    def of(outlines: Outlines) -> tuple["Rings", Ints]:
        """All their rims and holes, and the outline that each belongs to."""
        points, starts = laid_end_to_end(outlines)
        owners = np.arange(len(outlines)).repeat(np.diff(starts))
        breaks = np.isnan(points[:, 0])
        starts = starts_of((owners + breaks.cumsum())[~breaks])
        return Rings(points[~breaks], starts), owners[~breaks][starts[:-1]]

    @cached_property
    def ring(self) -> Ints:
        """Each point's ring."""
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    @cached_property
    def following(self) -> Ints:
        """Each point's next one round its ring."""
        following = np.arange(len(self.points)) + 1
        following[self.starts[1:] - 1] = self.starts[:-1]
        return following

    @cached_property
    def edges(self) -> Floats:
        """(N, 4): the segment from each point to the next."""
        return np.hstack([self.points, self.points[self.following]])

    @property
    def areas(self) -> Floats:
        """Negative for a ring that runs clockwise."""
        return signed_areas(self.edges, self.ring)

    @property
    def lengths(self) -> Floats:
        x, y, next_x, next_y = self.edges.T
        return np.bincount(self.ring, np.hypot(next_x - x, next_y - y)).astype(float)


def laid_end_to_end(outlines: Outlines) -> tuple[Floats, Ints]:
    """All their points in one array; and where each starts, and then where the last ends."""
    if isinstance(outlines, np.ndarray) and outlines.ndim == 3:
        return outlines.reshape(-1, 2).astype(float), outlines.shape[1] * np.arange(
            len(outlines) + 1
        )
    shapes = [np.empty((0, 2)), *map(np.asarray, outlines)]
    return np.concatenate(shapes), np.cumsum(list(map(len, shapes)))


def pieces_of(points: Floats, starts: Ints) -> list[Floats]:
    """The reverse of `laid_end_to_end`."""
    return [points[start:end] for start, end in pairwise(starts.tolist())]


def rings_of(outline: ArrayLike) -> list[Floats]:
    """A polygon's rim, and then its holes."""
    points = np.asarray(outline, float)
    breaks = np.flatnonzero(np.isnan(points[:, 0]))
    if not len(breaks):
        return [points]
    return [ring[~np.isnan(ring[:, 0])] for ring in np.split(points, breaks)]


def joined_rings(rings: Sequence[Floats]) -> Floats:
    """One outline, with a row of NaN between its rings."""
    return np.vstack([part for ring in rings for part in (np.full((1, 2), np.nan), ring)][1:])


def bent(outlines: Outlines, function: PointMap, closed: bool) -> list[Floats]:
    """Each outline through the `function`, with more points wherever its edges curve."""
    shapes = [rings_of(outline) for outline in outlines]
    rings = [np.vstack([r, r[:1]]) if closed else r for shape in shapes for r in shape]
    points = np.vstack(rings)
    ring = np.repeat(np.arange(len(rings)), list(map(len, rings)))
    moved = function(points)
    for _ in range(HALVINGS):
        if not np.isfinite(moved).all():
            raise ValueError("function: it sends a point to infinity; clip that part away first")
        halfway = (points[1:] + points[:-1]) / 2
        middles = function(halfway)
        sag = np.linalg.norm(middles - (moved[1:] + moved[:-1]) / 2, axis=1)
        same_ring = ring[1:] == ring[:-1]
        most_sag = SAG * np.ptp(moved, axis=0).max()
        curved = np.flatnonzero(same_ring & (sag > most_sag))
        if not len(curved):
            break
        points = np.insert(points, curved + 1, halfway[curved], axis=0)
        moved = np.insert(moved, curved + 1, middles[curved], axis=0)
        ring = np.insert(ring, curved + 1, ring[curved])
    parts = iter(np.split(moved, ring.searchsorted(np.arange(1, len(rings)))))
    return [
        joined_rings([next(parts)[: -1 if closed else None] for _ in shape]) for shape in shapes
    ]


def local_scale(outlines: Outlines, function: PointMap) -> Floats:
    """By how much the `function` magnifies at the middle point of each outline."""
    points = np.array([line[len(line) // 2] for line in map(np.asarray, outlines)], float)
    step = 1e-6 * (abs(points).max() or 1)
    (a, b), (c, d) = ((function(points + step * way) - function(points)).T for way in np.eye(2))
    determinant = a * d - b * c
    return np.sqrt(abs(determinant)) / step


def hatched(edges: Floats, owners: Ints, origins: Points, steps: Points) -> tuple[Floats, Ints]:
    """Parallel lines across shapes, as (N, 4) segments; and the shape that each lies on.

    edges, owners: the (E, 4) edges of all the shapes' rings, and the shape of each.
    origins: for each shape, a point that one of its lines passes through.
    steps: for each shape, the lines' direction times their spacing; or 0 for no lines.
    """
    has_lines = steps[owners] != 0
    owners = owners[has_lines]
    # In these units, a shape's lines lie at whole imaginary parts.
    start, end = (edges[has_lines].view(complex).T - origins[owners]) / steps[owners]
    low, high = np.ceil(np.sort([start.imag, end.imag], axis=0) + 1e-7).astype(int)
    edge, number = runs(high - low)
    level = low[edge] + number
    rise = (end - start)[edge]
    along = start.real[edge] + (level - start.imag[edge]) * rise.real / rise.imag
    owners = owners[edge]
    # Along each line, the crossings go into the shape and out of it by turns.
    order = np.lexsort([along, level, owners])
    crossings = origins[owners] + steps[owners] * (along + 1j * level)
    return crossings[order].view(float).reshape(-1, 4), owners[order[::2]]


def signed_areas(edges: Floats, owners: Ints) -> Floats:
    """The area within each owner's (E, 4) `edges`: negative if they run clockwise."""
    x, y, next_x, next_y = edges.T
    return np.bincount(owners, (x - next_x) * (y + next_y) / 2).astype(float)
