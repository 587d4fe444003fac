"""After any run of edits, undos and refusals, the controls, the piece and its text agree."""

import random

import pytest
from panels import act, enter, report, rows
from stress import STRESS, small

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN
from escherly_nb.widgets.form import edited, field_at, typed

NONSENSE = ["[", "1e99", "-", "no such thing", "1, 2, 3", "nan", "\0", "<b>$x$</b>", "{"]
COSTLY = ("attractors", "generations", "blades", "plants", "step", "count", "max_children", "stems")


def some_text(row, path, chance):
    if chance.random() < 0.3:
        return chance.choice(NONSENSE)
    if "options" in row:
        return chance.choice(row["options"])[0]
    if "slide" in row and not path.endswith(COSTLY):
        low, high, step = row["slide"]
        numbers = [chance.uniform(low, high) for _ in range(1 if row["kind"] == "slider" else 2)]
        return ", ".join(str(round(n) if step >= 1 else n) for n in numbers)
    return {"seed": str(chance.randrange(99)), "color": "teal"}.get(row["kind"], row["text"])


def check(panel, refused):
    piece = panel.piece
    assert eval(panel.expression, {"es": es}) == eval(panel._form.keep["code"], {"es": es}) == piece
    assert panel.history[panel._form.trail["place"]] is piece
    for path, row in rows(panel).items():
        if "fold" in row:
            continue
        assert (row["draft"] or {}).get("text") == refused.get(path), path
        if row["hint"] != "your own":  # typing again what a row shows gives the value that it has
            holder, name = field_at(piece, path)[0], path.rpartition(".")[2]
            again = edited(holder, name, typed(piece, path, row["text"]))
            assert getattr(again, name) == getattr(holder, name) or again == holder, path


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("kind", BUILT_IN)
def test_controls_piece_and_expression_agree(kind):
    chance, refused = random.Random(f"{kind} {STRESS}"), {}
    piece = es.sheet([es.ImpossibleFigure(), es.Warp()]) if kind == "sheet" else small(kind)
    panel, trail = es.explore(piece), []
    panel.player.preview.close()  # nobody looks at the pictures
    for _ in range(30 * STRESS):
        path, row = chance.choice(list(rows(panel).items()))
        before, dice = panel.piece, chance.random()
        if "fold" in row:
            act(panel, "fold", path=path, open=True)
        elif dice < 0.15:
            panel.undo()
            assert panel.piece is (trail.pop() if trail else before)
            if panel.piece is not before and chance.random() < 0.4:
                trail.append(panel.piece)
                panel.redo()
                assert panel.piece is before
            before = panel.piece
        elif dice < 0.2 and panel.player._scene and not panel.player.time:
            report(panel.player, chance.uniform(0.1, 5))
        elif dice < 0.3 and refused:
            act(panel, "draft", path=refused.popitem()[0], text=None)
        else:
            enter(panel, path, text := some_text(row, path, chance))
            refused.pop(path, None)
            if (draft := panel._form.adjust["drafts"].get(path)) is not None:
                assert draft["error"]
                assert panel.piece is before
                refused[path] = text
        for path in refused.keys() - panel._form.adjust["drafts"].keys():
            assert panel.piece is not before  # it was applied along with the change that let it be
            del refused[path]
        assert not panel._form.message
        trail += [before] if panel.piece is not before else []
        check(panel, refused)
    assert len(panel.history) > 2
    panel.close()
