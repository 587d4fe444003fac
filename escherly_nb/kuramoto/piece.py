"""The oscillators piece: its arrays, its relief in 3D, and then the piece itself."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, model_validator
from scipy.sparse import triu
from scipy.spatial import Delaunay, QhullError

from ..engine.arrays import Floats, Ints, read_only
from ..engine.checks import finite_number
from ..engine.forms.drawing import Drawing, Polygons, Strokes
from ..engine.forms.mesh import Mesh, grid_faces
from ..engine.forms.scene import QUAD, Draw, Glsl, Pass, Scene, Target, Texture, backdrop
from ..engine.geometry.outlines import bounds_around
from ..engine.piece import StagePlots, Traits, cached_by
from ..engine.piece.base import Stirred
from ..engine.piece.fields import (
    BackgroundColor,
    Control,
    LoopSeconds,
    Phases,
    Seed,
    StillTime,
    When,
)
from ..engine.piece.timeline import Timeline
from ..engine.read.files import OwnArray
from ..engine.read.sizes import Size
from . import graphs
from .files import as_graph, as_positions, as_values
from .graphs import Graph, Matrix, OwnGraph, own_graph
from .layout import circle, laid_out, spacing, sunflower, wreath
from .network import OscillatorNetwork, check_phases
from .nodes import Nodes, by_node, node_names
from .system import Distribution, checked_harmonics, chimera_phases, frequencies, random_phases

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .runs import Run


# The arrays that an `Oscillators` piece builds from its fields.

DEFAULT_COUNTS = {
    "hexagonal": 2500,
    "square": 2304,
    "ring": 72,
    "small-world": 72,
    "nonlocal": 256,
    "all-to-all": 900,
}


def named_graph(
    name: str, count: int, exact: bool, seed: str | int
) -> tuple[Matrix | None, Floats | None]:
    """A graph of `count` nodes and their places. Unless `exact`, a lattice fills its last row."""
    if name == "all-to-all":
        return None, None
    if name == "nonlocal":
        return graphs.nonlocal_ring(count), wreath(count)
    if name in ("ring", "small-world"):
        rewiring = 0.0 if name == "ring" else 0.15
        neighbors = min(2, max(1, count // 2))
        return graphs.small_world(count, neighbors, rewiring, seed), circle(count)
    hexagonal = name == "hexagonal"
    columns = max(1, round(np.sqrt(count * (graphs.HEXAGONAL_ROW_HEIGHT if hexagonal else 1))))
    rows = math.ceil(count / columns)
    nodes = slice(count if exact else None)
    graph = (graphs.hexagonal if hexagonal else graphs.square)(rows, columns)
    return graph[nodes, nodes], graphs.lattice_positions(rows, columns, hexagonal)[nodes]


@dataclass(frozen=True, eq=False)
class OscillatorArrays:
    omega: Floats
    theta0: Floats
    graph: Matrix | None
    coupling: float
    positions: Floats

    @cached_property
    def spacing(self) -> float:
        return spacing(self.positions)


# Phases as heights. Each function gives vertices, triangles, and a hue for each triangle.

SIDES = 10


def surface(model: OscillatorArrays, phases: Floats) -> tuple[Floats, Ints, Floats]:
    try:
        faces = Delaunay(model.positions).simplices
    except QhullError:
        raise ValueError("positions: a mesh needs three points not in a line") from None
    sides = np.linalg.norm(np.diff(model.positions[faces[:, [0, 1, 2, 0]]], axis=1), axis=2)
    longest = sides.max(axis=1)
    faces = faces[longest < 1.5 * np.median(longest)]  # no slivers at the rim
    vertices = np.column_stack([model.positions, -1.5 * model.spacing * np.cos(phases)])
    mean_phases = np.angle(np.exp(1j * phases)[faces].sum(axis=1))
    return vertices, faces, mean_phases / (2 * np.pi) % 1


def pillars(model: OscillatorArrays, phases: Floats) -> tuple[Floats, Ints, Floats]:
    rim = 0.45 * model.spacing * circle(SIDES)[np.arange(SIDES, -1, -1) % SIDES]
    plan = model.positions[:, None] + np.vstack([0 * rim, rim, rim, 0 * rim])
    heights = np.outer(1.3 - np.cos(phases), np.repeat([0, 1], 2 * len(rim)))
    tallest = 0.1 * np.ptp(plan, axis=(0, 1)).max()
    vertices = np.dstack([plan, tallest * heights]).reshape(-1, 3)
    one = grid_faces(4, len(rim))
    one = one[np.r_[1 : 2 * SIDES : 2, 2 * SIDES : 4 * SIDES, 4 * SIDES : 6 * SIDES : 2]]
    firsts = plan.shape[1] * np.arange(len(phases))[:, None, None]
    faces = (firsts + one).reshape(-1, 3)
    return vertices, faces, (phases / (2 * np.pi)).repeat(len(one))


# Oscillators as a picture: discs that flash and change colour with their phases.

STILL_TIME = 20.0
RADII = 0.2, 0.5
"""A disc's radius at phase 0 and at phase π, as a fraction of the spacing."""
LINK_WIDTH = 0.1
LINK_OPACITY = 0.7
MAX_LINKS = 100_000
LINKS_TO_A_NODE = 12
MOST_LINK_INK = 0.25
"""The links are drawn finer if their area would be more than this share of the picture's."""
MAX_STEPS_A_SECOND = 50_100
"""Enough for a total coupling of 50,000 on one oscillator."""
LEAST_INERTIA = 0.001
DARK_PALETTES = {"aurora": 3, "lantern": 2, "nocturne": 2, "patina": 2, "midnight": 1}
"""The palettes that a seed chooses from: the discs glow best on a dark ground."""
HiddenArray = Annotated[OwnArray, Control(hidden=True)]


def _harmonics(given: Any) -> tuple[float, ...]:
    """A panel or a flag gives each as text."""
    typed = isinstance(given, list | tuple) and all(isinstance(term, str) for term in given)
    return checked_harmonics(list(map(float, given)) if typed else given)


class Oscillators(Stirred):
    """Kuramoto oscillators on one of our graphs, or on your own.

    Examples
    --------
    >>> run = es.Oscillators(graph="all-to-all", count=50, coupling=3).simulate([0, 20])
    >>> print(run.order[-1] > 0.9)
    True
    """

    kind = "oscillators"
    _seeded_palettes = "palette", DARK_PALETTES
    main_controls = "seed", "graph", "coupling", "lag", "spread", "palette"
    _preset_table = "oscillators"
    applies = (
        When(
            "count",
            "if no graph or array of your own sets it",
            lambda piece: not piece._given_counts(),
        ),
        When(
            "layout",
            "to a graph of your own, with no positions",
            lambda piece: isinstance(piece.graph, OwnGraph) and piece.positions is None,
        ),
        When(
            "start",
            "if you give no theta0 and no phases",
            lambda piece: piece.theta0 is None and piece.phases is None,
        ),
        When(
            "distribution frequency spread",
            "if you give no frequencies",
            lambda piece: piece.omega is None,
        ),
        When("distribution", "if the spread is above 0", lambda piece: piece.spread),
    )

    seed: Seed = "0"
    """The seed of every random choice: a whole number, a hash, or any text."""
    graph: Annotated[Graph, Control("Network")] = "hexagonal"
    """The coupling graph: a built-in one's name, a matrix, a networkx graph, a table or a file."""
    count: Annotated[int | None, Field(ge=1, le=1_000_000), Control("Network", (16, 6000))] = None
    """Roughly the number of oscillators."""
    coupling: Annotated[float, Field(ge=-1000, le=1000), Control("Network", (0, 4), 0.02)] = 1.0
    """The coupling K: the strength of each edge, or of them all together when all-to-all."""
    lag: Annotated[
        float, Field(ge=-np.pi, le=np.pi), Control("Network", (0, 1.57), 0.01, unit="rad")
    ] = 0.0
    """The phase lag α, in radians. On a grid it makes spirals."""
    noise: Annotated[float, Field(ge=0, le=100), Control("Network", (0, 2), 0.02, varies=False)] = (
        0.0
    )
    """The noise σ. By itself it would spread each phase by σ radians in a second."""
    inertia: Annotated[
        float, Field(ge=0, le=1000), Control("Network", (0, 5), 0.05, unit="s", varies=False)
    ] = 0.0
    """One inertia m for all, in seconds. With it, oscillators swing as pendulums do."""
    harmonics: Annotated[
        tuple[float, ...], BeforeValidator(_harmonics), Control("Network", varies=False)
    ] = (1.0,)
    """The weights of sin x, sin 2x and so on, for a phase gap x. (0, 1) makes two clusters."""
    layout: Annotated[Literal["stress", "circle"], Control("Network", varies=False)] = "stress"
    """How your own graph is laid out: with neighbours close together, or round a circle."""
    start: Annotated[Literal["random", "chimera"], Control("Frequencies", varies=False)] = "random"
    """The first phases: random; or random on one side of a ring, and equal on the other."""
    distribution: Annotated[Distribution, Control("Frequencies")] = "normal"
    """The distribution from which the natural frequencies are drawn."""
    frequency: Annotated[float, Field(ge=-100, le=100), Control("Frequencies", (0, 8), 0.1)] = 4.0
    """The centre of the natural frequencies, in radians a second."""
    spread: Annotated[float, Field(ge=0, le=100), Control("Frequencies", (0, 3), 0.02)] = 0.3
    """How widely the natural frequencies differ, as in `kuramoto.frequencies`."""
    omega: HiddenArray = None
    """Your own natural frequencies, (N,) in radians a second."""
    theta0: HiddenArray = None
    """Your own phases at time 0, (N,) in radians."""
    positions: HiddenArray = None
    """Each one's place, with y up: (N, 2), or a file with the columns node, x and y."""
    loop: LoopSeconds = None
    """Makes the motion repeat exactly, after so many seconds."""
    phases: Phases = None
    """Each one's phase in the still, in radians. The motion goes on from there."""
    moment: StillTime = None
    """The time of the still, in seconds. By default 20."""
    background: BackgroundColor = None
    """The background's colour, or "transparent". By default, the palette's sky."""

    @model_validator(mode="before")
    @classmethod
    def _list_by_node(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Read any files and tables, and put labelled values in the order of the graph's nodes."""
        graph = fields.get("graph", "hexagonal")
        if not isinstance(graph, str) or "." in graph:
            graph = as_graph(graph)
            fields = fields | {"graph": graph}
        fields = fields | {
            name: as_values(name, fields[name]) for name in fields.keys() & {"omega", "theta0"}
        }
        fields["positions"] = as_positions(fields.get("positions"))
        nodes = node_names(graph, fields.get("omega"), fields.get("theta0"))
        if isinstance(graph, OwnGraph):
            nodes = graph.names
        elif nodes and graph is not None:
            fields = fields | {"graph": own_graph(graph, nodes)}
        names = fields.keys() & {"omega", "theta0", "positions", "phases"}
        return fields | {name: by_node(name, fields[name], nodes) for name in names}

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if 0 < self.inertia < LEAST_INERTIA:
            raise ValueError(
                f"inertia: give 0, or at least {LEAST_INERTIA:g}, since less needs tiny steps"
            )
        counts = self._given_counts()
        for name, count in counts.items():
            first, wanted = next(iter(counts.items()))
            shape = (wanted, 2) if name == "positions" else (wanted,)
            given = np.shape(getattr(self, name)) if name != "graph" else (count,)
            if given != shape or not wanted:
                reason = f"{first} has {wanted:,} oscillators"
                raise ValueError(f"{name}: {reason}, so give shape {shape}, not {given}")
        if self.phases is not None:
            check_phases(self.phases, len(self.model.omega))
        return self

    def _given_counts(self) -> dict[str, int]:
        """The number of oscillators in each graph or array of the user's own, by field."""
        counts = {"graph": self.graph.nodes} if isinstance(self.graph, OwnGraph) else {}
        for name in ("omega", "theta0", "positions"):
            array = getattr(self, name)
            if array is not None and (np.ndim(array) or name == "positions"):
                counts[name] = len(np.atleast_1d(array))
        return counts

    @property
    @cached_by("structure")
    def model(self) -> OscillatorArrays:
        """The arrays in use: `omega`, `theta0`, `graph` and `positions`."""
        count = next(iter(self._given_counts().values()), None)
        graph: Matrix | None
        places: Floats | None
        if isinstance(self.graph, OwnGraph):
            count = self.graph.nodes
            graph = self.graph.matrix
            needs_layout = self.layout == "stress" and self.positions is None
            places = laid_out(self.graph) if needs_layout else circle(count)
        else:
            wanted = count or self.count or DEFAULT_COUNTS[self.graph]
            graph, places = named_graph(self.graph, wanted, count is not None, self.seed)
            count = wanted if graph is None else graph.shape[0]

        def given_or(array: Any, default: Floats) -> Floats:
            return read_only(default if array is None else np.full(default.shape, array))

        drawn = frequencies(count, self.distribution, self.spread, self.frequency, self.seed)
        omega = given_or(self.omega, drawn)
        first_phases = random_phases if self.start == "random" else chimera_phases
        theta0 = given_or(self.theta0, first_phases(count, self.seed))
        places = given_or(self.positions, sunflower(omega) if places is None else places)
        return OscillatorArrays(omega, theta0, graph, self.coupling, places)

    @cached_by("look", "palette")
    def _network(self) -> OscillatorNetwork:
        """The oscillators, cached so that a film's next frame steps on from the last."""
        start = STILL_TIME if self.phases is None else self._still_time
        return self._unlooped().looped(self.loop, start)

    @cached_by("look", "palette", "loop")
    def _unlooped(self) -> OscillatorNetwork:
        model = self.model
        arcs = (Matrix((1, 1)) if model.graph is None else model.graph).tocoo()
        network = OscillatorNetwork(
            model.omega,
            model.theta0,
            model.positions,
            np.column_stack([arcs.row, arcs.col]),
            self.coupling * arcs.data,
            self.coupling / len(model.omega) if model.graph is None else 0.0,
            velocities=np.zeros(len(model.omega) if self.inertia else 0),
            **self._terms,
        )
        steps = 1 / network.step
        if steps > MAX_STEPS_A_SECOND:
            raise ValueError(
                f"graph: a second of motion would take {steps:,.0f} steps, and the limit for a "
                f"picture is {MAX_STEPS_A_SECOND:,}; scale the weights, as in "
                "graph=weights / weights.max(), or narrow the spread of omega"
            )
        return network.through(self.phases, self._still_time)

    @property
    def _terms(self) -> dict[str, Any]:
        return self.model_dump(include={"lag", "noise", "seed", "inertia", "harmonics"})

    def timeline(self) -> Timeline:
        return Timeline(self.loop, True, loop_start=0) if self.loop else super().timeline()

    @property
    def _still_time(self) -> float:
        return STILL_TIME if self.moment is None else self.moment

    def simulate(self, times: ArrayLike = (0, STILL_TIME), **options: Any) -> "Run":
        """A run from the first phases, stored at `times`. `options` go to `kuramoto.simulate`.

        Any noise comes from other random numbers than the picture's.
        """
        from .runs import simulate

        model = self.model
        options = self._terms | options
        run = simulate(model.omega, model.theta0, model.graph, model.coupling, times, **options)
        return replace(run, nodes=self._node_names)

    @property
    def _node_names(self) -> Nodes:
        return self.graph.names if isinstance(self.graph, OwnGraph) else None

    def phases_at(self, time: float | None = None) -> Floats:
        """The (N,) phases, from 0 to 2π, that the picture shows at `time` in seconds."""
        return self._network().phases_at(
            self._still_time if time is None else finite_number("time", time)
        )

    @property
    def traits(self) -> Traits:
        model = self.model
        count = len(model.omega)
        return {
            "count": count,
            "mean_degree": float(count - 1 if model.graph is None else model.graph.nnz / count),
            "palette": self.colors.name,
        }

    @property
    def aspect(self) -> float:
        left, bottom, right, top = self._bounds()
        aspect = float(np.clip((right - left) / (top - bottom), 0.25, 4))
        return 1.0 if self.positions is None else aspect

    def _bounds(self) -> tuple[float, float, float, float]:
        places = self.model.positions
        reach = self.model.spacing / 2
        return bounds_around(np.concatenate([places - reach, places + reach]), 0.05)

    @property
    def _fills_plane(self) -> bool:
        return self.graph in ("square", "hexagonal", "all-to-all") and self.positions is None

    @cached_by("structure")
    def _links(self) -> tuple[Floats, Floats]:
        """(M, 2, 2) lines for the edges, and widths that grow with their weights.

        A lattice has none, and of a large or dense graph only the heaviest are drawn.
        """
        model = self.model
        graph = model.graph
        if graph is None or self._fills_plane or self.graph == "nonlocal":
            return np.empty((0, 2, 2)), np.empty(0)
        edges = triu(abs(graph).maximum(abs(graph).T), 1).tocoo()
        weights = edges.data
        most = min(MAX_LINKS, LINKS_TO_A_NODE * len(model.omega))
        too_light = np.sort(weights)[-most - 1] if len(weights) > most else 0
        shown = weights > too_light
        if len(weights) <= MAX_LINKS and not shown.any():  # as when all weigh the same
            shown = weights > 0
        shares = weights[shown] / weights.max(initial=1e-300)
        usual = np.median(np.r_[shares, 1]) ** 0.4
        widths = LINK_WIDTH * model.spacing * (shares / usual).clip(0.08, 3)
        lines = model.positions[np.column_stack([edges.row, edges.col])[shown]]
        ink = widths @ np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)
        left, bottom, right, top = self._bounds()
        most_ink = MOST_LINK_INK * (right - left) * (top - bottom)
        return lines, widths / max(1, ink / most_ink)

    def drawing(self, time: float | None = None) -> Drawing:
        model = self.model
        phases = self.phases_at(time)
        colors = self.colors
        radii = model.spacing * np.interp(np.cos(phases), (-1, 1), RADII[::-1])
        discs = model.positions[:, None] + radii[:, None, None] * circle(32)
        links, widths = self._links()
        layers: list[Polygons | Strokes] = [
            Strokes(links, (colors.stops[0], LINK_OPACITY), widths),
            Polygons(discs, colors.looped()(phases / (2 * np.pi))),
        ]
        return Drawing(layers, colors.behind(self.background), self._bounds())

    def scene(self, size: Size) -> Scene:
        model = self.model
        colors = self.colors
        links, widths = self._links()

        def quads(fragment: str, vertex: str, **instances: Floats) -> Draw:
            shaders = Glsl.bundled(fragment), Glsl.bundled(vertex)
            return Draw(*shaders, {"corner": QUAD}, instances, blend=True)

        lines = quads(
            "kuramoto/link.frag", "kuramoto/link.vert", ends=links.reshape(-1, 4), width=widths
        )
        discs = quads("kuramoto/disc.frag", "kuramoto/disc.vert", center=model.positions)
        uniforms: dict[str, ArrayLike] = {
            "bounds": self._bounds(),
            "radii": np.multiply(RADII, model.spacing),
            "link_opacity": LINK_OPACITY,
        }
        subject = Pass("subject", [lines, discs] if len(links) else [discs], Target(srgb=True))
        passes = [subject, backdrop(colors.behind(self.background))]
        textures = {"palette": Texture(colors.looped().lookup(), srgb=True)}
        return Scene(passes, uniforms, textures, self._still_time, self._network(), any_shape=True)

    def mesh(self, time: float | None = None) -> Mesh:
        """A surface whose height is −cos θ; or for a ring or a network, a pillar for each node."""
        phases = self.phases_at(time)
        colors = self.colors
        is_surface = self._fills_plane or self.positions is not None
        vertices, faces, hues = (surface if is_surface else pillars)(self.model, phases)
        return Mesh(vertices, faces, colors.looped()(hues), colors.behind(self.background))

    def stage_plots(self) -> StagePlots:
        from . import diagrams
        from .runs import order_parameter

        def order(ax: "Axes") -> None:
            network = self._unlooped()
            times = network.start + np.linspace(0, STILL_TIME, 201)
            orders = [order_parameter(network.phases_at(time)) for time in times]
            diagrams.plot_order(times, np.array(orders), ax)

        def phases(ax: "Axes") -> None:
            names = self._node_names
            values = self.phases_at()
            named: Any = dict(zip(names, values, strict=True)) if names else values
            # A large built-in graph is regular, and its waves show best in discs that touch.
            is_regular = isinstance(self.graph, str) and len(values) > diagrams.FEW_NODES
            graph = None if is_regular else self.model.graph
            diagrams.plot_network(named, self.model.positions, graph, ax)

        return {
            "frequencies": lambda ax: diagrams.plot_frequencies(self.model.omega, ax),
            "circle": lambda ax: diagrams.plot_circle(self.phases_at(), self.model.omega, ax),
            "order": order,
            "phases": phases,
            "picture": self._plot_whole,
        }
