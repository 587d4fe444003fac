"""Gives every cube a depth, and hides the places where that cannot be done.

Beams are joined one by one into rigid 3D pieces. A beam whose ends already disagree in depth is
a seam: its middle is drawn twice, once at each end's depth, and each copy is clipped to its own
side of the screen line across the beam. Either side of that line is an ordinary 3D scene.

The tests move the seams of every preset, and of trees, and require that under 0.05% of the figure's
pixels change. These rules make that so:

- At a crossing, the upper cube is the lower plus 2·(1, 1, 1).
- No seam falls between beams that touch side on.
- Cubes at a seam are at most 1.3 steps across.
- Light depends on normals and screen position, never on depth.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.arrays import Floats, Ints
from .lattice import Figure

CROSSING_LIFT = 2
"""Upper = lower + 2·(1, 1, 1). With 1, the cubes beside a crossing would still interlock."""
SHORTEST_SEAM = 3
COPY_REACH = 1.5
"""A cube at least this many steps from the line cannot reach over it, so needs no copy."""
UNCLIPPED = (0.0, 0.0, -1.0, 1.0)


class TightLoopError(ValueError):
    """An impossible loop has no beam that could hide its seam."""

    def __init__(self, cube: int) -> None:
        super().__init__(f"the loop through cube {cube} has no room for a seam")
        self.cube = cube


@dataclass(frozen=True, eq=False)
class Placement:
    """The cubes to draw: first each cube of the figure, then the second copies at seams."""

    cubes: Ints
    """For each cube to draw, its index in the figure."""
    positions: Floats
    clips: Floats
    """(nx, ny, c, side): keep the screen points p at which (n·p + c < 0) == side."""
    seams: list[list[int]]
    """The beams that were cut."""


class _Depths:
    """A union-find that also knows how far each cube lies in z from its group's first."""

    def __init__(self, count: int) -> None:
        self.group = list(range(count))
        self.members = [[cube] for cube in range(count)]
        self.z = [0] * count

    def join(self, a: int, b: int, climb: int) -> int:
        """Set z[b] = z[a] + climb. Gives the depth mismatch if they are connected already, or 0."""
        gap = self.z[a] + climb - self.z[b]
        if self.group[a] == self.group[b]:
            return gap
        if len(self.members[self.group[a]]) < len(self.members[self.group[b]]):
            a, b, gap = b, a, -gap
        for cube in self.members[self.group[b]]:
            self.z[cube] += gap
            self.group[cube] = self.group[a]
            self.members[self.group[a]].append(cube)
        return 0


def place(
    figure: Figure, priority: Sequence[float] | Floats | None = None, inverted: bool = False
) -> Placement:
    """Put the `figure` in space. Seams fall on those of its beams with the highest `priority`.

    For a figure that will be `inverted`, crossings start the wrong way round, to end up right.
    """
    depths = _Depths(len(figure.cells))
    for upper, lower in np.concatenate([figure.crossings, figure.floating]).tolist():
        depths.join(lower, upper, -CROSSING_LIFT if inverted else CROSSING_LIFT)

    def can_be_cut(beam: list[int]) -> bool:
        return len(beam) > SHORTEST_SEAM and figure.rigid.isdisjoint(beam[1:-1])

    ranks = [max(beam[1:-1], default=0) for beam in figure.beams] if priority is None else priority
    seams = []
    ranked = zip(ranks, figure.beams, strict=True)
    for _, beam in sorted(ranked, key=lambda pair: (can_be_cut(pair[1]), pair[0])):
        climb = int(figure.direction(beam[0], beam[1])[2])
        for steps, cube in enumerate(beam[1:-1], 1):
            depths.join(beam[0], cube, steps * climb)
        gap = depths.join(beam[-2], beam[-1], climb)
        if gap:
            if not can_be_cut(beam):
                raise TightLoopError(max(beam))
            seams.append((beam, gap))
    return _split_at_seams(figure, np.array(depths.z), seams)


def rigid_groups(figure: Figure) -> Ints:
    """A label for each cube. Two with one label keep their relative depth wherever seams fall."""
    ties = np.concatenate([figure.crossings, figure.floating]).tolist()
    links = [set(others) for others in figure.neighbors]
    for one, other in ties:
        links[one].add(other)
        links[other].add(one)
    loose = [cube for cube, others in enumerate(links) if len(others) == 1]
    for cube in loose:  # peel away all that hangs from the loops; no seam can fall there
        for other in links[cube]:
            links[other].discard(cube)
            if len(links[other]) == 1:
                loose.append(other)
    hanging = set(loose)
    middles = {beam[len(beam) // 2] for beam in figure.beams if hanging.isdisjoint(beam)}
    groups = _Depths(len(links))
    for one, other in figure.edges.tolist() + ties:
        if middles.isdisjoint((one, other)):
            groups.join(one, other, 0)
    return np.array(groups.group)


def _split_at_seams(figure: Figure, z: Ints, seams: list[tuple[list[int], int]]) -> Placement:
    xy = figure.xy
    cubes = list(range(len(z)))
    heights = list(z - z[0])
    clips = [UNCLIPPED] * len(z)
    for beam, gap in seams:
        nx, ny = xy[beam[1]] - xy[beam[0]]
        offset = -np.dot((nx, ny), xy[beam[0]] + xy[beam[-1]]) / 2
        for steps, cube in enumerate(beam[1:-1], 1):
            past_line = steps - (len(beam) - 1) / 2
            if past_line >= COPY_REACH:
                heights[cube] -= gap
            elif past_line > -COPY_REACH:
                clips[cube] = nx, ny, offset, 1.0
                cubes.append(cube)
                heights.append(heights[cube] - gap)
                clips.append((nx, ny, offset, 0.0))
    positions = np.pad(figure.cells[cubes], ((0, 0), (0, 1))) + np.array(heights, float)[:, None]
    return Placement(np.array(cubes), positions, np.array(clips), [beam for beam, _ in seams])
