"""Lengths on paper, which are held in millimetres, and sizes of pictures, in pixels."""

import re
import unicodedata
from fractions import Fraction
from numbers import Real
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from ..arrays import Floats, Raster
from ..checks import as_whole, brief, plain

Extent = tuple[float, float]
"""A width and a height."""

INCH = 25.4
UNITS = {"": 1.0, "mm": 1.0, "cm": 10.0, "m": 1000.0, "pt": INCH / 72}
UNITS |= dict.fromkeys(["in", "inch", "inches", '"', "”", "′′"], INCH)
PAPERS = {
    "a0": "841x1189",
    "a1": "594x841",
    "a2": "420x594",
    "a3": "297x420",
    "a4": "210x297",
    "a5": "148x210",
    "a6": "105x148",
    "b5": "176x250",
    "letter": "8.5x11in",
}
NAMED_PAPER = re.compile(rf"({'|'.join(PAPERS)})[\s,_-]*(landscape|portrait)?")
LENGTH = re.compile(
    r"(?:(\d{1,9}) +(?=\d+/))?(\d{1,9}/[1-9]\d{0,8}|[-+]?\d{0,9}[.,]?\d{1,30})\s*(\D*?)\.?"
)


def millimeters(length: Any, unit: str = "") -> float:
    """A length in millimetres, from text such as ``"85mm"`` or ``"1/8 in"``.

    A bare number is in `unit`.
    """
    length = plain(length)
    if isinstance(length, Real) and not isinstance(length, bool):
        return round(float(length) * UNITS[unit], 6)
    whole, number, given = _parts(length)
    amount = int(whole or 0) + Fraction(number.replace(",", "."))
    return round(float(amount) * UNITS[given or unit], 6)


def _parts(length: Any) -> tuple[str, ...]:
    """The text of a length as its whole part, its number or fraction, and its unit."""
    text = re.sub("(?=[¼½¾⅛⅜⅝⅞])", " ", str(length))
    found = LENGTH.fullmatch(unicodedata.normalize("NFKC", text).replace("⁄", "/").strip().lower())
    if not found or found[3] not in UNITS:
        raise ValueError(f"{length!r} is not a length; write 12mm, 1.2cm, 0.5in or 36pt")
    return found.groups()


def paper_size(paper: Any) -> Extent:
    """(width, height) from ``"A5"``, ``"A5 landscape"``, ``"6x9in"``, or two lengths."""
    sides = paper.tolist() if isinstance(paper, np.ndarray) else paper
    if isinstance(paper, str):
        named = NAMED_PAPER.fullmatch(paper.strip().lower())
        if named:
            width, height = paper_size(PAPERS[named[1]])
            return (height, width) if named[2] == "landscape" else (width, height)
        text = paper.strip("()[] ").lower()
        sides = re.split(r"[x×*]|\bby\b", text) if re.search("[x×*]|by", text) else text.split(",")
    if not isinstance(sides, list | tuple) or len(sides) != 2:
        raise ValueError(
            f"{paper!r} is not a paper size; write 170x240mm, 6x9in or one of {', '.join(PAPERS)}, "
            "perhaps followed by 'landscape'"
        )
    shared = _parts(sides[1])[2] if isinstance(paper, str) else ""
    return millimeters(sides[0], shared), millimeters(sides[1])


Length = Annotated[float, BeforeValidator(lambda length: millimeters(length))]
"""The type of a field that takes a length, with its unit or in millimetres."""


# Picture sizes.

Size = tuple[int, int]
MAX_SIDE = 16_384
LONGEST_PRINT = 5000
"""The longest side of a print in millimetres: about the most that a PDF's page allows."""


def size_of(pixels: Raster | Floats) -> Size:
    return pixels.shape[1], pixels.shape[0]


def has_unit(size: object) -> bool:
    """Whether a size holds more than bare numbers, pixels, and the signs that join two sides."""
    return bool(re.sub(r"px|by|[-+\d\s.,x×*/()\[\]]", "", str(size).lower()))


def printed_size(size: object, aspect: float) -> Extent | None:
    """Millimetres from "85mm", "85x60mm", "A4" or a pair of lengths; None if it is not text."""
    parts = list(size) if isinstance(size, tuple | list) else [size]
    if not any(isinstance(part, str) for part in parts):
        return None
    try:
        if not all(map(has_unit, parts)):
            raise ValueError(
                f"{size!r} has no unit of length; write '85mm', or pixels as 900 or (900, 300)"
            )
        text = str(size).strip().lower()
        has_two_sides = NAMED_PAPER.fullmatch(text) or re.search("[x×*]|by", text)
        if isinstance(size, str) and not has_two_sides:
            longer = millimeters(size)
            extent = longer * min(aspect, 1), longer * min(1 / aspect, 1)
        else:
            extent = paper_size(size)
    except ValueError as error:
        raise ValueError(f"size: {error}") from None
    if not 0.1 <= min(extent) <= max(extent) <= LONGEST_PRINT:
        raise ValueError(f"size: a side must be from 0.1 to {LONGEST_PRINT:,} mm, not {size!r}")
    return extent


def resolve_size(size: int | Size, aspect: float) -> Size:
    """(width, height) from either that pair, or the longer side and width ÷ height."""
    given: Any = size.tolist() if isinstance(size, np.ndarray) else size
    sides = []
    for side in given if isinstance(given, tuple | list) and len(given) == 2 else [given]:
        pixels = as_whole(side)
        if pixels is None or isinstance(side, bool):
            raise ValueError(f"size: give whole pixels, as 1024 or (1920, 1080), not {size!r}")
        if not 1 <= pixels <= MAX_SIDE:
            raise ValueError(f"size: a side must be from 1 to {MAX_SIDE:,} px, not {brief(side)}")
        sides.append(pixels)
    if len(sides) == 2:
        return sides[0], sides[1]
    shorter = max(1, round(sides[0] * min(aspect, 1 / aspect)))
    return (sides[0], shorter) if aspect >= 1 else (shorter, sides[0])
