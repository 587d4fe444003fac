"""Editors: draw an impossible figure on its lattice, or reshape a tile by dragging its outline."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

import ipywidgets as w
import numpy as np
import traitlets as t
from anywidget import AnyWidget

from ..engine.checks import brief
from ..engine.geometry.functions import as_pairs
from ..engine.geometry.outlines import bounds_around
from ..engine.piece import Piece
from ..engine.piece.expression import expression
from ..engine.plotting import ORANGE
from ..engine.write.player import script
from ..impossible.diagrams import AXIS_COLORS
from ..impossible.lattice import Beam, path_of, to_screen, toggled
from ..impossible.path import PathError, beams_of, parse_path
from ..impossible.piece import ImpossibleFigure
from ..tilings.diagrams import paired_sides
from ..tilings.outlines import is_simple
from ..tilings.piece import Tiling
from ..tilings.symmetries import ROTATING, in_words
from .base import ERROR_STYLE, WithStill, show_if, small_button, text_html, word_button
from .history import History
from .keeping import LastState
from .player import Player

# What the editors share: a canvas beside a player, and a history to travel through.

Step = TypeVar("Step")


class Canvas(AnyWidget):
    _drawing = t.Dict().tag(sync=True)


class Editing(WithStill, w.HBox, Generic[Step]):  # type: ignore[misc]
    """The base of both editors. A `Step` is one state in its history."""

    def __init__(
        self, piece: Piece, first: Step, canvas: Canvas, invitation: str, *tools: w.Widget
    ) -> None:
        super().__init__(layout=w.Layout(flex_flow="row wrap", grid_gap="8px 20px"))
        self._history = History(first)
        self.canvas = canvas
        self._last = self._worker(LastState(piece, "editor"))
        self._earlier = self._recalled()
        self.resume = word_button("Back to where you left off", lambda: self._keep(self._earlier))
        self.player = Player(piece)
        self._prepare_still(self.player)
        canvas.on_msg(self._heard)
        self._undo = small_button("undo", "Undo", self.undo)
        self._redo = small_button("repeat", "Redo", self.redo)
        self.message = w.HTML()
        self.code = w.HTML()
        buttons = w.HBox(
            [self._undo, self._redo, *tools, self.resume], layout={"flex_flow": "wrap"}
        )
        left = [w.HTML(invitation), canvas, buttons, self.message]
        self.children = [
            w.VBox(column, layout=w.Layout(flex="1 1 300px", max_width="520px"))
            for column in (left, [self.player, self.code])
        ]
        self._go(0)
        self.player.preview.wait()

    def _heard(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if "travel" not in message:
            self._dragged(message)
        elif message["travel"] < 0:
            self.undo()
        else:
            self.redo()

    def undo(self) -> None:
        """Take back the last change, if there is one."""
        self._go(self._history.before)

    def redo(self) -> None:
        """Make again the change that was taken back, if there is one."""
        self._go(self._history.after)

    def _go(self, place: int | None) -> None:
        if place is not None:
            self._history.go(place)
            self._show()

    def _keep(self, step: Any, gesture: str | None = None) -> None:
        self._history.add(step, gesture)
        self._show()

    def _show(self) -> None:
        self.message.value = ""
        self._undo.disabled = self._history.before is None
        self._redo.disabled = self._history.after is None
        show_if(self.resume, self._earlier and self._earlier not in self._history.states)
        self._refresh()

    def _show_piece(self, piece: Piece) -> None:
        self.code.value = text_html(expression(piece), "user-select:all")
        self.player.show(piece)
        self._renew_still()

    def _recalled(self) -> Step | None:
        """The state that an earlier editor of the same piece was left in."""
        raise NotImplementedError

    def _dragged(self, message: dict[str, Any]) -> None:
        raise NotImplementedError

    def _refresh(self) -> None:
        raise NotImplementedError


# Reshaping a tile by dragging its outline.

TILE_INVITATION = "Drag the outline. The side of the same colour follows."
NO_DISC = (
    "This tile cannot go in the disc, since its sides fit by {}. For the disc, start from a tiling "
    "whose symmetry is IH7, IH21 or IH28."
)
SHARES = np.linspace(1, 0, 10, endpoint=False)
"""The shares of a pull that are tried in turn, until the outline does not cross itself."""


class TileCanvas(Canvas):
    _esm = script(Path(__file__).with_name("tile_editor.js"))


class TileEditor(Editing[Tiling]):
    def __init__(self, tiling: Tiling) -> None:
        left, bottom, right, top = bounds_around(as_pairs(tiling.tile.points), 0.3)
        self._box = (left, -top, right - left, top - bottom)
        super().__init__(tiling, tiling, TileCanvas(), TILE_INVITATION)

    @property
    def piece(self) -> Tiling:
        """The tiling with the tile as it is now."""
        return self._history.now

    def _recalled(self) -> Any:
        return self._last.piece()

    def _dragged(self, message: dict[str, Any]) -> None:
        try:
            self._drag(message["point"], complex(*message["pull"]), message["gesture"])
        except ValueError as error:
            self.message.value = text_html(str(error), ERROR_STYLE)
        finally:
            self.canvas.send({})  # The browser waits for this before it sends the next move.

    def _drag(self, point: int, pull: complex, gesture: str) -> None:
        """Pull a `point` of the outline. All the moves of one `gesture` make one step to undo."""
        before = self._history.start_of(gesture).pinned()
        place = round(point / len(before.tile.points), 6)
        for share in SHARES:
            x, y = as_pairs(np.array(share * pull)).round(3).tolist()
            if is_simple(before.tile.pulled(place, complex(x, y)).animals):
                self._keep(before.but(pulls=(*before.pulls, (place, x, y))), gesture)
                break
        if share < 1:
            self.message.value = text_html(
                "Any further, and the outline would cross itself.", ERROR_STYLE
            )

    def _refresh(self) -> None:
        tile = self.piece.tile
        self._last.keep(self.piece)
        if tile.symmetry not in ROTATING:
            self.message.value = text_html(NO_DISC.format(in_words(tile.symmetry)))
        self.canvas._drawing = {
            "box": self._box,
            "outline": as_pairs(tile.points).round(4).tolist(),
            "neighbors": tile.motions[:, :2].transpose(0, 2, 1).reshape(-1, 6).tolist(),
            "sides": [
                {"points": points.round(4).tolist(), "color": color}
                for points, color, _ in paired_sides(tile)
            ],
        }
        self._show_piece(self.piece)

    def _pictured(self) -> Tiling:
        return self.piece


# Drawing an impossible figure on its lattice.

LEAST_SIDE = 15.0
"""The least side of the lattice that shows, in steps."""
MARGIN = 2
"""The steps that show round a figure."""
FIGURE_INVITATION = "Drag from dot to dot to lay a beam, and along a beam to rub it out."


def edit(figure: ImpossibleFigure | Tiling | None = None) -> "Editor | TileEditor":
    """An editor, whose ``.piece`` is what has been made in it.

    figure: an impossible figure to draw on its lattice, or a tiling to reshape. By default, an
        empty lattice.
    """
    if isinstance(figure, ImpossibleFigure | None):
        return Editor(figure)
    if not isinstance(figure, Tiling):
        raise ValueError(f"figure: give an ImpossibleFigure or a Tiling, not {brief(figure)}")
    return TileEditor(figure)


class LatticeCanvas(Canvas):
    _esm = script(Path(__file__).with_suffix(".js"))


class Editor(Editing[tuple[Beam, ...]]):
    def __init__(self, figure: ImpossibleFigure | None) -> None:
        self._look = self._shown = figure or ImpossibleFigure()
        self._box = -LEAST_SIDE / 2, -LEAST_SIDE / 2, LEAST_SIDE
        self.weave = w.ToggleButtons(
            options=[("join", ""), ("over", "^"), ("under", "_")],
            tooltips=[
                f"A new beam {does} those in its way"
                for does in ("joins", "passes over", "passes under")
            ],
            style={"button_width": "auto"},
        )
        self.clear = small_button("trash", "Clear", lambda: self._keep(()))
        beams = beams_of(figure.path) if figure else ()
        super().__init__(
            self._look, beams, LatticeCanvas(), FIGURE_INVITATION, self.clear, self.weave
        )

    @property
    def beams(self) -> Sequence[Beam]:
        return self._history.now

    @property
    def piece(self) -> ImpossibleFigure:
        """What is on the lattice now, or a ValueError that says why that is no figure yet."""
        return self._look.but(path=path_of(self.beams))

    def _recalled(self) -> Any:
        with suppress(TypeError, ValueError):
            return tuple(Beam(tuple(start), *rest) for start, *rest in self._last.data())
        return None

    def _dragged(self, message: dict[str, Any]) -> None:
        a, b = message["start"]
        beam = Beam((a, b), message["axis"], message["steps"], self.weave.value)
        self._keep(toggled(self.beams, beam))

    def _refresh(self) -> None:
        self.clear.disabled = not self.beams
        if self._history.place and self.beams:
            self._last.keep_data(self.beams)
        self.player.layout.visibility = self.code.layout.visibility = (
            "visible" if self.beams else "hidden"
        )
        loops: list[Any] = []
        faults: list[Any] = []
        try:
            piece = self.piece
        except ValueError:
            if self.beams:
                self.player.preview.show(_no_figure)
                self.code.value = ""
                faults, advice = _fault(self.beams)
                self.message.value = text_html(f"Not yet a figure: {advice}", ERROR_STYLE)
        else:
            cells = piece.figure.cells + self.beams[0].start
            loops = [cells[[*loop, loop[0]]].tolist() for loop in piece.figure.impossible_loops]
            if loops:
                count = "1 impossible loop" if len(loops) == 1 else f"{len(loops)} impossible loops"
                self.message.value = text_html(f"{count}, marked in yellow.")
            self._shown = piece
            self._show_piece(piece)
        marks = _marks("fault", faults, "#e5393566", 1.1)
        self.canvas._drawing = {
            "box": self._framed(),
            "layers": [*self._layers(loops), marks],
            "colors": AXIS_COLORS,
        }

    def _layers(self, loops: list[Any]) -> list[dict[str, Any]]:
        """A beam that passes under goes first. One that passes over is rimmed, to show it."""
        layers = [_marks("impossible", loops, f"{ORANGE}55", 1)]
        under = [beam for beam in reversed(self.beams) if beam.weave == "_"]
        order = under + [beam for beam in self.beams if beam.weave != "_"]
        for number, beam in enumerate(order):
            below = order[:number] if beam.weave == "^" else under[:number]
            crossed = {cell for other in below for cell in other.cells[1:-1]}
            rims = [[cell, cell] for cell in beam.cells[1:-1] if cell in crossed]
            if rims:
                layers.append(_marks("rim", rims, "var(--jp-layout-color0, #fff)", 0.9))
            line = [beam.cells[0], beam.cells[-1]]
            layers.append(_marks("beam", [line], AXIS_COLORS[beam.axis], 0.36))
        return layers

    def _framed(self) -> tuple[float, float, float]:
        """The square that shows, as left, top and side. It moves when a beam nears its edge."""
        if not self.beams:
            return self._box
        cells = [cell for beam in self.beams for cell in beam.cells]
        points = to_screen(cells) * (1, -1)
        low = points.min(axis=0)
        high = points.max(axis=0)
        *corner, side = self._box
        margins = low - corner, np.add(corner, side) - high
        if np.min(margins) < 1:
            side = max(side, float((high - low).max()) + 2 * MARGIN)
            left, top = ((low + high - side) / 2).tolist()
            self._box = left, top, side
        return self._box

    def _pictured(self) -> ImpossibleFigure | str:
        return self._shown if self.beams else "An empty lattice to draw on"


def _fault(beams: Sequence[Beam]) -> tuple[list[Any], str]:
    """The lines on the lattice where these beams cannot be drawn, and what to change there."""
    try:
        parse_path(path_of(beams))
    except PathError as error:
        lines = [(np.array(line) + beams[0].start).tolist() for line in error.lines]
        return lines, error.advice
    return [], ""


def _no_figure(size: int) -> NoReturn:
    raise ValueError("What is on the lattice is not yet a figure.")


def _marks(name: str, lines: list[Any], color: str, width: float) -> dict[str, Any]:
    """One layer of lines on the lattice, as editor.js draws it."""
    return {"name": name, "lines": lines, "color": color, "width": width}
