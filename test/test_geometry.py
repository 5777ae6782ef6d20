import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import walking

from estimator.imu import across_waist
from surefoot.robots import load_robot
from surefoot.simulation.model import build_model
from surefoot.simulation.simulated_robot import SimulatedRobot
from surefoot.simulation.terrain import NAMED, named_terrain
from surefoot_core import rotations
from surefoot_core.robot.kinematics import Legs

angles = st.floats(-3, 3)
orientations = st.tuples(angles, st.floats(-1.4, 1.4), angles).map(lambda rpy: rotations.from_rpy(*rpy))
ROBOTS = ["h1_2", "anymal_b", "anymal_c", "anymal_d", "a1"]


@given(orientations, st.sampled_from([1.0, -1.0, 1.05]))
def test_rotations_agree_with_mujoco_whatever_the_quaternions_sign_and_length(orientation, factor):
    expected, v = np.zeros(9), np.array([0.3, -1.2, 2.0])
    mujoco.mju_quat2Mat(expected, orientation)
    expected, given_ = expected.reshape(3, 3), factor * orientation
    assert_allclose(rotations.matrix(given_), expected, atol=1e-12)
    assert_allclose(rotations.rotate(given_, v), expected @ v, atol=1e-12)
    assert_allclose(rotations.rotate(given_, v, inverse=True), v @ expected, atol=1e-12)
    assert_allclose(rotations.gravity_in(given_), -expected[2], atol=1e-12)
    assert rotations.heading(given_) == pytest.approx(np.exp(1j * np.arctan2(expected[1, 0], expected[0, 0])))


@given(orientations, orientations)
def test_a_batch_gives_each_robots_own_answer(first, second):
    for function in (rotations.gravity_in, rotations.heading, rotations.matrix):
        assert_allclose(function(np.array([first, second])), [function(first), function(second)], atol=1e-12)


@given(orientations, angles, angles)
def test_the_imu_crosses_the_waist_and_back(pelvis, angle, rate):
    gyro = np.array([0.2, -0.4, 0.9])
    torso, torso_gyro = across_waist(pelvis, gyro, angle, rate)
    assert_allclose(torso, rotations.multiply(pelvis, rotations.from_rpy(0, 0, angle)), atol=1e-12)
    spin = rotations.rotate(pelvis, gyro + np.array([0, 0, rate]))
    assert_allclose(rotations.rotate(torso, torso_gyro), spin, atol=1e-12)
    assert_allclose(np.concatenate(across_waist(torso, torso_gyro, -angle, -rate)), [*pelvis, *gyro], atol=1e-12)


def posed(model, robot, q):
    state = mujoco.MjData(model)
    state.qpos[:7] = (0, 0, 0, 1, 0, 0, 0)
    state.qpos[[model.joint(name).qposadr[0] for name in robot.joint_names]] = q
    mujoco.mj_kinematics(model, state)
    return state


@pytest.mark.parametrize("name", ROBOTS[1:])
def test_leg_kinematics_agree_with_mujoco(name):
    robot = load_robot(name)
    model, q = build_model(robot, 0.002), np.random.default_rng(0).uniform(-1, 1, 12)
    feet = [g for g in range(model.ngeom) if model.geom(g).name.startswith("foot/")]
    assert_allclose(Legs(robot).feet(q), posed(model, robot, q).geom_xpos[feet], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "file", "mass"),
    [
        ("h1_2", "h1_2_27dof/scene.xml", 66.98),
        ("g1", "g1_29dof/g1_29dof_rev_1_0.xml", 33.3),
        ("anymal_b", "urdf_anymal_b/anymal.urdf", 30.4),
        ("anymal_c", "urdf_anymal_c/anymal.urdf", 52.1),
        ("anymal_d", "urdf_anymal_d/anymal.urdf", 57.0),
        ("a1", "mjcf_a1/a1.xml", 12.45),
    ],
)
def test_a_description_has_its_makers_joints_and_mass(data, name, file, mass):
    ours, theirs = load_robot(name), load_robot(data / "robots" / file)
    models = [build_model(robot, 0.002) for robot in (ours, theirs)]
    q = np.random.default_rng(1).uniform(-0.5, 0.5, len(ours.links))
    anchors = [[posed(m, ours, q).joint(joint).xanchor.copy() for joint in ours.joint_names] for m in models]
    assert theirs.name == name
    assert_allclose(*anchors, atol=1e-3)
    assert [model.body_mass.sum() for model in models] == pytest.approx([mass, mass], abs=0.1)


@pytest.mark.parametrize("name", NAMED)
def test_a_terrains_heights_are_where_mujoco_has_its_ground(name):
    robot, terrain = load_robot("a1"), named_terrain(name)
    world = SimulatedRobot(robot, robot.per_joint("stance"), terrain).world
    xy = np.random.default_rng(0).uniform((0.6, -2), (11, 2), (400, 2))
    origins, distance = np.column_stack([xy, np.full(400, 3.0)])[None], np.zeros((1, 400))
    world.batch.rays(origins, np.tile((0.0, 0.0, -1.0), (1, 400, 1)), distance)
    assert_allclose(terrain.heights_at(xy), 3 - distance[0], atol=1e-5)


def test_leg_odometry_follows_a_walking_biped():
    run, errors = walking("h1_2"), []
    for _ in range(300):
        truth = run.sim.state()
        run.tick(run.sample())
        errors.append(run.loop.state.linear_velocity - truth.linear_velocity)
    assert np.abs(np.mean(errors, 0)).max() < 0.06
    assert np.sqrt(np.mean(np.square(errors))) < 0.15
    assert np.linalg.norm(run.loop.state.position - truth.position) < 0.12 * truth.position[0]
