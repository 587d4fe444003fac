"""From a change in a panel to its first picture, timed in Chromium, for each field of each piece.

A slider moves by a fifth of its range, a menu goes to its next option, and so on. The time runs
until an image has loaded, or the graphics card has finished a frame of the new scene. Set KINDS
to some kinds, with spaces between, to time only those. Set FIELDS to a number, to time only so
many of each piece's, evenly spaced. The heavy pieces are raced against the commit in COMMIT.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from escherly_nb.engine.catalog import BUILT_IN, piece_class

from .measure import Result
from .race import ROOT, checked_out

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from lab import Notebook, serving

PATHS = """async (panel) => {
    for (const fold of panel.querySelectorAll(".escherly-fold:not([open]) > summary")) fold.click();
    await new Promise((done) => setTimeout(done, 1500));
    const rows = panel.querySelectorAll(".escherly-row:not(.escherly-idle, [data-kind=file])");
    return [...rows].map((row) => row.dataset.path).filter(Boolean);
}"""
CHANGE = """async (panel, path) => {
    const row = panel.querySelector(`.escherly-row[data-path="${path}"]`);
    const find = (name) => row?.querySelector(`.escherly-${name}`);
    const { player } = panel.querySelector(".escherly-player");
    const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
    const [range, menu, text] = ["range", "choice", "text"].map(find);
    const [start, before, draw] = [performance.now(), player.loaded?.scene, player.draw];
    const shown = new Promise((done) => {
        panel.querySelector(".escherly-still").onload = () => player.loaded || done(true);
        player.draw = (...given) => {
            draw.apply(player, given);
            if (player.loaded.scene !== before) player.runner.whenDrawn(() => done(true));
        };
    });
    if (find("next")) find("next").click();
    else if (find("switch")) find("switch").click();
    else if (menu) menu.selectedIndex = (menu.selectedIndex + 1) % menu.length, menu.onchange();
    else if (range) {
        const [low, high, now] = [+range.min, +range.max, +range.value];
        const step = Math.max(+range.step, (high - low) / 5);
        range.value = now < (low + high) / 2 ? now + step : now - step;
        range.oninput();
    } else if (text && !find("upload")) {
        const number = (found) => found < 0.5 ? +found + 0.1 : found * 0.9;
        const changed = text.value.replace(/\\d+\\.?\\d*|$/, (n) => n ? number(n) : "A");
        text.value = find("picker") ? "teal" : changed;
        text.onkeydown(new KeyboardEvent("keydown", { key: "Enter", shiftKey: true }));
    }
    const seen = await Promise.race([shown, pause(window.patience)]);
    delete player.draw;
    return seen ? (performance.now() - start) / 1000 : null;
}"""
DRAWN = """(panel) => new Promise((done) => setTimeout(() => {
    const { runner } = panel.querySelector(".escherly-player").player;
    const look = () => runner.job ? setTimeout(look, 50) : runner.whenDrawn(done);
    runner ? look() : done();
}, 800))"""
HEAVY = [
    "plant",
    "colonized-tree",
    "l-system",
    "repulsion-plant",
    "book-cover",
    "creature",
    "landscape",
]


def timed_fields(notebook, kind, paths=None):
    """Seconds for each field. One is left out if it is a file, or the change shows nothing new."""
    notebook(f"panel = es.explore(es.{piece_class(kind).__name__}())\npanel")
    panel, times = notebook.show_panel(), {}

    def settle():
        notebook.value("panel.player.preview.wait()")
        for _ in range(2):  # a rough picture, and a sharp one
            panel.evaluate(DRAWN)

    notebook.page.evaluate("window.patience = 8000")
    usable = panel.evaluate(PATHS)
    stride = max(1, len(usable) // int(os.environ.get("FIELDS", len(usable))))
    for path in paths or usable[::stride]:
        settle()
        if (seconds := panel.evaluate(CHANGE, path)) is not None:
            times[path] = seconds
        panel.locator(".escherly-undo").evaluate("button => button.click()")
    notebook.close()
    return times


def run():
    flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
    with (
        tempfile.TemporaryDirectory() as root,
        tempfile.TemporaryDirectory() as other_root,
        checked_out(os.environ.get("COMMIT", "e687fd7")) as other,
        serving(Path(root), PYTHONPATH=str(ROOT)) as server,
        serving(Path(other_root), PYTHONPATH=other) as other_server,
        sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for kind in os.environ.get("KINDS", "").split() or BUILT_IN:
            times = timed_fields(Notebook(server, browser), kind)
            slow = sorted(
                (path for path in times if times[path] > 0.3), key=times.get, reverse=True
            )
            note = f"median {median(times.values()):.2f}; {len(slow)} of {len(times)} over: "
            note += ", ".join(f"{path} {times[path]:.2f}" for path in slow[:6])
            yield Result(f"{kind}: the slowest field", max(times.values()), "s", 0.3, note=note)
            if kind in HEAVY:
                theirs = timed_fields(Notebook(other_server, browser), kind, list(times))
                now, then = median(times[path] for path in theirs), median(theirs.values())
                note = f"{now:.2f} s against {then:.2f} s, over {len(theirs)} fields"
                yield Result(f"{kind}: the median field", then / now, "×", at_least=3, note=note)
