"""One reward for every variant and body. Lengths and torques count relative to the body's own."""

from dataclasses import dataclass

import numpy as np

from policy_training.recipe import Walking
from policy_training.task import past_limits, squares
from surefoot_core.arrays import Array
from surefoot_core.rotations import gravity_in
from surefoot_core.state import RobotState

_STANCE_SHARE = 0.55


@dataclass(frozen=True)
class Build:
    """What stays the same about each robot. Joint arrays cover the driven joints."""

    height: Array
    """[m] when standing."""
    weight: Array
    """[N]"""
    stance: Array
    low: Array
    high: Array
    speed: Array
    sideways: Array
    """1 for the joints that do not swing a leg forward."""
    flat_ground: Array
    leg_phase: Array
    """Of each leg in the gait's cycle, 0 to 1."""


@dataclass(frozen=True)
class Moment:
    """What a step led to. Foot arrays are (robots, feet, ...), in the world's frame."""

    state: RobotState
    velocity: Array
    """[m/s] of the base, in its frame."""
    height: Array
    """[m] of the base over the ground under its feet."""
    command: Array
    moving: Array
    time: Array
    torque: Array
    actions: tuple[Array, Array, Array]
    """Newest first."""
    foot_place: Array
    """[m] x + iy from the base, along its heading."""
    foot_clearance: Array
    """[m] over the higher of the ground under and just ahead of the foot."""
    foot_velocity: Array
    foot_force: Array
    foot_load: Array
    """As a share of the weight."""
    foot_tilt: Array
    """1 - cosine of the sole's slope."""
    collisions: Array


def reward_terms(now: Moment, build: Build, task: Walking) -> dict[str, Array]:
    """Each term per robot, under the name of its weight in the recipe."""
    state, joints = now.state, build.stance.shape[1]
    q, dq = state.joint_position[:, :joints], state.joint_velocity[:, :joints]
    miss = squares(now.velocity[:, :2] - now.command[:, :2])
    yaw_miss = abs(state.angular_velocity[:, 2] - now.command[:, 2])
    phase = (now.time[:, None] / task.gait_period + build.leg_phase) % 1.0
    swing = np.maximum(phase - _STANCE_SHARE, 0) / (1 - _STANCE_SHARE) * now.moving[:, None]
    lift = task.swing_height * build.height[:, None]
    shortfall = (np.sin(np.pi * swing) - now.foot_clearance / lift).clip(0, 1.5) * (swing > 0)
    touching = squares(now.foot_force) > 25.0
    # A course asks for bounce and tilt that would be a fault on flat ground.
    strictness = np.where(build.flat_ground, 1.0, 0.15)
    newest, older, oldest = now.actions
    offset = q - build.stance
    return {
        "track_velocity": np.exp(-miss / 0.2),
        "track_velocity_closely": np.exp(-np.sqrt(miss) / 0.14),
        "track_yaw_rate": (np.exp(-(yaw_miss**2) / 0.4) + np.exp(-yaw_miss / 0.25)) / 2,
        "gait": (touching == (swing == 0)).mean(1),
        "clearance": squares(shortfall),
        "swing_load": (now.foot_load * np.sqrt(np.sin(np.pi * swing))).sum(1),
        "bounce": now.velocity[:, 2] ** 2 * strictness,
        "sway": squares(state.angular_velocity[:, :2]),
        "tilt": squares(gravity_in(state.orientation)[:, :2]) * strictness,
        "height": (now.height / build.height - 0.97) ** 2 * np.sqrt(strictness),
        "effort": squares(now.torque) / (build.weight * build.height) ** 2,
        "action_rate": squares(newest - older),
        "action_jerk": squares(newest - 2 * older + oldest),
        "overspeed": squares((abs(dq) - build.speed).clip(0, 3)),
        "joint_limits": past_limits(q, build.low, build.high, 0.04),
        "posture": squares(offset * build.sideways),
        "stand_still": (squares(offset) * strictness + 0.1 * abs(dq).sum(1)) * ~now.moving,
        "slip": (squares(now.foot_velocity) * touching).sum(1),
        "collision": now.collisions,
        "stumble": (squares(now.foot_force[..., :2]) > 25 + 4 * now.foot_force[..., 2] ** 2).sum(1),
        "feet_apart": np.maximum(0.22 - (now.foot_place[:, 0] - now.foot_place[:, 1]).imag / build.height, 0),
        "flat_feet": now.foot_tilt.sum(1),
    }
