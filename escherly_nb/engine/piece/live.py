"""Pieces packed for the browser's player, with every scene that a page's controls can reach."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, product, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from ..arrays import Raster
from ..forms.flipbook import filmstrip
from ..forms.scene import Scene
from ..forms.visibility import all_visible
from ..progress import progress
from ..read.sizes import Size, resolve_size, size_of
from ..write.player import Packed, Packer
from .stops import MOST_STOPS, STAGE, Controls, page_controls

if TYPE_CHECKING:
    from .base import Piece

MOST_SETTINGS = 1000
"""The most combinations of stops, for all the controls that act on the same numbers."""
FEWEST_STOPS = 5
"""The fewest stops along a slider, however much each one costs."""
USUAL_BYTES = 600_000
"""A slider has only as many stops as add about this much to a page."""
SMALL_BYTES = 10_000
STAGE_QUALITY = 75
"""The quality of the JPEG of a stage's plot, which is never magnified."""
OFFERED_SETTINGS = 200
OFFERED_BYTES = 1_200_000
"""The limits for controls that were offered, and not asked for. Any past them are left out."""
MOST_BYTES = 8_000_000
"""The most bytes that controls may add to a page."""
MOST_FILM_BYTES = 1_000_000
"""The most bytes that a film's later frames may add. With more, it is played from pictures."""

Route = tuple[str | int, ...]


def pack(piece: "Piece", size: Size, packer: Packer, for_page: bool = False) -> Packed:
    """A piece's scene, packed.

    For a page, the `packer` also notes what shows of the user's pictures.
    """
    timeline = piece.timeline()
    loop = {"loop": [timeline.loop_start, timeline.seconds]}
    film = _film(piece, size, packer)
    if film:
        return film | loop
    scene = piece._scene_at_moment(size) if piece._plays() else _still_of(piece.render(size))
    packed = packer.scene(scene, size[0] / size[1], timeline.end)
    if for_page and piece._has_inputs:
        packer.note_visible(scene, all_visible(size))
    return packed | loop


def _film(piece: "Piece", size: Size, packer: Packer) -> Packed | None:
    """A first scene, and how each frame's differs from it; unless they differ by too much."""
    timeline = piece.timeline()
    trial = Packer(packer, hurried=True)
    frames: list[Packed] = []
    allowed = 0
    for scene in () if piece._has_inputs else piece._live_frames(size):
        frames.append(trial.scene(scene, size[0] / size[1], timeline.end))
        allowed = allowed or trial.size + MOST_FILM_BYTES
        if scene.oscillators or scene.insets or trial.size > allowed:
            return None
    if not frames:
        return None
    packer.blobs |= trial.blobs
    patches = [list(_changes(frames[0], frame)) for frame in frames]
    film = {"first": frames[0], "patches": patches, "repeats": timeline.loop_start is not None}
    return frames[0] | {"film": film, "still": 0, "moves": True, "seconds": timeline.end}


def _still_of(pixels: Raster) -> Scene:
    return filmstrip(lambda *_: pixels, size_of(pixels), 0)


class Effect(NamedTuple):
    """What a control does to the packed scenes."""

    routes: set[Route]
    """The ways to the parts that it changes."""
    cost: int
    """The most bytes that one of its stops adds."""

    def meets(self, other: "Effect") -> bool:
        return any(starmap(_overlap, product(self.routes, other.routes)))


class Show:
    """Some pictures under one set of controls.

    Each setting is a *patch* to the first scenes. Controls that change separate parts of those have
    separate patches, and others make a group with a patch for every way of setting them.
    """

    def __init__(
        self,
        pieces: list["Piece"],
        size: int | Size,
        controls: Controls | None,
        is_offer: bool = False,
    ) -> None:
        """If the `controls` are only an offer, those that cannot be live are `left_out`."""
        asked = page_controls(pieces, controls)
        self.left_out = [control.name for control in asked if not control.has_stops]
        if self.left_out and not is_offer:
            name = self.left_out[0]
            raise ValueError(
                f"controls: a page has no slider or menu for {name!r}; give its stops, "
                f"as controls={{{name!r}: [first, second]}}"
            )
        self.pieces = pieces
        for control in asked:  # a piece that is at none of its author's stops goes to the first
            if control.given is not None and control.place_in(control.stops()) is None:
                self.pieces = self._with({control.name: next(iter(control.stops().values()))})
        if len(pieces) > 1:  # they share the controls, so their stills must agree with those
            shared = [one for one in page_controls(self.pieces, controls) if one.name != STAGE]
            self.pieces = self._with({one.name: one.piece._settings[one.name] for one in shared})
        self.sizes = [resolve_size(size, piece.aspect) for piece in self.pieces]
        self._is_offer = is_offer
        self._controls = {c.name: c for c in page_controls(self.pieces, controls) if c.has_stops}
        self._scratch = Packer()
        self._effects = self._tried()
        if is_offer:
            self._leave_out_the_costly()

    def _leave_out_the_costly(self) -> None:
        """Controls that need no new geometry have the first claim, and then seeds and sliders."""

        def claim(name: str) -> tuple[bool, bool]:
            is_menu = not self._controls[name].is_range and name != "seed"
            return self._effects[name].cost > SMALL_BYTES, is_menu

        kept: list[str] = []
        for name in sorted(self._effects, key=claim):
            if self._is_affordable(self._groups([*kept, name])[-1]):
                kept.append(name)
            else:
                self.left_out.append(name)
                del self._effects[name], self._controls[name]

    def _with(self, changes: Mapping[str, Any]) -> list["Piece"]:
        return [
            piece.but(**{name: changes[name] for name in changes if name in piece._settings})
            for piece in self.pieces
        ]

    def _scenes(self, changes: Mapping[str, Any], packer: Packer, for_page: bool = False) -> Packed:
        pairs = enumerate(zip(self._with(changes), self.sizes, strict=True))
        return {str(number): pack(piece, size, packer, for_page) for number, (piece, size) in pairs}

    def _tried(self) -> dict[str, Effect]:
        """Each is tried from two places, since another's value may hide its effect at one."""
        trials = []
        elsewhere = {}
        for name, control in self._controls.items():
            if name != STAGE:
                values = list(control.stops(3).values())
                trials += [(name, one) for one in (values[0], values[len(values) // 2], values[-1])]
                elsewhere[name] = next((v for v in values[1:] if v != control.now), values[0])
        effects = dict.fromkeys(elsewhere, Effect(set(), 0))
        for start, (name, value) in product([{}, elsewhere][: len(elsewhere)], trials):
            with suppress(ValueError):  # some values do not go together
                routes, cost = self._effect(start, start | {name: value})
                effects[name] = Effect(routes | effects[name].routes, max(cost, effects[name].cost))
        return effects

    def _effect(self, start: Mapping[str, Any], end: Mapping[str, Any]) -> Effect:
        packer = self._scratch = Packer(self._scratch, hurried=True)
        before = self._scenes(start, packer)
        size = packer.size
        routes = {route for route, _ in _changes(before, self._scenes(end, packer))}
        return Effect(routes, packer.size - size)

    def _groups(self, names: Iterable[str]) -> list[list[str]]:
        """The last name's group comes last."""
        groups: list[list[str]] = []
        for name in names:
            effect = self._effects[name]
            met = [one for one in groups if any(effect.meets(self._effects[n]) for n in one)]
            groups = [group for group in groups if group not in met]
            groups.append([*chain(*met), name])
        return groups

    def _stops(self, group: list[str]) -> dict[str, dict[str, Any]]:
        """A group's sliders share the settings that its other controls leave."""
        controls = [self._controls[name] for name in group]
        fixed = math.prod(len(one.stops()) for one in controls if not one.is_flexible)
        settings = (OFFERED_SETTINGS if self._is_offer else MOST_SETTINGS) / fixed
        share = int(settings ** (1 / max(1, sum(one.is_flexible for one in controls))))
        costly = self._costly(group)
        stops = {}
        for control in controls:
            affordable = USUAL_BYTES // (self._effects[control.name].cost or 1)
            if control.name in costly:  # every combination of their stops adds those bytes
                affordable = int((len(costly) * affordable) ** (1 / len(costly)))
            stops[control.name] = control.stops(
                max(FEWEST_STOPS, min(MOST_STOPS, share, affordable))
            )
        return stops

    def _costly(self, group: list[str]) -> list[str]:
        """The controls whose stops add the most bytes."""
        most = max(self._effects[name].cost for name in group)
        return [name for name in group if self._effects[name].cost > most / 5]

    def _is_affordable(self, group: list[str]) -> bool:
        counts = {name: len(stops) for name, stops in self._stops(group).items()}
        cost = max(self._effects[name].cost for name in group)
        copies = math.prod(counts[name] for name in self._costly(group))
        is_few = math.prod(counts.values()) <= 1.5 * OFFERED_SETTINGS
        has_effect = bool(self._effects[group[-1]].routes)
        return has_effect and is_few and copies * cost <= OFFERED_BYTES

    def packed(self, packer: Packer) -> tuple[Packed, list[Packed]]:
        """The scenes with their patches, and the controls."""
        first = self._scenes({}, packer, for_page=True)
        allowed = packer.size + MOST_BYTES
        groups = []
        stops: dict[str, dict[str, Any]] = {}
        for group in self._groups(self._effects):
            stops |= self._stops(group)
            settings = math.prod(len(stops[name]) for name in group)
            if settings > 5 * MOST_SETTINGS:
                raise ValueError(
                    f"controls: {' and '.join(group)} act on each other, and so need {settings:,} "
                    f"scenes, where the limit is {5 * MOST_SETTINGS:,}; give fewer stops"
                )
            patches: dict[str, Any] = {}
            ways = product(*(enumerate(stops[name].values()) for name in group))
            for setting in progress(list(ways), "setting"):
                numbers, values = zip(*setting, strict=True)
                key = ",".join(map(str, numbers))
                try:
                    changed = self._scenes(dict(zip(group, values, strict=True)), packer, True)
                    patches[key] = list(_changes(first, changed))
                except ValueError:  # its message might name a private file
                    patches[key] = None
                if packer.size > allowed:
                    raise ValueError(
                        f"controls: the stops of {' and '.join(group)} make {settings:,} pictures, "
                        f"but only {len(patches) - 1:,} fit in {MOST_BYTES // 10**6} MB; "
                        f"give fewer stops, as controls={{{group[0]!r}: [first, second]}}"
                    )
            groups.append({"names": group, "patches": patches})
        if STAGE in self._controls:
            stops[STAGE] = self._controls[STAGE].stops()
        packer.drop_hidden()
        packer.quality = STAGE_QUALITY
        stages = [self._stage(stage, first, packer) for stage in stops.get(STAGE, {}).values()]
        controls = [control.packed(stops[name]) for name, control in self._controls.items()]
        return {"scenes": first, "groups": groups, "stages": stages}, controls

    def _stage(self, stage: str, first: Packed, packer: Packer) -> Packed | None:
        """The scenes of an early stage. The last has none, since the other controls make it."""
        from ..plotting import offscreen_figure, rasterize_figure

        scenes = dict(first)
        for number, (piece, size) in enumerate(zip(self.pieces, self.sizes, strict=True)):
            if stage in piece.stages[:-1]:
                figure = offscreen_figure(size)
                piece.plot(stage, figure.add_subplot())
                still = _still_of(rasterize_figure(figure))
                scenes[str(number)] = packer.scene(still, size[0] / size[1], 0)
        return None if scenes == first else scenes


def _overlap(one: Route, other: Route) -> bool:
    return one[: len(other)] == other[: len(one)]


def _changes(old: Any, new: Any, route: Route = ()) -> Iterator[tuple[Route, Any]]:
    """The smallest parts to replace. A list of numbers is one part."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in old:
            yield from _changes(old[key], new[key], (*route, key))
    elif route[-1] in ("passes", "draws", "rough") and old and new and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes(*pair, (*route, number))
    else:
        yield route, new
