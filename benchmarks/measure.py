"""Timers, and a figure with its target."""

import math
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass
class Result:
    name: str
    value: float
    unit: str
    at_most: float = math.inf
    at_least: float = -math.inf
    note: str = ""

    @property
    def met(self):
        return self.at_least <= self.value <= self.at_most

    def __str__(self):
        limits = {"≤": self.at_most, "≥": self.at_least}
        target = " ".join(f"{sign} {v:g}" for sign, v in limits.items() if math.isfinite(v))
        verdict = f"{'met' if self.met else 'MISSED'} ({target})" if target else ""
        return f"{self.name:<52}{self.value:>8.3g} {self.unit:<5}{verdict:<16}{self.note}"


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best(job, repeats=3):
    return min(seconds(job) for _ in range(repeats))


def fresh_python(script, **environment):
    """What `script` prints in a new process."""
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def peak_memory(script):
    """In GB, of a new process. Its ru_maxrss would not do, since that starts at its parent's."""
    status = fresh_python(f"{script}\nprint(open('/proc/self/status').read())")
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e9


def race(name, ours, peers, at_least=None, rounds=5):
    """How many times faster we are than the best peer. Turns alternate, so noise hits both."""
    times = [[seconds(job) for job in (ours, *peers)] for _ in range(rounds)]
    mine, theirs = min(row[0] for row in times), min(min(row[1:]) for row in times)
    note = f"{1000 * mine:.3g} ms against {1000 * theirs:.4g} ms"
    return Result(name, theirs / mine, "×", at_least=at_least or -math.inf, note=note)
