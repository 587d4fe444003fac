"""A film in which each generation grows smoothly into the next.

Each point starts on the segment or at the bud that it came from, and moves straight to its new
place. What a rule deletes or cuts goes at once, limbs stay straight, and ready-made leaves open in
the last generation.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.cache import cached
from ...engine.forms.drawing import Drawing
from ...engine.forms.mesh import Mesh
from ...engine.forms.scene import Draw
from ..dressing.dress import Dressed
from ..dressing.foliage import Sheets
from ..dressing.forms import GrowthAndSway, PlantView
from ..dressing.parts import skin_draw
from ..dressing.wood import standing
from .turtle import MOVES, POP, PUSH, Footing, Shape

MAX_GENERATIONS = 100
"""The most generations in a film of development."""
MAX_SYMBOLS = 2_000_000
"""The most symbols in all of that film's generations together."""
CLOSE_UP = 0.5
"""A young plant is magnified by this power of how much smaller it is than the last."""


class Generation(NamedTuple):
    shape: Shape
    actions: Ints
    origins: Ints
    """For each action, the index of the one in the generation before that it came from."""


@dataclass(frozen=True, eq=False)
class Stage:
    """One generation's plant, as it begins and as it ends."""

    before: Dressed
    after: Dressed

    def at(self, share: float) -> Dressed:
        def between(part: Callable[[Dressed], Floats]) -> Floats:
            return part(self.before) + share * (part(self.after) - part(self.before))

        positions = between(lambda p: p.wood.positions)
        radii = between(lambda p: p.wood.radii)
        anchors = between(lambda p: p.blades.anchors)
        frames = between(lambda p: p.blades.frames)
        wood = replace(self.after.wood, positions=positions, radii=radii)
        blades = replace(self.after.blades, anchors=anchors, frames=frames)
        return replace(
            self.after, wood=wood, blades=blades, own_hues=between(lambda p: p.node_hues)
        )


def stages(generations: Sequence[Generation], final: Dressed, fills_frame: bool) -> Iterable[Stage]:
    """The stage that leads from each generation to the next.

    With `fills_frame`, which suits a curve, every generation is shown as large as the last.
    """
    last = generations[-1].shape
    footings = [_footing(one.shape, last, fills_frame) for one in generations]
    plants = [
        _bare(one.shape, at, final) for one, at in zip(generations[:-1], footings, strict=False)
    ]
    plants.append(final)
    for n in range(1, len(generations)):
        earlier = plants[n - 1]
        shape = generations[n].shape
        after = plants[n]
        track = _starting_track(generations[n], generations[n - 1].shape.trail.track)
        origin, size = footings[n - 1]
        # A node is made by the first action that ends on it, and a root just before its child.
        nodes, done = np.unique(shape.trail.track[:, 3].astype(int), return_index=True)
        made = np.zeros(len(after.wood), int)
        parents = after.wood.parents
        made[nodes] = done
        roots = np.flatnonzero(parents < 0)
        made[roots] = made.take(roots + 1, mode="clip") - 1
        starts = track[made.clip(0)]
        places = (starts[:, :3] - origin) / size
        ancestors = starts[:, 3].astype(int)
        is_new = (places == places[parents]).all(axis=1)
        radii = earlier.wood.radii[ancestors]
        radii = np.where(is_new, np.minimum(radii, after.wood.radii), radii)
        blades = after.blades
        if isinstance(blades, Sheets):
            corners = track[shape.polygons[0][..., 6].astype(int), :3]
            blades = shape.sheets(footings[n - 1], corners)
        else:
            blades = replace(blades, anchors=places[blades.nodes], frames=0 * blades.frames)
        wood = replace(after.wood, positions=places, radii=radii)
        before = replace(after, wood=wood, blades=blades, hues=0 * after.hues, shaded=False)
        yield Stage(replace(before, own_hues=earlier.node_hues[ancestors]), after)


def _footing(shape: Shape, last: Shape, fills_frame: bool) -> Footing:
    origin, size = last.footing
    extents = [np.ptp(one.points, axis=0) for one in (shape, last)]
    excess = (extents[0] / extents[1].clip(0.5 * size)).max()
    scale = excess or 1
    if not fills_frame:
        factor = max(excess, scale**CLOSE_UP)
        return origin * factor, size * factor
    own, middle = (one.points.min(axis=0) + np.ptp(one.points, axis=0) / 2 for one in (shape, last))
    return own + (origin - middle) * scale, size * scale


def _bare(shape: Shape, placed: Footing, final: Dressed) -> Dressed:
    """An early plant, with no leaves but its own polygons, and no shadows, which would jump
    between generations."""
    wood = standing(shape.skeleton, placed)
    sheets = shape.sheets(placed)
    if not final.tapers:
        wood = replace(wood, radii=final.wood.radii[0])
    if not isinstance(final.blades, Sheets):
        sheets = Sheets(*(rows[:0] for rows in vars(sheets).values()))
    return Dressed(wood, sheets, final.bark, np.zeros(len(sheets.nodes)), shaded=False)


def _starting_track(generation: Generation, earlier: Floats) -> Floats:
    """Where each point of a generation's track starts, on the `earlier` generation's track.

    The steps of a successor, outside its branches, divide its predecessor's step evenly.
    """
    _, actions, origins = generation
    nesting = (actions == PUSH).astype(int) - (actions == POP)
    depth = nesting.cumsum() - nesting
    first = origins.searchsorted(origins)
    steps = np.isin(actions, MOVES) & (depth == depth[first])
    taken = steps.cumsum() - (steps.cumsum() - steps)[first]
    total = np.bincount(origins, steps)[origins]
    share = np.where(total, taken / total.clip(1), 1)[:, None]
    start = earlier[origins]
    end = earlier[origins + 1]
    places = start[:, :3] + share * (end - start)[:, :3]
    return np.vstack(
        [earlier[:1], np.column_stack([places, np.where(share[:, 0], end[:, 3], start[:, 3])])]
    )


@cached
def _draw_of(stage: Stage) -> Draw:
    draw = skin_draw(stage.after.body())
    before = stage.before.body(like=stage.after)
    earlier = {"earlier": before.anchor + before.offset, "earlier_shade": before.shade}
    vertex = draw.vertex.defining(DEVELOPS=1)
    return replace(draw, vertex=vertex, vertices={**draw.vertices, **earlier})


@dataclass(frozen=True, eq=False)
class DevelopingView(PlantView):
    stages: Sequence[Stage]

    def _draws(self) -> tuple[list[Draw], list[Draw]]:
        draws = [
            replace(_draw_of(stage), uniforms={"stage": (number, len(self.stages))})
            for number, stage in enumerate(self.stages)
            if len(stage.after.wood.edges) or len(stage.after.hues)
        ]
        return draws, draws

    def _at(self, moment: GrowthAndSway) -> tuple[PlantView, GrowthAndSway]:
        plant = self.plant
        if moment.growth and moment.time < moment.growth:
            number, share = divmod(len(self.stages) * max(moment.time, 0) / moment.growth, 1)
            plant = self.stages[int(number)].at(share)
            moment = GrowthAndSway(0, 0, 0)
        return PlantView(plant, self.paints, self.colors, self.camera, self.background), moment

    def mesh(self, moment: GrowthAndSway) -> Mesh:
        view, moment = self._at(moment)
        return view.mesh(moment)

    def drawing(self, moment: GrowthAndSway) -> Drawing:
        view, moment = self._at(moment)
        return replace(view.drawing(moment), bounds=self.bounds)
