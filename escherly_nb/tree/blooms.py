"""What ripens at the far end of the tree: a fruit, or flowers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from .trunk import Trunk
from .web import DIRECTIONS, MOVES, Crown, Junction, cut, distances, has_impossible_loop, join, span

BloomName = Literal["none", "fruit", "fruit-with-pips", "flower", "two-flowers"]

BLOOM_WEIGHTS: dict[BloomName, int] = {
    "none": 4,
    "fruit": 40,
    "fruit-with-pips": 5,
    "flower": 37,
    "two-flowers": 6,
}
FAR_END = 1
"""A seed's own bloom must lie within this many beams of the farthest junction."""
FLOWERS_APART = 12**2
"""A squared distance in steps."""


@dataclass(frozen=True)
class Bloom:
    name: BloomName
    trunk: Trunk
    """The tree, with the beams that the bloom added, cut or brought to the front."""
    ring: tuple[Junction, ...] = ()
    """A fruit's corners. Of four, the beam from the first to the third has become pips."""
    flowers: tuple[Junction, ...] = ()


def find_bloom(name: BloomName, trunk: Trunk, crown: Crown, anywhere: bool) -> Bloom | None:
    """The bloom nearest the far end. Unless `anywhere`, only one that is really there."""
    far = distances(trunk.branches, trunk.path[-1])
    sites = [junction for junction in reversed(far) if junction not in trunk.path]
    nearest = 0 if anywhere else max(far.values()) - FAR_END
    if name in ("flower", "two-flowers"):
        flowers = _corners(sites, trunk, far)[: 1 + (name == "two-flowers")]
        if len(flowers) == 1 + (name == "two-flowers") and far[flowers[0]] >= nearest:
            return Bloom(name, _to_front(trunk, flowers), flowers=flowers)
    elif name != "none":
        for ring in _rings(sites, trunk, crown, far, with_pips=name == "fruit-with-pips"):
            # A ring that touched a nearer limb would be a short cut, and far no longer.
            remote = all(far.get(corner, far[ring[0]]) >= far[ring[0]] - 1 for corner in ring)
            if remote and far[ring[0]] >= nearest and (ripe := _ripened(trunk, ring)):
                return Bloom(name, ripe, ring=ring)
    return Bloom("none", trunk) if name == "none" else None


def _corners(sites: list[Junction], trunk: Trunk, far: dict[Junction, int]) -> tuple[Junction, ...]:
    """Tips and sharp elbows, well apart: far from the root, clear of the trunk, and high."""
    corners: list[Junction] = []
    for junction in sorted(
        sites, key=lambda j: (3 * any(j + move in trunk.path for move in MOVES) - far[j], -j.imag)
    ):
        first, *others = DIRECTIONS[trunk.branches[junction]]
        pointed = not others or (len(others) == 1 and others[0] - first in (1, 5))
        if pointed and all(span(junction, other) >= FLOWERS_APART for other in corners):
            corners.append(junction)
    return tuple(corners)


def _to_front(trunk: Trunk, flowers: tuple[Junction, ...]) -> Trunk:
    """Where a flower's stalk passes behind the trunk, swap them."""
    stalks = {f + MOVES[d] for f in flowers for d in DIRECTIONS[trunk.branches[f]]}
    over = {index: top and trunk.path[index] not in stalks for index, top in trunk.over.items()}
    return replace(trunk, over=over)


def _rings(
    sites: list[Junction], trunk: Trunk, crown: Crown, far: dict[Junction, int], with_pips: bool
) -> Iterator[tuple[Junction, ...]]:
    """Tight loops on a beam: a triangle to one side of it, or a rhombus around it.

    Among the farthest, those come first that the fewest other beams run into, and hang lowest.
    """
    web = trunk.branches
    for distance in sorted({far[site] for site in sites}, reverse=True):
        rings: list[tuple[Junction, ...]] = []
        for site in (site for site in sites if far[site] == distance):
            for d in DIRECTIONS[web[site]]:
                left, ahead, right = (site + MOVES[(d + turn) % 6] for turn in (-1, 0, 1))
                rings += (
                    [(site, left, ahead, right)]
                    if with_pips
                    else [(site, left, ahead), (site, ahead, right)]
                )
        clear = [
            ring for ring in rings if all(j in crown.depth and j not in trunk.path for j in ring)
        ]
        yield from sorted(
            clear, key=lambda ring: (sum(web.get(j, 0).bit_count() for j in ring), sum(ring).imag)
        )


def _ripened(trunk: Trunk, ring: tuple[Junction, ...]) -> Trunk | None:
    web = dict(trunk.branches)
    for corner, following in zip(ring, (*ring[1:], ring[0]), strict=True):
        join(web, corner, MOVES.index(following - corner))
    if len(ring) == 4:
        cut(web, ring[0], MOVES.index(ring[2] - ring[0]))
    return replace(trunk, branches=web) if has_impossible_loop(web, ring[0]) else None
