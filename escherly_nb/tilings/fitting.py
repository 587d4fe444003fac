"""The ways to cut an outline into a tile's sides, and the tile nearest to a goal for each cut.

Koizumi and Sugihara (2011) saw that this is linear algebra. Outlines are complex numbers here. For
two animals, outlines and goals have two rows.
"""

import cmath
import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from scipy import linalg
from threadpoolctl import ThreadpoolController

from ..engine.arrays import Bools, Floats, Ints, Points
from ..engine.jit import exact_kernel
from .outlines import is_simple
from .symmetries import PAIRINGS, Cut, Symmetry

ROUGHNESS = 1.0
"""Harmonic k of a difference costs k to this power: 0 would blunt legs, and 2 bend the body."""
SLIDES = 5
"""The rounds in which points slide along the goal."""
STIFFNESS = 0.001
"""The strength of the springs between those points."""
HUGS = 10
"""The rounds in which a tile closes on the goal."""
HUG_RATE = 0.8
"""The size of each round's move."""
HUG_REACH = 0.03
"""The distance from the goal at which its pull is nearly full."""
HUG_BIAS = 0.05
"""A push outward, which keeps thin limbs from pinching."""
REDUNDANCY = 1e-11
"""A tiny term that keeps the rules solvable where some follow from the others."""
F = TypeVar("F")


def on_one_thread(function: F) -> F:
    """Run a function on one thread.

    On matrices this small, more threads only get in each other's way.
    """
    return cast(F, ThreadpoolController().wrap(limits=1, user_api="blas")(function))


@cache
def _freedom(count: int, roughness: float, animals: int) -> Floats:
    """How freely an outline's `count` steps change together. Their sum, which is 0, does not."""
    harmonics = abs(np.fft.fftfreq(count, 1 / count))
    spectrum = np.sin(np.pi * harmonics / count) ** 2 / harmonics.clip(1) ** roughness
    return np.kron(np.eye(animals), linalg.circulant(np.fft.ifft(spectrum / spectrum.mean()).real))


def steps_of(outline: Points) -> Points:
    """The steps from each point to the next, and from the last to the first."""
    return np.concatenate([outline[..., 1:], outline[..., :1]], axis=-1) - outline


def _rule_matrices(
    first: Ints, second: Ints, factors: Points, mirrored: Bools, freedom: Floats
) -> tuple[Floats, Floats, Floats]:
    """The rules C, with two rows for each pair of steps; C·F for the `freedom` F; and C·F·Cᵀ."""
    rows = 2 * len(first)
    rules, spread = np.zeros((2, rows, 2 * len(freedom)))
    gram = np.zeros((rows, rows))
    terms = np.empty((rows, 3), np.int64), np.ones((rows, 3))
    _list_terms(first, second, factors, mirrored, len(freedom), *terms)
    _add_terms(*terms, freedom, rules, spread, gram)
    return rules, spread, gram


@exact_kernel()
def _list_terms(
    first: Ints,
    second: Ints,
    factors: Points,
    mirrored: Bools,
    n: int,
    columns: Ints,
    weights: Floats,
) -> None:
    """Write the `columns` and `weights` of each rule's three terms, for an outline of `n` steps."""
    for pair in range(len(first)):
        factor = factors[pair]
        sign = -1.0 if mirrored[pair] else 1.0
        for part in range(2):
            row = 2 * pair + part
            columns[row, 0] = second[pair] + part * n
            columns[row, 1] = first[pair]
            columns[row, 2] = first[pair] + n
            weights[row, 1] = -factor.imag if part else -factor.real
            weights[row, 2] = -sign * factor.real if part else sign * factor.imag


@exact_kernel()
def _add_terms(
    columns: Ints, weights: Floats, freedom: Floats, rules: Floats, spread: Floats, gram: Floats
) -> None:
    n = len(freedom)
    for row in range(len(rules)):
        for term in range(3):
            column = columns[row, term]
            weight = weights[row, term]
            rules[row, column] += weight
            into = spread[row, column // n * n :]
            source = freedom[column % n]
            for step in range(n):
                into[step] += weight * source[step]
        for other in range(row + 1):
            for term in range(3):
                gram[row, other] += weights[other, term] * spread[row, columns[other, term]]
        gram[row, row] += REDUNDANCY


class Rules:
    """What a cut asks of an outline's steps, as a matrix."""

    def __init__(self, cut: Cut, roughness: float = ROUGHNESS) -> None:
        self.cut = cut
        freedom = _freedom(sum(cut.lengths) // cut.animals, roughness, cut.animals)
        self.matrix, self._spread, gram = _rule_matrices(*cut.partners(), freedom)
        """It takes the steps' real parts and then their imaginary ones, and gives their misfits."""
        self._cholesky = linalg.lapack.dpotrf(gram, lower=True)[0]
        """The Cholesky factor of the rules' Gram matrix. LAPACK is called directly, for speed."""

    def whitened(self, misfits: Floats) -> Floats:
        """The `misfits`, scaled so that their sum of squares is the cost of mending them."""
        return linalg.lapack.dtrtrs(self._cholesky, misfits, lower=True)[0]

    def nearest(self, goal: Points) -> tuple[Points, float]:
        """The outline nearest to the `goal` that obeys the rules, and what that change costs.

        This is least squares with a Lagrange multiplier for each rule. The middle stays put.
        """
        steps = steps_of(goal).ravel()
        misfits = self.matrix @ np.concatenate([steps.real, steps.imag])
        multipliers = linalg.lapack.dpotrs(self._cholesky, misfits, lower=True)[0]
        real, imaginary = (multipliers @ self._spread).reshape(2, *goal.shape)
        changes = real + 1j * imaginary
        shifts = changes.cumsum(axis=-1) - changes
        drift = shifts.sum(axis=-1, keepdims=True) / goal.shape[-1]
        return goal - shifts + drift, float(multipliers @ misfits)


def along(curve: Points, places: Floats) -> Points:
    """The points of a closed curve of equal steps at `places`, in fractions of the way round."""
    if curve.ndim == 2:
        return np.array(list(map(along, curve, places)))
    before, past = np.divmod(places * len(curve), 1.0)
    start = curve.take(before.astype(int), mode="wrap")
    end = curve.take(before.astype(int) + 1, mode="wrap")
    return start + past * (end - start)


@cache
def _springs(count: int, animals: int) -> Floats:
    """The matrix of springs between each point and the next, and a weak one that holds each to
    its first place."""
    return np.kron(np.eye(animals), linalg.circulant([2.001, -1, *np.zeros(count - 3), -1]))


def slid(
    curve: Points, places: Floats, cut: Cut, fixed_axis: bool, stiffness: float = STIFFNESS
) -> tuple[Floats, "Rules"]:
    """Better `places` on the goal for the cut's points, and its rules, with the glides' best axis.

    Paired sides need not be equally long on the goal, nor keep pace with each other. The points
    slide by Gauss and Newton's method, and springs between them keep any from skipping a leg.
    """
    count = places.shape[-1]
    first = places
    reach = 0.5 / count
    size = abs(np.diff(curve)).sum() / cut.animals
    springs = stiffness * count * size**2 * _springs(count, cut.animals)
    if not fixed_axis and any(pairing.glide for pairing in cut.pairings):
        cut = _with_best_axis(along(curve, places), cut)
    rules = Rules(cut)
    by_step = rules.matrix.reshape(-1, count)
    by_point = rules.whitened((np.roll(by_step, 1, axis=1) - by_step).reshape(rules.matrix.shape))
    by_x, by_y = np.hsplit(by_point, 2)
    for _ in range(SLIDES):
        points = along(curve, places).ravel()
        chords = along(curve, places + reach) - along(curve, places - reach)
        tangents = chords.ravel() / (2 * reach)
        slopes = by_x * tangents.real + by_y * tangents.imag
        misfits = by_point @ np.concatenate([points.real, points.imag])
        pull = slopes.T @ misfits + springs @ (places - first).ravel()
        slides = linalg.lapack.dposv(slopes.T @ slopes + springs, pull)[1]
        places = _in_order(places - slides.reshape(places.shape))
    return places, rules


def _in_order(places: Floats) -> Floats:
    """The places, with a little room between each and the next, so that none passes another."""
    gaps = np.diff(places, append=places[..., :1] + 1).clip(0.3 / places.shape[-1])
    spaced = (gaps.cumsum(axis=-1) - gaps) / gaps.sum(axis=-1, keepdims=True)
    return spaced + (places - spaced).mean(axis=-1, keepdims=True)


def _with_best_axis(goal: Points, cut: Cut) -> Cut:
    """The cost is nearly a parabola in the axis's angle."""
    turn = 0.15
    trials = (cut._replace(axis=cut.axis * np.exp(1j * turn * way)) for way in (-1, 0, 1))
    before, now, after = (Rules(trial).nearest(goal)[1] for trial in trials)
    curvature = max(before + after - 2 * now, 1e-12)
    best = np.clip((before - after) / (2 * curvature), -2, 2)
    return cut._replace(axis=complex(cut.axis * np.exp(1j * best * turn)))


def hugging(
    outline: Points, rules: Rules, outside: Callable[[Points], Floats], eagerness: Any = 1
) -> Points:
    """An outline that is as close to a goal of area 1 as it comes under the `rules`, before it
    would cross itself.

    outside: gives each point's distance from the goal, which is negative within it.
    eagerness: how hard each animal pulls, up to 1.
    """
    count = outline.shape[-1]
    wave_numbers = abs(np.fft.fftfreq(count, 1 / count))
    ease = 1 / wave_numbers.clip(1) ** ROUGHNESS
    after = np.roll(np.arange(count), -1)
    steps = [outline]
    for _ in range(HUGS):
        outward = -0.5j * (outline[..., after] - outline[..., after - 2])
        gain = -outward * (np.tanh(outside(outline) / HUG_REACH) - HUG_BIAS)
        smoothed = np.fft.ifft(ease * np.fft.fft(gain))
        outline = rules.nearest(outline + HUG_RATE * eagerness * smoothed)[0]
        steps.append(outline)
    return next(one for one in steps[::-3] + steps[:1] if is_simple(one))


# Every way to cut an outline into sides, scored by how well the paired sides agree already.
#
# Written in steps from point to point, each pair of sides is independent of the rest, but for
# closure and a shared glide axis. So its agreement is a running sum, and a cut's score is a few
# lookups.

SHORTEST_SIDE = 2
CONSIDERED = 30
"""So many cuts are looked at for each one that is kept."""
ALIKE = 3
"""Two cuts whose corners are within so many points count as one."""
TURNED, GLIDED, HALVED, TWICE_HALVED = range(4)
"""How the sides that one row of a plan stands for are scored."""


def best_cuts(
    steps: Points, symmetry: Symmetry, count: int, axis: complex | None, sums: Any
) -> list[tuple[int, Cut]]:
    """The best few that differ, each with the point at which it starts. `axis` fixes the glides."""
    plan, factors, lengths = _plan(symmetry, len(steps))
    opposed, along, halved, twice_halved, split = sums
    scores = np.full((len(steps), len(steps) // GROUP_WIDTH + 1), -np.inf)
    rows = np.zeros(scores.shape, np.int64)
    axes = np.ones(scores.shape, complex)
    scratch = np.zeros(lengths.shape[1], np.int64)
    _best_from_each_start(
        plan,
        factors,
        lengths,
        opposed,
        along,
        halved,
        twice_halved,
        axis or 0j,
        scratch,
        scores,
        rows,
        axes,
    )
    order = np.argsort(-scores.round(9), None, "stable")[
        : min(np.isfinite(scores).sum(), CONSIDERED * count)
    ]
    starts = order // scores.shape[1]
    sides = lengths[rows.flat[order]].astype(int)
    for side in plan[plan[:, 0] == TWICE_HALVED, 1]:
        first = split[(starts + sides[:, :side].sum(axis=1)) % len(steps), sides[:, side]]
        sides[:, side], sides[:, side + 1] = first, sides[:, side] - first
    kept = _unlike(starts[:, None] + sides.cumsum(axis=1) - sides, len(steps), count)
    return [
        (int(starts[n]), Cut(symmetry, tuple(sides[n].tolist()), complex(axes.flat[order[n]])))
        for n in kept
    ]


def _unlike(corners: Ints, points: int, count: int) -> list[int]:
    """The first `count` rows of `corners` that are not like an earlier one which was kept.

    A corner is the index of one of the outline's `points`.
    """
    kept: list[int] = []
    left = np.arange(len(corners))
    while len(left) and len(kept) < count:
        kept.append(left[0])
        is_near = np.zeros(points, bool)
        is_near[(corners[left[0], :, None] + np.arange(-ALIKE, ALIKE + 1)) % points] = True
        is_alike = is_near[corners[left] % points].all(axis=1)
        left = left[~is_alike]
    return kept


@cache
def _plan(symmetry: Symmetry, count: int) -> tuple[Ints, Points, Ints]:
    """Rows of a kind and two sides; a factor for each; and all the ways to share `count` steps.

    Two half-turned sides in a row are scored as one, at their best split. The second has length 0.
    """
    pairings = PAIRINGS[symmetry]
    rows = []
    halves = {one.first for one in pairings if one.first == one.second}
    for one in (one for one in pairings if one.first not in halves or one.first - 1 not in halves):
        rotation = HALVED if one.first in halves else TURNED
        kind = GLIDED if one.glide else rotation
        kind = TWICE_HALVED if kind == HALVED and one.first + 1 in halves else kind
        rows.append(
            (kind, one.first, one.second, one.glide or -cmath.exp(1j * math.radians(one.degrees)))
        )
    plan = np.array([row[:3] for row in rows])
    factors = np.array([row[3] for row in rows], complex)
    uses = np.where(plan[:, 0] < HALVED, 2, 1)
    least = np.where(plan[:, 0] == TWICE_HALVED, 2, 1) * SHORTEST_SIDE
    free = np.indices(count // uses[:-1] + 1, np.int16).reshape(len(plan) - 1, -1).T
    last, left = np.divmod(count - free @ uses[:-1], uses[-1])
    each = np.column_stack([free, last])
    each = each[(left == 0) & (each >= least).all(axis=1)]
    lengths = np.zeros((len(each), 1 + max(one.second for one in pairings)), np.int16)
    lengths[:, plan[:, 1]] = lengths[:, plan[:, 2]] = each
    return plan, factors, lengths


def running_sums(steps: Points) -> tuple[Points, Points, Floats, Floats, Ints]:
    """How well k steps from point i agree with others. The first two go by [i, j, k].

    They are: with the k that end at j, backward; with the k from j, mirrored; with themselves,
    backward; as two such sides; and the length of the first of those two.
    """
    n = len(steps)
    opposed, along = np.zeros((2, n, n, n // 2 + 1), complex)
    halved = np.zeros((n, n + 1))
    twice_halved = np.full((n, n + 1), -np.inf)
    sums = opposed, along, halved, twice_halved, np.zeros((n, n + 1), np.int64)
    _run_sums(steps, *sums)
    return sums


@exact_kernel()
def _run_sums(
    steps: Points, opposed: Points, along: Points, halved: Floats, twice_halved: Floats, split: Ints
) -> None:
    n = len(steps)
    for i in range(n):
        for j in range(n):
            for k in range(n // 2):
                step = steps[(i + k) % n]
                opposed[i, j, k + 1] = opposed[i, j, k] + step.conjugate() * steps[(j - 1 - k) % n]
                along[i, j, k + 1] = along[i, j, k] + step * steps[(j + k) % n]
        for k in range(n + 1):
            for j in range(k):
                forward = steps[(i + j) % n].conjugate()
                backward = steps[(i + k - 1 - j) % n]
                halved[i, k] += (forward * backward).real / 2
    for i in range(n):
        for k in range(n + 1):
            for j in range(SHORTEST_SIDE, k - SHORTEST_SIDE + 1):
                both = halved[i, j] + halved[(i + j) % n, k - j]
                if both > twice_halved[i, k]:
                    twice_halved[i, k] = both
                    split[i, k] = j


GROUP_WIDTH = 6
"""From each start, the best cut is kept for each run of so many lengths of the first side."""


@exact_kernel()
def _best_from_each_start(
    plan: Ints,
    factors: Points,
    lengths: Ints,
    opposed: Points,
    along: Points,
    halved: Floats,
    twice_halved: Floats,
    axis: complex,
    corners: Ints,
    scores: Floats,
    rows: Ints,
    axes: Points,
) -> None:
    """Write, by start and group: the best score, its row of `lengths`, and its glides' axis."""
    n = len(opposed)
    for start in range(n):
        for row in range(len(lengths)):
            at = start
            for side in range(len(corners)):
                corners[side] = at
                at += lengths[row, side]
                at -= n * (at >= n)
            score = 0.0
            glide = 0j
            for pair in range(len(plan)):
                kind = plan[pair, 0]
                i = corners[plan[pair, 1]]
                j = corners[plan[pair, 2]]
                k = lengths[row, plan[pair, 1]]
                if kind == TURNED:
                    wrapped = j + k - n * (j + k >= n)
                    score += (opposed[i, wrapped, k] * factors[pair]).real
                elif kind == GLIDED:
                    glide += factors[pair].real * along[i, j, k]
                else:
                    score += halved[i, k] if kind == HALVED else twice_halved[i, k]
            size = math.sqrt(glide.real**2 + glide.imag**2)
            score += (glide * axis.conjugate()).real if axis else size
            group = lengths[row, 0] // GROUP_WIDTH
            if score > scores[start, group]:
                scores[start, group] = score
                rows[start, group] = row
                best_axis = glide / size if size else 1
                axes[start, group] = axis if axis else best_axis
