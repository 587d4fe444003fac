"""The body's distance field: its value at a point, on a coarse grid, and as a mesh.

Bone i, at distance dᵢ, adds (1 − dᵢ/kᵢ)³ within its blend kᵢ and nothing beyond. The skin is where
the sum is 1. Unlike a chain of smooth minimums, this is the same in any order, and far bones can
be left out with no change at all.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Floats, Ints
from ..engine.checks import finite_array
from ..engine.color.palette import Palette
from ..engine.color.spaces import rgb
from ..engine.forms.mesh import Mesh
from ..engine.forms.scene import Texture, table_texture
from ..engine.jit import kernel
from ..engine.workers import in_strips

PEDESTAL = np.array([[0.5, -0.04, 0.04], [0.42, -0.17, 0.12], [0.55, -0.32, 0.04]])
"""Three discs: the radius of each, the height of its middle, and half its thickness."""
FLOOR = -0.36
BEVEL = 0.018
BATCH = 512
ZERO, ONE = np.array([0, 1], np.float32)
"""In single precision. A plain 0 or 1 would make a kernel work in double precision."""


def distance(bones: ArrayLike, points: ArrayLike) -> Floats:
    """The distance from `points` (…, 3) to the skin around `bones`: negative inside.

    A row of `bones` is one end and its radius, the other end and its radius, and its blend.
    The distance is exact for one bone.
    """
    rows = finite_array("bones", bones)
    places = finite_array("points", points)
    if rows.shape[1:] != (9,) or places.shape[-1:] != (3,):
        raise ValueError("give bones as rows of 9 numbers, and points as rows of 3")

    def distances_to(some: Floats) -> Floats:
        xyz = np.ascontiguousarray(some.T, np.float32)
        distances = np.empty(len(some), np.float32)
        _distances(rows.astype(np.float32), xyz, np.empty((3, BATCH), np.float32), distances)
        return distances

    return in_strips(distances_to, places.reshape(-1, 3)).reshape(places.shape[:-1])


def bone_ends(bones: Floats) -> Floats:
    """Both ends of every bone, as rows of x, y, z and radius."""
    return bones[:, :8].reshape(-1, 4)


def pedestal_distance(x: Floats, y: Floats, z: Floats) -> Floats:
    out = np.hypot(x, y)
    nearest: Any = np.inf
    for radius, middle, half in PEDESTAL.tolist():
        beside = out - radius + BEVEL
        above = abs(z - middle) - half + BEVEL
        outside = np.sqrt(beside.clip(0) ** 2 + above.clip(0) ** 2)
        inside = np.maximum(beside, above).clip(max=0)
        nearest = np.minimum(nearest, outside + inside)
    return np.asarray(nearest - BEVEL)


@kernel(inline=True)
def bone_distance(bone: Floats, x: float, y: float, z: float) -> float:
    x = x - bone[0]
    y = y - bone[1]
    z = z - bone[2]
    u = bone[4] - bone[0]
    v = bone[5] - bone[1]
    w = bone[6] - bone[2]
    length_squared = u * u + v * v + w * w + np.float32(1e-12)
    along = (x * u + y * v + z * w) * (ONE / length_squared)
    along = along if along > ZERO else ZERO
    along = along if along < ONE else ONE
    x = x - along * u
    y = y - along * v
    z = z - along * w
    to_axis = np.sqrt(x * x + y * y + z * z)
    return to_axis - bone[3] - along * (bone[7] - bone[3])


@kernel()
def _distances(bones: Floats, xyz: Floats, sums: Floats, distances: Floats) -> None:
    """Fill `distances`, a batch of points at a time. The three rows of `sums` are workspace."""
    nearest = sums[0]
    total = sums[1]
    blends = sums[2]
    for start in range(0, len(distances), BATCH):
        xs = xyz[0, start:]
        ys = xyz[1, start:]
        zs = xyz[2, start:]
        count = min(BATCH, len(xs))
        for n in range(count):
            nearest[n] = np.inf
            total[n] = 0
            blends[n] = 0
        for row in bones:
            bone = (row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7])
            blend = row[8]
            steepness = ONE / blend
            for n in range(count):
                to_skin = bone_distance(bone, xs[n], ys[n], zs[n])  # type: ignore[arg-type]
                share = ONE - to_skin * steepness
                share = share * share * share if share > ZERO else ZERO
                nearest[n] = to_skin if to_skin < nearest[n] else nearest[n]
                total[n] += share
                blends[n] += share * blend
        for n in range(count):
            blended = blends[n] / total[n] * (1 - np.cbrt(total[n])) if total[n] else np.inf
            distances[start + n] = min(nearest[n], blended)


# A coarse grid of distances with a list of bones for each node, so that a ray tests only a few.

NODES = 420_000
MARGIN = 0.14
"""Room around the body, for its shadow's soft edge."""
MIN_DISTANCE = -0.06
"""The distance that the byte 0 stands for in the volume's texture."""
MAX_DISTANCE = 0.45
"""The distance that the byte 255 stands for."""
NEAR_CELLS = 2.6
"""A node within this many cells of the skin has a list of bones."""
SLACK_CELLS = 1.3
"""A bone is on a node's list if its blend comes within this many cells of the node."""


@dataclass(frozen=True, eq=False)
class DistanceGrid:
    bones: Floats
    nodes: int = NODES

    @cached_property
    def _box(self) -> Floats:
        ends = bone_ends(self.bones)
        base = PEDESTAL[:, 0].max()
        low = np.minimum((ends[:, :3] - 1.5 * ends[:, 3:]).min(axis=0), (-base, -base, FLOOR))
        high = np.maximum((ends[:, :3] + 1.5 * ends[:, 3:]).max(axis=0), base)
        return np.array([low - MARGIN, high + MARGIN])

    @property
    def origin(self) -> Floats:
        return self._box[0]

    @cached_property
    def cell(self) -> float:
        return float(np.cbrt(np.ptp(self._box, axis=0).prod() / self.nodes))

    @cached_property
    def counts(self) -> Ints:
        """The number of nodes along x, y and z."""
        cells = np.ceil(np.ptp(self._box, axis=0) / self.cell)
        return cells.astype(int) + 1

    @cached_property
    def points(self) -> Floats:
        """The nodes' positions, indexed as (z, y, x, 3)."""
        steps = np.indices(self.counts[::-1].tolist(), np.float32)[::-1]
        offsets = np.moveaxis(steps, 0, -1) * np.float32(self.cell)
        return offsets + self.origin.astype("f4")

    @cached_property
    def body(self) -> Floats:
        return distance(self.bones, self.points)

    @cached_property
    def solid(self) -> Floats:
        """The distance to the body or its pedestal."""
        x, y, z = np.moveaxis(self.points, -1, 0)
        return np.minimum(self.body, pedestal_distance(x[0], y[0], z[:, :1, :1]))

    def bone_lists(self) -> tuple[Ints, Ints]:
        """Where each node's list of bones starts, and all those lists end to end."""
        near = (self.body < NEAR_CELLS * self.cell).ravel()
        points = self.points.reshape(-1, 3)[near].T.copy()
        bones = self.bones.astype("f4")
        listed = np.empty((len(bones), near.sum()), bool)
        _mark_near_bones(bones, points, np.float32(SLACK_CELLS * self.cell), listed)
        sizes = np.zeros(len(near) + 1, int)
        sizes[1:][near] = listed.sum(axis=0)
        _, numbers = np.nonzero(listed.T)
        return sizes.cumsum(), numbers

    @cached_property
    def shader_inputs(self) -> tuple[dict[str, Any], dict[str, Texture]]:
        """The volume's slices lie side by side, each with the next in its green channel."""
        wide, deep, tall = self.counts
        across = int(np.ceil(np.sqrt(self.counts[2])))
        levels = np.rint(
            255 * ((self.solid - MIN_DISTANCE) / (MAX_DISTANCE - MIN_DISTANCE)).clip(0, 1)
        )
        slices = np.full((across * across, deep, wide, 4), 255, np.uint8)
        slices[:tall, ..., 0] = levels
        slices[: tall - 1, ..., 1] = levels[1:]
        atlas = slices.reshape(across, across, deep, wide, 4).swapaxes(1, 2)
        starts, bone_lists = self.bone_lists()
        packed = np.insert(self.bones, [9, 9, 9], 0, axis=1).reshape(-1, 4)
        uniforms = {
            "origin": self.origin,
            "cell": self.cell,
            "counts": self.counts,
            "slices_across": across,
            "volume_range": (MIN_DISTANCE, MAX_DISTANCE),
            "bone_count": len(self.bones),
            "pedestal": PEDESTAL,
        }
        return uniforms, {
            "volume": Texture(atlas.reshape(across * deep, -1, 4)[::-1]),
            "starts": table_texture(starts),
            "lists": table_texture(bone_lists),
            "bones": Texture(packed.reshape(-1, 3, 4)[::-1]),
        }


@kernel()
def _mark_near_bones(bones: Floats, points: Floats, slack: Any, listed: Any) -> None:
    for number, bone in enumerate(bones):
        for n in range(points.shape[1]):
            to_skin = bone_distance(bone, points[0, n], points[1, n], points[2, n])
            listed[number, n] = to_skin < bone[8] + slack


# The distance field as one watertight mesh, by marching cubes.

MESH_NODES = 3_500_000
TONES = ("#d2d2d2", "#a8a8a8", "#ffffff")


def creature_mesh(bones: Floats, eyes: Floats, colors: Palette, background: str) -> Mesh:
    from scipy.spatial import KDTree
    from skimage.measure import marching_cubes

    grid = DistanceGrid(bones, MESH_NODES)
    # A node right on the skin would give triangles with no area.
    field = np.where(abs(grid.solid) < 0.01 * grid.cell, 0.01 * grid.cell, grid.solid).T
    corners, faces, *_ = marching_cubes(field, 0, method="lewiner")  # type: ignore[no-untyped-call]
    vertices = grid.origin + grid.cell * corners
    middles = vertices[faces].mean(axis=1)
    ends = bone_ends(bones[: -len(eyes)])
    gaps, nearest = KDTree(ends[:, :3]).query(middles, [1, 2, 3, 4])
    radius = np.average(ends[nearest, 3], axis=1, weights=1 / (gaps**4 + 1e-12))
    paint = colors(np.interp(radius, (0.01, 0.05, 0.2), (0.75, 0.55, 0.42)))
    for eye in eyes:
        outward = (middles - eye[:3]) / eye[3]
        on_eye = np.linalg.norm(outward, axis=1) < 1.12
        paint[on_eye] = rgb(colors.ground)
        paint[on_eye & (outward[:, 1] < -0.72)] = rgb(colors.stops[-1])
        paint[on_eye & (outward[:, 1] < -0.93)] = 0.05
    paint[pedestal_distance(*middles.T) < distance(bones, middles)] = 0.8 * rgb(colors.ground)
    return Mesh(vertices, faces, paint, background, TONES)
