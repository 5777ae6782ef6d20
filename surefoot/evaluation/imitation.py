"""How closely a robot imitates a reference motion. Training earns this, and evaluation reports it."""

import numpy as np

from surefoot.policy.motions import Repertoire
from surefoot_core.arrays import Array
from surefoot_core.rotations import gravity_in
from surefoot_core.state import RobotState

WEIGHTS = {"pose": 0.25, "velocity": 0.05, "height": 0.25, "feet": 0.3, "orientation": 0.15}


def imitation(
    state: RobotState, foot_height: Array, motions: Repertoire, row: Array, period: float
) -> dict[str, Array]:
    """DeepMimic's terms for a batch, weighted to add up to 1 at best. None needs a heading or a place."""
    assert state.position is not None
    wanted = motions.at(row)
    speed = (motions.poses.joint_position[motions.following[row]] - wanted.joint_position) / period
    misses = {
        "pose": 2.0 * np.square(state.joint_position - wanted.joint_position).sum(1),
        "velocity": 0.05 * np.square(state.joint_velocity - speed).sum(1),
        "height": abs(state.position[:, 2] - wanted.height[:, 0]) / 0.07,
        "feet": abs(foot_height - wanted.foot_height).sum(1) / 0.12,
        "orientation": np.linalg.norm(gravity_in(state.orientation) - wanted.gravity, axis=1) / 0.3,
    }
    return {name: WEIGHTS[name] * np.exp(-miss) for name, miss in misses.items()}
