"""Time Surefoot, and Unitree's own script if a checkout is named, against the same mock H1-2.

python benchmarks/sense_to_act.py --unitree PATH/TO/unitree_rl_gym
"""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import torch
import tyro
import viser
import yaml
from mock_h1_2 import STANCE, MockRobot, Timing
from torch.jit._script import script
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from surefoot.cli.report import print_table
from surefoot.importers.convert import import_policy
from surefoot.robots import load_robot


class Echo(torch.nn.Module):
    """The size and shape of Unitree's H1-2 policy. Its first action is the gyro's z, and the rest are tiny."""

    def __init__(self) -> None:
        super().__init__()
        self.memory, self.actor = (
            torch.nn.LSTM(47, 64),
            torch.nn.Sequential(torch.nn.Linear(64, 32), torch.nn.ELU(), torch.nn.Linear(32, 12)),
        )

    def forward(
        self, obs: torch.Tensor, h: torch.Tensor, c: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """With explicit state, as ONNX has it."""
        out, (h, c) = self.memory(obs.unsqueeze(0), (h, c))
        return self.actor(out.squeeze(0)) * 1e-6 + obs[:, 2:3], h, c


class StatefulEcho(torch.nn.Module):
    """The same, as Unitree's script calls it."""

    def __init__(self, echo: Echo) -> None:
        super().__init__()
        self.echo = echo
        self.register_buffer("h", torch.zeros(1, 1, 64))
        self.register_buffer("c", torch.zeros(1, 1, 64))

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        """One step."""
        action, h, c = self.echo(obs, self.h, self.c)
        self.h[:], self.c[:] = h.detach(), c.detach()
        return action


def _write_policies(folder: Path) -> None:
    from surefoot.importers.torch_onnx import to_onnx

    robot, echo = load_robot("h1_2"), Echo()
    kp, kd = robot.per_joint("kp").tolist(), robot.per_joint("kd").tolist()
    config = {
        **{"control_dt": 0.02, "msg_type": "hg", "imu_type": "torso", "num_actions": 12, "num_obs": 47},
        **{"lowcmd_topic": "rt/lowcmd", "lowstate_topic": "rt/lowstate", "policy_path": str(folder / "echo.pt")},
        **{"leg_joint2motor_idx": list(range(12)), "kps": kp[:12], "kds": kd[:12], "default_angles": STANCE},
        **{"arm_waist_joint2motor_idx": list(range(12, 27)), "arm_waist_target": [0] * 15},
        **{"arm_waist_kps": kp[12:], "arm_waist_kds": kd[12:], "max_cmd": [0.8, 0.5, 1.57]},
        **{"ang_vel_scale": 0.25, "dof_pos_scale": 1.0, "dof_vel_scale": 0.05, "action_scale": 0.25},
        "cmd_scale": [2.0, 2.0, 0.25],
    }
    path = folder / "deploy/deploy_real/configs/echo.yaml"
    path.parent.mkdir(parents=True)
    path.write_text(yaml.safe_dump(config))
    # The script asks this package only where its configurations are; the real one would import Isaac Gym.
    # It also needs `torch.jit.load`, a name that torch 2.16 dropped.
    restore = "import torch; torch.jit.load = torch.jit._serialization.load"
    (folder / "legged_gym.py").write_text(f"LEGGED_GYM_ROOT_DIR = {str(folder)!r}; {restore}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        script(StatefulEcho(echo)).save(folder / "echo.pt")
    inputs = {"obs": torch.zeros(1, 47), "h_in": torch.zeros(1, 1, 64), "c_in": torch.zeros(1, 1, 64)}
    (folder / "echo.onnx").write_bytes(to_onnx(echo, inputs, ["actions", "h_out", "c_out"]))
    import_policy(folder / "echo.onnx", robot, [path]).write(folder / "echo.policy")


def _watch_console(folder: Path) -> None:
    """Ask of the console what an open page does, without the cost of a browser on the same cores."""
    while not (files := list(folder.glob("run/*/console.json"))):
        time.sleep(0.1)
    address = json.loads(files[0].read_text())["address"]
    scene = f"{address.replace('http', 'ws', 1)}scene"
    with (
        connect(scene, subprotocols=[f"viser-v{viser.__version__}"], max_size=None, proxy=None) as socket,
        suppress(OSError, ConnectionClosed),
    ):
        while True:
            time.sleep(0.2)
            build_opener(ProxyHandler({})).open(f"{address}status").close()
            with suppress(TimeoutError):
                while socket.recv(0):
                    continue


def _time(mock: MockRobot, command: list[str], folder: Path, seconds: float) -> Timing:
    env = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(folder), "SUREFOOT_RUNTIME_DIR": str(folder / "run")}
    controller = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
    try:
        return mock.measure(controller.pid, seconds)
    finally:
        controller.send_signal(signal.SIGINT)
        mock.play(2.0)
        controller.wait(15)


def main(
    unitree: Path | None = None, seconds: float = 20.0, busy: bool = False, realtime: bool = True, console: bool = False
) -> None:
    """Print sense-to-act, rate, processor time and memory.

    Args:
        unitree: A checkout of unitree_rl_gym, whose deploy_real.py runs unchanged with OMP_NUM_THREADS=1.
        seconds: For each controller.
        busy: Keep one core busy meanwhile.
        realtime: Let Surefoot take real-time priority where it is allowed to, as it does by default.
        console: Keep the console open. It runs either way.
    """
    with ExitStack() as stack:
        folder, mock = Path(stack.enter_context(tempfile.TemporaryDirectory())), MockRobot()
        _write_policies(folder)
        (folder / "params.yaml").write_text(
            f"/**: {{ros__parameters: {{priority: {50 * realtime}, record: {folder}}}}}"
        )
        if busy:
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        if console:
            (watcher := multiprocessing.get_context("spawn").Process(target=_watch_console, args=(folder,))).start()
            stack.callback(watcher.kill)
        ours = (
            f"-m surefoot run --robot h1_2 --link hardware --interface lo --unrehearsed --policy {folder}/echo.policy"
        )
        commands = {"Surefoot": [*ours.split(), "--params", str(folder / "params.yaml")]}
        if unitree:
            commands["Unitree"] = [str(unitree / "deploy/deploy_real/deploy_real.py"), "lo", "echo.yaml"]
        timings = {name: _time(mock, [sys.executable, *words], folder, seconds) for name, words in commands.items()}
    rows = [
        (name, f"{t.p50:.3f}", f"{t.p99:.3f}", f"{t.rate:.2f}", f"{t.cpu:.1f}", f"{t.memory:.0f}", t.torch)
        for name, t in timings.items()
    ]
    if unitree:
        us, them = timings.values()
        rows.append(
            ("ratio", f"{them.p50 / us.p50:.1f}", f"{them.p99 / us.p99:.1f}", "", f"{them.cpu / us.cpu:.1f}", "", "")
        )
    print_table(rows, ("", "p50, ms", "p99, ms", "rate, Hz", "CPU, %", "largest process, MB", "torch"))


if __name__ == "__main__":
    tyro.cli(main)
