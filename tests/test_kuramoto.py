import gc
import signal
import threading
import time

import networkx
import numpy as np
import pytest
from scipy import sparse
from scipy.integrate import solve_ivp

import escherly_nb as es
from escherly_nb.engine.jit import compiled
from escherly_nb.kuramoto.equation import cos_and_sin

k = es.kuramoto
PAIR = [[0, 1], [1, 0]]


def obvious(omega, theta0, matrix, coupling, times, lag=0.0, pull=0.0):
    """The equation as written, through SciPy at a tight tolerance."""

    def slope(_, theta):
        pulls = (matrix * np.sin(theta - theta[:, None] - lag)).sum(axis=1)
        return omega + coupling * pulls + pull * np.sin(np.pi - theta)

    span = times[0], times[-1]
    return solve_ivp(slope, span, theta0, "DOP853", times, rtol=3e-14, atol=1e-13).y.T


def digraph(count, seed, density=0.2):
    random = np.random.RandomState(seed)
    matrix = random.uniform(-0.3, 1, (count, count)) * (random.rand(count, count) < density)
    return random.normal(0, 1, count), random.uniform(0, 7, count), matrix


@pytest.mark.parametrize(("gap", "coupling"), [(1, 1), (0.3, 2), (1.8, 1)])
def test_two_oscillators_lock_at_the_arcsine(gap, coupling):
    run = k.simulate([0, gap], [0, 0], PAIR, coupling, [0, 50, 60], tol=1e-10)
    assert np.diff(run.phases[-1]) == pytest.approx(np.arcsin(gap / (2 * coupling)), abs=1e-8)
    assert run.mean_frequencies(since=50) == pytest.approx([gap / 2] * 2)


def test_too_far_apart_they_beat_at_adlers_rate():
    rates = k.simulate([0, 3], [0, 0], PAIR, 1, [0, 5000]).mean_frequencies()
    assert np.diff(rates) == pytest.approx(np.sqrt(3**2 - 2**2), abs=1e-3)


def test_lorentzian_frequencies_follow_kuramotos_curve():
    gamma, couplings = 0.5, np.array([0.4, 1.5, 2, 4])
    omega = k.frequencies(1000, "lorentzian", gamma, even=True)
    sweep = k.sweep(omega, k.random_phases(1000), couplings, duration=60, tol=1e-5)
    assert sweep.order[0] < 0.08
    assert sweep.order[1:] == pytest.approx(np.sqrt(1 - 2 * gamma / couplings[1:]), abs=0.01)


@pytest.mark.parametrize(("method", "order", "dt"), [("euler", 1, 0.002), ("rk4", 4, 0.05)])
def test_fixed_steps_have_their_stated_order(method, order, dt):
    omega, theta0, matrix = digraph(12, 0, 0.4)
    exact = obvious(omega, theta0, matrix, 0.5, [0, 2])
    coarse, fine = (
        abs(
            k.simulate(omega, theta0, matrix, 0.5, [0, 2], method=method, dt=h).phases - exact
        ).max()
        for h in (dt, dt / 2)
    )
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.15)


def test_the_default_is_of_eighth_order():
    omega, theta0, matrix = digraph(12, 0, 0.4)
    exact = obvious(3 * omega, theta0, matrix, 0.3, [0, 10])
    runs = [
        k.simulate(3 * omega, theta0, matrix, 0.3, [0, 10], t) for t in np.logspace(-5, -10, 11)
    ]
    errors = [abs(run.phases - exact).max() for run in runs]
    slope = np.polyfit(np.log([run.steps for run in runs]), np.log(errors), 1)[0]
    assert -slope == pytest.approx(8, abs=1)


@pytest.mark.slow
def test_noise_diffuses_and_biases_a_pinned_phase_to_first_order():
    count, settings = 200_000, {"coupling": 0, "noise": 0.1}
    free = k.simulate(0, np.zeros(count), times=[0, 4], dt=0.5, **settings).phases[-1]
    assert (free.mean(), free.var()) == pytest.approx((0, 0.1**2 * 4), abs=1e-3)
    assert (free**4).mean() / free.var() ** 2 == pytest.approx(3, abs=0.05)

    def bias(dt):  # of the variance of an Ornstein-Uhlenbeck process, which is σ²/2p
        pinned = k.simulate(0, np.full(count, np.pi), times=[0, 6], dt=dt, pull=1, **settings)
        return pinned.phases[-1].var() / (0.1**2 / 2) - 1

    assert np.log2(bias(0.3) / bias(0.15)) == pytest.approx(1, abs=0.2)


def test_noise_follows_its_seed():
    a, b, c = (k.simulate([0, 1], [0, 0], noise=1, seed=seed).phases for seed in (1, "0x1", 2))
    assert (a == b).all()
    assert (a[-1] != c[-1]).all()


@pytest.mark.parametrize("seed", range(4))
def test_random_weighted_digraphs_match_scipy_at_every_stored_time(seed):
    omega, theta0, matrix = digraph(40, seed)
    times, pull = np.linspace(3, 9, 301), np.linspace(0, seed, 40)
    run = k.simulate(omega, theta0, matrix, 0.4, times, 1e-12, lag=0.2 * seed, pull=pull)
    assert (
        abs(run.phases - obvious(omega, theta0, matrix, 0.4, times, 0.2 * seed, pull)).max() < 1e-9
    )
    assert (run.phases[0] == theta0).all()
    assert run.order == pytest.approx(abs(np.exp(1j * run.phases).mean(axis=1)))
    assert (
        run.steps
        == k.simulate(omega, theta0, matrix, 0.4, [3, 9], 1e-12, lag=0.2 * seed, pull=pull).steps
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["all-to-all", "unweighted"])
def test_several_blocks_match_scipy(kind):
    omega, theta0, matrix = digraph(600, 1, 0.01)
    graph = None if kind == "all-to-all" else 2.0 * (matrix != 0)
    dense = np.full((600, 600), 1 / 600) if graph is None else graph
    run = k.simulate(omega, theta0, graph, 0.7, [0, 0.5], 1e-12, lag=0.3, pull=0.5)
    assert abs(run.phases - obvious(omega, theta0, dense, 0.7, [0, 0.5], 0.3, 0.5)).max() < 1e-9


def test_every_form_of_a_graph_is_the_same_graph():
    omega, theta0, matrix = digraph(9, 2, 0.4)
    arcs = networkx.DiGraph()
    arcs.add_nodes_from(range(9))
    arcs.add_weighted_edges_from((j, i, matrix[i, j]) for i, j in np.argwhere(matrix))
    wanted = k.simulate(omega, theta0, matrix).phases
    for graph in (arcs, matrix.tolist(), sparse.coo_matrix(matrix), sparse.csc_array(matrix)):
        assert k.simulate(omega, theta0, graph).phases == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("weighted", [True, False])
def test_division_by_degree_leaves_an_isolated_node_alone(weighted):
    omega, theta0, matrix = digraph(600, 3, 0.01)
    matrix = matrix if weighted else -3.0 * (matrix != 0)
    matrix[0] = 0
    shares = matrix / abs(matrix).sum(axis=1, keepdims=True).clip(1e-9)
    run = k.simulate(omega, theta0, matrix, 2, [0, 1], normalize="degree")
    assert run.phases == pytest.approx(
        k.simulate(omega, theta0, shares, 2, [0, 1]).phases, abs=1e-7
    )
    assert run.mean_frequencies()[0] == pytest.approx(omega[0])


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"tol": 1e-12}, {"dt": 0.05}])
def test_error_does_not_grow_with_the_phases(options):
    run = k.simulate([1000, 1001], [1e8, 1e8], PAIR, 1, [0, 1e5], **options)
    assert np.diff(run.phases[-1]) == pytest.approx(np.pi / 6, abs=1e-7)
    assert run.phases[-1].mean() == pytest.approx(1e8 + 1000.5e5, rel=1e-14)


@pytest.mark.parametrize("graph", ["lattice", None])
@pytest.mark.parametrize("options", [{}, {"dt": 0.1}, {"noise": 1, "dt": 0.1}])
def test_threads_change_nothing(graph, options):
    count = 560**2
    given = (
        k.frequencies(count),
        k.random_phases(count),
        graph and k.square(560),
        0.5,
        [0, 0.1, 0.4],
    )
    one, three = (k.simulate(*given, threads=threads, **options).phases for threads in (1, 3))
    assert (one == three).all()


def test_lists_integers_and_float32_work_and_are_never_modified():
    wanted = k.simulate([1.0, 2.0], [0.0, 30.0], np.array(PAIR, float), 1.0, [0.0, 4.0]).phases
    for dtype in (int, np.float32, float):
        given = [np.array(values, dtype) for values in ([1, 2], [0, 30], PAIR, [0, 4])]
        for array in given:
            array.flags.writeable = False
        graph = sparse.csr_array(given[2])
        assert (k.simulate(*given[:2], graph, dtype(1), given[3]).phases == wanted).all()
    unsorted = sparse.csr_array(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    k.simulate([1, 2], [0, 0], unsorted, normalize="degree")
    assert (unsorted.indices.tolist(), unsorted.data.tolist()) == ([1, 0, 1], [1, 2, 3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"omega": [1, np.nan]}, "omega: .* nan at index 1"),
        ({"theta0": [np.inf, 0]}, "theta0: .* inf at index 0"),
        ({"graph": sparse.csr_array([[0, 0], [np.nan, 0]])}, r"graph: .* nan at \(1, 0\)"),
        ({"coupling": np.nan}, "coupling: give a finite number"),
        ({"omega": [1, 2, 3]}, r"omega: give one number, or one for each of the 2 .* \(3,\)"),
        ({"omega": ["a", "b"]}, "omega: give an array of real numbers"),
        ({"theta0": []}, "theta0: give one phase for each"),
        ({"graph": np.ones((3, 3))}, r"graph: 2 oscillators need shape \(2, 2\)"),
        ({"times": [0, 2, 1]}, "times: these must be sorted, but 1 follows 2"),
        ({"times": 20}, "times: give a list"),
        ({"times": range(10**9)}, "times: .* 16.0 GB, and the limit is 4 GB"),
        ({"omega": [0, 1e300]}, "times: this run would take over"),
        ({"tol": 0}, "tol: should be greater than or equal to"),
        ({"dt": -1}, "dt: should be greater than 0"),
        ({"method": "RK4"}, "method: should be .dop853., .rk4. or .euler., not .RK4."),
        ({"method": "rk4", "noise": 1}, "method: rk4 cannot integrate noise"),
        ({"normalize": "mean"}, "normalize: "),
    ],
)
@pytest.mark.filterwarnings("ignore:This run may take")
def test_bad_input_is_refused_by_name(change, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        k.simulate(**{"omega": [0, 1], "theta0": [0, 0]} | change)


@pytest.mark.slow
@pytest.mark.parametrize("job", ["small", "large", "sweep"])
@pytest.mark.filterwarnings("ignore:This run may take")
def test_ctrl_c_stops_a_run_that_would_take_hours(job, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    count = 500_000 if job == "large" else 10
    given = k.frequencies(count), k.random_phases(count)
    k.simulate([0], [0])  # compiled first
    threads = threading.active_count()
    gc.collect()  # since Python drops an interrupt that arrives in a finalizer
    timer = threading.Timer(0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    start = time.monotonic()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        if job == "sweep":
            k.sweep(*given, [0.1] * 8, duration=1e9)
        else:
            k.simulate(*given, coupling=0.1, times=[0, 1e9])
    timer.join()
    assert time.monotonic() - start < 30  # the benchmark holds it to a second
    assert threading.active_count() <= threads + 1 + 64 * (job == "large")


def test_the_stepper_follows_simulate():
    omega, theta0, matrix = digraph(20, 4)
    stepper = k.Stepper(omega, theta0, matrix, 0.5, lag=0.1)
    for _ in range(120):
        phases = stepper.step()
    run = k.simulate(omega, theta0, matrix, 0.5, [0, 2], 1e-12, lag=0.1)
    assert phases == pytest.approx(run.phases[-1], abs=1e-6)
    assert (stepper.time, stepper.order) == pytest.approx((2, run.order[-1]), abs=1e-6)


@pytest.mark.parametrize("strength", [40, 1e3, 2e4])
def test_the_brush_holds_near_phases_at_pi_at_any_strength(strength):
    places = k.lattice_positions(20)
    pull = k.brush(places, (3, 3), 4, strength)
    given = k.frequencies(400), k.random_phases(400), k.square(20), 0.2
    brushed, free = k.Stepper(*given), k.Stepper(*given)
    for _ in range(30):
        brushed.step(1 / 30, pull)
        free.step(1 / 30)
    distance = np.linalg.norm(places - 3, axis=1)
    assert (pull[distance >= 4] == 0).all()
    assert np.cos(brushed.phases[distance < 2]).max() < -0.98
    assert brushed.phases[distance > 12] == pytest.approx(free.phases[distance > 12], abs=1e-3)
    fixed = k.simulate(*given, [0, 1], dt=1 / 30, pull=pull)
    assert np.cos(fixed.phases[-1, distance < 2]).max() < -0.98


def test_graphs_have_their_degrees_and_neighbours_are_a_unit_apart():
    for graph, degree in (
        (k.ring(10, 3), 6),
        (k.square(4, 5, periodic=True), 4),
        (k.hexagonal(4, 5, periodic=True), 6),
    ):
        assert (graph.sum(axis=1) == degree).all()
        assert (graph != graph.T).nnz == 0
    for six, graph in ((False, k.square(5, 7)), (True, k.hexagonal(5, 7))):
        places = k.lattice_positions(5, 7, six)
        apart = np.linalg.norm(places - places[:, None], axis=2)
        assert (graph.toarray() == np.isclose(apart, 1)).all()


def test_a_small_world_keeps_its_edges_and_clusters_but_shortens_its_paths():
    ring, small = (networkx.Graph(k.small_world(300, 3, chance)) for chance in (0, 0.05))
    assert small.number_of_edges() == ring.number_of_edges() == 900
    assert networkx.number_of_selfloops(small) == 0
    assert networkx.average_clustering(small) > 0.75 * networkx.average_clustering(ring)
    lengths = [networkx.average_shortest_path_length(graph) for graph in (ring, small)]
    assert lengths[1] < 0.4 * lengths[0]


@pytest.mark.parametrize(
    ("name", "quartile"), [("normal", 0.6745), ("lorentzian", 1), ("uniform", 0.5)]
)
def test_frequencies_have_their_quartiles(name, quartile):
    for even, within in ((True, 1e-3), (False, 0.1)):
        quartiles = np.percentile(k.frequencies(20_000, name, 2, 5, even=even), [25, 75])
        assert quartiles == pytest.approx([5 - 2 * quartile, 5 + 2 * quartile], abs=within)


def test_local_order_sees_a_twist_that_global_order_misses():
    twist = 2 * np.pi * np.arange(3000) / 3000 * 250
    assert k.order_parameter(twist) == pytest.approx(0, abs=1e-12)
    assert k.local_order([twist], k.ring(3000)) == pytest.approx(
        np.full((1, 3000), np.cos(np.pi / 6))
    )


def test_a_wave_is_as_good_as_its_angle():
    for x in np.append(np.linspace(-7, 7, 2001), [1e3, -1e6 + 0.1]):
        assert complex(*compiled(cos_and_sin)(x)) == pytest.approx(
            np.exp(1j * x), abs=5e-16 + np.spacing(abs(x))
        )
