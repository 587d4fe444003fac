"""One cache for all that is slow to make, with a budget in bytes."""

import os
import sys
from collections.abc import Callable, Hashable, Mapping
from functools import wraps
from itertools import islice
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

MOST_ENTRIES = 256
REMEASURED = 8
"""A value may work out more of itself when it is used, so the latest few are measured again."""
SAMPLED = 24
"""A longer collection of small things is judged by its first."""


class Cache:
    """What was used longest ago goes first.

    The newest result of each function stays whatever its size, or a film of one huge photograph
    would decode it again for every frame.
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._values: dict[tuple[object, Hashable], Any] = {}
        self._sizes: dict[tuple[object, Hashable], int] = {}
        self._lock = Lock()

    @property
    def size(self) -> int:
        return sum(self._sizes.values())

    def get(self, maker: object, arguments: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave when it was last asked on behalf of this `maker` and `arguments`."""
        key = maker, arguments
        with self._lock:
            if key in self._values:
                self._values[key] = self._values.pop(key)
                return cast(T, self._values[key])
        value = make()
        with self._lock:
            self._values[key] = value
            self._shrink()
        return value

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
            self._sizes.clear()

    def _shrink(self) -> None:
        for key, value in islice(reversed(self._values.items()), REMEASURED):
            self._sizes[key] = bytes_in((key[1], value))
        if (excess := self.size - self.budget) <= 0 and len(self._values) <= MOST_ENTRIES:
            return
        newest = {key[0]: key for key in self._values}
        for key in [key for key in self._values if newest[key[0]] is not key]:
            if excess <= 0 and len(self._values) <= MOST_ENTRIES:
                return
            del self._values[key]
            excess -= self._sizes.pop(key)


CACHE = Cache(int(float(os.environ.get("ESCHERLY_CACHE_MB", 500)) * 1e6))


def cached(function: F) -> F:
    """Keep a function's results in the cache. Callers share them, and must not change them."""

    @wraps(function)
    def lookup(*arguments: Any) -> Any:
        return CACHE.get(function, (arguments, *map(type, arguments)), lambda: function(*arguments))

    return cast(F, lookup)


def bytes_in(value: Any, seen: set[int] | None = None) -> int:
    """About how much memory a value holds on to."""
    if isinstance(value, int | float | complex | str | bytes | None):
        return sys.getsizeof(value)
    if id(value) in (seen := set() if seen is None else seen) or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return bytes_in(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    parts = (
        value if isinstance(value, Mapping | list | tuple | set) else getattr(value, "__dict__", ())
    )
    items = list(parts.values() if isinstance(parts, Mapping) else parts)
    small = len(items) > SAMPLED and isinstance(items[0], int | float | complex | str | tuple)
    if small:
        return len(items) * (64 + bytes_in(items[0], seen))
    return 64 + sum(bytes_in(item, seen) for item in items)
