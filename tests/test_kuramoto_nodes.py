"""Named nodes and weighted edges, as networkx and pandas hand them over."""

import networkx
import numpy as np
import pandas
import pytest
from stress import DATA

import escherly_nb as es

k = es.kuramoto
LINK = networkx.Graph([("b", "a")])
GEPHI = pandas.read_csv(DATA / "faults/gephi.csv")


def rates(run):
    return dict(zip(run.nodes, run.mean_frequencies().round(6), strict=True))


def weights_of(graph):
    return sorted(set(es.Oscillators(graph=graph).model.graph.data))


@pytest.mark.parametrize("labelled", [dict, pandas.Series])
def test_values_go_to_the_nodes_that_they_name(labelled):
    omega, theta0 = labelled({"a": 1, "b": 5}), labelled({"b": 2, "a": 3})
    for graph in (LINK, None):
        run = k.simulate(omega, theta0, graph, 0)
        assert rates(run) == {"a": 1, "b": 5}
        assert dict(zip(run.nodes, run.phases[0], strict=True)) == {"a": 3, "b": 2}
    assert k.Stepper(omega, theta0, LINK, 0).step(1) == pytest.approx([7, 4])
    piece = es.Oscillators(graph=LINK, omega=omega, coupling=0)
    assert rates(piece.simulate()) == {"a": 1, "b": 5}
    assert rates(piece.but(omega=theta0).simulate()) == {"a": 3, "b": 2}


def test_a_sorted_series_goes_by_its_numbers():
    omega = pandas.Series([5.0, 1.0, 3.0]).sort_values()
    assert k.simulate(omega, [0, 0, 0], np.eye(3)).mean_frequencies() == pytest.approx([5, 1, 3])


def test_tables_are_matched_by_their_labels_too():
    places = pandas.DataFrame({"x": [0, 1], "y": [2, 3]}, index=["a", "b"])
    model = es.Oscillators(graph=LINK, positions=places).model
    assert model.positions.tolist() == [[1, 3], [0, 2]]

    a_pulls_b = pandas.DataFrame([[0, 9], [0, 0]], index=["b", "a"], columns=["b", "a"])
    run = k.simulate({"a": 1, "b": 2}, [0, 0], a_pulls_b[["a", "b"]])
    assert run.mean_frequencies() == pytest.approx([1, 1], abs=0.01)

    path = networkx.path_graph("cab")
    run = k.simulate([1, 2, 4], [0, 1, 2], path)
    table = run.to_pandas().pivot(index="time", columns="node", values="phase")
    assert k.local_order(table, path) == pytest.approx(k.local_order(run.phases, path))


@pytest.mark.parametrize(
    ("omega", "graph", "message"),
    [
        (pandas.Series([1, 5]), networkx.path_graph("ab"), "omega: .*'a'|theta0: .* 4 nodes"),
        (pandas.Series({"a": 1, "b": 5}), np.eye(2), "omega: .* or give a plain array"),
        (pandas.Series([1, 5, 2], ["a", "b", "a"]), LINK, "omega: its index names a node twice"),
        ({"a": 1, "b": 5, "c": 3}, LINK, "theta0: the graph and omega name 3 nodes"),
    ],
)
def test_labels_that_cannot_be_matched_are_refused(omega, graph, message):
    with pytest.raises(ValueError, match=message):
        k.simulate(omega, [0, 0], graph)


def test_a_node_with_no_edge_is_an_isolated_oscillator():
    omega = {"lone": 3, "a": 1, "b": 1}
    theta0 = dict.fromkeys(omega, 0)
    run = k.simulate(omega, theta0, LINK, times=[0, np.pi / 2])
    assert rates(run) == omega
    assert run.order[-1] == pytest.approx(1 / 3)
    assert k.sweep(omega, theta0, [1], LINK).order < 0.8
    assert k.Stepper(omega, theta0, LINK).step(1) == pytest.approx([1, 1, 3])
    assert es.Oscillators(graph=LINK, omega=omega).traits["count"] == 3
    assert len(LINK) == 2


def test_an_edges_only_numeric_attribute_is_its_weight():
    gephi = networkx.from_pandas_edgelist(GEPHI, "Source", "Target", "Weight")
    gml = networkx.parse_gml(
        'graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 value 4 label "x" ] ]', "id"
    )
    assert weights_of(gephi) == [2, 9]
    assert weights_of(gml) == [4]
    assert weights_of(networkx.Graph([(0, 1, {"strength": np.float32(3), "old": True})])) == [3]
    assert weights_of(networkx.Graph([(0, 1, {"weight": 2, "year": 1999})])) == [2]


@pytest.mark.parametrize(
    "use",
    [
        lambda graph, **weight: k.simulate([0, 1], [0, 0], graph, **weight).phases,
        lambda graph, **weight: k.sweep([0, 1], [0, 0], [1], graph, **weight).order,
        lambda graph, **weight: k.Stepper([0, 1], [0, 0], graph, **weight).step(1),
    ],
)
def test_among_several_attributes_the_weight_must_be_named(use):
    graph = networkx.Graph([(0, 1, {"strength": 3, "km": 40})])
    with pytest.raises(ValueError, match=r"^graph: .*\['km', 'strength'\]. Rename .* weight="):
        use(graph)
    with pytest.raises(ValueError, match=r"^weight: no edge has 'miles'"):
        use(graph, weight="miles")
    with pytest.raises(ValueError, match=r"^weight: only a networkx graph"):
        use(np.eye(2), weight="km")
    assert (use(graph, weight="strength") == use([[0, 3], [3, 0]])).all()
    assert (use(graph, weight=None) == use([[0, 1], [1, 0]])).all()


@pytest.mark.parametrize("names", [["ash", "elm"], [30, 10], [(0, 0), (0, 1)]], ids=str)
def test_a_table_and_a_saved_run_keep_the_nodes_names(names):
    run = k.simulate([1, 2], [0, 0], networkx.path_graph(names))
    assert run.to_pandas()["node"].tolist() == names * 2
    saved = k.Run.load(run.save("run.npz")).to_pandas()["node"].tolist()
    assert saved == [str(name) if isinstance(name, tuple) else name for name in names] * 2
