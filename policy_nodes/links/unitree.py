"""The link to a Unitree humanoid."""

import time

from estimator.imu import to_pelvis
from policy_nodes.bringup.settings import Settings
from policy_nodes.links.motion_switcher import MotionSwitcher
from policy_nodes.links.other_writers import OtherWriters
from policy_nodes.links.unitree_bus import Bus, Raw, RawReader
from surefoot.loop.modes import Answer
from surefoot_core.robot import Robot
from surefoot_core.sample import Sample
from surefoot_core.wire.unitree import UnitreeCodec

_FIRST_LOOK = 1.0
"""[s] for the robot at start. One that is switched on later is found between ticks."""


class UnitreeLink:
    """`rt/lowstate` in and `rt/lowcmd` out."""

    def __init__(self, settings: Settings, robot: Robot, namespace: str) -> None:
        self.odometry_frame: str | None = None
        self._bus = Bus(settings, namespace)
        self._states: RawReader | None = None
        self._hardware = settings.hardware
        self._codec = UnitreeCodec(robot.joint_names, crc_optional=settings.loopback)
        self.vitals, self.encode = self._codec.vitals, self._codec.encode
        self._waist = robot.waist
        self._switcher: MotionSwitcher | None = None
        self._others: RawReader | None = None
        self._writers = OtherWriters(self._bus.command_topic, settings.hardware)
        self._connect(_FIRST_LOOK)

    def _connect(self, patience: float) -> None:
        bus, deadline = self._bus, time.monotonic() + patience
        while self._hardware and not bus.find_robot():
            if time.monotonic() >= deadline:
                return
            time.sleep(0.002)
        self._states, self._write = bus.reader(bus.states), bus.writer(bus.commands).write
        self._switcher = MotionSwitcher(bus) if self._hardware else None

    def receive(self, timeout: float) -> bytes | None:
        """The newest LowState."""
        if self._states is None:
            self._connect(timeout)
            return None
        taken = self._states.take(timeout)
        return taken.data if taken else None

    def decode(self, message: bytes) -> Sample:
        """With the torso's IMU turned into the pelvis's."""
        sample = self._codec.decode(message)
        to_pelvis(sample.state, self._waist)
        return sample

    def send(self, message: bytes) -> None:
        """A LowCmd, if there is a robot to take it."""
        if self._states:
            self._write(Raw(message))

    def other_controller(self, now: float, armed: bool) -> str | None:
        """A silent motion switcher counts as released only while the motor topic is silent too."""
        if self._states is None:
            return None
        if self._others is None:
            # Not before now: as the standby, we would hear the active node.
            self._others = self._bus.reader(self._bus.commands)
        verdict = self._writers.verdict(now, self._others.take() is not None, armed)
        if self._switcher and not armed and (name := self._switcher.controller(now)):
            return f"Unitree's built-in controller ({name}) has the robot; support it, then run `surefoot release`"
        return verdict

    def release(self) -> Answer:
        """One request. `other_controller` tells when it has worked."""
        if self._switcher is None:
            return Answer(False, "a simulated robot has no built-in controller")
        self._switcher.release()
        return Answer(True, "asked the built-in controller to let go")
