import gzip
import zipfile
from pathlib import Path

import numpy as np
import pytest

import escherly_nb as es
from escherly_nb.terrain import fill_voids, read_hgt


def ramp(shape=(1201, 1201)):
    """It rises 1 a row to the south, and 2 a column to the east."""
    rows, columns = np.indices(shape)
    return (100 + rows + 2 * columns).astype(">i2")


def written(name, samples):
    Path(name).write_bytes(samples.tobytes())
    return name


@pytest.mark.parametrize("shape", [(1201, 1201), (3601, 1801), (3601, 3601)])
def test_corners_lie_where_the_name_says(shape):
    tile, samples = read_hgt(written("s09e120.HGT", ramp(shape))), ramp(shape)
    assert (tile.lat, tile.lon) == ((-9, -8), (120, 121))
    corners = tile.elevation([[-8], [-9]], [120, 121])
    np.testing.assert_array_equal(corners, samples[[[0], [-1]], [0, -1]])
    assert tile.elevation(-8 - 0.25 / (shape[0] - 1), 120 + 0.5 / (shape[1] - 1)) == 101.25


def test_archives_give_the_same_tile_and_a_zip_keeps_its_name():
    Path("N44W072.hgt.gz").write_bytes(gzip.compress(ramp().tobytes(), 1))
    with zipfile.ZipFile("download (1).zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("__MACOSX/._N44W072.hgt", "a resource fork")
        archive.writestr("readme.txt", "hello")
        archive.writestr("tiles/N44W072.SRTMGL3.hgt", ramp().tobytes())
    for name in ("N44W072.hgt.gz", "download (1).zip"):
        assert read_hgt(name).elevation(44, -72) == 1300


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\0" * 1000, r"2,884,802 \(1201 columns by 1201 rows\).*25,934,402.* but this has 1,000"),
        (gzip.compress(b"\0" * 30_000_000, 1), "but this has more"),
        (gzip.compress(ramp().tobytes(), 1)[:999], "cannot unpack"),
        (b"PK\3\4 cut short", "cannot unpack"),
    ],
    ids=["short", "long", "gzip", "zip"],
)
def test_a_file_that_is_no_tile_says_why(content, message):
    Path("N00E000.hgt").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_hgt("N00E000.hgt")


def test_a_renamed_tile_refuses_only_coordinates():
    tile = read_hgt(written("holiday.hgt", ramp()))
    assert es.Landscape(heights=tile).traits["relief_m"] == 3600
    with pytest.raises(ValueError, match="rename it after its south-west corner"):
        tile.elevation(44, -72)


def test_a_crop_has_the_true_spacing_and_comes_back_from_a_recipe():
    tile = read_hgt(written("N60W001.hgt", ramp()))
    part = tile.crop(lat=(60.1, 60), lon=(-0.5, -0.25))
    assert part.heights.shape == (121, 301)
    assert part.elevation(60.03, -0.3) == tile.elevation(60.03, -0.3)
    # A degree at 60° is 55,800 m of longitude and 111,412 m of latitude.
    assert np.multiply(part.spacing, 1200) == pytest.approx((55_800, 111_412), rel=0.002)
    landscape = es.load(es.Landscape(heights=part).save("x.json"))
    np.testing.assert_array_equal(landscape.land().heights, part.heights)
    with pytest.raises(ValueError, match=r"lon: N60W001.hgt runs from -0.5 to -0.25"):
        part.elevation(60, 0.3)


def test_no_sample_beside_a_void_is_dragged_down():
    samples = ramp()
    samples[600:640, 600:700] = samples[:5, -3:] = -32768
    tile = read_hgt(written("N00E000.hgt", samples))
    assert np.isnan(tile.heights).sum() == 4015
    assert tile.elevation(1 - 599.5 / 1200, 0.55) == samples[599, 660]
    assert np.isnan(tile.elevation(1 - 620 / 1200, 0.55))
    filled, known = fill_voids(tile.heights), samples != -32768
    np.testing.assert_array_equal(filled[known], samples[known])
    assert abs(filled - ramp()).max() < 12
    np.testing.assert_array_equal(es.Landscape(heights=samples, spacing=90).land().heights, filled)


def test_a_latitude_and_longitude_put_the_camera_at_that_places_height():
    part = read_hgt(written("N60W001.hgt", ramp())).crop(lat=(60.013, 60.1), lon=(-0.5, -0.25))
    assert part.position(60.1, -0.25) == (1, 0)
    camera = es.Landscape(heights=part, position=part.position(60.03, -0.3), altitude=10).camera()
    assert camera.place[2] == pytest.approx(part.elevation(60.03, -0.3) + 10, abs=2)
