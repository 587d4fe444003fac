"""SVG and PDF, judged by other people's renderers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from pictures import decode
from PIL import Image
from pypdf import PdfReader
from scipy.ndimage import maximum_filter, minimum_filter

import escherly_nb as es
from escherly_nb.engine.geometry.shapes import from_outlines

FLAT = {"shading": "flat", "background": "transparent"}


def run(program, *arguments):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on the PATH")
    return subprocess.check_output([program, *map(str, arguments)])


def agreement(picture, wanted):
    """The share of the subject's pixels, edges apart, that are within 8 of 255."""
    a, b = (np.dstack([p[..., :3] * (p[..., 3:] / 255), p[..., 3]]) for p in (picture, wanted))
    edges = (maximum_filter(b, (3, 3, 1)) - minimum_filter(b, (3, 3, 1))).max(axis=2) > 8
    judged = ~edges & ((a[..., 3] > 0) | (b[..., 3] > 0))
    assert judged.sum() > 20_000
    return (abs(a - b).max(axis=2) <= 8)[judged].mean()


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(
    ("piece", "time"),
    [
        (es.ImpossibleFigure.preset("hexagram", **FLAT), None),
        (es.ImpossibleFigure.preset("crate", cube_size=1.3, **FLAT), None),
        (es.ImpossibleTree(seed=1, **FLAT), None),  # which has glass
        (es.ImpossibleTree(seed=4, inversion="tree", **FLAT), 17.4),
        (es.ImpossibleTree(seed=9, orbit=25, **FLAT), 18.3),
        (es.Oscillators(graph="small-world", background="transparent"), 3),
    ],
    ids=lambda value: getattr(value, "label", value),
)
def test_an_svg_is_the_flat_picture(piece, time):
    png = run("rsvg-convert", "-w1000", "-h1000", piece.save("x.svg", time=time))
    assert agreement(decode(png), piece.render(1000, time)) > 0.99


@pytest.mark.gl
def test_a_pdf_is_too_and_holds_no_raster():
    tree = es.ImpossibleTree(seed=2, **FLAT)
    run("pdftocairo", "-png", "-transp", "-singlefile", "-scale-to", 1000, tree.save("x.pdf"), "x")
    assert agreement(decode(Path("x.png").read_bytes()), tree.render(1000)) > 0.99
    for path in (
        "x.pdf",
        es.LSystem(generations=3).save("y.pdf"),
        es.Oscillators(count=50).save("z.pdf"),
    ):
        assert len(run("pdfimages", "-list", path).splitlines()) == 2  # its heading


def test_a_trees_faces_never_overlap_and_a_triangle_has_three():
    shapes = from_outlines(es.ImpossibleTree(seed=6).drawing().layers[-1].points)
    assert shapely.area(shapes).sum() == pytest.approx(shapely.union_all(shapes).area, rel=1e-3)
    assert len(es.ImpossibleFigure().drawing().layers[-1].points) == 3


def test_a_face_pierced_by_a_spike_has_a_hole():
    corners = [(0, 0, 0), (9, 0, 0), (0, 9, 0), (2, 2, 1), (3, 2, 1), (2, 3, -1)]
    mesh = es.Mesh(corners, [(0, 1, 2), (3, 4, 5)], ["red", "blue"], tones=None, camera=np.eye(3))
    shapes = from_outlines(mesh.drawing().layers[0].points)
    assert sorted(shapely.area(shapes)) == pytest.approx([0.375, 40.5 - 0.375], abs=1e-3)


@pytest.mark.slow
def test_vectors_need_no_opengl(without_gl):
    for name in ("x.svg", "x.pdf"):
        command = ["render", "impossible-figure", "-o", name, "--size", "85x60mm"]
        subprocess.run([sys.executable, "-m", "escherly_nb", *command], env=without_gl, check=True)
    assert 'width="85mm" height="60mm"' in Path("x.svg").read_text()
    assert float(PdfReader("x.pdf").pages[0].mediabox.width) == pytest.approx(85 / 25.4 * 72)


@pytest.mark.gl
@pytest.mark.parametrize(
    ("size", "dpi", "pixels"),
    [
        ("25.4mm", None, (300, 300)),
        ("2 in", 100, (200, 200)),
        ("A6", 50, (207, 291)),
        (("2in", "2,54 cm"), 72, (144, 72)),
        (64, 600, (64, 64)),
    ],
)
def test_a_raster_prints_at_its_size(size, dpi, pixels):
    for name in ("x.png", "x.jpg", "x.tif"):
        with Image.open(es.ImpossibleFigure().save(name, size, dpi=dpi)) as image:
            assert image.size == pixels
            assert float(image.info["dpi"][0]) == pytest.approx(dpi or 300, abs=0.1)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("x.png", {"size": "85"}, "size: '85' has no unit"),
        *[
            ("x.png", {"size": pixels}, "has no unit of length")
            for pixels in ("64X32", "64*32", "(64, 32)", "64 by 32", "64px", "64 x 32 px")
        ],
        ("x.svg", {"size": "85 furlongs"}, "size: .* not a length"),
        ("x.png", {"size": "2000mm"}, "size: a side must be"),
        ("x.png", {"size": "5cm", "dpi": 0}, "dpi"),
        ("x.stl", {"size": 100}, "as a length"),
        ("x.png", {"plotter": True}, r"takes \.svg"),
        ("x.dxf", {}, r"use \.png.*\.svg, \.pdf, \.glb"),
    ],
)
def test_refusals_name_the_cause(name, options, message):
    with pytest.raises(ValueError, match=message):
        es.ImpossibleFigure().save(name, **options)
    assert not list(Path().iterdir())


def test_a_seed_stays_text_in_an_svg_and_stage_figures_load():
    from xml.etree import ElementTree

    piece = es.Oscillators(count=9, seed='</metadata><script>"&amp;]]>\x01')
    root = ElementTree.parse(piece.save("x.svg")).getroot()
    assert {part.tag.split("}")[1] for part in root} == {"metadata", "rect", "path"}
    ElementTree.ElementTree(root).write("edited.svg", "utf-8", xml_declaration=True)
    assert es.load("x.svg") == es.load("edited.svg") == piece
    figure = es.ImpossibleFigure()
    assert es.load(figure.save_stages("stages", "svg")[0]) == figure
