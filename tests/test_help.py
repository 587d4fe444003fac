"""Shift+Tab tells a newcomer what they need."""

import doctest
import inspect
import pydoc
import re
import subprocess
import sys

import pytest

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class

each_piece = pytest.mark.parametrize("piece", list(map(piece_class, BUILT_IN)), ids=BUILT_IN)
MODULES = [es, *filter(inspect.ismodule, (getattr(es, name) for name in es.__all__))]
PUBLIC = {name: getattr(module, name) for module in MODULES for name in module.__all__}


@each_piece
def test_a_signature_is_short_and_has_the_real_names_and_defaults(piece):
    signature = inspect.signature(piece)
    assert signature.parameters.keys() == piece.model_fields.keys()
    assert len(str(signature)) < 22 * len(piece.model_fields) + 30
    for name, parameter in signature.parameters.items():
        default = piece.model_fields[name].get_default(call_default_factory=True)
        assert parameter.default == default or repr(parameter.default).endswith(("…'", '…"'))


def test_it_is_so_before_any_piece_has_been_made():
    script = "import inspect, escherly_nb as es; print(inspect.signature(es.ImpossibleTree))"
    assert subprocess.check_output([sys.executable, "-c", script]).startswith(
        b"(*, seed='0', habit="
    )


@pytest.mark.gl
@each_piece
def test_a_docstring_describes_each_field_and_its_example_runs(piece):
    text = " ".join(piece.__doc__.split())
    for field in piece.model_fields.values():
        assert " ".join(field.description.split()) in text
    example = doctest.DocTestParser().get_doctest(piece.__doc__, {"es": es}, piece.kind, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried > failed == 0


def test_help_says_when_a_field_applies_and_describes_styles():
    assert "It applies only with two poles." in " ".join(es.Droste.__doc__.split())
    for model in es.Pose, es.Style:
        assert all(f"\n{name}" in model.__doc__ for name in model.model_fields)


def test_public_functions_and_methods_describe_each_parameter():
    """A subject's own version of one of Piece's methods is described there."""
    functions = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
    for name, owner in PUBLIC.items():
        for member in dir(owner) if inspect.isclass(owner) else ():
            method, inherited = (
                getattr(owner, member, None),
                owner is not es.Piece and hasattr(es.Piece, member),
            )
            ours = str(getattr(method, "__module__", "")).startswith("escherly_nb")
            if (
                member[0] != "_"
                and not inherited
                and ours
                and inspect.isroutine(method)
                and callable(method)
            ):
                functions[f"{name}.{member}"] = method
    missing = [
        f"{name}({parameter})"
        for name, function in functions.items()
        for parameter in inspect.signature(function).parameters.keys() - {"self"}
        if not re.search(
            rf"`{parameter}`|^(\w+, )*{parameter}(, \w+)*:", inspect.getdoc(function) or "", re.M
        )
    ]
    assert len(functions) > 100
    assert not missing


def test_a_plotters_help_describes_its_fields():
    assert "The pen's width" in es.Plotter.__doc__


@pytest.mark.parametrize("kind", [es.Style, es.Plotter, es.Droste])
def test_help_leaves_out_pydantics_members(kind):
    text = pydoc.render_doc(kind, renderer=pydoc.plaintext)
    assert "Parameters" in text
    assert "model_dump" not in text
    assert ("but(self" in text) == hasattr(kind, "but")
