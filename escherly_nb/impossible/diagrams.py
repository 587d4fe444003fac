"""Line diagrams of the lattice, for stages and notebooks. None needs OpenGL."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from ..engine.arrays import Floats, Ints
from ..engine.checks import checked, finite_array
from ..engine.forms.camera import Camera, isometric
from ..engine.forms.drawing import Drawing, Polygons
from ..engine.geometry.outlines import Bounds, bounds_around
from ..engine.plotting import (
    BLUE,
    GREEN,
    ORANGE,
    VERMILION,
    add_legend,
    axes_or_new,
    mark_scale,
    plot_drawing,
)
from .faces import Solid, folded_cube
from .lattice import AXES, CELL_TO_SCREEN, Figure, pairs, to_screen
from .seams import Placement

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GREY = "#9a9a9a"
AXIS_COLORS = {"x": VERMILION, "y": GREEN, "z": BLUE}
MAX_DOTS = 20_000
MOST_DOTTED_CUBES = 100
"""With more cubes than this, a dot on each would hide the lines between them."""


def frame_lattice(ax: "Axes", bounds: Bounds, spacing: int = 1) -> None:
    """Limit `ax` to `bounds`, hide its axes, and draw a faint dot on every `spacing`-th cell."""
    left, bottom, right, top = bounds
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    if (right - left) * (top - bottom) < MAX_DOTS * spacing**2:
        corners = list(product((left, right), (bottom, top))) @ np.linalg.inv(CELL_TO_SCREEN)
        low = corners.min(axis=0) // spacing
        high = (corners.max(axis=0) // spacing) + 1
        dots = to_screen(spacing * np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1).T)
        inside = ((dots > (left, bottom)) & (dots < (right, top))).all(axis=1)
        x, y = dots[inside].T
        ax.scatter(x, y, s=6 * mark_scale(ax) ** 2, color=GREY, alpha=0.8, linewidths=0, zorder=0)


def plot_lines(ax: "Axes", lines: Floats, color: Any, width: float, **style: Any) -> None:
    """Draw (lines, 2, 2) segments as one artist. With no lines, nothing goes in the legend."""
    if len(lines):
        x, y = np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
        width *= mark_scale(ax)
        ax.plot(x, y, color=color, linewidth=width, solid_capstyle="round", snap=False, **style)


def woven_lines(figure: Figure, edges: Ints, gap: float = 0.6) -> Floats:
    """The segments of `edges`, stopping short of a crossing that they pass under."""
    lines = figure.xy[edges]
    under = np.isin(edges, figure.crossings[:, 1])[..., None]
    return lines + under * gap * (lines[:, ::-1] - lines)


def plot_lattice(figure: Figure, ax: "Axes") -> None:
    frame_lattice(ax, bounds_around(figure.xy, 0.15))
    steps = abs(np.diff(figure.cells[figure.edges], axis=1)[:, 0])
    for axis, step in AXES.items():
        along = figure.edges[(steps == np.abs(step)).all(axis=1)]
        plot_lines(ax, woven_lines(figure, along), AXIS_COLORS[axis], 3, label=f"along {axis}")
    if len(figure.xy) <= MOST_DOTTED_CUBES:
        x, y = figure.xy.T
        ax.scatter(x, y, s=16 * mark_scale(ax) ** 2, color="black", linewidths=0, zorder=3)
    x, y = figure.xy[0]
    ax.scatter(x, y, s=80 * mark_scale(ax), color=ORANGE, zorder=3, label="start")
    add_legend(ax)


def plot_loops(figure: Figure, ax: "Axes") -> None:
    frame_lattice(ax, bounds_around(figure.xy, 0.15))
    plot_lines(ax, woven_lines(figure, figure.edges), GREY, 2)
    impossible = sorted((len(loop), gap, loop) for loop, gap in figure.loops if gap)
    for number, (_, gap, loop) in enumerate(impossible):
        lines = woven_lines(figure, np.column_stack([loop, np.roll(loop, -1)]))
        if number == 0:
            label = f"a loop, which misses\nits start by {abs(gap)} × (1, 1, 1)"
            plot_lines(ax, lines, VERMILION, 4, label=label, zorder=3)
        else:
            plot_lines(ax, lines, ORANGE, 2, label="other impossible\nloops" * (number == 1))
    add_legend(ax)


def mark_seams(figure: Figure, placement: Placement, ax: "Axes") -> None:
    ends = figure.xy[pairs((beam[0], beam[-1]) for beam in placement.seams)]
    across = np.diff(ends, axis=1) @ [[0, 1], [-1, 0]]
    across *= 1.5 / np.linalg.norm(across, axis=2, keepdims=True)
    lines = ends.mean(axis=1, keepdims=True) + across * [[-1], [1]]
    plot_lines(ax, lines, BLUE, 2, linestyle="--", label="seam: a jump in depth")
    add_legend(ax)


@checked
def plot_glass_cube(turn: float = 45.0, tilt: float = 35.264, ax: "Axes | None" = None) -> "Axes":
    """A wire cube turned and tilted by so many degrees, with its edges' lengths as seen.

    All three are equal at a turn of 45° and a tilt of arctan(1/√2): the isometric view.

    turn, tilt: degrees about the upright axis, and then toward the viewer.
    ax: the Axes to draw into. By default, a new figure's.
    """
    ax = axes_or_new(ax)
    view = Camera(90 + turn, tilt).axes[:2]
    lines = np.array(list(combinations(product((-0.5, 0.5), repeat=3), 2)))
    for index, (axis, color) in enumerate(AXIS_COLORS.items()):
        edges = lines[(lines[:, 1] - lines[:, 0] == np.eye(3)[index]).all(axis=1)]
        label = f"{axis}: {np.linalg.norm(view[:, index]):.2f}"
        plot_lines(ax, edges @ view.T, color, 2.5, label=label)
    ax.set(xlim=(-0.95, 0.95), ylim=(-0.95, 0.95), aspect="equal")
    ax.set_axis_off()
    add_legend(ax)
    return ax


def plot_folds(amounts: Sequence[float] = (0.3, 0.65, 1), ax: "Axes | None" = None) -> "Axes":
    """A column for each solid, and a row for each amount of fold.

    amounts: how far each row is folded, from 0 to 1.
    ax: the Axes to draw into. By default, a new figure's.
    """
    solids = get_args(Solid)[1:]
    pitch = 4.6
    layers = []
    amounts = finite_array("amounts", amounts).ravel().tolist()
    ax = axes_or_new(ax, len(solids) / (len(amounts) + 0.4))
    for column, solid in enumerate(solids):
        ax.text(pitch * column, 2.6, solid.capitalize().replace(" ", "\n"), ha="center", size=8)
        for row, amount in enumerate(amounts):
            (faces,) = replace(folded_cube(solid, amount), camera=isometric(20)).drawing().layers
            outlines = [np.add(face, (pitch * column, -pitch * row)) for face in faces.points]
            layers.append(Polygons(outlines, faces.color))
    for row, amount in enumerate(amounts):
        ax.text(-2.6, -pitch * row, f"$f$ = {amount:g}", ha="right", va="center", size=8)
    bounds = -5.5, 2.4 - pitch * len(amounts), pitch * len(solids) - 2.2, 4.4
    plot_drawing(Drawing(layers, "none", bounds), ax)
    return ax
