"""Files that are read: the package's own, and the user's inputs, each known by its digest."""

import hashlib
import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Self
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo

from ..arrays import read_only
from ..checks import find_within, finite_array

# Where the shaders, data and notebooks are, in a wheel or in a checkout.

PACKAGE = Path(__file__).resolve().parents[2]


def assets(name: str) -> Path:
    packed = PACKAGE / "_assets" / name
    return packed if packed.exists() else PACKAGE.parent / name


@cache
def read_table(name: str) -> dict[str, Any]:
    """The contents of ``data/<name>.toml``."""
    return tomllib.loads((assets("data") / f"{name}.toml").read_text(encoding="utf-8"))


# Which files may be opened while a recipe is loaded. A recipe can come from a stranger.


@dataclass(frozen=True)
class Access:
    """The files that one piece's fields may name by a bare path, with no digest."""

    folder: Path | None
    """The resolved folder of a ``.json`` recipe. It is None for a recipe inside any other file."""
    saved: Mapping[str, Any]
    """What the recipe holds, under the keywords that `load` would take to replace it."""
    supplied: Mapping[str, Any]
    """The caller's own keywords to `load`, which may name any file."""

    @contextmanager
    def enforced(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def path_of(self, name: str) -> Path:
        if _mentions(self.supplied, name):
            return Path(name).expanduser()
        if self.folder and not name.startswith("~") and not on_network(name):
            path = Path(os.path.realpath(self.folder / name))
            if path.is_relative_to(self.folder):
                return path
        fields = (key for key, value in self.saved.items() if _mentions(value, name))
        where = "outside its own folder" if self.folder else "but holds no digest of it"
        raise ValueError(
            f"the recipe names the file {name[:300]!r} {where}, so it was not opened; "
            f"if you trust it, supply it with es.load(path, {next(fields, 'name')}=...)"
        )


_current: ContextVar[Access | None] = ContextVar("access", default=None)


def permitted(file: str | os.PathLike[str]) -> Path:
    """The path that `file` stands for. Every file that a field names is opened through this."""
    access = _current.get()
    return access.path_of(os.fspath(file)) if access else Path(file).expanduser()


def on_network(name: str) -> bool:
    """Whether `name` is a UNC path. Windows contacts another machine just to look one up."""
    return PureWindowsPath(name).drive.startswith("\\\\")


def _mentions(value: Any, name: str) -> bool:
    """Whether a field's `value` is the file `name`, or holds it."""
    texts = map(os.fspath, find_within(value, str | os.PathLike))
    return any(name in (text, text.strip()) for text in texts)


# What a piece takes from outside, known by its SHA-256: a file, or an array in memory.

MAX_FILE_BYTES = 2_000_000_000
MAX_NUMBERS_IN_RECIPE = 200_000
"""The most numbers that a recipe holds in full. A larger array is named by its digest."""


@dataclass(frozen=True, eq=False)
class Input:
    content: bytes | NDArray[Any]
    """The file's bytes or the array, read once so that later edits do not change the piece."""
    path: Path | None = None
    header: str | None = None
    """A digest of whatever else says how to read the content, such as a file beside it."""
    origin: Path | None = None
    """The file that a Pillow image was opened from. A recipe does not name it."""

    @classmethod
    def from_file(cls, file: str | os.PathLike[str]) -> Self:
        return cls(read_file(file), existing_file(file).resolve())

    @classmethod
    def from_array(cls, array: NDArray[Any], copy: bool = True, origin: Any = None) -> Self:
        """An input that holds `array`. Without `copy`, it must be contiguous and not shared."""
        content = read_only(array.copy() if copy else array)
        return cls(content, origin=Path(os.fsdecode(origin)).resolve() if origin else None)

    @cached_property
    def sha256(self) -> str:
        if isinstance(self.content, bytes):
            return hashlib.sha256(self.content).hexdigest()
        digest = hashlib.sha256(repr(self.content.shape).encode())
        digest.update(self.content.data)
        return digest.hexdigest()

    def record(self, folder: Path | None) -> Any:
        """Its entry in a recipe saved in `folder`. Without a folder, the digest alone."""
        path = None
        if self.path and folder:
            path = self.path.as_posix()
            with suppress(ValueError):  # on Windows, no relative path leads to another drive
                path = Path(os.path.relpath(self.path, folder.resolve())).as_posix()
        record = {"sha256": self.sha256, "path": path}
        return record | {"header": self.header} if self.header else record

    def parts(self) -> dict[str, Any]:
        """An array input as named arrays: its field takes the dict, or else the one "array"."""
        return {"array": self.content}

    @property
    def short_path(self) -> str:
        """Its path, relative if it is inside the working folder, or "" if it is no file."""
        here = Path.cwd().resolve()
        if self.path and self.path.is_relative_to(here):
            return self.path.relative_to(here).as_posix()
        return str(self.path or "")

    def __repr__(self) -> str:
        return repr(self.short_path) if self.path else "..."


class Numbers(Input):
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.content, dtype, copy=copy)

    def record(self, folder: Path | None) -> Any:
        numbers = np.asarray(self)
        if folder and numbers.size <= MAX_NUMBERS_IN_RECIPE:
            return numbers.tolist()
        return super().record(folder)


def array_file(folder: Path, sha256: str) -> Path:
    """Where an array that a recipe in `folder` names only by its digest may be kept."""
    return folder / f"array-{Path(sha256[:16]).name}.npz"


def read_array_file(path: Path, limit: float = MAX_FILE_BYTES) -> Any:
    """What its field takes. Nothing in the file is trusted, so the field checks it again."""
    try:
        with ZipFile(path) as archive, np.load(path) as file:
            if sum(entry.file_size for entry in archive.infolist()) > limit:
                raise ValueError(f"it holds more than {limit:,.0f} bytes")
            parts = {name: array[()] for name, array in file.items()}
    except (ValueError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(f"{path}: this is not an .npz file of arrays ({error})") from None
    return parts.get("array", parts)


def record_input(value: Any, info: SerializationInfo) -> Any:
    """Serializes a field that may hold an `Input`."""
    return value.record(info.context) if isinstance(value, Input) else value


def _numbers(values: Any, info: Any) -> Numbers | None:
    if values is None or isinstance(values, Numbers):
        return values
    numbers = finite_array(info.field_name, values) + 0.0  # −0 becomes 0, for one digest
    return Numbers.from_array(np.asarray(numbers))


OwnArray = Annotated[Any, PlainValidator(_numbers), PlainSerializer(record_input)]
"""The type of a field that takes the user's own numbers."""


def read_file(file: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> bytes:
    path = existing_file(file)
    size = path.stat().st_size
    if size > limit:
        raise ValueError(f"{path}: this file has {size:,} bytes, and the limit is {limit:,}")
    return path.read_bytes()


def decoded_text(content: bytes) -> str:
    if b"\0" in content:
        raise ValueError("this is not plain text; if an editor saved it as UTF-16, choose UTF-8")
    return content.decode("utf-8-sig", "replace")


def existing_file(file: str | os.PathLike[str]) -> Path:
    path = permitted(file)
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own raises on text too long to be a name)
        folder = os.path.isdir(path)  # noqa: PTH112
        cause = "this is a folder, not a file" if folder else "there is no such file"
        raise FileNotFoundError(f"{str(path)[:300]}: {cause}")
    return path
