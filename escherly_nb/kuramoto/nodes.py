"""Matches the nodes of a graph, a dict or a pandas object to oscillators' indices."""

import sys
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from numbers import Number
from typing import Any

from ..engine.checks import (
    brief,
)

Nodes = Sequence[Any] | None
"""Each oscillator's name, in order. It is None where they have only their indices."""
IS_READ = "read by Escherly"
"""The mark on a networkx graph that was made from a file or a table."""


def is_a(value: Any, library: str, kind: str) -> bool:
    """Whether `value` is of a library's class, without importing that library."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def labels(values: Any) -> list[Any]:
    """The keys of a dict, or the index of a Series or a DataFrame. Nothing else has any."""
    if is_a(values, "pandas", "Series") or is_a(values, "pandas", "DataFrame"):
        return list(values.index)
    return list(values) if isinstance(values, Mapping) else []


def is_named_table(graph: Any) -> bool:
    """Whether it is a DataFrame with the same names on its rows as on its columns."""
    return is_a(graph, "pandas", "DataFrame") and set(graph.index) == set(graph.columns)


def node_names(graph: Any, *arguments: Any) -> Nodes:
    """The graph's nodes, and then any that only the `arguments` name. A bare matrix has none."""
    if not (graph is None or is_networkx(graph) or is_named_table(graph)):
        return None
    names = [] if graph is None else list(graph)
    for values in arguments:
        names += labels(values)
    names = list(dict.fromkeys(names))
    is_read = is_networkx(graph) and graph.graph.get(IS_READ)
    if is_read or set(names) == set(range(len(names))):
        names = in_numerical_order(names)
    return names or None


def in_numerical_order(names: list[Any]) -> list[Any]:
    """Sorted if all are numbers, and otherwise as they came."""
    return sorted(names) if all(isinstance(name, Number) for name in names) else names


def is_networkx(graph: Any) -> bool:
    return is_a(graph, "networkx", "Graph")


MOST_COMPARED = 10_000
"""An error looks through so many labels for one that is spelt like a missing name."""


def by_node(name: str, values: Any, nodes: Nodes = None) -> Any:
    """Labelled values as a list in the oscillators' order. Anything else is left as it is."""
    keys = labels(values)
    if not keys:
        return values
    rows = values.values() if isinstance(values, Mapping) else values.to_numpy()
    found = dict(zip(keys, rows, strict=True))
    if len(found) < len(keys):
        raise ValueError(f"{name}: its index names a node twice; give one value for each node")
    nodes = nodes or range(len(keys))
    missing = [node for node in nodes if node not in found]
    if missing:
        spellings = [str(key) for key in keys[:MOST_COMPARED]]
        alike = get_close_matches(str(missing[0]), spellings, n=1)
        raise ValueError(
            f"{name}: there is no value for the node {brief(missing[0])}, only for others such as "
            f"{brief(alike or keys)}. The graph may have misspelt it. Make the names agree, or "
            "give a plain array in the nodes' order."
        )
    return [found[node] for node in nodes]
