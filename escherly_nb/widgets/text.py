"""Text as HTML in which it stays text."""

from html import escape
from typing import Any

from pydantic import BaseModel

from ..color.palette import Palette
from ..piece import Piece, Traits

ERROR_STYLE = "color:var(--jp-error-color1, #c62828)"


def code_block(piece: Piece) -> str:
    return block(_code(piece), "user-select:all")


def _code(value: Any) -> str:
    """Like a repr, with ``es.`` before each of our own names, however deep it lies."""
    if isinstance(value, BaseModel):
        prefix = "es." if type(value).__module__.startswith("escherly_nb.") else ""
        fields = ", ".join(f"{name}={_code(item)}" for name, item in value.__repr_args__())
        return f"{prefix}{type(value).__name__}({fields})"
    if isinstance(value, Palette):
        return f"es.{value!r}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_code(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_code, value))}]" if isinstance(value, tuple) else repr(value)


def block(text: str, style: str = "") -> str:
    # MathJax leaves <pre> alone, so a $ in the text stays a $.
    wrap = "white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere"
    return f'<pre style="{wrap};line-height:1.4;margin:2px 0;{style}">{escape(text)}</pre>'


def trait_html(traits: Traits) -> str:
    def chip(name: str, value: object) -> str:
        text = escape(f"{value:.4g}" if isinstance(value, float) else str(value))
        label = f'<span style="opacity:.65">{escape(name.replace("_", " "))}</span>'
        return f'<span style="white-space:nowrap">{label} {text}</span>'

    chips = " · ".join(chip(*item) for item in traits.items())
    html = f'<b>Traits</b><div class="tex2jax_ignore" style="line-height:1.5">{chips}</div>'
    return html if chips else ""
