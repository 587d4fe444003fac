"""The pieces that dress a skeleton: a colonized tree, a repulsion plant, or the user's own."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, field_validator, model_validator

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.checks import Share, finite_number
from ..engine.forms.camera import Camera
from ..engine.forms.drawing import Drawing
from ..engine.forms.mesh import Mesh
from ..engine.forms.scene import Scene
from ..engine.piece import Moving, StagePlots, Traits, cached_by
from ..engine.piece.base import Silhouette, silhouette_mask
from ..engine.piece.fields import BackgroundColor, Control, Seed, When
from ..engine.piece.timeline import Timeline
from ..engine.read.files import Input, Numbers, OwnArray, record_input
from ..engine.read.sizes import Size
from .attractors import clumped, gnarled, stacked_discs, under_each_foot, within_silhouette
from .colonization import colonize
from .dressing.dress import Dressed, paints_of
from .dressing.foliage import Blades, Foliage, LeafShape, blades
from .dressing.forms import LOOP_SECONDS, GrowthAndSway, PlantView
from .dressing.wood import curved, standing
from .repulsion import MAX_NODES, Genome, grow, predicted_nodes
from .skeleton import Skeleton, checked_points, pipe_radii

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What every plant piece shares: all but how its skeleton grows.

MAX_DRAWN = 2_000_000
"""The most segments that a picture may have."""
SEASONS = {"moss": 5, "jade": 4, "ginkgo": 3, "ember": 3, "sakura": 2, "garnet": 1, "patina": 1}
"""The palettes from which a seed chooses, and their weights."""

LeafSize = Annotated[float, Field(ge=0.002, le=0.5), Control("Foliage", (0.01, 0.1), role="look")]


class Grown(Moving):
    """Subclass it and write `_grow`, to have a grower of your own dressed, lit and animated."""

    _preset_table = "plants"

    _seeded_palettes = "season", SEASONS
    applies: ClassVar[Any] = (
        When("foliage", "to a plant with leaves", lambda plant: plant._foliage.shape != "none"),
        When(
            "leaf_size",
            "to a plant with leaves or flowers",
            lambda plant: plant._foliage.shape != "none" or plant._foliage.flowers,
        ),
    )

    seed: Seed = "0"
    """The seed of every random choice: a whole number, a hash, or any text."""
    leaves: Annotated[LeafShape | None, Control("Foliage", role="look")] = None
    """The shape of a leaf."""
    leaf_size: LeafSize = 0.016
    """A leaf's length, as a fraction of the plant's size."""
    foliage: Annotated[float, Field(ge=0, le=20), Control("Foliage", (0, 4), 0.05, role="look")] = (
        1.0
    )
    """A multiplier on the number of leaves."""
    flowers: Annotated[Share | None, Control("Foliage", role="look")] = None
    """The share of the sunlit twigs that end in a flower."""
    bark: Annotated[tuple[Share, Share], Control("Look", (0, 1), 0.01, role="look")] = (0.0, 0.12)
    """The trunk's colour and the twigs', each from 0 for the palette's first to 1 for its last."""
    background: BackgroundColor = None
    """The background's colour, or "transparent". By default, the palette's sky."""
    orbit: Annotated[float, Control("View", (-180, 180), 1, role="view", unit="°")] = 0.0
    """Degrees to move the camera round the plant."""
    elevation: Annotated[
        float | None, Field(ge=-90, le=90), Control("View", (0, 90), 1, role="view", unit="°")
    ] = None
    """Degrees by which the camera looks down. By default 10, or 0 for a flat plant."""
    growth: Annotated[
        float,
        Field(ge=0, le=3600),
        Control("View", (0, 12), 0.5, role="view", unit="s", varies=False),
    ] = 4.0
    """Seconds that the plant spends growing in a film. It then sways in a loop of 6 s."""
    breeze: Annotated[
        float, Field(ge=0, le=10), Control("View", (0, 3), 0.05, role="view", varies=False)
    ] = 1.0
    """How strongly the plant sways in a film."""

    @classmethod
    def presets(cls) -> Mapping[str, Mapping[str, Any]]:
        return super().presets().get(cls.kind, {})

    @cached_by("structure")
    def grow(self) -> Skeleton:
        """Its nodes, parents and radii."""
        return self._grow()

    def _grow(self) -> Skeleton:
        raise NotImplementedError

    def _segments(self) -> float:
        """The number of segments. Override it if they can be counted without growing the plant."""
        return len(self.grow().edges)

    def _drawable(self, least: int = 1) -> Skeleton:
        """The skeleton, once it is known to have neither too few segments nor too many."""
        segments = self._segments()
        if not least <= segments <= MAX_DRAWN:
            raise ValueError(
                f"this plant has {segments:,.0f} segments, and a picture takes "
                f"from 1 to {MAX_DRAWN:,}; grow() still gives its skeleton"
            )
        return self.grow()

    @property
    def curves(self) -> bool:
        """Whether its branches are drawn as curves through the nodes."""
        return True

    def _habit(self) -> tuple[LeafShape, float]:
        """The leaf shape and the share of flowers to use if those fields are None."""
        return self.stream("leaf").choose({"oval": 4, "round": 2, "lance": 2}), 0.0

    @property
    def _foliage(self) -> Foliage:
        shape, flowers = self._habit()
        flowers = flowers if self.flowers is None else self.flowers
        return Foliage(self.leaves or shape, self.leaf_size, self.foliage, flowers)

    @property
    def traits(self) -> Traits:
        skeleton = self.grow()
        return {
            "palette": self.colors.name,
            "leaves": self._foliage.shape,
            "flowers": self._foliage.flowers,
            "segments": len(skeleton.edges),
            "tips": len(skeleton.tips),
        }

    def timeline(self) -> Timeline:
        return Timeline(self.growth + LOOP_SECONDS, loop_start=None if self.growth else 0)

    @cached_by("look", "palette")
    def dressed(self) -> Dressed:
        """Its wood and leaves, lit, in a box whose longest side is 1."""
        random = self.stream("foliage").numpy()
        wood, leaves = self._wood_and_leaves(random)
        hues = random.uniform(-0.045, 0.045, len(leaves.nodes))
        return Dressed(wood, leaves, self.bark, hues)

    def _wood_and_leaves(self, random: np.random.RandomState) -> tuple[Skeleton, Blades]:
        wood = _stood_up(self._drawable(), self.curves)
        return wood, blades(wood, self._foliage, random)

    @property
    def _view(self) -> PlantView:
        plant = self.dressed()
        elevation = (0 if plant.flat else 10) if self.elevation is None else self.elevation
        camera = Camera(self.orbit, elevation).axes
        colors = self.colors
        return PlantView(plant, paints_of(colors), colors, camera, colors.behind(self.background))

    @property
    def _breeze(self) -> float:
        return self.breeze

    def _moment(self, time: float | None) -> GrowthAndSway:
        time = self.growth if time is None else finite_number("time", time)
        return GrowthAndSway(time, self.growth, self._breeze)

    def scene(self, size: Size) -> Scene:
        return self._view.scene(self.growth, self._breeze)

    def drawing(self, time: float | None = None) -> Drawing:
        return self._view.drawing(self._moment(time))

    def mesh(self, time: float | None = None) -> Mesh:
        """Its longest side is 1, and it stands on z = 0."""
        return self._view.mesh(self._moment(time))

    def _plot_whole(self, ax: "Axes") -> None:
        """Plot it in its skeleton's units, so that two plants can be compared."""
        from ..engine.plotting import plot_drawing

        plot_drawing(self.vectors().scaled(self.grow().size / self.dressed().wood.size), ax)

    def stage_plots(self) -> StagePlots:
        def skeleton(ax: "Axes") -> None:
            from .diagrams import plot_skeleton

            plot_skeleton(self._drawable(least=0), ax, self.orbit)

        return {"skeleton": skeleton, **super().stage_plots()}


@cached
def _stood_up(skeleton: Skeleton, curves: bool) -> Skeleton:
    wood = standing(skeleton)
    return curved(wood) if curves else wood


# The tree that grows by space colonization.

Lean = Annotated[float, Field(ge=-2, le=2)]
MAX_STEPS = 10_000
Steps = Annotated[float, Field(gt=0, le=MAX_STEPS)]

LEAST_INFLUENCE = 24
"""The least default influence, in steps."""
LEAST_INFLUENCE_IN_SHAPE = 6
"""The same in a silhouette, where a longer one would pull limbs across the holes."""
ROOT_TURN = 2.4
"""Radians from one root to the next: the golden angle, rounded as released seeds have it."""
RANGES = {"width": (0.7, 1.25), "trunk": (0.18, 0.34), "bulge": (0.45, 0.75)}
"""The range from which the seed chooses each of these fields."""


class ColonizedTree(Grown):
    """A tree whose branches compete for a cloud of attractors.

    Examples
    --------
    >>> es.ColonizedTree(attractors=500, dimensions=2).grow().positions.shape[1]
    2
    """

    kind = "colonized-tree"
    main_controls = "seed", "palette", "width", "trunk", "leaves", "flowers"
    applies = (
        When(
            "width bulge clumping",
            "if you give no silhouette or points",
            lambda tree: tree.silhouette is None and tree.points is None,
        ),
        When(
            "attractors dimensions trunk", "if you give no points", lambda tree: tree.points is None
        ),
        When("stems", "if you give no roots", lambda tree: tree.roots is None),
    )

    attractors: Annotated[int, Field(ge=1, le=2_000_000), Control("Crown", (200, 30_000), 100)] = (
        14_000
    )
    """The number of attractors: the points that the branches grow toward."""
    dimensions: Annotated[int, Field(ge=2, le=3), Control("Crown", varies=False)] = 3
    """The number of dimensions. With 2 the tree grows flat, like the veins of a leaf."""
    width: Annotated[float | None, Field(ge=0.01, le=10), Control("Crown", (0.2, 1.8))] = None
    """The width of the crown, for a tree whose height is 1."""
    trunk: Annotated[float | None, Field(ge=0, le=0.95), Control("Crown", (0, 0.7))] = None
    """The height of the bare trunk below the crown, for a tree whose height is 1."""
    bulge: Annotated[float | None, Field(ge=0, le=1), Control("Crown")] = None
    """The crown's top is flat at 0, and a dome at 1."""
    clumping: Annotated[Share, Control("Crown")] = 1.0
    """How much the attractors gather into clumps, which makes boughs with gaps between."""
    silhouette: Silhouette = None
    """A picture of a shape to fill, on a transparent or plain background."""
    points: Annotated[OwnArray | list[Any] | None, Control(hidden=True)] = None
    """Your own attractors in place of the crown, as (N, 2) or (N, 3)."""
    roots: Annotated[OwnArray | list[Any] | None, Control(hidden=True)] = None
    """Where stems start, as (x, height) or (x, depth, height). A built-in crown is 1 high."""
    follows_shape: Annotated[bool, Control(hidden=True, varies=False)] = True
    """Whether limbs avoid a silhouette's holes, and grow from its feet."""
    stems: Annotated[int, Field(ge=1, le=100), Control("Growth", (1, 9))] = 1
    """The number of stems that rise from the ground."""
    step: Annotated[float, Field(ge=1e-4, le=1), Control("Growth", (0.004, 0.04), 0.001)] = 0.008
    """The length of a segment, as a fraction of the attractors' extent."""
    influence: Annotated[Steps | None, Control("Growth", (2, 60), 0.5)] = None
    """How far an attractor pulls, in steps. By default 24, 6 in a silhouette, more if sparse."""
    kill: Annotated[Steps, Control("Growth", (0.5, 10), 0.1)] = 1.5
    """The distance in steps from a node within which an attractor is removed."""
    tropism: Annotated[tuple[Lean, Lean], Control("Growth", (-0.8, 0.8), 0.01, kind="arrow")] = (
        0.0,
        0.0,
    )
    """A steady pull (x, y) on every branch, with y up. A pull over 1 makes zigzags."""
    gnarl: Annotated[float | None, Field(ge=0, le=5), Control("Growth", (0, 2), 0.05)] = None
    """How crooked the limbs are. By default 1, or 0 in a shape of your own."""
    exponent: Annotated[float, Field(ge=1, le=10), Control("Growth", (1.5, 4), 0.05)] = 2.0
    """How limbs thicken: radii to this power add up where twigs join."""
    thickness: Annotated[float, Field(gt=0, le=0.5), Control("Growth", (0.002, 0.08))] = 0.03
    """The radius that a single trunk would have, as a fraction of the attractors' extent."""

    @field_validator("points")
    @classmethod
    def _check_points(cls, points: Any) -> Any:
        if points is not None:
            checked_points("points", points)
        return points

    @model_validator(mode="after")
    def _check_crown(self) -> Self:
        if self.points is not None and self.silhouette is not None:
            raise ValueError("points: give these or a silhouette, not both")
        if self.influence and self.influence <= self.kill:
            raise ValueError(f"influence: this must be more than kill, {self.kill:g}")
        if isinstance(self.silhouette, Input):
            silhouette_mask(self.silhouette)
        return self

    @property
    def _crown(self) -> dict[str, float]:
        """The width, trunk and bulge: as given, or else as the seed chooses them."""
        drawn = {name: round(self.stream(name).uniform(*ends), 2) for name, ends in RANGES.items()}
        given = {name: getattr(self, name) for name in RANGES}
        return drawn | {name: value for name, value in given.items() if value is not None}

    @property
    def traits(self) -> Traits:
        crown = self._crown if self.points is None else {}
        return super().traits | crown | {"influence": self._influence()}

    def cloud(self) -> Floats:
        """The attractors' positions, as (N, 2) or (N, 3)."""
        if self.points is not None:
            return np.asarray(self.points)
        random = self.stream("attractors").numpy()
        crown = self._crown
        solid = self.dimensions == 3
        if self.silhouette is None:
            points = clumped(stacked_discs(self.attractors, random, **crown), self.clumping)
        else:
            inside = silhouette_mask(self.silhouette)
            points = within_silhouette(self.attractors, random, inside, crown["trunk"], solid)
        return points if solid else points[:, ::2]

    @property
    def _extent(self) -> float:
        return 1.0 if self.points is None else float(np.ptp(self.cloud(), axis=0).max()) or 1.0

    @cached_by("structure")
    def _influence(self) -> float:
        """The influence in steps: as given, or else enough to span the gaps in the cloud."""
        from scipy.spatial import KDTree

        if self.influence:
            return self.influence
        points = self.cloud()
        some = points[:: 1 + len(points) // 200]
        to_eighth_nearest = KDTree(points).query(some, [min(8, len(points))])[0]
        apart = np.median(to_eighth_nearest) / self._extent
        least = LEAST_INFLUENCE_IN_SHAPE if self._follows_silhouette else LEAST_INFLUENCE
        return float(max(least, np.ceil(2.5 * apart / self.step), 2 * self.kill))

    @property
    def _follows_silhouette(self) -> bool:
        return self.silhouette is not None and self.follows_shape

    def _roots(self, points: Floats, extent: float) -> Floats:
        if self.roots is not None:
            roots = np.atleast_2d(self.roots)
            lacks_depth = roots.shape[1] < points.shape[1]
            return np.insert(roots, 1, 0, axis=1) if lacks_depth else roots
        if self._follows_silhouette and self.trunk == 0 and self.stems == 1:
            return under_each_foot(points)
        low = points.min(axis=0)
        high = points.max(axis=0)
        turn = np.arange(self.stems) * ROOT_TURN
        radius = np.sqrt(turn / (turn[-1] + ROOT_TURN))
        around = np.column_stack([np.cos(turn), np.sin(turn)]) * radius[:, None]
        roots = np.zeros((self.stems, points.shape[1]))
        roots[:, :-1] = 0.25 * (high - low)[:-1] * (around - around.mean(axis=0))[:, : len(low) - 1]
        if self.points is not None:
            roots += np.append((low + high)[:-1] / 2, low[-1] - self._crown["trunk"] * extent)
        return roots

    def _grow(self) -> Skeleton:
        points = self.cloud()
        extent = self._extent
        step = self.step * extent
        roots = self._roots(points, extent)
        lean = np.insert(self.tropism, 1, 0) if points.shape[1] == 3 else self.tropism
        influence = self._influence() * step
        is_own_shape = self.points is not None or self.silhouette is not None
        reach_all = is_own_shape and self.influence is None
        kill = self.kill * step
        grown = colonize(points, roots, step, influence, kill, lean, reach_all=reach_all)
        tip = self.thickness * extent / len(grown.tips) ** (1 / self.exponent)
        default_gnarl = 0 if is_own_shape else 1
        gnarl = default_gnarl if self.gnarl is None else self.gnarl
        positions = gnarled(grown.positions / extent, gnarl, self.stream("gnarl").numpy()) * extent
        return Skeleton(positions, grown.parents, pipe_radii(grown.parents, tip, self.exponent))

    def stage_plots(self) -> StagePlots:
        return {"attractors": self._plot_cloud, **super().stage_plots()}

    def _plot_cloud(self, ax: "Axes") -> None:
        from .diagrams import plot_cloud

        plot_cloud(self.cloud(), self.grow(), ax, self.orbit)


# The plant that grows by inheritance and repulsion.

GeneSize = Annotated[float, Field(ge=1e-6, le=1e6)]
Delta = Annotated[float, Field(ge=-0.9, le=1)]


class RepulsionPlant(Grown):
    """A plant whose branches copy their parents with small changes, and push one another apart.

    Examples
    --------
    >>> plant = es.RepulsionPlant(stems=3, generations=4)
    >>> print((plant.grow().parents == -1).sum())
    3
    """

    kind = "repulsion-plant"
    main_controls = "seed", "palette", "generations", "spread", "lift", "repulsion"

    length: Annotated[GeneSize, Control("Genome", (0.3, 3))] = 1.0
    """The length of the stem."""
    length_delta: Annotated[Delta, Control("Genome", (-0.5, 0.1))] = -0.17
    """The change in length from parent to child, as a fraction."""
    length_delta_delta: Annotated[Delta, Control("Genome", (-0.05, 0.05))] = -0.005
    """What is added to length_delta in each generation."""
    radius: Annotated[GeneSize, Control("Genome", (0.005, 0.4))] = 0.17
    """The radius of the stem."""
    radius_delta: Annotated[Delta, Control("Genome", (-0.7, 0))] = -0.44
    """The change in radius from parent to child, as a fraction."""
    radius_delta_delta: Annotated[Delta, Control("Genome", (-0.05, 0.05))] = -0.004
    """What is added to radius_delta in each generation."""
    max_children: Annotated[int, Field(ge=1, le=12), Control("Genome", (1, 6))] = 3
    """The most children that a node may have."""
    generations: Annotated[int, Field(ge=1, le=200), Control("Genome", (1, 15))] = 14
    """The number of generations from stem to last twig. A mutation can end a branch sooner."""
    hue: Annotated[float, Field(ge=-1, le=1), Control("Genome", (-0.3, 0.3))] = 0.0
    """A shift of the leaves' colour along the palette."""
    mutation: Annotated[Share, Control("Genome", (0, 0.5))] = 0.15
    """How much a branch may differ from its parent at random."""
    stems: Annotated[int, Field(ge=1, le=1000), Control("Habit", (1, 20))] = 1
    """The number of stems that rise from the ground."""
    spread: Annotated[float, Field(ge=0.01, le=3), Control("Habit", (0.1, 1.5))] = 0.75
    """How far a new branch turns away from its parent's direction, before it is pushed."""
    lift: Annotated[float, Field(ge=-2, le=2), Control("Habit", (-0.4, 0.8))] = 0.17
    """How much the branches lean toward the sky. Below 0 they droop."""
    repulsion: Annotated[float, Field(ge=0, le=10), Control("Habit", (0, 3))] = 1.0
    """How hard nodes push each other. With 0, branches pass through one another."""

    @property
    def genome(self) -> Genome:
        return Genome(*(float(getattr(self, name)) for name in Genome._fields))

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        nodes = predicted_nodes(self.genome, self.stems)
        if nodes > MAX_NODES:
            raise ValueError(
                f"generations: {self.generations} would make about {nodes:.2g} nodes, and the "
                f"limit is {MAX_NODES:,}; give fewer, or lower max_children"
            )
        return self

    def _grow(self) -> Skeleton:
        random = self.stream("genes").numpy()
        return grow(
            self.genome, self.stems, self.spread, self.lift, self.mutation, self.repulsion, random
        )


# The piece for a skeleton of the user's own.

PARTS = ("positions", "parents", "radii", "hues")


class Nodes(Numbers):
    """A row for each node: its position, parent, radius and hue."""

    @property
    def skeleton(self) -> Skeleton:
        rows = np.asarray(self)
        return Skeleton(rows[:, :-3], *rows[:, -3:].T)

    def parts(self) -> dict[str, Any]:
        skeleton = self.skeleton
        return {name: getattr(skeleton, name) for name in PARTS}

    def record(self, folder: Path | None) -> Any:
        digest = super().record(folder)
        if not isinstance(digest, list):
            return digest
        return {name: part.tolist() for name, part in self.parts().items()}


def _nodes(value: Any) -> Nodes | None:
    if value is None or isinstance(value, Nodes):
        return value
    if isinstance(value, Mapping) and {"positions", "parents"} <= value.keys() <= set(PARTS):
        value = Skeleton(**value)
    if not isinstance(value, Skeleton):
        raise ValueError("give es.Skeleton(positions, parents), or a dict with those keys")
    return Nodes.from_array(np.column_stack([getattr(value, n) for n in PARTS]) + 0.0, copy=False)


class Plant(Grown):
    """A branching shape of your own, with wood and leaves added.

    Examples
    --------
    >>> fork = es.Skeleton([[0, 0], [0, 1], [-1, 2], [1, 2]], parents=[-1, 0, 1, 1])
    >>> es.Plant(skeleton=fork).traits["tips"]
    2
    """

    kind = "plant"
    main_controls = "seed", "palette", "leaves", "foliage", "flowers", "orbit"

    skeleton: Annotated[
        dict[str, Any] | None,
        PlainValidator(_nodes),
        PlainSerializer(record_input),
        Control(hidden=True),
    ] = None
    """The skeleton to draw: a `Skeleton`, or a dict of its arrays. By default, a small tree."""

    def _grow(self) -> Skeleton:
        if isinstance(self.skeleton, Nodes):
            return self.skeleton.skeleton

        return ColonizedTree(attractors=2500).grow()
