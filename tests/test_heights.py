"""Heights as mapping programs write them."""

import gzip
import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
from PIL import Image
from scipy.ndimage import maximum_filter
from stress import DATA

import escherly_nb as es

RAMP = 100 + np.add.outer(np.arange(6), 2 * np.arange(8))
BIL_HEADER = """BYTEORDER I\nLAYOUT BIL\nNROWS 1201\nNCOLS 1201\nNBANDS 1\nNBITS 16
PIXELTYPE SIGNEDINT\nULXMAP 10\nULYMAP 11\nXDIM 0.000833333333333\nYDIM 0.000833333333333
NODATA -32767\n"""
GRID = (DATA / "grid.asc").read_text()


def land(heights, **fields):
    return es.Landscape(heights=heights, **fields).land()


def geotiff(values=RAMP, cell=(30, -30), corner=(500_000, 4_000_000), prepare=None, **options):
    values = np.reshape(values, (-1, *np.shape(values)[-2:]))
    options = {"dtype": "int16", "crs": "EPSG:32633"} | options
    transform = rasterio.Affine(cell[0], 0, corner[0], 0, cell[1], corner[1])
    count, height, width = values.shape
    with rasterio.open(
        "x.tif", "w", "GTiff", width, height, count, transform=transform, **options
    ) as file:
        file.write(values.astype(options["dtype"]))
        if prepare:
            prepare(file)
    return "x.tif"


@pytest.mark.parametrize("name", ["nodata.tif", "scaled.tif"])
def test_nodata_and_pixel_size_come_from_the_file(name):
    traits = es.Landscape(heights=DATA / name).traits
    assert (traits["width_km"], traits["relief_m"]) == (1.0, 2199)
    assert land(DATA / name, spacing=7).spacing == (7, 7)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "uint32", "float32", "float64"])
@pytest.mark.parametrize("order", ["LITTLE", "BIG"])
def test_a_geotiff_of_any_type_and_byte_order(dtype, order):
    holed = np.where(RAMP == 107, 1, RAMP)
    found = land(geotiff(holed, dtype=dtype, nodata=1, endianness=order, compress="deflate"))
    assert found.heights == pytest.approx(RAMP, abs=1)
    assert found.spacing == (30, 30)


def test_units_scales_and_orientation_come_from_the_file():
    def in_feet(file):
        file.units, file.scales, file.offsets = ["ft"], [2], [10]

    assert land(geotiff(prepare=in_feet)).heights == pytest.approx((2 * RAMP + 10) * 0.3048)
    state_plane = land(geotiff(crs="EPSG:2227"))
    assert state_plane.spacing == pytest.approx((9.144, 9.144), abs=1e-3)
    assert state_plane.heights == pytest.approx(RAMP * 0.3048, abs=1e-2)
    assert land(geotiff(cell=(30, 30))).heights == pytest.approx(RAMP[::-1])
    at_sixty_north = geotiff(crs="EPSG:3857", corner=(0, 8_399_738))
    assert land(at_sixty_north).spacing == pytest.approx((15, 15), rel=0.01)


def test_a_tiff_takes_its_units_from_the_prj_beside_it():
    tile = es.terrain.read_hgt(DATA / "faults/feet.tif")
    assert tile.spacing == pytest.approx((3.048, 3.048), abs=1e-3)
    assert tile.heights.min() == pytest.approx(304.8, abs=0.01)


def with_prj(suffix, prj):
    """A file of RAMP in cells of 10, whose coordinate system is only in its .prj."""
    driver = {"tif": "GTiff", "bil": "EHdr", "asc": "AAIGrid"}[suffix]
    transform = rasterio.Affine(10, 0, 500_000, 0, -10, 4_000_000)
    with rasterio.open(f"x.{suffix}", "w", driver, 8, 6, 1, None, transform, "int16") as file:
        file.write(RAMP.astype("int16"), 1)
    Path("x.prj").write_text(prj)
    return f"x.{suffix}"


@pytest.mark.parametrize("suffix", ["tif", "bil", "asc"])
@pytest.mark.parametrize("dialect", ["WKT1_ESRI", "WKT1_GDAL", "WKT2_2019"])
def test_heights_in_feet_on_a_map_in_metres(suffix, dialect):
    found = land(with_prj(suffix, pyproj.CRS("EPSG:26918+6360").to_wkt(dialect)))
    assert found.spacing == (10, 10)
    assert found.heights == pytest.approx(RAMP * 0.3048, abs=1e-3)


def test_arcinfos_prj_names_the_unit_of_heights_too():
    prj = "Projection UTM\nZone 18\nDatum NAD83\nZunits FEET\nUnits METERS\nParameters\n"
    for suffix in ("bil", "asc"):
        assert land(with_prj(suffix, prj)).heights == pytest.approx(RAMP * 0.3048)
    with pytest.raises(ValueError, match="speaks of feet, but cannot be read"):
        land(with_prj("tif", prj))


def test_a_mercator_map_is_true_at_its_own_parallel():
    assert land(DATA / "faults/mercator.tif").spacing == pytest.approx((100, 100), abs=0.05)


MARS = "+R=3396190 +type=crs"
A_DEGREE_ON_MARS = 3_396_190 * np.pi / 180


@pytest.mark.parametrize(
    ("crs", "cell", "corner", "spacing"),
    [
        (f"+proj=longlat {MARS}", 0.001, (10, 60), (29.64, 59.27)),
        (f"+proj=eqc {MARS}", 30, (0, 60 * A_DEGREE_ON_MARS), (15, 30)),
        (f"+proj=merc {MARS}", 30, (0, 3_396_190 * np.arccosh(2)), (15, 15)),
        ("EPSG:3031", 30, (0, 0), (30.84, 30.84)),  # the scale at the South Pole is 0.97277
        ("EPSG:27572", 30, (600_000, 2_200_000), (30, 30)),  # whose angles are in grads
    ],
)
def test_cells_are_measured_on_the_ground_of_their_own_planet(crs, cell, corner, spacing):
    file = geotiff(crs=crs, cell=(cell, -cell), corner=corner)
    assert land(file).spacing == pytest.approx(spacing, abs=0.01)


@pytest.mark.parametrize(("name", "driver"), [("x.bil", "EHdr"), ("x.png", "PNG")])
def test_a_scale_and_nodata_that_gdal_keeps_beside_the_file_count(name, driver):
    transform = rasterio.Affine(10, 0, 500_000, 0, -10, 4_000_000)
    with rasterio.open(name, "w", driver, 8, 6, 1, None, transform, "uint16", 9999) as file:
        file.write(np.where(RAMP == 107, 9999, RAMP).astype("uint16"), 1)
        file.scales, file.offsets = [0.5], [20]
    notes = Path(f"{name}.aux.xml").rename("aside")
    saved_without = es.Landscape(heights=name, spacing=10).save("x.json")
    notes.rename(f"{name}.aux.xml")
    assert land(name, spacing=10).heights == pytest.approx(RAMP / 2 + 20, abs=0.5)
    assert es.load(saved_without) == es.Landscape(heights=name, spacing=10)


@pytest.mark.parametrize("crs", ["EPSG:4326", None])
def test_pixels_may_be_in_degrees(crs):
    file = geotiff(cell=(1 / 1200, -1 / 1200), corner=(10, 60), crs=crs)
    assert np.multiply(land(file).spacing, 1200) == pytest.approx((55_800, 111_412), rel=0.002)
    assert es.terrain.read_hgt(file).elevation(60 - 1.5 / 1200, 10 + 2.5 / 1200) == RAMP[1, 2]


@pytest.mark.parametrize("name", ["x.png", "x.tif"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_file_with_no_place_is_scaled_like_an_array(name, dtype):
    Image.fromarray(RAMP.astype(dtype)).save(name)
    assert es.Landscape(heights=name).traits == es.Landscape(heights=RAMP).traits


def test_a_bil_is_read_by_its_header_and_refused_without():
    bil, packed = Path("n10_e010_3arc_v2.bil"), shutil.copy(DATA / "n10_e010_3arc_v2.bil.gz", ".")
    bil.write_bytes(gzip.decompress(Path(packed).read_bytes()))
    for read in (land, es.terrain.read_hgt):
        with pytest.raises(ValueError, match=r"put the \.hdr file of the same name beside it"):
            read(bil)
    bil.with_suffix(".hdr").write_text(BIL_HEADER)
    with zipfile.ZipFile("download.zip", "w") as archive:
        archive.write(bil), archive.write(bil.with_suffix(".hdr"))
    for name in (bil, packed, "download.zip"):
        tile = es.terrain.read_hgt(name)
        assert (np.nanmin(tile.heights), np.nanmax(tile.heights)) == (100, 1300)
        assert (*tile.lat, *tile.lon) == pytest.approx((10, 11, 10, 11))
    bil.write_bytes(bil.read_bytes()[:-5000])
    with pytest.raises(ValueError, match="truncated"):
        land(bil)


def test_a_header_and_a_tiles_name_are_part_of_the_piece():
    Path("x.bil").write_bytes(RAMP.astype("<i2").tobytes())
    Path("x.hdr").write_text("NROWS 6\nNCOLS 8\nNBITS 16\nBYTEORDER I\n")
    piece = es.Landscape(heights="x.bil", spacing=1)
    assert es.load(piece.save("x.json")) == piece
    Path("x.hdr").write_text("NROWS 7\nNCOLS 8\nNBITS 16\n")
    with pytest.raises(ValueError, match="truncated: its header promises 112 bytes"):
        land("x.bil")
    Path("x.hdr").write_text("NROWS 8\nNCOLS 6\nNBITS 16\nBYTEORDER I\n")
    assert es.Landscape(heights="x.bil", spacing=1) != piece
    assert piece.land().heights == pytest.approx(RAMP)
    with pytest.raises(ValueError, match=r"header beside .* has moved or changed"):
        es.load("x.json")
    for name in ("N00E000.hgt", "N60E000.hgt"):
        Path(name).write_bytes(bytes(2 * 1201**2))
    assert es.Landscape(heights="N00E000.hgt") != es.Landscape(heights="N60E000.hgt")


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        "\ufeff" + GRID.upper().replace("\n", "\r\n"),
        "\n\n" + GRID.replace(" ", "\t").replace("\n", " \n\n"),
        GRID.replace("19", "1.9e1").replace("-9999 11", "nan 11").replace("-9999", "nan"),
        GRID.replace("19", "19,0"),
        re.sub(r"(?i)nodata_value.*\n", "", GRID),
    ],
)
def test_an_esri_grid_as_people_save_it(text):
    Path("x.asc").write_bytes(text.encode())
    found = land("x.asc")
    assert found.spacing == (10, 10)
    assert found.heights.ravel()[1:].tolist() == [11, 12, 13, 19, 14, 12, 11, 10]
    assert np.ptp(found.heights) == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRID.replace("19", "NA"), "line 8: 'NA' is not a number"),
        (GRID.replace("19", "1,900"), "commas may separate thousands"),
        (GRID.replace("19 ", ""), "promises 3 rows of 3, but it has 8"),
        (GRID.replace("cellsize 10", "cellsize 0"), "cells|damaged"),
        ("x,y,z\n1,2,3\n", "not a picture, a GeoTIFF, an ESRI grid"),
    ],
)
def test_a_grid_that_could_be_misread_is_refused(text, message):
    Path("x.asc").write_text(text)
    with pytest.raises(ValueError, match=rf"^heights: .*x\.asc: .*({message})"):
        land("x.asc")


def test_a_coloured_picture_needs_its_encoding_named():
    file = DATA / "terrain_rgb.png"
    with pytest.raises(ValueError, match=r"^encoding: .* 'terrain-rgb'"):
        es.Landscape(heights=file)
    for heights in (file, Image.open(file), np.asarray(Image.open(file))):
        found = land(heights, encoding="terrain-rgb").heights
        assert (maximum_filter(found, 3) == found).sum() == 1
        assert (found.min(), found.max()) == pytest.approx((700.7, 2900), abs=0.01)
    terrarium = np.dstack([np.full_like(RAMP, 128), RAMP, np.full_like(RAMP, 64)]).astype(np.uint8)
    assert land(Image.fromarray(terrarium), encoding="terrarium").heights == pytest.approx(
        RAMP + 0.25
    )
    assert land(
        geotiff(terrarium.transpose(2, 0, 1), dtype="uint8"), encoding="terrarium"
    ).spacing == (30, 30)
    with pytest.raises(ValueError, match="needs a coloured picture"):
        land(RAMP, encoding="terrarium")


def test_a_coloured_picture_in_a_released_recipe_is_still_read_by_its_brightness():
    pixels = np.array(Image.open(DATA / "terrain_rgb.png").convert("RGBA"))
    pixels[10:20, :, 3] = 0
    Image.fromarray(pixels).save(file := "holed.png")
    recipe = es.Landscape(heights=file, encoding="brightness").recipe(Path()) | {"format": 1}
    del recipe["encoding"]
    Path("old.json").write_text(json.dumps(recipe))
    grey = Image.open(file).convert("L")
    assert es.load("old.json").traits == es.Landscape(heights=grey).traits


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a named pipe")
def test_a_file_cannot_make_gdal_open_another():
    """Opening the pipe would block, so finishing at all is part of the proof."""
    pipe = Path("pipe.tif").resolve()
    geotiff(prepare=lambda file: file.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(pipe)))
    os.mkfifo(pipe)
    with pytest.raises(ValueError, match="names another file"):
        land("x.tif")
    Path("virtual.tif").write_text(
        '<VRTDataset rasterXSize="8" rasterYSize="6"><VRTRasterBand dataType="Int16" band="1">'
        f"<SimpleSource><SourceFilename>{pipe}</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(ValueError, match="not a picture, a GeoTIFF"):
        land("virtual.tif")
    Path("x.tif").unlink()
    geotiff()
    for suffix in (".tif.ovr", ".tif.msk", ".tif.aux.xml", ".prj"):
        Path(f"x{suffix}").symlink_to(pipe)
    assert land("x.tif").heights == pytest.approx(RAMP)


@pytest.mark.parametrize("seed", [7300, 393])
def test_a_coast_whose_middle_is_all_sea_still_has_land_in_front(seed):
    piece = es.Landscape(seed=seed)
    camera, ahead = piece.camera(), np.linspace(0, 30, 7)
    turn = np.radians(camera.heading)
    x, y = camera.place[:2, None] + ahead * np.array([[np.sin(turn)], [np.cos(turn)]])
    assert (piece.land().height(x, y) > piece.land().water).all()
