import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pictures import difference, on_paper
from PIL import Image
from pypdf import PdfReader

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.gl.runner import render_scene

FIGURE = es.ImpossibleFigure()
RED, BLUE, WHITE = (255, 0, 0, 255), (0, 0, 255, 255), (255,) * 4
FLAG = np.array([[RED] * 20 + [BLUE] * 20] * 20, np.uint8)
"""Twice as wide as high: red on the left, and blue on the right."""
DISC = (1 - np.hypot(*np.mgrid[-1:1:200j, -1:1:200j])).clip(0, 0.1) * 10


def page(*layers, **fields):
    return es.Layers(list(layers), **fields).render(100)


def colors(pixels, *places):
    return [tuple(pixels[y, x]) for x, y in places]


def test_a_box_is_left_top_right_and_bottom():
    pixels = page(es.Layer(FLAG, box=(0.2, 0.1, 0.6, 0.3)))
    rows, columns = np.nonzero((pixels != 255).any(axis=2))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (20, 10, 59, 29)


@pytest.mark.parametrize(
    ("fit", "wanted"),
    [("contain", [WHITE, RED, BLUE]), ("cover", [RED, RED, BLUE]), ("stretch", [RED, RED, BLUE])],
)
def test_each_fit(fit, wanted):
    assert colors(page(es.Layer(FLAG, fit=fit)), (10, 10), (10, 50), (90, 50)) == wanted


def test_cover_crops_and_stretch_does_not():
    edged = FLAG.copy()
    edged[:, :4] = 0, 255, 0, 255
    assert page(es.Layer(edged, fit="stretch"))[50, 2, 1] == 255
    assert page(es.Layer(edged, fit="cover"))[50, 2, 1] == 0


def test_rotation_is_anticlockwise_and_later_layers_lie_on_top():
    assert colors(page(es.Layer(FLAG, rotation=90)), (50, 10), (50, 90), (10, 50)) == [
        BLUE,
        RED,
        WHITE,
    ]
    faded = page(FLAG, es.Layer(FLAG[:, ::-1], opacity=0.5))
    assert faded[50, 10].tolist() == pytest.approx([127, 0, 128, 255], abs=1)


def test_a_mask_works_by_its_alpha_or_else_by_its_white():
    black_disc = np.dstack([np.zeros((200, 200, 3)), DISC])
    for mask in DISC, black_disc:
        pixels = page(es.Layer(FLAG, fit="stretch", mask=mask))
        assert colors(pixels, (3, 3), (25, 50)) == [WHITE, RED]


def test_a_turned_edge_has_no_dark_fringe():
    pixels = page(
        es.Layer(np.ones((9, 9)), box=(0.2, 0.2, 0.8, 0.8), rotation=20), background="transparent"
    )
    assert ((pixels[..., 3] > 20) & (pixels[..., 3] < 235)).any()
    assert pixels[pixels[..., 3] > 20, :3].min() > 240


@pytest.mark.gl
@pytest.mark.parametrize(
    "piece",
    [
        FIGURE,
        es.ImpossibleTree(),
        es.Creature(),
        es.Landscape(blades=2000, plants=9),
        es.sheet([FIGURE]),
    ],
    ids=lambda piece: piece.kind,
)
def test_without_its_backdrop_a_piece_has_clean_alpha(piece):
    layer = es.Layer(piece, backdrop=False, fit="stretch")
    bare = page(layer, background="transparent")
    assert bare[0, 0, 3] == 0
    assert bare[..., 3].max() == 255


def mixed():
    return es.Layers(
        [
            es.Layer(FIGURE, box=(0, 0, 0.5, 0.35), rotation=15, opacity=0.7),
            es.Layer(es.Droste(), box=(0.55, 0.05, 0.95, 0.3), mask=DISC),
            es.Layer(
                es.Text(r"Order $r = \frac{1}{N}|\sum e^{i\theta}|$ <b>&"), box=(0.1, 0.4, 0.9, 0.5)
            ),
            es.Layer(es.Oscillators(count=60), box=(0.1, 0.55, 0.4, 0.95), fit="cover"),
            es.Layer(FLAG, box=(0.5, 0.55, 0.9, 0.7), rotation=-10),
            es.Layer(es.Layers([FIGURE]), box=(0.5, 0.75, 0.9, 0.95), fit="stretch", mask=DISC),
        ],
        shape=(2, 3),
        background="#f2ead8",
    )


@pytest.mark.gl
@pytest.mark.parametrize("suffix", ["pdf", "svg"])
def test_poppler_and_librsvg_show_what_render_does(suffix):
    path = (piece := mixed()).save(f"x.{suffix}", "100x150mm")
    assert difference(on_paper(path, (600, 900)), piece.render((600, 900)))[..., :3].mean() < 3


@pytest.mark.gl
def test_the_scene_shows_what_render_does():
    piece, size = mixed(), (400, 600)
    for time in None, 1.5:
        assert (
            difference(render_scene(piece.scene(size), size, time), piece.render(size, time)).mean()
            < 1.5
        )


@pytest.mark.gl
def test_only_layers_with_no_vectors_become_images():
    def images(*layers):
        piece = es.Layers(layers)
        in_svg = ElementTree.parse(piece.save("x.svg", "40mm")).findall(".//{*}image")
        assert len(in_svg) == len(PdfReader(piece.save("x.pdf", "40mm")).pages[0].images)
        return len(in_svg)

    assert images(FIGURE, es.Text(), es.Layer(FIGURE, rotation=9, opacity=0.5)) == 0
    assert images(FIGURE, FLAG, es.Layers([es.Text(), FLAG])) == 2
    assert images(es.Layer(FIGURE, vectors=False)) == 1


def test_a_poster_is_searchable_at_its_size_and_loads_back_after_a_move():
    Path("here").mkdir()
    Image.fromarray(FLAG).save("here/flag.png")
    title = es.Layer(es.Text(r"Trees that breathe: $r = 0.7$"), box=(0.1, 0.86, 0.9, 0.95))
    flag = es.Layer("here/flag.png", box=(0, 0, 0.1, 0.1), mask="here/flag.png")
    poster = es.Layers([FIGURE, title, flag], shape="A2")
    box = PdfReader(poster.save("here/x.pdf")).pages[0].mediabox
    assert (box.width, box.height) == pytest.approx((420 / 25.4 * 72, 594 / 25.4 * 72))
    assert "Trees that breathe:" in subprocess.check_output(
        ["pdftotext", "here/x.pdf", "-"], text=True
    )
    assert PdfReader(poster.save("small.pdf", "A4")).pages[0].mediabox.width == pytest.approx(
        595.3, abs=0.1
    )
    shutil.move("here", "there")
    assert es.load("there/x.pdf") == poster


@pytest.mark.gl
@pytest.mark.parametrize(
    "kind",
    [kind for kind in BUILT_IN if not piece_class(kind).has_form("mesh")]
    + ["creature", "landscape"],
)
def test_every_piece_goes_on_paper_at_its_size(kind):
    piece = piece_class(kind)(**{"blades": 2000, "plants": 9} if kind == "landscape" else {})
    piece = piece.but(tree=es.LSystem(generations=3)) if kind == "book-cover" else piece
    root = ElementTree.parse(piece.save("x.svg", "50.8x25.4mm", dpi=50)).getroot()
    assert (root.get("width"), root.get("height")) == ("50.8mm", "25.4mm")
    assert es.load("x.svg") == piece
    if all(map(callable, piece.paste_up((2, 1)))):
        (image,) = PdfReader(piece.save("x.pdf", "50.8x25.4mm", dpi=50)).pages[0].images
        assert np.array_equal(image.image.convert("RGBA"), piece.render((100, 50)))


@pytest.mark.gl
def test_layers_move_and_loop_together():
    two, three = (es.Oscillators(count=20, loop=seconds) for seconds in (2, 3))
    piece = es.Layers([two, es.Layer(three, opacity=0.5), es.Text()])
    assert len(piece.timeline().times(None, 10)) == 60
    assert es.Layers([two, FIGURE]).timeline().seconds == 2
    unlooped = es.Timeline(es.ImpossibleTree().timeline().seconds, always_moves=True)
    assert es.Layers([two, es.ImpossibleTree()]).timeline() == unlooped
    assert (piece.render(64, 0.5) == piece.render(64, 6.5)).all()
    assert difference(piece.render(64, 0.5), piece.render(64, 2.5)).mean() > 0.5


@pytest.mark.parametrize(
    "holder",
    [
        lambda tree: es.sheet(tree, seed=range(3)),
        lambda tree: es.Shader(inputs={"first": FIGURE, "second": tree}),
        lambda tree: es.Warp(image=tree),
    ],
)
def test_a_film_of_a_piece_that_holds_a_tree_shows_the_tree_grown(holder):
    assert holder(es.ImpossibleTree()).timeline() == es.Timeline(20)
    assert holder(es.ImpossibleTree(loop=4)).timeline() == es.Timeline(4, loop_start=16)


def test_vector_layers_go_to_a_plotter_and_others_are_refused():
    assert es.Layers().save("x.svg", plotter=True).read_text().count("<path") > 50
    with pytest.raises(ValueError, match="plotter: this Layers is not all vectors"):
        es.Layers([FLAG]).save("x.svg", plotter=True)


@pytest.mark.gl
def test_a_contained_landscape_keeps_its_shape_and_a_tiling_fills_its_box():
    assert colors(page(es.Landscape(blades=99, plants=0)), (50, 10)) == [WHITE]
    assert (
        page(es.Layer(es.Tiling(), box=(0, 0, 1, 0.2)))[:20] == es.Tiling().render((100, 20))
    ).all()


def nested(depth, width=1):
    piece = FIGURE
    for _ in range(depth):
        piece = es.Layers([piece] * width)
    return piece


def test_the_deepest_nest_loads_back():
    assert es.load(nested(6).save("x.json")) == nested(6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: es.Layer(FIGURE, box=(0.5, 0, 0.5, 1)), "box: .* is empty"),
        (lambda: es.Layer(FIGURE, box=(0, 0.9, 1, 0.1)), "box: .* is empty"),
        (lambda: es.Layer(FIGURE, box=(0, 0, 400, 300)), "box: give fractions"),
        (lambda: es.Layer(FLAG, backdrop=False), "backdrop: only a piece with the field"),
        (lambda: nested(7), "nested more than 6 deep"),
        (lambda: es.Layers([es.animate(nested(6), palette=["jade"])]), "nested more than 6 deep"),
        (lambda: nested(3, 9), "more than 256"),
        (lambda: es.Layers(FIGURE), "layers: give a list"),
        (lambda: es.Layers(shape=(0, 1)), "shape: give two sides"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_drag_moves_the_topmost_box_under_it():
    piece = es.Layers([FIGURE, es.Layer(FLAG, box=(0.1, 0.1, 0.3, 0.2))])
    moved = piece.but(**piece.dragged((0.2, 0.15), (0.5, 0.25)))
    assert [layer.box for layer in moved.layers] == [(0, 0, 1, 1), (0.4, 0.2, 0.6, 0.3)]


@pytest.mark.slow
@pytest.mark.gl
def test_a_seed_goes_to_each_layer_that_has_one_and_so_layers_make_a_series():
    def card(seed=0, **fields):
        return es.Layers([es.Oscillators(seed=seed, count=9), es.Text("Hi")], **fields)

    series = es.series(card(), [5], "cards", size=64, format="svg")
    assert not series.failed
    made = es.load("cards/5.svg")
    assert made == card().but(seed=5)
    assert made.traits["palette"] == es.Oscillators(seed=5).traits["palette"]
    np.testing.assert_array_equal(made.render(64), card(5).render(64))


@pytest.mark.parametrize(
    "holding",
    [
        lambda piece: es.Warp(image=es.Droste(image=piece)),
        lambda piece: es.Shader(inputs={"a": piece}),
        lambda piece: es.sheet(piece, coupling=[1, 2]),
        lambda piece: es.keyframes(piece, coupling=[1, 2]),
        lambda piece: es.Layer(es.Text("A"), mask=piece),
    ],
)
def test_a_seed_reaches_every_nested_piece(holding):
    nested = es.Layers([holding(es.Oscillators(count=9))], seed=5)
    wanted = es.Oscillators(count=9, seed=5)
    assert nested._seeded_layers() == list(es.Layers([holding(wanted)]).layers)
    assert nested.traits["palette"] == wanted.traits["palette"]


def test_each_seeded_piece_gives_its_traits_and_a_sheet_of_seeds_keeps_its_own():
    ring = es.Oscillators(count=9)
    seeds = es.sheet(ring, seed=[1, 2])
    layers = es.Layers([es.Layers([ring.but(count=16)]), ring, seeds], seed=5)
    assert layers._seeded_layers()[2].piece == seeds
    assert sorted(v for name, v in layers.traits.items() if name.startswith("count")) == [9, 16]
    mixed = es.Layers([ring, es.ImpossibleTree()], seed=5).traits
    assert {"count", "palette", "habit", "palette_2"} <= mixed.keys()


@pytest.mark.parametrize("width", [1, 2, 10])
def test_sheets_nested_eight_deep_are_refused(width):
    piece = es.ImpossibleFigure()
    with pytest.raises(ValueError, match=r"nested more than 7 deep|more than 20,000 pieces"):
        for _ in range(8):
            piece = es.sheet([piece] * width)


def test_no_piece_can_multiply_without_limit():
    piece = es.ImpossibleFigure()
    with pytest.raises(ValueError, match="more than 20,000 pieces"):
        for _ in range(30):
            piece = es.Shader(inputs={"a": piece, "b": piece})


def test_a_recoloured_page_reports_the_palette_that_shows():
    card = es.Layers([es.ImpossibleTree(palette="ember")], seed=3)
    assert card.but(palette="jade").traits["palette"] == "jade"


def test_a_page_is_named_after_its_first_text():
    card = es.Layers([es.ImpossibleTree(), es.Text("Rare\nGrowth")])
    assert (card.label, card.but(seed=85).label) == ("Rare Growth", "Rare Growth 85")
    assert es.Layers([FIGURE]).label == "Layers"


def test_a_matplotlib_figure_as_a_layer_is_refused_with_advice():
    with pytest.raises(ValueError, match="save a matplotlib Figure as a PNG"):
        es.Layer(es.figure(FIGURE, stages="loops"))


def test_text_with_no_colour_can_be_read_on_a_dark_page_and_on_what_covers_it():
    word = es.Layer(es.Text("I", weight=900), box=(0, 0, 0.5, 1))
    label = es.Layer(es.Text("", background="ivory"), box=(0.5, 0, 1, 1))
    page = es.Layers([word, label, word.but(box=label.box)], background="navy").render(100)
    assert page[:, :48, 0].max() == 255
    assert page[:, 52:, 0].min() < 40
    assert es.Text("I", weight=900, background="navy").render(100)[..., 0].max() == 255


@pytest.mark.parametrize("background", ["white", "navy", "transparent"])
def test_text_with_no_colour_can_be_read_on_each_part_of_a_picture(background):
    dark_left = np.repeat([[20, 235]], 8, axis=1).repeat(16, axis=0).astype(np.uint8)
    left = es.Layer(es.Text("I", weight=900), box=(-0.1, 0, 0.5, 1))
    right = left.but(box=(0.5, 0, 1, 1))
    page = es.Layers([dark_left, left, right], background=background).render(100)
    assert page[:, :40, 0].max() == 255
    assert page[:, 60:, 0].min() < 40


def test_a_title_over_a_tree_saves_as_vectors_without_opengl(without_gl):
    script = "import escherly_nb as es; es.Layers([es.ImpossibleTree(), es.Text()]).save('x.svg')"
    subprocess.run([sys.executable, "-c", script], env=without_gl, check=True)
    assert len(es.load("x.svg").layers) == 2


def test_a_long_caption_shrinks_before_any_of_it_is_left_out():
    long = "Block 12,965,000: 259 transactions, 10 arms, lacks total value, largest transfer, fees"
    sheet = es.sheet([es.Text("a")] * 3, captions=["short", long, 3 * long], columns=2)
    short, whole, cut = sheet._captions((100, 100))
    assert whole.text == long
    assert whole.size < short.size
    assert "…" in cut.text


def test_a_sheet_of_one_piece_takes_captions_of_your_own():
    assert es.sheet(es.Text(), text=["a", "b"], captions=[1, "two"]).captions == ("1", "two")


@pytest.mark.parametrize("rotation", [0, 30])
@pytest.mark.parametrize("box", [(0.5, 0.5, 0.502, 0.502), (0, 0.5, 1, 0.502), (1.2, 1.2, 2, 2)])
def test_a_layer_under_a_pixel_or_off_the_page_does_no_harm(box, rotation):
    speck = es.Layer(FIGURE.but(background="black"), box=box, rotation=rotation)
    page = es.Layers([speck, es.Layer(es.Text("a"), box=box)]).render(100)
    assert page.mean() > 250
