"""Maps of the complex plane. Call one on an array, or chain several with ``>>``.

A `Warp` shows at z what its picture has at map(z), so a chain reads from the view to the picture:
``log >> twist(4) >> tile(4) >> exp`` is the Droste spiral. In text, a step may also be a
formula of z and the time t.
"""

import cmath
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce
from numbers import Complex
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arithmetic import MAX_LENGTH, fault_at, parse
from ..engine.arrays import Points
from ..engine.checks import brief, finite_number, plain, whole_number
from ..engine.forms.drawing import ComplexMap
from .formulas import CONSTANTS, OPERATIONS, ComplexFormula, Dual

Function = Callable[[Points], Any]


@dataclass(frozen=True)
class Map(ComplexMap):
    steps: tuple[Function, ...]
    text: str
    """The map as text, which `parse_map` reads back unless a step is your own function."""
    written: bool = True
    """Whether `text` describes the map fully, so that a recipe can hold it."""

    def __call__(self, z: ArrayLike, time: float = 0.0) -> Points:
        """Its value at each `z`. The `time` is a formula's t."""
        points = np.asarray(z, complex)
        with np.errstate(all="ignore"):
            for step in self.steps:
                moved = step(points, time) if isinstance(step, ComplexFormula) else step(points)
                points = np.asarray(moved, complex)
        return points

    def derivative(self, z: ArrayLike, time: float = 0.0) -> Points:
        """Its exact rate of change at each `z` and a `time`, as z moves to the right."""
        value, slope = self._dual(Dual(np.asarray(z, complex), 1 + 0j), time)
        return slope + np.zeros_like(value)

    def _dual(self, z: Dual, time: float) -> Dual:
        for formula in self._formulas():
            z = formula.dual(z, time)
        return z

    def _formulas(self) -> list[ComplexFormula]:
        if not self._is_formula:
            raise ValueError(f"map: {self} holds your own function; write it as text instead")
        return cast(list[ComplexFormula], list(self.steps))

    @property
    def _is_formula(self) -> bool:
        return all(isinstance(step, ComplexFormula) for step in self.steps)

    @property
    def _moves(self) -> bool:
        return any(isinstance(step, ComplexFormula) and step.term.uses("t") for step in self.steps)

    def __rshift__(self, then: "Map | Function") -> "Map":
        then = as_map(then)
        steps = self.steps + then.steps
        text = f"{self.text} >> {then.text}"
        return Map(steps, text, self.written and then.written)

    def __rrshift__(self, first: Function) -> "Map":
        return as_map(first) >> self

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Map)
            and (self.text, self.written) == (other.text, other.written)
            and (self.written or self.steps == other.steps)
        )

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (parse_map, (self.text,)) if self.written else super().__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(self.text) if self.written else self.text

    def __str__(self) -> str:
        return self.text


def _named(name: str, step: Function, *arguments: complex) -> Map:
    numbers = (
        f"{a.real if a.imag == 0 else a!r}".strip("()").removesuffix(".0") for a in arguments
    )
    return Map((step,), f"{name}({', '.join(numbers)})")


def _finite(name: str, value: object) -> complex:
    value = plain(value)
    if not isinstance(value, Complex) or not cmath.isfinite(complex(value)):
        raise ValueError(f"{name}: give a finite number, real or complex, not {brief(value)}")
    return complex(value) + 0j  # −0 becomes 0, which is all that its text could give back


log = Map((ComplexFormula.read("log(z)"),), "log")
"""The complex logarithm, which unrolls rings about 0 into upright strips, 2π tall."""
exp = Map((ComplexFormula.read("exp(z)"),), "exp")
"""The complex exponential, which rolls upright strips, 2π tall, into rings about 0."""


def exponent(scale: float, arms: int = 1, repeats: int = 1, turn: float = 0.0) -> complex:
    """The α for which one turn about the centre is `repeats` turns and `arms` copies.

    scale: how many times larger the picture is than its copy.
    turn: degrees by which the copy is turned, anticlockwise.
    """
    scale = finite_number("scale", scale, above=0)
    turn = finite_number("turn", turn)
    turns = finite_number("repeats", repeats)
    copies = finite_number("arms", arms)
    return turns + copies * log_multiplier(scale, turn) / (2j * math.pi)


def log_multiplier(scale: float, turn: float) -> complex:
    return complex(math.log(scale), -math.radians(math.remainder(turn, 360)))


def tile(scale: float = 4) -> Map:
    """Repeats the strip from −ln(`scale`) to 0, left and right without end."""
    scale = finite_number("scale", scale, above=1)
    period = math.log(scale)
    return _named("tile", ComplexFormula.read("strip(z, period)", period=period), scale)


def twist(scale: float = 4, arms: int = 1, repeats: int = 1) -> Map:
    """Multiplies by α, so that going up by 2π also crosses `arms` strips.

    scale: how many times larger the picture is than its copy.
    repeats: how many times the picture goes round in one turn.
    """
    scale = finite_number("scale", scale, above=1)
    arms = whole_number("arms", arms, -64, 64)
    repeats = whole_number("repeats", repeats, 1, 64)
    alpha = exponent(scale, arms, repeats)
    shown = [scale, arms, repeats]
    while len(shown) > 1 and shown[-1] == 1:  # its text leaves out the defaults
        shown.pop()
    return _named("twist", ComplexFormula.read("alpha * z", alpha=alpha), *shown)


def mobius(a: complex = 1, b: complex = 0, c: complex = 0, d: complex = 1) -> Map:
    """(`a`z + `b`) / (`c`z + `d`), all complex. With c = 0 it scales, turns and shifts."""
    a, b, c, d = map(_finite, "abcd", (a, b, c, d))
    if a * d == b * c:
        raise ValueError("mobius: with ad = bc every point would go to the same place")
    return _named(
        "mobius", ComplexFormula.read("(a*z + b) / (c*z + d)", a=a, b=b, c=c, d=d), a, b, c, d
    )


def power(n: complex = 2) -> Map:
    """z to the power `n`, real or complex. Unless n is whole, the negative axis is torn."""
    n = _finite("n", n)
    return _named("power", ComplexFormula.read("z^n", n=n), n)


STEPS: dict[str, Any] = {"log": log, "exp": exp}
STEPS |= {"tile": tile, "twist": twist, "mobius": mobius, "power": power}


def parse_map(text: str) -> Map:
    """A map from text such as ``"z + 0.2 / z >> log >> twist(4)"``, which is read and never run."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"map: this has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    steps = []
    start = 0
    text = text.replace("−", "-")
    for part in text.split(">>"):
        name = part.partition("(")[0].strip().lower()
        if name in STEPS and not (
            isinstance(STEPS[name], Map) and part.strip().lower() not in (name, f"{name}()")
        ):
            steps.append(_named_step(part.strip(), STEPS[name]))
        else:
            label = re.match(r"\s*(?:f\(z\)|w)\s*=(?!=)", part)
            span = start + (label.end() if label else 0), start + len(part)
            typed = " ".join(text[slice(*span)].split())
            steps.append(Map((_formula_step(text, span),), typed))
        start += len(part) + len(">>")
    return reduce(Map.__rshift__, steps)


def _formula_step(text: str, span: tuple[int, int]) -> ComplexFormula:
    name = text[slice(*span)].partition("(")[0].strip()
    close = get_close_matches(name.lower(), STEPS, 1, 0.65)
    if close and name.isidentifier() and name not in OPERATIONS:
        cause = f"there is no {name!r} (did you mean {close[0]!r}?)"
        raise fault_at(text, text.index(name, span[0]), cause)
    return ComplexFormula.read(text, span)


def _named_step(text: str, known: Any) -> Map:
    """A step such as ``twist(4, arms=2)``. Its arguments are arithmetic, such as ``1/2``."""
    if isinstance(known, Map):
        return known
    call = re.fullmatch(r"\w+\s*(?:\((.*)\))?", text, re.DOTALL)
    if not call:
        raise ValueError(f"map: cannot read {text!r}; write steps like log >> power(2+i) >> exp")
    numbers = []
    named = {}
    for argument in filter(str.strip, (call[1] or "").split(",")):
        name, _, value = argument.rpartition("=")
        result = ComplexFormula(parse(value, (), CONSTANTS, OPERATIONS))(0)
        number = result if result.imag else result.real
        if name:
            named[name.strip()] = number
        else:
            numbers.append(number)
    try:
        return known(*numbers, **named)
    except TypeError as error:
        raise ValueError(f"map: {error}") from None


def as_map(value: Any) -> Map:
    if isinstance(value, Map):
        return value
    if isinstance(value, str):
        return parse_map(value)
    if any(value is known for known in STEPS.values()):
        return as_map(value())
    if callable(value):
        return Map((value,), getattr(value, "__name__", type(value).__name__), written=False)
    raise ValueError(f"map: give a map, its text, or a function of z, not {brief(value)}")
