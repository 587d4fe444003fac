"""Small pictures of every piece, shading and main stage, which someone has looked at.

`./run references` draws again those that no longer match, or the ones that you name. Commit one
only if you have seen it and judge it better. It guards a picture, and does not prove it right.

Both pictures are blurred a little before they are compared. On a scale of 255, their mean
difference may be 0.5 and their greatest 8; Mesa 22.3 and 26.2 differ by at most 0.41 and 4.8. For a
stage, whose lettering is left out, the limits are 2 and 60. A failure writes the new picture and
the difference into `differences/`.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import style
from own_pieces import Spinner
from PIL import Image
from scipy.ndimage import gaussian_filter

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.plotting import offscreen_figure, rasterize_drawing, rasterize_figure

FOLDER = Path(__file__).with_suffix("")
SIDE = 160
MEAN, SPOT = 0.5, 8
"""Of 255, once edges are softened: the most by which a picture may differ overall, and anywhere."""
STAGE_MEAN, STAGE_SPOT = 2.0, 60
"""The same for stage figures, whose type and margins shift between matplotlib's releases."""

FIGURE, TREE = es.ImpossibleFigure.preset("trefoil"), es.ImpossibleTree(seed=7)
PLANT, RING = es.LSystem(generations=5), es.Oscillators(count=40, graph="small-world", moment=2)
COLONIZED = es.ColonizedTree(attractors=1500, step=0.02, leaf_size=0.04)
COVER, CREATURE = es.BookCover(seed=3, tree=COLONIZED), es.Creature(seed=2)
LANDSCAPE = es.Landscape(seed=9, blades=20_000, plants=150)
WATERFALL = es.ImpossibleBuilding.preset("waterfall")
FORK = es.Skeleton([[0, 0], [0, 1], [-1, 2], [1, 2]], [-1, 0, 1, 1])


def rendered(piece, time=None):
    return partial(piece.render, SIDE, time)


def flat(form):
    return lambda: rasterize_drawing(form(), (SIDE, SIDE))


def staged(piece, stage):
    """The diagram without its type, which no two versions of FreeType draw alike."""

    def draw():
        with style.context("default"):
            figure = offscreen_figure((2 * SIDE, 2 * SIDE))
            ax = piece.plot(stage, figure.add_axes((0.05, 0.05, 0.8, 0.9)))
            figure.set_layout_engine("none")
            for text in ax.figure.findobj(lambda artist: hasattr(artist, "get_fontname")):
                text.set_alpha(0)
            return rasterize_figure(figure)

    return draw


PICTURES = {
    "impossible-figure": rendered(FIGURE),
    "impossible-figure-metal": rendered(FIGURE.but(shading="metal")),
    "impossible-figure-orbit": rendered(FIGURE.but(orbit=20, background="transparent")),
    "impossible-figure-vectors": flat(FIGURE.drawing),
    "impossible-figure-ink": rendered(FIGURE.but(shading="ink")),
    "impossible-tree": rendered(TREE),
    "impossible-tree-ink": rendered(TREE.but(shading="ink")),
    "impossible-tree-ink-moving": rendered(TREE.but(shading="ink"), 15),
    "impossible-tree-flat": rendered(TREE.but(shading="flat", palette="midnight")),
    "impossible-tree-flowers": rendered(es.ImpossibleTree(seed=3, bloom="two-flowers")),
    "impossible-tree-sketching": rendered(TREE, 2),
    "impossible-tree-growing": rendered(TREE, 9),
    "impossible-figure-bent": rendered(FIGURE.but(seam="bend", orbit=40)),
    "impossible-building-flat": rendered(WATERFALL.but(shading="flat", orbit=30), 1),
    "impossible-building-ink": rendered(WATERFALL.but(shading="ink")),
    "sculpture-side": rendered(es.Sculpture(form="bent", show="side")),
    "oscillators": rendered(es.Oscillators(count=300, moment=2)),
    "oscillators-links": rendered(RING),
    "oscillators-vectors": flat(RING.drawing),
    "oscillators-chimera": rendered(es.Oscillators.preset("chimera", moment=2)),
    "droste-corners": rendered(es.Droste.preset("perspective")),
    "droste-mirrored": rendered(es.Droste.preset("mirrored")),
    "droste-poles": rendered(es.Droste(poles=2, grid=True), 1),
    "plant": rendered(es.Plant(skeleton=FORK, leaf_size=0.1)),
    "colonized-tree": rendered(COLONIZED),
    "l-system": rendered(PLANT),
    "l-system-growing": rendered(PLANT, 2),
    "l-system-curve": rendered(es.LSystem.preset("penrose", generations=3)),
    "l-system-polygons": rendered(es.LSystem.preset("lotus")),
    "l-system-ink": rendered(es.LSystem.preset("foxtail", shading="ink")),
    "l-system-development": rendered(es.LSystem.preset("frond", generations=12), 7),
    "l-system-vectors": flat(PLANT.drawing),
    "repulsion-plant": rendered(es.RepulsionPlant(generations=8, leaf_size=0.04)),
    "book-cover": rendered(COVER),
    **{
        f"book-cover-{name}": rendered(COVER.but(composition=name))
        for name in ("arch", "roundel", "band", "full")
    },
    "book-cover-front": rendered(COVER.but(front=TREE, isbn="0306406152", marks=True)),
    "creature-cut-out": rendered(CREATURE.but(background="transparent")),
    **{
        f"tiling-{geometry}": rendered(es.Tiling(seed=7, geometry=geometry, poles=2), 1)
        for geometry in ("spiral", "disc")
    },
    "tiling-metamorphosis": rendered(es.Tiling(seed=7, metamorphosis="across")),
    "creature": rendered(CREATURE),
    "creature-body": rendered(CREATURE.but(show="body", orbit=60)),
    "landscape": rendered(LANDSCAPE),
    "landscape-mesh": flat(lambda: es.Landscape(heights=np.eye(9), spacing=3).mesh().drawing()),
    "mesh-flat": rendered(Spinner(), 1),
    "mesh-outlined": rendered(Spinner(shading="outlined"), 1),
    "mesh-lit": rendered(Spinner(shading="lit"), 1),
    "film": rendered(es.Film(), 1.5),
    "sheet": rendered(es.sheet(FIGURE, palette=["jade", "ember"], orbit=[0, 30])),
}
PICTURES |= {kind: rendered(piece_class(kind)()) for kind in BUILT_IN if kind not in PICTURES}
STAGES = {
    FIGURE: ["lattice", "loops", "seams"],
    TREE: TREE.stages[:-1],
    WATERFALL: ["route", "depth"],
    RING: ["circle", "order", "phases"],
    es.Droste(): ["strip", "twisted"],
    COLONIZED: ["attractors", "skeleton"],
    COVER: ["hills", "cavity"],
    CREATURE: ["bones", "field"],
    es.Tiling(seed=7): ["fit", "sides"],
    LANDSCAPE: ["hillshade", "planting"],
}
PICTURES |= {
    f"stage-{piece.kind}-{stage}": staged(piece, stage)
    for piece, stages in STAGES.items()
    for stage in stages
}


def mismatch(name, pixels):
    """The softened difference from the reference, or None if it is within the tolerance."""
    path = FOLDER / f"{name}.png"
    if not path.exists() or (wanted := np.asarray(Image.open(path))).shape != pixels.shape:
        return np.full(pixels.shape[:2], 255.0)
    one, other = (np.dstack([p[..., :3] * (p[..., 3:] / 255), p[..., 3]]) for p in (pixels, wanted))
    change = abs(gaussian_filter(one - other, (1.5, 1.5, 0))).max(axis=2)
    mean, spot = (STAGE_MEAN, STAGE_SPOT) if name.startswith("stage-") else (MEAN, SPOT)
    return change if change.mean() > mean or change.max() > spot else None


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or PICTURES:
        pixels = PICTURES[name]()
        if sys.argv[1:] or mismatch(name, pixels) is not None:
            Image.fromarray(pixels).save(FOLDER / f"{name}.png", optimize=True)
            print(FOLDER / f"{name}.png")
