"""Drawings, meshes and scenes as materials for other pieces."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import shapely
from own_pieces import Dial, Framed, Spinner
from pictures import difference
from PIL import Image
from pypdf import PdfReader
from scipy.ndimage import binary_erosion

import escherly_nb as es
from escherly_nb.engine.color.spaces import rgb
from escherly_nb.engine.forms.camera import isometric
from escherly_nb.engine.geometry.shapes import from_outlines
from escherly_nb.engine.gl.runner import render_scene
from escherly_nb.engine.plotting import rasterize_drawing

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
RED = es.Drawing([es.Polygons([SQUARE], "red"), es.Strokes([[(0, 0), (1, 1)]], "black", 0.1)])
CUBE = es.impossible.folded_cube("cube")


def area(drawing):
    filled = (layer for layer in drawing.layers if isinstance(layer, es.Polygons))
    return sum(shapely.area(from_outlines(layer.points)).sum() for layer in filled)


def volume(mesh):
    return np.linalg.det(mesh.triangles).sum() / 6


def test_a_drawing_moves_scales_and_turns_with_its_strokes_and_frame():
    changed = replace(RED, bounds=(0, 0, 1, 1)).scaled(2).rotated(90).moved(5, 1)
    assert changed.layers[0].points[0] == pytest.approx(np.array([(5, 1), (5, 3), (3, 3), (3, 1)]))
    assert changed.layers[1].width == pytest.approx(0.2)
    assert changed.bounds == pytest.approx((3, 1, 5, 3))
    assert (RED.layers[0].points[0] == SQUARE).all()


def test_b_is_painted_over_a():
    blue = es.Drawing([es.Polygons([SQUARE + 0.5], "blue")], background="green")
    pixels = rasterize_drawing(RED + blue, (60, 60))[..., :3]
    assert pixels[[30, 50, 2], [30, 30, 2]].tolist() == [[0, 0, 255], [255, 0, 0], [255] * 3]
    assert len(sum([RED, blue, RED]).layers) == 5


def test_a_map_bends_edges_and_widens_strokes():
    sector = RED.mapped(es.droste.exp)
    assert area(sector) == pytest.approx((np.e**2 - 1) / 2, rel=1e-3)  # ∫∫ e^2x dx dy
    assert sector.layers[1].width == pytest.approx([0.1 * np.e], rel=1e-4)
    sheared = RED.mapped(lambda points: points @ [[1, 0], [1, 1]])
    assert sheared.layers[0].points[0].tolist() == [[0, 0], [1, 0], [2, 1], [1, 1]]
    assert area(Dial().drawing().mapped(lambda points: 2 * points)) == pytest.approx(4 * 3.875)
    with pytest.raises(ValueError, match="infinity"):
        RED.mapped(es.droste.log)


def test_clipping_keeps_holes_colours_and_order():
    cut = Dial().drawing().clipped([(-0.5, -0.5), (2, -0.5), (2, 0.6), (-0.5, 0.6)])
    assert area(cut) == pytest.approx(1.5 * 1.1 - 0.125)
    assert cut.layers[1].points[0].tolist() == [[0, 0], [0, 0.6]]
    three = es.Drawing(
        [es.Polygons([SQUARE + 9, SQUARE - 0.5, SQUARE / 2], ["red", "lime", "blue"])]
    )
    assert three.clipped(SQUARE * 2 - 0.1).layers[0].color[:, :3].tolist() == [[0, 1, 0], [0, 0, 1]]
    assert not len(RED.clipped(SQUARE + 5).layers[1].points)


def test_a_line_of_text_is_clipped_although_its_first_letter_is_inside():
    text = es.Text("Hello world").drawing()
    _, bottom, right, top = text.bounds
    cut = text.clipped(SQUARE * (right / 2, top - bottom) + (0, bottom))
    reach = max(np.nanmax(outline[:, 0]) for layer in cut.layers for outline in layer.points)
    assert 0.45 * right < reach < 0.5001 * right


def test_a_mesh_with_no_shading_still_takes_a_brightness():
    dimmed = replace(CUBE, color="white", tones=None).lit_colors(brightness=0.5)
    assert dimmed[:, :3] == pytest.approx(0.7354, abs=1e-4)


def test_a_stroke_of_one_point_is_a_dot_in_svg():
    from escherly_nb.engine.write.svg import _data

    assert list(_data([np.array([(1.0, 2.0)])], 2)) == ["M1,2h0"]


def test_a_mesh_moves_joins_and_stays_right_side_out():
    assert volume(CUBE.scaled((-1, 2, 3)).rotated(40, (1, 1, 0))) == pytest.approx(48)
    assert volume(CUBE.mapped(lambda points: points[:, ::-1])) == pytest.approx(8)
    turned = CUBE.moved(5, 0, 1).rotated(90)
    assert turned.vertices.mean(axis=0) == pytest.approx([0, 5, 1])
    painted = replace(turned, color="red", tones=None)
    both = CUBE + painted
    assert volume(both) == volume(CUBE.repeated([(0, 0, 0), (0, 5, 1)])) == pytest.approx(16)
    assert both.lit_colors() == pytest.approx(np.vstack([CUBE.lit_colors(), painted.lit_colors()]))


def test_the_camera_is_isometric_or_in_perspective():
    assert es.Camera.isometric().direction == pytest.approx(np.full(3, 3**-0.5))
    assert es.Camera.isometric(25).axes * 1.5**0.5 == pytest.approx(isometric(25))
    camera = es.Camera(fov=90, place=np.array([0, -2, 0]))
    assert camera.seen([(1, 0, 2), (1, 2, 2)])[:, :2].tolist() == pytest.approx(
        np.array([[0.5, 1], [0.25, 0.5]])
    )
    with pytest.raises(ValueError, match="behind the camera"):
        camera.seen([(0, -3, 0)])


def test_a_lit_face_is_brightest_toward_the_light():
    lit = replace(CUBE, color="grey", shading="lit", light=es.Light(90, 0))
    assert lit.normals[lit.lit_colors()[:, 0].argmax()] == pytest.approx([1, 0, 0])


@pytest.mark.gl
@pytest.mark.parametrize("shading", ["flat", "outlined", "lit"])
def test_a_mesh_renders_as_its_drawing(shading):
    piece = Spinner(shading=shading)
    assert (
        difference(piece.render(200, 1), rasterize_drawing(piece.vectors(1), (200, 200))).mean() < 1
    )


@pytest.mark.gl
def test_a_drawing_that_moves_plays_in_a_loop_and_one_that_does_not_is_a_still():
    scene = Dial().scene((120, 120))
    for time in (0, 2, 8):  # the two differ in how they smooth an edge, and in nothing else
        change = difference(render_scene(scene, (120, 120), time), Dial().render(120, time))
        assert not binary_erosion(change.max(axis=2) > 2, np.ones((3, 3))).any()
    assert es.play(Dial())._scene["moves"]

    class Still(es.Piece):
        def mesh(self, time=None):
            return CUBE

    assert not Still().scene((8, 8)).moves


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the driver is hidden through libglvnd")
def test_without_opengl_a_mesh_still_renders_and_saves_as_a_page(without_gl):
    script = "from own_pieces import Spinner as S; print(S().render(9).shape, S().save('x.html'))"
    settings = without_gl | {"PYTHONPATH": __file__.rpartition("/")[0]}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=settings)
        == b"(9, 9, 4) x.html\n"
    )


@pytest.mark.gl
@pytest.mark.parametrize("time", [None, 9])
def test_scenes_nest_without_their_names_clashing(time):
    piece = Framed()
    pixels = piece.render(96, time)
    assert (pixels[:, :48] == piece.left.render(96, time)[:, :48]).all()
    assert (pixels[:, 48:] == piece.right.render(96, time)[:, 48:]).all()


@pytest.mark.gl
def test_a_sheet_of_vector_pieces_is_vectors():
    sheet = es.sheet([es.ImpossibleFigure(), Dial()], captions=["Penrose <&>", "Tick"])
    assert "<image" not in sheet.save("x.svg").read_text()
    assert not PdfReader(sheet.save("x.pdf")).pages[0].images
    assert es.load("x.svg") == es.load("x.pdf") == sheet
    pixels = sheet.render(600)
    drawn = rasterize_drawing(sheet.drawing(), pixels.shape[1::-1])
    assert difference(drawn, pixels).mean() < 2
    assert drawn[-25:, :, :3].min() < 100
    mixed = es.sheet([Dial(), Image.new("RGB", (4, 4))]).save("y.svg").read_text()
    assert (mixed.count("<image"), "<path" in mixed) == (1, True)
    with pytest.raises(ValueError, match="one for each of the 1 pictures"):
        es.sheet([Dial()], captions=["a", "b"])
    with pytest.raises(ValueError, match="same_scale: a sheet of a list takes only columns"):
        es.sheet([Dial()], same_scale=True)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: replace(CUBE, shading="banana"),
            "shading: there is no 'banana'; choose from flat",
        ),
        (lambda: replace(CUBE, color=np.ones((8, 3))).drawing(), "color: .* triangles, not 8"),
        (lambda: es.Camera(place=(5, 5, 5)), "place: .*give a fov"),
        (lambda: es.Camera(fov=-30), "fov: "),
        (lambda: es.Camera(fov=200), "fov: "),
        (lambda: es.Strokes([SQUARE], width=-1), "width: "),
        (lambda: es.Strokes([SQUARE], width=[1, 2, 3, 4]), "width: .* each of the 1 strokes"),
        (lambda: es.Polygons([SQUARE], "red", -1), "seal: "),
        (lambda: es.Texture(np.zeros((2, 2, 4)), srgb=True), "pixels: .*uint8"),
        (lambda: es.Texture(np.zeros((2, 2, 4)), mipmaps=True), "pixels: .*uint8"),
    ],
)
def test_a_value_that_a_form_would_ignore_is_refused(make, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        make()


def test_a_mesh_that_is_given_a_light_is_lit_by_it():
    lamp = replace(CUBE, light=es.Light(sun=(1, 0, 0), sky=(0.2, 0, 0)))
    assert not lamp.lit_colors()[:, 1:3].any()
    assert np.array_equal(replace(lamp, shading="flat").lit_colors(), CUBE.lit_colors())


class Engraved(es.Piece):
    def mesh(self, time=None):
        slab = es.impossible.folded_cube("cube").scaled((1, 1, 0.2))
        return replace(slab + slab.moved(0, 0, 1), shading="ink", background="white")


def test_any_mesh_can_be_engraved():
    hatching, _, outlines = Engraved().vectors().layers
    assert len(outlines.points) == 6  # two tops and four sides
    assert len(hatching.points) > 50
    pixels = Engraved().render(400)[..., :3]
    assert 0.05 < (pixels.mean(axis=2) < 128).mean() < 0.3
    assert np.ptp(pixels, axis=2).max() < 12  # black on white


@pytest.mark.parametrize(("background", "ink_is_pale"), [("none", False), ("navy", True)])
def test_an_engravings_ink_stands_out_from_its_background(background, ink_is_pale):
    hatching = replace(Engraved().mesh(), background=background).drawing().layers[0]
    assert (np.mean(rgb(hatching.color)) > 0.5) == ink_is_pale


@pytest.mark.parametrize("form", ["drawing", "mesh"])
def test_a_forms_background_may_be_called_transparent_as_a_fields_is(form):
    clear = replace(getattr(es.ImpossibleFigure(), form)(), background="transparent")
    methods = {"__module__": __name__, "kind": "test-clear", form: lambda self, time=None: clear}
    piece = type("Clear", (es.Piece,), methods)()
    assert piece.render(32)[0, 0, 3] == 0
    assert es.load(piece.save("x.svg")) == piece


@pytest.mark.parametrize("kind", [es.Strokes, es.Polygons])
@pytest.mark.parametrize("points", [[(0, 0), (1, 1), (2, 0)], [[0, 1j, 1]], [[(0, 0, 0)] * 3]])
def test_shapes_that_are_no_lists_of_pairs_are_refused(kind, points):
    with pytest.raises(ValueError, match=r"^points: give a list of shapes"):
        kind(points)
