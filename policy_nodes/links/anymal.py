"""The link to an ANYmal."""

from collections import deque
from typing import Any

from anymal_msgs.msg import AnymalState
from series_elastic_actuator_msgs.msg import SeActuatorCommands

from policy_nodes.bringup.settings import Settings
from policy_nodes.links.anymal_codec import AnymalCodec
from policy_nodes.links.other_writers import OtherWriters
from policy_nodes.ros.polling import Waiter, newest, subscribe, take
from surefoot.loop.modes import Answer
from surefoot_core.robot import Robot
from surefoot_core.sample import Vitals

_NO_VITALS = Vitals()


def anymal_topics(settings: Settings) -> tuple[str, str]:
    """Of the state and the commands. No parameter moves the commands of a simulation or a bag."""
    states = settings.state_topic or "/state_estimator/anymal_state"
    commands = settings.command_topic or "/motion_control_manager/actuator_commands"
    return (
        states if settings.listens_to_others else "surefoot/sim/anymal_state",
        commands if settings.hardware else "surefoot/sim/actuator_commands",
    )


class AnymalLink:
    """AnymalState in and SeActuatorCommands out."""

    def __init__(self, node: Any, settings: Settings, robot: Robot) -> None:
        self._node, self._real = node, settings.listens_to_others
        states, self._topic = anymal_topics(settings)
        self.receive = Waiter(node, subscribe(node, AnymalState, states, newest(), raw=True)).take
        self._publisher = node.create_publisher(SeActuatorCommands, self._topic, 1)
        self._codec = AnymalCodec(robot.joint_names)
        self.decode, self.encode = self._codec.decode, self._codec.encode
        self._others: Any = None
        self._own: deque[bytes] = deque(maxlen=8)
        self._writers = OtherWriters(self._topic, settings.hardware)

    @property
    def odometry_frame(self) -> str | None:
        """A real ANYmal publishes its own joints and frames."""
        layout = self._codec.layout
        return ((layout and layout.frame) or "odom") if self._real else None

    def vitals(self, message: bytes) -> Vitals:
        """AnymalState has no temperatures, and its errors make the sample corrupt."""
        return _NO_VITALS

    def send(self, message: bytes) -> None:
        """A SeActuatorCommands."""
        self._publisher.publish(message)
        self._own.append(message)

    def other_controller(self, now: float, armed: bool) -> str | None:
        """We hear our own commands too, and know them by their bytes."""
        if self._others is None:
            self._others = subscribe(self._node, SeActuatorCommands, self._topic, newest(4), raw=True)
        heard = False
        while not heard and (message := take(self._others)) is not None:
            heard = not message.startswith(tuple(self._own))
        return self._writers.verdict(now, heard, armed)

    def release(self) -> Answer:
        """There is no such request."""
        return Answer(False, "only a Unitree robot has a controller to release; end ANYmal's with its own tools")
