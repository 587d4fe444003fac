"""Each notebook's instructions for dragging, followed word for word on that notebook's widget."""

import ast
import json
import re

import numpy as np
import pytest
from browsing import drag, eventually, frame
from lab import on_screen, row, shown
from pictures import difference
from PIL import Image

import escherly_nb as es
from escherly_nb.engine.read.files import assets
from escherly_nb.impossible.lattice import to_screen

pytestmark = [pytest.mark.browser, pytest.mark.gl]


def instructions():
    """Each passage that says to drag, with the code above it and in the cell that follows it."""
    for path in sorted(assets("notebooks").glob("*.ipynb")):
        cells = json.loads(path.read_bytes())["cells"]
        for number, cell in enumerate(cells):
            words = " ".join("".join(cell["source"]).split())
            if cell["cell_type"] == "markdown" and re.search(r"\b[Dd]rag\b", words):
                code = [
                    "".join(c["source"]) for c in cells[: number + 2] if c["cell_type"] == "code"
                ]
                yield pytest.param(words, "\n".join(code), id=f"{path.stem}-{number}")


def needed_for_last_line(code):
    """The last statement, and those before it that make the names which it needs."""
    *earlier, last = ast.parse(code).body
    kept = [last]
    for statement in reversed(earlier):
        needed = {n.id for s in kept for n in ast.walk(s) if isinstance(n, ast.Name)}
        targets = getattr(statement, "targets", [])
        made = {getattr(n, "id", None) for target in targets for n in ast.walk(target)}
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if is_import or needed & {*made, getattr(statement, "name", None)}:
            kept.insert(0, statement)
    return "\n".join(map(ast.unparse, kept))


def turn_the_mesh(lab):
    canvas = lab.page.locator(".escherly-view3d canvas")
    eventually(lambda: on_screen(canvas).std() > 5)
    first = on_screen(canvas)
    drag(lab.page, canvas, 50)
    eventually(lambda: difference(on_screen(canvas), first).mean() > 1)
    lab.page.get_by_role("button", name="Snap back").click()
    eventually(lambda: difference(on_screen(canvas), first).mean() < 0.5)


def draw_the_triangle(lab):
    lattice = lab.page.locator(".escherly-lattice")
    lattice.wait_for()
    lattice.evaluate("svg => svg.scrollIntoView()")
    side = lattice.bounding_box()["width"]
    place = to_screen([(1, 3)])[0] * (1, -1) / 15 + 0.5
    down_left, down_right, up = (-(3**0.5) / 2, 0.5), (3**0.5 / 2, 0.5), (0, -1)
    for count, direction in enumerate((down_left, down_right, up), 1):
        way = np.multiply(direction, 4 / 15)
        drag(lab.page, lattice, *way * side, start=place)
        place = place + way
        lab.until(f"len(editor.beams) == {count}")
    lab.page.get_by_text("1 impossible loop, marked in yellow").wait_for()
    assert lab.value("len(editor.piece.figure.impossible_loops)") == "1"


def scrub_the_timeline(lab):
    player = lab.page.locator(".escherly-player")
    before = frame(player)
    timeline = player.locator("[type=range]")
    timeline.scroll_into_view_if_needed()
    drag(lab.page, timeline, -40, start=(0.3, 0.5))
    eventually(lambda: difference(frame(player), before).mean() > 1)


def frame_a_photograph(lab):
    photo = lab.folder / "room.png"
    Image.fromarray(es.Warp().render((600, 400))[..., :3]).save(photo)
    panel = lab.show_panel()
    row(panel, "image").locator("[type=file]").set_input_files(photo)
    lab.until("panel.piece.image")
    backdrop = panel.locator(".escherly-backdrop")
    eventually(lambda: backdrop.evaluate("image => image.naturalWidth > image.naturalHeight"))
    drag(lab.page, panel.locator(".escherly-box"), 0.1 * backdrop.bounding_box()["width"])
    eventually(lambda: shown(panel).center[0] == pytest.approx(0.6, abs=0.01))

    row(panel, "frame").locator("select").select_option("corners")
    dots = panel.locator(".escherly-dot:visible")
    # A sharper picture follows the corners, and is a little wider. A dot that moves while
    # Playwright aims at it makes Playwright scroll the notebook, so wait for that picture.
    eventually(lambda: dots.count() == 4 and backdrop.evaluate("image => image.naturalWidth > 400"))
    backdrop.scroll_into_view_if_needed()
    places = [(0.8, 0.85), (0.2, 0.15), (0.15, 0.8), (0.85, 0.2)]  # in no order
    for x, y in places:
        box = backdrop.bounding_box()
        next(dot for dot in dots.all() if not placed(dot, box, places)).hover()
        box = backdrop.bounding_box()
        lab.page.mouse.down()
        lab.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        lab.page.mouse.up()
        lab.value("0")
    pixel = 1 / box["height"]
    eventually(lambda: np.allclose(sorted(shown(panel).corners), sorted(places), atol=2 * pixel))
    before = np.sum(shown(panel).corners, axis=0)
    lab.page.keyboard.press("ArrowRight")
    eventually(lambda: 0 < np.sum(shown(panel).corners, axis=0)[0] - before[0] < pixel)


def placed(dot, box, places):
    """Whether a dot lies at one of the `places` in the `box` already."""
    at = dot.bounding_box()
    x = (at["x"] + at["width"] / 2 - box["x"]) / box["width"]
    y = (at["y"] + at["height"] / 2 - box["y"]) / box["height"]
    return any(np.allclose((x, y), place, atol=0.01) for place in places)


def move_the_sun_and_the_view(lab):
    panel = lab.show_panel()
    frame(panel.locator(".escherly-player"))
    picture = panel.locator(".escherly-picture")
    first = shown(panel)
    layout = first._layout
    corner = layout.back_middle - layout.width / 2, layout.margin
    sun = (np.multiply(first._sun, first.trim) + corner) / layout.sheet
    drag(lab.page, picture, -30, start=sun)
    lab.until("len(panel.history) == 2")
    moved = shown(panel)
    assert moved.sun != first.sun
    assert moved.but(sun=first.sun) == first
    drag(lab.page, picture, 40, -30, start=(0.8, 0.85))
    lab.until("len(panel.history) == 3")
    assert shown(panel).orbit != moved.orbit
    assert shown(panel).horizon > moved.horizon


def move_a_box(lab):
    panel = lab.show_panel()
    panel.locator(".escherly-backdrop[src]").wait_for()
    first = eval(lab.value("[layer.box for layer in panel.piece.layers]"))
    box = panel.locator(".escherly-box").last
    drag(lab.page, box, -10)
    lab.until(f"panel.piece.layers[-1].box[0] < {first[-1][0]}")
    drag(lab.page, box.locator(".escherly-corner"), -10)
    lab.until("len(panel.history) == 3")
    left, _, right, _ = eval(lab.value("panel.piece.layers[-1].box"))
    assert right - left < first[-1][2] - first[-1][0] - 0.02
    lab.page.keyboard.press("Control+z")
    lab.until("panel.piece is panel.history[1]")


def pull_the_outline(lab):
    sides = lab.page.locator(".escherly-side-of-tile")
    sides.first.wait_for()
    sides.first.evaluate("side => side.ownerSVGElement.scrollIntoView()")
    shapes = "all => all.map((side) => side.getAttribute('points'))"
    before = sides.evaluate_all(shapes)
    x, y = sides.first.evaluate("""side => {
        const { x, y } = side.points[9].matrixTransform(side.getScreenCTM());
        return [x, y];
    }""")
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    lab.page.mouse.move(x + 12, y + 12, steps=6)
    lab.page.mouse.up()
    lab.until("len(editor.piece.pulls) == 1")
    eventually(lambda: np.not_equal(sides.evaluate_all(shapes), before).sum() >= 2)


FOLLOWERS = {
    "one down and to the left, one down and to the right, and one straight up": draw_the_triangle,
    "drag along the timeline": scrub_the_timeline,
    "Drag the inner outline there onto a window": frame_a_photograph,
    "Drag the sun to move it, or drag anywhere else": move_the_sun_and_the_view,
    "Drag a box, or its corner. Ctrl+Z": move_a_box,
    "Drag the outline, and the side that fits it follows": pull_the_outline,
}


@pytest.mark.parametrize(("words", "code"), list(instructions()))
def test_the_instruction_works(lab, words, code, monkeypatch):
    monkeypatch.chdir(lab.folder)
    lab(needed_for_last_line(code))
    if "es.view3d" in code.splitlines()[-1]:
        turn_the_mesh(lab)
    else:
        (follow,) = (follow for phrase, follow in FOLLOWERS.items() if phrase in words)
        follow(lab)
