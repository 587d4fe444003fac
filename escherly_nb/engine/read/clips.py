"""Stills, animations and videos as one thing, a *clip*: a picture for each moment, repeating."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from ..arrays import Raster, read_only
from .pixels import check_pixel_count, frame_in_srgb, upright
from .sizes import size_of

Frames = Iterator[tuple[float, Callable[[], Raster]]]
"""For each frame, its end time and a function that gives its pixels until the next is read."""

VIDEO_FORMATS = "mov,matroska,avi,ogg,mpeg,mpegts,flv,asf"
"""The containers that FFmpeg may read. Its playlist formats would open other files."""
ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
"""The formats whose further images are frames. Those of a TIFF or a phone's JPEG are not."""


class Clip:
    def __init__(self, frames: Callable[[], Frames], seconds: float = 0.0) -> None:
        self.seconds = seconds
        """Its length; 0 for a still."""
        self._rewind = frames
        self._lock = Lock()
        self._frames: Frames = iter(())
        self._pixels: Raster | None = None
        self._asked = np.inf
        self._end = 0.0
        self.size = size_of(self.at(0))

    def at(self, time: float) -> Raster:
        """The frame at `time`, looping. It is fastest when times are asked for in order."""
        time = (time + 1e-6) % self.seconds if self.seconds else 0
        with self._lock:
            if time < self._asked:
                self._frames = self._rewind()
                self._end = 0.0
            self._asked, latest = np.inf, None  # so that a failure starts afresh
            while time >= self._end:
                self._end, latest = next(self._frames, (np.inf, latest))
            if latest:
                self._pixels = read_only(latest())
            if self._pixels is None:
                raise OSError("it has no frames")
            self._asked = time
            return self._pixels


def still(pixels: Raster) -> Clip:
    return Clip(lambda: iter([(np.inf, lambda: pixels)]))


def is_animated(image: Image.Image) -> bool:
    return image.format in ANIMATED_FORMATS and getattr(image, "is_animated", False)


def animation(image: Image.Image) -> Clip:
    def frames() -> Frames:
        end = 0.0
        for frame in ImageSequence.Iterator(image):
            frame.load()
            milliseconds = frame.info.get("duration", 0)
            end += (milliseconds if milliseconds > 10 else 100) / 1000  # as browsers play them
            yield end, partial(upright, frame)

    check_pixel_count(*image.size)
    return Clip(frames, max(end for end, _ in frames()))


def open_video(content: bytes) -> Any:
    import av

    return av.open(io.BytesIO(content), "r", options={"format_whitelist": VIDEO_FORMATS})


def _displayed(frame: Any, stretch: float, width: int) -> Raster:
    """A video's frame as a player shows it: with square pixels, and turned or flipped upright."""
    pixels = frame_in_srgb(frame)
    if stretch != 1:
        pixels = np.asarray(Image.fromarray(pixels).resize((width, frame.height)))
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix:
        # A point (x, y) is shown at (ax + cy, bx + dy).
        (a, b), (c, d) = np.frombuffer(bytes(matrix), "i4").reshape(3, 3)[:2, :2].tolist()
        if abs(b) > abs(a):
            pixels = pixels.swapaxes(0, 1)
        if a + c < 0:
            pixels = np.fliplr(pixels)
        if b + d < 0:
            pixels = np.flipud(pixels)
    return np.ascontiguousarray(pixels)


def video(content: bytes) -> Clip:
    from av import FFmpegError  # held here, since a generator may outlive the module at exit

    def frames() -> Frames:
        try:
            with open_video(content) as container:
                for number, frame in enumerate(container.decode(video=0)):
                    # A frame shows until the next begins, however long that is.
                    following = bisect_right(starts, frame.pts if stamped else number)
                    end = starts[following] if following < len(starts) else np.inf
                    yield (end - starts[0]) * tick, partial(_displayed, frame, stretch, width)
        except FFmpegError as error:
            raise OSError(error.strerror) from None

    try:
        with open_video(content) as container:
            stream = container.streams.video[0]
            codec = stream.codec_context
            if not codec:
                raise ValueError("this video's codec is unknown; convert it to H.264")
            stretch = stream.sample_aspect_ratio or 1
            width = max(1, round(codec.width * stretch))
            check_pixel_count(max(width, codec.width), codec.height)
            step = 1 / float(stream.guessed_rate or 30)
            # A trimmed file keeps frames that it never shows, marked as discarded.
            durations = [
                (packet.pts, packet.duration)
                for packet in container.demux(stream)
                if packet.size and not packet.is_discard
            ]
            stamps = [stamp for stamp, _ in durations]
            stamped = None not in stamps  # an AVI may give only the frames' order
            tick = float(stream.time_base) if stamped else step
            starts = sorted(stamps) if stamped else range(len(stamps))
            last_ticks = dict(durations).get(starts[-1]) or step / tick
    except (FFmpegError, IndexError):
        raise ValueError(
            "this is not an image or a video, or it is truncated; give a PNG, JPEG, SVG or MP4"
        ) from None
    return Clip(frames, (starts[-1] + last_ticks - starts[0]) * tick)
