"""The page on which to look through a series."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

IMAGES = ".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg"


def index_page(title: str, tokens: Sequence[Mapping[str, Any]]) -> str:
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    count = f"{len(tokens):,} edition{'s' * (len(tokens) != 1)}"
    return template.substitute(
        title=escape(title), count=count, figures="\n".join(map(_figure, tokens))
    )


def _figure(token: Mapping[str, Any]) -> str:
    file, name = escape(token["properties"]["file"]), escape(token["name"])
    shown = f'<img src="{file}" alt="{name}" loading="lazy">' if file.endswith(IMAGES) else file
    shown = f'<a href="{file}">{shown}</a>'
    if file.endswith(".mp4"):
        shown = f'<video src="{file}" controls loop preload="none"></video>'
    rows = "".join(
        f"<dt>{escape(trait['trait_type'].replace('_', ' '))}<dd>{escape(str(trait['value']))}"
        for trait in token["attributes"]
    )
    return f"<figure>{shown}<details><summary>{name}</summary><dl>{rows}</dl></details></figure>"
