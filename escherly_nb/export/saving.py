"""Picks a writer by suffix, and refuses what it cannot hold before any rendering starts."""

from collections.abc import Callable
from pathlib import Path

from ..core.arrays import Raster
from ..core.numbers import finite_number
from ..core.page import Page
from ..core.size import Size
from .files import replacing
from .films import FILM_WRITERS, GIF_MAX_FPS, Reel
from .stills import STILL_WRITERS, WEBP_MAX_SIDE

MAX_FPS, MAX_FRAMES = 240, 1_000_000


def frame_count(seconds: float, fps: float) -> int:
    if finite_number("fps", fps, at_least=0.01) > MAX_FPS:
        raise ValueError(f"fps: this must be at most {MAX_FPS}, not {fps:g}")
    count = max(1, round(finite_number("seconds", seconds, above=0) * fps))
    if count > MAX_FRAMES:
        raise ValueError(f"seconds: that makes {count:,} frames, and the limit is {MAX_FRAMES:,}")
    return count


def _fitting(path: Path, size: Size) -> Size:
    suffix = path.suffix.lower()
    if suffix == ".webp" and max(size) > WEBP_MAX_SIDE:
        raise ValueError(f"size: WebP holds at most {WEBP_MAX_SIDE:,} px a side; use PNG or TIFF")
    if suffix == ".mp4":
        if max(size) > 8192:
            raise ValueError(f"size: H.264 holds at most 8,192 px a side, not {max(size):,}")
        return size[0] + size[0] % 2, size[1] + size[1] % 2  # it stores colour for pairs of pixels
    return size


def save_still(
    path: Path, render: Callable[[Size], Raster], size: Size, recipe: str, page: Page | None
) -> None:
    size = _fitting(path, size)
    with replacing(path) as file:
        if path.suffix.lower() == ".json":
            file.write(recipe.encode())
        elif page and path.suffix.lower() == ".pdf":
            from .pdf import write_pdf

            write_pdf(file, page, size, recipe)
        else:
            density = {"dpi": (page.density(size),) * 2} if page else {}
            STILL_WRITERS[path.suffix.lower()](file, render(size), recipe, **density)


def save_film(
    path: Path,
    render: Callable[[Size, int], Raster],
    size: Size,
    count: int,
    fps: float,
    recipe: str,
) -> None:
    size, suffix = _fitting(path, size), path.suffix.lower()
    if suffix == ".gif" and fps > GIF_MAX_FPS:
        raise ValueError(
            f"fps: a GIF plays at most {GIF_MAX_FPS} frames a second; use .mp4 or .webp"
        )
    with replacing(path) as file:
        FILM_WRITERS[suffix](
            file, Reel(lambda number: render(size, number), count, fps, size), recipe
        )
