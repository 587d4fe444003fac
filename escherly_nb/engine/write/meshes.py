"""Model files: GLB and OBJ with the light painted on, and watertight STL and 3MF to print."""

import json
from html import escape
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from ..arrays import Floats, Ints
from ..color.spaces import to_linear
from ..forms.mesh import Mesh
from ..geometry.outlines import bounds_around
from .solids import compacted, vertex_sums, watertight

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
"""The rotation from our axes to those of glTF, which OBJ files usually share."""
FACETED_UP_TO = 50_000
"""A mesh of more triangles than this shares its vertices, and blends its colours at them."""
UNLIT = "KHR_materials_unlit"
XML_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org/package/2006"
SCHEMAS_3D = "http://schemas.microsoft.com/3dmanufacturing"
MODEL_3MF = "3D/3dmodel.model"
PACKAGE_3MF = {
    "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" '
    'ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{SCHEMAS}/relationships"><Relationship Id="model" '
    f'Target="/{MODEL_3MF}" Type="{SCHEMAS_3D}/2013/01/3dmodel"/></Relationships>',
}


def solid_file(mesh: Mesh, suffix: str, millimeters: float | None, recipe: str) -> bytes:
    """A watertight STL or 3MF. The longest side is scaled to `millimeters` if given."""
    points, faces = watertight(mesh, millimeters)
    if suffix == ".3mf":
        return _3mf(points - points.min(axis=0), faces, recipe)  # 3MF wants the positive octant
    points = points - (0, 0, points[:, 2].min())  # so that it stands on the printer's bed
    return bytes(trimesh.exchange.stl.export_stl(trimesh.Trimesh(points, faces, process=False)))


def _3mf(points: Floats, faces: Ints, recipe: str) -> bytes:
    vertices = '<vertex x="%.9g" y="%.9g" z="%.9g"/>' * len(points) % tuple(points.ravel().tolist())
    triangles = '<triangle v1="%d" v2="%d" v3="%d"/>' * len(faces) % tuple(faces.ravel().tolist())
    model = (
        f'<model unit="millimeter" xmlns="{SCHEMAS_3D}/core/2015/02">'
        f'<metadata name="Description">{escape(json.dumps(json.loads(recipe)))}</metadata>'
        f'<resources><object id="1" type="model"><mesh><vertices>{vertices}</vertices>'
        f"<triangles>{triangles}</triangles></mesh></object></resources>"
        '<build><item objectid="1"/></build></model>'
    )
    file = BytesIO()
    with ZipFile(file, "w") as package:
        for name, text in {**PACKAGE_3MF, MODEL_3MF: model}.items():
            package.writestr(ZipInfo(name), XML_HEAD + text, ZIP_DEFLATED)  # with no date
    return file.getvalue()


def mesh_file(mesh: Mesh, suffix: str, millimeters: float | None, recipe: str) -> bytes:
    """A GLB or an OBJ. The longest side is scaled to `millimeters` if given; GLB uses metres."""
    points, faces, colors = _colored(mesh)
    if millimeters:
        unit = 1000 if suffix == ".glb" else 1
        points = points * millimeters / np.ptp(points, axis=0).max() / unit
    if suffix == ".glb":
        return _glb(points @ Y_UP.T, faces, colors, mesh.view @ Y_UP.T, json.loads(recipe))
    model = trimesh.Trimesh(points @ Y_UP.T, faces, vertex_colors=colors, process=False)
    header = f"escherly-recipe {json.dumps(json.loads(recipe))}"
    return str(trimesh.exchange.obj.export_obj(model, digits=6, header=header)).encode()


def _colored(mesh: Mesh) -> tuple[Floats, Ints, Floats]:
    """The vertices that are in use, the faces, and a colour for each vertex."""
    colors = mesh.lit_colors()
    if len(colors) <= FACETED_UP_TO:
        points = mesh.triangles.reshape(-1, 3)
        return points, np.arange(len(points)).reshape(-1, 3), colors.repeat(3, axis=0)
    points, faces = compacted(np.asarray(mesh.vertices, float), np.asarray(mesh.faces))
    return points, faces, vertex_sums(faces, colors) / np.bincount(faces.ravel())[:, None]


def _glb(points: Floats, faces: Ints, colors: Floats, axes: Floats, recipe: Any) -> bytes:
    linear = np.column_stack([to_linear(colors[:, :3]), colors[:, 3]]).clip(0, 1).astype("f4")
    model = trimesh.Trimesh(points, faces, vertex_attributes={"_color": linear}, process=False)
    camera, place = _camera(points, axes)

    def finish(tree: dict[str, Any]) -> None:
        (primitive,) = tree["meshes"][0]["primitives"]
        primitive["attributes"]["COLOR_0"] = primitive["attributes"].pop("_color")
        primitive["material"] = 0
        material = {"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {UNLIT: {}}}
        alpha_mode = "OPAQUE" if colors[:, 3].min() == 1 else "BLEND"
        tree["materials"] = [material | {"doubleSided": True, "alphaMode": alpha_mode}]
        tree["extensionsUsed"] = [UNLIT]
        tree["cameras"] = [camera]
        tree["scenes"][0]["nodes"].append(len(tree["nodes"]))
        tree["nodes"].append({"name": "view", "camera": 0, **place})
        tree["asset"]["extras"] = {"escherly": recipe}

    scene = trimesh.Scene({recipe["kind"]: model})
    return bytes(trimesh.exchange.gltf.export_glb(scene, tree_postprocessor=finish))


def _camera(points: Floats, axes: Floats) -> tuple[dict[str, Any], dict[str, Any]]:
    """A glTF camera and its placement: orthographic, so that an impossible loop's ends meet."""
    seen = points @ axes.T
    left, bottom, right, top = bounds_around(seen[:, :2])
    reach = max(right - left, top - bottom) / 2
    eye = np.array([(left + right) / 2, (bottom + top) / 2, seen[:, 2].max() + 2 * reach])
    far = float(np.ptp(seen[:, 2])) + 4 * reach
    lens = {"xmag": reach, "ymag": reach, "znear": reach / 10, "zfar": far}
    rotation = Rotation.from_matrix(axes.T).as_quat()
    place = {"translation": (eye @ axes).tolist(), "rotation": rotation.tolist()}
    return {"type": "orthographic", "orthographic": lens}, place
