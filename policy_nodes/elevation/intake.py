"""A GridMap topic, and the frames that place it."""

from typing import Any

from grid_map_msgs.msg import GridMap
from rclpy.qos import QoSProfile
from tf2_msgs.msg import TFMessage

from elevation_bridge import ElevationMap
from elevation_bridge.frames import Frames
from elevation_bridge.keeper import MapKeeper, Verdict
from policy_nodes.bringup.settings import Settings
from policy_nodes.ros.polling import LATCHED, newest, subscribe, take
from surefoot_core.robot import Robot
from surefoot_core.robot.kinematics import Legs

SIMULATED_MAP = "surefoot/sim/map"
_ANYMALS_MAP = "/elevation_mapping/elevation_map_raw"
_TF_DEPTH = 200


class MapIntake:
    """Feeds a `MapKeeper` from ROS. It publishes nothing."""

    def __init__(self, node: Any, settings: Settings, robot: Robot) -> None:
        self._node, self.keeper, self._frames = node, MapKeeper(Legs(robot), settings), Frames()
        self._topic = settings.map_topic or (_ANYMALS_MAP if settings.listens_to_others else SIMULATED_MAP)
        self._source, self._qos = subscribe(node, GridMap, self._topic, newest()), (False, False)
        self._tf: list[Any] = []

    def _match_publishers(self) -> None:
        """Ask for what all publishers offer: a large map needs reliable delivery, and a latched one came before us."""
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self._source.topic_name)]
        reliable = all(offer.reliability == LATCHED.reliability for offer in offers)
        latched = reliable and all(offer.durability == LATCHED.durability for offer in offers)
        if offers and (reliable, latched) != self._qos:
            self._node.destroy_subscription(self._source)
            qos = QoSProfile(depth=1, durability=LATCHED.durability) if latched else 1 if reliable else newest()
            self._source, self._qos = subscribe(self._node, GridMap, self._topic, qos), (reliable, latched)

    def _read_frames(self) -> None:
        """A real robot's /tf is busy, so we listen only once a map needs it."""
        topics = (("/tf", newest(_TF_DEPTH)), ("/tf_static", LATCHED))
        self._tf = self._tf or [subscribe(self._node, TFMessage, *topic) for topic in topics]
        for subscription in self._tf:
            for _ in range(_TF_DEPTH):
                if (message := take(subscription)) is None:
                    break
                self._frames.take(message)

    def assess(self, now: float, odometry_frame: str) -> tuple[Verdict, ElevationMap | None]:
        """Take the newest map, and judge it."""
        keeper = self.keeper
        if message := take(self._source):
            keeper.receive(message, message.header.stamp.sec * 10**9 + message.header.stamp.nanosec, now)
        else:  # Asking is slow, so it waits for a cycle that has no map to work on.
            self._match_publishers()
        if keeper.source is None:
            verdict, _ = keeper.assess(now, "")
            return Verdict(verdict.health, f"{verdict.reason} (on {self._source.topic_name})"), None
        if odometry_frame and keeper.source.frame != odometry_frame:
            self._read_frames()
        return keeper.assess(now, self._frames.place(keeper.source.frame, odometry_frame))
