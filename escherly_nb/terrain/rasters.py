"""Files of heights: unpacking one, checking it, finding its units, and reading it with GDAL.

GDAL can be talked into opening other files and the network. So it is shown only a copy in memory,
under names of our own choosing, and is allowed one driver.
"""

import gzip
import hashlib
import io
import math
import re
import secrets
import warnings
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from pyproj import CRS, Geod, Proj
from pyproj.exceptions import CRSError, ProjError

from ..engine.arrays import Floats
from ..engine.checks import brief
from ..engine.read.files import Input
from ..engine.read.pixels import check_pixel_count
from .land import Span

# A file of heights, out of its zip or gzip, with the headers that say how to read it.

SRTM_SHAPES = {2 * r * c: (r, c) for r, c in [(1201, 1201), (3601, 1801), (3601, 3601)]}
"""The rows and columns of an SRTM tile, by its file's length in bytes."""
SRTM_NAME = re.compile(r"([ns])([0-8]\d|90)_?([ew])(0\d\d|1[0-7]\d|180)(?!\d)", re.IGNORECASE)
HEADER_SUFFIXES = ".hdr", ".prj", ".blw", ".tfw"
BAND_NOTES = ".aux.xml"
"""What GDAL adds to a file's whole name, to keep facts that the file's format has no place for."""
GRID_SUFFIXES = ".hgt", ".bil", ".flt", ".asc", ".tif", ".tiff", ".dem"
MAX_HEADER = 100_000
MAX_UNPACKED = 500_000_000
UNPACKING_ERRORS = OSError, EOFError, RuntimeError, ValueError, BadZipFile, zlib.error, LZMAError


@dataclass(frozen=True, eq=False, repr=False)
class HeightFile(Input):
    """A file of heights with its header files, all read at once so that later edits do no harm."""

    sidecars: Mapping[str, bytes] = field(default_factory=dict)
    """The contents of the header files beside it, by suffix."""

    @staticmethod
    def of(source: Input) -> "HeightFile":
        if isinstance(source, HeightFile):
            return source
        sidecars = _headers_beside(source.path) if source.path else {}
        # The same samples under another tile's name lie at another latitude, and so are wider.
        corner = SRTM_NAME.search(source.path.name) if source.path else None
        facts = [corner[0].upper().encode()] if corner else []
        facts += [sidecars[suffix] for suffix in sorted(sidecars)]
        without_notes = _digest(facts)  # older recipes have this, as notes were not read then
        notes = _band_notes_beside(source.path) if source.path else b""
        if notes:
            sidecars[BAND_NOTES] = notes
            facts.append(notes)
        header = _digest(facts)
        if source.header not in (None, header, without_notes):
            raise ValueError(
                f"the header beside {source.path} has moved or changed since this was saved; "
                "to accept that, supply the file with es.load(path, heights=...)"
            )
        return HeightFile(source.content, source.path, header, sidecars=sidecars)


def _digest(facts: list[bytes]) -> str | None:
    return hashlib.sha256(b"\0".join(facts)).hexdigest() if facts else None


def _is_header(file: Path) -> bool:
    return file.is_file() and not file.is_symlink() and file.stat().st_size < MAX_HEADER


def _band_notes_beside(path: Path) -> bytes:
    """A band's scale, offset, nodata and unit from an .aux.xml file.

    The rest of that file is left out, since it could make GDAL open other files.
    """
    file = path.with_name(path.name + BAND_NOTES)
    first_band = file.read_bytes().partition(b"</PAMRasterBand>")[0] if _is_header(file) else b""
    tags = re.finditer(rb"<(Scale|Offset|NoDataValue|UnitType)\b[^>]*>[^<]*</\1>", first_band)
    facts = b"".join(tag[0] for tag in tags)
    return facts and b'<PAMDataset><PAMRasterBand band="1">%b</PAMRasterBand></PAMDataset>' % facts


def _headers_beside(path: Path) -> dict[str, bytes]:
    """The header files with this file's name in its folder. Symbolic links are not followed."""
    stem = Path(path.name.removesuffix(".gz")).stem
    found = (
        (suffix, path.with_name(stem + spelling))
        for suffix in HEADER_SUFFIXES
        for spelling in (suffix.upper(), suffix)
    )
    return {suffix: file.read_bytes() for suffix, file in found if _is_header(file)}


@dataclass(frozen=True)
class Package:
    """A file of heights after any zip or gzip has been unpacked."""

    content: bytes
    name: str
    """The file's name; for an archive, the name of the file inside."""
    headers: Mapping[str, bytes]
    """The contents of its header files, by suffix."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def unpacked(source: HeightFile) -> Package:
    content = bytes(source.content)
    name = source.path.name if source.path else ""
    package = Package(content, name, source.sidecars)
    try:
        if content.startswith(b"\x1f\x8b\x08") and len(content) not in SRTM_SHAPES:
            package = replace(package, name=name.removesuffix(".gz"))
            return _with_content(package, gzip.GzipFile(fileobj=io.BytesIO(content)))
        if content.startswith(b"PK\3\4") and len(content) not in SRTM_SHAPES:
            return _from_zip(ZipFile(io.BytesIO(content)))
    except UNPACKING_ERRORS as error:
        raise ValueError(f"cannot unpack this ({error})") from None
    return package


def _from_zip(archive: ZipFile) -> Package:
    # Neither folders, nor the hidden files that macOS adds.
    files = [n for n in archive.namelist() if not re.search(r"(^|/)(\.[^/]*)?$", n)]
    tiles = [name for name in files if name.lower().endswith(".hgt")]
    grids = tiles or [name for name in files if name.lower().endswith(GRID_SUFFIXES)] or files
    if len(grids) != 1:
        held = ", ".join(grids[:6]) or "none"
        raise OSError(f"it should hold one grid of heights, but holds {held}")
    grid = PurePosixPath(grids[0])
    own = {str(grid.with_suffix(suffix)).lower(): suffix for suffix in HEADER_SUFFIXES}
    headers = {own[n.lower()]: archive.open(n).read(MAX_HEADER) for n in files if n.lower() in own}
    return _with_content(Package(b"", grid.name, headers), archive.open(grids[0]))


def _with_content(package: Package, stream: IO[bytes] | gzip.GzipFile) -> Package:
    """The package with its content from `stream`, which is read only up to a size limit."""
    if package.suffix == ".hgt":
        return replace(package, content=stream.read(max(SRTM_SHAPES) + 1))
    content = stream.read(MAX_UNPACKED + 1)
    if len(content) > MAX_UNPACKED:
        raise OSError(f"it is past the limit of {MAX_UNPACKED:,} bytes; unpack it yourself")
    return replace(package, content=content)


# Validates ESRI ASCII grids, because GDAL silently reads a word that is not a number as 0.

KEYWORDS = rb"ncols|nrows|[xy]ll(?:corner|center)|cellsize|dx|dy|nodata_value"
ASCII_GRID = re.compile(rb"(\xef\xbb\xbf)?\s*(%b)\b" % KEYWORDS, re.IGNORECASE)
NUMBER = rb"[-+]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?|nan|null)(?!\S)"
ENTRY = re.compile(rb"\s*(%b)[ \t]+(%b)" % (KEYWORDS, NUMBER), re.IGNORECASE)
NUMBERS = re.compile(rb"(?:\s*+%b)*+\s*" % NUMBER, re.IGNORECASE)


def validated_grid(content: bytes) -> bytes:
    """The grid with a normalized header. A bad number or a wrong count of heights is refused."""
    content = content.removeprefix(BOM_UTF8).rstrip(b"\x1a")
    entries = {}
    start = 0
    while entry := ENTRY.match(content, start):
        entries[entry[1].lower()] = entry[2]
        start = entry.end()
    end = NUMBERS.match(content, start).end()  # type: ignore[union-attr]
    if end < len(content):
        line = len(content[: end + 1].splitlines())
        word = content[end : end + 60].split()[0].decode(errors="replace")
        raise ValueError(
            f"line {line}: {brief(word)} is not a number; an ESRI grid has a header such as "
            "'ncols 3', and then heights with spaces between them"
        )
    if b"," in content and (b"." in content or not re.search(rb",(?!\d{3}(?!\d))", content)):
        raise ValueError("its commas may separate thousands; write heights as 1680.8")
    if not (entries.get(b"ncols", b"").isdigit() and entries.get(b"nrows", b"").isdigit()):
        raise ValueError("an ESRI grid's header gives ncols and nrows as whole numbers")
    body = content[start:]
    columns, rows = (int(entries[key]) for key in (b"ncols", b"nrows"))
    count = sum(len(line.split()) for line in body.splitlines())
    if count != rows * columns:
        raise ValueError(
            f"its header promises {rows:,} rows of {columns:,}, but it has {count:,} heights"
        )
    header = b"".join(b"%b %b\n" % entry for entry in entries.items())
    return (header + body.lstrip() + b"\n").replace(b",", b".")


# What a map's coordinate system says of its units and its size on the ground, through pyproj.

FOOT = 0.3048
SURVEY_FOOT = 1200 / 3937
METERS_IN = {"m": 1, "metre": 1, "meter": 1, "cm": 0.01, "centimetre": 0.01, "centimeter": 0.01}
METERS_IN |= {"ft": FOOT, "foot": FOOT, "feet": FOOT, "km": 1000, "dm": 0.1, "mm": 0.001}
METERS_IN |= dict.fromkeys(["us survey foot", "us-ft", "ftus", "foot_us"], SURVEY_FOOT)
TRUE_WITHIN = 0.01
"""A map whose scale is this close to the ground's, as UTM's is, is taken at its word."""


def crs_of(dataset: Any, prj: str) -> CRS | None:
    """The map's coordinate system, if it has one: as GDAL found it, or else from the `prj` text.

    GDAL itself ignores a .prj file that lies beside a TIFF, or is in the second version of WKT.
    """
    if dataset.crs:
        return CRS(dataset.crs)
    try:
        return CRS.from_wkt(prj)
    except CRSError:
        if re.search("feet|foot", prj, re.IGNORECASE):
            raise ValueError(
                "its .prj file speaks of feet, but cannot be read as WKT; save it as a GeoTIFF"
            ) from None
        return None


def meters_per_height_unit(dataset: Any, crs: CRS | None, prj: str) -> float:
    """Heights that state no unit are taken to be in the map's unit, as GDAL's own tools do."""
    for name in [dataset.units[0] or "", *re.findall(r"zunits\s+(\w+)", prj.lower())]:
        singular = name.lower().removesuffix("s")
        meters = METERS_IN.get(singular) or METERS_IN.get(name.lower())  # "ftus" is no plural
        if meters:
            return meters
    if crs is None or (crs.is_geographic and len(crs.axis_info) == 2):
        return 1.0
    return crs.axis_info[-1].unit_conversion_factor  # which is the vertical axis, if there is one


def ground_cell(transform: Any, shape: tuple[int, int], crs: CRS | None) -> Span:
    """Metres on the ground between columns and between rows, at the map's middle."""
    rows, columns = shape
    cell = np.hypot([transform.a, transform.b], [transform.d, transform.e])
    if crs:
        cell *= crs.axis_info[0].unit_conversion_factor
    if crs and crs.is_projected:
        # The middles of a cell's left and top sides, and then of its right and bottom ones.
        across = columns / 2 + np.array([-0.5, 0, 0.5, 0])
        down = rows / 2 + np.array([0, -0.5, 0, 0.5])
        x, y, _ = np.reshape(transform, (3, 3)) @ [across, down, np.ones(4)]
        lon, lat = Proj(crs)(x, y, inverse=True)
        *_, on_ground = crs.get_geod().inv(lon[:2], lat[:2], lon[2:], lat[2:])  # type: ignore[union-attr]
        if abs(on_ground / cell - 1).max() > TRUE_WITHIN:
            cell = on_ground
    return float(cell[0]), float(cell[1])


# GeoTIFF, ESRI grids, BIL and SRTM tiles, through rasterio.

USUAL_NODATA = -9999
"""The number that marks a void in ESRI's formats, if their header names none."""
TIFF = re.compile(rb"II[*+]\0|MM\0[*+]")


@dataclass(frozen=True, eq=False)
class HeightGrid:
    """Samples with north first, and what the file says of their place."""

    bands: Floats
    """(rows, columns, bands). A void is NaN."""
    spans: tuple[Span, Span] | None = None
    """The latitudes and the longitudes of the outermost samples."""
    cell: Span | None = None
    """Metres between columns and between rows, if it is a projected map."""
    in_meters: bool = False
    """Whether the heights are known to be metres. Those of a plain picture are not."""
    globe: Geod | None = None


def driver_for(package: Package) -> str | None:
    """GDAL's name for the file's format, or None if it is not a format that we read."""
    content = package.content
    if TIFF.match(content):
        return "GTiff"
    if package.suffix == ".png" and BAND_NOTES in package.headers:
        return "PNG"
    if ASCII_GRID.match(content):
        return "AAIGrid"
    if ".hdr" in package.headers and package.suffix != ".hgt":
        if package.headers[".hdr"].startswith(b"ENVI"):
            raise ValueError("its header is ENVI's, and not ESRI's; save it as a GeoTIFF")
        return "EHdr"
    if package.suffix in (".bil", ".flt"):
        raise ValueError(
            "only its header says how to read this; put the .hdr file of the same name beside it"
        )
    return "SRTMHGT" if len(content) in SRTM_SHAPES else None


def read_grid(package: Package, driver: str, outer_name: str) -> HeightGrid:
    name = f"heights{package.suffix if package.suffix == '.flt' else '.bil'}"
    corner = None
    if driver == "SRTMHGT":
        corner = SRTM_NAME.search(f"{package.name} {outer_name}")
        name = f"{''.join(corner.groups()).upper() if corner else 'N00E000'}.hgt"
    with _opened(package, driver, "heights.tif" if driver == "GTiff" else name) as dataset:
        check_pixel_count(dataset.width, dataset.height)
        sample_bytes = np.dtype(dataset.dtypes[0]).itemsize
        needed = dataset.width * dataset.height * dataset.count * sample_bytes
        if driver == "EHdr" and len(package.content) < needed:  # GDAL would fill the rest with 0
            raise ValueError(f"this is truncated: its header promises {needed:,} bytes")
        bands = _samples(dataset)
        if driver == "SRTMHGT" and not corner:
            return HeightGrid(bands, in_meters=True)
        if dataset.transform.is_identity:
            return HeightGrid(bands)
        prj = package.headers.get(".prj", b"").decode("utf-8-sig", "replace")
        return _georeferenced(bands, dataset, prj)


@contextmanager
def _opened(package: Package, driver: str, name: str) -> Iterator[Any]:
    """The package as rasterio's dataset, opened from a copy in memory that has this `name`."""
    import rasterio
    from rasterio._err import CPLE_BaseError
    from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError

    content = validated_grid(package.content) if driver == "AAIGrid" else package.content
    headers = {} if driver == "SRTMHGT" else package.headers
    files = {name: content}
    for suffix, text in headers.items():
        if text:
            stem = name if suffix == BAND_NOTES else "heights"
            files[stem + suffix] = text.removeprefix(BOM_UTF8)
    folder = secrets.token_hex(8)
    with ExitStack() as stack:
        stack.enter_context(rasterio.Env(GDAL_PAM_ENABLED=True, AAIGRID_DATATYPE="Float64"))
        for file, data in files.items():
            stack.enter_context(rasterio.MemoryFile(data, dirname=folder, filename=file))
        try:
            with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
                dataset = rasterio.open(f"/vsimem/{folder}/{name}", driver=driver)
            stack.enter_context(dataset)
            if dataset.tags(ns="OVERVIEWS"):  # which GDAL would open, with any driver
                raise ValueError("this names another file for its overviews; save it without them")
            yield dataset
        except (RasterioError, CPLE_BaseError, CRSError, ProjError) as error:
            cause = re.sub(rf"\S*({folder}|heights\.\w+)\S* ?", "", str(error.__cause__ or error))
            raise ValueError(f"the file or its header is truncated or damaged ({cause})") from None


def _samples(dataset: Any) -> Floats:
    """One band of heights, or a picture's red, green and blue. Voids and clear pixels are NaN."""
    if "complex" in dataset.dtypes[0]:
        raise ValueError("this holds complex numbers, not heights")
    is_picture = dataset.count >= 3 and dataset.dtypes[0] in ("uint8", "uint16")
    indexes = [1, 2, 3] if is_picture else [1]
    with np.errstate(over="ignore"):
        bands: Floats = dataset.read(indexes).astype(np.float32)
    bands[:, (dataset.read_masks(indexes) == 0).all(axis=0)] = np.nan
    if dataset.nodata is None:
        bands[bands == USUAL_NODATA] = np.nan
    scale = dataset.scales[0]
    offset = dataset.offsets[0]
    if (scale, offset) != (1, 0):
        bands = bands * scale + offset
    return bands.transpose(1, 2, 0)


def _georeferenced(bands: Floats, dataset: Any, prj: str) -> HeightGrid:
    """The grid with north first and heights in metres, and its degrees or its cell size."""
    transform = dataset.transform
    rows, columns = dataset.shape
    crs = crs_of(dataset, prj)
    across = math.hypot(transform.a, transform.d)
    down = math.hypot(transform.b, transform.e)
    if not (0 < across < math.inf and 0 < down < math.inf):
        raise ValueError(f"its cells are {across:g} by {down:g}; they must have a size")
    bands = bands[:: -1 if transform.e > 0 else 1, :: -1 if transform.a < 0 else 1]
    xs = sorted(transform.c + transform.a * np.array([0.5, columns - 0.5]))
    ys = sorted(transform.f + transform.e * np.array([0.5, rows - 0.5]))
    if bands.shape[2] == 1:
        bands = bands * np.float32(meters_per_height_unit(dataset, crs, prj))
    if not (crs.is_geographic if crs else _looks_like_degrees(bands, xs, ys, across)):
        return HeightGrid(bands, cell=ground_cell(transform, dataset.shape, crs), in_meters=True)
    lats, lons = (tuple(np.round(ends, 9).tolist()) for ends in (ys, xs))
    if not -90.1 < lats[0] <= lats[1] < 90.1:
        raise ValueError(f"its latitudes run from {lats[0]:g} to {lats[1]:g}, past a pole")
    globe = crs.get_geod() if crs else None
    return HeightGrid(bands, (lats, lons), in_meters=True, globe=globe)


def _looks_like_degrees(bands: Floats, xs: list[float], ys: list[float], cell: float) -> bool:
    """Whether a file that names no unit is in degrees: as metres, it would be finer or steeper
    than any land."""
    on_globe = xs[0] >= -180.1 and xs[1] <= 360.1 and ys[0] >= -90.1 and ys[1] <= 90.1
    relief = np.fmax.reduce(bands, None) - np.fmin.reduce(bands, None)
    return bool(on_globe and (cell < 0.01 or (cell < 1 and relief > 3 * (xs[1] - xs[0]))))
