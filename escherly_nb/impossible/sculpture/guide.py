"""One page that shows where to put the camera."""

import numpy as np
from manifold3d import Manifold

from ...engine.arrays import Floats
from ...engine.forms.drawing import Drawing, Polygons, Strokes
from ...engine.forms.page import Group, Line, Part, Slot
from ...engine.geometry.outlines import joined_rings
from ...engine.text.fonts import Font
from ...engine.text.lines import wrapped
from .body import Body, plate_thickness

PAGE = 210.0, 297.0
LEFT = 22.0
RIGHT = 188.0
INK = "#22222a"
GREY = "#8a8a92"
PALE_GREY = "#e4e4e8"
TYPE = 4.2
"""The em of the text, in millimetres."""
RULE = 0.25
"""The width of a line, in millimetres."""
STEPS = (
    "Stand the sculpture on a table, with the tip of its base pointing at you. Put a camera, or "
    "one eye with the other shut, {out:.0f} mm from that tip along the table, and {up:.0f} mm "
    "above the table. Look {tilt:.0f}° down, and move a little until you see the picture below. "
    "Soft light from above and one side hides the trick best."
)


LAST_LINE = "What you should see. Follow it round: no real object could join up like this."


def guide_page(body: Body, picture: Drawing, color: str) -> list[Part]:
    """The parts of the guide, on an A4 `PAGE`. The `picture` is what the eye should see."""
    font = Font.of(None)
    _, y, z = body.eye
    tilt = np.degrees(np.arctan2(z - body.middle[2], body.middle[1] - y))
    parts: list[Part] = [
        Drawing([], "white"),
        Line("Where to put the camera", font, 9, (105, 272), INK),
    ]
    text = wrapped(font, STEPS.format(out=-y, up=z, tilt=tilt), (RIGHT - LEFT) / TYPE)
    parts += [Line(row.text, font, TYPE, (105, 260 - 5.6 * n), INK) for n, row in enumerate(text)]

    least_x, _, _, most_x, depth, height = body.solid.bounding_box()
    half_width = max(-least_x, most_x)
    scale = min((RIGHT - LEFT - 24) / (depth - y), 70 / max(z, height), 21 / half_width)
    left = 105 + 8 - scale * (depth - y) / 2
    above_plate = body.solid.trim_by_plane((0, 0, 1), plate_thickness(height) + 0.1)
    views = ("From the side", body.solid, 2, 160.0), ("From above", above_plate, 0, 118.0)
    for title, solid, axis, base in views:
        origin = np.array([left - scale * y, base])
        eye, middle = (origin + scale * point[[1, axis]] for point in (body.eye, body.middle))
        layers: list[Polygons | Strokes] = [
            Polygons([joined_rings(_outline(solid, axis, scale, origin))], color, seal=0),
            _dashes(eye, middle),
            _camera_icon(eye, middle),
        ]
        is_side_view = axis == 2
        title_at = LEFT + font.width(title) * TYPE / 2, base - 9
        parts.append(Line(title, font, TYPE, title_at, GREY))
        if is_side_view:  # which also has the table, and how far out and up the eye is
            foot = np.array([eye[0], base])
            layers += [
                Strokes([[(LEFT, base), (RIGHT, base)]], GREY, RULE),
                _measure(foot - (0, 4), origin - (0, 4)),
                _measure(foot - (13, 0), eye - (13, 0)),
            ]
            parts += [
                Line(f"{-y:.0f} mm", font, TYPE, ((eye[0] + origin[0]) / 2, base - 9), INK),
                Line(f"{z:.0f} mm", font, TYPE, (eye[0] - 15, (eye[1] + base) / 2), INK, 90),
            ]
        else:  # the sculpture may overhang its base, so the base's edge is drawn over it
            plate = body.solid.slice(0.1).extrude(1)  # its shape just above the table
            edges = [[*ring, ring[0]] for ring in _outline(plate, axis, scale, origin)]
            pointer = [origin, origin - (9, 7)]
            layers.insert(0, Polygons(edges, PALE_GREY, seal=0))
            layers.append(Strokes([*edges, pointer], INK, RULE))
            parts.append(Line("the base's tip", font, TYPE, tuple(origin - (19, 11)), INK))
        parts.append(Drawing(layers, "none"))
    slot = Slot.fitted(1, (LEFT, 21, RIGHT, 94))
    parts.append(Group(slot, [picture.fitted((0, 0, *slot.frame))]))
    return [*parts, Line(LAST_LINE, font, TYPE, (105, 15), GREY)]


def _outline(solid: Manifold, axis: int, scale: float, origin: Floats) -> list[Floats]:
    """The solid's outline, with y to the right and z up, or x down, for an `axis` of 2 or 0."""
    toward_paper = np.eye(3, 4)[[1, axis, 2 - axis]] * (-1, 1, 1, 1)
    rings = solid.transform(toward_paper).project().to_polygons()
    return [origin + scale * ring for ring in rings]


def _dashes(start: Floats, end: Floats) -> Strokes:
    length = float(np.linalg.norm(end - start))
    count = round(length / 3) + 1
    return Strokes(np.linspace(start, end, 2 * count).reshape(-1, 2, 2), INK, RULE)


def _camera_icon(lens: Floats, subject: Floats) -> Polygons:
    ahead = complex(*(subject - lens)) / np.linalg.norm(subject - lens)
    half = np.array([2j, -2.5 + 1.4j, -2.5 + 3.5j, -8 + 3.5j])
    outline = np.r_[half, half[::-1].conj()]
    return Polygons([lens + (ahead * outline)[:, None].view(float)], INK, seal=0)


def _measure(start: Floats, end: Floats) -> Strokes:
    """A line with a tick across each end."""
    tick = 1.2 * (end - start)[::-1] / np.linalg.norm(end - start)
    return Strokes(
        [(start, end), *((point - tick, point + tick) for point in (start, end))], INK, RULE
    )
