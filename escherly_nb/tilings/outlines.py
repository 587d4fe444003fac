"""Outlines as complex numbers: moving and measuring them, and making a plain one of any goal."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt, gaussian_filter1d, map_coordinates
from scipy.spatial import KDTree

from ..engine.arrays import Bools, Floats, Points
from ..engine.checks import finite_array
from ..engine.geometry.functions import as_pairs


def as_complex(pairs: Floats) -> Points:
    return pairs[..., 0] + 1j * pairs[..., 1]


def as_polygons(outlines: Points) -> Any:
    """A Shapely polygon from one outline, or an array of them from its rows."""
    return shapely.polygons(as_pairs(outlines))


def points_of(shapes: Any) -> Points:
    """All the points of one Shapely shape, or of several."""
    return as_complex(shapely.get_coordinates(shapes))


def is_first_there(places: Floats, tolerance: float) -> Bools:
    """For each row of `places`: whether no earlier row lies within the `tolerance` of it."""
    _, later = KDTree(places).query_pairs(tolerance, output_type="ndarray").T
    return np.bincount(later, minlength=len(places)) == 0


def moved(motions: Floats, points: Points) -> Points:
    """(M, N): the (N,) `points` after each of the (M, 3, 3) `motions`."""
    x, y, shift = np.moveaxis(motions[..., 0, :] + 1j * motions[..., 1, :], -1, 0)[..., None]
    return x * points.real + y * points.imag + shift


def bent_points(shapes: Any, bend: Callable[[Points], Points]) -> Floats:
    """(N, 2): the points of Shapely's `shapes` after a `bend`, which may give several rows of them.

    Each distinct point is bent once. A matrix product can round a ring's first and last points
    differently, and GEOS refuses a ring that is not exactly closed.
    """
    distinct, which = np.unique(points_of(shapes), return_inverse=True)
    return as_pairs(bend(distinct)[..., which].ravel())


def bent(shape: Any, bend: Callable[[Points], Points]) -> Any:
    """A copy of Shapely's `shape`, with its points moved by a `bend`."""
    return shapely.set_coordinates(shape, bent_points(shape, bend))


def moved_shape(motion: Floats, shape: Any) -> Any:
    """A copy of a Shapely `shape` after a (3, 3) `motion`."""
    return bent(shape, partial(moved, motion))


def motion(factor: complex, shift: complex, mirrored: bool = False) -> Floats:
    """The matrix of z → `factor` · z + `shift`, with z conjugated first if `mirrored`."""
    columns = np.array([factor, factor * (-1j if mirrored else 1j), shift])
    return np.array([columns.real, columns.imag, (0, 0, 1)])


def signed_areas(outlines: Points) -> Floats:
    """The area of one outline, or of each row. It is positive for one that runs anticlockwise."""
    spokes = outlines - outlines[..., :1]
    return (spokes.conj() * np.roll(spokes, -1, axis=-1)).imag.sum(axis=-1) / 2


def is_simple(outlines: Points) -> bool:
    """Whether one outline, or each row, runs anticlockwise and never crosses itself."""
    rings = shapely.linearrings(as_pairs(outlines))
    return bool(np.all(shapely.is_simple(rings) & shapely.is_ccw(rings)))


def overlap_of(outline: Points, shape: Any) -> float:
    """The area that it shares with Shapely's polygon, over that which they cover together."""
    own = as_polygons(outline)
    shared = own.intersection(shape).area
    return float(shared / (own.area + shape.area - shared))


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
    return np.fft.ifft(np.fft.fft(values) * _blur_spectrum(values.shape[-1], steps))


@lru_cache(64)
def _blur_spectrum(count: int, steps: float) -> Floats:
    return np.fft.fft(gaussian_filter1d(np.eye(1, count)[0], steps, mode="wrap")).real


def normals_of(outline: Points) -> Points:
    """The way out at each point, of length 1."""
    wrapped = np.concatenate([outline[..., -1:], outline, outline[..., :1]], axis=-1)
    normals = -1j * blurred(wrapped[..., 2:] - wrapped[..., :-2], 1)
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
    """The shape without hairs, or slits that no neighbour could fill; and with fatter limbs."""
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
