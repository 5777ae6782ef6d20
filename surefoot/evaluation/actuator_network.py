"""A drive that was learned from a real one, to test a policy on dynamics that it never trained with."""

import zipfile
from pathlib import Path

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError

_PERIOD = 0.005
"""[s]"""


class ActuatorNetwork:
    """legged_gym's: per joint, an LSTM from position error and velocity to torque. It ignores the commanded gains."""

    def __init__(self, path: Path, timestep: float) -> None:
        """`path` is an .npz of its tensors under torch's names, with `in_scale` and `out_scale`."""
        try:
            weights = dict(np.load(path))
            self._layers = [
                (
                    np.hstack([weights[f"weight_ih_l{i}"], weights[f"weight_hh_l{i}"]]).T,
                    weights[f"bias_ih_l{i}"] + weights[f"bias_hh_l{i}"],
                )
                for i in range(sum(name.startswith("weight_ih") for name in weights))
            ]
            self._in_scale = weights["in_scale"]
            self._out = [weights[f"linear_{part}"][0] * weights["out_scale"] for part in ("weight", "bias")]
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise SurefootError(
                f"--drive must be `own`, `pd` or an actuator network's .npz, not {path} ({error})"
            ) from error
        self._every, self._calls = round(_PERIOD / timestep), 0
        self._state: list[Array] = []
        self._torque = np.zeros(0)

    def torque(self, error: Array, velocity: Array) -> Array:
        """[Nm] for the next timestep."""
        if self._calls % self._every == 0:
            signal = np.stack([error, velocity], -1) * self._in_scale
            self._state = self._state or [np.zeros((2, *error.shape, len(bias) // 4)) for _, bias in self._layers]
            for (weight, bias), (hidden, cell) in zip(self._layers, self._state, strict=True):
                gates = np.concatenate([signal, hidden], -1) @ weight + bias
                keep_new, keep_old, _, show = np.split(0.5 + 0.5 * np.tanh(gates / 2), 4, -1)
                cell[:] = keep_old * cell + keep_new * np.tanh(np.split(gates, 4, -1)[2])
                signal = hidden[:] = show * np.tanh(cell)
            self._torque = signal @ self._out[0] + self._out[1]
        self._calls += 1
        return self._torque
