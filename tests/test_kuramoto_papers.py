"""Inertia, harmonics and carried sweeps, against SciPy and against published results."""

import sys
from dataclasses import replace

import networkx
import numpy as np
import pytest
from scipy import sparse
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

import escherly_nb as es

k = es.kuramoto
TERMS = {"inertia": 0.7, "lag": 0.3, "harmonics": (1, -0.4)}


def by_scipy(omega, theta0, velocities, weights, times, inertia, lag, harmonics):
    def slope(_, state):
        theta, speed = state.reshape(2, -1)
        gaps = theta - theta[:, None]
        pulls = sum(c * np.sin(h * gaps - lag) for h, c in enumerate(harmonics, 1))
        torque = omega + (weights * pulls).sum(axis=1)
        return np.r_[speed, (torque - speed) / inertia] if inertia else np.r_[torque, 0 * speed]

    start, span = np.r_[theta0, velocities], (0, times[-1])
    return np.split(
        solve_ivp(slope, span, start, "DOP853", times, rtol=1e-12, atol=1e-12).y.T, 2, 1
    )


@pytest.mark.parametrize("inertia", [0, 0.7, tuple(np.geomspace(0.2, 3, 40))])
@pytest.mark.parametrize("directed", [True, False], ids=["weighted and directed", "all to all"])
@pytest.mark.parametrize(
    ("options", "within"),
    [({}, 1e-6), ({"dt": 0.005}, 1e-6), ({"method": "euler", "dt": 1e-4}, 2e-2)],
)
def test_every_graph_and_method_agrees_with_scipy(inertia, directed, options, within):
    omega, theta0, times = k.frequencies(40), k.random_phases(40), np.linspace(0, 6, 7)
    graph = sparse.random_array((40, 40), density=0.15, rng=1) if directed else None
    weights, terms = graph.toarray() if directed else 1 / 40, TERMS | {"inertia": inertia}
    speeds = k.frequencies(40, seed=1)
    options = options | ({"velocities": speeds} if inertia else {})
    run = k.simulate(omega, theta0, graph, 0.8, times, **terms, **options)
    phases, velocities = by_scipy(omega, theta0, speeds, 0.8 * weights, times, **terms)
    assert abs(run.phases - phases).max() < within
    assert abs(run.velocities - velocities).max() < within if inertia else run.velocities is None


@pytest.mark.parametrize("graph", [None, k.ring(150_100, 2)], ids=["all to all", "ring"])
def test_many_blocks_and_threads_change_nothing(graph):
    """Copies of twenty oscillators behave as the twenty do."""
    omega, theta0, small = (
        k.frequencies(20),
        k.random_phases(20),
        graph is not None and k.ring(20, 2),
    )
    few = k.simulate(omega, theta0, None if small is False else small, times=(0, 1), **TERMS)
    many = k.simulate(np.tile(omega, 7505), np.tile(theta0, 7505), graph, times=(0, 1), **TERMS)
    np.testing.assert_allclose(many.velocities, np.tile(few.velocities, 7505), atol=1e-7)


def test_noise_gives_the_velocities_the_variance_of_ornstein_and_uhlenbeck():
    run = k.simulate(0, np.zeros(20_000), None, 0, (0, 5), inertia=0.5, noise=0.6, dt=0.005)
    assert run.velocities[0].max() == 0
    assert run.velocities[1].var() == pytest.approx(0.6**2 / (2 * 0.5), rel=0.04)


def test_hysteresis_with_inertia_is_that_of_tanaka_lichtenberg_and_oishi():
    """Going down, all with |ω| < Kr stay locked. Going up, only those with |ω| < 4√(Kr/m)/π are.

    Their 1997 self-consistency is solved here for the locked ones, with Lorentzian frequencies.
    """
    inertia, count, up = 2.0, 500, np.arange(0.5, 12.1, 0.5)
    omega = k.frequencies(count, "lorentzian", 1, even=True).clip(-30, 30)
    couplings = np.r_[up, up[::-1]]
    swept = k.sweep(
        omega, k.random_phases(count), couplings, duration=60, inertia=inertia, carry=True, tol=1e-4
    )
    rising, falling = swept.order[: len(up)], swept.order[len(up) :][::-1]

    def theory(coupling, reach):
        def excess(r):
            locked = omega[abs(omega) < min(coupling * r, reach(coupling * r))]
            return np.sqrt(1 - (locked / (coupling * r)) ** 2).sum() / count - r

        return brentq(excess, 0.3, 1)

    assert rising[up == 3] < 0.2 and falling[up == 3] > 0.45
    for coupling in (8, 10):
        caught = theory(coupling, lambda pull: 4 / np.pi * np.sqrt(pull / inertia))
        assert rising[up == coupling] == pytest.approx(caught, abs=0.05)
    assert (falling - rising)[(up >= 3) & (up <= 5)].min() > 0.1
    labels = [text.get_text() for text in swept.plot().get_legend().texts]
    assert labels == ["simulated, going up", "simulated, going down"]


def test_a_carried_sweep_is_one_run_after_another_repeats_included():
    omega, phases, speeds, orders = k.frequencies(30), k.random_phases(30), None, []
    swept = k.sweep(omega, phases, [3, 1, 1, 2], duration=2, carry=True, **TERMS)
    for coupling in swept.couplings:
        times = np.r_[0, np.linspace(1, 2, 50)]
        run = k.simulate(omega, phases, None, coupling, times, velocities=speeds, **TERMS)
        phases, speeds, orders = run.phases[-1], run.velocities[-1], [*orders, run.order[1:].mean()]
    np.testing.assert_allclose(swept.order, orders)


def test_the_chimera_of_abrams_and_strogatz_has_a_locked_and_a_drifting_part():
    graph, times = k.nonlocal_ring(256, 0.995), np.linspace(0, 600, 61)
    run = k.simulate(0, k.chimera_phases(256), graph, 1, times, 1e-6, lag=np.pi / 2 - 0.18)
    rates = run.mean_frequencies(since=200)
    locked = rates < rates.min() + 0.02
    assert 0.2 < locked.mean() < 0.6
    assert (locked != np.roll(locked, 1)).sum() <= 6
    assert rates.max() > rates.min() + 0.3
    assert abs(np.exp(1j * run.phases[-1, locked]).mean()) > 0.9
    assert abs(np.exp(1j * run.phases[-1, rates > rates.min() + 0.1]).mean()) < 0.7
    assert len(run.plot().figure.axes) == 4


def test_the_presets_show_what_they_are_named_for():
    twisted, pair = (
        es.Oscillators.preset(name).phases_at() for name in ("twisted", "two-clusters")
    )
    steps = np.angle(np.exp(1j * (np.roll(twisted, 1) - twisted)))
    assert abs(steps.sum()) > 6 and steps.std() < 0.01
    assert k.order_parameter(pair) < 0.2 and k.order_parameter(2 * pair) > 0.9
    near = k.local_order(es.Oscillators.preset("chimera").phases_at(), k.ring(256, 8))
    assert near.max() > 0.99 and near.min() < 0.6


@pytest.mark.parametrize("graph", ["all-to-all", "small-world"])
def test_the_picture_follows_the_integrator(graph):
    piece = es.Oscillators(graph=graph, count=30, **TERMS)
    gaps = piece.phases_at(3) - piece.simulate([0, 3]).phases[-1]
    assert abs(np.angle(np.exp(1j * gaps))).max() < 1e-5
    looped = piece.but(loop=2)
    assert (
        abs(np.exp(1j * looped.phases_at(1.9999)) - np.exp(1j * looped.phases_at(0))).max() < 0.01
    )


def test_a_run_goes_to_a_file_and_to_a_table():
    run = k.simulate([1, 2], [0, 1], times=[0, 1, 2], inertia=1)
    back, table = k.Run.load(run.save("run.npz")), run.to_pandas()
    np.testing.assert_array_equal([back.phases, back.velocities], [run.phases, run.velocities])
    np.testing.assert_array_equal(np.load("run.npz")["order"], run.order)
    np.testing.assert_array_equal(
        table.pivot(index="time", columns="node", values="phase"), run.phases
    )


def test_ones_own_graph_has_neighbours_close_and_heavy_edges_broad():
    graph = networkx.karate_club_graph()
    piece = es.Oscillators(graph=graph)
    lines, places = piece.drawing().layers[0], piece.model.positions
    apart = np.linalg.norm(places - places[:, None], axis=2)
    assert np.linalg.norm(np.diff(lines.points, axis=1), axis=2).mean() < 0.55 * apart.mean()
    assert np.sort(apart)[:, 1].min() > 0.2 * piece.model.spacing
    weights = sorted(weight for *_, weight in graph.edges(data="weight"))
    np.testing.assert_allclose(np.sort(lines.width) / lines.width.max(), np.divide(weights, 7))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inertia": -1}, "inertia: .*0"),
        ({"harmonics": []}, "harmonics: give from 1 to 64"),
        ({"inertia": [0, 1]}, "inertia: .*all must have one above 0"),
        ({"velocities": 1}, "velocities: without inertia"),
        (
            {"velocities": [1, 2, 3], "inertia": 1},
            "velocities: give one number, or one for each of the 2 ",
        ),
    ],
)
def test_a_bad_term_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        k.simulate(1, [0, 1], **options)


@pytest.mark.parametrize("graph", ["all-to-all", "small-world"])
@pytest.mark.parametrize("inertia", [0, 0.7])
def test_a_scenes_steps_are_the_same_in_numpy_and_compiled(graph, inertia, monkeypatch):
    def phases():
        piece = es.Oscillators(graph=graph, count=30, **TERMS | {"inertia": inertia})
        return replace(piece.scene((8, 8)).oscillators).phases_at(3.21)

    k.simulate([0], [0])  # which loads numba
    in_a_kernel = phases()
    monkeypatch.delitem(sys.modules, "numba")
    monkeypatch.setattr("escherly_nb.kuramoto.integrator.compiled", None)
    np.testing.assert_allclose(phases(), in_a_kernel, atol=1e-11)
