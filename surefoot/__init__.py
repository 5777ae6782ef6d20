"""Surefoot runs learned policies on legged robots."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from surefoot.policy.controller import Controller
    from surefoot_core.errors import SurefootError
    from surefoot_core.state import JointCommand, RobotState

__all__ = ["Controller", "JointCommand", "RobotState", "SurefootError"]

_HOMES = {
    "Controller": "surefoot.policy.controller",
    "JointCommand": "surefoot_core.state",
    "RobotState": "surefoot_core.state",
    "SurefootError": "surefoot_core.errors",
}


def __getattr__(name: str) -> object:
    # On first use, so that `surefoot --help` and `surefoot stop` do not wait for onnxruntime.
    if name not in _HOMES:
        raise AttributeError(f"module 'surefoot' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
