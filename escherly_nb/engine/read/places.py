"""Finds an input file again from its name and digest, which is all that a saved file holds.

Folders' names can be private, so they stay on this computer: saving notes where each input lay.
On another computer there is no such note, and the folders round the saved file are searched.
"""

import glob
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from platformdirs import user_state_path

from ..geometry.groups import breadth_first
from .files import Input

MAX_SEARCHED_FOLDERS = 5000
MAX_SIBLINGS = 200
"""The most files of a folder that are read, to find an input that was renamed."""


def find_input(sha256: str, path: str, saved_file: Path) -> Input | Path | None:
    """The input with this digest, which the recipe in `saved_file` says lies at `path`.

    Failing that, it is the path of a different file that has taken the input's place, or None.
    """
    name = Path(path).name
    folder = saved_file.resolve().parent
    own_places = [folder / place for place in (name, *noted_places(sha256))]
    beside_link = saved_file.parent / path  # if the saved file was opened through a link
    in_place = list(filter(os.path.isfile, [folder / path, *own_places, beside_link]))
    moved = (nearby / name for nearby in nearby_folders(folder))
    # A stranger's recipe must not choose which folder is searched, so `path` is not among these.
    renamed = chain.from_iterable(map(_siblings, set(own_places) if name else ()))
    for file in chain(in_place, moved, renamed):
        with suppress(OSError, ValueError):  # a missing, unreadable or huge file
            source = Input.from_file(file)
            if source.sha256 == sha256:
                return source
    return in_place[0] if in_place else None


def _siblings(place: Path) -> Iterator[Path]:
    """Some of the files in the same folder as `place`, that have the same suffix."""
    return islice(place.parent.glob(f"*{glob.escape(place.suffix)}"), MAX_SIBLINGS)


def note_place(sha256: str, path: str, folder: Path) -> None:
    """Note that the input with this digest lies at `path`, counted from a saved file's `folder`."""
    # The relative path survives a move of the whole project. The absolute one survives a move of
    # the saved file alone.
    places = {path, str((folder / path).resolve())}
    new_places = places - set(noted_places(sha256))
    note = _note_for(sha256)
    with suppress(OSError):  # a home folder that cannot be written must not stop a save
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with note.open("a", encoding="ascii") as file:
            file.writelines(f"{json.dumps(place)}\n" for place in new_places)


def noted_places(sha256: str) -> list[str]:
    """The paths at which this computer has seen the input, with the relative ones first."""
    try:
        lines = _note_for(sha256).read_text(encoding="ascii").splitlines()
        return sorted(map(json.loads, lines), key=os.path.isabs)
    except (OSError, ValueError):
        return []


def _note_for(sha256: str) -> Path:
    return user_state_path("escherly") / "inputs" / Path(sha256).name


def nearby_folders(start: Path) -> Iterator[Path]:
    """`start` and the folders round it, nearest first, up to a fixed number.

    It never climbs as high as the home folder, and never enters a hidden folder or a link.
    """
    too_high = {Path.home(), *Path.home().parents, Path(start.anchor)}

    def neighbors(folder: Path) -> list[Path]:
        above = [] if folder.parent in too_high else [folder.parent]
        return _subfolders(folder) + above

    others = (folder for _, folder in breadth_first([start], neighbors))
    return islice(chain([start], others), MAX_SEARCHED_FOLDERS)


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return [folder / name for name in sorted(names) if not name.startswith(".")]
