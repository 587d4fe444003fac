"""Fonts, shaped and outlined by HarfBuzz."""

import io
import unicodedata
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..cache import cached
from ..checks import brief
from ..geometry.outlines import Bounds, bounds_around
from ..read.files import Input, assets
from .direction import Levels, levels_of, runs_of

if TYPE_CHECKING:
    from matplotlib.path import Path as Outline


BUNDLED_FONT = "fonts/EBGaramond12-Regular.ttf"
BUNDLED_NAME = "the bundled font"
REGULAR = 400.0
THICKENING = 0.0001
"""The bundled font has one weight. For another, its stems widen by so many ems for each unit."""
PICTURE_TABLES = {"CBDT", "EBDT", "sbix", "COLR", "SVG "}


class Cluster(NamedTuple):
    """The smallest piece of text with glyphs of its own: a letter, a ligature or a syllable."""

    text: str
    glyphs: tuple[tuple[int, int, int], ...]
    """Each glyph's number, and its offset to the right and up, in the font's units."""
    advance: int


@dataclass(frozen=True)
class Font:
    source: Input
    name: str
    weight: float | None = None
    face_index: int = 0
    """Which font it is, of those in a collection."""

    @staticmethod
    @cached
    def of(source: Input | str | None, weight: float | None = None, /) -> "Font":
        """The font from a file, an installed family's name, or None for the bundled font."""
        if source is None:
            return Font(_read(assets("data") / BUNDLED_FONT), BUNDLED_NAME, weight)
        if isinstance(source, str):
            font = _installed(source, weight)
            return replace(font, weight=weight) if font._weight_axis else font
        return Font(source, source.path.name if source.path else "this font", weight)

    @staticmethod
    @cache
    def at(file: Path) -> "Font":
        """The font in a `file` that does not change."""
        return Font(_read(file), file.stem)

    @staticmethod
    def dejavu(cut: str) -> "Font":
        """One of the DejaVu fonts that come with matplotlib, such as ``"SansMono-Bold"``."""
        from matplotlib import get_data_path

        return Font.at(Path(get_data_path(), f"fonts/ttf/DejaVu{cut}.ttf"))

    @cached_property
    def _face(self) -> Any:
        import uharfbuzz

        face = uharfbuzz.Face(_unwrapped(bytes(self.source.content)), self.face_index)
        if not face.glyph_count or not len(face.unicodes):
            raise ValueError(
                f"{self.name} is not a font that can be read, or it is damaged; "
                "give a .ttf, .otf, .woff or .woff2 file"
            )
        return face

    @property
    def _weight_axis(self) -> Any:
        return next((axis for axis in self._face.axis_infos if axis.tag == "wght"), None)

    @cached_property
    def shaper(self) -> Any:
        """HarfBuzz's font."""
        import uharfbuzz

        shaper = uharfbuzz.Font(self._face)
        axis = self._weight_axis
        if self.weight is not None and self.name == BUNDLED_NAME:
            thicker = max(self.weight - REGULAR, -100) * THICKENING
            shaper.synthetic_bold = thicker, thicker / 4, False
        elif self.weight is not None and not axis:
            raise ValueError(
                f"weight: {self.name} has only one; give a variable font, or that weight's own file"
            )
        if axis:
            if self.weight is not None and not axis.min_value <= self.weight <= axis.max_value:
                raise ValueError(
                    f"weight: {self.name} runs from {axis.min_value:g} to {axis.max_value:g}"
                )
            shaper.set_variations({"wght": self.weight or REGULAR})
        return shaper

    @property
    def em(self) -> int:
        """Its units in an em."""
        return int(self.shaper.face.upem)

    @property
    def x_height(self) -> float:
        """The height of its small letters, in ems."""
        extents = self.shaper.get_glyph_extents(self.shaper.get_nominal_glyph(ord("x")) or 0)
        return float(extents.y_bearing / self.em) if extents else 0.5

    def check(self, text: str) -> None:
        """Refuse a file that is no font, a weight that it lacks, or a character it cannot print."""
        shaper = self.shaper
        # HarfBuzz hides invisible characters and builds accented letters, so ask what it set.
        clusters = dict.fromkeys(self.clusters(text.replace("\n", "")))
        unset = "".join(c.text for c in clusters if any(glyph == 0 for glyph, _, _ in c.glyphs))
        lacking = [c for c in unset if not shaper.get_nominal_glyph(ord(c))]
        if lacking:
            raise ValueError(
                f"{self.name} has no glyph for {_named(lacking)}; give a font that has one"
            )
        if PICTURE_TABLES & set(shaper.face.table_tags):
            visible = [c.text for c in clusters if c.advance and c.text.strip()]
            blank = [letters[0] for letters in visible if not len(self.outline(letters))]
            if blank:
                raise ValueError(
                    f"{self.name} is a colour or bitmap font, with no outline for "
                    f"{_named(blank)}; give a font of outlines"
                )

    @lru_cache(maxsize=4096)  # noqa: B019
    def clusters(self, text: str, levels: Levels | None = None) -> tuple[Cluster, ...]:
        """One line of text, from left to right. Without `levels` it is a whole paragraph."""
        import uharfbuzz

        clusters = []
        for run, level in runs_of(text, levels or levels_of(text)):
            buffer = uharfbuzz.Buffer()
            buffer.add_codepoints(list(map(ord, run)))
            buffer.direction = "rtl" if level % 2 else "ltr"
            buffer.language = "und"  # or it is guessed from the computer's locale
            buffer.guess_segment_properties()
            # "lnum" asks for digits as tall as capitals, since an old-style 11 looks like II.
            uharfbuzz.shape(self.shaper, buffer, {"lnum": True})
            shaped = list(zip(buffer.glyph_infos, buffer.glyph_positions, strict=True))
            starts = sorted({info.cluster for info, _ in shaped})
            ends = dict(zip(starts, [*starts[1:], len(run)], strict=False))
            for first, group in groupby(shaped, lambda pair: pair[0].cluster):
                glyphs = []
                advance = 0
                for info, place in group:
                    glyphs.append((info.codepoint, advance + place.x_offset, place.y_offset))
                    advance += place.x_advance
                clusters.append(Cluster(run[first : ends[first]], tuple(glyphs), max(advance, 0)))
        return tuple(clusters)

    def width(self, text: str) -> float:
        """The width of the `text`, in ems."""
        return sum(cluster.advance for cluster in self.clusters(text)) / self.em

    def ink(self, text: str, levels: Levels | None = None) -> Bounds:
        """The box around its letters, in ems from the left end of the baseline."""
        corners = [(0, 0)]
        left = 0
        for cluster in self.clusters(text, levels):
            for glyph, x, y in cluster.glyphs:
                across, up, width, height = self.shaper.get_glyph_extents(glyph) or (0, 0, 0, 0)
                corners.append((left + x + across, y + up))
                corners.append((left + x + across + width, y + up + height))
            left += cluster.advance
        return bounds_around(np.divide(corners, self.em), 0)

    def ink_height(self, text: str) -> float:
        """The distance from the lowest tail to the highest mark, in ems: lines this far apart
        cannot touch."""
        _, bottom, _, top = self.ink(text.replace("\n", " "))
        return top - bottom

    def draw(self, cluster: Cluster, pen: Any, left: int = 0) -> None:
        """Draw a cluster into one of fontTools' pens, in the font's units."""
        from fontTools.pens.transformPen import TransformPen

        for glyph, x, y in cluster.glyphs:
            self.shaper.draw_glyph_with_pen(glyph, TransformPen(pen, (1, 0, 0, 1, left + x, y)))

    @lru_cache(maxsize=256)  # noqa: B019
    def outline(self, text: str, levels: Levels | None = None) -> "Outline":
        """The text's outline at size 1, with the baseline at y = 0 and the middle of its advance
        at x = 0."""
        from fontTools.pens.recordingPen import RecordingPen
        from matplotlib.path import Path as Outline

        pen = RecordingPen()
        left = 0
        for cluster in self.clusters(text, levels):
            self.draw(cluster, pen, left)
            left += cluster.advance
        codes = {
            "moveTo": Outline.MOVETO,
            "lineTo": Outline.LINETO,
            "closePath": Outline.CLOSEPOLY,
            "qCurveTo": Outline.CURVE3,
            "curveTo": Outline.CURVE4,
        }
        points: list[tuple[float, float]] = []
        steps = []
        for verb, places in pen.value:
            points += places or points[-1:]
            steps += [codes[verb]] * (len(places) or 1)
        return Outline((np.reshape(points, (-1, 2)) - (left / 2, 0)) / self.em, steps or None)

    @lru_cache(maxsize=256)  # noqa: B019
    def rings(self, text: str, levels: Levels | None = None) -> list[Floats]:
        """The `outline` as straight-sided rings. Its curves stray by a thousandth of an em.

        A font's contours may overlap, and so may its letters. These rings never cross.
        """
        from manifold3d import CrossSection
        from matplotlib.transforms import Affine2D

        contours = self.outline(text, levels).to_polygons(Affine2D().scale(500))
        anticlockwise = CrossSection(contours)
        clockwise = CrossSection([np.flipud(contour).copy() for contour in contours])
        return [ring / 500 for ring in (anticlockwise + clockwise).to_polygons()]


@cache
def _read(file: Path) -> Input:
    return Input(file.read_bytes())


def _installed(family: str, weight: float | None) -> Font:
    """The font of this `family` whose weight is nearest, among those that matplotlib knows."""
    from matplotlib.font_manager import FontProperties, findfont, get_font_names

    try:
        style = FontProperties(
            family=[family], style="normal", weight=round(weight or REGULAR), stretch="normal"
        )
        file = findfont(style, fallback_to_default=False)
    except ValueError:
        close = get_close_matches(family, get_font_names(), n=1)
        advice = f"did you mean {close[0]!r}?" if close else "give a .ttf or .otf file instead"
        raise ValueError(f"no font family {brief(family)} is installed; {advice}") from None
    return Font(_read(Path(file)), family, face_index=file.face_index)


def _unwrapped(content: bytes) -> bytes:
    """HarfBuzz does not open a web font's wrapping."""
    if not content.startswith(b"wOF"):
        return content
    from fontTools.ttLib import TTFont

    plain = io.BytesIO()
    try:
        font = TTFont(io.BytesIO(content))
        font.flavor = None
        font.save(plain)
    except Exception:  # fontTools lets through whatever a damaged file makes its decoders raise
        return b""
    return plain.getvalue()


def _named(characters: list[str]) -> str:
    return ", ".join(
        f"{c!r} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed')})"
        for c in list(dict.fromkeys(characters))[:5]
    )
