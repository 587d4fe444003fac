"""An edition's files, and the metadata that token marketplaces read."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.progress import progress
from ..export.files import write_file
from ..export.recipes import sidecar
from ..piece import Traits
from .seeds import stem

PICTURES = ".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg"
"""What a browser shows as an image. An edition in any other format gets a PNG beside it."""
ANIMATIONS = ".mp4", ".html", ".glb", ".obj", ".stl"

Token = dict[str, Any]


@dataclass(frozen=True)
class Edition:
    """What a worker sends back."""

    seed: str
    suffix: str
    content: bytes
    preview: bytes | None
    recipe: str
    name: str
    traits: Traits

    def write(self, folder: Path, earlier: Token) -> Token:
        """The metadata goes last, and vouches for the file. Keys added to an `earlier` one stay."""
        file = stem(self.seed) + self.suffix
        image = file if self.preview is None else f"{stem(self.seed)}.png"
        token = earlier | {
            "name": self.name,
            "image": image,
            **({"animation_url": file} if self.suffix in ANIMATIONS else {}),
            "attributes": [{"trait_type": name, "value": v} for name, v in self.traits.items()],
            "properties": {"seed": self.seed, "file": file, "sha256": _digest(self.content)},
        }
        write_file(folder / file, self.content)
        if self.preview is not None:
            write_file(folder / image, self.preview)
        if self.suffix == ".stl":
            write_file(sidecar(folder / file), self.recipe.encode())
        write_file(token_path(folder, self.seed), json_text(token).encode())
        return token


def token_path(folder: Path, seed: str) -> Path:
    return folder / f"{stem(seed)}.json"


def json_text(value: Any, sort_keys: bool = False) -> str:
    def plain(item: Any) -> Any:
        return item.tolist() if hasattr(item, "tolist") else dict(item)

    return json.dumps(value, indent=2, default=plain, sort_keys=sort_keys)


def read_json(path: Path) -> Any:
    """None for a file that is missing or cut short."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def is_ours(token: Any) -> bool:
    """People add keys to a token and change others, but these are what a series goes by."""
    facts = token.get("properties") if isinstance(token, dict) else None
    keys = "seed", "file", "sha256"
    return isinstance(facts, dict) and all(isinstance(facts.get(key), str) for key in keys)


def whole_tokens(folder: Path) -> Iterator[Token]:
    """Those whose file is there, and is the one that was written."""
    for path in progress(list(folder.glob("*.json")), "file"):
        if is_ours(token := read_json(path)):
            facts = token["properties"]
            file = folder / Path(facts["file"]).name
            named = path == token_path(folder, facts["seed"]) and file.is_file()
            if named and _digest(file.read_bytes()) == facts["sha256"]:
                yield token


def picture_of(token: Token) -> str:
    """The name of the file that shows the edition."""
    file = Path(token["properties"]["file"])
    return file.name if file.suffix in PICTURES else f"{file.stem}.png"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
