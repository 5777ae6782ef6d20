"""Surefoot on an ANYmal. It is simulated unless link:=hardware is given."""

from launch import LaunchDescription
from policy_nodes.bringup.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    """See `ros2 launch surefoot anymal.launch.py --show-args`."""
    return launch_description(robot="anymal_c", policy="anymal_ppal")
