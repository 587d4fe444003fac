"""Delays: each oscillator feels the others' waves as they were some time ago.

Past waves are kept at evenly spaced *ticks*. A delay falls between ticks, so its wave is
interpolated from the nearest few. That turns each arc into as many *taps*, each of which reads one
tick with a fixed weight. The field is then a sparse matrix of taps times the history.

A far tap reads what is long settled, so its part of the field is summed for many ticks ahead at
once, in a vector loop. A near tap is summed at every stage.
"""

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Floats, Ints, Points
from ..engine.jit import each, portable
from .couplings import Span, Sparse, by_rows, mean_of, number_at, sparse_product, sum_rows

MOST_AHEAD = 128
NEAR_PERCENT = 8
"""About so many of the taps are left to be near."""


class Delayed(NamedTuple):
    near: Sparse
    far: Sparse
    history: Points
    """(harmonics, nodes, 2 · length). Each wave is written twice, a length apart, so that the last
    `length` ticks always lie in one piece. If all couple to all, it has only the mean wave."""
    table: Any
    """The `history` of each harmonic, flat, and seen in the type of the weights."""
    planes: Floats
    """The `history` once more, seen as planes."""
    ahead: Points
    """(harmonics, nodes, ticks): the far taps' sums."""
    product: Any
    """The array `ahead`, seen in the type of the weights."""
    next_sum: Ints
    """For each harmonic, the tick at which `ahead` runs out."""
    ticks_in_a_step: int

    @portable()
    def listen(self, waves: Floats, harmonic: int, moment: float, span: Span) -> None:
        history = self.history[harmonic]
        ahead = self.ahead[harmonic]
        length = history.shape[1] // 2
        tick = round(moment * self.ticks_in_a_step)
        now = tick % length
        for node in each(0, len(history)):
            wave = number_at(waves, node) if len(history) > 1 else mean_of(waves)
            history[node, now] = history[node, now + length] = wave
        if tick == self.next_sum[harmonic]:
            numbers_in_a_wave = 16 // self.table.itemsize
            window = self.table[harmonic, now * numbers_in_a_wave :]
            sparse_product(self.far, window, self.product[harmonic])
            self.next_sum[harmonic] += ahead.shape[1]
        sum_rows(Span(0, len(history), 1), self.near, self.planes[harmonic, :, now:])
        column = tick % ahead.shape[1]
        for node in each(0, len(history)):
            self.near.fields[0, node] += ahead[node, column].real
            self.near.fields[1, node] += ahead[node, column].imag

    @portable()
    def field(self, i: Any) -> complex:
        return self.near.field(i if self.history.shape[1] > 1 else np.uint64(0))


def delayed(
    matrix: Any,
    delays: Floats,
    theta0: Floats,
    omega: Floats,
    harmonics: int,
    step: float,
    ticks: int,
) -> Delayed:
    """The delayed coupling for a SciPy `matrix` with `delays` on its arcs. With one row, it acts on
    the mean wave.

    ticks: how many there are in a `step`. With 1, waves are interpolated along a line, and with 2
        along a cubic.
    """
    count = matrix.shape[0]
    tick = step / ticks
    ages, shares = _lagrange(np.broadcast_to(delays / tick, matrix.nnz), 2 * ticks)
    length = ages.max(initial=0) + 2
    places = 2 * length * matrix.indices[:, None] + length - ages
    weights = matrix.data[:, None] * shares
    usual_age = np.percentile(np.append(ages[:, 0], length), NEAR_PERCENT)
    ahead = int(np.clip(usual_age - 1, 1, MOST_AHEAD))

    def taps(chosen: Any, stride: int) -> Sparse:
        chosen &= abs(shares) > 1e-9
        before = np.append(0, chosen.sum(axis=1).cumsum())
        return by_rows(before[matrix.indptr], stride * places[chosen], weights[chosen])

    # Before the first time, each oscillator has turned at its own frequency.
    history = np.empty((harmonics, count, 2 * length), complex)
    multiples = np.arange(1, harmonics + 1)[:, None]
    waves = np.exp(1j * multiples * (theta0 - omega * length * tick))
    turn = np.exp(1j * multiples * omega * tick)
    for place in range(length):
        history[..., place] = waves if count > 1 else waves.mean(axis=1, keepdims=True)
        waves *= turn
    history[..., length:] = history[..., :length]
    sums = np.zeros((harmonics, count, ahead), complex)
    return Delayed(
        near=taps(ages <= ahead, 1),
        far=taps(ages > ahead, 16 // weights.itemsize),
        history=history,
        table=history.reshape(harmonics, -1).view(weights.dtype),
        planes=history.view(float).reshape(harmonics, -1, 2).swapaxes(1, 2),
        ahead=sums,
        product=sums.view(weights.dtype),
        next_sum=np.zeros(harmonics, int),
        ticks_in_a_step=ticks,
    )


def _lagrange(ticks_ago: Floats, points: int) -> tuple[Ints, Floats]:
    """For each delay, the ages of so many ticks round it, and their shares in its value."""
    youngest = np.maximum(ticks_ago.astype(int) + 1 - points // 2, 0)
    ages = youngest[:, None] + np.arange(points)
    shares = np.ones(ages.shape)
    for one, other in permutations(range(points), 2):
        shares[:, one] *= (ticks_ago - ages[:, other]) / (one - other)
    return ages, shares
