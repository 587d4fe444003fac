"""The ways to cut an outline into a tile's sides, and the tile nearest to a goal for each cut.

Koizumi and Sugihara (2011) saw that this is linear algebra. The goal is the outline that a tile
should resemble. Points are complex numbers, and a step leads from one point to the next. A cut
pairs up the steps, and each pair must obey a linear rule. For two animals, outlines and goals have
two rows.
"""

import cmath
import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from ..engine.arrays import Floats, Ints, Points
from ..engine.jit import exact_kernel
from .outlines import is_simple
from .symmetries import PAIRINGS, Cut, Symmetry

ROUGHNESS = 1.0
"""A change to an outline that waves k times on the way round costs k to this power.

With 0, legs would be blunted. With 2, the whole body would bend."""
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


@cache
def _freedom(count: int, roughness: float, animals: int) -> Floats:
    """The matrix of how readily an outline's `count` steps change together.

    Smooth changes come most readily. The steps' sum cannot change, so the outline stays closed.
    """
    harmonics = abs(np.fft.fftfreq(count, 1 / count))
    spectrum = np.sin(np.pi * harmonics / count) ** 2 / harmonics.clip(1) ** roughness
    return np.kron(np.eye(animals), linalg.circulant(np.fft.ifft(spectrum / spectrum.mean()).real))


def steps_of(outline: Points) -> Points:
    """The steps from each point to the next, and from the last to the first."""
    return np.concatenate([outline[..., 1:], outline[..., :1]], axis=-1) - outline


def _rule_matrices(cut: Cut, freedom: Floats) -> tuple[Floats, Floats, Floats]:
    """The rules C; C·F for the `freedom` F; and the lower half of C·F·Cᵀ.

    Each pair of steps has a rule for x and one for y: the second step, less the first step times
    their factor, must be 0. So a rule has three terms: the second's x or y, and the first's two.
    """
    first, second, factors, mirrored = cut.partners()
    n = len(freedom)
    columns = np.array([second, first, first + n, second + n, first, first + n]).T.reshape(-1, 3)
    by_x = -factors
    by_y = by_x * np.where(mirrored, -1j, 1j)
    weights = np.ones(columns.shape)
    weights[:, 1] = by_x.view(float)
    weights[:, 2] = by_y.view(float)
    rules, spread = np.zeros((2, len(columns), 2 * n))
    gram = np.zeros((len(columns), len(columns)))
    _add_terms(columns, weights, freedom, rules, spread, gram)
    return rules, spread, gram


@exact_kernel()
def _add_terms(
    columns: Ints, weights: Floats, freedom: Floats, rules: Floats, spread: Floats, gram: Floats
) -> None:
    """Fill the three matrices. With only three terms in a rule, this beats a matrix product."""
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
    """The linear rules that an outline's steps must obey, for its sides to fit as a cut says."""

    def __init__(self, cut: Cut, roughness: float = ROUGHNESS) -> None:
        self.cut = cut
        freedom = _freedom(sum(cut.lengths) // cut.animals, roughness, cut.animals)
        self.matrix, self._spread, gram = _rule_matrices(cut, freedom)
        """The matrix takes the steps' x and then their y, and gives each rule's misfit."""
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
    """The cut with its glides' axis turned to where the `goal` needs the least change.

    That cost is nearly a parabola in the axis's angle, so three trials find its lowest point.
    """
    turn = 0.15
    trials = (cut._replace(axis=cut.axis * np.exp(1j * turn * way)) for way in (-1, 0, 1))
    before, now, after = (Rules(trial).nearest(goal)[1] for trial in trials)
    curvature = max(before + after - 2 * now, 1e-12)
    best = np.clip((before - after) / (2 * curvature), -2, 2)
    return cut._replace(axis=complex(cut.axis * np.exp(1j * best * turn)))


def hugging(
    outline: Points, rules: Rules, outside: Callable[[Points], Floats], eagerness: Any = 1
) -> Points:
    """The `outline`, moved toward a goal of area 1 while it still obeys the `rules`.

    It stops before it would cross itself.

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
TURNED, GLIDED, HALF_TURN, TWO_HALF_TURNS = range(4)
"""The kinds of fit that are scored. A shift counts as a turn of 0°."""


class RunningSums(NamedTuple):
    """How well the k steps from an outline's point i agree with other runs of k steps."""

    turned: Points
    """[i, j, k]: with the k steps that end at point j, taken backward."""
    glided: Points
    """[i, j, k]: with the mirror image of the k steps from point j."""
    half_turn: Floats
    """[i, k]: with themselves, taken backward."""
    two_half_turns: Floats
    """[i, k]: with themselves, if they are split into two sides that each make a half turn."""
    best_split: Ints
    """[i, k]: the length of the first of those two sides."""


def best_cuts(
    steps: Points, symmetry: Symmetry, count: int, axis: complex | None, sums: RunningSums
) -> list[tuple[int, Cut]]:
    """The `count` best cuts that are unlike each other, each with the point at which it starts.

    axis: the direction that glides must have, squared; or None, to let each cut take its best.
    """
    plan, factors, lengths = _plan(symmetry, len(steps))
    scores = np.full((len(steps), len(steps) // GROUP_WIDTH + 1), -np.inf)
    rows = np.zeros(scores.shape, np.int64)
    axes = np.ones(scores.shape, complex)
    scratch = np.zeros(lengths.shape[1], np.int64)
    _best_from_each_start(plan, factors, lengths, sums, axis or 0j, scratch, scores, rows, axes)
    order = np.argsort(-scores.round(9), None, "stable")[
        : min(np.isfinite(scores).sum(), CONSIDERED * count)
    ]
    starts = order // scores.shape[1]
    sides = lengths[rows.flat[order]].astype(int)
    for side in plan[plan[:, 0] == TWO_HALF_TURNS, 1]:
        corner = (starts + sides[:, :side].sum(axis=1)) % len(steps)
        first = sums.best_split[corner, sides[:, side]]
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
    """What to score for a symmetry, and all the ways to share `count` steps among its sides.

    The plan has a row for each fit: its kind and its two sides. Each row has a factor, by which
    its running sum is multiplied. Two half-turned sides in a row are scored as one side, at their
    best split, and so the second is given a length of 0.
    """
    pairings = PAIRINGS[symmetry]
    half_turned = {one.first for one in pairings if one.first == one.second}
    rows: list[tuple[int, int, int, complex]] = []
    for first, second, degrees, glide in pairings:
        if glide:
            rows.append((GLIDED, first, second, glide))
        elif first != second:
            rows.append((TURNED, first, second, -cmath.exp(1j * math.radians(degrees))))
        elif first + 1 in half_turned:
            rows.append((TWO_HALF_TURNS, first, second, 1))
        elif first - 1 not in half_turned:
            rows.append((HALF_TURN, first, second, 1))
    plan = np.array([row[:3] for row in rows])
    factors = np.array([row[3] for row in rows], complex)
    uses = np.where(plan[:, 1] == plan[:, 2], 1, 2)
    least = np.where(plan[:, 0] == TWO_HALF_TURNS, 2, 1) * SHORTEST_SIDE
    free = np.indices(count // uses[:-1] + 1, np.int16).reshape(len(plan) - 1, -1).T
    last, left = np.divmod(count - free @ uses[:-1], uses[-1])
    each = np.column_stack([free, last])
    each = each[(left == 0) & (each >= least).all(axis=1)]
    lengths = np.zeros((len(each), 1 + max(one.second for one in pairings)), np.int16)
    lengths[:, plan[:, 1]] = lengths[:, plan[:, 2]] = each
    return plan, factors, lengths


def running_sums(steps: Points) -> RunningSums:
    n = len(steps)
    sums = RunningSums(
        turned=np.zeros((n, n, n // 2 + 1), complex),
        glided=np.zeros((n, n, n // 2 + 1), complex),
        half_turn=np.zeros((n, n + 1)),
        two_half_turns=np.full((n, n + 1), -np.inf),
        best_split=np.zeros((n, n + 1), np.int64),
    )
    _fill_sums(steps, *sums)
    return sums


@exact_kernel()
def _fill_sums(
    steps: Points,
    turned: Points,
    glided: Points,
    half_turn: Floats,
    two_half_turns: Floats,
    best_split: Ints,
) -> None:
    n = len(steps)
    for i in range(n):
        for j in range(n):
            for k in range(n // 2):
                step = steps[(i + k) % n]
                turned[i, j, k + 1] = turned[i, j, k] + step.conjugate() * steps[(j - 1 - k) % n]
                glided[i, j, k + 1] = glided[i, j, k] + step * steps[(j + k) % n]
        for k in range(n + 1):
            for j in range(k):
                forward = steps[(i + j) % n].conjugate()
                backward = steps[(i + k - 1 - j) % n]
                half_turn[i, k] += (forward * backward).real / 2
    for i in range(n):
        for k in range(n + 1):
            for split in range(SHORTEST_SIDE, k - SHORTEST_SIDE + 1):
                both = half_turn[i, split] + half_turn[(i + split) % n, k - split]
                if both > two_half_turns[i, k]:
                    two_half_turns[i, k] = both
                    best_split[i, k] = split


GROUP_WIDTH = 6
"""From each start, the best cut is kept for each run of so many lengths of the first side."""


@exact_kernel()
def _best_from_each_start(
    plan: Ints,
    factors: Points,
    lengths: Ints,
    sums: RunningSums,
    axis: complex,
    corners: Ints,
    scores: Floats,
    rows: Ints,
    axes: Points,
) -> None:
    """Write, by start and group: the best score, its row of `lengths`, and its glides' axis."""
    turned, glided, half_turn, two_half_turns, _ = sums
    n = len(turned)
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
                    score += (turned[i, wrapped, k] * factors[pair]).real
                elif kind == GLIDED:
                    glide += factors[pair].real * glided[i, j, k]
                else:
                    score += half_turn[i, k] if kind == HALF_TURN else two_half_turns[i, k]
            size = math.sqrt(glide.real**2 + glide.imag**2)
            score += (glide * axis.conjugate()).real if axis else size
            group = lengths[row, 0] // GROUP_WIDTH
            if score > scores[start, group]:
                scores[start, group] = score
                rows[start, group] = row
                best_axis = glide / size if size else 1
                axes[start, group] = axis if axis else best_axis
