"""Long and repeated trials on real processes against the simulator.

python benchmarks/endurance.py {walk,kills,swaps,motions} --help
"""

import os
import random
import signal
import time
from pathlib import Path

import numpy as np
import psutil
import tyro

from policy_nodes.drill.live_stack import LiveStack
from surefoot import Controller
from surefoot.loop.modes import Mode
from surefoot.policy.file import find_policy
from surefoot.robots import load_robot
from surefoot.simulation.terrain import Terrain
from surefoot.simulation.virtual_run import VirtualRun


def _memory(stack: LiveStack) -> dict[str, int]:
    return {
        name: round(psutil.Process(pid).memory_info().rss / 1e6) for name, pid in stack.folder.read("processes").items()
    }


def walk(robot: str, policy: str, minutes: float = 30.0, record: Path | None = None) -> None:
    """Walk in a circle, and report faults, alarms, gaps between commands and memory.

    A recording then gets a swap and a killed policy node, to be replayed.
    """
    parameters = {"velocity": (0.5, 0.0, 0.15)} | ({"record": record} if record else {})
    with LiveStack(robot, policy, **parameters) as stack:
        time.sleep(20)
        before, gap, deadline = _memory(stack), 0.0, time.monotonic() + 60 * minutes
        while time.monotonic() < deadline:
            time.sleep(10)
            gap = max(gap, (motors := stack.motors("none")).longest_gap)
        print(f"walked {motors.trip['distance']:.0f} m in {motors.trip['seconds']:.0f} s; fell: {motors.trip['fell']}")
        print(
            f"longest gap between commands {gap * 1000:.0f} ms; MB before {before}, after {_memory(stack)}\n{stack.log}"
        )
        if record:
            from surefoot_msgs.srv import Swap

            print(stack.client.call(Swap, "surefoot/swap", path=policy).reason)
            time.sleep(2)
            os.kill(stack.folder.active.holder(), signal.SIGKILL)
            time.sleep(3)


def _start_motion(stack: LiveStack, name: str) -> None:
    from surefoot_msgs.srv import PlayMotion

    time.sleep(1)
    service = stack.client.node.create_client(PlayMotion, "surefoot/play_motion")
    assert service.wait_for_service(5)
    service.call_async(PlayMotion.Request(name=name))
    assert stack.wait_for(lambda status: status.motion).motion == name, stack.log
    stack.motors("none")


def kills(robot: str, policy: str, reserve: str = "", terrain: str = "flat", motion: str = "", times: int = 20) -> None:
    """Kill or freeze the active node at random moments of the gait; on stairs, while it climbs.

    With `motion`, at a random moment of that motion's middle half.
    """
    up, gaps, heights = 0, [], []
    for trial in range(times):
        with LiveStack(robot, policy, reserve=reserve, terrain=terrain, velocity=(0.6, 0.0, 0.0)) as stack:
            if motion:
                _start_motion(stack, motion)
                time.sleep(random.uniform(0.25, 0.75) * Controller.load(policy).motions[motion])
            else:
                while stack.motors("none").trip["position"][0] < (1.3 if terrain == "stairs" else 0.3):
                    time.sleep(0.1)
                time.sleep(random.uniform(0.1, 1.2))
            os.kill(stack.folder.active.holder(), (signal.SIGKILL, signal.SIGSTOP)[trial % 2])
            time.sleep(3)
            motors = stack.motors()
            up += stack.client.status().mode == "reserve" and not motors.fallen
            gaps.append(motors.longest_gap)
            heights.append(motors.trip["climbed"])
    print(
        f"stayed up {up} of {times}; longest gap {max(gaps) * 1000:.0f} ms; "
        f"on ground {min(heights):.2f} to {max(heights):.2f} m high"
    )


def motions(
    policy: str = "h1_2_pao",
    reserve: str = "h1_2_walk",
    payload: tuple[float, float] = (0, 0),
    push: float = 0.0,
    every: float = 0.1,
) -> None:
    """In virtual time: hand each motion to the reserve, at a moment every `every` seconds.

    With `push` [m/s], the robot is pushed in a random direction instead, and the guards decide.
    """
    robot, performer, walker = load_robot("h1_2"), Controller.load(policy), Controller.load(reserve)
    rng = np.random.default_rng(0)
    for name, seconds in performer.motions.items():
        fell, caught, moments = [], 0, np.arange(0, seconds, every)
        for moment in moments:
            run = VirtualRun(robot, performer, walker, Terrain(), payload)
            run.loop.enter(Mode.RUN)
            run.run(1)
            run.requests.play_motion(name)
            run.run(moment)
            if push:
                angle = rng.uniform(0, 2 * np.pi)
                run.sim.world.base_twist[0, :2] += push * np.cos(angle), push * np.sin(angle)
            else:
                run.loop.fall_back("a trial")
            run.run(4)
            if run.sim.fallen or run.loop.mode is Mode.DAMP:
                fell.append(f"{moment:g}")
            else:
                caught += run.loop.mode is Mode.RESERVE
        print(
            f"{name}: stayed up {len(moments) - len(fell)} of {len(moments)}, {caught} of them by the reserve; "
            f"fell from {', '.join(fell) or 'no'} s"
        )


def swaps(robot: str, policies: tuple[str, ...], times: int = 100) -> None:
    """Swap among the policies while walking; every third change is a rollback."""
    with LiveStack(robot, policies[0], velocity=(0.5, 0.0, 0.15)) as stack:
        from std_srvs.srv import Trigger
        from surefoot_msgs.srv import Swap

        done, gap, slowest = 0, 0.0, 0.0
        for trial in range(times):
            if trial <= 20:
                before = _memory(stack)
            started = stack.motors("none").time
            if trial % 3 == 2:
                done += stack.client.call(Trigger, "surefoot/rollback").success
            else:
                path = find_policy(random.choice(policies)).absolute()
                done += stack.client.call(Swap, "surefoot/swap", path=str(path)).accepted
            slowest = max(slowest, time.monotonic() - started)
            time.sleep(random.uniform(0.1, 0.5))
            gap = max(gap, (motors := stack.motors()).longest_gap)
        print(f"{done} of {times} took over, in at most {slowest:.2f} s; longest gap {gap * 1000:.0f} ms")
        print(f"fell: {motors.trip['fell']}; fault: {stack.client.status().fault!r}")
        print(f"MB after 20 {before}, at the end {_memory(stack)}")


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict({"walk": walk, "kills": kills, "swaps": swaps, "motions": motions})
