import ast
import json
import re
import symtable

import pytest

from escherly_nb.engine.read.files import assets

NOTEBOOKS = sorted(assets("notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
ANSWER = re.compile(r"<details>.*?```python\n(.*?)```.*?</details>", re.DOTALL)
AGREES = "The package agrees"
DIFFERS = "differs"


@each_notebook
def test_it_is_committed_without_outputs(path):
    assert not any(cell.get("outputs") for cell in json.loads(path.read_bytes())["cells"])


def cells_of(path, kind):
    cells = json.loads(path.read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == kind]


@pytest.mark.parametrize("path", NOTEBOOKS[1:], ids=lambda path: path.stem)
def test_after_the_tour_each_has_a_function_a_gentle_check_and_exercises(path):
    code = "\n".join(cells_of(path, "code"))
    assert re.search(f"^def .*{AGREES}.*{DIFFERS}", code, re.DOTALL | re.MULTILINE)
    assert not re.search(r"^\s*assert |:=", code, re.MULTILINE)
    assert all(re.search(r"\d", hint) for hint in re.findall("# change me(.*)", code))
    assert len(ANSWER.findall("\n".join(cells_of(path, "markdown")))) in (2, 3)


def names_in(code):
    """The global names that a cell sets, and those that it needs from other cells."""
    sets, needs = set(), set()
    for statement in ast.parse(code).body:
        tables = [symtable.symtable(ast.unparse(statement), "cell", "exec")]
        new = {one.get_name() for one in tables[0].get_symbols() if one.is_assigned()}
        for table in tables:
            tables += table.get_children()
        symbols = [one for table in tables for one in table.get_symbols() if one.is_global()]
        used = {one.get_name() for one in symbols if one.is_referenced()}
        if isinstance(statement, ast.For | ast.With):  # which set a name before they use it
            used -= new
        needs |= used - sets - (new if isinstance(statement, ast.FunctionDef) else set())
        sets |= new
    return sets, needs


@each_notebook
def test_its_cells_can_be_run_again_in_any_order(path):
    """So a name that one cell takes from another is set by one cell alone."""
    answers = ANSWER.findall("\n".join(cells_of(path, "markdown")))
    sets, needs = zip(*map(names_in, cells_of(path, "code") + answers), strict=True)
    assert not [name for name in set().union(*needs) if sum(name in one for one in sets) > 1]


@pytest.mark.gl
@pytest.mark.notebook
@each_notebook
def test_it_opens_with_a_picture_and_runs_cleanly_with_its_answers(path, tmp_path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, 4)
    answers = ANSWER.findall("".join(cell.source for cell in notebook.cells))
    notebook.cells += map(nbformat.v4.new_code_cell, answers)
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}})
    client.comm_open_handlers.clear()  # nbclient sometimes hangs when it plays an Output widget
    client.execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = (output.data for output in outputs if output.get("data"))
    # On a slow machine a progress bar comes first, or the blank that it leaves.
    assert "image/png" in next(data for data in shown if "%|" not in data.get("text/plain", ""))
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]
    assert not [output.text for output in outputs if DIFFERS in output.get("text", "")]
    assert any((tmp_path / "exports").iterdir())


@pytest.mark.notebook
def test_a_figure_made_in_an_rc_context_shows_and_so_do_later_plots():
    import nbformat
    from nbclient import NotebookClient

    cells = [
        "import escherly_nb as es, matplotlib.pyplot as plt\n"
        "with plt.rc_context({'font.size': 8}):\n"
        "    figure = es.figure(es.ImpossibleFigure(), stages='loops')\n"
        "figure",
        "plt.plot([1, 2]);",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    for cell in NotebookClient(notebook).execute().cells:
        assert any("image/png" in output.get("data", ()) for output in cell.outputs)
