"""A lettered figure for a paper, in matplotlib."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations
from string import ascii_lowercase
from typing import Any, Protocol, runtime_checkable

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ..engine.checks import check_choice, listed, names_in, whole_number
from ..engine.piece import Piece
from ..engine.plotting import ShownFigure, fitted_legend, inches_for_names, share_pen
from ..engine.progress import progress
from ..engine.read.sizes import INCH, millimeters

MAX_PANELS = len(ascii_lowercase)
WIDTHS = 20, 2000
"""The least and the most, in millimetres."""
NARROWEST_CHART = 55 / INCH
"""The inches that a run's or a sweep's panel needs, with its labels."""
CHART_HEIGHT = 40 / INCH
CHART_SHAPE = 0.6
"""A chart is `CHART_HEIGHT` inches high, or this share of its width if that is more. It grows
taller if it can then name all its nodes."""
TALLEST_SHAPE = 1.6
LETTER_WIDTH = 0.58
"""The mean width of a title's letters, as a share of the font's size, with a little to spare."""


@runtime_checkable
class Staged(Protocol):
    """A piece, a run or a sweep."""

    @property
    def stages(self) -> tuple[str, ...]: ...

    def plot(self, *, stage: str | None, ax: Axes) -> Axes: ...


def figure(
    piece: Staged | Iterable[Staged | tuple[Staged, str]],
    /,
    columns: int | None = None,
    width: str | float = "170mm",
    *,
    height: str | float | None = None,
    stages: Iterable[str] | None = None,
    titles: Iterable[str] | None = None,
    same_scale: bool = False,
) -> Figure:
    """A matplotlib Figure with panels (a), (b), (c) and one legend, in your own matplotlib style.

    piece: one piece, whose stages are shown; or a list of pieces, or of (piece, stage) pairs.
        A run or a sweep from ``es.kuramoto`` can stand for a piece.
    columns: how many panels stand in a row. By default two to four, or as few as charts need.
    width, height: on paper, as "170mm" or in millimetres. By default the height suits the panels.
    stages: for one piece, the names of the stages to show. By default, all.
    titles: the text after each panel's letter. By default a stage's name, or nothing. A panel that
        stands alone has no letter.
    same_scale: whether all panels get the same limits, so that a small plant looks small. Each
        kind of plant has its own units, so compare plants of one kind. Built-in leaves and stems
        are sized as a share of each plant. For equal leaves, give ``leaf_size=0.5 / size``, where
        ``size`` is ``plant.grow().size``; `thickness` works in the same way.
    """
    panels = _panels(piece, stages)
    names = [stage or "" for _, stage in panels] if titles is None else listed("titles", titles, 99)
    if len(names) != len(panels):
        raise ValueError(f"titles: give one for each of the {len(panels)} panels")
    usual = {4: 2, 7: 4, 8: 4}.get(len(panels), min(len(panels), 3))
    inches = _inches("width", width)
    if not all(isinstance(shown, Piece) for shown, _ in panels):
        usual = min(usual, int(inches / NARROWEST_CHART) or 1)
    columns = usual if columns is None else whole_number("columns", columns, 1, MAX_PANELS)
    rows = math.ceil(len(panels) / columns)
    tall = inches / columns * rows if height is None else _inches("height", height)
    page = ShownFigure(figsize=(inches, tall), layout="constrained")
    grid = page.add_gridspec(rows, columns)
    axes = []
    for number, (shown, stage) in enumerate(progress(panels, "panel")):
        ax = shown.plot(stage=stage, ax=page.add_subplot(grid[divmod(number, columns)]))
        axes.append(ax)
        ax.set_title("")
        letter = f"({ascii_lowercase[number]})" if len(panels) > 1 else ""
        title = f"{letter} {names[number]}".strip()
        ax.set_title(_wrapped(title, inches / columns), loc="left", fontsize="medium", wrap=True)
        ax.set_anchor("N")
    if same_scale:
        _share_limits(axes)
        share_pen(axes)
    else:
        _match_heights([ax for ax, one in zip(axes, panels, strict=True) if _has_sky(*one)])
    _share_keys(axes)
    _share_legends(page, axes)
    if height is None:
        _fit_height(page, [axes[n : n + columns] for n in range(0, len(axes), columns)])
    return page


def _panels(piece: Any, stages: Iterable[str] | None) -> list[tuple[Staged, str | None]]:
    if isinstance(piece, Staged):
        stages = piece.stages if stages is None else names_in(stages)
        piece = [(piece, stage) for stage in listed("stages", stages, MAX_PANELS)]
    elif stages is not None:
        raise ValueError("stages: for a list, give (piece, stage) pairs instead")
    panels = [
        one if isinstance(one, tuple) else (one, None)
        for one in listed("pieces", piece, MAX_PANELS)
    ]
    for panel in panels:
        if len(panel) != 2 or not isinstance(panel[0], Staged):
            raise ValueError(
                "pieces: give pieces, runs or sweeps, or pairs such as (tree, 'trunk')"
            )
        if panel[1] is not None:
            check_choice("stage", panel[1], panel[0].stages)
    return panels


def _inches(name: str, length: Any) -> float:
    try:
        size = millimeters(length)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if not WIDTHS[0] <= size <= WIDTHS[1]:
        raise ValueError(
            f'{name}: give from {WIDTHS[0]} to {WIDTHS[1]:,} mm, such as "170mm", not {length!r}'
        )
    return size / INCH


def _wrapped(title: str, inches: float) -> str:
    """A title in lines that fit its panel. matplotlib would break them only at the page's edge."""
    letters = math.ceil(72 * inches / (LETTER_WIDTH * rcParams["font.size"]))
    glued = re.sub(r"\$.*?\$", lambda formula: formula[0].replace(" ", "\0"), title)
    lines = [textwrap.fill(line, letters, break_long_words=False) for line in glued.split("\n")]
    return "\n".join(lines).replace("\0", " ")


def _share_limits(axes: Sequence[Axes]) -> None:
    """Widen each panel to the limits that hold all of them."""
    across = np.array([ax.get_xbound() for ax in axes])
    up = np.array([ax.get_ybound() for ax in axes])
    for ax in axes:
        ax.set_xbound(across.min(), across.max())
        ax.set_ybound(up.min(), up.max())


def _has_sky(shown: Staged, stage: str | None) -> bool:
    """Whether a panel is a whole picture in vectors, on a plain background."""
    if not isinstance(shown, Piece) or stage not in (None, "picture"):
        return False
    return shown.framing == "on a backdrop" and shown._is_vector_art()


def _match_heights(axes: Sequence[Axes]) -> None:
    """Add sky above or beside the pictures, so that all have one shape and stand on one line."""
    shapes = [ax.get_data_ratio() for ax in axes]  # each is a height ÷ a width
    # The shared shape is as near to a square as they allow, so that no picture dwarfs the rest.
    shape = np.clip(1, min(shapes, default=1), max(shapes, default=1))
    for ax, own_shape in zip(axes, shapes, strict=True):
        left, right = ax.get_xlim()
        width = (right - left) * max(1, own_shape / shape)
        ax.set_xlim((left + right - width) / 2, (left + right + width) / 2)
        ax.set_ylim(top=ax.get_ylim()[0] + shape * width)


def _share_keys(axes: Sequence[Axes]) -> None:
    """Of the panels that have the same picture as a key to their colours, the last keeps it."""
    seen = set()
    for key in [key for ax in axes[::-1] for key in ax.child_axes if key.images]:
        pixels = np.asarray(key.images[0].get_array()).tobytes()
        if pixels in seen:
            key.remove()
        seen.add(pixels)


def _share_legends(page: Figure, axes: Sequence[Axes]) -> None:
    """Gather the panels' legends into one under them all, in as many columns as fit."""
    entries: dict[tuple[str, str], tuple[Any, list[str]]] = {}
    unexplained_colors: set[str] = set()
    for letter, ax in zip(ascii_lowercase, axes, strict=False):
        legend = ax.get_legend()
        if not legend:
            unexplained_colors.update(map(_color, ax.lines))
            continue
        error_bars = {one.get_label(): one for one in ax.containers}  # which keep their markers
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True):
            word = text.get_text()
            key = word, _color(handle)
            _, letters = entries.setdefault(key, (error_bars.get(word, handle), []))
            letters.append(letter)
        legend.remove()
    handles = [handle for handle, _ in entries.values()]
    panels = {key: ", ".join(letters) for key, (_, letters) in entries.items()}
    # If a word or a colour means different things in different panels, each entry names its own.
    alike = (pair for pair in combinations(panels, 2) if set(pair[0]) & set(pair[1]))
    is_clear = all(panels[one] == panels[other] for one, other in alike)
    is_clear &= unexplained_colors.isdisjoint(color for _, color in panels)
    labels = [word if is_clear else f"({own}) {word}" for (word, _), own in panels.items()]
    if entries:
        make = partial(page.legend, handles, labels, loc="outside lower center")
        fitted_legend(make, len(labels), 0.98 * page.bbox.width)


def _color(handle: Any) -> str:
    """The colour of a legend's line, patch or dot."""
    colors = handle.get_color() if hasattr(handle, "get_color") else handle.get_facecolor()
    return to_hex(colors) if len(colors) else ""


def _fit_height(page: Figure, rows: Sequence[Sequence[Axes]]) -> None:
    """Make each row as tall as its tallest picture needs at the width that it gets."""
    grid = rows[0][0].get_gridspec()
    for _ in range(2):  # the first layout finds the widths
        page.get_layout_engine().execute(page)  # type: ignore[union-attr]
        width, height = page.get_size_inches()
        boxes = np.array([row[0].get_position(original=True).size for row in rows])
        wanted = [max(_wanted_height(ax, width) for ax in row) for row in rows]
        grid.set_height_ratios(wanted)  # type: ignore[union-attr]
        page.set_figheight(height + sum(wanted) - height * boxes[:, 1].sum())


def _wanted_height(ax: Axes, page_width: float) -> float:
    """The height that suits a panel's width, in inches."""
    width = ax.get_position(original=True).width * page_width
    aspect = ax.get_aspect()
    if aspect == "auto":
        for_names = inches_for_names(ax)
        all_names_fit = for_names <= TALLEST_SHAPE * width
        return max(CHART_HEIGHT, CHART_SHAPE * width, for_names if all_names_fit else 0)
    return width * min(float(aspect) * ax.get_data_ratio(), TALLEST_SHAPE)
