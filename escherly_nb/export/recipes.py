"""A recipe as JSON text, and finding that text again in a saved file."""

import json
from pathlib import Path
from typing import Any

from .png import SIGNATURE, png_recipe

Recipe = dict[str, Any]
FORMAT = 1
MAX_BYTES = 16_000_000


def recipe_text(recipe: Recipe) -> str:
    text = json.dumps(recipe, indent=2) + "\n"
    if len(text) > MAX_BYTES:
        raise ValueError(f"the recipe would take {len(text):,} bytes; the limit is {MAX_BYTES:,}")
    return text


def read_recipe(path: Path) -> Recipe:
    with path.open("rb") as file:
        start = file.read(MAX_BYTES + 1)
    text = png_recipe(path) if start.startswith(SIGNATURE) else start
    if len(text) > MAX_BYTES:
        raise ValueError(f"this is too large to be a recipe; the limit is {MAX_BYTES:,} bytes")
    try:
        recipe = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"this is neither a PNG nor valid JSON ({error})") from None
    except (UnicodeDecodeError, RecursionError):
        raise ValueError("this holds no recipe; give a PNG or JSON file from save()") from None
    if not isinstance(recipe, dict):
        raise ValueError('a recipe is a JSON object, such as {"kind": "impossible-tree"}')
    return recipe
