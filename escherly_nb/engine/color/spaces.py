"""Colour spaces. Light adds in linear RGB; colours blend in Björn Ottosson's Oklab."""

import io
import re
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageCms
from pydantic import BeforeValidator

from ..arrays import Floats, Raster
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


# From sRGB to a press's four inks, by its ICC profile, through Little CMS.

GREY = 0.02
"""A colour whose red, green and blue differ by less than this is printed in black ink alone."""
INK_LIMIT = 240.0
"""The most that the four inks may add up to, in percent. Printers on demand ask for this."""
BLACK_PER_EXCESS = 0.3
"""The share of the ink over the limit that is added in black."""
SPARED_LEVEL = 450
"""An ink gives way in proportion to how far below this it is, so the strongest keeps the hue.

Both numbers were fitted to keep the colours of a SWOP profile nearest in CIELAB.
"""


class Press:
    def __init__(self, profile: bytes, ink_limit: float = INK_LIMIT) -> None:
        self.profile = profile
        self._ink_limit = ink_limit
        try:
            opened = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            space = opened.profile.xcolor_space.strip()
            if space != "CMYK":
                raise ValueError(f"this profile is for {space}; ask the printer for their CMYK one")
            self._transform = ImageCms.buildTransform(
                *(ImageCms.createProfile("sRGB"), opened, "RGB", "CMYK"),
                ImageCms.Intent.RELATIVE_COLORIMETRIC,
                ImageCms.Flags.BLACKPOINTCOMPENSATION,
            )
        except (OSError, ImageCms.PyCMSError):
            raise ValueError("this is not a printer's ICC profile, or it is damaged") from None
        self.name = opened.profile.profile_description or "CMYK"
        self._is_measured = opened.profile.is_intent_supported(
            ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Direction.OUTPUT
        )

    def separated(self, pixels: Raster) -> Raster:
        """(height, width, 4) bytes of cyan, magenta, yellow and black."""
        if not self._is_measured:
            raise ValueError(
                f"profile: {self.name!r} describes no real press, since it has no colorimetric "
                "table; ask the printer for their own profile, such as SWOP or FOGRA39"
            )
        inks = np.array(self._transform.apply(Image.fromarray(pixels).convert("RGB")))
        limit = int(255 * self._ink_limit / 100)
        for row in inks:
            too_heavy = row.sum(axis=1) > limit
            row[too_heavy] = _thinned(row[too_heavy], limit)
        return inks

    def ink(self, color: Sequence[float]) -> tuple[float, ...]:
        """The four inks, from 0 to 1, for type or a rule of this sRGB `color`."""
        if max(color) - min(color) < GREY:
            return 0, 0, 0, round(1 - sum(color) / 3, 4)
        pixel = np.rint(255 * np.reshape(color, (1, 1, 3))).astype(np.uint8)
        return tuple((self.separated(pixel)[0, 0] / 255).tolist())


def _thinned(inks: Raster, limit: int) -> Floats:
    """(N, 4) inks brought down to a `limit`: some black replaces more of the other three."""
    excess = inks.sum(axis=1, keepdims=True) - limit
    black = np.minimum(inks[:, 3:] + BLACK_PER_EXCESS * excess, 255)
    removed = excess + black - inks[:, 3:]
    shares = SPARED_LEVEL - inks[:, :3].astype(float)
    colored = np.maximum(inks[:, :3] - removed * shares / shares.sum(axis=1, keepdims=True), 0)
    colored *= (limit - black) / colored.sum(axis=1, keepdims=True)  # if one had too little to give
    return np.hstack([colored, black])


def for_matplotlib(color: Any) -> Any:
    """What a piece's fields call "transparent", matplotlib calls "none"."""
    return "none" if isinstance(color, str) and color == "transparent" else color
