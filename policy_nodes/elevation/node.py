"""The elevation node: the slow work on maps, away from the tick."""

import time
from array import array
from typing import Any

import numpy as np
from grid_map_msgs.msg import GridMap
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header
from surefoot_msgs.msg import MapHealth, Status, Tick

from elevation_bridge import ElevationMap, ScanPattern
from elevation_bridge.scan import Scanner
from policy_nodes.bringup.settings import Settings
from policy_nodes.elevation.intake import MapIntake
from policy_nodes.entry import Signals
from policy_nodes.ros.grid_maps import grid_map_message
from policy_nodes.ros.polling import newest, serve_requests, serve_topics
from surefoot_core.robot import Robot
from surefoot_core.wire.tick import state_in

_PERIOD = 0.1
_POINT = [PointField(name=axis, offset=4 * i, datatype=PointField.FLOAT32, count=1) for i, axis in enumerate("xyz")]


class ElevationNode:
    """A GridMap in; `surefoot/map`, `surefoot/map_health` and `surefoot/scan` out."""

    def __init__(self, node: Any, settings: Settings, robot: Robot) -> None:
        self._node, self._intake = node, MapIntake(node, settings, robot)
        self.keeper = self._intake.keeper
        self.tick_time = 0.0
        """[s] on the policy node's clock, which follows a bag's."""
        self._header, self._pattern, self._reason = Header(), "", ""
        node.create_subscription(Tick, "surefoot/tick", self._take_tick, newest(10))
        node.create_subscription(Status, "surefoot/status", self._take_status, newest())
        self._maps = node.create_publisher(GridMap, "surefoot/map", 1)
        self._verdicts = node.create_publisher(MapHealth, "surefoot/map_health", 1)
        self._scans = node.create_publisher(PointCloud2, "surefoot/scan", 1)

    def _take_tick(self, tick: Any) -> None:
        self.tick_time = tick.time
        if (state := state_in(tick)) and state.position is not None:
            self._header = tick.header
            self.keeper.observe(state)

    def _take_status(self, status: Any) -> None:
        if status.scan_pattern and status.scan_pattern != self._pattern:
            self._pattern = status.scan_pattern
            self.keeper.scanner = Scanner(ScanPattern.model_validate_json(status.scan_pattern))

    def cycle(self, now: float) -> Any:
        """Take the newest map, judge it, and publish. Returns the MapHealth."""
        serve_topics(self._node)
        verdict, window = self._intake.assess(now, self._header.frame_id)
        self._header.stamp = self._node.get_clock().now().to_msg()  # A recording tells the maps apart by it.
        if window:
            self._maps.publish(grid_map_message(window, self._header))
            self._publish_scan(window)
        health = MapHealth(header=self._header, health=verdict.health, reason=verdict.reason, drift=verdict.drift)
        self._verdicts.publish(health)
        if verdict.reason != self._reason and verdict.health != "no_map":
            self._node.get_logger().info(f"map: {verdict.reason}")
        self._reason = verdict.reason
        return health

    def _publish_scan(self, window: ElevationMap) -> None:
        if self.keeper.pose and self._scans.get_subscription_count():
            xy = self.keeper.scanner.locate(*self.keeper.pose)
            points = np.column_stack([xy, window.heights_at(xy)]).astype(np.float32)
            shape = {"height": 1, "width": len(points), "point_step": 12, "row_step": points.nbytes}
            self._scans.publish(
                PointCloud2(header=self._header, fields=_POINT, data=array("B", points.tobytes()), **shape)
            )


def main(node: Any, settings: Settings, robot: Robot, signals: Signals) -> None:
    """Run the elevation node."""
    elevation, bag, due = ElevationNode(node, settings, robot), settings.link == "bag", 0.0
    while not signals.ending:
        if (now := elevation.tick_time if bag else time.monotonic()) >= due:
            elevation.cycle(now)
            due = now + _PERIOD
        else:
            serve_topics(node)
        serve_requests(node)
        time.sleep(0.005 if bag else max(due - time.monotonic(), 0.01))
