"""From a seed to a building: its plan, its frame, its solids and its traffic."""

from functools import cached_property

from ...engine.cache import cached
from ...engine.seeds import Stream
from .grounds import Grounds
from .loop import Loop
from .ornaments import ROOFS, Roof
from .plans import PLAN_WEIGHTS, PLANS, Framework, PlanName
from .site import ARCHES, Site, Triangles
from .traffic import Traffic, traffic_on

CLEARANCES = {False: (2.7, 3.8), True: (3.5, 4.4)}
"""The range of heights from the ground to the lowest landing: of a stair, and of a loop with
long level legs."""


class Building:
    """Every decision that one building takes, each from a stream of its own."""

    def __init__(self, seed: str | int, plan: PlanName | None, roofs: Roof | None) -> None:
        self.plan = plan or Stream(seed, "plan").choose(PLAN_WEIGHTS)
        self.roofs = roofs or Stream(seed, "roofs").choose(ROOFS)
        self.mirrored = Stream(seed, "mirror").chance(50)
        self.weather = Stream(seed, "weather").integer(0, 9999)
        """A number from which its clouds or stars are drawn."""
        random = Stream(seed, "route")
        while True:
            route = PLANS[self.plan](random)
            self.frame = Framework(route, random.uniform(*CLEARANCES[route.water or route.stacked]))
            if self.frame.is_sound:
                break
        self.site = Site(arches=Stream(seed, "arches").choose(ARCHES))
        self.loop = Loop(self.frame, self.site, self.roofs, Stream(seed, "walls"))
        self.loop.build()
        self.grounds = Grounds(self.loop, Stream(seed, "grounds"))
        self.grounds.build()

    @cached_property
    def triangles(self) -> Triangles:
        return Triangles.of(self.site.parts).mirrored(self.mirrored)

    @cached_property
    def traffic(self) -> list[Traffic]:
        return [one.mirrored(self.mirrored) for one in traffic_on(self.loop)]


grow = cached(Building)
