"""Files, Pillow images and arrays as upright RGBA rasters."""

import io
import os

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps, UnidentifiedImageError

from .arrays import Raster
from .inputs import Input


def image_input(image: "Input | str | os.PathLike[str] | Image.Image | ArrayLike") -> Input:
    if isinstance(image, Input):
        return image
    if isinstance(image, str | os.PathLike):
        return Input.from_file(image)
    return Input.from_array(_upright(image) if isinstance(image, Image.Image) else to_rgba(image))


def read_image(source: Input) -> Raster:
    if not isinstance(source.content, bytes):
        return source.content
    try:
        return _upright(Image.open(io.BytesIO(source.content)))
    except UnidentifiedImageError:
        raise ValueError(f"{source.path}: this is not an image; give a PNG or JPEG") from None
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"{source.path}: the image cannot be read: {error}") from None


def _upright(image: Image.Image) -> Raster:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # Pillow's own conversion clips these to white
        return to_rgba(np.asarray(image) / 65535)
    return to_rgba(np.asarray(image if image.mode == "F" else image.convert("RGBA")))


def to_rgba(array: ArrayLike) -> Raster:
    """RGBA bytes from grey, RGB or RGBA values: bytes, 16-bit, or floats from 0 to 1."""
    pixels = np.atleast_3d(array)
    shaped = np.ndim(array) in (2, 3) and pixels.size and pixels.shape[2] in (1, 3, 4)
    if not shaped or pixels.dtype.kind not in "buif":
        raise ValueError(
            "an image array holds numbers in the shape (height, width), (height, width, 3) or "
            f"(height, width, 4), not {pixels.dtype} in the shape {np.shape(array)}"
        )
    if pixels.dtype != np.uint8:
        white = 1 if pixels.dtype.kind in "bf" else 65535 if pixels.dtype == np.uint16 else 255
        if not 0 <= pixels.min() <= pixels.max() <= white:
            raise ValueError(
                f"an image of {pixels.dtype} runs from 0 to {white}, "
                f"but this one runs from {pixels.min()} to {pixels.max()}"
            )
        pixels = np.rint(pixels * (255 / white)).astype(np.uint8)
    if pixels.shape[2] == 4:
        return pixels
    rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    rgba[..., :3] = pixels
    return rgba
