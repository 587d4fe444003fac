"""What stands on and round the loop: roofs, towers, houses, pavilions and trees."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from manifold3d import CrossSection, Manifold

from ...engine.arrays import Floats
from .plans import HALF
from .site import FOOTING, Material, Site, across, block, crossed, joined, polygon, spaced, turned

Roof = Literal["dome", "onion", "spire", "cone"]
ROOFS: dict[Roof, int] = {"dome": 3, "onion": 2, "spire": 3, "cone": 2}
"""How often a seed chooses each. Adding one changes what seeds grow, and so needs a new version."""
CROWNS = {"belfry": 3, "battlements": 2, "roof": 2}
ROOF_PROFILES = {
    "dome": [(0.92 * np.cos(a), 0.15 + 1.05 * np.sin(a)) for a in np.radians(range(0, 91, 15))],
    "onion": [(0.72, 0), (0.93, 0.25), (1, 0.52), (0.88, 0.82), (0.58, 1.1), (0.2, 1.4), (0, 1.8)],
    "spire": [(1.5, 0), (0.95, 0.45), (0, 2.1)],
    "cone": [(1.06, 0), (0.72, 0.55), (0, 2.2)],
}
"""Radii and heights, in halves of the tower's width."""
FINIAL = [(0.05, -0.15), (0.04, 0.08), (0.11, 0.16), (0.11, 0.23), (0.03, 0.32)]
CYPRESS = [(0.1, 0.08), (0.165, 0.2), (0.175, 0.38), (0.125, 0.66), (0.05, 0.9), (0, 1)]
CLUMP = [(0, 0, 0.55, 0.85), (0.5, -0.35, 0, 0.68), (-0.4, 0.5, 0.05, 0.7), (0.3, 0.35, -0.1, 0.55)]
"""The balls of a bush or a crown: each one's place and radius."""
DOOR = 0.66, 1.15
"""A door's width and height."""
WINDOW = 0.36, 0.72
"""A window's width and height."""
STOREY = 1.5
PAVILION_HEIGHT = 1.75
PITCH = 0.85
WHEEL_PLACE = 1.15, 0, 1.45
"""The mill wheel's axle, from the middle of the pool under the fall."""
WHEEL_RADIUS = 1.3


def door(site: Site, middle: float, ground: float) -> CrossSection:
    return site.arch(middle, DOOR[0], ground - 0.2, ground + DOOR[1])


def window(site: Site, middle: float, head: float) -> CrossSection:
    return site.arch(middle, WINDOW[0], head - WINDOW[1], head)


def roof(site: Site, half: float, level: float, style: Roof, flag: bool = False) -> None:
    """A cornice at this `level`, and a roof with a finial."""
    profile = np.multiply(ROOF_PROFILES[style], half) + np.array([0, level + 0.1])
    peak = profile[-1, 1]
    profile = np.vstack([(profile[0, 0], level), profile])
    site.add("trim", block(half + 0.1, level - 0.06, level + 0.09))
    site.add("roof", turned(profile, 4).rotate((0, 0, 45)) if style == "spire" else turned(profile))
    site.add("gilt", turned(np.add(FINIAL, (0, peak)), 6), printed=False)
    if flag:
        pennant = polygon([(0, 0.62), (-0.85, 0.8), (0, 1.0)]).translate((0, peak))
        site.add("gilt", block(0.025, peak, peak + 1.02), across(pennant, 0.04), printed=False)


def shaft(
    site: Site, material: Material, half: float, top: float, blind: Sequence[Floats] = ()
) -> None:
    """A square tower from the ground to `top`, with a door and windows on all but `blind` sides."""
    heads = np.arange(top - 0.75, site.ground + DOOR[1] + WINDOW[1] + 0.35, -STOREY)
    windows = [window(site, 0, z) for z in heads]
    body = block(half, site.ground - FOOTING, top)
    for turn, outward, doors in (0, (0, 1, 0), []), (90, (-1, 0, 0), [door(site, 0, site.ground)]):
        sides = [side for side in (-1, 1) if all(way @ outward != side for way in blind)]
        if sides and windows + doors:
            body -= site.glaze(joined(windows + doors), 2 * half, turn, sides)
    site.add(material, body, flush=material == "wall")


def pavilion(site: Site, style: Roof, flag: bool) -> None:
    """Four arches over a landing, under a roof."""
    arches = crossed(site.arch(0, 2 * HALF - 0.52, -1, PAVILION_HEIGHT - 0.32))
    site.add("house", block(HALF - 0.01, -0.05, PAVILION_HEIGHT) - arches)
    roof(site, HALF, PAVILION_HEIGHT, style, flag)


def tower(site: Site, half: float, height: float, style: Roof, crown: str) -> None:
    """Add a tower with a belfry, or with battlements round a turret, or with its roof alone."""
    top = height if crown == "roof" or height < 4.5 else height - STOREY
    shaft(site, "house", half, top)
    if top == height:
        roof(site, half, top, style)
        return
    site.add("trim", block(half + 0.14, top - 0.08, top + 0.1))
    if crown == "belfry":
        bays = (site.arch(x * half, 0.5 * half, top + 0.3, height - 0.3) for x in (-0.38, 0.38))
        site.add("house", block(0.88 * half, top, height) - crossed(joined(bays)))
        site.add("dark", block(0.7 * half, top, height - 0.1))
        roof(site, 0.88 * half, height, style)
    else:
        reach = half + 0.1
        notch = CrossSection.square((0.4 * reach, 1)).translate((0.2 * reach, top + 0.3))
        parapet = block(reach, top, top + 0.58) - block(reach - 0.22, top + 0.12, height)
        site.add("house", parapet - crossed(notch + notch.mirror((1, 0))))
        site.add("house", block(0.5 * half, top, height))
        roof(site, 0.5 * half, height, style, flag=True)


def house(site: Site, long: float, wide: float, height: float, style: Roof) -> None:
    """`long` and `wide` are half its sides. Beside domes it has a roof terrace, or else a gable."""
    gabled = style in ("spire", "cone")
    heads = np.arange(1.2, height - 0.2, 1.3)
    ridge = height + PITCH * wide * gabled
    end = [(-wide, -FOOTING), (wide, -FOOTING), (wide, height), (0, ridge), (-wide, height)]
    side = [window(site, x, z) for z in heads for x in spaced(0.15 - long, long - 0.15, 0.95)]
    front = [door(site, 0, 0), *(window(site, 0, z) for z in heads[1:])]
    if gabled:
        front.append(CrossSection.circle(0.15, 10).translate((0, height + 0.25 * wide)))
    body = across(polygon(end), 2 * long).rotate((0, 0, 90))
    body -= site.glaze(joined(side), 2 * wide) + site.glaze(joined(front), 2 * long, 90)
    site.add("house", body)
    if gabled:
        slopes = np.array([(x, ridge - PITCH * abs(x)) for x in (-wide - 0.14, 0, wide + 0.14)])
        tiles = polygon([*np.add(slopes, (0, -0.03)), *np.add(slopes, (0, 0.15))[::-1]])
        site.add("roof", across(tiles, 2 * long + 0.24).rotate((0, 0, 90)))
        chimney = block(0.15, height, ridge + 0.35) + block(0.2, ridge + 0.23, ridge + 0.37)
        site.add("house", chimney.translate((-0.5 * long, 0.35 * wide, 0)))
        return
    rim = CrossSection.square((2 * long + 0.12, 2 * wide + 0.12), center=True)
    site.add("roof", (rim - rim.offset(-0.24)).extrude(0.26).translate((0, 0, height - 0.08)))
    cupola = np.multiply(ROOF_PROFILES[style], 0.66 * wide) - (0, 0.15)
    finial = np.add(FINIAL, cupola[-1])
    place = wide - long, 0, height
    site.add("roof", turned(cupola).translate(place))
    site.add("gilt", turned(finial, 6).translate(place), printed=False)


def tree(site: Site, height: float, slender: bool) -> None:
    """A cypress, or a small tree in blossom."""
    if slender:
        site.add("leaf", turned(np.multiply(CYPRESS, height), 16))
    else:
        site.add("blossom", _clump(0.3 * height).translate((0, 0, 0.58 * height)))
    site.add("wood", turned([(0.15, -FOOTING), (0.1, 0.55 * height)], 6))


def _clump(radius: float) -> Manifold:
    balls = (Manifold.sphere(size, 14).translate(place) for *place, size in CLUMP)
    return sum(balls, Manifold()).scale(radius)


def bush(site: Site, radius: float) -> None:
    site.add("leaf", _clump(radius).trim_by_plane((0, 0, 1), -FOOTING))


def boat(site: Site) -> None:
    """Add a boat with two sails, and its bow ahead."""
    deck = polygon([(-0.5, -0.15), (0.1, -0.2), (0.62, 0), (0.1, 0.2), (-0.5, 0.15)])
    hull = deck.scale((0.8, 0.7)).extrude(0.22, scale_top=(1.25, 1.4)).translate((0, 0, -FOOTING))
    main = [(0, 0.1), (0, 1.25), (-0.5, 0.3)]
    jib = [(0.07, 0.1), (0.55, 0.26), (0.07, 1.05)]
    site.add("roof", hull, printed=False)
    site.add("foam", across(polygon(main) + polygon(jib), 0.04), printed=False)
