"""How a piece runs in time, and how several run together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..read.files import Input
from ..read.images import read_clip
from ..write.films import frame_count
from .pasteup import PROBE_SIZE

if TYPE_CHECKING:
    from .base import Piece

LONGEST_COMMON_LOOP = 60
"""Loops that take more seconds than this to line up again are not waited for."""


@dataclass(frozen=True)
class Timeline:
    """How a piece runs in time. A piece's method `timeline` returns one.

    seconds: the length of its film, unless another is asked for.
    always_moves: whether a ``.webp`` file of it is a film by default, and not one picture.
    steps: for a slide show, the number of its pictures. A film of any length shows them all.
    loop_start: if it repeats every `seconds`, the time from which it does. Its film starts then.
    is_still: True promises that it never moves, which saves Escherly from checking.
    """

    seconds: float = 6.0
    always_moves: bool = False
    steps: int | None = None
    loop_start: float | None = None
    is_still: bool = False

    @property
    def end(self) -> float:
        """The time by which all of it has been seen."""
        return (self.loop_start or 0) + self.seconds

    def times(self, seconds: float | None, fps: float) -> list[float]:
        """The time of each frame at `fps`, in a film of so many `seconds` or of its own length."""
        if self.steps:
            count = frame_count(self.steps / fps if seconds is None else seconds, fps)
            return [n * self.steps // count * self.seconds / self.steps for n in range(count)]
        count = frame_count(self.seconds if seconds is None else seconds, fps)
        if self.loop_start is not None and seconds is None:
            fps = count / self.seconds  # so that the period is a whole number of frames
        return [(self.loop_start or 0) + number / float(fps) for number in range(count)]


def shared_timeline(sources: Sequence["Piece | Input"], period: float | None = None) -> Timeline:
    """The timeline of a piece that shows these `sources`. It lasts as long as the longest.

    If all that move are loops, it lasts until they line up again.

    period: the seconds of a loop of the piece's own. The film holds a whole number of those.
    """
    of_each_source = list(map(timeline_of, sources))
    timelines = [one for one in of_each_source if not one.is_still]
    if period:
        timelines.append(Timeline(period, loop_start=0))
    loops = [one for one in timelines if one.loop_start is not None]
    if loops and any(map(_moves_without_looping, sources, of_each_source)):
        loops = []
    seconds = max((one.seconds for one in loops or timelines), default=0) or Timeline.seconds
    common = math.lcm(*(round(1000 * loop.seconds) for loop in loops)) / 1000
    if len(loops) > 1 and common <= LONGEST_COMMON_LOOP:
        seconds = common
    if period:
        seconds = period * math.ceil(round(seconds / period, 2))
    return Timeline(seconds, loop_start=max((loop.loop_start or 0 for loop in loops), default=None))


def timeline_of(source: "Piece | Input") -> Timeline:
    return Timeline(read_clip(source).seconds) if isinstance(source, Input) else source.timeline()


def fitted_to_film(source: "Piece | Input | None", seconds: float) -> "Piece | Input | None":
    """A part of a piece, as it should be in a film of so many `seconds`."""
    return source if source is None or isinstance(source, Input) else source.for_film(seconds)


def _moves_without_looping(source: "Piece | Input", timeline: Timeline) -> bool:
    if timeline.loop_start is not None:
        return False
    if isinstance(source, Input):
        return timeline.seconds > 0
    if source.has_form("scene"):
        return source._kept_scene(PROBE_SIZE).moves
    return timeline.always_moves
