"""Writes fields.md from the models."""

import inspect
from pathlib import Path

from pydantic import BaseModel

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.piece.help import allowed_values
from escherly_nb.plants.piece import Grown

PAGE = Path(__file__).with_suffix(".md")
OPENING = """# Fields

A **field** is an argument of a [piece](pieces.md). A default of `None` means that Escherly chooses,
usually by the seed. On the command line, `leaf_size` is `--leaf-size`.

Some fields have an effect only in combination with others. A panel greys those, and `help` says
when they apply, as in `help(es.Droste)`.
"""
COMMON = "seed", "moment", "background"
"""Fields that mean the same in most pieces, and so are described once."""

SHARED = {es.Piece: "Every piece", Grown: "Every plant"}


def values(field):
    return ", ".join(allowed_values(field, "`{}`".format))


def listed(names):
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def row(name, field):
    default = field.get_default(call_default_factory=True)
    text = repr(default) if not isinstance(default, BaseModel) else f"{type(default).__name__}()"
    cells = [f"`{name}`", f"`{text}`" if len(text) < 34 else "An example", values(field)]
    cells.append(field.description)
    return "| " + " | ".join(" ".join(c.replace("``", "`").split()) for c in cells) + " |"


def common_row(name):
    return row(name, Grown.model_fields[name])


def table(rows):
    return "\n".join(["| Field | Default | Values | Meaning |", "|---|---|---|---|", *rows])


def section(model, title):
    shared = {
        row(*item)
        for base in SHARED
        if base in model.__mro__[1:]
        for item in base.model_fields.items()
    }
    lines = {name: row(name, field) for name, field in model.model_fields.items()}
    own = {name: line for name, line in lines.items() if line not in shared}
    common = [name for name in COMMON if own.get(name) == common_row(name)]
    parts = [table(line for name, line in own.items() if name not in common)]
    if common:
        parts.append(f"Also {listed(common)}, [as above](#most-pieces).")
    if model not in SHARED:
        parts.insert(0, inspect.getdoc(model).split("\n\n")[0].replace("``", "`"))
        if presets := ", ".join(f"`{name}`" for name in model.presets()):
            parts.append(f"Presets: {presets}.")
    return "\n\n".join([f"## {title}", *parts]) + "\n"


def text():
    pieces = {piece_class(kind): f"{piece_class(kind).__name__} (`{kind}`)" for kind in BUILT_IN}
    sections = [section(*item) for item in (SHARED | pieces).items()]
    sections.insert(1, f"## Most pieces\n\n{table(map(common_row, COMMON))}\n")
    return "\n".join([OPENING, *sections])


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
