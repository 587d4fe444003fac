"""What goes round the loop: copies of one small model, evenly spaced along a closed track."""

from dataclasses import dataclass, replace

import numpy as np
from manifold3d import CrossSection, Manifold

from ...engine.arrays import Floats
from ...engine.geometry.functions import unit
from .loop import Loop
from .ornaments import WHEEL_PLACE, WHEEL_RADIUS
from .plans import SCREEN, Framework, Member
from .site import MIRROR, Masonry, Material, Triangles, across, box, joined, turned

SAMPLES = 1024
"""The steps of time in one round of a track."""
FINE = 0.01
"""The distance between the points at which the route is first sampled."""
WALKER_SIZE = 1.3
WALKER_SPACING = 4.4
STRIDE = 0.45
BOB = 0.035
HIP = 0.32
"""The height at which a walker's legs begin."""
SWING = 0.55
"""The slope to which the legs swing."""
FOAM_SPACING = 1.5
"""The distance between the arrowheads of foam, by which a still shows the water's way."""
FOAM_PASSING = 4
"""How many arrowheads pass a point in one period."""
BESIDE_FALL = 0.14, 0, 0
"""Where foam passes, from the line of the fall."""
BESIDE_LADDER = 0.3, 0.3, 0
"""Where a climber passes, so as to show midway between the ladder's rails."""
FALL_SPEED = 2.2
"""The speed of falling water, as a multiple of its speed in a channel."""


@dataclass(frozen=True, eq=False)
class Traffic:
    model: Triangles
    track: Floats
    """(SAMPLES, 3, 4): matrices that place the model, at equal steps of time once round."""
    count: int
    passing: int = 1
    """How many copies pass a point in one period, after which each stands where another stood."""

    def mirrored(self, wanted: bool) -> "Traffic":
        if not wanted:
            return self
        track = self.track[:, MIRROR][..., [*MIRROR, 3]]
        return replace(self, model=self.model.mirrored(wanted), track=track)

    def triangles(self, phase: float) -> Floats:
        """(count · T, 3, 3) at a share of the period."""
        corners = self.model.bent[self.model.faces].reshape(-1, 3)
        placed = self._placed(phase)
        return np.reshape(corners @ placed[..., :3].mT + placed[:, None, :, 3], (-1, 3, 3))

    def _placed(self, phase: float) -> Floats:
        """Each copy's matrix, as in building/solid.vert."""
        along = (np.arange(self.count) + self.passing * (phase % 1)) / self.count * SAMPLES
        before = along.astype(int)
        share = (along % 1)[:, None, None]
        ends = self.track[before % SAMPLES], self.track[(before + 1) % SAMPLES]
        return ends[0] + share * (ends[1] - ends[0])


def _passage(member: Member, loop: Loop) -> Floats:
    """A row at each small step: the place, the way ahead, the level way to face, and the slope."""
    if member.upright:
        along = np.arange(FINE / 2, member.length, FINE)
        straight = np.outer(along, member.heading)
        # Foam leaves the spout, and a climber faces it.
        is_fall = loop.frame.plan.water
        facing = np.eye(3)[0] * (1 if is_fall else -1)
        aside = BESIDE_FALL if is_fall else BESIDE_LADDER
    else:
        way = loop.deck.way(member)
        facing = member.heading
        aside = (0, 0, 0)
        reached = np.r_[0, np.linalg.norm(np.diff(way, axis=0), axis=1).cumsum()]
        along, up = (np.interp(np.arange(FINE / 2, reached[-1], FINE), reached, x) for x in way.T)
        straight = np.outer(along, member.heading) + np.outer(up, (0, 0, 1))
    bent = member.bend_at(along)[:, None]
    slope = np.outer(along == along.clip(*member.flex), member.slope)
    ahead = unit(np.gradient(straight, axis=0))
    place = member.origin + straight + bent + aside
    return np.hstack([place, ahead, np.broadcast_to(facing, ahead.shape), slope])


def _timed(loop: Loop) -> tuple[Floats, float]:
    """The rows of each `_passage` at equal steps of time, and the route's length at a slow pace."""
    from scipy.ndimage import gaussian_filter1d

    rows = np.vstack([_passage(member, loop) for member in loop.frame.route])
    rows = gaussian_filter1d(rows, 0.06 / FINE, axis=0, mode="wrap")
    rows[:, 6:9] = gaussian_filter1d(rows[:, 6:9], 0.16 / FINE, axis=0, mode="wrap")
    speed = 1 + (FALL_SPEED - 1) * rows[:, 5].clip(-1, 0) ** 2
    straightness = np.linalg.norm(
        gaussian_filter1d(rows[:, 3:6], 0.2 / FINE, 0, mode="wrap"), axis=1
    )
    rows[:, 3:6] *= (speed * straightness**6)[:, None]  # a long streak would stick out at a bend
    clock = np.cumsum(FINE / speed)
    ticks = np.arange(SAMPLES) * clock[-1] / SAMPLES
    columns = [np.interp(ticks, clock, column, period=clock[-1]) for column in rows.T]
    return np.column_stack(columns), float(clock[-1])


def _matrices(place: Floats, ahead: Floats, facing: Floats, slope: Floats) -> Floats:
    """(N, 3, 4) matrices that put a model at each `place`, with x `ahead`, sheared by the bend."""
    left = unit(np.cross((0, 0, 1), facing))
    axes = np.stack([ahead, left, unit(np.cross(ahead, left))], axis=2)
    return np.dstack([(np.eye(3) + slope[:, None]) @ axes, place])


def _walkers(track: Floats, length: float, count: int) -> list[Traffic]:
    """Walkers in tunics and pointed hoods, leaning into the way. Each leg goes round by itself."""
    lean = [[1, 0, 0.28, -0.28 * HIP], [0, 1, 0, 0], [0, 0, 1, 0]]
    tunic = turned([(0.19, HIP - 0.04), (0.14, 0.5), (0.12, 0.64), (0.05, 0.7)], 10)
    hood = turned([(0.135, 0), (0.11, 0.1), (0, 0.3)], 10)
    hood = hood.rotate((0, -60, 0)).translate((0, 0, 0.8))
    arm = turned([(0.04, -0.27), (0.055, 0)], 6).rotate((0, -50, 0))
    arms = arm.translate((0, 0.13, 0.62)) + arm.translate((0, -0.13, 0.62))
    face = Manifold.sphere(0.12, 10).translate((0.03, 0, 0.78))
    solids: dict[Material, Manifold] = {"robe": tunic + arms, "gilt": hood, "skin": face}
    body = [Masonry(one.transform(lean).scale(WALKER_SIZE), name) for name, one in solids.items()]
    leg = box((-0.04, 0.04), (-0.04, 0.04), (0, HIP)) + box((-0.04, 0.11), (-0.04, 0.04), (0, 0.06))
    pairs_of_steps = round(length / STRIDE / 2)
    swing = np.sin(2 * np.pi * pairs_of_steps * np.arange(SAMPLES) / SAMPLES)
    track[:, 2, 3] += BOB * (1 - swing**2)
    walkers = [Traffic(Triangles.of(body), track, count)]
    for side in (-1, 1):
        shears = np.tile(np.eye(4), (SAMPLES, 1, 1))
        shears[:, 0, 2:] = np.outer(SWING * side * swing, (-1, HIP * WALKER_SIZE))
        model = Triangles.of(
            [Masonry(leg.translate((0, 0.07 * side, 0)).scale(WALKER_SIZE), "robe")]
        )
        walkers.append(Traffic(model, track @ shears, count))
    return walkers


def traffic_on(loop: Loop) -> list[Traffic]:
    rows, length = _timed(loop)
    frame = loop.frame
    place, ahead, facing, slope = np.split(rows, 4, axis=1)
    if not frame.plan.water:
        track = _matrices(place, unit(facing), facing, slope)
        count = _crowd(place, length)
        return _walkers(np.roll(track, -_clearest(place, count, frame), axis=0), length, count)
    barb = Manifold.sphere(1, 8).scale((0.26, 0.045, 0.035)).translate((-0.22, 0, 0.012))
    arrowhead = Triangles.of([Masonry(barb.rotate((0, 0, 35)) + barb.rotate((0, 0, -35)), "foam")])
    track = _matrices(place, ahead, facing, slope)
    count = round(length / FOAM_SPACING)
    foam = Traffic(arrowhead, track, count, FOAM_PASSING)
    return [foam] if frame.spout is None else [foam, _wheel(frame.places[frame.route[0].start])]


def _wheel(pool: Floats) -> Traffic:
    """The mill wheel. It turns once in a period, down on the side where the water falls."""
    spoke = CrossSection.square((2 * WHEEL_RADIUS - 0.5, 0.12), center=True)
    rim = CrossSection.circle(WHEEL_RADIUS - 0.2, 32) - CrossSection.circle(WHEEL_RADIUS - 0.42, 32)
    spokes = (spoke.rotate(angle) for angle in (0, 60, 120))
    back = across(CrossSection.circle(WHEEL_RADIUS - 0.3, 32), 0.1)
    face = across(joined([rim, CrossSection.circle(0.24, 12), *spokes]), 0.08)
    paddle = box((WHEEL_RADIUS - 0.3, WHEEL_RADIUS), (-0.3, 0.3), (-0.045, 0.045))
    parts = [
        Masonry(face.translate((0, 0.32, 0)), "trim"),
        Masonry(back + across(rim.offset(-0.02), 0.56), "wood"),
    ]
    parts += [Masonry(paddle.rotate((0, angle, 0)), "roof") for angle in range(0, 360, 30)]
    turns = 2 * np.pi * np.arange(SAMPLES) / SAMPLES
    ahead = np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)])
    places = np.tile(pool + WHEEL_PLACE, (SAMPLES, 1))
    track = _matrices(places, ahead, np.tile((1.0, 0, 0), (SAMPLES, 1)), 0 * places)
    return Traffic(Triangles.of(parts), track, 1)


def _crowd(places: Floats, length: float) -> int:
    """About the usual number of walkers: that which keeps them farthest apart where paths cross."""

    def nearest(count: int) -> float:
        shifts = np.rint(np.arange(1, count) * SAMPLES / count).astype(int)
        return min(
            float(np.linalg.norm(places - np.roll(places, n, 0), axis=1).min()) for n in shifts
        )

    usual = round(length / WALKER_SPACING)
    return max((usual, usual - 1, usual + 1), key=lambda count: min(nearest(count), 0.6))


def _clearest(places: Floats, count: int, frame: Framework) -> int:
    """The step of time at which the walkers best keep from each other, corners and pillars."""
    pillars = (np.linspace(frame.seen[one.start], frame.seen[one.end], 8) for one in frame.pillars)
    obstacles = np.vstack([frame.seen, *pillars])
    times = np.arange(SAMPLES // count)[:, None] + np.arange(count) * SAMPLES // count
    seen = (places @ SCREEN)[times] * (1, 0.5)  # since they are tall
    apart = np.linalg.norm(seen[:, :, None] - seen[:, None], axis=3) + 9 * np.eye(count)
    aside = np.linalg.norm(seen[:, :, None] - obstacles * (1, 0.5), axis=3)
    gaps = np.concatenate([apart / 0.8, aside / 0.7], axis=2)
    crowding = np.exp(-(gaps**2)).sum(axis=(1, 2))
    return int(crowding.round(6).argmin())
