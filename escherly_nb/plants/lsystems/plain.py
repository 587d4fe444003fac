"""Reading typed rules: comments and settings in any dialect, and then the plain dialect."""

import math
import re
import unicodedata
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ...engine.checks import brief
from .grammar import Grammar, Module, Rule, check_brackets, constant, is_stochastic, symbol_counts

# What is typed or pasted among the rules, and is no rule: comments and settings.

COMMENT = r"""
    /\* (?s:.*?) (?: \*/ | \Z )
  | (?: ^[ \t]*+ \# (?! (?:define|ignore|consider|include)\b ) | (?<!\#) \#++ (?=[ \t]) )
    (?! [ \t]*+ (?: -> | → | =(?!=) ) ) .*
"""
"""A # starts a comment at the head of a line or before a space, unless a rule replaces it."""
SETTING = r"""
    (?: ^ | (?<=[,;]) ) [ \t]*+
    (?: (?i: ω | omega | axiom ) [ \t]*+ (?: : | =(?!>) ) (?P<axiom>.*?)
        (?: ; | (?= \#[ \t] | /\* | $ ) )
      | (?P<name> n | δ | [A-Za-z]{2}[A-Za-z _]{0,30}+ ) [ \t]*+ [:=] [ \t]*+
        (?P<number> [-+]?+ (?: [\d.] | pi | π ) (?: [\d./*] | pi | π )*+ )
        [ \t]*+ (?: [°◦º] | deg(?:rees)? )? [ \t]*+ (?: [,;] | (?= \# | /\* | $ ) )
    )
"""
FIELDS = {
    **dict.fromkeys(["n", "derivation length", "generations", "iterations"], "generations"),
    **dict.fromkeys(["δ", "delta", "angle"], "angle"),
}
"""The field that each setting stands for."""


def tidy(text: str) -> str:
    """The text as it was typed, but for its line ends and the blank lines round it."""
    lines = "\n".join(text.lstrip("\ufeff").splitlines())
    return re.sub(r"\A(?:[ \t]*\n)+", "", lines).rstrip()


def without_comments(text: str) -> str:
    def replacement(comment: re.Match[str]) -> str:
        is_unclosed = comment[0].startswith("/*") and not comment[0].endswith("*/")
        return comment[0] if is_unclosed else ""

    return re.sub(COMMENT, replacement, text, flags=re.MULTILINE | re.VERBOSE)


def with_settings(fields: dict[str, Any]) -> dict[str, Any]:
    """Lines of the rules such as ``Axiom: F`` and ``angle = 60`` become fields, unless given."""
    if not isinstance(fields.get("rules"), str) or fields.get("dialect") == "fractint":
        return fields
    found: dict[str, str] = {}

    def take(line: re.Match[str]) -> str:
        name = (line["name"] or "").strip().lower()
        if line["axiom"] is not None:
            found.update(axiom=line["axiom"], dialect="book")
        elif name in FIELDS:
            found[FIELDS[name]] = line["number"]
        elif not name or "=" not in line[0]:  # a comment, a directive or a weight
            return line[0]
        else:
            raise ValueError(
                f"rules: the settings that are read are axiom, {', '.join(FIELDS)}. Got "
                f"{brief(line[0].strip())}. Delete it, or write a constant as #define R 1.456."
            )
        return ""

    pattern = f"{COMMENT} | {SETTING}"
    rules = re.sub(pattern, take, tidy(fields["rules"]), flags=re.MULTILINE | re.VERBOSE)
    return found | fields | {"rules": rules}


# The plain dialect, in which every character is a symbol, as people type or paste it.

PlainRules = dict[str, list[tuple[str, float]]]
"""For each symbol, its successors and their weights."""

TO_ASCII = str.maketrans(
    dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("’‘′´", "'")
    | {"∧": "^", "ˆ": "^", "∣": "|", "∖": "\\"}
    | dict.fromkeys('\u200b\u00ad\ufeff"“”')
)
"""Maps typographic look-alikes to ASCII symbols, and drops quotes and invisible characters."""
WEIGHT = r"(?:\d*+\.)?\d++(?:e[-+]?\d++)?(?:/[1-9]\d*+)?%?"
RULE = re.compile(
    rf"(?:p\d+:)?(?P<symbol>.+?)(?:\((?P<before>{WEIGHT})\))?(?:--?>|=>|::?=|=|[→⟶⇒↦])"
    rf"(?:\((?P<after>{WEIGHT})\))?(?P<successor>.*?)(?::(?P<last>{WEIGHT}))?"
)
PUNCTUATION = "[,;:=→⟶⇒↦]|->"
EXAMPLE = "write rules like F -> F[+F]F, one to a line"


def clean_word(text: str) -> str:
    """A string of symbols in its standard form. Unbalanced brackets are refused."""
    word = _normalized(text)
    if "(" in word or ")" in word:
        raise ValueError(f"{brief(text)} has a parameter, which needs dialect='book'")
    check_brackets(text, enumerate(text))
    return word


@lru_cache(16)
def parse_rules(text: str) -> PlainRules:
    parsed: PlainRules = {}
    lines = map(_normalized, re.split(r"[\n;,]", without_comments(text)))
    for symbol, successor, weight in map(_production, filter(None, lines)):
        if len(symbol) != 1 or symbol in "[]":
            raise ValueError(
                "the left side of a plain rule must be one character, and not a bracket. "
                f"Got {brief(symbol)}."
            )
        sign = re.search(PUNCTUATION, f"{symbol} {successor}")
        if sign:
            raise ValueError(f"in the rule for {symbol}, {sign[0]!r} cannot be a symbol; {EXAMPLE}")
        parsed.setdefault(symbol, []).append((clean_word(successor), weight))
    return parsed


def words_of(axiom: str, text: str) -> tuple[list[str], set[str]]:
    """The axiom and the successors, and the symbols that the rules replace."""
    parsed = parse_rules(text)
    successors = [word for options in parsed.values() for word, _ in options]
    return [clean_word(axiom), *successors], set(parsed)


def as_lines(rules: Any) -> str:
    """Rules of any dialect as text, if they are a list of lines, a dict or the text of a dict."""
    if isinstance(rules, list | tuple) and all(isinstance(line, str) for line in rules):
        return "\n".join(rules)
    if isinstance(rules, str):
        return as_lines(_parse_dict(rules)) if re.match(r"""\s*\{\s*["'\d}]""", rules) else rules
    if not isinstance(rules, Mapping):
        raise ValueError(f"give text or a dict, not {brief(rules)}; {EXAMPLE}")
    lines = []
    for head, value in rules.items():
        for successor, weight in _options(value):
            line = " ".join(without_comments(f"{head} -> {successor}").split())
            lines.append(line if weight == 1 else f"{line} : {weight!r}".removesuffix(".0"))
    return "\n".join(lines)


def read(axiom: str, text: str) -> Grammar:
    parsed = parse_rules(text)
    rules = (
        Rule(
            Module(name),
            tuple(map(Module, word)),
            constant(weight) if is_stochastic(parsed) else None,
        )
        for name, options in parsed.items()
        for word, weight in options
    )
    return Grammar(tuple(map(Module, axiom)), tuple(rules))


def joined_word(axiom: str, rules: PlainRules, generations: int) -> str:
    """The last word, for rules with no chance: each symbol's final text is built only once."""
    final: dict[str, str] = {}
    for counts in symbol_counts(axiom, rules, generations)[-2::-1]:
        successors = {s: rules[s][0][0] for s in counts if s in rules}
        final = {s: "".join([final.get(c, c) for c in word]) for s, word in successors.items()}
    return "".join([final.get(symbol, symbol) for symbol in axiom])


def _normalized(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text.translate(TO_ASCII)).split())


def _parse_dict(text: str) -> Any:
    from ast import literal_eval

    try:
        return dict(literal_eval(text.strip()))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"cannot read {brief(text)} as a dict; {EXAMPLE}") from None


def _production(line: str) -> tuple[str, str, float]:
    bare = line[1:-1] if line.startswith("(") and line.endswith(")") else line
    rule = RULE.fullmatch(bare)
    if not rule:
        raise ValueError(f"{brief(line)} has no arrow; {EXAMPLE}")
    if re.search("->|[→=]", rule["successor"]):
        raise ValueError(f"{brief(line)} has two arrows; {EXAMPLE}")
    weight = rule["before"] or rule["after"] or rule["last"] or "1"
    return rule["symbol"], rule["successor"], weight_of(weight)


def weight_of(value: Any) -> float:
    try:
        text = str(value)
        number = float(Fraction(text) if "/" in text else text.rstrip("%"))
    except (ValueError, ArithmeticError):
        number = math.nan
    if not 0 < number < math.inf:
        raise ValueError(f"a weight is a number above 0, not {brief(value)}")
    return number / 100 if "%" in text else number


def _options(value: Any) -> list[tuple[Any, float]]:
    """A dict value as (successor, weight) pairs. A pair may be given in either order."""
    if isinstance(value, Mapping):
        value = list(value.items())
    options = []
    for option in value if isinstance(value, list | tuple) else [value]:
        pair = option if isinstance(option, list | tuple) and len(option) == 2 else (option, 1)
        successor, weight = pair[::-1] if isinstance(pair[1], str) else pair
        if not isinstance(successor, str):
            raise ValueError(f"give each symbol text, not {brief(successor)}")
        options.append((successor, weight_of(weight)))
    return options
