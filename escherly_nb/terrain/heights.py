"""From a user's heights to land: height images, any other source, and then the field's type."""

import io
import os
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pydantic import PlainSerializer, PlainValidator

from ..engine.arrays import Floats, read_only
from ..engine.cache import cached
from ..engine.checks import real_array
from ..engine.read.files import Input, Numbers, record_input
from ..engine.read.images import decoding
from ..engine.read.pixels import check_pixel_count
from ..engine.seeds import Stream
from .hills import SNOW_LINE, SPACING, Landform, hills
from .land import HeightTile, Land
from .rasters import (
    BAND_NOTES,
    SRTM_SHAPES,
    USUAL_NODATA,
    HeightFile,
    HeightGrid,
    Package,
    driver_for,
    read_grid,
    unpacked,
)
from .voids import fill_voids

# Height images: grey ones, and those that encode metres in red, green and blue.

Encoding = Literal["terrain-rgb", "terrarium", "brightness"]
RGB_ENCODINGS = {
    "terrain-rgb": ((6553.6, 25.6, 0.1), -10_000),
    "terrarium": ((256, 1, 1 / 256), -32_768),
}
"""The metres that red, green and blue each stand for, and the height of black."""
LUMA = np.array([19595, 38470, 7471]) / 65536
"""The weights by which Pillow turns a picture grey."""
GREY_TOLERANCE = 12
"""A pixel is coloured if its channels differ by more than this."""
COLORED_SHARE = 0.01
"""A picture is coloured if more than this share of its pixels are."""


def bands_of(image: Image.Image) -> Floats:
    """An image as (rows, columns, 1) if it is grey, or else as red, green, blue and alpha."""
    check_pixel_count(*image.size)
    image = ImageOps.exif_transpose(image)
    if image.mode[0] in "IF":
        return np.array(image, np.float32)[..., None]
    if image.mode not in ("1", "L", "LA"):
        rgba = np.asarray(image.convert("RGBA"))
        if is_coloured(rgba):
            return rgba.astype(np.float32)
    return np.array(image.convert("L"), np.float32)[..., None]


def is_coloured(bands: Floats) -> bool:
    some = bands[:: 1 + len(bands) // 512, :: 1 + bands.shape[1] // 512, :3]
    return bool((np.ptp(some, axis=2) > GREY_TOLERANCE).mean() > COLORED_SHARE)


def decoded(bands: Floats, encoding: Encoding | None) -> Floats:
    """One height for each pixel. An RGB encoding gives metres, and NaN for a transparent pixel."""
    if encoding in RGB_ENCODINGS:
        if bands.shape[2] < 3:
            raise ValueError(f"encoding: {encoding} needs a coloured picture; set it to None")
        weights, black = RGB_ENCODINGS[encoding]
        meters = bands[..., :3] @ np.array(weights) + black
        return np.where(bands[..., 3:].all(axis=2), meters, np.nan).astype(np.float32)
    if bands.shape[2] == 1:
        return bands[..., 0]
    if encoding is None and is_coloured(bands):
        raise ValueError(
            "encoding: this picture of heights is coloured, so name one: 'terrain-rgb' for "
            "Mapbox's, 'terrarium', or 'brightness' to take lighter as higher"
        )
    return np.asarray(np.floor(bands[..., :3] @ LUMA + 0.5), np.float32)


# Any file or picture of heights, as a tile if it knows its size and as a bare grid if not.

VOID = -32767
"""This and anything lower marks a void, even where a file does not say so."""
GEO_TAGS = {33550, 33922, 34264, 42113}
"""GeoTIFF's pixel scale, tie points and transformation, and GDAL's nodata."""


def read_hgt(path: str | os.PathLike[str] | Input) -> HeightTile:
    """The tile at `path`: SRTM's ``.hgt``, a GeoTIFF, an ESRI grid or a BIL, packed or not.

    The file says what marks a missing height, how its numbers are scaled, how large its cells are,
    and in what units. Or a file beside it does: a ``.prj``, a world file or an ``.aux.xml``, of
    which only the scale, offset, nodata and unit are read. If no unit is given for the heights,
    they are taken to be in the same unit as the map's coordinates.

    Cells are measured on the ground at the map's middle, in any projection and on any planet. A map
    that is true to within 1% there, as UTM is, keeps its stated size.

    If a file names no coordinate system, its coordinates are taken as metres. They are taken as
    degrees if they all could be latitudes and longitudes, and metres would make no sense. That is
    so if a cell is under 0.01 wide; or if it is under 1 wide, and the hills would then be over
    three times as tall as the map is wide.
    """
    source = HeightFile.of(path if isinstance(path, Input) else Input.from_file(path))
    tile = read_heights(source, None)
    if not isinstance(tile, HeightTile):
        raise ValueError(
            f"{source.path}: this does not say how large its cells are, so it is no tile; "
            "give it to es.Landscape(heights=...) as it is"
        )
    return tile


@cached
def read_heights(source: Input, encoding: Encoding | None) -> HeightTile | Floats:
    grid = grid_of(source)
    heights = decoded(grid.bands, encoding)
    heights = read_only(np.where(heights <= VOID, np.float32("nan"), heights))
    check_grid_shape(heights)
    if not grid.in_meters or (encoding == "brightness" and grid.bands.shape[2] > 1):
        return heights
    name = source.path.name if source.path else "this tile"
    return HeightTile(heights, name, grid.spans, source, grid.cell, grid.globe)


def check_grid_shape(heights: Floats) -> None:
    if heights.ndim != 2 or min(heights.shape) < 2:
        raise ValueError(f"give a grid of at least 2 × 2 heights, not the shape {heights.shape}")


@cached
def grid_of(source: Input) -> HeightGrid:
    if not isinstance(source, HeightFile):
        return HeightGrid(np.atleast_3d(np.asarray(source.content, np.float32)))
    with decoding(source.path):
        package = unpacked(source)
        image = _plain_picture(package)
        if image is not None:
            return HeightGrid(bands_of(image))
        driver = driver_for(package)
        if driver:
            return read_grid(package, driver, source.path.name if source.path else "")
        raise ValueError(_unknown_format_message(package))


def _plain_picture(package: Package) -> Image.Image | None:
    """The file opened by Pillow; or None, if it is no picture or is one that GDAL should read.

    GDAL reads those that state their place or their scale, and TIFFs of more than 8 bits.
    """
    if package.suffix in (".hgt", ".bil", ".flt"):  # bare samples may begin like anything
        return None
    with suppress(UnidentifiedImageError):
        image = Image.open(io.BytesIO(package.content))
        if package.suffix in (".png", ".tif", ".tiff") and BAND_NOTES in package.headers:
            return None
        if image.format != "TIFF":
            return image
        tags = image.getexif()
        placed = GEO_TAGS & set(tags) or ".tfw" in package.headers
        if not placed and (
            image.mode[0] not in "IF" or tags.get(ExifTags.Base.Orientation, 1) != 1
        ):
            return image
    return None


def _unknown_format_message(package: Package) -> str:
    if package.suffix != ".hgt":
        return (
            "this is not a picture, a GeoTIFF, an ESRI grid in UTF-8 that begins with its header, "
            "a BIL with its .hdr file, or an SRTM tile. For a table of numbers, load it as an "
            "array, and give that with its spacing"
        )
    sizes = ", ".join(f"{n:,} ({c} columns by {r} rows)" for n, (r, c) in SRTM_SHAPES.items())
    found = f"{len(package.content):,}" if len(package.content) < max(SRTM_SHAPES) else "more"
    return f"an SRTM tile has {sizes} bytes, but this has {found}"


# What `Landscape` takes as heights, and the land that they make.

UNSCALED_RELIEF = 300.0
"""Heights with no spacing are given so many metres of relief."""
UNSCALED_SLOPE = 0.15
"""They are given this mean slope."""
LEAST_WIDTH = 2500.0
"""They are given at least this width, in metres."""


def height_input(value: Any) -> Input:
    """Check what is given for the field `heights`: a path, a picture or an array."""
    if isinstance(value, str | os.PathLike):
        value = Input.from_file(value)
    if isinstance(value, Input):
        source = HeightFile.of(value) if isinstance(value.content, bytes) else value
        grid_of(source)  # to refuse a bad file now
        return source
    origin = None
    if isinstance(value, Image.Image):
        origin = getattr(value, "filename", None)
        bands = bands_of(value)
        value = bands if bands.shape[2] > 1 else bands[..., 0]
    shape = getattr(value, "shape", ())
    if len(shape) > 1:
        check_pixel_count(*shape[1::-1])
    try:
        heights = real_array("heights", value)
    except ValueError:
        raise ValueError("give a tile, a file, or a grid of numbers") from None
    if heights.ndim == 3 and heights.shape[2] in (3, 4):  # a coloured picture
        return Input.from_array(heights.astype(np.float32), origin=origin)
    return Numbers.from_array(_without_voids(heights) + 0.0, copy=False, origin=origin)


def _without_voids(heights: Floats) -> Floats:
    check_grid_shape(heights)
    if np.isinf(heights).any():
        raise ValueError("a height is infinite; mark a void with NaN")
    is_void = (heights <= VOID) | (heights == USUAL_NODATA)
    return fill_voids(np.where(is_void, np.nan, heights)).astype(float)


Heights = Annotated[Any, PlainValidator(height_input), PlainSerializer(record_input)]


class Levels(NamedTuple):
    """The water level and the range of the heights, in the heights' own units."""

    water: float
    lowest: float
    highest: float


@cached
def land_from(
    source: Input | tuple[Landform, str | int],
    encoding: Encoding | None,
    crop: tuple[float, ...] | None,
    spacing: tuple[float, float] | None,
    vertical_scale: float,
    water: float | None,
) -> tuple[Land, Levels]:
    """The land made from a `source` of heights, or from a landform and a seed."""
    level = 0.0
    scale = vertical_scale
    snow_line = np.inf
    voids = None
    if isinstance(source, tuple):
        heights, level = hills(source[0], Stream(source[1], "hills"))
        spacing = spacing or (SPACING, SPACING)
        snow_line = SNOW_LINE
    else:
        found = read_heights(source, encoding)
        if isinstance(found, HeightTile):
            tile = found.crop(crop[:2], crop[2:]) if crop else found  # type: ignore[arg-type]
            heights = _without_voids(tile.heights).astype(np.float32)
            voids = np.isnan(tile.heights)
            spacing = spacing or tile.spacing
        else:
            heights = _without_voids(found)
    if spacing is None:
        relief = float(np.ptp(heights) or UNSCALED_RELIEF)
        meters = 1 if encoding in RGB_ENCODINGS else UNSCALED_RELIEF / relief
        rises = np.hypot(*np.gradient(heights))
        step = meters * rises.mean() / UNSCALED_SLOPE
        spacing = (max(step, LEAST_WIDTH / max(heights.shape)),) * 2
        scale = scale * meters
        if encoding not in RGB_ENCODINGS:
            level = float(np.quantile(heights, 0.06)) if np.ptp(heights) else heights[0, 0] - 50
    level = level if water is None else water
    lake = isinstance(source, tuple)
    land = Land(
        heights * scale, spacing, level * scale, lake, snow_line * scale, vertical_scale, voids
    )
    return land, Levels(level, float(heights.min()), float(heights.max()))
