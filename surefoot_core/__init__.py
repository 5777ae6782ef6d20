"""What a robot is: descriptions, state and command, rotations, kinematics, wire codecs, networks."""

from surefoot_core.errors import SurefootError

__all__ = ["SurefootError"]
