import escherly_nb as es
from escherly_nb.engine.gl.context import driver

from .measure import Result, best, peak_memory, seconds

SEEDS = 2000
LARGEST = """
import tempfile, escherly_nb as es
with tempfile.TemporaryDirectory() as folder:
    es.ImpossibleTree(seed=7).save(folder + "/tree.png", size=16_384)
"""


def grow_all():
    for seed in range(SEEDS):
        tree = es.ImpossibleTree(seed=seed)
        assert tree.traits and len(tree.grow().regions)


def frame_time(tree, size, frames=30):
    """After the intro, through `render`, so reading the pixels back is included."""
    tree.render(size, 15)
    return seconds(lambda: [tree.render(size, 15 + n / 30) for n in range(1, frames + 1)]) / frames


def run():
    yield Result("structure and traits, a seed", 1000 * best(grow_all, 2) / SEEDS, "ms", 5)
    seeds = iter(range(100))
    for size in (256, 2048):
        took = best(lambda size=size: es.ImpossibleTree(seed=next(seeds)).render(size))
        yield Result(f"a new tree's still, {size}²", 1000 * took, "ms", note=driver())
    rates = sorted(1 / frame_time(es.ImpossibleTree(seed=seed), 512) for seed in range(24))
    note = f"median {rates[12]:.3g}"
    yield Result("frames at 512², the slowest of 24 seeds", rates[0], "/s", at_least=15, note=note)
    peak = []
    took = seconds(lambda: peak.append(peak_memory(LARGEST)))
    yield Result("peak memory to save a 16,384² PNG", peak[0], "GB", 4, note=f"{took:.0f} s")
