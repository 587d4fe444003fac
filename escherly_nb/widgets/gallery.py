"""Looking through a survey."""

import io
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import ipywidgets as w
import traitlets as t
from anywidget import AnyWidget
from PIL import Image

from ..batches.survey import StarredSeeds, Survey
from ..compose.sheet import sheet
from ..engine.arrays import Raster
from ..engine.checks import reason
from ..engine.progress import stop_if_cancelled
from ..engine.write.pictures import png_bytes
from ..engine.write.player import script
from .base import ERROR_STYLE, WithStill, show_if, small_button, text_html, word_button
from .explore import Panel
from .history import Card
from .keeping import Picks
from .worker import Worker

PAGE = 12
THUMBNAIL = 240
COLUMNS = 6
STILL_SIZE = 1000


def gallery(survey: Survey) -> "Gallery":
    """Thumbnails, a page at a time.

    Its ``picks`` are the seeds that you have starred. Its ``panel`` shows the thumbnail that you
    last clicked, and is None until then.

    survey: the seeds to look through, from `es.survey`.
    """
    if not isinstance(survey, Survey):
        raise ValueError(f"survey: give one from es.survey, not {type(survey).__name__}")
    return Gallery(survey)


class Thumbnails(AnyWidget):
    _esm = script(Path(__file__).with_suffix(".js"))
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    _cards = t.Any(()).tag(sync=True)
    _thumbnails = t.Any(()).tag(sync=True)
    _picks = t.Any(()).tag(sync=True)
    _still_name = t.Unicode().tag(sync=True)


class Gallery(WithStill, w.VBox):  # type: ignore[misc]
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.grid = Thumbnails()
        self.panel: Panel | None = None
        self._first = 0
        self._drawer = self._worker(Worker())
        self._prepare_still(self.grid)
        self._picks = Picks(survey.piece, "gallery-picks")
        self._picks.on_change = self._show_picks
        self.back = small_button("arrow-left", "Previous page", lambda: self._turn(-1))
        self.forward = small_button("arrow-right", "Next page", lambda: self._turn(1))
        self.clear = word_button("", self._picks.clear)
        self.place = w.Label()
        self.message = w.HTML()
        self.grid.on_msg(self._heard)
        tools = w.HBox([self.back, self.forward, self.place, self.clear])
        super().__init__([self.grid, tools, self.message])
        self._turn(0)
        self._show_picks()

    @property
    def picks(self) -> list[str]:
        """The starred seeds, in the order of starring. Give them to `es.series`."""
        return StarredSeeds(dict.fromkeys(dict(card.piece)["seed"] for card in self._picks.cards))

    def wait(self) -> None:
        """Until this page's thumbnails are drawn."""
        self._drawer.wait()

    def _turn(self, pages: int) -> None:
        if pages and not 0 <= self._first + pages * PAGE < len(self.survey):
            return  # a quick click can arrive before its button is disabled
        self._first += pages * PAGE
        page = self.survey[self._first : self._first + PAGE]
        count = len(self.survey)
        self.back.disabled = not self._first
        self.forward.disabled = self._first + PAGE >= count
        last = self._first + len(page)
        self.place.value = f"{self._first + 1:,} to {last:,} of {count:,}" if count else "No seeds"
        self.grid._cards = [
            {"seed": row["seed"], "note": "\n".join(f"{k}: {v}" for k, v in row.items() if v != "")}
            for row in page.rows
        ]
        self._drawer.cancel()
        self._drawer.submit(lambda: self._draw(page))

    def _draw(self, page: Survey) -> None:
        """Each thumbnail is a seed with its PNG, or with the reason why it has none."""
        drawn: list[tuple[str, bytes | str]] = []
        for seed in page.seeds:
            stop_if_cancelled()
            try:
                still = page.piece.but(seed=seed).stand_in(THUMBNAIL)
                picture: bytes | str = "It needs OpenGL." if still is None else png_bytes(still)
            except CancelledError:
                raise
            except Exception as error:  # on this thread, nobody else would see it
                picture = reason(error)
            self.grid._thumbnails = drawn = [*drawn, (seed, picture)]
        self._renew_still()

    def _show_picks(self) -> None:
        status = self._picks.status()
        self.grid._picks = list(self.picks)
        self.clear.description = status["clear"]
        show_if(self.clear, status["clear"])
        code = text_html(f"picks = {self.picks!r}", "user-select:all") if self.picks else ""
        self.message.value = (
            code + text_html(status["note"]) + text_html(status["fault"], ERROR_STYLE)
        )
        self._renew_still()
        if self.panel:
            self.panel._refresh()

    def _heard(self, _: object, message: dict[str, Any], buffers: object) -> None:
        seed = message.get("star") or message["open"]
        piece = self.survey.piece.but(seed=seed)
        if "star" in message:
            others = [card for card in self._picks.cards if dict(card.piece)["seed"] != seed]
            self._picks.replace(
                others if seed in self.picks else [*others, Card(piece, piece.label)]
            )
        elif self.panel:
            self.panel.piece = piece
        else:
            self.panel = Panel(piece, None, piece.stages[-1], self._picks)
            self.children += (self.panel,)

    def _pictured(self) -> Survey:
        return self.survey

    def _embedded(self) -> Any:
        self.wait()
        return super()._embedded()

    def _still(self) -> Raster | None:
        drawn = {seed: png for seed, png in self.grid._thumbnails if isinstance(png, bytes)}
        if not drawn:
            return None
        cells: Any = [Image.open(io.BytesIO(png)) for png in drawn.values()]
        captions = [f"{seed} *" if seed in self.picks else seed for seed in drawn]
        return sheet(cells, COLUMNS, captions=captions).render(STILL_SIZE)
