"""A mock H1-2 at 500 Hz that times a controller from outside.

It hides each sample's number in the gyro, and the policy echoes it, so each command shows which sample
it came from. Sense-to-act is the time from that sample's write to the command's write, both by DDS's stamps.
"""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from policy_nodes.bringup.settings import Settings
from policy_nodes.links.unitree_bus import Bus, Raw
from surefoot_core.sample import Gamepad
from surefoot_core.wire.unitree import LOW_CMD, LOW_STATE, encode_remote

NUMBERS = 1000
GYRO_STEP = 1e-3
"""[rad/s] per number. Scaled by 0.25 as an observation, and by 0.25 again as an action."""
STANCE = [0, -0.16, 0, 0.36, -0.2, 0] * 2


@dataclass(frozen=True)
class Timing:
    """Of one controller."""

    p50: float
    """[ms] sense-to-act."""
    p99: float
    rate: float
    """[Hz]"""
    cpu: float
    """[% of a core] of all its processes."""
    memory: float
    """[MB] of its largest process."""
    torch: bool
    """Whether any has torch loaded."""


class MockRobot:
    """On loopback, under the real robot's topics. It presses Start and A, as an operator would."""

    def __init__(self) -> None:
        bus = self._bus = Bus(Settings(link="hardware", interface="lo"), "/")
        self._states, self._commands = bus.writer(bus.states), bus.reader(bus.commands, 64)
        self._record = np.zeros((), LOW_STATE.dtype)
        self._record["imu"]["quaternion"][0], self._record["motor"]["q"][:12] = 1.0, STANCE
        self._written = np.zeros(NUMBERS, np.int64)
        self._count = 0

    def play(self, seconds: float, buttons: tuple[str, ...] = ()) -> list[tuple[int, float]]:
        """Returns the write time [ns] and the sense-to-act [ms] of each command that echoes a sample."""
        self._record["wireless_remote"] = np.frombuffer(encode_remote(Gamepad(frozenset(buttons), (0, 0, 0))), np.uint8)
        echoes, due = [], time.monotonic()
        for _ in range(round(seconds * 500)):
            self._count += 1
            number = self._count % NUMBERS
            self._record["tick"], self._record["imu"]["gyroscope"][2] = self._count, (number + 1) * GYRO_STEP
            message = Raw(LOW_STATE.pack(self._record))
            while taken := self._commands.take():
                echoed = round(float(LOW_CMD.unpack(taken.data)["motor"]["q"][0]) * 16 / GYRO_STEP) - 1
                if 0 <= echoed < NUMBERS:
                    stamp = taken.sample_info.source_timestamp
                    echoes.append((stamp, (stamp - self._written[echoed]) / 1e6))
            due += 0.002
            time.sleep(max(due - time.monotonic(), 0))
            self._written[number] = time.time_ns()
            self._states.write(message)
        return echoes

    def measure(self, pid: int, seconds: float) -> Timing:
        """Start the controller that `pid` leads, and time it."""
        for _ in range(60):
            self.play(0.2, ("start",))
            self.play(0.2)
            self.play(0.2, ("A",))
            if len(self.play(0.4)) > 10:
                break
        else:
            raise RuntimeError("the controller never ran its policy")
        self.play(2.0)
        leader = psutil.Process(pid)
        processes = [leader, *leader.children(recursive=True)]
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        stamps, delays = np.array(self.play(seconds)).T
        cpu = sum(sum(process.cpu_times()[:2]) for process in processes) - before
        return Timing(
            *np.percentile(delays, (50, 99)),
            rate=(len(stamps) - 1) / (stamps[-1] - stamps[0]) * 1e9,
            cpu=100 * cpu / seconds,
            memory=max(process.memory_info().rss for process in processes) / 1e6,
            torch=any("libtorch" in Path(f"/proc/{process.pid}/maps").read_text() for process in processes),
        )
