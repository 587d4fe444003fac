"""Pillow images and arrays as upright sRGB rasters, a strip at a time to spare memory."""

import io
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageCms, ImageOps

from ..arrays import Raster

STRIP_ROWS = 256
MAX_PIXELS = 256_000_000
TOO_LARGE = "is past the limit of 256 megapixels; shrink it"
OVERSHOOT = 0.01
"""How far past 0 or 1 arithmetic may have carried a float."""
PROFILE_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}


def check_pixel_count(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width:,}×{height:,} px {TOO_LARGE}")


def upright(image: Image.Image) -> Raster:
    """An image's pixels as a viewer shows them: turned by its EXIF tag, and converted to sRGB."""
    check_pixel_count(*image.size)
    try:
        image.load()
    except ValueError as error:  # what libheif raises for a file that is cut short
        raise OSError(str(error).strip()) from None
    to_srgb = _profile_transform(image.info.get("icc_profile"))
    image = ImageOps.exif_transpose(image)
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    for top in range(0, image.height, STRIP_ROWS):
        strip = _eight_bit(image.crop((0, top, image.width, min(top + STRIP_ROWS, image.height))))
        pixels[top : top + STRIP_ROWS] = np.asarray(strip.convert("RGBA"))
        if to_srgb:
            pixels[top : top + STRIP_ROWS, :, :3] = np.asarray(to_srgb(strip))
    codes = image.info.get("nclx_profile")
    if codes and not to_srgb:
        return still_in_srgb(pixels, codes["color_primaries"], codes["transfer_characteristics"])
    return pixels


def _eight_bit(image: Image.Image) -> Image.Image:
    """The image with 8-bit samples. Pillow's own conversion would clip 16-bit greys to white."""
    if image.mode[0] not in "IF":
        return image
    values = np.asarray(image)
    pixels = to_rgba(values if image.mode == "F" else values / 65535)
    pixels[values == image.info.get("transparency"), 3] = 0
    return Image.fromarray(pixels)


def _profile_transform(embedded: bytes | None) -> Callable[[Image.Image], Image.Image] | None:
    if not embedded:
        return None
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
        mode = PROFILE_MODES[profile.profile.xcolor_space]
        transform = ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, KeyError, ImageCms.PyCMSError):  # viewers ignore a damaged profile too
        return None
    return lambda image: transform.apply(
        image.convert("RGBA" if image.has_transparency_data else mode).convert(mode)
    )


def to_rgba(array: ArrayLike) -> Raster:
    """RGBA bytes from grey or RGB, with or without alpha: bytes, 16-bit, or floats from 0 to 1.

    RGBA bytes are returned as they are, not copied.
    """
    pixels = np.atleast_3d(array)
    shaped = np.ndim(array) in (2, 3) and pixels.size and pixels.shape[2] <= 4
    if pixels.dtype == object:
        raise ValueError(
            "give a file, a Pillow image, an array or a piece; "
            "save a matplotlib Figure as a PNG first, and likewise a stage's diagram"
        )
    if not shaped or pixels.dtype.kind not in "buif":
        raise ValueError(
            "an image array holds numbers in the shape (height, width), (height, width, 3) or "
            f"(height, width, 4), not {pixels.dtype} in the shape {np.shape(array)}"
        )
    height, width, channels = pixels.shape
    if pixels.dtype != np.uint8:
        pixels = _to_uint8(pixels)
    if channels == 4:
        return pixels
    rgba = np.empty((height, width, 4), np.uint8)
    if channels == 3:
        # Copying overlapping words is many times faster than copying three bytes of each four.
        words = np.ndarray(height * width - 1, "<u4", np.ascontiguousarray(pixels), strides=3)
        np.bitwise_or(words, 0xFF00_0000, out=rgba.view("<u4").reshape(-1)[:-1])
        rgba[-1, -1] = *pixels[-1, -1], 255
    else:
        rgba[..., :3] = pixels[..., :1]
        rgba[..., 3] = pixels[..., 1] if channels == 2 else 255
    return rgba


def _to_uint8(values: NDArray[Any]) -> Raster:
    kind = values.dtype.kind
    whitest_integer = 65535 if (kind, values.itemsize) == ("u", 2) else 255
    white = 1 if kind in "bf" else whitest_integer
    low = values.min()
    high = values.max()
    if not -OVERSHOOT <= low <= high <= white + OVERSHOOT:
        raise ValueError(
            f"an image of {values.dtype} runs from 0 to {white}, "
            f"but this one runs from {low} to {high}"
        )
    pixels = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), STRIP_ROWS):
        strip = values[top : top + STRIP_ROWS] * np.float32(255 / white)
        pixels[top : top + STRIP_ROWS] = np.rint(strip).clip(0, 255)
    return pixels


def with_alpha_multiplied(pixels: Raster) -> Raster:
    """The colours times their alpha, so that filtering leaves no fringe."""
    return np.asarray(Image.fromarray(pixels).convert("RGBa"))


# HDR and wide-gamut pictures as sRGB, through FFmpeg.
#
# Videos, HEIC and AVIF name their colours by two codes of ITU-T H.273: the primaries, and the
# transfer curve. Pictures with other codes than those below are close to sRGB, and taken as it.

WIDE_PRIMARIES = (9, 11, 12)
"""BT.2020, DCI-P3 and Display P3."""
HDR_TRANSFERS = (16, 18)
"""PQ and HLG."""


def frame_in_srgb(frame: Any) -> Raster:
    """The pixels of one of PyAV's frames."""
    if frame.color_trc in HDR_TRANSFERS:  # highlights are compressed, and not cut off
        options = "out_transfer=iec61966-2-1:intent=perceptual"
    elif frame.color_primaries in WIDE_PRIMARIES:
        options = "intent=relative_colorimetric"
    else:
        return frame.to_ndarray(format="rgba")
    converter = _converter(frame.width, frame.height, options)
    converter.push(frame.reformat(format="gbrap16le"))  # given YUV, it would use the wrong matrix
    return converter.pull().to_ndarray()


def still_in_srgb(pixels: Raster, primaries: int, transfer: int) -> Raster:
    if primaries not in WIDE_PRIMARIES and transfer not in HDR_TRANSFERS:
        return pixels
    import av

    frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
    frame.color_primaries = primaries
    frame.color_trc = transfer
    return np.ascontiguousarray(frame_in_srgb(frame))


@lru_cache(4)
def _converter(width: int, height: int, options: str) -> Any:
    """Kept, since it spends seconds on a table of colours when it gets its first frame."""
    from av.filter import Graph

    graph: Any = Graph()
    graph.link_nodes(
        graph.add_buffer(width=width, height=height, format="gbrap16le", time_base=Fraction(1)),
        graph.add("scale", f"out_primaries=bt709:{options}"),
        graph.add("format", "rgba"),
        graph.add("buffersink"),
    ).configure()
    return graph
