"""An ISBN, and its EAN-13 barcode at the standard size."""

import re
import unicodedata
from itertools import groupby
from typing import Any

from ..engine.forms.drawing import Polygons
from ..engine.forms.page import Line
from ..engine.geometry.outlines import corners_of
from ..engine.text.fonts import Font

MODULE = 0.33
"""The width of the thinnest bar, in millimetres, as are all the lengths here."""
PANEL = 42.0, 31.0
FIRST_BAR = 6.2
"""The distance from the panel's left edge."""
BARS = 4.1, 26.95
"""The heights of the bars' foot and top."""
GUARD_DROP = 1.65
"""How much lower the guard bars reach."""
GUARD_BARS = 0, 2, 46, 48, 92, 94
"""Their places, in modules."""
DIGIT_SIZE = 3.3
BLACK = "#000000"


def checked_isbn(isbn: Any) -> str:
    """Its 13 digits, with the hyphens that it was typed with."""
    text = unicodedata.normalize("NFKC", str(isbn)).upper()
    text = re.sub(r"^\s*ISBN([- ]?1[03](?=[:\s]))?:?", "", text)
    text = "-".join(re.findall(r"[^\s\-\u2010-\u2015\u2212\u00ad\u200b-\u200f\ufeff]+", text))
    digits = text.replace("-", "")
    if not re.fullmatch(r"\d{9}[\dX]|97[89]\d{10}", digits, re.ASCII):
        raise ValueError(f"give 10 digits, or 13 that begin with 978 or 979, as text; not {isbn!r}")
    if len(digits) == 10:
        text = f"978{'-' if '-' in text else ''}{text}"
    last = _symbol(text[:-1]).get_fullcode()[-1]
    right = _tenth_digit(digits) if len(digits) == 10 else last
    if digits[-1] != right:
        raise ValueError(f"the check digit of {isbn} should be {right}; a digit may be mistyped")
    return f"{text[:-1]}{last}"


def _tenth_digit(digits: str) -> str:
    """The check digit of an ISBN of ten."""
    weighted_sum = sum(n * int(digit) for n, digit in enumerate(digits[:9], 1))
    return "0123456789X"[weighted_sum % 11]


def _symbol(isbn: str) -> Any:
    from barcode import EAN13

    return EAN13(isbn.replace("-", "")[:12])


def barcode(isbn: str, left: float, bottom: float) -> tuple[list[Polygons], list[Line]]:
    """A white panel with its bars, and the type on it."""
    bars = []
    module = 0
    font = Font.dejavu("SansMono")

    def across(modules: float) -> float:
        return left + FIRST_BAR + MODULE * modules

    for mark, run in groupby(_symbol(isbn).build()[0]):
        start = module
        module = module + len(list(run))
        if mark != "0":
            foot = bottom + BARS[0] - GUARD_DROP * (start in GUARD_BARS)
            bars.append(corners_of((across(start), foot, across(module), bottom + BARS[1])))
    middles = [-5, *(6.5 + 7 * n for n in range(6)), *(53.5 + 7 * n for n in range(6))]
    lines = [
        Line(digit, font, DIGIT_SIZE, (across(middle), bottom + 1.2), BLACK)
        for digit, middle in zip(isbn.replace("-", ""), middles, strict=True)
    ]
    heading = f"ISBN {isbn}"
    size = min(2.6, 95 * MODULE / font.width(heading))
    lines.append(Line(heading, font, size, (across(47.5), bottom + BARS[1] + 0.9), BLACK))
    panel = corners_of((left, bottom, left + PANEL[0], bottom + PANEL[1]))
    return [Polygons([panel], "white", seal=0), Polygons(bars, BLACK, seal=0)], lines
