"""What an `Oscillators` piece's fields come to, as arrays."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Floats
from ..forms.swarm import Swarm
from . import graphs
from .graphs import Matrix
from .layout import circle, spacing

if TYPE_CHECKING:
    from .live import Stepper

USUAL_COUNTS = {"hexagonal": 2500, "square": 2304, "ring": 72, "small-world": 72, "all-to-all": 900}


def named_graph(
    name: str, count: int, exact: bool, seed: str | int
) -> tuple[Matrix | None, Floats | None]:
    """A graph of `count` nodes and their places. Unless `exact`, a lattice fills its last row."""
    if name == "all-to-all":
        return None, None
    if name in ("ring", "small-world"):
        rewiring, neighbors = 0.15 * (name != "ring"), min(2, max(1, count // 2))
        return graphs.small_world(count, neighbors, rewiring, seed), circle(count)
    six = name == "hexagonal"
    columns = max(1, round(np.sqrt(count * np.sqrt(1 - six / 4))))
    rows = -(-count // columns)
    nodes = slice(count if exact else None)
    graph = (graphs.hexagonal if six else graphs.square)(rows, columns)
    return graph[nodes, nodes], graphs.lattice_positions(rows, columns, six)[nodes]


@dataclass(frozen=True, eq=False)
class Model:
    omega: Floats
    theta0: Floats
    graph: Matrix | None
    coupling: float
    lag: float
    positions: Floats

    @cached_property
    def spacing(self) -> float:
        return spacing(self.positions)

    @cached_property
    def swarm(self) -> Swarm:
        count = len(self.omega)
        arcs = (graphs.adjacency(np.zeros((1, 1))) if self.graph is None else self.graph).tocoo()
        return _CompiledSwarm(
            self.omega,
            self.theta0,
            self.positions,
            np.column_stack([arcs.row, arcs.col]),
            self.coupling * arcs.data,
            self.coupling / count * (self.graph is None),
            self.lag,
            model=self,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _CompiledSwarm(Swarm):
    """The same steps through the compiled kernels, since a user's graph may be large."""

    model: Model
    _lock = Lock()

    @cached_property
    def _stepper(self) -> "Stepper":
        from .live import Stepper

        return Stepper(self.omega, self.theta0, self.model.graph, self.model.coupling, lag=self.lag)

    def _advance(self, phases: Floats, size: float) -> Floats:
        with self._lock:
            self._stepper.phases = phases
            return self._stepper.step(size)
