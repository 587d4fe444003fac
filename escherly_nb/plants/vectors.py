"""Arithmetic on one vector at a time, for kernels. A tuple of three needs no memory of its own."""

import math
from typing import Any

from ..engine.jit import exact_kernel

Vector = tuple[float, float, float]


@exact_kernel(inline=True)
def vector_at(rows: Any, row: int) -> Vector:
    """The first three numbers in a row of an array."""
    return float(rows[row, 0]), float(rows[row, 1]), float(rows[row, 2])


@exact_kernel(inline=True)
def store(rows: Any, row: int, numbers: tuple[float, ...]) -> None:
    """Write the `numbers` at the start of a row of an array."""
    for column, number in enumerate(numbers):
        rows[row, column] = number


@exact_kernel(inline=True)
def plus(a: Vector, times: float, b: Vector) -> Vector:
    """The vector a + times × b."""
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@exact_kernel(inline=True)
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@exact_kernel(inline=True)
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@exact_kernel(inline=True)
def normalized(a: Vector) -> Vector:
    length = norm(a)
    return a[0] / length, a[1] / length, a[2] / length
