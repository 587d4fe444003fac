"""The impossible tree."""

from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ...engine.arrays import Records
from ...engine.cache import cached
from ...engine.checks import check_choice
from ...engine.forms.camera import isometric
from ...engine.forms.drawing import Polygons, Strokes
from ...engine.forms.mesh import Mesh
from ...engine.forms.scene import Scene
from ...engine.geometry.outlines import Bounds
from ...engine.piece import StagePlots, Traits
from ...engine.piece.base import Silhouette, Stirred, silhouette_mask
from ...engine.piece.fields import (
    Color,
    Control,
    LoopSeconds,
    Phases,
    Seed,
    StillTime,
    When,
)
from ...engine.piece.timeline import Timeline
from ...engine.piece.value import cached_by
from ...engine.read.sizes import Size
from ...kuramoto.network import OscillatorNetwork, check_phases
from ..cubes import CubePiece, Shading, invert_all, invert_part
from ..draws import face_triangles
from ..faces import SURFACES, Solid, lay_faces
from ..seams import Placement, place
from .branches import Crown, Habit, shaped_crown
from .dress import (
    FILM_SECONDS,
    SKETCHING,
    STILL_TIME,
    STYLE_WEIGHTS,
    BranchStyle,
    FlowerStyle,
    FruitStyle,
    LeafStyle,
    Style,
    dress,
    dye,
    dye_flat,
    oscillators,
    styles,
)
from .passes import REACH, Layer, Step, pencil_layers, root_faces, with_surroundings
from .structure import BINS, BloomName, Growth, Structure, grow

Inversion = Literal["none", "bloom", "tree"]
Intro = Literal["fade", "burst"]
RegionColor = Annotated[Color | None, Control("Colours", role="look", kind="color", varies=False)]
INVERSIONS: dict[Inversion, int] = {"none": 13, "bloom": 4, "tree": 3}
INTROS: dict[Intro, int] = {"fade": 3, "burst": 1}
ROOT_DEPTH = 8.2
"""How far the frame reaches below the foot of the tree, in steps."""
WOOD_DARKNESS = 1.3
FOLIAGE_DARKNESS = 0.85
ROOT_DARKNESS = 1.1
"""In ink, these three are factors on the share of a face that its lines cover."""
LEAF_SOLIDS: dict[Solid, int] = {
    "cube": 2,
    "octahedron": 4,
    "rhombic dodecahedron": 4,
    "stella octangula": 3,
    "escher's solid": 4,
    "star": 2,
}


class ImpossibleTree(CubePiece, Stirred):
    """A tree of cubes whose trunk weaves through itself, and whose loops could not be built.

    Examples
    --------
    >>> es.ImpossibleTree(seed=7, bloom="fruit").traits["fruit"]
    1
    """

    kind = "impossible-tree"
    main_controls = "seed", "palette", "habit", "bloom", "leaves", "solid"
    margin = 0.06
    applies = (
        When(
            "solid leaf_style leaf_color",
            "to a tree with leaves",
            lambda tree: tree.traits["leaves"],
        ),
        When(
            "solid", "if the leaves' style has no solid", lambda tree: not tree.styles["leaf"].solid
        ),
        When(
            "fruit_style fruit_color", "to a tree with a fruit", lambda tree: tree.traits["fruit"]
        ),
        When(
            "flower_style flower_color",
            "to a tree with flowers",
            lambda tree: tree.traits["flowers"],
        ),
        When(
            "trunk_color branch_color leaf_color fruit_color flower_color intro show",
            "if the shading is not ink",
            lambda tree: tree.shading != "ink",
        ),
    )

    seed: Seed = "0"
    """The seed of every random choice: a whole number, a hash, or any text."""
    habit: Annotated[Habit | None, Control("Shape")] = None
    """The crown's proportions, and how its branches lean."""
    width: Annotated[int | None, Field(ge=25, le=100), Control("Shape", (25, 60))] = None
    """The widest that the tree may grow, in cubes."""
    height: Annotated[int | None, Field(ge=26, le=100), Control("Shape", (26, 60))] = None
    """The tallest that the tree may grow, in cubes."""
    silhouette: Silhouette = None
    """A picture of a shape to fill, on a transparent or plain background."""
    bloom: Annotated[BloomName | None, Control("Crown")] = None
    """Its fruit or flowers."""
    leaves: Annotated[int | None, Field(ge=0, le=BINS), Control("Crown")] = None
    """How far the leaves reach in from the tips: 0 for a bare tree, and 16 for all the way."""
    solid: Annotated[Solid | None, Control("Crown", role="look")] = None
    """The solid that the leaves fold into, unless their style has its own."""
    branch_style: BranchStyle = None
    """How the limbs look and move: a name, or an ``es.Style``."""
    leaf_style: LeafStyle = None
    """How the leaves look and move: a name, or an ``es.Style``."""
    fruit_style: FruitStyle = None
    """How a fruit looks and moves: a name, or an ``es.Style``."""
    flower_style: FlowerStyle = None
    """How the flowers look and move: a name, or an ``es.Style``."""
    trunk_color: RegionColor = None
    """The colour of the trunk."""
    branch_color: RegionColor = None
    """The colour of the limbs and twigs."""
    leaf_color: RegionColor = None
    """The colour of the leaves."""
    fruit_color: RegionColor = None
    """The colour of a fruit."""
    flower_color: RegionColor = None
    """The colour of the flowers."""
    inversion: Annotated[Inversion | None, Control("Style", role="look")] = None
    """What is drawn as if seen from below. With "bloom", fruit or flowers flip to and fro."""
    intro: Annotated[Intro | None, Control("Style", role="look", varies=False)] = None
    """How the film's opening turns from grey to colour: a "fade" or a "burst"."""
    show: Annotated[Literal[Step, Layer], Control("View", role="view", varies=False)] = "picture"
    """What to show: the "picture", or one of the steps in painting it."""
    shading: Shading = "metal"
    """How the cubes are shaded: as polished metal, in three flat tones, or engraved in ink."""
    loop: LoopSeconds = None
    """Makes the grown tree's motion repeat exactly, after so many seconds."""
    phases: Phases = None
    """A list with each cube's phase in the still, in radians. The player sets it when you press."""
    moment: StillTime = None
    """The time of the still, in seconds. By default 16."""

    @model_validator(mode="after")
    def _shape_and_phases_fit(self) -> Self:
        if self.silhouette is not None:
            self.grow()  # which says if the shape has no room for a tree
        if self.phases is not None:
            check_phases(self.phases, len(self.grow().cells))
        return self

    @property
    def _still_time(self) -> float:
        return STILL_TIME if self.moment is None else self.moment

    @property
    def _growth(self) -> Growth:
        choices = self.seed, self.habit, self.bloom, self.leaves
        if self.silhouette is None:
            return grow(*choices, None, self.width, self.height)
        return _grow_in_picture(choices, self.silhouette, self.width, self.height)

    @property
    def _solid(self) -> Solid:
        return self.solid or self.stream("solid").choose(LEAF_SOLIDS)

    @property
    def _inversion(self) -> Inversion:
        chosen = self.inversion or self.stream("inversion").choose(INVERSIONS)
        return "none" if chosen == "bloom" and self._growth.bloom.name == "none" else chosen

    @property
    def _intro(self) -> Intro:
        return self.intro or self.stream("intro").choose(INTROS)

    @property
    def styles(self) -> dict[str, Style]:
        """The style in use for each region."""
        chosen = {"pip": styles()["pip"]["pip"]}
        for region, weights in STYLE_WEIGHTS.items():
            given = getattr(self, f"{region}_style")
            style = given or self.stream(f"{region} style").choose(weights)
            chosen[region] = style if isinstance(style, Style) else styles()[region][style]
        return chosen

    def for_pen(self) -> Self:
        """Its leaves and fruit are opaque, or a pen would draw all that shows through them."""
        solid = {"opacity": 1}
        leaf, fruit = (self.styles[one].but(rest=solid, peak=solid) for one in ("leaf", "fruit"))
        return super().for_pen().but(leaf_style=leaf, fruit_style=fruit)

    def _in_use(self, name: str) -> Any:
        return self.styles.get(name.removesuffix("_style")) or super()._in_use(name)

    def grow(self, until: str | None = None) -> Structure:
        """The cubes and how they join, after the stage `until` or when fully grown."""
        if until is not None:
            check_choice("until", until, self.stages)
        return self._growth.until(until)

    def placement(self) -> Placement:
        return place(self.grow(), inverted=self._inversion == "tree")

    @property
    def traits(self) -> Traits:
        growth = self._growth
        tree = self.grow()
        chosen = self.styles
        return {
            "habit": growth.habit,
            "width": growth.width,
            "height": growth.height,
            "bloom": growth.bloom.name,
            "leaves": growth.leaves,
            "solid": self._solid,
            "branch_style": chosen["branch"].name,
            "leaf_style": chosen["leaf"].name,
            "fruit_style": chosen["fruit"].name if growth.bloom.ring else "none",
            "flower_style": chosen["flower"].name if tree.flowers else "none",
            "inversion": self._inversion,
            "intro": self._intro,
            "palette": self.colors.name,
            "cubes": len(tree.cells),
            "trunk_length": len(tree.trunk),
            "crossings": len(tree.crossings),
            "impossible_loops": len(tree.impossible_loops),
            "fruit": int(bool(growth.bloom.ring)),
            "pips": len(tree.floating),
            "flowers": len(tree.flowers),
        }

    @cached_by("look", "palette", "loop")
    def _dressed(self) -> Records:
        return dress(self.grow(), self.styles, self._solid, self.stream("jewels"))

    def faces(self) -> Records:
        return self._faces().copy()

    @cached_by("look", "loop")
    def _faces(self) -> Records:
        tree = self.grow()
        placement = self.placement()
        inversion = self._inversion
        layers = self._dressed().copy()
        colors = self.trunk_color, self.branch_color, self.leaf_color, self.fruit_color
        dye(layers, tree, *colors, self.flower_color)
        # A flower's heart goes in front of its own petals.
        layers["position"][1, list(tree.flowers)] += -1 if inversion == "tree" else 1
        faces = np.concatenate([lay_faces(cubes, placement) for cubes in layers])
        faces = faces[faces["rest"]["scale"].any(axis=1) | faces["peak"]["scale"].any(axis=1)]
        if self.shading == "flat":
            dye_flat(faces, self.colors, inversion == "tree")
        if inversion == "tree":
            invert_all(faces)
        elif inversion == "bloom":
            bloom = tree.within("fruit", "pip", "flower")
            invert_part(faces, bloom[faces["cube"].astype(int)], int(bloom.argmax()))
        return faces

    def _engraved_faces(self) -> Records:
        """The wood is dark and the foliage pale. The roots are cut with the rest."""
        faces = self.faces()
        roots = root_faces(self.stream("sketch"))
        darkness = np.where(faces["lightness"] == 1, WOOD_DARKNESS, FOLIAGE_DARKNESS)
        if self.background != "transparent":
            reach = np.linalg.norm(roots["position"], axis=1) / REACH
            roots["birth"] = np.interp(reach, (0, 1), SKETCHING)
            if self._inversion == "tree":
                invert_all(roots)
            faces = np.concatenate([faces, roots])
            darkness = np.append(darkness, np.full(len(roots), ROOT_DARKNESS))
        faces["surface"] = SURFACES.index("plain")
        for pose in (faces["rest"], faces["peak"]):
            pose["hue"] = darkness / 2
            pose["opacity"] = 1
        return faces

    @cached_by("look", "palette")
    def _oscillators(self) -> OscillatorNetwork:
        network = oscillators(self.grow(), self.seed).through(self.phases, self._still_time)
        return network.looped(self.loop, STILL_TIME if self.phases is None else self._still_time)

    def timeline(self) -> Timeline:
        if self.loop:
            return Timeline(self.loop, always_moves=True, loop_start=STILL_TIME)
        return Timeline(FILM_SECONDS)

    def _bounds(self, faces: Records) -> Bounds:
        left, bottom, right, top = super()._bounds(faces)
        if self.background != "transparent":
            bottom = min(bottom, -ROOT_DEPTH)
        return left, bottom, right, top

    @property
    def _bark(self) -> str:
        """The colour of the wash over the roots, and of dark lines round a flower."""
        return self.trunk_color or self.colors.stops[0]

    def _underdrawing(self) -> list[Polygons | Strokes]:
        background = self.colors.behind(self.background)
        if background == "none":
            return []
        faces = root_faces(self.stream("sketch"))
        corners = face_triangles(faces, faces["rest"])[0].reshape(-1, 3)
        roots = Mesh(corners, np.arange(len(corners)).reshape(-1, 3), camera=isometric(self.orbit))
        return pencil_layers(roots, background, self._bark)

    def stage_plots(self) -> StagePlots:
        from .diagrams import STAGE_PLOTS

        diagrams = {stage: partial(plot, self._growth) for stage, plot in STAGE_PLOTS.items()}
        return {**diagrams, "picture": self._plot_whole}

    def scene(self, size: Size) -> Scene:
        cubes = super().scene(size)
        return cubes if self.shading == "ink" else with_surroundings(cubes, self, size)


ROOMY_SIDE = 80
"""The cubes along a silhouette's longer side, if it is too cramped at its usual size."""


@cached
def _grow_in_picture(
    choices: tuple[Any, Any, Any, Any], picture: Any, width: int | None, height: int | None
) -> Growth:
    """The tree that fills a `picture`. The `choices` are its seed, habit, bloom and leaves."""
    try:
        return grow(*choices, *_crown_from_picture(picture, width, height))
    except ValueError:
        if width or height:
            raise
    return _grow_in_picture(choices, picture, ROOMY_SIDE, ROOMY_SIDE)


@cached
def _crown_from_picture(
    picture: Any, width: int | None, height: int | None
) -> tuple[Crown, int, int]:
    try:
        return shaped_crown(silhouette_mask(picture), width, height)
    except ValueError as error:
        raise ValueError(f"silhouette: {error}") from None
