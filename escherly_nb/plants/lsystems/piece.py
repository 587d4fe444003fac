"""The L-system piece."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...engine.arrays import Floats
from ...engine.checks import Share, brief
from ...engine.piece import Traits, cached_by
from ...engine.piece.fields import Control, When
from ...engine.read.files import decoded_text, read_file
from ...engine.values import frozen
from ..dressing.dress import Dressed, ink_paints, inked, line_width
from ..dressing.foliage import Blades, LeafShape, blades
from ..dressing.forms import PlantView
from ..dressing.wood import standing
from ..piece import MAX_DRAWN, Grown, LeafSize
from ..skeleton import Skeleton, pipe_radii
from . import development, dialects, plain
from .development import DevelopingView, Generation, Stage
from .dialects import MAX_FILE_BYTES, Dialect, fractint_fields
from .grammar import Grammar, check_size, countable, is_stochastic, symbol_counts
from .plain import tidy, with_settings, without_comments
from .rewriting import MAX_MODULES, MAX_SYMBOLS, Rewriter, Word
from .turtle import DRAWS, Program, Shape, Trail, action_of, plain_program, walk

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


def _with_depth(pull: Any) -> Any:
    return (*pull, 0.0) if isinstance(pull, list | tuple) and len(pull) == 2 else pull


Pull = Annotated[float, Field(ge=-100, le=100)]


TINT_STEP = 0.02
"""The amount that a ``'`` adds to the hue."""
FRACTINT_COLOURS = 16


class LSystem(Grown):
    """Aristid Lindenmayer's rewriting of a word, and the turtle that draws it.

    If several rules with weights fit a symbol, one is picked in proportion to its weight, even if
    their contexts or conditions differ.

    If you ask for the "plain" dialect, ``%`` does nothing, and any ``{`` acts as ``{}``.

    Examples
    --------
    >>> es.LSystem(axiom="F", rules="F -> F[+F]", generations=2).word()
    'F[+F][+F[+F]]'
    """

    kind = "l-system"
    main_controls = "axiom", "rules", "generations", "angle", "seed", "palette"
    applies = (
        When(
            "leaves leaf_size foliage flowers bark thickness taper breeze",
            "if the shading is lit",
            lambda plant: plant.shading == "lit",
        ),
        When("line_width", "if the shading is ink", lambda plant: plant.shading == "ink"),
        When("susceptibility", "with a tropism", lambda plant: plant.tropism),
        When(
            "constants",
            "to rules with parameters, such as F(R)",
            lambda plant: "(" in f"{plant.axiom}{plant.rules}",
        ),
        When(
            "ignore",
            "to rules with a context, such as A < B",
            lambda plant: re.search("<|[^-=]>", str(plant.rules)),
        ),
    )

    axiom: Annotated[str, Control("Grammar")] = "X"
    """The first word, from which the rewriting starts."""
    rules: Annotated[str, Control("Grammar", lines=6)] = TREE
    """The rules: lines such as F -> F[+F]F or A(s) : s > 1 -> F(s)A(s/2), or a dict."""
    constants: Annotated[dict[str, float], AfterValidator(frozen), Control("Grammar")] = {}  # noqa: RUF012
    """Numbers that the rules use by name, such as {"R": 1.456}. They override a #define line."""
    ignore: Annotated[str, Field(max_length=1000), Control("Grammar")] = ""
    """The symbols to skip when a rule looks at a symbol's neighbours, such as "+-"."""
    dialect: Annotated[Dialect | None, Control("Grammar", varies=False)] = None
    """The rules' notation. By default "plain", or "book" if they need more."""
    contexts_first: Annotated[bool, Control(hidden=True, varies=False)] = False
    """Whether rules with a context also precede those with a condition."""
    generations: Annotated[int, Field(ge=0, le=1000), Control("Grammar", (1, 9))] = 6
    """How many times the word is rewritten."""
    angle: Annotated[float, Control("Turtle", (0, 180), 0.5, unit="°")] = 22.5
    """The angle of each of the turtle's turns, in degrees."""
    heading: Annotated[float, Control("Turtle", (-180, 180), 1, unit="°", varies=False)] = 90.0
    """The turtle's first heading, in degrees anticlockwise from the right."""
    draws: Annotated[str, AfterValidator(_letters), Control("Turtle")] = "FG"
    """The symbols that make the turtle draw a step forward."""
    tropism: Annotated[
        tuple[Pull, Pull, Pull] | None, BeforeValidator(_with_depth), Control("Turtle")
    ] = None
    """A pull (x, y, z) on the branches, with y up and z toward you. Gravity is (0, -1, 0)."""
    susceptibility: Annotated[float, Field(ge=-10, le=10), Control("Turtle", (0, 0.6), 0.01)] = 0.2
    """How easily the tropism bends a branch, in radians for each step."""
    thickness: Annotated[float | None, Field(gt=0, le=0.5), Control("Turtle", (0.0005, 0.03))] = (
        None
    )
    """The greatest radius, as a fraction of the plant's size."""
    # At 1, a limb's cross-section is the sum of those of its branches.
    taper: Annotated[Share, Control("Turtle")] = 0.8
    """How much thinner limbs get where they fork. At 0 all are equally thick."""
    leaf_size: LeafSize = 0.026
    """A leaf's length, as a fraction of the plant's size."""
    bark: Annotated[tuple[Share, Share], Control("Look", (0, 1), 0.01, role="look")] = (0.0, 0.4)
    """The trunk's colour and the twigs', each from 0 for the palette's first to 1 for its last."""
    shading: Annotated[Literal["lit", "ink"], Control("Look", role="look", varies=False)] = "lit"
    """Wood and leaves in the sun, or even lines of ink on paper."""
    line_width: Annotated[
        float | None, Field(gt=0, le=0.1), Control("Look", (0.0005, 0.012), role="look")
    ] = None
    """A line's width, as a fraction of the plant's size. By default, thinner if there are many."""
    film: Annotated[
        Literal["outward", "development"], Control("View", role="look", varies=False)
    ] = "outward"
    """How it grows in a film: outward from the root, or from each generation into the next."""

    @model_validator(mode="before")
    @classmethod
    def _as_text(cls, given: dict[str, Any]) -> dict[str, Any]:
        with dialects.blaming("rules"):
            rules = plain.as_lines(given.get("rules", TREE))
        fields = {"axiom": "X"} | with_settings(given | {"rules": rules})
        fields["rules"] = tidy(fields["rules"])
        if not isinstance(fields["axiom"], str):
            return fields
        axiom = " ".join(fields["axiom"].split())
        dialect = fields.get("dialect") or dialects.dialect_of(axiom, fields["rules"])
        if dialect != "fractint":
            for name in ("axiom", "rules"):
                with dialects.blaming(name):
                    dialects.check_quotes(fields[name])
        with dialects.blaming("axiom"):
            return fields | {"axiom": plain.clean_word(axiom) if dialect == "plain" else axiom}

    @model_validator(mode="after")
    def _check_grammar(self) -> Self:
        with dialects.blaming("rules"):
            dialects.check_weights(self.rules)
            counted = countable(self._grammar)
        if counted:
            limit = MAX_SYMBOLS if self._dialect == "plain" else MAX_MODULES
            check_size(*counted, self.generations, limit)
        if self.dialect in (None, "book"):
            words, own = self._words_and_own_symbols()
            dialects.check_symbols(words, own | set(self.draws))
        return self

    def but(self, /, **changes: Any) -> Self:
        """A validated copy with `changes` to some fields."""
        return super().but(**with_settings(changes))

    @property
    def _dialect(self) -> Dialect:
        return self.dialect or dialects.dialect_of(self.axiom, self.rules)

    @property
    def _grammar(self) -> Grammar:
        constants = tuple(self.constants.items())
        grammar = dialects.grammar_of(self.axiom, self.rules, self._dialect, constants, self.ignore)
        return grammar._replace(contexts_first=self.contexts_first)

    def _words_and_own_symbols(self) -> tuple[list[str], set[str]]:
        if self._dialect == "plain":
            return plain.words_of(self.axiom, self.rules)
        return dialects.words_of(self._grammar)

    def _words(self, rewriter: Rewriter) -> Iterator[tuple[Word, Any]]:
        with dialects.blaming("rules"):
            yield from rewriter.generations(self.generations, self.stream("rules").numpy())

    def _rewritten(self) -> tuple[Rewriter, Word]:
        rewriter = Rewriter(self._grammar, self._dialect == "plain")
        [(word, _)] = deque(self._words(rewriter), 1)
        return rewriter, word

    @property
    def _is_simple(self) -> bool:
        """Whether it is plain and leaves nothing to chance."""
        return self._dialect == "plain" and not is_stochastic(plain.parse_rules(self.rules))

    def word(self) -> str:
        """The word that the axiom becomes after all the generations."""
        if self._is_simple:
            return plain.joined_word(self.axiom, plain.parse_rules(self.rules), self.generations)
        return Rewriter.text(*self._rewritten())

    @classmethod
    def from_fractint(
        cls,
        path_or_text: str | os.PathLike[str],
        name: str | None = None,
        generations: int = 4,
        **fields: Any,
    ) -> Self:
        """An entry of one of Fractint's ``.l`` files, in ink.

        ``Angle n`` is 360°/n, case does not matter, and rules for one symbol join up. ``F`` draws
        and ``G`` moves along the heading that ``+``, ``-`` and ``|`` turn. ``D`` and ``M`` do so
        along a second heading, which ``/30`` turns, as does a backslash. ``!`` swaps left and
        right; ``@.5``, ``@I2`` and ``@Q2`` scale the step; and ``C3``, ``<1`` and ``>1`` pick among
        16 colours of the palette.

        path_or_text: the file, or its text.
        name: the entry's, in either case. It may be left out if there is only one.
        generations: what Fractint calls the order.
        fields: any others of the piece.
        """
        text = path_or_text
        if not isinstance(text, str) or not re.search(r"\{.*axiom|\n", text, re.I):
            text = decoded_text(read_file(text, MAX_FILE_BYTES))
        entry = fractint_fields(text.lstrip("\ufeff"), name)
        look = {"dialect": "fractint", "heading": 0, "shading": "ink", "taper": 0}
        return cls(**entry | look | {"generations": generations} | fields)

    def _program(self, rewriter: Rewriter, word: Word) -> Program:
        dialect = self._dialect
        actions = np.array([action_of(n, dialect, self.draws) for n, _ in rewriter.alphabet], "u1")
        if not len(word.values):
            return Program(actions[word.symbols])
        firsts = word.values.take(word.starts, mode="clip")
        has_parameter = (rewriter.arities > 0)[word.symbols]
        return Program(actions[word.symbols], np.where(has_parameter, firsts, np.nan))

    @cached_by("structure")
    def _last_program(self) -> Program:
        if self._is_simple:
            return plain_program(self.word(), self.draws)
        rewriter, word = self._rewritten()
        random = self.stream("interpretation").numpy()
        return self._program(rewriter, rewriter.interpreted(word, self.generations, random))

    def _segments(self) -> float:
        """The number of segments: predicted, or counted if it cannot be."""
        if self._dialect == "plain":
            rules = plain.parse_rules(self.rules)
            counts = symbol_counts(self.axiom, rules, self.generations)[-1]
            expected = float(sum(counts.get(symbol, 0) for symbol in set(self.draws)))
            if not is_stochastic(rules) or expected > 10 * MAX_DRAWN:
                return expected
        steps = int(np.bincount(self._last_program().actions, minlength=256)[list(DRAWS)].sum())
        if steps > MAX_DRAWN:
            return steps
        return len(self.grow().edges) or len(self._shape().polygons[1])

    def _drawable(self, least: int = 1) -> Skeleton:
        if least and not self._segments():
            raise ValueError(self._why_nothing_is_drawn())
        return super()._drawable(least)

    def _why_nothing_is_drawn(self) -> str:
        names = [name for name, _ in self._grammar.alphabet]
        drawing = [name for name in names if action_of(name, self._dialect, self.draws) in DRAWS]
        if drawing:
            return (
                f"nothing is drawn, since the axiom {brief(self.axiom)} has grown no step of "
                f"{' or '.join(drawing)} after {self.generations} generations. Check that "
                "a rule replaces a symbol of the axiom. If one does, give more generations."
            )
        if self._dialect == "fractint":
            return "nothing is drawn, since only F and D draw, and this grammar has neither."
        letters = "".join(n for n in names if re.fullmatch(r"[A-Za-z\d]", n)) or "AB"
        return (
            f"nothing is drawn, since only {' and '.join(self.draws)} draw, and this grammar has "
            f"no such symbol. Name the symbols that draw a step, as in draws={letters!r}."
        )

    def _walk(self, program: Program, tracked: bool = False) -> Trail:
        right, up, forward = np.multiply(self.tropism or (0, 0, 0), self.susceptibility)
        about_turn = 180.0
        if self._dialect == "fractint" and abs(self.angle) > 1e-6:
            parts = round(360 / self.angle)
            if parts % 2:  # Fractint turns only by whole parts, so it stops just short
                about_turn = parts // 2 * self.angle
        return walk(program, self.angle, self.heading, (right, -forward, up), about_turn, tracked)

    @cached_by("structure")
    def _shape(self) -> Shape:
        trail = self._walk(self._last_program())
        radii = self._relative_radii(trail)
        size = max(np.ptp(axis) for axis in trail.positions.T) or 1.0
        radii = (radii / (radii.max() or 1)) ** self.taper
        return self._shaped(trail, radii * (size * self._thickness(trail, size, radii)))

    def _relative_radii(self, trail: Trail) -> Floats:
        widths = trail.marks[:, 0].astype(float)
        if self._dialect != "plain":  # a root is as wide as its first segment
            roots = np.flatnonzero(trail.parents[:-1] < 0)
            widths[roots] = widths[roots + 1]
        return widths if (widths != 1).any() else pipe_radii(trail.parents)

    def _shaped(self, trail: Trail, radii: Floats) -> Shape:
        if not (abs(trail.positions).max() < 1e100 and np.isfinite(trail.corners).all()):
            raise ValueError("rules: the turtle's steps grow too long to draw")
        tints = trail.marks[:, 1]
        hues: Floats = TINT_STEP * tints
        if self._dialect == "fractint":
            hues = tints % FRACTINT_COLOURS / (FRACTINT_COLOURS - 1)
        skeleton = Skeleton(trail.positions, trail.parents, radii, hues if tints.any() else 0)
        return Shape(skeleton, trail)

    def _grow(self) -> Skeleton:
        return self._shape().skeleton

    def _thickness(self, trail: Trail, size: float, radii: Floats) -> float:
        """The greatest radius, as a share of `size`. An even line is finer if it has more steps."""
        if radii.min() == radii.max():
            first_step = np.linalg.norm(np.diff(trail.positions[:2], axis=0))
            step = 1 if self._dialect == "plain" else first_step
            return self.thickness or min(0.13 * float(step or size) / size, 0.003) + 0.0006
        is_tree = self.curves or (self._dialect == "book" and (trail.marks[:, 0] != 1).any())
        line_width = 0.004 if len(trail.corners) else 0.008
        return self.thickness or (0.016 if is_tree else line_width)

    @property
    def curves(self) -> bool:
        """Whether its limbs are curved, which a grammar asks for with the mark ``{}``."""
        asking = {"plain": "{", "book": "{}"}.get(self._dialect)
        return bool(asking and asking in self.axiom + without_comments(self.rules))

    def _habit(self) -> tuple[LeafShape, float]:
        if not self.curves:
            return "none", 0.0
        return super()._habit()[0], self.stream("flowers").integer(8, 35) / 100

    @property
    def traits(self) -> Traits:
        skeleton = self.grow()
        shape = self._shape()
        thickness = self._thickness(shape.trail, skeleton.size, skeleton.radii)
        return super().traits | {"thickness": thickness, "polygons": len(shape.polygons[1])}

    def _wood_and_leaves(self, random: np.random.RandomState) -> tuple[Skeleton, Blades]:
        skeleton = self._drawable()
        shape = self._shape()
        wood = standing(skeleton, shape.footing)
        if self.shading == "ink" or (self.leaves is None and len(shape.polygons[1])):
            return wood, shape.sheets(shape.footing)
        if self.film == "development":  # which moves the turtle's own nodes
            return wood, blades(wood, self._foliage, random)
        return super()._wood_and_leaves(random)

    @cached_by("look", "palette")
    def _stages(self) -> list[Stage]:
        """The stages of a film of development. Any other film has none."""
        if self.film != "development":
            return []
        if self.generations > development.MAX_GENERATIONS:
            raise ValueError(
                f"film: development takes up to {development.MAX_GENERATIONS} generations"
            )
        if any(rule.interprets for rule in self._grammar.rules):
            raise ValueError(
                "film: development cannot follow interpretation rules. Give film='outward', or "
                "write what they draw into the other rules."
            )
        rewriter = Rewriter(self._grammar, self._dialect == "plain")
        final = self.dressed()
        skeleton = self.grow()
        thickest = skeleton.radii.max()
        widest = self._relative_radii(self._shape().trail).max() or 1
        generations = list[Generation]()
        symbols = 0
        for word, origins in self._words(rewriter):
            program = self._program(rewriter, word)
            symbols += len(program.actions)
            if symbols > development.MAX_SYMBOLS:
                raise ValueError(
                    f"film: development takes {development.MAX_SYMBOLS:,} symbols in all; "
                    f"this grammar has room for {len(generations) - 1} generations"
                )
            trail = self._walk(program, tracked=True)
            radii = thickest * (self._relative_radii(trail) / widest).clip(0, 1) ** self.taper
            shape = self._shaped(trail, radii)
            generations.append(Generation(shape, program.actions, origins and origins()))
        is_curve = not final.tapers or len(skeleton.tips) == (skeleton.parents < 0).sum()
        return list(development.stages(generations, final, is_curve))

    @cached_by("look", "palette")
    def _inked(self, coloured: bool) -> tuple[Dressed, list[Stage]]:
        width = self.line_width or line_width(self.dressed().wood)
        drawn = partial(inked, width=width, coloured=coloured)
        stages = [Stage(drawn(stage.before), drawn(stage.after)) for stage in self._stages()]
        return drawn(self.dressed()), stages

    @property
    def _view(self) -> PlantView:
        view = super()._view
        stages = self._stages()
        if self.shading == "ink":
            wood = view.plant.wood
            coloured = self._dialect == "fractint" and bool(np.ptp(wood.hues[wood.parents >= 0]))
            plant, stages = self._inked(coloured)
            paints = ink_paints(self.colors, *self.colors.paper_and_ink(self.background), coloured)
            background = self.colors.behind_ink(self.background)
            view = replace(view, plant=plant, paints=paints, background=background)
        return DevelopingView(**vars(view), stages=stages) if stages else view

    @property
    def _breeze(self) -> float:
        return 0.0 if self.shading == "ink" else self.breeze
