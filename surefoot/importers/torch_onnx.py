"""From torch to ONNX."""

import io
import warnings

import torch


def to_onnx(module: torch.nn.Module, inputs: dict[str, torch.Tensor], outputs: list[str]) -> bytes:
    """One self-contained graph, with the shapes of these example inputs."""
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter takes no TorchScript, and this one warns of that at every call.
        warnings.simplefilter("ignore")
        names = {"input_names": list(inputs), "output_names": outputs}
        torch.onnx.export(module, tuple(inputs.values()), graph, opset_version=17, dynamo=False, **names)  # type: ignore[arg-type]
    return graph.getvalue()
