"""Rebuilds the pictures in docs/images."""

import io
import json
import re
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import nbformat
from PIL import Image
from playwright.sync_api import sync_playwright

import escherly_nb as es
from escherly_nb.cli import main
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.plotting import rasterize_drawing
from escherly_nb.engine.write.plotter import plotted

IMAGES = Path(__file__).resolve().parent / "images"
sys.path.append(str(IMAGES.parents[1] / "tests"))
from lab import Notebook, serving  # noqa: E402

ARTICLE = """import escherly_nb as es
es.embed([es.Droste(arms=0), es.Droste()], {"scale": [2, 4, 16]}, "Straight, and twisted.")"""


def save_jpeg(piece, name, size):
    Image.fromarray(piece.render(size)).convert("RGB").save(
        IMAGES / name, quality=88, subsampling=0
    )


pieces = {
    "ImpossibleTree": es.ImpossibleTree(seed=7),
    "Droste": es.Droste(),
    "ColonizedTree": es.ColonizedTree(seed=4),
    "Oscillators": es.Oscillators.preset("spirals"),
    "Creature": es.Creature(seed=2),
    "Landscape": es.Landscape(seed=9),
    "ImpossibleFigure": es.ImpossibleFigure.preset("trefoil", palette="coral"),
    "LSystem": es.LSystem(seed=104),
    "BookCover": es.BookCover(seed=5, trim="100x210mm", spine=10, bleed=0),
    "ImpossibleBuilding": es.ImpossibleBuilding.preset("waterfall"),
    "Tiling": es.Tiling(seed=7, geometry="disc"),
    "DomainColoring": es.DomainColoring(),
}
shown = {piece.kind for piece in pieces.values()} | {
    "plant",
    "repulsion-plant",
    "shader",
    "film",
    "sheet",
}
shown |= {"keyframes", "text", "layers", "warp", "sculpture", "twisted-grid"}
pieces |= {
    piece_class(kind).__name__: piece_class(kind)() for kind in BUILT_IN if kind not in shown
}
cells = [piece.render((600, 600)) for piece in pieces.values()]
save_jpeg(es.Sheet(cells=cells, captions=list(pieces), columns=4), "gallery.jpg", 2000)
figures = es.sheet(es.ImpossibleFigure.preset(name) for name in es.ImpossibleFigure.presets())
figures.save(IMAGES / "figures.png", size=1400)
save_jpeg(es.sheet(es.ImpossibleTree(), seed=range(24)), "seeds.jpg", 2200)
oscillators = es.sheet(es.Oscillators.preset(name) for name in es.Oscillators.presets())
save_jpeg(oscillators, "oscillators.jpg", 1600)
save_jpeg(es.sheet(map(es.Droste.preset, list(es.Droste.presets())[:6])), "droste.jpg", 1600)
plants = [es.ColonizedTree(seed=4), es.ColonizedTree.preset("blossom", seed=9)]
plants += [es.RepulsionPlant(seed=3), es.RepulsionPlant.preset("weeds")]
plants += [es.LSystem.preset(name) for name in ("tree", "plant-f", "fern", "penrose")]
save_jpeg(es.sheet(plants, columns=4), "plants.jpg", 1800)
fronts = {3: "cavity", 5: "arch", 19: "roundel", 10: "band"}
covers = [es.BookCover(seed=seed, composition=name) for seed, name in fronts.items()]
save_jpeg(es.sheet(covers, columns=2), "covers.jpg", 1600)
save_jpeg(
    es.sheet([es.Creature(seed=n) for n in (0, 2, 9, 6, 18, 11, 1, 22)], columns=4),
    "creatures.jpg",
    1800,
)
save_jpeg(es.sheet([es.Landscape(seed=n) for n in (4, 7, 9, 3)], columns=2), "landscapes.jpg", 1800)
engraved = [es.ImpossibleFigure.preset("trefoil"), es.ImpossibleTree(seed=7), es.ImpossibleFigure()]
inks = es.sheet([piece.but(shading="ink", palette="jade") for piece in engraved]).render(1800)
Image.fromarray(inks).convert("RGB").quantize(16).save(IMAGES / "ink.png", optimize=True)
title = es.Text(
    r"Trees that breathe, $\dot\theta_i = \omega_i + K \sum_j \sin(\theta_j - \theta_i)$"
)
layers = [
    es.Layer(es.ImpossibleTree(seed=7), box=(0, 0, 0.6, 1)),
    es.Layer(title, box=(0.63, 0.08, 0.97, 0.42)),
]
layers.append(
    es.Layer(
        engraved[0].but(shading="ink", palette="jade"), box=(0.63, 0.45, 0.97, 0.95), backdrop=False
    )
)
save_jpeg(es.Layers(layers, shape=(3, 2), background="#f6f1e4"), "poster.jpg", 1200)
tilings = [es.Tiling(seed=seed) for seed in (0, 15, 14)]
tilings += [es.Tiling(seed=4, geometry="spiral"), es.Tiling(seed=1, geometry="disc")]
tilings.append(es.Tiling(seed=14, metamorphosis="across"))
save_jpeg(es.sheet(tilings, columns=3), "tilings.jpg", 1600)
save_jpeg(es.sheet(es.ImpossibleBuilding(), seed=range(12)), "buildings.jpg", 2000)
prints = [es.Sculpture(), es.Sculpture(piece=es.ImpossibleBuilding.preset("stairs"))]
views = [one.but(show=show) for one in prints for show in ("eye", "side")]
save_jpeg(es.sheet(views, columns=4), "sculptures.jpg", 1800)
grammars = map(es.LSystem.preset, ["willow", "foxtail", "lotus", "palm", "frond", "gosper"])
save_jpeg(es.sheet(grammars, columns=3), "lsystems.jpg", 1600)
planes = [es.Droste.preset("perspective"), es.TwistedGrid(), es.Warp(map="z + 0.2 / z")]
planes += map(es.DomainColoring.preset, ["rational", "essential-singularity", "branch-cuts"])
save_jpeg(es.sheet(planes, columns=3), "complex.jpg", 1600)
notebook = json.loads((IMAGES.parents[1] / "notebooks/03_kuramoto.ipynb").read_text("utf-8"))
code = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    names = {}
    exec("\n".join([code[0], *(cell for cell in code if "edges.csv" in cell)]), names)
    names["figure"].savefig(IMAGES / "synchrony.jpg", dpi=130, pil_kwargs={"quality": 88})


prints = re.findall(
    r"^\| .*?\*(.*?)\*.*? \| `(es.*?)` \|", (IMAGES.parent / "prints.md").read_text("utf-8"), re.M
)
cells = [eval(line).render(800) for _, line in prints]
save_jpeg(es.sheet(cells, columns=5, captions=[name for name, _ in prints]), "prints.jpg", 2400)
pairs = [es.Tiling(creature="turtle", partner="frog", fade="down")]
pairs += [
    es.Tiling(creature="bird", partner="fish", palette="lagoon"),
    es.Tiling.preset("circle-limit-iv"),
]
save_jpeg(es.sheet(pairs, columns=3), "pairs.jpg", 1600)
couplings = [n / 4 for n in range(20)]
lags = {"lag": [n / 12 for n in range(18)]}
swept = es.kuramoto.sweep(es.kuramoto.frequencies(200), None, couplings, across=lags, duration=40)
diagram = es.figure([swept], width="90mm", height="75mm", titles=[""])
diagram.axes[0].set_title("", loc="left")
buffer = io.BytesIO()
diagram.savefig(buffer, dpi=200)
things = [es.Tiling.preset("sky-and-water"), es.Droste.preset("print-gallery"), Image.open(buffer)]
save_jpeg(es.sheet(things, columns=3, captions=[""] * 3), "things.jpg", 1800)
tree = es.ImpossibleTree(seed=7)
save_jpeg(
    es.sheet([tree, tree.but(palette="midnight"), tree.but(habit="bushy")], columns=3),
    "recipes.jpg",
    1200,
)
ripple = "void main() { color = texture(tree, uv + 0.005 * sin(40.0 * uv.yx)); }"
save_jpeg(es.sheet([tree, es.Shader(source=ripple, inputs={"tree": tree})]), "shaders.jpg", 1000)
trefoil = es.ImpossibleFigure.preset("trefoil")
plot = plotted(trefoil.for_pen().drawing(), es.Plotter(page="100x100mm", margin="5mm"))
lines = es.Drawing([es.Strokes(paths, pen, 0.3) for pen, paths in plot.items()])
exports = [trefoil, trefoil.but(shading="ink"), rasterize_drawing(lines, (800, 800))[::-1]]
save_jpeg(es.sheet(exports, columns=3, captions=["flat", "ink", "for a pen"]), "export.jpg", 1400)

with tempfile.TemporaryDirectory() as folder, chdir(folder), sync_playwright() as driver:
    names = {"es": es, "__name__": __name__}
    for example in re.findall(
        r"```python\n(.*?)```", (IMAGES.parent / "own-pieces.md").read_text("utf-8"), re.S
    ):
        exec(example, names)
    save_jpeg(
        es.sheet([names[name]() for name in ("Burst", "Rosette", "Stack")], columns=3),
        "own-pieces.jpg",
        1200,
    )

    browser = driver.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
    )

    def photograph(page, name):
        page.wait_for_timeout(6000)
        page.screenshot(path=IMAGES / name, quality=85)

    es.Oscillators(count=300).save("player.html", controls=["coupling", "lag", "palette"])
    cells = [
        nbformat.v4.new_markdown_cell(
            "# A town inside itself\n\nEach copy is $s$ times smaller than the last."
        )
    ]
    cells.append(nbformat.v4.new_code_cell(ARTICLE))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "article.ipynb")
    main(["publish", "article.ipynb", "-o", "publishing.html"])
    for name in "player", "publishing":
        page = browser.new_page(viewport={"width": 1000, "height": 720})
        page.goto(Path(f"{name}.html").resolve().as_uri())
        photograph(page, f"{name}.jpg")
        page.close()
    with serving(Path(folder)) as server:
        notebook = Notebook(server, browser)
        notebook("es.explore(es.Tiling(seed=7))")
        notebook.show_panel()
        photograph(notebook.page, "panel.jpg")
