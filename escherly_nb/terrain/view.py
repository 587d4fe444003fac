"""The landscape's scene: ground and water, grass, plants, and the sky behind them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..color.palette import Palette
from ..core.arrays import Floats
from ..forms.scene import Draw, Glsl, Pass, Scene, Target, Texture
from ..inputs.size import Size
from ..maths.easing import smoothstep
from ..maths.noise import tileable_noise
from ..maths.seeds import Stream
from ..maths.vectors import GOLDEN_ANGLE
from ..plants.dressing.light import SUN
from .ground import RINGS, SPOKES, Ground
from .planting import PATCH, WEED, Patches, Plants, grass_reach
from .shade import crowns, mirrored_skyline
from .species import LEVELS, simplified, variety

BENDY_WITHIN = 16.0
"""Metres within which a blade has three segments rather than one."""
SAND, STONE = np.array([0.42, 0.35, 0.22]), np.array([0.24, 0.22, 0.2])
SNOW = np.array([0.8, 0.84, 0.92])
FINE_UP_TO = 1400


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
            0.49 + drift - 0.2 * ground.alpine - 0.06 * smoothstep(4, 0, ground.dryness)
        )
        far = 0.35 + 0.65 * smoothstep(500, 2500, ground.radii)[:, None]
        for paint, share in (
            (0.2 * self._paint(0.47), ground.grove * far),
            (STONE * (1 + ground.noise(45))[..., None], ground.rock),
            (SNOW, ground.snow),
            (SAND, smoothstep(0.7, 0.15, ground.dryness)),
        ):
            meadow += share[..., None] * (paint - meadow)
        return np.asarray(meadow)

    @cached_property
    def _crowns(self) -> tuple[Floats, Floats]:
        return crowns(self.ground, self.plants)

    @cached_property
    def sunshine(self) -> Floats:
        """On the ground, as a share of what level ground gets in the open."""
        ground = self.ground
        facing = (ground.normals @ ground.sun + 0.08).clip(0) / (ground.sun[2] + 0.08)
        return np.asarray(1.35 * np.tanh(0.95 * facing) * ground.sunlit * self._crowns[0])

    def _terrain(self) -> Draw:
        ground = self.ground
        vertices = {
            "place": np.stack([*ground.xy, ground.z], axis=-1),
            "paint": np.dstack([self.albedo, self.sunshine]),
            "beyond": np.dstack([mirrored_skyline(ground, self._crowns[1]), ground.grove]),
        }
        flat = {name: rows.reshape(RINGS * SPOKES, -1) for name, rows in vertices.items()}
        shows = ground.seen(0.5 + 0.004 * ground.radii[:, None]).ravel()[ground.faces].any(axis=1)
        shaders = Glsl.bundled("terrain/ground.frag"), Glsl.bundled("terrain/ground.vert")
        return Draw(*shaders, flat, triangles=ground.faces[shows], depth_test=True)

    def _grass(self) -> Iterator[Draw]:
        random = self.random_details.numpy()
        patches, xy = self.patches, self.patches.places[:, :2].T
        paints = [
            self.ground.at(channel, xy)
            for channel in (*self.albedo.T.swapaxes(1, 2), self.sunshine)
        ]
        instances = {
            "disc": np.column_stack([patches.places, patches.radii]),
            "tilt": np.column_stack([patches.gradients, random.uniform(0, 7, len(xy.T))]),
            "paint": np.column_stack(paints),
        }
        out, turn = np.sqrt((np.arange(PATCH) + 0.5) / PATCH), np.arange(PATCH) * GOLDEN_ANGLE
        roots = np.column_stack(
            [out * np.cos(turn), out * np.sin(turn), *random.random_sample((2, PATCH))]
        )
        near = np.hypot(np.hypot(*xy), self.ground.camera.altitude) < BENDY_WITHIN
        for chosen, segments in ((near, 3), (~near, 1)):
            corners = [(side, n / segments) for n in range(segments) for side in (-1, 1)] + [(0, 1)]
            strip = np.arange(len(corners) - 2)[:, None] + range(3)
            yield Draw(
                Glsl.bundled("terrain/flat.frag"),
                Glsl.bundled("terrain/blade.vert"),
                {
                    "root": roots.repeat(len(corners), axis=0),
                    "corner": np.tile(corners, (PATCH, 1)),
                },
                {name: rows[chosen] for name, rows in instances.items()},
                triangles=(len(corners) * np.arange(PATCH)[:, None, None] + strip).reshape(-1, 3),
                depth_test=True,
            )

    def _plants(self) -> Iterator[Draw]:
        """Each is turned so that the light it was dressed in comes roughly from the sun."""
        plants, camera, count = self.plants, self.ground.camera, len(self.plants.sizes)
        away = np.linalg.norm(plants.places - (0, 0, camera.place[2]), axis=1)
        levels = (
            np.searchsorted(list(LEVELS), plants.sizes / away * camera.focal_length / 2, "right")
            - 1
        )
        levels = np.where(plants.kinds == WEED, levels.clip(0, 2), levels)
        to_sun = np.arctan2(self.ground.sun[0], -self.ground.sun[1]) - np.radians(SUN.azimuth)
        turns, shades, picks = self.random_details.numpy().uniform(-1, 1, (3, count))
        sunlit = self.ground.at(self.ground.sunlit, plants.places[:, :2].T)
        instances = {
            "stand": np.column_stack([plants.places, plants.sizes]),
            "manner": np.column_stack([to_sun + 0.9 * turns, shades, sunlit, plants.kinds == WEED]),
        }
        species = (
            (picks + 1) / 2 * np.array([variety(kind) for kind in range(3)])[plants.kinds]
        ).astype(int)
        groups = np.column_stack([plants.kinds, species, levels])
        for group in np.unique(groups, axis=0)[::-1]:
            kind, which, level = group.tolist()
            body, chosen = (
                simplified(kind, which, level, self.colors),
                (groups == group).all(axis=1),
            )
            yield Draw(
                Glsl.bundled("terrain/flat.frag"),
                Glsl.bundled("terrain/plant.vert"),
                {"point": body.anchor + body.offset, "tint": body.tint * (0.72 + 0.09 * group[2])},
                {name: rows[chosen] for name, rows in instances.items()},
                triangles=body.faces,
                depth_test=True,
            )

    @cached_property
    def _draws(self) -> list[Draw]:
        draws = [*self._grass(), *self._plants(), self._terrain()]
        return [draw for draw in draws if all(map(len, draw.instances.values()))]

    def scene(self, size: Size, wind: float, haze: float, clouds: float) -> Scene:
        ground, camera = self.ground, self.ground.camera
        uniforms: dict[str, Any] = {
            "camera": camera.axes,
            "eye_height": camera.place[2],
            "focal_length": camera.focal_length,
            "sun": ground.sun,
            "weather": ground.weather,
            "water": ground.land.water,
            "grass_reach": grass_reach(ground),
            "grassy": min(len(self.patches.radii) / 1500, 1),
            "wind": wind,
            "downwind": camera.axes[0, :2] * 0.92 + 0.39 * camera.axes[0, 1::-1] * (1, -1),
            "haze": haze / (2.4 * np.sqrt(ground.land.extent.max() * 1000) + 2 * camera.altitude),
            "clouds": clouds,
        }
        target = Target(still_scale=1 + (max(size) <= FINE_UP_TO), multisample=True, srgb=True)
        passes = [
            Pass("subject", self._draws, target),
            Pass("picture", [Draw(Glsl.bundled("terrain/sky.frag"))]),
        ]
        textures = {"mottle": Texture(tileable_noise(), repeat=True, mipmaps=True)}
        return Scene(passes, uniforms, textures, tile=2048)
