"""Films in each format, with its limits on size, frame rate and length.

A film is encoded a frame at a time, so that a long one needs no more memory.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from ..arrays import Raster
from ..checks import finite_number
from ..progress import progress
from ..read.sizes import Size
from .pictures import WEBP_MAX_SIDE, on_white, xmp

MAX_FPS = 240
MAX_FRAMES = 1_000_000
BROWSERS_MAX_FPS = {".gif": 50, ".webp": 90}
"""Browsers show a frame of 10 ms or less for 100 ms. A GIF counts in 10 ms, and a WebP in 1."""
LEVEL_BLOCKS = 36_864
"""The blocks of 16 × 16 pixels that H.264's level 5.1 allows in a frame."""
LEVEL_BLOCKS_A_SECOND = 983_040


def frame_count(seconds: float, fps: float) -> int:
    fps = finite_number("fps", fps, at_least=0.01)
    if fps > MAX_FPS:
        raise ValueError(f"fps: this must be at most {MAX_FPS}, not {fps:g}")
    count = max(1, round(finite_number("seconds", seconds, above=0) * fps))
    if count > MAX_FRAMES:
        raise ValueError(f"seconds: that makes {count:,} frames, and the limit is {MAX_FRAMES:,}")
    return count


def fitting(suffix: str, size: Size, fps: float) -> Size:
    """The `size` as the format needs it. A size or a frame rate that it cannot hold is refused."""
    if fps > BROWSERS_MAX_FPS.get(suffix, math.inf):
        raise ValueError(
            f"fps: a {suffix} film plays at most {BROWSERS_MAX_FPS[suffix]} frames a second, "
            f"not {fps:g}; lower it, or use .mp4"
        )
    if suffix == ".webp" and max(size) > WEBP_MAX_SIDE:
        raise ValueError(f"size: WebP holds at most {WEBP_MAX_SIDE:,} px a side; use PNG or TIFF")
    if suffix == ".mp4":
        if max(size) > 8192:
            raise ValueError(f"size: H.264 holds at most 8,192 px a side, not {max(size):,}")
        _warn_past_level(size, fps)
        return size[0] + size[0] % 2, size[1] + size[1] % 2  # it stores colour for pairs of pixels
    return size


def _warn_past_level(size: Size, fps: float) -> None:
    columns, rows = (math.ceil(side / 16) for side in size)
    too_long = max(columns, rows) ** 2 > 8 * LEVEL_BLOCKS
    if too_long or columns * rows > min(LEVEL_BLOCKS, LEVEL_BLOCKS_A_SECOND / max(fps, 1)):
        warnings.warn(
            f"size: {size[0]}×{size[1]} at {fps:g} frames a second is past H.264 level 5.1, where "
            "Windows' own player stops; 3840×2160 or 2880×2880 at 30 is within it",
            stacklevel=1,
        )


PALETTE_FRAMES = 8
PALETTE_SIDE = 256
FLAT_SHARE = 0.02
"""A colour that covers this share of a GIF is a flat area, and so gets no grain."""


@dataclass(frozen=True)
class Footage:
    frame: Callable[[int], Raster]
    count: int
    fps: float
    size: Size

    def __iter__(self) -> Iterator[Raster]:
        return map(self.frame, progress(range(self.count), "frame"))

    def durations(self, tick: int) -> list[int]:
        """Each frame's milliseconds in multiples of `tick`, rounded so that errors cancel."""
        milliseconds = np.arange(self.count + 1) * 1000 / self.fps
        ends = np.rint(milliseconds / tick)
        return [tick * int(ticks) for ticks in np.diff(ends)]


def _mp4(file: BinaryIO, footage: Footage, recipe: str) -> None:
    import av
    from av.video.reformatter import VideoReformatter

    bt709 = 1
    srgb = 13
    limited = 1
    with av.open(file, "w", "mp4") as container:
        container.metadata["comment"] = recipe
        rate = Fraction(footage.fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"crf": "17", "preset": "faster"})
        codec = stream.codec_context
        codec.width, codec.height = footage.size
        codec.pix_fmt = "yuv420p"
        # Untagged, players guess the colour matrix from the picture's size.
        codec.colorspace = codec.color_primaries = bt709
        codec.color_trc = srgb
        codec.color_range = limited

        def encode(pixels: Raster) -> None:
            if pixels.view(np.uint32).min() >> 24 < 255:
                pixels = np.asarray(on_white(pixels).convert("RGBA"))
            frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
            container.mux(
                stream.encode(converter.reformat(frame, format="yuv420p", dst_colorspace=bt709))
            )

        with ThreadPoolExecutor(1) as encoder:  # one frame is encoded while the next is drawn
            converter = VideoReformatter()
            last = encoder.submit(lambda: None)
            for pixels in footage:
                last.result()
                last = encoder.submit(encode, np.ascontiguousarray(pixels))
            last.result()
        container.mux(stream.encode())


class _LazyAnimation(Image.Image):
    """An animation that renders each frame only when Pillow asks for it."""

    def __init__(self, footage: Footage) -> None:
        super().__init__()
        self.n_frames = footage.count
        self._frames = iter(footage)
        self._shown = -1
        self._mode = "RGBA"
        self._size = footage.size
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame > self._shown:
            self.im = Image.fromarray(next(self._frames)).copy().im
            self._shown = frame


def _webp_film(file: BinaryIO, footage: Footage, recipe: str) -> None:
    _LazyAnimation(footage).save(
        file, "WEBP", save_all=True, duration=footage.durations(1), quality=88, xmp=xmp(recipe)
    )


def _color_numbers(pixels: Raster) -> Any:
    """One number for each pixel's red, green and blue."""
    return pixels @ np.array([65536, 256, 1], np.int32)


def _gif(file: BinaryIO, footage: Footage, recipe: str) -> None:
    """One palette and one fixed grain for all frames: otherwise still areas would flicker."""
    moments = np.unique(np.linspace(0, footage.count - 1, PALETTE_FRAMES).round().astype(int))
    small = PALETTE_SIDE, PALETTE_SIDE
    samples = [on_white(footage.frame(n)).resize(small, Image.Resampling.NEAREST) for n in moments]
    strip = Image.fromarray(np.vstack(list(map(np.asarray, samples))))
    colors, counts = np.unique(_color_numbers(np.asarray(strip)), return_counts=True)
    flat_colors = colors[counts > FLAT_SHARE * counts.sum()]
    # The flat colours come first in the palette, exactly, so that white stays white.
    palette = strip.quantize(256 - len(flat_colors), Image.Quantize.MAXCOVERAGE, kmeans=3)
    exact_entries = flat_colors[:, None] >> np.array([16, 8, 0]) & 255
    palette.putpalette([*exact_entries.ravel().tolist(), *(palette.getpalette() or ())])
    grain = np.random.RandomState(0).randint(-3, 4, (*footage.size[::-1], 1))
    for number, (pixels, duration) in enumerate(zip(footage, footage.durations(10), strict=True)):
        exact = np.asarray(on_white(pixels))
        numbers = _color_numbers(exact)
        is_flat = np.isin(numbers, flat_colors)
        grainy = (exact + grain * ~is_flat[..., None]).clip(0, 255).astype(np.uint8)
        frame = Image.fromarray(grainy).quantize(palette=palette, dither=Image.Dither.NONE)
        # Pillow matches colours only roughly.
        entries = np.where(is_flat, flat_colors.searchsorted(numbers), np.asarray(frame))
        frame.frombytes(entries.astype(np.uint8))
        if number == 0:
            info = {"loop": 0, "comment": recipe, "optimize": False}
            file.writelines(GifImagePlugin.getheader(frame, info=info)[0])
        file.writelines(GifImagePlugin.getdata(frame, duration=duration))
    file.write(b";")


FILM_WRITERS: dict[str, Callable[[BinaryIO, Footage, str], None]] = {
    ".mp4": _mp4,
    ".webp": _webp_film,
    ".gif": _gif,
}
