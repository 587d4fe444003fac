"""Things in groups: what is connected to what, what is alike, and what lies in one run."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from ..arrays import Bools, Floats, Ints

Node = TypeVar("Node")


def groups(count: int, one: Ints, other: Ints) -> Ints:
    """The connected components of `count` things, as a label from 0 up for each thing.

    The thing ``one[n]`` is linked to the thing ``other[n]``.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(one), bool), (one, other)), (count, count))
    return np.asarray(connected_components(links, directed=False)[1], int)


def runs(lengths: Ints) -> tuple[Ints, Ints]:
    """For runs of these `lengths` laid end to end: each place's run, and how far into it it is."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]


def starts_of(labels: Ints | Floats) -> Ints:
    """Where each run of equal `labels` starts, and then where the last ends."""
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    return np.r_[0, changes, len(labels)] if len(labels) else np.zeros(1, int)


def unique_rows(*columns: Floats | Ints) -> tuple[Ints, Ints]:
    """Where each distinct row first appears, and each row's number among them, in sorted order."""
    rows = np.column_stack(columns)
    order = np.lexsort(rows.T[::-1])
    differs = (np.diff(rows[order], axis=0) != 0).any(axis=1)
    is_new = np.append(True, differs)[: len(rows)]
    kind = np.empty(len(rows), int)
    kind[order] = is_new.cumsum() - 1
    return order[is_new], kind


def breadth_first(
    starts: Iterable[Node], neighbors: Callable[[Node], Iterable[Node]]
) -> Iterator[tuple[Node, Node]]:
    """Each step to a node not met before, as (from, to), in order of distance from the `starts`."""
    queue = list(starts)
    met = set(queue)
    for node in queue:
        for other in neighbors(node):
            if other not in met:
                met.add(other)
                queue.append(other)
                yield node, other


def forward_fill(rows: Floats, where: Bools) -> Floats:
    """The `rows`, with each one that is marked replaced by the last unmarked one before it."""
    numbers = np.where(where, 0, np.arange(len(rows)))
    return rows[np.maximum.accumulate(numbers)]
