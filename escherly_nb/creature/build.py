"""What a block's facts do to a body."""

import math
from dataclasses import dataclass

from .block import ETHER, Block

FULL_BLOCK = 400
"""Transactions, beyond which a creature grows no further."""


def _ramp(wei: int | None, low: float, high: float) -> float:
    """From 0 at `low` ether to 1 at `high`, by orders of magnitude. An unknown amount is 0.4."""
    if wei is None:
        return 0.4
    return min(max(math.log(max(wei, 1) / ETHER / low) / math.log(high / low), 0), 1)


@dataclass(frozen=True)
class Build:
    arms: int
    joints: int
    girth: float
    """The trunk's radius."""
    blend: float
    """How far a bone's flesh reaches for its neighbours', in radii."""
    head: float
    arm_radius: float
    tip_radius: float

    @staticmethod
    def of(block: Block) -> "Build":
        busy = math.sqrt(min(block.transactions / FULL_BLOCK, 1))
        known = block.fees is not None and block.value is not None
        tax = (block.fees or 0) / ((block.fees or 0) + (block.value or 0) + 1) if known else 0.05
        return Build(
            arms=2 + round(10 * busy),
            joints=2 + round(30 * busy),
            girth=0.1 + 0.075 * busy,
            blend=0.65 + 0.5 * busy,
            head=0.185 + 0.16 * _ramp(block.largest, 10, 300),
            arm_radius=0.036 + 0.036 * _ramp(block.largest, 0.1, 3),
            tip_radius=0.014 + 0.06 * math.sqrt(tax),
        )
