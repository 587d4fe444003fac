"""What each format of pixels can hold."""

from ..core.numbers import finite_number
from ..core.size import Size
from .films import GIF_MAX_FPS
from .stills import WEBP_MAX_SIDE

MAX_FPS, MAX_FRAMES = 240, 1_000_000


def frame_count(seconds: float, fps: float) -> int:
    if finite_number("fps", fps, at_least=0.01) > MAX_FPS:
        raise ValueError(f"fps: this must be at most {MAX_FPS}, not {fps:g}")
    count = max(1, round(finite_number("seconds", seconds, above=0) * fps))
    if count > MAX_FRAMES:
        raise ValueError(f"seconds: that makes {count:,} frames, and the limit is {MAX_FRAMES:,}")
    return count


def fitting(suffix: str, size: Size, fps: float) -> Size:
    if suffix == ".gif" and finite_number("fps", fps) > GIF_MAX_FPS:
        raise ValueError(
            f"fps: a GIF plays at most {GIF_MAX_FPS} frames a second; use .mp4 or .webp"
        )
    if suffix == ".webp" and max(size) > WEBP_MAX_SIDE:
        raise ValueError(f"size: WebP holds at most {WEBP_MAX_SIDE:,} px a side; use PNG or TIFF")
    if suffix == ".mp4":
        if max(size) > 8192:
            raise ValueError(f"size: H.264 holds at most 8,192 px a side, not {max(size):,}")
        return size[0] + size[0] % 2, size[1] + size[1] % 2  # it stores colour for pairs of pixels
    return size
