"""The shapes that a tree's cubes take: tapering wood, leaves, fruit, flowers and pips."""

import numpy as np

from ...engine.arrays import Bools, Floats, Records
from ...engine.forms.camera import isometric
from ...engine.seeds import Stream
from ..faces import bars, plain_cubes
from ..seams import rigid_groups
from .structure import Structure

# The woody cubes, stretched so that each limb is one unbroken, tapering bar.

TRUNK_WIDTH = 1.15
ROOT_FLARE = 0.5
THINNEST = 0.16
THICKEST = 0.85
LOOP_WIDTH = 0.62
"""An impossible loop stays thick enough to be seen for what it is."""
PINCH = 0.45
"""How much a stalk narrows where it meets a fruit or flower."""

TRUNK_HUE = 0.10
LIMB_HUE = 0.18
TWIG_HUE = 0.32
CROSSING_SHADOW = 0.7
WOOD_ROUGHNESS = 0.45


def wood(tree: Structure) -> Records:
    """A bar for every cube but the fruit's. Leaves and flowers grow on theirs."""
    cubes = plain_cubes(len(tree.cells))
    pose = cubes["rest"]
    pose["scale"], cubes["position"] = bars(tree, widths(tree))
    pose["scale"][tree.within("fruit", "pip")] = 0
    pose["hue"] = LIMB_HUE + (TWIG_HUE - LIMB_HUE) * tree.nearness("leaf", reach=4)
    pose["hue"][tree.trunk] = np.linspace(0, TRUNK_HUE, len(tree.trunk))
    pose["roughness"] = WOOD_ROUGHNESS
    for lower in tree.crossings[:, 1]:
        cubes["shade"][tree.steps_from([lower]) <= 3] = *tree.xy[lower], CROSSING_SHADOW
    cubes["peak"] = pose
    return cubes


def widths(tree: Structure) -> Floats:
    """Each cube's width, by Leonardo's rule: a limb's cross-section is that of all its twigs."""
    distance = tree.distance.tolist()
    load = [1.0] * len(tree.cells)
    for cube in np.argsort(-tree.distance, kind="stable").tolist():
        parents = [other for other in tree.neighbors[cube] if distance[other] < distance[cube]]
        for parent in parents:
            load[parent] += load[cube] / len(parents)
    share = np.minimum(1.6 * np.array(load) / load[tree.trunk[-1]], 1)
    width = THINNEST + (THICKEST - THINNEST) * np.sqrt(share)
    width *= 1 - PINCH * tree.nearness("fruit", "flower", reach=3)
    for loop in tree.impossible_loops:
        if not tree.within("fruit")[loop].any():
            width[loop] = np.maximum(width[loop], LOOP_WIDTH)
    width[tree.trunk] = TRUNK_WIDTH + ROOT_FLARE * np.exp(-tree.distance[tree.trunk] / 3.5)
    return np.asarray(width)


# The cubes that fold into leaves, fruit, flowers and pips: where, how large, what colour.

# Radii, in steps on the screen.
BUD_RADIUS = 0.92
LEAF_RADIUS = 1.45
FRUIT_RADIUS = 1.06
PIP_RADIUS = 0.55
FLOWER_RADII = 1.2, 0.85, 1.35
"""The radii of a flower's heart, inner petals and outer petals."""
SPLAY = 0.7
"""How far a leaf stands beside its twig, in its own radii."""

SHADE_HUE = 0.44
SUN_HUE = 0.67
ACCENT_HUE = 1.0
FLOWER_HUES = 0.76, 0.93, 1.0


def foliage_cubes(tree: Structure, random: Stream) -> Records:
    """One for each cube of the tree, scaled by its radius: 0 where no leaf or bloom grows."""
    rng = random.numpy()
    count = len(tree.cells)
    tips = np.array([cube > 0 and len(others) == 1 for cube, others in enumerate(tree.neighbors)])
    to_tip = tree.steps_from(np.flatnonzero(tips))
    buds = tree.within("branch") & (to_tip <= 1) & (tree.leaf_distance < np.inf)
    leafy = tree.within("leaf") | buds
    into_foliage = np.nan_to_num(tree.distance - tree.leaf_distance).clip(0, 99)
    maturity = 1 - np.exp(-into_foliage / 3)
    height = tree.xy[:, 1] / tree.xy[:, 1].max()

    # Leaves swell toward the tips and the light, and draw back from a fruit or flower.
    radius = BUD_RADIUS + (LEAF_RADIUS - BUD_RADIUS) * maturity
    radius *= (0.62 + 0.3 * height + 0.45 * np.exp(-to_tip / 0.8)) * rng.uniform(0.85, 1.1, count)
    radius *= leafy * (1 - tree.nearness("fruit", "flower", reach=2))
    sun = height * (0.3 + 0.7 * np.exp(-to_tip / 3))
    hue = SHADE_HUE + (SUN_HUE - SHADE_HUE) * sun + rng.normal(0, 0.02, count)
    hue += (SUN_HUE - hue) * tree.nearness("fruit", "flower", reach=4)

    petals = tree.within("flower")
    ring = tree.steps_from(tree.flowers)[petals].astype(int)
    radius[petals] = np.take(FLOWER_RADII, ring)
    hue[petals] = np.take(FLOWER_HUES, ring)
    radius[tree.within("fruit")] = FRUIT_RADIUS
    radius[tree.within("pip")] = PIP_RADIUS
    hue[tree.within("fruit", "pip")] = ACCENT_HUE

    splay = _sides(tree) * (SPLAY * (leafy & ~tips))[:, None]
    radius = _shrink_leaves(tree, radius, splay, leafy)
    cubes = plain_cubes(count)
    cubes["position"] = (splay * radius[:, None]) @ isometric()[:2] / 1.5
    cubes["rest"]["scale"] = radius[:, None]
    cubes["rest"]["hue"] = hue
    return cubes


def _sides(tree: Structure) -> Floats:
    """Screen directions square to each beam, left and right by turns."""
    sides = np.zeros((len(tree.cells), 2))
    xy = tree.xy
    for beam in tree.beams:
        sides[beam] = (xy[beam[1]] - xy[beam[0]]) @ [[0, 1], [-1, 0]]
    is_odd = tree.cells.sum(axis=1) % 3 % 2
    return sides * np.where(is_odd, 1, -1)[:, None]


def _shrink_leaves(tree: Structure, radius: Floats, splay: Floats, leafy: Bools) -> Floats:
    """The radii, with leaves shrunk clear of whatever a seam could put before or behind them.

    That keeps the picture the same wherever the seams fall, and keeps the trunk and blooms clear.
    """
    groups = rigid_groups(tree)
    leaves = np.flatnonzero(leafy)
    movable = groups[leaves, None] != groups
    for beam in tree.beams:
        movable[leaves.searchsorted([cube for cube in beam if leafy[cube]])[:, None], beam] = False
    solid = np.maximum(widths(tree), radius * ~leafy)
    avoided = movable | tree.within("trunk", "fruit", "flower")
    anchors = tree.xy @ [1, 1j]
    # Only what lies within the reach of two leaves and their splay can matter.
    reach = (1 + SPLAY) * (radius[leaves, None] + radius) + solid
    apart = (
        (tree.xy**2).sum(axis=1)
        - 2 * tree.xy[leaves] @ tree.xy.T
        + (tree.xy[leaves] ** 2).sum(axis=1)[:, None]
    )
    row, other = np.nonzero(avoided & (apart < 1.5 * reach**2))
    leaf = leaves[row]
    is_leaf = movable[row, other] & leafy[other]
    for _ in range(3):  # a leaf that shrinks also moves back to its twig
        centers = anchors + radius * (splay @ [1, 1j])
        room = np.ones(len(leaves))
        to_wood = (abs(centers[leaf] - anchors[other]) - solid[other]) / radius[leaf]
        to_leaves = abs(centers[leaf] - centers[other]) / (radius[leaf] + radius[other])
        np.minimum.at(room, row, np.minimum(to_wood, np.where(is_leaf, to_leaves, 1)))
        radius[leaves] *= room.clip(0.4, 1)
    return radius
