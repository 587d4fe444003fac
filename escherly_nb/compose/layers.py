"""Layers: what all pieces made of other pictures share, and then the one that stacks them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from PIL import Image
from pydantic import AfterValidator, Field, PlainValidator, field_validator, model_validator

from ..engine.arrays import Raster
from ..engine.checks import Share, find_within, listed
from ..engine.color.palette import Palette
from ..engine.color.spaces import Background, for_matplotlib, hex_color
from ..engine.forms.drawing import Drawing
from ..engine.forms.page import Fit, Line, Page, Slot
from ..engine.forms.scene import Scene
from ..engine.geometry.functions import as_pairs
from ..engine.gl.context import NoOpenGLError
from ..engine.piece import Picture, Piece, Traits, aspect_of, cached_by
from ..engine.piece.base import PLOT_SIZE, Framing, PastedUp
from ..engine.piece.fields import Box, Control, Handle, Point, Seed, When
from ..engine.piece.help import Documented, with_parameters
from ..engine.piece.pasteup import PasteUp, Placed, as_scene, pixels_of
from ..engine.piece.saving import PRINT_DPI
from ..engine.piece.timeline import Timeline, fitted_to_film, shared_timeline, timeline_of
from ..engine.read.files import Input
from ..engine.read.sizes import Extent, Size, has_unit, paper_size, printed_size
from ..engine.values import Value, all_parts
from ..impossible.piece import ImpossibleFigure
from .text import Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What pieces made of other pictures share: a page, and one seed for all that is on it.


class Collage(PastedUp):
    background: Annotated[Background, Control("Look", role="view", kind="color")] = "#ffffff"
    """The page's colour, or "transparent"."""

    @property
    def framing(self) -> Framing:
        return "own shape"

    @property
    def _paper(self) -> str:
        return str(for_matplotlib(self.background))

    def paste_up(self, frame: Extent, time: float | None = None) -> PasteUp:
        return [Drawing([], self._paper), *self._captions(frame), *self._placed(frame, time)]

    def _captions(self, frame: Extent) -> list[Line]:
        return []

    def _depth(self) -> int:
        """How many collages of this class lie one within another, counting this one."""
        inner = (holders for part, holders in all_parts(self) if isinstance(part, type(self)))
        depths = (sum(isinstance(one, type(self)) for one in holders) for holders in inner)
        return 1 + max(depths, default=0)

    def _placed(self, frame: Extent, time: float | None = None) -> Sequence[Placed]:
        """The pictures in their slots, from back to front."""
        raise NotImplementedError

    def _recolored(self, source: Piece | Input) -> Piece | Input:
        if self.palette and isinstance(source, Piece):
            return source.but(palette=self.palette)
        return source

    @property
    def colors(self) -> Palette:
        """Its own palette, which recolours every piece; or else that of the first piece."""
        pieces = [one.source for one in self._placed((1, 1)) if isinstance(one.source, Piece)]
        return pieces[0].colors if pieces and not self.palette else super().colors

    def _plot_whole(self, ax: "Axes") -> None:
        """Plot it as pixels, since hiding the surfaces of many trees would take minutes."""
        from ..engine.plotting import plot_raster

        plot_raster(self.render(PLOT_SIZE), ax)


# Hands one seed to every piece inside another.


def has_seed(value: Any) -> bool:
    return isinstance(value, Value) and "seed" in type(value).model_fields


def with_seed(value: Any, seed: str | int) -> Any:
    """A field's `value`, with this `seed` in every piece that it is or holds."""
    if not any(find_within(value, Value)):
        return value
    if isinstance(value, Mapping):
        return {key: with_seed(item, seed) for key, item in value.items()}
    if isinstance(value, tuple):
        seeded = tuple(with_seed(item, seed) for item in value)
        # Pieces that differ only in their seeds, as on a sheet of seeds, must not become alike.
        return seeded if len(set(map(repr, seeded))) == len(set(map(repr, value))) else value
    if not hasattr(value, "but"):
        return value
    changes = {name: with_seed(field, seed) for name, field in value}
    if has_seed(value):
        changes["seed"] = seed
    return value.but(**changes)


# Pieces and images laid over each other, each in its box.

MAX_LAYERS = 256
"""The most layers in all, counting those of any nested Layers."""
MAX_DEPTH = 6
"""How deep Layers may lie inside Layers."""
MAX_ASPECT = 100
LEAST_SIDE = 1e-4
BOXES_PICTURE = 400
GLIMPSE = 64
"""The size in pixels at which a page is drawn to find the colour under some text."""
LONGEST_SUBJECT = 60


def _box(box: Box) -> Box:
    left, top, right, bottom = box
    if right - left < LEAST_SIDE or bottom - top < LEAST_SIDE:
        raise ValueError(
            f"{box} is empty; give left, top, right and bottom, with right past left and "
            "bottom below top"
        )
    if min(box) < -1 or max(box) > 2:
        raise ValueError(f"give fractions of the page, from -1 to 2, not {box}")
    return box


def _shape(shape: Any) -> str | Extent:
    """A paper size stays text, which tells it from a ratio."""
    shape = (shape, 1) if isinstance(shape, int | float) else shape
    sides = shape.replace(":", ",") if isinstance(shape, str) else shape
    width, height = paper_size(sides)
    if not (min(width, height) > 0 and max(width, height) <= MAX_ASPECT * min(width, height)):
        raise ValueError(f"give two sides, one at most {MAX_ASPECT} times the other, not {shape!r}")
    if not any(map(has_unit, sides if isinstance(sides, list | tuple) else [sides])):
        return width, height
    printed_size(shape, 1)  # which refuses a page that is too large
    return shape.strip() if isinstance(shape, str) else f"{width:g}x{height:g}mm"


class Layer(Value, metaclass=Documented):
    """A piece or an image, and where it lies in `Layers`.

    Examples
    --------
    >>> es.Layer(es.Text("Relativity"), box=(0.1, 0.8, 0.9, 0.95), opacity=0.8).fit
    'contain'
    """

    first_argument = "piece"

    piece: Annotated[Picture, Control(upload=True)]
    """What it shows: a piece, an image or video file, a Pillow image or an array."""
    box: Annotated[Box, AfterValidator(_box)] = (0, 0, 1, 1)
    """Left, top, right and bottom, as fractions of the page from its top left."""
    fit: Fit = "contain"
    """Whether the box must "contain" it all, or it must "cover" the box, or "stretch" to it."""
    opacity: Share = 1.0
    """From 0 for unseen to 1 for solid."""
    rotation: Annotated[float, Control(slider=(-180, 180), step=1, unit="°")] = 0.0
    """Degrees anticlockwise about the middle of its box."""
    mask: Annotated[Picture | None, Control(upload=True)] = None
    """A picture stretched over it. It shows through the mask's alpha, or else through its white."""
    backdrop: bool = True
    """Whether a piece keeps its own background."""
    vectors: bool = True
    """Whether SVG and PDF get a piece's vectors. With False they get its pixels, as rendered."""

    @model_validator(mode="after")
    def _has_a_backdrop(self) -> Self:
        if not self.backdrop and "background" not in getattr(type(self.piece), "model_fields", ()):
            raise ValueError(
                "backdrop: only a piece with the field `background` can leave it out; try a mask, "
                'or for a film give the piece inside it background="transparent"'
            )
        return self

    def but(self, /, **changes: Any) -> Self:
        """A validated copy with `changes` to some fields."""
        return type(self)(**dict(self) | changes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layer) and self.model_dump() == other.model_dump()

    __hash__ = Piece.__hash__
    __repr_args__ = Piece.__repr_args__

    @property
    def _is_bare_text(self) -> bool:
        """Whether it is lettering with no background of its own."""
        if not isinstance(self.piece, Text):
            return False
        return self.piece.background == "transparent" or not self.backdrop

    def _overlaps(self, other: "Layer") -> bool:
        starts = np.maximum(self.box[:2], other.box[:2])
        return bool((starts < np.minimum(self.box[2:], other.box[2:])).all())

    def _slot(self, page: Extent) -> Slot:
        left, top, right, bottom = np.multiply(self.box, page * 2).tolist()
        takes_any_shape = isinstance(self.piece, Piece) and self.piece.framing != "own shape"
        fills = self.fit == "contain" and takes_any_shape
        box = left, page[1] - bottom, right, page[1] - top
        slot = Slot.fitted(None if fills else aspect_of(self.piece), box, self.fit)
        mask = self.mask and partial(_coverage, self.mask)
        return replace(slot, angle=self.rotation % 360, opacity=self.opacity, mask=mask)


Layer.__doc__ = with_parameters(Layer)


def _coverage(mask: Piece | Input, size: Size) -> Raster:
    """A mask's alpha; or its brightness, if it is opaque everywhere."""
    pixels = pixels_of(mask, size, None)
    if pixels[..., 3].min() < 255:
        return pixels[..., 3]
    return np.asarray(Image.fromarray(pixels).convert("L"))


def _as_layer(given: Any) -> Layer:
    if isinstance(given, Layer):
        return given
    return Layer(**given) if isinstance(given, dict) else Layer(given)


def _example() -> tuple[Layer, ...]:
    return Layer(ImpossibleFigure(), box=(0, 0, 1, 0.8)), Layer(Text(), box=(0.1, 0.84, 0.9, 0.96))


class Layers(Collage):
    """A page of pieces, text and images, such as a poster.

    If you give it a `seed`, the pieces inside are drawn with that seed, and their own are ignored.
    A sheet whose pictures differ only in their seeds is an exception, and keeps them.

    With a `seed`, its traits also include those of the pieces inside. If two pieces have a trait
    of the same name, the second's gets ``_2``, and so on.

    Examples
    --------
    >>> title = es.Layer(es.Text("A tribar"), box=(0.1, 0.85, 0.9, 0.95))
    >>> es.Layers([es.ImpossibleFigure(), title], shape=(2, 3)).render(300).shape
    (300, 200, 4)
    """

    kind = "layers"
    first_argument = "layers"
    applies = (
        When(
            "seed",
            "if a piece inside has a seed",
            lambda page: any(has_seed(part) for part, _ in all_parts(page)),
        ),
        When("deep_seed", "with a seed", lambda page: page.seed is not None),
    )

    layers: Annotated[tuple[Layer, ...], Control(hidden=True)] = Field(default_factory=_example)
    """The layers, from back to front. A piece or image with no box fits the page."""
    shape: Annotated[Any, PlainValidator(_shape), Control("Layout")] = (1, 1)
    """The page's proportions, as (2, 3); or its size in print, as "A2" or "50x70cm"."""
    seed: Annotated[Seed | None, Control("Layout", varies=False)] = None
    """A seed that all the pieces inside share. By default each keeps its own."""
    deep_seed: Annotated[bool, Control("Layout", varies=False)] = True
    """Whether the page's `seed` also goes to nested pieces, such as a sheet's cells."""

    @field_validator("layers", mode="before")
    @classmethod
    def _as_layers(cls, layers: Any) -> list[Any]:
        if isinstance(layers, Value | np.ndarray | dict) or not isinstance(layers, Iterable):
            raise ValueError("give a list of pieces, images or es.Layer values")
        if layers in ([], ()):
            return []
        return [_as_layer(one) for one in listed("layers", layers, MAX_LAYERS)]

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self._depth() > MAX_DEPTH:
            raise ValueError(f"layers: they are nested more than {MAX_DEPTH} deep")
        if sum(isinstance(part, Layer) for part, _ in all_parts(self)) > MAX_LAYERS:
            raise ValueError(f"layers: with those nested, there are more than {MAX_LAYERS}")
        return self

    @property
    def aspect(self) -> float:
        width, height = paper_size(self.shape) if isinstance(self.shape, str) else self.shape
        return float(width / height)

    @property
    def traits(self) -> Traits:
        """The number of layers. With a `seed`, also the traits of each piece that it grows,
        outermost first.

        A name that is taken gets ``_2`` for the second such piece, ``_3`` for the third, and so on.
        """
        traits: Traits = {}
        for number, piece in enumerate(self._grown_pieces(), 1):
            for name, value in piece.traits.items():
                traits[f"{name}_{number}" if name in traits else name] = value
        return traits | {"layers": len(self.layers)}

    @property
    def _subject(self) -> str:
        """The opening of its first text, which is usually its title."""
        texts = [layer.piece.text for layer in self.layers if isinstance(layer.piece, Text)]
        return shorten(texts[0], LONGEST_SUBJECT, placeholder="…") if texts else super()._subject

    def _grown_pieces(self) -> list[Piece]:
        if self.seed is None:
            return []
        shown = [layer.but(piece=self._recolored(layer.piece)) for layer in self._seeded_layers()]
        parts = sorted(all_parts(Layers(shown)), key=lambda found: len(found[1]))
        return [
            part
            for part, holders in parts
            if isinstance(part, Piece)
            and getattr(part, "seed", None) == self.seed
            and not any(isinstance(holder, Layers) and holder.seed for holder in holders)
        ]

    def _seeded_layers(self) -> list[Layer]:
        if self.seed is None:
            return list(self.layers)
        if self.deep_seed:
            return [with_seed(layer, self.seed) for layer in self.layers]
        return [
            layer.but(piece=layer.piece.but(seed=self.seed)) if has_seed(layer.piece) else layer
            for layer in self.layers
        ]

    def page(self) -> Page | None:
        return Page(paper_size(self.shape), PRINT_DPI) if isinstance(self.shape, str) else None

    def _placed(self, frame: Extent, time: float | None = None) -> list[Placed]:
        placed = []
        grounds = self._colors_under_text()
        for number, layer in enumerate(self._seeded_layers()):
            source = layer.piece if layer.backdrop else layer.piece.but(background="transparent")
            source = self._recolored(source)
            if isinstance(source, Text) and number in grounds:
                source = source.but(color=source._ink_on(grounds[number]))
            placed.append(Placed(source, layer._slot(frame), time, layer.vectors))
        return placed

    @cached_by("view")
    def _colors_under_text(self) -> dict[int, str]:
        """The colour under each text that must choose its own, by the number of its layer."""
        return {
            number: self._color_under(number)
            for number, layer in enumerate(self.layers)
            if layer._is_bare_text and isinstance(layer.piece, Text) and not layer.piece.color
        }

    def _color_under(self, number: int) -> str:
        """The mean colour that lies under the box of this layer, in the still."""
        layer = self.layers[number]
        paper = "#ffffff" if self.background == "transparent" else self.background
        below = [one for one in self.layers[:number] if layer._overlaps(one)]
        pictures = [one for one in below if not one._is_bare_text]
        if not pictures:
            return paper
        try:
            page = Image.fromarray(self.but(layers=pictures, background=paper).render(GLIMPSE))
        except NoOpenGLError:  # vectors can be saved without it
            return paper
        box = np.clip(layer.box, 0, 1) * (page.size * 2)
        mean = page.resize((1, 1), Image.Resampling.BOX, tuple(box))
        return hex_color(np.asarray(mean)[0, 0, :3] / 255)

    def timeline(self) -> Timeline:
        sources = [layer.piece for layer in self.layers]
        always_moves = any(timeline_of(source).always_moves for source in sources)
        return replace(shared_timeline(sources), always_moves=always_moves)

    def for_film(self, seconds: float) -> Self:
        layers = [layer.but(piece=fitted_to_film(layer.piece, seconds)) for layer in self.layers]
        return self.but(layers=layers)

    def scene(self, size: Size) -> Scene:
        return as_scene(self._placed(size), self._paper, size, self.timeline().end)

    def _moved(self, number: int, box: Box) -> dict[str, Any]:
        layers = [one.but(box=box) if n == number else one for n, one in enumerate(self.layers)]
        return {"layers": layers}

    def _handles(self) -> list[Handle]:
        picture = partial(self.render, BOXES_PICTURE)
        return [
            Handle(
                picture, layer.box, partial(self._moved, number), rotation=layer.rotation, free=True
            )
            for number, layer in enumerate(self.layers)
        ]

    def dragged(self, start: Point, end: Point) -> dict[str, Any]:
        """The topmost box under the pointer follows it."""
        for number, layer in reversed(list(enumerate(self.layers))):
            low, high = np.reshape(layer.box, (2, 2))
            offset = (np.subtract(start, (low + high) / 2) * (self.aspect, 1)) @ (1, 1j)
            unturned = as_pairs(offset * np.exp(1j * np.radians(layer.rotation))) / (self.aspect, 1)
            if (abs(unturned) <= (high - low) / 2).all():
                shift = np.subtract(end, start).clip(-1 - low, 2 - high).round(3)
                moved = layer.box + np.tile(shift, 2)
                return self._moved(number, tuple(moved.round(6).tolist()))
        return {}
