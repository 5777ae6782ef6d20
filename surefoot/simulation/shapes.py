"""A description's shapes as MuJoCo geoms."""

from typing import Any

import mujoco

from surefoot_core.robot import Shape


def add_shape(body: Any, shape: Shape, name: str) -> None:
    """The geom touches only the ground, with its own friction."""
    geom = body.add_geom(name=name, contype=0, conaffinity=1, priority=1, friction=(0.9, 0.005, 0.0001), density=0)
    if shape.half_size:
        geom.type, geom.size, geom.pos = mujoco.mjtGeom.mjGEOM_BOX, shape.half_size, shape.at
    elif shape.to:
        geom.type, geom.size, geom.fromto = mujoco.mjtGeom.mjGEOM_CAPSULE, (shape.radius, 0, 0), shape.at + shape.to
    else:
        geom.type, geom.size, geom.pos = mujoco.mjtGeom.mjGEOM_SPHERE, (shape.radius, 0, 0), shape.at
