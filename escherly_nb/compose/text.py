"""Words and formulas as a piece."""

import math
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from ..engine.arrays import Floats
from ..engine.color.spaces import Background, is_dark, lightness
from ..engine.forms.drawing import Drawing
from ..engine.forms.page import Line
from ..engine.piece import Traits, cached_by
from ..engine.piece.base import PastedUp
from ..engine.piece.fields import Color, Control, FontChoice, Weight, When
from ..engine.piece.pasteup import PasteUp
from ..engine.piece.timeline import Timeline
from ..engine.read.sizes import Extent
from ..engine.text.fonts import Font
from ..engine.text.lines import Row, fitted, tidy, wrapped
from .formulas import FORMULA, LOST_BACKSLASH, RAW_ADVICE, MixedText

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
