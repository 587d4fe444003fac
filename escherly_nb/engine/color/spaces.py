"""Colour spaces. Light adds in linear RGB; colours blend in Björn Ottosson's Oklab."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator

from ..arrays import Floats
from ..checks import brief, finite_array

LINEAR_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
CONES_TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)


def to_linear(srgb: ArrayLike) -> Floats:
    value = np.asarray(srgb, float)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: ArrayLike) -> Floats:
    value = np.clip(np.asarray(linear, float), 0, 1)
    curved = 1.055 * value ** (1 / 2.4) - 0.055
    return np.where(value <= 0.0031308, value * 12.92, curved)


def to_oklab(srgb: ArrayLike) -> Floats:
    return np.cbrt(to_linear(srgb) @ LINEAR_TO_CONES.T) @ CONES_TO_OKLAB.T


def from_oklab(lab: ArrayLike) -> Floats:
    cones = (np.asarray(lab, float) @ np.linalg.inv(CONES_TO_OKLAB).T) ** 3
    return to_srgb(cones @ np.linalg.inv(LINEAR_TO_CONES).T)


def hex_color(color: Any) -> str:
    """``#rrggbb`` from a name, hex digits, CSS, or three numbers from 0 to 1 or 0 to 255."""
    value: Any = color.strip() if isinstance(color, str) else color
    if isinstance(value, str) and re.fullmatch(r"#?[0-9a-fA-F]{6}", value):
        return "#" + value[-6:].lower()
    from matplotlib.colors import to_hex

    try:
        if isinstance(value, str) and value.startswith(("(", "[")):
            value = list(map(float, value[1:-1].replace(",", " ").split()))
        elif isinstance(value, str) and value.endswith(")"):
            value = _from_css(value)
        if not isinstance(value, str):
            numbers = finite_array("color", value)
            value = numbers / (255 if numbers.max() > 1 else 1)
        return to_hex(value)
    except (TypeError, ValueError, NotImplementedError):
        raise ValueError(
            f"{brief(color)} is not a colour; write '#ffcb05', 'navy', or as in CSS with "
            "rgb(), hsl() or oklch()"
        ) from None


def _from_css(text: str) -> Floats:
    from tinycss2.color4 import parse_color

    color = parse_color(text)
    if color is None:
        raise ValueError
    if color.space not in ("oklab", "oklch"):
        return np.array([part or 0 for part in color.to("srgb").coordinates], float).clip(0, 1)
    light, a, b = (part or 0 for part in color.coordinates)
    if color.space == "oklch":  # then they are a chroma and a hue
        a, b = a * np.cos(np.radians(b)), a * np.sin(np.radians(b))
    return from_oklab([light, a, b])


def rgb(color: str) -> Floats:
    """``#rrggbb`` as three sRGB numbers from 0 to 1."""
    channels = list(bytes.fromhex(color[1:]))
    return np.array(channels) / 255


def linear(colors: Sequence[str]) -> Floats:
    """Each ``#rrggbb`` as a row of linear light."""
    return to_linear([rgb(color) for color in colors])


def lightness(color: str) -> float:
    """Oklab's, of a ``#rrggbb``: from 0 for black to 1 for white."""
    return float(to_oklab(rgb(color))[0])


def shaded(srgb: ArrayLike, amount: ArrayLike) -> Floats:
    """Colours of the same hue: mixed with this `amount` of white, or of black if it is negative."""
    share = np.asarray(amount, float)[..., None]
    return srgb + abs(share) * ((share > 0) - np.asarray(srgb))


def is_dark(color: str) -> bool:
    """Whether pale type reads better than dark type on this ``#rrggbb``."""
    return lightness(color) < 0.6


def _background(color: Any) -> str:
    clear = isinstance(color, str) and color.strip().lower() in ("transparent", "none")
    return "transparent" if clear else hex_color(color)


Background = Annotated[str, BeforeValidator(_background)]
"""The type of a field that holds a colour or ``"transparent"``."""


def for_matplotlib(color: Any) -> Any:
    """What a piece's fields call "transparent", matplotlib calls "none"."""
    return "none" if isinstance(color, str) and color == "transparent" else color
