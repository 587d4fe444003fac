import re
import shlex
from pathlib import Path

import pytest
from PIL import Image, ImageDraw
from released.manual import COMMAND, EXAMPLE

import escherly_nb as es
from docs import fields
from escherly_nb.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = ROOT / "tests/released"
TEXTS = [page.read_text(encoding="utf-8") for page in PAGES]
EXAMPLES = {page.stem: EXAMPLE.findall(text) for page, text in zip(PAGES, TEXTS, strict=True)}
COMMANDS = [line for text in TEXTS for line in COMMAND.findall(text)]

# Each release's examples keep running. Those that today's manual still has are run only once.
for manual in sorted(RELEASED.glob("release-*/manual/*.md")):
    released_text = manual.read_text(encoding="utf-8")
    COMMANDS += [line for line in COMMAND.findall(released_text) if line not in COMMANDS]
    if EXAMPLE.findall(released_text) not in EXAMPLES.values():
        EXAMPLES[f"{manual.parent.parent.name}/{manual.stem}"] = EXAMPLE.findall(released_text)


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("page", [page for page in EXAMPLES if EXAMPLES[page]])
def test_examples_run(page):
    names = {"es": es, "__name__": __name__}
    for example in EXAMPLES[page]:
        exec(example, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: line[:24])
def test_commands_run_on_a_smaller_scale(line):
    photo = Image.new("RGB", (120, 90), "white")
    ImageDraw.Draw(photo).ellipse((20, 20, 100, 70), "teal")
    photo.save("photo.jpg")
    words = shlex.split(line)
    words += ["--size", "32"] * (words[0] != "survey") + ["--fps", "0.2"] * (".mp4" in line)
    words += ["--seeds", "0:1", "--workers", "1"] * ("--seeds" in words)
    assert main(words) == 0
    assert Path(words[words.index("-o") + 1]).exists()


def test_the_page_of_fields_is_current():
    assert fields.PAGE.read_text(encoding="utf-8") == fields.text(), "run `./run fields`"
