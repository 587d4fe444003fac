"""Formulas, domain colouring, untwisting, corners and the twisted grid."""

import cmath

import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from pictures import difference
from scipy.ndimage import gaussian_filter, map_coordinates

import escherly_nb as es
from escherly_nb.droste.formulas import OPERATIONS, SMOOTH
from escherly_nb.droste.frames import homography
from escherly_nb.droste.maps import as_map
from escherly_nb.engine.color.spaces import to_oklab
from escherly_nb.engine.gl.runner import render_scene

Z = np.array([0.3 + 0.4j, -1.2 + 0.7j, 0.9 - 1.1j, -0.4 - 0.2j])
FUNCTIONS = [f"{n}(z^2/2 + 0.3*i)" for n, op in OPERATIONS.items() if op.operands == 1]
FORMULAS = ["z + 0.2 / z", "z^z * exp(i*t)", "log >> twist(4) >> tile(4) >> exp >> z*(1 + 2i)/2"]
CORNERS = [(0.3, 0.2), (0.75, 0.3), (0.7, 0.6), (0.35, 0.75)]


def smooth_picture(side=600, seed=0):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(side, side, 3)), (20, 20, 0))
    return (0.5 + 0.2 * noise / noise.std()).clip(0, 1)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("f(z) = z + 0.2 / z", lambda z: z + 0.2 / z),
        ("−z² + 2i × π", lambda z: -(z**2) + 2j * np.pi),
        ("sqrt(-1) * e^z >> 1 / z", lambda z: 1 / (1j * np.exp(z))),
        ("exp(z) * t + conj(z)", lambda z: np.exp(z) * 2 + z.conj()),
        ("3", lambda z: 3 + 0 * z),
    ],
)
def test_a_formula_is_its_numpy_function_and_survives_a_recipe(text, function):
    piece = es.load(es.Warp(map=text).save("x.json"))
    np.testing.assert_allclose(piece.map(Z, 2), function(Z))
    assert piece == es.Warp(map=text)


@pytest.mark.parametrize("start", ["", "-", "2*", "z*", "z+", "1/", "1 - ", "z ** "])
def test_a_function_may_stand_anywhere_in_a_formula_however_it_is_spaced(start):
    for name in SMOOTH:
        text = f"{start}{name}(z)"
        expected = [eval(text, {name: getattr(cmath, name), "z": z}) for z in Z]
        np.testing.assert_allclose(as_map(text)(Z), expected, err_msg=text)


@pytest.mark.parametrize("text", FUNCTIONS + FORMULAS)
def test_the_derivative_is_the_limit_of_differences(text):
    chain = as_map(text)
    slope = (chain(Z + 1e-6, 1) - chain(Z - 1e-6, 1)) / 2e-6
    np.testing.assert_allclose(chain.derivative(Z, 1), slope, 1e-6, 1e-8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z + w", r"map: the name 'w' is unknown .* column 5 of\n  z \+ w\n      \^"),
        ("log >> sine(z)", "cannot use 'sine'; did you mean 'sin.*column 8"),
        ("z +* 2", "not arithmetic, at column 4"),
        ("(z + 1", "never closed, at column 1"),
        ("1 + |z|", r"write abs.*column 5"),
        ("z^2+0,5", r"write a half as 0\.5, at column 6"),
        ("2z", "missing, at column 2"),
        ("z > 1", "cannot use '>'"),
        ("z); discard; (z", "closes nothing"),
        ("__import__('os')", "not arithmetic"),
        ("z+" * 2000, "limit is 2,000"),
    ],
)
def test_a_bad_formula_is_pointed_at(text, message):
    with pytest.raises(ValueError, match=message):
        es.DomainColoring(map=text)


@pytest.mark.gl
@pytest.mark.parametrize(
    "piece",
    [es.DomainColoring(map=text) for text in FUNCTIONS[:19] + FORMULAS]
    + [es.Warp(map=text) for text in FORMULAS]
    + [es.Warp(map="2.1 * z^2", outside=way) for way in ("repeat", "edge", "transparent")],
    ids=lambda piece: str(piece.map),
)
def test_the_shader_draws_what_numpy_does(piece):
    size = (240, 180)
    assert (
        difference(render_scene(piece.scene(size), size, 1.3), piece.render(size, 1.3)).mean() < 3
    )


@pytest.mark.parametrize(
    ("text", "radius", "winding"),
    [
        ("(z**2 - 1) / (z**2 + 1)", 1.5, 0),
        ("z^3 * (z - 1.2) / (z + 0.5i)", 0.3, 3),
        ("z^3 * (z - 1.2) / (z + 0.5i)", 0.8, 2),
        ("1 / sin(z)^2", 1, -2),
        (lambda z: z**2 - 1, 1.6, 2),
    ],
)
def test_the_hue_winds_by_zeros_less_poles(text, radius, winding):
    pixels = es.DomainColoring(map=text, radius=2).render(400)
    circle = 200 + 200j + 100 * radius * np.exp(-2j * np.pi * np.linspace(0, 1, 500))
    hues = to_oklab(pixels[circle.imag.astype(int), circle.real.astype(int), :3] / 255) @ (0, 1, 1j)
    assert np.angle(hues[1:] / hues[:-1]).sum() / (2 * np.pi) == pytest.approx(winding, abs=0.02)


def test_hues_are_even_and_the_plot_has_axes_and_a_legend():
    piece = es.DomainColoring(map="exp(i * pi * re(z))", radius=1, rings=0, spokes=0)
    lab = to_oklab(piece.render(360)[0, ::10, :3] / 255)
    steps = np.linalg.norm(np.diff(lab, axis=0), axis=1)
    assert np.ptp(lab[:, 0]) < 0.01 and steps.max() < 1.25 * steps.min()
    ax = es.DomainColoring(center=(1, 0), radius=2).plot()
    assert (ax.get_xlim(), ax.child_axes[0].get_title("left")) == ((-1, 3), "arg f")


@pytest.mark.parametrize("tightened", [False, True])
def test_legends_keep_clear_of_the_next_plot_in_a_users_plain_figure(tightened):
    figure = Figure((13, 4))
    axes = figure.subplots(1, 3)
    for ax in axes:
        es.DomainColoring().plot(ax=ax)
    if tightened:
        figure.tight_layout()
    figure.draw_without_rendering()
    first, second, last = (ax.get_tightbbox() for ax in axes)  # each with its legend and labels
    assert first.x1 < second.x0 and second.x1 < last.x0 and last.x1 <= figure.bbox.x1


def test_a_plot_with_a_legend_keeps_its_size_when_it_is_drawn_again():
    ax = Figure().subplots()
    places = set()
    for radius in 1, 2, 3:
        ax.clear()
        es.DomainColoring(radius=radius).plot(ax=ax)
        places.add(ax.get_position().bounds)
    assert len(places) == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"scale": 256},
        {"scale": 4, "arms": -2, "repeats": 3},
        {"scale": 6, "arms": 2, "repeats": 2, "turn": 30},
        {"scale": 5, "frame": "rectangle", "center": (0.4, 0.55)},
    ],
)
def test_untwisting_a_twisted_picture_returns_it(fields):
    picture = smooth_picture()
    twisted = es.Droste(image=picture, **fields).render(600)
    back = es.Droste(image=twisted, untwist=True, **fields).render(600)[..., :3]
    away = np.hypot(*np.mgrid[-300:300, -300:300]) / 300
    ring = (away > 0.45) & (away < 0.95)
    assert (
        np.median(abs(back - 255 * picture)[ring])
        < 1
        < 10
        < np.median(abs(twisted[..., :3] - 255 * picture))
    )


@pytest.mark.gl
@pytest.mark.parametrize("first", range(4))
def test_the_copy_lies_in_the_corners(first):
    picture, corners = smooth_picture(), np.roll(CORNERS, first, axis=0)
    nested = es.Droste(image=picture, corners=corners, arms=0).render(600)[..., :3] / 255
    border = np.array([(x, y, 1) for x in (0.08, 0.9) for y in np.linspace(0.08, 0.9, 30)])
    for places in (border, border @ homography(corners).T):
        x, y = (600 * places[:, :2] / places[:, 2:]).T - 0.5
        found = map_coordinates(nested[..., 0], [y, x], order=1)
        assert (
            abs(found - map_coordinates(picture[..., 0], 600 * border.T[1::-1] - 0.5)).max() < 0.03
        )


def sharpest_step(pixels):
    """Away from the centre, where everything is small. A join stays sharp at any size."""
    steps = abs(np.diff(pixels[..., :3].astype(int), axis=0)).max(axis=2)
    steps[300:900, 300:900] = 0
    return steps.max()


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("softened", [{"feather": 0.4}, {"mirrored": True}])
@pytest.mark.parametrize(
    "frame",
    [{"corners": CORNERS}, {"corners": CORNERS[2:] + CORNERS[:2]}, {"scale": 2, "turn": 20}],
)
def test_a_softened_spiral_has_no_join_and_no_tear_and_it_loops(frame, softened):
    hard = es.Droste(image=smooth_picture(200), **frame)
    soft = hard.but(**softened)
    assert sharpest_step(soft.render(1200)) < 0.5 * sharpest_step(hard.render(1200))
    assert difference(soft.render(200, 5.9999), soft.render(200, 0)).mean() < 0.5


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"frame": "rectangle", "turn": 25, "arms": -2},
        {"frame": "alpha"},
        {"poles": 2, "zoom": 2},
        {"untwist": True},
    ],
)
def test_the_general_shader_agrees_with_the_plain_spiral(fields):
    piece = es.Droste(**fields)
    assert difference(piece.but(levels=1000).render(300, 1), piece.render(300, 1)).mean() < 4


@pytest.mark.gl
def test_levels_count_pictures_and_tiled_poles_repeat():
    picture = smooth_picture()
    one, two = (
        es.Droste(image=picture, arms=0, frame="rectangle", levels=n).render(600) for n in (1, 2)
    )
    assert abs(one[..., :3] - 255 * picture).mean() < 1
    assert abs(two[225:375, 225:375, :3] - 255 * picture[2::4, 2::4]).mean() < 2
    row = es.Droste(tiled=True, spread=0.25).render((600, 300))
    assert difference(row[:, :300], row[:, 150:450]).mean() < 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"corners": [(0.2, 0.2), (0.8, 0.2), (0.4, 0.4), (0.2, 0.8)]}, "not convex.* corner 3"),
        ({"corners": [CORNERS[n] for n in (0, 2, 1, 3)]}, "not convex"),
        ({"corners": CORNERS[::-1]}, "anticlockwise"),
        ({"corners": CORNERS[:3]}, "give four"),
        ({"corners": [(0, 0), (1, 0), (1, 1), (0, 1)]}, "hardly smaller"),
        ({"corners": np.multiply(CORNERS, 600)}, "less than or equal to 1"),
        ({"corners": CORNERS, "untwist": True}, "untwist: "),
    ],
)
def test_bad_corners_are_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        es.Droste(**fields)


def test_corners_and_the_frame_follow_each_other():
    piece = es.Droste().but(corners=CORNERS)
    assert piece.frame == "corners" and piece.but(frame="corners", arms=1) == piece
    assert piece.but(frame="circle") == es.Droste() and piece.but(corners=None).corners is None


def test_the_twisted_grid_crosses_at_right_angles_and_contains_itself():
    lines = es.Droste(scale=256).twisted_grid().but(line_width=0.0002)._lines() @ (1, 1j)
    curves = shapely.linestrings(lines.real, lines.imag)
    step = 22.5837 * np.exp(1j * np.radians(157.6256))
    outer = lines[(abs(lines) > 0.6).all(axis=1) & (abs(lines) < 1).all(axis=1)].ravel() / step
    assert (
        shapely.distance(shapely.points(outer.real, outer.imag), shapely.union_all(curves)).max()
        < 1e-4
    )
    tree = shapely.STRtree(curves)
    for one, other in tree.query(curves, "crosses").T[::50]:
        [(x, y), *_] = shapely.get_coordinates(curves[one] & curves[other])
        ways = [
            np.gradient(lines[n], edge_order=2)[abs(lines[n] - x - 1j * y).argmin()]
            for n in (one, other)
        ]
        assert abs(np.sin(2 * np.angle(ways[0] / ways[1]))) < 0.15


def test_a_spirals_grid_has_the_scale_of_its_corners_and_the_arms_of_its_mirrors():
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) / 3 + 1 / 3
    assert es.Droste(corners=corners.tolist()).twisted_grid().scale == pytest.approx(3)
    assert es.Droste(mirrored=True).twisted_grid().arms == 2
    assert es.Droste(scale=1.25).twisted_grid().drawing().layers
