"""Whole new processes, the interpreter's own start included."""

import tempfile

from .measure import Result, best, fresh_python, seconds

PICTURE = "import escherly_nb as es; es.ImpossibleTree(seed=7).render(1024)"
CACHES = ("PYTHONPYCACHEPREFIX", "MESA_SHADER_CACHE_DIR", "NUMBA_CACHE_DIR", "MPLCONFIGDIR")


def run():
    yield Result("import escherly_nb", best(lambda: fresh_python("import escherly_nb")), "s", 0.5)
    piece = best(lambda: fresh_python("from escherly_nb import ImpossibleTree"))
    yield Result("from escherly_nb import ImpossibleTree", piece, "s")
    with tempfile.TemporaryDirectory() as folder:
        empty = dict.fromkeys(CACHES, folder)
        cold = seconds(lambda: fresh_python(PICTURE, **empty))
        yield Result("first picture, 1024², nothing cached", cold, "s", 20)
        warm = best(lambda: fresh_python(PICTURE, **empty))
        yield Result("first picture, 1024², caches filled", warm, "s", 4)
