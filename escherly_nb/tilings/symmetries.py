"""The nine general isohedral types of Heesch, by Grünbaum and Shephard's numbers."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, combinations_with_replacement, permutations
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from ..engine.arrays import Bools, Floats, Ints, Points
from ..engine.checks import brief
from ..engine.color.palette import Palette
from ..engine.color.spaces import from_oklab, lightness, rgb, shaded, to_oklab

Symmetry = Literal["IH1", "IH2", "IH3", "IH4", "IH5", "IH6", "IH7", "IH21", "IH28"]
Group = Literal["p1", "pg", "p2", "pgg", "p3", "p6", "p4"]


class Pairing(NamedTuple):
    """Two sides that fit each other, by their numbers anticlockwise."""

    first: int
    second: int
    degrees: int = 0
    """The turn between them. A side that fits itself makes a half turn about its middle."""
    glide: int = 0
    """1 for a glide reflection along the tile's axis, and −1 for one across it."""

    def factor(self, axis: complex) -> complex:
        """A step of the second side ÷ its partner on the first, or ÷ its conjugate in a glide."""
        return self.glide * axis if self.glide else -cmath.exp(-1j * math.radians(self.degrees))


def _half_turns(*sides: int) -> list[Pairing]:
    return [Pairing(side, side, 180) for side in sides]


PAIRINGS: dict[Symmetry, list[Pairing]] = {
    "IH1": [Pairing(0, 3), Pairing(1, 4), Pairing(2, 5)],
    "IH2": [Pairing(0, 3), Pairing(1, 2, glide=1), Pairing(4, 5, glide=1)],
    "IH3": [Pairing(0, 3), Pairing(1, 5, glide=1), Pairing(2, 4, glide=1)],
    "IH4": [Pairing(0, 3), *_half_turns(1, 2, 4, 5)],
    "IH5": [Pairing(0, 3), *_half_turns(1, 2), Pairing(4, 5, glide=1)],
    "IH6": [*_half_turns(0, 2), Pairing(1, 4, glide=1), Pairing(3, 5, glide=-1)],
    "IH7": [Pairing(0, 1, 120), Pairing(2, 3, 120), Pairing(4, 5, 120)],
    "IH21": [*_half_turns(0), Pairing(1, 2, 120), Pairing(3, 4, 60)],
    "IH28": [*_half_turns(0), Pairing(1, 2, 90), Pairing(3, 4, 90)],
}
CHESSBOARDS: dict[Symmetry, list[Pairing]] = {
    "IH1": [Pairing(0, 7), Pairing(1, 4), Pairing(2, 5), Pairing(3, 6)],
    "IH2": [Pairing(0, 7), Pairing(1, 6, glide=1), Pairing(2, 5), Pairing(3, 4, glide=1)],
    "IH3": [Pairing(0, 7), Pairing(1, 4), Pairing(2, 6, glide=1), Pairing(3, 5, glide=1)],
    "IH7": [Pairing(0, 5), Pairing(1, 4, 240), Pairing(2, 3, 120)],
}
"""The pairings of sides for two animals that touch only each other, by the type of their joint
tile.

The first animal's sides are numbered first. Its side 0 lies against the partner's last side.
"""
GROUPS: dict[Symmetry, Group] = {
    **{"IH1": "p1", "IH2": "pg", "IH3": "pg", "IH4": "p2", "IH5": "pgg", "IH6": "pgg"},
    **{"IH7": "p3", "IH21": "p6", "IH28": "p4"},
}
UPRIGHT: tuple[Symmetry, ...] = "IH1", "IH2", "IH3"
"""The types that need turn no tile over, if their glides run up and down."""
ROTATING: tuple[Symmetry, ...] = "IH7", "IH21", "IH28"
"""The types that have three centres of rotation, and so can be bent into the disc."""
MOTIONS = {
    "p1": "shifts",
    "pg": "glides",
    "p2": "half turns",
    "pgg": "glides and half turns",
    "p3": "third turns",
    "p4": "quarter turns",
    "p6": "sixth turns",
}
"""What takes a tile to its neighbours, in each group."""


def in_words(name: Any) -> str:
    """A type or a group, as "half turns (IH4)"."""
    return f"{MOTIONS[GROUPS.get(name, name)]} ({name})"


def symmetry_name(given: Any) -> Symmetry | Group:
    """A type, from "IH4", "ih04" or 4; or a wallpaper group, from "p2"."""
    text = str(given).strip().lower().replace(" ", "")
    name = f"IH{text.removeprefix('ih').lstrip('0')}"
    if name in PAIRINGS:
        return name
    if text not in GROUPS.values():
        raise ValueError(
            f"symmetry: there is no {brief(given)}; choose a type from {', '.join(PAIRINGS)}, "
            f"or a group from {', '.join(dict.fromkeys(GROUPS.values()))}"
        )
    return cast(Group, text)


def types_for(symmetry: Any, upright: bool = False, animals: int = 1) -> tuple[Symmetry, ...]:
    """The types that a `symmetry` stands for. With None, all."""
    name = None if symmetry is None else symmetry_name(symmetry)
    types = tuple(one for one, group in GROUPS.items() if name in (None, one, group))
    if animals == 2:
        types = tuple(one for one in types if one in CHESSBOARDS)
    if not types:
        raise ValueError(
            f"symmetry: in {name} an animal would touch its own kind; for two animals, choose "
            f"{', '.join(CHESSBOARDS)}"
        )
    if upright:
        types = tuple(one for one in types if one in UPRIGHT)
    if not types:
        raise ValueError(f"upright: {name} turns its tiles round; choose {', '.join(UPRIGHT)}")
    return types


class Cut(NamedTuple):
    """How an outline's steps are shared among the sides, from its first point on."""

    symmetry: Symmetry
    lengths: tuple[int, ...]
    axis: complex
    """The direction of its glides, squared."""
    animals: int = 1
    """With 2, there are two outlines of as many steps, one after the other."""

    @property
    def pairings(self) -> list[Pairing]:
        return (PAIRINGS if self.animals == 1 else CHESSBOARDS)[self.symmetry]

    @property
    def corners(self) -> Ints:
        """The number of each side's first point."""
        return np.cumsum((0, *self.lengths[:-1]))

    def straightened(self, points: Points) -> Points:
        """An outline's `points` with every side drawn straight."""
        count = len(points)
        ends = np.append(self.corners, count)
        return np.interp(np.arange(count), ends, points[ends % count])

    def partners(self) -> tuple[Ints, Ints, Points, Bools]:
        """For each pair of steps: the two, the factor between them, and whether it mirrors."""
        corners = list(accumulate(self.lengths, initial=0))
        counts = []
        first: list[int] = []
        second: list[int] = []
        pairings = self.pairings
        for one, other, _, glide in pairings:
            count = self.lengths[one] // (2 if one == other else 1)
            along = range(corners[other], corners[other + 1])
            first += range(corners[one], corners[one] + count)
            second += (along if glide else along[::-1])[:count]
            counts.append(count)
        factors = np.array([pairing.factor(self.axis) for pairing in pairings]).repeat(counts)
        mirrored = np.array([bool(pairing.glide) for pairing in pairings]).repeat(counts)
        return np.array(first), np.array(second), factors, mirrored


# Colours such that no neighbours match: each motion of the tiling permutes them.

MOST_COLORS = 8
FIVE_SIDED = {
    "IH21": [(1, 0, 2), (2, 0, 1), (1, 2, 0), (2, 1, 0), (2, 1, 0)],
    "IH28": [(2, 3, 0, 1), (1, 2, 3, 0), (3, 0, 1, 2), (1, 2, 3, 0), (3, 0, 1, 2)],
}
INK_LIGHTNESS = 0.2
DARKEST_TILE = 0.5
MOST_CHROMA = 0.155


def side_recolorings(cut: Cut) -> Ints:
    """(sides, colours): how the motion across each side of a tile of colour 0 permutes them."""
    if cut.animals == 2:  # each keeps its own colour
        return np.zeros((len(cut.lengths), 1), int)
    if cut.symmetry in FIVE_SIDED:
        return np.array(FIVE_SIDED[cut.symmetry])
    # Round a six-sided tile the other two colours alternate, and its neighbour has it as its own.
    table = np.empty((6, 3), int)
    for first, second, *_ in cut.pairings:
        for side, partner in (first, second), (second, first):
            table[side, [0, 1 + partner % 2, 2 - partner % 2]] = 1 + side % 2, 0, 2 - side % 2
    return table


def rotation_recolorings(p: int, q: int, r: int) -> Iterator[tuple[Ints, Ints]]:
    """Permutations a and b where the orders of a, b and ab divide these, fewest colours first."""
    for count in range(3, MOST_COLORS + 1):
        every = np.array(list(permutations(range(count))))
        seconds = every[_order_divides(every, q)]
        lengths = [n for n in range(count, 0, -1) if p % n == 0]
        for parts in range(1, count):
            for cycles in (
                c for c in combinations_with_replacement(lengths, parts) if sum(c) == count
            ):
                starts = np.cumsum(cycles) - cycles
                a = np.concatenate(
                    [s + np.roll(np.arange(n), -1) for s, n in zip(starts, cycles, strict=True)]
                )
                yield from ((a, b) for b in seconds[_order_divides(a[seconds], r)])


def _order_divides(rows: Ints, order: int) -> Bools:
    power = rows
    for _ in range(order - 1):
        power = np.take_along_axis(rows, power, axis=1)
    return (power == np.arange(rows.shape[1])).all(axis=1)


def tile_ramps(palette: Palette, count: int) -> Floats:
    """(count, 4, 3) sRGB: for each colour of tile, its highlight, itself, its shade and the ink."""
    if not palette.is_own:
        return _blended_ramps(_blended_colors(palette, count))
    darkest = min(palette.stops, key=lightness)
    others = tuple(stop for stop in palette.stops if stop != darkest)
    if len(others) >= count and lightness(darkest) < DARKEST_TILE:  # then it is spared for the ink
        colors = replace(palette, stops=others).picked(count)
        ink = rgb(darkest)
    else:
        colors = palette.picked(count)
        ink = _ink_for(colors)
    inks = np.tile(ink, (count, 1))
    return np.stack([shaded(colors, 0.95), colors, shaded(colors, -0.35), inks], axis=1)


def _blended_colors(palette: Palette, count: int) -> Floats:
    """A middle, a pale and a dark one, then the accent."""
    dark, middle, highlight, accent, quiet = to_oklab(palette([0, 0.5, 0.75, 1, 0.25]))
    pale = 0.62 * to_oklab(rgb(palette.ground)) + 0.38 * highlight
    colors = np.array(
        [
            dark,
            middle,
            pale,
            accent,
            (middle + highlight) / 2,
            quiet,
            (accent + pale) / 2,
            (accent + dark) / 2,
        ]
    )
    colors[:3, 0] = np.clip(colors[:3, 0], (DARKEST_TILE, 0.69, 0.91), (0.53, 0.76, 1))
    chroma = np.hypot(*colors[:, 1:].T).clip(1e-9)
    colors[:, 1:] *= np.minimum(MOST_CHROMA / chroma, 1)[:, None]
    return from_oklab(colors[[1, 2, 0, *range(3, count)]])


def _ink_for(colors: Floats) -> Floats:
    """The darkest of the tiles' `colors`, made darker."""
    lab = to_oklab(colors)
    darkest = lab[lab[:, 0].argmin()]
    dimming = min(INK_LIGHTNESS / max(darkest[0], 1e-6), 0.6)
    return from_oklab(darkest * dimming)


def _blended_ramps(colors: Floats) -> Floats:
    """A pale colour's shade leans to the boldest one, since it would otherwise be grey."""
    ink = _ink_for(colors)
    lab = to_oklab(colors)
    dark = to_oklab(ink)
    chroma = np.linalg.norm(lab[:, 1:], axis=1, keepdims=True)
    paleness = ((lab[:, :1] - 0.75) / 0.15).clip(0, 1)
    hues = lab[:, 1:] + 0.45 * paleness * (lab[chroma.argmax(), 1:] - lab[:, 1:])
    shades = np.column_stack([0.62 * lab[:, 0] + 0.38 * dark[0], 0.95 * hues])
    lights = np.column_stack([np.full(len(lab), 0.985), 0.35 * lab[:, 1:] + (0, 0.012)])
    return np.stack(
        [from_oklab(lights), colors, from_oklab(shades), np.tile(ink, (len(lab), 1))], axis=1
    ).clip(0, 1)
