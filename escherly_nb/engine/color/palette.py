"""Palettes: a few chosen colours, and the cosine curve that runs through them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator

from ..arrays import Floats, Raster
from ..checks import brief, suggest
from ..read.files import read_table
from .lists import SUFFIXES, colors_in, names_a_file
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
    raise ValueError(f"give a name, a list of colours or a matplotlib colormap, not {brief(value)}")


PaletteChoice = Annotated[str | tuple[str, ...] | Palette, BeforeValidator(_validated_choice)]
