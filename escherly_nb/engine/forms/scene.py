"""The scene form: shader passes as plain data, using only what WebGL2 guarantees.

A pass draws into a target that bears its name. A shader reads an earlier pass, a texture or a
uniform by declaring that name. The last active pass is the picture, in sRGB with straight alpha.

WebGL2 guarantees 16 attributes, 8-bit targets, 4 samples, clipping by ``discard``, and textures of
2,048 px; the player halves a larger one that has mipmaps. Linear light is stored in sRGB targets.
The tests compile each shader as WebGL2, and draw each piece again with ``pow``, ``sqrt``, ``clamp``
and ``smoothstep`` giving nonsense where GLSL leaves them undefined.

Pictures are drawn in tiles, so shaders work in the whole picture's coordinates, from
``lib/pixel.glsl``. A pass that is read at other pixels, such as a blur, has a fixed square target.

A software driver runs both sides of a branch, so what a piece never uses is left out with
`Glsl.defining`. Only ``discard`` skips work for some pixels.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, Raster
from ..color.spaces import linear, to_linear
from ..read.files import assets
from .drawing import Drawing, each_color

TABLE_ROW = 1024
QUAD = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]])
COVERING_TRIANGLE = np.array([[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]])


LONGEST = 86_400
"""The latest time of a still, in seconds. Oscillators must be stepped all the way to it."""
PackArray = Callable[[Any, str], dict[str, Any]]
"""Stores an array for the browser as a NumPy type, such as "f4", and gives its key and shape."""


class Oscillating(Protocol):
    """The oscillators that a scene carries. Shaders read their phases by ``lib/phases.glsl``."""

    def phases_at(self, time: float) -> Floats: ...

    def through(self, phases: Any, time: float) -> Self:
        """A copy of these oscillators that has these `phases` at `time`."""

    def packed(self, pack: PackArray, still: float | None) -> dict[str, Any]:
        """What the browser steps. With the time of a `still`, it need not step all the way."""


@dataclass(frozen=True)
class Glsl:
    """Shader text without a ``#version`` line, and the name that errors call it by."""

    text: str
    name: str = "source"
    prelude: "Glsl | None" = None
    """Text to put first, without shifting the line numbers in errors."""

    def defining(self, **constants: int) -> "Glsl":
        """A copy with `constants` as ``#define``s.

        A software driver runs both sides of an ``if``.
        """
        lines = "\n".join(f"#define {name} {int(value)}" for name, value in constants.items())
        return replace(self, prelude=Glsl(lines, "constants", self.prelude))

    @staticmethod
    @cache
    def bundled(name: str) -> "Glsl":
        """The shader of this `name` among Escherly's own, such as ``"lib/color.glsl"``."""
        return Glsl((assets("shaders") / name).read_text(encoding="utf-8"), name)


@dataclass(frozen=True, eq=False)
class Texture:
    pixels: Raster | Floats
    """RGBA bytes, or floats, one or four a texel, to read with ``texelFetch``. Top row first."""
    srgb: bool = False
    """Whether lookups turn sRGB into linear light."""
    repeat: bool = False
    mipmaps: bool = False
    nearest: bool = False
    """Whether a lookup gives the nearest texel, and not a blend of four."""

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]

    def __post_init__(self) -> None:
        if self.pixels.dtype != np.uint8 and (self.srgb or self.mipmaps):
            raise ValueError(
                f"pixels: srgb and mipmaps need RGBA bytes, not {self.pixels.dtype}; give uint8"
            )


class Painted(Texture):
    """A square drawing, in pixels, of one layer of opaque polygons. A browser paints it itself."""

    mipmaps = True

    def __init__(self, drawing: Drawing, side: int, rasterize: Callable[..., Raster]) -> None:
        self._rasterize = rasterize
        self.drawing = drawing
        self.side = side

    @property
    def size(self) -> tuple[int, int]:
        return self.side, self.side

    @cached_property
    def pixels(self) -> Raster:
        return self._rasterize(self.drawing, self.size)


@dataclass(frozen=True, eq=False)
class Draw:
    """Triangles through two shaders. By default, one triangle that covers the target."""

    fragment: Glsl
    vertex: Glsl = field(default_factory=lambda: Glsl.bundled("lib/cover.vert"))
    vertices: Mapping[str, Floats] = field(default_factory=lambda: {"corner": COVERING_TRIANGLE})
    """Attributes by name, one row for each vertex."""
    instances: Mapping[str, Floats] = field(default_factory=dict)
    """Attributes by name, one row for each instance."""
    triangles: Ints | None = field(default=None, kw_only=True)
    """Rows of three vertex numbers. Without them, each three vertices in turn are one."""
    uniforms: Mapping[str, ArrayLike] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The pass or texture that a sampler reads, where the two names differ."""
    depth_test: bool = False
    depth_write: bool = True
    blend: bool = False
    """Lay premultiplied colour over what is there, instead of replacing it."""
    cull: bool = field(default=False, kw_only=True)
    """Skip the triangles that face away, whose corners run clockwise in the picture."""
    textures: Mapping[str, Texture] = field(default_factory=dict)
    """The textures that it alone reads."""
    precision: Mapping[str, ArrayLike] = field(default_factory=dict)
    """For any of its attributes or textures: the step to which each column may be rounded on
    its way to a browser. The coarser it is, the less there is to send."""


@dataclass(frozen=True)
class Target:
    """An 8-bit RGBA surface, cleared to transparent black before its pass."""

    side: int | None = None
    """A fixed square, drawn whole: for blurs and whatever else reads its neighbours.
    With None the target follows the picture, a tile at a time."""
    still_scale: int = 1
    """In the finished still, its pixels along each pixel of the picture."""
    multisample: bool = False
    srgb: bool = False
    """Whether it holds linear light, stored as sRGB so that 8 bits are enough."""


@dataclass(frozen=True, eq=False)
class Pass:
    name: str
    draws: Sequence[Draw]
    target: Target = Target()
    active: tuple[float, float] = (-math.inf, math.inf)
    """It runs while ``start <= time < end``."""
    once: bool = False
    """Whether its fixed square is the same at every time, and so need not be drawn again."""
    settles: float = math.inf
    """The time from which it no longer changes, and so need not be drawn again."""
    rough: Sequence[Draw] | None = None
    """Quicker draws, which a slow browser uses while the picture is changing."""


@dataclass(frozen=True, eq=False)
class Scene:
    passes: Sequence[Pass]
    uniforms: Mapping[str, ArrayLike] = field(default_factory=dict)
    textures: Mapping[str, Texture] = field(default_factory=dict)
    still: float = 0.0
    """The time of the finished still."""
    oscillators: Oscillating | None = None
    tile: int = 1024
    """The longest side of a still that is drawn at once. Every tile runs through all the vertices
    again. A film's tiles are larger by the `still_scale` that they do without."""
    moves: bool = True
    """Whether it changes with time."""
    any_shape: bool = False
    """Whether it suits a picture of any shape, and not only the one that it was made for."""
    insets: Mapping[str, "Inset"] = field(default_factory=dict)
    """Other scenes, which shaders read by these names, as sRGB with premultiplied alpha."""
    shows: Callable[[Floats], Mapping[str, Floats]] | None = None
    """From the visibility of its picture, that of its textures and insets, by name. A saved page
    holds only their visible parts, and the whole of any that is not named."""
    pans: bool = False
    """Whether it goes on past its edges, so that a page's reader may drag and zoom it."""


@dataclass(frozen=True, eq=False)
class Inset:
    """A scene inside another. It keeps its own names, its oscillators and the time of its still."""

    scene: Scene
    share: tuple[float, float] = (1.0, 1.0)
    """Its width and height, as fractions of those of the picture that holds it."""


def table_texture(numbers: Floats | Ints) -> Texture:
    """A long list of numbers, or of rows of four, laid out as ``lib/table.glsl`` reads it."""
    row = np.shape(numbers)[1:]
    table = np.zeros((len(numbers) + -len(numbers) % TABLE_ROW, *row), np.float32)
    table[: len(numbers)] = numbers
    return Texture(table.reshape(-1, TABLE_ROW, *row)[::-1])


def premultiplied(background: Any) -> Floats:
    """A matplotlib colour, such as ``#rrggbb`` or ``"none"``, as linear light."""
    if isinstance(background, str) and re.fullmatch("#[0-9a-f]{6}", background):
        return np.append(linear([background]), 1)  # without waiting for matplotlib to load
    *color, alpha = each_color(background, 1)[0]
    return np.append(to_linear(color), 1) * alpha


def backdrop(background: Any) -> Pass:
    """The last pass of a scene whose pass "subject" stands on one plain colour."""
    uniforms = {"background": premultiplied(background)}
    return Pass("picture", [Draw(Glsl.bundled("lib/backdrop.frag"), uniforms=uniforms)])


def blurred(
    source: str, name: str, sigma: float, side: int, srgb: bool = False, once: bool = False
) -> list[Pass]:
    """Two passes that blur the fixed square `source`, by `sigma` of its width, into `name`."""

    def along(direction: tuple[float, float], source: str, name: str) -> Pass:
        reach = min(8, 1 + int(2 * sigma * side))
        shader = Glsl.bundled("lib/blur.frag").defining(REACH=reach)
        draw = Draw(shader, uniforms={"sigma": direction}, inputs={"source": source})
        return Pass(name, [draw], Target(side, srgb=srgb), once=once)

    return [along((sigma, 0), source, f"{name}_across"), along((0, sigma), f"{name}_across", name)]
