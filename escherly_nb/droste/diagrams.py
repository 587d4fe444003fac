"""A diagram for each step from a picture to its spiral."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from PIL import Image

from ..engine.arrays import Points, Raster
from ..engine.forms.camera import ISOMETRIC_ELEVATION, Camera
from ..engine.forms.mesh import Mesh, grid_faces
from ..engine.plotting import VERMILION, add_legend, mark_scale
from ..engine.read.sizes import Size, resolve_size
from .frames import MIDDLE, SQUARE, Frame
from .mipmap import Mipmap, unpremultiply
from .paint import paint
from .spiral import ONE_POLE, UNROLLED, spiral

if TYPE_CHECKING:
    from .piece import Droste

SIDE = 1000
ANGLES = np.linspace(-math.pi, math.pi, 1441)
PI_TICKS = np.linspace(-math.pi, math.pi, 3), ["−π", "0", "π"]
OUTLINES = (0, "-", "frame"), (1, "--", "its copy")
"""For each outline: the number of its copy, with 0 for the frame; its line style; its label."""
PLAIN_VIEW = {"zoom": 1, "rotation": 0, "poles": 1, "tiled": False, "grid": False, "moment": None}
NO_TWIST = {"arms": 0, "repeats": 1}


def _line_style(ax: Axes) -> dict[str, Any]:
    width = 1.8 * mark_scale(ax) ** 0.7
    halo = withStroke(linewidth=2 * width, foreground="white")
    return {"color": VERMILION, "lw": width, "path_effects": [halo]}


@dataclass(frozen=True)
class Diagrams:
    droste: "Droste"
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
            z = self._outline(copy)
            (line,) = ax.plot(z.real, z.imag, style, label=label, **_line_style(ax))
            line.set(clip_on=copy > 0, zorder=3)  # the frame often lies on the picture's edge
        ax.set(xlabel="Re z", ylabel="Im z", xlim=(left, right), ylim=(bottom, top))
        ax.grid(False)
        ax.locator_params(integer=True)
        add_legend(ax)

    def strip(self, ax: Axes) -> None:
        pixels, w = self._unrolled(1)
        if self.frame.shape != "alpha":
            pixels[~self._is_inside(w, 0) | self._is_inside(w, 1), 3] = 0
        self._show(ax, pixels, w, 1)
        add_legend(ax)

    def tiled(self, ax: Axes) -> None:
        self._show(ax, *self._unrolled(1), 1)
        self._arrow(ax, 1)

    def twisted(self, ax: Axes) -> None:
        self._show(ax, *self._unrolled(self.alpha), self.alpha)
        self._arrow(ax, self.alpha)

    def nested(self, ax: Axes) -> None:
        width, height = self.frame.size
        size = resolve_size(SIDE, width / height)
        ax.imshow(self._paint(1, size, unrolled=False), origin="upper")
        ax.set_axis_off()

    def cylinder(self, around: int = 288) -> Mesh:
        """The log strip as a cylinder. Its axis is log radius, and its length is 2π."""
        colors = self._paint(1, (around, around), unrolled=True) / 255
        side = np.linspace(math.pi, -math.pi, around + 1)
        angle, height = np.meshgrid(side, side, indexing="ij")
        vertices = np.stack([np.cos(angle), -np.sin(angle), -height], axis=-1).reshape(-1, 3)
        faces = grid_faces(around + 1, around + 1)[:, ::-1]
        # In perspective, since a parallel view down the tube would see its wall edge on.
        camera = Camera(135, ISOMETRIC_ELEVATION, fov=50, place=np.full(3, 5.0))
        return Mesh(vertices, faces, colors.reshape(-1, 4).repeat(2, 0), tones=None, camera=camera)

    def _outline(self, copy: int) -> Points:
        """Points z, anticlockwise round the frame (`copy` 0) or its copy (`copy` 1)."""
        unit = min(self.frame.size) / 2
        if not self.droste.corners:
            radii = self.frame.radius(ANGLES) / unit
            return np.asarray(radii * np.exp(1j * ANGLES - copy * self.step), complex)
        shares = np.array(self.droste.corners) if copy else SQUARE
        corners = (shares * self.frame.size - self.frame.center) @ (1, -1j) / unit
        places = math.tau * np.arange(4) / 4
        return np.asarray(np.interp(-ANGLES, places, corners, period=math.tau), complex)

    def _log_outline(self, copy: int) -> Points:
        """The logarithm of an outline, once any perspective has been taken out of it."""
        z = self._outline(copy)
        x, y = self.droste._nesting(self.frame.size).horizon * min(self.frame.size) / 2
        z = z / (1 + x * z.real + y * z.imag)
        return np.log(abs(z)) + 1j * np.unwrap(np.angle(z))

    def _is_inside(self, w: Any, copy: int) -> Any:
        outline = self._log_outline(copy)
        return w.real < np.interp(w.imag, outline.imag, outline.real, period=math.tau)

    def _paint(self, alpha: complex, size: Size, unrolled: bool, pan: float = 0) -> Raster:
        """The picture under the exponent `alpha`, moved right by a share `pan` of its width."""
        if self.droste.corners or self.droste.mirrored:  # which only the shader can paint
            twist = NO_TWIST if alpha == 1 else {}
            view = self.droste.but(**PLAIN_VIEW, **twist, unrolled=unrolled, pan=(pan, 0))
            return view.render(size).copy()
        x, y = MIDDLE if unrolled else np.divide(self.frame.center, self.frame.size)
        layout = UNROLLED if unrolled else ONE_POLE
        numbers = spiral(self.frame, self.step, alpha, layout=layout, origin=(x + pan, y))
        return paint(self.mips, numbers, size, smooth=True, threads=None)

    def _unrolled(self, alpha: complex) -> tuple[Raster, Any]:
        """A square of the log plane, 2π a side, and the place of each pixel."""
        middle = max(-self.step.real / 2, -math.pi)
        side = np.linspace(-math.pi, math.pi, SIDE)
        pixels = self._paint(alpha, (SIDE, SIDE), unrolled=True, pan=-middle / math.tau)
        return pixels, middle + side - 1j * side[:, None]

    def _show(self, ax: Axes, pixels: Raster, w: Any, alpha: complex) -> None:
        left, right = w[0, [0, -1]].real
        ax.imshow(pixels, extent=(left, right, -math.pi, math.pi), origin="upper", aspect="equal")
        # In perspective the twist bends each copy a little too, so plain outlines would stray.
        for copy, style, label in () if self.droste.corners and alpha != 1 else OUTLINES:
            turns = math.tau * 1j * np.arange(-8, 9)
            edge = np.add.outer(turns, self._log_outline(copy)).ravel() / alpha
            ax.plot(edge.real, edge.imag, style, label=label, **_line_style(ax))
        ax.set(xlabel="ln |z|", ylabel="arg z", xlim=(left, right), ylim=(-math.pi, math.pi))
        ax.set_yticks(*PI_TICKS)
        ax.locator_params("x", integer=True)
        ax.grid(False)

    def _arrow(self, ax: Axes, alpha: complex) -> None:
        """Draw the arrow between two matching points, which the twist makes upright."""
        half = math.pi * 1j * self.alpha / alpha
        middle = np.mean(ax.get_xlim())
        ends = [(middle + end.real, end.imag) for end in (half, -half)]
        style = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", ends[0], ends[1], arrowprops=_line_style(ax) | style, annotation_clip=False)
        ax.plot([], [], color="black", label="once round the spiral")
        add_legend(ax)
