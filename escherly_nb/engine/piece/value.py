"""A piece as a value: its fields, its recipe and its seed's choices."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import lru_cache, wraps
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar, cast, get_args

from pydantic import Field, field_validator, model_validator
from pydantic_core import PydanticSerializationError

from ..cache import CACHE
from ..catalog import BUILT_IN, KINDS
from ..checks import check_choice
from ..color.palette import FIRST_PALETTES, Palette, PaletteChoice, find_palette
from ..read.files import read_table
from ..seeds import Stream
from ..values import Value, all_parts
from ..write.recipes import (
    FORMAT,
    Recipe,
)
from .fields import (
    Control,
    Role,
    Slide,
    conditions_of,
    control_of,
    is_pair,
    numbers_of,
    slide_of,
)
from .help import Documented, with_parameters

MAX_PARTS = 20_000

Traits = dict[str, str | int | float]
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class PieceValue(Value, metaclass=Documented):
    kind: ClassVar[str]
    """Its name in recipes and on the command line."""
    newest_version: ClassVar[int] = 1
    default_palette: ClassVar[str | None] = None
    """The palette to use if none is given. With None, the seed chooses."""
    _seeded_palettes: ClassVar[tuple[str, Mapping[str, int]]] = "palette", FIRST_PALETTES
    """The stream that chooses, and each palette's weight."""
    main_controls: ClassVar[tuple[str, ...]] = ()
    """The fields that a panel keeps open. By default, the first few."""
    _preset_table: ClassVar[str | None] = None
    """The file in ``data/`` that holds its presets."""

    version: Annotated[int, Field(ge=1), Control(hidden=True)] = 1
    """Which version of the algorithm to use. It lets old files keep their look."""
    palette: Annotated[PaletteChoice | None, Control("Look", role="look")] = None
    """The colours: a palette's name, a list, a palette file, or a matplotlib colormap."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "format" in cls.model_fields:
            raise ValueError("format: recipes use this name; give the field another")
        for name in "traits", "aspect", "framing":
            if callable(vars(cls).get(name)):
                raise ValueError(f"{name}: this must be a property, so write @property above it")
        for name, _ in conditions_of(cls):
            check_choice("applies", name, cls.model_fields)
        cls.__doc__ = with_parameters(cls)
        if not cls._kind_fault():
            if cls.kind in KINDS:  # a cell was edited and run again, so old pictures may be wrong
                CACHE.clear()
            KINDS[cls.kind] = cls

    @classmethod
    def _kind_fault(cls) -> str | None:
        """Why a recipe could not lead back to this class, if it could not."""
        if "kind" not in vars(cls):
            return f'{cls.__name__} needs a kind of its own: add a line `kind = "my-piece"`'
        if cls.kind in BUILT_IN and not cls.__module__.startswith("escherly_nb."):
            return f"{cls.__name__} has the kind {cls.kind!r}, which is built in; choose another"
        return None

    @model_validator(mode="before")
    @classmethod
    def _read_pairs(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """A trait writes a pair as text, such as "0.4, 0.5". Its field takes that text back."""
        for name, text in fields.items():
            may_be_pair = isinstance(text, str) and "," in text and name in cls.model_fields
            if may_be_pair and is_pair(cls.model_fields[name]):
                fields = fields | {name: numbers_of(text) or text}
        return fields

    @field_validator("version")
    @classmethod
    def check_version(cls, version: int) -> int:
        """Refuse a `version` that this Escherly has no rules for."""
        if version > cls.newest_version:
            raise ValueError(
                f"version {version} of this piece is newer than this Escherly, which knows up to "
                f"{cls.newest_version}; upgrade it"
            )
        return version

    @model_validator(mode="after")
    def _check_nesting(self) -> Self:
        """Pieces within pieces multiply, so a few lines could otherwise ask for gigabytes."""
        if any(islice(all_parts(self), MAX_PARTS, None)):
            raise ValueError(
                f"with all that is nested in it, this holds more than {MAX_PARTS:,} pieces and "
                "pictures; save the inner ones as images, and use those"
            )
        return self

    def by_version(self, rules: Mapping[int, T]) -> T:
        """Of `rules`, keyed by the version that brought each in, the one for this piece."""
        return rules[max(version for version in rules if version <= self.version)]

    def but(self, /, **changes: Any) -> Self:
        """A validated copy with `changes` to some fields."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        for name in changes.keys() - fields.keys():
            if name in self.traits:
                raise ValueError(f"{name}: this trait is measured, so it cannot be set")
        return type(self)(**fields | changes)

    @property
    def _settings(self) -> dict[str, Any]:
        """The present value of all that `but` can change. By default, that is its fields."""
        return dict(self)

    def _edited(self, changes: Mapping[str, Any]) -> Self:
        """Like `but`, for a person's change. It may let go of fields that then no longer fit."""
        return self.but(**changes)

    def _in_use(self, name: str) -> Any:
        """A field's value, or the piece or style that its name or its None stands for."""
        return getattr(self, name)

    @classmethod
    def presets(cls) -> Mapping[str, Mapping[str, Any]]:
        """Named sets of fields to start from."""
        return deepcopy(read_table(cls._preset_table)) if cls._preset_table else {}

    @classmethod
    def preset(cls, name: str, /, **changes: Any) -> Self:
        """The preset of this `name`, with `changes` to its fields."""
        presets = cls.presets()
        check_choice("preset", name, presets)
        return cls(**{**presets[name], **changes})

    def recipe(self, folder: Path | None = None) -> Recipe:
        """The piece as JSON data. Input files get paths relative to `folder`, if one is given."""
        fault = self._kind_fault()
        if fault and folder:
            raise ValueError(fault)
        kind = f"{type(self).__name__} at {id(type(self)):#x}" if fault else self.kind
        return {"format": FORMAT, "kind": kind, **self.model_dump(mode="json", context=folder)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PieceValue) and self.recipe() == other.recipe()

    def __hash__(self) -> int:
        recorded = (getattr(self, n) for n, f in type(self).model_fields.items() if not f.exclude)
        return hash(tuple(value for value in recorded if isinstance(value, str | int | float)))

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        """Only the fields that differ from their defaults, so that a repr is code to paste."""
        return [
            (name, getattr(self, name))
            for name, field in type(self).model_fields.items()
            if getattr(self, name) != field.get_default(call_default_factory=True)
        ]

    def __str__(self) -> str:
        return repr(self)

    @property
    def label(self) -> str:
        """Its subject and seed in words, for a caption."""
        seed = getattr(self, "seed", None) or ""
        subject = self._subject
        if not seed or f" {subject}".endswith(f" {seed}"):  # a card's caption may name its seed
            return subject
        if subject[-1:].isdigit():  # or "No. 2" and the seed 12 would run together
            return f"{subject} (seed {seed})"
        return f"{subject} {seed}".strip()

    @property
    def _subject(self) -> str:
        """What it shows, whatever its seed. By default, its kind in words."""
        return getattr(self, "kind", type(self).__name__).replace("-", " ").capitalize()

    def stream(self, name: str) -> Stream:
        """The random numbers for the decision called `name`, from the piece's ``seed`` field."""
        return Stream(getattr(self, "seed", 0), name)

    @property
    def colors(self) -> Palette:
        """The palette in use. Call it with numbers from 0 to 1 to get colours."""
        stream, weights = self._seeded_palettes
        choice = self.palette or self.default_palette
        return find_palette(choice or self.stream(stream).choose(weights))

    @property
    def traits(self) -> Traits:
        """What was chosen and measured, as a flat dict."""
        return {}

    def slider(self, name: str) -> Slide:
        """The ends and step of the slider for the field `name`. They may depend on other fields."""
        return slide_of(type(self).model_fields[name])


@lru_cache(256)
def _defaults_after(kind: type[PieceValue], role: Role) -> dict[str, Any]:
    """The defaults of those fields whose role comes later than this one."""
    later = get_args(Role)[get_args(Role).index(role) + 1 :]
    return {
        name: field.get_default(call_default_factory=True)
        for name, field in kind.model_fields.items()
        if control_of(field).role in later and not field.is_required()
    }


def cached_by(role: Role, *unused: str) -> Callable[[F], F]:
    """Keep the results of a piece's method, which depends on no field of a later `role`.

    The roles are, in order, structure, look and view. The method is run with each later field at
    its default, and each `unused` field at None, so that its result cannot depend on them.
    """

    def decorate(method: F) -> F:
        @wraps(method)
        def lookup(piece: PieceValue, *arguments: Any) -> Any:
            ignored = _defaults_after(type(piece), role) | dict.fromkeys(unused)
            try:
                key = type(piece), piece.model_dump_json(exclude=set(ignored)), arguments
            except PydanticSerializationError:  # a field of the user's that no recipe could hold
                return method(piece, *arguments)

            def make() -> tuple[PieceValue, Any]:
                return piece, method(
                    piece.model_copy(update=ignored) if ignored else piece, *arguments
                )

            # The piece is kept too, since the key names a user's function by its address.
            _, result = CACHE.get(method, key, make)
            return result

        return cast(F, lookup)

    return decorate
