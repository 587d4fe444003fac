"""Graphs and frequencies from files and tables, as other programs write them."""

from pathlib import Path

import networkx
import numpy as np
import pandas
import pytest
from scipy import io, sparse
from stress import DATA

import escherly_nb as es

k = es.kuramoto
NAMES = ["ash", "elm", "oak", "yew"]
MATRIX = np.array([[0, 1.5, 0, 4], [1.5, 0, 2, 0], [0, 2, 0, 0], [4, 0, 0, 0]])
EDGES = "source,target,strength\nash,elm,1.5\nelm,oak,2\nash,yew,4\n"
FREQUENCIES = "node,omega\nyew,4\nash,1\noak,3.5\nelm,2\n"
OMEGA = [1, 2, 3.5, 4]


def file(text, name="x.csv"):
    Path(name).write_text(text, encoding="utf-8", newline="")
    return name


def read(graph):
    """Its nodes and its matrix."""
    piece = es.Oscillators(graph=graph, layout="circle")
    return piece.simulate([0]).nodes, piece.model.graph.toarray().tolist()


@pytest.mark.parametrize(
    "text",
    [
        EDGES,
        "\ufeff" + EDGES.replace("\n", "\r\n"),
        EDGES.replace(",", ";").replace(".", ","),
        EDGES.replace(",", "\t"),
        EDGES.replace(",", ", ")
        .title()
        .replace("Ash", "ash")
        .replace("Elm", "elm")
        .replace("Oak", "oak")
        .replace("Yew", "yew"),
        "My forest,,\n,,\n" + EDGES + ",,\n\n",
        "# made today\nash  elm 1.5\nelm oak 2\nash yew 4",
        "one,other,fibres\nash,elm,1.5\nelm,oak,2\nash,yew,4\n",
        ',from,to,w\n0,"ash","elm",1.5\n1,"elm","oak",2\n2,"ash","yew",4\n',
        "Source,Target,Type,Id,Label,Weight\nash,elm,Undirected,0,,1.5\nelm,oak,Undirected,1,,2\nash,yew,Undirected,2,,4\n",
        EDGES + "elm,ash,1.5\noak,elm,2\nyew,ash,4\n",
        pandas.DataFrame(MATRIX, NAMES, NAMES).to_csv(),
        pandas.DataFrame(MATRIX, NAMES, NAMES).to_csv(index=False),
        pandas.DataFrame(MATRIX, NAMES, NAMES).to_csv(index_label="region", sep=";", decimal=","),
    ],
)
def test_every_way_to_write_a_table_gives_the_same_graph(text):
    assert read(file(text)) == (NAMES, MATRIX.tolist())


def test_other_programs_files_give_the_same_graph():
    graph = networkx.from_pandas_adjacency(pandas.DataFrame(MATRIX, NAMES, NAMES))
    networkx.write_graphml(graph, "x.graphml")
    networkx.write_gml(graph, "x.GML")
    edges = pandas.read_csv(file(EDGES))
    for named in ("x.graphml", Path("x.GML"), edges, edges.set_axis([7, 7, 7])):
        assert read(named) == (NAMES, MATRIX.tolist())
    directed = np.triu(MATRIX)
    io.mmwrite("x.mtx", sparse.coo_array(directed))
    np.savetxt("x.txt", directed)
    pandas.DataFrame(directed).to_csv("indexed.csv")
    pandas.DataFrame(directed).to_csv("headed.csv", index=False)
    for numbered in ("x.mtx", "x.txt", "indexed.csv", "headed.csv"):
        assert read(numbered)[1] == directed.tolist()
    assert read(DATA / "faults/gephi.csv")[1] == [[0, 9, 0], [9, 0, 2], [0, 2, 0]]
    assert len(read(DATA / "faults/tree-701.edges")[0]) == 701


def test_a_directed_edge_pulls_its_target():
    assert read(file("source,target,type\na,b,directed\n"))[1] == [[0, 0], [1, 0]]


@pytest.mark.parametrize("other", ["Undirected", ""])
def test_edges_of_which_only_some_are_directed_are_refused(other):
    with pytest.raises(ValueError, match="directed on only some lines"):
        read(file(f"Source,Target,Type\na,b,Directed\nb,c,{other}\n"))


@pytest.mark.parametrize("heading", ["Length (km)", "distance", "fiber_length_mm"])
def test_a_lone_column_of_lengths_is_the_weights_only_if_asked_for(heading):
    edges = file(f"From,To,{heading}\na,b,30\n")
    with pytest.raises(ValueError, match="a longer edge seldom pulls harder"):
        k.simulate(0, [0, 1], edges)
    runs = [k.simulate(0, [0, 1], edges, times=[0, 0.01], weight=one) for one in (heading, None)]
    assert runs[0].order[-1] > runs[1].order[-1]


def test_a_pieces_positions_come_from_the_nodes_file_and_are_matched_by_name():
    edges = file("source,target\nBo,Ada\n")
    nodes = file("Node,omega,X,Y\nAda,1,10,11\nBo,2,20,21\n", "nodes.csv")
    for positions in nodes, pandas.read_csv(nodes):
        piece = es.Oscillators(graph=edges, omega=nodes, positions=positions)
        assert piece.model.omega.tolist() == [2, 1]
        assert piece.model.positions.tolist() == [[20, 21], [10, 11]]


def test_numeric_labels_go_in_numerical_order():
    networkx.write_graphml(networkx.Graph([(10, 2), (2, 1)]), "x.graphml")
    table = pandas.DataFrame({"source": [10, 2], "target": [2, 1]})
    matrix = file(",10,2,1\n10,0,1,0\n2,1,0,1\n1,0,1,0\n", "matrix.csv")
    for graph in (file("10,2\n2,1\n1,1000\n"), "x.graphml", table, matrix):
        assert read(graph)[0][:3] == [1, 2, 10]
    omega = file("node,omega\n10,1\n5,2\n2,3\n1,4\n", "omega.csv")
    for graph in (table, None):
        run = k.simulate(omega, None, graph, 0)
        assert (run.nodes, run.mean_frequencies().round(9).tolist()) == (
            [1, 2, 5, 10],
            [4, 3, 2, 1],
        )


def test_names_that_look_like_something_else_stay_as_they_are():
    assert read(file("source,target\nNA,007\n007,null\nnull,é#1\n"))[0] == [
        "NA",
        "007",
        "null",
        "é#1",
    ]
    assert read(file("source,target\n007,010\n010,7\n"))[0] == ["007", "010", 7]
    assert read(file("source,target\na,\u00e9\ne\u0301,b\n"))[0] == ["a", "é", "b"]


@pytest.mark.parametrize(
    "text",
    [
        FREQUENCIES,
        FREQUENCIES.replace(",", ";").replace(".", ","),
        FREQUENCIES.partition("\n")[2],
        "Frequency,Region,x\n4,yew,0\n1,ash,0\n3.5,oak,0\n2,elm,0\n",
        pandas.Series(OMEGA, NAMES).to_csv(),
        pandas.DataFrame({"area": NAMES, "w": OMEGA}).to_csv(),
        "1\n2\n3.5\n4\n",
        "omega\n1\n2\n3.5\n4\n",
    ],
)
def test_frequencies_from_a_file_go_to_their_nodes(text):
    given = file(text, "omega.csv"), None, file(EDGES)
    run = k.simulate(*given, 0)
    assert run.nodes == NAMES
    assert run.mean_frequencies() == pytest.approx(OMEGA)
    assert es.Oscillators(graph="x.csv", omega="omega.csv").model.omega.tolist() == OMEGA


def test_columns_of_an_edge_list_give_the_weights_delays_and_lags():
    edges = file("source,target,w,ms,phase\na,b,2,300,0.1\nb,c,1,500,0.2\n")
    run = k.simulate([1, 2, 3], None, edges, delay="ms", lag="phase")

    def matrix(one, other):
        return np.diag([one, other], 1) + np.diag([one, other], -1)

    terms = {"delay": matrix(0.3, 0.5), "lag": matrix(0.1, 0.2)}
    assert run.phases == pytest.approx(k.simulate([1, 2, 3], None, matrix(2, 1), **terms).phases)
    assert set(pandas.read_csv(run.save("run.csv"))["node"]) == {"a", "b", "c"}
    with pytest.raises(ValueError, match="would overwrite that input"):
        run.save(edges)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "this file is empty"),
        ("source,target\n", "there is nothing under its first line"),
        (EDGES + "oak,yew\n", "line 5 has nothing in column 3"),
        (EDGES + "oak,yew,1,2\n", "line 5 has 4 values, but the first has 3"),
        (EDGES + "oak,,1\n", "line 5 lacks the node"),
        (EDGES + "oak,yew,strong\n", "line 5 has 'strong' in column 3"),
        (EDGES + "elm,ash,1\n", "some edges are listed both ways"),
        ("a;b;1,234\nb;c;7\nc;d;8\nd;e;9\n", "line 1 has '1,234'"),
        ("source;target;w\na;b;1,234\nb;c;2,500\n", "line 2 has '1,234'"),
        ("0,1,2,3\n1,0,2\n1,2,0,3\n1,2,3,0\n", "line 2 has nothing in column 4"),
        ("0,1,2,3\n1,0,2,1\n1,2,0,3\n", "neither a square matrix .* nor a list of edges"),
        (",a,b,c\na,0,1,0\nb,1,0,1\n", "neither a square matrix .* nor a list of edges"),
        ("pre,post\na,b\nb,c\n", "may be an edge, or a header"),
        ("0.5,1.5\n1,2\n3,4\n5,6\n", "fractions, and not nodes"),
        ("0,1,1\n1,2,1\n2,0,1\n", "this may be a matrix, or 3 edges"),
    ],
)
def test_a_bad_table_is_refused_with_its_name_and_its_cause(text, message):
    with pytest.raises(ValueError, match=f"^graph: x.csv: .*{message}"):
        k.simulate(0, None, file(text))


@pytest.mark.parametrize("name", ["x.gml", "x.graphml", "x.mtx"])
def test_a_damaged_file_is_refused_by_name(name):
    with pytest.raises(ValueError, match=f"^graph: {name}: "):
        k.simulate(0, None, file("graph [ <node", name))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FREQUENCIES.replace("elm", "elmm"), r"no value for the node 'elm', .* \['elmm'\]"),
        (FREQUENCIES + "elm,3\n", "names a node twice"),
        ("node,a,b\nash,1,2\n", "call one of them 'omega'"),
    ],
)
def test_frequencies_that_do_not_fit_are_refused(text, message):
    with pytest.raises(ValueError, match=f"^omega: .*{message}"):
        k.simulate(file(text, "omega.csv"), None, file(EDGES))


@pytest.mark.parametrize("heading", ["freq_hz", "Frequency (Hz)", "freqHz"])
def test_frequencies_under_a_heading_in_hertz_are_converted(heading):
    for text in f"node,{heading}\nash,1\nelm,10\n", f"{heading}\n1\n10\n":
        run = k.simulate(file(text), [0, 0], coupling=0, times=[0, 1])
        assert run.mean_frequencies() == pytest.approx([2 * np.pi, 20 * np.pi])


def test_phases_under_a_heading_in_degrees_are_converted():
    run = k.simulate(1, file("node,phase_deg\nash,90\nelm,180\n"), times=[0])
    assert run.phases[0] == pytest.approx([np.pi / 2, np.pi])


@pytest.mark.parametrize("heading", ["omega (Hz)", "frequency [Hz]", "freq_hz"])
def test_a_heading_with_a_unit_is_found_among_other_columns(heading):
    run = k.simulate(file(f"node,H,{heading}\nash,5,1\nelm,6,10\n"), coupling=0, times=[0, 1])
    assert run.mean_frequencies() == pytest.approx([2 * np.pi, 20 * np.pi])


@pytest.mark.parametrize("heading", ["f (mHz)", "f (kHz)", "f_khz", "MHz"])
def test_a_multiple_of_hertz_is_not_taken_for_hertz(heading):
    with pytest.raises(ValueError, match="in plain Hz"):
        k.simulate(file(f"node,{heading}\nash,1\nelm,10\n"))


def test_a_series_named_for_hertz_may_be_converted_already_and_so_is_refused():
    hertz = pandas.Series([1.0, 10.0], name="f (Hz)")
    with pytest.raises(ValueError, match="If they are radians already"):
        k.simulate(hertz, coupling=0, times=[0, 1])
    by_hand = k.simulate((2 * np.pi * hertz).rename(None), coupling=0, times=[0, 1])
    converted = k.simulate(hertz.to_frame(), coupling=0, times=[0, 1])
    assert by_hand.phases == pytest.approx(converted.phases)


def test_a_column_that_only_mentions_frequency_is_not_taken_for_it():
    with pytest.raises(ValueError, match="call one of them 'omega'"):
        k.simulate(file("node,f (Hz),frequency error\nash,1,0.1\nelm,10,0.2\n"))


GRID = "node,omega,Mass (s),velocity,pull\nyew,4,.4,1,0\nash,1,.1,2,5\noak,3.5,.3,3,0\nelm,2,.2,4,0"


def test_one_file_of_nodes_serves_every_argument_that_has_a_value_for_each():
    nodes = file(GRID, "nodes.csv")
    run = k.simulate(nodes, 0, file(EDGES), inertia=nodes, velocities=nodes, pull=nodes)
    terms = {"inertia": [0.1, 0.2, 0.3, 0.4], "velocities": [2, 4, 3, 1], "pull": [5, 0, 0, 0]}
    assert run.phases == pytest.approx(k.simulate(OMEGA, [0] * 4, MATRIX, **terms).phases)
    assert repr(run) == "<Run of 4 oscillators, at 2 times from 0 to 20 s>"
    assert k.Run.load(run.save("run.npz")).parameters["inertia"].tolist() == terms["inertia"]


@pytest.mark.parametrize("name", ["theta0", "inertia", "pull"])
def test_a_column_of_frequencies_is_never_taken_for_something_else(name):
    with pytest.raises(ValueError, match=f"call one of them '{name}'"):
        k.simulate(OMEGA, graph=file(EDGES), **{name: file(FREQUENCIES, "nodes.csv")})


DELAYS = ",oak,ash,elm,yew\noak,0,0,30,0\nash,0,0,10,50\nelm,30,10,0,0\nyew,0,50,0,0\n"
"""In milliseconds, and in another order than the graph's."""


def with_delay(delay, graph=EDGES):
    return k.simulate(OMEGA, 0, file(graph), times=[0, 2], delay=delay).phases


def test_delays_come_from_a_matrix_or_a_column_in_seconds_or_milliseconds():
    seconds = np.array([[0, 10, 0, 50], [10, 0, 30, 0], [0, 30, 0, 0], [50, 0, 0, 0]]) / 1000
    wanted = pytest.approx(with_delay(seconds))
    assert with_delay(0) != wanted
    assert with_delay(file("delay (ms)" + DELAYS, "d.csv")) == wanted
    assert with_delay(Path("d.csv")) == wanted
    assert with_delay(pandas.read_csv("d.csv")) == wanted
    assert with_delay(pandas.read_csv(file(DELAYS, "d.csv"), index_col=0) / 1000) == wanted
    assert with_delay(np.where(seconds, seconds, np.nan)) == wanted
    edges = "source,target,strength,delay_ms\nash,elm,1.5,10\nelm,oak,2,30\nash,yew,4,50\n"
    assert with_delay("delay_ms", edges) == wanted


def test_a_column_of_lags_in_degrees_is_converted():
    edges = file("source,target,Lag (deg)\na,b,30\n")
    run = k.simulate([1, 2], 0, edges, lag="Lag (deg)")
    assert run.phases == pytest.approx(k.simulate([1, 2], 0, 1 - np.eye(2), lag=np.pi / 6).phases)


def test_a_sweep_across_delay_scales_the_edges_own_delays_to_each_mean():
    given = OMEGA, 0, [1], file(EDGES), 4
    own = file("ms" + DELAYS, "d.csv")
    swept = k.sweep(*given, delay=own, across={"delay": [0, 0.03]})
    assert swept.order[0, 0] == pytest.approx(k.sweep(*given).order[0])
    assert swept.order[0, 1] == pytest.approx(k.sweep(*given, delay=own).order[0])
    assert swept.order[0, 1] != pytest.approx(k.sweep(*given, delay=0.03).order[0])
    with pytest.raises(ValueError, match=r"d\.csv"):
        swept.save("d.csv")


@pytest.mark.parametrize(
    ("argument", "heading"), [("lag", "lag_ms"), ("lag", "lag (s)"), ("delay", "delay (deg)")]
)
def test_a_time_is_refused_as_a_lag_and_an_angle_as_a_delay(argument, heading):
    edges = file(f"source,target,weight,{heading}\na,b,1,30\n")
    with pytest.raises(ValueError, match=f"{argument}: the heading .* names the wrong unit"):
        k.simulate([1, 2], 0, edges, **{argument: heading})


@pytest.mark.parametrize(("argument", "other"), [("omega", "inertia"), ("inertia", "omega")])
def test_a_column_of_something_else_is_not_taken_for_a_missing_one(argument, other):
    nodes = file(f"node,{other},damping\n0,1,2\n1,3,4\n", "nodes.csv")
    with pytest.raises(ValueError, match=f"call one of them '{argument}'"):
        k.simulate(**{"omega": [1, 2], argument: nodes})


@pytest.mark.parametrize(
    "heading", ["delay (ms)", "delay_ms", "TractDelay", "lag (deg)", "edge id"]
)
def test_a_column_of_delays_or_lags_is_never_taken_for_the_weights(heading):
    unweighted = file(f"source,target,{heading}\nash,elm,15\n")
    weighted = file(f"source,target,strength,{heading}\nash,elm,2,15\n", "weighted.csv")
    for edges, weight in (unweighted, 1), (weighted, 2):
        wanted = k.simulate([0, 5], [0, 1], [[0, weight], [weight, 0]]).phases
        assert k.simulate([0, 5], [0, 1], edges).phases == pytest.approx(wanted)


@pytest.mark.parametrize(
    "heading", ["Period (s)", "Frequency (cycles/s)", "rev/min", "Tempo (bpm)"]
)
def test_a_column_of_periods_or_turns_is_not_taken_for_radians(heading):
    with pytest.raises(ValueError, match="in plain Hz"):
        k.simulate(file(f"Rotor,{heading}\nA,1\nB,2\n"), 0)


def test_headings_may_use_the_textbooks_words():
    nodes = file("Rotor,Natural frequency (Hz),Initial phase (deg),Moment of inertia\nA,1,90,3\n")
    used = k.simulate(nodes, nodes, inertia=nodes).parameters
    assert [*used["omega"], *used["theta0"], used["inertia"]] == pytest.approx(
        [2 * np.pi, np.pi / 2, 3]
    )


def test_positions_are_matched_by_a_column_of_names_with_any_heading():
    graph = networkx.Graph([("ash", "elm")])
    Path("places.csv").write_text("Station,Power,x,y\nelm,5,1,2\nash,6,3,4\n")
    placed = es.Oscillators(graph=graph, positions="places.csv")
    assert placed.model.positions.tolist() == [[3, 4], [1, 2]]
    Path("map.csv").write_text("Station,Power,East,North\nelm,5,1,2\nash,6,3,4\n")
    with pytest.raises(ValueError, match=r"positions: its columns are .*East.*call two x and y"):
        es.Oscillators(graph=graph, positions="map.csv")
