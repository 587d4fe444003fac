"""Flags for a piece's fields, and for how it is saved."""

import json
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any, cast

from pydantic import TypeAdapter

from ..engine.catalog import BUILT_IN, piece_class
from ..engine.checks import suggest
from ..engine.forms.page import Plotter
from ..engine.piece import Piece
from ..engine.piece.fields import choices_of, control_of, typed_value, types_of
from ..engine.read.sizes import Size
from ..engine.write.recipes import is_piece
from ..loading import load, saved_class

PLOTTER_FLAGS = {"plotter": "page", "margin": "margin", "pens": "pens", "pen_width": "pen_width"}
ALONE = {"plotter": "A4", "paths": True}
"""What these flags for saving mean if they are given no value."""
NEGATIVE_NUMBER = re.compile(r"-\.?\d")
"""The start of a value such as -1,0 or -1/z. Before Python 3.14, argparse takes it for a flag."""
ONLY_PIECES = "piece", "tree"
"""These fields take no picture, so any saved file stands for its piece."""
SEVERAL_PIECES = "inputs", "layers", "cells"
"""These fields take a list or a dict that may hold pieces."""


def parse(
    parser: ArgumentParser, arguments: list[str], saves: bool
) -> tuple[Piece, dict[str, Any]]:
    """The piece with its fields set, and all other options by name."""
    parser.add_argument(
        "kind or file", metavar="piece", help=f"A saved file, or one of: {', '.join(BUILT_IN)}"
    )
    parser._negative_number_matcher = NEGATIVE_NUMBER
    # The piece decides which flags exist, so it has to be found before the rest is parsed.
    named = first_positional(arguments)
    definition = _class_named(named) if named else Piece
    fields = definition.model_fields
    if saves:
        _add_saving_flags(parser, fields)
    _add_field_flags(parser, definition)
    options = vars(parser.parse_args(arguments))
    preset = definition.presets().get(options.pop("preset", ""), {})
    changes = {**preset, **{name: options.pop(name) for name in fields if name in options}}
    piece = _starting_piece(options.pop("kind or file"), changes).but(**changes)
    pens = {name: options.pop(flag) for flag, name in PLOTTER_FLAGS.items() if flag in options}
    if pens:
        options["plotter"] = Plotter(**pens)
    return piece, options


def _add_saving_flags(parser: ArgumentParser, taken: dict[str, Any]) -> None:
    group = parser.add_argument_group("saving")
    flags: list[tuple[str, Any, str]] = [
        ("size", _size, "The size in pixels, as 2048 or 1920x1080; or a length, as 85mm or A4."),
        ("dpi", float, "Dots per inch, for a size that is a length."),
        ("time", float, "The moment to show, in seconds. By default, the finished still."),
        ("seconds", float, "The length of a film, in seconds."),
        ("fps", float, "A film's frame rate, in frames a second."),
        (
            "controls",
            _controls,
            "A page's sliders, as coupling,lag; or JSON that lists their stops.",
        ),
        (
            "paths",
            _yes_or_no,
            "Whether the saved recipe names its input files' folders: yes, or by default no.",
        ),
        ("plotter", str, "Make the SVG for a pen plotter, on this page. By default, A4."),
        ("margin", str, "The plotter page's margin, such as 15mm."),
        ("pens", str, "The number of plotter pens, or their colours, as navy,gold."),
        ("pen-width", str, "The width of the plotter's pen, such as 0.3mm."),
    ]
    for name, kind, summary in flags:
        if name not in taken:
            alone: Any = {"nargs": "?", "const": ALONE[name]} if name in ALONE else {}
            group.add_argument(f"--{name}", type=kind, default=SUPPRESS, help=summary, **alone)


def first_positional(arguments: list[str]) -> str | None:
    """The first argument that follows no flag. So a flag with no value goes after the piece."""
    for before, word in zip(["", *arguments], arguments, strict=False):
        if not word.startswith("-") and (not before.startswith("-") or "=" in before):
            return word
    return None


def _class_named(name: str) -> type[Piece]:
    if name in BUILT_IN:
        return cast(type[Piece], piece_class(name))
    if not Path(name).suffix and not Path(name).exists():
        advice = suggest(name, BUILT_IN)
        raise ValueError(f"{name!r} is neither a file nor a kind of piece; {advice}")
    return saved_class(name)


def _starting_piece(name: str, changes: dict[str, Any]) -> Piece:
    if name in BUILT_IN:
        return _class_named(name)()
    try:
        return load(name)
    except (ValueError, FileNotFoundError):  # a flag may supply the input that it lacks
        return load(name, **changes)


def _add_field_flags(parser: ArgumentParser, definition: type[Piece]) -> None:
    """Values stay text: the piece validates them, so errors read the same as in Python."""
    group = parser.add_argument_group("the piece's fields ('auto' leaves one to the seed)")
    presets = definition.presets()
    if presets:
        group.add_argument(
            "--preset", choices=list(presets), help="A named set of fields to start from."
        )
    for name, field in definition.model_fields.items():

        def value(text: str, name: str = name, field: Any = field) -> Any:
            if text == "auto" and field.default is None:
                return None
            takes_pieces = Any in types_of(field) and control_of(field).accept.startswith("image/")
            is_recipe = takes_pieces and text.lower().endswith(".json")
            try:
                if is_recipe or name in ONLY_PIECES:
                    return load(text)
                typed = typed_value(name, field, text)
                return _with_pieces(typed) if name in SEVERAL_PIECES else typed
            except ValueError as error:  # whose message argparse would drop
                raise ArgumentTypeError(str(error).removeprefix(f"{name}: ")) from None

        flag = f"--{name.replace('_', '-')}"
        summary = field.description or ""
        choices = choices_of(field)
        if choices:
            summary += f" One of: {', '.join(map(str, choices))}."
        alone: Any = {"nargs": "?", "const": True} if field.annotation is bool else {}
        group.add_argument(
            flag, type=value, default=SUPPRESS, help=summary.replace("%", "%%"), **alone
        )


def _with_pieces(value: Any) -> Any:
    """The same lists and dicts, with a piece for each recipe, and for each ``.json`` file."""
    if is_piece(value):
        return piece_class(value.pop("kind"))(**value)
    if isinstance(value, dict):
        return {key: _with_pieces(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_pieces, value))
    return load(value) if str(value).lower().endswith(".json") else value


def _controls(text: str) -> Any:
    """Fields' names, or a JSON object that gives each one's stops."""
    if text.lstrip().startswith("{"):
        return json.loads(text)
    return text.replace("-", "_").replace(",", " ").split()


def _yes_or_no(text: str) -> bool:
    return TypeAdapter(bool).validate_python(text)


_yes_or_no.__name__ = "yes or no"  # argparse says "invalid yes or no value"
_controls.__name__ = "JSON"


def _size(text: str) -> int | Size | str:
    pixels = re.fullmatch(r"\s*(-?\d+)\s*(?:[x×]\s*(\d+))?\s*(?:px)?", text.lower())
    if not pixels:
        return text
    return (int(pixels[1]), int(pixels[2])) if pixels[2] else int(pixels[1])
