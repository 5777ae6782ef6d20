"""The parts that agents are made of."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


class _QuickElu(torch.autograd.Function):
    """On a CPU, torch 2.16's own ELU takes ten times as long as this, and longer than the matrix products."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        # A float's bits, read as an integer, have its sign, and clamp five times faster than bfloat16.
        bits = values.view(torch.int16) if values.dtype == torch.bfloat16 else values
        result = bits.clamp(max=0).view(values.dtype).exp_().sub_(1).clamp_(min=values)
        context.save_for_backward(result)
        return result

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return torch.ops.aten.elu_backward(gradient, 1.0, 1.0, 1.0, True, *context.saved_tensors)


def elu(values: Tensor) -> Tensor:
    """The activation of every hidden layer."""
    quick = values.is_cpu and not torch.onnx.is_in_onnx_export()
    result: Tensor = (_QuickElu.apply if quick else nn.functional.elu)(values)
    return result


class Normaliser(nn.Module):
    """A running mean and spread."""

    mean: Tensor
    variance: Tensor
    count: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))
        self.register_buffer("count", torch.zeros(()))

    @property
    def spread(self) -> Tensor:
        """Never so small that a constant input is blown up."""
        return self.variance.sqrt() + 0.01

    def update(self, mean: Tensor, mean_square: Tensor) -> None:
        """Take in one batch's moments. Old batches fade, as the curriculum moves on."""
        self.count += 1
        share = (1 / self.count).clamp(min=0.002)
        shift = mean - self.mean
        self.variance += share * ((mean_square - mean**2).clamp(min=0) + (1 - share) * shift**2 - self.variance)
        self.mean += share * shift

    def forward(self, values: Tensor) -> Tensor:
        """Centre and scale. A history of frames takes the same scales for each."""
        frames = values.reshape(-1, values.shape[1] // len(self.mean), len(self.mean))
        return (frames - self.mean).div_(self.spread).flatten(1)


class Perceptron(nn.Module):
    """ELU layers. The last stays in float32 under mixed precision."""

    def __init__(self, inputs: int, hidden: Sequence[int], outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        widths = [inputs, *hidden]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in zip(widths, hidden, strict=False))
        self.last = nn.Linear(widths[-1], outputs)
        with torch.no_grad():
            self.last.weight *= gain
            self.last.bias.zero_()

    def forward(self, values: Tensor) -> Tensor:
        """Run it."""
        for layer in self.layers:
            values = elu(layer(values))
        with torch.autocast(values.device.type, enabled=False):
            result: Tensor = self.last(values.float())
        return result


class _Convolution(nn.Linear):
    """Over time. With time outermost one matrix product convolves, faster than Conv1d on a CPU."""

    windows: Tensor

    def __init__(self, frame: int, frames: int, channels: int, kernel: int, stride: int) -> None:
        super().__init__(frame * kernel, channels)
        self.register_buffer("windows", torch.arange(frames).unfold(0, kernel, stride).clone(), persistent=False)
        self._frames, self._gathers = (frames, frame), kernel > 1 or stride > 1

    def forward(self, values: Tensor) -> Tensor:
        """Rows are frame after frame, before and after."""
        if self._gathers:
            values = values.reshape(-1, *self._frames).index_select(1, self.windows.flatten())
        return super().forward(values.reshape(-1, len(self.windows), self.in_features)).flatten(1)


class HistoryEncoder(nn.Module):
    """Convolutions over time, then a perceptron that also sees the reference. It reads only the past."""

    def __init__(self, frame: int, frames: int, reference: int, outputs: int, large: bool) -> None:
        """`large` is RMA's shape; the other is LSH's. Each stride ends on the newest of 32 frames."""
        super().__init__()
        layers = ((32, 1, 1), (32, 8, 4), (32, 3, 1), (32, 3, 1)) if large else ((32, 5, 3), (16, 4, 2))
        self.convolutions = nn.ModuleList()
        for channels, kernel, stride in layers:
            self.convolutions.append(convolution := _Convolution(frame, frames, channels, kernel, stride))
            frame, frames = channels, len(convolution.windows)
        self.head = Perceptron(frame * frames + reference, (128,) if large else (), outputs)

    def forward(self, history: Tensor, reference: Tensor) -> Tensor:
        """Both normalised."""
        values = history
        for convolution in self.convolutions:
            values = elu(convolution(values))
        result: Tensor = self.head(torch.cat([values, reference.to(values.dtype)], 1))
        return result
