"""The mesh form: coloured triangles with z up."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..checks import check_choice, finite_array, finite_number
from ..color.spaces import for_matplotlib, hex_color, is_dark, linear, to_linear, to_srgb
from ..geometry.functions import unit
from ..geometry.groups import groups, unique_rows
from ..geometry.outlines import Bounds, bounds_around
from .camera import Camera, Light, isometric
from .drawing import Drawing, Polygons, each_color

DAYLIGHT = ("#cbcbcb", "#999999", "#ffffff")
UNDERSIDE = 0.55
"""The share of its axis's tone that a face gets when it looks along −x, −y or −z."""
EXACT_UP_TO = 20_000
"""Triangles. A drawing of more is only sorted by depth."""
WELD = 1e-6
"""Points closer than this share of a mesh's size are one vertex."""
INK_STEPS = 12
"""A mesh is engraved as finely as a figure of so many cubes across."""

MeshShading = Literal["flat", "outlined", "lit", "ink"]


def grid_faces(rows: int, columns: int) -> Ints:
    """Two for each cell of a grid of vertices: anticlockwise if rows go up and columns right."""
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    return np.reshape(corner + np.array([[0, 1, columns], [1, columns + 1, columns]]), (-1, 3))


def welded(points: Floats, labels: Ints | int = 0) -> tuple[Floats, Ints]:
    """The distinct points, and each point's index among them. Different `labels` keep apart."""
    from scipy.spatial import KDTree

    side = np.ptp(points) if len(points) else 0
    rows = np.column_stack([points, np.broadcast_to(labels, len(points)) * side])
    index = groups(len(rows), *KDTree(rows).query_pairs(WELD * side, output_type="ndarray").T)
    return points[np.unique(index, return_index=True)[1]], index


@dataclass(frozen=True, eq=False)
class Mesh:
    """Coloured triangles. Each operation gives a new mesh, and ``a + b`` holds both."""

    vertices: ArrayLike
    """(V, 3) points."""
    faces: ArrayLike
    """(T, 3) vertex indices, anticlockwise seen from outside."""
    color: Any = "silver"
    """One matplotlib colour, or one for each triangle."""
    background: Any = "white"
    tones: tuple[str, ...] | None = DAYLIGHT
    """The light on faces that look along +x, +y and +z, as ``#rrggbb``; None for no shading."""
    camera: Camera | Floats | None = None
    """Its best view, or that view's right, up and backward directions. By default, isometric."""
    shading: MeshShading | None = None
    """The three `tones`; those with dark lines on its creases; its `light`; or an engraving.
    By default it is lit if it has a light, and otherwise flat."""
    light: Light | None = None
    """The light for lit shading. By default a sun high on the camera's left."""
    true_to_size: bool = False
    """Whether it is in millimetres, and would be wrong at any other size."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "background", for_matplotlib(self.background))
        if self.shading is not None:
            check_choice("shading", self.shading, get_args(MeshShading))

    @property
    def _colors(self) -> Floats:
        """(T, 4): each triangle's colour and alpha, unshaded."""
        count = len(np.asarray(self.faces))
        given = each_color(self.color)
        if count and len(given) not in (1, count):
            raise ValueError(
                f"color: give one colour, or one for each of the {count:,} triangles, "
                f"not {len(given):,}"
            )
        return np.resize(given, (count, 4))

    @property
    def triangles(self) -> Floats:
        return np.asarray(self.vertices, float)[np.asarray(self.faces, int)]

    @property
    def normals(self) -> Floats:
        a, b, c = self.triangles.transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)

    @property
    def view(self) -> Floats:
        """The camera's directions, each of length 1."""
        camera = Camera.isometric() if self.camera is None else self.camera
        return camera.axes if isinstance(camera, Camera) else np.asarray(camera)

    def lit_colors(self, brightness: Floats | float = 1.0, normals: Floats | None = None) -> Floats:
        """(T, 4): each triangle's sRGB colour and alpha, as shaded and times `brightness`.

        With (T, 3) `normals`, it is shaded as if those were its own.
        """
        normals = self.normals if normals is None else normals
        colors = self._colors
        if self.shading == "lit" or (self.light and not self.shading):
            sun = self.light or Light(np.degrees(np.arctan2(*self.view[0, 1::-1])) - 40)
            light = sun.mixed((normals @ sun.direction).clip(0), 0.45 + 0.25 * normals[:, 2])
        elif self.tones:
            light = (normals**2 * np.where(normals > 0, 1, UNDERSIDE)) @ linear(self.tones)
        elif np.all(brightness == 1):
            return colors
        else:
            light = np.ones(3)
        colors[:, :3] = to_srgb(to_linear(colors[:, :3]) * light * brightness)
        return colors

    def seen(self) -> tuple[Floats, Floats]:
        """The triangles that face the camera, as right, up and nearness; and their colours."""
        camera = self.camera
        if isinstance(camera, Camera):
            seen = camera.seen(self.triangles)
            focal_length = camera.focal_length
        else:
            seen = self.triangles @ np.transpose(isometric() if camera is None else camera)
            focal_length = np.inf
        (a, b), (c, d) = (seen[:, 1:, :2] - seen[:, :1, :2]).transpose(1, 2, 0)
        facing = a * d - b * c > 1e-6 * np.hypot(a, b) * np.hypot(c, d)
        seen = seen[facing]
        colors = self.lit_colors()[facing]
        if self.shading != "outlined" or not len(seen):
            return seen, colors
        lines = crease_lines(seen, self.normals[facing], focal_length)
        return np.vstack([seen, lines]), np.vstack([colors, np.tile(INK, (len(lines), 1))])

    @property
    def bounds(self) -> Bounds | None:
        """What a camera in perspective takes in. Any other is fitted to the mesh."""
        return (-1, -1, 1, 1) if isinstance(self.camera, Camera) and self.camera.fov else None

    def drawing(self) -> Drawing:
        """What shows of the triangles that face the camera. Very many are only sorted by depth."""
        from .hiding import visible

        if self.shading == "ink":
            return self._engraving()
        seen, colors = self.seen()
        if len(seen) <= EXACT_UP_TO:
            return Drawing([visible(seen, colors)], self.background, self.bounds)
        order = seen[..., 2].mean(axis=1).argsort(kind="stable")
        return Drawing([Polygons(seen[order, :, :2], colors[order])], self.background, self.bounds)

    def _engraving(self) -> Drawing:
        """Each connected patch that faces roughly one way is outlined, and hatched as if flat."""
        from .engraving import Engraver, Facets

        triangles = self.triangles
        camera = self.camera
        seen = camera.seen(triangles) if isinstance(camera, Camera) else triangles @ self.view.T
        seen = seen * INK_STEPS / np.ptp(seen[..., :2], axis=(0, 1)).max()
        normals = unit(np.rint(1.2 * self.normals))
        facing = unique_rows(normals)[1]
        corners = welded(triangles.reshape(-1, 3), facing.repeat(3))[1].reshape(-1, 3)
        patches = groups(corners.size, corners[:, [0, 0]].ravel(), corners[:, 1:].ravel())
        facets = Facets(seen, normals, patches[corners[:, 0]], np.ones(len(seen)))
        bounds = bounds_around(seen[..., :2].reshape(-1, 2))
        paper = each_color(self.background, 1)[0]
        is_on_dark = bool(paper[3]) and is_dark(hex_color(paper[:3]))
        engraver = Engraver(bounds, self.view, "#f4f1ea" if is_on_dark else "#22222a", is_on_dark)
        return Drawing(engraver.layers(facets), self.background, bounds)

    def mapped(self, function: Callable[[Floats], ArrayLike]) -> "Mesh":
        """A copy with its vertices, as one (V, 3) array, sent through `function`.

        A mirror is allowed.
        """
        points = finite_array("vertices", self.vertices)
        moved = finite_array("function", function(points.copy()))
        if moved.shape != points.shape:
            raise ValueError(f"function: given {points.shape}, it returned {moved.shape}")
        if not len(points):
            return self
        probe = points[len(points) // 2] + 1e-4 * (np.ptp(points) or 1) * np.tri(4, 3, -1)
        mirrors = np.linalg.det(np.diff(function(probe), axis=0)) < 0
        return replace(
            self, vertices=moved, faces=np.asarray(self.faces)[:, :: -1 if mirrors else 1]
        )

    def moved(self, x: float, y: float, z: float = 0.0) -> "Mesh":
        """Shifted by `x`, `y` and `z`, in its own units."""
        return self.mapped(lambda points: points + finite_array("x, y and z", (x, y, z)))

    def scaled(self, factor: ArrayLike) -> "Mesh":
        """A copy that is scaled about the origin, by one `factor` or one for each axis."""
        return self.mapped(lambda points: points * finite_array("factor", factor))

    def rotated(self, degrees: float, axis: ArrayLike = (0, 0, 1)) -> "Mesh":
        """A copy that is turned by `degrees` about the origin, anticlockwise as seen from the
        tip of the `axis`."""
        from scipy.spatial.transform import Rotation

        axis = finite_array("axis", axis)
        if axis.shape != (3,) or not axis.any():
            raise ValueError("axis: give a direction, such as (0, 0, 1)")
        turn = axis / np.linalg.norm(axis) * np.radians(finite_number("degrees", degrees))
        return self.mapped(lambda points: points @ Rotation.from_rotvec(turn).as_matrix().T)

    def repeated(self, places: ArrayLike) -> "Mesh":
        """A copy moved to each of the (N, 3) `places`."""
        points = np.asarray(self.vertices, float)
        faces = np.asarray(self.faces, int)
        shifts = finite_array("places", places).reshape(-1, 1, 3)
        firsts = len(points) * np.arange(len(shifts))[:, None, None]
        return replace(
            self,
            vertices=(points + shifts).reshape(-1, 3),
            faces=(faces + firsts).reshape(-1, 3),
            color=np.tile(self._colors, (len(shifts), 1)),
        )

    def __add__(self, other: "Mesh") -> "Mesh":
        """Both meshes, with this one's background and camera.

        If their `shading` differs, each one's light and shade become part of its colours.
        """
        if not isinstance(other, Mesh):
            return NotImplemented
        alike = all(getattr(self, n) == getattr(other, n) for n in ("tones", "shading", "light"))
        colors = [mesh._colors if alike else mesh.lit_colors() for mesh in (self, other)]
        faces = np.asarray(other.faces, int) + len(np.asarray(self.vertices))
        both = replace(
            self,
            vertices=np.vstack([self.vertices, other.vertices]),
            faces=np.vstack([self.faces, faces]),
            color=np.vstack(colors),
        )
        return both if alike else replace(both, tones=None, shading="flat")

    def __radd__(self, nothing: int) -> "Mesh":
        """Adding a mesh to 0 gives the mesh, so that `sum` works."""
        return self if nothing == 0 else NotImplemented


# Lines along a mesh's creases and its outline, as thin triangles that lie just before it.

INK = 0.133, 0.133, 0.165, 1.0
WIDTH = 0.005
"""A line's width, as a share of the mesh's longer side on the screen."""
SMOOTH = np.cos(np.radians(25))
"""Faces whose normals agree better than this get no line between them."""
LIFT = 2.5
"""In widths: how far a line is brought forward, so that a steep face beside it does not hide it."""


def crease_lines(seen: Floats, normals: Floats, focal_length: float) -> Floats:
    """Triangles like those `seen`, which face the camera and have these `normals` in space."""
    side = np.ptp(seen[..., :2], axis=(0, 1)).max()
    first, corner = unique_rows(np.rint(seen.reshape(-1, 3) / (1e-6 * side)))
    corner = corner.reshape(-1, 3)
    normals = normals.repeat(3, axis=0)
    pairs = np.sort(np.dstack([corner, np.roll(corner, 1, axis=1)]).reshape(-1, 2))
    once, edge = unique_rows(pairs)
    pairs = pairs[once]
    summed = np.zeros((len(pairs), 3))
    np.add.at(summed, edge, normals)
    # Two unit normals at a cosine c add up to a squared length of 2 + 2c, and one alone to 1.
    lined = (summed**2).sum(axis=1) < 2 + 2 * SMOOTH
    width = WIDTH * side
    # An outline goes outside its face, which is steep and would hide it. At a crease these cancel.
    outward = unit(np.cross(seen - np.roll(seen, 1, axis=1), (0, 0, 1))).reshape(-1, 3)
    aside = np.zeros_like(summed)
    np.add.at(aside, edge, 0.45 * width * outward)
    ends = seen.reshape(-1, 3)[first[pairs[lined]]] + aside[lined, None]
    ends[..., 2] += LIFT * width * (1 if np.isinf(focal_length) else ends[..., 2] / focal_length)
    along = width / 2 * unit((ends[:, 1] - ends[:, 0]) * (1, 1, 0))
    left = np.cross((0, 0, 1), along)
    start = ends[:, 0] - 0.6 * along
    end = ends[:, 1] + 0.6 * along
    corners = start - left, end - left, end + left, start - left, end + left, start + left
    return np.stack(corners, axis=1).reshape(-1, 3, 3)


def arrays_of(solid: Any) -> tuple[Floats, Ints]:
    """The vertices and the triangles of a manifold3d solid."""
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties[:, :3]), mesh.tri_verts.astype(int)


class Orbit(NamedTuple):
    """How to walk round a mesh, so that it is whole from every side."""

    center: Floats
    reach: float
    """The radius of a ball that holds it."""
    away: float
    """The distance from the centre to the eye."""
    fov: float | None

    @staticmethod
    def round(mesh: Mesh) -> "Orbit":
        axes = mesh.view
        seen = mesh.triangles.reshape(-1, 3) @ axes.T
        middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
        reach = 1.03 * (float(np.linalg.norm(seen - middle, axis=1).max()) or 1.0)
        fov = mesh.camera.fov if isinstance(mesh.camera, Camera) else None
        away = reach / np.sin(np.radians(fov / 2)) if fov else 2 * reach
        if isinstance(mesh.camera, Camera) and mesh.camera.place is not None:
            # An illusion in perspective holds only from there.
            eye = axes @ mesh.camera.place
            away = eye[2] - middle[2]
            middle[:2] = eye[:2]
        return Orbit(middle @ axes, reach, float(away), fov)
