import matplotlib
import numpy as np
import pytest

import escherly_nb as es
from escherly_nb.core.color import from_oklab, rgb, to_oklab


def test_oklab_matches_the_published_values_for_red():
    assert to_oklab([1, 0, 0]) == pytest.approx([0.62796, 0.22486, 0.12585], abs=1e-4)
    assert from_oklab(to_oklab([0.2, 0.5, 0.9])) == pytest.approx([0.2, 0.5, 0.9])


def test_there_are_at_least_twelve_palettes():
    assert len(es.palettes()) >= 12


@pytest.mark.parametrize("palette", es.palettes().values(), ids=list(es.palettes()))
def test_the_curve_meets_every_stop_and_stands_out_from_the_sky(palette):
    stops = np.array([rgb(stop) for stop in palette.stops])
    assert palette(np.linspace(0, 1, 5)) == pytest.approx(stops, abs=1e-6)
    assert palette(1.3) == pytest.approx(palette(0.7))
    assert np.ptp(palette(0.5, chroma=0)) < 1e-4
    assert abs(to_oklab(stops[0])[0] - to_oklab(rgb(palette.sky))[0]) > 0.2


@pytest.mark.parametrize(
    "spelling",
    [
        ["#00274c", "#ffcb05"],
        ("00274C", " #FFCB05 "),
        "#00274c, #ffcb05",
        "['#00274c', '#ffcb05']",
        [(0, 39, 76), (255, 203, 5)],
        np.array([(0, 39, 76), (255, 203, 5)]) / 255,
    ],
)
def test_colours_as_people_write_them(spelling):
    assert es.ImpossibleTree(palette=spelling).palette == ("#00274c", "#ffcb05")


def test_a_colormap_works_by_name_or_as_an_object():
    named = es.ImpossibleTree(palette="magma").colors
    assert named.stops == es.ImpossibleTree(palette=matplotlib.colormaps["magma"]).colors.stops
    assert named.stops[0] == "#000004"


@pytest.mark.parametrize(
    ("palette", "message"),
    [("jaed", "did you mean 'jade'"), (["#12345"], "not a colour"), ([], "from 1 to"), (3, "give")],
)
def test_a_bad_palette_is_named(palette, message):
    with pytest.raises(ValueError, match=f"^palette: .*{message}"):
        es.ImpossibleTree(palette=palette)
