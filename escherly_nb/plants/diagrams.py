"""A skeleton, its attractors and a round of colonization, as figures."""

from typing import Any, Literal

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from numpy.typing import ArrayLike
from pydantic import NonNegativeInt
from scipy.spatial import KDTree

from ..engine.arrays import Floats
from ..engine.checks import checked
from ..engine.forms.camera import Camera
from ..engine.forms.drawing import Drawing, Strokes
from ..engine.geometry.functions import unit
from ..engine.geometry.outlines import bounds_around
from ..engine.plotting import (
    BLUE,
    GREEN,
    VERMILION,
    add_legend,
    axes_or_new,
    mark_scale,
    plot_drawing,
)
from .colonization import colonize
from .skeleton import Skeleton, checked_points

PARTS = {"link": "1. Link", "grow": "2. Grow", "kill": "3. Kill"}
MAX_DOTS = 20_000


def _dots(ax: Axes, points: Floats, area: float, color: str, **style: Any) -> None:
    ax.scatter(points[:, 0], points[:, 1], area * mark_scale(ax) ** 2, color, **style)


def plot_cloud(cloud: Floats, skeleton: Skeleton, ax: Axes, orbit: float = 0.0) -> None:
    dots = from_the_side(cloud[:: 1 + len(cloud) // MAX_DOTS], orbit)
    roots = from_the_side(skeleton.positions[skeleton.parents < 0], orbit)
    _dots(ax, dots, min(15_000 / len(dots), 16), BLUE, linewidths=0, label="attractor")
    _dots(ax, roots, 50, VERMILION, marker="^", label="root")
    ax.set(aspect="equal", adjustable="datalim", xlabel="across", ylabel="up")
    add_legend(ax, dot_area=20)


@checked
def plot_round(
    points: ArrayLike,
    part: Literal["link", "grow", "kill"],
    rounds: NonNegativeInt = 6,
    root: ArrayLike = (0, 0),
    step: float = 0.1,
    influence: float = 1.0,
    kill: float = 0.2,
    ax: Axes | None = None,
) -> Axes:
    """One of the three parts of the round that follows `rounds` others, on flat `points`.

    part: "link", "grow" or "kill".
    root, step, influence, kill: as for `colonize`.
    ax: the Axes to draw into. By default, a new figure's.
    """

    points = checked_points("points", points)
    if points.shape[1] != 2:
        raise ValueError("points: a round is drawn in 2D, so give two coordinates each")

    before, after = (
        colonize(points, root, step, influence, kill, rounds=n) for n in (rounds, rounds + 1)
    )
    away, owner = map(np.asarray, KDTree(before.positions).query(points))
    live = away > kill
    new_nodes = after.positions[len(before) :]
    linked = live & (away < influence)
    links = np.stack([before.positions[owner[linked]], points[linked]], axis=1)
    ink = rcParams["text.color"]
    ax = axes_or_new(ax)

    def lines(ends: Floats, color: str, width: float, label: str | None = None) -> None:
        ax.add_collection(LineCollection(list(ends), colors=color, linewidths=width, label=label))

    lines(before.positions[before.edges], ink, 1.5)
    _dots(ax, before.positions, 12, ink, zorder=3)
    _dots(ax, points[live], 16, BLUE, label="attractor" if part == "link" else None)
    if part == "link":
        lines(links, BLUE, 0.6, "to its nearest node")
    else:
        lines(after.positions[after.edges[len(before.edges) :]], GREEN, 2.5)
        _dots(ax, new_nodes, 26, GREEN, zorder=3, label="new node" if part == "grow" else None)
    if part == "grow":
        links[:, 1] = links[:, 0] + 1.6 * step * unit(links[:, 1] - links[:, 0])
        lines(links, BLUE, 0.6, "pulls")
    if part == "kill":
        for center in new_nodes:
            ax.add_patch(Circle(center, kill, fill=False, color=VERMILION, linewidth=0.8))
        dying = live & (KDTree(after.positions).query(points)[0] <= kill)
        _dots(ax, points[dying], 60, VERMILION, marker="x", zorder=4, label="killed")
    ax.set(aspect="equal", title=PARTS[part])
    ax.set_axis_off()
    add_legend(ax)
    return ax


def from_the_side(points: Floats, orbit: float) -> Floats:
    return points if points.shape[1] == 2 else points @ Camera(orbit).axes[:2].T


def plot_skeleton(skeleton: Skeleton, ax: Axes, orbit: float = 0.0) -> None:
    """Plot a skeleton in its own coordinates, so that more can be drawn over it."""
    points = from_the_side(skeleton.positions, orbit)
    widths = 2 * skeleton.radii
    strokes = Strokes(points[skeleton.edges], rcParams["text.color"], widths[skeleton.edges[:, 1]])
    plot_drawing(Drawing([strokes], "none", bounds_around(points)), ax)
