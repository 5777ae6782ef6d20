"""Which policies may drive a robot."""

from pathlib import Path

from surefoot.policy.controller import Controller
from surefoot_core.errors import SurefootError
from surefoot_core.resources import shipped
from surefoot_core.robot import Robot


def check_policy(policy: Controller, robot: Robot, period: float, rehearsed: bool, allow_failed: bool = True) -> None:
    """With `rehearsed`, it must have passed a rehearsal on this robot. Without, it may even have failed one."""
    policy.check_robot(robot)
    if policy.period != period:
        raise SurefootError(
            f"{policy.name} runs every {policy.period:g} s, and this stack every {period:g} s; "
            "start a stack whose policy and reserve share that period"
        )
    if policy.needs & {"position", "linear_velocity"} and robot.protocol == "unitree" and not robot.described:
        raise SurefootError(f"{policy.name} needs leg odometry, which needs a description of {robot.name}")
    rehearsal = policy.manifest.rehearsal
    if rehearsal and not rehearsal.passed and (rehearsed or not allow_failed):
        problem = f"failed its rehearsal ({rehearsal.summary})"
    elif rehearsed and rehearsal is None:
        problem = "has not been rehearsed"
    elif rehearsed and rehearsal and robot.name not in rehearsal.robots:
        problem = f"was rehearsed on {', '.join(rehearsal.robots)}, not on {robot.name}"
    else:
        return
    remedy = f"`surefoot check --robot {robot.name} --save` rehearses it"
    raise SurefootError(f"{policy.name} {problem}; {remedy}{', and --unrehearsed runs it as it is' * allow_failed}")


def _can_be_reserve(policy: Controller) -> bool:
    return "terrain" not in policy.needs and "velocity" in policy.needs


def _shipped_reserve(robot: Robot, policy: Controller) -> Controller | None:
    models = shipped("models", ".policy")
    for name in (f"{robot.name}_walk", "anymal_moral_plus"):
        if name in models and (reserve := Controller.load(models[name])).joint_names == policy.joint_names:
            return reserve
    return None


def load_crew(
    robot: Robot, policy_file: str | Path, reserve_file: str | Path | None, hardware: bool, unrehearsed: bool
) -> tuple[Controller, Controller]:
    """The policy and its reserve, both verified and admitted."""
    rehearsed = hardware and not unrehearsed
    policy = Controller.load(policy_file)
    check_policy(policy, robot, policy.period, rehearsed)
    if reserve_file or _can_be_reserve(policy):
        reserve: Controller | None = Controller.load(reserve_file or policy_file)
    else:
        reserve = None if hardware else _shipped_reserve(robot, policy)
    if reserve is None:
        raise SurefootError(f"{policy.name} cannot be its own reserve; name a blind walking policy with --reserve")
    if not _can_be_reserve(reserve):
        raise SurefootError(f"{reserve.name} cannot be the reserve, which must be blind and take velocities")
    check_policy(reserve, robot, policy.period, rehearsed)
    return policy, reserve
