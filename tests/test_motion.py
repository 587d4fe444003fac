"""Keyframes, and loops of oscillators."""

import av
import numpy as np
import pytest
from pictures import difference
from PIL import Image

import escherly_nb as es

FIGURE = es.ImpossibleFigure()


def orbits(film, *times):
    return [film.at(time).orbit for time in times]


def test_numbers_glide_at_any_time_and_rest_outside_the_film():
    film = es.keyframes(FIGURE, seconds=2, orbit=[0, 40, 20])
    assert orbits(film, -1, 0.123, 1, 1.5, 9) == pytest.approx([0, 4.92, 40, 30, 20])


@pytest.mark.parametrize(
    ("ease", "wanted"),
    [("ease-in", 2.5), ("out", 17.5), ("ease_in_out", 6.25), ("sine", 5.858), ("step", 0)],
)
def test_each_easing(ease, wanted):
    film = es.keyframes(FIGURE, ease=ease, orbit=[0, 40])
    assert orbits(film, 0, 0.5, 2) == pytest.approx([0, wanted, 40], abs=1e-3)


def test_a_loop_comes_back_unless_it_is_closed_already():
    there_and_back = es.keyframes(FIGURE, loop=True, orbit=[0, 40])
    assert orbits(there_and_back, 0, 1, 1.5, 2, 2.5) == [0, 40, 20, 0, 20]
    assert orbits(es.keyframes(FIGURE, loop=True, orbit=[0, 40, 0]), 1, 1.5) == [40, 20]
    assert orbits(es.keyframes(FIGURE, loop=True, orbit=[0, 360]), 1.5, 2) == [270, 0]
    timed = es.keyframes(FIGURE, 4, loop=True, orbit={3: 40, 1: 0})
    assert orbits(timed, 0, 1, 2, 3) == [20, 0, 20, 40]


@pytest.mark.parametrize(
    ("name", "keys", "ease"),
    [("palette", ["jade", "magma", "ember"], "linear"), ("orbit", [0, 40, 20], "step")],
)
def test_keys_that_jump_share_the_frames_equally(name, keys, ease):
    film = es.keyframes(FIGURE, ease=ease, **{name: keys})
    shown = [getattr(film.at(time), name) for time in film.timeline().times(None, fps=5)]
    assert shown == [keys[0]] * 4 + [keys[1]] * 3 + [keys[2]] * 3


def test_a_repeated_last_key_is_a_rest_and_a_timed_key_jumps_at_its_time():
    assert orbits(es.keyframes(FIGURE, orbit=[0, 40, 40]), 0.5, 1, 2) == [20, 40, 40]
    assert orbits(es.keyframes(FIGURE, ease="step", orbit={0: 0, 1.5: 40}), 1.4, 1.5) == [0, 40]


def test_pairs_colours_whole_numbers_and_layers_glide_and_the_rest_step():
    film = es.keyframes(es.BookCover(), sun=[(0, 0), (1, 0.5)], ink=["black", "white"], seed=[1, 9])
    half = film.at(1)
    assert (half.sun, half.ink) == ((0.5, 0.25), "#636363")
    assert (film.at(0.99).seed, half.seed, film.at(2).seed) == ("1", "9", "9")
    assert es.keyframes(es.ImpossibleTree(), leaves=[0, 9]).at(0.7).leaves == 3
    ends = [[es.Layer(FIGURE.but(orbit=10 * n), box=(n / 2, 0, 1, 1))] for n in (0, 1)]
    film = es.keyframes(es.Layers(), layers=ends)
    assert film.at(1).layers == (es.Layer(FIGURE.but(orbit=5), box=(0.25, 0, 1, 1)),)
    assert es.load(film.save("x.json")) == film


@pytest.mark.gl
def test_keyframes_are_a_piece():
    film = es.keyframes(FIGURE, seconds=0.5, orbit=[0, 40])
    assert (film.render(64, 0.25) == FIGURE.but(orbit=20).render(64)).all()
    assert Image.open(film.save("x.webp", 32, fps=10)).n_frames == 5
    assert es.load("x.webp") == film
    paths = [
        piece.save("x.svg", time=0.25).read_text().split("</metadata>")[1]
        for piece in (film, film.at(0.25))
    ]
    assert paths[0] == paths[1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"orbit": 40}, "orbit: give a list"),
        ({"orbit": [0, 900]}, "orbit: "),
        ({"orbitt": [0, 9]}, "did you mean 'orbit'"),
        ({"orbit": {0: 0, 3: 9}}, "orbit: each key's time must be from 0 to 2 s"),
        ({"orbit": [0, 9], "ease": "bounce"}, "ease: "),
        ({"orbit": [0, 9], "seconds": 0}, "seconds: "),
    ],
)
def test_bad_keys_name_their_cause(keys, message):
    with pytest.raises(ValueError, match=message):
        es.keyframes(FIGURE, **keys)


def test_animate_holds_its_values_for_so_many_seconds():
    film = es.animate(FIGURE, seconds=0.2, orbit=[0, 40])
    assert list(film.values["orbit"]) == [0, 0, 0, 40, 40, 40]
    assert film.timeline().seconds == pytest.approx(0.2)


LOOPED = [es.Oscillators(count=200, loop=3), es.ImpossibleTree(seed=3, bloom="two-flowers", loop=4)]


@pytest.mark.gl
@pytest.mark.parametrize("piece", LOOPED, ids=lambda piece: piece.kind)
def test_a_loop_repeats_exactly_and_its_join_is_a_step_like_any_other(piece):
    times = piece.timeline().times(None, 10)
    assert len(times) == 10 * piece.loop
    frames = [piece.render(96, time) for time in times]
    assert difference(frames[3], piece.render(96, times[3] + piece.loop)).max() <= 1
    *steps, join = (
        difference(*pair).mean() for pair in zip(frames, frames[1:] + frames[:1], strict=True)
    )
    assert 0 < join <= max(steps)
    with av.open(piece.save("x.mp4", 32, fps=10)) as film:
        assert film.streams.video[0].frames == len(times)


@pytest.mark.parametrize(
    "piece", [*LOOPED, es.Oscillators.preset("spirals", count=400, loop=6)], ids=repr
)
def test_a_loop_starts_as_the_true_run_and_stays_as_coherent(piece):
    looped, true = (one.scene((8, 8)).oscillators for one in (piece, piece.but(loop=None)))
    times = looped.start + np.linspace(0, piece.loop, 25)

    def coherence(network):
        return np.mean([np.cos(np.diff(network.phases_at(t)[network.arcs])).mean() for t in times])

    assert looped.phases_at(times[0]) == pytest.approx(true.phases_at(times[0]))
    assert coherence(looped) > 0.9 * coherence(true)
    before, at, after = (np.exp(1j * looped.phases_at(times[-1] + dt)) for dt in (-1e-3, 0, 1e-3))
    assert np.angle(at / before) == pytest.approx(np.angle(after / at), abs=2e-5)


def test_a_moment_picks_a_time_in_the_same_loop():
    piece = es.Oscillators(count=20, loop=2)
    assert piece.but(moment=0.7).phases_at() == pytest.approx(piece.phases_at(4.7))


def test_a_shaders_uniforms_and_the_fields_of_its_inputs_glide():
    source = "void main() { color = level * texture(art, uv); }"
    first, last = ({"art": es.ImpossibleFigure(orbit=orbit)} for orbit in (0, 40))
    shader = es.Shader(source=source, inputs=first, uniforms={"level": 0})
    half = es.keyframes(shader, inputs=[first, last], uniforms=[{"level": 0}, {"level": 1}]).at(1)
    assert half == shader.but(
        inputs={"art": es.ImpossibleFigure(orbit=20)}, uniforms={"level": 0.5}
    )


def test_named_palettes_blend_with_their_skies_and_the_first_frames_do_not_jump():
    film = es.keyframes(FIGURE, seconds=1, palette=["jade", "midnight"])
    skies = [film.at(time).colors.sky for time in (0, 0.25, 0.5, 0.75, 1)]
    assert skies == sorted(set(skies), reverse=True)  # each is darker than the last
    assert (film.at(0).palette, film.at(1).palette) == ("jade", "midnight")
    first, second = (film.at(time).drawing().layers[0].color for time in (0, 0.005))
    np.testing.assert_allclose(first, second, atol=0.02)
    assert es.load(film.at(0.5).save("half.json")) == film.at(0.5)


@pytest.mark.parametrize("first", ["motif", ("#000000", "#ffffff")])
def test_palettes_that_cannot_blend_jump(first):
    film = es.keyframes(es.Tiling(motif=es.Text("O")), seconds=1, palette=[first, "jade"])
    assert (film.at(0.4).palette, film.at(0.6).palette) == (first, "jade")
