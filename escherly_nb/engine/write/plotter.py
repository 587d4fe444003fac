"""A drawing for a pen plotter: its outlines and hatching, shared among the pens."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import Bools, Floats, Ints
from ..color.spaces import hex_color, rgb, to_oklab
from ..forms.drawing import Cuts, Drawing, ScoredAreas, Scores, each_color
from ..forms.page import Page, Plotter
from ..geometry.groups import unique_rows
from ..geometry.outlines import Bounds, hatched
from .erasing import undoubled, unhidden
from .marks import BROAD, CROWDED, FILLED, LEFT_OUT, LINE, SOLID, Marks, marks_of, thinned
from .trails import in_drawing_order

CLEARANCE = 0.9
"""The pen widths between hatching and an outline."""
SPACINGS = (0, 9.0, 5.0, 3.2, 2.1)
"""The gap between hatch lines in pen widths, for each tone from the lightest, which has none."""
WHITE = 0.95
"""A colour of this lightness in Oklab counts as bare paper."""
DEFAULT_SLANT = np.exp(-0.25j * np.pi)
HUE_WEIGHT = (0.35, 1, 1)
"""Oklab's weights in choosing a pen. Lightness counts for little, since hatching shows it."""
GREY_CHROMA = 0.04
HUE_WEIGHT_OF_GREY = (0.35, 4, 4)
"""A white or a grey goes to the user's least colourful pen, even if a bright one is lighter."""


def plotted(
    drawing: Drawing, plotter: Plotter, paper: Page | None = None
) -> dict[str, list[Floats]]:
    """Each pen's colour and its lines in order, in millimetres from the page's top left.

    The lines fill the page, unless the drawing has a size of its own on `paper`.
    """
    pen = plotter.pen_width
    drawing = replace(drawing, bounds=_within_margins(drawing, plotter, paper))
    if isinstance(plotter.pens, tuple):
        drawing = _with_laser_colors(drawing, plotter.pens)
    marks = thinned(marks_of(drawing.placed(plotter.page, plotter.margin), pen), pen)
    is_drawn = marks.kinds != LEFT_OUT
    if not is_drawn.any():
        return {}
    areas = abs(marks.signed_areas)
    line_areas = (marks.kinds == LINE) * marks.perimeters * pen
    weights = areas + line_areas + pen**2
    pens = np.zeros(len(weights), int)
    inks, pens[is_drawn] = _inks(marks.colors[is_drawn, :3], weights[is_drawn], plotter.pens)
    tones = _tones(marks.colors, areas)
    # Only the darkest pen leaves its lightest tone bare. A paler one would have nothing to draw.
    tones = np.maximum(tones, (pens > 0) & _is_coloured(marks.colors))
    if isinstance(plotter.pens, tuple):  # a shape in the very colour of its pen is at its darkest
        pen_colors = np.array([(*rgb(ink), 1) for ink in inks])
        tones[abs(marks.colors - pen_colors[pens]).max(axis=1) < 0.01] = len(SPACINGS) - 1
    broad = marks.kinds == BROAD
    for number in np.unique(pens[broad]):  # a plant's limbs are hatched as one
        tones[broad & (pens == number)] = np.median(tones[broad & (pens == number)])

    edged = ((marks.kinds == LINE) | marks.hides & (marks.kinds != LEFT_OUT))[marks.owners]
    outlines, source = unhidden(marks.segments[edged], marks.owners[edged], marks, True)
    outlined = marks.owners[edged][source]
    outline_pens = pens[outlined]
    order = outline_pens.argsort(kind="stable")  # an edge that two pens share goes to the darker
    is_roomy = areas >= 6 * pen**2
    spacings = pen * np.take(SPACINGS, tones) * is_roomy * (marks.kinds < CROWDED)
    spacings[is_roomy & (marks.kinds == FILLED)] = pen
    hatches, owners = _hatches(marks, spacings)
    hatches, source = unhidden(hatches, owners, marks, False)
    hatches, kept = _shortened(hatches, CLEARANCE * pen * ~broad[owners[source]])
    segments = np.vstack([outlines[order], hatches])
    segments, drawn = undoubled(segments, outlined[order], CLEARANCE * pen)
    pens = np.r_[outline_pens[order], pens[owners[source][kept]]][drawn]
    inked = np.array(inks)[pens]  # two pens may have the same ink
    tours = {ink: in_drawing_order(segments[inked == ink], pen) for ink in dict.fromkeys(inks)}
    return {ink: tour for ink, tour in tours.items() if tour}


def _with_laser_colors(drawing: Drawing, pens: tuple[str, ...]) -> Drawing:
    """A copy in which cuts have the first pen's colour, and scores the second's if there is one."""
    cutting, scoring, *_ = pens * 2
    inks: dict[type, str] = {Cuts: cutting, Scores: scoring, ScoredAreas: scoring}
    layers = []
    for layer in drawing.layers:
        if type(layer) in inks:
            colors = each_color(layer.color, len(layer.points))
            colors[:, :3] = rgb(inks[type(layer)])  # which keeps their opacity
            layer = replace(layer, color=colors)
        layers.append(layer)
    return replace(drawing, layers=layers)


def _within_margins(drawing: Drawing, plotter: Plotter, paper: Page | None) -> Bounds:
    """The part of the drawing that is to fill the plotter's margins.

    A drawing with a `paper` stays centred, and shrinks only if its lines would pass a margin.
    """
    inked = replace(drawing, bounds=None).frame(margin=0.005)
    if not paper:
        return inked
    corners = np.reshape(drawing.frame(), (2, 2))
    middle = corners.mean(axis=0)
    millimetre = np.ptp(corners[:, 0]) / paper.size[0]
    room = millimetre * (np.divide(plotter.page, 2) - plotter.margin)
    half = np.maximum(room, abs(np.reshape(inked, (2, 2)) - middle).max(axis=0))
    return *(middle - half), *(middle + half)


def _inks(colors: Floats, weights: Floats, pens: int | tuple[str, ...]) -> tuple[list[str], Ints]:
    """The pens, darkest first, and the one for each colour."""
    places = to_oklab(colors)
    is_grey = (np.hypot(*places[:, 1:].T) < GREY_CHROMA) & isinstance(pens, tuple)
    scales = np.where(is_grey[:, None], HUE_WEIGHT_OF_GREY, HUE_WEIGHT)

    def misfits(inks: Floats) -> Floats:
        gaps = (places[:, None] - to_oklab(inks)) * scales[:, None]
        return (gaps**2).sum(axis=2)

    def nearest(inks: Floats) -> Ints:
        return misfits(inks).argmin(axis=1)

    if isinstance(pens, tuple) or pens == 1:
        inks = np.array([rgb(pen) for pen in (pens if isinstance(pens, tuple) else ["#000000"])])
    else:
        inks = colors[[weights.argmax()]]
        for _ in range(pens - 1):  # k-means, started from the colours that are served worst
            misfit = misfits(inks).min(axis=1)
            inks = np.vstack([inks, colors[(misfit * np.sqrt(weights)).argmax()]])
        for _ in range(12):
            owner = nearest(inks)
            means = [np.average(colors, 0, weights * (owner == n)) for n in np.unique(owner)]
            inks = np.array(means)
    inks = inks[to_oklab(inks)[:, 0].argsort()]
    owner = nearest(inks)
    first, color = unique_rows(colors.round(1))  # two near-blacks count as one
    if len(first) <= len(inks):  # then each colour can have a pen to itself
        owner = linear_sum_assignment(misfits(inks)[first])[1][color]
    if isinstance(pens, int):  # a pale ink would not show on paper
        lightness = to_oklab(inks)[:, :1].clip(1e-6)
        inks = inks * np.minimum(1, 0.62 / lightness)
    return [hex_color(ink) for ink in inks], owner


def _tones(colors: Floats, areas: Floats) -> Ints:
    """An index into SPACINGS, stretched over the range of lightness that the drawing has."""
    lightness = to_oklab(colors[:, :3])[:, 0]
    solid = colors[:, 3] >= SOLID
    weights = areas * solid + 1e-9
    dark, light = np.quantile(lightness, (0.03, 0.97), weights=weights, method="inverted_cdf")
    darkness = (light - lightness) / (light - dark) if light - dark > 0.05 else 1 - lightness
    return np.asarray(np.rint(darkness.clip(0, 1) * colors[:, 3] * (len(SPACINGS) - 1)), int)


def _is_coloured(colors: Floats) -> Bools:
    return (to_oklab(colors[:, :3])[:, 0] < WHITE) & (colors[:, 3] >= SOLID)


def _hatches(marks: Marks, spacings: Floats) -> tuple[Floats, Ints]:
    """Segments across each shape that has a spacing, and the index of each segment's shape.

    They run along the shape's longest side, or at a slant if it is round or broad.
    """
    start, end = marks.segments.view(complex).T
    lengths = abs(end - start)
    firsts = marks.starts[:-1]
    greatest_length = np.maximum.reduceat(lengths, firsts)
    candidates = np.flatnonzero(lengths == greatest_length[marks.owners])
    first_of_each_shape = marks.owners[candidates].searchsorted(np.arange(len(firsts)))
    longest = candidates[first_of_each_shape]
    has_many_sides = np.diff(marks.starts) > 10
    has_only_short_sides = greatest_length < 0.15 * marks.perimeters
    is_round = has_many_sides & has_only_short_sides
    follows_side = ~is_round & (marks.kinds != BROAD)
    longest_side = (end - start)[longest]
    along = np.where(follows_side, np.exp(1j * np.angle(longest_side)), DEFAULT_SLANT)
    origins = np.where(follows_side, start[longest], 0)
    return hatched(marks.segments, marks.owners, origins, along * spacings)


def _shortened(segments: Floats, amounts: Floats) -> tuple[Floats, Ints]:
    """Each segment with its amount cut off both ends; and the indices of those long enough."""
    ends = segments.view(complex)
    steps = ends[:, 1] - ends[:, 0]
    kept = np.flatnonzero(abs(steps) > 3 * amounts)
    inward = (amounts * np.exp(1j * np.angle(steps)))[kept, None]
    return (ends[kept] + inward * (1, -1)).view(float), kept
