"""The colours of the sky, and the tree as discs."""

import numpy as np

from ..color.palette import Palette
from ..color.spaces import from_oklab, rgb, to_linear, to_oklab
from ..core.arrays import Floats
from ..forms.camera import Camera
from ..plants.dressing.dress import Dressed

LIGHTNESS = 0.2, 0.31, 0.48, 0.7, 0.9
"""Of night, the zenith, the middle sky, the low sky and the horizon, whatever the palette."""
EVENING, SUNSET = np.array([-0.008, -0.045]), np.array([0.035, 0.085])
"""In Oklab: the blue that night adds, and the gold that the horizon tends to."""
MOST_LEAVES = 9000


def sky_hues(colors: Palette) -> Floats:
    """Five linear colours, from night to the horizon."""
    stops = to_oklab(colors(np.array([0, 0, 0.25, 0.5, 0.75])))
    if colors.name == "custom" or stops[0, 0] > stops[-1, 0]:
        stops = to_oklab([rgb(stop) for stop in colors.stops])
        stops, along = (
            stops[stops[:, 0].argsort()],
            np.array([0, 0, 0.3, 0.75, 1]) * (len(stops) - 1),
        )
        stops = np.transpose([np.interp(along, range(len(stops)), part) for part in stops.T])
    stops[:, 0] = LIGHTNESS
    stops[:, 1:] *= np.array([[0.4], [0.65], [0.95], [0.85], [0.8]])
    stops[:, 1:] += np.array([[0.5], [0.7], [0.4], [0], [0]]) * EVENING
    stops[3:, 1:] += np.array([[0.25], [0.65]]) * (SUNSET - stops[3:, 1:])
    return to_linear(from_oklab(stops))


def discs(plant: Dressed, orbit: float, texel: float, hues: Floats) -> dict[str, Floats]:
    """In a square from −1 to 1 whose foot is the ground, farthest first."""
    wood, camera = plant.wood, Camera(orbit).axes
    points = np.vstack([wood.positions, plant.blades.middles])
    scale = 0.96 / max(np.hypot(*points[:, :2].T).max(), points[:, 2].max() / 2, 1e-9)
    bases, nodes = wood.edges.T
    spacing = np.maximum(0.3 * wood.radii[nodes], 0.7 * texel / scale)
    counts = np.ceil(wood.lengths[nodes] / spacing).astype(int)
    edge = np.repeat(np.arange(len(nodes)), counts)
    t = ((np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]) / counts[edge])[:, None]
    ends = np.column_stack([wood.positions, wood.radii])
    starts = np.minimum(ends[bases], np.c_[np.full((len(nodes), 3), np.inf), 1.2 * ends[nodes, 3]])
    limbs = (1 - t) * starts[edge] + t * ends[nodes][edge]

    some = slice(None, None, 1 + len(plant.blades.nodes) // MOST_LEAVES)
    leaves = np.column_stack([plant.blades.middles, np.sqrt(plant.blades.areas / 10)])[some]
    lit = (0.5 + 11 * plant.hues[some, None]) ** 4  # a few catch the last of the sun
    twigs = np.exp(-limbs[:, 3:] / 0.002)
    tints = np.vstack([0.4 * hues[0] + 0.3 * twigs * hues[1], 0.5 * hues[1] + 0.75 * lit * hues[3]])
    everything = np.vstack([limbs, leaves])
    seen = everything[:, :3] @ camera.T * scale
    order = seen[:, 2].argsort()
    placed = np.column_stack([seen[:, 0], seen[:, 1] - 0.97, everything[:, 3] * scale])
    return {"disc": placed[order], "tint": tints[order]}
