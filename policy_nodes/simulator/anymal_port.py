"""A simulated ANYmal's end of the wire."""

from typing import Any

import numpy as np
from anymal_msgs.msg import AnymalState
from rclpy.serialization import serialize_message
from series_elastic_actuator_msgs.msg import SeActuatorCommands

from policy_nodes.bringup.settings import Settings
from policy_nodes.links.anymal import anymal_topics
from policy_nodes.links.anymal_codec import AnymalCodec, StateLayout
from policy_nodes.links.layout import locate, view
from policy_nodes.ros.messages import frame_prefix
from policy_nodes.ros.polling import newest, subscribe, take
from policy_nodes.simulator.ports import Condition
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.state import JointCommand, RobotState


class AnymalPort:
    """Its states list no contacts and no further frames."""

    def __init__(self, node: Any, settings: Settings, robot: Robot) -> None:
        states, self._topic = anymal_topics(settings)
        self._node, self._codec = node, AnymalCodec(robot.joint_names)
        self._states = node.create_publisher(AnymalState, states, newest())
        self._commands = subscribe(node, SeActuatorCommands, self._topic, newest(16), raw=True)
        self._intruder: Any = None
        message, zeros = AnymalState(), [0.0] * len(robot.links)
        message.pose.header.frame_id = f"{frame_prefix(node)}odom"
        joints = message.joints
        joints.name, joints.position, joints.velocity, joints.effort = robot.joint_names, zeros, zeros, zeros
        self._layout = StateLayout(message, robot.joint_names)
        self._effort = locate(message, [(joints.effort, i) for i in range(len(zeros))], "f8")
        self._message = bytearray(serialize_message(message))

    def publish(self, state: RobotState, torque: Array, time: float, condition: Condition) -> None:
        """An AnymalState."""
        numbers, layout = view(self._message, "f8"), self._layout
        numbers[layout.readings], numbers[self._effort] = np.concatenate(list(state.arrays().values())), torque
        view(self._message, "i4")[layout.stamp] = divmod(round(time * 1e9), 10**9)
        view(self._message, "i1")[layout.state] = AnymalState.STATE_ERROR_SENSOR * condition.motor_error
        self._states.publish(bytes(self._message))

    def receive(self) -> JointCommand | None:
        """The next SeActuatorCommands."""
        message = take(self._commands)
        return None if message is None else self._codec.command_in(message)

    def intrude(self, command: JointCommand) -> None:
        """A SeActuatorCommands from a second publisher."""
        self._intruder = self._intruder or self._node.create_publisher(SeActuatorCommands, self._topic, 1)
        self._intruder.publish(self._codec.encode(command))
