"""Moving an IMU reading across a waist joint."""

import math

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.state import RobotState


def across_waist(orientation: Array, gyro: Array, angle: float, rate: float) -> tuple[Array, Array]:
    """The orientation and angular velocity of a frame turned by `angle` [rad] about z, at `rate` [rad/s].

    The waist's own angle and rate lead from pelvis to torso; their negatives lead back.
    """
    w, x, y, z = orientation.tolist()
    p, q, r = gyro.tolist()
    c, s = math.cos(angle / 2), math.sin(angle / 2)
    cos, sin = c * c - s * s, 2 * c * s
    both = np.array(
        (w * c - z * s, x * c + y * s, y * c - x * s, z * c + w * s, cos * p + sin * q, cos * q - sin * p, r + rate)
    )
    return both[:4], both[4:]


def to_pelvis(state: RobotState, waist: int | None) -> RobotState:
    """Turn a state's reading of the torso's IMU into the pelvis's, in place. `waist` is that joint's index."""
    if waist is not None:
        angle, rate = state.joint_position.item(waist), state.joint_velocity.item(waist)
        state.orientation, state.angular_velocity = across_waist(
            state.orientation, state.angular_velocity, -angle, -rate
        )
    return state
