"""Which of a piece's forms goes into a file of each kind."""

from collections.abc import Iterable
from pathlib import Path

from ..core.fields import suggest
from ..core.numbers import finite_number
from ..core.size import Size, resolve_size
from ..export.files import replacing
from ..export.films import FILM_WRITERS
from ..export.recipes import recipe_text
from ..export.saving import save_film, save_still
from ..export.stills import RECIPE_KEY, STILL_WRITERS
from .base import Piece

STILL_SIZE, FILM_SIZE, PAGE_SIZE = 2048, 720, 1200
FALLBACK_SIZE = 800


def suffixes(piece: Piece) -> list[str]:
    return [
        *STILL_WRITERS | FILM_WRITERS,
        *[".pdf"] * bool(piece.page()),
        *[".html"] * piece.has_form("scene"),
        ".json",
    ]


def save(
    piece: Piece,
    path: Path,
    size: int | Size | None,
    time: float | None,
    seconds: float | None,
    fps: float,
    controls: Iterable[str] | None,
) -> None:
    suffix, page = path.suffix.lower(), piece.page()
    if suffix not in suffixes(piece):
        raise ValueError(
            f"{path}: {type(piece).__name__} cannot write {suffix or 'without a suffix'}; "
            f"use {', '.join(suffixes(piece))}"
        )
    moving = seconds is not None or piece.always_moves  # which decides what a WebP is
    film = suffix in FILM_WRITERS and (moving or suffix not in STILL_WRITERS)
    if seconds is not None and not film:
        raise ValueError(f"seconds: {path.suffix} cannot hold a film; use .mp4, .webp or .gif")
    if controls and suffix != ".html":
        raise ValueError(f"controls: {path.suffix} cannot hold them; use .html")
    usual = (
        FILM_SIZE
        if film
        else PAGE_SIZE
        if suffix == ".html"
        else page.pixels
        if page
        else STILL_SIZE
    )
    size = resolve_size(usual if size is None else size, piece.aspect)
    start = 0 if time is None else finite_number("time", time)
    recipe = recipe_text(piece.recipe(path.parent))
    if film:
        times = piece.film_times(seconds, fps)
        filmed = piece.for_film(len(times) / fps)
        save_film(
            path,
            lambda size, n: filmed.render(size, start + times[n]),
            size,
            len(times),
            fps,
            recipe,
        )
    elif suffix == ".html":
        _save_page(
            piece,
            path,
            size,
            start,
            [controls] if isinstance(controls, str) else controls or [],
            recipe,
        )
    else:
        save_still(path, lambda size: piece.render(size, time), size, recipe, page)


def _save_page(
    piece: Piece, path: Path, size: Size, time: float, controls: Iterable[str], recipe: str
) -> None:
    from ..export.player.pack import Packer
    from ..export.player.page import write_page
    from .live import packed_with_controls

    show = packed_with_controls(piece, size, controls, packer := Packer()) | {"time": time}
    still = piece.stand_in(resolve_size(FALLBACK_SIZE, size[0] / size[1]))
    name = f"{piece.kind.replace('-', ' ').capitalize()} {getattr(piece, 'seed', '')}".strip()
    with replacing(path) as file:
        write_page(file, packer, show, still, str(getattr(piece, "title", "") or name), recipe)


def save_stages(piece: Piece, folder: Path, format: str) -> list[Path]:
    from ..export.figures import offscreen_figure

    recipe_keys = {"png": RECIPE_KEY, "pdf": "Subject", "svg": "Description"}
    if format not in recipe_keys:
        raise ValueError(f"format: cannot write {format!r}; {suggest(format, recipe_keys)}")
    metadata = {recipe_keys[format]: recipe_text(piece.recipe(folder))}
    paths = []
    for number, stage in enumerate(piece.stages, 1):
        figure = offscreen_figure()
        piece.plot(stage, figure.add_subplot())
        paths.append(folder / f"{number:02}_{stage}.{format}")
        with replacing(paths[-1]) as file:
            figure.savefig(file, format=format, dpi=300, metadata=metadata, bbox_inches="tight")
    return paths
