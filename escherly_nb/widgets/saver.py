"""A panel's Save button: it writes what shows, tells how far it has come, and can be stopped."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engine.checks import reason
from ..engine.piece.saving import FORMATS, STAGE_RECIPE_KEYS, save_stage, suffixes
from ..engine.progress import WATCHER
from ..engine.write.files import numbered
from ..engine.write.films import FILM_WRITERS
from ..engine.write.pictures import STILL_WRITERS
from .history import Card
from .worker import Worker

STILL_SIZES = (1024, 2048, 4096, 8192)
FILM_SIZES = (480, 720, 1080, 2160)
PAPER_SIZES = [f"{side}mm" for side in (55, 85, 89, 120, 160, 170, 183, 210, 297, 420)]
"""The longer side of an SVG or a PDF: journals' columns, and then sheets of paper."""


@dataclass(frozen=True)
class Shot:
    """What a panel shows."""

    card: Card
    stage: str | None
    time: float | None
    unapplied: tuple[str, ...]
    """The fields whose typed text is not in the piece."""


class Saver:
    def __init__(self, shot: Callable[[], Shot], show: Callable[[dict[str, Any]], None]) -> None:
        self._shot = shot
        self._show = show
        self.name = ""
        self.format = ".png"
        self.size: int | str | None = None
        self.worker = Worker(self._failed)
        self._status: dict[str, Any] = {"note": "", "failed": False, "progress": None}
        self._last: tuple[object, Path] | None = None
        self._about: Card | None = None

    def choose(self, name: str, format: str, size: int | str | None) -> None:
        """A suffix in the name and the menu of formats follow each other."""
        typed = Path(name.strip())
        if typed.suffix.lower() in FORMATS:
            if format == self.format:
                format = typed.suffix.lower()
            else:
                name = str(typed.with_suffix(format))
        self.name = name
        self.format = format
        self.size = size
        self.refresh()

    def _options(self, shot: Shot) -> dict[str, Any]:
        piece = shot.card.piece
        formats = [f".{name}" for name in STAGE_RECIPE_KEYS] if shot.stage else suffixes(piece)
        format = self.format if self.format in formats else formats[0]
        sizes: list[Any] = []
        if format in STILL_WRITERS:
            sizes = [None, *STILL_SIZES] if piece.page() and not shot.stage else [*STILL_SIZES]
        elif format in FILM_WRITERS:
            sizes = [*FILM_SIZES]
        elif format in (".svg", ".pdf") and (shot.stage or not piece.page()):
            sizes = [None, *PAPER_SIZES]
        usual = FORMATS[format].usual_size if sizes and None not in sizes else None
        words = [piece.kind, str(getattr(piece, "seed", ""))[:18], shot.stage or ""]
        return {
            "formats": [name for name in formats if name != ".jpeg" or name == format],
            "format": format,
            "sizes": sizes,
            "size": self.size if self.size in sizes else usual,
            "name": self.name,
            "stem": re.sub(r"[^\w]+", "-", " ".join(words)).strip("-"),
        }

    def refresh(self, **status: Any) -> None:
        shot = self._shot()
        if not status and self._status["progress"] is None and shot.card is not self._about:
            status = {"note": "", "failed": False}  # that was about another picture
        self._about = shot.card
        self._status |= status
        self._shown = self._options(shot)
        self._show(self._shown | self._status)

    def start(self) -> None:
        if self._status["progress"] is not None:
            return
        shot = self._shot()
        options = self._options(shot)
        wanted = Path(options["name"].strip() or options["stem"]).expanduser()
        if wanted.suffix.lower() not in FORMATS:
            wanted = wanted.with_name(wanted.name + options["format"])
        job = shot, wanted, options["size"]
        if self._last and self._last[0] == job and self._last[1].exists():
            self.refresh(note=_saved("Already saved as", self._last[1], shot), failed=False)
            return
        self.refresh(note="Saving…", failed=False, progress=0)
        self.worker.submit(lambda: self._write(*job))

    def cancel(self) -> None:
        if self._status["progress"] is not None:
            self.refresh(note="Cancelling…")
            self.worker.cancel()
            self.worker.submit(self._cancelled)

    def _cancelled(self) -> None:
        if self._status["progress"] is not None:  # or else the file was finished first
            self.refresh(note="Cancelled. No file was written.", progress=None)

    def _failed(self, error: Exception) -> None:
        self.refresh(note=reason(error), failed=True, progress=None)

    def _write(self, shot: Shot, wanted: Path, size: int | str | None) -> None:
        watcher = WATCHER.get()
        if watcher:
            watcher.report = self._progressed
        piece = shot.card.piece
        path = next(n for n in numbered(wanted) if not n.exists())
        if shot.stage:
            save_stage(piece, shot.stage, path, size or 900)
        else:
            piece.save(path, size, shot.time)
        self._last = (shot, wanted, size), path
        self.refresh(note=_saved("Saved", path, shot), progress=None)

    def _progressed(self, share: float) -> None:
        if round(share, 2) != self._status["progress"]:
            self._status["progress"] = round(share, 2)
            self._show(self._shown | self._status)


def _saved(verb: str, path: Path, shot: Shot) -> str:
    note = f"{verb} {path}."
    if shot.unapplied:
        note += f" It lacks what you typed as {', '.join(shot.unapplied)}, which is not applied."
    return note
