"""A biped that can be posed, and asked what a pose takes."""

import itertools
from collections.abc import Sequence

import mujoco
import numpy as np

from surefoot.policy.motions import Poses
from surefoot.simulation.model import build_model, standing_height
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot
from surefoot_core.rotations import gravity_in, heading

_TOUCHING = 0.005
"""[m] under which a sole can carry weight."""
_EASE = np.array([0.3, 0.3, 1.0, 0.01, 0.03, 0.01])
"""How readily a foot gives each force and moment, along the heading; a sole is narrow, so it gives moments last."""


class Figure:
    """A pose is MuJoCo's `qpos`: position [m], orientation, then the joints [rad] in the robot's order."""

    def __init__(self, robot: Robot, payload: Sequence[float]) -> None:
        if len(robot.feet) != 2 or not all(foot.half_size for foot in robot.feet.values()):
            raise SurefootError(f"motions need a description with two flat feet, which {robot.name} lacks")
        self.robot, self.model = robot, build_model(robot, 0.002, payload)
        self._data = mujoco.MjData(self.model)
        stance = robot.per_joint("stance")
        self.stance = np.array([0, 0, standing_height(self.model, robot, stance), 1, 0, 0, 0, *stance])
        geoms = [self.model.geom(i) for i in range(self.model.ngeom)]
        self.feet = [geom for geom in geoms if geom.name.startswith("foot/")]
        limbs = {g.id: robot.index(g.name.split("/")[1]) for g in geoms if g.bodyid[0] > 1}
        limbs = {geom: link for geom, link in limbs.items() if link != robot.waist}
        self._strangers = [(a, b) for a, b in itertools.combinations(limbs, 2) if limbs[a] not in robot.chain(limbs[b])]

    def _take(self, pose: Array) -> None:
        self._data.qpos[:] = pose
        mujoco.mj_kinematics(self.model, self._data)
        mujoco.mj_comPos(self.model, self._data)

    def sole_heights(self, pose: Array) -> Array:
        """[m] of each sole's centre."""
        self._take(pose)
        return np.array([self._data.geom_xpos[foot.id, 2] - foot.size[2] for foot in self.feet])

    def clash(self, pose: Array) -> str | None:
        """Two limbs that are inside one another, if any are."""
        self._take(pose)
        for pair in self._strangers:
            if mujoco.mj_geomDistance(self.model, self._data, *pair, 0.0, None) < -0.01:
                return " and ".join(self.model.geom(geom).name.split("/")[1] for geom in pair)
        return None

    def statics(self, pose: Array) -> tuple[Array, Array]:
        """The torques [Nm] that hold a pose, and each foot's share of the weight."""
        model, data = self.model, self._data
        touching = self.sole_heights(pose) < _TOUCHING
        weight, jacobians = np.zeros(model.nv), np.zeros((2, 6, model.nv))
        mujoco.mj_rne(model, data, 0, weight)
        for foot, jacobian in zip(self.feet, jacobians, strict=True):
            mujoco.mj_jacGeom(model, data, jacobian[:3], jacobian[3:], foot.id)
        turn = heading(pose[3:7])
        jacobians = np.array([[turn.real, turn.imag, 0], [-turn.imag, turn.real, 0], [0, 0, 1]]) @ jacobians.reshape(
            4, 3, -1
        )
        ease = (touching[:, None] * _EASE).ravel()
        support = jacobians.reshape(12, -1).T * ease
        wrenches = np.linalg.lstsq(support[:6], weight[:6], rcond=None)[0]
        return (weight - support @ wrenches)[6:], ((wrenches * ease)[2::6] / weight[2]).clip(0, 1)

    def table(self, poses: Array, kp: Array) -> Array:
        """What a policy file holds of a motion: the columns of `Poses`."""
        torque, load = map(np.array, zip(*map(self.statics, poses), strict=True))
        soles = np.array([self.sole_heights(pose) for pose in poses]).clip(0)
        joints = poses[:, 7:]
        columns = Poses(joints, joints + torque / kp, gravity_in(poses[:, 3:7]), poses[:, 2:3], soles, load)
        table: Array = np.concatenate(columns, 1, dtype=np.float32)
        return table
