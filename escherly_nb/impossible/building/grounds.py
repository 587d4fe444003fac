"""All that lies round the loop: the terrace, the land or water, and houses, towers and trees."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np
import shapely
from manifold3d import CrossSection, Manifold

from ...engine.arrays import Floats
from ...engine.seeds import Stream
from .loop import Loop
from .ornaments import CROWNS, WHEEL_PLACE, boat, bush, house, tower, tree
from .plans import HALF, HEADINGS, SCREEN
from .site import Material, Site, across, box

# The terrace that a building stands on, and the lake, lawn, rock or steps round that.

SETTINGS: dict[Material, int] = {"lake": 3, "lawn": 2, "rock": 3, "terrace": 2}
TERRACE_MARGIN = 0.35
"""The width of the terrace round the plots."""
SHORE = 1.15
"""The width of a lawn or a lake round the terrace."""
LEVEL = -0.55
"""The height of the setting, which is below the terrace."""
BED = 0.3
"""The depth of a lake or a lawn."""
CLIFF = 1.7
"""The depth of a rock."""
BUSHES = 7
BOATS = 2


def lay_ground(site: Site, plots: Sequence[Any], setting: Material, random: Stream) -> None:
    """A terrace that steps round the `plots`, which are Shapely's shapes, in its `setting`."""
    bounds = shapely.bounds(plots).round(6)
    low = np.floor(bounds[:, :2] - TERRACE_MARGIN)
    high = np.ceil(bounds[:, 2:] + TERRACE_MARGIN)
    terrace = _widened(shapely.union_all(shapely.box(*low.T, *high.T)), 0, 1.6)
    _add_slab(site, "kerb", _widened(terrace, 0.07), -0.14, -0.01)
    _add_slab(site, "terrace", _widened(terrace, -0.16), -0.1, 0)
    _add_slab(site, "quay", terrace, LEVEL - 0.1, -0.1)
    x, y = max(shapely.get_coordinates(terrace).round(3).tolist())
    for step in (1, 2):
        along = x - 0.1, x + 0.07 + 0.22 * step
        site.add("kerb", box(along, (y - 1.7, y - 0.5), (LEVEL - 0.1, LEVEL * step / 3)))
    land = {"terrace": _tiers, "rock": _rock, "lawn": _lawn, "lake": _lake}[setting](
        site, terrace, random
    )
    free = land - terrace - shapely.Point(x + 0.3, y - 1.1).buffer(0.9)
    if setting == "lake":
        for place in _scattered((free & land.buffer(-0.35)).buffer(-0.36), BOATS, random):
            boat(site.at(place, _along(land, place)))
    else:
        for place in _scattered(free.buffer(-0.25), BUSHES, random):
            bush(site.at(place), random.uniform(0.28, 0.42))


def _tiers(site: Site, terrace: Any, random: Stream) -> Any:
    """A walled garden, on a wider step. Each setting gives the shape of its top."""
    garden = _widened(terrace, 0.85, 1.5)
    _add_slab(site, "lawn", garden, LEVEL - 0.1, LEVEL)
    _add_slab(site, "kerb", _widened(garden, 0.17), LEVEL - 0.15, LEVEL - 0.02)
    _add_slab(site, "quay", _widened(garden, 0.1), LEVEL - 0.9, LEVEL - 0.1)
    _add_slab(site, "rock", _widened(garden, 0.4), LEVEL - 1.15, LEVEL - 0.85)
    return garden


def _rock(site: Site, terrace: Any, random: Stream) -> Any:
    """Six-sided columns, as of basalt, under turf."""
    turf = terrace.convex_hull.buffer(0.65, join_style="bevel")
    _add_slab(site, "lawn", turf, LEVEL - 0.2, LEVEL)
    _add_slab(site, "rock", terrace.convex_hull.buffer(0.3), LEVEL - CLIFF, LEVEL - 0.1)
    places = shapely.line_interpolate_point(turf.exterior, np.arange(0, turf.length - 0.5, 1.15))
    for x, y in shapely.get_coordinates(places):
        height = random.uniform(0.4, 0.9) * CLIFF
        radius = random.uniform(0.6, 0.85)
        column = Manifold.cylinder(height, radius, radius, 6)
        site.add("rock", column.translate((x, y, LEVEL - CLIFF)))
    return turf


def _lawn(site: Site, terrace: Any, random: Stream) -> Any:
    shore = _shore(terrace)
    _add_slab(site, "lawn", shore, LEVEL - BED, LEVEL)
    _add_slab(site, "rock", shore.buffer(-0.08), LEVEL - BED - 0.55, LEVEL - BED / 2)
    return shore


def _lake(site: Site, terrace: Any, random: Stream) -> Any:
    """Add a lake in a basin of stone."""
    shore = _shore(terrace)
    _add_slab(site, "lake", shore, LEVEL - BED, LEVEL)
    _add_slab(site, "kerb", shore.buffer(0.17) - shore.buffer(-0.03), LEVEL - 0.1, LEVEL + 0.08)
    _add_slab(site, "quay", shore.buffer(0.1), LEVEL - BED - 0.35, LEVEL - 0.05)
    return shore


def _shore(terrace: Any) -> Any:
    """A round shape that holds the terrace with room to spare."""
    from scipy.ndimage import gaussian_filter1d

    hull = terrace.convex_hull
    rim = shapely.line_interpolate_point(
        hull.buffer(SHORE).exterior, np.arange(96) / 96, normalized=True
    )
    blurred = gaussian_filter1d(shapely.get_coordinates(rim), 2.2, 0, mode="wrap")
    return (shapely.polygons(blurred) | hull.buffer(SHORE / 2)).convex_hull.simplify(0.01)


def _scattered(room: Any, count: int, random: Stream) -> Iterator[tuple[float, float, float]]:
    """Up to so many places in the `room`, well apart, and on the side that is toward the eye."""
    places = shapely.get_coordinates(shapely.segmentize(room, 0.5)).round(3)
    places = places[places.sum(axis=1).argsort(kind="stable")[2 * len(places) // 5 :]]
    for _ in range(count):
        if not len(places):
            return
        x, y = random.choose(places)
        places = places[np.linalg.norm(places - (x, y), axis=1) > 2.2]
        yield x, y, LEVEL


def _along(shore: Any, place: tuple[float, float, float]) -> tuple[float, float, float]:
    """The direction along x or along y, whichever is nearer to the way that the `shore` runs
    beside a place."""
    x, y = abs(np.subtract(place[:2], shore.centroid.coords[0]))
    return (0, 1, 0) if x > y else (1, 0, 0)


def _widened(shape: Any, margin: float, closing: float = 0) -> Any:
    """A shape that is grown by a `margin`, with square corners, and without bays that are
    narrower than twice the `closing`."""
    return shape.buffer(margin + closing, join_style="mitre").buffer(-closing, join_style="mitre")


def _add_slab(site: Site, material: Material, shape: Any, bottom: float, top: float) -> None:
    """Add a Shapely `shape`, drawn out between two heights."""
    rings = shapely.get_rings(shapely.orient_polygons(shapely.get_parts(shape)))
    section = CrossSection([shapely.get_coordinates(ring)[:-1] for ring in rings])
    site.add(material, section.extrude(top - bottom).translate((0, 0, bottom)))


# Houses, towers and trees round the loop, where they hide none of it.

Kind = Literal["towers", "houses", "trees"]

TRIES = 80
CANDIDATES = 7
COST_PER_NEIGHBOUR = 8.0
COST_PER_UNIT_OF_PICTURE = 22.0
"""What counts against a plot, where each unit of ground that it adds costs 1."""
LOOP_MARGIN = 1.5
"""On the screen, nothing stands so near to the route."""
LANE = 0.5
"""The least gap between two plots."""


class Grounds:
    """Finds plots round a `loop`, builds on them, and lays the ground under all."""

    def __init__(self, loop: Loop, random: Stream) -> None:
        self.frame = loop.frame
        self.site = loop.site
        self.roofs = loop.roofs
        self.random = random
        frame = loop.frame
        landings = [_rectangle(place, HALF) for place in frame.places]
        under = [(landings[m.start] | landings[m.end]).convex_hull for m in frame.members]
        self.enclosed = shapely.Polygon(shapely.union_all(under).buffer(0.01).exterior)
        """The ground that the loop covers or encloses."""
        self.plots: list[Any] = []
        self.anchors = [(frame.places[n, :2], np.full(2, HALF)) for n in frame.grounded]
        """The middle and the half sides of everything that a house may be built against."""
        for leg in (leg for leg in frame.route if frame.stands(leg) and not leg.bend):
            middle = (leg.origin + leg.move / 2)[:2]
            self.anchors.append((middle, np.maximum(abs(leg.move[:2]) / 2, HALF)))
        self.loop_on_screen = frame.outline.buffer(LOOP_MARGIN)
        self.skyline = list(loop.pavilions)
        """The parts of the screen that are taken by what stands already."""
        self.in_picture = [self.loop_on_screen]
        """The shapes on the screen that the picture must hold."""
        self.counts: dict[str, int] = {"towers": 0, "houses": 0, "trees": 0}
        self.setting = random.choose(SETTINGS)

    def build(self) -> None:
        frame = self.frame
        random = self.random
        if frame.plan.water and frame.spout is not None:
            self._mill(frame.route[0].origin + WHEEL_PLACE)
        for _ in range(0 if frame.plan.stacked else random.integer(1, 2)):
            half = random.uniform(0.8, 1.05)
            height = frame.places[:, 2].max() + random.uniform(0.5, 3.2)
            site = self._find_plot("towers", np.full(2, half), height + 2.4 * half)
            if site:
                tower(site, half, height, self.roofs, random.choose(CROWNS))
        for _ in range(random.integer(1, 2)):
            long = random.uniform(1.1, 1.7)
            wide = random.uniform(0.8, 1.0)
            height = random.choose({1.6: 3, 2.9: 2})
            along_y = random.chance(50)
            half_sides = np.array((wide, long) if along_y else (long, wide))
            site = self._find_plot("houses", half_sides, height + 0.5 * wide)
            if site:
                house(site.at(site.origin, np.eye(3)[int(along_y)]), long, wide, height, self.roofs)
        slender = random.chance(60)
        for _ in range(random.integer(3, 6)):
            height = random.uniform(1.9, 3.0) if slender else random.uniform(1.3, 1.9)
            site = self._find_plot("trees", np.full(2, 0.45), height)
            if site:
                tree(site, height, slender)
        feet = shapely.multipoints(frame.places[frame.grounded, :2]).buffer(HALF)
        lay_ground(self.site, [feet, *self.plots], self.setting, random)

    def _mill(self, axle: Floats) -> None:
        """The tower that holds the wheel under the fall."""
        half = 0.8
        height = axle[2] + 1
        place = axle[:2] - (0, HALF + half - 0.02)
        self.skyline.append(shapely.Point(axle @ SCREEN).buffer(1.4))
        tower(
            self._take("towers", place, np.full(2, half), height), half, height, self.roofs, "roof"
        )
        rod = across(CrossSection.circle(0.13, 8), 2 * HALF + 0.1)
        self.site.at(axle).add("wood", rod, printed=False)

    def _find_plot(self, kind: Kind, half: Floats, height: float) -> Site | None:
        """Of some free places beside what stands already, the one that sprawls least."""
        random = self.random
        found = []
        for attempt in range(TRIES):
            middle, reach = random.choose(self.anchors)
            way = np.array(random.choose(HEADINGS.values()))
            apart = (0.4 if kind == "trees" else -0.03) + 0.6 * (attempt // 16)
            slide = way[::-1] * random.uniform(-0.8, 0.8) * reach
            place = middle + way * (reach + half + apart) + slide
            if self._is_free(kind, place, half, height):
                found.append(place)
            if len(found) == CANDIDATES:
                break
        if not found:
            return None
        return self._take(
            kind, min(found, key=lambda p: self._sprawl(p, half, height)), half, height
        )

    def _take(self, kind: Kind, place: Floats, half: Floats, height: float) -> Site:
        self.plots.append(_rectangle(place, half))
        self.counts[kind] += 1
        seen = _on_screen(place, half, height)
        self.in_picture.append(seen)
        self.skyline.append(seen.buffer(-0.55))
        if kind != "trees":
            self.anchors.append((place, half))
        return self.site.at((*place, 0))

    def _sprawl(self, place: Floats, half: Floats, height: float) -> float:
        """A plot's cost: the ground and the picture that all would then need, and its crowding."""
        plot = _rectangle(place, half)
        ground = shapely.GeometryCollection([plot, self.enclosed, *self.plots]).convex_hull.area
        seen = [*self.in_picture, _on_screen(place, half, height)]
        side = np.ptp(shapely.get_coordinates(seen), axis=0).max()
        crowd = sum(np.exp(-plot.distance(other) / 1.5) for other in self.plots)
        return round(
            float(ground + COST_PER_UNIT_OF_PICTURE * side + COST_PER_NEIGHBOUR * crowd), 6
        )

    def _is_free(self, kind: Kind, place: Floats, half: Floats, height: float) -> bool:
        core = _rectangle(place, half - 0.06)
        if core.intersects(self.enclosed) or any(core.distance(p) < LANE for p in self.plots):
            return False
        seen = _on_screen(place, half, height)
        if any(map(seen.intersects, self.skyline)):
            return False
        if not self.loop_on_screen.intersects(seen):
            return True
        # A tower may stand behind a court, whose walls then hide its foot.
        backward = (core | shapely.transform(core, lambda points: points - 99)).convex_hull
        return kind == "towers" and not backward.intersects(self.enclosed)


def _rectangle(middle: Floats, half: Any) -> Any:
    return shapely.box(*(middle[:2] - half), *(middle[:2] + half))


def _on_screen(place: Floats, half: Floats, height: float) -> Any:
    corners = list(product(*zip(place - half, place + half, strict=True), (0, height)))
    return shapely.multipoints(corners @ SCREEN).convex_hull
