"""The few facts of an Ethereum block that shape a creature, from memory or a file."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainSerializer

from ..engine.checks import brief, check_choice
from ..engine.read.files import existing_file, read_file
from ..engine.seeds import Stream
from ..engine.values import Value

ETHER = 10**18
MAX_TIMESTAMP = 253_402_300_799
"""The Unix time at which the year 9999 ends."""
GENESIS_TIME = 1_438_269_973
BLOCK_SECONDS = 14

Count = Annotated[int, Field(ge=0, lt=2**53)]
Wei = Annotated[int, Field(ge=0, lt=2**320), PlainSerializer(str, when_used="json")]
"""An amount in wei. It is saved as text, since JavaScript would round it."""


class Block(Value):
    number: Count
    hash: Annotated[str, Field(pattern="^0x[0-9a-f]{64}$")]
    timestamp: Annotated[int, Field(ge=0, le=MAX_TIMESTAMP)]
    transactions: Count
    value: Wei | None = None
    """The sum of all the block's transfers, in wei."""
    largest: Wei | None = None
    """The block's largest transfer, in wei."""
    fees: Wei | None = None
    """The block's fees in wei: an estimate, since only receipts give each transaction's gas."""
    _file: Path | None = None
    """The file that the block was read from, which equality ignores."""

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
        """The names of the amounts that were missing from the block's data."""
        names = {"value": "total value", "largest": "largest transfer", "fees": "fees"}
        return tuple(words for name, words in names.items() if getattr(self, name) is None)

    @staticmethod
    def imagined(stream: Stream) -> "Block":
        """A block made up from a `stream`, with rather more extremes than the real chain has."""
        number = stream.integer(1, 22_000_000)
        if stream.chance(4):  # an anomaly
            number -= number % 100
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


# Reads an Ethereum block as nodes, web3.py and ethers give it, from memory or a file.

MAX_REPLY_BYTES = 128_000_000
MAX_ERROR_LENGTH = 2000
DEPOSIT_TYPES = {"0x7e", "126", "deposit", "0x64", "100", "0x6a", "106"}
"""Types of transaction that a rollup makes itself. They pay no fee, and may list no price."""


def read_block(source: Any) -> Block:
    if isinstance(source, Block):
        return source
    text = isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith(("{", "["))
    if text or isinstance(source, bytes):
        return _summarize(
            _find_block(_parse_json(source.encode(errors="replace") if text else source))
        )
    if not isinstance(source, str | os.PathLike):
        return _summarize(_find_block(source))
    if "://" in str(source):  # "no such file" would repeat it, with its key
        raise ValueError("this is a URL, and not a block; give it to Creature.from_rpc")
    content = read_file(source, MAX_REPLY_BYTES)
    try:
        block = read_block(content)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
    block._file = existing_file(source).resolve()
    return block


def _parse_json(content: bytes) -> Any:
    try:
        return json.loads(content, parse_float=Decimal)
    except (ValueError, RecursionError, InvalidOperation) as error:
        raise ValueError(f"this is not JSON, or it is cut short ({error})") from None


def _find_block(data: Any) -> Mapping[str, Any]:
    """The block inside a node's reply. In a batch of replies, the first block."""
    faults = []
    for reply in data if isinstance(data, list | tuple) else [data]:
        block = reply.get("result", reply) if isinstance(reply, Mapping) else reply
        error = reply.get("error") if isinstance(reply, Mapping) else None
        if error:
            message = error.get("message", error) if isinstance(error, Mapping) else error
            faults.append(f"the node gave an error: {str(message)[:MAX_ERROR_LENGTH]}")
        elif isinstance(reply, Mapping) and isinstance(block, str):  # as Etherscan refuses
            faults.append(f"the server gave no block, but said: {block[:MAX_ERROR_LENGTH]}")
        elif isinstance(block, Mapping) and {"number", "timestamp"} <= block.keys():
            return block
        elif block is None:
            faults.append("there is no such block: the node's result was null")
    if faults:
        raise ValueError(faults[0])
    raise ValueError(
        f"{brief(data)} is not a block, which has a number, a hash, a timestamp and transactions; "
        "give those facts, or the reply to eth_getBlockByNumber"
    )


def parse_integer(name: str, value: Any) -> int:
    if isinstance(value, Mapping):  # ethers' BigNumber
        value = value.get("hex", value.get("_hex"))
    if isinstance(value, bytes):
        return int.from_bytes(value)
    text = str(value).strip().lower()
    try:
        if re.fullmatch("0x[0-9a-f]*", text):
            return int(text[2:] or "0", 16)
        number = Decimal(text.removesuffix("n"))
        if 0 <= number < 2**256 and number == int(number):
            return int(number)
    except InvalidOperation:
        pass
    raise ValueError(f"{name} should be a whole number in hex or decimal, not {brief(value)}")


def _integer(record: Mapping[str, Any], *names: str) -> int | None:
    return next((parse_integer(n, record[n]) for n in names if record.get(n) is not None), None)


def _summarize(block: Mapping[str, Any]) -> Block:
    digest = block.get("hash")
    if block["number"] is None or digest is None:
        raise ValueError("this block has no hash; a pending one gets it once it is mined")
    entries = block.get("prefetchedTransactions") or block.get("transactions")
    facts: dict[str, Any] = {name: _integer(block, name) for name in ("number", "timestamp")}
    digest = bytes(digest).hex() if isinstance(digest, bytes) else str(digest).strip().lower()
    facts["hash"] = "0x" + digest.removeprefix("0x")
    if isinstance(entries, Integral):  # the facts themselves, as a recipe has them
        for name in block:
            check_choice("fact", name, Block.model_fields)
        for name in ("transactions", "value", "largest", "fees"):
            facts[name] = _integer(block, name)
    elif isinstance(entries, Sequence) and not isinstance(entries, str | bytes):
        facts["transactions"] = len(entries)
        facts |= _amounts(entries, _integer(block, "gasUsed", "gas_used"))
    else:
        raise ValueError("this is only a block's header: it has no list of transactions")
    found = Block(**facts)
    if found.lacks and not isinstance(entries, Integral):
        raise ValueError(
            f"block {found.number} lacks its {', '.join(found.lacks)}, which shape the creature; "
            "ask the server for full transactions, as in w3.eth.get_block(number, True)"
        )
    return found


def _amounts(transactions: Sequence[Any], gas_used: int | None) -> dict[str, int]:
    if not all(isinstance(one, Mapping) and one.get("value") is not None for one in transactions):
        return {}
    values = [parse_integer("value", one["value"]) for one in transactions]
    limits = [_integer(one, "gas", "gasLimit") or 0 for one in transactions]
    prices = [_gas_price(one) for one in transactions]
    amounts = {"value": sum(values), "largest": max(values, default=0)}
    if None not in prices:  # each is taken to have used the same share of its limit
        offered = sum(limit * (price or 0) for limit, price in zip(limits, prices, strict=True))
        amounts["fees"] = offered if gas_used is None else offered * gas_used // (sum(limits) or 1)
    return amounts


def _gas_price(transaction: Mapping[str, Any]) -> int | None:
    price = _integer(transaction, "gasPrice", "gas_price", "maxFeePerGas", "max_fee_per_gas")
    return 0 if price is None and str(transaction.get("type")).lower() in DEPOSIT_TYPES else price
