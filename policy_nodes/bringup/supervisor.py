"""Starts a stack's processes, restarts those that die, and leaves none behind."""

import ctypes
import math
import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from policy_nodes.bringup.stack import LOWERING, Process, Stack
from surefoot_core.errors import SurefootError

_POLL = 0.1
_RESTART_PAUSE = 2.0
"""[s] between the starts of a process that keeps dying."""
_PR_SET_PDEATHSIG = 1


def end_with_parent() -> Callable[[], object]:
    """A `preexec_fn` by which a child gets SIGTERM when this process ends."""
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, signal.SIGTERM)


class _Child:
    def __init__(self, process: Process, stack: Stack) -> None:
        self.process, self._stack = process, stack
        # A file, not our terminal or a pipe: neither a stalled nor a lost one can ever block a node.
        self._log_path = stack.folder.path / f"{process.name}.log"
        self._log_path.touch()
        self._log = self._log_path.open(errors="replace")
        self.last_line = ""
        self.start()

    def start(self) -> None:
        stack = self._stack
        remaps = [f"__node:={self.process.name}", f"__ns:={stack.folder.namespace}"]
        command = [*self.process.command, "--ros-args"]
        command += ["--params-file", str(stack.parameter_file), *(word for remap in remaps for word in ("-r", remap))]
        env = os.environ | {"RCUTILS_CONSOLE_OUTPUT_FORMAT": "{message}", "RCUTILS_COLORIZED_OUTPUT": "0"}
        with self._log_path.open("a") as log:
            self.popen = subprocess.Popen(
                [*command, "--disable-external-lib-logs"],
                cwd=stack.folder.path,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches only us, and we end them in order.
                # A real robot keeps its controller if we are killed. A simulated one is not left behind.
                preexec_fn=None if stack.settings.hardware else end_with_parent(),
            )
        self.started = time.monotonic()
        stack.folder.write("processes", stack.folder.read("processes") | {self.process.name: self.popen.pid})

    def new_lines(self) -> list[str]:
        lines = self._log.read().splitlines()
        self.last_line = lines[-1] if lines else self.last_line
        return lines


class Supervisor:
    """It uses no ROS: it learns of the stack from the stack's folder."""

    def __init__(self, stack: Stack, say: Callable[[str], None], wait: Callable[[float], None] = time.sleep) -> None:
        """`wait` passes the seconds between its rounds."""
        self._stack, self._say, self._wait = stack, say, wait
        self._children: list[_Child] = []
        self._ending = False

    def run(self, duration: float = math.inf) -> dict[str, Any]:
        """Until a signal, or for `duration` [s] from the start of walking. Returns the stack's state at that time."""
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: setattr(self, "_ending", True))
        signal.signal(signal.SIGHUP, lambda *_: self._signal(signal.SIGHUP, "policy_node"))
        folder, settings, deadline = self._stack.folder, self._stack.settings, math.inf
        try:
            self._start(essential=True)
            while not self._ending and time.monotonic() < deadline:
                self._wait(_POLL)
                state = folder.read("state")
                if state and len(self._children) < len(self._stack.processes):
                    self._start(essential=False)
                waiting = state.get("starting", True) and settings.autostart and not settings.hardware
                if state and not waiting:
                    deadline = min(deadline, time.monotonic() + duration)
                self._tend(started=bool(state))
            return folder.read("state")
        finally:
            self._end()

    def _start(self, essential: bool) -> None:
        for process in self._stack.processes:
            if process.essential == essential:
                self._children.append(_Child(process, self._stack))

    def _tend(self, started: bool) -> None:
        for child in self._children:
            code, lines = child.popen.poll(), child.new_lines()
            if code and (not child.process.restart or (code > 0 and not started)):
                raise SurefootError(f"{child.process.name} ended: {child.last_line or f'exit status {code}'}")
            self._relay(lines)
            if (code == 0 and self._stack.folder.read("state").get("closing")) or (
                code is not None and not child.process.restart
            ):
                self._ending = True
            elif code is not None and time.monotonic() - child.started > _RESTART_PAUSE:
                self._relay([f"{child.process.name} died (exit status {code}); starting it again"])
                child.start()

    def _relay(self, lines: list[str]) -> None:
        with suppress(OSError):  # The terminal may be gone; the robot is not.
            for line in lines:
                self._say(line)

    def _signal(self, number: int, entry: str | None = None) -> list[_Child]:
        chosen = [child for child in self._children if entry in (None, child.process.entry)]
        for child in chosen:
            child.popen.send_signal(number)
        return chosen

    def _end(self) -> None:
        for entry, patience in (("policy_node", LOWERING), (None, 2.0)):
            ending, deadline = self._signal(signal.SIGTERM, entry), time.monotonic() + patience
            while any(child.popen.poll() is None for child in ending) and time.monotonic() < deadline:
                self._wait(_POLL)
                self._relay([line for child in ending for line in child.new_lines()])
        for child in self._signal(signal.SIGKILL):
            child.popen.wait()
        self._stack.folder.supervisor.release()
