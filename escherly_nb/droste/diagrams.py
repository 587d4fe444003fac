"""A diagram for each step from a picture to its spiral."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from PIL import Image

from ..engine.arrays import Raster
from ..engine.forms.camera import ISOMETRIC_ELEVATION, Camera
from ..engine.forms.mesh import Mesh, grid_faces
from ..engine.piece.fields import Point
from ..engine.plotting import VERMILION, add_legend, mark_scale
from ..engine.read.sizes import Size, resolve_size
from .frames import Frame
from .mipmap import Mipmap, unpremultiply
from .paint import paint
from .spiral import ONE_POLE, UNROLLED, spiral

SIDE = 1000
ANGLES = np.linspace(-math.pi, math.pi, 1441)
PI_TICKS = np.linspace(-math.pi, math.pi, 3), ["−π", "0", "π"]
OUTLINES = (0, "-", "frame"), (1, "--", "its copy")
"""For each outline: the number of its copy, with 0 for the frame; its line style; its label."""


def _outline(ax: Axes) -> dict[str, Any]:
    width = 1.8 * mark_scale(ax) ** 0.7
    halo = withStroke(linewidth=2 * width, foreground="white")
    return {"color": VERMILION, "lw": width, "path_effects": [halo]}


@dataclass(frozen=True)
class Diagrams:
    frame: Frame
    mips: Mipmap
    step: complex
    """The log of the multiplier."""
    alpha: complex

    def source(self, ax: Axes) -> None:
        width, height = np.floor_divide(self.frame.size, self.frame.columns)
        pixels = self.mips.picture[:height, :width].copy()  # the first of any close-ups
        unpremultiply(pixels.reshape(-1))
        image = Image.fromarray(pixels)
        image.thumbnail((SIDE, SIDE))
        x, y = self.frame.center
        width, height = self.frame.size
        unit = min(self.frame.size) / 2
        left, right, bottom, top = np.divide([-x, width - x, y - height, y], unit)
        ax.imshow(image, extent=(left, right, bottom, top), origin="upper", aspect="equal")
        for copy, style, label in OUTLINES:
            z = np.exp(self._log_outline - copy * self.step)
            ax.plot(z.real, z.imag, style, label=label, **_outline(ax))
        ax.set(xlabel="Re z", ylabel="Im z", xlim=(left, right), ylim=(bottom, top))
        ax.grid(False)
        ax.locator_params(integer=True)
        add_legend(ax)

    def strip(self, ax: Axes) -> None:
        pixels, w = self._unrolled(1)
        if self.frame.shape != "alpha":
            inside = [self._inside_frame(w + copy * self.step) for copy in (0, 1)]
            pixels[~inside[0] | inside[1], 3] = 0
        self._show(ax, pixels, w, 1)
        add_legend(ax)

    def tiled(self, ax: Axes) -> None:
        self._show(ax, *self._unrolled(1), 1)
        self._arrow(ax, 1)

    def twisted(self, ax: Axes) -> None:
        self._show(ax, *self._unrolled(self.alpha), self.alpha)
        self._arrow(ax, self.alpha)

    def nested(self, ax: Axes) -> None:
        x, y = self.frame.center
        width, height = self.frame.size
        size = resolve_size(SIDE, width / height)
        ax.imshow(self._paint(1, size, ONE_POLE, (x / width, y / height)), origin="upper")
        ax.set_axis_off()

    def cylinder(self, around: int = 288) -> Mesh:
        """The log strip as a cylinder. Its axis is log radius, and its length is 2π."""
        colors = self._paint(1, (around, around), UNROLLED, (0.5, 0.5)) / 255
        side = np.linspace(math.pi, -math.pi, around + 1)
        angle, height = np.meshgrid(side, side, indexing="ij")
        vertices = np.stack([np.cos(angle), -np.sin(angle), -height], axis=-1).reshape(-1, 3)
        faces = grid_faces(around + 1, around + 1)[:, ::-1]
        # In perspective, since a parallel view down the tube would see its wall edge on.
        camera = Camera(135, ISOMETRIC_ELEVATION, fov=50, place=np.full(3, 5.0))
        return Mesh(vertices, faces, colors.reshape(-1, 4).repeat(2, 0), tones=None, camera=camera)

    @property
    def _log_outline(self) -> Any:
        """The log of the frame's outline."""
        return np.log(self.frame.radius(ANGLES) * 2 / min(self.frame.size)) + 1j * ANGLES

    def _inside_frame(self, w: Any) -> Any:
        return w.real < np.interp(w.imag, ANGLES, self._log_outline.real, period=math.tau)

    def _paint(self, alpha: complex, size: Size, layout: int, origin: Point) -> Raster:
        numbers = spiral(self.frame, self.step, alpha, layout=layout, origin=origin)
        return paint(self.mips, numbers, size, smooth=True, threads=None)

    def _unrolled(self, alpha: complex) -> tuple[Raster, Any]:
        """A square of the log plane, 2π a side, and the place of each pixel."""
        middle = max(-self.step.real / 2, -math.pi)
        side = np.linspace(-math.pi, math.pi, SIDE)
        pixels = self._paint(alpha, (SIDE, SIDE), UNROLLED, (0.5 - middle / math.tau, 0.5))
        return pixels, middle + side - 1j * side[:, None]

    def _show(self, ax: Axes, pixels: Raster, w: Any, alpha: complex) -> None:
        left, right = w[0, [0, -1]].real
        ax.imshow(pixels, extent=(left, right, -math.pi, math.pi), origin="upper", aspect="equal")
        for copy, style, label in OUTLINES:
            edge = np.concatenate(
                [self._log_outline + turn * math.tau * 1j for turn in range(-8, 9)]
            )
            edge = (edge - copy * self.step) / alpha
            ax.plot(edge.real, edge.imag, style, label=label, **_outline(ax))
        ax.set(xlabel="ln |z|", ylabel="arg z", xlim=(left, right), ylim=(-math.pi, math.pi))
        ax.set_yticks(*PI_TICKS)
        ax.locator_params("x", integer=True)
        ax.grid(False)

    def _arrow(self, ax: Axes, alpha: complex) -> None:
        """Draw the arrow between two matching points, which the twist makes upright."""
        half = math.pi * 1j * self.alpha / alpha
        middle = np.mean(ax.get_xlim())
        ends = [(middle + end.real, end.imag) for end in (half, -half)]
        style = _outline(ax) | {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", ends[0], ends[1], arrowprops=style, annotation_clip=False)
        ax.plot([], [], color="black", label="once round the spiral")
        add_legend(ax)
