from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates
from scipy.sparse import coo_array

import escherly_nb as es
from escherly_nb.terrain.land import _cubic_spline
from escherly_nb.terrain.planting import PATCH_BLADES, mirrored_skyline

THIN = {"blades": 20_000, "plants": 150}


def cone(east, north):
    """A mountain on a plain 20 km wide, so many kilometres from its middle."""
    y, x = np.mgrid[10:-10:101j, -10:10:101j]
    return 50 + 1500 * (1 - np.hypot(x - east, y - north) / 2).clip(0)


@pytest.mark.parametrize(
    "fields",
    [
        {"seed": 0},
        {"seed": 5, "altitude": 80},
        {"heights": cone(0, 0), "spacing": 200, "water": 60},
    ],
    ids=["low", "high", "island"],
)
def test_nothing_floats_or_grows_under_water(fields):
    view = es.Landscape(**fields).view()
    land, under = view.ground.land, view.ground.camera.place[:2]
    places = view.plants.places
    soil = land.height(*(places[:, :2] + under).T)
    assert len(places) > 2000
    assert (soil > land.water).all()
    assert (places[:, 2] > land.water).all()
    assert (places[:, 2] <= view.ground.at(view.ground.z, places[:, :2].T) + 1e-9).all()
    assert (
        abs(places[:, 2] - soil) < 0.2 * view.plants.sizes + 0.001 * np.hypot(*places[:, :2].T)
    ).all()

    patches = view.patches
    assert len(patches.radii) * PATCH_BLADES == 1_000_000
    off = patches.radii[:, None] * np.random.default_rng(0).uniform(
        -0.7, 0.7, (len(patches.radii), 2)
    )
    roots = patches.places[:, 2] + (off * patches.gradients).sum(axis=1)
    gap = roots - view.ground.at(view.ground.z, (patches.places[:, :2] + off).T)
    assert (
        gap < 0.001 * np.linalg.norm(patches.places - (0, 0, view.ground.camera.place[2]), axis=1)
    ).all()


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(("heading", "left"), [(0, False), (90, True)])
def test_a_mountain_to_the_north_east_is_on_the_right_side(heading, left):
    bare = {"blades": 0, "plants": 0, "clouds": 0, "haze": 0, "fov": 110, "pitch": 0}
    landscape = es.Landscape(
        heights=cone(4, 4), spacing=200, position=(0.5, 0.5), heading=heading, **bare
    )
    difference = landscape.render((200, 100)).astype(int) - landscape.but(
        heights=0 * cone(0, 0) + 50, sun=landscape._sun
    ).render((200, 100))
    columns = np.nonzero(abs(difference[:44]).max(axis=2) > 10)[1]
    assert columns.mean() == pytest.approx(30 if left else 170, abs=6)


def test_the_camera_finds_the_summit_from_dry_land():
    landscape = es.Landscape(heights=cone(-3, 2), spacing=200)
    camera = landscape.camera()
    east, north = (-3000, 2000) - camera.place[:2]
    assert abs((np.degrees(np.arctan2(east, north)) - camera.heading + 180) % 360 - 180) < 11
    assert camera.place[2] == pytest.approx(landscape.land().height(*camera.place[:2]) + 1.7)


@pytest.mark.slow
@pytest.mark.gl
def test_a_frame_depends_only_on_the_recipe_and_the_time():
    landscape = es.Landscape(seed=1, **THIN)
    first = landscape.render(160, 2.5)
    assert not np.array_equal(landscape.render(160, 3), first)
    landscape.but(seed=2).render(64, 9)
    assert np.array_equal(es.load(landscape.save("x.json")).render(160, 2.5), first)


@pytest.mark.gl
def test_an_all_sea_tile_is_water_to_the_horizon():
    np.zeros((1201, 1201), ">i2").tofile("N00W030.hgt")
    sea = es.Landscape(heights="N00W030.hgt")
    assert len(sea.view().plants.sizes) == len(sea.view().patches.radii) == 0
    red, _, blue, alpha = np.moveaxis(sea.render(96)[32:], 2, 0)
    assert (blue > red).all()
    assert (alpha == 255).all()


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_a_height_image_keeps_its_sixteen_bits(suffix):
    heights = (40_000 + cone(1, 2)).astype(np.uint16)
    Image.fromarray(heights).save(f"heights.{suffix}")
    land = es.Landscape(heights=f"heights.{suffix}", spacing=30).land()
    np.testing.assert_array_equal(land.heights, heights)


def test_heights_without_a_spacing_may_be_in_any_units():
    small, large = (es.Landscape(heights=cone(1, 2) * unit).land() for unit in (1e-4, 1e4))
    np.testing.assert_allclose(small.heights, large.heights, rtol=1e-5)
    assert small.spacing == pytest.approx(large.spacing, rel=1e-5)


def test_the_mesh_is_a_closed_block():
    mesh = es.Landscape(heights=cone(0, 0), spacing=(200, 100)).mesh()
    edges = mesh.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    directed = coo_array((np.ones(len(edges)), edges.T)).tocsr()
    assert (directed != directed.T).nnz == 0
    volume = 20_000 * 10_000 * 600 + np.pi * 2000 * 1000 * 1500 / 3
    assert np.linalg.det(mesh.triangles).sum() / 6 == pytest.approx(volume, rel=0.002)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"heights": [1, 2, 3]}, "at least 2 × 2"),
        ({"heights": np.full((4, 4), np.nan)}, "every height is a void"),
        ({"heights": [[0, np.inf], [0, 0]]}, "infinite"),
        ({"heights": [["a", "b"]] * 2}, "a grid of numbers"),
        ({"crop": (1, 2, 3, 4)}, "crop: only a map in latitude"),
    ],
)
def test_bad_heights_are_named(fields, message):
    with pytest.raises(ValueError, match=message):
        es.Landscape(**fields)


def test_the_cubic_spline_is_scipys_on_the_map_and_off_it():
    random = np.random.default_rng(0)
    spline = random.random((9, 7), np.float32)
    places = random.uniform(-20, 30, (2, 5000))
    heights = np.empty(5000)
    _cubic_spline(spline, *places, heights)
    wanted = map_coordinates(spline, places, float, 3, "nearest", prefilter=False)
    assert heights == pytest.approx(wanted, abs=1e-12)


def test_the_mirrored_skyline_is_the_steepest_land_beyond():
    ground = es.Landscape(seed=2).view().ground
    slopes = mirrored_skyline(ground, np.zeros_like(ground.z))[..., 0]
    water = np.argwhere(ground.above_water[:-1] < 3)[::97]
    assert len(water) > 100
    for ring, spoke in water:
        distances = ground.radii[ring + 1 :] - ground.radii[ring]
        steepest = (ground.above_water[ring + 1 :, spoke] / distances).max()
        assert slopes[ring, spoke] == pytest.approx(max(steepest, 0), rel=1e-5)


def test_the_cameras_traits_can_be_given_back():
    traits = es.Landscape(seed=3).traits
    placed = es.Landscape(seed=3, position=traits["position"], sun=traits["sun"])
    assert (placed.traits["position"], placed.traits["sun"]) == (traits["position"], traits["sun"])


def test_its_repr_names_its_file_of_heights_and_does_not_print_it():
    np.zeros((1201, 1201), ">i2").tofile("N44W072.hgt")
    assert repr(es.Landscape(heights="N44W072.hgt")) == "Landscape(heights='N44W072.hgt')"


def sky_of(**weather):
    """The red, green and blue of the top fifth of a view, which is all sky."""
    landscape = es.Landscape(seed=9, blades=0, plants=0, **weather)
    return landscape.render((160, 90))[:18, :, :3].astype(int)


@pytest.mark.gl
@pytest.mark.parametrize("weather", [{"haze": 40}, {"clouds": 1}])
def test_thick_haze_or_full_cloud_leaves_no_blue_sky(weather):
    def bluest(sky):
        return (sky[..., 2] - sky[..., 0]).max()

    assert bluest(sky_of(**weather)) < 0.45 * bluest(sky_of())


def test_minus_9999_is_a_void_in_an_array():
    heights = [[100, 110, -9999], [120, 130, 140]]
    assert es.Landscape(heights=heights, spacing=50, **THIN).land().heights.min() == 100


def test_a_map_has_the_true_heights_and_leaves_voids_blank():
    header = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 50\nNODATA_value -9999\n"
    Path("gully.asc").write_text(header + "100 110 -9999\n120 130 140\n")
    image = es.Landscape(heights="gully.asc", vertical_scale=2, **THIN).plot("heights").images[0]
    assert image.get_array()[1].tolist() == [120, 130, 140]
    assert image.get_alpha().tolist() == [[1, 1, 0], [1, 1, 1]]


@pytest.mark.gl
@pytest.mark.parametrize("floor", [20.0, -50.0], ids=["on land", "on water"])
def test_a_ridges_shadow_is_unbroken_under_a_low_sun(floor):
    heights = np.full((301, 301), floor)
    heights[100:200, 230:245] = 320  # 1.6 km east of the middle, so its shadow passes the middle
    from_above = {"position": (0.5, 0.5), "heading": 0, "altitude": 6000, "pitch": -89, "fov": 60}
    bare = {"clouds": 0, "haze": 0, "plants": 0, "blades": 0}
    picture = es.Landscape(heights=heights, spacing=20, sun=(90, 8), **from_above, **bare)
    brightness = picture.render((200, 100))[35:65, :, :2].mean(axis=(0, 2))
    assert brightness[112:140].max() < 0.7 * np.median(brightness[20:60])


@pytest.mark.parametrize(
    ("sun", "message"),
    [((270, 0), "sun: item 2 should be greater than or equal to 1"), (18, "sun: give a list")],
)
def test_a_bad_pair_says_which_number_is_wrong(sun, message):
    with pytest.raises(ValueError, match=message):
        es.Landscape(sun=sun)
