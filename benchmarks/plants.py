from functools import partial

import numpy as np

import escherly_nb as es
from escherly_nb.plants import colonize
from escherly_nb.plants.growers.turtle import walk

from . import plants_peer
from .measure import Result, best, peak_memory, race, seconds

MILLION = """
from benchmarks.plants import colonize, crown
colonize(*crown(1_000_000))
"""


def crown(count):
    """A ball of attractors over a root. A step is half their spacing."""
    random = np.random.default_rng(0)
    points = random.normal(size=(count, 3))
    points *= (np.cbrt(random.random(count)) / np.linalg.norm(points, axis=1))[:, None]
    step = np.cbrt(4 / 3 * np.pi / count) / 2
    return points, np.array([0, 0, -1 - 2 * step]), step, 10 * step, 2 * step


def oak_of(nodes):
    """The first seed that comes within 2% of this size."""
    generations = round(np.log2(nodes))
    oaks = (es.RepulsionPlant(seed=seed, generations=generations) for seed in range(1000))
    return next(oak for oak in oaks if abs(len(oak.but(repulsion=0).grow()) / nodes - 1) < 0.02)


def run():
    ours, theirs = (partial(f, *crown(100_000)) for f in (colonize, plants_peer.colonize))
    mine, peers = len(ours()), len(theirs()[0])
    yield race("colonizing 100,000 attractors, against SciPy", ours, [theirs], 12, 3)
    note = f"{mine:,} against {peers:,}"
    yield Result("its node count differs by", 100 * abs(mine / peers - 1), "%", 5, note=note)
    yield Result("a million attractors", peak_memory(MILLION), "GB", 1)

    for name, generations in (("plant-a", 8), ("bush", 9)):
        word = es.LSystem.preset(name, generations=generations).word()
        ours, theirs = (partial(f, word, 22.5) for f in (walk, plants_peer.turtle))
        yield race(f"the turtle on {name}, {len(word):,} symbols", ours, [theirs], 40)

    oaks = oak_of(5_000), oak_of(50_000)
    small, large = np.min([[seconds(oak._grow) for oak in oaks] for _ in range(5)], axis=0)
    note = f"{large:.2f} s against {small:.3f} s"
    yield Result("repulsion at 50,000 nodes over 5,000", large / small, "×", 15, note=note)

    seeds = iter(range(99))
    for piece in (es.ColonizedTree, es.RepulsionPlant, es.BookCover):
        took = best(lambda piece=piece: piece(seed=next(seeds)).render(1024))
        yield Result(f"a new {piece.kind} at 1024 px", took, "s")
