"""A short walk, or each motion, in MuJoCo, which catches what no hash can: swapped joints, another robot."""

from dataclasses import replace

import numpy as np

from surefoot.loop.modes import Mode
from surefoot.policy.controller import Controller
from surefoot.policy.file import PolicyFile
from surefoot.policy.manifest import Rehearsal
from surefoot.policy.motions import Poses
from surefoot.simulation.terrain import Terrain
from surefoot.simulation.virtual_run import VirtualRun
from surefoot_core.robot import Robot
from surefoot_core.rotations import heading

STANDING, WALKING = 1.0, 20.0
"""[s]"""
SPEED = 0.5
"""[m/s] forward, or the policy's limit."""
_ENOUGH = 0.5
"""Of the commanded speed."""
_LIKENESS = 0.15
"""[rad] RMS from a motion's joint positions."""


def _problem(run: VirtualRun) -> str | None:
    return "it fell" if run.sim.fallen else run.loop.fault.cause if run.loop.fault else None


def _perform(policy: PolicyFile, run: VirtualRun) -> Rehearsal:
    misses, problem = [0.0], None
    for name, table in policy.motions.items():
        run.run(STANDING)
        run.loop.crew.motion, errors = name, []
        for wanted in Poses.of(table).joint_position:
            run.tick(sample := run.sample())
            errors.append(sample.state.joint_position - wanted)
            if problem := _problem(run):
                break
        misses.append(float(np.sqrt(np.square(errors).mean())))
        if problem:
            break
    summary = f"played {', '.join(policy.motions)} within {max(misses):.2f} rad RMS"
    return Rehearsal(
        passed=not problem and max(misses) <= _LIKENESS,
        summary=f"in {name}, after {run.sim.time:.1f} s {problem}" if problem else summary,
        robots=(run.sim.robot.name,),
        seconds=round(run.sim.time, 3),
        speed=0.0,
        commanded_speed=0.0,
    )


def _walk(policy: PolicyFile, run: VirtualRun) -> Rehearsal:
    robot, pilot = run.sim.robot, run.loop.crew.policy.controller
    commanded = min(SPEED, policy.manifest.command_limits.vx[1]) * ("velocity" in pilot.needs)
    pose, distance, problem = run.sim.world.base_pose[0], 0.0, None
    while run.sim.time < STANDING + WALKING - 1e-6 and not problem:
        run.loop.steering.cruise = (commanded * (run.sim.time >= STANDING), 0.0, 0.0)
        before = complex(*pose[:2])
        run.tick(run.sample())
        distance += ((complex(*pose[:2]) - before) / heading(pose[3:])).real
        problem = _problem(run)
    speed = distance / max(run.sim.time - STANDING, 1.0)
    summary = f"walked {WALKING:g} s at {speed:.2f} m/s, asked for {commanded:g}"
    return Rehearsal(
        passed=not problem and abs(speed - commanded) <= max(_ENOUGH * commanded, 0.1),
        summary=f"after {run.sim.time:.1f} s {problem}" if problem else summary,
        robots=(robot.name,),
        seconds=round(run.sim.time, 3),
        speed=round(speed, 3),
        commanded_speed=commanded,
    )


def rehearsed(policy: PolicyFile, robot: Robot) -> PolicyFile:
    """The policy with the result of a new rehearsal, which runs through the deployed guards."""
    pilot = Controller(policy)
    pilot.check_robot(robot)
    run = VirtualRun(robot, pilot, Controller(policy), Terrain())
    run.loop.enter(Mode.RUN)
    result, earlier = (_perform if policy.motions else _walk)(policy, run), policy.manifest.rehearsal
    if result.passed and earlier and earlier.passed:
        others = tuple(name for name in earlier.robots if name != robot.name)
        result = result.model_copy(update={"robots": (*others, robot.name)})  # The summary is of the last.
    return replace(policy, manifest=policy.manifest.model_copy(update={"rehearsal": result}))
