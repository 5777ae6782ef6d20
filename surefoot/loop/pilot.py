"""One controller in the loop, commanding or following."""

import math
from collections.abc import Callable

from elevation_bridge.scan import Ground
from surefoot.loop.steering import Twist
from surefoot.policy.controller import Controller
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.state import JointCommand, RobotState

_SETTLING = 0.4
"""[s] that any policy follows before it counts as warm; recurrent state has no stated length."""


class Pilot:
    """Keeps count of how warm its controller is."""

    def __init__(self, controller: Controller, cpu_clock: Callable[[], float]) -> None:
        self.controller, self.name, self._cpu_clock = controller, controller.name, cpu_clock
        frames = max(term.history for group in controller.manifest.observations.values() for term in group.terms)
        self._warm_after = max(frames, math.ceil(_SETTLING / controller.period))
        self.needs_map = "terrain" in controller.needs
        self.performs = bool(controller.motions)
        """Whether it plays motions, and so cannot catch a walking robot."""
        self.ticks = 0
        """In a row that it has seen."""
        self.targets: Array | None = None
        """[rad] its own, at the last of them."""
        self.cost = 0.0
        """[s] of processor time for the last."""
        self.failure: str | None = None
        """Why it has stopped following."""

    @property
    def warm(self) -> bool:
        """Whether its history holds only what really happened."""
        return self.ticks >= self._warm_after

    def propose(self, state: RobotState, velocity: Twist, terrain: Ground | None, motion: str | None) -> JointCommand:
        """Its command, unless that took longer than a period. A `motion` that it lacks is passed over."""
        # Processor time, so that a stall of the machine is not held against the policy.
        started = self._cpu_clock()
        try:
            command = self.controller.propose(
                state, velocity, terrain, motion if motion in self.controller.motions else None
            )
        except SurefootError:
            raise
        except Exception as error:  # A user's term or a network may raise anything; the robot must stay up.
            raise SurefootError(f"{type(error).__name__}: {error}") from error
        self.cost = self._cpu_clock() - started
        if self.cost > self.controller.period:
            raise SurefootError(f"it overran, taking {self.cost * 1000:.0f} ms for one step")
        return command

    def commit(self, own: JointCommand, sent: JointCommand) -> None:
        """Remember the tick."""
        self.controller.commit(None if sent is own else sent)
        self.targets, self.ticks = own.position, self.ticks + 1

    def follow(
        self, state: RobotState, sent: JointCommand, velocity: Twist, terrain: Ground | None, motion: str | None = None
    ) -> None:
        """Stay warm. Without its map it starts over; after a failure it sits out."""
        if self.failure is not None:
            return
        if self.needs_map and terrain is None:
            if self.ticks:
                self.reset()
            return
        try:
            self.commit(self.propose(state, velocity, terrain, motion), sent)
        except SurefootError as error:
            self.reset(str(error))

    def reset(self, failure: str | None = None) -> None:
        """Start from a fresh history."""
        self.controller.reset()
        self.ticks, self.targets, self.failure = 0, None, failure
