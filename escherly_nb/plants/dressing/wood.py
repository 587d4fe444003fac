"""A skeleton's wood: limbs that are bent into curves, and the tapering tubes round them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.cache import cached
from ...engine.geometry.functions import as_pairs, dot, smoothstep, unit
from ...engine.geometry.groups import runs
from ...engine.jit import exact_kernel
from .. import vectors
from ..skeleton import Skeleton

PIECE_LENGTH = 0.016
"""A curved branch is cut into straight pieces of about this length."""
MOST_PIECES = 6
FLARE = 0.65
"""How much wider the wood is at the ground, as a share of its radius."""
SMOOTHING_ROUNDS = 14


def in_space(points: Floats) -> Floats:
    """The points with three coordinates. A flat plant stands facing −y."""
    return np.insert(points, 1, 0, axis=1) if points.shape[1] == 2 else points


def footing(points: Floats, roots: Floats) -> tuple[Floats, float]:
    """The place on the ground under the middle of the `roots`, and the longest side."""
    origin = np.append(roots[:, :2].mean(axis=0), points[:, 2].min())
    return origin, float(max(map(np.ptp, points.T))) or 1.0


def standing(skeleton: Skeleton, placed: tuple[Floats, float] | None = None) -> Skeleton:
    """The skeleton scaled to a longest side of 1, and standing on z = 0 about the z axis.

    `placed` is an origin and a size to use in place of its own `footing`.
    """
    points = in_space(skeleton.positions)
    origin, size = placed or footing(points, points[skeleton.parents < 0])
    return replace(skeleton, positions=(points - origin) / size, radii=skeleton.radii / size)


def headings(skeleton: Skeleton) -> Floats:
    """The direction in which each node left its parent; at a root, that of a child."""
    ahead = unit(skeleton.steps, (0, 0, 1))
    bases, nodes = skeleton.edges[skeleton.parents[skeleton.edges[:, 0]] < 0].T
    ahead[bases] = ahead[nodes]
    return ahead


def heirs(skeleton: Skeleton, ahead: Floats) -> Ints:
    """Each node's heir: its thickest child, or of equals the straightest. A tip's is itself."""
    straightness = dot(ahead.take(skeleton.parents, axis=0), ahead)
    heir = np.arange(len(skeleton))
    _choose_heirs(skeleton.parents, skeleton.radii.copy(), straightness, heir)
    return heir


@exact_kernel()
def _choose_heirs(parents: Ints, radii: Floats, straightness: Floats, heir: Ints) -> None:
    for node, base in enumerate(parents):
        rival = heir[base]
        is_better = (radii[node], straightness[node]) >= (radii[rival], straightness[rival])
        if base >= 0 and (rival == base or is_better):
            heir[base] = node


def _eased(skeleton: Skeleton) -> Skeleton:
    """A skeleton with the kinks taken out of limbs thicker than their segments are long."""
    heir = heirs(skeleton, headings(skeleton))
    points = skeleton.positions.copy()
    between = (skeleton.parents >= 0) & (heir != np.arange(len(heir)))
    stout = np.flatnonzero(between & (skeleton.radii > 0.6 * skeleton.lengths))
    for _ in range(SMOOTHING_ROUNDS):
        beside = points[skeleton.parents[stout]] + points[heir[stout]]
        points[stout] += beside / 4 - points[stout] / 2
    return replace(skeleton, positions=points)


def curved(skeleton: Skeleton) -> Skeleton:
    """A skeleton whose limbs are smooth curves, with a flare at the foot."""
    skeleton = _subdivided(_eased(skeleton))
    flare_height = 1.6 * skeleton.radii.max() + 1e-9
    flare = FLARE * np.exp(-skeleton.positions[:, 2].clip(0) / flare_height)
    return replace(skeleton, radii=skeleton.radii * (1 + flare))


def _subdivided(skeleton: Skeleton) -> Skeleton:
    """A skeleton with more nodes along each long branch, which lie on a Hermite curve."""
    bases, nodes = skeleton.edges.T
    pieces = np.rint(skeleton.lengths[nodes] / PIECE_LENGTH).clip(1, MOST_PIECES)
    extra = pieces.astype(int) - 1
    if not extra.any():
        return skeleton
    ahead = headings(skeleton)
    heir = heirs(skeleton, ahead)
    tangent = unit(ahead + ahead.take(heir, axis=0), ahead)
    edge, number = runs(extra)
    t = ((number + 1) / (extra[edge] + 1))[:, None]
    base = bases[edge]
    node = nodes[edge]

    carries_on = heir[base] == node
    leaving = np.where(carries_on[:, None], tangent[base], unit(ahead[node] + 0.6 * ahead[base]))
    start = skeleton.positions[base]
    end = skeleton.positions[node]
    bow = (1 - t) * (leaving - ahead[node]) - t * (tangent[node] - ahead[node])
    between = start + t * (end - start) + t * (1 - t) * skeleton.lengths[node, None] * bow
    thick = np.minimum(skeleton.radii[base], np.where(carries_on, 9, 1.4) * skeleton.radii[node])

    previous = len(skeleton) + np.arange(len(edge)) - 1
    parents = np.r_[skeleton.parents, np.where(number, previous, base)]
    parents[nodes[extra > 0]] = len(skeleton) + (extra.cumsum() - 1)[extra > 0]
    positions = np.vstack([skeleton.positions, between])
    radii = np.r_[skeleton.radii, thick + t[:, 0] * (skeleton.radii[node] - thick)]
    return Skeleton(positions, parents, radii, np.r_[skeleton.hues, skeleton.hues[node]])


# Wood as closed, tapering tubes. Each follows a line of heirs, and starts inside its parent.

STRAIGHT_ENOUGH = 0.6
"""The cosine of the sharpest bend within a tube."""
Sides = tuple[tuple[float, int], ...]
"""For each grade of tube: the least radius, and the number of sides."""
SIDES: Sides = (0.0, 3), (0.0009, 5), (0.003, 8), (0.008, 20)
DOMED_FROM = 0.0009
"""A tube with a greater radius than this has rounded ends."""
LEVEL_BELOW = 3
"""The height, in radii of the trunk, below which its rings turn toward the level."""
COLLAR = 1.2
"""Where a tube leaves its parent, it is at most this many times as wide as its first node."""


class Rings(NamedTuple):
    """The rings of all the tubes that have so many `sides`, each joined to the next.

    A tube begins and ends with a ring of no width, so the join to the next tube has no area.
    """

    sides: int
    nodes: Ints
    spokes: Floats
    """The vector from each ring's middle to its first corner."""
    axes: Floats
    lifts: Floats
    """How far along its axis its middle lies from its node."""

    def offsets(self) -> Floats:
        """The vectors from its node to each ring's corners.

        ``shaders/plants/parts.glsl`` does the same.
        """
        across = np.stack([self.spokes, np.cross(self.axes, self.spokes)], axis=1)
        middles = self.lifts[:, None] * self.axes
        return (ring_corners(self.sides) @ across + middles[:, None]).reshape(-1, 3)


def ring_corners(sides: int) -> Floats:
    """The cosine and sine of the angle to each corner of a ring."""
    return as_pairs(np.exp(2j * np.pi * np.arange(sides) / sides))


def sleeve(corners: Ints) -> Ints:
    """The triangles between rings, given as a row of vertex numbers for each."""
    beside = np.roll(corners, -1, axis=1)
    quads = corners[:-1], beside[:-1], beside[1:], corners[:-1], beside[1:], corners[1:]
    return np.stack(quads, axis=-1).reshape(-1, 3)


def closed_faces(rings: Rings) -> Ints:
    """A tube's triangles, but only those with any area.

    A ring of no width is one vertex, so the tubes are watertight.
    """
    corners = np.arange(len(rings.nodes) * rings.sides, dtype="i4").reshape(-1, rings.sides)
    is_end = ~rings.spokes.any(axis=1)
    corners[is_end] = corners[is_end, :1]
    faces = sleeve(corners)
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


@cached
def tubes(skeleton: Skeleton, sides: Sides, posed: Skeleton) -> list[Rings]:
    """The rings of the wood's tubes, for each grade of `sides`.

    `skeleton` decides which rings there are, and `posed` gives their directions and radii. The two
    differ only in a film of development, where `posed` is the same plant at an earlier moment.
    """
    ahead = headings(skeleton)
    parents = skeleton.parents
    heir = heirs(skeleton, ahead)
    everyone = np.arange(len(skeleton))
    heir = np.where(dot(ahead, ahead[heir]) > STRAIGHT_ENOUGH, heir, everyone)
    tangent = unit(ahead + ahead[heir])
    carries_on = (heir[parents] == everyone) & (parents[parents] >= 0)
    across = np.zeros_like(tangent)
    first = np.arange(len(parents))
    _carry(skeleton.order, parents, carries_on, tangent, across, first)

    # A tube has six parts: a tip, a dome, a collar, a ring at each node, a dome and a tip.
    body = skeleton.order[parents[skeleton.order] >= 0]
    starts = body[~carries_on[body]]
    ends = body[heir[body] == body]
    domed = skeleton.radii[first] > DOMED_FROM
    on_ground = (parents[parents] < 0) & (skeleton.positions[parents, 2] < 1e-9)
    on_ground &= ahead[:, 2] > STRAIGHT_ENOUGH
    parts = [starts, starts[(domed & ~on_ground)[starts]], starts, body, ends[domed[ends]], ends]
    owner = np.concatenate(parts)
    part = np.repeat(range(6), list(map(len, parts)))
    by_tube = first[owner].argsort(kind="stable")
    owner = owner[by_tube]
    part = part[by_tube]
    at_start = part < 3
    node = np.where(at_start, parents[owner], owner)
    widest = np.where(parents[node] < 0, 2, COLLAR) * posed.radii[owner]
    radius = np.minimum(posed.radii[node], widest)
    if posed is not skeleton:
        ahead = np.where(posed.lengths[:, None] > 1e-9, headings(posed), ahead)
        tangent = unit(ahead + ahead[heir], ahead)
    axis = np.vstack([tangent, ahead]).take(owner + at_start * len(ahead), axis=0)
    is_foot = at_start & on_ground[owner]
    # Near the ground a trunk's rings lie level, or a leaning trunk would lift one side of its foot.
    heights = skeleton.positions[node, 2] / (radius + 1e-12)
    levelling = on_ground[first[owner]] * smoothstep(LEVEL_BELOW, 0, heights)
    axis = unit(axis + levelling[:, None] * ((0, 0, 1) - axis))
    outward = across.take(owner, axis=0)
    outward = unit(outward - axis * dot(outward, axis)[:, None])
    girth, lift = np.array([[0, 0.7, 1, 1, 0.7, 0], [-1, -0.7, 0, 0, 0.7, 1]])[:, part] * radius
    columns = node, girth[:, None] * outward, axis, lift * ~is_foot

    least_radii, counts = zip(*sides, strict=True)
    grade = np.searchsorted(least_radii, skeleton.radii[first[owner]], "right") - 1
    return [
        Rings(count, *(column.compress(grade == number, axis=0) for column in columns))
        for number, count in enumerate(counts)
    ]


@exact_kernel()
def _carry(
    order: Ints, parents: Ints, carries_on: Ints, tangent: Floats, across: Floats, first: Ints
) -> None:
    """Write a direction `across` each node, untwisted along its tube, and that tube's `first`."""
    for node in order:
        x, y, z = ahead = vectors.vector_at(tangent, node)
        side = (0.0, 1.0, 0.0) if abs(y) < 0.6 else (x * z, y * z, z * z - 1)
        if carries_on[node] and parents[node] >= 0:
            side = vectors.vector_at(across, parents[node])
            first[node] = first[parents[node]]
        at_right_angles = vectors.plus(side, -vectors.dot(side, ahead), ahead)
        vectors.store(across, node, vectors.normalized(at_right_angles))
