"""A live figure as HTML, and a page that holds one. Neither asks anything of a network."""

import hashlib
import json
from base64 import b64encode
from functools import cache
from html import escape
from string import Template
from typing import NamedTuple

from ...arrays import Raster
from ..pictures import data_uri, encoded
from ..recipes import inert
from . import FOLDER, STYLE, Packed, Packer, script

FIGURE_STYLE = STYLE + (FOLDER / "figure.css").read_text(encoding="utf-8")


class Picture(NamedTuple):
    still: Raster | None
    """It shows where JavaScript or WebGL2 does not run, and in print."""
    aspect: float
    alt: str


@cache
def _code() -> tuple[str, str]:
    """The element's name, which differs between releases, and the script that defines it."""
    code = script(FOLDER / "figure.js")
    name = f"escherly-live-{_digest(code)[:6]}"
    return name, f'{code}\ndefineFigure("{name}");\n'


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _part(tag: str, kind: str, text: str) -> str:
    """An element that is named by its content, so that a page of many figures need hold it only
    once."""
    return f'<{tag} type="{kind}" data-escherly="{_digest(text)}">{text}</{tag}>'


def _picture_html(picture: Picture) -> str:
    alt = escape(picture.alt)
    still = ""
    if picture.still is not None:
        source = data_uri("webp", encoded(picture.still, "WEBP", quality=82))
        still = f'<img class="escherly-still" alt="{alt}" src="{source}">'
    return (
        f'<div class="escherly-player" style="--aspect: {picture.aspect:.6g}">'
        f'<div class="escherly-picture" role="img" aria-label="{alt}">{still}</div>'
        '<p class="escherly-notice"></p></div>'
    )


def figure_html(
    packer: Packer,
    show: Packed,
    controls: list[Packed],
    pictures: list[Picture],
    time: float | None = None,
    playing: bool = False,
    caption_html: str = "",
) -> str:
    """It is all on one line but for its script and style, since Markdown may surround it."""
    name, code = _code()
    key = packer.json(show)
    texts = {key: b64encode(blob).decode() for key, blob in packer.blobs.items()}
    data: Packed = {"show": key, "controls": controls, "time": time, "playing": playing}
    data["blobs"] = {key: _digest(text) for key, text in texts.items()}
    shape = sum(picture.aspect for picture in pictures)
    parts = [
        '<figure class="escherly-figure tex2jax_ignore mathjax_ignore"',
        f' style="--shape: {shape:.6g}">',
        f'<{name} class="escherly-pictures">',
        *map(_picture_html, pictures),
        f'<script type="application/json">{inert(json.dumps(data))}</script></{name}>',
        f"<figcaption>{caption_html}</figcaption>" if caption_html else "",
        *(_part("script", "text/plain", text) for text in texts.values()),
        _part("style", "text/css", FIGURE_STYLE),
        _part("script", "module", code),
        "</figure>",
    ]
    return "".join(parts)


def page_html(figure: str, title: str, recipe: str) -> str:
    """A `figure` that fills the window."""
    digest = b64encode(hashlib.sha256(_code()[1].encode()).digest()).decode()
    template = Template((FOLDER / "page.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=escape(title), recipe=inert(recipe), figure=figure, digest=digest
    )
