"""Decals: lines of type and small pictures, as draws to lay over a scene's finished sRGB pass.

They are placed in the units of the scene's ``bounds``.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..arrays import Floats, Raster
from ..geometry.outlines import Bounds
from .page import Line
from .scene import QUAD, Draw, Glsl, Texture

LARGEST = 8192
FINER = 2
"""Texels along a pixel of the picture."""


class Decal(NamedTuple):
    """A small picture, and its place on the scene."""

    pixels: Image.Image
    corners: Floats
    """The corners, in the order of QUAD."""


def quad_around(box: Bounds) -> Floats:
    """Its four corners, in the order of QUAD."""
    return np.where(QUAD < 0, box[:2], box[2:])


def _texels(box: Bounds, scale: float) -> tuple[int, int]:
    sides = np.subtract(box[2:], box[:2])
    width, height = (
        max(1, math.ceil(n)) for n in sides * min(FINER * scale, LARGEST / sides.max())
    )
    return width, height


def pictured(pixels: Raster, box: Bounds, scale: float) -> Decal:
    """A decal of `pixels` that fills a `box`. `scale` is the picture's pixels to a unit."""
    return Decal(Image.fromarray(pixels).resize(_texels(box, scale)), quad_around(box))


def lettered(line: Line, scale: float) -> Decal:
    """A decal of a `line` of type. `scale` is the picture's pixels to a unit."""
    from matplotlib.backends.backend_agg import RendererAgg
    from matplotlib.colors import to_rgba
    from matplotlib.transforms import Affine2D, Bbox, BboxTransform

    outline = line.font.outline(line.text, line.levels)
    points = np.asarray(outline.vertices) if len(outline) else np.zeros((1, 2))
    ink = Bbox([points.min(axis=0), points.max(axis=0)])
    box = ink.padded(2 / (scale * line.size))
    edges = box.x0, box.y0, box.x1, box.y1
    width, height = _texels(edges, scale * line.size)
    renderer = RendererAgg(width, height, 72)  # type: ignore[no-untyped-call]
    pen = renderer.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(False)
    onto = BboxTransform(box, Bbox.from_bounds(0, 0, width, height))
    renderer.draw_path(pen, outline, onto, to_rgba(line.color))  # type: ignore[no-untyped-call]
    place = Affine2D().scale(line.size).rotate_deg(line.angle).translate(*line.at)
    pixels = Image.fromarray(np.array(renderer.buffer_rgba()))  # type: ignore[no-untyped-call]
    return Decal(pixels, place.transform(quad_around(edges)))


def laid(decals: Iterable[Decal]) -> tuple[list[Draw], dict[str, Texture]]:
    """The draws that lay the `decals` over a pass, and the textures that they read."""
    shaders = Glsl.bundled("lib/decal.frag"), Glsl.bundled("lib/placed.vert")
    draws = []
    textures = {}
    for number, (pixels, corners) in enumerate(decals):
        name = f"decal_{number}"
        textures[name] = Texture(np.asarray(pixels.convert("RGBa")), mipmaps=True)
        vertices = {"place": corners, "corner": QUAD}
        draws.append(Draw(*shaders, vertices, inputs={"decal": name}, blend=True))
    return draws, textures
