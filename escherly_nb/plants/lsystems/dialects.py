"""Which notation a grammar is in, and its standard text."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Literal

from ...core.cache import cached
from . import book, fractint, plain
from .grammar import Grammar

Dialect = Literal["plain", "book", "fractint"]

BOOK_SIGNS = r"%|\.|\{(?!\})"
NOTES = {
    "plain": {
        BOOK_SIGNS: "make polygons and cuts only with dialect='book'",
        r"[@<>]|[\\/]\d": "look like Fractint's commands; use LSystem.from_fractint",
        r"[~#?]": "are commands of cpfg and L-Py, and do nothing here",
    },
    "book": {
        r"@\S*|[~#?<>]|(?<!\w)_": "are commands of cpfg, L-Py or Fractint, and do nothing here"
    },
    "fractint": {r"[&^${}']": "are the book's commands, and do nothing in Fractint's dialect"},
}
"""For each dialect: symbols that are idle in it but mean something elsewhere, and what to say."""


@contextmanager
def blaming(field: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        named = str(error).startswith(("axiom: ", "rules: ", "generations: "))
        raise ValueError(str(error) if named else f"{field}: {error}") from None


def standard(axiom: str, rules: object, dialect: object) -> tuple[str, str, Dialect]:
    """The axiom and rules as they are kept, and their dialect: plain if it can be, unless given."""
    if dialect == "plain":
        with blaming("axiom"):
            axiom = plain.clean_word(axiom)
        with blaming("rules"):
            return axiom, plain.rules_text(plain.parse_rules(rules)), "plain"
    if dialect is None and not re.search(r"^\s*#(define|ignore|consider) ?:? ", str(rules), re.M):
        with suppress(ValueError):
            return standard(axiom, rules, "plain")
    with blaming("axiom"):
        axiom = " ".join(book.standard_text(axiom).split())
    with blaming("rules"):
        text = book.standard_text(plain.as_lines(rules))
    return axiom, text, "fractint" if dialect == "fractint" else "book"


@lru_cache(16)
def dialect_of(axiom: str, rules: str) -> Dialect:
    return standard(axiom, rules, None)[2]


@cached
def grammar_of(
    axiom: str, rules: str, dialect: Dialect, constants: tuple[tuple[str, float], ...], ignore: str
) -> Grammar:
    with blaming("rules"):
        if dialect == "book":
            return book.read(axiom, rules, dict(constants), ignore)
        return (plain if dialect == "plain" else fractint).read(axiom, rules)  # type: ignore[no-any-return]


def warn_of_idle_symbols(text: str, replaced: set[str], notes: Mapping[str, str]) -> None:
    """Those that a rule replaces are the grammar's own."""
    for pattern, note in notes.items():
        if idle := sorted({found for found in re.findall(pattern, text) if found not in replaced}):
            warnings.warn(f"rules: the symbols {' '.join(idle)} {note}", stacklevel=6)


def warn_of_split_names(grammar: Grammar, draws: str) -> None:
    """Of a word such as Leaf, which is read letter by letter since no rule replaces it."""
    used = {m.name for r in grammar.rules for m in (*r.left, r.predecessor, *r.right)} | set(draws)
    for rule in grammar.rules:
        letters = [" "] * (len(rule.line) + 1)
        for name, _, place in rule.successor:
            letters[place] = (
                name if len(name) == 1 and (name not in used or name.isupper()) else " "
            )
        for word in re.findall("[A-Za-z][a-z]{2,}", "".join(letters)):
            if set(word[1:]) - {"f"}:
                advice = f"to make it one symbol, add the line: module {word}"
                warnings.warn(f"rules: {word} is read letter by letter; {advice}", stacklevel=6)
