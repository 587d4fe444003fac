"""Lines of type, and where they break. Text is never read as markup."""

import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from .fonts import Font

NEVER_FIRST = "、。，．：；！？・ー…々ゝゞヽヾぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮ,.:;!?"
"""What no line of Chinese or Japanese begins with, besides a closing bracket or an accent."""


@dataclass(frozen=True)
class Line:
    text: str
    font: Font
    size: float
    """Of the em."""
    at: tuple[float, float]
    """The middle of its baseline."""
    color: str
    angle: float = 0.0


def tidy(text: Any) -> Any:
    """With accents composed, one kind of line break, and no stray or invisible spacing."""
    if not isinstance(text, str):
        return text
    visible = unicodedata.normalize("NFC", text).translate(dict.fromkeys([0xFEFF, 0x200B, 0xAD]))
    return "\n".join(" ".join(line.split()) for line in visible.strip().splitlines())


def fitted(
    font: Font, text: str, size: float, width: float, height: float
) -> tuple[list[str], float]:
    """Lines of even length, and the largest size up to `size` at which they fit, set solid.

    A line break that was typed is kept. A further line has to pay for itself in size.
    """
    paragraphs = text.split("\n")
    widest, words = max(map(font.width, paragraphs)) or 1.0, list(map(_unbreakables, paragraphs))
    options = []
    for parts in (1 + n / 4 for n in range(40)):
        lines = [line for paragraph in words for line in _broken(font, paragraph, widest / parts)]
        largest = min(size, width / (max(map(font.width, lines)) or 1), height / len(lines))
        options.append((largest * 0.93 ** len(lines) + 1e-9 * parts, lines, largest))
    return max(options)[1:]


def _unbreakables(text: str) -> list[str]:
    """Words with the space after each; in Chinese and Japanese, single characters."""
    words = [text[:1]]
    for before, after in pairwise(text):
        clings = after in NEVER_FIRST + " " or unicodedata.category(after) in ("Pe", "Pf", "Mn")
        opens = unicodedata.category(before) in ("Ps", "Pi")
        if before == " " or (
            (_is_ideograph(before) or _is_ideograph(after)) and not clings and not opens
        ):
            words.append("")
        words[-1] += after
    return words


def _is_ideograph(character: str) -> bool:
    """Korean is as wide, but has spaces to break at."""
    wide = unicodedata.east_asian_width(character) in ("W", "F")
    return wide and not unicodedata.name(character, "").startswith("HANGUL")


def _broken(font: Font, words: list[str], width: float) -> list[str]:
    lines, used = [""], 0.0
    for word in words:
        if lines[-1] and used + font.width(word.rstrip()) > 1.03 * width:
            lines, used = [*lines, ""], 0.0
        lines[-1], used = lines[-1] + word, used + font.width(word)
    return [line.rstrip() for line in lines]
