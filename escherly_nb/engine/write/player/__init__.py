"""The WebGL2 player: its JavaScript, and scenes packed for it.

A scene travels as JSON that names its arrays and shaders by digest. Each is sent once, and a view
asks for any that it lacks. Three things keep them small:

- Colours are uniforms or a small table, so a new palette changes no geometry.
- A plant is tables of rings and blades, which a vertex shader builds out.
- A draw's `precision` says how finely each array need be sent.
"""

import hashlib
import json
import math
import re
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import ArrayLike, NDArray

from ...arrays import Floats
from ...forms.scene import Draw, Glsl, Painted, Pass, Scene, Texture
from ...forms.visibility import FAINT, Visibility, all_visible, union, without_hidden
from ...geometry.outlines import laid_end_to_end
from ...gl.glsl import expand
from ...read.sizes import size_of
from ..pictures import encoded, is_opaque

FOLDER = Path(__file__).parent
SWITCHES = "depth_test", "depth_write", "blend", "cull"
IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
STYLE = (FOLDER / "player.css").read_text(encoding="utf-8")


def script(entry: Path) -> str:
    """A module with those that it imports put in their place, once each.

    A widget and a saved page both take a single text. Top-level names must therefore differ.
    """
    seen = set()

    def text(path: Path) -> str:
        path = path.resolve()
        if path in seen:
            return ""
        seen.add(path)
        source = path.read_text(encoding="utf-8")
        return IMPORT.sub(lambda found: text(path.parent / found[1]), source)

    return text(entry)


# A scene as JSON that names its arrays and shaders by digest, and those as compressed bytes.

Packed = dict[str, Any]

PHOTOGRAPH = 512 * 512
"""Pixels. A larger opaque picture, if it is filtered by mipmaps, travels as a JPEG."""


class Packer:
    """Gathers the `blobs` of one scene or many, and does no work twice."""

    def __init__(self, earlier: "Packer | None" = None, hurried: bool = False) -> None:
        """It borrows from an `earlier` one, keeping only what it needs itself.

        If `hurried` it compresses less. It also runs the oscillators to the still, which a
        browser does ten times more slowly.
        """
        self._hurried = hurried
        self.quality = 95
        """The quality of its JPEGs."""
        self.blobs: dict[str, bytes] = {}
        self._spare = dict(earlier.blobs) if earlier else {}
        self._keys: dict[Any, tuple[str, object]] = {}
        self._known = earlier._keys if earlier else {}
        self._visible: dict[str, tuple[Texture, Visibility]] = {}

    @property
    def size(self) -> int:
        """The size of all the blobs, in bytes."""
        return sum(map(len, self.blobs.values()))

    def scene(self, scene: Scene, aspect: float, seconds: float) -> Packed:
        """`seconds` is the length of the timeline."""
        still = scene.still if self._hurried else None
        return {
            "passes": [self._pass(step) for step in scene.passes],
            "screen": self._draw(Draw(Glsl.bundled("lib/screen.frag"))),
            "uniforms": _numbers(scene.uniforms),
            "textures": {name: self._texture(item) for name, item in scene.textures.items()},
            "oscillators": scene.oscillators and scene.oscillators.packed(self._array, still),
            "insets": {
                name: self.scene(inset.scene, aspect, seconds) | {"share": list(inset.share)}
                for name, inset in scene.insets.items()
            },
            "still": scene.still,
            "moves": scene.moves,
            "any_shape": scene.any_shape,
            "pans": scene.pans,
            "aspect": aspect,
            "seconds": max(seconds, scene.still),
        }

    def note_visible(self, scene: Scene, visible: Visibility) -> None:
        """Note what shows of the pictures in a packed `scene`, which is itself so `visible`."""
        is_hidden = visible.max() < FAINT
        shown = scene.shows(visible) if scene.shows and not is_hidden else {}
        unnamed = visible * 0 if is_hidden else all_visible(size_of(visible))
        for name, inset in scene.insets.items():
            self.note_visible(inset.scene, shown.get(name, unnamed))
        for name, texture in scene.textures.items():
            if not isinstance(texture, Painted) and texture.pixels.dtype == np.uint8:
                key = self._texture(texture)["pixels"]["key"]
                own = shown.get(name, unnamed)
                _, earlier = self._visible.get(key, (texture, own))
                self._visible[key] = texture, union(own, earlier)

    def drop_hidden(self) -> None:
        """Paint over the parts of each picture that showed in none of the noted scenes."""
        for key, (texture, visible) in self._visible.items():
            if visible.min() < FAINT:
                rows = without_hidden(np.asarray(texture.pixels, np.uint8), visible)[::-1]
                kind = key.partition(".")[2]
                content = self._jpeg(rows) if kind == "jpeg" else rows.tobytes()
                self.blobs[key] = self._deflate(kind, content)

    def json(self, value: Any) -> str:
        return self._blob("json", json.dumps(value, separators=(",", ":")).encode())

    def _pass(self, step: Pass) -> Packed:
        return {
            "name": step.name,
            "draws": [self._draw(draw) for draw in step.draws],
            "rough": step.rough and [self._draw(draw) for draw in step.rough],
            "target": asdict(step.target),
            "active": np.nan_to_num(step.active).tolist(),
            "settles": -1e30 if step.once else min(step.settles, 1e30),
        }

    def _draw(self, draw: Draw) -> Packed:

        def arrays(named: Mapping[str, Floats]) -> Packed:
            return {n: self._array(rows, "f4", draw.precision.get(n)) for n, rows in named.items()}

        textures = draw.textures.items()
        return {
            "vertex": self._blob("text", _source(draw.vertex)),
            "fragment": self._blob("text", _source(draw.fragment)),
            "vertices": arrays(draw.vertices),
            "instances": arrays(draw.instances),
            "triangles": None if draw.triangles is None else self._array(draw.triangles, "u4", 1),
            "textures": {n: self._texture(one, draw.precision.get(n)) for n, one in textures},
            "uniforms": _numbers(draw.uniforms),
            "inputs": dict(draw.inputs),
            **{name: bool(getattr(draw, name)) for name in SWITCHES},
        }

    def _texture(self, texture: Texture, step: ArrayLike | None = None) -> Packed:
        if isinstance(texture, Painted):
            return self._polygons(texture)
        rows = texture.pixels[::-1]
        kind = "u1" if rows.dtype == np.uint8 else "f4"
        if kind == "u1" and texture.mipmaps and rows.size > 4 * PHOTOGRAPH:
            kind = "photograph"
        flags = {name: getattr(texture, name) for name in ("srgb", "repeat", "mipmaps", "nearest")}
        return {"pixels": self._array(rows, kind, step), **flags}

    def _polygons(self, texture: Painted) -> Packed:
        (layer,) = texture.drawing.layers
        points, starts = laid_end_to_end(layer.points)
        parts: Packed = {
            "points": self._array(points - texture.drawing.frame()[:2], "f4", (1 / 16, 1 / 16)),
            "starts": self._array(starts, "u4", 1),
            "colors": self._array(np.rint(255 * layer.color), "u1"),
        }
        parts["background"] = texture.drawing.background
        pixels = {"shape": [texture.side, texture.side, 4]}
        return {"pixels": pixels, "polygons": parts, "mipmaps": True}

    def _array(self, array: NDArray[Any], kind: str, step: ArrayLike | None = None) -> Packed:
        """Store an array.

        One that is still at its place in memory is not read again: forms never change.
        """
        array = np.asarray(array)
        place = array.ctypes.data, array.shape, array.strides, array.dtype, kind, str(step)
        known = self._keys.get(place) or self._known.get(place)
        key = known[0] if known else self._store(array, kind, step)
        self._keys[place] = key, array  # held, so that nothing else takes its address
        self.blobs[key] = self.blobs.get(key) or self._spare[key]
        return {"key": key, "shape": list(array.shape)}

    def _store(self, array: NDArray[Any], kind: str, step: ArrayLike | None) -> str:
        if kind == "photograph" and is_opaque(array):
            return self._blob("jpeg", self._jpeg(array))
        if step is not None and array.size:
            return self._blob(f"{kind}.steps", _in_steps(array, step))
        kind = "u1" if kind == "photograph" else kind
        return self._blob(kind, np.ascontiguousarray(array, f"<{kind}").tobytes())

    def _jpeg(self, pixels: NDArray[Any]) -> bytes:
        return encoded(pixels, "JPEG", opaque=True, quality=self.quality, subsampling=0)

    def _blob(self, kind: str, content: bytes) -> str:
        key = f"{hashlib.sha256(content).hexdigest()[:12]}.{kind}"
        if key not in self.blobs:
            self.blobs[key] = self._spare.get(key) or self._deflate(kind, content)
        return key

    def _deflate(self, kind: str, content: bytes) -> bytes:
        if kind == "jpeg":
            return content
        if self._hurried:  # Intel's deflate is five times as quick, and about a twentieth larger
            return isal_zlib.compress(content)
        if (
            kind.endswith("steps") and len(content) > 20_000
        ):  # which have no repeats worth a search, but for runs
            compressor = zlib.compressobj(strategy=zlib.Z_RLE)
            return compressor.compress(content) + compressor.flush()
        return zlib.compress(content, level=6 if len(content) < 20_000 else 4)


def _in_steps(array: NDArray[Any], step: ArrayLike) -> bytes:
    """Each column as whole steps from one row to the next, which take few bits and deflate well.

    `step` has a number for each column. Those and the count of bytes in a change come first.
    """
    columns = array.reshape(-1, np.size(step)).T
    steps, changes = zip(*map(_changes_in, columns, np.ravel(step)), strict=True)
    largest = max(int(column.max()) for column in changes)
    depth = math.ceil(largest.bit_length() / 8) or 1
    header = np.array([len(steps), depth, *steps], "<f4")
    # All the low bytes come first. Turning a number into one byte keeps its lowest.
    planes = [(column >> 8 * byte).astype("u1") for byte in range(depth) for column in changes]
    return b"".join([header.data, *(plane.data for plane in planes)])


def _changes_in(column: NDArray[Any], least_step: float) -> tuple[float, NDArray[np.uint32]]:
    """The step that a `column` is rounded to, and by how many of them each row has changed."""
    precision = np.result_type(column, "f4")  # single, unless that would lose digits
    numbers = np.array(column, precision)
    largest = max(numbers.max(), -numbers.min())
    step = np.float32(max(least_step, largest / 2**30))  # so that the counts fit in 32 bits
    numbers /= step
    counts = np.rint(numbers, out=numbers).astype("i4")
    changes = np.ediff1d(counts, to_begin=counts[0])
    unsigned = (changes << 1) ^ (changes >> 31)  # 0, −1, 1, −2 … become 0, 1, 2, 3 …
    return float(step), unsigned.view("u4")


def _numbers(uniforms: Mapping[str, ArrayLike]) -> Packed:
    arrays = {name: np.asarray(value, float) for name, value in uniforms.items()}
    return {
        name: (array if math.isfinite(array.sum()) else np.nan_to_num(array)).tolist()
        for name, array in arrays.items()
    }


@lru_cache(maxsize=128)
def _source(shader: Glsl) -> bytes:
    lines = (line.text.strip() for line in expand(shader, "lib/webgl.glsl"))
    return "\n".join(filter(None, lines)).encode()
