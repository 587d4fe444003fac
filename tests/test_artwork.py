"""The tree as it is drawn: solids, styles, illusions, pencil and timeline."""

import itertools
import weakref
from typing import get_args

import moderngl
import numpy as np
import pytest
from pictures import changed_share, difference

import escherly_nb as es
from escherly_nb.engine.gl.context import context, on_gl_thread
from escherly_nb.engine.gl.runner import MOST_SCENES, LoadedScene, render_scene
from escherly_nb.engine.piece.fields import idle_fields
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.impossible.faces import SOLIDS, fold
from escherly_nb.impossible.tree.passes import Layer, Step

Tree = es.ImpossibleTree
PLAIN = Tree(seed=6, inversion="none", background="transparent")
OPTIONS = {
    **{
        f"{region}_style": list(es.styles()[region])
        for region in ("branch", "leaf", "fruit", "flower")
    },
    "inversion": ["none", "bloom", "tree"],
    "intro": ["fade", "burst"],
    "solid": [name for name in SOLIDS if name != "sphere"],
}


def volume_and_area(solid, cuts=1):
    points = fold(np.arange(6), np.tile(SOLIDS[solid], (6, 1)), np.ones(6), cuts)
    a, b, c = points.reshape(-1, 3, 3).swapaxes(0, 1)
    return (a * np.cross(b, c)).sum() / 6, np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(
    ("solid", "volume", "area"),
    [
        ("cube", 8, 24),
        ("octahedron", 4 / 3, 4 * 3**0.5),
        ("rhombic dodecahedron", 2, 6 * 2**0.5),
        ("stella octangula", 4, 12 * 3**0.5),
        ("escher's solid", 4, 12 * 2**0.5),
    ],
)
def test_each_solid_has_its_volume_and_area(solid, volume, area):
    assert volume_and_area(solid) == pytest.approx((volume, area))


def test_the_sphere_is_round():
    assert volume_and_area("sphere", 4) == pytest.approx((4 / 3 * np.pi, 4 * np.pi), rel=0.025)


@pytest.mark.slow
def test_every_style_and_illusion_occurs_within_a_thousand_seeds():
    traits = [Tree(seed=seed).traits for seed in range(1000)]
    for name, options in OPTIONS.items():
        assert {row[name] for row in traits} >= set(options)


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("name", OPTIONS)
def test_every_style_and_illusion_changes_the_picture(name):
    tree = Tree(seed=6, bloom="flower" if name == "flower_style" else "fruit", leaf_style="matte")
    time = 12.4 if name == "intro" else None
    pictures = [tree.but(**{name: option}).render(256, time) for option in OPTIONS[name]]
    for index, one in enumerate(pictures):
        for other in pictures[:index]:
            assert (difference(one, other).max(axis=2) > 16).sum() > 60


def test_a_style_is_data_to_copy_change_and_save():
    metal = es.styles()["leaf"]["metal"]
    mine = metal.but(peak={"opacity": 0.5}, solid="sphere")
    assert (mine.peak.opacity, mine.peak.fold, metal.peak.opacity) == (0.5, metal.peak.fold, 1)
    tree = Tree(leaf_style=mine)
    assert (
        es.load(tree.save("tree.json"))
        == tree
        == eval(repr(tree), vars(es) | {n: getattr(es, n) for n in dir(es)})
    )
    assert tree.traits["leaf_style"] == "custom"
    assert "solid" in idle_fields(tree)
    assert (Tree(leaf_style=metal).faces() == Tree(leaf_style="metal").faces()).all()
    with pytest.raises(ValueError, match=r"^leaf_style: peak: opacty: .* did you mean 'opacity'"):
        Tree(leaf_style={"peak": {"opacty": 1}})


def test_only_the_glass_turns_in_a_tree_with_a_dancer():
    def turning(style):
        tree = PLAIN.but(bloom="flower", flower_style=style, branch_style="flat")
        faces = tree.faces()
        turns = (faces["spin"] != 0) | (faces["rest"]["angle"] != faces["peak"]["angle"])
        return set(tree.grow().regions[faces["cube"][turns].astype(int)])

    assert turning("glass") == {"flower"}
    assert turning("mobius-dark") == {"flower", "leaf", "branch"}


def test_pips_are_black_spheres_that_only_change_size():
    tree = PLAIN.but(bloom="fruit-with-pips")
    faces = tree.faces()
    regions = tree.grow().regions[faces["cube"].astype(int)]
    pips = faces[regions == "pip"]
    assert (pips["solid"] == SOLIDS["sphere"]).all()
    assert pips["lightness"].max() < 0.1
    assert [
        key for key in pips["rest"].dtype.names if (pips["rest"][key] != pips["peak"][key]).any()
    ] == ["scale"]
    assert np.ptp(faces["rest"]["hue"][regions == "fruit"]) > 0.15


@pytest.mark.gl
def test_colour_darkens_as_a_cube_shrinks():
    from escherly_nb.impossible.faces import pose_at

    faces = PLAIN.but(leaf_style="matte").faces()
    leaves = faces[faces["rest"]["fold"] == 1]
    count = len(PLAIN.grow().cells)
    (small, dim), (large, bright) = (
        pose_at(leaves, np.full(count, theta), 20) for theta in (0, np.pi)
    )
    shrinks = small["scale"][:, 0] < large["scale"][:, 0]
    assert shrinks.any()
    assert (dim[shrinks] < bright[shrinks]).all()


@pytest.mark.gl
def test_inversion_keeps_the_outline_and_what_is_on_top_at_crossings():
    convex, concave = (
        PLAIN.but(inversion=inversion, branch_style="sticks") for inversion in ("none", "tree")
    )
    a, b = convex.render(400), concave.render(400)
    assert (difference(a[..., 3], b[..., 3]) > 32).mean() < 0.002
    assert changed_share(a, b) > 0.5
    upper, lower = convex.grow().crossings.T
    for tree, sign in ((convex, 1), (concave, -1)):
        depth = sign * tree.placement().positions.sum(axis=1)
        assert (depth[upper] > depth[lower]).all()


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(("inversion", "time"), [("none", 9.5), ("bloom", 17.0), ("tree", None)])
def test_the_cpu_poses_cubes_as_the_shaders_do(inversion, time):
    tree = PLAIN.but(
        inversion=inversion, shading="flat", bloom="fruit", leaf_style="metal", fruit_style="flat"
    )
    vectors = rasterize_drawing(tree.drawing(time), (2048, 2048))
    assert changed_share(tree.render(2048, time), vectors, threshold=90) < 0.06


@pytest.mark.gl
def test_the_film_tells_its_story():
    tree = Tree(seed=7, palette="ember")
    blank, sketched, grey, colored = (tree.render(200, time)[..., :3] for time in (0, 4.9, 9.4, 14))
    assert blank.min() > 170
    assert (sketched < 170).mean() > 0.005
    assert np.ptp(grey, axis=2).max() <= 1
    assert np.ptp(colored, axis=2).max() > 150
    cover = [
        tree.but(background="transparent").render(100, t)[..., 3].mean() for t in (6, 8, 10, 13)
    ]
    assert cover[0] == 0
    assert cover == sorted(set(cover))


@pytest.mark.gl
@pytest.mark.parametrize("moment", [5, 6.2, 6.6, 9.5, 14])
def test_nothing_pops_where_one_part_of_the_film_meets_the_next(moment):
    tree = Tree(seed=7, intro="burst")
    assert difference(tree.render(200, moment - 1e-4), tree.render(200, moment + 1e-4)).mean() < 0.5


@pytest.mark.gl
def test_a_frame_is_the_same_whatever_came_before():
    tree = Tree(seed=8)
    first = tree.render(128, 12.345)
    for other, size, time in ((tree, 128, 19), (tree, 128, 2), (Tree(), 64, 1), (tree, 128, None)):
        other.render(size, time)
        assert (tree.render(128, 12.345) == first).all()


@pytest.mark.gl
def test_after_the_intro_no_sketch_or_post_pass_runs(monkeypatch):
    tree, shaders = Tree(seed=9), []
    tree.render(64, 13)
    draw = LoadedScene._draw
    monkeypatch.setattr(
        LoadedScene, "_draw", lambda s, d, u: (shaders.append(d.fragment.name), draw(s, d, u))
    )
    tree.render(64, 13.9)
    during, shaders[:] = set(shaders), []
    tree.render(64, 14)
    assert during - set(shaders) == {"tree/post.frag"}
    assert not {"tree/roots.frag", "tree/sketch.frag"} & during


@pytest.mark.gl
def test_each_pass_and_each_of_the_eight_steps_shows_something_new():
    names = [*get_args(Layer), *get_args(Step)]
    assert len(get_args(Step)) == 8
    assert len({Tree(seed=3, show=name).render(128).tobytes() for name in names}) == len(names)


@pytest.mark.gl
def test_a_shadow_respects_opacity():
    def shadow(opacity):
        style = es.Style(rest={"opacity": opacity}, peak={"opacity": opacity})
        return Tree(seed=3, leaf_style=style, show="blurred").render(64)[..., 0].mean()

    assert shadow(0.3) < 0.7 * shadow(1)


@pytest.mark.slow
@pytest.mark.gl
def test_five_hundred_renders_leak_no_gl_objects(monkeypatch):
    alive = weakref.WeakValueDictionary()
    numbers = itertools.count()
    for maker in (
        "buffer",
        "texture",
        "framebuffer",
        "depth_renderbuffer",
        "vertex_array",
        "program",
    ):
        original = getattr(moderngl.Context, maker)

        def counted(*args, make=original, **kwargs):
            made = alive[next(numbers)] = make(*args, **kwargs)
            return made

        monkeypatch.setattr(moderngl.Context, maker, counted)

    def still_held():
        for side in range(MOST_SCENES):  # so that the same scenes are loaded each time
            Tree().render(20 + side)
        assert not on_gl_thread(lambda: context().objects)  # none waits to be freed
        return len(alive)

    Tree(seed=1).render(16)
    before, first = still_held(), next(numbers)
    for number in range(500):
        piece = (
            Tree(seed=number // 50) if number % 50 < 5 else es.ImpossibleFigure(orbit=number / 2)
        )
        piece.render(16 + number % 3, time=number / 40)
    programs = sum(isinstance(alive[n], moderngl.Program) for n in list(alive) if n > first)
    assert next(numbers) > 3000
    assert before <= still_held() <= before + programs <= before + 12


def test_the_sketch_does_not_depend_on_which_frame_was_drawn_first():
    size = 200, 200
    used, fresh = Tree().scene(size), Tree().scene(size)
    render_scene(used, size, 17.25)
    assert (render_scene(used, size, 18) == render_scene(fresh, size, 18)).all()
