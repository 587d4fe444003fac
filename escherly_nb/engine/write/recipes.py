"""A recipe as JSON text, and the search for one in a saved file of any kind.

A recipe is in a PNG's tEXt chunk ``escherly``; the comments of a JPEG, GIF, MP4 or OBJ; a TIFF's
ImageDescription, a 3MF's Description or a PDF's Subject; a WebP's XMP, as ``escherly:recipe``; a
page's element ``escherly-recipe`` or an SVG's ``metadata``; and a GLB's ``asset.extras.escherly``.
"""

import html
import json
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import GifImagePlugin, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from ..catalog import BUILT_IN, KINDS
from ..checks import find_within
from ..read.files import note_place
from ..read.images import decoding
from .pictures import RECIPE_KEY, TIFF_DESCRIPTION

Recipe = dict[str, Any]
FORMAT = 2
MAX_BYTES = 16_000_000
OWN_FUNCTION = "own function"
"""The key under which a recipe names code that it cannot hold."""


def recipe_text(recipe: Recipe) -> str:
    text = json.dumps(recipe, indent=2) + "\n"
    if len(text) > MAX_BYTES:
        raise ValueError(f"the recipe would take {len(text):,} bytes; the limit is {MAX_BYTES:,}")
    return text


def warn_of_omissions(recipe: Recipe, arrays_are_kept: bool = False) -> None:
    """Name each field that holds something without which the saved file will not open."""
    for name, value in recipe.items():
        parts = list(dicts_within(value))
        if any(OWN_FUNCTION in part for part in parts):
            omitted = "your own function"
        elif any(map(is_array, parts)) and not arrays_are_kept:
            omitted = "an array or a Pillow image"
        else:
            continue
        warnings.warn(
            f"{name}: {omitted} cannot go into a recipe; to open this file again, "
            f"supply it with es.load(path, {name}=...)",
            stacklevel=4,
        )


def is_input(value: Any) -> bool:
    """Whether this part of a recipe stands for a file or an array, by its digest."""
    return isinstance(value, dict) and isinstance(value.get("sha256"), str)


def is_array(value: Any) -> bool:
    """Whether this part of a recipe stands for an input that was no file."""
    return is_input(value) and value.get("path") is None


def is_piece(value: Any) -> bool:
    """Whether this part of a recipe is the recipe of another piece."""
    if not isinstance(value, dict) or not isinstance(value.get("kind"), str):
        return False
    return "format" in value or value["kind"] in BUILT_IN | KINDS


def dicts_within(value: Any) -> Iterator[dict[str, Any]]:
    """Every JSON object in a recipe or a part of one, outermost first."""
    return find_within(value, dict)


def without_folders(recipe: Recipe, folder: Path) -> Recipe:
    """A copy in which each input has only its file's name. This computer notes the rest.

    folder: where the recipe will be saved. Its inputs' paths are counted from there.
    """
    recipe = deepcopy(recipe)
    for record in dicts_within(recipe):
        if is_input(record) and not is_array(record):
            note_place(record["sha256"], record["path"], folder)
            record["path"] = PurePosixPath(record["path"]).name
    return recipe


def inert(recipe: str) -> str:
    """The recipe's JSON, with nothing in it that HTML or XML would take for markup."""
    return recipe.translate({ord(sign): f"\\u{ord(sign):04x}" for sign in "<>&"})


def sidecar(path: Path) -> Path:
    """The path of the recipe for a format that cannot hold one: beside the file, links resolved."""
    return Path(f"{path.resolve()}.json")


# Finds the recipe in a saved file, whatever its name says.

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
