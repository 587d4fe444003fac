"""What Shadertoy gives a shader, and what it can do that a single pass cannot."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from ..gpu.glsl import ShaderError
from .scanning import DIRECTIVE, macros, mentions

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
"""Each of its standard uniforms that follows from the frame: its type, and its value in GLSL."""
CHANNELS = "iChannel0", "iChannel1", "iChannel2", "iChannel3"
DESKTOP_WORDS = "noise1", "noise2", "noise3", "noise4", "packed", "row_major"
"""Free in WebGL, but taken in desktop GLSL."""
OTHER_PASSES = {"mainSound": "a sound pass", "mainCubemap": "a cube map pass", "mainVR": "VR"}
STILL_OR_MOVING = "texture", "video"
ADVICE = "Shader draws Shadertoy's Image pass alone, with pictures as its channels"


@dataclass(frozen=True)
class Toy:
    """A source's GLSL, and how Shadertoy's export says that its channels are sampled."""

    code: str
    samplers: dict[str, dict[str, Any]] = field(default_factory=dict)

    def repeats(self, channel: str) -> bool:
        return self.samplers.get(channel, {}).get("wrap") != "clamp"

    def upright(self, channel: str) -> bool:
        return str(self.samplers.get(channel, {}).get("vflip")).lower() != "false"


def read_toy(text: str, name: str) -> Toy:
    """From plain GLSL, or from the JSON that Shadertoy exports."""
    if not text.lstrip().startswith(("{", "[")):
        return Toy(text)
    try:
        shader = json.loads(text)
        (shader,) = shader if isinstance(shader, list) else [shader]
        passes = shader.get("Shader", shader)["renderpass"]
        passes = sorted(passes, key=lambda one: one["type"] != "common")
        inputs = {CHANNELS[i["channel"]]: i for one in passes for i in one.get("inputs", ())}
        beyond = [
            f"the {one['type']} pass {one.get('name', '')!r}"
            for one in passes
            if one["type"] not in ("common", "image")
        ] + [
            f"the {kind} in {channel}"
            for channel, given in inputs.items()
            if (kind := given.get("ctype", given.get("type"))) not in STILL_OR_MOVING
        ]
        samplers = {channel: dict(given.get("sampler", {})) for channel, given in inputs.items()}
        toy = Toy("\n".join(one["code"] for one in passes), samplers)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ShaderError(
            f"{name}: this is neither GLSL nor Shadertoy's JSON of one shader"
        ) from None
    if beyond:
        raise ShaderError(f"{name}: this needs {' and '.join(beyond)}; {ADVICE}")
    return toy


def check_single_pass(code: str, name: str) -> None:
    """Refuse by name what would otherwise be a puzzling compile error."""
    if not mentions(code, "mainImage|main"):
        for function, what in OTHER_PASSES.items():
            if mentions(code, function):
                raise ShaderError(f"{name}: {function} is for {what}; {ADVICE}")
    if found := re.search(r"\buniform\s+(?:\w+p\s+)?(samplerCube|sampler3D)\s+iChannel", code):
        raise ShaderError(f"{name}: a {found[1]} channel is a cube map or a volume; {ADVICE}")
    definitions = re.findall(r"\bvoid\s+mainImage\s*\([^)]*\)\s*\{", _unconditional(code))
    if len(definitions) > 1 and "mainImage" not in macros(code):
        raise ShaderError(f"{name}: a second mainImage means a buffer pass; {ADVICE}")


def _unconditional(code: str) -> str:
    """The lines that stand in no ``#if``."""
    kept, depth = [], 0
    for line in code.split("\n"):
        depth += bool(re.match(r"\s*#\s*if", line)) - bool(re.match(r"\s*#\s*endif", line))
        if not depth and not DIRECTIVE.match(line):
            kept.append(line)
    return "\n".join(kept)
