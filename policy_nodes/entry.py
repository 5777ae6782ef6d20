"""The nodes' executables. Each finds its messages before it imports the code that uses them."""

import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module

from surefoot.cli.main import failure_line
from surefoot_core.errors import SurefootError


class Signals:
    """The signals that have come. rclpy's own handler would end ROS before the last command is out."""

    def __init__(self) -> None:
        self.ending = self.stop = self.hangup = False
        flags = {signal.SIGINT: "ending", signal.SIGTERM: "ending", signal.SIGUSR1: "stop", signal.SIGHUP: "hangup"}
        for number in flags:
            signal.signal(number, lambda number, _: setattr(self, flags[signal.Signals(number)], True))


def _start(name: str, module: str, always_maps: bool = False) -> None:
    signals = Signals()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from policy_nodes.bringup import interfaces
        from policy_nodes.ros.node import start_node

        node, settings, robot = start_node(name)
        interfaces.provide(interfaces.NEEDED[robot.protocol] + interfaces.NEEDED["maps"] * always_maps)
        import_module(module).main(node, settings, robot, signals)
        node.context.shutdown()
    except (SurefootError, ModuleNotFoundError) as error:
        sys.exit(failure_line(error))


def policy_node() -> None:
    """The first in a namespace is active, the second its standby."""
    _start(f"policy_{os.getpid()}", "policy_nodes.control.node")


def elevation_node() -> None:
    """Keeps the map."""
    _start("elevation", "policy_nodes.elevation.node", always_maps=True)


def recorder() -> None:
    """Writes the run to a bag."""
    _start("recorder", "policy_nodes.recorder.node")


def simulator() -> None:
    """Plays the robot."""
    _start("simulator", "policy_nodes.simulator.node")


def player() -> None:
    """Plays a bag."""
    _start("player", "policy_nodes.player.node")


def console() -> None:
    """Serves the web page."""
    _start("console", "policy_nodes.console.node")


if __name__ == "__main__":
    entry: Callable[[], None] = globals()[sys.argv.pop(1)]
    entry()
