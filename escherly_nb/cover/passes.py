"""How the cover is painted: the colours of its dusk, and then its scene."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from PIL import Image

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.color.palette import Palette
from ..engine.color.spaces import from_oklab, rgb, to_linear, to_oklab, to_srgb
from ..engine.forms.camera import Camera
from ..engine.forms.decals import Decal, laid, quad_around
from ..engine.forms.page import Slot
from ..engine.forms.scene import QUAD, Draw, Glsl, Pass, Scene, Target, blurred
from ..engine.forms.visibility import Visibility, cover_at, in_slot
from ..engine.geometry.outlines import Bounds
from ..engine.piece.fields import Point
from ..engine.piece.pasteup import Placed
from ..engine.read.sizes import Size, size_of
from ..plants.dressing.dress import RAMP, Dressed, unlit
from ..plants.dressing.parts import DAYLIGHT, TWIG, paint_texture, plant_draws
from .layout import Layout, Veil

# The colours of the sky, and the tree against it.

LIGHTNESS = 0.2, 0.31, 0.48, 0.7, 0.9
"""The lightness of night, the zenith, the middle sky, the low sky and the horizon, whatever the
palette."""
EVENING = np.array([-0.008, -0.045])
"""The blue that night adds, in Oklab."""
SUNSET = np.array([0.035, 0.085])
"""The gold that the horizon tends to, in Oklab."""


@cached
def sky_hues(colors: Palette) -> Floats:
    """Five linear colours, from night to the horizon."""
    stops = to_oklab(colors(np.array([0, 0, 0.25, 0.5, 0.75])))
    if colors.name == "custom" or stops[0, 0] > stops[-1, 0]:
        stops = to_oklab([rgb(stop) for stop in colors.stops])
        stops, along = (
            stops[stops[:, 0].argsort()],
            np.array([0, 0, 0.3, 0.75, 1]) * (len(stops) - 1),
        )
        stops = np.transpose([np.interp(along, range(len(stops)), part) for part in stops.T])
    stops[:, 0] = LIGHTNESS
    stops[:, 1:] *= np.array([[0.4], [0.65], [0.95], [0.85], [0.8]])
    stops[:, 1:] += np.array([[0.5], [0.7], [0.4], [0], [0]]) * EVENING
    stops[3:, 1:] += np.array([[0.25], [0.65]]) * (SUNSET - stops[3:, 1:])
    return to_linear(from_oklab(stops))


class Backlit(Dressed):
    """A plant against the evening sky, with no light to work out, and simple shapes."""

    corners = 3

    @cached_property
    def node_shades(self) -> Floats:
        """The sky shines round a twig, so the thinner wood takes the paler of the paints."""
        return unlit(np.exp(-self.wood.radii / TWIG))

    @cached_property
    def blade_shades(self) -> Floats:
        hues = 1 + (0.38 + 10 * self.hues).clip(1 / 255, 1)
        return unlit(hues[:, None].repeat(self.blades.normals.shape[1], axis=1))


def backlit_paints(sky: Floats) -> Floats:
    wood = 0.4 * sky[0] + 0.3 * RAMP * sky[1]
    lit = (1.1 * RAMP[1:]) ** 5  # a few leaves catch the last of the sun
    return np.vstack([wood, 0.5 * sky[1] + 0.75 * lit * sky[3]])


@cached
def backlit(plant: Dressed) -> Backlit:
    return Backlit(plant.wood, plant.blades, plant.bark, plant.hues)


@cached
def square_around(plant: Dressed) -> Bounds:
    """A square that holds the plant from every side, with the ground just above its foot."""
    tips = 0.98 * plant.blades.extremes  # a leaf's tip may reach into the margin, but not past it
    points = np.vstack([plant.wood.positions, plant.blades.middles, tips])
    widest = np.hypot(*points[:, :2].T).max()
    half = max(widest, points[:, 2].max() / 2, 1e-9) / 0.96
    return -half, -0.03 * half, half, 1.97 * half


# The cover's scene: the tree, the back, the front with its window, and the type.

USUAL_HALF_TREE = 0.33
"""Half the height of the tree that the compositions were made for, as a share of the back's."""
LEAST_ZOOM_OUT = 0.6
"""However small the tree, the window takes in at least this share of its usual view."""

SHORE = 0.045
"""How far below the horizon the island lies, in heights of the cover."""
QUAD_CORNERS = [0, 1, 2, 5]
"""Which of a quad's six vertices are its corners, anticlockwise from the bottom left."""
BLURB_VEIL = 0.72
LEAST_TREE = 0.07
VEIL_FADES = (0.52, 0.7), (0.3, 0.175)
"""As shares of the front's height: where each of its veils is gone, and where it is full."""


@dataclass(frozen=True, eq=False)
class Front:
    paper: Floats
    """The paper's colour, in linear light."""
    keyline: str
    picture: Placed | None
    veils: tuple[Veil, Veil]
    """Behind the title, and behind the author."""


@dataclass(frozen=True, eq=False)
class Evening:
    layout: Layout
    plant: Dressed
    hues: Floats
    sun: Point
    weather: Floats
    clouds: float
    orbit: float
    horizon: float
    blurb_foot: float | None
    """The height at which the blurb ends, in millimetres. The tree keeps below it."""

    def _tree_square(self, top: float = 0.96) -> tuple[float, float, float]:
        """The middle and half the side of a tree that reaches to `top`, in heights of the cover."""
        shore = self.horizon - SHORE
        wide = self.layout.width / self.layout.height
        half = min(0.47 * wide, max(0.46 * (top - shore), LEAST_TREE))
        return 0, shore + 0.97 * half + 0.016, half

    def _back_uniforms(self) -> dict[str, Any]:
        layout = self.layout
        foot = self.blurb_foot
        uniforms = {
            "back": (layout.back_middle, layout.margin, layout.height),
            "veils": [(*to_srgb(self.hues[0]), BLURB_VEIL if foot else 0), (0, 0, 0, 0)],
            "veil_fades": [np.add(foot or 0, np.multiply((-0.16, 0.03), layout.height))] * 2,
        }
        top = (foot - layout.margin) / layout.height - 0.02 if foot else 0.96
        return uniforms | {"tree_square": self._tree_square(top)}

    def _window_uniforms(self, front: Front) -> dict[str, Any]:
        """The values that ``shaders/cover/window.frag`` reads. It says what each one means."""
        layout = self.layout
        _, _, half_tree = self._tree_square()
        # The window takes in more of the evening for a larger tree, so that the tree still fits.
        zoom_out = max(half_tree / USUAL_HALF_TREE, LEAST_ZOOM_OUT)
        rise, half_height = np.multiply(layout.composition.seen, zoom_out)
        return {
            "seen": (0, self.horizon + rise, half_height),
            "tree_square": self._tree_square(),
            "keyline": rgb(front.keyline),
            "fold": (layout.from_spine(layout.spine / 2), layout.frontward),
            "pane": front.picture.pane_shares if front.picture else (0, 0, 1, 1),
            "veils": [(*veil.color, veil.opacity) for veil in front.veils],
            "veil_fades": layout.margin + layout.height * np.array(VEIL_FADES),
        }

    def scene(self, size: Size, layers: int, front: Front, decals: Sequence[Decal]) -> Scene:
        layout = self.layout
        scale = self.layout.scale(size)
        picture = front.picture
        wanted = 3 * self._tree_square()[2] * layout.height * scale
        side = int(np.clip(wanted, 256, 4096))

        uniforms: dict[str, Any] = {
            **{"hues": self.hues, "clouds": self.clouds, "horizon": self.horizon},
            **{"paper": front.paper, "window": layout.window, "camera": Camera(self.orbit).axes},
            **DAYLIGHT,
            "bounds": (0, 0, *layout.sheet),
            "sun": ((self.sun[0] - 0.5) * layout.width / layout.height, 1 - self.sun[1]),
            "weather": self.weather - (self.orbit / 360, 0),
            "shore": self.horizon - SHORE,
            "glow": all(layout.composition.half_size),
        }
        square = {"bounds": square_around(self.plant), "resolution": (1, 1)}
        square["tile_box"] = 0, 0, 1, 1
        tree, rough_tree = (
            [replace(draw, uniforms={**draw.uniforms, **square}) for draw in draws]
            for draws in plant_draws(self.plant, True)
        )

        def panel(name: str, box: Bounds, **options: Any) -> Draw:
            constants = {
                "LAYERS": layers,
                "SHAPE": layout.composition.shape,
                "PICTURE": bool(picture),
            }
            shaders = (
                Glsl.bundled(f"cover/{name}.frag").defining(**constants),
                Glsl.bundled("lib/placed.vert"),
            )
            return Draw(*shaders, {"place": quad_around(box), "corner": QUAD}, **options)

        beyond = 2 * max(size) / scale
        fold = layout.from_spine(-layout.spine / 2)
        x, y, wide, tall = np.add(layout.window, (0, 0, *[0.1 * layout.window[3]] * 2))
        white = Image.new("RGBA", (1, 1), "white")
        width, height = layout.sheet
        around = [(-beyond, -beyond, 0, beyond), (width, -beyond, beyond, beyond)]
        around += [(0, -beyond, width, 0), (0, height, width, beyond)]
        blanks = [Decal(white, quad_around(box)) for box in around]
        spare = size - scale * np.array(layout.sheet)
        has_other_shape = spare.max() > 0.02 * max(size)  # which is more than rounding leaves
        on_top, textures = laid([*blanks, *decals] if layout.slug or has_other_shape else decals)
        textures["paints"] = paint_texture(backlit_paints(self.hues))
        halves = (-beyond, -beyond, fold, beyond), (fold, -beyond, beyond, beyond)
        back, spine_and_front = halves[:: layout.frontward]
        panels = [
            panel("back", back, uniforms=self._back_uniforms()),
            panel("front", spine_and_front),
            panel(
                "window",
                (x - wide, y - tall, x + wide, y + tall),
                uniforms=self._window_uniforms(front),
                blend=True,
            ),
        ]
        target = Target(side, multisample=True, srgb=True)
        passes = [
            Pass("tree", tree, target, once=True, rough=rough_tree),
            *blurred("tree", "soft_tree", 0.004, 512, srgb=True, once=True),
            Pass("picture", [*panels, *on_top]),
        ]
        if not picture:
            return Scene(passes, uniforms, textures)
        inset = picture.inset((size[0] / scale, size[1] / scale), scale)
        shows = partial(self._shown_of, picture.slot, decals)
        return Scene(passes, uniforms, textures, insets={"picture_on_front": inset}, shows=shows)

    def _shown_of(
        self, slot: Slot, decals: Sequence[Decal], visible: Visibility
    ) -> dict[str, Visibility]:
        """What shows of the front's picture: through the window, and between logo and type."""
        layout = self.layout
        visible = visible * layout.within_window(size_of(visible))
        for pixels, quad in decals:
            alpha = np.asarray(pixels.getchannel("A")) / 255
            cover_at(visible, layout.sheet, quad[QUAD_CORNERS], alpha)
        pane_middle = np.add(slot.pane[:2], slot.pane[2:]) / 2
        middle = layout.window[:2] + np.divide(slot.frame, 2) - pane_middle
        _, of_picture = in_slot(visible, layout.sheet, replace(slot, middle=tuple(middle)))
        return {"picture_on_front": of_picture}
