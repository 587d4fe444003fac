"""The model's inputs: frequencies, first phases and coupling terms, checked and laid out."""

from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat

from ..engine.arrays import Floats, Ints
from ..engine.checks import checked, finite_array
from ..engine.seeds import Stream
from .graphs import Matrix, Nodes, adjacency, by_node
from .network import steepness
from .stage import BLOCK, CACHED_UP_TO, SHORT_STRETCH, System

# Natural frequencies, first phases, and the terms of the coupling.

Distribution = Literal["normal", "lorentzian", "uniform"]
MAX_COUNT = 100_000_000
MAX_HARMONICS = 64
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]


@checked
def frequencies(
    count: Count,
    distribution: Distribution = "normal",
    spread: NonNegativeFloat = 1.0,
    center: float = 0.0,
    seed: str | int = 0,
    even: bool = False,
) -> Floats:
    """Natural frequencies, as (count,) radians a second.

    count: the number of oscillators.
    distribution: "normal", "lorentzian" or "uniform".
    spread: the standard deviation, the half-width γ at half height, or half the range.
    center: the middle of the distribution.
    seed: the same seed gives the same frequencies.
    even: whether to give the distribution's quantiles in shuffled order, which takes most of the
        sampling noise out of a comparison with theory.
    """
    from scipy.special import ndtri

    random = Stream(seed, "frequencies").numpy()
    if even:
        quantiles = (random.permutation(count) + 0.5) / count
    else:
        quantiles = random.uniform(1e-16, 1, count)
    if distribution == "normal":
        standard = ndtri(quantiles)
    elif distribution == "lorentzian":
        standard = np.tan(np.pi * (quantiles - 0.5))
    else:
        standard = 2 * quantiles - 1
    return center + spread * standard


@checked
def random_phases(count: Count, seed: str | int = 0) -> Floats:
    """`count` phases, uniform from 0 to 2π. The same `seed` gives the same ones."""
    return Stream(seed, "phases").numpy().uniform(0, 2 * np.pi, count)


def chimera_phases(count: int, seed: str | int = 0) -> Floats:
    """Abrams and Strogatz's start on a ring: scattered about node `count`/2, and level elsewhere.

    The same `seed` gives the same ones.
    """
    scatter = random_phases(count, seed) / (2 * np.pi) - 0.5
    round_the_ring = np.linspace(-np.pi, np.pi, len(scatter))
    return 6 * scatter * np.exp(-0.76 * round_the_ring**2)


def checked_harmonics(harmonics: ArrayLike) -> tuple[float, ...]:
    terms = np.atleast_1d(finite_array("harmonics", harmonics))
    if terms.ndim != 1 or not 1 <= len(terms) <= MAX_HARMONICS:
        raise ValueError(f"harmonics: give from 1 to {MAX_HARMONICS} numbers, such as (1, 0.5)")
    return tuple(terms.tolist())


# Checks a user's arrays, and lays them out for the kernels.

Normalize = Literal["degree"] | None


def per_oscillator(name: str, values: ArrayLike, count: int, nodes: Nodes = None) -> Floats:
    """A fresh array of `count` numbers: from as many, from one, or from labelled ones."""
    array = finite_array(name, by_node(name, values, nodes))
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"{name}: give one number or {count:,}, as many as theta0 has, not shape {array.shape}"
        )
    return np.array(np.broadcast_to(array, count))


def checked_theta0(theta0: ArrayLike, nodes: Nodes = None) -> Floats:
    phases = finite_array("theta0", by_node("theta0", theta0, nodes))
    if phases.ndim != 1 or not len(phases):
        raise ValueError(f"theta0: give one phase for each oscillator, not shape {phases.shape}")
    if nodes and len(nodes) != len(phases):
        raise ValueError(
            f"theta0: the graph and omega name {len(nodes):,} nodes between them, so give "
            f"{len(nodes):,} phases, not {len(phases):,}"
        )
    return phases


def checked_velocities(velocities: ArrayLike | None, system: System, nodes: Nodes) -> Floats | None:
    if velocities is not None and not system.inertia:
        raise ValueError("velocities: without inertia the phases decide them; give an inertia too")
    given = 0 if velocities is None else velocities
    return per_oscillator("velocities", given, len(system.omega), nodes) if system.inertia else None


def build_system(
    count: int,
    omega: ArrayLike,
    graph: Any,
    nodes: Nodes,
    weight: str | None,
    coupling: float,
    normalize: Normalize,
    lag: float,
    noise: float,
    seed: str | int,
    pull: ArrayLike | None,
    inertia: float,
    harmonics: ArrayLike,
) -> tuple[System, float]:
    """The system, and the strongest total coupling on any oscillator."""
    terms = np.array(checked_harmonics(harmonics))

    starts: Ints = np.empty(0, np.uint32)
    order: Ints = np.empty(0, np.uint16)
    weights: Floats = np.empty(0)
    sources = starts
    gain = np.full(count, coupling / count)
    degree = np.full(count, float(count))
    if graph is not None:
        matrix = adjacency(graph, count, nodes, weight)
        starts = matrix.indptr.astype(np.uint32)
        sources = matrix.indices.astype(np.uint32)
        gain = np.full(count, coupling)
        degree = np.diff(matrix.indptr).astype(float)
        first = matrix.data[0] if matrix.nnz else 0.0
        if (matrix.data == first).all():  # then edges need only add
            gain = gain * first
            degree = degree * (first != 0)
            scale = abs(first)
        else:
            starts, sources, weights, order = _in_groups_of_four(matrix)
            degree = np.asarray(abs(matrix).sum(axis=1))
            scale = 1.0
        if normalize:
            gain = np.divide(gain, scale * degree, out=np.zeros(count), where=degree > 0)
    system = System(
        per_oscillator("omega", omega, count, nodes),
        gain if np.ptp(gain) else gain[:BLOCK],
        np.empty(0) if pull is None else per_oscillator("pull", pull, count, nodes),
        starts,
        sources,
        weights,
        order,
        float(np.cos(lag)),
        float(np.sin(lag)),
        noise,
        np.uint64(Stream(seed, "noise").integer(0, 2**53 - 1)),
        inertia,
        terms,
    )
    return system, float(abs(gain * degree).max()) * steepness(terms)


def _in_groups_of_four(matrix: Matrix) -> tuple[Ints, Ints, Floats, Ints]:
    """A weighted graph's `System.starts`, `sources`, `weights` and `order`."""
    count = matrix.shape[0]
    lengths = np.append(np.diff(matrix.indptr), [0] * (-count % 4)).astype(int)
    stretch = BLOCK if count < CACHED_UP_TO else SHORT_STRETCH
    rows = np.lexsort([lengths, np.arange(len(lengths)) // stretch])
    starts = np.append(0, 4 * lengths[rows[3::4]].cumsum())
    firsts = np.empty_like(rows)
    firsts[rows] = (starts[:-1, None] + np.arange(4)).ravel()
    places = (firsts - 4 * (lengths.cumsum() - lengths)).repeat(lengths)
    places += np.arange(0, 4 * matrix.nnz, 4)
    sources = np.zeros(starts[-1], np.uint32)
    weights = np.zeros(starts[-1])
    sources[places] = matrix.indices
    weights[places] = matrix.data
    return starts.astype(np.uint32), sources, weights, (rows % stretch).astype(np.uint16)
