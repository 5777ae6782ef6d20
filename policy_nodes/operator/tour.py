"""A demo's script: the commands that an operator would type."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.supervisor import end_with_parent

_WALKING = 4.0
"""[s] before the first command."""


class Tour:
    """One command after another, until one is refused."""

    def __init__(self, commands: Sequence[str], folder: StackFolder, say: Callable[[str], None]) -> None:
        self._commands, self._folder, self._say = list(commands), folder, say
        self._running: subprocess.Popen[str] | None = None
        self._due: float | None = None

    def advance(self) -> None:
        """Never waits."""
        if self._running and self._running.poll() is not None:
            self._say(self._running.communicate()[0].strip())
            self._commands, self._running = [] if self._running.returncode else self._commands, None
        state = self._folder.read("state") if self._commands and not self._running else {}
        if state.get("mode") == "run" and not state["closing"]:
            self._due = self._due or time.monotonic() + _WALKING
            if time.monotonic() >= self._due:
                self._say(f"$ surefoot {(command := self._commands.pop(0))}")
                self._running = subprocess.Popen(
                    [sys.executable, "-m", "surefoot", *command.split(), "--namespace", self._folder.namespace],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    start_new_session=True,
                    preexec_fn=end_with_parent(),
                )
