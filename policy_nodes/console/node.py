"""The console's process. While no browser is open it subscribes to nothing."""

import json
import logging
import secrets
import time
from importlib.resources import files
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2
from surefoot_msgs.msg import Status, Tick

from elevation_bridge import ElevationMap
from policy_nodes.bringup import interfaces
from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import Settings
from policy_nodes.console.controls import Controls
from policy_nodes.console.gate import GatedServer
from policy_nodes.console.scene import Scene
from policy_nodes.entry import Signals
from policy_nodes.operator.desk import Desk
from policy_nodes.operator.status import in_words
from policy_nodes.ros.polling import newest, serve_requests, serve_topics
from surefoot.simulation.terrain import named_terrain
from surefoot_core.robot import Robot
from surefoot_core.state import RobotState
from surefoot_core.wire.tick import state_in

_FRAME, _IDLE, _SLOW_EVERY = 0.05, 0.25, 5
"""[s] between frames, with and without a browser; and frames between redraws of the panel and the map."""
_STALE, _ANSWER_SHOWN = 1.0, 6.0
"""[s]"""
_NOTHING = ("text/plain", "")


class Console:
    """The page's bar has the mode, the health, the stop and the steering; viser has the rest."""

    def __init__(self, node: Any, settings: Settings, robot: Robot) -> None:
        self._node, folder, simulated = node, StackFolder(node.get_namespace()), settings.link == "sim"
        self._desk = Desk(node, folder, self._answered)
        self._status: Any = None
        self._map: Any = None
        self._state: RobotState | None = None
        self._heard = self._asked = self._answered_at = -_ANSWER_SHOWN
        self._answer, self._subscriptions, self._frames = (True, ""), list[Any](), 0
        page = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
        routes = {"": lambda _: ("text/html", page), "status": self._bar, "steer": self._steer, "stop": self._stop}
        # A restarted console keeps its address, so that an open tab finds it again.
        known = folder.read("console")
        secret = known.get("secret") or secrets.token_urlsafe(16)
        self.server = GatedServer(settings.console, known.get("port", settings.console_port), secret, routes)
        self._controls = Controls(self.server, self._desk, folder, simulated)
        self._scene = Scene(self.server, robot, named_terrain(settings.terrain) if simulated else None)
        address = f"http://{settings.console}:{self.server.get_port()}/{secret}/"
        folder.write("console", {"secret": secret, "port": self.server.get_port(), "address": address})
        print(f"console: {address}", flush=True)  # Not through the ROS log, which other machines can read.

    def _answered(self, accepted: bool, reason: str) -> None:
        self._answer, self._answered_at = (accepted, reason), time.monotonic()

    def _stop(self, _query: dict[str, str]) -> tuple[str, str]:
        self._desk.stop()
        return _NOTHING

    def _steer(self, query: dict[str, str]) -> tuple[str, str]:
        keys, speed = query.get("keys", ""), self._controls.speed.value
        self._desk.steer(*(speed * ((more in keys) - (less in keys)) for more, less in ("ws", "ad", "qe")))
        return _NOTHING

    def _bar(self, _query: dict[str, str]) -> tuple[str, str]:
        now = self._asked = time.monotonic()
        bar = {"mode": "lost", "policy": "", "health": "", "notice": "No status from the stack.", "bad": True}
        if now - self._heard < _STALE:
            status, rows = self._status, in_words(self._status)
            accepted, answer = self._answer if now - self._answered_at < _ANSWER_SHOWN else (True, "")
            trouble = [rows["fault"] * bool(status.fault), *status.alarms, answer * (not accepted)]
            bar = {
                "mode": status.mode,
                "policy": " · ".join(filter(None, [status.policy, status.motion, rows["robot"]])),
                "health": " · ".join([*[status.map] * bool(self._map or status.scan_pattern), rows["ticks"]]),
                "notice": " · ".join(filter(None, trouble)) or answer or "No fault.",
                "bad": any(trouble),
            }
        return "application/json", json.dumps(bar)

    def _take_status(self, status: Any) -> None:
        self._status, self._heard = status, time.monotonic()

    def _take_tick(self, tick: Any) -> None:
        self._state = state_in(tick) or self._state
        self._controls.add_tick(tick)

    def _subscribe(self) -> None:
        topics = [(Status, "status", self._take_status, 1), (Tick, "tick", self._take_tick, 10)]
        if self._node.count_publishers(self._node.resolve_topic_name("surefoot/map")):
            interfaces.provide(interfaces.NEEDED["maps"])
            from grid_map_msgs.msg import GridMap

            topics += [
                (GridMap, "map", lambda message: setattr(self, "_map", message), 1),
                (
                    PointCloud2,
                    "scan",
                    lambda cloud: self._scene.show_scan(np.frombuffer(cloud.data, "f4").reshape(-1, 3)),
                    1,
                ),
            ]
        for kind, name, callback, depth in topics[len(self._subscriptions) :]:
            self._subscriptions.append(
                self._node.create_subscription(kind, f"surefoot/{name}", callback, newest(depth))
            )

    def cycle(self) -> bool:
        """One frame. Returns whether anyone is watching."""
        if not (self.server.get_clients() or time.monotonic() - self._asked < _ANSWER_SHOWN):
            while self._subscriptions:
                self._node.destroy_subscription(self._subscriptions.pop())
            return False
        self._desk.poll()
        with self.server.atomic():
            serve_topics(self._node)
            if self._state:
                self._scene.show_robot(self._state)
            if self._frames % _SLOW_EVERY == 0:
                self._subscribe()
                if self._status:
                    self._controls.refresh(self._status)
                if self._map:
                    self._scene.show_map(ElevationMap.from_message(self._map))
        self._frames += 1
        return True


def main(node: Any, settings: Settings, robot: Robot, signals: Signals) -> None:
    """Run the console."""
    logging.getLogger("websockets").setLevel(logging.CRITICAL)  # It takes every page that it serves for an error.
    console = Console(node, settings, robot)
    while not signals.ending:
        time.sleep(_FRAME if console.cycle() else _IDLE)
        serve_requests(node)
