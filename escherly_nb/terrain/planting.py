"""The plants and the grass: where they stand, what they look like, and the shade they cast."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..engine.arrays import Floats, Ints
from ..engine.cache import cached
from ..engine.geometry.functions import smoothstep
from ..engine.jit import compile_aside, kernel
from ..plants.colonization import _grow_children
from ..plants.dressing.dress import Dressed
from ..plants.dressing.foliage import LEAF, Blades
from ..plants.piece import ColonizedTree, Grown, RepulsionPlant
from ..plants.skeleton import Skeleton
from .land import east_north
from .viewpoint import RINGS, SPOKES, Ground

KINDS = "tree", "bush", "weed"
WEED = KINDS.index("weed")
SHARES = 0.8, 0.14, 0.06
"""Each kind's share of all the plants."""
SIZES = (9.0, 17.0), (1.8, 3.8), (0.6, 0.95)
"""Each kind's least and greatest size in metres, along its longest side."""
BASE_RADII = 0.05, 0.12, 0.12
"""The radius of what stands on the ground, as a share of the size."""
MIN_AREAS = 25.0, 8.0, 0.01
"""The least square metres for a plant of each kind, so that a narrow shore is not crowded."""
SHORE_HEIGHT = 0.25
"""Nothing grows lower than this many metres above the water."""

PATCH_BLADES = 250
"""The number of blades in a patch, which is drawn as one instance."""
OVERLAP = 7
"""How many patches cover a spot, so that chance leaves few bald."""
GRASS_REACH = 170.0


@dataclass(frozen=True, eq=False)
class Plants:
    """The plants. Places are metres east and north of the camera, and above sea level."""

    places: Floats
    sizes: Floats
    kinds: Ints


@dataclass(frozen=True, eq=False)
class Patches:
    """Patches of grass: tilted discs that lie in or just under the ground, nearest first."""

    places: Floats
    gradients: Floats
    radii: Floats


def _scatter(ground: Ground, density: Floats, count: int, random: np.random.RandomState) -> Floats:
    """(2, count) places, spread evenly by the `density`; or none, if that is 0 everywhere."""
    shares = np.cumsum(density * ground.areas)
    count = count if shares[-1] > 0 else 0
    draws = shares[-1] * (np.arange(count) + random.random_sample(count)) / max(count, 1)
    picks = shares.searchsorted(draws)
    ring, spoke = np.divmod(picks, SPOKES) + random.uniform(-0.5, 0.5, (2, count))
    radius = np.interp(ring, range(len(ground.radii)), ground.radii)
    bearing = np.interp(spoke, range(SPOKES), ground.bearings)
    return radius * east_north(bearing)


def _with_rims(xy: Floats, radii: Floats) -> Floats:
    """(2, 9, count): each place, and eight around it."""
    around = np.append(0, np.exp(2j * np.pi * np.arange(8) / 8))
    return xy[:, None] + np.array([around.real, around.imag])[..., None] * radii


def place_plants(ground: Ground, count: int, random: np.random.RandomState) -> Plants:
    """Trees in groves, bushes at their edges and by the water, and weeds in the open near by."""
    away = np.hypot(ground.radii, ground.camera.altitude)[:, None]
    soil = (1 - ground.rock) * smoothstep(0.5, 1.5, ground.above_water)
    trees = ground.tree_cover
    margin = 4 * trees * (1 - trees) + 0.6 * smoothstep(5, 1, ground.above_water)
    lone = 0.008 * soil * (1 - ground.alpine)
    suitability = [
        (trees + lone) * smoothstep(45, 130, away) * (away < 4000 + 4 * away[0]),
        (margin + 0.02) * soil * smoothstep(25, 70, away),
        smoothstep(0.02, 0.25, ground.noise(7)) * soil * smoothstep(4, 7, away),
    ]
    thinning = (away + 300) ** -2.5, (away + 400) ** -3.0, (away + 10) ** -3.2
    places = []
    sizes = []
    kinds = []
    for kind, fit in enumerate(suitability):
        placed = round(count * sum(SHARES[:kind]))
        wanted = round(count * sum(SHARES[: kind + 1])) - placed
        fit = fit * ground.visible(SIZES[kind][1])
        room = (fit * thinning[kind] * ground.areas).sum()
        share = thinning[kind] / (room or 1)
        density = fit * np.minimum(wanted * share, 1 / MIN_AREAS[kind])
        xy = _scatter(ground, density, round((density * ground.areas).sum()), random)
        size = np.asarray(random.uniform(*SIZES[kind], xy.shape[1]))
        z = ground.at(ground.z, _with_rims(xy, BASE_RADII[kind] * size)).min(axis=0)
        dry = z > ground.land.water + SHORE_HEIGHT
        places.append(np.column_stack([*xy, z])[dry])
        sizes.append(size[dry])
        kinds.append(np.full(dry.sum(), kind))
    return Plants(*map(np.concatenate, (places, sizes, kinds)))


def grass_reach(ground: Ground) -> float:
    """The distance by which blades have given way to the ground's colour."""
    return GRASS_REACH + 3 * ground.camera.altitude


def place_grass(ground: Ground, blades: int, random: np.random.RandomState) -> Patches:
    """Patches for so many `blades`, only where they are visible, and sparser with distance."""
    away = np.hypot(ground.radii, ground.camera.altitude)[:, None]
    reach = grass_reach(ground)
    thinning = smoothstep(reach, 0.4 * reach, away) / (away + 5) ** 1.25
    dry = ground.above_water > SHORE_HEIGHT
    density = thinning * ground.visible(1.0) * dry * (1 - ground.rock)
    xy = _scatter(ground, density, -(-blades // PATCH_BLADES), random)
    total = (density * ground.areas).sum() or 1
    per_area = np.broadcast_to(thinning, density.shape) * xy.shape[1] / total
    radii = np.sqrt(OVERLAP / np.pi / ground.at(per_area, xy).clip(1e-9))
    from_eye = np.hypot(np.hypot(*xy), ground.camera.altitude)
    radii = np.minimum(radii, 0.6 + 0.06 * from_eye)
    rims = _with_rims(xy, radii)
    z = ground.at(ground.z, rims)
    gradients = np.array([z[1] - z[5], z[3] - z[7]]) / (2 * radii)
    levels = z - ((rims - xy[:, None]) * gradients[:, None]).sum(axis=0)
    lowest = levels.min(axis=0) - np.ptp(levels, axis=0) / 2  # rough ground dips between samples
    return Patches(np.column_stack([*xy, lowest]), gradients.T, radii)


# Plants from our own growers, each at several levels of detail.

LEVELS = {0.0: (26, 0.03), 0.012: (90, 0.014), 0.028: (600, 0.006), 0.08: (7000, 0.0012)}
"""Levels of detail, by a plant's share of the picture's width: (leaves, thinnest radius kept)."""
PETALS = "#ffffff", "#ffd23c"
"""The petals of the second and third weeds. The first has the palette's accent."""
LEAFY: dict[str, Any] = {"leaves": "round", "leaf_size": 0.02, "foliage": 1.5}


def _species() -> list[list[Grown]]:
    """The species of trees, of bushes and of weeds, as three lists."""
    oaks = [RepulsionPlant(seed=seed, generations=12, **LEAFY) for seed in (3, 9, 4)]
    crown: dict[str, Any] = {"attractors": 3000, "step": 0.016, **LEAFY}
    trees = [ColonizedTree(seed=8, trunk=0.16, **crown), ColonizedTree.preset("poplar", **crown)]
    bush = RepulsionPlant.preset("bush", generations=7, leaves="round", leaf_size=0.05, flowers=0)
    weeds = [
        RepulsionPlant.preset("weeds", seed=n, stems=6, generations=5, flowers=0.9, foliage=0.05)
        for n in (1, 2, 3)
    ]
    return [[*oaks, *trees], [bush], [*weeds]]


def grow_a_sapling() -> None:
    """Grow a tiny colonized tree, only so that its kernels are compiled."""
    ColonizedTree(attractors=50).grow()


@cache
def prepare_growers() -> Callable[[], None]:
    """On a new install, compile the trees' kernels in another process while the land is made.

    Returns a function that waits until they are ready.
    """
    return compile_aside(grow_a_sapling, _grow_children)


@cached
def dressed_species() -> list[list[Dressed]]:
    """For each kind of plant, its species with their wood and leaves."""
    return [[_dress(plant) for plant in kind] for kind in _species()]


def _dress(plant: Grown) -> Dressed:
    if isinstance(plant, ColonizedTree):
        wait = prepare_growers()
        wait()
    return plant.dressed()


@cached
def simplified(kind: int, species: int, level: int) -> tuple[dict[str, Floats], Ints]:
    """Vertices and triangles at a `level` of detail: fewer, larger leaves, and the thicker wood."""
    plant = dressed_species()[kind][species]
    count, thinnest = list(LEVELS.values())[level]
    wood = plant.wood
    blades = plant.blades

    thick = (wood.radii >= min(thinnest, 0.6 * wood.radii.max())) | (wood.parents < 0)
    kept = _thinned(wood, wood.order[thick[wood.order]], 8 >> level)
    parents = _kept_parents(wood, kept)
    thick_wood = Skeleton(wood.positions[kept], parents, wood.radii[kept])

    stride = max(1, len(blades.nodes) / count)
    some = np.arange(0, len(blades.nodes), stride).astype(int)
    frames = blades.frames[some]
    fuller = np.where(blades.kinds[some] == LEAF, 1.0 if kind == WEED else 1.3, 1.1)
    frames[:, :2] *= fuller[:, None, None] * np.sqrt(stride)
    anchors = blades.middles[some] - frames[:, 0] / 2
    few = Blades(np.zeros(len(some), int), anchors, frames, blades.kinds[some])
    simple = Dressed(thick_wood, few, plant.bark, plant.hues[some])
    vars(simple)["light"] = plant.light[np.r_[kept, len(wood) + some]]
    body = simple.body(((0.0, 3), (0.012, 3 + level)), corners=3)
    used, faces = np.unique(body.faces, return_inverse=True)
    places = (body.anchor + body.offset)[used]
    return {"point": places, "shade": body.shade[used]}, faces.reshape(-1, 3)


def _thinned(wood: Skeleton, kept: Ints, stride: int) -> Ints:
    """Of the `kept` nodes, the forks and ends, and one in `stride` between them."""
    children = np.bincount(wood.parents[kept] + 1, minlength=len(wood) + 1)[1:]
    section = (wood.distance / (0.016 * stride)).astype(int)
    needed = (children != 1) | (wood.parents < 0) | (section != section[wood.parents])
    return kept[needed[kept]]


def _kept_parents(wood: Skeleton, kept: Ints) -> Ints:
    """For each kept node, the index in `kept` of its nearest kept ancestor, or −1."""
    numbers = np.full(len(wood) + 1, -2)
    numbers[kept] = np.arange(len(kept))
    numbers[-1] = -1
    parents = wood.parents[kept]
    while True:
        is_dropped = numbers[parents] == -2
        if not is_dropped.any():
            return numbers[parents]
        parents[is_dropped] = wood.parents[parents[is_dropped]]


# The plants' shadows on the ground, and the skyline that the water reflects.

FAR_CANOPY = 9.0
"""The height of forest in metres, where it is too far away for single trees."""
LOWEST_SUN = 0.35
"""Shadows are cast as if the sine of the sun's height were at least this."""
NEAR_WATER = 3.0
"""A reflection is worked out for land up to so many metres above the water."""


def plant_shadows(ground: Ground, plants: Plants) -> tuple[Floats, Floats]:
    """At each sample: the share of the sun that gets past plants, and their height."""
    clear = np.ones((RINGS, SPOKES))
    canopy = FAR_CANOPY * ground.tree_cover * (ground.radii[:, None] > 1500)
    trees = np.column_stack([plants.places[:, :2], plants.sizes])[plants.kinds != WEED]
    away = np.hypot(*trees[:, :2].T)
    reach = 2.5 * trees[:, 2]
    rings = ground.radii.searchsorted([away - reach, away + reach])
    spokes_reached = reach / away / ground.half_angle * SPOKES / 2 + 1
    spread = np.array([[-1], [1]]) * spokes_reached
    own_spokes = ground.indices(trees[:, :2].T)[1]
    spokes = (own_spokes + spread).astype(int).clip(0, SPOKES)
    east, north = ground.sun[:2] / max(ground.sun[2], LOWEST_SUN)
    _cast_shadows(trees, np.vstack([rings, spokes]).T, ground.xy, east, north, clear, canopy)
    return clear, canopy


@kernel()
def _cast_shadows(
    trees: Floats,
    boxes: Ints,
    xy: Floats,
    east: float,
    north: float,
    clear: Floats,
    canopy: Floats,
) -> None:
    """A shadow is a soft capsule that lies away from the sun."""
    for n in range(len(trees)):
        size = trees[n, 2]
        for ring in range(boxes[n, 0], boxes[n, 1]):
            for spoke in range(boxes[n, 2], boxes[n, 3]):
                x = (xy[0, ring, spoke] - trees[n, 0]) / size
                y = (xy[1, ring, spoke] - trees[n, 1]) / size
                up = -(x * east + y * north) / (east * east + north * north + 1e-9)
                up = min(max(up, 0.1), 0.6)
                from_axis = np.hypot(x + up * east, y + up * north)
                clear[ring, spoke] *= min(max(3.6 * from_axis - 0.8, 0.1), 1)
                dome = size * (0.8 - 2 * (x * x + y * y))
                canopy[ring, spoke] = max(canopy[ring, spoke], dome)


def mirrored_skyline(ground: Ground, canopy: Floats) -> Floats:
    """For each sample of water: the slope up to the skyline behind it, and that one's distance."""
    from scipy.ndimage import gaussian_filter1d

    heights = np.ascontiguousarray((ground.above_water + canopy).T)
    skyline = np.zeros((SPOKES, RINGS, 2), np.float32)
    _skylines(heights, ground.radii, np.empty(RINGS, int), skyline)
    # The distance jumps where one ridge passes another, which would rule lines on the water.
    rings = (ground.above_water < NEAR_WATER).any(axis=1)
    skyline[:, rings, 1] = gaussian_filter1d(skyline[:, rings, 1], 12, axis=0)
    return skyline.swapaxes(0, 1)


@kernel()
def _skylines(above_water: Floats, radii: Floats, crests: Ints, skyline: Floats) -> None:
    """Walk in along each spoke, with a list of `crests`: the rings that may still be the skyline.

    A ring hides a crest for good once it is as high. A crest is also dropped once the one behind
    it shows over it, since from farther away that one shows all the more.
    """
    for spoke in range(len(above_water)):
        heights = above_water[spoke]
        count = 0
        for ring in range(len(radii) - 1, -1, -1):
            steepest = 0.0
            is_near_water = heights[ring] < NEAR_WATER
            crests_to_try = count if is_near_water else 0
            for n in range(crests_to_try - 1, -1, -1):
                slope = heights[crests[n]] / (radii[crests[n]] - radii[ring])
                if slope > steepest:
                    steepest = slope
                    count = n + 1
                    skyline[spoke, ring, 0] = slope
                    skyline[spoke, ring, 1] = radii[crests[n]]
            while count and heights[crests[count - 1]] <= heights[ring]:
                count -= 1
            crests[count] = ring
            count += 1
