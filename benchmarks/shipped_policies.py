"""Sense-to-act of each shipped policy while it drives its simulated robot.

python benchmarks/shipped_policies.py

A listener keeps DDS's stamps of every state and command. Each tick names the state that it acted on.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tyro

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.settings import Settings
from policy_nodes.drill.live_stack import LiveStack
from policy_nodes.ros.polling import newest, subscribe
from surefoot import Controller
from surefoot.cli.report import print_table
from surefoot.robots import load_robot
from surefoot_core.resources import shipped
from surefoot_core.robot import Robot

_QUEUE = 20_000
Heard = Callable[[], Iterator[tuple[int, Any]]]
"""Yields the write time [ns] and the content of all that has come."""


def _listen(node: Any, kind: Any, topic: str, read: Callable[[Any], Any]) -> Heard:
    handle = subscribe(node, kind, topic, newest(_QUEUE)).handle
    return lambda: ((i["source_timestamp"], read(m)) for m, i in iter(lambda: handle.take_message(kind, False), None))


def _anymal(stack: LiveStack) -> tuple[Heard, Heard]:
    from policy_nodes.links.anymal import AnymalState, SeActuatorCommands, anymal_topics

    node, (states, commands) = stack.client.node, anymal_topics(Settings())
    return (
        _listen(node, AnymalState, states, lambda state: state.joints.position),
        _listen(node, SeActuatorCommands, commands, bool),
    )


def _unitree(stack: LiveStack) -> tuple[Heard, Heard]:
    from policy_nodes.links.unitree_bus import Bus
    from surefoot_core.wire.unitree import LOW_STATE

    bus = stack.bus = Bus(Settings(), stack.folder.namespace)

    def listen(topic: Any, read: Callable[[bytes], Any]) -> Heard:
        reader = bus.reader(topic, _QUEUE)
        return lambda: ((raw.sample_info.source_timestamp, read(raw.data)) for raw in iter(reader.take, None))

    return listen(bus.states, lambda raw: LOW_STATE.unpack(raw)["motor"]["q"].tolist()), listen(bus.commands, bool)


def _row(name: str, robot: Robot, seconds: float) -> list[str]:
    from surefoot_msgs.msg import Tick

    with LiveStack(robot.name, name, velocity=(0.5, 0.0, 0.0)) as stack:
        states, commands = (_unitree if robot.protocol == "unitree" else _anymal)(stack)
        ticks = _listen(stack.client.node, Tick, "surefoot/tick", lambda tick: tuple(tick.joint_position[:12]))
        time.sleep(seconds)
        assert stack.client.status().mode == "run", stack.log
        acted = list(ticks())
        written, sensed = np.array([at for at, _ in commands()]), {tuple(q[:12]): at for at, q in states()}
    # A tick is published just after its command.
    pairs = [(written[written.searchsorted(at) - 1], sensed[q]) for at, q in acted if q in sensed and at > written[0]]
    delays = np.subtract(*np.array(pairs).T) / 1e6
    return [name, robot.name, *(f"{ms:.2f}" for ms in np.percentile(delays, (50, 99))), str(len(delays))]


def main(policies: tuple[str, ...] = (), /, seconds: float = 12.0) -> None:
    """Print milliseconds from the state's write to the command's.

    Args:
        policies: The default is all that are shipped.
        seconds: For each, up to 40.
    """
    interfaces.provide(interfaces.NEEDED["anymal"])
    names = policies or shipped("models", ".policy")
    rows = [_row(name, load_robot(Controller.load(name).manifest.robot), seconds) for name in names]
    print_table(rows, ("policy", "robot", "p50, ms", "p99, ms", "ticks"))


if __name__ == "__main__":
    tyro.cli(main)
