"""A motif, which is an outline with marks inside it; and the motifs of a seed's own creatures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from ..engine.arrays import Floats, Points
from ..engine.cache import cached
from ..engine.geometry.functions import as_pairs
from ..engine.read.files import read_table
from ..engine.seeds import Stream
from .outlines import (
    as_complex,
    as_polygons,
    bent,
    largest_of,
    moved_shape,
    plainer,
    points_of,
)
from .rubber import with_bolder_toes
from .symmetries import Symmetry

BLEED = 0.006
"""A figure spreads so far, so that the line round a tile hides no leg. Its area is 1."""
MARGIN = 0.004
"""A figure keeps so far inside its tile."""


class Mark(NamedTuple):
    """A patch, spot or line that is painted on an animal."""

    kind: Literal["area", "spot", "line", "spare", "shading"]
    """An area bends with the tile, a line bends but keeps its width, and a spot only moves. What
    a figure leaves over of its tile is spare. Shading is an area that was added to a picture."""
    tone: float
    """From −1 for ink, through 0 for the tile's own colour, to 1 for a highlight."""
    shape: Any
    """Shapely's polygon or line."""
    width: float = 0.0
    color: Floats | None = None
    """Its own sRGB colour, which takes the place of the tone."""


@dataclass(frozen=True, eq=False)
class Motif:
    shape: Any
    """Shapely's polygon, of area 1 and with its middle at the origin."""
    marks: Sequence[Mark] = ()
    """The marks, in painting order."""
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

    def placed(self, motion: Floats) -> "Motif":
        """A copy after a (3, 3) `motion`, which may turn, scale and mirror it."""
        scale = np.hypot(*motion[:2, 0])
        marks = [
            mark._replace(shape=moved_shape(motion, mark.shape), width=scale * mark.width)
            for mark in self.marks
        ]
        return replace(self, shape=moved_shape(motion, self.shape), marks=marks)

    @staticmethod
    def centered(shape: Any, marks: Sequence[Mark] = ()) -> "Motif":
        """A motif from a `shape` and `marks` of any size and place."""
        middle = np.array(shape.centroid.coords[0])
        size = np.sqrt(shape.area)

        def scaled(shape: Any) -> Any:
            return shapely.transform(shape, lambda points: (points - middle) / size)

        marks = [mark._replace(shape=scaled(mark.shape), width=mark.width / size) for mark in marks]
        return Motif(scaled(shape), marks)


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
"""The creatures that look well from every side, for the disc. Released seeds depend on both
tables."""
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
"""The samples along a path, from each of its points to the next."""
EYE = (-1.0, 1.18), (1.0, 1.0), (-1.0, 0.58)
"""The tone and the radius of its rim, its white and its pupil."""


def plan_of(name: CreatureName, symmetry: Symmetry | None = None) -> dict[str, Any]:
    """A creature's plan, in its pose for that `symmetry`, if it has one."""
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

    def posed_mark(mark: Mark) -> Mark:
        if mark.kind != "spot":
            return mark._replace(shape=bent(mark.shape, varied))
        middle = points_of(mark.shape.centroid)
        return mark._replace(shape=bent(mark.shape, lambda z: z - middle + varied(middle)))

    shape = as_polygons(varied(_path(outline, True)))
    return replace(
        Motif.centered(shape, list(map(posed_mark, marks))),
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
    """The marks that one row of a plan describes."""
    if kind == "area":
        yield Mark("area", float(tone), as_polygons(_path(words, True)).buffer(0))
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
    """The points of `words` such as "12,40". A "!" after one marks it as a corner."""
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
