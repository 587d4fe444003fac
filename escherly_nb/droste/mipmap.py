"""A picture at every halving of its size (Lance Williams, 1983), and filtered lookups in it.

A texel is a uint32 of premultiplied RGBA. Two channels at a time are blended in one word.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import Raster, read_only
from ..engine.jit import kernel
from ..engine.progress import progress
from ..engine.read.sizes import Size
from ..engine.workers import core_count, on_threads
from .fastmath32 import (
    BITS_OF_ONE,
    HALF,
    MANTISSA_BITS,
    ONE,
    QUARTER,
    TWO,
    ZERO,
    Single,
    bits_of,
    clamp,
    from_bits,
)

Texels = NDArray[np.uint32]
Word = Any
word = np.uint32

EVEN_BYTES = 0x00FF_00FF
EXPONENT = 0x7F80_0000
WHOLE = np.float32(256)
"""A blending weight of 1, in fixed point."""
TEXEL_SHARE = np.float32(0.7)
"""The texels read are at most this share of a pixel's footprint, and more than half of that."""
SPARE_ROWS = 3


class Mipmap(NamedTuple):
    texels: Texels
    """Flat. The levels lie one below another, in rows as long as the picture's."""
    width: Single
    height: Single
    coarsest: Single
    """The side of the last level's texels, in pixels."""
    opaque: bool

    @property
    def picture(self) -> Raster:
        width = int(self.width)
        height = int(self.height)
        return self.texels[: width * height].view(np.uint8).reshape(height, width, 4)


def mipmap(pixels: Raster, halved: bool) -> Mipmap:
    """The mipmap of `pixels`. Unless `halved`, it has one level, which may share their memory."""
    if min(pixels.shape[:2]) == 1:  # a lookup reads two texels each way
        pixels = pixels.repeat(2, axis=0).repeat(2, axis=1)
    height, width = pixels.shape[:2]
    rows = np.ascontiguousarray(pixels).view(word)[..., 0]
    opaque = bool(rows.min() >> 24 == 255)
    levels = (max(width, height) - 1).bit_length() if halved else 0
    if halved or not opaque:
        original = rows
        rows = np.empty((2 * height + SPARE_ROWS * (levels + 1), width), word)
        rows[:height] = original
    if not opaque:
        _premultiply(rows[:height].reshape(-1).view(np.uint8))
    for level in range(levels):
        above, below = (int(_first_row(np.float32(height), 2.0**n)) for n in (level, level + 1))
        _halve(rows[above:], rows[below:], -(-width >> level), -(-height >> level))
    sides = np.array([width, height, 2**levels], np.float32)
    return Mipmap._make([read_only(rows.reshape(-1)), *sides, opaque])


@kernel()
def _premultiply(channels: Raster) -> None:
    for at in range(0, len(channels), 4):
        for channel in range(at, at + 3):
            channels[channel] = (channels[channel] * channels[at + 3] + 127) // 255


@kernel()
def unpremultiply(channels: Raster) -> None:
    for at in range(0, len(channels), 4):
        alpha = channels[at + 3]
        if 0 < alpha < 255:
            for channel in range(at, at + 3):
                channels[channel] = min(255, (channels[channel] * 255 + alpha // 2) // alpha)


@kernel()
def _halve(fine: Texels, coarse: Texels, width: int, height: int) -> None:
    for row in range((height + 1) // 2):
        upper = fine[2 * row]
        lower = fine[min(2 * row + 1, height - 1)]
        out = coarse[row]
        for x in range(width // 2):
            out[x] = mean(upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1])
        if width % 2:
            out[width // 2] = lerp(upper[width - 1], lower[width - 1], word(128))


@kernel(inline=True)
def mean(a: Word, b: Word, c: Word, d: Word) -> Word:
    even = odd = word(0x0002_0002)
    for texel in (a, b, c, d):
        even = word(even + (texel & EVEN_BYTES))
        odd = word(odd + (texel >> 8 & EVEN_BYTES))
    return word(even >> 2 & EVEN_BYTES | (odd >> 2 & EVEN_BYTES) << 8)


@kernel(inline=True)
def lerp(a: Word, b: Word, weight: Word) -> Word:
    rest = word(256 - weight)
    even = word((a & EVEN_BYTES) * rest + (b & EVEN_BYTES) * weight + 0x0080_0080)
    odd = word((a >> 8 & EVEN_BYTES) * rest + (b >> 8 & EVEN_BYTES) * weight + 0x0080_0080)
    return word(even >> 8 & EVEN_BYTES | odd & EVEN_BYTES << 8)


@kernel(inline=True)
def _first_row(height: Single, side: Single) -> Single:
    exponent = np.int32(bits_of(side) - BITS_OF_ONE) >> MANTISSA_BITS
    level = np.float32(np.int32(exponent))
    return np.floor(TWO * height * (ONE - _inverse(side))) + np.float32(SPARE_ROWS) * level


@kernel(inline=True)
def _inverse(power_of_two: Single) -> Single:
    return from_bits(2 * BITS_OF_ONE - bits_of(power_of_two))


@kernel(inline=True)
def _cell(position: Single, length: Single, side: Single) -> tuple[Single, Word]:
    """Along one axis: the first of two texels, and the weight of the second."""
    last = np.ceil(length * _inverse(side)) - ONE
    at = clamp(position * _inverse(side) - HALF, ZERO, last)
    cell = np.floor(clamp(last - ONE, ZERO, at))
    return cell, word(np.int32((at - cell) * WHOLE + HALF))


@kernel(inline=True)
def address(mips: Mipmap, x: Single, y: Single, side: Single) -> tuple[Word, Word]:
    """For pixel coordinates from the top left: the first of four texels, and their weights."""
    column, across = _cell(x, mips.width, side)
    row, down = _cell(y, mips.height, side)
    row += _first_row(mips.height, side)
    return word(np.int32(row) * np.int32(mips.width) + np.int32(column)), word(across | down << 16)


@kernel(inline=True)
def texel(mips: Mipmap, column: Single, row: Single, side: Single) -> Word:
    column = clamp(column, ZERO, np.ceil(mips.width / side) - ONE)
    row = clamp(row, ZERO, np.ceil(mips.height / side) - ONE) + _first_row(mips.height, side)
    return mips.texels[int(row) * int(mips.width) + int(column)]


@kernel(inline=True)
def blend(upper: tuple[Word, Word], lower: tuple[Word, Word], weights: Word) -> Word:
    across = word(weights & 0xFFFF)
    down = word(weights >> 16)
    return lerp(lerp(upper[0], lower[0], down), lerp(upper[1], lower[1], down), across)


@kernel(inline=True)
def tap_spacing(mips: Mipmap, footprint: Single) -> tuple[Single, Single]:
    """For a pixel `footprint` wide: the side of the texels to read, and four taps' offset."""
    side = from_bits(bits_of(clamp(TEXEL_SHARE * footprint, ONE, mips.coarsest)) & EXPONENT)
    return side, QUARTER * footprint


@kernel(inline=True)
def tap(mips: Mipmap, x: Single, y: Single, side: Single) -> Word:
    index, weights = address(mips, x, y, side)
    upper = mips.texels[index:]
    lower = mips.texels[index + word(mips.width) :]
    return blend((upper[0], upper[1]), (lower[0], lower[1]), weights)


@kernel()
def sample(mips: Mipmap, x: Single, y: Single, footprint: Single) -> Word:
    side, offset = tap_spacing(mips, footprint)
    left = x - offset
    right = x + offset
    top = y - offset
    bottom = y + offset
    return mean(
        tap(mips, left, top, side),
        tap(mips, right, top, side),
        tap(mips, left, bottom, side),
        tap(mips, right, bottom, side),
    )


# Shares a picture's rows among the cores.

BAND_ROWS = 64
PIXELS_PER_ROUND = 2**22
"""The pixels that a thread paints between checks for Ctrl-C."""


def paint_in_bands(
    band: Callable[[Texels, int, int], None], size: Size, opaque: bool, threads: int | None
) -> Raster:
    """A picture painted by `band(canvas, top, bottom)`, which writes premultiplied texels."""
    width, height = size
    threads = core_count(threads)
    pixels = np.empty((height, width, 4), np.uint8)
    canvas = pixels.view(np.uint32)[..., 0]
    rows = BAND_ROWS * threads * max(1, PIXELS_PER_ROUND // (BAND_ROWS * width))
    for first in progress(range(0, height, rows), "strip"):
        tops = iter(range(first, min(first + rows, height), BAND_ROWS))

        def work(_: int, tops: Iterator[int] = tops) -> None:
            for top in tops:
                band(canvas, top, min(top + BAND_ROWS, height))
                if not opaque:
                    unpremultiply(pixels[top : top + BAND_ROWS].reshape(-1))

        on_threads(work, threads)
    return pixels
