"""The robot's side of a protocol."""

from dataclasses import dataclass
from typing import Any, Protocol

from policy_nodes.bringup.settings import Settings
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.sample import Gamepad
from surefoot_core.state import JointCommand, RobotState


@dataclass
class Condition:
    """What a state message says beside the state."""

    motor_error: bool = False
    temperature: int = 40
    """[deg C] of the first motor."""
    remote: Gamepad = Gamepad(frozenset(), (0.0, 0.0, 0.0))  # noqa: RUF009 - it is frozen.


class Port(Protocol):
    """A simulated robot's end of the wire."""

    def publish(self, state: RobotState, torque: Array, time: float, condition: Condition) -> None:
        """One state message, at the robot's `time` [s]."""
        ...

    def receive(self) -> JointCommand | None:
        """The next command that a real robot would accept, if one is waiting."""
        ...

    def intrude(self, command: JointCommand) -> None:
        """Write to the motor topic, as another program would."""
        ...


def open_port(node: Any, settings: Settings, robot: Robot) -> Port:
    """The port for the robot's protocol."""
    if robot.protocol == "unitree":
        from policy_nodes.simulator.unitree_port import UnitreePort

        return UnitreePort(settings, robot, node.get_namespace())
    from policy_nodes.simulator.anymal_port import AnymalPort

    return AnymalPort(node, settings, robot)
