"""Finds the recipe in a saved file, whatever the file's name says.

A recipe is in a PNG's tEXt chunk ``escherly``; the comments of a JPEG, GIF, MP4 or OBJ; a TIFF's
ImageDescription, a 3MF's Description or a PDF's Subject; a WebP's XMP, as ``escherly:recipe``; a
page's element ``escherly-recipe`` or an SVG's ``metadata``; and a GLB's ``asset.extras.escherly``.
"""

import html
import json
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from PIL import GifImagePlugin, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from ..read.images import decoding
from .pictures import RECIPE_KEY, TIFF_DESCRIPTION
from .recipes import MAX_BYTES, Recipe, sidecar

Found = str | bytes | None


def _png(path: Path) -> Found:
    with PngImagePlugin.PngImageFile(path) as image:
        # Optimizers may move text behind the pixels, where only a full read finds it.
        return image.info.get(RECIPE_KEY) or image.text.get(RECIPE_KEY)


def _jpeg(path: Path) -> Found:
    with JpegImagePlugin.JpegImageFile(path) as image:
        return b"".join(text for marker, text in image.applist if marker == "COM")


def _tiff(path: Path) -> Found:
    with TiffImagePlugin.TiffImageFile(path) as image:
        return image.tag_v2.get(TIFF_DESCRIPTION)


def _gif(path: Path) -> Found:
    with GifImagePlugin.GifImageFile(path) as image:
        return image.info.get("comment")


def _text_in(pattern: bytes, markup: bytes) -> Found:
    found = re.search(pattern, markup)
    return html.unescape(found[1].decode(errors="replace")).strip() if found else None


def _webp(path: Path) -> Found:
    return _text_in(rb"<escherly:recipe>([^<]*)<", path.read_bytes())


def _mp4(path: Path) -> Found:
    import av

    try:
        with path.open("rb") as file, av.open(file, "r", "mp4") as container:
            return container.metadata.get("comment")
    except av.FFmpegError as error:
        raise OSError(error.strerror) from None


def _pdf(path: Path) -> Found:
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    try:
        return getattr(PdfReader(path).metadata, "subject", None)
    except (PyPdfError, AttributeError, LookupError, TypeError) as error:  # as damage may raise
        raise OSError(error) from None


def _markup(path: Path) -> Found:
    """The recipe in one of our HTML pages or SVG drawings, or in a matplotlib SVG."""
    return _text_in(rb"(?:id=.?escherly-recipe|<dc:description)[^>]*>([^<]*)", path.read_bytes())


def _glb(path: Path) -> Found:
    with path.open("rb") as file:
        length = min(int.from_bytes(file.read(20)[12:16], "little"), 2 * MAX_BYTES)
        try:
            document = json.loads(file.read(length))
            return json.dumps(document["asset"]["extras"]["escherly"])
        except (KeyError, TypeError):
            return None
        except ValueError as error:
            raise OSError(error) from None


def _obj(path: Path) -> Found:
    with path.open("rb") as file:
        found = re.search(rb"# escherly-recipe (.*)", file.read(MAX_BYTES + 100))
    return found[1] if found else None


def _3mf(path: Path) -> Found:
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(path) as package, package.open("3D/3dmodel.model") as model:
            markup = model.read(6 * MAX_BYTES)
    except KeyError:
        return None
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # as damage may raise
        raise OSError(error) from None
    return _text_in(rb'<metadata name="Description"[^>]*>([^<]*)', markup)


READERS: dict[bytes, Callable[[Path], Found]] = {
    rb"\x89PNG": _png,
    rb"\xff\xd8\xff": _jpeg,
    rb"II[*+]\0|MM\0[*+]": _tiff,
    rb"GIF8": _gif,
    rb"RIFF....WEBP": _webp,
    rb"....ftyp": _mp4,
    rb"%PDF": _pdf,
    rb"glTF": _glb,
    rb"PK\x03\x04": _3mf,
    rb"(\xef\xbb\xbf)?(#|v |o |mtllib)": _obj,
    rb"(\xef\xbb\xbf)?\s*<": _markup,
}
"""The reader for each format, by a pattern for the first bytes of its files."""


def _embedded(path: Path, reader: Callable[[Path], Found]) -> str | bytes:
    with decoding():
        found = reader(path)
    if not found or found[:1] not in ("{", b"{"):
        raise ValueError(
            "this holds no recipe; only a piece's save() writes one, and editors and chat apps "
            "strip it"
        )
    return found


def read_recipe(path: Path) -> Recipe:
    if path.suffix.lower() == ".stl":
        path = sidecar(path) if sidecar(path).is_file() else Path(f"{path}.json")
        if not path.is_file():
            raise FileNotFoundError(
                f"an STL keeps its recipe beside it, in {path.name}, which is missing"
            )
    with path.open("rb") as file:
        start = file.read(MAX_BYTES + 1)
    readers = [read for magic, read in READERS.items() if re.match(magic, start, re.DOTALL)]
    text = _embedded(path, readers[0]) if readers else start
    if len(text) > MAX_BYTES:
        raise ValueError(f"this is too large to be a recipe; the limit is {MAX_BYTES:,} bytes")
    try:
        recipe = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"this is neither a saved picture nor valid JSON ({error})") from None
    except (UnicodeDecodeError, RecursionError):
        raise ValueError("this holds no recipe; give a file from save()") from None
    if not isinstance(recipe, dict):
        raise ValueError('a recipe is a JSON object, such as {"kind": "impossible-tree"}')
    return recipe
