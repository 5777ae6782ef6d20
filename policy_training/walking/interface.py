"""What a walking policy observes and drives, as the manifest that both training and the robot run."""

import numpy as np

from policy_training.bodies import leg_joints
from policy_training.recipe import WalkingRecipe
from policy_training.task import Mirror, observation_group, untrained_manifest
from surefoot.policy.manifest import Manifest
from surefoot.policy.observation import Observation
from surefoot.policy.step import STANDING_BELOW
from surefoot_core.robot import Robot


def walking_manifest(recipe: WalkingRecipe, robot: Robot) -> Manifest:
    """The gait's clock is the last term of the history."""
    task, joints = recipe.task, [robot.links[i].name for i in leg_joints(robot)]
    clock = {"gait_phase": {"period": task.gait_period, "zero_below": STANDING_BELOW}}
    if task.linger:
        clock = {"resting_gait_phase": {"period": task.gait_period, "linger": task.linger}}
    groups = {
        "history": observation_group(
            task.history,
            gravity={},
            angular_velocity={},
            joint_position={"joints": joints},
            joint_velocity={"joints": joints},
            last_action={},
            velocity_command={},
            **clock,
        )
    }
    if recipe.method == "ppal":
        groups["scan"] = observation_group(1, height_scan={"pattern": task.scan.model_dump(mode="json")})
        groups["scan"]["terms"][0]["clip"] = (-1.0, 1.0)
    return untrained_manifest(robot, task.period, dict.fromkeys(joints, task.action_scale), groups, task.commands)


def unmoved(*signs: float) -> Mirror:
    """Values that keep their places."""
    return np.arange(len(signs)), np.array(signs, float)


def by_leg(legs: int, *signs: float) -> Mirror:
    """Values that come leg by leg, left and right in turn."""
    index = np.arange(legs * len(signs)).reshape(legs // 2, 2, -1)[:, ::-1]
    return index.ravel(), np.tile(np.array(signs, float), legs)


def joined(*mirrors: Mirror) -> Mirror:
    """The mirror of values that stand one after another."""
    starts = np.cumsum([0, *(len(index) for index, _ in mirrors)])
    index = np.concatenate([index + start for (index, _), start in zip(mirrors, starts, strict=False)])
    return index, np.concatenate([sign for _, sign in mirrors])


def joint_mirror(robot: Robot) -> Mirror:
    """Of the driven joints."""
    leg = robot.chain(next(iter(robot.feet)))
    return by_leg(len(robot.feet), *(1 if robot.links[i].axis == "y" else -1 for i in leg))


def scan_mirror(recipe: WalkingRecipe) -> Mirror:
    """Of the height scan."""
    points = recipe.task.scan.points()
    return abs(points[:, None] - points.conj()).argmin(1), np.ones(points.size)


def history_mirror(history: Observation, robot: Robot) -> Mirror:
    """Of the `history` group. Exchanging left and right shifts the gait by half a cycle."""
    joints = joint_mirror(robot)
    terms = {
        "gravity": unmoved(1, -1, 1),
        "angular_velocity": unmoved(-1, 1, -1),
        "velocity_command": unmoved(1, -1, -1),
        "gait_phase": unmoved(-1, -1),
        "resting_gait_phase": unmoved(-1, -1),
    } | dict.fromkeys(("joint_position", "joint_velocity", "last_action"), joints)
    frame = joined(*(terms[setting.term] for setting in history.group.terms))
    return joined(*[frame] * history.group.terms[0].history)


ESTIMATE_MIRRORS = {
    "linear_velocity": unmoved(1, -1, 1),
    "payload": by_leg(2, 1),
    "morphology": unmoved(1, -1, *[1] * 15),
}
