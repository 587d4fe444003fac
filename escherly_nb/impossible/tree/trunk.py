"""The second stage of growth: one trunk is carved out of the beams, and the rest become limbs.

The trunk is traced from the root. At a simple fork the shorter way is deleted. A busier junction
is split, so that the trunk passes over or under the other beams. Where the rules leave a choice,
a beam search looks for the trunk that weaves most and costs the crown least.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import islice, pairwise
from typing import NamedTuple

from .branches import (
    CLIMB,
    DIRECTIONS,
    MOVES,
    OPPOSITE,
    ROOT,
    UP,
    Crown,
    Junction,
    Web,
    beams,
    crosses,
    cut,
    join,
    squared_distance,
    strand,
)

# Thins the beams left over from carving the trunk into limbs that spread from its end.

TURNS = (0, 1, 5, 2, 4)
"""A limb's turns in sixths of a circle, best first: straight on, a bend, a sharp bend."""
MAX_SHOOTS = 2
KEPT_LOOPS = 2


@cache
def _straightest_first(beams: int, heading: int) -> list[int]:
    return [(heading + turn) % 6 for turn in TURNS if beams >> (heading + turn) % 6 & 1]


def thin_limbs(rest: Web, trunk: tuple[Junction, ...]) -> Web:
    """Keep one short way to each junction, and close a few impossible loops near the trunk.

    A limb that meets the trunk must come out on its other side.
    """
    start = trunk[-1]
    on_trunk = {junction: strand(trunk, index) for index, junction in enumerate(trunk[1:-1], 1)}
    limbs = {start: 0}
    z = {start: 0}
    queue = deque([(start, MOVES.index(start - trunk[-2]))])

    def reach(junction: Junction, direction: int) -> list[int]:
        """The beams from here to a new junction that is clear of the trunk, if there are such."""
        end = junction + MOVES[direction]
        if not rest[junction] >> direction & 1 or end in limbs or end == trunk[0]:
            return []
        if end not in on_trunk:
            return [direction]
        for turn in TURNS[:3]:
            onward = (direction + turn) % 6
            beyond = end + MOVES[onward]
            if (
                beyond not in on_trunk
                and crosses(*on_trunk[end], 1 << onward | 1 << OPPOSITE[direction])
                and reach(end, onward)
            ):
                return [direction, onward]
        return []

    spare: deque[tuple[Junction, int]] = deque()
    while queue or spare:
        shoots_left = MAX_SHOOTS if queue and len(limbs) > 1 else len(TURNS)
        junction, heading = (queue or spare).popleft()
        for direction in _straightest_first(rest[junction] & ~limbs[junction], heading):
            way = reach(junction, direction)
            if not way:
                continue
            if not shoots_left:
                spare.append((junction, heading))  # for whatever no other limb reaches
                break
            tip = junction
            shoots_left -= 1
            for direction in way:
                z[tip + MOVES[direction]] = z[tip] + CLIMB[direction]
                tip = join(limbs, tip, direction)
            queue.append((tip, way[-1]))

    def closing_beams(available: Web) -> Iterator[tuple[Junction, int]]:
        """Beams that would close an impossible loop, from the trunk's end outward."""
        for junction, d in beams({at: available[at] & ~limbs[at] for at in limbs}):
            end = junction + MOVES[d]
            clear = end in limbs and junction not in on_trunk and end not in on_trunk
            if clear and z[end] != z[junction] + CLIMB[d]:
                yield junction, d

    # A beam that never grew is grafted on only if the tree would have no impossible loop.
    grown = list(islice(closing_beams(rest), KEPT_LOOPS))
    for beam in grown or list(islice(closing_beams(dict.fromkeys(limbs, 0b111111)), 1)):
        join(limbs, *beam)
    return limbs


# The search for a single trunk that weaves.

SEARCH_WIDTH = 6
FINALISTS = 3
MAX_BEAMS = 9
"""A trunk's most beams, besides those that rise from the root to the heart of the crown."""

# The points that the search gives a trunk for each feature.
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
    """The trunk's junctions from the root. One appears twice where the trunk crosses itself."""
    branches: Web
    """The rest of the tree, which is joined to the trunk's end and nowhere else."""
    over: dict[int, bool]
    """For each index of `path` that is a crossing, whether the trunk is on top there."""


class _Candidate(NamedTuple):
    score: int
    path: tuple[Junction, ...]
    heading: int
    rest: Web


def _beams_to_fork(
    rest: Web, junction: Junction, direction: int
) -> tuple[list[tuple[Junction, int]], int]:
    """The beams from here to the next fork; and their number, or 0 if they end at a tip instead."""
    way = []
    end = junction
    while True:
        way.append((end, direction))
        end += MOVES[direction]
        back = 1 << OPPOSITE[direction]
        onward = DIRECTIONS[rest[end] & ~back]
        if len(onward) != 1 or end == junction:
            return way, len(way) if onward else 0
        direction = onward[0]


def _extensions(candidate: _Candidate, crown: Crown) -> Iterator[_Candidate]:
    """Every next beam that the rules allow."""
    score, path, heading, rest = candidate
    here = path[-1]
    exits = DIRECTIONS[rest[here]]
    revisited = path.index(here) < len(path) - 1
    ways = [_beams_to_fork(rest, here, d) for d in exits] if len(exits) == 2 else []
    for index, direction in enumerate(exits):
        deleted: list[tuple[Junction, int]] = []
        gain = FOR_A_BEAM
        if ways:  # at a simple fork the trunk takes the longer way, and the other is deleted
            _, length = ways[index]
            deleted, other_length = ways[1 - index]
            if length < other_length or any(j + MOVES[d] in path for j, d in deleted):
                continue
        if revisited or len(exits) > 2:
            if revisited:
                others = sum(1 << d for d in strand(path, path.index(here)))
            else:
                others = rest[here] & ~(1 << direction)
            if (revisited and len(exits) > 2) or not crosses(OPPOSITE[heading], direction, others):
                continue
            gain += FOR_CROSSING_ITSELF if revisited else FOR_CROSSING_A_BRANCH
            gain += FOR_A_BENT_CROSSING if direction != heading else 0
        remaining = rest.copy()
        for beam in deleted:
            cut(remaining, *beam)
        end = cut(remaining, here, direction)
        if crown.depth.get(end, 0) < OUTLINE_DEPTH and (end.real or end.imag > crown.heart.imag):
            gain += FOR_NEARING_THE_OUTLINE  # the straight stem below the crown is let off
        gain += FOR_A_DELETED_BEAM * len(deleted)
        yield _Candidate(score + gain, (*path, end), direction, remaining)


def carve_trunk(web: Web, crown: Crown) -> Trunk | None:
    """The best trunk found, if any can end in a fork."""
    candidates = [_Candidate(0, (ROOT,), UP, web)]
    endings = []
    for _ in range(MAX_BEAMS + int(crown.heart.imag) // 2):
        longer = [
            next_one for candidate in candidates for next_one in _extensions(candidate, crown)
        ]
        endings += [candidate for candidate in longer if _can_end(candidate)]
        longer.sort(
            key=lambda candidate: crown.remoteness[candidate.path[-1]] // 8 - candidate.score
        )
        candidates = longer[:SEARCH_WIDTH]

    def best_case(candidate: _Candidate) -> int:
        end = candidate.path[-1]
        limbs = min(candidate.rest[end].bit_count(), 3)
        return (
            candidate.score
            + FOR_A_LIMB_AT_THE_END * limbs
            - squared_distance(end, crown.heart - 1j) * 2 // 3
        )

    best = None
    best_score = -math.inf
    for candidate in nlargest(FINALISTS, endings, key=best_case):
        if best_case(candidate) <= best_score:
            break
        branches = thin_limbs(candidate.rest, candidate.path)
        lost = len(web) - len(branches.keys() | set(candidate.path))
        score = best_case(candidate) + FOR_A_LOST_JUNCTION * lost
        if score > best_score:
            best = Trunk(candidate.path, branches, _over_and_under(candidate.path, branches))
            best_score = score
    return best


def _can_end(candidate: _Candidate) -> bool:
    end = candidate.path[-1]
    return candidate.rest[end].bit_count() >= 2 and end not in candidate.path[:-1]


def _over_and_under(path: tuple[Junction, ...], branches: Web) -> dict[int, bool]:
    """Whether the trunk is on top at each crossing: by turns, but always at a bend."""
    headings = [end - start for start, end in pairwise(path)]
    over: dict[int, bool] = {}
    on_top = False
    for index, junction in enumerate(path[:-1]):
        first = path.index(junction)
        if first < index:
            on_top = over[index] = not over[first]
        elif junction in branches or junction in path[index + 1 :]:
            on_top = over[index] = headings[index - 1] != headings[index] or not on_top
    return over
