import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import random_state

from elevation_bridge import ElevationMap
from estimator.imu import across_waist
from surefoot import Controller, JointCommand, RobotState, SurefootError
from surefoot.policy.manifest import Group
from surefoot.policy.observation import Observation
from surefoot.policy.step import Step
from surefoot.policy.terms import Context, Inputs
from surefoot.simulation.terrain import rough
from surefoot_core.rotations import from_rpy, multiply

VELOCITY = (0.5, 0.0, 0.1)
FLAT = ElevationMap(np.zeros((100, 100)), 0.04, (0.0, 0.0))


def test_a_controller_starts_none_of_onnxruntimes_telemetry(tmp_path):
    """Its device id and its database of events would be in the home folder."""
    program = "import surefoot; surefoot.Controller.load('anymal_ppal')"
    subprocess.run([sys.executable, "-c", program], env={"HOME": tmp_path}, check=True, timeout=60)
    assert not list(tmp_path.iterdir())


def test_unitrees_policy_reproduces_its_own_trace(data, imported):
    controller, trace = (
        Controller.load(imported("unitree")),
        dict(np.load(data / "policies/unitree_rl_gym_h1_2/trace.npz")),
    )
    assert controller.joint_names[:12] == list(trace["joint_names"])
    commands = np.broadcast_to(trace["command"], (500, 3))
    for q, dq, *imu, command, target in zip(
        *(trace[key] for key in ("q", "dq", "base_quat", "base_ang_vel")), commands, trace["target"], strict=True
    ):
        sent = controller.step(RobotState(np.pad(q, (0, 15)), np.pad(dq, (0, 15)), *imu), command)
        assert_allclose(sent.position, np.pad(target, (0, 15)), atol=1e-4, rtol=0)
    assert (sent.kp[3], sent.kd[3], sent.kp[12], controller.period, controller.motions) == (300, 4, 300, 0.02, {})


@pytest.mark.parametrize("name", ["h1_2_walk", "anymal_ppal"])
def test_following_itself_gives_exactly_what_step_gives(name):
    leader, follower, rng = Controller.load(name), Controller.load(name), np.random.default_rng(0)
    for _ in range(60):
        state = random_state(leader, rng)
        sent = leader.step(state, VELOCITY, FLAT)
        assert_array_equal(follower.follow(state, sent, VELOCITY, FLAT).position, sent.position)


def test_a_follower_remembers_what_was_sent_not_what_it_wanted():
    follower, rng = Controller.load("h1_2_walk"), np.random.default_rng(0)
    sent = JointCommand(follower.stance + 0.2, follower.kp, follower.kd)
    follower.follow(random_state(follower, rng), sent, VELOCITY)
    follower.propose(random_state(follower, rng), VELOCITY)
    last_action = follower.observations["history"][-17:-5]
    assert_allclose(last_action, 0.2 / follower.manifest.actions[0].scale)


def test_reset_starts_over(imported):
    for controller in (Controller.load(imported("unitree")), Controller.load("h1_2_walk")):
        states = [random_state(controller, np.random.default_rng(seed)) for seed in range(9)]
        first = [controller.step(state, VELOCITY).position for state in states]
        controller.reset()
        assert_array_equal([controller.step(state, VELOCITY).position for state in states], first)


def test_observations_do_not_change_with_yaw_the_quaternions_sign_or_the_waist():
    controller = Controller.load("h1_2_walk")
    state = random_state(controller, np.random.default_rng(0))
    controller.propose(state, VELOCITY)
    expected = controller.observations["history"]
    for yaw, sign, waist in [(2.0, 1, 0.0), (0.0, -1, 0.0), (-1.0, -1, 1.3)]:
        q = state.joint_position.copy()
        q[12], pelvis = waist, sign * multiply(from_rpy(0, 0, yaw), state.orientation)
        torso_imu = across_waist(pelvis, state.angular_velocity, waist, 0.7)
        controller.propose(RobotState(q, state.joint_velocity, *across_waist(*torso_imu, -waist, -0.7)), VELOCITY)
        assert_allclose(controller.observations["history"], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"terrain": None}, "needs `terrain`"),
        ({"velocity": None}, "needs `velocity`"),
        ({"velocity": (1, 2)}, "velocity needs 3 values"),
        ({"velocity": (np.nan, 0, 0)}, "velocity is not finite"),
        ({"position": None}, "needs `position`"),
        ({"joint_position": np.zeros(13)}, "joint_position has shape"),
        ({"joint_velocity": np.full(12, np.inf)}, "joint_velocity is not finite"),
        ({"angular_velocity": np.zeros(4)}, "angular_velocity has shape"),
        ({"orientation": np.zeros(4)}, "zero quaternion"),
        ({"position": np.full(3, np.nan)}, "position is not finite"),
        ({"motion": "squat"}, "unknown motion"),
    ],
)
def test_a_bad_input_is_named_and_leaves_the_history_untouched(change, cause):
    controller, twin = Controller.load("anymal_ppal"), Controller.load("anymal_ppal")
    first, second = (random_state(controller, np.random.default_rng(seed)) for seed in range(2))
    for each in (controller, twin):
        each.step(first, VELOCITY, FLAT)
    arguments = {"velocity": VELOCITY, "terrain": FLAT, "motion": None}
    state = RobotState(**second.arrays() | {k: v for k, v in change.items() if k not in arguments})
    with pytest.raises(SurefootError, match=cause):
        controller.step(state, **arguments | {k: v for k, v in change.items() if k in arguments})
    assert_array_equal(controller.step(second, VELOCITY, FLAT).position, twin.step(second, VELOCITY, FLAT).position)


def test_velocities_are_held_to_the_policys_limits():
    controller = Controller.load("h1_2_walk")
    state, limits = random_state(controller, np.random.default_rng(0)), controller.manifest.command_limits
    beyond = controller.propose(state, (9.0, -9.0, 0.0)).position
    assert_array_equal(beyond, controller.propose(state, (limits.vx[1], limits.vy[0], 0.0)).position)


def test_estimates_are_named_and_in_physical_units():
    controller = Controller.load("anymal_ppal")
    standing = RobotState(controller.stance, np.zeros(12), (1, 0, 0, 0), np.zeros(3), position=(0, 0, 0.53))
    controller.step(standing, (0, 0, 0), FLAT)
    assert np.abs(controller.estimates["linear_velocity"]).max() < 0.3
    assert 8 < controller.estimates["morphology"][3] < 35


@pytest.mark.parametrize(
    ("layout", "order", "fill", "expected"),
    [
        ("by_term", "oldest_first", "repeat", [1, 1, 2, 10, 20]),
        ("by_term", "newest_first", "zeros", [2, 1, 0, 20, 10]),
        ("by_time", "oldest_first", "zeros", [0, 1, 10, 2, 20]),
        ("by_time", "newest_first", "repeat", [2, 20, 1, 10, 1]),
    ],
)
def test_history_is_laid_out_as_declared(layout, order, fill, expected):
    term = {"term": "last_action", "params": {}, "clip": None}
    terms = [term | {"scale": 1, "history": 3}, term | {"scale": 10, "history": 2}]
    observation = Observation(
        Group(terms=terms, layout=layout, order=order, fill=fill, usual=None), Context(["j"], np.zeros(1), 1)
    )
    for action in (1.0, 2.0):
        observation.compute(Inputs(None, None, None, np.array([action]), 0.0))
        values = observation.values.tolist()
        observation.history.advance()
    assert values == expected


def test_a_batch_observes_what_each_robot_alone_would():
    controller, rng, ground = Controller.load("anymal_ppal"), np.random.default_rng(0), rough(0.1, start=-3)
    batch, singles = (
        Step(controller.manifest, np.tile(controller.stance, (3, 1))),
        [Step(controller.manifest) for _ in range(3)],
    )
    for tick in range(10):
        states, velocity, actions = (
            [random_state(controller, rng) for _ in singles],
            rng.normal(0, 0.04, (3, 3)),
            rng.normal(size=(3, 12)),
        )
        if tick == 4:
            batch.reset(np.array([1]))
            singles[1].reset()
        batch.observe(RobotState(*zip(*(state.arrays().values() for state in states), strict=True)), velocity, ground)
        for i, single in enumerate(singles):
            single.observe(states[i], velocity[i], ground)
            for name, values in single.groups.items():
                assert_allclose(batch.groups[name][i], values, atol=1e-6)
            assert_allclose(batch.actions.targets(actions)[i], single.actions.targets(actions[i]))
            single.advance(actions[i].copy())
        batch.advance(actions)
