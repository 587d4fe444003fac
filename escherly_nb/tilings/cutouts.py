"""The figure in a cut-out picture or a silhouette, as a motif with a few flat tones."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage

from ..engine.arrays import Bools, Floats, Raster
from ..engine.color.spaces import to_oklab
from .motifs import Mark, Motif
from .outlines import largest_of
from .penwork import drawn_over
from .sheets import border_of, cut_from_paper, has_transparency

WORKING_SIDE = 420
SOFTENING = 1.2
"""The figure is blurred over so many pixels before its outline is traced."""
WHISKER = 0.003
"""Parts and gaps of less than about twice this share of the figure's size are too thin to tile."""
NOTICEABLE = 0.03
"""A second shape of less than this share of the largest's area is no second figure."""
SPECK = 0.002
"""A shape of less than this share of the whole area is joined to nothing."""
HALF_GAPS = 0.03, 0.06, 0.12, 0.24
"""Half the widths of the gaps that are filled in turn, as shares of the root of that area."""
PLAIN_BORDER = 0.7
"""The least share of a picture's border that must be one colour, for that to be its ground."""
LEAST_CONTRAST = 24
"""A figure differs from its ground by more than this in some channel, out of 255."""
FRINGE = 4
"""So many pixels at the figure's edge are mixed with its old ground, and give it no tones."""
PEN_FRINGE = 11
"""In a drawing on paper, so many are the pen's outline, which the tile's own line replaces."""
TONES = 6
"""The most tones that a picture gets."""
SCRIBBLED = 55
"""A drawing whose patches' edges are over so many times its size was coloured in strokes."""
SCRIBBLE_BLUR = 12
"""How far a crayon's strokes are blurred, in pixels."""
PEN_CONTRAST = 0.2
"""A line that is this much darker than the crayon was drawn with a pen, and is not blurred."""
COLORS = 8
"""The most colours that a picture keeps, with the palette "motif"."""
HUE_WEIGHT = 0.45
"""How much a change of hue adds to one of lightness."""
LEAST_TONE_STEP = 0.025
"""Two tones that are closer in lightness than this are merged."""
TONE_REACH = 0.26
"""A mark that differs in lightness by this much gets the full tone, of −1 or 1."""
BASE_SHARE = 0.55
"""The tile's own colour stands for the tone that this share of the figure is no lighter than."""
SPOT_AREA = 0.02
"""A patch under this share of the figure may be a spot, which is carried over unbent."""
SPOT_ROUNDNESS = 0.72
"""A spot must also be this near to a disc."""
AREA_TONES = {1: 0.5, -1: 0.58}
"""Light and dark patches are toned down so far, or they would fight the tiles' colours."""


def motif_in(pixels: Raster, largest_only: bool, own_colors: bool = False) -> Motif:
    """The motif in a picture. With `own_colors`, its marks are patches of the picture's colours."""
    cut = pixels if largest_only else cut_from_paper(pixels)
    cropped, figure = _cut_out(cut, largest_only)
    shapes = _regions_above(_softened(figure), 0.5)
    if not len(shapes):
        raise ValueError("motif: the silhouette's lines are too thin to be a shape")
    shape = largest_of(shapes).simplify(0.15)
    lights = _lightness(cropped, figure, FRINGE if cut is pixels else PEN_FRINGE)
    marks = list(_marks(lights, figure, shape.area))
    edges = sum((mark.shape & shape).length for mark in marks) / np.sqrt(shape.area)
    if edges > SCRIBBLED and cut is not pixels:
        marks = list(_marks(_without_scribble(lights, figure), figure, shape.area))
    keeps_outline = bool(marks)
    if own_colors:
        marks = list(_patches_of_color(cropped, figure))
    elif marks:
        marks = drawn_over(marks, shape)
    return replace(Motif.centered(shape, marks), keeps_outline=keeps_outline)


def _softened(figure: Bools) -> Floats:
    """The figure with a Gaussian blur, which is the same to the last bit on any processor.

    SciPy's own blur takes its weights from `np.exp`, which rounds differently with AVX-512. A rim
    of pixels is full of ties, so that last bit would decide which of its points are kept.
    """
    weights = np.array([math.exp(-0.5 / SOFTENING**2 * offset**2) for offset in range(-5, 6)])
    weights /= weights.sum()
    down = ndimage.correlate1d(figure.astype(float), weights, axis=0)
    return np.asarray(ndimage.correlate1d(down, weights, axis=1))


def _patches_of_color(pixels: Raster, figure: Bools) -> Iterator[Mark]:
    """A mark for each of the figure's main colours, in painting order.

    The commonest covers the whole figure. The less like that a colour is, the later it is painted.
    """
    core = ndimage.binary_erosion(figure) & (pixels[..., 3] > 127)
    few = Image.fromarray(pixels[core, :3][None]).quantize(COLORS, Image.Quantize.MAXCOVERAGE, 3)
    colors = np.reshape(few.getpalette() or [], (-1, 3)) / 255
    numbers = np.asarray(few)[0]
    commonest = colors[np.bincount(numbers).argmax()]
    order = np.linalg.norm(colors - commonest, axis=1).argsort()
    ranks = _spread_from(core, order.argsort()[numbers])
    lights = to_oklab(colors)[:, 0]
    for rank, number in enumerate(order):
        tone = np.clip((lights[number] - lights[order[0]]) / TONE_REACH, -1, 1)
        patches = _regions_above(ndimage.gaussian_filter((ranks >= rank) * 1.0, 0.7), 0.45)
        patches = shapely.simplify(patches[shapely.area(patches) > 4], 0.25)
        yield Mark("area", tone, shapely.multipolygons(patches).buffer(0), color=colors[number])


def _lightness(pixels: Raster, figure: Bools, fringe: int) -> Floats:
    """Each pixel's Oklab lightness, shifted a little by its hue so that hues are told apart.

    The ground, and so many pixels of the figure's `fringe`, take the nearest value from within.
    """
    core = ndimage.binary_erosion(figure, iterations=fringe)
    core = core if core.any() else figure
    alpha = pixels[..., 3:] / np.float32(255)
    colors = pixels[..., :3] / np.float32(255)
    holes = core & (alpha[..., 0] < 0.5)
    if holes.any():  # which show as dark or pale marks
        body = colors[core & ~holes]
        behind = np.median(body) < 0.5 if len(body) else 0  # white behind a dark figure
        colors = alpha * colors + (1 - alpha) * behind
    lab = to_oklab(colors[core])
    hues = lab[:, 1:] - lab[:, 1:].mean(axis=0)
    along = hues @ np.linalg.eigh(hues.T @ hues)[1][:, -1]
    by_hue = HUE_WEIGHT * (along - np.median(along)) * (np.sign(along @ lab[:, 0]) or 1)
    by_light = lab[:, 0] - np.median(lab[:, 0])
    # A hue may not undo a plain change of lightness, or cream whiskers would vanish on yellow fur.
    by_hue *= np.where(by_hue * by_light < 0, np.exp(-((by_light / LEAST_TONE_STEP) ** 2)), 1)
    values = _spread_from(core, lab[:, 0] + by_hue)
    return np.asarray(ndimage.gaussian_filter(values, 0.9))


def _spread_from(core: Bools, values: Any) -> Floats:
    """A picture with these `values` on the `core`. Any other pixel takes the nearest of them."""
    picture = np.zeros(core.shape)
    picture[core] = values
    nearest = ndimage.distance_transform_edt(~core, return_distances=False, return_indices=True)
    return picture[tuple(nearest)]


def _without_scribble(lights: Floats, figure: Bools) -> Floats:
    """The figure's tones, with a crayon's strokes blurred into one tone, which leaves the pen's
    darker lines."""
    is_pen = lights < np.median(lights[figure]) - PEN_CONTRAST
    weights = ndimage.gaussian_filter(~is_pen * 1.0, SCRIBBLE_BLUR) + 1e-9
    even = ndimage.gaussian_filter(~is_pen * lights, SCRIBBLE_BLUR) / weights
    return np.where(is_pen, lights, even)


def _marks(values: Floats, figure: Bools, area: float) -> Iterator[Mark]:
    """Patches of a few tones, nested from one of them out to the lightest and the darkest."""
    levels, shares = _levels(values[figure])
    # Highlights hardly show on a pale tile, so the tile's own colour goes to a light, common tone.
    base = int(shares.cumsum().searchsorted(BASE_SHARE * shares.sum()))
    for way, numbers in ((1, range(base + 1, len(levels))), (-1, range(base - 1, -1, -1))):
        for number in numbers:
            contrast = abs(levels[number] - levels[base])
            tone = way * min(contrast / TONE_REACH, 1) ** 0.8
            edge = (levels[number] + levels[number - way]) / 2
            patches = _regions_above(way * values, way * edge)
            for patch in shapely.simplify(patches, 0.2, preserve_topology=False):
                is_round = 4 * np.pi * patch.area > SPOT_ROUNDNESS * patch.length**2
                is_spot = is_round and patch.area < SPOT_AREA * area
                if patch.area > 6:
                    yield Mark(
                        "spot" if is_spot else "area",
                        tone * (1 if is_spot else AREA_TONES[way]),
                        patch.buffer(0),
                    )


def _levels(values: Floats) -> tuple[Floats, Floats]:
    """A few values that stand for all, and each one's share. Rare ones, such as an eye's, count."""
    counts, edges = np.histogram(values, 96)
    middles = (edges[1:] + edges[:-1]) / 2
    levels = middles[counts > 0]
    weights = counts[counts > 0] ** 0.7
    while len(levels) > TONES or (np.diff(levels) < LEAST_TONE_STEP).any():  # by Ward's method
        gaps = np.diff(levels)
        costs = gaps**2 / (1 / weights[:-1] + 1 / weights[1:])
        first = np.where(len(levels) > TONES, costs, gaps).argmin()
        groups = np.arange(len(levels)) - (np.arange(len(levels)) > first)
        levels = np.bincount(groups, levels * weights) / np.bincount(groups, weights)
        weights = np.bincount(groups, weights)
    nearest = abs(middles[:, None] - levels).argmin(axis=1)
    return levels, np.bincount(nearest, counts, len(levels)).astype(float)


def _cut_out(pixels: Raster, largest_only: bool) -> tuple[Raster, Bools]:
    """The picture cropped to its figure at a working size, and where the figure is."""
    image = Image.fromarray(pixels)
    small = _as_seen(image.reduce(max(1, max(image.size) // WORKING_SIDE)))
    ground = _ground(small)

    def shapes_in(pixels: Raster) -> Bools:
        shapes = _apart_from(ground, pixels)
        return shapes if largest_only else _as_one(shapes)

    largest, _ = _largest(shapes_in(small))
    rows, columns = np.nonzero(largest)
    scale = np.tile(np.divide(image.size, small.shape[1::-1]), 2)
    box = np.rint(scale * [columns.min() - 1, rows.min() - 1, columns.max() + 2, rows.max() + 2])
    left, top, right, bottom = box.clip(0, image.size * 2).astype(int).tolist()
    zoom = WORKING_SIDE / max(right - left, bottom - top)
    size = max(1, round(zoom * (right - left))), max(1, round(zoom * (bottom - top)))
    cropped = _as_seen(image.resize(size, box=(left, top, right, bottom), reducing_gap=2))
    border = ((14, 14), (14, 14))
    figure = np.pad(shapes_in(cropped), border)
    smoothed = ndimage.gaussian_filter(
        ndimage.binary_fill_holes(figure).astype("f4"), WHISKER * WORKING_SIDE
    )
    return np.pad(cropped, (*border, (0, 0)), "edge"), _largest(smoothed > 0.5)[0]


def _as_seen(image: Image.Image) -> Raster:
    """Its pixels, without the colours that lie hidden under an alpha of 0."""
    pixels = np.asarray(image)
    return pixels * (pixels[..., 3:] > 0)


def _as_one(shapes: Bools) -> Bools:
    """The parts of a stencil or the letters of a word, joined across the least gaps that do it."""
    for half_gap in HALF_GAPS:
        shapes = _joined(shapes, half_gap * np.sqrt(shapes.sum()))
        _, count = _largest(shapes)
        if count == 1:
            return shapes
    raise ValueError(
        f"motif: this picture has {count} shapes that lie far apart, and a tile holds one figure. "
        "Crop it to one of them, or draw a line that joins them"
    )


def _joined(shapes: Bools, reach: float) -> Bools:
    """The `shapes`, joined across each gap that is too narrow for a disc of radius `reach`."""
    margin = int(reach) + 2
    labels, count = ndimage.label(
        np.pad(ndimage.binary_fill_holes(shapes), margin), np.ones((3, 3))
    )
    if count < 2:
        return shapes
    is_speck = np.bincount(labels.ravel()) < SPECK * shapes.sum()
    labels[is_speck[labels]] = 0
    away, nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
    closed = ndimage.distance_transform_edt(away <= reach) > reach
    gaps, count = ndimage.label(closed & (labels == 0))
    # A gap that has only one shape round it is a notch in that shape, and stays open.
    lowest, highest, *_ = ndimage.extrema(labels[tuple(nearest)], gaps, np.arange(count + 1))
    is_between = lowest != highest
    is_between[0] = False
    return shapes | is_between[gaps][margin:-margin, margin:-margin]


def _ground(pixels: Raster) -> Any:
    """The colour round the figure, and the least difference from it that counts as figure.

    It is None for a picture with transparency, whose figure is whatever is opaque.
    """
    if has_transparency(pixels):
        return None
    border = border_of(pixels[..., :3])
    ground = np.median(border, axis=0)
    away = abs(pixels[..., :3] - ground).max(axis=2)
    distinct = away[away > LEAST_CONTRAST]
    faintest = np.quantile(distinct, 0.05) if len(distinct) else 0
    threshold = np.clip(faintest / 2, LEAST_CONTRAST, 127)
    if (abs(border - ground).max(axis=1) < threshold).mean() < PLAIN_BORDER:
        raise ValueError(
            "motif: this picture has no plain ground to tell its figure from; cut the figure out, "
            "on transparency or on one colour"
        )
    return ground, threshold


def _apart_from(ground: Any, pixels: Raster) -> Bools:
    """Which pixels are opaque and differ from the `ground`, as `_ground` gives that."""
    is_opaque = pixels[..., 3] > pixels[..., 3].max() / 2
    if ground is None:
        return np.asarray(is_opaque)
    difference = abs(pixels[..., :3] - ground[0]).max(axis=2)
    return is_opaque & (difference > ground[1])


def _largest(mask: Bools) -> tuple[Bools, int]:
    """The largest shape with its holes filled, and the number of shapes that are no mere specks."""
    labels, count = ndimage.label(ndimage.binary_fill_holes(mask), np.ones((3, 3)))
    if not count:
        raise ValueError("motif: the silhouette is empty, or its lines are too thin to be a shape")
    areas = np.bincount(labels.ravel())[1:]
    return labels == areas.argmax() + 1, int((areas > NOTICEABLE * areas.max()).sum())


def _regions_above(values: Any, level: float) -> Any:
    """Where a picture's `values` exceed a `level`, as Shapely polygons in pixels with y up."""
    from contourpy import contour_generator

    filled: Any = contour_generator(z=values[::-1], fill_type="OuterOffset").filled(level, np.inf)
    rings = (np.split(some, starts[1:-1]) for some, starts in zip(*filled, strict=True))
    return np.array([shapely.Polygon(rim, holes) for rim, *holes in rings], object)
