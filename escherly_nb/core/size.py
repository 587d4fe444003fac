"""Picture sizes."""

from numbers import Integral

from .arrays import Raster

Size = tuple[int, int]
MAX_SIDE = 16_384


def size_of(pixels: Raster) -> Size:
    return pixels.shape[1], pixels.shape[0]


def resolve_size(size: int | Size, aspect: float) -> Size:
    """(width, height) from either that pair, or the longer side and width ÷ height."""
    sides = list(size) if isinstance(size, tuple | list) and len(size) == 2 else [size]
    for side in sides:
        if not isinstance(side, Integral) or isinstance(side, bool):
            raise ValueError(f"size: give whole pixels, as 1024 or (1920, 1080), not {size!r}")
        if not 1 <= int(side) <= MAX_SIDE:
            raise ValueError(f"size: a side must be from 1 to {MAX_SIDE:,} px, not {side}")
    if isinstance(size, tuple | list):
        return int(size[0]), int(size[1])
    shorter = max(1, round(size * min(aspect, 1 / aspect)))
    return (int(size), shorter) if aspect >= 1 else (shorter, int(size))
