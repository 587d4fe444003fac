import tempfile
from functools import partial

import numpy as np
from PIL import Image, ImageCms

import escherly_nb as es
from escherly_nb.engine.gl.context import driver
from escherly_nb.engine.gl.runner import render_scene

from . import droste_peer
from .measure import Result, best, peak_memory, race

SIDE, SCALE = 2048, 2.5
PHOTOGRAPH = """
import escherly_nb as es
es.Droste(image={0!r} + "/photo.jpg").save({0!r} + "/spiral.jpg", size=8000)
"""


def card(width, height):
    y, x = np.ogrid[:height, :width]
    channels = 127 + 127 * np.sin(x / 19), 127 + 127 * np.sin(y / 23), (x // 64 + y // 64) % 2 * 255
    return np.dstack(np.broadcast_arrays(*(channel.astype(np.uint8) for channel in channels)))


def peak_for_a_photograph():
    """48 megapixels on their side, with a colour profile, saved at full size."""
    exif = Image.Exif()
    exif[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    with tempfile.TemporaryDirectory() as folder:
        photo = Image.fromarray(card(8000, 6000))
        photo.save(f"{folder}/photo.jpg", exif=exif, icc_profile=profile)
        return peak_memory(PHOTOGRAPH.format(folder))


def run():
    picture = card(SIDE, SIDE)

    def ours(filter, threads=1):
        """From the RGB array to the result, with nothing kept from the last run."""
        return es.Droste(image=picture, scale=SCALE, filter=filter).raster((SIDE, SIDE), 0, threads)

    theirs = droste_peer.tuned(picture[::-1].copy(), SCALE)[::-1]  # its y runs down
    assert abs(ours("bilinear")[..., :3].astype(int) - theirs).mean() < 1
    for filter, peer, target in (("bilinear", "tuned", 2), ("smooth", "textbook", 6)):
        rival = partial(getattr(droste_peer, peer), picture, SCALE)
        yield race(f"{filter} at 2048², against {peer}", partial(ours, filter), [rival], target, 7)
    yield Result("smooth at 2048², all cores", 1000 * best(lambda: ours("smooth", None), 7), "ms")
    scene = es.Droste(image=picture, scale=SCALE).scene((SIDE, SIDE))
    took = best(lambda: render_scene(scene, (SIDE, SIDE)))
    yield Result("the shader at 2048², read back", 1000 * took, "ms", note=driver())
    yield Result("peak memory for a 48-megapixel photograph", peak_for_a_photograph(), "GB", 2)
