"""Fields: what each says about its control, and the types that many pieces' fields share."""

import ast
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, SerializationInfo
from pydantic.fields import FieldInfo

from ..arrays import Raster
from ..checks import brief
from ..color.spaces import Background, hex_color
from ..forms.scene import LONGEST
from ..read.files import Input, OwnArray, record_input
from ..seeds import canonical_seed
from ..text.fonts import Font

Slide = tuple[float, float, float]
"""A slider's two ends and its step."""
Role = Literal["structure", "look", "view"]
"""What grows; how that is dressed and coloured; how it is then seen."""


@dataclass(frozen=True)
class Control:
    """Put one in a field's ``Annotated[...]`` to shape its control in `explore`.

    group: the heading that it stands under.
    slider: the slider's two ends. A typed number may lie beyond them. To refuse a number, also
        put ``pydantic.Field(ge=least, le=most)`` in the ``Annotated``.
    step: the slider's step.
    lines: the height of a text box.
    upload: whether the field takes a file, which a button fetches from the browser.
    hidden: whether it has no control at all.
    role: what the field changes: the "structure", only its "look", or only the "view" of it.
        You can ignore it. Built-in pieces use it so that a new colour does not regrow a tree.
    kind: "color" gives a colour picker. For a pair of numbers, "place" gives a pad with y down,
        "arrow" one with y up, and "compass" one for a bearing and a height.
    unit: the unit that is shown after the number.
    accept: the file types that its upload offers, as in HTML's ``accept``.
    varies: whether `variations` may change it.
    not_on_pages: the choices that a web page's menu leaves out, since each would add megabytes.
    words: a function that gives the menu's text for each choice.
    """

    group: str = "Settings"
    slider: tuple[float, float] | None = None
    step: float | None = None
    lines: int = 1
    upload: bool = False
    hidden: bool = False
    role: Role = "structure"
    kind: Literal["color", "place", "arrow", "compass"] | None = None
    unit: str = ""
    accept: str = "image/*,video/*,.heic,.heif"
    varies: bool = True
    not_on_pages: tuple[str, ...] = ()
    words: Callable[[Any], str] = str


class When(NamedTuple):
    """Greys the controls of fields that have an effect only at times. In a piece's class, write:

    applies = (es.When("rays", "to a star", lambda piece: piece.shape == "star"),)
    """

    names: str
    """The names of the fields, with spaces between."""
    where: str
    """Words that complete "It applies only …", such as "in the disc"."""
    holds: Callable[[Any], object]
    """Tells from the piece whether they have an effect."""

    @property
    def note(self) -> str:
        return f"It applies only {self.where}."


def conditions_of(model: type) -> list[tuple[str, When]]:
    """Each field's name with each of its conditions, those of the base classes too."""
    declared = (when for base in model.__mro__ for when in vars(base).get("applies", ()))
    return [(name, when) for when in declared for name in when.names.split()]


def idle_fields(value: Any) -> dict[str, str]:
    """For each field that has no effect on this piece or style, a sentence that says why."""
    conditions = reversed(conditions_of(type(value)))
    return {name: when.note for name, when in conditions if not when.holds(value)}


Seed = Annotated[str | int, BeforeValidator(canonical_seed), Control(group="Seed")]
"""The type of a piece's ``seed`` field. It takes integers and text, and holds text."""
BackgroundColor = Annotated[Background | None, Control("Look", role="view", kind="color")]
Phases = Annotated[OwnArray, Control(hidden=True, role="look")]
StillTime = Annotated[float | None, Field(ge=0, le=LONGEST), Control(hidden=True, role="look")]
LoopSeconds = Annotated[
    float | None,
    Field(ge=0.5, le=600),
    Control("Motion", (2, 20), 0.5, role="look", unit="s", varies=False),
]
"""The types of the ``phases``, ``moment`` and ``loop`` fields of a piece that moves."""


@cache
def control_of(field: FieldInfo) -> Control:
    return next((item for item in reversed(field.metadata) if isinstance(item, Control)), Control())


@cache
def limits_of(field: FieldInfo) -> dict[str, float]:
    """Its ``ge``, ``gt``, ``le`` and ``lt``, also those inside an optional type such as Share."""
    options = get_args(field.annotation)
    constraints = list(field.metadata)
    for option in options if NoneType in options else ():
        for note in getattr(option, "__metadata__", ()):
            constraints += getattr(note, "metadata", ())
    limits = {}
    for constraint, key in product(reversed(constraints), ("ge", "gt", "le", "lt")):
        if hasattr(constraint, key):
            limits[key] = getattr(constraint, key)
    return {key: limits[key] for key in ("ge", "gt", "le", "lt") if key in limits}


@cache
def slider_range(field: FieldInfo) -> tuple[float, float] | None:
    limits = limits_of(field)
    closed = (limits["ge"], limits["le"]) if {"ge", "le"} <= limits.keys() else None
    return control_of(field).slider or closed


@cache
def slide_of(field: FieldInfo) -> Slide:
    low, high = slider_range(field) or (0, 1)
    step = 1 if types_of(field) == [int] else (high - low) / 200
    return low, high, control_of(field).step or step


@cache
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


@cache
def menu_of(field: FieldInfo) -> list[Any]:
    return [False, True] if types_of(field) == [bool] else choices_of(field)


@cache
def slides(field: FieldInfo) -> bool:
    return types_of(field) in ([int], [float]) and bool(slider_range(field))


@cache
def takes_text(field: FieldInfo) -> bool:
    """Whether what a person types can go to the field as it is, rather than as JSON."""
    return any(
        all(isinstance(value, str) for value in get_args(kind))
        if get_origin(kind) is Literal
        else (get_origin(kind) or kind) not in (dict, list, tuple)
        for kind in types_of(field)
    )


@cache
def is_pair(field: FieldInfo) -> bool:
    kinds = [get_args(kind) for kind in types_of(field) if get_origin(kind) is tuple]
    return len(kinds) == 1 and len(kinds[0]) == 2 and Ellipsis not in kinds[0]


def typed_value(name: str, field: FieldInfo, text: str) -> Any:
    """What a person means by `text`: itself, ``0.4, 0.5``, ``4 x 3 x 3``, ``R = 1.4``, or JSON."""
    kinds = [get_origin(kind) or kind for kind in types_of(field)]
    is_array = Any in kinds and "," in text and set(text) <= set("0123456789e+-.,()[] ")
    if takes_text(field) and not is_array:
        return text
    if dict not in kinds:
        numbers = re.split(r"[\s,;x×]+", text.strip(" \n()[]{},"))
        with suppress(ValueError):
            return [int(number) if number.isdigit() else float(number) for number in numbers]
    before, *named = re.split(r"(\w+)\s*[=:]", text)
    try:
        if before.strip() or not named:
            return _value_in(text) if text.strip() else {}
        return {key: _value_in(part) for key, part in zip(named[::2], named[1::2], strict=True)}
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise ValueError(
            f"{name}: {brief(text)} could not be read. Write numbers with commas between, such as "
            "(0.3, 0.2); named ones as R = 1.4; and any other list as JSON."
        ) from None


def _value_in(text: str) -> Any:
    """JSON, or a literal as Python writes it. Nothing in it is run."""
    with suppress(ValueError):
        return json.loads(text)
    return ast.literal_eval(text.strip(" \n,;"))


def numbers_of(value: Any) -> list[float]:
    """The numbers in a value or a trait. Traits are flat, so a pair is text such as "0.4, 0.5"."""
    parts = value.split(",") if isinstance(value, str) else value
    try:
        return [float(part) for part in (parts if isinstance(parts, list | tuple) else [parts])]
    except (TypeError, ValueError):
        return []


# The types of the fields that hold text, its font and its colour.

NAMED_WEIGHTS = {"thin": 100, "light": 300, "normal": 400, "regular": 400, "medium": 500}
NAMED_WEIGHTS |= {"semibold": 600, "bold": 700, "black": 900}
PATH_LIKE = re.compile(r"[/\\]|\.[a-zA-Z]\w{1,4}$")


def _font(font: Any) -> Input | str:
    if not isinstance(font, Input | str | os.PathLike):
        raise ValueError(f"give a family's name or the path of a font file, not {font!r}")
    if isinstance(font, str) and not PATH_LIKE.search(font) and not os.path.isfile(font):  # noqa: PTH113
        source: Input | str = font.strip()
    else:
        source = font if isinstance(font, Input) else Input.from_file(font)
    Font.of(source).check("")
    return source


def _record_font(font: Input | str, info: SerializationInfo) -> Any:
    return font if isinstance(font, str) else record_input(font, info)


def _weight(weight: Any) -> Any:
    return NAMED_WEIGHTS.get(weight.strip().lower(), weight) if isinstance(weight, str) else weight


Color = Annotated[str, BeforeValidator(hex_color)]
FontChoice = Annotated[
    Annotated[Any, PlainValidator(_font), PlainSerializer(_record_font)] | None,
    Control("Type", upload=True, accept=".ttf,.otf,.woff,.woff2"),
]
Weight = Annotated[float | None, Field(gt=0, le=1000), BeforeValidator(_weight), Control("Type")]


# A box that a piece offers to be dragged about on a picture.

Point = tuple[float, float]
"""A place, as fractions of a picture from its top left."""
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a picture from its top left."""


@dataclass(frozen=True, eq=False)
class Handle:
    """A box that a person drags in a panel. A piece's method `handle` returns one.

    picture: draws the picture on which the box lies.
    box: left, top, right and bottom, as fractions of that picture. Or x and y for each of four
        corners, which are dragged one by one.
    moved: gives the changes to the piece's fields that put the box at a new place.
    around: a second outline, which only shows.
    round: whether both are ellipses, and the box keeps its proportions.
    rotation: degrees anticlockwise by which the box is drawn turned.
    free: whether the box may fill the picture, or reach past its edges.

    For a piece with a field ``box``:

        def handle(self):
            return es.Handle(lambda: self.render(256), self.box, lambda box: {"box": box})
    """

    picture: Callable[[], Raster]
    box: tuple[float, ...]
    moved: Callable[[Any], Mapping[str, Any]]
    around: Box | None = None
    round: bool = False
    rotation: float = 0.0
    free: bool = False
