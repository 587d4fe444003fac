"""A button that brings a file from the browser to the kernel's machine."""

from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from anywidget import AnyWidget

from ..export.files import numbered, write_file

FOLDER = Path("uploads")


class Upload(AnyWidget):
    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

    def __init__(self, arrived: Callable[[str, bytes], None]) -> None:
        super().__init__()
        self._arrived = arrived
        self._parts: list[bytes] = []
        self.on_msg(self._receive)

    def _receive(self, _: object, message: dict[str, Any], buffers: list[bytes]) -> None:
        self._parts = [*([] if message["first"] else self._parts), *buffers]
        if message["last"]:
            content, self._parts = b"".join(self._parts), []
            self._arrived(message["name"], content)


def keep(name: str, content: bytes) -> Path:
    """Write an upload where a recipe can find it again, replacing no other file."""
    names = numbered(FOLDER / PureWindowsPath(name).name)
    path = next(p for p in names if not p.exists() or (p.is_file() and p.read_bytes() == content))
    write_file(path, content)
    return path
