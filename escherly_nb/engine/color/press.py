"""From sRGB to a press's four inks, by its ICC profile, through Little CMS."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageCms

from ..arrays import Floats, Raster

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
