"""The notation of The Algorithmic Beauty of Plants, which cpfg and L-Py share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any

from ...engine.arithmetic import SUPERSCRIPTS, fault_at
from .grammar import Formula, Grammar, Module, Modules, Rule, check_brackets, constant
from .plain import EXAMPLE, TO_ASCII, WEIGHT, weight_of, without_comments

MAX_CHARACTERS = 100_000
ARROW = re.compile(r"--?>|=>|[→⟶⇒↦]")
EQUALS = re.compile(r":{0,2}=")
LABEL = re.compile(r"\s*p_?\d+\s*:(?!:?=)")
NAME = r"[^\W\d]\w*"
SUBSCRIPTED = r"[A-Za-z]_(?:\{\w+\}|[^\W_])"
DIRECTIVE = re.compile(
    r"\s*(?:#(define|ignore|consider|include)\b\s*:?|(ignore|consider)\s*:"
    r"|(module)\s+(?=[\w~#?@<>])|(?i:(?P<section>production|interpretation|homomorphism)):\s*$)"
)
IDLE_LINE = re.compile(r"\s*(#.*|endlsystem|Lsystem:.*|)\s*", re.I)
UNREAD = re.compile(r"(decomposition|maximum depth|group)\b")
"""The parts of L-Py that are refused by name."""
TURTLE = set("Ff G+-&^\\/!'%")
"""The names that the turtle reads with or without a parameter."""


def read(axiom: str, rules: str, constants: Mapping[str, float], ignore: str) -> Grammar:
    length = max(len(axiom), len(rules))
    if length > MAX_CHARACTERS:
        raise ValueError(f"this has {length:,} characters, and the limit is {MAX_CHARACTERS:,}")
    statements = []
    known = dict(constants)
    lists = {"ignore": _ascii(ignore), "consider": "", "module": "", "include": ""}
    interprets = False
    for line in _statements(_ascii(without_comments(rules))):
        directive = DIRECTIVE.match(line)
        if not directive:
            statements.append((line, _parts(line), interprets))
        elif directive["section"]:
            interprets = directive["section"].lower() != "production"
        elif directive[1] == "define":
            name = re.compile(rf"\s*({NAME})\s*=?").match(line, directive.end())
            if not name:
                raise fault_at(line, directive.end(), "write a constant like #define R 1.456")
            if name[1] not in constants:
                formula = Formula.read(line, (name.end(), len(line)), [], known)
                known[name[1]] = float(formula({}))
        else:
            lists[directive[directive.lastindex or 0]] += f" {line[directive.end() :]}"
    replaced = [_name_in(line, parts["predecessor"]) for line, parts, _ in statements]
    declared = re.findall(rf"{NAME}|\S", re.sub(r"\(.*?\)", "", lists["module"]))
    reader = _Reader(replaced + declared, known)
    parsed = [reader.rule(*statement) for statement in statements]
    axiom = _ascii(re.sub(r"/\*.*?\*/", "", axiom))
    try:
        grammar = Grammar(reader.modules(axiom, (0, len(axiom)), []), _weighted(parsed), cuts=True)
    except ValueError as error:
        raise ValueError(f"axiom: {error}") from None
    ignored = reader.names_in(lists["ignore"])
    considered = reader.names_in(lists["consider"])
    if considered:
        ignored |= {name for name, _ in grammar.alphabet} - considered
    grammar = grammar._replace(
        ignored=frozenset(ignored - {"[", "]"}), declared=frozenset(declared)
    )
    _check_parameters(grammar, axiom)
    return grammar


def _ascii(text: str) -> str:
    """The text with plain signs for typographic ones, and F_1 for F₁."""
    text = re.sub(
        "([ᵢ-ᵥ₀-ₜ])", r"_\1", text.translate(TO_ASCII).replace("∗", "*").replace("∼", "~")
    )
    return "".join(c if c in SUPERSCRIPTS else unicodedata.normalize("NFKC", c) for c in text)


def _outside_parentheses(line: str) -> str:
    """The `line` with spaces for all that stands between ( and )."""
    depths = accumulate((c == "(") - (c == ")") for c in line)
    return "".join(c if d <= (c == "(") else " " for c, d in zip(line, depths, strict=True))


def _statements(text: str) -> list[str]:
    """One for each rule or directive. An indented or unlabelled line may carry a rule on."""
    lines: list[str] = []
    for line in text.split("\n"):
        is_rule = ARROW.search(line) or EQUALS.search(_outside_parentheses(line))
        if not DIRECTIVE.match(line) and IDLE_LINE.fullmatch(line):
            continue
        if lines and not DIRECTIVE.match(line) and not DIRECTIVE.match(lines[-1]):
            last = lines[-1]
            indented = len(line) - len(line.lstrip()) > len(last) - len(last.lstrip())
            belongs = (indented or LABEL.match(last)) and not LABEL.match(line)
            finished = ARROW.search(last) and is_rule
            if (belongs and not finished) or (last.count("(") > last.count(")") and not is_rule):
                lines[-1] += f" {line.strip()}"
                continue
        lines.append(line)
    return [part.strip() for line in lines for part in _split(line) if part.strip()]


def _split(line: str) -> Iterator[str]:
    """The parts of a line between commas or semicolons that are outside parentheses."""
    bare = "" if DIRECTIVE.match(line) else _outside_parentheses(line)
    cuts = [-1, *(sign.start() for sign in re.finditer("[;,]", bare)), len(line)]
    return (line[start + 1 : end] for start, end in pairwise(cuts))


Span = tuple[int, int]
"""Where a part of a line starts and ends."""


def _parts(line: str) -> dict[str, Span]:
    """The spans of ``left < predecessor > right : condition -> successor : weight``."""
    bare = _outside_parentheses(line)
    if line.count("(") > line.count(")"):
        raise fault_at(line, bare.rindex("("), "this ( is never closed")
    label = LABEL.match(line)
    start = label.end() if label else 0
    arrow = _arrow_in(line, bare, start)
    parts = _after_arrow(line, bare, arrow.end()) | _before_arrow(line, bare, start, arrow.start())
    # A part that is blank, or is the book's * or ε, is not there.
    given = {name: span for name, span in parts.items() if line[slice(*span)].strip() not in "*εϵ"}
    return {"successor": (0, 0)} | given | {"predecessor": parts["predecessor"]}


def _arrow_in(line: str, bare: str, start: int) -> re.Match[str]:
    """A rule's one arrow. `bare` is its `line` with all inside parentheses blanked out."""
    first_symbol = len(bare) - len(bare[start:].lstrip())
    earliest = first_symbol + 1  # since the first symbol is never part of the arrow
    arrows = list(ARROW.finditer(bare, earliest)) or list(EQUALS.finditer(bare, earliest))[-1:]
    # In the rule "A < -> B -> C", the first "->" is the symbol "-" and then the context's ">".
    true_arrows = [one for one in arrows[:-1] if not bare[: one.start()].rstrip().endswith("<")]
    arrows = true_arrows + arrows[-1:]
    unread = UNREAD.match(line)
    if unread and not arrows:
        raise fault_at(line, 0, f"L-Py's {unread[1]!r} is not read; write what it does as rules")
    if not arrows:
        raise fault_at(line, start, f"this rule has no arrow ({EXAMPLE}, and an axiom as Axiom: F)")
    if len(arrows) > 1:
        raise fault_at(line, arrows[1].start(), f"this rule has two arrows ({EXAMPLE})")
    return arrows[0]


def _after_arrow(line: str, bare: str, start: int) -> dict[str, Span]:
    """The successor, and a weight that is written after it as ``: 2`` or before it as ``(2)``."""
    colon = bare.find(":", start)
    if colon >= 0:
        return {"successor": (start, colon), "weight": (colon + 1, len(line))}
    weight = re.compile(rf"\s*\(({WEIGHT})\)").match(line, start)
    if weight:
        return {"successor": (weight.end(), len(line)), "weight": weight.span(1)}
    return {"successor": (start, len(line))}


def _before_arrow(line: str, bare: str, start: int, end: int) -> dict[str, Span]:
    """The condition, weight and contexts are cut off the ends, which leaves the predecessor."""
    parts = {}
    colon = bare.find(":", start, end)
    if colon >= 0:
        parts["condition"] = (colon + 1, end)
        end = colon
    weight = re.compile(rf"(?<=[\s)])\(({WEIGHT})\)\s*$").search(line, start, end)
    if weight:
        parts["weight"] = weight.span(1)
        end = weight.start()
    left_sign = bare.find("<", start, end)
    if left_sign >= 0:
        parts["left"] = (start, left_sign)
        start = left_sign + 1
    right_sign = bare.find(">", start, end)
    if right_sign >= 0:
        parts["right"] = (right_sign + 1, end)
        end = right_sign
    return parts | {"predecessor": (start, end)}


def _name_in(line: str, span: Span) -> str:
    return line[slice(*span)].partition("(")[0].strip()


class _Reader:
    """Reads modules. A name is one character, unless a rule replaces a longer one."""

    def __init__(self, names: list[str], constants: Mapping[str, float]) -> None:
        words = {name for name in names if len(name) > 1 and re.fullmatch(NAME, name)}
        long = sorted(words, key=len, reverse=True)
        self.name = re.compile("|".join([*long, SUBSCRIPTED, r"@[A-Z][a-z]?", r"\S"]))
        self.constants = constants

    def names_in(self, text: str) -> set[str]:
        return {_unbraced(name) for name in self.name.findall(text)}

    def rule(self, line: str, parts: dict[str, Span], interprets: bool) -> Rule:
        left, head, right = (
            self.modules(line, parts.get(part, (0, 0))) for part in ("left", "predecessor", "right")
        )
        if len(head) != 1 or head[0].name in "[]" or any(m.name == "[" for m in left):
            cause = (
                "a rule replaces one symbol, and only its right context may have brackets. "
                "A weight goes at the end, as in F -> FF : 0.3"
            )
            raise fault_at(line, parts["predecessor"][0], cause)
        variables = [name for module in left + head + right for name in module.parameters]
        twice = [name for name, count in Counter(variables).items() if count > 1]
        if twice:
            raise fault_at(line, head[0].place, f"two parameters are called {twice[0]}")

        def formula(part: str) -> Formula | None:
            text = line[slice(*parts[part])].strip()
            if part == "weight" and re.fullmatch(WEIGHT, text) and re.search("[/%]", text):
                return constant(weight_of(text))._replace(line=line)
            return Formula.read(line, parts[part], variables, self.constants)

        weight, condition = (formula(p) if p in parts else None for p in ("weight", "condition"))
        successor = self.modules(line, parts["successor"], variables)
        return Rule(head[0], successor, weight, left, right, condition, line, interprets)

    def modules(self, line: str, span: Span, names: list[str] | None = None) -> Modules:
        """The modules in a span of a `line`.

        Right of the arrow, their parameters are formulas that may use these `names`. Left of it,
        `names` is None, and each parameter is itself a name.
        """
        bare = _outside_parentheses(line)
        at, end = span
        modules = list[Module]()
        while found := self.name.search(line, at, end):
            name = _unbraced(found[0])
            place, at = found.span()
            parameters = []
            if name in "():,;=":
                cause = "closes nothing" if name == ")" else "cannot be a symbol"
                raise fault_at(line, place, f"this {name} {cause}")
            if line[at:end].lstrip().startswith("(") and name not in "[]":
                start = line.index("(", at) + 1
                at = bare.find(")", at, end) + 1
                if not at:
                    raise fault_at(line, start - 1, "this ( is never closed")
                for text in _split(line[start : at - 1]) if line[start : at - 1].strip() else ():
                    parameters.append(self._parameter(line, (start, start + len(text)), names))
                    start += len(text) + 1
            modules.append(Module(name, tuple(parameters), place))
        check_brackets(line, [(module.place, module.name) for module in modules])
        return tuple(modules)

    def _parameter(self, line: str, span: Span, names: list[str] | None) -> Any:
        if names is not None:
            return Formula.read(line, span, names, self.constants)
        name = line[slice(*span)].strip()
        if not re.fullmatch(NAME, name):
            raise fault_at(line, span[0], "left of the arrow a parameter is a name, as in A(x)")
        return name


def _unbraced(name: str) -> str:
    return re.sub(r"_\{(\w+)\}", r"_\1", name)


def _weighted(rules: list[Rule]) -> tuple[Rule, ...]:
    """Give a weight of 1 to unweighted rules with the same left side, so that chance picks one."""

    def when(rule: Rule) -> object:
        sides = [[m.symbol for m in side] for side in (rule.left, [rule.predecessor], rule.right)]
        return str(sides), rule.interprets, rule.condition and _shape(rule.condition.term)

    counts = Counter(map(when, rules))
    return tuple(
        r._replace(weight=constant(1.0)) if counts[when(r)] > 1 and not r.weight else r
        for r in rules
    )


def _shape(term: Any) -> object:
    """A formula without its places in the line, so that two can be compared."""
    return term.head, *map(_shape, term.operands)


def _check_parameters(grammar: Grammar, axiom: str) -> None:
    """Refuse a module that a rule would match, but for its number of parameters."""
    made = [(axiom, module) for module in grammar.axiom]
    made += [(rule.line, module) for rule in grammar.rules for module in rule.successor]
    symbols = {module.symbol for _, module in made}
    wanted: dict[str, set[int]] = {}
    for rule in grammar.rules:
        for module in (*rule.left, rule.predecessor, *rule.right):
            wanted.setdefault(module.name, set()).add(len(module.parameters))
        for module in rule.left + rule.right:
            if module.name in grammar.ignored:
                raise fault_at(rule.line, module.place, f"{module.name} is ignored in contexts")
    for line, module in made:
        name, count = module.symbol
        counts = wanted.get(name, {count})
        if count in counts:
            continue
        if name not in TURTLE or not any((name, other) in symbols for other in counts):
            where = "in the axiom" if line is axiom else "here"
            cause = f"{name} has {count} parameters {where}, but its rules take {min(counts)}"
            raise fault_at(line, module.place, cause.replace(" 1 parameters", " 1 parameter"))
