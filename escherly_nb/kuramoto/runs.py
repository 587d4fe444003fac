"""Runs of the model, whole or a frame at a time, and how far their phases agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveFloat

from ..engine.arrays import Floats
from ..engine.checks import check_choice, checked, finite_array, finite_number, plain
from ..engine.read.files import existing_file, read_array_file
from ..engine.write.files import PathLike, check_not_an_input, replacing, write_csv
from .files import as_graph
from .graphs import adjacency
from .integrator import Method
from .network import BRUSH_STRENGTH, FRAME
from .nodes import Nodes, by_node, is_a, labels, node_names
from .system import MAX_BYTES, Setup, per_oscillator

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    return np.hypot(np.cos(array).mean(axis=-1), np.sin(array).mean(axis=-1)).clip(max=1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What runs and sweeps share: a table, and files."""

    parameters: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The arguments that made it, with the seed among them, but not the graph. A matrix of lags or
    delays is kept only as a number for each edge, so to run again, give the matrix. A sweep of the
    mean delay also has "relative_delays": each edge's delay divided by the mean of them all."""
    _files: Sequence[Path] = field(default=(), repr=False)
    """The files that it was made from."""

    def _columns(self) -> dict[str, Any]:
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """Its table, as a DataFrame."""
        import pandas

        return pandas.DataFrame(self._columns())

    def save(self, path: PathLike) -> Path:
        """Write its table to a ``.csv``, or its arrays and parameters to an ``.npz``, at `path`.

        If the table has accents, it is in ``utf-8-sig``. ``numpy.load`` opens an ``.npz``.
        """
        path = Path(path).expanduser()
        check_choice("suffix", path.suffix.lower(), (".csv", ".npz"))
        check_not_an_input(path, self._files)
        if path.suffix.lower() == ".csv":
            write_csv(path, self._columns())
            return path
        values = {
            **{name: [] if value is None else value for name, value in self.parameters.items()},
            **{name: getattr(self, name) for name in [*self._own(), "order"]},
        }
        with replacing(path) as file:
            np.savez(file, **{n: _storable(v) for n, v in values.items() if v is not None})
        return path

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """What `save` wrote to the ``.npz`` file at `path`."""
        arrays = read_array_file(existing_file(path), MAX_BYTES + 10**9)
        if not isinstance(arrays, dict) or not {*cls._own()[:3]} <= arrays.keys():
            raise ValueError(
                f"{path}: this holds no {cls.__name__}. Open a saved run with Run.load, "
                "and a saved sweep with Sweep.load"
            )
        values = {name: _restored(name, array) for name, array in arrays.items()}
        own = {name: values.pop(name) for name in cls._own() if name in values}
        values.pop("order", None)
        if "velocities" in own:  # the argument of that name is their first row
            values["velocities"] = own["velocities"][0]
        return cls(**own, parameters=values)

    @classmethod
    def _own(cls) -> list[str]:
        return [one.name for one in fields(cls) if not one.kw_only]


def _storable(value: Any) -> Any:
    """Names and seeds that are not small numbers become text, or they would need pickling."""
    if isinstance(value, list):
        return [
            one if np.isscalar(one) and np.array(one).dtype.kind in "if" else str(one)
            for one in value
        ]
    return value


def _restored(name: str, array: Any) -> Any:
    """The value that was stored as this `array`. An empty one stands for None."""
    if not array.size:
        return None
    return array.tolist() if name in ("nodes", "seeds") else plain(array)


def local_order(phases: ArrayLike, graph: Any, weight: str | None = "auto") -> Floats:
    """For each oscillator, r among those that pull on it, by weight. An isolated one gets NaN.

    phases: radians, as (N,) or (times, N).
    graph, weight: as for `simulate`.
    """
    graph = as_graph(graph)
    array, nodes = _phases(phases, graph)
    weights = abs(adjacency(graph, array.shape[-1], nodes, weight).copy())
    with np.errstate(invalid="ignore"):
        return abs(weights @ np.exp(1j * array.T)).T / weights.sum(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """Its table has a row for each time and node: time, node, phase, order and any velocity."""

    times: Floats
    phases: Floats
    """(len(times), N) radians, unwrapped."""
    steps: int
    velocities: Floats | None = None
    """(len(times), N) radians a second, if the run had inertia."""
    nodes: Nodes = None
    """The N oscillators' names, if the graph, `omega` or `theta0` gave any.

    They come as the graph first names them, and then any that only `omega` or `theta0` has. Numbers
    are sorted if they came from a file or a table, or if they are 0 to N − 1.
    """

    stages = "phases", "order", "frequencies"
    """The panels that `plot` and ``es.figure`` can draw."""

    def __repr__(self) -> str:
        moments, count = self.phases.shape
        span = f"from {self.times[0]:g} to {self.times[-1]:g} s"
        return f"<Run of {count:,} oscillators, at {moments:,} times {span}>"

    @cached_property
    def order(self) -> Floats:
        """The order parameter r at each time: 0 for scattered phases, 1 for equal ones."""
        return order_parameter(self.phases)

    def mean_frequencies(self, since: float | None = None) -> Floats:
        """Each oscillator's mean rate, from the first stored time at or after `since`."""
        first = 0 if since is None else np.searchsorted(self.times, finite_number("since", since))
        if first == len(self.times) or self.times[first] == self.times[-1]:
            raise ValueError(
                f"since: a rate needs two stored times, and the last is {self.times[-1]}; "
                "give simulate more, as times=range(21)"
            )
        return (self.phases[-1] - self.phases[first]) / (self.times[-1] - self.times[first])

    def plot(
        self, since: float | None = None, ax: "Axes | None" = None, stage: str | None = None
    ) -> "Axes":
        """Draw the phases in space and time, the order, and the mean frequencies.

        since: the time from which frequencies are measured. By default, over the second half.
        ax, stage: with either, just one of its `stages` is drawn: by default, the phases.
        """
        from .diagrams import plot_run

        check_choice("stage", stage or "phases", self.stages)
        if since is None:
            since = self.times[max(0, self.times.searchsorted(self.times[[0, -1]].mean()) - 1)]
        return plot_run(self, self.mean_frequencies(since), ax, stage)

    def _columns(self) -> dict[str, Any]:
        count = self.phases.shape[1]
        names = list(self.nodes or range(count))
        columns = {"time": self.times.repeat(count), "node": names * len(self.times)}
        columns |= {"phase": self.phases.ravel(), "order": self.order.repeat(count)}
        if self.velocities is not None:
            columns["velocity"] = self.velocities.ravel()
        return columns


def simulate(
    omega: Any,
    theta0: Any = None,
    graph: Any = None,
    coupling: float = 1.0,
    times: Any = (0, 20),
    tol: float = 1e-8,
    *,
    method: Method | None = None,
    dt: float | None = None,
    weight: str | None = "auto",
    normalize: Literal["degree"] | None = None,
    lag: Any = 0.0,
    delay: Any = 0.0,
    noise: float = 0.0,
    seed: str | int = 0,
    pull: Any = None,
    inertia: Any = 0.0,
    harmonics: Any = (1.0,),
    velocities: Any = None,
    threads: int | None = None,
) -> Run:
    """Integrate the equation of Kuramoto's oscillators, with any of these terms:

        mᵢ θᵢ″ + θᵢ′ = ωᵢ + K Σⱼ Aᵢⱼ Σₕ cₕ sin(h(θⱼ(t − τ) − θᵢ) − α) + pᵢ sin(π − θᵢ) + σ ξᵢ

    omega, theta0: natural frequencies, and the phases at ``times[0]``. A dict, a Series or a file
        with a column of nodes is matched by node. With no `theta0`, the `seed` draws them.
    graph: a matrix, a networkx graph, a DataFrame, or a CSV, GraphML, GML or Matrix Market file.
        Aᵢⱼ is j's pull on i: the arc j → i. None couples all to all at K/N.
        For a list of edges, give ``networkx.Graph(edges)``.
    weight: the attribute of the edges that holds their weights. By default it is "weight", or
        else their only numeric one. With None, every edge weighs 1.
    coupling, pull, noise: K, p and σ. Each ξᵢ is independent white noise, which `seed` fixes,
        with ⟨ξᵢ(t) ξᵢ(s)⟩ = δ(t − s). Identical oscillators, all to all, synchronize from K = σ².
    lag, delay: α and τ. Each is a number, an (N, N) matrix or its file, or an edge attribute's
        name. They are converted if that name, or the matrix's top left cell, says "deg" or "ms".
        A delay need not be a whole number of steps.
    inertia: the masses m, in seconds. Give 0 for none, or else masses that are all above 0.
        It takes the same forms as `omega`, and so do `pull` and `velocities`.
    harmonics: (c₁, c₂, …).
    velocities: with inertia, those at ``times[0]``. By default 0.
    times: in increasing order. Only these are stored, and the run starts at the first.
    method: "dop853" adapts its steps to keep each one's error under `tol` radians in every phase.
        It is of order 8, and interpolates the stored times. "rk4" and "euler" cut each gap between
        stored times into equal steps of at most `dt`. Noise implies "euler", and delay "rk4".
    dt: by default 0.01, or less as the coupling, pull, inertia and frequencies demand. One that
        could be unstable is shortened in the same way. The run's ``steps`` counts the steps.
    normalize: "degree" divides each oscillator's coupling by Σⱼ |Aᵢⱼ|.
    threads: the most to use. The result does not depend on it.
    """
    terms = lag, delay, noise, seed, pull, inertia, harmonics, velocities
    setup = Setup(omega, theta0, graph, tol, method, dt, weight, normalize, *terms)
    coupling = finite_number("coupling", coupling)
    # A range is measured before it is made into an array.
    setup.memory(len(times) if isinstance(times, range) else np.size(times), np.inf)
    times = _checked_times(times)
    step = setup.step(coupling, times[-1] - times[0])
    setup.memory(len(times), step)
    setup.warn_of_long_delay(times[-1] - times[0])

    integrator = setup.integrator([coupling], [seed], setup.first_state, step, threads)
    states = integrator.run(times - times[0], step, setup.tol)
    states[0] = setup.first_state
    phases, speeds = np.hsplit(states, [setup.count])
    return Run(
        times,
        phases,
        integrator.clock.steps,
        speeds if speeds.size else None,
        setup.nodes,
        parameters=setup.parameters | {"coupling": coupling},
        _files=setup.files,
    )


def _checked_times(times: Any) -> Floats:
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

    Its steps are as long as those that `simulate` would take.
    """

    def __init__(
        self,
        omega: Any,
        theta0: Any = None,
        graph: Any = None,
        coupling: float = 1.0,
        **options: Any,
    ) -> None:
        usual: Any = {"method": "euler" if options.get("noise") else "rk4", "pull": 0}
        self._setup = Setup(omega, theta0, graph, **usual | options)
        self._coupling = finite_number("coupling", coupling)
        self._first_step = self._setup.step(self._coupling, 0)
        self._setup.memory(1, self._first_step)
        self.time = 0.0
        self._start_from(self._setup.first_state)

    def _start_from(self, state: Floats) -> None:
        seed = f"{self._setup.seed} {self.time}" if self.time else self._setup.seed  # for new noise
        self._state = state
        self._started = self.time
        self._integrator = self._setup.integrator(
            [self._coupling], [seed], state, self._first_step, None
        )

    @property
    def phases(self) -> Floats:
        """(N,) radians, unwrapped."""
        return self._state[: self._setup.count].copy()

    @property
    def order(self) -> float:
        return float(order_parameter(self.phases))

    def step(self, seconds: float = FRAME, pull: Any = None) -> Floats:
        """Advance by `seconds`, with the (N,) `pull` of a `brush` if any, and give the phases."""
        setup = self._setup
        seconds = finite_number("seconds", seconds, at_least=0)
        setup.pull = per_oscillator("pull", 0 if pull is None else pull, setup.count, setup.nodes)
        self._integrator.system.pull[:] = setup.pull
        size = setup.step(self._coupling, seconds)
        if setup.has_delay and size != self._first_step:
            raise ValueError(f"pull: with a delay, steps keep one size; give Stepper dt={size:.1g}")
        try:
            goal = np.array([self.time + seconds - self._started])
            self._state = self._integrator.run(goal, size, setup.tol)[0]
        except KeyboardInterrupt:  # The integrator has gone part of the way, so take a new one.
            self._start_from(self._state)
            raise
        self.time += seconds
        return self.phases
