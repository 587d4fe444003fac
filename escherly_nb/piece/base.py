"""The base class of everything that makes a picture."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import (
    Field,
    field_validator,
)

from ..catalog import KINDS
from ..color.palette import Palette, PaletteChoice, find_palette, palettes
from ..core.arrays import Raster
from ..core.faults import check_choice
from ..core.numbers import finite_number
from ..export.files import PathLike
from ..export.limits import frame_count
from ..export.recipes import FORMAT, Recipe
from ..export.stills import png_bytes
from ..forms.drawing import Drawing
from ..forms.mesh import Mesh
from ..forms.page import Page
from ..forms.scene import Scene
from ..gpu.context import NoOpenGLError
from ..gpu.runner import render_scene
from ..inputs.pixels import to_rgba
from ..inputs.size import Size, resolve_size
from ..inputs.values import Value
from ..maths.seeds import Stream
from .fields import Control, Slide, slide_of
from .handles import Handle, Point

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..export.plotter.settings import Plotter

Traits = dict[str, str | int | float]
StagePlots = Mapping[str, Callable[["Axes"], object]]

PLOT_SIZE = 1200


class Piece(Value):
    """A frozen value that holds the whole recipe for a picture.

    To make your own, name a `kind`, declare fields as in pydantic, and implement one of the
    four forms: `raster`, `scene`, `drawing` or `mesh`.
    """

    kind: ClassVar[str]
    """Its name in recipes and on the command line."""
    newest_version: ClassVar[int] = 1
    default_palette: ClassVar[str | None] = None
    """With None, the seed chooses."""
    inline_size: ClassVar[int] = 560
    film_seconds: ClassVar[float] = 6.0
    always_moves: ClassVar[bool] = False
    """Whether a WebP is a film even when no length is asked for."""

    version: Annotated[int, Field(ge=1), Control(hidden=True)] = 1
    """Which rules grow the piece. New rules get a new number, so old recipes keep their look."""
    palette: Annotated[PaletteChoice | None, Control("Look")] = None
    """A palette's name, a list of colours, or a matplotlib colormap."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "format" in cls.model_fields:
            raise ValueError("format: recipes use this name; give the field another")
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @field_validator("version")
    @classmethod
    def check_version(cls, version: int) -> int:
        if version > cls.newest_version:
            raise ValueError(
                f"version {version} of this piece is newer than this Escherly, which knows up to "
                f"{cls.newest_version}; upgrade it"
            )
        return version

    # The value

    def but(self, /, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        for name in changes.keys() - fields.keys():
            if name in self.traits:
                raise ValueError(f"{name}: this trait is measured, so it cannot be set")
        return type(self)(**fields | changes)

    @classmethod
    def presets(cls) -> Mapping[str, Mapping[str, Any]]:
        """Named sets of fields to start from."""
        return {}

    @classmethod
    def preset(cls, name: str, /, **changes: Any) -> Self:
        check_choice("preset", name, cls.presets())
        return cls(**{**cls.presets()[name], **changes})

    def recipe(self, folder: Path | None = None) -> Recipe:
        """The piece as JSON data. Input files get paths relative to `folder`, if one is given."""
        if not hasattr(self, "kind"):
            raise ValueError(f'{type(self).__name__} needs a kind: add a line `kind = "my-piece"`')
        fields = self.model_dump(mode="json", context=folder)
        return {"format": FORMAT, "kind": self.kind, **fields}

    @classmethod
    def _migrated(cls, fields: dict[str, Any], saved: Recipe) -> dict[str, Any]:
        """Loaded `fields`, changed if the `saved` ones show that an earlier release wrote them."""
        return fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Piece) and self.recipe() == other.recipe()

    def __hash__(self) -> int:
        return hash((self.kind, self.version, self.palette, getattr(self, "seed", None)))

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        """Only the fields that differ from their defaults, so that a repr is code to paste."""
        return [
            (name, getattr(self, name))
            for name, field in type(self).model_fields.items()
            if getattr(self, name) != field.get_default(call_default_factory=True)
        ]

    def __str__(self) -> str:
        return repr(self)

    @property
    def label(self) -> str:
        """Its kind and seed in words, for a caption."""
        return f"{self.kind.replace('-', ' ').capitalize()} {getattr(self, 'seed', '')}".strip()

    # What a subclass builds on

    def _without(self, *names: str) -> Self:
        """With these fields at their defaults, so that a cache ignores them."""
        return self.model_copy(update={n: type(self).model_fields[n].default for n in names})

    def stream(self, name: str) -> Stream:
        """The random numbers for the decision called `name`, from the piece's ``seed`` field."""
        return Stream(getattr(self, "seed", 0), name)

    @property
    def colors(self) -> Palette:
        """The palette in use. Call it with numbers from 0 to 1 to get colours."""
        choice = self.palette or self.default_palette
        return find_palette(choice or self.stream("palette").choose(dict.fromkeys(palettes(), 1)))

    # What a subclass may provide

    @property
    def traits(self) -> Traits:
        """What was chosen and measured, as a flat dict."""
        return {}

    @property
    def aspect(self) -> float:
        """Width ÷ height, when `size` gives only the longer side."""
        return 1.0

    def raster(self, size: Size, time: float | None = None) -> Any:
        """Form: a grey, RGB or RGBA array of `size`, which is (width, height)."""
        raise NotImplementedError

    def scene(self, size: Size) -> Scene:
        """Form: shader passes. `size` is a hint for how fine their textures should be."""
        raise NotImplementedError

    def drawing(self, time: float | None = None) -> Drawing:
        """Form: ordered polygons and strokes."""
        raise NotImplementedError

    def mesh(self, time: float | None = None) -> Mesh:
        """Form: coloured triangles."""
        raise NotImplementedError

    def slider(self, name: str) -> Slide:
        """The ends and step of a field's slider. Override it where they depend on other fields."""
        return slide_of(type(self).model_fields[name])

    def handle(self) -> Handle | None:
        """A box to drag on a picture, in `explore`."""
        return None

    def dragged(self, start: Point, end: Point) -> Mapping[str, Any]:
        """The changes to its fields when the picture is dragged, in `explore`."""
        return {}

    def page(self) -> Page | None:
        """Its size on paper, if it has one. It then saves at that size, and as a PDF."""
        return None

    def for_film(self, seconds: float) -> Self:
        """The piece to render in a film of this length, if motion should be fitted to it."""
        return self

    def stage_plots(self) -> StagePlots:
        """For each stage in order, a function that draws it into an Axes."""
        return {"picture": self._plot_whole}

    @classmethod
    def has_form(cls, form: str) -> bool:
        return getattr(cls, form) is not getattr(Piece, form)

    @classmethod
    def has_vectors(cls) -> bool:
        """A mesh's drawing stands for a piece only if the piece has no other picture."""
        pixels = cls.has_form("scene") or cls.has_form("raster")
        return cls.has_form("drawing") or (cls.has_form("mesh") and not pixels)

    # Pictures and files

    def render(self, size: int | Size = 1024, time: float | None = None) -> Raster:
        """The picture as uint8 (height, width, 4), top row first.

        `size` is the longer side or (width, height). `time` is in seconds; None is the still.
        """
        size = resolve_size(size, self.aspect)
        time = None if time is None else finite_number("time", time)
        if self.has_form("raster"):
            pixels = to_rgba(self.raster(size, time))
            if pixels.shape[1::-1] != size:
                raise ValueError(f"raster: asked for {size}, but gave {pixels.shape[1::-1]}")
            return pixels
        if self.has_form("scene"):
            return render_scene(_cached_scene(type(self), self, size), size, time)
        from ..export.figures import rasterize_drawing

        return rasterize_drawing(self.vectors(time), size)

    def stand_in(self, size: int | Size) -> Raster | None:
        """A still for where a scene cannot play. Without OpenGL it is the drawing, if any."""
        try:
            return self.render(size)
        except NoOpenGLError:
            from ..export.figures import rasterize_drawing

            if not self.has_form("drawing"):
                return None
            return rasterize_drawing(self.vectors(), resolve_size(size, self.aspect))

    def vectors(self, time: float | None = None) -> Drawing:
        """Its drawing, or else that of its mesh."""
        if self.has_form("drawing") or self.has_form("mesh"):
            return _cached_vectors(type(self), self, time)
        raise ValueError(f"{type(self).__name__} needs a raster, scene, drawing or mesh method")

    @property
    def stages(self) -> tuple[str, ...]:
        """The stages' names, in pipeline order."""
        return tuple(self.stage_plots())

    def plot(self, stage: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw one stage, or the whole piece, into `ax` or a new figure."""
        from ..export.figures import axes_or_new

        plots = self.stage_plots()
        if stage is not None:
            check_choice("stage", stage, plots)
        ax = axes_or_new(ax)
        (self._plot_whole if stage is None else plots[stage])(ax)
        return ax

    def _plot_whole(self, ax: "Axes") -> None:
        from ..export.figures import plot_drawing, plot_raster

        if self.has_vectors():
            plot_drawing(self.vectors(), ax)
        else:
            plot_raster(self.render(PLOT_SIZE), ax)

    def save(
        self,
        path: PathLike,
        size: int | Size | str | tuple[str, str] | None = None,
        time: float | None = None,
        seconds: float | None = None,
        fps: float = 30,
        *,
        dpi: float | None = None,
        plotter: "Plotter | bool" = False,
        controls: Iterable[str] | None = None,
        paths: bool = True,
    ) -> Path:
        """Write a still, a film, vectors, a mesh, a web page or the recipe, as the suffix says.

        `size` is in pixels, or a length such as "85mm" at `dpi`. A film or a page starts at `time`.
        `plotter` makes an SVG for pens, and `controls` names fields that get sliders on a page.
        Without `paths`, the recipe names each input file but none of the folders that lead to it.
        """
        from .saving import Saving

        path = Path(path).expanduser()
        options = size, time, seconds, fps, dpi, plotter, controls, paths
        Saving(self, path.suffix.lower(), *options).to(path)
        return path

    def film_times(self, seconds: float | None, fps: float) -> Sequence[float]:
        """The time of each frame."""
        count = frame_count(self.film_seconds if seconds is None else seconds, fps)
        return [number / float(fps) for number in range(count)]

    def save_stages(
        self, folder: PathLike, format: str = "png", *, paths: bool = True
    ) -> list[Path]:
        """Write every stage as a numbered figure: ``png``, ``pdf`` or ``svg``."""
        from .saving import save_stages

        return save_stages(self, Path(folder).expanduser(), format.lower().lstrip("."), paths)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Shown at half its pixel size, which is sharp on a dense screen."""
        width, height = resolve_size(self.inline_size, self.aspect)
        try:
            png = png_bytes(self.render((2 * width, 2 * height)))
        except NoOpenGLError as error:
            return {"text/plain": f"{self!r}\n{error}"}, {}
        return {"image/png": png}, {"image/png": {"width": width}}


@lru_cache(maxsize=2)
def _cached_scene(definition: type[Piece], piece: Piece, size: Size) -> Scene:
    """Keyed on the class too, since editing and re-running a cell redefines it."""
    return piece.scene(size)


@lru_cache(maxsize=1)
def _cached_vectors(definition: type[Piece], piece: Piece, time: float | None) -> Drawing:
    """Hiding surfaces takes seconds, and a piece is often plotted and then saved."""
    return piece.drawing(time) if piece.has_form("drawing") else piece.mesh(time).drawing()
