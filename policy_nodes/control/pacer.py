"""Ticking on the robot's samples, at the policy's rate."""

import time
from collections.abc import Callable

from policy_nodes.links.link import Link
from surefoot_core.sample import CorruptSampleError, Sample

_MOST_DRIFT = 0.001
"""Of a period, per tick, by which the schedule follows the robot's clock."""


class Pacer:
    """Sleeps through the samples that are not due, and wakes just before the one that is."""

    def __init__(self, link: Link, period: float, sample_rate: float) -> None:
        self._link, self._period, self._lead = link, period, min(0.5 / sample_rate, period / 4)
        self.due = time.monotonic()
        """[s] when the next wait begins."""
        self.arrived = self.due
        """[s] when the last sample did."""
        self.message = b""
        """That sample's."""

    def next_sample(self, warm_up: Callable[[Sample], None]) -> Sample | str | None:
        """The first sample to arrive once the tick is due; why they were corrupt; or None if none came.

        `warm_up` gets the sample before it. After 20 ms of sleep, cold caches would triple the tick's time.
        """
        link, now = self._link, time.monotonic()
        if now < self.due:
            time.sleep(self.due - now)
        elif now - self.due > self._period:
            self.due = now  # Missed ticks are gone; sending them late would only jerk the robot.
        result = None if (message := link.receive(0)) is None else self._decode(message)
        if isinstance(result, Sample):
            warm_up(result)
        deadline = max(self.due, now) + self._period / 2
        while (left := deadline - time.monotonic()) > 0:
            if (message := link.receive(left)) is not None and isinstance(fresh := self._decode(message), Sample):
                drift, limit = 0.1 * (self.arrived - self.due - self._lead), _MOST_DRIFT * self._period
                self.due += self._period + min(max(drift, -limit), limit)
                return fresh
            if message is not None and not isinstance(result, Sample):
                result = fresh
        self.due += self._period
        return result

    def tick_time(self, sample: Sample | str | None) -> float | None:
        """[s] of the tick on what `next_sample` gave. There is always one, so that guards and stops run."""
        return self.arrived if isinstance(sample, Sample) else time.monotonic()

    def since(self, tick_time: float) -> float:
        """[s]"""
        return time.monotonic() - tick_time

    def _decode(self, message: bytes) -> Sample | str:
        arrived = time.monotonic()
        try:
            sample = self._link.decode(message)
        except CorruptSampleError as error:
            return str(error)
        self.arrived, self.message = arrived, message
        return sample
