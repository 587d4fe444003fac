"""Two animals that leave their pattern row by row, after Escher's *Sky and Water I* (1938).

The middle rows are tiles. Upward, the dark animal relaxes into its true outline, and the pale one
becomes its ground. Downward it is the other way round. Points are complex numbers.
"""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ..engine.arrays import Floats, Points
from ..engine.cache import cached
from ..engine.color.spaces import hex_color
from ..engine.forms.drawing import Blank, Cuts, Drawing, Polygons, Scores, Strokes
from ..engine.geometry.functions import as_pairs
from ..engine.geometry.outlines import corners_of
from ..engine.geometry.shapes import polygons_in, to_outlines
from ..engine.read.sizes import Extent
from .coats import Paints
from .dressing import Motifs, Pose, cut_to, marks_on, poses_in
from .motifs import Mark, Motif
from .outlines import as_complex, bent, largest_of, points_of
from .pattern import PEN_WIDTH, line_layers, lines_in
from .tile import Tile

WIDE = 1.7
"""The proportions of a fade across the picture, as in *Day and Night*."""
USUAL_COUNT = {"down": 20, "across": 34}
"""The longest row's length, times the number of each animal's rows."""
OVERRUN = 1.3
"""In a fade across, the middle columns are about so many times as tall as the picture."""
FREE_SIZE = 0.96
"""A free animal's size, as a share of its tile's."""
WIDEST = 1.1
"""A free animal is no wider than so many steps along its row."""
DUSK_LINES = 16
"""Beside the animals, so many lines thicken from the one ground into the other."""
DUSK_WIDTH = 0.2
"""The width of the band of dusk lines, where the frame's shorter side is 2."""
ELBOW_ROOM = 1.1
"""Free animals in a row lie at least so many times their width apart."""
ROW_ROOM = 0.14
"""Rows of free animals lie this share of a step further apart than rows of tiles."""
GHOST_DETAIL = 0.5
"""The strength of an animal's marks in its first row as the other's ground."""
TILE_DETAIL = 0.75
"""The strength of the marks in the middle rows. It grows to 1 as the animal goes free."""
MARGIN = 1.07
"""The picture's size, as a multiple of that of all the animals."""


class Row(NamedTuple):
    """A row of copies of one animal."""

    animal: int
    freedom: float
    """From 0 for a tile to 1 for the true figure. Below 0, it is part of the other's ground."""
    body: Any
    """Shapely's polygon."""
    marks: list[Mark]
    shifts: Points
    """The places where its copies go."""


def _levelled(tile: Tile, way: complex) -> tuple[Tile, complex, complex]:
    """The tile, turned and sheared so that its rows lie across the `way`, evenly staggered.

    Returns that tile, the step along a row, and the step to the next row of the same animal.
    """
    a, b, c, d = tile.points[tile.cut.corners[:4]] * 1j / way  # now the way is up
    diagonals = c - a, d - b
    along, onward = sorted(diagonals, key=lambda step: abs(step.imag) / abs(step))
    along *= np.sign(along.real)
    width = abs(along)
    stagger = onward / along
    stagger *= np.sign(stagger.imag)
    shear = (round(2 * stagger.real) / 2 - stagger.real) / stagger.imag
    points = tile.animals * 1j / way * width / along
    points += shear * points.imag
    onward = width * complex(round(2 * stagger.real) % 2 / 2, stagger.imag)
    return tile.reshaped(points * way / 1j), width * way / 1j, onward * way / 1j


@cached
def rows_of(tile: Tile, motifs: Motifs, unpulled: Tile, fade: str, across: Any) -> list[Row]:
    """The rows of a fade. They shorten toward both ends, from about so many animals `across`."""
    way = way_of(fade, motifs[0])
    tile, along, onward = _levelled(tile, way)
    depth = (onward / way).real
    proportion = 2 * depth / abs(along) / (1 if fade == "down" else WIDE / OVERRUN)
    longest = round(across or np.sqrt(USUAL_COUNT[fade] * proportion))
    count = max(4, round(longest / proportion))
    lengths = np.rint(np.linspace(longest, 1, count)).astype(int)
    is_staggered = abs((onward / along).real) > 0.25
    if (lengths[0] - lengths[1]) % 2 != is_staggered:  # the first two rows still interlock
        lengths[0] += 1

    # Each animal's first row lies next to the horizon, on the side where it goes free.
    middles = points_of(shapely.centroid(tile.bodies))
    firsts = middles - [0, onward * np.ceil(((middles[1] - middles[0]) / way).real / depth)]
    heights = (firsts / way).real - (firsts / way).real.mean()
    offset = (((firsts[1] - firsts[0]) / along).real + 0.5) % 1 - 0.5

    rows = []
    for animal, side in enumerate((1, -1)):
        pose = poses_in(tile, motifs, unpulled)[animal]
        upright = 1j * np.sign(as_complex(unpulled.placings[animal][:2, 1])).conj()
        size = min(FREE_SIZE, WIDEST / np.ptp((pose.cage * upright / along).real))
        for number in range(-1, count):
            freedom = number / (count - 1)
            if freedom > 0:
                body, marks = _freed(pose, freedom, complex(size * upright))
            else:
                body = tile.bodies[animal]
                marks = marks_on(tile, motifs, unpulled)[animal]
            free = max(freedom, 0)
            width = np.ptp((points_of(body) / along).real)
            crowding = max(0, ELBOW_ROOM * width - 1) if number > 1 else 0
            spacing = 1 + np.sqrt(free) * crowding
            length = lengths[abs(number)]
            off_center = side * offset / 2 * (1 - free)  # the last row stands in the middle
            columns = spacing * (np.arange(length) - (length - 1) / 2) - off_center
            steps_out = number + ROW_ROOM * max(0, number - 1)
            places = columns * along + way * (heights[animal] + side * steps_out * depth)
            rows.append(Row(animal, freedom, body, marks, places - middles[animal]))
    return sorted(rows, key=lambda row: row.freedom)


def way_of(fade: str, motif: Motif) -> complex:
    """The way in which the dark animal goes free: up, or the way that it faces."""
    if fade == "down":
        return 1j
    return 1 if motif.face.real > 0 else -1


def _freed(pose: Pose, freedom: float, turn: complex) -> tuple[Any, list[Mark]]:
    """An animal's body and marks, a share `freedom` of the way from its tile to its true figure.

    turn: the complex factor that stands the true figure upright, at its size.
    """
    true = turn * pose.cage
    true += (pose.moved - true).mean()
    pose = pose._replace(moved=pose.moved + freedom * (true - pose.moved))
    body = largest_of(pose.silhouette())
    return body | pose.hairs(), cut_to(body, pose.marks())


def shapes_in(rows: list[Row]) -> Any:
    """Every animal's polygon, in a view that runs from −1 to 1."""
    shapes = [bent(row.body, shift.__add__) for row in rows for shift in row.shifts]
    reach = MARGIN * abs(shapely.total_bounds(shapes)).max()
    return shapely.transform(shapes, lambda points: points / reach)


def faded(
    rows: list[Row], paints: Paints, way: complex, half_size: Extent, paper: str | None
) -> Drawing:
    """The fade as a drawing, in a frame of this `half_size`.

    paper: the colour on which to draw it as line art. With None, it is painted in full.
    """
    corners = [corners_of(row.body.bounds) + as_pairs(row.shifts)[:, None] for row in rows]
    reach = MARGIN * abs(np.concatenate(corners)).max(axis=(0, 1))
    scales = np.divide(half_size, reach)
    scale = scales[0] if way.real else scales.min()  # columns run off the top and the bottom
    width, height = half_size
    dark, pale = (paints.body_color(row.animal, row.marks) for row in rows[:2])
    layers: list[Polygons | Strokes] = []
    for row in rows:
        layers += (
            _lines(row, paints, paper, PEN_WIDTH / scale) if paper else [_painted(row, paints)]
        )
    layers = list(Drawing(layers).scaled(scale).layers)
    if not paper:
        layers.insert(0, Polygons(_night(way, half_size), dark, seal=0))
    return Drawing(layers, paper or hex_color(pale), (-width, -height, width, height))


def _lines(row: Row, paints: Paints, paper: str, pen: float) -> list[Polygons | Strokes]:
    """A row as line art. An animal that is the other's ground is outlined as lightly as a mark."""
    layers = line_layers(*paints.line_art(row.body, row.marks), paints.engraving_color, pen / 2)
    edges, _ = lines_in(np.array([row.body.boundary]))
    if row.freedom >= 0:
        outline = Cuts(edges, paints.ramps[0, 3], pen)
        layers = [Blank(_outlines_of(row.body), paper, seal=0), *layers, outline]
    elif paints.detail:
        layers.append(Scores(edges, paints.engraving_color, pen / 2))
    one = Drawing(layers)
    return [layer for x, y in as_pairs(row.shifts) for layer in one.moved(x, y).layers]


def _painted(row: Row, paints: Paints) -> Polygons:
    detail = GHOST_DETAIL if row.freedom < 0 else TILE_DETAIL + row.freedom * (1 - TILE_DETAIL)
    marks = [mark for mark in row.marks if mark.kind != "spare"]
    coat = paints.coat(row.animal, row.body, marks, detail)
    bodies = _outlines_of(row.body)
    colors = np.vstack([np.tile(coat.color, (len(bodies), 1)), coat.colors])
    one = [*bodies, *to_outlines(coat.marks)]
    outlines = [outline + shift for shift in as_pairs(row.shifts) for outline in one]
    return Polygons(outlines, np.tile(colors, (len(row.shifts), 1)), seal=0)


def _outlines_of(body: Any) -> list[Floats]:
    return to_outlines(polygons_in(np.array([body]))[0])


def _night(way: complex, half_size: Extent) -> Floats:
    """The bands of the dark ground. The first is half of the frame, and the last a hairline."""
    depth, breadth = half_size if way.real else half_size[::-1]
    shares = np.linspace(1, 0, DUSK_LINES, endpoint=False)
    starts = DUSK_WIDTH * (0.5 - shares)
    ends = starts + shares * DUSK_WIDTH / DUSK_LINES
    starts[0] = -depth
    sides = 1j * breadth * np.array([-1, -1, 1, 1])
    return as_pairs(way * (np.column_stack([starts, ends, ends, starts]) + sides))
