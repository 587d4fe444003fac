import escherly_nb as es
from escherly_nb.gpu.context import driver

from .measure import Result, best

SEEDS = 2000


def grow_all():
    for seed in range(SEEDS):
        tree = es.ImpossibleTree(seed=seed)
        assert tree.traits and len(tree.grow().regions)


def run():
    yield Result("structure and traits, a seed", 1000 * best(grow_all, 2) / SEEDS, "ms", 5)
    seeds = iter(range(100))
    for size in (256, 2048):
        took = best(lambda size=size: es.ImpossibleTree(seed=next(seeds)).render(size))
        yield Result(f"a new tree's still, {size}²", 1000 * took, "ms", note=driver())
