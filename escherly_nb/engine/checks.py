"""Checks the numbers and choices that people give, and reports a bad one."""

import inspect
import math
import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from difflib import get_close_matches
from functools import wraps
from itertools import islice
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ConfigDict, Field, ValidationError, create_model

from .arrays import Floats


def brief(value: object) -> str:
    """A short repr. Python refuses to write out an integer of thousands of digits."""
    try:
        return reprlib.repr(value)
    except ValueError:
        return "so large a number"


def suggest(word: str, known: Iterable[str]) -> str:
    """The closing words of a message about an unknown `word`."""
    options = list(known)
    close = get_close_matches(word.lower(), options, n=1, cutoff=0.7)
    if close:
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(options)}" if options else "there are none to choose from"


def check_choice(name: str, choice: object, known: Collection[str]) -> None:
    if not isinstance(choice, str) or choice not in known:
        raise ValueError(f"{name}: there is no {brief(choice)}; {suggest(str(choice), known)}")


def reason(error: Exception) -> str:
    """An error as text. A ValueError is a sentence already, and any other needs its type."""
    return str(error) if isinstance(error, ValueError) else repr(error)


def explain(error: ValidationError, fields: Iterable[str]) -> str:
    """One plain line for each field at fault."""
    lines: dict[str, str] = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else ""
        item = next((f"item {n + 1} " for n in fault["loc"] if isinstance(n, int)), "")
        if fault["type"] == "extra_forbidden":
            cause = f"not a field of {error.title}; {suggest(name, fields)}"
        elif fault["type"] == "value_error":
            cause = str(fault["ctx"]["error"]).removeprefix(f"{name}: ")
        elif fault["type"] == "missing" and isinstance(fault["loc"][-1], int):
            cause = f"{brief(fault['input'])} has too few items; give more"
        elif fault["type"] == "missing":
            cause = "this field needs a value"
        elif fault["type"] == "tuple_type" and not item:
            cause = f"give a list of values, and not {brief(fault['input'])} alone"
        else:
            wanted = re.sub("^Input |, (unable to|got a number).*", "", fault["msg"])
            cause = f"{item}{wanted}, not {brief(fault['input'])}"
        lines.setdefault(name, f"{name}: {cause}" if name else cause)
    return "\n".join(lines.values())


Function = TypeVar("Function", bound=Callable[..., Any])
Share = Annotated[float, Field(ge=0, le=1)]


def checked(function: Function) -> Function:
    """Check the numbers and choices that a function is given, by its annotations.

    They reach it as plain floats and ints, as a piece's fields do. Other arguments are untouched.
    """
    signature = inspect.signature(function)
    fields: dict[str, Any] = {
        name: (parameter.annotation, None)
        for name, parameter in signature.parameters.items()
        if _is_number_or_choice(parameter.annotation)
    }
    config = ConfigDict(allow_inf_nan=False, defer_build=True)
    rules = create_model(function.__name__, __config__=config, **fields)

    @wraps(function)
    def call(*unnamed: Any, **named: Any) -> Any:
        bound = signature.bind(*unnamed, **named)
        given = {name: plain(value) for name, value in bound.arguments.items() if name in fields}
        try:
            bound.arguments.update(rules(**given).model_dump(exclude_unset=True))
        except ValidationError as error:
            raise ValueError(explain(error, fields)) from None
        return function(*bound.args, **bound.kwargs)

    return cast(Function, call)


def _is_number_or_choice(annotation: Any) -> bool:
    if get_origin(annotation) in (Union, UnionType):
        return all(map(_is_number_or_choice, get_args(annotation)))
    return annotation in (int, float, NoneType) or get_origin(annotation) in (Annotated, Literal)


def plain(value: Any) -> Any:
    """A NumPy scalar, or an array with no axes, as Python's own. Anything else is left as it is."""
    if not isinstance(value, np.generic | np.ndarray) or value.ndim:
        return value
    return float(value) if value.dtype.kind == "f" else value.item()


def real_array(name: str, values: ArrayLike) -> Floats:
    """`values` as contiguous float64, with NaN where they are masked. Do not write to it."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "buifO":
            numbers = np.require(array, float, ["C", "A"])
            masked = np.ma.getmask(values) if np.ma.isMaskedArray(values) else np.False_
            return np.where(masked, np.nan, numbers) if masked.any() else numbers
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name}: give an array of real numbers, not {brief(values)}")


def finite_array(name: str, values: ArrayLike) -> Floats:
    """`values` as contiguous float64. It may be the caller's own array, so do not write to it."""
    numbers = real_array(name, values)
    finite = np.isfinite(numbers)
    if not finite.all():
        place = np.unravel_index(finite.argmin(), finite.shape)
        where = f" at index {', '.join(map(str, place))}" if place else ""
        found = f"{numbers[place]}{where}"
        raise ValueError(f"{name}: every value must be finite, but there is {found}")
    return numbers


def finite_number(
    name: str, value: object, at_least: float = -math.inf, above: float = -math.inf
) -> float:
    value = plain(value)
    try:
        number = float(value) if isinstance(value, Real | Decimal) else math.nan
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise ValueError(f"{name}: give a finite number, not {brief(value)}")
    if number < at_least or number <= above:
        limit = f"at least {at_least:g}" if number < at_least else f"more than {above:g}"
        raise ValueError(f"{name}: this must be {limit}, not {number:g}")
    return number


def as_whole(value: object) -> int | None:
    """The integer that a number of any real type equals, if there is one."""
    number = plain(value)
    is_real: bool = isinstance(number, Real)
    return int(number) if is_real and abs(number) < math.inf and number % 1 == 0 else None


def whole_number(name: str, value: object, least: int, most: int) -> int:
    number = as_whole(value)
    if number is None or not least <= number <= most:
        raise ValueError(
            f"{name}: give a whole number from {least:,} to {most:,}, not {brief(plain(value))}"
        )
    return number


def listed(name: str, options: Iterable[Any], limit: int) -> list[Any]:
    """The `options` as a list of at most `limit` values. An endless range is refused at once."""
    several = isinstance(options, Iterable) and not isinstance(options, str)
    values = list(map(plain, islice(options, limit + 1))) if several else []
    if not values:
        raise ValueError(f"{name}: give a list or range of values to try, not {brief(options)}")
    if len(values) > limit:
        raise ValueError(f"{name}: give at most {limit:,} values")
    return values


def names_in(given: str | Iterable[str]) -> list[str]:
    """One name or several, as a list without repeats."""
    return [given] if isinstance(given, str) else list(dict.fromkeys(given))


def find_within(value: Any, kind: Any) -> Iterator[Any]:
    """Everything of this `kind` in a `value` and its dicts, lists and tuples, outermost first."""
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, kind):
            yield part
        if isinstance(part, Mapping):
            part = list(part.values())
        if isinstance(part, list | tuple):
            waiting += reversed(part)
