"""The step around the networks. Training, evaluation, import and the robot all run this one."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from estimator.imu import across_waist
from surefoot.policy.actions import ActionMap
from surefoot.policy.manifest import Manifest
from surefoot.policy.motions import STANCE, Repertoire
from surefoot.policy.observation import Observation
from surefoot.policy.terms import GAIT_CLOCKS, Context, Inputs
from surefoot_core.arrays import Array, components
from surefoot_core.state import RobotState

STANDING_BELOW = 0.05
"""The norm of a velocity command under which a robot is told to stand."""
_EARLY_SWING = (0.65, 0.15)
"""Of the gait's cycle, for a biped's left and right leg. Ours and Unitree's lift the left at 0.55."""


class Step:
    """`observe`, run the networks on `groups`, map their output with `actions`, then `advance`."""

    def __init__(self, manifest: Manifest, stances: Array | None = None, motions: Mapping[str, Array] = {}) -> None:
        """For one robot; or for a batch, given each body's stance [rad], which is also its action offset."""
        names = list(manifest.joints)
        stance = np.array([joint.stance for joint in manifest.joints.values()]) if stances is None else stances
        batch = stance.shape[:-1]
        self.motions = Repertoire(motions, len(names)) if motions else None
        context = Context(names, stance, len(manifest.actions), self.motions)
        driven = context.indices([action.joint for action in manifest.actions])
        self.actions = ActionMap(manifest.actions, context, None if stances is None else stances[:, driven])
        self.observations = {name: Observation(group, context) for name, group in manifest.observations.items()}
        self.groups = {name: observation.values for name, observation in self.observations.items()}
        self.needs = frozenset(need for observation in self.observations.values() for need in observation.needs)
        self._period = manifest.period
        self._waist = None if manifest.sensor_joint is None else names.index(manifest.sensor_joint)
        self._observations = list(self.observations.values())
        time = np.full(batch, self._period) if batch else self._period
        self.inputs = Inputs(None, None, None, np.zeros((*batch, len(driven))), time, 0.0 * time)

    def observe(self, state: RobotState, velocity: Array | None, terrain: object, row: Any = STANCE) -> None:
        """Fill `groups`. `row` is of `motions`. Nothing is remembered yet, so a bad sample can still be dropped."""
        if self.motions:
            self.inputs.row = row
            self.actions.centre_on(self.motions.poses.target[row])
        if self._waist is not None:
            q, dq = state.joint_position, state.joint_velocity
            torso = across_waist(state.orientation, state.angular_velocity, q[self._waist], dq[self._waist])
            state = RobotState(q, dq, *torso, state.linear_velocity, state.position)
        inputs = self.inputs
        inputs.state, inputs.velocity, inputs.terrain = state, velocity, terrain
        for observation in self._observations:
            observation.compute(inputs)

    def advance(self, action: Array, obeyed: bool = True) -> None:
        """Remember what was observed, and the action that was taken on it: the policy's own, if `obeyed`."""
        inputs = self.inputs
        inputs.last_action = action
        inputs.time += self._period
        if inputs.velocity is not None:
            vx, vy, wz = components(inputs.velocity)
            still = vx * vx + vy * vy + wz * wz < STANDING_BELOW**2
            inputs.still_for = (inputs.still_for + self._period) * still * obeyed
        for observation in self._observations:
            observation.history.advance()

    def swing(self, leg: int) -> None:
        """Move a biped's gait clock, if it has one, on to where this leg has just left the ground. Left is 0."""
        terms = (term for observation in self._observations for term in observation.group.terms)
        if clock := next((term for term in terms if term.term in GAIT_CLOCKS), None):
            period = float(cast(float, clock.params["period"]))
            self.inputs.time += (_EARLY_SWING[leg] * period - self.inputs.time) % period

    @property
    def memory(self) -> list[Array]:
        """The two clocks, and the live arrays of all else that one robot's step keeps."""
        windows = (values for observation in self._observations for values in observation.history.memory)
        return [np.array([self.inputs.time, self.inputs.still_for]), self.inputs.last_action, *windows]

    def recall(self, time: float, still_for: float) -> None:
        """After the arrays of `memory` were written to."""
        self.inputs.time, self.inputs.still_for = time, still_for
        for observation in self._observations:
            observation.history.recall()

    def reset(self, robots: Array | None = None) -> None:
        """Forget the past of the robot, or of some robots of a batch."""
        if robots is None:
            self.inputs.last_action = np.zeros_like(self.inputs.last_action)
            self.inputs.time = self.inputs.time * 0.0 + self._period
            self.inputs.still_for = self.inputs.time * 0.0
        else:
            self.inputs.last_action[robots] = self.inputs.still_for[robots] = 0.0
            self.inputs.time[robots] = self._period
        for observation in self._observations:
            observation.history.reset(robots)
