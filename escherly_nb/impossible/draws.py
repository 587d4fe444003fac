"""Cubes' faces as triangles: instanced draws for the GPU, and a plain mesh for the CPU."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Bools, Floats, Ints, Records
from ..engine.forms.camera import isometric
from ..engine.forms.mesh import welded
from ..engine.forms.scene import QUAD, Draw, Glsl
from ..engine.geometry import groups
from .faces import (
    ALWAYS,
    FACE_AXES,
    OUTWARD,
    SPHERE_CUTS,
    SQUARE,
    SURFACES,
    face_attributes,
    face_vertices,
    fold,
)

OPAQUE, TRANSLUCENT, DEFOCUSED, GLASS = range(4)
"""The order of drawing. Defocused cubes hide nothing, and nothing hides glass."""


def _cuts_needed(faces: Records) -> Ints:
    """How finely each face is divided: 0 if it stays flat, 1 to fold or bend, more for a ball."""
    folds = (faces["solid"][:, :3] != 1).any(axis=1) | faces["bend"].any()
    return np.where(faces["solid"][:, 3] > 0, SPHERE_CUTS, folds)


def draw_faces(
    faces: Records, shader: str, uniforms: Mapping[str, ArrayLike] | None = None, orbit: float = 0
) -> list[Draw]:
    """The draws for these `faces`, in order: one for each kind that needs its own shader."""
    surface = np.take(SURFACES, faces["surface"].astype(int))
    clear = np.minimum(faces["rest"]["opacity"], faces["peak"]["opacity"]) < 1
    conditions = [surface == "glass", surface == "defocus", clear]
    layers = np.select(conditions, [GLASS, DEFOCUSED, TRANSLUCENT], OPAQUE)
    opaque = layers == OPAQUE
    cuts = np.maximum(_cuts_needed(faces), ~opaque)
    eye = isometric(orbit)[2]
    # Opaque faces go nearest first, which saves shading; the others farthest first, to blend.
    nearness = faces["position"] @ eye * np.sign(faces["flip"][:, 0])
    order = np.argsort(np.where(opaque, -nearness, nearness), kind="stable")
    order = order[~_never_seen(faces, orbit)[order]]

    # Blended faces must keep their order, so only opaque ones are grouped for simpler shaders.
    # A surface of −1 means that the shader must be ready for any.
    clipped = ~opaque | faces["clip"][:, :2].any(axis=1)
    surfaces = np.where(clipped & (layers < DEFOCUSED), -1, faces["surface"])
    kinds = np.column_stack([layers, cuts, surfaces, clipped]).astype(int)[order]

    draws = []
    for kind in np.unique(kinds, axis=0):
        layer, cut, one_surface, clips = kind.tolist()
        square = {"SQUARE": 1} if cut == 0 and shader.endswith("metal.frag") else {}
        weights, octants = (SQUARE, np.tile(np.eye(2), (6, 1, 1))) if square else face_vertices(cut)
        rows = face_attributes(faces[order[(kinds == kind).all(axis=1)]])
        constants = {"CLIPPED": clips} | ({"SURFACE": one_surface} if one_surface >= 0 else {})
        draws.append(
            Draw(
                Glsl.bundled(shader).defining(**constants, **square),
                Glsl.bundled("cubes/face.vert").defining(
                    BENT="bend" in rows, DYED="dye" in rows, **square
                ),
                {"weights": weights, "octant": octants.reshape(-1, 4)},
                rows,
                {**(uniforms or {}), "whole_faces": cut == 0},
                depth_test=layer != GLASS,
                depth_write=layer < DEFOCUSED,
                blend=layer != OPAQUE,
            )
        )
    return draws


def _never_seen(faces: Records, orbit: float) -> Bools:
    """The far faces of cubes that neither turn, fold nor flip, and those between fused ones."""
    turns = (faces["spin"] != 0) | (faces["rest"]["angle"] != 0) | (faces["peak"]["angle"] != 0)
    fixed = ~turns & (faces["solid"] == (1, 1, 1, 0)).all(axis=1) & (faces["surface"] == 0)
    facing = FACE_AXES[faces["face"].astype(int), 2] @ isometric(orbit)[2]
    away = (facing[:, None] * faces["flip"][:, :2] < 0).all(axis=1)
    if orbit % 360:  # a cut cube is then seen from inside, and a bent one's far faces may show
        is_cut = faces["clip"][:, :2].any(axis=1)
        return _fused(faces, fixed) & ~(is_cut & away)
    return fixed & (away | _fused(faces, fixed))


def _fused(faces: Records, fixed: Bools) -> Bools:
    """The faces between two fused cubes, whose edges a coarse rasterizer shows as hairlines."""
    whole = fixed & (faces["birth"] == ALWAYS) & (faces["rest"]["opacity"] == 1)
    whole &= (np.hstack([faces["rest"]["scale"], faces["peak"]["scale"]]) == 1).all(axis=1)
    middles = faces["position"] + OUTWARD[faces["face"].astype(int)] / 2 + faces["bend"][:, :1]
    middles = np.rint(998 * middles[whole]) + 0.0
    place = groups.unique_rows(middles)[1]
    whole[whole] = np.bincount(place)[place] > 1
    return np.asarray(whole)


def draw_discs(faces: Records, uniforms: Mapping[str, ArrayLike]) -> Draw:
    """One disc of each cube's size and opacity: all that a blurred shadow needs."""
    cubes = faces[(faces["face"] == 0) & (faces["clip"][:, 3] == 1)]
    shaders = Glsl.bundled("cubes/disc.frag"), Glsl.bundled("cubes/disc.vert")
    return Draw(*shaders, {"corner": QUAD}, face_attributes(cubes), uniforms, blend=True)


# Faces as triangles on the CPU, with seams cut by the same lines as in the shaders.


def face_triangles(faces: Records, pose: Records, closed: bool = False) -> tuple[Floats, Ints]:
    """(T, 3, 3) triangles, and the face that each came from. Cut cubes are capped.

    The faces between two fused cubes are left out, unless each cube is to be `closed`.
    """
    triangles = []
    owners = []
    boxes = np.empty((len(faces), 6))
    all_cuts = _cuts_needed(faces)
    for cuts in np.unique(all_cuts).tolist():
        chosen = np.flatnonzero(all_cuts == cuts)
        points = _posed(faces[chosen], pose[chosen], cuts)
        boxes[chosen] = np.hstack([points.min(axis=1), points.max(axis=1)])
        triangles.append(points.reshape(-1, 3, 3))
        owners.append(np.repeat(chosen, points.shape[1] // 3))
    box = welded(boxes)[1]  # two faces with one box lie between fused cubes
    hidden = (np.bincount(box)[box] > 1) & (pose["opacity"] == 1) & (not closed)
    return _cut_at_seams(np.concatenate(triangles), np.concatenate(owners), faces, hidden)


def _posed(faces: Records, pose: Records, cuts: int) -> Floats:
    """The faces' triangles in a pose. With no `cuts`, a face is only two triangles."""
    frames = FACE_AXES[faces["face"].astype(int)]
    axis = faces["axis"][:, None]
    angle = pose["angle"][:, None, None]
    points = fold(faces["face"], faces["solid"], pose["fold"], cuts) if cuts else SQUARE @ frames
    along = axis * axis.mT
    turns = along + np.cos(angle) * (np.eye(3) - along) + np.sin(angle) * np.cross(axis, np.eye(3))
    axes = pose["scale"][..., None] / 2 * turns
    posed = points @ axes + faces["position"][:, None]
    if faces["bend"].any():
        u, v = (points @ frames[:, :2].mT).transpose(2, 0, 1)
        posed += np.stack([np.ones_like(u), u, v, u * v], axis=2) @ faces["bend"][..., None]
    return np.asarray(posed)


def _cut_at_seams(
    triangles: Floats, owners: Ints, faces: Records, hidden: Bools
) -> tuple[Floats, Ints]:
    """Clip the triangles at their seams' lines, cap the cuts, and drop those of `hidden` faces."""
    clips = faces["clip"][owners]
    screen = triangles @ isometric()[:2].T
    outside = (screen @ clips[:, :2, None])[..., 0] + clips[:, 2:3]
    outside *= 2 * clips[:, 3:] - 1
    kept = (outside < 0).sum(axis=1)
    split = (kept == 1) | (kept == 2)

    # Roll each split triangle until the corner that is alone on its side comes first.
    lone_inside = kept[split] == 1
    first = ((outside[split] < 0) == lone_inside[:, None]).argmax(axis=1)
    rolled = np.flatnonzero(split)[:, None], (first[:, None] + np.arange(3)) % 3
    a, b, c = triangles[rolled].swapaxes(0, 1)
    da, db, dc = outside[rolled].T[..., None]
    ab = a + (b - a) * da / (da - db)
    ac = a + (c - a) * da / (da - dc)

    # A cube's section is star-shaped, so a fan from its middle closes it.
    copy = np.unique(owners[split] // 6, return_inverse=True)[1]
    middle = np.zeros((len(copy), 3))
    np.add.at(middle, copy, (ab + ac) / 2)
    middle = middle[copy] / np.bincount(copy)[copy, None]

    whole = (kept == 3) & ~hidden[owners]
    shown = ~hidden[owners[split]]
    pieces = [
        ((a, ab, ac), lone_inside & shown),
        ((ab, b, c), ~lone_inside & shown),
        ((ab, c, ac), ~lone_inside & shown),
        ((middle, ac, ab), lone_inside),
        ((middle, ab, ac), ~lone_inside),
    ]
    return (
        np.concatenate([triangles[whole], *(np.stack(p, axis=1)[where] for p, where in pieces)]),
        np.concatenate([owners[whole], *(owners[split][where] for _, where in pieces)]),
    )
