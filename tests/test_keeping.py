"""Picks and the last state outlive their widget. A second widget stands for a restart."""

import shutil
from pathlib import Path

import pytest
from own_pieces import Spinner
from panels import act, enter

import escherly_nb as es

pytestmark = pytest.mark.gl

BUILDING = es.ImpossibleBuilding()


def starred(*seeds, start=BUILDING):
    panel = es.explore(start)
    for seed in seeds:
        enter(panel, "seed", seed)
        panel.star()
    return panel


def seeds_of(panel):
    return "".join(piece.seed for piece in panel.picks)


def test_picks_belong_to_the_starting_piece_and_move_with_the_folder(monkeypatch, tmp_path_factory):
    starred("1", "2")
    assert seeds_of(starred()) == "12"
    assert seeds_of(starred(start=BUILDING.but(palette="ember"))) == ""
    moved = shutil.copytree(Path.cwd(), tmp_path_factory.mktemp("elsewhere") / "moved")
    monkeypatch.chdir(moved)
    assert seeds_of(starred()) == "12"


def test_a_cell_that_stars_can_be_run_again_and_loses_no_pick():
    starred("1", "2")
    panel = starred("1", "2")
    assert seeds_of(panel) == "12"
    panel.star()
    assert seeds_of(panel) == "1"


def test_the_button_takes_away_an_earlier_panels_star_at_once():
    starred("1")
    panel = starred()
    enter(panel, "seed", "1")
    act(panel, "star")
    assert seeds_of(panel) == ""


def test_two_panels_of_one_piece_do_not_undo_each_others_stars():
    first, second = starred("1"), starred("2")
    enter(first, "seed", "3")
    first.star()
    assert seeds_of(first) == seeds_of(second) == "123"


def test_cleared_picks_leave_no_file_and_can_be_brought_back():
    panel = starred("1", "2")
    act(panel, "clear")
    assert not panel.picks
    assert not list(Path().glob("picks*"))
    assert panel._form.keep["clear"] == "Bring them back"
    act(panel, "clear")
    assert seeds_of(starred()) == "12"


def test_a_damaged_file_of_picks_is_reported_and_never_written_over():
    starred("1")
    (file,) = Path().glob("picks*")
    file.write_text(damaged := file.read_text()[:-20])
    assert "could not be opened" in starred()._form.trail["notice"]
    starred("2")
    assert seeds_of(starred()) == "2"
    assert file.read_text() == damaged


def test_the_first_star_says_so_if_the_folder_cannot_be_written(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    panel = starred()
    monkeypatch.setattr(Path, "replace", refuse)  # since no mode stops root, who may run the tests
    monkeypatch.setattr("os.replace", refuse)
    panel.star()
    assert "will be lost with the kernel" in panel._form.trail["notice"]
    assert panel.picks == [BUILDING]


def test_picks_of_a_piece_of_your_own_come_back():
    starred(start=Spinner()).star()
    assert starred(start=Spinner()).picks == [Spinner()]


def test_a_star_in_a_gallerys_panel_is_one_of_the_gallerys_picks():
    survey = es.survey(BUILDING, range(3))
    gallery = es.gallery(survey)
    gallery.grid._handle_custom_msg({"open": "2"}, [])
    gallery.panel.star()
    assert gallery.picks == es.gallery(survey).picks == ["2"]
    gallery.grid._handle_custom_msg({"star": "2"}, [])
    assert not gallery.panel._form.trail["picked"]


def test_a_panel_offers_its_last_state_until_that_is_taken():
    starred("5")._last.wait()
    panel = starred()
    assert panel.piece == BUILDING
    (offer,) = panel._form.trail["earlier"]
    act(panel, "go", key=offer["key"])
    assert panel.piece == BUILDING.but(seed=5)
    assert not panel._form.trail["earlier"]


@pytest.mark.parametrize(
    ("start", "drag"),
    [
        (es.ImpossibleFigure(), {"start": [0, 0], "axis": "x", "steps": -3}),
        (es.Tiling(seed=7), {"point": 9, "pull": [0.03, 0.02], "gesture": "a"}),
    ],
)
def test_an_editor_goes_back_to_where_it_was_left(start, drag):
    first = es.edit(start)
    assert first.resume.layout.display == "none"
    first.canvas._handle_custom_msg(drag, [])
    first._last.wait()
    second = es.edit(start)
    assert second.piece == start != first.piece
    second.resume.click()
    assert second.piece == first.piece
