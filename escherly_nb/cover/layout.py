"""The cover's layout: the compositions of a front, and then where each thing goes."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ..engine.arrays import Bools, Floats, Raster
from ..engine.color.spaces import from_oklab, is_dark, to_oklab
from ..engine.forms.drawing import Polygons
from ..engine.forms.page import Line
from ..engine.geometry.outlines import Bounds, corners_of
from ..engine.read.sizes import Size
from ..engine.text.fonts import Font
from ..engine.text.lines import Row, fitted, wrapped
from .barcode import PANEL

# The ways in which a front is put together, and how its type is kept readable.

CompositionName = Literal["cavity", "arch", "roundel", "band", "full"]

BEHIND_PALE_TYPE = 0.27
"""The lightest ground that pale type may have, in sRGB."""
BEHIND_DARK_TYPE = 0.82
"""The darkest ground that dark type may have."""
PAPER_VEIL = 0.92
"""The opacity of a veil in the paper's colour. A little of the picture still shows."""
LUMA = 0.2126, 0.7152, 0.0722

CAVITY, ARCH, ROUNDEL, RECTANGLE = range(4)
SMALLER_WINDOW = 0.92
"""The size of a window above both an author and a logo, as a share of its usual size."""
WINDOW_RISE = 0.02
"""Such a window moves up by this share of the front's height, so that its top stays put."""


class Composition(NamedTuple):
    shape: int
    """Its window's number in cover/window.glsl, where any other number is a rectangle."""
    middle: float
    """How far up the front the window's middle is."""
    half_size: tuple[float | None, float | None]
    """Half the window's width and height, in the layout's units. With None it runs off the page."""
    seen: tuple[float, float]
    """The part of the back's evening that the window shows: how far its middle is above the
    horizon, and half its height. Both are shares of the back's height."""
    paper: Literal["night", "twilight", "cream"]
    flush_to_spine: bool = False

    def with_higher_foot(self) -> "Composition":
        """Its window ends higher up, to leave room below for both an author and a logo."""
        wide, tall = self.half_size
        if tall is None:
            return self
        half_size = wide and SMALLER_WINDOW * wide, SMALLER_WINDOW * tall
        return self._replace(middle=self.middle + WINDOW_RISE, half_size=half_size)


COMPOSITIONS: dict[CompositionName, Composition] = {
    "cavity": Composition(CAVITY, 0.415, (0.303, 0.35), (0.225, 0.46), "night"),
    "arch": Composition(ARCH, 0.42, (0.28, 0.335), (0.25, 0.43), "cream"),
    "roundel": Composition(ROUNDEL, 0.42, (0.335, 0.335), (0.24, 0.44), "twilight"),
    "band": Composition(RECTANGLE, 0.42, (None, 0.335), (0.26, 0.41), "cream", flush_to_spine=True),
    "full": Composition(RECTANGLE, 0.5, (None, None), (0.32, 0.74), "night"),
}
CHANCES: dict[CompositionName, int] = dict.fromkeys(
    ("cavity", "arch", "roundel", "band", "full"), 1
)


class Veil(NamedTuple):
    """A wash over a picture, behind type."""

    color: tuple[float, ...] = (0, 0, 0)
    opacity: float = 0.0

    @property
    def is_dark(self) -> bool:
        return bool(np.dot(self.color, LUMA) < 0.5)


def veil_over(pixels: Raster, paper: Floats, ink: str | None) -> Veil:
    """The thinnest, in the picture's own hue, on which `ink` or a suitable one can be read.

    Pale ink on a pale picture would need a muddy grey, so it gets the `paper` instead. So does dark
    ink on a dark picture.
    """
    alpha = pixels[..., 3:] / 255
    colors = (pixels[..., :3] / 255 * alpha + (1 - alpha) * paper).reshape(-1, 3)
    greys = colors @ LUMA
    _, *hue = to_oklab(np.median(colors, axis=0))
    is_dark_picture = np.median(greys) < 0.52
    dark = not is_dark(ink) if ink else is_dark_picture
    of_paper = Veil(tuple(paper.tolist()), PAPER_VEIL)
    if dark != is_dark_picture and dark == of_paper.is_dark:
        return of_paper
    color = from_oklab([0.17 if dark else 0.97, *np.multiply(hue, 0.3)])
    worst = np.quantile(greys, 0.995 if dark else 0.005)
    limit = BEHIND_PALE_TYPE if dark else BEHIND_DARK_TYPE
    needed = (worst - limit) / (worst - color @ LUMA) if (worst > limit) == dark else 0
    return Veil(tuple(color.tolist()), float(needed))


# Where everything goes on the sheet, in millimetres from its bottom left.

LEADING = 1.14
BLURB_LEADING = 1.36
CAP_HEIGHT = 0.65
EMS_ABOVE_AUTHOR = 1.6
"""How far above the author's baseline a subject on the front may start, in sizes of that type."""
MEASURE = 0.78
"""The share of the front's width that type may take."""
LEAST_SPINE_TYPE = 1.8
"""The smallest type on a spine, in millimetres. It is about 5 points."""
LEAST_BLURB_TYPE = 2.8
"""The smallest type of a blurb, in millimetres. It is about 8 points."""
BLURB_TOP = 0.92
"""Where a blurb starts, as a share of the back's height."""
BLURB_FOOT = 0.62
"""Where a blurb should end."""
LOWEST_BLURB = 0.45
"""Where a blurb must end."""
SLUG = 8.0
MARK_GAP = 1.5
MARK_WIDTH = 0.1
FOLD_DASHES = (0, 0.24), (0.38, 0.62), (0.76, 1)
BARCODE_MARGIN = 10.0


class TypeBlock(NamedTuple):
    rows: list[Row]
    size: float
    leading: float
    """The distance from one baseline to the next, in ems."""

    @property
    def height(self) -> float:
        return len(self.rows) * self.size * self.leading


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    spine: float
    bleed: float
    slug: float
    composition: Composition
    right_to_left: bool
    """Such a book is bound on its right, so its front is on the left of the sheet."""

    @property
    def margin(self) -> float:
        """The distance from the sheet's edge to the cut."""
        return self.bleed + self.slug

    @property
    def sheet(self) -> tuple[float, float]:
        return 2 * (self.width + self.margin) + self.spine, self.height + 2 * self.margin

    def scale(self, size: Size) -> float:
        """Pixels to a millimetre, in a picture of `size`."""
        return min(size[0] / self.sheet[0], size[1] / self.sheet[1])

    @property
    def unit(self) -> float:
        """What type and the window are sized by, so that any trim holds them."""
        return min(self.width, self.height / 1.41)

    @property
    def frontward(self) -> int:
        """1 if the front is to the right of the spine, and −1 if it is to the left."""
        return -1 if self.right_to_left else 1

    def from_spine(self, distance: float) -> float:
        """The x that lies a `distance` from the spine's middle, towards the front."""
        return self.sheet[0] / 2 + self.frontward * distance

    @property
    def back_middle(self) -> float:
        return self.from_spine(-(self.spine + self.width) / 2)

    def front(self, up: float) -> tuple[float, float]:
        """The point on the front's middle line, a share of the way up."""
        return self.from_spine((self.spine + self.width) / 2), self.margin + up * self.height

    @property
    def window(self) -> tuple[float, float, float, float]:
        """The opening in the front: its middle, half its width and half its height."""
        x, y = self.front(self.composition.middle)
        wide, tall = self.composition.half_size
        past = self.bleed + self.height / 500  # so that no edge of it shows
        half_height = tall * self.unit if tall else self.height / 2 + past
        return x, y, wide * self.unit if wide else self.width / 2 + past, half_height

    def logo(self, aspect: float) -> Bounds:
        height = min(0.075 * self.unit, 0.36 * self.unit / aspect)
        x = self._middle_for(aspect * height)
        y = self.front(0.065)[1]
        return x - aspect * height / 2, y - height / 2, x + aspect * height / 2, y + height / 2

    def within_window(self, size: Size) -> Bools:
        """Which cells of a grid over the sheet lie in a window that holds a picture."""
        middle_x, middle_y, half_width, half_height = self.window
        x = np.linspace(0, self.sheet[0], size[0]) - middle_x
        y = np.linspace(self.sheet[1], 0, size[1])[:, None] - middle_y
        within = (abs(x) <= half_width) & (abs(y) <= half_height)
        if self.composition.shape == ARCH:
            above_pillars = np.maximum(y - half_height + half_width, 0)
            within &= np.hypot(x, above_pillars) <= half_width
        if self.composition.shape == ROUNDEL:
            within &= np.hypot(x, y) <= half_height
        return np.asarray(within)

    def heading(self, font: Font, title: str, subtitle: str, inks: tuple[str, str]) -> list[Line]:
        """The title and the subtitle as one block, above the window."""
        above = self._fit(font, title, 0.1, 0.15 if subtitle else 0.22)
        below = self._fit(font, subtitle, min(0.042, 0.6 * above.size / self.unit), 0.055)
        gap = 0.4 * above.size * bool(title and subtitle)
        top = self.front(0.82)[1] + (above.height + gap + below.height) / 2
        lower = self._stacked(font, below, top - above.height - gap, inks[1])
        return self._stacked(font, above, top, inks[0]) + lower

    def byline(
        self, font: Font, author: str, ink: str, above_logo: bool, title_size: float
    ) -> list[Line]:
        """The author's name. It stays smaller than the title, which shrinks if it is long."""
        block = self._fit(font, author, min(0.052, 0.8 * title_size / self.unit), 0.075)
        middle = self.front(0.135 if above_logo else 0.095)[1]
        return self._stacked(font, block, middle + block.height / 2, ink)

    def clear_of_lettering(
        self, heading: list[Line], byline: list[Line], has_logo: bool
    ) -> tuple[float, float]:
        """Where the window's unlettered part starts and ends, measured up from its foot."""
        _, middle, _, half_height = self.window
        foot = middle - half_height
        starts = [foot] + [line.at[1] + EMS_ABOVE_AUTHOR * line.size for line in byline]
        if has_logo:
            starts.append(self.logo(1)[3])
        ends = [middle + half_height] + [line.at[1] - line.size / 2 for line in heading]
        return max(starts) - foot, min(ends) - foot

    def blurb(self, font: Font, text: str, ink: str) -> list[Line]:
        """The blurb's lines, at the top of the back, as large as leaves the tree its room."""
        measure = 0.76 * min(self.width, 1.4 * self.unit)
        size = max(0.027 * self.unit, LEAST_BLURB_TYPE)
        above_barcode = (BARCODE_MARGIN + PANEL[1] + 3) / self.height
        lowest = max(LOWEST_BLURB, min(BLURB_FOOT, above_barcode))

        def depth(rows: list[Row]) -> float:
            return sum(1 if row.text else 0.5 for row in rows) * size * BLURB_LEADING / self.height

        while True:
            rows = wrapped(font, text, measure / size)
            widest = max((row.text for row in rows), key=font.width)
            fits = depth(rows) <= BLURB_TOP - BLURB_FOOT and font.width(widest) * size <= measure
            if fits or size == LEAST_BLURB_TYPE:
                break
            size = max(0.97 * size, LEAST_BLURB_TYPE)
        if font.width(widest) * size > 1.02 * measure:
            raise ValueError(f"blurb: {widest[:30]!r} is too long for one line; break it")
        share = (BLURB_TOP - lowest) / depth(rows)
        if share < 1:
            raise ValueError(
                f"blurb: even at 8 points only {math.floor(100 * share)}% of it fits on the back; "
                "shorten it, or choose a larger trim"
            )
        spread = min(max(font.ink_height(text) / BLURB_LEADING, 1), share)  # for tall letters
        lines = []
        for number, row in enumerate(rows):
            spare = measure - size * font.width(row.text)
            x = self.back_middle + (spare if row.right_to_left else -spare) / 2
            top = self.margin + self.height * (BLURB_TOP - spread * depth(rows[:number]))
            if row.text:
                lines.append(Line(row.text, font, size, (x, top - size), ink, levels=row.levels))
        return lines

    @property
    def barcode_corner(self) -> tuple[float, float]:
        """Its bottom left, at the foot of the back beside the spine."""
        if self.width < PANEL[0] + 2 * BARCODE_MARGIN or self.height < 2 * PANEL[1]:
            raise ValueError("isbn: a barcode needs a trim of at least 62 × 62 mm")
        middle = self.from_spine(-self.spine / 2 - BARCODE_MARGIN - PANEL[0] / 2)
        return middle - PANEL[0] / 2, self.margin + BARCODE_MARGIN

    @property
    def slug_strips(self) -> list[Bounds]:
        """The four sides of the margin outside the bleed."""
        width, height = self.sheet
        slug = self.slug
        # They reach past the sheet, or a PDF viewer shows a hairline of the picture at its edge.
        left, bottom, right, top = -slug, -slug, width + slug, height + slug
        sides = (left, bottom, slug, top), (width - slug, bottom, right, top)
        ends = (left, bottom, right, slug), (left, height - slug, right, top)
        return [*sides, *ends] if slug else []

    def printers_marks(self) -> list[Polygons]:
        """White paper outside the bleed, and on it lines at the cuts and dashes at the folds."""
        width, height = self.sheet
        half = MARK_WIDTH / 2
        marks = []
        length = self.slug - MARK_GAP
        folds = {self.margin + self.width, self.margin + self.width + self.spine}
        dashes = dict.fromkeys(folds, FOLD_DASHES) | dict.fromkeys(
            (self.margin, width - self.margin), ((0, 1),)
        )
        for x, parts in dashes.items():
            for y, (start, end) in product((0, height - length), parts):
                marks.append((x - half, y + start * length, x + half, y + end * length))
        for x, y in product((0, width - length), (self.margin, height - self.margin)):
            marks.append((x, y - half, x + length, y + half))
        boxes = (self.slug_strips, "white"), (marks, "black")
        return [
            Polygons(list(map(corners_of, some)), ink, seal=0) for some, ink in boxes if self.slug
        ]

    def on_spine(self, font: Font, texts: list[tuple[str, str]], margin: float) -> list[Line]:
        """Texts with their inks, reading downward and a `margin` clear of the folds.

        There are none if they would be too small to read.
        """
        texts = [(" ".join(filter(None, text.split("\n"))), ink) for text, ink in texts if text]
        widths = [font.width(text) for text, _ in texts]
        _, foot, _, top = font.ink(" ".join(text for text, _ in texts))
        room = 0.84 * self.height
        fits_length = room / (sum(widths) + 2 * len(texts[1:]) or 1)
        fits_width = (self.spine - 2 * margin) / (top - foot or 1)
        size = min(
            0.46 * self.spine,
            0.045 * self.unit,
            fits_length,
            fits_width,
        )
        if size < LEAST_SPINE_TYPE:
            return []
        x = self.from_spine(-size * (top + foot) / 2)
        middle = self.sheet[1] / 2
        angle = -90 * self.frontward  # upright when the book lies on its back
        return [
            Line(text, font, size, (x, middle + end * (room - width * size) / 2), ink, angle)
            for (text, ink), width, end in zip(texts, widths, (len(texts) - 1, -1), strict=False)
        ]

    def _fit(self, font: Font, text: str, size: float, height: float) -> TypeBlock:
        if not text:
            return TypeBlock([], size * self.unit, LEADING)
        leading = max(LEADING, font.ink_height(text))
        room = height * self.height / leading
        return TypeBlock(*fitted(font, text, size * self.unit, self._measure, room), leading)

    @property
    def _measure(self) -> float:
        return MEASURE * min(self.width, 1.4 * self.unit)

    def _middle_for(self, width: float) -> float:
        """The x of the middle of a line or a logo that is so wide: centred, or else flush."""
        spare = self._measure - width
        return self.front(0)[0] - self.frontward * spare / 2 * self.composition.flush_to_spine

    def _stacked(self, font: Font, block: TypeBlock, top: float, ink: str) -> list[Line]:
        rows, size, leading = block
        lines = []
        for number, row in enumerate(rows):
            x = self._middle_for(size * font.width(row.text))
            y = top - size * (leading + CAP_HEIGHT) / 2 - number * size * leading
            if row.text:
                lines.append(Line(row.text, font, size, (x, y), ink, levels=row.levels))
        return lines
