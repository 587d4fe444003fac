"""The landscape piece."""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.checks import Share
from ..engine.forms.camera import Light
from ..engine.forms.mesh import Mesh
from ..engine.forms.scene import Scene, backdrop
from ..engine.piece import Moving, StagePlots, Traits, cached_by
from ..engine.piece.base import Framing
from ..engine.piece.fields import BackgroundColor, Control, Seed, Slide, When
from ..engine.read.sizes import Size
from .block import block
from .heights import Encoding, Heights, Levels, land_from, read_heights
from .hills import LANDFORMS, Landform
from .land import HeightTile, Land
from .planting import place_grass, prepare_growers
from .view import LandscapeView, Planted
from .viewpoint import EYE_HEIGHT, Ground, Viewpoint, default_pitch, skyline_angle, viewpoint

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SEASONS = {"moss": 7, "ginkgo": 3}
DAY = (50, 105), (18, 32)
EVENING = (40, 100), (9, 15)
SUNSET = (8, 22), (6, 10)
"""Each time of day is two ranges in degrees: the sun's angle from the view, and its height."""

Meters = Annotated[float, Field(ge=0.01, le=1e5)]
Altitude = Annotated[float, Field(ge=0.3, le=50_000)]


class Landscape(Moving):
    """Hills under wind-blown grass, with trees, water and drifting cloud.

    Examples
    --------
    >>> es.Landscape(heights=[[10, 40], [20, 90]], spacing=500).traits["relief_m"]
    80
    """

    kind = "landscape"
    _seeded_palettes = "season", SEASONS
    main_controls = "seed", "landform", "heights", "sun", "heading"
    inline_size = 720
    applies = (
        When("landform", "if you give no heights", lambda land: land.heights is None),
        When(
            "encoding crop",
            "to heights from a file",
            lambda land: land.heights is not None and land.heights.path,
        ),
    )

    seed: Seed = "0"
    """The seed of every random choice: a whole number, a hash, or any text."""
    landform: Annotated[Landform | None, Control("Land")] = None
    """The kind of land that the seed makes."""
    heights: Annotated[
        Heights | None,
        Control("Land", upload=True, accept=".hgt,.tif,.tiff,.asc,.dem,.zip,.gz,image/*"),
    ] = None
    """An SRTM, GeoTIFF, ESRI grid or BIL file, a height image, or an array with north first."""
    encoding: Annotated[Encoding | None, Control("Land", varies=False)] = None
    """How a coloured picture holds its heights. A grey picture or a grid needs none."""
    crop: Annotated[tuple[float, float, float, float] | None, Control("Land", unit="°")] = None
    """The part of the map to show: south and north latitudes, then west and east longitudes."""
    spacing: Annotated[tuple[Meters, Meters] | None, Control("Land", unit="m")] = None
    """Metres between the heights' columns and rows. If you give it, heights are in metres too."""
    vertical_scale: Annotated[float, Field(gt=0, le=100), Control("Land", (0.2, 4), 0.05)] = 1.0
    """The vertical exaggeration: a factor on every height."""
    water: Annotated[float | None, Field(ge=-1e9, le=1e9), Control("Land", (-60, 120), 1)] = None
    """The water's level, in the heights' units. For heights in metres it is by default 0."""
    blades: Annotated[
        int,
        Field(ge=0, le=50_000_000),
        Control("Life", (0, 3e6), 50_000, role="look", varies=False),
    ] = 1_000_000
    """The number of grass blades."""
    plants: Annotated[
        int, Field(ge=0, le=100_000), Control("Life", (0, 8000), 100, role="look")
    ] = 3000
    """The number of trees, bushes and weeds. There are fewer if little land is in view."""
    sun: Annotated[
        tuple[float, Annotated[float, Field(ge=1, le=90)]] | None,
        Control("Weather", role="look", kind="compass", unit="°"),
    ] = None
    """The sun's compass bearing, and its height above the horizon from 1 to 90, in degrees."""
    wind: Annotated[
        float, Field(ge=0, le=5), Control("Weather", (0, 2.5), 0.05, role="view", varies=False)
    ] = 1.0
    """The strength of the wind that bends the grass and the plants. 0 is calm."""
    clouds: Annotated[Share | None, Control("Weather", role="view")] = None
    """The share of the sky that clouds cover."""
    haze: Annotated[float, Field(ge=0, le=100), Control("Weather", (0, 4), 0.05, role="view")] = 1.0
    """The amount of haze, which fades the land with distance. 0 is clear air, and 30 fog."""
    background: BackgroundColor = None
    """A colour in place of the sky, or "transparent"."""
    position: Annotated[
        tuple[Share, Share] | None, Control("View", (0, 1), 0.001, kind="place")
    ] = None
    """The camera's place: fractions (east, south) of the map, from its north-west corner."""
    heading: Annotated[float | None, Control("View", (0, 360), 1, unit="°")] = None
    """The compass bearing that the camera looks along, in degrees."""
    altitude: Annotated[Altitude, Control("View", (0.6, 200), 0.1, unit="m", varies=False)] = (
        EYE_HEIGHT
    )
    """The camera's height above the ground or water, in metres."""
    pitch: Annotated[
        float | None, Field(ge=-89, le=60), Control("View", (-45, 20), 0.5, unit="°")
    ] = None
    """The angle by which the camera looks up, in degrees. Below 0 it looks down."""
    fov: Annotated[float, Field(ge=2, le=120), Control("View", (20, 100), 1, unit="°")] = 56.0
    """The field of view across the picture, in degrees."""

    @model_validator(mode="before")
    @classmethod
    def _expand_tile_and_spacing(cls, fields: dict[str, Any]) -> dict[str, Any]:
        tile = fields.get("heights")
        if isinstance(tile, HeightTile):
            whole = read_heights(tile.source, None)
            fields = fields | {"heights": tile.source}
            if tile.heights.shape != whole.heights.shape:  # type: ignore[union-attr]
                fields["crop"] = (*tile.lat, *tile.lon)
        spacing = fields.get("spacing")
        if spacing is not None and np.size(spacing) == 1:
            fields = fields | {"spacing": (np.ravel(spacing).item(),) * 2}
        return fields

    @model_validator(mode="after")
    def _check_heights(self) -> Self:
        found = self.heights and read_heights(self.heights, self.encoding)
        if self.crop:
            if not isinstance(found, HeightTile) or found.cell:
                raise ValueError(
                    "crop: only a map in latitude and longitude can be cropped; set it to None"
                )
            found.crop(self.crop[:2], self.crop[2:])
        return self

    @property
    def aspect(self) -> float:
        return 16 / 9

    @property
    def _landform(self) -> Landform:
        chances = {name: shape.weight for name, shape in LANDFORMS.items()}
        return self.landform or self.stream("landform").choose(chances)

    def _site(self) -> tuple[Land, Levels, Floats, float]:
        """The land, its levels, and the camera's place and heading as the seed chooses them."""
        prepare_growers()
        source = self.heights or (self._landform, self.seed)
        land, levels = land_from(
            source, self.encoding, self.crop, self.spacing, self.vertical_scale, self.water
        )
        return land, levels, *viewpoint(land, self.seed)

    def land(self) -> Land:
        """Its surface in metres, with the voids filled and the vertical scale applied."""
        return self._site()[0]

    @cached_by("structure")
    def camera(self) -> Viewpoint:
        """Where it is seen from: `place` in metres, and `heading`, `pitch` and `fov` in degrees."""
        land, _, place, heading = self._site()
        place = place if self.position is None else land.to_meters(np.array(self.position))
        surface = max(land.height(*place).item(), land.water)
        eye = np.append(place, surface + self.altitude)
        heading = round(heading, 1) if self.heading is None else self.heading
        level = Viewpoint(-heading, 0, self.fov, self.altitude, place=eye)
        pitch = default_pitch(land, level) if self.pitch is None else self.pitch
        return replace(level, elevation=-pitch)

    @property
    def _sun(self) -> tuple[float, float]:
        """The sun's bearing and height: by default beside the seed's view, above the hills."""
        stream = self.stream("sun")
        shaded = not self.heights and self._landform == "mountains"  # dull against a low sun
        aside, height = DAY if shaded else stream.choose({DAY: 3, EVENING: 3, SUNSET: 3})
        land, _, place, heading = self._site()
        turn = stream.uniform(*aside) * stream.choose({-1: 1, 1: 1})
        bearing = round(heading + turn) % 360
        eye = np.append(place, land.height(*place) + EYE_HEIGHT)
        clear = round(skyline_angle(land, eye, bearing + np.linspace(-8, 8, 5))) + 4
        return self.sun or (bearing, min(max(stream.integer(*height), clear), 90))

    @property
    def _clouds(self) -> float:
        return self.stream("clouds").integer(35, 60) / 100 if self.clouds is None else self.clouds

    @property
    def traits(self) -> Traits:
        land, levels, *_ = self._site()
        camera = self.camera()
        x, y = land.to_fractions(camera.place[:2])
        return {
            "palette": self.colors.name,
            **({} if self.heights else {"landform": self._landform}),
            "width_km": round(float(land.extent[0]) / 1000, 1),
            "relief_m": round(float(np.ptp(land.heights))),
            "water": round(levels.water, 2),
            "position": f"{x:.4f}, {y:.4f}",
            "heading": camera.heading,
            "pitch": float(camera.pitch),
            "sun": "{:g}, {:g}".format(*self._sun),
            "clouds": self._clouds,
        }

    def slider(self, name: str) -> Slide:
        if name == "water" and self.heights:
            _, low, high = self._site()[1]
            if low < high:
                step = 10.0 ** math.floor(math.log10((high - low) / 100))
                return step * (low // step - 1), step * (high // step), step
        return super().slider(name)

    def view(self, aspect: float | None = None) -> LandscapeView:
        """The ground before the camera, and where its `plants` and `patches` of grass stand.

        aspect: the picture's width ÷ height, which decides how much ground is in view.
        """
        return self._view(self.camera().half_angle(aspect or self.aspect))

    @cached_by("look", "palette")
    def _view(self, half_angle: float) -> LandscapeView:
        planted = cached(Planted)(self._ground(half_angle, *self._sun), self.plants, self.seed)
        patches = place_grass(planted.ground, self.blades, self.stream("grass").numpy())
        return LandscapeView(planted, patches, self.stream("manners"))

    @cached_by("structure")
    def _ground(self, half_angle: float, sun_bearing: float, sun_height: float) -> Ground:
        sun = Light(180 - sun_bearing, sun_height)
        noise_offset = self.stream("weather").numpy().uniform(0, 99, 2)
        return Ground(self.land(), self.camera(), half_angle, sun.direction, noise_offset)

    @property
    def framing(self) -> Framing:
        return "on a backdrop" if self.background else "own shape"

    def scene(self, size: Size) -> Scene:
        view = self.view(size[0] / size[1])
        scene = view.scene(size, self.colors, self.wind, self.haze, self._clouds)
        if self.background is None:
            return scene
        return replace(
            scene, passes=[*scene.passes[:-1], backdrop(self.colors.behind(self.background))]
        )

    def mesh(self, time: float | None = None) -> Mesh:
        """The whole map as a solid block, in metres."""
        return block(self.land(), self.colors)

    def stage_plots(self) -> StagePlots:
        def plot(stage: str, ax: "Axes") -> None:
            from . import diagrams  # here, so that listing the stages does not load matplotlib

            diagrams.STAGE_PLOTS[stage](self.view(), ax)

        stages = {name: partial(plot, name) for name in ("heights", "hillshade", "planting")}
        return stages | dict(super().stage_plots())
