"""Lindenmayer's parallel rewriting. Each rule is tried on all the modules of a word at once."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Bools, Floats, Ints
from ...engine.jit import exact_kernel
from ...engine.progress import stop_if_cancelled
from .grammar import CUT, Formula, Grammar, Module, Modules, Rule

MAX_SYMBOLS = 200_000_000
MAX_MODULES = 10_000_000
"""The most modules in a word of a grammar that is not plain."""
MAX_VALUES = 20_000_000
"""The most parameters in such a word."""
MAX_WORK = 40_000_000
"""The most tries of a rule, in all generations together."""
ORDINARY, IGNORED, OPEN, CLOSE = range(4)


class Word(NamedTuple):
    symbols: Ints
    """Each module's index in the grammar's alphabet."""
    starts: Ints
    """Where each module's parameters begin among the `values`. Empty if there are none."""
    values: Floats


class Neighbors(NamedTuple):
    """Indices into a word. Where there is no such module, the index is the word's length."""

    left: Ints
    """The module before each, on the path from the root."""
    next: Ints
    """The first at or after each that is not ignored."""
    onward: Ints
    """The first module at or after each that is not ignored, passing over whole branches too."""
    end: Ints
    """The ] that ends each one's branch."""


class Rewriter:
    def __init__(self, grammar: Grammar, plain: bool = False) -> None:
        self.grammar = grammar
        self.plain = plain
        self.alphabet = grammar.alphabet
        self.codes = {symbol: code for code, symbol in enumerate(self.alphabet)}
        self.arities = np.array([count for _, count in self.alphabet], np.int64)
        # A module's fate says what replaces it, as an index into these successors. First come
        # those that leave each symbol as it is, and then one for each rule.
        successors = [[code] for code in range(len(self.alphabet))]
        successors += [[self.codes[m.symbol] for m in rule.successor] for rule in grammar.rules]
        self.lengths = np.array(list(map(len, successors)), np.int64)
        self.code_type = np.promote_types("u2", np.min_scalar_type(len(successors)))
        self.successors = np.array([c for codes in successors for c in codes], self.code_type)

    def generations(self, count: int, random: np.random.RandomState) -> Iterator[tuple[Word, Any]]:
        """The axiom and each later word, until no rule applies. With each comes a function that
        gives, for each of its modules, the index of the one that it came from."""
        axiom = self.grammar.axiom
        work = 0
        symbols = np.array([self.codes[module.symbol] for module in axiom], self.code_type)
        values = np.array([formula({}) for formula in _formulas(axiom)], float)
        word, _ = self._cut(self._word(symbols, values))
        yield word, None
        for done in range(count):
            stop_if_cancelled()
            step = _Step(self, word, done, MAX_WORK - work)
            if not step.choose(random):
                return
            word, kept = self._cut(step.result())
            work += step.work
            yield word, lambda s=step, kept=kept: s.origins()[kept]

    def interpreted(self, word: Word, generations: int, random: np.random.RandomState) -> Word:
        """What the turtle reads: the `word` after one pass of the interpretation rules."""
        step = _Step(self, word, max(generations - 1, 0), MAX_WORK)
        if not step.choose(random, interpreting=True):
            return word
        return self._cut(step.result())[0]

    def text(self, word: Word) -> str:
        names = [name for name, _ in self.alphabet]
        if all(len(name) == 1 for name in names) and not self.arities.any():
            letters = np.array(list(map(ord, names)), "<u4")[word.symbols]
            return letters.tobytes().decode("utf-32-le", "surrogatepass")
        forms = []
        for name, count in self.alphabet:
            escaped = name.replace("{", "{{").replace("}", "}}")
            blanks = ",".join(["{:.12g}"] * count)
            forms.append(f"{escaped}({blanks})" if count else escaped)
        if any(len(name) > 1 and "_" not in name for name in names):
            forms = [f"{form} " for form in forms]
        return "".join(np.array(forms, object)[word.symbols]).format(*word.values + 0.0).rstrip()

    def neighbors(self, word: Word) -> Neighbors:
        role = dict.fromkeys(self.grammar.ignored, IGNORED) | {"[": OPEN, "]": CLOSE}
        roles = np.array([role.get(name, ORDINARY) for name, _ in self.alphabet], np.uint8)
        rows = np.full((4, len(word.symbols) + 1), len(word.symbols), np.int32)
        _find_neighbors(roles[word.symbols], *rows)
        return Neighbors(*rows)

    def _cut(self, word: Word) -> tuple[Word, Any]:
        """The word without all from each % to the end of its branch; and which modules are left."""
        is_cut = np.array([name == CUT and self.grammar.cuts for name, _ in self.alphabet], bool)
        places: Any = np.flatnonzero(is_cut[word.symbols]) if is_cut.any() else ()
        if not len(places):
            return word, slice(None)
        reach = np.zeros(len(word.symbols), np.int32)
        reach[places] = self.neighbors(word).end[places]
        kept = np.maximum.accumulate(reach) <= np.arange(len(reach))
        values = word.values
        if len(values):
            values = values[kept.repeat(self.arities[word.symbols])]
        return self._word(word.symbols[kept], values), kept

    def _word(self, symbols: Ints, values: Floats) -> Word:
        """The word of these `symbols`, whose parameters lie end to end in `values`."""
        counts = self.arities[symbols if self.arities.any() else symbols[:0]]
        return Word(symbols, (counts.cumsum() - counts).astype(np.int32), values)


class _Step:
    """One generation: a fate for each module, and then the word that those give."""

    def __init__(self, rewriter: Rewriter, word: Word, done: int, budget: int) -> None:
        self.rewriter = rewriter
        self.word = word
        self.done = done
        self.budget = budget
        self.fates = word.symbols.copy()
        self.work = len(word.symbols) // 4
        self.length = len(word.symbols)
        self.count = len(word.values)
        self.applied: dict[int, tuple[list[Formula], dict[str, Floats], int]] = {}
        """By fate: the successor's formulas, the variables in them, and how often it is made."""

    @cached_property
    def neighbors(self) -> Neighbors:
        self.work += len(self.fates)
        return self.rewriter.neighbors(self.word)

    def choose(self, random: np.random.RandomState, interpreting: bool = False) -> bool:
        """Decide each module's fate, and return whether any rule applies.

        The first rule that fits is taken. Those with weights stand together, where the first of
        them does, and chance picks among them.
        """
        rewriter = self.rewriter
        rules = self.rewriter.grammar.rules
        rivals: dict[int, dict[object, list[int]]] = {}
        for number in rewriter.grammar.trial_order(interpreting):
            group = (rules[number].has_context, "weighted") if rules[number].weight else number
            code = rewriter.codes[rules[number].predecessor.symbol]
            rivals.setdefault(code, {}).setdefault(group, []).append(number)
        by_chance = any(rule.weight for rule in rules)
        for code, groups in sorted(rivals.items()):
            places = np.flatnonzero(self.word.symbols == code)
            luck = random.random_sample(len(places)) if by_chance else None
            for numbers in groups.values():
                if len(places):
                    left = ~self._decide(numbers, places, luck)
                    places = places[left]
                    luck = None if luck is None else luck[left]
        return bool(self.applied)

    def _decide(self, numbers: list[int], places: Ints, luck: Any) -> Bools:
        """Apply one of these rules at each place where one fits, and say where that was."""
        rules = [self.rewriter.grammar.rules[number] for number in numbers]
        self.work += len(places) * len(rules)
        if self.work > self.budget and not self.rewriter.plain:
            raise self._past_limit(f"passes the limit of {MAX_WORK:,} tries of a rule")
        matches = [self._match(rule, places) for rule in rules]
        chosen = [fits for fits, _ in matches]
        if rules[0].weight:
            weights = [_weights(rule, *match) for rule, match in zip(rules, matches, strict=True)]
            limits = [0, *accumulate(weights)]
            draw = luck * limits[-1]
            chosen = [(low <= draw) & (draw < high) for low, high in pairwise(limits)]
        taken = np.zeros(len(places), bool)
        for number, where, (_, variables) in zip(numbers, chosen, matches, strict=True):
            taken |= where
            if np.all(where):
                self._apply(number, places, variables)
            elif np.any(where):
                self._apply(number, places[where], {n: v[where] for n, v in variables.items()})
        return taken

    def _match(self, rule: Rule, places: Ints) -> tuple[Any, dict[str, Floats]]:
        """Whether the rule fits at each of the `places`, and its parameters' values there."""
        word = self.word
        variables = {}
        fits: Any = np.True_

        def bind(module: Module, at: Ints) -> None:
            for number, name in enumerate(module.parameters):
                first = word.starts.take(at, mode="clip")
                variables[name] = word.values.take(first + number, mode="clip")

        def found(module: Module, at: Ints) -> Bools:
            bind(module, at)
            same = word.symbols.take(at, mode="clip") == self.rewriter.codes[module.symbol]
            return same & (at < len(word.symbols))

        if not len(word.values) and any(m.parameters for m in rule.left + rule.right):
            return np.False_, {}
        bind(rule.predecessor, places)
        at = places
        for module in reversed(rule.left):
            at = self.neighbors.left[at]
            fits = fits & found(module, at)
        at = places
        for module in rule.right:
            steps = {"[": self.neighbors.next, "]": self.neighbors.end}
            at = steps.get(module.name, self.neighbors.onward).take(at + 1, mode="clip")
            fits = fits & found(module, at)
        if rule.condition and fits.any():
            fits = fits & (rule.condition(variables, fits) != 0)
        return fits, variables

    def _apply(self, number: int, places: Ints, variables: dict[str, Floats]) -> None:
        rule = self.rewriter.grammar.rules[number]
        fate = len(self.rewriter.alphabet) + number
        formulas = _formulas(rule.successor)
        added = len(formulas) - len(rule.predecessor.parameters)
        self.length += len(places) * (len(rule.successor) - 1)
        self.count += len(places) * added
        limit = MAX_SYMBOLS if self.rewriter.plain else MAX_MODULES
        if self.length > limit:
            raise self._past_limit(f"passes the limit of {limit:,} symbols")
        if self.count > MAX_VALUES:
            raise self._past_limit(f"passes the limit of {MAX_VALUES:,} parameters")
        self.fates[places] = fate
        self.applied[fate] = formulas, variables, len(places)

    def _past_limit(self, cause: str) -> ValueError:
        return ValueError(f"generations: this grammar {cause}; it has room for {self.done}")

    def result(self) -> Word:
        rewriter = self.rewriter
        sizes = np.zeros_like(rewriter.lengths)
        for fate, (formulas, _, count) in self.applied.items():
            sizes[fate] = count * len(formulas)
        computed = np.empty(sizes.sum())
        firsts = sizes.cumsum() - sizes
        for fate, (formulas, variables, count) in self.applied.items():
            rows = computed[firsts[fate] :][: sizes[fate]].reshape(count, -1)
            for column, formula in enumerate(formulas):
                rows[:, column] = formula(variables)
        starts = np.empty(self.length if rewriter.arities.any() else 0, np.int32)
        word = Word(np.empty(self.length, rewriter.code_type), starts, np.empty(self.count))
        table = rewriter.successors, np.r_[0, rewriter.lengths.cumsum()], rewriter.arities
        _replace(self.word, self.fates, *table, computed, firsts, word)
        return word

    def origins(self) -> Ints:
        return np.arange(len(self.fates)).repeat(self.rewriter.lengths[self.fates])


def _weights(rule: Rule, fits: Any, variables: dict[str, Floats]) -> Any:
    if not rule.weight or not fits.any():
        return 0.0
    weights = np.where(fits, rule.weight(variables, fits), 0)
    if (weights < 0).any():
        raise ValueError(f"rules: a weight cannot be {weights.min():g}, as it is in {rule.line}")
    return weights


def _formulas(modules: Modules) -> list[Formula]:
    """The parameters of all the `modules` of an axiom or a successor, in order."""
    return [formula for module in modules for formula in module.parameters]


@exact_kernel()
def _replace(
    old: Word,
    fates: Ints,
    successors: Ints,
    bounds: Ints,
    arities: Ints,
    computed: Floats,
    unread: Ints,
    new: Word,
) -> None:
    """Fill the `new` word. Each rule's parameters lie in `computed`, from its `unread` on."""
    one = np.uint64(1)
    has_parameters = len(new.starts) > 0
    length = count = read = np.uint64(0)  # unsigned, since numba tests every signed index
    for fate in fates:
        first = count
        is_kept = fate < len(arities)
        for index in range(bounds[fate], bounds[fate + 1]):
            symbol = new.symbols[length] = successors[np.uint64(index)]
            if has_parameters:
                new.starts[length] = count
                count += np.uint64(arities[symbol])
            length += one
        if count > first:
            source = old.values if is_kept else computed
            start = np.uint64(old.starts[read] if is_kept else unread[fate])
            unread[fate] += np.int64(count - first)
            while first < count:
                new.values[first] = source[start]
                first += one
                start += one
        read += one


@exact_kernel()
def _find_neighbors(roles: Ints, left: Ints, following: Ints, onward: Ints, end: Ints) -> None:
    """Fill the four arrays of `Neighbors`."""
    for place in range(len(roles) - 1, -1, -1):
        role = roles[place]
        after = end[place + 1] + 1 if role == OPEN else place + 1
        following[place] = following[place + 1] if role == IGNORED else place
        onward[place] = onward[after] if role in (IGNORED, OPEN) else place
        end[place] = place if role == CLOSE else end[after]
    for place in range(len(roles) - 1):
        if roles[place] != CLOSE:
            left[place + 1] = place if roles[place] == ORDINARY else left[place]
        if roles[place] == OPEN and end[place + 1] + 1 < len(roles):
            left[end[place + 1] + 1] = left[place]
