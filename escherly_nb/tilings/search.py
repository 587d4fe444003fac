"""The search for the tile that is nearest to an outline, and the finishing of what it finds.

1. The goal becomes 80 points, with slits closed and thin limbs fattened. Every cut of those into
   sides is scored.
2. The best cuts of each type are solved by least squares, in which harmonic k of the error costs k.
3. For the cheapest, the points slide along the goal, and the tile then moves to share more area
   with it.
4. At 320 points the goal's detail goes back in. Of two partner sides the bolder keeps its own.
5. Tiles are ranked by overlap, less penalties for bends that differ, for lost parts, and for
   neighbours that lie on their sides.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from ..engine.arrays import Floats, Ints, Points
from ..engine.geometry.groups import runs
from ..engine.workers import one_blas_thread
from .fitting import Rules, along, best_cuts, hugging, running_sums, slid, steps_of
from .outlines import (
    distance_from,
    even_curve,
    is_simple,
    motion,
    overlap_of,
    plainer,
    signed_areas,
)
from .symmetries import Cut, Symmetry
from .tile import Tile, tilt_of

# From a tile of the search's few points to a smooth one with the goal's detail.

FINER = 4
"""A finished tile has so many times as many points."""
FINISHING_BLUR = 2.0
"""A finished tile is blurred over so many of its steps."""
DETAIL_SIZE = 5.0
"""The goal's detail is whatever is smaller than so many steps."""
DETAIL_SHARES = 0.55, 0
"""The shares of the detail to put back. The first with which the outline does not cross itself
is used."""


def finished(outline: Points, cut: Cut, places: Floats, curve: Points, goal: Points) -> Tile | None:
    """A smooth tile with the goal's detail, from a coarse `outline`. None if it crosses itself.

    places: how far round the `curve` each point of the outline belongs, from 0 to 1.
    curve: the outline that was searched for. It is the `goal`, or a blurred copy of that.
    """
    cut = cut._replace(lengths=tuple(FINER * length for length in cut.lengths))
    places = np.apply_along_axis(_finer, -1, places)
    sides = np.repeat(np.arange(len(cut.lengths)), cut.lengths)

    def blurred(steps: Points, width: float) -> Points:
        return _blurred_by_side(steps, np.append(cut.corners, len(steps)), width)

    def unshifted(steps: Points) -> Points:
        """The steps less the mean of their side, so that adding them moves no corner."""
        return steps - (np.add.reduceat(steps, cut.corners) / cut.lengths)[sides]

    plain = blurred(steps_of(outline).repeat(FINER) / FINER, FINISHING_BLUR)
    wanted = blurred(steps_of(along(curve, places)).ravel(), 1.0)
    detail = wanted - blurred(wanted, DETAIL_SIZE)
    # Two partners cannot both have their own detail. The bolder has it, so that an ear stays whole
    # and makes a notch, where an average would halve it.
    first, second, factors, mirrored = cut.partners()
    boldness = blurred(detail * detail.conj(), DETAIL_SIZE).real ** 2 + 1e-20
    back = np.where(mirrored, (detail[second] / factors).conj(), detail[second] / factors)
    detail[first] += (
        (back - detail[first]) * boldness[second] / (boldness[first] + boldness[second])
    )
    detail[second] = factors * np.where(mirrored, detail[first].conj(), detail[first])
    change = unshifted(detail - (plain - blurred(plain, DETAIL_SIZE)))
    for share in DETAIL_SHARES:
        steps = (plain + share * change).reshape(places.shape)
        points = outline[..., :1] + steps.cumsum(axis=-1) - steps
        if is_simple(points):
            return Tile(points.ravel(), along(goal, places).ravel(), cut, 0)
    return None


def _finer(places: Floats) -> Floats:
    """The `places` round a goal, with more of them spaced evenly in between."""
    fine = np.arange(len(places) * FINER) / FINER
    return np.interp(fine, np.arange(len(places) + 1), np.append(places, places[0] + 1))


def _blurred_by_side(steps: Points, ends: Ints, width: float) -> Points:
    """Steps, blurred within each side. A side is mirrored at its ends, so no corner moves."""
    reach = int(4 * width)
    weights = [math.exp(-0.5 * (offset / width) ** 2) for offset in range(-reach, reach + 1)]
    side, step = runs(np.diff(ends))
    length = np.diff(ends)[side]
    others = (step + np.arange(-reach, reach + 1)[:, None]) % (2 * length)
    mirrored = np.minimum(others, 2 * length - 1 - others)
    return (np.array(weights)[:, None] * steps[ends[side] + mirrored]).sum(axis=0) / sum(weights)


# Escherization, after Kaplan and Salesin (2000) and Nagata and Imahori (2020).

POINTS = 80
"""The number of points in an outline during the search."""
SOLVED = 16
"""The cuts of each type that are solved."""
REFINED = 12
"""The cheapest cuts of all, whose points then slide."""
FINISHED = 3
"""The tiles of each type that are finished."""
KEPT = 2
"""The tiles of each type that are kept."""
SCREENING_BLUR = 1.5
"""The blur of the goal while cuts are screened, in steps."""
ROUNDINGS = 0, 0.01, 0.025, 0.06, 0.15, 0.3
"""If every tile of a type crosses itself, the goal is blurred by each share of its rim in turn."""
UPRIGHT_AXIS = -1 + 0j
"""The `axis` of a cut whose glides run up and down: the square of i."""
FAULT_WEIGHTS = {
    "steps": 0.3,
    "bends": 0.5,
    "lost parts": 1,
    "tiles on their sides": 0.1,
    "tiles upside down": 0.012,
}
"""What counts against a tile's overlap in ranking it. Overlap alone would choose blunt ones."""


Scored = tuple[float, Tile]
"""A score that is lower for a better tile, and the tile with its overlap."""


class Goal(NamedTuple):
    """A shape that a tile should resemble, brought to an area of 1 round the origin."""

    shape: Any
    curve: Points
    """Its rim in equal steps, without what is too thin to tile."""
    outside: Callable[[Points], Floats]
    """How far points lie outside it."""
    middle: complex
    """Where the shape's middle was when it was given."""
    size: float
    """The square root of the area that it had then."""

    @staticmethod
    def of(shape: Any, is_plain: bool) -> "Goal":
        """A goal from a Shapely polygon.

        One that `is_plain` has no hairs or slits to remove. It is taken as it is, and so its
        tiles do not depend on the version of Shapely's library, GEOS.
        """
        middle = complex(*shape.centroid.coords[0])
        size = np.sqrt(shape.area)
        shape = shapely.transform(
            shape.normalize(), lambda points: (points - (middle.real, middle.imag)) / size
        )
        curve = even_curve(shape if is_plain else plainer(shape))
        shape = shape if is_plain else shape.simplify(0.002)
        return Goal(shape, curve, distance_from(shape), middle, size)

    def rounded(self, rounding: float) -> Points:
        """Its curve, blurred by this share of its length, and with the area that it had."""
        curve = self.curve
        if rounding:
            curve = gaussian_filter1d(curve, rounding * len(curve), mode="wrap")
        return curve * np.sqrt(signed_areas(self.curve) / signed_areas(curve))

    def restored(self, tile: Tile) -> Tile:
        """A `tile` that was found for it, taken back to where the shape was."""
        placing = tile.placing
        if placing is not None:
            placing = motion(self.size, self.middle) @ placing
        points, goal = (one * self.size + self.middle for one in (tile.points, tile.goal))
        return replace(tile, points=points, goal=goal, placing=placing)


class Trial(NamedTuple):
    """A coarse outline that obeys one cut's rules, and might become a tile."""

    cost: float
    """How far it is from the goal."""
    places: Floats
    """How far round the goal each of its points belongs, from 0 to 1."""
    rules: Rules
    outline: Points


def nearest_tiles(goal: Goal, types: Sequence[Symmetry], upright: bool) -> list[Tile]:
    """The best few tiles of each of these `types`, best first."""
    found: list[Scored] = []
    for rounding in ROUNDINGS:
        missing = [one for one in types if all(tile.symmetry != one for _, tile in found)]
        if not missing:
            break
        curve = goal.rounded(rounding)
        with one_blas_thread():
            for trials in _trials(curve, missing, upright):
                tiles = (_hugged(trial, goal, curve) for trial in trials)
                found += distinct([scored(tile, [goal.shape]) for tile in tiles if tile])[:KEPT]
    return [goal.restored(tile) for _, tile in sorted(found, key=itemgetter(0))]


def _hugged(trial: Trial, goal: Goal, curve: Points) -> Tile | None:
    """The finished tile of a `trial` on the `curve`, after it has moved closer to the `goal`."""
    outline = hugging(trial.outline, trial.rules, goal.outside)
    return finished(outline, trial.rules.cut, trial.places, curve, goal.curve)


def scored(tile: Tile, shapes: Sequence[Any], fault_share: float = 1) -> Scored:
    """A tile's score against the polygons that its animals stand for.

    For two animals, the smaller of their two overlaps counts.
    """
    overlap = min(map(overlap_of, tile.animals, shapes))

    steps, bends, lost = np.mean(list(map(_unlikeness, tile.animals, tile.goals)), axis=0)
    faults = {
        "steps": steps,
        "bends": bends,
        "lost parts": lost,
        "tiles on their sides": tilt_of(tile),
        "tiles upside down": tile.motions[:, 1, 1].min() < -0.9,
    }
    score = fault_share * sum(FAULT_WEIGHTS[name] * size for name, size in faults.items()) - overlap
    return score, replace(tile, overlap=overlap)


def _unlikeness(outline: Points, whole_goal: Points) -> tuple[float, float, float]:
    """How far its steps differ from the goal's, and its bends; and how much of the goal is lost."""
    points = outline[::2]
    goal = whole_goal[::2]
    wanted = steps_of(goal)
    strides = (np.roll(one, -5) - one for one in (points, goal))
    bends, wanted_bends = (np.angle(np.roll(one, -6) * one.conj()) for one in strides)
    misses = abs(goal[:, None] - points).min(axis=1)
    return (
        float(np.linalg.norm(steps_of(points) - wanted) / np.linalg.norm(wanted)),
        np.average((bends - wanted_bends) ** 2, weights=abs(wanted)) ** 0.5,
        np.average(misses**4, weights=abs(wanted)) ** 0.25,
    )


def distinct(found: list[Scored]) -> list[Scored]:
    """Best first, without those whose corners are nearly a better one's. The goal's area is 1."""
    kept: list[Scored] = []
    for score, tile in sorted(found, key=itemgetter(0)):
        gaps = (np.linalg.norm(tile.corners[:, None] - other.corners, axis=2) for _, other in kept)
        if all(gap.min(axis=1).max() > 0.15 for gap in gaps):
            kept.append((score, tile))
    return kept


def _trials(curve: Points, types: Sequence[Symmetry], upright: bool) -> Iterator[list[Trial]]:
    """For each type, its best few outlines that do not cross themselves."""
    even = np.arange(POINTS) / POINTS
    axis = UPRIGHT_AXIS if upright else None
    steps = steps_of(along(curve, even))
    sums = running_sums(gaussian_filter1d(steps, SCREENING_BLUR, mode="wrap"))
    cuts = (best_cuts(steps, one, SOLVED, axis, sums) for one in types)
    solved = [
        [_solved(curve, even + start / POINTS, Rules(cut)) for start, cut in some] for some in cuts
    ]
    costs = sorted(trial.cost for some in solved for trial in some)
    worst_refined = costs[min(REFINED + len(types), len(costs) - 1)]
    for some in solved:
        simple: list[Trial] = []
        for trial in sorted(some, key=lambda trial: trial.cost):
            if simple and trial.cost > worst_refined:
                break
            versions = _solved(curve, *slid(curve, trial.places, trial.rules.cut, upright)), trial
            simple += [one for one in versions if is_simple(one.outline)][:1]
        yield sorted(simple, key=lambda trial: trial.cost)[:FINISHED]


def _solved(curve: Points, places: Floats, rules: Rules) -> Trial:
    outline, cost = rules.nearest(along(curve, places))
    return Trial(cost, places, rules, outline)
