"""The lattice that cubes make when seen along (1, 1, 1), and figures on it.

A shift by (1, 1, 1) cannot be seen, so the cube at (x, y, z) shows in the cell (x − z, y − z).
The cell leaves only z to choose, and only vertical steps change z. A loop is therefore
impossible exactly when it climbs more than it descends, or less.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Floats, Ints, read_only
from ..engine.forms.camera import isometric
from ..engine.geometry.groups import breadth_first

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Cell = tuple[int, int]

AXES: dict[str, Cell] = {"x": (1, 0), "y": (0, 1), "z": (-1, -1)}
STEPS: tuple[Cell, ...] = ((-1, -1), (-1, 0), (0, 1), (1, 1), (1, 0), (0, -1))
"""The steps to a cell's six neighbours, clockwise on the screen from straight up."""
CELL_TO_SCREEN = isometric()[:2, :2].T


def to_screen(cells: ArrayLike) -> Floats:
    """Cells as (x, y) with y up, one unit to a step."""
    return np.asarray(cells, float) @ CELL_TO_SCREEN


def pairs(rows: Iterable[Sequence[int]] = ()) -> Ints:
    """An (N, 2) array, even for N = 0."""
    return np.fromiter(chain.from_iterable(rows), int).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Figure:
    """A graph of cubes, each edge one lattice step."""

    cells: Ints
    """(N, 2) each cube's cell on the lattice."""
    edges: Ints
    """(M, 2) the indices of the two cubes at each edge's ends."""
    crossings: Ints = field(default_factory=pairs)
    """(K, 2): the upper and the lower of two cubes that share a cell."""
    floating: Ints = field(default_factory=pairs)
    """(F, 2): a loose cube, and a cube that it hovers in front of."""
    rigid: frozenset[int] = frozenset()
    """Cubes whose beams touch others side on, and so cannot hide a seam."""

    def __post_init__(self) -> None:
        for array in (self.cells, self.edges, self.crossings, self.floating):
            read_only(array)

    @property
    def xy(self) -> Floats:
        """(N, 2) screen positions, as plotted."""
        return to_screen(self.cells)

    @property
    def arcs(self) -> Ints:
        """(2 M, 2) each edge, and then each one the other way round."""
        return np.vstack([self.edges, self.edges[:, ::-1]])

    @property
    def graph(self) -> "csr_array[np.float64]":
        """The symmetric adjacency matrix."""
        from scipy.sparse import csr_array

        rows, columns = self.arcs.astype(np.int32).T
        return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(self.cells),) * 2)

    @cached_property
    def neighbors(self) -> list[list[int]]:
        """For each cube, the cubes that it is joined to."""
        neighbors: list[list[int]] = [[] for _ in range(len(self.cells))]
        for a, b in self.edges.tolist():
            neighbors[a].append(b)
            neighbors[b].append(a)
        return neighbors

    @cached_property
    def beams(self) -> list[list[int]]:
        """The straight runs of cubes between ends, corners, junctions and crossings."""
        cells = self.cells.tolist()
        neighbors = self.neighbors
        stops = set(self.crossings.ravel().tolist())

        def passes_straight(cube: int) -> bool:
            if len(neighbors[cube]) != 2 or cube in stops:
                return False
            (a, b), (c, d) = (cells[other] for other in neighbors[cube])
            return [a + c, b + d] == [2 * cells[cube][0], 2 * cells[cube][1]]

        inner = [passes_straight(cube) for cube in range(len(cells))]
        beams = []
        for start in (cube for cube, passes in enumerate(inner) if not passes):
            for cube in neighbors[start]:
                beam = [start, cube]
                while inner[beam[-1]]:
                    beam.append(sum(neighbors[beam[-1]]) - beam[-2])
                if start < beam[-1]:
                    beams.append(beam)
        return beams

    def direction(self, cube: int, neighbor: int) -> Ints:
        """The step in space from a `cube` to its `neighbor`, both given by index."""
        a, b = (self.cells[neighbor] - self.cells[cube]).tolist()
        return np.array((0, 0, -a) if a == b else (a, b, 0))

    @cached_property
    def loops(self) -> list[tuple[list[int], int]]:
        """A set of independent loops: each one's cubes, and the k of its gap k·(1, 1, 1).

        A spanning forest gives every cube a height z. Each edge that it leaves out closes a loop.
        """
        a, b = self.cells.T.tolist()
        parent: dict[int, int] = {}
        z = [0] * len(a)

        def climb(cube: int, other: int) -> int:
            """The height gained by a step. Only a vertical step changes both coordinates."""
            return int(a[cube] - a[other]) if b[cube] != b[other] else 0

        def loop_through(cube: int, other: int) -> list[int]:
            """From the two cubes' nearest common ancestor to `cube`, and back from `other`."""
            out, back = ancestry(cube), ancestry(other)
            shared = len(set(out) & set(back))
            way_out = out[: len(out) - shared + 1]
            return way_out[::-1] + back[:-shared]

        def ancestry(cube: int) -> list[int]:
            line = [cube]
            while parent[line[-1]] != line[-1]:
                line.append(parent[line[-1]])
            return line

        for root in range(len(a)):
            if root not in parent:
                parent[root] = root
                for cube, other in breadth_first([root], self.neighbors.__getitem__):
                    parent[other] = cube
                    z[other] = z[cube] + climb(cube, other)
        return [
            (loop_through(cube, other), z[cube] + climb(cube, other) - z[other])
            for cube in parent
            for other in self.neighbors[cube]
            if cube < other and parent[other] != cube and parent[cube] != other
        ]

    @property
    def impossible_loops(self) -> list[list[int]]:
        """The `loops` that do not close in space."""
        return [loop for loop, gap in self.loops if gap]


# A figure as a list of straight beams, which an editor can add to and cut.

BeamSpan = frozenset[Cell]
"""One step of a beam, as the two cells that it joins."""


class Beam(NamedTuple):
    start: Cell
    axis: str
    steps: int
    """The beam's length in steps, negative if it runs against its axis."""
    weave: str = ""
    """``^`` passes over what it meets, and ``_`` under."""

    @property
    def sign(self) -> int:
        return 1 if self.steps > 0 else -1

    @property
    def cells(self) -> list[Cell]:
        a, b = self.start
        da, db = AXES[self.axis]
        return [(a + n * da, b + n * db) for n in range(0, self.steps + self.sign, self.sign)]

    @property
    def spans(self) -> list[BeamSpan]:
        return [frozenset(pair) for pair in pairwise(self.cells)]

    def without(self, spans: set[BeamSpan]) -> Iterator["Beam"]:
        """The parts of the beam that remain when these `spans` are removed."""
        steps = zip(self.cells, self.spans, strict=False)
        for cut, run in groupby(steps, lambda step: step[1] in spans):
            if not cut:
                cells = [cell for cell, _ in run]
                yield self._replace(start=cells[0], steps=self.sign * len(cells))


def toggled(beams: Sequence[Beam], stroke: Beam) -> tuple[Beam, ...]:
    """The beams with `stroke` erased if they cover all of it, or else with its gaps filled."""
    laid = {span for beam in beams for span in beam.spans}
    spans = set(stroke.spans)
    if spans <= laid:
        return tuple(rest for beam in beams for rest in beam.without(spans))
    return (*beams, *stroke.without(laid))


def path_of(beams: Sequence[Beam]) -> str:
    """The path text that draws the `beams`, moved so as to start from the cell (0, 0)."""
    words = []
    a, b = at = beams[0].start if beams else (0, 0)
    for beam in beams:
        if beam.start != at:
            words.append(f"@{beam.start[0] - a},{beam.start[1] - b}")
        sign = "-" if beam.steps < 0 else ""
        words.append(f"{sign}{beam.axis}{abs(beam.steps)}{beam.weave}")
        at = beam.cells[-1]
    return " ".join(words)
