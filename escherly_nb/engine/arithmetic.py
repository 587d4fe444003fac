"""The one parser of arithmetic. It makes text into a tree of terms, and never runs it."""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from .checks import suggest

MAX_LENGTH = 2000
MAX_DEPTH = 100
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?P<imaginary>[ij]\b)?"
    rf"|(?P<exponent>[{SUPERSCRIPTS}]+)|(?P<name>[^\W\d{SUPERSCRIPTS}][^\W{SUPERSCRIPTS}]*)"
    r"|\*\*|&&|\|\||[<>=!]=|\S"
)
SPELLINGS = {
    "+": ["+"],
    "-": ["-", "−", "–"],
    "*": ["*", "∗", "×", "·", "⋅"],
    "/": ["/", "÷"],
    "**": ["**", "^", "∧", "ˆ"],
    "and": ["and", "&&", "&"],
    "or": ["or", "||", "|"],
    "~": ["!", "¬"],  # Python's ~ binds as tightly as C's !, and its `not` does not
    "==": ["==", "="],
    "!=": ["!=", "≠"],
    "<=": ["<=", "≤"],
    ">=": [">=", "≥"],
    **{sign: [sign] for sign in ("<", ">", "%", "(", ")", ",", "not")},
}
IN_PYTHON = {spelling: sign for sign, spellings in SPELLINGS.items() for spelling in spellings}
OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.Mod: "%",
    ast.USub: "negative",
    ast.Invert: "!",
    ast.Not: "!",
    ast.And: "&&",
    ast.Or: "||",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


class Operation(NamedTuple):
    apply: Callable[..., Any]
    operands: int = 1


Operations = Mapping[str, Operation]
"""The operators and functions that one kind of formula may use, by sign or name."""


class Term(NamedTuple):
    """An operation on its `operands`; or, with none, a number or a variable's name."""

    head: Any
    operands: tuple["Term", ...] = ()
    place: int = 0
    """Its index in the text."""

    def value(self, variables: Mapping[str, Any], operations: Operations) -> Any:
        """The term's value, for whole arrays of the `variables` at once."""
        if not self.operands:
            return variables[self.head] if isinstance(self.head, str) else self.head
        with np.errstate(all="ignore"):
            return operations[self.head].apply(
                *(operand.value(variables, operations) for operand in self.operands)
            )

    def uses(self, variable: str) -> bool:
        return any(o.uses(variable) for o in self.operands) or self[:2] == (variable, ())


def fault_at(text: str, place: int, cause: str) -> ValueError:
    """An error that quotes the `text` round the index `place`, and points there."""
    start = max(0, place - 36)
    quoted = " ".join(text[start : place + 40].splitlines()).expandtabs(1)
    where = f"{cause} At column" if cause.endswith("?") else f"{cause}, at column"
    return ValueError(f"{where} {place + 1} of\n  {quoted}\n  {' ' * (place - start)}^")


def parse(
    text: str,
    variables: Collection[str],
    constants: Mapping[str, complex],
    operations: Operations,
    span: tuple[int, int] | None = None,
) -> Term:
    """The arithmetic in `text`, or in a `span` of it."""
    start, end = span or (0, len(text))
    if end - start > MAX_LENGTH:
        raise fault_at(text, start, f"a formula may have {MAX_LENGTH:,} characters at most")
    source, places, names = _as_python(text, start, end, is_complex=constants.get("i") == 1j)

    def fail(offset: int, cause: str) -> ValueError:
        return fault_at(text, places[min(offset, len(places) - 1)], cause)

    def term(node: ast.expr, depth: int = 0) -> Term:
        def applied(name: str, operands: list[ast.expr], offset: int) -> Term:
            if name not in operations:
                functions = [f for f in operations if f.isalnum() and f != "negative"]
                advice = f"; {suggest(name, functions)}" if name.isalnum() else ""
                raise fail(offset, f"a formula here cannot use {name!r}{advice}")
            wanted = operations[name].operands
            if len(operands) != wanted:
                noun = "argument" if wanted == 1 else "arguments"
                raise fail(offset, f"{name} needs {wanted} {noun}. Got {len(operands)}.")
            return Term(name, tuple(term(one, depth + 1) for one in operands), places[offset])

        def sign_before(operand: ast.expr) -> int:
            return len(source[: operand.col_offset].rstrip("( ")) - 1

        if depth > MAX_DEPTH:
            raise fail(node.col_offset, f"a formula may nest {MAX_DEPTH} operations at most")
        match node:
            case ast.Constant(float() | complex() as number) if np.isfinite(number):
                return Term(number, (), places[node.col_offset])
            case ast.Name(alias) if names[alias] in variables:
                return Term(names[alias], (), places[node.col_offset])
            case ast.Name(alias) if names[alias] in constants:
                return Term(constants[names[alias]], (), places[node.col_offset])
            case ast.Name(alias):
                advice = suggest(names[alias], [*variables, *constants])
                raise fail(node.col_offset, f"the name {names[alias]!r} is unknown ({advice})")
            case ast.Call(ast.Name(alias), operands, []):
                return applied(names[alias], operands, node.col_offset)
            case ast.UnaryOp(ast.UAdd(), operand):
                return term(operand, depth + 1)
            case ast.UnaryOp(sign, operand):
                return applied(OPERATORS[type(sign)], [operand], node.col_offset)
            case ast.BinOp(left, sign, right):
                return applied(OPERATORS[type(sign)], [left, right], sign_before(right))
            case ast.BoolOp(sign, [*others, last]):
                rest = others[0] if len(others) == 1 else ast.BoolOp(sign, others, col_offset=0)
                return applied(OPERATORS[type(sign)], [rest, last], sign_before(last))
            case ast.Compare(left, [sign], [right]):
                return applied(OPERATORS[type(sign)], [left, right], sign_before(right))
            case ast.Compare():
                raise fail(node.col_offset, "write a < b < c as a < b && b < c")
            case ast.Tuple([first, *_]):
                comma = source.index(",", first.end_col_offset)
                raise fail(comma, "a comma is not arithmetic; write a half as 0.5")
        raise fail(node.col_offset, "this is not arithmetic")

    try:
        return term(ast.parse(source, mode="eval").body)
    except SyntaxError as error:
        offset = error.offset - 1 if error.offset else len(source)
        ended = offset >= len(source.rstrip())
        raise fail(offset, "a number is missing" if ended else "this is not arithmetic") from None
    except (RecursionError, MemoryError):
        raise fail(0, f"a formula may nest {MAX_DEPTH} operations at most") from None


def _as_python(
    text: str, start: int, end: int, is_complex: bool
) -> tuple[str, list[int], dict[str, str]]:
    """Python of the same meaning, the place in `text` of each character, and the names' aliases."""
    source = ""
    places = list[int]()
    names = dict[str, str]()
    opened = list[int]()
    after_value = after_name = False
    for token in TOKEN.finditer(text, start, end):
        word = IN_PYTHON.get(token[0])
        place = token.start()
        is_name = bool(token["name"]) and not word
        if after_value and (token["number"] or is_name or (word == "(" and not after_name)):
            raise fault_at(text, place, "an operator, such as *, is missing")
        if token[0] == "|" and not after_value:
            raise fault_at(text, place, "write abs(…) in place of |…|")
        if token["imaginary"] and not is_complex:
            raise fault_at(text, place, "an imaginary number is not arithmetic here")
        if token["number"]:
            word = repr(min(float(token["number"]), 1e308)) + "j" * bool(token["imaginary"])
        elif token["exponent"]:
            digits = "".join(str(SUPERSCRIPTS.index(raised)) for raised in token[0][:9])
            word = f"**{float(digits)!r}"
        elif is_name:
            word = f"name{place}"
            names[word] = token[0]
        elif word == "(":
            opened.append(place)
        elif word == ")" and not opened:
            raise fault_at(text, place, "this ) closes nothing")
        elif word == ")":
            opened.pop()
        elif not word:
            raise fault_at(text, place, f"{token[0]!r} is not arithmetic")
        after_name = is_name
        after_value = is_name or word == ")" or bool(token["number"] or token["exponent"])
        source += f"{word} "
        places += [place] * (len(word) + 1)
    if opened:
        raise fault_at(text, opened[-1], "this ( is never closed")
    return source, [*places, end], names
