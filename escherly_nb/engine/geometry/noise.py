"""Ken Perlin's gradient noise, exactly as ``shaders/lib/perlin.glsl`` has it."""

from functools import cache

import numpy as np

from ..arrays import Floats, Raster, read_only
from ..jit import exact_kernel


def perlin(x: Floats, y: Floats, period: int = 65536) -> Floats:
    """Noise at (`x`, `y`): mostly within ±0.5, 0 at whole coordinates, and periodic along x."""
    across, up = (np.require(part, float, ["C", "W"]) for part in np.broadcast_arrays(x, y))
    noise = np.empty(across.size)
    _perlin(across.ravel(), up.ravel(), period, noise)
    return noise.reshape(across.shape)


@exact_kernel(inline=True)
def _slope(column: float, row: float, x: float, y: float, period: int) -> float:
    """The height at (x, y) of a plane through one grid point, whose tilt is hashed from it."""
    periods = np.floor((column + 0.5) * (1 / period))
    wrapped = np.uint32(np.int32(column - period * periods))
    row_bits = np.uint32(np.int32(row))
    bits = np.uint32(wrapped * np.uint32(0x9E3779B1) + row_bits * np.uint32(0x85EBCA77))
    bits = np.uint32((bits ^ bits >> 16) * 0x7FEB352D)
    bits = np.uint32((bits ^ bits >> 15) * 0x846CA68B)
    east = np.int32(bits >> 8) / 2**23 - 1
    north = np.int32(bits >> 8 & 4095) / 2**11 - 1
    return float(east * (x - column) + north * (y - row))


@exact_kernel(inline=True)
def _eased(t: float) -> float:
    return t * t * t * (t * (6 * t - 15) + 10)


@exact_kernel(inline=True)
def _edge(left: float, row: float, x: float, y: float, period: int, across: float) -> float:
    first = _slope(left, row, x, y, period)
    second = _slope(left + 1, row, x, y, period)
    return (1 - across) * first + across * second


@exact_kernel()
def _perlin(xs: Floats, ys: Floats, period: int, noise: Floats) -> None:
    for n in range(len(xs)):
        x = xs[n]
        y = ys[n]
        left = np.floor(x)
        low = np.floor(y)
        across = _eased(x - left)
        up = _eased(y - low)
        lower = _edge(left, low, x, y, period, across)
        upper = _edge(left, low + 1, x, y, period, across)
        noise[n] = (1 - up) * lower + up * upper


@cache
def tileable_noise(side: int = 256) -> Raster:
    """A tiling RGBA texture of noise about 128. Its channels are cloudy, smooth, fine and finer."""
    rows, columns = np.meshgrid(*[np.fft.fftfreq(side, 1 / side)] * 2, indexing="ij")
    waves = np.hypot(rows, columns)[..., None]
    fields = np.random.RandomState(0).random((side, side, 4))
    spectrum = (1 + (waves / (5, 9, 22, 60)) ** 2) ** -np.array([1.15, 1.6, 1.0, 1.5])
    filtered = np.fft.fft2(fields - fields.mean(), axes=(0, 1)) * spectrum
    fields = np.fft.ifft2(filtered, axes=(0, 1)).real
    fields = (fields - fields.mean(axis=(0, 1))) / fields.std(axis=(0, 1))
    pixels: Raster = np.rint(128 + 36 * fields).clip(0, 255).astype(np.uint8)
    return read_only(pixels)
