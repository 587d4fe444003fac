"""A researcher's files and tables: graphs, and a value for each node."""

import io
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.checks import brief
from ..engine.read.files import decoded_text, read_file
from .graphs import words_in
from .nodes import IS_READ, in_numerical_order, is_a, is_named_table, is_networkx

SOURCE_NAMES = "source", "from", "src"
TARGET_NAMES = "target", "to", "dst"
NODE_NAMES = "node", "name", "label", "region", "id"
VALUE_NAMES = {
    "omega": ("omega", "frequency", "freq"),
    "theta0": ("theta0", "phase"),
    "inertia": ("inertia", "mass"),
    "velocities": ("velocities", "velocity"),
    "pull": ("pull",),
}
"""For each argument that has a value for each node, the headings that its column may have."""
TURNS_IN = {"hz": 1, "hertz": 1, "rpm": 1 / 60, "deg": 1 / 360, "degrees": 1 / 360}
"""The units that a heading may name, as turns, or turns a second."""
NOT_RADIANS = "period", "periods", "cycles", "rev", "revs", "turns", "bpm"
"""A heading with one of these words is refused, since its numbers would be misread."""
FILLER = "rad", "s", "natural", "intrinsic", "initial", "starting", "moment", "of"
"""The words of a heading that do not change which argument it names."""
SECONDS_IN = {"ms": 0.001, "msec": 0.001, "milliseconds": 0.001, "s": 1, "seconds": 1}
"""The units of time that a heading may name."""
FILE_NAME = re.compile(r"\.(csv|tsv|txt|dat|mtx)$", re.IGNORECASE)
DIGITS = r"(?!0\d)[-+−.]*\d[-+.,\deE %]*"
"""What is meant as a number. One such as 007 is a name."""
THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"
"""A number such as 1,234, whose comma may mark thousands or decimals."""
HEADER_ADVICE = (
    "Over edges put a first line such as source,target,weight, and over a matrix its nodes' names."
)


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def as_graph(graph: Any, name: str = "graph") -> Any:
    """A file or a table as a networkx graph or a matrix. Anything else is left as it is."""
    if not is_path(graph):
        with _blaming(name):
            return _from_table(graph) if is_a(graph, "pandas", "DataFrame") else graph
    import networkx
    from scipy.io import mmread

    content = read_file(graph)
    suffix = Path(graph).suffix.lower()
    with _blaming(f"{name}: {graph}", networkx.NetworkXError, SyntaxError, KeyError):
        if suffix == ".mtx":
            return mmread(io.BytesIO(f"{decoded_text(content)}\n".encode()))
        if suffix == ".graphml":
            read = networkx.read_graphml(io.BytesIO(content))
            names = {node: _label(node) for node in read}
        elif suffix == ".gml":
            read = networkx.parse_gml(decoded_text(content), label=None)
            names = {node: _label(label or node) for node, label in read.nodes(data="label")}
        else:
            return _from_table(_read_table(content), is_file=True)
        if len(set(names.values())) < len(names):
            raise ValueError("two nodes have the same label; give each its own")
    read.graph[IS_READ] = True
    return networkx.relabel_nodes(read, names)


def names_a_file(term: Any) -> bool:
    """Whether a lag or a delay is a file's path. Other text names an attribute of the edges."""
    return isinstance(term, os.PathLike) or bool(isinstance(term, str) and FILE_NAME.search(term))


def as_edge_term(name: str, term: Any) -> Any:
    """A lag or a delay, with a file or a table read as a matrix."""
    matrix = term if isinstance(term, str) and not names_a_file(term) else as_graph(term, name)
    if is_networkx(matrix):
        raise ValueError(f"{name}: give a square matrix, or the name of a column of the graph's")
    return matrix


def unit_of(name: str, term: Any) -> float:
    """The radians in one unit of a "lag", or the seconds in one unit of a "delay".

    The unit is read from the name of its column, or from the top left cell of its table.
    """
    heading = term.index.name if is_named_table(term) else term
    words = words_in(heading) if isinstance(heading, str) else []
    seconds = [SECONDS_IN[word] for word in words if word in SECONDS_IN]
    radians = [2 * np.pi * TURNS_IN[word] for word in words if word in ("deg", "degrees")]
    right, wrong = (radians, seconds) if name == "lag" else (seconds, radians)
    if wrong:
        raise ValueError(
            f"{name}: the heading {heading!r} names the wrong unit. Give a time as the delay, "
            "and an angle as the lag."
        )
    return right[0] if right else 1.0


def as_values(name: str, values: Any) -> Any:
    """A file or a table as an array, or as a Series by node. Anything else is left as it is."""
    if is_a(values, "pandas", "Series") and _unit_in(values.name):
        # A Series keeps its name through arithmetic, so its owner may have converted it already.
        raise ValueError(
            f"{name}: this Series is called {brief(values.name)}. If its numbers are still in that "
            "unit, give its .to_frame(). If they are radians already, give its .rename(None)."
        )
    if not (is_path(values) or is_a(values, "pandas", "DataFrame")):
        return values
    with _blaming(f"{name}: {values}" if is_path(values) else name):
        table = _read_table(read_file(values)) if is_path(values) else values
        if table.shape[1] == 1:
            only = _in_radians(table.iloc[:, 0])
            return only.to_numpy() if is_path(values) else only
        table = table.drop(columns="", errors="ignore") if table.shape[1] > 2 else table
        table = table.set_index(_column(table, NODE_NAMES, table.columns[0])).rename(_label)
        numeric = list(table.select_dtypes("number"))
        named = [one for one in numeric if _argument_for(one) == name]
        if len(numeric) == 1 and not _argument_for(numeric[0]):
            named = numeric
        column = _column(table, VALUE_NAMES[name], named[0] if len(named) == 1 else None)
        if column is None:
            raise ValueError(
                f"its columns are {brief(list(table))}; call one of them {name!r}, "
                "and keep any unit in its heading"
            )
        values = _in_radians(table[column])
    return values.sort_index() if table.index.dtype.kind == "i" else values


def as_positions(positions: Any) -> Any:
    """The columns x and y of a file or a table, by node if it names them."""
    if not (is_path(positions) or is_a(positions, "pandas", "DataFrame")):
        return positions
    with _blaming("positions"):
        table = _read_table(read_file(positions)) if is_path(positions) else positions
    nodes = _column(table, NODE_NAMES, next(iter(table.select_dtypes(exclude="number")), None))
    if nodes is not None:
        table = table.set_index(nodes).rename(_label)
    axes = [_column(table, ("x",)), _column(table, ("y",))]
    if None in axes and table.shape[1] != 2:
        raise ValueError(f"positions: its columns are {brief(list(table))}; call two x and y")
    table = table if None in axes else table[axes]
    return table.to_numpy() if is_path(positions) and nodes is None else table


def _in_radians(column: Any) -> Any:
    """A Series of frequencies or phases, converted if its name says Hz or degrees."""
    unit = _unit_in(column.name)
    if unit is None:
        return column
    if unit not in TURNS_IN:
        raise ValueError(
            f"give the column {brief(column.name)} in plain Hz, and head it so; a frequency in Hz "
            "is 1 ÷ a period in seconds"
        )
    return column.rename(None) * (2 * np.pi * TURNS_IN[unit])


def _unit_in(heading: Any) -> str | None:
    """The unit that a heading names, unless that is radians."""
    known = *TURNS_IN, *NOT_RADIANS
    units = (word for word in words_in(heading) if word in known or word.endswith("hz"))
    return next(units, None)


def _argument_for(heading: Any) -> str | None:
    """The argument that a heading names, whatever unit it adds."""
    words = " ".join(word for word in words_in(heading) if word not in [*TURNS_IN, *FILLER])
    return next((name for name, headings in VALUE_NAMES.items() if words in headings), None)


@contextmanager
def _blaming(what: str, *kinds: Any) -> Iterator[None]:
    try:
        yield
    except (ValueError, *kinds) as error:
        raise ValueError(f"{what}: {error}") from None


def _label(name: Any) -> Any:
    """A node's name, as an integer if it is written as one."""
    is_whole = re.fullmatch(r"-?(0|[1-9]\d{0,17})([.,]0*)?", str(name))
    return int(re.split("[.,]", str(name))[0]) if is_whole else name


def _column(table: Any, names: tuple[str, ...], otherwise: Any = None) -> Any:
    """The column that has the first of these `names`, in capitals or not."""
    columns = {str(column).lower(): column for column in table}
    return next((columns[name] for name in names if name in columns), otherwise)


def _read_table(content: bytes) -> Any:
    """A DataFrame with its numbers as numbers. With no header, the columns count from 0."""
    cells = _read_cells(content)
    filled = cells != ""
    lengths = filled.to_numpy().cumsum(axis=1).argmax(axis=1) + 1
    if lengths.max() > lengths[0]:
        line = cells.index[lengths.argmax()]
        raise ValueError(f"line {line} has {lengths.max()} values, but the first has {lengths[0]}")

    has_digits = cells.apply(lambda column: column.str.fullmatch(DIGITS))
    first = cells.iloc[0]
    has_header = (
        not first.iloc[0]
        or first.str.lower().isin(SOURCE_NAMES + NODE_NAMES).any()
        or list(first) == list(map(str, range(max(len(cells) - 1, 4))))  # as pandas numbers them
        or (~has_digits.iloc[0] & (has_digits[1:].sum() > filled[1:].sum() / 2)).any()
    )
    body = slice(1 if has_header else 0, None)
    table = cells[body].copy()
    if table.empty:
        raise ValueError("there is nothing under its first line")
    for column in table.columns[has_digits[body].sum() > filled[body].sum() / 2]:
        table[column] = _as_numbers(table[column])
    return table.set_axis(list(map(_label, first)) if has_header else range(len(first)), axis=1)


def _read_cells(content: bytes) -> Any:
    """A DataFrame of text, without titles, comments and blanks. Its index is each line's number."""
    import pandas

    text = unicodedata.normalize("NFC", decoded_text(content))
    lines = ["" if line.startswith("#") else line for line in text.splitlines()]
    filled = [line for line in lines if line.strip(" \t,;")]
    if not filled:
        raise ValueError("this file is empty")
    usual = (sign for sign in "\t;," if 2 * sum(sign in line for line in filled) > len(filled))
    is_one_column = all(len(line.split()) == 1 for line in filled[1:]) and len(filled) > 1
    separator = next(usual, "\t" if is_one_column else r"\s+")  # a heading may have spaces
    cells = pandas.read_csv(
        io.StringIO("\n".join(lines)),
        sep=separator,
        names=range(max(len(re.split(separator, line)) for line in lines)),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    cells = cells.set_axis(cells.index + 1).map(str.strip)
    cells = cells[(cells != "").any(axis=1)]
    counts = (cells != "").sum(axis=1)
    is_title = ((counts == 1) & (cells[0] != "")).cummin() & (counts.median() > 1)
    return cells.loc[~is_title, (cells[~is_title] != "").any()]


def _as_numbers(texts: Any) -> Any:
    """A column of text as numbers.

    A comma marks decimals, unless every one of them could mark thousands.
    """
    import pandas

    is_clear = not texts[texts.str.contains(",")].str.fullmatch(THOUSANDS).all()
    numbers = pandas.to_numeric(
        texts.str.replace(",", "." if is_clear else ",").str.replace("−", "-"), errors="coerce"
    )
    if numbers.isna().any():
        line = numbers.isna().idxmax()
        found = brief(texts[line]) if texts[line] else "nothing"
        raise ValueError(
            f"line {line} has {found} in column {texts.name + 1}, "
            "which holds numbers; write one such as 0 or 1234.5"
        )
    return numbers


def _from_table(table: Any, is_file: bool = False) -> Any:
    """A square table is a matrix, unless it has a source and a target. Any other lists edges."""
    ends = [_column(table, SOURCE_NAMES), _column(table, TARGET_NAMES)]
    if None not in ends:
        return _from_edges(table, ends)
    has_header = list(table) != list(range(table.shape[1]))
    labelled = table.set_index(table.columns[0]).rename(_label).rename(columns=_label)
    is_numeric = table.select_dtypes(["number", "bool"]).shape == table.shape
    if is_named_table(table) and not is_file:
        return table
    if is_named_table(labelled) and has_header:
        matrix = labelled
    elif is_numeric and len(table) == table.shape[1]:
        if not is_file:
            return table.to_numpy()
        matrix = table.set_axis(table.columns)
        if len(table) <= 3 and np.diag(matrix).any() and not (table.iloc[:, :2] % 1).any(axis=None):
            raise ValueError(f"this may be a matrix, or {len(table)} edges. {HEADER_ADVICE}")
    else:
        kinds = [kind.kind for kind in table.dtypes[:2]]
        is_too_wide = not has_header and table.shape[1] > 3
        if kinds not in (["O", "O"], ["i", "i"], ["f", "f"]) or is_too_wide:
            raise ValueError(
                f"this is neither a square matrix with the same names on its rows and columns, "
                f"nor a list of edges. {HEADER_ADVICE}"
            )
        may_be_header = table.shape[1] == 2 and kinds[0] == "O" and not has_header
        if may_be_header and not np.isin(table[1:], table[:1]).any():
            raise ValueError(f"its first line may be an edge, or a header. {HEADER_ADVICE}")
        return _from_edges(table, list(table)[:2])
    nodes = in_numerical_order(list(matrix))
    return matrix.loc[nodes, nodes]


def _from_edges(table: Any, ends: list[Any]) -> Any:
    """Edges go both ways, unless a column "type" says "directed" or each is listed both ways."""
    import networkx

    if table.columns.has_duplicates:
        raise ValueError("two columns have the same name; give each its own")
    names = table[ends].map(_label)
    blank = names.index[(names.isna() | (names == "")).any(axis=1)]
    if len(blank):
        raise ValueError(f"line {blank[0]} lacks the node at one end of its edge")
    if any(kind.kind == "f" for kind in names.dtypes):
        raise ValueError(f"the ends of its edges are fractions, and not nodes. {HEADER_ADVICE}")

    pairs = set(zip(names[ends[0]], names[ends[1]], strict=True))
    is_listed_back = {(b, a) in pairs for a, b in pairs if a != b}
    types = {str(word).lower() for word in table.get(_column(table, ("type",)), ())}
    if "directed" in types and len(types) > 1:
        raise ValueError(
            "its column type says directed on only some lines. Make every line directed, and list "
            "an edge that goes both ways once in each direction."
        )
    if len(is_listed_back) > 1 and types not in ({"directed"}, {"undirected"}):
        raise ValueError(
            "some edges are listed both ways, and others only one way. Add a column called type "
            "that says directed, or undirected, on every line."
        )
    is_directed = types == {"directed"} or is_listed_back == {True}
    graph = networkx.MultiDiGraph() if is_directed else networkx.MultiGraph()
    graph.graph[IS_READ] = True
    attributes = table.drop(columns=ends).reset_index(drop=True).to_dict("index").values()
    graph.add_edges_from(zip(names[ends[0]], names[ends[1]], attributes, strict=True))
    return graph
