import importlib
import os
import platform
import sys

NAMES = [
    "startup",
    "waiting",
    "tree",
    "kuramoto",
    "droste",
    "plants",
    "creature",
    "landscape",
    "tilings",
    "buildings",
    "export",
    "answers",
    "panel",
    "poster",
    "limits",
    "card",
]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {unknown.pop()}; choose from {', '.join(NAMES)}.")
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # races are one on one
print(f"Python {platform.python_version()} on {platform.platform()}")
missed = 0
for name in sys.argv[1:] or NAMES:
    for result in importlib.import_module(f"benchmarks.{name}").run():
        print(result, flush=True)
        missed += not result.met
sys.exit(1 if missed else 0)
