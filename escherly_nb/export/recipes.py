"""A recipe as JSON text."""

import json
import warnings
from pathlib import Path
from typing import Any

Recipe = dict[str, Any]
FORMAT = 1
MAX_BYTES = 16_000_000
OWN_FUNCTION = "own function"
"""The key under which a recipe names code that it cannot hold."""


def recipe_text(recipe: Recipe) -> str:
    text = json.dumps(recipe, indent=2) + "\n"
    if len(text) > MAX_BYTES:
        raise ValueError(f"the recipe would take {len(text):,} bytes; the limit is {MAX_BYTES:,}")
    for name in _own_functions(recipe):
        warnings.warn(
            f"{name}: your own function cannot go into a recipe; to open this file again, "
            f"supply it with es.load(path, {name}=...)",
            stacklevel=3,
        )
    return text


def inert(recipe: str) -> str:
    """The same JSON, with nothing in it that HTML or XML would take for markup."""
    return recipe.translate({ord(sign): f"\\u{ord(sign):04x}" for sign in "<>&"})


def sidecar(path: Path) -> Path:
    """Where the recipe goes when a format has no place for it."""
    return path.with_name(f"{path.name}.json")


def _own_functions(value: Any, name: str = "") -> list[str]:
    if isinstance(value, dict):
        if OWN_FUNCTION in value:
            return [name]
        return [found for key, item in value.items() for found in _own_functions(item, key)]
    nested = (item for item in value if isinstance(item, dict)) if isinstance(value, list) else ()
    return [found for item in nested for found in _own_functions(item, name)]
