"""What a field says about its widget, and how a bad value is reported."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from reprlib import repr as brief
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo


@dataclass(frozen=True)
class Control:
    """Put one in a field's ``Annotated[...]`` to shape its control in `explore`."""

    group: str = "Settings"
    slider: tuple[float, float] | None = None
    """The useful range. The hard limits are the field's own ``ge`` and ``le``."""
    step: float | None = None
    lines: int = 1
    """The height of a text box."""
    upload: bool = False
    """Whether the field takes a file, which a button fetches from the browser."""
    hidden: bool = False


def control_of(field: FieldInfo) -> Control:
    return next((item for item in reversed(field.metadata) if isinstance(item, Control)), Control())


def slider_range(field: FieldInfo) -> tuple[float, float] | None:
    limits = {
        key: getattr(item, key)
        for item in field.metadata
        for key in ("ge", "le")
        if hasattr(item, key)
    }
    return control_of(field).slider or ((limits["ge"], limits["le"]) if len(limits) == 2 else None)


def suggest(word: str, known: Iterable[str]) -> str:
    """The closing words of a message about an unknown `word`."""
    options = list(known)
    if close := get_close_matches(word, options, n=1, cutoff=0.7):
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(options)}" if options else "there are none to choose from"


def explain(error: ValidationError, fields: Iterable[str]) -> str:
    """One plain line for each field at fault."""
    lines: dict[str, str] = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else ""
        if fault["type"] == "extra_forbidden":
            cause = f"not a field of {error.title}; {suggest(name, fields)}"
        elif fault["type"] == "value_error":
            cause = str(fault["ctx"]["error"]).removeprefix(f"{name}: ")
        elif fault["type"] == "missing":
            cause = "this field needs a value"
        else:
            cause = f"{fault['msg'].removeprefix('Input ')}, not {brief(fault['input'])}"
        lines.setdefault(name, f"{name}: {cause}" if name else cause)
    return "\n".join(lines.values())


def types_of(field: FieldInfo) -> list[Any]:
    """The alternatives in a field's annotation, None aside."""

    def alternatives(annotation: Any) -> list[Any]:
        if get_origin(annotation) is Annotated:
            return alternatives(get_args(annotation)[0])
        if get_origin(annotation) in (Union, UnionType):
            return [part for option in get_args(annotation) for part in alternatives(option)]
        return [] if annotation is NoneType else [annotation]

    return alternatives(field.annotation)


def choices_of(field: FieldInfo) -> list[Any]:
    return [
        value for kind in types_of(field) if get_origin(kind) is Literal for value in get_args(kind)
    ]


def takes_text(field: FieldInfo) -> bool:
    """Whether what a person types can go to the field as it is, rather than as JSON."""
    return any(
        all(isinstance(value, str) for value in get_args(kind))
        if get_origin(kind) is Literal
        else (get_origin(kind) or kind) not in (dict, list, tuple)
        for kind in types_of(field)
    )


def is_pair(field: FieldInfo) -> bool:
    kinds = [get_args(kind) for kind in types_of(field) if get_origin(kind) is tuple]
    return len(kinds) == 1 and len(kinds[0]) == 2 and Ellipsis not in kinds[0]


def typed_value(name: str, field: FieldInfo, text: str) -> Any:
    """What a person means by `text`: itself, a few numbers such as ``0.4, 0.5``, or JSON."""
    if takes_text(field):
        return text
    if re.fullmatch(r"\s*\(?[-+.\d][-+.\de,\s]*\)?\s*", text):
        return re.findall(r"[^\s,()]+", text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"{name}: write this as JSON ({error})") from None
