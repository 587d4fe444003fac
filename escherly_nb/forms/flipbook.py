"""Meshes and drawings as scenes, so that they render on the GPU and play in a browser."""

from collections.abc import Sequence

import numpy as np

from ..color.spaces import to_linear
from ..core.arrays import Bools, Floats
from .camera import Camera
from .drawing import Bounds, Drawing, Polygons, bounds_around, corners_of, each_color
from .mesh import OUTLINE_COLOR, OUTLINE_WIDTH, Mesh
from .scene import Draw, Glsl, Pass, Scene, Target, backdrop

CREASE = np.cos(np.radians(25))
"""Faces that meet at a sharper angle than this cosine's get a line between them."""


def flipbook(frames: Sequence[Mesh], seconds: float = 1.0, bounds: Bounds | None = None) -> Scene:
    """The meshes one after another for so many `seconds`, and then again. One alone is a still."""
    rows = [_corners(mesh, number) for number, mesh in enumerate(frames)]
    vertices = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    places = vertices["place"] if len(vertices["place"]) else np.zeros((1, 4))
    first = frames[0]
    if isinstance(first.camera, Camera) and first.camera.fov:
        bounds = bounds or (-1, -1, 1, 1)
    ink = each_color(OUTLINE_COLOR, 1)[0, :3]
    uniforms = {
        "bounds": bounds or bounds_around(places[:, :2]),
        "nearness": (places[:, 2].mean(), np.ptp(places[:, 2]) or 1),
        "frames": (len(frames) / seconds, len(frames)),
        "outline": (*to_linear(ink), OUTLINE_WIDTH),
    }
    shaders = Glsl.bundled("lib/flipbook.frag"), Glsl.bundled("lib/flipbook.vert")
    draws = (
        [Draw(*shaders, vertices, depth_test=True, blend=True)] if len(vertices["place"]) else []
    )
    passes = [
        Pass("subject", draws, Target(still_scale=2, multisample=True, srgb=True)),
        backdrop(first.background),
    ]
    return Scene(passes, uniforms, moves=len(frames) > 1, any_shape=True)


def _corners(mesh: Mesh, frame: int) -> dict[str, Floats]:
    """Attributes for each corner of the triangles that show. Translucent ones go last."""
    seen, colors, shown = mesh.seen()
    order = np.lexsort([seen[..., 2].mean(axis=1), colors[:, 3] < 1])
    paint = np.column_stack([to_linear(colors[:, :3]) * colors[:, 3:], colors[:, 3]])
    lined = _creases(mesh, shown) if mesh.shading == "outlined" else np.zeros((len(seen), 3), bool)
    # The distance from each corner to each edge: its own height over the opposite one, or 0.
    edges = np.roll(seen[..., :2], -1, axis=1) - np.roll(seen[..., :2], 1, axis=1)
    doubled_area = abs(edges[:, 0, :1] * edges[:, 1, 1:] - edges[:, 0, 1:] * edges[:, 1, :1])
    heights = np.eye(3) * (doubled_area / np.linalg.norm(edges, axis=2))[:, None]
    attributes = {
        "place": np.dstack([seen, np.full(seen.shape[:2], frame)]),
        "paint": paint[:, None].repeat(3, axis=1),
        "to_edges": np.where(lined[:, None], heights, 1e9),
    }
    return {
        name: rows[order].reshape(-1, rows.shape[2]).astype("f4")
        for name, rows in attributes.items()
    }


def _creases(mesh: Mesh, shown: np.ndarray) -> Bools:
    """For the edge opposite each corner: whether no face that shows carries on smoothly past it."""
    points, normals = mesh.triangles[shown], mesh.normals[shown].repeat(3, axis=0)
    rounded = np.rint(points.reshape(-1, 3) / (1e-6 * (abs(points).max(initial=0) or 1))) + 0.0
    corner = np.unique(rounded, axis=0, return_inverse=True)[1].reshape(-1, 3)
    ends = np.sort(np.dstack([np.roll(corner, 1, axis=1), np.roll(corner, -1, axis=1)]), axis=2)
    edge = np.unique(ends.reshape(-1, 2), axis=0, return_inverse=True)[1].ravel()
    np.add.at(summed := np.zeros_like(normals), edge, normals)
    return np.asarray(((summed[edge] - normals) * normals).sum(axis=1) < CREASE).reshape(-1, 3)


def drawing_as_mesh(drawing: Drawing) -> Mesh:
    """Flat triangles seen from above, each shape a little higher than the one before."""
    from .shapes import triangulated

    side = np.ptp(corners_of(drawing.frame()), axis=0).max()
    triangles, count = [np.empty((0, 3, 3))], 0
    colors: list[Floats] = [np.empty((0, 4))]
    for layer in (layer for layer in drawing.layers if len(layer.points)):
        widths = None if isinstance(layer, Polygons) else layer.width
        flat, owners = triangulated(layer.points, widths, 1e-6 * side)
        triangles.append(np.dstack([flat, np.repeat(count + owners[:, None], 3, axis=1)]))
        colors.append(each_color(layer.color, len(layer.points))[owners])
        count += len(layer.points)
    points = np.concatenate(triangles).reshape(-1, 3)
    faces = np.arange(len(points)).reshape(-1, 3)
    return Mesh(points, faces, np.concatenate(colors), drawing.background, None, np.eye(3))
