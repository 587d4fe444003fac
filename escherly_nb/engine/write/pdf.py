"""A paste-up as a PDF of one page: its objects, its inks, and type that can be searched."""

import hashlib
import io
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdf import PdfWriter, generic

from ..arrays import Floats, Raster
from ..color.press import Press
from ..color.spaces import rgb
from ..forms.drawing import SEAL, Drawing, Polygons, each_color
from ..forms.page import Group, Line, Page, Part, marks_in, pixels_in
from ..geometry.outlines import Bounds, rings_of
from ..read.sizes import INCH, Extent
from ..text.fonts import Cluster, Font
from .svg import decimal_places

POINTS = 72 / INCH
"""PDF points in a millimetre."""
PNG_UP = 2
"""The number of PNG's filter that subtracts the row above."""


class Document:
    """The objects of a PDF file of one page."""

    def __init__(self, size: Extent) -> None:
        """`size` is in millimetres, and so is the page's content, from its bottom left."""
        self._writer = PdfWriter()
        self._writer.pdf_header = "%PDF-1.4"  # the first with transparency
        self._page = self._writer.add_blank_page(size[0] * POINTS, size[1] * POINTS)
        self._resources = self.shared({})
        """One dictionary, for the page and all its forms."""

    def stream(self, content: bytes, **entries: Any) -> Any:
        stream = generic.StreamObject()
        stream.set_data(content)
        stream = stream.flate_encode()
        stream.update(_to_pdf(entries))
        return self.shared(stream)

    def shared(self, value: Any) -> Any:
        """Add `value` as an indirect object, and return a reference to it."""
        return self._writer._add_object(_to_pdf(value))

    def resource(self, kind: str, value: Any) -> str:
        """The name by which the content can use a font, an image or a graphics state."""
        named = self._resources.get_object().setdefault(_to_pdf(kind), _to_pdf({}))
        name = _to_pdf(f"{kind[0]}{len(named)}")
        named[name] = _to_pdf(value)
        return str(name)

    def form(self, content: list[str], box: Bounds, space: str) -> Any:
        """`content` as a transparency group, which is painted apart and then laid on the page."""
        group = {"S": "Transparency", "I": True, "CS": space}
        return self.stream(
            "\n".join(content).encode(),
            Type="XObject",
            Subtype="Form",
            BBox=box,
            Group=group,
            Resources=self._resources,
        )

    def image(self, channels: Raster, space: str, **more: Any) -> Any:
        """A PDF image. Each row is stored as its difference from the last, which deflates well."""
        height, width, count = channels.shape
        rows = np.diff(channels.reshape(height, -1), axis=0, prepend=np.uint8(0))
        predictor = 10 + PNG_UP  # PDF numbers PNG's row filters from 10
        return self.stream(
            np.insert(rows, 0, PNG_UP, axis=1).tobytes(),
            Type="XObject",
            Subtype="Image",
            Width=width,
            Height=height,
            ColorSpace=space,
            BitsPerComponent=8,
            DecodeParms={"Predictor": predictor, "Colors": count, "Columns": width},
            **more,
        )

    def name_press(self, press: Press) -> None:
        """Embed the profile of the press that the inks were separated for."""
        intent = {
            "Type": "OutputIntent",
            "S": "GTS_PDFX",
            "Info": press.name.encode(),
            "OutputConditionIdentifier": b"Custom",
            "DestOutputProfile": self.stream(press.profile, N=4),
        }
        self._writer.root_object.update(_to_pdf({"OutputIntents": [intent]}))

    def write(self, file: BinaryIO, content: list[str], recipe: str, **entries: Any) -> None:
        """`entries` go into the page's dictionary."""
        text = "\n".join([f"{POINTS:.9f} 0 0 {POINTS:.9f} 0 0 cm", *content])
        entries |= {"Contents": self.stream(text.encode()), "Resources": self._resources}
        self._page.update(_to_pdf(entries))
        self._writer.add_metadata({"/Subject": recipe, "/Creator": "Escherly"})
        self._writer.write(file)


def _to_pdf(value: Any) -> Any:
    """A Python value as a pypdf object. A str becomes a PDF name, and bytes a PDF string."""
    match value:
        case generic.IndirectObject() | generic.StreamObject():
            return value
        case dict():
            return generic.DictionaryObject({_to_pdf(k): _to_pdf(v) for k, v in value.items()})
        case list() | tuple():
            return generic.ArrayObject(map(_to_pdf, value))
        case str():
            return generic.NameObject(f"/{value}")
        case bool():
            return generic.BooleanObject(value)
        case bytes():
            return generic.TextStringObject(value.decode())
    return generic.NumberObject(value) if isinstance(value, int) else generic.FloatObject(value)


# Lines of type as text that can be searched and copied.
#
# A reader copies one piece of text for each glyph, yet a syllable may be drawn with several. So the
# embedded font is made afresh, with one glyph for each cluster that the page uses.

POSTSCRIPT_NAME = 6
SYMBOLIC = 4
TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange
<0000> <ffff>
endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


def _embedded(document: Document, font: Font, clusters: list[Cluster]) -> Any:
    """A PDF font whose glyphs, numbered from 1, are these `clusters`."""
    file, box = _truetype(font, clusters)
    subset = "".join(chr(65 + byte % 26) for byte in hashlib.sha256(file).digest()[:6])
    family = re.sub(r"[^\w-]", "", font.shaper.face.get_name(POSTSCRIPT_NAME) or "", flags=re.A)
    name = f"{subset}+{family or 'Font'}"
    scale = 1000 / font.em
    left, bottom, right, top = (side * scale for side in box)
    descriptor = {
        "Type": "FontDescriptor",
        "FontName": name,
        "Flags": SYMBOLIC,
        "ItalicAngle": 0,
        "FontBBox": [left, bottom, right, top],
        "Ascent": top,
        "Descent": bottom,
        "CapHeight": top,
        "StemV": 0,
        "FontFile2": document.stream(file, Length1=len(file)),
    }
    glyphs = {
        "Type": "Font",
        "Subtype": "CIDFontType2",
        "BaseFont": name,
        "CIDToGIDMap": "Identity",
        "CIDSystemInfo": {"Registry": b"Adobe", "Ordering": b"Identity", "Supplement": 0},
        "FontDescriptor": document.shared(descriptor),
        "W": [1, [cluster.advance * scale for cluster in clusters]],
    }
    meanings = "\n".join(
        f"1 beginbfchar\n<{number:04x}> <{cluster.text.encode('utf-16-be').hex()}>\nendbfchar"
        for number, cluster in enumerate(clusters, 1)
    )
    return document.shared(
        {
            "Type": "Font",
            "Subtype": "Type0",
            "BaseFont": name,
            "Encoding": "Identity-H",
            "DescendantFonts": [document.shared(glyphs)],
            "ToUnicode": document.stream(TO_UNICODE.format(meanings).encode()),
        }
    )


def _truetype(font: Font, clusters: list[Cluster]) -> tuple[bytes, tuple[int, ...]]:
    """The font's file, and the box around all its glyphs. Glyph 0 stays empty, as readers ask."""
    named = {".notdef": Cluster("", (), 0)} | {f"c{n}": c for n, c in enumerate(clusters)}
    glyphs = {}
    for name, cluster in named.items():
        pen = TTGlyphPen(None)
        font.draw(cluster, Cu2QuPen(pen, font.em / 2000))
        glyphs[name] = pen.glyph()
    builder = FontBuilder(font.em)
    builder.updateHead(created=2**31, modified=2**31)  # so that the file is the same every time
    builder.setupGlyphOrder(list(named))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({n: (c.advance, glyphs[n].xMin) for n, c in named.items()})
    builder.setupHorizontalHeader()
    builder.setupCharacterMap({})
    builder.setupPost(keepGlyphNames=False)
    file = io.BytesIO()
    builder.save(file)
    head = builder.font["head"]
    return file.getvalue(), (head.xMin, head.yMin, head.xMax, head.yMax)


# A paste-up as a PDF, with real type; for a printer, with its trim, bleed and inks.

ROUND_PENS = "1 J 1 j"


def write_pdf(
    file: BinaryIO,
    parts: Sequence[Part],
    size: Extent,
    density: float,
    page: Page | None,
    recipe: str,
) -> None:
    """`size` is in millimetres, and `density` is the pixels to a millimetre of any mask."""
    document = Document(size)
    press = page.press if page else None
    if press:
        document.name_press(press)
    painter = _Painter(document, press, density, decimal_places(size))
    content = [ROUND_PENS, *painter.paste_up(parts, size)]
    painter.embed_fonts()

    def box(cut: float) -> list[float]:
        return [side * POINTS for side in (cut, cut, size[0] - cut, size[1] - cut)]

    boxes = {"BleedBox": box(page.slug), "TrimBox": box(page.slug + page.bleed)} if page else {}
    document.write(file, content, recipe, **boxes)


class _Painter:
    """Gives the operators that paint each part: in sRGB, or in the four inks of a `press`."""

    def __init__(
        self, document: Document, press: Press | None, density: float, digits: int
    ) -> None:
        self._document = document
        self._press = press
        self._density = density
        self._digits = digits
        self._space = "DeviceCMYK" if press else "DeviceRGB"
        self._states: dict[tuple[float, bool], str] = {}
        self._glyphs: dict[Font, dict[Cluster, int]] = {}
        """For each font so far, the number of each cluster that has been set in it."""

    def paste_up(self, parts: Sequence[Part], frame: Extent) -> Iterator[str]:
        for part in parts:
            if isinstance(part, Drawing):
                yield from self._drawing(part, frame)
            elif isinstance(part, Line):
                yield self._line(part)
            elif isinstance(part, Group):
                yield from self._group(part)
            else:
                yield self._placed(self._picture(part), (0, 0, *frame))

    def embed_fonts(self) -> None:
        """Call this once all is painted. The fonts get the names F0, F1 and so on."""
        for font, numbers in self._glyphs.items():
            self._document.resource("Font", _embedded(self._document, font, list(numbers)))

    def _paint(self, color: Sequence[float], alpha: float = 1.0) -> str:
        """The operators that fill and stroke in an sRGB `color`."""
        parts = self._press.ink(color) if self._press else color
        ink = " ".join(f"{part:.4f}" for part in parts)
        operator = "k" if self._press else "rg"
        # Solid black overprints, so that no white shows round it where the plates are out of line.
        state = self._state(alpha, overprint=parts == (0, 0, 0, 1))
        return f"{state} {ink} {operator} {ink} {operator.upper()}"

    def _state(self, alpha: float, overprint: bool = False) -> str:
        """The operator that sets an opacity."""
        key = alpha, overprint
        if key not in self._states:
            entries = {"ca": alpha, "CA": alpha, "op": overprint, "OP": overprint, "OPM": 1}
            self._states[key] = self._document.resource("ExtGState", entries)
        return f"{self._states[key]} gs"

    def _line(self, line: Line) -> str:
        numbers = self._glyphs.setdefault(line.font, {})
        for cluster in line.clusters():
            numbers.setdefault(cluster, len(numbers) + 1)
        text = "".join(f"{numbers[cluster]:04x}" for cluster in line.clusters())
        font = f"/F{list(self._glyphs).index(line.font)} {line.size:.5f} Tf"
        turn = math.radians(line.angle)
        cos = math.cos(turn)
        sin = math.sin(turn)
        half = line.size * line.font.width(line.text) / 2
        x, y = line.at
        matrix = _numbers(cos, sin, -sin, cos, x - half * cos, y - half * sin)
        return f"{self._paint(rgb(line.color).tolist())} BT {font} {matrix} Tm <{text}> Tj ET"

    def _picture(self, pixels: Raster) -> Any:
        """A PDF image of RGBA `pixels`."""
        alpha = pixels[..., 3:]
        mask = {} if alpha.min() == 255 else {"SMask": self._document.image(alpha, "DeviceGray")}
        colors = self._press.separated(pixels) if self._press else pixels[..., :3]
        return self._document.image(colors, self._space, **mask)

    def _placed(self, image: Any, box: Bounds) -> str:
        """The operators that fill a `box` with a PDF `image`."""
        left, bottom, right, top = box
        matrix = _numbers(right - left, 0, 0, top - bottom, left, bottom)
        return f"q {self._state(1)} {matrix} cm {self._document.resource('XObject', image)} Do Q"

    def _group(self, group: Group) -> Iterator[str]:
        document = self._document
        slot = group.slot
        left, bottom, right, top = slot.pane
        clip = _numbers(left, bottom, right - left, top - bottom)
        yield f"q {_numbers(*slot.matrix.ravel())} cm {clip} re W n"
        content = list(self.paste_up(group.parts, slot.frame))
        if slot.mask:
            greys = slot.mask(pixels_in(slot.size, self._density))
            image = self._placed(document.image(greys[..., None], "DeviceGray"), slot.pane)
            mask = {"S": "Luminosity", "G": document.form([image], slot.pane, "DeviceGray")}
            yield f"{document.resource('ExtGState', {'SMask': mask})} gs"
        if slot.mask or slot.opacity < 1:  # it fades as one thing, and not shape by shape
            form = document.form(content, slot.pane, self._space)
            content = [self._state(slot.opacity), document.resource("XObject", form), "Do"]
        yield from (*content, "Q")

    def _drawing(self, drawing: Drawing, frame: Extent) -> Iterator[str]:
        current = None
        for layer in marks_in(drawing, frame):
            count = len(layer.points)
            filled = isinstance(layer, Polygons)
            wide = layer.seal * SEAL * max(frame) if isinstance(layer, Polygons) else layer.width
            pens = np.broadcast_to(wide, count)
            colors = each_color(layer.color, count).round(4).tolist()
            for points, (*color, alpha), pen in zip(layer.points, colors, pens, strict=True):
                if not alpha or not len(points):  # type: ignore[arg-type]
                    continue
                if current != (color, alpha, pen):
                    current = color, alpha, pen
                    yield f"{self._paint(color, alpha)} {pen:.4f} w"
                # An outline of its own colour seals the cracks that antialiasing would show.
                fill = "B" if alpha == 1 and pen else "f"
                paint = fill if filled else "S"
                rings = (_path(ring, self._digits) + " h" * filled for ring in rings_of(points))
                yield " ".join([*rings, paint])


def _numbers(*numbers: float) -> str:
    return " ".join(f"{number:.6f}" for number in numbers)


def _path(points: Floats, digits: int) -> str:
    first, *rest = (f"{x:.{digits}f} {y:.{digits}f}" for x, y in points.tolist())
    return f"{first} m " + " ".join(f"{point} l" for point in rest or [first])
