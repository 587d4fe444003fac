"""A grammar as data, whichever notation it was written in."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from ...engine.arithmetic import Operation, Term, fault_at, parse

Symbol = tuple[str, int]
"""A name and a number of parameters. F and F(x) are two symbols."""
CUT = "%"


def _truth(test: Callable[[Any, Any], Any]) -> Operation:
    """A comparison that gives 1 or 0, and passes on a fault, which is NaN."""
    return Operation(lambda a, b: test(a, b) + 0 * a + 0 * b, 2)


OPERATIONS = {
    "+": Operation(np.add, 2),
    "-": Operation(np.subtract, 2),
    "*": Operation(np.multiply, 2),
    "/": Operation(lambda a, b: np.divide(a, np.where(b == 0, np.nan, b)), 2),
    "%": Operation(np.fmod, 2),
    "^": Operation(np.power, 2),
    "negative": Operation(np.negative),
    "==": _truth(np.equal),
    "!=": _truth(np.not_equal),
    "<": _truth(np.less),
    "<=": _truth(np.less_equal),
    ">": _truth(np.greater),
    ">=": _truth(np.greater_equal),
    "!": Operation(lambda a: (a == 0) + 0 * a),
    "&&": Operation(lambda a, b: np.where(a == 0, 0.0, (b != 0) + 0 * a + 0 * b), 2),
    "||": Operation(lambda a, b: np.where(a == 0, (b != 0) + 0 * b, 1 + 0 * a), 2),
    "sin": Operation(lambda a: np.sin(np.radians(a))),
    "cos": Operation(lambda a: np.cos(np.radians(a))),
    "tan": Operation(lambda a: np.tan(np.radians(a))),
    "asin": Operation(lambda a: np.degrees(np.arcsin(a))),
    "acos": Operation(lambda a: np.degrees(np.arccos(a))),
    "atan": Operation(lambda a: np.degrees(np.arctan(a))),
    "atan2": Operation(lambda y, x: np.degrees(np.arctan2(y, x)), 2),
    "min": Operation(np.minimum, 2),
    "max": Operation(np.maximum, 2),
    "pow": Operation(np.power, 2),
    **{
        name: Operation(getattr(np, name))
        for name in ("sqrt", "exp", "log", "log10", "abs", "fabs", "sign", "floor", "ceil", "trunc")
    },
}
"""Angles are in degrees, as the turtle's are."""


class Formula(NamedTuple):
    term: Term
    line: str = ""
    """The rule that it is part of."""

    @classmethod
    def read(
        cls, line: str, span: tuple[int, int], variables: list[str], constants: Mapping[str, float]
    ) -> "Formula":
        known = {"pi": math.pi, "π": math.pi, **constants}
        return cls(parse(line, variables, known, OPERATIONS, span), line)

    def __call__(self, variables: Mapping[str, Any], needed: Any = True) -> Any:
        """Its values for arrays of the `variables`. Each `needed` one must be a finite number."""
        values = self.term.value(variables, OPERATIONS)
        faulty = ~np.isfinite(values) & needed
        if faulty.any():
            raise self._fault({name: row[faulty.argmax()] for name, row in variables.items()})
        return values

    def _fault(self, variables: Mapping[str, float]) -> ValueError:
        """Names the innermost operation that fails for these numbers."""
        term = self.term
        while True:
            is_finite = np.isfinite([part.value(variables, OPERATIONS) for part in term.operands])
            if is_finite.all():
                break
            term = term.operands[is_finite.argmin()]
        if term.head in ("/", "%") and term.operands[1].value(variables, OPERATIONS) == 0:
            cause = "division by zero"
        elif np.isnan(term.value(variables, OPERATIONS)):
            cause = f"{term.head} has no real result"
        else:
            cause = f"{term.head} has no finite result"
        given = ", ".join(f"{name} = {value:g}" for name, value in variables.items())
        return fault_at(self.line, term.place, f"{cause} when {given}" if given else cause)


class Module(NamedTuple):
    name: str
    parameters: tuple[Any, ...] = ()
    """Names on a rule's left side, and formulas elsewhere."""
    place: int = 0
    """Its index in the rule's text."""

    @property
    def symbol(self) -> Symbol:
        return self.name, len(self.parameters)


Modules = tuple[Module, ...]


class Rule(NamedTuple):
    predecessor: Module
    successor: Modules
    weight: Formula | None = None
    left: Modules = ()
    right: Modules = ()
    condition: Formula | None = None
    line: str = ""
    interprets: bool = False
    """Whether it is applied only to the last word, to say how a symbol is drawn."""

    @property
    def has_context(self) -> bool:
        return bool(self.left or self.right)


class Grammar(NamedTuple):
    axiom: Modules
    rules: tuple[Rule, ...]
    ignored: frozenset[str] = frozenset()
    """The names that contexts pass over."""
    cuts: bool = False
    """Whether % cuts a branch."""
    declared: frozenset[str] = frozenset()
    """The names on its ``module`` lines."""
    contexts_first: bool = False
    """Whether rules with a context go before those with a condition, wherever they stand."""

    def trial_order(self, interpreting: bool) -> list[int]:
        """The numbers of its interpretation rules, or of the others, in the order to try them.

        That is from the top. But a rule that always fits would hide those with a context, so it
        waits for them, and so do the rules below it that have none. Rules with weights are tried
        as one, so if one of those always fits, they all wait.
        """
        in_force = {n: rule for n, rule in enumerate(self.rules) if rule.interprets == interpreting}
        weighted_catch_alls = {
            rule.predecessor.symbol
            for rule in in_force.values()
            if rule.weight and not (rule.has_context or rule.condition)
        }
        early: list[int] = []
        late: list[int] = []
        waiting = set()
        for number, rule in in_force.items():
            symbol = rule.predecessor.symbol
            always_fits = symbol in weighted_catch_alls if rule.weight else not rule.condition
            if not rule.has_context and (self.contexts_first or always_fits):
                waiting.add(symbol)
            (late if symbol in waiting and not rule.has_context else early).append(number)
        return early + late

    @property
    def alphabet(self) -> list[Symbol]:
        parts = [
            part for r in self.rules for part in (r.left, [r.predecessor], r.right, r.successor)
        ]
        return sorted({module.symbol for part in (self.axiom, *parts) for module in part})


def constant(number: float) -> Formula:
    return Formula(Term(number))


def check_brackets(line: str, names: Iterable[tuple[int, str]]) -> None:
    """Refuse brackets that do not balance. Each of the `names` comes with its place in `line`."""
    opened = []
    for place, name in names:
        if name == "[":
            opened.append(place)
        elif name == "]" and not opened:
            raise fault_at(line, place, "this ] closes nothing")
        elif name == "]":
            opened.pop()
    if opened:
        raise fault_at(line, opened[-1], "this [ is never closed")


# How large a word will be, without writing it.

Productions = Mapping[Any, Sequence[tuple[Sequence[Hashable], float]]]
"""For each symbol, its successors and their weights."""
Counts = dict[Any, Decimal]


def symbol_counts(axiom: Sequence[Hashable], rules: Productions, generations: int) -> list[Counts]:
    """How many of each symbol every generation has; on average, if chance plays a part."""
    offspring: dict[Any, Counts] = {}
    for symbol, options in rules.items():
        offspring[symbol] = defaultdict(Decimal)
        total = sum(Decimal(weight) for _, weight in options)
        for successor, weight in options:
            for child, count in Counter(successor).items():
                offspring[symbol][child] += count * (Decimal(weight) / total)
    history = [{symbol: Decimal(count) for symbol, count in Counter(axiom).items()}]
    for _ in range(generations):
        counts: Counts = defaultdict(Decimal)
        history.append(counts)
        for symbol, number in history[-2].items():
            for child, share in offspring.get(symbol, {symbol: Decimal(1)}).items():
                counts[child] += number * share
    return history


def countable(grammar: Grammar) -> tuple[list[Hashable], Productions] | None:
    """Its axiom and productions, unless conditions, contexts or cuts decide what grows."""
    productions = defaultdict(list)
    for rule in grammar.rules:
        if rule.interprets:
            continue
        weight = rule.weight.term.head if rule.weight else 1
        if rule.has_context or rule.condition or isinstance(weight, str) or weight <= 0:
            return None
        productions[rule.predecessor.symbol].append(([m.symbol for m in rule.successor], weight))
    if grammar.cuts and any(name == CUT for name, _ in grammar.alphabet):
        return None
    return [module.symbol for module in grammar.axiom], productions


def check_size(axiom: Sequence[Hashable], rules: Productions, generations: int, limit: int) -> None:
    sizes = [Decimal(sum(counts.values())) for counts in symbol_counts(axiom, rules, generations)]
    largest = max(sizes)
    if largest > limit:
        most = next(number for number, size in enumerate(sizes) if size > limit) - 1
        about = "about " if is_stochastic(rules) else ""
        raise ValueError(
            f"generations: {generations} would make {about}"
            f"{largest:{',.0f' if largest < 10**21 else '.3g'}} symbols, and the limit is "
            f"{limit:,}; this grammar has room for {most}"
        )


def is_stochastic(rules: Productions) -> bool:
    return any(len(options) > 1 for options in rules.values())
