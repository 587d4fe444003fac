"""Showing a piece in a notebook: a preview that Python draws, and the live player."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from threading import RLock
from time import perf_counter
from typing import Any, NamedTuple, cast

import numpy as np
import traitlets as t
from anywidget import AnyWidget

from ..engine.arrays import Floats, Raster
from ..engine.checks import finite_number, reason
from ..engine.forms.scene import Oscillating
from ..engine.jit import collector_paused
from ..engine.piece import Piece
from ..engine.piece.fields import Point
from ..engine.piece.live import pack
from ..engine.read.sizes import resolve_size
from ..engine.write.pictures import png_bytes
from ..engine.write.player import STYLE, Packer, script
from ..publish.embed import Embedded, embed
from .base import WithStill
from .worker import Worker

# A picture that follows a changing piece: rough at once if it is slow, and sharp at rest.

ROUGH_SIZE = 256
SETTLE_SECONDS = 0.15

TraitValues = Mapping[str, Any]
"""Values for a widget's traits."""
Paint = Callable[[int], TraitValues]


class Preview(Worker):
    """Draws pictures on a thread.

    Each is put with ``_behind``, which says whether a newer one is wanted, and ``fault``, which
    says why that could not be drawn.
    """

    def __init__(self, size: int, put: Callable[[TraitValues], None]) -> None:
        super().__init__()
        self._size = size
        self._put = put
        self._latest: Paint | None = None
        self._sharpening = False
        self._putting = RLock()

    def show(self, paint: Paint, rough: bool = True) -> None:
        """Return at once. Whatever was asked for before and is not yet drawn is dropped."""
        with self._putting:
            self._latest = paint
            self._put({"_behind": True, "fault": ""})
        if self._sharpening:
            self.cancel()
        self.submit(lambda: self._follow(paint, rough))

    def _follow(self, paint: Paint, rough: bool) -> None:
        try:
            if rough:
                self._deliver(paint, paint(ROUGH_SIZE))
                if paint is self._latest:
                    time.sleep(SETTLE_SECONDS)
            if paint is self._latest:
                # With no rough one it must not be cancelled, or a long drag would show nothing.
                self._sharpening = rough
                self._deliver(paint, paint(self._size))
        except CancelledError:
            pass
        except Exception as error:
            with self._putting:
                if paint is self._latest:
                    self._put({"_behind": True, "fault": reason(error)})
        finally:
            self._sharpening = False

    def _deliver(self, paint: Paint, values: TraitValues) -> None:
        with self._putting:
            self._put({**values, "_behind": paint is not self._latest})


# A piece's picture in a notebook: live on the viewer's own graphics card, where it has a scene.

SIZE = 900
"""The size of a still, and the size for which a scene's textures are made."""
SLOW = 0.25
"""Seconds. After a scene that took longer to make, the next is first made small."""

Dragged = Callable[[Point, Point, bool], None]
"""Hears where a drag began, where it is now, and whether it is a new one."""


class Seen(NamedTuple):
    """The oscillators as a browser last showed them."""

    run: str
    """Names their first phases, so that those of another piece are not taken for this one's."""
    time: float
    stirred: bool
    phases: bytes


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


class Player(WithStill, AnyWidget):
    """Python cues the browser, and the browser reports. A report on an older cue is ignored."""

    _esm = script(Path(__file__).with_suffix(".js"))
    _css = STYLE

    time = t.Float(None, allow_none=True).tag(sync=True)
    """Seconds, or None at the finished still. While it plays, this is half a second old at most."""
    playing = t.Bool().tag(sync=True)
    trouble = t.Unicode().tag(sync=True)
    """Why the browser cannot play the scene, in which case Python draws it."""
    value = t.Bytes().tag(sync=True)
    """The picture that shows when nothing plays, as PNG."""
    fault = t.Unicode().tag(sync=True)
    """Why Python could not draw the piece, so that the picture is still an earlier one."""
    _behind = t.Bool().tag(sync=True)
    """Whether the picture is not yet that of the piece."""
    _scene = t.Any().tag(sync=True)
    _blobs = t.Dict().tag(sync=True)
    """The scene's arrays that were not sent before. A view asks for any that it lacks."""
    _cue = t.Dict().tag(sync=True)
    """All that a view needs in order to show the same moment, even after the page is reloaded."""
    _draggable = t.Bool().tag(sync=True)
    _still_name = t.Unicode().tag(sync=True)
    _makes_scenes = False
    """Whether a piece with only a drawing or a mesh plays too. A panel shows its still instead."""

    def __init__(self, piece: Piece, dragged: Dragged | None = None, **traits: Any) -> None:
        self._piece = piece
        self._packer = Packer()
        self._held: dict[str, bytes] = {}
        """All the arrays of the scene that shows."""
        self._sent: set[str] = set()
        self._slow = False
        self._paint: Callable[[int], Raster] | None = None
        self._turn = 0
        self._reporting = False
        self._lock = RLock()
        self._seen: Seen | None = None
        self._dragged = dragged
        self._rested: Callable[[], None] = self._renew_still
        """Called when a person or a program has chosen a moment."""
        self._prepare_still(self)
        super().__init__(_draggable=bool(dragged), **traits)
        self.preview = self._worker(Preview(SIZE, self._put))
        self.on_msg(self._heard)
        self._send_cue()

    @t.observe("trouble")
    def _draw_here(self, _: object) -> None:
        if self.trouble:
            self.show(self._piece, self._paint)

    @t.validate("time")
    def _finite(self, proposal: Any) -> float | None:
        return None if proposal.value is None else finite_number("time", proposal.value)

    @t.observe("time", "playing")
    def _assigned(self, _: object) -> None:
        with self._lock:
            if self._reporting:
                return
            self._send_cue()
        if not self.playing:
            self._rested()

    def _send_cue(self, view: str | None = None, chosen: bool = True) -> None:
        """Tell every view which moment to show.

        `view` names the one that reported this moment. With None it comes from Python, and a new
        turn begins, so that reports which were already on their way are ignored.
        """
        if view is None:
            self._turn += 1
        stir = self._seen if self._seen and self._seen.stirred else None
        self._cue = {
            "turn": self._turn,
            "view": view,
            "chosen": chosen,
            "time": self.time,
            "playing": self.playing,
            "stir": stir and stir._asdict(),
        }

    def _heard(self, _: object, message: dict[str, Any], buffers: list[Any]) -> None:
        if "lacks" in message:
            held = self._held
            if held.keys() >= set(message["lacks"]):  # or else a newer scene is on its way
                self.send({"keys": message["lacks"]}, [held[key] for key in message["lacks"]])
        elif "start" in message and self._dragged:
            self._dragged(tuple(message["start"]), tuple(message["end"]), message["first"])
        elif message.get("turn") == self._turn:
            if buffers:
                self._seen = Seen(**message["seen"], phases=bytes(buffers[0]))
            self._go(message["time"], message["playing"], message["view"], message["chosen"])
            if message["keep"]:
                self._rested()

    def _go(self, time: float | None, playing: bool, *report: Any) -> None:
        with self._lock, self.hold_sync():
            self._reporting = True
            try:
                self.time = time
                self.playing = playing
            finally:
                self._reporting = False
            self._send_cue(*report)

    def _start_over(self, time: float | None) -> None:
        """Forget any stir, and pause at `time`."""
        if self._stirred or self.playing or time != self.time:
            self._seen = None
            self._go(time, False)

    def _put(self, state: TraitValues) -> None:
        with self._lock, self.hold_sync():
            if "_blobs" in state:
                self._held = state["_blobs"]
                new = {key: blob for key, blob in self._held.items() if key not in self._sent}
                self._sent |= new.keys()
                state = {**state, "_blobs": new}
            for name, value in state.items():
                setattr(self, name, value)

    @property
    def piece(self) -> Piece:
        return self._piece

    @piece.setter
    def piece(self, piece: Piece) -> None:
        self.preview.wait()
        state = self._state(piece, None, SIZE)  # here, so that an error is raised
        self._put({**state, "_behind": False, "fault": ""})
        self._piece = piece
        self._paint = None
        self._renew_still()

    @property
    def _now(self) -> float:
        return float((self._scene or {}).get("still", 0) if self.time is None else self.time)

    def _seen_of_this_run(self) -> Seen | None:
        network = self._scene and self._scene["oscillators"]
        return self._seen if self._seen and network and self._seen.run == network["run"] else None

    @property
    def _stirred(self) -> bool:
        seen = self._seen_of_this_run()
        return bool(seen and seen.stirred and seen.time <= self._now)

    @property
    def phases(self) -> Floats | None:
        """The phases of the oscillators at `time`, from 0 to 2π; None until a browser has shown
        them."""
        seen = self._seen_of_this_run()
        return np.frombuffer(seen.phases, "<f8") if seen and seen.time == self._now else None

    def moment(self) -> Piece:
        """The piece with the present time and phases as its still, to save at any size."""
        values = dict(self._piece)
        if "moment" not in values:
            raise ValueError(
                f"{type(self._piece).__name__} has no moment field; save it with time=player.time"
            )
        if self.time is None:
            return self._piece
        if "phases" not in values or (values.get("loop") and values["phases"] is None):
            return self._piece.but(moment=self.time)
        phases = self.phases
        if phases is None:
            network = cast(Oscillating, self._piece.scene((8, 8)).oscillators)
            if self._stirred and self._seen:
                network = network.through(np.frombuffer(self._seen.phases, "<f8"), self._seen.time)
            phases = network.phases_at(self.time)
        return self._piece.but(phases=phases, moment=self.time)

    def show(
        self, piece: Piece, paint: Callable[[int], Raster] | None = None, rough: bool = False
    ) -> None:
        """Show a piece as soon as it is drawn, or in its place the picture that `paint` gives."""
        self._piece = piece
        self._paint = paint
        drawn_here = self.trouble or not self._is_live(piece)
        self.preview.show(
            partial(self._state, piece, paint), rough and bool(drawn_here or self._slow)
        )

    def _is_live(self, piece: Piece) -> bool:
        return piece._plays() if self._makes_scenes else piece.has_form("scene")

    @collector_paused()
    def _state(self, piece: Piece, paint: Callable[[int], Raster] | None, size: int) -> TraitValues:
        if paint or not self._is_live(piece):
            return {"_scene": None, "value": png_bytes((paint or piece.render)(size))}
        packer = Packer(self._packer, hurried=True)
        start = perf_counter()
        scene = pack(piece, resolve_size(size, piece.aspect), packer)
        state = {"_scene": scene | {"keys": list(packer.blobs)}, "_blobs": packer.blobs}
        self._packer = packer
        if size == SIZE:
            self._slow = bool(self._scene) and perf_counter() - start > SLOW
        still = piece.stand_in(size) if self.trouble else None
        return state if still is None else state | {"value": png_bytes(still)}

    def _pictured(self) -> Piece:
        paused = self._turn > 1 and not self.playing and "moment" in type(self._piece).model_fields
        return self.moment() if paused else self._piece

    def _embedded(self) -> Embedded:
        return embed(self._piece, time=self.time, playing=self.playing)
