"""A skeleton with its wood, leaves and light; and the same plant as a pen would draw it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.color.palette import Palette
from ...engine.color.spaces import linear, rgb, to_linear, to_srgb
from ...engine.forms.drawing import Polygons, Strokes
from ...engine.geometry.functions import unit
from ...engine.geometry.groups import runs
from ...engine.write.erasing import joined_segments
from ..skeleton import Skeleton
from .foliage import HEART, LEAF, PETAL, SUN, Blades, Sheets, openness, transmitted
from .wood import SIDES, tubes

BOUNCE = 0.2
"""The share of the skylight that reaches even the heart of a crown."""
THROUGH_A_LEAF = 0.55
BATCH = 500_000
UNFOLDING = 0.1
"""How much farther the wood grows while a leaf opens."""


class Skin(NamedTuple):
    """Vertices that lie at anchor + offset, and their triangles."""

    anchor: Floats
    offset: Floats
    age: Floats
    leaf: Floats
    tint: Floats
    """In linear light, and lit already."""
    faces: Ints


@dataclass(frozen=True, eq=False)
class Dressed:
    wood: Skeleton
    blades: Blades
    colors: Palette
    bark: tuple[float, float]
    """The palette's hues for the oldest wood and the youngest."""
    hues: Floats
    """A random shift for each blade."""
    paint: Floats | None = None
    """Each node's colour before it is lit, in place of the bark's."""
    shaded: bool = True
    """Whether its parts shade each other."""

    sides: ClassVar[dict[float, int]] = SIDES
    on_paper: ClassVar[bool] = False
    """Whether it is a drawing, with no ground, sky or furrows."""

    @cached_property
    def flat(self) -> bool:
        return not self.wood.positions[:, 1].any() and bool(
            len(self.wood.edges) or abs(self.blades.extremes[:, 1]).max() < 1e-3
        )

    @cached_property
    def tapers(self) -> bool:
        return bool(np.ptp(self.wood.radii) > 0)

    @cached_property
    def ages(self) -> Floats:
        """Each node's distance from its root, and how much farther growth goes until it is full."""
        spans = np.column_stack([self.wood.distance, self.wood.beyond * self.tapers])
        return spans / (self.wood.distance.max() or 1) + (0, 0.04 * self.tapers + 1e-6)

    @cached_property
    def blade_ages(self) -> Floats:
        start = self.ages[self.blades.nodes, 0]
        return np.column_stack([start, UNFOLDING + 0.04 * (self.blades.kinds != LEAF)])

    @cached_property
    def light(self) -> Floats:
        """The shares of sun and sky at each node, and then at each blade."""
        points = np.vstack([self.wood.positions, self.blades.middles])
        if self.flat or not self.shaded:
            return np.full((len(points), 2), 0.9)
        areas = np.r_[2 * self.wood.radii * self.wood.lengths * 0.5, self.blades.areas]
        sun = transmitted(SUN, points, points, areas)
        sky = openness(points, points, areas)
        return np.column_stack([sun, sky])

    @cached_property
    def unlit(self) -> Floats:
        """Each node's colour before it is lit."""
        if self.paint is not None:
            return self.paint
        wood = self.wood
        if self.tapers:
            youth = (1 - wood.beyond / (wood.beyond.max() or 1)) ** 5
        else:  # an even line may close on itself, so only its place counts
            away = np.linalg.norm(wood.positions - wood.positions[0], axis=1)
            youth = away / (away.max() or 1)
        return self.colors.light(np.interp(youth, (0, 1), self.bark) + wood.hues)

    def wood_tint(self, nodes: Ints, outward: Floats) -> Floats:
        paint = self.unlit[nodes]
        if self.flat and not self.tapers:
            return paint
        sun, sky = self.light[nodes].T
        normals = unit(outward)
        facing = (normals @ SUN.direction + 0.25).clip(0)
        upward = 0.85 + 0.25 * normals[:, 2]
        return paint * _lit(1.5 * np.sqrt(sun) * facing, sky * upward)

    @cached_property
    def blade_tints(self) -> Floats:
        """(blades, halves, 3)."""
        blades = self.blades
        sun, sky = self.light[len(self.wood) :].T
        hue = blades.shaded_hue + 0.16 * sky + 0.15 * sun + self.hues + self.wood.hues[blades.nodes]
        paint = self.colors.light(hue.clip(0.2, 0.76))
        accent = to_linear(rgb(self.colors.stops[-1]))
        pale = to_linear(rgb(self.colors.ground))
        blush = (0.18 + 3 * self.hues[blades.kinds == PETAL, None]).clip(0, 1)
        paint[blades.kinds == PETAL] = accent + blush * (pale - accent)
        paint[blades.kinds == HEART] = self.colors.light(0.75)
        facing = blades.normals @ SUN.direction
        facing = 0.25 + 0.75 * np.maximum(facing, -THROUGH_A_LEAF * facing)
        return paint[:, None] * _lit(sun[:, None] * facing, sky[:, None])

    @cached_property
    def corners(self) -> int:
        """Of half a leaf. Few leaves are large, and so are drawn finely."""
        return int(np.clip(100_000 // (len(self.blades.nodes) + 1), 4, 10))

    def body(
        self,
        sides: dict[float, int] = SIDES,
        corners: int | None = None,
        like: "Dressed | None" = None,
    ) -> Skin:
        """With `like`, the same plant at another age, it has that one's vertices and triangles."""
        model = like or self
        corners = corners or self.corners
        wood = tubes(model.wood, self.sides if sides is SIDES else sides, self.wood)
        halves = self.blades.halves(corners).reshape(-1, 3)

        def joined(of_wood: Callable[[Ints, Floats], Floats], for_blades: Floats) -> Floats:
            """A batch at a time, since a large plant has ten million vertices."""
            rows = np.empty((len(wood.nodes) + len(halves), *for_blades.shape[1:]), "f4")
            for start in range(0, len(wood.nodes), BATCH):
                batch = slice(start, min(start + BATCH, len(wood.nodes)))
                rows[batch] = of_wood(wood.nodes[batch], wood.offsets[batch])
            rows[len(wood.nodes) :] = for_blades.repeat(len(halves) // (len(for_blades) or 1), 0)
            return rows

        leaves = len(wood.nodes) + model.blades.triangles(corners)
        return Skin(
            joined(lambda nodes, _: self.wood.positions[nodes], self.blades.anchors),
            joined(lambda _, offsets: offsets, halves),
            joined(lambda nodes, _: self.ages[nodes], self.blade_ages),
            joined(lambda nodes, _: np.zeros(len(nodes)), np.ones(len(self.hues))),
            joined(lambda nodes, out: self.wood_tint(nodes, out), self.blade_tints.reshape(-1, 3)),
            np.concatenate([wood.faces, leaves], dtype="i4"),
        )


def _lit(sun: Floats, sky: Floats) -> Floats:
    return SUN.mixed(sun, BOUNCE + (1 - BOUNCE) * sky)


# A plant as a pen would draw it: even lines, and polygons that are outlined and washed.

WIDEST = 0.0034
"""The widest line, as a share of the plant's size."""
FINEST = 0.0006
"""The finest line."""
COVER = 0.15
"""The area that all the lines together should cover."""
WASH = 0.5
LAYERS = 200
"""Polygons in space are painted in so many layers of depth."""


@dataclass(frozen=True, eq=False)
class Inked(Dressed):
    """Its wood ends with the rims of its polygons."""

    washes: Floats = field(kw_only=True)
    """Each polygon's colour."""
    rim_of: Ints = field(kw_only=True)
    """For each node of the rims, its polygon."""

    sides: ClassVar[dict[float, int]] = {0.0: 8}
    on_paper = True

    @cached_property
    def ages(self) -> Floats:
        """A rim appears with its polygon."""
        stems = super().ages[: len(self.wood) - len(self.rim_of)]
        return np.vstack([stems, stems[self.blades.nodes[self.rim_of]]])

    @cached_property
    def blade_ages(self) -> Floats:
        return self.ages[self.blades.nodes]

    @cached_property
    def blade_tints(self) -> Floats:
        return self.washes[:, None]

    def wood_tint(self, nodes: Ints, outward: Floats) -> Floats:
        return self.unlit[nodes]

    def layers(self, camera: Floats, front: float) -> list[Polygons | Strokes]:
        """All that has grown, from the back, with each layer's lines in the fewest strokes."""
        points = self.wood.positions @ camera.T
        edges = self.wood.edges
        sheets = (self.blades.anchors[:, None] + self.blades.frames) @ camera.T
        behind = sheets[..., 2].mean(axis=1)
        depths = np.r_[points[: len(points) - len(self.rim_of), 2], behind[self.rim_of]]
        cuts = np.unique(np.quantile(behind, np.linspace(0, 1, LAYERS))) if len(behind) else behind
        inks, ink = (
            np.unique(self.unlit, axis=0, return_inverse=True)
            if np.ptp(self.unlit, axis=0).any()
            else (self.unlit[:1], np.zeros(len(points), int))
        )
        edges = edges[self.ages[edges[:, 1], 0] < front]
        edge_layer = cuts.searchsorted(depths[edges[:, 1]])
        sheet_layer = cuts.searchsorted(behind)
        sheet_layer[self.blade_ages[:, 0] >= front] = -1
        layers: list[Polygons | Strokes] = []
        for layer in range(len(cuts) + 1):
            here = sheet_layer == layer
            lines = edges[edge_layer == layer]
            layers.append(Polygons(sheets[here, :, :2], to_srgb(self.washes[here])))
            for number in np.unique(ink[lines[:, 1]]):
                of_this_ink = lines[ink[lines[:, 1]] == number]
                strokes = joined_segments(points[of_this_ink, :2], 1e-7)
                layers.append(Strokes(strokes, to_srgb(inks[[number]]), 2 * self.wood.radii[0]))
        return [layer for layer in layers if len(layer.points)]


def line_width(wood: Skeleton) -> float:
    return float(np.clip(COVER / (wood.lengths.sum() or 1), FINEST, WIDEST))


def inked(plant: Dressed, paper: str, ink: str, width: float, coloured: bool) -> Inked:
    """If it is `coloured`, a line whose hue is shifted takes that colour of the palette."""
    wood = plant.wood
    sheets = plant.blades
    colors = plant.colors
    counts = sheets.counts if isinstance(sheets, Sheets) else np.zeros(0, int)
    rim_of, step = runs(counts + 1)
    rims = sheets.anchors[rim_of] + sheets.frames[rim_of, step % counts[rim_of]]
    previous = len(wood) + np.arange(len(step)) - 1
    parents = np.r_[wood.parents, np.where(step, previous, -1)]
    lines = Skeleton(np.vstack([wood.positions, rims]), parents, width / 2)

    blank, black = linear([paper, ink])
    paint = np.tile(black, (len(lines), 1))
    hues = np.pad(wood.hues, (0, len(rims)))
    if coloured and np.ptp(wood.hues[wood.parents >= 0]):
        paint += 0.55 * (colors.light(hues) - black)
    washes = blank + WASH * (colors.light(np.where(sheets.kinds == PETAL, 1, 0.5)) - blank)
    return Inked(lines, sheets, colors, plant.bark, plant.hues, paint, washes=washes, rim_of=rim_of)
