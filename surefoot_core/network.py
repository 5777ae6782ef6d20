"""An ONNX network that reads and writes fixed buffers."""

from collections.abc import Mapping
from functools import partial
from weakref import WeakValueDictionary

import numpy as np
import onnxruntime

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError

MAX_TENSOR_VALUES = 1 << 20
_sessions: WeakValueDictionary[bytes, onnxruntime.InferenceSession] = WeakValueDictionary()
"""A session has no state, so copies of a network share one, and their weights stay in the processor's cache."""


def _shape(tensor: onnxruntime.NodeArg) -> list[int]:
    shape = [size if isinstance(size, int) else 1 for size in tensor.shape]
    if tensor.type != "tensor(float)" or not 0 < np.prod(shape, dtype=float) <= MAX_TENSOR_VALUES:
        raise SurefootError(f"network tensor {tensor.name!r} must be 1 to {MAX_TENSOR_VALUES} float32 values")
    return shape


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    """A session on one thread that never spins, and that reads nothing but `model`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    # External weights would be sought in the working directory; no file can be under this path.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", "/dev/null")
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)
    except Exception as error:  # onnxruntime's errors have no other common base.
        raise SurefootError(f"not a self-contained ONNX network: {str(error).splitlines()[0]}") from error


class Network:
    """`run` fills `outputs` from the `inputs` buffers. Recurrent state moves only on `advance`."""

    def __init__(self, model: bytes, inputs: Mapping[str, Array], state: Mapping[str, str]) -> None:
        """`inputs` are float32 buffers by input name; `state` maps an input to the output that feeds it."""
        session = _sessions[model] = _sessions.get(model) or open_session(model)
        binding = session.io_binding()
        self.outputs: dict[str, Array] = {}
        for tensor in session.get_outputs():
            shape = _shape(tensor)
            buffer = self.outputs[tensor.name] = np.zeros(np.prod(shape, dtype=int), np.float32)
            binding.bind_output(tensor.name, "cpu", 0, np.float32, shape, buffer.ctypes.data)
        if not set(state.values()) <= set(self.outputs):
            raise SurefootError(f"recurrent state must come from the outputs {', '.join(self.outputs)}")
        self._state = [(np.zeros_like(self.outputs[source]), self.outputs[source]) for source in state.values()]
        self._inputs = {**inputs, **{name: now for name, (now, _) in zip(state, self._state, strict=True)}}
        wanted = {tensor.name: _shape(tensor) for tensor in session.get_inputs()}
        if set(wanted) != set(self._inputs):
            raise SurefootError(f"the network takes {', '.join(wanted)}, but is given {', '.join(self._inputs)}")
        for name, shape in wanted.items():
            buffer = self._inputs[name]
            if buffer.size != np.prod(shape):
                raise SurefootError(
                    f"network input {name!r} takes {np.prod(shape)} values, but its terms add up to {buffer.size}"
                )
            binding.bind_input(name, "cpu", 0, np.float32, shape, buffer.ctypes.data)
        self.run = partial(session.run_with_iobinding, binding)
        try:
            self.run()
        except Exception as error:
            raise SurefootError(f"the network does not run: {str(error).splitlines()[0]}") from error

    @property
    def memory(self) -> list[Array]:
        """The live arrays of its recurrent state."""
        return [now for now, _ in self._state]

    def advance(self) -> None:
        """Keep the recurrent state of the last run."""
        for now, following in self._state:
            now[:] = following

    def reset(self) -> None:
        """Zero the recurrent state."""
        for now, _ in self._state:
            now.fill(0.0)
