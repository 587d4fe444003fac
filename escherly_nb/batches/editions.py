"""A folder of editions: a picture and its token metadata for each seed."""

import io
import os
import re
import unicodedata
import warnings
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..engine.checks import check_choice, listed, reason
from ..engine.gl.context import NoOpenGLError, forked_after_use
from ..engine.piece import Piece
from ..engine.piece.saving import Saving, recipe_for
from ..engine.progress import progress
from ..engine.workers import finished, processes
from ..engine.write.files import PathLike, write_file
from ..engine.write.recipes import Recipe, recipe_text, sidecar
from .folder import (
    PICTURES,
    Edition,
    claimed,
    fields_digest,
    file_of,
    is_intact,
    is_series_token,
    new_token,
    preview,
    read_json,
    read_tokens,
    set_aside,
)
from .index import INDEX, thumbnail, thumbnail_path, write_index
from .survey import MAX_SEEDS, StarredSeeds, seed_list, stem

SAVE_OPTIONS = "size", "time", "seconds", "fps", "dpi", "plotter", "controls", "paths"
NAMES_SHOWN = 12


class Pick(NamedTuple):
    """A whole piece to make an edition of, under a name that stands in for a seed."""

    name: str
    piece: Piece
    recipe: Recipe


@dataclass(frozen=True)
class Series:
    folder: Path
    made: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """The seeds whose files were already there, and were not replaced."""
    failed: dict[str, str] = field(default_factory=dict)
    """The reason for each failure, by seed."""
    edited: list[str] = field(default_factory=list)
    """The names of the files that were kept although they have changed since they were made."""
    others: list[str] = field(default_factory=list)
    """The seeds of the editions that were in the folder, but were not asked for."""
    aside: Path | None = None
    """The folder that those others were moved to. With None they stay, and the index lists them."""

    def __repr__(self) -> str:
        counts = f"{len(self.made):,} made, {len(self.kept):,} kept, {len(self.failed):,} failed"
        lines = [f"{self.folder / INDEX}: {counts}"]
        if self.edited:
            lines.append(f"Edited, and so kept (delete one to remake it): {_some(self.edited)}")
        if self.aside:
            lines.append(f"No longer listed, and moved to {self.aside}: {_some(self.others)}")
        elif self.others:
            lines.append(f"Not asked for this time, but still in the index: {_some(self.others)}")
        return "\n".join(lines)


def _some(names: list[str]) -> str:
    """The first few `names`, and a count of the rest."""
    shown = ", ".join(names[:NAMES_SHOWN])
    return f"{shown} and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else shown


def series(
    piece: Piece | Iterable[Piece],
    seeds: Iterable[Any] | PathLike | None = None,
    folder: PathLike = "editions",
    executor: Executor | None = None,
    *,
    format: str = "png",
    **options: Any,
) -> Series:
    """Save a piece for each of many seeds. Run it again to resume, or to add seeds.

    With a gallery's or a panel's picks, the folder then holds exactly those: any other edition is
    moved aside.

    piece: one that has a seed; or a list of pieces, such as a panel's picks.
    seeds: whole numbers, hashes or texts. Leave it out if `piece` is a list.
    folder: where the editions, their metadata and an index page go.
    executor: a ``concurrent.futures`` executor or a Dask client. By default, all cores.
    format: the suffix of each edition.
    options: as for `Piece.save`.
    """
    if not isinstance(piece, Piece) and isinstance(seeds, str | os.PathLike):
        folder = seeds
        seeds = None
    folder = Path(folder).expanduser()
    are_starred = isinstance(seeds, StarredSeeds)
    piece, seeds, picks = _pieces_or_seeds(piece, seeds)
    for name in options:
        check_choice("options", name, SAVE_OPTIONS)
    saving = Saving(piece, f".{format.lower().lstrip('.')}", **options)
    if saving.suffix == ".json":
        raise ValueError("format: json is taken by each edition's metadata; choose a picture's")
    job = partial(_edition, saving, recipe_for(piece, folder, saving.paths))
    whole_pieces = {
        name: Pick(name, one, recipe_for(one, folder, saving.paths)) for name, one in picks.items()
    }

    with ExitStack() as stack:
        stack.enter_context(claimed(folder, saving, options, bool(picks)))
        tokens = read_tokens(folder)
        present = [seed for seed in seeds if seed in tokens]
        kept = {seed for seed in progress(present, "file") if is_intact(folder, tokens[seed])}
        wanted = [seed for seed in seeds if seed not in kept]
        _check_no_foreign_tokens(folder, wanted)
        others = sorted(tokens.keys() - set(seeds))
        aside = None
        if others and (picks or are_starred):
            aside = set_aside(folder, map(tokens.pop, others))
        result = Series(folder, others=others, aside=aside)
        title = "Series" if picks else piece._subject
        stack.callback(write_index, folder, title, tokens, list(picks))
        pool = executor or stack.enter_context(processes())
        orders = (whole_pieces.get(seed, seed) for seed in wanted)
        done = stack.enter_context(closing(finished(pool, job, orders)))
        for _, (order, edition) in zip(progress(wanted, "edition"), done, strict=True):
            seed = order.name if isinstance(order, Pick) else order
            if isinstance(edition, str):
                result.failed[seed] = edition
                warnings.warn(f"seed {seed} failed: {edition}", stacklevel=2)
                continue
            tokens[seed], edited = edition.write(folder)
            result.edited.extend(edited)
            if file_of(tokens[seed]) in edited:
                kept.add(seed)
            if edited or not edition.thumbnail:  # then the index makes one from the picture
                thumbnail_path(folder, seed).unlink(missing_ok=True)
            else:
                write_file(thumbnail_path(folder, seed), edition.thumbnail)
    result.kept.extend(seed for seed in seeds if seed in kept)
    result.made.extend(seed for seed in wanted if seed not in kept and seed not in result.failed)
    return result


def _pieces_or_seeds(piece: Any, seeds: Any) -> tuple[Piece, list[str], dict[str, Piece]]:
    """The first piece, each edition's seed or name, and any whole pieces by their names."""
    if isinstance(piece, Piece) or seeds is not None:
        pieces = listed("seeds", seeds, MAX_SEEDS)
        if not all(isinstance(item, Piece) for item in pieces):
            return piece, seed_list(piece, pieces), {}
    else:
        pieces = list(piece or ())
    if not pieces or not all(isinstance(item, Piece) for item in pieces):
        raise ValueError("piece: give a piece and its seeds, or a list of one or more pieces")
    picks = {f"{_unaccented(item.label)} {fields_digest(item)}": item for item in pieces}
    return pieces[0], list(picks), picks


def _unaccented(text: str) -> str:
    """A file's name keeps only the letters a to z, so "Zoë" must become "Zoe"."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _check_no_foreign_tokens(folder: Path, seeds: list[str]) -> None:
    there = {path.stem: path for path in folder.glob("*.json")}
    for path in (there[name] for name in map(stem, seeds) if name in there):
        token = read_json(path)
        if token is not None and not is_series_token(token):
            raise ValueError(
                f"{path}: this lacks the seed, file and sha256 under 'properties' that a series "
                "writes, so it is not overwritten; move it away to have the edition made"
            )


def _edition(saving: Saving, recipe: Recipe, order: str | Pick) -> Edition | str:
    """The edition of a seed or a pick, or why it failed. It runs on a worker."""
    if forked_after_use():  # OpenGL does not survive a fork, so a fresh process must draw
        with processes(1) as pool:
            ((_, edition),) = finished(pool, partial(_edition, saving, recipe), [order])
            return edition
    try:
        if isinstance(order, str):
            order = Pick(order, saving.piece.but(seed=order), recipe | {"seed": order})
        return _made(order, replace(saving, piece=order.piece))
    except NoOpenGLError:
        raise
    except Exception as error:
        return reason(error)


def _made(pick: Pick, saving: Saving) -> Edition:
    """An edition's files, token and thumbnail, all in memory."""
    recipe = recipe_text(pick.recipe)
    buffer = io.BytesIO()
    saving.write(buffer, recipe)
    content = picture = buffer.getvalue()
    file = image = stem(pick.name) + saving.suffix
    files = {file: content}
    if saving.suffix not in PICTURES or saving.suffix == ".svg":
        picture = preview(pick.piece, recipe)
    if picture and saving.suffix not in PICTURES:
        image = f"{stem(pick.name)}.png"
        files[image] = picture
    if saving.suffix == ".stl":
        files[sidecar(Path(file)).name] = recipe.encode()
    token = new_token(pick.piece, pick.name, file, image, content)
    return Edition(token, files, picture and thumbnail(picture))
