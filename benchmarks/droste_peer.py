"""The same spiral in NumPy and OpenCV, on a square RGB picture."""

import cv2
import numpy as np

STRIP = 16
cv2.setNumThreads(1)


def _looked_up(picture, x, y):
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def textbook(picture, scale):
    """The formula as it is written, in complex128."""
    half, period = (len(picture) - 1) / 2, np.log(scale)
    axis = np.linspace(-1, 1, len(picture))
    w = (1 - 1j * period / (2 * np.pi)) * np.log(axis + 1j * axis[:, None])
    z = half * np.exp(w.real % period - period + 1j * w.imag)
    return _looked_up(picture, (half + z.real).astype("f4"), (half + z.imag).astype("f4"))


def tuned(picture, scale):
    """Real float32 arithmetic, in strips that stay in the cache."""
    half, period = (len(picture) - 1) / 2, float(np.log(scale))
    slant, x = period / (2 * np.pi), np.linspace(-1, 1, len(picture), dtype="f4")
    result = np.empty_like(picture)
    for top in range(0, len(picture), STRIP):
        y = x[top : top + STRIP, None]
        height, angle = 0.5 * np.log(x * x + y * y), np.arctan2(y, x)
        height, angle = height + slant * angle, angle - slant * height
        radius = half * np.exp(height - period * np.ceil(height / period))
        places = half + radius * np.cos(angle), half + radius * np.sin(angle)
        result[top : top + STRIP] = _looked_up(picture, *places)
    return result
