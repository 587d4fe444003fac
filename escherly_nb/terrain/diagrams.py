"""Maps of the land and its planting, and one blade in the wind."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LightSource
from numpy.typing import ArrayLike

from ..engine.checks import finite_array
from ..engine.plotting import (
    ORANGE,
    PURPLE,
    SKY_BLUE,
    VERMILION,
    add_legend,
    axes_or_new,
    key_beside,
    mark_scale,
)
from .land import Land, east_north
from .planting import KINDS
from .view import LandscapeView

MARKERS = ("#00553e", "o", 7), (ORANGE, "s", 5), (PURPLE, "^", 5)
"""The colour, marker and marker area for each kind of plant."""
MAX_SAMPLES = 1200
VOID_COLOR = PURPLE
"""What shows through a map's gaps. White or grey would pass for a summit or a slope."""


def _plot_map(land: Land, values: Any, ax: Axes, **style: Any) -> Any:
    width, depth = land.extent / 2000
    stride = 1 + max(land.heights.shape) // (MAX_SAMPLES + 2)
    dry = np.ma.masked_where(land.heights <= land.water, values)[::stride, ::stride]
    colors = colormaps[style.pop("cmap")].with_extremes(bad=SKY_BLUE)
    ax.set(xlabel="km east", ylabel="km north")
    ax.grid(False)
    if land.voids is not None and land.voids.any():  # a map shows only what was surveyed
        style["alpha"] = style.get("alpha", 1.0) * ~land.voids[::stride, ::stride]
    return ax.imshow(dry, colors, extent=(-width, width, -depth, depth), origin="upper", **style)


def _plot_field_of_view(view: LandscapeView, ax: Axes, reach: float) -> None:
    camera = view.ground.camera
    edges = np.radians(camera.heading + camera.fov * np.array([-0.5, 0, 0.5]))
    x, y = (camera.place[:2, None] + reach * east_north(edges) * (1, 0, 1)) / 1000
    ax.autoscale(False)
    ax.plot(
        x, y, "o-", markevery=[1], color=VERMILION, ms=6 * mark_scale(ax) ** 0.5, label="camera"
    )
    add_legend(ax, dot_area=24)


def plot_heights(view: LandscapeView, ax: Axes) -> None:
    land = view.ground.land
    true_heights = land.heights / land.exaggeration
    image = _plot_map(land, true_heights, ax, cmap="YlGn_r")  # with no blue, which is for water
    ax.set_facecolor(VOID_COLOR)
    ax.figure.colorbar(image, cax=key_beside(ax, (1.04, 0, 0.05, 1)), label="height (m)")


def plot_hillshade(view: LandscapeView, ax: Axes) -> None:
    """Lit from the north-west, as maps are: from the south, hills look like hollows."""
    land = view.ground.land
    shade = LightSource(315, 40).hillshade(land.heights, 2, *land.spacing)
    _plot_map(land, shade, ax, cmap="gray")
    ax.set_facecolor(VOID_COLOR)
    _plot_field_of_view(view, ax, 0.15 * land.extent.max())


def plot_planting(view: LandscapeView, ax: Axes) -> None:
    plants = view.plants
    ground = view.ground
    _plot_map(ground.land, ground.land.heights, ax, cmap="Greys_r", alpha=0.3)
    places = (plants.places[:, :2] + ground.camera.place[:2]) / 1000
    for kind, (name, (color, marker, area)) in enumerate(zip(KINDS, MARKERS, strict=True)):
        x, y = places[plants.kinds == kind].T
        ax.scatter(x, y, area * mark_scale(ax) ** 2, color, marker=marker, linewidths=0, label=name)
    reach = np.quantile(np.append(np.hypot(*plants.places[:, :2].T), 300), 0.85)
    _plot_field_of_view(view, ax, reach)
    turn = np.radians(ground.camera.heading)
    x, y = (ground.camera.place[:2] + reach / 2 * east_north(turn)) / 1000
    ax.set(xlim=(x - reach / 1600, x + reach / 1600), ylim=(y - reach / 1600, y + reach / 1600))


STAGE_PLOTS = {"heights": plot_heights, "hillshade": plot_hillshade, "planting": plot_planting}


def plot_blade(pushes: ArrayLike = (0.1, 0.4, 0.8, 1.3), ax: Axes | None = None) -> Axes:
    """A blade 1 long under each push, as ``shaders/terrain/blade.vert`` bends it.

    pushes: how far the wind would carry each tip, in lengths of the blade.
    ax: the Axes to draw into. By default, a new figure's.
    """
    ax = axes_or_new(ax)
    t = np.linspace(0, 1, 40)
    pushes = finite_array("pushes", pushes).ravel()
    colors = colormaps["viridis"](np.linspace(0.1, 0.8, len(pushes)))
    for push, color in zip(pushes, colors, strict=True):
        shortening = np.sqrt(1 + 1.2 * (push * t) ** 2)
        line = t * (push * t + 1j) / shortening
        normal = np.exp(1j * np.angle(1j * np.gradient(line)))
        side = 0.02 * (1 - t**2) * normal
        outline = np.append(line + side, (line - side)[::-1])
        ax.fill(outline.real, outline.imag, color=color, label=f"push {push:g}")
    ax.set(aspect="equal", xlabel="downwind", ylabel="up")
    add_legend(ax)
    return ax
