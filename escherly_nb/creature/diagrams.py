"""Diagrams of the creature's distance field, of one ray's march, and of a sine hash's drift."""

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from ..engine.arrays import Floats
from ..engine.checks import finite_array, finite_number
from ..engine.forms.drawing import Drawing, Strokes
from ..engine.geometry.outlines import Bounds, bounds_around
from ..engine.plotting import BLUE, VERMILION, add_legend, axes_or_new, mark_scale, plot_drawing
from .anatomy import Anatomy
from .field import bone_ends, distance

LIMB = np.array(
    [
        [-0.2, 0, -0.6, 0.2, 0.15, 0, -0.1, 0.13],
        [0.15, 0, -0.1, 0.13, 0.75, 0, 0.1, 0.06],
        [0.35, 0, 0.55, 0.22, 0.35, 0, 0.55, 0.22],
    ]
)
WINDOW = -1.3, -1.0, 1.1, 1.0


def _limb(blend: float) -> Floats:
    return np.insert(LIMB, 8, finite_number("blend", blend, above=0), axis=1)


def _plot_section(bones: Floats, window: Bounds, ax: Axes, depth: float = 0.0) -> None:
    x, z = np.meshgrid(np.linspace(*window[::2], 400), np.linspace(*window[1::2], 400))
    field = distance(bones, np.stack([x, np.full_like(x, depth), z], axis=-1))
    ax.contourf(x, z, field, np.arange(-1, 3, 0.08) - 0.04, colors=["0.98", "0.9"])
    ax.contourf(x, z, field, [-9, 0], colors=VERMILION)
    ax.contour(x, z, field, [0], colors="black", linewidths=1.2 * mark_scale(ax))
    ax.set(aspect="equal", xlabel="x", ylabel="z", xlim=window[::2], ylim=window[1::2])
    ax.grid(False)


def plot_union(blend: float = 0.3, ax: Axes | None = None) -> Axes:
    """Three bones in section, with bands of equal distance.

    blend: the distance over which bones melt into each other, in metres.
    ax: the Axes to draw into. By default, a new figure's.
    """
    ax = axes_or_new(ax)
    _plot_section(_limb(blend), WINDOW, ax)
    ax.set_title(f"blend {float(blend):g}")
    return ax


def plot_march(angle: float = 14.0, blend: float = 0.3, ax: Axes | None = None) -> Axes:
    """A ray at `angle` degrees, and the empty circle that makes each of its steps safe.

    blend: the distance over which bones melt into each other, in metres.
    ax: the Axes to draw into. By default, a new figure's.
    """
    bones = _limb(blend)
    ax = axes_or_new(ax)
    _plot_section(bones, WINDOW, ax)
    turn = np.radians(finite_number("angle", angle))
    places = [np.array([-1.2, 0, -0.05])]
    while len(places) < 128:
        clearance = float(distance(bones, places[-1]))
        if not 1e-3 < clearance < 2:  # the ray has hit the body, or left it behind
            break
        x, _, z = places[-1]
        ax.add_patch(Circle((x, z), clearance, fill=False, color=BLUE, linewidth=0.9))
        places.append(places[-1] + clearance * np.array([np.cos(turn), 0, np.sin(turn)]))
    ax.plot(*np.transpose(places)[::2], ".-", color=BLUE)
    ax.set_title(f"{'A hit' if clearance < 1 else 'A miss'} after {len(places) - 1} steps")
    return ax


def plot_sine_hash(errors: ArrayLike = (0, 1e-7, 1e-6), ax: Axes | None = None) -> Axes:
    """An arm whose joints turn by x ← fract(43758.5453 sin x), with sines that err a little.

    errors: by how much the sine is off, for each arm.
    ax: the Axes to draw into. By default, a new figure's.
    """
    ax = axes_or_new(ax)
    colors = (rcParams["text.color"], BLUE, VERMILION) * 9
    for error, color in zip(finite_array("errors", errors).ravel(), colors, strict=False):
        x = 0.37
        turns = []
        for _ in range(24):
            x = 43758.5453 * (np.sin(x) + error) % 1
            turns.append(x - 0.5)
        steps = 0.94 ** np.arange(24) * np.exp(1.6j * np.cumsum(turns))
        arm = np.append(0, steps.cumsum())
        ax.plot(arm.real, arm.imag, ".-", color=color, label=f"sine off by {error:g}")
    ax.set(aspect="equal")
    ax.set_axis_off()
    add_legend(ax)
    return ax


def plot_bones(body: Anatomy, ax: Axes) -> None:
    ends = bone_ends(body.flesh).reshape(-1, 2, 4)
    flat = ends[..., ::2] + [[0, 0], [1e-6, 0]]  # a stroke with no length is not drawn
    flesh = Strokes(flat, "#f3c9a8", 2 * ends[..., 3].mean(axis=1))
    cores = Strokes(flat, VERMILION, 0.006)
    plot_drawing(Drawing([flesh, cores], "none", bounds_around(flat.reshape(-1, 2), 0.14)), ax)
    ax.plot(
        *flat.reshape(-1, 2).T,
        ".",
        markersize=2.5 * mark_scale(ax),
        mew=0.5,
        color=rcParams["text.color"],
    )


def plot_field(body: Anatomy, ax: Axes) -> None:
    window = bounds_around(body.flesh[:, 0:3:2], 0.2)
    _plot_section(body.bones, window, ax, float(body.flesh[4, 1]))
