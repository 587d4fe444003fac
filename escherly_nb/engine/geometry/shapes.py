"""Between a drawing's polygons and Shapely's, and what Shapely does to many at once.

GEOS can be relied on only for valid shapes of one dimension, cut on a fixed grid. So whatever is
to be cut or joined goes through `on_grid` first, and every such operation is given that grid.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Ints
from .outlines import Outlines, rings_of

Shapes = NDArray[Any]
"""An array of Shapely's geometries."""


def from_outlines(outlines: Iterable[ArrayLike]) -> Shapes:
    def polygon(outline: ArrayLike) -> Any:
        rings = [ring for ring in rings_of(outline) if len(ring) > 2]
        return shapely.Polygon(rings[0], rings[1:]) if rings else shapely.Polygon()

    return np.array([polygon(outline) for outline in outlines], object)


def from_strokes(lines: Iterable[ArrayLike]) -> Shapes:
    """A stroke of one point is allowed: it is a dot."""
    return np.array([shapely.LineString([*p, p[-1]]) for p in map(np.asarray, lines)], object)


def on_grid(shapes: Shapes, grid: float) -> Shapes:
    """Areas and lines made valid, with their corners rounded. An area stays only an area."""
    shapes = shapes.copy()
    flawed = ~shapely.is_valid(shapes)
    flat = flawed & (shapely.get_dimensions(shapes) == 2)
    shapes[flat] = areas(shapely.make_valid(shapes[flat]))
    shapes[flawed & ~flat] = shapely.LineString()  # which has no length
    return shapely.set_precision(shapes, grid)


def clipped(outlines: Outlines, window: Floats, filled: bool) -> tuple[list[Floats], Ints]:
    """The parts of polygons or strokes that lie in the window, and which each is from."""
    shapes = (from_outlines if filled else from_strokes)(outlines)
    pane = from_outlines([window])
    largest = np.nanmax(abs(window)) or 1
    grid = 10 ** np.floor(np.log10(1e-7 * largest))
    pane = on_grid(pane, grid)
    shapely.prepare(pane)
    whole = shapely.contains(pane, shapes)
    # GEOS judges by the first ring alone, and a line of text has others outside it.
    whole[whole] = shapely.is_valid(shapes[whole])
    crossing = np.flatnonzero(~whole)
    cut = shapely.intersection(on_grid(shapes[crossing], grid), pane, grid_size=grid)
    if filled:
        parts, owners = polygons_in(cut)
        pieces = to_outlines(parts)
    else:
        parts, owners = shapely.get_parts(shapely.line_merge(cut), return_index=True)
        pieces = list(map(shapely.get_coordinates, parts))
    pieces += [np.asarray(outlines[n], float) for n in np.flatnonzero(whole).tolist()]
    owners = np.r_[crossing[owners], np.flatnonzero(whole)]
    order = owners.argsort(kind="stable")
    return [pieces[n] for n in order], owners[order]


LINE_ERROR = 100
"""A stroke may stray by so many steps of the grid, which halves a smooth curve's triangles."""


def triangulated(outlines: Outlines, widths: ArrayLike | None, grid: float) -> tuple[Floats, Ints]:
    """(T, 3, 2) anticlockwise triangles that fill polygons, or strokes of `widths`; and each
    one's shape."""
    if widths is None:
        shapes = from_outlines(outlines)
    else:
        lines = shapely.simplify(from_strokes(outlines), LINE_ERROR * grid)
        shapes = shapely.buffer(lines, np.divide(widths, 2), quad_segs=4)
    triangles, owners = polygons_in(shapely.constrained_delaunay_triangles(on_grid(shapes, grid)))
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles))
    return corners.reshape(-1, 4, 2)[:, :3], owners


def to_outlines(polygons: Shapes) -> list[Floats]:
    """Holes wind against the rim, so that either rule of filling leaves them open."""
    rings, polygon = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    points[np.diff(ring, append=-1) != 0] = np.nan  # in place of each ring's repeated corner
    return [outline[:-1] for outline in grouped(points, polygon[ring], len(polygons))]


def polygons_in(shapes: Shapes, least: float = 0.0) -> tuple[Shapes, Ints]:
    """Every single polygon of more than the `least` area, and which of the shapes it is from."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    parts, inner = shapely.get_parts(parts, return_index=True)
    kept = shapely.area(parts) > least
    return parts[kept], owners[inner][kept]


def areas(shapes: Shapes) -> Shapes:
    """The shapes without the stray lines and points that cutting leaves."""
    parts, owners = polygons_in(shapes)
    whole = np.full(len(shapes), shapely.MultiPolygon(), object)
    return shapely.multipolygons(parts, indices=owners, out=whole) if len(parts) else whole


def grouped(items: NDArray[Any], labels: Ints, count: int) -> list[NDArray[Any]]:
    """The items with each label from 0 to `count` − 1."""
    order = labels.argsort(kind="stable")
    return np.split(items[order], labels[order].searchsorted(np.arange(1, count)))[:count]


def unions(shapes: Shapes, labels: Ints, count: int, grid: float) -> Shapes:
    """For each label from 0 to `count` − 1, the union of the shapes that have it."""
    joined = [
        group[0] if len(group) == 1 else shapely.union_all(group, grid_size=grid)
        for group in grouped(shapes, labels, count)
    ]
    return areas(np.array(joined, object))
