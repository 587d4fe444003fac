"""The land that a seed makes: low hills around some water, rising to distant ridges."""

from typing import Literal, NamedTuple

import numpy as np

from ..engine.arrays import Floats
from ..engine.geometry.functions import smoothstep
from ..engine.geometry.noise import perlin
from ..engine.seeds import Stream
from ..engine.workers import in_strips

SIDE = 640
SPACING = 16.0
SNOW_LINE = 500.0

Landform = Literal["lake", "downs", "mountains", "coast"]


class Relief(NamedTuple):
    """What sets one landform apart from the others."""

    weight: int
    """How likely a seed is to choose it, relative to the others."""
    downs: float
    """The height of the near hills, relative to those of the "lake" landform."""
    ridges: float
    """The height of the far ridges, relative to those of the "lake" landform."""
    flooded: tuple[float, float]
    """The least and the greatest share of the middle that is under water."""


LANDFORMS: dict[Landform, Relief] = {
    "lake": Relief(3, 1.0, 1.0, (0.14, 0.26)),
    "downs": Relief(2, 1.25, 0.35, (0.005, 0.015)),
    "mountains": Relief(3, 0.8, 1.85, (0.15, 0.3)),
    "coast": Relief(2, 1.3, 0.8, (0.45, 0.55)),
}


def hills(landform: Landform, stream: Stream) -> tuple[Floats, float]:
    """The heights, and the water's level."""
    shape = LANDFORMS[landform]
    along = (np.arange(SIDE) - SIDE / 2) * SPACING
    x, y = np.meshgrid(along, along, indexing="ij", copy=False)
    # Every strip starts the stream afresh, so that all of them get the same noise.
    heights = in_strips(lambda x: _heights(landform, x[:, :1], along, stream.numpy()), x)
    random = stream.numpy()
    _heights(landform, along[:0], along[:0], random)  # to skip the numbers that the strips used
    middle = heights[x * x + y * y < 900**2]
    return heights, float(np.quantile(middle, random.uniform(*shape.flooded)))


def _heights(landform: Landform, x: Floats, y: Floats, random: np.random.RandomState) -> Floats:
    """The heights on a grid, whose `x` is a column and whose `y` is a row."""
    shape = LANDFORMS[landform]

    def noise(size: float) -> Floats:
        """Noise with features `size` metres wide, shifted and turned at random."""
        shift = random.uniform(0, 999, 2)
        cos = random.uniform(0.2, 0.9)
        sin = np.sqrt(1 - cos * cos)
        across = (shift[0] + cos * x / size) + sin * y / size
        up = (shift[1] - sin * x / size) + cos * y / size
        return perlin(across, up)

    def crests(*sizes: float) -> Floats:
        return np.asarray(sum(size * (0.3 - np.sqrt(noise(size) ** 2 + 0.05**2)) for size in sizes))

    radius = np.sqrt(x * x + y * y)
    downs = shape.downs * (105 * noise(900) + 62 * noise(410) + 21 * noise(190))
    ridges = crests(2400, 1050, 470) + 250
    if landform == "mountains":
        ridges = 0.7 * ridges + 0.8 * crests(1500, 700, 230, 100) + 200
    far = 0.022 * radius + 0.3 * shape.ridges * smoothstep(1200, 4400, radius) * ridges
    if landform == "coast":  # a bay between headlands, where the land tilts into the sea
        seaward = x + 1500 * noise(1900) - 0.55 * abs(y)
        far = far * smoothstep(300, -1200, seaward) - 0.1 * seaward.clip(-900)
    return downs + far
