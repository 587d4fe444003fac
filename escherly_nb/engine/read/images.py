"""What a picture field takes, as a picture for each moment: SVG, stills, animations and videos."""

import base64
import gzip
import io
import os
import re
import subprocess
import sys
import warnings
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock, RLock
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageSequence, UnidentifiedImageError

from ..arrays import Raster, read_only
from ..cache import cached
from ..checks import brief
from .files import Input
from .pixels import TOO_LARGE, check_pixel_count, frame_in_srgb, to_rgba, upright
from .sizes import MAX_SIDE, size_of

# SVG files as pixels, drawn by resvg from nothing but their own content.

USUAL_SIDE = 2048
"""The longer side in pixels, where the size that is needed is not known."""
MAX_BYTES = 200_000_000
OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*<[?!a-z]|\xff\xfe<|\xfe\xff\0<|\x1f\x8b")
"""XML in UTF-8 or UTF-16, or the gzip of an .svgz file."""
EMBEDDED_IMAGE = re.compile(r"data:image/(?:png|jpe?g|gif|webp);base64,(.*)", re.DOTALL)
OWN_ELEMENT = re.compile(r"#[^/\\]*")
TEXT_TAGS = ("text", "flowRoot", "foreignObject")
LINKING_TAGS = ("image", "feImage", "use")
RESVG_PROGRAM = """
import os, sys
sys.tracebacklimit = 0
from resvg_py import svg_to_bytes

text = sys.stdin.buffer.read().decode()
side = int(sys.argv[1])
nowhere = os.devnull  # resvg looks for a file when a link to "#name" finds no element
png = svg_to_bytes(
    text, width=side, height=side, dpi=96, skip_system_fonts=True, resources_dir=nowhere
)
sys.stdout.buffer.write(png)
"""
"""It runs in a process of its own, since a vast pattern or deep nesting would end the kernel."""


def is_svg(source: Input) -> bool:
    return isinstance(source.content, bytes) and bool(OPENING.match(source.content))


@cached
def draw_svg(source: Input, side: int) -> Raster:
    """An SVG's pixels, with a longer side of `side` pixels.

    It is transparent where nothing is drawn.
    """
    return _drawn_by_resvg(_checked_xml(source), side)


@cached
def draw_svg_closer(source: Input, side: int, zoom: float, center: tuple[float, float]) -> Raster:
    """Magnified about a `center`, which is in fractions from the top left."""
    root = ElementTree.fromstring(_checked_xml(source))
    size = {name: root.get(name, "100%") for name in ("width", "height")}
    root.set("overflow", "visible")  # or resvg draws all that lies round the view too
    page = ElementTree.Element(root.tag, size)
    lens = {"transform": f"scale({zoom})", "transform-origin": "{:%} {:%}".format(*center)}
    ElementTree.SubElement(page, root.tag.removesuffix("svg") + "g", lens).append(root)
    return _drawn_by_resvg(ElementTree.tostring(page), side)


def _drawn_by_resvg(xml: bytes, side: int) -> Raster:
    command = [sys.executable, "-P", "-c", RESVG_PROGRAM, str(side)]
    done = subprocess.run(command, input=xml, capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0] or "it crashed"
        raise ValueError(f"resvg could not draw this SVG ({cause}); give it as a PNG")
    return read_only(np.asarray(Image.open(io.BytesIO(done.stdout))))


@cached
def _checked_xml(source: Input) -> bytes:
    """Written out afresh, so that resvg reads just what was checked, with no entities left."""
    root = _parse(bytes(source.content))
    for element in root.iter():
        tag = _local_name(element.tag)
        words = "".join(element.itertext()).strip() if tag in TEXT_TAGS else ""
        if words:
            raise ValueError(
                f"this SVG needs a font for its text {brief(words)}; turn the text into paths, "
                "with Object to Path in Inkscape or Create Outlines in Illustrator"
            )
        for name, link in element.items():
            if tag in LINKING_TAGS and _local_name(name) == "href":
                _check_link(link)

    # resvg rounds the page to whole units, which would squash a viewBox such as "0 0 1.4 1".
    box = root.get("viewBox", "").replace(",", " ").split()
    if len(box) == 4 and root.get("width", "%").endswith("%"):
        longer = max(float(box[2]), float(box[3])) or 1
        root.set("width", str(USUAL_SIDE * float(box[2]) / longer))
        root.set("height", str(USUAL_SIDE * float(box[3]) / longer))
    return ElementTree.tostring(root, "unicode").encode()


def _parse(content: bytes) -> ElementTree.Element:
    """Python's parser opens no outside entity, and refuses entities that multiply."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"this SVG is past the limit of {MAX_BYTES:,} bytes; give it as a PNG")
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, zlib.error) as error:
        raise ValueError(f"this is not an image, or it is a damaged SVG ({error})") from None
    if _local_name(root.tag) != "svg":
        raise ValueError(f"this is not an image: it starts with <{root.tag[:80]}>, and not <svg>")
    return root


def _check_link(link: str) -> None:
    embedded = EMBEDDED_IMAGE.fullmatch(link)
    if embedded:
        content = base64.b64decode(embedded[1])
        check_pixel_count(*Image.open(io.BytesIO(content)).size)
    elif not OWN_ELEMENT.fullmatch(link):
        raise ValueError(
            f"this SVG links to {brief(link)}, which is not opened; "
            "embed that picture in the SVG as a PNG or a JPEG"
        )


def _local_name(name: str) -> str:
    """An XML name without the namespace that ElementTree puts first, in braces."""
    return name.rpartition("}")[2]


# Stills, animations and videos as one thing: a picture for each moment, repeating.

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
            if not stream.codec_context:
                raise ValueError("this video's codec is unknown; convert it to H.264")
            stretch = stream.sample_aspect_ratio or 1
            width = max(1, round(stream.width * stretch))
            check_pixel_count(max(width, stream.width), stream.height)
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


# What a picture field takes: a still or moving file, a Pillow image or an array.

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
