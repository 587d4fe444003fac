"""The base class of everything that makes a picture."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, ClassVar, Literal, Self, cast

import numpy as np
from pydantic import PlainSerializer, PlainValidator, SerializationInfo

from ..arrays import Bools, Raster
from ..checks import check_choice, finite_number
from ..forms.drawing import Drawing
from ..forms.flipbook import flipbook, flipbook_of
from ..forms.mesh import Mesh
from ..forms.page import Page, Plotter
from ..forms.scene import Scene
from ..gl.context import NoOpenGLError
from ..gl.runner import render_scene
from ..read.files import Input
from ..read.images import image_input, read_clip, read_image
from ..read.pixels import to_rgba
from ..read.sizes import Extent, Size, resolve_size
from ..write.files import PathLike, check_not_an_input
from ..write.pictures import png_bytes
from ..write.recipes import Recipe
from .fields import Control, Handle, Point, StillTime
from .pasteup import PasteUp, Placed, as_drawing, as_pixels
from .saving import Saving, save_stage, write_pasted_pdf
from .stops import Controls
from .timeline import Timeline
from .value import PieceValue, cached_by

if TYPE_CHECKING:
    from matplotlib.axes import Axes

StagePlots = Mapping[str, Callable[["Axes"], object]]
Framing = Literal["own shape", "any shape", "on a backdrop"]
"""How a piece takes a frame: only in its own proportions; filling any; or as a subject with a
plain backdrop round it, which can be carried on as far as need be."""

PLOT_SIZE = 1200


class Piece(PieceValue):
    """A frozen value that holds the whole recipe for a picture.

    To make your own, name a `kind`, declare fields as in pydantic, and implement one of the
    forms: `raster`, `scene`, `drawing` or `mesh`.
    """

    inline_size: ClassVar[int] = 560
    """The width in pixels at which a notebook shows it."""

    @property
    def aspect(self) -> float:
        """Width ÷ height, when `size` gives only the longer side."""
        return 1.0

    @property
    def framing(self) -> Framing:
        """How it fills a frame of another shape: in its "own shape"; in "any shape"; or as a
        subject "on a backdrop", which is carried on to the frame's edges."""
        return "on a backdrop" if "background" in type(self).model_fields else "own shape"

    def raster(self, size: Size, time: float | None = None) -> Any:
        """The picture at `time`, as a grey, RGB or RGBA array. `size` is (width, height)."""
        raise NotImplementedError

    def scene(self, size: Size) -> Scene:
        """The picture as shader passes. `size` is a hint for how fine their textures should be.

        A piece with only a drawing or a mesh gets a scene made from that.
        """
        if not self._plays():
            raise NotImplementedError
        return flipbook_of(self._mesh_or_drawing, self.timeline().seconds)

    def _mesh_or_drawing(self, time: float | None) -> Mesh | Drawing:
        if self.has_form("drawing"):
            return self.drawing(time)
        mesh = self.mesh(time)
        return mesh.drawing() if mesh.shading == "ink" else mesh

    def drawing(self, time: float | None = None) -> Drawing:
        """The picture as polygons and strokes, at `time` in seconds or in the finished still."""
        raise NotImplementedError

    def mesh(self, time: float | None = None) -> Mesh:
        """The piece as coloured triangles, at `time` in seconds or in the finished still."""
        raise NotImplementedError

    def paste_up(self, frame: Extent, time: float | None = None) -> PasteUp:
        """What goes on a page at `time`, from back to front. By default, its own picture.

        frame: the width and height that it fills, in millimetres.
        """
        if self._is_vector_art():
            return [self.vectors(time).fitted((0, 0, *frame))]
        return [partial(self.render, time=time)]

    def solid_mesh(self, time: float | None = None) -> Mesh:
        """What an STL or a 3MF at `time` is made from. By default, its mesh."""
        return self.mesh(time)

    def for_pen(self) -> Self:
        """The piece to give a plotter. A background that was left to the palette becomes white."""
        return self.but(background="white") if dict(self).get("background", "") is None else self

    def _write_pdf(self, saving: Saving, file: BinaryIO, recipe: str) -> None:
        write_pasted_pdf(saving, file, recipe)

    def handle(self) -> Handle | None:
        """A box to drag on a picture, in `explore`."""
        return None

    def _handles(self) -> list[Handle]:
        """The boxes to drag, for a piece that has many. They share the first one's picture."""
        handle = self.handle()
        return [handle] if handle else []

    def dragged(self, start: Point, end: Point) -> Mapping[str, Any]:
        """Its fields' changes for a drag from `start` to `end`, as fractions from the top left."""
        return {}

    def page(self) -> Page | None:
        """Its size on paper, if it has one. It then saves at that size."""
        return None

    def timeline(self) -> Timeline:
        """How it runs in a film and in the player."""
        return Timeline()

    def for_film(self, seconds: float) -> Self:
        """The piece to render in a film of so many `seconds`, if motion should be fitted to it."""
        return self

    def stage_plots(self) -> StagePlots:
        """For each stage in order, a function that draws it into an Axes."""
        return {"picture": self._plot_whole}

    @classmethod
    def has_form(cls, form: str) -> bool:
        """Whether the class has a method of its own for a `form`, such as ``"drawing"``."""
        return getattr(cls, form) is not getattr(Piece, form)

    def _is_vector_art(self) -> bool:
        """Whether it is all vectors. A mesh's drawing counts only if there is no other picture."""
        has_pixels = self.has_form("scene") or self.has_form("raster")
        return self.has_form("drawing") or (self.has_form("mesh") and not has_pixels)

    def _is_lit(self) -> bool:
        """Whether its picture has light or detail that its vectors lack."""
        has_pixels = self.has_form("scene") or self.has_form("raster")
        return has_pixels and dict(self).get("shading") != "ink"

    def _plays(self) -> bool:
        return self.has_form("scene") or self._is_vector_art()

    def render(self, size: int | Size = 1024, time: float | None = None) -> Raster:
        """The picture as uint8 (height, width, 4), top row first: sRGB, and straight alpha.

        `size` is the longer side or (width, height), in pixels. `time` is in seconds; None is
        the finished still.
        """
        size = resolve_size(size, self.aspect)
        moment = self._time_or_moment(time)
        if self.has_form("raster"):
            pixels = to_rgba(self.raster(size, moment))
            if pixels.shape[1::-1] != size:
                raise ValueError(f"raster: asked for {size}, but gave {pixels.shape[1::-1]}")
            return pixels
        if self.has_form("scene"):
            return render_scene(self._kept_scene(size), size, None if time is None else moment)
        if self.has_form("mesh") and not self.has_form("drawing"):
            return render_mesh(self.mesh(moment), size)
        from ..plotting import rasterize_drawing

        return rasterize_drawing(self.vectors(time), size)

    @cached_by("view")
    def _kept_scene(self, size: Size) -> Scene:
        return self._scene_at_moment(size)

    def _scene_at_moment(self, size: Size) -> Scene:
        scene = self.scene(size)
        moment = self._time_or_moment(None)
        return scene if moment is None else replace(scene, still=moment)

    def _live_frames(self, size: Size) -> Iterable[Scene]:
        """Scenes whose stills are the frames of its film, evenly spaced, if it has such."""
        return ()

    def _time_or_moment(self, time: float | None) -> float | None:
        """A checked `time`. For None, the moment that the piece is stopped at, if it has one."""
        return getattr(self, "moment", None) if time is None else finite_number("time", time)

    def stand_in(self, size: int | Size) -> Raster | None:
        """A still of `size`, for where a scene cannot play. With no OpenGL it is the drawing."""
        try:
            return self.render(size)
        except NoOpenGLError:
            from ..plotting import rasterize_drawing

            if not self._is_vector_art():
                return None
            return rasterize_drawing(self.vectors(), resolve_size(size, self.aspect))

    def vectors(self, time: float | None = None) -> Drawing:
        """Its drawing at `time`, or else that of its mesh."""
        if self.has_form("drawing") or self.has_form("mesh"):
            return self._kept_vectors(self._time_or_moment(time))
        raise ValueError(f"{type(self).__name__} needs a raster, scene, drawing or mesh method")

    @cached_by("view")
    def _kept_vectors(self, time: float | None) -> Drawing:
        """Hiding surfaces takes seconds, and a piece is often plotted and then saved."""
        return self.drawing(time) if self.has_form("drawing") else self.mesh(time).drawing()

    @property
    def stages(self) -> tuple[str, ...]:
        """The stages' names, in pipeline order."""
        return tuple(self.stage_plots())

    def plot(self, stage: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw one `stage`, or the whole piece, into `ax` or a new figure."""
        from ..plotting import axes_or_new

        plots = self.stage_plots()
        if stage is not None:
            check_choice("stage", stage, plots)
        axes: Any = axes_or_new(ax)
        (self._plot_whole if stage is None else plots[stage])(axes)
        if ax is None and axes.child_axes:  # one pass of the layout leaves a key cut off
            axes.figure.get_layout_engine().execute(axes.figure)
        return cast("Axes", axes)

    def _plot_whole(self, ax: "Axes") -> None:
        from ..plotting import plot_drawing, plot_raster

        if self._is_vector_art():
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
        plotter: Plotter | bool = False,
        controls: Controls | None = None,
        paths: bool = False,
    ) -> Path:
        """Write a still, a film, vectors, a mesh, a web page or the recipe.

        path: the file. Its suffix picks the format.
        size: pixels, as the longer side or (width, height); or a length, such as "85mm".
        time: the moment to show, in seconds. A film or a page starts there.
        seconds, fps: a film's length, and its frames a second.
        dpi: the pixels to an inch, for a size that is a length.
        plotter: True or an `es.Plotter`, to make an SVG for pens.
        controls: the fields that get controls on a web page: their names, or their stops by name.
        paths: with True, the recipe also names the folders that lead to each input file.

        If an old file cannot be replaced, as on Windows while a viewer has it open, the new one is
        kept as ``x-2.png``, and a ``PermissionError`` says so.
        """
        path = Path(path).expanduser()
        options = size, time, seconds, fps, dpi, plotter, controls, paths
        Saving(self, path.suffix.lower(), *options).save_to(path)
        return path

    def save_stages(
        self, folder: PathLike, format: str = "png", *, paths: bool = False
    ) -> list[Path]:
        """Write every stage into `folder` as a numbered figure.

        `format` is ``png``, ``pdf`` or ``svg``, and `paths` is as in `save`.
        """
        folder = Path(folder).expanduser()
        suffix = format.lower().lstrip(".")
        files = [folder / f"{n:02}_{stage}.{suffix}" for n, stage in enumerate(self.stages, 1)]
        for path in files:
            check_not_an_input(path, self._source_files())
        for stage, path in zip(self.stages, files, strict=True):
            save_stage(self, stage, path, paths=paths, dpi=300, bbox_inches="tight")
        return files

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Shown at half its pixel size, which is sharp on a dense screen."""
        width, height = resolve_size(self.inline_size, self.aspect)
        try:
            png = png_bytes(self.render((2 * width, 2 * height)))
        except NoOpenGLError as error:
            return {"text/plain": f"{self!r}\n{error}"}, {}
        return {"image/png": png}, {"image/png": {"width": width}}


def render_mesh(mesh: Mesh, size: Size) -> Raster:
    """A mesh's pixels: with OpenGL if there is any, and otherwise from its drawing."""
    if mesh.shading != "ink":
        with suppress(NoOpenGLError):
            return render_scene(flipbook([mesh]), size)
    from ..plotting import rasterize_drawing

    return rasterize_drawing(mesh.drawing(), size)


class Moving(Piece):
    """A piece whose still can be any moment of its film."""

    moment: Annotated[StillTime, Control(hidden=True, role="view")] = None
    """The time of the still, in seconds. By default 0, but a plant is shown fully grown."""


class Stirred(Piece):
    """A piece with oscillators, whose ``phases`` a person may have stirred."""

    def _edited(self, changes: Mapping[str, Any]) -> Self:
        """The phases are let go with a new seed, or if they no longer fit."""
        if "seed" not in changes:
            with suppress(ValueError):
                return self.but(**changes)
        return self.but(**{"phases": None, **changes})


class PastedUp(Piece):
    """A piece that is given by its paste-up. Its pixels and its drawing follow from that."""

    def _is_vector_art(self) -> bool:
        pasted = self.paste_up((1, 1))
        return all(item.is_vector_art for item in pasted if isinstance(item, Placed))

    def _is_lit(self) -> bool:
        pasted = self.paste_up((1, 1))
        sources = [item.source for item in pasted if isinstance(item, Placed)]
        return any(source._is_lit() for source in sources if isinstance(source, Piece))

    def raster(self, size: Size, time: float | None = None) -> Raster:
        return as_pixels(self.paste_up(size, time), size)

    def drawing(self, time: float | None = None) -> Drawing:
        """The piece as vectors.

        Every picture must be a piece that has vectors, and none may be masked.
        """
        if not self._is_vector_art():
            raise ValueError(
                f"{type(self).__name__}: it has a drawing only if all its pictures have, unmasked"
            )
        return as_drawing(self, self.aspect, time)


# Fields that take a picture.


def record_picture(source: Piece | Input, info: SerializationInfo) -> Recipe:
    return source.recipe(info.context) if isinstance(source, Piece) else source.record(info.context)


def aspect_of(source: Piece | Input) -> float:
    if isinstance(source, Piece):
        return source.aspect
    width, height = read_clip(source).size
    return width / height


def silhouette_mask(source: Piece | Input) -> Bools:
    """A picture's shape as a mask: what is opaque, or else what differs from its border."""
    pixels = source.render(512) if isinstance(source, Piece) else read_image(source)
    stride = 1 + max(pixels.shape) // 1024
    pixels = pixels[::stride, ::stride]
    border = np.median(np.vstack([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    if border[3] < 128:
        difference = pixels[..., 3] / 255
    else:
        contrast = abs(pixels[..., :3] - border[:3]).max(axis=2)
        is_opaque = pixels[..., 3] > 127
        difference = contrast * is_opaque / 255
    if difference.max() < 0.1:
        raise ValueError("this picture is blank; give a dark shape on white, or one cut out")
    return difference > difference.max() / 2


def _picture(source: Any) -> Piece | Input:
    return source if isinstance(source, Piece) else image_input(source)


Picture = Annotated[Any, PlainValidator(_picture), PlainSerializer(record_picture)]
"""The type of a field that takes an image file, a Pillow image, an array or another piece."""
Silhouette = Annotated[Picture | None, Control("Crown", upload=True, accept="image/*,.heic,.heif")]
"""The type of a field that takes a picture of a shape."""
