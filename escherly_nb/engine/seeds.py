"""Seeds, and the named random streams that they open.

A seed is stored as a string, so that JavaScript cannot round it. Numbers from 2⁶⁴ up are kept as
hex, padded like an Art Blocks hash.

Each decision draws from a stream of its own: a Mersenne Twister that is seeded with the SHA-256 of
the stream's name and the seed.
"""

import hashlib
import math
import random
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

import numpy as np

from .checks import as_whole, brief, plain

T = TypeVar("T")


def canonical_seed(seed: object) -> str:
    """A seed's standard form: decimal below 2⁶⁴, padded hex from there up, or its own text."""
    if isinstance(seed, str):
        text = _canonical_text(seed)
        if text:
            return text
    seed = plain(seed)
    number = as_whole(seed)
    if number is not None and not isinstance(seed, bool):
        if not isinstance(seed, int) and abs(number) >= 2**53:
            raise ValueError(f"as a float, {seed!r} has lost digits; give an integer or text")
        return str(number) if abs(number) < 2**64 else f"{number:#066x}"
    raise ValueError(f"a seed is a whole number, a hash or some text, not {brief(seed)}")


@lru_cache(64)
def _canonical_text(seed: str) -> str:
    """Cached, since each of a piece's streams asks for it again."""
    text = unicodedata.normalize("NFC", seed.strip())
    if re.fullmatch(r"[+-]?0[xX][0-9a-fA-F]+", text):
        return canonical_seed(int(text, 16))
    if re.fullmatch(r"[+-]?[0-9]+", text):
        return canonical_seed(int(Decimal(text)))  # int() alone stops at 4,300 digits
    return text


class Stream:
    """The random numbers behind one decision, which no other decision can disturb.

    Everything derives from ``random.Random.random`` or ``RandomState``, the two
    generators whose sequences Python and NumPy promise never to change.
    """

    def __init__(self, seed: str | int, name: str) -> None:
        key = f"{name}\0{canonical_seed(seed)}".encode(errors="backslashreplace")
        self._digest = hashlib.sha256(key).digest()
        self._random = random.Random(int.from_bytes(self._digest)).random

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """A number from `low` up to `high`."""
        return float(low) + (float(high) - float(low)) * self._random()

    def integer(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        low = int(low)  # NumPy's small integer types would overflow
        return low + int(self._random() * (int(high) - low + 1))

    def chance(self, percent: int) -> bool:
        """True with a probability of `percent` in 100."""
        return self._random() * 100 < float(percent)

    def choose(self, weights: Mapping[T, int] | Iterable[T]) -> T:
        """A key of `weights`, as likely as its whole-number weight; or any item of a list."""
        if isinstance(weights, set | frozenset):
            raise ValueError("weights: a set's order changes between runs; give sorted(the_set)")
        if not isinstance(weights, Mapping):
            options = list(weights)
            return options[self.choose(dict.fromkeys(range(len(options)), 1))]
        # Counted in floats, because NumPy's small integer types would overflow.
        ticket = self._random() * math.fsum(weights.values()) // 1
        for option, weight in weights.items():
            ticket -= weight
            if ticket < 0:
                return option
        raise ValueError("weights: there is nothing to choose; at least one must be positive")

    def numpy(self) -> np.random.RandomState:
        """A fresh NumPy generator for this stream, to draw whole arrays from."""
        return np.random.RandomState(np.frombuffer(self._digest, "<u4"))
