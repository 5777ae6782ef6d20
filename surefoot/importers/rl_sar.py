"""rl_sar's base.yaml and config.yaml, merged key by key."""

from typing import Any

from surefoot.importers.description import Facts
from surefoot.importers.names import term_for
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot

_SCALES = {
    "lin_vel": "lin_vel_scale",
    "ang_vel": "ang_vel_scale",
    "commands": "commands_scale",
    "dof_pos": "dof_pos_scale",
    "dof_vel": "dof_vel_scale",
}


def recognises(config: dict[str, Any]) -> bool:
    """Whether this is one of the two files. Each has a single key, which holds everything."""
    return len(config) == 1 and all(isinstance(body, dict) and "num_of_dofs" in body for body in config.values())


def translate(config: dict[str, Any], _robot: Robot, _metadata: dict[str, str]) -> Facts:
    """The description. `config` has the keys of both files: `go2` is the base of `go2/name`."""
    merged = {key: value for name in sorted(config, key=len) for key, value in config[name].items()}
    if merged.get("wheel_indices"):
        raise SurefootError("the policy drives wheels, and Surefoot sends only position targets")
    ages = merged["observations_history"] or [0]
    if ages not in (list(range(len(ages))), list(range(len(ages)))[::-1]):
        raise SurefootError("`observations_history` must list consecutive frames, from 0 or down to 0")
    observations = []
    for name in merged["observations"]:
        scale = merged[_SCALES[name]] if name in _SCALES else 1.0
        # It clips after scaling. With uneven scales, the loosest bound serves.
        bound = merged["clip_obs"] / min(scale if isinstance(scale, list) else [scale])
        observations.append({"term": term_for(name), "scale": scale, "clip": (-bound, bound)})
    return {
        "period": float(merged["dt"]) * merged["decimation"],
        "joints": [merged["joint_names"][i] for i in merged["joint_mapping"]],
        "stance": merged["default_dof_pos"],
        "kp": merged["rl_kp"],
        "kd": merged["rl_kd"],
        "action_scale": merged["action_scale"],
        "action_clip": list(zip(merged["clip_actions_lower"], merged["clip_actions_upper"], strict=True)) or None,
        "imu_frame": "torso",  # It passes the IMU on as it is.
        "commands": dict.fromkeys(("vx", "vy", "wz"), (-1.0, 1.0)),  # Its sticks command these directly.
        "history": {
            "frames": len(ages),
            "layout": f"by_{merged['observations_history_priority']}",
            "order": "oldest_first" if ages[0] else "newest_first",
            "fill": "zeros",
        },
        "observations": observations,
    }
