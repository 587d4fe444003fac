"""Where everything goes on the sheet, in millimetres from its bottom left."""

from dataclasses import dataclass

from ..forms.drawing import Bounds
from ..forms.fonts import Font
from ..forms.lettering import Line, fitted
from ..inputs.size import Size

LEADING = 1.14
CAP_HEIGHT = 0.65
MEASURE = 0.78
"""The share of the front's width that type may take."""
LEAST_SPINE_TYPE = 1.8
"""About 5 points."""


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    spine: float
    bleed: float

    @property
    def sheet(self) -> tuple[float, float]:
        return 2 * (self.width + self.bleed) + self.spine, self.height + 2 * self.bleed

    def scale(self, size: Size) -> float:
        """Pixels to a millimetre, in a picture of `size`."""
        return min(size[0] / self.sheet[0], size[1] / self.sheet[1])

    @property
    def unit(self) -> float:
        """What type and the cavity are sized by, so that any trim holds them."""
        return min(self.width, self.height / 1.41)

    def front(self, up: float) -> tuple[float, float]:
        """On the front's middle line, a share of the way up."""
        return self.bleed + 1.5 * self.width + self.spine, self.bleed + up * self.height

    @property
    def cavity(self) -> tuple[float, float, float]:
        """Its centre, and half its height."""
        return *self.front(0.428), 0.315 * self.unit

    def logo(self, aspect: float) -> Bounds:
        height = min(0.075 * self.unit, 0.36 * self.unit / aspect)
        x, y = self.front(0.065)
        return x - aspect * height / 2, y - height / 2, x + aspect * height / 2, y + height / 2

    def heading(self, font: Font, title: str, subtitle: str, inks: tuple[str, str]) -> list[Line]:
        """The two as one block, above the cavity."""
        above = self._fit(font, title, 0.1, 0.15 if subtitle else 0.22)
        below = self._fit(font, subtitle, min(0.042, 0.6 * above[1] / self.unit), 0.055)
        gap = 0.4 * above[1] * bool(title and subtitle)
        tall = [len(lines) * size * LEADING for lines, size in (above, below)]
        x, middle = self.front(0.815)
        top = middle + (sum(tall) + gap) / 2
        return _stacked(font, *above, x, top, inks[0]) + _stacked(
            font, *below, x, top - tall[0] - gap, inks[1]
        )

    def byline(self, font: Font, author: str, ink: str, above_logo: bool) -> list[Line]:
        lines, size = self._fit(font, author, 0.052, 0.075)
        x, middle = self.front(0.14 if above_logo else 0.108)
        return _stacked(font, lines, size, x, middle + len(lines) * size * LEADING / 2, ink)

    def on_spine(self, font: Font, texts: list[tuple[str, str]]) -> list[Line]:
        """Texts with their inks, reading downward; none if they would be too small to read."""
        texts = [(" ".join(text.split()), ink) for text, ink in texts if text]
        widths, room = [font.width(text) for text, _ in texts], 0.84 * self.height
        size = min(
            0.46 * self.spine, 0.045 * self.unit, room / (sum(widths) + 2 * len(texts[1:]) or 1)
        )
        if size < LEAST_SPINE_TYPE:
            return []
        x, middle = self.sheet[0] / 2 - 0.42 * CAP_HEIGHT * size, self.sheet[1] / 2
        return [
            Line(text, font, size, (x, middle + end * (room - width * size) / 2), ink, -90)
            for (text, ink), width, end in zip(texts, widths, (len(texts) - 1, -1), strict=False)
        ]

    def _fit(self, font: Font, text: str, size: float, height: float) -> tuple[list[str], float]:
        if not text:
            return [], size * self.unit
        room = MEASURE * min(self.width, 1.4 * self.unit), height * self.height / LEADING
        return fitted(font, text, size * self.unit, *room)


def _stacked(
    font: Font, lines: list[str], size: float, x: float, top: float, ink: str
) -> list[Line]:
    first = top - size * (LEADING + CAP_HEIGHT) / 2
    placed = enumerate(lines)
    return [
        Line(text, font, size, (x, first - n * size * LEADING), ink) for n, text in placed if text
    ]
