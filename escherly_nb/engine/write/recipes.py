"""A recipe as JSON text, and what each part of one stands for."""

import json
import warnings
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any

from ..catalog import BUILT_IN, KINDS
from ..checks import find_within
from ..read.places import note_place

Recipe = dict[str, Any]
FORMAT = 2
MAX_BYTES = 16_000_000
OWN_FUNCTION = "own function"
"""The key under which a recipe names code that it cannot hold."""


def recipe_text(recipe: Recipe) -> str:
    text = json.dumps(recipe, indent=2) + "\n"
    if len(text) > MAX_BYTES:
        raise ValueError(
            f"the recipe would take {len(text):,} bytes, and the limit is {MAX_BYTES:,}. If it "
            "holds an array, each picture or key stores that again, so give a file in its place"
        )
    return text


def warn_of_omissions(recipe: Recipe, arrays_are_kept: bool = False) -> None:
    """Name each field that holds something without which the saved file will not open."""
    for name, value in recipe.items():
        parts = list(dicts_within(value))
        if any(OWN_FUNCTION in part for part in parts):
            omitted = "your own function"
        elif any(map(is_array, parts)) and not arrays_are_kept:
            omitted = "an array or a Pillow image"
        else:
            continue
        warnings.warn(
            f"{name}: {omitted} cannot go into a recipe; to open this file again, "
            f"supply it with es.load(path, {name}=...)",
            stacklevel=5,
        )


def is_input(value: Any) -> bool:
    """Whether this part of a recipe stands for a file or an array, by its digest."""
    return isinstance(value, dict) and isinstance(value.get("sha256"), str)


def is_array(value: Any) -> bool:
    """Whether this part of a recipe stands for an input that was no file."""
    return is_input(value) and value.get("path") is None


def is_piece(value: Any) -> bool:
    """Whether this part of a recipe is the recipe of another piece."""
    if not isinstance(value, dict) or not isinstance(value.get("kind"), str):
        return False
    return "format" in value or value["kind"] in BUILT_IN | KINDS


def dicts_within(value: Any) -> Iterator[dict[str, Any]]:
    """Every JSON object in a recipe or a part of one, outermost first."""
    return find_within(value, dict)


def without_folders(recipe: Recipe, folder: Path) -> Recipe:
    """A copy in which each input has only its file's name. This computer notes the rest.

    folder: where the recipe will be saved. Its inputs' paths are counted from there.
    """
    recipe = deepcopy(recipe)
    for record in dicts_within(recipe):
        if is_input(record) and not is_array(record):
            note_place(record["sha256"], record["path"], folder)
            record["path"] = PurePosixPath(record["path"]).name
    return recipe


def inert(recipe: str) -> str:
    """The recipe's JSON, with nothing in it that HTML or XML would take for markup."""
    return recipe.translate({ord(sign): f"\\u{ord(sign):04x}" for sign in "<>&"})


def sidecar(path: Path) -> Path:
    """The path of the recipe for a format that cannot hold one: beside the file, links resolved."""
    return Path(f"{path.resolve()}.json")
