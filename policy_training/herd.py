"""A batch of different bodies in simulation, as every task meets them."""

import numpy as np

from policy_training.bodies import draw_body
from policy_training.recipe import Recipe
from surefoot.simulation.model import build_model, standing_height
from surefoot.simulation.world import World
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot
from surefoot_core.robot.kinematics import Legs
from surefoot_core.state import RobotState

_SENSOR_NOISE = (0.005, 0.4, 0.008, 0.08)
"""Uniform half-widths: joint positions and velocities, the quaternion, the gyro."""
_IMPOSSIBLE_SPEED = 50.0
"""[m/s, rad/s] of a base."""


class Herd:
    """Their sensors are noisy, and their commands late. Foot arrays are (robots, feet, ...)."""

    def __init__(self, recipe: Recipe, references: list[Robot], rng: np.random.Generator, threads: int) -> None:
        if len({tuple((link.parent, link.axis, len(link.shapes)) for link in r.links) for r in references}) > 1:
            raise SurefootError("the reference robots must have the same joints and shapes, link by link")
        self._rng, self._timing, count = rng, recipe.task, recipe.learning.robots
        heights = [Legs(robot).height(robot.per_joint("stance")) for robot in references]
        drawn = np.arange(count) % len(references)
        self.bodies = [draw_body(references[i], heights[i], recipe.bodies, rng) for i in drawn]
        robots, timestep = [body.robot for body in self.bodies], recipe.task.period / recipe.task.substeps
        models = [build_model(body.robot, timestep, body.payload, True) for body in self.bodies]
        for model, body in zip(models, self.bodies, strict=True):
            model.geom_friction[model.geom_bodyid > 0, 0] = body.friction
        self.world = World(robots, models, threads)
        self.world.set_gains(self.per_joint("kp"), self.per_joint("kd"))
        self.stance = self.per_joint("stance")
        self.height = np.array([standing_height(*each) for each in zip(models, robots, self.stance, strict=True)])
        """[m] when standing."""
        self.weight = np.array([9.81 * model.body_mass.sum() for model in models])
        """[N]"""
        self.hidden = np.array(
            [(b.friction, b.latency, b.robot.drive.elasticity, b.robot.links[0].kp) for b in self.bodies]
        )
        self.targets = self.stance.copy()
        """[rad] the last that were sent."""
        self._latency = self.hidden[:, 1:2] / timestep
        model, batch = self.world.model, self.world.batch
        names = [model.sensor(i).name for i in range(model.nsensor)]
        self._is_foot = np.array([name.startswith("foot/") for name in names])
        self._foot_geoms = np.array([model.geom(name).id for name in names])[self._is_foot]
        self._forces = batch.bind("sensordata").reshape(count, -1, 3)
        sizes = batch.expand("geom_size")[:, self._foot_geoms]
        is_box: Array = sizes[..., 2] > 0
        self._sole: Array = np.where(is_box, sizes[..., 2], sizes[..., 0])
        self._places, self._frames = batch.bind("geom_xpos"), batch.bind("geom_xmat") if sizes[..., 2].any() else None
        self.feet, self.foot_velocity = np.zeros((2, *self._sole.shape, 3))
        """[m, m/s] of each sole, in the world's frame."""

    def per_joint(self, field: str) -> Array:
        """One field of `Joint`, (robots, joints)."""
        return np.array([body.robot.per_joint(field) for body in self.bodies])

    def sensed(self, true: RobotState) -> RobotState:
        """What the sensors make of a state."""
        exact = (true.joint_position, true.joint_velocity, true.orientation, true.angular_velocity)
        q, dq, orientation, gyro = (
            value + (self._rng.random(value.shape, np.float32) - 0.5) * (2 * noise)
            for value, noise in zip(exact, _SENSOR_NOISE, strict=True)
        )
        return RobotState(q, dq, orientation, gyro, true.linear_velocity, true.position)

    def drive(self, targets: Array) -> None:
        """Let one period pass."""
        for substep in range(self._timing.substeps):
            arrived = (substep + 1 - self._latency).clip(0, 1)
            self.world.step(self.targets + arrived * (targets - self.targets))
        feet = self.soles()
        self.targets, self.feet, self.foot_velocity = targets, feet, (feet - self.feet) / self._timing.period

    def soles(self) -> Array:
        """[m] where they are now, also just after robots were placed."""
        feet: Array = self._places[:, self._foot_geoms]
        feet[..., 2] -= self._sole
        return feet

    @property
    def thrown(self) -> Array:
        """Whose simulation has become unstable. What such a robot senses would spoil the networks' scales."""
        thrown: Array = abs(self.world.base_twist).max(1) > _IMPOSSIBLE_SPEED
        return thrown

    @property
    def foot_force(self) -> Array:
        """[N] in the world's frame."""
        return self._forces[:, self._is_foot]

    @property
    def foot_load(self) -> Array:
        """As a share of the weight."""
        load: Array = abs(self._forces[:, self._is_foot, 2]) / self.weight[:, None]
        return load.clip(max=1.5)

    @property
    def foot_tilt(self) -> Array:
        """1 - cosine of a flat sole's slope."""
        tilt: Array = 0 * self._sole if self._frames is None else 1 - self._frames[:, self._foot_geoms, 8]
        return tilt

    @property
    def collisions(self) -> Array:
        """How many shapes other than feet touch the ground."""
        count: Array = self._forces[:, ~self._is_foot].any(2).sum(1)
        return count
