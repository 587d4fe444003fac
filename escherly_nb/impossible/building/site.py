"""The solids of a building as they are laid, and the shapes that masons use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
import shapely
from manifold3d import CrossSection, JoinType, Manifold, OpType
from numpy.typing import ArrayLike

from ...engine.arrays import Bools, Floats, Ints
from ...engine.forms.mesh import Mesh
from .plans import Member

Material = Literal[
    "wall", "paving", "shadow", "trim", "dark", "house", "roof", "gilt",
    "water", "lake", "spray", "foam", "leaf", "wood", "terrace", "quay", "lawn", "rock", "robe",
    "inner wall", "blossom", "skin", "stone", "kerb",
]  # fmt: skip
MATERIALS: tuple[Material, ...] = get_args(Material)
Arches = Literal["round", "pointed", "flat"]
ARCHES: dict[Arches, int] = {"round": 5, "pointed": 4, "flat": 2}
ARCH_RISES: dict[Arches, float] = {"round": 1, "pointed": 3**0.5, "flat": 0.3}
"""The height of an arch's curved head, as a multiple of half its width."""
FOOTING = 0.05
"""How far a wall goes into the ground."""
LAP = 3e-4
"""Neighbouring solids overlap by this, so that they unite."""
PROUD = 0.006
"""Surfaces of two colours lie this far apart."""
REVEAL = 0.16
"""The depth of a window in its wall."""
FRAME_WIDTH = 0.08
"""The width of the stone round a window."""


@dataclass(frozen=True, eq=False)
class Masonry:
    solid: Manifold
    """The part's solid, in its place, but not yet bent."""
    material: Material
    member: Member | None = None
    """The member whose bend it follows, if there is one."""
    flush: bool = False
    """Whether its faces run on into those of other such parts, with no line between."""
    printed: bool = True
    """Whether it is stout enough to print."""
    sunk: bool = False
    """Whether it goes down without end, and is to be cut off at the ground."""
    climb: ArrayLike = (0, 0, 0)
    """For a tread: the horizontal direction toward the next one."""

    @property
    def bend(self) -> Floats:
        """The (3, 4) matrix that moves its points along the line of sight."""
        if not self.member:
            return np.eye(3, 4)
        slope = self.member.slope
        start = self.member.origin + self.member.flex[0] * self.member.heading
        return np.eye(3, 4) + np.append(slope, -slope @ start)

    @property
    def standing(self) -> Manifold:
        """Its solid, ending just under where the ground will be once it is bent."""
        if not self.sunk:
            return self.solid
        *up, offset = self.bend[2]
        return self.solid.trim_by_plane(up, (-FOOTING - offset) / np.linalg.norm(up))


@dataclass(frozen=True, eq=False)
class Site:
    """A place to build at. In its own axes x runs along the `heading`, and z is up."""

    parts: list[Masonry] = field(default_factory=list)
    origin: ArrayLike = (0, 0, 0)
    heading: ArrayLike = (1, 0, 0)
    member: Member | None = None
    arches: Arches = "round"

    def at(self, origin: ArrayLike, heading: ArrayLike = (1, 0, 0)) -> "Site":
        return replace(self, origin=origin, heading=heading, member=None)

    def along(self, member: Member) -> "Site":
        heading = (1, 0, 0) if member.upright else member.heading
        return replace(self.at(member.origin, heading), member=member if member.bend else None)

    @property
    def ground(self) -> float:
        """The ground's height in its own axes."""
        return -float(np.asarray(self.origin)[2])

    @property
    def printed_parts(self) -> list[Masonry]:
        """The parts that are stout enough for a 3D print."""
        return [part for part in self.parts if part.printed]

    def add(
        self, material: Material, *solids: Manifold, is_step: bool = False, **marks: bool
    ) -> None:
        """Lay `solids`, given in the site's own axes. The `marks` are flags of `Masonry`."""
        x, y = np.asarray(self.heading)[:2]
        matrix = np.column_stack([(x, y, 0), (-y, x, 0), (0, 0, 1), self.origin])
        climb = (x, y, 0) if is_step else (0, 0, 0)
        for solid in solids:
            part = Masonry(solid.transform(matrix), material, self.member, **marks, climb=climb)
            self.parts.extend(_by_stretch(part))

    def arch(self, middle: float, width: float, bottom: float, top: float) -> CrossSection:
        """An opening with a head in the building's own style."""
        angles = np.linspace(0, np.pi, 7 if width < 0.7 else 15)
        x = np.cos(angles)
        z = np.sin(angles)
        if self.arches == "pointed":  # two arcs, each about the other's foot
            z = np.sqrt(4 - (1 + abs(x)) ** 2)
        z = (z / z.max() - 1) * ARCH_RISES[self.arches]
        head = np.column_stack([x, z]) * width / 2 + (middle, top)
        return polygon([(middle - width / 2, bottom), (middle + width / 2, bottom), *head])

    def glaze(
        self, openings: CrossSection, width: float, turn: float = 0, sides: Sequence[int] = (-1, 1)
    ) -> Manifold:
        """Darken and frame these `openings` in a wall. Gives the solid to cut from the wall.

        They are on its `sides` toward −y and +y, before it is given a `turn` in degrees.
        """

        def through(shape: CrossSection, beyond: float) -> Manifold:
            reach = width / 2 + beyond
            solid = across(shape, len(sides) * reach).translate((0, sum(sides) * reach / 2, 0))
            return solid.rotate((0, 0, turn))

        frames = openings.offset(FRAME_WIDTH, JoinType.Miter) - openings.offset(-PROUD)
        self.add("dark", through(openings.offset(PROUD, JoinType.Miter), -REVEAL))
        self.add("stone", through(frames, 0.035))
        return through(openings, 0.5)


def _by_stretch(part: Masonry) -> list[Masonry]:
    """The part in pieces, each on a straight end of its member or on the bend between those."""
    member = part.member
    if not member or not member.inset:
        return [part]
    start, end = member.heading @ member.origin + member.flex
    beyond, first = part.solid.split_by_plane(member.heading, start)
    last, middle = beyond.split_by_plane(member.heading, end)
    first = first.translate(LAP * member.heading)
    last = last.translate(member.bend - LAP * member.heading)
    pieces = (first, None), (middle, member), (last, None)
    return [replace(part, solid=s, member=bent) for s, bent in pieces if not s.is_empty()]


def box(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Manifold:
    """A box that runs from each axis's first value to its second."""
    low, high = np.sort([x, y, z]).T
    return Manifold.cube(high - low).translate(low)


def block(half: float, bottom: float, top: float) -> Manifold:
    """Square in plan, about the z axis."""
    return box((-half, half), (-half, half), (bottom, top))


def across(profile: CrossSection, width: float) -> Manifold:
    """A `profile` in x and z, drawn out evenly to each side in y."""
    return profile.extrude(width).transform([[1, 0, 0, 0], [0, 0, -1, width / 2], [0, 1, 0, 0]])


def crossed(opening: CrossSection) -> Manifold:
    """What to cut from a tower so that this `opening` goes through it both ways."""
    tunnel = across(opening, 9)
    return tunnel + tunnel.rotate((0, 0, 90))


def polygon(corners: ArrayLike) -> CrossSection:
    """The polygon with these `corners`, which may run clockwise or anticlockwise."""
    points = np.asarray(corners, float)
    is_anticlockwise = shapely.LinearRing(points).is_ccw
    return CrossSection([points if is_anticlockwise else points[::-1].copy()])


def turned(profile: ArrayLike, sides: int = 24) -> Manifold:
    """A solid about the z axis, from (radius, height) points that run upward."""
    points = np.asarray(profile, float)
    return polygon([(0, points[0, 1]), *points, (0, points[-1, 1])]).revolve(sides)


def joined(shapes: Iterable[CrossSection]) -> CrossSection:
    return CrossSection.batch_boolean(list(shapes), OpType.Add)


def spaced(start: float, end: float, pitch: float) -> Floats:
    """The middles of as many equal bays of about this `pitch` as fit."""
    count = max(1, round((end - start) / pitch))
    return start + (end - start) * (np.arange(count) + 0.5) / count


# A building's parts as arrays.

MIRROR = [1, 0, 2]
"""Swapping x and y mirrors the picture. Swapping two corners then winds a triangle back."""


@dataclass(frozen=True, eq=False)
class Triangles:
    straight: Floats
    """(V, 3) as the eye reads them, which is how they are lit."""
    bent: Floats
    """(V, 3) as they are in space."""
    faces: Ints
    materials: Ints
    """Each triangle's, as an index into `MATERIALS`."""
    parts: Ints
    """Each triangle's part, by number from 1. All that are flush have 0."""
    dimness: Floats
    """(V,): from 0 at a tread's nose to 1 under the next step, and 0 on all else."""

    @staticmethod
    def of(parts: Sequence[Masonry]) -> "Triangles":
        meshes = [part.standing.to_mesh64() for part in parts]
        straight = [mesh.vert_properties for mesh in meshes]
        bends = (part.bend for part in parts)
        bent = [p @ bend[:, :3].T + bend[:, 3] for p, bend in zip(straight, bends, strict=True)]
        firsts = np.cumsum([0, *map(len, straight)])
        faces = [mesh.tri_verts.astype(int) + n for mesh, n in zip(meshes, firsts, strict=False)]
        labels = [
            (MATERIALS.index(p.material), 0 if p.flush else n) for n, p in enumerate(parts, 1)
        ]
        materials, numbers = np.repeat(labels, list(map(len, faces)), axis=0).T
        climbed = (points @ part.climb for points, part in zip(straight, parts, strict=True))
        dimness = np.concatenate([(one - one.min()) / (np.ptp(one) or 1) for one in climbed])
        return Triangles(
            np.vstack(straight), np.vstack(bent), np.vstack(faces), materials, numbers, dimness
        )

    def mirrored(self, wanted: bool) -> "Triangles":
        if not wanted:
            return self
        swapped = {name: getattr(self, name)[:, MIRROR] for name in ("straight", "bent", "faces")}
        return replace(self, **swapped)

    def made_of(self, *materials: Material) -> Bools:
        """For each triangle, whether it has one of these `materials`."""
        return np.isin(MATERIALS, materials)[self.materials]

    @property
    def normals(self) -> Floats:
        """The triangles' normals, as they were before the bend."""
        return Mesh(self.straight, self.faces).normals

    @property
    def surfaces(self) -> Ints:
        """A label for each triangle, shared by those of one part that face along one axis."""
        part_and_material = len(MATERIALS) * self.parts + self.materials
        facing = abs(self.normals).argmax(1)
        return 3 * part_and_material + facing
