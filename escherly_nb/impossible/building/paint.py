"""Each material's colour from a palette, and the light on it."""

from dataclasses import replace

import numpy as np

from ...engine.arrays import Floats
from ...engine.color.palette import Palette
from ...engine.color.spaces import (
    from_oklab,
    hex_color,
    is_dark,
    lightness,
    rgb,
    shaded,
    to_linear,
    to_oklab,
)
from ...engine.forms.camera import Light
from .site import MATERIALS, Material


def _oklab(color: str) -> Floats:
    return to_oklab(rgb(color))


WATERS = _oklab("#3aaedb"), _oklab("#3f7fe0")
GREEN = _oklab("#4f9a5f")
CREAM = _oklab("#ffe2a8")
SANDSTONE = _oklab("#e0a077")
SCARLET = _oklab("#d9304f")
PETALS = _oklab("#ffb3c0")
PEACH = _oklab("#ffe0c8")
LAMPLIGHT = _oklab("#ffd166")
MOONLIGHT = _oklab("#6f7fd8")
SKY_CHROMA = 0.066
DARKNESS: dict[Material, float] = {
    **dict.fromkeys(("paving", "trim", "foam", "terrace", "skin", "stone", "kerb"), 0),
    **dict.fromkeys(("dark", "gilt", "wood", "robe"), 9),
    **{"house": 0.5, "spray": 0.6, "wall": 0.95, "quay": 1.1, "roof": 1.15, "leaf": 1.25},
    **{"rock": 1.2, "lawn": 2, "lake": 3.4, "water": 3.4, "shadow": 7},
    **{"inner wall": 1.2, "blossom": 0.7},
}
"""In ink: factors on the share of a face that its lines cover."""
ROUNDED: tuple[Material, ...] = "roof", "leaf", "foam", "gilt", "blossom"
NATURAL = {"wall": SANDSTONE, "water": WATERS[0], "roof": SCARLET, "leaf": GREEN, "rock": CREAM}
"""Each part's natural colour. In this order, each takes the nearest free colour of a user's."""


def _toned(lab: Floats, lightness: float, chroma: float = 1.0) -> Floats:
    """An Oklab colour with a new `lightness`, and with its chroma multiplied by `chroma`."""
    return np.array([lightness, *(chroma * lab[1:])])


def _muted(lab: Floats, least: float, most: float, chroma: float) -> Floats:
    """A colour with its lightness between the `least` and the `most`, and no more than this
    `chroma`."""
    fading = min(1, chroma / (np.hypot(*lab[1:]) + 1e-9))
    return _toned(lab, np.clip(lab[0], least, most), fading)


def _have_one_hue(one: Floats, other: Floats) -> bool:
    agreement = one[1:] @ other[1:]
    return bool(agreement > 0.8 * np.hypot(*one[1:]) * np.hypot(*other[1:]))


def material_colors(palette: Palette, watery: bool) -> Floats:
    """sRGB, a row for each of `MATERIALS`. Walls are never green, yellow, or blue by water."""
    if palette.is_own:
        return _own_colors(palette, watery)
    deep, quiet, main, pale, accent = to_oklab(palette(np.linspace(0, 1, 5)))
    paper = _oklab(palette.ground)
    sky = _oklab(palette.sky)
    wall = 0.62 * main + 0.38 * pale
    night = is_dark(palette.sky)
    is_blue = wall[2] < -0.02 and wall[1] < 0.02
    if _have_one_hue(wall, GREEN) or _have_one_hue(wall, CREAM) or (watery and is_blue):
        wall = SANDSTONE
    is_warm = wall[1:].min() > 0
    wall = _muted(wall, 0.68, 0.7 if night else 0.72, 0.12 if is_warm else 0.09)
    roof = _muted(accent if _have_one_hue(quiet, wall) else quiet, 0.54, 0.76, 0.115)
    moonlit = 0.7 * sky + 0.3 * MOONLIGHT
    paving = _toned(0.85 * paper + 0.15 * CREAM, 0.97)
    house = (
        _toned(0.35 * CREAM + 0.65 * moonlit, 0.72)
        if night
        else _toned(0.55 * CREAM + 0.25 * wall + 0.2 * paper, 0.87)
    )
    terrace = _toned(moonlit, 0.56) if night else _toned(0.6 * CREAM + 0.4 * deep, 0.76, 0.7)
    water = max(
        WATERS, key=lambda water: np.linalg.norm((water - wall)[1:]) + 0.08 * (water[0] > 0.65)
    )
    lab: dict[Material, Floats] = {
        "wall": wall,
        "paving": paving,
        "shadow": _toned(0.4 * wall + 0.6 * deep, 0.46),
        "trim": _toned(house, house[0] + 0.04),
        "stone": 0.5 * wall + 0.5 * paving,
        "kerb": _toned(terrace, terrace[0] + 0.04),
        "dark": LAMPLIGHT if night else _toned(deep, 0.3),
        "house": house,
        "roof": roof,
        "inner wall": _toned(wall, wall[0] - 0.14),
        "blossom": _toned(0.75 * PETALS + 0.25 * pale, 0.72 if night else 0.86),
        "skin": CREAM,
        "gilt": accent,
        "water": water,
        "lake": 0.6 * WATERS[0] + 0.15 * water + 0.25 * sky,
        "spray": _toned(water, 0.86, 0.6),
        "foam": _toned(paper, 0.99, 0.3),
        "leaf": _toned(0.8 * GREEN + 0.2 * quiet, 0.62),
        "wood": _toned(deep, 0.38 if night else 0.45),
        "terrace": terrace,
        "quay": _toned(moonlit, 0.52) if night else _toned(0.6 * paper + 0.4 * quiet, 0.74),
        "rock": _toned(moonlit, 0.56) if night else _toned(0.5 * deep + 0.5 * paper, 0.7),
        "lawn": _toned(0.6 * GREEN + 0.15 * CREAM + 0.25 * sky, 0.52 if night else 0.76),
        "robe": SCARLET if night else _toned(deep, 0.4, 1.6),
    }
    return from_oklab([lab[material] for material in MATERIALS])


def _own_colors(palette: Palette, watery: bool) -> Floats:
    """Pale stone is the palette's ground. All else is one of its stops, or a tint or a shade."""
    paper = rgb(palette.ground)
    bold = tuple(stop for stop in palette.stops if stop != palette.ground) or palette.stops
    free = replace(palette, stops=bold).picked(len(NATURAL))
    taken: list[Floats] = []
    for natural in NATURAL.values():
        stops_left = len(bold) - len(taken)
        offered = free[:stops_left] if stops_left > 0 else free
        nearest = np.linalg.norm(to_oklab(offered) - natural, axis=1).argmin()
        taken.append(free[nearest])
        free = np.delete(free, nearest, axis=0)
    wall, water, roof, leaf, rock = taken
    colors: dict[Material, Floats] = {
        **dict.fromkeys(("trim", "foam", "skin", "stone", "kerb"), paper),
        **dict.fromkeys(("dark", "wood", "robe", "shadow"), rgb(min(bold, key=lightness))),
        **dict.fromkeys(("roof", "gilt", "blossom"), roof),
        **dict.fromkeys(("water", "lake"), water),
        **dict.fromkeys(("rock", "quay"), rock),
        "wall": wall,
        "leaf": leaf,
        "house": shaded(wall, 0.6) if watery else water,
        "paving": shaded(paper, 0.8),
        "inner wall": shaded(wall, -0.1),
        "terrace": shaded(rock, 0.45),
        "spray": shaded(water, 0.55),
        "lawn": shaded(leaf, 0.4),
    }
    return np.array([colors[material] for material in MATERIALS])


def _shade(palette: Palette, lightness: float) -> Floats:
    """Light that leans to violet and to the palette's deepest colour, the more the dimmer it is."""
    deep = to_oklab(palette(0.0))
    cool = 0.5 * deep + (0, 0.012, -0.045)
    return from_oklab(_toned(cool, lightness, 1.7 * (1 - lightness))).clip(0, 1)


def flat_tones(palette: Palette) -> tuple[str, ...]:
    return hex_color(_shade(palette, 0.89)), hex_color(_shade(palette, 0.7)), "#ffffff"


def daylight(palette: Palette) -> Light:
    red, green, blue = to_linear(_shade(palette, 0.74)) / 0.45
    return Light(92, 42, sun=(0.8, 0.73, 0.57), sky=(0.92 * red, 0.92 * green, 0.92 * blue))


def corner_shade(palette: Palette) -> Floats:
    """The linear light that is left in the deepest corner."""
    return np.full(3, 0.55**3) if palette.is_own else to_linear(_shade(palette, 0.55))


def sky_colors(palette: Palette, watery: bool) -> Floats:
    """Linear light: overhead, at the horizon, and of the sun or the moon. It sets off the walls."""
    if palette.is_own:
        return to_linear(
            shaded(rgb(palette.sky), (0, 0.14, 0.95) if is_dark(palette.sky) else (-0.05, 0.3, 0.9))
        )
    sky = _oklab(palette.sky)
    pale = to_oklab(palette(0.75))
    if is_dark(palette.sky):
        colors = [
            sky,
            _toned(0.6 * sky + 0.4 * MOONLIGHT, sky[0] + 0.14),
            _toned(CREAM, 0.95, 0.5),
        ]
    else:
        wall = to_oklab(material_colors(palette, watery)[MATERIALS.index("wall")])
        overhead = sky + np.array([0, 0.003, -0.006])
        if _have_one_hue(overhead, wall):
            overhead = WATERS[0] if wall[2] > 0 else SANDSTONE
        horizon = _toned(0.25 * sky + 0.15 * pale + 0.6 * PEACH, 0.95)
        overhead_chroma = np.hypot(*overhead[1:]).clip(0.007)
        colors = [
            _toned(overhead, 0.8, SKY_CHROMA / overhead_chroma),
            horizon,
            _toned(CREAM, 0.985, 0.35),
        ]
    return to_linear(from_oklab(colors).clip(0, 1))
