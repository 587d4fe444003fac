"""The sculpture, and the page that shows where to put the camera."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, Self, cast

import numpy as np
from manifold3d import Manifold
from pydantic import Field, field_validator, model_validator

from ...engine.arrays import Floats
from ...engine.color.palette import Palette
from ...engine.color.spaces import hex_color, rgb
from ...engine.forms.drawing import Drawing, Polygons, Strokes
from ...engine.forms.mesh import Camera, Light, Mesh, arrays_of
from ...engine.forms.page import Group, Line, Part, Slot, flattened
from ...engine.geometry.outlines import joined_rings
from ...engine.piece import Picture, Piece, StagePlots, Traits, cached_by
from ...engine.piece.fields import BackgroundColor, Control
from ...engine.piece.saving import PRINT_DPI, Saving
from ...engine.read.sizes import INCH, Extent, Length
from ...engine.text import Font, wrapped
from ..building.piece import ImpossibleBuilding
from ..cubes import Orbit
from ..piece import ImpossibleFigure
from .body import Body, perspective_for
from .models import Form, Model, model_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIDE_TURN = -70.0
SIDE_ELEVATION = 14.0
FILL = 0.88
"""The share of the picture that the sculpture spans, when seen from the eye."""
LIGHT = Light(-56, 60, sun=(1.0, 0.95, 0.82), sky=(0.56, 0.58, 0.68))
WHITE_LIGHT = replace(LIGHT, sun=(0.67, 0.67, 0.67), sky=(0.6, 0.6, 0.6))
"""The light for a user's own colours, which it shows as they are on a face that looks up."""


class Sculpture(Piece):
    """A figure or a building for a 3D printer, which looks impossible from one viewpoint.

    Examples
    --------
    >>> es.Sculpture(height="80mm", distance="500mm").eye[0]
    0.0
    """

    kind = "sculpture"
    main_controls = "height", "distance", "form", "show", "orbit"

    piece: Annotated[Picture, Control("Shape")] = Field(
        default_factory=lambda: ImpossibleFigure.preset("penrose")
    )
    """The ImpossibleFigure or ImpossibleBuilding to make."""
    height: Annotated[
        Length, Field(ge=10, le=5000), Control("Shape", (40, 120), 1, unit="mm", varies=False)
    ] = 80.0
    """The model's height, in millimetres."""
    distance: Annotated[
        Length, Field(gt=0, le=1e6), Control("Shape", (300, 2000), 10, unit="mm")
    ] = 500.0
    """The distance from the viewer's eye to the model's middle, in millimetres."""
    form: Annotated[Form | None, Control("Shape")] = None
    """Straight beams with gaps, as is usual for a figure; or curved ones, as for a building."""
    show: Annotated[Literal["eye", "side"], Control("View", role="view", varies=False)] = "eye"
    """Where it is seen from: the "eye" that it is made for, or the "side"."""
    orbit: Orbit = 0.0
    """Degrees to move the camera round from there."""
    background: BackgroundColor = None
    """The background's colour, or "transparent". By default, the palette's sky."""

    @field_validator("piece")
    @classmethod
    def _is_impossible(cls, piece: Any) -> Piece:
        if not isinstance(piece, ImpossibleFigure | ImpossibleBuilding):
            raise ValueError("give an ImpossibleFigure or an ImpossibleBuilding")
        return piece

    @model_validator(mode="after")
    def _can_be_printed(self) -> Self:
        perspective_for(self._model, self.height, self.distance)
        return self

    @property
    def _form(self) -> Form:
        return self.form or ("cut" if isinstance(self.piece, ImpossibleFigure) else "bent")

    @property
    def _model(self) -> Model:
        return model_of(self.piece, self._form)

    @cached_by("structure")
    def _body(self) -> Body:
        return Body.of(self._model, self.height, self.distance)

    @property
    def colors(self) -> Palette:
        return super().colors if self.palette else cast(Piece, self.piece).colors

    @property
    def eye(self) -> tuple[float, float, float]:
        """Where to look from: (x, y, z) in the model's millimetres, with z up from the table."""
        x, y, z = (self._body().eye.round(3) + 0.0).tolist()
        return x, y, z

    @property
    def traits(self) -> Traits:
        solid = self._body().solid
        width, depth, _ = np.ptp(np.reshape(solid.bounding_box(), (2, 3)), axis=0)
        return {
            "form": self._form,
            "width_mm": round(width),
            "depth_mm": round(depth),
            "volume_cm3": round(solid.volume() / 1000, 1),
            "palette": self.colors.name,
        }

    def mesh(self, time: float | None = None) -> Mesh:
        """One closed body in millimetres, lit by its true normals."""
        body = self._body()
        colors = self.colors
        points, faces = arrays_of(body.solid)
        paints = np.array([colors(0.6), colors(0.2, 0.4), rgb(colors.ground)])
        light = LIGHT
        if colors.is_own:
            paints = colors.nearest([0.6, 0.2, 0.2])
            _, contrasting = colors.paper_and_ink(hex_color(paints[0]))
            paints[2] = rgb(contrasting)  # for the plate
            light = WHITE_LIGHT
        background = colors.behind(self.background)
        camera = self._camera(points)
        return Mesh(
            points,
            faces,
            paints[body.roles],
            background,
            camera=camera,
            shading="lit",
            light=light,
            true_to_size=True,
        )

    def _camera(self, points: Any) -> Camera:
        body = self._body()
        from_side = self.show == "side"
        _, ahead, rise = body.eye - body.middle
        elevation = SIDE_ELEVATION if from_side else np.degrees(np.arctan2(rise, -ahead))
        camera = Camera(self.orbit + SIDE_TURN * from_side, elevation)
        if from_side:
            return camera
        away = max(self.distance, 1.05 * ((points - body.middle) @ camera.direction).max())
        camera = replace(camera, fov=90, place=body.middle + away * camera.direction)
        reach = abs(camera.seen(points)[:, :2]).max() / FILL
        return replace(camera, fov=2 * np.degrees(np.arctan(reach)))

    def _guide(self) -> tuple[list[Part], Extent]:
        picture = self.but(show="eye", orbit=0, background=None).vectors()
        color = hex_color(self.colors.nearest(0.5))
        return guide_page(self._body(), replace(picture, bounds=None), color), PAGE

    def _write_pdf(self, saving: Saving, file: BinaryIO, recipe: str) -> None:
        """The page of instructions, unless a size is asked for."""
        from ...engine.write.pdf import write_pdf

        if saving.size is None:
            write_pdf(file, *self._guide(), PRINT_DPI / INCH, None, recipe)
        else:
            super()._write_pdf(saving, file, recipe)

    def stage_plots(self) -> StagePlots:
        def guide(ax: "Axes") -> None:
            from ...engine.plotting import plot_drawing

            plot_drawing(flattened(*self._guide()), ax)

        return {
            "side": lambda ax: self.but(show="side").plot(ax=ax),
            "guide": guide,
            "picture": self._plot_whole,
        }


# One page that shows where to put the camera.

PAGE = 210.0, 297.0
LEFT = 22.0
RIGHT = 188.0
INK = "#22222a"
GREY = "#8a8a92"
TYPE = 4.2
"""The em of the text, in millimetres."""
RULE = 0.25
"""The width of a line, in millimetres."""
STEPS = (
    "Stand the sculpture on a table, with the tip of its base pointing at you. Put a camera, or "
    "one eye with the other shut, {out:.0f} mm from that tip along the table, and {up:.0f} mm "
    "above the table. Look {tilt:.0f}° down, and move a little until you see the picture below. "
    "Soft light from above and one side hides the trick best."
)


LAST_LINE = "What you should see. Follow it round: no real object could join up like this."


def guide_page(body: Body, picture: Drawing, color: str) -> list[Part]:
    """The parts of the guide, on an A4 `PAGE`. The `picture` is what the eye should see."""
    font = Font.of(None)
    _, y, z = body.eye
    tilt = np.degrees(np.arctan2(z - body.middle[2], body.middle[1] - y))
    parts: list[Part] = [
        Drawing([], "white"),
        Line("Where to put the camera", font, 9, (105, 272), INK),
    ]
    text = wrapped(font, STEPS.format(out=-y, up=z, tilt=tilt), (RIGHT - LEFT) / TYPE)
    parts += [Line(row.text, font, TYPE, (105, 260 - 5.6 * n), INK) for n, row in enumerate(text)]

    least_x, _, _, most_x, depth, height = body.solid.bounding_box()
    half_width = max(-least_x, most_x)
    scale = min((RIGHT - LEFT - 24) / (depth - y), 70 / max(z, height), 21 / half_width)
    left = 105 + 8 - scale * (depth - y) / 2
    for title, axis, base in ("From the side", 2, 160.0), ("From above", 0, 118.0):
        origin = np.array([left - scale * y, base])
        eye, middle = (origin + scale * point[[1, axis]] for point in (body.eye, body.middle))
        layers: list[Polygons | Strokes] = [
            Polygons([joined_rings(_outline(body.solid, axis, scale, origin))], color, seal=0),
            _dashes(eye, middle),
            _camera_icon(eye, middle),
        ]
        is_side_view = axis == 2
        title_at = LEFT + font.width(title) * TYPE / 2, base - 9
        parts.append(Line(title, font, TYPE, title_at, GREY))
        if is_side_view:  # which also has the table, and how far out and up the eye is
            foot = np.array([eye[0], base])
            layers += [
                Strokes([[(LEFT, base), (RIGHT, base)]], GREY, RULE),
                _measure(foot - (0, 4), origin - (0, 4)),
                _measure(foot - (13, 0), eye - (13, 0)),
            ]
            parts += [
                Line(f"{-y:.0f} mm", font, TYPE, ((eye[0] + origin[0]) / 2, base - 9), INK),
                Line(f"{z:.0f} mm", font, TYPE, (eye[0] - 15, (eye[1] + base) / 2), INK, 90),
            ]
        else:  # the sculpture may overhang its base, so the base is drawn over it
            plate = body.solid.slice(0.1).extrude(1)  # its shape just above the table
            edges = [[*ring, ring[0]] for ring in _outline(plate, axis, scale, origin)]
            pointer = [origin, origin - (9, 7)]
            layers.append(Strokes([*edges, pointer], INK, RULE))
            parts.append(Line("the base's tip", font, TYPE, tuple(origin - (19, 11)), INK))
        parts.append(Drawing(layers, "none"))
    slot = Slot.fitted(1, (LEFT, 21, RIGHT, 94))
    parts.append(Group(slot, [picture.fitted((0, 0, *slot.frame))]))
    return [*parts, Line(LAST_LINE, font, TYPE, (105, 15), GREY)]


def _outline(solid: Manifold, axis: int, scale: float, origin: Floats) -> list[Floats]:
    """The solid's outline, with y to the right and z up, or x down, for an `axis` of 2 or 0."""
    toward_paper = np.eye(3, 4)[[1, axis, 2 - axis]] * (-1, 1, 1, 1)
    rings = solid.transform(toward_paper).project().to_polygons()
    return [origin + scale * ring for ring in rings]


def _dashes(start: Floats, end: Floats) -> Strokes:
    length = float(np.linalg.norm(end - start))
    count = round(length / 3) + 1
    return Strokes(np.linspace(start, end, 2 * count).reshape(-1, 2, 2), INK, RULE)


def _camera_icon(lens: Floats, subject: Floats) -> Polygons:
    ahead = complex(*(subject - lens)) / np.linalg.norm(subject - lens)
    half = np.array([2j, -2.5 + 1.4j, -2.5 + 3.5j, -8 + 3.5j])
    outline = np.r_[half, half[::-1].conj()]
    return Polygons([lens + (ahead * outline)[:, None].view(float)], INK, seal=0)


def _measure(start: Floats, end: Floats) -> Strokes:
    """A line with a tick across each end."""
    tick = 1.2 * (end - start)[::-1] / np.linalg.norm(end - start)
    return Strokes(
        [(start, end), *((point - tick, point + tick) for point in (start, end))], INK, RULE
    )
