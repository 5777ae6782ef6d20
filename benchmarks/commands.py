"""Time the commands as a user types them, and the same requests over ROS.

python benchmarks/commands.py --unitree PATH/TO/unitree_rl_gym
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import tyro

from policy_nodes.drill.live_stack import LiveStack
from policy_nodes.ros.client import until
from surefoot.cli.report import print_table
from surefoot.policy.file import PolicyFile

_REPEATS = 3
_BALLAST = 1350
"""The side of a matrix of 7 MiB, just under what a swap takes while the robot walks."""
Row = tuple[str, float]


def run_python(*words: object) -> tuple[float, int, str]:
    """Seconds, peak memory [MB] and output."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE, text=True)
    output, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    assert status == 0, words
    return time.monotonic() - started, usage.ru_maxrss // 1000, output


def _timed(name: str, call: Callable[[], object], repeats: int = _REPEATS) -> Row:
    seconds = []
    for _ in range(repeats):
        started = time.monotonic()
        call()
        seconds.append(time.monotonic() - started)
    return name, statistics.median(seconds)


def _typed(line: str, *more: object, repeats: int = _REPEATS) -> Row:
    return _timed(line, partial(run_python, "-m", "surefoot", *line.split(), *more), repeats)


def _with_ballast(model: bytes) -> bytes:
    """The same actions, from a network that also multiplies by a large matrix."""
    network = onnx.load_model_from_string(model)
    graph, node, action = network.graph, onnx.helper.make_node, network.graph.output[0].name
    for each in graph.node:
        each.output[:] = ["light" if name == action else name for name in each.output]
    rng = np.random.default_rng(0)
    weights = {
        "row": rng.random((12, _BALLAST)),
        "square": rng.random((_BALLAST,) * 2),
        "zero": np.zeros((_BALLAST, 12)),
    }
    graph.initializer.extend(onnx.numpy_helper.from_array(w.astype("f4"), name) for name, w in weights.items())
    for before, name in zip(("light", "x_row", "x_square"), weights, strict=True):
        graph.node.append(node("MatMul", [before, name], [f"x_{name}"]))
    graph.node.append(node("Add", ["light", "x_zero"], [action]))
    return network.SerializeToString()


def _importing(unitree: Path) -> list[Row]:
    """Leaves small.policy and large.policy in the working directory."""
    flags = ("--robot", "h1_2", "--config", unitree / "deploy/deploy_real/configs/h1_2.yaml", "--out")
    Path("motion.pt").symlink_to(unitree / "deploy/pre_train/h1_2/motion.pt")
    rows = [_typed("import motion.pt", *flags, "small.policy", repeats=1)]
    Path("large.onnx").write_bytes(_with_ballast(PolicyFile.read(Path("small.policy")).networks["actor"]))
    return [*rows, _typed("import large.onnx", *flags, "large.policy", repeats=1)]


def _with_a_stack(robot: str, policy: str, others: tuple[str, ...]) -> list[Row]:
    started, stack = time.monotonic(), LiveStack(robot, policy, console="127.0.0.1")
    until(lambda: stack.folder.read("state"), 60)
    rows, where = [("run, until ready to stand", time.monotonic() - started)], ("--namespace", stack.folder.namespace)
    until(lambda: stack.folder.read("state")["walking"], 60)
    rows.append(("run, until it walks", time.monotonic() - started))
    with stack:
        from policy_nodes.ros.services import SERVICES

        def serve(name: str, **fields: str) -> None:
            answer = stack.client.call(SERVICES[name], f"surefoot/{name}", **fields)
            assert getattr(answer, "accepted", None) or answer.success, answer

        until(lambda: stack.folder.read("console"), 60)
        rows += [_typed(line, *where) for line in ("status", *(f"swap {other}" for other in others), "rollback")]
        rows += [_timed(f"the service swap {policy}", partial(serve, "swap", path=policy))]
        rows += [_timed("the service rollback", partial(serve, "rollback"))]
        stack.motors("none")
        started = time.monotonic()
        _typed("stop", *where, repeats=1)
        time.sleep(0.3)
        rows.append(("stop, until the motors damp", stack.motors().damped_at - started))
    return [(f"{robot}: {name}", seconds) for name, seconds in rows]


def main(unitree: Path) -> None:
    """Print seconds, and their ratio to starting a Python that imports NumPy.

    Args:
        unitree: A checkout of unitree_rl_gym, whose H1-2 policy is imported.
    """
    unitree = unitree.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        rows = [_timed("python -c 'import numpy'", partial(run_python, "-c", "import numpy")), *_importing(unitree)]
        rows += map(_typed, ("--help", "inspect anymal_ppal", "inspect large.policy", "diff small.policy large.policy"))
        rows += [_typed(f"check {each}", repeats=1) for each in ("anymal_ppal", "h1_2_pao", "large.policy")]
        rows += [_typed(f"evaluate {each}", repeats=1) for each in ("h1_2_walk", "anymal_ppal")]
        rows += _with_a_stack("h1_2", "h1_2_walk", ("small.policy", "large.policy"))
        rows += _with_a_stack("anymal_c", "anymal_ppal", ("anymal_moral_plus",))
    print_table([(name, f"{s:.2f}", f"{s / rows[0][1]:.1f}") for name, s in rows], ("command", "s", "ratio"))


if __name__ == "__main__":
    tyro.cli(main)
