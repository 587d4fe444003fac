"""The whole map as a closed solid, to turn in 3D or to print."""

import numpy as np

from ..engine.color.palette import Palette
from ..engine.color.spaces import to_linear, to_srgb
from ..engine.forms.camera import Camera
from ..engine.forms.mesh import Mesh, grid_faces
from ..engine.geometry.functions import smoothstep, unit
from .land import Land

GRID_SIDE = 220
"""The number of vertices along the map's longer side."""
BASE_THICKNESS = 0.03
"""The thickness under the lowest point, as a share of the map's longer side."""
WATER = (0.1, 0.3, 0.42)
STONE = (0.33, 0.3, 0.27)
SUN = unit((-1, 0.6, 0.7))
"""The direction of the light that is painted onto the block: from the west-north-west."""


def block(land: Land, colors: Palette) -> Mesh:
    """The land with four walls and a floor, painted by its height and slope."""
    from scipy.ndimage import zoom

    sides = GRID_SIDE * land.extent[::-1] / land.extent.max()
    shape = np.maximum(2, np.rint(sides)).astype(int)
    z = zoom(land.heights, shape / land.heights.shape, order=1, mode="nearest")
    z = np.maximum(z, land.water)
    y, x = np.meshgrid(*(np.linspace(0, 1, side) for side in z.shape), indexing="ij")
    top = np.dstack([land.to_meters(np.dstack([x, y])), z]).reshape(-1, 3)
    grid = np.arange(z.size).reshape(z.shape)
    rim = np.concatenate([grid[:-1, 0], grid[-1, :-1], grid[:0:-1, -1], grid[0, :0:-1]])
    base = np.vstack([top[rim], (0, 0, 0)])
    base[:, 2] = z.min() - BASE_THICKNESS * land.extent.max()
    low = z.size + np.arange(len(rim))
    middle = np.full(len(rim), z.size + len(rim))
    next_rim = np.roll(rim, -1)
    next_low = np.roll(low, -1)
    skirt = (rim, low, next_low), (rim, next_low, next_rim), (middle, next_low, low)
    faces = np.vstack([grid_faces(*z.shape)[:, ::-1], *map(np.column_stack, skirt)])
    vertices = np.vstack([top, base])
    uncolored = Mesh(vertices, faces)
    height = uncolored.triangles[..., 2].mean(axis=1)
    normals = uncolored.normals
    up = ((height - land.relief[0]) / np.ptp(land.relief)).clip(0, 1)
    paint = to_linear(colors(0.45 + 0.3 * up, 0.8))
    paint += smoothstep(0.85, 0.65, normals[:, 2:]) * (STONE - paint)
    paint[(height < land.water + 1e-3) & (normals[:, 2] > 0.5)] = WATER
    light = 0.3 + 0.95 * (normals @ SUN).clip(0)[:, None]
    return Mesh(vertices, faces, to_srgb(paint * light), colors.ground, None, Camera(20, 32).axes)
