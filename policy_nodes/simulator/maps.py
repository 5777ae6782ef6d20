"""The simulator's GridMap."""

from typing import Any

import numpy as np
from grid_map_msgs.msg import GridMap
from std_msgs.msg import Header

from policy_nodes.bringup.settings import Settings
from policy_nodes.elevation.intake import SIMULATED_MAP
from policy_nodes.ros.grid_maps import grid_map_message
from policy_nodes.ros.messages import frame_prefix
from surefoot.simulation.mapper import RESOLUTION, MapFaults, survey
from surefoot.simulation.simulated_robot import SimulatedRobot

_CELLS = 100
_DRIFT_SPEED = 0.1
"""[m/s]"""


class MapPublisher:
    """A 4 m map in a ring buffer, which moves with the robot."""

    def __init__(self, node: Any, settings: Settings) -> None:
        self._node, self._settings, self._rng = node, settings, np.random.default_rng()
        self._publisher = node.create_publisher(GridMap, SIMULATED_MAP, 1)

    def publish(self, sim: SimulatedRobot, walked: float, spoiled: bool) -> None:
        """`walked` [s] times the drift and the dropout."""
        settings = self._settings
        if 0 < settings.map_dropout < walked:
            return
        drift = float(np.clip(settings.map_drift, -_DRIFT_SPEED * walked, _DRIFT_SPEED * walked))
        faults = MapFaults(settings.map_noise, 0.9 if spoiled else settings.map_holes, drift)
        terrain = survey(sim.terrain, sim.world.base_pose[0], _CELLS, faults, self._rng)
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=f"{frame_prefix(self._node)}odom")
        outer, inner = (-round(centre / RESOLUTION) % _CELLS for centre in terrain.centre)
        self._publisher.publish(grid_map_message(terrain, header, (outer, inner)))
