"""A building in its colours, from one side: as a mesh, as a drawing and as a scene."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...engine.arrays import Floats, Ints
from ...engine.color.palette import Palette
from ...engine.color.spaces import is_dark, rgb, to_linear
from ...engine.forms.camera import isometric
from ...engine.forms.drawing import Drawing
from ...engine.forms.engraving import Engraver, Facets
from ...engine.forms.hiding import visible
from ...engine.forms.mesh import Mesh
from ...engine.forms.page import pixels_in
from ...engine.forms.scene import Draw, Glsl, Pass, Scene, Target, Texture, backdrop, blurred
from ...engine.geometry.outlines import Bounds, bounds_around, corners_of
from ...engine.read.sizes import Size
from ..cubes import subject_pass
from ..faces import toned
from .growth import Building
from .paint import (
    DARKNESS,
    ROUNDED,
    corner_shade,
    daylight,
    flat_tones,
    material_colors,
    sky_colors,
)
from .plans import SCREEN
from .site import MATERIALS, Material, Triangles
from .traffic import Traffic

# A building in its colours, from one side: as a mesh and as a drawing.

BuildingShading = Literal["lit", "flat", "ink"]
MARGIN = 0.045
LIT_SIDE = 2, -1, 0
"""In ink, the way that the bare side of a dome or a tree faces."""
LINES_ACROSS = 250


@dataclass(frozen=True, eq=False)
class BuildingView:
    building: Building
    colors: Palette
    shading: BuildingShading
    background: str | None
    orbit: float

    @cached_property
    def camera(self) -> Floats:
        return isometric(self.orbit)

    @cached_property
    def bounds(self) -> Bounds:
        return bounds_around(self.building.triangles.bent @ self.camera[:2].T, MARGIN)

    @cached_property
    def _paints(self) -> Floats:
        return material_colors(self.colors, self.building.frame.plan.water)

    @cached_property
    def traffic_paints(self) -> Floats:
        """Each material's colour on what moves, which in ink is all ink or all paper."""
        if self.shading != "ink":
            return self._paints
        paper, ink = map(rgb, self.colors.paper_and_ink(self.background))
        return np.array([ink if DARKNESS[name] > 2 else paper for name in MATERIALS])

    @cached_property
    def lit_colors(self) -> Floats:
        """Each of the building's triangles' colours, by its normal before the bend."""
        solid = self.building.triangles
        colors = self._paints[solid.materials]
        if self.colors.is_own:
            axes = abs(solid.normals * (1, 1, 0.7)).argmax(axis=1)
            dry = ~solid.made_of("water", "lake")
            colors[dry] = toned(colors[dry], axes[dry], pale=0.94)
            return np.insert(colors, 3, 1, axis=1)
        shading: Literal["lit", "flat"] = "lit" if self.shading == "lit" else "flat"
        tones = flat_tones(self.colors)
        light = daylight(self.colors)
        lit = Mesh(
            solid.straight, solid.faces, colors, tones=tones, shading=shading, light=light
        ).lit_colors()
        falls = solid.made_of("spray")  # which the light shines through
        lit[falls, :3] += 0.8 * (colors - lit[:, :3])[falls]
        if is_dark(self.colors.sky):  # and at night the windows shine
            windows = solid.made_of("dark")
            lit[windows, :3] = colors[windows]
        return lit

    def _with_traffic(self, phase: float | None) -> tuple[Floats, Ints, Ints]:
        """All the triangles at a share of the period, with their materials and their surfaces."""
        solid = self.building.triangles
        rows = [(solid.bent[solid.faces], solid.materials, solid.surfaces)]
        for one in () if phase is None else self.building.traffic:
            materials = np.tile(one.model.materials, one.count)
            copies = np.arange(one.count).repeat(len(one.model.faces))
            rows.append((one.triangles(phase or 0), materials, rows[-1][2].max() + 1 + copies))
        triangles, materials, surfaces = map(np.concatenate, zip(*rows, strict=True))
        return triangles, materials, surfaces

    def mesh(self, phase: float) -> Mesh:
        triangles, materials, _ = self._with_traffic(phase)
        moving = self._paints[materials[len(self.lit_colors) :]]
        colors = np.vstack([self.lit_colors, np.insert(moving, 3, 1, axis=1)])
        corners = triangles.reshape(-1, 3)
        background = self.colors.behind(self.background)
        return Mesh(corners, np.arange(len(corners)).reshape(-1, 3), colors, background, None)

    def drawing(self, phase: float) -> Drawing:
        if self.shading == "ink":
            return self._engraving(phase)
        mesh = self.mesh(phase)
        surfaces = self._with_traffic(phase)[2]
        shown = mesh.normals @ self.camera[2] > 1e-6
        polygons = visible(
            mesh.triangles[shown] @ self.camera.T, mesh.color[shown], surfaces[shown]
        )
        return Drawing([polygons], mesh.background, self.bounds)

    def _engraving(self, phase: float | None) -> Drawing:
        """Each surface is cut as if it looked along an axis, and a round one has only two sides.

        A curved one is bare but for a crescent of shade, or a dome would look like a hole.
        """
        triangles, materials, surfaces = self._with_traffic(phase)
        solid = self.building.triangles
        count = len(solid.faces)
        rounded = solid.made_of(*ROUNDED)
        leaning = abs(solid.normals) * np.where(rounded[:, None], (1, 1, 0.01), (1, 1, 0.7))
        is_curved = rounded & (leaning[:, :2].min(axis=1) > 0.01)
        leaning[is_curved] = 0, 1, 0
        is_bare = is_curved & (solid.normals @ LIT_SIDE > 0)
        # What moves is cut as if it looked along y, and is never rounded.
        for_traffic = 0, len(triangles) - count
        normals = np.eye(3)[np.pad(leaning.argmax(axis=1), for_traffic, constant_values=1)]
        solids = np.pad(np.where(rounded, solid.parts, -1), for_traffic, constant_values=-1)
        surfaces[:count] //= 3
        darkness = np.take([DARKNESS[name] for name in MATERIALS], materials)
        darkness[np.flatnonzero(is_bare)] = 0
        paper, ink = self.colors.paper_and_ink(self.background)
        engraver = Engraver(self.bounds, self.camera, ink, is_dark(paper), LINES_ACROSS)
        facets = Facets(triangles @ self.camera.T, normals, surfaces, darkness, solids)
        return Drawing(
            engraver.layers(facets), self.colors.behind_ink(self.background), self.bounds
        )

    @cached_property
    def bare_engraving(self) -> Drawing:
        """The engraving without what moves."""
        return self._engraving(None)


# A building as a scene. Only its traffic moves, so its shade and its ink are made once.

OCCLUSION_SIDE = 1024
OCCLUSION_BLUR = 0.0011
BRICKS, FLAGSTONES, RIPPLES, FLOWERS, STREAKS = range(1, 6)
PATTERNS: dict[Material, tuple[int, int]] = {
    **dict.fromkeys(("wall", "inner wall", "house", "quay"), (BRICKS, 0)),
    "terrace": (0, FLAGSTONES),
    "lake": (0, RIPPLES),
    "lawn": (0, FLOWERS),
    "spray": (STREAKS, 0),
}
"""What building/patterns.glsl draws on a material's sides, and on its top."""
LARGEST_PRINT = 4096
"""The longest side of the engraving behind a film's walkers, in pixels."""


def building_scene(view: BuildingView, size: Size, period: float) -> Scene:
    nearness = view.building.triangles.bent @ view.camera[2]
    uniforms: dict[str, ArrayLike] = {
        "camera": view.camera,
        "bounds": view.bounds,
        "nearness": (nearness.min() - 3, np.ptp(nearness) + 6),
        "shade": corner_shade(view.colors),
    }
    draws = [_masonry(view)]
    textures = {}
    background = view.colors.behind(view.background)
    passes = _occlusion(draws[0]) if view.shading == "lit" else []
    for number, traffic in enumerate(view.building.traffic):
        track = f"track_{number}"
        textures[track] = Texture(traffic.track.swapaxes(0, 1).astype("f4"))
        draws.append(_moving(view, traffic, track, period))
    if view.shading == "ink":  # the building is printed, and its triangles only hide the traffic
        textures["engraving"] = _engraving_texture(view, size)
        background = view.bare_engraving.background
        draws.insert(0, Draw(Glsl.bundled("building/print.frag")))
    behind = _sky(view) if view.shading == "lit" and not view.background else backdrop(background)
    return Scene([*passes, subject_pass(draws, size), behind], uniforms, textures, any_shape=True)


def _sky(view: BuildingView) -> Pass:
    """The sky, with its sun or moon in the upper corner that the building leaves more open."""
    x, y = (view.building.triangles.bent @ SCREEN).T  # before any orbit, or the sun would jump
    is_high = y > y.min() + 0.7 * np.ptp(y)
    leans_right = x[is_high].mean() > (x.min() + x.max()) / 2
    uniforms = {
        "sky": sky_colors(view.colors, view.building.frame.plan.water),
        "sun_side": -1 if leans_right else 1,
        "weather": view.building.weather,
    }
    shader = Glsl.bundled("building/sky.frag").defining(NIGHT=is_dark(view.colors.sky))
    return Pass("picture", [Draw(shader, uniforms=uniforms)])


def _shaders(lit: bool = False, painted: bool = True, moving: bool = False) -> tuple[Glsl, Glsl]:
    return (
        Glsl.bundled("building/solid.frag").defining(LIT=lit, PAINTED=painted),
        Glsl.bundled("building/solid.vert").defining(MOVING=moving, OVER_BOUNDS=False),
    )


def _masonry(view: BuildingView) -> Draw:
    """It has the triangles that face away too, so that a new orbit needs no new arrays."""
    solid = view.building.triangles
    is_ink = view.shading == "ink"
    paint = np.column_stack([to_linear(view.lit_colors[:, :3]), solid.surfaces % 251])
    vertices = {"place": solid.bent[solid.faces.ravel()], "paint": paint.repeat(3, axis=0)}
    vertices["grain"] = _grain(solid).reshape(-1, 4)
    shaders = _shaders(lit=view.shading == "lit", painted=not is_ink)
    return Draw(*shaders, vertices, depth_test=True, blend=is_ink, cull=True)


def _grain(solid: Triangles) -> Floats:
    """(T, 3, 4): each corner's place in the pattern on its face, that pattern, and its dimness.

    The place is measured from the face's own plane, so that no bend changes it.
    """
    normals = solid.normals
    x, y, z = np.moveaxis(solid.bent[solid.faces], 2, 0)
    facing = abs(normals).argmax(axis=1)
    places = np.choose(facing[:, None], [(y - x, z - x), (x - y, z - y), (x - z, y - z)])
    patterns = np.array([PATTERNS.get(name, (0, 0)) for name in MATERIALS])
    numbers = patterns[solid.materials, facing // 2] * (abs(normals).max(axis=1) > 0.999)
    return np.stack(
        [*places, numbers[:, None].repeat(3, axis=1), solid.dimness[solid.faces]], axis=2
    )


def _occlusion(masonry: Draw) -> list[Pass]:
    vertex = Glsl.bundled("building/solid.vert").defining(MOVING=False, OVER_BOUNDS=True)
    depth = replace(masonry, fragment=Glsl.bundled("building/depth.frag"), vertex=vertex)
    square = Target(OCCLUSION_SIDE)
    return [
        Pass("depth", [depth], square, once=True),
        Pass("corners", [Draw(Glsl.bundled("building/occlusion.frag"))], square, once=True),
        *blurred("corners", "occlusion", OCCLUSION_BLUR, OCCLUSION_SIDE, once=True),
    ]


def _moving(view: BuildingView, traffic: Traffic, track: str, period: float) -> Draw:
    model = traffic.model
    paint = np.insert(to_linear(view.traffic_paints[model.materials]), 3, 0, axis=1)
    return Draw(
        *_shaders(moving=True),
        {"place": model.bent[model.faces.ravel()], "paint": paint.repeat(3, axis=0)},
        {"copy": np.arange(float(traffic.count))},
        {"traffic": (traffic.count, traffic.passing, period)},
        {"track": track},
        depth_test=True,
    )


def _engraving_texture(view: BuildingView, size: Size) -> Texture:
    from ...engine.plotting import rasterize_finely

    width, height = np.ptp(corners_of(view.bounds), axis=0)
    density = min(1.5 * size[0] / width, 1.5 * size[1] / height, LARGEST_PRINT / max(width, height))
    pixels = rasterize_finely(view.bare_engraving, pixels_in((width, height), density))
    return Texture(pixels, srgb=True, mipmaps=True)
