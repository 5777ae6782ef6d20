"""What several test files share."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from onnx import numpy_helper, parser

from surefoot import Controller, RobotState
from surefoot.robots import load_robot
from surefoot.simulation.terrain import Terrain
from surefoot.simulation.virtual_run import VirtualRun

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
WALKERS = {"h1_2": "h1_2_walk", "anymal_c": "anymal_moral_plus"}


def surefoot(*words, timeout=120, **options):
    command = [sys.executable, "-m", "surefoot", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False, **options)


def assert_refused(result, *words):
    """A failure is one or two lines that name the cause, with no traceback."""
    assert result.returncode != 0
    assert 1 <= len(result.stderr.splitlines()) <= 2, result.stderr
    assert all(word in result.stderr for word in words), result.stderr


def random_state(controller, rng):
    joints = len(controller.joint_names)
    orientation = rng.normal((1, 0, 0, 0), 0.05)
    return RobotState(
        rng.normal(controller.stance, 0.1),
        rng.normal(0, 1, joints),
        orientation / np.linalg.norm(orientation),
        *rng.normal(0, 0.3, (2, 3)),
        position=(0, 0, 0.55),
    )


def idle(robot="h1_2", policy=None, reserve=None, terrain=None):
    """The loop on a simulated robot, which hangs in its gantry if it is a biped."""
    pilots = [p if isinstance(p, Controller) else Controller.load(p or WALKERS[robot]) for p in (policy, reserve)]
    run = VirtualRun(load_robot(robot), *pilots, terrain or Terrain())
    run.sim.hang(True)
    run.run(0.1)
    return run


def walking(robot="h1_2", policy=None, reserve=None, terrain=None, seconds=1.0):
    run = idle(robot, policy, reserve, terrain)
    assert run.requests.set_mode("stand", "a test").accepted
    run.run(0.7)
    assert run.requests.set_mode("run", "a test").accepted
    run.sim.hang(False)
    run.loop.steering.cruise = (0.6, 0.0, 0.0)
    run.run(seconds)
    return run


def speed(run, seconds=0.72):
    """[m/s] over the next gait cycle."""
    before = run.sim.state().position
    run.run(seconds)
    return np.linalg.norm((run.sim.state().position - before)[:2]) / seconds


def linear_network(weight):
    """actions = obs @ weight, as ONNX."""
    inputs, outputs = weight.shape
    model = parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17]>
        linear (float[1, {inputs}] obs) => (float[1, {outputs}] actions) {{ actions = MatMul(obs, weight) }}"""
    )
    model.graph.initializer.append(numpy_helper.from_array(weight.astype(np.float32), "weight"))
    return model


def grid_map(heights, resolution=0.1, centre=(0.0, 0.0), start=(0, 0), row_major=False, frame="odom", **other_layers):
    """Something with GridMap's fields. heights[0, 0] is the +x, +y corner."""
    nx, ny = np.shape(heights)
    dims = [SimpleNamespace(label="column_index", size=ny), SimpleNamespace(label="row_index", size=nx)]
    layout = SimpleNamespace(dim=dims[::-1] if row_major else dims, data_offset=0)
    layers = {"elevation": heights} | other_layers
    pose = SimpleNamespace(position=SimpleNamespace(x=centre[0], y=centre[1]))
    return SimpleNamespace(
        header=SimpleNamespace(frame_id=frame),
        info=SimpleNamespace(resolution=resolution, length_x=nx * resolution, length_y=ny * resolution, pose=pose),
        layers=list(layers),
        basic_layers=["elevation"],
        data=[
            SimpleNamespace(layout=layout, data=np.roll(layer, start, (0, 1)).ravel("C" if row_major else "F"))
            for layer in layers.values()
        ],
        outer_start_index=start[0],
        inner_start_index=start[1],
    )
