"""Isaac Lab's params/env.yaml. It does not hold the joint order, which a description must add."""

import re
from typing import Any

from surefoot.importers.description import Facts
from surefoot.importers.names import term_for
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot


def recognises(config: dict[str, Any]) -> bool:
    """Whether this is one."""
    return "decimation" in config and "sim" in config and "scene" in config


def command_limits(commands: dict[str, Any]) -> Facts:
    """From Isaac Lab's `commands` section."""
    ranges = commands["base_velocity"].get("limit_ranges") or commands["base_velocity"]["ranges"]
    return {"vx": ranges["lin_vel_x"], "vy": ranges["lin_vel_y"], "wz": ranges["ang_vel_z"]}


def _by_joint(values: Any, patterns: list[str], robot: Robot) -> dict[str, float]:
    """Isaac Lab gives a number, or numbers by regular expression, for the joints that match `patterns`."""
    table = values if isinstance(values, dict) else {".*": values}
    joints = [joint for joint in robot.joint_names if any(re.fullmatch(pattern, joint) for pattern in patterns)]
    return {j: v for j in joints for pattern, v in table.items() if v is not None and re.fullmatch(pattern, j)}


def translate(config: dict[str, Any], robot: Robot, _metadata: dict[str, str]) -> Facts:
    """The description, less what the file does not state."""
    asset, group = config["scene"]["robot"], config["observations"]["policy"]
    (action,) = (term for term in config["actions"].values() if term)
    if not action["class_type"].endswith(":JointPositionAction") or action.get("clip"):
        raise SurefootError("only an unclipped JointPositionAction is read from env.yaml; write a description instead")
    stance = dict.fromkeys(robot.joint_names, 0.0) | _by_joint(asset["init_state"]["joint_pos"], [".*"], robot)
    facts: Facts = {
        "period": float(config["sim"]["dt"]) * config["decimation"],
        "stance": stance,
        "held": {joint: {"stance": angle} for joint, angle in stance.items()},
        "action_scale": action["scale"],
        "action_offset": None if action["use_default_offset"] else action["offset"],
        "imu_frame": "base",
        "history": {
            "frames": 1,
            "layout": "by_time" if group.get("history_order") == "time" else "by_term",
            "order": "oldest_first",
            "fill": "repeat",
        },
        "observations": [_term(term, group, config["scene"]) for term in group.values() if isinstance(term, dict)],
    }
    for ours, theirs in (("kp", "stiffness"), ("kd", "damping")):
        drives = (_by_joint(each.get(theirs), each["joint_names_expr"], robot) for each in asset["actuators"].values())
        if gains := {joint: gain for drive in drives for joint, gain in drive.items()}:
            facts[ours] = gains
            for joint, gain in gains.items():
                facts["held"][joint][ours] = gain
    # Under a curriculum the file has the starting ranges, which may be all zeros.
    limits = command_limits(config["commands"])
    if any(any(bounds) for bounds in limits.values()):
        facts["commands"] = limits
    return facts


def _term(term: dict[str, Any], group: dict[str, Any], scene: dict[str, Any]) -> Facts:
    ours, params = term_for(term["func"].rpartition(":")[2]), {}
    if term.get("modifiers"):
        raise SurefootError(f"{term['func']} has modifiers, which are not read; write a description instead")
    if ours == "height_scan":
        scanner = scene[term["params"]["sensor_cfg"]["name"]]
        grid = scanner["pattern_cfg"]
        nx, ny = (round(size / grid["resolution"]) + 1 for size in grid["size"])
        pattern = {"nx": nx, "ny": ny, "spacing": [grid["resolution"]] * 2, "centre": scanner["offset"]["pos"][:2]}
        pattern |= {"fastest": grid["ordering"][0], "offset": term["params"].get("offset", 0.5), "holes": "mean"}
        params = {"pattern": pattern}
    frames = term["history_length"] if group.get("history_length") is None else group["history_length"]
    scale = 1.0 if term["scale"] is None else term["scale"]
    return {"term": ours, "scale": scale, "clip": term["clip"], "history": frames or 1, "params": params}
