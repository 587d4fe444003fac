"""SVG files given as pictures."""

import base64
import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from pictures import difference
from PIL import Image

import escherly_nb as es
from escherly_nb.engine.piece.base import silhouette_mask
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.engine.read import svg as svg_reader
from escherly_nb.engine.read.images import image_input, read_image

FISH = Path(__file__).parent / "data" / "faults" / "fish.svg"
FISH_AREA = 325 + 675 + 2 * (2 / 3) * 900
"""Of its 100 × 60 units: a triangle, the tail, and two parabolas at ⅔ of their own triangles."""
RED, CLEAR = [255, 0, 0, 255], [0, 0, 0, 0]
LEFT_HALF = '<rect width="5" height="5" fill="red"/>'
INKSCAPE = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!-- Created with Inkscape -->
<svg width="100mm" height="50mm" viewBox="0 0 10 5" xmlns="http://www.w3.org/2000/svg"
 xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"
 xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd">
<sodipodi:namedview pagecolor="#ffffff" inkscape:document-units="mm"/>
<g inkscape:groupmode="layer"><path style="fill:#ff0000" d="M0 0h5v5H0z"/>
<text xml:space="preserve"><tspan sodipodi:role="line"> </tspan></text></g>
<g inkscape:groupmode="layer" style="display:none"><rect width="10" height="5"/></g></svg>"""
ILLUSTRATOR = """<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [
<!ENTITY ns_ai "urn:example:illustrator"> <!ENTITY ns_svg "http://www.w3.org/2000/svg">]>
<svg id="Ébauche" xmlns="&ns_svg;" xmlns:i="&ns_ai;" xmlns:xlink="http://www.w3.org/1999/xlink"
 x="0px" y="0px" viewBox="0 0 10 5" xml:space="preserve">
<style type="text/css"><![CDATA[ g > .st0{fill:#FF0000;} ]]></style>
<defs><rect id="SVGID_1_" width="5" height="5"/></defs>
<switch><foreignObject requiredExtensions="&ns_ai;"><i:pgfRef xlink:href="#pgf"/></foreignObject>
<g i:extraneous="self"><use class="st0" xlink:href="#SVGID_1_"/></g></switch>
<i:pgf id="pgf">eJzs</i:pgf></svg>"""


def svg(body, page='viewBox="0 0 10 5"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {page}>{body}</svg>"


def read(content, side=40):
    Path("x.svg").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_image(image_input("x.svg"), side=side)


def embedded(content, kind="png"):
    link = f"data:image/{kind};base64,{base64.encodebytes(content).decode()}"
    return svg(f'<image width="5" height="5" x:href="{link}"/>')


def red_png():
    Image.new("RGB", (4, 4), "red").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_a_silhouette_and_a_motif_are_the_fish():
    assert silhouette_mask(image_input(FISH)).mean() == pytest.approx(FISH_AREA / 6000, rel=0.01)
    shape = es.Tiling(motif=FISH)._motifs()[0].shape
    left, bottom, right, top = shape.bounds
    assert shape.area / (right - left) ** 2 == pytest.approx(FISH_AREA / 90**2, rel=0.03)
    assert (top - bottom) / (right - left) == pytest.approx(44 / 90, rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda file: es.Droste(image=file),
        lambda file: es.Layers([es.Layer(file)]),
        pytest.param(lambda file: es.BookCover(logo=file), marks=pytest.mark.gl),
    ],
)
def test_it_serves_as_its_pixels_do_and_is_saved(make):
    piece = make(FISH)
    pixels = read_image(image_input(FISH))
    assert difference(piece.render(96), make(pixels).render(96)).mean() < 1.5
    assert es.load(piece.save("x.json")) == piece


@pytest.mark.slow
def test_it_is_drawn_at_the_size_needed():
    alpha = read_image(image_input(FISH), side=5000)[..., 3]
    assert alpha.shape == pytest.approx((3000, 5000), abs=1)
    assert ((alpha[:, 4200] > 0) & (alpha[:, 4200] < 255)).sum() <= 4  # two sharp edges


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [
        INKSCAPE,
        ILLUSTRATOR.encode("latin-1"),
        gzip.compress(INKSCAPE.encode(), mtime=0),
        svg(LEFT_HALF).encode("utf-16"),
        svg(LEFT_HALF).encode("utf-8-sig"),
        f'\n<svg viewBox="0 0 10 5">{LEFT_HALF}</svg>',
        svg(LEFT_HALF, 'width="10" height="5"'),
        svg(LEFT_HALF, 'width="1e9" height="5e8" viewBox="0 0 10 5"'),
        svg('<rect width=".2" height=".2" fill="red"/>', 'viewBox="0,0,.4,.2"'),
        svg(f'<a href="page.html">{LEFT_HALF}</a>'),
        embedded(red_png()),
    ],
    ids=lambda content: str(len(content)),
)
def test_files_as_people_have_them(content):
    pixels = read(content)
    assert pixels.shape == (20, 40, 4)
    assert pixels[10, [2, 18, 22, 38]].tolist() == [RED, RED, CLEAR, CLEAR]


def test_translucent_paint_keeps_its_colour():
    pixel = read(svg('<rect width="9" height="5" fill="#ff8000" opacity=".5"/>'))[9, 9]
    assert pixel.tolist() == pytest.approx([255, 128, 0, 128], abs=1)


def test_our_own_svg_reads_back():
    figure = es.ImpossibleFigure(shading="flat")
    pixels = read(figure.save("own.svg").read_bytes(), 128)
    assert difference(pixels, rasterize_drawing(figure.drawing(), (128, 128))).mean() < 2


@pytest.mark.parametrize(
    "body",
    [
        '<image width="5" height="5" href="red.png"/>',
        '<image width="5" height="5" x:href="FOLDER/red.png"/>',
        '<image width="5" height="5" href="#/../red.png"/>',
        '<image width="5" height="5" href="data:/../red.png"/>',
        '<filter id="f"><feImage href="FOLDER/red.png"/></filter>',
        '<use href="other.svg#shape"/>',
    ],
)
def test_a_link_to_another_file_is_refused(body):
    Path("red.png").write_bytes(red_png())
    with pytest.raises(ValueError, match=r"x\.svg: this SVG links to .*embed"):
        read(svg(body.replace("FOLDER", Path.cwd().as_posix())))


@pytest.mark.parametrize(
    "body",
    [
        '<image width="5" height="5" href="#red.png"/>',
        '<image width="5" height="5" style="href:FOLDER/red.png"/>',
        '<style>image {href: FOLDER/red.png}</style><image width="5" height="5"/>',
        '<style>@import "FOLDER/red.css";</style><rect width="5" height="5" fill="none"/>',
    ],
)
def test_no_other_file_shows(body):
    for name in ("red.png", "#red.png"):
        Path(name).write_bytes(red_png())
    Path("red.css").write_text("rect {fill: red}")
    assert not read(svg(body.replace("FOLDER", Path.cwd().as_posix()))).any()


VAST_PATTERN = f"""<pattern id="p" width="1e6" height="1e6" patternUnits="userSpaceOnUse">
{LEFT_HALF}</pattern><rect width="5" height="5" fill="url(#p)"/>"""
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (svg("<text><tspan>Acme</tspan></text>"), "font for its text 'Acme'; turn the text into"),
        (svg("<foreignObject><p>Acme</p></foreignObject>"), "font for its text"),
        (embedded(svg(LEFT_HALF).encode(), "svg+xml"), "embed that picture in the SVG as a PNG"),
        (embedded(b"P6 20000 20000 255 "), "256 megapixels"),
        ('<!DOCTYPE svg [<!ENTITY e SYSTEM "part.xml">]>' + svg("&e;"), "undefined entity"),
        (f'<!DOCTYPE svg [<!ENTITY e0 "lol">{ENTITIES}]>' + svg("&e9;"), "amplification"),
        (svg(LEFT_HALF)[:-9], "damaged SVG"),
        (gzip.compress(INKSCAPE.encode(), mtime=0)[:-30], "truncated"),
        (svg(LEFT_HALF, 'viewBox="0 0 0 0"'), "invalid size"),
        (svg(VAST_PATTERN), "resvg could not draw this SVG"),
        ("<html><p>Not found</p></html>", "not an image: it starts with <html>"),
    ],
    ids=lambda value: str(len(value)),
)
def test_what_cannot_be_drawn_truly_is_refused(content, message):
    Path("part.xml").write_text(LEFT_HALF)
    with pytest.raises(ValueError, match=rf"x\.svg: .*{message}"):
        read(content)


def test_an_svgz_is_unpacked_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(svg_reader, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="limit of 1,000 bytes"):
        read(gzip.compress(svg(" " * 5000).encode()))


@pytest.mark.parametrize(
    "make", [lambda: es.Layers([es.Layer(FISH)]), lambda: es.Warp(image=FISH, map="power(1)")]
)
def test_a_large_picture_of_it_is_sharp(make, monkeypatch):
    monkeypatch.setattr("escherly_nb.engine.read.images.USUAL_SIDE", 50)
    column = make().render(1000)[:, 840].astype(int)
    assert abs(np.diff(column, axis=0)).max() > 100
