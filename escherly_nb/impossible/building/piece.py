"""The impossible building."""

from functools import partial
from typing import Annotated

from pydantic import Field

from ...engine.arrays import Raster
from ...engine.forms.drawing import Drawing
from ...engine.forms.mesh import Mesh
from ...engine.forms.scene import Scene
from ...engine.piece import Moving, StagePlots, Traits, cached_by
from ...engine.piece.fields import BackgroundColor, Control, Seed
from ...engine.piece.timeline import Timeline
from ...engine.read.sizes import Size, resolve_size
from ..cubes import Orbit
from .diagrams import plot_depth, plot_route
from .growth import Building, grow
from .ornaments import Roof
from .passes import BuildingShading, BuildingView, building_scene
from .plans import PlanName
from .site import Triangles

PALETTES = {"coral": 4, "ember": 3, "sakura": 3, "sapphire": 3, "lagoon": 3, "garnet": 2, "jade": 2}
PALETTES |= {"amethyst": 2, "ginkgo": 1, "lantern": 2, "nocturne": 1, "midnight": 1, "patina": 1}
"""The palettes that a seed chooses from."""
ASIDE = 40
"""The orbit, in degrees, of the stage that gives the trick away."""


class ImpossibleBuilding(Moving):
    """A building with a stair that climbs for ever, or a waterfall that feeds itself.

    Examples
    --------
    >>> es.ImpossibleBuilding.preset("stairs").traits["impossible_loops"]
    1
    """

    kind = "impossible-building"
    _seeded_palettes = "palette", PALETTES
    main_controls = "seed", "plan", "roofs", "palette", "shading", "orbit"
    _preset_table = "buildings"

    seed: Seed = "0"
    """The seed of every random choice: a whole number, a hash, or any text."""
    plan: Annotated[PlanName | None, Control("Shape")] = None
    """What the endless loop is made of: stairs, water, or for a "tower" a ladder."""
    roofs: Annotated[Roof | None, Control("Shape")] = None
    """The shape of the roofs on its towers and pavilions."""
    shading: Annotated[BuildingShading, Control("Look", role="look", not_on_pages=("ink",))] = "lit"
    """How it is shaded: by daylight under a sky, in three flat tones, or engraved in ink."""
    background: BackgroundColor = None
    """The background's colour, or "transparent". By default, the palette's sky."""
    orbit: Orbit = 0.0
    """Degrees to move the camera round it. The illusion works only at 0."""
    period: Annotated[
        float,
        Field(ge=0.1, le=3600),
        Control("Motion", (1, 12), 0.5, role="view", unit="s", varies=False),
    ] = 4.0
    """The length of its looping film, in seconds."""

    @property
    def _building(self) -> Building:
        return grow(self.seed, self.plan, self.roofs)

    @property
    def traits(self) -> Traits:
        """What was chosen and measured.

        ``towers``, ``houses`` and ``trees`` count only the surroundings. ``impossible_loops`` is 1
        for the endless loop, and 1 more for each pillar within it.
        """
        building = self._building
        frame = building.frame
        return {
            "plan": building.plan,
            "roofs": building.roofs,
            "arches": building.site.arches,
            "setting": building.grounds.setting,
            "palette": self.colors.name,
            "impossible_loops": 1 + len(frame.pillars),
            "steps": sum(member.steps for member in frame.members),
            **building.grounds.counts,
        }

    def stage_plots(self) -> StagePlots:
        return {
            "route": partial(plot_route, self._building),
            "depth": partial(plot_depth, self._building),
            "aside": lambda ax: self.but(orbit=self.orbit or ASIDE).plot(ax=ax),
            "picture": self._plot_whole,
        }

    def timeline(self) -> Timeline:
        return Timeline(self.period, loop_start=0)

    @cached_by("view")
    def _view(self) -> BuildingView:
        return BuildingView(self._building, self.colors, self.shading, self.background, self.orbit)

    def _phase(self, time: float | None) -> float:
        return (self._time_or_moment(time) or 0) / self.period

    def mesh(self, time: float | None = None) -> Mesh:
        return self._view().mesh(self._phase(time))

    def solid_mesh(self, time: float | None = None) -> Mesh:
        """The building without its walkers, foam or finest ornaments, which would be loose or
        break off."""
        solid = Triangles.of(self._building.site.printed_parts).mirrored(self._building.mirrored)
        return Mesh(solid.bent, solid.faces)

    def drawing(self, time: float | None = None) -> Drawing:
        return self._view().drawing(self._phase(time))

    def scene(self, size: Size) -> Scene:
        return building_scene(self._view(), size, self.period)

    def render(self, size: int | Size = 1024, time: float | None = None) -> Raster:
        if self.shading != "ink" or time is not None:
            return super().render(size, time)
        from ...engine.plotting import rasterize_finely

        return rasterize_finely(self.vectors(), resolve_size(size, self.aspect))
