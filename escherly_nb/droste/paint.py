"""Paints the Droste spiral on the CPU.

A patch of pixels goes through several short loops. Each either vectorizes or only fetches, and
all that they pass on stays in the first-level cache.

The map keeps angles, so a pixel covers a square of the picture, whose side is the map's derivative.
The smooth filter takes four lookups within that square from a mipmap, in premultiplied sRGB. Where
the square meets the frame's edge, 5 or 13 samples each find their own copy. The last few pixels at
the centre fade to the ring's mean colour. On a checkerboard of 4 px squares, its RMS error against
8 × 8 supersampling is 0.29 of the bilinear filter's.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Floats, Raster
from ..engine.jit import compile_aside, compile_for, kernel
from ..engine.read.sizes import Size
from .fastmath32 import HALF, ONE, TINY, TWO, ZERO, arctan2, clamp, exp, log, sincos
from .frames import MIDDLE, Frame
from .mipmap import (
    Mipmap,
    Texels,
    Word,
    address,
    blend,
    mean,
    mipmap,
    paint_in_bands,
    tap_spacing,
    word,
)
from .spiral import (
    ALPHA,
    FADE_FROM,
    RECTANGLE,
    TWO_POLES,
    UNROLLED,
    Spiral,
    abs_squared,
    across_edge,
    depth_in_ring,
    faded,
    filter_radius,
    frame_distance,
    inward,
    multiply,
    spiral,
    through_holes,
    with_grid,
)

PATCH_WIDTH = 64
PATCH_HEIGHT = 8
PATCH = PATCH_WIDTH * PATCH_HEIGHT
MAX_FOOTPRINT = np.float32(4)
"""The largest squared footprint, in radians squared. Past it a pixel covers the whole ring."""
MEAN_SAMPLES = 100
"""About the number of samples along each side of the grid from which the ring's mean
colour is found."""


class Patch(NamedTuple):
    x: Floats
    y: Floats
    footprint: Floats
    """A pixel's width in the same plane as x and y. Before `_fold`, that width squared."""
    first: Texels
    weights: Texels
    upper: Any
    lower: Any
    taps: Texels
    color: Texels


def _empty_patch() -> Patch:
    kinds = [np.float32] * 3 + [word] * 2 + [np.uint64] * 2
    taps = np.empty((4, PATCH), word)
    color = np.empty(PATCH, word)
    return Patch._make([*(np.empty(PATCH, kind) for kind in kinds), taps, color])


def paint(mips: Mipmap, spiral: Spiral, size: Size, smooth: bool, threads: int | None) -> Raster:
    center = word(mean_color(mips, spiral).view(word)[0]) if smooth else None

    def band(canvas: Texels, top: int, bottom: int) -> None:
        _paint(mips, spiral, _empty_patch(), canvas, top, bottom, center, _holes(spiral))

    return paint_in_bands(band, size, mips.opaque, threads)


def mean_color(mips: Mipmap, spiral: Spiral) -> Raster:
    """The ring's mean colour, premultiplied, which stands for the tiny copies at the centre."""
    sides = np.array([spiral.log_multiplier[0], 2 * np.pi])
    width, height = np.rint(sides * MEAN_SAMPLES / np.sqrt(sides.prod())).astype(int)
    across = np.float32(sides[0] * min(width, height) / width), ZERO
    strip = spiral._replace(alpha=(ONE, ZERO), offset=(ZERO, ZERO), across=across)
    strip = strip._replace(layout=UNROLLED, cell=ZERO)
    canvas = np.empty((height, width), word)
    _paint(mips, strip, _empty_patch(), canvas, 0, len(canvas), word(0), _holes(spiral))
    return np.asarray(np.rint(canvas.view(np.uint8).reshape(-1, 4).mean(axis=0)), np.uint8)


@cache
def prepare_painting() -> None:
    """On a new install, have the painter's last step compiled while the picture is being read."""
    compile_aside(compile_antialiasing, _antialias_edges)


def compile_antialiasing() -> None:
    """Compile it for the types that it gets from any picture."""
    mips = mipmap(np.full((2, 2, 4), 255, np.uint8), halved=False)
    frame = Frame.around("circle", (2, 2), MIDDLE, (1, 1))
    numbers = spiral(frame, 1, 1, layout=UNROLLED, origin=MIDDLE)
    compile_for(_antialias_edges, mips, numbers, _empty_patch(), word(0))


def _holes(spiral: Spiral) -> bool | None:
    """None rather than False, since numba compiles no branch that a None rules out."""
    return True if spiral.shape == ALPHA else None


@kernel()
def _paint(
    mips: Mipmap,
    spiral: Spiral,
    patch: Patch,
    canvas: Texels,
    first: int,
    end: int,
    center: Word | None,
    holes: bool | None,
) -> None:
    """Paint the rows from `first` to `end`.

    Without the colour of the `center`, sampling is bilinear.
    """
    height, width = canvas.shape
    for top in range(first, end, PATCH_HEIGHT):
        for left in range(0, width, PATCH_WIDTH):
            _view_points(spiral, patch, left, top, width, height)
            if spiral.layout == TWO_POLES:
                _two_poles(spiral, patch)
            if spiral.layout != UNROLLED:
                _logarithm(patch)
            _fold(spiral, patch)
            if holes is not None:
                _look_through_holes(mips, spiral, patch, center)
            else:
                _step_into_frame(spiral, patch)
                if center is None:
                    _one_tap(mips, spiral, patch)
                else:
                    _four_taps(mips, spiral, patch)
                    _antialias_edges(mips, spiral, patch, center)
            if spiral.cell:
                for i in range(PATCH):
                    point = patch.x[i], patch.y[i]
                    patch.color[i] = with_grid(spiral, patch.color[i], point, patch.footprint[i])
            for row in range(min(PATCH_HEIGHT, end - top)):
                out = canvas[top + row, left:]
                colors = patch.color[row * PATCH_WIDTH :]
                for column in range(min(PATCH_WIDTH, width - left)):
                    out[column] = colors[column]


@kernel(inline=True)
def _view_points(
    spiral: Spiral, patch: Patch, left: int, top: int, width: int, height: int
) -> None:
    side = np.float32(min(width, height))
    pixel = spiral.across[0] / side, spiral.across[1] / side
    x = np.float32(left + 0.5 - spiral.origin[0] * width)
    y = np.float32(spiral.origin[1] * height - top - 0.5)
    for i in range(PATCH):
        row = np.int32(i // PATCH_WIDTH)
        column = np.int32(i % PATCH_WIDTH)
        patch.x[i], patch.y[i] = multiply((x + np.float32(column), y - np.float32(row)), pixel)
        patch.footprint[i] = abs_squared(pixel)


@kernel(inline=True)
def _two_poles(spiral: Spiral, patch: Patch) -> None:
    """(spread + z) / (spread − z), which is 0 at one pole and infinite at the other."""
    for i in range(PATCH):
        x = patch.x[i]
        y = patch.y[i]
        inverse = ONE / (abs_squared((spiral.spread - x, y)) + np.float32(1e-12))
        x, y = multiply((spiral.spread + x, y), (spiral.spread - x, y))
        patch.x[i] = x * inverse
        patch.y[i] = y * inverse
        slope = TWO * spiral.spread * inverse
        patch.footprint[i] *= slope * slope


@kernel(inline=True)
def _logarithm(patch: Patch) -> None:
    for i in range(PATCH):
        x = patch.x[i]
        y = patch.y[i]
        square = abs_squared((x, y)) + TINY
        patch.x[i] = HALF * log(square)
        patch.y[i] = arctan2(y, x)
        patch.footprint[i] /= square


@kernel(inline=True)
def _fold(spiral: Spiral, patch: Patch) -> None:
    """Twist, tile and exponentiate, to a point of the source just within the rim."""
    period, turn = spiral.log_multiplier
    for i in range(PATCH):
        u, v = multiply((patch.x[i], patch.y[i]), spiral.alpha)
        u = u + spiral.offset[0]
        v = v + spiral.offset[1]
        copies = np.ceil((u - spiral.log_rim) * (ONE / period))
        radius = exp(u - copies * period)
        sine, cosine = sincos(v - copies * turn)
        patch.x[i] = radius * cosine
        patch.y[i] = radius * sine
        stretch = clamp(patch.footprint[i] * abs_squared(spiral.alpha), ZERO, MAX_FOOTPRINT)
        patch.footprint[i] = radius * np.sqrt(stretch)


@kernel(inline=True)
def _step_into_frame(spiral: Spiral, patch: Patch) -> None:
    for _ in range(spiral.steps if spiral.shape == RECTANGLE else 0):
        moved = False
        for i in range(PATCH):
            point = patch.x[i], patch.y[i]
            outside = frame_distance(spiral, point) > ZERO
            x, y = inward(spiral, point)
            patch.x[i] = x if outside else point[0]
            patch.y[i] = y if outside else point[1]
            patch.footprint[i] *= ONE / spiral.scale if outside else ONE
            moved |= outside
        if not moved:
            return


@kernel(inline=True)
def _look_through_holes(mips: Mipmap, spiral: Spiral, patch: Patch, center: Word | None) -> None:
    for i in range(PATCH):
        point = (patch.x[i], patch.y[i])
        footprint = patch.footprint[i]
        if center is None:
            patch.color[i] = through_holes(mips, spiral, point, ZERO)
        else:
            color = through_holes(mips, spiral, point, footprint)
            patch.color[i] = faded(color, center, point, footprint)


@kernel(inline=True)
def _one_tap(mips: Mipmap, spiral: Spiral, patch: Patch) -> None:
    for i in range(PATCH):
        x = spiral.center[0] + patch.x[i]
        y = spiral.center[1] - patch.y[i]
        patch.first[i], patch.weights[i] = address(mips, x, y, ONE)
    _fetch(mips, patch, patch.color)


@kernel(inline=True)
def _four_taps(mips: Mipmap, spiral: Spiral, patch: Patch) -> None:
    for tap in range(4):
        across = np.float32(tap % 2 * 2 - 1)
        down = np.float32(tap // 2 * 2 - 1)
        for i in range(PATCH):
            side, offset = tap_spacing(mips, patch.footprint[i])
            x = spiral.center[0] + patch.x[i] + across * offset
            y = spiral.center[1] - patch.y[i] + down * offset
            patch.first[i], patch.weights[i] = address(mips, x, y, side)
        _fetch(mips, patch, patch.taps[tap])
    taps = patch.taps
    for i in range(PATCH):
        patch.color[i] = mean(taps[0, i], taps[1, i], taps[2, i], taps[3, i])


@kernel(inline=True)
def _texel_pair(mips: Mipmap, index: Word) -> Word:
    """Two texels side by side, which the compiler makes one load."""
    first = np.uint64(index)
    left = np.uint64(mips.texels[first])
    right = np.uint64(mips.texels[first + np.uint64(1)])
    return left | right << np.uint64(32)


@kernel(inline=True)
def _fetch(mips: Mipmap, patch: Patch, out: Texels) -> None:
    stride = word(mips.width)
    for i in range(PATCH):
        index = patch.first[i]
        patch.upper[i] = _texel_pair(mips, index)
        patch.lower[i] = _texel_pair(mips, word(index + stride))
    upper = patch.upper.view(word)
    lower = patch.lower.view(word)
    for i in range(PATCH):
        left = 2 * i
        right = 2 * i + 1
        out[i] = blend((upper[left], upper[right]), (lower[left], lower[right]), patch.weights[i])


@kernel()
def _antialias_edges(mips: Mipmap, spiral: Spiral, patch: Patch, center: Word) -> None:
    marks = patch.first
    any_marked = False
    for i in range(PATCH):
        point = (patch.x[i], patch.y[i])
        footprint = patch.footprint[i]
        marked = depth_in_ring(spiral, point) < filter_radius(footprint)
        marked |= footprint * footprint > FADE_FROM * FADE_FROM * abs_squared(point)
        marked |= spiral.closeups > 1  # only `across_edge` reads those
        marks[i] = marked
        any_marked |= marked
    if not any_marked:
        return
    for i in range(PATCH):
        if marks[i]:
            point = (patch.x[i], patch.y[i])
            footprint = patch.footprint[i]
            color = across_edge(mips, spiral, point, footprint)
            patch.color[i] = faded(color, center, point, footprint)
