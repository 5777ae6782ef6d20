"""The deploy.yaml of unitree_rl_lab and unitree_rl_mjlab."""

from typing import Any

import numpy as np

from surefoot.importers.description import Facts
from surefoot.importers.isaac_lab import command_limits
from surefoot.importers.names import joints_at, term_for
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot

_MJLAB_STANDS_BELOW = 0.1


def recognises(config: dict[str, Any]) -> bool:
    """Whether this is one."""
    return "joint_ids_map" in config


def translate(config: dict[str, Any], robot: Robot, metadata: dict[str, str]) -> Facts:
    """The description. Gains come in motor order, all else in the policy's."""
    motors, action = config["joint_ids_map"], config["actions"]["JointPositionAction"]
    joints = joints_at(motors, robot)
    if "joint_names" in metadata and metadata["joint_names"].split(",") != joints:
        raise SurefootError("`joint_ids_map` and the network's own metadata give different joint orders")
    driven = (
        action["joint_ids"] if action.get("joint_ids") and action["joint_ids"][0] is not None else range(len(joints))
    )
    settings = [
        {"stance": stance, "kp": config["stiffness"][motor], "kd": config["damping"][motor]}
        for stance, motor in zip(config["default_joint_pos"], motors, strict=True)
    ]
    terms = dict(config["observations"])
    scale_first, by_time = terms.pop("scale_first", False), terms.pop("use_gym_history", False)
    return {
        "period": config["step_dt"],
        "joints": [joints[i] for i in driven],
        **{key: [settings[i][key] for i in driven] for key in ("stance", "kp", "kd")},
        "held": {joints[i]: settings[i] for i in range(len(joints)) if i not in driven},
        "action_scale": action["scale"],
        "action_offset": action["offset"],
        "target_clip": action["clip"],
        "imu_frame": "torso",  # That runtime passes the IMU on as it is.
        "commands": command_limits(config["commands"]),
        "history": {
            "frames": 1,
            "layout": "by_time" if by_time else "by_term",
            "order": "oldest_first",
            "fill": "repeat",
        },
        "observations": [
            _term(name, term, joints, scale_first, "run_path" in metadata) for name, term in terms.items()
        ],
    }


def _term(name: str, term: dict[str, Any], joints: list[str], scale_first: bool, mjlab: bool) -> Facts:
    ours, clip, params = term_for(name), term["clip"], {}
    if clip and scale_first:
        if np.ptp(term["scale"]):
            raise SurefootError(f"{name} is clipped after uneven scales; state `observations` in a description")
        clip = [bound / term["scale"][0] for bound in clip]
    if ours == "gait_phase":
        params = {"period": term["params"]["period"], "zero_below": _MJLAB_STANDS_BELOW * mjlab}
    elif ours in ("joint_position", "joint_velocity"):
        params = {"joints": joints}
    return {"term": ours, "scale": term["scale"], "clip": clip, "history": term["history_length"], "params": params}
