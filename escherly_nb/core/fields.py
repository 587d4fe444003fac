"""What a field says about its widget, and how a bad value is reported."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from reprlib import repr as brief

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
    hidden: bool = False


def control_of(field: FieldInfo) -> Control:
    return next((item for item in reversed(field.metadata) if isinstance(item, Control)), Control())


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
            cause = str(fault["ctx"]["error"])
        elif fault["type"] == "missing":
            cause = "this field needs a value"
        else:
            cause = f"{fault['msg'].removeprefix('Input ')}, not {brief(fault['input'])}"
        lines.setdefault(name, f"{name}: {cause}" if name else cause)
    return "\n".join(lines.values())
