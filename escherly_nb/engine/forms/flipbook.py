"""Meshes, drawings and rasters as scenes, so that they render on the GPU and in a browser."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats, Raster
from ..color.spaces import to_linear
from ..geometry.outlines import Bounds, bounds_around, corners_of
from ..progress import progress
from ..read.pixels import with_alpha_multiplied
from ..read.sizes import Size, size_of
from .drawing import Drawing, Polygons, each_color
from .mesh import Mesh, Orbit
from .page import pixels_in
from .scene import Draw, Glsl, Pass, Scene, Target, Texture, backdrop
from .visibility import Visibility, resized

FLIPBOOK_FPS = 15
STRIP_SIDE = 4096
MOST_STRIP_FRAMES = 100
FLIPBOOK_TRIANGLES = 200_000
"""A drawing or mesh that moves is played from frames, which hold at most so many in all."""
PROBE_SHARES = 0, 0.382, 0.809
"""A piece with no scene is taken to be still if it is the same at these shares of its film."""


def filmstrip(
    render: Callable[[Size, float], Raster],
    size: Size,
    seconds: float,
    repeats: bool = True,
    most: int = MOST_STRIP_FRAMES - 1,
) -> Scene:
    """Rasters made beforehand, which last so many `seconds`. With 0 seconds it is a still."""
    steps = min(max(1, round(seconds * FLIPBOOK_FPS)), most)
    count = steps if repeats else steps + 1  # so that it rests at its very end
    for_a_square = math.sqrt(count * size[1] / size[0])
    columns = min(count, math.ceil(for_a_square))
    rows = math.ceil(count / columns)
    shrink = min(1, STRIP_SIDE / max(columns * size[0], rows * size[1]))
    width, height = (max(1, int(side * shrink)) for side in size)
    strip = np.full((rows * height, columns * width, 4), 255, np.uint8)
    for number in progress(range(count), "frame"):
        top = number // columns * height
        left = number % columns * width
        frame = render((width, height), seconds * number / steps)
        strip[top : top + height, left : left + width] = with_alpha_multiplied(frame)
    uniforms = {"frames": (steps / (seconds or 1), count, repeats), "grid": (columns, rows)}
    passes = [Pass("picture", [Draw(Glsl.bundled("lib/filmstrip.frag"))])]

    def shows(visible: Visibility) -> dict[str, Visibility]:
        cells = resized(visible, pixels_in(size_of(visible), 1 / math.sqrt(columns)))
        return {"strip": np.tile(cells, (rows, columns))}

    textures = {"strip": Texture(strip, mipmaps=True)}
    return Scene(passes, uniforms, textures, moves=count > 1, shows=shows)


def flipbook_of(form_at: Callable[[float], Drawing | Mesh], seconds: float) -> Scene:
    """Plays a drawing or a mesh that may change over so many `seconds`."""
    forms = [form_at(share * seconds) for share in PROBE_SHARES]
    meshes = list(map(_as_mesh, forms))
    count = 1
    if not all(_look_alike(meshes[0], mesh) for mesh in meshes[1:]):
        triangles = max(np.size(mesh.faces) // 3 for mesh in meshes) or 1
        count = min(round(seconds * FLIPBOOK_FPS), FLIPBOOK_TRIANGLES // triangles)
    forms[1:] = [form_at(seconds * number / count) for number in range(1, count)]
    meshes[1:] = map(_as_mesh, forms[1:])
    frames = [corners_of(form.frame()) for form in forms if isinstance(form, Drawing)]
    return flipbook(meshes, seconds, bounds_around(np.vstack(frames), 0) if frames else None)


def _as_mesh(form: Drawing | Mesh) -> Mesh:
    return drawing_as_mesh(form) if isinstance(form, Drawing) else form


def _look_alike(one: Mesh, other: Mesh) -> bool:
    return (
        np.array_equal(one.triangles, other.triangles)
        and np.array_equal(one.lit_colors(), other.lit_colors())
        and np.array_equal(one.view, other.view)
    )


def flipbook(frames: Sequence[Mesh], seconds: float = 1.0, bounds: Bounds | None = None) -> Scene:
    """The meshes one after another for so many `seconds`, and then again. One alone is a still."""
    corners = np.concatenate([_corners(mesh, n) for n, mesh in enumerate(frames)], dtype="f4")
    places = corners if len(corners) else np.zeros((1, 3))
    uniforms = {
        "bounds": bounds or frames[0].bounds or bounds_around(places[:, :2]),
        "nearness": (places[:, 2].mean(), np.ptp(places[:, 2]) or 1),
        "frames": (len(frames) / seconds, len(frames)),
    }
    shaders = Glsl.bundled("lib/flipbook.frag"), Glsl.bundled("lib/flipbook.vert")
    vertices = {"place": corners[:, :4], "paint": corners[:, 4:]}
    spans = np.ptp(places[:, :3], axis=0).clip(1e-30)
    precision = {"place": (*spans / (2**15, 2**15, 2**22), 1), "paint": (2**-12,) * 4}
    draw = Draw(*shaders, vertices, depth_test=True, blend=True, precision=precision)
    draws = [draw] if len(corners) else []
    subject = Pass("subject", draws, Target(still_scale=2, multisample=True, srgb=True))
    passes = [subject, backdrop(frames[0].background)]
    return Scene(passes, uniforms, moves=len(frames) > 1, any_shape=True)


def turntable(mesh: Mesh) -> Scene:
    """A mesh with its light painted on, which a page's reader can turn."""
    center, reach, away, fov = Orbit.round(mesh)
    half = away * math.tan(math.radians(fov / 2)) / reach if fov else 1
    uniforms: dict[str, Any] = {"camera": mesh.view, "bounds": (-half, -half, half, half)}
    uniforms |= {"closeness": reach / away if fov else 0, "escherly_turn": (0, 0)}
    vertices = {
        "place": (mesh.triangles.reshape(-1, 3) - center) / reach,
        "paint": to_linear(mesh.lit_colors()[:, :3]).repeat(3, axis=0),
    }
    shaders = Glsl.bundled("lib/flipbook.frag"), Glsl.bundled("lib/turntable.vert")
    precision = {"place": (2**-13,) * 3, "paint": (2**-9,) * 3}
    draw = Draw(*shaders, vertices, depth_test=True, precision=precision)
    subject = Pass("subject", [draw], Target(still_scale=2, multisample=True, srgb=True))
    return Scene([subject, backdrop(mesh.background)], uniforms, moves=False, any_shape=True)


def _corners(mesh: Mesh, frame: int) -> Floats:
    """A row for each corner: its place, its frame and its paint. Translucent triangles go last."""
    seen, colors = mesh.seen()
    order = np.lexsort([seen[..., 2].mean(axis=1), colors[:, 3] < 1])
    light = to_linear(colors[:, :3]) * colors[:, 3:]
    shared = np.column_stack([np.full(len(seen), frame), light, colors[:, 3]])
    return np.hstack([seen[order].reshape(-1, 3), shared[order].repeat(3, axis=0)])


def drawing_as_mesh(drawing: Drawing) -> Mesh:
    """Flat triangles seen from above, each shape a little higher than the one before."""
    from ..geometry.shapes import triangulated

    side = np.ptp(corners_of(drawing.frame()), axis=0).max()
    triangles = [np.empty((0, 3, 3))]
    count = 0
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
