"""An article's formulas, which are typed for Jupyter's MathJax and drawn by ziamath."""

import re
from html import escape

from ziamath.zmath import Latex

from ..engine.checks import reason

EM = 24
"""The size at which a formula is drawn. The page scales it to its own type."""
RESPELLINGS = {
    r"(\\math[a-z]+|\\boldsymbol)\s+([A-Za-z\d]|\\[a-zA-Z]+)": r"\1{\2}",  # \mathbb C
    r"(?<!\\)\$(.*?)\$": r"}\1\\text{",  # a formula inside \text
    # A minus that is a sign takes no space. One inside braces is left, since it may be in \text.
    r"(?<!\\)([(\[,=]\s*)-(?![^{}]*\})": r"\1{-}",
    r"\\(cup|cap|iff|implies)\b": r"\\:\\\1\\:",
    r"(\\operatorname\{\w+\})\s*(?=[A-Za-z])": r"\1\\,",  # Re z, and not Rez
    r"\\tag\{(.*?)\}": r"\\qquad\\text{(\1)}",
    r"\\label\{.*?\}|\\nonumber|\\notag": "",
    r"\{align\}": "{align*}",  # or each block would number its rows from 1, which Jupyter does not
    r"\\renewcommand": r"\\newcommand",
}
"""Patterns that ziamath would draw wrongly, each with what to give it instead."""
DEFINITION = re.compile(r"\s*\\(newcommand|def|DeclareMathOperator)\b")
TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
INLINE_FORMULA = re.compile(r"\$(?!\s)[^$]+(?<!\s)\$(?!\d)")
"""Text between two dollar signs. Two prices, as in ``$5 | $10``, do not count."""


class Formulas:
    """Draws the formulas of one article. Commands that one defines are known to the later ones."""

    def __init__(self) -> None:
        self._definitions = ""

    def svg(self, typed: str, inline: bool) -> str:
        tex = typed
        for pattern, replacement in RESPELLINGS.items():
            tex = re.sub(pattern, replacement, tex)
        formula = Latex(self._definitions + tex, size=EM, inline=inline, color="currentColor")
        symbols = " ".join(formula.element.itertext()).strip()
        unknown = re.search(r"\\[a-zA-Z]+", symbols)
        if unknown:
            raise ValueError(f"{unknown[0]} is unknown")
        if not symbols:
            if DEFINITION.match(tex):
                self._definitions += f"{tex} "
            return ""
        svg = formula.svg().replace('"black"', '"currentColor"')  # or \overline is lost on black
        _, top, width, height = map(float, re.search('viewBox="(.*?)"', svg)[1].split())  # type: ignore[index]
        place = f"width:{width / EM:.3f}em;height:{height / EM:.3f}em"
        place += f";vertical-align:{-(top + height) / EM:.3f}em"
        return svg.replace(
            "<svg ",
            f'<svg class="math" role="img" aria-label="{escape(typed)}" style="{place}" ',
            1,
        )


def caption_html(caption: str) -> str:
    """The caption as HTML, with its formulas drawn. All else stays as it was typed."""
    parts = re.split(f"({INLINE_FORMULA.pattern})", caption)
    html = escape(parts[0])
    for formula, words in zip(parts[1::2], parts[2::2], strict=True):
        try:
            html += Formulas().svg(formula[1:-1], inline=True) + escape(words)
        except Exception as error:  # ziamath raises many kinds
            raise ValueError(f"caption: {formula} could not be read: {reason(error)}") from None
    return html


def with_bars_spelled_out(markdown: str) -> str:
    """The text with no ``|`` in a table's formulas, where Markdown would end the cell."""

    def in_formula(formula: re.Match[str]) -> str:
        return formula[0].replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")

    return TABLE_ROW.sub(lambda row: INLINE_FORMULA.sub(in_formula, row[0]), markdown)
