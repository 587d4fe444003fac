"""A piece's help: its signature and the Parameters of its docstring, made from its fields."""

import inspect
import textwrap
from collections.abc import Callable
from inspect import Parameter
from typing import Any

from pydantic.fields import FieldInfo

from ..values import OwnNamesOnly
from .fields import choices_of, conditions_of, limits_of

LONGEST_DEFAULT = 32
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


class Documented(OwnNamesOnly):
    """pydantic's own signature spells out every validator, and only once a piece has been made."""

    @property
    def __signature__(cls) -> inspect.Signature:
        def parameter(name: str, field: FieldInfo) -> Parameter:
            unnamed = name == getattr(cls, "first_argument", None)
            kind = Parameter.POSITIONAL_OR_KEYWORD if unnamed else Parameter.KEYWORD_ONLY
            return Parameter(name, kind, default=_shown(field))

        return inspect.Signature([parameter(*field) for field in _in_order(cls)])

    @__signature__.setter
    def __signature__(cls, _: Any) -> None:
        pass


class _Abridged(str):
    def __repr__(self) -> str:
        return repr(f"{self[: LONGEST_DEFAULT - 12]}…")


def _shown(field: FieldInfo) -> Any:
    if field.is_required():
        return Parameter.empty
    default = field.get_default(call_default_factory=True)
    return _Abridged(default) if len(repr(default)) > LONGEST_DEFAULT else default


def _in_order(model: Any) -> list[tuple[str, FieldInfo]]:
    """Its first argument or seed, its own fields, those that it inherits, and last the version."""

    declared = [name for base in model.__mro__ for name in inspect.get_annotations(base)]

    def place(name: str) -> tuple[bool, bool, int]:
        return name != (model.first_argument or "seed"), name == "version", declared.index(name)

    return sorted(model.model_fields.items(), key=lambda item: place(item[0]))


def allowed_values(field: FieldInfo, quoted: Callable[[Any], str] = repr) -> list[str]:
    """Its choices and its limits, each as a few characters."""
    limits = {key: f"{limit:,.8g}" for key, limit in limits_of(field).items()}
    ranges = [f"{BOUNDS[key]} {limit}" for key, limit in limits.items()]
    if limits.keys() == {"ge", "le"}:
        ranges = [" to ".join(limits.values())]
    return [*map(quoted, choices_of(field)), *ranges]


def with_parameters(model: Any) -> str:
    """The model's own docstring, with its fields described before any example."""
    opening, heading, examples = inspect.cleandoc(model.__doc__ or "").partition("Examples\n---")
    lines = [opening.rstrip(), "", "Parameters", "----------"]
    for name, field in _in_order(model):
        lines.append(" : ".join(filter(None, [name, ", ".join(allowed_values(field))])))
        conditions = [when.note for other, when in conditions_of(model) if other == name]
        description = " ".join([field.description or "", *conditions])
        lines += (f"    {line}" for line in textwrap.wrap(description, 90))
    return "\n".join([*lines, "", heading + examples]).strip()
