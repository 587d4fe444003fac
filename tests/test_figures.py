import random

import numpy as np
import pytest
from pictures import changed_share

import escherly_nb as es
from escherly_nb.engine.forms.camera import isometric
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.impossible import parse_path

Figure = es.ImpossibleFigure


def test_the_camera_hides_the_diagonal_and_shows_three_equal_axes():
    screen = isometric()[:2]
    assert screen @ [1, 1, 1] == pytest.approx([0, 0])
    assert np.linalg.norm(screen, axis=0) == pytest.approx([1, 1, 1])
    assert screen @ [0, 0, 1] == pytest.approx([0, 1])


def test_the_penrose_triangle_has_twelve_cubes_and_misses_by_four():
    figure = parse_path("x4 y4 z4")
    ((loop, gap),) = figure.loops
    assert (len(figure.cells), len(figure.edges), len(set(loop)), abs(gap)) == (12, 12, 12, 4)


def test_a_square_is_possible_and_needs_no_seam():
    traits = Figure(path="x4 y4 -x4 -y4").traits
    assert (traits["loops"], traits["impossible_loops"], traits["seams"]) == (1, 0, 0)


@pytest.mark.parametrize(
    "path", ["X4 Y4 Z4", "x4y4z4", "x4, y4; z4", " +x4\r\ny4\tz4 ", "x2 x x y4 z4", "x4\u00a0y4 z4"]
)
def test_paths_as_people_type_them(path):
    assert parse_path(path).cells.tolist() == parse_path("x4 y4 z4").cells.tolist()


def test_backward_steps_branches_and_jumps():
    assert parse_path("−y2").cells.tolist() == [[0, 0], [0, -1], [0, -2]]
    assert parse_path("x [z] x").cells.tolist() == [[0, 0], [1, 0], [0, -1], [2, 0]]
    assert parse_path("x @5, -5 y").cells.tolist() == [[0, 0], [1, 0], [5, -5], [5, -4]]


def test_a_beam_joins_passes_over_or_passes_under():
    assert parse_path("x8 @4,-4 y8").crossings.tolist() == []
    assert parse_path("x8 @4,-4 y8^").crossings.tolist() == [[13, 4]]
    assert parse_path("x8 @4,-4 y8_").crossings.tolist() == [[4, 13]]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("x4 w4", "'w4' at character 4: write moves like"),
        ("x4 y2.5", "'y2.5' at character 4"),
        ("x4 [y4", r"'\[' at character 4: this branch is never closed"),
        ("x4 ]", "at character 4: there is no branch to close"),
        ("x0", "at least one step"),
        ("x999999999", "past its limit"),
        ("", "nothing to draw"),
        ("x2 y2 z2", "'z2' at character 7: the impossible loop .* is too tight"),
        ("x4 -x4^", "'-x4\\^' at character 4: it runs along the beam"),
        ("x8 @4,-4 y8^ @8,4 z8", r"'z8' at character 19: two beams already cross at \(4, 0\)"),
        ("x4 @0,1 x4", r"at character 9: its cube at \(0, 1\) overlaps"),
    ],
)
def test_a_path_that_cannot_be_drawn_is_refused_with_place_and_reason(path, message):
    with pytest.raises(ValueError, match=f"^path: .*{message}"):
        Figure(path=path)


def test_any_text_is_drawn_or_refused():
    words = ["x", "-x", "y", "-y", "z", "-z", "1", "3", "4", "^", "_", " ", "[", "]", "@4,0 "]
    chooser, drawn = random.Random(0), 0
    for _ in range(3000):
        try:
            drawn += Figure(path="".join(chooser.choices(words, k=9))).traits["cubes"] > 1
        except ValueError as error:
            assert str(error).startswith("path: ")
    assert drawn > 50


def test_every_preset_is_an_illusion():
    assert {"penrose", "reutersvard"} < set(Figure.presets())
    assert len(Figure.presets()) >= 6
    for name in Figure.presets():
        assert Figure.preset(name).traits["seams"] > 0


def test_a_cut_mesh_is_closed_and_holds_each_cube_once():
    a, b, c = Figure(cube_size=0.5).mesh().triangles.swapaxes(0, 1)
    assert np.cross(b - a, c - a).sum(axis=0) == pytest.approx([0, 0, 0], abs=1e-5)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(12 * 0.5**3, rel=1e-4)


@pytest.mark.gl
def test_three_colours_of_ones_own_are_the_three_tones():
    pixels = Figure(palette=["#102030", "#c04020", "#f0e0a0"], background="white").render(256)
    colors, counts = np.unique(pixels.reshape(-1, 4)[:, :3], axis=0, return_counts=True)
    common = colors[counts > 2000]
    wanted = [[16, 32, 48], [192, 64, 32], [240, 224, 160], [255, 255, 255]]
    assert common == pytest.approx(np.array(wanted), abs=1)


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(
    "fields", [{}, {"cube_size": 0.7}, {"orbit": 30}, {"path": Figure.preset("trefoil").path}]
)
def test_the_drawing_agrees_with_the_shaders(fields):
    figure = Figure(background="transparent", **fields)
    vectors = rasterize_drawing(figure.drawing(), (1024, 1024))
    assert changed_share(figure.render(1024), vectors, threshold=64) < 0.02


def test_from_the_side_a_beam_has_no_faces_inside_it():
    """A browser would show their edges as cracks."""
    beam = es.ImpossibleFigure(path="x4", orbit=18)
    (draw,) = beam.scene((64, 64)).passes[0].draws
    assert len(draw.instances["place"]) == 5 * 4 + 2


def test_from_the_side_cut_cubes_have_no_tops_between_them():
    draws = es.ImpossibleFigure(path="x4 y4 z9 x5 y5", orbit=3).scene((64, 64)).passes[0].draws
    places = np.concatenate([draw.instances["place"] for draw in draws])
    cubes = {tuple(place) for place in places[:, :3].round(2)}
    tops = places[places[:, 3] == 2, :3]
    assert len(tops) and not any(tuple(above) in cubes for above in (tops + np.eye(3)[2]).round(2))
