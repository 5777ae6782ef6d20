"""The player: a bag's states on the simulator's wire. What the policy commands goes nowhere."""

import time
from typing import Any

import numpy as np
from std_msgs.msg import Header
from surefoot_msgs.msg import Status

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.settings import Settings
from policy_nodes.entry import Signals
from policy_nodes.operator.desk import Steerer
from policy_nodes.player.bag import open_bag
from policy_nodes.ros.messages import frame_prefix
from policy_nodes.ros.polling import Waiter, newest, subscribe
from policy_nodes.simulator.ports import Condition, open_port
from surefoot_core.robot import Robot

_DISCOVERY = 1.5
"""[s] after the policy node's first status, for its other topics and the elevation node."""
_LONGEST_WAIT = 0.1
"""[s] of the bag's time: a longer gap is passed, not waited out."""
_MAP_EVERY = 5


def _map_publisher(node: Any) -> Any:
    interfaces.provide(interfaces.NEEDED["maps"])
    from grid_map_msgs.msg import GridMap

    from policy_nodes.elevation.intake import SIMULATED_MAP
    from policy_nodes.ros.grid_maps import grid_map_message

    publisher, frame = node.create_publisher(GridMap, SIMULATED_MAP, 1), f"{frame_prefix(node)}odom"
    return lambda terrain: publisher.publish(
        grid_map_message(terrain, Header(stamp=node.get_clock().now().to_msg(), frame_id=frame))
    )


def main(node: Any, settings: Settings, robot: Robot, signals: Signals) -> None:
    """Play the bag, and end."""
    port, steerer, moments = open_port(node, settings, robot), Steerer(node), open_bag(settings)
    statuses, status = Waiter(node, subscribe(node, Status, "surefoot/status", newest())), None
    while not (signals.ending or (status := statuses.take(0.1))):
        continue
    send_map = _map_publisher(node) if status and status.scan_pattern else None
    time.sleep(_DISCOVERY)
    torque, before, due = np.zeros(len(robot.links)), 0.0, time.monotonic()
    for count, moment in enumerate(moments):
        if signals.ending:
            return
        due = max(due + min(moment.time - before, _LONGEST_WAIT) / settings.speed, time.monotonic())
        time.sleep(max(due - time.monotonic(), 0))
        before = moment.time
        if moment.velocity is not None:
            steerer.steer(*moment.velocity)
        if send_map and moment.terrain and count % _MAP_EVERY == 0:
            send_map(moment.terrain)
        if state := moment.state:
            for name in ("linear_velocity", "position"):
                setattr(state, name, np.zeros(3) if getattr(state, name) is None else getattr(state, name))
            port.publish(state, torque, 1 + moment.time, Condition())
    print(f"the bag has ended, after {before:.1f} s")
