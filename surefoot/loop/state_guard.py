"""Whether the robot's state can still be trusted."""

import math

from surefoot_core.sample import Sample
from surefoot_core.state import RobotState


class StateGuard:
    """It counts ticks, not seconds: a stall of the whole machine is one late tick, not an absent robot."""

    def __init__(self, timeout: float, period: float) -> None:
        self._timeout, self._patience = timeout, math.ceil(timeout / period - 1e-9)
        self.missed = self._patience
        """Ticks in a row without a usable sample."""
        self._problem = "absent"
        self._clock, self._readings, self._has_varied = 0, b"", False

    def admit(self, sample: Sample | str | None, moving: bool) -> RobotState | None:
        """The state to act on, if any. `sample` is a reason if only corrupt ones came."""
        if not isinstance(sample, Sample):
            self._problem = "absent" if sample is None else f"corrupt ({sample})"
        # Live sensors never repeat to the bit under a policy. A noiseless mock always does.
        elif (sample.clock == self._clock and sample.clock) or (
            moving and self._has_varied and sample.readings == self._readings
        ):
            self._problem = "frozen"
        else:
            self._has_varied = self._has_varied or self._readings not in (b"", sample.readings)
            self._clock, self._readings, self.missed = sample.clock, sample.readings, 0
            return sample.state
        self.missed += 1
        return None

    @property
    def lost(self) -> str | None:
        """Why the state cannot be trusted, if it cannot."""
        if self.missed < self._patience:
            return None
        return f"the robot's state has been {self._problem} for {self._timeout * 1000:.0f} ms"
