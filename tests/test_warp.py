import pickle

import numpy as np
import pytest
from pictures import difference

import escherly_nb as es
from escherly_nb.droste import exp, log, mobius, power, tile, twist

NOISE = np.random.RandomState(0).randint(0, 256, (20, 30, 3), np.uint8).repeat(4, 0).repeat(4, 1)
Z = np.array([0.3 + 0.4j, -2 + 1j, 5j])


def test_maps_compose_from_left_to_right():
    assert (power(2) >> mobius(2, 1j, 1, 3))(Z) == pytest.approx((2 * Z**2 + 1j) / (Z**2 + 3))
    assert (np.conj >> log >> (lambda w: 2 * w) >> exp)(Z) == pytest.approx(Z.conj() ** 2)
    assert (log >> tile(4) >> exp)(Z) == pytest.approx(Z / [1, 4, 16])
    assert twist(256)(2j * np.pi) == pytest.approx(np.log(256) + 2j * np.pi)


def test_a_chain_of_maps_is_the_droste_spiral():
    source = NOISE[:, :80]
    warp = es.Warp(image=source, map=log >> twist(3, 2) >> tile(3) >> exp)
    assert (
        difference(warp.render(300), es.Droste(image=source, scale=3, arms=2).render(300)).mean()
        < 2
    )


def test_y_is_up_and_the_shorter_side_is_two_long():
    def warped(map, **fields):
        return es.Warp(image=NOISE, map=map, **fields).render((30, 20))[..., :3]

    plain = warped(lambda z: z)
    assert difference(plain, NOISE[::4, ::4]).mean() < 25
    assert difference(warped(np.conj), plain[::-1]).max() <= 1
    assert difference(warped(lambda z: z + 0.5j)[5:], plain[:-5]).max() <= 1
    assert difference(warped(lambda z: z + 3, outside="repeat"), plain).max() <= 1
    assert difference(warped(lambda z: z + 3), plain[:, ::-1]).max() <= 1
    assert np.ptp(warped(lambda z: z + 3, outside="edge"), axis=1).max() == 0


def test_outside_can_be_transparent():
    alpha = es.Warp(image=NOISE, map="mobius(2)", outside="transparent").render(120)[..., 3]
    assert (alpha[20:60, 30:90].min(), alpha.mean()) == (255, 255 / 4)


def test_the_maps_own_stretch_filters_it():
    checkers = np.indices((256, 256)).sum(axis=0) % 2 * 1.0
    pixels = es.Warp(image=checkers, map=lambda z: 1 / z, outside="repeat").render(64)
    assert abs(pixels[16:48, 16:48, 0] - 127.5).max() < 3


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e308])
def test_points_that_go_nowhere_are_filled(value):
    warp = es.Warp(image=np.full((9, 9), 0.2), map=lambda z: np.where(z.real > 0, value, z))
    assert (warp.render(16) == (51, 51, 51, 255)).all()


@pytest.mark.parametrize(
    "text",
    [
        "log>>twist( 4 )>>power(n=-1+0.5j)",
        " log() >> twist >>\r\n power(−1+.5j) ",
        "log >> twist(2^2, arms = 1,) >> power(i/2 - 1)",
    ],
)
def test_a_map_as_people_type_it_is_saved_and_loaded(text):
    warp = es.Warp(map=text)
    assert warp == es.Warp(map=log >> twist(4) >> power(-1 + 0.5j))
    assert es.load(warp.save("a.json")) == warp == eval(f"es.{warp!r}")
    assert pickle.loads(pickle.dumps(warp)).map(Z) == pytest.approx(warp.map(Z))


@pytest.mark.parametrize(
    ("map", "message"),
    [
        ("lgo", "there is no 'lgo'"),
        ("open('made', 'w')", "not arithmetic"),
        ("power(open('made', 'w'))", "not arithmetic"),
        ("power(2)(3)", "closes nothing"),
        ("power(2, 3)(1)", "closes nothing"),
        ("power('two')", "not arithmetic"),
        ("power(2) + 1", "cannot read"),
        ("power(z)", "the name 'z' is unknown"),
        ("tile(1)", "scale: this must be more than 1"),
        ("power(1/0)", "n: give a finite number"),
        ("power(1, 2)", "positional argument"),
        ("mobius(1, 1, 1, 1)", "ad = bc"),
        (7, "give a map"),
        (lambda z: 1, "was given the shape"),
        (lambda z: z if abs(z) < 1 else 0, "must take a whole NumPy array"),
    ],
)
def test_a_bad_map_is_refused(map, message, tmp_path):
    with pytest.raises(ValueError, match=f"^map: .*{message}"):
        es.Warp(image=NOISE, map=map).render(8)
    assert not list(tmp_path.iterdir())


def test_saving_says_that_a_function_cannot_go_into_the_recipe():
    warp = es.Warp(map=np.sin)
    assert warp == warp.but() != es.Warp(map=lambda z: z) != es.Warp(map=lambda z: -z)
    for field, piece in {"image": es.Droste(image=warp), "map": warp}.items():
        with pytest.warns(
            UserWarning, match=f"{field}: your own function cannot go into a recipe"
        ) as heard:
            piece.save("a.png", size=16)
        assert heard[0].filename == __file__
    with pytest.raises(ValueError, match=r"your own function, sin.*map=\.\.\."):
        es.load("a.png")
    assert es.load("a.png", map=np.sin) == warp


@pytest.mark.parametrize(
    "chain", ["power(-1j)", "mobius(-0.0, -1j, 1, -0j)", power(complex(2, -0.0))]
)
def test_a_negative_zero_survives_a_recipe(chain):
    assert es.load(es.Warp(map=chain).save("x.json")) == es.Warp(map=chain)
