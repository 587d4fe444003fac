"""Delays, a lag for each edge, and noise, against theory and against another solver."""

import json

import networkx
import numpy as np
import pytest
from scipy.optimize import brentq
from stress import DATA

import escherly_nb as es

k = es.kuramoto
OMEGA = np.pi / 2
"""The frequency in Yeung and Strogatz's figures."""


def locked_rate(coupling, delay):
    """The Ω that solves Ω = ω − K sin(Ωτ). There is only one while Kτ < 1."""
    return brentq(lambda rate: rate - OMEGA + coupling * np.sin(rate * delay), 0, 2 * OMEGA)


def plain_euler(omega, theta0, weights, delays, lags, harmonics, dt, steps):
    """The equation as written, with each past wave found between two steps."""
    past = [theta0 + omega * dt * n for n in range(-int(delays.max() / dt) - 2, 1)]
    ages, shares = np.divmod(delays / dt, 1)
    nodes = np.arange(len(omega))
    for _ in range(steps):
        table = np.array(past[::-1])
        newer, older = table[ages.astype(int), nodes], table[ages.astype(int) + 1, nodes]
        speeds = omega.copy()
        for h, weight in enumerate(harmonics, 1):
            pulls = [np.sin(h * (then - past[-1][:, None]) - lags) for then in (newer, older)]
            speeds += weight * (weights * ((1 - shares) * pulls[0] + shares * pulls[1])).sum(axis=1)
        past.append(past[-1] + dt * speeds)
    return past[-1]


@pytest.mark.parametrize("graph", [None, (1 - np.eye(5)) / 4], ids=["all to all", "a graph"])
@pytest.mark.parametrize(("coupling", "delay"), [(0.5, 0.4567), (1.2, 0.003), (0.2, 3.777)])
def test_identical_oscillators_lock_at_the_rate_of_yeung_and_strogatz(graph, coupling, delay):
    run = k.simulate(OMEGA, np.linspace(0, 1, 5), graph, coupling, [0, 150, 200], delay=delay)
    assert run.order[-1] > 1 - 1e-9
    assert run.mean_frequencies(150) == pytest.approx(locked_rate(coupling, delay), abs=1e-6)


@pytest.mark.parametrize("coupling", [0.1, 0.2])
def test_synchrony_is_stable_just_where_yeung_and_strogatz_say(coupling):
    """It needs cos(Ωτ) > 0, and so fails for π / (2(ω − K)) < τ < 3π / (2(ω + K))."""
    first, last = np.pi / (2 * (OMEGA - coupling)), 3 * np.pi / (2 * (OMEGA + coupling))
    for delay, is_stable in (
        (first - 0.01, 1),
        (first + 0.01, 0),
        (last - 0.01, 0),
        (last + 0.01, 1),
    ):
        run = k.simulate(OMEGA, [0, 1e-3], None, coupling, [0, 100, 300], delay=delay)
        early, late = abs(np.diff(run.phases[1:]).ravel())
        assert (late < early) == is_stable


@pytest.mark.parametrize("coupling", [0.1, 0.3])
def test_incoherence_is_stable_just_where_yeung_and_strogatz_say(coupling):
    """It holds for π / (2ω − K) < τ < 3π / (2ω + K)."""
    first, last = np.pi / (2 * OMEGA - coupling), 3 * np.pi / (2 * OMEGA + coupling)
    even = 2 * np.pi * np.arange(24) / 24
    for delay, is_stable in (
        (first - 0.01, 0),
        (first + 0.01, 1),
        (last - 0.01, 1),
        (last + 0.01, 0),
    ):
        run = k.simulate(
            OMEGA, even + 1e-4 * np.sin(even), None, coupling, [0, 100, 400], delay=delay
        )
        assert (run.order[2] < run.order[1]) == is_stable


@pytest.mark.parametrize(
    ("options", "within"),
    [({}, 2e-5), ({"dt": 0.001}, 3e-7), ({"method": "euler", "dt": 1e-4}, 1e-3)],
)
def test_a_delay_and_a_lag_on_each_edge_agree_with_jitcdde(options, within):
    known = json.loads((DATA / "delayed_network.json").read_text())
    given = {name: known[name] for name in ("omega", "theta0", "graph", "coupling", "delay", "lag")}
    run = k.simulate(**given, times=[0, *known["times"]], **options)
    assert abs(run.phases[1:] - known["phases"]).max() < within


@pytest.mark.parametrize("longest", [0.015, 0.4, 3])
@pytest.mark.parametrize("kind", ["each edge", "all to all", "one for all edges"])
def test_euler_with_delays_is_the_equation_as_written(kind, longest):
    random = np.random.RandomState(0)
    omega, theta0 = random.normal(1, 0.5, 7), random.uniform(0, 6, 7)
    weights = random.rand(7, 7) * (random.rand(7, 7) < 0.6) / 4
    delay, lag = longest, 0.3
    if kind == "each edge":
        delay = random.uniform(-0.2, 1, (7, 7)).clip(0) * longest
        lag = random.uniform(-1, 1, (7, 7))
    graph = None if kind == "all to all" else weights
    terms = {"delay": delay, "lag": lag, "harmonics": (1, -0.4, 0.2)}
    run = k.simulate(omega, theta0, graph, 1, [0, 7], method="euler", dt=0.01, **terms)
    weights = 1 / 7 if graph is None else weights
    delays = np.broadcast_to(delay, (7, 7))
    wanted = plain_euler(omega, theta0, weights, delays, lag, terms["harmonics"], 0.01, 700)
    assert run.phases[-1] == pytest.approx(wanted, abs=1e-9)


def test_a_delay_is_not_rounded_to_steps():
    def rate(delay):
        return k.simulate(OMEGA, [0], times=[0, 40, 50], delay=delay, dt=0.1).mean_frequencies(40)

    for delay in (0.31, 0.32):
        assert rate(delay) == pytest.approx(locked_rate(1, delay), abs=1e-5)


def test_stored_times_do_not_change_a_delayed_run_and_a_stepper_follows_it():
    given = k.frequencies(9), k.random_phases(9), k.ring(9), 0.8
    terms = {"delay": 0.37, "inertia": 0.5}
    many = k.simulate(*given, np.linspace(0, 3, 91), **terms)
    assert (many.phases[-1] == k.simulate(*given, [0, 3], **terms).phases[-1]).all()
    fine = k.simulate(*given, many.times, dt=0.001, **terms)
    assert many.phases == pytest.approx(fine.phases, abs=1e-5)
    stepper = k.Stepper(*given, **terms)
    assert [stepper.step(1 / 30) for _ in range(90)] == pytest.approx(many.phases[1:], abs=1e-9)
    with pytest.raises(ValueError, match=r"^pull: with a delay"):
        stepper.step(0.1, 1e6)


def test_quick_oscillators_shorten_the_steps_of_a_delayed_run():
    gamma = 2 * np.pi * 40
    run = k.simulate(gamma, [0, 0.1], None, 20, [0, 2, 3], delay=0.004)
    wanted = brentq(lambda rate: rate - gamma + 20 * np.sin(rate * 0.004), 0, 2 * gamma)
    assert run.mean_frequencies(2) == pytest.approx(wanted, rel=1e-4)


def test_memory_follows_the_longest_delay_and_not_the_run():
    import tracemalloc

    def peak(seconds):
        tracemalloc.start()
        k.simulate(1, np.zeros(20), k.ring(20), times=[0, seconds], delay=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(1000) < 1.1 * peak(10) < 1e6


def test_parallel_edges_keep_their_own_delays():
    edges = [(0, 1, {"tau": 0.2}), (0, 1, {"tau": 0.9})]
    run = k.simulate(OMEGA, [0, 0], networkx.MultiGraph(edges), 0.3, [0, 90, 100], delay="tau")
    rate = run.mean_frequencies(90)[0]
    assert rate == pytest.approx(OMEGA - 0.3 * (np.sin(0.2 * rate) + np.sin(0.9 * rate)))


@pytest.mark.parametrize("count", [6, 30], ids=["sparse", "dense"])
def test_one_lag_on_every_edge_is_the_plain_lag(count):
    given = k.frequencies(count), k.random_phases(count), k.ring(count, count // 3), 0.1
    each = k.simulate(*given, lag=np.full((count, count), 0.7), harmonics=(1, 0.5))
    assert each.phases == pytest.approx(k.simulate(*given, lag=0.7, harmonics=(1, 0.5)).phases)


@pytest.mark.parametrize("noise", [0.7, 1.5])
@pytest.mark.slow
def test_noisy_identical_oscillators_begin_to_synchronize_at_the_square_of_the_noise(noise):
    """Just above the onset r² = 2(1 − σ²/K), to first order."""
    shares = np.array([0.9, 1.1, 1.15, 1.2])
    swept = k.sweep(0, np.zeros(4000), shares * noise**2, duration=150 / noise**2, noise=noise)
    assert swept.order[0] < 0.08
    slope, offset = np.polyfit(1 / shares[1:], swept.order[1:] ** 2, 1)
    assert -slope / offset == pytest.approx(1, abs=0.04)


def test_noise_works_with_a_delay():
    """A delay of half a turn makes attraction repel, and a whole turn does not."""
    options = {"times": [0, 60], "noise": 0.3, "coupling": 0.5}
    half, whole = (k.simulate(OMEGA, np.zeros(500), delay=d, **options).order[-1] for d in (2, 4))
    assert half < 0.15 < 0.9 < whole


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delay": -0.1}, "delay: a delay cannot be negative, but there is -0.1"),
        ({"delay": [[0, -2], [1, 0]]}, "delay: a delay cannot be negative"),
        ({"delay": [[0, np.nan], [1, 0]]}, "delay: every value must be finite"),
        ({"delay": np.ones((3, 3))}, r"delay: 2 oscillators need shape \(2, 2\)"),
        ({"delay": 1e9}, "delay: remembering 1e.09 s .* GB"),
        ({"delay": "tau"}, "delay: 'tau' would name an attribute"),
        ({"delay": "tau", "graph": networkx.path_graph(2)}, "delay: the edge from 0 to 1 has no"),
        ({"delay": 1, "method": "dop853"}, "method: delays need steps of one size"),
    ],
)
def test_a_bad_delay_is_refused(options, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        k.simulate(1, [0, 1], **options)


def test_delays_that_outlast_the_run_get_a_warning():
    with pytest.warns(UserWarning, match="13 s, is longer than this run of 1 s"):
        es.kuramoto.simulate([1, 2], 0, times=[0, 1], delay=13)
    with pytest.warns(UserWarning, match="milliseconds"):
        es.kuramoto.sweep([1, 2], 0, [1], duration=1, across={"delay": [0, 13]})


def test_a_saved_sweep_of_the_mean_delay_says_that_it_is_one():
    given = [1, 2], 0, [0, 1], 1 - np.eye(2), 1
    across = {"delay": [0, 0.1]}
    swept = es.kuramoto.sweep(*given, across=across, delay=np.array([[0, 1], [3, 0]]))
    loaded = es.kuramoto.Sweep.load(swept.save("swept.npz"))
    assert loaded.parameters["relative_delays"] == pytest.approx([0.5, 1.5])
    assert loaded.plot().get_ylabel().startswith("mean delay")
    assert es.kuramoto.sweep(*given, across=across).plot().get_ylabel().startswith("delay")
