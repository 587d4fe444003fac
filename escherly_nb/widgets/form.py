"""A panel's form: a row for each field, and what is typed in a row as a new piece."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import Any

import traitlets as t
from anywidget import AnyWidget
from pydantic.fields import FieldInfo

from ..batches.survey import short_text
from ..engine.arrays import Raster
from ..engine.checks import reason
from ..engine.color.palette import palettes
from ..engine.piece import Piece, Traits, cached_by
from ..engine.piece.fields import (
    control_of,
    idle_fields,
    is_pair,
    menu_of,
    numbers_of,
    slide_of,
    slider_range,
    slides,
    takes_text,
    typed_value,
    types_of,
)
from ..engine.read.files import Input
from ..engine.seeds import canonical_seed
from ..engine.values import Value
from ..engine.write.files import numbered, write_file
from ..engine.write.pictures import png_bytes
from ..engine.write.player import script
from .base import Closing
from .worker import Worker

# A field as a row of a form, and what is typed in that row as a new piece.
#
# A row is plain data, which rows.js draws. Its path is its field's name, or for a field of a nested
# piece or style, the names that lead there, with dots between.

Row = dict[str, Any]

MAIN_COUNT = 6
ALL_OPEN_UP_TO = 8
GROUP_ORDER = {"Seed": -1, "Look": 1, "View": 2}
"""Other groups come between Seed and Look."""
OWN = "your own"


@cached_by("view")
def traits_of(piece: Piece) -> Traits:
    """Measured once, though one change to a panel asks for them three times."""
    return piece.traits


def visible_fields(value: Value) -> list[str]:
    fields = type(value).model_fields
    names = (name for name, field in fields.items() if not control_of(field).hidden)
    return sorted(names, key=lambda name: GROUP_ORDER.get(control_of(fields[name]).group, 0))


def form_rows(piece: Value, names: list[str] | None, opened: Collection[str], at: str = "") -> Row:
    """The rows of the named fields; or of all, the main ones first and the rest in folds."""
    fields = type(piece).model_fields
    traits = traits_of(piece) if isinstance(piece, Piece) else {}
    idle = idle_fields(piece)

    def rows(chosen: Collection[str]) -> list[Row]:
        found = []
        for name in chosen:
            if not control_of(fields[name]).hidden and not _is_always_nested(fields[name]):
                row = _row(piece, name, traits.get(name))
                found.append(row | {"path": at + name, "idle": idle.get(name, "")})
            for path, part in _nested(_part(piece, name), name):
                within = f"{at}{path}."
                inner = form_rows(part, None, opened, within) if within in opened else {}
                found.append({"path": within, "fold": _title(path, part), **inner})
        return found

    if names is not None:
        return {"rows": rows(names)}
    usable = visible_fields(piece)
    main = getattr(piece, "main_controls", ()) or usable[:MAIN_COUNT]
    if len(usable) <= ALL_OPEN_UP_TO or not isinstance(piece, Piece):
        main = list(dict.fromkeys([*main, *usable]))
    groups: dict[str, list[str]] = {}
    for name in usable:
        if name not in main:
            groups.setdefault(control_of(fields[name]).group, []).append(name)
    folds = [
        {"path": f"{at}#{title}", "fold": title, "rows": rows(group)}
        for title, group in groups.items()
    ]
    hidden = [name for name in fields if name not in usable]  # A piece inside one has a fold.
    return {"rows": [*rows(main), *folds, *rows(hidden)]}


def _is_always_nested(field: FieldInfo) -> bool:
    return isinstance(field.annotation, type) and hasattr(field.annotation, "but")


def _title(path: str, part: Value) -> str:
    """A fold's title, such as "Leaf style", or "Layer 2: Text" for the second layer."""
    name, _, key = path.replace("_", " ").partition(".")
    shown = part if isinstance(part, Piece) else getattr(part, "piece", None)
    what = getattr(shown, "label", None) or getattr(shown, "short_path", None)
    place = f"{name.removesuffix('s')} {int(key) + 1}" if key.isdecimal() else f"{name} {key}"
    return ": ".join(filter(None, [place.strip().capitalize(), what]))


def _nested(value: Any, path: str) -> list[tuple[str, Value]]:
    """The pieces and styles that a field's value is, or holds."""
    if isinstance(value, Mapping | tuple):
        items = value.items() if isinstance(value, Mapping) else enumerate(value)
        return [(f"{path}.{key}", item) for key, item in items if hasattr(item, "but")]
    return [(path, value)] if hasattr(value, "but") else []


def _row(holder: Value, name: str, chosen: Any) -> Row:
    """The row for one field. `chosen` is the value in use if the field is None, where known."""
    field = type(holder).model_fields[name]
    value = getattr(holder, name)
    control = control_of(field)
    text = text_of(holder, name)
    row: Row = {
        "label": name.replace("_", " "),
        "help": (field.description or "").replace("`", ""),
        "text": text,
        "hint": "" if text or value in ("", {}) else OWN,
        "resets": not field.is_required() and value != field.get_default(call_default_factory=True),
        "unit": control.unit,
        "lines": control.lines,
        "kind": control.kind or "text",
    }
    if name == "palette" and isinstance(holder, Piece):
        row |= {"kind": "palette", "palette": asdict(holder.colors)}
        chosen = holder.colors.name
    if value is None:
        row["hint"] = "auto" if chosen is None else short_text(chosen)
    options = list(palettes()) if name == "palette" else menu_of(field)
    if options:
        row["options"] = [(str(option), control.words(option)) for option in options]
        if field.default is None:
            is_chosen = value is None and chosen is not None
            auto = f"auto: {control.words(chosen)}" if is_chosen else "auto"
            row["options"].insert(0, ("", auto))
        if name != "palette":
            is_switch = types_of(field) == [bool] and field.default is not None
            row["kind"] = "switch" if is_switch else "menu"
    elif name == "seed":
        row["kind"] = "seed"
    elif control.upload:
        row |= {"kind": "file", "accept": control.accept}
        if value is None:
            row["hint"] = "a file's path"
    elif slides(field) or (is_pair(field) and (slider_range(field) or control.kind)):
        row["kind"] = control.kind or ("sliders" if is_pair(field) else "slider")
        row["slide"] = holder.slider(name) if isinstance(holder, Piece) else slide_of(field)
        row["numbers"] = numbers_of(chosen if value is None else value)
    return row


def text_of(holder: Value, name: str) -> str:
    """What a person would type for a field's value. It is empty if nothing typed would do."""
    value = getattr(holder, name)
    if isinstance(value, Input):
        return value.short_path
    if value is None or isinstance(value, Value) or not getattr(value, "written", True):
        return ""
    if name == "palette" and not isinstance(value, str):
        return " ".join(value) if isinstance(value, tuple) else ""
    if type(value) in (int, float) or (isinstance(value, tuple) and numbers_of(value)):
        numbers = value if isinstance(value, tuple) else [value]
        return ", ".join(repr(number).removesuffix(".0") for number in numbers)
    if takes_text(type(holder).model_fields[name]):
        return str(value)
    recorded = holder.model_dump(mode="json", include={name})[name]
    if isinstance(recorded, dict) and all(map(str.isidentifier, recorded)):
        return ", ".join(f"{key} = {json.dumps(item)}" for key, item in recorded.items())
    return json.dumps(recorded)


def field_at(piece: Piece, path: str) -> tuple[Any, FieldInfo]:
    """The piece or style that holds the field at `path`, and the field."""
    *way, name = path.split(".")
    for key in way:
        piece = _part(piece, key)
    return piece, type(piece).model_fields[name]


def typed(piece: Piece, path: str, text: str) -> Any:
    """What a person means by `text` in the row at `path`."""
    _, field = field_at(piece, path)
    name = path.rpartition(".")[2]
    kinds = types_of(field)
    if not text.strip() and field.default is None:
        return None
    if control_of(field).upload:
        return text.strip().strip("\"'")
    options = [option for option in menu_of(field) if str(option) == text]
    if options:
        return options[0]
    if str not in kinds and control_of(field).lines == 1:
        text = text.replace("−", "-").strip()
        text = text if control_of(field).unit == "mm" else text.removesuffix(control_of(field).unit)
    if kinds in ([int], [float]) and not text.isdecimal():
        with suppress(ValueError, ZeroDivisionError, OverflowError):
            return _number(text)
    return typed_value(name, field, text)


def _number(text: str) -> float:
    """A number from "2e4", "1/3", "40%", "0,5" or "1,000,000"."""
    if re.fullmatch(r"[1-9]\d{0,2}([, _]\d{3})+", text):
        return float(re.sub(r"\D", "", text))
    above, _, below = text.replace(",", ".").replace("%", "/100").partition("/")
    return float(above) / float(below or 1)


def edited(holder: Any, path: str, value: Any) -> Any:
    """A copy of a piece, or of a style, dict or tuple inside one, with `value` at `path`."""
    key, _, rest = path.partition(".")
    if rest:
        value = edited(_part(holder, key), rest, value)
    if isinstance(holder, Mapping):
        return {**holder, key: value}
    if isinstance(holder, tuple):
        return (*holder[: int(key)], value, *holder[int(key) + 1 :])
    return holder._edited({key: value}) if isinstance(holder, Piece) else holder.but(**{key: value})


def tried(piece: Piece, path: str, value: Any) -> tuple[Piece, str]:
    """The piece with a `value` or typed text at `path`, or else as it was and with the reason."""
    try:
        changed = edited(
            piece, path, typed(piece, path, value) if isinstance(value, str) else value
        )
        traits_of(changed)  # since growing may still refuse it
    except (ValueError, OSError) as error:
        return piece, str(error)
    except (AttributeError, LookupError):
        return piece, "This field is gone."
    return changed, ""


def _part(holder: Any, key: str) -> Any:
    if isinstance(holder, Value):
        return holder._in_use(key) if isinstance(holder, Piece) else getattr(holder, key)
    return holder[key if isinstance(holder, Mapping) else int(key)]


def seed_beside(seed: str, direction: int) -> str:
    """The next or previous seed: 7 leads to 8, and "oak" to "oak 1"."""
    if re.fullmatch(r"-?(\d+|0x[0-9a-f]+)", seed, re.ASCII):
        return canonical_seed(int(seed, 0) + direction)
    text, number = re.fullmatch(r"(.*?)(?: (-?\d{1,9}))?", seed, re.DOTALL).groups()  # type: ignore[union-attr]
    return f"{text} {int(number or 0) + direction}".removesuffix(" 0")


# The part of a panel that a browser draws.

UPLOADS = Path("uploads")


class Form(Closing, AnyWidget):
    """Shows what it is given, and passes each action on by name. It holds no state of its own.

    Its `message` says why the last action failed, and goes with the next.
    """

    _esm = script(Path(__file__).with_suffix(".js"))
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    adjust = t.Dict().tag(sync=True)
    trail = t.Dict().tag(sync=True)
    vary = t.Dict().tag(sync=True)
    keep = t.Dict().tag(sync=True)
    saving = t.Dict().tag(sync=True)
    message = t.Unicode().tag(sync=True)

    def __init__(
        self,
        actions: Mapping[str, Callable[..., object]],
        picture: Callable[[str, int], Raster | None],
    ) -> None:
        """`picture` draws the thumbnail that has some key, at some size."""
        super().__init__()
        self._actions = actions
        self._picture = picture
        self._parts: list[bytes] = []
        self.painter = self._worker(Worker())  # the main picture reports any error
        self.on_msg(self._heard)

    def _heard(self, _: object, message: dict[str, Any], buffers: list[bytes]) -> None:
        action = message.pop("do")
        number = message.pop("number", None)
        if action == "picture":
            self.painter.submit(lambda: self._send_picture(**message), message["key"])
            return
        try:
            with self.hold_sync():
                self.message = ""
                if action == "upload":
                    self._receive(buffers, **message)
                else:
                    self._actions[action](**message)
        except Exception as error:  # nobody would see it in the log
            self.message = reason(error)
        finally:
            self.send({"answered": number})

    def _send_picture(self, key: str, size: int) -> None:
        pixels = self._picture(key, size)
        if pixels is not None:
            self.send({"picture": key}, [png_bytes(pixels)])

    def _receive(self, parts: list[bytes], path: str, name: str, first: bool, last: bool) -> None:
        self._parts = [*([] if first else self._parts), *parts]
        if last:
            content = b"".join(self._parts)
            self._parts = []
            self._actions["edit"](path, str(keep_upload(name, content)))


def keep_upload(name: str, content: bytes) -> Path:
    """Write an upload where a recipe can find it again, replacing no other file."""
    names = numbered(UPLOADS / PureWindowsPath(name).name)
    path = next(p for p in names if not p.exists() or (p.is_file() and p.read_bytes() == content))
    write_file(path, content)
    return path
