"""After each of many random actions, all that a panel shows describes one piece."""

import random

import pytest
from browsing import drag, eventually, frame
from lab import shown
from pictures import difference
from stress import STRESS

from escherly_nb.engine.gl.runner import render_scene
from escherly_nb.engine.piece.fields import idle_fields
from escherly_nb.engine.read.sizes import resolve_size
from escherly_nb.widgets.form import text_of, tried
from escherly_nb.widgets.player import SIZE

pytestmark = [pytest.mark.browser, pytest.mark.gl]

ACTIONS = 200
MISTAKES = ["[", "1e99", "-", "no such thing", "1, 2, 3", "nan", "<b>$x$</b>", "x4 y3 z9 x0"]
ROWS = """panel => [...panel.querySelectorAll(".escherly-row[data-path]")].map((row) => {
    const part = (selector) => row.querySelector(selector);
    const [menu, box] = [part("select"), part("[type=checkbox]")];
    const checked = box && (box.checked ? "True" : "False");
    return {
        path: row.dataset.path,
        kind: row.dataset.kind,
        text: checked ?? (part(".escherly-text").hidden || !part(".escherly-text").value
            ? menu?.value ?? ""
            : part(".escherly-text").value),
        fault: part(".escherly-fault").textContent,
        idle: row.matches(".escherly-idle") ? part(".escherly-help").textContent : null,
    };
})"""


def act_at_random(lab, panel, chance):
    rows = panel.locator(".escherly-row[data-path]")
    row = rows.nth(chance.randrange(rows.count()))
    text, menu, slider, switch = (
        row.locator(selector).locator("visible=true").first
        for selector in (".escherly-text", "select", "[type=range]", "[type=checkbox]")
    )
    kinds = ["undo", "redo", "preset", "history", "reset", "mistake", "change"]
    (action,) = chance.choices(kinds, [3, 1, 1, 1, 1, 3, 9])
    if action in ("undo", "redo"):
        panel.locator(f".escherly-{action}").click(force=True)
    elif action == "history":
        chance.choice(panel.locator(".escherly-strip button").all()).click()
    elif action == "reset" and row.locator(".escherly-revert").is_visible():
        row.locator(".escherly-revert").click()
    elif action == "reset" and row.locator(".escherly-reset").is_enabled():
        row.locator(".escherly-reset").click()
    elif action == "preset" or menu.count():
        menu = panel.locator(".escherly-preset") if action == "preset" else menu
        # Each new size of the gallery takes seconds to draw, which would double this test's time.
        options = menu.locator("option").all_text_contents()
        quick = [number for number, words in enumerate(options) if "gallery" not in words]
        menu.select_option(index=chance.choice(quick))
    elif switch.count():
        switch.click()
    elif action != "mistake" and slider.count():
        slider.scroll_into_view_if_needed()
        drag(lab.page, slider, chance.uniform(-25, 25))
    else:
        text.fill(chance.choice(MISTAKES if action == "mistake" else ["2", "0.5", "teal", ""]))
        text.press("Control+Enter")


def disagreements(lab, panel):
    piece = shown(panel)
    if lab.value(f"panel.piece == {panel.locator('.escherly-code').text_content()}") != "True":
        yield "the code is not the kernel's piece"
    for row in panel.evaluate(ROWS):
        path = row["path"]
        if row["idle"] != idle_fields(piece).get(path):
            yield f"{path} is greyed wrongly"
        if row["fault"] and row["kind"] not in ("menu", "switch"):
            if row["fault"] != tried(piece, path, row["text"])[1]:
                yield f"the message under {path} is not why {row['text']!r} is refused"
        elif not row["fault"] and row["text"] not in (text_of(piece, path), "your own"):
            yield f"{path} shows {row['text']!r}"
    if panel.locator(".escherly-message").text_content():
        yield "there is a stray message"

    player = panel.locator(".escherly-player")
    mark = player.locator(".escherly-lateness")
    try:
        scene = piece.scene(resolve_size(SIZE, piece.aspect))
    except ValueError as error:
        if str(error) not in mark.text_content():
            yield "the picture is not marked as out of date"
    else:
        seen = frame(player)
        is_marked = "escherly-behind" in player.get_attribute("class")
        wanted = render_scene(scene, seen.shape[1::-1], None)
        if is_marked or difference(seen, wanted).mean() > 1.5:
            yield "the picture is another piece's"


@pytest.mark.parametrize("start", ["es.Droste()"])
def test_the_picture_controls_messages_and_code_agree(lab, start):
    lab.page.set_viewport_size({"width": 900, "height": 720})  # a smaller picture is quicker
    lab(f"panel = es.explore({start})\npanel")
    panel = lab.show_panel()
    for fold in panel.locator(".escherly-rows > details > summary").all():
        fold.click()
    chance = random.Random(f"{start} {STRESS}")
    faults = 0
    for number in range(ACTIONS):
        act_at_random(lab, panel, chance)
        lab.value("panel.player.preview.wait()")
        try:
            eventually(lambda: not any(disagreements(lab, panel)), 20)
        except AssertionError:
            pytest.fail(f"after action {number}: {list(disagreements(lab, panel))} {shown(panel)}")
        faults += any(row["fault"] for row in panel.evaluate(ROWS))
    assert faults > 10
    assert int(lab.value("len(panel.history)")) > ACTIONS / 4
