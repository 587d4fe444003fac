"""The creature's scene: its skin, the marched body, a caption, and the screen that shows them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..color.palette import Palette
from ..color.spaces import hex_color, linear, to_srgb
from ..core.arrays import Floats
from ..forms.camera import Camera
from ..forms.fonts import Font
from ..forms.lettering import Line
from ..forms.scene import Draw, Glsl, Pass, Scene, Target, Texture, blurred
from ..gpu.decals import laid, lettered
from ..inputs.size import Size
from .anatomy import Anatomy
from .field import FLOOR, PEDESTAL
from .grid import DistanceGrid

Show = Literal["skin", "body", "picture"]

SKIN_SIDE, PIXEL_ART_SIDE, GLOW_SIDE = 1024, 128, 128
LARGEST_KEPT = 4096
"""A larger body is marched a tile at a time, and so cannot be kept between frames."""
FOCAL_LENGTH = 3.4
"""In half heights of the picture."""
FILL = 0.8
MAX_EYES = 4


def framing(bones: Floats, azimuth: float, elevation: float, zoom: float) -> Camera:
    """Far enough to hold the creature and its pedestal, whichever side it is seen from."""
    camera = Camera(azimuth, elevation, 2 * math.degrees(math.atan(1 / (FOCAL_LENGTH * zoom))))
    ends = bones[:, :8].reshape(-1, 4)
    out = np.append(np.hypot(*ends[:, :2].T) + ends[:, 3], PEDESTAL[-1, 0])
    up = np.append(ends[:, 2] + 1.3 * ends[:, 3], FLOOR)
    turn, middle = np.linspace(0, 2 * np.pi, 48)[:, None], (up.max() + FLOOR) / 2 - 0.06
    sin, cos = camera.axes[2, 2], camera.axes[1, 2]
    across, toward = out * np.cos(turn), out * np.sin(turn)
    high, near = (up - middle) * cos - toward * sin, (up - middle) * sin + toward * cos
    away = (near + FOCAL_LENGTH / FILL * np.maximum(0.88 * abs(across), abs(high))).max()
    return replace(camera, place=away * camera.direction + (0, 0, middle))


@dataclass(frozen=True, eq=False)
class Monitor:
    anatomy: Anatomy
    grid: DistanceGrid
    camera: Camera
    colors: Palette
    glitch: Floats
    """Twelve numbers from −1 to 1, which perturb the skin's iteration."""
    dark: bool
    anomaly: bool
    pixel_art: bool
    caption: Sequence[str]

    @property
    def room(self) -> Floats:
        """Linear colours: the wall where it is lit, its corners, and the pedestal."""
        deep, near, pale = linear(
            [*self.colors.stops[:1], self.colors.stops[-1], self.colors.ground]
        )
        deep = (deep + 1e-9) / (deep + 1e-9).sum()  # its hue alone; grey, if it is black
        if self.dark:
            return np.array(
                [0.085 * deep + 0.03 * near + 0.008, 0.012 * deep + 0.002, 0.16 * deep + 0.07]
            )
        return np.array(
            [0.9 * pale, 0.3 * pale + 0.3 * deep + 0.08 * near, 0.7 * pale + 0.1 * deep]
        )

    def march(self, size: Size, **constants: int) -> Pass:
        shader = Glsl.bundled("creature/march.frag").defining(**self._constants(size), **constants)
        return Pass("marched", [Draw(shader)], self._target(size), once=self._kept(size))

    def scene(self, size: Size, show: Show) -> Scene:
        uniforms, textures = self.grid.shader_inputs()
        textures["palette"] = Texture(self.colors.lookup(), srgb=True)
        uniforms |= self._uniforms(size)
        skin = Glsl.bundled("creature/skin.frag")
        if show == "skin":
            return Scene([Pass("picture", [Draw(skin.defining(ALONE=1))])], uniforms, textures)

        def shaded(name: str, **constants: int) -> list[Draw]:
            shader = Glsl.bundled(f"creature/{name}.frag")
            return [Draw(shader.defining(**self._constants(size), **constants))]

        lines = self._lines(size) if show == "picture" else []
        letters, glyphs = laid(lettered(line, min(*size, 2048)) for line in lines)
        small = Draw(Glsl.bundled("creature/march.frag").defining(**self._constants((1, 1))))
        copy = Draw(Glsl.bundled("lib/copy.frag"), inputs={"source": "marched"})
        passes = [
            Pass("skin", [Draw(skin)], Target(SKIN_SIDE), once=True),
            self.march(size),
            Pass(
                "body",
                [copy, *shaded("edges") * (not self.pixel_art)],
                self._target(size),
                once=self._kept(size),
            ),
            Pass("small", [small], Target(GLOW_SIDE, srgb=True), once=True),
            *blurred("small", "glow", 0.022, GLOW_SIDE, srgb=True, once=True),
            Pass("caption", letters, Target(min(max(size), LARGEST_KEPT)), once=True),
            Pass("picture", shaded("television", SCREEN=show == "picture")),
        ]
        return Scene(passes, uniforms, textures | glyphs)

    def _kept(self, size: Size) -> bool:
        return self.pixel_art or max(size) <= LARGEST_KEPT

    def _target(self, size: Size) -> Target:
        side = PIXEL_ART_SIDE if self.pixel_art else max(size)
        return Target(side if self._kept(size) else None, srgb=True)

    def _constants(self, size: Size) -> dict[str, int]:
        return {"KEPT": self._kept(size), "PIXEL_ART": self.pixel_art, "ANOMALY": self.anomaly}

    def _uniforms(self, size: Size) -> dict[str, Any]:
        eyes = np.zeros((MAX_EYES, 4))
        eyes[: len(self.anatomy.eyes)] = self.anatomy.eyes
        return {
            "bounds": (0, 0, *np.divide(size, min(size))),
            "camera": self.camera.axes,
            "viewpoint": self.camera.place,
            "focal_length": self.camera.focal_length,
            "floor_height": FLOOR,
            "eyes": eyes,
            "mouth": self.anatomy.mouth,
            "glitch": self.glitch.reshape(3, 4),
            "room": self.room,
            "dark": self.dark,
        }

    def _lines(self, size: Size) -> list[Line]:
        bold, plain = Font.dejavu("SansMono-Bold"), Font.dejavu("SansMono")
        ink = hex_color(to_srgb(0.75 + 0.25 * self.room[2] if self.dark else 0.06 * self.room[1]))
        (width, height), (title, facts), inset = np.divide(size, min(size)), self.caption, 0.07
        em = min(0.025, (1 - 2 * inset) / plain.width(facts))
        return [
            Line(title, bold, 0.029, (inset + 0.029 * bold.width(title) / 2, height - 0.085), ink),
            Line(facts, plain, em, (width - inset - em * plain.width(facts) / 2, 0.06), ink),
        ]
