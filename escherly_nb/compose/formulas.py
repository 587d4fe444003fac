"""Text with formulas between dollar signs, which matplotlib's mathtext lays out. No TeX is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.forms.drawing import Drawing, Polygons
from ..engine.forms.page import Line
from ..engine.geometry.outlines import Bounds, corners_of
from ..engine.text.direction import runs_of
from ..engine.text.fonts import Font
from ..engine.text.lines import Row

LONGEST_FORMULA = 300
PRICE = r"\d[^$\n]*[\s(]\$[^\s.,;:!?)]"
"""What follows a price's dollar sign: a digit, and then words up to a sign that starts a word."""
FORMULA = re.compile(rf"\\\$|\$(?!{PRICE})((?:\\.|[^\\$\n])+)\$(?!\d)|\$(?=[^\s\d.,;:!?)$])")
"""An escaped dollar sign; a formula, unless a price begins or ends it; or one that is left open."""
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
BLACKBOARD_BOLD = re.compile(r"\\mathbb\s*\{\w+\}")
"""Letters such as ℝ, which TeX sets upright and mathtext would slant."""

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

    @property
    def overhang(self) -> float:
        """How far its letters reach past either end, as an italic f does."""
        reaches = [0.0]
        for character, font, em, middle, _ in self.glyphs:
            left, _, right, _ = font.ink(character)
            start = middle - em * font.width(character) / 2
            reaches += [-(start + em * left), start + em * right - self.width]
        return max(reaches)


@cached
def formula(source: str, fonts: str) -> SetFormula:
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    if len(source) > LONGEST_FORMULA:
        raise ValueError(f"a formula holds at most {LONGEST_FORMULA} characters, not {len(source)}")
    renamed = re.sub(r"\\[a-zA-Z]+", lambda command: SYNONYMS.get(command[0], command[0]), source)
    upright = BLACKBOARD_BOLD.sub(r"\\mathrm{\g<0>}", renamed)
    spaced = BEFORE_FUNCTION.sub(r"\\,", upright)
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
        """How far its letters pass their ends, rise above the baseline and hang below it."""
        reaches = [(0.0, 0.0, 0.0)]
        for text, levels, _ in self._from_left(row):
            if text in self.formulas:  # `reach` has its height
                reaches.append((self.scale * self.formulas[text].overhang, 0, 0))
            else:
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
