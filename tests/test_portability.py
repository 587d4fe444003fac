"""Scenes keep to what GLSL defines and WebGL2 guarantees, which is less than any driver gives."""

import moderngl
import numpy as np
import pytest
from stress import small

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN
from escherly_nb.engine.gl import runner as programs
from escherly_nb.engine.gl.context import on_gl_thread
from escherly_nb.engine.gl.runner import render_scene

pytestmark = pytest.mark.gl

PIECES = [es.ImpossibleTree(seed=7), es.Droste(grid=True), es.Oscillators(count=50, graph="ring")]
PIECES += [piece for piece in map(small, BUILT_IN) if piece._plays()]
each_piece = pytest.mark.parametrize("piece", PIECES, ids=lambda piece: piece.kind)

UNDEFINED = {
    "pow(T x, T y)": ("pow(x, y)", "step(0.0, x)"),
    "sqrt(T x)": ("sqrt(x)", "step(0.0, x)"),
    "smoothstep(T a, T b, T x)": ("smoothstep(a, b, x)", "(1.0 - step(b, a))"),
    "clamp(T x, T a, T b)": ("clamp(x, a, b)", "step(a, b)"),
}
"""Each function, and where the specification defines it."""


def strict_header():
    """Those functions, giving nonsense wherever some driver might."""
    lines, names = [], [signature.partition("(")[0] for signature in UNDEFINED]
    for kind in ("float", "vec2", "vec3", "vec4"):
        for signature, (call, defined) in UNDEFINED.items():
            body = f"{{ return mix(T(1e4), {call}, {defined}); }}"
            lines.append(f"T strict_{signature} {body}".replace("T", kind))
        if kind != "float":
            for name, a, b, c in (
                ("smoothstep", "float", "float", kind),
                ("clamp", kind, "float", "float"),
            ):
                body = f"{{ return strict_{name}({kind}(a), {kind}(b), {kind}(c)); }}"
                lines.append(f"{kind} strict_{name}({a} a, {b} b, {c} c) {body}")
    for kind in ("int", "ivec2", "ivec3"):
        lines.append(
            f"{kind} strict_clamp({kind} x, {kind} a, {kind} b) {{ return clamp(x, a, b); }}"
        )
    return "\n".join([*lines, *(f"#define {name} strict_{name}" for name in names)])


def strictly(monkeypatch, piece, times):
    """The most that a few pixels change under the strict header."""
    usual, join = [render_scene(piece.scene((48, 48)), (48, 48), t) for t in times], programs.join
    monkeypatch.setattr(programs, "program", programs.program.__wrapped__)

    def with_header(lines):
        """An ``#extension`` line could not follow it."""
        text = join([line for line in lines if not line.text.startswith("#extension")])
        return text.replace("\n", f"\n{strict_header()}\n", 1)

    monkeypatch.setattr(programs, "join", with_header)
    strict = [render_scene(piece.scene((48, 48)), (48, 48), t) for t in times]
    return np.quantile(abs(np.array(usual, int) - strict), 0.999)


@pytest.mark.slow
@each_piece
def test_no_picture_rests_on_undefined_glsl(monkeypatch, piece):
    assert strictly(monkeypatch, piece, [3.0, 10.5] if piece is PIECES[0] else [2.0]) <= 2


def test_that_check_catches_a_reversed_smoothstep(monkeypatch):
    piece = es.Shader(source="void main() { color = vec4(smoothstep(1.0, 0.0, uv.x)); }")
    assert strictly(monkeypatch, piece, [0]) > 100


@pytest.mark.slow
@each_piece
def test_a_scene_fits_the_least_webgl2(piece):
    def members(draw):
        program = programs.program(draw.vertex, draw.fragment)
        return [program[name] for name in program]

    scene = piece.scene((1200, 1200) if piece.kind != "droste" else (64, 64))
    assert all(t.mipmaps or max(t.pixels.shape) <= 2048 for t in scene.textures.values())
    for step in scene.passes:
        assert (step.target.side or 0) <= 2048
        for draw in step.draws:
            found = on_gl_thread(members, draw)
            uniforms = [m for m in found if isinstance(m, moderngl.Uniform)]
            inputs = [m for m in found if isinstance(m, moderngl.Attribute)]
            assert sum(m.array_length * (4 if m.matrix else 1) for m in uniforms) <= 224
            assert sum(m.gl_type == 0x8B5E for m in uniforms) <= 16  # GL_SAMPLER_2D
            assert sum(m.rows_length for m in inputs) <= 16
