"""The L-system piece."""

import re
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...piece import Traits
from ...piece.fields import Control, Share
from ..dressing.foliage import LeafShape
from ..grown import MAX_DRAWN, Grown, LeafSize
from ..skeleton import Skeleton, pipe_radii
from .notation import clean_word, parse_rules, rules_text
from .rewriting import censuses, check_size, is_stochastic, rewrite
from .turtle import walk

THINNING, TINT_STEP = 0.7, 0.02
"""What a ``!`` does to the radius, and a ``'`` to the hue."""
TREE = """F -> G
G -> F/F
X -> F[&FX]//////[&FX]//////[&&X]{} : 3
X -> F[&&X]//////[&X]/////G[&X]//////X : 3
X -> F[&X]/////[&FX]//////[&X]/////[&&X] : 2"""
"""Each bud X makes a whorl of buds, and wood doubles in length every other generation."""


def _letters(text: str) -> str:
    letters = re.sub(r"[\s,;]", "", text)
    if not (letters.isascii() and letters.isalnum()):
        raise ValueError(f"give letters from A to Z, or digits, not {text!r}")
    return letters


def _rules(rules: Any) -> str:
    return rules_text(parse_rules(rules))


class LSystem(Grown):
    """Aristid Lindenmayer's rewriting of a word, and the turtle that draws it.

    Examples
    --------
    >>> es.LSystem(axiom="F", rules="F -> F[+F]", generations=2).word()
    'F[+F][+F[+F]]'
    """

    kind = "l-system"

    axiom: Annotated[str, AfterValidator(clean_word), Control("Grammar")] = "X"
    """The first word, from which the rewriting starts."""
    rules: Annotated[str, BeforeValidator(_rules), Control("Grammar", lines=6)] = TREE
    """The rules: lines such as F -> F[+F]F, or a dict. Several for one symbol are a lottery."""
    generations: Annotated[int, Field(ge=0, le=1000), Control("Grammar", (1, 9))] = 6
    """How many times the word is rewritten."""
    angle: Annotated[float, Control("Turtle", (0, 180), 0.5)] = 22.5
    """Degrees in each of the turtle's turns."""
    heading: Annotated[float, Control("Turtle", (-180, 180), 1)] = 90.0
    """The turtle's first heading, in degrees anticlockwise from the right."""
    draws: Annotated[str, AfterValidator(_letters), Control("Turtle")] = "FG"
    """The symbols that draw a step."""
    thickness: Annotated[float | None, Field(gt=0, le=0.5), Control("Turtle", (0.0005, 0.03))] = (
        None
    )
    """The greatest radius, as a fraction of the plant's size."""
    taper: Annotated[Share, Control("Turtle")] = 0.8
    """How much the limbs taper: with 1 they follow the pipe model, and with 0 they are even."""
    leaf_size: LeafSize = 0.026
    """A leaf's length, as a fraction of the plant's."""
    bark: Annotated[tuple[Share, Share], Control("Look", (0, 1), 0.01, role="look")] = (0.0, 0.4)
    """Where the oldest wood and the youngest lie along the palette."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        check_size(self.axiom, parse_rules(self.rules), self.generations)
        return self

    def word(self) -> str:
        """The axiom, rewritten."""
        random = self.stream("rules").numpy()
        return rewrite(self.axiom, parse_rules(self.rules), self.generations, random)

    def _segments(self) -> float:
        """From the census, unless chance could carry this seed across the limit."""
        grammar = parse_rules(self.rules)
        census = censuses(self.axiom, grammar, self.generations)[-1]
        expected = float(sum(census.get(symbol, 0) for symbol in set(self.draws)))
        if not is_stochastic(grammar) or expected > 10 * MAX_DRAWN:
            return expected
        return sum(map(self.word().count, set(self.draws)))

    @property
    def curves(self) -> bool:
        """A grammar with leaves is a plant. Any other is a figure, whose corners matter."""
        return "{" in self.axiom + self.rules

    def _habit(self) -> tuple[LeafShape, float]:
        if not self.curves:
            return "none", 0.0
        return super()._habit()[0], self.stream("flowers").integer(8, 35) / 100

    @property
    def traits(self) -> Traits:
        return super().traits | {"thickness": self._thickness(self.grow().size, self.grow().radii)}

    def _thickness(self, size: float, radii: Any) -> float:
        """By default bold for a trunk, and for an even line finer as the steps get small."""
        if radii.min() == radii.max():
            return self.thickness or min(0.13 / size, 0.003) + 0.0006
        return self.thickness or (0.016 if self.curves else 0.008)

    def _grow(self) -> Skeleton:
        positions, parents, marks = walk(self.word(), self.angle, self.heading, self.draws)
        radii = THINNING ** marks[:, 0] if marks[:, 0].any() else pipe_radii(parents)
        radii = (radii / radii.max()) ** self.taper
        size = max(np.ptp(axis) for axis in positions.T) or 1.0
        radii *= size * self._thickness(size, radii)
        return Skeleton(positions, parents, radii, TINT_STEP * marks[:, 1] if marks.any() else 0)
