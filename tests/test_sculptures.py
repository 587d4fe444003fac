import re

import numpy as np
import pytest
import shapely
import trimesh
from pypdf import PdfReader

import escherly_nb as es
from escherly_nb.engine.geometry.shapes import from_outlines
from escherly_nb.engine.write.solids import solid_of
from escherly_nb.impossible.sculpture.models import Perspective

PRESETS = list(es.ImpossibleFigure.presets())
PLATE = 4


def normalized(shape):
    left, bottom, right, top = shape.bounds
    middle = (left + right) / 2, (bottom + top) / 2
    return shapely.transform(shape, lambda points: (points - middle) / (top - bottom))


def outline_from(eye, model):
    """Of all that is above the plate, in a camera that is aimed at its middle."""
    above = solid_of(es.Mesh(model.vertices, model.faces)).trim_by_plane((0, 0, 1), PLATE + 0.01)
    mesh = above.to_mesh64()
    rays = mesh.vert_properties - eye
    ahead = rays.mean(axis=0)
    for _ in range(4):
        ahead /= np.linalg.norm(ahead)
        right = np.cross(ahead, (0, 0, 1)) / np.hypot(*ahead[:2])
        axes = np.array([right, np.cross(right, ahead)])
        seen = rays @ axes.T / (rays @ ahead)[:, None]
        ahead += (seen.min(axis=0) + seen.max(axis=0)) / 2 @ axes
    triangles = shapely.polygons(seen[mesh.tri_verts.astype(int)])
    return shapely.union_all(triangles[shapely.area(triangles) > 1e-14], grid_size=1e-7)


def overlap(sculpture):
    model = trimesh.load_mesh(sculpture.save("x.stl"))
    seen = normalized(outline_from(np.array(sculpture.eye), model))
    faces = from_outlines(sculpture.piece.drawing().layers[0].points)
    flat = normalized(shapely.union_all(shapely.make_valid(faces)))
    return (seen & flat).area / (seen | flat).area, model


def assert_stands(model):
    assert model.is_watertight
    assert model.is_winding_consistent
    assert model.body_count == 1
    assert model.bounds[:, 2] == pytest.approx((0, 80), abs=0.01)
    footprint = shapely.multipoints(model.vertices[model.vertices[:, 2] < 1e-3, :2]).convex_hull
    assert footprint.buffer(-8).contains(shapely.Point(model.center_mass[:2]))


@pytest.mark.slow
@pytest.mark.parametrize("distance", ["250mm", "100cm"])
@pytest.mark.parametrize("form", ["cut", "bent"])
@pytest.mark.parametrize("name", PRESETS)
def test_from_its_eye_the_print_has_the_flat_pictures_outline(name, form, distance):
    figure = es.ImpossibleFigure.preset(name)
    share, model = overlap(es.Sculpture(piece=figure, form=form, distance=distance))
    assert share >= 0.99
    assert_stands(model)


@pytest.mark.parametrize("distance", [251, 1001])
def test_without_the_correction_it_has_not(distance, monkeypatch):
    def uncorrected(self, points):
        return self._on_table(points + 0.0)

    def far_floor(self, points):
        return ON_TABLE(Perspective(1e12, self.floor, self.scale), points)

    ON_TABLE = Perspective._on_table
    monkeypatch.setattr(Perspective, "__call__", uncorrected)
    monkeypatch.setattr(Perspective, "_on_table", far_floor)
    assert overlap(es.Sculpture(distance=distance))[0] < 0.95


@pytest.mark.gl
def test_no_support_shows_from_the_eye_and_some_do_from_the_side(monkeypatch):
    monkeypatch.setattr(es.Palette, "is_own", False)  # or the plate has the supports' colour
    red_on_blue = es.Palette("x", ("#0000ff", "#0000ff", "#ff0000", "#ff0000"), "#fff", "#fff")
    sculpture = es.Sculpture(piece=es.ImpossibleFigure.preset("reutersvard"), palette=red_on_blue)

    def blue(piece):
        pixels = piece.render(400).astype(int)
        return (pixels[..., 2] > pixels[..., 0] + 25).mean()

    assert blue(sculpture) < 1e-4
    assert blue(sculpture.but(show="side")) > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("form", ["cut", "bent"])
@pytest.mark.parametrize("name", ["stairs", "waterfall"])
def test_a_building_stands_as_one_body(name, form):
    sculpture = es.Sculpture(piece=es.ImpossibleBuilding.preset(name), form=form)
    assert_stands(trimesh.load_mesh(sculpture.save("x.stl")))


def test_the_eye_is_at_the_distance_asked_for_and_the_plate_points_to_it():
    sculpture = es.Sculpture(height="3in", distance="60cm")
    model = trimesh.load_mesh(sculpture.save("x.stl"))
    assert np.linalg.norm(sculpture.eye - sculpture._body().middle) == pytest.approx(600, abs=0.01)
    assert sculpture.eye[0] == 0 > sculpture.eye[1]
    assert np.linalg.norm(model.vertices, axis=1).min() < 1e-3
    assert model.extents[2] == pytest.approx(76.2, abs=0.01)


def test_its_pdf_is_one_page_that_says_where_the_camera_goes():
    sculpture = es.Sculpture()
    (page,) = PdfReader(sculpture.save("guide.pdf")).pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((595.3, 841.9), abs=0.1)
    text = " ".join(page.extract_text().split())
    assert f"{-sculpture.eye[1]:.0f} mm from that tip" in text
    assert f"{sculpture.eye[2]:.0f} mm above the table" in text
    assert es.load("guide.pdf") == sculpture
    assert not PdfReader(sculpture.save("figure.pdf", size="80mm")).pages[0].extract_text()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"distance": "30mm"}, "inside or too near"),
        ({"piece": es.ImpossibleFigure(path="x40 y40 z40"), "height": 30}, "thinnest walls"),
    ],
)
def test_a_refusal_names_a_length_that_works(fields, message):
    with pytest.raises(ValueError, match=message) as error:
        es.Sculpture(**fields)
    name, length = re.match(r"(\w+): .*give (?:about )?(\d+mm)", str(error.value)).groups()
    assert es.Sculpture(**fields | {name: length}).traits["volume_cm3"] > 0


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"piece": es.ImpossibleTree()}, "piece: give an ImpossibleFigure or"),
        ({"piece": es.ImpossibleFigure(cube_size=0.4)}, "cube_size of 0.55 or more"),
        ({"piece": es.ImpossibleFigure(path="x999 y999 z999")}, "2,997 cubes"),
    ],
)
def test_what_cannot_be_a_sculpture_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        es.Sculpture(**fields)


def test_it_cannot_be_saved_at_a_size_that_would_move_the_eye():
    with pytest.raises(ValueError, match=r"size: .* change its height"):
        es.Sculpture().save("x.stl", size="50mm")


def test_in_a_users_own_colours_the_model_stands_out_from_its_plate():
    sculpture = es.Sculpture(palette=["#00274c", "#2f65a7", "#ffcb05"], distance="1m")
    assert sculpture.distance == 1000
    colors = (255 * sculpture.mesh().color).round()
    roles = sculpture._body().roles
    assert colors[roles == 0][0].tolist() == [0x2F, 0x65, 0xA7]
    assert colors[roles == 2][0].tolist() == [0xFF, 0xCB, 0x05]
