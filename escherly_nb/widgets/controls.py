"""One control for each field of a piece, made from the field's own declaration."""

import json
import math
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as w
from pydantic.fields import FieldInfo

from ..color.palette import palettes
from ..maths.seeds import canonical_seed
from ..piece import Piece, Traits
from ..piece.fields import (
    control_of,
    is_pair,
    menu_of,
    slide_of,
    slider_range,
    slides,
    takes_text,
    typed_value,
    types_of,
)
from .upload import Upload, keep

Change = Callable[[str, Callable[[], Any]], None]
"""Called with a field's name and a function that gives its new value, or raises ValueError."""

AUTO = "auto"
LABEL_WIDTH = "88px"


def _stretching() -> w.Layout:
    return w.Layout(flex="1 1 0", width="auto", min_width="0")


def small_button(icon: str, tooltip: str, action: Callable[[], object]) -> w.Button:
    button = w.Button(icon=icon, tooltip=tooltip, layout=w.Layout(width="34px", flex="none"))
    button.on_click(lambda _: action())
    return button


class FieldControl:
    """A labelled row. This plain one is a text box, which holds JSON if the field is not text."""

    def __init__(self, name: str, field: FieldInfo, change: Change) -> None:
        self.name, self.field, self._change = name, field, change
        self.optional = field.default is None
        self.input = self._make_input()
        self.input.layout = _stretching()
        self.input.tooltip = field.description
        self.input.observe(self._edited, "value")
        label = w.Label(name.replace("_", " "), tooltip=field.description)
        label.layout = w.Layout(width=LABEL_WIDTH, flex="none")
        self.row = w.HBox([label, self.input, *self._make_extras()])
        self.row.add_class(f"escherly-{name}")

    def _edited(self, event: Any) -> None:
        self._change(self.name, self.read)

    def _make_input(self) -> w.Widget:
        lines = control_of(self.field).lines
        options = {"continuous_update": False, "placeholder": AUTO if self.optional else ""}
        return w.Textarea(rows=lines, **options) if lines > 1 else w.Text(**options)

    def _make_extras(self) -> list[w.Widget]:
        return []

    def read(self) -> Any:
        text = self.input.value
        if self.optional and not text.strip():
            return None
        return typed_value(self.name, self.field, text)

    def show(self, piece: Piece, traits: Traits) -> None:
        value = getattr(piece, self.name)
        if value is None or takes_text(self.field):
            self.input.value = str(getattr(value, "path", "" if value is None else value))
        else:
            self.input.value = json.dumps(piece.recipe()[self.name])


class Choice(FieldControl):
    def _options(self) -> list[Any]:
        return menu_of(self.field)

    def _make_input(self) -> w.Widget:
        return w.Dropdown(options=self._labelled(AUTO))

    def _labelled(self, auto: str) -> list[tuple[str, Any]]:
        options = [(str(value), value) for value in self._options()]
        return [(auto, AUTO), *options] if self.optional else options

    def read(self) -> Any:
        return None if self.optional and self.input.index == 0 else self.input.value

    def show(self, piece: Piece, traits: Traits) -> None:
        value = getattr(piece, self.name)
        chosen = value is None and self.name in traits
        options = self._labelled(f"{AUTO} ({traits[self.name]})" if chosen else AUTO)
        if value is not None and value not in self._options():
            options.append((value if isinstance(value, str) else "your own", value))
        with self.input.hold_sync():
            self.input.options = options
            self.input.value = AUTO if value is None else value


class PaletteControl(Choice):
    def _options(self) -> list[Any]:
        return list(palettes())

    def _make_extras(self) -> list[w.Widget]:
        self._swatch = w.HTML(layout=w.Layout(flex="none"))
        self.own = w.Text(
            placeholder="or colours: navy gold", continuous_update=False, layout=_stretching()
        )
        self.own.observe(lambda _: self._change(self.name, lambda: self.own.value or None), "value")
        return [self._swatch, self.own]

    def show(self, piece: Piece, traits: Traits) -> None:
        super().show(piece, traits)
        self.own.value = " ".join(piece.palette) if isinstance(piece.palette, tuple) else ""
        ramp = f"linear-gradient(90deg, {piece.colors.stops[0]}, {', '.join(piece.colors.stops)})"
        self._swatch.value = f'<div style="width:44px;height:28px;background:{ramp}"></div>'


class Slider(FieldControl):
    def _make_input(self) -> w.Widget:
        low, high, step = self._slide = slide_of(self.field)
        kind = w.IntSlider if types_of(self.field) == [int] else w.FloatSlider
        return kind(min=low, max=high, step=step)

    def _fit(self, piece: Piece, *sliders: w.Widget) -> None:
        if self._slide != (slide := piece.slider(self.name)):
            self._slide = slide
            for slider in sliders:
                with _suppress_browser_echo(slider), slider.hold_trait_notifications():
                    slider.min, slider.max, slider.step = slide

    def _make_extras(self) -> list[w.Widget]:
        self.reset = small_button(
            "undo", f"Back to {AUTO if self.optional else 'the default'}", self._reset
        )
        return [self.reset]

    def _edited(self, event: Any) -> None:
        """When first drawn, a slider moves to the nearest step, or by a rounding error if on one.

        That is nobody's choice.
        """
        old, new = (
            (value - event.owner.min) / event.owner.step for value in (event.old, event.new)
        )
        settling = 0 if abs(old - round(old)) < 1e-6 else 0.5
        if abs(new - old) > settling + 1e-6:
            super()._edited(event)

    def _reset(self) -> None:
        self._change(self.name, lambda: self.field.default)

    def read(self) -> Any:
        return round(self.input.value, 10)

    def show(self, piece: Piece, traits: Traits) -> None:
        self._fit(piece, self.input)
        value = getattr(piece, self.name)
        self.reset.disabled = value == self.field.default or self.field.is_required()
        if (value := traits.get(self.name) if value is None else value) is not None:
            _move(self.input, value)


@contextmanager
def _suppress_browser_echo(slider: w.Widget) -> Iterator[None]:
    """Otherwise a browser answers with the nearest step, and a late answer undoes newer moves."""
    slider.continuous_update = False
    try:
        yield
    finally:
        slider.continuous_update = True


def _move(slider: w.Widget, value: Any) -> None:
    """A value past the slider's end moves the end: it is never clamped."""
    if not math.isclose(slider.value, value):
        with _suppress_browser_echo(slider):
            slider.min, slider.max = min(slider.min, value), max(slider.max, value)
            slider.value = value
    if isinstance(slider, w.FloatSlider):
        slider.readout_format = ".3g" if slider.max < 1000 else ".0f"


class PairOfSliders(Slider):
    def _make_extras(self) -> list[w.Widget]:
        self.second = self._make_input()
        self.second.layout = _stretching()
        self.second.observe(self._edited, "value")
        return [self.second, *super()._make_extras()]

    def read(self) -> Any:
        return round(self.input.value, 10), round(self.second.value, 10)

    def show(self, piece: Piece, traits: Traits) -> None:
        self._fit(piece, self.input, self.second)
        pair = getattr(piece, self.name)
        self.reset.disabled = pair == self.field.default
        if pair is None and self.name in traits:  # which are flat, so a pair is text there
            pair = map(float, str(traits[self.name]).split(","))
        for slider, value in zip((self.input, self.second), pair or (), strict=False):
            _move(slider, value)


class FileControl(FieldControl):
    """A path to type, and a button to upload."""

    def _make_extras(self) -> list[w.Widget]:
        self.upload = Upload(lambda *file: self._change(self.name, lambda: keep(*file)))
        return [self.upload]

    def read(self) -> Any:
        return self.input.value.strip().strip("\"'") or None

    def show(self, piece: Piece, traits: Traits) -> None:
        value = getattr(piece, self.name)
        self.input.value = str(getattr(value, "path", None) or "")
        self.input.placeholder = "a file's path" if value is None else "your own"


class SeedControl(FieldControl):
    """Back and forward retrace the seeds seen, and past either end count down or up."""

    def _make_extras(self) -> list[w.Widget]:
        self._seen: list[str] = []
        self._place = -1
        self.back = small_button("arrow-left", "Previous seed", lambda: self._step(-1))
        self.forward = small_button("arrow-right", "Next seed", lambda: self._step(1))
        self.shuffle = small_button("random", "A random seed", self._shuffle)
        return [self.back, self.forward, self.shuffle]

    def _shuffle(self) -> None:
        self._change(self.name, lambda: secrets.randbelow(1_000_000))

    def _step(self, direction: int) -> None:
        if not 0 <= self._place + direction < len(self._seen):
            self._seen.insert(
                len(self._seen) if direction > 0 else 0, _beside(self._seen[self._place], direction)
            )
            self._place += direction < 0
        self._place += direction
        self._change(self.name, lambda: self._seen[self._place])

    def show(self, piece: Piece, traits: Traits) -> None:
        super().show(piece, traits)
        if self._seen[self._place : self._place + 1] != [self.input.value]:
            self._place += 1
            self._seen[self._place :] = [self.input.value]


def _beside(seed: str, direction: int) -> str:
    """The next or previous seed: 7 leads to 8, and "oak" to "oak 1"."""
    if re.fullmatch(r"-?(\d+|0x[0-9a-f]+)", seed, re.ASCII):
        return canonical_seed(int(seed, 0) + direction)
    text, number = re.fullmatch(r"(.*?)(?: (-?\d{1,9}))?", seed, re.DOTALL).groups()  # type: ignore[union-attr]
    return f"{text} {int(number or 0) + direction}".removesuffix(" 0")


def make_control(name: str, field: FieldInfo, change: Change) -> FieldControl:
    kind = {"seed": SeedControl, "palette": PaletteControl}.get(name, FieldControl)
    if menu_of(field):
        kind = Choice
    elif slides(field):
        kind = Slider
    elif is_pair(field) and slider_range(field):
        kind = PairOfSliders
    elif control_of(field).upload:
        kind = FileControl
    return kind(name, field, change)
