"""From a block to a body: the creature's proportions, and then its bones and eyes."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..engine.arrays import Floats
from ..engine.cache import cached
from ..engine.geometry.functions import unit
from ..engine.seeds import Stream
from .block import ETHER, Block
from .field import distance

# A creature's proportions, from its block's transactions, transfers and fees.

FULL_BLOCK = 400
"""The number of transactions beyond which a creature grows no further."""


def _log_ramp(wei: int | None, low: float, high: float) -> float:
    """From 0 at `low` ether to 1 at `high`, by orders of magnitude. An unknown amount is 0.4."""
    if wei is None:
        return 0.4
    ether = max(wei, 1) / ETHER
    share = math.log(ether / low) / math.log(high / low)
    return min(max(share, 0), 1)


@dataclass(frozen=True)
class Proportions:
    arms: int
    joints: int
    torso_radius: float
    blend: float
    """The distance over which a bone blends with its neighbours, in the bone's radii."""
    head_radius: float
    arm_radius: float
    tip_radius: float

    @staticmethod
    def of(block: Block) -> "Proportions":
        fullness = math.sqrt(min(block.transactions / FULL_BLOCK, 1))
        fees = block.fees
        value = block.value
        fee_share = 0.05 if fees is None or value is None else fees / (fees + value + 1)
        return Proportions(
            arms=2 + round(10 * fullness),
            joints=2 + round(30 * fullness),
            torso_radius=0.1 + 0.075 * fullness,
            blend=0.65 + 0.5 * fullness,
            head_radius=0.185 + 0.16 * _log_ramp(block.largest, 10, 300),
            arm_radius=0.036 + 0.036 * _log_ramp(block.largest, 0.1, 3),
            tip_radius=0.014 + 0.06 * math.sqrt(fee_share),
        )


# The creature's bones and eyes, computed on the CPU so that no driver can change its shape.

ArmPose = Literal["straight", "planar", "coiled", "tangled"]
ARM_POSES: dict[ArmPose, tuple[float, float, float]] = {
    "straight": (0.25, 0.0, 0.0),
    "planar": (5.2, 0.0, 0.0),
    "coiled": (7.0, 4.0, 0.0),
    "tangled": (4.0, 2.5, 2.6),
}
"""For each pose, in radians: a whole arm's curl, its twist, and its irregular bending."""
VERTEBRAE = 8
TOES = 5
EYE_BLEND = 0.012
LEAST_RADIUS = 0.011
BACK, UP = np.eye(3)[1:]


@dataclass(frozen=True, eq=False)
class Anatomy:
    """A creature's bones, eyes and mouth, in metres. It stands on z = 0 and faces −y."""

    flesh: Floats
    """A row for each bone: one end and its radius, the other and its radius, and its blend."""
    eyes: Floats
    """A row for each eye: its centre and its radius."""
    mouth: Floats
    """The mouth's centre, and half its width."""

    @property
    def bones(self) -> Floats:
        """The rows of `flesh`, and then each eye as a round bone that barely blends."""
        eyes = np.column_stack([self.eyes, self.eyes, np.full(len(self.eyes), EYE_BLEND)])
        return np.vstack([self.flesh, eyes])

    @property
    def volume(self) -> float:
        """The bones' total volume in cubic metres, as if none overlapped."""
        start = self.flesh[:, :4]
        end = self.flesh[:, 4:8]
        lengths = np.linalg.norm((end - start)[:, :3], axis=1)
        radii = (start + end)[:, 3] / 2
        ball_lengths = 4 / 3 * radii * (lengths == 0)
        return float(np.pi * radii**2 @ np.maximum(lengths, ball_lengths))


@cached
def anatomy(block: Block, pose: ArmPose, bend: float) -> Anatomy:
    sizes = Proportions.of(block)
    eyes = Stream(block.hash, "eyes").choose({1: 3, 2: 6, 3: 3, 4: 1})
    random = Stream(block.hash, "shape")
    spine = _spine(sizes, bend, random)
    neck = unit(spine[-1, :3] - spine[-2, :3])
    skull = np.append(spine[-1, :3] + 0.55 * sizes.head_radius * neck, sizes.head_radius)
    chains = [spine, *_toes(spine[0], random), *_head(skull, neck, random)]
    limbs = _arms(sizes, pose, spine, random)
    flesh = np.vstack([np.hstack([chain[:-1], chain[1:]]) for chain in chains + limbs])
    reach = sizes.blend * (np.minimum(flesh[:, 3], 0.13) + 0.004)
    flesh = np.column_stack([flesh, reach])
    mouth = np.append(
        _on_face(flesh, skull, 0, -0.62), sizes.head_radius * random.uniform(0.22, 0.5)
    )
    return Anatomy(flesh, _eyes(flesh, skull, eyes, random), mouth)


def _spine(sizes: Proportions, bend: float, random: Stream) -> Floats:
    t = np.linspace(0, 1, VERTEBRAE + 1)
    height = random.uniform(0.75, 1.15)
    belly = random.uniform(0.2, 0.6)
    sway = random.uniform(-0.35, 0.35)
    stoop = random.uniform(0, 0.35)
    lean = sway * np.sin(2 * np.pi * t) + 1.5 * bend * t
    steps = unit(np.column_stack([np.sin(lean), stoop * np.cos(np.pi * t), np.cos(lean)]))
    places = (np.cumsum(steps, axis=0) - steps[0]) * height / VERTEBRAE
    bulge = np.exp(-(((t - belly) / 0.24) ** 2))
    radii = sizes.torso_radius * (0.5 + 0.62 * bulge)
    return np.column_stack([places + 0.05 * UP, radii])


def _toes(ankle: Floats, random: Stream) -> list[Floats]:
    turn = random.uniform(0, 2 * np.pi)
    reach = random.uniform(0.25, 0.36)
    toes = []
    for angle in turn + 2 * np.pi * np.arange(TOES) / TOES:
        x, y = reach * random.uniform(0.8, 1.1) * np.array([np.cos(angle), np.sin(angle)])
        knuckle = (0.55 * x, 0.55 * y, 0.05, 0.036)
        tip = (x, y, 0.018, 0.022)
        toes.append(np.array([ankle * (1, 1, 2, 0.6), knuckle, tip]))
    return toes


def _head(skull: Floats, neck: Floats, random: Stream) -> list[Floats]:
    """A skull that runs back into a crest, and two cheeks."""
    crest = unit(neck + random.uniform(-0.1, 0.9) * BACK) * random.uniform(0.2, 1.0)
    wide = random.uniform(0.35, 0.85)
    side = unit(np.cross(BACK, neck))
    ends = [(crest, random.uniform(0.4, 0.85))]
    ends += [(sign * wide * side - 0.15 * neck, 0.5) for sign in (-1, 1)]
    core = skull * (1, 1, 1, 0.8)
    return [np.array([core, (*skull[:3] + skull[3] * to, skull[3] * size)]) for to, size in ends]


def _arms(sizes: Proportions, pose: ArmPose, spine: Floats, random: Stream) -> list[Floats]:
    """The arms' joints and tips. Arms come in roughly mirrored pairs, down the sides and back."""
    pairs = (sizes.arms + 1) // 2
    arms = []
    length = random.uniform(0.95, 1.3) * (0.62 + 0.38 * min(sizes.joints / 14, 1))
    length *= 0.72 if pose == "straight" else 1
    flare = random.uniform(0.6, 1.3)
    lowest = random.uniform(0.25, 0.6)
    hand = random.choose({-1: 1, 1: 2})
    for pair in range(pairs):
        level = (pair + 0.5) / pairs
        along = VERTEBRAE * (lowest + (0.9 - lowest) * level)
        shoulder = np.array([np.interp(along, range(VERTEBRAE + 1), axis) for axis in spine.T])
        around = (0.75 if pair % 2 else -0.3) + random.uniform(-0.2, 0.2)
        rise = flare * (1.7 * level - 0.8)
        roll = random.uniform(-0.6, 0.6)
        for side in (1, -1)[: sizes.arms - 2 * pair]:  # an odd arm has no partner
            heading = around + random.uniform(-0.15, 0.15), rise + random.uniform(-0.15, 0.15)
            ahead = unit([math.cos(heading[0]), math.sin(heading[0]), heading[1]])
            inward = unit(np.cross(ahead, np.cross(hand * UP + roll * BACK, ahead)))
            reach = length * random.uniform(0.85, 1.1) + shoulder[3]
            joints = _arm(sizes, ARM_POSES[pose], reach, ahead, inward, random) * (side, 1, 1, 1)
            joints[:, :3] += shoulder[:3]
            joints[:, 2] = np.hypot(joints[:, 2].clip(0), joints[:, 3])  # it rests on the pedestal
            knob = np.append(joints[-1, :3], sizes.tip_radius)
            arms += [joints, np.array([knob, knob])]
    return arms


def _arm(
    sizes: Proportions,
    pose: tuple[float, float, float],
    length: float,
    ahead: Floats,
    inward: Floats,
    random: Stream,
) -> Floats:
    """Each joint is a fixed share shorter and thinner than the last, and turns a little more."""
    curl, twist, wander = pose
    t = np.linspace(0, 1, sizes.joints + 1)
    lengths = 0.3 ** t[:-1]
    turns = 0.12 + t[1:] ** 2
    lengths = lengths * length / lengths.sum()
    turns = turns / turns.sum()
    curl = curl * random.uniform(0.75, 1.2)
    phases = [random.uniform(0, 7) for _ in range(2)]
    places = [np.zeros(3)]
    side = np.cross(ahead, inward)
    for step, share, at in zip(lengths, turns, t[1:], strict=True):
        places.append(places[-1] + step * ahead)
        waves = [
            wander * 3 / sizes.joints * math.sin(phase + k * at)
            for phase, k in zip(phases, (9, 13), strict=True)
        ]
        bend, roll = (
            min(max(angle, -1), 1)
            for angle in (curl * share + waves[0], twist / sizes.joints + waves[1])
        )
        ahead, inward = _turned(ahead, inward, bend)
        inward, side = _turned(inward, side, roll)
    return np.column_stack([places, sizes.arm_radius * (LEAST_RADIUS / sizes.arm_radius) ** t])


def _turned(a: Floats, b: Floats, angle: float) -> tuple[Floats, Floats]:
    """The vectors `a` and `b` rotated in their plane, `a` toward `b`."""
    cos = math.cos(angle)
    sin = math.sin(angle)
    return cos * a + sin * b, cos * b - sin * a


def _on_face(flesh: Floats, skull: Floats, across: Any, up: Any, sunk: Any = 0.0) -> Floats:
    """The points of the skin that lie `across` and `up` from the skull's centre, `sunk` inward."""
    outward = unit(np.column_stack(np.broadcast_arrays(across, -1, up)))
    depths = np.zeros(len(outward))
    for _ in range(60):
        gaps = distance(flesh, skull[:3] + depths[:, None] * outward)
        if abs(gaps).max() < 1e-6:
            break
        depths -= 0.5 * gaps
    return skull[:3] + (depths - sunk)[:, None] * outward


def _eyes(flesh: Floats, skull: Floats, count: int, random: Stream) -> Floats:
    size = skull[3] * random.uniform(0.3, 0.38)
    apart = random.uniform(0.42, 0.55)
    pair = [(side * apart, 0.02, 1.0) for side in (-1, 1)]
    brows = [(side * 0.3, 0.62, 0.58) for side in (-1, 1)]
    layouts: dict[int, list[tuple[float, float, float]]] = {
        1: [(0, 0.08, 1.6)],
        2: pair,
        3: [*pair, (0, 0.62, 0.78)],
        4: pair + brows,
    }
    across, up, scale = np.transpose(layouts[count])
    radii = scale * size
    return np.column_stack([_on_face(flesh, skull, across, up, 0.42 * radii), radii])
