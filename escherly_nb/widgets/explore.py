"""A panel of controls around a piece's picture."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w

from ..core.arrays import Raster
from ..core.faults import check_choice, suggest
from ..export.figures import offscreen_figure, rasterize_figure
from ..export.files import numbered
from ..gpu.context import NoOpenGLError
from ..piece import Piece
from ..piece.fields import control_of
from ..piece.handles import Point
from .controls import LABEL_WIDTH, make_control
from .dragger import Dragger
from .player import Player, with_still
from .text import ERROR_STYLE, block, code_block, trait_html

SAVE_SIZES = (1024, 2048, 4096, 8192)
GROUP_ORDER = {"Seed": -1, "Look": 1, "View": 2}
"""Other groups come between Seed and Look."""


def explore(
    piece: Piece, controls: Iterable[str] | None = None, stage: str | None = None
) -> "Panel":
    """Widgets for all of a piece's fields, or the named ones. ``.piece`` is the current value.

    piece: the piece to start from.
    controls: the names of the fields to show. By default, all.
    stage: the stage to show first. By default, the finished picture.
    """
    if not isinstance(piece, Piece):
        raise ValueError(f"piece: give a piece, such as es.ImpossibleTree(), not {piece!r}")
    fields = type(piece).model_fields
    usable = [name for name, field in fields.items() if not control_of(field).hidden]
    names = (
        usable if controls is None else [controls] if isinstance(controls, str) else list(controls)
    )
    for name in names:
        if name not in usable:
            raise ValueError(f"controls: there is none for {name!r}; {suggest(name, usable)}")
    if stage is not None:
        check_choice("stage", stage, piece.stages)
    return Panel(piece, names, stage or piece.stages[-1], whole=controls is None)


class Panel(w.HBox):  # type: ignore[misc]
    def __init__(self, piece: Piece, names: list[str], stage: str, whole: bool) -> None:
        super().__init__(layout=w.Layout(flex_flow="row wrap", grid_gap="8px 20px"))
        self._piece, self._showing = piece, True
        self.player = Player(
            piece, self._complain, self._drag if piece.has_form("dragged") else None
        )
        self.controls = {
            n: make_control(n, type(piece).model_fields[n], self._change) for n in names
        }
        self.dragger = None
        if piece.has_form("handle") and (whole or _drags(piece, names)):
            self.dragger = Dragger(lambda changes: self._try(lambda: self._piece.but(**changes())))
        self.stage = w.ToggleButtons(
            options=piece.stages, value=stage, style={"button_width": "auto"}
        )
        self.stage.observe(lambda _: self._refresh(), "value")
        self.message, self.trait_table, self.code = w.HTML(), w.HTML(), w.HTML()
        self.file_name = w.Text(layout=w.Layout(flex="1 1 0", width="auto", min_width="0"))
        sizes: list[tuple[str, int | None]] = [("for print", None)] if piece.page() else []
        sizes += [(f"{n} px", n) for n in SAVE_SIZES]
        self.save_size = w.Dropdown(
            options=sizes, index=0 if piece.page() else 1, layout=w.Layout(width="90px")
        )
        self.save_button = w.Button(
            description="Save", icon="download", layout=w.Layout(width="80px")
        )
        self.save_button.on_click(lambda _: self._save())

        stages = [self.stage] if len(piece.stages) > 1 else []
        picture = [self.player, *stages, self.message, *filter(None, [self.dragger])]
        side = [
            *([self._preset_row()] if whole and piece.presets() else []),
            *self._grouped_rows(),
            self.trait_table,
            _heading("Keep it"),
            self.code,
            w.HBox([self.file_name, self.save_size, self.save_button]),
        ]
        self.children = [
            w.VBox(picture, layout=w.Layout(flex="5 1 340px", max_width="640px")),
            w.VBox(side, layout=w.Layout(flex="4 1 330px", max_width="480px")),
        ]
        self._refresh(rough=False)
        self.player.preview.wait()

    @property
    def piece(self) -> Piece:
        return self._piece

    @piece.setter
    def piece(self, piece: Piece) -> None:
        if type(piece) is not type(self._piece):
            raise ValueError(f"piece: this panel shows a {type(self._piece).__name__}")
        self._refresh(piece)

    def _grouped_rows(self) -> list[w.Widget]:
        groups: dict[str, list[w.Widget]] = {}
        for control in self.controls.values():
            groups.setdefault(control_of(control.field).group, []).append(control.row)
        order = sorted(groups, key=lambda name: GROUP_ORDER.get(name, 0))
        return [part for name in order for part in (_heading(name), *groups[name])]

    def _preset_row(self) -> w.Widget:
        presets = self._piece.presets()
        self.preset = w.Dropdown(options=list(presets), value=None, layout=w.Layout(flex="1 1 0"))
        self.preset.observe(lambda event: self._try(lambda: self._preset(event.new)), "value")
        return w.HBox([w.Label("preset", layout=w.Layout(width=LABEL_WIDTH)), self.preset])

    def _preset(self, name: str) -> Piece:
        """Uploads are the user's own material, so they stay."""
        fields = type(self._piece).model_fields
        kept = {
            n: getattr(self._piece, n) for n, field in fields.items() if control_of(field).upload
        }
        return self._piece.preset(name, **kept)

    def _change(self, name: str, value: Callable[[], Any]) -> None:
        if not self._showing:
            self._try(lambda: self._changed(name, value()), rough=name != "seed")

    def _changed(self, name: str, value: Any) -> Piece:
        """Kept phases are let go if they no longer fit, since they have no control."""
        try:
            return self._piece.but(**{name: value})
        except ValueError:
            if getattr(self._piece, "phases", None) is None:
                raise
            return self._piece.but(**{name: value}, phases=None)

    def _drag(self, start: Point, end: Point, first: bool) -> None:
        if first:
            self._gripped = self._piece
        self._try(lambda: self._gripped.but(**self._gripped.dragged(start, end)))

    def _try(self, make: Callable[[], Piece], rough: bool = True) -> None:
        try:
            self._refresh(make(), rough)
        except (ValueError, OSError) as error:
            self._complain(error)

    def _refresh(self, piece: Piece | None = None, rough: bool = True) -> None:
        piece = piece or self._piece
        traits = piece.traits  # first, since growing may still refuse the new value
        self._piece, self._showing = piece, True
        try:
            for control in self.controls.values():
                control.show(piece, traits)
        finally:
            self._showing = False
        if self.dragger:
            self.dragger.show(piece.handle())
        self.message.value = ""
        self.trait_table.value = trait_html(traits)
        self.code.value = code_block(piece)
        self.file_name.placeholder = _file_name(piece)
        if self.stage.value == piece.stages[-1]:
            self.player.show(piece, rough=rough)
        else:
            self.player.show(piece, partial(_paint, piece, self.stage.value))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return with_still(super()._repr_mimebundle_(**options), self._piece)

    def _complain(self, error: Exception) -> None:
        self.message.value = block(str(error), ERROR_STYLE)

    def _save(self) -> None:
        wanted = Path(self.file_name.value.strip() or self.file_name.placeholder).expanduser()
        self.message.value = block("Saving…")
        try:
            stirrable = "phases" in type(self._piece).model_fields
            path = (self.player.moment() if stirrable else self._piece).save(
                next(n for n in numbered(wanted) if not n.exists()),
                self.save_size.value,
                self.player.time,
            )
            self.message.value = block(f"Saved {path.resolve()}")
        except (ValueError, OSError, NoOpenGLError) as error:
            self._complain(error)


def _drags(piece: Piece, names: list[str]) -> bool:
    """Whether the piece's handle changes any of these fields."""
    handle = piece.handle()
    return bool(handle and handle.moved(handle.box).keys() & names)


def _paint(piece: Piece, stage: str, size: int) -> Raster:
    figure = offscreen_figure((size, size))
    piece.plot(stage, figure.add_subplot())
    return rasterize_figure(figure)


def _file_name(piece: Piece) -> str:
    seed = re.sub(r"[^\w-]+", "-", str(getattr(piece, "seed", "")))[:18]
    return f"{piece.kind}-{seed}".strip("-") + ".png"


def _heading(text: str) -> w.HTML:
    return w.HTML(f"<b>{escape(text)}</b>")
