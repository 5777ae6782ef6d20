"""The policies of a running stack: one commands, the others follow."""

import math
from collections.abc import Callable

from elevation_bridge.scan import Ground
from surefoot.loop.blend import Blend
from surefoot.loop.command_guard import CommandGuard
from surefoot.loop.pilot import Pilot
from surefoot.loop.steering import Twist
from surefoot.policy.controller import Controller
from surefoot_core.arrays import Array
from surefoot_core.state import JointCommand, RobotState

_LONGEST_WAIT = 0.5
"""[s] for a good moment, once a candidate is warm."""
_STILL, _STILL_FOR = 0.5, 0.4
"""[rad/s] that no joint of a standing robot has passed, [s] for this long."""


class Crew:
    """The policy, its reserve, the previous policy, and a candidate to be the next."""

    def __init__(
        self, policy: Controller, reserve: Controller, guard: CommandGuard, cpu_clock: Callable[[], float]
    ) -> None:
        self._guard, self._cpu_clock = guard, cpu_clock
        self.policy, self.reserve = Pilot(policy, cpu_clock), Pilot(reserve, cpu_clock)
        self.previous: Pilot | None = None
        self.candidate: Pilot | None = None
        self.promoting = False
        """Whether the candidate is to take over, or only to shadow."""
        self.active = self.policy
        self.gap: Array | None = None
        """[rad] per joint between the candidate's targets and the live ones, averaged over about a second."""
        self.blend: Blend | None = None
        self._own: JointCommand | None = None
        self.afresh = True
        self.motion: str | None = None
        """To start at the next tick."""
        self.waited = 0.0
        """[s] since the candidate was nominated."""
        self._still = 0.0
        self._closest, self._ready_for = math.inf, 0.0

    @property
    def pilots(self) -> list[Pilot]:
        """All that there are, each once."""
        return list(dict.fromkeys(p for p in (self.policy, self.reserve, self.previous, self.candidate) if p))

    @property
    def performing(self) -> str | None:
        """The motion that the robot is in, or about to start."""
        return self.motion or self.active.controller.motion

    def can_catch(self, pilot: Pilot) -> bool:
        """Whether it can take the robot as it moves now. One that plays motions needs it standing still."""
        return not pilot.performs or (self._still >= _STILL_FOR and pilot.controller.motion is None)

    def hand_to(self, pilot: Pilot, last: JointCommand | None) -> None:
        """From the next command on. Two good policies differ widely, so the jump guard starts afresh."""
        self.active, self.afresh, self.motion = pilot, True, None
        self.blend = Blend(last, pilot.controller) if last else None

    def command(self, state: RobotState, velocity: Twist, terrain: Ground | None) -> JointCommand:
        """The active pilot's command, guarded. Raises `SurefootError` if it must not be sent."""
        pilot = self.active
        own = self._own = pilot.propose(state, velocity, terrain, self.motion)
        if not self.afresh and pilot.targets is not None:
            self._guard.check_jump(own.position, pilot.targets)
        command = self._guard.bound(own, state, refuse_wild=True)
        return command if self.blend is None else self._guard.bound(self.blend.mix(own), state)

    def settle(self, state: RobotState, sent: JointCommand, velocity: Twist, terrain: Ground | None) -> None:
        """After the write: every history takes the tick in."""
        assert self._own is not None
        self.active.commit(self._own, sent)
        self.afresh = False
        if self.blend and self.blend.done:
            self.blend = None
        followers = [pilot for pilot in self.pilots if pilot is not self.active]
        for pilot in followers:
            pilot.follow(state, sent, velocity, terrain, self.motion)
        self.motion, period = None, self.active.controller.period
        self.waited += period
        still = any(pilot.performs for pilot in followers) and abs(state.joint_velocity).max() < _STILL
        self._still = (self._still + period) * still

    def nominate(self, candidate: Controller | Pilot | None, promote: bool) -> None:
        """Let a candidate follow, in place of any earlier one."""
        self.candidate = Pilot(candidate, self._cpu_clock) if isinstance(candidate, Controller) else candidate
        self.promoting, self.gap, self._closest, self._ready_for = promote, None, math.inf, 0.0
        self.waited = 0.0

    def ready_to_promote(self, sent: JointCommand) -> bool:
        """Track the candidate. It is ready when warm, and as near to the live targets as it has come."""
        candidate = self.candidate
        if candidate is None or candidate.targets is None:
            return False
        gap, period = abs(candidate.targets - sent.position), candidate.controller.period
        self.gap = gap if self.gap is None else self.gap + period * (gap - self.gap)
        distance = float(gap.sum())
        self._closest = min(self._closest * (1 + period), distance)
        if not (self.promoting and candidate.warm and self.can_catch(candidate)):
            return False
        self._ready_for += period
        return distance <= 1.15 * self._closest or self._ready_for > _LONGEST_WAIT

    def promote(self, last: JointCommand | None) -> None:
        """The candidate becomes the policy, and the policy the previous one."""
        assert self.candidate is not None
        self.previous, self.policy = self.policy, self.candidate
        self.nominate(None, promote=False)
        if self.active is self.previous:
            self.hand_to(self.policy, last)
