"""A piece's neighbours, drawn from its fields' own ranges."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import Field

from ..engine.checks import brief, check_choice, checked, names_in
from ..engine.color.palette import palettes
from ..engine.piece import Piece
from ..engine.piece.fields import (
    Slide,
    control_of,
    idle_fields,
    is_pair,
    menu_of,
    numbers_of,
    slider_range,
    slides,
)
from ..engine.progress import stop_if_cancelled
from ..engine.seeds import Stream

P = TypeVar("P", bound=Piece)
MAX_COUNT = 1024
MAX_MISSES = 200
"""After so many tries in a row that give nothing new and valid, there is taken to be no more."""


@checked
def variations(
    piece: P,
    count: Annotated[int, Field(ge=0, le=MAX_COUNT)] = 8,
    amount: Annotated[float, Field(gt=0, le=1)] = 0.3,
    keep: Iterable[str] = (),
    seed: str | int = 0,
) -> list[P]:
    """Distinct, valid pieces near this one. Give them to `es.sheet` to see them.

    piece: the piece to start from.
    count: how many to make.
    amount: how far they stray, from above 0 to 1. It sets how many fields change, and how much.
    keep: the names of fields that stay as they are. What the seed chose for one stays too.
    seed: which variations: a whole number or any text.
    """
    if not isinstance(piece, Piece):
        raise ValueError(f"piece: give a piece, such as es.ImpossibleTree(), not {brief(piece)}")

    keep = names_in(keep)
    for name in keep:
        check_choice("keep", name, type(piece).model_fields)
    names = [name for name in varying_fields(piece) if name not in keep]
    found = list(islice(neighbors(piece, names, keep, amount, seed), count))
    if len(found) < count:
        raise ValueError(
            f"count: only {len(found)} variations were found; keep fewer fields, or ask for fewer"
        )
    return found


def varying_fields(piece: Piece) -> list[str]:
    """The fields that have a menu or a range, and the seed and the palette."""
    names = []
    for name, field in type(piece).model_fields.items():
        control = control_of(field)
        is_menu = menu_of(field) and isinstance(getattr(piece, name), str | int | None)
        is_pad = is_pair(field) and (slider_range(field) or control.kind == "compass")
        has_neighbours = name in ("seed", "palette") or is_menu or slides(field) or is_pad
        if control.varies and not control.hidden and has_neighbours:
            names.append(name)
    return names


def neighbors(
    piece: P, names: list[str], keep: list[str], amount: float, seed: str | int
) -> Iterator[P]:
    """Pieces that differ in the named fields, and show what this one does for those to `keep`."""
    idle = idle_fields(piece)
    names = [name for name in names if name not in idle]
    random = Stream(seed, "variations")
    misses = 0
    seen = {piece}
    kept = [_shown(piece, name) for name in keep]
    while names and misses < MAX_MISSES:
        stop_if_cancelled()
        # A new seed changes everything, so it is seldom drawn unless the amount is large.
        chosen = [n for n in names if random.uniform() < amount ** (2 if n == "seed" else 0.8)]
        chosen = chosen or [names[random.integer(0, len(names) - 1)]]
        misses += 1
        with suppress(ValueError):
            other = piece._edited({name: _nearby(piece, name, amount, random) for name in chosen})
            if other not in seen and [_shown(other, name) for name in keep] == kept:
                seen.add(other)
                if any(_shown(other, name) != _shown(piece, name) for name in chosen):
                    _ = other.traits  # growing it may still refuse it
                    misses = 0
                    yield other


def _shown(piece: Piece, name: str) -> Any:
    """A field's value, or what is chosen for it where it is None."""
    value = getattr(piece, name)
    if value is not None:
        return value
    return piece.colors.name if name == "palette" else piece.traits.get(name)


def _nearby(piece: Piece, name: str, amount: float, random: Stream) -> Any:
    field = type(piece).model_fields[name]
    now = _shown(piece, name)
    if name == "seed":
        return random.integer(0, 999_999)
    options = list(palettes()) if name == "palette" else menu_of(field)
    if options:
        return random.choose({option: 1 for option in options if option != now})
    if control_of(field).kind == "compass":
        ranges: list[Slide] = [(0, 360, 1), (3, 60, 1)]
    else:
        ranges = [piece.slider(name)] * (2 if is_pair(field) else 1)
    numbers = numbers_of(now) or [(low + high) / 2 for low, high, _ in ranges]
    moved = [_stepped(*pair, amount, random) for pair in zip(numbers, ranges, strict=True)]
    return tuple(moved) if is_pair(field) else moved[0]


def _stepped(number: float, slide: Slide, amount: float, random: Stream) -> float:
    """A step of the slider within half of `amount` of its length, other than the nearest."""
    low, high, step = slide
    last = int((high - low) / step + 1e-6)
    here = round((number - low) / step)
    reach = max(1, round(amount * last / 2))
    first = max(here - reach, min(here, 0))
    final = min(here + reach, max(here, last))
    place = random.integer(first, final - 1)
    return round(low + step * (place + 1 if place >= here else place), 9)
