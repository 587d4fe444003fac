"""PDF: a drawing as vectors, or a page for a printer, with real type and its trim and bleed."""

import io
from dataclasses import replace
from typing import BinaryIO

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from pypdf import PdfWriter
from pypdf.generic import RectangleObject

from ..core.drawing import Drawing
from ..core.lengths import INCH, Extent
from ..core.page import Page
from ..core.size import Size
from .figures import plot_drawing

POINTS = 72 / INCH
"""In a millimetre."""


def write_drawing(file: BinaryIO, drawing: Drawing, size: Extent, recipe: str) -> None:
    with style.context("default"):
        figure = Figure((size[0] / INCH, size[1] / INCH), facecolor=drawing.background)
        plot_drawing(replace(drawing, background="none"), figure.add_axes((0, 0, 1, 1)))
        figure.savefig(file, format="pdf", metadata={"Subject": recipe, "CreationDate": None})


def write_page(file: BinaryIO, page: Page, size: Size, recipe: str) -> None:
    (width, height), draft = page.size, io.BytesIO()
    if abs(size[0] * height / width - size[1]) > 1 + height / width:
        raise ValueError("size: a PDF has the page's own shape, so give only the longer side")
    # Type 42 embeds TrueType outlines only. Type 3 takes any.
    truetype = all(line.font.file.read_bytes()[:4] == b"\0\1\0\0" for line in page.lines)
    artwork = page.artwork(size)
    with style.context(["default", {"pdf.fonttype": 42 if truetype else 3}]):
        figure = Figure((width / INCH, height / INCH))
        ax = figure.add_axes((0, 0, 1, 1))
        ax.imshow(artwork, interpolation="none", extent=(0, width, 0, height), aspect="auto")
        ax.set_axis_off()
        for line in page.lines:
            baseline = Affine2D().scale(line.size).rotate_deg(line.angle).translate(*line.at)
            x, y = baseline.transform((-line.font.width(line.text) / 2, 0))
            text = ax.text(x, y, line.text, font=line.font.properties, parse_math=False)
            text.set(size=line.size * POINTS, color=line.color, rotation=line.angle)
            text.set(rotation_mode="anchor")
        figure.savefig(draft, format="pdf", metadata={"Subject": recipe, "CreationDate": None})
    document = PdfWriter(clone_from=draft)
    sheet, cut = document.pages[0], page.bleed
    sheet.bleedbox = sheet.mediabox
    sheet.trimbox = RectangleObject(
        [side * POINTS for side in (cut, cut, width - cut, height - cut)]
    )
    document.write(file)
