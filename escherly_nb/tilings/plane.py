"""A tiling of the plane, and that rolled into a spiral by the complex exponential."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product

import numpy as np
import shapely
from scipy.linalg import block_diag

from ..engine.arrays import Floats, Ints, Points
from ..engine.geometry.functions import as_pairs
from ..engine.read.sizes import Extent
from .fitting import steps_of
from .outlines import as_complex, bent, is_first_there, motion, moved
from .pattern import PLANE, SMALLEST, SPIRAL, Cell, Copies
from .symmetries import side_recolorings
from .tile import Tile

NEIGHBORHOOD = 200
"""So many tiles round one are enough to show how the colours repeat, in two directions."""
SPREAD = 0.52
"""Two poles lie this far to each side of the middle."""
OVERHANG = 1.05
"""Between two poles, tiles are cut off at a frame so many times as large as the view."""
RATIO_DENOMINATOR = 12
"""A seamless view's shape is taken as a fraction with no greater denominator than this."""
UNIT_SQUARE = np.array([0, 1, 1 + 1j, 1j])


class Lattice:
    """The translations that keep every colour, and the tiles that they repeat."""

    def __init__(self, tile: Tile) -> None:
        self.tile = tile
        steps = side_recolorings(tile.cut)
        self.color_count = steps.shape[1]
        motions, recolorings = _neighborhood(tile.motions, steps)
        same = (abs(motions[:, :2, :2] - np.eye(2)) < 1e-4).all(axis=(1, 2))
        same &= (recolorings == np.arange(self.color_count)).all(axis=1)
        self.basis = _shortest_basis(as_complex(motions[same, :2, 2]))
        """Two complex numbers, the second anticlockwise from the first."""
        self.to_cell = np.linalg.inv(block_diag(as_pairs(self.basis).T, [1.0]))
        """(3, 3): it takes the cell, which the `basis` spans, to the unit square."""
        motions = self.to_cell @ motions
        motions[:, :2, 2] -= np.floor(motions[:, :2, 2] + 1e-4)
        is_new = is_first_there(motions.reshape(-1, 9), 1e-3)
        self._motions = motions[is_new]
        self._colors = recolorings[is_new, 0]

    def around(self, corners: Points) -> tuple[Floats, Ints]:
        """The motions into the cell, and the colours, of the tiles in the box of `corners`."""
        outlines = as_pairs(moved(self._motions, self.tile.points[::4]))
        low, high = _span(as_pairs(corners))
        motions = []
        colors = []
        for one, color, outline in zip(self._motions, self._colors, outlines, strict=True):
            least, most = _span(outline)
            left, bottom = np.ceil(low - most - 0.02)
            right, top = np.floor(high - least + 0.02)
            shifts = np.mgrid[left : right + 1, bottom : top + 1].reshape(2, -1).T
            motions.append(one + np.pad(shifts[..., None], ((0, 0), (0, 1), (2, 0))))
            colors += [color] * len(shifts)
        return np.concatenate(motions), np.array(colors)

    def nearest(self, points: Points) -> Points:
        """For each of the `points`, a translation that is within half a cell of it."""
        return np.rint(as_pairs(points) @ self.to_cell[:2, :2].T) @ self.basis

    def vectors(self, reach: int) -> tuple[Ints, Points]:
        """Its whole-number combinations up to `reach`, and the translations that they make."""
        numbers = np.array([n for n in product(range(-reach, reach + 1), repeat=2) if any(n)])
        return numbers, numbers @ self.basis


def _span(pairs: Floats) -> tuple[Floats, Floats]:
    return pairs.min(axis=0), pairs.max(axis=0)


def _neighborhood(steps: Floats, recolorings: Ints) -> tuple[Floats, Ints]:
    """The motions to the nearest tiles, ring by ring, and how each permutes the colours."""
    motions = np.eye(3)[None]
    colors = np.arange(recolorings.shape[1])[None]
    done = 0
    while len(motions) < NEIGHBORHOOD:
        ring = (motions[done:, None] @ steps).reshape(-1, 3, 3)
        ring_colors = colors[done:, recolorings].reshape(len(ring), -1)
        done = len(motions)
        motions = np.vstack([motions, ring])
        colors = np.vstack([colors, ring_colors])
        places = moved(motions, np.array([0.0123 + 0.0456j]))[:, 0]  # which is on no centre or axis
        is_new = is_first_there(as_pairs(places), 1e-5)
        motions = motions[is_new]
        colors = colors[is_new]
    return motions, colors


def _shortest_basis(translations: Points) -> Points:
    """The two shortest translations, by Lagrange's reduction, from the two that span the least
    area."""
    areas = {
        pair: abs((pair[0].conjugate() * pair[1]).imag) for pair in combinations(translations, 2)
    }
    short, other = min(
        (pair for pair in areas if areas[pair] > 0.1), key=lambda pair: round(areas[pair], 3)
    )
    while True:
        other = other - round((other / short).real) * short
        if abs(other) >= abs(short) - 1e-6:
            break
        short, other = other, short
    return np.array([short, other * np.sign((other / short).imag)])


@dataclass(frozen=True, eq=False)
class Plane:
    """The flat geometry: a lattice of tiles, and how the view lies on it."""

    lattice: Lattice
    view: Floats
    """(2, 2): from the view, or from a spiral's logarithm, to the tile's own plane."""
    glide: Ints
    """The translation that one loop makes, in the lattice's numbers."""

    @staticmethod
    def plain(lattice: Lattice, across: float) -> "Plane":
        """The plane with about so many tiles `across` the view, gliding sideways if it can."""
        numbers, vectors = lattice.vectors(1)
        glide = numbers[np.argmax(vectors.real / abs(vectors) ** 1.5)]
        return Plane(lattice, np.eye(2) * across / 2, glide)

    @staticmethod
    def seamless(lattice: Lattice, across: float, half_size: Extent) -> "Plane":
        """Turned and sheared as little as will do, so that a view's sides are whole periods."""
        _, vectors = lattice.vectors(int(across / abs(lattice.basis[0])) + 3)
        near = np.argsort(abs(abs(vectors) - across))[:120]
        # A simple ratio stands for the view's, so that a rounded size in pixels changes no choice.
        sides = [float(Fraction(side).limit_denominator(RATIO_DENOMINATOR)) for side in half_size]
        # The candidates for each side of the view, divided by that side's relative length.
        rights, up = (lattice.nearest(side * vectors[near]) / side for side in sides)
        right = rights[:, None]
        shear = abs(right + 1j * up)
        even = (right - 1j * up) / 2 + 1e-9
        size_error = abs(np.log(abs(even) / across))
        cost = 6 * shear / abs(even) + abs(np.angle(even)) + 1.5 * size_error
        first, second = np.unravel_index(cost.argmin(), cost.shape)
        plane = Plane.plain(lattice, across)
        periods: Points = np.array([rights[first], up[second]]) * np.divide(sides, half_size)
        return Plane(lattice, as_pairs(periods).T / 2, plane.glide)

    @property
    def color_count(self) -> int:
        return int(self.lattice.color_count)

    @cached_property
    def _to_cell(self) -> Floats:
        return self.lattice.to_cell[:2, :2] @ self.view

    def bent(self, points: Points) -> Points:
        return points

    def step_lengths(self, outline: Points) -> Floats:
        return abs(steps_of(outline))

    def _in_box(self, corners: Points, turns: float) -> tuple[Floats, Ints]:
        """The motions into the view, and the colours, of the tiles round some `corners` of it."""
        forward = np.eye(3)
        forward[:2] = np.column_stack([self._to_cell, -(turns % 1) * self.glide])
        motions, colors = self.lattice.around(moved(forward, corners))
        return np.linalg.inv(forward) @ motions, colors

    def copies(self, half_size: Extent, turns: float) -> Copies:
        corners = as_pairs(2 * UNIT_SQUARE - 1 - 1j) * half_size
        motions, colors = self._in_box(as_complex(corners), turns)
        return Copies(lambda points, rows: moved(motions[rows], points), colors)

    def cell(self) -> Cell:
        motions, colors = self.lattice.around(UNIT_SQUARE)
        uniforms = {"to_cell": self._to_cell, "glide": self.glide}
        parts = list(moved(motions, self.lattice.tile.rim))
        scale = np.sqrt(abs(np.linalg.det(self.view)))
        to_tile = np.linalg.inv(motions)[:, :2].reshape(-1, 6)
        return Cell(parts, to_tile, colors, scale, {"GEOMETRY": PLANE}, uniforms, {})


@dataclass(frozen=True, eq=False)
class RolledPlane(Plane):
    """The spiral geometry: the plane, rolled round one or two poles."""

    poles: int = 1

    @staticmethod
    def of(lattice: Lattice, around: float, arms: int, poles: int) -> "RolledPlane":
        """The spiral with about so many tiles `around` a pole, where a turn crosses so many
        `arms`."""
        along = np.arange(-40, 41)
        lengths = abs(along * lattice.basis[0] + arms * lattice.basis[1])
        allowed = np.flatnonzero((along >= 0) & (lengths > 0.7 * around))
        nearest = abs(lengths[allowed] - around).argmin()
        numbers = along[allowed[nearest]], arms
        factor = complex(numbers @ lattice.basis) / (2j * np.pi)
        steps, vectors = lattice.vectors(1)
        glide = steps[np.argmax((vectors / factor).real / abs(vectors) ** 1.5)]
        return RolledPlane(lattice, motion(factor, 0)[:2, :2], glide, poles)

    def copies(self, half_size: Extent, turns: float) -> Copies:
        per_turn = np.sqrt(abs(np.linalg.det(self.view)))
        near = np.log(SMALLEST * per_turn / (1 if self.poles == 1 else 2 * SPREAD))
        far = -near if self.poles == 2 else np.log(np.hypot(*half_size))
        corners = near + (far - near) * UNIT_SQUARE.real + 2j * np.pi * UNIT_SQUARE.imag
        motions, colors = self._in_box(corners, turns)
        logs = moved(motions, self.lattice.tile.points[::4])
        kept = np.flatnonzero((logs[:, 0].imag + 1e-6) // (2 * np.pi) == 0)
        kept = kept[(logs[kept].real.max(axis=1) > near) & (logs[kept].real.min(axis=1) < far)]

        def place(points: Points, rows: Ints) -> Points:
            return np.exp(moved(motions[kept[rows]], points))

        if self.poles == 1:
            return Copies(place, colors[kept])
        width, height = OVERHANG * np.array(half_size)
        frame = shapely.box(-width, -height, width, height).segmentize(0.01 * max(half_size))
        unseen = bent(frame, lambda points: (SPREAD + points) / (SPREAD - points))
        return Copies(place, colors[kept], lambda z: SPREAD * (z - 1) / (z + 1), unseen)

    def cell(self) -> Cell:
        cell = super().cell()
        constants = {"GEOMETRY": SPIRAL, "POLES": self.poles}
        return cell._replace(constants=constants, uniforms={**cell.uniforms, "spread": SPREAD})
