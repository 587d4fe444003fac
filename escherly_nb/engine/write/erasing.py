"""A drawing as strokes for a pen, without what is painted over or drawn twice.

A stroke wider than two pens is drawn as a shape, unless the drawing's strokes are all of one width.
Then each is a single line, so that a Koch curve is one stroke.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, Points
from ..color.spaces import to_oklab
from ..forms.drawing import (
    Blank,
    Cuts,
    Drawing,
    EngravedLines,
    Filled,
    Limbs,
    Polygons,
    Strokes,
    Wash,
    each_color,
)
from ..geometry.groups import starts_of
from ..geometry.outlines import Rings, pieces_of, signed_areas
from ..geometry.shards import (
    BoxGrid,
    box_grid,
    boxes_around,
    cross,
    gathered_rows,
    inner,
    overlapping,
)
from ..jit import exact_kernel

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
KINDS: dict[type, int] = {Limbs: BROAD, Filled: FILLED, Blank: LEFT_OUT}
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


# Takes from segments what is painted over or drawn already, since a pen cannot do so later.

ASIDE = 0.004
"""Millimetres. A segment is tested so far to one side, since it may lie exactly on a rim."""
SAME_LINE = 0.02
"""Lines that are within so many millimetres of each other are one."""
SAME_SLOPE = 0.03
"""They must also be within this slope of each other."""
NEAR_SLOPE = 0.25
"""The greatest slope at which hatching counts as running beside an outline."""


def unhidden(
    segments: Floats, owners: Ints, marks: Marks, are_outlines: bool
) -> tuple[Floats, Ints]:
    """What no later shape covers, and the segment that each part is from.

    The outline of a broad stroke is also hidden by any other broad stroke.
    """
    covers = np.flatnonzero(marks.hides)[::-1].copy()
    boxes = boxes_around(marks.segments.reshape(-1, 2), 2 * marks.starts)
    merges = (marks.kinds == BROAD) & are_outlines
    # An outline is tested just inside itself, so that a neighbour does not hide it.
    asides = np.where((marks.signed_areas < 0) != merges, -ASIDE, ASIDE)
    shapes = covers, marks.segments.view(complex), marks.starts, marks.kinds, merges, asides
    scratch = np.empty(np.diff(marks.starts).max() + 1)
    grid = box_grid(boxes[covers])
    ends = segments.view(complex)
    return _without(ends, gathered_rows(_covered, len(ends), grid, ends, owners, *shapes, scratch))


def undoubled(segments: Floats, owners: Ints, clearance: float) -> tuple[Floats, Ints]:
    """What runs along no earlier segment, and the segment that each part is from.

    The outlines come first, and `owners` has the mark of each. A mark may run along itself, so
    that a long curve stays whole. The rest are hatching, which keeps a `clearance` from outlines.
    """
    boxes = np.sort(segments.reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    ends = segments.view(complex)
    rows = gathered_rows(_doubled, len(ends), box_grid(boxes), ends, owners, clearance)
    return _without(ends, rows)


def _without(segments: Points, rows: Floats) -> tuple[Floats, Ints]:
    """What is left of (S, 2) segments, and the segment that each part is from.

    Each of the `rows` has a segment's number, and where a stretch to drop starts and ends. Those
    run from 0 at the segment's start to 1 at its end.
    """
    # On one long axis segment n runs from 2n to 2n + 1, and the space after it is dropped too.
    after = 2.0 * np.arange(-1, len(segments)) + 1
    lows, highs = (np.sort(np.r_[after + end, 2 * rows[:, 0] + rows[:, 1 + end]]) for end in (0, 1))
    gaps = np.flatnonzero(lows[1:] > highs[:-1])
    source = (highs[gaps] // 2).astype(int)
    shares = np.column_stack([highs[gaps], lows[gaps + 1]]) - 2 * source[:, None]
    start, end = segments[source].T[..., None]
    is_long = np.diff(shares) * abs(end - start) > SAME_LINE
    is_whole = np.diff(shares).ravel() == 1
    kept = is_long.ravel() | is_whole
    return (start * (1 - shares) + end * shares)[kept].view(float), source[kept]


@exact_kernel()
def _covered(
    first: int,
    rows: Floats,
    grid: BoxGrid,
    segments: Points,
    owners: Ints,
    covers: Ints,
    edges: Points,
    starts: Ints,
    kinds: Ints,
    merges: Bools,
    asides: Floats,
    crossings: Floats,
) -> tuple[int, int]:
    """Write a row for each stretch of a segment that lies inside a shape which hides it."""
    used = 0
    for segment in range(first, len(segments)):
        start, end = segments[segment]
        step = end - start
        owner = owners[segment]
        before = used
        square = inner(step, step) + 1e-30
        aside = asides[owner] * np.sqrt(square)
        for n in range(overlapping(grid, start, end, 0.0)):
            cover = covers[grid.found[n]]
            count = 0
            if cover == owner or (cover < owner and not (merges[cover] and merges[owner])):
                continue
            if kinds[cover] == LEFT_OUT and kinds[owner] == CROWDED:
                continue
            for edge in range(starts[cover], starts[cover + 1]):
                tail = edges[edge, 0] - start
                head = edges[edge, 1] - start
                a = cross(step, tail) - aside
                b = cross(step, head) - aside
                if (a > 0) != (b > 0):  # the edge crosses the segment's line
                    along = (a * inner(step, head) - b * inner(step, tail)) / ((a - b) * square)
                    # Insert it among the crossings, which are kept sorted.
                    at = count
                    count = count + 1
                    while at and crossings[at - 1] > along:
                        crossings[at] = crossings[at - 1]
                        at = at - 1
                    crossings[at] = along
            if used + count > len(rows):
                return segment, before
            is_gone = False
            for at in range(0, count - 1, 2):
                low = max(crossings[at], 0.0)
                high = min(crossings[at + 1], 1.0)
                is_gone |= high - low == 1
                used = before if high - low == 1 else used
                rows[used, 0] = segment
                rows[used, 1] = low
                rows[used, 2] = high
                used += low < high
            if is_gone:
                break
    return len(segments), used


@exact_kernel()
def _doubled(
    first: int,
    rows: Floats,
    grid: BoxGrid,
    segments: Points,
    owners: Ints,
    clearance: float,
) -> tuple[int, int]:
    """Write a row for each stretch of a segment that runs along an earlier segment."""
    outlines = len(owners)
    used = 0
    for segment in range(first, len(segments)):
        start, end = segments[segment]
        step = end - start
        count = overlapping(grid, start, end, SAME_LINE if segment < outlines else clearance)
        if used + count > len(rows):
            return segment, used
        for n in range(count):
            other = grid.found[n]
            if other >= segment or (segment < outlines and owners[other] == owners[segment]):
                continue
            reach, slope = (
                (clearance, NEAR_SLOPE) if other < outlines <= segment else (SAME_LINE, SAME_SLOPE)
            )
            other_start, other_end = segments[other]
            other_step = other_end - other_start
            onward = inner(other_step, step)
            sideways = cross(other_step, step) + 1e-30
            if abs(sideways) >= slope * abs(onward):
                continue
            # The stretch that lies beside the other, and that which lies within reach of it.
            offset = start - other_start
            square = inner(other_step, other_step)
            along = inner(other_step, offset)
            aside = cross(other_step, offset)
            width = reach * np.sqrt(square)
            a = -along / onward
            b = (square - along) / onward
            c = (-width - aside) / sideways
            d = (width - aside) / sideways
            low = max(min(a, b), min(c, d), 0.0)
            high = min(max(a, b), max(c, d), 1.0)
            rows[used, 0] = segment
            rows[used, 1] = low
            rows[used, 2] = high
            used += low < high
    return len(segments), used


# Segments joined into the fewest strokes, by Euler's argument and Hierholzer's walk.


def fewest_trails(ends: Ints) -> tuple[Ints, Ints]:
    """Trails that use each of the (E, 2) edges once: their steps, and where each trail ends.

    A step is 2e to go along e, and 2e + 1 to go back.

    A trail can end only where an odd number of edges meet. With each such vertex linked to one
    more, there is a round trip of every edge, and it is cut at those links.
    """
    odd = np.flatnonzero(np.bincount(ends.ravel()) % 2) + 1
    tails = np.r_[ends.ravel() + 1, np.column_stack([0 * odd, odd]).ravel()]
    leaving = tails.argsort(kind="stable")
    bounds = np.r_[0, np.bincount(tails).cumsum()]
    steps, path, used = np.zeros((3, len(tails)), int)
    steps = steps[: _round_trips(tails, leaving, bounds, bounds.copy(), steps, path, used)]
    real = (steps >= 0) & (steps < ends.size)
    cuts = np.flatnonzero(np.diff(np.flatnonzero(real)) > 1) + 1
    return steps[real], np.append(cuts, len(ends))


def joined_segments(segments: Floats, grid: float) -> list[Floats]:
    """(S, 2, 2) segments joined into the fewest lines.

    Ends in one cell of the `grid` count as one point, and a repeated segment is drawn once.
    """
    points = segments.reshape(-1, 2)
    first, vertex = vertices_of(points, grid)
    low, high = np.sort(vertex.reshape(-1, 2)).T
    codes = (low * len(first) + high)[low != high]
    ends = np.column_stack(np.divmod(np.unique(codes), len(first)))
    if not len(ends):
        return []
    steps, stops = fewest_trails(ends)
    corners = points[first][ends.ravel()][np.insert(steps, stops, steps[stops - 1] ^ 1)]
    line_ends = stops + 1 + np.arange(len(stops))
    return pieces_of(corners, np.append(0, line_ends))


def vertices_of(points: Floats, grid: float) -> tuple[Ints, Ints]:
    """The first of the (N, 2) `points` at each place on the `grid`, and each point's place."""
    x, y = np.floor(points / grid + 0.4871).astype(np.int64).T  # no round number is a border
    _, first, vertex = np.unique((x << 32) + y, return_index=True, return_inverse=True)
    return first, vertex


@exact_kernel()
def _round_trips(
    tails: Ints, leaving: Ints, bounds: Ints, unseen: Ints, steps: Ints, path: Ints, used: Ints
) -> int:
    """Write the `steps` of one round trip after another, each followed by −1, and count them."""
    count = 0
    for start in range(len(bounds) - 1):
        at = start
        depth = 0
        before = count
        while depth or unseen[at] < bounds[at + 1]:
            if unseen[at] == bounds[at + 1]:  # stuck, so step back, and that step is settled
                depth -= 1
                steps[count] = path[depth] ^ 1
                at = tails[path[depth]]
                count += 1
                continue
            step = leaving[unseen[at]]
            unseen[at] += 1
            if not used[step // 2]:
                used[step // 2] = 1
                path[depth] = step
                at = tails[step ^ 1]
                depth += 1
        if count > before:
            steps[count] = -1
            count += 1
    return count
