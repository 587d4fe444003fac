import numpy as np
import pytest
from pictures import difference
from scipy.ndimage import map_coordinates
from scipy.sparse import coo_array

import escherly_nb as es
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.plants import intersections
from escherly_nb.plants.dressing.foliage import CELLS, _interpolate, openness

SMALL = [
    es.ColonizedTree(attractors=1500),
    es.RepulsionPlant(generations=8, flowers=0.3),
    es.LSystem.preset("bush", generations=4),
    es.LSystem.preset("koch", generations=2),
]
each_grower = pytest.mark.parametrize("plant", SMALL, ids=lambda plant: plant.kind)
FORK = {"positions": [[0, 0, 0], [0, 0, 1], [1, 0, 2], [-1, 0.5, 2]], "parents": [-1, 0, 1, 1]}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", es.RepulsionPlant.presets())
def test_repulsion_removes_intersections_and_changes_no_size(name, seed):
    plant = es.RepulsionPlant.preset(name, seed=seed)
    tangled, spaced = plant.but(repulsion=0).grow(), plant.grow()
    before, after = len(intersections(tangled)), len(intersections(spaced))
    assert before >= 100
    assert after <= 0.1 * before
    np.testing.assert_array_equal(spaced.parents, tangled.parents)
    np.testing.assert_array_equal(spaced.radii, tangled.radii)
    np.testing.assert_allclose(spaced.lengths, tangled.lengths, rtol=1e-9)


def test_intersections_agree_with_sampling_every_pair():
    skeleton = es.RepulsionPlant(generations=7, repulsion=0, radius=0.4, spread=1.5).grow()
    ends, t = skeleton.positions[skeleton.edges], np.linspace(0, 1, 40)[:, None]
    beads, radii = ends[:, :1] * (1 - t) + ends[:, 1:] * t, skeleton.radii[1:]
    found = set(map(tuple, intersections(skeleton) - 1))
    assert len(found) > 10
    for i, j in zip(*np.triu_indices(len(ends), 1), strict=True):
        gap = np.linalg.norm(beads[i, :, None] - beads[j], axis=2).min() - radii[i] - radii[j]
        if {*skeleton.edges[i]} & {*skeleton.edges[j]}:
            assert (i, j) not in found
        elif abs(gap) > 0.01:
            assert ((i, j) in found) == (gap < 0)


def test_the_young_never_push_the_old():
    old, young = (es.RepulsionPlant(generations=n, mutation=0).grow() for n in (6, 9))
    np.testing.assert_array_equal(young.positions[: len(old)], old.positions)


def test_a_genome_follows_its_differences_until_it_mutates():
    line = es.RepulsionPlant(
        max_children=1, generations=4, mutation=0, length_delta=-0.5, length_delta_delta=0.25
    )
    np.testing.assert_allclose(line.grow().lengths, [0, 1, 0.5, 0.375, 0.375])
    assert np.ptp(line.grow().hues) == 0 < np.ptp(line.but(mutation=0.2).grow().hues)


def test_a_genome_that_would_explode_is_refused():
    with pytest.raises(ValueError, match=r"generations: 40 would make about 1.1e\+12 nodes"):
        es.RepulsionPlant(generations=40)


def test_how_a_plant_looks_does_not_change_what_grows():
    plant = es.LSystem(seed=7)
    assert plant.but(palette="ember", flowers=1, orbit=9).grow() == plant.grow()


@each_grower
def test_the_wood_is_a_closed_surface_that_faces_outward(plant):
    mesh = plant.but(leaves="none", flowers=0).mesh()
    edges = np.asarray(mesh.faces)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    directed = coo_array((np.ones(len(edges)), edges.T)).tocsr()
    assert directed.max() == 1
    assert (directed != directed.T).nnz == 0
    wood = plant.dressed().wood
    volume = np.linalg.det(mesh.triangles).sum() / 6
    assert volume == pytest.approx(np.pi * wood.radii**2 @ wood.lengths, rel=0.35)


def test_leaves_keep_to_twigs_in_the_light():
    plant = es.ColonizedTree(foliage=4).dressed()
    leaves = plant.blades
    assert plant.wood.radii[leaves.nodes].max() < 0.2 * plant.wood.radii.max()
    twigs = plant.wood.positions[plant.wood.tips]
    points = np.vstack([leaves.anchors, twigs, leaves.middles])
    areas = np.pad(leaves.areas, (len(points) - len(leaves.areas), 0))
    light = openness(points.T, areas)[: -len(leaves.areas)]
    assert light[: len(leaves.nodes)].mean() > light[len(leaves.nodes) :].mean()


@pytest.mark.gl
@each_grower
def test_it_grows_steadily_and_then_sways_in_a_loop(plant):
    plant = plant.but(background="transparent", breeze=1)
    cover = [plant.render(96, time)[..., 3].mean() for time in (0, 1, 2, 4)]
    assert cover[0] == 0 < cover[1] < cover[2] < cover[3]
    assert np.array_equal(plant.render(96, 5.5), plant.render(96, 11.5))
    assert not np.array_equal(plant.render(96, 5.5), plant.render(96, 7))


@pytest.mark.gl
@pytest.mark.parametrize("time", [None, 2, 6.5])
def test_the_drawing_shows_what_the_scene_does(time):
    plant = es.RepulsionPlant(generations=6, background="transparent", breeze=4, leaf_size=0.04)
    shaded, drawn = plant.render(400, time), rasterize_drawing(plant.drawing(time), (400, 400))
    a, b = shaded[..., 3] > 127, drawn[..., 3] > 127
    assert (a & b).sum() > 0.8 * (a | b).sum()


@pytest.mark.slow
@pytest.mark.gl
def test_every_preset_is_whole_within_the_frame():
    for grower in (es.ColonizedTree, es.RepulsionPlant, es.LSystem):
        for name in grower.presets():
            alpha = grower.preset(name, background="transparent").render((90, 60))[..., 3]
            assert alpha.sum() == alpha[2:-2, 2:-2].sum() > 0, name


@pytest.mark.gl
def test_your_own_skeleton_is_drawn_whatever_its_order_and_units():
    plant = es.Plant(skeleton=es.Skeleton(**FORK), leaves="none")
    shuffled = es.Skeleton(1000 * np.array(FORK["positions"])[::-1] + 7, [2, 2, 3, -1])
    assert difference(plant.render(128), plant.but(skeleton=shuffled).render(128)).mean() < 0.5
    assert es.load(plant.save("fork.png", size=32)) == plant == plant.but(skeleton=FORK)
    assert plant.grow() == es.Skeleton(**FORK)


def test_a_skeleton_plots_in_its_own_coordinates_and_turns():
    skeleton = es.Skeleton(**FORK)
    (lines,) = skeleton.plot().collections
    np.testing.assert_allclose(lines.get_segments()[1], [[0, 1], [1, 2]])
    assert es.view3d(skeleton).renderer.scene.children[0].geometry.attributes["position"].array.size


def test_nodes_that_coincide_or_have_no_width_give_a_finite_mesh():
    skeleton = es.Skeleton([[0, 0], [0, 0], [0, 1], [0, 1], [0, 0]], [-1, 0, 1, 2, 3], 0)
    assert np.isfinite(skeleton.as_piece().mesh().triangles).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"parents": [-1, 2, 3, 1]}, "is its own ancestor"),
        ({"parents": [-1, 0, 4, 1]}, "node 2 has 4"),
        ({"parents": [-1, 0, 0.5, 1]}, "node 2 has 0.5"),
        ({"parents": [-1, 0]}, "one for each of the 4"),
        ({"radii": [1, 1, -1, 1]}, "radii: none may be negative"),
        ({"radii": [1, 1]}, "radii: give one number, or 4"),
    ],
)
def test_a_bad_skeleton_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        es.Plant(skeleton=FORK | changes)


@pytest.mark.gl
def test_a_plant_is_the_same_when_drawn_in_batches(monkeypatch):
    piece = es.LSystem(generations=4)
    whole = piece.render(64)
    monkeypatch.setattr("escherly_nb.engine.gl.runner.CORNERS_AT_ONCE", 3000)

    assert (piece.but(breeze=0.999).render(64) == whole).mean() > 0.99


@pytest.mark.gl
@pytest.mark.parametrize(
    "piece", [es.ImpossibleTree(), es.ImpossibleTree(width=25), es.LSystem(generations=3)]
)
@pytest.mark.parametrize(("color", "wanted"), [("white", [255] * 3), ("#102030", [16, 32, 48])])
def test_a_background_of_ones_own_is_exact(piece, color, wanted):
    pixels = piece.but(background=color).render(96)
    assert pixels[[0, 0, -1, -1], [0, -1, 0, -1], :3].tolist() == [wanted] * 4


def test_light_is_interpolated_as_scipy_would():
    random = np.random.default_rng(0)
    grid = random.random((CELLS,) * 3, np.float32)
    places = np.float32(random.uniform(-2, CELLS + 1, (3, 5000)).clip(0, CELLS - 1))
    values = np.empty(5000, np.float32)
    _interpolate(grid, places, values)
    assert values == pytest.approx(map_coordinates(grid, places, order=1), abs=1e-5)


def test_a_film_shows_all_the_growing_and_one_sway_and_a_grown_plant_loops():
    assert es.LSystem(growth=20).timeline() == es.Timeline(26)
    grown = es.LSystem(growth=0)
    assert grown.timeline() == es.Droste(image=grown).timeline() == es.Timeline(6, loop_start=0)
    assert grown.mesh(0).vertices == pytest.approx(grown.mesh(6).vertices)


def test_a_drawn_trunks_foot_has_no_cracks_or_steps():
    tree = es.ColonizedTree(seed=2, attractors=2000, background="transparent")
    alpha = rasterize_drawing(tree.vectors(), (1200, 1200))[..., 3]
    foot = alpha[np.flatnonzero(alpha.any(axis=1))[-1] - 50 :][:48]
    widths = (foot == 255).sum(axis=1)
    assert widths[-1] > 1.2 * widths[0]
    assert abs(np.diff(widths)).max() <= 2


@pytest.mark.parametrize("lean", [0.0, 0.5, 0.8])
def test_a_leaning_trunk_stands_flat_on_the_ground(lean):
    tree = es.ColonizedTree(seed=4, attractors=2000, leaves="none", tropism=(lean, 0))
    assert tree.mesh().triangles[..., 2].min() == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("orbit", [0, 180])
def test_a_tree_that_leans_far_from_its_root_fills_its_frame(orbit):
    tree = es.ColonizedTree.preset("windswept", attractors=2000, orbit=orbit)
    left, _, right, _ = tree.drawing().bounds
    assert np.ptp(tree.dressed().wood.positions[:, 0]) > 0.75 * (right - left)


@pytest.mark.parametrize("time", [1, 2.3, 4])
def test_a_large_leaf_stays_on_its_rib_in_the_breeze(time):
    """The polygon's far corner and the tip of the rib start at one place."""
    plant = es.LSystem(axiom="FF[+F]{.[+f][-f]}", rules="X -> X", angle=60, growth=0)
    still, moved = (plant.drawing(moment).layers for moment in (0, time))

    def points_of(layers, kind):
        shapes = [shape for one in layers if type(one) is kind for shape in one.points]
        return np.vstack(shapes)

    ribs, corners = points_of(still, es.Strokes), points_of(still, es.Polygons)
    tip = ribs[:, 0].argmin()
    corner = np.linalg.norm(corners - ribs[tip], axis=1).argmin()
    assert corners[corner] == pytest.approx(ribs[tip], abs=1e-3)
    gap = points_of(moved, es.Polygons)[corner] - points_of(moved, es.Strokes)[tip]
    assert np.linalg.norm(gap) < 0.003
