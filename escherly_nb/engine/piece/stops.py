"""The controls of a page. With no Python to ask, each has a few values, which are its *stops*."""

import math
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from pydantic.fields import FieldInfo

from ..checks import check_choice, names_in, suggest
from ..color.palette import palettes
from .fields import Control, control_of, menu_of, slides, types_of

if TYPE_CHECKING:
    from .base import Piece

Controls = Iterable[str] | Mapping[str, Any]
"""Names; or for each name None, a range (least, most, step), a list of stops, or stops by label."""

STAGE = "stage"
"""The name of the control that goes through a piece's stages."""
MOST_STOPS = 61
"""The most stops along a slider whose stops are left to us."""
MOST_GIVEN = 200
ANY_NUMBER = FieldInfo.from_annotation(Annotated[float, Control(slider=(0, 1))])  # type: ignore[arg-type]
"""It stands in for the field of a setting that has none, such as a shader's uniform."""


class PageControl(NamedTuple):
    name: str
    title: str
    given: Any
    piece: "Piece"
    """The first of the figure's pieces that has this field."""

    @property
    def is_range(self) -> bool:
        """Whether its stops are evenly spaced numbers between two ends."""
        if self.given is None:
            return not self._options()
        is_number = all(isinstance(end, Real) for end in self.given) and slides(self._field)
        return isinstance(self.given, tuple) and len(self.given) in (2, 3) and is_number

    @property
    def is_flexible(self) -> bool:
        """Whether the number of its stops is left to us."""
        return self.is_range and len(self.given or ()) < 3

    @property
    def now(self) -> Any:
        if self.name == STAGE:
            return self.piece.stages[-1]
        value = self.piece._settings[self.name]
        return self.piece.traits.get(self.name) if value is None else value

    @property
    def _field(self) -> Any:
        return type(self.piece).model_fields.get(self.name, ANY_NUMBER)

    def _options(self) -> list[Any]:
        if self.name in (STAGE, "palette"):
            return list(self.piece.stages if self.name == STAGE else palettes())
        left_out = control_of(self._field).not_on_pages
        return [one for one in menu_of(self._field) if one not in left_out or one == self.now]

    @property
    def has_stops(self) -> bool:
        if self.given is not None or self.name == STAGE:
            return True
        return bool(self._options() or slides(self._field)) and not control_of(self._field).hidden

    def stops(self, count: int = MOST_STOPS) -> dict[str, Any]:
        """Its values by their labels. A flexible one has about `count`, with the piece's own."""
        if self.name == STAGE:
            given = self._options() if self.given is None else self.given
            stages = dict(given) if isinstance(given, Mapping) else {one: one for one in given}
            for stage in stages.values():
                check_choice(STAGE, stage, self.piece.stages)
            return stages if self.now in stages.values() else stages | {self.now: self.now}
        if self.given is not None and not self.is_range:
            return self._own_stops()
        values = self._along(count) if self.is_range else self._options()
        if self.given is None and self.now not in values:
            values.insert(0, self.piece._settings[self.name])
        stops = {}
        for value in values:
            with suppress(ValueError):  # the piece may refuse some, as it stands
                self.piece.but(**{self.name: value})
                stops[_label(value)] = value
        return stops or self._own_stops()

    def _own_stops(self) -> dict[str, Any]:
        if isinstance(self.given, Mapping):
            stops = {str(label): value for label, value in self.given.items()}
        else:
            values = islice(self.given, MOST_GIVEN + 1)
            plain = (one.item() if isinstance(one, np.generic) else one for one in values)
            stops = {}
            for number, value in enumerate(plain, 1):
                label = _label(value, number)
                stops[f"{label} ({number})" if label in stops else label] = value
        if not 1 <= len(stops) <= MOST_GIVEN:
            raise ValueError(f"controls: give {self.name} from 1 to {MOST_GIVEN} stops")
        for value in stops.values():
            self.piece.but(**{self.name: value})  # which refuses a wrong one by name
        return stops

    def _along(self, count: int) -> list[Any]:
        given: list[float] = list(self.given or ())
        low, high, step = given + list(self.piece.slider(self.name))[len(given) :]
        if not (-math.inf < low < high < math.inf and step > 0):
            raise ValueError(f"controls: give {self.name} as (least, most) or (least, most, step)")
        steps = math.floor((high - low) / step + 1e-6)
        if self.is_flexible:
            values = low + step * np.rint(np.linspace(0, (high - low) / step, count))
        elif steps < MOST_GIVEN:
            values = low + step * np.arange(steps + 1)
        else:
            raise ValueError(
                f"controls: give {self.name} a longer step, for at most {MOST_GIVEN} stops"
            )
        is_whole = types_of(self._field) == [int]
        stops = {int(v) if is_whole else float(f"{v:.9g}") for v in values.clip(low, high)}
        is_wanted = self.now is not None and (not given or low <= self.now <= high)
        return sorted(stops | {self.now} if is_wanted else stops)

    def place_in(self, stops: Mapping[str, Any]) -> int | None:
        """The number of the stop that the piece is at, if it is at one."""
        if self.name == STAGE:
            return list(stops.values()).index(self.now)
        held = (self.piece.but(**{self.name: one})._settings[self.name] for one in stops.values())
        own = self.now, self.piece._settings[self.name]
        return next((number for number, one in enumerate(held) if one in own), None)

    def packed(self, stops: Mapping[str, Any]) -> dict[str, Any]:
        values = list(stops.values())
        labels = self.given if isinstance(self.given, Mapping) else [None]
        is_numbered = all(isinstance(label, Real) for label in labels)
        are_numbers = all(type(one) in (int, float) for one in values[1:])
        is_slider = self.name == STAGE or are_numbers or is_numbered
        is_switch = list(stops) == ["False", "True"]
        kind = "switch" if is_switch else "slider" if is_slider else "menu"
        chosen = self.place_in(stops) or 0
        return {
            "name": self.name,
            "title": self.title,
            "labels": list(stops),
            "chosen": chosen,
            "kind": kind,
        }


def _label(value: Any, number: int = 0) -> str:
    if isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113, as it never raises
        return Path(value).name  # its folder may be private
    if isinstance(value, str | bool):
        return str(value)
    if isinstance(value, int | float):
        return f"{value:.5g}"
    if isinstance(value, tuple | list) and all(isinstance(one, Real) for one in value):
        return ", ".join(map(_label, value))
    return str(getattr(value, "name", None) or number or "default")


def page_controls(pieces: list["Piece"], controls: Controls | None) -> list[PageControl]:
    """A name may be followed by a colon and a title, as "scale: How much smaller"."""
    wanted = controls if isinstance(controls, Mapping) else dict.fromkeys(names_in(controls or ()))
    found = {}
    for key, given in wanted.items():
        name, _, title = (part.strip() for part in str(key).partition(":"))
        holders = [piece for piece in pieces if name in (STAGE, *piece._settings)]
        if not holders:
            known = [STAGE, *pieces[0]._settings]
            raise ValueError(f"controls: there is no field {name!r}; {suggest(name, known)}")
        if isinstance(given, str) or not isinstance(given, Iterable | None):
            raise ValueError(f"controls: give {name} a list of stops, such as [{given!r}]")
        if given is not None and not isinstance(given, tuple | Mapping):
            given = list(islice(given, MOST_GIVEN + 1))
        found[name] = PageControl(name, title or name.replace("_", " "), given, holders[0])
    return list(found.values())
