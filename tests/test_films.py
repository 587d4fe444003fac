import io
from pathlib import Path
from typing import ClassVar

import av
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageSequence

import escherly_nb as es
from escherly_nb.cli import main
from escherly_nb.engine.piece.saving import Saving
from escherly_nb.engine.read.images import image_input, read_image


class Clock(es.Piece):
    """Red tells the time, and blue the level."""

    kind = "test-clock"
    asked: ClassVar[list] = []
    level: float = 0.0
    note: str = ""

    def raster(self, size, time=None):
        self.asked.append(time)
        return np.broadcast_to([(time or 0) / 4, 0.5, self.level], (*size[::-1], 3))


def played(path):
    """Each frame's middle pixel, and the length in seconds."""
    if path.suffix == ".mp4":
        with av.open(path) as film:
            frames = [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]
            return np.array(frames)[:, 8, 8], film.duration / av.time_base
    with Image.open(path) as film:
        frames = [
            (np.array(f.convert("RGB"))[8, 8], f.info["duration"])
            for f in ImageSequence.Iterator(film)
        ]
    return np.array([pixel for pixel, _ in frames]), sum(duration for _, duration in frames) / 1000


@pytest.mark.parametrize("suffix", ["mp4", "webp", "gif"])
def test_a_film_has_its_frames_colours_length_and_recipe(suffix):
    clock = Clock(level=0.8, note='<é&>"')
    pixels, seconds = played(
        path := clock.save(f"a.{suffix}", size=(33, 17), time=1, seconds=0.5, fps=12)
    )
    assert pixels == pytest.approx(
        np.array([(255 * (1 + n / 12) / 4, 128, 204) for n in range(6)]), abs=6
    )
    assert seconds == pytest.approx(0.5, abs=0.01)
    assert es.load(path) == clock


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["mp4", "webp", "gif"])
def test_frames_are_not_all_held_at_once(suffix):
    import tracemalloc

    Clock().save(f"warm.{suffix}", size=16, seconds=0.1)
    tracemalloc.start()
    Clock().save(f"a.{suffix}", size=256, seconds=4, fps=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.25 * 200 * 256**2 * 4


@pytest.mark.parametrize("suffix", ["png", "jpeg", "tif", "webp", "gif", "mp4"])
def test_a_long_recipe_survives_and_the_files_name_does_not_matter(suffix):
    clock = Clock(note="é<" * 30_000)
    path = clock.save(
        f"a.{suffix}", size=16, **{"seconds": 0.1} if suffix in ("gif", "mp4") else {}
    )
    assert es.load(path.rename("renamed.bin")) == clock


@pytest.mark.gl
@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_a_picture_for_print_says_that_it_is_srgb_and_reads_back_in_the_same_colours(suffix):
    path = es.Droste().save(f"print.{suffix}", size=64)
    with Image.open(path) as image:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        assert image.mode == "RGB"
        stored = np.asarray(image.convert("RGBA"))
    assert "sRGB" in ImageCms.getProfileDescription(profile)
    assert profile.tobytes()[24:26] == (2000).to_bytes(2)  # its year, which is not today's
    assert (read_image(image_input(path)) == stored).all()


@pytest.mark.parametrize(("suffix", "corner"), [("png", 0), ("tiff", 0), ("webp", 0), ("jpg", 255)])
def test_a_transparent_background_is_kept_or_else_white(suffix, corner):
    path = es.ImpossibleTree(background="transparent").save(f"a.{suffix}", size=64)
    assert np.asarray(Image.open(path))[0, 0, -1] == corner


def test_animate_runs_through_any_field():
    film = es.animate(Clock(), level=np.linspace(0, 1, 5), time=range(5))
    pixels, _ = played(path := film.save("a.mp4", size=16))
    assert pixels[:, [0, 2]] == pytest.approx(np.linspace([0, 0], [255, 255], 5), abs=4)
    assert es.load(path) == film
    assert played(film.save("b.webp", size=16, seconds=2, fps=5))[1] == pytest.approx(2)
    assert "image/webp" in film._repr_mimebundle_()[0]["text/html"]
    with pytest.raises(ValueError, match="same number"):
        es.animate(Clock(), level=[0, 1], note=["a"])
    with pytest.raises(ValueError, match=r"^values: orbit: "):
        es.animate(es.ImpossibleFigure(), orbit=[0, 999])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.png", {"seconds": 1}, "seconds: .png cannot hold a film"),
        ("a.mp4", {"seconds": 0}, "seconds: this must be more than 0"),
        ("a.mp4", {"seconds": 1e9}, "seconds: .* the limit"),
        ("a.mp4", {"fps": 0}, "fps: "),
        ("a.gif", {"fps": 60}, "fps: a .gif film plays at most 50"),
        ("a.webp", {"fps": 120, "seconds": 1}, "fps: a .webp film plays at most 90"),
        ("a.webp", {"fps": 91, "seconds": 1}, "fps: a .webp film plays at most 90"),
        ("a.webp", {"size": 16_384}, "size: WebP holds at most"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_before_rendering(name, options, message):
    Clock.asked.clear()
    with pytest.raises(ValueError, match=f"^{message}"):
        Clock().save(name, **options)
    assert (Clock.asked, list(Path().iterdir())) == ([], [])


@pytest.mark.gl
def test_the_command_line_films_a_tree():
    flags = ["--seed", "7", "-o", "tree.mp4", "--seconds", "20", "--size", "64", "--fps", "1"]
    assert main(["render", "impossible-tree", *flags]) == 0
    pixels, seconds = played(Path("tree.mp4"))
    assert (len(pixels), seconds) == (20, 20)
    assert es.load("tree.mp4") == es.ImpossibleTree(seed=7)


def test_a_film_may_run_through_files_and_pieces():
    for name in ("red", "blue"):
        Image.new("RGB", (8, 8), name).save(f"{name}.png")
    film = es.animate(es.Droste(), image=["red.png", "blue.png", es.Sheet()])
    loaded = es.load(film.save("out/x.gif", 16))
    assert loaded == film
    colors = [loaded.render(8, n / 30)[0, 0, :3].tolist() for n in range(3)]
    assert colors == [[255, 0, 0], [0, 0, 255], [255, 255, 255]]
    boxes = es.animate(es.Droste(), inner=[(0.4, 0.4, 0.6, 0.6)])
    assert es.load(boxes.save("x.json")) == boxes


@pytest.mark.parametrize(
    ("size", "fps", "warns"),
    [
        ((3840, 2160), 30, False),
        ((2880, 2880), 30, False),
        ((3840, 2160), 60, True),
        ((4096, 4096), 1, True),
    ],
)
def test_an_mp4_that_windows_cannot_play_gets_a_warning(size, fps, warns, recwarn):
    Saving(es.Sheet(), ".mp4", size, fps=fps)
    assert any("level 5.1" in str(warning.message) for warning in recwarn) == warns


@pytest.mark.parametrize(("name", "fps"), [("a.webp", 90), ("a.gif", 50)])
def test_no_frame_is_so_short_that_a_browser_would_hold_it(name, fps):
    durations = []
    for frame in ImageSequence.Iterator(Image.open(Clock().save(name, 8, seconds=1, fps=fps))):
        frame.load()
        durations.append(frame.info["duration"])
    assert min(durations) > 10
    assert sum(durations) == 1000


def test_a_still_webp_has_no_frame_rate_to_refuse():
    assert Image.open(Clock().save("a.webp", 8, fps=120)).size == (8, 8)


@pytest.mark.gl
def test_a_flat_colour_has_no_grain_in_a_gif():
    film = es.keyframes(es.ImpossibleFigure(), seconds=1, orbit=[0, 90]).save("a.gif", 240, fps=5)
    assert len(Image.open(film).crop((0, 0, 20, 20)).getcolors()) == 1


def test_a_gifs_flat_colours_are_exact():
    figure = es.ImpossibleFigure(palette=["#00274c", "#2f65a7", "#ffcb05"], background="white")
    frame = Image.open(figure.save("flat.gif", size=200, seconds=0.1)).convert("RGB")
    commonest = [color for _, color in sorted(frame.getcolors())[-4:]]
    assert set(commonest) == {(255, 255, 255), (0, 39, 76), (47, 101, 167), (255, 203, 5)}
