"""What other tools call our observation terms, and their motors."""

from collections.abc import Sequence

from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot

_ALIASES = {
    "linear_velocity": ("base_lin_vel", "lin_vel"),
    "angular_velocity": ("base_ang_vel", "ang_vel"),
    "gravity": ("projected_gravity", "gravity_vec"),
    "velocity_command": (
        "generated_commands",
        "velocity_commands",
        "keyboard_velocity_commands",
        "commands",
        "command",
    ),
    "joint_position": ("joint_pos_rel", "dof_pos"),
    "joint_velocity": ("joint_vel_rel", "dof_vel"),
    "last_action": ("actions",),
}
_TERMS = {alias: term for term, aliases in _ALIASES.items() for alias in aliases}


def term_for(name: str) -> str:
    """Our name. One that we do not know is kept, so that the error can name it, or a user's term can claim it."""
    return _TERMS.get(name, name)


def joints_at(motors: Sequence[int], robot: Robot) -> list[str]:
    """The joints with these motor numbers."""
    if strangers := [motor for motor in motors if not 0 <= motor < len(robot.links)]:
        raise SurefootError(f"the export drives motor {strangers[0]}, but {robot.name} has {len(robot.links)}")
    return [robot.joint_names[motor] for motor in motors]
