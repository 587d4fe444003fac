"""From a picture to a motif: the pen marks that are added to it, and then finding its figure."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage
from shapely.affinity import translate

from ..engine.arrays import Bools, Floats, Raster
from ..engine.color.spaces import to_oklab
from ..engine.geometry.functions import as_pairs
from .motifs import Mark, Motif
from .outlines import blurred, even_curve, largest_of, normals_of
from .sheets import border_of, cut_from_paper, has_transparency

# What a draughtsman would add to a picture's flat tones: shade, hatching, lines and eyes.

CONTOUR_TONE = -0.7
CONTOUR_WIDTH = 0.007
CONTOURED_AREA = 0.012
"""A patch under this share of the figure gets no line round it."""
CONTOURED_TONE = 0.17
"""Nor does a patch that is fainter than this."""
ROUGH_PIXELS = 1.5
"""How far an edge may be simplified for the choice of where to draw, which makes that quick."""
SHADE_TONE = -0.2
LIGHT_TONE = 0.16
EYE_TONE = -0.85
LEAST_EYE = 0.034
"""The least radius of an eye, where the figure's area is 1."""
MOST_EYES = 2
BUSY_MARKS = 40
"""A picture with so many marks is busy, as a photograph's grain is."""
SPECK_AREA = 0.002
"""In a busy picture, a spot under this share of the figure is no eye."""
HATCH_SPACING = 0.036
HATCH_WIDTH = 0.019
HATCH_LENGTH = 0.2
HATCH_TONE = -0.55
LEAST_HATCH = 0.035
"""The shortest stroke."""
HATCH_SHARE = 0.42
"""The most of a limb's width that a stroke crosses."""
HATCH_FAN = 0.6
"""The most of a bend's radius that a stroke crosses."""
SHADOW_SIDE = 0.35 - 0.94j
"""Which way the darkest rim faces."""
HATCH_BEND = 0.4
"""How far a stroke curves, in radians."""
OUTLINED_SHARE = 0.85
"""A dark patch along this share of the rim is the picture's own outline."""
OUTLINE_TONE = -0.4
"""A patch that is the picture's own outline is at least this dark."""
LIGHTENING = 0.2
"""How much paler the tones of a picture with its own outline become."""
SOLID_WIDTH = 1.5
"""Where that outline is so many times its usual width, it is a solid part, such as a body."""
SOLID_TONE = -0.92


def drawn_over(marks: list[Mark], shape: Any) -> list[Mark]:
    """The `marks` in a `shape` of pixels, with these additions under and over them."""
    within = _within_own_outline(marks, shape)
    if within is None:
        inked = [*_modelling(shape), *marks, *_contours(marks, shape), _hatching(shape)]
    else:
        paler = _lightened(marks, shape)
        inked = [*paler, *_contours(paler[1:], shape), _solid_parts(shape, within)]
    return [*inked, *_eyes(marks, shape)]


def _within_own_outline(marks: list[Mark], shape: Any) -> Any:
    """What a dark line round the picture encloses, as in clip art; or None, if it has none."""
    rim = shape.buffer(-0.008 * np.sqrt(shape.area)).boundary
    for mark in reversed(marks):
        is_dark = mark.kind == "area" and mark.tone < OUTLINE_TONE
        if is_dark and (mark.shape & rim).length > OUTLINED_SHARE * rim.length:
            within = shape - mark.shape
            return None if within.is_empty else within
    return None


def _lightened(marks: list[Mark], shape: Any) -> list[Mark]:
    """The marks with paler patches, since a picture's own outline would merge with its tile's
    line."""
    return [
        mark._replace(tone=LIGHTENING + 0.9 * mark.tone) if mark.kind == "area" else mark
        for mark in [Mark("area", 0, shape.buffer(9)), *marks]
    ]


def _solid_parts(shape: Any, within: Any) -> Mark:
    """Where a picture's own outline is too wide to be a line, as at a butterfly's body."""
    on_outline = shapely.points(as_pairs(even_curve(shape)[::8]))
    width = np.median(shapely.distance(on_outline, within))
    radius = SOLID_WIDTH * width / 2
    cores = shapely.get_parts((shape - within).buffer(-radius))
    cores = shapely.union_all(cores[shapely.minimum_bounding_radius(cores) > 2 * radius])
    return Mark("area", SOLID_TONE, cores.buffer(5.3 * radius).buffer(-4 * radius))


def _hatching(shape: Any) -> Mark:
    """A wood engraver's strokes, which curve in from the rim, furthest on its shadow side."""
    size = np.sqrt(shape.area)
    rim = even_curve(shape.buffer(0.01 * size))
    step = shape.length / size / len(rim)
    stride = max(1, round(HATCH_SPACING / step))
    starts = rim[::stride]
    inward = -normals_of(blurred(rim, 0.05 / step))[::stride]
    depths = np.linspace(0.025, HATCH_LENGTH / HATCH_SHARE, 40)
    rays = starts[:, None] + size * inward[:, None] * depths
    is_inside = shapely.contains_xy(shape, rays.real, rays.imag)
    room = depths[np.cumprod(is_inside[:, :-1], axis=1).sum(axis=1)]
    fanning = abs(np.angle(np.roll(inward, -1) / np.roll(inward, 1))) / (2 * stride * step)
    lengths = np.minimum(HATCH_SHARE * room, HATCH_FAN / (fanning + 1e-6))
    darkness = -(inward * np.conj(SHADOW_SIDE)).real
    lengths = darkness * blurred(ndimage.minimum_filter1d(lengths, 3, mode="wrap"), 1).real
    along = np.linspace(0, 1, 4)
    middles = lengths[:, None] * along * np.exp(1j * HATCH_BEND * along)
    halves = 0.5j * HATCH_WIDTH * (1 - along)
    wedges = np.hstack([middles - halves, (middles + halves)[:, -2::-1]])
    strokes = (starts[:, None] + size * inward[:, None] * wedges)[lengths > LEAST_HATCH]
    return Mark("shading", HATCH_TONE, shapely.multipolygons(as_pairs(strokes)).buffer(0))


def _modelling(shape: Any) -> Iterator[Mark]:
    """Shade under the figure and light along its back, which make a flat picture look round."""
    size = np.sqrt(shape.area)
    lit = translate(shape, -0.02 * size, 0.06 * size).buffer(0.02 * size).buffer(-0.02 * size)
    yield Mark("shading", SHADE_TONE, shape.buffer(0.02 * size) - lit.buffer(0.012 * size))
    core = shape.buffer(-0.15 * size).buffer(0.2 * size).buffer(-0.11 * size)
    gleams = shapely.get_parts(core - translate(core, 0.02 * size, -0.05 * size))
    yield Mark(
        "shading", LIGHT_TONE, shapely.union_all(gleams[shapely.area(gleams) > 0.006 * shape.area])
    )


def _contours(marks: list[Mark], shape: Any) -> Iterator[Mark]:
    """A fine line round each large patch, as a draughtsman would give it. Nested ones share one."""
    width = CONTOUR_WIDTH * np.sqrt(shape.area)
    drawn = shape.exterior.buffer(2.5)
    for mark in (mark for mark in marks if mark.kind == "area" and abs(mark.tone) > CONTOURED_TONE):
        if (mark.shape & shape).area > CONTOURED_AREA * shape.area:
            edge = mark.shape.boundary.simplify(ROUGH_PIXELS, preserve_topology=False) & shape
            line = edge - drawn
            if line.length > 0.5 * edge.length:
                drawn |= line.buffer(5, quad_segs=1)
                line = mark.shape.boundary & line.buffer(7, quad_segs=1)  # out to the rim again
                yield Mark("area", CONTOUR_TONE, line.buffer(width / 2, quad_segs=2))


def _eyes(marks: list[Mark], shape: Any) -> Iterator[Mark]:
    """One or two dark spots are taken for eyes, and get a white, so that they show."""
    dark = [mark.shape for mark in marks if mark.kind == "spot" and mark.tone < EYE_TONE]
    eyes = [eye for eye in shapely.get_parts(shapely.union_all(dark)) if shape.contains(eye)]
    eyes = [eye for eye in eyes if len(marks) < BUSY_MARKS or eye.area > SPECK_AREA * shape.area]
    eyes = [eye for eye in eyes if eye.area > 0.4 * max(other.area for other in eyes)]
    for eye in eyes if len(eyes) <= MOST_EYES else ():
        radius = max(np.sqrt(eye.area / np.pi), LEAST_EYE * np.sqrt(shape.area))
        for tone, share in (-1, 1.3), (1, 1.15), (-1, 0.8):
            yield Mark("spot", tone, eye.centroid.buffer(share * radius))
        yield Mark(
            "spot", 1, translate(eye.centroid, -0.3 * radius, 0.3 * radius).buffer(0.25 * radius)
        )


# The figure in a cut-out picture or a silhouette, as a motif with a few flat tones.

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
