"""A figure or a building as one solid, in axes that run right, up and toward the eye."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from manifold3d import Manifold, OpType

from ...engine.arrays import Floats
from ...engine.cache import cached
from ...engine.forms.camera import Camera
from ...engine.write.solids import solid_of
from ..building.piece import ImpossibleBuilding
from ..building.plans import HALF
from ..building.site import MIRROR, Masonry
from ..faces import lay_faces, plain_cubes
from ..lattice import Figure
from ..piece import ImpossibleFigure
from ..seams import Placement, place

Form = Literal["cut", "bent"]

SIGHT = Camera.isometric().axes
MOST_CUBES = 2000
LAP = 0.4
"""At a cut, the far end goes on by so many steps behind the near one, so that no crack shows."""
TRIALS = 12
NECK = 0.33
"""The thickest rod that hides behind two separate cubes is this times (2 · size − 1)."""
BUILDING_WALL = 0.25
BUILDING_ROD = 0.36


@dataclass(frozen=True, eq=False)
class Model:
    solid: Manifold
    """Centred on the origin."""
    thinnest: float
    """The least thickness that must bear a load."""
    rod: float
    """The radius that suits its supports."""

    @staticmethod
    def seen(solid: Manifold, thinnest: float, rod: float) -> "Model":
        solid = solid.transform(np.pad(SIGHT, ((0, 0), (0, 1))))
        middle = np.reshape(solid.bounding_box(), (2, 3)).mean(axis=0)
        return Model(solid.translate(-middle), thinnest, rod)


@cached
def model_of(piece: ImpossibleFigure | ImpossibleBuilding, form: Form) -> Model:
    return _figure(piece, form) if isinstance(piece, ImpossibleFigure) else _building(piece, form)


def _figure(piece: ImpossibleFigure, form: Form) -> Model:
    size = piece.cube_size
    count = len(piece.figure.cells)
    if count > MOST_CUBES:
        raise ValueError(f"piece: it has {count:,} cubes; a sculpture has at most {MOST_CUBES:,}")
    if size < 0.55:
        raise ValueError(
            f"piece: cubes of size {size:g} hardly overlap, so no support could hide behind them; "
            "give it a cube_size of 0.55 or more"
        )
    if form == "bent":
        mesh = piece.but(seam="bend").solid_mesh(None)
    else:
        cubes = plain_cubes(count)
        cubes["rest"]["scale"] = cubes["peak"]["scale"] = size
        mesh = piece._mesh_at(lay_faces(cubes, _lapped(_lowest(piece.figure))), None, True)[0]
    return Model.seen(solid_of(mesh), size if size >= 1 else NECK * (2 * size - 1), 0.3 * size)


def _lowest(figure: Figure) -> Placement:
    """Of several ways to cut the figure, the one that puts its weight nearest to the table."""
    level = np.array([not figure.direction(*beam[:2])[2] for beam in figure.beams])
    ranks = (np.arange(len(level)) * 0.618 * n % 1 + level for n in range(TRIALS))
    placements = [place(figure, rank) for rank in ranks]
    return min(
        placements, key=lambda p: round(p.positions[:, 2].mean() - p.positions[:, 2].min(), 9)
    )


def _lapped(placement: Placement) -> Placement:
    """The placement with the far end at each cut lengthened by `LAP`."""
    clips = placement.clips.copy()
    z = placement.positions[:, 2]
    nearest = np.full(len(z), -np.inf)
    np.maximum.at(nearest, placement.cubes, z)
    far = z < nearest[placement.cubes]
    clips[far, 2] += LAP * (1 - 2 * clips[far, 3])
    return replace(placement, clips=clips)


def _building(piece: ImpossibleBuilding, form: Form) -> Model:
    building = piece._building
    parts = building.site.printed_parts
    solids = [
        part.standing.transform(part.bend) for part in parts if form == "bent" or not part.member
    ]
    if form == "cut":
        solids += [half for part in parts if part.member for half in _halves(part)]
    solid = Manifold.batch_boolean(solids, OpType.Add)
    solid = solid.transform(np.eye(3, 4)[MIRROR]) if building.mirrored else solid
    return Model.seen(solid, BUILDING_WALL, BUILDING_ROD)


def _halves(part: Masonry) -> list[Manifold]:
    """A bent part as two straight halves, one at each end's depth, cut along the line of sight."""
    member = part.member
    assert member
    across = SIGHT[int(member.upright)]
    onward = across * np.sign(across @ member.heading)
    middle = onward @ (member.origin + member.heading * sum(member.flex) / 2)
    halves = []
    for side, shift in (-1, 0), (1, member.bend):
        lap = LAP * HALF * (side * member.bend < 0)
        solid = replace(part, solid=part.solid.translate([shift] * 3), member=None).standing
        halves.append(solid.trim_by_plane(side * onward, side * middle - lap))
    return halves


# The correction for an eye that is not at infinity.

UP = SIGHT[:, 2]
NEAREST = 2.0
"""The eye stays so many times the model's radius from its middle."""


@dataclass(frozen=True)
class Perspective:
    """A map from a model's axes to the table's millimetres, with the eye toward −y and z up.

    A point p goes to p / (1 + nearness / distance). That turns the parallel lines of sight into
    lines through the eye, and keeps planes flat. The floor's plane tips, so it is turned level.
    """

    distance: float
    """The distance from the eye to the model's middle, in the model's units."""
    floor: float
    """How high the model's lowest point is, from its middle."""
    scale: float = 1.0

    @staticmethod
    def fitting(points: Floats, height: float, distance: float) -> "Perspective":
        """The map that gives the `points` this `height` and `distance`, in millimetres."""
        from scipy.optimize import brentq

        def seen_from(away: float) -> Perspective:
            unscaled = Perspective(away, float((points @ UP).min()))
            return Perspective(away, unscaled.floor, height / unscaled(points)[:, 2].max())

        nearest = NEAREST * float(np.linalg.norm(points, axis=1).max())
        least = nearest * seen_from(nearest).scale
        if distance < least:
            raise ValueError(
                f"distance: at {distance:g} mm the eye would be inside or too near a sculpture of "
                f"this height; give {10 * np.ceil(least / 10):g}mm or more, or a smaller height"
            )
        return seen_from(
            brentq(lambda away: away * seen_from(away).scale - distance, nearest, 1e12)
        )

    def __call__(self, points: Floats) -> Floats:
        return self._on_table(points / (1 + points[:, 2:] / self.distance))

    @property
    def eye(self) -> Floats:
        return self._on_table(np.array([0, 0, self.distance]))

    def _on_table(self, points: Floats) -> Floats:
        up = UP + np.array([0, 0, self.floor / self.distance])
        length = np.linalg.norm(up)
        axes = np.array([(1, 0, 0), np.cross(up, (1, 0, 0)) / length, up / length])
        return self.scale * (points @ axes.T - (0, 0, self.floor / length))

    def least_scale(self, points: Floats) -> float:
        """Millimetres to a unit where the model shrinks most, nearest to the eye."""
        return float(self.scale / (1 + points[:, 2].max() / self.distance))
