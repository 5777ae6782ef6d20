"""Ticking on a bag's time."""

import math
import time
from collections.abc import Callable
from typing import Any

from rosgraph_msgs.msg import Clock

from policy_nodes.links.link import Link
from policy_nodes.ros.polling import newest, subscribe, take
from surefoot_core.sample import CorruptSampleError, Sample

_PATIENCE = 0.05
"""[s] after which the node serves its operator, though no tick was due."""


class BagClock:
    """`/clock`, filled in between its messages. It never goes back, and is real time until one comes."""

    def __init__(self, node: Any) -> None:
        self._subscription = subscribe(node, Clock, "/clock", newest())
        self._heard, self._stamp = time.monotonic(), math.nan
        self._base, self._rate, self._step = self._heard, 1.0, math.inf

    def now(self) -> float:
        """[s]"""
        real = time.monotonic()
        if message := take(self._subscription):
            stamp = message.clock.sec + message.clock.nanosec / 1e9
            if 0 <= (step := stamp - self._stamp) < 1:
                self._base, self._rate, self._step = self._base + step, step / max(real - self._heard, 1e-4), step
            else:  # The first message, or a jump.
                self._base, self._step = self._base + min(self._rate * (real - self._heard), self._step), 0.0
            self._heard, self._stamp = real, stamp
        return self._base + min(self._rate * (real - self._heard), self._step)


class BagPacer:
    """No sample, no tick: a pause or a gap in a bag is no fault."""

    def __init__(self, link: Link, period: float, clock: BagClock | None) -> None:
        """Without a `clock`, each sample is one tick's."""
        self._link, self._period, self._clock = link, period, clock
        self.arrived = self._next = 0.0
        """[s] on the bag's clock."""
        self.message = b""

    @property
    def due(self) -> float:
        """[s] until when the node has time to spare."""
        return time.monotonic() + self._period

    def next_sample(self, _warm_up: Callable[[Sample], None]) -> Sample | str | None:
        """The next that is due, or why it is corrupt; None if none is due yet."""
        deadline = time.monotonic() + _PATIENCE
        while (left := deadline - time.monotonic()) > 0:
            message = self._link.receive(min(left, self._period / 4))
            now = self._clock.now() if self._clock else self._next
            if message is not None and now >= self._next - self._period / 2:
                # After a gap the schedule starts afresh.
                self.arrived = max(self._next, now - self._period) if now - self._next < 2 * self._period else now
                self._next, self.message = self.arrived + self._period, message
                try:
                    return self._link.decode(message)
                except CorruptSampleError as error:
                    return str(error)
        return None

    def tick_time(self, sample: Sample | str | None) -> float | None:
        """[s] of the tick on what `next_sample` gave, if there is to be one."""
        return None if sample is None else self.arrived

    def since(self, _tick_time: float) -> float:
        """A bag's clock stands still during a tick."""
        return 0.0
