"""Handing over without a jolt."""

import numpy as np

from surefoot.policy.controller import Controller
from surefoot_core.arrays import Array
from surefoot_core.state import JointCommand

_DRIVEN, _HELD = 0.12, 1.5
"""[s] Legs must obey their new policy at once; arms that it merely holds would swing the robot over."""


class Blend:
    """Fades out the difference between the last command and the new policy's first."""

    def __init__(self, last: JointCommand, controller: Controller) -> None:
        driven = {action.joint for action in controller.manifest.actions}
        self._fade = controller.period / np.array([_DRIVEN if j in driven else _HELD for j in controller.joint_names])
        self.last, self.ticks = last, 0
        self.gap: Array | None = None

    @property
    def done(self) -> bool:
        """Whether nothing of the old command is left."""
        return bool(self.ticks * self._fade.min() >= 1.0)

    def mix(self, command: JointCommand) -> JointCommand:
        """The next command."""
        if self.gap is None:
            self.gap = self.last.position - command.position
        self.ticks += 1
        share = np.maximum(1.0 - self.ticks * self._fade, 0.0)
        kp, kd = command.kp + share * (self.last.kp - command.kp), command.kd + share * (self.last.kd - command.kd)
        return JointCommand(command.position + share * self.gap, kp, kd)
