"""What a robot reports, and what it is told. Joint arrays follow the robot's joint order."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from surefoot_core.arrays import Array


@dataclass(slots=True, init=False)
class RobotState:
    """One sample of one robot, or of a batch with a leading axis."""

    joint_position: Array
    """[rad]"""
    joint_velocity: Array
    """[rad/s]"""
    orientation: Array
    """Of the base (an H1-2's pelvis), as w, x, y, z."""
    angular_velocity: Array
    """[rad/s], in the base frame."""
    linear_velocity: Array | None
    """[m/s], in the base frame."""
    position: Array | None
    """[m], of the base, in the map's frame."""

    def __init__(
        self,
        joint_position: ArrayLike,
        joint_velocity: ArrayLike,
        orientation: ArrayLike,
        angular_velocity: ArrayLike,
        linear_velocity: ArrayLike | None = None,
        position: ArrayLike | None = None,
    ) -> None:
        self.joint_position = np.asarray(joint_position, float)
        self.joint_velocity = np.asarray(joint_velocity, float)
        self.orientation = np.asarray(orientation, float)
        self.angular_velocity = np.asarray(angular_velocity, float)
        self.linear_velocity = None if linear_velocity is None else np.asarray(linear_velocity, float)
        self.position = None if position is None else np.asarray(position, float)

    def arrays(self) -> dict[str, Array]:
        """The quantities that are present, by name."""
        return {name: value for name in STATE_FIELDS if (value := getattr(self, name)) is not None}

    def row(self, index: int) -> "RobotState":
        """One robot of a batch."""
        return RobotState(**{name: value[index] for name, value in self.arrays().items()})

    def defect(self, joints: int) -> str | None:
        """Why this is not a usable state of one robot with that many joints, if it is not."""
        for name, value in self.arrays().items():
            size = joints if name.startswith("joint") else 4 if name == "orientation" else 3
            if value.shape != (size,):
                return f"{name} has shape {value.shape}, but needs {size} values"
            if not np.isfinite(value).all():
                return f"{name} is not finite"
        return None if self.orientation @ self.orientation > 1e-12 else "orientation is a zero quaternion"


STATE_FIELDS = tuple(field.name for field in fields(RobotState))


@dataclass(slots=True)
class JointCommand:
    """Each motor applies kp * (position - measured position) - kd * measured velocity."""

    position: Array
    """[rad]"""
    kp: Array
    """[Nm/rad]"""
    kd: Array
    """[Nm s/rad]"""
