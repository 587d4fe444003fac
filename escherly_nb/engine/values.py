"""The base of every model that people fill in."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from pydantic import BaseModel, ConfigDict, ValidationError

from .checks import explain, find_within, plain
from .read.files import Input

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("a piece's fields are frozen; make a changed copy with piece.but(...)")


class FrozenDict(dict[Any, Any]):
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> Any:
        return FrozenDict, (dict(self),)


class FrozenList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = append = clear = extend = _refuse
    insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> Any:
        return FrozenList, (list(self),)


def frozen(value: Any) -> Any:
    """An equal value in which no dict or list can be changed."""
    if isinstance(value, dict):
        return FrozenDict({key: frozen(item) for key, item in value.items()})
    if isinstance(value, list):
        return FrozenList(map(frozen, value))
    return tuple(map(frozen, value)) if type(value) is tuple else value


class OwnNamesOnly(ModelMetaclass):
    """Hides pydantic's members from ``help``, where they would take 450 lines."""

    def __dir__(cls) -> list[str]:
        return [name for name in super().__dir__() if name[0] != "_" and name not in dir(BaseModel)]


class Value(BaseModel, metaclass=OwnNamesOnly):
    """Frozen and validated. A bad field is a plain ValueError that names it."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_default=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    first_argument: ClassVar[str | None] = None
    """The field that may be given without its name."""
    applies: ClassVar[Any] = ()
    """A `When` for each group of fields that has an effect only at times."""

    def __init__(self, /, *unnamed: Any, **fields: Any) -> None:
        if unnamed:
            if len(unnamed) > 1 or not self.first_argument or self.first_argument in fields:
                raise TypeError(f"{type(self).__name__}: give each field by name, as name=value")
            fields[self.first_argument] = unnamed[0]
        try:
            super().__init__(**{name: plain(value) for name, value in fields.items()})
        except OverflowError as error:  # pydantic lets this one through its validators
            raise ValueError(f"{type(self).__name__}: a number is too large ({error})") from None
        except UnicodeEncodeError as error:  # and this, if a refusal quotes half a character
            raise ValueError(error.object.encode(errors="replace").decode()) from None
        except ValidationError as error:
            raise ValueError(explain(error, type(self).model_fields)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in type(self).model_fields and hasattr(self, "but"):
            raise ValueError(f"{name}: fields are frozen; make a changed copy with .but({name}=…)")
        super().__setattr__(name, value)

    @property
    def _has_inputs(self) -> bool:
        """Whether it holds any file or array of the user's, at any depth."""
        return any(isinstance(part, Input) for part, _ in all_parts(self))

    def _source_files(self) -> Iterator[Path]:
        """Every input file that this value or any value nested in it was made from."""
        for part in find_within(dict(self), Input | Value):
            if isinstance(part, Value):
                yield from part._source_files()
            else:
                yield from filter(None, (part.path, part.origin))


def all_parts(
    value: Value, holders: tuple[Value, ...] = ()
) -> Iterator[tuple[Input | Value, tuple[Value, ...]]]:
    """Each input and model inside `value`, at any depth, with the models that hold it."""
    holders = (*holders, value)
    for part in find_within(dict(value), Input | Value):
        yield part, holders
        if isinstance(part, Value):
            yield from all_parts(part, holders)
