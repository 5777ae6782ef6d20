"""From a network's actions to joint targets, and back."""

from collections.abc import Sequence

import numpy as np

from surefoot.policy.manifest import Action
from surefoot.policy.terms import Context
from surefoot_core.arrays import Array
from surefoot_core.schema import Range


def _bounds(ranges: list[Range | None]) -> tuple[Array, Array] | None:
    if not any(ranges):
        return None
    low, high = np.array([bounds or (-np.inf, np.inf) for bounds in ranges]).T.copy()
    return low, high


class ActionMap:
    """For one robot or a batch. Joints that no action drives stay at the stance."""

    def __init__(self, actions: Sequence[Action], context: Context, offset: Array | None = None) -> None:
        """`offset` replaces the actions' own, for a batch whose bodies stand differently."""
        self.index = context.indices([action.joint for action in actions])
        self._scale = np.array([action.scale for action in actions])
        self._matrix = np.zeros((len(actions), len(context.joint_names)))
        self._matrix[np.arange(len(actions)), self.index] = self._scale
        self._rest = context.stance.copy()
        self._rest[..., self.index] = [action.offset for action in actions] if offset is None else offset
        self._clip = _bounds([action.clip for action in actions])
        target_clips = {action.joint: action.target_clip for action in actions}
        self._target_clip = _bounds([target_clips.get(joint) for joint in context.joint_names])

    def centre_on(self, targets: Array) -> None:
        """[rad] for all the robot's joints: what no action asks for from now on."""
        self._rest = targets

    def clipped(self, output: Array) -> Array:
        """The action that the next observation sees."""
        if self._clip is None:
            return output.astype(float)
        action: Array = np.minimum(np.maximum(output, self._clip[0]), self._clip[1])
        return action

    def targets(self, action: Array) -> Array:
        """[rad] for all the robot's joints."""
        # Each column has one entry, so the product is exact, and scatters in the same call.
        targets: Array = action.dot(self._matrix)
        targets += self._rest
        if self._target_clip is not None:
            np.maximum(targets, self._target_clip[0], out=targets)
            np.minimum(targets, self._target_clip[1], out=targets)
        return targets

    def inverse(self, targets: Array) -> Array:
        """The action that asks for these targets."""
        return self.clipped((targets - self._rest).take(self.index, -1) / self._scale)
