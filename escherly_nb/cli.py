"""The ``escherly`` command."""

import os
import shutil
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .catalog import BUILT_IN, load, piece_class
from .core.assets import PACKAGE, assets
from .core.fields import choices_of, suggest, typed_value
from .core.size import Size
from .gpu.context import NoOpenGLError
from .piece import Piece

COMMANDS = {
    "lab": "open JupyterLab on the tour; other arguments go to JupyterLab",
    "render": "save a still or film of a piece, or of any saved file's recipe",
    "doctor": "check the OpenGL driver and the notebook widgets",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    parser = ArgumentParser("escherly", description="Escher-like generative art.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(arguments[:1]).command
    try:
        return {"lab": _lab, "render": _render, "doctor": _doctor}[command](arguments[1:])
    except (ValueError, OSError, NoOpenGLError) as error:
        print(f"escherly: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _lab(arguments: list[str]) -> int:
    from jupyterlab.labapp import main as jupyterlab

    folder = assets("notebooks")
    if folder.is_relative_to(PACKAGE):  # installed: work on copies, and keep any already there
        originals, folder = folder, Path("escherly-notebooks").resolve()
        folder.mkdir(exist_ok=True)
        for notebook in originals.glob("*.ipynb"):
            if not (folder / notebook.name).exists():
                shutil.copyfile(notebook, folder / notebook.name)
    os.chdir(folder)
    jupyterlab(["--LabApp.default_url=/lab/tree/00_tour.ipynb", *arguments])  # type: ignore[no-untyped-call]
    return 0


def _doctor(arguments: list[str]) -> int:
    from .doctor import report

    ArgumentParser("escherly doctor", description=COMMANDS["doctor"]).parse_args(arguments)
    return 0 if report() else 1


def _render(arguments: list[str]) -> int:
    parser = ArgumentParser("escherly render", description=COMMANDS["render"], allow_abbrev=False)
    parser.add_argument("piece", help=f"a saved file, or one of: {', '.join(BUILT_IN)}")
    parser.add_argument("-o", "--output", required=True, help="the suffix picks the format")
    parser.add_argument("--size", type=_size, default=SUPPRESS, help="the longer side, or WxH")
    parser.add_argument("--time", type=float, default=SUPPRESS, help="seconds; else the still")
    parser.add_argument("--seconds", type=float, default=SUPPRESS, help="a film's length")
    parser.add_argument("--fps", type=float, default=SUPPRESS, help="its frames a second")
    parser.add_argument(
        "--controls", type=_names, default=SUPPRESS, help="fields to get sliders in an HTML page"
    )
    # The piece decides which flags exist, so it has to be found before the rest is parsed.
    named = _first_positional(arguments)
    piece = _starting_piece(named) if named else Piece()
    _add_field_flags(parser, type(piece))
    options = vars(parser.parse_args(arguments))
    output, _ = options.pop("output"), options.pop("piece")
    saving = {
        name: options.pop(name)
        for name in ("size", "time", "seconds", "fps", "controls")
        if name in options
    }
    if preset := options.pop("preset", None):
        piece = piece.but(**piece.presets()[preset])
    print(piece.but(**options).save(output, **saving))
    return 0


def _first_positional(arguments: list[str]) -> str | None:
    """Every flag takes one value, so this is the first word that does not follow a flag."""
    for before, word in zip(["", *arguments], arguments, strict=False):
        if not word.startswith("-") and (not before.startswith("-") or "=" in before):
            return word
    return None


def _starting_piece(name: str) -> Piece:
    if name in BUILT_IN:
        return piece_class(name)()
    if not Path(name).suffix and not Path(name).exists():
        raise ValueError(
            f"{name!r} is neither a file nor a kind of piece; {suggest(name, BUILT_IN)}"
        )
    return load(name)


def _add_field_flags(parser: ArgumentParser, definition: type[Piece]) -> None:
    """Values stay text: the piece validates them, so errors read the same as in Python."""
    group = parser.add_argument_group("the piece's fields ('auto' leaves one to the seed)")
    if presets := definition.presets():
        group.add_argument("--preset", choices=list(presets), help="fields to start from")
    for name, field in definition.model_fields.items():

        def value(text: str, name: str = name, field: Any = field) -> Any:
            if text == "auto" and field.default is None:
                return None
            return typed_value(name, field, text)

        value.__name__ = "JSON"
        choices = ", ".join(map(str, choices_of(field)))
        summary = f"{field.description or ''} {choices and f'One of: {choices}.'}".replace(
            "%", "%%"
        )
        group.add_argument(
            f"--{name.replace('_', '-')}", type=value, default=SUPPRESS, help=summary
        )


def _names(text: str) -> list[str]:
    return text.replace("-", "_").replace(",", " ").split()


def _size(text: str) -> int | Size:
    try:
        width, _, height = text.lower().replace("×", "x").partition("x")
        return (int(width), int(height)) if height else int(text)
    except ValueError:
        raise ArgumentTypeError(f"give pixels, as 2048 or 1920x1080, not {text!r}") from None
