"""Any number of robots, each in a MuJoCo simulation of its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mjbatch import Batch

from surefoot.simulation.drive import Drives
from surefoot.simulation.terrain import MAX_BOXES, ROUGH_HEIGHT, Terrain
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.rotations import from_rpy, rotate
from surefoot_core.state import RobotState

_BODY_FIELDS = ("body_", "geom_", "dof_", "jnt_", "actuator_")


class World:
    """The rehearsal, evaluation, training and the simulator all step this."""

    def __init__(self, robots: Sequence[Robot], models: Sequence[Any], threads: int = 1) -> None:
        """One model from `build_model` per robot, all with the same tree."""
        model = self.model = models[0]
        self.batch = Batch(model, len(models), threads)
        self.timestep = float(model.opt.timestep)
        self._vary(models)
        joints = [model.joint(name) for name in robots[0].joint_names]
        self._q, self._dq = (np.concatenate([getattr(j, at) for j in joints]) for at in ("qposadr", "dofadr"))
        root = model.joint("floating_base")
        self._qpos, self._qvel, self._ctrl = (self.batch.bind(name) for name in ("qpos", "qvel", "ctrl"))
        self.base_pose = self._qpos[:, root.qposadr[0] :][:, :7]
        """Live: position [m] and orientation."""
        self.base_twist = self._qvel[:, root.dofadr[0] :][:, :6]
        """Live: linear velocity in the world's frame, angular in the base's."""
        self.torque = self.batch.bind("actuator_force")
        """Live: [Nm]."""
        self._gain, self._bias = (self.batch.expand(f"actuator_{name}prm") for name in ("gain", "bias"))
        self.drives = Drives([robot.drive for robot in robots], len(joints), self.timestep)
        self._kp = np.zeros(self._ctrl.shape)
        self.set_gains(self._kp, self._kp)
        self._geoms = {n: self.batch.expand(f"geom_{n}") for n in ("pos", "quat", "size", "rbound", "contype")}
        self._rough, self._first_box = model.geom("rough").id, model.geom("box0").id
        self._geoms["contype"][:, self._rough : self._first_box + MAX_BOXES] = 0

    def _vary(self, models: Sequence[Any]) -> None:
        if len({id(model) for model in models}) > 1:
            for field in (name for name in dir(self.model) if name.startswith(_BODY_FIELDS)):
                values = np.array([getattr(model, field) for model in models])
                if (values != values[0]).any():
                    self.batch.expand(field)[:] = values

    def set_terrain(self, robot: int, terrain: Terrain) -> None:
        """Put one robot's ground in place."""
        geoms = {name: values[robot] for name, values in self._geoms.items()}
        geoms["contype"][self._rough : self._first_box + MAX_BOXES] = 0
        for geom, box in enumerate(terrain.boxes, self._first_box):
            geoms["pos"][geom], geoms["size"][geom], geoms["quat"][geom], geoms["rbound"][geom] = box.solid
            geoms["contype"][geom] = 1
        if rough := terrain.rough:
            geoms["pos"][self._rough] = (rough.x, 0, rough.height - ROUGH_HEIGHT)
            geoms["quat"][self._rough], geoms["contype"][self._rough] = (1, 0, 0, 0), 1

    def set_gains(self, kp: Array, kd: Array) -> None:
        """The motors' gains from now on."""
        self._kp[:] = self._gain[..., 0] = kp
        self._bias[..., 1], self._bias[..., 2] = -self._kp, -(kd + self.drives.damping)

    def place(self, robots: Array, position: Array, yaw: Array | float, joint_position: Array) -> None:
        """Start these robots afresh, level and at rest."""
        self._qvel[robots] = 0.0
        self.base_pose[robots, :3], self.base_pose[robots, 3:] = position, from_rpy(0.0, 0.0, yaw)
        self._qpos[robots[:, None], self._q] = self._ctrl[robots] = joint_position
        self.drives.reset(robots)
        self.batch.forward(robots)

    def step(self, targets: Array) -> None:
        """Advance one timestep, with the motors pulling to `targets` [rad]."""
        self._ctrl[:] = self.drives.target(targets, *self.joints(), self._kp)
        self.batch.step()

    def joints(self) -> tuple[Array, Array]:
        """Positions [rad] and velocities [rad/s]."""
        return self._qpos.take(self._q, 1), self._qvel.take(self._dq, 1)

    def state(self) -> RobotState:
        """A copy of the true state, as a batch."""
        pose, twist = self.base_pose.copy(), self.base_twist.copy()
        linear = rotate(pose[:, 3:], twist[:, :3], inverse=True)
        return RobotState(*self.joints(), pose[:, 3:], twist[:, 3:], linear, pose[:, :3])
