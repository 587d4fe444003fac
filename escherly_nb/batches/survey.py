"""The traits of many seeds, without their pictures, and how rare each trait is."""

import hashlib
import re
import sys
import warnings
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from itertools import compress
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..engine.checks import brief, listed, reason, suggest, whole_number
from ..engine.piece import Piece, Traits
from ..engine.progress import progress
from ..engine.seeds import canonical_seed
from ..engine.workers import finished, processes
from ..engine.write.files import PathLike, check_not_an_input, write_csv

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The seeds of a survey or a series, and the files that they name.

MAX_SEEDS = 1_000_000


class StarredSeeds(list[str]):
    """A gallery's picks. They are a whole choice, so a series of them holds no other edition."""


def seed_list(piece: Piece, seeds: Iterable[Any]) -> list[str]:
    """The `seeds` in their standard form, without repeats. The `piece` must have a seed field."""
    if not isinstance(piece, Piece) or "seed" not in type(piece).model_fields:
        raise ValueError(
            "piece: give a single one that has a seed, such as es.ImpossibleTree(), not "
            f"{brief(piece)}; es.Layers([piece]) has a seed, and hands it to every piece inside"
        )
    return list(dict.fromkeys(map(canonical_seed, listed("seeds", seeds, MAX_SEEDS))))


def parse_seeds(text: str) -> Iterable[str | int]:
    """The seeds in text from a command line, such as ``3,7,100:200``."""
    for word in filter(str.strip, text.split(",")):
        ends = re.fullmatch(r"\s*(-?\d+)\s*:\s*(-?\d+)\s*", word)
        if ends:
            if int(ends[1]) >= int(ends[2]):
                raise ValueError(f"seeds: {word} is empty, since a range stops before its end")
            yield from range(int(ends[1]), int(ends[2]))
        elif word.lower().endswith((".csv", ".txt")):
            raise ValueError(f"seeds: {word} looks like a file; list the seeds, as 3,7,9")
        else:
            if re.fullmatch(r"\s*\d+(-|\.\.)\d+\s*", word):
                warnings.warn(f"{word} is one seed; for a range, write 0:500", stacklevel=2)
            yield word


def stem(seed: str) -> str:
    """A seed's file name. Text gets a digest, since a disk may ignore case or refuse symbols."""
    if re.fullmatch(r"\d+|0x[0-9a-f]{64}", seed, re.ASCII):
        return seed
    words = "-".join(re.findall(r"[a-z0-9]+", seed.lower()))[:40] or "seed"
    return f"{words}-{hashlib.sha256(seed.encode(errors='backslashreplace')).hexdigest()[:10]}"


# How common each value of a trait is, and which values stand apart.

MAX_CATEGORIES = 12
"""A numeric trait with more different values than this is counted in ranges."""
BINS = 10
"""The number of those ranges."""
RARE_SHARE = 0.002
OUTLIER_DEVIATIONS = 4.0
"""A number is an outlier this many robust standard deviations from the median."""


def is_continuous(values: Sequence[Any]) -> bool:
    return all(isinstance(value, Real) for value in values) and len(set(values)) > MAX_CATEGORIES


def is_identifier(values: Sequence[Any]) -> bool:
    """Whether it is text that mostly differs, such as a date, and so says nothing of rarity."""
    return not is_continuous(values) and len(set(values)) > max(4 * MAX_CATEGORIES, len(values) / 2)


def classes(values: Sequence[Any]) -> tuple[list[Any], dict[Any, float]]:
    """Each value's class (itself or its range), and each class's share, in the order to show."""
    if not is_continuous(values):
        counts = Counter(values)
        numeric = all(isinstance(value, Real) for value in counts)
        ranked = sorted(counts.items()) if numeric else counts.most_common()
        return list(values), {value: count / len(values) for value, count in ranked}
    numbers = np.asarray(values, float)
    bins = np.digitize(numbers, np.histogram_bin_edges(numbers, BINS)[1:-1])
    labels = {n: _range_label(numbers[bins == n]) for n in np.unique(bins)}
    shares = {label: float(np.mean(bins == n)) for n, label in labels.items()}
    return [labels[n] for n in bins], shares


def _range_label(numbers: Any) -> str:
    return " to ".join(f"{number:.6g}" for number in sorted({numbers.min(), numbers.max()}))


def outlier_reasons(name: str, values: Sequence[Any]) -> list[str]:
    """For each of a trait's `values`, why it is an outlier, or "" if it is not."""
    counts = Counter(values)
    few = 0 if is_continuous(values) else RARE_SHARE * len(values)
    reasons = [f"{name} {value} is rare" if counts[value] <= few else "" for value in values]
    if not all(isinstance(value, Real) for value in counts):
        return reasons
    numbers = np.asarray(values, float)
    gaps = numbers - np.median(numbers)
    # These factors turn the median gap, or else the mean gap, into a standard deviation.
    deviation = 1.4826 * np.median(abs(gaps))
    if not deviation:  # most seeds agree. With few values, that does not make the rest extreme
        deviation = 1.2533 * abs(gaps).mean() if is_continuous(values) else np.inf
    for n in np.flatnonzero(abs(gaps) > OUTLIER_DEVIATIONS * deviation):
        reasons[n] = f"{name} {numbers[n]:.6g} is {'high' if gaps[n] > 0 else 'low'}"
    return reasons


# The traits of many seeds, without their pictures.

PARALLEL_ABOVE = 200
"""Fewer seeds than this seldom repay starting processes."""
JOBS = 64
"""The seeds are shared among so many jobs."""

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Survey:
    """The traits of many seeds. Iterate over it, or index it, to get the pieces.

    A seed's rarity is the sum over its traits of −log₂ p, where p is the share of seeds with the
    same value. A numeric trait with more than 12 values is counted in 10 ranges. Two traits that
    always go together are both counted.

    A seed is an outlier in either of two cases:

    - One of its numbers lies over 4 standard deviations from the median of all seeds. The standard
      deviation is estimated from the median distance to the median, so outliers do not inflate it.
      This is skipped for a trait with 12 values or fewer, if most seeds have the same one.
    - One of its values is shared by at most 0.2% of the seeds, which takes 500 seeds or more. This
      is skipped for numbers with over 12 values, and for text that mostly differs, such as a date.
    """

    piece: Piece
    rows: Sequence[Row]
    """For each seed: ``seed``, its traits, ``rarity`` in bits, and why it is an ``outlier``."""
    traits: tuple[str, ...]
    failed: dict[str, str]
    """The reason for each failure, by seed."""

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Piece]:
        return (self.piece.but(seed=seed) for seed in self.seeds)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return replace(self, rows=self.rows[index])
        return self.piece.but(seed=self.rows[index]["seed"])

    @property
    def seeds(self) -> list[str]:
        return self.column("seed")

    @property
    def _names(self) -> list[str]:
        return list(dict.fromkeys(["seed", *self.traits, "rarity", "outlier"]))

    def column(self, name: str) -> list[Any]:
        """Each seed's value of the trait of this `name`."""
        if name not in self._names:
            raise ValueError(f"{name}: there is no such trait; {suggest(name, self._names)}")
        return [row.get(name) for row in self.rows]

    def where(self, **wanted: Any) -> Self:
        """The seeds with the `wanted` traits. Give each as a value, a collection or a test."""
        kept = self
        for name, want in wanted.items():
            if name == "seed" and not callable(want):  # so that 7 finds the seed "7"
                want = seed_list(self.piece, [want] if np.isscalar(want) else want)
            several = isinstance(want, Container) and not isinstance(want, str)
            test = want if callable(want) else (want if several else [want]).__contains__
            if isinstance(want, str) and want not in self.column(name):
                advice = suggest(want, dict.fromkeys(map(str, self.column(name))))
                warnings.warn(f"{name}: no seed here has {want!r}; {advice}", stacklevel=2)
            passes = map(test, kept.column(name))
            kept = replace(kept, rows=list(compress(kept.rows, passes)))
        return kept

    def rarest(self, count: int = 12) -> Self:
        """The `count` seeds of the highest rarity, rarest first."""
        count = whole_number("count", count, -sys.maxsize, sys.maxsize)
        return replace(self, rows=sorted(self.rows, key=lambda row: -row["rarity"])[:count])

    def outliers(self) -> Self:
        return self.where(outlier=bool)

    def rarity(self, *traits: str) -> "Rarity":
        """The share of each value, for the named `traits` or for all."""
        names = traits or [name for name in self.traits if not is_identifier(self.column(name))]
        return Rarity({name: classes(self.column(name))[1] for name in names})

    def plot(self, trait: str, ax: "Axes | None" = None) -> "Axes":
        """Draw a bar chart of one `trait` into `ax` or a new figure."""
        from matplotlib.ticker import PercentFormatter

        from ..engine.plotting import axes_or_new

        shares = self.rarity(trait)[trait]
        ax = axes_or_new(ax, aspect=1.5)
        places = range(len(shares))
        bars = ax.barh(places, list(shares.values()))
        ax.bar_label(bars, fmt=_percent, padding=3, fontsize="small")
        ax.set_yticks(places, list(map(str, shares)), parse_math=False)
        ax.set_ylabel(trait.replace("_", " "), parse_math=False)
        ax.set(xlabel="share of seeds", ylim=(len(shares) - 0.4, -0.6), xmargin=0.14)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        return ax

    def to_pandas(self) -> Any:
        """A DataFrame, indexed by seed."""
        import pandas

        return pandas.DataFrame(list(self.rows), columns=self._names).set_index("seed")

    def to_csv(self, path: PathLike) -> Path:
        """Write it to `path`. Text that a spreadsheet would run gets an apostrophe before it."""
        path = Path(path).expanduser()
        check_not_an_input(path, self.piece._source_files())
        write_csv(path, {name: self.column(name) for name in self._names})
        return path

    def __repr__(self) -> str:
        return f"A survey of {len(self):,} seeds of {self.piece!r}"

    def _repr_html_(self) -> str:
        """A table of the first few rows, and a line that counts them all."""
        rows = self.rows[:SHOWN_ROWS]
        body = "".join(f"<tr>{_cells(map(row.get, self._names))}</tr>" for row in rows)
        head = f"<thead><tr>{_cells(self._names, 'th')}</tr></thead>"
        table = f'<table style="white-space:nowrap">{head}{body}</table>'
        count = f"{len(self):,} seed{'' if len(self) == 1 else 's'}"
        shown = f", of which the first {SHOWN_ROWS} are shown" if len(self) > SHOWN_ROWS else ""
        return f"{_without_mathjax(table, 'overflow-x:auto')}<p>{count}{shown}.</p>"


def survey(
    piece: Piece, seeds: Iterable[Any] = range(1000), executor: Executor | None = None
) -> Survey:
    """The traits of `piece` for each of `seeds`, on all cores or on `executor`.

    ``help`` on the result says how rarity and outliers are worked out.
    """
    outcomes = _gather(piece, seed_list(piece, seeds), executor)
    failed = {seed: why for seed, why in outcomes.items() if isinstance(why, str)}
    if failed:
        seed, why = next(iter(failed.items()))
        warnings.warn(f"{len(failed):,} failed, as .failed lists; seed {seed}: {why}", stacklevel=2)
    rows: list[Row] = [
        {**traits, "seed": seed} for seed, traits in outcomes.items() if isinstance(traits, dict)
    ]
    names = tuple({name: None for row in rows for name in row if name != "seed"})
    bits = np.zeros(len(rows))
    reasons = []
    for name in names:
        values = [row.get(name) for row in rows]
        if not is_identifier(values):
            labels, shares = classes(values)
            bits -= np.log2([shares[label] for label in labels])
            reasons.append(outlier_reasons(name, values))
    for row, score, *row_reasons in zip(rows, bits.tolist(), *reasons, strict=True):
        row.setdefault("rarity", round(score, 2))
        row.setdefault("outlier", "; ".join(filter(None, row_reasons)))
    return Survey(piece, rows, names, failed)


def _gather(piece: Piece, seeds: list[str], executor: Executor | None) -> dict[str, Traits | str]:
    """Each seed's traits, or why it failed, in the order of the `seeds`."""
    jobs = [seeds[first::JOBS] for first in range(min(JOBS, len(seeds)))]
    found: dict[str, Any] = dict.fromkeys(seeds)
    if not executor and len(seeds) <= PARALLEL_ABOVE:
        for job in progress(jobs, "batch"):
            found |= _traits(piece, job)
        return found
    with (
        nullcontext(executor) if executor else processes() as pool,
        closing(finished(pool, partial(_traits, piece), jobs)) as results,
    ):
        for _, (_, traits) in zip(progress(jobs, "batch"), results, strict=True):
            found |= traits
    return found


def _traits(piece: Piece, seeds: Sequence[str]) -> dict[str, Traits | str]:
    found: dict[str, Traits | str] = {}
    for seed in seeds:
        try:
            found[seed] = dict(piece.but(seed=seed).traits)
        except Exception as error:
            found[seed] = reason(error)
    return found


# A survey's tables.

SHOWN_ROWS = 8


class Rarity(dict[str, dict[Any, float]]):
    """For each trait, the share of each value or range."""

    def _repr_html_(self) -> str:
        def table(trait: str, shares: Mapping[Any, float]) -> str:
            bar = '<div style="height:9px;background:#0072b2;width:{:.0f}px"></div>'
            rows = (
                f"<tr>{_cells([value, _percent(share)])}<td>{bar.format(1 + 70 * share)}</td></tr>"
                for value, share in shares.items()
            )
            head = f'<tr><th colspan="3" style="text-align:left">{escape(trait)}</th></tr>'
            return f'<table style="margin:0"><thead>{head}</thead>{"".join(rows)}</table>'

        tables = "".join(table(*item) for item in self.items())
        return _without_mathjax(tables, "display:flex;flex-wrap:wrap;gap:16px;align-items:start")


def _without_mathjax(html: str, style: str) -> str:
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'


def _cells(values: Iterable[Any], tag: str = "td") -> str:
    return "".join(f"<{tag}>{escape(short_text(value))}</{tag}>" for value in values)


def short_text(value: object) -> str:
    """A trait or a field as text, with a float cut to four digits."""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else f"{share:.2%}"
