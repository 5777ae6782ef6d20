"""What an operator may ask of the loop. The remote, a joystick, the CLI and services all come through here."""

from surefoot.loop.admission import check_policy
from surefoot.loop.loop import Loop
from surefoot.loop.modes import LISTENING, Answer, Mode
from surefoot.loop.pilot import Pilot
from surefoot.loop.steering import Source
from surefoot.policy.controller import Controller
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.sample import Gamepad

BUTTON_MODES = {"start": Mode.STAND, "A": Mode.RUN}
ROLLBACK_BUTTON = "B"
STOP_BUTTON = "select"
_STANDING_PATIENCE = 6.0
"""[s] at zero velocity that a robot gets to stand still, for a policy that plays motions."""


class Requests:
    """Every request gets an answer with a reason. A refusal changes nothing."""

    def __init__(self, loop: Loop, rehearsal_required: bool) -> None:
        self._loop, self._rehearsal_required = loop, rehearsal_required
        self._held: dict[Source, frozenset[str]] = {}

    def stop(self, source: str) -> Answer:
        """Damp the motors, in any mode."""
        loop = self._loop
        if loop.mode is Mode.IDLE and loop.other_controller not in (None, LISTENING):
            # Damping between another controller's commands would drop a robot that we never had.
            return Answer(False, f"Surefoot is idle and sends nothing, as {loop.other_controller}")
        loop.damp(f"stopped by {source}")
        return Answer(True, "damp")

    def set_mode(self, name: str, source: str) -> Answer:
        """Change mode, if that is safe now."""
        loop, names = self._loop, [mode.value for mode in Mode]
        if name.lower() not in names:
            return Answer(False, str(unknown("mode", name, names)))
        mode = Mode(name.lower())
        if mode is Mode.DAMP:
            return self.stop(source)
        if mode is not loop.mode:
            if refusal := self._refusal(mode):
                return Answer(False, f"cannot enter {mode.value} from {loop.mode.value}: {refusal}")
            if mode is Mode.RUN or loop.mode in (Mode.IDLE, Mode.DAMP):
                loop.fault = None
            loop.enter(mode)
        loop.steering.held = False
        return Answer(True, mode.value)

    def _refusal(self, mode: Mode) -> str | None:
        loop = self._loop
        if loop.closing:
            return "the stack is shutting down"
        if mode is Mode.IDLE:
            return None if loop.limp else "the motors would keep their last command; stop first"
        if unfit := loop.unfit():
            return unfit
        if mode is Mode.REST:
            return "the motors are not driven" if loop.mode is Mode.IDLE or loop.limp else None
        if loop.vitals.heat >= loop.settings.heat_warning and mode is not Mode.RESERVE:
            return f"{loop.vitals.hottest} is hot; let it cool"
        if not loop.walking and loop.other_controller:
            return loop.other_controller
        if mode is Mode.STAND:
            balancing = loop.walking and loop.robot.balances
            return "the robot would fall if merely held; command zero velocity instead" if balancing else None
        if mode is Mode.RESERVE:
            ready = self._busy() or self._not_ready(loop.crew.reserve)
            return ready if loop.mode is Mode.RUN else "it is entered from run"
        if not loop.walking and not (loop.mode is Mode.STAND and loop.ramp and loop.ramp.done):
            return "the robot is still rising" if loop.mode is Mode.STAND else "stand first"
        return self._not_ready(loop.crew.policy)

    def _not_ready(self, pilot: Pilot) -> str | None:
        loop = self._loop
        if pilot.needs_map and loop.terrain is None:
            return f"{pilot.name} needs a map, and {loop.map_problem}"
        if loop.walking and pilot.failure:
            failure = pilot.failure
            pilot.reset()
            return f"{pilot.name} had failed ({failure}); it now follows afresh, so ask again in a second"
        if loop.walking and pilot is not loop.crew.active and not pilot.warm:
            return f"{pilot.name} is still warming up; ask again in a second"
        if loop.walking and pilot is not loop.crew.active and not loop.crew.can_catch(pilot):
            return f"{pilot.name} takes only a robot that stands still; command zero velocity, and ask again"
        return None

    def _busy(self) -> str | None:
        motion = self._loop.walking and self._loop.crew.performing
        return f"{motion} is under way; ask again when it has ended" if motion else None

    def play_motion(self, name: str) -> Answer:
        """Start one of the policy's motions. `motion_outcome` tells when it has ended."""
        loop, crew = self._loop, self._loop.crew
        motions = crew.policy.controller.motions
        if not motions:
            return Answer(False, f"{crew.policy.name} has no motions; swap to a policy that has, such as h1_2_pao")
        if name not in motions:
            return Answer(False, str(unknown(f"motion of {crew.policy.name}", name, motions)))
        if loop.mode is not Mode.RUN or loop.closing:
            return Answer(
                False,
                f"motions are played in run, and the stack is {'closing' if loop.closing else f'in {loop.mode.value}'}",
            )
        if refusal := self._busy() or (crew.promoting and "a swap is under way; ask again when it is done"):
            return Answer(False, refusal)
        crew.motion = name
        loop.events.append(f"motion: {name}")
        return Answer(True, f"{name} has started")

    def motion_outcome(self, name: str) -> Answer | None:
        """Call after each tick. While the motion is under way it gives None."""
        loop = self._loop
        if not loop.walking or loop.crew.active is not loop.crew.policy:
            return Answer(False, f"{name} was cut short: {loop.fault.cause if loop.fault else loop.mode.value}")
        return None if loop.crew.performing else Answer(True, f"{name} is done")

    def swap(self, controller: Controller, shadow: bool = False) -> Answer:
        """Take a verified policy as the candidate. `swap_outcome` tells when it is in control."""
        loop, crew = self._loop, self._loop.crew
        try:
            check_policy(controller, loop.robot, loop.period, self._rehearsal_required, allow_failed=False)
        except SurefootError as error:
            return Answer(False, str(error))
        if "terrain" in controller.needs and loop.terrain is None:
            return Answer(False, f"{controller.name} needs a map, and {loop.map_problem}")
        known = crew.candidate and not crew.candidate.failure and crew.candidate.controller.digest == controller.digest
        return self._nominate(crew.candidate if known and crew.candidate else controller, not shadow)

    def rollback(self) -> Answer:
        """Return to the previous policy, which has been following. With a shadow in place, end the trial instead."""
        crew = self._loop.crew
        if crew.candidate:
            name = crew.candidate.name
            crew.nominate(None, promote=False)
            return Answer(True, f"dropped the candidate {name}")
        if crew.previous is None:
            return Answer(False, "there is no previous policy; nothing has been swapped")
        if crew.previous.failure:
            crew.previous.reset()
        return self._nominate(crew.previous, promote=True)

    def _nominate(self, candidate: Controller | Pilot, promote: bool) -> Answer:
        if self._loop.closing:
            return Answer(False, "the stack is shutting down")
        if busy := promote and self._busy():
            return Answer(False, busy)
        self._loop.crew.nominate(candidate, promote)
        return Answer(True, f"{candidate.name} {'is warming up' if promote else 'follows as a shadow'}")

    def swap_outcome(self, expected: object = None) -> Answer | None:
        """Call after each tick. While a swap is under way it gives None. `expected` is the controller swapped to."""
        loop, crew = self._loop, self._loop.crew
        if (candidate := crew.candidate) and crew.promoting:
            unmapped = candidate.needs_map and loop.terrain is None
            restless = crew.waited > _STANDING_PATIENCE and not crew.can_catch(candidate)
            stepping = restless and f"{crew.active.name} does not stand still; swap to one that does, such as h1_2_walk"
            if problem := candidate.failure or (unmapped and loop.map_problem) or stepping:
                crew.nominate(None, promote=False)
                return Answer(False, f"{candidate.name} did not take over: {problem}")
            if loop.walking:
                return None
            loop.promote()
        if isinstance(expected, Controller) and crew.policy.controller.digest != expected.digest:
            return Answer(False, f"{expected.name} did not take over: the operator rolled it back")
        place = "is in control" if loop.walking and crew.active is crew.policy else "is the policy for `run`"
        return Answer(True, f"{crew.policy.name} {place}")

    def gamepad(self, source: Source, pad: Gamepad) -> None:
        """Start stands, A runs, B rolls back, Select stops; the sticks steer."""
        loop = self._loop
        # A button that is already down when a pad is first heard of was not pressed for us.
        pressed = pad.buttons - self._held.get(source, pad.buttons)
        self._held[source] = pad.buttons
        if STOP_BUTTON in pad.buttons:
            self.stop(f"the {source}'s Select")
            return
        for button in sorted(pressed & {*BUTTON_MODES, ROLLBACK_BUTTON}):
            mode = BUTTON_MODES.get(button)
            answer = self.set_mode(mode.value, source) if mode else self.rollback()
            if not answer.accepted:
                loop.events.append(f"refused: {answer.reason}")
        loop.steering.offer_sticks(source, pad.sticks, loop.crew.active.controller.manifest.command_limits, loop.now)
