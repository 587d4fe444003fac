import numpy as np
import pytest
from sights import changed, inside, misplaced, seen_shares
from stress import STRESS

import escherly_nb as es
from escherly_nb.engine.plotting import rasterize_drawing

Building = es.ImpossibleBuilding
PLANS = "court", "ell", "belvedere", "cascade", "waterfall", "tower", "aqueduct"
EACH_PLAN = [Building(seed=seed, plan=plan) for seed, plan in enumerate(PLANS)]
each_plan = pytest.mark.parametrize("piece", EACH_PLAN, ids=PLANS)


@pytest.mark.parametrize("seed", range(20 * STRESS))
def test_every_seed_has_an_impossible_loop_that_shows(seed):
    piece = Building(seed=seed)
    assert piece.traits["impossible_loops"] >= 1
    share, longest_hidden = seen_shares(piece)
    assert share > 0.6
    assert longest_hidden < 1.6


@each_plan
def test_the_route_misses_its_start_along_the_line_of_sight_and_the_bend_closes_it(piece):
    route = piece._building.frame.route
    gap = sum(member.move for member in route)
    assert np.ptp(gap) < 1e-9 < 2.5 < abs(gap[0])
    for member, following in zip(route, [*route[1:], route[0]], strict=True):
        assert member.destination == pytest.approx(following.origin, abs=1e-5)
    solid = piece._building.triangles
    assert np.ptp(solid.bent - solid.straight, axis=1).max() < 1e-9


def loop_gaps(members):
    """For a set of independent loops: the height by which each misses its start."""
    heights = {members[0].start: 0.0}
    for member in members:  # the route comes first, so each starts from a known landing
        arrival = heights[member.start] + member.move[2]
        if member.end in heights:
            yield arrival - heights[member.end]
        heights.setdefault(member.end, arrival)


@each_plan
def test_every_loop_that_is_counted_misses_its_start(piece):
    gaps = loop_gaps(piece._building.frame.members)
    assert piece.traits["impossible_loops"] == sum(abs(gap) > 1e-6 for gap in gaps)


def test_loops_are_counted_from_the_members():
    assert [piece.traits["impossible_loops"] for piece in EACH_PLAN[:4]] == [1, 1, 2, 1]
    for seed in range(6):  # a storey adds two pillars, and each closes another loop
        piece = Building(seed=seed, plan="waterfall")
        assert piece.traits["impossible_loops"] == 1 + len(piece._building.frame.pillars)
        assert all(abs(gap) > 1e-6 for gap in loop_gaps(piece._building.frame.members))


def test_seeds_differ_in_plan_and_a_palette_changes_none():
    pieces = [Building(seed=seed) for seed in range(20)]
    assert len({piece.traits["plan"] for piece in pieces}) >= 5
    assert len({piece._building.frame.plan for piece in pieces}) == 20
    assert pieces[0].but(palette="moss")._building is pieces[0]._building


@each_plan
def test_what_goes_round_never_jumps_and_ends_where_the_next_began(piece):
    for traffic in piece._building.traffic:
        height = 0 if piece._building.frame.plan.water else 0.4  # of a hip, since feet swing
        places = traffic.track @ (0, 0, height, 1)
        assert np.linalg.norm(places - np.roll(places, 1, axis=0), axis=1).max() < 0.15
        start, end = (
            traffic.triangles(phase).reshape(traffic.count, -1) for phase in (0, 1 - 1e-9)
        )
        assert np.roll(end, traffic.passing, axis=0) == pytest.approx(start, abs=1e-5)


@pytest.mark.parametrize("piece", EACH_PLAN[:3], ids=PLANS[:3])
def test_walkers_stand_on_the_steps_and_not_in_them(piece):
    bare, track = piece.solid_mesh(None), piece._building.traffic[0].track[::4]
    assert inside(bare, track @ (0, 0, -0.4, 1)).all()
    assert not inside(bare, track @ (0, 0, 0.45, 1)).any()  # a hem may brush the next step


@pytest.mark.gl
@pytest.mark.parametrize("shading", ["lit", "ink"])
def test_its_film_loops_exactly(shading):
    piece = Building.preset("stairs", shading=shading, period=3)
    assert len(piece.timeline().times(None, 10)) == 30
    first, middle, last = (piece.render(200, time) for time in (0.5, 2, 3.5))
    assert changed(first, last) == 0
    assert 0.002 < changed(first, middle) < 0.05


@pytest.mark.gl
@pytest.mark.parametrize("name", Building.presets())
def test_its_vectors_are_its_flat_picture_at_any_time(name):
    piece = Building.preset(name, shading="flat")
    assert (
        misplaced(rasterize_drawing(piece.drawing(1.3), (800, 800)), piece.render(800, 1.3)) < 1e-3
    )


@pytest.mark.gl
def test_walking_round_it_gives_another_picture_and_coming_back_the_first():
    piece = Building.preset("waterfall", background="transparent")
    assert changed(piece.render(160), piece.but(orbit=40).render(160)) > 0.1
    assert changed(piece.render(160), piece.but(orbit=360).render(160)) < 1e-3


def test_a_walker_puts_one_foot_before_the_other():
    body, left, right = Building.preset("stairs")._building.traffic
    ahead = body.track[..., 0]
    steps = [((leg.track - body.track)[..., 3] * ahead).sum(axis=1) for leg in (left, right)]
    assert steps[0] == pytest.approx(-steps[1])
    assert steps[0].min() < -0.15 < 0.15 < steps[0].max()


@pytest.mark.gl
def test_only_daylight_with_no_background_has_a_sky():
    def edge_colors(**fields):
        return len(np.unique(Building.preset("stairs", **fields).render(160)[:, 0], axis=0))

    assert edge_colors() > 20
    assert edge_colors(background="white") == edge_colors(shading="flat") == 1


def test_the_sun_stays_on_its_side_through_an_orbit():
    pieces = (Building.preset("waterfall", orbit=orbit) for orbit in range(0, 360, 60))
    assert len({p.scene((64, 64)).passes[-1].draws[0].uniforms["sun_side"] for p in pieces}) == 1
