"""The Kuramoto oscillators that a scene carries, as data, and how a runner steps them."""

import math
import sys
from collections.abc import Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..engine.arrays import Floats, Ints
from ..engine.forms.scene import LONGEST, PackArray
from .couplings import IN_NUMPY, IN_ONE_CALL, Arcs, coupling_for
from .equation import System, noise_key, slope_of, system_for
from .integrator import Integrator, Work, tableau

FRAME = 1 / 60
VISITS_AT_ONCE = 5e6
"""Visits to an oscillator or an arc, between checks for Ctrl-C."""
BRUSH_STRENGTH = 40.0
LEAST_DRIFT = 0.5
"""Radians a second. A crowd that turns faster than this turns at least once in any loop."""
PACKED_ARRAYS = {
    "omega": "f8",
    "theta0": "f8",
    "weights": "f8",
    "positions": "f4",
    "arcs": "u4",
    "downstream": "u4",
    "velocities": "f8",
}
"""The arrays of a network that are sent to a browser, each with its type."""
PACKED_NUMBERS = (
    "mean_field",
    "lag",
    "start",
    "step",
    "fastest",
    "drift",
    "ready",
    "inertia",
    "noise",
)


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
        """What is added to the phases at a `time` within the period."""
        late = max(0.0, 1 - (self.seconds - time) / self.easing)
        return self.gaps * time / self.seconds + self.kinks * self.easing * late**2 * (late - 1)

    def packed(self, pack: PackArray) -> dict[str, Any]:
        return {
            "seconds": self.seconds,
            "easing": self.easing,
            "gaps": pack(self.gaps, "f8"),
            "kinks": pack(self.kinks, "f8"),
        }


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
    """The weight of every oscillator on every other, in place of arcs."""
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
    """The velocities at `start`. There are none without inertia."""
    noise: float = 0.0
    seed: str | int = 0
    """The seed of the noise."""
    _latest: list[tuple[int, Floats]] = field(default_factory=list, init=False, repr=False)
    """The count of steps and the state that were last reached, if any, to go on from."""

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
        """A copy of these oscillators that has `phases` at `time`, if any are given.

        With inertia they then move as fast as they would without it.
        """
        if phases is None:
            return self
        phases = np.asarray(phases)
        velocities = self._speeds(phases) if self.inertia else self.velocities
        return replace(self, theta0=phases, velocities=velocities, start=time)

    def looped(self, seconds: float | None, start: float) -> Self:
        """Repeating the `seconds` that follow `start`, if any are given."""
        if seconds is None:
            return self
        count = len(self.omega)
        first = self._run_for(max(start - self.start, 0))
        period = replace(self, theta0=first[:count], velocities=first[count:], start=start)
        end = period._stepped(first, 0, seconds)[1]
        last = end.state + 2 * np.pi * end.whole_turns
        # The crowd makes a whole number of turns, and each oscillator as many more or fewer as
        # is nearest to the truth. So those that were locked together stay so.
        turns = (last - first)[:count] / (2 * np.pi)
        usual = float(np.median(turns))
        together = round(usual) or np.sign(usual) * (abs(self.drift) > LEAST_DRIFT)
        gaps = 2 * np.pi * (together + np.rint(turns - usual) - turns)
        kinks = (first - last)[count:] if self.inertia else self._speeds(first) - self._speeds(last)
        return replace(period, loop=LoopClosure(seconds, gaps, kinks))

    def phases_at(self, time: float) -> Floats:
        """The phases at a `time`.

        Asking for times in order is quickest, but any order gives the same.
        """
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
        """What network.js steps. With the time of a `still`, it need not step all the way there."""
        packed: dict[str, Any] = {
            "harmonics": list(self.harmonics),
            "noise_key": noise_key(self.seed),
            "brush_strength": BRUSH_STRENGTH,
            "loop": self.loop and self.loop.packed(pack),
            "shortcut": None if still is None else self._shortcut_to(still, pack),
        }
        for name, kind in PACKED_ARRAYS.items():
            packed[name] = pack(getattr(self, name), kind)
        for name in PACKED_NUMBERS:
            packed[name] = float(getattr(self, name))
        return packed | {"run": packed["theta0"]["key"]}

    def _shortcut_to(self, time: float, pack: PackArray) -> dict[str, Any] | None:
        """The time and state of the last step up to `time`, if that is a long way to run."""
        steps = self._whole_steps(time - self.start)
        if self.loop or steps * (len(self.omega) + len(self.arcs)) < VISITS_AT_ONCE:
            return None
        seconds = steps * self.step
        return {"time": self.start + seconds, "state": pack(self._run_for(seconds), "f8")}

    def _whole_steps(self, seconds: float) -> int:
        return math.floor(seconds / self.step + 1e-6)

    def _run_for(self, time: float) -> Floats:
        """The state so long after the start: the phases, and then any velocities."""
        first = np.append(self.theta0, self.velocities)
        whole = self._whole_steps(time)
        done, state = next((kept for kept in self._latest[:] if kept[0] <= whole), (0, first))
        at_last_step, end = self._stepped(state, done, time)
        self._latest[:] = [(whole, at_last_step)]
        end.state[: len(self.omega)] %= 2 * np.pi
        return end.state

    def _stepped(self, state: Floats, done: int, time: float) -> tuple[Floats, Work]:
        """Step on from a `state` after `done` steps.

        Gives the state at the last whole step, and the integrator's arrays at `time`.
        """
        whole = self._whole_steps(time)
        # For a tree's few steps, NumPy takes less time and memory than loading numba would.
        visits = len(self.harmonics) * (len(state) + len(self.arcs)) * (whole - done)
        is_brief = visits < VISITS_AT_ONCE and "numba" not in sys.modules and not self.noise
        system = self._system(IN_NUMPY if is_brief else IN_ONE_CALL)
        integrator = Integrator(system, tableau("rk4"), state, len(self.arcs))
        integrator.clock = integrator.clock._replace(time=done * self.step, steps=done)
        integrator.run(np.array([whole * self.step]), self.step, is_even=True)
        at_last_step = integrator.work.state.copy()
        rest = time / self.step - whole
        if rest > 1e-6:  # a part of a step, with the noise that the whole of it has
            integrator.system = system._replace(noise=self.noise * math.sqrt(rest))
            integrator.run(np.array([time]), self.step)
        return at_last_step, integrator.work

    def _speeds(self, phases: Floats) -> Floats:
        """How fast these `phases` would move with no inertia and no noise."""
        return slope_of(self._system(IN_NUMPY)._replace(per_mass=np.empty(0)), phases)

    def _system(self, threads: int) -> System:
        targets, sources = self.arcs.T.copy()
        graph: Any = Arcs(targets, sources, self.weights)
        if self.mean_field:
            graph = coupling_for(None)
        elif threads != IN_NUMPY:
            graph = coupling_for(self._matrix)
        coupling = self.mean_field * len(self.omega) or 1.0
        return system_for(self.omega, [coupling], [self.seed], graph, self, np.empty(0), threads)

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        count = len(self.omega)
        return csr_array((self.weights, self.arcs.T), (count, count), float)
