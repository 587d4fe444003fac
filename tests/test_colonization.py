import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

import escherly_nb as es
from escherly_nb.plants import attractors, colonize, pipe_radii


def obvious(points, roots, step, influence, kill, tropism=0):
    """Every distance, every round."""
    nodes, parents, tries = list(roots), [-1] * len(roots), {}
    while True:
        distances = np.linalg.norm(points[:, None] - np.array(nodes), axis=2)
        away, owner = distances.min(axis=1), distances.argmin(axis=1)
        linked, before = (away > kill) & (away < influence), len(nodes)
        for node in np.unique(owner[linked]):
            mine = np.flatnonzero(linked & (owner == node))
            key = node, mine.tobytes()
            tries[key] = tries.get(key, 0) + 1
            pulls = (points[mine] - nodes[node]) / away[mine, None]
            mean = pulls.sum(axis=0) / np.linalg.norm(pulls.sum(axis=0)) + tropism
            if tries[key] <= 2:
                direction = mean if tries[key] == 1 else pulls[away[mine].argmin()]
                nodes.append(nodes[node] + step * direction / np.linalg.norm(direction))
                parents.append(node)
        if len(nodes) == before:
            return np.array(nodes), np.array(parents)


@pytest.mark.slow
@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(
    ("roots", "influence", "lean"), [(1, 0.5, 0), (3, 0.3, 0.4), (1, np.inf, 0)]
)
def test_it_equals_the_slow_obvious_version(dimensions, roots, influence, lean):
    random = np.random.default_rng(dimensions)
    points, starts = random.random((700, dimensions)), random.random((roots, dimensions))
    tropism = lean * np.eye(dimensions)[-1]
    ours = colonize(points, starts, 0.03, influence, 0.045, tropism)
    positions, parents = obvious(points, starts, 0.03, influence, 0.045, tropism)
    assert len(parents) > 200
    np.testing.assert_array_equal(ours.parents, parents)
    np.testing.assert_allclose(ours.positions, positions, atol=1e-7)


def test_the_order_of_the_attractors_changes_nothing():
    points = np.random.default_rng(0).random((3000, 3))
    assert colonize(points, step=0.02, kill=0.03) == colonize(points[::-1], step=0.02, kill=0.03)


@pytest.mark.parametrize("height", [0, 0.5])
def test_a_node_caught_between_attractors_forks_to_reach_both(height):
    points = np.array([[-0.6, height], [0.6, height]])
    skeleton = colonize(points, (0, 0))
    assert KDTree(skeleton.positions).query(points)[0].max() <= 0.2
    assert np.bincount(skeleton.parents[1:]).max() <= 3
    assert len(skeleton) < 20


@pytest.mark.parametrize(
    "options", [{"kill": 1e-9}, {"tropism": (0, 0, -1)}, {"tropism": (5, 0, 0)}, {"step": 3}]
)
def test_it_ends_on_a_lattice_full_of_ties(options):
    points = np.mgrid[-2:3, -2:3, 1:6].reshape(3, -1).T.repeat(2, axis=0) / 2
    assert 1 < len(colonize(points, **options)) < 5000


def test_each_root_out_of_reach_grows_a_trunk():
    points = np.random.default_rng(0).uniform((0, 0, 20), (1, 1, 21), (300, 3))
    skeleton = colonize(points, [(0, 0, 0), (1, 1, 41)])
    assert (skeleton.beyond[:2] > 19).all()
    assert KDTree(skeleton.positions).query(points)[0].max() <= 0.2
    np.testing.assert_allclose(skeleton.lengths[2:], 0.1)


@pytest.mark.parametrize("exponent", [2, 2.5])
def test_radii_obey_the_pipe_model(exponent):
    skeleton = es.ColonizedTree(attractors=800, exponent=exponent).grow()
    bases, nodes = skeleton.edges.T
    pipes = np.bincount(bases, skeleton.radii[nodes] ** exponent, len(skeleton))
    np.testing.assert_allclose(pipes[bases], skeleton.radii[bases] ** exponent)
    assert np.ptp(skeleton.radii[skeleton.tips]) == 0
    np.testing.assert_allclose(pipe_radii([2, 2, -1], tip=3), [3, 3, 3 * np.sqrt(2)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": []}, "points: give at least one row"),
        ({"points": [[0, np.nan, 1]]}, "points: every value must be finite"),
        ({"root": (0, 0)}, "root: the points have 3 coordinates"),
        ({"step": 0}, "step: should be greater than 0"),
        ({"step": 1e-9}, "step: the plant would be 1,000,000,000 steps across"),
        ({"influence": 0.1}, "influence: this must be more than kill"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        colonize(**{"points": [[0, 0, 1]]} | options)


def test_the_crown_widens_and_fills_upward():
    points = es.ColonizedTree(clumping=0).cloud()
    low, middle, _ = np.digitize(
        points[:, 2], np.linspace(*np.sort(points[:, 2])[[0, -1]], 5)[1:3]
    ) == [[0], [1], [2]]
    assert np.ptp(points[middle, 0]) > np.ptp(points[low, 0])
    assert middle.sum() > low.sum()


@pytest.mark.parametrize(
    ("mode", "ground", "ink"),
    [("L", 255, 0), ("L", 0, 255), ("RGB", "ivory", "navy"), ("RGBA", (0,) * 4, "white")],
)
def test_a_silhouette_is_filled_the_right_way_up(mode, ground, ink):
    image = Image.new(mode, (300, 200), ground)
    ImageDraw.Draw(image).polygon([(50, 50), (150, 50), (50, 150)], ink)
    tree = es.ColonizedTree(silhouette=image, dimensions=2, trunk=0, attractors=2000)
    x, y = tree.cloud().T
    assert (x + 0.5 <= y + 0.03).all()
    assert np.ptp(x) > 0.9
    assert KDTree(tree.grow().positions).query(tree.cloud())[0].max() < 0.013


def test_limbs_go_round_a_small_hole_in_a_silhouette():
    y, x = np.ogrid[1:-1:200j, -1:1:200j]
    from_middle = np.hypot(x, y)
    disc = (from_middle < 0.9) & (from_middle > 0.15)
    tree = es.ColonizedTree(silhouette=disc, dimensions=2, trunk=0)
    nodes = KDTree(tree.grow().positions)
    assert nodes.query((0, 0.5))[0] > 0.06  # the hole's radius is 0.083


def test_a_shape_on_the_ground_has_a_root_under_each_foot():
    tree = es.ColonizedTree(silhouette=es.Text("H"), trunk=0).grow()
    left, right = tree.positions[tree.parents < 0]
    assert left[0] < -0.2 < 0.2 < right[0]
    assert left[2] == right[2] == 0


def test_a_format_1_silhouette_keeps_its_long_influence_and_its_one_root():
    image = Image.new("L", (60, 60), 255)
    ImageDraw.Draw(image).ellipse((5, 5, 55, 55), 0)
    image.save("disc.png")
    Path("old.json").write_text(
        '{"format": 1, "kind": "colonized-tree", "silhouette": "disc.png", "trunk": 0}'
    )
    tree = es.load("old.json")
    assert tree.traits["influence"] == 24
    assert not tree.grow().positions[0].any()


@pytest.mark.parametrize("kind", ["film", "keyframes"])
def test_a_format_1_film_that_gives_the_silhouette_keeps_the_earlier_tree(kind):
    letter = es.Text("H")
    film = es.keyframes(es.ColonizedTree(trunk=0), silhouette=[letter, letter])
    recipe = {name: film.recipe()[name] for name in ("piece", "values")}
    Path("old.json").write_text(json.dumps(recipe | {"format": 1, "kind": kind}))
    tree = es.load("old.json").piece.but(silhouette=letter)
    assert tree.traits["influence"] == 24
    assert (tree.grow().parents < 0).sum() == 1


def test_a_blank_silhouette_is_refused():
    with pytest.raises(ValueError, match="blank"):
        es.ColonizedTree(silhouette=np.ones((9, 9)))


def test_your_own_points_keep_their_place_and_come_back_from_a_recipe():
    points = 500 + 40 * np.random.default_rng(0).random((400, 3))
    tree = es.ColonizedTree(points=points, stems=2)
    assert KDTree(tree.grow().positions).query(points)[0].max() < 0.5
    assert (tree.grow().parents < 0).sum() == 2
    assert es.load(tree.save("tree.json")) == tree


def test_a_part_of_the_cloud_beyond_the_influence_is_reached_too():
    cloud = np.random.RandomState(0).uniform(0, 1, (300, 3))
    points = np.vstack([cloud, cloud[:120] + np.array([12, 0, 0])])

    def farthest(skeleton):
        return KDTree(skeleton.positions).query(points)[0].max()

    assert farthest(colonize(points)) <= 0.2
    assert farthest(colonize(points, step=0.01, influence=0.03, kill=0.02)) <= 0.02
    assert farthest(es.ColonizedTree(points=points).grow()) < 0.2
    assert farthest(colonize(points, reach_all=False)) > 10
    assert farthest(es.ColonizedTree(points=points, influence=24).grow()) > 5


def test_a_saved_tree_stays_as_bare_as_its_release_left_it():
    tree = es.load(Path(__file__).with_name("released") / "release-2/colonized-tree-apart.json")
    assert (tree.traits["segments"], tree.traits["influence"]) == (32, 24)
    assert tree.but(influence=None).traits["segments"] > 100


def test_a_growers_default_palette_is_used():
    class Winter(es.ColonizedTree):
        default_palette = "woodcut"

    assert Winter().colors.name == "woodcut"


def test_two_threads_grow_the_same_tree_as_one(monkeypatch):
    points = np.random.default_rng(5).uniform(1, 2, (6000, 3))
    grown = []
    for threads in (1, 2):
        monkeypatch.setattr(attractors, "core_count", lambda threads=threads: threads)
        monkeypatch.setattr(attractors, "SHARED_FROM", 3)
        grown.append(es.plants.colonize(points, step=0.02, influence=0.4, kill=0.03))
    assert len(grown[0]) > 5000
    assert grown[0] == grown[1]


def test_roots_need_no_depth():
    tree = es.ColonizedTree(attractors=200, roots=[(-0.2, 0), (0.3, 0)]).grow()
    assert tree.positions[tree.parents < 0].tolist() == [[-0.2, 0, 0], [0.3, 0, 0]]
