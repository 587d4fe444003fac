"""Turns a saved recipe back into a piece."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from .engine.catalog import BUILT_IN, piece_class
from .engine.checks import check_choice, suggest, whole_number
from .engine.piece import Piece
from .engine.read.files import Access, Input, array_file, existing_file, on_network, read_array_file
from .engine.read.places import find_input
from .engine.write.files import PathLike
from .engine.write.readback import read_recipe
from .engine.write.recipes import FORMAT, Recipe, dicts_within, is_input, is_piece
from .migrations import migrated

MAX_NESTING = 32
_NOT_SUPPLIED = object()
"""Stands for a field that is not supplied, since None is a value."""
DIFFERS = "a supplied input differs from the one that was saved"


def load(path: PathLike, files: Mapping[str, PathLike] | None = None, /, **supplied: Any) -> Piece:
    """The piece that a saved file was made from.

    path: a file from `save`, or a recipe typed as JSON.
    files: files to use in place of its inputs, by their saved names, as {"old.jpg": "new.jpg"}.
    supplied: fields to replace. Use one to supply an input that has moved or was an array.
        For a field that holds another piece, as a cover's ``front`` does, a dict replaces only
        some of that piece's fields: ``front={"image": array}``. For a list, the dict's keys count
        from 0: ``layers={0: {"piece": array}}``.
    """
    file = existing_file(path)
    with _errors_prefixed_with(file):
        recipe = read_recipe(file)
        if not isinstance(files, Mapping | None):
            raise ValueError('give each new file under its saved name, as {"old.jpg": "new.jpg"}')
        saved_names = {_file_name(record) for record in dicts_within(recipe) if is_input(record)}
        for name in files or ():
            check_choice("input", name, sorted(saved_names - {""}))
        return _Loader(file, files or {}).piece(recipe, supplied)


def saved_class(path: PathLike) -> type[Piece]:
    """The class of the piece that a saved file was made from. None of its inputs is opened."""
    file = existing_file(path)
    with _errors_prefixed_with(file):
        return _class_of(read_recipe(file))


@contextmanager
def _errors_prefixed_with(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, FileNotFoundError) as error:
        kind = ValueError if isinstance(error, ValueError) else FileNotFoundError
        raise kind(f"{file}: {error}") from None


def _class_of(recipe: Recipe) -> type[Piece]:
    """The class that a recipe is for. One from a newer Escherly is refused."""
    format = recipe.get("format", FORMAT)
    kind = recipe.get("kind")
    if not isinstance(format, int) or format < 1:
        raise ValueError(f"format: this should be {FORMAT}, not {format!r}")
    if format > FORMAT:
        raise ValueError(f"format: {format} is newer than this Escherly's {FORMAT}; upgrade it")
    if not isinstance(kind, str):
        is_metadata = "attributes" in recipe
        advice = "for an edition, load its picture" if is_metadata else suggest("", BUILT_IN)
        raise ValueError(f"kind: a recipe must name one; {advice}")
    definition: type[Piece] = piece_class(kind)
    # A newer version may have fields that mean nothing here, so it is reported before them.
    version = recipe.get("version")
    if isinstance(version, int):
        definition.check_version(version)
    return definition


class _Loader:
    """Brings back the pieces and inputs of the recipe in one file."""

    def __init__(self, file: Path, new_files: Mapping[str, PathLike]) -> None:
        self._file = file
        self._folder = file.resolve().parent
        self._new_files = new_files

    def piece(
        self, recipe: Recipe, supplied: dict[str, Any], depth: int = 0, within: str = ""
    ) -> Piece:
        """For a piece inside another, `within` names the outermost piece's field that holds it."""
        definition = _class_of(recipe)
        saved = {name: value for name, value in recipe.items() if name not in ("format", "kind")}
        fields = supplied | {
            name: self._restored(within or name, value, supplied.get(name, _NOT_SUPPLIED), depth)
            for name, value in saved.items()
        }
        typed = self._file.suffix.lower() == ".json"
        by_outermost_field = {within: saved} if within else saved
        with Access(self._folder if typed else None, by_outermost_field, supplied).enforced():
            piece = definition(**migrated(definition, recipe, fields))
        if supplied and not set(_digests(recipe)) <= set(_digests(piece.recipe(self._folder))):
            warnings.warn(DIFFERS, stacklevel=3)
        return piece

    def _restored(self, name: str, value: Any, supplied: Any, depth: int) -> Any:
        """A saved value, or what is supplied in its place. A dict may replace only some inputs."""
        if depth > MAX_NESTING:
            raise ValueError(f"{name}: the recipe is nested more than {MAX_NESTING} deep")
        holds_parts = is_piece(value) or _digests(value)
        merges = isinstance(supplied, dict) and holds_parts and not is_input(value)
        if supplied is not _NOT_SUPPLIED and not merges:
            return supplied
        given = supplied if merges else {}
        if is_input(value):
            return self._input(name, value, is_nested=depth > 0)
        if is_piece(value):
            return self.piece(value, given, depth + 1, name)
        if isinstance(value, list):
            for number in given:
                whole_number(name, number, 0, len(value) - 1)
            return [
                self._restored(name, item, given.get(number, _NOT_SUPPLIED), depth + 1)
                for number, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            return value
        return {
            key: self._restored(name, value.get(key), given.get(key, _NOT_SUPPLIED), depth + 1)
            for key in value | given
        }

    def _input(self, name: str, record: dict[str, Any], is_nested: bool) -> Any:
        """The file or array that a `record` stands for."""
        saved = record.get("path")
        sha256 = record["sha256"]
        file_name = _file_name(record)
        if file_name in self._new_files:
            source = Input.from_file(self._new_files[file_name])
            if source.sha256 != sha256:
                warnings.warn(f"{file_name}: {DIFFERS}", stacklevel=2)
            return source
        if saved is None and array_file(self._folder, sha256).is_file():
            return read_array_file(array_file(self._folder, sha256))

        advice = f"supply it with es.load(path, {name}=...)"
        if not is_nested:
            advice += f", or the flag --{name.replace('_', '-')}"
        elif saved:
            advice = f'supply it with es.load(path, {{"{file_name}": ...}})'
        else:
            advice += ", as help(es.load) shows"
        if not isinstance(saved, str) or on_network(saved):
            raise ValueError(f"{name}: this input was not a file on this machine; {advice}")
        found = find_input(sha256, saved, self._file)
        if isinstance(found, Input):
            return replace(found, header=record.get("header"))
        if found:
            raise ValueError(
                f"{name}: {found.resolve()} has changed since this was saved; "
                f"to accept that, {advice}"
            )
        raise FileNotFoundError(f"{name}: the input {saved} has moved; {advice}")


def _file_name(record: dict[str, Any]) -> str:
    """The name of an input's file, without its folders; or "" if it was no file."""
    return Path(str(record.get("path") or "")).name


def _digests(value: Any) -> list[str]:
    return [record["sha256"] for record in dicts_within(value) if is_input(record)]
