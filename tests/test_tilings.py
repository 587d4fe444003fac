import re
import warnings
from itertools import combinations_with_replacement
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import trimesh
from matplotlib.colors import to_hex
from pictures import difference, on_paper
from PIL import Image, ImageDraw
from stress import STRESS

import escherly_nb as es
from escherly_nb.engine.cache import CACHE
from escherly_nb.engine.color.spaces import to_linear, to_srgb
from escherly_nb.engine.forms.drawing import Cuts
from escherly_nb.engine.gl.runner import render_scene
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.engine.write.plotter import plotted
from escherly_nb.tilings import rubber
from escherly_nb.tilings.cutouts import motif_in
from escherly_nb.tilings.disc import triangle_map
from escherly_nb.tilings.fitting import best_cuts, running_sums
from escherly_nb.tilings.motifs import Mark, plan_of
from escherly_nb.tilings.outlines import bent
from escherly_nb.tilings.penwork import HATCH_TONE, drawn_over
from escherly_nb.tilings.rubber import settled, through_cage, with_bolder_toes
from escherly_nb.tilings.symmetries import PAIRINGS, Cut

TYPES = list(PAIRINGS)
TURNS = np.linspace(0, 2 * np.pi, 200, endpoint=False)
STAR = (1 + 0.35 * np.cos(5 * TURNS) + 0.2 * np.sin(2 * TURNS)) * np.exp(1j * TURNS)
STAR = np.column_stack([STAR.real, STAR.imag]) * (30, 20) + (500, -70)
FISH = es.Tiling(creature="fish", palette="coral")
GEOMETRIES = {
    "plane": FISH,
    "spiral": FISH.but(geometry="spiral", arms=-2),
    "poles": FISH.but(geometry="spiral", poles=2),
    "disc": FISH.but(geometry="disc", orders=(4, 3, 3)),
}


def overlap(one, other):
    one, other = shapely.Polygon(one), shapely.Polygon(other)
    return (one & other).area / (one | other).area


def check_it_tiles(piece, time=None):
    shapes = np.array([shapely.Polygon(outline) for outline in piece.tiles(time)])
    assert shapely.is_valid(shapes).all()
    window = (
        shapely.Point(0, 0).buffer(0.9) if piece.geometry == "disc" else shapely.box(-1, -1, 1, 1)
    )
    if piece.geometry == "spiral":
        window -= shapely.MultiPoint(
            [(0, 0)] if piece.poles == 1 else [(-0.52, 0), (0.52, 0)]
        ).buffer(0.05)
    shapes = shapely.intersection(shapes[shapely.intersects(shapes, window)], window)
    covered = shapely.union_all(shapes).area
    assert shapely.area(shapes).sum() - covered < 1e-6 * window.area
    assert window.area - covered < 1e-6 * window.area


def check_neighbours_differ(piece):
    pattern = piece._pattern()
    shown = pattern.shown((1, 1), 0.3, 1)
    colors, shapes = shown.copies.colors[shown.rows], shown.shapes[:, 0]
    large = shapely.area(shapes) > 1e-3
    rims, colors = shapely.boundary(shapes[large]), colors[large]
    one, other = shapely.STRtree(rims).query(rims, "dwithin", 1e-6)
    alike = (one < other) & (colors[one] == colors[other])
    assert len(one) > 3 * len(rims)
    assert (
        shapely.length(shapely.buffer(rims[one[alike]], 1e-6) & rims[other[alike]]) < 1e-3
    ).all()


def test_the_search_gives_simple_tiles_of_every_type_in_the_goals_place():
    tiles = es.tilings.escherize(STAR)
    assert {tile.symmetry for tile in tiles} == set(TYPES)
    assert all(shapely.Polygon(tile.outline).is_valid for tile in tiles)
    assert [tile.overlap for tile in tiles] == pytest.approx(
        [overlap(t.outline, STAR) for t in tiles], abs=0.005
    )
    assert tiles[0].overlap > max(0.85, tiles[-1].overlap)
    backward = es.tilings.escherize(np.roll(STAR[::-1], 17, axis=0).tolist())
    assert backward[0].outline == pytest.approx(tiles[0].outline, abs=0.2)


@pytest.mark.parametrize("symmetry", TYPES)
def test_a_shape_that_tiles_already_is_found_again(symmetry):
    (known, *_) = es.tilings.escherize(STAR, symmetry)
    assert overlap(es.tilings.escherize(known.outline, symmetry)[0].outline, known.outline) > 0.94


@pytest.mark.parametrize("symmetry", TYPES)
def test_the_best_cut_is_the_best_of_all_by_a_slow_count(symmetry):
    count, pairings = 20, PAIRINGS[symmetry]
    steps = np.random.RandomState(1).normal(size=(count, 2)) @ (1, 1j)

    def agreement(start, cut):
        first, second, factors, mirrored = cut.partners()
        one, other = (np.roll(steps, -start)[numbers] for numbers in (first, second))
        glides = abs((one * other * factors / cut.axis)[mirrored].sum())
        middles = [
            cut.corners[p.first] + cut.lengths[p.first] // 2
            for p in pairings
            if p.first == p.second and cut.lengths[p.first] % 2
        ]
        return (
            glides
            + (one * factors * other.conj()).real[~mirrored].sum()
            + (abs(np.roll(steps, -start)[middles]) ** 2).sum() / 2
        )

    def every_cut():
        for lengths in np.ndindex((9,) * len(pairings)):
            sides = {side: n + 2 for p, n in zip(pairings, lengths, strict=True) for side in p[:2]}
            if sum(sides.values()) == count:
                yield Cut(symmetry, tuple(sides[n] for n in sorted(sides)), 1)

    (found,) = best_cuts(steps, symmetry, 1, None, running_sums(steps))
    assert agreement(*found) == pytest.approx(
        max(agreement(n, cut) for cut in every_cut() for n in range(count))
    )


@pytest.mark.slow
@pytest.mark.parametrize("symmetry", TYPES)
def test_every_type_tiles_the_plane_and_a_spiral_with_no_like_colours_touching(symmetry):
    for piece in (
        es.Tiling(motif=STAR, symmetry=symmetry),
        FISH.but(symmetry=symmetry, geometry="spiral"),
    ):
        check_it_tiles(piece)
        check_neighbours_differ(piece)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6 * STRESS))
def test_a_seed_tiles_in_every_geometry_at_any_time(seed):
    for geometry in "plane", "spiral", "disc":
        check_it_tiles(es.Tiling(seed=seed, geometry=geometry, poles=1 + seed % 2), time=1.3 * seed)


HYPERBOLIC = [
    o for o in combinations_with_replacement(range(8, 1, -1), 3) if sum(1 / n for n in o) < 0.999
]


@pytest.mark.slow
@pytest.mark.parametrize("orders", [*HYPERBOLIC[:: 1 if STRESS > 1 else 9], (7, 3, 2)], ids=str)
def test_any_orders_tile_the_disc(orders):
    check_it_tiles(piece := FISH.but(geometry="disc", orders=orders))
    check_neighbours_differ(piece)


def test_the_discs_map_keeps_angles():
    bend = triangle_map((3, 3, 3), (4, 3, 3))
    points = np.array([0.3 + 0.2j, 0.5 + 0.6j, 0.7 + 0.1j])
    across, up = (bend(points + way) - bend(points - way) for way in (0.03, 0.03j))
    assert up / across == pytest.approx([1j] * 3, abs=0.02)


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("name", GEOMETRIES)
@pytest.mark.parametrize("time", [None, 2.9])
def test_the_shader_and_the_vectors_agree(name, time):
    piece = GEOMETRIES[name]
    assert (
        difference(
            piece.render(500, time), rasterize_drawing(piece.drawing(time), (500, 500))
        ).mean()
        < 6
    )


POLES = es.Tiling(geometry="spiral", poles=2)


def check_paper_matches_render(piece, name, size=(512, 512)):
    """In blocks of 16 px of linear light, since the two do not smooth an edge alike."""
    pictures = on_paper(piece.save(name, "{}x{}mm".format(*size)), size), piece.render(size)
    on_page, rendered = (
        to_srgb(to_linear(p[..., :3] / 255).reshape(-1, 16, size[0] // 16, 16, 3).mean(axis=(1, 3)))
        for p in pictures
    )
    assert 255 * abs(on_page - rendered).mean() < 4
    assert 255 * abs(on_page - rendered).max() < 35


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(
    "piece",
    [
        *(POLES.but(seed=seed) for seed in (1, 2, 16, 21, 22, 25, 55, 88, 90)),
        *(es.Tiling(seed=38, geometry=name) for name in ("plane", "spiral", "disc")),
        POLES.but(seed=2, across=4, arms=0),
        POLES.but(seed=1, across=4, line_width=0.05, moment=2.2),
    ],
    ids=repr,
)
def test_an_svg_matches_the_render(piece):
    check_paper_matches_render(piece, "x.svg")


@pytest.mark.slow
@pytest.mark.gl
def test_a_wide_pdf_of_two_poles_matches_the_render():
    check_paper_matches_render(POLES.but(seed=1), "x.pdf", (1536, 512))


@pytest.mark.slow
@pytest.mark.parametrize(
    "fields", [{"seed": 1}, {"seed": 90}, {"across": 4}, {"metamorphosis": "across"}], ids=str
)
def test_between_two_poles_the_tiles_and_the_plot_end_at_the_view(fields):
    piece = POLES.but(**fields)
    check_it_tiles(piece)
    lines = [line for layer in piece.for_pen().drawing().layers for line in layer.points]
    assert np.nanmax(abs(np.vstack(piece.tiles() + lines))) == pytest.approx(1.05, abs=0.002)


@pytest.mark.gl
@pytest.mark.parametrize("name", GEOMETRIES)
def test_it_glides_in_an_exact_loop(name):
    start, later, end = (GEOMETRIES[name].render(200, time) for time in (0, 1, 8 - 1e-4))
    assert difference(start, later).mean() > 10
    assert difference(start, end).mean() < 0.5


@pytest.mark.gl
def test_the_disc_has_no_specks_along_its_folds():
    pixels = es.Tiling(seed=303, geometry="disc", detail=0).render(900)[300:600, 300:600]
    shifts = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
    around = np.stack([np.roll(pixels, shift, (0, 1)) for shift in shifts])
    is_even = np.ptp(around, axis=0).max(axis=2) < 3
    assert is_even.mean() > 0.5
    assert abs(pixels.astype(int) - around[0])[is_even].max() < 8


@pytest.mark.gl
def test_the_rim_does_not_sparkle():
    pixels = GEOMETRIES["disc"].render(400)[..., :3]
    radii = np.hypot(*np.mgrid[-199.5:200, -199.5:200]) / 200 / 0.94
    assert pixels[(radii > 0.988) & (radii < 0.995)].std(axis=0).max() < 6


@pytest.mark.gl
@pytest.mark.parametrize("symmetry", ["IH2", "IH4", "IH21"])
def test_a_seamless_picture_joins_itself(symmetry):
    pixels = FISH.but(symmetry=symmetry, seamless=True).render((300, 240))
    for picture in pixels, pixels.swapaxes(0, 1):
        assert (
            difference(picture[0], picture[-1]).mean()
            < 1.1 * difference(picture[1:], picture[:-1]).mean(axis=(1, 2)).max()
        )


def test_upright_animals_are_only_shifted_or_mirrored_from_side_to_side():
    for tile in es.Tiling(motif=STAR, upright=True).choices():
        assert tile.motions[:, :2, 1] == pytest.approx(np.tile((0, 1), (6, 1)), abs=1e-9)


def test_a_metamorphosis_runs_from_polygons_to_animals_and_tiles_all_the_way():
    def corners(outline):
        return len(shapely.Polygon(outline).simplify(1e-6).exterior.coords) - 1

    check_it_tiles(across := FISH.but(metamorphosis="across"))
    assert {corners(o) for o in across.tiles() if o[:, 0].max() < -0.8} <= {5, 6}
    assert min(corners(o) for o in across.tiles() if o[:, 0].min() > 0.7) > 100
    check_it_tiles(in_time := FISH.but(metamorphosis="time"), 1.7)
    assert set(map(corners, in_time.tiles(0))) <= {5, 6}
    assert (in_time.render(60, 1) == in_time.render(60, 9)).all()


def test_an_svg_has_a_closed_path_for_each_tile_and_fills_its_page():
    piece = FISH.but(detail=0)
    paths = ElementTree.parse(piece.save("x.svg")).findall(".//{*}path[@fill]")
    assert [path.get("d").count("z") for path in paths] == [1] * len(piece.tiles())
    wide = piece.but(fill=False).render((600, 300))
    assert (
        difference(
            on_paper(piece.but(fill=False).save("x.pdf", "200x100mm"), (600, 300)), wide
        ).mean()
        < 3
    )


def test_a_plot_draws_each_shared_edge_once():
    piece, plotter = FISH.but(detail=0), es.Plotter(page="200x200mm", margin=0)
    (lines,) = plotted(piece.for_pen().drawing(), plotter).values()
    rims = shapely.union_all(
        [shapely.LinearRing(outline) for outline in piece.tiles()], grid_size=1e-6
    )
    scale = (
        np.ptp(np.vstack(lines), axis=0).max() / np.ptp(shapely.get_coordinates(rims), axis=0).max()
    )
    assert shapely.MultiLineString(lines).length == pytest.approx(scale * rims.length, rel=0.01)


def test_a_solid_tile_is_watertight_and_leaves_its_clearance():
    tight, loose = (FISH.but(clearance=gap) for gap in (0, "1mm"))
    model = trimesh.load(loose.save("x.stl"))
    assert (model.is_watertight, model.is_winding_consistent, model.volume > 0) == (True,) * 3
    rims = [
        shapely.union_all(shapely.polygons(p.mesh().triangles[..., :2])) for p in (tight, loose)
    ]
    assert rims[0].exterior.distance(rims[1]) == pytest.approx(0.5, abs=0.03)


def drawn_animal(ground, body, eye, name, shapes=1):
    image = Image.new("RGBA", (1500, 900), ground)
    pen, points = ImageDraw.Draw(image), (STAR - (500, -70)) * 9 + (500, 400)
    pen.polygon(points.ravel().tolist(), body)
    pen.ellipse((560, 350, 600, 390), eye)
    if shapes > 1:
        pen.ellipse((1100, 100, 1400, 400), body)
    (image if name.endswith("png") else image.convert("RGB")).save(name)
    return name


@pytest.mark.parametrize(
    "picture",
    [
        ("white", "black", "black", "silhouette.png"),
        ("black", "white", "white", "negative.png"),
        ((0, 0, 0, 0), "white", "white", "alpha.png"),
        ("skyblue", "orange", "black", "photo.jpg"),
    ],
    ids=lambda picture: picture[-1],
)
def test_a_picture_gives_the_tile_of_its_outline(picture):
    wanted = es.Tiling(motif=STAR * (1, -1))._motifs()[0].shape.exterior.coords
    assert (
        overlap(es.Tiling(motif=drawn_animal(*picture))._motifs()[0].shape.exterior.coords, wanted)
        > 0.98
    )


def inked(piece):
    return [mark.shape for mark in piece._pattern().marks[0] if mark.tone == -1]


def test_an_eye_comes_onto_the_tile_round_and_in_its_place():
    piece = es.Tiling(motif=drawn_animal((0, 0, 0, 0), "orange", "black", "x.png"))
    pupil = inked(piece)[-1]
    assert 4 * np.pi * pupil.area / pupil.length**2 > 0.98
    assert pupil.distance(piece._motifs()[0].marks[-2].shape.centroid) < 0.06
    assert es.load(piece.save("x.json")) == piece


def test_a_figure_settles_inside_its_tile_and_keeps_its_points_sharper_than_the_tile_does():
    piece = es.Tiling(motif=STAR, symmetry="IH1")
    tile = piece.tile
    goal, rim = settled(piece._motifs()[0].figure, tile)
    figure, room = (shapely.polygons(z[:, None].view(float)) for z in (rim, tile.points))
    assert (figure - room).area < 0.01 < 0.75 < figure.area / room.area

    def distortion(outline, goal):
        steps = (np.roll(outline, 3) - outline) / (np.roll(goal, 3) - goal)
        return np.angle(steps / np.roll(steps, 3)).std()

    assert distortion(rim, goal) < 0.75 * distortion(tile.points[::2], tile.goal[::2])


def eared_animal():
    """Yellow, with cream whiskers and an orange stripe."""
    image = Image.new("RGBA", (400, 400))
    pen = ImageDraw.Draw(image)
    pen.ellipse((40, 130, 360, 340), "#ffcc4d")
    for x in 120, 200:
        pen.polygon([(x, 160), (x + 22, 80), (x + 44, 160)], "#ffcc4d")
    pen.rectangle((230, 170, 290, 300), "#f18f26")
    pen.rectangle((80, 240, 190, 262), "#ffe8b6")
    pen.ellipse((110, 190, 130, 210), "black")
    return np.asarray(image)


@pytest.mark.slow
@pytest.mark.parametrize("symmetry", ["IH1", "IH2", "IH7"])
def test_a_tile_gives_way_to_its_picture_and_still_tiles(symmetry):
    piece = es.Tiling(motif=eared_animal(), symmetry=symmetry)
    check_it_tiles(piece)

    def distortion(tile):
        goal, rim = settled(piece._motifs()[0].figure, tile)
        return np.log(abs(np.roll(rim, 3) - rim) / abs(np.roll(goal, 3) - goal)).std()

    assert distortion(piece.tile) < 0.9 * distortion(piece.choices()[0])
    assert piece.tile.overlap == pytest.approx(
        overlap(piece.tile.outline, piece._motifs()[0].shape.exterior.coords)
    )


def test_a_tile_never_gives_way_so_far_that_it_pinches(monkeypatch):
    monkeypatch.setattr(rubber, "YIELDING", 6)
    motif = es.Tiling(motif=eared_animal())._motifs()[0]
    for tile in es.tilings.escherize(motif.shape.exterior.coords, "pgg"):
        outline = rubber.moulded([motif.figure], tile)[0]
        core = shapely.polygons(outline[:, None].view(float)).buffer(-0.005)
        assert core.geom_type == "Polygon"
        assert rubber._opening(outline) >= min(0.2, 0.7 * rubber._opening(tile.points))


def test_a_picture_takes_the_tile_that_strains_it_least():
    motif = es.Tiling(motif=eared_animal())._motifs()[0]
    best, *_, worst = es.tilings.escherize(motif.shape.exterior.coords)
    assert rubber.misfit([motif.figure], best) < rubber.misfit([motif.figure], worst)


def test_cream_shows_as_lighter_on_yellow_though_its_hue_leans_the_other_way():
    marks = es.Tiling(motif=eared_animal())._motifs()[0].marks
    whiskers = [mark for mark in marks if 0.035 < mark.shape.area < 0.05 and mark.tone > 0]
    assert any(mark.shape.area > 0.95 * mark.shape.envelope.area for mark in whiskers)


def moth():
    """Clip art: blue wings in a black outline, a black body and two antennae."""
    image = Image.new("RGBA", (400, 400))
    pen = ImageDraw.Draw(image)
    for side in -1, 1:
        middle = 200 + 90 * side
        pen.ellipse((middle - 100, 120, middle + 100, 360), "skyblue", "black", width=12)
        pen.line((200 + 8 * side, 150, 200 + 45 * side, 60), "black", width=8)
    pen.ellipse((175, 130, 225, 350), "black")
    return np.asarray(image)


def tones_at(pattern, points):
    """Of the last mark that is painted over each."""
    return [[0, *(m.tone for m in pattern.marks[0] if m.shape.contains(p))][-1] for p in points]


@pytest.mark.slow
@pytest.mark.parametrize("symmetry", ["IH1", "IH4", "IH6"])
def test_antennae_lie_whole_over_the_neighbours(symmetry):
    piece = es.Tiling(motif=moth(), symmetry=symmetry)
    check_it_tiles(piece)
    motif = piece._motifs()[0]
    drawn = shapely.union_all(inked(piece))
    assert drawn.area == pytest.approx((motif.shape - motif.hairless).area, rel=0.25)
    assert drawn.area > 0.01


def test_a_pictures_own_outline_pales_and_its_solid_body_stays_dark():
    piece = es.Tiling(motif=moth(), symmetry="IH1")
    body, wing = tones_at(piece._pattern(), shapely.points([(0, 0), (0.4, 0)]))
    assert body < -0.9 and wing > 0
    marks = [mark for mark in piece._motifs()[0].marks if mark.kind == "area"]
    left = shapely.Point(piece._motifs()[0].shape.bounds[0] + 0.015, 0)
    assert -0.4 < [mark.tone for mark in marks if mark.shape.contains(left)][-1] < 0


def test_a_ring_stays_closed_under_a_bend_that_rounds_each_point_differently():
    square = shapely.box(0, 0, 1, 1)
    twice = bent(square, lambda points: 2 * points + 1e-15 * np.arange(len(points)))
    assert twice.area == pytest.approx(4) and square.area == 1


def plain_drawing(kind):
    image = Image.new("RGBA", (400, 400))
    pen = ImageDraw.Draw(image)
    if kind == "line art":
        pen.ellipse((30, 100, 370, 300), "white", "black", width=3)
        pen.ellipse((300, 170, 320, 190), "black")
    elif kind == "thin bar":
        pen.rectangle((20, 190, 200, 205), "red")
        pen.rectangle((200, 190, 380, 205), "blue")
    else:
        pen.rectangle((60, 60, 340, 340), "gold", "black", width=10)
    return np.asarray(image)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["line art", "thin bar", "outlined square"])
def test_a_drawing_of_plain_shapes_tiles_with_its_marks(kind):
    piece = es.Tiling(motif=plain_drawing(kind))
    check_it_tiles(piece)
    assert len({mark.tone for mark in piece._pattern().marks[0]}) > 1


def test_a_speck_is_an_eye_in_a_plain_picture_but_not_in_a_grainy_one():
    shape, speck = shapely.box(0, 0, 300, 300), Mark("spot", -1, shapely.Point(99, 99).buffer(4))
    grain = [Mark("area", 0.3, shapely.Point(5 * n, 200).buffer(2)) for n in range(2, 58)]

    def whites(marks):
        return sum(mark.tone == 1 for mark in drawn_over(marks, shape))

    assert whites([speck]) > 0 and whites([*grain, speck]) == 0


def test_a_cage_carries_its_inside_and_its_rim_along_with_a_shear():
    def sheared(points):
        return 2 * points + 0.5 * points.conj() + 3j

    cage = np.array([0, 2, 2 + 1j, 1 + 1j, 1 + 2j, 2j])
    points = np.array([0.5 + 0.5j, 1.7 + 0.2j, 0.3 + 1.9j, 1 + 1j, 1, 1 + 1e-5j])
    assert through_cage(points, cage, sheared(cage)) == pytest.approx(sheared(points), abs=1e-5)


def test_toes_are_exaggerated_and_a_plain_rim_is_left_alone():
    body = shapely.Point(0, 0).buffer(0.55, quad_segs=64)
    toes = shapely.points(0.56 * np.column_stack([np.cos(TURNS[:15:4]), np.sin(TURNS[:15:4])]))
    foot = shapely.union_all([body, *shapely.buffer(toes, 0.03)])
    bolder = with_bolder_toes(foot)
    assert bolder.length > foot.length + 0.1
    assert (bolder ^ foot).intersection(shapely.box(-1, -1, 0, 1)).area < 1e-4


def test_hatching_lies_on_the_shadow_side():
    marks = es.Tiling(motif=eared_animal())._motifs()[0].marks
    (hatching,) = (mark.shape for mark in marks if mark.tone == HATCH_TONE)
    assert len(hatching.geoms) > 20
    assert hatching.centroid.y < -0.2 and hatching.centroid.x > 0


def test_a_picture_stays_upright_where_that_strains_it_as_little(monkeypatch):
    motif = es.Tiling(motif=eared_animal())._motifs()[0]
    tiles = [es.tilings.escherize(motif.shape.exterior.coords, one)[0] for one in ("IH4", "IH1")]
    monkeypatch.setattr(rubber, "GAP_COST", 0)
    monkeypatch.setattr(rubber.Rubber, "strain", lambda _: 0)
    assert rubber.misfit([motif.figure], tiles[1]) < rubber.misfit([motif.figure], tiles[0])


@pytest.mark.parametrize("creature", ["bird", "lizard", "turtle"])
def test_each_pose_fits_its_symmetry_more_closely_than_the_plain_drawing(creature):
    for symmetry, pose in plan_of(creature)["poses"].items():
        if {"bends", "outline"} & set(pose):
            posed = es.Tiling(seed=9, creature=creature, symmetry=symmetry)
            assert posed.tile.overlap > max(0.85, posed.but(choice=0).tile.overlap), symmetry


def test_a_piece_is_a_motif():
    assert es.Tiling(motif=es.Text("S", weight=900)).tile.overlap > 0.5


STENCIL = Path(__file__).parent / "data/faults/stencil.png"


def length_over_height(piece):
    left, bottom, right, top = piece._motifs()[0].shape.bounds
    return (right - left) / (top - bottom)


def test_a_stencil_gives_the_whole_fish_and_keeps_the_notch_of_its_tail():
    fish = es.Tiling(motif=STENCIL)
    assert length_over_height(fish) == pytest.approx(177 / 82, rel=0.03)
    assert fish._motifs()[0].shape.convex_hull.area > 1.13
    check_it_tiles(fish)


def test_a_small_part_that_is_cut_off_belongs_to_the_figure():
    image = Image.new("L", (300, 200))
    ImageDraw.Draw(image).ellipse((20, 20, 180, 180), 255)
    ImageDraw.Draw(image).rectangle((184, 90, 204, 110), 255)
    assert length_over_height(es.Tiling(motif=image)) == pytest.approx(185 / 161, rel=0.02)


def test_a_word_is_one_figure():
    assert length_over_height(es.Tiling(motif=es.Text("MCE"))) > 2.5


def test_two_figures_that_lie_apart_are_refused():
    with pytest.raises(ValueError, match=r"motif: this picture has 2 shapes .* Crop it"):
        es.Tiling(motif=drawn_animal("white", "black", "black", "x.png", shapes=2))


@pytest.mark.parametrize("name", ["stencil", "two-figures"])
def test_a_recipe_of_release_2_keeps_its_largest_shape(name):
    folder = Path(__file__).parent / "released/release-2/motifs"
    piece = es.load(folder / f"{name}.json")
    assert piece.tile.corners == pytest.approx(np.loadtxt(folder / f"{name}.txt"), abs=1e-3)
    assert es.load(piece.save("x.json")).tile.corners == pytest.approx(piece.tile.corners)


def test_a_pictures_outline_does_not_depend_on_how_the_processor_rounds_exp(monkeypatch):
    path = Path(__file__).parent / "released/release-2/motifs/stencil.png"
    pixels = np.asarray(Image.open(path).convert("RGBA"))
    usual = motif_in(pixels, largest_only=True).shape
    exp = np.exp
    monkeypatch.setattr(np, "exp", lambda x: exp(x) * (1 + 2e-16))
    assert motif_in(pixels, largest_only=True).shape.equals_exact(usual, 0)


def test_an_outline_that_crosses_itself_keeps_every_loop():
    piece = es.Tiling(motif=[(0, 0), (3, 3), (3, 0), (0, 1)])
    assert shapely.Polygon(np.asarray(piece.motif)).area == pytest.approx(3.375 + 0.375, rel=0.02)
    check_it_tiles(piece)


@pytest.mark.parametrize("count", [30, 3000])
def test_points_in_no_order_are_refused(count):
    with pytest.raises(ValueError, match="its points are not in order"):
        es.Tiling(motif=np.random.RandomState(0).rand(count, 2))


def test_a_shaky_tracing_is_in_order():
    turns = np.linspace(0, 2 * np.pi, 20_000)
    shakes = np.random.RandomState(0).normal(0, 0.0005, (len(turns), 2))
    piece = es.Tiling(motif=np.column_stack([np.cos(turns), np.sin(turns)]) + shakes)
    assert shapely.Polygon(np.asarray(piece.motif)).area == pytest.approx(np.pi, rel=0.01)


def test_the_trait_orders_can_be_given_back_as_the_field():
    disc = es.Tiling(seed=7, geometry="disc", orders=(4, 4, 3))
    assert disc.but(orders=disc.traits["orders"]) == disc


def test_an_outline_is_saved_quietly():
    with warnings.catch_warnings(action="error"):
        assert es.load(es.Tiling(motif=STAR).save("x.json")) == es.Tiling(motif=STAR)


def test_two_orders_are_a_schlafli_symbol():
    disc = FISH.but(geometry="disc")
    assert (
        disc.but(orders=(7, 3)) == disc.but(orders=np.array([3, 7])) == disc.but(orders=(7, 3, 2))
    )


def animal_with_secret(ground, secret):
    """The `secret` lies under an alpha of 0, in the figure and beside it, and in a far speck."""
    pixels = np.array(Image.fromarray(eared_animal()).resize((300, 300), Image.Resampling.NEAREST))
    pixels[pixels[..., 3] == 0] = ground
    pixels[200:216, 140:156, :3] = pixels[100:116, 30:46, :3] = pixels[4:20, 280:296, :3] = secret
    pixels[200:216, 140:156, 3] = pixels[100:116, 30:46, 3] = 0
    pixels[4:20, 280:296, 3] = 255
    return pixels


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("ground", [(0, 0, 0, 0), (255, 255, 255, 255)], ids=["clear", "white"])
def test_what_cannot_show_of_a_picture_leaves_no_trace_in_a_file(ground):
    """Two pictures that differ only there give the same files, but for their digests."""
    noise = np.random.RandomState(0).randint(0, 100, (16, 16, 3))
    files = []
    for secret in noise, (255, 0, 90):
        Image.fromarray(animal_with_secret(ground, secret)).save("animal.png")
        piece = es.Tiling(motif="animal.png", symmetry="IH1", across=1)
        vars(piece.motif)["sha256"] = "0" * 64
        CACHE.clear()
        saved = [piece.save(f"x.{suffix}", 48) for suffix in ("png", "jpg", "tif", "html")]
        saved += [piece.save(f"x.{suffix}") for suffix in ("svg", "pdf", "glb", "obj", "json")]
        saved += [piece.save("plot.svg", plotter=True), piece.save("x.gif", 48, seconds=0.2)]
        files.append({path.name: path.read_bytes() for path in saved})
    assert [name for name in files[0] if files[0][name] != files[1][name]] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "outline",
    [
        [(0, 0), (1, 0), (0, 1)],
        [(0, 0), (40, 0), (40, 1), (0, 1), (0, 0)],
        np.append(np.exp(0.92j * TURNS), 0.8 * np.exp(0.92j * TURNS[::-1])),
        np.where(np.arange(200) % 10 < 5, 1, 0.3) * np.exp(1j * TURNS) * 1e-9,
    ],
    ids=["triangle", "rod", "ring", "urchin"],
)
def test_any_shape_gets_a_tile_of_every_type(outline):
    assert {tile.symmetry for tile in es.tilings.escherize(outline)} == set(TYPES)
    check_it_tiles(es.Tiling(motif=outline))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"motif": np.ones((50, 50))}, "motif: the silhouette is empty"),
        ({"motif": np.zeros((50, 50, 4))}, "motif: the silhouette is empty"),
        ({"motif": np.random.RandomState(0).rand(50, 50, 3)}, "no plain ground"),
        ({"motif": [(0, 0), (1, 1), (2, 2)]}, "a line or a sliver"),
        ({"motif": [(0, 0), (1, 0), (1, np.nan)]}, "motif: "),
        ({"symmetry": "IH8"}, "symmetry: there is no 'IH8'"),
        ({"symmetry": "p2", "geometry": "disc"}, "three centres of rotation, which p2 lacks"),
        ({"symmetry": 4, "upright": True}, "upright: IH4 turns its tiles round"),
        ({"geometry": "disc", "orders": (4, 4, 2)}, r"orders: \(4, 4, 2\) is not hyperbolic"),
        ({"geometry": "disc", "orders": (4, 3, 3), "symmetry": "p4"}, "one must be 2"),
        ({"geometry": "disc", "orders": (7,)}, r"orders: \(7,\) has too few items"),
        ({"pulls": [(0.5, 0.1)]}, r"pulls: \(0.5, 0.1\) has too few items"),
        ({"geometry": "disc", "seamless": True}, 'seamless: this needs geometry="plane"'),
    ],
)
def test_bad_input_names_its_cause(fields, message):
    with pytest.raises(ValueError, match=message):
        es.Tiling(**fields)


def test_in_the_editor_a_point_follows_its_drag_which_is_one_step_and_still_tiles():
    editor = es.edit(FISH)
    for pull in [0.02, 0], [0.05, -0.06]:
        editor._heard(None, {"point": 40, "pull": pull, "gesture": "a"}, [])
    assert editor.piece.tile.outline[40] - FISH.tile.outline[40] == pytest.approx((0.05, -0.06))
    check_it_tiles(edited := editor.piece)
    assert es.load(edited.save(Path("x.json"))) == edited
    editor._heard(
        None, {"point": 200, "pull": (-3 * edited.tile.outline[200]).tolist(), "gesture": "b"}, []
    )
    assert "cross itself" in editor.message.value
    check_it_tiles(editor.piece)
    editor.undo(), editor.undo()
    assert editor.piece == FISH
    editor.redo()
    assert editor.piece == edited
    assert edited._edited({"palette": "jade"}).pulls == edited.pulls
    assert edited._edited({"creature": "owl"}).pulls == ()


@pytest.mark.gl
def test_the_scene_of_bare_lines_shows_their_moment():
    lines = FISH.but(fill=False, moment=2)
    assert difference(render_scene(lines.scene((96, 96)), (96, 96)), lines.render(96)).mean() < 1


def test_the_marks_on_bare_outlines_show_even_if_the_tiles_would_be_white():
    bare = es.Tiling(seed=7, fill=False, palette=["black", "white", "white", "white"], across=2)
    assert bare.render(300).mean() < bare.but(detail=0).render(300).mean() - 1


@pytest.mark.parametrize("size", [(900, 300), (450, 800), (500, 490), (4000, 100)])
def test_a_seamless_picture_of_any_shape_repeats_whole_and_keeps_its_animals_in_shape(size):
    plane = FISH.but(seamless=True)._pattern(size).layout
    longest, shortest = np.linalg.svd(plane.view, compute_uv=False)
    assert longest / shortest < 1.25
    periods = plane._to_cell @ np.diag(size) * 2 / min(size)
    assert periods == pytest.approx(periods.round())


def test_a_plot_of_a_tiling_fills_a_long_sheet():
    svg = FISH.but(detail=0).save("cuts.svg", plotter=es.Plotter(page="600x200mm")).read_text()
    points = np.array(re.findall(r"(\d+\.\d+)[ ,](\d+\.\d+)", svg.partition("<g")[2]), float)
    assert np.ptp(points[:, 0]) > 400


def test_bare_lines_follow_the_line_width_but_a_plotters_do_not():
    usual, bold = (FISH.but(fill=False, line_width=width) for width in (0.018, 0.054))
    assert bold.drawing().layers[-1].width == pytest.approx(3 * usual.drawing().layers[-1].width)
    assert bold.for_pen() == usual.for_pen()


@pytest.mark.parametrize("paper", [(300, 200), (210, 297), (160, 90)])
@pytest.mark.parametrize("piece", [FISH, FISH.but(partner="bird", upright=True)])
def test_a_seamless_picture_has_the_same_tiles_at_every_resolution(piece, paper):
    sizes = [tuple(round(side * dpi / 25.4) for side in paper) for dpi in (72, 75, 96, 150, 300)]
    exact, *rounded = (piece.but(seamless=True)._pattern(one).layout for one in [paper, *sizes])
    for plane in rounded:
        assert plane.view == pytest.approx(exact.view, abs=0.02)


@pytest.mark.parametrize("piece", [FISH, es.Tiling.preset("sky-and-water")])
def test_a_lasers_hairline_follows_each_cut_once(piece):
    def cuts(pen):
        plotter = es.Plotter(page="300x200mm", pens=2, pen_width=pen)
        return piece.save("cuts.svg", plotter=plotter).read_text().split("<g")[1].count("M")

    assert 0 < cuts(0.025) < 2 * cuts(0.3)


@pytest.mark.parametrize("pens", [["red", "blue"], ["blue", "red"], ["red", "black", "green"]])
@pytest.mark.parametrize("palette", ["jade", "coral", ["black", "white"]])
def test_the_first_pen_gets_the_outlines_in_any_palette(pens, palette):
    def layers(piece):
        svg = piece.save("cuts.svg", plotter=es.Plotter(pens=pens)).read_text()
        return svg.split("<g")[1:]

    fish = FISH.but(palette=palette, across=2)
    outlines, marks = layers(fish)
    (bare_outlines,) = layers(fish.but(detail=0))
    assert f'stroke="{to_hex(pens[0])}"' in bare_outlines
    assert f'stroke="{to_hex(pens[1])}"' in marks
    assert outlines.split("</g>")[0] == bare_outlines.split("</g>")[0]


def test_a_tiling_in_an_unseen_layer_is_not_cut():
    page = es.Layers([es.Layer(FISH, opacity=0), es.Text("Hi", color="blue")])
    svg = page.save("cuts.svg", plotter=es.Plotter(pens=["red", "blue"])).read_text()
    assert 'stroke="#0000ff"' in svg
    assert 'stroke="#ff0000"' not in svg


def test_the_lines_of_a_disc_make_no_blot_where_six_tiles_meet():
    disc = es.Tiling(seed=7, geometry="disc", orders=(6, 3, 3))
    edges = next(layer for layer in disc.drawing().layers if isinstance(layer, Cuts))
    assert np.max(edges.width) < 0.015


@pytest.mark.gl
@pytest.mark.parametrize("orders", [(6, 3, 3), (8, 8, 8)])
def test_the_lines_stay_thin_up_to_the_middle_of_a_discs_picture(orders):
    disc = es.Tiling(seed=7, geometry="disc", orders=orders, detail=0)
    middle = disc.render(400)[180:220, 180:220, :3]
    is_ink = middle.max(axis=2) < 60
    assert 0.03 < is_ink.mean() < 0.35
