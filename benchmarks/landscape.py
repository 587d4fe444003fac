from itertools import count

import escherly_nb as es
from escherly_nb.engine.gl.context import driver

from .measure import Result, best, peak_memory

PEAK = """
import escherly_nb as es
es.Landscape(plants=2000).render((1280, 720))
"""


def run():
    times, seeds = count(), count(1)
    landscape = es.Landscape(plants=2000)
    for size, limit in (((1280, 720), {"at_most": 5}), ((1920, 1080), {})):
        took = best(lambda size=size: landscape.render(size, next(times)), 5)
        yield Result(f"a frame at {size[0]} × {size[1]}", took, "s", **limit, note=driver())
    took = best(lambda: landscape.but(seed=next(seeds)).render((1280, 720), 0))
    yield Result("a new seed's first frame, set-up included", took, "s")
    yield Result("peak memory", peak_memory(PEAK), "GB", 2)
