"""Surefoot on a Unitree H1-2. It is simulated unless link:=hardware is given."""

from launch import LaunchDescription
from policy_nodes.bringup.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    """See `ros2 launch surefoot h1_2.launch.py --show-args`."""
    return launch_description(robot="h1_2", policy="h1_2_walk")
