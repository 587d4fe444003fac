"""A tile with its marks and colours, laid out: as outlines, as a drawing and as a scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from ..color.spaces import to_linear, to_srgb
from ..core.arrays import Floats, Ints, Raster
from ..forms.drawing import Drawing, Polygons, Strokes, bounds_around
from ..forms.scene import Draw, Glsl, Pass, Scene, Texture, premultiplied, table_texture
from ..forms.shapes import Shapes, polygons_in, to_outlines
from ..inputs.lengths import Extent
from ..inputs.size import Size
from ..maths.easing import smoothstep
from ..maths.maps import Points
from .colourings import MOST_COLORS, ink_for, ramps_of
from .layout import Copies, Layout
from .tile import Tile, as_pairs, bent_points, motion, signed_areas

LEAST_MARKED = 0.02
"""In a drawing, smaller tiles in the view have no marks."""
FAINT = 0.22
"""A pen leaves out marks with no more than this share of the boldest tone, which are shading."""
LEAST_STEP = 0.0012
"""In a drawing, a small tile skips points until they are about this far apart."""
PLAIN_UNTIL, WHOLE_FROM = -0.8, 0.45
"""Across the view, where a metamorphosis begins and ends."""
ART_SIDES, OWNERS_SIDE = (256, 4096), 1024


class Shown(NamedTuple):
    """The tiles in view."""

    copies: Copies
    rows: Ints
    outlines: Points
    grown: Floats
    """For each, how far it has turned from a polygon into its animal."""


@dataclass(frozen=True, eq=False)
class Pattern:
    tile: Tile
    marks: Shapes
    tones: Floats
    layout: Layout
    colors: Floats
    line_width: float

    @cached_property
    def ink(self) -> Floats:
        return ink_for(self.colors)

    @cached_property
    def _ramps(self) -> Floats:
        """(colours, 4, 3): each one's highlight, itself, its shade and the ink."""
        return ramps_of(self.colors, self.ink)

    def _toned(self, numbers: Ints, tones: Floats) -> Floats:
        """As in tilings/tiling.frag."""
        light, base, shade, ink = self._ramps[numbers].swapaxes(0, 1)
        lighter, darker, darkest = (
            share[:, None].clip(0, 1) for share in (tones, -2 * tones, -2 * tones - 1)
        )
        return np.asarray(
            base + lighter * (light - base) + darker * (shade - base) + darkest * (ink - shade)
        )

    @cached_property
    def mean(self) -> Floats:
        """The colour that very small tiles melt into."""
        red, green, blue, _ = self._art(64).reshape(-1, 4).T / 255
        tones = (green - red)[blue > 0.15]
        numbers = np.arange(len(self.colors)).repeat(len(tones))
        return to_srgb(to_linear(self._toned(numbers, np.resize(tones, len(numbers)))).mean(axis=0))

    def shown(self, half_size: Extent, turns: float, grown: float | None) -> Shown:
        """With every tile `grown` so far; or with None, more and more from left to right."""
        copies = self.layout.copies(half_size, turns)
        outlines = copies.place(self.tile.points, rows := np.arange(len(copies.colors)))
        shares: Floats = np.ones(outlines.shape)
        if grown != 1:
            plain = np.array([self.tile.cut.straightened(one) for one in outlines])
            shares = (
                smoothstep(PLAIN_UNTIL, WHOLE_FROM, plain.real / half_size[0])
                if grown is None
                else grown * shares
            )
            outlines = plain + shares * (outlines - plain)
        low, high = as_pairs(outlines).min(axis=1), as_pairs(outlines).max(axis=1)
        near = np.flatnonzero(((low < half_size) & (high > np.negative(half_size))).all(axis=1))
        view = shapely.box(*np.negative(half_size), *half_size)
        near = near[shapely.intersects(shapely.polygons(as_pairs(outlines[near])), view)]
        return Shown(copies, rows[near], outlines[near], shares[near].mean(axis=1))

    def _inside_out(self, shown: Shown) -> Ints:
        """Which of the tiles holds the point at infinity, as one does between two poles."""
        sizes = signed_areas(shown.outlines)
        probe = shown.copies.place(self.tile.points[0] + 1e-5 * np.array([0, 1, 1j]), shown.rows)
        return np.flatnonzero((sizes * signed_areas(probe) < 0) & (abs(sizes) > 1))

    def beyond(self, shown: Shown) -> Floats:
        """The colour under a drawing's tiles: that of the one which holds infinity, or the mean."""
        colors = shown.copies.colors[shown.rows[self._inside_out(shown)]]
        return np.asarray(self.colors[colors[0]]) if len(colors) else self.mean

    def outlines(self, shown: Shown, half_size: Extent) -> list[Floats]:
        """The one that holds infinity is given as those parts of it that are in view."""
        outlines, view = (
            list(as_pairs(shown.outlines)),
            shapely.box(*np.negative(half_size), *half_size),
        )
        for row in self._inside_out(shown):
            outlines += to_outlines(
                polygons_in(np.array([view - shapely.polygons(outlines.pop(row))]))[0]
            )
        return outlines

    def edges(self, shown: Shown, least_step: float = 0) -> tuple[list[Floats], Floats]:
        """Each side that two tiles share, once; and the scale at which it is drawn."""
        cut, lines, scales = self.tile.cut, [], []
        closed = np.column_stack([shown.outlines, shown.outlines[:, 0]])
        own = np.append(self.tile.points, self.tile.points[0])
        for start, length in zip(cut.corners, cut.lengths, strict=True):
            sides = closed[:, start : start + length + 1]
            lines += list(sides)
            scales += list(
                abs(np.diff(sides)).sum(axis=1)
                / abs(np.diff(own[start : start + length + 1])).sum()
            )
        middles = as_pairs(np.array([line.mean() for line in lines]))
        twins = KDTree(middles).query_pairs(1e-6, output_type="ndarray")[:, 1]
        kept = np.setdiff1d(np.arange(len(lines)), twins)
        return [as_pairs(_thinned(lines[n], least_step)) for n in kept], np.array(scales)[kept]

    def _marks_on(self, shown: Shown, marks: Shapes) -> tuple[Shapes, Ints, Ints]:
        """The `marks` on every tile that is large enough; and each one's tile and mark."""
        large = (abs(signed_areas(shown.outlines)) > LEAST_MARKED**2) & (shown.grown > 0.3)
        large[self._inside_out(shown)] = False
        tiles, marks = np.flatnonzero(large), shapely.segmentize(marks, 0.05)
        points = bent_points(marks, lambda points: shown.copies.place(points, shown.rows[tiles]))
        placed = shapely.set_coordinates(np.tile(marks, len(tiles)), points)
        tile, mark = tiles.repeat(len(marks)), np.tile(np.arange(len(marks)), len(tiles))
        placed = shapely.simplify(placed, LEAST_STEP / 6)
        if (partly := shown.grown[tile] < 1).any():
            rims = shapely.buffer(shapely.polygons(as_pairs(shown.outlines)), 0)
            placed[partly] = shapely.intersection(
                shapely.make_valid(placed[partly]), rims[tile[partly]]
            )
        return placed, tile, mark

    def filled(self, shown: Shown) -> list[Polygons | Strokes]:
        colors, usual = self.colors[shown.copies.colors[shown.rows]], np.ones(len(shown.rows), bool)
        usual[self._inside_out(shown)] = False
        outlines = [as_pairs(_thinned(outline, LEAST_STEP)) for outline in shown.outlines[usual]]
        layers: list[Polygons | Strokes] = [Polygons(outlines, colors[usual], seal=0)]
        if len(self.marks):
            placed, tile, mark = self._marks_on(shown, self.marks)
            parts, owner = polygons_in(placed, LEAST_STEP**2)
            tones = self.tones[mark[owner]] * smoothstep(0.3, 0.95, shown.grown[tile[owner]])
            layers.append(
                Polygons(
                    to_outlines(parts),
                    self._toned(shown.copies.colors[shown.rows[tile[owner]]], tones),
                    seal=0,
                )
            )
        lines, scales = self.edges(shown, LEAST_STEP)
        return [*layers, Strokes(lines, self.ink, self.line_width * scales)]

    def lined(self, shown: Shown) -> list[Polygons | Strokes]:
        """For a pen or a laser: the edges in ink, and the marks' outlines in another colour."""
        layers: list[Polygons | Strokes] = [Strokes(self.edges(shown)[0], self.ink, 0.004)]
        inner = shapely.polygons(self.tile.outline).buffer(-0.012)
        bold = self.marks[abs(self.tones) > FAINT * abs(self.tones).max(initial=0)]
        lines = shapely.get_parts(shapely.line_merge(shapely.boundary(bold) & inner))
        if len(lines := lines[shapely.length(lines) > 0.02]):
            parts = shapely.get_parts(shapely.get_parts(self._marks_on(shown, lines)[0]))
            strokes = list(map(shapely.get_coordinates, parts[shapely.length(parts) > 0]))
            layers.insert(0, Strokes(strokes, self.colors[0], 0.004))
        return layers

    @cached_property
    def _art_box(self) -> tuple[complex, float]:
        """The bottom left and the side of a square round the tile."""
        left, bottom, right, top = bounds_around(self.tile.outline, 0.06)
        side = max(right - left, top - bottom)
        return complex(left + right - side, bottom + top - side) / 2, side

    def _art(self, side: int) -> Raster:
        """The tile in blue, with its ink in red and its highlights in green."""
        from ..export.figures import rasterize_drawing

        (corner, width), rim = (
            self._art_box,
            np.append(self.tile.outline, self.tile.outline[:1], axis=0),
        )
        weights = np.column_stack([-self.tones, self.tones, np.ones(len(self.tones))]).clip(0)
        layers: list[Any] = [Polygons([rim], "blue", seal=0)]
        layers += [Polygons(to_outlines(self.marks), weights, seal=0)] if len(self.marks) else []
        layers.append(Strokes([rim], "red", self.line_width))
        box = corner.real, corner.imag, corner.real + width, corner.imag + width
        return rasterize_drawing(Drawing(layers, "black", box), (side, side))

    def scene(self, size: Size, period: float, background: str, stretched: bool) -> Scene:
        cell, (corner, width) = self.layout.cell(), self._art_box
        is_plane = cell.constants["GEOMETRY"] == 0
        pixels = min(size) / 2 * width / cell.tile_scale  # across the art, where it is plain
        side = int(np.clip(2 ** np.ceil(np.log2(pixels * (1.2 if is_plane else 1.5))), *ART_SIDES))
        owners = _owners_map(cell.parts, OWNERS_SIDE * (2 if side > 2048 else 1))
        to_art = (motion(1 / width, -corner / width) @ cell.to_tile)[:, :2].reshape(-1, 6)
        textures = {
            **cell.textures,
            "owners": Texture(owners),
            "copies": table_texture(np.column_stack([to_art, cell.colors, cell.colors]).ravel()),
            "art": Texture(self._art(side) & np.array([255, 255, 0, 0], np.uint8), mipmaps=True),
        }
        uniforms = {
            **{"ramps": np.resize(self._ramps[:, :3], (3 * MOST_COLORS, 3)), "mean": self.mean},
            **{"ink": self.ink, "background": premultiplied(background)},
            **{"period": period, "art_scale": cell.tile_scale / width, "stretched": stretched},
            **cell.uniforms,
        }
        is_coarse = is_plane and pixels * self.line_width / width > 1.5  # so lines hide the joins
        shader = Glsl.bundled("tilings/tiling.frag").defining(
            **cell.constants, SAMPLES=1 if is_coarse else 4
        )
        return Scene([Pass("picture", [Draw(shader)])], uniforms, textures, any_shape=not stretched)


def _owners_map(parts: Sequence[Points], side: int) -> Raster:
    """Which of the `parts` covers each place in a cell, as the four bytes of a pixel."""
    owners = Image.new("I;16", (side, side))
    pen, rims = ImageDraw.Draw(owners), [(as_pairs(part) * side).ravel().tolist() for part in parts]
    for number, rim in enumerate(rims):  # so that a point just outside them all has its nearest
        pen.line(rim + rim[:2], number, width=7, joint="curve")
    for number, rim in enumerate(rims):
        pen.polygon(rim, number)
    return np.ascontiguousarray(np.asarray(owners, "<u4")[::-1, :, None]).view(np.uint8)


def _thinned(line: Points, least_step: float) -> Points:
    stride = int(min(max(least_step / (abs(np.diff(line)).mean() + 1e-12), 1), len(line) / 4 + 1))
    return np.append(line[:-1:stride], line[-1])
