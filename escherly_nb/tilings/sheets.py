"""A drawing on paper, as a phone photographs it: from the photograph to a cut-out figure."""

from typing import Any

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage

from ..engine.arrays import Bools, Floats, Raster

SIDE = 720
"""A photograph is read at this size, in pixels. Other sizes here are pixels of that."""
EVEN_BORDER = 0.7
"""If this share of a picture's border is all one colour, the picture is no photograph."""
BROADEST_PEN = 11
STEEPEST_SHADOW = 0.025
"""Where brightness changes by a larger share than this from pixel to pixel, there is an edge."""
LEAST_SHEET = 0.25
"""The least share of the photograph that the sheet covers."""
DARKEST_SHEET = 0.3
MOST_SATURATION = 0.6
"""Anything more colourful than this is not paper."""
FAINTEST_INK = 0.1
"""The faintest ink, as the share of the paper's light that it takes away."""
INK_SHARE = 0.4
"""A line with less than this share of the boldest one's strength is ruling or a crease."""
GAPS = 0, 0.01, 0.02, 0.035, 0.05, 0.07, 0.1
"""The widths of the gaps in a line that are bridged in turn, as shares of the drawing's size."""
SIGNATURE = 0.15
"""A separate shape with less than this share of the figure's area is left out."""
MOST_LOOSE = 0.35
"""The most of a figure's outer line that may enclose nothing, as whiskers do."""


def cut_from_paper(pixels: Raster) -> Raster:
    """The figure that is drawn in a picture, on transparency. Any other picture stays as it is."""
    if has_transparency(pixels):
        return pixels
    image = Image.fromarray(pixels[..., :3])
    image.thumbnail((SIDE, SIDE))
    colors = np.asarray(image, float) / 255
    border = border_of(colors)
    is_even = (abs(border - np.median(border, axis=0)).max(axis=1) < 0.005).mean() > EVEN_BORDER
    found = _sheet_in(colors)
    if found is None:
        return pixels
    paper, sheet = found
    if is_even and sheet.mean() < 0.9:
        return pixels
    colors, sheet = _squared_up(_evenly_lit(colors, paper), sheet)
    ink = _ink_in(colors) & sheet
    is_linework = _opened(ink, BROADEST_PEN).sum() < 0.5 * ink.sum()
    if is_even and not is_linework:
        return pixels
    if ink.mean() < 0.001:
        raise ValueError("motif: this sheet is blank, or its lines are too faint to see")
    figure = _without_signature(_enclosed(ink) if is_linework else ndimage.binary_fill_holes(ink))
    if is_linework and _loose_share(figure) > MOST_LOOSE:
        raise ValueError(
            "motif: these lines enclose no figure. Most likely its outline has a wide gap, or runs "
            "off the sheet; close it with a dark pen"
        )
    bolder = ndimage.grey_erosion(colors, (2, 2, 1)) if is_linework else colors
    return np.rint(255 * np.dstack([bolder.clip(0, 1), figure])).astype(np.uint8)


def has_transparency(pixels: Raster) -> bool:
    """Whether more than a few pixels are transparent, as in a figure that is already cut out."""
    return bool((pixels[..., 3] < 128).mean() > 0.01)


def border_of(picture: Any) -> Any:
    """The pixels along a picture's four edges, in one row."""
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _opened(mask: Bools, width: int) -> Bools:
    """The mask without any part that is thinner than this `width`."""
    return np.asarray(ndimage.grey_opening(mask, (width, width)))


def _hull(mask: Bools) -> shapely.Geometry:
    rim = mask & ~ndimage.binary_erosion(mask)
    return shapely.multipoints(np.argwhere(rim)[:, ::-1]).convex_hull


def _sheet_in(colors: Floats) -> tuple[Bools, Bools] | None:
    """Where the paper round the drawing is, and where the whole sheet is; or None if none is."""
    unlined = ndimage.grey_closing(colors.min(axis=2), (BROADEST_PEN, BROADEST_PEN))
    steepness = ndimage.gaussian_gradient_magnitude(np.log(unlined + 0.02), 1.5)
    saturation = 1 - unlined / (colors.max(axis=2) + 0.02)
    could_be = (steepness < STEEPEST_SHADOW) & (saturation < MOST_SATURATION)
    regions, count = ndimage.label(could_be)
    if not count:
        return None
    light = np.bincount(regions.ravel(), unlined.ravel() ** 3)[1:]
    paper = regions == light.argmax() + 1
    hull = _hull(paper).buffer(1)
    rows, columns = np.indices(paper.shape)
    sheet = shapely.contains_xy(hull, columns, rows)
    rim = sheet & ~ndimage.minimum_filter(sheet, BROADEST_PEN, mode="constant")
    is_bare = paper & (unlined - colors.min(axis=2) < 2 * FAINTEST_INK)
    is_whole = sheet.mean() > LEAST_SHEET and is_bare[rim].mean() > 0.6
    return (paper, sheet) if is_whole and np.median(unlined[paper]) > DARKEST_SHEET else None


def _evenly_lit(colors: Floats, paper: Bools) -> Floats:
    """The photograph with white paper everywhere.

    The light on the figure is taken from the paper round it.
    """
    unlined = ndimage.grey_closing(colors, (BROADEST_PEN, BROADEST_PEN, 1))
    is_bare = paper & (unlined - colors < 0.08).all(axis=2)
    is_bare = ndimage.minimum_filter(is_bare, 3)
    weighted = np.dstack([colors, np.ones_like(colors[..., 0])]) * is_bare[..., None]
    sums = 1e-9 * weighted.mean(axis=(0, 1))
    for width, weight in (241, 1e-4), (61, 1e-2), (15, 1):  # far paper counts if none is near
        sums = sums + weight * ndimage.uniform_filter(weighted, (width, width, 1))
    return np.asarray(colors * sums[..., 3:] / sums[..., :3].clip(1e-12))


def _squared_up(colors: Floats, sheet: Bools) -> tuple[Floats, Bools]:
    """The sheet as if seen from straight above, where all four of the `sheet`'s corners show."""
    hull = _hull(sheet)
    points = shapely.get_coordinates(hull)
    corners = points[(points @ [[-1, -1, 1, 1], [-1, 1, 1, -1]]).argmax(axis=0)]
    is_in_view = not border_of(sheet).any()
    if not is_in_view or shapely.Polygon(corners).area < 0.95 * hull.area:
        return colors, ndimage.minimum_filter(sheet, 5)
    left, bottom, right, top = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    size = round((top + bottom) / 2), round((left + right) / 2)
    image = Image.fromarray(np.rint(255 * colors.clip(0, 1)).astype(np.uint8))
    image = image.transform(size, Image.Transform.QUAD, corners.ravel(), Image.Resampling.BICUBIC)
    return np.asarray(image) / 255, np.pad(np.ones((size[1] - 6, size[0] - 6), bool), 3)


def _ink_in(colors: Floats) -> Bools:
    darkness = ndimage.gaussian_filter(1 - colors.min(axis=2), 0.6)
    marked = darkness[darkness > FAINTEST_INK]
    boldest = np.quantile(marked, 0.97) if len(marked) else 1
    return np.asarray(darkness > max(FAINTEST_INK, INK_SHARE * boldest))


def _enclosed(ink: Bools) -> Bools:
    """The `ink` and all that it encloses, once the narrowest gaps that matter are bridged."""
    size = np.ptp(np.argwhere(ink), axis=0).max()
    away = ndimage.distance_transform_edt(~ink)
    insides = []
    for gap in GAPS:
        walls = away <= gap * size / 2
        rooms = ndimage.binary_fill_holes(walls) & ~walls
        inside = ndimage.distance_transform_edt(~rooms) <= gap * size / 2 + 1
        insides.append(ndimage.binary_fill_holes(ink | (inside & rooms.any())))
    areas = np.sum(insides, axis=(1, 2))
    return np.asarray(insides[np.argmax(areas > 0.8 * areas.max())])


def _without_signature(shapes: Bools) -> Bools:
    labels, _ = ndimage.label(shapes, np.ones((3, 3)))
    areas = np.bincount(labels.ravel())
    areas[0] = 0
    return np.asarray((areas > SIGNATURE * areas.max())[labels])


def _loose_share(figure: Bools) -> float:
    """How much of the line round a `figure` has paper on both sides."""
    body = ndimage.maximum_filter(_opened(figure, BROADEST_PEN), BROADEST_PEN)
    rim = figure & ~ndimage.binary_erosion(figure)
    loose = (rim & ~body).sum() / 2
    return float(loose / (loose + (rim & body).sum()))
