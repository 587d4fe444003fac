"""The Droste piece."""

import cmath
import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import Field, field_validator, model_validator

from ..engine.arrays import Raster
from ..engine.cache import cached
from ..engine.checks import Share
from ..engine.forms.mesh import Mesh
from ..engine.forms.scene import Draw, Glsl, Painted, Pass, Scene, Texture
from ..engine.forms.visibility import Visibility
from ..engine.gl.runner import render_scene
from ..engine.piece import Moving, Picture, Piece, StagePlots, Traits
from ..engine.piece.fields import Box, Control, Handle, Point, When
from ..engine.piece.timeline import Timeline, fitted_to_film, shared_timeline
from ..engine.read.files import Input
from ..engine.read.sizes import MAX_SIDE, Size, resolve_size
from . import sources
from .closeups import Closeups
from .frames import (
    DEFAULT_CORNERS,
    MASK_SIDE,
    MIDDLE,
    Corners,
    Frame,
    Nesting,
    Shape,
    center_that_fits_hole,
    fixed_point,
    in_clockwise_order,
    inner_circle,
    inner_rectangle,
    nesting,
    scale_that_fills_hole,
)
from .maps import exponent, log_multiplier
from .mipmap import Mipmap, mipmap
from .paint import mean_color, paint, prepare_painting
from .sources import ring, round_quadrilateral, through_hole
from .spiral import ONE_POLE, TILED_POLES, TWO_POLES, UNROLLED, Spiral, spiral, untwisted
from .warp import TwistedGrid

if TYPE_CHECKING:
    from .diagrams import Diagrams


DEFAULT_SCALE = 4.0
LEAST_SCALE = 1.01
WHOLE_REACH = (1.0, 1.0)
GALLERY_FRAME = {"frame": "rectangle", "scale": 256, "center": MIDDLE, "reach": (1, 1), "turn": 0}

Reach = Annotated[float, Field(ge=0.001, le=1)]
Offset = Annotated[float, Field(ge=-100, le=100)]
Pan = tuple[Offset, Offset]
Period = Annotated[float | None, Field(ge=0.001)]
Filter = Literal["smooth", "bilinear"]


LOOP_SECONDS = 6.0
THUMBNAIL = (256, 256)
MEAN_SIDE = 256
"""The side of the small copy of the town from which a scene's mean colour is found."""


class Droste(Moving):
    """A picture that contains itself, twisted into a spiral as in Escher's Print Gallery.

    Examples
    --------
    >>> round(es.Droste(scale=256).traits["shrink"], 2)  # as in Print Gallery
    22.58
    """

    kind = "droste"
    main_controls = "image", "frame", "scale", "turn", "arms"
    _preset_table = "droste"
    default_palette = sources.TOWN_PALETTE
    applies = (
        When(
            "scale center reach turn",
            "if the frame is not corners",
            lambda piece: not piece.corners,
        ),
        When("scenery", "if there is no image", lambda piece: piece.image is None),
        When("reach", "if the frame is not alpha", lambda piece: piece.frame != "alpha"),
        When("feather", "with no hole or mirroring", lambda piece: piece._can_feather),
        When("frame", "if untwist is off", lambda piece: not piece.untwist),
        When("poles spread", "if the view is not unrolled", lambda piece: not piece.unrolled),
        When("poles", "if tiled is off", lambda piece: not piece.tiled),
        When("spread", "with two poles", lambda piece: piece.poles == 2 or piece.tiled),
        When(
            "filter",
            "with no corners, feather, mirroring, levels or tiling",
            lambda piece: not piece._needs_shader,
        ),
    )

    image: Annotated[Picture | None, Control("Picture", upload=True)] = None
    """A picture or video file, a Pillow image, an array or a piece. By default, the scenery."""
    scenery: Annotated[Literal["town", "gallery"], Control("Picture", varies=False)] = "town"
    """The built-in picture. The town fits any frame. The gallery fits a rectangle at scale 256."""
    frame: Annotated[Literal[Shape, "corners"], Control("Frame", varies=False)] = "circle"
    """The frame's shape. With "alpha", the copy shows through the picture's transparent hole."""
    scale: Annotated[float, Field(le=1e6), Control("Frame", (1.25, 16), 0.05)] = DEFAULT_SCALE
    """How many times larger the picture is than its copy."""
    center: Annotated[tuple[Share, Share], Control("Frame", (0, 1), 0.005, kind="place")] = MIDDLE
    """Where the copies converge, as fractions from the top left."""
    reach: Annotated[tuple[Reach, Reach], Control("Frame", (0.1, 1), 0.005, varies=False)] = (
        WHOLE_REACH
    )
    """The frame's width and height. At 1 it is as large as the picture allows."""
    inner: Annotated[Box | None, Field(exclude=True), Control(hidden=True)] = None
    """The copy's rectangle, as fractions (left, top, right, bottom) of the picture."""
    corners: Annotated[Corners | None, Control("Frame", varies=False)] = None
    """The copy's four corners as (x, y) fractions, clockwise from its top left, in perspective."""
    feather: Annotated[Share, Control("Frame", (0, 0.5), 0.005, varies=False)] = 0.0
    """How soft the copy's edge is, as a share of its size."""
    mirrored: Annotated[bool, Control("Frame", varies=False)] = False
    """Whether each copy is a reflection of the next, as in a round mirror, to hide the joins."""
    levels: Annotated[int | None, Field(ge=1, le=1000), Control("Frame", (1, 8), varies=False)] = (
        None
    )
    """The number of pictures within one another. By default they never end."""
    turn: Annotated[float, Control("Frame", (-180, 180), 1, unit="°")] = 0.0
    """Degrees by which the copy is turned, anticlockwise."""
    arms: Annotated[int, Field(ge=-64, le=64), Control("Spiral", (-6, 6))] = 1
    """The number of spiral arms. 0 gives no twist, and below 0 they wind the other way."""
    repeats: Annotated[int, Field(ge=1, le=64), Control("Spiral", (1, 8))] = 1
    """How many times the picture is repeated round the centre."""
    poles: Annotated[int, Field(ge=1, le=2), Control("Spiral")] = 1
    """The number of centres, or poles. With 2, the spiral winds from one into the other."""
    tiled: Annotated[bool, Control("Spiral", varies=False)] = False
    """Whether to repeat the two poles, in an endless row."""
    spread: Annotated[float, Field(ge=0.001, le=100), Control("Spiral", (0.1, 1), 0.01)] = 0.5
    """The distance between two poles, as a fraction of the shorter side."""
    untwist: Annotated[bool, Control("Spiral", varies=False)] = False
    """Whether to undo the twist that the other fields describe."""
    zoom: Annotated[float, Field(gt=0), Control("View", (0.25, 8), 0.01, role="view")] = 1.0
    """The view's magnification about the centre."""
    rotation: Annotated[float, Control("View", (-180, 180), 1, role="view", unit="°")] = 0.0
    """Degrees by which the view is turned, anticlockwise."""
    pan: Annotated[Pan, Control("View", (-0.5, 0.5), 0.005, role="view", kind="place")] = (0.0, 0.0)
    """How far the picture is moved right and down, as fractions of the view."""
    unrolled: Annotated[bool, Control("View", role="view", varies=False)] = False
    """Whether to show it unrolled, with the logarithm of the radius across and the angle up."""
    period: Annotated[
        Period, Control("View", (1, 30), 0.5, role="view", unit="s", varies=False)
    ] = None
    """Seconds to zoom in by one copy. By default 6, or fitted to the `seconds` you save."""
    grid: Annotated[bool, Control("Look", role="look", varies=False)] = False
    """Whether to draw a grid of squares over the picture, as Escher did."""
    filter: Annotated[Filter, Control("Look", role="look", varies=False)] = "smooth"
    """How pixels are blended. "bilinear" is faster, but the smallest copies look noisy."""

    @model_validator(mode="before")
    @classmethod
    def _place_copy(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if fields.get("corners") is not None:
            if fields.get("frame") == "alpha" or fields.get("inner") is not None:
                raise ValueError("corners: these place the copy, so leave out inner and the frame")
            return fields | {"frame": "corners"}
        if fields.get("frame") == "corners":
            return fields | {"corners": DEFAULT_CORNERS}
        if fields.get("inner") is None:
            return fields
        placed = inner_rectangle(fields["inner"])
        clashes = [name for name in placed if fields.get(name, placed[name]) != placed[name]]
        if clashes:
            raise ValueError(f"inner: this sets {clashes[0]} too, so give only one of the two")
        return fields | placed | {"inner": None}

    @field_validator("scale")
    @classmethod
    def _check_scale(cls, scale: float) -> float:
        if scale < LEAST_SCALE:
            raise ValueError(
                f"at {scale:g} the copy would be no smaller than the picture; give at least 1.01"
            )
        return scale

    def _with_frame_and_corners(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The `changes`, and what they imply: corners go with their frame, and it with them."""
        if not (self.corners and changes.get("frame") == "corners"):  # which keeps its corners
            changes = self._place_copy(changes)  # type: ignore[operator]
        if "corners" in changes and changes["corners"] is None and self.corners:
            changes = {"frame": "rectangle"} | changes
        leaves_corners = changes.get("frame", "corners") != "corners"
        return changes | {"corners": None} if leaves_corners else changes

    @model_validator(mode="after")
    def _check_untwist(self) -> Self:
        if self.untwist and (self.corners or self.poles == 2 or self.tiled or self.mirrored):
            raise ValueError(
                "untwist: this undoes a spiral with one pole, and no corners or mirroring"
            )
        return self

    @model_validator(mode="after")
    def _fit_hole(self) -> Self:
        """With an alpha frame and no `scale`, the hole sets the scale, and any missing centre."""
        if self.frame != "alpha" or self.image is None or self.untwist:
            return self
        if self.reach != WHOLE_REACH:
            warnings.warn(
                "reach: this hides nothing with frame='alpha'; crop the picture instead",
                stacklevel=2,
            )
        if "scale" in self.model_fields_set:
            if isinstance(self.image, Input):
                self._read()  # which refuses a picture that has no hole
            return self
        wanted = sources.side_and_time(self.image, THUMBNAIL, None, MASK_SIDE)
        pixels = sources.picture(self.image, None, *wanted)
        if "center" not in self.model_fields_set:
            object.__setattr__(self, "center", center_that_fits_hole(pixels, DEFAULT_SCALE))
        scale = scale_that_fills_hole(pixels, self.center, self.turn)
        if LEAST_SCALE <= scale < DEFAULT_SCALE:
            object.__setattr__(self, "scale", scale)
        return self

    def but(self, /, **changes: Any) -> Self:
        """A validated copy with `changes` to some fields. A new hole chooses its own `scale`."""
        if changes.get("untwist") and self.frame == "alpha" and not self.untwist:
            frame, _ = self._read()  # the hole chose these, and a twisted picture has no hole
            center = np.divide(frame.center, frame.size).tolist()
            changes = {"scale": self.scale, "center": center} | changes
        if changes.get("untwist") and changes.get("image") is not None and not self.untwist:
            changes = self._view_undone() | changes
        changes = self._with_frame_and_corners(changes)
        if "alpha" not in (self.frame, changes.get("frame")):
            return super().but(**changes)
        # What the old hole would choose is left out, so that the new hole can choose afresh.
        kept = dict(self)
        if self.scale == self._without("scale").scale:
            del kept["scale"]
        has_new_hole = "image" in changes or "frame" in changes
        if has_new_hole and self.center == self._without("scale", "center").center:
            del kept["center"]
        return type(self)(**kept | changes)

    def _view_undone(self) -> dict[str, float]:
        """The view in which this piece's picture, once untwisted, is upright and whole again."""
        step, alpha = self._twist
        view = -alpha * complex(math.log(self.zoom), math.radians(self.rotation))
        view -= round(view.real / step.real) * step  # since each copy looks like the next
        return {"zoom": math.exp(view.real), "rotation": math.degrees(view.imag)}

    def _without(self, *names: str) -> Self:
        """The same piece, as if these fields had not been given."""
        return type(self)(**{name: value for name, value in self if name not in names})

    def _edited(self, changes: Mapping[str, Any]) -> Self:
        """The gallery brings the frame that it was drawn for, and a hole takes no `reach`."""
        is_gallery = changes.get("scenery") == "gallery" and self.image is None
        fitting = GALLERY_FRAME if is_gallery else {}
        if changes.get("frame") == "alpha":
            fitting = {"reach": WHOLE_REACH}
        return self.but(**{**fitting, **changes})

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        """With an alpha frame the scale is always named, since its default depends on the hole."""
        fields = dict(super().__repr_args__())
        if self.frame == "alpha" and self.image is not None:
            fields["scale"] = self.scale
        return list(fields.items())

    @property
    def _source(self) -> sources.Source:
        if self.untwist and not self.image:
            return self.but(
                untwist=False, zoom=1, rotation=0, pan=(0, 0), grid=False, unrolled=False, moment=0
            )
        if self.image is None and self.scenery == "gallery":
            return sources.gallery()
        return self.image or sources.Town(self._nesting((1, 1)).scale, *self._placing)

    @property
    def _sampled(self) -> sources.Source:
        """Its source; or close-ups of that, if it is vector art and the copy is small."""
        source = self._source
        scale = self._nesting((1, 1)).scale
        is_plain = self.frame == "alpha" or self.untwist or not self._smooth
        if scale <= DEFAULT_SCALE or is_plain or not sources.is_vector_art(source):
            return source
        count = math.ceil(math.log2(scale / min(self.reach)))
        _, center, _ = self._placing
        return Closeups(cast(Input | Piece, source), center, count)

    @property
    def _placing(self) -> tuple[Shape, Point, Point]:
        """The frame's shape, centre and reach. To untwist a picture, all of it is needed."""
        if self.corners or self.frame == "corners":
            return "rectangle", fixed_point(np.array(self.corners)), (1, 1)
        return (
            "rectangle" if self.untwist else self.frame,
            self.center,
            self.reach,
        )

    def _nesting(self, size: Size) -> Nesting:
        if self.corners:
            return nesting(np.array(self.corners), size)
        return Nesting(self.scale)

    @property
    def _copies_in_a_turn(self) -> int:
        return self.arms * (2 if self.mirrored else 1)

    @property
    def _twist(self) -> tuple[complex, complex]:
        """The log of the factor from a copy to the picture, and the exponent."""
        scale, turn = (self._nesting((1, 1)).scale, 0) if self.corners else (self.scale, self.turn)
        copies = self._copies_in_a_turn
        twist = log_multiplier(scale, turn), exponent(scale, copies, self.repeats, turn)
        return untwisted(*twist, self.arms, self.repeats) if self.untwist else twist

    @property
    def _can_feather(self) -> bool:
        return not self.mirrored and (self.frame != "alpha" or self.untwist)

    @property
    def _needs_shader(self) -> bool:
        is_feathered = self.feather and self._can_feather
        return bool(self.corners or is_feathered or self.mirrored or self.levels or self.tiled)

    @property
    def aspect(self) -> float:
        return sources.source_aspect(self._source)

    @property
    def alpha(self) -> complex:
        """The exponent: the view at z shows the picture at exp(α log z)."""
        return self._twist[1]

    @property
    def traits(self) -> Traits:
        """The result contains itself, ``shrink`` times smaller and ``clockwise`` degrees turned."""
        step = self._twist[0] / self.alpha * (2 if self.mirrored else 1)
        return {
            "shrink": math.exp(step.real),
            "clockwise": math.degrees(step.imag),
            "period": self._period,
        }

    def _read(self, size: Size = (512, 512), time: float | None = None) -> tuple[Frame, Mipmap]:
        """The picture as it is read for a view of `size`, and the frame on it."""
        wanted = sources.side_and_time(self._sampled, size, time)
        return _frame_and_mipmap(self._sampled, self.palette, *wanted, self._placing, self._smooth)

    @property
    def _smooth(self) -> bool:
        return self.filter == "smooth"

    def _spiral(self, frame: Frame, time: float | None) -> Spiral:
        untiled = ONE_POLE if self.poles == 1 else TWO_POLES
        poles = TILED_POLES if self.tiled else untiled
        layout = UNROLLED if self.unrolled else poles
        x, y = np.divide(frame.center, frame.size) if layout == ONE_POLE else MIDDLE
        return spiral(
            frame,
            *self._twist,
            layout=layout,
            origin=(x + self.pan[0], y + self.pan[1]),
            rotation=self.rotation,
            spread=self.spread,
            zoom=self.zoom,
            grid=self.grid,
            loops=round((time or 0) / self._period, 9),
        )

    def raster(self, size: Size, time: float | None = None, threads: int | None = None) -> Raster:
        if self._needs_shader:
            moves = isinstance(self._source, Piece) or sources.source_seconds(self._source)
            return render_scene(
                self.scene(size, time) if moves else self._kept_scene(size), size, time
            )
        frame, mips = self._read(size, time)
        return paint(mips, self._spiral(frame, time), size, self._smooth, threads)

    def scene(self, size: Size, time: float | None = None) -> Scene:
        """The spiral as a scene of `size`. A moving source is fixed as it is at `time`."""
        largest = max(sources.MIN_TEXTURE_SIDE, 2 * max(size))
        source = self._sampled
        wanted = sources.side_and_time(source, size, time, largest)
        textures = sources.textures_of(source, self.palette, *wanted)
        frame = _frame_on(textures["image"], self._placing, source)
        numbers = self._spiral(frame, 0)
        constants = {
            "VIEW": numbers.layout,
            "SHAPE": numbers.shape,
            "SMOOTH": self._smooth,
            "GRID": self.grid,
            "GRADIENT": "gradient" in textures,
            "CLOSEUPS": frame.closeups,
        }
        uniforms: dict[str, Any] = numbers._asdict() | {
            "period": self._period,
            "image_size": frame.size,
        }
        if self._needs_shader:
            shader = Glsl.bundled("droste/nesting.frag").defining(
                **constants, MIRRORED=self.mirrored
            )
            uniforms |= self._nesting_uniforms(frame)
        else:
            shader = Glsl.bundled("droste/spiral.frag").defining(**constants)
            wanted = (MEAN_SIDE, None) if isinstance(textures["image"], Painted) else wanted
            read, mips = _frame_and_mipmap(source, self.palette, *wanted, self._placing, True)
            uniforms["mean"] = mean_color(mips, self._spiral(read, 0)) / 255
        passes = [Pass("picture", [Draw(shader)])]

        def shows(_: Visibility) -> dict[str, Visibility]:
            return {"image": self._visible(frame, textures["image"])}

        return Scene(passes, uniforms, textures, any_shape=True, shows=shows, pans=True)

    def _visible(self, frame: Frame, image: Texture) -> Visibility:
        """The part of the source that shows in any view, as the spiral zooms."""
        multiplier = cmath.exp(self._twist[0])
        feather = 1 if self.levels else self.feather  # the last level has no copy in it
        if self.corners:
            return round_quadrilateral(frame, np.array(self.corners), feather)
        if self.frame == "alpha" and not self.untwist:
            return through_hole(frame, multiplier, np.asarray(image.pixels))
        return ring(frame, multiplier, feather)

    def _nesting_uniforms(self, frame: Frame) -> dict[str, Any]:
        step, alpha = self._twist
        nested = self._nesting(frame.size)
        unit = min(frame.size) / 2
        offset = math.log(unit) - alpha * math.log(self.zoom)  # unreduced, so that copies count
        return {
            "offset": (offset.real, offset.imag),
            "spin": nested.spin if self.corners else step.imag,
            "distortion": nested.distortion.ravel(),
            "horizon": nested.horizon,
            "unit": unit / self.zoom,
            "copies_in_a_turn": round((alpha * math.tau * 1j).real / step.real),
            "feather": self.feather,
            "levels": self.levels or 1e6,
            "log_rim": math.log(frame.farthest),
        }

    @property
    def _period(self) -> float:
        """`period`, or else about six seconds: a whole number of plays of a moving source."""
        if self.period:
            return self.period
        length = sources.source_seconds(self._source) or LOOP_SECONDS
        return length * max(1, round(LOOP_SECONDS / length))

    def timeline(self) -> Timeline:
        if isinstance(self.image, Piece):  # with no `period`, `for_film` fits the zoom to this
            return shared_timeline([self.image], self.period)
        source_moves = sources.source_seconds(self._source)
        return Timeline(self._period, loop_start=None if source_moves else 0)

    def for_film(self, seconds: float) -> Self:
        loops = max(1, round(seconds / LOOP_SECONDS))
        period = self.period or seconds / loops
        return self.but(period=period, image=fitted_to_film(self.image, seconds))

    def handle(self) -> Handle | None:
        if self.frame == "alpha":
            return None
        wanted = sources.side_and_time(
            self._source, (512, 512) if self.corners else THUMBNAIL, None
        )
        pixels = partial(sources.picture, self._source, self.palette, *wanted)
        if self.corners:
            flat = tuple(np.ravel(self.corners).tolist())
            return Handle(pixels, flat, lambda at: {"corners": in_clockwise_order(at)})
        size = resolve_size(MAX_SIDE, self.aspect)
        is_round = self.frame == "circle"
        frame = Frame.around("circle" if is_round else "rectangle", size, self.center, self.reach)
        moved = partial(inner_circle, size, self.reach) if is_round else inner_rectangle
        return Handle(pixels, frame.box(self.scale), moved, frame.box(), is_round)

    def _diagrams(self) -> "Diagrams":
        from .diagrams import SIDE, Diagrams

        frame, mips = self.but(filter="smooth")._read((SIDE // 2, SIDE // 2))
        return Diagrams(self, frame, mips, *self._twist)

    def cylinder(self) -> Mesh:
        """The tiled log strip, rolled up so that its top meets its bottom. Give it to `view3d`."""
        return self._diagrams().cylinder()

    def twisted_grid(self) -> TwistedGrid:
        """The grid of squares for its `scale`, `arms` and `repeats`, as a piece of its own."""
        scale = self._nesting((1, 1)).scale
        return TwistedGrid(scale=scale, arms=self._copies_in_a_turn, repeats=self.repeats)

    def stage_plots(self) -> StagePlots:
        return {
            "source": lambda ax: self._diagrams().source(ax),
            "strip": lambda ax: self._diagrams().strip(ax),
            "tiled": lambda ax: self._diagrams().tiled(ax),
            "twisted": lambda ax: self._diagrams().twisted(ax),
            "nested": lambda ax: self._diagrams().nested(ax),
            "picture": self._plot_whole,
        }


@cached
def _frame_and_mipmap(
    source: sources.Source,
    palette: sources.PaletteField,
    side: int,
    time: float | None,
    placing: tuple[Shape, Point, Point],
    smooth: bool,
) -> tuple[Frame, Mipmap]:
    if smooth:
        prepare_painting()
    pixels = sources.picture(source, palette, side, time)
    return _frame_on(Texture(pixels), placing, source), mipmap(pixels, smooth)


def _frame_on(image: Texture, placing: tuple[Shape, Point, Point], source: sources.Source) -> Frame:
    shape, center, reach = placing
    if shape == "alpha":
        return Frame.of_hole(np.asarray(image.pixels), center)
    frame = Frame.around(shape, image.size, center, reach)
    return replace(frame, closeups=source.count) if isinstance(source, Closeups) else frame
