"""Formulas of a complex number z: their values and derivatives in NumPy, and the same in GLSL."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..engine.arithmetic import Operation, Term, parse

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
