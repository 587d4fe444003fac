"""Gives each cube of a structure its size, solid and colour."""

import numpy as np

from ..core.arrays import Records
from ..core.seeds import Stream
from ..impossible.faces import plain_cubes
from ..impossible.solids import SOLIDS
from .limb_shapes import bars, widths
from .structure import Structure

CROSSING_SHADOW = 0.7


def dress(tree: Structure, solid: str, random: Stream) -> Records:
    count, regions, rng = len(tree.cells), tree.regions, random.numpy()
    cubes = plain_cubes(count)
    pose = cubes["rest"]
    leaf, fruit, flower, pip = (regions == name for name in ("leaf", "fruit", "flower", "pip"))
    tip = np.array([len(n) == 1 for n in tree.neighbors]); tip[0] = False

    to_leaf = tree.steps_from(np.flatnonzero(leaf))
    to_bloom = tree.steps_from(np.flatnonzero(fruit | flower))
    width = widths(tree)
    pose["scale"], cubes["position"] = bars(tree, width)
    along = np.minimum(tree.distance / len(tree.trunk), 1)
    pose["hue"] = 0.16 * along + 0.3 * np.exp(-to_leaf / 4)
    pose["roughness"] = 0.5

    jewel = leaf | (tip & (regions == "branch"))
    to_tip = tree.steps_from(np.flatnonzero(tip))
    depth = np.maximum(tree.distance - tree.leaf_distance, 0)
    size = (1.5 - 0.75 * np.exp(-depth / 3)) * (0.72 + 0.38 * np.exp(-to_tip / 1.5)) * rng.uniform(0.88, 1.08, count)
    size *= 1 - 0.6 * np.exp(-(to_bloom - 1).clip(0) / 1.2)
    reach = np.array(SOLIDS[solid][:3]) * np.sqrt([1, 2, 3])
    grow = (np.sqrt(3) / reach.max()) ** 0.8
    pose["scale"][jewel] = (size * grow)[jewel, None]
    cubes["position"][jewel] = 0
    cubes["solid"][jewel] = SOLIDS[solid]
    pose["fold"][jewel] = 1
    axis = rng.normal(size=(count, 3))
    cubes["axis"] = axis / np.linalg.norm(axis, axis=1, keepdims=True)
    pose["angle"][jewel] = rng.uniform(0, 1, count)[jewel]
    y = tree.xy[:, 1] / tree.xy[:, 1].max()
    pose["hue"][jewel] = (0.40 + 0.10 * (1 - np.exp(-depth / 3)) + 0.26 * y * np.exp(-to_tip / 3) + rng.normal(0, 0.015, count))[jewel]
    pose["roughness"][jewel] = 0.36

    for mask in (fruit, flower, pip):
        cubes["position"][mask] = 0
        pose["hue"][mask] = 1
        pose["roughness"][mask] = 0.4
    pose["scale"][fruit] = 0.95
    to_heart = tree.steps_from(tree.flowers)
    pose["scale"][flower] = np.array([1.5, 1.1, 2.0])[to_heart[flower].astype(int), None]
    pose["hue"][flower] = np.array([0.78, .92, 1])[to_heart[flower].astype(int)]
    pose["fold"][flower] = 1
    cubes["solid"][flower] = SOLIDS["rhombic dodecahedron"]
    cubes["position"][list(tree.flowers)] = 1
    pose["scale"][pip], pose["hue"][pip], pose["fold"][pip] = 0.7, 0, 1
    cubes["solid"][pip] = SOLIDS["sphere"]

    for _, lower in tree.crossings:
        cubes["shade"][tree.steps_from([lower]) <= 3] = *tree.xy[lower], CROSSING_SHADOW
    cubes["peak"] = pose
    return cubes
