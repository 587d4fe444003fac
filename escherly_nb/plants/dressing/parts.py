"""A dressed plant as draws. Its rings and blades are rows of tables, which a shader builds out.

An instance is a batch of rows, since a software driver spends long on each instance.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.cache import cached
from ...engine.forms.scene import Draw, Glsl, Texture, table_texture
from ...engine.geometry.functions import as_pairs
from .dress import BOUNCE, Dressed, Skin
from .foliage import SUN, Sheets, blade_outline, blade_triangles, fans
from .wood import ring_corners, sleeve, tubes

BATCH = 256
"""The rows of a table that one instance draws."""
TWIG = 0.002
"""The radius below which a silhouette's stroke needs no round ends."""
ROUGH_ROWS = 2500
"""About as many blades as a rough picture has, and rings of the thinnest wood."""

# The steps to which numbers may be rounded, in a plant whose longest side is 1.
PLACE = 2**-14
GIRTH = 2**-15
AGE = 2**-11
SHARE = 2**-6
HUE = 1 / 255
PRECISION = {
    "places": (PLACE, PLACE, PLACE, AGE),
    "spokes": (GIRTH, GIRTH, GIRTH, AGE),
    "axes": (SHARE, SHARE, SHARE, GIRTH),
    "steps": (PLACE, PLACE, PLACE, GIRTH),
    "lengths": (PLACE, PLACE, PLACE, AGE),
    "widths": (PLACE, PLACE, PLACE, 1),
    "shades": (HUE, SHARE, SHARE, SHARE),
    "anchor": (PLACE,) * 3,
    "offset": (GIRTH,) * 3,
    "earlier": (GIRTH,) * 3,
    "age_and_leaf": (AGE / 64, AGE / 64, 1),
    "shade": (HUE, SHARE, SHARE),
    "earlier_shade": (HUE, SHARE, SHARE),
}
DAYLIGHT = {"sun_color": SUN.sun, "sky_color": SUN.sky, "bounce": BOUNCE, "to_sun": SUN.direction}
"""The uniforms that light a plant."""


def paint_texture(paints: Floats) -> Texture:
    return Texture(np.pad(paints, ((0, 0), (0, 1)))[None])


@cached
def plant_draws(plant: Dressed, is_silhouette: bool) -> tuple[list[Draw], list[Draw]]:
    """The draws for the finished picture, and quicker ones for a rough preview.

    A silhouette is flat, fully grown and still.
    """
    pairs = list(_strokes(plant) if is_silhouette else _wood(plant))
    if len(plant.hues):
        pairs.append(_blades(plant))
    full, rough = ([_defined(pair[which], is_silhouette) for pair in pairs] for which in (0, 1))
    return full, rough


def _defined(draw: Draw, still: bool) -> Draw:
    fragment, vertex = (one.defining(STILL=still) for one in (draw.fragment, draw.vertex))
    return replace(draw, fragment=fragment, vertex=vertex)


def _draw(part: str, vertices: dict[str, Floats], triangles: Ints) -> Draw:
    shaders = (
        Glsl.bundled("plants/body.frag"),
        Glsl.bundled("plants/body.vert").defining(**{part: 1}),
    )
    return Draw(*shaders, vertices, triangles=triangles, depth_test=True, precision=PRECISION)


def skin_draw(skin: Skin) -> Draw:
    """A draw for what is not made of rings or blades, and so must be sent vertex by vertex."""
    vertices = {"anchor": skin.anchor, "offset": skin.offset, "shade": skin.shade}
    vertices["age_and_leaf"] = np.column_stack([skin.age, skin.leaf])
    return _draw("SKIN", vertices, skin.faces)


def _batch(part: str, corners: Floats, rows: int, triangles: Ints) -> Draw:
    """The same `corners` for each of so many `rows`. A vertex is its row, and then its corner."""
    numbers = np.arange(rows).repeat(len(corners))
    return _draw(
        part, {"corner": np.column_stack([numbers, np.tile(corners, (rows, 1))])}, triangles
    )


def _wood(plant: Dressed) -> Iterator[tuple[Draw, Draw]]:
    """Each grade of tubes, and a rough one with fewer sides and only some of the thinnest."""
    for grade, rings in enumerate(tubes(plant.wood, plant.sides, plant.wood)):
        if len(rings.nodes):
            ages = plant.ages.take(rings.nodes, 0)
            columns = {
                "places": (plant.wood.positions.take(rings.nodes, 0), ages[:, 0]),
                "spokes": (rings.spokes, ages[:, 1]),
                "axes": (rings.axes, rings.lifts),
                "shades": (plant.node_shades.take(rings.nodes, 0), 0 * rings.lifts),
            }
            tables = _tables(columns)
            firsts = np.arange(0, len(rings.nodes), BATCH)
            stride = math.ceil(len(rings.nodes) / ROUGH_ROWS) if plant.tapers and not grade else 1
            yield (
                replace(_sleeves(rings.sides, firsts, 1), textures=tables),
                replace(_sleeves(3 + grade // 2, firsts[::stride], stride), textures=tables),
            )


def _sleeves(sides: int, firsts: Ints, stride: int) -> Draw:
    instances = {"first": firsts.astype(float)}
    return replace(_ring_batch(sides), instances=instances, uniforms={"stride": stride})


@cache
def _ring_batch(sides: int) -> Draw:
    triangles = sleeve(np.arange((BATCH + 1) * sides).reshape(BATCH + 1, -1))
    return _batch("RINGS", ring_corners(sides), BATCH + 1, triangles)


def _strokes(plant: Dressed) -> Iterator[tuple[Draw, Draw]]:
    """Each segment as a stroke that faces the camera: the twigs, and then the limbs."""
    wood = plant.wood
    is_twig = wood.radii < TWIG
    for is_chosen, end_corners in ((is_twig, 2), (~is_twig, 7)):
        nodes = np.flatnonzero(is_chosen & (wood.parents >= 0))
        columns = {
            "places": (wood.positions.take(wood.parents[nodes], 0), plant.node_shades[nodes, 0]),
            "steps": (wood.steps.take(nodes, 0), wood.radii[nodes]),
        }
        half_circle = 1j * np.exp(1j * np.linspace(0, np.pi, end_corners))
        rim = as_pairs(np.append(half_circle, -half_circle))
        outline = np.column_stack([np.repeat([0, 1], end_corners), rim])
        batch = _batch("STROKES", outline, BATCH, fans(BATCH, len(outline)).reshape(-1, 3))
        batch = replace(batch, textures=_tables(columns))
        stride = math.ceil(len(nodes) / ROUGH_ROWS) if end_corners == 2 else 1
        if len(nodes):
            yield _one_in(1, batch, len(nodes)), _one_in(stride, batch, len(nodes))


def _tables(
    columns: dict[str, tuple[Floats, Floats]], order: Ints | None = None
) -> dict[str, Texture]:
    """A texture for each name, whose texels hold a vector of three and a fourth number."""
    tables = {}
    for name, (three, fourth) in columns.items():
        rows = np.stack([*three.T, fourth], axis=1, dtype="f4")
        tables[name] = table_texture(rows if order is None else rows.take(order, 0))
    return tables


def _one_in(stride: int, batch: Draw, count: int) -> Draw:
    """Draws one in every `stride` of so many rows."""
    firsts = np.arange(0, count / stride, BATCH)
    return replace(batch, instances={"first": firsts}, uniforms={"stride": stride})


def _blades(plant: Dressed) -> tuple[Draw, Draw]:
    """A draw of all the blades, and a rough one of fewer and larger blades."""
    blades = plant.blades
    if isinstance(blades, Sheets):
        whole = skin_draw(plant.leaf_skin(0, plant))
        return whole, whole
    shades = plant.blade_shades
    columns = {
        "places": (blades.anchors, plant.blade_ages[:, 0]),
        "lengths": (blades.frames[:, 0], plant.blade_ages[:, 1]),
        "widths": (blades.frames[:, 1], 0 * plant.hues),
        "shades": (shades[:, 0], shades[:, 1, 1]),  # the halves differ only in their sun
    }
    order = blades.nodes.argsort(kind="stable")  # so that each row is much like the last
    tables = _tables(columns, order)

    def draw(corners: int, stride: int) -> Draw:
        return _one_in(stride, replace(_blade_batch(corners), textures=tables), len(order))

    return draw(plant.corners, 1), draw(3, math.ceil(len(order) / ROUGH_ROWS))


@cache
def _blade_batch(corners: int) -> Draw:
    halves = np.repeat([0, 1], corners)
    outline = np.column_stack([blade_outline(corners).reshape(-1, 2), halves])
    return _batch("BLADES", outline, BATCH, blade_triangles(BATCH, corners))
