"""From a motif to its tile and its neighbours, as figures."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes

from ..engine.arrays import Floats
from ..engine.forms.drawing import Drawing, Polygons, Strokes
from ..engine.geometry.functions import as_pairs
from ..engine.geometry.shapes import to_outlines
from ..engine.plotting import (
    BLUE,
    GREEN,
    PURPLE,
    SKY_BLUE,
    VERMILION,
    add_legend,
    axes_or_new,
    mark_scale,
    plot_drawing,
)
from .coats import shapes_of
from .dressing import cut_to
from .motifs import Mark, Motif
from .outlines import moved, moved_shape
from .tile import Tile

GREY = "#9a9a9a55"
PAIR_COLORS = VERMILION, BLUE, GREEN, PURPLE, SKY_BLUE
LETTER_F = np.array([0.35 + 0.55j, -0.25 + 0.55j, -0.25 - 0.55j, -0.25 + 0.05j, 0.2 + 0.05j])
"""One stroke of complex points. An F has no symmetry, so it shows how a copy was moved."""


def _finish(ax: Axes) -> Axes:
    ax.set(aspect="equal")
    ax.set_axis_off()
    add_legend(ax)
    return ax


def plot_fit(motifs: Sequence[Motif], tile: Tile, ax: Axes) -> None:
    """Each motif in grey, under the outline of its tile."""
    for motif, placing, outline in zip(motifs, tile.placings, tile.animals, strict=True):
        is_first = placing is not tile.placing
        shape = moved_shape(placing, motif.shape)
        ax.fill(*shape.exterior.xy, color=GREY, linewidth=0, label="motif" if is_first else None)
        style: dict[str, Any] = {"fill": False, "color": BLUE, "linewidth": 2 * mark_scale(ax)}
        ax.fill(outline.real, outline.imag, label="tile" if is_first else None, **style)
    _finish(ax)


def plot_sides(tile: Tile, ax: Axes | None = None) -> Axes:
    """A `tile` among its neighbours, with each two sides that fit each other in one colour.

    ax: the Axes to draw into. By default, a new figure's.
    """
    ax = axes_or_new(ax)
    motions = tile.motions if tile.cut.animals == 1 else tile.motions[1:-1]  # not the shared side
    for neighbor in moved(motions, tile.points):
        ax.fill(neighbor.real, neighbor.imag, facecolor=GREY, edgecolor="grey", linewidth=0.5)
    room = shapely.maximum_inscribed_circle(shapely.Polygon(as_pairs(tile.points)))
    letter = complex(*room.coords[0]) + room.length * LETTER_F
    for copy in (letter, *moved(motions, letter)):
        ax.plot(copy.real, copy.imag, color="grey", linewidth=1.2 * mark_scale(ax))
    for points, color, label in paired_sides(tile):
        ax.plot(*points.T, color=color, linewidth=3 * mark_scale(ax), label=label)

    ax.plot(
        *tile.corners.T,
        "ko",
        markerfacecolor="white",
        markersize=7 * mark_scale(ax),
        label="corner",
    )
    return _finish(ax)


def paired_sides(tile: Tile) -> Iterator[tuple[Floats, str, str | None]]:
    """Each side's points and its pair's colour; and for a pair's first, their motion's name."""
    closed = as_pairs(np.append(tile.points, tile.points[0]))
    for pairing, color in zip(tile.cut.pairings, PAIR_COLORS, strict=False):
        degrees = min(pairing.degrees, 360 - pairing.degrees)
        turn_or_shift = f"{degrees}°" if degrees else "shift"
        name = "glide" if pairing.glide else turn_or_shift
        if tile.cut.animals == 2 and pairing.first == 0:
            name = "shared"
        for side, label in {pairing.second: None, pairing.first: name}.items():
            yield closed[tile.cut.corners[side] :][: tile.cut.lengths[side] + 1], color, label


def plot_figures(motifs: Sequence[Motif], ax: Axes) -> None:
    """Each figure as it was found in its picture, in its own colours."""
    drawing = Drawing([], "none")
    left = 0
    for motif in motifs:
        marks = cut_to(motif.shape, [Mark("area", 0, motif.shape), *motif.marks])
        colors = [
            mark.color if mark.color is not None else [0.7 + 0.3 * mark.tone] * 3 for mark in marks
        ]
        rim = shapely.get_coordinates(motif.shape)
        layers = Polygons(to_outlines(shapes_of(marks)), colors), Strokes([rim], BLUE, 0.012)
        drawing += Drawing(layers, "none").moved(left - motif.shape.bounds[0], 0)
        left += np.ptp(rim[:, 0]) + 0.2
    plot_drawing(drawing, ax)
