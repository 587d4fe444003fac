"""The land as the camera needs it: a fan of samples that widens with distance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..forms.mesh import grid_faces
from ..maths.easing import smoothstep
from ..maths.noise import perlin
from ..maths.vectors import unit
from .land import Land
from .viewpoint import Viewpoint

RINGS, SPOKES = 560, 280
NEAREST, FARTHEST, RING_OFFSET = 0.05, 90_000.0, 12.0
"""Rings are evenly spaced in the logarithm of their radius plus the offset."""
ALPINE_RELIEF = 1100.0
"""Metres of relief at which the tops are bare."""


@dataclass(frozen=True, eq=False)
class Ground:
    """Each array is (RINGS, SPOKES). Places are counted from under the camera."""

    land: Land
    camera: Viewpoint
    half_angle: float
    sun: Floats
    weather: Floats
    """Where in the noise this seed's groves and meadows lie."""

    @cached_property
    def radii(self) -> Floats:
        farthest = min(FARTHEST, 3 * self.land.extent.max()) + 20 * self.camera.altitude
        return np.geomspace(NEAREST + RING_OFFSET, farthest, RINGS) - RING_OFFSET

    @cached_property
    def bearings(self) -> Floats:
        return np.asarray(
            np.radians(self.camera.heading) + np.linspace(-1, 1, SPOKES) * self.half_angle
        )

    @cached_property
    def xy(self) -> Floats:
        return np.asarray(
            self.radii[:, None] * np.array([np.sin(self.bearings), np.cos(self.bearings)])[:, None]
        )

    def _height(self, xy: Floats) -> Floats:
        return self.land.height(xy[0] + self.camera.place[0], xy[1] + self.camera.place[1])

    @cached_property
    def z(self) -> Floats:
        return self._height(self.xy)

    @cached_property
    def faces(self) -> Ints:
        return grid_faces(RINGS, SPOKES)

    def indices(self, xy: Floats) -> Floats:
        turn = (np.arctan2(xy[0], xy[1]) - np.radians(self.camera.heading) + np.pi) % (2 * np.pi)
        spoke = (turn - np.pi + self.half_angle) / (2 * self.half_angle) * (SPOKES - 1)
        return np.array([np.interp(np.hypot(*xy), self.radii, range(RINGS)), spoke])

    def at(self, values: Floats, xy: Floats) -> Floats:
        """One of its arrays, at the places (2, …)."""
        from scipy.ndimage import map_coordinates

        return np.asarray(map_coordinates(values, self.indices(xy), float, 1, "nearest"))

    @cached_property
    def areas(self) -> Floats:
        return np.asarray(
            (self.radii * np.gradient(self.radii) * 2 * self.half_angle / SPOKES)[:, None]
        )

    @cached_property
    def normals(self) -> Floats:
        points = np.stack([*self.xy, self.z], axis=-1)
        return unit(np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)), (0, 0, 1))

    @cached_property
    def slope(self) -> Floats:
        return np.asarray(
            np.hypot(self.normals[..., 0], self.normals[..., 1]) / self.normals[..., 2]
        )

    @cached_property
    def dryness(self) -> Floats:
        """Metres above the water."""
        return self.z - self.land.water

    @cached_property
    def alpine(self) -> Floats:
        """0 in the valleys, and 1 above the tree line."""
        low, high = self.land.relief
        up = (self.z - low) / max(high - low, ALPINE_RELIEF)
        return smoothstep(0.55, 0.8, up + 0.12 * self.noise(420) + 0.06 * self.noise(110))

    def noise(self, size: float) -> Floats:
        """It fades where the rings are too far apart to hold it."""
        x, y = (self.xy + self.camera.place[:2, None, None]) / size + self.weather[:, None, None]
        return np.asarray(
            perlin(x, y + size) * smoothstep(0.6, 0.2, np.gradient(self.radii) / size)[:, None]
        )

    @cached_property
    def rock(self) -> Floats:
        return smoothstep(
            0.62, 0.9, self.slope + 0.5 * self.alpine + 0.3 * self.noise(60) + 0.2 * self.noise(200)
        )

    @cached_property
    def snow(self) -> Floats:
        """It slides off the steepest faces."""
        above = self.z + 160 * self.noise(300) + 120 * self.noise(90) - 110 * self.slope
        return smoothstep(-90, -40, above - self.land.snow_line)

    @cached_property
    def vista(self) -> Floats:
        """1 where trees would hide the view: near the camera, and most of all straight ahead."""
        aside = abs(self.bearings - np.radians(self.camera.heading)) / np.radians(
            self.camera.fov / 2
        )
        clear = 480 - 330 * smoothstep(0.45, 1.0, aside)
        return smoothstep(1, 0.55, np.hypot(self.radii, 3 * self.camera.altitude)[:, None] / clear)

    @cached_property
    def grove(self) -> Floats:
        """How well trees do: in patches, on slopes, and clear of rock, heights and water."""
        patches = (
            self.noise(330)
            + 0.6 * self.noise(95)
            + 0.5 * self.noise(1300)
            + 0.55 * self.slope.clip(0, 0.5)
        )
        patches += 0.3 * smoothstep(900, 4000, self.radii)[:, None] * (not self.land.lake)
        patches -= 0.6 * self.vista
        fit = (
            (1 - self.rock)
            * (1 - self.alpine)
            * (1 - self.snow)
            * smoothstep(0.6, 2.5, self.dryness)
        )
        return np.asarray(smoothstep(0.2, 0.36, patches) * fit)

    def seen(self, tall: float | Floats) -> Bools:
        """Where something this tall would show."""
        rise = (np.maximum(self.z, self.land.water) - self.camera.place[2]) / self.radii[:, None]
        return np.asarray(rise + tall / self.radii[:, None] >= np.maximum.accumulate(rise, axis=0))

    @cached_property
    def sunlit(self) -> Floats:
        """The share of the sun that the hills let through, worked out at every fourth sample."""
        from scipy.ndimage import zoom

        steps = np.geomspace(15, 6000, 18)[:, None, None]
        flat = np.hypot(*self.sun[:2]) + 1e-9
        toward = self.xy[:, None, ::4, ::4] + (self.sun[:2] / flat)[:, None, None, None] * steps
        rise = (self._height(toward) - np.maximum(self.z, self.land.water)[::4, ::4]) / steps
        lit = smoothstep(-0.06, 0.06, self.sun[2] / flat - rise.max(axis=0))
        return np.asarray(zoom(lit, 4, order=1))
