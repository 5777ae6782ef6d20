"""Observation terms, each written once for one robot or a batch.

A term is a function that takes a `Context` and its parameters from the manifest, and returns a `Term`.
Other packages add theirs under the entry point group `surefoot.terms`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

import numpy as np
from pydantic import ConfigDict, NonNegativeFloat, NonNegativeInt, PositiveFloat, ValidationError, validate_call

from elevation_bridge.scan import Scanner, ScanPattern
from surefoot.policy.manifest import TermSetting
from surefoot.policy.motions import STANCE, Repertoire
from surefoot_core.arrays import Array, components, vector
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.rotations import gravity_in
from surefoot_core.schema import explain


@dataclass(slots=True)
class Inputs:
    """What terms read at a tick. Those that a term `needs` are present."""

    state: Any
    """A `RobotState`."""
    velocity: Any
    """The commanded vx, vy [m/s] and yaw rate [rad/s]."""
    terrain: Any
    """A `Ground`."""
    last_action: Array
    time: Any
    """[s] since the reset, counting this tick."""
    still_for: Any = 0.0
    """[s] for which the policy has been obeyed, and told to stand."""
    row: Any = STANCE
    """Of the `Repertoire`."""


class Context:
    """What terms may know in advance."""

    def __init__(self, joint_names: list[str], stance: Array, actions: int, motions: Repertoire | None = None) -> None:
        self.joint_names, self._motions = joint_names, motions
        self.stance = stance
        """[rad], with a leading axis in a batch, whose bodies may differ."""
        self.actions = actions

    @property
    def motions(self) -> Repertoire:
        """The policy's reference motions."""
        if self._motions is None:
            raise SurefootError("a term observes reference motions, but the policy has none")
        return self._motions

    def indices(self, joints: list[str]) -> Array:
        """Where these joints are in a state's arrays."""
        for joint in joints:
            if joint not in self.joint_names:
                raise unknown("joint", joint, self.joint_names)
        return np.array([self.joint_names.index(joint) for joint in joints], np.intp)


@dataclass(frozen=True)
class Term:
    """`read(inputs) - zero` is the term's value, (..., width)."""

    width: int
    read: Callable[[Inputs], Array]
    needs: tuple[str, ...] = ()
    """Of `velocity`, `terrain`, `linear_velocity` and `position`."""
    zero: Array | float = 0.0


def angular_velocity(_: Context) -> Term:
    """[rad/s] in the sensor frame."""
    return Term(3, lambda inputs: inputs.state.angular_velocity)


def linear_velocity(_: Context) -> Term:
    """[m/s] in the base frame."""
    return Term(3, lambda inputs: inputs.state.linear_velocity, ("linear_velocity",))


def gravity(_: Context) -> Term:
    """The unit vector that points down, in the sensor frame."""
    return Term(3, lambda inputs: gravity_in(inputs.state.orientation))


def velocity_command(_: Context) -> Term:
    """vx, vy [m/s] and yaw rate [rad/s]."""
    return Term(3, lambda inputs: inputs.velocity, ("velocity",))


def joint_position(context: Context, joints: list[str]) -> Term:
    """[rad] from the stance."""
    index = context.indices(joints)
    return Term(len(index), lambda inputs: inputs.state.joint_position.take(index, -1), zero=context.stance[..., index])


def joint_velocity(context: Context, joints: list[str]) -> Term:
    """[rad/s]"""
    index = context.indices(joints)
    return Term(len(index), lambda inputs: inputs.state.joint_velocity.take(index, -1))


def last_action(context: Context) -> Term:
    """The previous tick's action, before its scale and offset."""
    return Term(context.actions, lambda inputs: inputs.last_action)


def gait_phase(context: Context, period: PositiveFloat, zero_below: NonNegativeFloat) -> Term:
    """Sine and cosine of a clock of `period` [s]; zeros while the command's norm is under `zero_below`."""
    rate = math.tau / period
    trig: Any = math if context.stance.ndim == 1 else np

    def read(inputs: Inputs) -> Array:
        moving = True
        if zero_below:
            vx, vy, wz = components(inputs.velocity)
            moving = vx * vx + vy * vy + wz * wz >= zero_below * zero_below
        return vector(trig.sin(rate * inputs.time) * moving, trig.cos(rate * inputs.time) * moving)

    return Term(2, read, ("velocity",) if zero_below else ())


def resting_gait_phase(context: Context, period: PositiveFloat, linger: NonNegativeFloat) -> Term:
    """The same clock for a biped, which takes steps to stop: zeros from the first footfall after `linger` [s] still."""
    running, step = gait_phase(context, period, 0.0).read, period / 2

    def read(inputs: Inputs) -> Array:
        stepping = inputs.still_for - linger <= inputs.time % step
        phase: Array = (running(inputs).T * stepping).T
        return phase

    return Term(2, read, ("velocity",))


GAIT_CLOCKS = (gait_phase.__name__, resting_gait_phase.__name__)


def motion_reference(context: Context, ahead: NonNegativeInt) -> Term:
    """The reference's joints, gravity, height, foot heights and loads; then their change over `ahead` ticks."""
    poses = context.motions.poses
    now = np.concatenate([poses.joint_position, *poses[2:]], 1)
    table = np.concatenate([now, now[context.motions.ahead(ahead)] - now], 1)
    return Term(table.shape[1], lambda inputs: table[inputs.row])


def joint_error(context: Context, joints: list[str]) -> Term:
    """[rad] from the reference motion."""
    index = context.indices(joints)
    wanted = context.motions.poses.joint_position[:, index]
    return Term(len(index), lambda inputs: inputs.state.joint_position.take(index, -1) - wanted[inputs.row])


def gravity_error(context: Context) -> Term:
    """`gravity`, less that of the reference motion."""
    wanted = context.motions.poses.gravity
    return Term(3, lambda inputs: gravity_in(inputs.state.orientation) - wanted[inputs.row])


def height_scan(context: Context, pattern: ScanPattern) -> Term:
    """[m] base z - ground z - offset, at each point of the pattern."""
    scan = Scanner(pattern, context.stance.shape[:-1]).read
    return Term(
        pattern.nx * pattern.ny,
        lambda inputs: scan(inputs.terrain, inputs.state.position, inputs.state.orientation),
        ("terrain", "position"),
    )


BUILT_IN: dict[str, Callable[..., Term]] = {
    factory.__name__: factory
    for factory in (
        angular_velocity,
        linear_velocity,
        gravity,
        velocity_command,
        joint_position,
        joint_velocity,
        last_action,
        gait_phase,
        resting_gait_phase,
        motion_reference,
        joint_error,
        gravity_error,
        height_scan,
    )
}


def known_terms() -> list[str]:
    """Ours, and those that installed packages add."""
    return [*BUILT_IN, *entry_points(group="surefoot.terms").names]


def make_term(setting: TermSetting, context: Context) -> Term:
    """Look the term up by name, and check its parameters against its signature."""
    if setting.term not in BUILT_IN and setting.term not in known_terms():
        raise unknown("observation term", setting.term, known_terms())
    factory = BUILT_IN.get(setting.term) or entry_points(group="surefoot.terms")[setting.term].load()
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    try:
        return validate_call(config=config)(factory)(context, **setting.params)
    except ValidationError as error:
        raise SurefootError(f"observation term {setting.term}: {explain(error)}") from error
