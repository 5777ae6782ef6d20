"""A recipe's motions, made and checked."""

from functools import lru_cache
from pathlib import Path

from policy_training.motions.csv_file import poses_from_csv
from policy_training.motions.figure import Figure
from policy_training.motions.keyframes import poses_from_keyframes
from policy_training.recipe import MotionFile
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.resources import shipped_or_path
from surefoot_core.robot import Robot

_CSV_FORM = "{csv: PATH, rate: HZ}"
_USUAL_LOAD = 0.4
"""Of the heaviest payload: the one that references are balanced for."""


def _check(path: Path, poses: Array, laden: Figure, period: float) -> None:
    robot = laden.robot
    limits = robot.per_joint("torque")
    for tick, pose in enumerate(poses):
        effort = abs(laden.statics(pose)[0]) / limits
        if effort.max() > 1:
            problem = f"{robot.joint_names[effort.argmax()]} needs {effort.max():.0%} of its torque with full hands"
        elif clash := laden.clash(pose):
            problem = f"the links of {clash} collide"
        else:
            continue
        raise SurefootError(f"{path}: at {tick * period:.2f} s {problem}; change the pose, or the payload")


@lru_cache(16)
def make_motion(source: str | MotionFile, robot: Robot, period: float, payload: float) -> tuple[Array, Array]:
    """Its poses (see `Figure`), and its table for a policy file. `payload` [kg] is the most per hand."""
    usual, laden = (Figure(robot, [share * payload] * len(robot.hands)) for share in (_USUAL_LOAD, 1.0))
    if isinstance(source, MotionFile):
        poses = poses_from_csv(path := Path(source.csv), usual, period, source.rate)
    else:
        path = shipped_or_path("motion", source, "config/motions", ".yaml", "the path of a YAML file", _CSV_FORM)
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise SurefootError(f"{path} is no YAML file of keyframes; give a retargeted motion as {_CSV_FORM}")
        poses = poses_from_keyframes(path, usual, period)
    _check(path, poses, laden, period)
    return poses, usual.table(poses, robot.per_joint("kp"))
