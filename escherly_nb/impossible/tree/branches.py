"""The first stage of growth: a stem, then branches upon branches, on a coarse lattice of beams."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from ...engine.arrays import Bools, Floats
from ...engine.seeds import Stream

# The coarse lattice that a tree grows on: junctions, joined by beams of four steps.
#
# A junction is the complex number column + level·i, where a beam rises two levels straight up and
# one level sideways. Both parts are small whole numbers, so every sum is exact.

Junction = complex
Web = dict[Junction, int]
"""For each junction, a bit for each direction in which a beam leaves it."""

SPACING = 4
TWIG = 2
"""The longest twig or petal, in steps."""
ROOT: Junction = 0j
UP = 0
MOVES = (2j, 1 + 1j, 1 - 1j, -2j, -1 - 1j, -1 + 1j)
"""The six directions, clockwise from straight up, in the order of `lattice.STEPS`."""
CLIMB = (1, 0, 0, -1, 0, 0)
"""The change in z along a beam in each direction."""
OPPOSITE = (3, 4, 5, 0, 1, 2)
DIRECTIONS = tuple(tuple(d for d in range(6) if beams >> d & 1) for beams in range(64))
"""The directions in each set of bits."""


def join(web: Web, junction: Junction, direction: int) -> Junction:
    """Add a beam, and return its far end."""
    end = junction + MOVES[direction]
    web[junction] = web.get(junction, 0) | 1 << direction
    web[end] = web.get(end, 0) | 1 << OPPOSITE[direction]
    return end


def cut(web: Web, junction: Junction, direction: int) -> Junction:
    """Remove a beam, and return its far end."""
    end = junction + MOVES[direction]
    web[junction] &= ~(1 << direction)
    web[end] &= ~(1 << OPPOSITE[direction])
    return end


def free_directions(web: Web, junction: Junction) -> tuple[int, ...]:
    """The directions in which no beam leaves the junction."""
    return DIRECTIONS[~web[junction] & 0b111111]


def beams(web: Web) -> Iterator[tuple[Junction, int]]:
    """Each beam once, as a junction and a direction."""
    return ((junction, d) for junction, bits in web.items() for d in DIRECTIONS[bits & 0b000111])


def distances(web: Web, start: Junction) -> dict[Junction, int]:
    """How many beams away each reachable junction is, nearest first."""
    # Not by `breadth_first`, whose calls would slow a survey of seeds.
    found = {start: 0}
    queue = [start]
    for junction in queue:
        for direction in DIRECTIONS[web[junction]]:
            end = junction + MOVES[direction]
            if end not in found:
                found[end] = found[junction] + 1
                queue.append(end)
    return found


def has_impossible_loop(web: Web, start: Junction) -> bool:
    """Whether two ways from `start` reach one junction at different heights."""
    heights = {start: 0}
    for junction in distances(web, start):
        for direction in DIRECTIONS[web[junction]]:
            height = heights[junction] + CLIMB[direction]
            first_height = heights.setdefault(junction + MOVES[direction], height)
            if first_height != height:
                return True
    return False


def crosses(first: int, second: int, others: int) -> bool:
    """Whether the beams `others` lie on both sides of a strand that uses the two directions.

    If they do not, the two strands would only touch, which looks like a mistake.
    """
    between = (1 << first) - (2 << second) if first > second else (1 << second) - (2 << first)
    return bool(others & between and others & ~between)


def strand(path: tuple[Junction, ...], index: int) -> tuple[int, int]:
    """The two directions in which `path` leaves its junction at `index`."""
    return MOVES.index(path[index - 1] - path[index]), MOVES.index(path[index + 1] - path[index])


def squared_distance(a: Junction, b: Junction) -> int:
    """The squared distance on screen, in steps."""
    across = (a - b).real
    up = (a - b).imag
    return int(12 * across * across + 4 * up * up)


@dataclass(frozen=True, eq=False)
class Crown:
    """The region that branches may fill: a dome, or the shape of a silhouette."""

    heart: Junction
    """The junction on the stem's line that the trunk heads for."""
    depth: dict[Junction, int]
    """For each junction inside: 100 at the heart, 0 on the outline."""
    remoteness: dict[Junction, int]
    """The squared distance from the heart, for the junctions inside and next to the crown."""

    CLEARANCE = 5
    """Steps from the ground to the dome."""

    @classmethod
    @cache
    def fitting(cls, width: int, height: int) -> "Crown":
        """A dome that, with room for twigs, fits a width and height in steps."""
        waist = cls.CLEARANCE + (height - cls.CLEARANCE) * 3 // 8
        depth = {}
        for column in range(-(width // 7), width // 7 + 1):
            if 12 * (2 * abs(column) + 1) ** 2 > width**2:  # x = 2√3·column, and a twig adds √3
                continue
            for level in range(2 + column % 2, (height - TWIG) // 2 + 1, 2):
                y = 2 * level
                radius = height - waist if y > waist else waist - cls.CLEARANCE
                inside = 100 - 4800 * column**2 // width**2 - 100 * (y - waist) ** 2 // radius**2
                if inside > 0:
                    depth[complex(column, level)] = inside
        return cls.around(max(depth, key=depth.__getitem__), depth)

    @classmethod
    def around(cls, heart: Junction, depth: dict[Junction, int]) -> "Crown":
        stem = (complex(0, level) for level in range(0, int(heart.imag), 2))
        around = [
            *(junction + move for junction in [*depth, *stem] for move in MOVES),
            *depth,
            ROOT,
        ]
        return cls(
            heart, depth, {junction: squared_distance(junction, heart) for junction in around}
        )


# A stem, and then branches upon branches until the crown is full.

Habit = Literal["slim", "round", "bushy"]

HABITS: dict[Habit, int] = {"slim": 25, "round": 45, "bushy": 30}
WIDTHS = {"slim": (25, 29), "round": (32, 36), "bushy": (39, 43)}
HEIGHTS = {"slim": (34, 38), "round": (31, 35), "bushy": (28, 32)}
DIRECTION_WEIGHTS = {"slim": (9, 4, 1, 1), "round": (5, 5, 3, 2), "bushy": (3, 6, 5, 2)}
"""Weights for growing up, up and out, down and out, and down."""

STEM_BEAMS = 8, 12
STEM_DEPTH = 58
"""The stem stays this deep in the crown, to leave room for foliage around it."""
TANGLE_DEPTH = 40
"""Deeper than this in the crown, branches may run into each other: the deeper, the likelier."""
OUTWARD_BONUS = 5


@dataclass(frozen=True)
class BranchWeights:
    """The weights by which one kind of branch grows."""

    directions: tuple[int, ...]
    turns: tuple[int, ...]
    """The weight of each turn, by sixths of a circle clockwise from the last direction."""
    lengths: dict[int, int]

    @classmethod
    def of_stem(cls, random: Stream) -> "BranchWeights":
        up = random.integer(4, 6)
        out = random.integer(4, 7)
        down = random.integer(3, 5)
        gentle = random.integer(3, 8)
        sharp = random.integer(3, 8)
        curl = (0, gentle, sharp, 0, 1, 2) if random.chance(50) else (0, 2, 1, 0, sharp, gentle)
        return cls((up, out, down, 2, down, out), curl, {1: random.integer(3, 6), 2: 5, 3: 1})

    @classmethod
    def of_offshoots(cls, habit: Habit, random: Stream) -> "BranchWeights":
        up, out, low, down = (weight + random.integer(0, 2) for weight in DIRECTION_WEIGHTS[habit])
        lengths = {1: random.integer(5, 9), 2: random.integer(3, 6), 3: random.integer(0, 1)}
        return cls((up, out, low, down, low, out), (4, 4, 1, 0, 1, 4), lengths)


def grow_stem(crown: Crown, random: Stream) -> Web:
    """A single wandering branch, which may cross itself."""
    rules = BranchWeights.of_stem(random)
    web = Web()
    tip = ROOT
    heading = UP
    left = random.integer(*STEM_BEAMS)
    while tip == ROOT or crown.depth.get(tip, 0) < STEM_DEPTH:
        tip = join(web, tip, UP)

    def is_open(direction: int) -> bool:
        end = tip + MOVES[direction]
        return not web[tip] >> direction & 1 and crown.depth.get(end, 0) >= STEM_DEPTH

    while left > 0:
        ways = filter(is_open, range(6))
        weights = {d: rules.directions[d] * rules.turns[(d - heading) % 6] for d in ways}
        if not any(weights.values()):
            break
        heading = random.choose(weights)
        length = random.choose(rules.lengths)
        # It never turns where it meets itself, but carries on across.
        while (length > 0 or web[tip].bit_count() > 1) and is_open(heading):
            tip = join(web, tip, heading)
            length -= 1
            left -= 1
    return web


def grow_offshoots(stem: Web, crown: Crown, habit: Habit, random: Stream) -> Web:
    """Branches from each junction of the stem, then from each of theirs, to fill the crown."""
    rules = BranchWeights.of_offshoots(habit, random)
    web = dict(stem)
    tangle_limit = random.integer(120, 155)
    depth_at = crown.depth.get
    remoteness = crown.remoteness

    def may_enter(end: Junction) -> bool:
        depth = depth_at(end, 0)
        if end not in web:
            return depth > 0
        return depth > TANGLE_DEPTH and random.integer(TANGLE_DEPTH, tangle_limit) < depth

    def branch(tip: Junction, heading: int) -> list[tuple[Junction, int]]:
        """Grow one branch, and return its new junctions, each with the way that it was heading."""
        weights = {}
        for d in free_directions(web, tip):
            turn = rules.turns[d - heading]
            end = tip + MOVES[d]
            if turn and may_enter(end):
                outward = remoteness[end] > remoteness[tip]
                weights[d] = rules.directions[d] * turn * (OUTWARD_BONUS if outward else 1)
        if not weights:
            return []
        heading = random.choose(weights)
        length = random.choose(rules.lengths)
        buds = []
        while True:
            met = tip + MOVES[heading] in web
            tip = join(web, tip, heading)
            length -= 1
            if not met:
                buds.append((tip, heading))
            finished = length <= 0 and not met  # one that meets another carries on across it
            if finished or web[tip] >> heading & 1 or not may_enter(tip + MOVES[heading]):
                return buds

    def outward(junction: Junction) -> int:
        return max(range(6), key=lambda d: remoteness[junction + MOVES[d]])

    buds = [(j, outward(j)) for j in reversed(stem) if crown.depth.get(j, 0) >= STEM_DEPTH]
    while buds:
        buds = [new for bud in buds for _ in range(2) for new in branch(*bud)]
    return web


def fill_crown(web: Web, crown: Crown, trunk: tuple[Junction, ...], random: Stream) -> None:
    """Grow on into every junction that was missed, so that a silhouette has no bare patch."""
    buds = [junction for junction in web if junction not in trunk[:-1]]
    for bud in buds:
        ends = enumerate(bud + move for move in MOVES)
        ways = [d for d, end in ends if end in crown.depth and end not in web and end not in trunk]
        if ways:
            buds += join(web, bud, random.choose(ways)), bud


# A crown in the shape of a picture.

COLUMN = 2 * 3**0.5
"""The steps on the screen between two columns of junctions."""
LEVEL = 2
"""The steps between two levels of junctions."""
USUAL_SIDE = 60
"""The steps that a shape's longer side gets, unless a width or a height is given."""
LEAF_REACH = 0.6
"""A junction lies at least so many steps inside the outline, since its leaves reach farther."""
LEAST_ROOM = 3.4
"""The steps to the outline that a trunk needs in order to weave."""
FULL_ROOM = 7.0
"""A junction so many steps from the outline counts as wholly deep."""
LEAST_JOINED_PERCENT = 80
LEAST_COVERED_PERCENT = 80
ADVICE = "give a bolder shape or font (DejaVu Sans in bold works), or try another width"
TOO_THIN = f"its lines are too thin for branches; {ADVICE}"


def shaped_crown(mask: Bools, width: int | None, height: int | None) -> tuple[Crown, int, int]:
    """A crown that fills the `mask`, as large as `width` and `height` allow; and its own two."""
    from scipy.ndimage import distance_transform_edt

    y, x = np.nonzero(mask)
    shape = np.flipud(mask[y.min() : y.max() + 1, x.min() : x.max() + 1])
    rows, columns = shape.shape
    most = 100 if width or height else USUAL_SIDE
    crown_height = height - Crown.CLEARANCE if height else most
    scale = min((width or most) / columns, crown_height / rows)
    room = scale * distance_transform_edt(np.pad(shape, 1))[1:-1, 1:-1]
    if room.max() < LEAST_ROOM or _covered_percent(room, scale) < LEAST_COVERED_PERCENT:
        raise ValueError(TOO_THIN)
    stem = _stem_column(room, scale)
    levels = int(rows * scale + Crown.CLEARANCE) // LEVEL + 1
    room_at = {}
    reach = int(columns * scale / COLUMN) + 1
    for column in range(-reach, reach + 1):
        for level in range(2 + column % 2, levels, 2):
            across = stem + column * COLUMN / scale
            up = (LEVEL * level - Crown.CLEARANCE) / scale
            is_inside = 0 <= across < columns and 0 <= up < rows
            free = room[int(up), int(across)] if is_inside else 0
            if free > LEAF_REACH:
                room_at[complex(column, level)] = free
    return _crown(room_at), round(columns * scale), round(rows * scale) + Crown.CLEARANCE


def _covered_percent(room: Floats, scale: float) -> float:
    """How much of the shape lies in strokes that are wide enough to hold a line of junctions."""
    from scipy.ndimage import distance_transform_edt

    near = scale * distance_transform_edt(room < COLUMN / 2) < COLUMN
    return float(100 * near[room > 0].mean())


def _stem_column(room: Floats, scale: float) -> int:
    """The pixel column for the stem: near the middle, and where the lowest stroke is thick."""
    inside = room > 0
    entered = np.logical_or.accumulate(inside)
    first_stroke = inside & ~np.logical_or.accumulate(entered & ~inside)
    deepest = (room * first_stroke).max(axis=0).clip(0, FULL_ROOM)
    aside = abs(np.arange(room.shape[1]) - np.nonzero(inside)[1].mean())
    cost = scale * (aside + 0.5 * inside.argmax(axis=0))
    return int((6 * deepest - cost).argmax())


def _crown(room: dict[Junction, float]) -> Crown:
    """The crown of the junctions that the stem can reach, from each one's steps to the outline."""
    on_stem = sorted((junction for junction in room if not junction.real), key=abs)
    if not on_stem:
        raise ValueError(TOO_THIN)
    enough = 0.85 * min(FULL_ROOM, max(room[junction] for junction in on_stem))
    first = next(junction for junction in on_stem if room[junction] >= enough)
    web: Web = {j: sum(1 << d for d in range(6) if j + MOVES[d] in room) for j in room}
    joined = distances(web, first)
    if 100 * len(joined) < LEAST_JOINED_PERCENT * len(room):
        raise ValueError(f"it falls into parts, with gaps or too thin lines between them; {ADVICE}")
    depth = {
        j: int(min(100, 100 * room[j] / min(FULL_ROOM, room[first]))) for j in room if j in joined
    }
    heart = first
    while depth.get(heart + 2j, 0) >= 100 and heart.imag < first.imag + 4:
        heart += 2j
    return Crown.around(heart, depth)
