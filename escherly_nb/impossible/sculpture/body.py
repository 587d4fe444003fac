"""What makes a model stand: its hidden supports, and then the whole body with its plate."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import shapely
from manifold3d import CrossSection, Manifold, OpType

from ...engine.arrays import Floats, Ints
from ...engine.forms.mesh import arrays_of
from .models import UP, Model, Perspective

# Supports that the eye cannot see: rods along its lines of sight, and a frame behind all.
#
# A rod starts inside the model and runs away from the eye, so the model covers it. Since the eye
# looks down, it comes to the table, unless it meets another part or the frame first.

MOST_SIGHTS = 200
MOST_SLICES = 160
FARTHEST = 0.6
"""No rod goes farther behind the middle than this share of the eye's distance."""
STAY_HEIGHT = 0.45
"""A stay holds the model at up to this share of its height."""
FRAME_COST = 1.2
"""A frame is worth as much as a rod of so many times the model's height."""


@dataclass(frozen=True, eq=False)
class Holds:
    """For each line of sight: where a part can hold a rod, and the thickest rod that fits."""

    nearness: Floats
    radius: Floats


def supports_for(model: Model, floor: float, distance: float, wall: float) -> Manifold:
    """The cheapest supports that join every part to the `floor`, none thinner than a `wall`."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    solid = model.solid
    outline = solid.project()
    left, bottom, back, right, top, _ = solid.bounding_box()
    step = max(model.rod / 2, max(right - left, top - bottom) / MOST_SIGHTS)
    sights = np.mgrid[left:right:step, bottom:top:step].reshape(2, -1).T
    sights = sights[shapely.contains_xy(_to_shapely(outline), *sights.T)]
    parts = [part for part in solid.decompose() if part.volume() > wall**3]
    holds = [_holds(part, sights, model.rod) for part in parts]

    to_table = (floor - sights[:, 1] * UP[1]) / UP[2] - 3 * model.rod
    table = Holds(to_table, model.rod * (to_table > -FARTHEST * distance))
    frame = Holds(np.full(len(sights), back - 1.5 * model.rod), np.full(len(sights), model.rod))
    holds += [frame, table]
    levels = arrays_of(solid)[0] @ UP
    height = float(levels.max() - floor)
    costs = np.zeros((len(holds),) * 2)
    best = np.zeros((len(holds),) * 2, int)
    for number, one in enumerate(holds[:-2]):
        own = np.flatnonzero(2 * one.radius >= wall)
        for other in range(number + 1, len(holds)) if len(own) else ():
            radius = np.minimum(one.radius[own], holds[other].radius[own])
            length = abs(one.nearness[own] - holds[other].nearness[own]) + model.rod
            cost = np.where(
                2 * radius >= wall, length * (model.rod / radius.clip(1e-9)) ** 2, np.inf
            )
            if np.isfinite(cost.min()):
                costs[number, other] = cost.min()
                best[number, other] = own[cost.argmin()]
    without, framed = (
        minimum_spanning_tree(_with_frame(costs, c)) for c in (0, FRAME_COST * height)
    )
    needs_frame = without.nnz < framed.nnz - 1 or without.sum() > framed.sum()
    links = zip(*(framed if needs_frame else without).nonzero(), strict=True)
    chosen = [(holds[a], holds[b], best[a, b]) for a, b in links if holds[a] is not frame]
    if not needs_frame:
        for part, one in zip(parts, holds, strict=False):
            chosen += [(one, table, n) for n in _stays(part, one, table, sights, floor, height)]
    rods = [_rod(sights[n], one, other, n) for one, other, n in chosen]
    if needs_frame:
        hidden = outline.offset(-0.6 * wall).offset(0.45 * wall).simplify(0.02 * wall)
        rods.append(hidden.extrude(model.rod).translate((0, 0, back - 2 * model.rod)))
    return Manifold.batch_boolean(rods, OpType.Add)


def _with_frame(costs: Floats, cost: float) -> Floats:
    """The costs of links, with the frame standing on the table at a `cost`; or with 0, gone."""
    costs = costs.copy()
    costs[:, -2] *= bool(cost)
    costs[-2, -1] = cost
    return costs


def _to_shapely(section: CrossSection) -> shapely.Geometry:
    rings = [shapely.polygons(ring) for ring in section.to_polygons()]
    return reduce(shapely.symmetric_difference, shapely.make_valid(rings), shapely.Polygon())


def _holds(part: Manifold, sights: Floats, most: float) -> Holds:
    """From slices across the lines of sight: where on each there is most room inside the part."""
    *_, back, _, _, front = part.bounding_box()
    nearness = np.zeros(len(sights))
    room = np.zeros(len(sights))
    slices = int(np.clip(2 * (front - back) / most, 3, MOST_SLICES))
    for depth in np.linspace(back, front, slices + 2)[1:-1]:
        section = _to_shapely(part.slice(depth))
        inside = np.flatnonzero(room < most)
        inside = inside[shapely.contains_xy(section, *sights[inside].T)]
        here = 0.9 * shapely.distance(shapely.points(sights[inside]), section.boundary)
        wider = here > room[inside]
        better = inside[wider]
        nearness[better] = depth
        room[better] = here[wider]
    return Holds(nearness, room.clip(0, most))


def _stays(
    part: Manifold, holds: Holds, table: Holds, sights: Floats, floor: float, height: float
) -> list[int]:
    """Lines of sight for a rod at the part's left and right; none if its foot is broad enough."""
    thin = 0.002 * height
    foot = part.trim_by_plane(-UP, -floor - thin).volume() / thin
    heights = sights[:, 1] * UP[1] + holds.nearness * UP[2] - floor
    stout = np.minimum(holds.radius, table.radius) > 0.8 * holds.radius.max()
    low = np.flatnonzero(stout & (heights < STAY_HEIGHT * height))
    if foot * height > part.volume() or not len(low):
        return []
    return [int(low[(side * sights[low, 0] + 0.5 * heights[low]).argmax()]) for side in (-1, 1)]


def _rod(sight: Floats, one: Holds, other: Holds, number: int) -> Manifold:
    radius = min(one.radius[number], other.radius[number])
    start, end = sorted((one.nearness[number], other.nearness[number]))
    return Manifold.cylinder(end - start, radius, radius, 16).translate((*sight, start))


# The model, its supports and its base plate as one body, in millimetres.

THICKEST_PLATE = 4.0
"""The base plate's greatest thickness, in millimetres."""
THINNEST_WALL = 0.8
"""The thinnest wall that can be printed, in millimetres. It is two passes of a common nozzle."""
SINK = 0.02
"""The model goes so many millimetres into the plate, and its supports ten times as far."""
RIM = 0.05
"""The plate's margin, as a share of the height."""
POINTER = 0.14
"""The point that the plate turns to the eye, as a share of the height."""


def plate_thickness(height: float) -> float:
    return min(THICKEST_PLATE, max(height / 20, 1.5))


def perspective_for(model: Model, height: float, distance: float) -> Perspective:
    """The correction for this `height` and `distance`, if such a sculpture could be printed."""
    points = arrays_of(model.solid)[0]
    view = Perspective.fitting(points, height - plate_thickness(height) + SINK, distance)
    wall = model.thinnest * view.least_scale(points)
    if wall < THINNEST_WALL:
        enough = 10 * np.ceil(0.115 * height * THINNEST_WALL / wall)
        raise ValueError(
            f"height: at {height:g} mm its thinnest walls would be {wall:.2f} mm, and a printer "
            f"needs {THINNEST_WALL} mm; give about {enough:g}mm, or a stouter piece"
        )
    return view


@dataclass(frozen=True, eq=False)
class Body:
    """The whole print. The plate's tip is at the origin, and the eye is out along −y."""

    solid: Manifold
    roles: Ints
    """For each triangle: 0 on the model, 1 on a support, 2 on the plate."""
    eye: Floats
    middle: Floats
    """What the eye looks at."""

    @staticmethod
    def of(model: Model, height: float, distance: float) -> "Body":
        view = perspective_for(model, height, distance)
        thickness = plate_thickness(height)
        wall = THINNEST_WALL / view.least_scale(arrays_of(model.solid)[0])
        supports = supports_for(model, view.floor, view.distance, wall)
        supports = supports.trim_by_plane(UP, view.floor - 10 * SINK / view.scale)
        lift = np.array([0, 0, thickness - SINK])
        pieces = [
            one.warp_batch(lambda p: view(p) + lift).as_original()
            for one in (model.solid, supports)
        ]
        plate, point = _plate(pieces[0] + pieces[1], thickness, height)
        pieces.append(plate.as_original())
        whole, *rest = sorted(
            (pieces[0] + pieces[1] + pieces[2]).decompose(), key=Manifold.volume, reverse=True
        )
        if any(
            (loose ^ pieces[0]).volume() > (2 * THINNEST_WALL) ** 3
            for loose in rest
            if loose.volume() > 0
        ):
            raise ValueError(
                "piece: a part of it floats where no support can hide; join it to the rest, "
                "or give a greater height or distance"
            )
        whole = whole.translate(-point)
        mesh = whole.to_mesh64()
        runs = [[one.original_id() for one in pieces].index(run) for run in mesh.run_original_id]
        roles = np.repeat(runs, np.diff(mesh.run_index).astype(int) // 3)
        middle = view(np.zeros((1, 3)))[0] + lift - point
        return Body(whole, roles, view.eye + lift - point, middle)


def _plate(above: Manifold, thickness: float, height: float) -> tuple[Manifold, Floats]:
    """A plate under the feet and the centre of mass; and its tip, which points toward the eye."""
    points, faces = arrays_of(above)
    volumes = np.linalg.det(points[faces])
    centre = volumes @ points[faces].sum(axis=1) / (4 * volumes.sum())
    feet = points[points[:, 2] < thickness + 0.01 * height, :2]
    disc = CrossSection.circle(3 * RIM * height, 32)
    balance = disc.translate(centre[:2]).to_polygons()[0]
    rounded = CrossSection.hull_points(np.vstack([feet, balance, (0, centre[1])]))
    rounded = rounded.offset(RIM * height)
    reach = POINTER * height / 2
    front = (rounded ^ CrossSection.square((1e-3, 1e6), center=True)).bounds()[1]
    tip = np.array([0, front - reach, 0])
    pointer = CrossSection.hull_points([tip[:2], (-reach, front + reach), (reach, front + reach)])
    return (rounded + pointer).extrude(thickness), tip
