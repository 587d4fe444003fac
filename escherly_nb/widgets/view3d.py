"""A mesh that turns under the pointer. Only this module knows pythreejs, which is unmaintained."""

import ipywidgets as w
import numpy as np
import pythreejs as three
from matplotlib.colors import to_hex, to_rgba

from ..forms.drawing import bounds_around
from ..forms.mesh import Mesh
from ..piece import Piece


def view3d(piece: Piece | Mesh, size: int = 560) -> "View3D":
    """Drag to orbit, scroll to zoom. It starts from, and snaps back to, the piece's own view.

    piece: one that has a mesh, or a mesh or a skeleton itself.
    size: the view's width and height, in pixels.
    """
    piece = piece.as_piece() if hasattr(piece, "as_piece") else piece  # a plant's skeleton
    if isinstance(piece, Piece) and piece.has_form("mesh"):
        return View3D(piece.mesh(), size)
    if isinstance(piece, Mesh):
        return View3D(piece, size)
    raise ValueError(f"piece: {type(piece).__name__} has no mesh to turn")


class View3D(w.VBox):  # type: ignore[misc]
    def __init__(self, mesh: Mesh, size: int) -> None:
        axes = mesh.view
        seen = mesh.triangles.reshape(-1, 3) @ axes.T
        left, bottom, right, top = bounds_around(seen[:, :2])
        reach = max(right - left, top - bottom) / 2
        middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
        away = 2 * float(np.linalg.norm(seen - middle, axis=1).max())
        self._home = tuple((away * axes[2]).tolist())

        self.camera = three.OrthographicCamera(
            -reach,
            reach,
            reach,
            -reach,
            near=0.01 * away,
            far=2 * away,
            position=self._home,
            up=(0, 0, 1),
        )
        self.controls = three.OrbitControls(controlling=self.camera)
        *color, alpha = to_rgba(mesh.background)
        scene = three.Scene(
            children=[_solid(mesh, middle @ axes), self.camera],
            background=to_hex((color[0], color[1], color[2])) if alpha else "white",
        )
        self.renderer = three.Renderer(
            scene, self.camera, [self.controls], width=size, height=size, antialias=True
        )
        self.snap_button = w.Button(
            description="Snap back", icon="eye", tooltip="Return to the first view"
        )
        self.snap_button.on_click(lambda _: self.snap_back())
        super().__init__([self.renderer, self.snap_button])

    def snap_back(self) -> None:
        self.controls.target = 0, 0, 0
        self.camera.position, self.camera.zoom = self._home, 1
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
