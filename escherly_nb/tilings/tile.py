"""A tile: an outline whose sides fit each other, and the motions to its neighbours."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt, gaussian_filter1d, map_coordinates

from ..engine.arrays import Floats, Points, read_only
from ..engine.cache import cached
from ..engine.checks import finite_array
from ..engine.forms.mesh import Camera, Mesh, arrays_of
from ..engine.geometry.functions import as_pairs
from .fitting import Rules
from .symmetries import GROUPS, PAIRINGS, Cut, Group, Symmetry

PULL_ROUGHNESS = 2.6
"""How smoothly a pull spreads to the rest of the outline."""
PULL_WIDTH = 0.014
"""The share of the outline that a pull takes hold of."""


def as_complex(pairs: Floats) -> Points:
    return pairs[..., 0] + 1j * pairs[..., 1]


def moved(motions: Floats, points: Points) -> Points:
    """(M, N): the (N,) `points` after each of the (M, 3, 3) `motions`."""
    x, y, shift = np.moveaxis(motions[..., 0, :] + 1j * motions[..., 1, :], -1, 0)[..., None]
    return x * points.real + y * points.imag + shift


def bent_points(shapes: Any, bend: Callable[[Points], Points]) -> Floats:
    """(N, 2): the points of Shapely's `shapes` after a `bend`, which may give several rows of them.

    Each distinct point is bent once. A matrix product can round a ring's first and last points
    differently, and GEOS refuses a ring that is not exactly closed.
    """
    distinct, which = np.unique(as_complex(shapely.get_coordinates(shapes)), return_inverse=True)
    return as_pairs(bend(distinct)[..., which].ravel())


def bent(shape: Any, bend: Callable[[Points], Points]) -> Any:
    """A copy of Shapely's `shape`, with its points moved by a `bend`."""
    return shapely.set_coordinates(shape, bent_points(shape, bend))


def motion(factor: complex, shift: complex, mirrored: bool = False) -> Floats:
    """The matrix of z → `factor` · z + `shift`, with z conjugated first if `mirrored`."""
    columns = np.array([factor, factor * (-1j if mirrored else 1j), shift])
    return np.array([columns.real, columns.imag, (0, 0, 1)])


def signed_areas(outlines: Points) -> Floats:
    """Of one outline, or of each row. It is positive for one that runs anticlockwise."""
    spokes = outlines - outlines[..., :1]
    return (spokes.conj() * np.roll(spokes, -1, axis=-1)).imag.sum(axis=-1) / 2


def is_simple(outline: Points) -> bool:
    """Whether it runs anticlockwise, and never crosses itself."""
    ring = shapely.linearrings(as_pairs(outline))
    return bool(shapely.is_simple(ring) and shapely.is_ccw(ring))


def overlap_of(outline: Points, shape: Any) -> float:
    """The area that it shares with Shapely's polygon, over that which they cover together."""
    own = shapely.polygons(as_pairs(outline))
    shared = own.intersection(shape).area
    return float(shared / (own.area + shape.area - shared))


@dataclass(frozen=True, eq=False)
class Tile:
    """A shape whose copies cover the plane."""

    points: Points = field(repr=False)
    """Its outline as complex numbers, from its first corner."""
    goal: Points = field(repr=False)
    """The point of the goal that each of those stands for."""
    cut: Cut = field(repr=False)
    overlap: float
    """The area that it shares with the goal, over that which they cover together."""

    def __repr__(self) -> str:
        return f"<Tile {self.symmetry} ({self.group}), overlap {self.overlap:.2f}>"

    @property
    def outline(self) -> Floats:
        """(N, 2), anticlockwise, in the goal's place."""
        return as_pairs(self.points)

    @property
    def symmetry(self) -> Symmetry:
        """Its isohedral type, such as ``"IH4"``."""
        return self.cut.symmetry

    @property
    def group(self) -> Group:
        """Its tiling's wallpaper group, such as ``"p2"``."""
        return GROUPS[self.symmetry]

    @property
    def corners(self) -> Floats:
        """(5, 2) or (6, 2): the points at which three or more tiles meet."""
        return self.outline[self.cut.corners]

    @cached_property
    def motions(self) -> Floats:
        """(sides, 3, 3): each takes (x, y, 1) on this tile to the neighbour across one side."""
        corners = self.points[self.cut.corners]
        motions = np.empty((len(corners), 3, 3))
        for pairing in PAIRINGS[self.symmetry]:
            start = corners[pairing.first]
            factor = pairing.factor(self.cut.axis)
            if pairing.glide:
                there = motion(factor, start - factor * corners[pairing.second].conjugate(), True)
            else:
                end = corners[(pairing.second + 1) % len(corners)]
                there = motion(-1 / factor, start + end / factor)
            motions[pairing.second] = np.linalg.inv(there)
            motions[pairing.first] = there
        return read_only(motions)

    @cached_property
    def polygon(self) -> Points:
        """Its points with every side drawn straight."""
        return self.cut.straightened(self.points)

    def pulled(self, place: float, pull: complex) -> Self:
        """With the point at `place`, a fraction of the way round, moved by `pull`."""
        count = len(self.points)
        rules = _pulling_rules(self.cut)
        point = round(place * count) % count
        steps_round = (np.arange(count) - point + count / 2) % count - count / 2
        away = abs(steps_round) / count
        bump = (np.exp(-away / PULL_WIDTH) * (1 + away / PULL_WIDTH)).astype(complex)
        across, up = (rules.nearest(pulled)[0] for pulled in (bump, 1j * bump))
        shares = np.linalg.lstsq(
            as_pairs(np.array([across[point], up[point]])).T, [pull.real, pull.imag], 1e-3
        )[0]
        return replace(self, points=self.points + shares[0] * across + shares[1] * up)


def tilt_of(tile: Tile) -> float:
    """From 0, if its neighbours are all upright or upside down, to 1, if one lies on its side."""
    return float(abs(tile.motions[:, 0, 1]).max())


def has_turned_neighbour(tile: Tile) -> bool:
    """Whether any of its neighbours is far from upright."""
    return bool(tile.motions[:, 1, 1].min() < 0.9)


@cached
def _pulling_rules(cut: Cut) -> Rules:
    return Rules(cut, PULL_ROUGHNESS)


# One tile as a solid to print or cast.

WIDTH = 100.0
"""The tile's longer side, in millimetres."""
THICKNESS = 6.0
"""In millimetres."""


def solid_tile(tile: Tile, clearance: float, color: Any, background: str) -> Mesh:
    """Cut back all round by half the `clearance`, so that two leave that much between them."""
    from manifold3d import CrossSection

    whole = shapely.polygons(tile.outline * WIDTH / np.ptp(tile.outline, axis=0).max())
    parts = shapely.get_parts(whole.buffer(-clearance / 2).simplify(0.01))
    parts = parts[shapely.area(parts) > 1]
    if len(parts) != 1:
        raise ValueError(f"clearance: {clearance:g} mm would cut this tile in two; give less")
    rim = shapely.get_coordinates(shapely.orient_polygons(parts[0]).exterior)[:-1]
    solid = CrossSection([rim]).extrude(THICKNESS)
    return Mesh(*arrays_of(solid), color, background, camera=Camera(0, 55))


# A goal as one plain, closed curve, from whatever outline a person gives.

CURVE_POINTS = 960
MAX_POINTS = 100_000
MOST_CROSSINGS = 8
"""An outline's points are out of order if one of its steps crosses more other steps than this."""
LINE_WIDTH = 0.002
"""An outline that crosses itself is drawn this wide, as a share of its size, and then filled."""
THINNEST = 0.004
"""The least that a goal's area may be, as a share of the square on its longer side."""
SLIT = 0.015
"""Half the width of a gap that is too thin to tile, where the goal's area is 1."""
WHISKER = 0.022
"""Half the width of a hair that is too thin to tile."""
LIMB = 0.07
"""Half the width of a limb that is thin enough to be fattened."""
FATTENING = 0.013
"""How much such a limb is fattened."""
RASTER = 160
"""The side of the grid on which distances are looked up."""


def checked_outline(outline: Any) -> Any:
    """An (N, 2) array or N complex numbers, as a Shapely polygon with no holes."""
    if np.iscomplexobj(outline):
        outline = np.stack([np.real(outline), np.imag(outline)], axis=-1)
    points = finite_array("outline", outline)
    if points.size > 2 * MAX_POINTS:
        raise ValueError(f"outline: it has {len(points):,} points, and the limit is {MAX_POINTS:,}")
    if points.shape[1:] != (2,) or len(points) < 3:
        raise ValueError(f"outline: give three or more points as (N, 2), not {points.shape}")
    shape = shapely.Polygon(points)
    side = np.ptp(points, axis=0).max()
    if side and not shape.is_valid:
        line = shapely.LineString(shape.exterior)
        line = line.simplify(LINE_WIDTH * side / 4, preserve_topology=False)
        _check_order(shapely.get_coordinates(line))
        shape = largest_of(line.buffer(LINE_WIDTH * side / 2, quad_segs=1))
    if shape.area <= THINNEST * side**2:
        raise ValueError("outline: it is a line or a sliver, with too little inside to make a tile")
    return shape


def _check_order(points: Floats) -> None:
    """Stops at the first tangled step, since N points in no order make about N² crossings."""
    steps = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
    tree = shapely.STRtree(steps)
    for (x, y), step in zip(points, steps, strict=False):
        crossings = len(tree.query(step, "intersects")) - 3  # less itself and its two neighbours
        if crossings > MOST_CROSSINGS:
            raise ValueError(
                f"outline: its points are not in order. The step from ({x:.4g}, {y:.4g}) crosses "
                f"{crossings:,} others. List them one after another, once round the shape"
            )


def even_curve(shape: Any) -> Points:
    """A polygon's rim in equal steps, anticlockwise from its rightmost point."""
    ring = shapely.get_coordinates(shapely.orient_polygons(shape).exterior)[:-1] @ (1, 1j)
    ring = np.roll(ring, -np.lexsort([ring.imag, ring.real])[-1])
    ring = np.append(ring, ring[0])
    lengths = np.append(0, abs(np.diff(ring)).cumsum())
    return np.interp(np.linspace(0, lengths[-1], CURVE_POINTS, endpoint=False), lengths, ring)


def blurred(values: Points, steps: float) -> Points:
    """The `values` along a closed outline, blurred over so many of its `steps`."""
    return np.fft.ifft(np.fft.fft(values) * _blur_spectrum(len(values), steps))


@lru_cache(64)
def _blur_spectrum(count: int, steps: float) -> Floats:
    return np.fft.fft(gaussian_filter1d(np.eye(1, count)[0], steps, mode="wrap")).real


def normals_of(outline: Points) -> Points:
    """The way out at each point, of length 1."""
    wrapped = np.concatenate([outline[-1:], outline, outline[:1]])
    normals = -1j * blurred(wrapped[2:] - wrapped[:-2], 1)
    return normals / (abs(normals) + 1e-12)


def largest_of(shapes: Any) -> Any:
    """The largest of Shapely's polygons, with its holes filled."""
    parts = shapely.get_parts(shapes)
    return shapely.Polygon(parts[shapely.area(parts).argmax()].exterior)


def distance_from(shape: Any) -> Callable[[Points], Floats]:
    """A quick, signed distance, from a raster."""
    corner = np.subtract(shape.bounds[:2], 0.2)
    cell = (np.ptp(shape.bounds) + 0.4) / RASTER
    image = Image.new("1", (RASTER, RASTER))
    in_pixels = (shapely.get_coordinates(shape) - corner) / cell
    ImageDraw.Draw(image).polygon(in_pixels.ravel().tolist(), 1)
    inside = np.asarray(image).T
    away = cell * (distance_transform_edt(~inside) - distance_transform_edt(inside))
    return lambda points: map_coordinates(
        away, (as_pairs(points) - corner).T / cell - 0.5, order=1, mode="nearest"
    )


def _thin_parts(shape: Any, radius: float, reach: float) -> Any:
    """Where a disc of this `radius` does not fit, for so many radii: so not a mere corner."""
    thin = shapely.get_parts(
        shape - shape.buffer(-radius, quad_segs=4).buffer(1.05 * radius, quad_segs=4)
    )
    return shapely.union_all(thin[shapely.minimum_bounding_radius(thin) > reach * radius])


def plainer(shape: Any) -> Any:
    """Without hairs, or slits that no neighbour could fill; and with fatter limbs."""
    shape = shape.simplify(0.001)
    rest = shapely.get_parts(shape - _thin_parts(shape, WHISKER, 3).buffer(1e-6))
    if len(rest) and shapely.area(rest).max() > 0.95:  # or else they are its legs, or its neck
        shape = rest[shapely.area(rest).argmax()]
    limbs = _thin_parts(shape, LIMB, 2)
    for share in 1, 0.5, 0.1:  # less, if two limbs would meet and close off the space between them
        grown = (shape | limbs.buffer(share * FATTENING)).buffer(share * SLIT, quad_segs=4)
        filled = shapely.Polygon(grown.exterior)
        if filled.area < grown.area + 0.003:
            break
    return largest_of(filled.buffer(-share * SLIT, quad_segs=4))
