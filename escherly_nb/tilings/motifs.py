"""A motif, which is an outline with marks inside it; and those marks carried onto a tile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from ..engine.arrays import Floats, Points
from ..engine.cache import cached
from ..engine.geometry.functions import as_pairs
from ..engine.geometry.shapes import Shapes, areas, polygons_in
from ..engine.read.files import read_table
from ..engine.seeds import Stream
from .rubber import hairs_over, moulded, settled, through_cage, with_bolder_toes
from .symmetries import Symmetry
from .tile import Tile, as_complex, bent, largest_of, overlap_of, plainer

LONGEST_STEP = 0.025
"""Of a mark's edge before it is bent. Lengths here are in units of the root of the motif's area."""
CAGE_STRIDE = 2
BLEED = 0.006
"""A figure spreads so far, so that the line round a tile hides no leg."""
MARGIN = 0.004
"""A figure keeps so far inside its tile."""
HAIR_EDGE = 0.008
"""A hair is drawn in ink, with a pale edge of this width to show it on a dark neighbour."""
HAIR_EDGE_TONE = 0.85
SPARE_TONE = -0.88
"""What a figure that keeps its outline leaves over of its tile lies in shadow."""


class Mark(NamedTuple):
    kind: Literal["area", "spot", "line"]
    """An area bends with the tile, a line bends but keeps its width, and a spot only moves."""
    tone: float
    """From −1 for ink, through 0 for the tile's own colour, to 1 for a highlight."""
    shape: Any
    """Shapely's polygon or line."""
    width: float = 0.0


@dataclass(frozen=True, eq=False)
class Motif:
    shape: Any
    """Shapely's polygon, of area 1 and with its middle at the origin."""
    marks: Sequence[Mark] = ()
    """In painting order."""
    keeps_outline: bool = False
    """Whether its own outline shows inside the tile's."""
    is_plain: bool = False
    """Whether it was drawn with no hairs or slits."""

    @property
    def face(self) -> complex:
        """Where its last spot is, which is an eye if it has any."""
        spots = [mark.shape.centroid for mark in self.marks if mark.kind == "spot"]
        return complex(spots[-1].x, spots[-1].y) if spots else 0j

    @property
    def is_picture(self) -> bool:
        """Whether it is a user's picture with inner detail, for which a tile is fitted."""
        return self.keeps_outline and not self.is_plain

    @cached_property
    def hairless(self) -> Any:
        """Its shape without hairs, and a little bolder."""
        bolder = self.shape.buffer(BLEED, join_style="mitre")
        return largest_of(bolder & plainer(self.shape).buffer(BLEED))

    @cached_property
    def silhouette(self) -> Any:
        """Its shape as it shows in a tile."""
        return with_bolder_toes(self.hairless)

    @cached_property
    def figure(self) -> Any:
        """The shape that a tile must hold: its silhouette, and a margin."""
        return largest_of(self.hairless | self.silhouette.buffer(MARGIN, quad_segs=2))

    @staticmethod
    def centered(shape: Any, marks: Sequence[Mark] = ()) -> "Motif":
        """From a `shape` and `marks` of any size and place."""
        middle = np.array(shape.centroid.coords[0])
        size = np.sqrt(shape.area)

        def scaled(shape: Any) -> Any:
            return shapely.transform(shape, lambda points: (points - middle) / size)

        marks = [mark._replace(shape=scaled(mark.shape), width=mark.width / size) for mark in marks]
        return Motif(scaled(shape), marks)


@cached
def moulded_to(tile: Tile, motif: Motif) -> Tile:
    """The tile after it has given way where the motif's figure presses on it."""
    points = moulded(motif.figure, tile)
    return replace(tile, points=points, overlap=overlap_of(points, motif.shape))


@cached
def marks_on(tile: Tile, motif: Motif, unpulled: Tile | None = None) -> tuple[Shapes, Floats]:
    """The motif's marks as polygons inside the tile, and their tones.

    unpulled: the tile before a person reshaped it. The figure settles there, and stretches along.
    """
    if motif.keeps_outline:
        cage, moved = settled(motif.figure, unpulled or tile)
        if unpulled and unpulled is not tile:
            moved = through_cage(moved, unpulled.points, tile.points)
    else:
        # Copies are contiguous, so numba needs no second version of `through_cage` for them.
        cage = tile.goal[::CAGE_STRIDE].copy()
        moved = tile.points[::CAGE_STRIDE].copy()
    goal = shapely.make_valid(shapely.polygons(as_pairs(cage))).buffer(-1e-4)

    def carried(points: Points) -> Points:
        return through_cage(points, cage, moved)

    def placed(mark: Mark) -> Any:
        if mark.kind == "spot":
            middle = complex(*mark.shape.centroid.coords[0])
            there, beside = carried(np.array([middle, middle + 0.02]))
            turn = (beside - there) / (abs(beside - there) or 1)
            return bent(mark.shape, lambda points: there + turn * (points - middle))
        if mark.kind == "line":
            return _tapered(carried(as_complex(shapely.get_coordinates(mark.shape))), mark.width)
        inside = areas(np.array([mark.shape.intersection(goal)]))[0]
        return bent(inside.segmentize(LONGEST_STEP), carried).buffer(0).buffer(0.002, quad_segs=1)

    shapes = areas(shapely.make_valid(np.array([placed(mark) for mark in motif.marks], object)))
    whole = shapely.polygons(tile.outline)
    tones = np.array([mark.tone for mark in motif.marks])
    if motif.keeps_outline:
        spare = whole.buffer(0.02) - placed(Mark("area", 0, motif.silhouette))
        hairs = hairs_over(tile, motif.shape - motif.hairless, cage, moved)
        shapes = np.append(shapes, [spare, hairs.buffer(HAIR_EDGE), hairs.buffer(-0.002)])
        tones = np.append(tones, [SPARE_TONE, HAIR_EDGE_TONE, -1])
    parts, owners = polygons_in(shapely.intersection(shapes, whole), 2e-6)
    return shapely.simplify(parts, 0.0004), tones[owners]


def _tapered(line: Points, width: float) -> Any:
    """A brush stroke, which is widest in its middle."""
    ahead = np.gradient(line)
    half = 0.5j * width * ahead / (abs(ahead) + 1e-12)
    swell = np.sin(np.linspace(0, np.pi, len(line))).clip(0)
    half *= 0.3 + 0.8 * swell**0.6
    there_and_back = np.append(line + half, (line - half)[::-1])
    return shapely.polygons(as_pairs(there_and_back)).buffer(0)


# A seed's own creature, from a body plan in ``data/creatures.toml``.

CreatureName = Literal["fish", "bird", "lizard", "butterfly", "turtle", "owl", "cat", "frog"]
CHANCES: dict[CreatureName, int] = {
    "fish": 4,
    "bird": 4,
    "lizard": 3,
    "butterfly": 2,
    "turtle": 2,
    "owl": 2,
    "cat": 2,
    "frog": 2,
}
WHIRLING: dict[CreatureName, int] = {"fish": 4, "bird": 4, "lizard": 3, "butterfly": 2, "turtle": 2}
"""Those that look well from every side, for the disc. Released seeds depend on both tables."""
MIDDLE = 50 + 50j
HALF_SIZE = 50
STRETCH = 0.1
"""The most by which a seed changes a plan's proportions."""
BEND = 0.05
"""The most by which a seed curves or tapers a plan."""
POSE_VARIETY = 0.2
"""A seed changes a pose by only this share of those amounts."""
GRID = 5, 35, 65, 95
"""The x and y at which a pose's bends are given."""
SAMPLES = 8
"""Along a path, from each of its points to the next."""
EYE = (-1.0, 1.18), (1.0, 1.0), (-1.0, 0.58)
"""The tone and the radius of its rim, its white and its pupil."""


def plan_of(name: CreatureName, symmetry: Symmetry | None = None) -> dict[str, Any]:
    """In its pose for that `symmetry`, if it has one."""
    plan = dict(read_table("creatures")[name])
    pose = plan.get("poses", {}).get(symmetry)
    return plan | {"variety": POSE_VARIETY} | pose if pose else plan


@cached
def creature(name: CreatureName, seed: str | int, symmetry: Symmetry | None) -> Motif:
    plan = plan_of(name, symmetry)
    stream = Stream(seed, "body")
    outline = plan["outline"].split()
    coats = plan["coats"]
    rows = [
        *plan["marks"][: plan["under"]],
        *coats[stream.integer(0, len(coats) - 1)],
        *plan["marks"][plan["under"] :],
        *plan.get("face", ()),
    ]
    marks = [mark for row in rows for mark in _marks(*row.split())]
    if plan.get("mirrored"):
        outline += [_mirrored_word(word) for word in outline[-2:0:-1]]
        marks = [both for mark in marks for both in (mark, _mirrored(mark))]
    stretch, bend, taper = (
        plan.get("variety", 1) * most * stream.uniform(-1, 1) for most in (STRETCH, BEND, BEND)
    )
    facing = stream.choose({1: 1, -1: 1})
    posed = _bending(plan["bends"]) if "bends" in plan else np.asarray

    def varied(points: Points) -> Points:
        z = (as_complex(posed(as_pairs(points))) - MIDDLE) / HALF_SIZE
        z = z + stretch * z.conj() + (bend * (not plan.get("mirrored")) + 1j * taper) * z**2
        return as_complex(as_pairs(HALF_SIZE * z) * (facing, 1))

    def moved(mark: Mark) -> Mark:
        if mark.kind != "spot":
            return mark._replace(shape=bent(mark.shape, varied))
        middle = as_complex(np.array(mark.shape.centroid.coords))
        return mark._replace(shape=bent(mark.shape, lambda z: z - middle + varied(middle)))

    shape = shapely.polygons(as_pairs(varied(_path(outline, True))))
    return replace(
        Motif.centered(shape, list(map(moved, marks))),
        is_plain=True,
        keeps_outline=plan.get("keeps_outline", False),
    )


def _bending(bends: str) -> Any:
    """The thin-plate spline that moves each point of the grid by its word of `bends`."""
    from scipy.interpolate import RBFInterpolator

    grid = np.array([(x, y) for y in GRID for x in GRID])
    return RBFInterpolator(grid, grid + as_pairs(_places(bends.split())))


def _mirrored_word(word: str) -> str:
    x, rest = word.split(",")
    return f"{2 * MIDDLE.real - float(x)},{rest}"


def _mirrored(mark: Mark) -> Mark:
    return mark._replace(
        shape=shapely.transform(mark.shape, lambda p: (2 * MIDDLE.real, 0) + p * (-1, 1))
    )


def _marks(kind: str, tone: str, *words: str) -> Iterator[Mark]:
    if kind == "area":
        yield Mark("area", float(tone), shapely.polygons(as_pairs(_path(words, True))).buffer(0))
    elif kind == "line":
        yield Mark(
            "line",
            float(tone),
            shapely.linestrings(as_pairs(_path(words[1:], False))),
            float(words[0]),
        )
    else:
        for place in shapely.points(as_pairs(_places(words[1:]))):
            for shade, share in EYE if kind == "eye" else [(float(tone), 1)]:
                yield Mark("spot", shade, place.buffer(share * float(words[0])))


def _places(words: Any) -> Points:
    return as_complex(np.array([word.rstrip("!").split(",") for word in words], float))


def _path(words: Any, closed: bool) -> Points:
    """A Catmull–Rom curve through the points, which arrives at a corner and leaves it straight."""
    points = _places(words)
    is_corner = np.array([word.endswith("!") for word in words])
    is_corner[[0, -1]] |= not closed
    chords = np.roll(points, -1) - points
    heading = chords / abs(chords) + np.roll(chords / abs(chords), 1)
    heading /= abs(heading) + 1e-12
    leaving = np.where(is_corner, chords, heading * abs(chords))
    arriving = np.where(np.roll(is_corner, -1), chords, np.roll(heading, -1) * abs(chords))
    t = np.arange(SAMPLES)[:, None] / SAMPLES
    curve = points + chords * t**2 * (3 - 2 * t) + t * (1 - t) * ((1 - t) * leaving - t * arriving)
    return curve.T.ravel()[: None if closed else 1 - SAMPLES]
