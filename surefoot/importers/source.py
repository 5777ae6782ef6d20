"""A network as its trainer exported it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from estimator.stage import Wiring
from surefoot.policy.file import MAX_BYTES
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.files import read_bytes
from surefoot_core.network import open_session


@dataclass(frozen=True)
class SourceNetwork:
    """Its ONNX form, and the original to take the trace from."""

    model: bytes
    wiring: Wiring
    run: Callable[[Array], Array]
    """From an observation to an action. It keeps its own recurrent state."""
    metadata: dict[str, str] = field(default_factory=dict)


def actor_wiring(observation: str, action: str, state: dict[str, str]) -> Wiring:
    """For a single network with tensors of these names."""
    return Wiring(name="actor", inputs={observation: "observation"}, outputs={action: "action"}, state=state)


def open_onnx(path: Path) -> SourceNetwork:
    """A feed-forward network, or one whose state goes in as `X_in` and comes out as `X_out`."""
    try:
        proto = onnx.load_model_from_string(read_bytes(path, MAX_BYTES))
        onnx.external_data_helper.load_external_data_for_model(proto, str(path.parent))
    except (DecodeError, OSError, ValueError, onnx.checker.ValidationError) as error:
        raise SurefootError(f"{path} is not a whole ONNX file, with its weights in or beside it: {error}") from error
    model = proto.SerializeToString()
    session = open_session(model)
    shapes = {tensor.name: [n if isinstance(n, int) else 1 for n in tensor.shape] for tensor in session.get_inputs()}
    outputs = [tensor.name for tensor in session.get_outputs()]
    state = {name: f"{name[:-3]}_out" for name in shapes if name.endswith("_in") and f"{name[:-3]}_out" in outputs}
    observations, actions = [n for n in shapes if n not in state], [n for n in outputs if n not in state.values()]
    if len(observations) != 1 or not actions:
        raise SurefootError(
            f"{path} takes {', '.join(shapes)}; only one observation, with recurrent state as h_in and c_in, is read"
        )
    memory: dict[str, Array] = {}

    def run(observation: Array) -> Array:
        feed = {name: memory.get(name, np.zeros(shapes[name], np.float32)) for name in state}
        feed[observations[0]] = observation.reshape(shapes[observations[0]])
        action, *kept = session.run([actions[0], *state.values()], feed)
        memory.update(zip(state, kept, strict=True))
        return np.ravel(action)

    metadata = {entry.key: entry.value for entry in proto.metadata_props}
    return SourceNetwork(model, actor_wiring(observations[0], actions[0], state), run, metadata)
