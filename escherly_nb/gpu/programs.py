"""Compiled shader programs, and their uniforms. For the GL thread only."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from ..forms.scene import Glsl
from .context import context
from .glsl import ShaderError, expand, join, locate

KEPT = 32
NUMBER_TYPES = {"f": "f4", "i": "i4", "I": "u4"}

_programs: dict[tuple[Glsl, Glsl], moderngl.Program] = {}
_borrowers: Counter[tuple[Glsl, Glsl]] = Counter()


def program(vertex: Glsl, fragment: Glsl) -> moderngl.Program:
    """The linked pair. The most recently used ones stay compiled."""
    key = vertex, fragment
    _programs[key] = _programs.pop(key) if key in _programs else _compile(vertex, fragment)
    idle = [old for old in _programs if old != key and not _borrowers[old]]
    for old in idle[:-KEPT]:
        _programs.pop(old).release()
    return _programs[key]


@contextmanager
def borrowed(vertex: Glsl, fragment: Glsl) -> Iterator[moderngl.Program]:
    """The linked pair, which stays compiled until it is given back."""
    linked = program(vertex, fragment)
    _borrowers.update([(vertex, fragment)])
    try:
        yield linked
    finally:
        _borrowers.subtract([(vertex, fragment)])
        if not _borrowers[vertex, fragment]:
            del _borrowers[vertex, fragment]


def _compile(vertex: Glsl, fragment: Glsl) -> moderngl.Program:
    vertex_lines, fragment_lines = expand(vertex), expand(fragment)
    try:
        return context().program(join(vertex_lines), join(fragment_lines))
    except moderngl.Error as error:
        log = str(error)
        raise locate(log, vertex_lines if "vertex_shader\n" in log else fragment_lines) from None


def set_uniforms(program: moderngl.Program, values: Mapping[str, ArrayLike]) -> None:
    """Set every uniform that the program uses; one without a value would keep a stale one."""
    for name in program:
        if not isinstance(uniform := program[name], moderngl.Uniform):
            continue
        if name not in values:
            raise ShaderError(f"the shader uses the uniform {name!r}, which was given no value")
        value = np.asarray(values[name], NUMBER_TYPES[uniform.fmt[-1]])  # type: ignore[attr-defined]
        if uniform.matrix and value.ndim > 1:  # type: ignore[attr-defined]
            value = value.swapaxes(-1, -2)  # GLSL stores a matrix by columns
        elif value.ndim > 1 or uniform.array_length > 1:
            # A driver drops the end of an array that the shader never reads.
            value = value[: uniform.array_length] if value[0].size == uniform.dimension else value
        if value.size != (wanted := uniform.dimension * uniform.array_length):
            raise ShaderError(f"the uniform {name!r} takes {wanted} numbers, not {value.size}")
        uniform.write(value.tobytes())
