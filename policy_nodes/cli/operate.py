"""Commands that ask or tell a running stack."""

import os
import signal
import time

from policy_nodes.bringup.folder import StackFolder, clean_namespace
from policy_nodes.operator.asking import STATUS, ask
from policy_nodes.operator.status import as_fields, in_words
from surefoot.cli.report import print_json, print_table
from surefoot_core.errors import SurefootError


def _tell(accepted: bool, reason: str, json: bool) -> None:
    if json:
        print_json({"accepted": accepted, "reason": reason})
    if not accepted:
        raise SurefootError(reason)
    if not json:
        print(reason)


def status(namespace: str | None = None, json: bool = False) -> None:
    """Show a running stack's mode, policy, fault and health.

    Args:
        namespace: The stack's, if several are running or it is on another machine.
        json: Print the whole status as JSON.
    """
    now = ask(StackFolder.find(namespace), STATUS)
    if json:
        print_json(as_fields(now))
    else:
        print_table(in_words(now).items())


def mode(name: str, /, namespace: str | None = None, json: bool = False) -> None:
    """Ask a running stack to change its mode.

    Args:
        name: idle, stand, run, reserve, rest or damp.
        namespace: The stack's, if several are running or it is on another machine.
        json: Print the answer as JSON.
    """
    answer = ask(StackFolder.find(namespace), "set_mode", mode=name)
    _tell(answer.accepted, answer.reason, json)


def motion(name: str, /, namespace: str | None = None, json: bool = False) -> None:
    """Play one of the running policy's motions. Returns once it has ended.

    Args:
        name: `surefoot status` lists them.
        namespace: The stack's, if several are running or it is on another machine.
        json: Print the answer as JSON.
    """
    answer = ask(StackFolder.find(namespace), "play_motion", timeout=320.0, name=name)
    _tell(answer.accepted, answer.reason, json)


def stop(namespace: str | None = None, json: bool = False) -> None:
    """Damp the motors of every stack on this machine. A balancing robot falls.

    Args:
        namespace: Stop only this stack, which may be on another machine.
        json: Print the answer as JSON.
    """
    stacks = [s for s in StackFolder.running() if namespace is None or s.namespace == clean_namespace(namespace)]
    for stack in stop_stacks(stacks) if stacks else [StackFolder(namespace or "/")]:
        _stop_by_topic(stack)
    _tell(True, f"damp: {', '.join(stack.namespace for stack in stacks) or namespace or '/'}", json)


def stop_stacks(stacks: list[StackFolder]) -> list[StackFolder]:
    """By a signal, which needs no discovery and works when ROS does not. Returns those that did not obey."""
    for lock in (lock for stack in stacks for lock in (stack.active, stack.standby)):
        lock.signal_holder(signal.SIGUSR1)
    deadline = time.monotonic() + 1.0
    while (going := [s for s in stacks if s.read("state").get("mode") != "damp"]) and time.monotonic() < deadline:
        time.sleep(0.005)
    return going


def _stop_by_topic(stack: StackFolder) -> None:
    from policy_nodes.ros.client import Client

    with Client(stack) as client:
        for _ in range(10):
            client.publish_stop()
            if (now := client.status()).mode == "damp":
                return
    raise SurefootError(f"{stack.namespace} is in {now.mode}, not damp: {'; '.join(now.alarms) or 'use the e-stop'}")


def swap(policy: str, /, shadow: bool = False, namespace: str | None = None, json: bool = False) -> None:
    """Change the policy of a running stack. Returns once the new one is in control.

    Args:
        policy: A policy file on the stack's machine, or the name of a shipped policy.
        shadow: Let it only follow; `status` then shows how far its targets are from the live ones.
        namespace: The stack's, if several are running or it is on another machine.
        json: Print the answer as JSON.
    """
    path = os.path.abspath(policy) if os.path.exists(policy) or "." in policy else policy
    answer = ask(StackFolder.find(namespace), "swap", timeout=60.0, path=path, shadow=shadow)
    _tell(answer.accepted, answer.reason, json)


def rollback(namespace: str | None = None, json: bool = False) -> None:
    """Return to the previous policy, or end a shadow trial.

    Args:
        namespace: The stack's, if several are running or it is on another machine.
        json: Print the answer as JSON.
    """
    answer = ask(StackFolder.find(namespace), "rollback")
    _tell(answer.success, answer.message, json)


def release(supported: bool = False, namespace: str | None = None, json: bool = False) -> None:
    """Release Unitree's built-in controller. The robot goes limp.

    Args:
        supported: Confirm that the robot hangs from its gantry or lies on the ground.
        namespace: The stack's, if several are running or it is on another machine.
        json: Print the answer as JSON.
    """
    answer = ask(StackFolder.find(namespace), "release", supported=supported)
    _tell(answer.accepted, answer.reason, json)
