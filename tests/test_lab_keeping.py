"""What outlives a kernel, in a real JupyterLab: stills, picks and the last state."""

import pytest
from browsing import eventually, frame, from_data_url
from lab import enter, row, tab
from pictures import difference

import escherly_nb as es

pytestmark = [pytest.mark.browser, pytest.mark.gl]

WIDGETS = {
    "es.explore(figure)": ".escherly-side",
    "es.play(figure, size=200)": ".escherly-picture",
    "es.edit(figure)": ".escherly-lattice",
    "es.edit(es.Tiling(seed=7))": ".escherly-side-of-tile",
    "es.gallery(es.survey(es.ImpossibleBuilding(), range(2)))": ".escherly-card",
    "es.view3d(figure, 200)": ".escherly-view3d canvas",
    "es.interact(lambda top=1.0: plt.plot([0, top]), top=(0, 2.0))": ".widget-slider",
}
"""Every kind, with a part that shows only while it is alive."""


def test_every_widget_leaves_a_still_whose_advice_brings_it_back(lab):
    lab.page.set_viewport_size({"width": 1280, "height": 6000})  # so that every cell is drawn
    page = lab("import matplotlib.pyplot as plt\nfigure = es.ImpossibleFigure()", *WIDGETS)
    stills = page.locator(".escherly-last-still:visible")
    cells = page.locator(".jp-Notebook .jp-Cell")

    def live_parts():
        parts = enumerate(WIDGETS.values(), 1)
        return [cells.nth(number).locator(part).first.is_visible() for number, part in parts]

    def run_from_the_top():
        for number in range(len(WIDGETS) + 1):
            lab.run_cell(number)
        eventually(lambda: all(live_parts()) and not stills.count())
        eventually(lambda: page.locator(".escherly-last-still img").count() == len(WIDGETS))

    run_from_the_top()
    lab.save_and_reload()  # the kernel is still there
    eventually(lambda: all(live_parts()) and not stills.count())

    # A player needs no kernel, so it plays on until the page is reloaded.
    for lose_it, alive in ((lab.restart, 1), (lab.save_and_reload, 0)):
        lose_it()
        eventually(lambda alive=alive: sum(live_parts()) == alive)
        advice = stills.get_by_text("run the notebook from its top")
        eventually(lambda alive=alive, advice=advice: advice.count() == len(WIDGETS) - alive)
        assert not page.get_by_text("model not found").locator("visible=true").count()
        for image in stills.locator("img").all():
            assert from_data_url(image.get_attribute("src"))[..., :3].std() > 10
    lab.wait_for_kernel()
    run_from_the_top()


def test_a_film_and_its_controls_raise_no_error_once_the_kernel_has_gone(lab):
    page = lab("es.play(es.Droste(), size=120)", "es.explore(es.ImpossibleFigure())")
    lab.run_cell(1)
    player = page.locator(".escherly-player").first
    frame(player)
    page.locator(".escherly-side").wait_for()
    lab.restart()
    page.locator(".escherly-side").wait_for(state="hidden")

    # This stands for any message that the panel, now hidden, had yet to send.
    page.get_by_role("tab", name="Vary", include_hidden=True).dispatch_event("click")
    for button in ("Pause", "Play", "Pause"):
        player.get_by_label(button, exact=True).click()
    assert not [error for error in lab.errors if "blob:" in error]


def test_a_panels_still_is_its_last_picture_and_one_click_brings_that_back(lab):
    lab("panel = es.explore(es.ImpossibleFigure())\npanel")
    panel = lab.show_panel()
    frame(panel.locator(".escherly-player"))
    resume = panel.get_by_role("button", name="Back to where you left off")
    assert resume.is_hidden()
    row(panel, "palette").locator("select").select_option("ember")
    wanted = es.ImpossibleFigure(palette="ember").render(560)
    image = lab.page.locator(".escherly-last-still img")
    eventually(lambda: difference(from_data_url(image.get_attribute("src")), wanted).mean() < 2)

    lab.restart(), lab.run_cell(0)
    resume.click()
    lab.until("panel.piece == es.ImpossibleFigure(palette='ember')")
    resume.wait_for(state="hidden")


def test_stars_outlive_a_second_run_of_the_cell_and_an_export_holds_those_that_are_left(lab):
    lab(
        "panel = es.explore(es.ImpossibleBuilding(), ['seed'])\npanel",
        "from concurrent.futures import ThreadPoolExecutor\n"
        "_ = es.series(panel.picks, 'out', executor=ThreadPoolExecutor(1), size=64)",
    )
    panel = lab.show_panel()
    star = panel.get_by_label("Add to the picks")
    for count, seed in enumerate("123", 1):
        enter(panel, "seed", seed)
        star.click()
        lab.until(f"len(panel.picks) == {count}")
    (kept,) = lab.folder.glob("picks-*.json")
    assert [piece.seed for piece in es.load(kept).cells] == ["1", "2", "3"]
    lab.run_cell(1)

    lab.run_cell(0)
    tab(lab.show_panel(), "Save")
    eventually(lambda: panel.locator(".escherly-shelf button").count() == 3)
    panel.locator(".escherly-shelf button").nth(1).click()
    eventually(lambda: star.get_attribute("aria-pressed") == "true")
    star.click()
    lab.until("len(panel.picks) == 2")
    lab.run_cell(1)
    assert sorted(es.load(path).seed for path in lab.folder.glob("out/*.png")) == ["1", "3"]


def test_a_gallerys_stars_are_back_after_a_restart(lab):
    page = lab("gallery = es.gallery(es.survey(es.ImpossibleBuilding(), range(3)))\ngallery")
    for seed in "20":
        page.get_by_label(f"Pick seed {seed}", exact=True).click()
    lab.until("gallery.picks == ['2', '0']")
    lab.restart(), lab.run_cell(0)
    eventually(lambda: page.locator(".escherly-card [aria-pressed=true]:visible").count() == 2)
    page.get_by_label("Pick seed 2", exact=True).click()
    lab.until("gallery.picks == ['0']")


def test_the_tile_editor_shows_each_time_that_its_cell_is_run(lab):
    page = lab("es.edit(es.Tiling(seed=7))")
    for _ in range(15):
        page.locator(".escherly-side-of-tile").first.wait_for()
        lab.run_cell(0)
    assert page.locator(".escherly-side-of-tile").first.bounding_box()["width"] > 10
