"""A grown tree as cubes: the figure, its trunk, its regions and its distances."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints
from ..core.seeds import Stream
from ..impossible.lattice import STEPS, Cell, Figure
from .blooms import Bloom
from .web import DIRECTIONS, MOVES, ROOT, SPACING, TWIG, Crown, Junction, Web, beams, span

REGIONS = ("trunk", "branch", "leaf", "fruit", "flower", "pip")
BINS = 16
"""In the histogram of distances beyond the trunk, whose last few bins are the leaves."""
TWIG_CHANCE = {1: 75, 2: 35}
"""In percent, for each free direction of a junction with so many beams."""


@dataclass(frozen=True, eq=False)
class Structure(Figure):
    """A `Figure` whose cube 0 is the root."""

    trunk: Ints = field(default_factory=lambda: np.empty(0, int))
    """The trunk's cubes, in order from the root."""
    regions: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, str))
    """(N,) one of trunk, branch, leaf, fruit, flower and pip."""
    distance: Floats = field(default_factory=lambda: np.empty(0))
    """(N,) steps from the root, along the tree. Infinite for pips."""
    flowers: tuple[int, ...] = ()
    """The cube at the heart of each flower."""
    leaf_distance: float = np.inf
    """The distance at which leaves begin."""

    @cached_property
    def pair_distances(self) -> Floats:
        """(N, N) steps between every two cubes."""
        from scipy.sparse.csgraph import shortest_path

        return shortest_path(self.graph, method="D", unweighted=True)

    def steps_from(self, cubes: Iterable[int]) -> Floats:
        """(N,) steps to the nearest of `cubes`."""
        return _steps_from(self.neighbors, cubes)


def _steps_from(neighbors: list[list[int]], cubes: Iterable[int]) -> Floats:
    steps, queue = [np.inf] * len(neighbors), list(cubes)
    for cube in queue:
        steps[cube] = 0
    for cube in queue:
        further = steps[cube] + 1
        for other in neighbors[cube]:
            if further < steps[other]:
                steps[other] = further
                queue.append(other)
    return np.array(steps, float)


def _cell(junction: Junction) -> Cell:
    column, level = int(junction.real), int(junction.imag)
    return SPACING * (-level - column) // 2, SPACING * (column - level) // 2


class _Mason:
    """Lays cubes along beams."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.regions: list[str] = []
        self.edges: list[tuple[int, int]] = []
        self.neighbors: list[list[int]] = []

    def lay(self, cell: Cell, region: str) -> int:
        self.cells.append(cell)
        self.regions.append(region)
        self.neighbors.append([])
        return len(self.cells) - 1

    def link(self, one: int, other: int) -> None:
        self.edges.append((one, other))
        self.neighbors[one].append(other)
        self.neighbors[other].append(one)

    def run(self, cube: int, direction: int, steps: int, region: str) -> int:
        """Lay so many cubes onward from `cube`, and return the last."""
        (a, b), (da, db) = self.cells[cube], STEPS[direction]
        for step in range(1, steps + 1):
            previous, cube = cube, self.lay((a + step * da, b + step * db), region)
            self.link(previous, cube)
        return cube

    def web(self, web: Web, at: dict[Junction, int], ring: tuple[Junction, ...] = ()) -> None:
        """Lay a web, noting in `at` the cube at each junction."""
        for junction in web:
            if junction not in at:
                at[junction] = self.lay(_cell(junction), "fruit" if junction in ring else "branch")
        for junction, direction in beams(web):
            end = junction + MOVES[direction]
            region = "fruit" if junction in ring and end in ring else "branch"
            self.link(self.run(at[junction], direction, SPACING - 1, region), at[end])


def _pairs(rows: list[tuple[int, int]]) -> Ints:
    return np.array(rows, int).reshape(-1, 2)


def uncarved(web: Web) -> Structure:
    mason = _Mason()
    mason.web(web, {})
    return Structure(
        _pairs(mason.cells),
        _pairs(mason.edges),
        regions=np.array(mason.regions),
        distance=_steps_from(mason.neighbors, [0]),
    )


def carved(bloom: Bloom, crown: Crown, twigs: Stream | None = None, leaves_from: float = np.inf) -> Structure:
    """The tree as cubes. Leaves begin `leaves_from` steps past the trunk's end."""
    path, mason = bloom.trunk.path, _Mason()
    mason.lay(_cell(ROOT), "trunk")
    for index in range(len(path) - 1):
        mason.run(SPACING * index, MOVES.index(path[index + 1] - path[index]), SPACING, "trunk")
    end = len(mason.cells) - 1
    at = {path[-1]: end}
    mason.web(bloom.trunk.branches, at, bloom.ring)

    crossings = []
    for index, on_top in bloom.trunk.over.items():
        if path[index] in at:
            pair = SPACING * index, at[path[index]]
            crossings.append(pair if on_top else pair[::-1])
        elif on_top:
            (other,) = (i for i in bloom.trunk.over if path[i] == path[index] and i != index)
            crossings.append((SPACING * index, SPACING * other))

    for junction, direction, steps in _twigs(bloom, crown, twigs) if twigs else ():
        mason.run(at[junction], direction, steps, "branch")
    floating = []
    if len(bloom.ring) == 4:
        (a, b), (da, db) = _cell(bloom.ring[0]), STEPS[MOVES.index(bloom.ring[2] - bloom.ring[0])]
        for step, corner in ((1, 0), (2, 0), (3, 2)):
            floating.append((mason.lay((a + step * da, b + step * db), "pip"), at[bloom.ring[corner]]))

    distance = _steps_from(mason.neighbors, [0])
    regions = np.array(mason.regions, "U6")
    regions[(regions == "branch") & (distance >= end + leaves_from)] = "leaf"
    hearts = tuple(at[flower] for flower in bloom.flowers)
    for heart in hearts:
        regions[[cube for petal in mason.neighbors[heart] for cube in (petal, *mason.neighbors[petal])]] = "flower"
    return Structure(
        _pairs(mason.cells),
        _pairs(mason.edges),
        _pairs(crossings),
        _pairs(floating),
        trunk=np.arange(end + 1),
        regions=regions,
        distance=distance,
        flowers=hearts,
        leaf_distance=end + leaves_from,
    )


def _twigs(bloom: Bloom, crown: Crown, random: Stream) -> list[tuple[Junction, int, int]]:
    """Short shoots into the gaps, as (junction, direction, steps). A flower's are its petals."""
    web, path = bloom.trunk.branches, bloom.trunk.path
    twigs = [(f, d, TWIG) for f in bloom.flowers for d in DIRECTIONS[~web[f] & 63]]
    taken = {*web, *path, *(f + move for f in bloom.flowers for move in MOVES)}
    for junction in crown.depth:
        luck = random.integer(0, 100**6 - 1)  # drawn for every junction, so a bloom shifts no others
        if junction not in web or junction in (*path, *bloom.ring, *bloom.flowers):
            continue
        chance = TWIG_CHANCE.get(web[junction].bit_count(), 0)
        for direction in DIRECTIONS[~web[junction] & 63]:
            toward = junction + MOVES[direction]
            if luck // 100**direction % 100 >= chance or toward in (*path, *bloom.flowers, *bloom.ring):
                continue
            if span(toward, crown.heart) >= span(junction, crown.heart):
                twigs.append((junction, direction, 1 if toward in taken else TWIG))
                taken.add(toward)
    return twigs
