"""Keeps the meaning of a recipe that an earlier release wrote, where a default has changed.

A migration takes a piece's class, its recipe as it was saved, and its fields with their inputs and
inner pieces loaded. It gives the fields that make the same piece in the next format. Each one's
docstring says what was true in its format. Subjects are imported only when they are needed.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .engine.write.recipes import FORMAT, Recipe, is_input

Fields = dict[str, Any]
Migration = Callable[[Any, Recipe, Fields], Fields]

NARROW_SPINE = 7
"""The width of a narrow spine, in millimetres. On a wider one, type cannot come near the folds."""
BLACK_SHADER = "void main() { color = vec4(0.0, 0.0, 0.0, 1.0); }"


def migrated(definition: type, recipe: Recipe, fields: Fields) -> Fields:
    """The `fields` loaded from a `recipe`, in today's format. One with no format is today's."""
    kinds = [vars(base).get("kind") for base in definition.__mro__]
    for format in range(recipe.get("format", FORMAT), FORMAT):
        for kind, migration in MIGRATIONS[format].items():
            if kind in kinds:
                fields = migration(definition, recipe, fields)
    return fields


def _book_cover(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """Any trim had a bleed of 3 mm, any book was bound on the left, and type could touch a fold."""
    from .cover.piece import METRIC_BLEED, usual_bleed

    cover = definition(**{"bleed": METRIC_BLEED, "fold_margin": 0} | fields)
    kept: Fields = {"bleed": cover.bleed}
    if cover._right_to_left:
        kept["binding"] = "left"
    if cover.spine < NARROW_SPINE and cover._spine_lines():
        kept["fold_margin"] = 0
    fields = kept | fields
    return fields | {"bleed": None} if cover.bleed == usual_bleed(cover.trim) else fields


def _colonized_tree(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """Limbs crossed a silhouette's holes, and what lay beyond their influence was left bare."""
    from .plants.piece import MAX_STEPS

    if recipe.get("silhouette"):
        fields = {"follows_shape": False} | fields
    has_own_shape = recipe.get("points") or recipe.get("silhouette")
    if fields.get("influence") or not has_own_shape:
        return fields
    tree = definition(**fields)
    influence = tree._influence()
    return fields | {"influence": influence} if influence <= MAX_STEPS else fields


def _droste(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """The scale was 4, even where that left an alpha frame's hole unfilled."""
    return {"scale": 4.0} | fields if recipe.get("frame") == "alpha" else fields


def _film(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """Limbs crossed a silhouette's holes, also if it was the film that gave the silhouette."""
    piece: Any = fields.get("piece")
    if hasattr(piece, "follows_shape") and "silhouette" in fields.get("values", ()):
        return fields | {"piece": piece.but(follows_shape=False)}
    return fields


def _l_system(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """A rule with a context was tried before one with a condition, even if that stood higher."""
    fields = _in_todays_notation(definition, recipe, fields)
    plant = definition(**fields)
    has_context = any(rule.has_context for rule in plant._grammar.rules)
    with suppress(ValueError):  # one of the two words may pass a limit
        if not has_context or plant.word() == plant.but(contexts_first=True).word():
            return fields
    return {"contexts_first": True} | fields


def _in_todays_notation(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """What today is a comment, a setting, a polygon, a cut or a refusal was grown as symbols."""
    from .plants.lsystems import dialects, plain

    rules = recipe.get("rules")
    is_as_saved = isinstance(rules, str) and rules == fields["rules"] and "axiom" in recipe
    if not is_as_saved or fields.get("dialect") == "fractint":
        return fields
    axiom = str(fields["axiom"])
    rules = _respelled(str(rules))
    try:
        dialects.check_weights(rules)
    except ValueError:  # those numbers were parameters
        rules = dialects.LAST_FRACTION.sub(r"\1", rules)

    # The plain dialect read any grammar that it could.
    plain_comment = r"(?m)(?:^|(?<=[,;]))[ \t]*#(?!define |ignore|consider|\s*(->|=|→))[^\n,;]*"
    plain_rules = re.sub(plain_comment, "", rules).replace("/*", "/ *")
    dialect = fields.get("dialect") or "book"
    with suppress(ValueError):
        plain.words_of(axiom, plain_rules)
        dialect = fields.get("dialect") or "plain"
    if dialect == "plain":
        rules = plain_rules
    elif "{}" in rules and "{}" not in plain.without_comments(rules):
        axiom += "{}"  # even in a comment, that asked for leaves

    # If today's default reads it in that dialect too, nothing more need be said.
    with suppress(ValueError):
        respelled = fields | {"axiom": axiom, "rules": rules}
        if definition(**respelled)._dialect == dialect:
            return respelled

    # Otherwise name the dialect, and declare the symbols that today would be refused.
    axiom = re.sub('["“”]', "", axiom)
    rules = re.sub('["“”]', "", rules)
    if dialect == "book":
        symbols = sorted(set(re.findall(r"[a-z\d~#?@<>_]", axiom + rules)))
        rules += "\nmodule " + ",".join(["F", *symbols])
    return fields | {"axiom": axiom, "rules": rules, "dialect": dialect}


def _respelled(rules: str) -> str:
    """Format 1's rules, spelled so that nothing in them reads as a new comment or a setting."""
    from .plants.lsystems.plain import SETTING

    # Only a # at the head of a line began a comment. Any other loses the space after it.
    rules = re.sub(r"(?m)(^[ \t]*#)|#[ \t]+", lambda sign: sign[1] or "#", rules)
    # Every = was an arrow.
    rules = re.sub(f"(?mx){SETTING}", lambda line: line[0].replace("=", "->", 1), rules)
    # Interpretation rules were ordinary ones.
    return re.sub(r"(?mi)^([ \t]*)interpretation:", r"\1production:", rules)


def _landscape(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """A coloured picture with no `encoding` was read by its brightness."""
    from .terrain.heights import grid_of, height_input, is_coloured
    from .terrain.land import HeightTile

    is_replaced = isinstance(fields.get("heights"), HeightTile | None)
    if "encoding" in fields or is_replaced or not is_input(recipe.get("heights")):
        return fields
    heights = height_input(fields["heights"])
    encoding = "brightness" if is_coloured(grid_of(heights).bands) else None
    return fields | {"heights": heights, "encoding": encoding}


def _layers(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """The seed went to each layer's own piece, and not to the pieces inside that one."""
    if recipe.get("seed") is None:
        return fields
    deep = definition(**fields)
    shallow = deep.but(deep_seed=False)
    if deep._seeded_layers() == shallow._seeded_layers():
        return fields
    return {"deep_seed": False} | fields


def _oscillators(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """A user's own graph with no `layout` was drawn round a circle."""
    has_named_graph = isinstance(recipe.get("graph", ""), str)
    return fields if has_named_graph else {"layout": "circle"} | fields


def _shader(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """A channel with no input was black."""
    from .engine.gl.glsl import ShaderError, without_comments
    from .shader import Shader
    from .shader.fragment import CHANNELS, may_read

    shader = definition(**fields)
    try:
        code = without_comments(shader._read_source()[1].code)
    except ShaderError:  # it never drew, but its recipe still opens
        return fields
    given = shader.inputs | shader.uniforms
    missing = [name for name in CHANNELS if may_read(code, name) and name not in given]
    return fields | {"inputs": shader.inputs | dict.fromkeys(missing, Shader(source=BLACK_SHADER))}


def _tiling(definition: Any, recipe: Recipe, fields: Fields) -> Fields:
    """The figure in a picture or a piece was only its largest shape."""
    has_picture = isinstance(recipe.get("motif"), dict)
    return {"largest_only": has_picture} | fields


MIGRATIONS: dict[int, dict[str, Migration]] = {
    1: {
        "book-cover": _book_cover,
        "colonized-tree": _colonized_tree,
        "droste": _droste,
        "film": _film,
        "keyframes": _film,
        "l-system": _l_system,
        "landscape": _landscape,
        "layers": _layers,
        "oscillators": _oscillators,
        "shader": _shader,
        "tiling": _tiling,
    },
}
"""For each earlier format, and each kind of piece whose defaults changed after it."""
