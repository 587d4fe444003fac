"""SVG, in millimetres: a paste-up, or a plotter's pens."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np

from ..arrays import Floats, Raster
from ..forms.drawing import SEAL, Drawing, Polygons, each_color
from ..forms.page import Group, Line, Part, Plotter, pixels_in
from ..geometry.outlines import Bounds, Outlines, laid_end_to_end
from ..read.sizes import Extent
from .pictures import data_uri, encoded
from .recipes import inert

XLINK = ' xmlns:xlink="http://www.w3.org/1999/xlink"'
INKSCAPE = ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'


def decimal_places(size: Extent) -> int:
    """The decimals that place a point to about 1 part in 50,000 of a page of this `size`."""
    magnitude = float(np.log10(max(size)))
    return max(0, round(4.7 - magnitude))


def paste_up_svg(parts: Sequence[Part], size: Extent, density: float, recipe: str) -> bytes:
    """`density` is the pixels to a millimetre of any mask."""
    body = _Elements(density, decimal_places(size)).of(parts, size)
    return _document(size, SEAL * max(size), body, recipe, XLINK)


class _Elements:
    """Writes each frame with y down from its top, as SVG has it."""

    def __init__(self, density: float, digits: int) -> None:
        self._density = density
        self._digits = digits
        self._numbers = count()

    def of(self, parts: Sequence[Part], frame: Extent) -> Iterator[str]:
        for part in parts:
            if isinstance(part, Drawing):
                ((color, alpha),) = _paints(part.background, 1)
                if alpha:
                    paint = f'fill="{color}" fill-opacity="{alpha:.3g}"'
                    yield f"<rect {_box((0, 0, *frame))} {paint}/>"
                yield from self._paths(part, frame)
            elif isinstance(part, Line):
                yield f'<g role="img" aria-label={quoteattr(part.text)}>'
                yield from (*self._paths(Drawing([part.outlined()]), frame), "</g>")
            elif isinstance(part, Group):
                yield from self._group(part, frame)
            else:
                yield _image(part, (0, 0, *frame))

    def _group(self, group: Group, page: Extent) -> Iterator[str]:
        slot = group.slot
        name = f"layer{next(self._numbers)}"
        (a, b), (c, d), (x, y) = slot.matrix
        top = slot.frame[1]
        matrix = " ".join(f"{n:.8g}" for n in (a, -b, -c, d, x + c * top, page[1] - y - d * top))
        if slot.mask:
            mask = _image(slot.mask(pixels_in(slot.size, self._density)), slot.pane)
            yield f'<mask id="{name}" maskUnits="userSpaceOnUse" {_box(slot.pane)}>{mask}</mask>'
        else:
            yield f'<clipPath id="{name}"><rect {_box(slot.pane)}/></clipPath>'
        cut = "mask" if slot.mask else "clip-path"
        yield (
            f'<g transform="matrix({matrix})" {cut}="url(#{name})" '
            f'opacity="{slot.opacity:.4g}" stroke-width="{SEAL * max(slot.frame):.3g}">'
        )
        yield from (*self.of(group.parts, slot.frame), "</g>")

    def _paths(self, drawing: Drawing, frame: Extent) -> Iterator[str]:
        for layer in drawing.transformed(np.diag([1, -1]), np.array([0, frame[1]])).layers:
            paints = _paints(layer.color, len(layer.points))
            paths = _data(layer.points, self._digits, "z" if isinstance(layer, Polygons) else "")
            if isinstance(layer, Polygons):
                for data, (color, alpha) in zip(paths, paints, strict=True):
                    look = f' fill-opacity="{alpha:.3g}"' if alpha < 1 else ""
                    if alpha == 1 and layer.seal:  # antialiasing would show cracks otherwise
                        look = f' stroke="{color}"'
                        if layer.seal != 1:
                            look += f' stroke-width="{layer.seal * SEAL * max(frame):.3g}"'
                    yield f'<path fill="{color}"{look} d="{data}"/>'
                continue
            widths = np.broadcast_to(layer.width, len(layer.points)).tolist()
            for data, (color, alpha), width in zip(paths, paints, widths, strict=True):
                look = f'stroke="{color}" stroke-width="{width:.3g}"'
                if alpha < 1:
                    look += f' stroke-opacity="{alpha:.3g}"'
                yield f'<path {look} d="{data}"/>'


def _box(box: Bounds) -> str:
    left, top, right, bottom = box
    return f'x="{left:.6g}" y="{top:.6g}" width="{right - left:.6g}" height="{bottom - top:.6g}"'


def _image(pixels: Raster, box: Bounds) -> str:
    source = data_uri("png", encoded(pixels, "PNG", compress_level=4))
    return f'<image {_box(box)} preserveAspectRatio="none" xlink:href="{source}"/>'


def pens_svg(pens: Mapping[str, list[Floats]], plotter: Plotter, recipe: str) -> bytes:
    """One Inkscape layer for each colour, numbered as plotters' software expects.

    A user's own pens keep their numbers, even if one of them has nothing to draw.
    """
    rack = list(pens if isinstance(plotter.pens, int) else plotter.pens)
    body = []
    for color in sorted(pens, key=rack.index):
        number = rack.index(color) + 1
        layer = f'inkscape:groupmode="layer" inkscape:label="{number} {color}" id="pen{number}"'
        paths = (f'<path d="{data}"/>' for data in _data(pens[color], 2))
        body += [f'<g {layer} stroke="{color}">', *paths, "</g>"]
    return _document(plotter.page, plotter.pen_width, body, recipe, INKSCAPE)


def _document(size: Extent, pen: float, body: Iterable[str], recipe: str, more: str) -> bytes:
    width, height = (f"{side:.6g}" for side in size)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg"{more} width="{width}mm" height="{height}mm" '
        f'viewBox="0 0 {width} {height}" fill="none" stroke-width="{pen:.3g}" '
        'stroke-linecap="round" stroke-linejoin="round">'
    )
    metadata = f'<metadata id="escherly-recipe">{inert(recipe)}</metadata>'
    return "\n".join([head, metadata, *body, "</svg>\n"]).encode()


def _paints(colors: Any, count: int) -> list[tuple[str, float]]:
    rgba = each_color(colors, count)
    channels = np.rint(255 * rgba[:, :3]).astype(int)
    words = (channels @ (65536, 256, 1)).tolist()
    return [(f"#{word:06x}", alpha) for word, alpha in zip(words, rgba[:, 3].tolist(), strict=True)]


def _data(outlines: Outlines, digits: int, close: str = "") -> Iterator[str]:
    """Each outline's path, with `close` after each of its rings."""
    points, starts = laid_end_to_end(outlines)
    numbers = points.round(digits).ravel()
    for start, end in pairwise(starts.tolist()):
        text = ("%g,%g " * (end - start))[:-1] % tuple(numbers[2 * start : 2 * end].tolist())
        dot = "h0" * (end - start == 1)
        yield f"M{text.replace(' nan,nan ', close + 'M')}{close or dot}"
