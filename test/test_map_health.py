import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import grid_map, walking

from elevation_bridge.drift import MOMENTS, check_feet
from elevation_bridge.frames import Frames
from elevation_bridge.keeper import MapKeeper, MapSettings, Placement
from elevation_bridge.noise import noise_in
from surefoot import RobotState
from surefoot.robots import load_robot
from surefoot.simulation.mapper import MapFaults, survey
from surefoot.simulation.terrain import Box, Terrain, stairs
from surefoot_core.robot.kinematics import Legs
from surefoot_core.rotations import from_rpy, rotate

ROBOT = load_robot("anymal_c")
SAME_FRAME = Placement(np.zeros(3), from_rpy(0, 0, 0))
FLAT = np.zeros((60, 60))


def standing_at(x=0.0, keeper=None):
    keeper, stance = keeper or MapKeeper(Legs(ROBOT), MapSettings()), ROBOT.per_joint("stance")
    keeper.observe(
        RobotState(stance, 0 * stance, (1, 0, 0, 0), np.zeros(3), position=(x, 0, Legs(ROBOT).height(stance)))
    )
    return keeper


def verdict_on(message, placement=SAME_FRAME):
    keeper = standing_at()
    keeper.receive(message, 1, now=0.0)
    return keeper.assess(0.0, placement)


def spoiled(change):
    change(message := grid_map(FLAT))
    return message


def test_a_good_map_is_healthy_and_comes_back_small():
    verdict, window = verdict_on(grid_map(np.zeros((900, 700)), 0.04))
    assert verdict.health == "ok" and max(window.heights.shape) < 100
    assert standing_at().assess(0.0, SAME_FRAME)[0].health == "no_map"


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (spoiled(lambda m: m.layers.clear()), "no layers"),
        (spoiled(lambda m: setattr(m, "layers", ["height"])), "unknown map layer 'elevation'; choose from: height"),
        (spoiled(lambda m: m.data.clear()), "sizes disagree"),
        (spoiled(lambda m: setattr(m.data[0], "data", np.zeros(7))), "sizes disagree"),
        (spoiled(lambda m: setattr(m.info, "length_x", 3.0)), "sizes disagree"),
        (spoiled(lambda m: setattr(m, "outer_start_index", 60)), "sizes disagree"),
        (spoiled(lambda m: m.data[0].layout.dim.pop()), "storage order"),
        (spoiled(lambda m: setattr(m.info, "resolution", 0.0)), "geometry is impossible"),
        (spoiled(lambda m: setattr(m.info, "length_y", np.nan)), "geometry is impossible"),
        (spoiled(lambda m: setattr(m.info, "resolution", 1e-3)), "past the limit"),
        (grid_map(FLAT * np.nan), "all NaN"),
    ],
)
def test_a_bad_map_gets_a_verdict_that_names_the_cause_and_a_good_one_heals_it(message, cause):
    keeper = standing_at()
    keeper.receive(message, 1, now=0.0)
    verdict, window = keeper.assess(0.0, SAME_FRAME)
    assert (verdict.health, window) == ("invalid", None) and cause in verdict.reason
    keeper.receive(grid_map(FLAT), 2, now=0.1)
    assert keeper.assess(0.1, SAME_FRAME)[0].health == "ok"


@pytest.mark.parametrize(("stamps", "health"), [((1, 2), "ok"), ((0, 0), "ok"), ((1, 1), "stale"), ((1,), "stale")])
def test_a_map_is_stale_without_a_new_one(stamps, health):
    keeper = standing_at()
    for now, stamp in enumerate(stamps):
        keeper.receive(grid_map(FLAT), stamp, now)
    assert keeper.assess(2.0, SAME_FRAME)[0].health == health


@pytest.mark.parametrize(("follows", "health"), [(True, "ok"), (False, "frozen")])
def test_a_map_with_fresh_stamps_is_frozen_if_it_stays_behind(follows, health):
    keeper = standing_at()
    for stamp, x in enumerate(np.arange(0, 1.3, 0.1), 1):
        keeper.receive(grid_map(FLAT, centre=(x * follows, 0)), stamp, now=x)
        verdict, _ = standing_at(x, keeper).assess(x, SAME_FRAME)
    assert verdict.health == health


@pytest.mark.parametrize(("share", "health"), [(0.3, "ok"), (0.7, "holes")])
def test_small_holes_are_closed_and_too_many_are_a_fault(share, health):
    verdict, window = verdict_on(
        grid_map(np.where(np.random.default_rng(0).random((150, 150)) < share, np.nan, 0), 0.04)
    )
    assert verdict.health == health
    assert np.isnan(window.heights).mean() < 0.02


@pytest.mark.parametrize(("noise", "noisy"), [(0.2, False), (0.4, True)])
@pytest.mark.parametrize(("resolution", "holes"), [(0.02, 0.0), (0.04, 0.4), (0.1, 0.0)])
def test_too_much_noise_is_a_fault(noise, noisy, resolution, holes):
    rng = np.random.default_rng(0)
    for _ in range(10):
        heights = np.where(rng.random((200, 200)) < holes, np.nan, rng.uniform(-noise, noise, (200, 200)))
        assert (verdict_on(grid_map(heights, resolution))[0].health == "noisy") == noisy


def test_a_noisy_map_is_smoothed_and_keeps_its_steps_and_a_good_one_is_left_alone():
    ground, rng = Terrain((Box(1.0, 0, 0.2, 0.4),)), np.random.default_rng(0)
    exact, noisy = (
        verdict_on(grid_map(survey(ground, np.zeros(2), 100, MapFaults(noise), rng).heights, 0.04))
        for noise in (0, 0.2)
    )
    errors = noisy[1].heights + noisy[0].drift - exact[1].heights
    assert errors.std() < 0.62 * 0.2 / 3**0.5 and abs(errors[exact[1].heights > 0.1].mean()) < 0.02
    (posts := FLAT.copy())[30, 40] = 1.0
    assert verdict_on(grid_map(posts))[1].heights.max() == pytest.approx(1.0)


@pytest.mark.parametrize("resolution", [0.02, 0.04, 0.1, 0.15])
@pytest.mark.parametrize("yaw", [0.0, 0.7, np.pi / 2])
def test_steep_stairs_with_posts_and_a_rail_are_not_noise(resolution, yaw):
    x, y = np.mgrid[-30:30, -30:30] * resolution
    heights = 0.3 * np.floor((x * np.cos(yaw) + y * np.sin(yaw)) / 0.25)
    heights[::5, ::5] = heights[20] = 9.0
    assert noise_in(heights) == 0


@pytest.mark.parametrize(("offset", "health"), [(0.2, "ok"), (-0.2, "ok"), (0.7, "at_odds")])
def test_a_height_offset_is_removed_up_to_a_limit(offset, health):
    verdict, window = verdict_on(grid_map(FLAT + offset))
    assert (verdict.health, verdict.drift) == (health, pytest.approx(offset, abs=1e-6))
    assert_allclose(window.heights, 0, atol=1e-6)


def test_a_step_that_the_feet_do_not_find_is_at_odds_with_them():
    phantom = survey(Terrain((Box(1.0, 0, 0.2, 2.0),)), np.zeros(2), 100, MapFaults(), np.random.default_rng(0))
    keeper = standing_at()
    keeper.receive(grid_map(phantom.heights, 0.04), 1, now=0.0)
    for _ in range(50):
        standing_at(keeper=keeper)
    assert keeper.assess(0.0, SAME_FRAME)[0].health == "at_odds"


def test_a_quadruped_that_rests_on_three_legs_is_not_at_odds_with_its_map():
    soles = np.array([(0.4, 0.2, 0), (0.4, -0.2, 0), (-0.4, 0.2, 0), (-0.4, -0.2, 0.25)])
    feet = check_feet(Terrain(), np.tile(soles, (MOMENTS, 1, 1)))
    assert (feet.offset, feet.disagreement) == (0, 0)


def test_noise_in_the_map_does_not_pull_a_trotting_robots_drift_down():
    rng, soles = np.random.default_rng(0), np.zeros((MOMENTS, 4, 3))
    soles[::2, :2, 2] = soles[1::2, 2:, 2] = np.linspace(0, 0.2, MOMENTS // 2)[:, None]
    soles[..., :2] = rng.uniform(-2, 2, (MOMENTS, 4, 2))
    maps = (survey(Terrain(), np.zeros(2), 110, MapFaults(noise=0.1), rng) for _ in range(20))
    assert abs(np.mean([check_feet(each, soles).offset for each in maps])) < 0.005


def test_a_map_in_another_frame_is_placed_through_the_tree():
    frames, turn = Frames(), from_rpy(0, 0, 0.7)
    assert "frame 'map' is unknown" in verdict_on(grid_map(FLAT), frames.place("map", "odom"))[0].reason
    frames.add("/map", "site", np.array([1.0, 0, 0]), turn)
    frames.add("site", "odom", np.array([0, 2.0, 0.3]), turn)
    in_map = lambda p: (1, 0, 0) + rotate(turn, (0, 2.0, 0.3) + rotate(turn, np.array(p)))  # noqa: E731
    x, y, _ = in_map([1.2, 0.0, 0.0])
    source = survey(
        Terrain((Box(x, y, 0.15, 0.3, 0.3),)), in_map([0.0, 0, 0]), 150, MapFaults(offset=0.3), np.random.default_rng(0)
    )
    verdict, window = verdict_on(grid_map(source.heights, 0.04, source.centre), frames.place("map", "odom"))
    assert verdict.drift == pytest.approx(0, abs=1e-6)
    assert_allclose(window.heights_at([(1.2, 0), (0, 1.2), (-1.2, 0)]), [0.15, 0, 0], atol=1e-6)
    assert "not level" in verdict_on(grid_map(FLAT), Placement(np.zeros(3), from_rpy(0.2, 0, 0)))[0].reason


@pytest.mark.parametrize("faults", [MapFaults(offset=0.2), MapFaults(offset=-0.2), MapFaults(noise=0.1, holes=0.2)])
def test_isaac_labs_policy_climbs_on_a_spoiled_map_with_no_false_alarm(imported, faults):
    terrain, keeper, rng = stairs(0.14), MapKeeper(Legs(ROBOT), MapSettings()), np.random.default_rng(0)
    run = walking("anymal_c", imported("isaac"), imported("legged_gym"), terrain, seconds=0.1)
    for tick in range(400):
        keeper.observe(run.sim.state())
        if tick % 10 == 0:
            source = survey(terrain, run.sim.state().position, 100, faults, rng)
            keeper.receive(grid_map(source.heights, 0.04, source.centre), 0, run.sim.time)
            verdict, run.loop.terrain = keeper.assess(run.sim.time, SAME_FRAME)
            assert verdict.health == "ok" and abs(verdict.drift - faults.offset) < 0.05
        run.tick(run.sample())
    assert run.sim.state().position[0] > terrain.goal and run.loop.fault is None


@pytest.mark.parametrize(("resolution", "centre"), [(1e-320, 0.0), (1e307, 0.0), (0.04, 1e308)])
def test_a_map_of_absurd_geometry_gets_a_verdict(resolution, centre):
    assert "geometry is impossible" in verdict_on(grid_map(FLAT, resolution, (centre, 0.0)))[0].reason


def test_an_absurd_transform_is_passed_over():
    (frames := Frames()).add("map", "odom", np.array([1e308, 0, 0]), from_rpy(0, 0, 0))
    assert "unknown" in frames.place("map", "odom")
