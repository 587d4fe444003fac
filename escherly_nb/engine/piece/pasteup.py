"""The paste-up: one description of a page, and its ways onto paper, into pixels and into a scene.

A paste-up lists drawings, lines of type, artwork, and other pictures in their slots, from back to
front. Nothing in it has been rendered yet.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ..arrays import Floats, Raster
from ..forms.drawing import Drawing, each_color
from ..forms.flipbook import PROBE_SHARES, filmstrip
from ..forms.page import Group, Line, Part, Slot, flattened, pixels_in
from ..forms.scene import Draw, Glsl, Inset, Pass, Scene, Texture
from ..forms.visibility import FAINT, Visibility, cover, in_slot, resized, without_hidden
from ..geometry.outlines import bounds_around
from ..gl.context import NoOpenGLError
from ..gl.runner import render_scene
from ..progress import progress
from ..read.files import Input
from ..read.images import read_clip, read_image
from ..read.sizes import Extent, Size, size_of

if TYPE_CHECKING:
    from .base import Piece

PROBE_SIZE = 48, 48
ALPHA_PROBES = 12
TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])
BAND = 512
"""Rows that are copied at once. Pillow would otherwise hold several copies of a whole poster."""
MARGIN = 1.5
"""Pixels round a turned picture, in which its edge fades out."""


def pixels_of(source: "Piece | Input", size: Size, time: float | None) -> Raster:
    """A piece drawn at `size`, or an image stretched to it."""
    if isinstance(source, Input):
        return np.asarray(Image.fromarray(read_image(source, time, max(size))).resize(size))
    return source.render(size, time)


def scene_of(source: "Piece | Input", size: Size) -> Scene:
    """Its own scene, or else one that plays its rasters."""
    if isinstance(source, Input):
        seconds = read_clip(source).seconds
    elif source.has_form("scene"):
        return source._scene_at_moment(size)
    elif source.timeline().is_still:
        seconds = 0
    else:
        seconds = source.timeline().seconds
        first, *later = (source.render(PROBE_SIZE, share * seconds) for share in PROBE_SHARES)
        if not source.timeline().always_moves and all((first == probe).all() for probe in later):
            seconds = 0
    return filmstrip(
        lambda size, time: pixels_of(source, size, time if seconds else None), size, seconds
    )


def least_alpha(scene: Scene, seconds: float, size: Size) -> Floats:
    """How opaque a `scene` stays for so many `seconds`, from 0 to 1, at `size`."""
    if "strip" in scene.textures:  # every frame is at hand
        strip = scene.textures["strip"].pixels[..., 3]
        columns, rows = np.asarray(scene.uniforms["grid"])
        frames = strip.reshape(rows, len(strip) // rows, columns, -1)
        return resized(frames.min(axis=(0, 2)), size) / 255
    try:
        if not scene.moves:
            return render_scene(scene, size)[..., 3] / 255
        # What moves may uncover any place, unless it has no clear place at all.
        times = np.linspace(0, seconds, ALPHA_PROBES).tolist()
        least = min(render_scene(scene, PROBE_SIZE, time)[..., 3].min() for time in times)
    except NoOpenGLError:
        least = 0
    return np.full(size[::-1], least / 255)


@dataclass(frozen=True, eq=False)
class Placed:
    """A piece or an image in its slot."""

    source: "Piece | Input"
    slot: Slot
    time: float | None = None
    """The moment that it shows, in seconds. None is the finished still."""
    vectors: bool = True
    """Whether on paper it keeps the vectors that it has."""

    @property
    def pane_shares(self) -> tuple[float, ...]:
        """The part that shows, as fractions of the picture: left, bottom, right and top."""
        return tuple(np.divide(self.slot.pane, self.slot.frame * 2))

    @property
    def is_vector_art(self) -> bool:
        if isinstance(self.source, Input) or self.slot.mask:
            return False
        return self.vectors and self.source._is_vector_art()

    def on_paper(self, density: float, for_pen: bool) -> Group:
        slot = self.slot
        if self.vectors and not isinstance(self.source, Input):
            piece = self.source.for_pen() if for_pen else self.source
            pasted = piece.paste_up(slot.frame, self.time)
            if not all(map(callable, pasted)):
                zoom = slot.size[0] / (slot.pane[2] - slot.pane[0])
                return Group(slot, on_paper(pasted, slot.frame, zoom * density, for_pen))
        pixels = np.asarray(self.pane(pixels_in(slot.size, density), density))
        return Group(slot.cropped(), [pixels])

    def pane(self, size: Size, density: float) -> Image.Image:
        """The part that shows, at `size`, before it is masked or turned."""
        frame_size = pixels_in(self.slot.frame, density)
        if isinstance(self.source, Input):
            pixels = read_image(self.source, self.time, max(frame_size))
        else:
            is_whole = self.slot.frame == self.slot.size
            pixels = self.source.render(size if is_whole else frame_size, self.time)
        image = Image.fromarray(pixels)
        left, bottom, right, top = np.clip(self.pane_shares, 0, 1) * (image.size * 2)
        return image.resize(size, box=(left, image.height - top, right, image.height - bottom))

    def paste_on(self, page: Image.Image) -> None:
        """Paint it on a `page` whose pixels are the slot's units."""
        slot = self.slot
        left, bottom, right, top = map(round, bounds_around(slot.corners, 0))
        if left == right and bottom == top:  # it is smaller than a pixel
            return
        size = pixels_in(slot.size if slot.angle else (right - left, top - bottom), 1)
        picture = self.pane(size, 1)
        if slot.mask or slot.opacity < 1:
            fade = np.float32(slot.opacity / 255) * (slot.mask(size) if slot.mask else 255)
            alpha = fade * np.asarray(picture.getchannel("A"))
            picture.putalpha(Image.fromarray(np.rint(alpha).astype(np.uint8)))
        if not slot.angle and size == (right - left, top - bottom):
            for row in range(0, picture.height, BAND):
                band = 0, row, picture.width, min(row + BAND, picture.height)
                page.alpha_composite(picture, (left, page.height - top + row), band)
            return
        # A clear border lets the edge be smoothed like any other pixel.
        bordered = picture.crop((-2, -2, size[0] + 2, size[1] + 2))
        places = np.column_stack([slot.corners * (1, -1) + (0, page.height), np.ones(4)])
        sources = np.multiply([(0, 1), (1, 1), (1, 0), (0, 0)], size) + 2
        back = np.linalg.lstsq(places, sources)[0].T.ravel().tolist()
        page.alpha_composite(
            bordered.transform(page.size, Image.Transform.AFFINE, back, Image.Resampling.BICUBIC)
        )

    def inset(self, page: Extent, density: float) -> Inset:
        """The picture as an inset, for the scene of a `page` that is drawn at `density` pixels
        to a unit."""
        width, height = frame = self.slot.frame
        return Inset(
            scene_of(self.source, pixels_in(frame, density)), (width / page[0], height / page[1])
        )

    def mask(self) -> Texture:
        """The slot's mask as a texture, for a scene whose units are pixels."""
        slot = self.slot
        grey = slot.mask(pixels_in(slot.size, 1)) if slot.mask else np.full((1, 1), 255, np.uint8)
        return Texture(np.dstack([grey] * 4))

    def draw(self, name: str) -> Draw:
        """Lays the inset of this `name` in its slot, through the texture called "`name` mask"."""
        slot = self.slot
        grown = 1 + 2 * MARGIN / np.array(slot.size)
        vertices = {
            "place": replace(slot, size=tuple(grown * slot.size)).corners,
            "corner": grown * [(-1, -1), (1, -1), (1, 1), (-1, 1)],
        }
        return Draw(
            *(Glsl.bundled("lib/inset.frag"), Glsl.bundled("lib/placed.vert"), vertices),
            triangles=TRIANGLES,
            uniforms={"pane": self.pane_shares, "opacity": slot.opacity},
            inputs={"inset": name, "mask": f"{name} mask"},
            blend=True,
        )


Artwork = Callable[[Size], Raster]
"""Pixels that fill the whole frame, at whatever size is asked for."""
PasteUp = Sequence[Drawing | Line | Artwork | Placed]


def on_paper(pasted: PasteUp, frame: Extent, density: float, for_pen: bool = False) -> list[Part]:
    """The parts for an SVG or a PDF, with any image at `density` pixels to a unit."""
    parts: list[Part] = []
    for item in progress(pasted, "picture"):
        if not isinstance(item, Placed):
            parts.append(item(pixels_in(frame, density)) if callable(item) else item)
        elif item.slot.opacity >= FAINT:  # or a PDF's reader could still find an unseen text
            parts.append(item.on_paper(density, for_pen))
    return parts


def as_drawing(piece: "Piece", aspect: float, time: float | None, for_pen: bool = False) -> Drawing:
    """The paste-up of a piece that is all vectors, as one drawing of this width ÷ height."""
    frame = aspect, 1
    return flattened(on_paper(piece.paste_up(frame, time), frame, 1, for_pen), frame)


def as_pixels(pasted: PasteUp, size: Size) -> Raster:
    """The paste-up of a frame of `size` pixels. Its drawings and type lie under its pictures."""
    paper = flattened([item for item in pasted if isinstance(item, Drawing | Line)], size)
    if paper.layers:
        from ..plotting import rasterize_drawing

        page = Image.fromarray(rasterize_drawing(paper, size)).copy()
    else:
        color = np.rint(255 * each_color(paper.background, 1)[0]).astype(int)
        page = Image.new("RGBA", size, tuple(color))
    for placed in progress([item for item in pasted if isinstance(item, Placed)], "picture"):
        placed.paste_on(page)
    pixels = np.empty((page.height, page.width, 4), np.uint8)
    for row in range(0, page.height, BAND):
        band = page.crop((0, row, page.width, min(row + BAND, page.height)))
        pixels[row : row + BAND] = np.asarray(band)
    return pixels


def as_scene(pictures: Sequence[Placed], background: Any, size: Size, seconds: float) -> Scene:
    """Pictures on a plain `background`, in a frame of `size` pixels, for so many `seconds`."""
    named = {f"layer {number}": placed for number, placed in enumerate(pictures)}
    insets = {name: placed.inset(size, 1) for name, placed in named.items()}
    masks = {f"{name} mask": placed.mask() for name, placed in named.items()}
    passes = [
        Pass("subject", [placed.draw(name) for name, placed in named.items()]),
        Pass("picture", [Draw(Glsl.bundled("lib/straight.frag"))]),
    ]

    def shows(visible: Visibility) -> dict[str, Visibility]:
        shown = {}
        visible = visible.copy()
        for name, placed in reversed(named.items()):
            shown[f"{name} mask"], shown[name] = in_slot(visible, size, placed.slot)
            if placed is not pictures[0]:  # behind which there is nothing to hide
                cover(visible, size, placed.slot, partial(least_alpha, insets[name].scene, seconds))
        return shown

    color = each_color(background, 1)[0]
    return Scene(
        passes,
        {"bounds": (0, 0, *size), "background": color * color[3]},
        masks,
        still=max((inset.scene.still for inset in insets.values()), default=0),
        moves=any(inset.scene.moves for inset in insets.values()),
        insets=insets,
        shows=shows,
    )


# An SVG or a PDF would give away the pixels that cannot show, so they are taken out.


def only_what_shows(parts: Sequence[Part], frame: Extent, visible: Visibility) -> list[Part]:
    """The `parts` of a `frame`, which is as `visible` as this from outside."""
    shown = list(parts)
    visible = visible.copy()
    has_pixels = list(map(_has_pixels, parts))
    for number, part in reversed(list(enumerate(parts))):
        if isinstance(part, np.ndarray):
            shown[number] = _raster_as_shown(part, visible)
        elif isinstance(part, Group) and has_pixels[number]:
            shown[number] = _group_as_shown(part, frame, visible)
        if any(has_pixels[:number]):
            _cover_with(part, frame, visible)
    return shown


def _has_pixels(part: Part) -> bool:
    if isinstance(part, Group):
        return bool(part.slot.mask) or any(map(_has_pixels, part.parts))
    return isinstance(part, np.ndarray)


def _raster_as_shown(pixels: Raster, visible: Visibility) -> Raster:
    """A picture's own transparency hides its colours too."""
    alpha = pixels[..., 3]
    if alpha.min() == 255:
        return without_hidden(pixels, visible)
    opacity = resized(alpha, size_of(visible)) / 255
    colors = without_hidden(pixels, np.multiply(visible, opacity))[..., :3]
    alpha = without_hidden(alpha, visible)
    return np.dstack([colors * (alpha[..., None] > 0), alpha])


def _group_as_shown(group: Group, page: Extent, visible: Visibility) -> Group:
    slot = group.slot
    of_mask, of_frame = in_slot(visible, page, slot)
    parts = only_what_shows(group.parts, slot.frame, of_frame)
    mask = slot.mask
    if mask is None:
        return Group(slot, parts)
    return Group(replace(slot, mask=lambda size: without_hidden(mask(size), of_mask)), parts)


def _cover_with(part: Part, frame: Extent, visible: Visibility) -> None:
    """Lessen the visibility of a `frame`, in place, for all that lies behind this `part`."""
    if isinstance(part, Group):
        cover(visible, frame, part.slot, partial(_alpha_of, part))
        return
    if isinstance(part, Line):
        part = Drawing([part.outlined()], "none")
    if isinstance(part, Drawing):
        from ..plotting import rasterize_drawing

        part = rasterize_drawing(replace(part, bounds=(0, 0, *frame)), size_of(visible))
    visible *= 1 - resized(part[..., 3], size_of(visible)) / 255


def _alpha_of(group: Group, size: Size) -> Floats:
    clear = np.ones(size[::-1])
    for part in group.parts:
        _cover_with(part, group.slot.frame, clear)
    return 1 - clear
