"""Driving pages in headless Chromium."""

import time
from base64 import b64decode

from pictures import decode

GRAB = """root => {
    root.player.draw();
    return root.querySelector("canvas").toDataURL();
}"""


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.25)


def drag(page, locator, dx, dy=0, start=(0.5, 0.5)):
    """By so many pixels, from a `start` that is given in shares of the element's sides."""
    box = locator.bounding_box()
    x, y = box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"]
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=5)
    page.mouse.up()


def frame(player):
    """The canvas's own pixels, once it shows the time that was asked for."""
    eventually(lambda: player.evaluate("r => r.player?.frames > 0 && !r.player.behind"))
    return from_data_url(player.evaluate(GRAB))


def from_data_url(address):
    return decode(b64decode(address.partition(",")[2]))
