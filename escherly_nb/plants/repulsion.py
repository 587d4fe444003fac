"""A plant whose nodes inherit a genome, and find room by pushing one another away.

Only nodes of the same generation or an older one push, so each generation can settle for good
before the next is born. Only + − × ÷ and √ are used: every machine rounds those alike.
"""

from typing import NamedTuple

import numpy as np

from ..engine.arrays import Bools, Floats, Ints
from ..engine.geometry.functions import unit
from ..engine.geometry.groups import runs
from ..engine.jit import exact_kernel
from ..engine.progress import progress
from ..engine.workers import core_count
from .skeleton import Skeleton
from .vectors import Vector, dot, norm, plus, store, vector_at

MAX_NODES = 2_000_000
NEIGHBORS = 14
"""How many of the nearest branches push on a node."""
SEARCHES = 5
"""The most times that neighbours are looked up in a generation."""
SWEEPS = 8
"""The pushes after each search."""
SPREADING_SEARCHES = 2
"""In this many first searches, every neighbour pushes. Later, only those that touch do."""
SETTLED = 1e-3
"""A node has settled once it moves less than this share of its branch's length."""
CLEARANCE = 1.3
"""Branches are pushed apart to this many times the sum of their radii."""
MAX_TURN = 0.09
"""The most radians by which one push turns a branch."""
ANCESTOR_PUSH = 0.12
"""The weight of an ancestor's push."""
GROUND_CLEARANCE = 0.8
"""The ground keeps a node this share of its length above it."""
LEADER_SHARE = 0.4
"""A first child continues its parent, and gets only this share of the thinning and the turn."""
UP = np.array([0.0, 0.0, 1.0])


class Genome(NamedTuple):
    """A delta is the fractional change from parent to child. A delta_delta is added to it."""

    length: float
    length_delta: float
    length_delta_delta: float
    radius: float
    radius_delta: float
    radius_delta_delta: float
    max_children: float
    generations: float
    hue: float


# The columns of an array of genes, which are in the order of `Genome`.
LENGTH = 0
RADIUS = 3
CHILDREN = 6
GENERATIONS = 7
HUE = 8


def predicted_nodes(genome: Genome, stems: int) -> float:
    mean_children = (1 + genome.max_children) / 2
    return stems * (1 + sum(mean_children**number for number in range(int(genome.generations))))


def grow(
    genome: Genome,
    stems: int,
    spread: float,
    lift: float,
    mutation: float,
    repulsion: float,
    random: np.random.RandomState,
) -> Skeleton:
    """Grow one generation at a time. `RepulsionPlant` describes the arguments, as its fields."""
    genes = np.tile(genome, (stems, 1))
    around = _in_ball(random, stems) * (1, 1, 0) * (stems > 1)
    positions = around * 3 * genome.radius * np.sqrt(stems)
    parents = np.full(stems, -1)
    radii = genes[:, RADIUS]
    hues = genes[:, HUE]
    ahead = unit(UP + 0.6 * spread * around)
    first = 0
    for generation in progress(range(int(genome.generations)), "generation"):
        parent_ids, leader = _children(genes, generation, random)
        if len(parents) + len(parent_ids) > MAX_NODES:
            raise ValueError(f"generations: this seed grows past {MAX_NODES:,} nodes; give fewer")
        if not len(parent_ids):
            break
        share = np.where(leader, LEADER_SHARE, 1.0)[:, None]
        genes = _inherited(genes[parent_ids], share * (generation > 0), mutation, random)
        turn = _in_ball(random, len(parent_ids)) * spread * (0.25 if generation == 0 else 1.5)
        ahead = unit(ahead[parent_ids] + np.sqrt(share) * turn + lift * UP)
        parent_ids = parent_ids + first
        first = len(parents)
        tips = positions[parent_ids] + ahead * genes[:, LENGTH, None]
        positions = np.vstack([positions, tips])
        parents = np.concatenate([parents, parent_ids])
        radii = np.r_[radii, genes[:, RADIUS]]
        hues = np.r_[hues, genes[:, HUE]]
        if repulsion:
            # Stems and first forks are all crowded, and at full strength would be laid flat.
            strength = repulsion * min(0.1 + generation / 4, 1)
            _settle(positions, parents, radii, genes[:, LENGTH].copy(), strength)
            ahead = unit(positions[first:] - positions[parent_ids])
    return Skeleton(positions, parents, radii, hues)


def _in_ball(random: np.random.RandomState, count: int) -> Floats:
    points = random.uniform(-1, 1, (count, 3))
    return unit(points) * abs(points).max(axis=1, keepdims=True)


def _children(genes: Floats, generation: int, random: np.random.RandomState) -> tuple[Ints, Ints]:
    """Each child's parent, and whether it is the first child. A root has one, and a stem forks."""
    most = np.rint(genes[:, CHILDREN]).clip(1)
    least = np.minimum(most, 2 if generation < 3 else 1)
    counts = least + np.floor(random.random_sample(len(genes)) * (most - least + 1))
    counts = counts * (generation < genes[:, GENERATIONS] - 0.5) if generation else counts > 0
    parent_ids = np.repeat(np.arange(len(genes)), counts.astype(int))
    return parent_ids, np.diff(parent_ids, prepend=-1)


def _inherited(
    genes: Floats, share: Floats, mutation: float, random: np.random.RandomState
) -> Floats:
    """Turn copies of the parents' `genes` into the children's.

    `share` is how much of its parent's thinning each child gets. It is 0 for a stem.
    """
    sizes, deltas, delta_deltas = (np.add([LENGTH, RADIUS], n) for n in range(3))
    change = mutation * random.uniform(-1, 1, genes.shape)
    # A child may be up to twice as long as its parent, but is never thicker.
    ratios = 1 + genes[:, deltas].clip(-0.9, 1) * np.c_[share > 0, share] + change[:, sizes]
    genes[:, sizes] *= ratios.clip(0.1, (2, 1))
    genes[:, deltas] += genes[:, delta_deltas] * (share > 0) + 0.1 * change[:, deltas]
    genes[:, delta_deltas] *= 1 + change[:, delta_deltas]
    genes[:, [CHILDREN, GENERATIONS]] -= abs(change[:, [CHILDREN, GENERATIONS]]) * (0.3, 1)
    genes[:, HUE] += 0.4 * change[:, HUE]
    return genes


def _settle(
    positions: Floats, parents: Ints, radii: Floats, lengths: Floats, strength: float
) -> None:
    """Move the last nodes, which have these `lengths`, until they are still."""
    from scipy.spatial import KDTree

    first = len(parents) - len(lengths)
    branches = np.flatnonzero(parents >= 0)
    steps = positions[branches] - positions[parents[branches]]
    # An old branch is long, so it is found by several sample points along it.
    step_lengths = np.linalg.norm(steps, axis=1)
    points = np.rint(step_lengths / np.median(lengths)).clip(1, 64)
    run, sample = runs(points.astype(int))
    owners = branches[run]
    along = ((sample + 0.5) / points[run])[:, None]
    moving = np.arange(first, len(parents))
    for search in range(SEARCHES):
        ends = positions.take(owners, axis=0)
        starts = positions.take(parents[owners], axis=0)
        samples = along * ends + (1 - along) * starts
        tree = KDTree(samples, leafsize=24, balanced_tree=False, compact_nodes=False)
        middles = 0.6 * positions[moving] + 0.4 * positions[parents[moving]]
        wanted = min(NEIGHBORS, len(owners))
        threads = core_count() if len(middles) > 1000 else 1
        _, near = tree.query(middles, list(range(1, 1 + wanted)), workers=threads)
        push = strength if search < SPREADING_SEARCHES else 0.0
        moving_lengths = lengths[moving - first]
        moved = np.zeros(len(moving))
        _sweep(positions, parents, radii, moving, owners[near], moving_lengths, push, moved)
        if search >= SPREADING_SEARCHES:
            moving = moving[moved > SETTLED]
            if not len(moving):
                return


@exact_kernel()
def _sweep(
    positions: Floats,
    parents: Ints,
    radii: Floats,
    moving: Ints,
    near: Ints,
    lengths: Floats,
    push: float,
    moved: Floats,
) -> None:
    """Swing each moving node about its parent. `moved` gets how far, as a share of its length."""
    for sweep in range(SWEEPS):
        farthest = 0.0
        for n, node in enumerate(moving):
            length = lengths[n]
            ease = MAX_TURN * push * (SWEEPS - sweep) / SWEEPS
            before = after = between(positions, parents[node], node)
            force = 0.0, 0.0, 0.0
            for other in near[n]:
                if other == node:
                    continue
                away = between(positions, other, node)
                square = dot(away, away) / (length * length) + 0.05
                force = plus(force, 1 / (length * square * np.sqrt(square)), away)
                if not joined(parents, node, other):
                    gap, lever = closest(positions, parents, node, other)
                    apart = dot(gap, gap)
                    wanted = CLEARANCE * (radii[node] + radii[other])
                    if 0 < apart < wanted * wanted:
                        overlap = wanted / np.sqrt(apart) - 1
                        after = plus(after, overlap / max(lever, 0.2), gap)
            ancestor = parents[parents[node]]
            while push and ancestor >= 0:  # its ancestors push from any distance
                away = between(positions, ancestor, node)
                force = plus(force, ANCESTOR_PUSH / norm(away), away)
                ancestor = parents[ancestor]
            after = plus(after, ease * length / np.sqrt(1 + dot(force, force)), force)
            base = vector_at(positions, parents[node])
            sunk = GROUND_CLEARANCE * length - base[2] - after[2]
            after = plus(after, max(sunk, 0.0), (0.0, 0.0, 1.0))
            scale = length / norm(after)
            store(positions, node, plus(base, scale, after))
            swing = norm(plus(before, -scale, after)) / length
            moved[n] += swing
            farthest = max(farthest, swing)
        if farthest < SETTLED:
            break


# Where branches touch. Each is a capsule with the radius of its outer node.

TINY = 1e-300


def intersections(skeleton: Skeleton) -> Ints:
    """(M, 2): the pairs of a `skeleton`'s nodes whose branches overlap without sharing a node."""
    from scipy.spatial import KDTree

    positions = np.pad(skeleton.positions, ((0, 0), (0, 3 - skeleton.positions.shape[1])))
    bases, nodes = skeleton.edges.T
    middles = (positions[bases] + positions[nodes]) / 2
    reach = skeleton.lengths[nodes] / 2 + skeleton.radii[nodes]
    near = KDTree(middles).query_ball_point(middles, 2 * reach)  # the longer finds the shorter
    others = np.concatenate([np.empty(0, int), *near]).astype(int)
    pairs = nodes[[np.repeat(np.arange(len(near)), list(map(len, near))), others]].T
    touching = np.zeros(len(pairs), bool)
    _mark_touching(positions, skeleton.parents, skeleton.radii, pairs, touching)
    return np.unique(np.sort(pairs[touching], axis=1), axis=0)


@exact_kernel()
def _mark_touching(
    positions: Floats, parents: Ints, radii: Floats, pairs: Ints, touching: Bools
) -> None:
    for n, (i, j) in enumerate(pairs):
        if not joined(parents, i, j):
            gap, _ = closest(positions, parents, i, j)
            touching[n] = norm(gap) < radii[i] + radii[j]


@exact_kernel(inline=True)
def joined(parents: Ints, i: int, j: int) -> bool:
    """Whether the branches that end at nodes `i` and `j` share a node."""
    return bool(parents[i] == parents[j] or parents[i] == j or parents[j] == i)


@exact_kernel(inline=True)
def between(positions: Floats, start: int, end: int) -> Vector:
    """The vector from the node `start` to the node `end`."""
    return plus(vector_at(positions, end), -1.0, vector_at(positions, start))


@exact_kernel(inline=True)
def _clamp01(share: float) -> float:
    return min(max(share, 0.0), 1.0)


@exact_kernel(inline=True)
def closest(positions: Floats, parents: Ints, i: int, j: int) -> tuple[Vector, float]:
    """The shortest vector from branch `j` to branch `i`, and the share along `i` where it ends."""
    u = between(positions, parents[i], i)
    v = between(positions, parents[j], j)
    w = between(positions, parents[j], parents[i])
    uu = dot(u, u) + TINY
    uv = dot(u, v)
    vv = dot(v, v) + TINY
    uw = dot(u, w)
    vw = dot(v, w)
    s = _clamp01((uv * vw - vv * uw) / max(uu * vv - uv * uv, TINY))
    t = _clamp01((uv * s + vw) / vv)
    s = _clamp01((uv * t - uw) / uu)
    return plus(plus(w, s, u), -t, v), s
