"""A series' folder: each edition's files and token metadata, and the lock that guards them."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..engine.piece.base import Piece
from ..engine.piece.saving import Saving, recipe_for
from ..engine.read.sizes import resolve_size
from ..engine.write.files import DRAFTS, numbered, write_file
from ..engine.write.pictures import STILL_WRITERS
from ..engine.write.recipes import dicts_within, is_input, recipe_text
from ..loading import load
from .survey import stem

PICTURES = ".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg"
"""The suffixes that a browser shows as an image. Any other edition gets a PNG beside it."""
ANIMATIONS = ".mp4", ".html", ".glb", ".obj", ".stl", ".3mf"
PREVIEW_SIZE = 1024

Token = dict[str, Any]
"""An edition's metadata, in the form that token marketplaces read."""


class Edition(NamedTuple):
    """What a worker sends back for one seed."""

    token: Token
    files: dict[str, bytes]
    """The content of each file, by name: the edition, and any picture or recipe beside it."""
    thumbnail: bytes
    """It is empty if the piece could not be drawn."""

    def write(self, folder: Path) -> tuple[Token, list[str]]:
        """Write the files, and last the token. A file that someone has edited is left as it is.

        Returns the token, in which any earlier one's keys stay, and the edited files' names.
        """
        path = token_path(folder, key_of(self.token))
        earlier = read_json(path) or {}
        token = earlier | self.token
        edited = [
            name for name, new in self.files.items() if _is_edited(folder / name, new, earlier)
        ]
        files = {name: new for name, new in self.files.items() if name not in edited}
        if file_of(token) in edited:
            _follow_edit(folder / file_of(token), token, files)
        for name, content in files.items():
            write_file(folder / name, content)
        write_file(path, json_text(token).encode())
        return token, edited


def new_token(piece: Piece, key: str, file: str, image: str, content: bytes) -> Token:
    """The metadata for an edition's `file`, which has this `content` and is shown by `image`."""
    token: Token = {"name": piece.label, "image": image}
    if file.endswith(ANIMATIONS):
        token["animation_url"] = file
    token["attributes"] = _attributes(piece)
    own_seed = getattr(piece, "seed", None)
    seed = "" if own_seed is None else str(own_seed)
    token["properties"] = {"seed": seed, "file": file, "sha256": _digest(content)}
    if key != seed:
        token["properties"]["key"] = key
    return token


def key_of(token: Token) -> str:
    """What a series knows an edition by: its seed, or for a listed piece a name and a digest."""
    facts = token["properties"]
    return str(facts.get("key", facts["seed"]))


def _attributes(piece: Piece) -> list[dict[str, Any]]:
    return [{"trait_type": name, "value": value} for name, value in piece.traits.items()]


def _follow_edit(path: Path, token: Token, files: dict[str, bytes]) -> None:
    """Make the `token`, and any preview among the `files`, tell of the edited file at `path`."""
    token["properties"] |= {"sha256": _digest(path.read_bytes()), "edited": True}
    with suppress(ValueError, OSError):  # it may no longer hold a recipe
        piece = load(path)
        token |= {"name": piece.label, "attributes": _attributes(piece)}
        if picture_of(token) in files:
            picture = preview(piece, recipe_text(recipe_for(piece, path.parent, paths=False)))
            files[picture_of(token)] = picture
            token["properties"]["preview_sha256"] = _digest(picture)


def preview(piece: Piece, recipe: str) -> bytes:
    """A PNG of the still. Without OpenGL it shows the piece's drawing or mesh, or is empty."""
    from ..engine.plotting import rasterize_drawing

    pixels = piece.stand_in(PREVIEW_SIZE)
    if pixels is None and piece.has_form("mesh"):
        pixels = rasterize_drawing(piece.vectors(), resolve_size(PREVIEW_SIZE, piece.aspect))
    if pixels is None:
        return b""
    file = io.BytesIO()
    STILL_WRITERS[".png"](file, pixels, recipe)
    return file.getvalue()


def _is_as_made(content: bytes, token: Token) -> bool:
    facts = token["properties"]
    return _digest(content) == facts["sha256"] and not facts.get("edited")


def _is_edited(path: Path, new_content: bytes, earlier: Token) -> bool:
    """Whether replacing the file would lose anything. One that was only cut short loses nothing."""
    if not path.is_file():
        return False
    content = path.read_bytes()
    if earlier and _digest(content) == earlier["properties"].get("preview_sha256"):
        return False
    return not (earlier and _is_as_made(content, earlier)) and not new_content.startswith(content)


def token_path(folder: Path, seed: str) -> Path:
    return folder / f"{stem(seed)}.json"


def json_text(value: Any, sort_keys: bool = False) -> str:
    def plain(item: Any) -> Any:
        return item.tolist() if hasattr(item, "tolist") else dict(item)

    return json.dumps(value, indent=2, default=plain, sort_keys=sort_keys)


def read_json(path: Path) -> Any:
    """A file's JSON, or None if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def is_series_token(token: Any) -> bool:
    """Whether a token has the properties that a series needs. People may edit its other keys."""
    facts = token.get("properties") if isinstance(token, dict) else None
    keys = "seed", "file", "sha256"
    return isinstance(facts, dict) and all(isinstance(facts.get(key), str) for key in keys)


def read_tokens(folder: Path) -> dict[str, Token]:
    """The token of each edition whose file is in `folder`, by seed."""
    tokens = {}
    for path in folder.glob("*.json"):
        token = read_json(path)
        if is_series_token(token):
            seed = key_of(token)
            if path == token_path(folder, seed) and (folder / file_of(token)).is_file():
                tokens[seed] = token
    return tokens


def is_intact(folder: Path, token: Token) -> bool:
    """Whether the edition's file matches its digest, and the picture that shows it is there."""
    content = (folder / file_of(token)).read_bytes()
    has_picture = (folder / picture_of(token)).is_file()
    return has_picture and _is_as_made(content, token)


def set_aside(folder: Path, tokens: Iterable[Token]) -> Path:
    """Move these editions' files into a new folder inside `folder`, and return that."""
    aside = next(path for path in numbered(folder / "set-aside") if not path.exists())
    aside.mkdir()
    for token in tokens:
        for file in list(folder.glob(f"{stem(key_of(token))}.*")):
            file.rename(aside / file.name)
    return aside


def file_of(token: Token) -> str:
    return Path(token["properties"]["file"]).name


def picture_of(token: Token) -> str:
    """The name of the file that shows the edition."""
    file = Path(file_of(token))
    return file.name if file.suffix in PICTURES else f"{file.stem}.png"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


# A folder holds one series, and only one run writes to it at a time.

MANIFEST = "series.json"
LOCK = ".escherly.lock"


@contextmanager
def claimed(
    folder: Path, saving: Saving, options: dict[str, Any], picks: bool = False
) -> Iterator[None]:
    """Lock the `folder` for one run, and check its manifest. A killed run's lock lapses."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(
            f"{folder}: another series is being written here; wait for it, or choose a new folder"
        ) from None
    try:
        _check_manifest(folder, _manifest(saving, options, picks))
        for draft in folder.glob(DRAFTS):
            draft.unlink()
        yield
    finally:
        with suppress(OSError):  # Windows cannot delete it while open, but release() does
            (folder / LOCK).unlink()
        lock.release()


def _set_fields(piece: Piece) -> dict[str, Any]:
    """Only fields that were set are recorded, so that a folder outlasts the adding of new ones."""
    recipe = piece.recipe()
    changed = (name for name, _ in piece.__repr_args__() if name)
    return {name: recipe[name] for name in ("kind", "version", *changed)}


def fields_digest(piece: Piece) -> str:
    text = json_text(_set_fields(piece), sort_keys=True)
    return _digest(text.encode())[:8]


def _manifest(saving: Saving, options: dict[str, Any], picks: bool) -> str:
    fields = {"kind": "picks"} if picks else _set_fields(saving.piece)
    fields.pop("seed", None)
    given = {name: value for name, value in options.items() if value != getattr(Saving, name)}
    return json_text({"fields": fields, "saved": given | {"format": saving.suffix}}, sort_keys=True)


def _check_manifest(folder: Path, manifest: str) -> None:
    """Write the manifest into a new folder, or refuse a folder that holds anything else."""
    path = folder / MANIFEST
    if not path.exists():
        if any(not entry.name.startswith(".") for entry in folder.glob("*")):
            raise ValueError(
                f"{folder}: this holds other files, and no {MANIFEST}; choose a new folder"
            )
        write_file(path, manifest.encode())
        return
    wanted = json.loads(manifest)
    found = read_json(path)
    if not isinstance(found, dict) or not all(isinstance(found.get(k), dict) for k in wanted):
        raise ValueError(f"{path}: this is damaged, or another program's; choose a new folder")
    _drop_differences_between_releases(found, wanted)
    changed = [
        name
        for part, now in wanted.items()
        for name in sorted({*now, *found[part]})
        if now.get(name) != found[part].get(name)
    ]
    if "kind" in changed and "picks" in (found["fields"].get("kind"), wanted["fields"]["kind"]):
        raise ValueError(
            f"{folder}: a series of seeds cannot share a folder with a series of picks or of "
            "listed pieces; choose a new folder"
        )
    if changed:
        raise ValueError(
            f"{folder}: this holds a series with another {' and '.join(changed)}, as "
            f"{MANIFEST} shows; choose a new folder"
        )


def _drop_differences_between_releases(found: Any, wanted: Any) -> None:
    """Remove from two manifests whatever differs only because an earlier release wrote `found`."""
    # The first release recorded no input's header.
    if not any("header" in record for record in dicts_within(found)):
        for record in filter(is_input, dicts_within(wanted)):
            record.pop("header", None)

    # The recipe of a piece inside another has the format of the release that wrote it.
    for part in dicts_within([found["fields"], wanted["fields"]]):
        part.pop("format", None)

    # Such a recipe lists all its fields, so one that is missing is newer than the folder.
    known = {(part.get("kind"), name) for part in dicts_within(found["fields"]) for name in part}
    for part in dicts_within(list(wanted["fields"].values())):
        for name in list(part):
            if "kind" in part and (part["kind"], name) not in known and not part[name]:
                del part[name]

    # The second release recorded `paths` even at its default.
    if found["saved"].get("paths") is False:
        del found["saved"]["paths"]
