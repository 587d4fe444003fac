"""Who is coupled to whom: graphs as sparse matrices. Entry (i, j) is j's pull on i."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Number, Real
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator
from scipy import sparse

from ..engine.arrays import Floats, Ints
from ..engine.checks import (
    Share,
    brief,
    check_choice,
    checked,
    finite_array,
    finite_number,
    whole_number,
)
from ..engine.read.files import Numbers, record_input
from ..engine.seeds import Stream
from .nodes import Nodes, by_node, is_named_table, is_networkx, node_names

Matrix = sparse.csr_array
MAX_EDGES = 200_000_000
MAX_NONLOCAL = 4096
NOT_WEIGHTS = {"id", "unnamed", "delay", "delays", "latency", "lag", "lags", "ms", "deg"}
"""An attribute with one of these words in its name is never taken for the weight unasked."""
LENGTHS = {"length", "distance", "dist", "km", "mm"}
"""An attribute with one of these words in its name is the weight only if that is asked for."""
HEXAGONAL_ROW_HEIGHT = np.sqrt(0.75)


def adjacency(
    graph: Any,
    count: int | None = None,
    nodes: Nodes = None,
    weight: str | None = "auto",
    name: str = "graph",
) -> Matrix:
    """Any accepted graph as checked CSR. It may share memory with `graph`: do not write to it.

    Those of the `nodes` that the graph lacks are isolated. Errors call it by this `name`.
    """
    nodes = nodes or node_names(graph)
    if is_networkx(graph):
        if not nodes:
            raise ValueError("graph: it has no nodes")
        return _edge_values("weight", graph, nodes, weight and _weight_attribute(graph, weight), 1)
    if weight not in ("auto", None):
        raise ValueError(
            "weight: only a networkx graph or a list of edges has attributes, so leave this out"
        )
    if is_named_table(graph):
        graph = graph.reindex(index=nodes, columns=nodes, fill_value=0)
    if not sparse.issparse(graph):
        graph = finite_array(name, graph)
    side = count or max(graph.shape, default=1) or 1
    if graph.shape != (side, side):
        advice = ""
        if graph.shape[1:] in ((2,), (3,)):
            advice = (
                "; an array is taken as a matrix, so give edges as "
                "networkx.Graph([(0, 1), (1, 2)]), or as a DataFrame"
            )
        raise ValueError(
            f"{name}: {side:,} oscillators need shape {(side, side)}, not {graph.shape}{advice}"
        )
    if graph.dtype.kind not in "buif":
        raise ValueError(f"{name}: give real numbers, not {graph.dtype}")
    matrix = Matrix(graph.astype(float, copy=False))
    bad = np.flatnonzero(~np.isfinite(matrix.data))
    if len(bad):
        row = np.searchsorted(matrix.indptr, bad[0], "right") - 1
        place = f"({row}, {matrix.indices[bad[0]]})"
        raise ValueError(
            f"{name}: every value must be finite, but there is {matrix.data[bad[0]]} at {place}"
        )
    return abs(matrix.copy().sign()) if weight is None else matrix


def arcs_of(
    graph: Any, count: int, nodes: Nodes, weight: str | None, lag: Any, delay: Any
) -> tuple[Any, Floats, Floats]:
    """The graph's matrix, or None if all couple to all; its lag; and its delay.

    Those two are each one number, or an array with one for each arc of the matrix.
    """
    if graph is None and (np.ndim(lag) or np.ndim(delay)):
        graph = np.full((count, count), 1 / count)
    if is_networkx(graph) and weight == "auto":
        weight = _weight_attribute(
            graph, weight, [one for one in (lag, delay) if isinstance(one, str)]
        )
    matrix = None if graph is None else adjacency(graph, count, nodes, weight)

    def on_arcs(name: str, given: Any) -> Floats:
        if isinstance(given, str):
            if not is_networkx(graph):
                raise ValueError(
                    f"{name}: {brief(given)} would name an attribute of the edges, but this graph "
                    "is no list of edges; give a number, an (N, N) array, or a matrix's file"
                )
            return _edge_values(name, graph, nodes, given, None).data
        if matrix is None or not np.ndim(given):
            return np.array(finite_number(name, given))
        if is_named_table(given):
            by_node(name, given, nodes)  # which refuses one that lacks a node
            given = given.loc[nodes or range(count), nodes or range(count)].to_numpy()
        if isinstance(given, np.ndarray) and given.shape == matrix.shape:
            given = np.where(matrix.toarray(), given, 0)  # where there is no arc, it may be blank
        values = adjacency(given, count, nodes, name=name)
        return values[targets_of(matrix), matrix.indices] if matrix.nnz else np.empty(0)

    return matrix, on_arcs("lag", lag), on_arcs("delay", delay)


def _edge_values(name: str, graph: Any, nodes: Any, attribute: str | None, default: Any) -> Matrix:
    """An `attribute` of each arc of a networkx graph. Parallel arcs stay apart."""
    index = {node: number for number, node in enumerate(nodes)}
    default = graph.graph.get("edge_default", {}).get(attribute, default)  # as GraphML has it
    arcs = []
    for source, target, fields in graph.to_directed(as_view=True).edges(data=True):
        value = fields.get(attribute, default)
        if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
            raise ValueError(
                f"{name}: the edge from {brief(source)} to {brief(target)} has no number called "
                f"{brief(attribute)}. It has {brief(fields) if fields else 'only its two ends'}."
            )
        arcs.append((index[target], index[source], value))
    arcs.sort(key=lambda arc: arc[:2])
    pulled, pulling, values = np.array(arcs, float).reshape(-1, 3).T
    starts = pulled.searchsorted(np.arange(len(nodes) + 1))
    return Matrix((values.copy(), pulling.astype(int), starts), (len(nodes), len(nodes)))


def words_in(heading: Any) -> list[str]:
    """The words of a column's heading, in lower case: "peakHz" has two, and "kHz" has one."""
    return [word.lower() for word in re.findall("[mk]Hz|[A-Z]*[a-z]+0?|[A-Z]+", str(heading))]


def _weight_attribute(graph: Any, wanted: str, taken: Sequence[str] = ()) -> str | None:
    """The name of the edge attribute that holds the weights, or None if there are none."""
    kinds = {
        (name, type(value))
        for *_, fields in graph.edges(data=True)
        for name, value in fields.items()
    }
    names = {name for name, _ in kinds}
    numeric = {name for name, kind in kinds if kind is not bool and issubclass(kind, Number)}
    if wanted in names:
        return wanted
    choices = brief(sorted(numeric, key=str))
    if wanted != "auto":
        advice = f"Choose from {choices}" if numeric else "They have no numbers, so leave it out"
        raise ValueError(f"weight: no edge has {brief(wanted)}. {advice}.")
    obvious = [name for name in names if str(name).lower() == "weight"]
    unused = numeric - {"", *taken}  # a column with no heading numbers the edges
    possible = obvious or [name for name in unused if NOT_WEIGHTS.isdisjoint(words_in(name))]
    if len(possible) > 1:
        raise ValueError(
            f"graph: its edges have several numeric attributes, {choices}. Rename one to "
            "'weight'. With simulate or sweep, you can instead give its name as weight=."
        )
    if possible and not LENGTHS.isdisjoint(words_in(possible[0])):
        raise ValueError(
            f"graph: its edges' only number is {brief(possible[0])}, and a longer edge seldom "
            "pulls harder. Rename it to 'weight' to use it. For equal edges, remove it or give "
            "weight=None."
        )
    return possible[0] if possible else None


def _undirected(one: Ints, other: Ints, count: int) -> Matrix:
    apart = one != other
    ends = np.stack([one[apart], other[apart]], dtype=np.int32)
    links = sparse.csr_array((np.ones(ends.shape[1], bool), (ends[0], ends[1])), (count, count))
    return sparse.csr_array(links + links.T, dtype=np.float64)


def _ring_edges(count: int, neighbors: int) -> tuple[Ints, Ints, int]:
    """The two ends of each edge, and the number of nodes."""
    count = whole_number("count", count, 1, MAX_EDGES // 2)
    most = max(1, min(count // 2, MAX_EDGES // 2 // count))
    neighbors = whole_number("neighbors", neighbors, 1, most)
    one = np.repeat(np.arange(count), neighbors)
    return one, (one + np.tile(np.arange(1, neighbors + 1), count)) % count, count


def ring(count: int, neighbors: int = 1) -> Matrix:
    """A ring of `count` nodes, each joined to so many `neighbors` on either side."""
    return _undirected(*_ring_edges(count, neighbors))


@checked
def nonlocal_ring(
    count: Annotated[int, Field(ge=1, le=MAX_NONLOCAL)], contrast: float = 0.995
) -> Matrix:
    """A ring of `count` nodes that all pull on each other, the near ones more.

    The weight at an angle x is (1 + A cos x) / count, where A is the `contrast`.
    """
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    apart = angles[:, None] - angles
    return Matrix((1 + contrast * np.cos(apart)) / count)


@checked
def small_world(
    count: int, neighbors: int = 2, rewiring: Share = 0.1, seed: str | int = 0
) -> Matrix:
    """Watts and Strogatz's graph: a ring whose edges each move one end with chance `rewiring`.

    count, neighbors: as for `ring`.
    seed: the same seed gives the same graph.
    """

    one, other, count = _ring_edges(count, neighbors)
    random = Stream(seed, "small world").numpy()
    moving = np.flatnonzero(random.random_sample(len(one)) < rewiring)
    for _ in range(32):  # an edge that finds no free place in so many tries stays where it is
        targets = random.randint(0, count, len(moving), np.int64)
        wanted, taken = (
            np.minimum(a, b) * count + np.maximum(a, b)
            for a, b in ((one[moving], targets), (one, other))
        )
        free = np.zeros(len(moving), bool)
        free[np.unique(wanted, return_index=True)[1]] = True
        free &= (targets != one[moving]) & ~np.isin(wanted, taken)
        other[moving[free]] = targets[free]
        moving = moving[~free]
        if not len(moving):
            break
    return _undirected(one, other, count)


def _grid(rows: int, columns: int | None) -> Ints:
    """(2, rows, columns): the row and the column of each node."""
    rows = whole_number("rows", rows, 1, MAX_EDGES // 6)
    columns = rows if columns is None else columns
    columns = whole_number("columns", columns, 1, MAX_EDGES // 6 // rows)
    return np.indices((rows, columns), np.int32)


def _lattice(rows: int, columns: int | None, periodic: bool, is_hexagonal: bool) -> Matrix:
    row, column = _grid(rows, columns)
    rows, columns = row.shape
    steps = [(row, column + 1), (row + 1, column)]
    if is_hexagonal:
        steps.append((row + 1, column + 2 * (row % 2) - 1))
    to_row, to_column = np.stack(steps, axis=1)
    inside = bool(periodic) | ((to_row < rows) & (to_column >= 0) & (to_column < columns))
    one = np.broadcast_to(row * columns + column, inside.shape)
    other = to_row % rows * columns + to_column % columns
    return _undirected(one[inside], other[inside], row.size)


def square(rows: int, columns: int | None = None, periodic: bool = False) -> Matrix:
    """Four neighbours each. Nodes are numbered row by row.

    rows, columns: the lattice's size. By default there are as many columns as rows.
    periodic: whether each edge wraps round to the opposite one.
    """
    return _lattice(rows, columns, periodic, is_hexagonal=False)


def hexagonal(rows: int, columns: int | None = None, periodic: bool = False) -> Matrix:
    """Six neighbours each, like a honeycomb's cells. Odd rows sit half a step to the right.

    rows, columns: the lattice's size. By default there are as many columns as rows.
    periodic: whether each edge wraps round to the opposite one.
    """
    if periodic and whole_number("rows", rows, 1, MAX_EDGES) % 2:
        raise ValueError(f"rows: a periodic hexagonal lattice needs an even number, not {rows}")
    return _lattice(rows, columns, periodic, is_hexagonal=True)


def lattice_positions(rows: int, columns: int | None = None, hexagonal: bool = False) -> Floats:
    """(N, 2) places for a lattice's nodes, with neighbours one unit apart.

    rows, columns: the lattice's size. By default there are as many columns as rows.
    hexagonal: whether the lattice is `hexagonal` rather than `square`.
    """
    row, column = _grid(rows, columns).reshape(2, -1)
    if hexagonal:
        return np.column_stack([column + row % 2 / 2, HEXAGONAL_ROW_HEIGHT * row])
    return np.column_stack([column, row]).astype(float)


# The field type for a user's own graph.

GraphName = Literal["hexagonal", "square", "ring", "small-world", "nonlocal", "all-to-all"]


@dataclass(frozen=True, eq=False, repr=False)
class OwnGraph(Numbers):
    """A row (i, j, Aᵢⱼ) for each arc, after a first row that holds the number of nodes."""

    names: Nodes = None
    """The nodes' own names, which a recipe does not hold."""

    @property
    def nodes(self) -> int:
        return int(np.asarray(self)[0, 0])

    @property
    def matrix(self) -> Matrix:
        rows, columns, weights = np.asarray(self)[1:].T
        return Matrix((weights, (rows.astype(int), columns.astype(int))), (self.nodes,) * 2)

    def parts(self) -> dict[str, Any]:
        return {"nodes": self.nodes, "arcs": np.asarray(self)[1:]}

    def record(self, folder: Path | None) -> Any:
        rows = super().record(folder)
        if isinstance(rows, list):
            return {"nodes": self.nodes, "arcs": [[int(i), int(j), w] for i, j, w in rows[1:]]}
        return rows


def _graph(graph: Any) -> str | OwnGraph:
    if graph is None:
        return "all-to-all"
    if isinstance(graph, str):
        check_choice("graph", graph, get_args(GraphName))
    if isinstance(graph, str | OwnGraph):
        return graph
    return own_graph(_from_record(graph) if isinstance(graph, dict) else graph)


def own_graph(graph: Any, names: Nodes = None) -> OwnGraph:
    arcs = adjacency(graph, nodes=names).tocoo(copy=True)
    arcs.sum_duplicates()
    rows = np.column_stack([arcs.row, arcs.col, arcs.data])[arcs.data != 0]
    return replace(OwnGraph.from_array(np.vstack([(arcs.shape[0], 0, 0), rows])), names=names)


def _from_record(record: dict[str, Any]) -> Matrix:
    nodes = whole_number("nodes", record.get("nodes"), 1, MAX_EDGES // 100)
    arcs = finite_array("arcs", record.get("arcs", []))
    arcs = arcs if arcs.size else np.empty((0, 3))
    if arcs.shape[1:] != (3,) or (arcs[:, :2] != arcs[:, :2].round().clip(0, nodes - 1)).any():
        raise ValueError(f"arcs: each is [i, j, weight], with i and j from 0 to {nodes - 1}")
    return OwnGraph.from_array(np.vstack([(nodes, 0, 0), arcs])).matrix


Graph = Annotated[GraphName | OwnGraph, PlainValidator(_graph), PlainSerializer(record_input)]


def targets_of(matrix: Any) -> Ints:
    """The row of each arc of a SciPy matrix in CSR form."""
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
