"""Foliage: the light inside a crown, leaves and flowers, and leaves with given outlines."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.forms.camera import Light
from ...engine.geometry.functions import dot, smoothstep, unit
from ...engine.jit import kernel
from ..skeleton import Skeleton
from .wood import headings

# How much of the sun and the sky gets through a crown, by the Beer–Lambert law.

CELLS = 48
"""The cells along each side of the grid in which shade is added up."""
SKY = [Light(72 * n, 25) for n in range(5)] + [Light(0, 90)]
"""Six lights that together stand for the whole sky."""
SUN = Light()


def transmitted(light: Light, points: Floats, areas: Floats) -> Floats:
    """The share of a light that reaches (3, N) `points`, each of which shades its `areas`."""
    places = np.einsum("ij,jn->in", light.axes.astype(points.dtype), points)
    places -= places.min(axis=1, keepdims=True)
    cell = (places.max() or 1) / (CELLS - 1)
    places /= cell
    across, up, toward = np.rint(places)
    cells = (across * CELLS + up) * CELLS + toward
    density = np.bincount(cells.astype(int), areas, CELLS**3).astype("f4").reshape((CELLS,) * 3)
    blurred_up = _blur() @ density
    density = np.tensordot(_blur(), blurred_up, 1)  # and now across too
    nearer_the_light = np.tri(CELLS, k=-1, dtype="f4") / cell**2
    depths = np.empty_like(across)
    _interpolate(density @ nearer_the_light, places, depths)
    return np.exp(-depths / 2)  # a leaf at any angle shows half its area, on average


@cache
def _blur() -> Floats:
    """The matrix that blurs a line of cells a little."""
    from scipy.ndimage import gaussian_filter1d

    return np.asarray(gaussian_filter1d(np.eye(CELLS, dtype="f4"), 0.7, axis=0))


@kernel()
def _interpolate(grid: Floats, places: Floats, values: Floats) -> None:
    """What SciPy's ``map_coordinates`` gives at its order 1, ten times as fast."""
    for n in range(len(values)):
        x = places[0, n]
        y = places[1, n]
        z = places[2, n]
        i, j, k = min(int(x), CELLS - 2), min(int(y), CELLS - 2), min(int(z), CELLS - 2)
        total = 0.0
        for row in (i, i + 1):
            for column in (j, j + 1):
                near = grid[row, column, k]
                along = near + (z - k) * (grid[row, column, k + 1] - near)
                total += (1 - abs(x - row)) * (1 - abs(y - column)) * along
        values[n] = total


def openness(points: Floats, areas: Floats) -> Floats:
    """The share of the sky's light that reaches each of the (3, N) `points`."""
    return np.mean([transmitted(light, points, areas) for light in SKY], axis=0)


# Leaves on the twigs that get light, and flowers at their tips.

LeafShape = Literal["oval", "round", "lance", "needle", "none"]
WIDTHS = {"oval": 0.29, "round": 0.44, "lance": 0.14, "needle": 0.06, "none": 1.0}
"""A leaf's width from the midrib to the edge, for a length of 1."""
DROOP = {"lance": 0.7}
LEAF, PETAL, HEART = range(3)
MOST_LEAVES = 60_000
MOST_FLOWERS = 4_000
PETALS = 5
LEAVES_PER_LEAF_LENGTH = 3.0
"""At a density of 1, so many leaves grow on a stretch of twig that is as long as one leaf."""
UP = np.array([0, 0, 1.0])


class Foliage(NamedTuple):
    shape: LeafShape
    size: float
    density: float
    flowers: float
    """The share of the tips in the light that bear one."""


@dataclass(frozen=True, eq=False)
class Blades:
    """Leaves and petals. A row of `frames` is the blade's length, half width and normal."""

    nodes: Ints
    anchors: Floats
    frames: Floats
    kinds: Ints

    shaded_hue: ClassVar[float] = 0.4
    """Where a leaf that gets no light lies along the palette."""

    @property
    def areas(self) -> Floats:
        midrib, side, _ = self.frames.swapaxes(0, 1)
        return 1.3 * np.sqrt(dot(midrib, midrib) * dot(side, side))

    @property
    def middles(self) -> Floats:
        return self.anchors + self.frames[:, 0] / 2

    @property
    def extremes(self) -> Floats:
        """The points that reach farthest."""
        return self.anchors + self.frames[:, 0]

    @property
    def normals(self) -> Floats:
        """(blades, 2, 3): a normal for each half, since the halves of a folded leaf catch the
        sun differently."""
        side = unit(np.asfortranarray(self.frames[:, None, 1]))
        normal = np.asfortranarray(self.frames[:, None, 2])
        return unit(normal + side * np.array([[-0.35], [0.35]]))

    def triangles(self, corners: int) -> Ints:
        """The triangles of the `halves`, as indices among all their corners."""
        return blade_triangles(len(self.nodes), corners)

    def halves(self, corners: int) -> Floats:
        """(blades, 2, corners, 3): the outlines on each side of the midrib, from the anchor.

        ``shaders/plants/parts.glsl`` does the same.
        """
        outline = blade_outline(corners)
        width = np.linalg.norm(self.frames[:, 1], axis=1)[:, None, None, None]
        lift = 0.3 * width * abs(outline[..., 1:])
        return outline @ self.frames[:, None, :2] + lift * self.frames[:, None, 2:]


def blade_outline(corners: int) -> Floats:
    """(2, corners, 2): how far along the midrib and out from it each half's corners lie."""
    along = (1 - np.cos(np.linspace(0, np.pi, corners))) / 2
    bulge = np.sin(np.pi * along**0.85).clip(0) ** 0.9
    out = bulge * (1.15 if corners < 5 else 1)
    return np.array([np.column_stack([along, side * out]) for side in (1, -1)])


def blade_triangles(count: int, corners: int) -> Ints:
    halves = fans(2 * count, corners)
    halves[::2] = halves[::2][..., [0, 2, 1]]  # so that both face the same way
    return halves.reshape(-1, 3)


def fans(count: int, corners: int) -> Ints:
    """(count, corners − 2, 3): the triangles of so many polygons, each from its first corner."""
    fan = np.column_stack([np.zeros(corners - 2, int), range(1, corners - 1), range(2, corners)])
    return corners * np.arange(count)[:, None, None] + fan


def blades(skeleton: Skeleton, foliage: Foliage, random: np.random.RandomState) -> Blades:
    """The leaves and flowers of a skeleton. The deeper the shade, the fewer are kept."""
    ahead = headings(skeleton)
    leaves = _leaves(skeleton, ahead, foliage, random)
    tips = skeleton.tips[skeleton.parents[skeleton.tips] >= 0]
    points = np.vstack([leaves.middles, skeleton.positions[tips]]).T.astype("f4", "C")
    areas = np.pad(leaves.areas, (0, len(tips)))
    sky, tip_sky = np.split(openness(points, areas), [len(leaves.nodes)])
    lit = random.random_sample(len(sky)) < smoothstep(0.1, 0.4, sky)
    share = min(foliage.flowers, MOST_FLOWERS / max(len(tips), 1))
    tips = tips[random.random_sample(len(tips)) < share * smoothstep(0.25, 0.6, tip_sky)]
    flowers = _flowers(skeleton, tips, ahead[tips], foliage.size, random)
    return Blades(
        *(
            np.concatenate([rows.compress(lit, 0), vars(flowers)[name]])
            for name, rows in vars(leaves).items()
        )
    )


def _outward(skeleton: Skeleton, points: Floats) -> Floats:
    return unit(points - list(map(np.mean, skeleton.positions.T)), UP)


def _framed(along: Floats, facing: Floats, length: Floats, width: float) -> Floats:
    side = unit(np.cross(facing, along), (1, 0, 0))
    return np.stack([length * along, length * width * side, np.cross(along, side)], axis=1)


def _leaves(
    skeleton: Skeleton, ahead: Floats, foliage: Foliage, random: np.random.RandomState
) -> Blades:
    width = WIDTHS[foliage.shape]
    young = smoothstep(4 * foliage.size, 0, skeleton.beyond)
    slender = 0.6 * smoothstep(0.1 * foliage.size, 0.04 * foliage.size, skeleton.radii)
    twigs = np.cumsum(skeleton.lengths * np.maximum(young, slender))
    wanted = LEAVES_PER_LEAF_LENGTH * foliage.density * twigs[-1] / foliage.size
    count = int(min(wanted, MOST_LEAVES)) * (foliage.shape != "none")
    nodes = twigs.searchsorted(twigs[-1] * random.random_sample(count), "right")
    back = random.random_sample((count, 1)) ** 1.5 * skeleton.lengths[nodes, None]
    # Stored axis by axis, these rows of three are far quicker to work on.
    ahead = ahead.T.take(nodes, axis=1).T
    anchors = skeleton.positions.T.take(nodes, axis=1).T - back * ahead
    outward = _outward(skeleton, anchors)
    first, second = map(np.asfortranarray, random.uniform(-1, 1, (2, count, 3)))
    droop = DROOP.get(foliage.shape, 0.15) * UP
    along = unit(0.55 * ahead + 0.2 * outward + unit(first) - droop, UP)
    facing = 0.7 * UP + 0.7 * outward + 0.6 * second
    if not skeleton.positions[:, 1].any():  # a flat plant shows its leaves as a pressed one does
        along = unit(along * (1, 0.2, 1))
        facing = 0.5 * facing - (0, 1, 0)
    length = foliage.size * (WIDTHS["oval"] / width) ** 0.4 * random.uniform(0.65, 1.2, (count, 1))
    return Blades(nodes, anchors, _framed(along, facing, length, width), np.full(count, LEAF))


def _flowers(
    skeleton: Skeleton, tips: Ints, ahead: Floats, size: float, random: np.random.RandomState
) -> Blades:
    """A whorl of petals, and a small one within it."""
    anchors = skeleton.positions[tips]
    jitter = random.uniform(-0.6, 0.6, (len(tips), 3))
    spread = _outward(skeleton, anchors) * (1, 1, 0.2)
    facing = unit(0.5 * ahead + spread + jitter, UP)[:, None]
    u = unit(np.cross(facing, jitter[:, None]))
    angles = np.arange(2 * PETALS)[:, None] * 2 * np.pi / PETALS
    spoke = np.cos(angles) * u + np.sin(angles) * np.cross(facing, u)
    kinds = np.repeat([PETAL, HEART], PETALS)
    cup, length = np.where(kinds[:, None] == PETAL, [0.3, 0.55], [1.0, 0.2]).T[..., None]
    lengths = size * length * random.uniform(0.7, 1.15, (len(tips), 1, 1))
    along = unit(spoke + cup * facing)
    facing = facing.repeat(2 * PETALS, axis=1)
    frames = _framed(along.reshape(-1, 3), facing.reshape(-1, 3), lengths.reshape(-1, 1), 0.42)
    nodes = tips.repeat(2 * PETALS)
    return Blades(nodes, skeleton.positions[nodes], frames, np.tile(kinds, len(tips)))


# Leaves and petals whose outlines are given, as a grammar's polygons are.

OPACITY = 0.2
"""The share of a polygon's area that casts shade."""


@dataclass(frozen=True, eq=False)
class Sheets(Blades):
    """A row of `frames` is an outline from its anchor, whose last corner repeats to fill it."""

    counts: Ints
    """How many corners each outline really has."""

    shaded_hue = 0.27

    @cached_property
    def _fans(self) -> Floats:
        """Twice the area of each triangle from the anchor, as a vector."""
        return np.cross(self.frames[:, 1:-1], self.frames[:, 2:])

    @property
    def areas(self) -> Floats:
        """The areas that cast shade.

        Each casts from one point, so at its full size it would darken itself.
        """
        return OPACITY * np.linalg.norm(self._fans.sum(axis=1), axis=1) / 2

    @property
    def middles(self) -> Floats:
        return self.anchors + (self.frames.min(axis=1) + self.frames.max(axis=1)) / 2

    @property
    def extremes(self) -> Floats:
        return np.reshape(self.anchors[:, None] + self.frames, (-1, 3))

    @property
    def normals(self) -> Floats:
        normals = unit(self._fans.sum(axis=1), (0, 0, 1))
        return np.where(normals @ (0, -0.5, 1) < 0, -normals.T, normals.T).T[:, None]

    def halves(self, corners: int) -> Floats:
        """It has one part, which is the whole."""
        return self.frames[:, None]

    def triangles(self, corners: int) -> Ints:
        """A fan, unless that would spill over the outline."""
        import shapely

        count, room = self.frames.shape[:2]
        normals = unit(self._fans.sum(axis=1))
        hollow = np.flatnonzero((dot(self._fans, normals[:, None]) < -1e-12).any(axis=1))
        across = unit(self.frames[hollow, 1])
        flat = self.frames[hollow] @ np.stack([across, np.cross(normals[hollow], across)], axis=2)
        # A corner's height is its index, so that Shapely's triangles say which corners they use.
        indices = room * hollow[:, None] + np.arange(room)
        shapes = (
            shapely.polygons(np.dstack([flat, indices])) if len(hollow) else np.empty(0, object)
        )
        simple = shapely.is_valid(shapes)
        parts = shapely.get_parts(shapely.constrained_delaunay_triangles(shapes[simple]))
        cut = shapely.get_coordinates(parts, include_z=True)[:, 2].reshape(-1, 4)[:, :3]
        fanned = np.arange(2, room) < self.counts[:, None]
        fanned[hollow[simple]] = False
        return np.vstack([fans(count, room)[fanned], cut.astype(int)])
