"""Runs of the model, whole or a frame at a time, and how far their phases agree."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveFloat

from ..engine.arrays import Floats
from ..engine.checks import checked, finite_array, finite_number
from ..engine.jit import kernel
from ..engine.read.files import existing_file, read_array_file
from ..engine.workers import progress_to
from ..engine.write.files import PathLike, replacing
from .graphs import Nodes, adjacency, by_node, is_a, labels, node_names
from .integrator import Integrator, Method, fixed_step, warn_if_long
from .network import BRUSH_STRENGTH, FRAME, quickest_rate
from .sines import sincos
from .system import Normalize, build_system, checked_theta0, checked_velocities, per_oscillator

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Order parameters, which measure how far phases agree.

CHUNK = 1024


def _phases(phases: Any, graph: Any = None) -> tuple[Floats, Nodes]:
    """The phases, with the nodes along the last axis, and those nodes."""
    if is_a(phases, "pandas", "DataFrame"):  # which has a column for each node
        phases = phases.T
    nodes = node_names(graph, phases)
    if labels(phases):
        phases = np.transpose(by_node("phases", phases, nodes))
    array = finite_array("phases", phases)
    if array.ndim not in (1, 2) or not array.shape[-1]:
        raise ValueError(f"phases: give shape (N,) or (times, N), not {array.shape}")
    return array, nodes


def order_parameter(phases: ArrayLike) -> Floats:
    """r = |mean of exp(iθ)|, over the last axis.

    phases: radians, as (N,) or (times, N).
    """
    array, _ = _phases(phases)
    rows = np.ascontiguousarray(np.atleast_2d(array))
    order = np.empty(len(rows))
    _order(rows, np.empty((2, CHUNK)), order)
    return np.asarray(order.reshape(array.shape[:-1]))[()]


def local_order(phases: ArrayLike, graph: Any, weight: str | None = "auto") -> Floats:
    """For each oscillator, r among those that pull on it, by weight. An isolated one gets NaN.

    phases: radians, as (N,) or (times, N).
    graph, weight: as for `simulate`.
    """
    array, nodes = _phases(phases, graph)
    weights = abs(adjacency(graph, array.shape[-1], nodes, weight))
    with np.errstate(invalid="ignore"):
        field = weights @ np.exp(1j * array.T)
        return abs(field).T / weights.sum(axis=1)


@kernel()
def _order(rows: Floats, waves: Floats, order: Floats) -> None:
    sines = waves[0]
    cosines = waves[1]
    for row in range(len(rows)):
        waves[:] = 0
        for low in range(0, rows.shape[1], CHUNK):
            phases = rows[row, low : low + CHUNK]
            for i in range(len(phases)):
                sine, cosine = sincos(phases[i])
                sines[i] += sine
                cosines[i] += cosine
        sine = cosine = 0.0
        for i in range(min(CHUNK, rows.shape[1])):
            sine = sine + sines[i]
            cosine = cosine + cosines[i]
        order[row] = min(np.hypot(sine, cosine) / rows.shape[1], 1.0)


# What a run of the model gives.

MAX_STORED_BYTES = 4e9


@dataclass(frozen=True, eq=False)
class Run:
    times: Floats
    phases: Floats
    """(len(times), N) radians, unwrapped."""
    steps: int
    velocities: Floats | None = None
    """(len(times), N) radians a second, if the run had inertia."""
    nodes: Nodes = None
    """The N oscillators' names, if the graph, `omega` or `theta0` gave any."""

    @cached_property
    def order(self) -> Floats:
        """The order parameter r at each time: 0 for scattered phases, 1 for equal ones."""
        return order_parameter(self.phases)

    def mean_frequencies(self, since: float | None = None) -> Floats:
        """Each oscillator's mean rate, from the first stored time at or after `since`."""
        first = 0 if since is None else np.searchsorted(self.times, finite_number("since", since))
        if first == len(self.times) or self.times[first] == self.times[-1]:
            raise ValueError(
                f"since: a rate needs two stored times, and the last is {self.times[-1]}"
            )
        seconds = self.times[-1] - self.times[first]
        return (self.phases[-1] - self.phases[first]) / seconds

    def plot(self, since: float | None = None) -> "Axes":
        """A new figure of the phases in space and time, the order, and the mean frequencies.

        The frequencies are measured from `since`, by default over the second half. It gives the
        phases' Axes, whose ``figure`` has the others.
        """
        from .diagrams import plot_run

        if since is None:
            since = self.times[max(0, self.times.searchsorted(self.times[[0, -1]].mean()) - 1)]
        return plot_run(self.times, self.phases, self.order, self.mean_frequencies(since))

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each time and node: ``time``, ``node``, ``phase``, ``order``
        and any ``velocity``. It needs pandas."""
        import pandas

        count = self.phases.shape[1]
        names = list(self.nodes or range(count))
        columns = {"time": self.times.repeat(count), "node": names * len(self.times)}
        columns |= {"phase": self.phases.ravel(), "order": self.order.repeat(count)}
        if self.velocities is not None:
            columns["velocity"] = self.velocities.ravel()
        return pandas.DataFrame(columns)

    def save(self, path: PathLike) -> Path:
        """Write its arrays and its order to the ``.npz`` file at `path`, under their own names."""
        path = Path(path).expanduser()
        if path.suffix.lower() != ".npz":
            raise ValueError(
                f"path: a run is saved as .npz, not {path.suffix or 'without a suffix'}"
            )
        names = "times", "phases", "steps", "velocities", "order"
        arrays = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        if self.nodes:  # any other object would need pickling, so it is saved as text
            arrays["nodes"] = [n if isinstance(n, Real) else str(n) for n in self.nodes]
        with replacing(path) as file:
            np.savez(file, **arrays)
        return path

    @classmethod
    def load(cls, path: PathLike) -> "Run":
        """The run that `save` wrote to `path`."""
        arrays = read_array_file(existing_file(path), MAX_STORED_BYTES + 10**9)
        if not isinstance(arrays, dict) or not {"times", "phases", "steps"} <= arrays.keys():
            raise ValueError(f"{path}: this holds no run, which has times, phases and steps")
        nodes = arrays["nodes"].tolist() if "nodes" in arrays else None
        steps = int(arrays["steps"])
        return cls(arrays["times"], arrays["phases"], steps, arrays.get("velocities"), nodes)


# Whole runs of the model.

MIN_TOL = 1e-15
ADAPTIVE_STEP = 6
"""About the longest step that DOP853 can take, times the quickest rate of the system."""


@checked
def simulate(
    omega: ArrayLike,
    theta0: ArrayLike,
    graph: Any = None,
    coupling: float = 1.0,
    times: ArrayLike = (0, 20),
    tol: Annotated[float, Field(ge=MIN_TOL)] = 1e-8,
    *,
    method: Method | None = None,
    dt: PositiveFloat | None = None,
    weight: str | None = "auto",
    normalize: Normalize = None,
    lag: float = 0.0,
    noise: NonNegativeFloat = 0.0,
    seed: str | int = 0,
    pull: ArrayLike | None = None,
    inertia: NonNegativeFloat = 0.0,
    harmonics: ArrayLike = (1.0,),
    velocities: ArrayLike | None = None,
    threads: int | None = None,
) -> Run:
    """Integrate m θᵢ″ + θᵢ′ = ωᵢ + K Σⱼ Aᵢⱼ Σₕ cₕ sin(h(θⱼ − θᵢ) − α) + pᵢ sin(π − θᵢ) + σ ξᵢ.

    omega, theta0: natural frequencies, and the phases at ``times[0]``.
    graph: a sparse matrix, dense array or networkx graph. Aᵢⱼ is j's pull on i: the arc j → i.
        A square array is a matrix, never a list of edges. None couples all to all at K/N.
        A dict or a pandas Series with a value for each oscillator is matched by node.
    weight: the attribute that holds a networkx graph's weights. By default it is "weight", or
        else the edges' only numeric one. With None, every edge weighs 1.
    coupling, lag, pull, noise: K, α, p and σ. `seed` fixes the noise.
    inertia, harmonics: m, and (c₁, c₂, …).
    velocities: with inertia, those at ``times[0]``. By default 0.
    times: in increasing order. Only these are stored.
    method: "dop853" adapts its steps to keep each one's error under `tol` radians in every phase.
        "rk4" and "euler" take equal steps of at most `dt`. Noise needs, and implies, "euler".
    dt: by default 0.01, or less as the coupling, pull, inertia and frequencies demand. One that
        could be unstable is shortened in the same way.
    normalize: "degree" divides each oscillator's coupling by Σⱼ |Aᵢⱼ|.
    threads: the most to use. The result does not depend on it.
    """
    nodes = node_names(graph, omega, theta0)
    theta0 = checked_theta0(theta0, nodes)
    system, strength = build_system(
        len(theta0),
        omega,
        graph,
        nodes,
        weight,
        coupling,
        normalize,
        lag,
        noise,
        seed,
        pull,
        inertia,
        harmonics,
    )
    velocities = checked_velocities(velocities, system, nodes)
    times = _checked_times(times, len(theta0) * (1 if velocities is None else 2))
    method = _chosen_method(method, dt, system.noise)
    stiffness = 2 * strength + float(abs(system.pull).max(initial=0))
    if method == "dop853":
        slip = float(np.ptp(system.omega)) + 1e-100
        step = 1 / (slip + stiffness)
        usual_step = ADAPTIVE_STEP / (slip + quickest_rate(stiffness, system.inertia))
    else:
        tol = 0.0

        step = usual_step = fixed_step(system, stiffness, velocities, method, dt)
    warn_if_long(times[-1] - times[0], usual_step)

    integrator = Integrator(system, method, threads)
    integrator.start(theta0, velocities)
    states = np.empty((len(times), integrator.parts, len(theta0)))
    elapsed = times - times[0]
    chunks = integrator.chunks(elapsed, states.reshape(len(times), -1), float(step), tol)
    progress_to(chunks, elapsed[-1])
    states[0, 0] = theta0
    velocities = None if velocities is None else states[:, 1]
    return Run(times, states[:, 0], integrator.steps, velocities, nodes)


def _checked_times(times: ArrayLike, count: int) -> Floats:
    # A range is measured before it is made into an array.
    stored = 8 * count * (len(times) if isinstance(times, range) else np.size(times))
    if stored > MAX_STORED_BYTES:
        raise ValueError(
            f"times: storing {count:,} phases at each would take {stored / 1e9:,.1f} GB, and the "
            f"limit is {MAX_STORED_BYTES / 1e9:g} GB; ask for fewer times"
        )
    times = finite_array("times", times).copy()
    if times.ndim != 1 or not len(times):
        raise ValueError(
            f"times: give a list that starts with theta0's time, as [0, 20], not {times}"
        )
    back = np.flatnonzero(times[1:] < times[:-1])
    if len(back):
        raise ValueError(
            f"times: these must be sorted, but {times[back[0] + 1]:g} follows {times[back[0]]:g}"
        )
    return times


def _chosen_method(method: Method | None, dt: float | None, noise: float) -> Method:
    without_noise: Method = "dop853" if dt is None else "rk4"
    method = method or ("euler" if noise else without_noise)

    if noise and method != "euler":
        raise ValueError(f"method: {method} cannot integrate noise; use 'euler' (Euler-Maruyama)")
    if method == "dop853" and dt is not None:
        raise ValueError("dt: dop853 chooses its own steps; set tol, or use method='rk4'")
    return method


# Steps the oscillators a frame at a time, optionally pulled by a pointer's brush.


@checked
def brush(
    positions: ArrayLike,
    pointer: ArrayLike,
    radius: PositiveFloat,
    strength: float = BRUSH_STRENGTH,
) -> Floats:
    """Each oscillator's pull toward π: strength · (1 − x²/radius²)³ at distance x, 0 beyond.

    positions: (N, 2) the oscillators' places.
    pointer, radius: the brush's centre and its reach, in the same units.
    strength: the pull at its centre, in radians a second.
    """
    places = finite_array("positions", by_node("positions", positions))
    pointer = finite_array("pointer", pointer)
    if places.ndim != 2 or pointer.shape != places.shape[1:]:
        raise ValueError(
            f"pointer: give one point like those in positions, which has shape {places.shape}"
        )
    near = 1 - ((places - pointer) ** 2).sum(axis=1) / radius**2
    return strength * near.clip(0) ** 3


class Stepper:
    """Takes the arguments of `simulate`, and then steps on demand by RK4, or Euler with noise.

    Its steps are as long as those that `simulate` takes when it is given no ``dt``.
    """

    @checked
    def __init__(
        self,
        omega: ArrayLike,
        theta0: ArrayLike,
        graph: Any = None,
        coupling: float = 1.0,
        *,
        weight: str | None = "auto",
        normalize: Normalize = None,
        lag: float = 0.0,
        noise: NonNegativeFloat = 0.0,
        seed: str | int = 0,
        inertia: NonNegativeFloat = 0.0,
        harmonics: ArrayLike = (1.0,),
        velocities: ArrayLike | None = None,
    ) -> None:
        self._nodes = node_names(graph, omega, theta0)
        self._phases = checked_theta0(theta0, self._nodes).copy()
        self._time = 0.0
        system, self._strength = build_system(
            len(self._phases),
            omega,
            graph,
            self._nodes,
            weight,
            coupling,
            normalize,
            lag,
            noise,
            seed,
            0,
            inertia,
            harmonics,
        )
        self._velocities = checked_velocities(velocities, system, self._nodes)
        self._method: Method = "euler" if system.noise else "rk4"
        self._integrator = Integrator(system, self._method)
        self._integrator.start(self._phases, self._velocities)

    @property
    def time(self) -> float:
        return self._time

    @property
    def phases(self) -> Floats:
        """(N,) radians, unwrapped. Assign to start again from other phases."""
        return self._phases.copy()

    @phases.setter
    def phases(self, phases: ArrayLike) -> None:
        self._phases = per_oscillator("phases", phases, len(self._phases), self._nodes)
        self._integrator.start(self._phases, self._velocities)

    @property
    def velocities(self) -> Floats | None:
        """(N,) radians a second, if there is inertia. They can be assigned too."""
        return None if self._velocities is None else self._velocities.copy()

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        self._velocities = checked_velocities(velocities, self._integrator.system, self._nodes)
        self._integrator.start(self._phases, self._velocities)

    @property
    def order(self) -> float:
        return float(order_parameter(self._phases))

    def step(self, seconds: float = FRAME, pull: ArrayLike | None = None) -> Floats:
        """Advance by `seconds`, with the (N,) `pull` of a `brush` if any, and give the phases."""
        system = self._integrator.system
        seconds = finite_number("seconds", seconds, at_least=0)
        pull = 0 if pull is None else pull
        system.pull[:] = per_oscillator("pull", pull, len(self._phases), self._nodes)
        stiffness = 2 * self._strength + float(abs(system.pull).max())
        size = fixed_step(system, stiffness, self._velocities, self._method, None)
        warn_if_long(seconds, size)
        out = np.empty((1, self._integrator.parts * len(self._phases)))
        try:
            progress_to(self._integrator.chunks(np.array([seconds]), out, size), seconds)
        except KeyboardInterrupt:
            self._integrator.start(self._phases, self._velocities)
            raise
        self._phases, velocities = np.split(out[0], [len(self._phases)])
        self._velocities, self._time = velocities if len(velocities) else None, self._time + seconds
        return self.phases
