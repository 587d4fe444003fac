"""Which of a piece's forms goes into a file of each kind, and at what size."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from ..arrays import Raster
from ..checks import check_choice, finite_number
from ..forms.page import Page, Part, Plotter
from ..forms.visibility import all_visible
from ..progress import stop_if_cancelled
from ..read.sizes import INCH, MAX_SIDE, Extent, Size, printed_size, resolve_size
from ..write.files import KeptAsideError, check_not_an_input, replacing, write_file
from ..write.films import FILM_WRITERS, Footage, fitting
from ..write.pictures import RECIPE_KEY, STILL_WRITERS
from ..write.player import Packer
from ..write.recipes import Recipe, recipe_text, sidecar, warn_of_omissions, without_folders
from .live import Show
from .pasteup import as_drawing, on_paper, only_what_shows
from .stops import Controls

if TYPE_CHECKING:
    from .base import Piece

PRINT_DPI = 300
SCREEN_DPI = 96
FALLBACK_SIZE = 800
"""The size of the still that a web page shows where it cannot play, in pixels."""
SOLID_SIZE = 100.0
"""The longest side of an STL or a 3MF, in millimetres, unless another is asked for."""


class OutputSize(NamedTuple):
    pixels: Size
    millimeters: Extent
    dpi: float | None
    """None if only pixels were asked for."""


def output_size(size: Any, aspect: float, dpi: float | None, page: Page | None) -> OutputSize:
    """What a `size` in pixels or in lengths comes to. With None it is the size of the `page`."""
    printed = page.size if page and size is None else printed_size(size, aspect)
    if printed:
        dpi = dpi or (page.dpi if page else PRINT_DPI)
        width, height = (max(1, round(side / INCH * dpi)) for side in printed)
        return OutputSize((width, height), printed, dpi)
    pixels = resolve_size(size, aspect)
    if page:
        return OutputSize(pixels, page.size, dpi or max(pixels) / max(page.size) * INCH)
    pixel = INCH / (dpi or SCREEN_DPI)
    return OutputSize(pixels, (pixels[0] * pixel, pixels[1] * pixel), dpi)


@dataclass(frozen=True, eq=False)
class Saving:
    """The arguments of `Piece.save`. What cannot be done is refused before any work starts."""

    piece: "Piece"
    suffix: str
    size: Any = None
    time: float | None = None
    seconds: float | None = None
    fps: float = 30
    dpi: float | None = None
    plotter: Plotter | bool = False
    controls: Controls | None = None
    paths: bool = False

    def __post_init__(self) -> None:
        known = suffixes(self.piece)
        if self.suffix not in known:
            raise ValueError(
                f"{type(self.piece).__name__} cannot write {self.suffix or 'without a suffix'}; "
                f"use {', '.join(known)}"
            )
        for name in ("time", "seconds", "fps", "dpi"):
            value = getattr(self, name)
            if value is not None:
                least = 1 if name == "dpi" else -math.inf
                object.__setattr__(self, name, finite_number(name, value, least))
        self._check_options()
        self._check_size()

    def _check_options(self) -> None:
        if self.seconds is not None and self.format is not FILM:
            raise ValueError(f"seconds: {self.suffix} cannot hold a film; use .mp4, .webp or .gif")
        if self.controls and self.format is not WEB_PAGE:
            raise ValueError(f"controls: {self.suffix} cannot hold them; use .html")

        if not isinstance(self.plotter, Plotter | bool):
            raise ValueError(f"plotter: give True or an es.Plotter, not {self.plotter!r}")
        if not self.plotter:
            return
        if self.format is not SVG:
            raise ValueError(f"plotter: a plotter takes .svg, not {self.suffix}")
        if self.size is not None:
            raise ValueError("size: a plot fills its page, so give the size as the plotter's page")
        if not self.piece._is_vector_art():
            raise ValueError(
                f"plotter: this {type(self.piece).__name__} is not all vectors. A pen cannot draw "
                "what is made of pixels, such as a photograph, a Droste or a Warp"
            )

    def _check_size(self) -> None:
        page = self.piece.page()
        is_length = printed_size(self.size, self.piece.aspect) is not None
        if self.format is MESH:
            if self.size is not None and not is_length:
                raise ValueError(
                    "size: give a mesh's longest side as a length, such as '80mm', "
                    f"not {self.size!r}"
                )
            return
        if self.format not in (SVG, PDF):
            _ = self.pixels  # which refuses what the format cannot hold
            return
        width, height = self.output.pixels
        if max(width, height) > MAX_SIDE and not self.piece._is_vector_art():
            raise ValueError(
                f"dpi: this makes a side of {max(width, height):,} px; the limit is {MAX_SIDE:,}"
            )
        if page and is_length and self.format is PDF and not page.scalable:
            raise ValueError("size: this PDF has its page's own size; change that, or the dpi")
        aspect = self.piece.aspect
        if page and not is_length and abs(width / aspect - height) > 1 + 1 / aspect:
            raise ValueError("size: a page has its own shape, so give only the longer side")

    @cached_property
    def format(self) -> "Format":
        may_move = self.seconds is not None or self.piece.timeline().always_moves
        return FILM if self.suffix == ".webp" and may_move else FORMATS[self.suffix]

    @cached_property
    def output(self) -> OutputSize:
        page = self.piece.page()
        size = self.size
        if size is None and (not page or self.format in (FILM, WEB_PAGE)):
            size = self.format.usual_size
        return output_size(size, self.piece.aspect, self.dpi, page)

    @cached_property
    def pixels(self) -> Size:
        size = resolve_size(self.output.pixels, self.piece.aspect)
        return fitting(self.suffix, size, self.fps if self.format is FILM else 0)

    def paper_parts(self) -> tuple[list[Part], Extent, float]:
        """The parts, the page's size in millimetres, and its images' pixels to a millimetre."""
        frame = self.output.millimeters
        density = (self.output.dpi or SCREEN_DPI) / INCH
        parts = on_paper(self.piece.paste_up(frame, self.time), frame, density)
        if self.piece._has_inputs:
            parts = only_what_shows(parts, frame, all_visible(frame))
        return parts, frame, density

    def save_to(self, path: Path) -> None:
        """Write the whole file or none of it, and never over one of the piece's own inputs."""
        has_sidecar = self.suffix == ".stl"  # which has no place for a recipe
        for target in [path, sidecar(path)] if has_sidecar else [path]:
            check_not_an_input(target, self.piece._source_files())
        recipe = recipe_text(recipe_for(self.piece, path.resolve().parent, self.paths))
        # The sidecar takes its place last, and only if the main file was written.
        with ExitStack() as files:
            if has_sidecar:
                files.enter_context(replacing(sidecar(path))).write(recipe.encode())
            try:
                with replacing(path) as file:
                    self.write(file, recipe)
                    stop_if_cancelled()
            except KeptAsideError as error:  # the file was finished, but under another name
                if has_sidecar:
                    write_file(sidecar(error.kept), recipe.encode())
                raise

    def write(self, file: BinaryIO, recipe: str) -> None:
        self.format.write(self, file, recipe)


def _write_still(saving: Saving, file: BinaryIO, recipe: str) -> None:
    dpi = saving.output.dpi
    options = {"dpi": (dpi, dpi)} if dpi else {}
    pixels = saving.piece.render(saving.pixels, saving.time)
    STILL_WRITERS[saving.suffix](file, pixels, recipe, **options)


def _write_film(saving: Saving, file: BinaryIO, recipe: str) -> None:
    timeline = saving.piece.timeline()
    times = timeline.times(saving.seconds, saving.fps)
    is_one_loop = saving.seconds is None and timeline.loop_start is not None
    piece = saving.piece.for_film(timeline.seconds if is_one_loop else len(times) / saving.fps)
    start = 0 if saving.time is None else saving.time - times[0]

    def frame(number: int) -> Raster:
        return piece.render(saving.pixels, start + times[number])

    FILM_WRITERS[saving.suffix](file, Footage(frame, len(times), saving.fps, saving.pixels), recipe)


def _write_svg(saving: Saving, file: BinaryIO, recipe: str) -> None:
    from ..write.svg import paste_up_svg, pens_svg

    if not saving.plotter:
        file.write(paste_up_svg(*saving.paper_parts(), recipe))
        return
    from ..write.plotter import plotted

    plotter = Plotter() if saving.plotter is True else saving.plotter
    piece = saving.piece.for_pen()
    width, height = np.subtract(plotter.page, 2 * plotter.margin).tolist()
    aspect = width / height if piece.framing == "any shape" else piece.aspect
    drawing = as_drawing(piece, aspect, saving.time, for_pen=True)
    pens = plotted(drawing, plotter, piece.page())
    file.write(pens_svg(pens, plotter, recipe))


def write_pasted_pdf(saving: Saving, file: BinaryIO, recipe: str) -> None:
    from ..write.pdf import write_pdf

    write_pdf(file, *saving.paper_parts(), saving.piece.page(), recipe)


def _write_mesh(saving: Saving, file: BinaryIO, recipe: str) -> None:
    from ..write.meshes import mesh_file, solid_file

    piece = saving.piece
    time = piece._time_or_moment(saving.time)
    is_solid = saving.suffix in (".stl", ".3mf")
    mesh = piece.solid_mesh(time) if is_solid else piece.mesh(time)
    if not np.size(mesh.faces):
        raise ValueError("time: nothing has grown by then, so there is no mesh to save")
    longest = SOLID_SIZE if is_solid else None
    if saving.size is not None:
        if mesh.true_to_size and "height" in dict(piece):
            raise ValueError("size: this model is worked out for its own size; change its height")
        longest = max(saving.output.millimeters)
    elif mesh.true_to_size:
        longest = np.ptp(mesh.triangles, axis=(0, 1)).max()
    file.write((solid_file if is_solid else mesh_file)(mesh, saving.suffix, longest, recipe))


def _write_web_page(saving: Saving, file: BinaryIO, recipe: str) -> None:
    from ..write.player.pages import Picture, figure_html, page_html

    piece = saving.piece
    width, height = saving.pixels
    packer = Packer()
    show = Show([piece], saving.pixels, saving.controls)
    title = str(dict(piece).get("title") or piece.label)
    still = show.pieces[0].stand_in(resolve_size(FALLBACK_SIZE, width / height))
    picture = Picture(still, width / height, title)
    figure = figure_html(packer, *show.packed(packer), [picture], saving.time or 0, playing=True)
    file.write(page_html(figure, title, recipe).encode(errors="replace"))


class Format(NamedTuple):
    write: Callable[[Saving, BinaryIO, str], object]
    usual_size: int | str = 2048
    """The size that is saved, unless a size is asked for, or the piece has a page."""
    is_possible: Callable[["Piece"], bool] = lambda _: True


STILL = Format(_write_still)
FILM = Format(_write_film, 720)
SVG = Format(_write_svg, "160mm")
PDF = Format(lambda saving, *rest: saving.piece._write_pdf(saving, *rest), "160mm")
MESH = Format(_write_mesh, is_possible=lambda piece: piece.has_form("mesh"))
WEB_PAGE = Format(_write_web_page, 1200, lambda piece: piece._plays())
RECIPE = Format(lambda _, file, recipe: file.write(recipe.encode()))
FORMATS = {
    **dict.fromkeys(STILL_WRITERS, STILL),
    **dict.fromkeys([".mp4", ".gif"], FILM),
    ".svg": SVG,
    ".pdf": PDF,
    **dict.fromkeys([".glb", ".obj", ".stl", ".3mf"], MESH),
    ".html": WEB_PAGE,
    ".json": RECIPE,
}
"""Each format, by suffix. A WebP is a film instead, if a length is asked for or the piece always
moves."""


def suffixes(piece: "Piece") -> list[str]:
    return [suffix for suffix, format in FORMATS.items() if format.is_possible(piece)]


def recipe_for(piece: "Piece", folder: Path, paths: bool) -> Recipe:
    """What a file in `folder` carries."""
    recipe = piece.recipe(folder)
    warn_of_omissions(recipe)
    return recipe if paths else without_folders(recipe, folder)


STAGE_RECIPE_KEYS = {"png": RECIPE_KEY, "pdf": "Subject", "svg": "Description"}
"""The formats that a stage can be saved in, and where each keeps the recipe."""


def stage_figure(piece: "Piece", stage: str, size: int | str) -> Any:
    """A square matplotlib figure, whose `size` is in pixels or is a length such as "85mm"."""
    from ..plotting import offscreen_figure

    pixels, millimeters, dpi = output_size(size, 1, None, None)
    figure = offscreen_figure(pixels)
    if dpi:
        figure.set(size_inches=np.divide(millimeters, INCH), dpi=dpi)
    piece.plot(stage, figure.add_subplot())
    return figure


def save_stage(
    piece: "Piece",
    stage: str,
    path: Path,
    size: int | str = 900,
    paths: bool = False,
    **options: Any,
) -> None:
    """Write one stage as a figure of this `size`. The `options` are matplotlib's."""
    format = path.suffix.lower().lstrip(".")
    check_choice("format", format, STAGE_RECIPE_KEYS)
    recipe = recipe_text(recipe_for(piece, path.resolve().parent, paths))
    figure = stage_figure(piece, stage, size)
    with replacing(path) as file:
        options.setdefault("dpi", "figure")
        figure.savefig(file, format=format, metadata={STAGE_RECIPE_KEYS[format]: recipe}, **options)
        stop_if_cancelled()
