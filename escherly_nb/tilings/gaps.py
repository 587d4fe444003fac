"""The gap between an animal's copies, and the cuts whose gap is most like a second animal.

Cut an outline into sides and repeat it like a chessboard's black squares. The white squares then
have the same sides. So any cut gives a tiling by two shapes, and only the second is in doubt.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Floats, Ints, Points
from .fitting import along
from .search import UPRIGHT_AXIS
from .symmetries import CHESSBOARDS, Cut, Symmetry

CORNER_PLACES = {"IH1": 20, "IH2": 15, "IH3": 15, "IH7": 20}
"""A corner can be at one of so many places round a goal."""
ROUGH_STEPS = 5
"""The number of steps along each side, while all cuts are compared."""
STEPS = 56
"""About how many steps each animal's outline has, in the cuts that are chosen."""
ALIKE = 0.07
"""Two cuts count as one if their corners are within this share of the way round."""
TURN_COST = {False: 0.005, True: 0.3}
"""What counts against a partner that is turned, by whether both should stand upright."""
SLOPE_COST = 0.15
"""The cost of rows that slope, where they should be level."""


class Match(NamedTuple):
    cut: Cut
    places: Floats
    """A row for each goal: how far round it each of the cut's points lies."""
    turn: complex
    """The factor that turns the second goal to lie in the gap."""


def best_matches(curves: Points, symmetry: Symmetry, upright: bool) -> Iterator[Match]:
    """Best first: cuts of both `curves` in which each is like the gap that the other leaves."""
    pairings = CHESSBOARDS[symmetry]
    corners = _all_corners(len(pairings), CORNER_PLACES[symmetry])
    glides = [pairing for pairing in pairings if pairing.glide]
    own = corners if glides else corners[corners[:, -2] < 1]  # any side may as well be the first
    first = _sides(curves[0], own)
    second = _sides(curves[1], corners)

    first_gaps = np.empty_like(first)
    second_gaps = np.empty_like(second)
    axes = _axes(first[:, [glide.first for glide in glides]], upright)
    second_axes = _axes(second[:, [glide.second - len(pairings) for glide in glides]], upright)
    for pairing in pairings:
        one = pairing.first
        other = pairing.second - len(pairings)
        if pairing.glide:
            first_gaps[:, other] = axes[:, None] * first[:, one].conj()
            second_gaps[:, one] = second_axes[:, None] * second[:, other].conj()
        else:
            first_gaps[:, other] = first[:, one, ::-1] * pairing.factor(0)
            second_gaps[:, one] = second[:, other, ::-1] / pairing.factor(0)

    left = np.hstack([_unit_outlines(first_gaps), _unit_outlines(first)])
    right = np.hstack([_unit_outlines(second), _unit_outlines(second_gaps)])
    partners, scores = _most_alike(left, right, TURN_COST[upright])
    if upright:
        diagonals = first[:, :2].sum(axis=(1, 2)), first[:, 1:3].sum(axis=(1, 2))
        scores -= SLOPE_COST * np.min(np.sin(np.angle(diagonals)) ** 2, axis=0)

    both = np.stack([own, corners[partners]], axis=1)
    while np.isfinite(scores.max()):
        row = scores.argmax()
        turn = np.sign(np.vdot(right[partners[row]], left[row]))
        yield _match_at(both[row], symmetry, complex(axes[row]), complex(turn))
        apart = abs((both - both[row] + 0.5) % 1 - 0.5).max(axis=(1, 2))
        scores[apart < ALIKE] = -np.inf


@cache
def _all_corners(sides: int, count: int) -> Floats:
    """A row for every way to cut a goal, from any corner round to that again, in fractions."""
    inner = combinations(range(count), sides - 1)
    from_first = np.array([(0, *corners, count) for corners in inner])
    from_first = from_first[np.diff(from_first).min(axis=1) >= 2]
    return np.concatenate([from_first + start for start in range(count)]) / count


def _sides(curve: Points, corners: Floats) -> Points:
    """(cuts, sides, steps): the steps along each side of each cut."""
    shares = np.linspace(0, 1, ROUGH_STEPS + 1)
    return np.diff(along(curve, corners[:, :-1, None] + np.diff(corners)[..., None] * shares))


def _axes(glided: Points, upright: bool) -> Points:
    """For each cut, the direction of its glides, squared. No other would close its gap."""
    chords = glided.sum(axis=(1, 2))
    return np.full(len(chords), UPRIGHT_AXIS) if upright else np.exp(2j * np.angle(chords))


def _unit_outlines(sides: Points) -> Points:
    """The outline that each cut's `sides` make, round the origin and with a norm of 1."""
    points = sides.reshape(len(sides), -1).cumsum(axis=1)
    points -= points.mean(axis=1, keepdims=True)
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.complex64)


def _most_alike(left: Points, right: Points, turn_cost: float) -> tuple[Ints, Floats]:
    """For each row of `left`: the row of `right` that is most like it, and a score for that.

    The size of two rows' product says how like they can be made, and its angle by what turn.
    """
    columns = right.conj().T / 2
    best = []
    for rows in np.array_split(left, len(left) // 32):  # a few at a time stay in the cache
        products = rows @ columns
        scores = (1 - turn_cost) / 2 * (products.real**2 + products.imag**2)
        scores += turn_cost * products.real
        best.append((scores.argmax(axis=1), scores.max(axis=1)))
    matches, scores = map(np.concatenate, zip(*best, strict=True))
    return matches, scores


def _match_at(corners: Floats, symmetry: Symmetry, axis: complex, turn: complex) -> Match:
    """The match for both goals' `corners`. Two paired sides get steps by their mean length."""
    shares = np.diff(corners).ravel()
    lengths = np.zeros(len(shares), int)
    for one, other, *_ in CHESSBOARDS[symmetry]:
        lengths[[one, other]] = round(STEPS * (shares[one] + shares[other]) / 2)
    places = [
        np.interp(np.arange(counts.sum()), np.append(0, counts.cumsum()), ends)
        for counts, ends in zip(lengths.reshape(2, -1), corners, strict=True)
    ]
    return Match(Cut(symmetry, tuple(lengths.tolist()), axis, 2), np.array(places), turn)
