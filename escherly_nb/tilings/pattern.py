"""A pattern of tiles: what a geometry must give, and then the pattern's outlines and pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from ..engine.arrays import Floats, Ints, Points, Raster
from ..engine.cache import cached
from ..engine.color.spaces import to_linear, to_srgb
from ..engine.forms.drawing import Drawing, Polygons, Strokes
from ..engine.forms.scene import Draw, Glsl, Pass, Scene, Texture, premultiplied, table_texture
from ..engine.geometry.functions import as_pairs, smoothstep
from ..engine.geometry.outlines import bounds_around
from ..engine.geometry.shapes import Shapes, polygons_in, to_outlines
from ..engine.read.sizes import Extent, Size
from .fitting import steps_of
from .symmetries import MOST_COLORS
from .tile import Tile, bent, bent_points, motion

# What every geometry gives: copies of the tile in the view, and a map of one cell for the shader.
#
# The view runs from −1 to 1 along its shorter side, with y up.

SMALLEST = 0.004
"""Tiles are listed until they are this small in the view."""


class Copies(NamedTuple):
    """Tiles are placed on a chart, where each is a bounded polygon.

    The chart is the view itself, except between two poles, where one tile holds infinity.
    """

    place: Callable[[Points, Ints], Points]
    """From (N,) points of the tile and the numbers of M copies, to (M, N) points of the chart."""
    colors: Ints
    to_view: Callable[[Points], Points] = np.asarray
    """From points of the chart."""
    unseen: Any = None
    """Shapely's polygon round the point of the chart that goes to infinity, if there is one."""

    def seen(self, shapes: Shapes) -> Shapes:
        """Shapely's `shapes` of the chart, in the view and without what is `unseen`."""
        if self.unseen is None:
            return shapes
        shapes = shapes.copy()
        cut = shapely.intersects(self.unseen, shapes)
        shapes[cut] = shapely.make_valid(shapes[cut]) - self.unseen
        shapes = bent(shapes, self.to_view)
        # Where the unseen part made a hole, that hole is now the rim.
        shapes[cut] = shapely.make_valid(shapes[cut])
        return np.asarray(shapes)


class Cell(NamedTuple):
    """The unit square into which the shader folds every point."""

    parts: Sequence[Points]
    """The outlines of the tiles that lie on it."""
    to_tile: Floats
    """(parts, 3, 3): from the cell to the tile's own place."""
    colors: Ints
    tile_scale: float
    """A unit of the view on the tile, before any magnification."""
    constants: Mapping[str, int]
    uniforms: Mapping[str, Any]
    textures: Mapping[str, Texture]


class Geometry(Protocol):
    @property
    def color_count(self) -> int: ...

    def copies(self, half_size: Extent, turns: float) -> Copies:
        """At least those within `half_size` of the middle, after so many `turns` of its loop."""

    def cell(self) -> Cell: ...


# A tile with its marks and colours, laid out: as outlines, as a drawing and as a scene.

LEAST_MARKED = 0.02
"""In a drawing, smaller tiles in the view have no marks."""
FAINT = 0.22
"""A pen leaves out marks with no more than this share of the boldest tone, which are shading."""
TOLERANCE = 0.0002
"""How far a drawing's outlines may stray in the view."""
LEAST_AREA = 1.5e-6
"""The area of a drawing's smallest mark."""
WIDTH_STEP = 0.002
"""A line that widens is drawn as several strokes, whose widths differ by about this much."""
PEN_WIDTH = 0.004
PLAIN_UNTIL = -0.8
"""Where a metamorphosis begins, across the view."""
WHOLE_FROM = 0.45
"""Where it ends."""
ART_SIDES = (256, 4096)
OWNERS_SIDE = 1024


class Shown(NamedTuple):
    """The tiles in view."""

    copies: Copies
    rows: Ints
    outlines: Points
    """(M, N), on the chart."""
    shapes: Shapes
    """In the view."""
    grown: Floats
    """For each, how far it has turned from a polygon into its animal."""


@dataclass(frozen=True, eq=False)
class Pattern:
    tile: Tile
    marks: Shapes
    tones: Floats
    layout: Geometry
    ramps: Floats
    """(colours, 4, 3): each one's highlight, itself, its shade and the ink."""
    line_width: float

    @property
    def colors(self) -> Floats:
        return self.ramps[:, 1]

    @property
    def ink(self) -> Floats:
        return self.ramps[0, 3, :]

    def _toned(self, numbers: Ints, tones: Floats) -> Floats:
        """As in tilings/tiling.frag."""
        light, base, shade, ink = self.ramps[numbers].swapaxes(0, 1)
        lighter, darker, darkest = (
            share[:, None].clip(0, 1) for share in (tones, -2 * tones, -2 * tones - 1)
        )
        return base + lighter * (light - base) + darker * (shade - base) + darkest * (ink - shade)

    @cached_property
    def mean(self) -> Floats:
        """The colour that very small tiles melt into."""
        red, green, blue, _ = self._art(64).reshape(-1, 4).T / 255
        tones = (green - red)[blue > 0.15]
        numbers = np.arange(len(self.colors)).repeat(len(tones))
        toned = self._toned(numbers, np.resize(tones, len(numbers)))
        return to_srgb(to_linear(toned).mean(axis=0))

    def shown(self, half_size: Extent, turns: float, grown: float | None) -> Shown:
        """With every tile `grown` so far; or with None, more and more from left to right."""
        copies = self.layout.copies(half_size, turns)
        rows = np.arange(len(copies.colors))
        outlines = copies.place(self.tile.points, rows)
        shares: Floats = np.ones(outlines.shape)
        if grown != 1:
            plain = np.array([self.tile.cut.straightened(one) for one in outlines])
            across = copies.to_view(plain).real / half_size[0]
            shares = (
                smoothstep(PLAIN_UNTIL, WHOLE_FROM, across) if grown is None else grown * shares
            )
            outlines = plain + shares * (outlines - plain)
        shapes = copies.seen(shapely.polygons(as_pairs(outlines)))
        near = shapely.intersects(shapely.box(*np.negative(half_size), *half_size), shapes)
        return Shown(copies, rows[near], outlines[near], shapes[near], shares[near].mean(axis=1))

    def _widths(self, shown: Shown) -> Floats:
        """(M, N): of the line along each step of each outline, which is magnified with the tile."""
        placed = shown.copies.to_view(shown.copies.place(self.tile.points, shown.rows))
        scales = abs(np.roll(placed, -1, axis=1) - placed) / abs(steps_of(self.tile.points))
        return self.line_width * scales

    def _edges(self, shown: Shown, widths: Floats) -> Strokes:
        """Each side that two tiles share, once, with these `widths` along its steps."""
        cut = self.tile.cut
        steps = np.stack([shown.outlines, np.roll(shown.outlines, -1, axis=1)], axis=2)
        middles: Any = np.add.reduceat(steps.mean(axis=2), cut.corners, axis=1) / cut.lengths
        twins = KDTree(as_pairs(middles.ravel())).query_pairs(1e-6, output_type="ndarray")[:, 1]
        is_first = np.ones(middles.shape, bool)
        is_first.flat[twins] = False
        drawn = is_first.repeat(cut.lengths, axis=1)
        begins_stroke = np.diff(np.rint(widths / WIDTH_STEP), prepend=0) != 0
        begins_stroke[:, cut.corners] = True
        stroke = begins_stroke[drawn].cumsum() - 1
        mean_widths = np.bincount(stroke, widths[drawn]) / np.bincount(stroke)
        lines = shapely.linestrings(as_pairs(steps[drawn].ravel()), indices=stroke.repeat(2))
        points, owner = _lines_in(_simplified(shown.copies.seen(lines)))
        return Strokes(points, self.ink, mean_widths[owner])

    def _marks_on(self, shown: Shown, marks: Shapes) -> tuple[Shapes, Ints, Ints]:
        """The `marks` on every tile that is large enough; and each one's tile and mark."""
        large = (shapely.area(shown.shapes) > LEAST_MARKED**2) & (shown.grown > 0.3)
        tiles = np.flatnonzero(large)
        marks = shapely.segmentize(marks, 0.05)
        points = bent_points(marks, lambda points: shown.copies.place(points, shown.rows[tiles]))
        placed = shapely.set_coordinates(np.tile(marks, len(tiles)), points)
        tile = tiles.repeat(len(marks))
        mark = np.tile(np.arange(len(marks)), len(tiles))
        placed = _simplified(shown.copies.seen(placed))
        partly = shown.grown[tile] < 1
        if partly.any():
            rims = shapely.buffer(shown.shapes, 0)
            placed[partly] = shapely.intersection(
                shapely.make_valid(placed[partly]), rims[tile[partly]]
            )
        return placed, tile, mark

    def filled(self, shown: Shown) -> list[Polygons | Strokes]:
        numbers = shown.copies.colors[shown.rows]
        parts, tile = polygons_in(_simplified(shown.shapes))
        layers = [Polygons(to_outlines(parts), self.colors[numbers[tile]], seal=0)]
        if len(self.marks):
            placed, tile, mark = self._marks_on(shown, self.marks)
            parts, owner = polygons_in(placed, LEAST_AREA)
            tones = self.tones[mark[owner]] * smoothstep(0.3, 0.95, shown.grown[tile[owner]])
            colors = self._toned(numbers[tile[owner]], tones)
            layers.append(Polygons(to_outlines(parts), colors, seal=0))
        return [*layers, self._edges(shown, self._widths(shown))]

    def lined(self, shown: Shown) -> list[Polygons | Strokes]:
        """For a pen or a laser: the edges in ink, and the marks' outlines in another colour."""
        layers: list[Polygons | Strokes] = [
            self._edges(shown, np.full(shown.outlines.shape, PEN_WIDTH))
        ]
        inner = shapely.polygons(self.tile.outline).buffer(-0.012)
        bold = self.marks[abs(self.tones) > FAINT * abs(self.tones).max(initial=0)]
        lines = shapely.get_parts(shapely.line_merge(shapely.boundary(bold) & inner))
        lines = lines[shapely.length(lines) > 0.02]
        if len(lines):
            strokes, _ = _lines_in(self._marks_on(shown, lines)[0])
            layers.insert(0, Strokes(strokes, self.colors[0], PEN_WIDTH))
        return layers

    @cached_property
    def _art_box(self) -> tuple[complex, float]:
        """The bottom left and the side of a square round the tile."""
        left, bottom, right, top = bounds_around(self.tile.outline, 0.06)
        side = max(right - left, top - bottom)
        return complex(left + right - side, bottom + top - side) / 2, side

    def _art(self, side: int) -> Raster:
        """The tile in blue, with its ink in red and its highlights in green."""
        from ..engine.plotting import rasterize_drawing

        corner, width = self._art_box
        rim = np.append(self.tile.outline, self.tile.outline[:1], axis=0)
        weights = np.column_stack([-self.tones, self.tones, np.ones(len(self.tones))]).clip(0)
        layers: list[Any] = [Polygons([rim], "blue", seal=0)]
        layers += [Polygons(to_outlines(self.marks), weights, seal=0)] if len(self.marks) else []
        layers.append(Strokes([rim], "red", self.line_width))
        box = corner.real, corner.imag, corner.real + width, corner.imag + width
        return rasterize_drawing(Drawing(layers, "black", box), (side, side))

    def scene(self, size: Size, period: float, background: str, stretched: bool) -> Scene:
        cell = self.layout.cell()
        corner, width = self._art_box
        is_plane = cell.constants["GEOMETRY"] == 0
        pixels = min(size) / 2 * width / cell.tile_scale  # across the art, where it is plain
        wanted = pixels * (1.2 if is_plane else 1.5)
        side = int(np.clip(2 ** np.ceil(np.log2(wanted)), *ART_SIDES))
        owners = _owners_map(self.layout, OWNERS_SIDE * (2 if side > 2048 else 1))
        to_art = (motion(1 / width, -corner / width) @ cell.to_tile)[:, :2].reshape(-1, 6)
        textures = {
            **cell.textures,
            "owners": Texture(owners),
            "copies": table_texture(np.column_stack([to_art, cell.colors, cell.colors]).ravel()),
            "art": Texture(self._art(side) & np.array([255, 255, 0, 0], np.uint8), mipmaps=True),
        }
        uniforms = {
            **{"ramps": np.resize(self.ramps[:, :3], (3 * MOST_COLORS, 3)), "mean": self.mean},
            **{"ink": self.ink, "background": premultiplied(background)},
            **{"period": period, "art_scale": cell.tile_scale / width, "stretched": stretched},
            **cell.uniforms,
        }
        is_coarse = is_plane and pixels * self.line_width / width > 1.5  # so lines hide the joins
        shader = Glsl.bundled("tilings/tiling.frag").defining(
            **cell.constants, SAMPLES=1 if is_coarse else 4
        )
        passes = [Pass("picture", [Draw(shader)])]
        return Scene(passes, uniforms, textures, any_shape=not stretched, pans=True)


@cached
def _owners_map(layout: Any, side: int) -> Raster:
    """Which of its parts covers each place in a `layout`'s cell, as the four bytes of a pixel."""
    owners = Image.new("I;16", (side, side))
    pen = ImageDraw.Draw(owners)
    rims = [(as_pairs(part) * side).ravel().tolist() for part in layout.cell().parts]
    for number, rim in enumerate(rims):  # so that a point just outside them all has its nearest
        pen.line(rim + rim[:2], number, width=7, joint="curve")
    for number, rim in enumerate(rims):
        pen.polygon(rim, number)
    return np.ascontiguousarray(np.asarray(owners, "<u4")[::-1, :, None]).view(np.uint8)


def _simplified(shapes: Shapes) -> Shapes:
    return shapely.simplify(shapes, TOLERANCE, preserve_topology=False)


def _lines_in(shapes: Shapes) -> tuple[list[Floats], Ints]:
    """The points of every single line, and which of the `shapes` it is from."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    kept = shapely.length(parts) > 0
    return list(map(shapely.get_coordinates, parts[kept])), owners[kept]
