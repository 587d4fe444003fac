"""Two animals that interlock, their fade, and woodcuts."""

import numpy as np
import pytest
import shapely
import trimesh
from pictures import difference
from test_tilings import STAR, TURNS, check_it_tiles, eared_animal, overlap

import escherly_nb as es
from escherly_nb.cli import main
from escherly_nb.engine.forms.drawing import each_color
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.engine.write.plotter import plotted
from escherly_nb.tilings.coats import Paints
from escherly_nb.tilings.motifs import Mark
from escherly_nb.tilings.symmetries import CHESSBOARDS

PAIR = es.Tiling(creature="bird", partner="fish")
WOODCUT = ["#f0e8d0", "#102030"]
EGG = np.column_stack([np.cos(TURNS), 0.6 * np.sin(TURNS)]) * 0.01 + (-3, 4)


def test_each_tile_lies_in_its_own_goals_place():
    tiles = es.tilings.escherize(STAR, partner=EGG)
    assert {tile.symmetry for tile in tiles} == set(CHESSBOARDS)
    for tile in tiles:
        overlaps = overlap(tile.outline, STAR), overlap(tile.partner, EGG)
        assert min(overlaps) == pytest.approx(tile.overlap, abs=0.01)
        assert shapely.LinearRing(tile.partner).is_ccw
    assert tiles[0].overlap > 0.75
    assert es.tilings.escherize(STAR, "IH1")[0].partner is None


@pytest.mark.slow
@pytest.mark.parametrize("symmetry", CHESSBOARDS)
def test_two_shapes_that_interlock_already_are_found_again(symmetry):
    known = PAIR.but(symmetry=symmetry).tile
    found = es.tilings.escherize(known.outline, symmetry, partner=7 * known.partner[:, ::-1])
    assert found[0].overlap > (0.8 if symmetry == "IH3" else 0.88)  # which tries fewer corners


@pytest.mark.parametrize("symmetry", CHESSBOARDS)
def test_they_cover_the_plane_and_each_touches_only_the_other(symmetry):
    piece = PAIR.but(symmetry=symmetry)
    check_it_tiles(piece)
    check_it_tiles(piece.but(geometry="spiral"), 1.3)
    for kind in piece._shown((1, 1), 0).shapes.T:
        assert (
            shapely.union_all(shapely.buffer(kind, 1e-7)).length
            > 0.999 * shapely.length(kind).sum()
        )


@pytest.mark.slow
@pytest.mark.parametrize("orders", [None, (4, 3, 3), (7, 3)])
def test_they_tile_the_disc(orders):
    check_it_tiles(PAIR.but(geometry="disc", orders=orders), 2.1)


@pytest.mark.slow
def test_two_pictures_give_way_to_each_other_and_still_tile():
    piece = es.Tiling(motif=(eared_animal(), "turtle"))
    assert piece == es.Tiling(motif=eared_animal(), partner="turtle")
    assert not np.allclose(piece.tile.points, piece.choices()[0].points)
    check_it_tiles(piece)
    check_it_tiles(piece.but(metamorphosis="across"))


def test_upright_animals_both_stand():
    for tile in PAIR.but(upright=True).choices():
        assert tile.placing[1, 1] > 0.9 * np.hypot(*tile.placing[:2, 1])
        assert tile.motions[:, 1, 1].min() > 0.99


def test_names_and_pairs_are_read_as_people_type_them():
    assert es.Tiling(motif=["Bird", " FISH"]) == PAIR == es.load(PAIR.save("x.json"))
    assert (
        main(["render", "tiling", "--creature", "bird", "--partner", "fish", "-o", "y.json"]) == 0
    )
    assert es.load("y.json") == PAIR


def coil():
    turns = np.linspace(0, 5 * np.pi, 300)
    line = shapely.LineString(turns[:, None] * np.column_stack([np.cos(turns), np.sin(turns)]))
    return np.array(line.buffer(0.7).exterior.coords)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"partner": "fsh"}, "no file and no creature.*fish"),
        ({"partner": "fish", "symmetry": "p4"}, "touch its own kind"),
        ({"fade": "down", "geometry": "spiral"}, "cannot be a disc, a spiral"),
        ({"fade": "down", "symmetry": "pg"}, "shifts alone"),
        ({"motif": coil(), "partner": coil(), "upright": True}, "cannot interlock"),
    ],
)
def test_bad_input_names_its_cause(fields, message):
    with pytest.raises(ValueError, match=message):
        _ = es.Tiling(**fields).tile


@pytest.mark.gl
@pytest.mark.parametrize(
    "piece",
    [PAIR, PAIR.but(geometry="disc"), PAIR.but(geometry="spiral"), es.Tiling(palette=WOODCUT)],
    ids=["plane", "disc", "spiral", "woodcut"],
)
def test_the_shader_and_the_vectors_agree(piece):
    drawn = rasterize_drawing(piece.vectors(1.1), (500, 500))
    assert difference(piece.render(500, 1.1), drawn).mean() < 9


@pytest.mark.parametrize(
    "fields", [{}, {"symmetry": "IH28"}, {"partner": "fish"}, {"fade": "down"}, {"detail": 0.5}]
)
def test_with_two_colours_there_is_only_ink_and_paper(fields):
    layers = es.Tiling(palette=WOODCUT, **fields).vectors().layers
    used = np.vstack([each_color(layer.color) for layer in layers])
    assert np.allclose(np.unique(used.round(6), axis=0), each_color(WOODCUT[::-1]))


def test_a_dark_stripe_shows_on_each_of_a_woodcuts_colours():
    body, stripe = shapely.box(-0.5, -0.5, 0.5, 0.5), shapely.box(-0.2, 0, 0.2, 0.04)
    paints = Paints(es.Tiling(palette=WOODCUT).colors, 3, 1)
    for number in range(3):
        coat = paints.coat(number, body, [Mark("area", -0.6, stripe)])
        assert coat.marks[-1].area == pytest.approx(stripe.area)
        assert not np.allclose(coat.colors[-1], coat.color)


def test_a_woodcuts_three_colours_differ_in_tone():
    pattern = es.Tiling(palette=WOODCUT, symmetry="IH1")._pattern()
    pages = np.hsplit(pattern._art(pattern._coats, pattern.ink, "none", 200), 3)
    ink, paper, striped = (page[page[..., 3] > 200, 1].mean() for page in pages)
    assert ink + 50 < striped < paper - 25


@pytest.mark.parametrize(("name", "axis"), [("sky-and-water", 1), ("day-and-night", 0)])
def test_in_a_fade_the_rows_are_level_and_shorten_to_one_true_figure(name, axis):
    piece = es.Tiling.preset(name)
    rows = piece._rows()
    for animal, motif in enumerate(piece._motifs()):
        own = [row for row in rows if row.animal == animal and row.freedom >= 0]
        assert [len(row.shifts) for row in own][-1] == 1 and len(own) >= 4
        assert (np.diff([len(row.shifts) for row in own]) <= 0).all()
        assert all(np.ptp((row.shifts.real, row.shifts.imag)[axis]) < 1e-9 for row in own)
        free = es.Tiling(motif=np.array(own[-1].body.exterior.coords))._motifs()[0].shape
        mirrored = shapely.transform(free, lambda points: points * (-1, 1))
        assert max((one & motif.shape).area for one in (free, mirrored)) > 0.97

    middle = [row for row in rows if row.freedom <= 0]
    tiles = [shapely.affinity.translate(r.body, z.real, z.imag) for r in middle for z in r.shifts]
    whole = shapely.union_all(shapely.buffer(tiles, 1e-7))
    assert whole.geom_type == "Polygon" and not whole.interiors
    assert whole.area == pytest.approx(shapely.area(tiles).sum(), rel=1e-5)
    assert abs(np.vstack(piece.tiles())).max() < 1


@pytest.mark.slow
def test_a_presets_animals_can_be_swapped():
    piece = es.Tiling.preset("day-and-night", motif=eared_animal())
    assert np.linalg.det(piece.tile.placing) < 0  # its partner is its mirror image
    pixels = piece.render(340)
    assert pixels.shape == (200, 340, 4) and abs(int(pixels[0, 0, 0]) - pixels[0, -1, 0]) > 200


def test_a_fade_is_plotted_as_lines():
    assert (
        "<polygon" not in es.Tiling.preset("sky-and-water").save("x.svg", plotter=True).read_text()
    )
    assert len(es.Tiling.preset("sky-and-water", fill=False).vectors().layers) >= 16


def test_both_animals_are_solids_that_lie_apart():
    bodies = trimesh.load(PAIR.but(clearance=0).save("x.stl")).split()
    areas = shapely.area(shapely.polygons(PAIR.tile.animals[..., None].view(float)))
    assert len(bodies) == 2 and all(body.is_watertight for body in bodies)
    first, second = sorted(bodies, key=lambda body: body.bounds[0, 0])
    assert (first.extents[:2].max(), first.extents[2]) == pytest.approx((100, 6), abs=0.05)
    assert first.volume / second.volume == pytest.approx(areas[0] / areas[1], rel=0.01)


@pytest.mark.parametrize("share", [0.2, 0.7])
def test_either_animal_is_dragged_in_the_editor_and_they_still_tile(share):
    editor = es.edit(PAIR)
    point = round(share * len(PAIR.tile.points))
    editor._drag(point, 0.04j, "one")
    assert editor.piece.tile.points[point] - PAIR.tile.points[point] == pytest.approx(
        0.04j, abs=0.01
    )
    check_it_tiles(editor.piece)
    assert editor.piece.but(fade="down").vectors().layers


def test_a_flag_takes_a_saved_piece():
    es.Text("S", weight=900).save("letter.json")
    assert main(["render", "tiling", "--partner", "letter.json", "-o", "x.json"]) == 0
    assert es.load("x.json").partner == es.Text("S", weight=900)


def test_a_file_to_cut_can_leave_out_every_mark():
    assert len(PAIR.but(detail=0, fill=False).vectors().layers) == 1


def plotted_lines(tiling):
    drawing = tiling.for_pen().drawing()
    outlines, marks = plotted(drawing, es.Plotter(page="A3", pens=2)).values()
    return shapely.MultiLineString(outlines), shapely.MultiLineString(marks)


def test_a_plotted_fade_marks_the_melting_animals_and_inks_its_pupils_in():
    outlines, marks = plotted_lines(es.Tiling.preset("sky-and-water"))
    animals = shapely.union_all(shapely.polygonize([shapely.node(outlines.simplify(0.01))]))
    assert (marks - animals.buffer(1)).length > 0.02 * marks.length
    inked = marks.buffer(0.16)  # a little over half of the pen's width
    assert inked.buffer(-0.8).area > 0  # somewhere, a disc of 1.6 mm is solid
