"""A piece's picture in a notebook: live on the viewer's own graphics card, where it has a scene."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import traitlets as t
from anywidget import AnyWidget

from ..core.arrays import Floats, Raster
from ..core.numbers import finite_number
from ..export.player import STYLE, script
from ..export.player.pack import Packer
from ..export.stills import png_bytes
from ..inputs.size import resolve_size
from ..piece import Piece
from ..piece.handles import Point
from ..piece.live import pack
from .preview import Preview, State

SIZE = 900
"""Of a still, and the size for which a scene's textures are made."""
SLOW = 0.25
"""Seconds. After a scene that took longer to make, the next is first made small."""

Dragged = Callable[[Point, Point, bool], None]
"""Hears where a drag began, where it is now, and whether it is a new one."""


def play(piece: Piece, time: float | None = 0, playing: bool = True, size: int = 640) -> "Player":
    """Play a piece live, on the viewer's own graphics card.

    piece: one that has a scene, a drawing or a mesh.
    time: where to start, in seconds. None is the finished still.
    playing: whether it starts at once.
    size: the view's greatest width on the page, in pixels.
    """
    if not isinstance(piece, Piece) or not piece._plays():
        raise ValueError(f"piece: {type(piece).__name__} has no scene to play; try es.explore")
    player = Player(piece, time=time, playing=playing)
    player._makes_scenes = True
    player.layout.max_width = f"{resolve_size(size, 1)[0]}px"
    player.piece = piece
    return player


class Player(AnyWidget):
    _esm, _css = script(Path(__file__).with_suffix(".js")), STYLE

    time = t.Float(None, allow_none=True).tag(sync=True)
    """Seconds, or None at the finished still. While it plays, this is a second old at most."""
    playing = t.Bool().tag(sync=True)
    trouble = t.Unicode().tag(sync=True)
    """Why the browser cannot play the scene, in which case Python draws it."""
    value = t.Bytes().tag(sync=True)
    """The picture that shows when nothing plays, as PNG."""
    _scene = t.Dict(None, allow_none=True).tag(sync=True)
    _blobs = t.Dict().tag(sync=True)
    _seen = t.CBytes().tag(sync=True)
    """A time and then the phases at it, as doubles."""
    _draggable = t.Bool().tag(sync=True)
    _makes_scenes = False
    """Whether a drawing or mesh is made into one. A panel is quicker to show the still."""

    def __init__(
        self,
        piece: Piece,
        report: Callable[[Exception], None] = lambda _: None,
        dragged: Dragged | None = None,
        **traits: Any,
    ) -> None:
        super().__init__(_draggable=bool(dragged), **traits)
        self._piece, self._packer, self._slow = piece, Packer(), False
        self._paint: Callable[[int], Raster] | None = None
        self.preview = Preview(SIZE, report, self)
        if dragged:
            self.on_msg(
                lambda _, drag, __: dragged(tuple(drag["start"]), tuple(drag["end"]), drag["first"])
            )

    @t.observe("trouble")
    def _draw_here(self, _: object) -> None:
        if self.trouble:
            self.show(self._piece, self._paint)

    @t.validate("time")
    def _finite(self, proposal: Any) -> float | None:
        return None if proposal.value is None else finite_number("time", proposal.value)

    @property
    def piece(self) -> Piece:
        return self._piece

    @piece.setter
    def piece(self, piece: Piece) -> None:
        self.preview.wait()
        self.preview.put(self._state(piece, None, SIZE))  # here, so that an error is raised
        self._piece, self._paint = piece, None

    @property
    def phases(self) -> Floats | None:
        """Those of the oscillators at `time`, from 0 to 2π; None until a browser has shown them."""
        seen = np.frombuffer(self._seen, "<f8")
        still = self._scene and self._scene["still"]
        return (
            seen[1:]
            if len(seen) and seen[0] == (still if self.time is None else self.time)
            else None
        )

    def moment(self) -> Piece:
        """The piece with the present phases and time as its still, to save at any size."""
        fields, swarm = type(self._piece).model_fields, self._scene and self._scene["oscillators"]
        if not {"phases", "moment"} <= fields.keys():
            raise ValueError(
                f"{type(self._piece).__name__} has no phases; save it with time=player.time"
            )
        if self.time is None:
            return self._piece
        phases = self.phases
        seen = phases is not None and swarm and [len(phases)] == swarm["omega"]["shape"]
        if not seen:
            phases = self._piece.scene((8, 8)).oscillators.phases_at(self.time)  # type: ignore[union-attr]
        return self._piece.but(phases=phases, moment=self.time)

    def show(
        self, piece: Piece, paint: Callable[[int], Raster] | None = None, rough: bool = False
    ) -> None:
        """Return at once, and follow. What is `paint`ed shows in place of the piece."""
        self._piece, self._paint = piece, paint
        drawn_here = self.trouble or not self._is_live(piece)
        self.preview.show(
            partial(self._state, piece, paint), rough and bool(drawn_here or self._slow)
        )

    def _is_live(self, piece: Piece) -> bool:
        return piece._plays() if self._makes_scenes else piece.has_form("scene")

    def _state(self, piece: Piece, paint: Callable[[int], Raster] | None, size: int) -> State:
        if paint or not self._is_live(piece):
            return {"_scene": None, "value": png_bytes((paint or piece.render)(size))}
        packer, start = Packer(self._packer), perf_counter()
        state = {
            "_scene": pack(piece, resolve_size(size, piece.aspect), packer),
            "_blobs": packer.blobs,
        }
        self._packer = packer
        if size == SIZE:
            self._slow = bool(self._scene) and perf_counter() - start > SLOW
        still = piece.stand_in(size) if self.trouble else None
        return state if still is None else state | {"value": png_bytes(still)}

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return with_still(super()._repr_mimebundle_(**options), self._piece)


def with_still(bundle: Any, piece: Piece) -> tuple[dict[str, Any], dict[str, Any]]:
    """A widget's display data, with a picture for viewers that cannot run it."""
    data = (bundle[0] if isinstance(bundle, tuple) else bundle) | {"text/plain": repr(piece)}
    try:
        still = piece.stand_in(piece.inline_size)
    except ValueError:  # the widget says why
        still = None
    return data if still is None else data | {"image/png": png_bytes(still)}, {}
