"""What lets a ray test only the bones near it: a coarse volume, and a list for each cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..forms.scene import Texture, table_texture
from ..maths.fastmath import kernel
from .field import FLOOR, PEDESTAL, distance, pedestal_distance, to_bone

NODES = 420_000
MARGIN = 0.14
"""Room around the body, for its shadow's soft edge."""
DEEPEST, FARTHEST = -0.06, 0.45
"""The distances that the volume's bytes span."""
NEAR, LISTED = 2.6, 1.3
"""In cells: how near the skin a node has a list, and how far past its blend a bone is on it."""


@dataclass(frozen=True, eq=False)
class DistanceGrid:
    bones: Floats
    nodes: int = NODES

    @cached_property
    def _box(self) -> Floats:
        ends, base = self.bones[:, :8].reshape(-1, 4), PEDESTAL[:, 0].max()
        low = np.minimum((ends[:, :3] - 1.5 * ends[:, 3:]).min(axis=0), (-base, -base, FLOOR))
        high = np.maximum((ends[:, :3] + 1.5 * ends[:, 3:]).max(axis=0), base)
        return np.array([low - MARGIN, high + MARGIN])

    @property
    def origin(self) -> Floats:
        return self._box[0]  # type: ignore[no-any-return]

    @cached_property
    def cell(self) -> float:
        return float(np.cbrt(np.ptp(self._box, axis=0).prod() / self.nodes))

    @cached_property
    def counts(self) -> Ints:
        """Of nodes along x, y and z."""
        return np.asarray(np.ceil(np.ptp(self._box, axis=0) / self.cell).astype(int) + 1)

    @cached_property
    def points(self) -> Floats:
        """(z, y, x, 3)."""
        steps = np.indices(self.counts[::-1].tolist(), np.float32)[::-1]
        return np.asarray(
            np.moveaxis(steps, 0, -1) * np.float32(self.cell) + self.origin.astype("f4")
        )

    @cached_property
    def body(self) -> Floats:
        return distance(self.bones, self.points)

    @cached_property
    def solid(self) -> Floats:
        """The distance to the body or its pedestal."""
        return np.minimum(self.body, pedestal_distance(self.points))

    def lists(self) -> tuple[Ints, Ints]:
        """Where each node's list starts, and the lists end to end."""
        near = (self.body < NEAR * self.cell).ravel()
        points, bones = self.points.reshape(-1, 3)[near].T.copy(), self.bones.astype("f4")
        listed = np.empty((len(bones), near.sum()), bool)
        _mark(bones, points, np.float32(LISTED * self.cell), listed)
        sizes = np.zeros(len(near) + 1, int)
        sizes[1:][near] = listed.sum(axis=0)
        return sizes.cumsum(), np.nonzero(listed.T)[1]

    def shader_inputs(self) -> tuple[dict[str, Any], dict[str, Texture]]:
        """The volume's slices lie side by side, each with the next in its green channel."""
        (wide, deep, tall), across = self.counts, int(np.ceil(np.sqrt(self.counts[2])))
        levels = np.rint(255 * ((self.solid - DEEPEST) / (FARTHEST - DEEPEST)).clip(0, 1))
        slices = np.full((across * across, deep, wide, 4), 255, np.uint8)
        slices[:tall, ..., 0], slices[: tall - 1, ..., 1] = levels, levels[1:]
        atlas = slices.reshape(across, across, deep, wide, 4).swapaxes(1, 2)
        starts, lists = self.lists()
        packed = np.insert(self.bones, [9, 9, 9], 0, axis=1).reshape(-1, 4)
        uniforms = {
            "origin": self.origin,
            "cell": self.cell,
            "counts": self.counts,
            "slices_across": across,
            "volume_range": (DEEPEST, FARTHEST),
            "bone_count": len(self.bones),
            "pedestal": PEDESTAL,
        }
        return uniforms, {
            "volume": Texture(atlas.reshape(across * deep, -1, 4)[::-1]),
            "starts": table_texture(starts),
            "lists": table_texture(lists),
            "bones": Texture(packed.reshape(-1, 3, 4)[::-1]),
        }


@kernel()
def _mark(bones: Floats, points: Floats, slack: Any, listed: Any) -> None:
    for number, bone in enumerate(bones):
        for n in range(points.shape[1]):
            away = to_bone(bone, points[0, n], points[1, n], points[2, n])
            listed[number, n] = away < bone[8] + slack
