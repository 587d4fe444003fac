"""A dressed plant in view: how it moves, and then its scene, drawing and mesh."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Floats
from ...engine.color.palette import Palette
from ...engine.color.spaces import linear, rgb, to_oklab, to_srgb
from ...engine.forms.drawing import Drawing, Limbs, Polygons, Strokes
from ...engine.forms.mesh import Mesh
from ...engine.forms.scene import Draw, Glsl, Pass, Scene, Target, backdrop, blurred, premultiplied
from ...engine.geometry.noise import perlin
from ...engine.geometry.outlines import Bounds, bounds_around
from .dress import Dressed, Inked, colored
from .foliage import SUN
from .parts import DAYLIGHT, paint_texture, plant_draws
from .wood import ring_corners

# Growth and the breeze. ``shaders/plants/motion.glsl`` does the same.

LOOP_SECONDS = 6.0
LAST_FRONT = 1.15
"""Where growth ends. It is past the wood's end at 1, so that the last leaves open fully."""
SMALL_LEAF = 0.05
"""A leaf up to this long flaps. At twice the length it only sways."""


class GrowthAndSway(NamedTuple):
    time: float
    growth: float
    """The seconds that growing takes. At its end, and after each loop, the plant is at rest."""
    breeze: float

    @property
    def front(self) -> float:
        """How far growth has come along the wood, which is 1 long."""
        done = min(max(self.time / self.growth, 0), 1) if self.growth else 1
        return LAST_FRONT * math.sin(math.pi / 2 * done)

    def size(self, age: Floats) -> Floats:
        """How large each part is by now, from 0 to 1. A row of `age` is as in `Dressed.ages`."""
        return ((self.front - age[..., 0]) / age[..., 1]).clip(0, 1)

    def posed(self, anchor: Floats, offset: Floats, age: Floats, leaf: Floats | float) -> Floats:
        """Each point sways by its own place, so that a large leaf stays on its ribs."""
        offset = offset * self.size(age)[..., None]
        x, y, z = np.moveaxis(anchor + offset, -1, 0)
        gust = self._drifting(0.7 * x + 0.3, 0.5 * (y + z) + 0.4, 3)
        flutter = self._drifting(7 * (x + 0.4 * y), 7 * (z + y), 12)
        sway = 0.045 * np.stack([gust, 0.3 * gust, -0.8 * x * gust], axis=-1)
        sway += 0.007 * flutter[..., None] * (1, -1, 0.7)
        along_leaf = leaf * np.linalg.norm(offset, axis=-1)
        flap = 0.5 * self.breeze * flutter * along_leaf * (2 - along_leaf / SMALL_LEAF).clip(0, 1)
        flex = self.breeze * (age[..., 0] + along_leaf) ** 2
        return anchor + offset + flex[..., None] * sway + flap[..., None] * (0, 0, 1)

    def _drifting(self, x: Floats, y: Floats, cells: int) -> Floats:
        drift = cells * ((self.time - self.growth) / LOOP_SECONDS % 1)
        return perlin(x - drift, y, cells) - perlin(x, y, cells) if drift else np.zeros_like(x)


# A dressed plant as a scene, a drawing and a mesh.

SHADOW_SIDE = 384
TOWARD_CROWN = 0.7
"""How far the ground's middle lies along the way from the root to the spot under the crown."""
SLABS = 24
"""A drawing is painted in this many layers of depth, each with its wood and then its leaves."""
FOOT_HEIGHT = 5
"""The height of a trunk's flared foot, counted in radii of the trunk."""


def _shadow_of(draw: Draw) -> Draw:
    flat = Glsl.bundled("plants/shadow.frag")
    return replace(draw, fragment=flat, vertex=draw.vertex.defining(SHADOW=1), depth_test=False)


@dataclass(frozen=True, eq=False)
class PlantView:
    plant: Dressed
    paints: Floats
    colors: Palette
    camera: Floats
    background: str

    @cached_property
    def _patch_middle(self) -> Floats:
        """The middle of the ground under it: between its root, at 0, and a crown that leans."""
        from_above = self.plant.wood.positions[:, :2]
        middle_of_crown = (from_above.min(axis=0) + from_above.max(axis=0)) / 2
        return np.asarray(TOWARD_CROWN * middle_of_crown)

    @cached_property
    def _patch(self) -> float:
        """The radius of the ground under it; 0 if it is seen edge on, or there is none."""
        if self.camera[2, 2] < 0.02 or self.background == "none" or self.plant.on_paper:
            return 0.0
        from_middle = self.plant.wood.positions[:, :2] - self._patch_middle
        widest = float(np.hypot(*from_middle.T).max())
        return max(1.15 * widest, 0.3)

    def _ring(self, share: float) -> Floats:
        """A circle on the ground, as the camera sees it, whose radius is a share of the patch's."""
        circle = share * self._patch * ring_corners(96)
        return np.asarray((self._patch_middle + circle) @ self.camera[:2, :2].T)

    @cached_property
    def bounds(self) -> Bounds:
        wood = self.plant.wood
        points = np.vstack([wood.positions, self.plant.blades.extremes]) @ self.camera[:2].T
        if self._patch:
            points = np.vstack([points, self._ring(0.6)])
        return bounds_around(points, 0.07 + wood.radii.max() / 2)

    @property
    def _foot(self) -> float:
        """The radius of what stands on the ground."""
        wood = self.plant.wood
        reaches = np.hypot(*wood.positions[:, :2].T) + wood.radii
        return float(reaches[wood.parents < 0].max())

    def _draws(self) -> tuple[list[Draw], list[Draw]]:
        """The draws for the finished picture, and quicker ones for a rough preview."""
        return plant_draws(self.plant, False)

    def scene(self, growth: float, breeze: float) -> Scene:
        draws, rough = self._draws()
        on_paper = self.plant.on_paper
        target = Target(still_scale=2, multisample=True, srgb=True)
        passes = [Pass("subject", draws, target, rough=rough)]
        textures = {"paints": paint_texture(self.paints)}
        uniforms: dict[str, Any] = {"camera": self.camera, "bounds": self.bounds, **DAYLIGHT}
        uniforms |= {
            "growth": growth,
            "breeze": breeze,
            "furrows": not (self.plant.flat or on_paper),
        }
        own_background = on_paper or self.background != self.colors.sky
        if not self._patch and own_background:
            passes.append(backdrop(self.background))
            return Scene(passes, uniforms, textures, still=growth, any_shape=True)

        sky = premultiplied(self.background)
        colors = self.colors
        ground, deep = linear([colors.ground, colors.stops[0]])
        dark = to_oklab(to_srgb(sky[:3]))[0] < 0.5
        uniforms |= {
            "sun": SUN.direction * (0.5, 0.5, 1),  # a long shadow would leave the picture
            "patch_middle": self._patch_middle,
            "patch_radius": self._patch,
            "foot": self._foot,
            "background": sky,
            "glow": 0 if own_background else 0.5,
            "ground": sky[:3] + 0.22 * deep if dark else ground,
            "shade": 0.2 * sky[:3] if dark else 0.6 * deep + 0.15 * sky[:3],
        }
        if self._patch:
            shadows, rough_shadows = (list(map(_shadow_of, some)) for some in (draws, rough))
            passes.append(Pass("shadow", shadows, Target(SHADOW_SIDE), rough=rough_shadows))
            passes += blurred("shadow", "soft_shadow", 0.008, SHADOW_SIDE)
        stand = Glsl.bundled("plants/stand.frag").defining(GROUND=bool(self._patch))
        passes.append(Pass("picture", [Draw(stand)]))
        return Scene(passes, uniforms, textures, still=growth, any_shape=True)

    def _ground(self) -> list[Polygons]:
        """An even shadow under the crown."""
        shade = (*rgb(self.colors.stops[0]), 0.16)
        return [Polygons([self._ring(0.55)], shade)] if self._patch else []

    def mesh(self, moment: GrowthAndSway) -> Mesh:
        body = self.plant.body()
        faces = body.faces[(body.age[body.faces, 0] < moment.front).all(axis=1)]
        return Mesh(
            moment.posed(body.anchor, body.offset, body.age, body.leaf),
            faces,
            to_srgb(colored(body.shade, self.paints)[faces].mean(axis=1)),
            self.background,
            tones=None,
            camera=self.camera,
        )

    def drawing(self, moment: GrowthAndSway) -> Drawing:
        plant = self.plant
        wood = self.plant.wood
        if isinstance(plant, Inked):
            lines_and_washes = plant.layers(self.paints, self.camera, moment.front)
            return Drawing(lines_and_washes, self.background, self.bounds)
        edges = wood.edges[plant.ages[wood.edges[:, 1], 0] < moment.front]
        nodes = edges[:, 1]
        places = moment.posed(wood.positions, np.zeros(3), plant.ages, 0) @ self.camera.T
        radii = wood.radii * moment.size(plant.ages)
        lines = places[edges]
        shades = plant.wood_shades(nodes, np.tile(self.camera[2], (len(nodes), 1)))
        inks = to_srgb(colored(shades, self.paints))

        opened = plant.blade_ages[:, 0] < moment.front
        anchors = plant.blades.anchors[:, None, None]
        ages = plant.blade_ages[:, None, None]
        halves = moment.posed(anchors, plant.blades.halves(plant.corners), ages, 1)[opened]
        halves = halves.reshape(-1, *halves.shape[2:]) @ self.camera.T
        fills = to_srgb(colored(plant.blade_shades[opened].reshape(-1, 3), self.paints))

        depths = [shapes[..., 2].mean(axis=1) for shapes in (lines, halves)]
        cuts = np.linspace(-1, 1, SLABS) * abs(np.concatenate([[0], *depths])).max()
        # A trunk's foot flares, which strokes of even width cannot show. So it is drawn in slices.
        heights = wood.positions[edges[:, 0], 2]
        low = (heights < FOOT_HEIGHT * wood.radii[nodes]) & plant.tapers
        low &= np.diff(lines[..., 1])[:, 0] > 0.6 * wood.lengths[nodes]
        bases, tops = edges[low].T
        # Each slice also covers the one below it, so that no crack shows between them.
        bases = np.where(wood.parents[bases] < 0, bases, wood.parents[bases])
        corners = np.column_stack([bases, bases, tops, tops])
        feet = places[corners, :2] + (radii[corners] * (-1, 1, 1, -1))[..., None] * (1, 0)
        would_hang_below_ground = low & (heights < 1.2 * wood.radii[nodes])
        depths[0][would_hang_below_ground] = np.nan  # which leaves those strokes out
        layers: list[Polygons | Strokes] = [*self._ground(), Limbs(feet, inks[low], seal=0)]
        for slab in range(SLABS):
            limbs, leaves = (np.flatnonzero(cuts.searchsorted(d) == slab) for d in depths)
            leaves = leaves[depths[1][leaves].argsort()]
            layers.append(Strokes(lines[limbs, :, :2], inks[limbs], 2 * radii[nodes[limbs]]))
            layers.append(Polygons(halves[leaves, :, :2], fills[leaves]))
        return Drawing([x for x in layers if len(x.points)], self.background, self.bounds)
