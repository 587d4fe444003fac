"""Where a picture's copy of itself lies."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator

from ..engine.arrays import Floats, Ints, Raster
from ..engine.checks import Share, finite_array
from ..engine.piece.fields import Box, Point
from ..engine.read.sizes import Size, size_of

Shape = Literal["circle", "rectangle", "alpha"]

MIDDLE = (0.5, 0.5)
MIN_SIDE_SHARE = 0.005
"""The least share of the picture that lies between the centre and a side of the frame."""
MASK_SIDE = 512
HALF_ALPHA = 128
MAX_HOLE_ALPHA = 2
"""The highest alpha, of 255, that counts as a hole."""
LEAST_DEPTH_SHARE = 0.5
"""The picture's middle serves as the centre if it lies this deep in the hole, as a share of the
hole's greatest depth. Nearer the edge, the spiral would be smeared."""


@dataclass(frozen=True)
class Frame:
    """The outer edge of the ring that repeats, in the picture's pixels."""

    shape: Shape
    size: Size
    center: Point
    """The point where the copies converge, from the top left."""
    sides: tuple[float, float, float, float]
    """How far the edge is from the centre: left, up, right and down."""
    core: float = 0.0
    """For an alpha frame, the radius about the centre within which all is transparent."""
    closeups: int = 1
    """With more than one, the picture is a sheet of so many, as in ``closeups.py``."""

    @classmethod
    def around(cls, shape: Shape, size: Size, center: Point, reach: Point) -> "Frame":
        x, y = center
        width, height = size
        shares = np.clip([x, y, 1 - x, 1 - y], MIN_SIDE_SHARE, None) * (*reach, *reach)
        sides = shares * (*size, *size)
        left, up, right, down = (np.full(4, sides.min()) if shape == "circle" else sides).tolist()
        return cls(shape, size, (x * width, y * height), (left, up, right, down))

    @classmethod
    def of_hole(cls, pixels: Raster, center: Point) -> "Frame":
        center, core = _find_hole(pixels[..., 3], center)
        return replace(cls.around("alpha", size_of(pixels), center, (1, 1)), core=core)

    @property
    def farthest(self) -> float:
        left, up, right, down = self.sides
        corner = float(np.hypot(max(left, right), max(up, down)))
        return left if self.shape == "circle" else corner

    @property
    def columns(self) -> int:
        return sheet_columns(self.closeups)

    def radius(self, angles: Floats) -> Floats:
        """How far the edge is in each direction, anticlockwise from the right."""
        if self.shape != "rectangle":
            return np.full(np.shape(angles), min(self.sides))
        left, up, right, down = self.sides
        x = np.cos(angles)
        y = np.sin(angles)
        return 1 / np.max([-x / left, y / up, x / right, -y / down], axis=0)

    def box(self, shrink: float = 1.0) -> Box:
        offsets = np.multiply(self.sides, (-1, -1, 1, 1)) / shrink
        edges = np.add(offsets, (*self.center, *self.center)) / (*self.size, *self.size)
        left, top, right, bottom = edges.tolist()
        return left, top, right, bottom


def sheet_columns(closeups: int) -> int:
    """A sheet of so many close-ups has this many columns, and as many rows."""
    return math.ceil(math.sqrt(closeups))


def _find_hole(alpha: Raster, center: Point) -> tuple[Point, float]:
    """A point in the hole, and its depth: its distance from the hole's edge.

    The point is `center`. But the default gives way to the deepest point, if it is too shallow.
    """
    from scipy.ndimage import distance_transform_edt, label

    height, width = alpha.shape
    cell = math.ceil(max(width, height) / MASK_SIDE)
    for axis, length in enumerate((height, width)):
        alpha = np.maximum.reduceat(alpha, range(0, length, cell), axis)
    depth = distance_transform_edt(np.pad(alpha <= MAX_HOLE_ALPHA, 1))[1:-1, 1:-1]
    if not depth.any():
        raise ValueError(
            "frame: 'alpha' needs a picture with a fully transparent hole, and this has none; "
            "use 'circle' or 'rectangle'"
        )
    row = min(int(center[1] * height), height - 1) // cell
    column = min(int(center[0] * width), width - 1) // cell
    if center == MIDDLE:
        regions, _ = label(depth)
        border = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
        in_hole = (
            regions == regions[row, column] if depth[row, column] else ~np.isin(regions, border)
        )
        room = depth * in_hole if in_hole.any() else depth
        if depth[row, column] < LEAST_DEPTH_SHARE * room.max():
            row, column = divmod(int(room.argmax()), depth.shape[1])
            center = min(1, (column + 0.5) * cell / width), min(1, (row + 0.5) * cell / height)
    elif not depth[row, column]:
        raise ValueError(f"center: {center} is not in the picture's transparent hole")
    return center, max(0.25, depth[row, column] - 1.5) * cell


def _hole_pixels(pixels: Raster, frame: Frame) -> tuple[Ints, ...]:
    """The rows and the columns of the hole round the frame's centre, with a rim of one pixel."""
    from scipy.ndimage import binary_dilation, label

    x, y = frame.center
    regions, _ = label(pixels[..., 3] < HALF_ALPHA)
    hole = regions == regions[min(int(y), len(regions) - 1), min(int(x), regions.shape[1] - 1)]
    return np.nonzero(binary_dilation(hole, np.ones((3, 3), bool)))


def center_that_fits_hole(pixels: Raster, enough_scale: float) -> Point:
    """The centre from which the hole's outline looks most like the picture's.

    Then much of the picture shows in the hole, and no part is greatly magnified. It is the default
    centre, if that gives `enough_scale` already.
    """
    least, most = _shares_of_hole(pixels, MIDDLE, 0)
    if most <= 1 / enough_scale:
        return MIDDLE
    likeness = {MIDDLE: least / most}
    frame = Frame.of_hole(pixels, MIDDLE)
    rows, columns = _hole_pixels(pixels, frame)
    before = np.array([columns.min(), rows.min()])
    after = np.subtract(frame.size, (columns.max() + 1, rows.max() + 1))
    # About this point, the whole picture shrinks onto the box round the hole. It may lie outside
    # a round hole, so points farther in are tried too.
    ideal = before / (before + after).clip(1)
    for x, y in np.linspace(ideal, np.divide(frame.center, frame.size), 6)[:-1].round(3).tolist():
        with suppress(ValueError):
            least, most = _shares_of_hole(pixels, (x, y), 0)
            likeness[x, y] = least / most
    return max(likeness, key=likeness.__getitem__)


def scale_that_fills_hole(pixels: Raster, center: Point, turn: float) -> float:
    """The largest scale at which a copy, turned by so many degrees, fills the picture's hole."""
    _, most = _shares_of_hole(pixels, center, turn)
    return math.floor(100 / most) / 100


def _shares_of_hole(pixels: Raster, center: Point, turn: float) -> tuple[float, float]:
    """The least and the most that the hole reaches, as shares of the way to the picture's edge.

    That edge is turned by so many degrees about the `center`.
    """
    frame = Frame.of_hole(pixels, center)
    x, y = frame.center
    rows, columns = _hole_pixels(pixels, frame)
    points = (columns + 0.5 - x) + 1j * (y - rows - 0.5)
    to_edge = replace(frame, shape="rectangle").radius(np.angle(points) - math.radians(turn))
    shares = abs(points) / to_edge
    on_rim = pixels[rows, columns, 3] >= HALF_ALPHA
    return float(shares[on_rim].min(initial=1)), float(shares.max())


def inner_rectangle(box: Box) -> dict[str, object]:
    """The fields that put the inner copy in `box`. If its proportions differ from the picture's,
    the copy is of as much as fits."""
    edges = finite_array("inner", box)
    left, top, right, bottom = edges.tolist() if edges.shape == (4,) else (0, 0, 0, 0)
    width = right - left
    height = bottom - top
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1 and max(width, height) < 0.99):
        raise ValueError(
            "inner: give (left, top, right, bottom) as fractions from 0 to 1, of a rectangle "
            f"smaller than the picture, not {box}"
        )
    longer = max(width, height)
    return {
        "frame": "rectangle",
        "center": (round(left / (1 - width), 6), round(top / (1 - height), 6)),
        "scale": round(1 / longer, 6),
        "reach": (round(width / longer, 6), round(height / longer, 6)),
    }


def inner_circle(size: Size, reach: Point, box: Box) -> dict[str, object]:
    """The fields that put a round copy in `box`."""
    left, top, right, bottom = box
    center = round((left + right) / 2, 3), round((top + bottom) / 2, 3)
    radius = Frame.around("circle", size, center, reach).farthest
    return {"center": center, "scale": round(max(1.1, 2 * radius / size[0] / (right - left)), 3)}


# A copy that lies in any convex quadrilateral, as a picture frame does when seen at an angle.
#
# A homography H takes the picture to its copy. It has one fixed point inside, and one fixed line
# outside, the horizon. With that point at 0 and that line sent to infinity by x / (1 + horizon ·
# x), H is a linear map. Its inverse is scale · exp(distortion) · a turn by the spin, and so it has
# fractional powers, which is all that a spiral needs.

SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
DEFAULT_CORNERS = (0.3, 0.26), (0.68, 0.34), (0.66, 0.64), (0.32, 0.72)
LEAST_SHRINK = 1.05
MOST_SHRINK = 1000


class Nesting(NamedTuple):
    """How a picture holds its copy.

    Lengths are the picture's pixels from the fixed point, with y up.
    """

    scale: float
    spin: float = 0.0
    distortion: Floats = np.zeros((2, 2))
    horizon: Floats = np.zeros(2)


def homography(corners: Floats) -> Floats:
    """The 3 × 3 matrix that takes the unit square's corners to these."""
    rows = [
        row
        for (x, y), (u, v) in zip(SQUARE, corners, strict=True)
        for row in ([x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y])
    ]
    return np.append(np.linalg.solve(rows, corners.ravel()), 1).reshape(3, 3)


def fixed_point(corners: Floats) -> Point:
    """The point that the copies shrink toward, if the first copy has these `corners`."""
    values, vectors = np.linalg.eig(homography(corners))
    x, y, weight = vectors[:, abs(values).argmax()].real
    return float(np.clip(x / weight, 0, 1)), float(np.clip(y / weight, 0, 1))


def nesting(corners: Floats, size: tuple[float, float]) -> Nesting:
    x, y = fixed_point(corners)
    width, height = size
    to_pixels = np.array([[width, 0, -x * width], [0, -height, y * height], [0, 0, 1]])
    inward = to_pixels @ homography(corners) @ np.linalg.inv(to_pixels)
    linear = inward[:2, :2] / inward[2, 2]
    row = inward[2, :2] / inward[2, 2]
    scale = float(np.linalg.det(linear) ** -0.5)
    outward = np.linalg.inv(linear) / scale
    is_inverted = np.trace(outward) < 0
    outward, cosine = -outward if is_inverted else outward, abs(np.trace(outward)) / 2
    angle = np.arccos(cosine + 0j)
    distortion = (outward - cosine * np.eye(2)) / np.sinc(angle / np.pi).real
    return Nesting(
        scale, math.pi * is_inverted, distortion, row @ np.linalg.inv(np.eye(2) - linear)
    )


def _convex(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    if len(corners) != 4:
        raise ValueError(
            f"give four (x, y) corners, clockwise from the top left, not {len(corners)}"
        )
    sides = np.diff(np.array([*corners, *corners[:2]]) @ (1, 1j))
    turns = (sides[1:] * sides[:-1].conj()).imag
    if (turns < 0).all():
        raise ValueError("these run anticlockwise; give them clockwise from the top left")
    if (turns < 1e-7).any():
        number = (int(turns.argmin()) + 1) % 4 + 1
        raise ValueError(
            f"these are not convex: the outline is straight or bends inward at corner {number}"
        )
    matrix = homography(np.array(corners))
    _, second, third = np.sort(abs(np.linalg.eigvals(matrix)))
    if third < LEAST_SHRINK * second:
        raise ValueError("the copy would be hardly smaller than the picture; move them closer")
    if third**3 > MOST_SHRINK**2 * abs(np.linalg.det(matrix)):
        raise ValueError("the copy would be too small to see; move them apart")
    return corners


def in_clockwise_order(places: Any) -> list[list[float]]:
    """Four corners that were dragged in any order. If need be, the top left one comes first."""
    corners = np.reshape(places, (4, 2))
    spokes = (corners - corners.mean(axis=0)) @ (1, 1j)
    order = np.angle(spokes).argsort()
    is_in_order = (np.diff(order) % 4 == 1).all()
    return (corners if is_in_order else corners[order]).tolist()


Corners = Annotated[tuple[tuple[Share, Share], ...], AfterValidator(_convex)]
