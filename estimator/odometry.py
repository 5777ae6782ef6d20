"""Position and velocity from the legs, for a robot that reports neither."""

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.robot.kinematics import Legs
from surefoot_core.rotations import matrix
from surefoot_core.state import RobotState

_CONTACT_BAND = 0.004
"""[m] above the lowest foot, at which a foot's say has fallen to 1/e."""


class LegOdometry:
    """The lowest feet are taken to stand still. The origin is on the ground under the first sample."""

    def __init__(self, robot: Robot) -> None:
        self.legs = Legs(robot)
        self._feet: Array | None = None
        self._position = np.zeros(3)

    def resume(self, state: RobotState) -> None:
        """Go on from a state that another instance completed."""
        assert state.position is not None
        self._feet, self._position = self.legs.feet(state.joint_position) @ matrix(state.orientation).T, state.position

    def complete(self, state: RobotState, elapsed: float) -> None:
        """Set the state's position and linear velocity, `elapsed` [s] after the previous state."""
        rotation = matrix(state.orientation)
        feet = self.legs.feet(state.joint_position) @ rotation.T
        if self._feet is None:
            self._feet = feet
            self._position[2] = (self.legs.radius - feet[:, 2]).max()
        heights = feet[:, 2] + self._feet[:, 2]
        weights = np.exp((heights.min() - heights) / (2 * _CONTACT_BAND))
        moved = weights @ (self._feet - feet) / weights.sum()
        self._feet, self._position = feet, self._position + moved
        state.position, state.linear_velocity = self._position, moved @ rotation / elapsed
