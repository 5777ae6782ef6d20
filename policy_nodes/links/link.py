"""What the policy node asks of a link."""

from typing import Any, Protocol

from policy_nodes.bringup.settings import Settings
from surefoot.loop.modes import Answer
from surefoot_core.robot import Robot
from surefoot_core.sample import Sample, Vitals
from surefoot_core.state import JointCommand


class Link(Protocol):
    """Messages stay bytes until they are due."""

    @property
    def odometry_frame(self) -> str | None:
        """The robot's own, if it publishes its frames."""
        ...

    def receive(self, timeout: float) -> bytes | None:
        """The newest state message, or None after `timeout` [s]."""
        ...

    def decode(self, message: bytes) -> Sample:
        """Raises `CorruptSampleError`."""
        ...

    def vitals(self, message: bytes) -> Vitals:
        """The rest of a message that was decoded."""
        ...

    def encode(self, command: JointCommand) -> bytes:
        """The message for a command."""
        ...

    def send(self, message: bytes) -> None:
        """To the motors."""
        ...

    def other_controller(self, now: float, armed: bool) -> str | None:
        """Who else commands the motors, if anyone does or might. Only the active node calls it, after each write."""
        ...

    def release(self) -> Answer:
        """Ask the maker's controller to let go."""
        ...


def open_link(node: Any, settings: Settings, robot: Robot) -> Link:
    """The link for the robot's protocol."""
    if robot.protocol == "unitree":
        from policy_nodes.links.unitree import UnitreeLink

        return UnitreeLink(settings, robot, node.get_namespace())
    from policy_nodes.links.anymal import AnymalLink

    return AnymalLink(node, settings, robot)
