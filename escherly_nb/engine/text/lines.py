"""Lines of type, and where they break."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from .direction import Levels, is_right_to_left, levels_of

SOFT_HYPHEN = "\N{SOFT HYPHEN}"
BYTE_ORDER_MARK = "\ufeff"


class Row(NamedTuple):
    """A line of a paragraph, before it has a size or a place."""

    text: str
    levels: Levels
    right_to_left: bool
    """The paragraph's direction."""


class Measured(Protocol):
    def width(self, text: str) -> float:
        """The width of the `text`, in ems."""


def tidy(text: Any) -> Any:
    """The text with accents composed, one kind of line break, and no stray spaces."""
    if not isinstance(text, str):
        return text
    composed = unicodedata.normalize("NFC", text).replace(BYTE_ORDER_MARK, "")
    lines = composed.strip().splitlines()
    return "\n".join(re.sub("[ \t]+", " ", line).strip(" ") for line in lines)


def fitted(
    font: Measured, text: str, size: float, width: float, height: float
) -> tuple[list[Row], float]:
    """Lines of even length, and the largest size up to `size` at which they fit, one em apart.

    A line break that was typed is kept. Up to six lines, one more is used only if it lets the type
    be about 7% larger.
    """
    widest = max(map(font.width, text.split("\n"))) or 1.0
    few_parts = [1 + n / 4 for n in range(40)]
    many_parts = [11 * 1.08**n for n in range(min(len(text) // 60, 30))]
    options = []
    for parts in few_parts + many_parts:
        rows = wrapped(font, text, 1.03 * widest / parts)
        longest = max(font.width(row.text) for row in rows) or 1
        largest = min(size, width / longest, height / len(rows))
        options.append((largest * 0.93 ** min(len(rows), 6) + 1e-9 * parts, rows, largest))
        if height / len(rows) < 0.9 * max(options)[2]:  # more lines could only be smaller
            break
    return max(options)[1:]


def _unbreakable_parts(paragraph: str) -> Iterator[str]:
    """The paragraph, cut wherever Unicode lets a line break, but not in a range such as 1995–99."""
    from icu4py.breakers import LineBreaker

    with_hyphens = re.sub(r"(?<=\d)–(?=\d)", "-", paragraph)  # a hyphen holds to the digit after it
    start = 0
    for part in LineBreaker(with_hyphens, "en"):  # Unicode's own rules, which English follows
        yield paragraph[start : start + len(part)]
        start += len(part)


def wrapped(font: Measured, text: str, width: float) -> list[Row]:
    """Each paragraph in lines of at most `width` ems, unless one word is wider."""
    rows = []
    for paragraph in text.split("\n"):
        lines = [""]
        used = 0.0
        for word in _unbreakable_parts(paragraph):
            if lines[-1] and used + font.width(_ended(word)) > width:
                lines.append("")
                used = 0.0
            lines[-1] += word
            used += font.width(word)
        levels = levels_of(paragraph)
        right_to_left = is_right_to_left(paragraph)
        start = 0
        for line in lines:
            shown = _ended(line)
            rows.append(Row(shown, levels[start : start + len(shown)], right_to_left))
            start += len(line)
    return rows


def _ended(text: str) -> str:
    """A word as it shows at the end of a line."""
    return text[:-1] + "-" if text.endswith(SOFT_HYPHEN) else text.rstrip()
