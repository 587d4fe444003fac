"""Tilings of the Poincaré disc: the map that bends a triangle, and then the whole tiling.

The triangle of centres A, B, C and its mirror image make a kite, whose copies under the rotations a
and b about A and B cover the plane. The tile is cut along those kites. Each part is carried to the
hyperbolic kite, and from there by the same word in a and b that had brought it where it was.
"""

from collections.abc import Iterator
from functools import cache, cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.interpolate import LinearNDInterpolator, NearestNDInterpolator
from scipy.special import hyp2f1

from ..engine.arrays import Floats, Ints, Points
from ..engine.forms.scene import table_texture
from ..engine.geometry.functions import as_pairs
from ..engine.read.sizes import Extent
from .fitting import steps_of
from .outlines import as_complex, as_polygons, is_first_there, moved, points_of
from .pattern import ART_STEP, DISC, SMALLEST, Cell, Copies
from .symmetries import MOST_COLORS, PAIRINGS, Symmetry, rotation_recolorings
from .tile import Tile

# The conformal map between a Euclidean triangle and a hyperbolic one, by Schwarz's functions.
#
# Each is the image of the upper half-plane under a ratio of two hypergeometric functions. A
# triangle has its corner A at the origin, B on the real axis and C above it, with angles π/p, π/q
# and π/r.

Orders = tuple[int, ...]
RINGS = 30
SPOKES = 25


def corners(orders: Orders) -> tuple[float, complex]:
    """B and C. A Euclidean triangle has B at 1, and a hyperbolic one lies in the Poincaré disc."""
    a, b, c = np.pi / np.array(orders)
    if np.isclose(a + b + c, np.pi):
        return 1.0, complex(np.sin(b) / np.sin(c) * np.exp(1j * a))
    sides = (
        (np.cos(far) + np.cos(a) * np.cos(near)) / (np.sin(a) * np.sin(near))
        for near, far in ((b, c), (c, b))
    )
    to_b, to_c = (np.tanh(np.arccosh(side) / 2) for side in sides)
    return float(to_b), complex(to_c * np.exp(1j * a))


def _from_half_plane(orders: Orders, w: Points) -> Points:
    """Where the points `w` of the upper half-plane go in the triangle of these `orders`."""
    alpha, beta, gamma = 1 / np.array(orders)
    a = (1 - alpha - beta - gamma) / 2
    b = (1 - alpha - beta + gamma) / 2
    a = round(a, 12)

    def ratio(w: Points | float) -> Points:
        return w**alpha * hyp2f1(a + alpha, b + alpha, 1 + alpha, w) / hyp2f1(a, b, 1 - alpha, w)

    return corners(orders)[0] * ratio(w) / ratio(1.0)


class Interpolated:
    """A map that is known at many points, and linear between them."""

    def __init__(self, points: Points, images: Points) -> None:
        self._inside = LinearNDInterpolator(as_pairs(points), images)
        self._outside = NearestNDInterpolator(as_pairs(points), images)
        self._middle = points.mean()

    def __call__(self, points: Points) -> Points:
        # Drawn in a little, since rounding may put a point of the edge just outside.
        pairs = as_pairs(points + 1e-7 * (self._middle - points))
        images = self._inside(pairs)
        lost = np.isnan(images)
        if lost.any():
            images[lost] = self._outside(pairs[lost])
        return np.asarray(images)


@cache
def triangle_map(flat: Orders, curved: Orders) -> Interpolated:
    """The map from the `flat` triangle to the `curved` one."""
    radii = np.linspace(0, 1, RINGS + 1)[1:-1, None]
    turns = np.exp(1j * np.linspace(1e-9, np.pi - 1e-9, SPOKES))
    near_a, near_b, near_c = (radii**order for order in flat)  # even on the flat triangle
    w = np.concatenate([near_a * turns, 1 - near_b / turns, turns / near_c], axis=None)
    one, other = (
        np.append(_from_half_plane(orders, w), [0, *corners(orders)]) for orders in (flat, curved)
    )
    return Interpolated(one, other)


# A tiling with three centres of rotation, bent into the Poincaré disc as in a Circle Limit.

USUAL_ORDERS: dict[Symmetry, dict[Orders, int]] = {
    "IH7": {(4, 3, 3): 1, (4, 4, 3): 2, (4, 4, 4): 1},
    "IH28": {(6, 6, 2): 1},
    "IH21": {(8, 4, 2): 1},
}
"""What a seed chooses from, for large tiles in few colours. Released seeds depend on this."""
RADIUS = 0.94
"""The disc's radius in the picture. The tiles' own coordinates are those of the unit disc."""
RIM = 0.008
"""The width of the line round the disc, in the picture."""
Word = tuple[int, ...]
"""A word of the letters 0 to 3, which stand for a, b, a⁻¹ and b⁻¹."""


class Wedge(NamedTuple):
    """A part of the tile that lies within one copy of the kite."""

    shape: Any
    word: Word
    """The rotations that take the first kite to that copy."""


def _mobius(matrices: Points, z: Points) -> Points:
    (a, b), (c, d) = np.moveaxis(matrices, (-2, -1), (0, 1))[..., None]
    return (a * z + b) / (c * z + d)


def _rotations(orders: Orders, is_flat: bool) -> Points:
    """a, b and their inverses, as the matrices of Möbius maps."""
    b = corners(orders)[0]
    to_b = np.array([[1, b], [0 if is_flat else b, 1]])
    about_a, about_b = (np.diag(np.exp([1j * np.pi / n, -1j * np.pi / n])) for n in orders[:2])
    both = np.array([about_a, to_b @ about_b @ np.linalg.inv(to_b)])
    return np.concatenate([both, np.linalg.inv(both)])


def _spelled(word: Word, letters: Points) -> Points:
    """The matrix of a whole `word`, from the matrices of its `letters`."""
    return reduce(np.matmul, letters[list(word)], np.eye(2, dtype=complex))


def _recolored(word: Word, letters: Ints) -> Ints:
    """How a whole `word` permutes the colours, from how its `letters` do."""
    return reduce(
        lambda done, letter: done[letter], letters[list(word)], np.arange(letters.shape[1])
    )


def _undone(word: Word) -> Word:
    """The inverse of a `word`."""
    return tuple((letter + 2) % 4 for letter in reversed(word))


def _packed(recoloring: Ints) -> int:
    """A permutation as one number for the shader, with three bits for each colour."""
    return sum(int(color) << 3 * number for number, color in enumerate(recoloring))


class Disc:
    """The hyperbolic geometry: a tile, bent so that more of its copies meet at each centre.

    orders: how many meet at each of the three centres of rotation, largest first.
    face: where the animal's eye is. If the centres are alike, the nearest goes in the middle.
    """

    def __init__(self, tile: Tile, orders: Orders, face: complex) -> None:
        pairings = sorted(PAIRINGS[tile.symmetry], key=lambda pairing: pairing.degrees)
        self._flat = tuple(360 // pairing.degrees for pairing in pairings)
        """The orders that the tile has in the flat plane."""
        if tile.symmetry == "IH7":  # whose centres are every other corner, or all three of a pair's
            centres = tile.cut.corners[1::2] if tile.cut.animals == 1 else tile.cut.corners[:3]
            first = abs(tile.goal[centres] - face).argmin()
            a, b, _ = tile.points[np.roll(centres, -first)]
        else:
            turns = tile.motions[[pairing.first for pairing in pairings]]
            a, b, _ = (as_complex(np.linalg.solve(np.eye(2) - m[:2, :2], m[:2, 2])) for m in turns)
        self._tile = tile
        self._orders = orders
        self._area = 2 * np.pi * (1 - sum(1 / order for order in orders))
        """The area of a tile, in the hyperbolic plane."""
        self._origin = complex(a)
        self._unit = complex(b - a)
        self._flat_letters = _rotations(self._flat, True)
        self._letters = _rotations(orders, False)
        self._bend = triangle_map(self._flat, orders)
        self._parts = self._cut_by_kites()
        self._words = [part.word for part in self._parts]
        self._finder = shapely.STRtree([part.shape for part in self._parts])
        self._sides = list(self._side_words())
        self._color_letters, self._own_color = self._colouring()
        self.color_count = self._color_letters.shape[1]
        self._inside = self._on_first_tile(points_of(tile.bodies[0].point_on_surface()))
        """One point inside the first tile."""
        (inside,) = self._inside
        self._centring = np.array([[1, -inside], [-inside.conjugate(), 1]])
        """The Möbius map that takes that point to 0."""

    def _standard(self, points: Points) -> Points:
        """The points, moved so that A is at 0 and B at 1."""
        return (points - self._origin) / self._unit

    def _cut_by_kites(self) -> list[Wedge]:
        """The tile's parts. From the largest one at A, each leads on to those that it touches."""
        c = corners(self._flat)[1]
        kite = np.array([0, c.conjugate(), 1, c])
        whole = as_polygons(self._standard(self._tile.rim))

        def within(word: Word) -> list[Wedge]:
            pane = as_polygons(_mobius(_spelled(word, self._flat_letters), kite))
            return [
                Wedge(shape, word)
                for shape in shapely.get_parts(whole & pane)
                if shape.area > 1e-10
            ]

        round_a = (part for turns in range(self._flat[0]) for part in within((0,) * turns))
        parts = [max(round_a, key=lambda part: part.shape.area)]
        for part in parts:
            grown = part.shape.buffer(1e-7, quad_segs=1)
            for other in (other for letter in range(4) for other in within((*part.word, letter))):
                inner = other.shape.point_on_surface()
                shares_edge = (grown & other.shape).area > 1e-12
                if shares_edge and not any(seen.shape.contains(inner) for seen in parts):
                    parts.append(other)
        return parts

    def _owners(self, points: Points) -> Ints:
        """The part in which each point of the tile lies."""
        return np.asarray(self._finder.nearest(shapely.points(as_pairs(self._standard(points)))))

    def _side_words(self) -> Iterator[Word]:
        """For each side, the word that leads to the neighbour across it."""
        tile = self._tile
        for start, length, step in zip(
            tile.cut.corners, tile.cut.lengths, tile.motions, strict=True
        ):
            # A point of the side that is unlikely to lie on the edge of a kite:
            here = tile.points[start + length // 4 + np.arange(2)] @ (0.37, 0.63)
            there = moved(np.linalg.inv(step), here)
            mine, theirs = self._owners(np.append(here, there))
            yield self._words[mine] + _undone(self._words[theirs])

    def _colouring(self) -> tuple[Ints, int]:
        """How a, b and their inverses permute the colours, and the colour of the first tile."""
        if self._tile.cut.animals == 2:  # each keeps its own colour
            return np.zeros((4, 1), int), 0
        for a, b in rotation_recolorings(*self._orders):
            letters = np.array([a, b, a.argsort(), b.argsort()])
            changed = np.all(
                [_recolored(word, letters) != np.arange(len(a)) for word in self._sides], axis=0
            )
            if changed.any():
                return letters, int(changed.argmax())
        raise ValueError(f"orders: {self._orders} would need more than {MOST_COLORS} colours")

    def _on_kite(self, flat: Points) -> Points:
        """Points of the `flat` kite, on the hyperbolic one."""
        upper = self._bend(flat.real + 1j * abs(flat.imag))
        return np.where(flat.imag < 0, upper.conj(), upper)

    def _on_first_tile(self, points: Points) -> Points:
        """Points of the flat tile, on the first tile of the disc, which has A at 0."""
        owners = self._owners(points)
        back = np.array([_spelled(_undone(word), self._flat_letters) for word in self._words])[
            owners
        ]
        onward = np.array([_spelled(word, self._letters) for word in self._words])[owners]
        flat = _mobius(back, self._standard(points)[:, None])[:, 0]
        return _mobius(onward, self._on_kite(flat)[:, None])[:, 0]

    def bent(self, points: Points) -> Points:
        """The bent tile lies in the middle of the disc, where no part of it is very small."""
        return _mobius(self._centring, self._on_first_tile(points))

    def step_lengths(self, outline: Points) -> Floats:
        points = self.bent(outline)
        steps = steps_of(points)
        hyperbolic = 2 * abs(steps) / (1 - abs(points + steps / 2) ** 2)
        flat_area = shapely.area(self._tile.bodies).sum()
        return hyperbolic * np.sqrt(flat_area / self._area)

    def _spread(self, first: Points, recoloring: Ints, smallest: float) -> tuple[Points, Ints]:
        """The motions and recolorings of all tiles down to the `smallest`, ring by ring."""
        steps = np.array([_spelled(word, self._letters) for word in self._sides])
        changes = np.array([_recolored(word, self._color_letters) for word in self._sides])
        rings = [(first[None], recoloring[None])]
        places = as_pairs(_mobius(first, self._inside))
        while len(rings[-1][0]):
            motions = (rings[-1][0][:, None] @ steps).reshape(-1, 2, 2)
            colors = rings[-1][1][:, changes].reshape(len(motions), -1)
            z = _mobius(motions, self._inside)[:, 0]
            is_new = is_first_there(np.vstack([places, as_pairs(z)]), 1e-6)
            shrinkage = 1 - abs(z) ** 2
            is_large = np.sqrt(self._area) * shrinkage / 2 > smallest
            kept = is_new[len(places) :] & (is_large | (len(rings) < 4))
            rings.append((motions[kept], colors[kept]))
            places = np.vstack([places, as_pairs(z[kept])])
        motions, colors = map(np.concatenate, zip(*rings, strict=True))
        return motions, colors

    @cached_property
    def _glide(self) -> tuple[Points, Ints, int]:
        """The translation that a film glides by, how it permutes the colours, and its repeats.

        After so many repeats the colours are back in place. The shortest such loop is chosen.
        """
        motions, colors = self._spread(np.eye(2, dtype=complex), np.arange(self.color_count), 0.02)
        traces = np.trace(motions, axis1=1, axis2=2).real / 2
        repeats = np.zeros(len(colors), int)
        power = colors
        for count in range(1, 16):
            repeats[(repeats == 0) & (power == np.arange(self.color_count)).all(axis=1)] = count
            power = np.take_along_axis(colors, power, axis=1)
        lengths = np.where(abs(traces) > 1.001, np.arccosh(abs(traces).clip(1)) * repeats, np.inf)
        best = np.lexsort([abs(motions[:, 0, 1]).round(6), lengths.round(6)])[0]
        return motions[best] * np.sign(traces[best]), colors[best], int(repeats[best])

    def copies(self, half_size: Extent, turns: float) -> Copies:
        step, recoloring, repeats = self._glide
        half = np.arccosh(step[0, 0].real)
        steps = turns % 1 * repeats
        whole = round(steps)
        part = steps - whole
        staying = np.sinh((1 - part) * half) * np.eye(2)
        moving = np.sinh(part * half) * step
        slide = (staying + moving) / np.sinh(half)
        motions, colors = self._spread(
            slide, _recolored((0,) * whole, recoloring.argsort()[None]), SMALLEST
        )
        return Copies(
            lambda points, rows: _mobius(motions[rows], self._on_first_tile(points)),
            colors[:, self._own_color],
        )

    def cell(self) -> Cell:
        """The cell is the box round the hyperbolic kite."""
        b, c = corners(self._orders)
        width, height = max(b, c.real), 2 * c.imag
        parts = []
        to_tile = []
        colors = []
        for shape, word in self._parts:
            undone = _undone(word)
            flat = _mobius(
                _spelled(undone, self._flat_letters), points_of(shape.segmentize(ART_STEP))
            )
            z = self._on_kite(flat)
            parts.append(z.real / width + 1j * (0.5 + z.imag / height))
            (factor, shift), _ = self._centring @ _spelled(word, self._letters)
            to_tile.append([factor.real, factor.imag, shift.real, shift.imag, 0, 0])
            colors.append(_recolored(undone, self._color_letters)[self._own_color])
        # The far side lies on the circle through B and C that meets the rim at right angles.
        center = np.linalg.solve(2 * as_pairs(np.array([b, c])), 1 + abs(np.array([b, c])) ** 2)
        step, recoloring, repeats = self._glide
        letters = [(3,), (1,), *((0,) * n for n in range(self._orders[0]))]
        recolorings = [_packed(_recolored(word, self._color_letters)) for word in letters]
        textures = {"recolorings": table_texture(np.array(recolorings))}
        uniforms = {
            "kite": (width, height),
            "arc": (*center, center @ center - 1),
            "order": self._orders[0],
            "rim": (RADIUS, RIM),
            "slide": as_pairs(step[0]).ravel(),
            "sliding": (np.arccosh(step[0, 0].real), repeats, _packed(recoloring.argsort())),
        }
        return Cell(
            parts,
            np.array(to_tile),
            np.array(colors),
            1 / RADIUS,
            {"GEOMETRY": DISC},
            uniforms,
            textures,
        )
