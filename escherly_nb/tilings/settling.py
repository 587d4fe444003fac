"""A figure settles into its tile as a sheet of rubber would, so that it keeps its ears and toes.

The sheet is as rigid as possible, after Sorkine and Alexa (2007). Points are complex numbers, and
lengths are in units of the root of the figure's area.
"""

import numpy as np
import shapely
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.linalg import splu
from scipy.spatial import Delaunay

from ..core.arrays import Floats, Ints
from ..maths.maps import Points
from .tile import as_pairs

SPACING = 0.075
"""Between the points inside the sheet."""
ROUNDS, EVENING_ROUNDS = 160, 3
"""In each of the first, every spring's turn is averaged with its neighbours' so many times."""
GRIP, CLEARANCE = 4.0, 0.003
"""How hard the tile pushes in what comes within the clearance of its edge."""
SUCTION, MOST_PULL = 0.6, 0.03
"""A gap draws the rim outward by this times its square in a round."""
NARROW_GAP, SWELLING_STEPS = 0.014, 1.5
"""At the end the rim swells into wider gaps, smoothly over so many steps."""
SIZE_KEEPING = 0.7
"""From 0, where parts shrink and swell freely, to 1, where they do so all alike."""
FEATURE_STEPS, FEATURE_HEIGHT, MOST_STIFFNESS = 4, 0.025, 8
"""A part that stands so high above the rim, blurred over so many steps, is twice as stiff."""
SLIDING_STEPS = 14
"""How far along the tile's outline a point of the rim may go from its partner."""


def through_cage(points: Points, cage: Points, moved: Points) -> Points:
    """Where `points` go when a polygon is `moved`, by Floater's mean value coordinates."""
    spokes = cage - points[:, None]
    lengths = abs(spokes) + 1e-12
    angles = (spokes / lengths).conj() * np.roll(spokes / lengths, -1, axis=1)
    half_tangents = angles.imag / (1 + 1e-12 + angles.real)
    weights = (half_tangents + np.roll(half_tangents, 1, axis=1)) / lengths
    return np.asarray(points + weights @ (moved - cage) / weights.sum(axis=1))


def settled(rim: Points, tile: Points) -> Points:
    """Where a figure's `rim` comes to rest in an outline, which has a multiple of its points."""
    count, stride = len(rim), len(tile) // len(rim)
    rest, springs = _sheet(rim)
    starts = 2 * np.arange(len(springs) + 1)
    ends = sparse.csr_array((np.tile([-1.0, 1.0], len(springs)), springs.ravel(), starts))
    spans = rest[springs[:, 1]] - rest[springs[:, 0]]
    sums, touching = ends.T.tocsr(), (abs(ends) @ abs(ends).T).tocsr()
    stiffness = _stiffness(rest, count)[springs].mean(axis=1) * SPACING / abs(spans).clip(0.01)
    grips = np.where(np.arange(len(rest)) < count, GRIP, 1e-6)
    system = sums @ (ends * stiffness[:, None]) + sparse.diags_array(grips)
    solve = splu(system.astype(complex).tocsc()).solve

    def evened(values: Points) -> Points:
        for _ in range(EVENING_ROUNDS):
            values = touching @ values
        return values

    outward = -1j * gaussian_filter1d(np.roll(tile, -1) - np.roll(tile, 1), 1, mode="wrap")
    outward /= abs(outward) + 1e-12
    slides = np.arange(-SLIDING_STEPS, SLIDING_STEPS + 1)
    reach = (stride * np.arange(count)[:, None] + slides) % len(tile)
    weights = evened(stiffness * abs(spans) ** 2)
    places = np.append(tile[::stride], through_cage(rest[count:], rim, tile[::stride]))
    for _ in range(ROUNDS):
        turns = evened(stiffness * spans.conj() * (ends @ places)) / weights
        turns *= (abs(turns).mean() / abs(turns)) ** SIZE_KEEPING
        nearest = reach[np.arange(count), abs(tile[reach] - places[:count, None]).argmin(axis=1)]
        beyond = ((places[:count] - tile[nearest]) * outward[nearest].conj()).real + CLEARANCE
        pull = -np.minimum(SUCTION * beyond**2, MOST_PULL)
        places[:count] -= outward[nearest] * np.where(beyond > 0, beyond, pull)
        places = solve(sums @ (stiffness * turns * spans) + grips * places)
    holes = (-beyond - NARROW_GAP).clip(0) * outward[nearest] / np.sqrt(_stiffness(rim, count))
    return np.asarray(places[:count] + gaussian_filter1d(holes, SWELLING_STEPS, mode="wrap"))


def _sheet(rim: Points) -> tuple[Points, Ints]:
    """The `rim`'s points and some inside it; and the pairs of them that springs join."""
    shape = shapely.make_valid(shapely.polygons(as_pairs(rim)))
    left, bottom, right, top = shape.bounds
    x, y = np.meshgrid(np.arange(left, right, SPACING), np.arange(bottom, top, 0.866 * SPACING))
    x[::2] += SPACING / 2
    points = np.append(rim, (x + 1j * y)[shapely.contains_xy(shape.buffer(-SPACING / 2), x, y)])
    triangles = Delaunay(as_pairs(points)).simplices
    triangles = triangles[shapely.contains_xy(shape, as_pairs(points[triangles].mean(axis=1)))]
    along_rim = np.column_stack([np.arange(len(rim)), np.roll(np.arange(len(rim)), 1)])
    pairs = np.vstack([triangles[:, :2], triangles[:, 1:], triangles[:, ::2], along_rim])
    return points, np.unique(np.sort(pairs, axis=1), axis=0)


def _stiffness(points: Points, rim_count: int) -> Floats:
    """At each point. It is greatest near ears, toes and tips, which would be crushed first."""
    rim = points[:rim_count]
    heights = abs(rim - gaussian_filter1d(rim, FEATURE_STEPS, mode="wrap"))
    nearest = abs(points[:, None] - rim).argmin(axis=1)
    return np.asarray(np.minimum(1 + (heights[nearest] / FEATURE_HEIGHT) ** 2, MOST_STIFFNESS))
