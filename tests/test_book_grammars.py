"""The book's dialect: parameters, contexts, polygons, tropism, cuts and development."""

import json
import random
import tomllib
import warnings
from pathlib import Path

import numpy as np
import plain_lsystem
import pytest
import shapely
from sights import changed

import escherly_nb as es
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.engine.write.plotter import plotted
from escherly_nb.plants.dressing.wood import in_space

FIGURES = tomllib.loads((Path(__file__).parent / "data/book_grammars.toml").read_text("utf-8"))


def word(axiom, rules, generations=1, **fields):
    return es.LSystem(axiom=axiom, rules=rules, generations=generations, **fields).word()


def drawn(axiom, **fields):
    return es.LSystem(axiom=axiom, rules="", dialect="book", angle=90, **fields)


@pytest.mark.slow
def test_the_fast_rewriter_and_turtle_agree_with_plain_ones_on_random_grammars():
    axiom = [
        ("A", (1,)),
        ("C", ()),
        ("[", ()),
        ("B", (2, 0.5)),
        ("]", ()),
        ("F", (1,)),
        ("A", (3,)),
    ]
    modules = corners = 0
    for seed in range(120):
        rules = plain_lsystem.random_rules(random.Random(seed))
        piece = es.LSystem(
            axiom=plain_lsystem.written(3 * axiom),
            rules=list(map(str, rules)),
            ignore="+-&^/\\!",
            generations=4,
            seed=seed,
            tropism=(0.2, -1, 0.3),
        )
        luck = piece.stream("rules").numpy()
        wanted = plain_lsystem.rewrite(3 * axiom, rules, 4, piece.ignore, luck)
        rewriter, made = piece._rewritten()
        assert [rewriter.alphabet[s] for s in made.symbols] == [(n, len(p)) for n, p in wanted]
        np.testing.assert_allclose(made.values, [v for _, p in wanted for v in p], 1e-9, 1e-9)

        segments, widths, polygons = plain_lsystem.turtle(wanted, 22.5, (0.04, -0.06, -0.2))
        skeleton, trail = piece.grow(), piece._shape().trail
        np.testing.assert_allclose(skeleton.positions[skeleton.edges], segments, atol=1e-7)
        np.testing.assert_allclose(trail.marks[skeleton.edges[:, 1], 0], widths, 1e-6)
        for number, polygon in enumerate(polygons):
            ours = trail.corners[trail.corners[:, 3] == number, :3]
            np.testing.assert_allclose(ours, np.reshape(polygon, (-1, 3)), atol=1e-7)
        modules, corners = modules + len(wanted), corners + len(trail.corners)
    assert modules > 10_000 and corners > 500


def test_the_books_own_derivation_of_a_parametric_word():
    rules = """A(x, y) : y <= 3 → A(x ∗ 2, x + y)
    A(x, y) : y > 3 → B(x)A(x/y, 0)
    B(x) : x < 1 → C
    B(x) : x >= 1 → B(x − 1)"""
    assert [word("B(2)A(4, 4)", rules, n) for n in range(1, 5)] == [
        "B(1)B(4)A(1,0)",
        "B(0)B(3)A(2,1)",
        "CB(2)A(4,3)",
        "CB(1)A(8,7)",
    ]


def test_the_books_own_context_passes_over_branches():
    assert word("ABC[DE][SG[HI[JK]L]MNO]", "BC < S > G[H]M -> X") == "ABC[DE][XG[HI[JK]L]MNO]"


ANABAENA = """#ignore: f H
F(s,t,c) : t == 1 && s >= 6 -> F(s/3*2, 2, c) f(1) F(s/3, 1, c)
F(s,t,c) : t == 2 && s >= 6 -> F(s/3, 2, c) f(1) F(s/3*2, 1, c)
F(h,i,k) < F(s,t,c) > F(o,p,r) : t > 0 && (s > 3.9 || c > 0.4) -> F(s + 0.1, t, c + (k + r - 3*c)/4)
F(h,i,k) < F(s,t,c) > F(o,p,r) : t > 0 -> F(0, 0, 900) H(1)"""
FILAMENT = "F(0,0,900) F(4,1,900) F(0,0,900)"


def test_the_books_anabaena_divides_and_spaces_its_heterocysts():
    """Its rules for division have no context, and stand above one that fits the same cells."""
    grown = word(FILAMENT, ANABAENA, 200)
    cells_between = [run.count("F") for run in grown.split("F(0,0,900)")[1:-1]]
    assert len(cells_between) >= 4
    assert 5 <= min(cells_between) <= max(cells_between) <= 20


def test_a_rule_that_always_fits_waits_for_one_with_a_context():
    assert word("ABA", "A -> X; B < A -> Y") == "XBY"
    weighted = "A(s) : s > 5 -> X : 1\nA(s) -> Y : 1\nB < A(s) -> Z"
    assert word("A(1)BA(1)", weighted) == "YBZ"


def test_a_recipe_of_format_1_keeps_its_contexts_first():
    fields = {"axiom": "BA(9)", "rules": "A(s) : s > 5 -> C\nB < A(s) -> A(s+1)", "generations": 1}
    Path("old.json").write_text(json.dumps({"format": 1, "kind": "l-system", **fields}))
    assert es.load("old.json").word() == "BA(10)"
    assert es.LSystem(**fields).word() == "BC"


def test_a_signal_goes_up_into_every_branch_but_down_only_the_stem():
    up = word("F_b[+F_a]F_a[-F_a]F_a", "#ignore: +-\nF_b < F_a -> F_b", 2)
    down = word("F_a[+F_a]F_a[-F_a]F_b", "F_a > F_b -> F_b", 2, ignore="+-")
    assert (up, down) == ("F_b[+F_b]F_b[-F_b]F_b", "F_b[+F_a]F_b[-F_a]F_b")


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2*x^2", 18),
        ("-x^2", -9),
        ("2^x^2", 512),
        ("x² + 2 ∧ -1", 9.5),
        ("7 % x + 007", 8),
        ("x = 3 & x ≠ 4 | 0", 1),
        ("!x + 2", 2),
        ("!(x > 4) && x ≥ 3", 1),
        ("x == 3 || 1/(x - 3) > 0", 1),
        ("sin(30) + atan2(1, 1) + max(x, lambda)", 49.5),
    ],
)
def test_arithmetic_is_the_books(formula, value):
    assert word("A(3)", f"A(x) -> B({formula})", constants={"lambda": 4}) == f"B({value})"


@pytest.mark.parametrize(
    "fields",
    [
        {"rules": "#define R 2\nA(s) : s > 0.1 -> F(s)[+A(s/R)]"},
        {"rules": "\ufeff#define R 4/2 /* ratio */\r\np1 : A(s) : s>.1 → F(s) [ + A(s/R) ]\r\n"},
        {"rules": "#define R 9\nA(s) -->\n    F(s)\n    [+A(s/R)]", "constants": {"R": 2}},
        {"rules": {"A(s) : s > 0.1": "F(s)[+A(s/2)]"}},
        {"rules": ["# a twig", "A(s) = F(s)[+A(s/2)]"]},
        {"rules": "Axiom: A(1)\nderivation length: 7\nproduction:\nA(s) --> F(s)[+A(s/2)]"},
    ],
)
def test_parametric_rules_work_as_people_type_them(fields):
    piece = es.LSystem(axiom="A(1)", generations=2, **fields)
    assert piece.word() == "F(1)[+F(0.5)[+A(0.25)]]"
    assert es.load(piece.save("x.json")) == piece == piece.but()


def test_a_pasted_figure_sets_the_axiom_the_angle_and_the_generations():
    piece = es.LSystem(generations=2).but(**FIGURES["1.25 bush"])
    assert (piece.axiom, piece.generations, piece.angle, piece.dialect) == ("A", 7, 22.5, "book")


@pytest.mark.parametrize(
    ("name", "segments", "polygons"),
    [
        ("1.6 Koch island", 4 * 8**2, 0),
        ("1.10a dragon", 2**10, 0),
        ("1.11a Gosper", 7**3, 0),
        ("1.39 branching", 2**10 - 1, 0),
        ("2.6a monopodial", 2**10 - 1, 0),
        ("2.8a ternary", 1 + 4 * (3**6 - 1) // 2, 0),
        ("5.5 cordate leaf", 16 * 15, 28),
    ],
)
def test_the_books_figures_have_the_parts_that_their_rules_imply(name, segments, polygons):
    traits = es.LSystem(**FIGURES[name]).traits
    assert (traits["segments"], traits["polygons"]) == (segments, polygons)


@pytest.mark.parametrize("fields", [*FIGURES.values(), *es.LSystem.presets().values()])
def test_every_figure_and_preset_draws_without_a_warning(fields):
    with warnings.catch_warnings(action="error"):
        assert es.LSystem(**fields | {"shading": "ink"}).drawing().layers


def test_the_row_of_trees_spans_its_first_segment_as_right_angles_would():
    tip = es.LSystem(**FIGURES["1.37b row of trees"] | {"angle": 90}).grow().positions[-1]
    np.testing.assert_allclose(tip, (1, 0), atol=1e-9)


def test_tropism_turns_a_level_branch_by_its_susceptibility():
    points = drawn("-FF", tropism=(0, -1), susceptibility=0.3).grow().positions
    np.testing.assert_allclose(points[2], (1 + np.cos(0.3), -np.sin(0.3)))


def test_a_cut_takes_the_rest_of_its_branch():
    assert word("F[+F(2)XF[F(3)]]F(4)", "X -> %") == "F[+F(2)]F(4)"


def test_long_names_are_one_symbol_and_do_not_move_the_turtle():
    piece = es.LSystem(axiom="leaf", rules="module Fruit\nleaf -> F Fruit(2) leaf", generations=2)
    assert (piece.word(), piece.traits["segments"]) == ("F Fruit(2) F Fruit(2) leaf", 2)
    assert word("F₁", "F_{1} -> F_1F_r") == "F_1F_r"


def test_a_hollow_polygon_is_filled_inside_its_outline_only():
    piece = drawn("{f(3)+f(3)+f+f(2)-f-f(2)+f+f(3)}")
    a, b, c = piece.mesh().triangles.transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(7 / 9)
    assert piece.but(shading="ink").drawing().layers


@pytest.mark.parametrize(
    ("axiom", "rules", "segments", "polygons"),
    [
        ("FL", "L -> ['{+f-ff-f+|+f-ff-f}]", 1, 1),
        ("A", "A -> F%FFF", 1, 0),
        ("F{f+f+f}F%F", "", 2, 1),
        ("%", "% -> F%", 6, 0),
        ("X", "X -> F{f+f+fX", 6, 0),
    ],
)
def test_polygons_and_cuts_need_no_dialect(axiom, rules, segments, polygons):
    traits = es.LSystem(axiom=axiom, rules=rules).traits
    assert (traits["segments"], traits["polygons"]) == (segments, polygons)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("A(s) -> F(s/Q)", "'Q' is unknown .* column 13 of\n  A.s. -> F.s/Q.\n {14}\\^"),
        ("A(s) -> A(s, 1)", "A has 2 parameters here, but its rules take 1, at column 9"),
        ("A(s, t) -> F", "A has 1 parameter in the axiom, but its rules take 2"),
        ("A(s) -> A(s - 1)F(1/s)", "division by zero when s = 0, at column 20"),
        ("A(s) : 1/(s - 1) > 0 -> F", "division by zero when s = 1"),
        ("A(s) -> F(sqrt(-s))", "sqrt has no real result"),
        ("A(s) -> F(9^9^9^s)A(s)", "no finite result"),
        ("A(s) -> F(min(s))", "min needs 2 arguments. Got 1."),
        ("A(s) -> F(2s)", "an operator, such as \\*, is missing, at column 12"),
        ("A(s) -> F(s +)", "a number is missing"),
        ("A(s) -> F(s", "never closed, at column 10"),
        ("A(s) -> F(__import__('os'))", "is not arithmetic"),
        ("A(s) -> F(s.real)", "is not arithmetic"),
        ("A(s) -> F(open(s))", "cannot use 'open'"),
        ("A(s) -> F(1 if s else 2)", "missing"),
        ("A(s) -> F(2j)", "not arithmetic"),
        ("A(s) -> F(" + "-" * 500 + "s)", "may nest 100"),
        ("A(s) < A(s) -> F", "two parameters are called s"),
        ("A(s) -> F : -s", "a weight cannot be -1"),
        (
            "A(s) : s > 0 -> A(s)A(s)A(s)A(s)A(s)A(s)",
            "limit of 10,000,000 symbols; it has room for 8",
        ),
    ],
)
def test_a_fault_is_named_and_pointed_at(rules, message):
    with pytest.raises(ValueError, match=message):
        word("A(1)", rules, 12)


def test_growth_that_can_be_counted_is_refused_before_it_starts():
    with pytest.raises(ValueError, match=r"1,099,511,627,776 symbols.* 23$"):
        es.LSystem(axiom="A(1)", rules="A(x) -> A(x)A(x)", generations=40)


@pytest.mark.parametrize("name", ["gosper", "plant-a", "penrose"])
def test_ink_takes_the_fewest_strokes_that_euler_allows(name):
    piece = es.LSystem.preset(name, shading="ink", generations=2)
    skeleton = piece.grow()
    sides = {
        frozenset(map(tuple, e)) for e in (skeleton.positions[skeleton.edges] + 0.123).round(6)
    }
    degrees = np.unique([point for side in sides for point in side], axis=0, return_counts=True)[1]
    [strokes] = piece.drawing().layers
    [lines] = plotted(piece.drawing(), es.Plotter()).values()
    assert len(strokes.points) == max(1, (degrees % 2).sum() // 2) >= len(lines)
    length = sum(shapely.LineString(line).length for line in strokes.points) * skeleton.size
    assert length == pytest.approx(len(sides))


def test_in_a_film_of_development_a_parameter_passes_between_its_values():
    piece = es.LSystem(
        axiom="F(4)[+A]", rules="A -> F(1); F(x) : x < 4 -> F(2*x)", generations=3, angle=90
    ).but(film="development", growth=3)
    reach = [np.ptp(piece._stages()[2].at(share).wood.positions[:, 0]) for share in (0, 0.25, 1)]
    assert reach == pytest.approx([0.5, 0.625, 1])


@pytest.mark.gl
@pytest.mark.parametrize(
    "piece",
    [
        es.LSystem.preset("frond", generations=9, thickness=0.01),
        es.LSystem.preset("koch", generations=3, shading="ink", line_width=0.012),
        es.LSystem.preset("foxtail", generations=14, elevation=0),
        es.LSystem(generations=4, elevation=0),
    ],
)
def test_development_never_jumps_and_the_shader_shows_what_the_drawing_does(piece):
    piece = piece.but(film="development", growth=piece.generations, background="white")
    for time in (2, piece.generations - 1, piece.generations):
        assert changed(piece.render(200, time - 1e-3), piece.render(200, time + 1e-3)) < 0.002
    middle = piece.generations - 1.5
    flat = rasterize_drawing(piece.drawing(middle), (300, 300))
    assert changed(flat, piece.render(300, middle)) < 0.01 < changed(flat, piece.render(300, 0.1))
    assert in_space(piece.grow().positions).shape == piece.dressed().wood.positions.shape


def test_numbers_that_may_be_weights_or_steps_are_refused_but_an_old_recipe_keeps_its_steps():
    rules = "F -> F[+F]F (0.3)\nF -> F[-F]F (0.7)"
    with pytest.raises(ValueError, match=r"^rules: .*For a weight, write ': 0\.3'"):
        es.LSystem(axiom="F", rules=rules)
    old = {"format": 1, "kind": "l-system", "axiom": "F", "rules": rules, "generations": 1}
    Path("old.json").write_text(json.dumps(old))
    assert es.load("old.json").word() in ("F[+F]F(0.3)", "F[-F]F(0.7)")
