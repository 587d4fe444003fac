"""What a piece takes from outside, known by its SHA-256: a file, or an array in memory."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray
from pydantic import SerializationInfo

from .arrays import read_only


@dataclass(frozen=True)
class Input:
    sha256: str
    content: bytes | NDArray[Any] = field(compare=False)
    """Read once, so that a piece stays the same value whatever happens to the file."""
    path: Path | None = field(default=None, compare=False)

    @classmethod
    def from_file(cls, file: str | os.PathLike[str]) -> Self:
        path = existing_file(file)
        content = path.read_bytes()
        return cls(hashlib.sha256(content).hexdigest(), content, path.resolve())

    @classmethod
    def from_array(cls, array: NDArray[Any]) -> Self:
        array = read_only(array.copy())
        digest = hashlib.sha256(repr(array.shape).encode())
        digest.update(array.data)
        return cls(digest.hexdigest(), array)

    def record(self, folder: Path | None) -> Any:
        """Its entry in a recipe saved in `folder`. Without a folder, the digest alone."""
        path = None
        if self.path and folder:
            with suppress(ValueError):  # on Windows, no relative path leads to another drive
                path = Path(os.path.relpath(self.path, folder.resolve())).as_posix()
        return {"sha256": self.sha256, "path": path}

    def __repr__(self) -> str:
        return repr(str(self.path)) if self.path else "..."


def record_input(value: Any, info: SerializationInfo) -> Any:
    """Serializes a field that may hold an `Input`."""
    return value.record(info.context) if isinstance(value, Input) else value


def existing_file(file: str | os.PathLike[str]) -> Path:
    path = Path(file).expanduser()
    if not path.is_file():
        cause = "this is a folder, not a file" if path.is_dir() else "there is no such file"
        raise FileNotFoundError(f"{path}: {cause}")
    return path
