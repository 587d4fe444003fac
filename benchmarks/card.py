"""Frames on a graphics card, which stay there, as they do on a screen."""

import escherly_nb as es
from escherly_nb.engine.forms.scene import table_texture
from escherly_nb.engine.gl.context import context, driver, on_gl_thread
from escherly_nb.engine.gl.runner import LoadedScene

from .measure import Result, best

FRAMES = 120


def drawn(scene, size):
    """Seconds a frame, from the still on, with the oscillators' steps."""
    loaded = LoadedScene(scene, size, still=False)
    times = (scene.still + n / 60 for n in range(10**6))

    def frames():
        for _, time in zip(range(FRAMES), times, strict=False):
            if scene.oscillators:
                loaded.set_texture("phases", table_texture(scene.oscillators.phases_at(time)))
            for step in scene.passes:
                if step.active[0] <= time < step.active[1]:
                    loaded.run(step, {"resolution": size, "time": time, "tile_box": (0, 0, *size)})
        context().finish()

    return best(frames) / FRAMES


def run():
    if "llvmpipe" in driver():
        return
    for piece, size, aim in (
        (es.ImpossibleTree(seed=7), (2160, 2160), 4),
        (es.Landscape(plants=2000), (1920, 1080), 1000 / 60),
        (es.Tiling(seed=7, geometry="disc"), (2160, 2160), 1000 / 60),
        (es.ImpossibleBuilding(), (2160, 2160), 1000 / 60),
        (es.Droste(), (2160, 2160), 1000 / 60),
    ):
        name = f"{piece.kind} at {size[0]} × {size[1]}"
        took = on_gl_thread(drawn, piece.scene(size), size)
        yield Result(f"{name}, drawn", 1000 * took, "ms", aim, note=driver())
        if not piece.has_form("raster"):
            took = best(lambda piece=piece, size=size: piece.render(size, 16), 5)
            yield Result(f"{name}, read back by render", 1000 * took, "ms")
    seeds = iter(range(9))
    took = best(lambda: es.Creature(seed=next(seeds)).render(1024))
    yield Result("a new creature at 1024²", 1000 * took, "ms")
