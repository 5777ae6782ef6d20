"""Quaternions (w, x, y, z), for one robot or a batch. Their sign and length do not matter."""

from typing import Any

import numpy as np

from surefoot_core.arrays import Array, components, vector


def gravity_in(orientation: Array) -> Array:
    """The unit vector that points down, in the oriented frame."""
    w, x, y, z = components(orientation)
    scale = 2.0 / (w * w + x * x + y * y + z * z)
    return vector(scale * (w * y - x * z), -scale * (y * z + w * x), scale * (x * x + y * y) - 1.0)


def heading(orientation: Array) -> Any:
    """cos(yaw) + i sin(yaw): multiplying by it turns a point in the plane."""
    w, x, y, z = components(orientation)
    direction = (w * w + x * x - y * y - z * z + 1e-300) + 2j * (w * z + x * y)
    return direction / abs(direction)


def rotate(orientation: Array, v: Array, inverse: bool = False) -> Array:
    """Express a vector of the oriented frame in the world, or the reverse."""
    w, x, y, z = components(orientation)
    a, b, c = components(v)
    w = -w if inverse else w
    scale = 2.0 / (w * w + x * x + y * y + z * z)
    tx, ty, tz = scale * (y * c - z * b), scale * (z * a - x * c), scale * (x * b - y * a)
    return vector(a + w * tx + y * tz - z * ty, b + w * ty + z * tx - x * tz, c + w * tz + x * ty - y * tx)


def multiply(first: Array, second: Array) -> Array:
    """The orientation `second`, given in the frame `first`."""
    w, x, y, z = components(first)
    s, a, b, c = components(second)
    return vector(
        w * s - x * a - y * b - z * c,
        w * a + x * s + y * c - z * b,
        w * b - x * c + y * s + z * a,
        w * c + x * b - y * a + z * s,
    )


def from_rpy(roll: Any, pitch: Any, yaw: Any) -> Array:
    """The quaternion of URDF's fixed-axis angles [rad]."""
    half = np.array(np.broadcast_arrays(roll, pitch, yaw)) / 2
    (cr, cp, cy), (sr, sp, sy) = np.cos(half), np.sin(half)
    return vector(
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def matrix(orientation: Array) -> Array:
    """The rotation matrix, (3, 3) or (n, 3, 3)."""
    w, x, y, z = components(orientation)
    s = 2.0 / (w * w + x * x + y * y + z * z)
    columns = (
        (1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)),
        (s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)),
        (s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)),
    )
    return np.array(columns).T
