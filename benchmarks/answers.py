"""What Python sends for a change in a panel, and how soon, raced against the commit in COMMIT.

A time runs until the first picture is handed over, and is the median of a field's changes. It is
met if it is within its limit, or else at least twice as quick as the other's. Set KINDS to some
kinds, to time only those.
"""

import json
import os
import tempfile
from contextlib import chdir
from itertools import cycle
from statistics import median

import numpy as np

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.piece.fields import control_of, idle_fields, slides

from .measure import Result, fresh_python
from .race import ROOT, checked_out

TIMED = """
import json, time, escherly_nb as es
def answer(panel, piece):
    sent, times = [], []
    def note(change):
        times.append(time.perf_counter())
        sent.append(sum(map(len, change.new.values())) if change.name == "_blobs" else
                    len(change.new if change.name == "value" else json.dumps(change.new)))
    panel.player.observe(note, ["_scene", "_blobs", "value"])
    start = time.perf_counter()
    panel.piece = piece
    panel.player.preview.wait()
    panel.player.unobserve(note, ["_scene", "_blobs", "value"])
    return min(times, default=time.perf_counter()) - start, sum(sent)
results = []
for name, changes in {!r}:
    first = getattr(es, name)()
    panel = es.explore(first)
    answers = []
    for change in changes:
        answers.append(answer(panel, first.but(**change)))
        answer(panel, first)
    results.append(answers)
    panel.close()
print(json.dumps(results))
"""
SEEDS = 7001, 7002, 7003


def changes_of(piece, palettes):
    """New palettes; each slider of look or view, moved by about a fifth, three times; new seeds."""
    changes = [{"palette": name} for name in palettes]
    for name, field in type(piece).model_fields.items():
        control = control_of(field)
        if control.role != "structure" and slides(field) and not control.hidden:
            low, high, step = piece.slider(name)
            now = getattr(piece, name) or low
            way = max(step, step * round((high - low) / 5 / step))
            ways = np.array([way, way + step, way + 2 * step]) * (
                1 if now < (low + high) / 2 else -1
            )
            if name not in [*idle_fields(piece), "ink_limit", "fold_margin", "noise"]:
                changes += [{name: value} for value in (now + ways).clip(low, high).tolist()]
    return changes + [{"seed": seed} for seed in SEEDS if "seed" in dict(piece)]


def answers(checkout, jobs):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        settings = {"PYTHONPATH": str(checkout), "TQDM_DISABLE": "1", "XDG_STATE_HOME": folder}
        return json.loads(fresh_python(TIMED.format(jobs), **settings))


def timed(name, ours, theirs, limit, note=""):
    note = f"against {theirs:.2f} s{note}"
    return Result(name, ours, "s", max(limit, round(theirs / 2, 3)), note=note)


def run():
    pieces = [piece_class(kind)() for kind in os.environ.get("KINDS", "").split() or BUILT_IN]
    # Each has other palettes than the last, which might have left their pictures in the cache.
    palettes = cycle([("sapphire", "garnet"), ("sakura", "patina")])
    jobs = [(type(piece).__name__, changes_of(piece, next(palettes))) for piece in pieces]
    with checked_out(os.environ.get("COMMIT", "e687fd7")) as other:
        both = answers(ROOT, jobs), answers(other, jobs)
    for (name, changes), ours, theirs in zip(jobs, *both, strict=True):
        by_field = {}
        for change, *pair in zip(changes, ours, theirs, strict=True):
            by_field.setdefault(next(iter(change)), []).append(pair)
        times = {
            field: [median(pair[side][0] for pair in pairs) for side in (0, 1)]
            for field, pairs in by_field.items()
        }
        for field, limit in (("palette", 0.3), ("seed", 4)):
            if field in by_field:
                now, then = (
                    max(pair[side][1] for pair in by_field[field]) / 1e6 for side in (0, 1)
                )
                note = f"against {then:.2f} MB"
                yield Result(f"{name}: sent for a new {field}", now, "MB", limit, note=note)
        if "seed" in times:
            yield timed(f"{name}: a new seed", *times.pop("seed"), 0.3)
        worst = max(times, key=lambda field: times[field][0] / max(0.1, times[field][1] / 2))
        late = [f for f, (now, then) in times.items() if now > max(0.1, then / 2)]
        note = f", for {worst}; {len(late)} of {len(times)} are late {' '.join(late)}"
        yield timed(f"{name}: look or view, the worst", *times[worst], 0.1, note)
    with tempfile.TemporaryDirectory() as folder:
        page = es.ColonizedTree().save(f"{folder}/plant.html")
        yield Result("a saved page of a plant", page.stat().st_size / 1e6, "MB", 2)
