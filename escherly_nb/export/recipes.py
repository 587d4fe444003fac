"""A recipe as JSON text."""

import json
from typing import Any

Recipe = dict[str, Any]
FORMAT = 1
MAX_BYTES = 16_000_000


def recipe_text(recipe: Recipe) -> str:
    text = json.dumps(recipe, indent=2) + "\n"
    if len(text) > MAX_BYTES:
        raise ValueError(f"the recipe would take {len(text):,} bytes; the limit is {MAX_BYTES:,}")
    return text
