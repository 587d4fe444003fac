"""The nine general isohedral types of Heesch, by Grünbaum and Shephard's numbers."""

import cmath
import math
from collections.abc import Iterator
from itertools import accumulate, combinations_with_replacement, permutations
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from ..engine.arrays import Bools, Ints, Points
from ..engine.checks import brief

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
        """What a step of the first side is multiplied by, to give its partner on the second.

        In a glide, the step is conjugated first.
        """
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
    "IH1": "p1",
    "IH2": "pg",
    "IH3": "pg",
    "IH4": "p2",
    "IH5": "pgg",
    "IH6": "pgg",
    "IH7": "p3",
    "IH21": "p6",
    "IH28": "p4",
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
    """A way to cut an outline into a tile's sides. A step leads from one point to the next."""

    symmetry: Symmetry
    lengths: tuple[int, ...]
    """The number of steps in each side, from the outline's first point on."""
    axis: complex
    """The direction of its glides as a complex number, squared so that opposite ways are equal."""
    animals: int = 1
    """With 2, the sides are those of two equally long outlines, one after the other."""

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
"""For the two types with five sides: how the motion across each side permutes the colours."""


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
    """Pairs of permutations that could recolour the disc's two rotations, fewest colours first.

    For each pair a and b, doing a `p` times, b `q` times or ab `r` times changes no colour.
    """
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
    """For each row, which is a permutation: whether doing it `order` times changes nothing."""
    power = rows
    for _ in range(order - 1):
        power = np.take_along_axis(rows, power, axis=1)
    return (power == np.arange(rows.shape[1])).all(axis=1)
