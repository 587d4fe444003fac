"""Functions of a complex number z: formulas with their derivatives, and maps made from them.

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
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arithmetic import MAX_LENGTH, Operation, Term, fault_at, parse
from ..engine.arrays import Points
from ..engine.checks import finite_number, plain, whole_number
from ..engine.forms.drawing import ComplexMap

# Formulas of z: their values and derivatives in NumPy, and the same in GLSL.

CONSTANTS = {"i": 1j, "j": 1j, "pi": math.pi, "π": math.pi, "tau": math.tau, "e": math.e}
SMOOTH: dict[str, tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]] = {
    "exp": (np.exp, lambda z, w: w),
    "log": (np.log, lambda z, w: 1 / z),
    "sqrt": (np.sqrt, lambda z, w: 0.5 / w),
    "sin": (np.sin, lambda z, w: np.cos(z)),
    "cos": (np.cos, lambda z, w: -np.sin(z)),
    "tan": (np.tan, lambda z, w: 1 + w * w),
    "sinh": (np.sinh, lambda z, w: np.cosh(z)),
    "cosh": (np.cosh, lambda z, w: np.sinh(z)),
    "tanh": (np.tanh, lambda z, w: 1 - w * w),
    "asin": (np.arcsin, lambda z, w: 1 / np.sqrt(1 - z * z)),
    "acos": (np.arccos, lambda z, w: -1 / np.sqrt(1 - z * z)),
    "atan": (np.arctan, lambda z, w: 1 / (1 + z * z)),
}
"""Each function, and its derivative at z, where its value is w."""
LINEAR: dict[str, Callable[[Any], Any]] = {
    "negative": lambda z: 0 - z,  # a plain minus would put −1 below the branch cut
    "conj": np.conj,
    "re": lambda z: z.real + 0j,
    "im": lambda z: z.imag + 0j,
}
ALIASES = {"ln": "log", "real": "re", "imag": "im", "conjugate": "conj", "angle": "arg"}
ALIASES |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")}
SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "over", "^": "power"}


class Dual(NamedTuple):
    """A value, and its rate of change as z moves one way. Sums and products carry both along."""

    value: Any
    slope: Any = 0j


def _operation(rule: Callable[..., tuple[Any, Any]], operands: int = 1) -> Operation:
    def apply(*given: Any) -> Dual:
        duals = [x if isinstance(x, Dual) else Dual(np.complex128(x)) for x in given]
        return Dual(*rule(*duals))

    return Operation(apply, operands)


def _smooth(function: Callable[[Any], Any], derivative: Callable[[Any, Any], Any]) -> Operation:
    def chain_rule(z: Any) -> Any:
        w = function(z.value)
        return w, derivative(z.value, w) * z.slope

    return _operation(chain_rule)


def _quotient(a: Any, b: Any) -> Any:
    w = a.value / b.value
    return w, (a.slope - w * b.slope) / b.value


def _modulus(z: Any) -> Any:
    size = abs(z.value) + 0j
    return size, size * (z.slope / z.value).real


def _linear(function: Callable[[Any], Any]) -> Operation:
    return _operation(lambda z: (function(z.value), function(z.slope)))


def _power(z: Dual, n: Dual) -> tuple[Any, Any]:
    w = z.value**n.value
    by_exponent = n.slope * np.log(z.value) if np.any(n.slope) else 0
    return w, w * (n.value * z.slope / z.value + by_exponent)


def _tiled(w: Dual, period: Dual) -> tuple[Any, Any]:
    return w.value - period.value.real * np.ceil(w.value.real / period.value.real), w.slope


OPERATIONS = {
    "+": _operation(lambda a, b: (a.value + b.value, a.slope + b.slope), 2),
    "-": _operation(lambda a, b: (a.value - b.value, a.slope - b.slope), 2),
    "*": _operation(lambda a, b: (a.value * b.value, a.slope * b.value + a.value * b.slope), 2),
    "/": _operation(_quotient, 2),
    "^": _operation(_power, 2),
    "abs": _operation(_modulus),
    "arg": _operation(lambda z: (np.angle(z.value) + 0j, (z.slope / z.value).imag + 0j)),
    "strip": _operation(_tiled, 2),
    **{name: _linear(function) for name, function in LINEAR.items()},
    **{name: _smooth(*pair) for name, pair in SMOOTH.items()},
}
OPERATIONS |= {alias: OPERATIONS[name] for alias, name in ALIASES.items()}
"""``lib/complex.glsl`` has each of them too."""


@dataclass(frozen=True)
class ComplexFormula:
    term: Term

    @classmethod
    def read(
        cls, text: str, span: tuple[int, int] | None = None, **numbers: complex
    ) -> "ComplexFormula":
        return cls(parse(text, ("z", "t"), CONSTANTS | numbers, OPERATIONS, span))

    def __call__(self, z: Any, time: float = 0.0) -> Any:
        return self.dual(Dual(z), time).value

    def dual(self, z: Dual, time: float) -> Dual:
        found = self.term.value({"z": z, "t": time}, OPERATIONS)
        value, slope = found if isinstance(found, Dual) else Dual(found)
        return Dual(
            value + np.zeros(np.shape(z.value), complex) if np.ndim(value) == 0 else value, slope
        )

    @property
    def glsl(self) -> str:
        """An expression in the vec4 ``z``. Only our own names and plain numbers go into it."""
        return _glsl(self.term)


def _glsl(term: Term) -> str:
    if term.operands:
        name = SIGNS.get(term.head) or ALIASES.get(term.head, term.head)
        return f"c_{name}({', '.join(map(_glsl, term.operands))})"
    if isinstance(term.head, str):
        return "z" if term.head == "z" else "vec4(time, 0, 0, 0)"
    real, imaginary = np.clip([term.head.real, term.head.imag], -1e37, 1e37)
    return f"vec4({real:.9e}, {imaginary:.9e}, 0, 0)"


# Maps of the complex plane. Call one on an array, or chain several with ``>>``.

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
        raise ValueError(f"{name}: give a finite number, real or complex, not {value!r}")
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
    raise ValueError(f"map: give a map, its text, or a function of z, not {value!r}")
