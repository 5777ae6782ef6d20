"""A simulated stack arms itself."""

from surefoot.loop.loop import Loop
from surefoot.loop.modes import Mode
from surefoot.loop.requests import Requests

_STANDBY_PATIENCE = 3.0
"""[s] after which it walks without one, as when a single node was started by hand."""
_PATIENCE = 10.0


class Autostart:
    """It asks as an operator would, once, and gives way to any who does."""

    def __init__(self, loop: Loop, requests: Requests, wanted: bool, from_bag: bool) -> None:
        self._loop, self._requests, self._from_bag = loop, requests, from_bag
        self.under_way = wanted
        self._waited, self._expected = 0.0, Mode.IDLE

    def advance(self, standby_ready: bool) -> None:
        """After each tick."""
        loop = self._loop
        if loop.mode is not self._expected:
            self.under_way = False
        if not self.under_way:
            return
        if self._from_bag:  # Its robot follows no ramp, and its start may be long in coming.
            if loop.state and not (loop.crew.policy.needs_map and loop.terrain is None):
                loop.enter(Mode.RUN)
            return
        self._waited += loop.period
        if loop.mode is Mode.STAND and not standby_ready and self._waited < _STANDBY_PATIENCE:
            return
        answer = self._requests.set_mode("stand" if loop.mode is Mode.IDLE else "run", "autostart")
        self._expected = loop.mode
        self.under_way = loop.mode is not Mode.RUN and self._waited < _PATIENCE
        if not answer.accepted and not self.under_way:
            loop.latch(f"the stack could not start by itself: {answer.reason}")
