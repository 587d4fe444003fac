"""What a widget keeps on disk: its picks beside the notebook, and the state that it was last in.

Both are found again by the working folder, and by the piece that the widget started from.
"""

import hashlib
import json
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_state_path
from pydantic_core import PydanticSerializationError

from ..compose.sheet import Sheet, sheet
from ..engine.piece.base import Piece
from ..engine.piece.expression import write_with_arrays
from ..engine.write.files import PathLike, check_not_an_input, numbered, write_file
from ..engine.write.readback import read_recipe
from ..engine.write.recipes import FORMAT, OWN_FUNCTION, dicts_within
from ..loading import load
from .history import Card
from .worker import Worker


def name_for(start: Piece) -> str:
    """Its kind and a digest. Fields at their defaults are left out, as a release may add some."""
    try:
        text = start.model_dump_json(include={str(name) for name, _ in start.__repr_args__()})
    except PydanticSerializationError:  # a field of the user's that no recipe could hold
        text = ""
    kind = re.sub(r"\W+", "-", getattr(start, "kind", type(start).__name__))
    return f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"


class Picks:
    """Starred pieces. Their file is the truth, so widgets that share one do not undo each other."""

    def __init__(self, start: Piece, prefix: str = "picks") -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._start = start
        self._cards: list[Card] = []
        self._content: bytes | None = None
        """The content of the file, as we last read or wrote it."""
        self._cleared: list[Card] = []
        self._exported: set[Path] = set()
        """Other files whose picks are all here, and so may be written over."""
        self.fault = ""
        """Why they are not all in their file."""
        self._names = numbered(Path(f"{prefix}-{name_for(start)}.json").resolve())
        self.path = next(self._names)

    @property
    def cards(self) -> list[Card]:
        """The picks. They are read again if the file has changed."""
        while self._content != self._content_now():
            try:
                self._cards = self._cards_in(self.path) if self.path.exists() else []
            except (ValueError, OSError) as error:  # such a file is never written over
                self.fault = f"Earlier picks could not be opened. {error}"
                self.path = next(self._names)
                self._content = None
            else:
                self._content = self._content_now()
        return self._cards

    def _content_now(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def replace(self, cards: Iterable[Card]) -> None:
        """Keep these from now on, without repeats."""
        self._cleared = []
        _ = self.cards  # Reading them moves on to a new path if the file cannot be opened.
        self._cards = []
        for card in cards:
            if card not in self._cards:
                self._cards.append(card)
        try:
            if self._cards:
                self._write(self.path)
            else:
                self.path.unlink(missing_ok=True)
            self._content = self._content_now()
            self.fault = ""
        except (ValueError, OSError, PydanticSerializationError) as error:
            self.fault = (
                f"These picks will be lost with the kernel, since no file could be written. {error}"
            )
        self.on_change()

    def toggle(self, card: Card) -> None:
        others = [one for one in self.cards if one != card]
        self.replace(others if card in self.cards else [*others, card])

    def clear(self) -> None:
        """Let them all go; or if that was just done, bring them back."""
        cleared = self.cards
        self.replace([] if cleared else self._cleared)
        self._cleared = cleared
        self.on_change()

    def status(self) -> dict[str, str]:
        """A line that says where they are, and the words on the button that clears them."""
        count = len(self.cards)
        note = f"Kept in {self.path.name}." if count else "Star a picture to keep it."
        button = "Bring them back" if self._cleared else ""
        return {"note": note, "fault": self.fault, "clear": "Clear" if count else button}

    def export(self, wanted: PathLike) -> Path:
        """Write them to a file of the user's choice, or beside any other that has that name."""
        if not self.cards:
            raise ValueError("picks: there are none yet; star a picture first")
        wanted = Path(wanted).expanduser()
        if wanted.suffix.lower() != ".json":
            raise ValueError(f"{wanted}: picks are kept in a .json file")
        path = next(p for p in numbered(wanted) if not p.exists() or p.resolve() in self._exported)
        self._write(path)
        self._exported.add(path.resolve())
        return path

    def add_from(self, path: PathLike) -> None:
        self.replace([*self.cards, *self._cards_in(path)])

    def _write(self, path: Path) -> None:
        whole = sheet([card.piece for card in self._cards])
        check_not_an_input(path, whole._source_files())
        recipe = whole.recipe(path.resolve().parent)
        if any(OWN_FUNCTION in part for part in dicts_within(recipe)):
            raise ValueError("A function of your own cannot go into one; type it as a formula.")
        write_with_arrays(path, recipe, whole)

    def _cards_in(self, path: PathLike) -> list[Card]:
        """The cells of a saved sheet. Any other saved file of the right kind is one pick."""
        found = load(path)
        kind = type(self._start)
        cells = found.cells if isinstance(found, Sheet) else ()
        is_one = type(found) is kind and not any(type(cell) is kind for cell in cells)
        pieces = [found] if is_one or not cells else cells
        for piece in pieces:
            if type(piece) is not kind:
                kinds = f"a {type(piece).__name__}, but this panel shows a {kind.__name__}"
                raise ValueError(f"{path}: it holds {kinds}")
        return [Card(piece, piece.label) for piece in pieces]


class LastState(Worker):
    """Writes a widget's state for "Back to where you left off". A failure to write is ignored."""

    def __init__(self, start: Piece, prefix: str) -> None:
        super().__init__()
        self._start = start
        # Nobody asked for this file, so it does not go where a notebook might be shared with it.
        folder = hashlib.sha256(bytes(Path.cwd())).hexdigest()[:12]
        self._path = user_state_path("escherly") / folder / f"{prefix}-{name_for(start)}.json"

    def keep(self, piece: Piece) -> None:
        """Write a piece's state.

        Only the fields that have changed are written, so no large input is copied.
        """
        changed = {name for name, value in piece if value != getattr(self._start, name)}

        def write() -> None:
            fields = piece.model_dump(mode="json", context=self._path.parent, include=changed)
            write_with_arrays(self._path, {"format": FORMAT, "kind": piece.kind, **fields}, piece)

        if changed:
            self.submit(write)

    def piece(self) -> Piece | None:
        """The one that was kept, if it can be opened."""
        with suppress(ValueError, OSError), warnings.catch_warnings(action="ignore"):
            changed = read_recipe(self._path)
            return load(self._path, **{n: v for n, v in self._start if n not in changed})
        return None

    def keep_data(self, data: Any) -> None:
        """Write a state that is no piece, but plain JSON."""
        self.submit(lambda: write_file(self._path, json.dumps({"data": data}).encode()))

    def data(self) -> Any:
        with suppress(ValueError, OSError):
            return read_recipe(self._path).get("data")
        return None
