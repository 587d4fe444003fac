import pytest

import escherly_nb as es


def stroke(editor, start, axis, steps):
    editor.canvas._handle_custom_msg({"start": start, "axis": axis, "steps": steps}, [])


def marked(editor):
    return editor.canvas._drawing["layers"][0]["lines"]


def test_three_beams_anywhere_make_the_penrose_triangle_and_undo_takes_them_back():
    editor = es.edit()
    for start, axis in (((-1, 2), "x"), ((3, 2), "y"), ((3, 6), "z")):
        assert not marked(editor)
        stroke(editor, start, axis, 4)
    assert editor.piece == es.ImpossibleFigure()
    (loop,) = marked(editor)
    assert len(loop) == 13
    assert [3, 6] in loop
    editor.undo()
    assert editor.piece.path == "x4 y4"
    editor.clear.click()
    with pytest.raises(ValueError, match="nothing to draw"):
        _ = editor.piece
    editor.undo()
    assert editor.piece.path == "x4 y4"


def test_a_stroke_along_a_beam_rubs_out_that_much_and_a_longer_one_fills_in():
    editor = es.edit(es.ImpossibleFigure(path="x8", palette="jade"))
    stroke(editor, (5, 0), "x", -3)
    assert editor.piece == es.ImpossibleFigure(path="x2 @5,0 x3", palette="jade")
    stroke(editor, (0, 0), "x", 9)
    assert editor.piece.traits["cubes"] == 10


@pytest.mark.parametrize(("weave", "crossings"), [("", 0), ("^", 1), ("_", 1)])
def test_a_beam_joins_or_crosses(weave, crossings):
    editor = es.edit(es.ImpossibleFigure(path="x8"))
    editor.weave.value = weave
    stroke(editor, (4, -4), "y", 8)
    assert editor.piece.traits["crossings"] == crossings


def test_what_is_not_yet_a_figure_stays_on_the_lattice_with_the_reason():
    editor = es.edit(es.ImpossibleFigure(path="x4"))
    stroke(editor, (0, 1), "x", 4)
    assert "Not yet a figure: two separate parts overlap at the red mark" in editor.message.value
    stroke(editor, (0, 0), "y", 1)
    assert editor.piece.traits["cubes"] == 10


@pytest.mark.parametrize("name", es.ImpossibleFigure.presets())
def test_a_preset_comes_out_of_the_editor_as_it_went_in(name):
    figure = es.ImpossibleFigure.preset(name)
    editor = es.edit(figure)
    assert editor.piece.traits == figure.traits
    assert len(marked(editor)) == figure.traits["impossible_loops"]


def test_a_beam_across_a_small_triangle_is_marked_where_it_lies_with_what_to_change():
    editor = es.edit()
    for start, axis, steps in [
        ((2, 1), "x", 4),
        ((6, 1), "y", 4),
        ((6, 5), "z", 4),
        ((4, 1), "y", 2),
    ]:
        stroke(editor, start, axis, steps)
    (loop,) = editor.canvas._drawing["layers"][-1]["lines"]
    drawn = {cell for beam in editor.beams for cell in beam.cells}
    assert {(4, 1), (4, 2), (4, 3)} <= set(map(tuple, loop)) <= drawn
    assert "Make the loop larger, or rub out a beam" in editor.message.value


def test_an_empty_lattice_leaves_no_picture_of_a_figure():
    assert es.edit()._still() is None
    assert es.edit(es.ImpossibleFigure())._still() is not None
