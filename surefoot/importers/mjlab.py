"""The metadata that mjlab writes into its ONNX files. It holds no period, IMU frame or command ranges."""

import math

from surefoot.importers.description import Facts
from surefoot.importers.names import term_for

_KEYS = {"stance": "default_joint_pos", "kp": "joint_stiffness", "kd": "joint_damping", "action_scale": "action_scale"}
_RELATIVE = {"joint_pos": "joint_position", "joint_vel": "joint_velocity"}


def _numbers(text: str, separator: str) -> float | list[float]:
    values = [float(value) for value in text.split(separator)]
    return values[0] if len(values) == 1 else values


def translate(metadata: dict[str, str]) -> Facts:
    """The description, less what the metadata does not state."""
    terms: list[Facts] = [{"term": _RELATIVE.get(n, term_for(n))} for n in metadata["observation_names"].split(",")]
    for key, names in {
        "scale": ["observation_terms_scale"],
        "clip": ["observation_terms_clip"],
        "history": ["observation_terms_history_length", "observation_history_lengths"],
    }.items():
        for name in set(names) & set(metadata):
            for term, text in zip(terms, metadata[name].split(","), strict=True):
                value = _numbers(text, ";")
                if value != [-math.inf, math.inf]:
                    term[key] = value
    facts = {ours: _numbers(metadata[theirs], ",") for ours, theirs in _KEYS.items()}
    return facts | {"joints": metadata["joint_names"].split(","), "observations": terms}
