"""A turtle that reads a word, as The Algorithmic Beauty of Plants or as Fractint does."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.jit import exact_kernel
from ..dressing.foliage import LEAF, PETAL, Sheets
from ..dressing.wood import footing, in_space
from ..skeleton import Skeleton
from ..vectors import Vector, dot, plus, store, vector_at

# The turtle's actions: to move, to turn and change its pen, to make polygons, and Fractint's own.
PUSH, POP, DRAW, DRAW_FRAME, JUMP, DRAW_FREELY, JUMP_FREELY = range(7)
LEFT, RIGHT, DOWN, UP, ROLL_LEFT, ROLL_RIGHT, BACK, LEVEL, THIN, TINT = range(7, 17)
OPEN, CORNER, CLOSE = range(17, 20)
VEER_LEFT, VEER_RIGHT, MIRROR, SCALE, TINT_UP, TINT_DOWN, NOTHING = range(20, 27)
DRAWS = DRAW, DRAW_FRAME, DRAW_FREELY
MOVES = *DRAWS, JUMP, JUMP_FREELY
RICH_ACTIONS = [DRAW_FRAME, DRAW_FREELY, JUMP_FREELY, *range(OPEN, NOTHING)]
"""The actions that no plain grammar has."""

SHARED = {"[": PUSH, "]": POP, "+": LEFT, "-": RIGHT, "|": BACK}
PLAIN = SHARED | {"&": DOWN, "^": UP, "\\": ROLL_LEFT, "/": ROLL_RIGHT, "$": LEVEL}
PLAIN |= {"f": JUMP, "!": THIN, "'": TINT}
BOOK = PLAIN | {"{": OPEN, ".": CORNER, "}": CLOSE}
FRACTINT = SHARED | {"F": DRAW, "G": JUMP, "D": DRAW_FREELY, "M": JUMP_FREELY, "!": MIRROR}
FRACTINT |= {"\\": VEER_LEFT, "/": VEER_RIGHT, "@": SCALE, "C": TINT, "<": TINT_UP, ">": TINT_DOWN}
"""Fractint's D and M go freely: along a second heading, which only \\ and / turn."""

THINNING = 0.7
"""The factor by which a ``!`` without a parameter scales the width."""
VERTICAL = 1e-9
"""A heading whose horizontal part is shorter than this is vertical, and ``$`` leaves it alone."""


class Program(NamedTuple):
    actions: Ints
    amounts: Floats = np.empty(0)
    """Each action's parameter, or NaN. Empty if none has one."""


class Trail(NamedTuple):
    positions: Floats
    parents: Ints
    marks: Floats
    """Each node's width and colour index."""
    corners: Floats
    """A row for each corner of a polygon: x, y, z, polygon, node, colour index, actions done."""
    track: Floats
    """If it was asked for, x, y, z and the node: at the start, and after each action."""


def action_of(name: str, dialect: str, draws: str) -> int:
    """What the turtle does for a symbol.

    In the book, F_l and Fl act as F does, and G makes no corner.
    """
    if dialect == "fractint":
        return FRACTINT.get(name, NOTHING)
    letter = name[0] if re.fullmatch(r"\w_\w+|[A-Z][a-z\d]", name) else name
    if letter in set(draws):
        return DRAW_FRAME if letter == "G" and dialect == "book" else DRAW
    return (BOOK if dialect == "book" else PLAIN).get(letter, NOTHING)


def plain_program(word: str, draws: str) -> Program:
    actions = bytes(action_of(chr(code), "plain", draws) for code in range(256))
    idle = bytes(code for code, action in enumerate(actions) if action == NOTHING)
    return Program(np.frombuffer(bytearray(word, "ascii", "ignore").translate(actions, idle), "u1"))


def walk(
    program: Program,
    angle: float,
    heading: float = 90.0,
    tropism: Vector = (0.0, 0.0, 0.0),
    about_turn: float = 180.0,
    tracked: bool = False,
) -> Trail:
    """Each drawn step is one node. The brackets must balance. `tropism` has z up."""
    tallies = np.zeros((4, 32), np.int64)
    depth = _count_actions(program.actions, tallies)
    counts = tallies.sum(axis=0)
    steps = counts[list(DRAWS)].sum()
    nodes = 1 + steps * (2 if counts[[JUMP, JUMP_FREELY]].any() else 1)  # a jump needs a new root
    is_flat = not (counts[[DOWN, UP, ROLL_LEFT, ROLL_RIGHT, LEVEL]].any() or tropism[1])
    corners = counts[[OPEN, CORNER, DRAW, JUMP]].sum() if counts[OPEN] else 0
    trail = Trail(
        np.empty((nodes, 2 if is_flat else 3)),
        np.empty(nodes, "i4"),
        np.empty((nodes, 2), "f4"),
        np.empty((corners, 7)),
        np.zeros((tracked * (len(program.actions) + 1), 4)),
    )
    radians = np.radians([angle, heading, about_turn])
    turns = np.r_[np.cos(radians), np.sin(radians)]
    turns[5] *= about_turn != 180  # whose sine is exactly 0
    stacks = np.empty((depth, 6, 3)), np.empty((counts[OPEN], 2), np.int64)
    is_rich = tracked or len(program.amounts) or any(tropism) or counts[RICH_ACTIONS].any()
    rich = True if is_rich else None
    nodes, corners = _walk(*program, turns, tropism, *stacks, trail, rich)
    positions = trail.positions[:nodes]
    parents = trail.parents[:nodes]
    marks = trail.marks[:nodes]
    return Trail(positions, parents, marks, trail.corners[:corners], trail.track)


@exact_kernel()
def _count_actions(actions: Ints, tallies: Ints) -> int:
    """Count each kind of action, and return how deeply the brackets nest.

    The count is spread over the four rows of `tallies`, so that no addition waits for the last.
    """
    depth = 0
    deepest = 0
    for done, action in enumerate(actions):
        tallies[np.uint64(done & 3), action] += 1
        depth += int(action == PUSH) - int(action == POP)
        deepest = max(deepest, depth)
    return deepest


@exact_kernel(inline=True)
def _turned(a: Vector, b: Vector, cos: float, sin: float) -> tuple[Vector, Vector]:
    """The vectors `a` and `b` rotated in their plane, `a` toward `b`."""
    return (
        (a[0] * cos + b[0] * sin, a[1] * cos + b[1] * sin, a[2] * cos + b[2] * sin),
        (b[0] * cos - a[0] * sin, b[1] * cos - a[1] * sin, b[2] * cos - a[2] * sin),
    )


@exact_kernel()
def _bent(ahead: Vector, left: Vector, up: Vector, pull: Vector) -> tuple[Vector, Vector, Vector]:
    """The frame turned toward the `pull`, by |ahead × pull| radians."""
    leftward = dot(left, pull)
    upward = dot(up, pull)
    torque = math.sqrt(leftward * leftward + upward * upward)
    cos, sin = (leftward / torque, upward / torque) if torque > VERTICAL else (1.0, 0.0)
    toward, axis = _turned(left, up, cos, sin)
    heading, across = _turned(ahead, toward, math.cos(torque), math.sin(torque))
    sides = _turned(across, axis, cos, -sin)
    return heading, sides[0], sides[1]


@exact_kernel(inline=True)
def _add_node(trail: Trail, count: int, at: Vector, parent: int, width: float, tint: float) -> None:
    row = np.uint64(count)
    last = np.uint64(trail.positions.shape[1] - 1)
    trail.positions[row, 0] = at[0]
    trail.positions[row, 1] = at[1]
    trail.positions[row, last] = at[2]
    trail.parents[row] = parent
    trail.marks[row, 0] = width
    trail.marks[row, 1] = tint


@exact_kernel()
def _add_corner(
    trail: Trail, row: int, at: Vector, polygon: int, node: int, tint: float, done: int
) -> None:
    store(trail.corners, row, (*at, float(polygon), float(max(node, ~node)), tint, float(done)))


@exact_kernel()
def _walk(
    actions: Ints,
    amounts: Floats,
    turns: Floats,
    pull: Vector,
    saved: Floats,
    polygons: Ints,
    trail: Trail,
    rich: bool | None,
) -> tuple[int, int]:
    """Fill the `trail`, and count its nodes and corners.

    `node` is the node that the turtle stands on. After a jump it stands on none, and `node` is
    ``~last``, where `last` is the one that it left.

    `saved` is a stack of the turtle's state at each open bracket. `polygons` is a stack of the
    open polygons: each one's number, and whether it has a corner yet.

    If `rich` is None, numba compiles a faster walk, with no amounts, pull, track or `RICH_ACTIONS`.
    """
    at = (0.0, 0.0, 0.0)
    up = (0.0, -1.0, 0.0)
    ahead = (turns[1], 0.0, turns[4])
    left = (-turns[4], 0.0, turns[1])
    width = 1.0
    tint = 0.0
    stride = 1.0
    sense = 1.0
    bearing = math.atan2(turns[4], turns[1])
    node = 0
    count = 1
    depth = 0
    corners = 0
    opened = 0
    made = 0
    pulls = rich is not None and pull != (0, 0, 0)
    has_amounts = rich is not None and len(amounts) > 0
    _add_node(trail, 0, at, -1, width, tint)
    for done, action in enumerate(actions):
        amount = amounts[done] if has_amounts else math.nan
        given = has_amounts and not math.isnan(amount)
        if action == PUSH:
            state = saved[np.uint64(depth)]
            depth += 1
            store(state, 0, at)
            store(state, 1, ahead)
            store(state, 2, left)
            store(state, 3, up)
            store(state, 4, (float(node), width, tint))
            if rich is not None:
                store(state, 5, (stride, sense, bearing))
        elif action == POP:
            depth -= 1
            state = saved[np.uint64(depth)]
            at = vector_at(state, 0)
            ahead = vector_at(state, 1)
            left = vector_at(state, 2)
            up = vector_at(state, 3)
            saved_node, width, tint = vector_at(state, 4)
            node = int(saved_node)
            if rich is not None:
                stride, sense, bearing = vector_at(state, 5)
        elif action <= JUMP_FREELY:
            is_free = rich is not None and action >= DRAW_FREELY
            way = (math.cos(bearing), 0.0, math.sin(bearing)) if is_free else ahead
            step = amount if given else stride
            start = at
            at = plus(at, step, way)
            if rich is not None and opened and action != DRAW_FRAME:
                polygon, has_corner = polygons[opened - 1]
                if not has_corner:
                    _add_corner(trail, corners, start, polygon, node, tint, done)
                    corners += 1
                _add_corner(trail, corners, at, polygon, node, tint, done + 1)
                corners += 1
                polygons[opened - 1, 1] = True
            if step and action in (JUMP, JUMP_FREELY):
                node = min(node, ~node)
            elif step:
                if node < 0:
                    if count == 1:  # nothing grew from the first root, so its row is reused
                        count = 0
                        saved[:depth, 4, 0] = ~0
                    _add_node(trail, count, start, -1, width, tint)
                    node = count
                    count += 1
                _add_node(trail, count, at, node, width, tint)
                node = count
                count += 1
            if pulls:
                ahead, left, up = _bent(ahead, left, up, pull)
        elif action <= ROLL_RIGHT:
            cos = turns[0]
            sin = sense * turns[3]
            if given:
                cos = math.cos(math.radians(amount))
                sin = math.sin(math.radians(amount))
            if action <= RIGHT:
                ahead, left = _turned(ahead, left, cos, sin if action == LEFT else -sin)
            elif action <= UP:
                ahead, up = _turned(ahead, up, cos, sin if action == UP else -sin)
            else:
                left, up = _turned(left, up, cos, sin if action == ROLL_RIGHT else -sin)
        elif action == BACK:
            ahead, left = _turned(ahead, left, turns[2], -turns[5])
        elif action == LEVEL:
            x, y, z = ahead
            flat = math.sqrt(x * x + y * y)
            if flat > VERTICAL:
                left = (-y / flat, x / flat, 0.0)
                up = (-x * z / flat, -y * z / flat, flat)
        elif action == THIN:
            width = abs(amount) if given else width * THINNING
        elif action == TINT:
            tint = amount if given else tint + 1
        elif rich is None:
            continue
        elif action == OPEN:
            store(polygons, opened, (made, 0))
            opened += 1
            made += 1
        elif action == CORNER and opened:
            polygon = polygons[opened - 1, 0]
            _add_corner(trail, corners, at, polygon, node, tint, done + 1)
            corners += 1
            polygons[opened - 1, 1] = True
        elif action == CLOSE and opened:
            opened -= 1
        elif action in (VEER_LEFT, VEER_RIGHT):
            bearing += sense * math.radians(amount if action == VEER_LEFT else -amount)
        elif action == MIRROR:
            sense = -sense
        elif action == SCALE:
            stride *= amount
        elif action in (TINT_UP, TINT_DOWN):
            tint += amount if action == TINT_UP else -amount
        if rich is not None and len(trail.track):
            store(trail.track, done + 1, (*at, float(max(node, ~node))))
    return count, corners


# What the turtle drew: a skeleton, and the polygons on it.

PETALS_FROM = 20
"""A polygon with this colour index or a higher one is a petal."""
MAX_CORNERS = 4_000_000
STACKING = 2e-4
"""In a flat plant, the last polygon lies this share of its size in front of the first."""

Footing = tuple[Floats, float]


@dataclass(frozen=True, eq=False)
class Shape:
    skeleton: Skeleton
    trail: Trail

    @cached_property
    def polygons(self) -> tuple[Floats, Ints]:
        """Rows of the trail's corners by polygon, the last repeated; and how many each has."""
        rows = self.trail.corners[self.trail.corners[:, 3].argsort(kind="stable")]
        moved = abs(np.diff(rows[:, :4], axis=0, prepend=np.nan)).max(axis=1, initial=0)
        rows = rows[~(moved < 1e-9 * np.ptp(self.points))]
        _, firsts, counts = np.unique(rows[:, 3], return_index=True, return_counts=True)
        lasts = firsts + counts - 1
        gaps = abs(rows[firsts, :3] - rows[lasts, :3]).max(axis=1, initial=0)
        counts -= gaps < 1e-9 * np.ptp(self.points)  # it came back to its first corner
        firsts = firsts[counts > 2]
        counts = counts[counts > 2]
        most = counts.max(initial=3)
        if len(counts) * most > MAX_CORNERS:
            raise ValueError(
                f"this plant has {len(counts):,} polygons of up to {most:,} corners, and a "
                f"picture takes {MAX_CORNERS:,} corners; use fewer generations"
            )
        return rows[firsts[:, None] + np.minimum(np.arange(most), counts[:, None] - 1)], counts

    @cached_property
    def points(self) -> Floats:
        return np.vstack([in_space(self.skeleton.positions), self.trail.corners[:, :3]])

    @cached_property
    def footing(self) -> Footing:
        return footing(self.points, self.points[: len(self.skeleton)][self.skeleton.parents < 0])

    def sheets(self, placed: Footing, corners: Floats | None = None) -> Sheets:
        """Its polygons on that footing, or the same ones with other `corners`."""
        rows, counts = self.polygons
        corners = ((rows[..., :3] if corners is None else corners) - placed[0]) / placed[1]
        kinds = np.where(rows[:, 0, 5] >= PETALS_FROM, PETAL, LEAF)
        nodes = rows[:, 0, 4].astype(int)
        sheets = Sheets(nodes, corners[:, 0], corners - corners[:, :1], kinds, counts)
        if self.skeleton.positions.shape[1] == 3:
            return sheets
        lift = np.linspace(0, STACKING, len(nodes))[:, None] * (0, -1, 0)
        return replace(sheets, anchors=sheets.anchors + lift)
