"""A piece's life on paper: its physical size, and type that stays type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..core.arrays import Raster
from ..inputs.lengths import INCH
from ..inputs.size import Size
from .lettering import Line


@dataclass(frozen=True, eq=False)
class Page:
    """In millimetres from the bottom left."""

    size: tuple[float, float]
    """With the bleed."""
    bleed: float
    dpi: float
    artwork: Callable[[Size], Raster]
    """The picture without its type."""
    lines: Sequence[Line] = ()

    @property
    def pixels(self) -> Size:
        width, height = (max(1, round(side / INCH * self.dpi)) for side in self.size)
        return width, height

    def density(self, size: Size) -> float:
        """The dots per inch at which a picture of `size` prints true."""
        fitted = min(pixels / side * INCH for pixels, side in zip(size, self.size, strict=True))
        return self.dpi if size == self.pixels else fitted
