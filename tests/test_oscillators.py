import json
import warnings
from dataclasses import fields
from pathlib import Path

import networkx
import numpy as np
import pytest
from matplotlib.figure import Figure
from pictures import difference
from scipy.spatial import KDTree
from stress import DATA

import escherly_nb as es
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.kuramoto.network import OscillatorNetwork

GRAPHS = ["hexagonal", "square", "ring", "small-world", "all-to-all"]
OWN = {
    "graph": networkx.DiGraph([(0, 1), (1, 2)]),
    "omega": [1, 2, 3],
    "theta0": np.zeros(3, np.float32),
    "positions": [(0, 0), (1, 0), (1, 1)],
}


def apart(a, b):
    return abs(np.exp(1j * a) - np.exp(1j * b)).max()


def test_ones_own_system_is_the_kernels_and_is_saved_whole():
    piece = es.Oscillators(coupling=0.7, **OWN)
    run = es.kuramoto.simulate(OWN["omega"], OWN["theta0"], OWN["graph"], 0.7, [0, 5])
    assert (piece.simulate([0, 5]).phases == run.phases).all()
    assert es.load(piece.save("own.json")) == piece != piece.but(omega=[1, 2, 4])


def test_a_large_array_is_saved_by_digest_and_supplied_again():
    omega = np.arange(300_000)
    path = es.Oscillators(omega=omega).save("large.json")
    assert path.stat().st_size < 2000
    assert es.load(path, omega=omega) == es.Oscillators(omega=omega)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"omega": [1, 2]}, r"omega: graph has 3 oscillators, so give shape \(3,\)"),
        ({"positions": [1, 2, 3]}, r"positions: .* \(3, 2\)"),
        ({"theta0": [0, np.nan, 0]}, "theta0: every value must be finite"),
        ({"graph": "sqare"}, "graph: .* did you mean 'square'"),
        ({"graph": {"nodes": 3, "arcs": [[0, 3, 1]]}}, "graph: arcs: "),
    ],
)
def test_bad_fields_are_named(change, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        es.Oscillators(**OWN | change)


@pytest.mark.parametrize("graph", GRAPHS)
def test_a_scene_carries_oscillators_that_any_runner_can_step(graph):
    piece = es.Oscillators(graph=graph, omega=np.linspace(3, 5, 50), lag=0.3)
    carried = piece.scene((8, 8)).oscillators
    plain = OscillatorNetwork(
        **{f.name: getattr(carried, f.name) for f in fields(OscillatorNetwork) if f.init}
    )
    assert apart(plain.phases_at(2.51), carried.phases_at(2.51)) < 1e-11
    assert apart(plain.phases_at(2.51), piece.simulate([0, 2.51]).phases[-1]) < 1e-4


def test_strong_coupling_stays_stable_in_a_scene():
    phases = es.Oscillators(graph="small-world", coupling=500).phases_at(1)
    assert es.kuramoto.order_parameter(phases) > 0.99


@pytest.mark.gl
def test_a_frame_does_not_depend_on_those_before_it():
    piece = es.Oscillators(count=100)
    first = piece.render(64, time=3)
    others = [piece.render(64, time=time) for time in (5.004, 1, 2.99)]
    assert (piece.render(64, time=3) == first).all()
    assert all((other != first).any() for other in others)


@pytest.mark.gl
@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("count", [1, 2, 60])
def test_the_scene_agrees_with_the_drawing(graph, count):
    piece = es.Oscillators(graph=graph, count=count)
    vectors = rasterize_drawing(piece.drawing(1), (1000, 1000))
    assert difference(piece.render(1000, time=1), vectors).mean() < 2


@pytest.mark.slow
def test_every_stage_draws_and_the_surface_faces_up():
    piece = es.Oscillators(count=100)
    assert len(piece.save_stages("figures")) == 5
    assert (piece.mesh().normals[:, 2] > 0).all()


def test_numbered_nodes_go_by_label_and_dicts_by_node():
    graph = networkx.Graph()
    graph.add_nodes_from([0, 2, 1])
    graph.add_edge(0, 2)
    run = es.kuramoto.simulate([1, 5, 3], [0, 0, 0], graph, 9, times=[0, 10, 20])
    assert run.mean_frequencies(10) == pytest.approx([2, 5, 2])
    named = networkx.relabel_nodes(graph, dict(enumerate("abc")))
    for nodes, own in (([0, 1, 2], graph), ("acb", named)):
        omega = dict(list(zip(nodes, [1, 5, 3], strict=True))[::-1])
        layout = networkx.circular_layout(own)
        model = es.Oscillators(graph=own, omega=omega, positions=layout).model
        assert model.omega.tolist() == [1, 5, 3]
        assert model.positions == pytest.approx(np.array([layout[node] for node in nodes]))
        alone = es.kuramoto.simulate(omega, dict.fromkeys(nodes, 0), own, 0, [0, 1])
        assert alone.phases[-1] == pytest.approx([1, 5, 3])
        assert es.kuramoto.Stepper(omega, [0] * 3, own, 0).step(1) == pytest.approx([1, 5, 3])
        assert es.kuramoto.sweep(dict.fromkeys(nodes, 1), [0] * 3, [0], own).order == pytest.approx(
            1
        )
    with pytest.raises(ValueError, match="omega: there is no value for the node 'b'"):
        es.Oscillators(graph=named, omega={"a": 1, "c": 2})


def test_a_list_of_edges_is_told_how_to_be_a_graph():
    with pytest.raises(ValueError, match=r"give edges as networkx\.Graph"):
        es.Oscillators(graph=[(0, 1), (1, 2), (2, 3)])


def test_one_frequency_serves_for_all():
    piece = es.Oscillators(omega=1.0, theta0=0, count=9)
    assert piece.phases_at(2) == pytest.approx(2)
    assert es.load(piece.save("x.json")) == piece


def test_weights_too_strong_to_follow_are_refused_at_once():
    piece = es.Oscillators(graph=[[0, 7e6], [7e6, 0]])
    for use in (piece.drawing, lambda: piece.save("x.html"), lambda: piece.plot("order")):
        with pytest.raises(ValueError, match=r"^graph: .* scale the weights"):
            use()
    assert piece.simulate(normalize="degree").order[-1] > 0.9
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="scale the"):
        piece.simulate()


def test_a_typed_recipe_has_todays_layout_and_one_from_the_first_release_its_circle():
    typed = {"kind": "oscillators", "graph": [[0, 1], [1, 0]]}
    Path("typed.json").write_text(json.dumps(typed))
    assert es.load("typed.json") == es.Oscillators(graph=typed["graph"])
    assert es.load("typed.json").layout == "stress"
    Path("old.json").write_text(json.dumps(typed | {"format": 1}))
    assert es.load("old.json").layout == "circle"


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda: networkx.read_edgelist(DATA / "faults/tree-701.edges"),
        lambda: networkx.random_partition_graph([500] * 6, 0.01, 0.00005, seed=1),
        lambda: networkx.gnm_random_graph(3000, 1800, seed=1),
        lambda: networkx.barbell_graph(100, 100),
        lambda: networkx.barabasi_albert_graph(20_000, 1, seed=1),
    ],
    ids=["tree of 701", "communities", "fragments", "barbell", "tree of 20,000"],
)
def test_a_large_network_has_discs_to_see_that_stand_apart_and_near_their_neighbours(make):
    model = es.Oscillators(graph=make()).model
    places = model.positions / model.spacing
    width = np.ptp(places, axis=0).max()
    assert width < 2.5 * np.sqrt(len(places))
    gaps, _ = KDTree(places).query(places, [2])
    assert np.percentile(gaps, 5) > 0.6
    one, other = model.graph.nonzero()
    assert np.median(np.linalg.norm(places[one] - places[other], axis=1)) < 0.15 * width


@pytest.mark.gl
def test_the_picture_of_a_tree_of_701_is_not_blank():
    graph = networkx.read_edgelist(DATA / "faults/tree-701.edges")
    pixels = es.Oscillators(graph=graph).render(400).astype(int)
    assert (abs(pixels - pixels[0, 0]).max(axis=2) > 24).mean() > 0.08


def test_the_many_links_of_a_large_network_are_drawn_but_do_not_flood_it():
    graph = networkx.gnm_random_graph(5000, 25_000, seed=1)
    piece = es.Oscillators(graph=graph, positions=es.kuramoto.lattice_positions(50, 100))
    links = piece.drawing(0).layers[0]
    lengths = np.linalg.norm(np.diff(links.points, axis=1), axis=2).ravel()
    assert len(lengths) == 25_000
    assert lengths @ links.width < 0.4 * 50 * 100


def test_a_small_graph_from_the_second_release_keeps_its_layout():
    places = es.load(DATA.parent / "released/release-2/own-graph.json").model.positions
    released = [[1.3465, 0.0378], [3.5405, 1.7815], [-1.1811, -0.2807]]
    np.testing.assert_allclose(places[[0, 16, 33]], released, atol=1e-3)


def test_a_pictures_noise_diffuses_at_the_stated_rate_and_its_loop_closes():
    piece = es.Oscillators(
        graph="all-to-all", count=20_000, omega=0, theta0=3, coupling=0, noise=0.2
    )
    for time in (0.005, 1, 4.01):
        spread = piece.phases_at(time).var()
        assert spread == pytest.approx(0.04 * time, abs=0.002 * time + 2e-4)
    looped = es.Oscillators(count=30, noise=0.5, loop=2)
    assert apart(looped.phases_at(1.99999), looped.phases_at(0)) < 0.01


@pytest.mark.parametrize(
    ("graph", "lines"), [(networkx.cycle_graph(30), 60), (networkx.complete_graph(60), 0)]
)
def test_the_stage_of_phases_draws_edges_unless_they_would_merge(graph, lines):
    _discs, *edges = es.Oscillators(graph=graph).plot("phases").collections
    assert sum(len(one.get_segments()) for one in edges) == lines


def test_the_stage_of_phases_names_the_nodes():
    piece = es.Oscillators(graph=networkx.path_graph(["ash", "elm", "oak"]))
    assert [text.get_text() for text in piece.plot("phases").texts] == ["ash", "elm", "oak"]


@pytest.mark.parametrize("fields", [{}, {"noise": 0.5}, {"phases": [0.0] * 40}])
def test_the_order_chart_passes_through_the_order_of_the_picture(fields):
    piece = es.Oscillators(graph="all-to-all", count=40, coupling=0.2, **fields)
    (line,) = piece.plot("order", Figure().add_subplot()).lines
    at_still = np.interp(20, *line.get_data())
    assert at_still == pytest.approx(es.kuramoto.order_parameter(piece.phases_at()))


def test_long_names_are_listed_under_numbered_discs():
    names = [f"Left hippocampus {letter}" for letter in "abcdefghijkl"]
    piece = es.Oscillators(graph=networkx.cycle_graph(names))
    figure = es.figure([(piece, "phases")], width="85mm")
    figure.draw_without_rendering()
    left, right, *numbers = figure.axes[0].texts
    listed = f"{left.get_text()}\n{right.get_text()}".splitlines()
    assert listed == [f"{n.get_text()}: {name}" for n, name in zip(numbers, names, strict=True)]
    boxes = [text.get_window_extent() for text in (left, right, *numbers)]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert min(box.y0 for box in boxes) >= 0
    large = es.figure([(piece, "phases")], width="200mm")
    assert [text.get_text() for text in large.axes[0].texts] == names
