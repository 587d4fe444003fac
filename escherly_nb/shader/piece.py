"""The shader piece."""

import math
import os
import re
from contextlib import suppress
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    AfterValidator,
    PlainSerializer,
    PlainValidator,
    model_serializer,
    model_validator,
)

from ..engine.arrays import Raster
from ..engine.checks import brief, check_choice, real_array
from ..engine.forms.scene import Draw, Glsl, Pass, Scene, Texture
from ..engine.gl.glsl import ShaderError, without_comments
from ..engine.gl.runner import render_scene
from ..engine.piece import Moving, Picture, Piece, aspect_of
from ..engine.piece.fields import Control, Slide, When
from ..engine.piece.timeline import Timeline, fitted_to_film, shared_timeline
from ..engine.read.files import Input, decoded_text, record_input
from ..engine.read.images import read_image
from ..engine.read.sizes import Size, size_of
from ..engine.values import frozen
from .fragment import (
    ADVICE,
    CHANNELS,
    PRELUDE_NAMES,
    TYPES,
    ParsedSource,
    check_channels,
    check_single_pass,
    declares_uniform,
    fragment,
    is_shadertoy,
    may_read,
    mentions,
    parse_source,
)

RESERVED_NAMES = {*PRELUDE_NAMES, "palette"}
VECTOR_PADDING = {"iMouse": [0, 0], "iDate": [0, 0], "iResolution": [1]}
"""What completes each of Shadertoy's vectors when only its first two numbers are given."""
EXAMPLE = Glsl.bundled("shader/example.frag").text


def _checked_source(source: Any) -> str | Input:
    is_glsl = isinstance(source, str) and re.search(r"[{;\n]|#define ", source)
    if isinstance(source, Input):
        return source
    if is_glsl:
        return str(source)
    if isinstance(source, str | os.PathLike) and str(source).strip():
        return Input.from_file(source)
    raise ValueError(f"give GLSL text or the path of a file, not {brief(source)}")


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"(?!gl_)[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError(f"{name!r} is not a GLSL name; use letters, digits and underscores")
    if name in RESERVED_NAMES:
        raise ValueError(f"{name!r} is already provided; choose another name")
    return name


def _checked_uniform(value: Any) -> Any:
    try:
        numbers = np.asarray(value)
        if numbers.dtype == object:  # such as fractions
            numbers = real_array("uniforms", value)
        if numbers.dtype.kind in "buif" and numbers.shape in TYPES and np.isfinite(numbers).all():
            return numbers.tolist()
    except ValueError:
        pass
    raise ValueError(f"give a number, 2 to 4 numbers or a square matrix, not {brief(value)}")


SourceField = Annotated[Any, PlainValidator(_checked_source), PlainSerializer(record_input)]
Name = Annotated[str, AfterValidator(_checked_name)]
Uniform = Annotated[Any, AfterValidator(_checked_uniform)]
Uniforms = Annotated[dict[Name, Uniform], AfterValidator(frozen)]


class Shader(Moving):
    """A fragment shader. It reads ``uv``, ``resolution`` and ``time``, and writes ``color``.

    Code from Shadertoy has that site's uniforms too.

    - ``iResolution``, ``iChannelResolution``, ``iTime`` and ``iChannelTime`` are as they are there.
    - ``iFrame``, ``iFrameRate`` and ``iTimeDelta`` count 60 frames a second, whatever a film's fps.
    - ``iDate`` is midnight on 1 January 2000, plus the time.
    - ``iMouse`` is 0, unless you give it. In the player it follows a drag.
    - ``iChannel0`` to ``iChannel3`` are the inputs of those names. They repeat beyond their edges
      and are mipmapped, unless Shadertoy's JSON says otherwise.

    Examples
    --------
    >>> source = "void main() { color = vec4(red, 0.0, 0.0, 1.0); }"
    >>> es.Shader(source=source, uniforms={"red": 1}).render(1).tolist()
    [[[255, 0, 0, 255]]]
    """

    kind = "shader"
    default_palette = "lagoon"
    applies = (
        When("uniforms", "once you give some uniforms", lambda shader: shader.uniforms),
        When("palette", "if the source reads the palette", lambda shader: shader._reads("palette")),
    )

    source: Annotated[SourceField, Control("Shader", lines=14)] = EXAMPLE
    """GLSL text or a file, with ``void main()`` or Shadertoy's ``mainImage``, or its JSON."""
    inputs: Annotated[dict[Name, Picture], AfterValidator(frozen), Control(hidden=True)] = {}  # noqa: RUF012
    """Images or pieces by name, which the source reads with ``texture(name, place)``."""
    uniforms: Annotated[Uniforms, Control("Shader", lines=2)] = {}  # noqa: RUF012
    """Numbers, vectors and matrices by name: floats, unless the source declares another type."""

    @model_serializer(mode="wrap")
    def _name_first_input(self, dump: Any) -> Any:
        """Record which input is first: it sets the picture's shape, and JSON keeps no order."""
        first = {"first_input": next(iter(self.inputs))} if len(self.inputs) > 1 else {}
        return dump(self) | first

    @model_validator(mode="before")
    @classmethod
    def _put_first(cls, fields: dict[str, Any]) -> dict[str, Any]:
        fields = dict(fields)
        first = fields.pop("first_input", None)
        inputs = fields.get("inputs")
        if isinstance(inputs, dict):
            fields["inputs"] = dict(sorted(inputs.items(), key=lambda item: item[0] != first))
        return fields

    @property
    def _settings(self) -> dict[str, Any]:
        return {**self.uniforms, **dict(self)}

    def but(self, /, **changes: Any) -> Self:
        """A validated copy with `changes` to some fields, or to some uniforms by their names."""
        for name in changes:
            check_choice("Shader", name, self._settings)
        names = changes.keys() & self.uniforms.keys() - type(self).model_fields.keys()
        uniforms = {name: changes.pop(name) for name in names}
        changed = super().but(**changes)
        return changed.but(uniforms={**changed.uniforms, **uniforms}) if uniforms else changed

    def slider(self, name: str) -> Slide:
        """A uniform's slider runs from 0 to twice its value."""
        if name not in self.uniforms:
            return super().slider(name)
        if np.ndim(self.uniforms[name]):
            raise ValueError(f"controls: {name} holds several numbers, so give a list of its stops")
        low, high = sorted([0, 2 * self.uniforms[name] or 1])
        return low, high, 10 ** math.floor(math.log10(high - low)) / 100

    def timeline(self) -> Timeline:
        """A film lasts as long as those of the pieces among its inputs."""
        return shared_timeline([one for one in self.inputs.values() if isinstance(one, Piece)])

    def for_film(self, seconds: float) -> Self:
        inputs = {name: fitted_to_film(source, seconds) for name, source in self.inputs.items()}
        return self.but(inputs=inputs)

    @property
    def aspect(self) -> float:
        """Width ÷ height of the first input, or 1 if there is none."""
        return next(map(aspect_of, self.inputs.values()), 1.0)

    def raster(self, size: Size, time: float | None = None) -> Raster:
        try:
            return render_scene(self.scene(size, time), size, time)
        except ShaderError as error:
            if re.search(r"sampler2D, (\w+p )?i?vec3.*\n.*iChannel", str(error)):
                raise ShaderError(f"{error}\nThat reads a cube map or a volume; {ADVICE}") from None
            raise

    def scene(self, size: Size, time: float | None = None) -> Scene:
        """The shader as a scene of `size`. Inputs that move are fixed as they are at `time`."""
        file, parsed = self._read_source()
        code = without_comments(parsed.code)
        check_single_pass(code, file)
        check_channels(code, file, self.inputs, self.uniforms)
        pictures = {
            name: source.render(size, time)
            if isinstance(source, Piece)
            else read_image(source, time)
            for name, source in self.inputs.items()
        }
        uniforms = self._uniforms(code, pictures)
        textures = {
            name: parsed.texture(name, pixels)
            if name in CHANNELS and is_shadertoy(code)
            else Texture(pixels, mipmaps=True)
            for name, pixels in pictures.items()
            if may_read(code, name)  # a page holds every texture of its scene
        }
        named = [c for c in CHANNELS if mentions(code, c) and c not in pictures | uniforms]
        shader = fragment(code, file, [*textures, *named], uniforms)
        if mentions(code, "iMouse") and "iMouse" not in uniforms:
            uniforms["escherly_mouse"] = [0, 0, 0, 0]  # which the player moves
        textures["palette"] = Texture(self.colors.lookup(), srgb=True)
        passes = [Pass("the picture", [Draw(shader)])]
        return Scene(passes, uniforms, textures, any_shape=not self.inputs)

    def _read_source(self) -> tuple[str, ParsedSource]:
        """The source's name for error messages, and its GLSL."""
        name = "source"
        text = self.source
        if isinstance(text, Input):
            try:
                name = str(text.path)
                text = decoded_text(bytes(text.content))
            except ValueError as error:
                raise ShaderError(f"{text.path}: {error}") from None
        # Text copied from a web page has no-break spaces.
        return name, parse_source(re.sub(r"\r\n?", "\n", text).replace("\xa0", " "), name)

    def _reads(self, name: str) -> bool:
        with suppress(ValueError):  # drawing it will say what is wrong with the source
            return may_read(without_comments(self._read_source()[1].code), name)
        return True

    def _uniforms(self, code: str, pictures: dict[str, Raster]) -> dict[str, Any]:
        uniforms = dict(self.uniforms)
        for name, padding in VECTOR_PADDING.items():
            if np.shape(uniforms.get(name, 0)) == (2,) and not declares_uniform(code, name):
                uniforms[name] = [*uniforms[name], *padding]
        if mentions(code, "iChannelResolution"):
            sizes = [(*size_of(pictures[c]), 1) if c in pictures else (0, 0, 0) for c in CHANNELS]
            uniforms.setdefault("iChannelResolution", sizes)
        return uniforms
