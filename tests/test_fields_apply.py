"""Each control changes the picture, the film or the saved file, or else says why it does not."""

import numpy as np
import pytest
from stress import DATA, SMALL

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN, piece_class
from escherly_nb.engine.piece.fields import control_of, idle_fields, menu_of, numbers_of
from escherly_nb.widgets.form import _row, tried, visible_fields

SIZE = 96
y, x = np.mgrid[-1:1:64j, -1:1:64j]
DISC = np.where(x**2 + 2 * y**2 < 0.6, 0.0, 1.0)
PHOTO = np.dstack([abs(x), (y + 1) / 2, np.sin(9 * x * y) ** 2])
HOLED = np.dstack([PHOTO, x**2 + y**2 > 0.04])
HILLS = 300 + 200 * np.sin(3 * x) * np.cos(2 * y)
FORK = es.LSystem(generations=3).grow()

CONTEXTS = {
    "axiom": "B+A",
    "rules": "B < A -> F(R)[+FA][-FA]\nB -> F(1)B",
    "ignore": "+",
    "constants": {"R": 1},
}

MODES = {
    "impossible-figure": [{}, {"shading": "ink"}, {"shading": "metal"}],
    "impossible-tree": [
        {"seed": 7, "bloom": "fruit"},
        {"bloom": "flower", "shading": "flat"},
        {"bloom": "none", "leaves": 0},
        {"bloom": "flower", "shading": "ink"},
        {"silhouette": DISC, "width": 40, "height": 40},
    ],
    "impossible-building": [{}, {"shading": "ink", "plan": "waterfall"}],
    "sculpture": [{}, {"show": "side"}],
    "oscillators": [
        {},
        {"graph": 1 - np.eye(5) - np.eye(5, k=1)},
        {"omega": [1, 2, 3], "theta0": [0, 1, 3]},
        {"spread": 0},
    ],
    "droste": [
        {},
        {"image": PHOTO, "frame": "rectangle", "poles": 2},
        {"frame": "corners"},
        {"image": HOLED, "frame": "alpha"},
        {"unrolled": True},
        {"image": PHOTO, "untwist": True},
        {"tiled": True},
        {"mirrored": True},
    ],
    "warp": [{}, {"image": PHOTO, "map": "z + 0.2 / z"}],
    "shader": [
        {},
        {"source": "void main() { color = vec4(uv, level, 1.0); }", "uniforms": {"level": 0}},
    ],
    "plant": [{"skeleton": FORK}, {"skeleton": FORK, "leaves": "none"}],
    "colonized-tree": [{}, {"silhouette": DISC}, {"dimensions": 2, "leaves": "none"}],
    "l-system": [{}, {"shading": "ink"}, {"tropism": (0, -1, 0), "leaves": "none"}, CONTEXTS],
    "book-cover": [
        {},
        {"composition": "full"},
        {"front": PHOTO},
        {"composition": "arch", "front": PHOTO},
    ],
    "creature": [{}, {"show": "body"}, {"show": "skin"}, {"block": DATA / "deposit.json"}],
    "landscape": [{}, {"heights": HILLS}, {"background": "navy", "blades": 0}],
    "tiling": [
        {},
        {"geometry": "spiral"},
        {"geometry": "disc"},
        {"motif": DATA / "faults/fish.svg", "fill": False},
        {"metamorphosis": "across"},
        {"partner": "fish", "fade": "down"},
    ],
    "text": [{}, {"text": "Two short\nlines", "type_size": 0.2, "color": "navy"}],
    "layers": [
        {},
        {
            "layers": [es.Layer(es.Droste(image=es.Oscillators(count=9)), box=(0, 0, 0.8, 1))],
            "seed": 3,
        },
    ],
}
"""By kind, the fields that put a piece in each of its main modes."""
OTHER_VALUES = {
    "axiom": ["BAX", "F[+X]X"],
    "background": ["#803020"],
    "block": [DATA / "deposit.json"],
    "constants": ["R = 2"],
    "corners": [((0.2, 0.2), (0.7, 0.3), (0.6, 0.7), (0.3, 0.6))],
    "crop": [(10.1, 10.6, 10.1, 10.6)],
    "draws": ["G", "FA"],
    "font": ["DejaVu Sans"],
    "front": [DISC],
    "harmonics": [(0, 1)],
    "heights": [HILLS.T],
    "ignore": ["-"],
    "image": [DISC],
    "isbn": ["9780306406157"],
    "logo": [DISC],
    "map": ["z + 0.3 / z"],
    "motif": [DISC.T],
    "orders": [(5, 4, 3), (7, 3, 2)],
    "partner": ["frog"],
    "path": ["x5 y5 z5"],
    "piece": [es.ImpossibleFigure(path="x6 y6 z6")],
    "rules": ["X -> F[+X]F[-X]"],
    "shape": [(2, 3)],
    "silhouette": [DISC.T],
    "source": ["void main() { color = vec4(uv.yx, 0.5, 1.0); }"],
    "spacing": [(10, 20)],
    "trim": ["6x9in"],
    "tropism": [(1, 0, 0), (0.3, 0)],
    "uniforms": ["level = 1"],
    "seed": ["12", "13", "14"],
    "weight": [800],
}
CASES = [(kind, number) for kind in BUILT_IN for number in range(len(MODES.get(kind, [{}])))]


def other_values(piece, name):
    """What a person might choose instead, as a panel offers it."""
    field = type(piece).model_fields[name]
    row = _row(piece, name, piece.traits.get(name))
    if name in OTHER_VALUES:
        return OTHER_VALUES[name]
    if name == "palette":
        return ["ember", "sapphire"]
    if menu_of(field):
        in_use = piece._dialect if name == "dialect" else getattr(piece, name)
        return [option for option in menu_of(field) if option != in_use][:4]
    if control_of(field).kind == "color":
        return ["#20a040"]
    if "slide" not in row:
        return ["12"]
    low, high, step = row["slide"]
    now = numbers_of(getattr(piece, name)) or row["numbers"] or [(low + high) / 2]
    count = 1 if row["kind"] == "slider" else 2
    if name in ("attractors", "generations", "blades", "plants", "count"):
        return [str(int(now[0] + 1 if name == "generations" else 2 * now[0] + 20))]
    shares = (0.3, 0.6, 0.05, 1)
    values = [low + step * round(share * (high - low) / step) for share in shares]
    return [", ".join([f"{value:.6g}"] * count) for value in values]


def outcomes(piece):
    """What it looks like, from the quickest to find to the slowest."""
    yield piece.timeline(), piece.aspect, piece.page() and (piece.page().size, piece.page().dpi)
    yield piece.render(SIZE).tobytes()
    for time in (1.3, 11):
        yield piece.render(SIZE, time).tobytes()
    if isinstance(piece, es.Tiling):
        yield piece.mesh().triangles.tobytes()
    if isinstance(piece, es.BookCover | es.Text | es.Plant):  # whose details are small
        yield piece.render(500).tobytes()


def has_an_effect(piece, name, known):
    """None if the piece refuses every other value, which a panel says too."""
    others = [tried(piece, name, value) for value in other_values(piece, name)]
    accepted = [other for other, refusal in others if not refusal and other != piece]
    for other in accepted:
        try:
            if any(a != b for a, b in zip(known, outcomes(other), strict=True)):
                return True
        except ValueError:  # the panel marks its picture as out of date, and says why
            return True
    return False if accepted else None


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize(("kind", "mode"), CASES)
def test_a_field_is_greyed_if_and_only_if_it_does_nothing(kind, mode):
    piece = piece_class(kind)(**SMALL.get(kind, {}) | MODES.get(kind, [{}])[mode])
    known = list(outcomes(piece))
    effects = {name: has_an_effect(piece, name, known) for name in visible_fields(piece)}
    greyed = idle_fields(piece).keys()
    silent = [name for name, effect in effects.items() if effect is False and name not in greyed]
    misled = [name for name, effect in effects.items() if effect and name in greyed]

    assert not (silent or misled), f"{kind} {mode}: {silent=} {misled=}"
