"""What figures and trees share: the way from a lattice figure to a scene, mesh and drawing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from ..core.arrays import Floats, Records
from ..core.color import Background, linear
from ..core.drawing import Bounds, Drawing, bounds_around
from ..core.fields import Control
from ..core.mesh import DAYLIGHT, UNDERSIDE, Mesh, isometric
from ..core.palette import Palette
from ..core.scene import Draw, Glsl, Pass, Scene, Target, Texture, backdrop, phase_texture
from ..core.size import Size
from ..piece import Piece
from .faces import face_attributes, pose_at
from .mesh import face_triangles
from .solids import SPHERE_CUTS, circumradius, face_vertices

Shading = Annotated[Literal["metal", "flat"], Control("Look")]

OVERSAMPLED_UP_TO = 2048
"""Up to this many pixels, cubes are drawn twice as fine, for 16 samples a pixel instead of 4."""


class CubePiece(Piece):
    shading: Shading = "flat"
    """Polished metal, or three flat tones."""
    background: Annotated[Background | None, Control("Look")] = None
    """A colour or "transparent", in place of the palette's own."""
    orbit: Annotated[float, Field(ge=-360, le=360), Control("View", (-90, 90), 0.5)] = 0.0
    """Degrees round from the one view in which the illusion holds."""

    def faces(self) -> Records:
        """Every face to draw, as `faces.FACE` records."""
        raise NotImplementedError

    def _phases(self, faces: Records, time: float | None) -> Floats:
        return np.zeros(int(faces["cube"].max()) + 1)

    def _paint(self) -> tuple[Palette, tuple[str, ...]]:
        """The palette that the faces' hues refer to, and the flat light's three tones."""
        return self.colors, DAYLIGHT

    def _bounds(self, faces: Records) -> Bounds:
        """The frame, which holds every cube at its largest."""
        poses = faces["rest"], faces["peak"]
        radii = np.maximum(
            *(p["scale"].max(1) * circumradius(faces["solid"], p["fold"]) for p in poses)
        )
        centers = faces["position"] @ isometric(self.orbit)[:2].T
        return bounds_around(np.concatenate([centers - radii[:, None], centers + radii[:, None]]))

    def mesh(self, time: float | None = None) -> Mesh:
        faces = self.faces()
        pose = pose_at(faces, self._phases(faces, time))
        triangles, owners = face_triangles(faces, pose)
        palette, tones = self._paint()
        colors = np.column_stack([palette(pose["hue"], pose["chroma"]), pose["opacity"]])
        corners = np.arange(3 * len(triangles)).reshape(-1, 3)
        return Mesh(
            triangles.reshape(-1, 3),
            corners,
            colors[owners],
            self.colors.behind(self.background),
            tones,
        )

    def drawing(self, time: float | None = None) -> Drawing:
        return replace(self.mesh(time).drawing(self.orbit), bounds=self._bounds(self.faces()))

    def scene(self, size: Size) -> Scene:
        faces = self.faces()
        palette, tones = self._paint()
        camera = isometric(self.orbit)
        depths = faces["position"] @ camera[2]
        uniforms: dict[str, ArrayLike] = {
            "camera": camera,
            "magic_camera": isometric(),
            "orbiting": self.orbit % 360 != 0,
            "bounds": self._bounds(faces),
            "depth_range": (depths.min() - 4, depths.max() + 4),
            "tones": linear(tones).T,
            "underside": UNDERSIDE,
        }
        textures = {
            "palette": Texture(palette.lookup(), srgb=True),
            "phases": phase_texture(self._phases(faces, None)),
        }
        target = Target(scale=1 + (max(size) <= OVERSAMPLED_UP_TO), multisample=True, srgb=True)
        cubes = Pass("subject", draw_faces(faces, self.shading), target)
        return Scene([cubes, *self._setting(faces)], uniforms, textures)

    def _setting(self, faces: Records) -> list[Pass]:
        """The passes that put the cubes in their surroundings."""
        return [backdrop(self.colors.behind(self.background))]


def draw_faces(
    faces: Records, shader: str, uniforms: Mapping[str, ArrayLike] | None = None
) -> list[Draw]:
    """Instanced draws of `faces` through ``cubes/<shader>.frag``."""
    draws = []
    rounded = faces["solid"][:, 3] > 0
    for chosen, cuts in ((faces[~rounded], 1), (faces[rounded], SPHERE_CUTS)):
        weights, octants = face_vertices(cuts)
        if len(chosen):
            draws.append(
                Draw(
                    Glsl.bundled(f"cubes/{shader}.frag"),
                    Glsl.bundled("cubes/face.vert"),
                    {"weights": weights, "octant": octants.reshape(-1, 4)},
                    face_attributes(chosen),
                    uniforms or {},
                    depth_test=True,
                )
            )
    return draws
