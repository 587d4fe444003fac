"""Pins the names that a release offers: python tests/released/surface.py N writes surface-N.json.

Run it in a checkout of that release. Like any pin, an existing one is never rewritten.
"""

import contextlib
import inspect
import io
import json
import re
import sys
from pathlib import Path

from pydantic import BaseModel

import escherly_nb as es
from escherly_nb.catalog import BUILT_IN
from escherly_nb.cli import main

RESULTS = [
    "es.ImpossibleFigure().figure",
    "es.ImpossibleFigure().placement()",
    "es.ImpossibleTree().grow()",
    "es.Oscillators(count=9).model",
    "es.Oscillators(count=9).scene((8, 8)).oscillators",
    "es.LSystem(generations=2).dressed()",
    "es.BookCover().page()",
    "es.Creature().anatomy()",
    "es.Creature().monitor()",
    "es.Landscape(blades=0, plants=0).land()",
    "es.Landscape(blades=0, plants=0).camera()",
    "es.Landscape(blades=0, plants=0).view()",
    "es.Landscape(blades=0, plants=0).view().plants",
    "es.survey(es.Oscillators(count=9), [0]).rarity()",
    "es.gallery(es.survey(es.Oscillators(count=9), [0])[:0])",
    "es.explore(es.Oscillators(count=9))",
    "es.play(es.Oscillators(count=9))",
    "es.view3d(es.ImpossibleFigure())",
    "es.edit()",
]
"""Values of types that have no public name. What the docs and notebooks show of them is public."""


def parameters(function):
    """Each as [name, kind, default]."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        [p.name, p.kind.name, None if p.default is p.empty else stable(p.default)] for p in found
    ]


def stable(default):
    """A repr with no address in it."""
    return getattr(default, "__name__", None) or repr(default)


def members(owner):
    """The public attributes that we define, with the parameters of those that are methods."""
    ours = [base for base in owner.__mro__ if base.__module__.startswith("escherly_nb")]
    names = {
        name for base in ours for name in [*vars(base), *vars(base).get("__annotations__", ())]
    }
    return {
        name: parameters(value) if inspect.isroutine(value := getattr(owner, name, None)) else None
        for name in sorted(names)
        if not name.startswith(("_", "model_")) or name == "__call__"
    }


def described(name, value):
    if not inspect.isclass(value):
        return {name: parameters(value) if inspect.isroutine(value) else None}
    entries = {f"{name}.{member}": found for member, found in members(value).items()}
    if not issubclass(value, BaseModel):
        return entries | {name: parameters(value)}
    fields = [
        [key, "KEYWORD_ONLY", None if field.is_required() else default_of(value, key)]
        for key, field in value.model_fields.items()
    ]
    return entries | {name: fields}


def default_of(model, key):
    return repr(model.model_fields[key].get_default(call_default_factory=True))


def flags(*words):
    with contextlib.redirect_stdout(text := io.StringIO()), contextlib.suppress(SystemExit):
        main([*words, "--help"])
    return re.findall(r"(?:^ +|, )(--?[a-z][\w-]*)", text.getvalue(), re.MULTILINE)


def surface():
    """Everything on offer, by the expression that reaches it."""
    found = {}
    for name in es.__all__:
        if inspect.ismodule(value := getattr(es, name)):
            for inner in value.__all__:
                found |= described(f"es.{name}.{inner}", getattr(value, inner))
        found |= described(f"es.{name}", value)
    for command in ("render", "series", "survey"):
        for kind in BUILT_IN:
            found |= dict.fromkeys(
                f"escherly {command} {kind} {flag}" for flag in flags(command, kind)
            )
    for code in RESULTS:
        value = eval(code, {"es": es})
        names = dict.fromkeys(getattr(value, "__dict__", ())) | members(type(value))
        found |= {f"{code}.{name}": each for name, each in names.items() if name[0] != "_"}
    return found


def shown(name, text):
    """Whether it is public: not a member of one of RESULTS, or one that the docs show."""
    member = name.rpartition(".")[2]
    return not name.startswith(tuple(RESULTS)) or re.search(rf"[.`]{member}\b", text)


if __name__ == "__main__":
    root = Path(es.__file__).parent.parent
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("notebooks/*.ipynb")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    pinned = {name: found for name, found in surface().items() if shown(name, text)}
    pinned |= dict.fromkeys(re.findall(r"from escherly_nb[\w.]* import \w+(?:, \w+)*", text))
    lines = (f"{json.dumps(name)}: {json.dumps(found)}" for name, found in sorted(pinned.items()))
    with Path(__file__).with_name(f"surface-{sys.argv[1]}.json").open("x") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
