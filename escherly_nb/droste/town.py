"""The built-in picture of a Droste: its birds and fish, and then its town.

It is drawn as a level strip, and then bent round the frame by exp.
"""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.color.palette import Palette
from ..engine.color.spaces import from_oklab, rgb, to_oklab
from ..engine.forms.drawing import Drawing, Polygons
from ..engine.geometry.groups import runs, starts_of
from ..engine.geometry.outlines import Rings, pieces_of
from ..engine.seeds import Stream
from .frames import Frame

# Birds that interlock and become fish, after M. C. Escher's Sky and Water I (1938).

ROW = 0.088
WIDTH = 0.17
FISH_ROWS = 3
POINTS = 12
"""The number of points along each quarter of an outline."""

# Each creature is four chains: nose to top, top to tail, tail to bottom, and bottom to nose.
DIAMOND = [[(1, 0), (0, 1)], [(0, 1), (-1, 0)], [(-1, 0), (0, -1)], [(0, -1), (1, 0)]]
BIRD = [
    [(0.95, 0.02), (0.74, 0.1), (0.6, 0.24), (0.45, 0.2), (0.3, 0.16), (0.3, 0.6), (-0.3, 1.1)],
    [(-0.3, 1.1), (-0.08, 0.55), (-0.12, 0.12), (-0.42, 0.06), (-0.95, 0.36), (-0.66, -0.02)],
    [(-0.66, -0.02), (-0.95, -0.38), (-0.42, -0.14), (-0.1, -0.22), (-0.08, -0.6), (-0.3, -1.1)],
    [(-0.3, -1.1), (0.28, -0.62), (0.3, -0.24), (0.55, -0.16), (0.74, -0.03), (0.95, 0.02)],
]
FISH = [
    [(0.85, 0), (0.74, 0.2), (0.55, 0.38), (0.3, 0.48), (-0.05, 0.78)],
    [(-0.05, 0.78), (-0.05, 0.42), (-0.3, 0.28), (-0.52, 0.1), (-0.88, 0.55), (-0.76, 0)],
    [(-0.76, 0), (-0.88, -0.55), (-0.52, -0.1), (-0.25, -0.3), (0.02, -0.42), (0, -0.68)],
    [(0, -0.68), (0.28, -0.46), (0.55, -0.38), (0.74, -0.2), (0.85, 0)],
]
EYE_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
EYE = np.column_stack([0.55 + 0.05 * np.cos(EYE_ANGLES), 0.1 + 0.1 * np.sin(EYE_ANGLES)])


def _outline(chains: list[list[tuple[float, float]]]) -> Floats:
    """An outline with `POINTS` points in each quarter, the chains' own corners among them."""
    quarters = []
    for chain in map(np.array, chains):
        edges = len(chain) - 1
        between = np.linspace(0, edges, POINTS - edges + 2)[1:-1]
        places = np.sort(np.r_[:edges, between])
        quarters.append([np.interp(places, range(len(chain)), axis) for axis in chain.T])
    return np.hstack(quarters).T


def birds_and_fish(length: float, bird_rows: int) -> Iterator[tuple[Floats, bool]]:
    """Outlines, and whether each is dark. At height 0 dark diamonds touch; birds fly below them
    and fish swim above."""
    columns = round(length / WIDTH)
    diamond, bird, fish = map(_outline, (DIAMOND, BIRD, FISH))  # type: ignore[arg-type]
    half = np.array([length / columns, ROW]) / 2
    for column in range(columns):
        for row in range(FISH_ROWS):
            place = (2 * column + 1 + (row == 2), 2 * row + 1)
            morph = (0, 0.65, 1)[row]
            yield (diamond + morph * (fish - diamond) + place) * half, False
            if row:
                yield (EYE + place) * half, True
        for row in range(bird_rows + 1):
            if row > 3 and (column * 5 + row * 3) % 7 < row - 1:
                continue
            stagger = row % 2 if row > 2 else 0
            place = (2 * column + stagger, -2 * row)
            morph = min(1, row / 2.2)
            yield (diamond + morph * (bird - diamond) + place) * half, True


# The built-in picture: a harbour town whose sky becomes the sea of the next, larger town.

Shapes = Iterator[tuple[ArrayLike, Any]]
"""Outlines, each with its colour, from the back to the front."""

HEIGHT = math.log(4)
"""The height of the level strip, at the scale of 4 for which the town was designed."""
SKYLINE = 0.66
"""The height of the roofs above the waterline."""
QUAY = 0.085
"""The height of the quay."""
HORIZON = -0.415
"""The height at which birds and fish interlock."""
STOREY = 0.043
LONGEST_CHORD = 0.02


def town(frame: Frame, scale: float, palette: Palette) -> Drawing:
    period = math.log(scale)
    size = max(0.25, min(period / HEIGHT, math.sqrt(period / HEIGHT), 1.25))
    squash = min(size, period / HEIGHT)
    rings, colors = _strip(size, period / squash - SKYLINE, palette)
    along, up = rings.points.T
    angles = math.pi / 2 - along * size
    radii = frame.radius(angles) * np.exp((up - SKYLINE) * squash)
    outlines = pieces_of(
        np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]), rings.starts
    )
    x, y = frame.center
    width, height = frame.size
    return Drawing([Polygons(outlines, colors)], palette.sky, (-x, y - height, width - x, y))


@cached
def _strip(size: float, depth: float, palette: Palette) -> tuple[Rings, Floats]:
    """The level town's outlines, cut finely enough to bend, and their colours."""
    flat, colors = zip(*_Harbour(math.tau / size, palette).shapes(depth), strict=True)
    return _subdivided(Rings.of(flat)[0], LONGEST_CHORD / size), np.array(colors)


def _subdivided(rings: Rings, longest: float) -> Rings:
    edges = rings.points[rings.following] - rings.points
    parts = (abs(edges[:, 0]) // longest).astype(int) + 1
    edge, step = runs(parts)
    points = rings.points[edge] + (step / parts[edge])[:, None] * edges[edge]
    return Rings(points, starts_of(rings.ring[edge]))


def _mix(a: Floats, b: Floats, share: float) -> Floats:
    return _mixed(tuple(a), tuple(b), share)


@lru_cache(maxsize=1024)
def _mixed(a: tuple[float, ...], b: tuple[float, ...], share: float) -> Floats:
    """Thousands of shapes share a few colours."""
    return from_oklab((1 - share) * to_oklab(np.array(a)) + share * to_oklab(np.array(b)))


def _box(left: float, bottom: float, width: float, height: float) -> Floats:
    right = left + width
    top = bottom + height
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])


@cache
def _unit_arc(turns: float) -> Floats:
    angles = np.linspace(0, turns * math.tau, round(28 * turns) + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _arc(x: float, y: float, radius: float, turns: float = 0.5) -> Floats:
    return (x, y) + radius * _unit_arc(turns)


def _arch(middle: float, bottom: float, width: float, height: float) -> Floats:
    feet = [(middle - width / 2, bottom), (middle + width / 2, bottom)]
    return np.concatenate([feet, _arc(middle, bottom + height - width / 2, width / 2)])


class _Harbour:
    def __init__(self, length: float, palette: Palette) -> None:
        self.length = length
        self.sky = rgb(palette.sky)
        self.stone = rgb(palette.ground)
        self.deep, self.muted, self.main, self.light, self.accent = palette(np.linspace(0, 1, 5))
        self.night = to_oklab(self.sky)[0] < 0.5
        self.ink = _mix(self.deep, np.zeros(3), 0.25)
        self.shade = _mix(self.deep, self.muted, 0.3)

    def shapes(self, depth: float) -> Shapes:
        """Every shape of the town, with `depth` of sea below the waterline."""
        yield from self._sky()
        yield from self._terrace("far", QUAY + 0.2, 0.62)
        yield from self._terrace("middle", QUAY + 0.11, 0.28)
        yield from self._terrace("near", QUAY, 0)
        yield from self._sea(depth)
        yield from self._quay()
        for x, stream in self._places("boats", 0.78):
            yield from self._boat(x + stream.uniform(0, 0.3), -stream.uniform(0.085, 0.115))

    def _places(self, name: str, spacing: float) -> Iterator[tuple[float, Stream]]:
        count = round(self.length / spacing)
        return ((self.length * n / count, Stream(n, name)) for n in range(count))

    def _sky(self) -> Shapes:
        warmest = max(self.main, self.light, self.accent, key=lambda color: to_oklab(color)[2])
        yield _arc(0.5, 0.5, 0.125, 1), self.light if self.night else warmest
        for x, stream in self._places("clouds", 0.9):
            left = x + stream.uniform(0, 0.3)
            y = stream.uniform(0.46, 0.55)
            for radius in (0.03, 0.055, 0.075, 0.042):
                color = _mix(self.sky, self.stone, 0.15 if self.night else 0.9)
                left = left + radius
                yield _arc(left, y, radius), color
                left += 0.25 * radius

    def _terrace(self, name: str, base: float, haze: float) -> Shapes:
        widths: list[float] = []
        while sum(widths) < self.length - 0.07:
            widths.append(Stream(len(widths), f"{name} width").uniform(0.1, 0.19))
        edges = np.cumsum([0, *widths]) * self.length / sum(widths)
        for number, (left, width) in enumerate(zip(edges, np.diff(edges), strict=False)):
            for outline, color in self._house(left, base, width, Stream(number, name), haze > 0):
                yield outline, _mix(color, self.sky, haze)

    def _house(
        self, left: float, base: float, width: float, stream: Stream, behind: bool
    ) -> Shapes:
        domes, spires = (2, 3) if behind else (1, 0)
        kinds = {"gable": 5, "steps": 2, "eaves": 4, "dome": domes, "spire": spires}
        kind = stream.choose(kinds)
        floors = stream.integer(2, 3)
        walls = [self.stone, self.light, self.main, _mix(self.stone, self.accent, 0.6)]
        wall = walls[stream.choose({0: 5, 1: 3, 2: 3, 3: 1})]
        colored_roof = self.main if wall is self.stone else self.muted
        roof = colored_roof if stream.chance(45) else self.shade
        if kind == "spire":
            left = left + (width - 0.075) / 2
            width = 0.075
            floors = floors + 1
        front = 0.76 * width
        top = base + STOREY * floors + 0.022
        middle = left + front / 2
        right = left + front
        rise = 0.5 * front
        side = width - front
        yield _box(left, QUAY, width, top - QUAY), _mix(wall, self.shade, 0.5)
        if kind in ("gable", "steps"):
            peak = top + rise
            yield [(right, top), (right + side, top), (middle + side, peak), (middle, peak)], roof
        yield _box(left, QUAY, front, top - QUAY), wall
        if kind == "gable":
            yield [(left, top), (right, top), (middle, top + rise)], wall
            yield _arc(middle, top + 0.25 * rise, 0.008, 1), self.ink
        elif kind == "steps":
            for step in range(3):
                inset = front * (step + 0.5) / 7
                yield _box(left + inset, top, front - 2 * inset, 0.4 * rise * (step + 1)), wall
        elif kind == "dome":
            yield _box(left + width / 2 - 0.003, top, 0.006, 0.42 * width + 0.026), self.ink
            yield _arc(left + width / 2, top, 0.42 * width), self.accent
        else:
            ridge, height = (width / 2 + 0.005, 0.115) if kind == "spire" else (0.03, 0.036)
            start = left - 0.005
            end = left + width + 0.005
            peak = top + height
            yield [(start, top), (end, top), (end - ridge, peak), (start + ridge, peak)], roof
        yield from self._windows(left, base, front, floors, stream)

    def _windows(
        self, left: float, base: float, front: float, floors: int, stream: Stream
    ) -> Shapes:
        columns = max(1, int(front / 0.034))
        arched = stream.chance(50)
        for floor, column in np.ndindex(floors, columns):
            x = left + front * (column + 0.7) / (columns + 0.4)
            y = base + 0.017 + STOREY * floor
            outline = _arch(x, y, 0.015, 0.028) if arched else _box(x - 0.007, y, 0.014, 0.025)
            yield outline, self.accent if self.night and stream.chance(40) else self.ink

    def _sea(self, depth: float) -> Shapes:
        bands = np.linspace(0, HORIZON, 9)
        sea = _mix(self.deep, self.muted, 0.8)
        for number, top in enumerate(bands[:-1]):
            color = _mix(sea, self.deep, min(1, number / 4))
            yield _box(0, HORIZON, self.length, top - HORIZON), color
        for x, stream in self._places("ripples", 0.045):
            y = -stream.uniform(0.015, 0.15)
            width = stream.uniform(0.02, 0.07)
            yield _box(x, y, width, 0.004), _mix(sea, self.light, 0.6 + 3 * y)
        rows = min(6, int((depth + HORIZON) / ROW - 0.4))
        for outline, is_dark in birds_and_fish(self.length, rows):
            yield np.add(outline, (0, HORIZON)), self.deep if is_dark else self.sky

    def _quay(self) -> Shapes:
        yield _box(0, 0, self.length, QUAY), _mix(self.stone, self.light, 0.5)
        yield _box(0, QUAY - 0.006, self.length, 0.008), self.shade
        for x, _ in self._places("arches", 0.075):
            yield _arch(x, 0, 0.054, 0.066), _mix(self.light, self.shade, 0.55)
            yield _arch(x + 0.005, 0, 0.044, 0.06), self.ink

    def _boat(self, x: float, y: float) -> Shapes:
        hull = [(-0.06, 0), (0.065, 0), (0.1, 0.03), (0, 0.022), (-0.08, 0.027)]
        mainsail = [(-0.07, 0.035), (0, 0.031), (0, 0.17)]
        jib = [(0.008, 0.031), (0.09, 0.037), (0.008, 0.14)]
        for outline, color in ((hull, self.accent), (mainsail, self.main), (jib, self.stone)):
            yield np.add(outline, (x, y)), color
