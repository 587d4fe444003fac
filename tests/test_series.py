import hashlib
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
from base64 import b64decode
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from browsing import eventually
from pictures import decode
from PIL import Image

import escherly_nb as es
from escherly_nb.batches.folder import claimed
from escherly_nb.cli import main
from escherly_nb.engine.piece.saving import Saving

COMMAND = ["series", "impossible-tree", "--seeds", "0:12", "--size", "64", "-o"]


class Flat(es.Piece):
    kind = "test-flat"
    seed: es.Seed = "0"
    level: float = 0.5

    def raster(self, size, time=None):
        return np.full(size[::-1], self.level) if self.seed != "13" else 1 / 0


def files(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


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
@pytest.mark.slow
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
@pytest.mark.slow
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
    with pytest.raises(ValueError, match="seeds cannot share a folder with a series of picks"):
        es.series([Flat(seed=1)], "out")
    with pytest.raises(ValueError, match="holds other files"):
        serially(Flat(), [2], ".")
    assert files("out") == before


def test_text_seeds_stay_in_the_folder_and_stay_text():
    seeds = ["../up", "Oak", "oak", "series", "CON", "<img src=x onerror=1>", -1, "木"]
    serially(Flat(), seeds)
    names = files("out")
    assert len({name.lower() for name in names}) == 3 * len(seeds) + 2  # with thumbnails
    assert [path.name for path in Path().iterdir()] == ["out"]
    assert b"<img src=x" not in names["index.html"]


@pytest.mark.slow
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


def test_a_second_series_in_the_same_folder_is_refused_while_the_first_runs():
    class Waiting(ThreadPoolExecutor):
        def submit(self, *job):
            Path("out/.escherly-first.part").touch()
            with pytest.raises(ValueError, match="another series is being written here"):
                serially(Flat(), [2])
            Path("out/.escherly-first.part").unlink()
            return super().submit(*job)

    with Waiting(1) as executor:
        assert es.series(Flat(), [1], "out", executor, size=64).made == ["1"]
    assert serially(Flat(), [1, 2]).made == ["2"]


def test_a_token_that_was_edited_is_kept_and_a_foreign_one_is_not_overwritten():
    serially(Flat(), [1])
    token = json.loads(Path("out/1.json").read_text())
    edited = {
        "image": "ipfs://x",
        "attributes": [{"value": 1}, 3],
        "properties": token["properties"],
    }
    for name, content in {"1": edited, "2": {"properties": [1]}, "notes": [1]}.items():
        Path(f"out/{name}.json").write_text(json.dumps(content))
    assert serially(Flat(), [1, 3]).kept == ["1"]
    with pytest.raises(ValueError, match=r"2\.json: this lacks the seed"):
        serially(Flat(), [2])
    assert json.loads(Path("out/1.json").read_text()) == edited
    Path("out/1.json").write_text(json.dumps(token | {"description": "mine"}))
    Path("out", token["properties"]["file"]).unlink()
    assert serially(Flat(), [1]).made == ["1"]
    assert json.loads(Path("out/1.json").read_text())["description"] == "mine"


@pytest.mark.gl
@pytest.mark.parametrize("format", ["glb", "mp4", "html", "pdf"])
def test_an_edition_that_is_no_picture_has_one_beside_it(format):
    piece, options = es.Oscillators(count=9), {"glb": {"size": None}, "mp4": {"seconds": 0.1}}
    serially(piece, [7], format=format, **options.get(format, {}))
    token = json.loads(Path("out/7.json").read_text())
    assert token["image"] == "7.png"
    assert token.get("animation_url") == (None if format == "pdf" else f"7.{format}")
    assert es.load("out/7.png") == es.load(f"out/7.{format}") == piece.but(seed=7)
    Path("out/7.png").unlink()  # as in a folder from the first release
    assert serially(piece, [7], format=format, **options.get(format, {})).made == ["7"]


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize(
    ("command", "ending"),
    [("series", "SIGINT"), ("survey", "SIGINT"), ("series", "SIGTERM"), ("series", "SIGKILL")],
)
def test_however_a_batch_is_stopped_its_workers_end(command, ending):
    words = [
        command,
        "oscillators",
        "--count",
        "9",
        "--seeds",
        "0:900000",
        "--workers",
        "2",
        "-o",
        "out",
    ]
    words += ["--format", "svg"] * (command == "series")
    with psutil.Popen(
        [sys.executable, "-m", "escherly_nb", *words],
        start_new_session=True,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        eventually(lambda: sum(c.cpu_times().user > 0.3 for c in job.children()) >= 2)
        (os.killpg if ending == "SIGINT" else os.kill)(job.pid, getattr(signal, ending))
        _, complaints = job.communicate(timeout=60)  # the pipe stays open while a worker lives
    if ending == "SIGINT":
        assert (job.returncode, b"Traceback" in complaints) == (130, False)
    assert job.returncode != 0


def test_a_folder_from_before_headers_were_recorded_goes_on():
    Path("N44W072.hgt").write_bytes(bytes(2 * 1201**2))
    saving = Saving(es.Landscape(heights="N44W072.hgt"), ".png")
    with claimed(Path("out"), saving, {}):
        manifest = json.loads(Path("out/series.json").read_text())
    del manifest["fields"]["heights"]["header"]
    Path("out/series.json").write_text(json.dumps(manifest))
    with claimed(Path("out"), saving, {}):
        assert json.loads(Path("out/series.json").read_text()) == manifest


def test_picks_make_a_series_that_resumes_and_whose_index_holds_its_pictures():
    picks = [es.Droste(arms=arms) for arms in (1, 2, 3)]
    with ThreadPoolExecutor(1) as pool:
        es.series(picks[:2], "picks", executor=pool, size=400)
        later = es.series(picks, folder="picks", executor=pool, size=400)
    assert (len(later.kept), len(later.made)) == (2, 1)
    assert {es.load(file) for file in Path("picks").glob("*.png")} == set(picks)
    embedded = re.findall(
        r'src="data:image/webp;base64,(.*?)"', Path("picks/index.html").read_text()
    )
    assert len(set(embedded)) == 3
    assert {decode(b64decode(text)).shape[:2] for text in embedded} == {(320, 320)}


@pytest.mark.parametrize("format", ["png", "tif"])
def test_a_file_that_was_painted_on_is_kept_and_named(format):
    serially(Flat(), [2, 3], format=format)
    Image.new("RGB", (64, 64), "red").save("out/3.png")
    painted = Path("out/3.png").read_bytes()
    Path("out/3.tif").unlink(missing_ok=True)  # so that its preview would be written again
    result = serially(Flat(), [2, 3, 4], format=format)
    assert Path("out/3.png").read_bytes() == painted
    assert result.edited == ["3.png"]
    assert result.made == (["4"] if format == "png" else ["3", "4"])
    assert "3.png" in repr(result)
    thumbnails = re.findall(r'base64,(.*?)"', Path("out/index.html").read_text())
    assert [decode(b64decode(text))[0, 0, 0] > 240 for text in thumbnails] == [False, True, False]


def test_a_painted_file_is_kept_even_without_its_token():
    serially(Flat(), [3])
    Image.new("RGB", (64, 64), "red").save("out/3.png")
    Path("out/3.json").unlink()
    assert serially(Flat(), [3]).edited == ["3.png"]
    assert decode(Path("out/3.png").read_bytes())[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("as_pieces", [False, True])
def test_an_export_of_picks_holds_exactly_the_stars(as_pieces):
    gallery = es.gallery(es.survey(Flat(), range(5)))

    def star_and_export(*seeds):
        for seed in seeds:
            gallery._heard(gallery.grid, {"star": seed}, [])
        picks = [Flat(seed=seed) for seed in gallery.picks] if as_pieces else gallery.picks
        return serially(Flat(), picks)

    def seeds_in(folder):
        return sorted(es.load(file).seed for file in Path(folder).glob("*.png"))

    star_and_export("0", "1", "2")
    result = star_and_export("1", "4")
    assert seeds_in("out") == ["0", "2", "4"]
    assert seeds_in("out/set-aside") == ["1"]
    assert Path("out/index.html").read_text().count("<img") == 3
    assert "set-aside" in repr(result)
    star_and_export("0")
    assert (seeds_in("out/set-aside"), seeds_in("out/set-aside-2")) == (["1"], ["0"])


def test_a_series_says_when_its_index_lists_other_editions():
    assert "Not asked for" not in repr(serially(Flat(), [1, 2]))
    result = serially(Flat(), [2, 3])
    assert result.others == ["1"]
    assert repr(result).endswith("still in the index: 1")


@pytest.mark.slow
@pytest.mark.gl
def test_the_seed_reaches_a_nested_piece_and_its_traits_reach_the_token():
    wanted = es.Layers([es.Droste(image=es.ImpossibleBuilding(seed=1))])
    serially(es.Layers([es.Droste(image=es.ImpossibleBuilding())]), [0, 1], "ed")
    assert (decode(Path("ed/1.png").read_bytes()) == wanted.render(64)).all()
    assert (decode(Path("ed/0.png").read_bytes()) != wanted.render(64)).any()
    token = json.loads(Path("ed/1.json").read_text())
    traits = {item["trait_type"]: item["value"] for item in token["attributes"]}
    assert traits == es.ImpossibleBuilding(seed=1).traits | {"layers": 1}


@pytest.mark.gl
def test_the_preview_of_an_edited_edition_follows_each_edit_unless_it_was_edited_too():
    figure = es.Layers([es.ImpossibleFigure()], seed=1)
    serially(figure, [1], format="pdf")
    for palette in "garnet", "jade":
        figure.but(palette=palette).save("out/1.pdf")
        assert serially(figure, [1], format="pdf").edited == ["1.pdf"]
        assert es.load("out/1.png").palette == palette
    own = figure.save("out/1.png", size=40).read_bytes()
    assert serially(figure, [1], format="pdf").edited == ["1.pdf", "1.png"]
    assert Path("out/1.png").read_bytes() == own


def test_an_edited_editions_token_describes_the_edited_file():
    figure = es.Tiling(fill=False, across=1)
    serially(figure, [1], format="svg")
    edited = figure.but(seed=1, palette="garnet")
    content = edited.save("out/1.svg").read_bytes()
    for _ in range(2):  # the second run must not take it for one of its own
        assert serially(figure, [1], format="svg").edited == ["1.svg"]
        token = json.loads(Path("out/1.json").read_text())
        assert Path("out/1.svg").read_bytes() == content
        assert token["properties"]["sha256"] == hashlib.sha256(content).hexdigest()
        assert {one["trait_type"]: one["value"] for one in token["attributes"]} == edited.traits


def test_an_unknown_option_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"^options: .*'title'.*size"):
        es.series(es.ImpossibleTree(), [1], "editions", title="Trees")


def test_the_index_of_a_list_of_pieces_keeps_its_order():
    names = ["Zoë", "Ada", "Max"]
    cards = [es.Layers([es.Text(name)], seed=name) for name in names]
    with ThreadPoolExecutor(1) as pool:
        es.series(cards, "cards", executor=pool, size=32)
    assert re.findall("<summary>(.*?)<", Path("cards/index.html").read_text()) == names
    assert len(list(Path("cards").glob("zoe-*.png"))) == 1


def test_a_card_whose_caption_ends_in_its_seed_does_not_say_it_twice():
    assert es.Layers([es.Text("Tree 211")], seed=211).label == "Tree 211"
    assert es.Layers([es.Text("Tree 211")], seed=11).label == "Tree 211 (seed 11)"


def test_a_listed_pieces_metadata_has_its_own_seed():
    pieces = [Flat(seed=1), Flat(seed=1, palette="jade")]
    es.series(pieces, folder="out", executor=ThreadPoolExecutor(1), size=8)
    tokens = [json.loads(path.read_text()) for path in Path("out").glob("test-flat*.json")]
    assert [token["properties"]["seed"] for token in tokens] == ["1", "1"]
    again = es.series(pieces, folder="out", executor=ThreadPoolExecutor(1), size=8)
    assert len(again.kept) == 2
