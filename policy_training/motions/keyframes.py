"""A motion from a few keyframes, by inverse kinematics."""

from pathlib import Path

import mink
import numpy as np
from pydantic import Field

from policy_training.motions.figure import Figure
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.files import read_yaml
from surefoot_core.rotations import from_rpy
from surefoot_core.schema import Record, Vector, parse

MAX_SECONDS = 300.0
_MARGIN = 0.07
"""[rad] kept from each joint's limits, for the policy to balance with."""
_CLOSE_ENOUGH = 0.02
"""[m]"""


class Keyframe(Record):
    """What it leaves out stays as in the keyframe before. The first comes after the stance."""

    seconds: float = Field(ge=0.1)
    """From the keyframe before."""
    weight: float = Field(0.0, ge=-1, le=1)
    """The centre of mass is over the left foot at 1, and over the right at -1."""
    drop: float = 0.0
    """[m] of the base."""
    lean: tuple[float, float] = (0.0, 0.0)
    """[rad] roll and pitch of the base, as far as balance allows."""
    left_foot: Vector = (0.0, 0.0, 0.0)
    """[m] from its place in the stance."""
    right_foot: Vector = (0.0, 0.0, 0.0)
    joints: dict[str, float] = Field(default_factory=dict)
    """[rad] by name, for those that carry no foot."""


class Keyframes(Record):
    """One file in config/motions."""

    keyframes: tuple[Keyframe, ...] = Field(min_length=1, max_length=1000)
    back_to_stance: float = Field(1.5, ge=0.1)
    """[s] after the last keyframe."""


def eased(before: Array, after: Array, ticks: float) -> Array:
    """One row per tick after `before`, starting and ending at rest."""
    share = np.linspace(0, 1, round(ticks) + 1)[1:, None]
    rows: Array = before + (after - before) * share**3 * (10 - 15 * share + 6 * share**2)
    return rows


def _goals(figure: Figure, motion: Keyframes, period: float) -> Array:
    """One row per tick: weight, drop, lean, both feet, joints."""
    stance = np.concatenate([np.zeros(10), figure.stance[7:]])
    keys, held = [stance], Keyframe(seconds=1)
    for key in motion.keyframes:
        held = held.model_copy(update={name: getattr(key, name) for name in key.model_fields_set})
        joints = keys[-1][10:].copy()
        for name, angle in key.joints.items():
            joints[figure.robot.index(name)] = angle
        keys.append(np.array([held.weight, held.drop, *held.lean, *held.left_foot, *held.right_foot, *joints]))
    spans = [*(key.seconds for key in motion.keyframes), motion.back_to_stance]
    if sum(spans) > MAX_SECONDS:
        raise SurefootError(f"it lasts longer than the limit of {MAX_SECONDS:g} s")
    rows = [stance[None]]
    for before, after, seconds in zip(keys, [*keys[1:], stance], spans, strict=True):
        rows.append(eased(before, after, seconds / period))
    return np.concatenate(rows)


def poses_from_keyframes(path: Path, figure: Figure, period: float) -> Array:
    """One pose per tick, with the centre of mass over the support."""
    motion, robot, model = parse(Keyframes, read_yaml(path), path), figure.robot, figure.model
    try:
        goals = _goals(figure, motion, period)
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error
    body = mink.Configuration(model, figure.stance)
    legs = np.isin(np.arange(len(robot.links)), [joint for foot in robot.feet for joint in robot.chain(foot)])
    feet = [mink.FrameTask(foot.name, "geom", 100.0, 30.0) for foot in figure.feet]
    places = np.array([body.data.geom_xpos[foot.id] for foot in figure.feet])
    base, balance = mink.FrameTask(robot.base.name, "body", (0, 0, 30.0), (3.0, 3.0, 10.0)), mink.ComTask((100, 100, 0))
    reluctance = [{"x": 1.0, "y": 0.5, "z": 5.0}[link.axis] for link in robot.links]
    posture = mink.PostureTask(model, np.concatenate([np.zeros(6), np.where(legs, reluctance, 30.0)]))
    limits = [mink.ConfigurationLimit(model, min_distance_from_limits=_MARGIN)]
    # In the stance the centre of mass is a little off the middle of the soles; on one leg it must not be.
    aside = body.data.subtree_com[1] - places.mean(0)
    poses = []
    for tick, goal in enumerate(goals):
        weight, drop, roll, pitch = goal[:4]
        shifts = goal[4:10].reshape(2, 3)
        for foot, place, shift in zip(feet, places, shifts, strict=True):
            foot.set_target(mink.SE3.from_translation(place + shift))
            foot.set_orientation_cost(30.0 / (1 + 300 * max(shift[2], 0)))  # A lifted foot may hang as it likes.
        pose = [*from_rpy(roll, pitch, 0.0), *body.q[:2], figure.stance[2] - drop]
        base.set_target(mink.SE3(np.array(pose)))
        over = np.array([1 + weight, 1 - weight]) / 2 @ (places + shifts)
        balance.set_target(over + aside * (1 - abs(weight)))
        posture.set_target(np.concatenate([figure.stance[:7], goal[10:]]))
        for _ in range(2):
            velocity = mink.solve_ik(body, [*feet, base, balance, posture], 1.0, "daqp", 1e-3, limits=limits)
            body.integrate_inplace(velocity, 1.0)
        misses = {
            "a foot cannot reach its place": max(np.linalg.norm(foot.compute_error(body)[:3]) for foot in feet),
            "the centre of mass cannot reach its place": np.linalg.norm(balance.compute_error(body)[:2]),
            "the base cannot reach its height": abs(body.q[2] - figure.stance[2] + drop),
            "a joint is asked past its limit": abs(body.q[7:] - goal[10:])[~legs].max(initial=0) / 5,
            "the weight is on a lifted foot": shifts[:, 2] @ (1 + weight, 1 - weight),
        }
        if problem := next((text for text, miss in misses.items() if miss > _CLOSE_ENOUGH), None):
            raise SurefootError(f"{path}: at {tick * period:.2f} s {problem}; ask for less")
        poses.append(body.q)
    return np.array(poses)
