"""What figures and trees share: the inversion of depth, and then their base class."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from ..engine.arrays import Bools, Floats, Ints, Raster, Records
from ..engine.checks import finite_number
from ..engine.color.palette import Palette
from ..engine.color.spaces import is_dark, linear, rgb
from ..engine.forms.camera import isometric
from ..engine.forms.drawing import Drawing, Polygons, Strokes
from ..engine.forms.flipbook import filmstrip
from ..engine.forms.mesh import DAYLIGHT, UNDERSIDE, Mesh, welded
from ..engine.forms.page import pixels_in
from ..engine.forms.scene import Draw, Pass, Scene, Target, Texture, backdrop, table_texture
from ..engine.geometry.functions import EYE, smoothstep, unit
from ..engine.geometry.groups import unique_rows
from ..engine.geometry.outlines import MARGIN, Bounds, bounds_around
from ..engine.piece import Piece
from ..engine.piece.fields import BackgroundColor, Control
from ..engine.read.sizes import Size, resolve_size
from .draws import draw_faces, face_triangles
from .faces import OUTWARD, SOLIDS, SURFACES, circumradius, dyed, pose_at, rest_phases

if TYPE_CHECKING:
    from ..engine.forms.engraving import Engraver
    from ..kuramoto.network import OscillatorNetwork

# Escher's concave and convex: depth turned inside out, with the outline left as it was.

MIN_DEPTH_SCALE = 0.1
"""Mid-flip, depth is never flattened further, or faces would fight for the same pixels."""
FLIP_RANGE = 0.3, 0.7
"""The part of the way from rest to peak over which depth flips."""
CLEARANCE = 3.0
"""A flipping part is held this many steps in front of all that lies as near it on the screen."""
INVERTED_AXES = np.array([0, 2, 1])
"""For an inverted face, the axis whose flat tone it takes. The one that looks down is darkest."""


def invert_all(faces: Records) -> None:
    """Turn all the faces inside out, for good."""
    faces["flip"] = -1, -1, 0, 0


def invert_part(faces: Records, part: Bools, cube: int) -> None:
    """Flip `part` back and forth with the phase of `cube`, held in front of its neighbours."""
    depth = faces["position"] @ EYE
    screen = faces["position"] @ isometric()[:2].T @ [1, 1j]
    apart = abs(screen[:, None] - np.unique(screen[part]))
    near = apart.min(axis=1) < CLEARANCE
    middle = (depth[part].max() + depth[part].min()) / 2
    reach = np.ptp(depth[part]) / 2
    pivot = depth[near & ~part].max(initial=middle - reach) + reach + CLEARANCE
    faces["position"][part] += (pivot - middle) * EYE
    faces["flip"][part] = -1, 1, cube, pivot


def _lit_as_if_upright(normals: Floats) -> Floats:
    """Normals that give inverted faces three clear tones. Their own would give nearly one."""
    half_turned = 2 * np.outer(normals @ EYE, EYE) - normals
    return half_turned[:, INVERTED_AXES]  # as in cubes/flat.frag


def depth_scales(faces: Records, phases: Floats) -> Floats:
    """Each face's depth scale at these `phases`: negative if flipped. As in cubes/pose.glsl."""
    rest, peak, cube, _ = faces["flip"].T
    toward_peak = (1 - np.cos(phases[cube.astype(int)])) / 2
    scale = rest + (peak - rest) * smoothstep(*FLIP_RANGE, toward_peak)
    return np.where(scale < 0, -1, 1) * np.maximum(abs(scale), MIN_DEPTH_SCALE)


def flipped(triangles: Floats, scales: Floats, pivots: Floats) -> Floats:
    """The triangles with their depths scaled about `pivots`. A mirrored one is wound back."""
    shifts = (scales[:, None] - 1) * (triangles @ EYE - pivots[:, None])
    moved = triangles + shifts[..., None] * EYE
    return np.where(scales[:, None, None] < 0, moved[:, ::-1], moved)


# The base class of figures and trees, which turns cubes' faces into a scene, mesh and drawing.

Shading = Annotated[
    Literal["metal", "flat", "ink"], Control("Look", role="look", not_on_pages=("ink",))
]
Orbit = Annotated[
    float,
    Field(ge=-360, le=360),
    Control("View", (-90, 90), 0.5, role="view", unit="°", varies=False),
]

SHADERS = {"metal": "cubes/metal.frag", "flat": "cubes/flat.frag", "ink": "cubes/ink.frag"}
OVERSAMPLED_UP_TO = 4096
"""Up to this many pixels a still is drawn twice as fine, for 16 samples a pixel instead of 4."""


def subject_pass(draws: list[Draw], size: Size) -> Pass:
    """The antialiased pass that draws the subject of a picture of this `size`."""
    still_scale = 2 if max(size) <= OVERSAMPLED_UP_TO else 1
    return Pass("subject", draws, Target(still_scale=still_scale, multisample=True, srgb=True))


class CubePiece(Piece):
    margin: ClassVar[float] = MARGIN

    shading: Shading = "flat"
    """How the cubes are shaded: as polished metal, in three flat tones, or engraved in ink."""
    background: BackgroundColor = None
    """The background's colour, or "transparent". By default, the palette's sky."""
    orbit: Orbit = 0.0
    """Degrees to move the camera round it. The illusion works only at 0."""

    def faces(self) -> Records:
        """Every face to draw, as `faces.FACE` records."""
        raise NotImplementedError

    @property
    def _still_time(self) -> float:
        return 0.0

    def _oscillators(self) -> "OscillatorNetwork | None":
        """The oscillators that move the cubes between their two poses, if there are any."""
        return None

    def _palette_and_tones(self) -> tuple[Palette, tuple[str, ...]]:
        """The palette that the faces' hues refer to, and the flat light's three tones."""
        return self.colors, DAYLIGHT

    def _centers(self, faces: Records) -> Floats:
        """Where each face's cube is on the screen."""
        places = flipped(faces["position"][:, None], faces["flip"][:, 0], faces["flip"][:, 3])
        return places[:, 0] @ isometric(self.orbit)[:2].T

    def _bounds(self, faces: Records) -> Bounds:
        """The frame, which holds every cube at its largest."""
        poses = (faces["rest"], faces["peak"])
        solids = faces["solid"]
        sight_on_screen = isometric(self.orbit)[:2].sum(axis=1)
        radii = abs(faces["bend"]).sum(axis=1) * np.hypot(*sight_on_screen)
        radii += np.maximum(*(p["scale"].max(1) * circumradius(solids, p["fold"]) for p in poses))
        centers = self._centers(faces)
        corners = np.concatenate([centers - radii[:, None], centers + radii[:, None]])
        return bounds_around(corners, self.margin)

    def mesh(self, time: float | None = None) -> Mesh:
        return self._mesh_at(self.faces(), time)[0]

    def solid_mesh(self, time: float | None = None) -> Mesh:
        """Each cube closed, and sharing its vertices with no other."""
        return self._mesh_at(self.faces(), time, closed=True)[0]

    def _mesh_at(
        self, faces: Records, time: float | None, closed: bool = False
    ) -> tuple[Mesh, Records]:
        """The mesh, and each triangle's face. If `closed`, each cube is a solid by itself."""
        network = self._oscillators()
        time = self._still_time if time is None else finite_number("time", time)
        phases = network.phases_at(time) if network else rest_phases(faces)
        pose, lightness = pose_at(faces, phases, time)
        triangles, owners = face_triangles(faces, pose, closed)
        appeared = pose["scale"][owners].any(axis=1)
        triangles = triangles[appeared]
        owners = owners[appeared]
        scales = depth_scales(faces, phases)[owners]
        triangles = flipped(triangles, scales, faces["flip"][owners, 3])
        palette, tones = self._palette_and_tones()
        colors = np.column_stack([dyed(palette, faces, pose), pose["opacity"]])[owners]
        points = triangles.reshape(-1, 3)
        corners: Ints = np.arange(len(points))
        background = self.colors.behind(self.background)
        if closed or faces["bend"].any():
            points, corners = welded(points, owners.repeat(3) // 6 * closed)
        mesh = Mesh(points, corners.reshape(-1, 3), colors, background, tones)
        owning_faces = faces.take(owners)
        normals = self._unbent_normals(mesh, owning_faces)
        inverted = scales < 0
        normals[inverted] = _lit_as_if_upright(normals[inverted])
        lit = mesh.lit_colors(lightness[owners, None], normals)  # which may be over 1
        return replace(mesh, color=lit, tones=None), owning_faces

    def drawing(self, time: float | None = None) -> Drawing:
        from ..engine.forms.hiding import visible

        if self.shading == "ink":
            return self._engraving(time)
        faces = self.faces()
        camera = isometric(self.orbit)
        mesh, owners = self._mesh_at(faces, time)
        seen = mesh.triangles @ camera.T
        glass = owners["surface"] == SURFACES.index("glass")
        # As in draws.py, glass is laid over all else, a face at a time, the farthest cube first.
        nearness = owners["position"][glass] @ camera[2] * np.sign(owners["flip"][glass, 0])
        keys = np.column_stack([nearness, owners["cube"][glass], owners["face"][glass]])
        glass_order = unique_rows(keys)[1][:, None]
        seen[glass, :, 2] = abs(seen).max(initial=0) + 1 + glass_order
        shown = glass | (mesh.normals @ camera[2] > 1e-6)
        cubes = visible(seen[shown], mesh.lit_colors()[shown], self._ties(owners)[shown])
        return Drawing([*self._underdrawing(), cubes], mesh.background, self._bounds(faces))

    def _engraved_faces(self) -> Records:
        """The faces for ink. All are opaque, and each hue holds half its material's darkness."""
        faces = self.faces()
        for pose in (faces["rest"], faces["peak"]):
            pose["hue"] = 0.5
            pose["opacity"] = 1
        return faces

    def _engraver(self, faces: Records) -> "Engraver":
        from ..engine.forms.engraving import Engraver

        paper, ink = self.colors.paper_and_ink(self.background)
        return Engraver(self._bounds(faces), isometric(self.orbit), ink, is_dark(paper))

    def _engraving(self, time: float | None) -> Drawing:
        from ..engine.forms.engraving import Facets

        faces = self._engraved_faces()
        mesh, owners = self._mesh_at(faces, time)
        network = self._oscillators()
        moment = self._still_time if time is None else time
        phases = network.phases_at(moment) if network else rest_phases(faces)
        inverted = depth_scales(owners, phases) < 0
        normals = self._unbent_normals(mesh, owners)
        ties = self._ties(owners)
        rounded = owners["solid"][:, 3] > 0
        if rounded.any():  # each sixth of a ball is cut as if flat
            sums = np.stack([np.bincount(ties, part * rounded) for part in normals.T], axis=1)
            normals[rounded] = unit(sums[ties[rounded]])
        solids = np.where((owners["solid"] != SOLIDS["cube"]).any(axis=1), owners["cube"], -1)
        anchors = np.rint(owners["position"]) if network else 0  # still cubes show no joints
        darkness = 2 * owners["rest"]["hue"]
        shades = owners["shade"]
        seen = mesh.triangles @ isometric(self.orbit).T
        facets = Facets(seen, normals, ties, darkness, solids, anchors, shades, inverted)
        layers = self._engraver(faces).layers(facets)
        return Drawing(layers, self.colors.behind_ink(self.background), self._bounds(faces))

    def _unbent_normals(self, mesh: Mesh, owners: Records) -> Floats:
        """Each triangle's normal as it was before any bend."""
        bent = owners["bend"].any(axis=1, keepdims=True)
        return np.where(bent, OUTWARD[owners["face"].astype(int)], mesh.normals)

    def _ties(self, owners: Records) -> Ints:
        """A label for each triangle. Those with one label are outlined as one surface."""
        return np.asarray(6 * owners["cube"] + owners["face"], int)

    def render(self, size: int | Size = 1024, time: float | None = None) -> Raster:
        if self.shading != "ink" or (time is not None and self._oscillators()):
            return super().render(size, time)
        from ..engine.plotting import rasterize_finely

        return rasterize_finely(self.vectors(), resolve_size(size, self.aspect))

    def _underdrawing(self) -> list[Polygons | Strokes]:
        """Whatever lies beneath the cubes in a drawing."""
        return []

    def scene(self, size: Size) -> Scene:
        network = self._oscillators()
        is_ink = self.shading == "ink"
        if is_ink and not network:
            return filmstrip(self.render, pixels_in(size, 1.5), 0)
        faces = self._engraved_faces() if is_ink else self.faces()
        palette, tones = self._palette_and_tones()
        farthest = np.linalg.norm(faces["position"], axis=1).max() * np.sqrt(1.5) + 8
        uniforms: dict[str, ArrayLike] = {
            "camera": isometric(self.orbit),
            "magic_camera": isometric(),
            "orbiting": self.orbit % 360 != 0,
            "bounds": self._bounds(faces),
            "depth_range": (-farthest, farthest),
            "tones": linear(tones).T,
            "underside": UNDERSIDE,
            "escherly_brush": (0, 0, 1, 0),
        }
        textures = {"palette": Texture(palette.lookup(), srgb=True)}
        if not network:
            textures["phases"] = table_texture(rest_phases(faces))
        elif self.orbit % 360:  # so that the brush finds the cubes where they show
            network = replace(network, positions=network.positions.copy())
            network.positions[faces["cube"].astype(int)] = self._centers(faces)
        draws = draw_faces(faces, SHADERS[self.shading], orbit=self.orbit)
        background = self.colors.behind(self.background)
        moves = network is not None
        if is_ink:
            uniforms |= self._engraver(faces).uniforms()
            uniforms["paper"] = rgb(self.colors.paper_and_ink(self.background)[0])
            background = self.colors.behind_ink(self.background)
        passes = [subject_pass(draws, size), backdrop(background)]
        return Scene(
            passes, uniforms, textures, self._still_time, network, moves=moves, any_shape=True
        )
