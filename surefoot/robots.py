"""What `--robot` names."""

from pathlib import Path
from typing import TYPE_CHECKING

from surefoot_core.errors import SurefootError
from surefoot_core.resources import shipped
from surefoot_core.robot import Robot, load_description

if TYPE_CHECKING:
    from surefoot.policy.controller import Controller


def load_robot(name: str | Path) -> Robot:
    """A shipped robot by name, or the path of a description, MJCF or URDF."""
    if Path(name).suffix.lower() in (".xml", ".urdf"):
        from surefoot.simulation.model_file import robot_from_model_file

        return robot_from_model_file(Path(name).absolute())
    return Robot.from_description(load_description(name))


def robot_for(policy: "Controller", name: str | None) -> Robot:
    """The robot that is named, or else the policy's own. It must have the policy's joints."""
    own = policy.manifest.robot
    if name is None and own not in shipped("config/robots", ".yaml"):
        raise SurefootError(f"{policy.name} is for {own}, which is not a shipped robot; give its file with --robot")
    robot = load_robot(name or own)
    policy.check_robot(robot)
    return robot
