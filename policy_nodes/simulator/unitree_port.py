"""A simulated Unitree humanoid's end of the wire."""

import numpy as np

from estimator.imu import across_waist
from policy_nodes.bringup.settings import Settings
from policy_nodes.links.unitree_bus import Bus, Raw
from policy_nodes.simulator.ports import Condition
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.state import JointCommand, RobotState
from surefoot_core.wire.unitree import LOW_CMD, LOW_STATE, UnitreeCodec, encode_remote

MODE_MACHINE = 6
"""An H1-2's."""


class UnitreePort:
    """It checks what a careful firmware would: the CRC, `mode_machine`, and each motor's mode."""

    def __init__(self, settings: Settings, robot: Robot, namespace: str) -> None:
        self._bus, self._robot = Bus(settings, namespace), robot
        self._states, self.commands = self._bus.writer(self._bus.states), self._bus.reader(self._bus.commands, 16)
        self._waist = robot.waist
        self._record = np.zeros((), LOW_STATE.dtype)
        self._record["mode_machine"] = MODE_MACHINE
        self._motors = self._record["motor"][: len(robot.links)]
        self._motors["mode"], self._motors["temperature"] = 1, Condition.temperature
        self._intruder = None

    def message(self, state: RobotState, torque: Array, time: float, condition: Condition) -> bytes:
        """A LowState, with the IMU on the torso."""
        record, motors = self._record, self._motors
        imu = state.orientation, state.angular_velocity
        if self._waist is not None:
            imu = across_waist(*imu, state.joint_position[self._waist], state.joint_velocity[self._waist])
        record["imu"]["quaternion"], record["imu"]["gyroscope"] = imu
        motors["q"], motors["dq"], motors["tau_est"] = state.joint_position, state.joint_velocity, torque
        motors["motorstate"][0], motors["temperature"][0] = condition.motor_error, condition.temperature
        record["tick"] = round(time * 1000) % 2**32
        record["wireless_remote"] = np.frombuffer(encode_remote(condition.remote), np.uint8)
        return LOW_STATE.pack(record)

    def publish(self, state: RobotState, torque: Array, time: float, condition: Condition) -> None:
        """A LowState."""
        self._states.write(Raw(self.message(state, torque, time, condition)))

    def receive(self) -> JointCommand | None:
        """The next LowCmd."""
        taken = self.commands.take()
        if taken is None or LOW_CMD.defect(taken.data, np.frombuffer(taken.data, np.uint8), crc_optional=False):
            return None
        record = LOW_CMD.unpack(taken.data)
        motors = record["motor"][: len(self._robot.links)]
        command = JointCommand(*(motors[name].astype(float) * (motors["mode"] == 1) for name in ("q", "kp", "kd")))
        return command if record["mode_machine"] == MODE_MACHINE else None

    def intrude(self, command: JointCommand) -> None:
        """A LowCmd from a second writer."""
        intruder = self._intruder = self._intruder or self._bus.writer(self._bus.commands)
        intruder.write(Raw(UnitreeCodec(self._robot.joint_names).encode(command)))
