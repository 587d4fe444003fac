"""A picture through any map of the complex plane."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import PlainSerializer, PlainValidator, SerializationInfo

from ..core.arrays import Floats, Raster
from ..export.recipes import OWN_FUNCTION
from ..inputs.size import Size
from ..maths.fastmath import kernel
from ..maths.maps import Map, Points, as_map
from ..maths.mipmap import Mipmap, Texels, mean, mipmap, sample, word
from ..piece import Picture, Piece
from ..piece.fields import Control
from . import sources
from .canvas import painted

Outside = Literal["mirror", "repeat", "edge", "transparent"]


def _map(value: Any) -> Map:
    if isinstance(value, dict) and OWN_FUNCTION in value:
        raise ValueError(
            f"this was your own function, {value[OWN_FUNCTION]}, which a recipe cannot hold; "
            "supply it with es.load(path, map=...)"
        )
    return as_map(value)


def _record(chain: Map, info: SerializationInfo) -> Any:
    if chain.written:
        return chain.text
    # In memory, different functions must make different recipes, since those decide equality.
    return {OWN_FUNCTION: chain.text} | ({} if info.context else {"id": list(map(id, chain.steps))})


class Warp(Piece):
    """At each z, what the picture has at map(z).

    In both planes 0 is the middle, y is up, and the shorter side runs from −1 to 1.

    Examples
    --------
    >>> es.Warp(map="power(2) >> log").render(64).shape
    (64, 64, 4)
    """

    kind = "warp"
    default_palette = sources.TOWN_PALETTE

    image: Annotated[Picture | None, Control("Picture", upload=True)] = None
    """The picture: a still or moving file, an image, an array or a piece. By default, a town."""
    map: Annotated[Any, PlainValidator(_map), PlainSerializer(_record), Control("Map", lines=2)] = (
        as_map("power(2) >> mobius(1, 0.3, -1, 0.3) >> log >> twist(4) >> tile(4) >> exp")
    )
    """Maps from `es.droste` chained with ``>>``, the same as text, or a NumPy function of z."""
    outside: Annotated[Outside, Control("Map")] = "mirror"
    """What lies beyond the picture's edges."""

    @property
    def aspect(self) -> float:
        return sources.shape_of(self.image or sources.Town())

    def raster(self, size: Size, time: float | None = None) -> Raster:
        source = self.image or sources.Town()
        pixels = sources.picture(source, self.palette, *sources.request(source, size, time))
        return warped(mipmap(pixels, halved=True), self.map, size, self.outside)


def warped(mips: Mipmap, chain: Map, size: Size, outside: Outside) -> Raster:
    """Four samples a pixel, each filtered by the map's stretch, so that tears are smooth too."""
    (width, height), step = size, 1 / min(size)
    x = (np.arange(-1, 2 * width + 1) + 0.5 - width) * step
    sides = float(mips.width), float(mips.height)

    def band(canvas: Texels, top: int, bottom: int) -> None:
        y = (height - 0.5 - np.arange(2 * top - 1, 2 * bottom + 1)) * step
        with np.errstate(all="ignore"):
            w = _evaluated(chain, x + 1j * y[:, None]) * (min(sides) / 2)
            footprint, w = _stretch(w), w[1:-1, 1:-1]
            across = _brought_in(sides[0] / 2 + w.real, sides[0], outside)
            down = _brought_in(sides[1] / 2 - w.imag, sides[1], outside)
            lost = ~np.isfinite(across + down)
            footprint[lost] = -1 if outside == "transparent" else np.inf
            places = np.array([across, down, np.minimum(footprint, 4 * max(sides))], np.float32)
        _gather(mips, places[0], places[1], places[2], canvas[top:bottom])

    # A user's function may not be safe to call from two threads.
    return painted(
        band, size, mips.opaque and outside != "transparent", None if chain.written else 1
    )


def _evaluated(chain: Map, z: Points) -> Points:
    try:
        w = chain(z)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"map: {chain} must take a whole NumPy array of complex numbers, but: {error}"
        ) from error
    if w.shape != z.shape:
        raise ValueError(f"map: {chain} was given the shape {z.shape}, but returned {w.shape}")
    return w


def _stretch(w: Points) -> Floats:
    """From each inner sample to its neighbours. The nearer of two counts: one may be torn away."""
    across, down = abs(np.diff(w[1:-1], axis=1)), abs(np.diff(w[:, 1:-1], axis=0))
    stretch = np.fmax(np.fmin(across[:, :-1], across[:, 1:]), np.fmin(down[:-1], down[1:]))
    return np.nan_to_num(stretch, copy=False)


def _brought_in(place: Floats, length: float, outside: Outside) -> Floats:
    if outside == "mirror":
        return np.asarray(abs(place - 2 * length * np.rint(place / (2 * length))))
    if outside == "repeat":
        return np.asarray(place - length * np.floor(place / length))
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
