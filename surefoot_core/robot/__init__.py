"""Robots: their descriptions and kinematics."""

from surefoot_core.robot.description import Drive, Shape, load_description
from surefoot_core.robot.robot import Link, Robot

__all__ = ["Drive", "Link", "Robot", "Shape", "load_description"]
