"""Reading a surefoot_msgs/Tick, from ROS or from a bag."""

from typing import Any

import numpy as np

from surefoot_core.state import STATE_FIELDS, JointCommand, RobotState


def state_in(tick: Any) -> RobotState | None:
    """The state that a Tick holds, if any."""
    values: list[Any] = [value if len(value := getattr(tick, name)) else None for name in STATE_FIELDS]
    return None if values[0] is None else RobotState(*values)


def command_in(tick: Any) -> JointCommand | None:
    """The command that a Tick holds, if any."""
    return JointCommand(np.asarray(tick.target), np.asarray(tick.kp), np.asarray(tick.kd)) if len(tick.target) else None
