"""The tree's stages as line diagrams. None needs OpenGL."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...engine.arrays import Bools, Floats
from ...engine.plotting import BLUE, GREEN, PURPLE, VERMILION, add_legend, mark_scale
from ..diagrams import GREY, frame_lattice, plot_lines, woven_lines
from .branches import SPACING
from .structure import Growth, Structure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BARK = "#8c5a2b"
REGION_COLORS = {
    "trunk": BARK,
    "branch": GREY,
    "leaf": GREEN,
    "fruit": VERMILION,
    "flower": PURPLE,
    "pip": BLUE,
}


def _frame(growth: Growth, ax: "Axes") -> None:
    reach = growth.width / 2
    frame_lattice(ax, (-reach - 1, -1, reach + 1, growth.height + 1), SPACING)


def _lines(tree: Structure, gap: float = 1.0) -> Floats:
    return woven_lines(tree, tree.edges, gap)


def _uncovered(tree: Structure) -> Bools:
    """Every cube but the lower one at each crossing."""
    return ~np.isin(np.arange(len(tree.cells)), tree.crossings[:, 1])


def plot_stem(growth: Growth, ax: "Axes") -> None:
    _frame(growth, ax)
    reach = growth.width / 2
    top = growth.height
    box = np.array([(-reach, 0), (-reach, top), (reach, top), (reach, 0), (-reach, 0)])
    ax.plot(*box.T, color=GREY, linestyle=":", linewidth=1, label="width and height")
    plot_lines(ax, _lines(growth.until("stem")), BARK, 4, label="stem")
    add_legend(ax)


def plot_branches(growth: Growth, ax: "Axes") -> None:
    _frame(growth, ax)
    plot_lines(ax, _lines(growth.until("branches")), GREEN, 1.8, label="offshoots")
    plot_lines(ax, _lines(growth.until("stem")), BARK, 4, label="stem")
    add_legend(ax)


def plot_trunk(growth: Growth, ax: "Axes") -> None:
    _frame(growth, ax)
    tree = growth.until("trunk")
    on_trunk = tree.within("trunk")[tree.edges].all(axis=1)
    plot_lines(ax, _lines(growth.until("branches")), GREY, 0.9, linestyle=":", label="cut away")
    plot_lines(ax, _lines(tree)[~on_trunk], GREEN, 1.8, label="limbs")
    plot_lines(ax, _lines(tree)[on_trunk], BARK, 4, label="trunk")
    if len(tree.crossings):
        x, y = tree.xy[tree.crossings[:, 0]].T
        rings: dict[str, Any] = {"facecolors": "none", "edgecolors": VERMILION, "linewidths": 1.5}
        ax.scatter(x, y, 150 * mark_scale(ax) ** 2, zorder=3, label="crossing", **rings)
    add_legend(ax)


def plot_distance(growth: Growth, ax: "Axes") -> None:
    _frame(growth, ax)
    tree = growth.structure
    plot_lines(ax, _lines(tree, gap=0.5), GREY, 0.8, zorder=0)
    shown = _uncovered(tree)
    x, y = tree.xy[shown].T
    dots = ax.scatter(
        x, y, c=tree.distance[shown], s=18 * mark_scale(ax) ** 2, cmap="viridis", linewidths=0
    )
    bar = ax.inset_axes((0.2, -0.04, 0.6, 0.025))
    ax.figure.colorbar(dots, cax=bar, orientation="horizontal", label="steps from the root")


def plot_histogram(growth: Growth, ax: "Axes") -> None:
    tree = growth.structure
    present = [name for name in ("branch", "leaf", "fruit", "flower") if tree.within(name).any()]
    first = len(tree.trunk) - 0.5
    edges = np.arange(first, tree.distance[~tree.within("pip")].max() + 1)
    columns = [tree.distance[tree.within(name)] for name in present]
    colors = [REGION_COLORS[name] for name in present]
    ax.hist(columns, edges.tolist(), stacked=True, label=present, color=colors, rwidth=0.85)
    ax.set(xlabel="steps from the root", ylabel="cubes")
    ax.locator_params(integer=True)
    add_legend(ax)


def plot_regions(growth: Growth, ax: "Axes") -> None:
    _frame(growth, ax)
    tree = growth.structure
    plot_lines(ax, _lines(tree, gap=0.5), GREY, 0.8, zorder=0)
    for name, color in REGION_COLORS.items():
        cubes = tree.within(name) & _uncovered(tree)
        if cubes.any():
            x, y = tree.xy[cubes].T
            ax.scatter(
                x, y, s=26 * mark_scale(ax) ** 2, marker="h", color=color, linewidths=0, label=name
            )
    add_legend(ax, dot_area=40)


STAGE_PLOTS = {
    "stem": plot_stem,
    "branches": plot_branches,
    "trunk": plot_trunk,
    "distance": plot_distance,
    "histogram": plot_histogram,
    "regions": plot_regions,
}
