"""Writing a file without ever leaving half of one, or losing another."""

import codecs
import csv
import io
import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO

PathLike = str | os.PathLike[str]
DRAFTS = ".escherly-*.part"


class KeptAsideError(PermissionError):
    """The old file could not be replaced, so the new one has another name."""

    kept: Path


class _Draft(io.BufferedRandom):
    def fileno(self) -> int:
        """Refused, since Pillow would write to it directly and miss a full disk's short write."""
        raise io.UnsupportedOperation


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file beside `path` that takes its place only once the block has finished."""
    if path.is_dir():
        raise ValueError(f"{path}: this is a folder; give a file name")
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(DRAFTS.replace("*", secrets.token_hex(4)))
    try:
        with _Draft(io.FileIO(draft, "x+")) as file:
            _copy_permissions(target, draft)
            yield file
        _put_in_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def write_csv(path: Path, columns: Mapping[str, Collection[Any]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    Excel needs a byte-order mark to read accents. NumPy takes that mark for part of the first
    heading, so a table without accents has none.
    """
    texts = (cell for cell in chain(columns, *columns.values()) if isinstance(cell, str))
    encoding = "utf-8" if all(text.isascii() for text in texts) else "utf-8-sig"
    rows = chain([columns.keys()], zip(*columns.values(), strict=True))
    with replacing(path) as file:
        writer = csv.writer(codecs.getwriter(encoding)(file, "replace"))
        writer.writerows(map(_escape_formula, row) for row in rows)


def _copy_permissions(old: Path, new: Path) -> None:
    """Copy the mode and group if possible: `old` may be missing, or the disk may have none."""
    with suppress(OSError):
        shutil.copymode(old, new)
        if hasattr(os, "chown"):
            os.chown(new, -1, old.stat().st_gid)


def _put_in_place(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except PermissionError as refusal:  # as Windows gives for a file that a viewer has open
        kept = draft.rename(next(name for name in numbered(target) if not name.exists()))
        error = KeptAsideError(
            f"{target} could not be replaced, perhaps because another program has it open "
            f"({refusal.strerror or refusal}); the new file is kept as {kept.name}"
        )
        error.kept = kept
        raise error from None


def check_not_an_input(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over a file that the work is made from, under any of its names."""
    for source in inputs if path.exists() else ():
        if source.exists() and path.samefile(source):
            raise ValueError(
                f"{path}: the piece is made from this file, and saving would overwrite that input; "
                "choose another name"
            )


def numbered(path: Path) -> Iterator[Path]:
    """tree.png, tree-2.png, tree-3.png and so on."""
    return (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))


def _escape_formula(cell: Any) -> Any:
    formula = isinstance(cell, str) and re.match(r"\s*(?!-\d+$)[=+\-@＝＋－＠]|[\t\r]", cell)
    return f"'{cell}" if formula else cell
