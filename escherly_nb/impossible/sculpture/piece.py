"""The sculpture: an impossible figure or building as a model to print."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, Self, cast

import numpy as np
from pydantic import Field, field_validator, model_validator

from ...engine.color.palette import Palette
from ...engine.color.spaces import hex_color, rgb
from ...engine.forms.camera import Camera, Light
from ...engine.forms.mesh import Mesh, arrays_of
from ...engine.forms.page import Part, flattened
from ...engine.piece import Picture, Piece, StagePlots, Traits, cached_by
from ...engine.piece.fields import BackgroundColor, Control
from ...engine.piece.saving import PRINT_DPI, Saving
from ...engine.read.sizes import INCH, Extent, Length
from ..building.piece import ImpossibleBuilding
from ..cubes import Orbit
from ..piece import ImpossibleFigure
from .body import Body, perspective_for
from .guide import PAGE, guide_page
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
