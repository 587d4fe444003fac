import json
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from browsing import eventually

import escherly_nb as es
from escherly_nb.cli import main

COMMAND = ["series", "impossible-tree", "--seeds", "0:12", "--size", "64", "-o"]


class Flat(es.Piece):
    kind = "test-flat"
    seed: es.Seed = "0"
    level: float = 0.5

    def raster(self, size, time=None):
        return np.full(size[::-1], self.level) if self.seed != "13" else 1 / 0


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def serially(piece, seeds, folder="out", **options):
    with ThreadPoolExecutor(1) as executor:
        return es.series(piece, seeds, folder, executor, **{"size": 64} | options)


@pytest.fixture(scope="module")
def wanted(tmp_path_factory):
    return files(serially(es.ImpossibleTree(), range(12), tmp_path_factory.mktemp("serial")).folder)


@pytest.mark.gl
def test_each_edition_has_its_picture_and_metadata(wanted):
    tree, token = es.ImpossibleTree(seed=7), json.loads(wanted["7.json"])
    assert wanted[token["image"]] == tree.save("7.png", 64).read_bytes()
    assert token["name"] == "Impossible tree 7"
    assert {item["trait_type"]: item["value"] for item in token["attributes"]} == tree.traits
    assert wanted["index.html"].count(b"<img") == 12


@pytest.mark.gl
@pytest.mark.skipif(os.name == "nt", reason="Windows has no process groups to kill")
def test_on_processes_it_resumes_after_a_kill_with_the_same_files(wanted):
    command = [sys.executable, "-m", "escherly_nb", *COMMAND, "out"]
    with subprocess.Popen(command, start_new_session=True) as job:
        eventually(lambda: len(list(Path().glob("out/[0-9]*.json"))) >= 3)
        os.killpg(job.pid, signal.SIGKILL)
    first, second, third, *_ = (p.with_suffix(".png") for p in Path().glob("out/[0-9]*.json"))
    first.write_bytes(first.read_bytes()[:100])
    second.with_suffix(".json").write_text('{"name": "Imposs')
    Path("out/.escherly-1234.part").touch()
    written = third.stat().st_mtime_ns
    result = es.series(es.ImpossibleTree(), range(12), "out", size=64)
    assert {first.stem, second.stem} <= set(result.made)
    assert third.stat().st_mtime_ns == written
    assert files("out") == wanted


@pytest.mark.gl
def test_on_dask_it_survives_a_killed_worker_with_the_same_files(wanted):
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        worker, _ = client.run(os.getpid).values()
        job = thread.submit(main, [*COMMAND, "out", "--scheduler", cluster.scheduler_address])
        eventually(lambda: job.done() or any(Path().glob("out/*.png")))
        assert not job.done()
        os.kill(worker, getattr(signal, "SIGKILL", signal.SIGTERM))
        assert job.result() == 0
    assert files("out") == wanted


@pytest.mark.gl
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_pool_forked_after_rendering_works_for_a_series_and_never_hangs(wanted):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        es.series(es.ImpossibleTree(), [3], "out", pool, size=64)
        with pytest.raises(es.NoOpenGLError, match="does not survive a fork"):
            pool.submit(es.ImpossibleFigure().render, 8).result(60)
    assert files("out")["3.png"] == wanted["3.png"]


def test_a_failed_seed_is_reported_and_more_can_be_added_later():
    with pytest.warns(UserWarning, match="seed 13 failed: ZeroDivisionError"):
        result = serially(Flat(), [12, 13, 14])
    assert (result.made, list(result.failed)) == (["12", "14"], ["13"])
    result = serially(Flat(seed=5), [14, 2], fps=30)
    assert (result.kept, result.made) == (["14"], ["2"])
    assert files("out")["index.html"].count(b"<img") == 3


def test_two_recipes_never_share_a_folder():
    serially(Flat(), [1])
    before = files("out")
    for piece, options, name in ((Flat(level=0), {}, "level"), (Flat(), {"size": 9}, "size")):
        with pytest.raises(ValueError, match=f"holds a series with another {name}"):
            serially(piece, [2], **options)
    with pytest.raises(ValueError, match="holds other files"):
        serially(Flat(), [2], ".")
    assert files("out") == before


def test_text_seeds_stay_in_the_folder_and_stay_text():
    seeds = ["../up", "Oak", "oak", "series", "CON", "<img src=x onerror=1>", -1, "木"]
    serially(Flat(), seeds)
    names = files("out")
    assert len({name.lower() for name in names}) == 2 * len(seeds) + 2
    assert [path.name for path in Path().iterdir()] == ["out"]
    assert b"<img src=x" not in names["index.html"]


def test_a_script_needs_no_main_guard_and_may_define_its_piece():
    Path("script.py").write_text(
        "import escherly_nb as es\n"
        "class Own(es.Piece):\n"
        "    kind = 'own'\n"
        "    seed: es.Seed = '0'\n"
        "    def raster(self, size, time=None): return [[0.5] * 4] * 4\n"
        "print(es.series(Own(), range(3), size=4))"
    )
    assert b"3 made" in subprocess.check_output([sys.executable, "script.py"], timeout=120)
