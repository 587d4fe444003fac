"""The main picture of a piece that answers to drags."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import traitlets as t
from anywidget import AnyWidget

from ..core.handles import Point


class Surface(AnyWidget):
    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

    value = t.Bytes().tag(sync=True)
    """The picture, as PNG."""

    def __init__(self, dragged: Callable[[Point, Point, bool], None]) -> None:
        """`dragged` hears where a drag began, where it is now, and whether it is a new one."""
        super().__init__()

        def heard(_: object, message: dict[str, Any], buffers: object) -> None:
            dragged(tuple(message["start"]), tuple(message["end"]), message["first"])

        self.on_msg(heard)
