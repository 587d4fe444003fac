"""A mesh that turns under the pointer. Only this module knows pythreejs, which is unmaintained."""

import ipywidgets as w
import numpy as np
import pythreejs as three
from matplotlib.colors import to_hex, to_rgba

from ..engine.arrays import Raster
from ..engine.forms.flipbook import turntable
from ..engine.forms.mesh import Mesh, Orbit
from ..engine.gl.context import NoOpenGLError
from ..engine.gl.runner import render_scene
from ..engine.piece import Piece
from ..engine.piece.base import render_mesh
from ..publish.embed import Embedded, embed
from .base import StillHider, WithStill


def view3d(piece: Piece | Mesh, size: int = 560) -> "View3D":
    """Drag to orbit; after a click, scroll to zoom. It starts from the piece's own view.

    piece: one that has a mesh, or a mesh or a skeleton itself.
    size: the view's width and height, in pixels.
    """
    piece = piece.as_piece() if hasattr(piece, "as_piece") else piece  # a plant's skeleton
    if isinstance(piece, Piece) and piece.has_form("mesh"):
        return View3D(piece.mesh(), size)
    if isinstance(piece, Mesh):
        return View3D(piece, size)
    raise ValueError(f"piece: {type(piece).__name__} has no mesh to turn")


class View3D(WithStill, w.VBox):  # type: ignore[misc]
    def __init__(self, mesh: Mesh, size: int) -> None:
        center, reach, away, fov = Orbit.round(mesh)
        self._mesh = mesh
        self._size = size
        self._home = tuple((away * mesh.view[2]).tolist())

        lens = {"near": 0.01 * away, "position": self._home, "up": (0, 0, 1)}
        if fov:
            self.camera = three.PerspectiveCamera(fov=fov, far=20 * away, **lens)
        else:
            sides = -reach, reach, reach, -reach
            self.camera = three.OrthographicCamera(*sides, far=2 * away, **lens)
        self.controls = three.OrbitControls(controlling=self.camera)
        *_, opacity = to_rgba(mesh.background)
        scene = three.Scene(
            children=[_solid(mesh, center), self.camera],
            background=to_hex(mesh.background) if opacity else "white",
        )
        self.renderer = three.Renderer(
            scene, self.camera, [self.controls], width=size, height=size, antialias=True
        )
        self.snap_button = w.Button(
            description="Snap back", icon="eye", tooltip="Return to the first view"
        )
        self.snap_button.on_click(lambda _: self.snap_back())
        hider = StillHider()
        super().__init__([self.renderer, self.snap_button, hider], _dom_classes=["escherly-view3d"])
        self._prepare_still(hider)

    def _pictured(self) -> str:
        return "A mesh to turn"

    def _still(self) -> Raster:
        size = self._size, self._size
        try:
            return render_scene(turntable(self._mesh), size)  # which shows both sides of a face
        except NoOpenGLError:
            return render_mesh(self._mesh, size)

    def _embedded(self) -> Embedded:
        return embed(self._mesh)

    def snap_back(self) -> None:
        self.controls.target = 0, 0, 0
        self.camera.position = self._home
        self.camera.zoom = 1
        self.camera.lookAt((0, 0, 0))


def _solid(mesh: Mesh, center: np.ndarray) -> three.Mesh:
    """One merged mesh with the light painted on, so that it matches the flat picture."""
    attributes = {
        "position": (mesh.triangles - center).reshape(-1, 3),
        "color": np.repeat(mesh.lit_colors()[:, :3], 3, axis=0),
    }
    geometry = three.BufferGeometry(
        attributes={
            name: three.BufferAttribute(rows.astype(np.float32), normalized=False)
            for name, rows in attributes.items()
        }
    )
    return three.Mesh(
        geometry, three.MeshBasicMaterial(vertexColors="VertexColors", side="DoubleSide")
    )
