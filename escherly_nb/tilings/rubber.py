"""Fitting a figure into its tile: its small parts, a rubber sheet, and how the two settle.

The sheet is as rigid as possible, after Sorkine and Alexa (2007). Points are complex numbers, and
lengths are in units of the root of the figure's area.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import Delaunay
from scipy.spatial.distance import pdist

from ..engine.arrays import Floats, Ints, Points
from ..engine.cache import cached
from ..engine.geometry.functions import as_pairs
from ..engine.jit import exact_kernel
from .fitting import HUG_REACH, Rules, along
from .outlines import (
    as_complex,
    as_polygons,
    blurred,
    distance_from,
    even_curve,
    is_simple,
    largest_of,
    normals_of,
    points_of,
    signed_areas,
)
from .tile import Tile, tilt_of

# The parts of a figure that are too small for a tile to follow: its toes and its hairs.
#
# Points are complex numbers, and lengths are in units of the root of the figure's area.

GRAIN = 0.005
"""A rim's detail is whatever is larger than this."""
TOE_SIZE = 0.025
"""Detail is also smaller than this."""
FOOT_SIZE = 0.04
"""Bumps and notches that lie within this of each other are one foot."""
TOE_HEIGHT = 0.002
"""Bumps and notches that average this height count as toes."""
EXAGGERATION = 1.3
"""Toes grow by so many times their own size."""
SLIMMING = 0.004
"""The rim between toes is drawn in by this."""
LEAST_HAIR = 0.04
"""Half the length of the shortest hair that is kept."""
ROOT_REACH = 0.15
"""So much of the rim round its root turns a hair with it."""
HAIR_GROWTH = 1.15
"""The factor by which a hair is enlarged."""


def with_bolder_toes(figure: Any) -> Any:
    """Bumps and notches that alternate are exaggerated, or the tile's line would hide them."""
    rim = even_curve(figure)
    step = figure.length / len(rim)
    plain = blurred(rim, TOE_SIZE / step)
    detail = blurred(rim, GRAIN / step) - plain
    heights = (detail * normals_of(plain).conj()).real
    bumps, notches = (blurred((way * heights).clip(0), FOOT_SIZE / step).real for way in (1, -1))
    shares = np.minimum(bumps * notches / TOE_HEIGHT**2, 1)
    bolder = rim + shares * (EXAGGERATION * detail - SLIMMING * normals_of(rim))
    return largest_of(as_polygons(bolder).buffer(0))


def hairs_on(hairs: Any, rim: Points, settled_rim: Points) -> Any:
    """The `hairs` of a figure with this `rim`, unbent, on the settled figure."""
    copies = []
    for hair in shapely.get_parts(hairs):
        if shapely.minimum_bounding_radius(hair) > LEAST_HAIR:
            outline = points_of(hair.exterior)
            root = abs(rim[:, None] - outline).min(axis=1).argmin()
            from_root = abs(rim - rim[root]) / ROOT_REACH
            weights = np.exp(-(from_root**2))
            before, after = (one - np.average(one, weights=weights) for one in (rim, settled_rim))
            turn = HAIR_GROWTH * np.sign(weights @ (after * before.conj()))
            placed = settled_rim[root] + turn * (outline - rim[root])
            copies.append(as_polygons(placed))
    return shapely.union_all(copies)


# A figure as a sheet of rubber, which bends to fit an outline but keeps its ears and toes.

RIM_SPACING = 0.03
"""The distance between the points on the sheet's rim."""
SPACING = 0.075
"""The distance between the points inside it."""
MOST_ON_RIM = 480
"""The most points that the rim gets."""
EVENING_ROUNDS = 3
"""In each step, every spring's turn is averaged with its neighbours' so many times."""
GRIP = 4.0
"""How hard the outline pushes in whatever comes too near it."""
CLEARANCE = 0.003
"""What counts as too near."""
SUCTION = 1.0
"""In each step, a gap draws the rim outward by this times its square."""
MOST_PULL = 0.03
"""The farthest that a gap draws the rim in one step."""
SIZE_KEEPING = 0.92
"""How alike the parts shrink and swell: from 0 for freely, to 1 for all alike."""
FEATURE_STEPS = 4
"""A feature, such as an ear, is what stands out of the rim when that is blurred so far."""
FEATURE_HEIGHT = 0.012
"""A feature of this height is twice as stiff as the rest."""
MOST_STIFFNESS = 50
NOTCH_SHARE = 0.4
"""A notch counts as this share of a bump of its size, so that it fills before an ear flattens."""
FACING_WEIGHT = 0.05
"""A point's partner on the goal is near it and faces its way, so is not across a thin leg."""
SLIDING_STEPS = 20
"""How far along the outline a point of the rim may go from its partner."""
OFF_THE_RIM = 7e-7 + 3e-7j
"""A point is weighed from so far away, since exactly on a cage's rim its weights are 0 / 0."""


class Rubber:
    """Springs between points on a figure's rim and inside it, which settle into a tile."""

    def __init__(self, figure: Any, outline: Points, goal: Points, rounds: int) -> None:
        """Stretch a figure from a tile's `goal` to its `outline`, and relax for some `rounds`."""
        count = min(round(figure.exterior.length / RIM_SPACING), MOST_ON_RIM)
        self.rim = rim = along(even_curve(figure), np.arange(count) / count)
        rest, springs = _springs(rim)
        starts = 2 * np.arange(len(springs) + 1)
        ends = sparse.csr_array((np.tile([-1.0, 1.0], len(springs)), springs.ravel(), starts))
        self._spans_of = ends
        self._sums = ends.T.tocsr()
        self._touching = (abs(ends) @ abs(ends).T).tocsr()
        self._spans: Points = rest[springs[:, 1]] - rest[springs[:, 0]]
        lengths = np.abs(self._spans)
        self._stiffness = stiffness_at(rest, rim)[springs].mean(axis=1)
        self._stiffness *= SPACING / lengths.clip(0.01)
        self._weights = self._evened(self._stiffness * lengths**2)
        self._grips = np.where(np.arange(len(rest)) < count, GRIP, 1e-6)
        system = self._sums @ (ends * self._stiffness[:, None]) + sparse.diags_array(self._grips)
        self._solve = splu(system.astype(complex).tocsc()).solve
        unlike = abs(normals_of(rim)[:, None] - normals_of(goal))
        partners = (abs(rim[:, None] - goal) + FACING_WEIGHT * unlike).argmin(axis=1)
        slides = np.arange(-SLIDING_STEPS, SLIDING_STEPS + 1)
        self._reach = (partners[:, None] + slides) % len(outline)
        on_tile = outline[partners]
        self.places = np.append(on_tile, through_cage(rest[count:], rim, on_tile))
        for _ in range(rounds):
            self.relax(outline)

    def _evened(self, values: Any) -> Any:
        """For each spring, a weighted sum of the `values` of the springs round it."""
        for _ in range(EVENING_ROUNDS):
            values = self._touching @ values
        return values

    def _turns(self) -> Points:
        """How the sheet round each spring has been turned and scaled."""
        products = self._stiffness * self._spans.conj() * (self._spans_of @ self.places)
        return self._evened(products) / self._weights

    def strain(self) -> float:
        """How far its springs are stretched and sheared, as a share of their lengths."""
        turns = self._turns()
        errors = self._spans_of @ self.places / abs(turns).mean() - np.sign(turns) * self._spans
        stretched, rested = (self._stiffness @ np.abs(one) ** 2 for one in (errors, self._spans))
        return float(np.sqrt(stretched / rested))

    def contacts(self, outline: Points) -> tuple[Ints, Points, Floats]:
        """For each point of the rim: the nearest of the `outline`, the way out, and how far out."""
        places = self.places[: len(self.rim)]
        slides = abs(outline[self._reach] - places[:, None]).argmin(axis=1)
        touched = self._reach[np.arange(len(places)), slides]
        outward = normals_of(outline)[touched]
        return touched, outward, ((places - outline[touched]) * outward.conj()).real + CLEARANCE

    def relax(self, outline: Points) -> tuple[Ints, Floats]:
        """Take one step toward rest in an `outline`.

        Returns, for each point of the rim, the nearest of the outline and how far past that it was.
        """
        turns = self._turns()
        turns *= (abs(turns).mean() / abs(turns)) ** SIZE_KEEPING
        touched, outward, beyond = self.contacts(outline)
        pull = -np.minimum(SUCTION * beyond**2, MOST_PULL)
        self.places[: len(self.rim)] -= outward * np.where(beyond > 0, beyond, pull)
        springs = self._sums @ (self._stiffness * turns * self._spans)
        self.places = self._solve(springs + self._grips * self.places)
        return touched, beyond


def _springs(rim: Points) -> tuple[Points, Ints]:
    """The `rim`'s points and some inside it; and the pairs of them that springs join."""
    shape = shapely.make_valid(as_polygons(rim))
    left, bottom, right, top = shape.bounds
    x, y = np.meshgrid(np.arange(left, right, SPACING), np.arange(bottom, top, 0.866 * SPACING))
    x[::2] += SPACING / 2
    points = np.append(rim, (x + 1j * y)[shapely.contains_xy(shape.buffer(-SPACING / 2), x, y)])
    triangles = Delaunay(as_pairs(points)).simplices
    triangles = triangles[shapely.contains_xy(shape, as_pairs(points[triangles].mean(axis=1)))]
    along_rim = np.column_stack([np.arange(len(rim)), np.roll(np.arange(len(rim)), 1)])
    pairs = np.vstack([triangles[:, :2], triangles[:, 1:], triangles[:, ::2], along_rim])
    return points, np.unique(np.sort(pairs, axis=1), axis=0)


def stiffness_at(points: Points, rim: Points) -> Floats:
    """The sheet's stiffness at `points`: greatest near ears and toes, which would be crushed."""
    plain = blurred(rim, FEATURE_STEPS)
    is_bump = ((rim - plain) * normals_of(plain).conj()).real > 0
    heights = abs(rim - plain) * np.where(is_bump, 1, NOTCH_SHARE)
    nearest = abs(points[:, None] - rim).argmin(axis=1)
    prominence = heights[nearest] / FEATURE_HEIGHT
    return np.minimum(1 + prominence**2, MOST_STIFFNESS)


@exact_kernel(allocates=True)
def through_cage(points: Points, cage: Points, moved: Points) -> Points:
    """Where `points` go when a polygon is `moved`, by Floater's mean value coordinates."""
    places = np.empty(len(points), np.complex128)
    for number in range(len(points)):
        shift = 0j
        total = 0.0
        last_spoke = 0j
        last_length = 0.0
        for corner in range(-1, len(cage)):
            spoke = cage[corner] - points[number] - OFF_THE_RIM
            length = np.sqrt(spoke.real**2 + spoke.imag**2 + 1e-24)
            if corner >= 0:
                turn = last_spoke.conjugate() * spoke
                half_tangent = turn.imag / ((1 + 1e-12) * last_length * length + turn.real)
                for end, weight in (corner - 1, 1 / last_length), (corner, 1 / length):
                    shift += half_tangent * weight * (moved[end] - cage[end])
                    total += half_tangent * weight
            last_spoke = spoke
            last_length = length
        places[number] = points[number] + shift * (1 / total)
    return places


# A figure settles into its tile, and the tile gives way to the figure.
#
# Points are complex numbers, and lengths are in units of the root of the figure's area.

ROUNDS = 160
"""The rounds of settling, or of moulding."""
FITTING_ROUNDS = 30
"""The rounds of settling before a tile is judged, or starts to give way."""

GAP_COST = 0.5
"""What counts against a tile, for the share of it that the figure leaves empty."""
SIDEWAYS_COST = 0.01
"""What counts against a tile whose neighbours lie on their sides."""
TURNED_COST = 0.012
"""What counts against a tile with a neighbour that is far from upright."""
PARTNER_TURNED_COST = 0.03
"""What counts against a pair whose second animal is upside down."""
NARROW_GAP = 0.016
"""At the end, the rim swells into any gap that is wider than this."""
SWELLINGS = 2
"""It swells so many times."""
SWELLING_STEPS = 3.5
"""Each swelling is smoothed over so many steps."""
YIELDING = 1.2
"""How readily a tile gives way."""
DENT_STEPS = 1.7
"""The width of a dent, in steps. A narrower one would be a keyhole."""
GAP_SHARE = 0.04
"""A gap draws the tile in by this share of its width."""
WIDEST_GAP = 0.04
"""A wider gap draws it no more than this one does."""
HUGGING = 0.0015
"""How hard the figure at rest draws the tile, which keeps their overlap high."""
SPREADING = 0.05
"""How readily a tile's points slide to even out their steps, so that they do not loop."""
SPRING_BACK = 0.025
"""In each round, a change loses this share of whatever in it is broad."""
BROAD_STEPS = 10
"""What counts as broad, in steps."""
SMOOTHING = 0.1
"""In each round, a change loses this share of its ripples."""
RIPPLE_STEPS = 2
"""The width of a ripple, in steps."""
CHECKED_EVERY = 8
"""The rounds between two checks for a pinch."""
NECK_REACH = 0.15
"""In the check for a narrow neck, a longer way round the outline counts as only so long."""
LEAST_OPENING = 0.2
"""Moulding stops before a neck or a tip is this narrow."""
NARROWING = 0.7
"""A neck that was narrow from the start may shrink to this share of its width."""


@cached
def settled(figure: Any, tile: Tile, animal: int = 0) -> tuple[Points, Points]:
    """The rim of a `figure`, which is Shapely's polygon, and where that comes to rest in a tile."""
    rubber = Rubber(figure, tile.animals[animal], tile.goals[animal], ROUNDS)
    rim = rubber.rim
    softness = 1 / np.sqrt(stiffness_at(rim, rim))
    for _ in range(SWELLINGS):
        _, outward, beyond = rubber.contacts(tile.animals[animal])
        swelling = (-beyond - NARROW_GAP).clip(0) * softness * outward
        rubber.places[: len(rim)] += blurred(swelling, SWELLING_STEPS)
    return rim, rubber.places[: len(rim)]


def moulded(figures: Sequence[Any], tile: Tile) -> Points:
    """The tile's outlines once they have given way to the `figures`, so that an ear has a notch."""
    rubbers = _tried_on(figures, tile)
    distances = list(map(distance_from, figures))
    rules = Rules(tile.cut)
    outlines = first = last_unpinched = tile.animals
    narrowest = np.minimum(LEAST_OPENING, NARROWING * np.array(list(map(_opening, first))))
    if tile.cut.animals == 2:  # four meet at a corner, and so their tips are sharper
        narrowest /= 4
    for number in range(1, ROUNDS + 1):
        push = np.array(list(map(_push, rubbers, distances, outlines)))
        outward = normals_of(outlines)
        uneven = blurred(outlines, 1) - outlines
        change = outlines - first + YIELDING * blurred(push * outward, DENT_STEPS)
        change += SPREADING * 1j * outward * (uneven * outward.conj()).imag
        change -= SPRING_BACK * blurred(change, BROAD_STEPS)
        change -= SMOOTHING * (change - blurred(change, RIPPLE_STEPS))
        trial = rules.nearest(first + change)[0]
        middles = trial.mean(axis=1, keepdims=True)
        scale = np.sqrt(signed_areas(first).sum() / signed_areas(trial).sum())
        outlines = middles + scale * (trial - middles)
        if number % CHECKED_EVERY == 0:
            if not is_simple(outlines) or (list(map(_opening, outlines)) < narrowest).any():
                break
            last_unpinched = outlines
    return last_unpinched


def _push(rubber: Rubber, outside: Callable[[Points], Floats], outline: Points) -> Floats:
    """How hard the figure presses outward at each point of its `outline`, after one more step."""
    touched, beyond = rubber.relax(outline)
    pressure = np.maximum(beyond, GAP_SHARE * beyond.clip(-WIDEST_GAP))
    push = np.bincount(touched, pressure, len(outline))
    return push - HUGGING * np.tanh(outside(outline) / HUG_REACH)


def _opening(outline: Points) -> float:
    """How open an outline's narrowest neck is, from 0 for a pinch.

    It is the least ratio of two points' distance apart to their distance along the outline.
    """
    places = abs(outline - np.roll(outline, 1)).cumsum()
    one_way = pdist(places[:, None], "cityblock")
    round_it = np.minimum(one_way, places[-1] - one_way).clip(max=NECK_REACH)
    straight_across = pdist(as_pairs(outline))[one_way > 0]
    return float((straight_across / round_it[one_way > 0]).min())


def misfit(figures: Sequence[Any], tile: Tile) -> float:
    """How much the `figures`, one for each animal, strain to fill a tile, and leave empty."""
    costs = []
    for rubber, outline in zip(_tried_on(figures, tile), tile.animals, strict=True):
        filled = signed_areas(rubber.places[: len(rubber.rim)]) / signed_areas(outline)
        costs.append(rubber.strain() + GAP_COST * (1 - filled))
    has_turned_neighbour = tile.motions[:, 1, 1].min() < 0.9
    turning = SIDEWAYS_COST * tilt_of(tile) + TURNED_COST * has_turned_neighbour
    up = np.sign(as_complex(tile.placings[-1][:2, 1]))
    return float(np.mean(costs) + turning + PARTNER_TURNED_COST * (1 - up.imag) / 2)


def _tried_on(figures: Sequence[Any], tile: Tile) -> list[Rubber]:
    """Each figure as a rubber sheet that has begun to settle into its animal's outline."""
    each = zip(figures, tile.animals, tile.goals, strict=True)
    return [Rubber(*one, FITTING_ROUNDS) for one in each]
