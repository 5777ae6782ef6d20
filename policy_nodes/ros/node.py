"""Starting a node, with its parameters."""

import os
import sys
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor

from policy_nodes.bringup.environment import select_fast_dds, stay_on_loopback
from policy_nodes.bringup.settings import Settings
from policy_nodes.ros.polling import new_node
from surefoot.robots import load_robot
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot
from surefoot_core.schema import parse

_NETWORKED = "SUREFOOT_NETWORKED_PID"
"""It names one process, so that no child inherits the permission."""


def _declare(node: Any) -> Settings:
    given = {}
    for name, field in Settings.model_fields.items():
        descriptor = ParameterDescriptor(description=field.description, read_only=True, dynamic_typing=True)
        default = list(field.default) if isinstance(field.default, tuple) else field.default
        value = node.declare_parameter(name, default, descriptor).value
        given[name] = value if isinstance(value, str | int | float) else list(value)
    return parse(Settings, given, "the parameters")


def start_node(name: str) -> tuple[Any, Settings, Robot]:
    """A node learns from its parameters whether it may leave the machine, so it starts on loopback."""
    environment, pid = dict(os.environ), str(os.getpid())
    networked = environment.get(_NETWORKED) == pid
    (select_fast_dds if networked else stay_on_loopback)()
    node = new_node(name)
    settings = _declare(node)
    if not (settings.robot and settings.policy):
        raise SurefootError("the parameters `robot` and `policy` are required")
    if settings.loopback == networked:
        # Fast DDS reads its profile once per process, so only a new program can change networks.
        node.destroy_node()
        rclpy.shutdown(context=node.context)
        os.execve(sys.executable, sys.orig_argv, environment | {_NETWORKED: "" if networked else pid})
    return node, settings, load_robot(settings.robot)
