"""Runs a scene in OpenGL: loads it onto the graphics card, and renders it a tile at a time.

Up to 16 scenes stay on the card, under a budget that is half the cache's.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Raster
from ..cache import CACHE, Cache
from ..forms.page import pixels_in
from ..forms.scene import Draw, Glsl, Inset, Pass, Scene, Texture, table_texture
from ..progress import progress
from ..read.pixels import with_alpha_multiplied
from ..read.sizes import Size
from .context import context, on_gl_thread
from .glsl import ShaderError, expand, join, locate

# A scene's programs, buffers, textures and targets on the graphics card. For the GL thread.

NUMBER_TYPES = {"f": "f4", "i": "i4", "I": "u4"}


@lru_cache(32)
def program(vertex: Glsl, fragment: Glsl) -> moderngl.Program:
    """The two shaders, compiled and linked."""
    vertex_lines = expand(vertex)
    fragment_lines = expand(fragment)
    try:
        return context().program(join(vertex_lines), join(fragment_lines))
    except moderngl.Error as error:
        log = str(error)
        raise locate(log, vertex_lines if "vertex_shader\n" in log else fragment_lines) from None


def set_uniforms(program: moderngl.Program, values: Mapping[str, ArrayLike]) -> None:
    """Set every uniform that the program uses; one without a value would keep a stale one."""
    for name in program:
        uniform = program[name]
        if not isinstance(uniform, moderngl.Uniform):
            continue
        if name not in values:
            raise ShaderError(f"the shader uses the uniform {name!r}, which was given no value")
        value = np.asarray(values[name], NUMBER_TYPES[uniform.fmt[-1]])  # type: ignore[attr-defined]
        if uniform.matrix and value.ndim > 1:  # type: ignore[attr-defined]
            value = value.swapaxes(-1, -2)  # GLSL stores a matrix by columns
        elif value.ndim > 1 or uniform.array_length > 1:
            # A driver drops the end of an array that the shader never reads.
            value = value[: uniform.array_length] if value[0].size == uniform.dimension else value
        wanted = uniform.dimension * uniform.array_length
        if value.size != wanted:
            raise ShaderError(f"the uniform {name!r} takes {wanted} numbers, not {value.size}")
        uniform.write(value.tobytes())


GL_RGBA8 = 0x8058
GL_SRGB8_ALPHA8 = 0x8C43
GL_SAMPLER_2D = 0x8B5E
SAMPLES = 4  # all that WebGL2 guarantees
CORNERS_AT_ONCE = 3_000_000
"""Mesa's software driver would queue gigabytes of triangles, and crash where it has no room."""
FEWEST_TRIANGLES = 64
"""An instance of no more than these is drawn whole, so that blended ones stay in order."""


@dataclass(frozen=True)
class Framebuffers:
    canvas: moderngl.Framebuffer
    """Drawn into."""
    resolved: moderngl.Framebuffer
    """Read from; the canvas itself unless that is multisampled."""
    texture: moderngl.Texture


class LoadedScene:
    """A scene on the graphics card, ready to draw tiles of one size."""

    def __init__(self, scene: Scene, tile: Size, still: bool) -> None:
        self.scene = scene
        self.tile = tile
        self.still = still
        self.nbytes = 0
        """About how much of the graphics card's memory its targets take."""
        self.frame: tuple[Size, float] | None = None
        """The size and time for which its fixed squares were last drawn."""
        self._gl = context()
        self._textures = {name: self._upload(name, one) for name, one in scene.textures.items()}
        self._buffers: dict[tuple[int, str], moderngl.Buffer] = {}
        self._settled: dict[Pass, ArrayLike] = {}
        """The passes that need not be drawn again, each with the tile that it holds."""
        self._surfaces = {step: self._surface(step) for step in scene.passes}
        self._geometry = {draw: self._arrays(draw) for step in scene.passes for draw in step.draws}
        owned = {one: name for draw in self._geometry for name, one in draw.textures.items()}
        self._owned = {one: self._upload(name, one) for one, name in owned.items()}

    def set_texture(self, name: str, texture: Texture) -> None:
        """Replace a texture that changes from frame to frame, but keeps its size."""
        if name in self._textures:
            self._textures[name].write(np.ascontiguousarray(texture.pixels[::-1]))
        else:
            self._textures[name] = self._upload(name, texture)

    def run(self, step: Pass, uniforms: Mapping[str, ArrayLike]) -> None:
        is_settled = step.once or np.greater_equal(uniforms["time"], step.settles)
        if is_settled and self._settled.get(step) == uniforms["tile_box"]:
            return
        surface = self._surfaces[step]
        self._textures[step.name] = surface.texture  # passes of one name take turns
        surface.canvas.use()
        surface.canvas.depth_mask = True
        surface.canvas.clear()
        shared = {**self.scene.uniforms, **uniforms, "target_size": surface.canvas.size}
        for draw in step.draws:
            surface.canvas.depth_mask = draw.depth_write
            self._draw(draw, shared)
        if surface.resolved is not surface.canvas:
            self._gl.copy_framebuffer(surface.resolved, surface.canvas)
        self._settled[step] = uniforms["tile_box"] if is_settled else ()

    def read(self, step: Pass) -> Raster:
        surface = self._surfaces[step].resolved
        pixels = np.empty((surface.height, surface.width, 4), np.uint8)
        surface.read_into(pixels, components=4)
        return pixels[::-1]

    def _draw(self, draw: Draw, shared: Mapping[str, ArrayLike]) -> None:
        geometry = self._geometry[draw]
        units: dict[str, int] = {}
        textures = self._textures | {name: self._owned[one] for name, one in draw.textures.items()}
        for name in geometry.program:
            is_sampler = getattr(geometry.program[name], "gl_type", None) == GL_SAMPLER_2D
            texture = textures.get(draw.inputs.get(name, name))
            if is_sampler and texture:
                texture.use(units.setdefault(name, len(units)))
        set_uniforms(geometry.program, {**shared, **draw.uniforms, **units})
        switches = moderngl.DEPTH_TEST * draw.depth_test | moderngl.BLEND * draw.blend
        self._gl.enable_only(switches | moderngl.CULL_FACE * draw.cull)
        corners = len(next(iter(draw.vertices.values())))
        corners = corners if draw.triangles is None else np.size(draw.triangles)
        instances = min(map(len, draw.instances.values()), default=1)
        at_once = 3 * max(CORNERS_AT_ONCE // 3 // max(instances, 1), FEWEST_TRIANGLES)
        for first in range(0, corners, at_once):
            if first:
                self._gl.finish()
            count = min(at_once, corners - first)
            geometry.render(vertices=count, first=first, instances=instances)

    def _upload(self, name: str, source: Texture) -> moderngl.Texture:
        height, width = source.pixels.shape[:2]
        limit = self._gl.info["GL_MAX_TEXTURE_SIZE"]
        if max(width, height) > limit:
            raise ValueError(
                f"{name}: {width}×{height} px is past this driver's {limit}; shrink it"
            )
        rows = source.pixels[::-1]
        if rows.dtype != np.uint8:
            numbers = np.ascontiguousarray(rows, "f4")
            parts = numbers.size // (width * height)
            texture = self._gl.texture((width, height), parts, numbers, dtype="f4")
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
            return texture
        texture = self._color((width, height), source.srgb)
        texture.write(np.ascontiguousarray(rows))
        texture.repeat_x = texture.repeat_y = source.repeat
        if source.mipmaps:
            texture.build_mipmaps()
        if source.nearest:
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture

    def _color(self, size: Size, srgb: bool, samples: int = 0) -> moderngl.Texture:
        layout = GL_SRGB8_ALPHA8 if srgb else GL_RGBA8
        return self._gl.texture(size, 4, samples=samples, internal_format=layout)

    def _surface(self, step: Pass) -> Framebuffers:
        target = step.target
        width, height = (target.side, target.side) if target.side else self.tile
        scale = target.still_scale if self.still else 1
        size = width * scale, height * scale
        samples = SAMPLES if target.multisample else 0
        self.nbytes += 4 * math.prod(size) * (1 + 2 * samples)
        depth = None
        if any(draw.depth_test for draw in step.draws):
            depth = self._gl.depth_renderbuffer(size, samples=samples)
        texture = self._textures[step.name] = self._color(size, target.srgb)
        texture.repeat_x = texture.repeat_y = False
        color = self._color(size, target.srgb, samples) if samples else texture
        canvas = self._gl.framebuffer([color], depth)
        resolved = self._gl.framebuffer([texture]) if samples else canvas
        return Framebuffers(canvas, resolved, texture)

    def _arrays(self, draw: Draw) -> moderngl.VertexArray:
        shaders = program(draw.vertex, draw.fragment)
        content = []
        for attributes, rate in ((draw.vertices, ""), (draw.instances, "/i")):
            for name, rows in attributes.items():
                if shaders.get(name, None) is not None and len(rows):
                    layout = f"{np.size(rows) // len(rows)}f{rate}"
                    content.append((self._buffer(rows, "f4"), layout, name))
        indices = None if draw.triangles is None else self._buffer(draw.triangles, "u4")
        return self._gl.vertex_array(shaders, content, index_buffer=indices)

    def _buffer(self, rows: ArrayLike, kind: str) -> moderngl.Buffer:
        """Draws that share an array share its buffer."""
        key = (id(rows), kind)
        if key not in self._buffers:
            self._buffers[key] = self._gl.buffer(np.ascontiguousarray(rows, kind))
            if self._gl.error == "GL_OUT_OF_MEMORY":  # drawing from it would crash the driver
                raise MemoryError("the OpenGL driver has no room for this scene's geometry")
        return self._buffers[key]


# Renders a scene at any size, a tile at a time.

MOST_SCENES = 16
LOADED_SCENES = Cache(CACHE.budget / 2, MOST_SCENES)
"""The latest scenes stay on the graphics card, so that their next tiles upload nothing."""


def render_scene(
    scene: Scene, size: Size, time: float | None = None, tile: int | None = None
) -> Raster:
    width, height = size
    # A film is not supersampled as a still is, so its tiles can be that much larger.
    enlargement = 1 if time is None else max(step.target.still_scale for step in scene.passes)
    tile = tile or scene.tile * enlargement
    across, down = (math.ceil(side / math.ceil(side / tile)) for side in size)
    picture = np.empty((height, width, 4), np.uint8)
    changing = {name: _inset_texture(inset, size, time) for name, inset in scene.insets.items()}
    network = scene.oscillators
    if network:
        changing["phases"] = table_texture(network.phases_at(scene.still if time is None else time))
    corners = list(product(range(0, height, down), range(0, width, across)))
    for top, left in progress(corners, "tile"):
        box = left, height - top - down, across, down
        pixels = on_gl_thread(_draw_tile, scene, size, time, changing, box)
        picture[top : top + down, left : left + across] = pixels[: height - top, : width - left]
    return picture


def _inset_texture(inset: Inset, size: Size, time: float | None) -> Texture:
    own_size = pixels_in((size[0] * inset.share[0], size[1] * inset.share[1]), 1)
    return Texture(with_alpha_multiplied(render_scene(inset.scene, own_size, time)))


def _draw_tile(
    scene: Scene,
    size: Size,
    time: float | None,
    changing: Mapping[str, Texture],
    box: tuple[int, int, int, int],
) -> Raster:
    """The part of the picture in a `box`: its left, bottom, width and height."""
    settings = scene, box[2:], time is None
    loaded = LOADED_SCENES.get(LoadedScene, (size, *settings), lambda: LoadedScene(*settings))
    context().gc()
    time = scene.still if time is None else time
    active = [step for step in scene.passes if step.active[0] <= time < step.active[1]]
    uniforms: dict[str, ArrayLike] = {"resolution": size, "time": time}
    is_new_frame = loaded.frame != (size, time)
    loaded.frame = None  # until this tile has been drawn without an error
    if is_new_frame:
        for name, texture in changing.items():
            loaded.set_texture(name, texture)
    for step in active:
        if step.target.side is None:
            loaded.run(step, uniforms | {"tile_box": box})
        elif is_new_frame:
            loaded.run(step, uniforms | {"tile_box": (0, 0, *size)})
    loaded.frame = size, time
    return loaded.read(active[-1])
