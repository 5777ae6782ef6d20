"""Time `Controller.step` against its bare networks, the elevation node on small and large maps, and a policy's load.

python benchmarks/step_and_maps.py [POLICY ...]
"""

import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import onnx
import tyro

from elevation_bridge import ElevationMap
from policy_nodes.bringup import interfaces
from policy_nodes.bringup.environment import stay_on_loopback
from policy_nodes.bringup.settings import Settings
from policy_nodes.control.loader import MAX_BYTES_WHILE_WALKING
from policy_nodes.ros.polling import new_node, serve_topics
from surefoot import Controller, RobotState
from surefoot.cli.report import print_table
from surefoot.policy.file import PolicyFile
from surefoot.robots import load_robot
from surefoot_core.network import open_session
from surefoot_core.resources import shipped


def _best(call: Callable[[], object], number: int) -> float:
    return min(timeit.repeat(call, number=number, repeat=7)) / number


def _standing(stance: np.ndarray) -> RobotState:
    return RobotState(stance, 0 * stance, (1, 0, 0, 0), np.zeros(3), np.zeros(3), (0, 0, 0.53))


def step_row(name: str) -> list[str]:
    """A step, scan included, on a 200 and a 2000 cell map, over `session.run` on each of its networks."""
    controller, bare = Controller.load(name), 0.0
    for model in PolicyFile.read(controller.path).networks.values():
        session = open_session(model)
        feed = {tensor.name: np.ones(tensor.shape, np.float32) for tensor in session.get_inputs()}
        bare += _best(partial(session.run, None, feed), 2000)
    maps = [ElevationMap(np.zeros((cells, cells)), 0.04, (0, 0)) for cells in (200, 2000)]
    steps = [_best(partial(controller.step, _standing(controller.stance), (0.5, 0, 0), each), 2000) for each in maps]
    return [controller.name, f"{bare * 1e6:.1f}", *(f"{step * 1e6:.1f} ({step / bare:.1f}x)" for step in steps)]


def map_row(cells: int) -> list[str]:
    """A whole cycle of the node: take a map of 8 layers from DDS, judge it, and publish the small one."""
    from grid_map_msgs.msg import GridMap
    from std_msgs.msg import Header
    from surefoot_msgs.msg import Tick

    from policy_nodes.elevation.node import ElevationNode
    from policy_nodes.ros.grid_maps import grid_map_message
    from policy_nodes.ros.messages import fill_tick

    robot, node, source = load_robot("anymal_c"), new_node("elevation", []), new_node("source", [])
    rng, header = np.random.default_rng(0), Header(frame_id="odom")
    heights = np.where(rng.random((cells, cells)) < 0.1, np.nan, 0.0)
    message = grid_map_message(ElevationMap(heights, 0.04, (0, 0)), header, (31, 7))
    message.layers, message.data = ["elevation", *"abcdefg"], message.data * 8
    maps, ticks = source.create_publisher(GridMap, "heights", 1), source.create_publisher(Tick, "surefoot/tick", 10)
    fill_tick(tick := Tick(header=header), _standing(robot.per_joint("stance")), None)
    elevation, costs = ElevationNode(node, Settings(map_topic="heights"), robot), []
    for _ in range(60):
        before = elevation.keeper.source
        maps.publish(message)
        for _ in range(5):
            ticks.publish(tick)
        time.sleep(0.1)
        started = time.perf_counter()
        serve_topics(node)
        ticked, health = time.perf_counter(), elevation.cycle(0.0).health
        if elevation.keeper.source is not before and health == "ok":
            costs.append(time.perf_counter() - np.array([ticked, started]))
    for each in (node, source):
        each.destroy_node()
    return [f"{cells} x {cells} x 8", *(f"{cost * 1000:.2f}" for cost in np.median(costs, 0)), f"{len(costs)} of 60"]


def opening_row(size: int) -> list[str]:
    """Opening a perceptron of `size` bytes, during which onnxruntime holds the GIL."""
    width = int((size / 16) ** 0.5)
    layers = " ".join(f"y{i} = MatMul(x{i}, w{i}) x{i + 1} = Elu(y{i})" for i in range(4))
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : 17]> n (float[1, {width}] x0) => (float[1, {width}] x4) {{ {layers} }}'
    )
    weights = np.random.default_rng(0).random((4, width, width), np.float32)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(w, f"w{i}") for i, w in enumerate(weights))
    times = timeit.repeat(partial(open_session, model.SerializeToString()), number=1, repeat=9)
    return [f"{size >> 20} MiB", f"{np.median(times) * 1000:.1f}"]


def main(policies: tuple[str, ...] = (), /) -> None:
    """Print three tables.

    Args:
        policies: Policy files to time beside the shipped ones.
    """
    stay_on_loopback()
    interfaces.provide(interfaces.NEEDED["unitree"] + interfaces.NEEDED["maps"])
    rows = [step_row(name) for name in (*shipped("models", ".policy"), *policies)]
    print_table(rows, ("policy", "bare, us", "step on a small map, us", "on a large map, us"))
    print_table([map_row(200), map_row(632)], ("map", "elevation node, ms", "with five ticks, ms", "maps taken"))
    print_table([opening_row(MAX_BYTES_WHILE_WALKING * n // 4) for n in (1, 4, 8)], ("network", "opening, ms"))


if __name__ == "__main__":
    tyro.cli(main)
