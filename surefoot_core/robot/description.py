"""The schema of a robot description: a base, and limbs that are written once and mirrored."""

from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from surefoot_core.files import read_yaml
from surefoot_core.resources import shipped_or_path
from surefoot_core.schema import Range, Record, Vector, parse

Sizes = tuple[PositiveFloat, PositiveFloat, PositiveFloat]
Mirror = Literal["none", "y", "x", "xy"]


class Shape(Record):
    """A box if it has `half_size`, a capsule if it has `to`, else a sphere. [m], in its link's frame."""

    at: Vector
    radius: NonNegativeFloat = 0.0
    to: Vector | None = None
    half_size: Sizes | None = None
    part: Literal["foot", "leg", "body"] = "body"


class Mass(Record):
    """A rigid body."""

    mass: PositiveFloat
    """[kg]"""
    com: Vector
    """[m]"""
    inertia: Sizes
    """[kg m^2], about the centre of mass, along the link's axes."""
    shapes: tuple[Shape, ...] = ()


class Base(Mass):
    """The floating body."""

    name: str


class Joint(Mass):
    """A hinge, and the link that it moves."""

    name: str
    origin: Vector
    """[m], in the parent link's frame."""
    roll: float = 0.0
    """[rad] of the link's frame about the parent's x axis."""
    pitch: float = 0.0
    """[rad] and then about its y axis."""
    axis: Literal["x", "y", "z"]
    range: Range
    """[rad]"""
    torque: PositiveFloat
    """[Nm]"""
    speed: PositiveFloat
    """[rad/s]"""
    stance: float = 0.0
    """[rad]"""
    lying: float | None = None
    """[rad] in the `rest` mode, for a robot that can lie down."""
    kp: PositiveFloat
    kd: PositiveFloat
    hand: Vector | None = None
    """[m] where this link holds a payload."""


class Limb(Record):
    """A chain of joints. `{side}` in their names stands for each key of `sides`."""

    parent: str | None = None
    """The joint whose link carries the limb; the base if absent."""
    sides: dict[str, Mirror] = Field({"": "none"}, min_length=1, max_length=8)
    """The coordinates that change sign in each copy."""
    joints: tuple[Joint, ...] = Field(min_length=1, max_length=16)


class Drive(Record):
    """How the motors depart from an ideal PD law. The defaults are ideal."""

    armature: NonNegativeFloat = 0.0
    """[kg m^2]"""
    damping: NonNegativeFloat = 0.0
    """[Nm s/rad], beyond the commanded kd."""
    drag: NonNegativeFloat = 0.0
    """[Nm s^2/rad^2]"""
    elasticity: float = Field(0.0, ge=0, le=1)
    """The share of the position error that acts through a second-order lag."""
    bandwidth: PositiveFloat = 70.0
    """[rad/s] of that lag."""
    damping_ratio: PositiveFloat = 0.6


class Description(Record):
    """One file in config/robots."""

    name: str
    protocol: Literal["unitree", "anymal"]
    rate: float = Field(ge=50, le=2000)
    """[Hz] of the robot's state messages."""
    waist_joint: str | None = None
    """The yaw joint between the base and the IMU, where there is one."""
    damp_kd: PositiveFloat
    """[Nm s/rad] in the `damp` mode."""
    drive: Drive = Drive()
    base: Base
    limbs: tuple[Limb, ...] = Field(min_length=1, max_length=16)


def load_description(name: str | Path) -> Description:
    """A shipped description by name, or a YAML file by path."""
    path = shipped_or_path("robot", str(name), "config/robots", ".yaml", "the path of a description, MJCF or URDF")
    return parse(Description, read_yaml(path), path)
