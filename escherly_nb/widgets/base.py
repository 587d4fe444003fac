"""What our widgets share: closing, the still that outlives the kernel, and small parts."""

import secrets
from collections.abc import Callable
from html import escape
from pathlib import Path
from time import sleep
from typing import Any, TypeVar

import ipywidgets as w
import traitlets as t
from anywidget import AnyWidget

from ..engine.arrays import Raster
from ..engine.piece import Piece
from ..engine.progress import stop_if_cancelled
from ..engine.write.pictures import data_uri, encoded, png_bytes
from ..engine.write.player import script
from ..publish.embed import embed, is_publishing
from .worker import Worker, in_colab

# Closing a widget with all its parts, and leaving a still that outlives the kernel.

REST_SECONDS = 1.0
"""The still is drawn again once the picture has been left alone for this long."""
HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(+ * .escherly-last-still)"
    ":is(:not(:has(.escherly-alive)), :has(.jupyter-widgets-disconnected))"
    " { display: none }</style>"
)
"""JupyterLab would show "model not found", or controls that do nothing, above the still."""
ADVICE = "To bring this picture to life, run the notebook from its top down to this cell."

W = TypeVar("W", bound=Worker)
Bundle = tuple[dict[str, Any], dict[str, Any]]


class Closing(w.Widget):  # type: ignore[misc]
    """A widget that takes its parts and its workers with it when it is closed."""

    _workers: tuple[Worker, ...] = ()

    def _worker(self, worker: W) -> W:
        """Note that this `worker` must be closed with the widget, and give it back."""
        self._workers += (worker,)
        return worker

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        if self.comm:  # which means that it is still open
            for part in [*getattr(self, "children", ()), self.layout]:
                close_whole(part)
        super().close()


def close_whole(widget: w.Widget) -> None:
    """Close a widget, and every widget that its traits hold, however deeply."""
    if widget.comm and not isinstance(widget, Closing):
        parts = list(widget._trait_values.values())
        widget.close()  # first, since pythreejs's widgets refer to each other
        for part in parts:
            if isinstance(part, dict | list | tuple):
                parts += part.values() if isinstance(part, dict) else part
            elif isinstance(part, w.Widget):
                close_whole(part)
    widget.close()


class WithStill(Closing):
    """A widget that is displayed with a still picture as a second output.

    While the kernel lives, the widget hides the still. Afterwards, the still is what remains.
    """

    def _prepare_still(self, part: AnyWidget) -> None:
        """`part` is the piece of this widget whose JavaScript hides the still, by still.js."""
        self._outputs: list[Any] = []
        self._painter = self._worker(Worker())
        self._custom = part
        part._still_name = self._still_name = f"escherly-still-{secrets.token_hex(6)}"

    def _pictured(self) -> Any:
        """The piece that the still shows. For anything else, only its repr is used."""
        raise NotImplementedError

    def _still(self) -> Raster | None:
        pictured = self._pictured()
        return pictured.stand_in(pictured.inline_size) if isinstance(pictured, Piece) else None

    def _embedded(self) -> Any:
        """What stands for it in a published page."""
        from IPython.display import Image

        pictured = self._pictured()
        if isinstance(pictured, Piece):
            return embed(pictured)
        still = self._still()
        return None if still is None else Image(png_bytes(still))

    def _live_bundle(self) -> Bundle:
        """Colab loads a custom widget only with the metadata that anywidget gives it."""
        _, metadata = AnyWidget._repr_mimebundle_(self._custom) or ({}, {})
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        data = {"application/vnd.jupyter.widget-view+json": view}
        return data | {"text/plain": repr(self._pictured())}, metadata

    def _still_bundle(self) -> dict[str, Any]:
        try:
            pixels = self._still()
        except ValueError:  # the widget says why
            pixels = None
        data = {}
        image = ""
        if pixels is not None:
            source = data_uri("webp", encoded(pixels, "WEBP", quality=85))
            data["image/png"] = png_bytes(pixels)
            image = f'<img src="{source}" alt="">'
        line = f"<p><i>{ADVICE}</i></p>"
        html = f'<div class="escherly-last-still {self._still_name}">{image}{line}</div>'
        return data | {"text/html": HIDE_DEAD_WIDGET + html}

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        data, metadata = self._live_bundle()
        return data | {k: v for k, v in self._still_bundle().items() if k == "image/png"}, metadata

    def _ipython_display_(self, **_: Any) -> None:
        """JupyterLab never falls back from a widget that is gone to a picture in its output."""
        from IPython.display import display

        if is_publishing():
            display(self._embedded())
            return
        data, metadata = self._live_bundle()
        still = self._still_bundle()
        display(data, metadata=metadata, raw=True)
        self._outputs.append(display(still, raw=True, display_id=True))

    def _renew_still(self) -> None:
        """Draw the still again, unless this is called once more within `REST_SECONDS`."""

        def renew() -> None:
            for _ in range(10):
                sleep(REST_SECONDS / 10)
                stop_if_cancelled()
            still = self._still_bundle()
            for output in self._outputs:
                output.update(still, raw=True)

        if self._outputs and not in_colab():  # where the controls would wait for it
            self._painter.cancel()
            self._painter.submit(renew)


class StillHider(AnyWidget):
    """The part that hides the still, for a widget that has no JavaScript of ours."""

    _esm = script(Path(__file__).with_name("view3d.js"))
    _still_name = t.Unicode().tag(sync=True)


# Plain parts of the editor and the gallery: buttons, and text that stays text.

ERROR_STYLE = "color:var(--jp-error-color1, #c62828)"


def small_button(icon: str, tooltip: str, action: Callable[[], object]) -> w.Button:
    button = w.Button(icon=icon, tooltip=tooltip, layout=w.Layout(width="34px", flex="none"))
    button.on_click(lambda _: action())
    return button


def word_button(words: str, action: Callable[[], object]) -> w.Button:
    button = w.Button(description=words, layout=w.Layout(width="auto", flex="none"))
    button.on_click(lambda _: action())
    return button


def show_if(widget: w.Widget, shown: object) -> None:
    widget.layout.display = None if shown else "none"


def text_html(text: str, style: str = "") -> str:
    # MathJax leaves <pre> alone, so a $ in the text stays a $.
    wrap = "white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere"
    return f'<pre style="{wrap};line-height:1.4;margin:2px 0;{style}">{escape(text)}</pre>'
