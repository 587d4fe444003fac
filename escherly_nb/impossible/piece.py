"""Any figure on the lattice, from a path."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator

from ..engine.arrays import Ints, Records
from ..engine.color.palette import Palette, find_palette
from ..engine.color.spaces import hex_color, to_oklab
from ..engine.forms.camera import isometric
from ..engine.forms.mesh import Mesh
from ..engine.geometry.groups import groups
from ..engine.piece import StagePlots, Traits
from ..engine.piece.fields import Control
from .bend import bent_cubes, face_bends
from .cubes import CubePiece
from .faces import Seam, bars, lay_faces, plain_cubes, six_faces, toned
from .lattice import Figure
from .path import parse_path
from .seams import Placement, place

FLAT_HUES = 0.25, 0.5, 0.7
METAL_HUES = 0.38, 0.72
CORNER_SHADOW = 0.72


class ImpossibleFigure(CubePiece):
    """Beams of cubes that meet on the screen although they cannot in space.

    Examples
    --------
    >>> es.ImpossibleFigure(path="x4 y4 z4").traits["impossible_loops"]
    1
    """

    kind = "impossible-figure"
    main_controls = "path", "palette", "shading", "cube_size", "orbit"
    _preset_table = "figures"
    default_palette = "coral"

    path: Annotated[str, Control("Shape", lines=2)] = "x4 y4 z4"
    """The beams, in order. "x4 -y2" is four steps along x, and then two back along y."""
    cube_size: Annotated[float, Field(ge=0.05, le=1.3), Control("Shape", (0.3, 1.3), 0.01)] = 1.0
    """The size of each cube. At 1 the cubes touch, and fuse into beams."""
    seam: Annotated[Seam, Control("View", varies=False)] = "cut"
    """How a loop's near and far ends meet. "open" shows their gap, and the others hide it."""

    @field_validator("path")
    @classmethod
    def _drawable(cls, path: str) -> str:
        parse_path(path)
        return path

    @property
    def figure(self) -> Figure:
        """The cubes' cells, edges and crossings."""
        return parse_path(self.path)

    def placement(self) -> Placement:
        return place(self.figure)

    @property
    def traits(self) -> Traits:
        """Two loops that share a side count as two. The outline round both is not a third."""
        figure = self.figure
        return {
            "cubes": len(figure.cells),
            "loops": len(figure.loops),
            "impossible_loops": len(figure.impossible_loops),
            "crossings": len(figure.crossings),
            "seams": len(self.placement().seams),
            "palette": self.colors.name,
        }

    def faces(self) -> Records:
        cubes = plain_cubes(len(self.figure.cells))
        cubes["rest"]["scale"] = self.cube_size
        # Overlapping cubes of one size have faces in one plane, which flicker in metal. So their
        # sizes are staggered. In flat shading such faces look alike, and a stagger would show.
        if self.cube_size > 1 and self.shading == "metal":
            stagger = 0.005 * (self.figure.cells.sum(axis=1) % 3)
            cubes["rest"]["scale"] = (self.cube_size * (1 - stagger))[:, None]
        height = self.figure.xy[:, 1]
        cubes["rest"]["hue"] = np.interp(height, (height.min(), height.max()), METAL_HUES)
        cubes["peak"] = cubes["rest"]
        if self.seam != "bend":
            return lay_faces(cubes, self.placement(), self.seam)
        positions, moves = bent_cubes(self.figure)
        if self.cube_size > 1:  # bent cubes that overlapped would show their edges
            scale, cubes["position"] = bars(self.figure, np.full(len(cubes), self.cube_size))
            cubes["rest"]["scale"] = cubes["peak"]["scale"] = scale
        cubes["position"] += positions
        faces = six_faces(cubes)
        faces["bend"] = face_bends(moves, min(self.cube_size, 1))
        return faces

    def solid_mesh(self, time: float | None = None) -> Mesh:
        if self.seam == "faces":  # which leaves a cube open
            return self.but(seam="cut").solid_mesh(time)
        return super().solid_mesh(time)

    def _ties(self, owners: Records) -> Ints:
        """Tie the faces along a bent beam's side into one surface, although it is not flat."""
        if self.seam != "bend" or self.cube_size < 1:
            return super()._ties(owners)
        figure = self.figure
        cube, face = (owners[name].astype(int) for name in ("cube", "face"))
        axes = np.array([abs(figure.direction(*edge)).argmax() for edge in figure.edges.tolist()])
        planes = [groups(len(figure.cells), *figure.edges[axes != axis].T) for axis in range(3)]
        return 6 * np.array(planes)[face % 3, cube] + face

    def _engraved_faces(self) -> Records:
        """Each face is shaded by the nearest beam that rises from it or crosses it."""
        from scipy.spatial import KDTree

        faces = super()._engraved_faces()
        figure = self.figure
        arcs = figure.arcs
        steps = np.diff(figure.xy[arcs], axis=1)[:, 0]
        screen = isometric()[:2].T
        for face, rise in enumerate(screen):
            across = arcs[abs(steps @ rise) < 0.9, 0]
            feet = np.intersect1d(arcs[steps @ rise > 0.9, 0], across)
            places = np.vstack([figure.xy[feet] + rise / 2, figure.xy[figure.crossings[:, 1]]])
            if len(places) and self.orbit % 360 == 0:
                chosen = faces["face"] == face
                nearest = KDTree(places).query(self._centers(faces[chosen]) + rise / 2)[1]
                faces["shade"][chosen] = np.insert(places[nearest], 2, CORNER_SHADOW, axis=1)
        return faces

    def _palette_and_tones(self) -> tuple[Palette, tuple[str, ...]]:
        if self.shading == "metal":
            return super()._palette_and_tones()
        return find_palette(("#ffffff",)), _three_tones(self.colors)

    def stage_plots(self) -> StagePlots:
        from . import diagrams

        return {
            "lattice": partial(diagrams.plot_lattice, self.figure),
            "loops": partial(diagrams.plot_loops, self.figure),
            "seams": self._plot_seams,
            "picture": self._plot_whole,
        }

    def _plot_seams(self, ax: Any) -> None:
        from . import diagrams

        self.but(seam="open", orbit=0, background="transparent").plot(ax=ax)
        diagrams.mark_seams(self.figure, self.placement(), ax)

    def _is_lit(self) -> bool:
        return self.shading == "metal"


def _three_tones(palette: Palette) -> tuple[str, ...]:
    """The colours of the left, right and top faces."""
    count = min(len(palette.stops), 3)
    colors = palette.picked(count) if palette.is_own else palette(FLAT_HUES)
    ranked = colors[to_oklab(colors)[:, 0].argsort()]
    tones = toned(ranked[-1], np.arange(3))
    if count > 1:
        tones[1:] = ranked[0], ranked[-1]
    if count > 2:
        tones[0] = ranked[1]
    return tuple(map(hex_color, tones))
