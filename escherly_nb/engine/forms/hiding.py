"""Hidden-surface removal: shards are joined into polygons, so that triangles become a drawing.

Triangles of one plane and colour make a surface. From each convex facet is cut every other, on the
side of their planes' meeting line where that other is nearer, and the shards of each surface are
joined again. No sorting is involved, so solids may pass through each other.
"""

import numpy as np
import shapely

from ..arrays import Floats, Ints, Points
from ..color.spaces import to_linear, to_srgb
from ..geometry.boxes import BoxGrid, box_grid, cross, gathered_rows, inner, overlapping
from ..geometry.groups import forward_fill, groups, runs, starts_of, unique_rows
from ..geometry.outlines import Rings, joined_rings, pieces_of
from ..geometry.shards import ConvexFacets, shards_of
from ..jit import exact_kernel
from .drawing import Polygons

# Shards that lie side by side become whole polygons.
#
# Each shard is a round trip. Where two of one label meet, they go along the same edge in opposite
# ways, and these cancel. What is left still makes round trips, whatever the rounding has done.


def joined(corners: Floats, shards: Ints, labels: Ints, gap: float) -> tuple[list[Floats], Ints]:
    """Outlines with their holes, the thinnest first, and each one's label.

    `shards` gives each corner's shard, and `labels` each shard's. Corners within `gap` are one.
    """
    labels = labels[shards]
    order = np.lexsort([*np.floor(corners / gap).T, labels])  # so that equal corners are neighbours
    label_changes = np.diff(labels[order]) != 0
    place_changes = (abs(np.diff(corners[order], axis=0)) > gap).any(axis=1)
    is_new = np.r_[True, label_changes | place_changes]
    first = order[is_new]
    pairs = corners[first]
    points = pairs.view(complex).ravel()
    point_labels = labels[first]
    grid = box_grid(np.hstack([pairs - gap, pairs + gap]))
    same = np.arange(len(points))
    _find_same(grid, points, point_labels, same)
    # Each edge runs from its tail to its head. Both are indices into the points.
    tails: Ints = np.empty_like(order)
    tails[order] = same[is_new.cumsum() - 1]
    heads: Ints = tails[Rings(corners, starts_of(shards)).following]
    # A corner that lies along another shard's edge splits that edge.
    tails, heads = _uncancelled(tails, heads)
    splits = gathered_rows(_splits, len(tails), grid, points, point_labels, same, tails, heads, gap)
    edge, _, point = splits[np.lexsort([splits[:, 1], splits[:, 0]])].T.astype(int)
    tails, heads = _uncancelled(np.insert(tails, edge + 1, point), np.insert(heads, edge, point))

    steps = points[heads] - points[tails]
    onward = _onward(tails, heads, steps)
    bends = np.angle(steps[onward] / steps)
    sharpest = onward[np.argsort(-abs(np.sin(bends)))]
    kept, ring = np.empty((2, len(tails)), int)
    count = _walk(sharpest, onward, points[tails], 2 * gap, kept, ring)
    rings = Rings(pairs[tails[kept[:count]]], starts_of(ring[:count]))
    return _with_holes(rings, point_labels[tails[kept[rings.starts[:-1]]]], gap)


def _uncancelled(tails: Ints, heads: Ints) -> tuple[Ints, Ints]:
    """The edges that are left once each has cancelled one that runs the opposite way."""
    low = np.minimum(tails, heads)
    high = np.maximum(tails, heads)
    pairs, pair = np.unique(low << 32 | high, return_inverse=True)
    net: Ints = np.bincount(pair, np.sign(heads - tails)).astype(int)
    low, high = np.divmod(pairs.repeat(abs(net)), 2**32)
    forward = net.repeat(abs(net)) > 0
    return np.where(forward, low, high), np.where(forward, high, low)


def _onward(tails: Ints, heads: Ints, steps: Points) -> Ints:
    """The edge after each. Where several leave a point, it is that with the sharpest left turn."""
    out = np.angle(steps)
    back = np.angle(-steps)
    leaving = np.argsort(8 * tails + out)
    arriving = np.argsort(8 * heads + back)
    starts = starts_of(tails[leaving])
    first, count = (part.repeat(np.diff(starts)) for part in (starts[:-1], np.diff(starts)))
    is_shifted = back[arriving[first]] < out[leaving[first]]
    onward = np.empty_like(tails)
    rank = np.arange(len(tails)) - first
    onward[arriving] = leaving[first + (rank - is_shifted) % count]
    return onward


def _with_holes(rings: Rings, labels: Ints, gap: float) -> tuple[list[Floats], Ints]:
    """Outlines and their labels. Each hole goes to the smallest rim of its label round it."""
    areas = rings.areas
    outlines = pieces_of(rings.points, rings.starts)
    thickness = areas / (rings.lengths + gap)
    is_wide_enough = (abs(thickness) > gap / 2) & (abs(areas) > 100 * gap**2)
    rims = np.flatnonzero(is_wide_enough & (areas > 0))
    holes = np.flatnonzero(is_wide_enough & (areas < 0))
    around = rims[np.isin(labels[rims], labels[holes])]
    around = around[areas[around].argsort()]
    filled = shapely.STRtree([shapely.polygons(outlines[n]) for n in around])
    spots = shapely.point_on_surface([shapely.polygons(outlines[n]) for n in holes])
    hole, rim = filled.query(np.asarray(spots, object), "within")
    fits = (labels[holes[hole]] == labels[around[rim]]) & (areas[around[rim]] > -areas[holes[hole]])
    smallest = dict(sorted(zip(holes[hole[fits]], rim[fits], strict=True), reverse=True))
    for number, rank in smallest.items():
        outlines[around[rank]] = joined_rings([outlines[around[rank]], outlines[number]])
    # Slivers go first, or the outlines that seal them would make them stand out.
    rims = rims[thickness[rims].argsort(kind="stable")]
    return [outlines[n] for n in rims.tolist()], labels[rims]


@exact_kernel()
def _find_same(grid: BoxGrid, points: Points, labels: Ints, same: Ints) -> None:
    """Write into `same`, for each point, the first of its label that is within the gap."""
    for point in range(len(points)):
        for n in range(overlapping(grid, points[point], points[point], 0.0)):
            other = grid.found[n]
            if labels[other] == labels[point]:
                same[point] = min(same[point], same[other])


@exact_kernel()
def _splits(
    first: int,
    rows: Floats,
    grid: BoxGrid,
    points: Points,
    labels: Ints,
    same: Ints,
    tails: Ints,
    heads: Ints,
    gap: float,
) -> tuple[int, int]:
    """Rows of an edge, a distance along it, and the point of its label that lies there."""
    used = 0
    for edge in range(first, len(tails)):
        start = points[tails[edge]]
        end = points[heads[edge]]
        count = overlapping(grid, start, end, 0.0)
        if used + count > len(rows):
            return edge, used
        step = end - start
        square = inner(step, step)
        for n in range(count):
            point = grid.found[n]
            if labels[point] == labels[tails[edge]] and same[point] == point != heads[edge]:
                offset = points[point] - start
                along = inner(step, offset)
                aside = cross(step, offset)
                if 0 < along < square and aside * aside < 4 * gap * gap * square:
                    rows[used, 0] = edge
                    rows[used, 1] = along
                    rows[used, 2] = point
                    used += 1
    return len(tails), used


@exact_kernel()
def _walk(firsts: Ints, onward: Ints, points: Points, gap: float, kept: Ints, rings: Ints) -> int:
    """Follow each ring once, crossing its edges out of `onward`, and count the edges that are kept.

    An edge that begins at a bend is written to `kept`, and its ring's first edge to `rings`.
    """
    count = 0
    for first in firsts:
        edge = first
        while onward[edge] >= 0:
            following = onward[edge]
            onward[edge] = -1
            last = edge if edge == first else kept[count - 1]
            chord = points[following] - points[last]
            aside = cross(chord, points[edge] - points[last])
            if edge == first or aside * aside > gap * gap * inner(chord, chord):
                kept[count] = edge
                rings[count] = first
                count = count + 1
            edge = following
    return count


# Hidden surfaces, exactly: triangles in depth become polygons that never overlap.

GAP = 5e-6
"""Corners closer than this share of the drawing are the same."""
LEVEL = 1e-5
"""Depths closer than this share of the drawing are the same."""


def visible(seen: Floats, colors: Floats, ties: Ints | None = None) -> Polygons:
    """What shows of (T, 3, 3) triangles, which are given as right, up and nearness, with sRGB and
    alpha.

    Triangles with one number in `ties` and one colour are drawn as one, whatever their depths.
    In any one plane they must not overlap.
    """
    side = (float(np.ptp(seen[..., :2], axis=(0, 1)).max()) if len(seen) else 0.0) or 1.0
    normals = np.cross(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0])
    kept = (abs(normals[:, 2]) > 100 * (GAP * side) ** 2) & (colors[:, 3] > 0)
    if not kept.any():
        return Polygons([], np.empty((0, 4)))
    seen = seen[kept]
    normals = normals[kept]
    colors = colors[kept]
    # Nearness is planes · (x, y, 1).
    planes = np.column_stack([-normals[:, :2], (normals * seen[:, 0]).sum(axis=1)]) / normals[:, 2:]
    paints = np.rint(255 * colors) @ 256 ** np.arange(3.0, -1, -1)
    scaled_planes: Floats = planes * (997, 997, 9973 / side)
    # Rounding must not part the two halves of a face, which come one after the other.
    same_as_previous = np.r_[False, abs(np.diff(scaled_planes, axis=0)).max(axis=1) < 0.02]
    scaled_planes = forward_fill(scaled_planes, where=same_as_previous)
    first, surface = unique_rows(np.rint(scaled_planes), paints)
    facet = np.arange(len(seen)) if ties is None else unique_rows(ties[kept], surface)[1]
    tied = surface if ties is None else unique_rows(ties[kept], paints)[1]
    labels = groups(len(first) + tied.max() + 1, surface, len(first) + tied)
    rims, starts, source = _convex_facets(seen, normals[:, 2] / 2, facet)
    surface = surface[source]
    planes = planes[first]
    colors = colors[first]
    opaque = colors[surface, 3] == 1
    thinnest = GAP * side / 4
    facets = ConvexFacets(rims, starts, planes[surface], opaque, surface, LEVEL * side, thinnest)
    corners, shard, covered, layer = shards_of(facets)
    if not len(corners):
        return Polygons([], np.empty((0, 4)))

    middles = np.add.reduceat(
        np.column_stack([corners, np.ones(len(corners))]), starts_of(shard)[:-1]
    )
    layer = surface[layer]
    layer = layer[np.lexsort([(planes[layer] * middles[covered]).sum(axis=1), covered])]
    looks, shard_colors = _blended(covered, labels[layer], colors[layer])
    outlines, look = joined(corners, shard, looks, GAP * side)
    return Polygons(outlines, shard_colors[np.unique(looks, return_index=True)[1][look]])


def _convex_facets(seen: Floats, areas: Floats, facet: Ints) -> tuple[Points, Ints, Ints]:
    """The facets' corners, where each facet starts among them, and one triangle of each.

    The triangles with one `facet` number are merged if together they are convex. Otherwise each is
    a facet alone. The nearest facets come first.
    """
    order = facet.argsort(kind="stable")
    flat = seen[..., :2]
    several = np.bincount(facet) > 1
    order = order[several[facet[order]]]
    numbers = (several.cumsum() - 1)[facet[order]].repeat(3)
    hulls = shapely.convex_hull(shapely.linestrings(flat[order].reshape(-1, 2), indices=numbers))
    sizes = np.bincount(facet, abs(areas))[several]
    convex = np.isclose(shapely.area(hulls), sizes, rtol=1e-5, atol=0)
    rims, hull = shapely.get_coordinates(hulls[convex], return_index=True)  # closed and clockwise
    several[several] = convex
    alone = np.flatnonzero(~several[facet])
    rim_starts = starts_of(hull)
    source = np.r_[np.unique(facet, return_index=True)[1][several], alone]
    clockwise = np.where(areas[alone, None, None] < 0, flat[alone], flat[alone, ::-1])
    ends = np.r_[rim_starts[1:] - 1, len(rims) + 2 + 3 * np.arange(len(alone))]
    counts = np.r_[np.diff(rim_starts) - 1, np.full(len(alone), 3)]
    nearest = np.argsort(-seen[source, :, 2].sum(axis=1), kind="stable")
    run, step = runs(counts[nearest])
    corners = np.vstack([rims, clockwise.reshape(-1, 2)])[ends[nearest][run] - step]
    return corners.view(complex).ravel(), starts_of(run), source[nearest]


def _blended(shard: Ints, labels: Ints, colors: Floats) -> tuple[Ints, Floats]:
    """A number for each shard's look, and its colour, from its layers, the farthest first.

    They are blended in linear light, as by a shader.
    """
    starts = starts_of(shard)
    rank = runs(np.diff(starts))[1]
    looks = labels[starts[:-1]]
    result = colors[starts[:-1]]
    light = np.column_stack([to_linear(colors[:, :3]), np.ones(len(colors))])
    mixed = light[starts[:-1]] * result[:, 3:]
    for number in range(1, rank.max() + 1):
        over = np.flatnonzero(rank == number)
        under = shard[over]
        mixed[under] += colors[over, 3:] * (light[over] - mixed[under])
        looks[under] = looks.max() + 1 + unique_rows(looks[under], labels[over])[1]
    layered = np.diff(starts) > 1
    mixed = mixed[layered]
    result[layered] = np.column_stack([to_srgb(mixed[:, :3] / mixed[:, 3:]), mixed[:, 3]])
    return np.unique(looks, return_inverse=True)[1], result
