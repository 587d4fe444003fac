"""A tile: an outline whose sides fit each other, and the motions to its neighbours."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely

from ..engine.arrays import Floats, Points, read_only
from ..engine.cache import cached
from ..engine.forms.camera import Camera
from ..engine.forms.mesh import Mesh, arrays_of
from ..engine.geometry.functions import as_pairs
from .fitting import Rules
from .outlines import as_polygons, is_simple, motion, moved
from .symmetries import GROUPS, Cut, Group, Symmetry

PULL_ROUGHNESS = 2.6
"""How smoothly a pull spreads to the rest of the outline."""
PULL_WIDTH = 0.014
"""The share of the outline that a pull takes hold of."""


@dataclass(frozen=True, eq=False)
class Tile:
    """A shape whose copies cover the plane, alone or with a partner's."""

    points: Points = field(repr=False)
    """Its outline as complex numbers, from its first corner; then any partner's, from there too."""
    goal: Points = field(repr=False)
    """The point of the goal that each of those stands for."""
    cut: Cut = field(repr=False)
    overlap: float
    """The area that it shares with the goal, over that which they cover together.

    For two animals, it is the smaller of their two."""
    placing: Floats | None = field(default=None, repr=False)
    """(3, 3): it takes the partner from its own goal's place to its place beside this tile."""

    def __repr__(self) -> str:
        return f"<Tile {self.symmetry} ({self.group}), overlap {self.overlap:.2f}>"

    @property
    def outline(self) -> Floats:
        """The (N, 2) outline, anticlockwise, in the goal's place."""
        return as_pairs(self.animals[0])

    @property
    def partner(self) -> Floats | None:
        """The second animal's outline, if there is one, in its own goal's place."""
        if self.placing is None:
            return None
        points = moved(np.linalg.inv(self.placing), self.animals[1])
        return as_pairs(points if is_simple(points) else points[::-1])

    @property
    def animals(self) -> Points:
        """Its points, with a row for each animal."""
        return self.points.reshape(self.cut.animals, -1)

    @property
    def bodies(self) -> Any:
        """A Shapely polygon for each animal."""
        return as_polygons(self.animals)

    @property
    def placings(self) -> list[Floats]:
        """For each animal, the motion from its own goal's place to its place in this tile."""
        return [np.eye(3)] if self.placing is None else [np.eye(3), self.placing]

    @property
    def goals(self) -> Points:
        """Its `goal`, with a row for each animal."""
        return self.goal.reshape(self.cut.animals, -1)

    @property
    def rim(self) -> Points:
        """The outline round all its animals together."""
        shared = self.cut.lengths[0]
        return self.points if self.cut.animals == 1 else self.points[shared:-shared]

    @property
    def symmetry(self) -> Symmetry:
        """Its isohedral type, such as ``"IH4"``."""
        return self.cut.symmetry

    @property
    def group(self) -> Group:
        """Its tiling's wallpaper group, such as ``"p2"``."""
        return GROUPS[self.symmetry]

    @property
    def corners(self) -> Floats:
        """(corners, 2): the points at which three or more tiles meet."""
        return as_pairs(self.points[self.cut.corners])

    def reshaped(self, animals: Points) -> Self:
        """A copy with these rows of outlines.

        A partner is shifted so that it still touches the first animal, and so is its goal.
        """
        shifts = animals[0, 0] - animals[:, :1]
        placing = None if self.placing is None else motion(1, shifts[1, 0]) @ self.placing
        points = (animals + shifts).ravel()
        return replace(self, points=points, goal=(self.goals + shifts).ravel(), placing=placing)

    @cached_property
    def motions(self) -> Floats:
        """(sides, 3, 3): each takes (x, y, 1) on this tile to the neighbour across one side."""
        corners = self.points[self.cut.corners]
        motions = np.empty((len(corners), 3, 3))
        for pairing in self.cut.pairings:
            start = corners[pairing.first]
            factor = pairing.factor(self.cut.axis)
            if pairing.glide:
                there = motion(factor, start - factor * corners[pairing.second].conjugate(), True)
            else:
                end = corners[(pairing.second + 1) % len(corners)]
                there = motion(-1 / factor, start + end / factor)
            motions[pairing.second] = np.linalg.inv(there)
            motions[pairing.first] = there
        return read_only(motions)

    @cached_property
    def polygon(self) -> Points:
        """Its points with every side drawn straight."""
        return self.cut.straightened(self.points)

    def pulled(self, place: float, pull: complex) -> Self:
        """A copy with the point at `place`, a fraction of the way along its points, moved by
        `pull`."""
        count = self.animals.shape[1]
        rules = cached(Rules)(self.cut, PULL_ROUGHNESS)
        animal, point = divmod(round(place * len(self.points)) % len(self.points), count)
        steps_round = (np.arange(count) - point + count / 2) % count - count / 2
        away = abs(steps_round) / count
        bump = np.zeros_like(self.animals)
        bump[animal] = np.exp(-away / PULL_WIDTH) * (1 + away / PULL_WIDTH)
        ways = np.array([rules.nearest(pulled)[0] for pulled in (bump, 1j * bump)])
        ways += ways[:, :1, :1] - ways[:, :, :1]  # a partner stays joined on
        moves = as_pairs(ways[:, animal, point]).T
        across, up = np.linalg.lstsq(moves, [pull.real, pull.imag], 1e-3)[0]
        return self.reshaped(self.animals + across * ways[0] + up * ways[1])


def tilt_of(tile: Tile) -> float:
    """A tile's tilt: from 0, if its neighbours are all upright or upside down, to 1, if one lies
    on its side."""
    return float(abs(tile.motions[:, 0, 1]).max())


# One tile as a solid to print or cast.

WIDTH = 100.0
"""The tile's longer side, in millimetres."""
THICKNESS = 6.0
"""A solid tile's thickness, in millimetres."""


def solid_tile(tile: Tile, clearance: float, colors: Floats, background: str) -> Mesh:
    """The tile as a slab, trimmed by half the `clearance` so that two leave that gap between them.

    A partner lies to the right, at the same scale.
    """
    from manifold3d import CrossSection

    rims = []
    right = None
    for points in tile.animals * WIDTH / np.ptp(tile.outline, axis=0).max():
        shift = 0 if right is None else right + THICKNESS - points.real.min()
        right = points.real.max()
        whole = as_polygons(points + shift)
        parts = shapely.get_parts(whole.buffer(-clearance / 2).simplify(0.01))
        parts = parts[shapely.area(parts) > 1]
        if len(parts) != 1:
            raise ValueError(f"clearance: {clearance:g} mm would cut this tile in two; give less")
        rims.append(shapely.get_coordinates(shapely.orient_polygons(parts[0]).exterior)[:-1])
    vertices, faces = arrays_of(CrossSection(rims).extrude(THICKNESS))
    is_partner = vertices[faces[:, 0], 0] > rims[0][:, 0].max() + 1
    paints = colors[is_partner.astype(int)]
    return Mesh(vertices, faces, paints, background, camera=Camera(0, 55), true_to_size=True)
