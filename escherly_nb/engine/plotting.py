"""Drawings and rasters in matplotlib. Nothing here changes a global setting."""

import io
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.ticker import Locator
from matplotlib.transforms import ScaledTranslation
from PIL import Image

from .arrays import Floats, Raster
from .forms.drawing import SEAL, Drawing, Polygons, Strokes
from .geometry.outlines import rings_of
from .read.sizes import Size

FIGURE_INCHES = 6.0
FINE_SIZE = 2000
OVERLAP_POINTS = 0.6
"""The widest outline that seals a polygon on a raster, where one pixel is enough."""


class _ScaledStrokes(LineCollection):
    """Lines whose widths are in data units."""

    def __init__(self, strokes: Strokes) -> None:
        lines = [np.asarray(points, float) for points in strokes.points]
        super().__init__(lines, colors=strokes.color, capstyle="round", joinstyle="round", zorder=1)
        self._widths = np.atleast_1d(np.asarray(strokes.width, float))

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_linewidth(self._widths * abs(right - left) / renderer.points_to_pixels(1.0))
        super().draw(renderer)


class _SealedPolygons(PolyCollection):
    """Polygons outlined in their own colour if opaque, since antialiasing would show cracks."""

    def __init__(self, polygons: Polygons) -> None:
        colors = to_rgba_array(polygons.color)
        outlines = [np.asarray(points, float) for points in polygons.points]
        super().__init__(outlines, facecolors=colors, edgecolors=colors, joinstyle="round")
        self.set_snap(None if polygons.seal else False)  # a thin rule would snap to nothing
        if not isinstance(polygons.points, np.ndarray):
            self._paths = [
                _path_with_holes(o) if np.isnan(o).any() else p
                for o, p in zip(outlines, self.get_paths(), strict=True)
            ]
        self._opaque = (colors[:, 3] == 1) & (polygons.seal > 0)
        self._seal = polygons.seal

    def draw(self, renderer: RendererBase) -> None:
        pixel = float(np.reciprocal(renderer.points_to_pixels(1.0)))  # in points
        on_paper = self._seal * SEAL * max(self.axes.bbox.size) * pixel  # type: ignore[union-attr]
        raster = isinstance(renderer, RendererAgg)
        self.set_linewidth(self._opaque * (min(OVERLAP_POINTS, pixel) if raster else on_paper))
        super().draw(renderer)


def _path_with_holes(outline: Floats) -> Path:
    return Path.make_compound_path(*(Path([*r, r[0]], closed=True) for r in rings_of(outline)))


def plot_drawing(drawing: Drawing, ax: Axes) -> None:
    left, bottom, right, top = drawing.frame()
    page = Rectangle((0, 0), 1, 1, transform=ax.transAxes, fc=drawing.background, lw=0, zorder=0)
    ax.add_artist(page)
    for layer in drawing.layers:
        artist = _SealedPolygons(layer) if isinstance(layer, Polygons) else _ScaledStrokes(layer)
        ax.add_collection(artist)
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()


def share_pen(axes: Sequence[Axes]) -> None:
    """If each of the Axes has lines of only one width, give them all the widest."""
    panels = [[one for one in ax.collections if isinstance(one, _ScaledStrokes)] for ax in axes]
    widths = [{width for one in panel for width in one._widths} for panel in panels]
    if all(len(own) == 1 for own in widths):
        widest = max(chain(*widths))
        for strokes in chain(*panels):
            strokes._widths = np.array([widest])


def plot_raster(pixels: Raster, ax: Axes) -> None:
    ax.imshow(pixels, origin="upper", aspect="equal")
    ax.set_axis_off()


def axes_or_new(ax: Axes | None, aspect: float = 1.0) -> Axes:
    """The user's own Axes, or those of a new pyplot figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(FIGURE_INCHES, FIGURE_INCHES / aspect), layout="constrained")[1]


KEY_LABELS = 0.35
"""The room for a colour key's labels, as a share of its plot's width."""


def key_beside(ax: Axes, box: tuple[float, float, float, float]) -> Axes:
    """Axes for a colour key. Its `box` is left, bottom, width and height, as shares of `ax`."""
    left, _, width, _ = box
    figure = ax.get_figure(root=True)
    cell = ax.get_subplotspec()
    if cell and figure and not figure.get_layout_engine():  # nothing else will make room for it
        shares = 1, left + width + KEY_LABELS - 1
        is_split_already = np.array_equal(cell.get_gridspec().get_width_ratios(), shares)
        if not is_split_already:
            ax.set_subplotspec(cell.subgridspec(1, 2, width_ratios=shares, wspace=0)[0])
    return ax.inset_axes(box)


FIGURE_DPI = 300


class ShownFigure(Figure):
    """A figure that a notebook shows without pyplot.

    If pyplot first starts inside an ``rc_context``, that notebook shows none of its later plots.
    """

    def savefig(self, *args: Any, **options: Any) -> None:
        """Save it. Unless you choose a `dpi`, its bitmaps are fine enough to print."""
        if rcParams["savefig.dpi"] == "figure":
            options.setdefault("dpi", FIGURE_DPI)
        super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=120)
        return file.getvalue()


def offscreen_figure(size: Size = (900, 900)) -> Figure:
    """A figure unknown to pyplot, which any thread may draw and no notebook shows."""
    dpi = max(size) / FIGURE_INCHES
    # matplotlib truncates to whole pixels, so aim a little over.
    return Figure(((size[0] + 0.01) / dpi, (size[1] + 0.01) / dpi), dpi, layout="constrained")


def rasterize_figure(figure: Figure) -> Raster:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())  # type: ignore[no-untyped-call]


def rasterize_drawing(drawing: Drawing, size: Size) -> Raster:
    figure = offscreen_figure(size)
    figure.set(layout_engine="none", facecolor=drawing.background)
    plot_drawing(drawing, figure.add_axes((0, 0, 1, 1)))
    return rasterize_figure(figure)


def rasterize_finely(drawing: Drawing, size: Size) -> Raster:
    """Drawn larger and then shrunk, so that lines as fine as the pixels make no moiré."""
    finer = math.ceil(FINE_SIZE / max(size))
    pixels = rasterize_drawing(drawing, (finer * size[0], finer * size[1]))
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC))


# Legends that cover nothing, and marks that suit their panel. Type keeps the user's own size.

FULL_SIZE_INCHES = 4.5
SMALLEST_MARKS = 0.48
LEGEND_STYLE = {"frameon": False, "columnspacing": 0.8, "handlelength": 1.2, "handletextpad": 0.4}


def panel_inches(ax: Axes) -> float:
    """The width of an Axes together with its labels."""
    cell = ax.get_subplotspec()
    share = len(cell.colspan) / cell.get_gridspec().ncols if cell else ax.get_position(True).width
    return float(share * ax.figure.bbox.width / ax.figure.dpi)


def mark_scale(ax: Axes) -> float:
    """A factor for the widths of lines and dots, which is below 1 in a small panel."""
    return min(max(panel_inches(ax) / FULL_SIZE_INCHES, SMALLEST_MARKS), 1)


NAMES_PER_TICK = 1.8
"""So many rows' names fit in the room that matplotlib leaves for one tick, which is two ems."""


class NamedRows(Locator):
    """A tick at each row, or at as many as the axis has room to name when it is drawn."""

    def __call__(self) -> Any:
        axis: Any = self.axis
        bottom, top = sorted(axis.get_view_interval())
        room = NAMES_PER_TICK * max(axis.get_tick_space(), 1)
        return np.arange(math.ceil(bottom), top, math.ceil((top - bottom) / room))


def inches_for_names(ax: Axes) -> float:
    """The height at which an Axes with `NamedRows` names them all. For any other it is 0."""
    if not isinstance(ax.yaxis.get_major_locator(), NamedRows):
        return 0
    ticks = math.ceil(np.ptp(ax.get_ylim()) / NAMES_PER_TICK) + 0.5  # the half is to spare
    em = FontProperties(size=rcParams["ytick.labelsize"]).get_size_in_points() / 72
    return ticks * 2 * em


def fitted_legend(make: Callable[..., Legend], entries: int, pixels: float) -> Legend:
    """`make` a legend in as few rows as keep it within so many `pixels`."""
    for rows in range(1, entries):
        legend = make(ncols=math.ceil(entries / rows), **LEGEND_STYLE)
        if legend.get_window_extent().width <= pixels:
            return legend
        legend.remove()
    return make(**LEGEND_STYLE)


def add_legend(ax: Axes, dot_area: float | None = None) -> None:
    """Add a legend under the Axes and its labels.

    Its dots get `dot_area`, in square points, if one is given.
    """
    entries = len(ax.get_legend_handles_labels()[0])
    if not entries:
        return
    labels = ax.xaxis.get_tightbbox() if ax.axison else None
    drop = max(ax.bbox.y0 - labels.y0, 0) / ax.figure.dpi if labels else 0
    below = ax.transAxes + ScaledTranslation(0, -drop, ax.figure.dpi_scale_trans)

    make = partial(
        ax.legend,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        borderaxespad=0,
    )
    room = (0.8 if labels else 0.95) * panel_inches(ax) * ax.figure.dpi
    for handle in fitted_legend(make, entries, room).legend_handles:
        if dot_area and hasattr(handle, "set_sizes"):
            handle.set_sizes([dot_area])  # type: ignore[union-attr]


# Masataka Okabe and Kei Ito's colours for diagrams, which survive colour blindness.

BLUE = "#0072b2"
SKY_BLUE = "#56b4e9"
GREEN = "#009e73"
ORANGE = "#e69f00"
VERMILION = "#d55e00"
PURPLE = "#cc79a7"
