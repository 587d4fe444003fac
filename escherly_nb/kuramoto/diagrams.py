"""Phases, runs and sweeps in matplotlib. Phases always have a cyclic colour map."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import Normalize
from numpy.typing import ArrayLike

from ..engine.arrays import Floats
from ..engine.plotting import (
    VERMILION,
    NamedRows,
    axes_or_new,
    key_beside,
    mark_scale,
    panel_inches,
)
from .layout import checked_positions, spacing
from .nodes import Nodes, node_names
from .system import checked_theta0, per_oscillator

if TYPE_CHECKING:
    from .runs import Run
    from .sweeps import Sweep

PHASE_COLORS: dict[str, Any] = {"cmap": "twilight_r", "clim": (0, 2 * np.pi)}
HALF_TURNS = {-1: r"$-\pi$", 0: "0", 1: r"$\pi$", 2: r"$2\pi$"}
MOST_SHOWN = 1000
"""The most times, or nodes, in a picture of a run."""
FEW_NODES = 24
"""A picture of no more nodes than this has room for their names."""
MOST_EDGES = 1000
"""More edges than this would merge into a grey patch."""
LETTERS_PER_SQUARE_INCH = 6
"""Names with more letters than fit at this density are listed under numbered discs."""
EDGE_WIDTHS = 0.2, 1.5
"""The widths in points of an edge that weighs next to nothing, and of the heaviest."""
FEW_TIMES = 10
"""A run that stores no more times than this is shown as dots. Lines would invent the rest."""
FEW_CURVES = 4
"""More curves than this are coloured by their values, with a colour bar in place of a legend."""
MOST_TICKS = 7
ORDER_LIMITS = 0, 1.04
"""An axis of r goes a little past 1, or its frame would hide perfect order."""
BAR_BOX = 1.03, 0, 0.04, 1
WAYS = {"": ("", "o-"), "up": (", going up", "^-"), "down": (", going down", "v--")}
"""The words and the style of line for each way that a sweep can go."""
COUPLING = "coupling $K$ (rad/s)"
SYMBOLS = {
    "lag": r"lag $\alpha$ (rad)",
    "delay": r"delay $\tau$ (s)",
    "noise": r"noise $\sigma$",
    "inertia": "inertia $m$ (s)",
    "pull": "pull $p$ (rad/s)",
}


def plot_circle(phases: ArrayLike, omega: ArrayLike | None = None, ax: Axes | None = None) -> Axes:
    """Each oscillator at its angle, with an arrow of length r to their centre of mass.

    With `omega`, faster ones lie farther out.

    phases: (N,) radians.
    ax: the Axes to draw into. By default, a new figure's.
    """
    nodes = node_names(None, phases)
    phases = checked_theta0(phases, nodes)
    ax = axes_or_new(ax)
    points = np.exp(1j * phases)
    mean = points.mean()
    if omega is not None:
        speeds = per_oscillator("omega", omega, len(phases), nodes)
        distinct, rank = np.unique(speeds, return_inverse=True)
        points *= 0.88 + 0.24 * (rank + 0.5) / len(distinct)
    rim = np.exp(1j * np.linspace(0, 2 * np.pi, 200))
    ax.plot(rim.real, rim.imag, color="grey", linewidth=0.6, zorder=0)
    x = points.real
    y = points.imag
    wrapped = phases % (2 * np.pi)
    area = mark_scale(ax) ** 2 * min(24, max(4, 12_000 / len(x)))
    ax.scatter(x, y, area, wrapped, edgecolors="grey", linewidths=area / 80).set(**PHASE_COLORS)
    _name_points(nodes, np.column_stack([x, y]), 0, ax)
    arrow = {"arrowstyle": "-|>", "color": VERMILION, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (mean.real, mean.imag), (0, 0), arrowprops=arrow)
    clear_of_arrow = 0, -0.25 if mean.imag >= 0 else 0.25
    ax.text(*clear_of_arrow, f"$r$ = {abs(mean):.2f}", ha="center", va="center")
    ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal")
    ax.set_axis_off()
    return ax


def plot_phases(phases: ArrayLike, positions: ArrayLike, ax: Axes | None = None) -> Axes:
    """Each oscillator at its place, coloured by its phase.

    phases: (N,) radians.
    positions: (N, 2) places.
    ax: the Axes to draw into. By default, a new figure's.
    """
    return plot_network(phases, positions, None, axes_or_new(ax))


def plot_network(phases: ArrayLike, positions: ArrayLike, graph: Any, ax: Axes) -> Axes:
    """The discs of `plot_phases`. If there is room, they are smaller, with a `graph` under them."""
    nodes = node_names(None, phases)
    phases = checked_theta0(phases, nodes)
    places = checked_positions(positions, len(phases), nodes)
    is_few = len(places) <= FEW_NODES
    apart = spacing(places)
    has_edges = graph is not None and graph.nnz <= 2 * MOST_EDGES  # each has an entry both ways
    width = apart * (0.6 if has_edges else 1.1)
    if is_few:
        width = 0.35 * apart
    discs = EllipseCollection(
        width, width, 0, units="xy", offsets=places, offset_transform=ax.transData
    )
    discs.set(array=phases % (2 * np.pi), **PHASE_COLORS)
    ax.add_collection(discs)
    discs.set(edgecolor="grey", linewidth=0.5 * (is_few or has_edges))
    if has_edges:
        _plot_edges(graph, places, ax)
    _name_points(nodes, places, width / 2, ax)
    left, bottom = places.min(axis=0) - 1.1 * apart
    right, top = places.max(axis=0) + 1.1 * apart
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    _phase_bar(discs, key_beside(ax, (1.03, 0.2, 0.03, 0.6)), r"$\theta$")
    return ax


def _plot_edges(graph: Any, places: Floats, ax: Axes) -> None:
    edges = graph.tocoo()
    weights = abs(edges.data)
    widths = np.interp(weights, (0, weights.max(initial=0)), EDGE_WIDTHS)
    widths *= min(1, np.sqrt(FEW_NODES / len(places)))
    ends = places[np.transpose(edges.coords)]
    ax.add_collection(LineCollection(list(ends), color="silver", linewidths=widths, zorder=0))


def _phase_bar(colored: Any, ax: Axes, label: str) -> None:
    bar = ax.figure.colorbar(colored, cax=ax)
    ax.set_title(label, fontsize="medium")
    halves = range(-1, 2) if colored.norm.vmin < 0 else range(3)
    bar.set_ticks([half * np.pi for half in halves], labels=[HALF_TURNS[half] for half in halves])


def plot_run(run: "Run", frequencies: Floats, ax: Axes | None, stage: str | None) -> Axes:
    """One `stage`, or all three in a new figure. It gives the stage's Axes, or the phases'."""
    if ax is None and stage is None:
        from matplotlib import pyplot

        shares: Any = {"width_ratios": (3.2, 1), "height_ratios": (1, 2.6)}
        _, axes = pyplot.subplots(
            2, 2, sharex="col", figsize=(7, 4.6), layout="constrained", **shares
        )
        (top, corner), (main, side) = axes
        plot_run(run, frequencies, top, "order").set_xlabel("")
        plot_run(run, frequencies, side, "frequencies").set(yticks=[], ylabel="")
        corner.set_axis_off()
        _plot_space_time(run, main, corner.inset_axes((0, 0, 0.12, 1)))
        return main
    ax = axes_or_new(ax, aspect=1.5)
    if stage == "order":
        plot_order(run.times, run.order, ax)
    elif stage == "frequencies":
        ax.plot(
            frequencies,
            range(len(frequencies)),
            ".",
            markersize=3,
            rasterized=len(frequencies) > MOST_SHOWN,
        )
        # The axis spans at least one turn gained over the run, so that locked nodes look locked.
        margin = np.pi / (np.ptp(run.times) or 1)
        ax.update_datalim([(frequencies.mean() - margin, 0), (frequencies.mean() + margin, 0)])
        ax.autoscale_view()
        ax.set_xlabel("mean frequency\n(rad/s)")
        ax.xaxis.set_major_formatter("{x:.9g}")  # no offset, and no needless zeros
        ax.locator_params("x", nbins=2)
        _label_nodes(run, ax)
    else:
        _plot_space_time(run, ax, key_beside(ax, BAR_BOX))
    return ax


def _plot_space_time(run: "Run", ax: Axes, bar: Axes) -> None:
    """The phases are shown less the mean field's, or a quick common turn would hide all else."""
    every_time, every_node = (slice(None, None, 1 + n // MOST_SHOWN) for n in run.phases.shape)
    shown = run.phases[every_time, every_node]
    nodes = np.arange(run.phases.shape[1])[every_node]
    mean_phase = np.angle(np.exp(1j * shown).sum(axis=1, keepdims=True))
    relative = (shown - mean_phase + np.pi) % (2 * np.pi) - np.pi
    cells = ax.pcolormesh(run.times[every_time], nodes, relative.T, rasterized=True)
    cells.set(cmap="twilight_shifted", clim=(-np.pi, np.pi))  # the same colour for the same angle
    ax.set_xlabel("time $t$ (s)")
    if len(run.times) <= FEW_TIMES:  # each column is one moment, and not a stretch of time
        ax.set_xticks(run.times)
    ax.grid(False)
    _label_nodes(run, ax)
    _phase_bar(cells, bar, r"$\theta - \psi$")


def _label_nodes(run: "Run", ax: Axes) -> None:
    count = run.phases.shape[1]
    ax.set(ylabel="" if run.nodes else "node", ylim=(-0.5, count - 0.5))
    ax.locator_params("y", integer=True)
    if run.nodes:
        names = {row: str(node).replace("$", r"\$") for row, node in enumerate(run.nodes)}
        ax.yaxis.set_major_locator(NamedRows())
        ax.yaxis.set_major_formatter(lambda row, _: names.get(round(row), ""))


def _name_points(nodes: Nodes, places: Floats, radius: float, ax: Axes) -> None:
    """Write each name above or below its disc, on the side away from the nearest others."""
    if not nodes or len(places) > FEW_NODES:
        return
    names = list(map(str, nodes))
    more_than_numbers = sum(len(name) - 2 for name in names)
    if more_than_numbers > LETTERS_PER_SQUARE_INCH * panel_inches(ax) ** 2:
        names = _list_by_number(names, ax)
    over_edges = {"facecolor": ax.get_facecolor(), "alpha": 0.6, "linewidth": 0, "pad": 0}
    style: dict[str, Any] = {"ha": "center", "size": "small", "parse_math": False}
    for name, (x, y) in zip(names, places, strict=True):
        across, up = ((x, y) - places).T
        push_up = (up / np.hypot(across, up).clip(1e-9) ** 3).sum()
        side, anchor = (1, "bottom") if push_up >= 0 else (-1, "top")
        edge = x, y + side * radius
        text = ax.annotate(name, edge, (0, 2 * side), textcoords="offset points", **style)
        text.set(verticalalignment=anchor, bbox=over_edges)


def _list_by_number(names: list[str], ax: Axes) -> list[str]:
    """Write a numbered list of the `names` in two columns under the plot. Give their numbers."""
    numbers = np.arange(1, len(names) + 1)
    left, right = (
        "\n".join(f"{number}: {names[number - 1]}" for number in column)
        for column in np.array_split(numbers, 2)
    )
    style: dict[str, Any] = {"va": "top", "size": "small", "parse_math": False}
    first = ax.annotate(left, (0, 0), xycoords="axes fraction", **style)
    ax.annotate(right, (1, 1), (1.5, 0), first, "offset fontsize", **style)
    return list(map(str, numbers))


def _over_seeds(sweep: "Sweep") -> tuple[Floats, Floats, str]:
    """The order and its error bar for each coupling and value, and what that bar measures."""
    shape = len(sweep.couplings), -1, len(sweep.seeds or [None])
    order = sweep.order.reshape(shape)
    if shape[2] == 1:
        return order[..., 0], sweep.deviation.reshape(shape)[..., 0], "time"
    return order.mean(axis=2), order.std(axis=2, ddof=1), f"{shape[2]} seeds"


def _across_label(sweep: "Sweep") -> str:
    mean = "mean " if "relative_delays" in sweep.parameters else ""
    return mean + SYMBOLS[str(sweep.across)]


def plot_curves(sweep: "Sweep", label: str | None, ax: Axes) -> None:
    order, error, measure = _over_seeds(sweep)
    ax.set(xlabel=COUPLING, ylabel=f"order $r$\n± s.d. over {measure}", ylim=ORDER_LIMITS)
    if sweep.across and len(sweep.couplings) == 1:  # so only the second parameter changes
        rising = np.argsort(sweep.values)
        points = sweep.values[rising], order[0, rising], error[0, rising]
        ax.errorbar(*points, fmt="o-", markersize=4 * mark_scale(ax), linewidth=1, label=label)
        ax.set_xlabel(_across_label(sweep))
        return
    names = [label or "simulated"]
    if sweep.across:
        names = [f"{_across_label(sweep)} = {value:g}" for value in sweep.values]
    has_color_bar = len(names) > min(FEW_CURVES, len(rcParams["axes.prop_cycle"]))
    if has_color_bar:
        ax.set_prop_cycle(color=_colors_with_bar(sweep, ax))
    for column, name in enumerate(names):
        style: dict[str, Any] = {"markersize": 4 * mark_scale(ax), "linewidth": 1}
        for way, runs in sweep._ways.items():
            words, line = WAYS[way]
            points = sweep.couplings[runs], order[runs, column], error[runs, column]
            curve, *_ = ax.errorbar(*points, fmt=line, label=name + words, **style)
            if sweep.across:  # the way back shares its colour, so that the two are seen as a pair
                style |= {"color": curve.get_color(), "markerfacecolor": "none"}
    if (label or sweep.carried or sweep.across) and not has_color_bar:
        ax.legend(frameon=False)


def _colors_with_bar(sweep: "Sweep", ax: Axes) -> Floats:
    """A colour for each value. They go by rank, so that unevenly spaced values differ too."""
    values, ranks = np.unique(sweep.values, return_inverse=True)
    count = len(values)
    shades = ScalarMappable(Normalize(-0.5, count - 0.5), colormaps["viridis"].resampled(count))
    bar = ax.figure.colorbar(shades, cax=key_beside(ax, BAR_BOX), label=_across_label(sweep))
    ticks = range(0, count, 1 + count // MOST_TICKS)
    bar.set_ticks(ticks, labels=[f"{values[tick]:.3g}" for tick in ticks])
    return shades.to_rgba(ranks)


def plot_diagram(sweep: "Sweep", way: str, ax: Axes) -> None:
    """A cell for each value and each coupling along one `way`. Of repeats, the first counts."""
    runs = sweep._ways[way]
    couplings, columns = np.unique(sweep.couplings[runs], return_index=True)
    values, rows = np.unique(sweep.values, return_index=True)
    order = _over_seeds(sweep)[0][runs[columns]][:, rows]
    cells = ax.pcolormesh(couplings, values, order.T, vmin=0, vmax=1, cmap="viridis")
    cells.set(edgecolor="face", linewidth=0.2)  # or a PDF viewer shows cracks between them
    cells.set_rasterized(order.size > MOST_SHOWN)
    over_seeds = f"\nmean of {len(sweep.seeds)} seeds" if sweep.seeds else ""
    ax.figure.colorbar(cells, cax=key_beside(ax, BAR_BOX), label=f"order $r${over_seeds}")
    ax.set(xlabel=COUPLING + WAYS[way][0], ylabel=_across_label(sweep))
    if len(values) <= 6:
        ax.set_yticks(values, [f"{value:.3g}" for value in values])
    ax.grid(False)


def plot_order(times: Floats, order: Floats, ax: Axes) -> None:
    if len(times) <= FEW_TIMES:
        ax.plot(times, order, "o")
    else:
        ax.plot(times, order)
        ax.set_xlim(times[0], times[-1])
    ax.set(xlabel="time $t$ (s)", ylabel="order $r$", ylim=ORDER_LIMITS)


def plot_frequencies(omega: Floats, ax: Axes) -> None:
    # Lorentzian tails would squeeze all the rest into one bar.
    low, high = np.percentile(omega, [2, 98])
    ax.hist(omega, 41, range=(low - (high - low) / 3, high + (high - low) / 3))
    ax.set(xlabel="natural frequency\n$\\omega$ (rad/s)", ylabel="oscillators")
