import io
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Annotated, ClassVar, Literal
from unittest.mock import Mock

import ipywidgets
import numpy as np
import pytest
from panels import act, complaints, enter, report, rows, save
from pictures import decode, difference, shrunk
from PIL import Image
from stress import small

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN
from escherly_nb.widgets.player import ROUGH_SIZE


class Grey(es.Piece):
    kind = "test-grey"
    drawn: ClassVar[list] = []
    gate: ClassVar = threading.Event()

    seed: es.Seed = "0"
    level: Annotated[float, es.Control(slider=(0, 1))] = 0.0
    """How light."""
    flag: bool = False
    mode: Literal["a", "b"] | None = None
    pair: tuple[int, int] = (1, 2)

    @property
    def traits(self):
        return {"mode": self.mode or "b", "name": self.seed}

    def raster(self, size, time=None):
        self.gate.wait(10)
        self.drawn.append((self.level, size[0]))
        return np.full(size[::-1], self.level)


@pytest.fixture
def panel():
    Grey.gate.set()
    panel = es.explore(Grey())
    yield panel
    panel.close()


def files():
    return [path.name for path in Path().iterdir()]


def picture(panel):
    panel.player.preview.wait()
    return decode(panel.player.value)


def test_each_field_gets_a_control_that_changes_the_piece(panel):
    for name, value in {
        "level": 1,
        "flag": True,
        "mode": "a",
        "pair": "[3, 4]",
        "palette": "jade",
    }.items():
        enter(panel, name, value)
    assert panel.piece == Grey(level=1, flag=True, mode="a", pair=(3, 4), palette="jade")
    assert picture(panel).min() == 255
    assert eval(panel._form.keep["code"], {"es": es}) == panel.piece


def test_auto_names_the_seeds_choice_and_gives_it_back(panel):
    assert rows(panel)["mode"]["options"][0] == ("", "auto: b")
    enter(panel, "mode", "a")
    enter(panel, "mode", "")
    assert [piece.mode for piece in panel.history] == [None, "a", None]


def test_a_drag_draws_roughly_and_drops_what_is_stale(panel):
    Grey.gate.clear()
    Grey.drawn.clear()
    for level in np.linspace(0.05, 1, 20):
        enter(panel, "level", level)
    Grey.gate.set()
    sharp = len(picture(panel))
    assert Grey.drawn[-2:] == [(1, ROUGH_SIZE), (1, sharp)]
    assert len(Grey.drawn) <= 3


def test_seeds_go_back_forward_and_shuffle(panel):
    enter(panel, "seed", "oak")
    for by in (1, -1, -1, 0, 0, 0):
        act(panel, "seed", path="seed", by=by)
    seeds = [piece.seed for piece in panel.history]
    assert seeds[:5] == ["0", "oak", "oak 1", "oak", "oak -1"]
    assert len(set(seeds[5:])) > 1


def test_an_error_shows_in_place_and_keeps_the_picture(panel):
    before = panel.player.value
    enter(panel, "pair", "1")
    assert "has too few items" in complaints(panel)
    assert panel.piece == Grey()
    panel.piece = Grey(level=7)
    panel.player.preview.wait()
    assert "runs from 0 to 1" in complaints(panel)
    assert panel.player.value == before
    assert rows(panel)["level"]["text"] == "7"


def test_a_seed_cannot_name_a_folder_to_save_in(panel):
    enter(panel, "seed", "<img src=x>/../a")
    save(panel)
    assert files() == ["test-grey-img-src-x-a.png"]


def test_saving_twice_keeps_both_files(panel):
    save(panel)
    enter(panel, "flag", True)
    save(panel)
    assert (es.load("test-grey-0.png"), es.load("test-grey-0-2.png")) == (Grey(), Grey(flag=True))


def test_an_optional_share_has_a_slider():
    assert rows(es.explore(small("l-system"), "flowers"))["flowers"]["slide"][:2] == (0, 1)


def test_only_the_named_controls_appear():
    assert list(rows(es.explore(Grey(), controls=["level"]))) == ["level"]
    with pytest.raises(ValueError, match="did you mean 'level'"):
        es.explore(Grey(), controls=["levle"])


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_slider_works_at_both_ends_and_every_stage_shows(kind):
    panel = es.explore(piece := small(kind))
    if piece.has_form("scene"):
        panel.player.trouble = "it has no WebGL2"
    for path, row in rows(panel).items():
        for end in row["slide"][:2] if row.get("kind") == "slider" else ():
            enter(panel, path, str(end))
            assert picture(panel).std() > 0
            assert not complaints(panel)
            panel.piece = piece
    pictures = set()
    for stage in piece.stages:
        act(panel, "stage", stage=stage)
        pictures.add(picture(panel).tobytes())
    assert len(pictures) == len(piece.stages)


@pytest.mark.gl
def test_the_water_slider_spans_the_heights_that_are_given():
    land = small("landscape").but(heights=[[1500, 1600], [1700, 2400]], spacing=900, water=1550)
    panel = es.explore(land, ["water"])
    assert rows(panel)["water"]["slide"] == (1499, 2400, 1)
    panel.piece = land.but(heights=[[0, 0.2], [0.4, 0.9]], water=0.3)
    assert rows(panel)["water"]["slide"] == pytest.approx((0, 0.9, 0.001), abs=0.002)


def test_the_3d_view_starts_at_and_returns_to_the_magic_view():
    view = es.view3d(es.ImpossibleFigure())
    home = view.camera.position
    assert home == pytest.approx([home[0]] * 3)
    view.camera.position = 9, 0, 0
    view.snap_button.click()
    assert view.camera.position == home
    with pytest.raises(ValueError, match="no mesh"):
        es.view3d(Grey())


def test_uploads_stay_in_their_folder_replace_nothing_and_survive_a_preset():
    panel = es.explore(es.Droste())

    def upload(name, color):
        Image.new("RGB", (6, 4), color).save(file := io.BytesIO(), "PNG")
        act(panel, "upload", file.getvalue(), path="image", name=name, first=True, last=True)

    for name, color in (("a.png", "red"), ("../a.png", "red"), ("C:\\up\\a.png", "blue")):
        upload(name, color)
    assert sorted(map(str, Path().rglob("*.png"))) == ["uploads/a-2.png", "uploads/a.png"]
    act(panel, "preset", name="two-arms")
    enter(panel, "center", "0.5, 0.25")
    assert panel.piece == es.Droste(image="uploads/a-2.png", arms=2, center=(0.5, 0.25))
    act(panel, "reset", path="image")
    assert panel.piece.image is None


def test_a_dragged_circle_lands_where_it_was_put():
    panel = es.explore(es.Droste(), "scale")
    act(panel, "box", box=[0.3, 0.5, 0.5, 0.7], gesture="a")
    assert panel._form.adjust["handle"]["boxes"][0]["box"] == pytest.approx(
        (0.3, 0.5, 0.5, 0.7), abs=1e-3
    )
    assert es.explore(es.Droste(), "arms")._form.adjust["handle"] is None


def test_a_frame_dragged_on_a_photograph_outlasts_a_preset():
    panel = es.explore(es.Droste(image=np.eye(9), frame="rectangle"))
    act(panel, "box", box=[0.2, 0.3, 0.5, 0.6], gesture="a")
    framed = panel.piece
    act(panel, "preset", name="two-arms")
    assert (panel.piece.arms, panel.piece.handle().box) == (2, framed.handle().box)
    panel.undo()
    assert panel.piece == framed


def test_a_slider_that_changes_only_uniforms_sends_only_the_scene():
    panel, sent = es.explore(es.Droste()), []
    panel.player.observe(lambda change: sent.append(change.name))
    enter(panel, "zoom", 2)
    panel.player.preview.wait()
    assert sent == ["_behind", "_scene", "_blobs", "_behind"]
    assert panel.player._blobs == {}


@pytest.mark.gl
def test_widgets_carry_a_still_for_viewers_that_cannot_run_them():
    figure = es.ImpossibleFigure()
    for widget in (es.play(figure), es.explore(figure), es.edit(figure)):
        data, _ = widget._repr_mimebundle_()
        assert "application/vnd.jupyter.widget-view+json" in data
        assert (decode(data["image/png"]) == figure.render(figure.inline_size)).all()


def test_a_moment_needs_no_browser_and_a_new_seed_lets_its_phases_go():
    kept = es.play(es.ImpossibleTree(), time=3).moment()
    assert kept.moment == 3
    panel = es.explore(kept)
    enter(panel, "seed", "1")
    assert (panel.piece.seed, panel.piece.phases) == ("1", None)
    with pytest.raises(ValueError, match="no scene to play"):
        es.play(Grey())


def test_phases_seen_at_another_time_are_not_taken_for_this_moments():
    player = es.play(es.Oscillators(count=3, graph="ring"), time=2)
    report(player, 2.0, np.ones(3))
    assert np.asarray(player.moment().phases).tolist() == [1, 1, 1]
    player.time = 3
    assert player.phases is None
    assert (np.asarray(player.moment().phases) == player.piece.phases_at(3)).all()


def test_a_report_that_crosses_a_pause_on_its_way_is_ignored():
    player = es.play(es.Oscillators(count=3, graph="ring"))
    report(player, 2.0, np.ones(3), stirred=True, playing=True)
    turn, player.playing = player._cue["turn"], False
    report(player, 2.5, np.zeros(3), stirred=True, playing=True, turn=turn)
    assert (player.playing, player.moment().moment, player._cue["stir"]["time"]) == (False, 2, 2)


# History


def levels(pieces):
    return [piece.level for piece in pieces]


def test_a_drag_is_one_step_and_so_is_an_assignment(panel):
    for gesture, text in [("a", "0.1"), ("a", "0.2"), ("b", "0.5"), ("c", "0.9"), ("c", "0.5")]:
        enter(panel, "level", text, gesture)
    panel.piece = Grey(level=0.7, flag=True)
    panel.piece = Grey(level=0.7, flag=True)
    assert levels(panel.history) == [0, 0.2, 0.5, 0.7]
    seen = [(step(), panel.piece)[1] for step in [panel.undo] * 4 + [panel.redo] * 4]
    assert levels(seen) == [0.5, 0.2, 0, 0, 0.2, 0.5, 0.7, 0.7]


def test_a_change_after_an_undo_loses_nothing(panel):
    enter(panel, "level", "0.1")
    panel.undo()
    enter(panel, "level", "0.2")
    assert levels(panel.history) == [0, 0.1, 0.2]
    panel.undo()
    assert panel.piece.level == 0
    act(panel, "go", key=panel._form.trail["cards"][1]["key"])
    assert picture(panel)[0, 0, 0] == 26


def test_picks_outlive_the_panel_and_replace_no_other_picks(panel):
    for level in (0.1, 0.2, 0.3, 0.2):
        panel.piece = Grey(level=level)
        panel.star()
    assert levels(panel.picks) == [0.1, 0.3]
    assert panel.save_picks() == panel.save_picks() == Path("picks.json")
    later = es.explore(Grey(level=1))
    later.star()
    assert later.save_picks() == Path("picks-2.json")
    later.open_picks("picks.json")
    assert levels(later.picks) == [1, 0.1, 0.3]
    assert list(es.sheet(later.picks).cells) == later.picks
    with pytest.raises(ValueError, match="holds a Grey, but this panel shows a Warp"):
        es.explore(es.Warp()).open_picks("picks.json")


def test_a_variation_is_a_step_and_a_locked_field_stays(panel):
    act(panel, "vary", amount=0.5, locked=["level", "palette"])
    panel._variations.worker.wait()
    cards = panel._form.vary["cards"]
    for card in cards:
        act(panel, "go", key=card["key"])
    assert len(set(panel.history)) == len(cards) + 1 == 10
    assert {(piece.level, piece.colors) for piece in panel.history} == {(0, Grey().colors)}


# Typing


@pytest.mark.parametrize(
    ("kind", "name", "text", "value"),
    [
        ("book-cover", "spine", "0.5in", 12.7),
        ("book-cover", "spine", "13.7", 13.7),
        ("book-cover", "bleed", "3.175", 3.175),
        ("book-cover", "bleed", "4 mm", 4),
        ("book-cover", "trim", "6x9in", (152.4, 228.6)),
        ("book-cover", "ink", "navy", "#000080"),
        ("landscape", "blades", "20000", 20_000),
        ("landscape", "blades", " 2e4 ", 20_000),
        ("landscape", "sun", "200, 15", (200, 15)),
        ("impossible-tree", "width", "80", 80),
        ("impossible-figure", "orbit", "−10.2°", -10.2),
    ],
)
def test_what_is_typed_is_neither_snapped_nor_clamped(kind, name, text, value):
    panel = es.explore(small(kind), name)
    enter(panel, name, text)
    assert getattr(panel.piece, name) == value
    panel.close()


def test_refused_text_stays_until_it_is_reverted_and_save_says_so():
    panel = es.explore(small("l-system"))
    enter(panel, "rules", "X -> F[+X")
    enter(panel, "angle", "30")
    draft = rows(panel)["rules"]["draft"]
    assert (draft["text"], panel.piece.angle) == ("X -> F[+X", 30)
    assert "never closed" in draft["error"]
    act(panel, "format", name="plant.json", format=".png", size=None)
    save(panel)
    assert "lacks what you typed as rules" in panel._form.saving["note"]
    act(panel, "draft", path="rules", text=None)
    assert not rows(panel)["rules"]["draft"]
    assert not complaints(panel)


def test_styles_and_nested_pieces_have_rows_of_their_own():
    panel = es.explore(es.Shader(inputs={"tree": es.ImpossibleTree(leaf_style="toon")}), [])
    enter(panel, "inputs.tree.leaf_style.peak.size", "2")
    toon = es.styles()["leaf"]["toon"]
    assert panel.piece.inputs["tree"].leaf_style == toon.but(peak={"size": 2})
    panel = es.explore(small("book-cover"))
    act(panel, "fold", path="tree.", open=True)
    assert rows(panel)["tree.generations"]["text"] == "3"


# Saving


@pytest.mark.parametrize("format", [".png", ".svg"])
def test_save_writes_the_stage_that_shows(format):
    panel = es.explore(es.ImpossibleFigure(), stage="loops")
    assert panel._form.saving["formats"] == [".png", ".pdf", ".svg"]
    act(panel, "format", name="", format=format, size=1024)
    save(panel)
    path = f"impossible-figure-loops{format}"
    assert es.load(path) == panel.piece
    if format == ".png":
        saved = np.asarray(Image.open(path).resize((300, 300), Image.Resampling.BOX))
        assert difference(saved, shrunk(picture(panel), 300)).mean() < 1


@pytest.mark.parametrize(("size", "width"), [(None, "160mm"), ("85mm", "85mm"), (1024, "160mm")])
def test_save_gives_a_drawing_the_chosen_length(size, width):
    panel = es.explore(es.TwistedGrid())
    act(panel, "format", name="grid", format=".svg", size=size)
    save(panel)
    assert f'width="{width}"' in Path("grid.svg").read_text()


def test_save_gives_a_sculpture_its_page_of_instructions_by_default():
    panel = es.explore(es.Sculpture())
    act(panel, "format", name="guide", format=".pdf", size=None)
    save(panel)
    assert Path("guide.pdf").read_bytes() == panel.piece.save("direct.pdf").read_bytes()


def test_save_gives_a_stage_the_chosen_length():
    panel = es.explore(es.ImpossibleFigure(), stage="loops")
    act(panel, "format", name="loops", format=".svg", size="85mm")
    save(panel)
    assert 'width="240.94' in Path("loops.svg").read_text()  # in points


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("kind", ["droste", "l-system", "shader", "oscillators"])
def test_a_moved_timeline_is_in_the_piece_its_text_and_its_file(kind):
    panel = es.explore(piece := small(kind))
    for time in (1.0, 1.7):
        report(panel.player, time)
    assert panel.history == [piece, piece.but(moment=1.7)]
    act(panel, "format", name="x", format=".png", size=1024)
    save(panel)
    assert es.load("x.png") == eval(panel.expression, {"es": es}) == panel.piece
    assert (np.asarray(Image.open("x.png").convert("RGBA")) == es.load("x.png").render()).all()
    shown = panel.piece.render(128)
    assert (
        difference(shown, piece.render(128, 1.7)).mean()
        < 1
        < difference(shown, piece.render(128)).mean()
    )
    panel.undo()
    assert (panel.piece, panel.player.time) == (piece, None)


def test_a_stir_is_a_step_that_undo_takes_back():
    panel = es.explore(piece := es.Oscillators(count=300))
    phases = np.linspace(0, 6, len(piece.phases_at(0)))
    report(panel.player, 21.0, phases, stirred=True)
    assert eval(panel.expression, {"es": es}) == piece.but(phases=phases, moment=21)
    panel.undo()
    assert (panel.piece, panel.player._cue["stir"]) == (piece, None)


def test_a_double_click_saves_one_file(panel):
    Grey.gate.clear()
    act(panel, "save"), act(panel, "save")
    Grey.gate.set()
    save(panel), save(panel)
    assert files() == ["test-grey-0.png"]


def test_a_film_shows_its_progress_and_a_cancelled_one_leaves_nothing(panel):
    shares = []

    def cancel_half_way(change):
        if shares.append(change.new["progress"]) or shares[-1] == 0.5 != shares[-2]:
            act(panel, "cancel")

    act(panel, "format", name="film", format=".mp4", size=480)
    panel._form.observe(cancel_half_way, "saving")
    save(panel)
    assert len(set(shares)) > 40
    assert (panel._form.saving["note"][:9], files()) == ("Cancelled", [])


# Closing, and other front ends


def open_widgets():
    return set(getattr(ipywidgets.widgets.widget, "_instances", None) or ipywidgets.Widget.widgets)


@pytest.mark.parametrize("make", [es.explore, es.play, es.edit, es.view3d])
def test_closing_leaves_no_thread_and_no_widget(make):
    widgets, threads = open_widgets(), set(threading.enumerate())
    widget = make(es.ImpossibleFigure())
    if make is es.explore:
        act(widget, "vary", amount=0.3, locked=[])
        enter(widget, "orbit", "3")
    widget.close()
    assert open_widgets() <= widgets
    assert not [t for t in set(threading.enumerate()) - threads if "widget" in t.name]


def test_in_colab_nothing_is_sent_from_a_thread_and_the_output_names_its_manager(monkeypatch):
    colab = Mock(_widgets=Mock(_installed_url="https://example.org/manager.js"))
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setitem(sys.modules, "google.colab.output", colab)
    Grey.gate.set()
    panel, senders = es.explore(Grey()), set()
    for widget in panel.children:
        widget.observe(lambda _: senders.add(threading.current_thread()))
    enter(panel, "level", "1")
    act(panel, "vary", amount=0.3, locked=[])
    act(panel, "save")
    assert (senders, files()) == ({threading.current_thread()}, ["test-grey-0.png"])
    for widget in (panel, panel.player):
        _, metadata = widget._repr_mimebundle_()
        assert (
            "custom_widget_manager" in metadata["application/vnd.jupyter.widget-view+json"]["colab"]
        )


@pytest.mark.slow
@pytest.mark.colab
def test_these_tests_pass_under_colabs_ipywidgets():
    here, settings = Path(__file__), os.environ | {"PYTHONPATH": f"{sys.prefix}/colab"}
    version = [sys.executable, "-c", "import ipywidgets; print(ipywidgets.__version__)"]
    assert subprocess.check_output(version, env=settings).startswith(b"7.7")
    chosen = ["-m", "not colab", "-k", "not every_slider and not snapped", "-n", "0", "-q"]
    files = [here, here.with_name("test_editor.py")]
    subprocess.run([sys.executable, "-m", "pytest", *chosen, *files], env=settings, check=True)


def test_an_unknown_preset_is_a_message_even_with_an_upload():
    panel = es.explore(es.Droste(image=np.eye(9), frame="rectangle"))
    act(panel, "preset", name="nothing")
    assert "nothing" in panel._form.message


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_a_film_starts_where_the_player_stands(suffix):
    panel = es.explore(es.Oscillators(count=9, loop=6))
    report(panel.player, 3)
    act(panel, "format", name="", format=suffix, size=None)
    assert panel._shot().time == 3


@pytest.mark.gl
def test_the_still_of_a_mesh_shows_the_backs_of_its_faces():
    corners = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    front, back = (
        es.view3d(es.Mesh(corners, [face], "red"), 32)._still() for face in ([0, 1, 2], [2, 1, 0])
    )
    assert front[16, 16, 1] == back[16, 16, 1] == pytest.approx(0, abs=2)
