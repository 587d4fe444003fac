"""A skeleton as a figure."""

from matplotlib import rcParams
from matplotlib.axes import Axes

from ..core.arrays import Floats
from ..export.figures import plot_drawing
from ..forms.camera import Camera
from ..forms.drawing import Drawing, Strokes, bounds_around
from .skeleton import Skeleton


def from_the_side(points: Floats, orbit: float) -> Floats:
    return points if points.shape[1] == 2 else points @ Camera(orbit).axes[:2].T


def plot_skeleton(skeleton: Skeleton, ax: Axes, orbit: float = 0.0) -> None:
    """In its own coordinates, so that more can be drawn over it."""
    points, widths = from_the_side(skeleton.positions, orbit), 2 * skeleton.radii
    strokes = Strokes(points[skeleton.edges], rcParams["text.color"], widths[skeleton.edges[:, 1]])
    plot_drawing(Drawing([strokes], "none", bounds_around(points)), ax)
