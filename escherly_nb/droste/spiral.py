"""One point of a spiral: the numbers that define the map, and the colour where copies meet.

A point z of the view shows the source at exp(α log z + offset), measured in the source's pixels
from its centre with y up, and brought into the frame by powers of the multiplier.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ..engine.jit import kernel
from ..engine.piece.fields import Point
from .fastmath32 import HALF, ONE, QUARTER, TINY, TWO, ZERO, Single, bits_of, clamp, from_bits
from .frames import Frame
from .mipmap import EXPONENT, WHOLE, Mipmap, Word, lerp, sample, tap, tap_spacing, texel, word

CIRCLE, RECTANGLE, ALPHA = range(3)
ONE_POLE, TWO_POLES, UNROLLED, TILED_POLES = range(4)
SHAPES = {"circle": CIRCLE, "rectangle": RECTANGLE, "alpha": ALPHA}

Pair = tuple[Single, Single]
"""A point, or a complex number."""


class Spiral(NamedTuple):
    layout: int
    origin: Pair
    """Where z is 0, as fractions of the view from its top left."""
    across: Pair
    """The z of a step to the right by the view's shorter side."""
    spread: Single
    """Two poles lie at z = ±spread."""
    alpha: Pair
    offset: Pair
    multiplier: Pair
    """The complex factor that takes a point of the inner copy to the same point of the outer."""
    log_multiplier: Pair
    scale: Single
    shape: int
    center: Pair
    sides: tuple[Single, Single, Single, Single]
    log_rim: Single
    """Points are first folded to just within this radius."""
    steps: int
    """How many further copies a point may have to be tried in."""
    cell: Single
    """The side of the grid's outermost squares; 0 for no grid."""
    closeups: int
    columns: int


def spiral(
    frame: Frame,
    step: complex,
    alpha: complex,
    *,
    layout: int,
    origin: Point,
    rotation: float = 0.0,
    spread: float = 0.0,
    zoom: float = 1.0,
    loops: float = 0.0,
    grid: bool = False,
) -> Spiral:
    """`step` is the multiplier's log. After each of `loops` the view has zoomed in by one copy."""
    offset = math.log(min(frame.size) / 2) - alpha * math.log(zoom) - loops % 1 * step
    offset -= offset.real // step.real * step  # keeps it small, for float32
    if frame.shape == "alpha":
        rim = frame.core
        span = frame.farthest / frame.core
    else:
        rim = frame.farthest
        span = frame.farthest / min(frame.sides)
    across = cmath.rect(2 * math.pi if layout == UNROLLED else 2, -math.radians(rotation))
    return Spiral(
        layout=layout,
        origin=_float32s(*origin),
        across=_real_and_imag(across),
        spread=np.float32(spread),
        alpha=_real_and_imag(alpha),
        offset=_float32s(offset.real, offset.imag % math.tau),
        multiplier=_real_and_imag(cmath.exp(step)),
        log_multiplier=_real_and_imag(step),
        scale=np.float32(math.exp(step.real)),
        shape=SHAPES[frame.shape],
        center=_float32s(*frame.center),
        sides=_float32s(*frame.sides),
        log_rim=np.float32(math.log(rim)),
        steps=math.ceil(math.log(span) / step.real),
        cell=np.float32(min(frame.size) / 16 if grid else 0),
        closeups=frame.closeups,
        columns=frame.columns,
    )


def untwisted(step: complex, alpha: complex, arms: int, repeats: int) -> tuple[complex, complex]:
    """The multiplier's log and the exponent that make a twisted picture straight again.

    That picture repeats under step/α and under 2πi/α. Their least outward combination keeps each
    lookup where the picture has the most pixels.
    """
    common = math.gcd(arms, repeats)
    turns = next(n for n in range(repeats) if (common + n * arms) % repeats == 0)
    copies = (common + turns * arms) // repeats
    return (copies * step + turns * math.tau * 1j) / alpha, 1 / alpha


def _float32s(*values: float) -> Single:
    return tuple(map(np.float32, values))


def _real_and_imag(value: complex) -> Single:
    return _float32s(value.real, value.imag)


# A pixel in which several copies meet: at the frame's edge, through a hole, or at the centre.
#
# ``shaders/droste/copies.glsl`` does the same.

REACH = np.float32(1.1)
"""A filtered sample reads this many footprints from its point."""
TEXEL_REACH = np.float32(1.2)
"""It reads this many source pixels beyond that."""
SAMPLE_SLOPE = np.float32(8)
"""The slope that spreads 5 or 13 samples over a pixel, on a tilted square lattice."""
CORNERS = (ZERO, ZERO), (ONE, ZERO), (ZERO, ONE), (ONE, ONE)
MIN_SHARE = np.float32(0.01)
WITHIN = np.float32(0.47)
"""A close-up is read only so far from its middle, as a share of its side."""
EPSILON = np.float32(1e-4)
FADE_FROM = QUARTER
"""A pixel starts to fade to the ring's mean colour once it is this share of its radius wide."""
FADE_TO = ONE
"""The share at which a copy has wholly faded."""
GRID_LINES = (word(0xFF20_2020), np.float32(0.011)), (word(0xFFFF_FFFF), np.float32(0.005))


@kernel(inline=True)
def multiply(a: Pair, b: Pair) -> Pair:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@kernel(inline=True)
def abs_squared(a: Pair) -> Single:
    return a[0] * a[0] + a[1] * a[1]


@kernel(inline=True)
def outward(spiral: Spiral, point: Pair) -> Pair:
    return multiply(point, spiral.multiplier)


@kernel(inline=True)
def inward(spiral: Spiral, point: Pair) -> Pair:
    real, imaginary = spiral.multiplier
    square = spiral.scale * spiral.scale
    return multiply(point, (real / square, -imaginary / square))


@kernel(inline=True)
def _larger(a: Single, b: Single) -> Single:
    return a if a > b else b


@kernel(inline=True)
def frame_distance(spiral: Spiral, point: Pair) -> Single:
    """How far outside the frame a point is."""
    x, y = point
    left, up, right, down = spiral.sides
    box = _larger(_larger(-x - left, y - up), _larger(x - right, -y - down))
    return np.sqrt(abs_squared(point)) - left if spiral.shape == CIRCLE else box


@kernel(inline=True)
def filter_radius(footprint: Single) -> Single:
    return REACH * footprint + TEXEL_REACH


@kernel(inline=True)
def depth_in_ring(spiral: Spiral, point: Pair) -> Single:
    """The distance to the nearer of the frame and its copy; negative outside the ring."""
    return -_larger(
        frame_distance(spiral, point),
        -frame_distance(spiral, outward(spiral, point)) / spiral.scale,
    )


@kernel(inline=True)
def _tap_in_ring(mips: Mipmap, spiral: Spiral, point: Pair, side: Single) -> Word:
    """A bilinear sample that skips texels outside the ring, which would show as a line."""
    x = spiral.center[0] + point[0]
    y = spiral.center[1] - point[1]
    if depth_in_ring(spiral, point) > TWO * side - HALF:
        return tap(mips, x, y, side)
    x = x / side - HALF
    y = y / side - HALF
    color = word(0)
    total = TINY
    for column, row in CORNERS:
        column = np.floor(x) + column
        row = np.floor(y) + row
        across = (column + HALF) * side
        down = (row + HALF) * side
        depth = depth_in_ring(spiral, (across - spiral.center[0], spiral.center[1] - down))
        share = clamp(HALF + depth / (side - ONE + EPSILON), MIN_SHARE, ONE)
        nearness = (ONE - abs(column - x)) * (ONE - abs(row - y))
        weight = nearness * (share * share) * (share * share)
        total += weight
        color = lerp(color, texel(mips, column, row, side), word(weight / total * WHOLE + HALF))
    return color


@kernel(inline=True)
def _tap_in_closeup(mips: Mipmap, spiral: Spiral, point: Pair, footprint: Single) -> Word:
    """A bilinear sample from the closest of the close-ups that holds the point."""
    x = spiral.center[0] + point[0]
    y = spiral.center[1] - point[1]
    number = 0
    while number + 1 < spiral.closeups:
        closer_x = TWO * x - spiral.center[0]
        closer_y = TWO * y - spiral.center[1]
        if max(abs(closer_x / mips.width - HALF), abs(closer_y / mips.height - HALF)) > WITHIN:
            break
        x = closer_x
        y = closer_y
        footprint *= TWO
        number += 1
    columns = np.float32(spiral.columns)
    side, _ = tap_spacing(mips, footprint / columns)
    x = clamp(x, side * columns, mips.width - side * columns)
    y = clamp(y, side * columns, mips.height - side * columns)
    x += np.float32(number % spiral.columns) * mips.width
    y += np.float32(number // spiral.columns) * mips.height
    return tap(mips, x / columns, y / columns, side)


@kernel(inline=True)
def across_edge(mips: Mipmap, spiral: Spiral, middle: Pair, width: Single) -> Word:
    """The mean of samples that each find their own copy. No two share a row or a column."""
    color = word(0)
    count = 13 if depth_in_ring(spiral, middle) < HALF * width else 5
    for n in range(count):
        across = np.float32(n - count // 2) / np.float32(count)
        up = SAMPLE_SLOPE * across - np.rint(SAMPLE_SLOPE * across)
        point = (middle[0] + across * width, middle[1] + up * width)
        footprint = width
        if frame_distance(spiral, outward(spiral, point)) < ZERO:
            point = outward(spiral, point)
            footprint = footprint * spiral.scale
        elif frame_distance(spiral, point) > ZERO:
            point = inward(spiral, point)
            footprint = footprint / spiral.scale
        if spiral.closeups > 1:
            found = _tap_in_closeup(mips, spiral, point, footprint)
        else:
            found = _tap_in_ring(mips, spiral, point, tap_spacing(mips, HALF * footprint)[0])
        color = lerp(color, found, word(256 / (n + 1) + 0.5))
    return color


@kernel(inline=True)
def through_holes(mips: Mipmap, spiral: Spiral, point: Pair, footprint: Single) -> Word:
    """The colour of ever smaller copies, each behind the last, until the pixel is opaque."""
    color = word(0)
    core = np.exp(spiral.log_rim)
    for _ in range(spiral.steps + 2):
        if np.sqrt(abs_squared(point)) + TWO * filter_radius(footprint) > core:
            hidden = color >> 24
            x = spiral.center[0] + point[0]
            y = spiral.center[1] - point[1]
            behind = sample(mips, x, y, footprint)
            color = word(color + lerp(behind, word(0), word(hidden + (hidden >> 7))))
            if color >> 24 == 255:
                break
        point = outward(spiral, point)
        footprint = footprint * spiral.scale
    return color


@kernel(inline=True)
def with_grid(spiral: Spiral, color: Word, point: Pair, footprint: Single) -> Word:
    """`color` under a grid of light lines with dark borders, which halves toward the centre."""
    x = point[0] / spiral.cell
    y = point[1] / spiral.cell
    extent = _larger(abs(x), abs(y))
    cell = from_bits(bits_of(QUARTER * extent) & EXPONENT)
    from_upright = abs(x - cell * np.rint(x / cell))
    from_level = abs(y - cell * np.rint(y / cell))
    away = min(from_upright, from_level) * spiral.cell
    for ink, thickness in GRID_LINES:
        width = thickness * np.sqrt(abs_squared(point)) / footprint
        cover = clamp(HALF * width + HALF - away / footprint, ZERO, min(width, ONE))
        color = lerp(color, ink, word(cover * WHOLE + HALF))
    return color


@kernel(inline=True)
def faded(color: Word, mean: Word, point: Pair, footprint: Single) -> Word:
    blur = footprint / np.sqrt(abs_squared(point))
    share = clamp((blur - FADE_FROM) / (FADE_TO - FADE_FROM), ZERO, ONE)
    return lerp(color, mean, word(share * WHOLE + HALF))
