"""From a user's GLSL to a whole shader: scanning its text, Shadertoy's format, and the prelude.

Numbers and vectors that are declared without a value start at 0, as in WebGL. Arrays, structs and
declarations inside a macro do not. A source that declares one of our names for itself keeps it.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..engine.arrays import Raster
from ..engine.forms.scene import Glsl, Texture
from ..engine.gl.glsl import ShaderError

# Searching and editing GLSL text without compiling it. The text must have no comments.

DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
TOKEN = re.compile(rf"{DIRECTIVE.pattern}|[\w.]+|\S", re.MULTILINE)
NUMERIC_TYPE = r"float|u?int|bool|[biu]?vec[234]|mat[234](?:x[234])?"


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"\b{name}\b", text))


def macros(text: str) -> set[str]:
    return set(re.findall(r"#\s*define\s+(\w+)", text))


def top_level(text: str) -> str:
    """The text outside all braces and preprocessor directives."""
    kept = []
    depth = 0
    for part in re.split(r"([{}])", DIRECTIVE.sub("", text)):
        depth = max(0, depth + (part == "{") - (part == "}"))
        if part == "}":
            kept.append(";")
        elif not depth:
            kept.append(part)
    return "".join(kept)


def unconditional(text: str) -> str:
    """The lines outside every ``#if``."""
    kept = []
    depth = 0
    for line in text.split("\n"):
        depth += bool(re.match(r"\s*#\s*if", line)) - bool(re.match(r"\s*#\s*endif", line))
        if not depth:
            kept.append(line)
    return "\n".join(kept)


def names_reached(text: str) -> set[str]:
    """The words in the main function, and in every function or macro that it leads to."""
    definitions = re.findall(r"#\s*define\s+(\w+)(.*)", text)
    definition = ""
    depth = 0
    for part in re.split(r"(?<=[{};])", DIRECTIVE.sub("", text)):
        definition += part
        depth += part.endswith("{") - part.endswith("}")
        if not depth:
            definitions += re.findall(r"(?s)\b(\w+)\s*\((.*\})", definition)
            definition = ""
    reached = set[str]()
    newest = {"main", "mainImage"}
    while newest:
        reached |= newest
        bodies = " ".join(body for name, body in definitions if name in newest)
        newest = set(re.findall(r"\w+", bodies)) - reached
    return reached


def may_read(text: str, uniform: str) -> bool:
    """Whether it names the `uniform` outside a declaration, or could paste the name together."""
    return "##" in text or mentions(re.sub(r"\buniform\b[\w\s,]*;", "", text), uniform)


def global_names(text: str) -> set[str]:
    """The variables, functions and structs that the text declares at its top level."""
    text = top_level(text)
    removed = 1
    while removed:
        text, removed = re.subn(r"\([^()]*\)", " ", text)
    without_values = re.sub(r"=[^,;]*", "", text)
    return set(re.findall(r"[\w,\]]\s*(?<!\w)([A-Za-z_]\w*)\s*(?=[,;\[])", without_values))


def zero_initialized(text: str) -> str:
    """The text with 0 as the initial value of each number or vector declared without one.

    WebGL does that by itself, and so shaders from the web rely on it. Desktop drivers do not.
    """
    aliases = re.findall(rf"#\s*define\s+(\w+)\s+(?:{NUMERIC_TYPE})\s*$", text, re.MULTILINE)
    is_type = re.compile("|".join([NUMERIC_TYPE, *aliases])).fullmatch
    tokens = [token for token in TOKEN.finditer(text) if not DIRECTIVE.match(token[0])]
    words = ["", "", *(token[0] for token in tokens), ""]
    scopes = ["block"]
    kind = ""
    depth = 0
    qualified = False
    pieces = []
    done = 0
    for n, token in enumerate(tokens):
        earlier, before, word, after = words[n : n + 4]
        in_block = scopes[-1] == "block"
        if word in ("(", "[", "{"):
            has_fields = word == "{" and {before, earlier} & {"struct", "uniform"}
            holds_statements = before == "for" or (word == "{" and not has_fields)
            scopes.append("block" if holds_statements else "other")
        elif word in (")", "]", "}"):
            scopes = scopes[:-1] or scopes
        elif word in ("uniform", "in", "out", "const") and in_block:
            qualified = True
        elif is_type(word) and after.isidentifier() and in_block and not qualified:
            kind = word
            depth = len(scopes)
        elif kind and len(scopes) == depth and before in (",", kind) and after in (",", ";"):
            pieces += [text[done : token.end()], f" = {kind}(0)"]
            done = token.end()
        if word in (";", "{"):
            kind = ""
            qualified = False
    return "".join([*pieces, text[done:]])


# Shadertoy's uniforms and JSON, and errors for the features that need more than one pass.

FRAME_RATE = 60
COMPUTED = {
    "iResolution": ("vec3", "vec3(resolution, 1.0)"),
    "iTime": ("float", "time"),
    "iTimeDelta": ("float", f"1.0 / {FRAME_RATE}.0"),
    "iFrameRate": ("float", f"{FRAME_RATE}.0"),
    "iFrame": ("int", f"floor(time * {FRAME_RATE}.0 + 0.01)"),
    "iMouse": ("vec4", "escherly_mouse"),
    "iDate": ("vec4", "vec4(2000.0, 0.0, 1.0, time)"),  # so that a frame is the same on any day
    "iSampleRate": ("float", "44100.0"),
    "iChannelTime": ("float[4]", "time, time, time, time"),
}
"""The type and GLSL value of each Shadertoy uniform that is computed from the frame."""
CHANNELS = "iChannel0", "iChannel1", "iChannel2", "iChannel3"
DESKTOP_RESERVED = "noise1", "noise2", "noise3", "noise4", "packed", "row_major"
"""Names that WebGL allows but desktop GLSL reserves."""
OTHER_PASSES = {"mainSound": "a sound pass", "mainCubemap": "a cube map pass", "mainVR": "VR"}
SAMPLER = {
    "filter": ("mipmap", "linear", "nearest"),
    "wrap": ("repeat", "clamp"),
    "vflip": ("true", "false"),
    "srgb": ("false", "true"),
}
"""The values that each setting of a channel's sampler may have, with its default first."""
SUPPORTED_INPUTS = "texture", "video"
ADVICE = "Shader draws Shadertoy's Image pass alone, with pictures as its channels"


@dataclass(frozen=True)
class ParsedSource:
    """A source's GLSL, and how Shadertoy's export says that its channels are sampled."""

    code: str
    samplers: dict[str, dict[str, object]] = field(default_factory=dict)

    def texture(self, channel: str, pixels: Raster) -> Texture:
        return Texture(
            pixels if self._setting(channel, "vflip") == "true" else pixels[::-1],
            srgb=self._setting(channel, "srgb") == "true",
            repeat=self._setting(channel, "wrap") == "repeat",
            mipmaps=self._setting(channel, "filter") == "mipmap",
            nearest=self._setting(channel, "filter") == "nearest",
        )

    def _setting(self, channel: str, name: str) -> str:
        value = str(self.samplers.get(channel, {}).get(name, SAMPLER[name][0])).lower()
        if value not in SAMPLER[name]:
            choices = " or ".join(SAMPLER[name])
            raise ShaderError(f"The {name} of {channel} must be {choices}. Got {value!r}.")
        return value


def parse_source(text: str, name: str) -> ParsedSource:
    """Read plain GLSL, or the JSON that Shadertoy exports."""
    if not text.lstrip().startswith(("{", "[")):
        return ParsedSource(text)
    try:
        shader = json.loads(text)
        (shader,) = shader if isinstance(shader, list) else [shader]
        passes = shader.get("Shader", shader)["renderpass"]
        passes = sorted(passes, key=lambda one: one["type"] != "common")
        inputs = {CHANNELS[i["channel"]]: i for one in passes for i in one.get("inputs", ())}
        unsupported = [
            f"the {one['type']} pass {one.get('name', '')!r}"
            for one in passes
            if one["type"] not in ("common", "image")
        ]
        for channel, given in inputs.items():
            kind = given.get("ctype", given.get("type"))
            if kind not in SUPPORTED_INPUTS:
                unsupported.append(f"the {kind} in {channel}")
        samplers = {channel: dict(given.get("sampler", {})) for channel, given in inputs.items()}
        parsed = ParsedSource("\n".join(one["code"] for one in passes), samplers)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        message = f"{name}: this is neither GLSL nor Shadertoy's JSON of one shader"
        raise ShaderError(message) from None
    if unsupported:
        raise ShaderError(f"{name}: this needs {' and '.join(unsupported)}; {ADVICE}")
    return parsed


def check_single_pass(code: str, name: str) -> None:
    """Raise a clear error for an unsupported feature, which would otherwise fail to compile."""
    if not mentions(code, "mainImage|main"):
        for function, what in OTHER_PASSES.items():
            if mentions(code, function):
                raise ShaderError(f"{name}: {function} is for {what}; {ADVICE}")
    found = re.search(r"\buniform\s+(?:\w+p\s+)?(samplerCube|sampler3D)\s+iChannel", code)
    if found:
        raise ShaderError(f"{name}: a {found[1]} channel is a cube map or a volume; {ADVICE}")
    compiled = DIRECTIVE.sub("", unconditional(code))
    definitions = re.findall(r"\bvoid\s+mainImage\s*\([^)]*\)\s*\{", compiled)
    if len(definitions) > 1 and "mainImage" not in macros(code):
        raise ShaderError(f"{name}: a second mainImage means a buffer pass; {ADVICE}")


def check_channels(
    code: str, name: str, inputs: Collection[str], uniforms: Collection[str]
) -> None:
    """Refuse a channel that is read but not given. One read inside an ``#if`` is not checked."""
    reached = names_reached(unconditional(code))
    missing = sorted(reached.intersection(CHANNELS).difference(inputs, uniforms, macros(code)))
    if missing:
        raise ShaderError(
            f"{name}: this reads {' and '.join(missing)}, but inputs has "
            f"{' and '.join(inputs) or 'nothing'}. Give a picture for each channel, as in "
            f"inputs={{{missing[0]!r}: 'photo.jpg'}}. Buffers and cube maps cannot be given."
        )


# Completes a user's GLSL as a fragment shader, renaming whatever would clash with the prelude.

PROVIDED = re.compile(
    r"#\s*version[^\n]*|\b(?:uniform|in)\s+(?:\w+p\s+)?\w+\s+(?:time|resolution|uv)\s*;"
    r"|\buniform\s+samplerXX\s+iChannel0\.\.3\s*;"
)
"""Declarations that the prelude makes, so that a source which has them too still compiles."""
PRELUDE_NAMES = {"time", "resolution", "uv", "tile_box", "target_size"}
PRELUDE_FUNCTIONS = {"to_tile", "tile_uv", "frame_pixel", "frame_uv"}
TYPES = {(): "float", (2,): "vec2", (3,): "vec3", (4,): "vec4"}
TYPES |= {(n, n): f"mat{n}" for n in (2, 3, 4)}


def is_shadertoy(code: str) -> bool:
    return "mainImage" in code and not _has_main(code)


def _has_main(code: str) -> bool:
    return bool(re.search(r"\bvoid\s+main\s*\(", code))


def declares_uniform(code: str, name: str) -> bool:
    return bool(re.search(rf"\buniform\b[^;]*\b{name}\b", code))


def fragment(code: str, file: str, samplers: Collection[str], uniforms: Mapping[str, Any]) -> Glsl:
    """The whole shader for `code`, which must have no comments. Its lines keep their numbers."""
    code = PROVIDED.sub("", code).replace("gl_FragCoord", "escherly_coord()")
    code = re.sub(r"\btexture2D(?=\s*\()", "texture", code)  # as WebGL 1 and p5.js call it
    code, computed = _provide_computed(code, [name for name in COMPUTED if name not in uniforms])
    types = dict.fromkeys(samplers, "sampler2D") | {
        n: _glsl_type(n, v) for n, v in uniforms.items()
    }
    prelude = ['#include "shader/prelude.glsl"']
    undeclared = [name for name in types if not declares_uniform(code, name)]
    prelude += [f"uniform {types[name]} {name};" for name in undeclared]
    prelude += computed
    clashing = global_names(code) & (PRELUDE_NAMES | PRELUDE_FUNCTIONS)
    if is_shadertoy(code):
        clashing |= set(DESKTOP_RESERVED)
        code = re.sub(r"(\bvoid\s+mainImage\s*\(\s*)out\b", r"\1inout", zero_initialized(code))
        code += '\n#include "shader/shadertoy.glsl"'
    else:
        if mentions(code, "gl_FragColor"):  # which is WebGL 1's name for the result
            code = code.replace("gl_FragColor", "escherly_color")
            prelude.append("out vec4 escherly_color;")
        elif not re.search(r"\bout\s+(?:\w+p\s+)?vec4\s+\w+\s*;", code):
            prelude.append("out vec4 color;")
        if _has_main(code):
            prelude.append("#define main escherly_main")
            code += '\n#include "shader/main.glsl"'
    prelude += [f"#define {name} own_{name}_" for name in sorted(clashing - macros(code))]
    return Glsl(code, file, prelude=Glsl("\n".join(prelude), "inputs and uniforms"))


def _glsl_type(name: str, value: Any) -> str:
    if name == "iChannelResolution" and np.shape(value) == (len(CHANNELS), 3):
        return f"vec3[{len(CHANNELS)}]"
    return "int" if name == "iFrame" and not np.ndim(value) else TYPES[np.shape(value)]


def _provide_computed(code: str, names: list[str]) -> tuple[str, list[str]]:
    """The code without its own declarations of these uniforms, and lines that provide them.

    They are variables, set before the source runs. As macros they could not be shadowed.
    """
    declarations = []
    assignments = []
    # A global of the source may start from one of them, which only desktop drivers allow.
    statements = top_level(code).split(";")
    needed_early = any("=" in line and not mentions(line, "const") for line in statements)
    for name in filter(lambda name: mentions(code, name), names):
        kind, value = COMPUTED[name]
        declaration = rf"\buniform\s+(?:\w+p\s+)?(\w+)\s+{name}\s*(\[\s*4\s*\])?\s*;"
        found = re.search(declaration, code)
        if found:
            kind = found[1] + (found[2] or "")
            code = re.sub(declaration, "", code)
        if name not in global_names(code):
            value = f"{kind}({value})"
            start = f"\n#ifndef GL_ES\n= {value}\n#endif\n" if needed_early else ""
            declarations.append(f"{kind} {name}{start};")
            assignments.append(f"{name} = {value};")
    return code, [*declarations, f"void escherly_begin() {{ {' '.join(assignments)} }}"]
