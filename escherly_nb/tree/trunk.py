"""Step two: carve a single weaving trunk out of the growth.

The trunk is traced from the root. At a simple fork the shorter way is deleted. A busier junction
is split, so that the trunk passes over or under the other beams. Where the rules leave a choice,
a beam search looks for the trunk that weaves most and costs the crown least.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from .limbs import thin_limbs
from .web import (
    DIRECTIONS,
    MOVES,
    OPPOSITE,
    ROOT,
    UP,
    Crown,
    Junction,
    Web,
    crosses,
    cut,
    span,
    strand,
)

SEARCH_WIDTH = 6
FINALISTS = 3
LONGEST = 9
"""Beams, besides those that it takes to rise from the root to the heart of the crown."""

# What a trunk earns and pays.
FOR_CROSSING_ITSELF = 40
FOR_CROSSING_A_BRANCH = 4
FOR_A_BEAM = 1
FOR_A_BENT_CROSSING = -3
FOR_NEARING_THE_OUTLINE = -22
FOR_A_DELETED_BEAM = -1
FOR_A_LOST_JUNCTION = -3
FOR_A_LIMB_AT_THE_END = 4
OUTLINE_DEPTH = 60


@dataclass(frozen=True)
class Trunk:
    path: tuple[Junction, ...]
    """From the root. It visits a junction twice where it crosses itself."""
    branches: Web
    """The rest of the tree, which is joined to the trunk's end and nowhere else."""
    over: dict[int, bool]
    """For each index of `path` that is a crossing, whether the trunk is on top there."""


class _Trail(NamedTuple):
    score: int
    path: tuple[Junction, ...]
    heading: int
    rest: Web


def _way(rest: Web, junction: Junction, direction: int) -> tuple[list[tuple[Junction, int]], bool]:
    """The beams from here to the next fork, and whether they stop at a tip instead."""
    way = [(junction, direction)]
    while True:
        end = way[-1][0] + MOVES[way[-1][1]]
        onward = DIRECTIONS[rest[end] & ~(1 << OPPOSITE[way[-1][1]])]
        if len(onward) != 1 or end == junction:
            return way, not onward
        way.append((end, onward[0]))


def _extensions(trail: _Trail, crown: Crown) -> Iterator[_Trail]:
    """Every next beam that the rules allow."""
    score, path, heading, rest = trail
    here = path[-1]
    exits = DIRECTIONS[rest[here]]
    again = path.index(here) < len(path) - 1
    ways = [_way(rest, here, d) for d in exits] if len(exits) == 2 else []
    lengths = [0 if dead_end else len(way) for way, dead_end in ways]
    for index, direction in enumerate(exits):
        deleted, gain = [], FOR_A_BEAM
        if ways:
            deleted = ways[1 - index][0]
            if lengths[index] < lengths[1 - index] or any(j + MOVES[d] in path for j, d in deleted):
                continue
        if again or len(exits) > 2:
            if again:
                others = sum(1 << d for d in strand(path, path.index(here)))
            else:
                others = rest[here] & ~(1 << direction)
            if (again and len(exits) > 2) or not crosses(OPPOSITE[heading], direction, others):
                continue
            gain += FOR_CROSSING_ITSELF if again else FOR_CROSSING_A_BRANCH
            gain += FOR_A_BENT_CROSSING * (direction != heading)
        remaining = dict(rest)
        for beam in deleted:
            cut(remaining, *beam)
        end = cut(remaining, here, direction)
        on_stem = end.real == 0 and end.imag <= crown.heart.imag
        gain += FOR_NEARING_THE_OUTLINE * (crown.depth.get(end, 0) < OUTLINE_DEPTH and not on_stem)
        yield _Trail(
            score + gain + FOR_A_DELETED_BEAM * len(deleted), (*path, end), direction, remaining
        )


def carve_trunk(web: Web, crown: Crown) -> Trunk | None:
    """The best trunk found, if any can end in a fork."""
    trails, endings = [_Trail(0, (ROOT,), UP, web)], []
    for _ in range(LONGEST + int(crown.heart.imag) // 2):
        longer = [next_one for trail in trails for next_one in _extensions(trail, crown)]
        endings += [trail for trail in longer if _can_end(trail)]
        trails = sorted(
            longer, key=lambda trail: crown.remoteness[trail.path[-1]] // 8 - trail.score
        )[:SEARCH_WIDTH]

    def promise(trail: _Trail) -> int:
        end = trail.path[-1]
        limbs = min(trail.rest[end].bit_count(), 3)
        return trail.score + FOR_A_LIMB_AT_THE_END * limbs - span(end, crown.heart - 1j) * 2 // 3

    best, best_merit = None, -math.inf
    for trail in nlargest(FINALISTS, endings, key=promise):
        if promise(trail) <= best_merit:
            break
        branches = thin_limbs(trail.rest, trail.path)
        lost = len(web) - len(branches.keys() | set(trail.path))
        if (merit := promise(trail) + FOR_A_LOST_JUNCTION * lost) > best_merit:
            best, best_merit = Trunk(trail.path, branches, _weave(trail.path, branches)), merit
    return best


def _can_end(trail: _Trail) -> bool:
    end = trail.path[-1]
    return trail.rest[end].bit_count() >= 2 and end not in trail.path[:-1]


def _weave(path: tuple[Junction, ...], branches: Web) -> dict[int, bool]:
    """Over and under by turns, except that a bend stays on top, where the eye can follow it."""
    headings = [end - start for start, end in pairwise(path)]
    over: dict[int, bool] = {}
    on_top = False
    for index, junction in enumerate(path[:-1]):
        if (first := path.index(junction)) < index:
            on_top = over[index] = not over[first]
        elif junction in branches or junction in path[index + 1 :]:
            on_top = over[index] = headings[index - 1] != headings[index] or not on_top
    return over
