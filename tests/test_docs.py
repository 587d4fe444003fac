import re
from pathlib import Path

import pytest

import escherly_nb as es

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.mark.gl
@each_page
def test_examples_run_and_links_lead_somewhere(page):
    text, names = page.read_text(encoding="utf-8"), {"es": es, "__name__": __name__}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
