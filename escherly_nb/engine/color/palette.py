"""Palettes: how a list of colours is read, and then the palette that it makes."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import PurePath
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator

from ..arrays import Floats, Raster
from ..checks import brief, suggest
from ..read.files import decoded_text, read_file, read_table
from .spaces import (
    for_matplotlib,
    from_oklab,
    hex_color,
    is_dark,
    lightness,
    rgb,
    shaded,
    to_linear,
    to_oklab,
)

# Lists of colours as designers keep them: typed, as a link, or in a palette file.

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


# Palettes: a few chosen colours, and the cosine curve that runs through them.

INK_LIGHTNESS = 0.24
LEAST_CONTRAST = 0.2
"""The least difference in lightness between a user's ink and its paper."""
PAPER_LIGHTNESS = 0.9
"""A user's colour that is lighter than this may be the ground."""
PAPER_CHROMA = 0.08
"""It must also be greyer than this."""
LOOKUP_SIDE = 64
COLORMAP_STOPS = 9
MAX_STOPS = 256
FIRST_PALETTES = dict.fromkeys(
    [
        *("jade", "ember", "sapphire", "sakura", "amethyst", "ginkgo", "moss", "coral", "garnet"),
        *("lagoon", "woodcut", "midnight", "aurora", "nocturne", "patina", "lantern"),
    ],
    1,
)
"""The palettes that a seed chooses from. Released seeds depend on this, so it never changes."""
BLEND = "blend of two built-in palettes"
"""The name of a palette that a film passes through, on its way from one to the other."""


@dataclass(frozen=True)
class Palette:
    """Colours under a `name`. Call it with numbers from 0 to 1 to get colours.

    stops: the subject's colours, evenly spaced: from dark to light, and then an accent.
    ground: the colour of the floor or the paper that the subject stands on.
    sky: the colour of the background.
    """

    name: str
    stops: tuple[str, ...]
    ground: str
    sky: str

    @property
    def _srgb(self) -> Floats:
        """Its stops, as rows of sRGB."""
        return np.array([rgb(stop) for stop in self.stops])

    def __call__(self, hue: ArrayLike, chroma: ArrayLike = 1.0) -> Floats:
        """The sRGB colour at `hue`, faded to grey as `chroma` falls to 0.

        After Inigo Quilez's cosine palettes, with enough harmonics that the curve Σ aₖ cos(πk·hue)
        meets every stop. Hue runs from 0 to 1, then back: it has period 2.
        """
        stops = to_oklab(self._srgb)
        # Pinning the curve half-way between stops too keeps it from ringing into other hues.
        doubled = np.repeat(stops, 2, axis=0)
        pins = (doubled[:-1] + doubled[1:]) / 2
        harmonics = np.pi * np.arange(len(pins))
        at_pins = np.cos(np.outer(np.linspace(0, 1, len(pins)), harmonics))
        amplitudes = np.linalg.solve(at_pins, pins)
        hue, chroma = np.broadcast_arrays(np.asarray(hue, float), np.asarray(chroma, float))
        lab = np.cos(hue[..., None] * harmonics) @ amplitudes
        lab[..., 1:] *= chroma[..., None]
        return from_oklab(lab)

    def light(self, hue: ArrayLike, chroma: float = 1.0) -> Floats:
        """Linear light for a large array of `hue` from 0 to 1, at one `chroma`, from a table."""
        table = to_linear(self(np.linspace(0, 1, 256), chroma))
        entries = np.rint(255 * np.clip(np.asarray(hue, float), 0, 1))
        return table[entries.astype(int)]

    @property
    def is_own(self) -> bool:
        """Whether it is a user's. Flat and inked pieces show its stops, and mix no two of them."""
        return self.name != BLEND and palettes().get(self.name) != self

    def nearest(self, hue: ArrayLike) -> Floats:
        """The sRGB stop at `hue`, where each stop has an equal share of the way from 0 to 1."""
        there = abs((np.asarray(hue) + 1) % 2 - 1)
        numbers = np.minimum(there * len(self.stops), len(self.stops) - 1).astype(int)
        return self._srgb[numbers]

    def picked(self, count: int) -> Floats:
        """(`count`, 3) sRGB: evenly spaced stops, and tints and shades once those run out."""
        if count <= len(self.stops):
            return self.nearest((np.arange(count) + 0.5) / count)
        rounds, numbers = np.divmod(np.arange(count), len(self.stops))
        stops = self._srgb[numbers]
        toward_white = np.where(stops.mean(axis=1) < 0.7, 1, -1)
        return shaded(stops, 0.8 * toward_white * rounds / (rounds[-1] + 1))

    def looped(self) -> "Palette":
        """A copy that ends with its first stop, so that hues 0 and 1 match, as angles need."""
        return replace(self, stops=(*self.stops, self.stops[0]))

    def behind(self, background: str | None) -> str:
        """A ``background`` field's colour as matplotlib spells it; by default the sky."""
        return str(for_matplotlib(background or self.sky))

    def behind_ink(self, background: str | None) -> str:
        """The colour behind a picture in ink: the `background`, or by default the paper."""
        return self.behind(background or self.paper_and_ink(None)[0])

    def paper_and_ink(self, background: str | None) -> tuple[str, str]:
        """Ink is the darkest colour, made darker. On a dark `background` it is pale instead.

        With a user's own palette, the ink is the stop that contrasts most, unchanged.
        """
        papers = [self.ground, self.sky] if background in (None, "transparent") else [background]
        for paper in map(str, papers if self.is_own else ()):
            contrasts = [abs(lightness(stop) - lightness(paper)) for stop in self.stops]
            if max(contrasts) > LEAST_CONTRAST:
                return paper, self.stops[np.argmax(contrasts)]
        paper = str(papers[0])
        darkest = to_oklab(rgb(min(self.stops, key=lightness)))
        dimming = min(1, INK_LIGHTNESS / max(darkest[0], 1e-6))
        dark = hex_color(from_oklab(darkest * dimming))
        return paper, self.ground if is_dark(paper) else dark

    def lookup(self) -> Raster:
        """The table that shaders read: hue from left to right, chroma from the bottom up."""
        axis = np.linspace(0, 1, LOOKUP_SIDE)
        table = np.full((LOOKUP_SIDE, LOOKUP_SIDE, 4), 255, np.uint8)
        table[..., :3] = np.rint(255 * self(axis, axis[::-1, None]))
        return table


@cache
def palettes() -> dict[str, Palette]:
    """The curated palettes, by name."""
    return {
        name: Palette(name, tuple(row["stops"]), row["ground"], row["sky"])
        for name, row in read_table("palettes").items()
    }


def find_palette(choice: str | tuple[str, ...] | Palette) -> Palette:
    """The palette that a validated ``palette`` field stands for."""
    if isinstance(choice, Palette):
        return choice
    if isinstance(choice, str) and choice in palettes():
        return palettes()[choice]
    name = choice if isinstance(choice, str) else "custom"
    stops = _colormap_stops(choice) if isinstance(choice, str) else choice
    lab = to_oklab([rgb(stop) for stop in stops])
    tint = 0.12 * lab[lab[:, 0].argmin(), 1:]
    sky = 0.24 if lab[:, 0].min() > 0.6 else 0.93  # pale colours need a dark sky
    ground, backdrop = (hex_color(from_oklab([light, *tint])) for light in (0.96, sky))
    palest = lab[lab[:, 0].argmax()]
    if palest[0] > PAPER_LIGHTNESS and np.hypot(*palest[1:]) < PAPER_CHROMA:
        ground = stops[lab[:, 0].argmax()]
    return Palette(name, stops, ground, backdrop)


def _colormap_stops(colormap: Any) -> tuple[str, ...]:
    from matplotlib import colormaps

    colors = colormaps.get_cmap(colormap)(np.linspace(0, 1, COLORMAP_STOPS))
    return tuple(map(hex_color, colors))


def _from_text(text: str) -> str | tuple[str, ...]:
    if text.lower() in palettes():
        return text.lower()
    from matplotlib import colormaps

    if text in colormaps:
        return text
    try:
        return _from_colors(colors_in(text))
    except ValueError:
        if not re.fullmatch(r"[\w-]+", text):
            raise
    raise ValueError(
        f"{text!r} is not a palette, a matplotlib colormap or a colour; {suggest(text, palettes())}"
    )


def _from_colors(colors: Iterable[Any]) -> tuple[str, ...]:
    stops = tuple(map(hex_color, islice(colors, MAX_STOPS + 1)))
    if not 1 <= len(stops) <= MAX_STOPS:
        raise ValueError(f"give from 1 to {MAX_STOPS} colours")
    return stops


def _simplest_form(palette: Palette) -> str | tuple[str, ...] | Palette:
    """A palette's shortest exact form: its name, or else its stops, or else itself."""
    stops = _from_colors(palette.stops)
    palette = Palette(str(palette.name), stops, hex_color(palette.ground), hex_color(palette.sky))
    if palettes().get(palette.name) == palette:
        return palette.name
    return stops if find_palette(stops) == palette else palette


def _validated_choice(value: Any) -> str | tuple[str, ...] | Palette:
    if isinstance(value, Mapping) and value.keys() == {"name", "stops", "ground", "sky"}:
        value = Palette(**value)  # as a recipe has it
        if not isinstance(value.stops, Iterable):
            raise ValueError("give its stops as a list of colours")
    if isinstance(value, os.PathLike) and not names_a_file(os.fspath(value)):
        raise ValueError(f"{value}: give a palette file that ends in {', '.join(SUFFIXES)}")
    if isinstance(value, str | os.PathLike):
        return _from_text(os.fspath(value).strip())
    if isinstance(value, Palette):
        return _simplest_form(value)
    if isinstance(value, Iterable):
        return _from_colors(value.values() if isinstance(value, Mapping) else value)
    from matplotlib.colors import Colormap

    if isinstance(value, Colormap):
        return _colormap_stops(value)
    raise ValueError(f"give a name, a list of colours or a matplotlib colormap, not {value!r}")


PaletteChoice = Annotated[str | tuple[str, ...] | Palette, BeforeValidator(_validated_choice)]
