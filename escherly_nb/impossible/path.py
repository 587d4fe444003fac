"""Reads a path such as ``x4 y4 z4`` into a figure, or says where and why it cannot be drawn."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..engine.cache import cached
from ..engine.geometry.groups import breadth_first
from .lattice import STEPS, Beam, Cell, Figure, pairs
from .seams import SHORTEST_SEAM, TightLoopError, place

MAX_CUBES = 20_000
TOKEN = re.compile(
    r"(?P<sign>[+-]?)\s*(?P<axis>[xyz])(?P<steps>[0-9]{0,9})(?P<weave>[\^_]?)(?![0-9.^_])"
    r"|@\s*(?P<a>[+-]?[0-9]{1,4})\s*,\s*(?P<b>[+-]?[0-9]{1,4})(?![0-9.])"
    r"|[\[\]]|(?P<unknown>[^\s,;]{1,20})",
    re.IGNORECASE,
)
TYPESET_MINUS = str.maketrans("−–—‐", "----")
PathToken = re.Match[str]


class PathError(ValueError):
    """Besides its message, it has `lines` of cells to mark on the lattice, and `advice` on them."""

    lines: Sequence[Sequence[Cell]] = ()
    advice = ""


def _path_error(
    token: PathToken, reason: str, lines: Sequence[Sequence[Cell]] = (), advice: str = ""
) -> PathError:
    text = token[0].strip()
    error = PathError(f"{text!r} at character {token.end() - len(text) + 1}: {reason}")
    error.lines = lines
    error.advice = advice or reason
    return error


class _Walk:
    """The cubes that a path has laid so far, and the `cell` and `cube` that it has come to."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.origins: list[PathToken] = []
        """The move that laid each cube."""
        self.stacks: dict[Cell, list[int]] = defaultdict(list)
        """The cubes in each cell, upper first."""
        self.edges: dict[tuple[int, int], None] = {}
        """Pairs of joined cubes. A dict serves as a set that keeps its order."""
        self.beams: list[Beam] = []
        self.cell: Cell = (0, 0)
        self.cube: int | None = None

    def move(self, token: PathToken) -> None:
        steps = int(token["steps"] or 1)
        if steps == 0:
            raise _path_error(token, "a move needs at least one step")
        if len(self.edges) + steps > MAX_CUBES:
            raise _path_error(token, f"this takes the figure past its limit of {MAX_CUBES:,} steps")
        signed_steps = -steps if token["sign"] == "-" else steps
        beam = Beam(self.cell, token["axis"].lower(), signed_steps, token["weave"])
        self.beams.append(beam)
        cube = self._cube_here(token, None, "") if self.cube is None else self.cube
        for step, cell in enumerate(beam.cells[1:], 1):
            self.cell = cell
            previous = cube
            cube = self._cube_here(token, cube, beam.weave if step < steps else "")
            self.edges[min(previous, cube), max(previous, cube)] = None
        self.cube = cube

    def _cube_here(self, token: PathToken, previous: int | None, weave: str) -> int:
        """The cube that a step into the current cell lands on, laid now if need be."""
        stack = self.stacks[self.cell]
        for cube in stack:
            if previous is not None and (min(previous, cube), max(previous, cube)) in self.edges:
                if weave:
                    raise _path_error(
                        token,
                        f"it runs along the beam at {self.cell}, not across it",
                        [[self.cell] * 2],
                        "a beam runs along another at the red mark. Lay it with join instead.",
                    )
                return cube
        if len(stack) == 2:
            reason = f"two beams already cross at {self.cell}; a third cannot meet them"
            advice = "two beams already cross at the red mark. Rub out the third one there."
            raise _path_error(token, reason, [[self.cell] * 2], advice)
        if stack and not weave:
            return stack[0]
        stack.insert(len(stack) if weave == "_" else 0, len(self.cells))
        self.cells.append(self.cell)
        self.origins.append(token)
        return len(self.cells) - 1


def _walk_path(path: str) -> _Walk:
    walk = _Walk()
    branches: list[tuple[PathToken, Cell, int | None]] = []
    for token in TOKEN.finditer(path.translate(TYPESET_MINUS)):
        if token["axis"]:
            walk.move(token)
        elif token["a"]:
            walk.cell = (int(token["a"]), int(token["b"]))
            walk.cube = None
        elif token["unknown"]:
            raise _path_error(
                token, "write moves like x4, -y2, z8^ or z8_, a branch [ … ], or @a,b"
            )
        elif token[0] == "[":
            branches.append((token, walk.cell, walk.cube))
        elif branches:
            _, walk.cell, walk.cube = branches.pop()
        else:
            raise _path_error(token, "there is no branch to close")
    if branches:
        raise _path_error(branches[-1][0], "this branch is never closed")
    if not walk.cells:
        raise ValueError("there is nothing to draw; try 'x4 y4 z4'")
    return walk


def beams_of(path: str) -> tuple[Beam, ...]:
    return tuple(_walk_path(path).beams)


def _shortest_route(links: list[set[int]], start: int, end: int) -> list[int]:
    """The cubes on a shortest way between two, or nothing if there is no way."""
    came_from = {}
    for cube, other in breadth_first([start], lambda cube: sorted(links[cube])):
        came_from[other] = cube
        if other == end:
            route = [end]
            while route[-1] != start:
                route.append(came_from[route[-1]])
            return route
    return []


def _rigid_cubes(walk: _Walk) -> frozenset[int]:
    """The cubes that can hold no seam: those on the way between two that overlap on screen."""
    upper = [walk.stacks[cell][0] for cell in walk.cells]  # a crossing counts as one place
    links: list[set[int]] = [set() for _ in upper]
    for one, other in walk.edges:
        links[upper[one]].add(upper[other])
        links[upper[other]].add(upper[one])
    rigid: set[int] = set()
    for cube, (a, b) in enumerate(walk.cells):
        for cell in ((a + da, b + db) for da, db in STEPS):
            stack = walk.stacks.get(cell)
            if upper[cube] != cube or not stack or stack[0] > cube:
                continue
            if stack[0] in links[cube] or links[cube] & links[stack[0]]:
                continue  # joined, or the inside of a corner
            route = _shortest_route(links, cube, stack[0])
            if not route:
                raise _path_error(
                    walk.origins[cube],
                    f"its cube at {(a, b)} overlaps the separate one at {cell}, and nothing says "
                    "which is in front; join them, cross them with ^ or _, or move them apart",
                    [[(a, b), cell]],
                    "two separate parts overlap at the red mark, and nothing says which is in "
                    "front. Join them, or leave an empty dot between them.",
                )
            rigid.update(route)
            links[cube].add(stack[0])  # a short cut for the next contact along these beams
            links[stack[0]].add(cube)
    return frozenset(rigid)


@cached
def parse_path(path: str) -> Figure:
    """The figure that `path` walks. docs/figures.md describes the language."""
    walk = _walk_path(path)
    crossings = [stack for stack in walk.stacks.values() if len(stack) == 2]
    rigid = _rigid_cubes(walk)
    figure = Figure(pairs(walk.cells), pairs(walk.edges), pairs(crossings), rigid=rigid)
    try:
        place(figure)
    except TightLoopError as error:
        loops = [loop for loop in figure.impossible_loops if error.cube in loop]
        loop = min(loops or figure.impossible_loops or [[error.cube]], key=len)
        needs = (
            f"a straight stretch of {SHORTEST_SEAM} steps to hide its seam, with no joint along it "
            "and no other beam right beside it"
        )
        raise _path_error(
            walk.origins[error.cube],
            f"the impossible loop through {walk.cells[error.cube]} is too tight to draw; it needs "
            + needs,
            [[walk.cells[cube] for cube in [*loop, loop[0]]]],
            f"the loop marked in red is impossible, so it needs {needs}. "
            "Make the loop larger, or rub out a beam that meets it.",
        ) from None
    return figure
