"""A stack as a launch description. The files in launch/ differ only in their default robot."""

from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from policy_nodes.bringup.settings import Settings
from policy_nodes.bringup.stack import LOWERING, prepare
from policy_nodes.cli.start import settings_from

_ARGUMENTS = (
    "robot",
    "policy",
    "reserve",
    "link",
    "interface",
    "map_topic",
    "unrehearsed",
    "record",
    "console",
    "bag",
    "terrain",
)


def _nodes(context: Any) -> list[Any]:
    given = context.launch_configurations
    flags = {name: given[name] or None for name in _ARGUMENTS} | {"params": given["params"] and Path(given["params"])}
    stack = prepare(settings_from(flags), given["namespace"])
    return [
        Node(
            executable=process.command[0],
            arguments=process.command[1:],
            name=process.name,
            exec_name=process.name,
            namespace=stack.folder.namespace,
            parameters=[str(stack.parameter_file)],
            cwd=str(stack.folder.path),
            output="screen",
            respawn=process.restart,
            respawn_delay=0.5,
            on_exit=None if process.restart else Shutdown(),
            sigterm_timeout=str(LOWERING),
        )
        for process in stack.processes
    ]


def launch_description(robot: str, policy: str) -> Any:
    """With these defaults. The link's is always `sim`."""
    defaults = {"robot": robot, "policy": policy, "link": "sim"}
    described = {name: Settings.model_fields[name].description for name in _ARGUMENTS}
    described |= {"namespace": "The stack's ROS namespace.", "params": "A ROS parameter file for all other settings."}
    arguments = [
        DeclareLaunchArgument(name, default_value=defaults.get(name, ""), description=description)
        for name, description in described.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes)])
