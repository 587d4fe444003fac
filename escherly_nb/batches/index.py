"""The page on which to look through a series, and its thumbnails."""

import io
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

import numpy as np
from PIL import Image

from ..engine.read.images import decoding
from ..engine.write.files import write_file
from ..engine.write.pictures import data_uri, encoded
from .folder import (
    Token,
    file_of,
    picture_of,
)
from .survey import stem

INDEX = "index.html"
THUMBNAIL_SIZE = 320
THUMBNAILS = ".thumbnails"
"""The folder, inside a series' own, that keeps a small picture of each edition."""


def thumbnail(picture: bytes) -> bytes:
    """A small WebP of a picture file's first frame."""
    with decoding():
        image = Image.open(io.BytesIO(picture)).convert("RGBA")
    image.thumbnail((THUMBNAIL_SIZE, THUMBNAIL_SIZE))
    return encoded(np.asarray(image), "WEBP", quality=75)


def thumbnail_path(folder: Path, seed: str) -> Path:
    return folder / THUMBNAILS / f"{stem(seed)}.webp"


def _picture_uri(folder: Path, seed: str, token: Token) -> str:
    """The edition's thumbnail. If there is none, it is made from the edition's picture."""
    small = thumbnail_path(folder, seed)
    picture = folder / picture_of(token)
    if not small.is_file() and picture.suffix == ".svg":
        return data_uri("svg+xml", picture.read_bytes())
    with suppress(ValueError, OSError):  # a damaged picture must not cost the whole page
        if not small.is_file():
            write_file(small, thumbnail(picture.read_bytes()))
        return data_uri("webp", small.read_bytes())
    return ""


def write_index(folder: Path, title: str, tokens: Mapping[str, Token], picks: list[str]) -> None:
    """Write the index page. Any `picks` keep their order. Of seeds, numbers come before texts.

    Pictures are embedded, since JupyterLab serves no other file to a page.
    """
    seeds = sorted(tokens, key=lambda seed: (len(seed) if seed.isdecimal() else 10**9, seed))
    order = [seed for seed in picks or seeds if seed in tokens]
    figures = (_figure(tokens[seed], _picture_uri(folder, seed, tokens[seed])) for seed in order)
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    page = template.substitute(
        title=escape(title),
        count=f"{len(tokens):,} edition{'' if len(tokens) == 1 else 's'}",
        figures="\n".join(figures),
    )
    write_file(folder / INDEX, page.encode(errors="replace"))


def _figure(token: Token, picture: str) -> str:
    """One edition on the index page, as HTML. `picture` is the address of its thumbnail."""
    file = quote(file_of(token))
    name = escape(str(token.get("name", token["properties"]["seed"])))
    shown = f'<a href="{file}"><img src="{picture}" alt="{name}"></a>'
    if file.endswith(".mp4"):
        shown = f'<video poster="{picture}" src="{file}" controls loop preload="none"></video>'
    traits = token["attributes"] if isinstance(token.get("attributes"), list) else []
    rows = "".join(
        f"<dt>{escape(str(trait.get('trait_type', '')).replace('_', ' '))}"
        f"<dd>{escape(str(trait.get('value', '')))}"
        for trait in traits
        if isinstance(trait, dict)
    )
    return f"<figure>{shown}<details><summary>{name}</summary><dl>{rows}</dl></details></figure>"
