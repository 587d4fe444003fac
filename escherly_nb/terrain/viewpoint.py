"""The camera, the search for a good place to put it, and the ground that it sees from there."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..engine.arrays import Bools, Floats
from ..engine.cache import cached
from ..engine.forms.camera import Camera
from ..engine.geometry.functions import smoothstep
from ..engine.geometry.noise import perlin
from ..engine.seeds import Stream
from .land import Land, east_north

CANDIDATES = 500
WIDENINGS = 1, 1.5, 2.2, 3.5
"""The factors by which the search for a viewpoint widens, try after try."""
EYE_HEIGHT = 1.7


@dataclass(frozen=True, eq=False)
class Viewpoint(Camera):
    """A camera that stands on the land."""

    place: Floats = field(kw_only=True)
    altitude: float = EYE_HEIGHT
    """Its metres above the ground."""

    def half_angle(self, aspect: float) -> float:
        """Half the compass angle in view, in radians. Similar aspects share one value."""
        tall = math.ceil(2 / aspect - 0.1) / 2
        pitch = math.radians(abs(self.pitch))
        ahead = self.focal_length * math.cos(pitch) - max(tall, 1) * 1.06 * math.sin(pitch)
        return math.atan2(1.08, ahead) + 0.03 if ahead > 0 else math.pi


@cached
def viewpoint(land: Land, seed: str | int) -> tuple[Floats, float]:
    """A place and a heading for the camera.

    It is dry, gentle ground from which the lake or the summit is seen, past many layers of land.
    If the best place has only water before it, the search is made again, farther out.
    """
    random = Stream(seed, "viewpoint").numpy()
    focus, (near, far) = _focus(land)
    views = []
    for widening in WIDENINGS:
        view = _best_view(land, focus, (near, far * widening), random)
        views.append(view)
        if _land_in_front(land, *view) > 0.5:
            return view
    return views[0]


def _land_in_front(land: Land, place: Floats, heading: float) -> float:
    """The dry share of the ground in view, within 40 m."""
    rays = np.radians(heading + np.linspace(-28, 28, 15))[:, None]
    steps = np.linspace(4, 40, 10)
    ground = land.height(place[0] + steps * np.sin(rays), place[1] + steps * np.cos(rays))
    return float((ground > land.water).mean())


def _best_view(
    land: Land, focus: Floats, away: tuple[float, float], random: np.random.RandomState
) -> tuple[Floats, float]:
    """The place and heading that score best, of random ones within a range `away` from `focus`."""
    turn = random.uniform(0, 2 * np.pi, CANDIDATES)
    reach = random.uniform(*away, CANDIDATES)
    places = focus - reach[:, None] * east_north(turn).T
    places = places.clip(-0.48 * land.extent, 0.48 * land.extent)
    heading = np.arctan2(*(focus - places).T) + random.uniform(-0.17, 0.17, CANDIDATES)
    best = _scores(land, focus, away[1], places, heading, reach).argmax()
    return places[best], float(np.degrees(heading[best]) % 360)


def _scores(
    land: Land, focus: Floats, farthest: float, places: Floats, heading: Floats, reach: Floats
) -> Floats:
    """How good the view is from each of the `places`, which were picked `reach` from the `focus`.

    Nine rays fan out from each, and the land is sampled at 56 distances along every ray.
    """
    ground = land.height(*places.T)
    steps = np.geomspace(4, 0.5 * land.extent.max() + 2 * farthest, 56)
    rays = (heading[:, None] + np.linspace(-0.45, 0.45, 9))[..., None]
    z = land.height(*places.T[..., None, None] + steps * east_north(rays))
    rise = (np.maximum(z, land.water) - ground[:, None, None] - EYE_HEIGHT) / steps
    skyline = np.maximum.accumulate(rise, axis=2)
    filled = np.diff(skyline.clip(-0.3), axis=2, prepend=-0.3)  # how much of the view each fills

    def share(where: Bools) -> Floats:
        return (filled * where).sum(axis=2).mean(axis=1)

    layers = np.sqrt(filled.mean(axis=1)).sum(axis=1) * share(steps > 250).clip(0, 0.16) ** 0.5
    meadow = share((steps < 40) & (z > land.water + 1))
    tilt = abs(rise[:, 0, 2] - rise[:, -1, 2])
    some_water = share(z < land.water).clip(0, 0.035)
    skyline_ahead = skyline[:, 3:6, -1]
    blocked = skyline[..., steps < 200].max(axis=(1, 2)).clip(0)
    is_wet = ground < land.water + 2

    score = layers + 9 * some_water + 3 * meadow.clip(0, 0.17) - tilt
    score += 4 * skyline_ahead.mean(axis=1).clip(0, 0.07 if land.lake else 0.16)
    score -= 50 * is_wet + 5 * blocked
    if not land.lake:
        score -= 2 * (reach < 0.3 * farthest)  # for an island, which has nowhere farther
        summit = (land.relief[1] - ground) / np.hypot(*(focus - places).T).clip(1)
        score -= 12 * (skyline_ahead.max(axis=1) - 0.93 * summit).clip(0)
    return np.asarray(score)


def skyline_angle(land: Land, eye: Floats, bearings: Floats) -> float:
    """Degrees up to the highest land along any of these bearings."""
    steps = np.geomspace(10, land.extent.max(), 200)[:, None]
    rays = np.radians(bearings)
    z = land.height(eye[0] + steps * np.sin(rays), eye[1] + steps * np.cos(rays))
    slopes = (np.maximum(z, land.water) - eye[2]) / steps
    return float(np.degrees(np.arctan(slopes.max())))


def default_pitch(land: Land, camera: Viewpoint) -> float:
    """The default pitch in degrees: lower from a high camera, but always with some sky in view."""
    bearings = camera.heading + camera.fov * np.linspace(-0.35, 0.35, 9)
    down = 1 + 7 * math.log10(max(camera.altitude / 4, 1))
    return round(max(-down, skyline_angle(land, camera.place, bearings) - 0.17 * camera.fov), 1)


def _focus(land: Land) -> tuple[Floats, tuple[float, float]]:
    """What to look at, and from how near and far."""
    rows, columns = land.heights.shape
    if land.lake:
        top = rows * 5 // 12
        left = columns * 5 // 12
        middle = land.heights[top : rows * 7 // 12, left : columns * 7 // 12]
        row, column = np.add(np.unravel_index(middle.argmin(), middle.shape), (top, left))
        away = 250.0, 900.0
    else:
        row, column = np.unravel_index(land.heights.argmax(), (rows, columns))
        farthest = min(max(8 * np.ptp(land.relief), 1500), 0.6 * land.extent.max())
        away = 0.05 * farthest, farthest
    return land.to_meters(np.array([column / (columns - 1), row / (rows - 1)])), away


# The land as the camera needs it: a fan of samples that widens with distance.

RINGS = 560
SPOKES = 280
NEAREST = 0.05
"""The radius of the first ring, in metres."""
FARTHEST = 90_000.0
"""The greatest radius of the last ring."""
RING_OFFSET = 12.0
"""Rings are evenly spaced in the logarithm of their radius plus this."""
ALPINE_RELIEF = 1100.0
"""Metres of relief at which the tops are bare."""
SHADOW_STEPS = np.geomspace(165, 6150, 38) - 150
"""The metres toward the sun at which to look for a hill. With fewer, a ridge casts stripes."""
PENUMBRA = 0.06
"""A hill partly hides the sun if the slope up to its top is within this of the sun's slope."""


@dataclass(frozen=True, eq=False)
class Ground:
    """The land on a polar grid, with the camera at its origin. Arrays are (RINGS, SPOKES)."""

    land: Land
    camera: Viewpoint
    half_angle: float
    """Half the angle that the spokes fan across, in radians."""
    sun: Floats
    """The unit vector toward the sun."""
    noise_offset: Floats
    """This seed's offset into the noise that places woods, meadows and clouds."""

    @cached_property
    def radii(self) -> Floats:
        farthest = min(FARTHEST, 3 * self.land.extent.max()) + 20 * self.camera.altitude
        return np.geomspace(NEAREST + RING_OFFSET, farthest, RINGS) - RING_OFFSET

    @cached_property
    def bearings(self) -> Floats:
        aside = np.linspace(-1, 1, SPOKES) * self.half_angle
        return np.radians(self.camera.heading) + aside

    @cached_property
    def xy(self) -> Floats:
        """(2, RINGS, SPOKES): each sample's metres east and north of the camera."""
        return self.radii[:, None] * east_north(self.bearings)[:, None]

    def _height(self, xy: Floats) -> Floats:
        return self.land.height(xy[0] + self.camera.place[0], xy[1] + self.camera.place[1])

    @cached_property
    def z(self) -> Floats:
        return self._height(self.xy)

    def indices(self, xy: Floats) -> Floats:
        """The fractional ring and spoke of each of the places `xy`, which are (2, …)."""
        turn = (np.arctan2(xy[0], xy[1]) - np.radians(self.camera.heading) + np.pi) % (2 * np.pi)
        spoke = (turn - np.pi + self.half_angle) / (2 * self.half_angle) * (SPOKES - 1)
        return np.array([np.interp(np.hypot(*xy), self.radii, range(RINGS)), spoke])

    def at(self, values: Floats, xy: Floats) -> Floats:
        """An array of `values` on this grid, interpolated at the places `xy`, which are (2, …)."""
        from scipy.ndimage import map_coordinates

        return np.asarray(map_coordinates(values, self.indices(xy), float, 1, "nearest"))

    @cached_property
    def areas(self) -> Floats:
        """(RINGS, 1): the square metres that each sample of a ring stands for."""
        ring_areas = self.radii * np.gradient(self.radii) * 2 * self.half_angle
        return ring_areas[:, None] / SPOKES

    @cached_property
    def slope(self) -> Floats:
        outward, aside = self._gradients
        return np.sqrt(outward**2 + aside**2)

    @cached_property
    def facing_sun(self) -> Floats:
        """The cosine of the angle between the sun and the ground's normal."""
        outward, aside = self._gradients
        ahead = self.sun[:2] @ east_north(self.bearings)
        right = self.sun[:2] @ east_north(self.bearings + np.pi / 2)
        return (self.sun[2] - ahead * outward - right * aside) / np.sqrt(1 + self.slope**2)

    @cached_property
    def above_water(self) -> Floats:
        """Metres above the water. Like most arrays here it is float32, which is twice as quick."""
        return (self.z - self.land.water).astype("f4")

    @cached_property
    def alpine(self) -> Floats:
        """0 in the valleys, and 1 above the tree line."""
        low, high = self.land.relief
        up = (self.z - low).astype("f4") / max(high - low, ALPINE_RELIEF)
        return smoothstep(0.55, 0.8, up + 0.12 * self.noise(420) + 0.06 * self.noise(110))

    def noise(self, size: float) -> Floats:
        """Noise with features `size` metres wide. It fades where the rings are too far apart."""
        fade = smoothstep(0.6, 0.2, np.gradient(self.radii) / size)
        rings = np.count_nonzero(fade)
        offset = self.camera.place[:2] / size + self.noise_offset + (0, size)
        noise = np.zeros((RINGS, SPOKES), np.float32)
        x, y = self.xy[:, :rings] * (1 / size) + offset[:, None, None]
        noise[:rings] = perlin(x, y) * fade[:rings, None]
        return noise

    @cached_property
    def mottling(self) -> list[Floats]:
        """The noise that varies the colours: three sizes for the meadow, and one for stone."""
        return [self.noise(size) for size in (140, 31, 5, 45)]

    @cached_property
    def rock(self) -> Floats:
        """The share of the ground that is bare rock."""
        steepness = self.slope + 0.5 * self.alpine + 0.3 * self.noise(60) + 0.2 * self.noise(200)
        return smoothstep(0.62, 0.9, steepness)

    @cached_property
    def snow(self) -> Floats:
        """The share of the ground under snow. Steep faces hold less."""
        drifts = 160 * self.noise(300) + 120 * self.noise(90) - 110 * self.slope
        return smoothstep(-90, -40, drifts + (self.z - self.land.snow_line).astype("f4"))

    @cached_property
    def clearing(self) -> Floats:
        """1 where trees would hide the view: near the camera, and most of all straight ahead."""
        aside = abs(self.bearings - np.radians(self.camera.heading))
        toward_edge = aside / np.radians(self.camera.fov / 2)
        clear = 480 - 330 * smoothstep(0.45, 1.0, toward_edge)
        away = np.hypot(self.radii, 3 * self.camera.altitude)[:, None]
        return smoothstep(1, 0.55, np.divide(away, clear, dtype="f4"))

    @cached_property
    def tree_cover(self) -> Floats:
        """Tree cover from 0 to 1: in patches, more on slopes, and none on rock, snow or water."""
        patches = self.noise(330) + 0.6 * self.noise(95) + 0.5 * self.noise(1300)
        patches += 0.55 * self.slope.clip(0, 0.5)
        if not self.land.lake:
            patches += 0.3 * smoothstep(900, 4000, self.radii)[:, None]
        patches -= 0.6 * self.clearing
        soil = (1 - self.rock) * (1 - self.alpine) * (1 - self.snow)
        soil *= smoothstep(0.6, 2.5, self.above_water)
        return smoothstep(0.2, 0.36, patches) * soil

    def visible(self, tall: float | Floats) -> Bools:
        """Where something `tall` metres high would be visible from the camera."""
        return tall >= self._hidden_depth

    @cached_property
    def _hidden_depth(self) -> Floats:
        """How far each sample lies below the line of sight over nearer land."""
        rise = (np.maximum(self.z, self.land.water) - self.camera.place[2]) / self.radii[:, None]
        return (np.maximum.accumulate(rise, axis=0) - rise) * self.radii[:, None]

    @cached_property
    def sunlit(self) -> Floats:
        """The share of the sun that the hills let through, worked out at every fourth sample."""
        from scipy.ndimage import zoom

        flat = np.hypot(*self.sun[:2]) + 1e-9
        sun_slope = self.sun[2] / flat
        # From farther off than this, even the highest hill is too low to hide the sun.
        reach = np.ptp(self.land.relief) / max(sun_slope - PENUMBRA, 1e-9)
        steps = SHADOW_STEPS[: SHADOW_STEPS.searchsorted(reach) + 1, None, None]
        toward = self.xy[:, None, ::4, ::4] + (self.sun[:2] / flat)[:, None, None, None] * steps
        rise = (self._height(toward) - np.maximum(self.z, self.land.water)[::4, ::4]) / steps
        lit = smoothstep(-PENUMBRA, PENUMBRA, sun_slope - rise.max(axis=0))
        return np.asarray(zoom(lit, 4, np.float32, order=1))

    @cached_property
    def _gradients(self) -> tuple[Floats, Floats]:
        """How steeply the ground rises away from the camera, and to the right."""
        outward, aside = np.gradient(self.z)
        between_spokes = self.radii[:, None] * (self.bearings[1] - self.bearings[0])
        between_rings = np.gradient(self.radii)[:, None]
        return (outward / between_rings).astype("f4"), (aside / between_spokes).astype("f4")
