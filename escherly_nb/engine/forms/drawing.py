"""The drawing form: polygons and strokes in painting order, with y up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Points
from ..checks import brief, finite_array, finite_number, real_array
from ..color.spaces import for_matplotlib
from ..geometry.outlines import (
    MARGIN,
    Bounds,
    bent,
    bounds_around,
    corners_of,
    laid_end_to_end,
    local_scale,
    pieces_of,
)

SEAL = 0.001
"""The width of the outline that keeps cracks from showing round a polygon, as a share of the
picture."""


class ComplexMap(ABC):
    """A map that takes points as complex numbers, as those in `es.droste` do."""

    @abstractmethod
    def __call__(self, z: ArrayLike) -> Points: ...


def _check_shapes(shapes: Any) -> None:
    """Only the first is looked at, which keeps a large drawing quick."""
    first = next(iter(shapes), ())
    if np.size(first) and np.shape(first)[1:] != (2,):
        raise ValueError(
            "points: give a list of shapes, each a list of (x, y) pairs. One line is "
            f"[[(0, 0), (1, 1)]], but the first shape here is {brief(first)}"
        )


@dataclass(frozen=True, eq=False)
class Polygons:
    """Filled shapes, for a `Drawing`.

    points: one (corners, 2) array for each polygon. A row of NaN begins a hole, whose corners go
        round the other way.
    color: one matplotlib colour, or one for each polygon.
    seal: a factor on the width of the outline that keeps cracks from showing in SVG and PDF.
    """

    points: Sequence[ArrayLike] | Floats
    color: Any = "black"
    seal: float = 1.0

    def __post_init__(self) -> None:
        _check_shapes(self.points)
        finite_number("seal", self.seal, at_least=0)


class Limbs(Polygons):
    """Shapes that a plotter merges with broad strokes, drawing no outline between them."""


class Filled(Polygons):
    """Shapes that a plotter inks in completely, however pale their colour."""


class ScoredAreas(Filled):
    """Filled shapes that get the same pen as `Scores`."""


class Blank(Polygons):
    """White paper. On a plot it hides what is under it, but has no outline."""


class Wash(Polygons):
    """Shading that shows on a screen and in print, and that a plotter leaves out."""


class EngravedLines(Polygons):
    """Lines whose width varies, as an engraver cuts them. A pen follows them, and does not hatch.

    Each outline runs up one side of its line and back down the other, by as many points.
    """

    def for_pen(self, pen: float) -> "Strokes":
        """Each line as strokes side by side: as many as a `pen` this wide needs to fill it."""
        lines = []
        for outline in map(np.asarray, self.points):
            one = outline[: len(outline) // 2]
            other = outline[len(outline) // 2 :][::-1]
            widths = np.linalg.norm(one - other, axis=1, keepdims=True).clip(1e-12)
            reach = (one - other) / 2 * (1 - pen / widths).clip(0)
            passes = round(widths.max() / pen)
            shares = np.linspace(-1, 1, passes) if passes > 1 else [0]
            lines += [(one + other) / 2 + share * reach for share in shares]
        return Strokes(lines, each_color(self.color, 1), pen)


@dataclass(frozen=True, eq=False)
class Strokes:
    """Lines, for a `Drawing`.

    If a drawing's strokes all have one width, a plotter draws each as one line. Otherwise it
    outlines and hatches those that are wider than two pens.

    points: one (points, 2) array for each stroke.
    color: one matplotlib colour, or one for each stroke.
    width: one for all or one for each, in the drawing's own units, so that it scales with them.
    """

    points: Sequence[ArrayLike] | Floats
    color: Any = "black"
    width: ArrayLike = 0.01

    def __post_init__(self) -> None:
        _check_shapes(self.points)
        widths = real_array("width", self.width)
        if widths.size not in (1, len(self.points)) or (widths < 0).any():
            raise ValueError(
                f"width: give one number from 0 up, or one for each of the {len(self.points):,} "
                f"strokes, not {brief(self.width)}"
            )


class Cuts(Strokes):
    """Strokes that a pen or a laser follows once, however wide they are drawn.

    Of a list of pens they get the first, whatever their colour.
    """


class Scores(Cuts):
    """Lines that a laser only marks, and must not cut through. They get a list's second pen."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """Polygons and strokes. Each operation gives a new drawing, and ``a + b`` paints b over a."""

    layers: Sequence[Polygons | Strokes]
    background: Any = "white"
    """A matplotlib colour, or ``"transparent"``."""
    bounds: Bounds | None = None
    """What the frame must show. By default, everything with a margin."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "background", for_matplotlib(self.background))

    def frame(self, margin: float = MARGIN) -> Bounds:
        """Its bounds; or the box around it, widened by `margin` times its longer side."""
        if self.bounds is not None:
            return self.bounds
        shapes = [laid_end_to_end(layer.points)[0] for layer in self.layers if len(layer.points)]
        return bounds_around(np.concatenate(shapes or [np.zeros((1, 2))]), margin)

    def placed(self, size: tuple[float, float], margin: float = 0.0) -> "Drawing":
        """Its frame centred on a page of `size`, inside a `margin`, with y down from the top."""
        fitted = self.fitted((margin, margin, size[0] - margin, size[1] - margin), flipped=True)
        return replace(fitted, bounds=(0, 0, *size))

    def fitted(self, box: Bounds, flipped: bool = False) -> "Drawing":
        """A copy with its frame centred in `box` and as large as fits; upside down if `flipped`."""
        (low, high), (start, end) = np.reshape([self.frame(), box], (2, 2, 2)).astype(float)
        scale = ((end - start) / (high - low)).min() * np.array([1, -1 if flipped else 1])
        return self.transformed(np.diag(scale), (start + end) / 2 - (low + high) / 2 * scale)

    def moved(self, x: float, y: float) -> "Drawing":
        """Shifted right by `x` and up by `y`, in its own units."""
        return self.transformed(np.eye(2), finite_array("x and y", (x, y)))

    def scaled(self, factor: ArrayLike) -> "Drawing":
        """A copy that is scaled about the origin, by one `factor` or one for each axis.

        Strokes widen to match.
        """
        return self.transformed(np.eye(2) * finite_array("factor", factor))

    def rotated(self, degrees: float) -> "Drawing":
        """Anticlockwise about the origin, by `degrees`."""
        turn = np.radians(finite_number("degrees", degrees))
        return self.transformed(
            np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        )

    def transformed(self, matrix: Floats, shift: Floats | float = 0) -> "Drawing":
        """A copy with each point p at ``p @ matrix + shift``, for a (2, 2) `matrix` and a (2,)
        `shift`."""

        def changed(layer: Polygons | Strokes) -> Polygons | Strokes:
            if isinstance(layer.points, np.ndarray):
                layer = replace(layer, points=layer.points @ matrix + shift)
            else:
                points, starts = laid_end_to_end(layer.points)
                layer = replace(layer, points=pieces_of(points @ matrix + shift, starts))
            if isinstance(layer, Polygons):
                return layer
            return replace(
                layer, width=np.multiply(layer.width, np.sqrt(abs(np.linalg.det(matrix))))
            )

        bounds = self.bounds and bounds_around(corners_of(self.bounds) @ matrix + shift, 0)
        return Drawing([changed(layer) for layer in self.layers], self.background, bounds)

    def mapped(self, function: Callable[[Floats], ArrayLike] | ComplexMap) -> "Drawing":
        """A copy that is sent through a `function` from (N, 2) points to as many, or a map from
        `es.droste`.

        Edges bend with it, and each stroke widens as much as the map magnifies there. The frame
        is found afresh.
        """

        def through(points: Floats) -> Floats:
            if isinstance(function, ComplexMap):
                return function(points @ (1, 1j))[:, None].view(float)
            moved = real_array("function", function(points.copy()))
            if moved.shape != points.shape:
                raise ValueError(f"function: given {points.shape}, it returned {moved.shape}")
            return moved

        def changed(layer: Polygons | Strokes) -> Polygons | Strokes:
            points = bent(layer.points, through, closed=isinstance(layer, Polygons))
            if isinstance(layer, Polygons):
                return _recut(layer, points, layer.color)
            widths = np.multiply(layer.width, local_scale(layer.points, through))
            return replace(layer, points=points, width=widths)

        return Drawing([changed(x) for x in self.layers if len(x.points)], self.background)

    def clipped(self, outline: ArrayLike) -> "Drawing":
        """What lies inside an (N, 2) `outline`. A stroke is cut where its middle line leaves it."""
        from ..geometry.shapes import clipped

        window = real_array("outline", outline)
        if window.shape[1:] != (2,) or len(window) < 3:
            raise ValueError(f"outline: give three or more (x, y) corners, not {window.shape}")

        def cut(layer: Polygons | Strokes) -> Polygons | Strokes:
            points, owners = clipped(layer.points, window, isinstance(layer, Polygons))
            colors = each_color(layer.color, len(layer.points))[owners]
            if isinstance(layer, Polygons):
                return _recut(layer, points, colors)
            widths = np.broadcast_to(layer.width, len(layer.points))[owners]
            return replace(layer, points=points, color=colors, width=widths)

        return replace(self, layers=[cut(layer) for layer in self.layers if len(layer.points)])

    def __add__(self, other: "Drawing") -> "Drawing":
        """Both drawings, on this one's background, unless that is transparent, in a frame that
        holds both."""
        if not isinstance(other, Drawing):
            return NotImplemented
        bounds = None
        if self.bounds or other.bounds:
            frames = [corners_of(d.frame()) for d in (self, other) if d.bounds or d.layers]
            bounds = bounds_around(np.vstack(frames), 0)
        background = self.background if each_color(self.background, 1)[0, 3] else other.background
        return Drawing([*self.layers, *other.layers], background, bounds)

    def __radd__(self, nothing: int) -> "Drawing":
        """Adding a drawing to 0 gives the drawing, so that `sum` works."""
        return self if nothing == 0 else NotImplemented


def each_color(color: Any, count: int | None = None) -> Floats:
    """Rows of sRGB and alpha, from one matplotlib colour or several, repeated to `count` rows."""
    from matplotlib.colors import to_rgba_array

    colors = to_rgba_array([color] if isinstance(color, str) else color)
    return colors if count is None else np.resize(colors, (count, 4))


def _recut(layer: Polygons, outlines: Any, colors: Any) -> Polygons:
    """Engraved lines become plain shapes, as their sides no longer pair up. Other kinds stay."""
    kind = Polygons if isinstance(layer, EngravedLines) else type(layer)
    return kind(outlines, colors, layer.seal)
