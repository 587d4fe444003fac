"""A notebook, run and then written as one web page that needs no network; and a site of such."""

import os
import re
from collections.abc import Callable, Collection
from html import escape, unescape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbconvert import TemplateExporter
from nbconvert.filters import Highlight2HTML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbconvert.preprocessors import ExecutePreprocessor
from pygments.formatters import HtmlFormatter

from ..engine.checks import reason
from ..engine.write.files import write_file
from .embed import PUBLISHING
from .formulas import Formulas, with_bars_spelled_out
from .media import plain_svg, webp, without_metadata

FOLDER = Path(__file__).parent
CODE_CHOICES = "folded", "shown", "hidden"
SIGNATURE = '<meta name="generator" content="Escherly">'
SHARED_PART = re.compile(r'<(script|style) type="[^"]*" data-escherly="(\w+)">.*?</\1>', re.DOTALL)
LONE_PICTURE = re.compile(r"<p>(<img [^>]*>)</p>")
"""It is shown as a cell's picture is: in the middle, and on white even in a dark page."""
FILM_AS_PICTURE = re.compile(r'<img (src="data:video/[^"]*")[^>]*>')
"""What Markdown makes of ``![](film.mp4)``. A browser shows that as a broken picture."""
CHART_REPR = re.compile(r"<Axes: .*>\Z", re.DOTALL)
"""What a cell prints above its chart, if its last line is a call to ``plot``."""
WIDGET = "application/vnd.jupyter.widget-view+json"


class Article(NamedTuple):
    title: str
    address: str
    picture: str
    """Its first, as a data URI. It is empty if there is none."""


def publish(source: Path, output: Path, code: str, say: Callable[[str], None]) -> Path:
    """A notebook as a page, or a folder of them as a site. `say` hears what was left out."""
    if not source.is_dir():
        if output.suffix.lower() != ".html":
            raise ValueError(f"{output}: a notebook is published as an .html file")
        _publish_one(source, output, code, say, [])
        return output
    notebooks = sorted(path for path in source.glob("*.ipynb") if not path.name.startswith("."))
    if not notebooks:
        raise ValueError(f"{source}: this folder holds no notebooks")
    names = [f"{path.stem}.html" for path in notebooks]
    index = output / "index.html"
    pages = [index.name, *names]
    for path in (output / name for name in pages):
        if path.exists() and SIGNATURE.encode() not in path.read_bytes():
            raise ValueError(f"{path}: this is not a published page; choose another folder")
    articles = [
        _publish_one(path, output / name, code, say, pages)
        for path, name in zip(notebooks, names, strict=True)
    ]
    if index.name not in names:
        write_file(
            index, _page(nbformat.v4.new_notebook(), title="Contents", articles=articles).encode()
        )
    return index


def _publish_one(
    source: Path, output: Path, code: str, say: Callable[[str], None], pages: list[str]
) -> Article:
    """`pages` has the file name of each page in the same site."""
    notebook = _executed(source)
    prose = _Prose(source, pages, say)
    for number, cell in enumerate(notebook.cells, 1):
        for left_out in _tidy(cell, source.resolve().parent):
            say(f"{source.name}, cell {number}: {left_out}")
        if cell.cell_type == "markdown":
            cell.source = prose.html_of(cell.source, cell.get("attachments"))
        for shown in (output.data for output in cell.get("outputs", ()) if "data" in output):
            for kind in shown.keys() & {"text/markdown", "text/latex"}:
                shown.setdefault("text/html", prose.html_of(shown[kind], None))
    title = prose.title or source.stem
    seen: set[str] = set()

    def once(part: re.Match[str]) -> str:
        is_repeat = part[2] in seen
        seen.add(part[2])
        return "" if is_repeat else part[0]

    html = SHARED_PART.sub(once, _page(notebook, title=title, code=code, in_site=bool(pages)))
    write_file(output, html.encode(errors="replace"))
    picture = re.search(r'src="data:image/(?:webp|png|jpeg);base64,([^"]+)', html)
    return Article(title, quote(output.name), webp(picture[1], 480) if picture else "")


def _executed(source: Path) -> Any:
    try:
        notebook = nbformat.reads(source.read_text(encoding="utf-8-sig"), 4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise ValueError(f"{source}: this is not a Jupyter notebook") from None
    running = []
    executor = ExecutePreprocessor(
        kernel_name="python3",
        store_widget_state=False,
        extra_arguments=["--log-level=ERROR"],
        on_cell_execute=lambda cell, cell_index: running.append((cell_index + 1, cell.source)),
    )
    executor.comm_open_handlers.clear()  # so that what an Output widget would catch shows in place
    os.environ[PUBLISHING] = "1"
    try:
        executor.preprocess(notebook, {"metadata": {"path": source.parent}})
    except (CellExecutionError, DeadKernelError) as error:
        number, text = running[-1]
        cause = f"{error.ename}: {error.evalue}" if isinstance(error, CellExecutionError) else error
        raise ValueError(
            f"{source}: cell {number}, which begins {text.strip().splitlines()[0]!r}, failed, so "
            f"its page was not written. {cause}"
        ) from None
    finally:
        del os.environ[PUBLISHING]
    return notebook


def _tidy(cell: Any, folder: Path) -> list[str]:
    """Drop warnings, the names of folders and files' metadata from a cell's outputs.

    Returns notes for the author: those warnings, and what cannot be live.
    """

    def without_folders(text: str) -> str:
        for place, short in ((folder, "."), (Path.home(), "~")):
            if place.parent != place:
                text = re.sub(rf"(?<![\w+/]){re.escape(str(place))}(?![\w.-])", short, text)
        return text

    errors = [one.text for one in cell.get("outputs", ()) if one.get("name") == "stderr"]
    notes = re.findall(r"Warning: (.*)", "".join(errors))
    outputs = [one for one in cell.get("outputs", ()) if _is_for_readers(one)]
    for output in outputs:
        data = output.get("data", {})
        for holder in (output, data):
            for kind in holder.keys() & {"text", "text/plain", "text/html", "text/markdown"}:
                holder[kind] = without_folders(holder[kind])
        names = output.get("metadata", {}).get("escherly_left_out")
        if names is None and "text/html" in data:  # a live figure has no metadata to lose
            data["text/html"] = without_metadata(data["text/html"], notes.append)
        if "image/svg+xml" in data:
            data["image/svg+xml"] = plain_svg(data["image/svg+xml"], notes.append)
        if names:
            notes.append(
                f"these controls are left out: {', '.join(names)}; to keep one, use es.embed and "
                "give it a few stops"
            )
        if WIDGET in data:
            notes.append("a widget that needs Python is left out")
            del data["text/plain"]
    if cell.cell_type == "code":
        cell.outputs = outputs
        cell.source = without_folders(cell.source)
    return notes


def _is_for_readers(output: Any) -> bool:
    text = output.get("data", {}).get("text/plain", "")
    return output.get("name") != "stderr" and not CHART_REPR.match(text)


def _page(notebook: Any, **resources: Any) -> str:
    exporter = TemplateExporter(
        raw_template=(FOLDER / "article.html.j2").read_text(encoding="utf-8"),
        template_name="base",
        filters={"highlight_code": Highlight2HTML(), "webp": webp, "as_text": escape},
    )
    light, dark = (
        "\n".join(HtmlFormatter(style=name).get_token_style_defs(".highlight"))
        for name in ("friendly", "github-dark")
    )
    style = (FOLDER / "article.css").read_text(encoding="utf-8")
    style += f"@media (prefers-color-scheme: light) {{{light}}}"
    style += f"@media screen and (prefers-color-scheme: dark) {{{dark}}}"
    return exporter.from_notebook_node(notebook, resources | {"style": style})[0]


class _Prose(IPythonRenderer):
    """Markdown, with its formulas drawn and its pictures put into the page."""

    def __init__(self, source: Path, pages: Collection[str], say: Callable[[str], None]) -> None:
        folder = str(source.resolve().parent)
        super().__init__(escape=False, embed_images=True, exclude_anchor_links=True, path=folder)
        self.title = ""
        self._pages = pages
        self._formulas = Formulas()
        self._say: Callable[[str], None] = lambda words: say(f"{source.name}: {words}")

    def html_of(self, text: str, attachments: Any) -> str:
        self.attachments = attachments or {}
        html = MarkdownWithMath(renderer=self).render(with_bars_spelled_out(text))
        for address in re.findall(r'<img [^>]*src="((?!data:)[^"]*)', html):
            self._say(f"the picture {address} is not in the notebook's folder, and will not show")
        html = LONE_PICTURE.sub(r'<div class="output">\1</div>', html)
        html = FILM_AS_PICTURE.sub(r"<video \1 controls loop></video>", html)
        return without_metadata(html, self._say)

    def block_html(self, html: str) -> str:
        return self.inline_html(html) + "\n"

    def inline_html(self, html: str) -> str:
        """HTML that the author typed, with its links checked and its pictures put in.

        Only pictures go to nbconvert, which would close a tag such as ``<details>`` at once.
        """

        def relinked(link: re.Match[str]) -> str:
            address = self._address(link[2])
            return f'{link[1]}href="{address}"' if address else link[1]

        html = re.sub(r'(<a\s[^>]*)href="([^"]*)"', relinked, html)
        embedded = super().inline_html
        return re.sub(r"(?i)<img\s[^>]*>", lambda picture: embedded(picture[0]), html)

    def heading(self, text: str, level: int, **_: Any) -> str:
        with_typed_formulas = re.sub(
            r'<svg [^>]*aria-label="(.*?)".*?</svg>', r"\1", text, flags=re.S
        )
        words = unescape(re.sub("<.*?>", "", with_typed_formulas))
        self.title = self.title or words
        return f'<h{level} id="{escape(words.replace(" ", "-"))}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """One to a file that is not published would lead nowhere, and so is plain text."""
        address = self._address(url)
        return super().link(text, address, title) if address else text

    def _address(self, url: str) -> str:
        """Where a link leads in the published site. It is empty if it leads nowhere."""
        parts = urlsplit(url)
        if parts.scheme or parts.netloc or not parts.path:
            return url
        if unquote(parts.path).removeprefix("./").replace(".ipynb", ".html") in self._pages:
            return url.replace(".ipynb", ".html")
        self._say(f"{url} is not published, so the link to it is plain text")
        return ""

    def inline_math(self, body: str) -> str:
        return self._formula(body, inline=True)

    def block_math(self, body: str) -> str:
        return f'<span class="equation">{self._formula(body, inline=False)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def _formula(self, tex: str, inline: bool) -> str:
        try:
            return self._formulas.svg(tex, inline)
        except Exception as error:  # its parser raises many kinds
            self._say(f"the formula ${tex}$ could not be read, and shows as typed: {reason(error)}")
            return f"<code>{escape(tex)}</code>"
