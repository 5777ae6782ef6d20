"""unitree_rl_gym's deploy_real and deploy_mujoco configurations."""

from typing import Any

from surefoot.importers.description import Facts
from surefoot.importers.names import joints_at
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot

_GAIT_PERIOD = 0.8
"""[s] It stands in that project's code, not in its configurations."""
_TRAINED_COMMANDS = (1.0, 1.0, 1.0)


def recognises(config: dict[str, Any]) -> bool:
    """Whether this is one of them."""
    return "kps" in config or "default_angles" in config


def translate(config: dict[str, Any], robot: Robot, _metadata: dict[str, str]) -> Facts:
    """The description."""
    if "leg_joint2motor_idx" in config:
        period, joints = config["control_dt"], joints_at(config["leg_joint2motor_idx"], robot)
        columns = (config[f"arm_waist_{key}"] for key in ("joint2motor_idx", "target", "kps", "kds"))
        held = {
            robot.joint_names[motor]: {"stance": stance, "kp": kp, "kd": kd}
            for motor, stance, kp, kd in zip(*columns, strict=True)
            if motor < len(robot.links)  # A model of the legs alone has none of them.
        }
        if config["imu_type"] not in ("torso", "pelvis"):
            raise SurefootError(f"`imu_type` must be torso or pelvis, not {config['imu_type']!r}")
        # `torso` has the script convert to the pelvis; `pelvis` has it take the IMU as it is.
        frame = "base" if config["imu_type"] == "torso" else "torso"
    else:
        period = float(config["simulation_dt"]) * config["control_decimation"]
        joints, frame = joints_at(range(config["num_actions"]), robot), "base"
        # Its models have only the legs, with all else fixed at zero.
        held = {joint: {"stance": 0.0} for joint in robot.joint_names[len(joints) :]}
    limits = config.get("max_cmd", _TRAINED_COMMANDS)
    return {
        "period": period,
        "joints": joints,
        "stance": config["default_angles"],
        "kp": config["kps"],
        "kd": config["kds"],
        "action_scale": config["action_scale"],
        "held": held,
        "imu_frame": frame,
        "commands": {axis: (-limit, limit) for axis, limit in zip(("vx", "vy", "wz"), limits, strict=True)},
        "observations": [
            {"term": "angular_velocity", "scale": config["ang_vel_scale"]},
            {"term": "gravity"},
            {"term": "velocity_command", "scale": config["cmd_scale"]},
            {"term": "joint_position", "scale": config["dof_pos_scale"]},
            {"term": "joint_velocity", "scale": config["dof_vel_scale"]},
            {"term": "last_action"},
            {"term": "gait_phase", "params": {"period": _GAIT_PERIOD, "zero_below": 0.0}},
        ],
    }
