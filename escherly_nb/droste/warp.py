"""Pieces that show a map of the complex plane: a picture through it, or a grid through it."""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, SerializationInfo

from ..engine.arrays import Floats, Points, Raster
from ..engine.cache import cached
from ..engine.forms.drawing import Drawing, Strokes
from ..engine.forms.flipbook import filmstrip
from ..engine.forms.scene import Draw, Glsl, Pass, Scene
from ..engine.forms.visibility import CELLS, Visibility, resized
from ..engine.geometry.outlines import corners_of
from ..engine.jit import kernel
from ..engine.piece import Moving, Picture, Piece
from ..engine.piece.fields import BackgroundColor, Control, When
from ..engine.piece.timeline import Timeline, fitted_to_film, shared_timeline
from ..engine.read.sizes import Size, resolve_size, size_of
from ..engine.write.recipes import OWN_FUNCTION
from . import sources
from .formulas import Dual
from .maps import Map, as_map, exponent
from .mipmap import Mipmap, Texels, mean, mipmap, paint_in_bands, sample, word
from .sources import sampled

# What the pieces that show a map share: its field, its samples and its shader.


def _checked_map(value: Any) -> Map:
    if isinstance(value, dict) and OWN_FUNCTION in value:
        raise ValueError(
            f"this was your own function, {value[OWN_FUNCTION]}, which a recipe cannot hold; "
            "supply it with es.load(path, map=...)"
        )
    return as_map(value)


def _record_map(chain: Map, info: SerializationInfo) -> Any:
    if chain.written:
        return chain.text
    # In memory, different functions must make different recipes, since those decide equality.
    return {OWN_FUNCTION: chain.text} | ({} if info.context else {"id": list(map(id, chain.steps))})


MapField = Annotated[Any, PlainValidator(_checked_map), PlainSerializer(_record_map)]


class Mapped(Moving):
    """A subclass has the field `map`, a `raster`, and a shader that does the same."""

    @property
    def _map(self) -> Map:
        return as_map(dict(self)["map"])

    def timeline(self) -> Timeline:
        """A formula of t gets 2π seconds, in which exp(i*t) goes once round."""
        return Timeline(math.tau, loop_start=0) if self._map._moves else super().timeline()

    def scene(self, size: Size) -> Scene:
        """Your own function cannot become a shader, so its scene is a still."""
        if not self._map._is_formula:
            return filmstrip(lambda size, _: self.render(size), size, 0)
        scene = self._shaded(size)
        return replace(scene, moves=self._map._moves, pans=scene.any_shape)

    def _shaded(self, size: Size) -> Scene:
        raise NotImplementedError

    def _shader(self, name: str) -> Glsl:
        steps = " ".join(f"z = {formula.glsl};" for formula in self._map._formulas())
        return replace(Glsl.bundled(name), prelude=Glsl(f"#define MAP {steps}", "map"))


def half_pixels(size: Size, top: int, bottom: int) -> Points:
    """Four places in each pixel of these rows, where the shorter side runs from −1 to 1."""
    x = np.arange(2 * size[0]) + 0.5 - size[0]
    y = size[1] - 0.5 - np.arange(2 * top, 2 * bottom)
    return (x + 1j * y[:, None]) / min(size)


def with_slopes(chain: Map, z: Points, gap: float, time: float) -> tuple[Points, Points]:
    """The map's values, and (2, …) their changes over a step of `gap` to the right and upward."""
    steps = np.reshape([gap, 1j * gap], (2, 1, 1))
    if chain._is_formula:
        w, slopes = chain._dual(Dual(z, steps), time)
        return w, np.broadcast_to(slopes, (2, *z.shape))
    w = _evaluated(chain, z, time)  # the step is short, so as seldom to cross a branch cut
    return w, np.array([64 * (_evaluated(chain, z + step / 64, time) - w) for step in steps])


def _evaluated(chain: Map, z: Points, time: float) -> Points:
    try:
        w = chain(z.copy(), time)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"map: {chain} must take a whole NumPy array of complex numbers, but: {error}"
        ) from error
    if w.shape != z.shape:
        raise ValueError(f"map: {chain} was given the shape {z.shape}, but returned {w.shape}")
    return w


# A picture through any map of the complex plane.

Outside = Literal["mirror", "repeat", "edge", "transparent"]
DEFAULT_MAP = as_map("power(2) >> mobius(1, 0.3, -1, 0.3) >> log >> twist(4) >> tile(4) >> exp")


PROBES = np.add.outer(np.linspace(-1, 1, 16), 1j * np.linspace(-1, 1, 16))
"""Points all over a view."""


class Warp(Mapped):
    """A picture through a map of the complex plane: at each z it shows the source at map(z).

    In both planes 0 is the middle, y is up, and the shorter side runs from −1 to 1.

    Examples
    --------
    >>> es.Warp(map="z + 0.2 / z").render(64).shape
    (64, 64, 4)
    """

    kind = "warp"
    default_palette = sources.TOWN_PALETTE
    applies = (
        When(
            "outside",
            "if the map reaches past the picture's edges",
            lambda warp: not (abs(warp.map(PROBES)) <= 1).all(),
        ),
    )

    image: Annotated[Picture | None, Control("Picture", upload=True)] = None
    """A picture or video file, a Pillow image, an array or a piece. By default, a town."""
    map: Annotated[MapField, Control("Map", lines=2)] = DEFAULT_MAP
    """A formula such as z + 0.2 / z, maps chained with ``>>``, or a NumPy function of z."""
    outside: Annotated[Outside, Control("Map")] = "mirror"
    """What lies beyond the picture's edges."""

    @property
    def aspect(self) -> float:
        return sources.source_aspect(self.image or sources.Town())

    def _wanted(self, size: Size, time: float | None, largest: int = 0) -> Any:
        """The arguments with which to ask for its picture."""
        source = self.image or sources.Town()
        return source, self.palette, *sources.side_and_time(source, size, time, largest)

    def timeline(self) -> Timeline:
        if not isinstance(self.image, Piece):
            return super().timeline()
        return shared_timeline([self.image], math.tau if self._map._moves else None)

    def for_film(self, seconds: float) -> Self:
        return self.but(image=fitted_to_film(self.image, seconds))

    def raster(self, size: Size, time: float | None = None) -> Raster:
        return warped(_mipmap(*self._wanted(size, time)), self.map, size, self.outside, time or 0)

    def _shaded(self, size: Size) -> Scene:
        largest = max(sources.MIN_TEXTURE_SIDE, 2 * max(size))
        textures = sources.textures_of(*self._wanted(size, None, largest))
        sides = textures["image"].size
        uniforms: dict[str, Any] = {
            "image_size": sides,
            "outside": get_args(Outside).index(self.outside),
        }
        shader = self._shader("droste/warp.frag").defining(GRADIENT="gradient" in textures)
        passes = [Pass("picture", [Draw(shader)])]
        if self._map._moves or not self._has_inputs:
            return Scene(passes, uniforms, textures, any_shape=True)

        def shows(visible: Visibility) -> dict[str, Visibility]:
            view = resolve_size(CELLS // 2, size[0] / size[1])
            places = _places(sides, self.map, view, self.outside, 0, range(view[1]))
            visible = resized(visible, size_of(places[0]))
            return {"image": sampled(sides, places, visible)}

        # It keeps its shape, since a wider view would reach parts that a saved page leaves out.
        return Scene(passes, uniforms, textures, shows=shows)


@cached
def _mipmap(
    source: sources.Source, palette: sources.PaletteField, side: int, time: float | None
) -> Mipmap:
    return mipmap(sources.picture(source, palette, side, time), halved=True)


def warped(mips: Mipmap, chain: Map, size: Size, outside: Outside, time: float = 0) -> Raster:
    """The mapped picture, from four samples a pixel, each filtered by the map's local stretch."""

    def band(canvas: Texels, top: int, bottom: int) -> None:
        places = _places(
            (int(mips.width), int(mips.height)), chain, size, outside, time, range(top, bottom)
        )
        _gather(mips, places[0], places[1], places[2], canvas[top:bottom])

    threads = None if chain.written else 1  # a user's function may not be thread-safe
    return paint_in_bands(band, size, mips.opaque and outside != "transparent", threads)


def _places(
    sides: Size, chain: Map, size: Size, outside: Outside, time: float, rows: range
) -> Floats:
    """For four samples in each pixel of these `rows`: their columns, rows and widths in the source.

    A sample of negative width is transparent.
    """
    unit = min(sides) / 2
    with np.errstate(all="ignore"):
        z = half_pixels(size, rows.start, rows.stop)
        w, slopes = with_slopes(chain, z, 1 / min(size), time)
        w = w * unit
        footprint = np.nan_to_num(abs(slopes).max(axis=0)) * unit
        across = _wrapped(sides[0] / 2 + w.real, sides[0], outside)
        down = _wrapped(sides[1] / 2 - w.imag, sides[1], outside)
        undefined = ~np.isfinite(across + down)
        footprint[undefined] = -1 if outside == "transparent" else np.inf
        return np.array([across, down, np.minimum(footprint, 4 * max(sides))], np.float32)


def _wrapped(place: Floats, length: float, outside: Outside) -> Floats:
    if outside == "mirror":
        round_trips = np.rint(place / (2 * length))
        return abs(place - 2 * length * round_trips)
    if outside == "repeat":
        return place - length * np.floor(place / length)
    inside = place.clip(0, length)
    return inside if outside == "edge" else np.where(inside == place, place, np.nan)


@kernel(inline=True)
def _sample(mips: Mipmap, x: Floats, y: Floats, footprint: Floats, at: tuple[int, int]) -> Any:
    return word(0) if footprint[at] < 0 else sample(mips, x[at], y[at], footprint[at])


@kernel()
def _gather(mips: Mipmap, x: Floats, y: Floats, footprint: Floats, canvas: Texels) -> None:
    for row in range(0, len(x), 2):
        for column in range(0, x.shape[1], 2):
            canvas[row // 2, column // 2] = mean(
                _sample(mips, x, y, footprint, (row, column)),
                _sample(mips, x, y, footprint, (row, column + 1)),
                _sample(mips, x, y, footprint, (row + 1, column)),
                _sample(mips, x, y, footprint, (row + 1, column + 1)),
            )


# The grid that Escher drew Print Gallery on, as lines.

FRAME = (-1, -1, 1, 1)
SAMPLES = 24
MAX_LINES = 40_000
CLOSEST = 2.5
"""The grid stops where its lines would be fewer than so many of their widths apart."""


class TwistedGrid(Piece):
    """A grid of squares that halve toward the middle, twisted as for Escher's Print Gallery.

    The map is conformal, so the lines still cross at right angles.

    Examples
    --------
    >>> print(es.TwistedGrid(arms=2).save("grid.svg", plotter=True))
    grid.svg
    """

    kind = "twisted-grid"
    default_palette = "woodcut"

    scale: Annotated[float, Field(ge=1.25, le=1e6), Control("Grid", (2, 256), 1)] = 256.0
    """How many times larger the picture is than its copy. A power of 2 makes the lines meet."""
    arms: Annotated[int, Field(ge=-64, le=64), Control("Grid", (-3, 3))] = 1
    """The number of spiral arms. With 0 the grid is straight."""
    repeats: Annotated[int, Field(ge=1, le=64), Control("Grid", (1, 4))] = 1
    """How many times the grid is repeated round the centre."""
    cells: Annotated[int, Field(ge=1, le=32), Control("Grid", (1, 8))] = 2
    """How fine the grid is. Twice the number gives squares half as wide."""
    line_width: Annotated[float, Field(ge=0.0002, le=0.05), Control("Look", (0.0005, 0.008))] = (
        0.0016
    )
    """A line's width, as a fraction of the picture's."""
    background: BackgroundColor = None
    """The paper's colour, or "transparent". By default, the palette's own."""

    def drawing(self, time: float | None = None) -> Drawing:
        paper, ink = self.colors.paper_and_ink(self.background)
        strokes = Strokes(self._lines(), ink, 2 * self.line_width)
        drawing = Drawing(
            [strokes], self.colors.behind(self.background or paper), (-1.06, -1.06, 1.06, 1.06)
        )
        border = Strokes([corners_of(FRAME)[[0, 1, 2, 3, 0]]], ink, strokes.width)
        return drawing.clipped(corners_of(FRAME)) + Drawing([border], "none", drawing.bounds)

    def _lines(self) -> Floats:
        alpha = exponent(self.scale, self.arms, self.repeats)
        halving = math.log(self.scale) / max(1, round(math.log2(self.scale)))
        ring = np.log(_quarter_ring(self.cells, math.exp(-halving)))
        nearest = math.log(2 * self.line_width * CLOSEST * 2 * self.cells * abs(alpha))
        # In the log plane all rings are alike, and the view holds four quarters for each repeat.
        quarter_turns = np.arange(4 * self.repeats)[:, None, None]
        turned = ring + 0.5j * np.pi * quarter_turns
        quarters = turned.reshape(-1, SAMPLES) / alpha
        step = halving / alpha
        rings = np.arange(
            (nearest - quarters.real.max()) // step.real, (0.4 - quarters.real.min()) / step.real
        )
        if len(rings) * len(quarters) > MAX_LINES:
            raise ValueError(f"cells: this grid passes the limit of {MAX_LINES:,} lines; use fewer")
        lines = (quarters + step * rings[:, None, None]).reshape(-1, SAMPLES)
        lines = np.exp(lines[(lines.real.mean(axis=1) > nearest) & (lines.real.min(axis=1) < 0.35)])
        if not len(lines):
            raise ValueError(
                "line_width: the lines would all touch; use thinner ones, or fewer cells"
            )
        return np.dstack([lines.real, lines.imag])


def _quarter_ring(cells: int, inner: float) -> Points:
    """Lines in the square ring from `inner` to 1, on its right side. Four turns of them fill it."""
    along = np.linspace(0, 1, SAMPLES)
    marks = np.r_[np.linspace(0, inner, cells, endpoint=False), np.linspace(inner, 1, cells + 1)]
    uprights = [x + 1j * x * (side + along) for x in marks[cells + 1 :] for side in (-1, 0)]
    starts = {y: max(abs(y), inner) for y in np.r_[-marks[1:-1], marks[:-1]]}
    return np.array([*uprights, *(x + (1 - x) * along + 1j * y for y, x in starts.items())])
