"""The creature's scene: its skin, the marched body, a caption, and the screen that shows them.

A volume of 420,000 distances carries rays through open space, and gives shadows and occlusion. Near
the skin, each cell lists its bones. Pixels with contrast get three more rays.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..engine.arrays import Floats
from ..engine.color.palette import Palette
from ..engine.color.spaces import hex_color, linear, to_srgb
from ..engine.forms.camera import Camera, Light
from ..engine.forms.decals import laid, lettered
from ..engine.forms.page import Line
from ..engine.forms.scene import Draw, Glsl, Pass, Scene, Target, Texture, blurred, premultiplied
from ..engine.read.sizes import Size
from ..engine.text.fonts import Font
from .anatomy import Anatomy
from .field import FLOOR, PEDESTAL, DistanceGrid, bone_ends

Show = Literal["skin", "body", "picture"]

SKIN = Glsl.bundled("creature/skin.frag")
SKIN_SIDE = 1024
PIXEL_ART_SIDE = 128
GLOW_SIDE = 128
LARGEST_KEPT = 4096
"""In a picture of more pixels across, the body is marched in tiles, and anew for each frame."""
FOCAL_LENGTH = 3.4
"""The camera's focal length, in halves of the picture's shorter side."""
FILL = 0.8
"""The share of the picture that the creature and its pedestal span."""
MAX_EYES = 4
KEY_LIGHT = Light(-45.93919, 44.57229, sun=(1.2, 1.08, 0.92), sky=(0.4, 0.42, 0.48))
RIM_LIGHT = Light(129.47246, 15.24012)
"""Both lights circle with the camera: their azimuths are counted from its own."""
NIGHT_SKY = 0.13, 0.15, 0.22


def framing_camera(bones: Floats, azimuth: float, elevation: float, zoom: float) -> Camera:
    """A camera far enough away to show the whole creature and its pedestal from any side."""
    half_angle = math.atan(1 / (FOCAL_LENGTH * zoom))
    camera = Camera(azimuth, elevation, 2 * math.degrees(half_angle))
    ends = bone_ends(bones)
    out = np.append(np.hypot(*ends[:, :2].T) + ends[:, 3], PEDESTAL[-1, 0])
    up = np.append(ends[:, 2] + 1.3 * ends[:, 3], FLOOR)
    turn = np.linspace(0, 2 * np.pi, 48)[:, None]
    middle = (up.max() + FLOOR) / 2 - 0.06
    sin = camera.axes[2, 2]
    cos = camera.axes[1, 2]
    across = out * np.cos(turn)
    toward = out * np.sin(turn)
    high = (up - middle) * cos - toward * sin
    near = (up - middle) * sin + toward * cos
    from_middle = np.maximum(0.88 * abs(across), abs(high))
    away = (near + FOCAL_LENGTH / FILL * from_middle).max()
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
    def room_colors(self) -> Floats:
        """Linear colours: the wall where it is lit, its corners, and the pedestal."""
        stops = self.colors.stops
        deep, accent, pale = linear([stops[0], stops[-1], self.colors.ground])
        deep = (deep + 1e-9) / (deep + 1e-9).sum()  # its hue alone; grey, if it is black
        if self.dark:
            wall = 0.085 * deep + 0.03 * accent + 0.008
            return np.array([wall, 0.012 * deep + 0.002, 0.16 * deep + 0.07])
        corners = 0.3 * pale + 0.3 * deep + 0.08 * accent
        return np.array([0.9 * pale, corners, 0.7 * pale + 0.1 * deep])

    def march(self, size: Size, **constants: int) -> Pass:
        draw = self._draw("creature/march.frag", size, **constants)
        return Pass("marched", [draw], self._target(size), once=self._kept(size))

    def scene(self, size: Size, show: Show) -> Scene:
        uniforms, textures = self._inputs(size)
        if show == "skin":
            return Scene([Pass("picture", [Draw(SKIN.defining(ALONE=1))])], uniforms, textures)

        lines = self._caption_lines(size) if show == "picture" else []
        letters, glyphs = laid(lettered(line, min(*size, 2048)) for line in lines)
        small = self._draw("creature/march.frag", (1, 1))
        screen = self._draw("creature/television.frag", size, SCREEN=show == "picture")
        passes = [
            *self._body_passes(size),
            Pass("small", [small], Target(GLOW_SIDE, srgb=True), once=True),
            *blurred("small", "glow", 0.022, GLOW_SIDE, srgb=True, once=True),
            Pass("caption", letters, Target(min(max(size), LARGEST_KEPT)), once=True),
            Pass("picture", [screen]),
        ]
        return Scene(passes, uniforms, textures | glyphs)

    def cut_out(self, size: Size, background: str) -> Scene:
        """The body and its pedestal alone, on a plain `background`."""
        uniforms, textures = self._inputs(size)
        uniforms["background"] = premultiplied(background)
        last = Pass("picture", [self._draw("creature/cut_out.frag", size)])
        return Scene([*self._body_passes(size, CUT_OUT=1), last], uniforms, textures, moves=False)

    def _body_passes(self, size: Size, **constants: int) -> list[Pass]:
        """Paint the skin, march a ray for each pixel, and then smooth the edges with more rays."""
        draws = [Draw(Glsl.bundled("lib/copy.frag"), inputs={"source": "marched"})]
        if not self.pixel_art:
            draws.append(self._draw("creature/edges.frag", size, **constants))
        return [
            Pass("skin", [Draw(SKIN)], Target(SKIN_SIDE), once=True),
            self.march(size, **constants),
            Pass("body", draws, self._target(size), once=self._kept(size), rough=draws[:1]),
        ]

    def _kept(self, size: Size) -> bool:
        """Whether the marched body is drawn once, and kept between frames."""
        return self.pixel_art or max(size) <= LARGEST_KEPT

    def _target(self, size: Size) -> Target:
        side = PIXEL_ART_SIDE if self.pixel_art else max(size)
        return Target(side if self._kept(size) else None, srgb=True)

    def _draw(self, shader: str, size: Size, **constants: int) -> Draw:
        flags = {"KEPT": self._kept(size), "PIXEL_ART": self.pixel_art, "ANOMALY": self.anomaly}
        return Draw(Glsl.bundled(shader).defining(**flags, **constants))

    def _inputs(self, size: Size) -> tuple[dict[str, Any], dict[str, Texture]]:
        """The uniforms and the textures that all the passes share."""
        eyes = np.zeros((MAX_EYES, 4))
        eyes[: len(self.anatomy.eyes)] = self.anatomy.eyes
        azimuth = self.camera.azimuth
        key, rim = (replace(x, azimuth=azimuth + x.azimuth) for x in (KEY_LIGHT, RIM_LIGHT))
        grid_uniforms, grid_textures = self.grid.shader_inputs
        uniforms = grid_uniforms | {
            "bounds": (0, 0, *np.divide(size, min(size))),
            "camera": self.camera.axes,
            "viewpoint": self.camera.place,
            "focal_length": self.camera.focal_length,
            "key_direction": key.direction,
            "rim_direction": rim.direction,
            "key_color": key.sun,
            "sky_color": NIGHT_SKY if self.dark else key.sky,
            "floor_height": FLOOR,
            "eyes": eyes,
            "mouth": self.anatomy.mouth,
            "glitch": self.glitch.reshape(3, 4),
            "room": self.room_colors,
            "dark": self.dark,
        }
        return uniforms, grid_textures | {"palette": Texture(self.colors.lookup(), srgb=True)}

    def _caption_lines(self, size: Size) -> list[Line]:
        bold = Font.dejavu("SansMono-Bold")
        plain = Font.dejavu("SansMono")
        pale = 0.75 + 0.25 * self.room_colors[2]
        deep = 0.06 * self.room_colors[1]
        ink = hex_color(to_srgb(pale if self.dark else deep))
        width, height = np.divide(size, min(size))
        title, facts = self.caption
        inset = 0.07
        em = min(0.025, (1 - 2 * inset) / plain.width(facts))
        return [
            Line(title, bold, 0.029, (inset + 0.029 * bold.width(title) / 2, height - 0.085), ink),
            Line(facts, plain, em, (width - inset - em * plain.width(facts) / 2, 0.06), ink),
        ]
