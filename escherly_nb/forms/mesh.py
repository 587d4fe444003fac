"""The mesh form: coloured triangles with z up, and the isometric camera that sees them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..color.spaces import linear, to_linear, to_srgb
from ..core.arrays import Floats, Ints
from .drawing import Drawing, Polygons

DAYLIGHT = ("#cbcbcb", "#999999", "#ffffff")
UNDERSIDE = 0.55
"""The share of its axis's tone that a face gets when it looks along −x, −y or −z."""
EXACT_UP_TO = 20_000


def isometric(orbit: float = 0.0) -> Floats:
    """The camera's right, up and backward directions as rows, `orbit` degrees round from (1, 1, 1).

    The rows have length √(3/2), so that at orbit 0 a unit step is one unit long on the screen.
    """
    cos, sin = np.cos(np.radians(orbit)), np.sin(np.radians(orbit))
    axes = np.array([[-1, 1, 0], [-1, -1, 2], [1, 1, 1]]) / np.sqrt([[2], [6], [3]])
    return np.asarray(np.sqrt(1.5) * axes @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def grid_faces(rows: int, columns: int) -> Ints:
    """Two for each cell of a grid of vertices: anticlockwise if rows go up and columns right."""
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    return np.reshape(corner + np.array([[0, 1, columns], [1, columns + 1, columns]]), (-1, 3))


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: ArrayLike
    """(V, 3)."""
    faces: ArrayLike
    """(T, 3) vertex indices, anticlockwise seen from outside."""
    color: Any = "silver"
    """One matplotlib colour, or one for each triangle."""
    background: Any = "white"
    tones: tuple[str, ...] | None = DAYLIGHT
    """The light on faces that look along +x, +y and +z, as ``#rrggbb``; None if it is lit."""
    camera: Floats | None = None
    """The right, up and backward directions of its best view, as rows; by default isometric."""

    @property
    def triangles(self) -> Floats:
        return np.asarray(np.asarray(self.vertices, float)[np.asarray(self.faces, int)])

    @property
    def normals(self) -> Floats:
        a, b, c = self.triangles.transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30))

    def lit_colors(self, brightness: Floats | float = 1.0) -> Floats:
        """Each triangle's sRGB colour and alpha under the flat, three-tone light."""
        from matplotlib.colors import to_rgba_array

        normals = self.normals
        colors = np.broadcast_to(to_rgba_array(self.color), (len(normals), 4)).copy()
        if self.tones:
            light = (normals**2 * np.where(normals > 0, 1, UNDERSIDE)) @ linear(self.tones)
            colors[:, :3] = to_srgb(to_linear(colors[:, :3]) * light * brightness)
        return colors

    @property
    def view(self) -> Floats:
        """The camera's directions, each of length 1."""
        return isometric() / np.sqrt(1.5) if self.camera is None else self.camera

    def drawing(self) -> Drawing:
        """What shows of the triangles that face the camera. Very many are only sorted by depth."""
        from .hiding import visible

        camera = isometric() if self.camera is None else self.camera
        facing = self.normals @ camera[2] > 1e-6
        seen, colors = self.triangles[facing] @ camera.T, self.lit_colors()[facing]
        if len(seen) <= EXACT_UP_TO:
            return Drawing([visible(seen, colors)], self.background)
        order = seen[..., 2].mean(axis=1).argsort(kind="stable")
        return Drawing([Polygons(seen[order, :, :2], colors[order])], self.background)
