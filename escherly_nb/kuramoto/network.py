"""The Kuramoto oscillators that a scene carries, as data, and how a runner steps them."""

import math
import sys
from collections.abc import Callable, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..engine.arrays import Floats, Ints
from ..engine.forms.scene import LONGEST, PackArray
from ..engine.workers import progress

FRAME = 1 / 60
VISITS_AT_ONCE = 5e6
"""Visits to an oscillator or an arc, between checks for Ctrl-C."""
BRUSH_STRENGTH = 40.0
LEAST_DRIFT = 0.5
"""Radians a second. A crowd that turns faster than this turns at least once in any loop."""


def check_phases(phases: Any, count: int) -> None:
    if np.shape(phases) != (count,):
        raise ValueError(
            f"phases: there are {count:,} oscillators, so give shape ({count},), not "
            f"{np.shape(phases)}; phases=None lets them run from the start"
        )


def steepness(harmonics: Any) -> float:
    """A bound on the slope of Σₕ cₕ sin(hx)."""
    return float(sum(abs(weight) * h for h, weight in enumerate(harmonics, 1)))


def quickest_rate(stiffness: float, inertia: float) -> float:
    """A bound on |λ|, where m λ² + λ + `stiffness` = 0, in which a swing counts four times.

    RK4 damps a swing at steps that are well within its stability, which would feign order.
    """
    return max(1 / inertia, 4 * math.sqrt(stiffness / inertia)) if inertia else stiffness


def slip_rate(speeds: Floats, harmonics: Sized) -> float:
    """How fast phases pass each other. At a turn in each step, they would seem to keep pace.

    The outermost 1% hardly move the order, and a Lorentzian's would make every step tiny.
    """
    return float(np.ptp(np.percentile(speeds, [1, 99]))) * len(harmonics)


@dataclass(frozen=True, eq=False)
class LoopClosure:
    """What is added to one period of a true run, so that it ends as it began."""

    seconds: float
    gaps: Floats
    """Each phase's shortfall from a whole number of turns. It is made up at a steady rate."""
    kinks: Floats
    """Each one's speed at the start less that at the end. It is eased in just before the join."""

    @property
    def easing(self) -> float:
        return min(1.0, self.seconds / 2)

    def bend(self, time: float) -> Floats:
        """At a `time` within the period."""
        late = max(0.0, 1 - (self.seconds - time) / self.easing)
        return self.gaps * time / self.seconds + self.kinks * self.easing * late**2 * (late - 1)


@dataclass(frozen=True, eq=False)
class OscillatorNetwork:
    """Shaders read the phases through ``lib/phases.glsl``."""

    omega: Floats
    theta0: Floats
    positions: Floats
    """(N, 2) in the subject's units, for a pointer to find."""
    arcs: Ints
    """(M, 2): an oscillator, and one that pulls on it."""
    weights: Floats
    """(M,), with the coupling multiplied in."""
    mean_field: float = 0.0
    """The weight of every oscillator on every other, besides the arcs."""
    lag: float = 0.0
    start: float = 0.0
    """The time of `theta0`. Before it the phases turn together, since no run can be undone."""
    ready: float = 0.0
    """The time from which there is something to stir."""
    downstream: Ints = field(default_factory=lambda: np.empty((0, 2), int))
    """(K, 2), in order: an oscillator, and one that the brush's pull is handed on to."""
    loop: LoopClosure | None = None
    """If it has one, the period that begins at `start` repeats for ever, before and after."""
    inertia: float = 0.0
    harmonics: tuple[float, ...] = (1.0,)
    velocities: Floats = field(default_factory=lambda: np.empty(0))
    """Those at `start`. There are none without inertia."""
    _latest: list[tuple[int, Floats]] = field(default_factory=list, init=False, repr=False)

    @cached_property
    def fastest(self) -> float:
        """A bound on the rate at which phases would relax without inertia."""
        strongest = np.bincount(self.arcs[:, 0], abs(self.weights), 1).max()
        total = float(strongest + abs(self.mean_field) * len(self.omega))
        return 2 * total * steepness(self.harmonics)

    @cached_property
    def step(self) -> float:
        """A frame, or an equal part of one. RK4 is stable up to rate · step = 2.78."""
        rate = max(quickest_rate(self.fastest, self.inertia), slip_rate(self.omega, self.harmonics))
        return FRAME / max(1, math.ceil(rate * FRAME / 2))

    @property
    def drift(self) -> float:
        return float(self.omega.mean())

    def through(self, phases: Any, time: float) -> Self:
        """The same oscillators with `phases` at `time`, if any are given.

        With inertia they then move as fast as they would without it.
        """
        if phases is None:
            return self
        phases = np.asarray(phases)
        velocities = self.velocities
        if self.inertia:
            velocities = replace(self, inertia=0.0)._slope(phases)
        return replace(self, theta0=phases, velocities=velocities, start=time)

    def looped(self, seconds: float | None, start: float) -> Self:
        """Repeating the `seconds` that follow `start`, if any are given."""
        if seconds is None:
            return self
        count = len(self.omega)
        first = self._run_for(max(start - self.start, 0))
        whole = math.floor(seconds / self.step + 1e-6)
        last = self._advance(first, self.step, whole, wraps=False)
        last = self._advance(last, seconds - whole * self.step, wraps=False)
        # The crowd makes a whole number of turns, and each oscillator as many more or fewer as
        # is nearest to the truth. So those that were locked together stay so.
        turns = (last - first)[:count] / (2 * np.pi)
        usual = float(np.median(turns))
        together = round(usual) or np.sign(usual) * (abs(self.drift) > LEAST_DRIFT)
        gaps = 2 * np.pi * (together + np.rint(turns - usual) - turns)
        loop = LoopClosure(seconds, gaps, (self._slope(first) - self._slope(last))[:count])
        return replace(self, theta0=first[:count], velocities=first[count:], start=start, loop=loop)

    def phases_at(self, time: float) -> Floats:
        """The same whatever was asked before; quickest when times come in order."""
        if self.loop:
            within = round((time - self.start) % self.loop.seconds, 9) % self.loop.seconds
            return (self._run_for(within)[: len(self.omega)] + self.loop.bend(within)) % (2 * np.pi)
        if time > LONGEST:
            raise ValueError(f"time: oscillators run for at most {LONGEST:,} s, not {time:g}")
        time = max(time, 0.0) - self.start
        if time < 0:
            return (self.theta0 + self.drift * time) % (2 * np.pi)
        return self._run_for(time)[: len(self.omega)]

    def packed(self, pack: PackArray, still: float | None) -> dict[str, Any]:
        kinds = {"omega": "f8", "theta0": "f8", "weights": "f8", "positions": "f4"}
        kinds |= {"arcs": "u4", "downstream": "u4", "velocities": "f8"}
        arrays = {name: pack(getattr(self, name), kind) for name, kind in kinds.items()}
        loop = self.loop
        shortcut = None if still is None else self.shortcut_to(still)
        numbers = "mean_field", "lag", "start", "step", "fastest", "drift", "ready", "inertia"
        return {
            **arrays,
            **{name: float(getattr(self, name)) for name in numbers},
            "loop": loop
            and {
                **{"seconds": loop.seconds, "easing": loop.easing},
                **{"gaps": pack(loop.gaps, "f8"), "kinks": pack(loop.kinks, "f8")},
            },
            "shortcut": shortcut and {"time": shortcut[0], "state": pack(shortcut[1], "f8")},
            "run": arrays["theta0"]["key"],
            "harmonics": list(self.harmonics),
            "brush_strength": BRUSH_STRENGTH,
        }

    def shortcut_to(self, time: float) -> tuple[float, Floats] | None:
        """The time and state of the last step up to `time`, if that is a long way to run."""
        steps = math.floor((time - self.start) / self.step + 1e-6)
        if self.loop or steps * (len(self.omega) + len(self.arcs)) < VISITS_AT_ONCE:
            return None
        return self.start + steps * self.step, self._run_for(steps * self.step)

    def _run_for(self, time: float) -> Floats:
        """The state so long after the start: the phases, and then any velocities."""
        size = self.step
        first = np.r_[self.theta0, self.velocities]
        whole = math.floor(time / size + 1e-6)
        done, state = next((s for s in self._latest[:] if s[0] <= whole), (0, first))
        state = self._advance(state, size, whole - done)
        self._latest[:] = [(whole, state)]
        rest = time - whole * size
        state = self._advance(state, rest, int(rest > 1e-6 * size))
        state[: len(self.omega)] %= 2 * np.pi
        return state

    def _advance(self, state: Floats, size: float, steps: int = 1, wraps: bool = True) -> Floats:
        """So many RK4 `steps` on. If it `wraps`, whole turns are dropped after each.

        For a tree's few steps, NumPy takes less time and memory than loading numba would.
        """
        state = np.array(state, float)
        visits = len(self.harmonics) * (len(state) + len(self.arcs))
        is_brief = visits * steps < VISITS_AT_ONCE and "numba" not in sys.modules
        take_steps = self._numpy_steps if is_brief else self._compiled_steps
        at_once = math.ceil(VISITS_AT_ONCE / visits)
        for done in progress(range(0, steps, at_once), "step"):
            take_steps(state, float(size), min(at_once, steps - done), wraps)
        return state

    def _numpy_steps(self, state: Floats, size: float, steps: int, wraps: bool) -> None:
        for _ in range(steps):
            a = self._slope(state)
            b = self._slope(state + size / 2 * a)
            c = self._slope(state + size / 2 * b)
            d = self._slope(state + size * c)
            state += size / 6 * (a + 2 * (b + c) + d)
            if wraps:
                state[: len(self.omega)] %= 2 * np.pi

    def _slope(self, state: Floats) -> Floats:
        """sin(θⱼ − θᵢ − α) is the imaginary part of a product, so an arc costs no sine."""
        phases = state[: len(self.omega)]
        velocities = state[len(self.omega) :]
        torque = self.omega
        pulled, pulling = self.arcs.T
        for number, weight in enumerate(self.harmonics, 1):
            wave = np.exp(1j * number * phases)
            own = (weight * np.exp(-1j * self.lag)) * wave.conj()
            pulls = self.weights * (wave[pulling] * own[pulled]).imag
            torque = torque + np.bincount(pulled, pulls, len(phases))
            if self.mean_field:
                torque += (self.mean_field * wave.sum() * own).imag
        return np.r_[velocities, (torque - velocities) / self.inertia] if self.inertia else torque

    @cached_property
    def _compiled_steps(self) -> Callable[..., None]:
        from .network_steps import Terms, take_steps

        order = self.arcs[:, 0].argsort(kind="stable")
        starts = self.arcs[order, 0].searchsorted(np.arange(len(self.omega) + 1)).astype(np.uint64)
        arcs = starts, self.arcs[order, 1].astype(np.uint32), self.weights[order].astype(float)
        numbers = float(self.mean_field), float(self.lag), float(self.inertia)
        harmonics = np.array(self.harmonics, float)
        terms = Terms(np.array(self.omega, float), *arcs, *numbers, harmonics)
        return lambda state, size, steps, wraps: take_steps(
            terms, state, size, steps, wraps, np.empty((5, len(state)))
        )
