"""A skeleton with its wood, leaves and light; and the same plant as a pen would draw it.

It has no colours of its own, so that a new palette changes none of it. Each part has a *shade*,
which is three numbers: a hue, and its shares of the sun and the sky. The hue picks a colour from a
table of *paints*. It runs from 0 to 1 along the palette, and on to 2 from a deep petal to a pale.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.color.palette import Palette
from ...engine.color.spaces import linear, to_srgb
from ...engine.forms.drawing import Polygons, Strokes
from ...engine.geometry.functions import unit
from ...engine.geometry.groups import runs
from ...engine.write.trails import joined_segments
from ..skeleton import Skeleton
from .foliage import LEAF, PETAL, SUN, Blades, Sheets, openness, transmitted
from .wood import SIDES, Sides, closed_faces, tubes

BOUNCE = 0.2
"""The share of the skylight that reaches even the heart of a crown."""
THROUGH_A_LEAF = 0.55
"""The share of the sunlight on one side of a leaf that shows on the other."""
UNFOLDING = 0.1
"""How much farther the wood grows while a leaf opens."""
UNLIT = -1.0
"""As a share of the sky, this says that a part shows its paint as it is."""
RAMP = np.linspace(0, 1, 256)[:, None]
"""The hues of either half of a table of paints."""


def paints_of(colors: Palette) -> Floats:
    """The table of paints for a palette, in linear light."""
    accent, pale = linear([colors.stops[-1], colors.ground])
    return np.vstack([colors.light(RAMP[:, 0]), accent + RAMP[1:] * (pale - accent)])


def colored(shades: Floats, paints: Floats) -> Floats:
    """The colours of some shades, in linear light. ``shaders/plants/paint.glsl`` does the same."""
    hue, sun, sky = np.moveaxis(shades, -1, 0)
    light = SUN.mixed(sun, BOUNCE + (1 - BOUNCE) * sky)
    return paints[np.rint(255 * hue).astype(int)] * np.where(sky[..., None] < 0, 1, light)


def unlit(hues: Floats) -> Floats:
    """The shades that show these hues as they are."""
    return np.stack(np.broadcast_arrays(hues, 0, UNLIT), axis=-1)


class Skin(NamedTuple):
    """Vertices that lie at anchor + offset, and their triangles."""

    anchor: Floats
    offset: Floats
    age: Floats
    leaf: Floats
    shade: Floats
    faces: Ints


@dataclass(frozen=True, eq=False)
class Dressed:
    wood: Skeleton
    blades: Blades
    bark: tuple[float, float]
    """The palette's hues for the oldest wood and the youngest."""
    hues: Floats
    """A random shift for each blade."""
    own_hues: Floats | None = None
    """A hue for each node, to use in place of those from `bark`."""
    shaded: bool = True
    """Whether its parts shade each other."""

    sides: ClassVar[Sides] = SIDES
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
        xyz = points.T.astype("f4", "C")
        sun = transmitted(SUN, xyz, areas)
        sky = openness(xyz, areas)
        return np.column_stack([sun, sky])

    @cached_property
    def node_hues(self) -> Floats:
        if self.own_hues is not None:
            return self.own_hues
        wood = self.wood
        if self.tapers:
            youth = (1 - wood.beyond / (wood.beyond.max() or 1)) ** 5
        else:  # a line of even width may be a loop, so go by the straight distance from its start
            away = np.linalg.norm(wood.positions - wood.positions[0], axis=1)
            youth = away / (away.max() or 1)
        return (np.interp(youth, (0, 1), self.bark) + wood.hues).clip(0, 1)

    @cached_property
    def node_shades(self) -> Floats:
        if self.flat and not self.tapers:
            return unlit(self.node_hues)
        sun, sky = self.light[: len(self.wood)].T
        return np.column_stack([self.node_hues, 1.5 * np.sqrt(sun), sky])

    def wood_shades(self, nodes: Ints, outward: Floats) -> Floats:
        """The shades of the wood at these `nodes`, on the side that faces `outward`.

        ``shaders/plants/parts.glsl`` does the same.
        """
        normals = unit(outward)
        shades = self.node_shades[nodes]
        shades[:, 1] *= (normals @ SUN.direction + 0.25).clip(0)
        shades[:, 2] *= 0.85 + 0.25 * normals[:, 2]
        return shades

    @cached_property
    def blade_shades(self) -> Floats:
        """(blades, halves, 3): the shade of each half of each blade."""
        blades = self.blades
        sun, sky = self.light[len(self.wood) :].T
        hue = blades.shaded_hue + 0.16 * sky + 0.15 * sun + self.hues + self.wood.hues[blades.nodes]
        blush = (0.18 + 3 * self.hues).clip(0, 1)
        hue = np.choose(blades.kinds, [hue.clip(0.2, 0.76), 1 + blush, 0.75])  # leaf, petal, heart
        facing = blades.normals @ SUN.direction
        facing = 0.25 + 0.75 * np.maximum(facing, -THROUGH_A_LEAF * facing)
        return np.stack(np.broadcast_arrays(hue[:, None], sun[:, None] * facing, sky[:, None]), -1)

    @cached_property
    def corners(self) -> int:
        """The corners of half a leaf. Few leaves are large, and so are drawn finely."""
        return int(np.clip(100_000 // (len(self.blades.nodes) + 1), 4, 10))

    def body(
        self,
        sides: Sides | None = None,
        corners: int | None = None,
        like: "Dressed | None" = None,
    ) -> Skin:
        """The whole plant as triangles.

        With `like`, the same plant at another age, it takes that one's layout.
        """
        model = like or self
        parts = []
        for rings in tubes(model.wood, sides or self.sides, self.wood):
            nodes = rings.nodes.repeat(rings.sides)
            offsets = rings.offsets()
            shades = self.wood_shades(nodes, offsets)
            rows = self.wood.positions[nodes], offsets, self.ages[nodes], np.zeros(len(nodes))
            parts.append(Skin(*rows, shades, closed_faces(rings)))
        parts.append(self.leaf_skin(corners or self.corners, model))
        firsts = np.cumsum([0, *(len(part.leaf) for part in parts)])
        *columns, faces = zip(*parts, strict=True)
        triangles = np.concatenate(list(map(np.add, faces, firsts)), dtype="i4")
        return Skin._make([*(np.concatenate(one, dtype="f4") for one in columns), triangles])

    def leaf_skin(self, corners: int, model: "Dressed") -> Skin:
        """The leaves, with the triangles of a `model`, which may be itself."""
        offsets = self.blades.halves(corners).reshape(-1, 3)
        own = self.blades.anchors, self.blade_ages, self.blade_shades.reshape(-1, 3)
        anchors, ages, shades = (rows.repeat(len(offsets) // (len(rows) or 1), 0) for rows in own)
        faces = model.blades.triangles(corners)
        return Skin(anchors, offsets, ages, np.ones(len(offsets)), shades, faces)


# A plant as a pen would draw it: even lines, and polygons that are outlined and washed.

WIDEST = 0.0034
"""The widest line, as a share of the plant's size."""
FINEST = 0.0006
"""The finest line."""
COVER = 0.15
"""The area that all the lines together should cover."""
WASH = 0.5
"""How strongly a polygon is tinted: from 0 for bare paper to 1 for the palette's colour."""
LAYERS = 200
"""Polygons in space are painted in so many layers of depth."""


@dataclass(frozen=True, eq=False)
class Inked(Dressed):
    """A plant in ink. The outlines of its polygons, or rims, are the last nodes of its wood."""

    rim_of: Ints = field(kw_only=True)
    """For each node of the rims, its polygon."""

    sides: ClassVar[Sides] = ((0.0, 8),)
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
    def node_shades(self) -> Floats:
        return unlit(self.node_hues)

    @cached_property
    def blade_shades(self) -> Floats:
        return unlit(np.where(self.blades.kinds == PETAL, 2, 1.5)[:, None])

    def layers(self, paints: Floats, camera: Floats, front: float) -> list[Polygons | Strokes]:
        """All that has grown, from the back, with each layer's lines in the fewest strokes."""
        points = self.wood.positions @ camera.T
        edges = self.wood.edges
        sheets = (self.blades.anchors[:, None] + self.blades.frames) @ camera.T
        behind = sheets[..., 2].mean(axis=1)
        depths = np.r_[points[: len(points) - len(self.rim_of), 2], behind[self.rim_of]]
        cuts = np.unique(np.quantile(behind, np.linspace(0, 1, LAYERS))) if len(behind) else behind
        hues, ink = np.unique(np.rint(255 * self.node_hues).astype(int), return_inverse=True)
        inks = paints[hues]
        washes = colored(self.blade_shades[:, 0], paints)
        edges = edges[self.ages[edges[:, 1], 0] < front]
        edge_layer = cuts.searchsorted(depths[edges[:, 1]])
        sheet_layer = cuts.searchsorted(behind)
        sheet_layer[self.blade_ages[:, 0] >= front] = -1
        layers: list[Polygons | Strokes] = []
        for layer in range(len(cuts) + 1):
            here = sheet_layer == layer
            lines = edges[edge_layer == layer]
            layers.append(Polygons(sheets[here, :, :2], to_srgb(washes[here])))
            for number in np.unique(ink[lines[:, 1]]):
                of_this_ink = lines[ink[lines[:, 1]] == number]
                strokes = joined_segments(points[of_this_ink, :2], 1e-7)
                layers.append(Strokes(strokes, to_srgb(inks[[number]]), 2 * self.wood.radii[0]))
        return [layer for layer in layers if len(layer.points)]


def line_width(wood: Skeleton) -> float:
    return float(np.clip(COVER / (wood.lengths.sum() or 1), FINEST, WIDEST))


def inked(plant: Dressed, width: float, coloured: bool) -> Inked:
    """The plant as a pen would draw it. If it is `coloured`, its lines keep their hues."""
    wood = plant.wood
    sheets = plant.blades
    counts = sheets.counts if isinstance(sheets, Sheets) else np.zeros(0, int)
    rim_of, step = runs(counts + 1)
    rims = sheets.anchors[rim_of] + sheets.frames[rim_of, step % counts[rim_of]]
    previous = len(wood) + np.arange(len(step)) - 1
    parents = np.r_[wood.parents, np.where(step, previous, -1)]
    lines = Skeleton(np.vstack([wood.positions, rims]), parents, width / 2)
    hues = coloured * np.pad(wood.hues, (0, len(rims))).clip(0, 1)
    return Inked(lines, sheets, plant.bark, plant.hues, hues, rim_of=rim_of)


def ink_paints(colors: Palette, paper: str, ink: str, coloured: bool) -> Floats:
    """The ink, which takes a tinge of the palette if it is `coloured`; and then the washes."""
    blank, black = linear([paper, ink])
    ramp = colors.light(RAMP[:, 0])
    return np.vstack([black + 0.55 * coloured * (ramp - black), blank + WASH * (ramp[1:] - blank)])
