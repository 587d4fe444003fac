"""A pattern of tiles: what a geometry must give, and then the pattern's outlines and pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
import shapely
from PIL import Image, ImageDraw

from ..engine.arrays import Floats, Ints, Points, Raster
from ..engine.cache import CACHE, cached
from ..engine.color.spaces import to_linear, to_srgb
from ..engine.forms.drawing import Cuts, Drawing, Polygons, ScoredAreas, Scores, Strokes, Wash
from ..engine.forms.scene import Draw, Glsl, Pass, Scene, Texture, premultiplied, table_texture
from ..engine.geometry.functions import as_pairs, smoothstep
from ..engine.geometry.outlines import bounds_around
from ..engine.geometry.shapes import Shapes, polygons_in, to_outlines
from ..engine.read.sizes import Extent, Size
from .coats import CLEAR_OF_EDGE, OWN_COLORS, Coat, Paints, shapes_of
from .fitting import steps_of
from .motifs import Mark
from .outlines import as_polygons, bent, bent_points, is_first_there, points_of
from .symmetries import MOST_COLORS
from .tile import Tile

# What every geometry gives: copies of the tile in the view, and a map of one cell for the shader.
#
# The view runs from −1 to 1 along its shorter side, with y up.

SMALLEST = 0.004
"""Tiles are listed until they are this small in the view."""
PLANE, SPIRAL, DISC = range(3)
"""The shader's numbers for the geometries."""


class Copies(NamedTuple):
    """Tiles are placed on a chart, where each is a bounded polygon.

    The chart is the view itself, except between two poles, where one tile holds infinity.
    """

    place: Callable[[Points, Ints], Points]
    """A function from (N,) points of the tile and the numbers of M copies, to (M, N) points of
    the chart."""
    colors: Ints
    to_view: Callable[[Points], Points] = np.asarray
    """A function from points of the chart to points of the view."""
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
    """(parts, 6): for the shader's function `on_tile`, the map from the cell to the bent tile."""
    colors: Ints
    tile_scale: float
    """The length on the bent tile of one unit of the view, where nothing is magnified."""
    constants: Mapping[str, int]
    uniforms: Mapping[str, Any]
    textures: Mapping[str, Texture]


class Geometry(Protocol):
    """A way to lay out copies of a tile: in the plane, in a spiral or in the disc."""

    @property
    def color_count(self) -> int: ...

    def bent(self, points: Points) -> Points:
        """Points of the flat tile, on the bent tile: the shape of which all tiles are copies."""

    def step_lengths(self, outline: Points) -> Floats:
        """The length of each step of a flat `outline` once it is bent, as this geometry measures.

        The unit is that of the flat tile, so the two tiles have the same area.
        """

    def copies(self, half_size: Extent, turns: float) -> Copies:
        """At least the copies within `half_size` of the middle, after so many `turns` of the
        loop."""

    def cell(self) -> Cell: ...


# A tile with its marks and colours, laid out: as outlines, as a drawing and as a scene.

LEAST_MARKED = 0.02
"""In a drawing, smaller tiles in the view have no marks."""
TOLERANCE = 0.0002
"""How far a drawing's outlines may stray in the view."""
LEAST_AREA = 1.5e-6
"""The area of a drawing's smallest mark."""
WIDTH_STEP = 0.002
"""A line that widens is drawn as several strokes, whose widths differ by about this much."""
USUAL_LINE_WIDTH = 0.018
PEN_WIDTH = 0.004
LEAST_SPARE = 2e-4
"""A pen leaves bare any smaller part of a tile that its animal does not fill."""
PLAIN_UNTIL = -0.8
"""Where a metamorphosis begins, across the view."""
WHOLE_FROM = 0.45
"""Where a metamorphosis ends, across the view."""
ART_SIDES = (256, 4096)
"""The least and the greatest side of the art, which is the shader's picture of one tile."""
ART_STEP = 0.02
"""The longest straight step in the art's outlines, so that they curve when they are bent."""
WIDTH_GRADES = 40
"""The number of widths that the art's line can have."""
WIDEST_ART = 8192
"""The greatest width of a row of such pictures, one for each colour."""
OWNERS_SIDE = 1024
"""The side of the map that tells the shader which tile covers each place in a cell."""
Layers = list[Polygons | Strokes]


class Shown(NamedTuple):
    """The tiles in view."""

    copies: Copies
    rows: Ints
    """The numbers of those `copies` that are in view."""
    outlines: Points
    """(M, N): the tiles' outlines, on the chart."""
    shapes: Shapes
    """(M, animals): the animals' polygons, in the view."""
    grown: Floats
    """How far each tile has turned from a polygon into its animal."""


@dataclass(frozen=True, eq=False)
class Pattern:
    tile: Tile
    marks: list[list[Mark]]
    """The marks for each animal."""
    layout: Geometry
    paints: Paints
    line_width: float

    @cached_property
    def ink(self) -> Floats:
        return self.paints.ramps[0, 3, :]

    @cached_property
    def _coats(self) -> list[list[Coat]]:
        """A coat for each of the layout's colours, and each animal."""
        bodies = self.tile.bodies
        return [
            list(map(self.paints.coat, range(number, self.paints.color_count), bodies, self.marks))
            for number in range(self.layout.color_count)
        ]

    @cached_property
    def mean(self) -> Floats:
        """The colour that very small tiles melt into: those of all their parts, by area."""
        bodies = self.tile.bodies
        light = 0
        for coats in self._coats:
            for body, coat in zip(bodies, coats, strict=True):
                areas = np.append(shapely.area(coat.marks), body.length * self.line_width / 2)
                changes = to_linear([*coat.colors, self.ink]) - to_linear(coat.color)
                light += body.area * to_linear(coat.color) + areas @ changes
        return to_srgb(light / (len(self._coats) * shapely.area(bodies).sum()))

    def shown(self, half_size: Extent, turns: float, grown: float | None) -> Shown:
        """The tiles in view, with every tile `grown` so far; or with None, more and more from
        left to right."""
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
        animals = outlines.reshape(-1, self.tile.animals.shape[1])
        shapes = copies.seen(as_polygons(animals)).reshape(len(rows), -1)
        view = shapely.box(*np.negative(half_size), *half_size)
        near = shapely.intersects(view, shapes).any(axis=1)
        return Shown(copies, rows[near], outlines[near], shapes[near], shares[near].mean(axis=1))

    def _widths(self, outline: Points, placed: Points) -> Floats:
        """The line's width along each step of a flat `outline`, where that is `placed`.

        The line is magnified with the tile.
        """
        return self.line_width * abs(steps_of(placed)) / self.layout.step_lengths(outline)

    def _edges(self, shown: Shown, widths: Floats) -> Strokes:
        """Each side that two tiles share, once, with these `widths` along its steps."""
        cut = self.tile.cut
        steps = np.stack([shown.outlines, np.roll(shown.outlines, -1, axis=1)], axis=2)
        middles: Any = np.add.reduceat(steps.mean(axis=2), cut.corners, axis=1) / cut.lengths
        is_first = is_first_there(as_pairs(middles.ravel()), 1e-6).reshape(middles.shape)
        drawn = is_first.repeat(cut.lengths, axis=1)
        begins_stroke = np.diff(np.rint(widths / WIDTH_STEP), prepend=0) != 0
        begins_stroke[:, cut.corners] = True
        stroke = begins_stroke[drawn].cumsum() - 1
        mean_widths = np.bincount(stroke, widths[drawn]) / np.bincount(stroke)
        lines = shapely.linestrings(as_pairs(steps[drawn].ravel()), indices=stroke.repeat(2))
        points, owner = lines_in(_simplified(shown.copies.seen(lines)))
        return Cuts(points, self.ink, mean_widths[owner])

    def _marks_on(self, shown: Shown, marks: Shapes, chosen: Any) -> tuple[Shapes, Ints, Ints]:
        """The `marks` on each `chosen` tile that is large enough; and each one's tile and mark."""
        large = (shapely.area(shown.shapes[:, 0]) > LEAST_MARKED**2) & (shown.grown > 0.3)
        tiles = np.flatnonzero(chosen & large)
        marks = shapely.segmentize(marks, 0.05)
        points = bent_points(marks, lambda points: shown.copies.place(points, shown.rows[tiles]))
        placed = shapely.set_coordinates(np.tile(marks, len(tiles)), points)
        tile = tiles.repeat(len(marks))
        mark = np.tile(np.arange(len(marks)), len(tiles))
        placed = _simplified(shown.copies.seen(placed))
        partly = shown.grown[tile] < 1
        if partly.any():
            rims = shapely.union_all(shapely.buffer(shown.shapes, 0), axis=1)
            placed[partly] = shapely.intersection(
                shapely.make_valid(placed[partly]), rims[tile[partly]]
            )
        return placed, tile, mark

    def filled(self, shown: Shown) -> Layers:
        """The tiles in their colours, then their marks, and then the lines between them."""
        numbers = shown.copies.colors[shown.rows]
        parts, animal = polygons_in(_simplified(shown.shapes.ravel()))
        colors = np.array([[coat.color for coat in coats] for coats in self._coats])
        layers = [Polygons(to_outlines(parts), colors[numbers].reshape(-1, 3)[animal], seal=0)]
        for number, coats in enumerate(self._coats):
            for coat in coats:
                placed, tile, mark = self._marks_on(shown, coat.marks, numbers == number)
                parts, owner = polygons_in(placed, LEAST_AREA)
                strength = smoothstep(0.3, 0.95, shown.grown[tile[owner], None])
                colors = coat._replace(colors=coat.colors[mark[owner]]).faint(strength).colors
                if len(parts):
                    layers.append(Polygons(to_outlines(parts), colors, seal=0))
        outlines = shown.copies.to_view(shown.copies.place(self.tile.points, shown.rows))
        return [*layers, self._edges(shown, self._widths(self.tile.points, outlines))]

    def lined(self, shown: Shown) -> Layers:
        """For a pen or a laser: the edges in ink, and the marks in another colour."""
        width = PEN_WIDTH * self.line_width / USUAL_LINE_WIDTH
        color = self.paints.engraving_color
        layers: Layers = []
        for body, marks in zip(self.tile.bodies, self.marks, strict=True):
            spare = shapes_of([one for one in marks if one.kind == "spare" and self.paints.detail])
            outlines, solids = self.paints.line_art(body, marks)
            # The spare parts look best in ink, but a laser must not cut them. So they are filled
            # as marks, clear of the edge, and then washed over with ink, which a plot leaves out.
            inner_spare = polygons_in(spare & body.buffer(-CLEAR_OF_EDGE), LEAST_SPARE)[0]
            art = outlines, np.append(solids, inner_spare), spare
            lines, filled, spare = (self._marks_on(shown, shapes, True)[0] for shapes in art)
            layers += line_layers(lines, filled, color, width / 2)
            layers.append(Wash(to_outlines(polygons_in(spare)[0]), self.ink, seal=0))
        layers.append(self._edges(shown, np.full(shown.outlines.shape, width)))
        return [layer for layer in layers if len(layer.points)]

    @cached_property
    def _art_box(self) -> tuple[complex, float]:
        """The bottom left and the side of a square round the bent tile."""
        left, bottom, right, top = bounds_around(as_pairs(self.layout.bent(self.tile.points)), 0.06)
        side = max(right - left, top - bottom)
        return complex(left + right - side, bottom + top - side) / 2, side

    def _line_round(self, body: Any, ink: Any) -> Strokes:
        """The line round one animal of the bent tile, as strokes that each have one width."""
        flat = points_of(body.segmentize(ART_STEP))[:-1]
        outline = self.layout.bent(flat)
        widths = self._widths(flat, outline)
        grades = np.rint(WIDTH_GRADES * widths / widths.max())
        starts = np.flatnonzero(np.diff(grades, prepend=-1))
        closed = as_pairs(np.append(outline, outline[0]))
        strokes = [closed[start : end + 1] for start, end in pairwise([*starts, len(outline)])]
        return Strokes(strokes, ink, widths[starts])

    def _art(self, pages: list[list[Coat]], ink: Any, background: Any, side: int) -> Raster:
        """Square pictures of the bent tile in a row, each with one of the `pages` of coats."""
        from ..engine.plotting import rasterize_drawing

        corner, width = self._art_box
        bodies = self.tile.bodies
        lines = [self._line_round(body, ink) for body in bodies]
        layers: Layers = []
        for number, coats in enumerate(pages):
            page: Layers = []
            for body, coat in zip(bodies, coats, strict=True):
                shapes = shapely.segmentize([body, *coat.marks], ART_STEP)
                outlines = to_outlines(bent(shapes, self.layout.bent))
                page.append(Polygons(outlines, [coat.color, *coat.colors], seal=0))
            page += lines
            layers += Drawing(page).moved(number * width - corner.real, -corner.imag).layers
        row = Drawing(layers, background, (0, 0, len(pages) * width, width))
        return rasterize_drawing(row, (len(pages) * side, side))

    @property
    def _is_in_tones(self) -> bool:
        """Whether one picture of its tones will do for every colour, and for every palette."""
        is_special = self.paints.is_woodcut or self.paints.palette.name == OWN_COLORS
        return self.tile.cut.animals == 1 and not is_special

    def _art_in_tones(self, side: int) -> Raster:
        """The tile with its ink in red and its highlights in green."""
        tones = self.paints.tones(self.marks[0])
        weights = np.column_stack([-tones, tones, np.zeros(len(tones))]).clip(0)
        coat = Coat(np.zeros(3), shapes_of(self.marks[0]), weights)
        # A new palette changes none of these. The box tells one bend of the tile from another.
        key = self.tile, self._art_box, tones.tobytes(), self.line_width, side
        return CACHE.get(Pattern, key, lambda: self._art([[coat]], "red", "black", side))

    def scene(self, size: Size, period: float, background: str) -> Scene:
        cell = self.layout.cell()
        corner, width = self._art_box
        is_plane = cell.constants["GEOMETRY"] == PLANE
        pixels = min(size) / 2 * width / cell.tile_scale  # across the art, where it is plain
        wanted = pixels * (1.2 if is_plane else 1.5)
        side = int(np.clip(2 ** np.ceil(np.log2(wanted)), *ART_SIDES))
        owners = _owners_map(self.layout, OWNERS_SIDE * (2 if side > 2048 else 1))
        if self._is_in_tones:
            art = self._art_in_tones(side)
        else:
            side = min(side, WIDEST_ART // len(self._coats))
            art = self._art(self._coats, self.ink, self.ink, side)
        rows = np.column_stack([cell.to_tile, cell.colors, cell.colors])
        textures = {
            **cell.textures,
            "owners": Texture(owners),
            "copies": table_texture(rows.ravel()),
            "art": Texture(art, mipmaps=True),
        }
        uniforms = {
            "ramps": np.resize(self.paints.ramps[:, :3], (3 * MOST_COLORS, 3)),
            "mean": self.mean,
            "ink": self.ink,
            "background": premultiplied(background),
            "period": period,
            "art_box": (corner.real, corner.imag, width),
            "art_scale": cell.tile_scale / width,
            **cell.uniforms,
        }
        is_coarse = is_plane and pixels * self.line_width / width > 1.5  # so lines hide the joins
        shader = Glsl.bundled("tilings/tiling.frag").defining(
            **cell.constants, SAMPLES=1 if is_coarse else 4, IN_TONES=self._is_in_tones
        )
        passes = [Pass("picture", [Draw(shader)])]
        return Scene(passes, uniforms, textures, any_shape=True, pans=True)


@cached
def _owners_map(layout: Any, side: int) -> Raster:
    """Which of its parts covers each place in a `layout`'s cell, as the four bytes of a pixel."""
    owners = Image.new("I;16", (side, side))
    pen = ImageDraw.Draw(owners)
    rims = [(as_pairs(part) * side).ravel().tolist() for part in layout.cell().parts]
    for number, rim in enumerate(rims):  # so that a point just outside them all has its nearest
        pen.line(rim + rim[:2], number, width=7)
    for number, rim in enumerate(rims):
        pen.polygon(rim, number)
    return np.ascontiguousarray(np.asarray(owners, "<u4")[::-1, :, None]).view(np.uint8)


def _simplified(shapes: Shapes) -> Shapes:
    return shapely.simplify(shapes, TOLERANCE, preserve_topology=False)


def line_layers(lines: Shapes, filled: Shapes, color: Any, width: float) -> Layers:
    """An animal's line art as the layers of a drawing."""
    polygons = ScoredAreas(to_outlines(polygons_in(filled)[0]), color, seal=0)
    return [polygons, Scores(lines_in(lines)[0], color, width)]


def lines_in(shapes: Shapes) -> tuple[list[Floats], Ints]:
    """The points of every single line, and which of the `shapes` it is from."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    kept = shapely.length(parts) > 0
    return list(map(shapely.get_coordinates, parts[kept])), owners[kept]
