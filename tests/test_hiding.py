"""Hidden surfaces, against looking at every triangle from single points."""

import numpy as np
import pytest
import shapely

from escherly_nb.engine.color.spaces import to_linear, to_srgb
from escherly_nb.engine.forms.hiding import visible
from escherly_nb.engine.geometry.boxes import box_grid, overlapping
from escherly_nb.engine.geometry.shapes import from_outlines


def looked_at(triangles, colors, point):
    """The colour and alpha there, by blending all that lies there, the farthest first."""
    weights = np.linalg.solve(
        np.dstack([triangles[..., :2], 1 + 0 * triangles[..., 2]]).mT, [*point, 1]
    )
    there, light = np.flatnonzero((weights > 0).all(axis=1)), np.zeros(4)
    for color in colors[there[(weights * triangles[..., 2]).sum(axis=1)[there].argsort()]]:
        light += color[3] * (np.append(to_linear(color[:3]), 1) - light)
    return np.append(to_srgb(light[:3] / (light[3] or 1)), light[3])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("translucent", [0, 0.4, 1])
def test_triangles_that_pierce_each_other_show_as_they_do_from_any_point(seed, translucent):
    random = np.random.default_rng(seed)
    triangles = random.uniform(0, 1, (40, 1, 3)) + random.normal(0, 0.2, (40, 3, 3))
    colors = np.column_stack(
        [random.random((40, 3)), np.where(random.random(40) < translucent, 0.5, 1)]
    )
    shown, points = visible(triangles, colors), random.uniform(0, 1, (400, 2))
    shapes = shapely.make_valid(from_outlines(shown.points))
    point, shape = shapely.STRtree(shapes).query(shapely.points(points), "within")
    assert len(set(point)) == len(point)
    found = np.zeros((400, 4))
    found[point] = shown.color[shape]
    wanted = [looked_at(triangles, colors, point) for point in points]
    assert (abs(found - wanted).max(axis=1) > 0.01).sum() <= 1


def test_a_surface_of_many_triangles_is_one_polygon_with_its_hole():
    cells = [(x, y, 0) for x, y in np.ndindex(5, 5) if (x, y) != (2, 2)]
    halves = np.array([[(0, 0, 0), (1, 0, 0), (1, 1, 0)], [(0, 0, 0), (1, 1, 0), (0, 1, 0)]])
    triangles = (np.array(cells, float)[:, None, None] + halves).reshape(-1, 3, 3)
    (shape,) = from_outlines(visible(triangles, np.ones((48, 4))).points)
    assert (shape.area, len(shape.exterior.coords), len(shape.interiors)) == (24, 5, 1)


def test_the_grid_finds_each_overlapping_box_once():
    random = np.random.default_rng(0)
    low = random.uniform(-5, 5, (300, 2))
    boxes = np.hstack([low, low + random.exponential(0.6, (300, 2))])
    grid = box_grid(boxes)
    for box in [*boxes[:40], np.array([-9, -9, 9, 9]), np.array([20, 20, 21, 21])]:
        meets = (boxes[:, :2] <= box[2:]).all(axis=1) & (boxes[:, 2:] >= box[:2]).all(axis=1)
        count = overlapping(grid, complex(*box[:2]), complex(*box[2:]), 0.0)
        assert sorted(grid.found[:count]) == np.flatnonzero(meets).tolist()
