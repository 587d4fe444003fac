"""The stages that explain a building: its route, and the heights that do not add up round it."""

from typing import TYPE_CHECKING

import numpy as np

from ...engine.geometry.outlines import bounds_around
from .growth import Building

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_route(building: Building, ax: "Axes") -> None:
    """Plot the route as it lies on the screen, with an arrow on each leg."""
    from ...engine.plotting import BLUE, GREEN, VERMILION, add_legend, mark_scale
    from ..diagrams import GREY, frame_lattice, plot_lines

    frame = building.frame
    seen = frame.seen * (-1 if building.mirrored else 1, 1)
    frame_lattice(ax, bounds_around(seen, 0.2))
    ends = seen[[(member.start, member.end) for member in frame.members]]
    on_route = np.arange(len(ends)) < len(frame.route)
    climbs = np.sign([member.move[2] for member in frame.members])
    plot_lines(ax, ends[~on_route], GREY, 2, label="pillar")
    for climb, label, color in (1, "climbs", VERMILION), (0, "level", GREEN), (-1, "falls", BLUE):
        lines = ends[on_route & (climbs == climb)]
        plot_lines(ax, lines, color, 3, label=label)
        for start, end in lines:
            head = {"arrowstyle": "-|>", "color": color, "mutation_scale": 22 * mark_scale(ax)}
            ax.annotate("", start + 0.62 * (end - start), start, arrowprops=head)
    (dot,) = ax.plot(*ends[0, 0], "o", color="white", markeredgecolor="black", label="start")
    dot.set(markersize=9 * mark_scale(ax), zorder=5)
    add_legend(ax)


def plot_depth(building: Building, ax: "Axes") -> None:
    """The height once round the route: as the eye adds it up, and as the bent model has it."""
    from ...engine.plotting import BLUE, PURPLE, add_legend

    route = building.frame.route
    along = np.cumsum([0, *(member.length for member in route)])
    read = np.cumsum([0, *(member.move[2] for member in route)])
    built = read + np.cumsum([0, *(member.bend for member in route)])
    ax.plot(along, read, "o-", color=BLUE, markersize=4, label="as the eye reads it")
    ax.plot(along, built, "s--", color=PURPLE, markersize=4, label="as it is built")
    ax.set(xlabel="distance round the loop", ylabel="height")
    add_legend(ax)
