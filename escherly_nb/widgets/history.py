"""The pieces that a widget keeps at hand: its past states, and the variations on offer."""

import secrets
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, TypeVar

from pydantic_core import PydanticSerializationError

from ..batches.survey import short_text
from ..compose.variations import neighbors, varying_fields
from ..engine.checks import reason
from ..engine.piece import Piece
from ..engine.progress import stop_if_cancelled
from .worker import Worker

State = TypeVar("State")
HIDDEN_FIELDS = {"pulls": "your drags of the outline", "phases": "your stir"}
"""What a person calls the fields that have no row."""


@dataclass(frozen=True, eq=False)
class Card:
    """A piece, with the key by which a browser asks for its thumbnail."""

    piece: Piece
    note: str = ""
    dropped: str = ""
    """What of the piece before it had to go, in words."""
    key: str = field(default_factory=lambda: secrets.token_hex(6))

    def __eq__(self, other: object) -> bool:
        """Whether both hold the same piece."""
        if not isinstance(other, Card) or hash(self.piece) != hash(other.piece):
            return False
        with suppress(PydanticSerializationError):  # a user's field that no recipe could hold
            return self.piece is other.piece or self.piece == other.piece
        return False


class History(Generic[State]):
    """A tree of states, listed in the order that they were made."""

    def __init__(self, first: State) -> None:
        self.states = [first]
        self.place = 0
        self._parents: list[int | None] = [None]
        self._undone: dict[int, int] = {}
        """For each state, the one that redo leads to."""
        self._gesture: str | None = None
        """The name of the drag that made the last state, while it may still go on."""

    @property
    def now(self) -> State:
        return self.states[self.place]

    @property
    def before(self) -> int | None:
        return self._parents[self.place]

    @property
    def after(self) -> int | None:
        return self._undone.get(self.place)

    def start_of(self, gesture: str | None) -> State:
        """The state that a step by this `gesture` begins from."""
        goes_on = gesture and gesture == self._gesture
        return self.states[self.before or 0] if goes_on else self.now

    def add(self, state: State, gesture: str | None = None) -> None:
        """A new step, or else the last one again if it was made by the same `gesture`."""
        if gesture and gesture == self._gesture:
            self.states.pop()
            self.place = self._parents.pop() or 0
            self._undone.pop(self.place)
        self._gesture = None
        if state != self.now:
            self._parents.append(self.place)
            self.states.append(state)
            self.go(len(self.states) - 1)
            self._gesture = gesture

    def go(self, place: int) -> None:
        self.place = place
        self._gesture = None
        parent = self._parents[place]
        while parent is not None:
            self._undone[parent] = place
            place = parent
            parent = self._parents[place]


def changes(old: Piece, new: Piece) -> str:
    """The fields that differ, with their new values where those are short."""
    words = []
    for (name, was), (_, value) in zip(old, new, strict=True):
        if was is not value and repr(was) != repr(value):
            text = short_text(value)
            short = isinstance(value, str | int | float) and len(text) < 20
            words.append(name.replace("_", " ") + (f" {text}" if short else ""))
    return ", ".join(words)


def dropped(old: Piece, new: Piece, asked: Collection[str]) -> str:
    """The fields that lost the values that a person gave them, though that was not `asked` for."""
    given = dict(old.__repr_args__()).keys() - {*asked, "moment"}
    gone = given - dict(new.__repr_args__()).keys()
    if "palette" in given and old.colors.is_own and old.palette != new.palette:
        gone.add("palette")
    return " and ".join(
        sorted(HIDDEN_FIELDS.get(str(name), str(name).replace("_", " ")) for name in gone)
    )


VARIATIONS = 9


class Variations:
    """The state of a panel's Vary tab."""

    def __init__(self, piece: Piece, names: Iterable[str], show: Callable[[Any], None]) -> None:
        """`names` are the only fields that vary."""
        self.worker = Worker(lambda error: self._refresh(reason(error)))
        self._show = show
        self._names = [name for name in names if name in varying_fields(piece)]
        self._locked: list[str] = []
        self._amount = 0.3
        self._round = 0
        self._start_over(Card(piece), "")

    def draw(self, piece: Piece, amount: float, locked: list[str]) -> None:
        """Start to look for new variations of `piece`. Each is shown as soon as it is found."""
        self._amount = amount
        self._locked = locked
        self._round += 1
        self._start_over(Card(piece), "Looking…")
        cards = self.cards

        def find() -> None:
            free = [name for name in self._names if name not in locked]
            for other in islice(neighbors(piece, free, locked, amount, self._round), VARIATIONS):
                cards.append(Card(other, changes(piece, other)))
                self._refresh("")
            stop_if_cancelled()
            self._refresh("" if cards else "There are none. Unlock a field.")

        self.worker.submit(find)

    def follow(self, card: Card) -> None:
        """Forget them, unless this `card` is one of them or the one that they vary."""
        if card != self._origin and card not in self.cards:
            self._start_over(card, "")

    def _start_over(self, origin: Card, note: str) -> None:
        self.worker.cancel()
        self.cards: list[Card] = []
        self._origin = origin
        self._refresh(note)

    def _refresh(self, note: str) -> None:
        settings = {"names": self._names, "locked": self._locked, "amount": self._amount}
        self._show(settings | {"cards": listing(self.cards), "note": note, "of": self._origin.key})


def listing(cards: Iterable[Card]) -> list[dict[str, str]]:
    return [{"key": card.key, "note": card.note} for card in cards]
