"""Photographs, animations and videos as people have them."""

import io
import struct
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pillow_heif
import pytest
from pictures import difference
from PIL import Image, ImageCms

import escherly_nb as es
from escherly_nb.engine.color.spaces import to_linear, to_srgb
from escherly_nb.engine.read.images import image_input, read_clip, read_image

COLORS = np.array([[[200, 40, 40], [40, 160, 60]], [[40, 60, 200], [230, 220, 90]]], np.uint8)
QUARTERS = COLORS.repeat(32, axis=0).repeat(48, axis=1)
FAULTS = Path(__file__).parent / "data" / "faults"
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
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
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
        codec = stream.codec_context
        codec.height, codec.width, codec.sample_aspect_ratio = 64, 48, Fraction(2)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(QUARTERS[:, ::2].copy(), "rgb24")))
        container.mux(stream.encode())
    assert_quarters(read("a.mp4"))


def test_a_trimmed_video_lasts_as_long_as_what_was_kept():
    clip = read_clip(image_input(FAULTS / "trimmed.mp4"))
    assert clip.seconds == pytest.approx(2.167, abs=0.001)
    greys = [clip.at(time)[..., :3].mean() for time in (0, 1, 2, 2.17)]
    assert greys == pytest.approx([150, 180, 209, 150], abs=2)


def test_a_frame_is_held_through_a_pause():
    clip = read_clip(image_input(FAULTS / "pauses.mp4"))
    greys = [clip.at(time)[..., :3].mean() for time in (0.04, 0.07, 1, 2.99, 3, 3.09)]
    assert greys == pytest.approx([10, 20, 20, 20, 200, 220], abs=2)
    assert clip.seconds == pytest.approx(3.1)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("last_ticks", [1, 20])
def test_pauses_count_among_reordered_frames_and_at_the_end(name, last_ticks):
    starts = [5, 6, 7, 8, 9, 30, 31, 32]
    ticks = dict(zip(starts, [*np.diff(starts).tolist(), last_ticks], strict=True))
    with av.open(name, "w") as container:
        stream = container.add_stream("libx264", 10, {"bf": "0" if last_ticks > 1 else "3"})
        stream.codec_context.width = stream.codec_context.height = 32
        packets = []
        for start in starts:
            frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), 7 * start, np.uint8), "rgb24")
            frame.pts = start
            packets += stream.encode(frame)
        for packet in packets + stream.encode():
            packet.duration = ticks[packet.pts]
            container.mux(packet)
    clip = read_clip(image_input(name))
    assert clip.seconds == pytest.approx(2.7 + last_ticks / 10)
    assert [int(clip.at(t)[0, 0, 0]) for t in (0, 2, 2.75)] == pytest.approx([35, 63, 224], abs=3)


BT2020, DISPLAY_P3, SRGB_CURVE, PQ, HLG = 9, 12, 13, 16, 18
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
"""From linear sRGB, as in ITU-R BT.2087."""
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])


def hdr_signal(nits, transfer):
    """ITU-R BT.2100's curves. HLG is for a display of 1,000 nits."""
    if transfer == PQ:
        power = (nits / 10_000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    luminance = nits @ (0.2627, 0.678, 0.0593) / 1000
    scene = nits / 1000 * luminance[..., None] ** (-1 / 6)
    bright = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def bt2020_frame(signal, full_range):
    """As 10-bit Y′CbCr, by ITU-R BT.2100's formulas."""
    luma = signal @ (0.2627, 0.678, 0.0593)
    blue = (signal[..., 2] - luma)[::2, ::2] / 1.8814
    red = (signal[..., 0] - luma)[::2, ::2] / 1.4746
    black, luma_span, chroma_span = (0, 1023, 1023) if full_range else (64, 876, 896)
    planes = black + luma_span * luma, 512 + chroma_span * blue, 512 + chroma_span * red
    frame = av.VideoFrame(*luma.shape[::-1], "yuv420p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        rows = np.frombuffer(plane, "<u2").reshape(plane.height, -1)
        rows[:, : plane.width] = np.rint(values)
    return frame


def write_tagged(*arguments):
    """On a thread of its own. As root, SVT-AV1 gives its caller's thread real-time priority for
    good, and the threads that later tests start from it would then starve one another."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(encode_tagged, *arguments).result()


def encode_tagged(name, signal, primaries, transfer):
    """A 10-bit picture or video of a `signal` from 0 to 1, with the codes that name its colours."""
    height, width = signal.shape[:2]
    if name.endswith(".heic"):
        deep = np.rint(65535 * signal).astype(np.uint16)
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
        pillow_heif.encode("RGB;16", (width, height), deep.tobytes(), name, quality=95, **codes)
        return name
    is_photo = name.endswith(".avif")
    with av.open(name, "w") as container:
        stream = container.add_stream("libsvtav1" if is_photo else "libx264", 10, {"crf": "5"})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p10le"
        codec.color_primaries, codec.color_trc, codec.colorspace = primaries, transfer, BT2020
        codec.color_range = 2 if is_photo else 1
        container.mux(stream.encode(bt2020_frame(signal, full_range=is_photo)))
        container.mux(stream.encode())
    return name


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.heic", "a.avif", "a.mov"])
def test_display_p3_is_converted_with_no_icc_profile(name):
    signal = to_srgb(to_linear(QUARTERS / 255) @ TO_P3.T)
    assert_quarters(read(write_tagged(name, signal, DISPLAY_P3, SRGB_CURVE)))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "transfer"), [("a.mov", HLG), ("a.mp4", PQ), ("a.heic", PQ)])
def test_hdr_keeps_its_colours_and_its_highlights(name, transfer):
    nits = 400 * to_linear(QUARTERS / 255) @ TO_BT2020.T
    nits[:8] = np.repeat([0.01, 20, 100, 203, 500, 1000], 16)[:, None]
    pixels = read(write_tagged(name, hdr_signal(nits, transfer), BT2020, transfer))[..., :3] * 1.0
    colors = pixels[16::32, 24::48]
    shares = colors / colors.max(axis=2, keepdims=True)
    assert shares == pytest.approx(COLORS / COLORS.max(axis=2, keepdims=True), abs=0.12)
    greys = pixels[2, 8::16, 1]
    assert greys[0] < 8 and greys[-1] > 200
    assert np.diff(greys).min() > 15


def test_a_converted_picture_keeps_its_transparency():
    image = Image.new("RGBA", (96, 64), (184, 56, 49, 90))
    image.info["nclx_profile"] = {"color_primaries": DISPLAY_P3, "transfer_characteristics": 13}
    assert read(image)[9, 9].tolist() == pytest.approx([200, 40, 40, 90], abs=3)
