"""Between ROS messages and our own types."""

from array import array
from typing import Any

from geometry_msgs.msg import TransformStamped

from surefoot_core.arrays import Array
from surefoot_core.state import STATE_FIELDS, JointCommand, RobotState


def doubles(values: Array | None) -> "array[float]":
    """The form that rclpy takes without looking at each element."""
    return array("d", b"" if values is None else values.tobytes())


def fill_tick(tick: Any, state: RobotState | None, sent: JointCommand | None) -> None:
    """Put a state and a command into a Tick."""
    for name in STATE_FIELDS:
        setattr(tick, name, doubles(getattr(state, name) if state else None))
    tick.target, tick.kp, tick.kd = map(doubles, (sent.position, sent.kp, sent.kd) if sent else (None,) * 3)


def transform(stamp: Any, parent: str, child: str, position: Array, orientation: Array) -> Any:
    """A TransformStamped."""
    message = TransformStamped(child_frame_id=child)
    message.header.stamp, message.header.frame_id = stamp, parent
    place, turn = message.transform.translation, message.transform.rotation
    place.x, place.y, place.z = position.tolist()
    turn.w, turn.x, turn.y, turn.z = orientation.tolist()
    return message


def frame_prefix(node: Any) -> str:
    """Two robots share /tf, so a namespace goes before the frames of each."""
    return f"{node.get_namespace()}/".lstrip("/")
