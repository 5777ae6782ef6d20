"""TorchScript actors: feed-forward, or an LSTM or GRU that keeps its state in buffers."""

import io
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

# Since torch 2.16 these have no public name, but TorchScript is still what the trainers write.
from torch.jit._script import script
from torch.jit._serialization import load

from surefoot.importers.source import SourceNetwork, actor_wiring
from surefoot.importers.torch_onnx import to_onnx
from surefoot.policy.file import MAX_BYTES
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.files import read_bytes


class _WithLstm(nn.Module):
    def __init__(self, normaliser: nn.Module, memory: nn.LSTM, actor: nn.Module) -> None:
        super().__init__()
        self.normaliser, self.memory, self.actor = normaliser, memory, actor

    def forward(self, obs: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        out, (h, c) = self.memory(self.normaliser(obs).unsqueeze(0), (h, c))
        return self.actor(out.squeeze(0)), h, c


class _WithGru(nn.Module):
    def __init__(self, normaliser: nn.Module, memory: nn.GRU, actor: nn.Module) -> None:
        super().__init__()
        self.normaliser, self.memory, self.actor = normaliser, memory, actor

    def forward(self, obs: Tensor, h: Tensor) -> tuple[Tensor, Tensor]:
        out, h = self.memory(self.normaliser(obs).unsqueeze(0), h)
        return self.actor(out.squeeze(0)), h


def _explicit_state(module: Any, memory: Any) -> tuple[nn.Module, dict[str, Tensor]]:
    """The same network with its state as inputs, and examples of them."""
    weights = memory.state_dict()
    (gates, hidden), width = weights["weight_hh_l0"].shape, weights["weight_ih_l0"].shape[1]
    layers, lstm = sum(name.startswith("weight_hh") for name in weights), gates == 4 * hidden
    rebuilt: Any = (nn.LSTM if lstm else nn.GRU)(width, hidden, layers)
    rebuilt.load_state_dict(weights)
    whole = (_WithLstm if lstm else _WithGru)(getattr(module, "normalizer", nn.Identity()), rebuilt, module.actor)
    state = {f"{name}_in": torch.zeros(layers, 1, hidden) for name in ("hc" if lstm else "h")}
    return script(whole.eval()), {"obs": torch.zeros(1, width)} | state


def open_torchscript(path: Path) -> SourceNetwork:
    """legged_gym's, rsl_rl's and Isaac Lab's exports."""
    content = read_bytes(path, MAX_BYTES)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of the deprecation.
            module = load(io.BytesIO(content), "cpu").eval()  # type: ignore[no-untyped-call]
            if memory := [part for part in module.children() if hasattr(part, "weight_hh_l0")]:
                exportable, inputs = _explicit_state(module, memory[0])
            else:
                first_layer = next(weight for weight in module.parameters() if weight.ndim == 2)
                exportable, inputs = module, {"obs": torch.zeros(1, first_layer.shape[1])}
        state = {name: name.replace("_in", "_out") for name in inputs if name != "obs"}
        model = to_onnx(exportable, inputs, ["actions", *state.values()])
    except (RuntimeError, StopIteration, AttributeError, ValueError) as error:
        raise SurefootError(
            f"{path} is not a whole TorchScript actor (a training checkpoint must be exported first): "
            f"{str(error).strip().partition(chr(10))[0][:160]}"
        ) from error
    for name in ("hidden_state", "cell_state"):
        getattr(module, name, torch.zeros(1)).detach().zero_()

    @torch.no_grad()
    def run(observation: Array) -> Array:
        action: Array = module(torch.from_numpy(observation)[None]).numpy().ravel()
        return action

    return SourceNetwork(model, actor_wiring("obs", "actions", state), run)
