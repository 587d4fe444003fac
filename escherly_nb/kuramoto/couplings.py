"""The ways to work out each oscillator's field: the sum Σⱼ Aᵢⱼ zⱼ of the waves that reach it.

An oscillator's *wave* is z = exp(iθ). Each class here has the same two methods: `listen` takes in
everyone's waves, and then `field` gives one oscillator's sum.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Ints, Points
from ..engine.jit import any_int, compiled, each, portable
from ..engine.workers import on_threads

IN_NUMPY = 0
"""In place of a number of threads: nothing is compiled."""
IN_ONE_CALL = -1
"""In place of a number of threads: many whole steps are taken in one compiled call."""
BLOCK = 256
"""Threads get whole blocks of oscillators, so that no rounding depends on how many there are."""
DENSE_SHARE = 0.2
"""A graph with over this share of all possible arcs is quicker as a dense matrix."""
LEAST_DENSE = 16
"""That holds from so many nodes up."""


def _share_among_threads(
    threads: int, count: int, job: Callable[..., None], *arguments: Any
) -> None:
    if threads == IN_NUMPY:
        return job(0, count, *arguments)
    share = BLOCK * (count // (BLOCK * threads) + 1)
    ends = [min(number * share, count) for number in range(threads + 1)]
    return on_threads(lambda n: compiled(job)(ends[n], ends[n + 1], *arguments), threads)


@portable(in_python=_share_among_threads)
def share_out(threads: int, count: int, job: Callable[..., None], *arguments: Any) -> None:
    """Call ``job(low, high, *arguments)`` on ranges that cover all numbers below `count`."""
    job(any_int(0), count, *arguments)


class AllToAll(NamedTuple):
    """Everyone feels the same field, which is the mean wave."""

    mean: Points

    @portable()
    def listen(self, waves: Points, harmonic: int, moment: float, threads: int) -> None:
        self.mean[0] = mean_of(waves)

    @portable()
    def field(self, i: int) -> complex:
        return self.mean[0]


@portable("reassoc", in_python=np.mean)
def mean_of(waves: Points) -> complex:
    total = 0j
    for i in each(0, len(waves)):
        total += waves[i]
    return total * (1 / len(waves))


class Sparse(NamedTuple):
    """A sparse matrix by rows. Row i has the arcs from ``starts[i]`` up to ``starts[i + 1]``."""

    starts: Ints
    sources: Ints
    weights: Any
    """It may be empty if all are 1. They are complex if each arc has a lag of its own."""
    fields: Points

    @portable()
    def listen(self, waves: Points, harmonic: int, moment: float, threads: int) -> None:
        share_out(threads, len(self.fields), sum_rows, self, waves)

    @portable()
    def field(self, i: int) -> complex:
        return self.fields[i]


def _sum_rows_in_numpy(low: int, high: int, matrix: Sparse, waves: Points) -> None:
    running_sums = np.append(0, _term(matrix, waves, slice(None)).cumsum())
    matrix.fields[:] = np.diff(running_sums[matrix.starts])


@portable("nnan", in_python=_sum_rows_in_numpy)
def sum_rows(low: int, high: int, matrix: Sparse, waves: Points) -> None:
    """Rows are short, so a loop's own cost matters. Taking two arcs at a time halves it."""
    one = np.uint64(1)
    arc = np.uint64(matrix.starts[low])
    for row in each(low, high):
        total = 0j
        end = matrix.starts[row + one]
        while arc + one < end:
            total += _term(matrix, waves, arc) + _term(matrix, waves, arc + one)
            arc += one + one
        if arc < end:
            total += _term(matrix, waves, arc)
            arc += one
        matrix.fields[row] = total


@portable("nnan")
def _term(matrix: Sparse, waves: Points, arc: Any) -> Any:
    wave = waves[matrix.sources[arc]]
    return matrix.weights[arc] * wave if len(matrix.weights) else wave


class Dense(NamedTuple):
    """One run or several side by side, whose fields are one matrix product for BLAS."""

    matrix: Any
    table: Any
    """The waves, seen in the type of the weights, with a row for each node."""
    product: Any
    fields: Points
    """The `product`, seen as a complex number for each oscillator."""

    @portable()
    def listen(self, waves: Points, harmonic: int, moment: float, threads: int) -> None:
        share_out(threads, len(self.product), _dense_product, self.matrix, self.table, self.product)

    @portable()
    def field(self, i: int) -> complex:
        return self.fields[i]


@portable(allocates=True)
def _dense_product(low: int, high: int, matrix: Any, table: Any, product: Any) -> None:
    for first in range(low, high, BLOCK):
        rows = slice(first, first + BLOCK)
        np.dot(matrix[rows], table, product[rows])


class Batched(Dense):
    """The same for a `Sparse` matrix. The `table` is flat, and each source is a place in it."""

    @portable()
    def listen(self, waves: Points, harmonic: int, moment: float, threads: int) -> None:
        sparse_product(self.matrix, self.table, self.product)


@portable()
def sparse_product(matrix: Sparse, table: Any, product: Any) -> None:
    """Each arc adds a whole stretch of the `table` to its row, which makes a quick vector loop."""
    product[:] = 0
    for row in range(len(product)):
        total = product[row]
        for arc in each(matrix.starts[row], matrix.starts[row + 1]):
            weight = matrix.weights[arc]
            source = matrix.sources[arc]
            for i in each(0, len(total)):
                total[i] += weight * table[source + i]


def coupling_for(matrix: Any, waves: Points) -> Any:
    """The quickest way for a SciPy `matrix`, or None for all to all, to act on these `waves`."""
    if matrix is None:
        return AllToAll(np.zeros(1, complex))
    count = matrix.shape[0]
    table = waves.view(matrix.dtype).reshape(count, -1)
    fields = np.zeros_like(waves)
    product = fields.view(matrix.dtype).reshape(count, -1)
    if count >= LEAST_DENSE and matrix.nnz > DENSE_SHARE * count**2:
        return Dense(matrix.toarray(), table, product, fields)
    if len(waves) == count:
        weights = matrix.data[:0] if (matrix.data == 1).all() else matrix.data
        return by_rows(matrix.indptr, matrix.indices, weights)
    arcs = by_rows(matrix.indptr, matrix.indices * table.shape[1], matrix.data)
    return Batched(arcs, table.ravel(), product, fields)


def by_rows(starts: Ints, sources: Ints, weights: Any) -> Sparse:
    fields = np.zeros(len(starts) - 1, complex)
    return Sparse(starts.astype(np.uint32), sources.astype(np.uint32), weights.copy(), fields)
