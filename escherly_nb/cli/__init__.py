"""The ``escherly`` command."""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from importlib.util import find_spec
from io import TextIOWrapper
from pathlib import Path
from typing import Any, cast

from ..engine.catalog import BUILT_IN, piece_class
from ..engine.checks import whole_number
from ..engine.gl.context import NoOpenGLError
from ..engine.read.files import PACKAGE, assets
from ..engine.workers import processes
from ..engine.write.files import check_not_an_input
from .doctor import report
from .flags import first_positional, parse

COMMANDS = {
    "lab": "open JupyterLab on the tour; other arguments go to JupyterLab",
    "render": "save a piece, or any saved file's recipe, in any format",
    "series": "save a picture and token metadata for each of many seeds",
    "survey": "write the traits of many seeds as CSV",
    "publish": "run a notebook and write it as one web page, or a folder of them as a site",
    "doctor": "check the OpenGL driver and the notebook widgets",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows cannot carry Greek letters
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    parser = ArgumentParser("escherly", description="Escher-like generative art.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(arguments[:1]).command
    run = {"lab": _lab, "render": _render, "series": _series, "survey": _survey}
    run |= {"publish": _publish, "doctor": _doctor}
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _print_error(message)
            return run[command](arguments[1:])
    except (ValueError, OSError, NoOpenGLError, BrokenExecutor) as error:
        _print_error(error)
        return 2
    except KeyboardInterrupt:
        return 130


def _print_error(message: object) -> None:
    print(f"escherly: {message}", file=sys.stderr)


def _lab(arguments: list[str]) -> int:
    from jupyterlab.labapp import main as jupyterlab

    folder = assets("notebooks")
    if folder.is_relative_to(PACKAGE):  # installed: work on copies, and keep any already there
        originals = folder
        folder = Path("escherly-notebooks").resolve()
        folder.mkdir(exist_ok=True)
        for notebook in originals.glob("*.ipynb"):
            if not (folder / notebook.name).exists():
                shutil.copyfile(notebook, folder / notebook.name)
    os.chdir(folder)
    command = [sys.executable, "-c", f"from {__name__} import warm_up; warm_up()"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as warming:
        try:
            jupyterlab(["--LabApp.default_url=/lab/tree/00_tour.ipynb", *arguments])  # type: ignore[no-untyped-call]
        finally:
            warming.terminate()
    return 0


def warm_up() -> None:
    """Compile each subject's kernels into the cache, in the order in which the tour needs them."""
    from ..kuramoto.runs import simulate

    if hasattr(os, "nice"):
        os.nice(19)
    for kind in ("droste", "colonized-tree", "tiling", "l-system", "repulsion-plant", "landscape"):
        piece_class(kind)().scene((64, 64))
    with tempfile.TemporaryDirectory() as folder:
        piece_class("impossible-tree")().save(Path(folder, "tree.svg"), plotter=True)
    simulate([1, 2], [0, 1])


def _parser(command: str) -> ArgumentParser:
    return ArgumentParser(f"escherly {command}", description=COMMANDS[command], allow_abbrev=False)


def _doctor(arguments: list[str]) -> int:

    _parser("doctor").parse_args(arguments)
    return 0 if report() else 1


def _render(arguments: list[str]) -> int:
    parser = _parser("render")
    parser.add_argument(
        "-o", "--output", required=True, help="The file to write. Its suffix picks the format."
    )
    piece, options = parse(parser, arguments, saves=True)
    print(piece.save(options.pop("output"), **options))
    return 0


def _series(arguments: list[str]) -> int:
    from ..batches.editions import series

    parser = _batch_parser("series", "The folder to write the editions into.")
    parser.add_argument(
        "--format", default="png", help="The suffix of each edition. By default, png."
    )
    piece, options = parse(parser, arguments, saves=True)
    with _executor(options) as executor:
        done = series(piece, options.pop("seeds"), options.pop("output"), executor, **options)
    print(done)
    return int(bool(done.failed))


def _survey(arguments: list[str]) -> int:
    from ..batches.survey import survey

    parser = _batch_parser("survey", "The CSV file to write.")
    piece, options = parse(parser, arguments, saves=False)
    named = first_positional(arguments)
    recipes = [Path(named)] if named and named not in BUILT_IN else []
    check_not_an_input(Path(options["output"]).expanduser(), [*recipes, *piece._source_files()])
    with _executor(options) as executor:
        done = survey(piece, options["seeds"], executor)
    print(done.to_csv(options["output"]))
    return int(bool(done.failed))


def _publish(arguments: list[str]) -> int:
    from ..publish.article import CODE_CHOICES, publish

    parser = _parser("publish")
    parser.add_argument("source", type=Path, help="A notebook, or a folder of them.")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, help="The .html file, or the site's folder."
    )
    parser.add_argument(
        "--code", choices=CODE_CHOICES, default="folded", help="How code shows. By default, folded."
    )
    given = parser.parse_args(arguments)
    print(publish(given.source, given.output, given.code, _print_error))
    return 0


def _batch_parser(command: str, output: str) -> ArgumentParser:
    from ..batches.survey import parse_seeds

    parser = _parser(command)
    parser.add_argument(
        "--seeds", required=True, type=parse_seeds, help="The seeds, as 3,7,oak. 0:500 is 0 to 499."
    )
    parser.add_argument("-o", "--output", required=True, help=output)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=int, help="The number of processes. By default, one for each core."
    )
    where.add_argument(
        "--scheduler", metavar="ADDRESS", help="The address of a Dask cluster to run on."
    )
    return parser


def _executor(options: dict[str, Any]) -> AbstractContextManager[Any]:
    workers = options.pop("workers")
    address = options.pop("scheduler")
    if workers is not None:
        return processes(whole_number("workers", workers, 1, 4096))
    if not address:
        return nullcontext()
    if not find_spec("distributed"):
        raise ValueError("--scheduler needs Dask: pip install distributed")
    return cast(AbstractContextManager[Any], import_module("distributed").Client(address))
