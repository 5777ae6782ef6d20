"""Each fault, how it is brought about, and what must follow."""

import os
import re
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.request import ProxyHandler, build_opener

from policy_nodes.cli.operate import stop_stacks
from policy_nodes.drill.live_stack import LiveStack, Motors
from policy_nodes.drill.sabotage import Flaw
from policy_nodes.ros.client import until
from surefoot_core.errors import SurefootError

TAKEOVER = 0.08
"""[s] between the last command of a failed node and the first of its standby."""
_LOST_TICK = 0.036
_TWO_TICKS = 0.045
"""[s] Both allow for the simulator's own sampling."""
_STANDING = 0.25
"""[m/s] A biped that steps in place sways this much."""


@dataclass(frozen=True)
class Result:
    """Of one row."""

    passed: bool
    response: str
    reaction: float | None
    """[s]"""
    stayed_up: bool


@dataclass(frozen=True)
class Row:
    """`run` gets a walking robot, unless `parameters` say otherwise."""

    fault: str
    run: Callable[[LiveStack], Result]
    needs: str = ""
    """`unitree`, `elevation` or `map`, for a row that does not apply to every stack."""
    parameters: dict[str, Any] = field(default_factory=dict)
    flaw: Flaw | None = None
    harmless: bool = False
    """Whether the robot walks on as before, so that the next row can use it."""


def _after(stack: LiveStack, seconds: float) -> tuple[Any, Motors]:
    time.sleep(seconds)
    return stack.client.status(), stack.motors()


def _told(status: Any) -> str:
    return f"{status.mode}: {status.fault or '; '.join(status.alarms) or 'no fault'}"


def _begin(stack: LiveStack, disturbance: str = "none") -> float:
    """Start the log with a few commands in it."""
    stack.motors("none")
    time.sleep(0.1)
    return time.monotonic() if disturbance == "none" else stack.motors(disturbance).time


def active_node_fails(number: int, stack: LiveStack) -> Result:
    """By that signal, in mid-stride."""
    pid = stack.folder.active.holder()
    _begin(stack)
    os.kill(pid, number)
    status, motors = _after(stack, 2.5)
    replaced = until(lambda: stack.folder.standby.holder() and not os.path.exists(f"/proc/{pid}"), 8)
    passed = status.mode == "reserve" and motors.longest_gap <= TAKEOVER and motors.speed < _STANDING and replaced
    return Result(bool(passed) and not motors.fallen, _told(status), motors.longest_gap, not motors.fallen)


def _killed_in(mode: str, stack: LiveStack) -> Result:
    stack.set_mode(mode)
    time.sleep(1.0)
    pid = stack.folder.active.holder()
    _begin(stack)
    os.kill(pid, signal.SIGKILL)
    status, motors = _after(stack, 1.0)
    same = all(damping == (mode == "damp") for _, damping, *_ in motors.commands)
    passed = status.mode == mode and status.pid != pid and same and motors.longest_gap <= TAKEOVER
    return Result(passed, _told(status), motors.longest_gap, not motors.fallen)


def _helper_dies(name: str, stack: LiveStack) -> Result:
    find = stack.folder.standby.holder if name == "standby" else partial(stack.pid_of, name)
    pid, started = find(), _begin(stack)
    os.kill(pid, signal.SIGKILL)
    restarted = until(lambda: find() not in (0, pid), 8)
    reaction = time.monotonic() - started
    status, motors = _after(stack, 2.0)
    passed = restarted and motors.longest_gap < _LOST_TICK and "starting it again" in stack.log and not motors.fallen
    return Result(passed, f"restarted, with no lost tick; {_told(status)}", reaction, not motors.fallen)


def _policy_fails(cause: str, stack: LiveStack) -> Result:
    _begin(stack)
    stack.wait_for(lambda status: status.fault, 6)
    status, motors = _after(stack, 1.5)
    clean = all(finite and jump < 2.8 for *_, finite, jump in motors.commands)
    passed = status.mode == "reserve" and bool(re.search(cause, status.fault)) and clean and not motors.fallen
    return Result(passed, _told(status), motors.longest_gap, not motors.fallen)


def _map_stops(stack: LiveStack) -> Result:
    started = _begin(stack, "no_map")
    stack.wait_for(lambda status: status.fault, 4)
    reaction = time.monotonic() - started
    status, motors = _after(stack, 1.5)
    passed = status.mode == "reserve" and "map" in status.fault and 0 < status.velocity[0] <= 0.5 and not motors.fallen
    return Result(passed, _told(status), reaction, not motors.fallen)


def _shrugged_off(disturbance: str, stack: LiveStack) -> Result:
    _begin(stack, disturbance)
    status, motors = _after(stack, 1.0)
    passed = status.mode == "run" and not status.fault and all(command[2] for command in motors.commands)
    return Result(passed and not motors.fallen, _told(status), None, not motors.fallen)


def _damped(stack: LiveStack, started: float, within: float) -> Result:
    time.sleep(within + 0.3)
    motors = stack.motors("none")
    status, later = _after(stack, 0.3)  # The fault is over; the damping must not be.
    passed = status.mode == "damp" and motors.damped_at - started <= within and all(c[1] for c in later.commands)
    return Result(passed, _told(status), motors.damped_at - started, not later.fallen)


def _damps(disturbance: str, within: float, stack: LiveStack) -> Result:
    return _damped(stack, _begin(stack, disturbance), within)


def _stopped(by_topic: bool, stack: LiveStack) -> Result:
    time.sleep(0.5)  # For the stop topic's discovery.
    started = _begin(stack)
    stack.client.publish_stop() if by_topic else stop_stacks([stack.folder])
    return _damped(stack, started, _TWO_TICKS)


def _console_address(stack: LiveStack) -> str:
    if not until(lambda: stack.folder.read("console"), 30):
        raise SurefootError("the console did not start")
    return str(stack.folder.read("console")["address"])


def _console_stops(stack: LiveStack) -> Result:
    address, started = _console_address(stack), _begin(stack)
    build_opener(ProxyHandler({})).open(f"{address}stop", timeout=5).close()
    return _damped(stack, started, _TWO_TICKS)


def _console_dies(stack: LiveStack) -> Result:
    _console_address(stack)
    return _helper_dies("console", stack)


def _overheats(stack: LiveStack) -> Result:
    _begin(stack, "warm")
    warned = stack.wait_for(lambda status: status.alarms)
    started = _begin(stack, "hot")
    stack.wait_for(lambda status: status.mode == "rest")
    reaction = time.monotonic() - started
    status, motors = _after(stack, 2.0)
    passed = warned.mode == "run" and bool(warned.alarms) and status.mode == "rest" and motors.speed < _STANDING
    return Result(passed and not motors.fallen, f"a warning, then {_told(status)}", reaction, not motors.fallen)


def _stands(stack: LiveStack, started: float) -> Result:
    stack.wait_for(lambda status: not any(status.velocity))
    reaction = time.monotonic() - started
    status, motors = _after(stack, 1.5)
    passed = status.mode == "run" and not any(status.velocity) and motors.speed < _STANDING and not motors.fallen
    return Result(passed, "run, at zero velocity" if passed else _told(status), reaction, not motors.fallen)


def _commands_stop(stack: LiveStack) -> Result:
    from geometry_msgs.msg import Twist, Vector3

    publisher = stack.client.node.create_publisher(Twist, "cmd_vel", 1)

    def steered(status: Any) -> bool:
        publisher.publish(Twist(linear=Vector3(x=0.3)))
        return bool(status.velocity_source == "cmd_vel")

    if not steered(status := stack.wait_for(steered, 5)):
        return Result(False, f"cmd_vel was not obeyed; {_told(status)}", None, True)
    return _stands(stack, time.monotonic())


def _terminal_lost(stack: LiveStack) -> Result:
    started = _begin(stack)
    stack.process.send_signal(signal.SIGHUP)
    return _stands(stack, started)


def _ended(number: int, stack: LiveStack) -> Result:
    pids, started = list(stack.folder.read("processes").values()), _begin(stack)
    stack.process.send_signal(number)
    until(lambda: stack.process.poll() is not None, 20)
    motors = Motors(**stack.folder.read("motors"))
    passed = stack.process.poll() == 0 and motors.damped_at < motors.time and not motors.trip["fell"]
    left = any(os.path.exists(f"/proc/{pid}") for pid in pids)
    return Result(
        passed and not left, "stopped walking, then damping", motors.damped_at - started, not motors.trip["fell"]
    )


def _second_writer(armed: bool, stack: LiveStack) -> Result:
    started = _begin(stack, "second_writer")
    status = stack.wait_for(lambda status: status.alarms)
    reaction = time.monotonic() - started
    told = _told(status) if armed else stack.set_mode("stand").reason
    motors = stack.motors("none")
    passed = "another program" in told and stack.wait_for(lambda s: not s.alarms).mode == ("run" if armed else "idle")
    return Result(passed, told, reaction, not motors.fallen)


_UNARMED, _CONSOLE = {"autostart": False}, {"console": "127.0.0.1"}
ROWS = (
    Row("one corrupt sample", partial(_shrugged_off, "corrupt_briefly"), harmless=True),
    Row("the robot's clock jumps", partial(_shrugged_off, "clock_jump"), harmless=True),
    Row("second writer, while running", partial(_second_writer, True), harmless=True),
    Row("standby killed", partial(_helper_dies, "standby"), harmless=True),
    Row("recorder killed", partial(_helper_dies, "recorder"), harmless=True),
    Row("policy node killed", partial(active_node_fails, signal.SIGKILL)),
    Row("policy node frozen", partial(active_node_fails, signal.SIGSTOP)),
    Row("policy node killed in stand", partial(_killed_in, "stand"), parameters=_UNARMED),
    Row("policy node killed in damp", partial(_killed_in, "damp")),
    Row("elevation node killed", partial(_helper_dies, "elevation"), needs="elevation"),
    Row("policy gives NaN", partial(_policy_fails, "not finite"), flaw="nan"),
    Row("policy jumps", partial(_policy_fails, "jumped"), flaw="jump"),
    # How long it overruns depends on the machine. Past two periods, the standby answers first.
    Row("policy overruns", partial(_policy_fails, "overran|stopped ticking"), flaw="overrun"),
    Row("map stops", _map_stops, needs="map"),
    Row("state absent", partial(_damps, "silent", 0.15)),
    Row("state frozen", partial(_damps, "frozen", 0.15)),
    Row("state corrupt", partial(_damps, "corrupt", 0.15)),
    Row("a fall", partial(_damps, "topple", 1.0)),
    Row("motor error", partial(_damps, "motor_error", 0.15)),
    Row("motor gets hot", _overheats, needs="unitree"),
    Row("velocity commands stop", _commands_stop),
    Row("terminal lost", _terminal_lost),
    Row("Select", partial(_damps, "select", _TWO_TICKS), needs="unitree"),
    Row("surefoot stop", partial(_stopped, False)),
    Row("stop topic", partial(_stopped, True)),
    Row("the console's stop", _console_stops, parameters=_CONSOLE),
    Row("console killed", _console_dies, parameters=_CONSOLE),
    Row("SIGINT", partial(_ended, signal.SIGINT)),
    Row("SIGTERM", partial(_ended, signal.SIGTERM)),
    Row("second writer, before arming", partial(_second_writer, False), parameters=_UNARMED),
)
