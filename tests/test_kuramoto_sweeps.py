"""Sweeps over a second parameter and seeds: their numbers, tables, files and figures."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import networkx
import numpy as np
import pandas
import pytest

import escherly_nb as es

k = es.kuramoto
OMEGA = k.frequencies(24)
TIMES = np.r_[0, np.linspace(2, 4, 50)]
GRAPHS = {
    "all to all": None,
    "sparse": k.small_world(24, 2) / 4,
    "dense": np.random.RandomState(0).rand(24, 24) / 12,
}


def small_sweep(**options):
    options = {"across": {"lag": [0, 0.5, 1]}, "seeds": range(2)} | options
    return k.sweep(OMEGA, None, [0.5, 2], GRAPHS["sparse"], 4, **options)


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("lag", {"harmonics": (1, 0.3), "tol": 1e-10}),
        ("noise", {"dt": 0.01, "method": "euler"}),
        ("delay", {"dt": 0.02}),
        ("inertia", {"noise": 0.4, "dt": 0.005, "lag": np.random.RandomState(1).rand(24, 24)}),
        ("pull", {"dt": 0.05, "normalize": "degree"}),
    ],
)
def test_each_row_is_the_run_that_simulate_makes(graph, name, options):
    given = OMEGA, np.zeros(24), [0.5, 1, 2], GRAPHS[graph], 4
    table = k.sweep(*given, across={name: [0, 0.6]}, seeds=[3, "a"], **options).to_pandas()
    assert list(table) == ["coupling", name, "seed", "order", "deviation"]
    assert len(table) == 12
    for coupling, value, seed, order, deviation in table.itertuples(index=False):
        own = {name: value, "seed": seed} | options
        orders = k.simulate(OMEGA, None, GRAPHS[graph], coupling, TIMES, **own).order[1:]
        assert (order, deviation) == pytest.approx((orders.mean(), orders.std()), abs=1e-7)


@pytest.mark.parametrize("graph", GRAPHS)
def test_threads_and_executors_change_no_bit(graph):
    given = OMEGA, None, np.linspace(0, 3, 21), GRAPHS[graph], 2
    one = k.sweep(*given, threads=1, seeds=range(4)).order
    assert one.shape == (21, 4)
    assert (one == k.sweep(*given, threads=3, seeds=range(4)).order).all()
    with ThreadPoolExecutor(2) as pool:
        assert (one == k.sweep(*given, executor=pool, seeds=range(4)).order).all()


def test_a_carried_sweep_has_a_chain_for_each_value_and_seed():
    swept = small_sweep(carry=True)
    alone = k.sweep(OMEGA, None, [0.5, 2], GRAPHS["sparse"], 4, carry=True, lag=0.5, seed=1)
    assert (swept.order[:, 1, 1] == alone.order).all()
    assert list(alone.to_pandas()) == ["coupling", "order", "deviation"]


def test_a_sweep_goes_to_both_files_and_comes_back():
    swept = small_sweep(noise=0.2, seeds=[7, 2**200, "=oak"])
    table = pandas.read_csv(swept.save("runs.csv"))
    assert table["order"].tolist() == pytest.approx(swept.order.ravel(), rel=1e-14)
    assert table["seed"].tolist()[:3] == ["7", str(2**200), "'=oak"]
    back = k.Sweep.load(swept.save("runs.npz"))
    assert back.to_pandas().astype(str).equals(swept.to_pandas().astype(str))
    assert (back.parameters["noise"], back.parameters["duration"]) == (0.2, 4)
    assert not {"lag", "seed"} & back.parameters.keys()


def test_a_saved_run_holds_what_it_takes_to_run_it_again():
    run = k.simulate(
        OMEGA, k.chimera_phases(24), None, 1.5, [0, 1], noise=0.3, seed="ash", delay=0.2, lag=0.1
    )
    assert np.load(run.save("run.npz"))["seed"] == "ash"
    back = k.Run.load("run.npz")
    again = k.simulate(times=back.times, **back.parameters)
    assert (again.phases == run.phases).all()
    assert pandas.read_csv(run.save("run.csv"))["phase"].tolist() == pytest.approx(
        run.phases.ravel()
    )
    with pytest.raises(ValueError, match="holds no Sweep"):
        k.Sweep.load("run.npz")
    with pytest.raises(ValueError, match=r"choose from \.csv, \.npz"):
        run.save("run.xlsx")


def test_error_bars_say_what_they_measure():
    swept = small_sweep(across=None, seeds=range(3))
    ax = swept.plot()
    bars = np.array(ax.containers[0][2][0].get_segments())[..., 1]
    assert np.diff(bars).ravel() / 2 == pytest.approx(swept.order.std(axis=1, ddof=1))
    assert "over 3 seeds" in ax.get_ylabel()
    assert "over time" in small_sweep(across=None, seeds=None).plot().get_ylabel()


def test_a_phase_diagram_has_the_mean_order_of_each_cell_in_its_place():
    swept = small_sweep(across={"lag": [1, 0, 0.5]})
    ax = swept.plot()
    assert ax.collections[0].get_array().data == pytest.approx(
        swept.order.mean(axis=2).T[[1, 2, 0]]
    )
    assert "lag" in ax.get_ylabel()
    assert len(swept.plot(stage="curves").get_legend().texts) == 3


def test_a_figure_takes_runs_and_sweeps_and_names_the_nodes():
    names = ["ash", "$5 to $6", "oak"]
    run = k.simulate([1, 2, 3], None, networkx.path_graph(names), times=np.linspace(0, 5, 20))
    page = es.figure([run, (run, "frequencies"), (small_sweep(), "curves"), small_sweep()])
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        page.savefig("figure.svg")
    drawn = re.findall(">([^<]*)</text>", Path("figure.svg").read_text(encoding="utf-8"))
    assert [text for text in drawn if text in names] == 2 * names
    assert [ax.get_title("left") for ax in es.figure(run).axes] == [
        "(a) phases",
        "(b) order",
        "(c) frequencies",
    ]
    circle = k.plot_circle(dict(zip(names, [0, 1, 2], strict=True)))
    assert set(names) < {text.get_text() for text in circle.texts}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"across": {"lags": [0]}}, "across: .* did you mean 'lag'"),
        ({"across": {"lag": [0], "noise": [0]}}, "across: give one parameter"),
        ({"across": {"lag": 0.5}}, "lag: give a list"),
        ({"across": {"delay": [1, -1]}}, "delay: a delay cannot be negative"),
        ({"across": {"delay": [1e9]}}, "delay: remembering"),
        ({"lag": 1}, "lag: it is given in across too"),
        ({"delay": 1, "across": {"delay": [0, 1]}}, "delay: it is given in across too"),
        ({"seeds": 8}, "seeds: give a list or range"),
        ({"seeds": [1, 0.5]}, "a seed is a whole number"),
        ({"seeds": range(10**12)}, "seeds: give at most 1,000,000"),
        ({"seeds": range(200_000)}, "This sweep has 1,200,000 runs"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_run(options, message, monkeypatch):
    monkeypatch.setattr("escherly_nb.kuramoto.sweeps._done", None)
    with pytest.raises(ValueError, match=message):
        small_sweep(**options)


def test_a_locked_run_looks_locked():
    run = es.kuramoto.simulate(np.linspace(2.6, 3.4, 8), coupling=2, times=np.linspace(0, 60, 300))
    phases, frequencies = es.figure([run, (run, "frequencies")]).axes[:2]
    assert np.ptp(frequencies.get_xlim()) >= 2 * np.pi / 60
    last_offsets = phases.collections[0].get_array()[:, -1]
    assert -0.3 < last_offsets.min() < 0 < last_offsets.max() < 0.3


def test_a_table_given_to_load_is_refused_with_the_suffix_that_works():
    table = k.sweep([1, 2], [0, 1], [0, 1], duration=2).save("runs.csv")
    with pytest.raises(ValueError, match=r"runs\.csv: this is not an \.npz file") as refusal:
        k.Sweep.load(table)
    assert "pickle" not in str(refusal.value)


def test_no_two_curves_of_a_sweep_share_a_colour():
    swept = k.sweep([1, 2], [0, 1], [0, 1], duration=1, across={"lag": np.linspace(0, 1, 13)})
    curves = swept.plot(stage="curves").containers
    assert len({tuple(curve.lines[0].get_color()) for curve in curves}) == 13


def test_a_tall_panel_names_all_of_twenty_nodes():
    graph = networkx.path_graph([f"area {number}" for number in range(20)])
    run = k.simulate(1, None, graph, times=[0, 1])
    assert len(es.figure([run], width="120mm").axes[0].get_yticklabels()) == 20


@pytest.mark.parametrize("first", ["up", "down"])
def test_a_sweep_that_turns_round_has_a_diagram_and_rows_for_each_way(first):
    couplings = [1, 2, 3, 3, 2, 1] if first == "up" else [3, 2, 1, 1, 2, 3]
    back = "down" if first == "up" else "up"
    swept = k.sweep(OMEGA, None, couplings, duration=2, carry=True, across={"inertia": [1, 2]})
    table = swept.to_pandas()
    assert table["direction"].tolist() == [first] * 6 + [back] * 6
    for stage, way in (("diagram", first), ("way back", back)):
        ax = es.figure([(swept, stage)]).axes[0]
        rows = table[table["direction"] == way].drop_duplicates(["coupling", "inertia"])
        wanted = rows.pivot(index="inertia", columns="coupling", values="order")
        assert (ax.collections[0].get_array() == wanted.to_numpy()).all()
        assert ax.get_xlabel().endswith(f"going {way}")
    curves = es.figure([(swept, "curves")]).axes[0].containers
    colors = [curve[0].get_color() for curve in curves]
    assert colors[0] == colors[1] != colors[2] == colors[3]


def test_runs_side_by_side_keep_each_nodes_own_mass():
    masses = np.linspace(0.2, 2, len(OMEGA))
    given = {"graph": GRAPHS["sparse"], "inertia": masses, "dt": 0.005}
    swept = k.sweep(OMEGA, 0, [0.5, 2], duration=4, **given)
    alone = k.simulate(OMEGA, 0, coupling=2, times=[0, *np.linspace(2, 4, 50)], **given)
    assert swept.order[1] == pytest.approx(alone.order[1:].mean())


def test_a_sweep_at_one_coupling_is_drawn_against_its_second_parameter():
    swept = k.sweep(OMEGA, None, [2], duration=2, across={"lag": [1, 0, 0.5]}, seeds=[1, 2])
    (ax,) = es.figure([k.Sweep.load(swept.save("runs.npz"))]).axes
    lags, orders = ax.containers[0][0].get_data()
    assert ax.get_xlabel().startswith("lag")
    assert list(lags) == [0, 0.5, 1]
    assert list(orders) == pytest.approx(swept.order[0, [1, 2, 0]].mean(axis=1))


def test_oscillators_of_one_frequency_lie_on_the_circle_itself():
    ax = k.plot_circle([0, 1, 2, 3], omega=5)
    assert np.hypot(*ax.collections[0].get_offsets().data.T) == pytest.approx([1] * 4)


@pytest.mark.parametrize("weight", ["auto", None, "strength"])
def test_a_saved_run_on_a_list_of_edges_can_be_run_again(weight):
    edges = pandas.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "weight": [1, 2]})
    edges = edges.assign(strength=[5, 3], **{"delay (ms)": [40, 90], "lag (deg)": [10, 20]})
    terms = {"delay": "delay (ms)", "lag": "lag (deg)", "inertia": 0.5, "velocities": [1, 0, 2]}
    run = k.simulate([1, 2, 3], None, edges, times=[0, 1], weight=weight, **terms)
    back = k.Run.load(run.save("run.npz"))
    again = k.simulate(graph=edges, times=back.times, **back.parameters)
    assert (again.phases == run.phases).all()


def test_many_curves_get_a_colour_bar_and_no_legend():
    across = {"lag": np.linspace(0, 1.2, 25)}
    swept = es.kuramoto.sweep([0, 1], None, [0, 1], duration=1, across=across)
    ax = swept.plot(stage="curves")
    assert ax.get_legend() is None
    labels = [label.get_text() for label in ax.child_axes[0].get_yticklabels()]
    assert labels == ["0", "0.2", "0.4", "0.6", "0.8", "1", "1.2"]
