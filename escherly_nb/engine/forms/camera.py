"""The one camera and the one light. z is up, and both are placed by the same two angles."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, read_only
from ..checks import finite_array, finite_number

ISOMETRIC_ELEVATION = math.degrees(math.atan(math.sqrt(0.5)))


@dataclass(frozen=True, eq=False)
class Bearing:
    """A direction from the subject."""

    azimuth: float = 0.0
    """Degrees anticlockwise, seen from above, from the subject's front, which faces −y."""
    elevation: float = 0.0
    """Degrees above the horizon."""

    @cached_property
    def axes(self) -> Floats:
        """Looking back at the subject: the right, up and backward directions, as rows."""
        angles = finite_number("azimuth", self.azimuth), finite_number("elevation", self.elevation)
        cos, level = np.cos(np.radians(angles))
        sin, rise = np.sin(np.radians(angles))
        right = np.array([cos, sin, 0])
        backward = np.array([sin * level, -cos * level, rise])
        return read_only(np.array([right, np.cross(backward, right), backward]))

    @property
    def direction(self) -> Floats:
        """The unit vector from the subject toward it."""
        return self.axes[2]


@dataclass(frozen=True, eq=False)
class Camera(Bearing):
    """A view along an azimuth and an elevation, in degrees. It is fitted to the mesh.

    With a `fov`, its angle of view in degrees, it has perspective, and stands at the (x, y, z)
    point `place`.
    """

    fov: float = 0.0
    """Degrees of view: across a landscape, and across the shorter side of any other picture."""
    place: Floats | None = None
    """The eye's (x, y, z). Only perspective needs it."""

    def __post_init__(self) -> None:
        if not 0 <= finite_number("fov", self.fov) < 180:
            raise ValueError(f"fov: give an angle from 0 to under 180 degrees, not {self.fov:g}")
        if self.place is not None and not self.fov:
            raise ValueError("place: a camera with no fov has no place; give a fov too, such as 40")

    @staticmethod
    def isometric(orbit: float = 0.0) -> "Camera":
        """Looking down (1, 1, 1), or from `orbit` degrees anticlockwise of there."""
        return Camera(135 + float(orbit), ISOMETRIC_ELEVATION)

    @property
    def heading(self) -> float:
        """The compass bearing that it looks along, with north along +y."""
        return -self.azimuth

    @property
    def pitch(self) -> float:
        """Degrees by which it looks up."""
        return -self.elevation

    @property
    def focal_length(self) -> float:
        """The focal length in halves of the picture's side; infinite if it is orthographic."""
        return 1 / math.tan(math.radians(self.fov) / 2) if self.fov else math.inf

    def seen(self, points: ArrayLike) -> Floats:
        """The `points` (…, 3) as right, up and nearness. In perspective the view spans ±1."""
        if not self.fov:
            return finite_array("points", points) @ self.axes.T
        if self.place is None:
            raise ValueError("place: a camera with a fov needs the eye's (x, y, z)")
        right, up, back = np.moveaxis(
            (finite_array("points", points) - self.place) @ self.axes.T, -1, 0
        )
        if (back >= 0).any():
            raise ValueError("place: part of the subject is behind the camera; move it back")
        shrink = self.focal_length / -back[..., None]
        return np.stack([right, up, np.ones_like(back)], axis=-1) * shrink


@dataclass(frozen=True, eq=False)
class Light(Bearing):
    """A sun in that direction, and a sky all round."""

    azimuth: float = -58.0
    elevation: float = 48.0
    sun: tuple[float, float, float] = (0.85, 0.78, 0.62)
    """Its linear red, green and blue on a surface that faces it."""
    sky: tuple[float, float, float] = (0.52, 0.58, 0.68)
    """The linear red, green and blue that come from the whole sky."""

    def mixed(self, sun: ArrayLike, sky: ArrayLike) -> Floats:
        """The linear light (…, 3) from these shares of the `sun` and of the `sky`."""
        return np.multiply.outer(sun, self.sun) + np.multiply.outer(sky, self.sky)


def isometric(orbit: float = 0.0) -> Floats:
    """The axes of `Camera.isometric`, lengthened so that a lattice's step is 1 on the screen.

    They come from whole numbers and not from angles, so that equal places on the screen stay equal.
    """
    cos = np.cos(np.radians(orbit))
    sin = np.sin(np.radians(orbit))
    axes = np.array([[-1, 1, 0], [-1, -1, 2], [1, 1, 1]]) / np.sqrt([[2], [6], [3]])
    return np.sqrt(1.5) * axes @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]
