"""A tree in motion: its styles, when things happen, and the poses of its cubes."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field

from ...engine.arrays import Bools, Floats, Ints, Records
from ...engine.cache import cached
from ...engine.checks import Share
from ...engine.color.palette import Palette
from ...engine.color.spaces import linear, to_linear, to_srgb
from ...engine.forms.mesh import DAYLIGHT
from ...engine.geometry.functions import unit
from ...engine.piece.fields import Control
from ...engine.piece.help import Documented, with_parameters
from ...engine.read.files import read_table
from ...engine.seeds import Stream
from ...engine.values import Value
from ...kuramoto.network import OscillatorNetwork
from ..cubes import INVERTED_AXES
from ..faces import SOLIDS, SURFACES, Solid, Surface, circumradius, toned
from .foliage import ACCENT_HUE, WOOD_ROUGHNESS, foliage_cubes, wood
from .structure import Structure

# Styles: how a region's cubes move with their phases. Copy one and change it.

Factor = Annotated[float, Field(ge=0, le=3)]


class _Editable(Value, metaclass=Documented):
    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        cls.__doc__ = with_parameters(cls)

    def but(self, /, **changes: Any) -> Self:
        """A validated copy. A dict for `rest` or `peak` changes only the keys that it names."""
        fields = self.model_dump()
        for name, value in changes.items():
            merged = isinstance(value, dict) and isinstance(fields.get(name), dict)
            fields[name] = fields[name] | value if merged else value
        return type(self)(**fields)


class Pose(_Editable):
    """A cube at one end of its cycle."""

    size: Factor = 1
    """The cube's size, as a multiple of what its place in the tree gives it."""
    stretch: tuple[Factor, Factor, Factor] = (1, 1, 1)
    """Factors that stretch the cube along its beam, and the two ways across."""
    fold: Share = 0
    """How far the cube is folded, from a cube at 0 to the solid at 1."""
    turn: Annotated[float, Field(ge=-720, le=720)] = 0
    """Degrees by which the cube is turned about the style's axis."""
    hue: Annotated[float, Field(ge=-2, le=2)] = 0
    """A shift of the cube's colour along the palette, which is 1 long. At an end it turns back."""
    chroma: Share = 1
    """The strength of the cube's colour. With 0 it is grey."""
    roughness: Annotated[float, Field(ge=0.05, le=1)] = 0.4
    """The cube's finish, from a mirror near 0 to matte at 1."""
    opacity: Share = 1
    """How opaque the cube is. With 0 it is not seen."""
    pattern: Share = 0
    """How blurred a "defocus" surface is, or how far the stripes of a "glass" one have slid."""


class Style(_Editable):
    """How a region's cubes move between two poses."""

    name: str = "custom"
    """The style's name, as the traits report it."""
    rest: Pose = Field(default_factory=Pose)
    """The cube's pose at phase 0."""
    peak: Pose = Field(default_factory=Pose)
    """The cube's pose at phase π."""
    axis: Literal["random", "parallel", "beam", "across", "upright", "eye"] = "beam"
    """The axis that a cube turns about: a "random" one each, or one "parallel" for all; along its
    "beam", or "across" that; "upright"; or the line to your "eye"."""
    spin: Annotated[float, Field(ge=-4, le=4, multiple_of=0.5)] = 0
    """The number of full turns that a cube makes about the axis in each cycle."""
    solid: Solid | None = None
    """The solid to fold into. By default the tree's own for leaves, and otherwise a cube."""
    surface: Surface = "plain"
    """How the cube's faces are shaded: "radial" darkens their middles, "toon" has flat bands of
    tone, "defocus" blurs them, and "glass" has stripes."""
    lines: Literal["light", "dark"] | None = None
    """Whether Möbius lines are drawn around a flower, and in which tone."""
    grey_sticks: bool = False
    """Whether the beams along one direction become still, grey sticks."""

    def but(self, /, **changes: Any) -> Self:
        """A copy named "custom", with `changes`. A dict for a pose changes only its own keys."""
        return super().but(**{"name": "custom"} | changes)


@cache
def styles() -> dict[str, dict[str, Style]]:
    """The built-in styles, by region and name."""
    return {
        region: {name: Style(name=name, **row) for name, row in rows.items()}
        for region, rows in read_table("styles").items()
    }


def _style_validator(region: str) -> BeforeValidator:
    """A validator that also takes a style as JSON or a dict, or by the name that a user added.

    It expands such a name, so that the recipe opens anywhere.
    """

    def choice(value: Any) -> Any:
        if isinstance(value, str) and value not in STYLE_WEIGHTS[region]:
            if value.lstrip().startswith("{"):
                return Style(**json.loads(value))
            if value == "none":  # the trait of a region that the tree lacks
                return None
            return styles()[region].get(value, value)
        return Style(**value) if isinstance(value, dict) else value

    return BeforeValidator(choice)


STYLED = Control("Style", role="look")
BranchStyle = Annotated[
    Literal["sticks", "flat"] | Style | None, _style_validator("branch"), STYLED
]
LeafStyle = Annotated[
    Literal["metal", "matte", "zoom", "toon"] | Style | None, _style_validator("leaf"), STYLED
]
FruitStyle = Annotated[
    Literal["morph", "twist", "flat"] | Style | None, _style_validator("fruit"), STYLED
]
FlowerStyle = Annotated[
    Literal["mobius-light", "mobius-dark", "glass"] | Style | None,
    _style_validator("flower"),
    STYLED,
]

STYLE_WEIGHTS = {
    "branch": {"sticks": 3, "flat": 1},
    "leaf": {"metal": 9, "matte": 4, "zoom": 3, "toon": 4},
    "fruit": {"morph": 1, "twist": 1, "flat": 1},
    "flower": {"mobius-light": 1, "mobius-dark": 1, "glass": 1},
}
"""The weights by which a seed chooses styles. Released seeds rely on them, so they never change."""


# When things happen, in seconds, and the oscillators that run throughout.

SKETCHING = 0.2, 4.8
SWINGING = 5.0, 6.6
GROWING = 6.2, 11.5
COLORING = 9.5, 14.0
"""The start and end of each part of the film's opening. The post pass runs until the last ends."""
STILL_TIME = 16.0
FILM_SECONDS = 20.0

FREQUENCY = 1.7
SPREAD = 0.45
COUPLING = 1.1


def birth_times(tree: Structure) -> Floats:
    """The time at which each cube appears: quickly along the trunk, slowly through the crown."""
    far = tree.distance[np.isfinite(tree.distance)].max()
    start, end = GROWING
    times = start, (start + end) / 2, end
    return np.interp(tree.distance, (0, len(tree.trunk), far), times)


@cached
def oscillators(tree: Structure, seed: str | int) -> OscillatorNetwork:
    """One oscillator for each cube, coupled along the tree's own edges."""
    rng = Stream(seed, "breathing").numpy()
    count = len(tree.cells)
    arcs = tree.arcs
    omega = rng.normal(FREQUENCY, SPREAD, count)
    theta0 = rng.uniform(0, 2 * np.pi, count)
    # The trunk itself never moves, so a press on it stirs all that grows from there.
    outward = arcs[tree.distance[arcs[:, 0]] < tree.distance[arcs[:, 1]]]
    outward = outward[tree.distance[outward[:, 0]].argsort(kind="stable")]
    weights = np.full(len(arcs), COUPLING)
    return OscillatorNetwork(
        omega, theta0, tree.xy, arcs, weights, ready=GROWING[1], downstream=outward
    )


# Puts a style on each region: the two poses of every cube, and when it is born.

STILL_WOOD = Pose(roughness=WOOD_ROUGHNESS)
EASING_STEPS = 4
"""A branch's style takes about this many steps from the trunk, or a loop, to take hold."""
FOLIAGE_LIGHTNESS = 1.25
PIP_LIGHTNESS = 0.06
LEAST_BLOOM_HUE = 0.85
"""Wood and leaves have hues below this."""
GREY_STICK = Pose(stretch=(1.06, 0.5, 0.5), chroma=0, hue=-0.3)


def dress(tree: Structure, styles: Mapping[str, Style], solid: str, random: Stream) -> Records:
    """Two layers of cubes, shape (2, N): the wood, and the leaves and blooms that grow on it."""
    along, inner = _beam_axes(tree)
    rng = random.numpy()

    limbs = wood(tree)
    loops = [cube for loop in tree.impossible_loops for cube in loop]
    freedom = 1 - np.exp(-tree.steps_from([*tree.trunk, *loops]) / EASING_STEPS)
    strength = freedom * inner * (1 - tree.nearness("leaf", "flower", reach=2))
    _apply_style(limbs, strength > 0, styles["branch"], along, rng, strength)
    limbs["solid"][strength > 0] = SOLIDS[styles["branch"].solid or "cube"]

    foliage = foliage_cubes(tree, random)
    for region in ("leaf", "fruit", "flower", "pip"):
        cubes = tree.within(region, "branch") if region == "leaf" else tree.within(region)
        style = styles[region]
        name = style.solid or (solid if region == "leaf" else "cube")
        foliage["solid"][cubes] = SOLIDS[name]
        if name == "star" and style.surface == "plain":
            style = style.but(surface="radial")
        if style.grey_sticks and cubes.any():
            sticks = cubes & inner & (along == along[cubes & inner][0])
            _apply_style(foliage, sticks, Style(rest=GREY_STICK, peak=GREY_STICK), along, rng)
            cubes = cubes & ~sticks
        _apply_style(foliage, cubes, style, along, rng)
        if region == "fruit":  # its corners belong to two beams, so they keep square and still
            _square_corners(foliage, cubes & ~inner, still=style.axis == "beam")
    for pose in (foliage["rest"], foliage["peak"]):
        pose["scale"] /= circumradius(foliage["solid"], pose["fold"])[:, None]

    foliage["lightness"] = np.where(tree.within("pip"), PIP_LIGHTNESS, FOLIAGE_LIGHTNESS)
    if tree.within("pip").any():
        _cycle_hue(foliage, tree)
    layers = np.stack([limbs, foliage])
    layers["birth"] = birth_times(tree)
    _stop_spin_except_glass(layers)
    return layers


def dye(layers: Records, tree: Structure, *colors: str | None) -> None:
    """Give the trunk, the other wood, the leaves, the fruit and the flowers these `colors`."""
    limbs, foliage = layers
    trunk = tree.within("trunk")
    regions = [(limbs, trunk), (limbs, ~trunk), (foliage, tree.within("leaf", "branch"))]
    regions += [(foliage, tree.within(name)) for name in ("fruit", "flower")]
    for (cubes, chosen), color in zip(regions, colors, strict=True):
        if color and chosen.any():
            rest_and_peak = cubes["rest"]["hue"][chosen] + cubes["peak"]["hue"][chosen]
            usual = rest_and_peak.mean() / 2
            cubes["dye"][chosen] = *linear([color])[0] / cubes["lightness"][chosen].max(), 1 + usual


def dye_flat(faces: Records, palette: Palette, inverted: bool) -> None:
    """Give each face one of a user's own colours as it is, where there are any, for flat light."""
    colors = to_srgb(faces["dye"][:, :3] * faces["lightness"][:, None])
    chosen = faces["dye"][:, 3] > 0
    if palette.is_own:
        hues = (faces["rest"]["hue"] + faces["peak"]["hue"]) / 2
        colors[~chosen] = _own_colors(palette, hues[~chosen])
        chosen[:] = True
    axes = faces["face"][chosen].astype(int) % 3
    if inverted:
        axes = INVERTED_AXES[axes]
    dyes = to_linear(toned(colors[chosen], axes)) / linear(DAYLIGHT)[axes]
    faces["dye"][chosen] = np.insert(dyes, 3, 1, axis=1)
    faces["rest"]["hue"][chosen] = faces["peak"]["hue"][chosen] = 0  # so that no dye shimmers
    faces["lightness"][chosen] = faces["lightness"][chosen].clip(max=1)


def _own_colors(palette: Palette, hues: Floats) -> Floats:
    """A stop for each of the `hues`. Of three stops or more, the last is kept for blooms."""
    stops = palette.stops
    without_accent = replace(palette, stops=stops[:-1] if len(stops) > 2 else stops)
    plain = without_accent.nearest(hues / LEAST_BLOOM_HUE)
    return np.where(hues[:, None] > LEAST_BLOOM_HUE, palette.nearest(hues), plain)


def _beam_axes(tree: Structure) -> tuple[Ints, Bools]:
    """Each cube's axis (0, 1 or 2 for x, y or z), and whether it lies inside a beam."""
    along = np.full(len(tree.cells), 2)
    inner = np.zeros(len(tree.cells), bool)
    for beam in tree.beams:
        along[beam] = abs(tree.direction(beam[0], beam[1])).argmax()
        inner[beam[1:-1]] = True
    return along, inner


def _apply_style(
    cubes: Records,
    chosen: Bools,
    style: Style,
    along: Ints,
    rng: np.random.RandomState,
    strength: Floats | float = 1.0,
) -> None:
    """Pose the `chosen` cubes about the size and hue that they have at rest.

    Where `strength` is below 1, the style is blended with still wood.
    """
    count = len(cubes)
    weight = np.full(count, strength)[chosen]
    scattered = rng.normal(size=(count, 3))
    random_tilt = rng.uniform(0, np.pi, count)[chosen]  # later draws depend on this one
    tilt = random_tilt if style.axis == "random" else 0
    beam = np.eye(3)[along]
    axes = {
        "random": scattered,
        "parallel": np.broadcast_to(scattered[0], (count, 3)),
        "beam": beam,
        "across": np.roll(beam, 1, axis=1),
        "upright": np.broadcast_to((0, 0, 1), (count, 3)),
        "eye": np.ones((count, 3)),
    }[style.axis][chosen]
    cubes["axis"][chosen] = unit(axes)
    cubes["spin"][chosen] = style.spin * (weight > 0.4)
    cubes["surface"][chosen] = SURFACES.index(style.surface)

    base = cubes["rest"][chosen]
    ways = (np.arange(3) - along[chosen, None]) % 3
    for name, pose in (("rest", style.rest), ("peak", style.peak)):
        posed = base.copy()
        posed["scale"] *= 1 + weight[:, None] * (pose.size * np.take(pose.stretch, ways) - 1)
        posed["hue"] += weight * pose.hue
        posed["angle"] = weight * (np.radians(pose.turn) + tilt)
        for key in ("fold", "chroma", "roughness", "opacity", "pattern"):
            neutral = getattr(STILL_WOOD, key)
            posed[key] = neutral + weight * (getattr(pose, key) - neutral)
        cubes[name][chosen] = posed


def _square_corners(cubes: Records, corners: Bools, still: bool) -> None:
    if still:
        cubes["spin"][corners] = 0
    for pose in (cubes["rest"], cubes["peak"]):
        pose["scale"][corners] = pose["scale"][corners].max(axis=1, keepdims=True) * 0.98


def _cycle_hue(foliage: Records, tree: Structure) -> None:
    """Around a fruit with pips, the hue goes from the accent to the leaves' and back."""
    fruit = tree.within("fruit")
    x, y = (tree.xy[fruit] - tree.xy[fruit].mean(axis=0)).T
    for name, lead in (("rest", 0), ("peak", np.pi / 2)):
        angle = np.arctan2(y, x) + lead
        foliage[name]["hue"][fruit] = ACCENT_HUE + 0.22 * np.sin(angle / 2) ** 4


def _stop_spin_except_glass(cubes: Records) -> None:
    """If there is glass, stop all else: glass seems to turn either way only among still cubes."""
    glass = (cubes["surface"] == SURFACES.index("glass")) & cubes["rest"]["scale"].any(axis=-1)
    if glass.any():
        cubes["spin"][~glass] = 0
        cubes["peak"]["angle"][~glass] = cubes["rest"]["angle"][~glass]
