"""A simulated stack in processes of its own, and what its motors get."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.supervisor import end_with_parent
from policy_nodes.ros.client import Client, until
from surefoot_core.errors import SurefootError

_START = 120.0
"""[s], which covers a first build of the messages."""
_numbers = itertools.count()


@dataclass(frozen=True)
class Motors:
    """The simulator's report, on the monotonic clock."""

    time: float
    fallen: bool
    speed: float
    """[m/s]"""
    trip: dict[str, Any]
    commands: list[tuple[float, bool, bool, float]]
    """Since the last disturbance began: the time, whether it was damping, whether finite, and its jump [rad]."""

    @property
    def longest_gap(self) -> float:
        """[s] without a command."""
        return float(
            np.diff([*(command[0] for command in self.commands), self.time]).max(initial=0) if self.commands else np.inf
        )

    @property
    def damped_at(self) -> float:
        """When damping began for good, and has been repeated; infinite if it has not."""
        last = list(itertools.takewhile(lambda command: command[1], reversed(self.commands)))
        return last[-1][0] if len(last) > 2 else np.inf


class LiveStack:
    """`surefoot run --link sim`, in a namespace of its own."""

    def __init__(self, robot: str, policy: str | Path, **parameters: Any) -> None:
        self.folder = StackFolder(f"drill_{os.getpid()}_{next(_numbers)}")
        self._link = "bag" if parameters.get("link") == "bag" else "sim"
        self._scratch = tempfile.TemporaryDirectory()
        file, self._log = Path(self._scratch.name, "parameters.yaml"), Path(self._scratch.name, "log")
        parameters = {"record": self._scratch.name, "console": "none"} | parameters
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": json.loads(json.dumps(parameters, default=str))}}))
        flags = ["--robot", robot, "--policy", str(policy), "--namespace", self.folder.namespace, "--params", str(file)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "surefoot", "run", "--link", self._link, *flags],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=end_with_parent(),
            )
        self._client: Client | None = None

    def __enter__(self) -> "LiveStack":
        try:
            until(lambda: self.folder.read("state") or self.process.poll() is not None, _START)
            if not self.folder.read("state"):
                raise SurefootError(f"the simulated stack did not start: {self.log.strip().rpartition(chr(10))[2]}")
            self._client = Client(self.folder)
            if self._link == "sim":
                until(lambda: not self.folder.read("state")["starting"], 15)
                self.wait_for(lambda status: status.standby_pid, 10)
                self.motors()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.__exit__()
        if self.process.poll() is None:
            for pid in filter(None, [self.folder.active.holder()]):
                os.kill(pid, signal.SIGUSR1)  # Damped, it need not be lowered first.
            self.process.terminate()
            self.process.wait()
        self._scratch.cleanup()
        shutil.rmtree(self.folder.path)

    @property
    def client(self) -> Client:
        """For its topics and services."""
        assert self._client is not None
        return self._client

    @property
    def log(self) -> str:
        """What `surefoot run` has printed."""
        return self._log.read_text()

    def wait_for(self, condition: Callable[[Any], object], timeout: float = 3.0) -> Any:
        """The first Status that meets the condition, or the last."""
        deadline = time.monotonic() + timeout
        while not condition(status := self.client.status()) and time.monotonic() < deadline:
            continue
        return status

    def set_mode(self, mode: str) -> Any:
        """The answer."""
        from surefoot_msgs.srv import SetMode

        return self.client.call(SetMode, "surefoot/set_mode", mode=mode)

    def motors(self, disturbance: str = "") -> Motors:
        """Report, and then begin a disturbance if one is named."""
        from surefoot_msgs.srv import Disturb

        answer = self.client.call(Disturb, "surefoot/sim/disturb", disturbance=disturbance)
        if not answer.accepted:
            raise SurefootError(answer.report)
        return Motors(**json.loads(answer.report))

    def pid_of(self, name: str) -> int:
        """Of the process of that name; 0 if the stack has none."""
        return int(self.folder.read("processes").get(name, 0))
