"""Commands that start a stack."""

import math
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from surefoot.cli.report import print_json
from surefoot_core.errors import SurefootError

if TYPE_CHECKING:
    from policy_nodes.bringup.settings import Settings
    from policy_nodes.bringup.stack import Stack

DEMOS: dict[str, dict[str, Any]] = {
    "anymal": {"policy": "anymal_ppal", "terrain": "course", "velocity": (0.6, 0.0, 0.0), "seconds": 24.0},
    "unitree": {
        "policy": "h1_2_walk",
        "velocity": (0.5, 0.0, 0.0),
        "payload": (2.0, 2.0),
        "seconds": 48.0,
        "tour": ("swap h1_2_pao", "motion squat", "motion kung_fu", "motion pistol_squat", "rollback"),
    },
}


def settings_from(flags: dict[str, Any]) -> "Settings":
    """A command's flags that are settings, over those in its `params` file."""
    from policy_nodes.bringup.settings import Settings, read_parameter_file
    from surefoot_core.schema import parse

    given = {name: value for name, value in flags.items() if name in Settings.model_fields and value is not None}
    given |= {"console": "none"} if flags.get("no_console") else {}
    file = flags.get("params")
    return parse(Settings, (read_parameter_file(file) if file else {}) | given, file or "the flags")


def _supervise(stack: "Stack", duration: float, json: bool, commands: Sequence[str]) -> dict[str, Any]:
    from policy_nodes.bringup.supervisor import Supervisor
    from policy_nodes.operator.terminal import Terminal, is_interactive
    from policy_nodes.operator.tour import Tour

    with Terminal(stack.folder) if is_interactive() and not json else nullcontext() as terminal:
        say = (
            terminal.say if terminal else lambda line: print(line, file=sys.stderr if json else sys.stdout, flush=True)
        )
        tour = Tour(commands, stack.folder, say)

        def wait(seconds: float) -> None:
            (terminal.wait if terminal else time.sleep)(seconds)
            with suppress(OSError):
                tour.advance()

        return Supervisor(stack, say, wait).run(duration)


def _run(settings: "Settings", namespace: str, duration: float, json: bool, commands: Sequence[str] = ()) -> None:
    from policy_nodes.bringup.stack import prepare

    if not duration > 0:
        raise SurefootError(f"--duration must be above zero, not {duration:g}")
    stack = prepare(settings, namespace)
    state = _supervise(stack, duration, json, commands)
    trip, fault = stack.folder.read("trip"), state["fault"][0] if state.get("fault") else ""
    recording = None if settings.record == "none" else stack.settings.record
    if trip.get("seconds"):
        trip["speed"] = trip["distance"] / trip["seconds"]
    if json:
        print_json(
            {"mode": state.get("mode"), "policy": state.get("policy"), "fault": fault, "recording": recording} | trip
        )
    elif trip.get("seconds"):
        print(
            f"{state['policy']} walked {trip['distance']:.1f} m in {trip['seconds']:.1f} s ({trip['speed']:.2f} m/s), "
            f"climbed {trip['climbed']:.2f} m, and {'fell' if trip['fell'] else 'did not fall'}."
        )
    if recording and not json:
        print(f"To see it again: surefoot replay {shlex.quote(recording)} --report report.html")
    if fault and not fault.startswith("stopped by"):
        raise SurefootError(f"the run had a fault: {fault}")
    if trip.get("fell") and not fault:
        raise SurefootError("the robot fell")


def run(
    robot: str,
    policy: str,
    link: Literal["sim", "hardware", "bag"] = "sim",
    interface: str | None = None,
    namespace: str = "/",
    reserve: str | None = None,
    map_topic: str | None = None,
    params: Path | None = None,
    record: str | None = None,
    duration: float = math.inf,
    unrehearsed: bool = False,
    no_console: bool = False,
    console: str | None = None,
    bag: str | None = None,
    speed: float | None = None,
    bag_topics: str | None = None,
    velocity: tuple[float, float, float] | None = None,
    terrain: str | None = None,
    payload: tuple[float, float] | None = None,
    map_noise: float | None = None,
    map_holes: float | None = None,
    map_drift: float | None = None,
    map_dropout: float | None = None,
    json: bool = False,
) -> None:
    """Run a policy on a simulated robot, a real one or a bag, until Ctrl-C.

    Args:
        robot: A shipped robot, or the path of a description, MJCF or URDF.
        policy: A policy file, or the name of a shipped policy.
        link: Only `hardware` can reach a real robot.
        interface: The network interface that leads to a Unitree robot.
        namespace: The stack's ROS namespace.
        reserve: The blind policy that takes over. The default is a second copy of a blind policy.
        map_topic: The GridMap topic.
        params: A ROS parameter file, for topics, thresholds and the joystick.
        record: The folder for recordings, or `none`. The default is ~/.local/state/surefoot.
        duration: Seconds after which to shut down. In simulation they count from the first step.
        unrehearsed: Let a policy without a passed rehearsal drive hardware.
        no_console: Start no web console.
        console: The address on which the console listens. The default is 127.0.0.1.
        bag: With --link bag: the bag to play. Without one, the nodes listen to `ros2 bag play`.
        speed: With --bag: times real time.
        bag_topics: With --bag: a choice among its topics, as 'imu=/a map=/b'.
        velocity: In simulation: vx, vy (m/s) and yaw rate (rad/s) until someone steers.
        terrain: In simulation: flat, rough, slope, stairs, boxes or course.
        payload: In simulation: kg in the left and the right hand.
        map_noise: In simulation: metres of noise on each map cell.
        map_holes: In simulation: the share of map cells that are unknown.
        map_drift: In simulation: metres to which the map's height drifts.
        map_dropout: In simulation: seconds of walking after which maps stop.
        json: Print the outcome as JSON, and the log on standard error.
    """
    _run(settings_from(dict(locals())), namespace, duration, json)


def demo(
    robot: str = "anymal_c", /, duration: float | None = None, no_console: bool = False, json: bool = False
) -> None:
    """Run the whole stack on a simulated robot, with a shipped policy.

    Args:
        robot: anymal_b, anymal_c, anymal_d or h1_2.
        duration: Seconds. The default is as long as the course, or the motions, take.
        no_console: Start no web console.
        json: Print the outcome as JSON, and the log on standard error.
    """
    from surefoot.robots import load_robot

    robot = "anymal_c" if robot == "anymal" else robot
    show = DEMOS[load_robot(robot).protocol]
    settings = settings_from({"robot": robot, "no_console": no_console} | show)
    _run(settings, "/", show["seconds"] if duration is None else duration, json, show.get("tour", ()))


def interfaces() -> None:
    """Build the message packages that this machine lacks, and print the exports that let other programs use them."""
    from policy_nodes.bringup.interfaces import NEEDED, provide

    prefixes = provide(package for packages in NEEDED.values() for package in packages)
    for variable, folder in (("AMENT_PREFIX_PATH", ""), ("LD_LIBRARY_PATH", "lib"), ("PYTHONPATH", "python")):
        if paths := ":".join(str(prefix / folder) for prefix in prefixes):
            print(f'export {variable}={shlex.quote(paths)}"${{{variable}:+:${variable}}}"')
