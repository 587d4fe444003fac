"""The landscape's scene: ground and water, grass, plants, and the sky behind them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..engine.arrays import Bools, Floats, Ints
from ..engine.color.palette import Palette
from ..engine.forms.scene import Draw, Glsl, Pass, Scene, Target, Texture
from ..engine.geometry.functions import GOLDEN_ANGLE, smoothstep
from ..engine.geometry.noise import tileable_noise
from ..engine.read.sizes import Size
from ..engine.seeds import Stream
from ..plants.dressing.foliage import SUN
from .planting import (
    LEVELS,
    PATCH_BLADES,
    WEED,
    Patches,
    Plants,
    Shade,
    grass_reach,
    mirrored_skyline,
    plant_shadows,
    simplified,
    species_count,
)
from .viewpoint import RINGS, SPOKES, Ground

CURVED_BLADES_WITHIN = 16.0
"""Metres within which a blade has three segments rather than one."""
SAND = np.array([0.42, 0.35, 0.22])
STONE = np.array([0.24, 0.22, 0.2])
SNOW = np.array([0.8, 0.84, 0.92])
SUPERSAMPLED_UP_TO = 1400
"""A still of up to this many pixels a side is drawn at twice the resolution."""


def _instanced(shader: str, vertices: Any, faces: Ints, instances: Any, chosen: Bools) -> Draw:
    """A draw of the `chosen` instances of one mesh, which its vertex `shader` colours."""
    shaders = Glsl.bundled("terrain/flat.frag"), Glsl.bundled(shader)
    rows = {name: values[chosen] for name, values in instances.items()}
    return Draw(*shaders, vertices, rows, triangles=faces, depth_test=True)


@dataclass(frozen=True, eq=False)
class LandscapeView:
    ground: Ground
    plants: Plants
    patches: Patches
    colors: Palette
    random_details: Stream

    def _paint(self, hue: Floats | float) -> Floats:
        return self.colors.light(np.minimum(hue, 0.76), chroma=0.92)

    @cached_property
    def albedo(self) -> Floats:
        """Meadow, drier with height; wood where trees are too far to draw; stone, snow and sand."""
        ground = self.ground
        drift = 0.16 * ground.noise(140) + 0.13 * ground.noise(31) + 0.1 * ground.noise(5)
        meadow = (0.56 + 0.7 * drift[..., None]) * self._paint(
            0.49 + drift - 0.2 * ground.alpine - 0.06 * smoothstep(4, 0, ground.above_water)
        )
        far = 0.35 + 0.65 * smoothstep(500, 2500, ground.radii)[:, None]
        for paint, share in (
            (0.2 * self._paint(0.47), ground.tree_cover * far),
            (STONE * (1 + ground.noise(45))[..., None], ground.rock),
            (SNOW, ground.snow),
            (SAND, smoothstep(0.7, 0.15, ground.above_water)),
        ):
            meadow += share[..., None] * (paint - meadow)
        return np.asarray(meadow)

    @cached_property
    def _shade(self) -> Shade:
        return plant_shadows(self.ground, self.plants)

    @cached_property
    def sunshine(self) -> Floats:
        """The sunlight on the ground, as a share of what level ground gets in the open."""
        ground = self.ground
        facing = (ground.normals @ ground.sun + 0.08).clip(0) / (ground.sun[2] + 0.08)
        return 1.35 * np.tanh(0.95 * facing) * ground.sunlit * self._shade.sunlight

    def _terrain(self) -> Draw:
        ground = self.ground
        vertices = {
            "place": np.stack([*ground.xy, ground.z], axis=-1),
            "paint": np.dstack([self.albedo, self.sunshine]),
            "surroundings": np.dstack(
                [mirrored_skyline(ground, self._shade.canopy), ground.tree_cover]
            ),
        }
        flat = {name: rows.reshape(RINGS * SPOKES, -1) for name, rows in vertices.items()}
        visible = ground.visible(0.5 + 0.004 * ground.radii[:, None])
        shows = visible.ravel()[ground.faces].any(axis=1)
        shaders = Glsl.bundled("terrain/ground.frag"), Glsl.bundled("terrain/ground.vert")
        return Draw(*shaders, flat, triangles=ground.faces[shows], depth_test=True)

    def _grass(self) -> Iterator[Draw]:
        random = self.random_details.numpy()
        patches = self.patches
        xy = self.patches.places[:, :2].T
        channels = *np.moveaxis(self.albedo, -1, 0), self.sunshine
        instances = {
            "disc": np.column_stack([patches.places, patches.radii]),
            "tilt": np.column_stack([patches.gradients, random.uniform(0, 7, len(xy.T))]),
            "paint": np.column_stack([self.ground.at(channel, xy) for channel in channels]),
        }
        radius = np.sqrt((np.arange(PATCH_BLADES) + 0.5) / PATCH_BLADES)
        turn = np.arange(PATCH_BLADES) * GOLDEN_ANGLE
        x = radius * np.cos(turn)
        y = radius * np.sin(turn)
        roots = np.column_stack([x, y, *random.random_sample((2, PATCH_BLADES))])
        near = np.hypot(np.hypot(*xy), self.ground.camera.altitude) < CURVED_BLADES_WITHIN
        for chosen, segments in ((near, 3), (~near, 1)):
            corners = [(side, n / segments) for n in range(segments) for side in (-1, 1)] + [(0, 1)]
            strip = np.arange(len(corners) - 2)[:, None] + range(3)
            faces = (len(corners) * np.arange(PATCH_BLADES)[:, None, None] + strip).reshape(-1, 3)
            vertices = {"root": roots.repeat(len(corners), axis=0)}
            vertices["corner"] = np.tile(corners, (PATCH_BLADES, 1))
            yield _instanced("terrain/blade.vert", vertices, faces, instances, chosen)

    def _plants(self) -> Iterator[Draw]:
        """A draw for each species and level of detail. Plants turn their lit side to the sun."""
        plants = self.plants
        camera = self.ground.camera
        count = len(self.plants.sizes)
        away = np.linalg.norm(plants.places - (0, 0, camera.place[2]), axis=1)
        width_shares = plants.sizes / away * camera.focal_length / 2
        levels = np.searchsorted(list(LEVELS), width_shares, "right") - 1
        levels = np.where(plants.kinds == WEED, levels.clip(0, 2), levels)
        to_sun = np.arctan2(self.ground.sun[0], -self.ground.sun[1]) - np.radians(SUN.azimuth)
        turns, shades, picks = self.random_details.numpy().uniform(-1, 1, (3, count))
        sunlit = self.ground.at(self.ground.sunlit, plants.places[:, :2].T)
        instances = {
            "placement": np.column_stack([plants.places, plants.sizes]),
            "variant": np.column_stack(
                [to_sun + 0.9 * turns, shades, sunlit, plants.kinds == WEED]
            ),
        }
        counts = np.array([species_count(kind) for kind in range(3)])
        species = ((picks + 1) / 2 * counts[plants.kinds]).astype(int)
        groups = np.column_stack([plants.kinds, species, levels])
        for group in np.unique(groups, axis=0)[::-1]:
            kind, which, level = group.tolist()
            body = simplified(kind, which, level, self.colors)
            chosen = (groups == group).all(axis=1)
            tint = body.tint * (0.72 + 0.09 * level)
            vertices = {"point": body.anchor + body.offset, "tint": tint}
            yield _instanced("terrain/plant.vert", vertices, body.faces, instances, chosen)

    @cached_property
    def _draws(self) -> list[Draw]:
        draws = [*self._grass(), *self._plants(), self._terrain()]
        return [draw for draw in draws if all(map(len, draw.instances.values()))]

    def scene(self, size: Size, wind: float, haze: float, clouds: float) -> Scene:
        ground = self.ground
        camera = self.ground.camera
        downwind = camera.axes[0, :2] * 0.92 + 0.39 * camera.axes[0, 1::-1] * (1, -1)
        haze_distance = 2.4 * np.sqrt(ground.land.extent.max() * 1000) + 2 * camera.altitude
        uniforms: dict[str, Any] = {
            "camera": camera.axes,
            "eye_height": camera.place[2],
            "focal_length": camera.focal_length,
            "sun": ground.sun,
            "noise_offset": ground.noise_offset,
            "water": ground.land.water,
            "grass_reach": grass_reach(ground),
            "grass_cover": min(len(self.patches.radii) / 1500, 1),
            "wind": wind,
            "downwind": downwind,
            "haze": haze / haze_distance,
            "clouds": clouds,
        }
        scale = 2 if max(size) <= SUPERSAMPLED_UP_TO else 1
        target = Target(still_scale=scale, multisample=True, srgb=True)
        passes = [
            Pass("subject", self._draws, target),
            Pass("picture", [Draw(Glsl.bundled("terrain/sky.frag"))]),
        ]
        textures = {"noise_map": Texture(tileable_noise(), repeat=True, mipmaps=True)}
        return Scene(passes, uniforms, textures, tile=2048)
