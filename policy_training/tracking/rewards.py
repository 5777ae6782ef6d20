"""What a robot earns beside imitation: balance, and a stance that a real one could hold."""

import numpy as np

from policy_training.herd import Herd
from policy_training.task import past_limits, squares
from surefoot_core.arrays import Array
from surefoot_core.state import RobotState

_APART = 0.2
"""[m] between the feet, which do not collide in training."""


def shaping_terms(
    herd: Herd, state: RobotState, lean: Array, wanted_load: Array, action_change: Array, limits: Array
) -> dict[str, Array]:
    """`lean` [m] is from the support to where the centre of mass is heading; `limits` are low, high and torque."""
    load, (low, high, torque) = herd.foot_load, limits
    planted = load > 0.05
    return {
        "balance": np.exp(-np.sqrt(squares(lean)) / 0.08),
        "footing": np.exp(-abs(load - wanted_load).sum(1) / 0.5),
        "slip": (np.sqrt(squares(herd.foot_velocity[..., :2])) * planted).sum(1),
        "flat_feet": (herd.foot_tilt * wanted_load).sum(1),
        "feet_apart": np.maximum(_APART - np.sqrt(squares(herd.feet[:, 0] - herd.feet[:, 1])), 0),
        "sway": squares(state.angular_velocity),
        "action_rate": squares(action_change),
        "overload": squares(np.maximum(abs(herd.world.torque) / torque - 0.85, 0)),
        "joint_limits": past_limits(state.joint_position, low, high, 0.015),
    }
