"""How common each value of a trait is, and which values stand apart."""

from collections import Counter
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

MOST_KINDS, BINS = 12, 10
"""A number with more values than the first is counted in the second's many ranges."""
RARE = 0.002
FAR = 4.0
"""Robust standard deviations: 1.4826 times the median distance from the median."""


def is_measure(values: Sequence[Any]) -> bool:
    return all(isinstance(value, Real) for value in values) and len(set(values)) > MOST_KINDS


def is_name(values: Sequence[Any]) -> bool:
    """Whether it is text that mostly differs, such as a date, and so says nothing of rarity."""
    return not is_measure(values) and len(set(values)) > max(4 * MOST_KINDS, len(values) / 2)


def classes(values: Sequence[Any]) -> tuple[list[Any], dict[Any, float]]:
    """Each value or its range, and their shares: numbers in order, others commonest first."""
    if not is_measure(values):
        counts = Counter(values)
        numeric = all(isinstance(value, Real) for value in counts)
        ranked = sorted(counts.items()) if numeric else counts.most_common()
        return list(values), {value: count / len(values) for value, count in ranked}
    numbers = np.asarray(values, float)
    bins = np.digitize(numbers, np.histogram_bin_edges(numbers, BINS)[1:-1])
    labels = {n: _span(numbers[bins == n]) for n in np.unique(bins)}
    return [labels[n] for n in bins], {
        label: float(np.mean(bins == n)) for n, label in labels.items()
    }


def _span(numbers: Any) -> str:
    return " to ".join(f"{number:.6g}" for number in sorted({numbers.min(), numbers.max()}))


def oddities(name: str, values: Sequence[Any]) -> list[str]:
    """For each value, why it stands apart, or nothing."""
    if not is_measure(values):
        counts = Counter(values)
        return [f"{name} {v} is rare" if counts[v] <= RARE * len(values) else "" for v in values]
    gaps = np.asarray(values, float) - np.median(values)
    spread = 1.4826 * np.median(abs(gaps)) or 1.2533 * abs(gaps).mean()
    return [
        f"{name} {value:.6g} is {'high' if gap > 0 else 'low'}" if abs(gap) > FAR * spread else ""
        for value, gap in zip(values, gaps, strict=True)
    ]
