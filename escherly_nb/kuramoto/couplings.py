"""The ways to work out each oscillator's field: the sum Σⱼ Aᵢⱼ zⱼ of the waves that reach it.

An oscillator's *wave* is z = exp(iθ). Waves and fields are stored as *planes*: a row of real parts
above a row of imaginary parts, which suits vector loops. Each way has the same two methods:
`listen` takes in everyone's waves, and then `field` gives one oscillator's sum.
"""

import cmath
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Floats, Ints, Points
from ..engine.jit import F, compiled, each, portable
from ..engine.workers import on_threads

IN_NUMPY = 0
"""In place of a number of threads: nothing is compiled."""
IN_ONE_CALL = -1
"""In place of a number of threads: many whole steps are taken in one compiled call."""
BLOCK = 256
"""Threads get whole blocks of oscillators, so that no rounding depends on how many there are."""
DENSE_SHARE = 0.1
"""Runs on a graph with over this share of all possible arcs are quicker with a dense matrix."""


class Span(NamedTuple):
    """The indices from `low` up to `high`, and the number of threads that may share them."""

    low: int
    high: int
    threads: int


def shared(*fastmath_flags: str, in_numpy: Any = None) -> Callable[[F], F]:
    """Make a function of a `Span` portable. When Python calls it, each thread takes a part."""

    def decorate(job: F) -> F:
        def in_python(span: Span, *given: Any) -> None:
            if span.threads == IN_NUMPY:
                return (in_numpy or job)(span, *given)
            share = BLOCK * (span.high // (BLOCK * span.threads) + 1)
            parts = [
                Span(low, min(low + share, span.high), 1) for low in range(0, span.high, share)
            ]
            return on_threads(lambda n: compiled(in_python)(parts[n], *given), len(parts))

        return portable(*fastmath_flags, in_python=in_python)(job)

    return decorate


@portable("nnan")
def number_at(planes: Floats, i: Any) -> Any:
    return planes[0, i] + 1j * planes[1, i]


class AllToAll(NamedTuple):
    """Everyone feels the same field, which is the mean wave."""

    mean: Points

    def attractions(self, angles: Floats, turn: complex) -> Floats:
        waves = np.exp(1j * angles)
        return np.imag(turn * waves.mean() * waves.conj())

    @portable()
    def listen(self, waves: Floats, harmonic: int, moment: float, span: Span) -> None:
        self.mean[0] = mean_of(waves)

    @portable()
    def field(self, i: Any) -> complex:
        return self.mean[0]


class Arcs(NamedTuple):
    """A list of arcs, for NumPy. Each one's source pulls on its target."""

    targets: Ints
    sources: Ints
    weights: Floats

    def attractions(self, angles: Floats, turn: complex) -> Floats:
        strength, shift = cmath.polar(turn)
        gaps = (angles + shift).take(self.sources) - angles.take(self.targets)
        return strength * np.bincount(self.targets, self.weights * np.sin(gaps), len(angles))


@portable("reassoc", "nnan", in_python=lambda waves: complex(*waves.mean(axis=1)))
def mean_of(waves: Floats) -> complex:
    total = 0j
    for i in each(0, waves.shape[1]):
        total += number_at(waves, i)
    return total * (1 / waves.shape[1])


class Sparse(NamedTuple):
    """A sparse matrix by rows. Row i has the arcs from ``starts[i]`` up to ``starts[i + 1]``."""

    starts: Ints
    sources: Ints
    weights: Any
    """It may be empty if all are 1. They are complex if each arc has a lag of its own."""
    fields: Floats

    @portable()
    def listen(self, waves: Floats, harmonic: int, moment: float, span: Span) -> None:
        sum_rows(span, self, waves)

    @portable()
    def field(self, i: Any) -> complex:
        return number_at(self.fields, i)


def by_rows(starts: Ints, sources: Ints, weights: Any) -> Sparse:
    fields = np.zeros((2, len(starts) - 1))
    return Sparse(starts.astype(np.uint32), sources.astype(np.uint32), weights.copy(), fields)


@shared("nnan")
def sum_rows(span: Span, matrix: Sparse, waves: Floats) -> None:
    """Rows are short, so a loop's own cost matters. Taking two arcs at a time halves it."""
    one = np.uint64(1)
    arc = np.uint64(matrix.starts[span.low])
    for row in each(span.low, span.high):
        total = 0j
        end = matrix.starts[row + one]
        while arc + one < end:
            total += _term(matrix, waves, arc) + _term(matrix, waves, arc + one)
            arc += one + one
        if arc < end:
            total += _term(matrix, waves, arc)
            arc += one
        matrix.fields[0, row] = total.real
        matrix.fields[1, row] = total.imag


@portable("nnan")
def _term(matrix: Sparse, waves: Floats, arc: Any) -> complex:
    wave = number_at(waves, matrix.sources[arc])
    return matrix.weights[arc] * wave if len(matrix.weights) else wave


class DenseBatch(NamedTuple):
    """Runs side by side on one graph. With a column for each, their fields are a matrix product."""

    matrix: Any
    products: Floats
    """The `fields`, seen as (2, nodes, runs)."""
    fields: Floats

    @portable()
    def listen(self, waves: Floats, harmonic: int, moment: float, span: Span) -> None:
        for plane in range(2):
            _dense_product(self.matrix, waves[plane], self.products[plane])

    @portable()
    def field(self, i: Any) -> complex:
        return number_at(self.fields, i)


@portable(allocates=True)
def _dense_product(matrix: Floats, table: Floats, product: Floats) -> None:
    np.dot(matrix, table.reshape(product.shape), product)


class SparseBatch(DenseBatch):
    """Runs side by side, as in `DenseBatch`, but on a `Sparse` matrix."""

    @portable()
    def listen(self, waves: Floats, harmonic: int, moment: float, span: Span) -> None:
        for plane in range(2):
            sparse_product(self.matrix, waves[plane], self.products[plane])


@portable()
def sparse_product(matrix: Sparse, table: Any, product: Any) -> None:
    """Each arc adds a stretch of the flat `table`, from its source on, in a vector loop."""
    product[:] = 0
    for row in range(len(product)):
        total = product[row]
        for arc in each(matrix.starts[row], matrix.starts[row + 1]):
            weight = matrix.weights[arc]
            source = matrix.sources[arc]
            for i in each(0, len(total)):
                total[i] += weight * table[source + i]


def coupling_for(matrix: Any, runs: int = 1) -> Any:
    """The quickest way for so many `runs` on a SciPy `matrix`, or with None for all to all."""
    if matrix is None:
        return AllToAll(np.zeros(1, complex))
    if runs == 1:
        weights = matrix.data[:0] if (matrix.data == 1).all() else matrix.data
        return by_rows(matrix.indptr, matrix.indices, weights)
    count = matrix.shape[0]
    products = np.zeros((2, count, runs))
    if matrix.nnz > DENSE_SHARE * count**2:
        return DenseBatch(matrix.toarray(), products, products.reshape(2, -1))
    spread = by_rows(matrix.indptr, matrix.indices * runs, matrix.data)
    return SparseBatch(spread, products, products.reshape(2, -1))
