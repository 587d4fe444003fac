"""Model files: GLB and OBJ with the light painted on, and watertight STL and 3MF to print."""

import json
from html import escape
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import trimesh
from manifold3d import Manifold, Mesh64, OpType
from scipy.spatial.transform import Rotation

from ..arrays import Bools, Floats, Ints
from ..color.spaces import to_linear
from ..forms.mesh import Mesh, arrays_of, welded
from ..geometry.functions import dot, unit
from ..geometry.groups import groups
from ..geometry.outlines import bounds_around
from ..geometry.shapes import grouped

# Any mesh as a watertight solid. Its closed parts are united by manifold3d.

UNITED_UP_TO = 200_000
"""Triangles. The parts of a larger mesh are each closed, and left to overlap."""
SHEET = 0.004
"""The thickness that an open surface gets, as a share of the mesh's longest side."""
GRAIN = 2.0**-19
"""A file's vertices lie on a grid of about this share of the longest side, which float32 holds."""
SWELL = 2e-5
"""Parts grow by this share of the longest side, so that those which only touch unite."""

Indexed = tuple[Floats, Ints]
"""Vertices, and the triangles that index them."""


def solid_of(mesh: Mesh) -> Manifold:
    """The union of its parts."""
    return _united(*_wound_outward(*_closed(mesh)))


def watertight(mesh: Mesh, longest: float | None = None) -> Indexed:
    """Closed, even once a reader has joined the vertices that lie at one place, as for an STL.

    Its longest side is scaled to `longest`, if that is given.
    """
    points, faces = _wound_outward(*_closed(mesh))
    if len(faces) <= UNITED_UP_TO and _parts(faces).any():
        points, faces = _without_hollows(*arrays_of(_united(points, faces)))
    scale = longest / np.ptp(points, axis=0).max() if longest else 1
    return _kept_apart(scale * points), faces


def _edges(faces: Ints) -> Ints:
    """The edges from each corner to the next."""
    return np.column_stack([faces.ravel(), faces[:, [1, 2, 0]].ravel()])


def _parts(faces: Ints) -> Ints:
    """For each vertex, the number of the connected part that it belongs to."""
    return groups(faces.max() + 1, *_edges(faces).T)


def _compacted(points: Floats, faces: Ints) -> Indexed:
    """The same triangles, with only the vertices that they use."""
    used, renumbered = np.unique(faces, return_inverse=True)
    return points[used], renumbered.reshape(-1, 3)


def _vertex_sums(faces: Ints, values: Floats) -> Floats:
    """For each vertex, the sum of the (T, n) `values` of the triangles that meet there."""
    return np.column_stack([np.bincount(faces.ravel(), column.repeat(3)) for column in values.T])


def _twins(faces: Ints) -> Ints:
    """For each edge, the one that runs back along it; −1 if there is none, or no telling which."""
    edges = _edges(faces).astype(np.int64)
    count = faces.max() + 1
    keys, first, uses = np.unique(edges @ (count, 1), return_index=True, return_counts=True)
    back = keys % count * count + keys // count
    found = keys.searchsorted(back).clip(max=len(keys) - 1)
    paired = (keys[found] == back) & (uses == 1) & (uses[found] == 1)
    twins = np.full(len(edges), -1)
    twins[first[paired]] = first[found[paired]]
    return twins


def _parted(points: Floats, faces: Ints) -> Indexed:
    """The mesh with a vertex split wherever surfaces only touch at it.

    Two triangles go on sharing a vertex only if paired edges lead round it from one to the other.
    """
    twins = _twins(faces)
    onward = np.arange(faces.size).reshape(-1, 3)[:, [1, 2, 0]].ravel()
    inner = np.flatnonzero(twins >= 0)
    vertex = groups(faces.size, inner, onward[twins[inner]])
    return points[faces.ravel()[np.unique(vertex, return_index=True)[1]]], vertex.reshape(-1, 3)


def _closed(mesh: Mesh) -> Indexed:
    """The mesh with loose triangles joined where they meet, and with every sheet given a back
    and a rim."""
    points = np.asarray(mesh.vertices, float)
    faces = np.asarray(mesh.faces, int)
    if len(points) == faces.size:
        points, index = welded(points)
        faces = index[faces]
    faces = faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)]
    if not len(faces):
        raise ValueError("mesh: none of its triangles has any area, so it makes no solid")
    points, faces = _parted(points, faces)
    rim = _edges(faces)[_twins(faces) < 0]
    if not len(rim):
        return points, faces

    part = _parts(faces)
    on_sheet = np.isin(part, part[rim[:, 0]])
    back = np.cumsum(on_sheet) - 1 + len(points)
    normals = unit(_vertex_sums(faces, Mesh(points, faces).normals), (0, 0, 1))
    half = SHEET * np.ptp(points, axis=0).max() / 2 * normals
    half *= on_sheet[:, None]
    start, end = rim.T
    walls = np.column_stack([end, start, back[start], end, back[start], back[end]]).reshape(-1, 3)
    backs = back[faces[on_sheet[faces[:, 0]], ::-1]]
    return np.vstack([points + half, (points - half)[on_sheet]]), np.vstack([faces, backs, walls])


def _is_inside_out(points: Floats, faces: Ints) -> Bools:
    """For each triangle, whether the closed surface that it belongs to faces inward."""
    part = _parts(faces)[faces[:, 0]]
    one, other, third = (points[corner] for corner in faces.T)
    volumes = np.bincount(part, dot(one, np.cross(other, third)))
    return volumes[part] < 0


def _wound_outward(points: Floats, faces: Ints) -> Indexed:
    return points, np.where(_is_inside_out(points, faces)[:, None], faces[:, ::-1], faces)


def _without_hollows(points: Floats, faces: Ints) -> Indexed:
    """A gap that the parts seal in is filled, since it would trap a printer's resin."""
    return _compacted(points, faces[~_is_inside_out(points, faces)])


def _united(points: Floats, faces: Ints) -> Manifold:
    part = _parts(faces)[faces[:, 0]]
    side = np.ptp(points, axis=0).max()
    solids = []
    for part_faces in grouped(faces, part, part.max() + 1):
        own, triangles = _compacted(points, part_faces)
        middle = (own.max(0) + own.min(0)) / 2
        half = np.ptp(own, axis=0) / 2
        growth = SWELL * side / half.clip(SWELL * side)
        swollen = middle + (own - middle) * (1 + growth)
        solids.append(Manifold(Mesh64(swollen, triangles.astype(np.uint64))))
    return Manifold.batch_boolean(solids, OpType.Add)


def _kept_apart(points: Floats) -> Floats:
    """The points on a grid that float32 holds, with no two vertices at one place."""
    binary_digits = np.ceil(np.log2(abs(points).max()))
    grain = GRAIN * 2.0**binary_digits
    cells = np.rint(points / grain).astype(np.int64)
    nudge = 0
    while True:
        keys = (cells + 2**20) @ (2**42, 2**21, 1)
        repeated = np.ones(len(cells), bool)
        repeated[np.unique(keys, return_index=True)[1]] = False
        if not repeated.any():
            return cells * grain
        nudge += 1
        cells[repeated, nudge % 3] += 1


# GLB and OBJ, with the light painted on so that a model looks like its picture; STL and 3MF.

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
    points, faces = _compacted(np.asarray(mesh.vertices, float), np.asarray(mesh.faces))
    return points, faces, _vertex_sums(faces, colors) / np.bincount(faces.ravel())[:, None]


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
