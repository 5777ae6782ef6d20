"""Isaac Lab's IO descriptors. They hold no command ranges."""

from typing import Any

from surefoot.importers.description import Facts
from surefoot.importers.names import term_for
from surefoot_core.robot import Robot


def recognises(config: dict[str, Any]) -> bool:
    """Whether this is such a file."""
    return "articulations" in config


def translate(config: dict[str, Any], _robot: Robot, _metadata: dict[str, str]) -> Facts:
    """The description, less what the file does not state."""
    asset, (action,) = config["articulations"]["robot"], config["actions"]
    columns = (asset[f"default_joint_{key}"] for key in ("pos", "stiffness", "damping"))
    settings = {
        joint: {"stance": stance, "kp": kp, "kd": kd}
        for joint, stance, kp, kd in zip(asset["joint_names"], *columns, strict=True)
    }
    driven = action["joint_names"]
    return {
        "period": config["scene"]["dt"],
        "joints": driven,
        **{key: [settings[joint][key] for joint in driven] for key in ("stance", "kp", "kd")},
        "held": {joint: setting for joint, setting in settings.items() if joint not in driven},
        "action_scale": action["scale"],
        "action_offset": action["offset"],
        "target_clip": action["clip"],
        "imu_frame": "base",
        "observations": [
            {
                "term": term_for(term["name"]),
                "scale": 1.0 if term["overloads"]["scale"] is None else term["overloads"]["scale"],
                "clip": term["overloads"]["clip"],
                "history": term["overloads"]["history_length"] or 1,
                "params": {"joints": term["joint_names"]} if "joint_names" in term else {},
            }
            for term in config["observations"]["policy"]
        ],
    }
