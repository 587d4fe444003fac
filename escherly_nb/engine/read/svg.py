"""SVG files as pixels, drawn by resvg from nothing but their own content."""

import base64
import gzip
import io
import re
import subprocess
import sys
import zlib
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from ..arrays import Raster, read_only
from ..cache import cached
from ..checks import brief
from .files import Input
from .pixels import check_pixel_count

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
