"""Noticing that another program commands the motors."""

import math

from surefoot.loop.modes import LISTENING

_LISTEN = 1.0
"""[s] of listening to a real robot before silence means that nobody else has it."""
_QUIET_AFTER = 0.5


class OtherWriters:
    """On one topic."""

    def __init__(self, topic: str, hardware: bool) -> None:
        self._topic, self._listen = topic, _LISTEN * hardware
        self._since, self._heard = math.inf, -math.inf

    def verdict(self, now: float, heard: bool, armed: bool) -> str | None:
        """`heard` is whether a message of another's has come since the last call."""
        self._since, self._heard = min(self._since, now), now if heard else self._heard
        if now - self._heard < _QUIET_AFTER:
            return f"another program is commanding the motors on {self._topic}; end it"
        return LISTENING if not armed and now - self._since < self._listen else None
