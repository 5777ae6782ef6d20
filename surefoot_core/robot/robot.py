"""A robot as the rest of the stack sees it: a flat list of links, in joint order."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.robot.description import Base, Description, Drive, Joint, Mirror, Shape
from surefoot_core.rotations import from_rpy
from surefoot_core.schema import Vector


class Link(Joint):
    """A joint of one limb copy, placed in the tree."""

    parent: int
    """The index of the parent link; -1 for the base."""


@dataclass(frozen=True)
class Robot:
    """Fields are those of `Description`."""

    name: str
    protocol: str
    rate: float
    waist_joint: str | None
    damp_kd: float
    drive: Drive
    base: Base
    links: tuple[Link, ...]
    model_file: Path | None = None
    """An MJCF or URDF that the simulator uses in place of the links' shapes."""
    described: bool = True
    """False if only `model_file` is known, which gives no motor order, gains or kinematics."""
    kin: str | None = None
    """The shipped description with the joints of `model_file`, if there is one."""

    @classmethod
    def from_description(cls, description: Description) -> "Robot":
        """Expand the mirrored limbs."""
        links: list[Link] = []
        for limb in description.limbs:
            names = [link.name for link in links]
            if limb.parent is not None and limb.parent not in names:
                raise unknown("parent joint", limb.parent, names)
            for side, mirror in limb.sides.items():
                parent = -1 if limb.parent is None else names.index(limb.parent)
                for joint in limb.joints:
                    links.append(_placed(joint, side, mirror, parent))
                    parent = len(links) - 1
        shared = {key: value for key, value in description if key != "limbs"}
        robot = cls(**shared, links=tuple(links))
        if len(set(robot.joint_names)) < len(links):
            raise SurefootError(f"{robot.name}: two joints share a name; put {{side}} in mirrored joints' names")
        if robot.waist_joint is not None:
            robot.index(robot.waist_joint)
        if not robot.feet:
            raise SurefootError(f"{robot.name} has no feet; give a shape of each leg `part: foot`")
        return robot

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        """In the order of the robot's motors."""
        return tuple(link.name for link in self.links)

    @cached_property
    def feet(self) -> dict[int, Shape]:
        """Each foot's shape, by the index of its link."""
        return {i: shape for i, link in enumerate(self.links) for shape in link.shapes if shape.part == "foot"}

    @property
    def waist(self) -> int | None:
        """The index of `waist_joint`."""
        return None if self.waist_joint is None else self.index(self.waist_joint)

    @property
    def hands(self) -> list[int]:
        """The links that can hold a payload, left first."""
        return [i for i, link in enumerate(self.links) if link.hand is not None]

    @property
    def balances(self) -> bool:
        """Whether it falls unless a policy keeps it up."""
        return len(self.feet) < 3

    @property
    def mass(self) -> float:
        """[kg]"""
        return self.base.mass + sum(link.mass for link in self.links)

    @property
    def mountings(self) -> Array:
        """Each link's orientation in its parent's frame, with its joint at zero."""
        return from_rpy(self.per_joint("roll"), self.per_joint("pitch"), 0.0)

    @property
    def axes(self) -> Array:
        """Each joint's unit axis, in its link's frame."""
        return np.array([np.eye(3)["xyz".index(link.axis)] for link in self.links])

    def index(self, joint: str) -> int:
        """The place of a joint in every array."""
        if joint not in self.joint_names:
            raise unknown(f"joint of {self.name}", joint, self.joint_names)
        return self.joint_names.index(joint)

    def per_joint(self, field: str) -> Array:
        """One field of `Joint`, for all joints."""
        return np.array([getattr(link, field) for link in self.links], float)

    def chain(self, link: int) -> list[int]:
        """The links from the base down to `link`."""
        return [] if link < 0 else [*self.chain(self.links[link].parent), link]


def _placed(joint: Joint, side: str, mirror: Mirror, parent: int) -> Link:
    sx, sy = (-1.0 if axis in mirror else 1.0 for axis in "xy")
    # A rotation reverses in a mirror unless its axis is the one that is reflected.
    turn = {"x": sy, "y": sx, "z": sx * sy}[joint.axis]

    def point(p: Vector | None) -> Vector | None:
        return None if p is None else (sx * p[0], sy * p[1], p[2])

    changes = {
        "name": joint.name.replace("{side}", side),
        "origin": point(joint.origin),
        "com": point(joint.com),
        "hand": point(joint.hand),
        "roll": sy * joint.roll,
        "pitch": sx * joint.pitch,
        "range": tuple(sorted(turn * bound for bound in joint.range)),
        "stance": turn * joint.stance + 0.0,
        "lying": None if joint.lying is None else turn * joint.lying,
        "shapes": tuple(s.model_copy(update={"at": point(s.at), "to": point(s.to)}) for s in joint.shapes),
    }
    return Link.model_validate(dict(joint) | changes | {"parent": parent})
