"""A drawing as *marks* for a pen: its shapes and lines, each as segments.

A stroke wider than two pens is drawn as a shape, unless the drawing's strokes are all of one width.
Then each is a single line, so that a Koch curve is one stroke.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..color.spaces import to_oklab
from ..forms.drawing import (
    Blank,
    Cuts,
    Drawing,
    EngravedLines,
    Filled,
    Limbs,
    Polygons,
    ScoredAreas,
    Strokes,
    Wash,
    each_color,
)
from ..geometry.groups import starts_of
from ..geometry.outlines import Rings, signed_areas
from .trails import vertices_of

BROAD_STROKE = 2.0
"""A stroke over this many pen widths is drawn as a shape, unless all strokes have one width."""
SOLID = 0.5
"""The opacity from which a shape has an outline, and hides what is under it."""
HALF_CIRCLE = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 7))
AREA, LINE, BROAD, FILLED, CROWDED, LEFT_OUT = range(6)
"""The kinds of mark.

AREA: a shape, which is outlined and hatched.
LINE: a thin stroke, which hides nothing.
BROAD: a wide stroke. These merge with each other, with no outline between.
FILLED: a shape whose hatches touch, so that no paper shows.
CROWDED: a small shape in a crowd of them. It is outlined, but not hatched.
LEFT_OUT: a shape for which the crowd has no room. It is not drawn, but hides all except the crowd.
"""
KINDS: dict[type, int] = {Limbs: BROAD, Filled: FILLED, ScoredAreas: FILLED, Blank: LEFT_OUT}
"""The kind of mark for each kind of polygon that is not a plain area."""


@dataclass(frozen=True, eq=False)
class Marks:
    """The shapes and lines of a drawing, in painting order."""

    segments: Floats
    """(S, 4): x and y of the start, and of the end."""
    owners: Ints
    """Each segment's mark, in increasing order. Every mark has a segment."""
    colors: Floats
    kinds: Ints

    @cached_property
    def starts(self) -> Ints:
        return starts_of(self.owners)

    @cached_property
    def signed_areas(self) -> Floats:
        return np.where(self.kinds == LINE, 0.0, signed_areas(self.segments, self.owners))

    @cached_property
    def perimeters(self) -> Floats:
        start, end = self.segments.view(complex).T
        return np.add.reduceat(abs(end - start), self.starts[:-1])

    @property
    def hides(self) -> Bools:
        return (self.kinds != LINE) & (self.colors[:, 3] >= SOLID)

    def only(self, kept: Bools) -> "Marks":
        own = kept[self.owners]
        numbers = kept.cumsum() - 1
        return Marks(
            self.segments[own], numbers[self.owners[own]], self.colors[kept], self.kinds[kept]
        )


def marks_of(drawing: Drawing, pen: float) -> Marks:
    is_engraving = any(isinstance(layer, EngravedLines) for layer in drawing.layers)
    widest = BROAD_STROKE * pen if _widths_vary(drawing) and not is_engraving else np.inf
    parts = [Marks(np.empty((0, 4)), np.empty(0, int), np.empty((0, 4)), np.empty(0, int))]
    for layer in drawing.layers:
        if isinstance(layer, Wash) or not len(layer.points):
            continue
        layer = layer.for_pen(pen) if isinstance(layer, EngravedLines) else layer
        kind = KINDS.get(type(layer), AREA)
        limit = np.inf if isinstance(layer, Cuts) else widest
        parts += [_areas(layer, kind)] if isinstance(layer, Polygons) else _strokes(layer, limit)
    firsts = np.cumsum([0, *(len(part.kinds) for part in parts)])
    parts = [replace(p, owners=p.owners + first) for p, first in zip(parts, firsts, strict=False)]
    names = "segments", "owners", "colors", "kinds"
    marks = Marks(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
    return marks.only(
        (np.bincount(marks.owners, minlength=firsts[-1]) > 0) & (marks.colors[:, 3] > 0)
    )


def _areas(layer: Polygons, kind: int) -> Marks:
    rings, owners = Rings.of(layer.points)
    count = len(layer.points)
    return Marks(
        rings.edges, owners[rings.ring], each_color(layer.color, count), np.full(count, kind)
    )


def _strokes(layer: Strokes, widest: float) -> list[Marks]:
    """The broad ones, as a shape for each of their segments; and then the others."""
    lines = _areas(Polygons(layer.points, layer.color), LINE)
    radii = np.broadcast_to(np.asarray(layer.width, float) / 2, len(lines.kinds))[lines.owners]
    is_real = np.diff(lines.owners, append=-1) == 0  # the last goes back to the start
    is_dot = np.bincount(lines.owners)[lines.owners] == 1
    broad = (is_real | is_dot) & (radii > widest / 2)
    thin = is_real & (radii <= widest / 2)
    start, end = lines.segments[broad].view(complex).T[..., None]
    direction = np.exp(1j * np.angle(end - start))
    cap = radii[broad, None] * direction * HALF_CIRCLE
    outlines = np.hstack([end + cap, start - cap])[..., None].view(float)
    capsules = (
        [_areas(Polygons(outlines, lines.colors[lines.owners[broad]]), BROAD)]
        if broad.any()
        else []
    )
    return [*capsules, replace(lines, segments=lines.segments[thin], owners=lines.owners[thin])]


def _widths_vary(drawing: Drawing) -> bool:
    """Whether the strokes differ in width. If they do not, each is drawn as one pen line."""
    strokes = [layer for layer in drawing.layers if isinstance(layer, Strokes)]
    widths = np.concatenate([[], *(np.ravel(s.width) for s in strokes if len(s.points))])
    return bool(len(widths) and widths.min() < 0.99 * widths.max())


# Leaves out shapes where so many crowd together, as leaves do, that they would make a blot.

CROWD = 3000
"""A crowd has at least so many small shapes."""
DEPTH = 1.5
"""Its shapes would ink their patches at least so many times over."""
SMALL = 120
"""The longest outline of a small shape, in pen widths."""
PATCH = 14
"""The side of a patch of paper, in pen widths."""
MOST_INK = 0.9, 0.2
"""The share of a patch that the darkest and the lightest shapes may ink, counting hidden lines."""


def thinned(marks: Marks, pen: float) -> Marks:
    """In each patch, the foremost small shapes are drawn until it has ink enough.

    Shapes that start at one point, such as the halves of a leaf, are kept or left out together.
    """
    rims = marks.perimeters / pen
    small = np.flatnonzero(marks.hides & (marks.kinds == AREA) & (rims < SMALL))[::-1]
    if len(small) < CROWD:
        return marks
    places = marks.segments[marks.starts[small], :2]
    front, sprig = vertices_of(places, pen / 100)
    patch = vertices_of(places[front], PATCH * pen)[1]
    inks = np.bincount(sprig, rims[small]) / PATCH**2
    if inks.sum() < DEPTH * (patch.max() + 1):
        return marks
    order = np.lexsort([front, patch])
    before = inks[order].cumsum() - inks[order]
    starts = starts_of(patch[order])
    before[order] = before - before[starts[:-1]].repeat(np.diff(starts))
    lightness = to_oklab(marks.colors[small[front], :3])[:, 0]
    room = np.interp(lightness, np.quantile(lightness, (0.1, 0.9)), MOST_INK)
    kinds = marks.kinds.copy()
    kinds[small] = np.where(before < room, CROWDED, LEFT_OUT)[sprig]
    return replace(marks, kinds=kinds)
