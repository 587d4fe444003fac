"""The landscape's scene: ground and water, grass, plants, and the sky behind them.

The land is sampled in a fan from the camera, so that detail follows the view. Grass is drawn in
patches of 250 blades, only where it shows, and gives way to the ground's colour by 170 m (farther
from high up). Plants have four levels of detail. Water is seven translucent layers, each ending
where it meets the bed.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Bools, Floats, Ints
from ..engine.cache import cached
from ..engine.color.palette import Palette
from ..engine.forms.mesh import grid_faces
from ..engine.forms.scene import Draw, Glsl, Pass, Scene, Target, Texture
from ..engine.geometry.functions import GOLDEN_ANGLE, smoothstep
from ..engine.geometry.groups import unique_rows
from ..engine.geometry.noise import tileable_noise
from ..engine.read.sizes import Size
from ..engine.seeds import Stream
from ..plants.dressing.dress import RAMP, paints_of
from ..plants.dressing.foliage import SUN
from ..plants.dressing.parts import DAYLIGHT, paint_texture
from .planting import (
    LEVELS,
    PATCH_BLADES,
    PETALS,
    WEED,
    Patches,
    Plants,
    dressed_species,
    grass_reach,
    mirrored_skyline,
    place_plants,
    plant_shadows,
    simplified,
)
from .viewpoint import RINGS, SPOKES, Ground

CURVED_BLADES_WITHIN = 16.0
"""Metres within which a blade has three segments rather than one."""
ROUGH_PATCHES = 150
ROUGH_PLANTS = 250
"""A rough picture has about so many patches of grass, and of the plants that look largest."""
SHARE = 1 / 128
PRECISION = {
    "polar": (0.001, 1e-6, 0.004),
    "meadow_and_sun": (1 / 255, SHARE, SHARE, SHARE),
    "covers": (SHARE,) * 4,
    "surroundings": (0.002, 1, SHARE),
    "point": (2**-12,) * 3,
    "shade": (1 / 255, SHARE, SHARE),
}
"""The steps to which each attribute may be rounded."""
SUPERSAMPLED_UP_TO = 1400
"""A still of up to this many pixels a side is drawn at twice the resolution."""


def _instanced(shader: str, vertices: Any, faces: Ints, instances: Any, chosen: Bools) -> Draw:
    """A draw of the `chosen` instances of one mesh, which its vertex `shader` colours."""
    shaders = Glsl.bundled("terrain/flat.frag"), Glsl.bundled(shader)
    rows = {name: values[chosen] for name, values in instances.items()}
    return Draw(*shaders, vertices, rows, triangles=faces, depth_test=True, precision=PRECISION)


@cache
def _fan_faces(stride: int) -> Ints:
    """The triangles between one in every `stride` of the ground's rings and spokes."""
    some = np.arange(RINGS * SPOKES, dtype="i4").reshape(RINGS, SPOKES)[::stride, ::stride]
    return some.ravel()[grid_faces(*some.shape)]


def _faces_touching(visible: Bools, stride: int) -> Ints:
    """The triangles of each cell that has a `visible` corner."""
    corners = visible[::stride, ::stride]
    sides = corners[:-1] | corners[1:]
    cells = sides[:, :-1] | sides[:, 1:]
    return _fan_faces(stride).compress(cells.repeat(2), axis=0)


class BareGround(NamedTuple):
    """What is drawn of the ground, whatever its plants. A browser is sent it only once."""

    polar: Floats
    """Each sample's radius, bearing and height."""
    covers: Floats
    """Each sample's shares of forest, rock, snow and sand."""
    faces: Ints
    rough_faces: Ints


@cached
def _bare(ground: Ground) -> BareGround:
    radii = ground.radii[:, None]
    polar = np.array(np.broadcast_arrays(radii, ground.bearings, ground.z), "f4")
    too_far_to_draw = 0.35 + 0.65 * smoothstep(500, 2500, radii)
    sand = smoothstep(0.7, 0.15, ground.above_water)
    covers = np.array([ground.tree_cover * too_far_to_draw, ground.rock, ground.snow, sand], "f4")
    visible = ground.visible(0.5 + 0.004 * radii)
    return BareGround(polar, covers, _faces_touching(visible, 1), _faces_touching(visible, 3))


class Planted:
    """The ground with about `count` plants on it, and in their shadows."""

    def __init__(self, ground: Ground, count: int, seed: str | int) -> None:
        self.ground = ground
        self.plants = place_plants(ground, count, Stream(seed, "plants").numpy())
        self._sun_past_plants, self._canopy = plant_shadows(ground, self.plants)

    @cached_property
    def meadow_and_sun(self) -> Floats:
        """Four numbers for each sample, from which ``shaders/terrain/soil.glsl`` paints it.

        The last is its sunlight, as a share of what level ground gets in the open.
        """
        ground = self.ground
        broad, middling, fine, stony = ground.mottling
        drift = 0.16 * broad + 0.13 * middling + 0.1 * fine
        hue = 0.49 + drift - 0.2 * ground.alpine - 0.06 * smoothstep(4, 0, ground.above_water)
        brightness = 0.56 + 0.7 * drift, 1 + stony  # of the meadow, and of stone
        facing = (ground.facing_sun + 0.08).clip(0) / (ground.sun[2] + 0.08)
        facing[ground.above_water < -1] = 1  # water is level, whatever its bed is
        sunshine = 1.35 * np.tanh(0.95 * facing) * ground.sunlit * self._sun_past_plants
        return np.array([hue.clip(0, 0.76), *brightness, sunshine], "f4")

    @cached_property
    def draws(self) -> tuple[Draw, Draw]:
        """The ground's full draw, and a rough one with only every third ring and spoke."""
        ground = self.ground
        bare = _bare(ground)
        skyline = mirrored_skyline(ground, self._canopy)
        planes = {
            "polar": bare.polar,
            "meadow_and_sun": self.meadow_and_sun,
            "covers": bare.covers,
            "surroundings": np.array([*np.moveaxis(skyline, -1, 0), ground.tree_cover], "f4"),
        }
        vertices = {name: one.reshape(-1, RINGS * SPOKES).T for name, one in planes.items()}

        shaders = Glsl.bundled("terrain/ground.frag"), Glsl.bundled("terrain/ground.vert")
        draw = Draw(*shaders, vertices, triangles=bare.faces, depth_test=True, precision=PRECISION)
        no_shade = {"grass_cover": 0}  # since a rough picture has so few blades
        rough = replace(draw, triangles=bare.rough_faces, uniforms=no_shade)
        return draw, rough


@dataclass(frozen=True, eq=False)
class LandscapeView:
    """All that lies before the camera: the ground, its plants and its patches of grass."""

    planted: Planted
    patches: Patches
    random_details: Stream

    @property
    def ground(self) -> Ground:
        return self.planted.ground

    @property
    def plants(self) -> Plants:
        return self.planted.plants

    @cached_property
    def _soil_of_patches(self) -> Floats:
        xy = self.patches.places[:, :2].T
        channels = *self.planted.meadow_and_sun, *_bare(self.ground).covers
        return np.transpose([self.ground.at(channel, xy) for channel in channels])

    def _grass(self, most: float = math.inf) -> Iterator[Draw]:
        """The draws of grass, with no more than about `most` patches, whose blades are then
        wider."""
        random = self.random_details.numpy()
        patches = self.patches
        xy = patches.places[:, :2].T
        soil = self._soil_of_patches
        stride = 1 + len(soil) // most
        instances = {
            "disc": np.column_stack([patches.places, patches.radii * stride**0.3]),
            "tilt": np.column_stack([patches.gradients, random.uniform(0, 7, len(xy.T))]),
            "meadow_and_sun": soil[:, :4],
            "covers": soil[:, 4:],
        }
        radius = np.sqrt((np.arange(PATCH_BLADES) + 0.5) / PATCH_BLADES)
        turn = np.arange(PATCH_BLADES) * GOLDEN_ANGLE
        x = radius * np.cos(turn)
        y = radius * np.sin(turn)
        roots = np.column_stack([x, y, *random.random_sample((2, PATCH_BLADES))])
        kept = np.arange(len(soil)) % stride == 0
        near = np.hypot(np.hypot(*xy), self.ground.camera.altitude) < CURVED_BLADES_WITHIN
        near &= stride == 1
        for chosen, segments in ((near, 3), (kept & ~near, 1)):
            corners = [(side, n / segments) for n in range(segments) for side in (-1, 1)] + [(0, 1)]
            strip = np.arange(len(corners) - 2)[:, None] + range(3)
            faces = (len(corners) * np.arange(PATCH_BLADES)[:, None, None] + strip).reshape(-1, 3)
            vertices = {"root": roots.repeat(len(corners), axis=0)}
            vertices["corner"] = np.tile(corners, (PATCH_BLADES, 1)) * (math.sqrt(stride), 1)
            yield _instanced("terrain/blade.vert", vertices, faces, instances, chosen)

    def _plants(self, rough: bool) -> Iterator[Draw]:
        """A draw for each species and level of detail. Plants turn their lit side to the sun."""
        plants = self.plants
        camera = self.ground.camera
        count = len(plants.sizes)
        away = np.linalg.norm(plants.places - (0, 0, camera.place[2]), axis=1)
        width_shares = plants.sizes / away * camera.focal_length / 2
        levels = np.searchsorted(list(LEVELS), width_shares, "right") - 1
        levels = np.where(plants.kinds == WEED, levels.clip(0, 2), levels)
        if rough:
            is_large = (-width_shares).argsort().argsort() < ROUGH_PLANTS
            levels = np.where(is_large, (levels - 2 + (plants.kinds == WEED)).clip(0), -1)
        to_sun = np.arctan2(self.ground.sun[0], -self.ground.sun[1]) - np.radians(SUN.azimuth)
        turns, shades, picks = self.random_details.numpy().uniform(-1, 1, (3, count))
        sunlit = self.ground.at(self.ground.sunlit, plants.places[:, :2].T)
        instances = {
            "placement": np.column_stack([plants.places, plants.sizes]),
            "variant": np.column_stack(
                [to_sun + 0.9 * turns, shades, sunlit, plants.kinds == WEED]
            ),
        }
        counts = np.array(list(map(len, dressed_species())))
        species = ((picks + 1) / 2 * counts[plants.kinds]).astype(int)
        groups = np.column_stack([plants.kinds, species, levels])
        firsts, group = unique_rows(groups)
        for first in firsts[levels[firsts] >= 0][::-1]:
            kind, which, level = groups[first].tolist()
            chosen = group == group[first]
            mesh = simplified(kind, which, level)
            yield replace(
                _instanced("terrain/plant.vert", *mesh, instances, chosen),
                uniforms={"brightness": 0.72 + 0.09 * level},
                inputs={"paints": f"paints_{which if kind == WEED else 0}"},
            )

    def scene(self, size: Size, colors: Palette, wind: float, haze: float, clouds: float) -> Scene:
        ground = self.ground
        camera = ground.camera
        downwind = camera.axes[0, :2] * 0.92 + 0.39 * camera.axes[0, 1::-1] * (1, -1)
        haze_distance = 2.4 * np.sqrt(ground.land.extent.max() * 1000) + 2 * camera.altitude
        uniforms: dict[str, Any] = {
            "camera": camera.axes,
            "eye_height": camera.place[2],
            "altitude": camera.altitude,
            "focal_length": camera.focal_length,
            "sun": ground.sun,
            "noise_offset": ground.noise_offset,
            "water": ground.land.water,
            "grass_reach": grass_reach(ground),
            "grass_cover": min(len(self.patches.radii) / 1500, 1),
            "contrast": 1,
            "wind": wind,
            "downwind": downwind,
            "haze": haze / haze_distance,
            "clouds": clouds,
            **DAYLIGHT,
        }
        scale = 2 if max(size) <= SUPERSAMPLED_UP_TO else 1
        target = Target(still_scale=scale, multisample=True, srgb=True)
        passes = [
            replace(self._subject, target=target),
            Pass("picture", [Draw(Glsl.bundled("terrain/sky.frag"))]),
        ]
        textures = {"noise_map": Texture(tileable_noise(), repeat=True, mipmaps=True)}
        textures["greens"] = paint_texture(colors.light(RAMP[:, 0], chroma=0.92))
        for number, accent in enumerate([colors.stops[-1], *PETALS]):
            flowering = replace(colors, stops=(*colors.stops[:-1], accent))
            textures[f"paints_{number}"] = paint_texture(paints_of(flowering))
        return Scene(passes, uniforms, textures, tile=2048)

    @cached_property
    def _subject(self) -> Pass:
        terrain, rough_terrain = self.planted.draws
        draws = [*self._grass(), *self._plants(rough=False), terrain]
        rough_grass = (
            replace(one, uniforms={"contrast": 0.4}) for one in self._grass(ROUGH_PATCHES)
        )
        rough = [*rough_grass, *self._plants(rough=True), rough_terrain]
        draws, rough = (
            [draw for draw in some if all(map(len, draw.instances.values()))]
            for some in (draws, rough)
        )
        return Pass("subject", draws, rough=rough)
