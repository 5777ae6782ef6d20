"""Whose velocity command counts."""

import math
from typing import Literal

from surefoot.policy.manifest import CommandLimits

Twist = tuple[float, float, float]
Source = Literal["remote", "joy", "console", "cmd_vel"]
STILL: Twist = (0.0, 0.0, 0.0)
_PRIORITY: tuple[Source, ...] = ("remote", "joy", "console", "cmd_vel")
_DEAD_ZONE = 0.1


class Steering:
    """One source at a time: a deflected stick, else the console or keys, else `cmd_vel`."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._offers: dict[Source, tuple[Twist, float]] = {}
        self.cruise: Twist = STILL
        """What a simulated robot does until someone steers it."""
        self.source = ""
        self.held = False
        """After a takeover the robot stands until the operator has let go of the controls."""

    def offer(self, source: Source, velocity: Twist, now: float) -> None:
        """A command [m/s, m/s, rad/s]. One that is not finite means stop."""
        self._offers[source] = (velocity if math.isfinite(sum(velocity)) else STILL, now + self._timeout)
        self.cruise = STILL

    def offer_sticks(self, source: Source, sticks: Twist, limits: CommandLimits, now: float) -> None:
        """Full deflection is the policy's limit. Centred sticks leave the say to other sources."""
        if not any(abs(stick) > _DEAD_ZONE for stick in sticks):
            self._offers.pop(source, None)
            return
        vx, vy, wz = (
            (high if stick > 0 else low) * min(max(abs(stick) - _DEAD_ZONE, 0.0) / (1 - _DEAD_ZONE), 1.0)
            for stick, (low, high) in zip(sticks, (limits.vx, limits.vy, limits.wz), strict=True)
        )
        self.offer(source, (vx, vy, wz), now)

    def velocity(self, now: float) -> Twist:
        """The command that counts now."""
        velocity, self.source = self.cruise, ""
        for source in _PRIORITY if self._offers else ():
            if (offer := self._offers.get(source)) and now < offer[1]:
                velocity, self.source = offer[0], source
                break
        self.held = self.held and velocity != STILL
        return STILL if self.held else velocity


def capped(velocity: Twist, speed: float) -> Twist:
    """The same direction, at no more than `speed` [m/s, and rad/s of yaw]."""
    vx, vy, wz = velocity
    planar = math.hypot(vx, vy)
    scale = speed / planar if planar > speed else 1.0
    return (vx * scale, vy * scale, min(max(wz, -speed), speed))
