"""A piece as Python text to paste, and as a recipe with all of its arrays beside it."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import PydanticSerializationError

from ..catalog import BUILT_IN
from ..color.palette import Palette
from ..read.files import Input, array_file
from ..values import Value, all_parts
from ..write.files import replacing, write_file
from ..write.recipes import (
    FORMAT,
    OWN_FUNCTION,
    Recipe,
    dicts_within,
    is_array,
    is_input,
    recipe_text,
    warn_of_omissions,
    without_folders,
)
from .value import PieceValue

FOLDER = Path("recipes")
MAX_INLINE = 1000
"""The most characters of numbers that are written out. More go into a file in FOLDER."""
PUBLIC_NAMES = {
    "Block": "es.creature.Block",
    "Style": "es.Style",
    "Pose": "es.Pose",
    "Layer": "es.Layer",
}


class _NoLiteralError(Exception):
    """The value has no Python text of its own."""


def expression(piece: PieceValue) -> str:
    """Text that equals `piece` where only ``es`` is imported. It may write a file to name."""
    if piece._kind_fault():
        call = type(piece).__name__
    elif piece.kind in BUILT_IN:
        call = f"es.{type(piece).__name__}"
    else:
        call = f"es.piece_class({piece.kind!r})"
    fields = {str(name): _field(piece, str(name), value) for name, value in piece.__repr_args__()}
    arguments = [f"{name}={code}" for name, code in fields.items() if code]
    large = [name for name, code in fields.items() if not code]
    if large:
        call = "es.load"
        arguments = [repr(_write_large_fields(piece, large).as_posix()), *arguments]
    return f"{call}({', '.join(arguments)})"


def _field(piece: PieceValue, name: str, value: Any) -> str | None:
    """A field's value as text, or None if it must go by a file."""
    if isinstance(value, Input) and np.size(value.content) > MAX_INLINE // 4:
        return None
    with suppress(_NoLiteralError):
        code = _literal(value)
        return None if isinstance(value, Mapping | tuple) and len(code) > MAX_INLINE else code
    try:
        recorded = piece.model_dump(mode="json", context=Path(), include={name})[name]
    except PydanticSerializationError:  # a value of the user's own, which only they can write
        return repr(value)
    if any(OWN_FUNCTION in part for part in dicts_within(recorded)):
        return repr(value)
    by_file = any(map(is_input, dicts_within(recorded))) or len(repr(recorded)) > MAX_INLINE
    return None if by_file else repr(recorded)


def _literal(value: Any) -> str:
    if isinstance(value, PieceValue):
        return expression(value)
    if isinstance(value, Value) and type(value).__name__ in PUBLIC_NAMES:
        fields = type(value).model_fields
        changed = (n for n, v in value if v != fields[n].get_default(call_default_factory=True))
        arguments = ", ".join(f"{name}={_literal(getattr(value, name))}" for name in changed)
        return f"{PUBLIC_NAMES[type(value).__name__]}({arguments})"
    if isinstance(value, Palette):
        return f"es.{value!r}"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple | list):
        items = ", ".join(map(_literal, value))
        return f"({items})" if isinstance(value, tuple) and len(value) > 1 else f"[{items}]"
    if type(value) in (str, int, float, bool, type(None)) or (
        isinstance(value, Input) and value.path
    ):
        return repr(value)
    raise _NoLiteralError


def _write_large_fields(piece: PieceValue, names: list[str]) -> Path:
    """Write a recipe of just these fields. It is named by their digest, and so is written once."""
    digest = hashlib.sha256(piece.model_dump_json(include=set(names)).encode()).hexdigest()
    path = FOLDER / f"{piece.kind}-{digest[:10]}.json"
    if not path.exists():
        fields = piece.model_dump(mode="json", context=FOLDER, include=set(names))
        write_with_arrays(path, {"format": FORMAT, "kind": piece.kind, **fields}, piece)
    return path


def write_with_arrays(path: Path, recipe: Recipe, piece: PieceValue) -> None:
    """Write a `recipe` of `piece`, and beside it each array that it names only by a digest."""
    warn_of_omissions(recipe, arrays_are_kept=True)
    text = recipe_text(without_folders(recipe, path.resolve().parent))
    named = {record["sha256"] for record in dicts_within(recipe) if is_array(record)}
    for part, _ in all_parts(piece):
        if isinstance(part, Input) and part.sha256 in named:
            kept = array_file(path.parent, part.sha256)
            if not kept.exists():
                with replacing(kept) as file:
                    np.savez(file, **part.parts())
    write_file(path, text.encode())
