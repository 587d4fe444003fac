"""The creature piece."""

from dataclasses import replace
from typing import Annotated, Any, Self

from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.color.palette import FIRST_PALETTES
from ..engine.color.spaces import hex_color, to_srgb
from ..engine.forms.mesh import Mesh
from ..engine.forms.scene import Scene
from ..engine.piece import Moving, StagePlots, Traits, cached_by
from ..engine.piece.base import Framing
from ..engine.piece.fields import BackgroundColor, Control, Seed, When
from ..engine.read.sizes import Size
from ..engine.seeds import Stream
from .anatomy import Anatomy, ArmPose, Proportions, anatomy
from .block import Block, read_block
from .field import DistanceGrid, creature_mesh, distance
from .monitor import Monitor, Show, framing_camera
from .node import fetch_block

SKIN_PALETTES = dict.fromkeys(list(FIRST_PALETTES)[:10], 1)
"""The palettes from jade to lagoon. Saved seeds depend on their order."""
DAYLIGHT_HOURS = range(6, 18)
DENSITY = 1000
"""Kilograms in a cubic metre of creature, as of water."""

BlockField = Annotated[Block, BeforeValidator(read_block)]


class Creature(Moving):
    """A specimen shaped by an Ethereum block, after Gaëtan Renaudeau's CryptoAliens.

    Examples
    --------
    >>> es.Creature(seed=7, pose="coiled").traits["pose"]
    'coiled'
    """

    kind = "creature"
    _seeded_palettes = "skin", SKIN_PALETTES
    main_controls = "seed", "block", "pose", "bend", "palette", "orbit"
    applies = (
        When("seed", "if you give no block", lambda piece: piece.block is None),
        When(
            "bend pose pixel_art background orbit elevation zoom",
            "if the body is shown",
            lambda piece: piece.show != "skin",
        ),
    )

    seed: Seed = "0"
    """The seed from which a block is invented."""
    block: Annotated[BlockField | None, Control("Seed", upload=True, accept=".json,.txt")] = None
    """An Ethereum block as JSON: a file, text or a dict. The recipe keeps only a summary."""
    bend: Annotated[float, Field(ge=-1, le=1), Control("Body")] = 0.0
    """How far the spine curves, from −1 (left) to 1 (right)."""
    pose: Annotated[ArmPose | None, Control("Body")] = None
    """How the arms turn at their joints."""
    pixel_art: Annotated[bool, Control("Look", role="view", varies=False)] = False
    """Whether to draw the body as pixel art, 128 pixels across."""
    show: Annotated[Show, Control("Look", role="view", varies=False)] = "picture"
    """What to show: the picture, the skin alone, or the body without its caption and monitor."""
    background: BackgroundColor = None
    """A colour in place of the room and the monitor, or "transparent"."""
    orbit: Annotated[float, Control("View", (-180, 180), 1, role="view", unit="°")] = 0.0
    """Degrees to move the camera round the creature."""
    elevation: Annotated[
        float, Field(ge=0, le=85), Control("View", step=1, role="view", unit="°")
    ] = 11.0
    """Degrees by which the camera looks down."""
    zoom: Annotated[
        float, Field(ge=0.1, le=20), Control("View", (0.5, 3), 0.01, role="view", varies=False)
    ] = 1.0
    """The camera's magnification."""

    @classmethod
    def from_block(cls, block: Any, /, **fields: Any) -> Self:
        """A creature from an Ethereum node's reply, a batch of replies, or the block itself.

        block: the path of a JSON file, JSON text, or a dict. Its numbers may be hex or decimal.
            Of a batch, the first block is used.
        fields: the creature's other fields.
        """
        return cls(block=read_block(block), **fields)

    @classmethod
    def from_rpc(
        cls, url: str, number: int | str = "latest", timeout: float = 20.0, **fields: Any
    ) -> Self:
        """Ask a node for a block by number, tag or hash. The URL is not kept.

        It raises ``TimeoutError`` or ``ConnectionError`` if the node fails.

        url: the node's JSON-RPC address.
        number: the block's number, its hash, or a tag such as "latest".
        timeout: the most seconds to wait.
        fields: the creature's other fields.
        """
        return cls(block=fetch_block(url, number, timeout), **fields)

    @property
    def facts(self) -> Block:
        """The creature's block: the one given, or else one invented from the seed."""
        return self.block or Block.imagined(super().stream("block"))

    def stream(self, name: str) -> Stream:
        return Stream(self.facts.hash, name)

    @property
    def _pose(self) -> ArmPose:
        poses: dict[ArmPose, int] = {"straight": 1, "planar": 5, "coiled": 6, "tangled": 7}
        return self.pose or self.stream("pose").choose(poses)

    def anatomy(self) -> Anatomy:
        """The creature's bones, eyes and mouth."""
        return anatomy(self.facts, self._pose, self.bend)

    def distance(self, points: ArrayLike) -> Floats:
        """Metres from `points` (…, 3) to its skin; negative inside. It is on z = 0, facing −y."""
        return distance(self.anatomy().bones, points)

    @property
    def traits(self) -> Traits:
        block = self.facts
        sizes = Proportions.of(self.facts)
        body = self.anatomy()
        return {
            "block": block.number,
            "born": f"{block.born:%Y-%m-%d %H:%M} UTC",
            "transactions": block.transactions,
            "theme": "light" if block.born.hour in DAYLIGHT_HOURS else "dark",
            "anomaly": "no" if block.number % 100 else "yes",
            "weight_kg": round(DENSITY * anatomy(block, "straight", 0.0).volume * sizes.blend, 1),
            "bones": len(body.flesh),
            "arms": sizes.arms,
            "joints": sizes.joints,
            "pose": self._pose,
            "eyes": len(body.eyes),
            "head_cm": round(200 * sizes.head_radius),
            "arm_cm": round(200 * sizes.arm_radius),
            "tip_cm": round(200 * sizes.tip_radius),
            "palette": self.colors.name,
            "lacks": ", ".join(block.lacks) or "nothing",
        }

    def monitor(self) -> Monitor:
        """The body, camera, colours and caption from which the creature's scene is made."""
        body = self.anatomy()
        traits = self.traits
        block = self.facts
        title = f"{'Anomaly' if traits['anomaly'] == 'yes' else 'Specimen'} #{block.number}"
        facts = f"born {block.born:%Y-%m-%d}, {traits['weight_kg']:.0f} kg, {traits['bones']} bones"
        azimuth = self.stream("stance").uniform(-22, 22)
        return Monitor(
            body,
            _grid(body),
            framing_camera(body.bones, self.orbit + azimuth, self.elevation, self.zoom),
            self.colors,
            self.stream("glitch").numpy().uniform(-1, 1, 12),
            traits["theme"] == "dark",
            traits["anomaly"] == "yes",
            self.pixel_art,
            (title, facts),
        )

    @property
    def framing(self) -> Framing:
        return "on a backdrop" if self.background and self.show != "skin" else "own shape"

    def scene(self, size: Size) -> Scene:
        if self.framing == "own shape":
            return self.monitor().scene(size, self.show)
        return self.monitor().cut_out(size, self.colors.behind(self.background))

    def mesh(self, time: float | None = None) -> Mesh:
        return replace(self._mesh(), camera=self.monitor().camera.axes)

    @cached_by("look")
    def _mesh(self) -> Mesh:
        body = self.anatomy()
        background = hex_color(to_srgb(self.monitor().room_colors[0]))
        return creature_mesh(body.bones, body.eyes, self.colors, background)

    def stage_plots(self) -> StagePlots:
        from . import diagrams

        return {
            "bones": lambda ax: diagrams.plot_bones(self.anatomy(), ax),
            "field": lambda ax: diagrams.plot_field(self.anatomy(), ax),
            "skin": lambda ax: self.but(show="skin").plot(ax=ax),
            "body": lambda ax: self.but(show="body").plot(ax=ax),
            "picture": lambda ax: self.but(show="picture").plot(ax=ax),
        }


@cached
def _grid(body: Anatomy) -> DistanceGrid:
    return DistanceGrid(body.bones)
