"""The one Runge-Kutta integrator, behind runs, sweeps and pictures alike.

A step measures the slope at a few trial states, which are its *stages*, and then moves by a
weighted sum of those slopes. A method is a *tableau* of such weights.

The same functions run in three ways. Most systems are stepped by one compiled call. For a large
one, Python walks through the stages and shares each among threads. A picture's few steps run in
NumPy.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from ..engine.arrays import Floats
from ..engine.jit import compiled, each, portable
from ..engine.progress import progress_to
from ..engine.read.files import read_table
from .couplings import IN_NUMPY, IN_ONE_CALL, Span, shared
from .delays import Delayed
from .equation import System, aligned_zeros, draw_noise, set_slope

Method = Literal["dop853", "rk4", "euler"]

SAFETY = 0.75
"""The worst of many errors jumps about, so at the usual 0.9 one step in seven would fail."""
# 2π in two parts. The first is short enough that a multiple of it is exact.
TURN_HIGH = 2 * 3.14159265160560607910
TURN_LOW = 2 * 1.984187159361081e-09
SHORTEST_STEP = 1e-13
"""The shortest step allowed, as a fraction of the whole run."""
WORK_AT_ONCE = 4e7
"""Visits to an oscillator or an edge between checks for Ctrl-C: about a twentieth of a second."""


class Tableau(NamedTuple):
    trials: Floats
    """Row s weighs the earlier slopes, to give the trial state of stage s."""
    moments: Floats
    """The share of the step that has passed at each stage."""
    stages: int
    """How many of those a step needs. Any others serve only to interpolate."""
    step: Floats
    """The slopes' weights in the whole step."""
    errors: Floats
    """Their weights in two estimates of its error."""
    interpolant: Floats
    """The weights at a fraction f of a step are f (row 0 + (1 − f) (row 1 + f (row 2 + …)))."""


@cache
def tableau(method: Method, has_delays: Any = False) -> Tableau:
    if method == "euler":
        return Tableau(
            np.zeros((1, 1)), np.zeros(1), 1, np.ones(1), np.zeros((2, 1)), np.ones((1, 1))
        )
    if method == "rk4":
        trials = np.diag([1 / 2, 1 / 2, 1, 0], -1)
        trials[4, :4] = 5 / 24, 1 / 6, 1 / 6, -1 / 24  # the true midpoint, which delays remember
        step = np.array([1 / 6, 1 / 3, 1 / 3, 1 / 6, 0])
        stages = 5 if has_delays else 4
        return Tableau(
            trials[:stages], trials.sum(axis=1), stages, step, np.zeros((2, 5)), _hermite(step, 3)
        )
    trials, errors, higher_terms = map(np.array, read_table("dop853").values())
    interpolant = np.vstack([_hermite(trials[12], 12), higher_terms])
    return Tableau(trials, trials.sum(axis=1), 12, trials[12], errors, interpolant)


def _hermite(step: Floats, last_stage: int) -> Floats:
    """The interpolant of the cubic that has the right value and slope at both ends of a step."""
    first, last = np.eye(len(step))[[0, last_stage]]
    return np.array([step, first - step, 2 * step - first - last])


class Work(NamedTuple):
    """The arrays that steps write to."""

    span: Span
    """The whole of a state."""
    state: Floats
    whole_turns: Floats
    """They are counted apart from the phases, so that rounding does not grow with time."""
    trial: Floats
    slopes: Floats
    weights: Floats


class Clock(NamedTuple):
    time: float
    steps: int
    last_size: float
    next_size: float
    stored: int
    """How many of the times that were asked for have been stored."""


@portable()
def advance(
    system: System,
    method: Tableau,
    work: Work,
    clock: Clock,
    times: Floats,
    out: Floats,
    tol: float,
    is_even: bool,
    budget: int,
) -> Any:
    """Store the state in `out` at each of the `times`, but pause after a `budget` of rounds.

    With a `tol`, steps adapt to it. Otherwise they keep their size if `is_even`, and else are
    shortened to land on each of the times. It gives the fields of the new clock.
    """
    time, steps, size, next_size, stored = clock
    for _ in range(budget):
        if stored == len(times):
            break
        if times[stored] <= time:
            _interpolate(method, 1 - (time - times[stored]) / size, work.weights)
            _set_trial(work.span, work, size, work.weights, 1.0)
            _unwrap_trial(work, out[stored])
            stored += 1
            continue

        goal = times[-1] if tol else times[stored]
        steps_left = max(np.ceil((goal - time) / next_size * (1 - 1e-10)), 1.0)
        end = goal if steps_left == 1 else time + (goal - time) / steps_left
        size = end - time  # which is exact, so the rounding of times never builds up in the phases
        if is_even:
            size = next_size
            end = (steps + 1) * size
        if system.noise:
            draw_noise(system.span, system, steps, size)

        for stage in range(method.stages):
            _set_trial(work.span, work, size, method.trials[stage][: stage or 1], 1.0)
            set_slope(system, work.trial, steps + method.moments[stage], work.slopes[stage])
        if tol:  # Hairer blends two estimates of the error. We take them for the worst oscillator.
            _set_trial(work.span, work, size, method.errors[0], 0.0)
            fifth = _largest(work.trial)
            _set_trial(work.span, work, size, method.errors[1], 0.0)
            third = _largest(work.trial)
            error = fifth * fifth / np.sqrt(fifth * fifth + 0.01 * third * third) / tol
            next_size = size * min(max(0.2, SAFETY * error ** (-1 / 8)), 6.0)
            if not error <= 1:
                continue
        if times[stored] < end:  # then the stages that serve to interpolate are needed too
            for stage in range(method.stages, len(method.trials)):
                _set_trial(work.span, work, size, method.trials[stage][:stage], 1.0)
                set_slope(system, work.trial, steps + method.moments[stage], work.slopes[stage])
        weights = method.step[: method.stages]
        _set_trial(work.span, work, size, weights, 1.0)
        _accept_trial(work.span, work, len(system.omega))
        time = end
        steps += 1
    # numba would crash if Ctrl-C came while it made a Clock, so this is a plain tuple.
    return time, steps, size, next_size, stored


def _trial_in_numpy(span: Span, work: Work, size: float, weights: Floats, share: float) -> None:
    """What `_set_trial` does, in NumPy. Only fixed steps run there, so the `share` is 1."""
    change = np.dot(size * weights, work.slopes[: len(weights)])
    np.add(work.state, change[: span.high], work.trial)


@shared(in_numpy=_trial_in_numpy)
def _set_trial(span: Span, work: Work, size: float, weights: Floats, share: float) -> None:
    """trial = share · state + size · Σ weights · slopes, with two slopes to a pass."""
    _, state, _, trial, slopes, _ = work
    last = len(weights) - 1
    weight = size * weights[last]
    for i in each(span.low, span.high):
        trial[i] = share * state[i] + weight * slopes[last, i]
    for one in range(0, last, 2):
        weight = size * weights[one]
        next_weight = size * weights[one + 1] * (one + 1 < last)
        if weight or next_weight:
            for i in each(span.low, span.high):
                trial[i] += weight * slopes[one, i] + next_weight * slopes[one + 1, i]


@shared()
def _accept_trial(span: Span, work: Work, phases: int) -> None:
    for i in each(span.low, min(span.high, phases)):
        turns = np.rint(work.trial[i] * (0.5 / np.pi))
        work.state[i] = work.trial[i] - turns * TURN_HIGH - turns * TURN_LOW
        work.whole_turns[i] += turns
    for i in each(max(span.low, phases), span.high):
        work.state[i] = work.trial[i]


@portable(in_python=lambda values: abs(values).max(initial=1e-150))
def _largest(values: Floats) -> float:
    """The largest magnitude. Floats are in the order of their bits, whose maximum vectorizes."""
    largest = np.float64(1e-150).view(np.int64)
    for i in each(0, len(values)):
        largest = max(largest, np.float64(abs(values[i])).view(np.int64))
    return np.int64(largest).view(np.float64)


@portable()
def _interpolate(method: Tableau, fraction: float, weights: Floats) -> None:
    """Write the slopes' `weights` that lead from the end of a step back to a `fraction` of it."""
    for stage in range(len(weights)):
        weight = 0.0
        for row in range(len(method.interpolant) - 1, -1, -1):
            weight += method.interpolant[row, stage]
            weight *= 1 - fraction if row % 2 else fraction
        weights[stage] = weight - method.step[stage]


@portable()
def _unwrap_trial(work: Work, out: Floats) -> None:
    for i in each(0, len(out)):
        turns = work.whole_turns[i]
        out[i] = work.trial[i] + turns * TURN_LOW + turns * TURN_HIGH


class Integrator:
    """A system on its way from a first `state`, with so many `arcs` to sum at each stage."""

    def __init__(self, system: System, method: Tableau, state: Floats, arcs: int) -> None:
        self.system = system
        self.method = method
        work_in_a_step = method.stages * len(system.turns) * (3 * len(state) + arcs + 100)
        self.budget = math.ceil(WORK_AT_ONCE / work_in_a_step)
        # Rows that lay a multiple of 4,096 bytes apart would compete for the same cache lines.
        row = 8 * (len(state) // 8 + 2)
        rows = aligned_zeros((3 + len(method.step)) * row).reshape(-1, row)
        present, whole_turns, trial = rows[:3, : len(state)]
        span = system.span._replace(high=len(state))
        self.work = Work(span, present, whole_turns, trial, rows[3:], method.step.copy())
        self.work.trial[:] = state
        _accept_trial(span._replace(threads=IN_NUMPY), self.work, len(system.omega))
        self.clock = Clock(0.0, 0, 1.0, 1.0, 0)

    def run(self, times: Floats, step: float, tol: float = 0.0, is_even: bool = False) -> Floats:
        """Go on, and give a row with the state at each of the `times`. See `advance`."""
        is_even = is_even or isinstance(self.system.graph, Delayed)
        out = np.empty((len(times), len(self.work.state)))
        self.clock = self.clock._replace(next_size=float(step), stored=0)
        go_on = compiled(advance) if self.system.span.threads == IN_ONE_CALL else advance

        def times_reached() -> Iterator[float]:
            while self.clock.stored < len(times):
                if not self.clock.next_size > SHORTEST_STEP * times[-1]:
                    raise ValueError(
                        "times: this run would take over ten trillion steps; shorten it, "
                        "lower omega, coupling or pull, or raise a tiny inertia"
                    )
                present = self.system, self.method, self.work, self.clock
                yield self.clock.time
                self.clock = Clock(*go_on(*present, times, out, tol, is_even, self.budget))

        progress_to(times_reached(), times[-1])
        return out
