"""The search for the tile that is nearest to an outline, and the finishing of what it finds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from ..engine.arrays import Floats, Ints, Points
from ..engine.geometry.groups import runs
from .fitting import Rules, along, best_cuts, hugging, on_one_thread, running_sums, slid, steps_of
from .symmetries import Cut, Symmetry, types_for
from .tile import (
    Tile,
    checked_outline,
    distance_from,
    even_curve,
    is_simple,
    overlap_of,
    plainer,
    signed_areas,
    tilt_of,
)

# From a tile of the search's few points to a smooth one with the goal's detail.

FINER = 4
"""A finished tile has so many times as many points."""
FINISHING_BLUR = 2.0
"""A finished tile is blurred over so many of its steps."""
DETAIL_SIZE = 5.0
"""The goal's detail is whatever is smaller than so many steps."""
DETAIL_SHARES = 0.55, 0
"""Of the detail that is put back: the first with which the outline does not cross itself."""


def finished(outline: Points, cut: Cut, places: Floats, curve: Points, goal: Points) -> Tile | None:
    """The `outline` stands for these `places` on the `curve`, which may be a blurred `goal`."""
    cut = cut._replace(lengths=tuple(FINER * length for length in cut.lengths))
    coarse = np.arange(len(outline) + 1)
    fine = np.arange(len(outline) * FINER) / FINER
    places = np.interp(fine, coarse, np.append(places, places[0] + 1))
    sides = np.repeat(np.arange(len(cut.lengths)), cut.lengths)

    def blurred(steps: Points, width: float) -> Points:
        return _blurred_by_side(steps, np.append(cut.corners, len(steps)), width)

    def unshifted(steps: Points) -> Points:
        return steps - (np.add.reduceat(steps, cut.corners) / cut.lengths)[sides]

    plain = blurred(steps_of(outline).repeat(FINER) / FINER, FINISHING_BLUR)
    wanted = blurred(steps_of(along(curve, places)), 1.0)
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
        steps = plain + share * change
        points = outline[0] + steps.cumsum() - steps
        if is_simple(points):
            return Tile(points, along(goal, places), cut, 0)
    return None


def _blurred_by_side(steps: Points, ends: Ints, width: float) -> Points:
    """Each side by itself, mirrored at its ends, so that no corner moves."""
    reach = int(4 * width)
    weights = [math.exp(-0.5 * (offset / width) ** 2) for offset in range(-reach, reach + 1)]
    side, step = runs(np.diff(ends))
    length = np.diff(ends)[side]
    others = (step + np.arange(-reach, reach + 1)[:, None]) % (2 * length)
    mirrored = np.minimum(others, 2 * length - 1 - others)
    return (np.array(weights)[:, None] * steps[ends[side] + mirrored]).sum(axis=0) / sum(weights)


# Escherization, after Kaplan and Salesin (2000) and Nagata and Imahori (2020).

POINTS = 80
SOLVED = 16
"""The cuts of each type that are solved."""
REFINED = 12
"""The cheapest cuts of all, whose points then slide."""
FINISHED = 3
"""The tiles of each type that are finished."""
KEPT = 2
"""The tiles of each type that are kept."""
SCREENING_BLUR = 1.5
"""In steps."""
ROUNDINGS = 0, 0.01, 0.025, 0.06, 0.15, 0.3
"""If every tile of a type crosses itself, the goal is blurred by each share of its rim in turn."""
UPRIGHT_AXIS = -1 + 0j
FAULT_WEIGHTS = {
    "steps": 0.3,
    "bends": 0.5,
    "lost parts": 1,
    "tiles on their sides": 0.1,
    "tiles upside down": 0.012,
}
"""What counts against a tile's overlap in ranking it. Overlap alone would choose blunt ones."""


class Trial(NamedTuple):
    cost: float
    places: Floats
    rules: Rules
    outline: Points


def escherize(outline: ArrayLike, symmetry: Any = None, *, upright: bool = False) -> list[Tile]:
    """The tiles that are nearest to an outline, best first, with the best of each type among them.

    outline: (N, 2) points in order round a shape, in either direction, with y up.
    symmetry: one isohedral type, such as "IH4"; or a group, such as "pg". By default, all.
    upright: whether to keep to tilings in which no tile is turned over or on its side.
    """
    types = types_for(symmetry, upright)
    return nearest_tiles(checked_outline(outline), types, upright)


@on_one_thread
def nearest_tiles(
    shape: Any, types: Sequence[Symmetry], upright: bool, is_plain: bool = False
) -> list[Tile]:
    """For a Shapely polygon. One that `is_plain` is taken as it is, the same with any GEOS."""
    middle = complex(*shape.centroid.coords[0])
    size = np.sqrt(shape.area)
    shape = shapely.transform(
        shape.normalize(), lambda points: (points - (middle.real, middle.imag)) / size
    )
    curve = even_curve(shape if is_plain else plainer(shape))
    shape = shape if is_plain else shape.simplify(0.002)
    outside = distance_from(shape)
    scored: list[tuple[float, Tile]] = []
    for rounding in ROUNDINGS:
        missing = [one for one in types if all(tile.symmetry != one for _, tile in scored)]
        if missing:
            blurred = (
                gaussian_filter1d(curve, rounding * len(curve), mode="wrap") if rounding else curve
            )
            blurred = blurred * np.sqrt(signed_areas(curve) / signed_areas(blurred))
            for trials in _trials(blurred, missing, upright):
                tiles = (
                    finished(_hugged(one, outside), one.rules.cut, one.places, blurred, curve)
                    for one in trials
                )
                found = [_scored(tile, shape) for tile in tiles if tile]
                scored += _distinct(sorted(found, key=lambda pair: pair[0]))[:KEPT]
    scored.sort(key=lambda pair: pair[0])
    return [
        replace(t, points=t.points * size + middle, goal=t.goal * size + middle) for _, t in scored
    ]


def _hugged(trial: Trial, outside: Callable[[Points], Floats]) -> Points:
    """Its outline, as close to the goal as it comes before it would cross itself."""
    steps = [trial.outline, *hugging(trial.outline, trial.rules, outside)]
    return next(one for one in steps[::-3] + steps[:1] if is_simple(one))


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


def _scored(tile: Tile, shape: Any) -> tuple[float, Tile]:
    """A score that is lower for a better tile, and the tile with its overlap."""
    overlap = overlap_of(tile.points, shape)
    points = tile.points[::2]
    goal = tile.goal[::2]
    steps = steps_of(points)
    wanted = steps_of(goal)
    strides = (np.roll(outline, -5) - outline for outline in (points, goal))
    bends, wanted_bends = (np.angle(np.roll(one, -6) * one.conj()) for one in strides)
    misses = abs(goal[:, None] - points).min(axis=1)
    faults = {
        "steps": np.linalg.norm(steps - wanted) / np.linalg.norm(wanted),
        "bends": np.average((bends - wanted_bends) ** 2, weights=abs(wanted)) ** 0.5,
        "lost parts": np.average(misses**4, weights=abs(wanted)) ** 0.25,
        "tiles on their sides": tilt_of(tile),
        "tiles upside down": tile.motions[:, 1, 1].min() < -0.9,
    }
    score = sum(FAULT_WEIGHTS[name] * size for name, size in faults.items()) - overlap
    return score, replace(tile, overlap=overlap)


def _distinct(scored: list[tuple[float, Tile]]) -> list[tuple[float, Tile]]:
    """Without those whose corners are nearly a better one's. The goal's area is 1."""
    kept: list[tuple[float, Tile]] = []
    for score, tile in scored:
        gaps = (np.linalg.norm(tile.corners[:, None] - other.corners, axis=2) for _, other in kept)
        if all(gap.min(axis=1).max() > 0.15 for gap in gaps):
            kept.append((score, tile))
    return kept
