"""Sweeps: the settled order for each coupling, each value of a second parameter, and each seed."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import PositiveFloat

from ..engine.arrays import Floats
from ..engine.checks import check_choice, checked, finite_array, listed
from ..engine.geometry.groups import forward_fill
from ..engine.progress import WATCHER, Watcher, progress
from ..engine.seeds import canonical_seed
from ..engine.workers import core_count, finished, one_blas_thread
from .runs import Result, order_parameter
from .system import MAX_BYTES, Setup, random_phases

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SAMPLES = 50
"""The times in the second half of a run at which its order is measured."""
SWEPT = "lag", "delay", "noise", "inertia", "pull"
MAX_RUNS = 1_000_000
BATCH = 32
"""The most runs that are stepped side by side."""
OSCILLATORS_IN_A_BATCH = 2**16
"""More would fall out of the processor's cache."""


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Result):
    """Its table has a row for each run, with its parameters, its order and its deviation.

    If a carried sweep goes both up and down, a last column gives each run's direction.
    """

    couplings: Floats
    order: Floats
    """The mean of r over the second half of each run. Its axes are the couplings, then any
    `values`, and then any `seeds`."""
    deviation: Floats
    """The standard deviation of r over the same time."""
    carried: bool = False
    """Whether each run began where the last ended."""
    across: str | None = None
    """The name of the second parameter."""
    values: Any = None
    """The values of the second parameter."""
    seeds: Sequence[Any] | None = None

    def __repr__(self) -> str:
        return f"<Sweep of {self.order.size:,} runs; to_pandas() gives its table>"

    @property
    def stages(self) -> tuple[str, ...]:
        """The panels that `plot` and ``es.figure`` can draw."""
        if not self.across or len(self.couplings) == 1:
            return ("curves",)
        return ("diagram", "way back", "curves") if len(self._ways) > 1 else ("diagram", "curves")

    @property
    def _ways(self) -> dict[str, Any]:
        """The numbers of the couplings that a carried sweep passed going "up", and going "down".

        The way that it went first comes first. Any other sweep has one way, whose name is empty.
        """
        steps = np.sign(np.diff(self.couplings, prepend=self.couplings[0]))
        if not self.carried or not steps.any():
            return {"": self.couplings.argsort()}
        # The first run, and one that repeats a coupling, go the way of the next step.
        backward = steps[::-1]
        backward[0] = backward[backward != 0][0]
        steps = forward_fill(backward, where=backward == 0)[::-1]
        names = np.where(steps > 0, "up", "down")
        return {name: np.flatnonzero(names == name) for name in names.tolist()}

    def plot(
        self, ax: "Axes | None" = None, label: str | None = None, stage: str | None = None
    ) -> "Axes":
        """Draw the order against the coupling into `ax` or a new figure, under a legend `label`.

        stage: "curves" with error bars; or a phase "diagram", which is the default if there is a
            second parameter. If a carried sweep turns round, "way back" is the diagram after that.
        """
        from ..engine.plotting import axes_or_new
        from .diagrams import plot_curves, plot_diagram

        stage = stage or self.stages[0]
        check_choice("stage", stage, self.stages)
        ax = axes_or_new(ax, aspect=1.5)
        if stage == "curves":
            plot_curves(self, label, ax)
        else:
            plot_diagram(self, list(self._ways)[self.stages.index(stage)], ax)
        return ax

    def _columns(self) -> dict[str, Any]:
        axes = {"coupling": self.couplings, str(self.across): self.values, "seed": self.seeds}
        given = {name: values for name, values in axes.items() if values is not None}
        columns = dict(zip(given, zip(*product(*given.values()), strict=True), strict=True))
        table = columns | {"order": self.order.ravel(), "deviation": self.deviation.ravel()}
        if len(self._ways) > 1:
            is_rising = np.isin(range(len(self.couplings)), self._ways["up"])
            table["direction"] = np.where(is_rising, "up", "down").repeat(self.order[0].size)
        return table


@checked
def sweep(
    omega: Any,
    theta0: Any,
    couplings: Any,
    graph: Any = None,
    duration: PositiveFloat = 100.0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    across: Mapping[str, Any] | None = None,
    seeds: Any = None,
    carry: bool = False,
    **options: Any,
) -> Sweep:
    """The settled order at each of several couplings.

    omega, theta0, graph: as for `simulate`.
    couplings: the values of K.
    duration: the length of each run, in seconds. The order is measured over its second half.
    threads: the most to use. By default, one for each core.
    executor: a ``concurrent.futures`` executor or a Dask client, to run there instead.
    across: a second parameter and its values, as ``{"lag": [0, 0.5, 1]}``. It may be lag, delay,
        noise, inertia or pull. If each edge has its own ``delay``, those are scaled together, and
        the values are their mean over the edges, in seconds and unweighted.
    seeds: every run is made for each of these. A seed draws the noise, and first phases to use in
        place of `theta0`.
    carry: whether each run starts from the phases and velocities at the end of the last, in the
        order of the `couplings`, which shows hysteresis.
    options: these go to `simulate`.
    """
    couplings = _numbers("couplings", couplings)
    seeds = None if seeds is None else listed("seeds", seeds, MAX_RUNS)
    name, values = _second_parameter(across, options)
    argument = "mean_delay" if name == "delay" else name
    changes = [{argument: value} for value in values] if name else [{}]
    shape = len(couplings), len(changes), len(seeds or [None])
    if math.prod(shape) > MAX_RUNS:
        raise ValueError(
            f"This sweep has {math.prod(shape):,} runs, and the limit is {MAX_RUNS:,}. Give fewer "
            "couplings, values or seeds."
        )
    for seed in seeds or ():
        canonical_seed(seed)  # which refuses a bad one now
    setups = [Setup(omega, theta0, graph, **options, **change) for change in changes]
    strongest = abs(couplings).max()
    memory = max(one.memory(SAMPLES, one.step(strongest, duration)) for one in setups)
    most_delayed = max(setups, key=lambda one: one.delay.sum())
    most_delayed.warn_of_long_delay(duration)

    # A job is one setup's number, and the numbers of the coupling and the seed of each of its runs.
    jobs = []
    for number, setup in enumerate(setups):
        runs = list(product(range(shape[0]), range(shape[2])))
        size = _batch_size(setup)
        if carry:
            jobs += [(number, runs[seed :: shape[2]]) for seed in range(shape[2])]
        else:
            jobs += [(number, runs[first : first + size]) for first in range(0, len(runs), size)]
    threads = min(core_count(threads), int(MAX_BYTES // memory) or 1)
    times = duration * np.linspace(0.5, 1, SAMPLES)
    work = partial(
        _orders, setups, couplings, seeds, times, carry, threads if len(jobs) == 1 else 1
    )

    order, deviation = np.empty((2, *shape))
    for (number, runs), orders in _done(work, jobs, executor, threads):
        coupling, seed = np.transpose(runs)
        order[coupling, number, seed] = np.mean(orders, axis=1)
        deviation[coupling, number, seed] = np.std(orders, axis=1)
    kept = np.s_[:, slice(None) if name else 0, slice(None) if seeds else 0]
    parameters = setups[0].parameters | {"duration": duration}
    for varied in [name, *(["seed", "theta0"] if seeds else [])]:
        parameters.pop(varied, None)
    if len({setup.method for setup in setups}) > 1:
        del parameters["method"]
    results = couplings, order[kept], deviation[kept], bool(carry), name, values, seeds
    return Sweep(*results, parameters=parameters, _files=setups[0].files)


def _numbers(name: str, values: Any) -> Floats:
    numbers = finite_array(name, listed(name, values, MAX_RUNS))
    if numbers.ndim != 1:
        raise ValueError(f"{name}: give a list of numbers, not shape {numbers.shape}")
    return numbers


def _second_parameter(across: Any, options: Mapping[str, Any]) -> tuple[Any, Any]:
    """Its name and its values, or None for both."""
    if not across:
        return None, None
    if not isinstance(across, Mapping) or len(across) > 1:
        raise ValueError("across: give one parameter and its values, as {'lag': [0, 0.5, 1]}")
    ((name, values),) = across.items()
    check_choice("across", name, SWEPT)
    has_own_delays = name == "delay" and not isinstance(options.get(name), Real)
    if name in options and not has_own_delays:
        raise ValueError(f"{name}: it is given in across too; leave one of them out")
    return name, _numbers(name, values)


def _batch_size(setup: Setup) -> int:
    """Runs that couple all to all, or that have delays, fill a vector loop by themselves."""
    if setup.matrix is None or setup.has_delay or setup.matrix.dtype == complex:
        return 1
    return max(1, min(BATCH, OSCILLATORS_IN_A_BATCH // setup.count))


def _orders(
    setups: Sequence[Setup],
    couplings: Floats,
    seeds: Any,
    times: Floats,
    carry: bool,
    threads: int,
    job: Any,
) -> list[Floats]:
    """For each run of one `job`, its order at each of the `times`."""
    number, runs = job
    setup = setups[number]
    strengths = [couplings[coupling] for coupling, _ in runs]
    own_seeds = [seeds[seed] if seeds else setup.seed for _, seed in runs]
    starts = [random_phases(setup.count, seed) if seeds else setup.theta0 for seed in own_seeds]
    first_states = np.column_stack([np.append(phases, setup.velocities) for phases in starts])

    def side_by_side(strengths: Any, own_seeds: Any, first: Floats) -> tuple[list[Floats], Floats]:
        """The orders of runs that are stepped together, and their last state."""
        step = setup.step(max(map(abs, strengths)), 0)
        integrator = setup.integrator(strengths, own_seeds, first, step, threads)
        with one_blas_thread():
            states = integrator.run(times, step, setup.tol)
        phases = states.reshape(len(times), -1, len(strengths))[:, : setup.count]
        return [order_parameter(run) for run in phases.transpose(2, 0, 1)], states[-1]

    if not carry:
        return side_by_side(strengths, own_seeds, first_states)[0]
    orders = []
    state = first_states[:, 0]
    seed = own_seeds[0]
    for turn, strength in enumerate(progress(strengths, "run")):
        order, state = side_by_side([strength], [seed], state)
        orders += order
        seed = f"{own_seeds[0]} {turn}"  # so that the noise is new
    return orders


def _done(work: Any, jobs: list[Any], executor: Any, threads: int) -> list[Any]:
    """Each job with its result. On our own threads, unlike on an executor, they stop on Ctrl-C."""
    if len(jobs) == 1 and not executor:
        return [(jobs[0], work(jobs[0]))]
    watcher = Watcher()
    pool = ThreadPoolExecutor(threads, initializer=WATCHER.set, initargs=(watcher,))
    with one_blas_thread(), pool:
        try:
            results = finished(executor or pool, work, jobs)
            return [result for _, result in zip(progress(jobs, "batch"), results, strict=True)]
        finally:
            watcher.cancelled = True
            pool.shutdown(cancel_futures=True)
