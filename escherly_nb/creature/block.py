"""The few facts of an Ethereum block that shape a creature."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

from pydantic import Field, PlainSerializer

from ..inputs.values import Value
from ..maths.seeds import Stream

ETHER = 10**18
LAST_SECOND = 253_402_300_799
"""Of the year 9999."""
GENESIS_TIME, BLOCK_SECONDS = 1_438_269_973, 14

Count = Annotated[int, Field(ge=0, lt=2**53)]
Wei = Annotated[int, Field(ge=0, lt=2**320), PlainSerializer(str, when_used="json")]
"""Saved as text, since JavaScript would round it."""


class Block(Value):
    number: Count
    hash: Annotated[str, Field(pattern="^0x[0-9a-f]{64}$")]
    timestamp: Annotated[int, Field(ge=0, le=LAST_SECOND)]
    transactions: Count
    value: Wei | None = None
    """The sum of all transfers."""
    largest: Wei | None = None
    """The largest of them."""
    fees: Wei | None = None
    """An estimate, since only receipts tell how much gas each transaction used."""
    _file: Path | None = None
    """Where it was read from. That is no part of its value."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Block) and dict(self) == dict(other)

    def __hash__(self) -> int:
        return hash(self.hash)

    def _source_files(self) -> Iterator[Path]:
        return filter(None, [self._file])

    @property
    def born(self) -> datetime:
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=self.timestamp)

    @property
    def lacks(self) -> tuple[str, ...]:
        """The facts that were not in the data."""
        names = {"value": "total value", "largest": "largest transfer", "fees": "fees"}
        return tuple(words for name, words in names.items() if getattr(self, name) is None)

    @staticmethod
    def imagined(stream: Stream) -> "Block":
        """A block made up from a `stream`, with rather more extremes than the real chain has."""
        number = stream.integer(1, 22_000_000)
        number -= number % 100 * stream.chance(4)
        transactions = stream.integer(2, 20) ** 2 * stream.integer(70, 110) // 100
        digits = stream.choose({14: 2, 15: 2, 16: 3, 17: 4, 18: 3})
        largest = stream.integer(100, 999) * 10**digits
        return Block(
            number=number,
            hash="0x" + "".join(f"{stream.integer(0, 0xFFFF):04x}" for _ in range(16)),
            timestamp=GENESIS_TIME + BLOCK_SECONDS * number,
            transactions=transactions,
            value=largest + largest * stream.integer(0, transactions) // 50,
            largest=largest,
            fees=transactions * stream.integer(1, 60) * 10**14,
        )
