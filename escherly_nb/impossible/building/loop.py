"""The masonry of a building's loop: the deck on top, and then all that holds it up."""

from itertools import pairwise

import numpy as np
import shapely
from manifold3d import CrossSection, JoinType, Manifold

from ...engine.arrays import Floats
from ...engine.seeds import Stream
from .ornaments import DOOR, STOREY, WINDOW, Roof, door, pavilion, shaft, window
from .plans import BEAM, HALF, Framework, Member
from .site import ARCH_RISES, LAP, PROUD, Site, across, block, box, crossed, joined, polygon, spaced

# What lies on top of the route: treads and a ladder for people, or a channel and a fall.

SLAB = 0.04
"""Treads are thin, so that the wall under them shows each step as one bold tooth."""
LADDER_SETBACK = 0.12
"""The distance from the line that a climber follows to the rungs."""
BANK = 0.2
"""The width of a channel's sides."""
FREEBOARD = 0.13
"""How far the sides stand above the water."""
CHANNEL = HALF - BANK


class Paving:
    """The deck of a route that people walk. `Channel` has the same methods, for water."""

    depth = SLAB
    """How far it reaches below the route."""
    height = 0.0
    """How far it reaches above the route."""
    brink = -LADDER_SETBACK
    """Where the spout ends, from the middle of its landing."""

    def stretches(self, leg: Member) -> tuple[Floats, Floats]:
        """Along a leg: the edges of its level stretches, and the height of each."""
        if not leg.steps:
            return np.array(leg.span), np.zeros(1)
        return np.linspace(*leg.span, leg.steps), np.linspace(0, leg.move[2], leg.steps + 1)[1:-1]

    def way(self, leg: Member) -> Floats:
        """Points that feet pass, as (along, up). They rise before each step."""
        edges, levels = self.stretches(leg)
        heights = np.r_[0, levels, leg.move[2]]
        return _stepped_line(leg, edges, heights, (-0.45, -0.1))

    def lay(self, site: Site, leg: Member) -> None:
        edges, levels = self.stretches(leg)
        for (start, end), level in zip(pairwise(edges), levels, strict=True):
            self.stretch(site, start - LAP, end + LAP, level, is_step=bool(leg.steps))
        if leg.steps and leg.heading.sum() > 0:
            self._step_lines(site, leg, edges, np.r_[0, levels])
            self._step_sides(site, leg, edges, levels)

    def _step_lines(self, site: Site, leg: Member, edges: Floats, levels: Floats) -> None:
        """Add a line where each tread goes behind the next, on a flight that climbs toward the
        eye."""
        reach = leg.move[2] / leg.steps + 0.045
        across = (PROUD - HALF, HALF - PROUD)
        for edge, level in zip(edges, levels, strict=True):
            line = box((edge - reach, edge), across, (level - SLAB / 2, level + PROUD))
            on_landing = edge == leg.span[0]
            (site.at(site.origin, site.heading) if on_landing else site).add("shadow", line)

    def _step_sides(self, site: Site, leg: Member, edges: Floats, levels: Floats) -> None:
        """A flight that climbs toward the eye hides its risers, so add a pale block to show each
        step's height."""
        depth = 1.5 * leg.move[2] / leg.steps
        across = (-HALF - PROUD, HALF + PROUD)
        for (start, end), level in zip(pairwise(edges), levels, strict=True):
            site.add("stone", box((start - PROUD, end), across, (level - depth, level - SLAB)))

    def stretch(
        self, site: Site, start: float, end: float, level: float, is_step: bool = False
    ) -> None:
        tread = box((start, end), (-HALF, HALF), (level - SLAB - LAP, level))
        site.add("paving", tread, flush=not is_step, is_step=is_step)

    def landing(self, site: Site, ways: list[Floats]) -> None:
        site.add("paving", block(HALF, -SLAB - LAP, 0), flush=True)

    def drop(self, site: Site, ladder: Member) -> None:
        x = (self.brink - 0.14, self.brink + 0.1)
        top = site.at(ladder.destination)
        for y in (-0.62, -0.46), (0.46, 0.62):
            site.add("roof", box(x, y, (-0.1, ladder.length)))
            top.add("roof", box(x, y, (-0.1, 0.6)))
        for z in np.arange(0.45, ladder.length, 0.7):
            site.add("roof", box((x[0] + 0.07, x[1] - 0.03), (-0.5, 0.5), (z - 0.14, z)))


class Channel:
    """The deck of a route that water runs along. See `Paving` for what each name means."""

    depth = BANK
    height = FREEBOARD
    brink = -0.14

    def stretches(self, leg: Member) -> tuple[Floats, Floats]:
        """The edges and heights of a leg's level stretches. No weir is right at a landing."""
        return np.linspace(*leg.span, leg.steps + 2), np.linspace(0, leg.move[2], leg.steps + 1)

    def way(self, leg: Member) -> Floats:
        """Points that foam passes. It falls just beyond each weir."""
        edges, levels = self.stretches(leg)
        return _stepped_line(leg, edges[1:-1], levels, (0.16, 0.2))

    def lay(self, site: Site, leg: Member) -> None:
        edges, levels = self.stretches(leg)
        for (start, end), level in zip(pairwise(edges), levels, strict=True):
            self.stretch(site, start - LAP, end + LAP, level)
        for edge, (above, below) in zip(edges[1:-1], pairwise(levels), strict=True):
            sheet = box((edge - 0.1, edge + 0.1), (-CHANNEL, CHANNEL), (below - 0.1, above - PROUD))
            site.add("spray", sheet)
            site.add("foam", _splash(0.8).translate((edge + 0.16, 0, below)))

    def stretch(self, site: Site, start: float, end: float, level: float) -> None:
        bed = level - BANK - LAP
        half = CHANNEL + LAP
        for side in (-HALF, -CHANNEL), (CHANNEL, HALF):
            site.add("paving", box((start, end), side, (bed, level + FREEBOARD)), flush=True)
        site.add("water", box((start, end), (-half, half), (bed, level)), flush=True)

    def landing(self, site: Site, ways: list[Floats]) -> None:
        """A pool that is open in these `ways`."""
        middle = block(CHANNEL, -1, 1)
        pool = sum((middle.translate(CHANNEL * way) for way in ways), middle)
        site.add("paving", block(HALF, -BANK - LAP, FREEBOARD) - pool, flush=True)
        site.add("water", block(HALF, -BANK - LAP, 0) ^ pool, flush=True)

    def drop(self, site: Site, fall: Member) -> None:
        sheet = box((self.brink - 0.02, 0.1), (-CHANNEL, CHANNEL), (-fall.length - 0.1, -PROUD))
        site.add("spray", sheet)
        site.at(fall.destination).add("foam", _splash(1.6).translate((0.14, 0, 0.05)))


def _stepped_line(leg: Member, edges: Floats, heights: Floats, ramp: tuple[float, float]) -> Floats:
    """A line from end to end of a leg, going from one height to the next over a `ramp` about
    each edge."""
    along = np.r_[0, np.add.outer(edges, ramp).ravel(), leg.length]
    return np.column_stack([along, heights.repeat(2)])


def _splash(size: float) -> Manifold:
    bubbles = {-0.34: 0.17, -0.12: 0.22, 0.12: 0.18, 0.34: 0.2}
    balls = (
        Manifold.sphere(size * radius, 12).translate((0, y, 0)) for y, radius in bubbles.items()
    )
    return sum(balls, Manifold())


# Builds a frame: its deck, and the walls, arches and pillars under that.

PASSAGE = 0.8
"""The width of the way through a pillar."""
PIER = 0.44
"""The width of an arcade's piers."""
RIM = 0.12
"""The width of the stone round an arch."""
CORBEL = 0.16, 0.2
"""The width and height of a small stone under a deck."""
COURSES = -1.1, -2.1
"""The heights of the bands that show a court's wall to be level, from its walk."""
DEEP = 40.0
"""Walls go down so far, and are then cut off at the ground."""
PAVILION_ON_SCREEN = shapely.box(-1.2, 0.7, 1.2, 4.4)


class Loop:
    """Lays the masonry of a `frame` on a `site`."""

    def __init__(self, frame: Framework, site: Site, roofs: Roof, random: Stream) -> None:
        self.frame = frame
        self.site = site
        self.roofs = roofs
        self.random = random
        self.deck = Channel() if frame.plan.water else Paving()
        self.pavilions: list[shapely.Geometry] = []
        """The part of the screen that each pavilion covers."""

    def build(self) -> None:
        is_open = self.random.chance(55)
        for pillar in self.frame.pillars:
            self._pillar(self.site.along(pillar), pillar.span[1] + LAP, is_open)
        for member in self.frame.route:
            (self.deck.drop if member.upright else self._leg)(self.site.along(member), member)
        for number, place in enumerate(self.frame.places):
            if number == self.frame.spout:
                self._spout(self.site.at(place))
            else:
                self._landing(self.site.at(place), number)

    def _leg(self, site: Site, leg: Member) -> None:
        edges, levels = self.deck.stretches(leg)
        along = np.r_[edges[0] - LAP, edges[1:-1].repeat(2), edges[-1] + LAP]
        top = np.column_stack([along, levels.repeat(2) - self.deck.depth])
        bottoms = [-DEEP] * 2 if self.frame.stands(leg) else [leg.move[2] - BEAM, -BEAM]
        solid = across(polygon([*zip(along[[-1, 0]], bottoms, strict=True), *top]), 2 * HALF)
        if self.frame.stands(leg):
            self._wall(site, leg, solid)
        else:
            site.add("wall", solid, flush=True, sunk=True)
            self._corbels(site, edges, levels)
        self.deck.lay(site, leg)

    def _wall(self, site: Site, leg: Member, solid: Manifold) -> None:
        """Add a wall with an arcade or with windows; but plain and dark in a court, to set off
        the route."""
        edges, levels = self.deck.stretches(leg)
        # These are drawn even for a plain wall, since seeds depend on the draws that follow.
        has_arches = self.frame.plan.stacked or self.random.chance(60 if leg.length > 5 else 40)
        openings = (
            self._arcade(edges, levels) if has_arches else self._windows(site, leg, edges, levels)
        )
        is_inner = self.frame.faces_inward(leg) and not self.frame.plan.stacked
        self._corbels(site, edges, levels)
        if is_inner:
            site.add("inner wall", solid, flush=True, sunk=True)
            for top in () if leg.steps else COURSES:
                site.add("wall", box(leg.span, (-HALF - 0.03, HALF + 0.03), (top - 0.14, top)))
            return
        if has_arches:
            _rims(site, openings, leg)
        hollows = across(openings, 3 * HALF) if has_arches else site.glaze(openings, 2 * HALF)
        site.add("wall", solid - hollows, flush=True, sunk=True)

    def _corbels(self, site: Site, edges: Floats, levels: Floats) -> None:
        """A row of small stones under each long, level stretch of the deck."""
        stones = [
            CrossSection.square(CORBEL).translate(
                (x - CORBEL[0] / 2, level - max(self.deck.depth, 0.2) - CORBEL[1] + PROUD)
            )
            for (start, end), level in zip(pairwise(edges), levels, strict=True)
            if end - start > 2.5
            for x in spaced(start, end, 0.42)
        ]
        if stones:
            site.add("stone", across(joined(stones), 2 * HALF + 0.07), printed=False)

    def _arcade(self, edges: Floats, levels: Floats) -> CrossSection:
        start = edges[0] - PIER / 2 - PROUD
        end = edges[-1] + PIER / 2 + PROUD
        middles = spaced(start, end, self.random.uniform(1.5, 2.6))
        width = (end - start) / len(middles) - PIER
        tops = (_lowest(edges, levels, x, width / 2) - 0.75 for x in middles)
        return joined(
            self.site.arch(x, width, -2 * DEEP, z) for x, z in zip(middles, tops, strict=True)
        )

    def _windows(self, site: Site, leg: Member, edges: Floats, levels: Floats) -> CrossSection:
        """Rows that step up with the stair, over a door."""
        middles = spaced(*leg.span, 1.15)
        ground = site.ground
        entrance = self.random.choose(middles)
        openings = [] if leg.bend else [door(site, entrance, ground)]
        for x in middles:
            lowest = (
                ground - leg.bend_at(x) + WINDOW[1] + (DOOR[1] + 0.35 if x == entrance else 0.5)
            )
            heads = np.arange(_lowest(edges, levels, x, 0.3) - 0.7, float(lowest), -STOREY)
            openings += [window(site, x, head) for head in heads]
        return joined(openings)

    def _landing(self, site: Site, number: int) -> None:
        frame = self.frame
        random = self.random
        legs = [leg for leg in frame.route if not leg.upright]
        ways = [leg.heading for leg in legs if leg.start == number]
        ways += [-leg.heading for leg in legs if leg.end == number]
        if number in frame.grounded:
            shaft(site, "wall", HALF, -self.deck.depth, blind=ways)
        else:
            site.add("wall", block(HALF, -BEAM, -self.deck.depth), flush=True)
        self.deck.landing(site, ways)
        covered = shapely.transform(PAVILION_ON_SCREEN, lambda p: p + frame.seen[number])
        if self._has_open_sky(number) and (frame.plan.stacked or random.chance(35)):
            pavilion(site, self.roofs, random.chance(50))
            self.pavilions.append(covered)

    def _has_open_sky(self, number: int) -> bool:
        """Whether a pavilion on this landing would hide nothing of the loop, nor carry pillars."""
        frame = self.frame
        if frame.plan.stacked:
            return any(p.end == number for p in frame.pillars) and all(
                p.start != number for p in frame.pillars
            )
        return bool(number == frame.seen[:, 1].argmax())

    def _spout(self, site: Site) -> None:
        """Add the top of a fall or ladder: half a landing, so that water or climbers can pass."""
        beam = box((-HALF, self.deck.brink), (-HALF, HALF), (-BEAM, -self.deck.depth))
        site.add("wall", beam, flush=True)
        self.deck.stretch(site, -HALF, self.deck.brink, 0)

    def _pillar(self, site: Site, top: float, is_open: bool) -> None:
        """A shaft with a way through its foot, and above that open arches or windows."""
        hides_steps = self.frame.spout is None  # so it is dark, and open only at its foot
        is_open = is_open and not hides_steps
        doorway = min(2.6, top - 0.3) if hides_steps else 1.75
        openings = [site.arch(0, PASSAGE + 0.15 * hides_steps, -1, doorway)]
        storeys = round((top - doorway) / 2.3)
        floors = np.linspace(doorway, top - 0.3, storeys + 1) + 0.4
        if is_open:
            openings += [site.arch(0, PASSAGE, low, high - 0.45) for low, high in pairwise(floors)]
        solid = block(HALF, self.deck.height - LAP, top) - crossed(joined(openings))
        heads = np.arange(top - 0.8, doorway + 0.25 + WINDOW[1], -STOREY)
        for turn in () if is_open else (0, 90):
            solid -= site.glaze(joined(window(site, 0, head) for head in heads), 2 * HALF, turn)
        site.add("inner wall" if hides_steps else "wall", solid, flush=not hides_steps)


def _rims(site: Site, arcade: CrossSection, leg: Member) -> None:
    """Pale stone round the head of each arch."""
    for arch in arcade.decompose():
        left, _, right, top = arch.bounds()
        foot = top - ARCH_RISES[site.arches] * (right - left) / 2 - RIM
        head = CrossSection.square((np.ptp(leg.span), DEEP)).translate((leg.span[0], foot))
        rim = (arch.offset(RIM, JoinType.Miter) - arch.offset(-PROUD)) ^ head
        site.add("stone", across(rim, 2 * HALF + 0.06), printed=False)


def _lowest(edges: Floats, levels: Floats, middle: float, reach: float) -> float:
    """The lower of the levels at `reach` before and after a point."""
    return float(levels[edges[1:-1].searchsorted([middle - reach, middle + reach])].min())
