"""The impossible tree."""

from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..core.arrays import Records
from ..core.color import linear
from ..core.fields import Control, suggest
from ..core.scene import Draw, Glsl, Pass, Target, blurred, premultiplied
from ..core.seeds import Seed
from ..impossible.cubes import CubePiece, Shading, draw_faces
from ..impossible.faces import lay_faces
from ..impossible.seams import Placement, place
from ..piece import StagePlots, Traits
from .blooms import BloomName
from .branches import Habit
from .diagrams import STAGE_PLOTS
from .growth import Growth, Wishes, grow
from .jewels import jewels
from .structure import BINS, Structure
from .wood import wood

LeafSolid = Literal[
    "cube", "octahedron", "rhombic dodecahedron", "stella octangula", "escher's solid", "star"
]
LEAF_SOLIDS: dict[LeafSolid, int] = {
    "cube": 2,
    "octahedron": 4,
    "rhombic dodecahedron": 4,
    "stella octangula": 3,
    "escher's solid": 4,
    "star": 2,
}


class ImpossibleTree(CubePiece):
    """A tree of cubes whose trunk weaves through itself, and whose loops could not be built."""

    kind = "impossible-tree"

    seed: Seed = "0"
    """A whole number, a hash, or any text."""
    habit: Annotated[Habit | None, Control("Shape")] = None
    """The crown's proportions, and how its branches lean."""
    width: Annotated[int | None, Field(ge=25, le=100), Control("Shape", (25, 60))] = None
    """The widest that it may grow, in steps from cube to cube."""
    height: Annotated[int | None, Field(ge=26, le=100), Control("Shape", (26, 60))] = None
    """The tallest that it may grow, in steps."""
    bloom: Annotated[BloomName | None, Control("Crown")] = None
    """What grows at the point farthest from the root."""
    leaves: Annotated[int | None, Field(ge=0, le=BINS), Control("Crown")] = None
    """How many of the 16 bins of distance, counted from the farthest, turn to leaves."""
    solid: Annotated[LeafSolid | None, Control("Crown")] = None
    """What the leaves fold into."""
    shading: Shading = "metal"
    """Polished metal, or three flat tones."""

    @property
    def _growth(self) -> Growth:
        return grow(Wishes(self.seed, self.habit, self.width, self.height, self.bloom, self.leaves))

    @property
    def _solid(self) -> LeafSolid:
        return self.solid or self.stream("solid").choose(LEAF_SOLIDS)

    def grow(self, until: str | None = None) -> Structure:
        """The cubes and how they join, after the stage `until` or when fully grown."""
        if until is not None and until not in self.stages:
            raise ValueError(f"until: there is no {until!r}; {suggest(str(until), self.stages)}")
        return self._growth.until(until)

    def placement(self) -> Placement:
        return place(self.grow())

    @property
    def traits(self) -> Traits:
        growth, tree = self._growth, self.grow()
        return {
            "habit": growth.habit,
            "width": growth.width,
            "height": growth.height,
            "bloom": growth.bloom.name,
            "leaves": growth.leaves,
            "solid": self._solid,
            "palette": self.colors.name,
            "cubes": len(tree.cells),
            "trunk_length": len(tree.trunk),
            "crossings": len(tree.crossings),
            "impossible_loops": len(tree.impossible_loops),
            "fruit": int(bool(growth.bloom.ring)),
            "pips": len(tree.floating),
            "flowers": len(tree.flowers),
        }

    def faces(self) -> Records:
        tree, placement = self.grow(), self.placement()
        layers = wood(tree), jewels(tree, self._solid, self.stream("jewels"))
        faces = np.concatenate([lay_faces(cubes, placement) for cubes in layers])
        return faces[faces["rest"]["scale"].any(axis=1)]

    def stage_plots(self) -> StagePlots:
        diagrams = {stage: partial(plot, self._growth) for stage, plot in STAGE_PLOTS.items()}
        return {**diagrams, "picture": self._plot_whole}

    def _setting(self, faces: Records) -> list[Pass]:
        left, bottom, right, top = bounds = self._bounds(faces)
        shadow = {
            "bounds": bounds,
            "resolution": (right - left, top - bottom),
            "tile_box": (0, 0, right - left, top - bottom),
        }
        uniforms = {
            "shadow_bounds": bounds,
            "foot": (0, -1),
            "background": premultiplied(self.colors.behind(self.background)),
            "ground": linear([self.colors.ground])[0],
        }
        return [
            Pass("silhouette", draw_faces(faces, "silhouette", shadow), Target(256)),
            *blurred("silhouette", "shadow", 0.012, 256),
            Pass("picture", [Draw(Glsl.bundled("tree/compose.frag"), uniforms=uniforms)]),
        ]
