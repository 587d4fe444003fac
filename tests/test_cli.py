import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

import escherly_nb as es
from escherly_nb.cli import main

HASH = "0x" + "5eed" * 16


@pytest.mark.slow
@pytest.mark.gl
def test_a_hash_becomes_a_picture_that_loads():
    command = ["render", "impossible-tree", "--seed", HASH, "-o", "tree.png", "--size", "2048"]
    subprocess.run([sys.executable, "-m", "escherly_nb", *command], check=True)
    assert Image.open("tree.png").size == (2048, 2048)
    assert es.load("tree.png") == es.ImpossibleTree(seed=HASH)


@pytest.mark.gl
def test_any_saved_file_is_a_recipe_that_flags_can_change():
    es.ImpossibleTree(seed=3, habit="slim", width=30).save("tree.json")
    flags = ["--width", "auto", "--orbit", "-5", "--palette", "#00274c,#ffcb05"]
    assert main(["render", "--size", "40x30", "tree.json", "-o", "new.png", *flags]) == 0
    assert Image.open("new.png").size == (40, 30)
    palette = ["#00274c", "#ffcb05"]
    assert es.load("new.png") == es.ImpossibleTree(seed=3, habit="slim", orbit=-5, palette=palette)


def test_presets_and_json_fields():
    main(["render", "impossible-figure", "--preset", "crate", "--cube-size", "0.5", "-o", "a.json"])
    assert es.load("a.json") == es.ImpossibleFigure.preset("crate", cube_size=0.5)
    main(["render", "shader", "--uniforms", '{"a": [1, 2]}', "-o", "b.json"])
    assert es.load("b.json").uniforms == {"a": [1, 2]}


@pytest.mark.parametrize(
    ("kind", "field", "piece"),
    [
        ("book-cover", "tree", es.LSystem(generations=2)),
        ("book-cover", "front", es.ImpossibleFigure()),
        ("sculpture", "piece", es.ImpossibleFigure(path="x5 y5 z5")),
        ("film", "piece", es.ImpossibleFigure(path="x5 y5 z5")),
        ("tiling", "motif", es.Text("S", weight=900)),
    ],
)
def test_a_flag_takes_a_piece_from_its_recipe(kind, field, piece):
    assert main(["render", kind, f"--{field}", str(piece.save("in.json")), "-o", "out.json"]) == 0
    assert getattr(es.load("out.json"), field) == piece


@pytest.mark.parametrize(
    ("kind", "field", "piece"),
    [
        ("book-cover", "tree", es.LSystem(generations=2)),
        ("sculpture", "piece", es.ImpossibleFigure(path="x5 y5 z5")),
    ],
)
def test_a_flag_that_takes_only_a_piece_opens_any_saved_file(kind, field, piece):
    assert main(["render", kind, f"--{field}", str(piece.save("in.pdf")), "-o", "out.json"]) == 0
    assert getattr(es.load("out.json"), field) == piece


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["impossible-tre"], "did you mean 'impossible-tree'"),
        (["gone.png"], "gone.png: there is no such file"),
        (["impossible-tree", "--width", "2"], "width: should be greater"),
        (["impossible-tree", "--size", "99999"], "size: a side must be"),
        (["impossible-figure", "--path", "x2 y2 z2"], "too tight"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, message, capsys):
    assert main(["render", *arguments, "-o", "x.png"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_help_lists_a_pieces_fields(capsys):
    with pytest.raises(SystemExit):
        main(["render", "impossible-tree", "--help"])
    assert "One of: slim, round, bushy." in " ".join(capsys.readouterr().out.split())


@pytest.mark.gl
def test_the_doctor_finds_a_healthy_machine_healthy(capsys):
    assert main(["doctor"]) == 0
    assert "OpenGL" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform != "linux", reason="the driver is hidden through libglvnd")
def test_the_doctor_prescribes_a_driver(without_gl):
    command = [sys.executable, "-m", "escherly_nb", "doctor"]
    done = subprocess.run(command, env=without_gl, capture_output=True, text=True)
    assert done.returncode == 1
    assert "mesa-llvmpipe" in done.stdout


def test_help_survives_a_pipe_that_has_no_greek():
    command = [sys.executable, "-m", "escherly_nb", "render", "oscillators", "--help"]
    assert b"--lag" in subprocess.check_output(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )


@pytest.fixture
def launcher(monkeypatch):
    """The `run` script as on Windows, with what it would start written down."""
    names = runpy.run_path(str(Path(__file__).parent.parent / "run"))["main"].__globals__
    started = []

    def call(command, **_):
        started.append((command, signal.getsignal(signal.SIGINT)))
        return 0

    Path("Scripts").mkdir(), Path("Scripts/pip.exe").touch()
    names |= {"os": SimpleNamespace(name="nt"), "VENV": Path(), "BIN": Path("Scripts")}
    monkeypatch.setattr(subprocess, "call", call)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(SystemExit):
        names["main"]("lab")
    signal.signal(signal.SIGINT, usual)
    return started


def test_the_launcher_prefers_wheels_and_leaves_ctrl_c_to_its_child(launcher):
    (install, _), (lab, on_ctrl_c) = launcher
    assert "--prefer-binary" in install
    assert lab[-1] == "lab"
    assert on_ctrl_c(signal.SIGINT, None) is None


@pytest.mark.parametrize("kind", ["film", "keyframes"])
def test_a_piece_with_a_field_called_piece_has_flags(kind):
    assert main(["render", kind, "--values", '{"orbit": [0, 9]}', "-o", "x.json"]) == 0
    assert es.load("x.json").values == {"orbit": (0, 9)}


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("inner", "0.4,0.2,0.8,0.6", (0.4, 0.2, 0.8, 0.6)),
        ("inner", "[.4, .2, .8, .6]", (0.4, 0.2, 0.8, 0.6)),
        (
            "corners",
            "(.4,.4),(.6,.4),(.6,.6),(.4,.7)",
            [(0.4, 0.4), (0.6, 0.4), (0.6, 0.6), (0.4, 0.7)],
        ),
    ],
)
def test_a_flag_of_several_numbers_gives_what_python_does(name, text, value):
    assert main(["render", "droste", f"--{name}", text, "-o", "droste.json"]) == 0
    assert es.load("droste.json") == es.Droste(**{name: value})


def test_a_flag_takes_a_small_array():
    flags = ["--count", "2", "--omega", "1,2.5", "--positions", "(0,0),(1,1)"]
    assert main(["render", "oscillators", *flags, "-o", "pair.json"]) == 0
    assert es.load("pair.json") == es.Oscillators(
        count=2, omega=[1, 2.5], positions=[(0, 0), (1, 1)]
    )


def test_a_flag_says_why_it_cannot_load_a_recipe(capsys):
    Path("bad.json").write_text('{"seed": 1}')
    with pytest.raises(SystemExit):
        main(["render", "droste", "--image", "bad.json", "-o", "droste.json"])
    assert "a recipe must name one" in capsys.readouterr().err


@pytest.mark.gl
def test_flags_give_a_shader_a_piece_and_a_page_its_stops():
    figure = es.ImpossibleFigure()
    figure.save("figure.json")
    source = "void main() { color = gain * texture(figure, uv); }"
    fields = ["--source", source, "--inputs", '{"figure": "figure.json"}', "--uniforms", "gain=1"]
    saving = ["--size", "32", "--controls", '{"gain": [1, 2.5]}', "-o", "page.html"]
    assert main(["render", "shader", *fields, *saving]) == 0
    assert es.load("page.html").inputs == {"figure": figure}
    assert '"labels": ["1", "2.5"]' in Path("page.html").read_text(encoding="utf-8")


def test_a_dict_of_numbers_opens_no_file(capsys):
    flags = ["--constants", '{"R": "missing.json"}', "-o", "plant.json"]
    assert main(["render", "l-system", *flags]) == 2
    assert "valid number" in capsys.readouterr().err


def test_layers_and_cells_take_saved_recipes():
    figure = es.ImpossibleFigure()
    title = es.Text("notes.json")
    figure.save("a.json")
    title.save("b.json")
    layers = '["a.json", {"piece": "b.json", "box": [0,0,1,0.2]}]'
    assert main(["render", "layers", "--layers", layers, "-o", "poster.json"]) == 0
    assert es.load("poster.json") == es.Layers([figure, es.Layer(title, box=(0, 0, 1, 0.2))])
    assert main(["render", "sheet", "--cells", '["a.json", "b.json"]', "-o", "sheet.json"]) == 0
    assert es.load("sheet.json").cells == (figure, title)
    typed = '[{"kind": "impossible-figure"}, {"kind": "text", "text": "notes.json"}]'
    assert main(["render", "sheet", "--cells", typed, "-o", "typed.json"]) == 0
    assert es.load("typed.json") == es.load("sheet.json")


def test_a_value_may_start_with_a_negative_number():
    flags = ["--center", "-1,0", "--map", "-1/z", "-o", "f.json"]
    assert main(["render", "domain-coloring", *flags]) == 0
    assert es.load("f.json") == es.DomainColoring(center=(-1, 0), map="-1/z")
