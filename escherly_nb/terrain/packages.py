"""A file of heights, out of its zip or gzip, with the headers that say how to read it."""

import gzip
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO

from ..inputs.files import Input

SRTM_SHAPES = {2 * r * c: (r, c) for r, c in [(1201, 1201), (3601, 1801), (3601, 3601)]}
"""By the file's length."""
SRTM_NAME = re.compile(r"([ns])([0-8]\d|90)_?([ew])(0\d\d|1[0-7]\d|180)(?!\d)", re.IGNORECASE)
HEADERS = ".hdr", ".prj", ".blw", ".tfw"
GRIDS = ".hgt", ".bil", ".flt", ".asc", ".tif", ".tiff", ".dem"
MAX_HEADER, MAX_UNPACKED = 100_000, 500_000_000


@dataclass(frozen=True, eq=False)
class HeightFile(Input):
    """Its headers are read with it, so that a piece stays the same whatever happens to them."""

    beside: Mapping[str, bytes] = field(default_factory=dict)
    """The headers, by suffix."""

    @staticmethod
    def of(source: Input) -> "HeightFile":
        if isinstance(source, HeightFile):
            return source
        beside = _headers_beside(source.path) if source.path else {}
        # The same samples under another tile's name lie at another latitude, and so are wider.
        corner = SRTM_NAME.search(source.path.name) if source.path else None
        facts = [corner[0].upper().encode()] if corner else []
        facts += [beside[suffix] for suffix in sorted(beside)]
        header = hashlib.sha256(b"\0".join(facts)).hexdigest() if facts else None
        if source.header not in (None, header):
            raise ValueError(
                f"the header beside {source.path} has moved or changed since this was saved; "
                "to accept that, supply the file with es.load(path, heights=...)"
            )
        return HeightFile(source.content, source.path, header, beside=beside)


def _headers_beside(path: Path) -> dict[str, bytes]:
    """Only those of its own name, in its own folder: a link is not followed."""
    stem = Path(path.name.removesuffix(".gz")).stem
    found = (
        (suffix, path.with_name(stem + spelling))
        for suffix in HEADERS
        for spelling in (suffix.upper(), suffix)
    )
    return {
        suffix: file.read_bytes()
        for suffix, file in found
        if file.is_file() and not file.is_symlink() and file.stat().st_size < MAX_HEADER
    }


@dataclass(frozen=True)
class Package:
    content: bytes
    name: str
    """That of the file inside, if it was packed."""
    headers: Mapping[str, bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def unpacked(source: HeightFile) -> Package:
    content, name = bytes(source.content), source.path.name if source.path else ""
    package = Package(content, name, source.beside)
    try:
        if content.startswith(b"\x1f\x8b\x08") and len(content) not in SRTM_SHAPES:
            package = replace(package, name=name.removesuffix(".gz"))
            return _filled(package, gzip.GzipFile(fileobj=io.BytesIO(content)))
        if content.startswith(b"PK\3\4") and len(content) not in SRTM_SHAPES:
            return _from_zip(zipfile.ZipFile(io.BytesIO(content)))
    except (
        *(OSError, EOFError, RuntimeError, ValueError),
        *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    ) as error:
        raise ValueError(f"cannot unpack this ({error})") from None
    return package


def _from_zip(archive: zipfile.ZipFile) -> Package:
    # Neither folders, nor the hidden files that macOS adds.
    files = [n for n in archive.namelist() if not re.search(r"(^|/)(\.[^/]*)?$", n)]
    tiles = [name for name in files if name.lower().endswith(".hgt")]
    if (
        len(grids := tiles or [name for name in files if name.lower().endswith(GRIDS)] or files)
        != 1
    ):
        raise OSError(
            f"it should hold one grid of heights, but holds {', '.join(grids[:6]) or 'none'}"
        )
    grid = PurePosixPath(grids[0])
    own = {str(grid.with_suffix(suffix)).lower(): suffix for suffix in HEADERS}
    headers = {own[n.lower()]: archive.open(n).read(MAX_HEADER) for n in files if n.lower() in own}
    return _filled(Package(b"", grid.name, headers), archive.open(grids[0]))


def _filled(package: Package, stream: IO[bytes] | gzip.GzipFile) -> Package:
    """An SRTM tile is read only until it is known to be too long."""
    if package.suffix == ".hgt":
        return replace(package, content=stream.read(max(SRTM_SHAPES) + 1))
    if len(content := stream.read(MAX_UNPACKED + 1)) > MAX_UNPACKED:
        raise OSError(f"it is past the limit of {MAX_UNPACKED:,} bytes; unpack it yourself")
    return replace(package, content=content)
