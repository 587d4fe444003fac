import json
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import escherly_nb as es
from escherly_nb.engine.write import solids


def test_a_figures_glb_holds_the_camera_from_which_it_closes():
    figure = es.ImpossibleFigure(orbit=30)
    content = figure.save("x.glb").read_bytes()
    tree = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    (node,) = (node for node in tree["nodes"] if "camera" in node)
    lens = tree["cameras"][0]["orthographic"]
    points = trimesh.load("x.glb", force="mesh", process=False).vertices
    seen = Rotation.from_quat(node["rotation"]).inv().apply(points - node["translation"])
    assert abs(seen[:, :2]).max() < lens["xmag"]
    assert lens["znear"] < -seen[:, 2].max() < -seen[:, 2].min() < lens["zfar"]
    flat = np.concatenate(figure.but(orbit=0).drawing().layers[0].points) / np.sqrt(1.5)
    flat -= (flat.min(axis=0) + flat.max(axis=0)) / 2
    assert np.linalg.norm(flat[:, None] - seen[:, :2], axis=2).min(axis=1).max() < 1e-3


@pytest.mark.slow
def test_a_creatures_stl_is_watertight_and_of_the_size_asked_for():
    model = trimesh.load_mesh(es.Creature(seed=2).save("x.stl", size="8cm"))
    assert model.is_watertight
    assert model.is_winding_consistent
    assert model.volume > 0
    assert model.extents.max() == pytest.approx(80)


def test_an_obj_stands_upright_in_its_colours():
    figure = es.ImpossibleFigure(path="z9", palette=["#102030", "#405060", "#ffcb05"])
    model = trimesh.load_mesh(figure.save("x.obj"), process=False)
    assert model.extents == pytest.approx((1, 10, 1))
    assert [255, 203, 5, 255] in model.visual.vertex_colors.tolist()


def test_an_stl_without_its_recipe_says_so():
    es.ImpossibleFigure().save("x.stl")
    Path("x.stl.json").unlink()
    with pytest.raises(FileNotFoundError, match=r"x\.stl\.json, which is missing"):
        es.load("x.stl")
    with pytest.raises(ValueError, match="nothing has grown"):
        es.ImpossibleTree().save("y.stl", time=0)
    assert [path.name for path in Path().iterdir()] == ["x.stl"]


def assert_watertight(model):
    assert model.is_watertight
    assert model.is_winding_consistent
    assert model.volume > 0
    assert model.extents.max() == pytest.approx(100, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    "piece",
    [
        *(
            es.ImpossibleFigure.preset("sierpinski", seam=s)
            for s in ("cut", "faces", "open", "bend")
        ),
        *(es.ImpossibleFigure.preset("crate", cube_size=size) for size in (0.5, 1.3)),
        es.ImpossibleTree(seed=7),
        es.ImpossibleTree(seed=3, inversion="tree", bloom="fruit-with-pips", solid="star"),
        es.ImpossibleBuilding.preset("waterfall"),
        es.Oscillators(count=100),
        es.LSystem(generations=3),
        es.LSystem.preset("penrose", generations=2),
        es.ColonizedTree(attractors=200, step=0.04),
        es.RepulsionPlant(generations=4),
    ],
    ids=lambda piece: piece.kind,
)
def test_every_stl_is_watertight(piece):
    assert_watertight(trimesh.load_mesh(piece.save("x.stl")))


def test_a_figures_cubes_unite_into_one_body_of_their_volume():
    model = trimesh.load_mesh(es.ImpossibleFigure(path="x4 y4 z4").save("x.stl"))
    assert model.body_count == 1
    bar = trimesh.load_mesh(es.ImpossibleFigure(path="z9").save("x.stl"))
    assert bar.volume == pytest.approx(100 * 10 * 10, rel=2e-3)


@pytest.mark.parametrize("seed", [1, 2, 13])
def test_a_building_is_one_body_with_no_sealed_hollow(seed):
    assert trimesh.load_mesh(es.ImpossibleBuilding(seed=seed).save("x.stl")).body_count == 1


@pytest.mark.parametrize("united_up_to", [0, 10**6])
@pytest.mark.parametrize(
    "faces",
    [
        [[0, 1, 2]],
        [[0, 1, 2], [0, 1, 3], [1, 0, 4]],  # three on one edge
        [[0, 1, 2], [0, 3, 4]],  # two on one corner
        [[0, 1, 2], [0, 1, 2], [2, 2, 1]],
        [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2], [0, 4, 1]],
    ],
)
def test_any_mesh_of_a_users_is_closed(faces, united_up_to, monkeypatch):
    monkeypatch.setattr(solids, "UNITED_UP_TO", united_up_to)
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, -1, -1)]
    points, faces = solids.watertight(es.Mesh(points, faces), 100)
    assert_watertight(trimesh.Trimesh(points.astype("f4"), faces))


def test_a_3mf_is_the_stl_in_millimetres_with_its_recipe():
    piece = es.Sculpture(piece=es.ImpossibleFigure(path="x5 y5 z5", palette="jade"))
    with ZipFile(piece.save("x.3mf")) as package:
        (start,) = ElementTree.fromstring(package.read("_rels/.rels"))
        model = ElementTree.fromstring(package.read(start.get("Target")[1:]))
        assert len(ElementTree.fromstring(package.read("[Content_Types].xml"))) == 2
    points, faces = (
        [list(row.attrib.values()) for row in model.findall(f".//{{*}}{name}")]
        for name in ("vertex", "triangle")
    )
    solid = trimesh.Trimesh(np.array(points, float), np.array(faces, int))
    assert (model.get("unit"), solid.is_watertight) == ("millimeter", True)
    assert solid.volume == pytest.approx(trimesh.load_mesh(piece.save("x.stl")).volume)
    assert es.load("x.3mf") == piece


@pytest.mark.parametrize(
    "piece", [es.ImpossibleFigure(), es.Sculpture(piece=es.ImpossibleFigure(path="x5 y5 z5"))]
)
def test_a_3mf_lies_in_the_positive_octant_on_the_plate(piece):
    with ZipFile(piece.save("x.3mf")) as package:
        model = ElementTree.fromstring(package.read("3D/3dmodel.model"))
    points = np.array([list(v.attrib.values()) for v in model.findall(".//{*}vertex")], float)
    assert points.min(axis=0).tolist() == [0, 0, 0]
    assert points.max(axis=0) == pytest.approx(trimesh.load_mesh(piece.save("x.stl")).extents)
    assert len(np.unique(points.astype("f4"), axis=0)) == len(points)


def test_a_slab_of_high_land_stands_on_the_printers_bed():
    land = es.Landscape(heights=1700 + np.eye(8), spacing=3)
    assert trimesh.load(land.save("land.stl")).bounds[0, 2] == 0
