"""The search for two animals that interlock, after Kaplan and Salesin (2004).

It starts from the matches of ``gaps.py``, and improves them as the search for one animal does.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Floats, Points
from ..engine.workers import one_blas_thread
from .fitting import Rules, along, hugging, slid, steps_of
from .gaps import TURN_COST, Match, best_matches
from .outlines import blurred, checked_outline, is_simple, motion, moved_shape, signed_areas
from .search import Goal, Scored, Trial, distinct, finished, nearest_tiles, scored
from .symmetries import CHESSBOARDS, Symmetry, types_for
from .tile import Tile

SOLVED = {"IH1": 32, "IH2": 6, "IH3": 8, "IH7": 6}
"""The matches that are solved, for each way that the partner faces. IH1 is most often the best."""
FINISHED = {"IH1": 8, "IH2": 2, "IH3": 2, "IH7": 2}
KEPT = {"IH1": 6, "IH2": 2, "IH3": 2, "IH7": 2}
ROUNDINGS = 0, 0.02, 0.06
"""If every tile of a type crosses itself, the goals are blurred by each share of their rims."""
STIFFNESS = 0.004
"""The stiffness of the springs between the points that slide along the goals."""
UNTANGLINGS = 4
"""Outlines that cross themselves are blurred a little, up to so many times."""
BALANCINGS = 3
"""The rounds in which the animal that fits worse pulls harder on the sides."""
NUDGES = 1, 1.02, 0.98, 1 + 0.03j, 1 - 0.03j
"""After each round, the second goal tries these changes to its size and its turn."""
FAULT_SHARE = 0.25
"""Two animals have less overlap to spare than one, so their other faults count for only so much."""
MOST_TURN = 0.35
"""An upright partner is turned by no more radians than this."""
MOST_GROWTH = 1.25
"""One animal is at most so many times as large as the other."""
LEAST_OVERLAP = 0.5


def escherize(
    outline: ArrayLike, symmetry: Any = None, *, upright: bool = False, partner: Any = None
) -> list[Tile]:
    """The tiles that are nearest to an outline, best first, with the best of each type among them.

    outline: (N, 2) points in order round a shape, in either direction, with y up.
    symmetry: one isohedral type, such as "IH4"; or a group, such as "pg". By default, all.
    upright: whether to keep to tilings in which no tile is turned over or on its side.
    partner: a second outline, for two tiles that interlock. Each result then has a `partner`.
    """
    goal = Goal.of(checked_outline(outline), False)
    if partner is None:
        return nearest_tiles(goal, types_for(symmetry, upright), upright)
    second = Goal.of(checked_outline(partner), False)
    return nearest_pairs(goal, second, types_for(symmetry, upright, 2), upright)


def nearest_pairs(
    first: Goal,
    second: Goal,
    types: Sequence[Symmetry],
    upright: bool,
    mirrorings: Sequence[bool] = (False, True),
) -> list[Tile]:
    """The best tiles for two goals, best first.

    mirrorings: the ways to try the partner. False is as it is, and True is mirrored.
    """
    found: list[Scored] = []
    for symmetry in types:
        has_glides = any(pairing.glide for pairing in CHESSBOARDS[symmetry])
        ways = mirrorings[:1] if has_glides else mirrorings  # glides show it both ways anyway
        searches = [Search(first, second, symmetry, upright, way) for way in ways]
        for rounding in ROUNDINGS:
            with one_blas_thread():
                some = [one for search in searches for one in search.tiles(rounding)]
            if some:
                break
        found += distinct(some)[: KEPT[symmetry]]
    tiles = [tile for _, tile in sorted(found, key=itemgetter(0)) if tile.overlap >= LEAST_OVERLAP]
    if not tiles:
        raise ValueError(
            "partner: these two cannot interlock, since one would lose half of its shape. Each "
            "must fill the other's hollows, so try plumper figures, with shorter limbs"
        )
    return list(map(first.restored, tiles))


class Search(NamedTuple):
    """The search for a pair's tiles.

    A `turn` is the complex factor that turns and scales the second goal.
    """

    first: Goal
    second: Goal
    symmetry: Symmetry
    upright: bool
    mirrored: bool
    """Whether the second animal is mirrored from left to right."""

    def tiles(self, rounding: float) -> Iterator[Scored]:
        curves = partial(self._curves, self.first.rounded(rounding), self.second.rounded(rounding))
        matches = best_matches(curves(1), self.symmetry, self.upright)
        fits: list[tuple[Trial, complex]] = []
        for match in islice(matches, SOLVED[self.symmetry]):
            fits += self._solved(curves, match)
        for trial, turn in sorted(fits, key=lambda fit: fit[0].cost)[: FINISHED[self.symmetry]]:
            for _ in range(BALANCINGS):
                trial, turn = self._balanced(trial, turn)
            goals = self._curves(self.first.curve, self.second.curve, turn)
            tile = finished(trial.outline, trial.rules.cut, trial.places, curves(turn), goals)
            if tile:
                yield self._scored(tile, turn)

    def _curves(self, first: Points, second: Points, turn: complex) -> Points:
        """Both curves as rows, with the `second` turned, and mirrored if this search asks."""
        return np.array([first, turn * (-second[::-1].conj() if self.mirrored else second)])

    def _outside(self, turn: complex, outlines: Points) -> Floats:
        """How far each animal's points lie outside its goal."""
        second = outlines[1] / turn
        second = -second.conj() if self.mirrored else second
        return np.array([self.first.outside(outlines[0]), abs(turn) * self.second.outside(second)])

    def _misses(self, turn: complex, outlines: Points) -> Floats:
        """For each animal: about what share of its goal's area lies between the two outlines."""
        areas = abs(self._outside(turn, outlines) * steps_of(outlines)).sum(axis=1)
        return areas / (1, abs(turn) ** 2)

    def _allowed(self, turn: complex) -> complex:
        """The nearest `turn` that is within the limits on size and angle."""
        most = MOST_TURN if self.upright else np.pi
        size = np.clip(abs(turn), 1 / MOST_GROWTH, MOST_GROWTH)
        return complex(size * np.exp(1j * np.clip(np.angle(turn), -most, most)))

    def _solved(
        self, curves: Callable[[complex], Points], match: Match
    ) -> Iterator[tuple[Trial, complex]]:
        """Outlines that do not cross themselves: before the points have slid, and after."""
        cut, places, turn = match
        rules = Rules(cut)
        for slides in False, True:
            if slides:
                places, rules = slid(curves(turn), places, cut, self.upright, STIFFNESS)
            for _ in range(2):
                turn = self._refitted(curves(turn), places, rules, turn)
            goals = along(curves(turn), places)
            outlines = rules.nearest(goals)[0]
            for _ in range(UNTANGLINGS):
                if is_simple(outlines):
                    strayed = abs(outlines - goals).mean(axis=1) / (1, abs(turn))
                    cost = self._misses(turn, outlines).max() + 2 * strayed.max()
                    yield Trial(cost, places, rules, outlines), turn
                    break
                outlines = rules.nearest(blurred(outlines, 1))[0]

    def _refitted(self, curves: Points, places: Floats, rules: Rules, turn: complex) -> complex:
        """A better `turn` for the second goal, from how its outline leans and has grown.

        An outline shows only half of the change that is needed, so the turn changes twice as much.
        """
        goals = along(curves, places)
        outlines = rules.nearest(goals)[0]
        lean = np.sign(np.vdot(goals[1] - goals[1].mean(), outlines[1]))
        areas = abs(signed_areas(outlines))
        growth = np.clip(areas[1] / areas[0] / abs(turn) ** 2, 0.7, 1.4)
        return self._allowed(turn * lean**2 * growth)

    def _balanced(self, trial: Trial, turn: complex) -> tuple[Trial, complex]:
        """One round in which both animals move toward their goals, and the worse one the most."""
        misses = self._misses(turn, trial.outline)
        eagerness = (misses[:, None] / misses.max()) ** 2
        outlines = hugging(trial.outline, trial.rules, partial(self._outside, turn), eagerness)
        turns = [self._allowed(turn * nudge) for nudge in NUDGES]
        turn = min(turns, key=lambda turn: self._misses(turn, outlines)[1])
        return trial._replace(outline=outlines), turn

    def _scored(self, tile: Tile, turn: complex) -> Scored:
        placing = motion(-turn if self.mirrored else turn, 0, self.mirrored)
        tile = replace(tile, placing=placing).reshaped(tile.animals)
        placing = tile.placings[1]
        shapes = self.first.shape, moved_shape(placing, self.second.shape)
        score, tile = scored(tile, shapes, FAULT_SHARE)
        score += TURN_COST[self.upright] * (1 - np.sign(turn).real)
        to_origin = np.linalg.inv(motion(self.second.size, self.second.middle))
        return score, replace(tile, placing=placing @ to_origin)
