"""Any mesh as a watertight solid. Its closed parts are united by manifold3d."""

import numpy as np
from manifold3d import Manifold, Mesh64, OpType

from ..arrays import Bools, Floats, Ints
from ..forms.mesh import Mesh, arrays_of, welded
from ..geometry.functions import dot, unit
from ..geometry.groups import groups
from ..geometry.shapes import grouped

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


def compacted(points: Floats, faces: Ints) -> Indexed:
    """The same triangles, with only the vertices that they use."""
    used, renumbered = np.unique(faces, return_inverse=True)
    return points[used], renumbered.reshape(-1, 3)


def vertex_sums(faces: Ints, values: Floats) -> Floats:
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
    normals = unit(vertex_sums(faces, Mesh(points, faces).normals), (0, 0, 1))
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
    return compacted(points, faces[~_is_inside_out(points, faces)])


def _united(points: Floats, faces: Ints) -> Manifold:
    part = _parts(faces)[faces[:, 0]]
    side = np.ptp(points, axis=0).max()
    solids = []
    for part_faces in grouped(faces, part, part.max() + 1):
        own, triangles = compacted(points, part_faces)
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
