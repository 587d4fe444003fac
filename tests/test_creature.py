import json
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import MappingProxyType
from urllib.parse import quote

import numpy as np
import pytest
from scipy.ndimage import binary_dilation, binary_erosion
from scipy.sparse import coo_array
from stress import DATA

import escherly_nb as es
from benchmarks.creature import marching
from escherly_nb.creature import Block, distance
from escherly_nb.creature.field import pedestal_distance
from escherly_nb.engine.gl.runner import LoadedScene, render_scene

ETHER, HASH = 10**18, "0x" + "ab" * 32
FACTS = Block(
    number=1234,
    hash=HASH,
    timestamp=1_600_000_000,
    transactions=2,
    value=111 * ETHER,
    largest=110 * ETHER,
    fees=21_000 * 5 + 21_000 * 7,
)


def block(spell=hex, gas="gas", **changes):
    transfers = [(110 * ETHER, 5), (ETHER, 7)]
    listed = [{"value": spell(v), gas: spell(50_000), "gasPrice": spell(p)} for v, p in transfers]
    numbers = {"number": 1234, "timestamp": 1_600_000_000, "gasUsed": 42_000}
    return (
        {k: spell(n) for k, n in numbers.items()} | {"hash": HASH, "transactions": listed} | changes
    )


def but(**facts):
    return es.Creature(block=FACTS.model_copy(update=facts))


@pytest.mark.parametrize(
    "given",
    [
        block(),
        {"jsonrpc": "2.0", "id": 1, "result": block()},
        [{"result": [{"logs": []}]}, {"result": block()}, {"result": block(number="0x1")}],
        MappingProxyType(block(int, hash=bytes.fromhex(HASH[2:]))),
        block(str, "gasLimit", hash=HASH.upper()),
        block(lambda n: {"type": "BigNumber", "hex": hex(n)}, "gasLimit"),
        block(transactions=[HASH] * 2, prefetchedTransactions=block()["transactions"]),
        json.dumps(block(float)),
    ],
)
def test_a_block_is_read_as_people_have_it(given):
    assert es.Creature.from_block(given).block == FACTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_recipe_needs_no_file(encoding):
    Path("block.json").write_text(json.dumps(block(), indent=1), encoding, newline="\r\n")
    creature = es.Creature.from_block("block.json", bend=0.5)
    Path("block.json").unlink()
    assert es.load(creature.save("x.json")) == creature == es.Creature(block=FACTS, bend=0.5)
    assert f'"{110 * ETHER}"' in Path("x.json").read_text()


def test_a_recipe_of_a_block_without_amounts_still_opens():
    creature = es.load(Path(__file__).parent / "released" / "release-2" / "creature-hashes.json")
    traits = creature.traits
    assert (traits["transactions"], traits["lacks"][:11]) == (9, "total value")
    assert (traits["bones"], traits["weight_kg"]) == (49, 56.0)
    assert es.load(creature.save("x.json")).but(orbit=0) == creature


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"jsonrpc": "2.0", "result": None}, "no such block"),
        ({"error": {"code": -32005, "message": "rate limited"}}, "an error: rate limited"),
        (block(hash=None, number=None), "pending"),
        (block(transactions=[HASH] * 9), "lacks its total value, .*ask the server for full"),
        (block(transactions=[{"value": 1}]), "lacks its fees"),
        ("http://127.0.0.1/SECRET", "^this is a URL, and not a block"),
        (block(hash="0x12"), "hash: "),
        (block(timestamp="noon"), "timestamp should be a whole number"),
        (block(timestamp=1_600_000_000_000), "timestamp: "),
        (block(timestamp="0x" + "f" * 5000), "timestamp: should be less than"),
        (block(transactions=None), "no list of transactions"),
        (block()["transactions"][0], "not a block"),
        ({"transactions": 50}, "which has a number, a hash, a timestamp"),
        ('{"result": {"number', "cut short"),
        ('{"number": 1e99999999999999999999}', "not JSON"),
    ],
)
def test_what_is_no_block_is_named(given, message):
    with pytest.raises(ValueError, match=message):
        es.Creature.from_block(given)


@pytest.fixture
def node(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    over = threading.Event()

    class Node(BaseHTTPRequestHandler):
        def do_POST(self):
            server.asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mood = self.path.split("/")[1]
            if mood == "scripted":
                status, phrase, body = server.script
                self.send_response(status, phrase)
                self.end_headers()
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())
                return
            if mood in ("silent", "rude"):
                over.wait(10 * (mood == "silent"))
                return
            self.send_response(429 if mood == "busy" else 200)
            self.end_headers()
            while mood == "slow" and not over.wait(0.05):
                self.wfile.write(b" ")
            replies = {"good": {"result": block()}, "empty": {"result": None}}
            self.wfile.write(json.dumps(replies[mood]).encode() if mood in replies else b"<html>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Node) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/{{}}/SECRET"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        over.set()
        server.shutdown()


def test_a_node_is_asked_for_full_transactions_and_forgotten(node):
    creature = es.Creature.from_rpc(node.url.format("good"), 1234)
    assert (node.asked["method"], node.asked["params"]) == ("eth_getBlockByNumber", ["0x4d2", True])
    assert creature.block == FACTS
    assert "SECRET" not in creature.save("x.json").read_text() + repr(creature)


def test_a_block_is_asked_for_by_its_whole_hash(node):
    es.Creature.from_rpc(node.url.format("good"), digest := "0x00" + "Ab" * 31)
    assert (node.asked["method"], node.asked["params"][0]) == ("eth_getBlockByHash", digest.lower())


@pytest.mark.parametrize(
    ("mood", "kind", "message"),
    [
        ("empty", ValueError, "no such block"),
        ("page", ValueError, "not JSON"),
        ("busy", ConnectionError, "HTTP 429"),
        ("rude", ConnectionError, "could not reach"),
        ("silent", TimeoutError, "timed out after 0.5 s"),
        ("slow", TimeoutError, "timed out after 0.5 s"),
    ],
)
def test_a_nodes_failure_is_named_without_its_url(node, mood, kind, message):
    with pytest.raises(kind, match=message) as caught:
        es.Creature.from_rpc(node.url.format(mood), 1, timeout=0.5)
    assert "SECRET" not in str(caught.value)


KEY = "Zq7-xW9pLm2Vt8Rk4Hs6Yb1Nc3Jd5Fg0"


@pytest.mark.parametrize("place", ["/v2/{}", "?apikey={}", "?a=1&key={}%2B#top", "/{}/eth"])
@pytest.mark.parametrize(
    ("status", "phrase", "body", "shown"),
    [
        (200, "OK", {"error": {"message": f"bad key {KEY}, sorry"}}, "error: bad key *** sorry"),
        (200, "OK", {"error": {"data": f"key_{KEY.upper()}"}}, "an error"),
        (200, "OK", {"error": f"no project {KEY[:9]}..."}, "no project ***"),
        (200, "OK", {"result": f"Invalid API Key ({KEY})"}, "Invalid API Key ***"),
        (200, "OK", {"echo": KEY * 2}, "not a block"),
        (200, "OK", {"result": block(timestamp=KEY)}, "timestamp should be"),
        (200, "OK", {"result": block(hash=KEY)}, "hash: "),
        (401, f"Unknown {KEY}", "", "HTTP 401 Unknown ***"),
        (403, "No", {"error": {"message": f"{KEY} is disabled"}}, "*** is disabled"),
        (429, "Busy", "daily limit\nreached", "HTTP 429 Busy, and said daily limit reached"),
        (404, "No", f"<h1>Cannot POST</h1> {quote('/v2/' + KEY, '')}", "said Cannot POST ***"),
    ],
)
def test_a_node_that_repeats_the_key_is_quoted_without_it(node, place, status, phrase, body, shown):
    node.script = status, phrase, body
    url = f"http://127.0.0.1:{node.server_port}/scripted/x" + place.format(KEY)
    with pytest.raises(ValueError if status == 200 else ConnectionError) as caught:
        es.Creature.from_rpc(url)
    assert shown in str(caught.value)
    assert (caught.value.__cause__, caught.value.__context__) == (None, None)
    printed = "".join(traceback.format_exception(caught.value)).lower()
    assert not any(KEY[n : n + 6].lower() in printed for n in range(len(KEY) - 5))


def test_a_url_that_cannot_be_sent_is_not_repeated(node):
    with pytest.raises(ValueError, match="can't encode") as caught:
        es.Creature.from_rpc(node.url.format("good") + "é")
    assert "SECRET" not in repr(caught.value)


def test_only_the_web_is_asked():
    with pytest.raises(ValueError, match="starts with https"):
        es.Creature.from_rpc(Path("block.json").resolve().as_uri(), 1)


def test_the_facts_shape_the_body():
    few, many = but(transactions=0).traits, but(transactions=900).traits
    assert (few["joints"], many["joints"]) == (2, 32)
    assert all(few[name] < many[name] for name in ("arms", "bones", "weight_kg"))
    small, rich = but(largest=ETHER // 20).traits, but().traits
    assert all(1.5 * small[name] < rich[name] for name in ("head_cm", "arm_cm"))
    assert but(fees=100 * ETHER).traits["tip_cm"] > 3 * rich["tip_cm"]
    assert [but(number=n).traits["anomaly"] for n in (1200, 1201)] == ["yes", "no"]
    assert but(hash="0x" + "cd" * 32).anatomy().flesh.sum() != but().anatomy().flesh.sum()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set here")
def test_the_theme_goes_by_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "LINT-14")
        time.tzset()
        traits = [but(timestamp=3600 * hour).traits for hour in (5, 6, 17, 18)]
    time.tzset()
    assert [one["theme"] for one in traits] == ["dark", "light", "light", "dark"]
    assert traits[3]["born"] == "1970-01-01 18:00 UTC"


def test_the_field_is_exact_for_one_bone_and_swells_where_two_meet():
    bone, ball = [0, 0, 0, 0.1, 1, 0, 0, 0.1, 0.3], [0.5, 0.5, 0, 0.1, 0.5, 0.5, 0, 0.1, 0.3]
    points = [[0.5, 0.25, 0], [3, 0, 0], [0.2, 0, 0]]
    np.testing.assert_allclose(distance([bone], points), [0.15, 1.9, -0.1], atol=1e-6)
    assert distance([bone, ball], points[0]) == pytest.approx(0.3 * (1 - 0.25 ** (1 / 3)), abs=1e-6)


def traced(creature, size):
    """Which pixels show the creature, by short steps through the CPU's field."""
    camera = creature.monitor().camera
    x, y = ((2 * np.arange(0.5, side) - side) / min(size) for side in size)
    right, up, backward = camera.axes
    rays = x[:, None] * right - y[:, None, None] * up - camera.focal_length * backward
    rays = (rays / np.linalg.norm(rays, axis=2, keepdims=True)).reshape(-1, 3)
    along, live = np.zeros(len(rays)), np.arange(len(rays))
    alive = np.zeros(len(rays), bool)
    for _ in range(600):
        points = camera.place + along[live, None] * rays[live]
        body = creature.distance(points)
        room = np.minimum(body, pedestal_distance(*np.moveaxis(points, -1, 0)))
        alive[live], along[live] = (body < 3e-4) & (body == room), along[live] + 0.6 * room
        live = live[(room > 3e-4) & (along[live] < 20)]
    return alive.reshape(size[::-1])


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(
    "creature",
    [but(transactions=0), es.Creature(seed=7), but(transactions=999).but(pose="tangled", orbit=80)],
    ids=["fewest", "seeded", "most"],
)
def test_the_silhouette_is_the_cpus_and_has_no_holes(creature):
    size = 300, 220
    truth, drawn = (
        traced(creature, size),
        render_scene(marching(creature, size, 0), size)[..., 3] > 0,
    )
    assert (truth != drawn).sum() < 0.005 * truth.sum()
    assert drawn[binary_erosion(truth)].all()
    assert not drawn[~binary_dilation(truth)].any()


@pytest.mark.gl
def test_frames_loop_and_never_march_again(monkeypatch):
    creature, draw, drawn = es.Creature(seed=6), LoadedScene._draw, []
    first = creature.render(96, 1)
    monkeypatch.setattr(LoadedScene, "_draw", lambda *args: (drawn.append(args[1]), draw(*args)))
    assert np.array_equal(creature.render(96, 7), first)
    assert not np.array_equal(creature.render(96, 2), first)
    assert {one.fragment.name for one in drawn} == {"creature/television.frag"}


@pytest.mark.gl
def test_a_body_marched_in_tiles_looks_the_same(monkeypatch):
    monitor, size = es.Creature(seed=6).monitor(), (240, 180)
    kept = render_scene(monitor.scene(size, "picture"), size)
    monkeypatch.setattr("escherly_nb.creature.monitor.LARGEST_KEPT", 239)
    tiled = render_scene(monitor.scene(size, "picture"), size, tile=100)
    assert abs(kept.astype(int) - tiled).mean() < 1.5


@pytest.mark.gl
def test_pixel_art_has_128_pixels():
    pixels = es.Creature(seed=6, pixel_art=True, show="body").render(512).astype(int)
    assert np.ptp(pixels.reshape(128, 4, 128, 4, 4), axis=(1, 3)).max() <= 1  # the dither


def test_the_mesh_is_watertight_and_lies_on_the_field():
    mesh = (creature := es.Creature(seed=6)).mesh()
    edges = mesh.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    directed = coo_array((np.ones(len(edges)), edges.T)).tocsr()
    assert directed.max() == 1
    assert (directed != directed.T).nnz == 0
    assert np.linalg.det(mesh.triangles).sum() > 0
    away = np.minimum(creature.distance(mesh.vertices), pedestal_distance(*mesh.vertices.T))
    assert abs(away).max() < 0.01


def test_a_rollups_deposit_pays_no_fee_and_a_refusal_is_quoted_whole():
    assert es.Creature.from_block(DATA / "deposit.json").facts.fees == 210_000
    with pytest.raises(ValueError, match=r"Too many calls .* so move to the second version$"):
        es.Creature.from_block(DATA / "etherscan.json")


def test_a_skin_fills_its_frame_whatever_the_background():
    assert es.Creature(background="white").framing == "on a backdrop"
    assert es.Creature(background="white", show="skin").framing == "own shape"


def test_a_misspelt_fact_is_refused():
    facts = es.Creature().facts.model_dump() | {"larget": 5}
    with pytest.raises(ValueError, match="did you mean 'largest'"):
        es.Creature(block=facts)
