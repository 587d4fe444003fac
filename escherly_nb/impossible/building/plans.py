"""A building's route, which ends k·(1, 1, 1) from where it began, and that route in space.

The legs are bent along the line of sight, except where a wall's foot shows on the ground. So the
building is one closed solid, and an ordinary depth test hides each walker rightly. The route is
one impossible loop, and each pillar between two landings closes another.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import shapely

from ...engine.arrays import Floats
from ...engine.forms.camera import isometric
from ...engine.seeds import Stream
from ..bend import least_bend

PlanName = Literal["court", "ell", "belvedere", "aqueduct", "cascade", "waterfall", "tower"]
PLAN_WEIGHTS: dict[PlanName, int] = {
    "court": 21, "ell": 3, "aqueduct": 12, "belvedere": 13,
    "cascade": 12, "waterfall": 24, "tower": 15,
}  # fmt: skip

HALF = 0.7
"""Half the width of a walkway, and of the square landing at each corner."""
BEAM = 0.95
"""The depth of a leg that flies between two landings."""
HEADINGS = {"+x": (1, 0), "+y": (0, 1), "-x": (-1, 0), "-y": (0, -1)}
RISERS = 0.27, 0.36
"""The heights between which a step reads as one, even if its riser is hidden."""
STEEP_RISER = 0.34
"""The height of a step whose riser shows."""
TREAD_TOWARD = 1.3
"""A flight that climbs toward the eye hides part of each tread, so its treads are long."""
TREAD_AWAY = 0.66
"""The tread of a flight that climbs away from the eye."""
SHORTEST_LEG = 3.4
CLEARANCE = 2.75
"""The least distance on the screen between the middles of two legs that do not meet."""
SCREEN = isometric()[:2].T


class Move(NamedTuple):
    """A move from the middle of one landing to the next."""

    x: float
    y: float
    z: float
    steps: int = 0
    """The number of risers or weirs that share its change of height."""


@dataclass(frozen=True)
class Plan:
    moves: tuple[Move, ...]
    water: bool = False
    """Whether water runs along it. Otherwise people walk."""
    stacked: bool = False
    """Whether pillars join the corners that lie straight above each other on the screen."""


def _corners(moves: tuple[Move, ...]) -> Floats:
    """Where in space each move starts, and where the last one ends."""
    return np.cumsum([(0, 0, 0), *(move[:3] for move in moves)], axis=0)


def _is_open(moves: tuple[Move, ...]) -> bool:
    """Whether on the screen its legs keep clear of each other."""
    corners = _corners(moves) @ SCREEN
    legs = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    gaps = (one.distance(other) for one, other in combinations(legs, 2))
    return sum(gap < CLEARANCE for gap in gaps) == len(moves)


def _closed_runs(random: Stream, ways: list[str], gap: float, *lengths: float) -> list[Floats]:
    """A level run in each of the `ways`, whose length is drawn from between the two `lengths`.

    One run along x and one along y are then changed, so that all add up to (`gap`, `gap`).
    """
    runs = [np.multiply(HEADINGS[way], random.uniform(*lengths)) for way in ways]
    for axis, way in enumerate(("+x", "+y") if gap > 0 else ("-x", "-y")):
        shortfall = gap - sum(run[axis] for run in runs)
        last = runs[ways.index(way)]
        last[axis] = np.sign(gap) * max(np.sign(gap) * (last[axis] + shortfall), 0)
    return runs


def _flights(random: Stream, ways: list[str], longest: float, bridges: int = 0) -> tuple[Move, ...]:
    """A stair that climbs all the way round. So many of its long legs are level `bridges`."""
    while True:
        gap = random.uniform(4.5, 4.2 + 0.6 * len(ways))
        runs = _closed_runs(random, ways, gap, SHORTEST_LEG, longest)
        free = [float(abs(run).sum()) - 2 * HALF for run in runs]
        treads = [TREAD_TOWARD if way[0] == "+" else TREAD_AWAY for way in ways]
        steps = [round(length / tread) + 1 for length, tread in zip(free, treads, strict=True)]
        for _ in range(bridges):
            steps[random.choose(n for n, way in enumerate(ways) if way[0] == "+")] = 0
        riser = gap / sum(steps)
        moves = tuple(Move(x, y, n * riser, n) for (x, y), n in zip(runs, steps, strict=True))
        if min(free) > 1.9 and RISERS[0] < riser < RISERS[1] and _is_open(moves):
            return moves


def _court(random: Stream) -> Plan:
    return Plan(_flights(random, ["+x", "+y", "-x", "-y"], 5.0, bridges=random.chance(15)))


def _ell(random: Stream) -> Plan:
    """Six legs round a court whose front corner is turned in."""
    return Plan(_flights(random, ["+x", "+y", "-x", "+y", "-x", "-y"], 5.5, bridges=1))


def _belvedere(random: Stream) -> Plan:
    """Two steep flights climb to the top of a pillar, and a level walk leads back to its foot."""
    height = random.uniform(3.4, 4.8)
    side = random.uniform(4.3, 5.3)
    share = random.uniform(0.42, 0.58)
    level = height + side
    rises = height * share, height * (1 - share)
    first, second = (round(rise / STEEP_RISER) for rise in rises)
    flights = Move(0, -side, rises[0], first), Move(-side, 0, rises[1], second)
    return Plan((*flights, Move(0, level, 0), Move(level, 0, 0)), stacked=True)


def _aqueduct(random: Stream) -> Plan:
    """Water runs on the level to the top of a pillar, and down two cascades to its foot."""
    height = random.uniform(4.2, 5.4)
    side = random.uniform(4.6, 5.4)
    level = height + side
    weirs = random.integer(2, 3)
    falls = Move(side, 0, -height / 2, weirs), Move(0, side, -height / 2, weirs)
    return Plan((Move(-level, 0, 0), Move(0, -level, 0), *falls), water=True, stacked=True)


def _cascade(random: Stream) -> Plan:
    """Water runs away along two level channels, and comes back down weirs that face the eye."""
    drop = random.uniform(2.8, 3.6)
    runs = _closed_runs(random, ["-x", "-y", "+x", "+y"], -drop, 4.6, 6.2)
    weirs = [0, 0, *random.choose({(1, 2): 2, (2, 1): 2, (2, 2): 3})]
    falls = (Move(x, y, -drop * n / sum(weirs), n) for (x, y), n in zip(runs, weirs, strict=True))
    return Plan(tuple(falls), water=True)


def _zigzag(random: Stream, spout: float) -> tuple[Move, ...]:
    """Level and away from the eye, out along a `spout`, and straight down to the start."""
    storeys = random.integer(1, 2)
    side = random.uniform(7.0, 8.0) if storeys == 2 else random.uniform(7.2, 9.8)
    zigzag = [Move(-side, 0, 0), Move(0, -side, 0)] * storeys
    return Move(-spout, 0, 0), *zigzag, Move(spout, 0, 0), Move(0, 0, -storeys * side)


def _waterfall(random: Stream) -> Plan:
    return Plan(_zigzag(random, random.uniform(2.7, 3.3)), water=True, stacked=True)


def _tower(random: Stream) -> Plan:
    """The waterfall backward: up a ladder, and along the level to its foot."""
    moves = _zigzag(random, random.uniform(2.5, 2.9))
    return Plan(tuple(Move(-x, -y, -z) for x, y, z, _ in reversed(moves)), stacked=True)


PLANS: dict[PlanName, Callable[[Stream], Plan]] = {
    "court": _court,
    "ell": _ell,
    "belvedere": _belvedere,
    "aqueduct": _aqueduct,
    "cascade": _cascade,
    "waterfall": _waterfall,
    "tower": _tower,
}


# A plan in space: its landings, and the members between them, bent so that every loop closes.

RIGID = 1e9
"""The stiffness of a member whose foot shows on the ground, where a bend could be seen."""
INSET = 0.45
"""Where landings are stacked the bends are steep, so long members start so far out from them."""
MOST_SLOPE = 0.85
"""At a slope of 1 the bend would press a member flat."""


@dataclass(frozen=True, eq=False)
class Member:
    """A leg of the route, its fall or its ladder, or the pillar between two landings."""

    start: int
    end: int
    move: Floats
    """The vector from one landing to the other, as the eye reads it."""
    steps: int = 0
    is_pillar: bool = False
    inset: float = 0.0
    """How much of each end stays straight."""
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    """Where its first landing is in space."""
    bend: float = 0.0
    """Its end lies this many times (1, 1, 1) from where its move would take it."""

    @property
    def destination(self) -> Floats:
        return self.origin + self.move + self.bend

    @cached_property
    def upright(self) -> bool:
        return not self.move[:2].any()

    @cached_property
    def length(self) -> float:
        return float(abs(self.move[2] if self.upright else self.move[:2].sum()))

    @cached_property
    def heading(self) -> Floats:
        return np.sign(self.move) * (1, 1, self.upright)

    @property
    def span(self) -> tuple[float, float]:
        """The distances along it at which it leaves one landing, and meets the other."""
        if self.upright:
            return 0, self.length - BEAM * self.is_pillar
        return HALF, self.length - HALF

    @property
    def flex(self) -> tuple[float, float]:
        """The distances along it at which its bend begins and ends."""
        return self.span[0] + self.inset, self.span[1] - self.inset

    def bend_at(self, along: Floats | float) -> Floats:
        return np.asarray(np.interp(along, self.flex, (0, self.bend)))

    @cached_property
    def slope(self) -> Floats:
        """The gradient of its bend."""
        return self.heading * self.bend / np.ptp(self.flex)


class Framework:
    """A plan in space: the `places` of its landings, and the bent `members` between them."""

    def __init__(self, plan: Plan, clearance: float) -> None:
        """The lowest landing that stands on the ground is a `clearance` above it."""
        self.plan = plan
        corners = _corners(plan.moves) @ SCREEN
        # Landings are numbered from the left, and then upward.
        _, first, landings = np.unique(
            corners.round(6) + 0.0, axis=0, return_index=True, return_inverse=True
        )
        landing = landings.ravel().tolist()
        places = _corners(plan.moves)[first]
        members = [
            Member(landing[n], landing[n + 1], np.array(move[:3], float), move.steps)
            for n, move in enumerate(plan.moves)
        ]
        if plan.stacked:
            members = [replace(m, inset=INSET * (m.length > 6 and not m.upright)) for m in members]
            members += _pillars(corners[first], members)
        tops = [max(member.start, member.end) for member in members if member.upright]
        self.grounded = [number for number in range(len(places)) if number not in tops]
        """The landings that stand on the ground, and not over another."""
        self.spout = tops[0] if any(m.upright and not m.is_pillar for m in members) else None
        """The landing at the top of the fall or the ladder."""

        ends = np.array([(member.start, member.end) for member in members])
        gaps = [m.move[2] - places[m.end, 2] + places[m.start, 2] for m in members]
        inside = shapely.make_valid(shapely.polygons(corners))
        stiffness = [self._stiffness(m, places[m.start], inside) for m in members]
        depths = least_bend(len(places), ends, gaps, stiffness)
        places += depths[:, None]
        self.places: Floats = places - places[self.grounded].min(axis=0) + (0, 0, clearance)
        bends = np.diff(depths[ends])[:, 0] - gaps
        self.members = [
            replace(member, origin=self.places[member.start], bend=round(float(bend), 6))
            for member, bend in zip(members, bends, strict=True)
        ]
        self.route = [member for member in self.members if not member.is_pillar]
        self.pillars = self.members[len(self.route) :]
        self.seen: Floats = self.places @ SCREEN
        self.outline = shapely.make_valid(shapely.polygons(self.seen[landing]))
        """What the route encloses on the screen."""

    def stands(self, member: Member) -> bool:
        """Whether it runs between two landings that stand on the ground."""
        return member.start in self.grounded and member.end in self.grounded

    def faces_inward(self, leg: Member) -> bool:
        """Whether the side of it that shows is that toward the inside of the loop."""
        return _lies_over(self.outline, leg, leg.origin)

    def _stiffness(self, member: Member, start: Floats, inside: shapely.Geometry) -> float:
        if self.stands(member) and not _lies_over(inside, member, start):
            return RIGID
        return float(1 / np.ptp(member.flex))

    @property
    def is_sound(self) -> bool:
        """Whether no member is pressed flat, or through one that it meets.

        Two that meet overlap on the screen for up to a width, and part in depth as they go. Their
        bends must not take back all of that.
        """
        for number in range(len(self.places)):
            meeting = [m for m in self.members if number in (m.start, m.end)]
            losses = sorted(m.slope.sum() * (1 - m.inset / (2 * HALF)) for m in meeting)
            if sum(losses[:2]) < -0.97:
                return False
        return all(member.slope.sum() > -MOST_SLOPE for member in self.members)


def _lies_over(area: shapely.Geometry, member: Member, start: Floats) -> bool:
    """Whether on the screen the `area` is just under the middle of a member with this `start`."""
    midpoint = (start + member.move / 2) @ SCREEN
    return bool(shapely.contains_xy(area, *(midpoint - (0, 0.5))))


def _pillars(seen: Floats, route: list[Member]) -> list[Member]:
    """Pillars from each landing to the next one straight above it on the screen."""
    joined = [{member.start, member.end} for member in route]
    return [
        Member(n, n + 1, np.array([0, 0, up]), is_pillar=True, inset=INSET)
        for n, (across, up) in enumerate(np.diff(seen, axis=0))
        if abs(across) < 1e-6 and {n, n + 1} not in joined
    ]
