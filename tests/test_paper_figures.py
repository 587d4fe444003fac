from itertools import combinations, pairwise

import matplotlib
import networkx
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from pypdf import PdfReader

import escherly_nb as es

FIGURE = es.ImpossibleFigure.preset("trefoil")
STAGED = [FIGURE, es.ImpossibleTree(seed=7), es.Oscillators(count=100), es.Droste()]
STAGED += [es.ColonizedTree(attractors=300), es.Creature(), es.Landscape(blades=99, plants=99)]
STAGED += [es.Tiling(symmetry="IH4"), es.ImpossibleBuilding.preset("waterfall")]
PICTURES = "picture", "skin", "body", "aside"
DIAGRAMS = [(piece, stage) for piece in STAGED for stage in piece.stages if stage not in PICTURES]


def words_on(figure):
    """Every text that is drawn."""
    drawn, draw = [], Text.draw
    figure.draw_without_rendering()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Text, "draw", lambda text, renderer: drawn.append(text) or draw(text, renderer)
        )
        figure.draw_without_rendering()
    return [text for text in dict.fromkeys(drawn) if text.get_text() and text.get_visible()]


def check_nothing_collides(figure):
    boxes = {text: text.get_window_extent().padded(-0.5) for text in words_on(figure)}
    assert [t for t, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []
    for ax in figure.axes:
        assert max(ax.bbox.size) / figure.dpi * 25.4 > 22
        if legend := ax.get_legend():
            assert not legend.get_window_extent().padded(-1).overlaps(ax.bbox)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("piece", "stage"), DIAGRAMS, ids=lambda one: getattr(one, "kind", one))
def test_a_stage_holds_up_at_55_mm(piece, stage):
    figure = Figure((55 / 25.4,) * 2, layout="constrained")
    piece.plot(stage, figure.add_subplot())
    check_nothing_collides(figure)


@pytest.mark.slow
def test_a_figure_has_its_width_its_letters_and_the_users_type():
    with matplotlib.rc_context({"font.size": 7}):
        before = dict(matplotlib.rcParams)
        figure = es.figure(es.Droste(), columns=3, width="6.5in")
        assert dict(matplotlib.rcParams) == before
        check_nothing_collides(figure)
        assert {text.get_fontsize() for text in words_on(figure)} == {7}
    assert figure.get_figwidth() == pytest.approx(6.5)
    assert [ax.get_title("left") for ax in figure.axes[:2]] == ["(a) source", "(b) strip"]


def test_on_the_same_scale_a_plant_of_half_the_length_is_half_as_tall():
    stems = [es.LSystem(axiom="F", rules="F -> FF", generations=n, shading="ink") for n in (2, 3)]
    one, other = es.figure(stems, same_scale=True).axes
    assert one.axis() == other.axis()
    heights = [ax.collections[0].get_datalim(ax.transData).height for ax in (one, other)]
    assert heights == pytest.approx([4, 8])


def test_on_the_same_scale_a_small_plants_ink_is_as_wide_as_a_large_ones():
    plants = [es.LSystem(rules="F -> F[+F]F", axiom="F", generations=n) for n in (1, 4)]

    def widths(shading):
        figure = es.figure([plant.but(shading=shading) for plant in plants], same_scale=True)
        figure.savefig("figure.png", dpi=30)
        return [max(max(lines.get_linewidths()) for lines in ax.collections) for ax in figure.axes]

    small, large = widths("ink")
    assert small == pytest.approx(large)
    small, large = widths("lit")  # wood keeps its true thickness
    assert small < large / 2


def test_the_stage_of_loops_marks_every_impossible_loop():
    ax = es.ImpossibleFigure(path="x10 y5 z5 y5 z5").plot("loops")
    _, shortest, other = ax.lines
    assert "5 × (1, 1, 1)" in shortest.get_label()
    assert other.get_label() == "other impossible\nloops"


def test_at_a_crossing_only_the_upper_cube_gets_a_dot():
    tree = es.ImpossibleTree(seed=3)
    grown = tree.grow()
    dots = sum(len(one.get_offsets()) for one in tree.plot("regions").collections[1:])
    assert dots == len(grown.cells) - len(grown.crossings) < len(grown.cells)


def test_legends_are_shared_and_name_each_thing_once():
    figure = es.figure(
        [(FIGURE, "lattice"), (es.ImpossibleFigure(), "lattice"), FIGURE], titles=["A", "C", "E"]
    )
    (legend,) = figure.legends
    assert [text.get_text() for text in legend.texts] == ["along x", "along y", "along z", "start"]
    assert not any(ax.get_legend() for ax in figure.axes)
    assert figure.axes[1].get_title("left") == "(b) C"
    check_nothing_collides(figure)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": "wide"}, "width: 'wide' is not a length"),
        ({"width": 6.5}, "width: give from 20 to"),
        ({"columns": 0}, "columns: "),
        ({"stages": ["lattise"]}, "did you mean 'lattice'"),
        ({"titles": ["one"]}, "titles: give one for each of the 4 panels"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        es.figure(FIGURE, **options)


def test_a_bitmap_in_a_saved_figure_is_fine_enough_to_print():
    run = es.kuramoto.simulate([1, 2, 3], times=range(20))
    es.figure([run], width="100mm").savefig("figure.pdf")
    widest = max(one.image.width for one in PdfReader("figure.pdf").pages[0].images)
    assert widest > 250 * 70 / 25.4


def test_words_that_share_a_colour_in_a_legend_name_their_panels():
    (legend,) = es.figure(es.ImpossibleTree(seed=7), stages=["stem", "trunk"]).legends
    assert {"(a) stem", "(b) trunk", "(b) limbs"} <= {text.get_text() for text in legend.texts}


def test_a_shared_legend_keeps_the_markers_of_a_sweeps_two_ways():
    swept = es.kuramoto.sweep([1, 2], [0, 1], [0, 2, 1, 0], duration=2, carry=True)
    (legend,) = es.figure([(swept, "curves")]).legends
    assert {line.get_marker() for line in legend.findobj(Line2D)} >= {"^", "v"}


def test_a_small_graphs_phases_show_its_edges_and_its_names_clear_of_the_discs():
    graph = networkx.path_graph(["ash", "elm", "oak"])
    ax = es.Oscillators(graph=graph).plot("phases", Figure().add_subplot())
    discs, edges = ax.collections
    assert len(edges.get_segments()) == 2 * graph.number_of_edges()
    ax.figure.draw_without_rendering()
    reach = np.array([0, discs.get_heights()[0] / 2])
    rims = [ax.transData.transform(discs.get_offsets() + way * reach)[:, 1] for way in (-1, 1)]
    assert [text.get_text() for text in ax.texts] == ["ash", "elm", "oak"]
    for text, bottom, top in zip(ax.texts, *rims, strict=True):
        assert text.get_window_extent().y0 >= top or text.get_window_extent().y1 <= bottom


def test_a_name_goes_on_the_side_away_from_its_neighbour():
    places = {"low": (0, 0), "high": (0, 1)}
    ax = es.kuramoto.plot_phases(dict.fromkeys(places, 0), places, Figure().add_subplot())
    assert [text.get_verticalalignment() for text in ax.texts] == ["top", "bottom"]


def test_a_heavier_edge_is_drawn_wider():
    waves = es.Oscillators(graph=[[0, 1, 0], [1, 0, -4], [0, -4, 0]])
    _, edges = waves.plot("phases", Figure().add_subplot()).collections
    light, _, heavy, _ = edges.get_linewidths()
    assert heavy > 2 * light


@pytest.mark.parametrize(("times", "style"), [([0, 20], "None"), (range(21), "-")])
def test_no_line_joins_the_few_moments_of_a_run(times, style):
    run = es.kuramoto.simulate([1, 2], times=times)
    (line,) = run.plot(ax=Figure().add_subplot(), stage="order").lines
    assert line.get_linestyle() == style
    assert line.get_clip_on()  # or it would run over other panels once its axis is narrowed


@pytest.mark.gl
@pytest.mark.parametrize(
    ("piece", "stage"), [(es.DomainColoring(), None), (es.Landscape(blades=9, plants=9), "heights")]
)
def test_a_plots_key_is_inside_its_figure_the_first_time_that_it_is_saved(piece, stage):
    figure = piece.plot(stage).figure
    figure.savefig("plot.png")
    left, bottom, right, top = figure.get_tightbbox().extents
    assert min(left, bottom, figure.get_figwidth() - right, figure.get_figheight() - top) >= 0


def test_a_panel_that_stands_alone_has_no_letter():
    (ax,) = es.figure([FIGURE], titles=["Alone"]).axes
    assert ax.get_title("left") == "Alone"


def named_run():
    speeds = {f"Luxembourg {n}": n / 30 for n in range(30)}
    return es.kuramoto.simulate(speeds, times=range(20))


def noisy_sweep():
    across = {"noise": [0, 0.8]}
    return es.kuramoto.sweep([1, 2], 0, [0, 1, 2], duration=2, across=across, seeds=range(3))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("height", [None, "110mm"])
def test_charts_in_one_column_of_a_journal_are_stacked_and_fill_its_width(height):
    panels = [(named_run(), "phases"), (noisy_sweep(), "curves")]
    figure = es.figure(panels, width="85mm", height=height)
    check_nothing_collides(figure)
    upper, lower = figure.axes
    assert upper.bbox.y0 > lower.bbox.y1
    assert lower.bbox.width > 0.4 * figure.bbox.width


def test_a_taller_chart_names_more_of_its_nodes():
    def names_at(height):
        figure = es.figure([(named_run(), "frequencies")], width="85mm", height=height)
        check_nothing_collides(figure)
        return sum("Luxembourg" in text.get_text() for text in words_on(figure))

    assert 4 < names_at("60mm") < names_at("160mm") == 30


def test_a_legend_names_its_panel_if_another_has_a_line_of_the_same_colour():
    swept = noisy_sweep()
    (legend,) = es.figure([(swept, "curves"), (named_run(), "order")]).legends
    assert [text.get_text()[:3] for text in legend.texts] == ["(a)", "(a)"]
    (legend,) = es.figure([(swept, "curves"), (swept, "diagram")]).legends
    label = legend.texts[0].get_text()
    assert label.endswith("= 0") and not label.startswith("(a)")


def test_sweeps_that_are_plotted_with_labels_get_a_legend():
    swept = es.kuramoto.sweep([1, 2], 0, [0, 1], duration=2)
    ax = swept.plot(Figure().add_subplot())
    assert ax.get_legend() is None
    assert swept.plot(ax, label="again").get_legend().texts[-1].get_text() == "again"


def test_plants_of_different_shapes_get_equal_panels():
    plants = [es.LSystem.preset(name, generations=3) for name in ("plant-a", "bush")]
    figure = es.figure(plants)
    figure.draw_without_rendering()
    one, other = (ax.bbox.size for ax in figure.axes)
    assert one == pytest.approx(other, abs=1)


@pytest.mark.gl
def test_panels_share_a_key_and_a_long_title_stays_on_the_page():
    pieces = [es.DomainColoring(map="z"), es.DomainColoring(map="1/z"), FIGURE]
    figure = es.figure(pieces, titles=["one", "two", "a title that is far too long for its panel"])
    assert [len(ax.child_axes) for ax in figure.axes] == [0, 1, 0]
    check_nothing_collides(figure)


def test_a_slender_plant_does_not_shrink_its_broad_neighbour():
    slender = es.LSystem(axiom="X", rules="X → F[+X][−X]FX; F → FF", angle=15, generations=4)
    figure = es.figure([slender, es.ColonizedTree(seed=4, attractors=300)])
    figure.draw_without_rendering()
    assert [ax.bbox.width / figure.bbox.width for ax in figure.axes] == pytest.approx(
        [0.48, 0.48], abs=0.02
    )


def test_long_titles_keep_to_their_own_panels_and_a_formula_stays_whole():
    title = r"The buds open and make $\alpha + \beta = 1$ new leaves"
    figure = es.figure([FIGURE] * 4, columns=4, width="180mm", titles=[title] * 4)
    figure.draw_without_rendering()
    boxes = [ax._left_title.get_window_extent() for ax in figure.axes]
    assert all(one.x1 < other.x0 for one, other in pairwise(boxes))
    assert r"$\alpha + \beta = 1$" in figure.axes[0].get_title("left")
