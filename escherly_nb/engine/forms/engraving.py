"""Solids as a wood engraving: parallel lines on each face, which swell where it is in shadow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, Points
from ..color.spaces import rgb
from ..geometry.functions import EYE, unit
from ..geometry.groups import runs, unique_rows
from ..geometry.outlines import Bounds, Rings, hatched
from ..geometry.shapes import from_outlines, grouped, on_grid, polygons_in, to_outlines, unions
from .drawing import EngravedLines, Polygons, Strokes
from .hiding import visible

SHADE = 0.75
LIGHT = 0.45, 0.13, 0.675
"""The share of a face that is ink is SHADE − normal · LIGHT: least on top, most on the right."""
CREASE = 0.3
"""Within a folded solid, a crease is so much thinner than an outline."""
SPARSE_BELOW = 0.16
"""A lighter face has only every other line."""
LEAST_COVER = 0.02
MOST_COVER = 0.9
LINES_IN_A_STEP = 5, 18
"""The fewest and the most lines on a cube's face."""
ROW = np.sqrt(3) / 2
"""The distance on the screen between two of the lattice's rows."""
SHADOW_REACH = 1.25
"""How far a shadow reaches, in steps."""
GLARE = 0.7
"""How much heavier the lines are far from the light than near it."""
SAMPLES_IN_A_STEP = 5
GRID = 1e-4


@dataclass(frozen=True, eq=False)
class Facets:
    """What to engrave. Each array has a row for each triangle."""

    triangles: Floats
    """The triangles as the camera sees them: right, up and nearness."""
    normals: Floats
    """The normals as the eye should read them. They set the lines' direction and weight."""
    ties: Ints
    """Triangles with one number and one normal are outlined together."""
    darkness: Floats
    """A factor on the share that lines cover."""
    solids: ArrayLike = -1
    """Triangles with one number from 0 up are a rounded or folded solid, whose creases are thin."""
    anchors: ArrayLike = 0.0
    """A point that one of its lines passes through."""
    shades: ArrayLike = 0.0
    """Where on the screen something passes over it, and how dark that shadow is."""
    inverted: ArrayLike = False


@dataclass(frozen=True, eq=False)
class Engraver:
    bounds: Bounds
    camera: Floats
    ink: str
    is_on_dark: bool
    """Whether the paper is dark, so that the lines stand for light and not for shade."""
    lines_across: int = 150
    """The number of lines that is aimed at in the frame."""

    @property
    def _side(self) -> float:
        return max(self.bounds[2] - self.bounds[0], self.bounds[3] - self.bounds[1])

    @property
    def spacing(self) -> float:
        """A whole number of lines fit between the lattice's rows, so they run on across a seam."""
        even_count = 2 * round(self.lines_across * ROW / self._side / 2)
        return float(ROW / np.clip(even_count, *LINES_IN_A_STEP))

    @property
    def outline(self) -> float:
        return 0.36 * self.spacing

    @property
    def _light(self) -> tuple[float, float, float]:
        """Its middle, at the frame's top left, and how far it reaches."""
        return self.bounds[0], self.bounds[3], 1.4 * self._side

    def uniforms(self) -> dict[str, Any]:
        """The uniforms for cubes/ink.frag."""
        return {
            "ink": rgb(self.ink),
            "white_line": self.is_on_dark,
            "crease": CREASE,
            "engraving": (self.spacing, self.outline, SHADOW_REACH, GLARE),
            "lighting": (*LIGHT, SHADE),
            "light_from": self._light,
        }

    def layers(self, facets: Facets) -> list[Polygons | Strokes]:
        """The hatching, the creases and the outlines."""
        sides = np.diff(facets.triangles, axis=1).swapaxes(0, 1)
        shown = np.cross(*sides)[:, 2] > 1e-9
        count = len(shown)
        anchors = np.broadcast_to(facets.anchors, (count, 3)) @ self.camera[:2].T
        marks = np.broadcast_arrays(facets.darkness, facets.solids, facets.inverted)
        looks = np.column_stack([facets.normals, anchors, *marks]).round(3)[shown]
        first, kinds = unique_rows(looks)
        looks = looks[first]
        # Each kind of surface goes through as a colour, to learn what shows of it.
        codes = np.insert((kinds[:, None] >> (16, 8, 0)) % 256 / 255, 3, 1, axis=1)
        surfaces = visible(facets.triangles[shown], codes, facets.ties[shown])
        if not len(surfaces.points):
            return []
        shapes = on_grid(from_outlines(surfaces.points), GRID)
        kept = ~shapely.is_empty(shapes)
        kind = np.rint(255 * surfaces.color[kept, :3]).astype(int) @ (65536, 256, 1)
        shades = np.broadcast_to(facets.shades, (count, 3))[shown]
        shades = np.unique(np.column_stack([kinds, shades]), axis=0)
        lines = self._lines(shapes[kept], looks, kind, shades[shades[:, 3] > 0])
        return [
            EngravedLines(lines, self.ink, seal=0),
            *self._outlines(shapes[kept], looks[kind, 6]),
        ]

    def _outlines(self, shapes: Any, solids: Floats) -> list[Strokes]:
        """Round each of the `shapes`. Those of one folded solid share theirs, and have creases."""
        folded = solids >= 0
        numbers, solid = np.unique(solids[folded], return_inverse=True)
        grown = on_grid(shapely.buffer(shapes[folded], 5 * GRID, join_style="bevel"), GRID)
        wholes = np.concatenate([shapes[~folded], unions(grown, solid, len(numbers), GRID)])

        def rims(shapes: Any, width: float) -> Strokes:
            rings = shapely.get_rings(polygons_in(shapes, self.outline**2 / 4)[0])
            return Strokes(list(map(shapely.get_coordinates, rings)), self.ink, width)

        return [rims(shapes[folded], CREASE * self.outline), rims(wholes, self.outline)]

    def _lines(self, shapes: Any, looks: Floats, kind: Ints, shades: Floats) -> list[Floats]:
        """The outline of each line on the `shapes`, whose `kind` is a row of `looks`."""
        normals = looks[kind, :3]
        anchors = looks[kind, 3:5]
        # The lines run along an edge of the cube as it was before any inversion.
        upright = normals - 2 * np.outer(looks[kind, 7] * (normals @ EYE), EYE)
        edges = np.cross(upright, np.roll(upright, -1, axis=1) ** 2 * (1, 2, 3))
        along = unit(edges @ self.camera[:2].T + 1e-9)
        across = along[:, ::-1] * (-1, 1)
        cover = looks[kind, 5] * (SHADE - normals @ LIGHT)
        spacing = self.spacing * np.where(cover < SPARSE_BELOW, 2, 1)

        is_hatched = self.is_on_dark | (cover > 0)  # what has no darkness stays bare paper

        # No line is cut along an edge, where the outline is.
        insides, owners = polygons_in(shapely.buffer(shapes, -0.05 * spacing, join_style="mitre"))
        rings, inside = Rings.of(to_outlines(insides))
        origins: Points = anchors[:, 0] + 1j * anchors[:, 1]
        steps = along @ (1, 1j) * spacing * is_hatched
        segments, shape = hatched(rings.edges, owners[inside[rings.ring]], origins, steps)
        ends = segments.reshape(-1, 2, 2)
        lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        counts = 2 + (lengths * SAMPLES_IN_A_STEP).astype(int)
        line, step = runs(counts)
        share = step / (counts[line] - 1)
        points = ends[line, 0] + share[:, None] * (ends[line, 1] - ends[line, 0])
        shape = shape[line]

        *middle, reach = self._light
        from_light = np.linalg.norm(points - middle, axis=1) / reach
        cover = cover[shape] * (1 + GLARE * (from_light - 0.5))
        cover += (1 - cover) * _shadow(points, shape, shapes, kind, shades)
        cover = (0.8 - cover if self.is_on_dark else cover).clip(LEAST_COVER, MOST_COVER)
        half = across[shape] * (cover * spacing[shape] / 2)[:, None]
        sides = grouped(np.stack([points + half, points - half], axis=1), line, len(ends))
        return [np.vstack([pair[:, 0], pair[::-1, 1]]) for pair in sides]


def _shadow(points: Floats, owners: Ints, shapes: Any, kinds: Ints, shades: Floats) -> Floats:
    """The darkest shadow at each point of the `shapes`, by their `kinds`.

    A row of `shades` is a kind, a place and a darkness. A shape that lies over that place is what
    casts the shadow, and gets none.
    """
    darkest = np.zeros(len(points))
    for kind, x, y, darkness in shades:
        shaded = kinds == kind
        shaded[shaded] = ~shapely.dwithin(shapes[shaded], shapely.Point(x, y), 0.1)
        near = np.flatnonzero(shaded[owners])
        away = np.linalg.norm(points[near] - (x, y), axis=1) / SHADOW_REACH
        darkest[near] = np.maximum(darkest[near], darkness * np.exp(-(away**2)))
    return darkest
