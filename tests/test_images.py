"""Photographs, animations and videos as people have them."""

import io
import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from pictures import difference
from PIL import Image, ImageCms

import escherly_nb as es
from escherly_nb.inputs.images import image_input, read_clip, read_image

COLORS = np.array([[[200, 40, 40], [40, 160, 60]], [[40, 60, 200], [230, 220, 90]]], np.uint8)
QUARTERS = COLORS.repeat(32, axis=0).repeat(48, axis=1)
HEIC = Path(__file__).parent / "data" / "quarters.heic"
"""`QUARTERS` on its side, with the turn that sets it upright."""


def read(image):
    return read_image(image_input(image))


def saved(image, name, **options):
    image.save(name, **options)
    return name


def assert_quarters(pixels):
    assert pixels.shape == (64, 96, 4)
    assert difference(pixels[16::32, 24::48, :3], COLORS).max() <= 4
    assert pixels[..., 3].min() == 255


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(3, "ROTATE_180"), (5, "TRANSPOSE"), (6, "ROTATE_90"), (8, "ROTATE_270")],
)
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_exif_turns_a_photograph_upright(orientation, stored, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = Image.fromarray(QUARTERS).transpose(Image.Transpose[stored])
    name = saved(image, f"photo.{suffix}", exif=exif, **{"quality": 98} if suffix != "tif" else {})
    assert_quarters(read(name))
    assert_quarters(read(Image.open(name)))


@pytest.mark.parametrize("name", ["cmyk.jpg", "cmyk.tif", "palette.png", "palette.gif", "x.bmp"])
def test_other_colour_modes(name):
    image = Image.fromarray(QUARTERS)
    assert_quarters(
        read(saved(image.convert("CMYK") if "cmyk" in name else image.quantize(), name))
    )


def test_heic():
    assert_quarters(read(HEIC))


def test_the_content_decides_and_not_the_suffix():
    Path("IMG 1.JPG").write_bytes(HEIC.read_bytes())
    assert_quarters(read("IMG 1.JPG"))


@pytest.mark.parametrize(
    "array",
    [
        QUARTERS / 255,
        (QUARTERS / 255).astype(np.float16),
        QUARTERS.astype(">u2") * np.uint16(257),
        QUARTERS.astype(int),
        QUARTERS.tolist(),
        np.asfortranarray(QUARTERS),
        np.asfortranarray(np.dstack([QUARTERS, np.full((64, 96), 255, np.uint8)]) / 255),
        QUARTERS[::-1].copy()[::-1],
    ],
)
def test_arrays(array):
    assert_quarters(read(array))
    assert es.Droste(image=array) == es.Droste(image=QUARTERS)


def test_a_piece_keeps_its_own_copy_of_an_array():
    array = np.full((4, 4, 4), 255, np.uint8)
    piece = es.Droste(image=array)
    array[:] = 0
    assert piece.render(4).min() == 255


def test_floats_may_overshoot_a_little():
    assert read(np.array([[-1e-4, 1.004]]))[0, :, 0].tolist() == [0, 255]


@pytest.mark.parametrize("name", ["grey.png", "grey.tif", "grey.pgm"])
def test_sixteen_bit_greys_are_not_clipped(name):
    ramp = Image.fromarray(np.arange(0, 65536, 257, np.uint16)[None])
    assert read(saved(ramp, name))[0, :, 1].tolist() == list(range(256))


def test_transparency_in_its_several_forms():
    grey = np.array([[[10, 0], [200, 128]]], np.uint8)
    wanted = [[[10, 10, 10, 0], [200, 200, 200, 128]]]
    assert read(grey).tolist() == read(saved(Image.fromarray(grey), "la.png")).tolist() == wanted
    keyed = saved(Image.fromarray(QUARTERS), "keyed.png", transparency=(200, 40, 40))
    assert read(keyed)[16::32, 24::48, 3].tolist() == [[0, 255], [255, 255]]
    deep = saved(Image.fromarray(np.array([[7, 9000]], np.uint16)), "deep.png", transparency=7)
    assert read(deep)[0, :, 3].tolist() == [0, 255]


def display_p3():
    """sRGB's profile, with the primaries of Display P3 as adapted to D50."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.51512, 0.24120, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.15710, 0.06657, 0.78407),
    }
    for tag, xyz in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(65536 * value) for value in xyz))
    return bytes(profile)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_wide_gamut_profile_is_converted(mode):
    """Display P3's (234, 51, 35) is sRGB's pure red."""
    image = Image.new("RGBA", (4, 4), (234, 51, 35, 90))
    image = image.convert("RGB").quantize() if mode == "P" else image.convert(mode)
    pixel = read(saved(image, "p3.png", icc_profile=display_p3()))[0, 0]
    assert pixel.tolist() == pytest.approx([255, 0, 0, 90 if mode == "RGBA" else 255], abs=3)


def test_a_damaged_profile_is_ignored():
    assert_quarters(read(saved(Image.fromarray(QUARTERS), "x.png", icc_profile=b"not a profile")))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "gif", "tif", "heic"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_truncated_file_is_named_with_the_cause(suffix):
    noise = Image.fromarray(np.random.RandomState(0).randint(0, 256, (64, 64, 3), np.uint8))
    whole = (HEIC if suffix == "heic" else Path(saved(noise, f"whole.{suffix}"))).read_bytes()
    Path(f"cut.{suffix}").write_bytes(whole[: len(whole) * 9 // 10])
    with pytest.raises(ValueError, match=rf"^image: .*cut\.{suffix}: .*truncated"):
        es.Droste(image=f"cut.{suffix}")


@pytest.mark.parametrize(
    "content",
    [b"", b"shopping list\n" * 99, b"%PDF-1.4\n", b"ffconcat version 1.0\nfile real.mp4\n"],
)
def test_a_file_that_is_no_image_says_so(content):
    write_video("real.mp4")
    Path("photo.jpg").write_bytes(content)
    with pytest.raises(ValueError, match=r"^image: .*photo\.jpg: this is not an image"):
        es.Droste(image="photo.jpg")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((3, 40, 40)), "in the shape"),
        (np.zeros((0, 0)), "in the shape"),
        (QUARTERS * 1.0, "runs from 0 to 1, but this one runs from 40.0 to 230.0"),
        (np.full((2, 2), np.nan), "from nan"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000, 4)), "256 megapixels"),
    ],
)
def test_a_bad_array_is_refused(array, message):
    with pytest.raises(ValueError, match=f"^image: .*{message}"):
        es.Droste(image=array)


def test_too_many_pixels_are_refused_unread_and_pillows_own_limit_stays():
    limit = Image.MAX_IMAGE_PIXELS
    for side, named in ((16_100, "16,100×16,100 px"), (20_000, "this picture")):
        Path("vast.ppm").write_bytes(b"P6 %d %d 255 " % (side, side))
        with pytest.raises(
            ValueError, match=f"vast.ppm: {named} is past the limit of 256 megapixels"
        ):
            read("vast.ppm")
    assert limit == Image.MAX_IMAGE_PIXELS


def test_so_is_a_gif_whose_second_frame_is_vast():
    first, second = (Image.new("L", (7, 5), grey) for grey in (0, 255))
    first.save("x.gif", save_all=True, append_images=[second])
    before, _, after = Path("x.gif").read_bytes().rpartition(b",\0\0\0\0\7\0\5\0")
    Path("x.gif").write_bytes(before + b",\0\0\0\0" + 2 * (17_000).to_bytes(2, "little") + after)
    with pytest.raises(ValueError, match="past the limit of 256 megapixels"):
        read("x.gif")


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
def test_an_animation_keeps_its_own_timing_and_repeats(suffix):
    first, *rest = (Image.new("RGB", (8, 8), (grey,) * 3) for grey in (0, 100, 200))
    name = f"blink.{suffix}"
    first.save(name, save_all=True, append_images=rest, duration=[100, 300, 100], lossless=True)
    for source in image_input(name), image_input(Image.open(name)):
        times = [0, 0.1, 0.39, 0.4, 0.5, 0.2, -0.05]
        assert [read_image(source, t)[0, 0, 0] for t in times] == [0, 100, 100, 200, 0, 100, 200]
        assert read_clip(source).seconds == pytest.approx(0.5)


def write_video(name, frames=(QUARTERS,), codec="libx264"):
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, 10, {"crf": "5"})
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return name


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx-vp9"), ("a.avi", "libx264")]
)
def test_a_video_plays_in_real_time(name, codec):
    greys = [np.full((32, 32, 3), 20 * n, np.uint8) for n in range(10)]
    source = image_input(write_video(name, greys, codec))
    seen = [read_image(source, t)[0, 0, 0] for t in (0, 0.3, 0.95, 1.1, 0.5)]
    assert seen == pytest.approx([0, 60, 180, 20, 100], abs=4)


def test_a_phones_video_is_turned_upright():
    content = bytearray(Path(write_video("a.mov", [np.rot90(QUARTERS).copy()])).read_bytes())
    quarter_turn = 0, 65536, 0, -65536, 0, 0, 0, 0, 2**30
    struct.pack_into(">9i", content, content.index(b"tkhd") + 44, *quarter_turn)
    Path("phone.mov").write_bytes(content)
    assert_quarters(read("phone.mov"))


def test_our_own_video_reads_back_in_its_own_colours():
    assert_quarters(read(es.Warp(image=QUARTERS, map="power(1)").save("a.mp4", 96, seconds=0.1)))


def test_a_truncated_pillow_image_is_named():
    Image.fromarray(QUARTERS).save(file := io.BytesIO(), "BMP")
    with pytest.raises(ValueError, match=r"^image: the file is truncated"):
        es.Droste(image=Image.open(io.BytesIO(file.getvalue()[:-200])))


def test_a_mirrored_video_is_shown_as_a_player_shows_it():
    pixels = read(HEIC.with_name("mirrored.mp4"))
    assert pixels[0, 0, 0] > 240 > 15 > pixels[0, -1, 0]


@pytest.mark.parametrize(
    ("matrix", "stored"),
    [
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), lambda pixels: pixels.swapaxes(0, 1)),
        ((0, -1, 1, 0), lambda pixels: np.rot90(pixels, -1)),
    ],
)
def test_every_turn_and_flip_of_a_video_is_undone(matrix, stored):
    content = bytearray(Path(write_video("a.mov", [stored(QUARTERS).copy()])).read_bytes())
    a, b, c, d = (65536 * n for n in matrix)
    struct.pack_into(">9i", content, content.index(b"tkhd") + 44, a, b, 0, c, d, 0, 0, 0, 2**30)
    Path("phone.mov").write_bytes(content)
    assert_quarters(read("phone.mov"))


def test_a_videos_wide_pixels_are_made_square():
    with av.open("a.mp4", "w") as container:
        stream = container.add_stream("libx264", 10, {"crf": "5"})
        stream.height, stream.width, stream.codec_context.sample_aspect_ratio = 64, 48, Fraction(2)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(QUARTERS[:, ::2].copy(), "rgb24")))
        container.mux(stream.encode())
    assert_quarters(read("a.mp4"))
