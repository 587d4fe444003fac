"""Resolves ``#include``, and traces a compiler's complaints back to file and line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ..checks import suggest
from ..forms.scene import Glsl
from ..read.files import assets

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]*)[">]')
CONTINUED = re.compile(r"^(?:[^\n]*\\\n)+[^\n]*", re.MULTILINE)
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
# Mesa writes "0:12(3): ", NVIDIA "0(12) : ", and Apple, AMD and ANGLE "ERROR: 0:12: ".
COMPLAINT = re.compile(r"^(?:ERROR: )?\d+[:(](\d+)(?:\(\d+\)|\) ?)?: *(.*)", re.MULTILINE)


class ShaderError(ValueError):
    """A shader does not compile. The message gives the file and line."""


@dataclass(frozen=True)
class SourceLine:
    file: str
    number: int
    text: str


@cache
def library() -> list[str]:
    """Every name that ``#include`` can reach."""
    root = assets("shaders")
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*.glsl"))


def without_comments(text: str) -> str:
    """Comments blanked and continued lines joined, with every other line kept in its place."""
    text = CONTINUED.sub(
        lambda lines: lines[0].replace("\\\n", "") + "\n" * lines[0].count("\n"), text
    )
    return COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)


def expand(source: Glsl, header: str = "lib/desktop.glsl") -> list[SourceLine]:
    """The whole shader under `header`, with each included file in place once."""
    included: set[str] = set()

    def lines(file: Glsl) -> Iterator[SourceLine]:
        if file.prelude:
            yield from lines(file.prelude)
        for number, text in enumerate(without_comments(file.text).split("\n"), 1):
            include = INCLUDE.match(text)
            if not include:
                yield SourceLine(file.name, number, text)
                continue
            name = include[1]
            if name not in library():
                raise ShaderError(
                    f"{file.name}:{number}: #include reaches only Escherly's own shaders, "
                    f"and {name!r} is not one; {suggest(name, library())}"
                )
            if name not in included:
                included.add(name)
                yield from lines(Glsl.bundled(name))

    return [*lines(Glsl.bundled(header)), *lines(source)]


def join(lines: list[SourceLine]) -> str:
    return "\n".join(line.text for line in lines)


def locate(log: str, lines: list[SourceLine]) -> ShaderError:
    """The compiler's `log`, with each complaint placed in the file that it came from."""
    complaints: dict[SourceLine, str] = {}  # a line's later complaints follow from its first
    for number, complaint in COMPLAINT.findall(log):
        line = lines[min(int(number), len(lines)) - 1]
        if not complaint.startswith("warning"):
            message = f"{line.file}:{line.number}: {complaint}\n    {line.text.strip()}"
            complaints.setdefault(line, message)
    whole_log = f"{lines[-1].file}: {' '.join(log.split())}"
    return ShaderError("\n".join(complaints.values()) or whole_log)
