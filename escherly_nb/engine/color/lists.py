"""Reads lists of colours as designers keep them: typed, as a link, or in a palette file."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from ..checks import brief
from ..read.files import decoded_text, read_file
from .spaces import (
    hex_color,
)

SUFFIXES = ".hex", ".gpl", ".pal", ".txt", ".css", ".scss", ".json"
MAX_FILE_BYTES = 1_000_000
NUMBER = r"\d*\.?\d+(?:e-?\d+)?"
ROW = rf"[(\[]\s*{NUMBER}(?:[\s,]+{NUMBER}){{2,3}}\s*[)\]]"
COLOR = re.compile(rf"[a-zA-Z]+\([^()]*\)|{ROW}|[^\s,;'\"“”‘’\[\](){{}}]+")
"""A CSS function, three or four numbers in brackets, or a word."""
LABEL = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|(?<![\w$@-])(?!(?:tab|xkcd):\w)[\w$@-]+)\s*:""")
"""A key before a colour in JSON or CSS, with its colon."""
NUMERIC = re.compile(r"#?[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?|#[0-9a-fA-F]{3,4}|[a-zA-Z]*[(\[].*")
"""A colour written in numbers: hex digits, a CSS function, or a bracketed row."""
COMMENT = re.compile(
    r"/\*.*?\*/|(?<!:)//[^\n]*|^[ \t]*(?:;|#(?![0-9a-fA-F]{3}))[^\n]*", re.S | re.M
)
BYTES = re.compile(r"\s*(\d{1,3})[\s,;]+(\d{1,3})[\s,;]+(\d{1,3})(?![\w.])")
VARIABLE = re.compile(r"(?<![\w-])(?:--|\$)([\w-]+)\s*:((?:(?!\s(?:--|\$)[\w-]+\s*:)[^;}])*)")
"""A variable of CSS or Sass, and its value, which may have several lines."""
CSS_COLOR = re.compile(r"#.*|(rgb|hsl|hwb|(ok)?l(ab|ch))a?\(.*", re.I | re.S)
NO_NEW_COLOR = re.compile(r"gradient|shadow|calc|clamp|math|var|get|url")
"""Functions that give something else than a colour, or one that has its own variable."""
JSON_KEYS = "colors", "colours", "palette", "hex", "$value", "value", "color"
"""Where an object has one of these, the rest of it are labels or other notations."""


def names_a_file(text: str) -> bool:
    return "://" not in text and PurePath(text).suffix.lower() in SUFFIXES


def colors_in(text: str) -> list[str]:
    """Each ``#rrggbb`` of a typed list, a Coolors link, or a palette file or its pasted text."""
    if names_a_file(text):
        content = read_file(text, MAX_FILE_BYTES)
        try:
            if text.lower().endswith(".json"):
                return list(_json_colors(json.loads(decoded_text(content))))
            return list(_parse_file(decoded_text(content)))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{text}: {error}") from None
    if re.match(r"https?://|(www\.)?coolors\.co/", text, re.IGNORECASE):
        return _parse_link(text)
    suffix = re.fullmatch(r".*(\.[A-Za-z]\w*)", text)
    if suffix:
        raise ValueError(
            f"{text}: colours cannot be read from a {suffix[1]} file. Export them as one of "
            f"{', '.join(SUFFIXES)}, or give them as a list."
        )
    if re.match(r"GIMP Palette|JASC-PAL|;paint\.net", text):
        return list(_parse_file(text))
    if re.fullmatch(rf"{NUMBER}(\s*,\s*{NUMBER}){{2}}((\s*[,;]\s*{NUMBER}){{3}})*", text):
        raise ValueError("put each colour's three numbers in brackets, as in (1, 0, 0), (0, 0, 1)")
    return [hex_color(word) for word in COLOR.findall(LABEL.sub(" ", text))]


def _parse_link(link: str) -> list[str]:
    found = re.search(r"/([0-9a-f]{6}(?:-[0-9a-f]{6})+)(?:[/?#]|$)", link.lower())
    if not found:
        raise ValueError(
            "this link does not spell out its colours as a Coolors link does, and nothing is "
            "fetched; download the palette as a .hex or .gpl file"
        )
    return [f"#{digits}" for digits in found[1].split("-")]


def _parse_file(text: str) -> Iterator[str]:
    """GIMP's and JASC's rows of bytes, Paint.NET's AARRGGBB, CSS variables, or any plain list."""
    paint_net = "paint.net" in text[:200].lower()
    text = "\n".join(text.splitlines())
    lines = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text).split("\n")
    rows = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    if rows and rows[0][1].startswith("JASC-PAL"):
        rows = _jasc_rows(rows)
    elif rows and rows[0][1].startswith("GIMP Palette"):
        rows = [row for row in rows[1:] if not re.match(r"#|(Name|Columns|Channels):", row[1])]
        wrong = next((row for row in rows if not BYTES.match(row[1])), None)
        if wrong:
            raise ValueError(f"line {wrong[0]}: {brief(wrong[1])} is not three numbers up to 255")
    else:
        variables = VARIABLE.findall("\n".join(lines))
        if variables:
            yield from _parse_variables(variables)
            return
    one_each = len(rows) > 1 and all(len(_words(line)[1]) == 1 for _, line in rows)
    for number, line in rows:
        try:
            yield from _parse_line(line[2:] if paint_net and len(line) == 8 else line, one_each)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None


def _json_colors(data: Any) -> Iterator[str]:
    """Every value in it, each of which must be a colour."""
    if isinstance(data, dict):
        data = [data[key] for key in JSON_KEYS if key in data][:1] or list(data.values())
    if isinstance(data, list) and not any(isinstance(item, int | float) for item in data):
        for item in data:
            yield from _json_colors(item)
    else:
        yield hex_color(data)


def _parse_variables(variables: list[tuple[str, str]]) -> list[str]:
    """The first colours of each name: exports repeat them, rounded, in other notations."""
    from tinycss2 import parse_component_value_list

    colors: dict[str, list[str]] = {}
    for name, value in variables:
        name = name.removesuffix("-rgb")
        value = value.partition("!")[0].strip()
        if colors.get(name):
            continue
        if re.fullmatch(r"[\d.]+(deg|%)?([\s,]+[\d.]+%?){2}", value):
            raise ValueError(f"{value!r} could be RGB or HSL. Put it inside rgb() or hsl().")
        colors[name] = list(_css_colors(parse_component_value_list(value)))
    return [color for listed in colors.values() for color in listed]


def _css_colors(tokens: list[Any]) -> Iterator[str]:
    """The colours in a value, or in Sass's lists and maps. A length or a shadow has none."""
    items: list[list[Any]] = [[]]
    for token in tokens:
        if token == ",":
            items.append([])
        elif token == ":":  # what came before was a key
            items[-1] = []
        elif token.type in ("() block", "[] block"):
            yield from _css_colors(token.content)
        elif token.type != "whitespace":
            items[-1].append(token.serialize())
    for words in items:
        if all(CSS_COLOR.fullmatch(word) or _is_named_color(word) for word in words):
            yield from map(hex_color, words)
        elif _may_be_color(" ".join(words)):
            raise ValueError(
                f"{' '.join(words)!r} may be a colour, but it is not worked out. Write its result "
                "instead, such as #328cc1 or rgb(50 140 193)."
            )


def _may_be_color(value: str) -> bool:
    """Whether it is a function of colours or of variables."""
    function = re.match(r"([\w.-]+)\(", value)
    if not function:
        return False
    has_colors = re.search(r"[#$]|color|(var|rgba?|hsla?|lch|lab)\(", value)
    has_names = any(map(_is_named_color, re.findall(r"\w+", value)))
    return bool(has_colors or has_names) and not NO_NEW_COLOR.search(function[1])


def _is_named_color(word: str) -> bool:
    from matplotlib.colors import CSS4_COLORS

    return word.lower() in CSS4_COLORS


def _jasc_rows(rows: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A JASC palette's rows of colours, checked against the count in its header."""
    if len(rows) < 3 or rows[2][1] != str(len(rows) - 3):
        count = len(rows[3:])
        raise ValueError(f"its third line should count its colours, of which there are {count}")
    return rows[3:]


def _words(line: str) -> tuple[list[str], list[str]]:
    """All the words of a `line`, and those of them that give a colour in numbers."""
    words = COLOR.findall(LABEL.sub(" ", line))
    return words, [word for word in words if NUMERIC.fullmatch(word)]


def _parse_line(line: str, one_each: bool) -> list[str]:
    """A line's colours. Words beside one numeric colour are labels, unless they name colours."""
    found = BYTES.match(line)
    if found:
        only_bytes = re.fullmatch(r"[\d\s,;]+", line) and len(re.findall(r"\d+", line)) % 3 == 0
        parts = list(map(int, re.findall(r"\d+", line) if only_bytes else found.groups()))
        if max(parts) > 255:
            raise ValueError(f"{brief(line)} is not three numbers up to 255")
        return [f"#{digits}" for digits in bytes(parts).hex(" ", 3).split()]
    words, coded = _words(line)
    names = [word for word in words if word not in coded]
    numbers = [word for word in names if re.fullmatch(NUMBER, word)]
    if numbers:
        raise ValueError(f"{numbers[0]!r} is not a colour; hex has six digits, leading zeros too")
    if one_each or (len(coded) == 1 and not all(map(_is_named_color, names))):
        return list(map(hex_color, coded))
    if coded and len(names) == len(coded):
        raise ValueError(
            f"{names[0]!r} may be a colour or only a name; write '{names[0]}: {coded[0]}' for a "
            "name, or put each colour on its own line"
        )
    return list(map(hex_color, words))
