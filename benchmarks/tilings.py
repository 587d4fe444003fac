"""Escherization against NumPy, and a photograph's way to a picture."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import escherly_nb as es
from escherly_nb.engine.cache import CACHE
from escherly_nb.tilings.motifs import creature
from escherly_nb.tilings.outlines import even_curve

from . import tilings_peer
from .measure import Result, best, peak_memory, race


def run():
    goal = even_curve(creature("lizard", 0, None).shape)[::12]
    es.tilings.escherize(goal)
    ours, peer = lambda: es.tilings.escherize(goal), lambda: tilings_peer.escherize(goal)
    yield race("escherizing 80 points, against NumPy", ours, [peer], at_least=10, rounds=3)

    bird, fish = (even_curve(creature(name, 0, None).shape) for name in ("bird", "fish"))
    took = best(lambda: es.tilings.escherize(bird, partner=fish), 3)
    yield Result("escherizing a pair, in all four types", took, "s", at_most=2)

    def fresh(**fields):
        CACHE.clear()
        es.Tiling(**fields).render(1024)

    with tempfile.TemporaryDirectory() as folder:
        figure = es.Creature(seed=6, background="transparent").render(1000)
        Image.fromarray(figure).resize((3000, 3000)).save(photo := Path(folder, "photo.png"))
        yield Result(
            "a 9-megapixel cut-out to 1024²", best(lambda: fresh(motif=photo)), "s", at_most=2
        )
        script = f"import escherly_nb as es; es.Tiling(motif={str(photo)!r}).render(1024)"
        yield Result("its peak memory", peak_memory(script), "GB", at_most=1)
    for geometry in "plane", "spiral", "disc":
        took = np.mean(
            [best(lambda s=seed, g=geometry: fresh(seed=s, geometry=g), 2) for seed in range(4)]
        )
        yield Result(f"a new seed's {geometry} at 1024²", took, "s")
