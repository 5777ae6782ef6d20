"""ANYmal's messages and the elevation node, on real ROS messages."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from rclpy.serialization import deserialize_message, serialize_message

from elevation_bridge import ElevationMap
from policy_nodes.bringup import interfaces
from policy_nodes.bringup.settings import Settings
from policy_nodes.ros.client import until
from policy_nodes.ros.polling import LATCHED, new_node, newest, subscribe, take
from surefoot import JointCommand, RobotState
from surefoot.robots import load_robot
from surefoot_core.sample import CorruptSampleError

interfaces.provide(package for packages in interfaces.NEEDED.values() for package in packages)

from anymal_msgs.msg import AnymalState, Contact
from grid_map_msgs.msg import GridMap
from sensor_msgs.msg import PointCloud2
from series_elastic_actuator_msgs.msg import SeActuatorCommands
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from policy_nodes.elevation.node import ElevationNode
from policy_nodes.links.anymal_codec import AnymalCodec
from policy_nodes.ros.grid_maps import grid_map_message
from policy_nodes.ros.messages import transform

ROBOT = load_robot("anymal_c")
CODEC = AnymalCodec(ROBOT.joint_names)
NUMBERS = {name: float(i) for i, name in enumerate([*ROBOT.joint_names, "payload_pan"])}


def anymal_state(names=ROBOT.joint_names, frame="odom", contacts=0):
    message = AnymalState(contacts=[Contact(name="LF_FOOT")] * contacts)
    message.header.stamp.sec, message.header.stamp.nanosec, message.pose.header.frame_id = 7, 5, frame
    message.joints.name, message.joints.position = list(names), [NUMBERS[name] for name in names]
    message.joints.velocity = [-NUMBERS[name] for name in names]
    pose, twist = message.pose.pose, message.twist.twist
    pose.position.z, pose.orientation.w, pose.orientation.z, twist.linear.x, twist.angular.y = 0.5, 0.6, 0.8, 1.5, 2.5
    return message


@given(st.permutations(list(NUMBERS)), st.text("abc/", max_size=9), st.integers(0, 4))
def test_joints_are_matched_by_name_whatever_shape_each_message_has(names, frame, contacts):
    sample = CODEC.decode(serialize_message(anymal_state(names, frame, contacts)))
    expected = [range(12), range(0, -12, -1), (0.6, 0, 0, 0.8), (0, 2.5, 0), (1.5, 0, 0), (0, 0, 0.5)]
    assert_array_equal(np.concatenate(list(sample.state.arrays().values())), np.concatenate(expected))
    assert (sample.clock, CODEC.layout.frame) == (7_000_000_005, frame)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: setattr(m, "state", -2), "estimator error"),
        (lambda m: m.joints.name.__setitem__(3, "LF_HAA"), "no single joint named LF_HAA"),
        (lambda m: m.joints.velocity.pop(), "differ in number"),
        (lambda m: m.joints.position.pop(), "differ in number"),
        (lambda m: setattr(m.pose.pose.position, "x", float("nan")), "position is not finite"),
    ],
)
def test_a_bad_state_is_refused_with_its_cause(change, cause):
    CODEC.decode(serialize_message(message := anymal_state()))
    change(message)
    with pytest.raises(CorruptSampleError, match=cause):
        CODEC.decode(serialize_message(message))


@pytest.mark.parametrize("length", [0, 3, 60, 400])
def test_a_cut_state_is_refused(length):
    with pytest.raises(CorruptSampleError):
        CODEC.decode(serialize_message(anymal_state())[:length])


def test_commands_are_mode_13_with_gains_and_the_robots_time():
    CODEC.decode(serialize_message(anymal_state()))
    sent = JointCommand(*np.random.default_rng(0).random((3, 12)).astype(np.float32))
    commands = deserialize_message(CODEC.encode(sent), SeActuatorCommands).commands
    assert [(c.name, c.mode, c.header.stamp.sec, c.velocity, c.joint_torque, c.pid_gains_i) for c in commands] == [
        (name, 13, 7, 0, 0, 0) for name in ROBOT.joint_names
    ]
    assert_array_equal(
        np.transpose([(c.position, c.pid_gains_p, c.pid_gains_d) for c in commands]), [sent.position, sent.kp, sent.kd]
    )


@pytest.mark.parametrize("qos", [LATCHED, 10, newest()], ids=["latched", "volatile", "best effort"])
def test_the_elevation_node_names_each_problem_and_keeps_running(qos):
    from surefoot_msgs.msg import Tick

    from policy_nodes.ros.messages import fill_tick

    node, robot = new_node("elevation", []), new_node("robot", [])
    maps, ticks = robot.create_publisher(GridMap, "heights", qos), robot.create_publisher(Tick, "surefoot/tick", 1)
    small, scan = subscribe(robot, GridMap, "surefoot/map", 1), subscribe(robot, PointCloud2, "surefoot/scan", 1)
    tick, stance = Tick(header=Header(frame_id="odom")), ROBOT.per_joint("stance")
    fill_tick(tick, RobotState(stance, 0 * stance, (1, 0, 0, 0), np.zeros(3), np.zeros(3), (0, 0, 0.6)), None)
    good = grid_map_message(ElevationMap(np.full((200, 150), 1.0), 0.04, (5.0, 0.0)), Header(frame_id="map"), (31, 7))
    maps.publish(good)
    elevation = ElevationNode(node, Settings(map_topic="heights", map_timeout=60), ROBOT)

    def verdict_says(words, message):
        def says():
            ticks.publish(tick)
            if message:
                maps.publish(message)
            return words in elevation.cycle(0.0).reason

        return until(says, 8)

    assert verdict_says("frame 'map' is unknown", None if qos is LATCHED else good)
    frames = robot.create_publisher(TFMessage, "/tf_static", LATCHED)
    frames.publish(
        TFMessage(transforms=[transform(tick.header.stamp, "map", "odom", np.array([5, 0, 1.0]), np.eye(4)[0])])
    )
    assert verdict_says("healthy", good) and verdict_says("no layers", GridMap()) and verdict_says("healthy", good)
    assert np.ptp(ElevationMap.from_message(until(lambda: elevation.cycle(0.0) and take(small), 5)).heights) == 0
    assert until(lambda: elevation.cycle(0.0) and take(scan), 5).width == 187
    for each in (node, robot):
        each.destroy_node()
