"""A figure that stays live with no kernel and no network."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.arrays import Raster
from ..engine.checks import check_choice, finite_number
from ..engine.forms.flipbook import turntable
from ..engine.forms.mesh import Mesh
from ..engine.gl.context import NoOpenGLError
from ..engine.gl.runner import render_scene
from ..engine.piece import Piece
from ..engine.piece.live import Show
from ..engine.piece.stops import Controls
from ..engine.read.sizes import resolve_size
from ..engine.write.files import PathLike, write_file
from ..engine.write.pictures import png_bytes
from ..engine.write.player import Packer
from ..engine.write.player.pages import Picture, figure_html

SIZE = 900
STILL_SIZE = 720
GAP = 16
"""The pixels between stills that stand side by side."""
MOST_PICTURES = 4
PUBLISHING = "ESCHERLY_PUBLISHING"
"""This variable is set in a kernel whose notebook is being published."""
PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<main style="max-width: 50em; margin: 1em auto; padding: 0 1em; font-family: sans-serif">
{figure}
</main>
"""


def is_publishing() -> bool:
    return PUBLISHING in os.environ


@dataclass(frozen=True, repr=False)
class Embedded:
    """A live figure. It shows as a cell's output, and its `html` can be pasted into any page."""

    html: str
    _pictures: list[Picture]
    _left_out: list[str] = field(default_factory=list)
    """The names of the controls that could not be live."""

    def __repr__(self) -> str:
        return f"A live figure: {self._pictures[0].alt}"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        stills = [one.still for one in self._pictures if one.still is not None]
        data: dict[str, Any] = {"text/html": self.html}
        if stills and not is_publishing():
            data["image/png"] = png_bytes(_side_by_side(stills))
        alt = self._pictures[0].alt
        return data, {"image/png": {"alt": alt}, "escherly_left_out": self._left_out}

    def save(self, path: PathLike) -> Path:
        """Write a web page that holds the figure and its caption, at `path`. It has no recipe."""
        path = Path(path).expanduser()
        check_choice("suffix", path.suffix.lower(), [".html"])
        page = PAGE.format(title=escape(self._pictures[0].alt), figure=self.html)
        write_file(path, page.encode(errors="replace"))
        return path


def _side_by_side(stills: list[Raster]) -> Raster:
    tallest = max(map(len, stills))
    padded = [np.pad(one, ((0, tallest - len(one)), (GAP, 0), (0, 0))) for one in stills]
    return np.hstack(padded)[:, GAP:]


def embed(
    piece: Piece | Mesh | Sequence[Piece],
    controls: Controls | None = None,
    caption: str = "",
    alt: str | None = None,
    time: float | None = None,
    playing: bool = False,
    size: int = SIZE,
) -> Embedded:
    """A figure that is live with no kernel and no network. Its ``.html`` is a snippet for a blog.

    piece: a piece, a list of up to four to show side by side, or a mesh to turn.
    controls: the names of fields, or "stage". In a dict, each has a list of stops, a dict of
        stops by label, or a range as (least, most). A name may end with a colon and a title.
    caption: text to go under it. It may have formulas, in LaTeX between dollar signs.
    alt: words for a reader who cannot see it. By default, the caption or the piece's name.
    time: where to start, in seconds. None is the finished still.
    playing: whether it starts by itself.
    size: the pixels along its longer side for which its textures are made.
    """
    time = None if time is None else finite_number("time", time)
    words = alt or caption
    if isinstance(piece, Mesh):
        if controls:
            raise ValueError("controls: a mesh has no fields; give the piece instead")
        return _mesh_figure(piece, str(caption), str(words or "A solid to turn"))
    pieces: list[Any] = list(piece) if isinstance(piece, list | tuple) else [piece]
    if not 1 <= len(pieces) <= MOST_PICTURES or not all(isinstance(one, Piece) for one in pieces):
        raise ValueError(f"piece: give a piece, a list of up to {MOST_PICTURES}, or a mesh")
    return _figure(Show(pieces, size, controls), str(words), time, bool(playing), str(caption))


def offered(piece: Piece, names: Iterable[str]) -> Embedded:
    """A figure with those of the named controls that can be live.

    A seed becomes a menu of a few.
    """
    controls: dict[str, Any] = dict.fromkeys(names)
    seed = dict(piece).get("seed")
    if "seed" in controls and seed is not None:
        controls["seed"] = list(dict.fromkeys([seed, *"12345"]))
    return _figure(Show([piece], SIZE, controls, is_offer=True), "", None, False, "")


def _figure(show: Show, alt: str, time: float | None, playing: bool, caption: str) -> Embedded:
    packer = Packer()
    pictures = []
    for piece, (width, height) in zip(show.pieces, show.sizes, strict=True):
        still = piece.stand_in(resolve_size(STILL_SIZE, width / height))
        pictures.append(Picture(still, width / height, alt or piece.label))
    html = figure_html(packer, *show.packed(packer), pictures, time, playing, _as_html(caption))
    return Embedded(html, pictures, show.left_out)


def _mesh_figure(mesh: Mesh, caption: str, alt: str) -> Embedded:
    scene = turntable(mesh)
    packer = Packer()
    show = {"scenes": {"0": packer.scene(scene, 1, 0)}, "groups": [], "stages": []}
    try:
        pictures = [Picture(render_scene(scene, (STILL_SIZE, STILL_SIZE)), 1, alt)]
    except NoOpenGLError:
        pictures = [Picture(None, 1, alt)]
    html = figure_html(packer, show, [], pictures, caption_html=_as_html(caption))
    return Embedded(html, pictures)


def _as_html(caption: str) -> str:
    if "$" not in caption:
        return escape(caption)
    from .formulas import caption_html  # which is slow to import

    return caption_html(caption)
