"""Text: how its formulas are laid out, and then the piece."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.color.spaces import Background, is_dark, lightness
from ..engine.forms.drawing import Drawing, Polygons
from ..engine.forms.page import Line
from ..engine.geometry.outlines import Bounds, corners_of
from ..engine.piece import Traits, cached_by
from ..engine.piece.base import PastedUp
from ..engine.piece.fields import Color, Control, FontChoice, Weight, When
from ..engine.piece.pasteup import PasteUp
from ..engine.piece.timeline import Timeline
from ..engine.read.sizes import Extent
from ..engine.text import Font, Row, fitted, runs_of, tidy, wrapped

# Text with formulas between dollar signs, which matplotlib's mathtext lays out. No TeX is run.

LONGEST_FORMULA = 300
FORMULA = re.compile(r"\\\$|\$((?:\\.|[^\\$\n])+)\$(?!\d)|\$(?=[^\s\d.,;:!?)$])")
"""An escaped dollar sign; a formula, unless its end begins a price; or one that is left open."""
LOST_BACKSLASH = re.compile(r"[\a\b\f\r\t\v][a-z]")
r"""What Python makes of a command in a plain string: \theta becomes a tab and then "heta"."""
RAW_ADVICE = 'put an r before the quotes, as in r"$\\theta$", so that Python keeps each backslash'
FIRST_STAND_IN = 0x10F000
"""While lines are broken, each formula is one character from Unicode's last private plane."""
MISSING = "¤"
"""What mathtext puts for a character that its fonts lack."""
POINTS = 100
"""The size at which a formula is laid out."""
X_HEIGHT = 0.46
"""The height of the small letters of the formulas' font, in ems."""
SYNONYMS = {
    r"\le": r"\leq",
    r"\ge": r"\geq",
    r"\implies": r"\Longrightarrow",
    r"\iff": r"\Longleftrightarrow",
    r"\land": r"\wedge",
    r"\lor": r"\vee",
    r"\lvert": "|",
    r"\rvert": "|",
    r"\tfrac": r"\frac",
    r"\bm": r"\boldsymbol",
}
"""Common commands of LaTeX that mathtext knows only by another name."""
FUNCTION = r"\\(log|ln|exp|(arc)?(sin|cos|tan)h?|arg|lim|max|min)(?![a-z])"
BEFORE_FUNCTION = re.compile(rf"(?<=[\w)}}])\s*(?={FUNCTION})")
"""Where TeX leaves a thin space and mathtext leaves none, as after the 2 of "2 sin x"."""

_parsing = Lock()


class SetFormula(NamedTuple):
    """A formula that has been set in type.

    Its places are in ems, from the left end of its baseline.
    """

    width: float
    ascent: float
    descent: float
    glyphs: list[tuple[str, Font, float, float, float]]
    """Each one's character, font and size, and the middle of its baseline."""
    rules: list[Bounds]


@cached
def formula(source: str, fonts: str) -> SetFormula:
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    if len(source) > LONGEST_FORMULA:
        raise ValueError(f"a formula holds at most {LONGEST_FORMULA} characters, not {len(source)}")
    renamed = re.sub(r"\\[a-zA-Z]+", lambda command: SYNONYMS.get(command[0], command[0]), source)
    spaced = BEFORE_FUNCTION.sub(r"\\,", renamed)
    try:
        with _parsing:
            style = FontProperties(size=POINTS, math_fontfamily=fonts)
            width, height, depth, glyphs, rules = MathTextParser("path").parse(
                f"${spaced}$", 72, style
            )
    except (ValueError, RecursionError) as error:
        last_line = str(error).strip().splitlines()[-1]
        cause = last_line.split(": ", 1)[-1].split("  (at char")[0].removesuffix(", found '\\'")
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else cause
        raise ValueError(
            f"the formula ${source}$ cannot be set: {cause}. Formulas use matplotlib's mathtext, "
            "which has only part of LaTeX"
        ) from None
    placed = []
    for face, size, code, *_, x, y in glyphs:
        font = Font.at(Path(str(face.fname)))
        character = chr(code)
        em = size / POINTS
        if character == MISSING and MISSING not in source:
            raise ValueError(f"the formula ${source}$ has a character that mathtext's fonts lack")
        middle = x / POINTS + em * font.width(character) / 2
        placed.append((character, font, em, middle, y / POINTS))
    boxes = [(x / POINTS, y / POINTS, (x + w) / POINTS, (y + h) / POINTS) for x, y, w, h in rules]
    return SetFormula(width / POINTS, (height - depth) / POINTS, depth / POINTS, placed, boxes)


@dataclass(frozen=True, eq=False)
class MixedText:
    """Words in a font, with a stand-in character wherever a formula goes."""

    text: str
    font: Font
    formulas: dict[str, SetFormula]
    scale: float
    """The size of the formulas, so that their small letters are as tall as the font's."""

    @staticmethod
    def read(source: str, font: Font, math_fonts: str) -> "MixedText":
        formulas: dict[str, SetFormula] = {}

        def stand_in(found: re.Match[str]) -> str:
            if found[0] == "$":
                raise ValueError(
                    f"the formula at {source[found.start() :][:24]!r} has no closing $ on its "
                    f"line; for a dollar sign, write \\$; for a formula, {RAW_ADVICE}"
                )
            if not found[1]:
                return "$"
            character = chr(FIRST_STAND_IN + len(formulas))
            formulas[character] = formula(found[1], math_fonts)
            return character

        text = FORMULA.sub(stand_in, source)
        font.check("".join(character for character in text if character not in formulas))
        return MixedText(text, font, formulas, min(max(font.x_height / X_HEIGHT, 0.85), 1.2))

    def _parts(self, line: str) -> list[str]:
        return list(filter(None, re.split(f"([{chr(FIRST_STAND_IN)}-\U0010ffff])", line)))

    def width(self, line: str) -> float:
        """The width of a `line`, in ems."""
        return sum(
            self.scale * self.formulas[run].width if run in self.formulas else self.font.width(run)
            for run in self._parts(line)
        )

    def reach(self, line: str) -> tuple[float, float]:
        """How far the formulas in a `line` go above its baseline and below it, in ems."""
        held = [self.formulas[run] for run in self._parts(line) if run in self.formulas]
        ascent = max((formula.ascent for formula in held), default=0)
        descent = max((formula.descent for formula in held), default=0)
        return self.scale * ascent, self.scale * descent

    def ink(self, row: Row) -> Floats:
        """How far its words' letters pass their ends, rise above the baseline and hang below it."""
        reaches = [(0.0, 0.0, 0.0)]
        for text, levels, _ in self._from_left(row):
            if text not in self.formulas:
                left, bottom, right, top = self.font.ink(text, levels)
                reaches.append((max(-left, right - self.font.width(text)), top, -bottom))
        return np.max(reaches, axis=0)

    def _from_left(self, row: Row) -> Iterator[Row]:
        """The formulas of a `row`, and the words between them."""
        if self.formulas.keys().isdisjoint(row.text):
            yield row
            return
        for run in runs_of(row.text, row.levels):
            for part in self._parts(run.text):
                yield row._replace(text=part, levels=(run.level,) * len(part))

    def set(self, row: Row, size: float, x: float, y: float, ink: str) -> Iterator[Line | Drawing]:
        """A `row` at a `size`, with its baseline's left end at (`x`, `y`)."""
        em = size * self.scale
        for text, levels, _ in self._from_left(row):
            width = size * self.width(text)
            held = self.formulas.get(text)
            if held:
                for character, font, share, across, up in held.glyphs:
                    yield Line(character, font, em * share, (x + em * across, y + em * up), ink)
                if held.rules:
                    bars = [em * corners_of(box) + (x, y) for box in held.rules]
                    yield Drawing([Polygons(bars, ink, seal=0)], "none")
            elif text:
                yield Line(text, self.font, size, (x + width / 2, y), ink, levels=levels)
            x += width


# Words and formulas as a piece.

MAX_CHARACTERS = 5000
INKS = "#1a1a1a", "#ffffff"
ASCENT = 0.95
"""The room above the first baseline, in ems."""
DESCENT = 0.32
"""The room below the last baseline."""
SIDE_BEARING = 0.08
"""The room at each side. Letters that reach farther get the room that they need, and this more."""
FORMULA_GAP = 0.12
MEASURE = 32
"""The longest line, in ems, of a text that stands by itself."""
MATH_FONTS = {"serif": "stix", "sans": "stixsans"}
ALIGNMENTS = {"left": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "bottom": 1}
"""The share of the spare room that goes before the text."""


class Paragraph(NamedTuple):
    """Broken lines. All is in ems, and goes down from the top."""

    rows: list[Row]
    baselines: list[float]
    width: float
    height: float
    bearing: float
    """The room at each side, which is part of the width."""


def _more_room(excess: Floats | float) -> float:
    """What to add to the usual room, which the letters pass by an `excess`."""
    most = float(np.max(excess))
    return most + SIDE_BEARING if most > 0 else 0.0


class Text(PastedUp):
    """Lettering in any font, with formulas between dollar signs.

    Lines break by Unicode's rules: a no-break space forbids a break, and a soft hyphen allows one.
    Of a ``.ttc`` file, the first font is used. Formulas are set in the STIX fonts.

    Examples
    --------
    >>> es.Text(r"Order $r = 0.7$", align="left").traits["formulas"]
    1
    """

    kind = "text"
    first_argument = "text"
    main_controls = "text", "font", "weight", "color", "align", "type_size"
    applies = (
        When("math_font", "to a text with a $formula$", lambda text: text.traits["formulas"]),
        When("palette", "if the type has no colour of its own", lambda text: not text.color),
        When("leading", "where there are several lines", lambda text: text.traits["lines"] > 1),
        When(
            "wrap",
            "to a long line, or in a narrow layer",
            lambda text: text.traits != text.but(wrap=not text.wrap).traits,
        ),
    )

    text: Annotated[
        str, Field(max_length=MAX_CHARACTERS), BeforeValidator(tidy), Control("Type", lines=3)
    ] = r"Drawing hands, $e^{i\pi} + 1 = 0$"
    r"""The words. A typed line break is kept. $x^2$ is a formula, and \$ a dollar sign."""
    font: FontChoice = None
    """An installed family's name, or a .ttf, .otf or .woff2 file. By default, EB Garamond."""
    weight: Weight = None
    """The font's weight, from 100 for thin to 900 for heavy, or "bold". By default, regular."""
    math_font: Annotated[Literal["serif", "sans"], Control("Type")] = "serif"
    """The style of the formulas' letters."""
    type_size: Annotated[
        float | None, Field(ge=0.001, le=1), Control("Layout", (0.02, 1), 0.005)
    ] = None
    """The font size, as a fraction of the box's height. It shrinks if the text would not fit."""
    align: Annotated[Literal["left", "center", "right"], Control("Layout")] = "center"
    """Where each line stands across the box."""
    vertical_align: Annotated[Literal["top", "middle", "bottom"], Control("Layout")] = "middle"
    """Where the lines stand between the box's top and bottom."""
    wrap: Annotated[bool, Control("Layout", varies=False)] = True
    """Whether long lines are broken between words."""
    leading: Annotated[float, Field(ge=0.7, le=4), Control("Layout", (0.9, 2), 0.01)] = 1.2
    """The spacing of lines, as a multiple of the font size. Very tall letters add to it."""
    color: Annotated[Color | None, Control("Look", role="look", kind="color")] = None
    """The type's colour. By default dark, or pale over a dark background or layer."""
    background: Annotated[Background, Control("Look", role="view", kind="color")] = "transparent"
    """The background's colour, or "transparent"."""

    @field_validator("text", mode="before")
    @classmethod
    def _has_its_backslashes(cls, text: Any) -> Any:
        formulas = FORMULA.findall(text[:MAX_CHARACTERS]) if isinstance(text, str) else ()
        if any(map(LOST_BACKSLASH.search, formulas)):
            raise ValueError(f"a formula has lost a backslash; {RAW_ADVICE}")
        return text

    @model_validator(mode="after")
    def _can_be_set(self) -> Self:
        font = Font.of(self.font, self.weight)
        font.check("")
        try:
            MixedText.read(self.text, font, MATH_FONTS[self.math_font])
        except ValueError as error:
            raise ValueError(f"text: {error}") from None
        return self

    @cached_by("structure")
    def _mixed(self) -> MixedText:
        return MixedText.read(
            self.text, Font.of(self.font, self.weight), MATH_FONTS[self.math_font]
        )

    @cached_by("structure")
    def _leading(self) -> float:
        """Wider by as much as the letters are taller than their room, as stacked marks are."""
        mixed = self._mixed()
        excess = mixed.font.ink_height(mixed.text) - ASCENT - DESCENT
        return self.leading + _more_room(excess)

    def _block(self, rows: list[Row]) -> Paragraph:
        mixed = self._mixed()
        leading = self._leading()
        baselines: list[float] = []
        baseline = below = 0.0
        for row in rows:
            ascent, descent = mixed.reach(row.text)
            usual = leading if baselines else ASCENT
            baseline += max(usual, below + ascent + FORMULA_GAP)
            baselines.append(baseline)
            below = max(descent, DESCENT - FORMULA_GAP)
        height = baseline + below + FORMULA_GAP

        overhang, above, beneath = np.transpose([mixed.ink(row) for row in rows])
        bearing = SIDE_BEARING + _more_room(overhang - SIDE_BEARING)
        headroom = _more_room(above - baselines)
        footroom = _more_room(beneath + baselines - height)
        width = max(mixed.width(row.text) for row in rows) + 2 * bearing
        lowered = [headroom + baseline for baseline in baselines]
        return Paragraph(rows, lowered, width, headroom + height + footroom, bearing)

    @cached_by("structure")
    def _block_in(self, aspect: float | None) -> Paragraph:
        """Broken for a frame of this width ÷ height, or with None for a frame of its own."""
        mixed = self._mixed()
        size = self.type_size or 1
        if not self.wrap:
            return self._block(wrapped(mixed, mixed.text, math.inf))
        if aspect is None:
            return self._block(wrapped(mixed, mixed.text, MEASURE))
        block = self._block(wrapped(mixed, mixed.text, aspect / size - 2 * SIDE_BEARING))
        if self.type_size and size * block.height <= 1:
            return block
        return self._block(fitted(mixed, mixed.text, size, aspect, 1 / self._leading())[0])

    @property
    def aspect(self) -> float:
        block = self._block_in(None)
        return min(max(block.width / block.height, 0.05), 40)

    @property
    def traits(self) -> Traits:
        return {"lines": len(self._block_in(None).rows), "formulas": len(self._mixed().formulas)}

    def _ink_on(self, page: str) -> str:
        """Its colour on a `page` of this colour, which shows if it has no background of its own."""
        ground = page if self.background == "transparent" else self.background
        inks = sorted(self.colors.stops if self.palette else INKS, key=lightness)
        return self.color or inks[-1 if is_dark(ground) else 0]

    @property
    def _ink(self) -> str:
        return self._ink_on("#ffffff")

    def paste_up(self, frame: Extent, time: float | None = None) -> PasteUp:
        width, height = frame
        mixed = self._mixed()
        block = self._block_in(width / height)
        em = min((self.type_size or 1) * height, width / block.width, height / block.height)
        top = height - ALIGNMENTS[self.vertical_align] * (height - em * block.height)
        parts: list[Drawing | Line] = [Drawing([], self.colors.behind(self.background))]
        for row, baseline in zip(block.rows, block.baselines, strict=True):
            spare = width - em * (mixed.width(row.text) + 2 * block.bearing)
            left = em * block.bearing + ALIGNMENTS[self.align] * spare
            parts += mixed.set(row, em, left, top - em * baseline, self._ink)
        return parts

    def timeline(self) -> Timeline:
        return Timeline(is_still=True)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """JupyterLab puts a ground of its own behind it, if the theme's would hide the type."""
        data, metadata = super()._repr_mimebundle_()
        return data, metadata | {"needs_background": "light" if is_dark(self._ink) else "dark"}
