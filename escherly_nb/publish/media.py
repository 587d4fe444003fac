"""An article's pictures and videos, written afresh so that they hold no metadata.

A photograph's file may say where it was taken, and a saved piece's file holds its recipe.
"""

import io
import re
from base64 import b64decode, b64encode
from collections.abc import Callable

from PIL import Image, ImageSequence

from ..engine.read.clips import is_animated, open_video
from ..engine.read.images import decoding
from ..engine.read.pixels import upright
from ..engine.write.pictures import data_uri

EMBEDDED_FILE = re.compile(r"data:(image|video)/([\w.+-]+);base64,([\w+/=\s]+)")
SVG_METADATA = re.compile(
    r'<metadata[^>]*(?<!/)>.*?</metadata>|<!--.*?-->|\s(?:inkscape|sodipodi):[\w-]+="[^"]*"',
    re.DOTALL,
)
"""What an SVG says about itself. Inkscape's attributes name the author's folders."""
LONGEST_SIDE = 2000


def without_metadata(html: str, say: Callable[[str], None]) -> str:
    """The `html` with each embedded file written afresh. `say` hears of any that is unreadable."""

    def afresh(file: re.Match[str]) -> str:
        medium, format, text = file.groups()
        try:
            if format == "svg+xml":
                svg = plain_svg(b64decode(text).decode(), say)
                return data_uri(format, svg.encode())
            return _video(text, format) if medium == "video" else webp(text)
        except ValueError:
            say(f"a file of the type {medium}/{format} could not be read, and is left out")
            return "data:,"

    return EMBEDDED_FILE.sub(afresh, html)


def plain_svg(svg: str, say: Callable[[str], None]) -> str:
    """The `svg` without its metadata, or that of the pictures inside it."""
    return without_metadata(SVG_METADATA.sub("", svg), say)


def webp(picture: str, longest_side: int = LONGEST_SIDE) -> str:
    """A `picture` in base64, as the data URI of a WebP that is upright and in sRGB."""
    frames = []
    durations = []
    with decoding():
        image = Image.open(io.BytesIO(b64decode(picture)))
        for frame in ImageSequence.Iterator(image) if is_animated(image) else [image]:
            frames.append(Image.fromarray(upright(frame)))
            frames[-1].thumbnail((longest_side, longest_side))
            durations.append(frame.info.get("duration") or 100)
    file = io.BytesIO()
    frames[0].save(file, "WEBP", quality=88, append_images=frames[1:], duration=durations)
    return data_uri("webp", file.getvalue())


def _video(video: str, format: str) -> str:
    """A `video` in base64, as the data URI of its frames and sound alone. Neither is re-encoded."""
    import av

    format = "webm" if format == "webm" else "mp4"
    file = io.BytesIO()
    with open_video(b64decode(video)) as source, av.open(file, "w", format) as target:
        kept = [*source.streams.video, *source.streams.audio]
        copies = {stream: target.add_stream_from_template(stream) for stream in kept}
        for packet in source.demux(kept):
            if packet.size:  # each stream ends with an empty one
                packet.stream = copies[packet.stream]
                target.mux(packet)
    return f"data:video/{format};base64,{b64encode(file.getvalue()).decode()}"
