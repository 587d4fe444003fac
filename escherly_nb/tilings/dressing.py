"""Motifs in their tile: the tile that suits them, and their marks carried onto it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..engine.arrays import Points
from ..engine.cache import cached
from ..engine.geometry.shapes import areas, polygons_in
from ..engine.workers import one_blas_thread
from .motifs import Mark, Motif
from .outlines import as_polygons, bent, moved_shape, overlap_of, points_of
from .pairs import nearest_pairs
from .rubber import hairs_on, misfit, moulded, settled, through_cage
from .search import Goal, nearest_tiles
from .symmetries import Symmetry
from .tile import Tile

Motifs = tuple[Motif, ...]
"""One for each animal. Lengths here are in units of the root of the first one's area."""

TRIED_ON = 5
"""So many of the best tiles are ranked again, by how little a picture strains to fill them."""
LONGEST_STEP = 0.025
"""The longest step of a mark's edge before it is bent."""
CAGE_STRIDE = 2
"""A cage that is made from a tile's outline takes one in so many of its points."""
HAIR_EDGE = 0.008
"""A hair is drawn in ink, with a pale edge of this width to show it on a dark neighbour."""
HAIR_EDGE_TONE = 0.85
SPARE_TONE = -0.88
"""What a figure that keeps its outline leaves over of its tile lies in shadow."""


@cached
def tiles_for(motifs: Motifs, types: tuple[Symmetry, ...], upright: bool) -> list[Tile]:
    """The motifs' tiles, best first. A motif that is given twice meets its own mirror image."""
    goals = [Goal.of(motif.shape, motif.is_plain) for motif in motifs]
    if len(motifs) == 1:
        tiles = nearest_tiles(goals[0], types, upright)
    else:
        mirrorings = (True,) if motifs[0] is motifs[1] else (False, True)
        tiles = nearest_pairs(goals[0], goals[1], types, upright, mirrorings)
    if not any(motif.is_picture for motif in motifs):
        return tiles
    tried = sorted(tiles[:TRIED_ON], key=lambda tile: misfit(_figures(tile, motifs), tile))
    return tried + tiles[TRIED_ON:]


def _figures(tile: Tile, motifs: Motifs) -> list[Any]:
    each = zip(motifs, tile.placings, strict=True)
    return [moved_shape(placing, motif.figure) for motif, placing in each]


@cached
def moulded_to(tile: Tile, motifs: Motifs) -> Tile:
    """The tile after it has given way where the motifs' figures press on it."""
    with one_blas_thread():
        tile = tile.reshaped(moulded(_figures(tile, motifs), tile))
    shapes = (motif.shape for motif in _placed(tile, motifs))
    return replace(tile, overlap=min(map(overlap_of, tile.animals, shapes)))


@cached
def _placed(tile: Tile, motifs: Motifs) -> Motifs:
    """The motifs, with any partner moved to its place in the `tile`."""
    return motifs if tile.placing is None else (motifs[0], motifs[1].placed(tile.placing))


class Pose(NamedTuple):
    """A motif that is bent by moving a polygon round it, which is its cage."""

    motif: Motif
    cage: Points
    moved: Points

    def carried(self, points: Points) -> Points:
        """Where these `points` of the motif go when its cage is moved."""
        return through_cage(points, self.cage, self.moved)

    def silhouette(self) -> Any:
        """Its outline as Shapely's polygon."""
        return self._area(self.motif.silhouette if self.motif.keeps_outline else self.motif.shape)

    def hairs(self) -> Any:
        if not self.motif.keeps_outline:
            return shapely.Polygon()
        return hairs_on(self.motif.shape - self.motif.hairless, self.cage, self.moved)

    def marks(self) -> list[Mark]:
        return [mark._replace(shape=self._shape_of(mark)) for mark in self.motif.marks]

    def _shape_of(self, mark: Mark) -> Any:
        if mark.kind == "spot":
            middle = complex(*mark.shape.centroid.coords[0])
            there, beside = self.carried(np.array([middle, middle + 0.02]))
            turn = (beside - there) / (abs(beside - there) or 1)
            return bent(mark.shape, lambda points: there + turn * (points - middle))
        if mark.kind == "line":
            line = points_of(mark.shape)
            return _tapered(self.carried(line), mark.width)
        return self._area(mark.shape)

    def _area(self, shape: Any) -> Any:
        within = shapely.make_valid(as_polygons(self.cage)).buffer(-1e-4)
        inside = areas(np.array([shape.intersection(within)]))[0]
        carried = bent(inside.segmentize(LONGEST_STEP), self.carried)
        return carried.buffer(0).buffer(0.002, quad_segs=1)


@cached
def poses_in(tile: Tile, motifs: Motifs, unpulled: Tile) -> list[Pose]:
    """How each motif lies in the `tile`.

    unpulled: the tile before it was reshaped. A figure settles there, and stretches along.
    """
    poses = []
    for number, motif in enumerate(_placed(unpulled, motifs)):
        outline = tile.animals[number]
        if motif.keeps_outline:
            cage, places = settled(motif.figure, unpulled, number)
            if unpulled is not tile:
                places = through_cage(places, unpulled.animals[number], outline)
        else:
            # Copies are contiguous, so numba needs no second version of `through_cage` for them.
            cage = unpulled.goals[number, ::CAGE_STRIDE].copy()
            places = outline[::CAGE_STRIDE].copy()
        poses.append(Pose(motif, cage, places))
    return poses


@cached
def marks_on(tile: Tile, motifs: Motifs, unpulled: Tile) -> list[list[Mark]]:
    """For each animal, its marks as polygons inside its outline, with its neighbours' hairs."""
    poses = poses_in(tile, motifs, unpulled)
    own_hairs = shapely.union_all([pose.hairs() for pose in poses])
    others = [moved_shape(motion, own_hairs) for motion in tile.motions]
    hairs = shapely.union_all([own_hairs, *others])
    dressed = []
    for pose, body in zip(poses, tile.bodies, strict=True):
        marks = pose.marks()
        if pose.motif.keeps_outline:
            marks.append(Mark("spare", SPARE_TONE, body.buffer(0.02) - pose.silhouette()))
        marks.append(Mark("spot", HAIR_EDGE_TONE, hairs.buffer(HAIR_EDGE)))
        marks.append(Mark("spot", -1, hairs.buffer(-0.002)))
        dressed.append(cut_to(body, marks))
    return dressed


def cut_to(body: Any, marks: list[Mark]) -> list[Mark]:
    """The parts of the `marks` that lie inside a `body`, each as a mark of one polygon."""
    shapes = areas(shapely.make_valid(np.array([mark.shape for mark in marks], object)))
    parts, owners = polygons_in(shapely.intersection(shapes, body), 2e-6)
    parts = shapely.simplify(parts, 0.0004)
    return [marks[owner]._replace(shape=part) for part, owner in zip(parts, owners, strict=True)]


def _tapered(line: Points, width: float) -> Any:
    """A brush stroke, which is widest in its middle."""
    ahead = np.gradient(line)
    half = 0.5j * width * ahead / (abs(ahead) + 1e-12)
    swell = np.sin(np.linspace(0, np.pi, len(line))).clip(0)
    half *= 0.3 + 0.8 * swell**0.6
    there_and_back = np.append(line + half, (line - half)[::-1])
    return as_polygons(there_and_back).buffer(0)
