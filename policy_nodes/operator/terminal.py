"""The terminal of `surefoot run`: one live panel under the log, and keys."""

import os
import select
import sys
import termios
import time
import tty
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING

from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.operator.status import in_words
from surefoot.cli.report import as_table, inert

if TYPE_CHECKING:
    from policy_nodes.operator.desk import Desk
    from policy_nodes.ros.client import Client

_KEYS = "space STOP · 1 stand · 2 run · 3 rest · b roll back · w a s d q e steer · Ctrl-C end"
_MODES = {"1": "stand", "2": "run", "3": "rest"}
_STEERING = {"w": (1, 0, 0), "s": (-1, 0, 0), "a": (0, 1, 0), "d": (0, -1, 0), "q": (0, 0, 1), "e": (0, 0, -1)}
_SPEEDS = (0.5, 0.3, 0.6)
"""[m/s, m/s, rad/s]"""
_SHOWN = ("mode", "policy", "motion", "fault", "alarms", "velocity", "map", "ticks", "payload", "shadow")
_STALE = 1.0
"""[s] without a status; and of not reading keys, after which any but the stop are too old to obey."""


def is_interactive() -> bool:
    """Whether a person is at this terminal, and has not put us in the background."""
    return sys.stdin.isatty() and sys.stdout.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()


class Terminal(ExitStack):
    """A key steers for as long as it repeats."""

    def __init__(self, folder: StackFolder) -> None:
        super().__init__()
        self._folder, self._keys = folder, sys.stdin.fileno()
        self._client: Client | None = None
        self._desk: Desk | None = None
        self._heard = self._read_at = time.monotonic()
        self.callback(
            _quietly, partial(termios.tcsetattr, self._keys, termios.TCSAFLUSH, termios.tcgetattr(self._keys))
        )
        tty.setcbreak(self._keys)
        self._live = Live(Panel("starting", subtitle=_KEYS), auto_refresh=False, transient=True)
        self._live.start(refresh=True)
        self.callback(_quietly, self._live.stop)

    def say(self, line: str) -> None:
        """Above the panel."""
        self._live.console.print(inert(line), markup=False, emoji=False, highlight=False, soft_wrap=True)

    def wait(self, seconds: float) -> None:
        """Obey keys as they come, then redraw."""
        deadline = time.monotonic() + seconds
        if self._client is None and self._folder.read("state"):
            from policy_nodes.ros.client import Client

            self._client = self.enter_context(Client(self._folder))
            from policy_nodes.operator.desk import Desk

            self._desk = Desk(self._client.node, self._folder, self._answered)
        with suppress(OSError):  # The terminal may be gone; the robot is not.
            fresh = time.monotonic() - self._read_at < _STALE
            if select.select([self._keys], [], [], seconds)[0]:
                typed = os.read(self._keys, 4096).decode(errors="ignore")
                self._obey(" " if " " in typed else typed[-1:].lower() * (fresh and "\x1b" not in typed))
            self._read_at = time.monotonic()
            self._draw()
        time.sleep(max(min(deadline - time.monotonic(), 0.02), 0))

    def _answered(self, accepted: bool, reason: str) -> None:
        if not accepted:
            self.say(reason)

    def _obey(self, key: str) -> None:
        if (desk := self._desk) is None:
            return
        if key == " ":
            desk.stop()
        elif key in _MODES:
            desk.ask("set_mode", mode=_MODES[key])
        elif key == "b":
            desk.ask("rollback")
        elif key in _STEERING:
            desk.steer(*(sign * speed for sign, speed in zip(_STEERING[key], _SPEEDS, strict=True)))

    def _draw(self) -> None:
        if not (self._client and self._desk):
            return
        self._desk.poll()
        if status := self._client.waiting_status():
            self._heard, rows = time.monotonic(), in_words(status)
            colour = "red" if status.fault else "yellow" if status.alarms else "green"
            table = as_table((name, rows[name]) for name in _SHOWN if name in rows)
            self._live.update(
                Panel(table, title=Text(inert(rows["robot"])), subtitle=_KEYS, border_style=colour), refresh=True
            )
        elif time.monotonic() - self._heard > _STALE:
            self._live.update(Panel("no status from the stack", subtitle=_KEYS, border_style="red"), refresh=True)


def _quietly(restore: Callable[[], object]) -> None:
    with suppress(OSError, termios.error):
        restore()
