"""The topics that steer a stack, stop it, and bring it maps."""

import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from sensor_msgs.msg import Joy
from std_msgs.msg import Empty
from surefoot_msgs.msg import MapHealth

from elevation_bridge import ElevationMap
from policy_nodes.bringup import interfaces
from policy_nodes.bringup.settings import Settings
from policy_nodes.ros.polling import newest
from surefoot.loop.loop import Loop
from surefoot.loop.requests import Requests
from surefoot.loop.steering import Source
from surefoot_core.errors import SurefootError
from surefoot_core.sample import Gamepad

_JOY_BUTTONS = ("start", "A", "B", "select")


def gamepad_in(joy: Any, settings: Settings) -> Gamepad:
    """A Joy message, under the names of Unitree's remote."""
    pairs = zip(_JOY_BUTTONS, settings.joy_buttons, strict=True)
    buttons = frozenset(name for name, i in pairs if 0 <= i < len(joy.buttons) and joy.buttons[i])
    forward, left, turn = (joy.axes[i] if 0 <= i < len(joy.axes) else 0.0 for i in settings.joy_axes)
    return Gamepad(buttons, (forward, left, turn))


class OperatorTopics:
    """`cmd_vel`, `joy`, `surefoot/steer` and `surefoot/stop`."""

    def __init__(self, node: Any, settings: Settings, loop: Loop, requests: Requests) -> None:
        self._node, self._loop = node, loop
        self._cmd_vel = self._subscribe(Twist, "cmd_vel", "cmd_vel")
        self._subscribe(Twist, "surefoot/steer", "console")
        node.create_subscription(Joy, "joy", lambda joy: requests.gamepad("joy", gamepad_in(joy, settings)), newest(10))
        # A reliable subscriber misses no stop, and a best-effort one hears the publishers that it cannot.
        for qos in (10, newest(10)):
            node.create_subscription(Empty, "surefoot/stop", lambda _: requests.stop("the stop topic"), qos)

    def _subscribe(self, kind: Any, topic: str, source: Source) -> Any:
        def steer(message: Any) -> None:
            twist = message.twist if kind is TwistStamped else message
            self._loop.steering.offer(source, (twist.linear.x, twist.linear.y, twist.angular.z), self._loop.now)

        return self._node.create_subscription(kind, topic, steer, newest())

    def match_cmd_vel(self) -> None:
        """One participant can give a topic only one type, so take the type that its publishers have."""
        types = {info.topic_type for info in self._node.get_publishers_info_by_topic(self._cmd_vel.topic_name)}
        published = [kind for kind in (Twist, TwistStamped) if f"geometry_msgs/msg/{kind.__name__}" in types]
        if published and self._cmd_vel.msg_type not in published:
            self._node.destroy_subscription(self._cmd_vel)
            self._cmd_vel = self._subscribe(published[0], "cmd_vel", "cmd_vel")


class MapTopics:
    """The elevation node's small map counts only while that node vouches for it."""

    def __init__(self, node: Any, settings: Settings, loop: Loop) -> None:
        interfaces.provide(interfaces.NEEDED["maps"])
        from grid_map_msgs.msg import GridMap

        self._loop, self._timeout = loop, settings.map_timeout
        self._map: ElevationMap | None = None
        self._problem: str | None = "no map has arrived"
        self._mapped = self._vouched = math.inf
        node.create_subscription(GridMap, "surefoot/map", self._take_map, newest())
        node.create_subscription(MapHealth, "surefoot/map_health", self._take_verdict, newest())

    def _take_map(self, message: Any) -> None:
        try:
            self._map, self._mapped = ElevationMap.from_message(message), self._loop.now
            self._map.stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
        except SurefootError:
            self._map = None

    def _take_verdict(self, message: Any) -> None:
        self._problem, self._vouched = None if message.health == "ok" else message.reason, self._loop.now

    def update(self, now: float) -> None:
        """Give the loop its map, or the reason why there is none."""
        problem = self._problem
        if now - self._vouched > self._timeout or (
            not problem and (not self._map or now - self._mapped > self._timeout)
        ):
            problem = "the elevation node is silent"
        self._loop.terrain, self._loop.map_problem = None if problem else self._map, problem or ""
