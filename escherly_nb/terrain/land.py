"""Heights in metres: a tile of a map, and the smooth surface through them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Geod

from ..engine.arrays import Bools, Floats
from ..engine.checks import finite_array
from ..engine.geometry.functions import smoothstep
from ..engine.geometry.noise import perlin
from ..engine.jit import exact_kernel
from ..engine.read.files import Input
from ..engine.workers import in_strips

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class HeightTile:
    """Surveyed heights, as `read_hgt` gives them."""

    heights: Floats = field(repr=False)
    """The heights in metres, north row first. A void is NaN."""
    name: str
    spans: tuple[Span, Span] | None
    """The latitudes and the longitudes of its outermost samples, if its file gave them."""
    source: Input = field(repr=False)
    cell: Span | None = None
    """Metres between columns and between rows, if it is a projected map and has no degrees."""
    globe: Geod | None = field(default=None, repr=False)
    """The ellipsoid that its degrees are on, which may be another planet's. None is WGS 84."""

    @property
    def lat(self) -> Span:
        """The latitudes of its southernmost and northernmost samples, in degrees."""
        return self._spans()[0]

    @property
    def lon(self) -> Span:
        """The longitudes of its westernmost and easternmost samples, in degrees."""
        return self._spans()[1]

    def _spans(self) -> tuple[Span, Span]:
        if self.cell:
            raise ValueError(f"{self.name}: this map is in metres, and has no degrees of latitude")
        if self.spans is None:
            raise ValueError(
                f"{self.name}: only a tile's name says where it lies; rename it after its "
                "south-west corner, like N44W072.hgt"
            )
        return self.spans

    @property
    def spacing(self) -> Span:
        """Metres between columns, and between rows. A tile with no place is taken to be square."""
        if self.cell:
            return self.cell
        (south, north), (west, east) = self.spans or ((-0.5, 0.5), (0, 1))
        rows, columns = self.heights.shape
        globe = self.globe or Geod(ellps="WGS84")
        middle = (south + north) / 2
        half_row = (north - south) / (rows - 1) / 2
        across = globe.line_length([0, (east - west) / (columns - 1)], [middle, middle])
        down = globe.line_length([0, 0], [middle - half_row, middle + half_row])
        return across, down

    def _indices(self, lat: ArrayLike, lon: ArrayLike) -> list[Floats]:
        """The fractional rows and columns of these places. One that is off the tile is refused."""
        indices = []
        for name, given, (low, high), count in zip(
            ("lat", "lon"), (lat, lon), self._spans(), self.heights.shape, strict=True
        ):
            share = (finite_array(name, given) - low) / (high - low)
            if (abs(share - 0.5) > 0.5 + 1e-9).any():
                raise ValueError(f"{name}: {self.name} runs from {low:g} to {high:g}")
            indices.append(((1 - share if name == "lat" else share) * (count - 1)).round(6))
        return indices

    def elevation(self, lat: ArrayLike, lon: ArrayLike) -> Any:
        """Metres at `lat` and `lon` in degrees, from the nearest samples that are not voids."""
        from scipy.ndimage import map_coordinates

        places = np.array(np.broadcast_arrays(*self._indices(lat, lon)))
        flat = places.reshape(2, -1)
        low = flat.min(axis=1, initial=1e9).astype(int).clip(0)
        high = flat.max(axis=1, initial=0).astype(int) + 2
        window = self.heights[low[0] : high[0], low[1] : high[1]].astype(float)
        total, known = (
            map_coordinates(part, flat - low[:, None], order=1, mode="nearest")
            for part in (np.nan_to_num(window), 1.0 - np.isnan(window))
        )
        meters = (total / np.where(known > 0, known, np.nan)).reshape(places.shape[1:])
        return meters if meters.ndim else float(meters)

    def position(self, lat: float, lon: float) -> tuple[float, float]:
        """The place at `lat` and `lon`, as a landscape's `position` on this tile."""
        row, column = self._indices(lat, lon)
        rows, columns = self.heights.shape
        return float(column / (columns - 1)), float(row / (rows - 1))

    def crop(self, lat: Span, lon: Span) -> "HeightTile":
        """The samples that cover the ranges `lat` and `lon`, each a pair of degrees."""
        if np.shape(lat) != (2,) or np.shape(lon) != (2,):
            raise ValueError("crop: give two latitudes and two longitudes, as lat=(44.2, 44.4)")
        (top, bottom), (left, right) = (
            (math.floor(ends.min()), math.ceil(ends.max())) for ends in self._indices(lat, lon)
        )
        if top == bottom or left == right:
            raise ValueError("crop: this would be only one sample wide; give a range")
        row_lats = np.linspace(*self.lat[::-1], self.heights.shape[0])
        lats = row_lats[[bottom, top]].round(10).tolist()
        lons = np.linspace(*self.lon, self.heights.shape[1])[[left, right]].round(10).tolist()
        heights = self.heights[top : bottom + 1, left : right + 1]
        return replace(self, heights=heights, spans=(tuple(lats), tuple(lons)))


BED_SLOPE = 0.035
"""The slope of the bed that is dug under flat water."""
MAX_BED_DEPTH = 12.0
"""The greatest depth of that bed, in metres."""
BUMPS = 70, 23, 8
"""The widths of the bumps that are added to any land, in metres."""


def east_north(bearings: Floats | float) -> Floats:
    """(2, …): the unit vector along each compass bearing, given in radians."""
    return np.array([np.sin(bearings), np.cos(bearings)])


@dataclass(frozen=True, eq=False)
class Land:
    """A smooth surface. Places on it are metres east and north of the map's middle."""

    heights: Floats
    """In metres, north row first, with no voids."""
    spacing: tuple[float, float]
    """Metres between columns, and between rows."""
    water: float
    """The height of the water's surface."""
    lake: bool = False
    """Whether the view should be of its water, rather than of its summit."""
    snow_line: float = np.inf
    exaggeration: float = 1.0
    """The factor by which its `heights` are greater than the true ones."""
    voids: Bools | None = None
    """Where its file had no height, so that one was invented."""

    @property
    def extent(self) -> Floats:
        """Its metres from west to east, and from south to north."""
        return np.multiply(self.spacing, np.subtract(self.heights.shape[::-1], 1))

    @cached_property
    def relief(self) -> tuple[float, float]:
        """The lowest dry height, and the highest."""
        low = max(float(self.heights.min()), self.water)
        return low, max(float(self.heights.max()), low + 1)

    def to_meters(self, fractions: Floats) -> Floats:
        """Places in metres, from `fractions` of the map counted from its top left."""
        return (fractions - 0.5) * self.extent * (1, -1)

    def to_fractions(self, meters: Floats) -> Floats:
        return meters / self.extent * (1, -1) + 0.5

    @cached_property
    def _spline(self) -> Floats:
        """The heights' cubic spline coefficients. Survey data has flat seas, so a bed is dug."""
        from scipy.ndimage import distance_transform_edt, spline_filter

        bed = self.heights.astype(float)
        wet = bed <= self.water
        if wet.any():
            rows, columns = (np.flatnonzero(wet.any(axis=axis)) for axis in (1, 0))
            box = np.s_[
                max(rows[0] - 1, 0) : rows[-1] + 2, max(columns[0] - 1, 0) : columns[-1] + 2
            ]
            offshore = 1e9 if wet.all() else distance_transform_edt(wet[box], self.spacing[::-1])
            depth = np.minimum(BED_SLOPE * offshore, MAX_BED_DEPTH)
            np.minimum(bed[box], self.water - depth, out=bed[box], where=wet[box])
        return np.asarray(spline_filter(bed, 3, np.float32, "nearest"))

    def height(self, x: Floats, y: Floats) -> Floats:
        """The height at (`x`, `y`), with small bumps added. Off the map it sinks to its lowest."""
        width, depth = self.extent
        across, down = self.spacing
        lowest = min(self._spline.min(), self.relief[0])

        def at(x: Floats, y: Floats) -> Floats:
            z = np.empty(x.shape)
            rows = (depth / 2 - y) / down
            columns = (x + width / 2) / across
            _cubic_spline(self._spline, rows.ravel(), columns.ravel(), z.ravel())
            past = np.maximum(abs(x) - width / 2, abs(y) - depth / 2)
            z += smoothstep(0, 0.25 * max(width, depth), past) * (lowest - z)
            bumps = sum(0.022 * size * perlin(x / size + 0.3, y / size + size) for size in BUMPS)
            return z + bumps * smoothstep(0, 6, z - self.water)

        return in_strips(at, *np.atleast_1d(x, y))


@exact_kernel()
def _cubic_spline(spline: Floats, rows: Floats, columns: Floats, heights: Floats) -> None:
    """What SciPy's ``map_coordinates`` gives in its mode "nearest", ten times as fast."""
    for n in range(len(heights)):
        top, row_weights = _spline_weights(rows[n])
        left, column_weights = _spline_weights(columns[n])
        total = 0.0
        for down in range(4):
            row = np.uint64(min(max(top + down, 0), spline.shape[0] - 1))
            along_row = 0.0
            for across in range(4):
                column = np.uint64(min(max(left + across, 0), spline.shape[1] - 1))
                along_row += spline[row, column] * column_weights[across]
            total += along_row * row_weights[down]
        heights[n] = total


@exact_kernel(inline=True)
def _spline_weights(place: float) -> tuple[int, tuple[float, ...]]:
    """The first of the four samples round a `place`, and their weights in a cubic B-spline."""
    before = np.floor(place)
    past = place - before
    short = 1 - past
    first = short * short * short * (1 / 6)
    last = past * past * past * (1 / 6)
    second = 2 / 3 - past * past + 3 * last
    return int(before) - 1, (first, second, 1 - first - second - last, last)
