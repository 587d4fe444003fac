"""Ken Perlin's gradient noise, exactly as ``shaders/lib/perlin.glsl`` has it."""

import numpy as np

from .arrays import Floats


def lattice_hash(x: Floats, y: Floats) -> Floats:
    """A number from 0 to 1 for each point with whole coordinates."""
    a, b = (np.atleast_1d(whole).astype(np.int32).view(np.uint32) for whole in (x, y))
    bits = a * np.uint32(0x9E3779B1) + b * np.uint32(0x85EBCA77)
    bits = (bits ^ bits >> 16) * np.uint32(0x7FEB352D)
    bits = (bits ^ bits >> 15) * np.uint32(0x846CA68B)
    return np.asarray((bits >> 8) / 2**24)


def perlin(x: Floats, y: Floats, period: int = 65536) -> Floats:
    """Mostly within ±0.5, and 0 at whole coordinates. It repeats along x."""
    left, low = np.floor(x), np.floor(y)
    x, y = x - left, y - low

    def slope(right: int, up: int) -> Floats:
        random = lattice_hash((left + right) % period, low + up)
        return np.asarray((2 * random - 1) * (x - right) + (random * 4096 % 1 * 2 - 1) * (y - up))

    across, upward = (t * t * t * (t * (6 * t - 15) + 10) for t in (x, y))
    lower, upper = ((1 - across) * slope(0, up) + across * slope(1, up) for up in (0, 1))
    return np.asarray((1 - upward) * lower + upward * upper)
