"""Moving to a pose without a policy."""

import math

from surefoot_core.arrays import Array
from surefoot_core.state import JointCommand

_SPEED = 0.7
"""[rad/s] of the joint that has furthest to go, on average."""
_SHORTEST = 0.6
_STUCK_FOR = 0.3


class Ramp:
    """From the measured pose to a goal, smoothly, and then a hold. It moves one period at each call."""

    def __init__(self, start: Array, goal: JointCommand, period: float) -> None:
        self.start, self.goal, self._period = start, goal, period
        self._length = round(max(abs(goal.position - start).max() / _SPEED, _SHORTEST) / period)
        self.ticks, self._lagging = 0, 0.0
        self._target = start

    @property
    def done(self) -> bool:
        """Whether it now holds the goal."""
        return bool(self.ticks >= self._length)

    def advance(self) -> JointCommand:
        """The next command."""
        self.ticks += 1
        share = (1 - math.cos(math.pi * min(self.ticks / self._length, 1.0))) / 2
        self._target = self.start + share * (self.goal.position - self.start)
        return JointCommand(self._target, self.goal.kp, self.goal.kd)

    def stuck_joint(self, position: Array, tolerance: float) -> int | None:
        """The joint that has not followed for a while, if there is one."""
        lag = abs(self._target - position)
        self._lagging = self._lagging + self._period if lag.max() > tolerance else 0.0
        return int(lag.argmax()) if self._lagging >= _STUCK_FOR else None
