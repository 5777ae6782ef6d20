"""AnymalState and SeActuatorCommands, matched by joint name."""

from typing import Any

import numpy as np
from anymal_msgs.msg import AnymalState
from rclpy.serialization import deserialize_message, serialize_message
from series_elastic_actuator_msgs.msg import SeActuatorCommand, SeActuatorCommands

from policy_nodes.links.layout import HEADER, Place, locate, view
from surefoot_core.sample import CorruptSampleError, Sample, check_readings
from surefoot_core.state import JointCommand, RobotState

MODE_WITH_GAINS = 13
_STATES = {-3: "a sensor error", -2: "an estimator error", -1: "an unknown error", 1: "that it is uninitialised"}


class StateLayout:
    """Where the numbers lie in AnymalStates that are shaped like this one."""

    def __init__(self, message: Any, joint_names: tuple[str, ...]) -> None:
        joints, pose, twist = message.joints, message.pose.pose, message.twist.twist
        if absent := [name for name in joint_names if joints.name.count(name) != 1]:
            raise CorruptSampleError(f"no single joint named {absent[0]}")
        if not len(joints.name) == len(joints.position) == len(joints.velocity):
            raise CorruptSampleError("joint names, positions and velocities that differ in number")
        order = [joints.name.index(name) for name in joint_names]
        places: list[Place] = [(values, i) for values in (joints.position, joints.velocity) for i in order]
        places += [(pose.orientation, axis) for axis in "wxyz"]
        places += [(vector, axis) for vector in (twist.angular, twist.linear, pose.position) for axis in "xyz"]
        self.readings = locate(message, places, "f8")
        """Joint positions and velocities, then `RobotState`'s other fields in order."""
        self.stamp = locate(message, [(message.header.stamp, "sec"), (message.header.stamp, "nanosec")], "i4")
        self.state = int(locate(message, [(message, "state")], "i1")[0])
        self.frame = message.pose.header.frame_id
        serialised, signature = serialize_message(message), list[int]()
        # Every string and count before the last number that is read. While they stay, so do the numbers.
        texts = [
            message.header.frame_id,
            self.frame,
            message.twist.header.frame_id,
            joints.header.frame_id,
            *joints.name,
        ]
        pieces = [(len(text.encode()) + 1).to_bytes(4, "little") + text.encode() for text in texts]
        at = 12  # Past the header's stamp.
        for piece in pieces:
            at = serialised.index(piece, at)
            signature += range(at, at := at + len(piece))
        for first in (self.readings[: len(order)].min(), self.readings[len(order) : -13].min()):
            if (at := serialised.rfind(len(joints.name).to_bytes(4, "little"), 0, HEADER + 8 * first)) >= 0:
                signature += range(at, at + 4)
        self._places = np.array(signature)
        self._expected = np.frombuffer(serialised, np.uint8).take(self._places).tobytes()

    def fits(self, serialised: bytes) -> bool:
        """Whether a message has this shape."""
        return np.frombuffer(serialised, np.uint8).take(self._places, mode="clip").tobytes() == self._expected


class AnymalCodec:
    """The controller's side of the protocol."""

    def __init__(self, joint_names: tuple[str, ...]) -> None:
        self._names = joint_names
        self.layout: StateLayout | None = None
        message = SeActuatorCommands(commands=[SeActuatorCommand(name=n, mode=MODE_WITH_GAINS) for n in joint_names])
        self._command = bytearray(serialize_message(message))
        self._views = {kind: view(self._command, kind) for kind in ("f8", "f4", "i4")}
        self._position, self._kp, self._kd = (
            locate(message, [(each, field) for each in message.commands], kind)
            for field, kind in (("position", "f8"), ("pid_gains_p", "f4"), ("pid_gains_d", "f4"))
        )
        stamps = [(each.header.stamp, part) for each in message.commands for part in ("sec", "nanosec")]
        self._stamps = locate(message, stamps, "i4").reshape(-1, 2)
        self._stamp = np.zeros(2, np.int32)

    def decode(self, message: bytes) -> Sample:
        """The layout is learnt from the first message, and again whenever its names change."""
        try:
            if message[1] != 1:
                raise CorruptSampleError("a message that is not little-endian CDR")
            if self.layout is None or not self.layout.fits(message):
                self.layout = StateLayout(deserialize_message(message, AnymalState), self._names)
            layout, n = self.layout, len(self._names)
            values = view(message, "f8").take(layout.readings)
        except (IndexError, RuntimeError, ValueError) as error:
            raise CorruptSampleError("a message that is no whole AnymalState") from error
        if code := view(message, "i1").item(layout.state):
            raise CorruptSampleError(f"the robot reports {_STATES.get(code, f'state {code}')}")
        state = RobotState(values[:n], values[n:-13], values[-13:-9], values[-9:-6], values[-6:-3], values[-3:])
        check_readings(values, state)
        self._stamp = view(message, "i4").take(layout.stamp)
        seconds, nanoseconds = self._stamp.tolist()
        return Sample(state, seconds * 10**9 + nanoseconds, values.tobytes())

    def encode(self, command: JointCommand) -> bytes:
        """Stamped as the last state was, so in the robot's own time."""
        views = self._views
        views["f8"][self._position], views["i4"][self._stamps] = command.position, self._stamp
        views["f4"][self._kp], views["f4"][self._kd] = command.kp, command.kd
        return bytes(self._command)

    def command_in(self, message: bytes) -> JointCommand:
        """The inverse of `encode`, for a message that any program wrote."""
        by_name = {each.name: each for each in deserialize_message(message, SeActuatorCommands).commands}
        rows = [(by_name[n].position, by_name[n].pid_gains_p, by_name[n].pid_gains_d) for n in self._names]
        return JointCommand(*np.array(rows).T)
