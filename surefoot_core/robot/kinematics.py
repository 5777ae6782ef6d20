"""Forward kinematics of the legs."""

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.robot.robot import Robot
from surefoot_core.rotations import matrix


class Legs:
    """All legs at once, one level of the chain at a time."""

    def __init__(self, robot: Robot) -> None:
        chains = [robot.chain(link) for link in robot.feet]
        if not robot.described or len({len(chain) for chain in chains}) != 1:
            raise SurefootError(f"leg kinematics need a description of {robot.name} whose legs are alike")
        self.joints = np.array(chains).T
        """Joint indices, (levels, legs)."""
        self.radius = np.array([foot.radius for foot in robot.feet.values()])
        """[m] from each contact point down to the ground."""
        axes = robot.axes[self.joints]
        cross = np.cross(np.eye(3), axes[..., None, :])
        # Each link's transform is constant + sin(q) * sine + cos(q) * cosine, by Rodrigues' formula.
        fixed = matrix(robot.mountings)[self.joints]
        self._constant, self._sine, self._cosine = np.zeros((3, *self.joints.shape, 4, 4))
        self._constant[..., :3, :3] = fixed @ (np.eye(3) + cross @ cross)
        self._constant[..., :3, 3] = robot.per_joint("origin")[self.joints]
        self._constant[..., 3, 3] = 1.0
        self._sine[..., :3, :3] = fixed @ cross
        self._cosine[..., :3, :3] = -fixed @ cross @ cross
        # A ball touches below its centre; a flat foot with its sole, below the ankle.
        self._tips = np.array(
            [
                (0, 0, foot.at[2] - foot.half_size[2], 1) if foot.half_size else (*foot.at, 1)
                for foot in robot.feet.values()
            ],
            float,
        )[..., None]

    def feet(self, joint_position: Array) -> Array:
        """[m] contact points in the base frame: (..., joints) -> (..., legs, 3)."""
        angles = joint_position.take(self.joints, -1)[..., None, None]
        transforms, points = self._constant + np.sin(angles) * self._sine + np.cos(angles) * self._cosine, self._tips
        for level in reversed(range(len(self.joints))):
            points = transforms[..., level, :, :, :] @ points
        return points[..., :3, 0]

    def height(self, joint_position: Array) -> float:
        """[m] of a level base over flat ground."""
        return float((self.radius - self.feet(joint_position)[:, 2]).max())
