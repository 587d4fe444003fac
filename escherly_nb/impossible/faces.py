"""Cubes as data: the solids that one can fold into, and then a row of numbers for each face.

A cube has a pose at rest (phase 0) and at its peak (phase π), so only phases change with time.
"""

from functools import cache
from typing import Literal, get_args

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured

from ..engine.arrays import Floats, Ints, Records
from ..engine.checks import checked
from ..engine.color.palette import Palette
from ..engine.color.spaces import shaded, to_oklab, to_srgb
from ..engine.forms.camera import isometric
from ..engine.forms.mesh import Mesh
from ..engine.geometry.functions import smoothstep
from .lattice import Figure
from .seams import UNCLIPPED, Placement

# A cube's faces cut into facets, and the solids that they fold into.
#
# Each face is eight triangles from its centre, to an edge's midpoint, to a corner. Moving those
# three kinds of vertex in or out gives every solid here, so a fold blends just a few numbers.

Solid = Literal[
    "cube",
    "octahedron",
    "rhombic dodecahedron",
    "stella octangula",
    "escher's solid",
    "star",
    "sphere",
]

SOLIDS = {
    # centre, midpoint, corner, roundness
    "cube": (1, 1, 1, 0),
    "octahedron": (1, 1 / 2, 1 / 3, 0),
    "rhombic dodecahedron": (1, 1 / 2, 1 / 2, 0),
    "stella octangula": (1, 1 / 2, 1, 0),
    "escher's solid": (1, 1, 1 / 2, 0),
    "star": (1.35, 0.5, 0.42, 0),
    "sphere": (1, 1, 1, 1),
}
SPHERE_CUTS = 4

OUTWARD = np.concatenate([np.eye(3), -np.eye(3)])
FACE_AXES = np.stack([np.roll(abs(OUTWARD), 1, 1), np.roll(OUTWARD, -1, 1), OUTWARD], axis=1)
"""For each face, a right-handed frame as rows: two directions along it, and its normal."""
SQUARE = np.array([(-1.0, -1, 1), (1, -1, 1), (1, 1, 1), (-1, -1, 1), (1, 1, 1), (-1, 1, 1)])
"""A face that stays flat, as two triangles."""
FIRST_FACET = np.array([[0.0, 0, 1], [1, 0, 1], [1, 1, 1]])
OCTANTS = np.array(
    [
        np.linalg.matrix_power([[0, 1], [-1, 0]], turns) * [[1], [mirror]]
        for turns in range(4)
        for mirror in (1, -1)
    ],
    float,
)
"""The symmetries of a square, acting on row vectors."""


@cache
def face_vertices(cuts: int = 1) -> tuple[Floats, Floats]:
    """For each vertex of a face's triangles: its weights in the first facet, and its octant.

    Each facet is divided into `cuts`² triangles, all anticlockwise from outside. With no cuts
    there are four facets, which the shader widens to cover a face that stays flat.
    """
    if not cuts:
        return np.tile(np.eye(3), (4, 1)), np.repeat(OCTANTS[::2], 3, axis=0)
    grid = [(i, j) for i in range(cuts) for j in range(cuts - i)]
    upright = [[(i, j), (i + 1, j), (i, j + 1)] for i, j in grid]
    inverted = [[(i + 1, j), (i + 1, j + 1), (i, j + 1)] for i, j in grid if i + j < cuts - 1]
    along = np.array(upright + inverted) / cuts
    facet = np.concatenate([1 - along.sum(axis=2, keepdims=True), along], axis=2)
    weights = [facet if np.linalg.det(octant) > 0 else facet[:, ::-1] for octant in OCTANTS]
    return np.reshape(weights, (-1, 3)), np.repeat(OCTANTS, 3 * cuts**2, axis=0)


def fold(faces: Floats, solids: Floats, amounts: Floats, cuts: int = 1) -> Floats:
    """(faces, vertices, 3): the given faces of the cube [−1, 1]³, each folded toward a solid."""
    weights, octants = face_vertices(cuts)
    reach = 1 + (solids[:, :3] - 1) * amounts[:, None]
    corners = np.dstack([FIRST_FACET[:, :2] @ octants, np.ones((len(weights), 3))])
    points = np.tensordot(reach, weights[..., None] * corners, (1, 1))
    roundness = (solids[:, 3] * amounts)[:, None, None]
    if roundness.any():
        points *= 1 - roundness + roundness / np.linalg.norm(points, axis=2, keepdims=True)
    return points @ FACE_AXES[faces.astype(int)]


@checked
def folded_cube(solid: Solid, amount: float = 1.0) -> Mesh:
    """The cube [−1, 1]³, folded `amount` of the way toward `solid`."""
    amounts = np.full(6, amount)
    cuts = SPHERE_CUTS if solid == "sphere" else 1
    points = fold(np.arange(6.0), np.tile(SOLIDS[solid], (6, 1)), amounts, cuts).reshape(-1, 3)
    return Mesh(points, np.arange(len(points)).reshape(-1, 3), "#f2b24c", "none")


def circumradius(solids: Floats, amounts: Floats | float = 1.0) -> Floats:
    """The farthest that each folded unit cube can reach on the screen, in steps."""
    reach = (1 + (solids[:, :3] - 1) * np.reshape(amounts, (-1, 1))) * np.sqrt([1, 2, 3])
    roundness = solids[:, 3] * amounts
    return np.sqrt(1.5) / 2 * (reach.max(axis=1) * (1 - roundness) + roundness)


# Cubes and their faces as rows of numbers, after the layout in Martijn Cohen's Escherly Seeds.

Seam = Literal["cut", "faces", "open", "bend"]
Surface = Literal["plain", "radial", "toon", "defocus", "glass"]
SURFACES: tuple[Surface, ...] = get_args(Surface)
"""A face stores its surface as an index into this."""

ALWAYS = -1e9
"""The birth time of a cube that is there from the start."""
GROW_SECONDS = 0.7
DARKENING = 1.1
"""A cube's lightness falls as this power of its size."""
SHIMMER = 2.0
"""How much lighter a dyed cube grows with its hue, as the palettes do."""
NEARLY_BLACK = 0.35
"""The lightness of a colour that is too dark to shade."""
TONE_STEP = 0.2
"""The share of black in each shade."""

POSE_NUMBERS = "fold", "angle", "hue", "chroma", "roughness", "opacity", "pattern"
POSE = np.dtype([("scale", "f4", 3), *((name, "f4") for name in POSE_NUMBERS)])
FACE = np.dtype(
    [
        ("rest", POSE),
        ("peak", POSE),
        ("position", "f4", 3),  # for a cube, its offset from its place on the lattice
        ("axis", "f4", 3),
        ("solid", "f4", 4),
        ("shade", "f4", 3),  # where a beam passes over this one, and how dark its shadow is
        ("lightness", "f4"),
        ("flip", "f4", 4),  # depth scale at rest; at peak; the cube that times it; pivot depth
        ("birth", "f4"),
        ("spin", "f4"),  # turns in each cycle
        ("surface", "f4"),
        ("cube", "f4"),  # its cube's index in the figure, and so in the array of phases
        ("face", "f4"),
        ("clip", "f4", 4),  # the line at which a seam cuts it, as in `Placement.clips`
        ("dye", "f4", 4),  # a user's colour as linear RGB; then 1 + its mean hue, or 0 if none
        ("bend", "f4", 4),  # a move by (1, 1, 1) times this · (1, u, v, uv), across it from −1 to 1
    ]
)


def plain_cubes(count: int) -> Records:
    """`FACE` records of upright, still unit cubes, for the caller to size and colour."""
    cubes = np.zeros(count, FACE)
    for name in ("scale", "chroma", "opacity"):
        cubes["rest"][name] = 1
    cubes["rest"]["roughness"] = 0.5
    cubes["peak"] = cubes["rest"]
    cubes["axis"] = (0, 0, 1)
    cubes["solid"] = SOLIDS["cube"]
    cubes["lightness"] = 1
    cubes["flip"] = (1, 1, 0, 0)
    cubes["birth"] = ALWAYS
    cubes["clip"] = UNCLIPPED
    cubes["cube"] = np.arange(count)
    return cubes


def bars(figure: Figure, width: Floats) -> tuple[Floats, Floats]:
    """Each cube's (N, 3) scale and offset. A beam's inner cubes share the gap between its ends."""
    scale = np.repeat(width[:, None], 3, axis=1)
    offset = np.zeros((len(width), 3))
    for beam in figure.beams:
        direction = figure.direction(beam[0], beam[1])
        ends = np.linspace(width[beam[0]] / 2, len(beam) - 1 - width[beam[-1]] / 2, len(beam) - 1)
        scale[beam[1:-1], abs(direction).argmax()] = np.diff(ends)
        middles = (ends[1:] + ends[:-1]) / 2
        offset[beam[1:-1]] = np.outer(middles - range(1, len(beam) - 1), direction)
        for tip, toward in ((beam[0], direction), (beam[-1], -direction)):
            if len(beam) == 2 and len(figure.neighbors[tip]) == 1:  # a twig with no inner cube
                scale[tip, abs(direction).argmax()] = 1
                offset[tip] = toward * (1 - width[tip]) / 2
    return scale, offset


def six_faces(cubes: Records) -> Records:
    """Each cube's record six times, once for each of its faces."""
    faces = np.repeat(cubes, 6)
    faces["face"] = np.arange(len(faces)) % 6
    return faces


def lay_faces(cubes: Records, placement: Placement, seam: Seam = "cut") -> Records:
    """Six faces for each placed cube."""
    placed = cubes[placement.cubes]
    placed["position"] += placement.positions
    placed["clip"] = placement.clips
    faces = six_faces(placed)
    return faces if seam == "cut" else _unclipped(faces, split=seam == "faces")


def _unclipped(faces: Records, split: bool) -> Records:
    """Keep one whole copy of each face at a seam, instead of two clipped ones.

    Left at that, the seam shows. Cohen's cure is to split the middle cube: the face that looks
    down the beam goes with the cubes in front, and the rest with those behind.
    """
    screen = isometric()[:2].T
    normal = faces["clip"][:, :2]
    offset = faces["clip"][:, 2]
    side = faces["clip"][:, 3]
    past_line = ((faces["position"] @ screen) * normal).sum(axis=1) + offset
    toward_eye = np.rint(4 * (normal @ screen.T).prod(axis=1))  # 1 along +x, +y or +z, else −1
    outward = OUTWARD[faces["face"].astype(int)] @ screen
    looks_along = (outward * normal).sum(axis=1)
    front_face = (toward_eye * looks_along > 0.9) & (faces["face"] < 3)
    ahead = toward_eye * past_line > np.where(split & front_face, -0.75, 0.25)
    kept = faces[(toward_eye == 0) | (ahead == ((toward_eye > 0) != (side > 0.5)))]
    kept["clip"] = UNCLIPPED
    return np.asarray(kept)


def rest_phases(faces: Records) -> Floats:
    """A phase of 0 for each cube."""
    return np.zeros(int(faces["cube"].max()) + 1)


def pose_at(faces: Records, phases: Floats, time: float) -> tuple[Records, Floats]:
    """Each face's pose, and its lightness, which falls as it shrinks. As in cubes/pose.glsl."""
    theta = phases[faces["cube"].astype(int)]
    toward_peak = (1 - np.cos(theta[:, None])) / 2
    rest, peak = (structured_to_unstructured(faces[pose]) for pose in ("rest", "peak"))
    pose: Records = unstructured_to_structured(rest + (peak - rest) * toward_peak, POSE)
    sizes = [np.linalg.norm(p["scale"], axis=1) for p in (pose, faces["rest"], faces["peak"])]
    age = np.clip((time - faces["birth"]) / GROW_SECONDS, 0, 1)
    pose["scale"] *= smoothstep(0, 1, age)[:, None]
    pose["angle"] += faces["spin"] * theta
    return pose, faces["lightness"] * (sizes[0] / np.maximum(sizes[1], sizes[2])) ** DARKENING


def dyed(palette: Palette, faces: Records, pose: Records) -> Floats:
    """Each face's sRGB colour in this `pose`. As in cubes/face.vert."""
    colors = palette(pose["hue"], pose["chroma"])
    chosen = faces["dye"][:, 3] > 0
    dye = faces["dye"][chosen]
    pose = pose[chosen]
    grey = dye[:, :3].mean(axis=1, keepdims=True)
    shimmer = np.exp(SHIMMER * (pose["hue"] - dye[:, 3] + 1))[:, None]
    tint = pose["chroma"][:, None] * (dye[:, :3] - grey)
    colors[chosen] = to_srgb(shimmer * (grey + tint))
    return colors


def toned(colors: Floats, axes: Ints, pale: float = NEARLY_BLACK) -> Floats:
    """A user's sRGB `colors` on faces that look left, right or up, for `axes` of 0, 1 or 2.

    One of the three shows the colour itself: the top if it is lighter than `pale`, the right if it
    is nearly black, and otherwise the left. So the faces differ even in black or in white.
    """
    lightness = to_oklab(colors)[..., 0]
    steps = np.take((0, -1, 1), axes) + (lightness <= NEARLY_BLACK) - (lightness > pale)
    return shaded(colors, TONE_STEP * steps)


def face_attributes(faces: Records) -> dict[str, Floats]:
    """The instance attributes of cubes/pose.glsl."""
    rest = faces["rest"]
    peak = faces["peak"]
    paint = "hue", "chroma", "roughness", "opacity"
    columns = {
        "place": [faces["position"], faces["face"]],
        "turn": [faces["axis"], faces["cube"]],
        "rest_shape": [rest["scale"], rest["fold"]],
        "peak_shape": [peak["scale"], peak["fold"]],
        "rest_paint": [rest[name] for name in paint],
        "peak_paint": [peak[name] for name in paint],
        "motion": [rest["angle"], peak["angle"], rest["pattern"], peak["pattern"]],
        "solid": [faces["solid"]],
        "clip": [faces["clip"]],
        "shade": [faces["shade"], faces["lightness"]],
        "flip": [faces["flip"]],
        "life": [faces["birth"], faces["spin"], faces["surface"]],
    }
    columns |= {name: [faces[name]] for name in ("bend", "dye") if faces[name].any()}
    return {name: np.column_stack(parts) for name, parts in columns.items()}
