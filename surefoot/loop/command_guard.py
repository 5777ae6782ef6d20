"""What may be sent to the motors."""

from collections.abc import Sequence

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.state import JointCommand, RobotState

_WILD = 4.0
"""Times the allowed torque past which a policy is not pushing hard, but broken."""


class CommandGuard:
    """Bounds torque and jumps, not targets: healthy policies aim past a joint's range to push with it."""

    def __init__(self, joint_names: Sequence[str], max_torque: Array, max_jump: float) -> None:
        """[Nm, rad]"""
        self._names, self.max_torque, self._max_jump = joint_names, max_torque, max_jump

    def check_jump(self, targets: Array, previous: Array) -> None:
        """Refuse targets that have moved too far in one tick."""
        jump = targets - previous
        # The sum of squares settles nearly every tick in one call.
        if jump.dot(jump) > self._max_jump**2 and abs(jump[joint := int(abs(jump).argmax())]) > self._max_jump:
            raise SurefootError(f"its target for {self._names[joint]} jumped by {abs(jump[joint]):.1f} rad")

    def bound(self, command: JointCommand, state: RobotState, refuse_wild: bool = False) -> JointCommand:
        """The command itself, or one whose targets ask no more than the allowed torque."""
        load = command.position - state.joint_position
        load *= command.kp
        load -= command.kd * state.joint_velocity
        load /= self.max_torque
        if load.dot(load) <= 1.0 or abs(load[joint := int(abs(load).argmax())]) <= 1.0:
            return command
        if refuse_wild and abs(load[joint]) > _WILD:
            raise SurefootError(f"it asked {abs(load[joint]) * self.max_torque[joint]:.0f} Nm of {self._names[joint]}")
        excess = (load - load.clip(-1.0, 1.0)) * self.max_torque
        shift = np.divide(excess, command.kp, out=np.zeros_like(excess), where=command.kp > 0)
        return JointCommand(command.position - shift, command.kp, command.kd)
