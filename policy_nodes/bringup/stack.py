"""The one description of a stack's processes, which `surefoot run` and the launch files both start."""

import os
import socket
import sys
import tempfile
import uuid
from dataclasses import dataclass
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

import yaml

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import BagSettings, Settings, SimulationSettings
from surefoot.loop.admission import load_crew
from surefoot.robots import load_robot
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.robot import Robot

LOWERING = 14.0
"""[s] that the policy nodes get to bring the robot down, which includes the rest of a motion."""


@dataclass(frozen=True)
class Process:
    """One node."""

    name: str
    entry: str
    """The function in `policy_nodes.entry`."""
    restart: bool = True
    essential: bool = True
    """One that is not waits until the policy node is up, so as not to slow the start."""

    @property
    def command(self) -> list[str]:
        """Less its ROS arguments."""
        return [sys.executable, "-m", "policy_nodes.entry", self.entry]


@dataclass(frozen=True)
class Stack:
    """Checked, and ready to start."""

    settings: Settings
    folder: StackFolder
    parameter_file: Path
    processes: list[Process]


def check_link(settings: Settings, robot: Robot) -> None:
    """Refuse a link that cannot lead where it is meant to."""
    if not settings.hardware:
        return
    if not robot.described:
        raise SurefootError(f"a model file does not give a real {robot.name}'s motor order; write a description")
    if robot.protocol == "unitree":
        names = [name for _, name in socket.if_nameindex()]
        if not settings.interface:
            raise SurefootError(f"name the interface that leads to the robot with --interface: {', '.join(names)}")
        if settings.interface not in names:
            raise unknown("network interface", settings.interface, names)


def _check_simulation(settings: Settings, robot: Robot) -> None:
    from surefoot.simulation.model import build_model
    from surefoot.simulation.terrain import named_terrain

    named_terrain(settings.terrain)
    build_model(robot, 1 / robot.rate, settings.payload)


def _refuse_other_links_settings(settings: Settings) -> None:
    for link, name_of_link, own in (("sim", "simulation", SimulationSettings), ("bag", "--link bag", BagSettings)):
        for name, field in own.model_fields.items():
            if settings.link != link and getattr(settings, name) != field.default:
                raise SurefootError(f"`{name}` is for {name_of_link} only; with --link {settings.link}, leave it out")


def _check_console(settings: Settings) -> None:
    if find_spec("viser") is None:
        raise SurefootError("the console needs viser; install Surefoot with its `console` extra, or add --no-console")
    try:
        socket.create_server((settings.console, 0)).close()
    except OSError as error:
        raise SurefootError(
            f"the console cannot listen on {settings.console!r}; name an address of this machine"
        ) from error


def _new_recording(record: str, robot: Robot) -> str:
    if record == "none":
        return record
    root = Path(
        record or Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "surefoot")
    ).expanduser()
    try:
        root.mkdir(parents=True, exist_ok=True)
        return tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{robot.name}_", dir=root.absolute())
    except OSError as error:
        raise SurefootError(f"cannot record in {root}: {error.strerror}; choose another with --record") from error


def prepare(settings: Settings, namespace: str) -> Stack:
    """Find every mistake that can be found before a process starts, and claim the namespace."""
    robot = load_robot(settings.robot)
    policy, reserve = load_crew(robot, settings.policy, settings.reserve, settings.hardware, settings.unrehearsed)
    check_link(settings, robot)
    _refuse_other_links_settings(settings)
    processes = [Process(f"policy_{number}", "policy_node") for number in ((1,) if settings.link == "bag" else (1, 2))]
    if settings.link == "sim":
        _check_simulation(settings, robot)
        processes.append(Process("simulator", "simulator", restart=False))
    elif settings.bag:
        from policy_nodes.player.bag import open_bag

        if next(open_bag(settings), None) is None:
            raise SurefootError(f"{settings.bag} holds no complete state of the robot")
        processes.append(Process("player", "player", restart=False))
    if settings.console != "none":
        _check_console(settings)
        processes.append(Process("console", "console", essential=False))
    interfaces.provide(interfaces.NEEDED[robot.protocol])
    if uses_maps(settings, robot, "terrain" in policy.needs):
        if not robot.described:
            raise SurefootError(f"checking a map against the feet needs a description of {robot.name}")
        interfaces.provide(interfaces.NEEDED["maps"])
        processes.append(Process("elevation", "elevation_node"))
    if settings.record != "none":
        processes.append(Process("recorder", "recorder"))
    folder = StackFolder(namespace)
    if folder.active.holder() or folder.standby.holder() or not folder.supervisor.acquire():
        raise SurefootError(
            f"a stack is already running in the namespace {folder.namespace}; end it, or choose another --namespace"
        )
    for leftover in (*folder.path.glob("*.json"), *folder.path.glob("*.log")):
        leftover.unlink()
    settings = settings.model_copy(
        update={
            "robot": str(Path(settings.robot).absolute()) if Path(settings.robot).suffix else settings.robot,
            "bag": settings.bag and str(Path(settings.bag).absolute()),
            "policy": str(policy.path),
            "reserve": str(reserve.path),
            "record": _new_recording(settings.record, robot),
            "run_id": f"run-{uuid.uuid4()}",
        }
    )
    file = folder.path / "parameters.yaml"
    file.write_text(
        yaml.safe_dump({"/**": {"ros__parameters": settings.model_dump(mode="json", exclude_defaults=True)}})
    )
    return Stack(settings, folder, file, processes)


def uses_maps(settings: Settings, robot: Robot, policy_scans: bool) -> bool:
    """An ANYmal's stack always takes maps, so that a perceptive policy can be swapped in."""
    return policy_scans or bool(settings.map_topic) or (robot.protocol == "anymal" and robot.described)
