"""Still pictures, each with its recipe in the place that its format has for text."""

import io
import struct
from base64 import b64encode
from collections.abc import Callable
from html import escape
from typing import Any, BinaryIO

from PIL import Image, ImageCms
from PIL.PngImagePlugin import PngInfo

from ..arrays import Raster

RECIPE_KEY = "escherly"
TIFF_DESCRIPTION = 270
JPEG_COMMENT = b"\xff\xfe"
JPEG_SEGMENT = 65_000
WEBP_MAX_SIDE = 16_383
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:escherly="urn:escherly:"><escherly:recipe>{}</escherly:recipe>'
    "</rdf:Description></rdf:RDF></x:xmpmeta>"
)


def is_opaque(pixels: Raster) -> bool:
    """Whether no pixel is transparent, even in part. Pixels with no alpha are opaque."""
    return bool(pixels[..., 3:].min(initial=255) == 255)


def on_white(pixels: Raster) -> Image.Image:
    """The `pixels` laid over white, for formats with no alpha."""
    image = Image.fromarray(pixels)
    page = Image.new("RGB", image.size, "white")
    page.paste(image, mask=image)
    return page


def xmp(recipe: str) -> bytes:
    return XMP.format(escape(recipe, quote=False)).encode()


def srgb_profile() -> bytes:
    """The ICC profile of our colours. Without one, a print shop's program has to guess them."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[24:36] = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)  # a fixed date keeps files the same
    return bytes(profile)


def _png(file: BinaryIO, pixels: Raster, recipe: str, **options: Any) -> None:
    chunks = PngInfo()
    chunks.add(b"sRGB", b"\0")
    chunks.add_text(RECIPE_KEY, recipe)
    Image.fromarray(pixels).save(file, "PNG", pnginfo=chunks, compress_level=4, **options)


def _jpeg(file: BinaryIO, pixels: Raster, recipe: str, **options: Any) -> None:
    text = recipe.encode()
    parts = (text[start : start + JPEG_SEGMENT] for start in range(0, len(text), JPEG_SEGMENT))
    comments = b"".join(JPEG_COMMENT + (len(part) + 2).to_bytes(2) + part for part in parts)
    options["icc_profile"] = srgb_profile()
    on_white(pixels).save(file, "JPEG", quality=95, subsampling=0, extra=comments, **options)


def _tiff(file: BinaryIO, pixels: Raster, recipe: str, **options: Any) -> None:
    options["icc_profile"] = srgb_profile()
    image = Image.fromarray(pixels)
    if is_opaque(pixels):  # print shops ask for no alpha channel
        image = image.convert("RGB")
    image.save(file, "TIFF", description=recipe, compression="tiff_adobe_deflate", **options)


def _webp(file: BinaryIO, pixels: Raster, recipe: str, **options: Any) -> None:
    Image.fromarray(pixels).save(file, "WEBP", quality=95, xmp=xmp(recipe), **options)


STILL_WRITERS: dict[str, Callable[..., None]] = {
    ".png": _png,
    ".jpg": _jpeg,
    ".jpeg": _jpeg,
    ".tif": _tiff,
    ".tiff": _tiff,
    ".webp": _webp,
}


def encoded(pixels: Raster, format: str, opaque: bool = False, **options: Any) -> bytes:
    """The `pixels` as an image file. An `opaque` one leaves out their alpha."""
    image = Image.fromarray(pixels)
    if opaque:
        image = image.convert("RGB")  # far quicker than slicing the array
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def png_bytes(pixels: Raster) -> bytes:
    """A lightly compressed PNG for the screen, where speed matters more than size."""
    return encoded(pixels, "PNG", opaque=is_opaque(pixels), compress_level=1)


def data_uri(image_type: str, content: bytes) -> str:
    return f"data:image/{image_type};base64,{b64encode(content).decode()}"
