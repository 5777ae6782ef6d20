"""A policy, ready to turn states into commands."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from elevation_bridge.scan import Ground
from estimator.stage import Stages
from surefoot.policy.file import PolicyFile, find_policy
from surefoot.policy.motions import Playhead
from surefoot.policy.step import Step
from surefoot.policy.trace import verify_trace
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.robot import Robot
from surefoot_core.rotations import gravity_in
from surefoot_core.state import JointCommand, RobotState

Velocity = Sequence[float] | Array

_REMEDIES = {
    "velocity": "pass velocity=(vx, vy, wz)",
    "terrain": "pass terrain=, an elevation map",
    "linear_velocity": "set it in the RobotState",
    "position": "set it in the RobotState",
}


def _frozen(values: list[float]) -> Array:
    array = np.array(values)
    array.flags.writeable = False
    return array


class Controller:
    """Call `step` (or `follow`) once every `period`. A call that raises leaves the history untouched."""

    def __init__(self, policy: PolicyFile, name: str = "policy") -> None:
        self.name = name
        manifest = self.manifest = policy.manifest
        self.path: Path | None = None
        self.step_cost = 0.0
        """[s] of processor time per tick of its trace, when it was loaded."""
        self.digest = ""
        """The SHA-256 of the file that it was loaded from."""
        self.joint_names = list(manifest.joints)
        """All the robot's joints, in the robot's order. Every array follows it."""
        self.period = manifest.period
        """[s]"""
        self.stance = _frozen([joint.stance for joint in manifest.joints.values()])
        """[rad] joint positions to start from."""
        self.kp = _frozen([joint.kp for joint in manifest.joints.values()])
        self.kd = _frozen([joint.kd for joint in manifest.joints.values()])
        self.motions = {name: round(len(table) * self.period, 6) for name, table in policy.motions.items()}
        """[s] by name; empty for a walking policy."""
        self._step = Step(manifest, motions=policy.motions)
        self._playhead = Playhead(self._step.motions) if self._step.motions else None
        self.needs = self._step.needs
        """Which of `velocity`, `terrain`, `linear_velocity` and `position` it cannot do without."""
        self._stages = Stages(manifest.networks, policy.networks, self._step.groups)
        self.signals = self._stages.signals
        """The live buffers between the networks, by name."""
        self.runs: list[Callable[[], object]] = [network.run for network in self._stages.networks]
        """Each network's call, in order."""
        self._recurrent = [
            n for n, wiring in zip(self._stages.networks, manifest.networks, strict=True) if wiring.state
        ]
        self._output = self._stages.signal("action")
        if self._output.size != len(manifest.actions):
            raise SurefootError(f"the actor gives {self._output.size} actions, for {len(manifest.actions)} joints")
        self._estimates = {name: self._stages.signal(name) for name in manifest.estimates}
        limits = manifest.command_limits
        self._limits = (*limits.vx, *limits.vy, *limits.wz)
        self._asked: tuple[float, ...] | None = None
        self._velocity: Array | None = None
        self._action, self._targets = np.zeros(self._output.size), self.stance

    @classmethod
    def load(cls, path: str | Path, size_limit: int | None = None) -> "Controller":
        """Open a policy file, or a shipped policy by name. Its hashes and its trace are verified.

        `size_limit` [bytes] is for a caller that can spare only the time that a small policy takes.
        """
        path = find_policy(path)
        policy = PolicyFile.read(path)
        if size_limit and max(map(len, policy.networks.values())) > size_limit:
            raise SurefootError(
                f"{path} has a network of over {size_limit >> 20} MiB, too large to open between two ticks; "
                "swap it in while no policy is balancing the robot"
            )
        try:
            controller = cls(policy, path.stem)
            started = time.thread_time()
            verify_trace(policy.trace, controller.step, list(controller.motions))
            controller.step_cost = (time.thread_time() - started) / len(policy.trace["target"])
        except SurefootError as error:
            raise SurefootError(f"{path}: {error}") from error
        controller.reset()
        controller.path, controller.digest = path.absolute(), policy.digest
        return controller

    @property
    def estimates(self) -> dict[str, Array]:
        """What this policy estimated at its last step, by name."""
        return {name: value.astype(float) for name, value in self._estimates.items()}

    @property
    def motion(self) -> str | None:
        """The one that is under way."""
        return self._playhead.motion if self._playhead else None

    @property
    def observations(self) -> dict[str, Array]:
        """The networks' inputs at the last `propose`, by group."""
        return {name: value.copy() for name, value in self._step.groups.items()}

    @property
    def unusual(self) -> list[str]:
        """The observation terms of the last step that left the range seen in training, where the file tells it."""
        return [term for observation in self._step.observations.values() for term in observation.unusual()]

    @property
    def memory(self) -> list[Array]:
        """All that it keeps from one step to the next. Setting it takes a controller back to that moment."""
        place = [self._playhead.place] if self._playhead else []
        return [*self._step.memory, *place, *(state for network in self._recurrent for state in network.memory)]

    @memory.setter
    def memory(self, values: list[Array]) -> None:
        for kept, value in zip(self.memory, values, strict=True):
            kept[...] = value.reshape(kept.shape)
        self._step.recall(*values[0].tolist())

    def lean(self, state: RobotState) -> float:
        """[rad] of the base away from the pose that its motions asked for at the last step; 0 for a walker."""
        if not (motions := self._step.motions):
            return 0.0
        return math.acos(min(max(gravity_in(state.orientation) @ motions.poses.gravity[self._step.inputs.row], -1), 1))

    def check_robot(self, robot: Robot) -> None:
        """Refuse a robot with other joints."""
        if tuple(self.joint_names) != robot.joint_names:
            strangers = sorted(set(self.joint_names) ^ set(robot.joint_names))
            why = f"{strangers[0]} is in only one of them" if strangers else "their joints are in another order"
            raise SurefootError(
                f"{self.name} is a policy for {self.manifest.robot}, not {robot.name} ({why}); "
                "import or export it for this robot"
            )

    def step(
        self,
        state: RobotState,
        velocity: Velocity | None = None,
        terrain: Ground | None = None,
        motion: str | None = None,
    ) -> JointCommand:
        """The command for this state. `velocity` is vx, vy [m/s] and yaw rate [rad/s], held to the policy's limits.

        A `motion` starts when it is newly named, and plays once to its end, whatever later calls name.
        """
        command = self.propose(state, velocity, terrain, motion)
        self.commit()
        return command

    def follow(
        self,
        state: RobotState,
        sent: JointCommand | None,
        velocity: Velocity | None = None,
        terrain: Ground | None = None,
        motion: str | None = None,
    ) -> JointCommand:
        """What `step` would send. It remembers `sent`, the command that this state really got, as its action."""
        command = self.propose(state, velocity, terrain, motion)
        self.commit(sent)
        return command

    def propose(
        self,
        state: RobotState,
        velocity: Velocity | None = None,
        terrain: Ground | None = None,
        motion: str | None = None,
    ) -> JointCommand:
        """The first half of a step: it remembers nothing, so the rest can wait until the command is out."""
        if motion is not None and motion not in self.motions:
            raise unknown(f"motion of {self.name}", motion, self.motions)
        playhead = self._playhead
        try:
            if not state.joint_position.shape == state.joint_velocity.shape == self.stance.shape:
                raise ValueError("the state has other joints")
            self._step.observe(state, self._limited(velocity), terrain, playhead and playhead.row(motion))
        except (SurefootError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
            raise SurefootError(self._diagnose(state, velocity, terrain) or str(error)) from error
        for run in self.runs:
            run()
        if not math.isfinite(self._output.dot(self._output)):
            raise SurefootError(f"{self.name} gave an action that is not finite")
        self._action = self._step.actions.clipped(self._output)
        self._targets = self._step.actions.targets(self._action)
        return JointCommand(self._targets, self.kp, self.kd)

    def commit(self, sent: JointCommand | None = None) -> None:
        """The second half: remember the last proposal, or `sent` in its place."""
        action, in_charge = self._action, True
        if sent is not None:
            targets = np.asarray(sent.position, float)
            if targets.shape != self.stance.shape or not math.isfinite(targets.dot(targets)):
                raise SurefootError(f"the sent command must have {self.stance.size} finite positions")
            # Where it was obeyed it keeps its own action, which no rounding or clipping has touched.
            mapping = self._step.actions
            obeyed = (targets == mapping.targets(action)).take(mapping.index)
            action, in_charge = np.where(obeyed, action, mapping.inverse(targets)), bool(obeyed.all())
        self._step.advance(action, in_charge)
        if self._playhead:
            self._playhead.advance()
        for network in self._recurrent:
            network.advance()

    def swing(self, leg: int) -> None:
        """Before it takes over a biped that has this leg (0 is the left) in the air: put its gait in step with that."""
        self._step.swing(leg)

    def reset(self) -> None:
        """Forget the history, the recurrent state, the last action and any motion."""
        self._step.reset()
        if self._playhead:
            self._playhead.place[:] = 0
        for network in self._recurrent:
            network.reset()
        for estimate in self._estimates.values():
            estimate.fill(0.0)

    def _limited(self, velocity: Velocity | None) -> Array | None:
        if velocity is None or "velocity" not in self.needs:
            return None
        asked = tuple(velocity)
        if asked != self._asked:
            vx, vy, wz = asked
            if not math.isfinite(vx + vy + wz):
                raise ValueError("velocity is not finite")
            x0, x1, y0, y1, z0, z1 = self._limits
            self._velocity = np.array((min(max(vx, x0), x1), min(max(vy, y0), y1), min(max(wz, z0), z1)), float)
            self._asked = asked
        return self._velocity

    def _diagnose(self, state: RobotState, velocity: Velocity | None, terrain: Ground | None) -> str | None:
        given = {"velocity": velocity, "terrain": terrain} | state.arrays()
        for need in sorted(self.needs):
            if given.get(need) is None:
                return f"{self.name} needs `{need}`; {_REMEDIES.get(need, 'provide it')}"
        if "velocity" in self.needs and np.shape(np.asarray(velocity)) != (3,):
            return "velocity needs 3 values: vx, vy and yaw rate"
        return state.defect(self.stance.size)
