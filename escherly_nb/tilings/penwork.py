"""What a draughtsman would add to a picture's flat tones: shade, hatching, lines and eyes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from scipy import ndimage
from shapely.affinity import translate

from ..engine.geometry.functions import as_pairs
from .motifs import Mark
from .outlines import blurred, even_curve, normals_of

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
