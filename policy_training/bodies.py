"""Bodies drawn around reference robots."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from policy_training.recipe import Bodies
from surefoot_core.arrays import Array
from surefoot_core.robot import Drive, Robot
from surefoot_core.robot.description import Mass
from surefoot_core.robot.kinematics import Legs

MassT = TypeVar("MassT", bound=Mass)


def leg_order(robot: Robot) -> list[int]:
    """The links that carry the feet: front before hind, left before right."""
    x, y, _ = Legs(robot).feet(robot.per_joint("stance")).T
    return [list(robot.feet)[i] for i in np.lexsort((-y, x < x.mean() - 0.05))]


def leg_joints(robot: Robot) -> list[int]:
    """The joints that a walking policy drives, in its order."""
    return [joint for foot in leg_order(robot) for joint in robot.chain(foot)]


def in_policy_order(robot: Robot) -> Robot:
    """The same robot with its legs in `leg_order`, so that different makes share one batch."""
    legs = leg_joints(robot)
    order = legs + [i for i in range(len(robot.links)) if i not in legs]
    place = {old: new for new, old in enumerate(order)} | {-1: -1}
    links = (robot.links[i].model_copy(update={"parent": place[robot.links[i].parent]}) for i in order)
    return replace(robot, links=tuple(links))


@dataclass(frozen=True)
class Body:
    """One drawn robot."""

    robot: Robot
    payload: tuple[float, ...]
    """[kg] per hand."""
    friction: float
    latency: float
    """[s]"""

    def traits(self) -> dict[str, Array]:
        """What the estimator learns to tell, beside the velocity."""
        robot = self.robot
        if robot.hands:
            return {"payload": np.array(self.payload)}
        foot, shape = next(iter(robot.feet.items()))
        leg = [robot.links[i] for i in robot.chain(foot)]
        masses, origins = [link.mass for link in leg], [value for link in leg for value in link.origin]
        return {"morphology": np.array([*robot.base.com, robot.base.mass, *masses, *origins, shape.at[2]])}


def _scaled(part: MassT, length: float, mass: float) -> MassT:
    def stretched(point: tuple[float, ...] | None, factor: float = length) -> tuple[float, ...] | None:
        return None if point is None else tuple(factor * value for value in point)

    shapes = tuple(s.model_copy(update={"at": stretched(s.at), "to": stretched(s.to)}) for s in part.shapes)
    inertia = stretched(part.inertia, mass * length**2)
    return part.model_copy(
        update={"mass": part.mass * mass, "com": stretched(part.com), "inertia": inertia, "shapes": shapes}
    )


def _draw_drive(drive: Drive, ranges: Bodies, rng: np.random.Generator) -> Drive:
    if rng.random() < ranges.ideal_drives:
        drive = Drive(armature=drive.armature)
    return Drive(
        armature=max(drive.armature + rng.uniform(*ranges.armature), 0.0),
        damping=drive.damping * rng.uniform(0.7, 1.25) + rng.uniform(*ranges.damping),
        drag=drive.drag * rng.uniform(0.2, 1.4),
        elasticity=drive.elasticity,
        bandwidth=drive.bandwidth * rng.uniform(0.85, 1.25),
        damping_ratio=drive.damping_ratio * rng.uniform(0.8, 1.5),
    )


def draw_body(reference: Robot, height: float, ranges: Bodies, rng: np.random.Generator) -> Body:
    """`height` [m] is the reference's when standing. All limbs change alike, so the body stays symmetric."""
    depths = [len(reference.chain(i)) for i in range(len(reference.links))]
    size = rng.uniform(*ranges.size)
    lengths = (size * rng.uniform(*ranges.lengths, max(depths) + 1)).tolist()
    masses = (size**2 * rng.uniform(*ranges.link_masses, max(depths) + 1)).tolist()
    kp, kd = rng.uniform(*ranges.kp), rng.uniform(*ranges.kd)
    links = tuple(
        _scaled(link, lengths[depth], masses[depth]).model_copy(
            update={
                "origin": tuple(lengths[depth - 1] * value for value in link.origin),
                "kp": link.kp * kp * rng.uniform(0.96, 1.04),
                "kd": link.kd * kd,
            }
        )
        for link, depth in zip(reference.links, depths, strict=True)
    )
    base = _scaled(reference.base, lengths[0], size**2 * rng.uniform(*ranges.base_mass))
    shift = rng.uniform(-1, 1, 3) * (1, 0.5, 1) * ranges.com_shift * height
    inertia = np.array(base.inertia) * rng.uniform(*ranges.base_inertia)
    base = base.model_copy(update={"com": tuple(base.com + shift), "inertia": tuple(inertia)})
    robot = replace(reference, base=base, links=links, drive=_draw_drive(reference.drive, ranges, rng))
    # Empty hands are the common case, so a quarter of them are.
    payload = tuple(rng.uniform(*ranges.payload) * (rng.random() > 0.25) for _ in reference.hands)
    return Body(robot, payload, rng.uniform(*ranges.friction), rng.uniform(*ranges.latency))
