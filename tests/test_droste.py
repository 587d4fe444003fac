import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pictures import difference
from PIL import Image, ImageDraw
from scipy.ndimage import map_coordinates

import escherly_nb as es
from escherly_nb.cli import main
from escherly_nb.droste import fastmath32
from escherly_nb.engine.gl.runner import render_scene
from escherly_nb.engine.read.images import image_input, read_image

CHECKERS = (np.indices((256, 256)) // 4).sum(axis=0) % 2 * 1.0
VARIATIONS = [
    {},
    {"arms": 0},
    {"arms": -2, "repeats": 3},
    {"center": (0.3, 0.62), "turn": 40},
    {"frame": "rectangle", "center": (0.8, 0.3)},
    {"inner": (0.3, 0.3, 0.7, 0.5), "turn": -12},
    {"poles": 2, "rotation": 30, "pan": (0.1, 0)},
    {"unrolled": True, "zoom": 3},
    {"grid": True},
    {"filter": "bilinear"},
]


def plane(side):
    axis = (np.arange(side) + 0.5) * 2 / side - 1
    return axis - 1j * axis[:, None]


@cache
def waves(side, scale):
    """A smooth picture that contains itself at `scale`, and has no other symmetry."""
    w = np.log(plane(side))
    u, v = 2 * np.pi * w.real / np.log(scale), w.imag
    return 0.5 + 0.45 * np.dstack([np.sin(u), np.sin(v), np.cos(u + 2 * v)])


def at(pixels, z):
    rows, columns = ((np.array([-z.imag, z.real]) + 1) * len(pixels) - 1) / 2
    channels = np.moveaxis(pixels[..., :3], 2, 0).astype(float)
    return np.stack([map_coordinates(c, [rows, columns], order=1) for c in channels], axis=-1)


def ring(inner, outer):
    z = plane(200)
    return z[(abs(z) > inner) & (abs(z) < outer)]


def rms(a, b):
    return np.sqrt(np.mean((a[..., :3].astype(float) - b[..., :3]) ** 2))


@pytest.mark.parametrize(
    ("name", "low", "high"), [("log", 1e-6, 1e3), ("exp", -20, 10), ("sincos", -20, 20)]
)
def test_float32_functions(name, low, high):
    x = (np.geomspace if name == "log" else np.linspace)(low, high, 999, dtype=np.float32)
    exact = x.astype(float)
    wanted = np.c_[np.sin(exact), np.cos(exact)] if name == "sincos" else getattr(np, name)(exact)
    got = np.array([getattr(fastmath32, name)(value) for value in x])
    assert got == pytest.approx(wanted, rel=3e-6, abs=3e-6)


def test_float32_arctan2():
    z = plane(40).astype(np.complex64).ravel()
    assert [fastmath32.arctan2(p.imag, p.real) for p in z] == pytest.approx(np.angle(z), abs=2e-6)


@pytest.mark.slow
def test_eschers_numbers():
    """de Smit and Lenstra, 2003. Pillow turns anticlockwise as displayed, whatever its rows do."""
    piece = es.Droste(image=waves(2048, 256), scale=256)
    assert piece.traits["shrink"] == pytest.approx(22.5836845286, abs=1e-9)
    assert piece.traits["clockwise"] == pytest.approx(157.6255960832, abs=1e-9)
    pixels, z = piece.render(2048), ring(0.4, 0.95)

    def mismatch(clockwise):
        turned = np.asarray(Image.fromarray(pixels).rotate(-clockwise, Image.Resampling.BILINEAR))
        return abs(at(pixels, z / 22.5836845286) - at(turned, z)).mean()

    assert mismatch(157.6255960832) < 1
    assert min(mismatch(-157.6255960832), mismatch(147)) > 8


@pytest.mark.parametrize("arms", [-2, 0, 1, 3])
@pytest.mark.parametrize("filter", ["smooth", "bilinear"])
def test_the_source_is_sampled_at_exp_alpha_log_z(arms, filter):
    source, z = waves(1024, 3), ring(0.25, 0.98)
    w = (1 - 1j * arms * np.log(3) / (2 * np.pi)) * np.log(z)
    wanted = 255 * at(source, np.exp(w.real % np.log(3) - np.log(3) + 1j * w.imag) * 0.999)
    got = at(es.Droste(image=source, scale=3, arms=arms, filter=filter).render(1024), z)
    assert abs(got - wanted).mean() < 0.8


@pytest.mark.parametrize(
    ("fields", "same_place"),
    [
        ({"zoom": 1.5}, lambda z: z / 1.5),
        ({"rotation": 90}, lambda z: z / 1j),
        ({"pan": (0.05, 0.1)}, lambda z: z - 0.1 + 0.2j),
        ({"repeats": 2, "arms": 2}, lambda z: z**2),
        ({"poles": 2, "spread": 0.7}, lambda z: (0.7 + z) / (0.7 - z)),
        ({"unrolled": True}, lambda z: np.exp(np.pi * z)),
    ],
)
def test_views(fields, same_place):
    piece, z = es.Droste(image=waves(512, 4)), ring(0.2, 0.9)
    z = z[(abs(same_place(z)) > 0.2) & (abs(same_place(z)) < 0.95)]
    wanted = at(piece.render(512), same_place(z))
    assert abs(at(piece.but(**fields).render(512), z) - wanted).mean() < 1


@pytest.mark.parametrize("frame", ["circle", "rectangle"])
def test_a_turned_copy(frame):
    pixels = es.Droste(image=waves(512, 4), frame=frame, arms=0, turn=30).render(1024)
    z = ring(0.5, 0.9)
    assert abs(at(pixels, z / 4 * np.exp(np.radians(30) * 1j)) - at(pixels, z)).mean() < 1


def test_the_inner_rectangle_holds_the_whole_picture():
    source = np.repeat(waves(400, 4), 2, axis=1)
    piece = es.Droste(image=source, inner=(0.6, 0.15, 0.85, 0.4), arms=0)
    assert (piece.frame, piece.scale, piece.center) == ("rectangle", 4, (0.8, 0.2))
    pixels = piece.render(800)
    quarter = np.asarray(Image.fromarray(pixels).reduce(4))
    assert difference(pixels[60:160, 480:680], quarter).mean() < 1.5
    assert difference(pixels[:, :470, :3], np.rint(255 * source[:, :470])).mean() < 0.5
    assert es.load(piece.save("a.json"), image=source) == piece


def test_an_inner_rectangle_of_other_proportions_is_kept_exactly():
    box = (0.2, 0.5, 0.7, 0.7)
    assert es.Droste().but(inner=box).handle().box == pytest.approx(box, abs=1e-5)


def test_the_filter_has_under_a_third_of_bilinears_error():
    piece = es.Droste(image=CHECKERS)
    plain = piece.but(filter="bilinear")
    truth = plain.render(2048).reshape(256, 8, 256, 8, 4).mean(axis=(1, 3))
    assert rms(piece.render(256), truth) < rms(plain.render(256), truth) / 3


@pytest.mark.parametrize("size", [1, 64, 65, (201, 77)])
@pytest.mark.parametrize("filter", ["smooth", "bilinear"])
@pytest.mark.parametrize(
    "fields",
    [
        *VARIATIONS[:-2],
        {"center": (0, 0)},
        {"frame": "rectangle", "center": (1, 0.5), "scale": 1.01},
        {"scale": 1e6, "arms": 64},
        {"zoom": 1e300},
        {"poles": 2, "spread": 32 / 32.5},
    ],
)
def test_every_pixel_is_filled(fields, filter, size):
    piece = es.Droste(image=np.full((33, 50, 3), (10, 130, 250), np.uint8), filter=filter)
    assert (piece.but(**fields).render(size) == (10, 130, 250, 255)).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (3, 500)])
def test_tiny_pictures(shape):
    assert (es.Droste(image=np.full(shape, 0.2)).render((20, 20)) == (51, 51, 51, 255)).all()


@pytest.mark.parametrize("frame", ["circle", "rectangle"])
@pytest.mark.parametrize("size", [300, 1200])
def test_nothing_outside_the_ring_leaks_in_as_a_line(frame, size):
    z = plane(600)
    gauge = abs(z) if frame == "circle" else np.maximum(abs(z.real), abs(z.imag))
    source = (gauge > 0.8) | (gauge < 0.2)
    pixels = es.Droste(image=source, frame=frame, reach=(0.8, 0.8)).render(size)
    assert pixels[abs(plane(size)) > 0.2, 0].max() <= 16
    assert pixels[..., 0].mean() < 0.02


def test_a_seamless_picture_shows_no_branch_cut_or_edge():
    pixels = es.Droste(image=waves(2048, 4), arms=2).render(512)[..., :3].astype(int)
    bends = np.maximum(abs(np.diff(pixels, 2, 0))[:, 1:-1], abs(np.diff(pixels, 2, 1))[1:-1])
    bends = bends[abs(plane(510)) > 0.3].max(axis=1)
    assert bends.max() <= 10  # the filter is one-sided at the edge, which shows on steep slopes
    assert (bends > 5).sum() < 50  # the cut and the edge are each hundreds of pixels long


def test_the_frames_edge_is_antialiased():
    piece = es.Droste(image=abs(plane(1024)) > 0.6)
    truth = piece.but(filter="bilinear").render(2048).reshape(128, 16, 128, 16, 4).mean(axis=(1, 3))
    assert abs(piece.render(128) - truth)[abs(plane(128)) > 0.2].max() < 50


def test_the_centre_does_not_sparkle():
    piece = es.Droste(image=CHECKERS, period=1)

    def flicker(piece):
        return np.std([piece.render(128, t)[58:70, 58:70] for t in np.arange(30) / 30], 0).mean()

    assert flicker(piece) < flicker(piece.but(filter="bilinear")) / 10


def test_hidden_colour_under_transparency_never_shows():
    source = np.where(CHECKERS[..., None] > 0, [0, 0, 255, 255], [255, 0, 0, 0]).astype(np.uint8)
    pixels = es.Droste(image=source).render(100)
    assert (pixels[pixels[..., 3] > 0, :3] == (0, 0, 255)).all()
    assert pixels[..., 3].mean() == pytest.approx(127.5, abs=3)


def holed(center=0j):
    z = plane(400) - center
    star = abs(z) > 0.2 + 0.04 * np.cos(5 * np.angle(z))
    return np.dstack([waves(400, 4), star])


def test_alpha_shows_the_picture_through_its_own_hole():
    source = holed()
    pixels = es.Droste(image=source, frame="alpha", arms=0).render(400)
    solid, z = source[..., 3] == 1, ring(0.3, 0.6)
    assert np.percentile(difference(pixels[solid], np.rint(255 * source[solid])), 99) <= 1
    assert abs(at(pixels, z / 4) - 255 * at(source, z)).mean() < 1.5
    assert pixels[..., 3].min() == 255


def test_alpha_finds_a_hole_that_is_off_centre():
    piece = es.Droste(image=holed(0.4 + 0.3j), frame="alpha", scale=4)
    assert difference(piece.render(200), piece.but(center=(0.7, 0.35)).render(200)).mean() < 3
    with pytest.raises(ValueError, match=r"^center: .* not in the picture's transparent hole"):
        piece.but(center=(0.1, 0.9))


def test_a_hole_that_barely_covers_the_middle_is_entered_at_its_own_middle():
    piece = es.Droste(image=holed(0.2), frame="alpha", scale=4)
    assert difference(piece.render(200), piece.but(center=(0.6, 0.5)).render(200)).mean() < 3


def test_a_spiral_of_a_still_picture_is_one_loop_at_any_frame_rate(monkeypatch):
    assert es.Droste().timeline().loop_start == 0
    assert es.Droste(image=es.ImpossibleTree()).timeline().loop_start is None
    shares = []

    def raster(piece, size, time):
        shares.append(time / piece.traits["period"])
        return np.zeros(size[::-1])

    monkeypatch.setattr(es.Droste, "raster", raster)
    es.Droste().save("loop.gif", size=8, fps=1.4)
    assert sorted(set(shares)) == pytest.approx(np.arange(8) / 8)


@pytest.mark.parametrize("kind", [es.Droste, es.Warp])
def test_a_film_of_a_tree_lasts_until_the_tree_has_grown(kind):
    tree = es.ImpossibleTree()
    assert kind(image=tree).timeline().seconds == tree.timeline().seconds > 16


def test_a_film_of_a_looping_tree_starts_once_it_has_grown_whatever_its_length():
    tree = es.ImpossibleTree(loop=4)
    assert es.Droste(image=tree, period=2).timeline().times(None, fps=1) == [16, 17, 18, 19]
    assert es.Warp(image=tree, map="z * exp(i*t)").timeline().times(None, fps=1)[0] == 16


@pytest.mark.parametrize(
    ("image", "period", "expected"),
    [
        (es.ImpossibleFigure(), 2, es.Timeline(2, loop_start=0)),
        (es.ImpossibleTree(), 3, es.Timeline(21)),  # the tree's own film lasts 20 s
        (es.ImpossibleTree(loop=4), 3, es.Timeline(12, loop_start=16)),
        (es.ImpossibleTree(loop=3.7), 2, es.Timeline(4, loop_start=16)),  # 74 s would be too long
    ],
)
def test_a_film_holds_whole_zooms_and_all_of_its_pictures_film(image, period, expected):
    assert es.Droste(image=image, period=period).timeline() == expected


@pytest.mark.parametrize(
    "holder",
    [
        lambda droste: droste,
        lambda droste: es.Layers([droste]),
        lambda droste: es.sheet([droste], captions=[""]),
        lambda droste: es.Warp(image=es.Layers([droste])),
        pytest.param(lambda droste: es.Shader(inputs={"zoom": droste}), marks=pytest.mark.gl),
    ],
)
def test_a_film_of_a_looping_tree_is_the_trees_loop_and_one_zoom(monkeypatch, holder):
    frames = set()

    def raster(piece, size, time):
        frames.add((time, piece.traits["period"]))
        return np.zeros(size[::-1])

    monkeypatch.setattr(es.Droste, "raster", raster)
    holder(es.Droste(image=es.ImpossibleTree(loop=4))).save("loop.gif", size=8, fps=1)
    assert frames == {(16, 4), (17, 4), (18, 4), (19, 4)}


def test_a_droste_within_a_droste_is_fitted_to_the_film_too():
    fitted = es.Droste(image=es.Droste(), period=2).for_film(4)
    assert fitted == es.Droste(image=es.Droste(period=4), period=2)


@pytest.mark.gl
@pytest.mark.parametrize(
    "fields", [*VARIATIONS, {"image": holed(), "frame": "alpha"}, {"image": holed()}]
)
def test_the_shader_agrees(fields):
    piece, size = es.Droste(**{"image": waves(500, 3)} | fields), (300, 200)
    pictures = piece.render(size, 2.5), render_scene(piece.scene(size), size, 2.5, tile=128)
    errors = difference(*(p * (p[..., 3:] / 255) for p in pictures))
    assert errors.mean() < 0.6
    assert (errors > 16).mean() < 0.001


def test_threads_make_no_difference():
    piece = es.Droste(image=CHECKERS)
    assert (piece.raster((300, 300), threads=1) == piece.raster((300, 300), threads=5)).all()


@pytest.mark.slow
def test_rendering_needs_no_opengl(without_gl):
    script = "import escherly_nb as es; es.Droste().save('a.png', 64); es.Warp().save('b.png', 64)"
    subprocess.run([sys.executable, "-c", script], env=without_gl, check=True)
    assert es.load("a.png") == es.Droste()


@pytest.mark.parametrize("fields", VARIATIONS[:7])
def test_the_zoom_loops_exactly_and_smoothly(fields):
    piece = es.Droste(image=waves(256, 4), period=2.2, **fields)
    first = piece.render(96, 0)
    assert (first == piece.render(96, 3 * 2.2)).all()
    assert difference(first, piece.render(96, 2.199)).mean() < 0.5
    assert difference(first, piece.render(96, 1.1)).mean() > 10


def test_time_zooms_inward():
    piece = es.Droste(image=waves(256, 4), arms=0, period=2)
    assert difference(piece.render(96, 1), piece.but(zoom=2).render(96)).max() <= 2


@pytest.mark.parametrize("seconds", [None, 0.5])
def test_a_film_of_any_length_loops(seconds):
    piece = es.Droste(image=waves(256, 4))
    path = piece.save("zoom.mp4", size=64, seconds=seconds, fps=20)
    times = np.arange(20 * (seconds or 6)) / 20
    frames = [read_image(source, t) for source in [image_input(path)] for t in times]
    steps = [difference(a, b).mean() for a, b in zip(frames, np.roll(frames, 1, 0), strict=True)]
    assert max(steps) < 1.7 * np.median(steps)


def test_an_animated_source_plays_a_whole_number_of_times():
    red, blue = (Image.new("RGB", (8, 8), name) for name in ("red", "blue"))
    red.save("blink.gif", save_all=True, append_images=[blue], duration=700)
    piece = es.Droste(image="blink.gif")
    assert [piece.render(8, t)[0, 0, 2] for t in (None, 0.8, 1.5)] == [0, 255, 0]
    assert len(piece.timeline().times(None, 10)) == 4 * 14
    assert es.load(piece.save("out/zoom.webp", size=16, seconds=1)) == piece


@pytest.mark.gl
def test_another_piece_is_a_source():
    tree = es.ImpossibleTree(seed=7)
    piece = es.Droste(image=tree, arms=0, frame="rectangle", period=1)
    assert difference(piece.render(128)[:40], tree.render(128)[:40]).mean() < 3
    assert difference(piece.render(128, 1), piece.render(128)).mean() > 5
    assert es.load(piece.save("tree.png", size=32)).image == tree


def test_the_town_fits_its_frame_and_takes_a_palette():
    town = es.Droste()
    changes = [{}, {"frame": "rectangle"}, {"scale": 3}, {"palette": "jade"}, {"grid": True}]
    plain, *others = (town.but(**change).render(96) for change in changes)
    assert min(difference(plain, other).mean() for other in others) > 2
    assert difference(plain, town.but(frame="alpha").render(96)).mean() < 1


def test_a_palette_tones_a_photograph():
    pixels = es.Droste(image=CHECKERS, palette=["gold", "navy"], arms=0).render(256)
    assert pixels[129, [21, 25], :3].tolist() == [[255, 215, 0], [0, 0, 128]]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"scale": 1}, "scale: at 1 the copy would be no smaller than the picture"),
        ({"scale": 0.25}, "scale: .* at least 1.01"),
        ({"center": (400, 300)}, "center: item 1 should be less than or equal to 1"),
        ({"corners": [1, 2, 3, 4]}, "corners: item 1 should be a valid tuple"),
        ({"arms": 1.5}, "arms: should be a valid integer, not 1.5"),
        ({"arms": "lots"}, "arms: should be a valid integer, not 'lots'"),
        ({"inner": (100, 100, 300, 300)}, "inner: give .* fractions"),
        ({"inner": (0.2, 0.3)}, "inner: give"),
        ({"inner": (0.1, 0.1, 0.3, 0.3), "scale": 2}, "inner: this sets scale too"),
        ({"image": CHECKERS, "frame": "alpha"}, "frame: 'alpha' needs .* transparent hole"),
    ],
)
def test_bad_fields(fields, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        es.Droste(**fields)


def test_stages_presets_and_the_cylinder():
    piece = es.Droste(image=waves(128, 4))
    assert [piece.plot(stage).has_data() for stage in piece.stages] == [True] * 6
    assert len({es.Droste.preset(name) for name in es.Droste.presets()}) >= 6
    mesh = piece.cylinder()
    outward = (mesh.normals[:, :2] * mesh.triangles[:, 0, :2]).sum(axis=1)
    assert outward == pytest.approx(1, abs=1e-3)
    assert pickle.loads(pickle.dumps(piece)) == piece


@pytest.mark.parametrize("typed", ["0.4,0.6", "(0.4, 0.6)", "[0.4, 0.6]", ".4 .6"])
def test_the_command_line_takes_a_photograph_and_a_point(typed):
    Image.new("RGB", (30, 20), "teal").save("photo.jpg")
    flags = ["--image", "photo.jpg", "--center", typed, "--size", "60", "-o", "a.png"]
    assert main(["render", "droste", *flags]) == 0
    assert es.load("a.png") == es.Droste(image="photo.jpg", center=(0.4, 0.6))
    assert Image.open("a.png").size == (60, 40)


HOLE = Path(__file__).parent / "data/faults/hole.png"


@pytest.mark.parametrize("turn", [0, 30, -90])
def test_by_default_the_copy_fills_an_alpha_hole(turn):
    droste = es.Droste(image=HOLE, frame="alpha", turn=turn)
    angle = np.radians(turn)
    reach = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    snug = (np.array([120, 80]) / (abs(reach) @ (20.5, 40.5))).min()  # the hole is 41 by 81
    assert 0.95 * snug < droste.scale <= snug
    assert droste == es.Droste(image=HOLE).but(frame="alpha").but(turn=turn)
    assert droste.but(frame="circle").scale == 4


def test_the_whole_picture_fits_a_hole_of_its_own_shape_that_is_off_centre():
    pixels = np.full((240, 240, 4), 255, np.uint8)
    pixels[..., 0] = np.arange(240)
    other = pixels.copy()
    pixels[130:200, 140:210, 3] = 0
    other[20:90, 30:100, 3] = 0
    droste = es.Droste(image=pixels, frame="alpha", arms=0)
    assert droste.center == pytest.approx((140 / 170, 130 / 170), abs=0.005)
    assert 3.2 < droste.scale <= 240 / 70
    reds_across_hole = droste.render(240)[165, [143, 175, 206], 0].tolist()
    assert reds_across_hole == pytest.approx([14, 121, 225], abs=8)
    assert droste == es.Droste(image=pixels, arms=0).but(frame="alpha")
    assert droste.but(image=other) == es.Droste(image=other, frame="alpha", arms=0)
    assert droste.but(frame="circle") == es.Droste(image=pixels, arms=0)
    assert es.Droste(image=pixels, frame="alpha", scale=4).center == (0.5, 0.5)


def test_a_middle_that_was_given_stays_the_centre():
    pixels = np.full((240, 240, 4), 255, np.uint8)
    pixels[80:200, 80:200, 3] = 0
    fitted = es.Droste(image=pixels, frame="alpha")
    given = es.Droste(image=pixels, frame="alpha", center=(0.5, 0.5))
    assert fitted.center != given.center == given.but(arms=2).center == (0.5, 0.5)
    assert given.scale == pytest.approx(120 / 80, abs=0.05)
    assert fitted.but(center=(0.5, 0.5)) == given


def test_untwisting_undoes_the_views_zoom_and_rotation():
    spiral = es.Droste(zoom=1.5, rotation=40)
    back = spiral.but(image=spiral.render(600), untwist=True)
    assert difference(back.render(100), es.Droste(arms=0).render(100)).mean() < 6


def test_a_hole_warns_of_a_reach_that_hides_nothing():
    with pytest.warns(UserWarning, match=r"reach: .* crop the picture"):
        es.Droste(image=HOLE, reach=(0.8, 0.8)).but(frame="alpha")


def test_choosing_a_hole_in_a_panel_drops_the_reach():
    edited = es.Droste(image=HOLE, reach=(0.8, 0.8))._edited({"frame": "alpha"})
    assert edited == es.Droste(image=HOLE, frame="alpha")


def test_a_scale_that_was_given_stays():
    droste = es.Droste(image=HOLE, frame="alpha", scale=4)
    assert droste.but(arms=2).scale == 4
    assert eval(repr(droste), {"Droste": es.Droste}) == es.load(droste.save("x.json")) == droste


def test_the_centre_keeps_away_from_the_edge_of_a_hole_that_has_a_notch():
    pixels = np.full((240, 240, 4), 255, np.uint8)
    pixels[110:190, 60:160, 3] = 0  # an animal's body
    pixels[50:120, 128:180, 3] = 0  # and its head
    frame, _ = es.Droste(image=pixels, frame="alpha")._read()
    assert frame.core > 0.07 * frame.size[0]


def test_untwisting_keeps_the_scale_and_centre_that_a_hole_chose():
    pixels = np.full((300, 400, 4), 255, np.uint8)
    pixels[60:200, 220:360, 3] = 0
    spiral = es.Droste(image=pixels, frame="alpha")
    back = spiral.but(image=spiral.render(200), untwist=True)
    assert back.scale == spiral.scale < 4
    assert back.center == pytest.approx((220 / 260, 60 / 160), abs=0.01)
    given = es.Droste(image=pixels, frame="alpha", scale=2)
    back = given.but(image=given.render(200), untwist=True)
    assert back.center == pytest.approx((290 / 400, 130 / 300), abs=0.01)


@pytest.mark.gl
@pytest.mark.parametrize("stage", ["strip", "tiled", "twisted", "nested"])
def test_the_stages_follow_a_frame_in_perspective(stage):
    """The copy covers the magenta painting, so no later stage may show any of it."""
    corners = np.array([(0.5, 0.3), (0.77, 0.2), (0.77, 0.7), (0.5, 0.58)])
    painting = 600 * (corners + 0.05 * (corners.mean(axis=0) - corners))
    room = Image.new("RGB", (600, 600), "green")
    ImageDraw.Draw(room).polygon(painting.ravel().tolist(), "magenta")
    ax = es.Droste(image=room, corners=corners.tolist()).plot(stage)
    red, _, _, alpha = np.moveaxis(ax.images[0].get_array(), -1, 0)
    assert alpha.mean() > 25
    assert (red[alpha > 0] > 128).mean() < 0.001


def test_the_source_shows_the_copy_at_its_corners():
    corners = [(0.5, 0.3), (0.77, 0.2), (0.77, 0.7), (0.5, 0.58)]
    ax = es.Droste(image=CHECKERS, corners=corners).plot("source")
    places = ax.transLimits.transform(ax.lines[1].get_xydata()) * (1, -1) + (0, 1)
    assert all(np.hypot(*(places - corner).T).min() < 1e-6 for corner in corners)


@pytest.mark.gl
def test_the_stages_mirror_their_copies_as_the_picture_does():
    piece = es.Droste(image=waves(128, 4), mirrored=True)
    nested = piece.plot("nested").images[0].get_array()
    assert (nested == piece.but(arms=0).render(len(nested))).all()
