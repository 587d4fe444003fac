"""How an animal is painted: in the tones of one colour, in its own colours, or as a woodcut."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..engine.arrays import Floats
from ..engine.color.palette import Palette
from ..engine.color.spaces import from_oklab, lightness, rgb, shaded, to_oklab
from ..engine.geometry.functions import as_pairs
from ..engine.geometry.shapes import Shapes, polygons_in
from .dressing import cut_to
from .motifs import Mark

OWN_COLORS = "motif"
"""The palette that leaves a picture its own colours."""
FAINT = 0.22
"""A pen leaves out marks with no more than this share of the boldest tone, which are shading."""
DARKEST_MARKS = -0.75
"""A tone below this counts as ink."""
PALEST_PEN = 0.8
"""The greatest lightness of a line that shows on white paper."""
STRIPE_SPACING = 0.034
"""The distance between a woodcut's strokes, where the animal's area is 1."""
CLEAR_OF_EDGE = 0.012
"""Lines inside an animal stop this far from its edge, so that they do not blur it."""
LEAST_CLEAR_SHARE = 0.25
"""A pen draws a mark's outline only if so much of it is clear of other lines."""
WIDEST_LINE = 0.024
"""A pen fills in a dark mark that is thinner than this, and outlines a wider one."""
WIDEST_CUT = 0.044
"""In a woodcut, a mark that is thinner than this is cut as a line, and a wider one is striped."""
FAINTEST_LINE = 0.33
"""A woodcut leaves out a line of a fainter tone."""
STRIPE_GAIN = 0.4, 0.6
"""On ink and on paper: the share of a patch that its stripes cover, for a tone of 1."""
THINNEST_STRIPE = 0.13
"""The thinnest stripe, as a share of the spacing."""
GREYS = (0.33, 80), (0.2, -15), (0.55, 35), (0.3, 125), (0.45, -50), (0.16, 55)
"""For a woodcut's third colour and on: the share of ink in its stripes, and their degrees."""


class Coat(NamedTuple):
    """One animal's paint."""

    color: Floats
    """The colour of its body."""
    marks: Shapes
    """The polygons that are painted over that, in order."""
    colors: Floats
    """The colour of each mark."""

    def faint(self, strength: Any) -> "Coat":
        """A copy with marks of only this `strength`, from 0 to 1."""
        return self._replace(colors=self.color + strength * (self.colors - self.color))


@dataclass(frozen=True)
class Paints:
    """A tiling's colours, by number. With two animals, the first is dark and the second pale."""

    palette: Palette
    color_count: int
    detail: float
    """The strength of the marks."""
    has_outlines: bool = True
    """Whether lines part the animals. If so, the darker of two is pale enough to show them."""

    @property
    def is_woodcut(self) -> bool:
        return self.palette.name != OWN_COLORS and len(self.palette.stops) == 2

    @cached_property
    def ramps(self) -> Floats:
        """(colours, 4, 3): each one's highlight, itself, its shade and the ink."""
        if self.is_woodcut:
            ink, paper = map(rgb, sorted(self.palette.stops, key=lightness))
            bodies = [ink] + [paper] * (self.color_count - 1)
            return np.array([[paper, body, ink, ink] for body in bodies])
        if self.color_count != 2:
            return _tile_ramps(self.palette, self.color_count)
        count = 2 if self.palette.is_own or self.has_outlines else 3
        ramps = _tile_ramps(self.palette, count)[:count]
        return ramps[ramps[:, 1].sum(axis=1).argsort()[[0, -1]]]

    def tones(self, marks: list[Mark]) -> Floats:
        """The tone in which each mark is painted, from −1 for ink to 1 for a highlight."""
        tones = self.detail * np.array([mark.tone for mark in marks])
        if self.palette.is_own:  # between its shade and the ink, a mark would mix two hues
            return np.where(tones < DARKEST_MARKS, -1, np.maximum(tones, -0.5))
        return tones

    @property
    def engraving_color(self) -> Any:
        """The colour for a pen's second layer, which must differ from the ink and the paper."""
        color = self.ramps[0, 1]
        return "grey" if self.is_woodcut or to_oklab(color)[0] > PALEST_PEN else color

    def line_art(self, body: Any, marks: list[Mark]) -> tuple[Shapes, Shapes]:
        """What shows of an animal's bolder `marks`: outlines, and solid pupils and dark lines."""
        marks = [mark for mark in marks if mark.kind not in ("spare", "shading")]
        boldest = max((abs(mark.tone) for mark in marks), default=0)
        bold = []
        for (kind, tone), alike in groupby(marks, lambda mark: (mark.kind, mark.tone)):
            if self.detail * abs(tone) > FAINT * boldest:
                # Together, the two halves of a mirrored mark have no line between them.
                shape = shapely.union_all(shapely.buffer(shapes_of(list(alike)), 0.001))
                bold.append(Mark(kind, tone, shape))
        outlines = []
        filled = shapely.Polygon()
        covered = shapely.Polygon()
        for mark in reversed(bold):
            is_thin = 2 * mark.shape.area < WIDEST_LINE * mark.shape.length
            is_black = mark.kind == "spot" and mark.tone < DARKEST_MARKS
            if is_black or (is_thin and mark.tone < 0):
                filled |= mark.shape - covered.buffer(-0.001)
            else:
                outlines.append(mark.shape.boundary - covered.buffer(0.002))
            covered |= mark.shape
        inside = shapely.intersection(np.array(outlines, object), body.buffer(-CLEAR_OF_EDGE))
        lines = shapely.get_parts(shapely.line_merge(inside))
        # A line that mostly runs beside the edge or another line would only blur it.
        beside = body.boundary.buffer(WIDEST_LINE) | filled.buffer(WIDEST_LINE / 2)
        kept = []
        for line in sorted(lines[shapely.length(lines) > 0.02], key=shapely.length, reverse=True):
            if (line - beside).length > LEAST_CLEAR_SHARE * line.length:
                kept.append(line)
                beside |= line.buffer(WIDEST_LINE / 2)
        return np.array(kept, object), polygons_in(np.array([filled]))[0]

    def body_color(self, number: int, marks: list[Mark]) -> Floats:
        """The colour of this `number`, unless the animal's `marks` have colours of their own."""
        own = (mark.color for mark in marks if mark.color is not None)
        return next(own, self.ramps[number, 1, :])

    def coat(self, number: int, body: Any, marks: list[Mark], detail: float = 1) -> Coat:
        """The coat for an animal of this colour.

        With less `detail`, its marks are fainter or finer.
        """
        light, _, shade, ink = self.ramps[number]
        color = self.body_color(number, marks)
        marks = marks if self.detail * detail else []
        if self.is_woodcut:
            marks = cut_to(body, list(_carved(number, body, marks, self.detail * detail)))
            are_pale = np.array([mark.tone > 0 for mark in marks], int)
            return Coat(color, shapes_of(marks), np.array([ink, light])[are_pale])
        tones = self.tones(marks)[:, None]
        lighter, darker, darkest = np.clip([tones, -2 * tones, -2 * tones - 1], 0, 1)
        colors = color + lighter * (light - color) + darker * (shade - color)
        colors += darkest * (ink - shade)  # as in tilings/tiling.frag
        for row, mark in zip(colors, marks, strict=True):
            if mark.color is not None:
                row[:] = color + self.detail * (mark.color - color)
        return Coat(color, shapes_of(marks), colors).faint(detail)


def shapes_of(marks: list[Mark]) -> Shapes:
    return np.array([mark.shape for mark in marks], object)


def _carved(number: int, body: Any, marks: list[Mark], detail: float) -> Iterator[Mark]:
    """The `marks` in pure ink and paper, with tones of −1 and 1, for a woodcut's colour `number`.

    The first colour is ink with white lines, the second is paper, and the others are striped.
    """
    ground = -1 if number == 0 else 1
    if number > 1:
        yield Mark("area", -1, _stripes(body, *GREYS[number - 2]))
    for mark in marks:
        width = 2 * mark.shape.area / mark.shape.length
        if mark.kind == "spare":
            yield mark._replace(tone=-1)
            if number == 0:  # a white line parts the figure from its shadow
                line = mark.shape.boundary & body.buffer(-CLEAR_OF_EDGE)
                yield Mark("line", 1, line.buffer(0.005 * detail, quad_segs=2))
        elif mark.kind == "spot":
            yield mark._replace(tone=np.sign(mark.tone) or ground)
        elif width < WIDEST_CUT:
            if abs(mark.tone) > FAINTEST_LINE and (mark.tone < 0 or number == 0):
                thinned = mark.shape.buffer((detail - 1) * width / 2, quad_segs=2)
                yield Mark("line", -ground, thinned)
        elif number < 2:
            yield mark._replace(tone=ground)
            contrast = -ground * mark.tone * detail
            yield Mark("area", -ground, _stripes(mark.shape, STRIPE_GAIN[number] * contrast, 60))


def _stripes(shape: Any, share: float, degrees: float) -> Any:
    """Parallel strokes that cover this `share` of a shape."""
    if share < THINNEST_STRIPE:
        return shapely.Polygon()
    way = np.exp(1j * np.radians(degrees))
    reach = 2 * np.abs(shape.bounds).max()
    across = STRIPE_SPACING * np.arange(-(reach // STRIPE_SPACING), reach / STRIPE_SPACING)
    half = 0.5j * min(share, 0.7) * STRIPE_SPACING
    corners = np.array([-reach - half, reach - half, reach + half, -reach + half])
    return shapely.multipolygons(as_pairs(way * (1j * across[:, None] + corners))) & shape


# The colours that a palette gives to tiles. Lightness and chroma are Oklab's.

INK_LIGHTNESS = 0.2
DARKEST_TILE = 0.5
"""The least lightness of a tile's blended colour, so that ink still shows on it."""
DARKEST_SHADED = 0.33
"""On a user's colour that is darker than this, shading is paler than the tile."""
MOST_CHROMA = 0.155


def _tile_ramps(palette: Palette, count: int) -> Floats:
    """(count, 4, 3) sRGB: for each colour of tile, its highlight, itself, its shade and the ink."""
    if not palette.is_own:
        return _blended_ramps(_blended_colors(palette, count))
    darkest = min(palette.stops, key=lightness)
    others = tuple(stop for stop in palette.stops if stop != darkest)
    if len(others) >= count and lightness(darkest) < DARKEST_TILE:  # then it is spared for the ink
        colors = replace(palette, stops=others).picked(count)
        ink = rgb(darkest)
    else:
        colors = palette.picked(count)
        ink = _ink_for(colors)
    inks = np.tile(ink, (count, 1))
    too_dark_to_shade = to_oklab(colors)[:, 0] < DARKEST_SHADED
    shades = shaded(colors, np.where(too_dark_to_shade, 0.25, -0.35))
    return np.stack([shaded(colors, 0.95), colors, shades, inks], axis=1)


def _blended_colors(palette: Palette, count: int) -> Floats:
    """Colours from a palette: a middle one, a pale one, a dark one, its accent and more."""
    dark, middle, highlight, accent, quiet = to_oklab(palette([0, 0.5, 0.75, 1, 0.25]))
    pale = 0.62 * to_oklab(rgb(palette.ground)) + 0.38 * highlight
    colors = np.array(
        [
            dark,
            middle,
            pale,
            accent,
            (middle + highlight) / 2,
            quiet,
            (accent + pale) / 2,
            (accent + dark) / 2,
        ]
    )
    colors[:3, 0] = np.clip(colors[:3, 0], (DARKEST_TILE, 0.69, 0.91), (0.53, 0.76, 1))
    chroma = np.hypot(*colors[:, 1:].T).clip(1e-9)
    colors[:, 1:] *= np.minimum(MOST_CHROMA / chroma, 1)[:, None]
    return from_oklab(colors[[1, 2, 0, *range(3, count)]])


def _ink_for(colors: Floats) -> Floats:
    """The darkest of the tiles' `colors`, made darker."""
    lab = to_oklab(colors)
    darkest = lab[lab[:, 0].argmin()]
    dimming = min(INK_LIGHTNESS / max(darkest[0], 1e-6), 0.6)
    return from_oklab(darkest * dimming)


def _blended_ramps(colors: Floats) -> Floats:
    """A highlight, a shade and the ink for each of the `colors`.

    A pale colour's shade takes some hue from the boldest colour, or else it would be grey.
    """
    ink = _ink_for(colors)
    lab = to_oklab(colors)
    dark = to_oklab(ink)
    chroma = np.linalg.norm(lab[:, 1:], axis=1, keepdims=True)
    paleness = ((lab[:, :1] - 0.75) / 0.15).clip(0, 1)
    hues = lab[:, 1:] + 0.45 * paleness * (lab[chroma.argmax(), 1:] - lab[:, 1:])
    shades = np.column_stack([0.62 * lab[:, 0] + 0.38 * dark[0], 0.95 * hues])
    lights = np.column_stack([np.full(len(lab), 0.985), 0.35 * lab[:, 1:] + (0, 0.012)])
    return np.stack(
        [from_oklab(lights), colors, from_oklab(shades), np.tile(ink, (len(lab), 1))], axis=1
    ).clip(0, 1)
