"""Races `simulate` against SciPy, each at the loosest tolerance that ends within 1e-6."""

import _thread
import contextlib
import signal
import tempfile
import threading
import time
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import escherly_nb as es

from . import kuramoto_peer as peer
from .measure import Result, best, fresh_python, peak_memory, race, seconds

TOLERANCES = 10.0 ** np.arange(-4, -13, -0.25)
MILLION = """
import numpy as np, escherly_nb as es
graph = es.kuramoto.hexagonal(1000, periodic=True)
omega, theta0 = es.kuramoto.frequencies(10**6), es.kuramoto.random_phases(10**6)
es.kuramoto.simulate(omega, theta0, graph, 2.0, np.linspace(0, 2, 5), normalize="degree")
"""


def oscillators(count):
    random = np.random.default_rng(0)
    theta0 = random.uniform(0, 2 * np.pi, count)
    return random.normal(0, 1, count), theta0


def loosest(solve, reference):
    return partial(solve, next(t for t in TOLERANCES if abs(solve(t) - reference).max() <= 1e-6))


def adaptive(name, count, graph, coupling, target, times=(0, 20)):
    omega, theta0 = oscillators(count)
    rhs = (
        peer.mean_field_rhs(omega, coupling)
        if graph is None
        else peer.sparse_rhs(graph, omega, coupling)
    )
    reference = peer.with_solve_ivp(rhs, theta0, (0, 20), 1e-13, rtol=3e-14)

    def ours(tol):
        return es.kuramoto.simulate(omega, theta0, graph, coupling, times, tol, threads=1).phases[
            -1
        ]

    solvers = [peer.with_solve_ivp, peer.with_ode][: 1 + (len(times) == 2)]
    peers = [loosest(partial(solver, rhs, theta0, times), reference) for solver in solvers]
    return race(name, loosest(ours, reference), peers, target, rounds=15)


def second_order(count=1024):
    """With inertia, a lag and two harmonics, on a weighted and directed graph."""
    (omega, theta0), random = oscillators(count), np.random.default_rng(1)
    graph = sparse.random_array((count, count), density=6 / count, format="csr", rng=random)
    terms = {"inertia": 0.8, "lag": 0.3, "harmonics": (1, 0.4)}
    rhs, start = peer.second_order_rhs(graph, omega, 0.3, **terms), np.r_[theta0, 0 * theta0]

    def ours(tol):
        run = es.kuramoto.simulate(omega, theta0, graph, 0.3, (0, 20), tol, threads=1, **terms)
        return run.phases[-1]

    def theirs(solver, tol):
        return solver(rhs, start, (0, 20), tol)[:count]

    reference = peer.with_solve_ivp(rhs, start, (0, 20), 1e-13, rtol=3e-14)[:count]
    peers = [loosest(partial(theirs, s), reference) for s in (peer.with_solve_ivp, peer.with_ode)]
    name = "inertia, lag and two harmonics, against SciPy"
    return race(name, loosest(ours, reference), peers, 8, rounds=15)


def fixed(graph, steps, threads=1):
    omega, theta0 = oscillators(graph.shape[0])
    return partial(
        es.kuramoto.simulate, omega, theta0, graph, 0.5, (0, 0.05 * steps), dt=0.05, threads=threads
    )


def connectome(count=80):
    """Dense weights that are mostly weak, and delays of 0.1 to 1 s. Both are symmetric."""
    random = np.random.default_rng(0)
    weights = random.random((count, count)) ** 4
    delays = random.uniform(0.05, 0.5, (count, count))
    return (weights + weights.T) * 2 / count, delays + delays.T


def dense_sweep():
    (omega, theta0), (weights, _) = oscillators(80), connectome()
    couplings = np.linspace(0, 3, 64)
    ours = partial(es.kuramoto.sweep, omega, theta0, couplings, weights, 49, 1, dt=0.05)
    theirs = partial(peer.batched_rk4, omega, theta0, couplings, weights, 0.05, 980)
    with threadpool_limits(1):
        assert abs(ours().order[-1] - es.kuramoto.order_parameter(theirs()[:, -1])) < 0.02
        return race("sweep of 64 couplings on 80 dense nodes, against NumPy", ours, [theirs], 2.5)


def delays(dt):
    (omega, theta0), (weights, delay) = oscillators(80), connectome()
    options = {"times": (0, 5000 * dt), "delay": delay, "method": "euler", "dt": dt}
    ours = partial(es.kuramoto.simulate, omega, theta0, weights, threads=1, **options)
    theirs = partial(peer.delayed_euler, omega, theta0, weights, delay, dt, 5000)
    assert np.median(abs(ours().phases[-1] - theirs())) < 0.02
    return race(f"a delay on each edge, dt = {dt}, against numba", ours, [theirs], 10, rounds=3)


def first_run():
    with tempfile.TemporaryDirectory() as folder:
        script = "import escherly_nb as es; es.kuramoto.simulate([1, 2], [0, 1])"
        took = seconds(lambda: fresh_python(script, NUMBA_CACHE_DIR=folder))
    return Result("a first run, with nothing compiled", took, "s")


def run():
    torus = es.kuramoto.square(32, periodic=True)
    yield adaptive("32×32 lattice against SciPy", 1024, torus, 0.5, 6)
    yield adaptive("  storing 1,001 times", 1024, torus, 0.5, None, np.linspace(0, 20, 1001))
    yield adaptive("all-to-all, N = 2,000, against SciPy", 2000, None, 2 * 2000 / 1999, 10)
    small_world = es.kuramoto.small_world(1024, 3, rewiring=0.5)
    yield adaptive("small world, N = 1,024, against SciPy", 1024, small_world, 1 / 3, None)
    yield second_order()
    yield dense_sweep()
    yield delays(0.01)
    yield delays(0.001)
    yield first_run()

    large = es.kuramoto.square(316, periodic=True)
    omega, theta0 = oscillators(316**2)
    theirs = partial(peer.rk4, peer.sparse_rhs(large, omega, 0.5), theta0, 0.05, 100)
    assert abs(fixed(large, 100)().phases[-1] - theirs()).max() < 1e-9
    yield race("316×316, 100 RK4 steps, against NumPy", fixed(large, 100), [theirs], 8, rounds=3)

    tenth, million = (es.kuramoto.hexagonal(side, periodic=True) for side in (316, 1000))
    took = {}
    for threads, cores in ((None, "every core"), (1, "one core")):
        small, took[threads] = (best(fixed(graph, 100, threads)) for graph in (tenth, million))
        note = f"{took[threads]:.2f} s against {small:.3f} s"
        yield Result(
            f"degree 6: 10⁶ nodes against 10⁵, on {cores}", took[threads] / small, "×", note=note
        )
    yield Result("  10⁶ on every core against one", took[1] / took[None], "×")
    peak = peak_memory(MILLION)
    yield Result("  peak memory of the process, with dop853", peak, "GB", 1)
    yield Result("Ctrl-C to stop, 10⁶ nodes", time_to_stop(million), "s", 1)


def time_to_stop(graph):
    sent = []
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    threading.Timer(1, lambda: (sent.append(time.perf_counter()), _thread.interrupt_main())).start()
    with contextlib.suppress(KeyboardInterrupt):
        es.kuramoto.simulate(*oscillators(graph.shape[0]), graph, times=[0, 1e6], threads=1)
    return time.perf_counter() - sent[0]
