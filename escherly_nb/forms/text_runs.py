"""A line of text as runs that each have one script and one direction, for a shaper."""

import unicodedata
from itertools import groupby
from typing import NamedTuple

DIRECTIONS = {"L": "L", "R": "R", "AL": "R", "EN": "digit", "AN": "digit"}


class TextRun(NamedTuple):
    start: int
    length: int
    level: int
    """Odd if it reads from right to left."""


def runs_of(text: str) -> list[TextRun]:
    """From left to right, by the core of Unicode's bidirectional algorithm: no embeddings."""
    runs: list[TextRun] = []
    for (level, _), group in groupby(zip(_levels(text), _scripts(text), strict=True)):
        runs.append(TextRun(sum(run.length for run in runs), len(list(group)), level))
    for level in (2, 1):
        parts = [(flip, list(part)) for flip, part in groupby(runs, lambda r: r.level >= level)]  # noqa: B023
        runs = [run for flip, part in parts for run in (part[::-1] if flip else part)]
    return runs


def _levels(text: str) -> list[int]:
    classes = [unicodedata.bidirectional(character) for character in text]
    kinds = [DIRECTIONS.get(name) for name in classes]
    base = strong = next((kind for kind in kinds if kind in ("L", "R")), "L")
    for n, name in enumerate(classes):
        in_number = (
            name in ("CS", "ES") and DIRECTIONS.get("".join(classes[n + 1 : n + 2])) == "digit"
        )
        if n and (name == "NSM" or (in_number and kinds[n - 1] == "digit")):
            kinds[n] = kinds[n - 1]
        elif kinds[n] == "digit" and strong == "L":
            kinds[n] = "L"
        strong = "L" if name == "L" else "R" if name in ("R", "AL") else strong
    sides = [kind and ("L" if kind == "L" else "R") for kind in kinds]
    before, after = _carried(sides, base), _carried(sides[::-1], base)[::-1]
    levels = {"L": 2 * (base == "R"), "R": 1, "digit": 2}
    return [
        levels[kind or (left if left == right else base)]
        for kind, left, right in zip(kinds, before, after, strict=True)
    ]


def _scripts(text: str) -> list[str]:
    """Spaces, digits and accents belong to the script before them."""
    from fontTools.unicodedata import script

    own = [None if (name := script(c)) in ("Zyyy", "Zinh") else name for c in text]
    return _carried(own, next(filter(None, own), ""))


def _carried(values: list[str | None], first: str) -> list[str]:
    """Each gap filled with the value before it."""
    return [first := value or first for value in values]
