"""The second policy node: it follows the active one, and succeeds it."""

import signal
import time
from contextlib import suppress
from typing import Any

from sensor_msgs.msg import Joy
from std_msgs.msg import Empty
from surefoot_msgs.msg import Tick

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import Settings
from policy_nodes.control.inputs import gamepad_in
from policy_nodes.control.loader import Loader
from policy_nodes.entry import Signals
from policy_nodes.links.link import Link
from policy_nodes.ros.polling import Waiter, newest, serve_requests, serve_topics, subscribe
from surefoot.loop.loop import Loop
from surefoot.loop.modes import Fault, Mode
from surefoot.loop.requests import STOP_BUTTON
from surefoot.policy.controller import Controller
from surefoot_core.errors import SurefootError
from surefoot_core.sample import CorruptSampleError, Gamepad
from surefoot_core.wire.tick import command_in, state_in

_LATE, _FROZEN = 1.4, 1.2
"""Periods: of waiting for a tick, and then of the robot's own samples, after which the active node is frozen."""
_STOP_MEMORY = 0.5
"""[s] for which a stop counts here. By then the active node has obeyed it, or been replaced."""


class Standby:
    """It never writes to the motors."""

    def __init__(
        self, node: Any, settings: Settings, loop: Loop, link: Link, folder: StackFolder, signals: Signals
    ) -> None:
        self._node, self._settings, self._loop, self._link = node, settings, loop, link
        self._folder, self._signals = folder, signals
        self._subscriptions = [
            subscribe(node, Tick, "surefoot/tick", newest(5)),
            node.create_subscription(Empty, "surefoot/stop", lambda _: self._hear_stop(), newest(10)),
            node.create_subscription(Joy, "joy", lambda joy: self._hear_pad(gamepad_in(joy, settings)), newest(10)),
        ]
        self._ticks = Waiter(node, self._subscriptions[0])
        self._last: Any = None
        self._stop_heard = -_STOP_MEMORY
        self._policy_file = str(loop.crew.policy.controller.path)
        self._loader: Loader | None = None

    def wait_for_turn(self) -> None:
        """Returns when this node is to command, with the loop as the active node left it."""
        period, cause = self._loop.period, "the active policy node died"
        while not self._folder.active.acquire():
            tick = self._ticks.take(_LATE * period)
            if tick is None and self._last and not self._folder.active.acquire() and not (tick := self._wait_longer()):
                # It runs no further instruction after this, so its lock need not be waited for.
                self._folder.active.signal_holder(signal.SIGKILL)
                cause = "the active policy node stopped ticking, and was ended"
                break
            if tick:
                self._follow(tick)
            elif self._signals.ending and not self._last:
                self._loop.close()
                return
        self._listen()
        self._succeed(cause)

    def dismiss(self) -> None:
        """Once the first command is out."""
        self._folder.standby.release()
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _wait_longer(self) -> Any:
        """Lateness counts in samples that we see go by. If the whole machine stalls, we see none."""
        period, waited = self._loop.period, 0.0
        while waited < _FROZEN * period:
            waited += 1 / self._loop.robot.rate if self._read_remote(period / 4) else period / 16
            if tick := self._ticks.take(0):
                return tick
        return None

    def _follow(self, tick: Any) -> None:
        if not self._folder.standby.held and not self._folder.standby.acquire():
            raise SurefootError(f"the namespace {self._folder.namespace} has two policy nodes already")
        self._last, now = tick, time.monotonic()
        if state := state_in(tick):
            self._loop.shadow(now, state, command_in(tick), tuple(tick.velocity), tick.walking)
        self._listen()
        if tick.number % 10 == 0:
            serve_requests(self._node)
        if self._loader:
            self._loader.lend(self._loop.period, now + self._loop.period)
            if isinstance(self._loader.result, Controller):
                self._loop.crew.nominate(self._loader.result, promote=False)
                self._loop.crew.promote(None)
            elif self._loader.result:
                self._node.get_logger().error(f"the standby cannot load the new policy: {self._loader.result}")
            self._loader = None if self._loader.result else self._loader
        elif tick.policy_file != self._policy_file:
            self._policy_file, self._loader = tick.policy_file, Loader(tick.policy_file, walking=False)

    def _listen(self) -> None:
        serve_topics(self._node)
        self._read_remote(0)
        if self._signals.stop:
            self._signals.stop = False
            self._hear_stop()

    def _read_remote(self, timeout: float) -> bool:
        """Whether a sample came."""
        if (message := self._link.receive(timeout)) is None:
            return False
        with suppress(CorruptSampleError):
            self._link.decode(message)
            self._hear_pad(self._link.vitals(message).remote)
        return True

    def _hear_pad(self, pad: Gamepad | None) -> None:
        if pad and STOP_BUTTON in pad.buttons:
            self._hear_stop()

    def _hear_stop(self) -> None:
        self._stop_heard = time.monotonic()

    def _succeed(self, cause: str) -> None:
        loop, word, now = self._loop, self._folder.read("state"), time.monotonic()
        if not word or not (self._last or word["run_id"] == self._settings.run_id != ""):
            return  # We are the first.
        mode, fault = Mode(word["mode"]), Fault(*word["fault"]) if word["fault"] else None
        if now - self._stop_heard < _STOP_MEMORY and mode is not Mode.IDLE:
            mode, cause = Mode.DAMP, "stopped while the active policy node was failing"
        if word["closing"] and word["finished"]:
            mode = Mode.IDLE
        loop.inherit(now, mode, word["walking"], fault, cause)
        if word["closing"]:
            loop.close()
