"""What a panel says is true of the piece that it shows now, and it reads what people type."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from panels import act, complaints, enter, report, rows
from pictures import decode, difference

import escherly_nb as es
from escherly_nb.widgets.form import typed

pytestmark = pytest.mark.gl


@pytest.mark.parametrize(
    ("piece", "name", "text", "value"),
    [
        (es.Tiling(), "orders", "4 x 3 x 3", (4, 3, 3)),
        (es.Tiling(), "orders", "4×3×3", (4, 3, 3)),
        (es.Tiling(), "orders", "(4, 3, 3)", (4, 3, 3)),
        (es.LSystem(), "constants", "R = 1.456", {"R": 1.456}),
        (es.LSystem(), "constants", "R = 2, k = 0.5", {"R": 2, "k": 0.5}),
        (es.LSystem(), "angle", "−22,5°", -22.5),
        (es.Droste(), "zoom", "3/2", 1.5),
        (es.Droste(), "zoom", "150%", 1.5),
        (es.Landscape(), "blades", "20,000", 20000),
    ],
)
def test_a_value_is_read_as_people_write_it(piece, name, text, value):
    assert getattr(piece.but(**{name: typed(piece, name, text)}), name) == value


def test_a_menu_speaks_in_words_and_an_idle_row_says_when_it_applies():
    panel = es.explore(es.Tiling(seed=7))
    assert ("IH4", "half turns (IH4)") in rows(panel)["symmetry"]["options"]
    assert rows(panel)["arms"]["idle"] == "It applies only in the spiral."
    enter(panel, "geometry", "spiral")
    assert not rows(panel)["arms"]["idle"]


def test_a_refusal_goes_when_its_cause_does():
    panel = es.explore(es.LSystem(generations=2))
    enter(panel, "rules", "X -> F(R)[+X]X")
    assert "R" in complaints(panel)
    enter(panel, "constants", "R = 2")
    assert not complaints(panel)
    assert panel.piece.rules == "X -> F(R)[+X]X"


def test_a_preset_sets_refused_text_aside_and_undo_brings_it_back():
    panel = es.explore(es.LSystem(generations=2))
    enter(panel, "rules", "X -> F[+X")
    act(panel, "preset", name=next(iter(es.LSystem.presets())))
    assert not complaints(panel)
    panel.undo()
    assert rows(panel)["rules"]["draft"]["text"] == "X -> F[+X"


def test_a_picture_that_cannot_be_drawn_stays_marked_through_other_changes():
    panel = es.explore(es.Shader())
    enter(panel, "source", "void main() { color = nothing; }")
    panel.player.trouble = "It does not compile."  # as a browser would report
    for period in range(2, 10):
        enter(panel, "period", str(period))
        panel.player.preview.wait()
        assert panel.player._behind
        assert "nothing" in panel.player.fault
    act(panel, "reset", path="source")
    panel.player.preview.wait()
    assert (panel.player._behind, panel.player.fault) == (False, "")


def test_a_rule_that_draws_nothing_is_never_left_unsaid():
    panel = es.explore(es.LSystem(generations=2))
    enter(panel, "rules", "X -> X")
    for angle in range(10, 18):
        enter(panel, "angle", str(angle))
        panel.player.preview.wait()
        assert "draw" in complaints(panel)


def test_a_stirred_still_says_to_press_play():
    panel = es.explore(es.Oscillators(count=3, graph="ring"))
    report(panel.player, 2.0, np.ones(3), stirred=True)
    enter(panel, "coupling", "3")
    assert "Press Play" in panel._form.trail["notice"]


def reshaped(tiling):
    editor = es.edit(tiling)
    editor.canvas._handle_custom_msg({"point": 9, "pull": [0.03, 0.02], "gesture": "a"}, [])
    return editor


@pytest.mark.parametrize("symmetry", ["IH7", "IH21", "IH28"])
def test_a_reshaped_tile_goes_in_the_disc_if_its_type_can(symmetry):
    editor = reshaped(es.Tiling(seed=7, symmetry=symmetry))
    assert "disc" not in editor.message.value
    panel = es.explore(editor.piece)
    enter(panel, "geometry", "disc")
    assert (complaints(panel), panel._form.trail["notice"]) == ("", "")
    assert panel.piece.geometry == "disc"
    assert np.allclose(panel.piece.tile.points, editor.piece.tile.points)


def test_a_preset_says_that_it_drops_your_own_colours():
    panel = es.explore(es.Tiling(palette=["#264653", "#e76f51", "#e9c46a"]))
    panel._preset("circle-limit-iii")
    assert "dropped palette." in panel._form.trail["notice"]


def test_otherwise_the_editor_warns_and_the_panel_says_what_it_drops():
    editor = reshaped(es.Tiling(seed=7, symmetry="IH4"))
    assert "cannot go in the disc" in editor.message.value
    panel = es.explore(editor.piece)
    enter(panel, "geometry", "disc")
    assert "dropped symmetry and your drags of the outline" in panel._form.trail["notice"]
    panel.undo()
    assert (panel.piece, panel._form.trail["notice"]) == (editor.piece, "")


def test_an_uploaded_animal_stretches_into_a_bump():
    y, x = np.mgrid[-1:1:200j, -1:1:200j]
    flat = es.Tiling(motif=np.where(x**2 + 3 * y**2 < 0.7, 0.0, 1.0), across=3)
    top = flat.tile.points.imag.argmax() / len(flat.tile.points)
    bumped = flat.but(pulls=((top, 0, 0.2),))
    before, after = ((one.render(300)[..., :3].max(axis=2) < 70).mean() for one in (flat, bumped))
    assert after < before + 0.015


def test_corners_that_cross_on_the_way_are_put_in_order():
    panel = es.explore(es.Droste(frame="corners"))
    act(panel, "box", box=[0.7, 0.7, 0.3, 0.3, 0.3, 0.7, 0.7, 0.3], gesture="a")
    assert panel.piece.corners == ((0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7))


def test_a_drag_takes_a_turned_layer_where_it_shows_and_not_where_its_box_is():
    turned = es.Layer(es.Text("Up"), box=(0.2, 0.45, 0.8, 0.55), rotation=90)
    page = es.Layers([es.Text("Under"), turned])
    for start, moved in (((0.5, 0.35), 1), ((0.25, 0.5), 0)):
        layers = page.but(**page.dragged(start, np.add(start, 0.1))).layers
        assert [a != b for a, b in zip(layers, page.layers, strict=True)] == [not moved, moved]


def test_a_sculpture_is_first_seen_from_its_own_eye():
    sculpture = es.Sculpture()
    view = es.view3d(sculpture)
    mesh = sculpture.mesh()
    corners = view.renderer.scene.children[0].geometry.attributes["position"].array
    from_camera = corners - view.camera.position
    assert np.allclose(from_camera, mesh.triangles.reshape(-1, 3) - mesh.camera.place, atol=1e-3)


def test_a_stir_shows_on_an_ink_tree():
    tree = es.ImpossibleTree(seed=7, shading="ink", moment=30)
    count = len(tree.grow().xy)
    calm, stirred = (tree.but(phases=np.full(count, phase)).render(200) for phase in (0, np.pi))
    assert difference(calm, stirred).mean() > 2


def test_sliders_redraw_their_figure_and_say_when_it_is_out_of_date():
    sliders = es.interact(lambda bars=2: plt.bar(range(bars), 6 // (3 - bars)), bars=(1, 4))
    first = sliders._image.value
    sliders.sliders["bars"].value = 3
    assert "out of date" in sliders.message.value
    sliders.sliders["bars"].value = 1
    assert not sliders.message.value
    assert difference(decode(sliders._image.value), decode(first)).mean() > 1
    assert not plt.get_fignums()
