"""Where people wait, raced against the commit in COMMIT: by default, the first release."""

import contextlib
import json
import os
import tempfile

import numpy as np

import escherly_nb as es

from .measure import Result, best, fresh_python
from .race import ROOT, checked_out

TIMED = """
import json, time, escherly_nb as es
def took(job, seed):
    start = time.perf_counter()
    try:
        exec(job, {{"es": es, "seed": seed}})
    except Exception:
        return float("nan")
    return time.perf_counter() - start
print(json.dumps([took(job, seed) for job, seed in {!r}]))
"""
FIRST = ["es.Oscillators().render()", "es.Droste().render()", "es.ColonizedTree().render()"]
OTHER_FIRST = {
    "a Droste": "es.Droste().render()",
    "a tiling": "es.Tiling().render()",
    "a landscape": "es.Landscape().render()",
    "simulate": "es.kuramoto.simulate([1, 2], [0, 1])",
}
TREE = "tree = es.ImpossibleTree(seed=seed); "
RACES = {
    "a new tree as SVG": (TREE + "tree.save('x.svg')", 12, 8),
    "a new tree for a plotter": (TREE + "tree.save('x.svg', plotter=True)", 12, 8),
    "a leafy plant for a plotter": (
        "es.ColonizedTree(seed=seed).save('x.svg', plotter=True)",
        5,
        8,
    ),
    "a tree's 20 s film at 1080²": (
        TREE + "tree.save('x.mp4', size=1080 if seed else 64, seconds=20 if seed else 1)",
        1,
        1.5,
    ),
}
"""Each job, its number of seeds, and the least ratio. Seed 0 goes first, untimed, to compile."""
FIRST_SEED = 7000
FIRST_FRAME, FRAMES = "tree.render(512, 15)", "[tree.render(512, 15.1 + n / 30) for n in range(60)]"


def both(other, jobs, cold=False):
    """The seconds of each (job, seed) in a new process: theirs, and ours. NaN is a failure."""
    times = []
    for checkout in (other, ROOT):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            empty = dict.fromkeys(["NUMBA_CACHE_DIR", "MESA_SHADER_CACHE_DIR"] * cold, folder)
            settings = {"PYTHONPATH": str(checkout), "TQDM_DISABLE": "1", **empty}
            times.append(json.loads(fresh_python(TIMED.format(jobs), **settings)))
    return np.array(times)


def ratio(name, times, at_least=-np.inf):
    theirs, ours = times[:, kept := ~np.isnan(times[0])].mean(axis=1)
    note = f"{ours:.3g} s against {theirs:.3g} s"
    note += "" if kept.all() else f", which failed on {(~kept).sum()} of {len(kept)} seeds"
    return Result(name, theirs / ours, "×", at_least=at_least, note=note)


def growth(name, job, small, large):
    """How much longer the job takes on ten times as much."""
    job(small)
    few, many = (best(lambda size=size: job(size)) for size in (small, large))
    return Result(name, many / few, "×", 15, note=f"{many:.3g} s against {few:.3g} s")


def plot_cubes(count):
    from escherly_nb.engine.write.plotter import plotted
    from escherly_nb.impossible.faces import folded_cube

    places = np.random.RandomState(0).uniform(0, 3 * count**0.5, (count, 3)) * (1, 1, 0.02)
    side = round(20 * count**0.5)
    plotted(folded_cube("cube").repeated(places).drawing(), es.Plotter(page=f"{side}x{side}mm"))


def draw_tiles(across):
    from escherly_nb.engine.write.plotter import plotted

    plotted(es.Tiling(seed=7, across=across).drawing(), es.Plotter(page="A1"))


def first_pictures():
    """Each in a process of its own, with nothing compiled. Each side's best of three counts."""

    def fastest(other, job):
        return np.min([both(other, [(job, 0)], cold=True) for _ in range(3)], axis=0)

    with checked_out(os.environ.get("COMMIT", "e687fd7")) as other:
        times = {name: fastest(other, job) for name, job in OTHER_FIRST.items()}
    for name, pair in times.items():
        yield ratio(f"{name}, nothing compiled", pair)
    yield ratio("those four together", sum(times.values()), 1.5)


def run():
    yield from first_pictures()
    with checked_out(os.environ.get("COMMIT", "7b19f0d")) as other:
        times = both(other, [(job, 0) for job in FIRST], cold=True)
        yield ratio("three first pictures, nothing compiled", times.sum(axis=1, keepdims=True), 2)
        for job, pair in zip(FIRST, times.T, strict=True):
            yield ratio(f"  {job}", pair[:, None])

        for name, (job, count, least) in RACES.items():
            seeds = 0, *range(FIRST_SEED, FIRST_SEED + count)
            yield ratio(name, both(other, [(job, seed) for seed in seeds])[:, 1:], least)
        jobs = [(TREE + job, FIRST_SEED + n) for n in range(12) for job in (FIRST_FRAME, FRAMES)]
        yield ratio("60 more frames of a tree at 512²", both(other, jobs)[:, 1::2], 1.5)
    yield growth("a plot of ten times the faces", plot_cubes, 80, 800)
    yield growth("a plot of ten times the tiles", draw_tiles, 12, 38)
