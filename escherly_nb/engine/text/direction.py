"""Which way text reads, and the runs of one direction and script that a shaper sets.

Unicode's bidirectional algorithm gives each character of a paragraph a level, which is odd if the
character reads from right to left. A passage that is nested in another has a higher level.

A paragraph reads in the direction of its first letter. Begin it with U+200F to make it read from
right to left.
"""

import re
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

Levels = tuple[int, ...]

SHARED_SCRIPTS = "Zyyy", "Zinh"
"""Unicode's names for the scripts of spaces, digits, punctuation and accents."""


class TextRun(NamedTuple):
    text: str
    level: int


def is_right_to_left(paragraph: str) -> bool:
    """Whether its first letter reads that way."""
    from bidi import get_base_level

    return bool(paragraph and get_base_level(paragraph))


@lru_cache(maxsize=256)
def levels_of(paragraph: str) -> Levels:
    from bidi import get_display

    # python-bidi gives its levels only in this report: one to a line, for each byte of UTF-8.
    report = get_display(paragraph, debug=True)
    by_byte = re.findall(r"(?m)^ +(\d+),$", str(report))
    ends = accumulate(len(character.encode()) for character in paragraph)
    return tuple(int(by_byte[end - 1]) for end in ends)


def runs_of(line: str, levels: Levels) -> list[TextRun]:
    """A line's runs of one direction and script, from left to right."""
    runs = []
    characters = zip(line, levels, _scripts(line), strict=True)
    for (level, _), group in groupby(characters, lambda character: character[1:]):
        runs.append(TextRun("".join(character for character, *_ in group), level))
    return _from_left(runs, 0)


def _from_left(runs: list[TextRun], level: int) -> list[TextRun]:
    """A passage of this `level` is a row of its own runs and of the passages nested in it."""
    parts = []
    for is_nested, group in groupby(runs, lambda run: run.level > level):
        if is_nested:
            parts.append(_from_left(list(group), level + 1))
        else:
            parts += [[run] for run in group]
    if level % 2:
        parts.reverse()
    return [run for part in parts for run in part]


def _scripts(text: str) -> list[str]:
    """A shared character takes the script before it, or at the start the first script."""
    from fontTools.unicodedata import script

    scripts = list(map(script, text))
    current = next((name for name in scripts if name not in SHARED_SCRIPTS), "")
    for index, name in enumerate(scripts):
        if name not in SHARED_SCRIPTS:
            current = name
        scripts[index] = current
    return scripts
