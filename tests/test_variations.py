import pytest
from stress import small

import escherly_nb as es
from escherly_nb.engine.catalog import BUILT_IN


def changed(piece, other):
    return {name for name, value in other if value != getattr(piece, name)}


@pytest.mark.slow
@pytest.mark.parametrize("kind", BUILT_IN)
def test_they_are_distinct_valid_and_repeatable(kind):
    found = es.variations(piece := small(kind), 4)
    assert len({piece, *found}) == 5
    assert all(type(other)(**dict(other)) == other for other in found)
    assert found == es.variations(piece, 4) != es.variations(piece, 4, seed="other")


def test_a_larger_amount_changes_more_fields_by_more_and_stays_on_the_sliders():
    piece = es.Droste(turn=170)
    near, far = (es.variations(piece, 60, amount) for amount in (0.1, 0.9))
    counts = [sum(len(changed(piece, other)) for other in group) for group in (near, far)]
    assert counts[1] > 3 * counts[0]
    assert max(abs(other.turn - 170) for other in near) <= 18 < 100 < 170 - min(o.turn for o in far)
    assert all(-180 <= other.turn <= 180 and 1.25 <= other.scale <= 16 for other in far)


def test_what_the_seed_chose_for_a_kept_field_stays():
    tree = es.ImpossibleTree(seed=7)
    found = es.variations(tree, 12, 0.8, keep=["palette", "habit"])
    kept = {(other.palette, other.colors.name, other.traits["habit"]) for other in found}
    assert kept == {(None, tree.colors.name, tree.traits["habit"])}


def test_a_field_that_has_no_effect_is_not_varied():
    tree = es.ColonizedTree(points=[(0, 1), (1, 2), (-1, 2)])
    for other in es.variations(tree, amount=1):
        assert (other.width, other.bulge, other.clumping) == (None, None, 1)


def test_a_books_size_and_words_are_no_variation():
    cover = small("book-cover")
    varied = set().union(*(changed(cover, other) for other in es.variations(cover, 20, 1)))
    assert varied == {"seed", "palette", "clouds", "sun", "orbit", "horizon", "composition"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"keep": "pallete"}, "did you mean 'palette'"),
        ({"amount": 0}, "amount: should be greater than 0"),
        ({"count": 10**9}, "count"),
        ({"keep": ["palette"]}, "only 3 variations were found"),
    ],
)
def test_what_cannot_be_had_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        es.variations(es.Warp(map="3 * z"), **options)
