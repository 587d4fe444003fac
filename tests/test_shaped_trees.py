import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

import escherly_nb as es
from escherly_nb.engine.plotting import rasterize_drawing

TURN = np.linspace(0, 2 * np.pi, 90, endpoint=False)
HEART = shapely.Polygon(
    np.column_stack(
        [16 * np.sin(TURN) ** 3, np.cos(np.outer(TURN, (1, 2, 3, 4))) @ (13, -5, -2, -1)]
    )
)
LETTER_C = shapely.box(0, 0, 24, 32) - shapely.box(8, 8, 25, 24)
LETTER_H = shapely.box(0, 0, 28, 32) - shapely.box(8, -1, 20, 12) - shapely.box(8, 20, 20, 33)


def picture(*shapes):
    image = Image.new("L", (640, 640), 255)
    for shape in shapes:
        corners = shapely.get_coordinates(shape) * (9, -9) + (200, 400)
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), 0)
    return image


@pytest.mark.slow
@pytest.mark.parametrize("shape", [HEART, LETTER_C, LETTER_H], ids=["heart", "C", "H"])
def test_the_crown_fills_its_silhouette(shape):
    for seed in range(12):
        piece = es.ImpossibleTree(seed=seed, silhouette=picture(shape))
        tree = piece.grow()
        crown = shapely.multipoints(tree.xy[~tree.within("trunk")]).buffer(2.2).buffer(-1)
        scale = (piece.traits["height"] - 5) / np.ptp(shape.bounds[1::2])
        goal = shapely.transform(shape, lambda points, scale=scale: points * scale)
        shift = np.subtract(crown.envelope.centroid.coords, goal.envelope.centroid.coords)
        goal = shapely.transform(goal, lambda points, shift=shift: points + shift)
        assert (crown & goal).area / (crown | goal).area > 0.62
        assert piece.traits["impossible_loops"] >= 1


def test_a_shaped_tree_keeps_within_its_size_and_reloads_from_its_file():
    picture(HEART).save("heart.png")
    piece = es.ImpossibleTree(silhouette="heart.png", width=45)
    assert piece.traits["width"] == 45 > np.ptp(piece.grow().xy[:, 0]) - 4
    assert es.load(piece.save("tree.json")).traits == piece.traits


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([shapely.box(0, 0, 30, 1)], "too thin for branches; give a bolder shape"),
        (
            [shapely.box(0, 0, 10, 10) | shapely.box(4, 0, 4.6, 40) | shapely.box(-20, 39, 40, 40)],
            "too thin",
        ),
        ([shapely.box(0, 0, 12, 20), shapely.box(20, 0, 32, 20)], "falls into parts"),
        ([], "is blank"),
    ],
)
def test_a_shape_with_no_room_for_a_tree_is_refused(shapes, message):
    with pytest.raises(ValueError, match=f"silhouette: .*{message}"):
        es.ImpossibleTree(silhouette=picture(*shapes))


@pytest.mark.slow
@pytest.mark.gl
@pytest.mark.parametrize("region", ["trunk", "branch", "leaf", "fruit"])
def test_a_region_takes_its_colour_in_pixels_and_in_vectors(region):
    plain = es.ImpossibleTree(
        seed=7, bloom="fruit", palette="woodcut", shading="flat", background="white"
    )
    dyed = plain.but(**{f"{region}_color": "#00c000"})

    def green(pixels):
        return (pixels[..., 1].astype(int) > pixels[..., [0, 2]].max(axis=2) + 40.0).mean()

    assert green(plain.render(300)) == 0
    assert dyed.traits == plain.traits
    drawn = green(rasterize_drawing(dyed.drawing(), (300, 300)))
    assert 0.001 < green(dyed.render(300)) == pytest.approx(drawn, rel=0.3)


@pytest.mark.parametrize("letter", "MOSWZ")
def test_a_letter_that_is_cramped_at_the_usual_size_is_made_larger(letter):
    tree = es.ImpossibleTree(seed=7, silhouette=es.Text(letter, weight=900))
    assert 70 < max(tree.traits["width"], tree.traits["height"]) <= 80
    with pytest.raises(ValueError, match=r"silhouette: .*try another width"):
        tree.but(width=40)
