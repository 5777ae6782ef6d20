"""A batch of bipeds, each with other loads in its hands, that learn to imitate motions."""

from dataclasses import replace

import numpy as np

from elevation_bridge.scan import Ground
from policy_training.herd import Herd
from policy_training.motions.library import make_motion
from policy_training.recipe import TrackingRecipe
from policy_training.task import Outcome, Task, observation_group, untrained_manifest
from policy_training.tracking.rewards import shaping_terms
from policy_training.tracking.starts import Starts
from surefoot.evaluation.imitation import imitation
from surefoot.policy.manifest import CommandLimits, Manifest
from surefoot.policy.motions import STANCE
from surefoot.policy.step import Step
from surefoot_core.arrays import Array
from surefoot_core.errors import unknown
from surefoot_core.robot import Robot
from surefoot_core.rotations import gravity_in, heading
from surefoot_core.state import RobotState

LONG_HISTORY, SHORT_HISTORY = 32, 2
"""Frames."""
_AHEAD, _PUSH_EVERY, _PAUSE, _ANTICIPATION = 0.3, 3.0, 1.0, 0.12
"""[s] The pause between motions is a mean."""
_HANDED_OVER = 0.2
"""The share of episodes that start as a walking policy would leave the robot."""
_LOST = (0.15, 0.2, 0.6)
"""Errors that end an episode: [m] of the base's height, [m] of a foot's, and of the gravity vector."""


def _with_gains(robot: Robot, gains: dict[str, tuple[float, float]]) -> Robot:
    links = list(robot.links)
    for key, (kp, kd) in gains.items():
        if not any(key in name for name in robot.joint_names):
            raise unknown("part of a joint's name in `task.gains`", key, robot.joint_names)
        links = [link.model_copy(update={"kp": kp, "kd": kd}) if key in link.name else link for link in links]
    return replace(robot, links=tuple(links))


def _manifest(recipe: TrackingRecipe, robot: Robot) -> Manifest:
    """Only what the robot measures. An action of 1 asks for about half a motor's torque."""
    joints, period = {"joints": list(robot.joint_names)}, recipe.task.period
    groups = {
        "history": observation_group(
            SHORT_HISTORY if recipe.method == "sh" else LONG_HISTORY,
            joint_velocity=joints,
            gravity_error={},
            angular_velocity={},
            joint_error=joints,
            last_action={},
        ),
        "reference": observation_group(1, motion_reference={"ahead": round(_AHEAD / period)}),
    }
    scales = {link.name: round(min(0.5 * link.torque / link.kp, 0.2), 3) for link in robot.links}
    return untrained_manifest(robot, period, scales, groups, CommandLimits(vx=(0, 0), vy=(0, 0), wz=(0, 0)))


class TrackingTask(Task):
    """Each robot plays one motion after another, with a pause in the stance between them."""

    recipe: TrackingRecipe

    def __init__(self, recipe: TrackingRecipe, references: list[Robot], seed: int, threads: int) -> None:
        super().__init__(recipe, seed)
        task, references = recipe.task, [_with_gains(robot, recipe.task.gains) for robot in references]
        robot = references[0]
        made = {
            n: make_motion(source, robot, task.period, recipe.bodies.payload[1]) for n, source in task.motions.items()
        }
        self.motions = {name: table for name, (_, table) in made.items()}
        poses = [poses for poses, _ in made.values()]
        self._poses = np.concatenate([poses[0][:1], *poses])
        herd = self.herd = Herd(recipe, references, self._rng, threads)
        self.manifest = _manifest(recipe, robot)
        self.policy_step = Step(self.manifest, herd.stance, self.motions)
        assert self.policy_step.motions
        self._repertoire = self.policy_step.motions
        self._starts = Starts(len(self._poses), self._rng)
        self._legs = np.array([robot.chain(foot) for foot in robot.feet])
        self._axes = np.array([link.axis for link in robot.links])[self._legs[0]]
        self._limits = np.array([*robot.per_joint("range").T, robot.per_joint("torque")])
        self.estimates = {"payload": len(robot.hands)}
        self._payload = np.array([body.payload for body in herd.bodies], np.float32)
        build = [
            (b.robot.base.mass, *b.robot.base.com, b.robot.drive.armature, b.robot.drive.damping) for b in herd.bodies
        ]
        self._traits = np.column_stack([herd.hidden, herd.weight, build]).astype(np.float32)
        self._centres = herd.world.batch.bind("subtree_com")[:, 1, :2]
        self._centre, self._lean = np.zeros((2, self.robots, 2))
        self._row, self._age = np.zeros(self.robots, int), np.zeros(self.robots)
        self.restart_at(self.levels)

    @property
    def levels(self) -> Array:
        """Where robots have been falling."""
        return self._starts.falls

    def restart_at(self, levels: Array, staggered: bool = True) -> None:
        """If not `staggered`, at the start of the first motion."""
        self._starts.falls = np.resize(levels, len(self._starts.falls)).astype(float)
        self._reset(np.arange(self.robots), None if staggered else np.full(self.robots, STANCE + 1))
        self._age = self._rng.uniform(0, self.recipe.task.episode, self.robots) * staggered

    def observe(self, ground: Ground | None = None) -> tuple[dict[str, Array], RobotState]:
        """`traits` are what stays hidden about each body, beside its payload."""
        herd, poses = self.herd, self._repertoire.poses
        true = herd.world.state()
        sensed = herd.sensed(true)
        self.policy_step.observe(sensed, None, None, self._row)
        assert true.position is not None and true.linear_velocity is not None
        planar = np.column_stack([self._lean, herd.feet[:, 0, :2] - herd.feet[:, 1, :2]]).view(complex)
        privileged = [
            true.linear_velocity,
            true.position[:, 2:] - poses.height[self._row],
            herd.feet[..., 2] - poses.foot_height[self._row],
            herd.foot_load,
            herd.foot_tilt,
            (planar / heading(true.orientation)[:, None]).view(float),
        ]
        extras = {"truth": self._payload, "traits": self._traits}
        return self.policy_step.groups | extras | {
            "privileged": np.concatenate(privileged, 1, dtype=np.float32)
        }, sensed

    def step(self, output: Array) -> Outcome:
        """Move on by one row, then start new motions and push."""
        task, step, herd, rng = self.recipe.task, self.policy_step, self.herd, self._rng
        action = step.actions.clipped(output)
        herd.drive(step.actions.targets(action))
        change, before = action - step.inputs.last_action, self._row
        step.advance(action)
        self._row = self._repertoire.following[before]
        state, wanted = herd.world.state(), self._repertoire.at(self._row)
        assert state.position is not None
        heading_for = self._centres + (self._centres - self._centre) * (_ANTICIPATION / task.period)
        self._centre = self._centres.copy()
        self._lean = np.einsum("rf,rfi->ri", wanted.foot_load, heading_for[:, None] - herd.feet[..., :2])
        likeness = imitation(state, herd.feet[..., 2], self._repertoire, self._row, task.period)
        terms = shaping_terms(herd, state, self._lean, wanted.foot_load, change, self._limits)
        errors = (
            state.position[:, 2:] - wanted.height,
            herd.feet[..., 2] - wanted.foot_height,
            gravity_in(state.orientation) - wanted.gravity,
        )
        fell = np.any([abs(error).max(1) > limit for error, limit in zip(errors, _LOST, strict=True)], 0) | herd.thrown
        self._age += task.period
        ended = fell | (self._age > task.episode)
        figures = {f"imitation/{name}": float(value.mean()) for name, value in likeness.items()}
        outcome = self._outcome(terms | {"imitation": np.sum(list(likeness.values()), 0)}, ended, fell, **figures)
        self._starts.record(before[fell])
        rested = (self._row == STANCE) & (rng.random(self.robots) < task.period / _PAUSE)
        self._row[rested] = rng.choice(list(self._repertoire.starts.values()), rested.sum())
        pushed = np.flatnonzero(rng.random(self.robots) < task.period / _PUSH_EVERY)
        strength = task.push * (1 + 4 * wanted.foot_load[pushed].min(1, keepdims=True)) / 3
        herd.world.base_twist[pushed, :2] += strength * rng.uniform(-1, 1, (len(pushed), 2))
        if (robots := np.flatnonzero(ended)).size:
            self._reset(robots)
        return outcome

    def _reset(self, robots: Array, rows: Array | None = None) -> None:
        rng, count, herd, step = self._rng, len(robots), self.herd, self.policy_step
        handed_over = (rng.random(count) < _HANDED_OVER) & (rows is None)
        self._row[robots] = np.where(handed_over, STANCE, self._starts.draw(count)) if rows is None else rows
        rows = self._row[robots]
        pose = self._poses[rows]
        joints = pose[:, 7:] + rng.uniform(-0.01, 0.01, pose[:, 7:].shape)
        # Turning a leg at the hip, and back at the ankle, moves its foot and keeps it flat.
        for axis, reach in (("x", 0.06), ("y", 0.08), ("z", 0.12)):
            turn, along = (
                rng.uniform(-reach, reach, (count, 2)) * handed_over[:, None],
                self._legs[:, self._axes == axis],
            )
            joints[:, along[:, 0]] += turn
            joints[:, along[:, -1]] -= turn * (along.shape[1] > 1)
        step.reset(robots)
        step.inputs.last_action[robots] = rng.normal(0, 0.6, joints.shape) * handed_over[:, None]
        herd.targets[robots] = self._repertoire.poses.target[rows]
        herd.world.place(robots, pose[:, :3], 0.0, joints)
        herd.world.base_pose[robots, 3:] = pose[:, 3:7]
        herd.world.batch.forward(robots)
        herd.world.base_pose[robots, 2] -= herd.soles()[robots, :, 2].min(1)
        herd.world.batch.forward(robots)
        herd.feet, self._centre[robots] = herd.soles(), self._centres[robots]
        self._lean[robots] = self._age[robots] = 0.0
