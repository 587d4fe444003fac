from dataclasses import replace
from itertools import count

import numpy as np

import escherly_nb as es
from escherly_nb.engine.gl.context import driver
from escherly_nb.engine.gl.runner import render_scene

from .measure import Result, best, race, seconds

SIZE = 1024, 1024


def with_bones(least):
    creatures = (es.Creature(seed=seed) for seed in count())
    return (one for one in creatures if least <= one.traits["bones"] <= least + 10)


def marching(creature, size, every_bone):
    """A scene of one ray a pixel, marched anew each time. Alpha marks the creature."""
    monitor = creature.monitor()
    scene, march = monitor.scene(size, "body"), monitor.march(size, EVERY_BONE=every_bone)
    march = replace(march, once=False, target=replace(march.target, side=None))
    return replace(scene, passes=[scene.passes[0], march])


def run():
    creatures = with_bones(300)
    creature = next(creatures)
    fast, slow = (marching(creature, SIZE, every_bone) for every_bone in (0, 1))
    ours, theirs = (render_scene(scene, SIZE).astype(int) for scene in (fast, slow))
    timed = [lambda scene=scene: render_scene(scene, SIZE) for scene in (fast, slow)]
    name = f"{creature.traits['bones']} bones at 1024², against every bone"
    yield race(name, timed[0], timed[1:], 8, 2)
    body = (ours[..., 3] > 0) | (theirs[..., 3] > 0)
    off = abs(ours - theirs).max(axis=2)
    yield Result("its body's pixels off by over 8/255", 100 * np.mean(off[body] > 8), "%", 0.5)
    creature.render(64)  # compiled first
    took = best(lambda: next(creatures).render(SIZE))
    yield Result("a new one at 1024², set-up included", took, "s", 5, note=driver())
    times = count(1)
    seconds(lambda: creature.render(SIZE, 0))
    yield Result("a further frame", 1000 * best(lambda: creature.render(SIZE, next(times))), "ms")
