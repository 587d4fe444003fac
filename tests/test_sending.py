"""What travels to a browser: little, once, and still the same picture."""

import json

import numpy as np
import pytest
from browsing import eventually, frame, from_data_url
from pictures import difference
from PIL import Image

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.write.player import Packer

pytestmark = pytest.mark.gl


def sent_for(player, piece):
    """The bytes that go with a new piece."""
    before = player.value
    player.show(piece)
    player.preview.wait()
    assert not player.fault
    still = len(player.value) * (player.value != before)
    return sum(map(len, player._blobs.values())) + len(json.dumps(player._scene)) + still


@pytest.mark.slow
@pytest.mark.parametrize("kind", BUILT_IN)
def test_a_new_palette_and_a_new_seed_send_little(kind):
    piece = piece_class(kind)()
    player = es.explore(piece).player
    assert sent_for(player, piece.but(palette="sapphire")) < 300_000
    if "seed" in dict(piece):
        assert sent_for(player, piece.but(seed=5)) < 4_000_000


def test_walking_round_a_building_sends_no_new_arrays():
    building = es.ImpossibleBuilding()
    player = es.explore(building).player
    sent_for(player, building.but(orbit=40))
    assert not player._blobs


@pytest.mark.parametrize("kind", [es.Droste, es.Warp])
def test_a_photograph_is_sent_once_in_colour_and_once_in_grey(kind):
    noise = np.random.RandomState(0).randint(0, 256, (700, 900, 3), np.uint8)
    Image.fromarray(noise).save("photo.png")
    piece = kind(image="photo.png")
    player = es.explore(kind()).player
    other_view = {"arms": 2, "scale": 3} if kind is es.Droste else {"map": "z^2"}
    changes = [{}, other_view, {"palette": "ember"}, {"palette": "jade"}, {}]
    is_large = [sent_for(player, piece.but(**change)) > 100_000 for change in changes]
    assert is_large == [True, False, True, False, False]


def test_a_view_gets_the_arrays_that_it_lacks():
    player = es.play(es.LSystem(generations=3))
    first = player._blobs
    player.piece = player.piece.but(palette="ember")
    lacks = sorted({*player._scene["keys"]} - player._blobs.keys())
    replies = []
    player.send = lambda *reply: replies.append(reply)
    player._handle_custom_msg({"lacks": lacks}, [])
    assert len(lacks) > 5
    assert replies == [({"keys": lacks}, [first[key] for key in lacks])]


@pytest.mark.browser
def test_a_second_view_and_a_reloaded_page_show_the_same_plant(lab):
    page = lab("player = es.play(es.LSystem(generations=4), None, False, 150)\nplayer", "player")
    players = page.locator(".escherly-player")
    before = frame(players)
    lab.value("setattr(player, 'piece', player.piece.but(palette='ember'))")
    eventually(lambda: difference(frame(players), before).mean() > 3)
    seen = frame(players)
    lab.save_and_reload()
    assert difference(frame(players), seen).mean() < 0.01
    lab.run_cell(1)
    assert difference(frame(players.nth(1)), seen).mean() < 0.01


@pytest.mark.browser
def test_numbers_come_back_to_within_half_a_step(browser):
    from escherly_nb.engine.write.player import FOLDER, script

    steps = 1e-3, 1, 0.5
    rows = np.random.RandomState(0).normal(size=(999, 3)) * (1, 1e6, 0)
    packer = Packer()
    key = packer._array(rows, "f4", steps)["key"]
    code = script(FOLDER / "arrays.js").replace("export ", "")
    page = browser.new_page()
    numbers = page.evaluate(
        f"async ([k, bytes]) => {{ {code}; return [...await inflate(k, new Uint8Array(bytes))] }}",
        [key, list(packer.blobs[key])],
    )
    page.close()
    assert (abs(np.reshape(numbers, rows.shape) - rows).max(axis=0) < 0.501 * np.array(steps)).all()


@pytest.mark.browser
@pytest.mark.parametrize("kind", ["colonized-tree", "book-cover", "creature", "landscape"])
def test_a_rough_picture_resembles_the_sharp_one(visit, kind):
    piece = piece_class(kind)()
    size = 256, round(256 / piece.aspect)
    path = piece.save("x.html", size)
    player = visit(path, size)
    sharp = frame(player)
    grab = "({player}) => (player.draw(1, true), player.runner.gl.canvas.toDataURL())"
    rough = from_data_url(player.evaluate(grab))
    small = [np.asarray(Image.fromarray(one).reduce(8)) for one in (sharp, rough)]
    assert 0 < difference(*small).mean() < 6
    assert kind != "colonized-tree" or path.stat().st_size < 2_000_000


@pytest.mark.browser
def test_a_recoloured_photograph_plays_as_it_renders_and_its_page_is_grey(visit):
    piece = es.Droste(image=es.DomainColoring().save("wheel.png", 400), palette="ember")
    assert (
        difference(frame(visit(piece.save("x.html", 300), (300, 300))), piece.render(300)).mean()
        < 3
    )
    assert not np.ptp(piece.scene((300, 300)).textures["image"].pixels[..., :3], axis=2).any()
