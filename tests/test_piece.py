import pickle
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from pictures import decode

import escherly_nb as es


class Bars(es.Piece):
    kind = "test-bars"
    seed: es.Seed = "0"
    count: int = 2

    def drawing(self, time=None):
        squares = [[(i, 0), (i + 1, 0), (i + 1, 2), (i, 2)] for i in range(self.count)]
        line = es.Strokes([[(0, 1), (2, 1)]], "black", width=0.5)
        colors = self.colors(np.linspace(0, 1, self.count))
        return es.Drawing([es.Polygons(squares, colors), line], bounds=(0, 0, 2, 2))


class Ramp(es.Piece):
    kind = "test-ramp"

    def raster(self, size, time=None):
        return np.broadcast_to(np.linspace(0, 1, size[0]), size[::-1])


class Floor(es.Piece):
    kind = "test-floor"

    def mesh(self, time=None):
        return es.Mesh([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [(0, 1, 2), (0, 2, 3)], "red")


def test_a_users_drawing_gets_render_save_load_explore_and_sheet():
    piece = Bars(palette=["red", "blue"])
    assert piece.render(40)[2, [5, 35]].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]
    assert es.load(piece.save("bars.png", size=32)) == piece
    assert es.explore(piece).piece == piece
    assert es.sheet(piece, count=[1, 2, 3]).render(90).shape[1] == 90


@pytest.mark.parametrize("size", [64, 512])
def test_stroke_widths_are_a_fraction_of_the_frame(size):
    column = Bars(palette=["white"]).render(size)[:, size // 4, 0]
    assert (1 - column / 255).mean() == pytest.approx(0.25, abs=0.02)


def test_a_users_raster_or_mesh_is_enough():
    assert Ramp().render((256, 3))[0, :, 1].tolist() == list(range(256))
    assert Floor().render(50)[25, 22].tolist() == [255, 0, 0, 255]


def test_a_piece_with_no_form_or_kind_says_what_it_lacks():
    class Empty(es.Piece):
        pass

    with pytest.raises(ValueError, match="needs a raster, scene, drawing or mesh"):
        Empty().render()
    with pytest.raises(ValueError, match="needs a kind"):
        Empty().save("x.json")


def test_pieces_are_frozen_values():
    tree = es.ImpossibleTree(seed=7)
    assert tree.but(seed=8).but(seed="0x7") == tree == pickle.loads(pickle.dumps(tree))
    assert len({tree, tree.but(), tree.but(orbit=1)}) == 2
    with pytest.raises(ValueError, match=r"frozen; make a changed copy with \.but\("):
        tree.seed = 8


def test_a_repr_is_code_that_rebuilds_the_piece():
    tree = es.ImpossibleTree(seed="it's", palette=["navy", "gold"], width=30)
    assert eval(f"es.{tree!r}") == tree
    assert repr(es.ImpossibleTree()) == "ImpossibleTree()"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sede": 1}, "sede: not a field of ImpossibleTree; did you mean 'seed'"),
        ({"orbit": float("nan")}, "orbit: should be a finite number"),
        ({"width": 3}, "width: should be greater than or equal to 25, not 3"),
        ({"habit": "tall"}, "habit: should be 'slim', 'round' or 'bushy'"),
        ({"crossings": 2}, "crossings: this trait is measured"),
        ({"version": 2}, "version: version 2 .* upgrade"),
    ],
)
def test_but_validates(change, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        es.ImpossibleTree().but(**change)


@pytest.mark.parametrize("size", [0, -1, 16_385, (10, 20_000), 1.5, "big", (1, 2, 3), True])
def test_a_bad_size_is_refused(size):
    with pytest.raises(ValueError, match=r"^size: "):
        Ramp().render(size)


def test_plot_uses_the_given_axes_and_changes_no_setting():
    before = dict(matplotlib.rcParams)
    tree = es.ImpossibleTree(seed=3)
    figure, axes = pyplot.subplots(1, len(tree.stages))
    for stage, ax in zip(tree.stages, axes, strict=True):
        assert tree.plot(stage, ax=ax) is ax
        assert ax.has_data()
    assert pyplot.get_fignums() == [figure.number]
    assert dict(matplotlib.rcParams) == before
    assert not tree.plot().images
    with pytest.raises(ValueError, match="did you mean 'trunk'"):
        tree.plot("trunc")


def test_stages_are_saved_in_order_with_their_recipe():
    figure = es.ImpossibleFigure()
    paths = figure.save_stages("figures")
    assert [path.stem for path in paths] == ["01_lattice", "02_loops", "03_seams", "04_picture"]
    assert es.load(paths[0]) == figure
    assert figure.save_stages("figures", "pdf")[0].read_bytes().startswith(b"%PDF")


def test_a_value_that_cannot_be_printed_is_refused_in_words():
    with pytest.raises(ValueError, match=r"\? -> F\(q\)"):
        es.LSystem(rules="\ud800 -> F(q)")
    with pytest.raises(ValueError, match="arms: should be less than or equal to 64"):
        es.Droste(arms=10**5000)


def test_a_piece_shows_itself():
    data, metadata = Ramp()._repr_mimebundle_()
    assert decode(data["image/png"]).shape[1] == 2 * metadata["image/png"]["width"]


def test_a_failed_save_leaves_the_old_file_whole(monkeypatch):
    def interrupted(file, *_):
        file.write(b"half")
        raise KeyboardInterrupt

    old = Ramp().save("ramp.png", size=8).read_bytes()
    monkeypatch.setattr("PIL.Image.Image.save", lambda _, file, *a, **k: interrupted(file))
    with pytest.raises(KeyboardInterrupt):
        Ramp().save("ramp.png", size=16)
    assert [path.read_bytes() for path in Path().iterdir()] == [old]


def test_an_unknown_suffix_lists_the_known():
    with pytest.raises(ValueError, match=r"cannot write \.xyz.*\.png"):
        Ramp().save("ramp.xyz")


def test_a_sheet_over_two_fields_has_the_first_down_and_the_second_across():
    sheet = es.sheet(Bars(), palette=[["red"], ["blue"]], count=[2, 3, 4])
    pixels = sheet.render(300)
    assert sheet.columns == 3
    assert pixels[15, 250].tolist() == [255, 0, 0, 255]
    assert pixels[len(pixels) // 2 + 15, 50].tolist() == [0, 0, 255, 255]
    assert es.load(sheet.save("sheet.json")) == sheet


def test_a_sheet_of_images_takes_the_shape_of_the_first():
    assert es.sheet([np.zeros((10, 30))]).aspect == pytest.approx(3, rel=0.12)


@pytest.mark.parametrize("vary", [{}, {"seed": 7}, {"seed": []}, {"seed": range(10**9)}])
def test_a_bad_sheet_is_refused(vary):
    with pytest.raises(ValueError, match=r"give|at most"):
        es.sheet(Bars(), **vary)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the driver is hidden through libglvnd")
def test_stages_need_no_opengl_and_a_render_says_what_to_install(without_gl):
    script = """
import escherly_nb as es
for piece in (es.ImpossibleFigure(), es.ImpossibleTree()):
    print(len(piece.save_stages("figures", "svg")), len(es.view3d(piece).children))
piece.render()
"""
    done = subprocess.run(
        [sys.executable, "-c", script], env=without_gl, capture_output=True, text=True
    )
    assert done.stdout.split() == ["4", "3", str(len(es.ImpossibleTree().stages)), "3"]
    assert "NoOpenGLError" in done.stderr
    assert "apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri" in done.stderr


def test_nothing_inside_a_piece_or_its_presets_can_be_changed():
    shader = es.Shader(uniforms={"a": [1, 2]})
    for change in (
        lambda: shader.uniforms.update(a=2),
        lambda: shader.uniforms["a"].append(3),
        lambda: shader.inputs.setdefault("b"),
        lambda: es.Film().values.clear(),
    ):
        with pytest.raises(TypeError, match="frozen"):
            change()
    assert pickle.loads(pickle.dumps(shader)).uniforms == {"a": [1, 2]}
    es.LSystem.presets()["fern"]["angle"] = 1
    assert es.LSystem.preset("fern").angle != 1


def test_a_piece_that_would_reload_as_another_is_not_saved():
    class Unnamed(es.ImpossibleFigure):
        pass

    class Impostor(Ramp):
        kind = "droste"

    assert Unnamed() == Unnamed() != es.ImpossibleFigure()
    assert Impostor().render(2).shape == (2, 2, 4)
    with pytest.raises(ValueError, match="Unnamed needs a kind of its own"):
        es.sheet([Unnamed()]).save("x.json")
    with pytest.raises(ValueError, match="'droste', which is built in"):
        Impostor().save("x.json")
    assert type(es.load(es.Droste().save("x.json"))) is es.Droste


def test_a_palette_of_ones_own_keeps_its_ground_and_sky():
    palette = es.Palette("ours", ("#00274c", "#ffcb05"), ground="#fff8e0", sky="#203040")
    piece = es.load(es.ImpossibleFigure(palette=palette).save("x.json"))
    assert piece.colors == palette
    assert piece.drawing().background == "#203040"
    assert piece.but(palette=es.palettes()["jade"]).palette == "jade"


@pytest.mark.gl
def test_a_first_tree_waits_for_no_heavy_library():
    script = "import sys, escherly_nb as es; es.ImpossibleTree().render(64); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"matplotlib", "numba", "scipy", "shapely"} & set(loaded)


@pytest.mark.parametrize("name", ["traits", "aspect", "framing"])
def test_a_method_in_place_of_a_property_is_refused_when_the_class_is_defined(name):
    with pytest.raises(ValueError, match=f"{name}: .* write @property"):
        type("Mine", (es.Piece,), {"__module__": __name__, name: lambda self: 1})


def test_a_piece_of_ones_own_is_shown_at_its_moment():
    class Dawn(es.Piece):
        kind = "dawn"
        moment: float = 0

        def raster(self, size, time=None):
            return np.full(size[::-1], time / 10)

    assert Dawn(moment=2).render(4)[0, 0, 0] == 51
    assert Dawn(moment=2).render(4, time=10)[0, 0, 0] == 255
