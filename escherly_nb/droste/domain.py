"""A complex function as a picture, after Frank Farris and Elias Wegert."""

import math
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from ..engine.arrays import Floats, Points, Raster
from ..engine.checks import Share
from ..engine.color.spaces import from_oklab, to_oklab
from ..engine.forms.scene import Draw, Pass, Scene, Texture
from ..engine.geometry.functions import smoothstep
from ..engine.piece import StagePlots, cached_by
from ..engine.piece.fields import Control, Point
from ..engine.read.pixels import to_rgba
from ..engine.read.sizes import Size
from .maps import as_map
from .mipmap import Texels, paint_in_bands
from .warp import MapField, Mapped, half_pixels, with_slopes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HUES = 720
SHADES = 256
LIGHTNESS = 0.16, 0.75, 0.99
"""The lightness in Oklab at a zero, at modulus 1 and at a pole."""
CHROMA = 0.127
"""The most chroma that every hue can have."""
POSITIVE_HUE = math.radians(25)
HALF_WIDTH = 0.0008
"""Half the width of a contour, as a share of the picture."""
RING_STRENGTH = 0.42
"""The opacity of a contour of modulus."""
SPOKE_STRENGTH = 0.5
"""The opacity of a contour of phase."""
RAMP = 0.09
"""How much the shading changes from one contour to the next."""
Place = Annotated[float, Field(ge=-1e6, le=1e6)]


class DomainColoring(Mapped):
    """A complex function as colour. Its angle is the hue, 0 is dark, and infinity is light.

    The hues are evenly spaced at one lightness and chroma in Oklab, so that no phase stands out.

    Examples
    --------
    >>> es.DomainColoring(map="(z**2 - 1) / (z**2 + 1)").render(64).shape
    (64, 64, 4)
    """

    kind = "domain-coloring"
    main_controls = "map", "center", "radius", "rings", "spokes", "contrast"
    _preset_table = "domain"

    map: Annotated[MapField, Control("Map", lines=2)] = as_map(
        "(z^2 - 1) * (z - 1 - i)^2 / (z^2 + 1 + i)"
    )
    """A formula of z and the time t, maps chained with ``>>``, or a NumPy function of z."""
    center: Annotated[
        tuple[Place, Place], Control("View", (-4, 4), 0.02, role="view", kind="arrow")
    ] = (0.0, 0.0)
    """The real and imaginary parts of z in the middle of the picture."""
    radius: Annotated[
        float, Field(ge=1e-4, le=1e6), Control("View", (0.2, 10), 0.05, role="view")
    ] = 2.2
    """Half the view's shorter side, in the units of z."""
    rings: Annotated[float, Field(ge=0, le=20), Control("Contours", (0, 4), 0.5, role="view")] = 1.0
    """The number of dark lines for each doubling of the value's size."""
    spokes: Annotated[int, Field(ge=0, le=360), Control("Contours", (0, 24), role="view")] = 8
    """The number of light lines in one turn of the value's angle."""
    contrast: Annotated[Share, Control("Contours", (0, 1), 0.02, role="view")] = 0.6
    """How quickly small values darken and large ones pale. With 0 only the phase shows."""

    @cached_by("look")
    def _wheel(self) -> Raster:
        """The phase runs across, and the modulus down from a zero to a pole."""
        phases = (np.arange(HUES) + 0.5) / HUES
        shades = np.linspace(-1, 1, SHADES)[:, None]
        if self.palette:
            lab = to_oklab(self.colors.looped()(phases))
        else:
            hues = CHROMA * np.exp(1j * (math.tau * phases + POSITIVE_HUE))
            lab = np.column_stack([np.full(HUES, LIGHTNESS[1]), hues.real, hues.imag])
        ends = np.where(shades < 0, LIGHTNESS[0], LIGHTNESS[2]) * (1, 0, 0)
        share = np.where(shades < 0, shades**2, 0.7 * shades**2 + 0.3 * shades)
        return to_rgba(from_oklab(lab + share[..., None] * (ends[:, None] - lab)))

    @property
    def _contours(self) -> Floats:
        return np.array([self.rings / math.log(2), self.spokes / math.tau])

    def raster(self, size: Size, time: float | None = None) -> Raster:
        def band(canvas: Texels, top: int, bottom: int) -> None:
            z = complex(*self.center) + self.radius * half_pixels(size, top, bottom)
            with np.errstate(all="ignore"):
                w, slopes = with_slopes(self.map, z, 2 * self.radius / min(size), time or 0)
                paint = self._painted(w, slopes / w, HALF_WIDTH * min(size))
            paint = paint[::2, ::2] + paint[1::2, ::2] + paint[::2, 1::2] + paint[1::2, 1::2]
            pixels = canvas[top:bottom, :, None].view(np.uint8)
            pixels[..., :3] = (paint / 4 + 0.5).clip(0, 255)
            pixels[..., 3] = 255

        return paint_in_bands(band, size, True, None if self.map.written else 1)

    def _painted(self, w: Points, log_slopes: Points, width: float) -> Floats:
        """The slopes of log w give each contour's distance in pixels, so all are of one width."""
        logs = np.array([np.log(abs(w)), np.angle(w)], "f4")
        logs = np.nan_to_num(logs, nan=0, posinf=80, neginf=-80).clip(-80, 80)
        logs[0, np.isnan(w)] = 80
        shades = (SHADES - 1) / (1 + np.exp(-self.contrast * logs[0]))
        rows = np.rint(shades).astype(int)
        columns = np.floor(logs[1] * (HUES / math.tau)).astype(int) % HUES
        packed = self._wheel().view("u4").take(rows * HUES + columns)
        paint = packed[..., None].view("u1")[..., :3]

        rates = np.hypot(*np.array([log_slopes.real, log_slopes.imag], "f4").swapaxes(0, 1))
        contours = self._contours.astype("f4")[:, None, None]
        levels = logs * contours
        spacing = np.nan_to_num(1 / (rates * contours), posinf=0)
        away = abs(levels - np.rint(levels)) * spacing
        room = smoothstep(2, 10, spacing / max(width, 0.5)) * (spacing < 1e7)  # crowded ones fade
        ring, spoke = room * (2 * (width - away) + 0.5).clip(0, min(1, 4 * width))
        ramp = 1 + RAMP * room[0] * (levels[0] % 1 - 0.5)
        spoke = SPOKE_STRENGTH * spoke
        kept = 1 - RING_STRENGTH * ring
        brightness = ramp * (1 - spoke) * kept
        white = 255 * spoke * kept
        return paint * brightness[..., None] + white[..., None]

    def _shaded(self, size: Size) -> Scene:
        uniforms: dict[str, Any] = {"view": (*self.center, self.radius), "contours": self._contours}
        uniforms["style"] = HALF_WIDTH, self.contrast, RING_STRENGTH, SPOKE_STRENGTH
        passes = [Pass("picture", [Draw(self._shader("droste/domain.frag"))])]
        return Scene(
            passes,
            uniforms | {"ramp": RAMP},
            {"wheel": Texture(self._wheel()[::-1], repeat=True)},
            any_shape=True,
        )

    def dragged(self, start: Point, end: Point) -> dict[str, Any]:
        shift = 2 * self.radius * np.subtract(start, end) * (1, -1)
        return {"center": tuple(float(f"{part:.6g}") for part in self.center + shift)}

    def stage_plots(self) -> StagePlots:
        return {
            "phase": lambda ax: self.but(contrast=0, rings=0, spokes=0)._plot_with_axes(ax),
            "modulus": lambda ax: self.but(spokes=0)._plot_with_axes(ax),
            "picture": self._plot_whole,
        }

    def _plot_with_axes(self, ax: "Axes") -> None:
        x, y = self.center
        reach = self.radius
        extent = x - reach, x + reach, y - reach, y + reach
        ax.imshow(self.render(1000), extent=extent, origin="upper", aspect="equal")
        ax.set(xlabel="Re z", ylabel="Im z")
        ax.grid(False)

    def _plot_whole(self, ax: "Axes") -> None:
        """Plot it with a legend, which is the same colouring of every phase and modulus."""
        from ..engine.plotting import key_beside

        self._plot_with_axes(ax)
        # The legend's map makes x the logarithm of the modulus, and y the phase.
        octaves = 6
        legend = key_beside(ax, (1.06, 0.1, 0.14, 0.78))
        key = self.but(
            map=f"exp({octaves * math.log(2)} * re(z) + {math.pi / 6} * i * im(z))",
            center=(0, 0),
            radius=1,
            rings=self.rings / 3,
        )
        legend.imshow(key.render((150, 900)), extent=(-1, 1, -1, 1), origin="upper", aspect="auto")
        moduli = f"1/{2**octaves}", f"{2**octaves}"
        legend.set_xticks([-1, 1], moduli, fontsize="x-small", rotation=90)
        legend.set_yticks([-1, 0, 1], ["−π", "0", "π"])
        legend.yaxis.tick_right()
        legend.set_title("arg f", fontsize="medium", loc="left")
        legend.set_xlabel("|f|")
        legend.grid(False)
