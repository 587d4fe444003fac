"""The picture that a Droste or a Warp reads, and which parts of it can ever show."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from PIL import Image

from ..engine.arrays import Bools, Floats, Points, Raster
from ..engine.cache import cached
from ..engine.color.palette import Palette, find_palette
from ..engine.color.spaces import hex_color, rgb, to_oklab
from ..engine.forms.scene import Painted, Texture
from ..engine.forms.visibility import FAINT, Visibility, all_visible, resized
from ..engine.piece import Piece, aspect_of
from ..engine.piece.fields import Point
from ..engine.read.files import Input, assets
from ..engine.read.images import read_clip, read_image
from ..engine.read.pixels import to_rgba
from ..engine.read.sizes import Size, resolve_size, size_of
from ..engine.read.svg import is_svg
from .closeups import Closeups
from .frames import MIDDLE, Frame, Shape, homography
from .mipmap import mipmap

PaletteField = str | tuple[str, ...] | Palette | None

TOWN_PALETTE = "coral"
MAX_DRAWN_SIDE = 8192
MIN_TEXTURE_SIDE = 2048
CLOSEUP_SHARE = 1.25
"""A close-up's side, as a share of the view's."""
LEAST_CLOSEUP = 256
MAX_SHEET_SIDE = 12288
"""The longest side of all the close-ups together, for a still. It takes 0.6 GB."""


@dataclass(frozen=True)
class Town:
    """The built-in picture, which is drawn to fit its frame."""

    scale: float = 4.0
    shape: Shape = "circle"
    center: Point = MIDDLE
    reach: Point = (1.0, 1.0)

    def render(self, side: int, palette: PaletteField) -> Raster:
        pixels = self.painted(side, palette).pixels
        if self.shape == "alpha":
            frame = Frame.around("circle", (side, side), self.center, self.reach)
            x, y = (np.arange(0.5, side, dtype=np.float32) - at for at in frame.center)
            outside = np.hypot(x, y[:, None]) - max(frame.farthest / self.scale, side / 150)
            pixels[..., 3] = np.rint(255 * (outside + 0.5).clip(0, 1))
        return pixels

    def painted(self, side: int, palette: PaletteField) -> Painted:
        from ..engine.plotting import rasterize_drawing
        from .town import town

        shape: Shape = "circle" if self.shape == "alpha" else self.shape
        frame = Frame.around(shape, (side, side), self.center, self.reach)
        drawing = town(frame, self.scale, find_palette(palette or TOWN_PALETTE))
        return Painted(drawing, side, rasterize_drawing)


Source = Input | Piece | Town | Closeups


@cache
def gallery() -> Input:
    """The built-in picture for a scale of 256, in a rectangle."""
    return Input((assets("data") / "gallery.svg").read_bytes())


def is_vector_art(source: Source) -> bool:
    """Whether it has vectors that look the same as its picture."""
    if isinstance(source, Piece):
        return source._is_vector_art() and not source._is_lit()
    return isinstance(source, Input) and is_svg(source)


def source_aspect(source: Source) -> float:
    """Width ÷ height."""
    if isinstance(source, Town):
        return 1.0
    return aspect_of(source.art if isinstance(source, Closeups) else source)


def source_seconds(source: Source) -> float:
    """The length in seconds of an animation or a video, and 0 for any other source."""
    return read_clip(source).seconds if isinstance(source, Input) else 0.0


def side_and_time(
    source: Source, size: Size, time: float | None, largest: int = 0
) -> tuple[int, float | None]:
    """The side and time to ask `picture` for, leaving out what makes no difference to it.

    What we draw ourselves is drawn large, since the inside of the ring gets magnified. The
    user's own image stays whole, unless a `largest` side is given.
    """
    if isinstance(source, Input) and not is_svg(source):
        clip = read_clip(source)
        return largest if largest < max(clip.size) else 0, time if clip.seconds else None
    if isinstance(source, Closeups):
        side = source.columns * max(LEAST_CLOSEUP, round(CLOSEUP_SHARE * max(size)))
        most = min(2 * largest, MAX_DRAWN_SIDE) if largest else MAX_SHEET_SIDE
        return min(side, most), time if isinstance(source.art, Piece) else None
    if isinstance(source, Town):
        return min(max((3 if source.scale < 8 else 6) * max(size), 768), MAX_DRAWN_SIDE), None
    return min(2 * max(size), MAX_DRAWN_SIDE), time


@cached
def picture(source: Source, palette: PaletteField, side: int, time: float | None) -> Raster:
    if isinstance(source, Town):
        return source.render(side, palette)
    if isinstance(source, Closeups) and isinstance(source.art, Piece) and palette:
        return replace(source, art=source.art.but(palette=palette)).render(side, time)
    if isinstance(source, Closeups) and not palette:
        return source.render(side, time)
    if isinstance(source, Piece):
        piece = source.but(palette=palette) if palette else source
        return piece.render(resolve_size(side, source.aspect), time)
    if palette:
        pixels = picture(source, None, side, time)
        table = _gradient(find_palette(palette)).view(np.uint32).reshape(-1)
        grey = np.asarray(Image.fromarray(pixels).convert("L"))
        mapped: Raster = table[grey][..., None].view(np.uint8)
        mapped[..., 3] = pixels[..., 3]
        return mapped
    assert isinstance(source, Input)
    pixels = read_image(source, time, side)
    if side:
        size = resolve_size(side, aspect_of(source))
        pixels = np.asarray(Image.fromarray(pixels).resize(size, reducing_gap=2))
    return pixels


def _gradient(palette: Palette) -> Raster:
    """A row of 256 pixels, from the palette's darkest colour for shadows to its lightest."""
    stops = sorted(palette.stops, key=lambda stop: to_oklab(rgb(stop))[0])
    if not palette.is_own:
        # A built-in palette loses its accent, which would blotch, and gains a shadow and a light.
        stops = [hex_color(0.3 * rgb(palette.stops[0])), *palette.stops[:-1], palette.ground]
    elif len(stops) == 1:
        stops.append(palette.ground)
    return to_rgba(replace(palette, stops=tuple(stops))(np.linspace(0, 1, 256))[None])


def textures_of(
    source: Source, palette: PaletteField, side: int, time: float | None
) -> dict[str, Texture]:
    """What ``shaders/droste/image.glsl`` reads. A new palette changes little of it."""
    if isinstance(source, Town) and source.shape != "alpha":
        return {"image": _painted(source, palette, side)}
    art = source.art if isinstance(source, Closeups) else source
    if isinstance(art, Input) and palette:
        gradient = Texture(_gradient(find_palette(palette)))
        return {"image": _texture(source, None, side, time, True), "gradient": gradient}
    return {"image": _texture(source, palette, side, time, False)}


@cached
def _painted(town: Town, palette: PaletteField, side: int) -> Painted:
    return town.painted(side, palette)


@cached
def _texture(
    source: Source, palette: PaletteField, side: int, time: float | None, grey: bool
) -> Texture:
    """It is made `grey` for a gradient, so that a page gives away no colour of the original."""
    pixels = picture(source, palette, side, time)
    if grey:
        pixels = np.asarray(Image.fromarray(pixels).convert("LA").convert("RGBA"))
    return Texture(mipmap(pixels, halved=False).picture, mipmaps=True)


# Which parts of its source a Droste or a Warp can ever show. A saved page holds no others.


def ring(frame: Frame, multiplier: complex, feather: float) -> Visibility:
    """What lies within the `frame`, and is not covered by its copy.

    multiplier: takes a point of the copy to the same point of the picture.
    feather: the share of the copy, in from its edge, through which the picture shows.
    """

    def within_frame(points: Points, share: float) -> Bools:
        return abs(points) <= share * frame.radius(np.angle(points))

    points = _cell_middles(frame)
    covered = within_frame(points * multiplier, 1 - feather)
    return np.asarray(within_frame(points, 1) & ~covered, float)


def round_quadrilateral(frame: Frame, corners: Floats, feather: float) -> Visibility:
    """The whole picture, less its copy in perspective at these `corners`."""
    points = _cell_middles(frame)
    x = (frame.center[0] + points.real) / frame.size[0]
    y = (frame.center[1] - points.imag) / frame.size[1]
    to_copy = np.linalg.inv(homography(corners))
    across, down, weight = np.tensordot(to_copy, [x, y, np.ones_like(x)], 1)
    in_copy = np.stack([across, down]) / weight
    return np.asarray(abs(in_copy - 0.5).max(axis=0) > 0.5 - feather, float)


def through_hole(frame: Frame, multiplier: complex, pixels: Raster) -> Visibility:
    """What the larger copies in front of a picture leave uncovered."""
    from scipy.ndimage import map_coordinates

    points = _cell_middles(frame)
    visible = all_visible(frame.size)
    clear = 1 - resized(pixels[..., 3], size_of(visible)) / 255
    cell = frame.size[0] / visible.shape[1]
    for _ in range(math.ceil(math.log(frame.farthest / frame.core, abs(multiplier)))):
        points = points / multiplier
        places = [frame.center[1] - points.imag, frame.center[0] + points.real]
        visible *= map_coordinates(clear, np.divide(places, cell) - 0.5, order=1, mode="nearest")
    return visible


def _cell_middles(frame: Frame) -> Points:
    """For each cell of a visibility: its middle, in pixels from the frame's centre with y up."""
    rows, columns = all_visible(frame.size).shape
    column, across = np.divmod((np.arange(columns) + 0.5) / columns * frame.columns, 1)
    row, down = np.divmod((np.arange(rows)[:, None] + 0.5) / rows * frame.columns, 1)
    x = across * frame.size[0] - frame.center[0]
    y = frame.center[1] - down * frame.size[1]
    return (x + 1j * y) / 2 ** (row * frame.columns + column)


def sampled(size: Size, places: Floats, visible: Visibility) -> Visibility:
    """What samples read in a picture of `size`.

    places: for each sample, its column, its row and its width, in the picture's pixels.
    visible: how much each sample shows.
    """
    from scipy.ndimage import binary_dilation

    shown: Bools = np.zeros(all_visible(size).shape, bool)
    is_seen = (visible >= FAINT) & (places[2] >= 0)
    cells = places[:, is_seen] * shown.shape[1] / size[0]
    columns, rows, widths = np.nan_to_num(cells)
    # Each sample marks a block of about its own width, and the blocks round that one.
    blocks = 2 ** np.ceil(np.log2(widths.clip(1, max(shown.shape))))
    for block in np.unique(blocks).astype(int):
        marks = np.zeros(np.floor_divide(shown.shape, block) + 2, bool)
        own = blocks == block
        marks[(rows[own] // block).astype(int), (columns[own] // block).astype(int)] = True
        marks = binary_dilation(marks, np.ones((3, 3), bool))
        shown |= marks[np.ix_(*(np.arange(side) // block for side in shown.shape))]
    return shown.astype(float)
