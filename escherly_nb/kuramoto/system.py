"""What a user asks of a run: frequencies, first phases and terms, checked and made ready."""

import warnings
from numbers import Real
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveFloat

from ..engine.arrays import Floats
from ..engine.checks import checked, finite_array
from ..engine.read.files import existing_file
from ..engine.seeds import Stream, canonical_seed
from ..engine.workers import core_count
from .couplings import IN_ONE_CALL, coupling_for
from .delays import delayed
from .equation import system_for
from .files import as_edge_term, as_graph, as_values, is_path, names_a_file, unit_of
from .graphs import Matrix, arcs_of, targets_of
from .integrator import Integrator, Method, tableau
from .network import quickest_rate, slip_rate, steepness
from .nodes import Nodes, by_node, node_names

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


def per_oscillator(name: str, values: ArrayLike, count: int, nodes: Nodes = None) -> Floats:
    """A fresh array of `count` numbers: from as many, from one, from labelled ones or a file."""
    array = finite_array(name, by_node(name, as_values(name, values), nodes))
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"{name}: give one number, or one for each of the {count:,} oscillators, "
            f"not shape {array.shape}"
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


MAX_BYTES = 4e9
"""The limit for the stored states of a run, and for the history that its delays need."""
DEFAULT_DT = 0.01
STABLE_STEP = {"euler": 0.5, "rk4": 2.0}
ACCURATE_STEP = {"euler": 0.05, "rk4": 0.5, "dop853": 6.0}
"""Both tables give a step's length times the quickest rate at which a disturbance can swing or
fade."""
WARN_ABOVE_STEPS = 10_000_000
WORK_PER_THREAD = 3e5
"""The fewest visits to an oscillator or an edge, in a stage, that are worth another thread."""
TICKS_IN_A_STEP = {"euler": 1, "rk4": 2}
"""How often the waves are remembered for delays."""


class Setup:
    """The arguments of `simulate`, checked, and with every label matched to its node."""

    @checked
    def __init__(
        self,
        omega: Any,
        theta0: Any,
        graph: Any,
        tol: Annotated[float, Field(ge=1e-15)] = 1e-8,
        method: Method | None = None,
        dt: PositiveFloat | None = None,
        weight: str | None = "auto",
        normalize: Literal["degree"] | None = None,
        lag: Any = 0.0,
        delay: Any = 0.0,
        noise: NonNegativeFloat = 0.0,
        seed: str | int = 0,
        pull: Any = None,
        inertia: Any = 0.0,
        harmonics: Any = (1.0,),
        velocities: Any = None,
        mean_delay: float | None = None,
    ) -> None:
        """With a `mean_delay`, which is for sweeps, the delays are scaled to have that mean."""
        may_be_files = omega, theta0, graph, pull, inertia, velocities
        paths = [*filter(is_path, may_be_files), *filter(names_a_file, (lag, delay))]
        self.files = [existing_file(one).resolve() for one in paths]
        lag = as_edge_term("lag", lag)
        delay = as_edge_term("delay", delay)
        graph = as_graph(graph)
        omega = as_values("omega", omega)
        theta0 = as_values("theta0", theta0)
        self.nodes = nodes = node_names(graph, omega, theta0)
        if theta0 is None or isinstance(theta0, Real):
            sizes = (len(nodes),) if nodes else np.shape(graph) or np.shape(omega)
            if not sizes:
                raise ValueError(
                    "theta0: nothing else says how many oscillators there are, so give a list"
                )
            theta0 = random_phases(sizes[0], seed) if theta0 is None else np.full(sizes[0], theta0)
        self.theta0 = checked_theta0(theta0, nodes)
        self.count = count = len(self.theta0)
        self.omega = per_oscillator("omega", omega, count, nodes)
        self.pull = np.empty(0) if pull is None else per_oscillator("pull", pull, count, nodes)
        masses = per_oscillator("inertia", inertia, count, nodes)
        self.least_mass = float(masses.min())
        if masses.any() and self.least_mass <= 0:
            raise ValueError(
                f"inertia: if any node has a mass, all must have one above 0. Got {masses.min():g}."
            )
        if velocities is not None and not self.least_mass:
            raise ValueError(
                "velocities: without inertia the phases decide them; give an inertia too"
            )
        speeds = per_oscillator("velocities", 0 if velocities is None else velocities, count, nodes)
        self.velocities = speeds if self.least_mass else speeds[:0]
        self.first_state = np.append(self.theta0, self.velocities)
        self.harmonics = checked_harmonics(harmonics)
        self.noise = noise
        self.inertia = masses if np.ptp(masses) else self.least_mass
        self.seed = canonical_seed(seed)
        self.dt = dt

        self.matrix, lags, delays = arcs_of(graph, count, nodes, weight, lag, delay)
        lags = np.asarray(lags * unit_of("lag", lag))
        self.delay = np.asarray(delays * unit_of("delay", delay))
        if mean_delay is not None:
            proportions = delays / delays.mean() if delays.any() else 1.0
            self.delay = np.asarray(mean_delay * proportions)
        if self.delay.min(initial=0) < 0:
            raise ValueError(
                f"delay: a delay cannot be negative, but there is {self.delay.min():g}"
            )
        self.has_delay = bool(self.delay.any())
        self.lag = 0.0 if lags.ndim else float(lags)
        self.degree = 1.0
        """The greatest Σⱼ |Aᵢⱼ|."""
        if self.matrix is not None:
            self._weigh_arcs(lags, normalize)
        self.method = _chosen_method(method, dt, noise, self.has_delay)
        self.tol = tol if self.method == "dop853" else 0.0
        names = "omega", "theta0", "delay", "noise", "seed", "inertia", "harmonics", "method", "dt"
        self.parameters = {name: getattr(self, name) for name in names}
        self.parameters |= {"lag": lags, "tol": tol, "normalize": normalize, "weight": weight}
        columns = {"lag": lag, "delay": delay}
        self.parameters |= {term: name for term, name in columns.items() if isinstance(name, str)}
        if mean_delay is not None and delays.any():
            self.parameters["relative_delays"] = proportions
        self.parameters["velocities"] = self.velocities if self.least_mass else None
        self.parameters["pull"] = None if pull is None else self.pull

    def _weigh_arcs(self, lags: Floats, normalize: str | None) -> None:
        """Fold each arc's own lag, and any division by degree, into its weight."""
        matrix = self.matrix
        weights = matrix.data * np.exp(-1j * lags) if lags.ndim else matrix.data
        pulled = targets_of(matrix)
        degrees = np.bincount(pulled, abs(weights), self.count)
        if normalize:
            weights = weights / np.where(degrees, degrees, 1)[pulled]
        else:
            self.degree = degrees.max()
        self.matrix = Matrix((weights, matrix.indices, matrix.indptr), matrix.shape)

    def step(self, coupling: float, seconds: float) -> float:
        """`dt` if it is given and stable, and otherwise a step short enough to be accurate.

        There is a warning if a run of so many `seconds` would take very many.
        """
        strength = abs(coupling) * self.degree * steepness(self.harmonics)
        stiffness = 2 * strength + abs(self.pull).max(initial=0)  # no torque is steeper than this
        rate = quickest_rate(stiffness, self.least_mass)
        if self.method == "euler":  # it feeds a swing, and outdoes the damping at 1 / stiffness
            rate = max(rate, stiffness)
        if self.has_delay:  # past waves are interpolated, so a step must follow their turning
            rate += float(np.percentile(abs(self.omega), 99)) * len(self.harmonics)
        speeds = np.append(self.omega, self.velocities)
        if self.tol:
            step = ACCURATE_STEP[self.method] / (np.ptp(speeds) + rate + 1e-100)
        elif self.dt and self.dt * rate <= STABLE_STEP[self.method]:
            step = self.dt
        else:
            if self.pull.any():  # a pull is toward a phase that stands still
                speeds = np.append(speeds, np.zeros_like(speeds))
            slip = slip_rate(speeds, self.harmonics)
            step = 1 / max(1 / (self.dt or DEFAULT_DT), rate / ACCURATE_STEP[self.method], slip)
        if seconds > WARN_ABOVE_STEPS * step:
            warnings.warn(
                f"This run may take {seconds / step:.2g} steps of {step:.2g} s. For fewer, scale "
                "the weights down or set normalize='degree', lower the pull or the spread of "
                "omega, or raise a tiny dt or inertia.",
                stacklevel=3,
            )
        return step / 6 if self.tol else step  # an adaptive run starts with care

    def warn_of_long_delay(self, seconds: float) -> None:
        """Warn if a run of so many `seconds` ends before a typical signal has arrived."""
        if self.has_delay and self.delay.mean() > seconds:
            warnings.warn(
                f"The mean delay, {self.delay.mean():g} s, is longer than this run of "
                f"{seconds:g} s. If your delays are in milliseconds, divide them by 1000.",
                stacklevel=3,
            )

    def memory(self, stored_times: int, step: float) -> float:
        """The bytes that one run needs. It is refused if they are too many."""
        stored = stored_times * self.first_state.nbytes
        if stored > MAX_BYTES:
            raise ValueError(
                f"times: storing {self.count:,} phases at each would take {stored / 1e9:,.1f} GB, "
                f"and the limit is {MAX_BYTES / 1e9:g} GB; ask for fewer times or oscillators"
            )
        longest = self.delay.max(initial=0)
        ticks = longest / step * TICKS_IN_A_STEP.get(self.method, 0)
        history = 32 * len(self.harmonics) * ticks * (1 if self.matrix is None else self.count)
        if history > MAX_BYTES:
            raise ValueError(
                f"delay: remembering {longest:g} s at steps of {step:.2g} s would take "
                f"{history / 1e9:,.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. Check that "
                "the delays are in the same unit as the times."
            )
        return stored + history

    def integrator(
        self, couplings: Any, seeds: Any, state: Floats, step: float, threads: int | None
    ) -> Integrator:
        """An integrator for runs side by side.

        Each has its coupling, its seed, and a column of the `state`.
        """

        if self.has_delay:
            matrix = Matrix([[1.0]]) if self.matrix is None else self.matrix
            past = state.ravel()[: self.count], self.omega, len(self.harmonics)
            graph = delayed(matrix, self.delay, *past, step, TICKS_IN_A_STEP[self.method])
        else:
            graph = coupling_for(self.matrix, len(couplings))

        arcs = 0 if self.matrix is None else self.matrix.nnz * len(couplings)
        useful = len(self.harmonics) * (3 * self.count + arcs) // WORK_PER_THREAD
        threads = min(core_count(threads), int(useful))
        if useful < 2 or len(couplings) > 1 or self.has_delay:
            threads = IN_ONE_CALL
        system = system_for(self.omega, couplings, seeds, graph, self, self.pull, threads)
        return Integrator(system, tableau(self.method, self.has_delay), state.ravel(), arcs)


def _chosen_method(method: Method | None, dt: float | None, noise: float, has_delay: Any) -> Method:
    without_noise: Method = "rk4" if dt or has_delay else "dop853"
    method = method or ("euler" if noise else without_noise)
    if noise and method != "euler":
        raise ValueError(f"method: {method} cannot integrate noise; use 'euler' (Euler-Maruyama)")
    if method == "dop853" and has_delay:
        raise ValueError("method: delays need steps of one size, so use 'rk4' or 'euler'")
    if method == "dop853" and dt:
        raise ValueError("dt: dop853 chooses its own steps; set tol, or use method='rk4'")
    return method
