"""From a seed to a grown tree as cubes: its figure, trunk, regions, blooms and distances.

Junctions lie four steps apart, inside a dome. A stem wanders through it, and offshoots fill it
(``branches.py``). A trunk is carved out of those (``trunk.py``). A seed whose result is sparse or
barely woven grows again.

Last come the regions. A triangle closes at the far end as fruit; or a rhombus does, cutting off the
beam inside it as three pips; or one or two far corners become flowers. The seed's own bloom must
fit at the far end, and one that is asked for goes at the farthest place where it fits. The farthest
cubes become leaves.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Bools, Floats, Ints, read_only
from ...engine.cache import cached
from ...engine.geometry.groups import breadth_first
from ...engine.seeds import Stream
from ..lattice import STEPS, Cell, Figure, pairs
from .branches import (
    ADVICE,
    DIRECTIONS,
    HABITS,
    HEIGHTS,
    MOVES,
    ROOT,
    SPACING,
    TWIG,
    WIDTHS,
    Crown,
    Habit,
    Junction,
    Web,
    beams,
    cut,
    distances,
    fill_crown,
    free_directions,
    grow_offshoots,
    grow_stem,
    has_impossible_loop,
    join,
    squared_distance,
)
from .trunk import Trunk, carve_trunk

# Places a fruit or flowers at the point of the tree farthest from its root.

BloomName = Literal["none", "fruit", "fruit-with-pips", "flower", "two-flowers"]

BLOOM_WEIGHTS: dict[BloomName, int] = {
    "none": 4,
    "fruit": 40,
    "fruit-with-pips": 5,
    "flower": 37,
    "two-flowers": 6,
}
FAR_END = 1
"""A seed's own bloom must lie within this many beams of the farthest junction."""
FLOWERS_APART = 12**2
"""The least squared distance between two flowers, in steps."""


@dataclass(frozen=True)
class Bloom:
    name: BloomName
    trunk: Trunk
    """The tree, with the beams that the bloom added, cut or brought to the front."""
    ring: tuple[Junction, ...] = ()
    """A fruit's corners. Of four, the beam from the first to the third has become pips."""
    flowers: tuple[Junction, ...] = ()


def find_bloom(name: BloomName, trunk: Trunk, crown: Crown, anywhere: bool) -> Bloom | None:
    """The bloom farthest from the root, or None. Unless `anywhere`, it must be at the far end."""
    distance = distances(trunk.branches, trunk.path[-1])
    sites = [junction for junction in reversed(distance) if junction not in trunk.path]
    nearest = 0 if anywhere else max(distance.values()) - FAR_END
    if name in ("flower", "two-flowers"):
        count = 2 if name == "two-flowers" else 1
        flowers = _flower_sites(sites, trunk, distance)[:count]
        if len(flowers) == count and distance[flowers[0]] >= nearest:
            return Bloom(name, _to_front(trunk, flowers), flowers=flowers)
    elif name != "none":
        for ring in _fruit_rings(
            sites, trunk, crown, distance, with_pips=name == "fruit-with-pips"
        ):
            # A ring that touched a nearer limb would make a short cut, and so not be far away.
            remote = all(
                distance.get(corner, distance[ring[0]]) >= distance[ring[0]] - 1 for corner in ring
            )
            if not remote or distance[ring[0]] < nearest:
                continue
            fruited = _with_fruit(trunk, ring)
            if fruited:
                return Bloom(name, fruited, ring=ring)
    return Bloom("none", trunk) if name == "none" else None


def _flower_sites(
    sites: list[Junction], trunk: Trunk, distance: dict[Junction, int]
) -> tuple[Junction, ...]:
    """Tips and sharp elbows, well apart: far from the root, clear of the trunk, and high."""

    def rank(junction: Junction) -> tuple[int, float]:
        beside_trunk = any(junction + move in trunk.path for move in MOVES)
        return (3 if beside_trunk else 0) - distance[junction], -junction.imag

    corners: list[Junction] = []
    for junction in sorted(sites, key=rank):
        first, *others = DIRECTIONS[trunk.branches[junction]]
        pointed = not others or (len(others) == 1 and others[0] - first in (1, 5))
        if pointed and all(squared_distance(junction, other) >= FLOWERS_APART for other in corners):
            corners.append(junction)
    return tuple(corners)


def _to_front(trunk: Trunk, flowers: tuple[Junction, ...]) -> Trunk:
    """Where a flower's stalk passes behind the trunk, swap them."""
    stalks = {f + MOVES[d] for f in flowers for d in DIRECTIONS[trunk.branches[f]]}
    over = {index: top and trunk.path[index] not in stalks for index, top in trunk.over.items()}
    return replace(trunk, over=over)


def _fruit_rings(
    sites: list[Junction],
    trunk: Trunk,
    crown: Crown,
    distance: dict[Junction, int],
    with_pips: bool,
) -> Iterator[tuple[Junction, ...]]:
    """Tight loops on a beam: a triangle to one side of it, or a rhombus around it.

    Among the farthest, those come first that the fewest other beams run into, and hang lowest.
    """
    web = trunk.branches
    for farthest in sorted({distance[site] for site in sites}, reverse=True):
        rings: list[tuple[Junction, ...]] = []
        for site in (site for site in sites if distance[site] == farthest):
            for d in DIRECTIONS[web[site]]:
                left, ahead, right = (site + MOVES[(d + turn) % 6] for turn in (-1, 0, 1))
                if with_pips:
                    rings.append((site, left, ahead, right))
                else:
                    rings += (site, left, ahead), (site, ahead, right)
        rings = [r for r in rings if all(j in crown.depth and j not in trunk.path for j in r)]
        rings.sort(key=lambda ring: (sum(web.get(j, 0).bit_count() for j in ring), sum(ring).imag))
        yield from rings


def _with_fruit(trunk: Trunk, ring: tuple[Junction, ...]) -> Trunk | None:
    web = dict(trunk.branches)
    for corner, following in zip(ring, (*ring[1:], ring[0]), strict=True):
        join(web, corner, MOVES.index(following - corner))
    if len(ring) == 4:
        cut(web, ring[0], MOVES.index(ring[2] - ring[0]))
    return replace(trunk, branches=web) if has_impossible_loop(web, ring[0]) else None


# A grown tree as cubes: the figure, its trunk, its regions and its distances.

BINS = 16
"""The number of bins in the histogram of distances beyond the trunk. The last few are leaves."""
TWIG_CHANCE = {1: 75, 2: 35}
"""By a junction's number of beams, the percentage chance of a twig in each free direction."""


@dataclass(frozen=True, eq=False)
class Structure(Figure):
    """A grown tree of N cubes, as read-only arrays. Cube 0 is the root, and a step is one cube.

    cells: (N, 2) each cube's place on the lattice, in steps along x and y.
    xy: (N, 2) each cube's place on the screen, with one unit to a step.
    edges: (M, 2) the two cubes of each join. `graph` holds the joins as a sparse matrix, and
        `neighbors` as a list for each cube.
    crossings: (K, 2) the upper and the lower cube, wherever the trunk crosses a beam.
    trunk: the trunk's cubes, from the root.
    regions: (N,) each cube's region.
    distance: (N,) steps from the root. Pips are joined to nothing, so theirs is infinite.
    pair_distances: (N, N) steps between any two cubes.
    impossible_loops: the cubes of each independent impossible loop.
    """

    laid_as: tuple[str, ...] = ()
    """Each cube's region, before leaves and flowers are told from branches."""
    flowers: tuple[int, ...] = ()
    """The cube at the heart of each flower."""
    leaf_distance: float = np.inf
    """The steps from the root at which leaves begin."""

    @property
    def trunk(self) -> Ints:
        """The trunk's cubes, in order from the root."""
        return np.arange(self.laid_as.count("trunk"))

    @cached_property
    def distance(self) -> Floats:
        """(N,) steps from the root, along the tree. Infinite for pips."""
        return read_only(self.steps_from([0]))

    @cached_property
    def regions(self) -> NDArray[np.str_]:
        """(N,) one of trunk, branch, leaf, fruit, flower and pip."""
        regions = np.array(self.laid_as, "U6")
        regions[(regions == "branch") & (self.distance >= self.leaf_distance)] = "leaf"
        regions[self.steps_from(self.flowers) <= TWIG] = "flower"
        return read_only(regions)

    @cached_property
    def pair_distances(self) -> Floats:
        """(N, N) steps between every two cubes."""
        from scipy.sparse.csgraph import shortest_path

        return shortest_path(self.graph, method="D", unweighted=True)

    def within(self, *regions: str) -> Bools:
        """(N,) whether each cube belongs to one of `regions`."""
        return np.isin(self.regions, regions)

    def nearness(self, *regions: str, reach: float) -> Floats:
        """(N,) 1 in `regions`, falling by a factor of e every `reach` steps away from them."""
        steps = self.steps_from(np.flatnonzero(self.within(*regions)))
        return np.exp(-steps / reach)

    def steps_from(self, cubes: Iterable[int]) -> Floats:
        """(N,) steps to the nearest of `cubes`."""
        starts = list(cubes)
        steps = [np.inf] * len(self.cells)
        for cube in starts:
            steps[cube] = 0
        for cube, other in breadth_first(starts, self.neighbors.__getitem__):
            steps[other] = steps[cube] + 1
        return np.array(steps, float)


@cache
def _cell(junction: Junction) -> Cell:
    column = int(junction.real)
    level = int(junction.imag)
    return SPACING * (-level - column) // 2, SPACING * (column - level) // 2


class _CubeBuilder:
    """Lays cubes along beams."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.regions: list[str] = []
        self._inner: list[tuple[int, int]] = []
        """The edges within runs of cubes. They come first in the figure."""
        self._links: list[tuple[int, int]] = []
        """All other edges."""

    def lay(self, cell: Cell, region: str) -> int:
        """Lay one cube in a `cell`, and return its index."""
        self.cells.append(cell)
        self.regions.append(region)
        return len(self.cells) - 1

    def run(self, cube: int, direction: int, steps: int, region: str) -> int:
        """Lay so many cubes onward from `cube`, and return the last."""
        a, b = self.cells[cube]
        da, db = STEPS[direction]
        for step in range(1, steps + 1):
            following = self.lay((a + step * da, b + step * db), region)
            (self._links if step == 1 else self._inner).append((cube, following))
            cube = following
        return cube

    def web(self, web: Web, at: dict[Junction, int], ring: tuple[Junction, ...] = ()) -> None:
        """Lay a web, noting in `at` the cube at each junction."""
        for junction in web:
            if junction not in at:
                at[junction] = self.lay(_cell(junction), "fruit" if junction in ring else "branch")
        for junction, direction in beams(web):
            end = junction + MOVES[direction]
            region = "fruit" if junction in ring and end in ring else "branch"
            last = self.run(at[junction], direction, SPACING - 1, region)
            self._links.append((last, at[end]))

    def cells_and_edges(self) -> tuple[Ints, Ints]:
        return pairs(self.cells), pairs(self._inner + self._links)


def web_structure(web: Web) -> Structure:
    builder = _CubeBuilder()
    builder.web(web, {})
    return Structure(*builder.cells_and_edges(), laid_as=tuple(builder.regions))


def tree_structure(
    bloom: Bloom, crown: Crown, twigs: Stream | None = None, leaves_from: float = np.inf
) -> Structure:
    """The tree as cubes. Leaves begin `leaves_from` steps past the trunk's end."""
    path = bloom.trunk.path
    builder = _CubeBuilder()
    end = builder.lay(_cell(ROOT), "trunk")
    for junction, following in pairwise(path):
        end = builder.run(end, MOVES.index(following - junction), SPACING, "trunk")
    at = {path[-1]: end}
    builder.web(bloom.trunk.branches, at, bloom.ring)

    crossings = []
    for index, on_top in bloom.trunk.over.items():
        if path[index] in at:
            pair = SPACING * index, at[path[index]]
            crossings.append(pair if on_top else pair[::-1])
        elif on_top:
            (other,) = (i for i in bloom.trunk.over if path[i] == path[index] and i != index)
            crossings.append((SPACING * index, SPACING * other))

    for junction, direction, steps in _twigs(bloom, crown, twigs) if twigs else ():
        builder.run(at[junction], direction, steps, "branch")
    floating = []
    if len(bloom.ring) == 4:
        a, b = _cell(bloom.ring[0])
        da, db = STEPS[MOVES.index(bloom.ring[2] - bloom.ring[0])]
        for step, corner in ((1, 0), (2, 0), (3, 2)):
            pip = builder.lay((a + step * da, b + step * db), "pip")
            floating.append((pip, at[bloom.ring[corner]]))

    return Structure(
        *builder.cells_and_edges(),
        pairs(crossings),
        pairs(floating),
        laid_as=tuple(builder.regions),
        flowers=tuple(at[flower] for flower in bloom.flowers),
        leaf_distance=end + leaves_from,
    )


def _twigs(bloom: Bloom, crown: Crown, random: Stream) -> list[tuple[Junction, int, int]]:
    """Short shoots into the gaps, as (junction, direction, steps). A flower's are its petals."""
    web = bloom.trunk.branches
    path = bloom.trunk.path
    twigs = [(f, d, TWIG) for f in bloom.flowers for d in free_directions(web, f)]
    taken = {*web, *path, *(f + move for f in bloom.flowers for move in MOVES)}
    bare = {*path, *bloom.ring, *bloom.flowers}
    for junction in crown.depth:
        # Two digits for each direction, drawn for every junction so that a bloom shifts no others.
        rolls = random.integer(0, 100**6 - 1)
        if junction not in web or junction in bare:
            continue
        chance = TWIG_CHANCE.get(web[junction].bit_count(), 0)
        for direction in free_directions(web, junction):
            toward = junction + MOVES[direction]
            if rolls // 100**direction % 100 >= chance or toward in bare:
                continue
            if crown.remoteness[toward] >= crown.remoteness[junction]:
                twigs.append((junction, direction, 1 if toward in taken else TWIG))
                taken.add(toward)
    return twigs


# From a seed and its overrides to a structure, one stage after another.

MIN_FILLED_PERCENT = 93
"""The percentage of the crown's junctions that a tree should reach."""
MAX_ATTEMPTS = 5
"""The tries after which any sound tree will do."""
MAX_SHAPED_ATTEMPTS = 60
"""The tries after which a silhouette is refused."""
FOLIAGE_PERCENT = 56, 72
"""The range from which a seed picks the percentage of the crown that its leaves should cover."""
SHAPED_FOLIAGE = 24
"""A silhouette gets so many percent more, since leaves are what show its shape."""


class Growth:
    """Every decision that one tree takes, each from a stream of its own.

    An argument of None leaves that choice to the seed. With no `shaped_crown` it fills a dome.
    """

    def __init__(
        self,
        seed: str | int,
        habit: Habit | None,
        bloom: BloomName | None,
        leaves: int | None,
        shaped_crown: Crown | None,
        width: int | None,
        height: int | None,
    ) -> None:
        self._seed = seed
        self._shaped = shaped_crown is not None
        self.habit = habit or self._stream("habit").choose(HABITS)
        self.width = width or self._stream("width").integer(*WIDTHS[self.habit])
        self.height = height or self._stream("height").integer(*HEIGHTS[self.habit])
        self.crown = shaped_crown or Crown.fitting(self.width, self.height)
        self.stem, self.web, self.trunk = self._grow_and_carve()
        self.bloom = self._choose_bloom(bloom)
        beams_away = distances(self.trunk.branches, self.trunk.path[-1])
        self._junction_steps = [SPACING * beams for beams in beams_away.values()]
        self.leaves = self._choose_leaves() if leaves is None else leaves

    def _stream(self, name: str) -> Stream:
        return Stream(self._seed, name)

    def _grow_and_carve(self) -> tuple[Web, Web, Trunk]:
        """Grow branches and carve a trunk. Retry if crossings are few or the crown is bare."""
        stems = self._stream("stem")
        offshoots = self._stream("offshoots")
        attempts = 0
        while True:
            attempts += 1
            if attempts > MAX_SHAPED_ATTEMPTS and self._shaped:
                raise ValueError(f"silhouette: it has no room for a trunk to weave; {ADVICE}")
            stem = grow_stem(self.crown, stems)
            web = grow_offshoots(stem, self.crown, self.habit, offshoots)
            trunk = carve_trunk(web, self.crown)
            if not trunk:
                continue
            if self._shaped:
                fill_crown(trunk.branches, self.crown, trunk.path, offshoots)
            filled = 100 * len({*trunk.path, *trunk.branches}) // len(self.crown.depth)
            if self._shaped and filled < MIN_FILLED_PERCENT:
                continue
            is_good = len(trunk.over) >= 2 and filled >= MIN_FILLED_PERCENT
            will_do = is_good or attempts >= MAX_ATTEMPTS
            if will_do and has_impossible_loop(trunk.branches, trunk.path[-1]):
                return stem, web, trunk

    def _choose_bloom(self, asked: BloomName | None) -> Bloom:
        """The bloom asked for; or the seed's own, failing that a flower, and failing that none."""
        names: list[BloomName] = (
            [asked] if asked else [self._stream("bloom").choose(BLOOM_WEIGHTS), "flower", "none"]
        )
        for name in names:
            bloom = find_bloom(name, self.trunk, self.crown, anywhere=asked is not None)
            if bloom:
                return bloom
        raise ValueError(f"bloom: this tree has no room for {asked}; make it wider or taller")

    def _first_leaf(self, bins: int) -> int:
        """The steps past the trunk's end at which leaves begin, if they fill the last `bins`."""
        return (self._junction_steps[-1] + TWIG) * (BINS - bins) // BINS + 1

    def _choose_leaves(self) -> int:
        share = self._stream("leaves").integer(*FOLIAGE_PERCENT) + SHAPED_FOLIAGE * self._shaped
        steps = sorted(far - back for far in self._junction_steps[1:] for back in range(SPACING))
        wanted = steps[len(steps) * (100 - share) // 100]
        return min(range(1, BINS), key=lambda bins: abs(self._first_leaf(bins) - wanted))

    @cached_property
    def structure(self) -> Structure:
        first_leaf = self._first_leaf(self.leaves) if self.leaves else np.inf
        return tree_structure(self.bloom, self.crown, self._stream("twigs"), first_leaf)

    def until(self, stage: str | None) -> Structure:
        if stage in ("stem", "branches"):
            return web_structure(self.stem if stage == "stem" else self.web)
        if stage == "trunk":
            return tree_structure(Bloom("none", self.trunk), self.crown)
        return self.structure


grow = cached(Growth)
