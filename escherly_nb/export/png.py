"""PNG, with the recipe in a text chunk."""

import io
from pathlib import Path
from typing import BinaryIO

from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from ..core.arrays import Raster

SIGNATURE = b"\x89PNG"
RECIPE_KEY = "escherly"


def write_png(file: BinaryIO, pixels: Raster, recipe: str) -> None:
    chunks = PngInfo()
    chunks.add(b"sRGB", b"\0")
    chunks.add_text(RECIPE_KEY, recipe)
    Image.fromarray(pixels).save(file, "PNG", pnginfo=chunks, compress_level=4)


def png_bytes(pixels: Raster) -> bytes:
    """For the screen, where speed matters more than size."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def png_recipe(path: Path) -> str:
    try:
        with PngImageFile(path) as image:  # Image.open would refuse our largest prints
            # Optimizers may move text behind the pixels, where only a full read finds it.
            recipe = image.info.get(RECIPE_KEY) or image.text.get(RECIPE_KEY)
    except (OSError, SyntaxError) as error:
        raise ValueError(f"this PNG is damaged ({error})") from None
    if recipe is None:
        raise ValueError(
            "this PNG holds no recipe; editors and chat apps strip it, so use the file from save()"
        )
    return str(recipe)
