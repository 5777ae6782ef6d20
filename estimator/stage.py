"""A policy's networks in order: any estimator, then the actor."""

from collections.abc import Mapping, Sequence

from pydantic import Field

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.network import Network
from surefoot_core.schema import Record


class Wiring(Record):
    """How one network is connected. A signal is an observation group, or an earlier network's output."""

    name: str = Field(pattern=r"^\w{1,64}$")
    inputs: dict[str, str]
    """The signal that each input tensor reads."""
    outputs: dict[str, str]
    """The signal that each output tensor gives."""
    state: dict[str, str]
    """The output tensor that feeds each recurrent input at the next step."""


class Stages:
    """Networks that pass their results on through shared buffers, with no copies."""

    def __init__(self, wiring: Sequence[Wiring], models: Mapping[str, bytes], groups: Mapping[str, Array]) -> None:
        self.signals = dict(groups)
        self.networks: list[Network] = []
        for stage in wiring:
            inputs = {tensor: self.signal(source) for tensor, source in stage.inputs.items()}
            network = Network(models[stage.name], inputs, stage.state)
            for tensor, signal in stage.outputs.items():
                if tensor not in network.outputs:
                    raise unknown(f"output of the {stage.name} network", tensor, network.outputs)
                if signal in self.signals:
                    raise SurefootError(f"the signal {signal!r} has two sources")
                self.signals[signal] = network.outputs[tensor]
            self.networks.append(network)

    def signal(self, name: str) -> Array:
        """The live buffer of a signal."""
        if name not in self.signals:
            raise unknown("signal", name, self.signals)
        return self.signals[name]
