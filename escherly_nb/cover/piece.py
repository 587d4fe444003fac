"""The book cover piece."""

import math
import os
import unicodedata
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, model_validator

from ..engine.arrays import Raster
from ..engine.cache import cached
from ..engine.checks import brief
from ..engine.color.palette import LEAST_CONTRAST
from ..engine.color.press import INK_LIMIT, Press
from ..engine.color.spaces import hex_color, is_dark, lightness, linear, rgb, to_oklab, to_srgb
from ..engine.forms.decals import FINER, Decal, lettered, pictured
from ..engine.forms.drawing import Drawing, Polygons
from ..engine.forms.page import Line, Page, Slot, pixels_in
from ..engine.forms.scene import Scene
from ..engine.geometry.outlines import Bounds
from ..engine.gl.runner import render_scene
from ..engine.piece import Moving, Picture, StagePlots, Traits, aspect_of, cached_by, record_picture
from ..engine.piece.base import Piece
from ..engine.piece.fields import Color, Control, FontChoice, Point, Seed, Weight, When
from ..engine.piece.pasteup import PasteUp, Placed
from ..engine.read.files import Input, record_input
from ..engine.read.images import read_image
from ..engine.read.sizes import (
    INCH,
    MAX_SIDE,
    Extent,
    Length,
    Size,
    paper_size,
    resolve_size,
    size_of,
)
from ..engine.text.direction import is_right_to_left
from ..engine.text.fonts import Font
from ..engine.text.lines import tidy
from ..plants.piece import ColonizedTree, Grown
from .barcode import PANEL, barcode, checked_isbn
from .layout import CHANCES, COMPOSITIONS, SLUG, CompositionName, Layout, Veil, veil_over
from .passes import VEIL_FADES, Evening, Front, backlit, sky_hues

if TYPE_CHECKING:
    from matplotlib.axes import Axes


LEAST_TRIM = 40
MOST_TRIM = 2000
METRIC_BLEED = 3.0
INCH_BLEED = INCH / 8


def usual_bleed(trim: Extent) -> float:
    """An eighth of an inch if both sides are inches to at most four decimals, and else 3 mm."""
    in_inches = all(math.isclose(side / INCH, round(side / INCH, 4)) for side in trim)
    return INCH_BLEED if in_inches else METRIC_BLEED


def _trim(paper: Any) -> tuple[float, float]:
    width, height = paper_size(paper)
    if not all(LEAST_TRIM <= side <= MOST_TRIM for side in (width, height)):
        raise ValueError(
            f"each side must be from {LEAST_TRIM} to {MOST_TRIM:,} mm, not {width:g} × {height:g}; "
            'for centimetres, write "17x24cm", and for inches, write "6x9in"'
        )
    return width, height


def _profile(file: Any) -> Input:
    if not isinstance(file, Input | str | os.PathLike):
        raise ValueError(f"give the path of the printer's .icc file, not {file!r}")
    source = file if isinstance(file, Input) else Input.from_file(file)
    press_for(source, INK_LIMIT)
    return source


@cached
def press_for(profile: Input, ink_limit: float) -> Press:
    return Press(bytes(profile.content), ink_limit)


def _plant(plant: Any) -> Grown:
    if not isinstance(plant, Grown):
        raise ValueError(
            f"give a plant, such as es.ColonizedTree.preset('windswept'), not {brief(plant)}. "
            "The field front takes any other piece"
        )
    return plant


def _is_lost_on(ground: str, logo: Raster) -> bool:
    """Whether a cut-out `logo` is so nearly as light as the `ground` that none of it would show."""
    is_opaque = logo[..., 3] > 127
    colors = logo[is_opaque, :3] / 255
    contrasts = abs(to_oklab(colors)[:, 0] - lightness(ground))
    return not is_opaque.all() and (contrasts > LEAST_CONTRAST).sum() < 0.01 * len(contrasts)


Text = Annotated[str, Field(max_length=1000), BeforeValidator(tidy)]
Blurb = Annotated[str, Field(max_length=10_000), BeforeValidator(tidy)]
Isbn = Annotated[str, BeforeValidator(checked_isbn)]
Place = Annotated[float, Field(ge=-1, le=2)]
Profile = Annotated[Any, PlainValidator(_profile), PlainSerializer(record_input)]
AnyPlant = Annotated[Any, PlainValidator(_plant), PlainSerializer(record_picture)]


LAYERS = ("sky", "stars", "clouds", "hills", "water", "tree", "cavity")
DUSKS = {"coral": 4, "lantern": 3, "ember": 2, "sakura": 2, "nocturne": 2, "lagoon": 2}
SILHOUETTE: dict[str, Any] = {
    "attractors": 40_000,
    "step": 0.005,
    "influence": 26,
    "clumping": 0.7,
    "thickness": 0.026,
    "leaves": "oval",
    "leaf_size": 0.011,
    "foliage": 0.25,
}
"""A tree against the light needs finer twigs, and fewer leaves."""
BLURB_INK = "#f6f0e6"
VEIL_SAMPLES = 200
SUN_GRIP = 0.09
"""A drag that starts this near the sun, in heights of the cover, moves it."""
BLACK = "#000000"
NEARLY_BLACK = "#010101"
"""Unlike black, it is not printed over the inks beneath it."""
PALE_PAPER = 0.8
"""About how much ink may lie under black, so that the two stay within any ink limit."""


def _directed(text: str) -> str:
    """A paragraph that is mostly Hebrew or Arabic reads leftward, even if a Latin word opens it."""
    paragraphs = []
    for paragraph in text.split("\n"):
        classes = list(map(unicodedata.bidirectional, paragraph))
        is_mostly = classes.count("R") + classes.count("AL") > classes.count("L")
        needs_mark = is_mostly and not is_right_to_left(paragraph)
        paragraphs.append("\N{RIGHT-TO-LEFT MARK}" + paragraph if needs_mark else paragraph)
    return "\n".join(paragraphs)


class BookCover(Moving):
    """Back, spine and front on one sheet, after Martijn Cohen's cover for his thesis.

    The margin for `marks` is 8 mm wide. If the print shop asks how a `profile` converts colours,
    the answer is "relative colorimetric, with black point compensation".

    Examples
    --------
    >>> es.BookCover(title="On Branching", trim="A5", spine="14mm").page().size
    (316.0, 216.0)
    """

    kind = "book-cover"
    _seeded_palettes = "dusk", DUSKS
    main_controls = "title", "author", "seed", "composition", "trim", "spine"
    inline_size = 760
    applies = (When("ink_limit", "with a printer's profile", lambda cover: cover.profile),)

    seed: Seed = "0"
    """The seed of every random choice: a whole number, a hash, or any text."""
    title: Annotated[Text, Control("Type", lines=2)] = "On the Branching of Things"
    """The title, broken into lines and sized to fit. A line break that you type is kept."""
    subtitle: Annotated[Text, Control("Type")] = ""
    """Smaller text under the title."""
    author: Annotated[Text, Control("Type")] = "Escherly"
    """The author's name, at the foot of the front."""
    spine_text: Annotated[Text | None, Control("Type")] = None
    """The text on the spine. By default the title and the author, if they have room."""
    blurb: Annotated[Blurb, Control("Type", lines=4)] = ""
    """The text on the back. Leave an empty line between paragraphs."""
    font: FontChoice = None
    """An installed family's name, or a .ttf, .otf or .woff2 file. By default, EB Garamond."""
    weight: Weight = None
    """For your own `font`: from 100 for thin to 900 for heavy, or "bold"."""
    ink: Annotated[Color | None, Control("Type", role="look", kind="color")] = None
    """The colour of the lettering on the front and the spine."""
    second_ink: Annotated[Color | None, Control("Type", role="look", kind="color")] = None
    """The colour of the subtitle and the author, if it differs from the title's."""
    logo: Annotated[Picture | None, Control("Type", upload=True, accept="image/*,.heic,.heif")] = (
        None
    )
    """A picture at the front's foot. A dark one on dark paper gets the title's colour."""
    trim: Annotated[Any, PlainValidator(_trim), Control("Paper", unit="mm")] = (170.0, 240.0)
    """The size of the closed book: "A5", "6x9in", or a width and a height in millimetres."""
    spine: Annotated[
        Length, Field(ge=0, le=500), Control("Paper", (0, 50), 0.5, unit="mm", varies=False)
    ] = 12.0
    """The spine's width: millimetres, or text such as "0.5in"."""
    binding: Annotated[Literal["left", "right"] | None, Control("Paper", varies=False)] = None
    """Which side of the front the spine is on. By default left, or right for Hebrew or Arabic."""
    bleed: Annotated[
        Annotated[Length, Field(ge=0, le=100)] | None,
        Control("Paper", (0, 10), 0.5, unit="mm", varies=False),
    ] = None
    """The margin that the print shop cuts off. By default 3 mm, or "1/8in" for a trim in inches."""
    dpi: Annotated[
        float, Field(ge=10, le=2400), Control("Paper", (72, 600), 1, role="view", varies=False)
    ] = 300.0
    """The dots per inch of a saved file, unless it is given a size."""
    isbn: Annotated[Isbn | None, Control("Press")] = None
    """The book's ISBN, of 10 or 13 digits. Its barcode goes on the back."""
    marks: Annotated[bool, Control("Press", varies=False)] = False
    """Whether the sheet has crop and fold marks, in a margin outside the bleed."""
    profile: Annotated[Profile | None, Control("Press", upload=True, accept=".icc,.icm")] = None
    """The print shop's ICC file, which converts a PDF to their four inks (CMYK)."""
    ink_limit: Annotated[
        float, Field(ge=200, le=400), Control("Press", step=5, unit="%", varies=False)
    ] = INK_LIMIT
    """The most that the four inks add up to anywhere, in percent."""
    fold_margin: Annotated[
        Length, Field(ge=0, le=10), Control("Press", step=0.1, unit="mm", varies=False)
    ] = 1.6
    """The least gap between the spine's lettering and each fold, in millimetres."""
    composition: Annotated[Literal[CompositionName, "seeded"], Control("Look")] = "cavity"
    """The front's window. "cavity" is a hexagon, "full" has none, and "seeded" varies by seed."""
    front: Annotated[Picture | None, Control("Look", upload=True)] = None
    """A piece or a picture. It fills the front, unless `composition` is arch, roundel or band."""
    paper: Annotated[Color | None, Control("Look", role="look", kind="color")] = None
    """The colour of the front and the spine. By default, one on which the `ink` can be read."""
    tree: Annotated[AnyPlant | None, Control(hidden=True)] = None
    """Any plant, in place of the usual tree on the back."""
    clouds: Annotated[float | None, Field(ge=0, le=1), Control("Look", role="look")] = None
    """The share of the sky that clouds cover."""
    sun: Annotated[
        tuple[Place, Place] | None, Control("View", (0, 1), 0.005, role="view", kind="place")
    ] = None
    """The sun's place, as fractions of the back cover from its top left."""
    orbit: Annotated[float, Control("View", (-180, 180), 1, role="view", unit="°")] = 0.0
    """Degrees to move the camera round the tree."""
    horizon: Annotated[float, Field(ge=0.1, le=0.6), Control("View", step=0.005, role="view")] = (
        0.29
    )
    """How far up the cover the horizon lies, as a fraction."""

    @model_validator(mode="after")
    def _check_page(self) -> Self:
        if self.weight is not None and self.font is None:  # thickened stems are not fit for a book
            raise ValueError("weight: the bundled font has only one; give a font that has more")
        self._font.check("")
        for name in ("title", "subtitle", "author", "spine_text", "blurb"):
            try:
                self._font.check(getattr(self, name) or "")
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        if self.spine_text and not self._spine_lines():
            raise ValueError(
                f"spine_text: on a spine of {self.spine:g} mm this would be too small to read; "
                f"shorten it, widen the spine, or lessen the fold_margin of {self.fold_margin:g} mm"
            )
        self._blurb_lines(), self._barcode()  # each refuses what does not fit
        side = round(max(self._layout.sheet) / INCH * self.dpi)
        if side > MAX_SIDE:
            raise ValueError(f"dpi: this makes a side of {side:,} px; the limit is {MAX_SIDE:,}")
        return self

    @property
    def _composition(self) -> CompositionName:
        name = (
            self.stream("front").choose(CHANCES)
            if self.composition == "seeded"
            else self.composition
        )
        return "full" if name == "cavity" and self.front is not None else name

    @property
    def _right_to_left(self) -> bool:
        """By default it reads as its title does, or as the first of its texts that has letters."""
        if self.binding:
            return self.binding == "right"
        texts = self.title, self.subtitle, self.blurb, self.author
        first = next((text for text in texts if any(map(str.isalpha, text))), "")
        return is_right_to_left(_directed(first.replace("\n", " ")))

    @property
    def _layout(self) -> Layout:
        width, height = self.trim
        bleed = usual_bleed(self.trim) if self.bleed is None else self.bleed
        slug = SLUG if self.marks else 0
        composition = COMPOSITIONS[self._composition]
        if self.author and self.logo is not None:
            composition = composition.with_higher_foot()
        return Layout(width, height, self.spine, bleed, slug, composition, self._right_to_left)

    @property
    def aspect(self) -> float:
        return self._layout.sheet[0] / self._layout.sheet[1]

    @property
    def _sun(self) -> Point:
        stream = self.stream("sun")
        across = 0.5 + stream.uniform(0.13, 0.3) * stream.choose({-1: 1, 1: 1})
        return self.sun or (
            round(across, 3),
            round(1 - self.horizon - stream.uniform(0.06, 0.11), 3),
        )

    @property
    def _clouds(self) -> float:
        return (
            round(self.stream("clouds").uniform(0.4, 0.7), 2)
            if self.clouds is None
            else self.clouds
        )

    @property
    def traits(self) -> Traits:
        width, height = self._layout.sheet
        x, y = self._sun
        chosen: Traits = {"palette": self.colors.name, "clouds": self._clouds, "sun": f"{x}, {y}"}
        return chosen | {"composition": self._composition, "width_mm": width, "height_mm": height}

    def plant(self) -> Grown:
        """The tree on the back."""
        width = round(self.stream("crown").uniform(0.95, 1.25), 2)
        return self.tree or ColonizedTree(seed=self.seed, width=width, **SILHOUETTE)

    def _in_use(self, name: str) -> Any:
        return self.plant() if name == "tree" else super()._in_use(name)

    def dragged(self, start: Point, end: Point) -> dict[str, Any]:
        """The sun follows a drag that starts on it. Any other moves the camera."""
        layout = self._layout
        sun = np.array(self._sun)
        corner = layout.back_middle - layout.width / 2, layout.margin
        first, last = ((np.multiply(at, layout.sheet) - corner) / self.trim for at in (start, end))

        def sun_moved(by: Any) -> dict[str, Any]:
            return {"sun": tuple((sun + by).clip(-1, 2).round(3).tolist())}

        if math.hypot(*(first - sun) * self.trim) < SUN_GRIP * layout.height:
            return sun_moved(last - first)
        across, down = (last - first).tolist()
        horizon = round(min(max(self.horizon - down, 0.1), 0.6), 3)
        turned = round(self.orbit - 120 * across)
        changes = {
            "orbit": (turned + 180) % 360 - 180,
            "horizon": horizon,
        }
        return changes | (sun_moved((0, self.horizon - horizon)) if self.sun else {})

    # Type

    @property
    def _font(self) -> Font:
        return Font.of(self.font, self.weight)

    @property
    def _paper(self) -> str:
        hues = to_srgb(sky_hues(self.colors))
        papers = {
            "night": hues[0],
            "twilight": 0.55 * hues[1] + 0.35 * hues[2],
            "cream": 0.72 + 0.26 * hues[4],
        }
        name = self._layout.composition.paper
        if self.ink and is_dark(self.ink) != (name == "cream"):  # so the ink could not be read
            name = "cream" if is_dark(self.ink) else "night"
        return self.paper or hex_color(papers[name])

    def _own_inks(self, on_dark: bool) -> tuple[str, str]:
        """The sky's colours for the title and for lesser type, on a dark ground or a pale one."""
        night, _, middle, low, horizon = to_srgb(sky_hues(self.colors))
        if on_dark:
            return hex_color(0.7 + 0.28 * horizon), hex_color(0.25 * low + 0.75 * horizon)
        return hex_color(night), hex_color(0.85 * middle)

    def _inks(self, on_dark: bool) -> tuple[str, str]:
        """The two inks in use.

        A press gets black or bare paper, which need no plates in register.
        """
        plain = "#ffffff" if on_dark else BLACK
        first, second = (plain, plain) if self.profile else self._own_inks(on_dark)
        inks = [self.ink or first, self.second_ink or self.ink or second]
        if self.profile and (1 - rgb(self._paper)).sum() > PALE_PAPER:
            inks = [NEARLY_BLACK if ink == BLACK else ink for ink in inks]
        return inks[0], inks[1]

    @property
    def _front_has_backdrop(self) -> bool:
        return isinstance(self.front, Piece) and self.front.framing == "on a backdrop"

    def _front_picture(self) -> Placed | None:
        if self.front is None:
            return None
        width, height = 2 * np.array(self._layout.window[2:])
        if not self._front_has_backdrop:
            slot = Slot.fitted(aspect_of(self.front), (0, 0, width, height), "cover")
            return Placed(self.front, slot)
        # The subject keeps clear of the lettering, and its backdrop is carried on behind that.
        heading, byline = self._front_lines((BLACK, BLACK), BLACK)
        foot, top = self._layout.clear_of_lettering(heading, byline, self.logo is not None)
        pane = 0, -foot, width, height - foot
        slot = Slot((width, top - foot), pane, (0, 0), (width, height))
        return Placed(self._with_suitable_background(cast(Piece, self.front)), slot)

    def _with_suitable_background(self, subject: Piece) -> Piece:
        """The subject, on the paper's colour if `paper` is given or its sky would hide the `ink`.

        It is unchanged if it has a `background` of its own, or if a window frames it.
        """
        has_default_sky = getattr(subject, "background", "") is None
        if self._composition != "full" or not has_default_sky:
            return subject
        hides_ink = self.ink and is_dark(self.ink) == is_dark(subject.colors.sky)
        return subject.but(background=self._paper) if self.paper or hides_ink else subject

    @cached_by("look")
    def _veils(self) -> tuple[Veil, Veil]:
        if self._composition != "full":
            return Veil(), Veil()
        picture = self._front_picture()
        if not picture:
            night = tuple(to_srgb(sky_hues(self.colors)[0]))
            return Veil(night, 0.25), Veil(night, 0.6)
        size = VEIL_SAMPLES, VEIL_SAMPLES
        pixels = np.asarray(picture.pane(size, VEIL_SAMPLES / min(self.trim)))
        if self._front_has_backdrop:  # only the colours of its corners lie behind the lettering
            sides = pixels[:, [0, -1]]
            behind_title, behind_author = sides[:1], sides[-1:]
        else:
            middle = pixels[:, VEIL_SAMPLES // 10 : -VEIL_SAMPLES // 10]
            title, author = (round(VEIL_SAMPLES * (1 - full)) for _, full in VEIL_FADES)
            behind_title, behind_author = middle[:title], middle[author:]
        paper = rgb(self._paper)
        return (
            veil_over(behind_title, paper, self.ink),
            veil_over(behind_author, paper, self.second_ink or self.ink),
        )

    def _spine_lines(self) -> list[Line]:
        texts = [self.title, self.author] if self.spine_text is None else [self.spine_text]
        inks = self._inks(is_dark(self._paper))
        inked = list(zip(map(_directed, texts), inks, strict=False))
        return self._layout.on_spine(self._font, inked, self.fold_margin)

    def _blurb_lines(self) -> list[Line]:
        ink = "#ffffff" if self.profile else BLURB_INK
        return self._layout.blurb(self._font, _directed(self.blurb), ink) if self.blurb else []

    def _barcode(self) -> tuple[list[Polygons], list[Line]]:
        return barcode(self.isbn, *self._layout.barcode_corner) if self.isbn else ([], [])

    def _front_lines(self, inks: tuple[str, str], author_ink: str) -> tuple[list[Line], list[Line]]:
        """The title with the subtitle, in their two `inks`; and the author's name."""
        layout = self._layout
        font = self._font
        heading = layout.heading(font, _directed(self.title), _directed(self.subtitle), inks)
        title_size = heading[0].size if self.title and heading else math.inf
        has_logo = self.logo is not None
        byline = layout.byline(font, _directed(self.author), author_ink, has_logo, title_size)
        return heading, byline

    def _lines(self) -> list[Line]:
        on_paper = is_dark(self._paper)
        is_full = self._composition == "full"
        above, below = (self._inks(veil.is_dark if is_full else on_paper) for veil in self._veils())
        heading, byline = self._front_lines(above, below[1])
        return [
            *heading,
            *byline,
            *self._spine_lines(),
            *self._blurb_lines(),
            *self._barcode()[1],
        ]

    def _shapes(self) -> list[Polygons]:
        return [*self._barcode()[0], *self._layout.printers_marks()]

    def _shape_decals(self, scale: float) -> list[Decal]:
        from ..engine.plotting import rasterize_drawing

        def decal(box: Bounds) -> Decal:
            size = pixels_in((box[2] - box[0], box[3] - box[1]), FINER * scale)
            return pictured(
                rasterize_drawing(Drawing(self._shapes(), "white", box), size), box, scale
            )

        boxes = self._layout.slug_strips
        if self.isbn:
            left, bottom = self._layout.barcode_corner
            boxes.append((left, bottom, left + PANEL[0], bottom + PANEL[1]))
        return list(map(decal, boxes))

    def _logo(self, scale: float) -> Decal:
        side = min(2048, math.ceil(0.4 * self._layout.unit * scale))
        if isinstance(self.logo, Input):
            pixels = read_image(self.logo, None, FINER * side)
        else:
            pixels = self.logo.render(side)  # type: ignore[union-attr]
        _, veil = self._veils()
        ground = hex_color(veil.color) if self._composition == "full" else self._paper
        if _is_lost_on(ground, pixels):
            ink, _ = self._inks(is_dark(ground))
            pixels = pixels.copy()
            pixels[..., :3] = np.rint(255 * rgb(ink))
        width, height = size_of(pixels)
        return pictured(pixels, self._layout.logo(width / height), scale)

    # Forms

    def page(self) -> Page:
        layout = self._layout
        press = press_for(self.profile, self.ink_limit) if self.profile else None
        return Page(layout.sheet, self.dpi, layout.bleed, layout.slug, press, scalable=False)

    def paste_up(self, frame: Extent, time: float | None = None) -> PasteUp:
        sheet = self._layout.sheet
        if frame == sheet:
            cover = self if time is None else self.but(moment=time)
            artwork = partial(cover._layered, len(LAYERS))
            return [artwork, Drawing(self._shapes(), "none"), *self._lines()]
        slot = Slot.fitted(self.aspect, (0, 0, *frame))
        return [Placed(self, replace(slot, frame=sheet, pane=(0, 0, *sheet)), time)]

    def scene(self, size: Size) -> Scene:
        scale = self._layout.scale(size)
        shapes = self._shape_decals(scale) if self.isbn or self.marks else []
        return self._scene(
            size, len(LAYERS), shapes + [lettered(line, scale) for line in self._lines()]
        )

    def _layered(self, layers: int, size: Size) -> Raster:
        return render_scene(self._scene(size, layers, []), size, self.moment)

    def _scene(self, size: Size, layers: int, decals: list[Decal]) -> Scene:
        if self.logo is not None and layers == len(LAYERS):
            decals = [*decals, self._logo(self._layout.scale(size))]
        sky = self._sun, self.stream("weather").numpy().uniform(1, 9, 2), self._clouds
        foot = min((line.at[1] for line in self._blurb_lines()), default=None)
        tree = backlit(self.plant().dressed())
        hues = sky_hues(self.colors)
        keyline = self._own_inks(is_dark(self._paper))[1]
        front = Front(linear([self._paper])[0], keyline, self._front_picture(), self._veils())
        evening = Evening(self._layout, tree, hues, *sky, self.orbit, self.horizon, foot)
        return evening.scene(size, layers, front, decals)

    def stage_plots(self) -> StagePlots:
        def plot(layers: int, ax: "Axes") -> None:
            from ..engine.plotting import plot_raster

            size = resolve_size(1400, self.aspect)
            pixels = self._layered(layers, size)
            back = round(size[0] * (self._layout.margin + self.trim[0]) / self._layout.sheet[0])
            columns = slice(-back, None) if self._right_to_left else slice(back)
            plot_raster(pixels if layers == len(LAYERS) else pixels[:, columns], ax)

        stages = {name: partial(plot, number) for number, name in enumerate(LAYERS, 1)}
        return stages | dict(super().stage_plots())
