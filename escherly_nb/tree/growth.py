"""From a seed and its overrides to a structure, one stage after another."""

from dataclasses import dataclass
from functools import cached_property

from ..core.cache import cached
from ..maths.seeds import Stream
from .blooms import BLOOM_WEIGHTS, Bloom, BloomName, find_bloom
from .branches import HABITS, HEIGHTS, WIDTHS, Habit, grow_offshoots, grow_stem
from .structure import BINS, Structure, carved, uncarved
from .trunk import Trunk, carve_trunk
from .web import SPACING, TWIG, Crown, Web, distances, has_impossible_loop

LEAST_FILLED = 93
"""Percent of the crown's junctions."""
PATIENCE = 5
FOLIAGE_PERCENT = 56, 72
"""Of the crown, which the seed's own number of leaf bins comes nearest to covering."""


@dataclass(frozen=True)
class GrowthOptions:
    """The fields that shape a tree. None leaves the choice to the seed."""

    seed: str | int
    habit: Habit | None
    width: int | None
    height: int | None
    bloom: BloomName | None
    leaves: int | None


class Growth:
    """Every decision that one tree takes, each from a stream of its own."""

    def __init__(self, options: GrowthOptions) -> None:
        self._seed = options.seed
        self.habit = options.habit or self._stream("habit").choose(HABITS)
        self.width = options.width or self._stream("width").integer(*WIDTHS[self.habit])
        self.height = options.height or self._stream("height").integer(*HEIGHTS[self.habit])
        self.crown = Crown.fitting(self.width, self.height)
        self.stem, self.web, self.trunk = self._weave()
        self.bloom = self._bloom(options.bloom)
        self._reach = [
            SPACING * far for far in distances(self.trunk.branches, self.trunk.path[-1]).values()
        ]
        self.leaves = self._leaves() if options.leaves is None else options.leaves

    def _stream(self, name: str) -> Stream:
        return Stream(self._seed, name)

    def _weave(self) -> tuple[Web, Web, Trunk]:
        """Grow and carve, and start again while the result is dull. Few seeds need to."""
        stems, offshoots = self._stream("stem"), self._stream("offshoots")
        attempts = 0
        while True:
            attempts += 1
            stem = grow_stem(self.crown, stems)
            web = grow_offshoots(stem, self.crown, self.habit, offshoots)
            trunk = carve_trunk(web, self.crown)
            if trunk and has_impossible_loop(trunk.branches, trunk.path[-1]):
                filled = 100 * len({*trunk.path, *trunk.branches}) // len(self.crown.depth)
                if (len(trunk.over) >= 2 and filled >= LEAST_FILLED) or attempts >= PATIENCE:
                    return stem, web, trunk

    def _bloom(self, asked: BloomName | None) -> Bloom:
        if asked is None:
            for name in (self._stream("bloom").choose(BLOOM_WEIGHTS), "flower"):
                if bloom := find_bloom(name, self.trunk, self.crown, anywhere=False):
                    return bloom
        if bloom := find_bloom(asked or "none", self.trunk, self.crown, anywhere=True):
            return bloom
        raise ValueError(f"bloom: this tree has no room for {asked}; make it wider or taller")

    def _first_leaf(self, bins: int) -> int:
        """Steps past the trunk's end at which the last so many bins begin."""
        return (self._reach[-1] + TWIG) * (BINS - bins) // BINS + 1

    def _leaves(self) -> int:
        share = self._stream("leaves").integer(*FOLIAGE_PERCENT)
        steps = sorted(far - back for far in self._reach[1:] for back in range(SPACING))
        wanted = steps[len(steps) * (100 - share) // 100]
        return min(range(1, BINS), key=lambda bins: abs(self._first_leaf(bins) - wanted))

    @cached_property
    def structure(self) -> Structure:
        first_leaf = self._first_leaf(self.leaves) if self.leaves else float("inf")
        return carved(self.bloom, self.crown, self._stream("twigs"), first_leaf)

    def until(self, stage: str | None) -> Structure:
        if stage in ("stem", "branches"):
            return uncarved(self.stem if stage == "stem" else self.web)
        return carved(Bloom("none", self.trunk), self.crown) if stage == "trunk" else self.structure


@cached
def grow(options: GrowthOptions) -> Growth:
    return Growth(options)
