"""One tick of the stack: `tick` decides the command, and `settle` does all that can wait until it is out."""

import math
import time
from collections.abc import Callable

import numpy as np

from elevation_bridge.scan import Ground
from estimator.odometry import LegOdometry
from surefoot.loop.command_guard import CommandGuard
from surefoot.loop.crew import Crew
from surefoot.loop.modes import LISTENING, Fault, Mode
from surefoot.loop.ramp import Ramp
from surefoot.loop.settings import GuardSettings
from surefoot.loop.state_guard import StateGuard
from surefoot.loop.steering import STILL, Steering, Twist, capped
from surefoot.policy.controller import Controller
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot
from surefoot_core.rotations import gravity_in
from surefoot_core.sample import Sample, Vitals
from surefoot_core.state import JointCommand, RobotState

_HALT = 1.0
"""[s] at zero velocity before a walking robot is given to a ramp."""
_LAST_MOTION = 10.5
"""[s] more that a shutdown waits for a motion to end."""
_LAST_WORD = 0.2
"""[s] of damping before the process may end."""
_WORTH_WARMING = 0.0005
"""[s] A slower step would still be warming up when its sample came."""
_STAND_STIFFNESS = 2.0
"""Times its walking gains, for a robot that rises on its own legs."""


class Loop:
    """The modes and the guards. `surefoot.loop.requests` decides which changes an operator may make."""

    def __init__(
        self,
        robot: Robot,
        policy: Controller,
        reserve: Controller,
        settings: GuardSettings,
        cpu_clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self.robot, self.settings, self.period = robot, settings, policy.period
        max_jump = settings.max_biped_jump if robot.balances else settings.max_jump
        self._guard = CommandGuard(robot.joint_names, robot.per_joint("torque") * settings.torque_margin, max_jump)
        self.crew = Crew(policy, reserve, self._guard, cpu_clock)
        self.state_guard = StateGuard(settings.state_timeout, self.period)
        self.steering = Steering(settings.velocity_timeout)
        self.mode = Mode.IDLE
        self.walking = False
        """Whether a policy commands."""
        self.ramp: Ramp | None = None
        self.fault: Fault | None = None
        """The first since the operator last started the robot."""
        self.alarms: dict[str, str] = {}
        """What is wrong now, by kind."""
        self.events: list[str] = []
        """For the log. The reader empties it."""
        self.terrain: Ground | None = None
        """None unless the map is healthy."""
        self.map_problem = "this stack takes no maps (see --map-topic)"
        self.other_controller: str | None = None
        """Who else commands the motors."""
        self.now = 0.0
        self.state: RobotState | None = None
        """The last usable one."""
        self.fresh = False
        """Whether `state` is this tick's."""
        self.vitals = Vitals()
        self.velocity: Twist = STILL
        self.sent: JointCommand | None = None
        """The last command."""
        self.closing = False
        self.inherited = False
        """Whether another node had the robot before this one."""
        self._odometry = LegOdometry(robot) if robot.described else None
        self.piloted = False
        """Whether a policy gave this tick's command."""
        self._needs_odometry = self._reserve_was_reset = False
        self._then: tuple[Mode, float] | None = None
        self._entered = self._state_time = self._shadowed = 0.0
        joints = len(robot.links)
        self.damping = JointCommand(np.zeros(joints), np.zeros(joints), np.full(joints, robot.damp_kd))

    def tick(self, now: float, sample: Sample | str | None) -> JointCommand | None:
        """What to send, if anything. `now` [s] is monotonic; `sample` is a reason if only corrupt ones came."""
        self.now, self.piloted = now, False
        state = self.state_guard.admit(sample, self.walking)
        self.fresh = state is not None
        if state is None:
            if self.mode is not Mode.IDLE and (lost := self.state_guard.lost):
                self.damp(lost)
        else:
            self.state = state
            if self._needs_odometry:
                self._locate(state)
            if self.walking:
                self.sent = self._pilot(state)
                return self.sent
            if self.ramp:
                self.sent = self._guard.bound(self.ramp.advance(), state)
                return self.sent
        if self.limp:
            self.sent = self.damping
            return self.sent
        return None

    def dry_run(self, state: RobotState) -> JointCommand | None:
        """Go through a tick's work and keep none of it, to warm the processor's caches."""
        pilot = self.crew.active
        if not self.walking or pilot.cost > _WORTH_WARMING or (self._needs_odometry and state.position is None):
            return None
        try:
            return self._guard.bound(pilot.propose(state, self.steering.velocity(self.now), self.terrain, None), state)
        except SurefootError as error:
            if pilot.cost > self.period:  # There is no time to find that out a second time.
                self._pilot_failed(str(error))
            return None

    @property
    def afresh(self) -> bool:
        """Between `tick` and `settle`: whether this tick's command is the first of a controller or a ramp."""
        return self.crew.afresh if self.piloted else bool(self.fresh and self.ramp and self.ramp.ticks == 1)

    @property
    def limp(self) -> bool:
        """Whether the motors are to get damping."""
        return self.mode is not Mode.IDLE and not self.walking and self.ramp is None

    @property
    def finished(self) -> bool:
        """Whether the process may end."""
        damped = self.mode is Mode.DAMP and self.now - self._entered >= _LAST_WORD
        return self.closing and (damped or self.mode is Mode.IDLE)

    def _pilot(self, state: RobotState) -> JointCommand:
        crew = self.crew
        while self.walking:
            velocity = self.steering.velocity(self.now)
            making_way = crew.promoting and crew.candidate and crew.candidate.performs
            if self._then or self.mode is Mode.REST or making_way or crew.active.performs:
                velocity = STILL
            elif self.fault and crew.active is crew.reserve:
                velocity = capped(velocity, self.settings.reserve_speed)
            self.velocity = velocity
            if self.terrain is None and crew.active.needs_map:
                self.fall_back(self.map_problem)
                continue
            try:
                command = crew.command(state, velocity, self.terrain)
            except SurefootError as error:
                self._pilot_failed(str(error))
            else:
                self.piloted = True
                return command
        return self.damping

    def _pilot_failed(self, why: str) -> None:
        pilot = self.crew.active
        if pilot is not self.crew.reserve:
            pilot.reset(why)
            self.fall_back(f"the policy {pilot.name} failed: {why}")
        elif self._reserve_was_reset:
            self.damp(f"the reserve failed again after a reset: {why}")
        else:
            self._reserve_was_reset = True
            pilot.reset()
            self.fall_back(f"the reserve failed and was reset: {why}")

    def _locate(self, state: RobotState) -> None:
        if state.position is None and self._odometry:
            self._odometry.complete(state, max(self.now - self._state_time, self.period / 2))
            self._state_time = self.now

    def settle(self, vitals: Vitals | None = None) -> None:
        """After the write. `vitals` belong to this tick's sample."""
        state, crew = self.state, self.crew
        if self.fresh and state:
            self._locate(state)
            if self.piloted and self.sent:
                crew.settle(state, self.sent, self.velocity, self.terrain)
                if crew.ready_to_promote(self.sent):
                    self.promote()
            self.vitals = vitals or self.vitals
            self._watch(state)
        self._needs_odometry = any(p.controller.needs & {"position", "linear_velocity"} for p in crew.pilots)
        if self._then and self.now >= self._then[1] + _LAST_MOTION * bool(crew.performing):
            self.enter(self._then[0], halt=False)
        if self.mode is Mode.REST and self.ramp and self.ramp.done and not self.robot.balances:
            self.ramp = None
        if self.closing and self.mode is Mode.REST and self.limp:
            self.enter(Mode.DAMP)

    def unfit(self) -> str | None:
        """Why the motors must not be driven, if so."""
        if (lost := self.state_guard.lost) or self.state is None:
            return lost
        if -gravity_in(self.state.orientation)[2] < math.cos(self.settings.max_tilt):
            return f"the robot has fallen: it is tilted by more than {self.settings.max_tilt:g} rad"
        return self.vitals.motor_error and f"a motor has failed: {self.vitals.motor_error}"

    def _watch(self, state: RobotState) -> None:
        vitals, settings, crew = self.vitals, self.settings, self.crew
        hot = vitals.heat >= settings.heat_warning - 0.02 * ("heat" in self.alarms)
        self.alarm("heat", hot and f"{vitals.hottest} is getting hot")
        self.alarm("other_controller", self.other_controller != LISTENING and self.other_controller)
        self.alarm("reserve", crew.reserve.failure and f"the reserve cannot follow: {crew.reserve.failure}")
        self.alarm(
            "rest", self.mode is Mode.REST and self.robot.balances and "resting: support the robot, then stop it"
        )
        if self.mode is Mode.IDLE or self.limp:
            return
        in_charge = self.piloted and crew.active is crew.policy
        if unfit := self.unfit():
            self.damp(unfit)
        elif self.ramp and (joint := self.ramp.stuck_joint(state.joint_position, settings.stuck_error)) is not None:
            self.damp(f"{self.robot.joint_names[joint]} is stuck: it does not follow the ramp")
        elif in_charge and (lean := crew.policy.controller.lean(state)) > settings.max_motion_lean:
            self.fall_back(f"the robot is losing its balance: it leans {lean:.2f} rad away from its pose")
        elif vitals.heat >= settings.heat_rest and self.mode is not Mode.REST and not self.closing:
            self.latch(f"{vitals.hottest} is too hot")
            self.enter(Mode.REST)

    def alarm(self, kind: str, text: str | bool | None) -> None:
        """Raise an alarm, or clear it with anything false."""
        if not isinstance(text, str):
            self.alarms.pop(kind, None)
        elif self.alarms.get(kind) != text:
            self.alarms[kind] = text
            self.events.append(f"alarm: {text}")

    def latch(self, cause: str) -> None:
        """Report a fault. The first is kept."""
        self.fault = self.fault or Fault(cause, self.now)
        self.events.append(f"fault: {cause}")

    def _announce(self, mode: Mode) -> None:
        if mode is not self.mode:
            self.mode, self._entered = mode, self.now
            self.events.append(f"mode: {mode.value}")

    def damp(self, cause: str) -> None:
        """Latch damping."""
        if self.mode is not Mode.DAMP:
            self.latch(cause)
            self.enter(Mode.DAMP)

    def fall_back(self, cause: str) -> None:
        """Give a walking robot to the reserve."""
        self.latch(cause)
        if self.crew.reserve.failure:
            self.crew.reserve.reset()
        if self.crew.policy.performs and self.robot.balances and self._odometry and (state := self.state):
            # A motion may stand on one leg, which the reserve's clock must not tell it to lift.
            depths = self._odometry.legs.feet(state.joint_position) @ gravity_in(state.orientation)
            self.crew.reserve.controller.swing(int(depths.argmin()))
        self.crew.hand_to(self.crew.reserve, self.sent)
        if self.mode is Mode.RUN:
            self._announce(Mode.RESERVE)

    def promote(self) -> None:
        """Make the candidate the policy."""
        self.crew.promote(self.sent if self.walking else None)
        self.events.append(f"policy: {self.crew.policy.name}")
        if self.mode is Mode.STAND and not self.walking:
            self.enter(Mode.STAND)

    def enter(self, mode: Mode, halt: bool = True) -> None:
        """Change mode, with no questions asked. With `halt`, a walking robot first comes to a stand."""
        crew, self._then = self.crew, None
        if mode in (Mode.RUN, Mode.RESERVE):
            if not self.walking:
                for pilot in crew.pilots:
                    pilot.reset()
            pilot = crew.policy if mode is Mode.RUN else crew.reserve
            if not self.walking or pilot is not crew.active:
                crew.hand_to(pilot, self.sent)
            self.walking, self.ramp, self._reserve_was_reset = True, None, False
        elif mode in (Mode.IDLE, Mode.DAMP):
            self.walking, self.ramp, self.velocity, crew.motion = False, None, STILL, None
        elif mode is Mode.REST and self.robot.balances:
            pass  # Whatever keeps it up goes on doing so.
        elif self.walking and halt:
            self._then = (mode, self.now + _HALT)
        elif self.state:
            self.walking, self.ramp = False, Ramp(self.state.joint_position, self._pose(mode), self.period)
        self._announce(mode)

    def _pose(self, mode: Mode) -> JointCommand:
        robot, policy = self.robot, self.crew.policy.controller
        stiffness = 1.0 if robot.balances else _STAND_STIFFNESS
        kp, kd = (np.maximum(robot.per_joint(g) * robot.described, getattr(policy, g)) for g in ("kp", "kd"))
        lying = robot.per_joint("lying") if mode is Mode.REST else np.nan
        return JointCommand(np.where(np.isnan(lying), policy.stance, lying), stiffness * kp, math.sqrt(stiffness) * kd)

    def close(self) -> None:
        """Stop walking, lie down if the robot can, and end with damping."""
        if self.closing:
            return
        self.closing = True
        if self.walking and self.robot.balances:
            self._then = (Mode.DAMP, self.now + _HALT)
        elif self.limp or (self.ramp and self.robot.balances):
            self.enter(Mode.DAMP)
        elif self.mode in (Mode.STAND, Mode.RUN, Mode.RESERVE):
            self.enter(Mode.REST)

    def shadow(self, now: float, state: RobotState, sent: JointCommand | None, velocity: Twist, walking: bool) -> None:
        """As the standby: keep the reserve warm on a tick of the active node."""
        self._shadowed, self.state, self.sent = now, state, sent or self.sent
        reserve = self.crew.reserve
        if walking and sent:
            reserve.follow(state, sent, velocity, None)
        elif reserve.ticks or reserve.failure:
            reserve.reset()

    def inherit(self, now: float, mode: Mode, walking: bool, fault: Fault | None, cause: str) -> None:
        """As the standby: go on where the active node ended. A stop stays a stop."""
        self.now, self.fault, self.state_guard.missed = now, fault, 0
        self._needs_odometry = self.inherited = True
        if self._odometry and self.state and self.state.position is not None:
            self._odometry.resume(self.state)
            self._state_time = self._shadowed
        if mode is Mode.IDLE:
            return
        if mode is Mode.DAMP or self.state is None:
            self.damp(cause)
        elif walking:
            self.walking = self.steering.held = True
            self.mode = Mode.RUN
            self.fall_back(cause)
            if mode in (Mode.STAND, Mode.REST):
                self.enter(mode)
        else:
            self.latch(cause)
            if self.robot.balances:
                self.enter(Mode.STAND)  # Its `rest` goes on with whatever held it.
            self.enter(mode)
