from collections import Counter

import numpy as np
import pytest
import shapely
from pictures import changed_share, difference, shrunk
from scipy.sparse.csgraph import connected_components, floyd_warshall

import escherly_nb as es
from escherly_nb.engine.geometry.shapes import from_outlines
from escherly_nb.impossible.lattice import STEPS
from escherly_nb.impossible.tree.branches import ROOT, Crown, crosses, join
from escherly_nb.impossible.tree.trunk import carve_trunk

Tree = es.ImpossibleTree
SEEDS = 2000
OF_THE_BLOOM = {"fruit_style", "flower_style", "inversion"}


@pytest.fixture(scope="module")
def forest():
    trees = (Tree(seed=seed) for seed in range(SEEDS))
    return [(tree.grow(), tree.traits) for tree in trees]


def closes_in_space(tree):
    """Whether any depths at all make every edge a true step: a least-squares fit, then a check."""
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import lsqr

    steps = tree.cells[tree.edges[:, 1]] - tree.cells[tree.edges[:, 0]]
    climbs = np.where(steps[:, 0] == steps[:, 1], -steps[:, 0], 0)
    rows = np.repeat(np.arange(len(steps)), 2)
    incidence = coo_array((np.tile([-1.0, 1], len(steps)), (rows, tree.edges.ravel())))
    return lsqr(incidence, climbs, atol=1e-9, btol=1e-9, iter_lim=5000)[3] < 0.1


@pytest.mark.slow
def test_every_tree_is_one_body_inside_its_bounds(forest):
    for tree, traits in forest:
        labels = connected_components(tree.graph)[1]
        assert ((labels == labels[0]) == (tree.regions != "pip")).all()
        x, y = tree.xy.T
        assert abs(x).max() <= traits["width"] / 2
        assert y.min() == 0
        assert y.max() <= traits["height"]


def test_every_edge_is_a_step_and_only_crossings_share_a_cell(forest):
    for tree, _ in forest:
        steps = tree.cells[tree.edges[:, 1]] - tree.cells[tree.edges[:, 0]]
        assert set(map(tuple, steps.tolist())) <= set(STEPS)
        assert (tree.cells[tree.crossings[:, 0]] == tree.cells[tree.crossings[:, 1]]).all()
        assert len(set(map(tuple, tree.cells.tolist()))) == len(tree.cells) - len(tree.crossings)


def test_every_tree_has_an_impossible_loop(forest):
    assert all(traits["impossible_loops"] for _, traits in forest)
    assert not any(closes_in_space(tree) for tree, _ in forest[:50])
    assert closes_in_space(es.impossible.parse_path("x4 z4 -x4 -z4"))


def test_trees_weave_and_differ(forest):
    assert np.mean([len(tree.crossings) > 0 for tree, _ in forest]) >= 0.7
    shapes = {frozenset(map(tuple, tree.cells.tolist())) for tree, _ in forest}
    assert len(shapes) >= 0.99 * SEEDS


def test_every_bloom_occurs_and_the_last_two_rarely(forest):
    blooms = Counter(traits["bloom"] for _, traits in forest)
    assert min(blooms["fruit"], blooms["flower"]) > 0.2 * SEEDS
    for rare in ("two-flowers", "fruit-with-pips"):
        assert 0 < blooms[rare] < 0.1 * SEEDS
    for tree, traits in forest:
        regions = set(tree.regions)
        assert not {"fruit", "flower"} <= regions
        assert ("fruit" in regions, "flower" in regions, "pip" in regions) == (
            traits["fruit"] > 0,
            traits["flowers"] > 0,
            traits["pips"] > 0,
        )


def test_habits_have_their_proportions(forest):
    def proportion(habit):
        spans = [np.ptp(tree.xy, axis=0) for tree, traits in forest if traits["habit"] == habit]
        return np.mean([width / height for width, height in spans])

    assert proportion("slim") < 0.8 < proportion("round") < 1.15 < proportion("bushy")


def test_the_trunk_is_one_unforked_line_that_truly_crosses(forest):
    for tree, _ in forest[:300]:
        assert tree.distance[tree.trunk].tolist() == list(range(len(tree.trunk)))
        assert all(len(tree.neighbors[cube]) == 2 for cube in tree.trunk[1:-1])
        for pair in tree.crossings.tolist():
            one, other = (
                [STEPS.index(tuple(tree.cells[n] - tree.cells[cube])) for n in tree.neighbors[cube]]
                for cube in pair
            )
            assert [d in one for d in sorted(one + other)] in ([1, 0, 1, 0], [0, 1, 0, 1])
        assert len(es.impossible.place(tree).seams) > 0


def test_a_fork_loses_its_shorter_way():
    web = {}
    fork = join(web, join(web, ROOT, 0), 0)
    twig = join(web, fork, 5)
    end = join(web, join(web, fork, 0), 0)
    join(web, join(web, join(web, end, 0), 2), 4)
    trunk = carve_trunk(web, Crown.fitting(32, 34))
    assert trunk.path[-1] == end
    assert twig not in trunk.branches


def test_strands_cross_only_from_side_to_side():
    assert crosses(0, 3, 0b010010)
    assert not crosses(0, 3, 0b000110)
    assert not crosses(0, 1, 0b111100)


def test_distances_match_floyd_warshall():
    tree = Tree(seed=1, bloom="fruit-with-pips").grow()
    assert (tree.pair_distances == floyd_warshall(tree.graph)).all()
    assert (tree.distance == tree.pair_distances[0]).all()


def test_leaves_and_blooms_are_at_the_far_end(forest):
    for tree, traits in forest[:300]:
        assert tree.distance[tree.within("leaf")].min() > tree.distance[tree.within("branch")].max()
        if traits["bloom"] != "none":
            far = tree.distance[tree.within("fruit", "flower")].max()
            assert far > np.median(tree.distance[tree.within("branch", "leaf")])


@pytest.mark.parametrize("seed", range(20))
def test_fixing_the_seeds_own_choices_changes_nothing(seed):
    tree = Tree(seed=seed)
    fixed = tree.but(**{name: v for name, v in tree.traits.items() if name in Tree.model_fields})
    assert fixed.traits == tree.traits
    assert (fixed.faces() == tree.faces()).all()


@pytest.mark.parametrize(
    ("change", "related"),
    [
        ({"palette": "jade"}, set()),
        ({"solid": "cube"}, set()),
        ({"leaves": 2}, set()),
        ({"leaf_style": "toon", "inversion": "tree", "intro": "burst"}, set()),
        (
            {"bloom": "two-flowers"},
            {"cubes", "impossible_loops", "fruit", "pips", "flowers", *OF_THE_BLOOM},
        ),
        (
            {"bloom": "fruit-with-pips"},
            {"cubes", "impossible_loops", "fruit", "pips", "flowers", *OF_THE_BLOOM},
        ),
    ],
)
def test_an_override_leaves_unrelated_traits_alone(change, related):
    for seed in range(40):
        tree = Tree(seed=seed)
        changed = tree.but(**change)
        ignored = dict.fromkeys(related)
        assert changed.traits | ignored == tree.traits | change | ignored
        assert (changed.grow("trunk").cells == tree.grow("trunk").cells).all()


@pytest.mark.parametrize(("width", "height"), [(25, 26), (25, 100), (100, 26), (100, 100)])
def test_every_size_grows(width, height):
    for seed in range(25):
        tree = Tree(seed=seed, width=width, height=height)
        assert tree.traits["impossible_loops"]
        assert tree.traits["palette"] == Tree(seed=seed).traits["palette"]
        assert (abs(tree.grow().xy) <= (width / 2, height)).all()


def test_growth_stops_where_asked():
    tree = Tree(seed=2)
    assert len(tree.grow("stem").cells) < len(tree.grow("branches").cells)
    assert len(tree.grow("branches").trunk) == 0 < len(tree.grow("trunk").trunk)
    assert set(tree.grow("trunk").regions) == {"trunk", "branch"}
    with pytest.raises(ValueError, match=r"^until: "):
        tree.grow("forever")


@pytest.mark.gl
@pytest.mark.parametrize("size", [(300, 300), (600, 200), (200, 600)])
def test_the_tree_is_whole_with_a_margin_in_any_frame(size):
    alpha = Tree(seed=4, background="transparent").render(size)[..., 3]
    assert alpha.shape == size[::-1]
    assert alpha.sum() > 255 * 0.1 * min(size) ** 2
    assert alpha.sum() == alpha[4:-4, 4:-4].sum()


@pytest.mark.slow
@pytest.mark.gl
def test_a_large_render_is_the_same_picture():
    tree = Tree(seed=5)
    assert difference(shrunk(tree.render(2048), 512), tree.render(512))[..., :3].mean() < 3


@pytest.mark.gl
def test_shading_and_orbit_change_the_picture():
    tree = Tree(seed=5, background="transparent")
    for change in ({"shading": "flat"}, {"orbit": 10}):
        assert changed_share(tree.render(256), tree.but(**change).render(256)) > 0.3


def test_with_no_leaves_the_twigs_are_bare_and_joined_on():
    tree = es.ImpossibleTree(seed=3, leaves=0, bloom="none", branch_style=es.Style())
    assert not tree.faces()["rest"]["fold"].any()
    outlines = tree.but(background="transparent").drawing().layers[-1].points
    wood = shapely.union_all(shapely.buffer(from_outlines(outlines), 0.01))
    assert wood.geom_type == "Polygon"


def test_limbs_fold_into_their_styles_solid():
    plain = Tree(seed=7, branch_style=es.styles()["branch"]["sticks"].but(peak={"fold": 1}))
    beaded = plain.but(branch_style=plain.branch_style.but(solid="sphere"))
    assert len(beaded.mesh().faces) > len(plain.mesh().faces)


def test_a_wrong_choice_is_told_all_the_right_ones():
    with pytest.raises(ValueError, match=r"'paper'.*'roots'"):
        Tree(show="behind")
