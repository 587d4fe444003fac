"""The tiling piece."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from ..engine.arrays import Floats, Raster
from ..engine.cache import cached
from ..engine.checks import Share
from ..engine.color.palette import Palette, find_palette
from ..engine.color.spaces import hex_color, lightness
from ..engine.forms.drawing import Drawing, Polygons
from ..engine.forms.flipbook import filmstrip
from ..engine.forms.mesh import Mesh
from ..engine.forms.scene import Scene
from ..engine.geometry.functions import as_pairs
from ..engine.geometry.shapes import polygons_in, to_outlines
from ..engine.piece import Moving, Piece, StagePlots, Traits, cached_by
from ..engine.piece.base import Framing
from ..engine.piece.fields import BackgroundColor, Control, Seed, Slide, When
from ..engine.piece.pasteup import PasteUp
from ..engine.piece.timeline import Timeline
from ..engine.read.files import Input, Numbers
from ..engine.read.sizes import Extent, Length, Size, resolve_size
from .coats import OWN_COLORS, Paints
from .disc import RADIUS, RIM, USUAL_ORDERS, Disc
from .dressing import Motifs, marks_on, moulded_to, tiles_for
from .fading import WIDE, Row, faded, rows_of, shapes_in, way_of
from .motifs import CHANCES, WHIRLING, CreatureName, Motif, creature, plan_of
from .outlines import is_simple
from .pairs import KEPT
from .pattern import USUAL_LINE_WIDTH, Geometry, Pattern, Shown
from .plane import Lattice, Plane, RolledPlane
from .sources import MotifSource, PartnerSource, motif_of
from .symmetries import ROTATING, Group, Symmetry, in_words, symmetry_name, types_for
from .tile import Tile, solid_tile

MAX_PULLS = 1000
MOST_ORDER = 8


def _three_orders(orders: Any) -> Any:
    """Three orders, from three or two. Schläfli's {p, q} has half turns, and so is (p, q, 2)."""
    if isinstance(orders, str):  # as the trait is written
        orders = orders.split(",")
    return (*orders, 2) if np.shape(orders) == (2,) else orders


def _hyperbolic(orders: tuple[int, int, int]) -> tuple[int, int, int]:
    p, q, r = sorted(orders, reverse=True)
    if q * r + p * r + p * q >= p * q * r:
        raise ValueError(
            f"{orders} is not hyperbolic, since 1/{p} + 1/{q} + 1/{r} is not below 1; "
            "try (4, 3, 3) or (6, 4, 2)"
        )
    return p, q, r


Order = Annotated[int, Field(ge=2, le=MOST_ORDER)]
Orders = Annotated[
    tuple[Order, Order, Order], BeforeValidator(_three_orders), AfterValidator(_hyperbolic)
]
SymmetryName = Annotated[Literal[Symmetry, Group], BeforeValidator(symmetry_name)]
Pull = Annotated[float, Field(ge=-10, le=10)]


PALETTES = {"coral": 3, "ember": 2, "sapphire": 2, "lagoon": 2, "patina": 2, "lantern": 2}
PALETTES |= {"aurora": 1, "garnet": 1, "jade": 1, "sakura": 1}
"""The palettes that a seed chooses from: their dark, middle and accent colours stand apart."""
PLANE_ACROSS = 3.8
SPIRAL_ACROSS = 14.0
METAMORPHOSIS_ACROSS = 8.0
"""These three are the defaults of the field `across`."""
METAMORPHOSIS_FRAMES = 48


class Tiling(Moving):
    """Interlocking animals, as in Escher's prints: built in, or made from your own picture.

    For `orders`, two numbers such as (7, 3) stand for Schläfli's symbol, and mean (7, 3, 2).

    Examples
    --------
    >>> es.Tiling(creature="fish", symmetry="pg").traits["group"]
    'pg'
    """

    kind = "tiling"
    _seeded_palettes = "palette", PALETTES
    _preset_table = "tilings"
    main_controls = "seed", "motif", "creature", "geometry", "choice", "palette"
    applies = (
        When("creature", "if there is no motif", lambda tiling: tiling.motif is None),
        When("arms poles", "in the spiral", lambda tiling: tiling.geometry == "spiral"),
        When("orders", "in the disc", lambda tiling: tiling.geometry == "disc"),
        When("across upright", "outside the disc", lambda tiling: tiling.geometry != "disc"),
        When("seamless fade", "in the plane", lambda tiling: tiling.geometry == "plane"),
        When(
            "detail",
            "if an animal has marks",
            lambda tiling: any(m.marks for m in tiling._motifs()),
        ),
        When("upright symmetry line_width", "with no fade", lambda tiling: not tiling.fade),
        When(
            "background",
            "to the disc, to bare lines and to a saved solid",
            lambda tiling: tiling.geometry == "disc" or not tiling.fill,
        ),
    )

    seed: Seed = "0"
    """The seed of every random choice: a whole number, a hash, or any text."""
    motif: Annotated[
        MotifSource | None, Control("Tile", upload=True, accept="image/*,.heic,.heif")
    ] = None
    """A cut-out picture, a photograph of a drawing, a piece, or an (N, 2) outline with y up."""
    partner: Annotated[
        PartnerSource | None, Control("Tile", upload=True, accept="image/*,.heic,.heif")
    ] = None
    """A second animal that interlocks with the first: any motif, or a creature's name."""
    largest_only: Annotated[bool, Control(hidden=True, varies=False)] = False
    """Whether to use only the largest shape in the motif's picture."""
    creature: Annotated[CreatureName | None, Control("Tile")] = None
    """The kind of animal that the seed draws."""
    symmetry: Annotated[SymmetryName | None, Control("Tile", words=in_words)] = None
    """How the tile's sides fit each other, by a name from the manual's table of symmetries."""
    choice: Annotated[int | None, Field(ge=0, le=99), Control("Tile", (0, 17))] = None
    """Which tile to use: 0 is the best fit, and 1 the next. Past the last, they repeat."""
    upright: Annotated[bool, Control("Tile", varies=False)] = False
    """Whether every animal stays on its feet, with none turned over."""
    pulls: Annotated[
        tuple[tuple[Share, Pull, Pull], ...], Field(max_length=MAX_PULLS), Control(hidden=True)
    ] = ()
    """The edits that ``es.edit`` has made to the outline. They are not meant to be typed."""
    geometry: Annotated[Literal["plane", "spiral", "disc"], Control("Layout", varies=False)] = (
        "plane"
    )
    """The surface that is tiled: the plane, a spiral into a point, or the hyperbolic disc."""
    across: Annotated[
        float | None, Field(ge=1, le=60), Control("Layout", (2, 20), 0.1, role="look")
    ] = None
    """About how many tiles lie across the plane's shorter side, or round a spiral's pole."""
    arms: Annotated[
        int, Field(ge=-12, le=12), Control("Layout", (-4, 4), role="look", varies=False)
    ] = 1
    """How steeply the tiles wind out of a spiral's pole. With 0 they lie in rings."""
    poles: Annotated[int, Field(ge=1, le=2), Control("Layout", role="look", varies=False)] = 1
    """The number of points that a spiral winds into."""
    orders: Annotated[Orders | None, Control("Layout", varies=False)] = None
    """How many animals circle round each of the disc's three kinds of point, such as (4, 3, 3)."""
    seamless: Annotated[bool, Control("Layout", role="look", varies=False)] = False
    """Whether the plane's picture repeats without a join, for fabric or wallpaper."""
    metamorphosis: Annotated[Literal["across", "time"] | None, Control("Layout", varies=False)] = (
        None
    )
    """Whether plain polygons turn into the animals "across" the picture, or in "time"."""
    fade: Annotated[Literal["down", "across"] | None, Control("Layout", varies=False)] = None
    """The direction in which two animals break free of the pattern, as in Sky and Water."""
    detail: Annotated[Share, Control("Look", role="look", varies=False)] = 1.0
    """How strongly eyes, stripes and the like are drawn. With 0 there are none."""
    line_width: Annotated[
        float, Field(ge=0.006, le=0.1), Control("Look", step=0.001, role="look", varies=False)
    ] = USUAL_LINE_WIDTH
    """The outlines' width, as a fraction of a tile's size. With `fill=False` they are finer."""
    fill: Annotated[bool, Control("Look", role="view", varies=False)] = True
    """Whether the tiles are coloured in. If not, there are outlines and dark details."""
    background: BackgroundColor = None
    """The colour behind a disc, outlines or a 3D tile, or "transparent". By default, pale."""
    period: Annotated[
        float,
        Field(ge=0.1, le=3600),
        Control("Motion", (2, 30), 0.5, role="view", unit="s", varies=False),
    ] = 8.0
    """The length of its looping film, in seconds."""
    clearance: Annotated[
        Length,
        Field(ge=0, le=5),
        Control("Model", (0, 1), 0.05, role="view", unit="mm", varies=False),
    ] = 0.3
    """The gap between two 3D-printed tiles that are 100 mm long, in millimetres."""

    @model_validator(mode="before")
    @classmethod
    def _split_pair(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Two motifs are a motif and its partner, and a creature's name is that creature."""
        motif = fields.get("motif")
        if isinstance(motif, tuple | list) and len(motif) == 2 and np.ndim(motif[0]) != 1:
            motif, partner = motif
            fields = fields | {"motif": motif, "partner": partner}
        if isinstance(motif, str) and motif.strip().lower() in CHANCES:
            return fields | {"motif": None, "creature": motif.strip().lower()}
        return fields

    @field_validator("palette", mode="wrap")
    @classmethod
    def _allow_own_colors(cls, palette: Any, validate: Callable[[Any], Any]) -> Any:
        is_own = isinstance(palette, str) and palette.strip().lower() == OWN_COLORS
        return OWN_COLORS if is_own else validate(palette)

    @model_validator(mode="after")
    def _has_a_symmetry(self) -> Self:
        if self.fade and (self.geometry != "plane" or self.metamorphosis or self.seamless):
            raise ValueError(
                "fade: this cannot be a disc, a spiral, a metamorphosis or seamless; give fade=None"
            )
        if self.fade and "IH1" not in types_for(self.symmetry):
            raise ValueError("fade: its rows are made by shifts alone, so leave out the symmetry")
        if self.seamless and (self.geometry != "plane" or self.metamorphosis == "across"):
            raise ValueError(
                'seamless: this needs geometry="plane", and no metamorphosis="across"; '
                "give seamless=False"
            )
        _ = self._types
        return self

    @model_validator(mode="after")
    def _has_one_figure(self) -> Self:
        for name in "motif", "partner":
            if isinstance(getattr(self, name), Input):
                try:
                    motif_of(getattr(self, name), self.largest_only, False)
                except ValueError as error:  # the picture has no figure, or several
                    raise ValueError(str(error).replace("motif:", f"{name}:", 1)) from None
        if self.palette == OWN_COLORS and not self._has_pictures:
            raise ValueError('palette: "motif" takes the colours of a picture, so give a motif')
        return self

    @property
    def _has_pictures(self) -> bool:
        sources = self.motif, self.partner
        return any(
            isinstance(one, Piece | Input) and not isinstance(one, Numbers) for one in sources
        )

    @property
    def _animals(self) -> int:
        return 2 if self.fade or self.partner is not None else 1

    @property
    def aspect(self) -> float:
        return WIDE if self.fade == "across" else 1.0

    @property
    def colors(self) -> Palette:
        """The palette in use. Call it with numbers from 0 to 1 to get colours."""
        if self.palette != OWN_COLORS:
            return super().colors
        marks = [mark for motif in self._motifs(True) for mark in motif.marks]
        stops = {hex_color(mark.color) for mark in marks if mark.color is not None}
        return replace(find_palette(tuple(sorted(stops, key=lightness))), name=OWN_COLORS)

    @property
    def _types(self) -> tuple[Symmetry, ...]:
        """The symmetries that its fields allow."""
        types = types_for("IH1" if self.fade else self.symmetry, self.upright, self._animals)
        if self.geometry != "disc":
            return types
        if self.upright:
            raise ValueError("upright: in the disc every animal turns round; set it to False")
        types = tuple(one for one in types if one in ROTATING)
        if not types:
            raise ValueError(
                f"symmetry: the disc needs three centres of rotation, which {self.symmetry} lacks; "
                f"choose {', '.join(ROTATING)}"
            )
        if not self.orders or self._animals == 2:
            return types
        with_half_turn: Symmetry = "IH21" if self.orders[1] == 3 else "IH28"
        natural: Symmetry = "IH7" if self.orders[2] > 2 else with_half_turn
        if self.symmetry and types != ("IH7",) and self.orders[2] > 2:
            raise ValueError(
                f"orders: {self.symmetry} has a half turn, so one must be 2; or choose IH7"
            )
        return types if self.symmetry else (natural,)

    @property
    def _creature(self) -> CreatureName:
        chosen = self.stream("creature").choose(CHANCES)
        if self.geometry == "disc" and chosen not in WHIRLING:
            chosen = self.stream("whirling creature").choose(WHIRLING)
        return self.creature or chosen

    @property
    def _seeded_type(self) -> Symmetry | None:
        """The symmetry that the seed chooses for its creature. None if the search is to choose."""
        is_own_choice = self.choice is not None or self.metamorphosis or self._animals == 2
        if self.motif is not None or is_own_choice:
            return None
        types = self._types
        plan = plan_of(self._creature)
        weights = (self.geometry == "disc" and plan.get("in_the_disc")) or plan["symmetries"]
        suited = {one: weight for one, weight in weights.items() if one in types}
        if suited:
            return cast(Symmetry, self.stream("symmetry").choose(suited))
        return types[0] if len(types) == 1 else None

    def _motifs(self, own_colors: bool = False) -> Motifs:
        """One motif for each animal. With `own_colors`, a picture's marks keep its colours."""

        def read(source: Any) -> Motif:
            if isinstance(source, str):
                return creature(cast(CreatureName, source), self.seed, self._seeded_type)
            return motif_of(source, self.largest_only, own_colors)

        first = read(self._creature if self.motif is None else self.motif)
        return (first,) * self._animals if self.partner is None else (first, read(self.partner))

    @property
    def _painted_motifs(self) -> Motifs:
        """The motifs with the marks that its palette asks for: tones, or a picture's own
        colours."""
        return self._motifs(own_colors=self.palette == OWN_COLORS)

    def choices(self) -> list[Tile]:
        """The best tiles that its fields allow, best first. The motif's area is 1."""
        motifs = self.model_copy(update={"choice": 0})._motifs()
        return tiles_for(motifs, self._types, self.upright or bool(self.fade))

    @cached_by("structure")
    def _unpulled(self) -> Tile:
        seeded = self._seeded_type
        if seeded:
            upright = self.upright or "upright" in plan_of(self._creature, seeded)
            return tiles_for(self._motifs(), (seeded,), upright)[0]
        tiles = self.choices()
        if self.metamorphosis:
            tiles = list(filter(_grows_without_crossing, tiles)) or tiles
        tile = tiles[(self.choice or 0) % len(tiles)]
        is_moulded = any(motif.is_picture for motif in self._motifs()) and not self.metamorphosis
        return moulded_to(tile, self._motifs()) if is_moulded else tile

    @property
    def tile(self) -> Tile:
        """The tile in use: one of the `choices`, moulded to a picture, and with any `pulls`."""
        return _pulled(self._before_pulls, self.pulls)

    @property
    def _before_pulls(self) -> Tile:
        return self.model_copy(update={"pulls": ()})._unpulled()

    def _has_tile_of(self, other: "Tiling") -> bool:
        """Whether both have the same tile before any pulls."""
        own, theirs = self._before_pulls, other._before_pulls
        return own.cut == theirs.cut and np.allclose(own.points, theirs.points)

    def pinned(self) -> Self:
        """The same picture with `symmetry` set to its tile's, so that a disc keeps that tile."""
        named: dict[str, Any] = {"symmetry": self._before_pulls.symmetry}
        if self.motif is None:
            named["creature"] = self._creature
        for choice in (None, *range(len(self.but(**named).choices()))):
            other = self.but(**named, choice=choice)
            if other._has_tile_of(self):
                return other
        return self

    def _edited(self, changes: Any) -> Self:
        """A copy with a panel's `changes`, and with any field that would clash with them reset.

        Its `pulls` are kept only if the tile that they were made on is still the same.
        """
        start = self.pinned() if self.pulls and "geometry" in changes else self
        if changes.get("geometry", "plane") != "plane":
            changes = {"seamless": False, "fade": None, **changes}
        if changes.get("fade"):
            changes = {"seamless": False, "metamorphosis": None, "symmetry": None, **changes}
        if changes.get("metamorphosis") or changes.get("seamless"):
            changes = {"fade": None, **changes}
        if changes.get("geometry") == "disc":
            fits = set(types_for(start.symmetry)) & set(ROTATING)
            changes = {"upright": False, "symmetry": start.symmetry if fits else None, **changes}
        other = start.but(**{"pulls": (), **changes})
        keeps_pulls = self.pulls and "pulls" not in changes and other._has_tile_of(self)
        return other.but(pulls=self.pulls) if keeps_pulls else other

    @property
    def traits(self) -> Traits:
        tile = self.tile
        return {
            **({"creature": self._creature} if self.motif is None else {}),
            "symmetry": tile.symmetry,
            "group": tile.group,
            "overlap": round(tile.overlap, 2),
            **({"orders": "{}, {}, {}".format(*self._orders)} if self.geometry == "disc" else {}),
            "palette": self.colors.name,
        }

    def slider(self, name: str) -> Slide:
        if name != "choice":
            return super().slider(name)
        return 0, sum(2 if self._animals == 1 else KEPT[one] for one in self._types) - 1, 1

    @property
    def _orders(self) -> tuple[int, ...]:
        return self.orders or self.stream("orders").choose(USUAL_ORDERS[self.tile.symmetry])

    @cached_by("look", "palette")
    def _layout(self, half_size: Extent) -> Geometry:
        if self.geometry == "disc":
            return cached(Disc)(self.tile, self._orders, self._motifs()[0].face)
        lattice = cached(Lattice)(self.tile)
        if self.geometry == "spiral":
            around = max(self.across or SPIRAL_ACROSS, 4)
            return cached(RolledPlane.of)(lattice, around, self.arms, self.poles)
        usual = METAMORPHOSIS_ACROSS if self.metamorphosis == "across" else PLANE_ACROSS
        if self.seamless:
            return cached(Plane.seamless)(lattice, self.across or usual, half_size)
        return cached(Plane.plain)(lattice, self.across or usual)

    def _pattern(self, frame: Extent = (1, 1)) -> Pattern:
        """The pattern for a `frame`, whose shape matters only if the picture must be seamless."""
        width, height = frame if self.seamless else (1, 1)
        shorter = min(width, height)
        return self._pattern_in((width / shorter, height / shorter))

    @cached_by("look")
    def _pattern_in(self, half_size: Extent) -> Pattern:
        layout = self._layout(half_size)
        marks = marks_on(self.tile, self._painted_motifs, self._before_pulls)
        paints = Paints(self.colors, self._animals * layout.color_count, self.detail)
        return Pattern(self.tile, marks, layout, paints, self.line_width)

    def _rows(self) -> list[Row]:
        motifs = self._painted_motifs
        return rows_of(self.tile, motifs, self._before_pulls, str(self.fade), self.across)

    def timeline(self) -> Timeline:
        return Timeline(self.period, loop_start=0)

    def _shown(self, half_size: Extent, time: float | None) -> Shown:
        pattern = self._pattern(half_size)
        if self.metamorphosis == "time":
            angle = math.pi if time is None else math.tau * time / self.period
            grown = round((1 - math.cos(angle)) / 2, 9)
            return pattern.shown(half_size, 0, grown)
        if self.metamorphosis:
            return pattern.shown(half_size, 0, None)
        return pattern.shown(half_size, (time or 0) / self.period, 1)

    def tiles(self, time: float | None = None) -> list[Floats]:
        """The (N, 2) outline of each tile in view at `time`: from −1 to 1, with y up."""
        if self.fade:
            shapes = shapes_in(self._rows())
        else:
            shapes = self._shown((1, 1), self._time_or_moment(time)).shapes.ravel()
        polygons, _ = polygons_in(shapes)
        return to_outlines(polygons)

    @property
    def _paper(self) -> str:
        return self.colors.behind(self.background or self.colors.ground)

    def _drawing_in(self, aspect: float, time: float | None) -> Drawing:
        is_disc = self.geometry == "disc"
        width, height = np.maximum((aspect, 1 / aspect), 1) / (RADIUS if is_disc else 1)
        if self.fade:
            paints = Paints(self.colors, 2, self.detail, has_outlines=False)
            way = way_of(self.fade, self._painted_motifs[0])
            paper = None if self.fill else self._paper
            return faded(self._rows(), paints, way, (width, height), paper)
        pattern = self._pattern((width, height))
        shown = self._shown((width, height), time)
        layers = pattern.filled(shown) if self.fill else pattern.lined(shown)
        drawing = Drawing(layers, self._paper, (-width, -height, width, height))
        if not self.fill:
            return drawing
        if not is_disc:
            return replace(drawing, background=hex_color(pattern.mean))
        circle = as_pairs(np.exp(2j * np.pi * np.arange(720) / 720))
        ground = Polygons(
            [circle * (1 + RIM / RADIUS), circle], [pattern.ink, pattern.mean], seal=0
        )
        return replace(drawing, layers=[ground, *drawing.layers])

    def drawing(self, time: float | None = None) -> Drawing:
        return self._drawing_in(self.aspect, time)

    @property
    def framing(self) -> Framing:
        return "on a backdrop" if self.geometry == "disc" else "any shape"

    def paste_up(self, frame: Extent, time: float | None = None) -> PasteUp:
        drawing = self._drawing_in(frame[0] / frame[1], self._time_or_moment(time))
        return [drawing.fitted((0, 0, *frame))]

    def for_pen(self) -> Self:
        return super().for_pen().but(fill=False, line_width=USUAL_LINE_WIDTH)

    def _is_lit(self) -> bool:
        return False

    def _drawn(self, size: Size, time: float | None) -> Raster:
        from ..engine.plotting import rasterize_drawing

        return rasterize_drawing(self._drawing_in(size[0] / size[1], time), size)

    @property
    def _is_shaded(self) -> bool:
        """Whether a shader can paint it, which needs every tile to be the same."""
        return self.fill and not self.metamorphosis and not self.fade

    def render(self, size: int | Size = 1024, time: float | None = None) -> Raster:
        if self._is_shaded:
            return super().render(size, time)
        return self._drawn(resolve_size(size, self.aspect), self._time_or_moment(time))

    def scene(self, size: Size) -> Scene:
        if self._is_shaded:
            return self._pattern(size).scene(size, self.period, self._paper)
        if self.metamorphosis != "time":
            return filmstrip(lambda size, _: self._drawn(size, self.moment), size, 0)
        drawn = cache(self._drawn)  # the way back has the frames of the way there

        def frame(size: Size, time: float) -> Raster:
            return drawn(size, round(min(time, self.period - time), 6))

        return replace(
            filmstrip(frame, size, self.period, most=METAMORPHOSIS_FRAMES), still=self.period / 2
        )

    def mesh(self, time: float | None = None) -> Mesh:
        """One tile as a solid, in millimetres, and beside it any partner."""
        colors = Paints(self.colors, 4 - self._animals, 0).ramps[:, 1]
        return solid_tile(self.tile, self.clearance, colors, self._paper)

    def stage_plots(self) -> StagePlots:
        from . import diagrams

        found = {"figure": lambda ax: diagrams.plot_figures(self._motifs(True), ax)}
        return {
            **(found if self._has_pictures else {}),
            "fit": lambda ax: diagrams.plot_fit(self._motifs(), self.tile, ax),
            "sides": lambda ax: diagrams.plot_sides(self.tile, ax),
            "picture": self._plot_whole,
        }


@cached
def _pulled(tile: Tile, pulls: tuple[tuple[float, float, float], ...]) -> Tile:
    for number, (place, x, y) in enumerate(pulls):
        tile = tile.pulled(place, complex(x, y))
        if not is_simple(tile.animals):
            raise ValueError(f"pulls: number {number} makes the outline cross itself")
    return tile


def _grows_without_crossing(tile: Tile) -> bool:
    """Whether it never crosses itself on its way from a polygon."""
    ways = tile.polygon + np.linspace(0, 1, 6)[:, None] * (tile.points - tile.polygon)
    return is_simple(ways.reshape(-1, tile.animals.shape[1]))
