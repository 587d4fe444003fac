"""The tree's picture: the drawing of its roots, and then the passes of its scene."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ...engine.arrays import Records
from ...engine.color.spaces import linear, rgb, to_oklab
from ...engine.forms.drawing import Polygons, Strokes
from ...engine.forms.mesh import DAYLIGHT, Mesh
from ...engine.forms.scene import (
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
from ...engine.geometry.outlines import Bounds, rings_of
from ...engine.read.sizes import Size
from ...engine.seeds import Stream
from ..draws import draw_discs, draw_faces
from ..faces import ALWAYS, plain_cubes, rest_phases, six_faces
from ..seams import UNCLIPPED
from .dress import COLORING, GROWING, SKETCHING, SWINGING

if TYPE_CHECKING:
    from .piece import ImpossibleTree

# The root system, which exists only as a drawing: bars that spread and fork under the page.

GROUND = -0.5
"""The page's height, which is that of the roots' top faces."""
REACH = 10.5
MAX_DIAGONAL = 11
"""The most that x + y may be, which keeps the roots in the frame."""
STEM_CUBES = 7
THICKEST = 1.25
TAPER = 0.9
THINNEST = 0.3
PENCIL_WIDTH = 0.045
HEADINGS = (1, 1j, -1, -1j)


def root_faces(random: Stream) -> Records:
    """The roots' faces. Each bar's pattern is a random shade, so that the sketch outlines it."""
    taken = {0j}
    bars = [(0j, 1.6, 1.6)]
    tips = [(0j, complex(heading), THICKEST, random.integer(2, 4)) for heading in HEADINGS]
    for cell, heading, width, straight in tips:  # oldest first, so that all sides get their share
        ahead = cell + heading
        around = (ahead + heading * side for side in (1, 1j, -1j, 1 + 1j, 1 - 1j))
        crowded = len(taken) > 4 and not taken.isdisjoint(around)
        if crowded or abs(ahead) > REACH or abs(ahead.real + ahead.imag) > MAX_DIAGONAL:
            continue
        taken.add(ahead)
        # Each bar reaches from the middle of the last cell to the far side of its own.
        length = 1 + width / 2
        middle = cell + heading * length / 2
        bars.append((middle, length, width) if heading.real else (middle, width, length))
        if straight > 1:
            tips.append((ahead, heading, max(width * TAPER, THINNEST), straight - 1))
            continue
        side = 1j if random.chance(50) else -1j
        for turn, percent in ((1, 75), (side, 90), (-side, 40)):
            if random.chance(percent):
                narrower = max(width * (TAPER if turn == 1 else TAPER**2), THINNEST)
                tips.append((ahead, heading * turn, narrower, random.integer(2, 3)))

    places, x_sizes, y_sizes = np.array(bars).T
    depth = 0.85 * np.minimum(x_sizes.real, y_sizes.real)
    cubes = plain_cubes(len(bars))
    cubes["rest"]["scale"] = np.column_stack([x_sizes.real, y_sizes.real, depth])
    cubes["rest"]["pattern"] = random.numpy().uniform(0, 1, len(bars))
    cubes["peak"] = cubes["rest"]
    cubes["cube"] = 0
    # A tiny difference in height settles which of two overlapping tops is drawn.
    heights = GROUND - depth / 2 - 1e-4 * np.arange(len(bars))
    cubes["position"] = np.column_stack([places.real, places.imag, heights])
    return six_faces(cubes)


def pencil_layers(roots: Mesh, paper: str, bark: str) -> list[Polygons | Strokes]:
    """The roots as vectors: outlines over a thin wash, dark on pale paper and pale on dark."""
    (faces,) = replace(roots, color="white", tones=DAYLIGHT).drawing().layers
    ground = rgb(paper)
    ink = 0.35 * rgb(bark) + 0.12 if to_oklab(ground)[0] > 0.5 else 0.3 * rgb(bark) + 0.6
    shade = 0.05 + 0.6 * (1 - faces.color[:, :1])
    lines = [np.vstack([ring, ring[:1]]) for face in faces.points for ring in rings_of(face)]
    return [
        Polygons(faces.points, ground + shade * (ink - ground)),
        Strokes(lines, ground + 0.7 * (ink - ground), PENCIL_WIDTH),
    ]


def stem_faces(faces: Records) -> Records:
    """The tree's lowest cubes as the sketch shows them: never flipped, and there from the start."""
    stem = faces[(faces["cube"] < STEM_CUBES) & (faces["clip"][:, 3] == 1)]
    stem["clip"] = UNCLIPPED
    stem["birth"] = ALWAYS
    stem["flip"][:, :2] = 1
    for pose in (stem["rest"], stem["peak"]):
        pose["pattern"] = stem["cube"] % 2
    return np.asarray(stem)


# The passes that turn cubes into a tree rising out of a drawing.

Layer = Literal["noise", "palette", "roots", "sketch", "subject", "silhouette", "blurred"]
Step = Literal["paper", "mask", "top-strokes", "fills", "shadow", "fog", "tree", "picture"]

SKETCH_BOUNDS = -15.0, -9.0, 15.0, 9.0
SKETCH_SIDES = 384, 4096
SHADOW_SIDE = 160
SHADOW_BLUR = 0.011
NOISE_SIDE = 64
RULING_INKS = (0.50, 0.66, 0.86), (0.92, 0.48, 0.50)
"""Linear light: the blue of the paper's lines, and the red of its margin."""
BURST_FROM = 0.3
"""The share of the colouring after which the rays of a burst begin, as in ``post.frag``."""
MOBIUS_DRIFT = 0.1
"""Arms a second, by which the lines round a flower turn."""


def _stretched_over(bounds: Bounds | ArrayLike) -> dict[str, ArrayLike]:
    """Uniforms that stretch `bounds` over a whole fixed target."""
    left, bottom, right, top = np.asarray(bounds)
    shape = right - left, top - bottom
    return {"bounds": bounds, "resolution": shape, "tile_box": (0, 0, *shape)}


def _draw(shader: str, **uniforms: ArrayLike) -> Draw:
    return Draw(Glsl.bundled(shader), uniforms=uniforms)


def _composition(tree: "ImpossibleTree") -> list[Pass]:
    """The passes that lay the paper, and then the sketch, the shadow and the cubes over it."""
    lines = bool(tree.styles["flower"].lines and tree.grow().flowers)
    step = get_args(Step).index(tree.show) + 1
    bare = tree.background == "transparent"
    exact = tree.background is not None  # a driver's own sRGB is quicker, but may be off by one
    vertex = Glsl.bundled("tree/page.vert")
    paper = Draw(Glsl.bundled("tree/paper.frag").defining(LAST_STEP=step, EXACT=exact), vertex)
    shader = Glsl.bundled("tree/compose.frag").defining(
        LINES=lines, LAST_STEP=step, BARE=bare, EXACT=exact
    )
    settles = SWINGING[1] if tree.show in ("tree", "picture") else np.inf
    behind = Pass("behind", [paper], Target(srgb=not exact), settles=settles)
    return [*([] if bare else [behind]), Pass("composition", [Draw(shader, vertex)])]


def _opening(burst: bool) -> list[Pass]:
    """The passes that turn the picture from grey to colour.

    The costly rays are drawn only while there are any.
    """
    start, end = COLORING
    shader = Glsl.bundled("tree/post.frag")
    rays_from = start + BURST_FROM * (end - start) if burst else end
    fade = Pass("post", [Draw(shader.defining(BURST=False))], active=(-np.inf, rays_from))
    rays = Pass("post", [Draw(shader.defining(BURST=True))], active=(rays_from, end))
    return [fade, rays] if burst else [fade]


def with_surroundings(scene: Scene, tree: "ImpossibleTree", size: Size) -> Scene:
    """The `scene` of the tree's cubes, with paper, pencil, shadow and the intro around it."""
    faces = tree.faces()
    random = tree.stream("sketch")
    colors = tree.colors
    bounds = scene.uniforms["bounds"]
    side = int(np.clip(max(size), *SKETCH_SIDES))
    flat = _stretched_over(SKETCH_BOUNDS)
    flat |= {"orbiting": False, "depth_range": (-40, 40)}
    stem = draw_faces(stem_faces(faces), "tree/roots.frag", {**flat, "stem": True})
    roots = [
        *draw_faces(root_faces(random), "tree/roots.frag", {**flat, "stem": False}),
        *(replace(draw, depth_test=False, blend=True) for draw in stem),
    ]
    # They are drawn once, at whatever time comes first, so their phases are held at rest.
    roots = [replace(draw, inputs={"phases": "at_rest"}) for draw in roots]
    drawn = [
        Pass("roots", roots, Target(side, multisample=True), once=True),
        Pass("sketch", [_draw("tree/sketch.frag")], Target(side), once=True),
    ]
    grown = [
        Pass("subject", [], active=(-np.inf, GROWING[0])),
        replace(scene.passes[0], active=(GROWING[0], np.inf)),
        Pass("silhouette", [draw_discs(faces, _stretched_over(bounds))], Target(SHADOW_SIDE)),
        *blurred("silhouette", "blurred", SHADOW_BLUR, SHADOW_SIDE),
    ]
    if tree.show in get_args(Layer):
        extents = dict.fromkeys(("silhouette", "blurred"), bounds)
        extents |= dict.fromkeys(("roots", "sketch"), SKETCH_BOUNDS)
        layer = get_args(Layer).index(tree.show)
        extent = extents.get(tree.show, (0, 0, 1, 1))
        draw = _draw("tree/layer.frag", layer=layer, bounds=extent)
        last = [Pass("picture", [replace(draw, inputs={"source": tree.show})])]
    else:
        last = [*_composition(tree), *_opening(tree._intro == "burst")]

    stops = colors.stops
    bark, leaf, accent = linear(
        [tree._bark, stops[len(stops) // 2], tree.flower_color or stops[-1]]
    )
    uniforms: dict[str, ArrayLike] = {
        **scene.uniforms,
        "sketch_bounds": SKETCH_BOUNDS,
        "ground_height": GROUND,
        "paper_color": linear([colors.ground])[0],
        "ruling_inks": np.full((2, 3), 0.6) if colors.is_own else RULING_INKS,
        "bark_color": bark,
        "leaf_color": leaf,
        "accent_color": accent,
        "background": premultiplied(colors.behind(tree.background)),
        "plain": tree.background is not None,
        "fog_angle": random.uniform(-0.7, 0.7),
        "sketching": SKETCHING,
        "swinging": SWINGING,
        "coloring": COLORING,
        **_mobius_uniforms(tree, faces, random),
    }
    noise = random.numpy().randint(0, 256, (NOISE_SIDE, NOISE_SIDE, 4), np.uint8)
    textures = {**scene.textures, "noise": Texture(noise, repeat=True)}
    textures["at_rest"] = table_texture(rest_phases(faces))
    return replace(scene, passes=drawn + grown + last, uniforms=uniforms, textures=textures)


def _mobius_uniforms(
    tree: "ImpossibleTree", faces: Records, random: Stream
) -> dict[str, ArrayLike]:
    """Uniforms for the lines that spiral out of one flower and into the other or a far point."""
    hearts = faces[[(faces["cube"] == heart).argmax() for heart in tree.grow().flowers]]
    flower_centers = tree._centers(hearts)
    loop = tree.loop
    away = random.uniform(14, 24) * np.exp(1j * random.uniform(0, 2 * np.pi))
    poles = np.concatenate(
        [flower_centers, flower_centers + np.array([away.real, away.imag]), np.eye(2)]
    )[:2]
    return {
        "mobius_tone": 1 if tree.styles["flower"].lines == "light" else -1,
        "mobius_drift": max(1, round(MOBIUS_DRIFT * loop)) / loop if loop else MOBIUS_DRIFT,
        "mobius_poles": poles.ravel(),
        "mobius_shape": (random.integer(5, 9), random.uniform(0.7, 1.3), len(flower_centers) == 2),
    }
