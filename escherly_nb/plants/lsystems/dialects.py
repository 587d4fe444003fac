"""Which notation a grammar is in, and the reader of Fractint's files."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal

from ...engine.arithmetic import fault_at
from ...engine.cache import cached
from ...engine.checks import brief, suggest
from . import book, plain
from .grammar import CUT, Grammar, Module, Modules, Rule, constant
from .plain import without_comments

Dialect = Literal["plain", "book", "fractint"]

FOREIGN = {
    r"([@<>])": "a command of Fractint, cpfg or Houdini (LSystem.from_fractint reads Fractint's)",
    r"([~?]|_(?!\w))": "a command of cpfg, L-Py or Houdini",
    r"(#)": "a command of cpfg or L-Py (a comment has a space after its #)",
    r"[-+&^\\/](\d)[\d.]*": "a turn as other programs write it (here it would be like +(30))",
}
"""Other programs' commands, which the turtle would silently skip. Group 1 is the symbol."""
QUOTED = re.compile(r"""(?<![^\s=>→:,;(])["“][^"“”\n]*["”](?![^\s=→:,;)-])""")
"""Quotation marks round a whole side of a rule, which mean nothing."""


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Put the `field`'s name before any ValueError that does not name a field already."""
    try:
        yield
    except ValueError as error:
        named = str(error).startswith(("axiom: ", "rules: ", "generations: "))
        raise ValueError(str(error) if named else f"{field}: {error}") from None


@lru_cache(16)
def dialect_of(axiom: str, rules: str) -> Dialect:
    """Plain, unless the plain reader refuses the grammar, or it has a polygon or a cut."""
    try:
        words, replaced = plain.words_of(axiom, rules)
    except ValueError:
        return "book"
    text = " ".join(words)
    cuts = CUT in text and CUT not in replaced
    has_polygons = re.search(r"\{(?!\})", text) and "}" in text and "{" not in replaced
    return "book" if cuts or has_polygons else "plain"


@cached
def grammar_of(
    axiom: str, rules: str, dialect: Dialect, constants: tuple[tuple[str, float], ...], ignore: str
) -> Grammar:
    with blaming("rules"):
        if dialect == "book":
            return book.read(axiom, rules, dict(constants), ignore)
        if dialect == "plain":
            return plain.read(axiom, rules)
        return read_fractint(axiom, rules)


LAST_FRACTION = re.compile(r"[ \t]+(\((0?\.\d+)\))[ \t]*$", re.MULTILINE)
"""A number under 1 that ends a line, in parentheses and after a space."""


def check_weights(rules: str) -> None:
    """Refuse lines that end as ``F (0.3)`` and ``F (0.7)`` do, which may be weights or steps."""
    numbers = [float(number) for _, number in LAST_FRACTION.findall(without_comments(rules))]
    if len(numbers) > 1 and abs(sum(numbers) - 1) < 0.02:
        raise ValueError(
            f"these end in numbers that add up to 1. For a weight, write ': {numbers[0]:g}'. "
            "For a parameter, leave out the space before its parenthesis."
        )


def check_quotes(text: str) -> None:
    for line in without_comments(text).splitlines():
        unquoted = QUOTED.sub(lambda quoted: " " * len(quoted[0]), line)
        stray = re.search('["“”]', unquoted)
        if stray:
            cause = (
                "the turtle does not read \", which is Houdini's command to scale the step. Give "
                "lengths as parameters, as in A(s) -> F(s)A(s/2), and delete this one"
            )
            raise fault_at(line, stray.start(), cause)


def words_of(grammar: Grammar) -> tuple[list[str], set[str]]:
    """A book grammar's axiom and successors, and the names that it replaces, seeks or declares."""
    words = [grammar.axiom, *(rule.successor for rule in grammar.rules)]
    sought = {m.name for r in grammar.rules for m in (*r.left, r.predecessor, *r.right)}
    return list(map(_spelled, words)), sought | grammar.declared


def _spelled(word: Modules) -> str:
    """Its symbols in their columns, without parameters and long names."""
    columns = {m.place: m.name[0] for m in word if len(m.name) == 1 or m.name[0] == "@"}
    return "".join(columns.get(place, " ") for place in range(max(columns, default=0) + 1))


def check_symbols(words: list[str], own: set[str]) -> None:
    """Refuse another program's commands and undeclared names, but not the grammar's `own`."""
    text = " ".join(words)
    for pattern, meaning in FOREIGN.items():
        for command in re.finditer(pattern, text):
            if command[1] not in own:
                raise ValueError(
                    f"rules: the turtle does not read {command[0]}, which is {meaning}. Delete "
                    f"it, or keep it as a symbol of your own with the line: module {command[1]}"
                )
    for name in re.findall("[A-Za-z][a-z]{2,}", text):
        if len(set(name[1:]) - own - {"f"}) > 1:
            raise ValueError(
                f"rules: {name!r} could be one symbol or {len(name)}. Add the line 'module {name}' "
                f"or 'module {', '.join(name)}'. If it is a comment, put '# ' before it."
            )


# Fractint's L-system files, and its dialect.

MAX_FILE_BYTES = 10_000_000
SETTING = re.compile(r"(angle|axiom)[\s=]*(.*)", re.I)
COMMAND = re.compile(r"([@\\/C<>])((?<=@)[IQ]{0,2})?(\d*\.?\d*)|\S")


def fractint_fields(text: str, name: str | None) -> dict[str, Any]:
    """The axiom, rules and angle of the entry with this `name`, or of the only one."""
    bare = "\n".join(line.partition(";")[0] for line in text.splitlines())
    entries: dict[str, tuple[str, str]] = {}
    for before, _, body in (entry.partition("{") for entry in bare.split("}")):
        last_line = before.strip().rpartition("\n")[2]
        title = "".join(last_line.split()[:1])
        if title.lower() != "comment" and re.search("axiom", body, re.I):
            entries.setdefault(title.lower(), (title, body))
    titles = [title for title, _ in entries.values()]
    if not entries:
        raise ValueError(
            "this holds no entry, which is a name and then an Angle and an Axiom in { }"
        )
    if name is None and len(entries) > 1:
        raise ValueError(f"name: choose one of these {len(titles)} entries: {', '.join(titles)}")
    key = (titles[0] if name is None else str(name)).lower()
    if key not in entries:
        raise ValueError(f"name: there is no entry {brief(name)}; {suggest(key, titles)}")
    title, body = entries[key]
    settings = {"angle": "", "axiom": ""}
    rules = []
    for line in filter(None, map(str.strip, body.replace("\x1a", "").splitlines())):
        setting = SETTING.fullmatch(line)
        if setting:
            settings[setting[1].lower()] = setting[2]
        else:
            rules.append(line)
    parts = re.match(r"\d{1,6}", settings["angle"])
    if not parts or not int(parts[0]):
        raise ValueError(f"{title} needs a line such as Angle 6, which divides the turn in six")
    return {"axiom": settings["axiom"], "rules": "\n".join(rules), "angle": 360 / int(parts[0])}


def read_fractint(axiom: str, rules: str) -> Grammar:
    """Letters are of either case, and the rules for one symbol join up."""
    successors: dict[str, str] = {}
    for line in (line.partition(";")[0].strip().upper() for line in rules.splitlines()):
        rule = re.fullmatch(r"(\S)\s*(?:=|->(?<=\s->))(.*)", line)
        if rule:
            successors[rule[1]] = successors.get(rule[1], "") + rule[2]
        elif line:
            raise fault_at(line, 0, "Fractint's rules look like F=F+F, one to a line")
    if successors.keys() & set("[]"):
        raise ValueError("a rule cannot replace a bracket")
    heads = {name: Module(name, ("n",) * (name in "@\\/C<>")) for name in successors}
    return Grammar(
        _modules(axiom.upper()),
        tuple(Rule(heads[name], _modules(text), line=text) for name, text in successors.items()),
    )


def _modules(text: str) -> Modules:
    """A word's modules.

    As in Fractint, a ] with no [ ends it, and a [ that is left open is closed at its end.
    """
    modules = []
    depth = 0
    text = "".join(text.split())
    for command in COMMAND.finditer(text):
        depth = depth + (command[0] == "[") - (command[0] == "]")
        if depth < 0:
            break
        if not command[1]:
            modules.append(Module(command[0]))
            continue
        number = float(f"0{command[3]}")
        marks = command[2] or ""
        number = math.sqrt(number) if "Q" in marks else number
        if "I" in marks and not number:
            raise fault_at(text, command.start(), "division by zero")
        modules.append(Module(command[1], (constant(1 / number if "I" in marks else number),)))
    return (*modules, *[Module("]")] * depth)
