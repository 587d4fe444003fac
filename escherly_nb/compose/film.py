"""Films over any field: from a list of states, or gliding between keyframes."""

import io
import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Self, cast

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializationInfo,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from ..engine.arrays import Raster
from ..engine.checks import find_within, finite_number, listed, plain
from ..engine.color.palette import BLEND, Palette, find_palette
from ..engine.color.spaces import from_oklab, hex_color, rgb, to_oklab
from ..engine.forms.drawing import Drawing
from ..engine.forms.flipbook import filmstrip
from ..engine.forms.scene import Scene
from ..engine.geometry.functions import EASINGS, Ease
from ..engine.gl.context import NoOpenGLError
from ..engine.piece import Moving, Picture, Piece, Traits
from ..engine.piece.base import Framing
from ..engine.piece.fields import Control, control_of
from ..engine.piece.pasteup import PasteUp
from ..engine.piece.timeline import Timeline
from ..engine.read.sizes import Extent, Size, resolve_size
from ..engine.values import Value, frozen
from ..engine.write.films import FILM_WRITERS, Footage, frame_count
from ..engine.write.pictures import data_uri
from ..engine.write.recipes import OWN_FUNCTION, dicts_within, is_input, is_piece
from ..impossible.piece import ImpossibleFigure

FPS = 30
MAX_VALUES = 100_000
PREVIEW_SIZE = 400
PREVIEW_FRAMES = 36

Values = dict[str, tuple[Any, ...]]
JSON_TYPES = dict, list, tuple, str, int, float, NoneType


def _default_orbit() -> Values:
    return {"orbit": tuple(round(40 * np.sin(np.pi * n / 90) ** 4, 3).item() for n in range(90))}


class Varied(Piece):
    """The base class of pieces in which another's fields change with time."""

    piece: Annotated[Picture, Control(hidden=True)] = Field(default_factory=ImpossibleFigure)
    """The piece that is filmed."""
    values: Annotated[Values, Control(hidden=True)]

    @field_validator("piece")
    @classmethod
    def _is_a_piece(cls, piece: Any) -> Piece:
        if not isinstance(piece, Piece):
            raise ValueError("give a piece to film")
        return piece

    @field_validator("values")
    @classmethod
    def _check_values(cls, values: Values, info: ValidationInfo) -> Values:
        """Each is tried on the piece now, so that any file that it names is read with the film."""
        piece = info.data.get("piece")
        if piece:
            values = {name: _stored_column(piece, name, column) for name, column in values.items()}
        return cast(Values, frozen(values))

    @field_serializer("values")
    def _record(self, values: Values, info: SerializationInfo) -> dict[str, list[Any]]:
        def recorded(name: str, value: Any) -> Any:
            if all(isinstance(part, JSON_TYPES) for part in find_within(value, object)):
                return value
            return _recorded(self.piece.but(**{name: value}), name, info.context)

        return {name: [recorded(name, v) for v in column] for name, column in values.items()}

    def _changes_at(self, time: float | None) -> dict[str, Any]:
        """The value of each field that changes, or of ``time``."""
        raise NotImplementedError

    def _at(self, time: float | None) -> tuple[Piece, float | None]:
        """The piece as it is at `time`, and its own time then."""
        changes = self._changes_at(time)
        moment = changes.pop("time", None)
        return self.piece.but(**{"palette": self.palette or self.piece.palette} | changes), moment

    @property
    def colors(self) -> Palette:
        return super().colors if self.palette else cast(Piece, self.piece).colors

    @property
    def aspect(self) -> float:
        return float(self.piece.aspect)

    def raster(self, size: Size, time: float | None = None) -> Raster:
        piece, moment = self._at(time)
        return piece.render(size, moment)

    @property
    def framing(self) -> Framing:
        return cast(Piece, self.piece).framing

    def paste_up(self, frame: Extent, time: float | None = None) -> PasteUp:
        piece, moment = self._at(self._time_or_moment(time))
        return piece.paste_up(frame, moment)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        size = resolve_size(PREVIEW_SIZE, self.aspect)
        times = self.timeline().times(None, FPS)
        stride = math.ceil(len(times) / PREVIEW_FRAMES)
        times = times[::stride]
        reel = Footage(lambda n: self.render(size, times[n]), len(times), FPS / stride, size)
        try:
            file = io.BytesIO()
            FILM_WRITERS[".webp"](file, reel, "")
        except NoOpenGLError as error:
            return {"text/plain": str(error)}, {}
        source = data_uri("webp", file.getvalue())
        return {"text/html": f'<img src="{source}" alt="A film">'}, {}


class Film(Varied):
    """The film that ``es.animate`` makes, with one value for each frame and 30 frames a second.

    Examples
    --------
    >>> es.animate(es.ImpossibleFigure(), orbit=range(30)).traits
    {'frames': 30}
    """

    kind = "film"

    values: Annotated[Values, Control(hidden=True)] = Field(default_factory=_default_orbit)
    """For each field that changes, or for ``time``, its value in each frame."""

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        lengths = {name: len(values) for name, values in self.values.items()}
        if len(set(lengths.values())) != 1 or not self._frames:
            raise ValueError(f"values: give each field the same number of them, not {lengths}")
        return self

    @property
    def _frames(self) -> int:
        return len(next(iter(self.values.values())))

    @property
    def traits(self) -> Traits:
        return {"frames": self._frames}

    def _changes_at(self, time: float | None) -> dict[str, Any]:
        number = int((time or 0) * FPS + 1e-6) % self._frames
        return {name: values[number] for name, values in self.values.items()}

    def timeline(self) -> Timeline:
        return Timeline(self._frames / FPS, True, self._frames)


def animate(piece: Piece, /, seconds: float | None = None, **vary: Iterable[Any]) -> Film:
    """A film of `piece` in which each named field, or ``time``, steps through its values.

    seconds: the film's length. Values are held or skipped to fill it, and never blended: for that,
        use `keyframes`. By default each value is one frame, and there are 30 to the second.
    vary: for each field's name, or for ``time`` in seconds, a list of values.
    """
    if seconds is not None and "seconds" in getattr(type(piece), "model_fields", ()):
        vary = vary | {"seconds": cast(Any, seconds)}
        seconds = None
    if not isinstance(piece, Piece) or not vary:
        raise ValueError("give a piece and a field to vary, as animate(tree, orbit=range(60))")
    film = Film(
        piece=piece, values={name: listed(name, given, MAX_VALUES) for name, given in vary.items()}
    )
    if seconds is None:
        return film
    count = frame_count(seconds, FPS)
    if count > MAX_VALUES:
        raise ValueError(f"seconds: that makes {count:,} frames, and the limit is {MAX_VALUES:,}")
    held = [number * film._frames // count for number in range(count)]
    return film.but(values={name: [row[n] for n in held] for name, row in film.values.items()})


def _stored_column(piece: Piece, name: str, column: Sequence[Any]) -> tuple[Any, ...]:
    """The values for one field, or for ``time``. One that is held for many frames is tried once."""
    distinct = {id(value): value for value in column}
    stored = {key: _stored(piece, name, plain(value)) for key, value in distinct.items()}
    return tuple(stored[id(value)] for value in column)


def _stored(piece: Piece, name: str, given: Any) -> Any:
    """A field's value as JSON; or as the piece holds it, if it has files, pieces or code."""
    if name == "time":
        return finite_number(name, given)
    frame = piece.but(**{name: given})
    field = type(frame).model_fields.get(name)
    if field is None or field.exclude:  # it only sets other fields
        return np.asarray(given).tolist()
    recorded = _recorded(frame, name, Path())
    if any(is_input(d) or is_piece(d) or OWN_FUNCTION in d for d in dicts_within(recorded)):
        return getattr(frame, name)
    return recorded


def _recorded(frame: Piece, name: str, folder: Path | None) -> Any:
    return frame.model_dump(mode="json", context=folder, include={name})[name]


# Films in which fields glide from one value to the next.

MAX_KEYS = 1000
LIVE_FPS = 30
MOST_LIVE_FRAMES = 150
COLOR = re.compile("#[0-9a-f]{6}")


def _ease_name(name: Any) -> Any:
    """An easing's full name, so that "ease_in", "in" and "ease-in" are the same."""
    if not isinstance(name, str):
        return name
    name = re.sub("[_ ]", "-", name.strip().lower())
    return f"ease-{name}" if f"ease-{name}" in EASINGS else name


class Keyframes(Varied, Moving):
    """The film that ``es.keyframes`` makes, in which fields glide from one value to the next.

    Examples
    --------
    >>> es.keyframes(es.ImpossibleFigure(), seconds=2, orbit=[0, 40]).at(0.5).orbit
    10.0
    """

    kind = "keyframes"

    values: Annotated[Values, Control(hidden=True)] = Field(
        default_factory=lambda: {"orbit": (0, 40)}
    )
    """For each field that changes, or for ``time``, its value at each key."""
    places: Annotated[
        dict[str, tuple[float, ...]], AfterValidator(frozen), Control(hidden=True)
    ] = Field(default_factory=dict)
    """For any field whose keys are not evenly spaced: their times, as fractions of the film."""
    seconds: Annotated[
        float, Field(ge=0.01, le=3600), Control("Motion", (0.5, 12), 0.1, unit="s")
    ] = 2.0
    """The film's length."""
    ease: Annotated[Ease, BeforeValidator(_ease_name), Control("Motion")] = "linear"
    """How the speed changes between one key and the next."""
    loop: Annotated[bool, Control("Motion")] = False
    """Whether it comes back to its first keys, and then repeats."""

    @field_validator("values", mode="before")
    @classmethod
    def _within_limits(cls, values: Any) -> Any:
        if not values or not isinstance(values, Mapping):
            raise ValueError("give the keys for one field or more, as orbit=[0, 40]")
        return {name: listed(name, keys, MAX_KEYS) for name, keys in values.items()}

    @model_validator(mode="after")
    def _places_fit(self) -> Self:
        for name, places in self.places.items():
            in_order = all(one < other for one, other in pairwise(places))
            if len(places) != len(self.values.get(name, ())) or not places or not in_order:
                raise ValueError(f"places: give {name} one for each of its keys, in order")
            if places[0] < 0 or places[-1] > 1:
                raise ValueError(f"{name}: each key's time must be from 0 to {self.seconds:g} s")
        return self

    @property
    def traits(self) -> Traits:
        return {"fields": ", ".join(self.values), "keys": max(map(len, self.values.values()))}

    def at(self, time: float) -> Piece:
        """The piece with its fields as they are at `time`, in seconds."""
        return self._at(finite_number("time", time))[0]

    def _changes_at(self, time: float | None) -> dict[str, Any]:
        share = (time or 0) / self.seconds
        share = round(share % 1, 12) % 1 if self.loop else share
        return {name: self._value(name, share) for name in self.values}

    def _value(self, name: str, share: float) -> Any:
        keys = list(self.values[name])
        field = type(self.piece).model_fields.get(name)
        is_angle = field and control_of(field).unit == "°" and _are_numbers(keys)
        closed = keys[0] == keys[-1] or (is_angle and (keys[-1] - keys[0]) % 360 == 0)
        returns = self.loop and not closed
        places = list(self.places.get(name, ()))
        if not places:
            # The last key needs time after it for a loop's way back, or to be seen after a jump.
            needs_time = returns if self.loop else self._jumps(name, keys[-2:])
            places = list(np.linspace(0, 1, len(keys), endpoint=not needs_time))
        if returns:  # the way back lies on both sides of the join
            keys = [keys[-1], *keys, keys[0]]
            places = [places[-1] - 1, *places, places[0] + 1]
        after = bisect_right(places, share)
        if after in (0, len(keys)):
            return keys[after - 1 if after else 0]
        passed = float((share - places[after - 1]) / (places[after] - places[after - 1]))
        return self._glided(name, keys[after - 1 : after + 1], passed)

    def _jumps(self, name: str, pair: list[Any]) -> bool:
        """Whether a field stays at the first of a `pair` of keys until it changes all at once."""
        if pair[0] == pair[-1]:
            return False
        return bool(self._glided(name, pair, 0) == self._glided(name, pair, 0.99))

    def _glided(self, name: str, pair: list[Any], passed: float) -> Any:
        """A field's value between a `pair` of keys, once this share of the time has `passed`."""
        field = type(self.piece).model_fields.get(name)
        if field and not field.exclude:  # as the piece holds them, so that a style is a Style
            pair = [getattr(self.piece.but(**{name: key}), name) for key in pair]
        elif name in self.piece._settings and _are_numbers(pair):  # a uniform need not stay whole
            pair = list(map(float, pair))
        return _between(name, pair[0], pair[1], EASINGS[self.ease](passed))

    def timeline(self) -> Timeline:
        return Timeline(self.seconds, True, loop_start=0 if self.loop else None)

    def _is_vector_art(self) -> bool:
        return bool(self.piece._is_vector_art())

    def for_pen(self) -> Self:
        return self.but(piece=self.piece.for_pen())

    def drawing(self, time: float | None = None) -> Drawing:
        piece, moment = self._at(time)
        return piece.vectors(moment)

    def scene(self, size: Size) -> Scene:
        return filmstrip(self.raster, size, self.seconds, repeats=self.loop)

    def _live_frames(self, size: Size) -> Iterable[Scene]:
        steps = min(math.ceil(LIVE_FPS * self.seconds), MOST_LIVE_FRAMES)
        for time in np.linspace(0, self.seconds, steps + 1) if self.piece.has_form("scene") else ():
            piece, moment = self._at(float(time))
            scene = piece._scene_at_moment(size)
            yield scene if moment is None else replace(scene, still=moment)


def _are_numbers(values: Iterable[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _between(name: str, start: Any, end: Any, share: float) -> Any:
    """A `share` of the way from `start` to `end` in the field `name`; or `start`, if it steps."""
    if not share or name in ("seed", "version") or start == end:
        return start
    if _are_numbers((start, end)):
        number = start + share * (end - start)
        return round(number) if type(start) is type(end) is int else number
    if name == "palette" and start and end:
        return _palette_between(start, end, share)
    if type(start) is not type(end):
        return start
    if isinstance(start, str) and COLOR.fullmatch(start) and COLOR.fullmatch(end):
        first, last = to_oklab([rgb(start), rgb(end)])
        return hex_color(from_oklab(first + share * (last - first)))
    if isinstance(start, tuple) and len(start) == len(end):
        return tuple(_between(name, *pair, share) for pair in zip(start, end, strict=True))
    if isinstance(start, Mapping) and start.keys() == end.keys():
        # Nothing says that a dict's 0 or 1 must stay whole.
        ends = {key: float(one) if type(one) is int else one for key, one in end.items()}
        return {key: _between(name, start[key], ends[key], share) for key in start}
    if isinstance(start, Value) and hasattr(start, "but"):
        return start.but(**{n: _between(n, value, getattr(end, n), share) for n, value in start})
    return start


def _palette_between(start: Any, end: Any, share: float) -> Any:
    """A `share` of the way between two values of ``palette``; or `start`, if they cannot blend."""
    try:
        first, last = find_palette(start), find_palette(end)
    except ValueError:  # a tiling's "motif", which has no colours of its own
        return start
    if len(first.stops) != len(last.stops):
        return start
    stops = _between("stops", first.stops, last.stops, share)
    ground = _between("ground", first.ground, last.ground, share)
    sky = _between("sky", first.sky, last.sky, share)
    return Palette(first.name if first.is_own else BLEND, stops, ground, sky)


def keyframes(
    piece: Piece,
    /,
    seconds: float = 2,
    ease: str = "linear",
    loop: bool = False,
    **keys: Iterable[Any],
) -> Keyframes:
    """A film of `piece` that can be rendered at any time. It is itself a piece.

    seconds: its length.
    ease: "linear", "ease-in", "ease-out", "ease-in-out", "sine" or "step".
    loop: whether it comes back to its first keys, and then repeats.
    keys: for each field's name, or for the piece's own ``time``, a list of evenly spaced values,
        or a dict from seconds to values.
    """
    if not isinstance(piece, Piece) or not keys:
        raise ValueError(
            "give one piece, and the keys of each field that changes, as keyframes(figure, "
            "orbit=[0, 40]). To move a Layer, give keyframes(es.Layers(), layers=[first_list, "
            "second_list])"
        )
    seconds = finite_number("seconds", seconds, above=0)
    places = {}
    for name, given in keys.items():
        if isinstance(given, Mapping):
            timed = {finite_number(f"{name}: time", time): key for time, key in given.items()}
            places[name] = [time / seconds for time in sorted(timed)]
            keys[name] = [timed[time] for time in sorted(timed)]
    values = {name: listed(name, given, MAX_KEYS) for name, given in keys.items()}
    return Keyframes(
        piece=piece, values=values, places=places, seconds=seconds, ease=ease, loop=loop
    )
