"""The plant that grows by inheritance and repulsion."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ...piece.fields import Control, Share
from ..grown import Grown
from ..skeleton import Skeleton
from .repulsion import MAX_NODES, Genome, Habit, grow, predicted_nodes

Size = Annotated[float, Field(ge=1e-6, le=1e6)]
Delta = Annotated[float, Field(ge=-0.9, le=1)]


class RepulsionPlant(Grown):
    """Each node hands a mutated genome to its children, which push one another apart."""

    kind = "repulsion-plant"

    length: Annotated[Size, Control("Genome", (0.3, 3))] = 1.0
    """Of the stem."""
    length_delta: Annotated[Delta, Control("Genome", (-0.5, 0.1))] = -0.17
    """Its change from parent to child, as a fraction."""
    length_delta_delta: Annotated[Delta, Control("Genome", (-0.05, 0.05))] = -0.005
    """The change in that change."""
    radius: Annotated[Size, Control("Genome", (0.005, 0.4))] = 0.17
    """Of the stem."""
    radius_delta: Annotated[Delta, Control("Genome", (-0.7, 0))] = -0.44
    """Its change from parent to child, as a fraction."""
    radius_delta_delta: Annotated[Delta, Control("Genome", (-0.05, 0.05))] = -0.004
    """The change in that change."""
    max_children: Annotated[int, Field(ge=1, le=12), Control("Genome", (1, 6))] = 3
    """A node has from one child to this many."""
    generations: Annotated[int, Field(ge=1, le=200), Control("Genome", (1, 15))] = 14
    """From the stem to the last twigs. A mutation can end a line sooner."""
    hue: Annotated[float, Field(ge=-1, le=1), Control("Genome", (-0.3, 0.3))] = 0.0
    """The gene for colour: a shift along the palette."""
    mutation: Annotated[Share, Control("Genome", (0, 0.5))] = 0.15
    """How far a child's genes may stray from its parent's."""
    stems: Annotated[int, Field(ge=1, le=1000), Control("Habit", (1, 20))] = 1
    """How many rise from the ground."""
    spread: Annotated[float, Field(ge=0.01, le=3), Control("Habit", (0.1, 1.5))] = 0.75
    """How far a child first turns from its parent's line."""
    lift: Annotated[float, Field(ge=-2, le=2), Control("Habit", (-0.4, 0.8))] = 0.17
    """A lean toward the sky; below 0 it weeps."""
    repulsion: Annotated[float, Field(ge=0, le=10), Control("Habit", (0, 3))] = 1.0
    """How hard nodes push. With 0, branches pass through one another."""

    @property
    def genome(self) -> Genome:
        return Genome(*(float(getattr(self, name)) for name in Genome._fields))

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if (nodes := predicted_nodes(self.genome, self.stems)) > MAX_NODES:
            raise ValueError(
                f"generations: {self.generations} would make about {nodes:.2g} nodes, and the "
                f"limit is {MAX_NODES:,}; give fewer, or lower max_children"
            )
        return self

    def _grow(self) -> Skeleton:
        habit = Habit(*(getattr(self, name) for name in Habit._fields))
        return grow(self.genome, habit, self.stream("genes").numpy())
