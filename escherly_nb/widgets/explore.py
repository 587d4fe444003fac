"""A studio around a piece's picture: controls, history, variations and saving.

Python owns the state: a history of pieces, and any typed text that was refused. The browser sends
actions, and gets back the whole form as plain data from ``form.py``, which ``rows.js`` draws. No
value is bound in both directions, so controls cannot echo or disagree. Messages are worked out from
that state each time, and never set and cleared. ``keeping.py`` holds what outlives a kernel.
"""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

import ipywidgets as w
import numpy as np
from PIL import Image, ImageOps

from ..batches.survey import short_text
from ..engine.arrays import Raster
from ..engine.checks import brief, check_choice, names_in, reason
from ..engine.gl.context import NoOpenGLError
from ..engine.gl.runner import render_scene
from ..engine.piece import Piece
from ..engine.piece.expression import expression
from ..engine.piece.fields import Point, control_of
from ..engine.piece.saving import stage_figure
from ..engine.piece.stops import STAGE
from ..engine.plotting import rasterize_figure
from ..engine.read.sizes import resolve_size
from ..engine.write.files import PathLike
from ..publish.embed import Embedded, offered
from .base import WithStill
from .form import (
    Form,
    Row,
    edited,
    field_at,
    form_rows,
    seed_beside,
    traits_of,
    tried,
    visible_fields,
)
from .history import Card, History, Variations, changes, dropped, listing
from .keeping import LastState, Picks
from .player import Player
from .saver import Saver, Shot

MOMENT_FIELDS = "moment", "phases"
STIRRED_NOTICE = "This still holds your stir. Press Play to see how the other controls act on it."


class Draft(NamedTuple):
    """Text that was typed in a row, and is not in the piece."""

    text: str
    is_offered: bool
    """Whether it was to be applied, and not merely being typed."""


def explore(
    piece: Piece, controls: Iterable[str] | None = None, stage: str | None = None
) -> "Panel":
    """A panel for all of a piece's fields, or the named ones. ``.piece`` is the current value.

    piece: the piece to start from.
    controls: the names of the fields to show. By default, all.
    stage: the stage to show first. By default, the finished picture.
    """
    if not isinstance(piece, Piece):
        raise ValueError(f"piece: give a piece, such as es.ImpossibleTree(), not {brief(piece)}")
    names = None if controls is None else names_in(controls)
    for name in names or ():
        check_choice("controls", name, visible_fields(piece))
    if stage is not None:
        check_choice("stage", stage, piece.stages)
    return Panel(piece, names, stage or piece.stages[-1])


class Panel(WithStill, w.HBox):  # type: ignore[misc]
    """Every change goes into the history, and all that shows is made again from that."""

    def __init__(
        self, piece: Piece, names: list[str] | None, stage: str, picks: Picks | None = None
    ) -> None:
        """It may share its `picks` with a gallery."""
        traits_of(piece)  # growing may refuse it, and no widget should be left behind then
        super().__init__(layout=w.Layout(display="grid"), _dom_classes=["escherly-panel"])
        self._names = names
        self._presets = list(piece.presets()) if names is None else []
        self._history = History(Card(piece, "the start"))
        self._chosen_stage = stage
        self._lock = RLock()
        self._drafts: dict[str, Draft] = {}
        """By path: what was typed and is not in the piece."""
        self._set_aside: dict[str, dict[str, Draft]] = {}
        """The drafts that a preset displaced, by the key of the card that undo brings back."""
        self._opened: set[str] = set()
        self._picks = picks or Picks(piece)
        self._inherited = list(self._picks.cards)
        """The picks from an earlier panel. The first `star` on one of them leaves it starred."""
        if not picks:
            self._picks.on_change = self._refresh
        self._last = self._worker(LastState(piece, "panel"))
        earlier = self._last.piece()
        self._earlier = [Card(earlier, "where you left off")] if earlier else []
        self._drag_start = (piece, "")
        self._loose_box: dict[str, Any] = {}
        """A box that was dragged where the piece refuses it: its card's key, its edges, and why."""
        self._shows_boxes = False

        self.player = Player(piece, self._drag if piece.has_form("dragged") else None)
        self.player._rested = self._keep_moment
        self._prepare_still(self.player)
        self._form = form = Form(self._actions(), self._picture)
        self.children = [self.player, form]
        shown = visible_fields(piece) if names is None else names
        self._variations = Variations(piece, shown, partial(setattr, form, "vary"))
        self._saver = Saver(self._shot, partial(setattr, form, "saving"))
        self._workers += self._saver.worker, self._variations.worker
        self._show(rough=False)
        self.player.preview.wait()

    @property
    def piece(self) -> Piece:
        """What shows. Assigning it is a step of the history."""
        return self._history.now.piece

    @piece.setter
    def piece(self, piece: Piece) -> None:
        self._check_kind("piece", piece)
        self._step(piece, pause=True)

    @property
    def history(self) -> list[Piece]:
        """Every piece that it has shown, oldest first. Undoing drops none."""
        return [card.piece for card in self._history.states]

    @property
    def picks(self) -> list[Piece]:
        """The starred pieces, which are kept in a file. A list can be assigned."""
        return [card.piece for card in self._picks.cards]

    @picks.setter
    def picks(self, pieces: Iterable[Piece]) -> None:
        pieces = list(pieces)
        for piece in pieces:
            self._check_kind("picks", piece)
        self._picks.replace(Card(piece, piece.label) for piece in pieces)

    @property
    def expression(self) -> str:
        """Python text that equals `piece`, where only ``es`` is imported."""
        return expression(self.piece)

    def undo(self) -> None:
        """Go back one step, if there is one."""
        self._go(self._history.before)

    def redo(self) -> None:
        """Take again the step that was undone, if there is one."""
        self._go(self._history.after)

    def star(self) -> None:
        """Add what shows to `picks`, or take it out again.

        A pick from an earlier panel stays at the first call, so running a cell again loses none.
        """
        card = self._history.now
        if card in self._inherited and card in self._picks.cards:
            self._inherited.remove(card)
        else:
            self._picks.toggle(card)

    def save_picks(self, path: PathLike = "picks.json") -> Path:
        """Write `picks` to `path`, or to a numbered name if a file of other picks is there."""
        return self._picks.export(path)

    def open_picks(self, path: PathLike = "picks.json") -> None:
        """Add to `picks` those in the file at `path`."""
        self._picks.add_from(path)

    def _check_kind(self, name: str, piece: Any) -> None:
        if type(piece) is not type(self.piece):
            raise ValueError(f"{name}: this panel shows a {type(self.piece).__name__}")

    # Changes

    def _actions(self) -> dict[str, Callable[..., object]]:
        """What form.js may ask for."""
        return {
            "undo": self.undo,
            "redo": self.redo,
            "star": lambda: self._picks.toggle(self._history.now),
            "go": self._go_to_card,
            "edit": self._edit,
            "draft": self._draft,
            "reset": self._reset,
            "seed": self._seed,
            "preset": self._preset,
            "stage": self._show_stage,
            "fold": self._fold,
            "box": self._move_box,
            "still": lambda: self._step(self._without_moment(), pause=True),
            "vary": lambda amount, locked: self._variations.draw(self.piece, amount, locked),
            "clear": self._picks.clear,
            "format": lambda **choice: self._saver.choose(**choice),
            "save": lambda: self._saver.start(),
            "cancel": lambda: self._saver.cancel(),
        }

    def _record(self, piece: Piece, gesture: str | None, note: str = "", asked: Any = None) -> None:
        """Add a piece to the history.

        Given the fields that were `asked` to change, note any that were dropped.
        """
        before = self._history.start_of(gesture).piece
        lost = "" if asked is None else dropped(before, piece, asked)
        self._history.add(Card(piece, note or changes(before, piece), lost), gesture)

    def _step(
        self,
        piece: Piece,
        gesture: str | None = None,
        note: str = "",
        pause: bool = False,
        asked: Iterable[str] | None = None,
    ) -> None:
        traits_of(piece)  # first, since growing may still refuse it
        with self._lock:
            self._record(piece, gesture, note, asked)
            self._show(rough=True, pause=pause)

    def _go(self, place: int | None) -> None:
        with self._lock:
            if place is not None:
                self._history.go(place)
                self._drafts |= self._set_aside.pop(self._history.now.key, {})
                self._show(rough=False, pause=True)

    def _go_to_card(self, key: str) -> None:
        keys = [card.key for card in self._history.states]
        card = self._card(key)
        if key in keys:
            self._go(keys.index(key))
        elif card:
            self._step(card.piece, pause=True)

    def _edit(self, path: str, value: Any, gesture: str | None = None) -> None:
        """Set the field at `path`. Refused text stays in its row until a later change allows it."""
        with self._lock:
            self._drafts.pop(path, None)
            piece, refusal = tried(self.piece, path, value)
            if refusal:
                self._drafts[path] = Draft(value if isinstance(value, str) else repr(value), True)
                self._refresh()
                return
            asked = [path.partition(".")[0]]
            for other, draft in list(self._drafts.items()):
                with_draft, refusal = tried(piece, other, draft.text)
                if draft.is_offered and not refusal:
                    piece = with_draft
                    asked.append(other)
                    del self._drafts[other]
            self._step(piece, gesture, asked=asked)

    def _draft(self, path: str, text: str | None) -> None:
        """Keep `text` that is still being typed, or with None let it go."""
        self._drafts.pop(path, None)
        if text is not None:
            self._drafts[path] = Draft(text, False)
        self._refresh()

    def _reset(self, path: str) -> None:
        default = field_at(self.piece, path)[1].get_default(call_default_factory=True)
        self._drafts.pop(path, None)
        self._step(edited(self.piece, path, default), asked=[path])

    def _seed(self, path: str, by: int) -> None:
        seed = field_at(self.piece, path)[0].seed
        self._edit(path, seed_beside(str(seed), by) if by else str(secrets.randbelow(1_000_000)))

    def _preset(self, name: str) -> None:
        """Uploads are the user's own material, so they stay, with the frame dragged on them."""
        piece = self.piece
        fields = type(self.piece).model_fields
        kept = {
            name: value
            for name, value in piece
            if control_of(fields[name]).upload and value is not None
        }
        handle = piece.handle() if kept else None
        if handle:
            framing = handle.moved(handle.box).keys() - piece.presets().get(name, {}).keys()
            kept |= {field: getattr(piece, field) for field in framing}
        preset = piece.preset(name, **kept)
        self._set_aside[self._history.now.key] = self._drafts
        self._drafts = {}
        asked = piece.presets()[name].keys() - {"palette"}
        self._step(preset, note=f"preset {name}", asked=asked)

    def _drag(self, start: Point, end: Point, first: bool) -> None:
        if first:
            self._drag_start = self.piece, secrets.token_hex()
        piece, gesture = self._drag_start
        try:
            self._step(piece._edited(piece.dragged(start, end)), gesture)
        except ValueError as error:
            self._form.message = reason(error)

    def _move_box(self, box: list[float], gesture: str, which: int = 0) -> None:
        edges = tuple(round(edge, 4) for edge in box)
        for handle in self.piece._handles()[which : which + 1]:
            try:
                self._step(self.piece._edited(handle.moved(edges)), gesture)
                self._loose_box = {}
            except ValueError as error:  # the next drag may mend it, so it stays where it is
                self._loose_box = {"key": self._history.now.key, "box": edges, "fault": str(error)}
            self._refresh()

    def _keep_moment(self) -> None:
        """Record the moment at which the player was paused or stirred, as a step of the history.

        The player already shows that moment, so it is not given the new piece.
        """
        player = self.player
        with self._lock:
            fields = dict(self.piece)
            if "moment" in fields and (player._stirred or player.time != fields["moment"]):
                if player._stirred or dict(player.piece).get("phases") is not None:
                    piece = player.moment()
                else:
                    piece = player.piece.but(moment=player.time)
                self._record(piece, None if player._stirred else "timeline")
            self._refresh()

    def _without_moment(self) -> Piece:
        return self.piece.but(**{name: None for name, _ in self.piece if name in MOMENT_FIELDS})

    def _show_stage(self, stage: str) -> None:
        check_choice("stage", stage, self.piece.stages)
        self._chosen_stage = stage
        self._show(rough=False)

    def _fold(self, path: str, open: bool) -> None:
        self._opened = self._opened | {path} if open else self._opened - {path}
        self._refresh()

    # What shows

    @property
    def _stage(self) -> str | None:
        """The stage that shows in place of the finished picture, if one does."""
        return self._chosen_stage if self._chosen_stage in self.piece.stages[:-1] else None

    def _shot(self) -> Shot:
        return Shot(self._history.now, self._stage, self._time, tuple(self._drafts))

    @property
    def _time(self) -> float | None:
        """The time to save at: the player's, or None for a still of a piece that has a `moment`."""
        format = self._saver.format
        is_moving_webp = format == ".webp" and self.piece.timeline().always_moves
        is_film = is_moving_webp or format in (".mp4", ".gif", ".html")
        return self.player.time if is_film or "moment" not in dict(self.piece) else None

    def _show(self, rough: bool, pause: bool = False) -> None:
        piece = self.piece
        self._form.message = ""
        if "moment" in dict(piece) and (pause or not self.player.playing):
            self.player._start_over(dict(piece)["moment"])
        self._refresh()
        self.player.show(
            piece, partial(_render_stage, piece, self._stage) if self._stage else None, rough
        )

    def _refresh(self) -> None:
        piece = self.piece
        history = self._history
        with self._lock, self._form.hold_sync():
            note = history.now.note
            try:
                code = self.expression
            except (ValueError, OSError) as error:  # as in a folder that cannot be written to
                code = f"# {error}"
            self._form.adjust = {
                **form_rows(piece, self._names, self._opened),
                "drafts": self._drafts_now(),
                "opened": sorted(self._opened),
                "presets": self._presets,
                "preset": note.removeprefix("preset ") if note.startswith("preset ") else None,
                "handle": self._boxes(),
                "traits": [(name, short_text(value)) for name, value in traits_of(piece).items()],
            }
            self._form.trail = {
                "cards": listing(history.states),
                "place": history.place,
                "undo": history.before is not None,
                "redo": history.after is not None,
                "stages": piece.stages,
                "stage": self._stage or piece.stages[-1],
                "moment": dict(piece).get("moment"),
                "picked": history.now in self._picks.cards,
                "notice": self._picks.fault or self._notice(),
                "earlier": listing(card for card in self._earlier if card not in history.states),
            }
            self._form.keep = self._picks.status() | {
                "code": code,
                "cards": listing(self._picks.cards),
            }
            self._saver.refresh()
            self._variations.follow(history.now)
        self._last.keep(piece)
        self._renew_still()

    def _boxes(self) -> Row | None:
        """The boxes to drag, if there are any.

        With only some controls, they show from the time that a box first moves one of those fields.
        """
        handles = self.piece._handles()
        moved = (handle.moved(handle.box).keys() for handle in handles)
        self._shows_boxes |= self._names is None or any(keys & self._names for keys in moved)
        if not handles or not self._shows_boxes:
            return None
        names = "box", "around", "round", "rotation", "free"
        boxes = [{name: getattr(handle, name) for name in names} for handle in handles]
        key = self._history.now.key
        if self._loose_box.get("key") == key and len(boxes) == 1:
            boxes[0] |= self._loose_box
        return {"boxes": boxes, "key": f"handle {key}"}

    def _card(self, key: str) -> Card | None:
        cards = *self._history.states, *self._picks.cards, *self._variations.cards, *self._earlier
        return next((card for card in cards if card.key == key), None)

    def _drafts_now(self) -> Row:
        """Each draft's text, and why the present piece refuses it."""
        return {
            path: {"text": text, "error": tried(self.piece, path, text)[1] if is_offered else ""}
            for path, (text, is_offered) in self._drafts.items()
        }

    def _notice(self) -> str:
        card = self._history.now
        if card.dropped:
            return f"This step dropped {card.dropped}. Undo brings it back."
        return "" if dict(card.piece).get("phases") is None else STIRRED_NOTICE

    def _picture(self, key: str, size: int) -> Raster | None:
        """A card's thumbnail; or for the key "handle …", the picture that its boxes lie on."""
        card = self._card(key.removeprefix("handle "))
        if not card:
            return None
        handles = [] if key == card.key else card.piece._handles()
        if not handles:
            return _thumbnail(card.piece, size)
        pixels = handles[0].picture()
        stride = max(1, max(pixels.shape) // (3 * size))
        return np.asarray(
            ImageOps.contain(Image.fromarray(pixels[::stride, ::stride]), (size, size))
        )

    def _pictured(self) -> Piece:
        return self.piece

    def _embedded(self) -> Embedded:
        """A live figure with the named controls, or else with the main ones and the stage."""
        if self._names is not None:
            return offered(self.piece, self._names)
        names = self.piece.main_controls or visible_fields(self.piece)
        stage = [STAGE] if len(self.piece.stages) > 1 else []
        return offered(self.piece, [*names, *stage])

    def _still(self) -> Raster | None:
        stage = self._stage
        return (
            _render_stage(self.piece, stage, self.piece.inline_size) if stage else super()._still()
        )


def _thumbnail(piece: Piece, size: int) -> Raster | None:
    """A small picture. It uses a scene's rough draws, since the full ones can take seconds."""
    pixels = resolve_size(size, piece.aspect)
    with suppress(NoOpenGLError):
        if piece.has_form("scene") and not piece.has_form("raster"):
            scene = piece._scene_at_moment(pixels)
            passes = [replace(step, draws=step.rough or step.draws) for step in scene.passes]
            return render_scene(replace(scene, passes=passes), pixels)
    return piece.stand_in(size)


def _render_stage(piece: Piece, stage: str, size: int) -> Raster:
    return rasterize_figure(stage_figure(piece, stage, size))
