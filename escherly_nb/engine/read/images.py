"""What a picture field takes: a still or moving file, a Pillow image or an array."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from ..arrays import Raster
from ..cache import cached
from .clips import Clip, animation, is_animated, open_video, still, video
from .files import Input
from .pixels import TOO_LARGE, check_pixel_count, to_rgba, upright
from .sizes import MAX_SIDE
from .svg import USUAL_SIDE, draw_svg, is_svg

PILLOWS_LIMIT = MAX_SIDE**2 // 2
"""Pillow refuses twice this many pixels: enough for all that we save, but not for a GIF bomb."""
BombWarning = Image.DecompressionBombWarning

_pillow_settings = RLock()
"""Guards Pillow's global settings, which `decoding` changes and restores."""


def image_input(image: "Input | str | os.PathLike[str] | Image.Image | ArrayLike") -> Input:
    if isinstance(image, Input):
        return image
    if isinstance(image, Image.Image):
        file = getattr(image, "filename", "")
        if file and is_animated(image):
            return image_input(file)
        with decoding(file):
            return Input.from_array(upright(image), copy=False, origin=file)
    if isinstance(image, str | os.PathLike):
        source = Input.from_file(image)
        read_clip(source)  # to refuse a bad file now
        return source
    check_pixel_count(*np.atleast_2d(image).shape[1::-1])
    pixels = to_rgba(image)
    return Input.from_array(pixels, copy=pixels is image or not pixels.flags.owndata)


def read_image(source: Input, time: float | None = None, side: int = 0) -> Raster:
    """The picture, or the frame at `time`. It is shared, and so read-only.

    `side` is the longer side in pixels that will be shown, or 0 if that is not known. Only an SVG
    follows it.
    """
    clip = read_clip(source)  # which refuses a bad file, an SVG too
    with decoding(source.path):
        if side and is_svg(source):
            return draw_svg(source, min(side, MAX_SIDE))
        return clip.at(time or 0)


@cached
def read_clip(source: Input) -> Clip:
    if not isinstance(source.content, bytes):
        return still(source.content)
    from pillow_heif import register_heif_opener

    register_heif_opener()
    with decoding(source.path):
        if is_svg(source):
            return still(draw_svg(source, USUAL_SIDE))
        try:
            image = Image.open(io.BytesIO(source.content))
        except UnidentifiedImageError:
            return video(source.content)
        if image.format == "AVIF":  # Pillow leaves out the codes that name its colours
            with open_video(source.content) as container:
                codec = container.streams.video[0].codec_context
                image.info["nclx_profile"] = {
                    "color_primaries": codec.color_primaries,
                    "transfer_characteristics": codec.color_trc,
                }
        return animation(image) if is_animated(image) else still(upright(image))


@contextmanager
def decoding(path: object = "") -> Iterator[None]:
    """Name the file in any decoder's error, and put our limit on pixels in place of Pillow's."""
    name = f"{path}: " if path else ""
    with _pillow_settings, warnings.catch_warnings(action="ignore", category=BombWarning):
        limit = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = PILLOWS_LIMIT
        try:
            yield
        except Image.DecompressionBombError:
            raise ValueError(f"{name}this picture {TOO_LARGE}") from None
        except (OSError, EOFError, SyntaxError, IndexError, RuntimeError) as error:
            raise ValueError(f"{name}the file is truncated or damaged ({error})") from None
        except ValueError as error:
            raise ValueError(f"{name}{error}") from None
        finally:
            Image.MAX_IMAGE_PIXELS = limit
