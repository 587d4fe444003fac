"""The passes that turn cubes into a tree rising out of a drawing."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..color.palette import Palette
from ..color.spaces import linear
from ..core.arrays import Floats, Records
from ..forms.drawing import Bounds
from ..forms.scene import (
    Draw,
    Glsl,
    Pass,
    Scene,
    Target,
    Texture,
    blurred,
    premultiplied,
    table_texture,
)
from ..impossible.draws import draw_discs, draw_faces
from ..inputs.size import Size
from ..maths.seeds import Stream
from . import timeline
from .roots import GROUND, root_faces, stem_faces
from .styles import Style

Layer = Literal["noise", "palette", "roots", "sketch", "subject", "silhouette", "blurred"]
Step = Literal["paper", "mask", "top-strokes", "fills", "shadow", "fog", "tree", "picture"]

SKETCH_BOUNDS = -15.0, -9.0, 15.0, 9.0
SKETCH_SIDES = 384, 4096
SHADOW_SIDE, SHADOW_BLUR = 160, 0.011
NOISE_SIDE = 64


@dataclass(frozen=True)
class Setting:
    """What the composition needs to know besides the cubes."""

    colors: Palette
    background: str
    plain: bool
    """Whether the background is the user's own colour, which gets no glow."""
    flower: Style
    hearts: Floats
    """(flowers, 2) on the screen."""
    burst: bool
    show: Layer | Step
    random: Stream


def _whole(bounds: Bounds | ArrayLike) -> dict[str, ArrayLike]:
    """Uniforms that stretch `bounds` over a whole fixed target."""
    left, bottom, right, top = np.asarray(bounds)
    shape = right - left, top - bottom
    return {"bounds": bounds, "resolution": shape, "tile_box": (0, 0, *shape)}


def _shader(name: str, **uniforms: ArrayLike) -> list[Draw]:
    return [Draw(Glsl.bundled(f"tree/{name}.frag"), uniforms=uniforms)]


def _composition(setting: Setting) -> Draw:
    lines = bool(setting.flower.lines and len(setting.hearts))
    shader = Glsl.bundled("tree/compose.frag").defining(LINES=lines)
    return Draw(shader, uniforms={"last_step": get_args(Step).index(setting.show) + 1})


def staged(scene: Scene, faces: Records, size: Size, setting: Setting) -> Scene:
    """The cubes' own `scene`, with paper, pencil, shadow and the intro around it."""
    random, colors, bounds = setting.random, setting.colors, scene.uniforms["bounds"]
    side = int(np.clip(max(size), *SKETCH_SIDES))
    flat = _whole(SKETCH_BOUNDS)
    flat |= {"orbiting": False, "depth_range": (-40, 40)}
    stem = draw_faces(stem_faces(faces), "tree/roots.frag", {**flat, "stem": True})
    roots = [
        *draw_faces(root_faces(random), "tree/roots.frag", {**flat, "stem": False}),
        *(replace(draw, depth_test=False, blend=True) for draw in stem),
    ]
    # They are drawn once, at whatever time comes first, so they must not breathe.
    roots = [replace(draw, inputs={"phases": "at_rest"}) for draw in roots]
    drawn = [
        Pass("roots", roots, Target(side, multisample=True), once=True),
        Pass("sketch", _shader("sketch"), Target(side), once=True),
    ]
    grown = [
        scene.passes[0],
        Pass("silhouette", [draw_discs(faces, _whole(bounds))], Target(SHADOW_SIDE)),
        *blurred("silhouette", "blurred", SHADOW_BLUR, SHADOW_SIDE),
    ]
    if setting.show in get_args(Layer):
        whole = {
            "roots": SKETCH_BOUNDS,
            "sketch": SKETCH_BOUNDS,
            "silhouette": bounds,
            "blurred": bounds,
        }
        (draw,) = _shader(
            "layer",
            layer=get_args(Layer).index(setting.show),
            bounds=whole.get(setting.show, (0, 0, 1, 1)),
        )
        last = [Pass("picture", [replace(draw, inputs={"source": setting.show})])]
    else:
        last = [
            Pass("composition", [_composition(setting)]),
            Pass(
                "post", _shader("post", burst=setting.burst), active=(-np.inf, timeline.COLORING[1])
            ),
        ]

    ground, bark, leaf, accent = linear(
        [colors.ground, colors.stops[0], colors.stops[len(colors.stops) // 2], colors.stops[-1]]
    )
    uniforms: dict[str, ArrayLike] = {
        "sketch_bounds": SKETCH_BOUNDS,
        "ground_height": GROUND,
        "paper_color": ground,
        "bark_color": bark,
        "leaf_color": leaf,
        "accent_color": accent,
        "background": premultiplied(setting.background),
        "plain": setting.plain,
        "fog_angle": random.uniform(-0.7, 0.7),
        "sketching": timeline.SKETCHING,
        "swinging": timeline.SWINGING,
        "coloring": timeline.COLORING,
        **_mobius(setting),
    }
    noise = random.numpy().randint(0, 256, (NOISE_SIDE, NOISE_SIDE, 4), np.uint8)
    textures = {**scene.textures, "noise": Texture(noise, repeat=True)}
    textures["at_rest"] = table_texture(np.zeros(int(faces["cube"].max()) + 1))
    return replace(
        scene,
        passes=drawn + grown + last,
        uniforms={**scene.uniforms, **uniforms},
        textures=textures,
    )


def _mobius(setting: Setting) -> dict[str, ArrayLike]:
    """The lines spiral out of one flower and into the other, or into a point far off."""
    random, hearts = setting.random, setting.hearts
    away = random.uniform(14, 24) * np.exp(1j * random.uniform(0, 2 * np.pi))
    poles = np.concatenate([hearts, hearts + np.array([away.real, away.imag]), np.eye(2)])[:2]
    return {
        "mobius_tone": 1 if setting.flower.lines == "light" else -1,
        "mobius_poles": poles.ravel(),
        "mobius_shape": (random.integer(5, 9), random.uniform(0.7, 1.3), len(hearts) == 2),
    }
